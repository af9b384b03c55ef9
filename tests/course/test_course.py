"""The real course workflow, against a scripted model."""

import json
import re
from collections import Counter

import frontmatter
import pytest

from onetask import Workspace
from support import course
from support.changes import kind_of
from support.home import REPOSITORY, finding
from support.wire import data, verdict

GATES = sorted(re.findall(r"- gate: (\S+)", (REPOSITORY / "prompts/workflows/course.yaml").read_text()))
USUAL_GATES = [name for name in GATES if name not in ("adapted-sheets", "key-words-review")]
QUIZ, LESSON = "units/u2/quiz.yaml", "units/u1/u1-m2/lesson.md"


@pytest.fixture
def home(home):
    home.write("workspaces/course/brief.md", (REPOSITORY / "workspaces/course/brief.md").read_text())
    home.scripts[""] = course.sound
    return home


def test_to_m5_through_all_eight_gates_with_a_linter_failure_a_revision_and_a_pause(home):
    written, judged = Counter(), Counter()

    def script(asked, number):
        if path := course.target(asked):
            written[path] += 1
            content = course.content(path)
            if path == "units/u1/task.md" and written[path] == 1:
                content["rubric"][0]["weight"] = 50
            return data({**content, "title": f"Take {written[path]}"} if "title" in content else content)
        if kind_of(asked) in ("solve", "quote"):
            return course.sound(asked)
        files = re.search(r"Judge: (\S+(?:, \S+)*)\.", asked.text)[1]
        judged[files] += 1
        if files == f"units/u2/task.md, {QUIZ}" and judged[files] == 1:
            return verdict(asked, 8, finding(QUIZ, "The key of q2 is wrong.", "critical"))
        return verdict(asked, 9, needs_human=files.startswith(LESSON) and files.count(",") == 1)

    home.scripts[""] = script
    home.agents("run", "course", exits=3)
    again = {course.target(asked): asked.text for asked in home.sent if "You are revising" in asked.text}
    assert again.keys() == {"units/u1/task.md", QUIZ}
    assert "adds up to 90, and must be exactly 100" in again["units/u1/task.md"]
    assert "The key of q2 is wrong." in again[QUIZ]
    assert [one["verdict"] for one in home.verdicts("course/unit-closure-m3/u2")] == ["revise", "pass"]
    assert home.gate("course/between-modules/u1-m2")["status"] == "paused"
    assert home.gate("course/unit-closure-m4/u2")["status"] == "passed", "a pause holds back only its own unit"
    assert not home.verdicts("course/unit-closure-m4/u1")

    home.agents("approve", "course/between-modules/u1-m2")
    assert len(home.agents("run", "course", exits=3)) == 4
    assert home.verdicts("course/final-sign-off")[0]["verdict"] == "pass"
    assert "agents approve course/final-sign-off" in home.out
    home.agents("approve", "course/final-sign-off")
    assert home.agents("run", "course") == []
    assert sorted(path.stem for path in (home.root / "comments/gates/course").iterdir()) == USUAL_GATES
    assert len(written) == 17 and all((home.root / "workspaces/course" / path).is_file() for path in written)


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        ("outline.yaml", "  - b2\n", "  - b1\n", "Every Big Idea must be carried"),
        ("outline.yaml", "  - b2\n", "  - b2\n  - b3\n", "'b3', which is not among"),
        ("outline.yaml", "id: b2", "id: b1", "'b1' more than once"),
        ("outline.yaml", "minutes: 90", "minutes: 80", "adds up to 170, and must be exactly 180"),
        ("outline.yaml", "minutes: 180", "minutes: 170", "must be at least 180"),
        ("units/u1/plan.md", "  - u1-o2\n", "  - u1-o1\n", "Every objective must be taught"),
        ("units/u1/plan.md", "big_idea: b1", "big_idea: b2", 'cannot be "b2"'),
        ("units/u1/plan.md", "minutes: 45", "minutes: 50", "must be exactly 90"),
        ("units/u1/plan.md", "id: u1-m2", "id: u1-m1", "used twice"),
        ("glossary.yaml", "term: ray", "term: shadow", "more than once"),
        ("units/u1/task.md", "    advanced:", "    expert:", "lacks 'advanced'"),
        ("units/u1/task.md", "title: Puppets", "title: TBD", "forbidden"),
        ("units/u1/task.md", "title: Puppets", "title: By [Insert name]", "forbidden"),
        ("units/u1/task.md", "title: Puppets", "title: By [Teacher's name]", "forbidden"),
        ("units/u1/task.md", "title: Puppets", "title: Due [to be decided]", "forbidden"),
        (QUIZ, "minutes: 10", "minutes: 80", "must be at most 70"),
        (QUIZ, "answer: Behind", "answer: Below", "'Below', which is not among options"),
        (QUIZ, "objective: u2-o2", "objective: u2-o1", "the quiz assesses this objective"),
        (QUIZ, "- Above", "- Behind", "more than once"),
        (LESSON, "## Answers", "Answers", "no section 'Answers'"),
        (LESSON, "minutes: 15", "minutes: 20", "must be exactly 45"),
        ("syllabus.md", "## Schedule", "## When", "no section 'Schedule'"),
    ],
)
def test_the_linter_takes_what_is_structural(home, made, path, old, new, complaint):
    home.edit(f"workspaces/course/{path}", old, new)
    home.agents("run", "course", exits=3)
    assert complaint in home.out
    assert not any(re.search(rf"Judge: .*{path}", asked.text) for asked in home.sent)


def test_a_brief_needs_no_frontmatter_and_a_bad_one_is_explained(home):
    home.agents("run", "course", "Three hours on shadows.", "--workspace", "plain", "--milestone", "m1")
    home.edit("workspaces/course/brief.md", "minutes: 180", "minutes: three hours")
    assert home.agents("run", "course", exits=2) == []
    assert 'brief.md:4: minutes must be a number, not "three hours"' in home.err
    home.edit("workspaces/course/brief.md", "three hours", "-5")
    assert home.agents("run", "course", exits=2) == []
    assert "brief.md:4: " in home.err
    home.agents("run", "course", "---\nShadows, after a rule.", "--workspace", "ruled", "--milestone", "m1")


@pytest.mark.parametrize("touch", ["edit", "approve"])
def test_a_unit_taken_out_of_the_outline_is_built_no_further(home, touch):
    home.agents("run", "course", "--milestone", "m3")
    if touch == "edit":
        home.edit("workspaces/course/units/u2/plan.md", "Torches", "Lamps")
    else:
        home.agents("approve", "course/all-units-closure-m3")
    outline = course.outline()
    for path, old, new in (("brief.md", "units: 2", "units: 1"), ("brief.md", "minutes: 180", "minutes: 90")):
        home.edit(f"workspaces/course/{path}", old, new)
    outline |= {"minutes": 90, "big_ideas": outline["big_ideas"][:1], "units": outline["units"][:1]}
    home.write("workspaces/course/outline.yaml", json.dumps(outline))
    home.agents("run", "course", "--only", "outline", "--keep")
    if touch == "approve":
        home.agents("run", "course", "--milestone", "m3")
        home.agents("run", "course", "--only", "task", "--only", "quiz", "--keep")
    home.agents("run", "course", exits=3)
    assert "Waiting for you at final-sign-off" in home.out
    assert not any('<file path="units/u2' in asked.text for asked in home.sent)
    left = [path.name for path in home.root.glob("workspaces/course/units/u2/*")]
    assert left == (["plan.md"] if touch == "edit" else [])


def test_a_signature_holds_only_for_the_course_that_was_signed(home):
    home.agents("run", "course", exits=3)
    assert "agents reject course/final-sign-off --file syllabus.md" in home.out
    home.agents("approve", "course/final-sign-off")
    home.edit("workspaces/course/units/u1/u1-m2/materials.md", "Light", "Sound")
    home.agents("run", "course", exits=3)
    assert home.gate("course/final-sign-off")["status"] == "paused"


@pytest.mark.parametrize("name", GATES)
def test_each_gate_extends_the_evaluator_and_anchors_its_own_criteria(name):
    header, body = frontmatter.parse((REPOSITORY / f"prompts/gates/{name}.md").read_text())
    assert len(GATES) == 10 and header["extends"] == "evaluator" and body
    assert all(list(criterion["anchors"]) == [3, 6, 9] for criterion in header["criteria"].values())


def test_a_judge_is_given_the_anchors_and_asked_for_evidence_first(home):
    home.agents("run", "course", "--milestone", "m1")
    judge = home.sent[-1]
    assert "- 9: Every wish and constraint has a home" in judge.system
    assert list(judge.schema["properties"]) == ["summary", "earlier", "findings", "scores", "needs_human"]
    assert all(asked.schema for asked in home.sent), "Claude can enforce every schema"


def test_the_core_has_no_word_of_a_workflow():
    edges = {"cli", "exports"}  # QTI and GIFT are formats for quizzes
    core = [path for path in (REPOSITORY / "runtime/onetask").rglob("*.py") if not edges & set(path.parts)]
    subject = re.compile(r"(?i)\b(course|lesson|quiz|syllabus|glossary|big.idea|gan.harness|npm install)")
    assert [path.name for path in core if subject.search(path.read_text())] == []


def test_one_unit_has_no_gate_that_compares_units(home):
    one = course.Course(units=1)
    home.scripts[""] = one
    home.write("workspaces/course/brief.md", one.brief())
    home.agents("run", "course", exits=3)
    assert {path.stem for path in (home.root / "comments/gates/course").iterdir()} == {
        name for name in USUAL_GATES if not name.startswith("all-units")
    }


def test_the_plan_fixes_each_handoff_so_no_lesson_or_its_gate_waits_for_another(home):
    home.agents("run", "course", "--milestone", "m3")
    plan = next(asked for asked in home.sent if course.target(asked) == "units/u1/plan.md")
    assert "handoff" in plan.schema["properties"]["modules"]["items"]["required"]
    waits = {entry.name: entry.waits_for for entry in Workspace("course").status().entries}
    assert waits["lesson/u1-m2"] == [] and set(waits["between-modules/u1-m2"]) == {"lesson/u1-m2", "materials/u1-m2"}
