"""Reads a PDF, page by page, with PDFium: its text, what was typed or ticked on it, and marks for its pictures."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw as pdfium

from onetask.project import limits
from onetask.project.documents.pdf_annotations import add_annotations
from onetask.project.documents.pdf_graphics import Box, Graphics
from onetask.project.documents.pdf_text import PageText
from onetask.project.documents.reading import (
    MEANINGFUL_SCRIPT,
    RECOGNISE_IT,
    SAVE_AGAIN,
    SPLIT_IT,
    Reading,
    Unreadable,
    left_out,
    picture,
    require_within_limit,
)

_SHAPED = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # a PDF may hold each letter's shape, in place of the letter
_MARGIN = 0.06  # the share of a page, on each side, where a scanner or a library puts its stamp
_FEW_LETTERS = 400  # so few over a picture that fills the page may be a stamp or a note on a scan
_FEW_REPEATED_LETTERS = 80  # as may so few beside a smaller picture, if other pages have the same


@dataclass(frozen=True)
class _Page:
    text: str
    is_corrected: bool
    graphics: Graphics
    body_letters: int | None  # how many are inside the margins, or None if the page is surely no scan
    is_annotated: bool

    @property
    def stamp(self) -> str:
        """Its text without numbers, which is the same on each page that has one stamp."""
        return re.sub(r"\d", "", self.text)

    def may_be_scan(self, is_repeated: bool) -> bool:
        if self.body_letters is None:
            return False
        if self.graphics.is_all_picture:
            return self.body_letters <= _FEW_LETTERS
        return is_repeated and self.body_letters <= _FEW_REPEATED_LETTERS


def read(raw: bytes) -> Reading:
    document = _open(raw)
    pages = list(_pages(document))
    stamps = Counter(page.stamp for page in pages)
    doubts = [page.may_be_scan(stamps[page.stamp] > 1) for page in pages]
    written = [(page, may_be_scan) for page, may_be_scan in zip(pages, doubts, strict=True) if page.text]
    are_stamps = all(may_be_scan and not (page.body_letters or page.is_annotated) for page, may_be_scan in written)
    if are_stamps and len({page.stamp for page, _ in written}) == 1:
        message = f"is a scan, whose only text is '{' '.join(written[0][0].text.split())}'"
        return Reading(is_corrected=True, error=message, hint=RECOGNISE_IT)
    parts = [_with_marks(number, *each) for number, each in enumerate(zip(pages, doubts, strict=True), 1)]
    parts += [left_out("form")] * (document.get_formtype() == pdfium.FORMTYPE_XFA_FULL)
    parts += [left_out("embedded object")] * document.count_attachments()
    return Reading("\n\n".join(parts), any(page.is_corrected for page in pages))


def _pages(document: pypdfium2.PdfDocument) -> Iterator[_Page]:
    settings = pdfium.FPDF_FORMFILLINFO(version=2)
    forms = pdfium.FPDFDOC_InitFormFillEnvironment(document, settings)
    try:
        for page in map(document.get_page, range(len(document))):
            with closing(page):
                graphics = Graphics(page)
                letters = PageText(page.get_textpage(), graphics.rules)
                may_be_scan = graphics.has_any and not letters.is_recognised
                body_letters = letters.count_inside(_body(page), _FEW_LETTERS + 1) if may_be_scan else None
                printed = str(letters)
                is_filled_in = add_annotations(page, forms, letters)
            text = _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), str(letters))
            is_corrected = is_filled_in or letters.is_corrected or bool(MEANINGFUL_SCRIPT.search(text))
            yield _Page(text, is_corrected, graphics, body_letters, str(letters) != printed)
    finally:
        pdfium.FPDFDOC_ExitFormFillEnvironment(forms)


def _body(page: pypdfium2.PdfPage) -> Box:
    whole = Box(*page.get_bbox())
    across, up = whole.width * _MARGIN, whole.height * _MARGIN
    return Box(whole.left + across, whole.bottom + up, whole.right - across, whole.top - up)


def _with_marks(number: int, page: _Page, may_be_scan: bool) -> str:
    if not page.text:
        return f"[page {number} holds no text]"
    if may_be_scan:
        return f"[page {number} may be a scan or a picture, and only this is text]\n{page.text}"
    marks = [picture()] * page.graphics.has_picture + [left_out("drawing")] * page.graphics.has_drawing
    return "\n".join([f"[page {number}]", page.text, *marks])


def _open(raw: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(raw)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("is locked with a password", SAVE_AGAIN) from error
        raise
    if len(document) > limits.PDF_PAGES:
        raise Unreadable(f"has more than {limits.PDF_PAGES:,} pages", SPLIT_IT)
    size = 0
    for page in map(document.get_page, range(len(document))):  # counting is far quicker than reading
        with closing(page):
            require_within_limit(size := size + page.get_textpage().count_chars())
    return document
