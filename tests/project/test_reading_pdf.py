"""A PDF is read as a viewer shows it."""

import pytest

from onetask.project.documents.convert import convert
from support.documents import drawn_pdf


def line(operators, y=700):
    return f"BT /H 12 Tf 72 {y} Td {operators} ET "


def image(width, height):
    return f"q {width} 0 0 {height} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


FORM = line("(Learners:) Tj") + line("(Lamp) Tj", 670)
TICK = "/Subtype /Widget /FT /Btn /T (lamp) /Rect [55 668 67 680] /V /{0} /AS /{0}".format
CORRECTED = {
    "an exponent": ([line("(10) Tj /H 8 Tf 4 Ts (3) Tj /H 12 Tf 0 Ts ( ml) Tj")], "10<sup>3</sup> ml"),
    "one of full size": ([line("(10) Tj 5 Ts (-3) Tj 0 Ts ( ml) Tj")], "10<sup>-3</sup> ml"),
    "one placed by a matrix": (
        ["BT /H 1 Tf 12 0 0 12 72 700 Tm (x) Tj 7 0 0 7 78 706 Tm (2) Tj 12 0 0 12 86 700 Tm (+ 1) Tj ET"],
        "x<sup>2</sup> + 1",
    ),
    "one on a turned page": (["0 1 -1 0 790 0 cm " + line("(10) Tj /H 8 Tf 4 Ts (3) Tj")], "10<sup>3</sup>"),
    "a base": ([line("(101) Tj /H 8 Tf -3 Ts (2) Tj")], "101<sub>2</sub>"),
    "a fraction": (
        [line("(Add 3) Tj /H 8 Tf 33 6 Td (1) Tj 0 -10 Td (2) Tj /H 12 Tf 9 4 Td (cups) Tj") + "105 703.5 5 .4 re f"],
        "Add 3 1/2 cups",
    ),
    "a line through": ([line("(ten six) Tj") + "72 703.5 16.7 .5 re f"], "~~ten~~ six"),
    "a crossing-out": ([line("(ten six) Tj"), "/Subtype /StrikeOut /Rect [72 697 88.7 711]"], "~~ten~~ six"),
    "a typed value": (
        [FORM, "/Subtype /Widget /FT /Tx /T (who) /V (Year 8) /Rect [150 695 400 715]"],
        "Learners: [typed in: Year 8]\nLamp",
    ),
    "one under its label": (
        [FORM, "/Subtype /Widget /FT /Tx /T (who) /V <FEFF0416> /Rect [72 682 400 694]"],
        "Learners:\n[typed in: Ж] (who)\nLamp",
    ),
    "a choice": (
        [
            FORM,
            "/Subtype /Widget /FT /Ch /Ff 131072 /T (y) /Opt [(Year 7) [(b) (Year 8)]] /V (b) /Rect [150 695 400 715]",
        ],
        "Learners: [typed in: Year 8]\nLamp",
    ),
    "a tick": ([FORM, TICK("Yes")], "Learners:\n[x] Lamp"),
    "typing on the page": (
        [FORM, "/Subtype /FreeText /Contents (Year 8) /Rect [150 695 400 715]"],
        "Learners: [typed in: Year 8]\nLamp",
    ),
}
PLAIN = {
    "an ordinal": ([line("(4) Tj /H 8 Tf 4 Ts (th) Tj")], "4<sup>th</sup>"),
    "a formula": ([line("(H) Tj /H 8 Tf -3 Ts (2) Tj /H 12 Tf 0 Ts (O) Tj")], "H<sub>2</sub>O"),
    "small print": ([line("(10) Tj /H 8 Tf ( each) Tj 0 -9 Td (3 more) Tj")], "10 each\n3 more"),
    "a column sum": ([line("(345) Tj -7 -14 Td (+127) Tj 7 -18 Td (472) Tj") + "64 682 29 .5 re f"], "345\n+127\n472"),
    "one with its sign outside the rule": (
        [line("(345) Tj -14 -14 Td (- 127) Tj 14 -18 Td (218) Tj") + "65 682 27 .5 re f"],
        "345\n- 127\n218",
    ),
    "a long division": ([line("(13) Tj -17 -16 Td (4 \\) 52) Tj") + "71 696 15 .5 re f"], "13\n4 ) 52"),
    "a table of short cells": (
        [line(" ".join(f"({a}) Tj 150 0 Td ({b}) Tj -150 -14 Td" for a, b in ("ab", "cd", "ef", "gh")))],
        "a b\nc d\ne f\ng h",
    ),
    "a bullet in a cell": ([line("(1) Tj 99 0 Td /S 12 Tf (\\267) Tj /H 12 Tf ( Boots) Tj")], "1 • Boots"),
    "an underline": ([line("(ten) Tj 0 -13 Td (six) Tj") + "72 698.5 16.7 .5 re f"], "ten\nsix"),
    "a dash drawn as a line": ([line("(a) Tj 20 0 Td (b) Tj") + "81 703.5 9 .5 re f"], "a b"),
    "Symbol": ([line("(150 ) Tj /S 12 Tf (m) Tj /H 12 Tf (g) Tj")], "150 μg"),
    "a word in two": ([line("(frac-) Tj 0 -14 Td (tion) Tj")], "frac-\ntion"),
    "no tick": ([FORM, TICK("Off")], "Learners:\n[ ] Lamp"),
    "a comment": ([FORM, "/Subtype /Text /Contents (Why?) /Rect [150 695 170 715]"], "Learners: [comment: Why?]\nLamp"),
    "handwriting": ([FORM, "/Subtype /Ink /Rect [150 695 170 715]"], "Learners: [drawing left out]\nLamp"),
    "unknown glyphs": ([line("(See ) Tj /U 12 Tf (AB) Tj")], "See [symbol left out]"),
    "a picture": ([image(90, 90) + line("(See) Tj")], "See\n[picture: not shown]"),
    "a figure": (["0 0 m 90 0 l 0 90 l s " + line("(See) Tj")], "See\n[drawing left out]"),
    "a frame": (["9 9 500 780 re s " + line("(See) Tj")], "See"),
    "a recognised scan": ([image(600, 800) + line("3 Tr (Tides) Tj")], "Tides\n[picture: not shown]"),
}


@pytest.mark.parametrize("name", [*CORRECTED, *PLAIN])
def test_it_reads_as_a_viewer_shows_it_and_knows_when_a_plain_extraction_would_not(name):
    parts, text = (CORRECTED | PLAIN)[name]
    reading = convert(drawn_pdf(*parts))
    assert (reading.text.replace("µ", "μ"), reading.is_corrected) == (f"[page 1]\n{text}", name in CORRECTED)


@pytest.mark.parametrize(("size", "pages"), [((600, 800), 1), ((300, 300), 3)])
def test_a_scan_with_a_stamp_is_refused(size, pages):
    reading = convert(drawn_pdf(image(*size) + line("(Scanned at school) Tj", 20), pages=pages))
    assert reading.error == "is a scan, whose only text is 'Scanned at school'" and "OCR" in reading.hint


def test_a_long_stamp_in_the_margin_is_a_stamp():
    stamp = "This content was downloaded on Friday. All use is subject to the terms and conditions of the library."
    assert convert(drawn_pdf(image(600, 800) + line(f"/H 7 Tf ({stamp}) Tj", 9))).error.startswith("is a scan")


@pytest.mark.parametrize(("lines", "mark"), [(1, "[page 1 may be a scan"), (40, "[page 1]")])
def test_text_over_a_picture_that_fills_the_page_is_kept(lines, mark):
    reading = convert(drawn_pdf(image(600, 800) + line("(Tides for Year 5) Tj 0 -14 Td " * lines)))
    assert reading.text.startswith(mark) and "Tides for Year 5" in reading.text and not reading.is_corrected


def test_too_many_pages_are_refused():
    assert convert(drawn_pdf(line("(A) Tj"), pages=2001)).error == "has more than 2,000 pages"
