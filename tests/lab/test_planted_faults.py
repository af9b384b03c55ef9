"""`agents eval --gate NAME --plant WORKSPACE`."""

import json
import re
from random import Random

import pytest
import yaml

from onetask.lab.evals.gates import read_labelled
from onetask.lab.evals.prose_faults import Prose
from onetask.lab.evals.question_faults import question_faults
from onetask.project import Project
from support.home import FLOW, failing, finding, page
from support.wire import verdict

OUT = "evals/gates/page-review"
TEXT = "You need 4 * 15 = 60 cm.\n\nA wet rope is not safe to climb."
TEST = """\
# Typed by hand.
questions:
  - {id: q1, question: How much is left?, options: ['25%', '40%', '60%'], answer: '25%'}  # easy
  - id: q2
    kind: numeric
    question:   How long is it?
    value: 40
    explanation: >-
      It has four parts. So it is
      4 * 10 = 40 long.
"""


@pytest.fixture
def finished(home):
    home.scripts["scribe"] = lambda asked, number: page(TEXT)
    return home


def plant(home, *flags, exits=0):
    home.agents("eval", "--gate", "page-review", "--plant", "guide", *flags, exits=exits)
    return yaml.safe_load(home.read(f"{OUT}/cases.yaml"))["cases"] if exits == 0 else None


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_reports_by_kind_what_the_gate_and_the_checks_miss(finished):
    home = finished
    home.edit(FLOW, "- sections: [Steps]", "- forbid: ['is safe']")
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      reads: [brief.md]")
    home.run("--model", "haiku")
    before = files_under(home.root / "workspaces") | files_under(home.root / "comments")

    def critic(asked, number):
        if "= 60" in asked.text:
            return verdict(asked, 9)
        return verdict(asked, 3, finding("pages/p1.md" if "ITEM=p1" in asked.text else "brief.md"))

    home.scripts["critic"] = critic
    assert len(plant(home)) == len(home.sent) == 6
    assert "no place for them: key-swapped, second-right-option, term-replaced" in home.out
    assert re.search(r"not-dropped +2 +100% \(34% to 100%\) +100% \(34% to 100%\) +2 +0% \(0% to 66%\)", home.out)
    found = json.loads(home.read(f"{OUT}/results.json"))
    keys = ("misses", "strict_misses", "uncaught", "strict_uncaught")
    assert [found["by_kind"]["number-changed"][key]["rate"] for key in keys] == [0, 0.5, 0, 0.5]
    assert [found[key]["rate"] for key in keys] == [0.5, 0.75, 0, 0.25]
    assert (found["model"], found["caught_by_checks"], found["false_alarms"]["cases"]) == ("haiku", 2, 2)
    assert "Faults by kind" in home.read(f"{OUT}/report.html")
    assert before == files_under(home.root / "workspaces") | files_under(home.root / "comments")

    plant(home)
    assert home.sent == []
    assert home.agents("eval", "--gate", "page-review", f"{OUT}/cases.yaml") == []
    assert len(home.agents("eval", "--gate", "page-review", f"{OUT}/cases.yaml", "--model", "sonnet")) == 6


def test_a_dry_run_writes_the_same_cases_for_a_seed_and_spreads_them(finished):
    finished.run()
    two = plant(finished, "--dry-run", "--faults", "2")
    assert finished.sent == [] and "4 of 4 verdicts to give" in finished.out and "$" in finished.out
    faulty = [one for one in two.values() if one["label"] == "faulty"]
    assert len({one["kind"] for one in faulty}) == len({one["gate"] for one in faulty}) == 2
    every = plant(finished, "--dry-run")
    assert all(every[name] == case for name, case in two.items())
    assert plant(finished, "--dry-run", "--seed", "1") != every


def test_only_units_that_passed_as_they_stand_are_used_even_after_the_gate_is_changed(finished):
    finished.scripts["critic p1"] = failing
    finished.run(exits=None)
    finished.edit("prompts/gates/page-review.md", "ROLE=critic", "ROLE=critic Be stern.")
    assert {one["gate"] for one in plant(finished, "--dry-run").values()} == {"page-review/p2"}
    assert "neither passed nor approved: page-review/p1" in finished.out
    finished.edit("workspaces/guide/pages/p2.md", "wet", "damp")
    plant(finished, exits=2)
    assert "Nothing in 'guide' has passed" in finished.err


def test_a_secret_is_neither_copied_nor_sent(finished):
    finished.edit(FLOW, "rounds: 2", "rounds: 2\n      reads: [.env]")
    for name in (".env", "id_rsa"):
        finished.write(f"workspaces/guide/{name}", "API_KEY=hunter2hunter2\n")
    finished.run()
    plant(finished)
    assert finished.sent and not any("hunter2" in one.text for one in finished.sent)
    assert not any(b"hunter2" in raw for raw in files_under(finished.root / "evals").values())


def test_cases_that_a_person_has_edited_are_not_replaced(finished):
    finished.run()
    plant(finished, "--dry-run")
    finished.edit(f"{OUT}/cases.yaml", "repeats: 1", "repeats: 2")
    plant(finished, exits=2)
    assert "has been edited" in finished.err and "repeats: 2" in finished.read(f"{OUT}/cases.yaml")


def test_a_planted_file_differs_in_one_place_and_keeps_to_its_schema(home):
    home.write("prompts/schemas/test.yaml", "properties: {questions: {items: {properties: {value: {enum: [40]}}}}}")
    step = "{step: test, agent: scribe, writes: test.yaml, schema: schemas/test.yaml}"
    home.write(FLOW, f"milestones:\n  m1:\n  - {step}\n  - {{gate: page-review, judges: [test.yaml]}}\n")
    home.write("workspaces/guide/test.yaml", TEST)
    home.run()
    plant(home, "--dry-run")
    cases = read_labelled(Project(home.root), f"{OUT}/cases.yaml", "page-review").cases
    planted = {case.placed.value["kind"]: case.files[case.file].text for case in cases if case.file}
    assert len(cases) == 4
    assert planted["key-swapped"] in [TEST.replace("answer: '25%'", f"answer: '{n}%'") for n in (40, 60)]
    assert planted["second-right-option"] in [TEST.replace(f"'{n}%'", "'1/4'") for n in (40, 60)]
    assert planted["number-changed"] in [TEST.replace("= 40", f"= {n}") for n in (20, 30, 50, 60)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--plant guide", "Give --gate NAME"),
        ("--gate page-review --seed 0", "Add --plant"),
        ("--gate page-review --plant gide", "no workspace 'gide'"),
        ("--gate page-reveiw --plant guide", "Did you mean 'page-review'"),
        ("--gate page-review --plant guide", "No fault can be planted"),
        ("--gate page-review --plant guide --out workspaces/guide/out", "never changed"),
    ],
)
def test_a_mistake_is_named(home, arguments, words):
    home.run()
    assert home.agents("eval", *arguments.split(), exits=2) == [] and words in home.err


def changed(text, kind, elsewhere="", terms=None):
    prose = Prose({"a.md": text, "b.md": elsewhere}, terms or {}, Random(0))
    return [one.changes["body",] for one in prose.faults("a.md", {"body": text}) if one.kind == kind]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("So 3 + 4 * 5 = 23 in all.", "23"),
        (r"Then $\frac{9}{2} = 4.5\,\mathrm{m}$.", "4.5"),
        ("And 10% of 12,000 is 1,200.", "1,200"),
        ("## Answers\n\n12. 35 metres.", "35"),
        ("The old hall has 240 seats in all.", "240"),
        ("The new hall has 240 chairs.", None),
        ("Let x = 12.", None),
        ("## Answers\n\n**14 and 15.** See the table.", None),
        ("So 3 + 14 = 12 + 5.", None),
        ("## Answers\n\n12. See exercise 14.\n13. 35, for example.\n\n## Next\n\n14. 20 are enough.", None),
        ("```\nwidth = 3 + 4 = 7\n```", None),
    ],
)
def test_a_number_is_changed_only_where_it_can_be_checked(text, number):
    found = changed(text, "number-changed", "We know that the old hall has 240 seats in all.")
    if number is None:
        assert found == []
    else:
        before, _, after = text.rpartition(number)
        shape = re.escape(before) + re.sub(r"\d", r"\\d", number) + re.escape(after)
        assert len(found) == 1 and found[0] != text and re.fullmatch(shape, found[0])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("A thin rope does not carry a person.", "A thin rope carries a person."),
        ("Wet knots don't hold under load.", "Wet knots hold under load."),
        ("A hitch cannot stand on its own.", "A hitch can stand on its own."),
        ("Ein nasses Seil ist nicht sicher.", "Ein nasses Seil ist sicher."),
        ("Une corde mouillée n'est pas sûre.", "Une corde mouillée est sûre."),
        ("Una cuerda mojada no es segura.", "Una cuerda mojada es segura."),
        ("Why is a wet rope not safe?", None),
        ("Stop if the rope is not dry.", None),
        ("A wet rope does not hold anything.", None),
        ("Ropes that are not dry stay here.", None),
    ],
)
def test_a_negation_is_dropped_only_from_a_plain_statement(text, wanted):
    assert changed(text, "not-dropped") == ([wanted] if wanted else [])


def test_a_term_is_replaced_by_one_that_fits_the_sentence_and_means_something_else():
    terms = {"bend": "", "hitch": "", "eye": "", "sheet bend": "", "join": "On a boat it is a bend."}
    used = "Tie a hitch, an eye, a sheet bend or a join."
    text = "A bend is a knot between two ropes. Now tie a bend with your partner."
    assert changed(text, "term-replaced", used, terms) == [text.replace("bend", "hitch", 1)]
    assert changed("A **bend** joins two ropes.", "term-replaced", "Tie a **hitch**.") == [
        "A **hitch** joins two ropes."
    ]


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ("{options: [a, b], answer: a}", {("answer",): "b"}),
        ("{kind: multiple-answer, options: [a, b, c], answers: [a, b]}", {("answers", 1): "c"}),
        ("{kind: true-false, is_true: true}", {("is_true",): False}),
        ("{kind: numeric, value: 56, tolerance: 2, explanation: 57 is near and 70 is not.}", {("value",): 70}),
        ("{kind: short-answer, accepted: [Bend]}", {("accepted",): ["hitch"]}),
        ("{kind: ordering, sequence: [a, b, c]}", {("sequence", 1): "c", ("sequence", 2): "b"}),
        (
            "{kind: matching, pairs: [{left: a, right: x}, {left: b, right: x}, {left: c, right: z}]}",
            {("pairs", 1, "right"): "z", ("pairs", 2, "right"): "x"},
        ),
    ],
)
def test_every_kind_of_key_is_swapped(fields, wanted):
    faults = question_faults({"question": "Which?", **yaml.safe_load(fields)}, ["bend", "hitch"], Random(0))
    assert [one.changes for one in faults if one.kind == "key-swapped"] == [wanted]


@pytest.mark.parametrize(
    ("question", "key", "wanted"),
    [
        ("How much?", "3/4", ["0.75"]),
        ("How far?", "0.5 m", ["1/2 m"]),
        ("When?", "From 2 s to 6 s", ["Between 2 s and 6 s"]),
        ("Give it as a decimal.", "0.5", []),
        ("Where?", "Paris", []),
    ],
)
def test_a_second_right_option_is_equal_to_the_key(question, key, wanted):
    faults = question_faults({"question": question, "options": [key, "other"], "answer": key}, [], Random(0))
    assert [one.changes["options", 1] for one in faults if one.kind == "second-right-option"] == wanted
