"""Sheets as PDF files, which pypdf reads back. Pdfium says where on the paper things are."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import pypdf
import pypdfium2
import pytest
from PIL import Image

from onetask.typeset import maths
from onetask.typeset.document import (
    Box,
    Cell,
    Code,
    Figure,
    Formula,
    Heading,
    Item,
    ItemList,
    Paragraph,
    Picture,
    Quotation,
    Rule,
    Sheet,
    Table,
    Text,
    read_html,
)
from onetask.typeset.pdf import count_sides, fullness, joined, missing_letters, write_pdf

MILLIMETRE = 72 / 25.4
MARGIN = 17 * MILLIMETRE
WRITE, OVERLEAF = Rule("write"), Rule("overleaf")
SQUARE = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><rect width="9" height="9"/></svg>'


def says(text):
    return Paragraph([Text(text)])


def lines(count):
    return [says(f"Line {number}.") for number in range(count)]


def drawing(width=40, height=40, raw=SQUARE):
    return Figure(Picture(raw, "image/svg+xml", "A square", width, height))


def questions(*items):
    return ItemList("numbers", [Item(number, one) for number, one in enumerate(items, 1)], is_questions=True)


def table(*rows, is_form=False):
    return Table(rows, [1 / len(rows[0])] * len(rows[0]), is_form)


def printed(*blocks, **settings):
    return write_pdf(Sheet("Title", blocks, **settings))


def read(pdf):
    return pypdf.PdfReader(io.BytesIO(pdf), strict=True)


def sides(pdf):
    return [" ".join(page.extract_text().split()) for page in read(pdf).pages]


def shapes(pdf):
    """Return the left, bottom, right and top of each line or filled shape on the first side."""
    document = pypdfium2.PdfDocument(pdf)
    return [one.get_bounds() for one in document[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH])]


def left_to_right(pdf, wanted):
    """Return these letters in the order in which they stand on the first side."""
    document = pypdfium2.PdfDocument(pdf)
    text = document[0].get_textpage()
    places = {
        chr(pypdfium2.raw.FPDFText_GetUnicode(text, at)): text.get_charbox(at) for at in range(text.count_chars())
    }
    return "".join(sorted(wanted, key=places.__getitem__))


def test_a_sheet_has_its_mark_its_title_and_a_footer_on_each_side():
    pdf = printed(says("Front"), OVERLEAF, says("Back"), mark="Teacher's edition", footer="Motion")
    assert sides(pdf) == ["Teacher's edition Title Front Motion 1/2", "Back Motion 2/2"]


def test_a_sheet_is_tagged_with_its_title_language_and_alt_text():
    reader = read(printed(drawing(), language="zh-Hant-TW"))
    assert (reader.metadata.title, reader.root_object["/Lang"]) == ("Title", "zh-TW")
    assert reader.root_object["/MarkInfo"]["/Marked"].value is True

    def alts(node):
        node = node.get_object()
        if isinstance(node, dict):
            return [node["/Alt"]] if "/Alt" in node else alts(node["/K"]) if "/K" in node else []
        return [alt for one in node for alt in alts(one)] if isinstance(node, list) else []

    assert alts(reader.root_object["/StructTreeRoot"]) == ["A square"]


@pytest.mark.parametrize(
    ("settings", "size"),
    [({}, (612, 792)), ({"language": "en-GB"}, (595, 842)), ({"language": "fr", "is_wide": True}, (842, 595))],
)
def test_the_paper_follows_the_language(settings, size):
    paper = read(printed(**settings)).pages[0].mediabox
    assert (round(paper.width), round(paper.height)) == size


def test_text_that_looks_like_typst_stays_text():
    text = '#panic("x") $5 *a* _b_ \\n @c <d> // e ``` }) -- ~'
    assert sides(write_pdf(Sheet(text, [says(text), Code(text)], footer=text))) == [f"{text} " * 4 + "1/1"]


def test_another_process_writes_the_same_bytes():
    program = """import sys
from onetask.typeset import document, pdf
one = pdf.write_pdf(document.Sheet("Title", [document.Paragraph([document.Text("Same")])]))
sys.stdout.buffer.write(one + pdf.joined([one, one], "Pack", True))"""
    one = printed(says("Same"))
    other = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert other == one + joined([one, one], "Pack", True)


def test_an_overleaf_never_leaves_a_blank_side():
    pdf = printed(OVERLEAF, says("Front"), OVERLEAF, OVERLEAF, Quotation([says("Back"), OVERLEAF]), OVERLEAF)
    assert sides(pdf) == ["Title Front 1/2", "Back 2/2"]


def test_lines_and_empty_cells_are_tall_enough_to_write_in():
    first, second = shapes(printed(WRITE, WRITE))
    assert first[1] - second[1] == pytest.approx(8 * MILLIMETRE, abs=0.1)
    heights = [top - bottom for _, bottom, _, top in shapes(printed(table([Cell([says("Speed")]), Cell([])])))]
    assert max(heights) == pytest.approx(8 * MILLIMETRE, abs=2)


def test_a_blank_is_a_line_as_long_as_its_underscores():
    [(left, _, right, _)] = shapes(printed(says(f"__init__ takes {'_' * 10}.")))
    assert right - left == pytest.approx(61, abs=2)


def test_lists_keep_their_own_numbers():
    page = '<ol start="3"><li>a<ol type="A"><li>b</li><li>c<ul><li>d</li></ul></li></ol></li><li value="1">e</li></ol>'
    assert sides(printed(*read_html(page))) == ["Title 3. a A. b B. c • d 1. e 1/1"]


@pytest.mark.parametrize(
    "together",
    [
        [questions([says("First"), *lines(5), says("Last")])],
        [Box([says("First"), *lines(5), says("Last")])],
        [Heading(2, [Text("First")]), Heading(3, [Text("Second")]), Box([*lines(5), says("Last")])],
        [says("First"), drawing(height=8), WRITE, WRITE],
        [says("First"), replace(drawing(), caption=[Text("Last")])],
        [table([Cell([says("First")])], *[[Cell([line])] for line in lines(4)], [Cell([says("Last")])])],
    ],
)
def test_what_belongs_together_moves_to_the_next_side_together(together):
    front, back = sides(printed(*lines(34), Rule("plain"), *together))
    assert front.endswith("Line 33. 1/2")
    assert back.startswith(("First", "1. First"))


def test_room_to_write_in_is_never_cut_by_the_end_of_a_side():
    front, back = sides(printed(*lines(34), says("Explain."), WRITE, WRITE, WRITE))
    assert (front.endswith("Line 33. 1/2"), back) == (True, "Explain. 2/2")
    rules = sorted(top for _, bottom, _, top in shapes(printed(table(*[[Cell([])]] * 40))) if top - bottom < 2)
    assert {round((upper - lower) / MILLIMETRE) for lower, upper in pairwise(rules)} == {8}


def test_a_long_table_repeats_its_header():
    pdf = printed(table([Cell([says("Head")], is_heading=True)], *[[Cell([line])] for line in lines(50)]))
    assert [side.count("Head") for side in sides(pdf)] == [1, 1]


def test_a_forms_row_goes_on_overleaf():
    front, back = sides(printed(*lines(30), table([Cell([says("Main")], True), Cell(lines(20))], is_form=True)))
    assert "Main Line 0." in front
    assert back.endswith("Line 19. 2/2")


def nested(depth):
    inner = nested(depth - 1) if depth else says("END")
    return ItemList("bullets", [Item(1, [says("Deeper"), inner])])


TOO_LARGE = {
    "word": [says("W" * 300 + " END")],
    "heading": [Heading(2, [Text("W" * 100 + " END")])],
    "blank": [says("_" * 400 + ". END")],
    "code": [Code("\t" + "x" * 400 + "\n" * 80 + "END")],
    "columns": [table([Cell([says("Measurement ______")])] * 24), says("END")],
    "cell": [table([Cell([*lines(60), says("END")]), Cell([says("Short")])])],
    "stem": [table([Cell([says("Long words. " * 900), WRITE, says("END")])] * 2)],
    "header": [table([Cell(lines(60), True)], [Cell([says("END")])])],
    "question": [questions([*lines(60), *[WRITE] * 40, says("END")])],
    "box": [Box([*lines(60), says("END")])],
    "pictures": [Heading(2, [Text("Tall")]), drawing(500, 40), drawing(40, 900), says("END")],
    "lists": [nested(9)],
    "formulas": [
        Paragraph([Formula(tex, is_display), Text(" END")])
        for tex in (
            "\\frac{1}{" + "x+" * 70 + "x}",
            "x+" * 70 + "x",
            "\\begin{matrix}" + "1\\\\" * 70 + "\\end{matrix}",
        )
        for is_display in (False, True)
    ],
}


@pytest.mark.parametrize("settings", [{}, {"is_large": True, "is_wide": True, "is_rtl": True}], ids=["plain", "large"])
@pytest.mark.parametrize("name", TOO_LARGE)
def test_nothing_runs_off_the_paper(name, settings):
    document = pypdfium2.PdfDocument(printed(*TOO_LARGE[name], mark="Teacher", **settings))
    for page in document:
        width, height = page.get_size()
        bounds = [one.get_bounds() for one in page.get_objects(max_depth=1)]
        assert min(left for left, *_ in bounds) > MARGIN - 3
        assert max(right for *_, right, _ in bounds) < width - MARGIN + 3
        assert max(top for *_, top in bounds) < height - MARGIN + 3
        assert sum(bottom < MARGIN - 3 for _, bottom, *_ in bounds) == 1  # It is the side's number.
    assert "END" in "".join(page.get_textpage().get_text_range() for page in document)


def test_a_formula_is_typeset_and_one_that_cannot_be_is_shown_as_its_source():
    formulas = [Formula("\\alpha+1"), Text(" and "), Formula("\\nonsense{")]
    [side] = sides(printed(Paragraph(formulas)))
    assert side.replace(" ", "") == "Title\U0001d6fc+1and\\nonsense{1/1"


def test_what_typst_refuses_does_not_stop_the_sheet(monkeypatch):
    monkeypatch.setattr(maths, "converted", lambda formula, _: {"one": "1", "bad": "unknown $ ("}[formula.tex])
    pdf = printed(Paragraph([Formula("one")]), Paragraph([Formula("bad")]), drawing(raw=b"<svg"))
    assert sides(pdf) == ["Title 1 bad [A square] 1/1"]


def test_a_drawing_stays_a_vector_and_a_photograph_keeps_its_pixels():
    Image.new("RGB", (30, 20), "red").save(saved := io.BytesIO(), "JPEG")
    pdf = printed(drawing(), Figure(Picture(saved.getvalue(), "image/jpeg", "Red", 30, 20)))
    assert [one.image.size for one in read(pdf).pages[0].images] == [(30, 20)]


def test_a_sum_runs_left_to_right_in_a_right_to_left_sheet():
    words = [Text("א "), Text("8 - 3", direction="ltr"), Text(" ב "), Formula("7-2"), Text(" ג")]
    assert left_to_right(printed(Paragraph(words), is_rtl=True), "אבג8372") == "ג72ב83א"


def test_right_to_left_words_stay_together_in_an_english_sheet():
    words = [Text("x "), Text("א ", direction="rtl"), Formula("7"), Text(" ב!", direction="rtl"), Text(" 5 y")]
    assert left_to_right(printed(Paragraph(words)), "xאב7!5y") == "x!ב7א5y"


def test_large_print_has_large_type_larger_figures_and_no_italics():
    pdf = printed(Paragraph([Text("Slanted", is_italic=True)]), drawing(44, 44), is_large=True)
    found = {}
    read(pdf).pages[0].extract_text(
        visitor_text=lambda text, _, __, font, size: found.update({text.strip(): (font and font["/BaseFont"], size)})
    )
    font, size = found["Slanted"]
    assert (font.split("+")[1], size) == ("LiberationSans-Bold", 16)
    [(left, _, right, _)] = shapes(pdf)
    assert right - left == pytest.approx(64 * MILLIMETRE, abs=1)


def test_fullness_says_how_far_a_sheet_runs_onto_its_last_side():
    sheet = Sheet("Title", [says("Front"), OVERLEAF, *[WRITE] * 8], footer="Motion")
    assert fullness(sheet) == pytest.approx(1 + 64 / 245, abs=0.01)
    assert count_sides(write_pdf(sheet)) == 2


def test_each_part_of_a_double_sided_pack_begins_a_leaf():
    one, two = printed(says("One")), printed(says("Two"), OVERLEAF, says("Three"))
    assert sides(joined([one, two, one], "Pack")) == ["Title One 1/1", "Title Two 1/2", "Three 2/2", "Title One 1/1"]
    pack = joined([one, two, one], "Paquet é", double_sided=True, language="fr")
    assert sides(pack) == ["Title One 1/1", "", "Title Two 1/2", "Three 2/2", "Title One 1/1"]
    assert (read(pack).metadata.title, read(pack).root_object["/Lang"]) == ("Paquet é", "fr")


def test_several_threads_may_print_at_once():
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda count: count_sides(joined([printed()] * count, "Pack")), range(1, 9))
    assert list(counts) == list(range(1, 9))


def test_letters_that_no_font_has_are_named_once_each():
    assert missing_letters("Plain, é, Ж, א and e\u0301\u200f") == ""
    assert missing_letters("a \U0003fffd é \U0003fffc \U0003fffd") == "\U0003fffd\U0003fffc"  # No script has these.


def test_a_line_never_ends_inside_a_unit():
    for length in range(150, 175):
        assert "m/\n" not in read(printed(says("i" * 3 + " i" * (length // 2) + " m/s" * 9))).pages[0].extract_text()


def test_a_learners_sheet_does_not_take_another_side_for_one_line():
    just_over = next(count for count in range(35, 60) if count_sides(printed(*lines(count), mark="Teacher")) == 2) + 1
    assert [count_sides(printed(*lines(count))) for count in (just_over, just_over + 10)] == [1, 2]
