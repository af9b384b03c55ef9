"""Adds what people put on a PDF page to its text: form values, ticks, typed words, comments and crossings-out."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import POINTER, cast, create_string_buffer
from typing import Any

import pypdfium2
from pypdfium2 import raw as pdfium

from onetask.project.documents.pdf_graphics import Box
from onetask.project.documents.pdf_text import PageText
from onetask.project.documents.reading import aside, left_out

_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_UNREAD = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
_DRAWN = (
    *(pdfium.FPDF_ANNOT_INK, pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_LINE, pdfium.FPDF_ANNOT_SQUARE),
    *(pdfium.FPDF_ANNOT_CIRCLE, pdfium.FPDF_ANNOT_POLYGON, pdfium.FPDF_ANNOT_POLYLINE),
)


def add_annotations(page: pypdfium2.PdfPage, forms: Any, text: PageText) -> bool:
    """Returns whether any of them changes what the page says. A comment beside it does not."""
    changes_it = False
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        is_hidden = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if not is_hidden and pdfium.FPDFAnnot_GetSubtype(annotation) not in _UNREAD:
            changes_it |= _add(annotation, forms, text)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return changes_it


def _add(annotation: Any, forms: Any, text: PageText) -> bool:
    kind, box = pdfium.FPDFAnnot_GetSubtype(annotation), _box(annotation)
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        return _add_field(annotation, forms, text)
    words = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        text.insert(aside("typed in", words) if words else left_out("drawing"), box)
        return bool(words)
    if kind in _DRAWN:
        text.insert(left_out("drawing", words), box)
    elif kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
        text.insert(left_out("embedded object"), box)
    elif words:
        text.insert(aside("comment", words), box._replace(left=box.right))
    return kind == pdfium.FPDF_ANNOT_STRIKEOUT and text.strike_through(_struck_lines(annotation) or [box])


def _add_field(widget: Any, forms: Any, text: PageText) -> bool:
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, forms, widget)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, forms, widget)
    name, kind = f"({name})" if name else "", pdfium.FPDFAnnot_GetFormFieldType(forms, widget)
    if kind in _BOXES:
        state = _string(pdfium.FPDFAnnot_GetStringValue, widget, b"AS")
        state = state or _string(pdfium.FPDFAnnot_GetFormFieldValue, forms, widget)
        is_ticked = state not in ("", "Off")
        text.insert("[x]" if is_ticked else "[ ]", _box(widget), name)
        return is_ticked
    options = range(pdfium.FPDFAnnot_GetOptionCount(forms, widget))
    chosen = [at for at in options if pdfium.FPDFAnnot_IsOptionSelected(forms, widget, at)]
    words = (
        ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, forms, widget, at) for at in chosen)
        or _string(pdfium.FPDFAnnot_GetFormFieldValue, forms, widget)
        or _string(pdfium.FPDFAnnot_GetStringValue, widget, b"V")
    )
    if words:
        text.insert(aside("typed in", words), _box(widget), name)
    return bool(words)


def _box(annotation: Any) -> Box:
    pdfium.FPDFAnnot_GetRect(annotation, rect := pdfium.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return Box(left, bottom, right, top)


def _struck_lines(annotation: Any) -> list[Box]:
    lines = []
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := pdfium.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        lines.append(Box(min(xs), min(ys), max(xs), max(ys)))
    return lines


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """Calls one of PDFium's getters of UTF-16 text: once for the length, and once for the text."""
    buffer = create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, cast(buffer, POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip()
