"""A suite, a rubric, a trace or a ledger cannot have files outside the project read or written."""

import json

import pytest

from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle
from onetask.lab.evolve.versions import Target
from onetask.project import Project


@pytest.fixture
def private(lab, tmp_path):
    """A folder beside the project, and links to it from within."""
    (folder := tmp_path / "private").mkdir()
    for name in ("diary.md", "SKILL.md"):
        (folder / name).write_text("---\ndescription: Mine.\n---\nSECRET")
    (lab.home.root / "given").mkdir()
    (lab.home.root / "given/notes.md").symlink_to(folder / "diary.md")
    (lab.home.root / "linked").symlink_to(folder)
    return folder


@pytest.mark.parametrize(
    "keys",
    [
        *({"cases": {"a": {"brief": "A.", "files": place}}} for place in ("../private", "linked", "given")),
        {"cases": {"a": "../private/diary.md"}},
        {"agent": "../private/diary.md"},
        {"prompts": {"poet": "given/notes.md"}},
        {"skills": ["../private"]},
        {"project_files": ["given"]},
        {"assertions": [{"run": "cat diary.md", "with": ["../private/diary.md"]}]},
        {"assertions": [{"rubric": "../private/diary.md"}]},
    ],
)
def test_a_suite_reads_nothing_outside_the_project(lab, private, keys):
    lab.suite(**keys)
    lab.eval(exits=2)
    assert "s.yaml:" in lab.home.err and "leads out of the project" in lab.home.err and lab.home.sent == []


def test_a_suite_that_the_user_names_elsewhere_reads_what_is_beside_it(lab, private):
    lab.suite(cases={"a": "diary.md"})
    (lab.home.root / "s.yaml").rename(private / "s.yaml")
    assert lab.home.agents("eval", str(private / "s.yaml"))


def test_a_stored_trace_cannot_have_another_folder_scored(lab, private):
    lab.eval()
    trace = next((lab.home.root / "evals").rglob("trace.json"))
    trace.write_text(json.dumps({**json.loads(trace.read_text()), "work": str(private)}))
    for command in (["eval", "s.yaml"], ["score", str(trace.parent)]):
        assert lab.home.agents(*command, exits=2) == [] and "leads out" in lab.home.err


@pytest.mark.parametrize("link", ["brief.md", "sources/notes.md"])
def test_a_scored_folders_brief_and_sources_do_not_lead_elsewhere(lab, private, link):
    lab.home.write("work/sources/own.md", "Tides.")
    (lab.home.root / "work" / link).symlink_to(private / "diary.md")
    assert lab.home.agents("score", "work", "--rubric", "course", exits=2) == [] and "leads out" in lab.home.err


@pytest.mark.parametrize(("place", "path"), [("./", "linked/new.md"), ("linked/", "new.md"), (".git/hooks/", "new.md")])
def test_a_version_is_written_only_among_the_projects_own_files(lab, private, place, path):
    (lab.home.root / "given/notes.md").unlink()
    (version := Bundle()).put(path, "New.")
    with pytest.raises(BadInput, match=r"leads out|git's own"):
        Target(Project(lab.home.root), place).put(version)
    assert not list(private.parent.rglob("new.md"))
