"""Turns the blocks of the document model into WordprocessingML, which any Word file can then take in.

Lengths are in twips, which are twentieths of a point. Word refuses a file whose properties are out of the schema's
order, so those of a paragraph and those of a run are each put together in one place.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from urllib.parse import quote

import regex

from onetask.exports.word_styles import (
    BOLD,
    CELL_MARGIN,
    GREY,
    LARGE_TYPE_SIZE,
    MONOSPACE,
    TYPE_SIZE,
    borders,
    size_of,
    style_id,
)
from onetask.typeset import maths
from onetask.typeset.compiler import CannotTypeset
from onetask.typeset.document import (
    Block,
    Box,
    Cell,
    Code,
    Figure,
    Formula,
    Heading,
    Inline,
    ItemList,
    LineBreak,
    Paragraph,
    Picture,
    Quotation,
    Rule,
    Sheet,
    Table,
    Text,
    is_displayed,
    leads_to,
    walk,
)
from onetask.typeset.markup import writable
from onetask.typeset.pictures import as_pixels

OFFICE = "http://schemas.openxmlformats.org"
RELATIONSHIP = f"{OFFICE}/officeDocument/2006/relationships"
DECLARATIONS = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIP}" '
    f'xmlns:wp="{OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:m="{OFFICE}/officeDocument/2006/math"'
)
MILLIMETRE = 1440 / 25.4
_EMU_IN_A_TWIP = 635
_INDENT = 420
_TALLEST_PICTURE = 0.68  # Of the height between the margins, as in a PDF.
_LINE = 253  # The height of a line of the usual type.
_APART = 180  # The space above a question, above a blank to fill in, and below lines to write on.
_LONGEST_LARGE_LINE = round(180 * MILLIMETRE)  # About 60 letters.
_FORMATS = {"bullets": "bullet", "numbers": "decimal", "letters": "upperLetter"}
_LONGEST_WHOLE_TABLE = 8  # A table with more rows may run over to the next side.
_ID = "\0"  # It stands on each side of an id that depends on what else the file holds. No text has one.
_RIGHT, _LEFT = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}", r"\p{Bidi_Class=L}"
# A stretch of words that runs against the text around it, by whether that text runs from right to left.
_TURNED = {
    False: regex.compile(rf"([{_RIGHT}](?:[^{_LEFT}{_RIGHT}]*+[{_RIGHT}])*+\p{{M}}*)"),
    True: regex.compile(rf"([{_LEFT}](?:[^{_LEFT}{_RIGHT}]*+[{_LEFT}])*+[\p{{M}}\d]*)"),
}


@dataclass(frozen=True)
class Passage:
    """Some paragraphs and tables, with what they refer to. Its ids count from 1 until a file takes it in."""

    xml: str
    ids: int  # How many ids its lists and pictures use.
    lists: dict[int, str]  # The levels of each list, by its id.
    relationships: dict[str, str]  # Each as XML, by its id, which is a digest of what it leads to.
    media: dict[str, bytes]  # The pictures, by their names in the archive.


@dataclass
class References:
    """What the passages in one file refer to."""

    last_id: int = 0
    lists: dict[int, str] = field(default_factory=dict)
    relationships: dict[str, str] = field(default_factory=dict)
    media: dict[str, bytes] = field(default_factory=dict)

    def take_in(self, passage: Passage) -> str:
        """Return a passage's XML, with ids that nothing else in the file has."""
        pieces = passage.xml.split(_ID)
        pieces[1::2] = [str(self.last_id + int(one)) for one in pieces[1::2]]
        self.lists |= {self.last_id + key: levels for key, levels in passage.lists.items()}
        self.relationships |= passage.relationships
        self.media |= passage.media
        self.last_id += passage.ids
        return "".join(pieces)

    def numbering(self) -> tuple[str, str]:
        """Return the definitions of the lists, and the lists themselves, which must follow every definition."""
        definition = '<w:abstractNum w:abstractNumId="{}"><w:multiLevelType w:val="multilevel"/>{}</w:abstractNum>'
        return (
            "".join(definition.format(*one) for one in self.lists.items()),
            "".join(f'<w:num w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>' for key in self.lists),
        )


def write_passage(blocks: Sequence[Block], sheet: Sheet, width: int, height: int, is_in_cell: bool = False) -> Passage:
    """Write some of a sheet's blocks, for a place of this size."""
    writer = _Writer(sheet, height)
    xml = writer.blocks(blocks, _Place(width, is_in_cell=is_in_cell))
    return Passage(xml, writer.ids, writer.lists, writer.relationships, writer.media)


def prepare_formulas(sheets: Iterable[Sheet]) -> None:
    """Convert all the formulas of these sheets at once, which is far quicker than one by one."""
    maths.prepare(one for sheet in sheets for one in walk(sheet.blocks) if isinstance(one, Formula))


def escaped(text: str) -> str:
    return escape(writable(text))


def relationship(key: str, kind: str, target: str) -> str:
    mode = ' TargetMode="External"' if kind == "hyperlink" else ""
    return f'<Relationship Id="{key}" Type="{RELATIONSHIP}/{kind}" Target="{escaped(target)}"{mode}/>'


def line(sheet: Sheet, style: str, runs: str, tabs: str = "") -> str:
    """Return a paragraph that stands outside a sheet's blocks, such as its title."""
    return _Writer(sheet, 0).paragraph(runs, _Place(0, style), tabs=tabs)


def gap(height: int = 20, before: str = "", after: str = "") -> str:
    """Return a paragraph with nothing in it. `before` and `after` are the properties on each side of its spacing."""
    spacing = f'<w:spacing w:before="0" w:after="0" w:line="{height}" w:lineRule="exact"/>'
    return f"<w:p><w:pPr>{before}{spacing}{after}</w:pPr></w:p>"


def runs_of(text: Text, sheet: Sheet) -> str:
    """Return the runs of some words. Word takes each run's direction from its properties, and not from its letters."""
    look = MONOSPACE * text.is_code + BOLD * text.is_bold
    if text.is_italic:
        look += BOLD * (not text.is_bold) if sheet.is_large else "<w:i/><w:iCs/>"
    if text.is_note:
        look += GREY + size_of(0.86 * (LARGE_TYPE_SIZE if sheet.is_large else TYPE_SIZE))
    look += '<w:u w:val="single"/>' * bool(text.link)
    is_rtl = text.direction == "rtl" if text.direction else sheet.is_rtl and not text.is_code
    words = f"\u200e{text.text}\u200e" if text.direction == "ltr" and sheet.is_rtl else text.text
    stretches = [words] if words.isascii() and not is_rtl else _TURNED[is_rtl].split(words)
    looks = itertools.cycle((f"{look}<w:rtl/>", look) if is_rtl else (look, f"{look}<w:rtl/>"))
    return "".join(_run(one, its_look) for one, its_look in zip(stretches, looks, strict=False) if one)


def _run(text: str, look: str) -> str:
    start = '<w:t xml:space="preserve">'
    words = escaped(text).replace("\n", f"</w:t><w:br/>{start}").replace("\t", f"</w:t><w:tab/>{start}")
    return f"<w:r>{f'<w:rPr>{look}</w:rPr>' if look else ''}{start}{words}</w:t></w:r>"


@dataclass(frozen=True)
class _Place:
    """Where a block goes, and the look that it inherits."""

    width: int  # Of the side or the cell, with the indent.
    style: str = "Text"
    indent: int = 0
    depth: int = 0  # How many lists hold it.
    is_in_cell: bool = False
    is_quoted: bool = False
    is_whole: bool = False  # All that it holds stays on one side.
    is_kept: bool = False  # Its end stays on one side with what follows.


class _Writer:
    def __init__(self, sheet: Sheet, height: int) -> None:
        self._sheet, self._height = sheet, height
        self._scale = LARGE_TYPE_SIZE / TYPE_SIZE if sheet.is_large else 1
        self._handwriting = round((11 if sheet.is_large else 8) * MILLIMETRE)  # The height of a line to write on.
        self._due_number = ""  # The properties that give the next paragraph its item's number.
        self._due_space = 0  # Above the next paragraph, instead of what its style has.
        self._is_break_due = False
        self._bullets = 0  # The id that all lists of bullets share.
        self.ids = 0
        self.lists: dict[int, str] = {}
        self.relationships: dict[str, str] = {}
        self.media: dict[str, bytes] = {}

    def blocks(self, blocks: Sequence[Block], place: _Place) -> str:
        written = []
        for block, following in itertools.zip_longest(blocks, blocks[1:]):
            is_kept = place.is_kept if following is None else place.is_whole or leads_to(block, following)
            written.append(self._block(block, place if is_kept == place.is_kept else replace(place, is_kept=is_kept)))
            if block == Rule("write") and following != block:
                self._due_space = _APART
        return "".join(written)

    def paragraph(self, runs: str, place: _Place, tabs: str = "", spacing: str = "", is_centered: bool = False) -> str:
        is_rtl = self._sheet.is_rtl and place.style != "Code"
        hanging = f' w:hanging="{round(_INDENT * self._scale)}"' if self._due_number else ""
        is_short = self._sheet.is_large and not (tabs or is_centered)
        spare = max(place.width - _LONGEST_LARGE_LINE, 0) * is_short
        properties = (
            f'<w:pStyle w:val="{style_id(place.style, self._sheet.is_large)}"/>',
            "<w:keepNext/>" * place.is_kept,
            "<w:keepLines/>" * place.is_whole,
            "<w:pageBreakBefore/>" * self._is_break_due,
            self._due_number,
            f"<w:pBdr>{borders(('right' if is_rtl else 'left',), 12, '8B939C', 8)}</w:pBdr>" if place.is_quoted else "",
            f"<w:tabs>{tabs}</w:tabs>" if tabs else "",
            "<w:bidi/>" * is_rtl,
            spacing or f'<w:spacing w:before="{round(self._due_space * self._scale)}"/>' * bool(self._due_space),
            f'<w:ind w:left="{place.indent}" w:right="{spare}"{hanging}/>' if place.indent or spare else "",
            '<w:jc w:val="center"/>' * is_centered,
            "<w:rPr><w:rtl/></w:rPr>" * is_rtl,  # An item's number takes its direction from here.
        )
        self._due_number, self._due_space, self._is_break_due = "", 0, False
        return f"<w:p><w:pPr>{''.join(properties)}</w:pPr>{runs}</w:p>"

    def _block(self, block: Block, place: _Place) -> str:
        match block:
            case Paragraph():
                if any(isinstance(one, Text) and "___" in one.text for one in block.inlines):
                    self._due_space = _APART
                return self._words(block.inlines, place, block.is_centered)
            case Heading():
                return self._words(block.inlines, replace(place, style=f"Heading{min(block.level, 4)}"))
            case ItemList():
                return self._list(block, place)
            case Table():
                return self._table(block, place)
            case Figure():
                return self._figure(block, place)
            case Code():
                return self.paragraph(_run(block.text, ""), replace(place, style="Code", is_whole=True))
            case Quotation():
                return self.blocks(block.blocks, replace(place, indent=place.indent + _INDENT, is_quoted=True))
            case Box():
                return self._box(block, place)
            case Rule():
                return self._rule(block, place)

    def _words(self, inlines: Sequence[Inline], place: _Place, is_centered: bool = False) -> str:
        """Write a paragraph, which each displayed formula divides."""
        lines: list[list[Inline]] = []
        for is_formula, group in itertools.groupby(inlines, is_displayed):
            parts = list(group)
            lines += [[one] for one in parts] if is_formula else [parts]
        written = []
        for parts in lines:
            runs = "".join(self._inline(one, place) for one in parts)
            if all(isinstance(one, Formula) and not one.is_display for one in parts):
                runs += _run(" ", "")  # Word would display a formula that has a paragraph to itself.
            here = place if parts is lines[-1] else replace(place, is_kept=True)
            written.append(self.paragraph(runs, here, is_centered=is_centered or any(map(is_displayed, parts))))
        return "".join(written)

    def _inline(self, part: Inline, place: _Place) -> str:
        match part:
            case Text(link=""):
                return runs_of(part, self._sheet)
            case Text():
                address = quote(part.link, safe="%/:?#@!$&'()*+,;=")
                key = f"link{_digest(address.encode())}"
                self.relationships[key] = relationship(key, "hyperlink", address)
                return f'<w:hyperlink r:id="{key}">{runs_of(part, self._sheet)}</w:hyperlink>'
            case Formula():
                if (equation := maths.converted(part, "omml")) is None:
                    return runs_of(Text(part.tex, is_code=True), self._sheet)
                return f"<m:oMathPara>{equation}</m:oMathPara>" if part.is_display else equation
            case Picture():
                return self._picture(part, place.width - place.indent)
            case LineBreak():
                return "<w:r><w:br/></w:r>"

    def _picture(self, picture: Picture, room: int) -> str:
        try:
            raw, ending = as_pixels(picture)
        except CannotTypeset:
            return runs_of(Text(f"[{picture.alt}]"), self._sheet)
        key, number = f"picture{_digest(raw)}", f"{_ID}{self._new_id()}{_ID}"
        self.media[f"word/media/{key}.{ending}"] = raw
        self.relationships[key] = relationship(key, "image", f"/word/media/{key}.{ending}")
        width, height = (max(side, 1) * MILLIMETRE for side in (picture.width, picture.height))
        scale = _EMU_IN_A_TWIP * min(self._scale, max(room, _INDENT) / width, _TALLEST_PICTURE * self._height / height)
        size = f'cx="{round(width * scale)}" cy="{round(height * scale)}"'
        names = f'id="{number}" name="Picture {number}" descr="{escaped(picture.alt)}"'
        drawing = f"{OFFICE}/drawingml/2006"
        return (
            f'<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {size}/><wp:docPr {names}/>'
            f'<wp:cNvGraphicFramePr><a:graphicFrameLocks xmlns:a="{drawing}/main" noChangeAspect="1"/>'
            f'</wp:cNvGraphicFramePr><a:graphic xmlns:a="{drawing}/main"><a:graphicData uri="{drawing}/picture">'
            f'<pic:pic xmlns:pic="{drawing}/picture"><pic:nvPicPr><pic:cNvPr {names}/><pic:cNvPicPr/></pic:nvPicPr>'
            f'<pic:blipFill><a:blip r:embed="{key}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr>'
            f'<a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
            "</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )

    def _figure(self, figure: Figure, place: _Place) -> str:
        above = replace(place, is_kept=place.is_kept or bool(figure.caption))
        single = '<w:spacing w:line="240" w:lineRule="auto"/>'
        picture = self.paragraph(self._inline(figure.picture, place), above, spacing=single, is_centered=True)
        return picture + (self._words(figure.caption, replace(place, style="Caption"), True) if figure.caption else "")

    def _rule(self, rule: Rule, place: _Place) -> str:
        if rule.kind == "overleaf":
            self._is_break_due = not place.is_in_cell
            return ""
        if rule.kind == "plain":
            return self._due(place) + gap(120, f"<w:pBdr>{borders(('bottom',), 4, 'C5CBD2')}</w:pBdr>") + gap(120)
        tab = f'<w:tab w:val="right" w:leader="underscore" w:pos="{place.width}"/>'
        above = self._handwriting - round(_LINE * self._scale)
        spacing = f'<w:spacing w:before="{above}" w:after="0" w:line="240" w:lineRule="auto"/>'
        return self.paragraph("<w:r><w:tab/></w:r>", place, tab, spacing)

    def _list(self, items: ItemList, place: _Place) -> str:
        inner = replace(
            place,
            style="Item" if place.style == "Text" else place.style,
            indent=place.indent + round(_INDENT * self._scale),
            depth=min(place.depth + 1, 9),
            is_whole=place.is_whole or items.is_questions,
        )
        written, key, expected = [self._due(place) if self._due_number else ""], 0, None
        for item in items.items:
            if items.kind == "bullets":
                key = self._bullets = self._bullets or self._new_list("bullets", 1, 9)
            elif item.number != expected:
                key = self._new_list(items.kind, item.number, inner.depth)
            level = f'<w:ilvl w:val="{inner.depth - 1}"/>'
            self._due_number, expected = (
                f'<w:numPr>{level}<w:numId w:val="{_ID}{key}{_ID}"/></w:numPr>',
                item.number + 1,
            )
            self._due_space = _APART if items.is_questions else self._due_space
            here = replace(inner, is_kept=place.is_kept or (place.is_whole and item is not items.items[-1]))
            written.append(self.blocks(item.blocks, here))
            written.append(self.paragraph("", here) if self._due_number else "")
        return "".join(written)

    def _new_list(self, kind: str, start: int, depth: int) -> int:
        step = round(_INDENT * self._scale)
        self.lists[key := self._new_id()] = "".join(
            f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{_FORMATS[kind]}"/>'
            f'<w:lvlText w:val="{"•" if kind == "bullets" else f"%{level + 1}."}"/>'
            f'<w:pPr><w:ind w:left="{step * (level + 1)}" w:hanging="{step}"/></w:pPr></w:lvl>'
            for level in range(depth)
        )
        return key

    def _new_id(self) -> int:
        self.ids += 1
        return self.ids

    def _due(self, place: _Place) -> str:
        """Write the number or the new side that is due, before something that cannot carry it."""
        if self._due_number:
            return self.paragraph("", replace(place, is_kept=True))
        is_due, self._is_break_due = self._is_break_due, False
        return gap(before="<w:keepNext/><w:pageBreakBefore/>") * is_due

    def _table(self, table: Table, place: _Place) -> str:
        widths = [round(share * (place.width - place.indent)) for share in table.shares]
        return self._due(place) + self._grid("".join(self._rows(table, widths, place)), widths, place)

    def _rows(self, table: Table, widths: Sequence[int], place: _Place) -> Iterator[str]:
        is_whole = not table.is_form and (place.is_whole or len(table.rows) <= _LONGEST_WHOLE_TABLE)
        for number, row in enumerate(table.rows, 1):
            is_header = number == 1 and table.has_header
            is_kept = place.is_kept and is_whole if number == len(table.rows) else is_whole or is_header
            inner = _Place(0, "Text" if table.is_form else "Cell", is_in_cell=True, is_whole=is_kept, is_kept=is_kept)
            properties = "<w:cantSplit/>" * (not table.is_form)
            if not is_header and not all(cell.blocks for cell in row):
                properties += f'<w:trHeight w:val="{self._handwriting}"/>'
            cells = "".join(self._cell(cell, width, inner) for cell, width in zip(row, widths, strict=True))
            yield f"<w:tr><w:trPr>{properties}{'<w:tblHeader/>' * is_header}</w:trPr>{cells}</w:tr>"

    def _cell(self, cell: Cell, width: int, place: _Place, properties: str = "") -> str:
        place = replace(place, width=max(width - 2 * CELL_MARGIN, _INDENT))
        shade = '<w:shd w:val="clear" w:color="auto" w:fill="EEF1F4"/>' * cell.is_heading
        self._due_space = 80 if place.style == "Text" else 0
        content = self.blocks(cell.blocks, place) or self.paragraph("", place)
        return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{properties}{shade}</w:tcPr>{content}</w:tc>'

    def _box(self, box: Box, place: _Place) -> str:
        width, due = place.width - place.indent, self._due(place)
        frame = f"<w:tcBorders>{borders(('top', 'left', 'bottom', 'right'), 12, '000000')}</w:tcBorders>"
        cell = self._cell(Cell(box.blocks), width, _Place(0, is_in_cell=True), frame)
        return due + self._grid(f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{cell}</w:tr>", [width], place)

    def _grid(self, rows: str, widths: Sequence[int], place: _Place) -> str:
        """Write a table, and the paragraph that must end a cell and that keeps two tables from fusing."""
        columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        return (
            f'<w:tbl><w:tblPr><w:tblStyle w:val="SheetTable"/>{"<w:bidiVisual/>" * self._sheet.is_rtl}'
            f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblInd w:w="{place.indent}" w:type="dxa"/>'
            f'<w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>'
        ) + gap(120, "<w:keepNext/>" * place.is_kept)


def _digest(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()[:16]
