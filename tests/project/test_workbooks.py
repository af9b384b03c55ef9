"""An Excel workbook as a batch's list."""

import io
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from onetask import BadInput
from onetask.project.documents.office import pack
from onetask.project.sheets import read_sheet


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def read(book, tmp_path):
    book.save(path := tmp_path / "list.xlsx")
    return [row.cells for row in read_sheet(path, "list.xlsx", ["brief"])]


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (4.0, "General", "4"),
        (0.1 + 0.2, "General", "0.3"),
        (3.1, "0.00", "3.10"),
        (7, "000", "007"),
        (0.25, "0%", "25%"),
        (1500, "#,##0", "1500"),
        (5, '"£"#,##0.00', "£5.00"),
        (45, '0 "min"', "45 min"),
        (1.5, "# ?/?", "1 1/2"),
        (5, 'General" µg"', "5 µg"),
        (37, "0.0 °\\C", "37.0 °C"),
        (0.00015, '0.0E+00" g"', "0.00015 g"),
        (1500000, '0.0,,"M"', "1.5M"),
        (2.5, "0.##", "2.5"),
        (0.75, "?/8", "6/8"),
        (12345, "000-000", "012-345"),
        (True, "General", "TRUE"),
        (date(2027, 2, 1), "dd/mm/yy", "2027-02-01"),
        (datetime(2027, 2, 1, 9, 30), "m/d/yy h:mm", "2027-02-01 09:30"),
        (time(0, 45), "h:mm", "00:45"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(tmp_path, value, pattern, shown):
    book = workbook(["Brief", "Value"], ["Knots", value])
    book.active["B2"].number_format = pattern
    assert read(book, tmp_path) == [{"brief": "Knots", "value": shown}]


def test_raised_struck_and_symbol_text_is_read_as_it_is_shown(tmp_path):
    raised, symbol, struck = InlineFont(vertAlign="superscript"), InlineFont(rFont="Symbol"), InlineFont(strike=True)
    rich = CellRichText(
        "10", TextBlock(raised, "3"), TextBlock(symbol, " m"), "g in", TextBlock(struck, " ten "), "six"
    )
    book = workbook(["Brief"], [rich], ["m"], [12], [CellRichText("ten", TextBlock(InlineFont(), " six"))])
    book.active["A3"].font = Font(name="Symbol")
    book.active["A4"].font = book.active["A5"].font = Font(strike=True)
    shown = ["10<sup>3</sup> μg in ~~ten~~ six", "μ", "~~12~~", "~~ten~~ six"]
    assert [row["brief"] for row in read(book, tmp_path)] == shown


def test_the_list_is_found_under_a_title_among_other_sheets_and_a_tall_cell_holds_for_its_rows(tmp_path):
    book = workbook(["Our courses"], [], [None, "Brief", "Grade"], [None, "Knots", 4], [None, "Sails"])
    book.active.merge_cells("C4:C5")
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.create_sheet("Read me", 0).append(["Fill in the next sheet."])
    assert read(book, tmp_path) == [{"brief": "Knots", "grade": "4"}, {"brief": "Sails", "grade": "4"}]


def test_two_lists_are_refused(tmp_path):
    book = workbook(["Brief"], ["Knots"])
    book.copy_worksheet(book.active).title = "Last year"
    with pytest.raises(BadInput, match="a list on each of the sheets Sheet, Last year"):
        read(book, tmp_path)


@pytest.mark.parametrize(
    ("cell", "fault"), [("=1+3", "B2 has a formula that was never calc"), ("#REF!", "B2 shows #REF")]
)
def test_a_cell_without_a_value_is_refused_unless_it_is_a_note(tmp_path, cell, fault):
    with pytest.raises(BadInput, match=fault):
        read(workbook(["Brief", "Grade"], ["Knots", cell]), tmp_path)
    assert read(workbook(["Brief", "# Note"], ["Knots", cell]), tmp_path)


def test_a_batch_takes_formulas_values_and_tells_of_hidden_rows(home):
    book = workbook(["Title", "Brief", "Grade"], ["Knots", "On knots.", "=1+3"], ["Sails", "On sails."])
    book.active.row_dimensions[3].hidden = True
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name).replace(b"<v></v>", b"<v>4</v>") for name in archive.namelist()}
    home.write("list.xlsx", pack({name: part.replace(b"<v/>", b"<v>4</v>") for name, part in parts.items()}))
    home.agents("batch", "guide", "list.xlsx", "--milestone", "m1")
    assert "Grade: 4" in home.read("workspaces/knots/brief.md") and not (home.root / "workspaces/sails").exists()
    assert "list.xlsx: has hidden rows, which are left out: 3" in home.err
