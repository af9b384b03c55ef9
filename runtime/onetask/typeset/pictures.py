"""Puts a person's own pictures into a page, and turns drawings into pixels for the formats that need that."""

from functools import lru_cache

from onetask.typeset.compiler import compile_source
from onetask.typeset.document import Picture

SVG = "image/svg+xml"


@lru_cache(maxsize=256)
def svg_to_png(svg: bytes, pixels_an_inch: float = 200) -> bytes:
    source = '#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'
    return bytes(compile_source(source, {"svg": svg.decode()}, format="png", ppi=pixels_an_inch))


def as_pixels(picture: Picture) -> tuple[bytes, str]:
    """Return a picture as a PNG or a JPEG, with that ending."""
    if picture.media_type == SVG:
        return svg_to_png(picture.raw), "png"
    return picture.raw, picture.media_type.removeprefix("image/")
