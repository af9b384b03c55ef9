"""`agents eval --gate`."""

import itertools
import json

import pytest

from support import faults
from support.changes import kind_of
from support.home import finding
from support.wire import Refuse, Say, verdict

CASES = """\
workflow: guide
files: {pages.yaml: "pages: [{id: p1, title: Knots}]", pages/p1.md: Tie it well.}
cases:
  plain: {gate: page-review/p1, label: faulty, file: pages/p1.md, replace: {well: PLAIN}}
  subtle: {gate: page-review/p1, label: faulty, file: pages/p1.md, replace: {well: SUBTLE}}
  sound: {gate: page-review/p1, label: good}
  odd: {gate: page-review/p1, label: good, files: {pages/p1.md: ODD}}
  other: {gate: whole-review, label: good}
"""


def measure(home, *flags, exits=0):
    home.agents("eval", "--gate", "page-review", "--repeats", "2", *flags, exits=exits)
    return json.loads(home.read("evals/gates/page-review/results.json")) if exits != 2 else None


def test_it_says_what_a_gate_misses_wrongly_flags_and_how_much_it_wavers(home):
    turns = itertools.cycle([5, 8])

    def critic(asked, number):
        if "PLAIN" in asked.text:
            return verdict(asked, 3, finding("pages/p1.md"))
        return verdict(asked, next(turns) if "ODD" in asked.text else 8)

    home.write("suites/gates/mine.yaml", CASES)
    home.scripts["critic"] = critic
    found = measure(home)
    assert [found[key]["rate"] for key in ("misses", "false_alarms", "wavers")] == [0.5, 0.25, 0.25]
    assert found["score_noise"] == pytest.approx((4.5 / 4) ** 0.5) and found["cases"][0]["on_the_file"] == 2
    assert found["misses"]["interval"] == pytest.approx([0.0945, 0.9055], abs=1e-4) and "It misses: 50%" in home.out
    assert len(home.sent) == 8 and not any(word in one.text for one in home.sent for word in ("faulty", "last round"))
    assert "data:image/svg+xml" in home.read("evals/gates/page-review/report.html")
    assert not (home.root / "comments").exists()

    home.edit("prompts/gates/page-review.md", "criteria:", "threshold: 9\ncriteria:")
    assert measure(home)["false_alarms"]["rate"] == 1 and home.sent == []
    home.edit("prompts/gates/page-review.md", "ROLE=critic", "ROLE=critic Be stern.")
    assert measure(home, "--case", "odd")["misses"] is None and len(home.sent) == 2


def test_a_verdict_that_cannot_be_had_is_neither_a_miss_nor_an_alarm(home):
    home.write("suites/gates/mine.yaml", CASES)
    home.scripts["critic"] = lambda asked, n: (
        Say("No.") if "PLAIN" in asked.text else Refuse(500) if "ODD" in asked.text else None
    )
    found = measure(home, "--patience", "0", exits=4)
    assert (found["misses"]["cases"], found["false_alarms"]["cases"], found["cases"][0]["dropped"]) == (1, 1, 2)
    home.scripts["critic"] = None
    assert measure(home)["missing"] == 0 and len(home.sent) == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{well: PLAIN}", "{badly: PLAIN}", "does not say 'badly'"),
        ("replace: {well: PLAIN}", "set: {a/0: 1}", "has no a/0"),
        ("page-review/p1", "page-review/p2", "Did you mean 'page-review/p1'"),
        ("label: good", "label: fine", "good"),
        ("file: pages/p1.md, replace: {well: PLAIN}", "file: pages.yaml", "never shown"),
    ],
)
def test_a_mistake_in_the_cases_is_named(home, old, new, words):
    home.write("suites/gates/mine.yaml", CASES.replace(old, new, 1))
    measure(home, exits=2)
    assert words in home.err and "mine.yaml:" in home.err and home.sent == []


def test_the_recorded_verdicts_on_the_planted_course_faults_count_as_caught(home):
    names = iter(name for name, case in faults.LABELLED.items() if case["gate"].startswith("unit-closure-m3"))
    home.scripts[""] = lambda asked, number: faults.reply(asked, next(names) if kind_of(asked) == "judge" else None)
    home.agents("eval", str(faults.SUITE), "--gate", "unit-closure-m3", "--repeats", "1", "--serial")
    found = json.loads(home.read("evals/gates/unit-closure-m3/results.json"))
    assert [one["on_the_file"] for one in found["cases"]] == [1, 1, 1, 0, 0]
    assert (found["misses"]["rate"], found["false_alarms"]["rate"], found["wavers"]) == (0, 0, None)


def test_a_case_on_another_workspace_gets_none_of_the_common_files(home):
    for path, text in {
        "brief.md": "Sails.",
        "pages.yaml": "pages: [{id: p9, title: Sails}]",
        "pages/p9.md": "Hoist.",
    }.items():
        home.write(f"other/{path}", text)
    home.write("suites/gates/mine.yaml", CASES + "  apart: {gate: whole-review, label: good, files: other}\n")
    home.agents("eval", "--gate", "whole-review", "--case", "apart", "--repeats", "1")
    [folder] = (home.root / "evals/gates/whole-review/cases").glob("*/workspaces/*/pages")
    assert [one.name for one in folder.iterdir()] == ["p9.md"] and "Hoist." in home.sent[0].text


def test_a_problem_that_the_unplanted_file_has_too_is_not_caught_by_the_checks(home):
    cases = CASES.replace("files: {", "files: {brief.md: Knots., ", 1)
    home.write("suites/gates/mine.yaml", cases.replace("label: faulty,", "label: faulty, kind: a wrong word,", 1))
    home.edit("prompts/workflows/guide.yaml", "- sections: [Steps]", "- sections: [Steps]\n        - forbid: [PLAIN]")
    found = measure(home)
    assert [one["checks"] for one in found["cases"][:2]] == [["holds 'PLAIN', which is forbidden"], []]
    assert list(found["by_kind"]) == ["a wrong word"] and found["uncaught"]["rate"] == 0.5
