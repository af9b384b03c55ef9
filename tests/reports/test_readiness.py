"""`agents status --readiness`, and what the sign-off says is open."""

import json

PLAN, QUIZ = "workspaces/course/units/u1/plan.md", "workspaces/course/units/u2/quiz.yaml"


def readiness(home):
    def files():
        return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file()}

    before = files()
    assert home.agents("status", "course", "--readiness", "--json") == []
    found = json.loads(home.out)["readiness"]
    assert home.agents("status", "course", "--readiness") == [] and files() == before
    return found


def test_it_tells_ready_from_signed(made):
    nothing = {name: [] for name in ("edits", "in_the_way", "stale", "findings", "waived")}
    assert readiness(made) == {"ready": True, "done": False, **nothing}
    assert "course: ready for sign-off." in made.out and "agents approve course/final-sign-off" in made.out
    made.agents("approve", "course/final-sign-off")
    assert readiness(made)["done"] and made.out == "course: signed off.\n"


def test_it_says_what_each_edit_reopened_and_finds_a_failed_check_that_no_run_has_seen(made):
    made.edit(QUIZ, "answer: Behind", "answer: Below")
    (made.root / "workspaces/course/syllabus.md").unlink()
    found = readiness(made)
    deleted, edited = found["edits"]
    assert deleted == {"path": "syllabus.md", "deleted": True, "reopened": ["syllabus"]}
    assert set(edited["reopened"]) == {
        "unit-closure-m3/u2",
        "all-units-closure-m3",
        "unit-closure-m4/u2",
        "lesson/u2-m1",
        "lesson/u2-m2",
    }
    assert not found["ready"] and "quiz/u2" in [one["name"] for one in found["in_the_way"] if one["problems"]]
    assert "Edited: units/u2/quiz.yaml, which reopened unit-closure-m3/u2" in made.out
    assert "Fails a check: units/u2/quiz.yaml" in made.out and "Estimate: " in made.out


def test_an_edited_brief_or_prompt_is_an_edit_too(made):
    made.edit("workspaces/course/brief.md", "torches", "lamps")
    made.write("prompts/generator.md", "---\ntools: []\n---\nWrite.")
    edits = {one["path"]: one["reopened"] for one in readiness(made)["edits"]}
    assert edits.keys() == {"brief.md", "prompts/generator.md"}
    assert "outline" in edits["brief.md"] and "outline" not in edits["prompts/generator.md"]


def test_the_sign_off_and_the_teachers_exports_list_open_gates_and_stale_approved_files(made):
    made.agents("approve", "course/unit-closure-m3/u1")
    made.edit(PLAN, "Torches", "Lamps")
    [task, quiz] = readiness(made)["stale"]
    assert task == {"path": "units/u1/task.md", "approved": True, "changed": ["units/u1/plan.md"]} and quiz["approved"]
    stale = "units/u1/task.md was approved, and has gone stale: units/u1/plan.md changed since."
    made.agents("approve", "course/final-sign-off")
    for text in (made.out, made.read("gates/course/final-sign-off.md")):
        assert "The gate planning-to-generation is open." in text and stale in text
    made.agents("export", "course")
    for name in ("teacher.gift.txt", "teacher-site/index.html", "teacher.moodle.xml"):
        text = made.read(f"exports/course/course-{name}")
        assert "(the gate planning-to-generation) is open" in text
        assert "Task 1: Puppets was approved, and has gone stale: Unit plan 1 changed since." in text
    made.agents("reject", "course/final-sign-off", "--file", "syllabus.md", "-m", "Again.")
    made.agents("run", "course", exits=3)
    assert "Waiting for you at syllabus: it would be made from glossary.yaml, units/u1/task.md" in made.out
    made.agents("run", "course", "--only", "syllabus")
    made.agents("run", "course", exits=3)
    assert stale in made.out.partition("Waiting for you at final-sign-off")[2]


def test_a_supporting_file_that_is_gone_is_a_deletion(stored_example):
    (stored_example.root / "workspaces/example/sources/standards.pdf").unlink()
    stored_example.agents("status", "example", "--readiness")
    assert "Deleted: sources/standards.pdf, which reopened outline" in stored_example.out
