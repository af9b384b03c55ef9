"""Writes a book as a Word file."""

from __future__ import annotations

import io
import re
import zipfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT, WD_SECTION
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.section import Section
from docx.shared import Emu, Inches, Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from lxml import html
from lxml.html import HtmlElement

from onetask.exports.book import Book, Page, zipped
from onetask.typeset.markup import RIGHT_TO_LEFT

_HEADINGS = {f"h{level}": f"Heading {min(level, 4)}" for level in range(1, 7)}
_BLOCKS = {"p", "ul", "ol", "table", "pre", "blockquote", "hr", "div", "dl", "dt", "dd", "section", *_HEADINGS}
_INDENT_POINTS = 21
_LEFT_TO_RIGHT_MARK = "\u200e"
_LETTER_PAPER = ("en", "us", "ca", "mx", "ph", "cl", "co")  # Plain English, and the countries whose paper is not A4.
_MARGIN = Mm(17)
_HEADING_SIZES = {"Title": 26, "Heading 1": 16, "Heading 2": 13, "Heading 3": 11.5, "Heading 4": 11}
# The size of each added style's font and the space after its paragraphs, in points.
_OWN_STYLES = {"Note": (9.5, 4), "Cell": (10, 2), "Code": (9, 6), "Item": (11, 3), "Contents": (11, 1)}


def write_word(book: Book) -> bytes:
    """Write the cover and the table of contents, and then each of the book's pages on a new sheet."""
    document = docx.Document()
    _set_styles(document, book)
    _set_sheet(document.sections[0], book, is_wide=False)
    body = _Body(document, book.is_rtl)
    body.add_line(book.title, "Title")
    body.add_line(book.edition, "Subtitle")
    body.add_html(book.cover)
    _add_contents(body, book)
    footer = document.sections[0].footer.paragraphs[0]
    footer.add_run(f"{book.title} · ")
    _add_field(footer, "PAGE")
    was_wide = False
    for number, page in enumerate(book.pages):
        if page.is_wide != was_wide:
            _set_sheet(document.add_section(WD_SECTION.NEW_PAGE), book, page.is_wide)
        _add_title(body, page, number).paragraph_format.page_break_before = page.is_wide == was_wide
        if page.is_teachers:
            body.add_line(book.edition, "Note")
        body.add_html(page.html)
        was_wide = page.is_wide
    return _to_bytes(document, book)


def _add_title(body: _Body, page: Page, number: int) -> Paragraph:
    """Add a page's title, with a bookmark for the table of contents."""
    title = body.add_line(page.title, "Heading 1")
    title.runs[0].element.addprevious(_xml("bookmarkStart", id=str(number), name=f"page{number}"))
    title.runs[-1].element.addnext(_xml("bookmarkEnd", id=str(number)))
    return title


def _add_contents(body: _Body, book: Book) -> None:
    body.add_line(book.contents, "Heading 2")
    for section, pages in book.sections:
        if section:
            body.add_line(section, "Heading 3")
        for page in pages:
            line, anchor = body.add_line(f"{page.title}\t", "Contents"), f"page{book.pages.index(page)}"
            line.paragraph_format.tab_stops.add_tab_stop(body.width, WD_TAB_ALIGNMENT.RIGHT)
            line._p.append(_xml("hyperlink", line.runs[0].element, anchor=anchor))
            _add_field(line, f"PAGEREF {anchor} \\h")  # Word fills it in when it prints.


def _add_field(paragraph: Paragraph, instruction: str) -> None:
    paragraph._p.append(_xml("fldSimple", paragraph.add_run("").element, instr=instruction))


def _set_sheet(section: Section, book: Book, is_wide: bool) -> None:
    region = book.language.lower().split("-")
    is_letter = region == ["en"] or (len(region) > 1 and region[-1] in _LETTER_PAPER)
    short, long = (Inches(8.5), Inches(11)) if is_letter else (Mm(210), Mm(297))
    section.orientation = WD_ORIENT.LANDSCAPE if is_wide else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = (long, short) if is_wide else (short, long)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN
    section.footer_distance = Mm(8)


def _set_styles(document: Document, book: Book) -> None:
    styles = document.styles
    normal = styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(11)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(5), 1.0
    scripts = ["val"]
    if book.is_rtl:
        scripts.append("bidi")
    elif book.language[:2] in ("zh", "ja", "ko"):
        scripts.append("eastAsia")
    for language in styles.element.iter(qn("w:lang")):
        language.attrib.update({qn(f"w:{script}"): book.language for script in scripts})
    for name, size in _HEADING_SIZES.items():
        font = styles[name].font
        font.size, font.color.rgb, font.italic = Pt(size), RGBColor(0, 0, 0), False
        styles[name].paragraph_format.space_before = Pt(0 if name == "Heading 1" else 9)
        styles[name].paragraph_format.space_after = Pt(4)
    for name, (size, after) in _OWN_STYLES.items():
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.paragraph_format.space_after = normal, Pt(size), Pt(after)
    styles["Code"].font.name, styles["Code"].paragraph_format.keep_together = "Courier New", True
    for name in ("Note", "Subtitle", "Footer"):
        styles[name].font.color.rgb = RGBColor(0x4D, 0x56, 0x61)
    styles["Footer"].font.size = Pt(8.5)
    for setting in document.settings.element.iter(qn("w:compatSetting")):  # Without this, Word uses compatibility mode.
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")


def _to_bytes(document: Document, book: Book) -> bytes:
    properties = document.core_properties
    properties.title, properties.subject, properties.comments = book.title[:255], book.edition[:255], book.credit[:255]
    properties.author, properties.language = "", book.language
    properties.created = properties.modified = datetime(2000, 1, 1, tzinfo=UTC)  # The same work gives the same bytes.
    document.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})


def _xml(tag: str, /, *children: Any, **attributes: str) -> Any:
    """Make an element of WordprocessingML, for what python-docx cannot express."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    element.extend(children)
    return element


@dataclass(frozen=True)
class _Place:
    """Where the next block goes, and the look that it inherits."""

    container: Document | _Cell
    style: str = "Normal"
    depth: int = 0
    is_bold: bool = False


class _Body:
    """Adds HTML to a document, as Word's paragraphs, lists and tables."""

    def __init__(self, document: Document, is_rtl: bool) -> None:
        self._document, self._is_rtl = document, is_rtl
        self._pending_list: int | None = None  # The list whose number the next paragraph takes.
        self._style_id = cache(document.part.get_style_id)  # Each lookup would read through all of the styles.
        self._is_page_break_due = False
        self._paragraphs: list[Paragraph] = []

    @property
    def width(self) -> Emu:
        """The width between the current sheet's margins."""
        sheet = self._document.sections[-1]
        return Emu((sheet.page_width or 0) - (sheet.left_margin or 0) - (sheet.right_margin or 0))

    def add_line(self, text: str, style: str) -> Paragraph:
        paragraph = self._add_paragraph(_Place(self._document, style))
        self._add_run(paragraph, text, frozenset())
        return paragraph

    def add_html(self, page: str) -> None:
        self._add_children(html.fragment_fromstring(f"<div>{page}</div>"), _Place(self._document))

    def _add_children(self, node: HtmlElement, place: _Place) -> None:
        """Add an element's blocks, and a paragraph for each stretch of words between them."""
        words: list[str | HtmlElement] = [node.text or ""]
        for child in node:
            if child.tag in _BLOCKS:
                self._add_words(words, place, node)
                self._add_block(child, place)
                words = []
            elif isinstance(child.tag, str):
                words.append(child)
            words.append(child.tail or "")
        self._add_words(words, place, node)

    def _add_block(self, node: HtmlElement, place: _Place) -> None:
        if node.tag in ("ul", "ol"):
            self._add_list(node, place)
        elif node.tag == "table":
            self._add_table(node, place)
        elif node.tag == "pre":
            self._add_paragraph(replace(place, style="Code")).add_run(node.text_content().rstrip("\n"))
        elif "overleaf" in node.classes:
            self._is_page_break_due = True
        elif node.tag == "hr":
            rule = self._add_paragraph(place)
            if "write" in node.classes:
                rule.paragraph_format.space_before = Pt(8)
                rule.paragraph_format.tab_stops.add_tab_stop(self.width, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.LINES)
                rule.add_run("\t")
        else:
            style = _HEADINGS.get(str(node.tag), "Note" if "note" in node.classes else place.style)
            depth = place.depth + (node.tag in ("blockquote", "dd"))
            self._add_children(node, replace(place, style=style, depth=depth))

    def _add_list(self, node: HtmlElement, place: _Place) -> None:
        inner = replace(place, style="Item" if place.style == "Normal" else place.style, depth=place.depth + 1)
        kind = "bullet" if node.tag == "ul" else "upperLetter" if node.get("type") == "A" else "decimal"
        if self._pending_list is not None:  # The item that holds this list opens with it.
            self._add_paragraph(place)
        number = self._define_list(kind, node.get("start", "1"), inner.depth)
        for item in node.findall("li"):
            if value := item.get("value"):
                number = self._define_list(kind, value, inner.depth)
            self._pending_list, first = number, len(self._paragraphs)
            self._add_children(item, replace(inner, is_bold=inner.is_bold or "key" in item.classes))
            if self._pending_list is not None:
                self._add_paragraph(inner)
            if "questions" in node.classes:
                self._paragraphs[first].paragraph_format.space_before = Pt(8)
                for paragraph in self._paragraphs[first:-1]:
                    paragraph.paragraph_format.keep_with_next = True

    def _define_list(self, kind: str, start: str, depth: int) -> int:
        """Define a new list, and return its id."""
        numbering = self._document.part.numbering_part.element
        name = str(1000 + len(numbering))
        level = _xml(
            "lvl",
            _xml("start", val=start),
            _xml("numFmt", val=kind),
            _xml("lvlText", val="•" if kind == "bullet" else "%1."),
            _xml("pPr", _xml("ind", left=str(20 * _INDENT_POINTS * depth), hanging=str(20 * _INDENT_POINTS))),
            ilvl="0",
        )
        numbering.find(qn("w:num")).addprevious(_xml("abstractNum", level, abstractNumId=name))
        numbering.append(_xml("num", _xml("abstractNumId", val=name), numId=name))
        return int(name)

    def _add_table(self, node: HtmlElement, place: _Place) -> None:
        rows = [[cell for cell in row if cell.tag in ("th", "td")] for row in node.iter("tr")]
        if not (count := max(map(len, rows), default=0)):
            return
        if self._pending_list is not None:
            self._add_paragraph(place)
        table = self._document.add_table(len(rows), count, "Table Grid")
        table.autofit = False
        if self._is_rtl:
            table._tbl.bidiVisual_val = True
        widths = _column_widths([[row[index] for row in rows if row[index:]] for index in range(count)], self.width)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for row, given in zip(table.rows, rows, strict=True):
            is_head = all(cell.tag == "th" for cell in given)
            row._tr.get_or_add_trPr().extend([_xml("cantSplit"), *([_xml("tblHeader")] if is_head else [])])
            for cell, source, width in zip(row.cells, given, widths, strict=False):
                self._fill_cell(cell, source, width, is_head)
        spacer = self._add_paragraph(replace(place, style="Cell")).paragraph_format  # It keeps two tables from fusing.
        spacer.line_spacing = Pt(4)

    def _fill_cell(self, cell: _Cell, source: HtmlElement, width: Emu, is_head: bool) -> None:
        cell.width, blank = width, cell.paragraphs[0]
        if is_head:
            cell._tc.get_or_add_tcPr().append(_xml("shd", val="clear", color="auto", fill="EEF1F4"))
        self._add_children(source, _Place(cell, "Cell", is_bold=source.tag == "th"))
        if cell.paragraphs[1:]:
            cell._tc.remove(blank._p)
        for paragraph in cell.paragraphs:
            paragraph.paragraph_format.keep_with_next = is_head or None

    def _add_paragraph(self, place: _Place) -> Paragraph:
        paragraph = place.container.add_paragraph()
        paragraph._p.style = self._style_id(place.style, WD_STYLE_TYPE.PARAGRAPH)
        properties: Any = paragraph._p.get_or_add_pPr()
        if self._is_rtl and place.style != "Code":
            properties.append(_xml("bidi"))
        if self._pending_list is not None:
            properties.get_or_add_numPr().extend([_xml("ilvl", val="0"), _xml("numId", val=str(self._pending_list))])
        elif place.depth:
            paragraph.paragraph_format.left_indent = Pt(_INDENT_POINTS * place.depth)
        paragraph.paragraph_format.page_break_before = self._is_page_break_due or None
        self._pending_list, self._is_page_break_due = None, False
        self._paragraphs.append(paragraph)
        return paragraph

    def _add_words(self, words: list[str | HtmlElement], place: _Place, parent: HtmlElement) -> None:
        if not any((one if isinstance(one, str) else one.text_content()).strip() for one in words):
            return
        paragraph = self._add_paragraph(place)
        if "centered" in parent.classes:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        for one in words:
            self._add_inline(paragraph, one, frozenset({"strong"} if place.is_bold else ()))

    def _add_inline(self, paragraph: Paragraph, node: str | HtmlElement, marks: frozenset[str]) -> None:
        if isinstance(node, str):
            text = re.sub(r"[ \t\r\n]+", " ", node)
            if text := text.lstrip(" ") if paragraph.text[-1:] in ("", "\n", " ") else text:
                self._add_run(paragraph, text, marks)
            return
        if node.tag == "br":
            paragraph.add_run().add_break()
        before, inner = len(paragraph.runs), marks | {str(node.tag), *node.classes}
        edge = _LEFT_TO_RIGHT_MARK if node.get("dir") == "ltr" else None
        for part in (edge, node.text, *(one for child in node for one in (child, child.tail)), edge):
            if part is not None:
                self._add_inline(paragraph, part, inner)
        if node.tag == "a" and node.get("href"):
            link = _xml("hyperlink", *(run.element for run in paragraph.runs[before:]))
            link.set(qn("r:id"), paragraph.part.relate_to(node.get("href", ""), RELATIONSHIP_TYPE.HYPERLINK, True))
            paragraph._p.append(link)

    def _add_run(self, paragraph: Paragraph, text: str, marks: frozenset[str]) -> None:
        font = paragraph.add_run(text).font
        font.bold = font.cs_bold = ("strong" in marks and "note" not in marks) or None
        font.italic, font.underline = "em" in marks or None, "a" in marks or None
        font.rtl = bool(RIGHT_TO_LEFT.search(text)) or None
        if "code" in marks:
            font.name = "Courier New"


def _column_widths(columns: list[list[HtmlElement]], whole: int) -> list[Emu]:
    """Give each column room for its longest word. Long texts, and cells to write in, share the rest."""
    texts = [[cell.text_content().strip() for cell in column] for column in columns]
    words = [max((len(word) for text in column for word in text.split()), default=0) for column in texts]
    least = [Pt(12 + 6.5 * min(longest, 14)) for longest in words]
    wants = [max(*map(len, column), 1 if all(column) else 20) ** 0.8 for column in texts]
    spare = max(whole - sum(least), 0)
    widths = [one + spare * want / sum(wants) for one, want in zip(least, wants, strict=True)]
    return [Emu(int(whole * width / sum(widths))) for width in widths]
