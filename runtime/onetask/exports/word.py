"""A book as a Word file: its cover, contents, sheets and styles. `word_blocks` lays out each page."""

from __future__ import annotations

import io
import zipfile
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT, WD_SECTION
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.section import Section
from docx.shared import Emu, Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from onetask.exports.archive import zipped
from onetask.exports.book import Book, Page
from onetask.exports.word_blocks import Blocks, element

_LETTER = ("en", "us", "ca", "mx", "ph", "cl", "co")  # plain English, and the countries whose paper is not A4
_MARGIN = Mm(17)
_HEADINGS = {"Title": 26, "Heading 1": 16, "Heading 2": 13, "Heading 3": 11.5, "Heading 4": 11}


def write(book: Book) -> bytes:
    document = docx.Document()
    _set_styles(document, book)
    _set_sheet(document.sections[0], book, is_wide=False)
    blocks = Blocks(document, book.is_rtl)
    blocks.line(book.title, "Title")
    blocks.line(book.edition, "Subtitle")
    blocks.lay_out(book.cover)
    _contents(blocks, book)
    footer = document.sections[0].footer.paragraphs[0]
    footer.add_run(f"{book.title} · ")
    _field(footer, "PAGE")
    was_wide = False
    for number, page in enumerate(book.pages):
        if page.is_wide != was_wide:
            _set_sheet(document.add_section(WD_SECTION.NEW_PAGE), book, page.is_wide)
        _title(blocks, page, number).paragraph_format.page_break_before = page.is_wide == was_wide
        if page.is_teachers:
            blocks.line(book.edition, "Note")
        blocks.lay_out(page.html)
        was_wide = page.is_wide
    return _saved(document, book)


def _title(blocks: Blocks, page: Page, number: int) -> Paragraph:
    title = blocks.line(page.title, "Heading 1")
    title.runs[0].element.addprevious(element("bookmarkStart", id=str(number), name=f"page{number}"))
    title.runs[-1].element.addnext(element("bookmarkEnd", id=str(number)))
    return title


def _contents(blocks: Blocks, book: Book) -> None:
    blocks.line(book.contents, "Heading 2")
    for section, pages in book.sections:
        if section:
            blocks.line(section, "Heading 3")
        for page in pages:
            line, anchor = blocks.line(f"{page.title}\t", "Contents"), f"page{book.pages.index(page)}"
            line.paragraph_format.tab_stops.add_tab_stop(Emu(blocks.width), WD_TAB_ALIGNMENT.RIGHT)
            words, link = line.runs[0].element, element("hyperlink", anchor=anchor)
            words.addprevious(link)
            link.append(words)
            _field(line, f"PAGEREF {anchor} \\h")  # Word fills it in when it prints


def _field(paragraph: Paragraph, instruction: str) -> None:
    run, field = paragraph.add_run("").element, element("fldSimple", instr=instruction)
    run.addprevious(field)
    field.append(run)


def _set_sheet(section: Section, book: Book, is_wide: bool) -> None:
    region = book.language.lower().split("-")
    is_letter = region == ["en"] or (len(region) > 1 and region[-1] in _LETTER)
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
    for language in styles.element.iter(qn("w:lang")):
        for script in (
            ("val", "bidi")
            if book.is_rtl
            else ("val", "eastAsia")
            if book.language[:2] in ("zh", "ja", "ko")
            else ("val",)
        ):
            language.set(qn(f"w:{script}"), book.language)
    for name, size in _HEADINGS.items():
        styles[name].font.size, styles[name].font.color.rgb, styles[name].font.italic = (
            Pt(size),
            RGBColor(0, 0, 0),
            False,
        )
        styles[name].paragraph_format.space_before = Pt(0 if name == "Heading 1" else 9)
        styles[name].paragraph_format.space_after = Pt(4)
    for name, size, after in (("Note", 9.5, 4), ("Cell", 10, 2), ("Code", 9, 6), ("Item", 11, 3), ("Contents", 11, 1)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.paragraph_format.space_after = normal, Pt(size), Pt(after)
    styles["Code"].font.name, styles["Code"].paragraph_format.keep_together = "Courier New", True
    for name in ("Note", "Subtitle", "Footer"):
        styles[name].font.color.rgb = RGBColor(0x4D, 0x56, 0x61)
    styles["Footer"].font.size = Pt(8.5)
    for setting in document.settings.element.iter(qn("w:compatSetting")):  # else Word opens it in compatibility mode
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")


def _saved(document: Document, book: Book) -> bytes:
    about = document.core_properties
    about.title, about.subject, about.comments = book.title[:255], book.edition[:255], book.credit[:255]
    about.author, about.language = "", book.language
    about.created = about.modified = datetime(2000, 1, 1, tzinfo=UTC)  # so that the same work gives the same bytes
    document.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})
