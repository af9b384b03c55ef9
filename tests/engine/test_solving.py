"""Blind solving: what the solver sees, how code compares its answers, and how a disagreement is settled."""

import pytest
import yaml

from onetask import Workspace
from support.home import FLOW
from support.wire import Say, accounts, data, solution, to_solve, verdict

GATE, TEST, SHEET, NOTES = (
    "guide/page-review",
    *(f"workspaces/guide/{one}" for one in ("test.yaml", "sheet.md", "key.md")),
)
PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----\nneedle\n-----END PRIVATE KEY-----"
WORKFLOW = """\
milestones:
  m1:
    - gate: page-review
      strict: true
      judges: [test.yaml, sheet.md, key.md]
      solve:
        - questions: test.yaml#questions
        - {sheet: sheet.md, key: key.md, under: Answers}
"""
FIGURE = "```figure\nkind: number_line\nalt: A line.\nfrom: 0\nto: 9\nanswer:\n  points: [{at: 7, label: SECRET}]\n```"
QUESTIONS = {
    "one": ({"options": ["Reef", "Bowline", "Hitch"], "answer": "Reef", "explanation": "SECRET reason."}, "C", "A"),
    "many": ({"kind": "multiple-answer", "options": ["c", "a", "b"], "answers": ["c", "a"]}, "C, A", "A"),
    "yes": ({"kind": "true-false", "is_true": False}, "False", "true"),
    "number": ({"kind": "numeric", "value": -2.5, "tolerance": "2%", "unit": "m/s²"}, "\u22122.54 m/s^2", "-2.56 m/s²"),
    "unit": ({"kind": "numeric", "value": 3, "unit": "km"}, "3km", "3 m"),
    "word": ({"kind": "short-answer", "accepted": ["SECRET knot"]}, "secret Knot", "loop"),
    "pairs": (
        {"kind": "matching", "pairs": [{"left": a, "right": b} for a, b in ("xc", "ya", "zb")]},
        "C, A, B",
        "A, B, C",
    ),
    "order": ({"kind": "ordering", "sequence": ["b", "c", "a"]}, "B, C, A", "A, B, C"),
}
RIGHT = {name: right for name, (_, right, _) in QUESTIONS.items()} | {"1": "16 m", "2": ""}


def solver(also_fair=(), **answers):
    given, second = RIGHT | answers, dict(also_fair)
    return lambda asked, n: data(
        {"answers": [solution(one, given[one], second.get(one, "")) for one in to_solve(asked)]}
    )


def ruling(word):
    return lambda asked, number: verdict(asked, 9, **accounts(asked, ruling=word))


def solved(home):
    return sorted(name for asked in home.sent for name in to_solve(asked))


def disputed(home):
    return [one["question"].partition(", ")[2] for one in home.verdicts(GATE)[-1].get("rulings", [])]


@pytest.fixture
def home(home):
    home.write(FLOW, WORKFLOW)
    questions = [{"id": name, "question": f"What of {name}?", **fields} for name, (fields, *_) in QUESTIONS.items()]
    questions[0]["question"] += f"\n\n{FIGURE}"
    essay = {"id": "essay", "kind": "open", "question": "Why?", "mark_scheme": [{"point": "SECRET point"}]}
    home.write(TEST, yaml.safe_dump({"questions": [*questions, essay]}, sort_keys=False))
    home.write(SHEET, f"---\nnote: SECRET\n---\n<!-- SECRET -->\n**1.** How far?\n\n{FIGURE}\n\n**2.** Say why.\n")
    home.write(
        NOTES, "## Steps\n\n1. Hand out 18 sheets.\n\n## Answers\n\n1. ½ \xd7 4 \xd7 8 = 16 m.\n2. Any reason.\n"
    )
    home.scripts[""] = solver()
    return home


def test_the_solver_sees_no_key_and_agreement_costs_the_judge_nothing(home):
    home.run()
    assert solved(home) == sorted(RIGHT)
    for asked in home.asked(""):
        assert "A line." in asked.text and "SECRET" not in asked.text and "16" not in asked.text and not asked.tools
    assert "A. Bowline\nB. Hitch\nC. Reef" in "".join(asked.text for asked in home.asked(""))
    assert "Leave `rulings` empty" in home.asked("critic")[0].text
    assert (home.verdicts(GATE)[0]["solved"], disputed(home)) == (9, [])


def test_a_wrong_answer_of_each_kind_is_a_disagreement(home):
    home.scripts[""] = solver(**{name: wrong for name, (*_, wrong) in QUESTIONS.items()}, **{"1": "18 m"})
    home.run()
    assert disputed(home) == [*QUESTIONS, "1"]
    told = home.asked("critic")[0].text
    assert "The key: C. SECRET reason." in told and "The solver: A. Its working: My sum." in told


@pytest.mark.parametrize(
    ("entry", "part", "answer", "agrees"),
    [
        ("**1.** (a) 2 m/s²; (b) 9 m.", "b", "9 m", True),
        ("**1.** (a) 2 m/s²; (b) 9 m.", "a", "9 m", False),
        (r"**1.** $\frac{0 - 8}{2} = -4\,\mathrm{m/s^2}$.", "", "-4 m/s²", True),
        (r"**1.** $\frac{0 - 8}{2} = 4\,\mathrm{m/s^2}$.", "", "-4 m/s²", False),
        (r"**1.** $3\,\mathrm{m/s^2}$", "", "2", False),
        ("1. 16 + 48 + 8 = 62 m.", "", "16 m", False),
        ("1. 40% of 3,750 is **about 1,500**.", "", "1500", True),
        ("1. Son 2,5 m.", "", "2.5 m", True),
        ("1. About 3.3 s.", "", "3.333 s", True),
        ("1. A: 40 m. B: 10 m.", "", "10 m, 40 m", False),
        ("**Exercise 1.** B, because A is too big.", "", "B", True),
        ("1. B, because A is too big.", "", "A", False),
        ("1. a. The hare. b. No.", "a", "hare", True),
        ("**1 and 2.** No: it is yes that is wrong.", "", "yes", False),
        ("1. (Aloud.) No. It gives the same.", "", "no", True),
        ("1. So it is probably too **high**.", "", "too high", True),
        ("1. So it is probably too **low**.", "", "too high", False),
        ("1. 16 m / 4 s = 5 m/s", "", "4 m/s", False),
        (r"1. $\frac{25}{5} = 6$", "", "5", False),
        ("1. 1/3 + 1/6 = 2/3", "", "1/2", False),
        ("1. 16 km", "", "16 m", False),
        ("1. 3", "", "2.5", False),
        ("1. x < 3", "", "x > 3", False),
        ("1. Yes: 12 is enough.", "", "No, 12", False),
        ("1. It is not too high.", "", "too high", False),
        ("2. 7", "", "7", False),
    ],
)
def test_a_key_in_prose_must_give_the_answer_as_its_result(home, entry, part, answer, agrees):
    home.edit(FLOW, "        - questions: test.yaml#questions\n", "")
    home.write(NOTES, f"## Answers\n\n{entry}\n")
    home.scripts[""] = lambda asked, n: data({"answers": [solution("1", answer, part=part), solution("2", "")]})
    home.run()
    assert disputed(home) == ([] if agrees else ["1"])


@pytest.mark.parametrize(
    "style",
    [
        "{}.",
        "({})",
        "Q{}.",
        "**{}a.**",
        " {}.",
        "**Question {}**",
        "### Exercise {}\n",
        "**Exercice {} :**",
        "{}\u3001",
    ],
)
def test_exercises_are_found_however_they_are_numbered(home, style):
    home.write(SHEET, f"## Part 1: Ropes\r\n\r\n{style.format(1)} How far?\r\n\r\n{style.format(2)} Why?\r\n".encode())
    home.write(NOTES, f"## Answers\n\n{style.format(1)} 18 m\n\n{style.format(2)} 16 m\n".encode())
    home.run()
    assert {"1", "2"} <= set(solved(home)) and disputed(home) == ["1"]


@pytest.mark.parametrize(
    ("sheet", "key"),
    [
        ("How far?", "1. 16 m"),
        ("1. How far?\n\n## More\n\n1. And now?", "1. 16 m"),
        ("1. How far?", "| 1 | 16 m |"),
        ("i. How far?\n\n2. Why?", "1. 16 m\n2. So."),
    ],
)
def test_a_sheet_whose_numbers_cannot_be_told_apart_is_solved_whole_and_settled_by_the_judge(home, sheet, key):
    home.write(SHEET, sheet)
    home.write(NOTES, f"## Answers\n\n{key}\n")
    home.scripts[""] = solver(all="16 m")
    home.run()
    assert disputed(home) == ["all"]


def test_answers_at_the_foot_of_the_sheet_and_in_a_listed_figure_are_withheld(home):
    home.edit(FLOW, "key: key.md", "key: sheet.md")
    figure = FIGURE.replace("\n", "\n   ")
    home.write(SHEET, f"1. How far?\n2. {figure}\n\n## Answers\n\n1. 16 m, a SECRET.\n")
    home.run()
    assert not any("SECRET" in asked.text for asked in home.asked("")) and disputed(home) == []


def test_an_unfair_question_fails_a_gate_that_is_not_strict(home):
    home.edit(FLOW, "strict: true", "strict: false")
    home.scripts[""], home.scripts["critic"] = solver(also_fair={"one": "B"}), ruling("question_is_unfair")
    home.run(exits=3)
    assert home.verdicts(GATE)[0]["verdict"] == "revise"


@pytest.mark.parametrize(("word", "severity"), [("key_is_wrong", "critical"), ("question_is_unfair", "major")])
def test_a_ruling_against_a_question_is_a_finding_at_its_line_whatever_the_scores(home, word, severity):
    home.scripts[""], home.scripts["critic"] = solver(also_fair={"one": "B"}), ruling(word)
    home.run(exits=3)
    assert "(also fair: B)" in home.asked("critic")[0].text
    [found] = Workspace("guide").status().findings
    assert (found.severity, found.place, found.problem) == (severity, "test.yaml:3", "one: I worked it.")
    Workspace("guide").dismiss(found.id, "We teach it so.")
    home.run("--redo", "page-review")
    assert disputed(home) == []


def test_a_gate_cannot_pass_while_a_disagreement_is_unsettled(home):
    home.scripts[""], home.scripts["critic"] = solver(one="A"), lambda asked, n: verdict(asked, 9, rulings=[])
    home.run(exits=3)
    assert home.verdicts(GATE)[0]["verdict"] == "error" and "no entry in `rulings`" in home.asked("critic")[1].text


def test_only_what_has_changed_is_solved_or_settled_again(home):
    home.scripts[""] = solver(one="A")
    home.run()
    home.edit(TEST, "What of yes?", "And yes?")
    home.edit(SHEET, "Say why.", "Say how.")
    assert Workspace("guide").plan().forecast.due.calls == 3
    home.run()
    assert (solved(home), disputed(home)) == (["2", "yes"], [])
    home.edit(TEST, "value: 3", "value: 4")
    assert Workspace("guide").plan().forecast.due.calls == 1
    home.run()
    assert (solved(home), disputed(home)) == ([], ["unit"]), "a new key meets the answer that is on record"


def test_what_the_solver_does_not_answer_is_left_to_the_judge_and_not_counted_as_solved(home):
    home.scripts[""] = lambda asked, n: Say("No.") if "1" in to_solve(asked) else solver(yes="")(asked, n)
    home.run()
    assert (home.verdicts(GATE)[0]["solved"], disputed(home)) == (7, ["yes", "1", "2"])


def test_a_draft_solves_nothing_and_its_verdict_does_not_stand_for_a_real_run(home):
    assert home.run("--draft") == ["critic"] and home.run("--draft") == []
    assert home.run() == ["", "", "critic"]


def test_a_secret_file_reaches_neither_the_solver_nor_the_judges_notes(home):
    home.scripts[""] = solver(**{"1": "5"})
    home.write(NOTES, f"{PRIVATE_KEY}\n\n## Answers\n\n1. needle\n")
    home.run(exits=None)
    assert not any("needle" in asked.text for asked in home.sent)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("test.yaml#questions", "test.yaml", "does not say what to solve"),
        ("test.yaml#questions", "test.yaml#question", "has no field 'question'"),
        ("key: key.md, under: Answers", "key: sheet.md", "the solver would see the key"),
        ("key: key.md", "key: brief.md", "the gate is not shown the whole of 'brief.md'"),
    ],
)
def test_a_mistake_in_what_to_solve_is_named(home, old, new, words):
    home.edit(FLOW, old, new)
    assert home.run(exits=2) == [] and words in home.err + home.out
