"""Reads the cells of an Excel workbook as the text that the spreadsheet shows."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.documents import SPLIT_HINT, Unreadable
from onetask.project.documents.office import Element, Package, in_unicode, select, value
from onetask.project.sheets import Row

_WORKBOOK = "xl/workbook.xml"
_FORMAT_PIECE = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|([$% ()+-]|[^\x00-\x7f])|\[[^\]]*\]|[_*].'
    r"|((?i:General|[0#.]+E[+-]0+)|@|[0#?][0#?,. ]*(?:/[0-9#?]+)?)"
)
_OWN_FONT = "\ufdd0"  # a noncharacter, put on both sides of text to which its cell's font does not apply
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}


def visible_sheets(raw: bytes, name: str) -> dict[str, list[Row]]:
    """Returns the rows that are not empty, of each visible sheet. `name` is what an error calls the file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each feature that it would not save
            return dict(_sheets(raw))
    except Unreadable as refusal:
        raise BadInput(Problem(name, None, *refusal.args)) from refusal
    except Exception as error:  # openpyxl raises errors of any kind on a damaged file
        hint = "In the spreadsheet, save it as .xlsx or CSV."
        raise BadInput(Problem(name, None, "is damaged, or is not an .xlsx file", hint)) from error


def _sheets(raw: bytes) -> Iterator[tuple[str, list[Row]]]:
    package = Package(raw)
    parts = package.related(_WORKBOOK, by="Id")
    names = {one.get("name"): parts[value(one, "@r:id")] for one in select(package.xml(_WORKBOOK), "x:sheets/x:sheet")}
    visible = select(package.xml(_WORKBOOK), "x:sheets/x:sheet[not(@state) or @state = 'visible']/@name")
    for part in (package.related(_WORKBOOK, by="Type").get("sharedStrings"), *(names[one] for one in visible)):
        _apply_fonts_of_runs(package.xml(part))
    # Read-only, since otherwise openpyxl makes an object for every cell of a merged range.
    with closing(openpyxl.load_workbook(io.BytesIO(package.saved()), read_only=True, data_only=True)) as book:
        for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
            yield sheet.title, _rows(sheet, package.xml(names[sheet.title]))


def _apply_fonts_of_runs(xml: Element) -> None:
    """Rewrites each piece of rich text as its font shows it, since openpyxl keeps only the letters."""
    for text in select(xml, ".//x:r[x:rPr]/x:t"):
        font, place = (value(text, f"../x:rPr/x:{name}/@val") for name in ("rFont", "vertAlign"))
        is_struck = bool(select(text, "../x:rPr/x:strike[not(@val = '0' or @val = 'false')]"))
        text.text = _OWN_FONT + _marked(in_unicode(text.text or "", font), place, is_struck) + _OWN_FONT


def _marked(text: str, place: str | None, is_struck: bool) -> str:
    """Returns raised, lowered or struck text with the marks that a document's text has for it."""
    marked = words = text.strip()
    if words and place in _SCRIPTS:
        marked = f"<{_SCRIPTS[place]}>{words}</{_SCRIPTS[place]}>"
    return text.replace(words, f"~~{marked}~~" if words and is_struck else marked, 1)


def _rows(sheet: Any, xml: Element) -> list[Row]:
    hidden = set(select(xml, "x:sheetData/x:row[@hidden = '1' or @hidden = 'true']/@r"))
    uncomputed = set(select(xml, "x:sheetData/x:row/x:c[x:f and not(x:v/text()) and not(@t = 'str')]/@r"))
    rows, width = {}, 0
    sheet.reset_dimensions()  # the stated size may be wrong
    for line, cells in enumerate(sheet.iter_rows(), 1):
        shown, errors = [_shown(cell) for cell in cells], {}
        for at, cell in enumerate(cells):
            if cell.data_type == "e":
                errors[at] = f"cell {cell.coordinate} shows {cell.value}"
            elif uncomputed and (place := f"{get_column_letter(at + 1)}{line}") in uncomputed:
                errors[at] = f"cell {place} has a formula that was never calculated"
        if errors or any(map(str.strip, shown)):
            rows[line] = Row(line, shown, is_hidden=str(line) in hidden, errors=errors)
            width = max(width, len(shown))
        if len(rows) * width > limits.DOCUMENT_MARKUP * 10:
            raise Unreadable("is too wide and too long", SPLIT_HINT)
    rows = {line: replace(row, cells=row.cells + [""] * (width - len(row.cells))) for line, row in rows.items()}
    for left, top, _, bottom in map(range_boundaries, select(xml, "x:mergeCells/x:mergeCell/@ref")):
        below = range(top + 1, min(bottom, line) + 1) if top in rows and left <= width else ()
        for row in (rows[one] for one in below if one in rows):  # a tall cell holds for each row that it spans
            row.cells[left - 1] = rows[top].cells[left - 1]
    return list(rows.values())


def _shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    font, pieces = cell.font, _value(cell).split(_OWN_FONT)
    family = (font.name or "") if isinstance(cell.value, str) else ""
    pieces[::2] = [_marked(in_unicode(piece, family), font.vertAlign, font.strike) for piece in pieces[::2]]
    return re.sub(r"~~~~|</(su[bp])><\1>", "", "".join(pieces)) if pieces[1:] else pieces[0]


def _value(cell: Any) -> str:
    match cell.value:
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            return _number(Decimal(f"{number:.15g}"), cell.number_format)
        case datetime() as moment:
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00").removesuffix(":00")
        case date() | time() as moment:
            return moment.isoformat().removesuffix(":00")
        case timedelta() as length:
            minutes, seconds = divmod(round(length.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
        case other:
            return str(other).replace("_x000D_", "").replace("\r\n", "\n")


def _number(number: Decimal, pattern: str) -> str:
    """Returns a number with its format's decimals, zeros, units and percent sign, but no separators of thousands."""
    pieces = list(_FORMAT_PIECE.finditer(pattern.partition(";")[0]))
    shapes = [piece[5] for piece in pieces if piece[5]]
    number *= 100 if any(piece[4] == "%" for piece in pieces) else 1
    if len(shapes) == 1:
        texts = [_digits(number, shapes[0].strip()) + " " * shapes[0].endswith(" ")]
    elif re.fullmatch("0+", zeros := "".join(shapes)) and len(code := f"{number:0{len(zeros)}f}") == len(zeros):
        digits = iter(code)  # in groups, as in 000-000
        texts = ["".join(next(digits) for _ in shape) for shape in shapes]
    else:
        return f"{number:f}"
    return "".join(texts.pop(0) if piece[5] else "".join(filter(None, piece.groups())) for piece in pieces).strip()


def _digits(number: Decimal, shape: str) -> str:
    """Returns a number in a shape such as `0.0#`, `# ?/8` or `General`."""
    if re.search("[Ee@]", shape):
        return f"{number.normalize():f}"
    if "/" in shape:
        before, _, after = shape.partition("/")
        exact = Fraction(abs(number)).limit_denominator(999)
        whole, part = divmod(exact, 1) if " " in before else (0, exact)
        below = int(after) if after.isdigit() and int(after) else part.denominator
        fraction = f"{round(part * below)}/{below}" if round(part * below) else ""
        return "-" * (number < 0) + (f"{whole or ''} {fraction}".strip() or "0")
    number /= 1000 ** (len(shape) - len(shape.rstrip(",")))  # each comma at the end stands for thousands
    before, _, after = shape.replace(",", "").partition(".")
    rounded = number.quantize(Decimal(10) ** -len(after), ROUND_HALF_UP) if abs(number) < 10**12 else number
    units, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return f"{units.zfill(before.count('0') + (number < 0))}.{decimals}".rstrip(".")
