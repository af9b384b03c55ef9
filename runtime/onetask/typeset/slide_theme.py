"""Opens the theme of a deck, ours or a school's, and reads where its text goes.

Only a school's masters are taken, and they are put into a new presentation. So nothing else of its file can survive.
Lengths are in the points of a slide 7.5 inches high, since a projector shows every size of slide equally large.
"""

from __future__ import annotations

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree

from onetask.project.content import Content
from onetask.typeset import OFFICE_FONT

NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
MOST_BYTES, MOST_PARTS = 200_000_000, 5_000  # Of a school's file, unpacked.
_EMUS_IN_A_POINT = 12_700
_OF_A_DESIGN = ("slideMaster+xml", "slideLayout+xml", "theme+xml", "themeOverride+xml", "x-fontdata")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum")
_COLOURS = {
    **{"dk1": "1F2933", "dk2": "14365C", "lt2": "EEF3F8", "hlink": "1B62B0", "accent1": "1B7F9E"},
    **{"accent2": "D9822B", "accent3": "3F8F5B", "accent4": "7A5AA6", "accent5": "C2453D", "accent6": "66788A"},
}


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Placeholder:
    tag: str  # The `p:ph` element by which a slide's shape takes its place and its look, as XML.
    area: Area  # Inside its margins.
    size: float
    font: str
    is_bold: bool
    is_capitals: bool
    look: str  # Its colour and its font, as XML, for text that stands outside it.
    is_inherited: bool  # LibreOffice saves the look only on sample text, from which no slide inherits.
    text: str


@dataclass(frozen=True)
class Layout:
    part: str  # Its name in the package.
    title: Placeholder
    body: Placeholder | None
    footer: Placeholder | None
    number: Placeholder | None


@dataclass(frozen=True)
class Theme:
    empty: bytes  # A presentation with the masters and no slides.
    emus: float  # How many of the file's units make a point.
    cover: Layout
    content: Layout
    body: Placeholder  # That of `content`.


def first_usable_theme(files: Iterable[Content]) -> tuple[bytes | None, list[str]]:
    """Return the first of these files that slides can take their theme from, and why any earlier one cannot be."""
    refusals: list[str] = []
    for file in files:
        try:
            read_theme(file.raw)
            return file.raw, refusals
        except ValueError as fault:
            refusals.append(f"{file.path} is not used as the theme. {fault}")
    return None, refusals


@lru_cache(maxsize=4)
def read_theme(raw: bytes | None) -> Theme:
    """Return the theme of a school's .pptx or .potx, or with None our own. Raise ValueError if it cannot be used."""
    from pptx import Presentation  # on first use: it is large
    from pptx.exc import PythonPptxError

    try:
        empty = _with_masters_of(_our_design() if raw is None else _opened(raw))
        deck: Any = Presentation(io.BytesIO(empty))
        emus = min(deck.slide_height / 540, deck.slide_width / 720)
        layouts = [one for master in deck.slide_masters for one in master.slide_layouts]
        return _chosen(empty, emus, [(one, read) for one in layouts for read in _layout(one, emus)])
    except _Unusable:
        raise
    except (
        *(ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError),
        *(PythonPptxError, etree.LxmlError, zipfile.BadZipFile, zlib.error),
    ) as error:  # python-pptx trusts its input, so damage shows as any of these.
        mend = "Open it in PowerPoint, and save it as a .pptx with no password."
        raise ValueError(f"The slides' theme is damaged, or is not a PowerPoint file. {mend}") from error


class _Unusable(ValueError):
    """The file can be read, but slides cannot be made from it."""


def _find(node: Any, path: str) -> list[Any]:
    return list(etree.XPath(path, namespaces=NAMESPACES)(node))


def _parsed(xml: str) -> Any:
    return etree.fromstring(f"<all {XMLNS}>{xml}</all>")[0]


def _opened(raw: bytes) -> Any:
    """Return the main part of a presentation or a template."""
    from pptx.package import Package

    members = zipfile.ZipFile(io.BytesIO(raw)).infolist()
    if len(members) > MOST_PARTS or sum(one.file_size for one in members) > MOST_BYTES:
        raise _Unusable("The slides' theme is too large. Delete its slides and videos, and save it again.")
    return Package.open(io.BytesIO(raw)).main_document_part


def _our_design() -> Any:
    """Return the main part of python-pptx's plain presentation, made wide and given our colours and places."""
    from pptx import Presentation

    deck: Any = Presentation()
    deck.slide_width, master = 960 * _EMUS_IN_A_POINT, deck.slide_master
    del deck.element.sldSz.attrib["type"]
    for layout in [one for one in master.slide_layouts if one.element.get("type") not in ("title", "obj", "titleOnly")]:
        master.slide_layouts.remove(layout)
    cover = master.slide_layouts[0]
    places = [(48, 22, 864, 76), (48, 104, 864, 404), (48, 510, 200, 24), (280, 510, 400, 24), (712, 510, 200, 24)]
    places += [(72, 110, 816, 200), (72, 340, 816, 110)]
    for shape, place in zip([*master.placeholders, *cover.placeholders], places, strict=False):
        shape.left, shape.top, shape.width, shape.height = (one * _EMUS_IN_A_POINT for one in place)
    for owner, colour, place in ((master, "accent1", (0, 0, 960, 10)), (cover, "accent2", (79, 323, 802, 3))):
        owner.shapes.element.insert(2, _band(colour, Area(*(one * _EMUS_IN_A_POINT for one in place))))
    cover.element.set("showMasterSp", "0")
    cover.element.cSld.insert(0, _parsed(f"<p:bg><p:bgPr>{fill('tx2')}<a:effectLst/></p:bgPr></p:bg>"))
    _find(cover.element, ".//a:bodyPr")[0].set("anchor", "b")
    styles = _find(master.element, ".//p:titleStyle") + _find(cover.element, ".//p:sp[.//p:ph]//a:lstStyle")
    for style, (size, bold, colour) in zip(styles, ((32, 1, "tx2"), (48, 1, "bg1"), (20, 0, "bg2")), strict=False):
        fonts = '<a:latin typeface="+mj-lt"/><a:ea typeface="+mj-ea"/><a:cs typeface="+mj-cs"/>'
        look = f'<a:defRPr sz="{size}00" b="{bold}">{fill(colour)}{fonts}</a:defRPr>'
        style[:] = [_parsed(f'<a:lvl1pPr marL="0" indent="0" algn="l"><a:buNone/>{look}</a:lvl1pPr>')]
    for level, look in enumerate(_find(master.element, ".//p:bodyStyle/*/a:defRPr")):
        look.set("sz", str(max(2800 - 400 * level, 2000)))
        look.getparent().insert(1, _parsed('<a:buClr><a:schemeClr val="accent1"/></a:buClr>'))
    part = master.part.part_related_by(f"{NAMESPACES['r']}/theme")
    theme = etree.fromstring(part.blob)
    for name, colour in _COLOURS.items():
        _find(theme, f".//a:clrScheme/a:{name}")[0][:] = [_parsed(f'<a:srgbClr val="{colour}"/>')]
    for font in _find(theme, ".//a:fontScheme/*/a:latin"):
        font.set("typeface", OFFICE_FONT)
    etree.strip_elements(theme, f"{{{NAMESPACES['a']}}}spDef", f"{{{NAMESPACES['a']}}}lnDef")  # They add shadows.
    part.blob = etree.tostring(theme, encoding="UTF-8", standalone=True)
    return deck.part


def fill(colour: str, percent: int = 100) -> str:
    """Return the XML of a fill in one of the theme's colours. Below 100 percent, the background shows through it."""
    alpha = f'<a:alpha val="{percent}000"/>' if percent < 100 else ""
    return f'<a:solidFill><a:schemeClr val="{colour}">{alpha}</a:schemeClr></a:solidFill>'


def _band(colour: str, area: Area) -> Any:
    return _parsed(
        '<p:sp><p:nvSpPr><p:cNvPr id="20" name="Band"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr><p:spPr><a:xfrm>'
        f'<a:off x="{area.left}" y="{area.top}"/><a:ext cx="{area.width}" cy="{area.height}"/></a:xfrm>'
        f'<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>{fill(colour)}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>'
    )


def _with_masters_of(source: Any) -> bytes:
    """Return a new presentation that has the masters, the embedded fonts and the slide size of another."""
    from pptx import Presentation

    deck: Any = Presentation()
    for owner in (deck.part, deck.part.package):
        for key, link in list(owner._rels.items()):
            if not link.reltype.endswith(("/officeDocument", "/presProps", "/viewProps", "/tableStyles")):
                owner._rels.pop(key)
    _put_used_masters_first(source)
    notes_size, seen = _find(deck.element, "p:notesSz"), set[Any]()
    before = _find(source._element, "p:sldMasterIdLst | p:sldSz")
    deck.element[:] = [*before, *notes_size, *_find(source._element, "p:embeddedFontLst | p:defaultTextStyle")]
    for node in _find(deck.element, ".//*[@r:id]"):
        link = source.rels[node.get(key := f"{{{NAMESPACES['r']}}}id")]
        if not _is_of_the_design(link):
            raise LookupError(link.reltype)
        _cut_loose(link.target_part, seen)
        node.set(key, deck.part.relate_to(link.target_part, link.reltype))
    if _find(deck.element, "p:embeddedFontLst"):
        deck.element.set("embedTrueTypeFonts", "1")
    theme = f"{NAMESPACES['r']}/theme"
    deck.part.relate_to(deck.slide_master.part.part_related_by(theme), theme)
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


def _put_used_masters_first(source: Any) -> None:
    """Order the masters by how many slides use each. Pasting between decks often leaves a plain one in front."""
    slides = (link.target_part for link in source.rels.values() if link.reltype.endswith("/slide"))
    uses = Counter(slide.slide_layout.slide_master.part for slide in slides)
    masters = source._element.sldMasterIdLst
    masters[:] = sorted(masters, key=lambda one: -uses[source.related_part(one.rId)])


def _is_of_the_design(link: Any) -> bool:
    kind = "" if link.is_external else link.target_part.content_type
    return kind.startswith("image/") or kind.endswith(_OF_A_DESIGN)


def _cut_loose(part: Any, seen: set[Any]) -> None:
    """Remove a part's links to all but the design, such as to a slide, a program or the web, and what shows them."""
    seen.add(part)
    for key, link in list(part.rels.items()):
        if not _is_of_the_design(link):
            part.rels.pop(key)
        elif link.target_part not in seen:
            _cut_loose(link.target_part, seen)
    if (root := getattr(part, "_element", None)) is None:
        return
    actions = ".//a:hlinkClick | .//a:hlinkHover | .//a:hlinkMouseOver | .//p:timing | .//p:sndAc | .//p:custDataLst"
    for node in _find(root, actions):
        node.getparent().remove(node)
    for node in _find(root, "p:cSld/p:spTree/* | p:cSld/*[not(self::p:spTree)] | p:extLst"):
        if any(key and key not in part.rels for key in _find(node, ".//@r:*")):
            node.getparent().remove(node)


def _kind(shape: Any) -> str:
    return str(_find(shape, "*/p:nvPr/p:ph")[0].get("type", "obj"))


def _shapes(layout: Any, *kinds: str) -> list[Any]:
    """Return the placeholders of these kinds, or with none named, all that hold a slide's own content."""
    found = _find(layout.element, "p:cSld/p:spTree/*[*/p:nvPr/p:ph]")
    return [one for one in found if (_kind(one) in kinds if kinds else _kind(one) not in _FURNITURE)]


def _layout(layout: Any, emus: float) -> Iterator[Layout]:
    """Yield what a layout offers, if it has a title."""

    def largest(*kinds: str) -> Placeholder | None:
        found = (one for shape in _shapes(layout, *kinds) for one in _placeholder(shape, layout.slide_master, emus))
        return max(found, key=lambda one: one.area.width * one.area.height, default=None)

    if title := largest("title", "ctrTitle"):
        body = largest("obj", "body") or largest("subTitle")
        switches = _find(layout.element, "p:hf") or _find(layout.slide_master.element, "p:hf")
        has_footer = any(one.get("ftr") not in ("0", "false") for one in switches)  # Else its words are only a prompt.
        yield Layout(str(layout.part.partname), title, body, largest("ftr") if has_footer else None, largest("sldNum"))


def _placeholder(shape: Any, master: Any, emus: float) -> Iterator[Placeholder]:
    """Yield a layout's placeholder with all that it inherits, unless it has no room or its text runs downwards."""
    kind = {"ctrTitle": "title", "obj": "body", "subTitle": "body"}.get(_kind(shape), _kind(shape))
    shapes = [shape, *_shapes(master, kind)]
    styles = [style for one in shapes for style in _find(one, "p:txBody/a:lstStyle")]
    styles += _find(master.element, f"p:txStyles/p:{kind}Style")

    looks = [look for style in styles for look in _find(style, "a:lvl1pPr/a:defRPr")]
    if not looks:  # LibreOffice saved it, and only the master has the true place.
        shapes.reverse()
    samples = [look for one in shapes for look in _find(one, "p:txBody/a:p[1]/a:r[1]/a:rPr")]

    def first(owners: Sequence[Any], path: str, otherwise: object = "") -> Any:
        return next((found for one in owners for found in _find(one, path)), otherwise)

    def look(path: str, otherwise: object = "") -> Any:
        return first(looks or samples, path, otherwise)

    x, y, across, down = (int(first(shapes, f"p:spPr/a:xfrm/*/@{name}", 0)) / emus for name in ("x", "y", "cx", "cy"))
    left, top, right, bottom = (
        int(first(shapes, f"p:txBody/a:bodyPr/@{side}Ins", usual)) / emus
        for side, usual in zip("ltrb", (91440, 45720, 91440, 45720), strict=True)
    )
    area = Area(x + left, y + top, across - left - right, down - top - bottom)
    if min(area.width, area.height) <= 0 or first(shapes, "p:txBody/a:bodyPr/@vert", "horz") != "horz":
        return
    font = str(look("a:latin/@typeface", "+mn-lt"))
    if scheme := {"+mj-lt": "major", "+mn-lt": "minor"}.get(font):
        theme = master.part.part_related_by(f"{NAMESPACES['r']}/theme").blob
        fonts = etree.fromstring(theme, etree.XMLParser(resolve_entities=False))
        font = str(first([fonts], f".//a:{scheme}Font/a:latin/@typeface"))
    named = {name: value for name, value in _find(shape, ".//p:ph")[0].items() if name in ("type", "idx", "sz")}
    inherited = [look(name, None) for name in ("a:solidFill", "a:latin")]
    yield Placeholder(
        tag=etree.tostring(etree.Element(f"{{{NAMESPACES['p']}}}ph", named, {"p": NAMESPACES["p"]})).decode(),
        area=area,
        size=int(look("@sz", 1800)) * _EMUS_IN_A_POINT / 100 / emus,
        font=font,
        is_bold=look("@b") in ("1", "true"),
        is_capitals=look("@cap", "none") != "none",
        look="".join(etree.tostring(one, with_tail=False).decode() for one in inherited if one is not None),
        is_inherited=bool(looks),
        text="".join(_find(shape, ".//a:r/a:t/text()")),
    )


def _chosen(empty: bytes, emus: float, layouts: Sequence[tuple[Any, Layout]]) -> Theme:
    """Choose the layouts by their placeholders, since their names may be anything."""
    roomy = [
        ((len(_shapes(source)), not _shapes(source, "obj"), source.element.get("type") == "title"), one, one.body)
        for source, one in layouts
        if one.body and one.body.area.width >= 400 and one.body.area.height >= 220 and one.title.area.width >= 250
    ]
    if not roomy:
        mend = "Add one such as Title and Content, under View > Slide Master."
        raise _Unusable(f"The slides' theme has no layout with a title and a large box for text. {mend}")
    enough = 0.75 * max(body.area.width * body.area.height for _, _, body in roomy)
    _, content, body = min(roomy, key=lambda one: (one[0][:2], one[2].area.width * one[2].area.height < enough, one[0]))
    covers = (one for kind in ("ctrTitle", "subTitle") for source, one in layouts if _shapes(source, kind))
    return Theme(empty, emus, next(covers, content), content, body)
