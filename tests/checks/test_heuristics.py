"""The rules of thumb for a model's fresh work."""

import pytest
import yaml

from onetask.checks import Check, file_problems
from onetask.project.content import Content
from support.home import REPOSITORY

JAR = (
    "A jar holds 500 beads. In a random sample of 20 beads, 6 are green. Estimate the number of green beads in the jar."
)


def problems(path, text, others=None, **checks):
    files = {name: Content(name, one.encode()) for name, one in {path: text, **(others or {})}.items()}
    found = file_problems(files[path], None, [Check(*one) for one in checks.items()], bool, files.get, False)
    return [(one.line, one.message) for one in found]


def listed(kind, *questions):
    return [message for _, message in problems("a.yaml", yaml.safe_dump({"all": list(questions)}), **{kind: "all"})]


def choice(text, key, *others):
    return {"question": text, "options": [key, *(others or ("This", "That"))], "answer": key}


def test_a_numeric_question_needs_a_working():
    bare = {"kind": "numeric", "question": "How many?", "value": 0}
    assert listed("worked", {**bare, "working": 0}, bare, choice("Which?", "It")) == ["question 2 has no working"]


VAN = "kind: graph\nalt: A van at 16.\nx: {label: t, to: 10}\ny: {label: v, to: 21}\n"
LINE = VAN + "lines: [{points: [[0, 18], [4, 18], [10, 3]]}]"
BARS = "kind: bar_chart\nalt: Sales.\ncategories: [May, June, July]\nvalues: [12, 30, 18]"
DOTS = "kind: dot_plot\nalt: Scores.\nfrom: 10\nto: 15\nvalues: [11, 12, 12, 15]"


@pytest.mark.parametrize(
    ("figure", "working", "copied"),
    [
        (LINE, "(3 - 16) / (10 - 4)", 3),
        (LINE, "18 m/s", 18),
        (BARS, "30 - 12", 30),
        (DOTS, "15 - 11", 15),
        (LINE, "slope(4, 10)", None),
        (LINE, "10 s - 4 s", None),
        (LINE, "800 * 9.8", None),
        (LINE + "\npoints: [{at: [7, 5]}]", "5", None),
        (BARS.replace("May, June, July", "'12', '30', '31'"), "30 - 12", None),
        (DOTS, "mode(values)", None),
        (LINE, "1/2 * 1200.5 * 25^2", None),
        (BARS, 'bar("June") - bar("May")', None),
        (DOTS, "3 / 4 * 100", None),
        (VAN, "17", None),
        (VAN + "curves: [{points: [[0, 0], [4, 18], [10, 3]]}]", "17", None),
        ("kind: nonsense", "17", None),
    ],
)
def test_a_working_reads_its_figure_and_does_not_copy_from_it(figure, working, copied):
    text = f"A van of 1,200.5 kg could reach 25 m/s. Work it out.\n\n```figure\n{figure}\n```"
    found = listed("worked", {"kind": "numeric", "question": text, "value": 0, "working": working})
    message = f"the working of question 1 copies {copied} from its figure"
    assert found == ([message] if copied else [])


def test_the_key_may_be_clearly_longest_in_fewer_than_half_of_the_questions():
    told, fair = choice("Why?", "Because chance picks from everyone"), choice("Why?", "Other")
    assert listed("option_lengths", told, fair, told, told) == [
        "the right option is clearly the longest in questions 1, 3, 4"
    ]
    assert listed("option_lengths", told, told, fair) == []
    assert listed("option_lengths", *[told] * 3, *[fair] * 4) == []


def test_a_reworded_question_is_not_distinct():
    again = choice(JAR.replace("Estimate", "Work out"), "150")
    assert listed("distinct", choice(JAR, "150"), again) == ["question 2 is nearly the same as question 1"]


@pytest.mark.parametrize(
    "pair",
    [
        (choice(JAR, "150"), choice(JAR.replace("500", "250").replace("6", "12"), "150")),
        (choice("What is 2 + 2?", "4"), choice("What is 2 * 2?", "4")),
        [choice(f"Read this sentence and say what kind of word '{one}' is in it.", "A noun") for one in ("cat", "mat")],
        (choice("Which is a mammal?", "Whale"), choice("Which is a mammal?", "Bat")),
    ],
)
def test_drill_questions_are_distinct(pair):
    assert listed("distinct", *pair) == []


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("test.yaml", yaml.safe_dump({"all": [choice("Why?", "So"), choice(JAR, "150")]}), "question 2"),
        ("test.md", f"# Beads\n\n**1.** {JAR}\n", "'A jar holds 500 beads. In a random…'"),
    ],
)
def test_an_exercise_may_be_like_the_test_only_with_other_numbers(path, text, name):
    plan = "# A\n\n**3.** A bag holds 500 marbles. In a random sample of 20, 6 are green.\n\n- a. Estimate the number."
    check = {"differs": {"from": [path]}}
    assert problems("a.md", plan, {path: text}, **check) == [(3, f"exercise 3 nearly repeats {name} of {path}")]
    assert problems("a.md", plan.replace("500", "400"), {path: text}, **check) == []


def test_code_of_the_same_shape_is_another_exercise():
    code = "What does this print?\n\n```\n1  total = 0\n2  for n in range(@):\n3      total += n\n4  print(total)\n```"
    test, check = {"a.yaml": yaml.safe_dump([{"question": code.replace("@", "4")}])}, {"differs": {"from": ["a.yaml"]}}
    assert problems("a.md", "**Exercise 1.** " + code.replace("@", "3"), test, **check) == []
    assert len(problems("a.md", "**Exercise 1.** " + code.replace("@", "4"), test, **check)) == 1


def test_a_copy_keeps_its_numbers_however_it_is_laid_out():
    plan = {"plan.md": "Allow 5 minutes.\n\n1. A theater has 1,200 seats, and 3 of every 20 squeak. How many squeak?"}
    copy = "Write 2 lines.\n\n**1.** Work alone. A theater has 1200 seats, and **3** of every 20 squeak.\n"
    check = {"keeps_numbers": {"of": ["plan.md"]}}
    assert problems("a.md", copy, plan, **check) == []
    assert problems("a.md", copy.replace("**3**", "5"), plan, **check) == [
        (3, "has 5 in 'has 1200 seats and 5 of every 20 squeak', where plan.md has 3")
    ]


@pytest.mark.parametrize("unit", ["example/units/u1", "example/units/u2", "motion/units/u1"])
def test_the_shipped_work_raises_no_alarm(unit):
    folder = REPOSITORY / "workspaces" / unit
    tests = {name: (folder / name).read_text(encoding="utf-8") for name in ("quiz.yaml", "task.md")}
    on_questions = {"option_lengths": "questions", "distinct": "questions", "sums": {"field": "questions.explanation"}}
    assert problems("quiz.yaml", tests["quiz.yaml"], **on_questions) == []
    for file in folder.glob("*/lesson.md"):
        plan, handout = (one.read_text(encoding="utf-8") for one in (file, file.with_name("materials.md")))
        assert problems("a.md", plan, tests, differs={"from": list(tests)}, sums={"section": "Answers"}) == []
        assert problems("a.md", handout, {"plan.md": plan}, keeps_numbers={"of": ["plan.md"]}) == []
