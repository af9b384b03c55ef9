"""A quotation of a file's source is marked in the file as it is shown."""

import pytest
from lxml import html

from onetask.typeset import markup
from onetask.views.highlights import highlight

FIGURE = "```figure\nkind: number_line\nalt: A line from 0 to 9.\nfrom: 0\nto: 9\n```"


def shown(source, *quotes, as_html=None):
    parts = highlight(as_html or markup.markdown(source), source, {str(n): one for n, one in enumerate(quotes)})
    return html.fromstring("<div>" + "".join(f"{part.html}{''.join(f'[{n}]' for n in part.names)}" for part in parts))


def marks(tree):
    return [one.text_content() or one[0].get("alt") for one in tree.iter("mark")]


@pytest.mark.parametrize(
    ("source", "quote", "marked"),
    [
        ("Tie **the long** rope well.", "Tie **the long** rope", ["Tie", "the long", "rope"]),
        ("See [the map](https://x.test/a) now.", "the map](https://x.test/a) now", ["the map", "now"]),
        (r"So $a = \frac{v}{t}$ holds, I think.", r"\frac{v}{t}$ holds", [r"a = \frac{v}{t}", "holds"]),
        ("1. Cut it.\n2. Tie it.", "1. Cut it. 2. Tie it", ["Cut it", "Tie it"]),
        (f"Look.\n\n{FIGURE}", "to: 9", ["A line from 0 to 9."]),
        ("光は直進します。", "直進", ["直進"]),
        ("A cafe\u0301 is open.", "café is open", ["café is open"]),
        ("Less <b>bold</b> & more.", "<b>bold</b> & more", ["b>bold</b> & more"]),
        ("Tie it well.", "Tie it badly", []),
    ],
)
def test_a_quotation_is_marked_whatever_marks_its_source_has(source, quote, marked):
    tree = shown(source, quote)
    assert marks(tree) == marked and tree.xpath("//*[@class='notes']/text()") == (["[0]"] if marked else [])
    before = html.fromstring(f"<div>{markup.markdown(source)}</div>").text_content().replace("e\u0301", "é")
    assert tree.text_content().replace("[0]", "") == before


def test_quotations_that_overlap_each_have_a_start_and_share_a_place():
    tree = shown("One two three four five.\n\nSix.", "three four five", "two three four")
    assert marks(tree) == ["two", "three four five"] and tree.xpath("//@id") == ["at-1", "at-0"]
    assert [one.text_content() for one in tree] == ["One two three four five.", "[1][0]", "Six."]


def test_words_that_are_shown_twice_are_marked_where_their_neighbours_agree():
    source = "- question: Which knot slips?\n  answer: Reef\n- question: Which knot holds a boat?\n  value: Reef\n"
    tree = shown(source, "value: Reef", as_html="<p>Which knot slips? Reef</p><p>Which knot holds a boat? Reef</p>")
    assert tree.xpath("//p[mark]/text()") == ["Which knot holds a boat? "]


def test_a_number_that_is_shown_only_by_chance_is_not_marked():
    source = "question: Which knot slips under a load?\nweight: 2\nnote: Nobody sees this.\n"
    assert marks(shown(source, "weight: 2", as_html="<p>Page 2</p><p>Which knot slips under a load?</p>")) == []


def test_a_note_on_a_cell_has_a_row_of_its_own():
    tree = shown("| Knot | Use |\n|---|---|\n| Reef | Tying parcels |\n| Hitch | Boats |", "Reef | Tying parcels")
    assert [one.text_content().split()[0] for one in tree.iter("tr")] == ["Knot", "Reef", "[0]", "Hitch"]
    assert tree.xpath("//td/@colspan") == ["2"]


def test_a_place_has_the_number_that_its_list_shows():
    places = shown("2) Two\n5) Five\n6) Six").xpath("//li/@data-place")
    assert places == ["2. Two", "5. Five", "6. Six"]
