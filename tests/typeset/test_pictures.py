"""A person's own pictures: where they are sought, and what is made of them."""

import base64
import io
import subprocess
import sys
import unicodedata

import pytest
from lxml import html
from PIL import Image

from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.typeset.document import Picture
from onetask.typeset.markup import markdown
from onetask.typeset.pictures import SVG, as_pixels, embedded, find_picture

BESIDE = "units/u1/handout.md"
PLACEHOLDER = '<span class="picture" data-path="a.svg">[A &lt;cart&gt;]</span>'
MISSING = '<span class="flag missing">[A &lt;cart&gt;: a.svg]</span>'


def saved(image, kind="PNG", **options):
    image.save(raw := io.BytesIO(), kind, **options)
    return raw.getvalue()


DOT = saved(Image.new("RGB", (4, 2), "red"))


def reader(files):
    return lambda path: Content(path, files[path]) if path in files else None


def shown(raw):
    """Return the attributes of the element that a file becomes, and the bytes in it."""
    element = html.fromstring(embedded(PLACEHOLDER, BESIDE, reader({"a.svg": raw})))
    return element.attrib, base64.b64decode(element.get("src").split(",")[1])


def pixels(raw):
    return Image.open(io.BytesIO(shown(raw)[1]))


@pytest.mark.parametrize(
    ("address", "paths"),
    [
        ("a.png", ["units/u1/a.png", "a.png", "sources/a.png"]),
        ("art/a.png", ["art/a.png", "sources/a.png"]),
        ("../../sources/art/a.png", ["sources/art/a.png"]),
        ("/art/a.png", ["art/a.png"]),
        ("my%20graph.png", ["sources/my graph.png"]),
        ("100%25.png", ["sources/100%25.png"]),
        ("art%5Ca.png", ["art/a.png"]),
        ("C:\\Users\\Ana\\a.png", ["sources/a.png"]),
        ("vélo.png", [unicodedata.normalize("NFD", "sources/vélo.png")]),
        (unicodedata.normalize("NFD", "vélo.png"), ["sources/vélo.png"]),
    ],
)
def test_a_picture_is_found_in_the_likeliest_place(address, paths):
    assert find_picture(address, BESIDE, reader(dict.fromkeys(paths, DOT))).path == paths[0]


@pytest.mark.parametrize(
    ("address", "asked"),
    [
        ("../../../a.png", ["sources/a.png"]),
        ("..%2F..%2F..%2Fa.png", ["units/u1/..%2F..%2F..%2Fa.png", "..%2F..%2F..%2Fa.png", "sources/a.png"]),
        ("https://example.org/a.png", []),
        ("//example.org/a.png", []),
        ("a\0.png", []),
    ],
)
def test_nothing_outside_the_workspace_is_asked_for(address, asked):
    paths = []
    assert find_picture(address, BESIDE, paths.append) is None
    assert paths[:3] == asked


def test_a_link_that_leads_out_is_a_missing_picture():
    def read(path):
        raise BadInput(f"{path} leads out.")

    assert embedded(PLACEHOLDER, BESIDE, read) == MISSING


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"Only words",
        lambda: saved(Image.linear_gradient("L"), "JPEG")[:-400],
        lambda: saved(Image.new("1", (8000, 8000))),
        lambda: saved(Image.new("RGB", (4, 4)), "TIFF"),
        lambda: b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><script>1</script></svg>',
    ],
    ids=["text", "truncated", "enormous", "tiff", "script"],
)
def test_what_cannot_be_shown_is_flagged(make):
    assert embedded(PLACEHOLDER, BESIDE, reader({"a.svg": make()})) == MISSING


def test_a_picture_in_markdown_is_embedded():
    page = embedded(markdown('See ![a "b" & [c]](<my graph.png>).'), BESIDE, reader({"sources/my graph.png": DOT}))
    [image] = html.fromstring(page).iter("img")
    assert (image.get("alt"), image.get("width"), image.get("height")) == ('a "b" & [c]', "4", "2")


def test_a_photograph_is_turned_upright_shrunk_and_stripped_of_its_place():
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N", 2: (51.0, 30.0, 0.0)}
    photo = Image.new("RGB", (2000, 1000), "white")
    photo.paste("black", (0, 0, 1000, 1000))
    attributes, raw = shown(saved(photo, "JPEG", exif=exif, comment=b"At home"))
    image = Image.open(io.BytesIO(raw))
    assert (attributes["width"], attributes["height"], image.format, image.height) == ("208", "416", "JPEG", 952)
    assert (image.getpixel((400, 9)), image.getpixel((9, 900))) == ((0, 0, 0), (255, 255, 255))
    assert (dict(image.getexif()), b"At home" in raw) == ({}, False)


def test_a_scan_keeps_its_real_size():
    attributes, _ = shown(saved(Image.new("L", (600, 300)), dpi=(300, 300)))
    assert (attributes["width"], attributes["height"]) == ("192", "96")


@pytest.mark.parametrize(
    ("raw", "colour"),
    [
        (saved(Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "JPEG"), (255, 0, 0)),
        (saved(Image.new("I;16", (4, 4), 128 * 257)), (128, 128, 128)),
        (saved(Image.new("RGBA", (4, 4), (0, 0, 0, 0))), (255, 255, 255)),
        (saved(Image.new("P", (4, 4)), "GIF", transparency=0), (255, 255, 255)),
        (saved(Image.new("RGB", (4, 4), "blue"), "WEBP", lossless=True), (0, 0, 255)),
        (saved(Image.new("L", (4, 4)), "GIF", save_all=True, append_images=[Image.new("L", (4, 4), 255)]), (0, 0, 0)),
    ],
    ids=["cmyk", "16-bit", "transparent", "palette", "webp", "animated"],
)
def test_every_kind_of_picture_keeps_its_colour(raw, colour):
    assert pixels(raw).getpixel((1, 1)) == pytest.approx(colour, abs=2)


def test_a_drawing_is_sanitised_and_can_be_turned_into_pixels():
    attributes, raw = shown(
        b'<svg xmlns="http://www.w3.org/2000/svg" width="2in" height="1in" viewBox="0 0 2 1">'
        b'<metadata>Ana</metadata><rect width="1" height="1"/></svg>'
    )
    assert (attributes["width"], attributes["height"], b"Ana" in raw) == ("192", "96", False)
    png, ending = as_pixels(Picture(raw, SVG, "", 50.8, 25.4))
    image = Image.open(io.BytesIO(png)).convert("L")
    assert (ending, image.size, image.getpixel((9, 9)), image.getpixel((390, 9))) == ("png", (400, 200), 0, 255)


def test_importing_loads_no_heavy_library():
    program = "import sys, onetask.typeset.pictures; print({'lxml', 'PIL', 'typst'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
