"""Finds what a PDF page shows besides text."""

from __future__ import annotations

from ctypes import c_float
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw as pdfium

_SMALLEST_PICTURE = 6  # in points, on its shorter side
_SMALLEST_DRAWING = 20
_MOST_SMALL_CURVES = 50  # a few are bullets, and many are letters drawn as outlines
_THICKEST_RULE = 3
_SCAN_SHARE = 0.6  # of the page's area


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Graphics:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.rules: list[Box] = []  # thin level lines, which may strike text through
        self.has_picture = self.has_drawing = self.has_any = False
        area, curves = 0.0, 0
        for thing in page.get_objects(filter=(pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_PATH)):
            box = _box_on_page(thing)
            self.has_any |= min(box.width, box.height) >= _SMALLEST_DRAWING
            if thing.type == pdfium.FPDF_PAGEOBJ_IMAGE:
                area += box.width * box.height
                self.has_picture |= min(box.width, box.height) >= _SMALLEST_PICTURE
            elif box.height <= _THICKEST_RULE < box.width:
                self.rules.append(box)
            elif not self.has_drawing and _slants(thing):
                curves += 1
                self.has_drawing = min(box.width, box.height) >= _SMALLEST_DRAWING or curves > _MOST_SMALL_CURVES
        self.is_all_picture = area >= _SCAN_SHARE * page.get_width() * page.get_height()


def _box_on_page(thing: pypdfium2.PdfObject) -> Box:
    bounds = thing.get_bounds()
    while (thing := thing.container) is not None:
        bounds = thing.get_matrix().on_rect(*bounds)
    return Box(*bounds)


def _slants(path: pypdfium2.PdfObject) -> bool:
    """Returns whether a path has a curve or a slope, which a table's borders and shading do not."""
    x, y, last = c_float(), c_float(), (0.0, 0.0)
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        is_drawn = pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_MOVETO
        if is_drawn and min(abs(x.value - last[0]), abs(y.value - last[1])) > 1:
            return True
        last = x.value, y.value
    return False
