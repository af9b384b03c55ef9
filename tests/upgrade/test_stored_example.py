"""A whole course that the first version of the workflow made has nothing to redo, and hides none of its findings."""

import json
import re
from functools import cache

import frontmatter
import pytest

from support import stored
from support.changes import HANDOUT, LESSON, RUN, model
from support.home import REPOSITORY
from support.outside import Cartridge, text_of


@pytest.fixture
def example(stored_example):
    return stored_example


@cache
def old_findings():
    """Returns the problems that each gate's last verdict names."""
    last = {path.parent: path for path in sorted(stored.PROJECT.glob("comments/**/*-judge.md"))}
    problems = [one["problem"] for path in last.values() for one in frontmatter.load(path)["findings"]]
    assert len(problems) == 26
    return problems


def letters(text):
    return re.sub(r"[\W_]", "", text)


def findings_on(page):
    text = letters(text_of(page))
    return [problem for problem in old_findings() if letters(problem) in text]


def test_its_old_findings_cost_nothing_and_the_readiness_lists_them_all(example):
    assert example.agents(*RUN, exits=3) == []
    example.agents("status", "example", "--readiness", "--json")
    listed = json.loads(example.out)["readiness"]["findings"]
    assert sorted(one["problem"] for one in listed) == sorted(old_findings())
    assert len({one["id"] for one in listed}) == len(listed)
    for is_signed in (False, True):
        if is_signed:
            example.agents("approve", "example/final-sign-off")
        assert example.agents(*RUN, exits=0 if is_signed else 3) == []
        example.agents("status", "example", "--readiness")
        assert [example.out.count(f"{one['id']}, minor, {one['file']}: {one['problem']}") for one in listed] == [1] * 26


def test_its_old_findings_are_exported_on_a_page_that_only_the_teacher_sees(example):
    example.agents("export", "example", "--format", "site", "--format", "imscc")
    out = example.root / "exports/example"
    assert findings_on((out / "example-teacher-site/open-findings.html").read_text()) == old_findings()
    teachers, students = (Cartridge(out / f"example-{edition}.imscc") for edition in ("teacher", "student"))
    page = "pages/open-findings.html"
    assert page in teachers.all("//c:resource[.//lom:intendedEndUserRole/lom:value='Instructor']/@href")
    assert findings_on(teachers.files.pop(page).decode()) == old_findings()
    site = {path.name: path.read_bytes() for path in (out / "example-student-site").iterdir()}
    for files in (teachers.files, students.files, site):
        pages = {name: raw.decode() for name, raw in files.items() if name.endswith(".html")}
        assert pages and [name for name, text in pages.items() if findings_on(text)] == []
    assert not any(b"open-findings" in raw for raw in (*students.files.values(), *site.values()))


def test_as_made_by_the_first_version_of_the_workflow_it_has_nothing_to_redo(example):
    example.agents("status", "example", "--readiness")
    assert example.out.startswith("example: ready for sign-off.")
    assert example.agents("run", "course", "--workspace=example", exits=3) == []


def test_a_prompt_of_the_users_own_is_no_part_of_a_new_built_in_version(example):
    example.write("prompts/generator.md", (REPOSITORY / "prompts/generator.md").read_text() + "Be kind.\n")
    example.agents("status", "example", "--json")
    states = {one["name"]: one["state"] for one in json.loads(example.out)["entries"]}
    assert (states["plan/u1"], states["quiz/u1"]) == ("done", "to write")


def test_a_limit_that_is_added_before_the_first_run_of_a_new_version_is_checked(example):
    example.write(
        "workspaces/example/outline.yaml", example.read("workspaces/example/outline.yaml") + "handout_sides: 1\n"
    )
    example.agents("status", "example", "--json")
    assert {one["name"]: one["state"] for one in json.loads(example.out)["entries"]}["materials/u1-m1"] != "done"


def test_a_source_that_is_deleted_before_the_first_run_of_a_new_version_fails_its_check(example):
    (example.root / "workspaces/example/sources/standards.pdf").unlink()
    example.scripts[""] = model()
    example.agents(*RUN, exits=3)
    assert any("Copy the code exactly" in asked.text for asked in example.sent)


def test_undoing_a_revision_brings_back_verdicts_of_the_first_version(example):
    affected = ("lesson/u1-m2", "materials/u1-m2")
    example.scripts[""] = model(affected.__contains__, (LESSON, HANDOUT), starts=[LESSON], reaches=[HANDOUT])
    example.agents("revise", "example", "They need rulers.", "--yes")
    example.agents(*RUN, exits=3)
    example.agents("revise", "example", "--undo")
    assert example.agents(*RUN, exits=3) == []
