"""Reads the cells of an Excel workbook as the text that the spreadsheet shows."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.documents.package import Element, Package, select, value
from onetask.project.documents.reading import SPLIT_IT, Unreadable

_WORKBOOK = "xl/workbook.xml"
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|([$€£¥%])|\[[^\]]*\]|[_*].|([0#?][0#?,. /]*)')


@dataclass(frozen=True)
class WorkbookRow:
    line: int
    cells: list[str]
    is_hidden: bool
    faults: dict[int, str]  # by column: why a cell has no value


def visible_sheets(raw: bytes, name: str) -> dict[str, list[WorkbookRow]]:
    """Returns the rows that are not empty, of each visible sheet. `name` is what an error calls the file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each feature that it would not save
            return dict(_sheets(raw))
    except Unreadable as refusal:
        raise BadInput(Problem(name, None, *refusal.args)) from refusal
    except Exception as error:  # openpyxl raises errors of any kind on a damaged file
        hint = "In the spreadsheet, save it as .xlsx or CSV."
        raise BadInput(Problem(name, None, "is damaged, or is not an .xlsx file", hint)) from error


def _sheets(raw: bytes) -> Iterator[tuple[str, list[WorkbookRow]]]:
    package = Package(raw)
    parts = package.related(_WORKBOOK, by="Id")
    names = {one.get("name"): parts[value(one, "@r:id")] for one in select(package.xml(_WORKBOOK), "x:sheets/x:sheet")}
    # Read-only, since otherwise openpyxl makes an object for every cell of a merged range.
    with closing(openpyxl.load_workbook(io.BytesIO(package.saved()), read_only=True, data_only=True)) as book:
        for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
            yield sheet.title, _rows(sheet, package.xml(names[sheet.title]))


def _rows(sheet: Any, xml: Element) -> list[WorkbookRow]:
    hidden = set(select(xml, "x:sheetData/x:row[@hidden = '1' or @hidden = 'true']/@r"))
    uncomputed = set(select(xml, "x:sheetData/x:row/x:c[x:f and not(x:v/text()) and not(@t = 'str')]/@r"))
    rows, width = {}, 0
    sheet.reset_dimensions()  # the stated size may be wrong
    for line, cells in enumerate(sheet.iter_rows(), 1):
        shown, faults = [_shown(cell) for cell in cells], {}
        for at, cell in enumerate(cells):
            if cell.data_type == "e":
                faults[at] = f"cell {cell.coordinate} shows {cell.value}"
            elif uncomputed and (place := f"{get_column_letter(at + 1)}{line}") in uncomputed:
                faults[at] = f"cell {place} has a formula that was never calculated"
        if faults or any(map(str.strip, shown)):
            rows[line] = WorkbookRow(line, shown, str(line) in hidden, faults)
            width = max(width, len(shown))
        if len(rows) * width > limits.DOCUMENT_MARKUP * 10:
            raise Unreadable("is too wide and too long", SPLIT_IT)
    rows = {line: replace(row, cells=row.cells + [""] * (width - len(row.cells))) for line, row in rows.items()}
    for left, top, _, bottom in map(range_boundaries, select(xml, "x:mergeCells/x:mergeCell/@ref")):
        below = range(top + 1, min(bottom, line) + 1) if top in rows and left <= width else ()
        for row in (rows[one] for one in below if one in rows):  # a tall cell holds for each row that it spans
            row.cells[left - 1] = rows[top].cells[left - 1]
    return list(rows.values())


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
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
    pieces = list(_LITERAL.finditer(pattern := pattern.partition(";")[0]))
    digits = [piece for piece in pieces if piece[5]]
    if len(digits) != 1:
        return f"{number:f}"
    shape, number = digits[0][5].replace(",", ""), number * (100 if any(one[4] == "%" for one in pieces) else 1)
    if "/" in shape:
        whole, part = divmod(Fraction(abs(number)).limit_denominator(999), 1)
        text = "-" * (number < 0) + (" ".join(str(one) for one in (whole, part) if one) or "0")
    else:
        before, _, after = shape.strip().partition(".")
        rounded = number.quantize(Decimal(10) ** -len(after), ROUND_HALF_UP) if abs(number) < 10**12 else number
        text = f"{rounded:0{before.count('0') + bool(after) + len(after) or 1}f}"
    text += " " * shape.endswith(" ")
    return "".join(text if piece[5] else "".join(filter(None, piece.groups())) for piece in pieces).strip()
