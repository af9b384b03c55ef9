"""The places of a quiz's keys are balanced, the same way wherever it is shown."""
# ruff: noqa: RUF001

import re
from collections import Counter
from itertools import combinations, pairwise

import docx
import pytest
import yaml
from lxml import html

from onetask.exports.option_order import balanced
from support import course
from support.outside import Cartridge, unzipped
from support.page import Site
from support.quizzes import question

WORDS = ["Moss", "Fern", "Pine", "Kelp"]


def quiz(keys, options=WORDS, **more):
    return {
        "questions": [
            {"id": f"q{number}", "options": options, "answer": options["ABCDE".index(key)], **more}
            for number, key in enumerate(keys, 1)
        ]
    }


def orders(data):
    return [one["options"] for one in balanced(data, "quiz.yaml")["questions"]]


def keys_of(data):
    return "".join("ABCDE"[one["options"].index(one["answer"])] for one in balanced(data, "quiz.yaml")["questions"])


@pytest.mark.parametrize("count", [2, 3, 6, 12, 20])
@pytest.mark.parametrize("options", [WORDS[:3], WORDS, [*WORDS, "Reed"]])
def test_keys_that_are_all_alike_are_spread_evenly(count, options):
    data = quiz("B" * count, options)
    counts = [keys_of(data).count(letter) for letter in "ABCDE"[: len(options)]]
    assert max(counts) - min(counts) <= 1
    assert all(sorted(one) == sorted(options) for one in orders(data)) and data == quiz("B" * count, options)


def test_an_even_quiz_stays_as_it_was_written():
    assert orders(quiz("CADBAC")) == [WORDS] * 6


def test_rewording_a_question_moves_no_other_and_a_new_key_moves_few():
    data, before = quiz("B" * 12), orders(quiz("B" * 12))
    data["questions"][3] |= {"question": "New?", "options": ["Oak", "Elm", "Ash", "Yew"], "answer": "Elm"}
    assert [index for index, one in enumerate(orders(data)) if one != before[index]] == [3]
    for index in range(12):
        after = orders(quiz("B" * index + "D" + "B" * (11 - index)))
        assert sum(one != other for one, other in zip(before, after, strict=True)) <= 4


@pytest.mark.parametrize(
    "last",
    [
        *("All of the above", "None of these.", "Neither", "Todas las anteriores", "以上都不对", "جميع ما سبق"),
        *("All are correct", "All three", "They all do", "Todas son correctas", "Все верны", "三个都对"),
    ],
)
def test_an_option_about_the_rest_stays_last(last):
    options = [*WORDS[:3], last]
    assert {one[3] for one in orders(quiz("B" * 6, options))} == {last}
    assert Counter(keys_of(quiz("B" * 6, options))) == {"A": 2, "B": 2, "C": 2}
    assert keys_of(quiz("DDD", options)) == "DDD"


@pytest.mark.parametrize(
    ("options", "explanation"),
    [
        ([*WORDS[:3], "Both A and C"], ""),
        ([*WORDS[:3], "A和B"], ""),
        (["A) Moss", "B) Fern", "C) Pine"], ""),
        (["A", "B", "C"], ""),
        (WORDS, "B is right."),
        (WORDS, "Option A has no roots."),
        *(
            ([*WORDS[:3], last], "")
            for last in ("Both 1 and 2", "1 and 3 only", "The first two", "a y b", "Верны А и Б", "①②", "أ و ب")
        ),
        *(
            ([f"{label}{word}" for label, word in zip(labels, WORDS, strict=False)], "")
            for labels in (
                ["A、", "B、", "C、"],
                ["А) ", "Б) ", "В) "],
                ["أ) ", "ب) ", "ج) "],
                ["i. ", "ii. ", "iii. "],
            )
        ),
        *(
            (WORDS, explanation)
            for explanation in (
                *("The last option lives in the sea.", "The second one is right.", "The last one is right."),
                *("The answer is b.", "The answer is 2.", "A is a moss.", "Only the second.", "Choice 2 has fronds."),
                *(
                    "La segunda opción tiene frondas.",
                    "第二个选项有叶。",
                    "选Ｂ。",
                    "Правильный ответ — Б.",
                    "正解はイです。",
                ),
            )
        ),
    ],
)
def test_a_question_that_names_options_by_place_is_left_alone(options, explanation):
    assert orders(quiz("BBBB", options, explanation=explanation)) == [options] * 4


def test_a_letter_that_names_no_option_holds_nothing_back():
    data = quiz("BBB", ["Vitamin A", "Vitamin C", "Above it"], explanation="A lemon has vitamin C at 20 °C.")
    assert sorted(keys_of(data)) == ["A", "B", "C"]


@pytest.mark.parametrize(
    "options", [["6", "30", "150", "1,350"], ["1/8", "1/4", "1/2", "3/4"], ["-2 °C", "0.5 °C", "3 °C", "10 °C"]]
)
def test_ordered_numbers_stay_in_order_and_are_reversed_only_when_nothing_else_helps(options):
    assert Counter(map(tuple, orders(quiz("BBBB", options)))) == {tuple(options): 2, tuple(options[::-1]): 2}
    mixed = {"questions": quiz("BB", options)["questions"] + quiz("BBBB")["questions"]}
    assert orders(mixed)[:2] == [options] * 2


@pytest.mark.slow
def test_the_sheet_its_key_every_format_and_the_page_agree(made):
    common = {"objective": "u1-o1", "question": "Which has fronds?", "explanation": "Look at it."}
    made.write("workspaces/course/units/u1/quiz.yaml", yaml.safe_dump(course.quiz("u1") | quiz("B" * 8, **common)))
    made.agents("export", "--edition", "teacher")
    out = made.root / "exports/course"
    lists = html.parse(out / "course-teacher-site/u1-quiz.html").xpath("//ol[@type='A']")
    shown = [item.text_content().strip() for one in lists for item in one]
    assert Counter(index % 4 for index, word in enumerate(shown) if word == "Fern") == dict.fromkeys(range(4), 2)

    def words(text):
        return re.findall("|".join(WORDS), text)

    ticked = [f"{word} ◄" if word == "Fern" else word for word in shown]
    key = html.parse(out / "course-teacher-site/u1-quiz-key.html").xpath("//ol[@type='A']/li")
    assert [one.text_content().strip() for one in key] == ticked
    page = Site(made.root).open("w/course/file/units/u1/quiz.yaml").press("Mark as seen")
    assert page.all("//ol[@type='A']/li") == ticked
    printed = docx.Document(out / "course-teacher-docx/u1-quiz.docx")
    assert words(" ".join(one.text for one in printed.paragraphs)) == shown
    assert words((out / "course-teacher.moodle.xml").read_text()) == shown
    assert words(b"".join(unzipped(out / "course-teacher.qti.zip").values()).decode()) == shown
    questions = Cartridge(out / "course-teacher.imscc").questions()[:8]
    assert [word for one in questions for word in one[1]] == shown and {one[2] for one in questions} == {"Fern"}
    gift = (out / "course-teacher.gift.txt").read_text()
    assert words(gift) == shown and gift.count("=<p>Fern") == 8


@pytest.mark.parametrize(
    "explanation",
    [
        *("A fern has fronds, e.g. bracken.", "First, look at a leaf. The second step is to count 2 or 3 spores."),
        *(
            "El helecho tiene frondas y va a la sombra.",
            "A samambaia e o musgo.",
            "В лесу растёт папоротник, а мох нет.",
        ),
        *("蕨类有叶子。", "Fern is the right answer.", "Its area is $A = b d$."),
    ],
)
def test_an_ordinary_explanation_holds_nothing_back(explanation):
    assert sorted(keys_of(quiz("BBBB", explanation=explanation))) == list("ABCD")


def arranged(one, path="quiz.yaml"):
    return balanced({"questions": [one]}, path)["questions"][0]


def test_the_order_of_tick_boxes_depends_neither_on_the_answers_nor_on_the_order_written():
    shown = {
        tuple(arranged(question("multiple-answer", options=options, answers=list(answers)))["options"])
        for options in (WORDS, WORDS[::-1])
        for answers in combinations(WORDS, 2)
    }
    assert len(shown) == 1 and sorted(*shown) == sorted(WORDS)
    firsts = {arranged(question("multiple-answer", id=f"q{n}"))["options"][0] for n in range(40)}
    assert firsts == set(question("multiple-answer")["options"])


@pytest.mark.parametrize("options", [["2", "3", "4", "9"], ["A) Moss", "B) Fern", "C) Pine"]])
def test_tick_boxes_whose_order_has_a_meaning_keep_it(options):
    assert arranged(question("multiple-answer", options=options, answers=options[:2]))["options"] == options


@pytest.mark.parametrize("count", range(3, 9))
def test_what_is_to_be_ordered_or_matched_is_never_shown_close_to_its_answer(count):
    answer = [f"step {number}" for number in range(count)]
    pairs = [{"left": f"When {text}?", "right": text} for text in answer]
    for number in range(30):
        for one in (question("ordering", sequence=answer), question("matching", pairs=pairs)):
            places = [answer.index(text) for text in arranged(one, f"u{number}/quiz.yaml")["shown"]]
            steps = Counter(after - before for before, after in pairwise(places))
            assert sorted(places) == list(range(count)) and max(steps[1], steps[-1]) <= (count - 1) / 2
            assert sum(place == index for index, place in enumerate(places)) < count / 2


def test_things_to_sort_into_groups_are_not_always_listed_by_group():
    pairs = [{"left": word, "right": "Seeds" if index > 1 else "Spores"} for index, word in enumerate(WORDS)]
    shown = [arranged(question("matching", id=f"q{number}", pairs=pairs)) for number in range(12)]
    assert all(sorted(one["shown"]) == ["Seeds", "Spores"] and len(one["pairs"]) == 4 for one in shown)
    assert all(pair in pairs for one in shown for pair in one["pairs"])
    assert any(one["pairs"][0]["right"] != one["pairs"][1]["right"] for one in shown)
