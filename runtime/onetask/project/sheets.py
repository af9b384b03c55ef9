"""Reads the rows under a header, from an Excel workbook or from CSV as a spreadsheet really saves it."""

import csv
import io
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from onetask.errors import BadInput, Problem
from onetask.project.files import decode, encoding_warnings, read_bytes
from onetask.words import some

_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class SheetRow:
    """A row under the header, with its cells labelled."""

    line: int
    cells: dict[str, str]  # by heading, in lower case with `_` for spaces


@dataclass(frozen=True)
class Row:
    """A row as it stands in the file, header or not."""

    line: int
    cells: list[str]
    has_open_quote: bool = False
    is_hidden: bool = False
    errors: dict[int, str] = field(default_factory=dict)  # by column: why a cell has no value

    @property
    def headings(self) -> list[str]:
        return ["_".join(cell.casefold().split()) for cell in self.cells]


def read_sheet(
    path: Path,
    name: str,
    wanted: Collection[str],
    hint: str = "Put that row back.",
    warn: Callable[[Problem], object] | None = None,
) -> list[SheetRow]:
    """Returns the rows under the header, which is the first row that has the `wanted` headings.

    Empty rows are passed over. So are hidden rows, if there is a `warn` to tell of them.
    """
    raw = read_bytes(path, name)
    table = _workbook_table(raw, name, {*wanted}) if raw[:4] == b"PK\3\4" else _csv_table(raw, name, {*wanted}, warn)
    if not table:
        message = f"has no row with the heading{'s' * (len(wanted) > 1)} {', '.join(wanted)}"
        raise BadInput(Problem(name, None, message, hint))
    header, *rows = table
    if warn and (hidden := [str(row.line) for row in rows if row.is_hidden]):
        rows = [row for row in rows if not row.is_hidden]
        if not rows:
            raise BadInput(Problem(name, None, "has only hidden rows", "Unhide them, or clear the filter."))
        message = f"has hidden rows, which are left out: {some(hidden)}"
        warn(Problem(name, None, message, "To use them, unhide them or clear the filter."))
    return _label_cells(header, rows, name)


def _csv_table(raw: bytes, name: str, wanted: set[str], warn: Callable[[Problem], object] | None) -> list[Row]:
    """Returns the header and the rows under it. Each separator is tried, and the best reading is kept."""
    if (text := decode(raw)) is None:
        hint = "In the spreadsheet, save it as one of those, with no password."
        raise BadInput(Problem(name, None, "is not an .xlsx or CSV file", hint))
    for warning in encoding_warnings(name, raw):
        if warn:
            warn(warning)
    readings = [rows for separator in _SEPARATORS if (rows := _from_header(_parse_csv(text, separator), wanted))]
    return min(readings, key=_rank, default=[])


def _workbook_table(raw: bytes, name: str, wanted: set[str]) -> list[Row]:
    from onetask.project.documents.workbooks import visible_sheets  # imported here because openpyxl is slow to load

    tables = {title: _from_header(rows, wanted) for title, rows in visible_sheets(raw, name).items()}
    filled = [title for title, table in tables.items() if len(table) > 1]
    if len(filled) > 1:
        hint = "Put the rows on one sheet, or hide the sheets that are not wanted."
        raise BadInput(Problem(name, None, f"has a list on each of the sheets {some(filled)}", hint))
    return max(tables.values(), key=len, default=[])


def _label_cells(header: Row, rows: list[Row], name: str) -> list[SheetRow]:
    headings = header.headings
    for heading in (one for one in headings if one[:1] not in ("", "#") and headings.count(one) > 1):
        raise BadInput(Problem(name, header.line, f"two columns are headed '{heading}'", "Rename one."))
    found = []
    for row in (one for one in rows if one.headings != headings):  # a header may be repeated
        if row.has_open_quote:
            raise BadInput(Problem(name, row.line, "a quote opens in this row, and takes in the next", "Close it."))
        if any(one.strip() for one in row.cells[len(headings) :]):
            hint = "Put quotes around a cell that holds the separator."
            raise BadInput(Problem(name, row.line, "this row has more cells than the header", hint))
        for error in (error for at, error in row.errors.items() if headings[at][:1] not in ("", "#")):
            raise BadInput(Problem(name, row.line, error, "Open it in a spreadsheet, mend that cell, and save it."))
        cells = zip(headings, [*row.cells, *[""] * len(headings)], strict=False)
        found.append(SheetRow(row.line, {heading: one.strip() for heading, one in cells if heading}))
    return found


def _from_header(rows: list[Row], wanted: set[str]) -> list[Row]:
    """Returns the rows from the header on, or none if no row has the wanted headings."""
    at = next((index for index, row in enumerate(rows) if wanted <= {*row.headings}), len(rows))
    is_a_title = rows[at + 1 :] and sum(map(bool, rows[at].headings)) == 1 and wanted < {*rows[at + 1].headings}
    return rows[at + bool(is_a_title) :]


def _rank(rows: list[Row]) -> tuple[int, int, int]:
    """Returns a sort key for one reading of a CSV file. The best has the earliest header, and then the widest.

    A header of one cell may be only a title, so the next row's line counts for it. Overlong rows break a tie.
    """
    width = len(rows[0].cells)
    line = rows[1].line if width == 1 and rows[1:] else rows[0].line
    return line, -width, sum(len(row.cells) > width for row in rows)


def _parse_csv(text: str, separator: str) -> list[Row]:
    """Returns the rows that are not empty, each with the line on which it begins."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines, read = io.StringIO(text).readlines(), partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, found, line = read(lines), [], 1
    for row in reader:
        has_open_quote = False
        try:
            if reader.line_num > line:
                list(read(lines[line - 1 : reader.line_num], strict=True))
        except csv.Error:
            has_open_quote = True
        found += [Row(line, row, has_open_quote)] if any(one.strip() for one in row) else []
        line = reader.line_num + 1
    return found
