"""Slides are read with each answer after its question, and checked by measuring whether they fit."""

import pytest

from onetask.typeset.document import Figure, text_of
from onetask.typeset.slide_theme import read_theme
from onetask.typeset.slides import GOOD_LABEL, LEAST_LABEL, fit_problems, lay_out, read_deck
from support.slides import GRAPH, bullets, deck_of, drawing, school_theme


def laid_out(body):
    return lay_out(deck_of({"body": body}).slides[0], read_theme(None))


def test_an_answer_is_on_the_slide_after_its_question():
    deck = deck_of({"title": "Add", "body": "2 + 2?", "answer": 4}, {"title": "End", "body": "Bye"})
    assert [(one.index, one.title, text_of(one.blocks)) for one in deck.slides] == [
        (0, "Add", "2 + 2?"),
        (0, "Answers: Add", "4"),
        (1, "End", "Bye"),
    ]


def test_a_figures_answer_makes_an_answer_slide():
    question, answer = deck_of({"body": f"Plot it.\n\n{GRAPH}"}).slides
    assert [type(one) for one in answer.blocks] == [Figure]
    assert b"Cyclist" in answer.blocks[0].picture.raw
    assert b"Cyclist" not in question.blocks[1].picture.raw


def test_a_figure_is_repeated_with_an_answer_that_has_none():
    plain, with_own = ({"body": drawing(400, 300), "answer": one} for one in ("Four", drawing(300, 300)))
    first, again, _, other = deck_of(plain, with_own).slides
    assert (again.blocks[0], text_of(again.blocks)) == (first.blocks[0], "Four")
    assert [one.picture.width == one.picture.height for one in other.blocks] == [True]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "a list of `slides`"),
        ({"slides": "none"}, "a list of `slides`"),
        ({"slides": ["Hello"]}, "Slide 1 needs a `title`"),
        ({"slides": [{}, {"body": ["a"]}]}, "The `body` of slide 2 must be text"),
        ({"slides": [{}] * 201}, "at most 200 slides"),
        ({"slides": [{"notes": "a" * 300_000}]}, "`notes` of slide 1 is far too long"),
    ],
)
def test_data_of_the_wrong_shape_is_refused(data, message):
    with pytest.raises(ValueError, match=message):
        read_deck(data, str, "Answers")


@pytest.mark.parametrize(("count", "size"), [(6, 28), (9, 26), (10, 24), (11, 22), (12, 20)])
def test_text_steps_down_until_it_fits(count, size):
    laid = laid_out(bullets(count))
    assert (laid.size, laid.fits) == (size, True)


def test_what_does_not_fit_is_named_with_its_place_in_the_data():
    deck = deck_of(
        {"body": "Why?", "answer": bullets(13)},
        {"body": bullets(15)},
        {"title": "word " * 40, "body": "Why?", "answer": "So."},
        {"body": f"```\n{'x' * 90}\n```"},
        {"body": drawing(300, 900)},
        {"body": drawing(1500, 100)},
    )
    problems = fit_problems(deck, None)
    assert [index for index, _ in problems] == [0, 1, 2, 3, 4, 5]
    assert [message.partition(":")[0] for _, message in problems] == [
        "has an answer that is about 1 line too long for a slide",
        "is about 3 lines too long for a slide",
        "has a title that is about 79 characters too long",
        "is too wide for a slide",
        "is too tall for a slide",
        "is too wide for a slide",
    ]


def test_the_room_that_the_schema_promises_is_there():
    line = "The car slows down as it comes to the lights, and then it waits there for ten seconds"
    bodies = (bullets(12, line[:85]), f"{bullets(8, line[:35])}\n\n{GRAPH}", f"{bullets(3)}\n\n{drawing(620, 220)}")
    assert fit_problems(deck_of(*({"body": one} for one in bodies)), None) == []


@pytest.mark.parametrize(
    ("fitting", "larger"),
    [("i" * 30 + " " + "i" * 30, "W" * 30 + " " + "W" * 30), ("a" * 50, "速" * 50), ("$$a+b$$", r"$$\frac{a}{b}$$")],
)
def test_letters_and_formulas_are_measured_and_not_counted(fitting, larger):
    deck = deck_of(*({"body": "\n\n".join([one] * 9)} for one in (fitting, larger)))
    assert [index for index, _ in fit_problems(deck, None)] == [1]


def test_a_figure_stands_beside_the_text_or_under_it_by_its_shape():
    text, tall = (one.area for one in laid_out(f"{bullets(3)}\n\n{drawing(400, 320)}").shapes)
    assert tall.left > text.left + text.width
    text, wide = (one.area for one in laid_out(f"{bullets(3)}\n\n{drawing(620, 150)}").shapes)
    assert wide.top > text.top + text.height


def test_a_large_graph_is_redrawn_so_that_its_labels_can_be_read():
    laid = laid_out("Plot it.\n\n" + GRAPH.replace("kind: graph", "kind: graph\nsize: large"))
    assert (laid.fits, laid.size, laid.legibility >= GOOD_LABEL) == (True, 28, True)


def test_a_number_stays_on_the_line_of_its_unit():
    [line] = laid_out("Go 10 m in 2 steps").shapes[0].content.lines
    assert [one.text for one in line.inlines] == ["Go 10\xa0m in 2 steps"]


def test_a_figure_is_not_shrunk_to_make_room_for_text():
    laid = laid_out(f"{bullets(10)}\n\n{drawing(620, 200)}")
    assert (laid.fits, laid.legibility) == (False, LEAST_LABEL)


def test_the_check_measures_against_the_schools_boxes_and_font():
    deck = deck_of({"body": bullets(10, "The car slows down as it comes to the lights, and waits there")})
    assert fit_problems(deck, school_theme()) == []
    assert fit_problems(deck, school_theme(height=3_200_000)) == [(0, "is about 3 lines too long for a slide")]
    assert [index for index, _ in fit_problems(deck, school_theme(font="Verdana"))] == [0]
