"""An evaluation starts from the user's repository, and only ever reads it."""

import json

import pytest

from support.app import git, repository
from support.home import by_results
from support.wire import use

FLOW = """\
    options: {dir: ""}
    repository: {folder: app/, clone: "{{ dir }}"}
    milestones: {m1: [{step: code, agent: coder, writes: app/}]}
    """


@pytest.fixture
def theirs(lab, tmp_path):
    lab.home.write("prompts/coder.md", "---\ntools: Write\n---\nROLE=coder")
    lab.home.write("prompts/workflows/code.yaml", FLOW)
    lab.home.scripts["coder"] = by_results(use("Write", file_path="app/new.txt", content="New."))
    suite(lab, options={"dir": "../theirs"})
    return repository(tmp_path / "theirs", {"old.txt": "First."})


def suite(lab, **keys):
    code = {"agent": None, "workflow": "code", "delivers": "app/", "arms": None}
    lab.suite(**{**code, "assertions": [{"file": "app/new.txt"}], **keys})


def commit(folder, text):
    (folder / "old.txt").write_text(text)
    git(folder, "commit", "-am", text)


def started_from(lab):
    runs = lab.eval("--serial", "--trust")["runs"]
    return [lab.home.read(f"evals/s/{run['folder']}/workspaces/work/app/old.txt") for run in runs]


def forget_commits(lab):
    for path in (lab.home.root / "evals").rglob("trace.json"):
        trace = json.loads(path.read_text())
        del trace["versions"]["commit"]
        path.write_text(json.dumps(trace))


def snapshot(folder):
    return {one: (one.stat().st_mtime_ns, one.is_file() and one.read_bytes()) for one in folder.rglob("*")}


def test_the_repository_is_unchanged_to_the_byte(lab, theirs):
    (theirs / "old.txt").write_text("Not committed.")
    before = snapshot(theirs)
    assert started_from(lab) == ["First."] and snapshot(theirs) == before
    assert f"commit {git(theirs, 'rev-parse', 'HEAD')[:12]}" in lab.home.out + lab.home.err


def test_a_repository_that_only_a_file_names_is_not_cloned_without_consent(lab, theirs):
    lab.eval(exits=2)
    assert "--trust" in lab.home.err and str(theirs) in lab.home.err
    assert lab.home.sent == [] and not list(lab.home.root.rglob("old.txt"))


def test_a_finished_workspace_adds_no_branch_without_consent(lab, theirs):
    lab.home.write("prompts/workflows/code.yaml", FLOW.replace('dir: ""', "dir: ../theirs"))
    lab.home.agents("run", "code", "Add a file.", "--trust")
    git(theirs, "branch", "-D", "onetask-code")
    record = lab.home.root / "workspaces/code.record.jsonl"
    record.write_text("".join(one for one in record.read_text().splitlines(True) if '"delivered"' not in one))
    assert lab.home.agents("run", "code", exits=2) == [] and "--trust" in lab.home.err
    assert git(theirs, "branch") == "* trunk"


def test_improve_leaves_the_repository_alone(lab, theirs):
    before = snapshot(theirs)
    suite(lab, options={"dir": "../theirs"}, cases={name: f"CASE={name}" for name in "ab"})
    lab.home.agents("improve", "coder", "Be brief.", "--cases", "s.yaml", "--trust", exits=None)
    assert "coder" in {asked.who for asked in lab.home.sent} and snapshot(theirs) == before


def test_a_commit_made_during_an_eval_reaches_none_of_its_runs(lab, theirs):
    suite(lab, options={"dir": "../theirs"}, repeats=2)
    script = lab.home.scripts["coder"]
    lab.home.scripts["coder"] = lambda asked, number: commit(theirs, f"Number {number}.") or script(asked, number)
    assert started_from(lab) == ["First.", "First."]


def test_a_new_commit_makes_the_runs_again_and_going_back_finds_the_old_ones(lab, theirs):
    started_from(lab)
    assert started_from(lab) == ["First."] and lab.home.sent == []
    commit(theirs, "Second.")
    assert started_from(lab) == ["Second."] and "last commit" in lab.home.out + lab.home.err
    assert started_from(lab) == ["Second."] and lab.home.sent == []
    git(theirs, "checkout", "HEAD~")
    assert started_from(lab) == ["First."] and lab.home.sent == []


def test_a_run_whose_trace_names_no_commit_goes_by_its_record(lab, theirs):
    started_from(lab)
    forget_commits(lab)
    assert started_from(lab) == ["First."] and lab.home.sent == []
    commit(theirs, "Second.")
    assert started_from(lab) == ["Second."]


def test_a_trace_that_names_no_commit_is_not_said_to_have_another(lab, theirs):
    started_from(lab)
    forget_commits(lab)
    lab.home.edit("prompts/coder.md", "ROLE=coder", "ROLE=coder Be brief.")
    started_from(lab)
    assert "this changed: prompts/coder.md. " in lab.home.out + lab.home.err


def test_a_workflows_own_default_is_a_path_from_the_project(lab, theirs):
    lab.home.write("prompts/workflows/code.yaml", FLOW.replace('dir: ""', "dir: ../theirs"))
    suite(lab)
    assert started_from(lab) == ["First."] and git(theirs, "branch") == "* trunk"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"options": {"dir": "../gone"}}, "no such folder"),
        ({"options": {"dir": "../theirs"}, "cases": {"a": {"brief": "A.", "files": {"app/a": "A"}}}}, "`files` there"),
    ],
)
def test_a_repository_that_cannot_be_cloned_is_met_before_any_call(lab, theirs, keys, words):
    suite(lab, **keys)
    lab.eval(exits=2)
    assert words in lab.home.err and lab.home.sent == []
