"""Writes a lesson's slides as a PowerPoint file that a teacher can edit.

python-pptx keeps the package. Slides are written as XML, since it has no equations or bullets, and is slow at shapes.
"""

from __future__ import annotations

import hashlib
import io
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from html import escape
from typing import Any

from lxml import etree

from onetask.exports.book import zipped
from onetask.typeset import maths
from onetask.typeset.document import Formula, LineBreak, Picture, Text
from onetask.typeset.markup import writable
from onetask.typeset.pictures import SVG, as_pixels, svg_to_png
from onetask.typeset.slide_text import GAP, INDENT, Line, Passage, formula_as_text, lines_of
from onetask.typeset.slide_theme import NAMESPACES, XMLNS, Area, Layout, Placeholder, Theme, fill, read_theme
from onetask.typeset.slides import (
    CAPTION,
    CELL_PADDING,
    LEAST_TITLE,
    PADDING,
    Caption,
    Deck,
    Grid,
    Shape,
    Slide,
    lay_out,
    plain_title,
    size_to_fit,
)

_MATHS = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_DRAWING_2010 = "http://schemas.microsoft.com/office/drawing/2010/main"
# LibreOffice takes any choice that requires the prefix a14, and then drops its equations. A second prefix for the same
# namespace means the same by the standard, and sends LibreOffice to the fallback.
_CHOICE = (
    '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
    f'<mc:Choice xmlns:a14="{_DRAWING_2010}" xmlns:eq14="{_DRAWING_2010}" Requires="eq14">{{}}</mc:Choice>'
    "<mc:Fallback>{}</mc:Fallback></mc:AlternateContent>"
)
_PAGE = (
    '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<p:{0} ' + XMLNS + "><p:cSld><p:spTree><p:nvGrpSpPr>"
    '<p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{1}</p:spTree></p:cSld>'
    "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></p:{0}>"
)
_KIND = "application/vnd.openxmlformats-officedocument.presentationml.{}+xml"
_RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
_WHITE = '<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>'
_STRUCTURES = "acc bar borderBox d eqArr f func groupChr limLow limUpp m nary rad sPre sSub sSubSup sSup"
_PIXELS_AN_INCH = 300  # A slide enlarges a drawing, so it needs more than a sheet does.
_MOST_NUMBER = 32_767  # Of an item that PowerPoint numbers.


def write_powerpoint(deck: Deck, theme: bytes | None, language: str, is_rtl: bool, credit: str) -> bytes:
    """Return a deck as a .pptx file, with a title slide first. A theme that cannot be used raises ValueError."""
    design = read_theme(theme)
    from pptx import Presentation

    maths.prepare(deck.formulas)
    file: Any = Presentation(io.BytesIO(design.empty))
    parts = {str(part.partname): part for part in file.part.package.iter_parts()}
    notes_master = _add_notes_master(file)
    title, credit = plain_title(deck.title), " ".join(writable(credit).split())
    for number, slide in enumerate([None, *deck.slides], 1):
        part = _new_part(file.part, f"/ppt/slides/slide{number}.xml", _KIND.format("slide"))
        file.element.get_or_add_sldIdLst().add_sldId(_link(file.part, part, "slide"))
        _link(part, parts[(design.content if slide else design.cover).part], "slideLayout")
        writer = _SlideWriter(design, escape(language), is_rtl, part, parts)
        shapes = writer.content(slide, number) if slide else writer.cover(title, credit)
        part.blob = _PAGE.format("sld", "".join(shapes)).encode()
        if slide and slide.notes:
            notes = _new_part(part, f"/ppt/notesSlides/notesSlide{number}.xml", _KIND.format("notesSlide"))
            notes.blob = _PAGE.format("notes", "".join(writer.notes(maths.as_text(slide.notes)))).encode()
            _link(part, notes, "notesSlide")
            _link(notes, notes_master, "notesMaster")
            _link(notes, part, "slide")
    if is_rtl:
        file.element.set("rtl", "1")
    properties = file.core_properties
    properties._element.clear()  # It has today's date.
    properties.title, properties.comments, properties.language = title[:255], credit[:255], language
    return _saved(file.part.package)


def _new_part(beside: Any, name: str, kind: str) -> Any:
    from pptx.opc.package import Part
    from pptx.opc.packuri import PackURI

    return Part(PackURI(name), kind, beside.package)


def _link(source: Any, target: Any, kind: str) -> str:
    """Relate a part to another, or to an address on the web, and return the id of that relationship."""
    return str(source.relate_to(target, f"{NAMESPACES['r']}/{kind}", isinstance(target, str)))


def _add_notes_master(file: Any) -> Any:
    """Add the master of the notes pages, and list it, which python-pptx leaves undone."""
    master = file.notes_master
    picture = master.placeholders[2]
    height = picture.width * file.slide_height // file.slide_width
    picture.top, picture.height = (
        picture.top + (picture.height - min(height, picture.height)),
        min(height, picture.height),
    )
    listed = f'<p:notesMasterId r:id="{_link(file.part, master.part, "notesMaster")}"/>'
    file.element.insert(1, etree.fromstring(f"<p:notesMasterIdLst {XMLNS}>{listed}</p:notesMasterIdLst>"))
    return master.part


def _saved(package: Any) -> bytes:
    """Return the package as a zip file. python-pptx's own saving would put the time into it."""
    from pptx.opc.oxml import serialize_part_xml
    from pptx.opc.serialized import _ContentTypesItem

    parts = list(package.iter_parts())
    files = {"[Content_Types].xml": serialize_part_xml(_ContentTypesItem.xml_for(parts))}
    files["_rels/.rels"] = package._rels.xml
    files |= {part.partname.membername: part.blob for part in parts}
    files |= {part.partname.rels_uri.membername: part.rels.xml for part in parts if part.rels}
    return zipped(files)


@dataclass(frozen=True)
class _Style:
    size: float
    has_equations: bool = False  # If false, each formula is plain text.
    look: str = ""  # The colour and the font, where no placeholder gives them.


@dataclass
class _SlideWriter:
    """Writes the shapes of one slide, and of its notes, as XML."""

    theme: Theme
    language: str
    is_rtl: bool
    part: Any
    parts: dict[str, Any]  # Those of the whole file, by name, so that a picture is stored once.
    last_id: int = field(default=1, init=False)

    def cover(self, title: str, credit: str) -> Iterator[str]:
        layout = self.theme.cover
        yield self._label("Title", layout.title, title, size_to_fit(title, layout.title, 12))
        if credit and layout.body:
            yield self._label("Subtitle", layout.body, credit, size_to_fit(credit, layout.body, 8, 20))

    def content(self, slide: Slide, number: int) -> Iterator[str]:
        layout, laid, title = self.theme.content, lay_out(slide, self.theme), plain_title(slide.title)
        yield self._label("Title", layout.title, title, size_to_fit(title, layout.title, LEAST_TITLE))
        passages = [one for one in laid.shapes if isinstance(one.content, Passage)]
        main = min(passages, key=lambda one: getattr(one.content, "is_panel", False), default=None)
        for shape in laid.shapes:
            yield self._body_shape(shape, laid.size, shape is main)
        yield from self._footers(layout, number)

    def notes(self, text: str) -> Iterator[str]:
        rows = (f"<a:p><a:pPr{self._direction()}/>{self._run(Text(row), None)}</a:p>" for row in text.split("\n"))
        yield _shape(self._name("Slide"), '<p:ph type="sldImg" idx="2"/>', "", "")
        yield _shape(self._name("Notes"), '<p:ph type="body" sz="quarter" idx="3"/>', "", _text_body("".join(rows)))

    def _name(self, kind: str) -> str:
        self.last_id += 1
        return f'id="{self.last_id}" name="{kind} {self.last_id - 1}"'

    def _emus(self, points: float) -> int:
        return round(points * self.theme.emus)

    def _hundredths(self, points: float) -> int:
        """Return a size of type in the file's own hundredths of a point."""
        return max(round(points * self.theme.emus / 127), 100)

    def _direction(self) -> str:
        return ' algn="r" rtl="1"' if self.is_rtl else ' rtl="0"'

    def _place(self, area: Area, may_mirror: bool = True) -> str:
        body = self.theme.body.area
        left = 2 * body.left + body.width - area.left - area.width if self.is_rtl and may_mirror else area.left
        x, y, width, height = map(self._emus, (left, area.top, max(area.width, 1), max(area.height, 1)))
        return f'<a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/>'

    def _label(self, kind: str, place: Placeholder, text: str, size: float) -> str:
        """Return a placeholder with one paragraph, which takes all that it can from the theme."""
        style = _Style(size, look="" if place.is_inherited else place.look)
        run = self._run(Text(text), None if style == _Style(place.size) else style)
        paragraph = f'<a:p><a:pPr marL="0" indent="0"{self._direction()}><a:buNone/></a:pPr>{run}</a:p>'
        own = "" if place.is_inherited else f"<a:xfrm>{self._place(place.area, may_mirror=False)}</a:xfrm>"
        return _shape(self._name(kind), place.tag, own, _text_body(paragraph))

    def _footers(self, layout: Layout, number: int) -> Iterator[str]:
        if layout.footer and layout.footer.text.strip():
            words = f"<a:p>{self._run(Text(layout.footer.text), None)}</a:p>"
            yield _shape(self._name("Footer"), layout.footer.tag, "", _text_body(words))
        if layout.number:
            count = f'<a:fld id="{{C1FF6DA9-008F-8B48-92A6-B652298478BF}}" type="slidenum"><a:t>{number}</a:t></a:fld>'
            yield _shape(self._name("Slide Number"), layout.number.tag, "", _text_body(f"<a:p>{count}</a:p>"))

    def _body_shape(self, shape: Shape, size: float, is_main: bool) -> str:
        content, area = shape.content, shape.area
        if isinstance(content, Picture):
            return self._picture(content, area)
        look = "" if is_main and self.theme.body.is_inherited else self.theme.body.look
        style = _Style(CAPTION if isinstance(content, Caption) else size, look=look)
        if isinstance(content, Grid):
            name = self._name("Table")
            return _with_fallback(lambda one: self._table(name, content, area, one), style)
        name, is_panel = self._name("Text"), isinstance(content, Passage) and content.is_panel
        across, down = map(self._emus, PADDING if is_panel else (0, 0))
        frame = f' wrap="square" numCol="1" anchor="{"ctr" if is_panel else "t"}"'
        place = ""
        if not (is_main and self.theme.body.is_inherited) or area != self.theme.body.area:
            frame += f' lIns="{across}" tIns="{down}" rIns="{across}" bIns="{down}"'
            place = f"<a:xfrm>{self._place(area)}</a:xfrm>{_RECTANGLE}{fill('accent1', 12) if is_panel else ''}"
        tag = self.theme.body.tag if is_main else ""
        return _with_fallback(
            lambda one: _shape(name, tag, place, _text_body(self._paragraphs(content.lines, one), frame)), style
        )

    def _picture(self, picture: Picture, area: Area) -> str:
        """Return a picture on white, since a drawing's black lines would be lost on a dark theme."""
        raw, ending = (
            (svg_to_png(picture.raw, _PIXELS_AN_INCH), "png") if picture.media_type == SVG else as_pixels(picture)
        )
        name = f"/ppt/media/{hashlib.sha256(raw).hexdigest()[:16]}.{ending}"
        if name not in self.parts:
            self.parts[name] = _new_part(self.part, name, f"image/{ending}")
            self.parts[name].blob = raw
        return (
            f'<p:pic><p:nvPicPr><p:cNvPr {self._name("Picture")} descr="{escape(picture.alt)}"/><p:cNvPicPr>'
            '<a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr/></p:nvPicPr><p:blipFill>'
            f'<a:blip r:embed="{_link(self.part, self.parts[name], "image")}"/><a:stretch><a:fillRect/></a:stretch>'
            f"</p:blipFill><p:spPr><a:xfrm>{self._place(area)}</a:xfrm>{_RECTANGLE}{_WHITE}</p:spPr></p:pic>"
        )

    def _table(self, name: str, grid: Grid, area: Area, style: _Style) -> str:
        across, down = map(self._emus, CELL_PADDING)
        margins = f'marL="{across}" marR="{across}" marT="{down}" marB="{down}" anchor="ctr"'
        borders = "".join(f'<a:ln{side} w="12700">{fill("accent1")}</a:ln{side}>' for side in "LRTB")
        rows = []
        for row, height in zip(grid.table.rows, grid.heights, strict=True):
            cells = (
                "<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>"
                f"{self._paragraphs(lines_of(cell.blocks) or [Line(())], style)}</a:txBody><a:tcPr {margins}>"
                f"{borders}{fill('accent1', 20) if cell.is_heading else '<a:noFill/>'}</a:tcPr></a:tc>"
                for cell in row
            )
            rows.append(f'<a:tr h="{self._emus(height)}">{"".join(cells)}</a:tr>')
        columns = "".join(f'<a:gridCol w="{self._emus(width)}"/>' for width in grid.widths)
        return (
            f"<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr {name}/><p:cNvGraphicFramePr/><p:nvPr/>"
            f"</p:nvGraphicFramePr><p:xfrm>{self._place(area)}</p:xfrm><a:graphic>"
            '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>'
            f'<a:tblPr rtl="{self.is_rtl:d}" firstRow="{grid.table.has_header:d}"/><a:tblGrid>{columns}</a:tblGrid>'
            f"{''.join(rows)}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
        )

    def _paragraphs(self, lines: Sequence[Line], style: _Style) -> str:
        """Return paragraphs whose spacing and indents are those that were measured, whatever the theme's are."""
        step, written = self._emus(INDENT * style.size), []
        for at, (line, marker) in enumerate(zip(lines, _markers(lines), strict=True)):
            inlines = line.inlines
            if line.marker and "buNone" in marker:
                inlines = [Text(f"{line.number}. "), *inlines]
            level = min(line.depth - bool(line.marker), 8)  # An item's later paragraphs are deeper, and end no list.
            align = "ctr" if line.is_centered else "r" if self.is_rtl else "l"
            gap = self._hundredths(GAP * style.size) if at else 0
            written.append(
                f'<a:p><a:pPr marL="{step * line.depth}" indent="{-step if line.marker else 0}" lvl="{level}" '
                f'algn="{align}" rtl="{self.is_rtl:d}"><a:lnSpc><a:spcPct val="100000"/></a:lnSpc>'
                f'<a:spcBef><a:spcPts val="{gap}"/></a:spcBef><a:spcAft><a:spcPts val="0"/></a:spcAft>{marker}</a:pPr>'
                f"{''.join(self._inline(one, style) for one in inlines)}"
                f'<a:endParaRPr lang="{self.language}" sz="{self._hundredths(style.size)}"/></a:p>'
            )
        return "".join(written)

    def _inline(self, inline: Text | Formula | LineBreak, style: _Style) -> str:
        size = self._hundredths(style.size)
        if isinstance(inline, LineBreak):
            return f'<a:br><a:rPr lang="{self.language}" sz="{size}"/></a:br>'
        if isinstance(inline, Text):
            return self._run(inline, style)
        if style.has_equations and (omml := maths.converted(inline, "omml")):
            return _equation(omml, inline.is_display, size, _colour(style.look))
        return self._run(Text(formula_as_text(inline), direction="ltr"), style)

    def _run(self, text: Text, style: _Style | None) -> str:
        words, language = text.text, self.language
        if self.is_rtl and text.direction == "ltr":  # PowerPoint goes by the language, and others by the marks.
            words, language = f"\u200e{words}\u200e", "en-US"
        marks = (f' sz="{self._hundredths(style.size)}"' if style else "") + ' b="1"' * text.is_bold
        look = style.look if style else ""
        if text.is_code:
            look = _colour(look) + '<a:latin typeface="Courier New"/>'
        if text.link:
            look += f'<a:hlinkClick r:id="{_link(self.part, text.link, "hyperlink")}"/>'
        marks += ' i="1"' * text.is_italic
        return f'<a:r><a:rPr lang="{language}"{marks}>{look}</a:rPr><a:t>{escape(words)}</a:t></a:r>'


def _shape(name: str, placeholder: str, place: str, text: str) -> str:
    kind = '<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>' if placeholder else '<p:cNvSpPr txBox="1"/>'
    about = f"<p:nvSpPr><p:cNvPr {name}/>{kind}<p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
    return f"<p:sp>{about}<p:spPr>{place}</p:spPr>{text}</p:sp>"


def _text_body(paragraphs: str, frame: str = "") -> str:
    fit = "<a:noAutofit/>" if frame else ""
    return f"<p:txBody><a:bodyPr{frame}>{fit}</a:bodyPr><a:lstStyle/>{paragraphs}</p:txBody>"


def _colour(look: str) -> str:
    return look.partition("<a:latin")[0]


def _with_fallback(write: Callable[[_Style], str], style: _Style) -> str:
    """Return a shape. If it has equations, add a copy with plain text for the programs that would show nothing."""
    best = write(replace(style, has_equations=True))
    return _CHOICE.format(best, write(style)) if "<a14:m>" in best else best


def _markers(lines: Sequence[Line]) -> Iterator[str]:
    """Yield each paragraph's bullet. An item names its number only where counting from 1 would get it wrong."""
    counted: dict[int, int] = {}
    for line in lines:
        level = line.depth - bool(line.marker)
        expected = counted.get(level, 0) + 1
        counted = {depth: number for depth, number in counted.items() if depth < level}
        if line.marker == "bullets":
            yield '<a:buSzPct val="100000"/><a:buFont typeface="Arial"/><a:buChar char="\u2022"/>'
        elif line.marker and 1 <= line.number <= _MOST_NUMBER:
            kind = "alphaUcPeriod" if line.marker == "letters" else "arabicPeriod"
            counted[level] = line.number if line.number == expected else -1
            start = "" if line.number == expected else f' startAt="{line.number}"'
            yield f'<a:buSzPct val="100000"/><a:buFont typeface="+mj-lt"/><a:buAutoNum type="{kind}"{start}/>'
        else:
            yield "<a:buNone/>"


@lru_cache(maxsize=1024)
def _equation(omml: str, is_display: bool, size: int, colour: str) -> str:
    """Return Word's form of an equation as PowerPoint's, in which each run has DrawingML's properties."""
    root, m = etree.fromstring(omml), f"{{{_MATHS}}}"
    etree.strip_elements(root, "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}*")

    def look(is_italic: bool, is_bold: bool = False) -> Any:
        marks = f'lang="en-US" sz="{size}" b="{is_bold:d}" i="{is_italic:d}"'
        return etree.fromstring(
            f'<a:rPr xmlns:a="{NAMESPACES["a"]}" {marks}>{colour}<a:latin typeface="Cambria Math"/></a:rPr>'
        )

    for run in root.iter(f"{m}r"):
        style = next((one.get(f"{m}val", "") for one in run.iter(f"{m}sty")), "i")
        is_italic = "i" in style and run.find(f"{m}rPr/{m}nor") is None
        for words in run.findall(f"{m}t")[:1]:
            words.addprevious(look(is_italic, "b" in style))
            if is_italic and run.find(f"{m}rPr/{m}scr") is None:
                words.text = "".join(_italic(letter, "b" in style) for letter in words.text or "")
    for node in list(root.iter(*(m + name for name in _STRUCTURES.split()))):  # Bars and brackets have a look too.
        tag = f"{m}{etree.QName(node).localname}Pr"
        if (properties := node.find(tag)) is None:
            node.insert(0, properties := etree.Element(tag))
        etree.strip_elements(properties, f"{m}ctrlPr")
        etree.SubElement(properties, f"{m}ctrlPr").append(look(True))
    written = etree.tostring(root, encoding="unicode")
    if is_display:
        centred = '<m:oMathParaPr><m:jc m:val="centerGroup"/></m:oMathParaPr>'
        written = f'<m:oMathPara xmlns:m="{_MATHS}">{centred}{written}</m:oMathPara>'
    return f"<a14:m>{written}</a14:m>"


def _italic(letter: str, is_bold: bool) -> str:
    """Return a variable as the mathematical italic letter that PowerPoint stores."""
    if letter == "h" and not is_bold:
        return "\u210e"
    script, _, name = unicodedata.name(letter, "").replace(" LETTER", "").partition(" ")
    try:
        is_letter = script in ("LATIN", "GREEK")
        return unicodedata.lookup(f"MATHEMATICAL {'BOLD ' * is_bold}ITALIC {name}") if is_letter else letter
    except KeyError:
        return letter
