"""Puts a person's own pictures into a page, and turns drawings into pixels for the formats that need that."""

from __future__ import annotations

import base64
import html as entities
import io
import posixpath
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.typeset.compiler import compile_source, string

if TYPE_CHECKING:
    from PIL.Image import Image

    from onetask.typeset.document import Picture

SVG = "image/svg+xml"
Read = Callable[[str], Content | None]

_CSS_PIXELS_AN_INCH, _PRINTED_PIXELS_AN_INCH = 96, 220
_WIDEST, _TALLEST = 605, 416  # In CSS pixels: 160 by 110 mm.
_MAX_PIXELS = 50_000_000  # Decoding them takes 200 MB.
_MAX_PNG_BYTES = 600_000  # A larger one is a photograph, which JPEG holds in a tenth of that.
_CSS_PIXELS_IN = {"": 1, "px": 1, "pt": 96 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_PLACEHOLDER = re.compile(r'<span class="picture" data-path="([^"]*)">\[([^<]*)\]</span>')
_ELSEWHERE = re.compile(r"(?i)(?!file:)[a-z][a-z0-9+.-]+:|//")  # One letter and a colon is a drive.


@dataclass(frozen=True)
class _Printable:
    raw: bytes
    media_type: str
    width: int  # In CSS pixels, as is the height.
    height: int


def find_picture(address: str, beside: str, read: Read) -> Content | None:
    """Return the picture that a Markdown address names, or None if the workspace has none that can be shown.

    It is sought from the folder of the file `beside`, then from the workspace's root, then by its name in `sources/`.
    """
    for path in _places(address, beside):
        with suppress(BadInput, OSError):
            if (content := read(path)) and (printable := _printable(content)):
                return content if content.is_image else Content(content.path, printable.raw)
    return None


def embedded(html: str, beside: str, read: Read) -> Markup:
    """Replace each picture's placeholder with the picture itself, or with a flag that names what is missing."""

    def shown(found: re.Match[str]) -> str:
        address, alt = map(entities.unescape, found.groups())
        content = find_picture(address, beside, read)
        if not (picture := content and _printable(content)):
            words = ": ".join(filter(None, (alt, unquote(address)[:200])))
            return Markup('<span class="flag missing">[{}]</span>').format(words)
        source = f"data:{picture.media_type};base64,{base64.b64encode(picture.raw).decode()}"
        return Markup('<img src="{}" alt="{}" width="{}" height="{}">').format(
            source, alt, picture.width, picture.height
        )

    return Markup(_PLACEHOLDER.sub(shown, str(html)))


@lru_cache(maxsize=2048)  # Several formats show each figure in turn. One takes about 20 kB.
def svg_to_png(svg: bytes, pixels_an_inch: float = 200) -> bytes:
    source = f'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes({string(svg.decode())}), format: "svg")'
    return bytes(compile_source(source, format="png", ppi=pixels_an_inch))


def as_pixels(picture: Picture) -> tuple[bytes, str]:
    """Return a picture as a PNG or a JPEG, with that ending."""
    if picture.media_type == SVG:
        return svg_to_png(picture.raw), "png"
    return picture.raw, picture.media_type.removeprefix("image/")


def _places(address: str, beside: str) -> Iterator[str]:
    """Yield the paths within the workspace that an address may mean, the likeliest first."""
    if _ELSEWHERE.match(address):
        return
    names = [name.replace("\\", "/") for name in (unquote(address), address)]
    paths = [
        *(posixpath.join(posixpath.dirname(beside), name) for name in names),
        *(name.lstrip("/") for name in names),
        *(f"sources/{posixpath.basename(name)}" for name in names),
    ]
    spellings = (one for path in paths for one in (path, *(unicodedata.normalize(f, path) for f in ("NFC", "NFD"))))
    for path in dict.fromkeys(map(posixpath.normpath, spellings)):
        if not re.search(r"^(/|\.\.?(/|$)|\w+:)|[\x00-\x1f]", path):
            yield path


def _printable(content: Content) -> _Printable | None:
    if content.is_image:
        return _from_pixels(content.raw)
    return _from_svg(content.text) if content.path.lower().endswith(".svg") and content.text else None


def _printed_size(width: float, height: float) -> tuple[int, int]:
    scale = min(1, _WIDEST / width, _TALLEST / height)
    return max(round(width * scale), 1), max(round(height * scale), 1)


@lru_cache(maxsize=32)
def _from_svg(text: str) -> _Printable | None:
    from onetask.typeset.figures import svg

    try:
        root = svg.read(text)
        sides = [re.fullmatch(r"([\d.]+) ?(|px|pt|mm|cm|in)", root.get(side, "")) for side in ("width", "height")]
        given = [float(side[1]) * _CSS_PIXELS_IN[side[2]] for side in sides if side]
        width, height = _printed_size(*(given if len(given) == 2 else svg.view_box(root)[2:]))
    except (ValueError, ArithmeticError):
        return None
    root.attrib.update({"width": str(width), "height": str(height)})
    return _Printable(svg.as_text(root).encode(), SVG, width, height)


@lru_cache(maxsize=32)
def _from_pixels(raw: bytes) -> _Printable | None:
    """Return a picture upright, on white, at print resolution and with no metadata. An animation gives its start."""
    from PIL import ExifTags, Image, ImageOps

    enlargement = _PRINTED_PIXELS_AN_INCH / _CSS_PIXELS_AN_INCH
    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(io.BytesIO(raw), formats=("PNG", "JPEG", "GIF", "WEBP"))
            # A scan keeps its real size. The 72 pixels an inch that cameras claim mean nothing.
            density = max(_CSS_PIXELS_AN_INCH, min(float(opened.info.get("dpi", [0])[0]), 600))
            longest = max(opened.size) * _CSS_PIXELS_AN_INCH / density
            opened.draft(None, (round(_WIDEST * enlargement),) * 2)  # A large JPEG is decoded at a smaller size.
            if opened.width * opened.height > _MAX_PIXELS:
                return None
            image, orientation = _on_white(opened), opened.getexif().get(ExifTags.Base.Orientation)
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        return None
    image.info.clear()  # This comes first, since turning a picture would write its metadata again, however damaged.
    image.getexif()[ExifTags.Base.Orientation] = orientation
    image = ImageOps.exif_transpose(image)
    width, height = _printed_size(*(side * longest / max(image.size) for side in image.size))
    image.thumbnail((width * enlargement, height * enlargement), Image.Resampling.LANCZOS)
    if opened.format not in ("JPEG", "MPO"):
        image.save(saved := io.BytesIO(), "PNG")
        if saved.tell() <= _MAX_PNG_BYTES:
            return _Printable(saved.getvalue(), "image/png", width, height)
    image.save(saved := io.BytesIO(), "JPEG", quality=88)
    return _Printable(saved.getvalue(), "image/jpeg", width, height)


def _on_white(image: Image) -> Image:
    """Return a picture in plain sRGB, with white where it was transparent."""
    from PIL import Image, ImageCms

    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # Converting 16 bits would clip them to white.
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):
            usual = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), usual, outputMode="RGB") or image
    return image.convert("RGB")
