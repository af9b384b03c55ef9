"""Reads a PDF, page by page, with PDFium: its text, what was typed or ticked on it, and marks for its pictures."""

import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from ctypes import POINTER, addressof, c_double, c_float, cast, create_string_buffer
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw as pdfium

from onetask.project import documents, limits
from onetask.project.documents import OCR_HINT, RESAVE_HINT, SPLIT_HINT, Reading, Unreadable, aside, left_out, picture
from onetask.project.documents.office import in_unicode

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


_LINE_END_HYPHEN = ("\x02", "\ufffe")  # PDFium's stand-ins for one
_SYMBOL_FONT = re.compile(r"(?i)(^|\+)((open)?symbol(mt)?\b|standardsym)")
_LATIN_CODE = re.compile("[A-Za-z\uf041-\uf07a]")
_BULLETS = in_unicode("\xb7", "Symbol") + in_unicode("lnuv\xa7\xd8", "Wingdings")
_WIDEST_FRACTION = 150  # in points
_MOST_RULES = 500  # a page with more is a grid or a map


@dataclass
class _Span:
    """Characters that the page draws in one go, so in one font and on one baseline."""

    first: int
    last: int
    x: float
    y: float
    size: float
    angle: float
    font: str

    def offset_from(self, x: float, y: float) -> tuple[float, float]:
        """Returns how far the span starts after that point along the line, and how far above it."""
        across, up, cos, sin = self.x - x, self.y - y, math.cos(self.angle), math.sin(self.angle)
        return across * cos + up * sin, up * cos - across * sin


def _shown(letter: str, font: str) -> str:
    """Returns what a symbol font shows for a code. Symbol has no Latin letters, whatever a PDF says."""
    if letter == "\uf0b7" or (_LATIN_CODE.match(letter) and _SYMBOL_FONT.search(font)):
        return in_unicode(letter, "Symbol")
    return in_unicode(letter, font) if letter >= "\uf000" or "dings" in font else letter


class PageText:
    """`pieces` holds the text for each of PDFium's characters, so that marks can be put in by its indexes.

    `is_corrected` is as in `Reading`.
    """

    def __init__(self, page: pypdfium2.PdfTextPage, rules: Sequence[Box]) -> None:
        self._page, self._handle = page, page.raw
        self.pieces = [chr(pdfium.FPDFText_GetUnicode(self._handle, at)) for at in range(page.count_chars())]
        self.is_recognised = False  # true if it has invisible text, as text recognition lays over a scan
        self._letters = [at for at, piece in enumerate(self.pieces) if not piece.isspace() or self._is_unknown(at)]
        self._end = ""
        spans = list(self._spans())
        symbols = [at for span in spans for at in self._spell(span) if self.pieces[at] not in _BULLETS]
        for previous, span in pairwise(spans):
            self._correct_line_end(previous, span)
        self.is_corrected = any(at and not self.pieces[at - 1].endswith("\n") for at in symbols)  # else it is a bullet
        rules = rules if len(rules) <= _MOST_RULES else ()
        in_fractions = {at for rule in rules if rule.width < _WIDEST_FRACTION for at in self._mark_fraction(rule)}
        if not self.is_recognised:
            self._mark_scripts([span for span in spans if span.first not in in_fractions])
        self.is_corrected |= self.strike_through(rules) or bool(in_fractions)

    def __str__(self) -> str:
        text = "".join(self.pieces).replace("</sup><sup>", "").replace("</sub><sub>", "") + self._end
        return "\n".join(line.rstrip() for line in text.splitlines()).strip()

    def strike_through(self, rules: Sequence[Box]) -> bool:
        """Marks the text that a rule crosses from end to end. Returns whether there is any."""
        struck: set[int] = set()
        for rule in rules:
            ends = (rule.left + 1, rule.right - 1)
            first, last = (pdfium.FPDFText_GetCharIndexAtPos(self._handle, x, rule.middle, 8, 4) for x in ends)
            if 0 <= first <= last and all(self._is_crossed(at, rule) for at in (first, last)):
                letters = (at for at in range(first, last + 1) if self.pieces[at].strip())
                crossed = [at for at in letters if rule.left < Box(*self._page.get_charbox(at)).centre < rule.right]
                struck.update(range(crossed[0], crossed[-1] + 1) if crossed else ())
        for at in struck:
            self.pieces[at] = "~~" * (at - 1 not in struck) + self.pieces[at] + "~~" * (at + 1 not in struck)
        return bool(struck)

    def insert(self, words: str, box: Box, name: str = "") -> None:
        """Puts words where the box is. If no text is beside it, they follow the line above, with their `name`."""
        beside = [(one.left, at) for at, one in self._boxes.items() if box.bottom <= one.middle <= box.top]
        above = [(round(one.middle / 4), -at) for at, one in self._boxes.items() if one.middle > box.top]
        if before := [(left, at) for left, at in beside if left < box.left]:
            self.pieces[max(before)[1]] += f" {words}"
        elif beside:
            self.pieces[min(beside)[1]] = f"{words} {self.pieces[min(beside)[1]]}"
        elif above:
            self.pieces[-min(above)[1]] += f"\n{words} {name}"
        else:
            self._end += f"\n{words} {name}"

    def count_inside(self, box: Box, most: int) -> int:
        """Returns how many of the page's letters are in the box. It stops counting at `most`."""
        letters = (Box(*self._page.get_charbox(at)) for at in self._letters)
        inside = (one for one in letters if box.left < one.centre < box.right and box.bottom < one.middle < box.top)
        return len(list(islice(inside, most)))

    @cached_property
    def _boxes(self) -> dict[int, Box]:
        return {at: Box(*self._page.get_charbox(at, loose=True)) for at in self._letters}

    def _is_unknown(self, at: int) -> bool:
        """Returns whether a control character, such as a form feed, is really the code of a glyph with no Unicode."""
        return self.pieces[at] < " " and bool(pdfium.FPDFText_HasUnicodeMapError(self._handle, at) == 1)

    def _is_crossed(self, at: int, rule: Box) -> bool:
        span = self._span_at(at)
        return abs(span.angle) < 0.01 and 0.15 * span.size < rule.middle - span.y < 0.5 * span.size

    def _spans(self) -> Iterator[_Span]:
        span, drawn_by = None, 0
        for at in self._letters:
            if not (thing := pdfium.FPDFText_GetTextObject(self._handle, at)):
                continue
            if span and addressof(thing.contents) == drawn_by:
                span.last = at
                continue
            span, drawn_by = self._span_at(at), addressof(thing.contents)
            self.is_recognised |= pdfium.FPDFTextObj_GetTextRenderMode(thing) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
            yield span

    def _span_at(self, at: int) -> _Span:
        x, y, matrix, font = c_double(), c_double(), pdfium.FS_MATRIX(), create_string_buffer(128)
        pdfium.FPDFText_GetCharOrigin(self._handle, at, x, y)
        pdfium.FPDFText_GetMatrix(self._handle, at, matrix)
        pdfium.FPDFText_GetFontInfo(self._handle, at, font, len(font), None)
        size = abs(pdfium.FPDFText_GetFontSize(self._handle, at)) * math.hypot(matrix.c, matrix.d)
        return _Span(at, at, x.value, y.value, size, math.atan2(matrix.b, matrix.a), font.value.decode("latin-1"))

    def _correct_line_end(self, previous: _Span, span: _Span) -> None:
        """Ends a line where the baseline moves, and only there. PDFium takes some tables for vertical writing."""
        drop, size = abs(span.offset_from(previous.x, previous.y)[1]), max(span.size, previous.size)
        gap = "".join(self.pieces[previous.last : span.first])
        is_vertical = len(gap) == 1 and unicodedata.east_asian_width(gap) in "WF"
        if "\n" not in gap and drop > 0.9 * size and not is_vertical:
            self.pieces[span.first - 1] += "\n"
        elif "\n" in gap and self._is_on_same_line(span, previous) and self._gap(previous, span) > 0:
            self._join(previous, span)

    def _spell(self, span: _Span) -> Iterator[int]:
        """Replaces symbols by their Unicode characters, and yields their indexes. Glyphs that have none are marked."""
        for at in range(span.first, span.last + 1):
            letter = self.pieces[at]
            if letter in _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(self._handle, at) == 1:
                self.pieces[at] = "-\n"
            elif (shown := _shown(letter, span.font)) != letter:
                self.pieces[at] = shown
                yield at
            elif letter < " " and (not letter.isspace() or self._is_unknown(at)):
                self.pieces[at] = "\ufffd"
            elif span.font and pdfium.FPDFText_HasUnicodeMapError(self._handle, at) == 1:
                self.pieces[at] = "\ufffd"  # a font with no name is a bitmap font, whose codes are usually ASCII

    def _mark_fraction(self, rule: Box) -> Sequence[int]:
        """Writes a fraction in one line, if the rule is its bar. Returns the indexes of its characters.

        A bar is level with the text beside it. That tells it from the rule of a column sum or a long division.
        """
        heights = (rule.middle + 6, rule.middle - 6)
        up, down = (pdfium.FPDFText_GetCharIndexAtPos(self._handle, rule.centre, y, 8, 8) for y in heights)
        if not 0 <= up < down < up + 40:
            return ()
        span, near = self._span_at(up), range(max(up - 20, 0), min(down + 20, len(self.pieces)))
        boxes = {at: Box(*self._page.get_charbox(at)) for at in near if self.pieces[at].strip()}
        inside = {at: box for at, box in boxes.items() if rule.left - 1 < box.left and box.right < rule.right + 1}
        above = [at for at, box in inside.items() if 0 < box.middle - rule.middle < 1.3 * span.size]
        below = [at for at, box in inside.items() if 0 < rule.middle - box.middle < 1.3 * span.size]
        if not (above and below) or span.y - rule.middle < 0.18 * span.size:  # an underline is closer
            return ()
        whole, parts = range(above[0], below[-1] + 1), [*above, *below]
        width = max(inside[at].right for at in parts) - min(inside[at].left for at in parts)
        if parts != [at for at in whole if at in boxes] or width < rule.width - span.size:
            return ()
        reach = rule.width / 2 + 3 * span.size
        beside = (at for at, box in boxes.items() if at not in inside and abs(box.centre - rule.centre) < reach)
        if self.pieces[above[0]] in "+\N{MULTIPLICATION SIGN}÷" or not any(self._is_crossed(at, rule) for at in beside):
            return ()
        texts = ("".join(self.pieces[at].strip() for at in part) for part in (above, below))
        written = "/".join(text if text.isalnum() else f"({text})" for text in texts)
        self.pieces[whole[0] : whole[-1] + 1] = [written, *[""] * (len(whole) - 1)]
        for first, last in pairwise(boxes):  # a space parts it from its neighbours, so that 3½ is not 31/2
            neighbour = boxes[last if first in whole else first]
            if (first in whole) != (last in whole) and abs(neighbour.middle - rule.middle) < 0.6 * span.size:
                self.pieces[first:last] = [f"{self.pieces[first].rstrip()} ", *[""] * (last - first - 1)]
        return whole

    def _mark_scripts(self, spans: Sequence[_Span]) -> None:
        base = None
        for previous, span in zip([None, *spans], spans, strict=False):
            kind = self._script(span, base, previous) if base and previous else None
            if previous and (kind or (base and base is not previous and self._is_on_same_line(span, base))):
                self._join(previous, span)
            if kind:
                self.pieces[span.first] = f"<{kind}>{self.pieces[span.first]}"
                self.pieces[span.last] += f"</{kind}>"
            else:
                base = span

    def _script(self, span: _Span, base: _Span, previous: _Span) -> str | None:
        """Returns `sup` or `sub` if the span follows closely on the last, and is raised or lowered from its base."""
        rise = span.offset_from(base.x, base.y)[1] / (base.size or 1)
        is_smaller = span.size < 0.92 * base.size
        is_shifted = span.size < 1.02 * base.size and span.last - span.first < 4 and abs(rise) > 0.2
        if not (0.15 < rise < 0.75 or -0.5 < rise < -0.06) or not (is_smaller or is_shifted):
            return None
        if abs(span.angle - base.angle) > 0.01 or not -1.5 * base.size < self._gap(previous, span) < 0.6 * base.size:
            return None
        return "sup" if rise > 0 else "sub"

    def _is_on_same_line(self, span: _Span, base: _Span) -> bool:
        return abs(span.offset_from(base.x, base.y)[1]) < 0.06 * base.size

    def _gap(self, previous: _Span, span: _Span) -> float:
        box = Box(*self._page.get_charbox(previous.last, loose=True))
        return min(span.offset_from(x, y)[0] for x in (box.left, box.right) for y in (box.bottom, box.top))

    def _join(self, previous: _Span, span: _Span) -> None:
        """Takes out the line end that PDFium puts where the baseline moves."""
        between = range(previous.last + 1, span.first)
        self.pieces[previous.last] = self.pieces[previous.last].replace("\n", "")
        if any("\n" in self.pieces[at] for at in between):
            for at in between:
                self.pieces[at] = ""
            self.pieces[between[0]] = " " * (self._gap(previous, span) > 0.15 * max(span.size, previous.size))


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
    possible_scans = [page.may_be_scan(stamps[page.stamp] > 1) for page in pages]
    is_textless = [page.graphics.has_any and not page.text for page in pages]  # and not merely blank
    scanned = [at + 1 for at in range(len(pages)) if possible_scans[at] or is_textless[at]]
    written = [(page, may_be_scan) for page, may_be_scan in zip(pages, possible_scans, strict=True) if page.text]
    are_stamps = all(may_be_scan and not (page.body_letters or page.is_annotated) for page, may_be_scan in written)
    if are_stamps and len({page.stamp for page, _ in written}) == 1:
        message = f"is a scan, whose only text is '{' '.join(written[0][0].text.split())}'"
        return Reading(is_corrected=True, error=message, hint=OCR_HINT, scanned_pages=scanned)
    parts = [_with_marks(number, *each) for number, each in enumerate(zip(pages, possible_scans, strict=True), 1)]
    parts += [left_out("form")] * (document.get_formtype() == pdfium.FORMTYPE_XFA_FULL)
    parts += [left_out("embedded object")] * document.count_attachments()
    return Reading("\n\n".join(parts), any(page.is_corrected for page in pages), scanned_pages=scanned)


def render(raw: bytes, numbers: Sequence[int]) -> Iterator[bytes]:
    """Yields these pages as JPEG pictures, at the largest size that a model is shown."""
    document = pypdfium2.PdfDocument(raw)
    document.init_forms()  # so that what was typed into a form is drawn
    for number in numbers:
        with closing(document.get_page(number - 1)) as page:
            image = page.render(scale=(limits.IMAGE_PIXELS - 1) / max(page.get_size())).to_pil()  # it rounds up
            image.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=85)
        yield saved.getvalue()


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
            is_corrected = is_filled_in or letters.is_corrected or bool(documents.MEANINGFUL_SCRIPT.search(text))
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
            raise Unreadable("is locked with a password", RESAVE_HINT) from error
        raise
    if len(document) > limits.PDF_PAGES:
        raise Unreadable(f"has more than {limits.PDF_PAGES:,} pages", SPLIT_HINT)
    size = 0
    for page in map(document.get_page, range(len(document))):  # counting is far quicker than reading
        with closing(page):
            documents.require_within_limit(size := size + page.get_textpage().count_chars())
    return document
