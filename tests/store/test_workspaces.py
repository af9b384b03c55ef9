"""`agents rename`, `copy` and `archive`, and folders that were moved by hand."""

import itertools
import json
import shutil
import sys
from pathlib import Path

import pytest

from onetask import Workspace
from onetask.project import Project
from onetask.project.trust import Trust
from onetask.store import workspaces
from onetask.store.record import Record
from support.app import git, repository, role, scored
from support.finished import run_once
from support.home import EVERYONE, MINE, P1, P1_FILE, REPOSITORY, by_results, failing, first, pages
from support.wire import Refuse, Say, use


@pytest.fixture
def done(home):
    """A finished workspace with a budget above the default, a revision and a comment."""
    run_once(home, revise_and_comment)
    project = Project(home.root.resolve())  # consent is given to one folder, and so it is not copied
    Trust(project.root).remember(workspaces.to_spend(project.workspace("guide"), 500))
    return home


def revise_and_comment(home):
    home.scripts["critic p1"] = first(failing)
    home.run("--budget", "500")
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    home.run()


def run(home, name, exits=0):
    return home.run("--workspace", name, exits=exits)


def account(home, name):
    """All that the commands say of a workspace, without its name."""
    said = []
    for command in (["status", name], ["log", f"workspaces/{name}/pages/p1.md"]):
        home.agents(*command)
        said.append(home.out.replace(name, "guide").replace(" --workspace guide", "") + home.err)
    return said


def traces(home, name):
    found = (path.relative_to(home.root).as_posix() for path in home.root.rglob(f"{name}*"))
    return [path for path in found if not path.startswith(("prompts/", ".onetask/locks/"))]


@pytest.mark.parametrize("command", ["rename", "copy"])
def test_all_that_is_known_of_it_comes_along(home, command):
    revise_and_comment(home)  # here, so that the consent is that of a real run
    before = account(home, "guide")
    home.agents(command, "workspaces/guide/", "knots")
    assert account(home, "knots") == before and "budget of $500" in before[0] and "Shorter." in before[1]
    assert home.read("gates/knots/whole-review.md").count("knots/whole-review") == 2
    assert run(home, "knots") == [] and "you did not set here" not in home.err
    if command == "rename":
        assert traces(home, "guide") == []
    else:
        assert account(home, "guide") == before
    home.agents("comment", "workspaces/knots/pages/p1.md", "-m", "Longer.")
    assert run(home, "knots") == ["critic p1", "editor", "scribe p1"] and "you did not set here" not in home.err
    home.agents("log", "knots")
    assert "from guide to knots" in home.out


def test_findings_that_were_sent_back_still_reach_their_writer(home):
    home.scripts["critic p1"] = first(failing)
    home.scripts["scribe p1"] = lambda asked, number: Refuse(402, "billing_error") if number == 2 else None
    home.run(exits=4)
    home.agents("rename", "guide", "knots")
    assert "scribe p1" in run(home, "knots") and "Complaint 1." in home.asked("scribe p1")[-1].text
    assert len(home.asked("critic p1")) == 2


@pytest.mark.parametrize("command", ["rename", "copy"])
def test_a_conversation_that_was_cut_short_goes_on_from_its_journal(home, command):
    home.write("prompts/scribe.md", "---\ntools: [Read, Write]\n---\nROLE=scribe\n")
    home.scripts["lister"] = first(pages("p1"))
    turns = use("Read", file_path="brief.md"), use("Write", file_path="pages/p1.md", content=MINE)
    home.scripts["scribe"] = by_results(*turns, Refuse(402, "billing_error"))
    home.run(exits=4)
    home.agents(command, "guide", "knots")
    home.scripts["scribe"] = by_results(*turns)
    assert run(home, "knots") == ["critic p1", "editor", "scribe p1"] and home.sent[0].turn == 2


def test_a_budget_that_came_with_a_clone_gains_no_consent(home):
    home.run("--milestone", "m1", "--budget", "5")
    home.edit("workspaces/guide.record.jsonl", '"budget":5.0', '"budget":500.0')
    home.agents("rename", "guide", "knots", "--trust")
    run(home, "knots")
    assert "you did not set here" in home.err


@pytest.mark.parametrize("command", ["rename", "copy"])
def test_a_repository_and_its_links_come_along(home, command):
    app = repository(home.root / "workspaces/guide/app", {"index.html": "Hello."})
    (app / "outside").symlink_to(home.root / "prompts")
    home.agents(command, "guide", "knots")
    moved = home.root / "workspaces/knots/app"
    assert git(moved, "show", "HEAD:index.html") == "Hello." and (moved / "outside").is_symlink()


@pytest.mark.parametrize("command", ["rename", "copy"])
def test_a_build_that_was_killed_goes_on_under_the_new_name(home, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)  # the boot check then needs no browser
    shutil.copytree(REPOSITORY / "tests/stored/format-1-build", home.root, dirs_exist_ok=True)
    (home.root / "private").rename(home.root / ".onetask")
    (home.root / "repository").rename(home.root / "workspaces/build/app/.git")
    home.agents(command, "build", "tally")
    home.scripts[""] = lambda asked, number: scored(8) if role(asked) == "evaluator" else Say("Done.")
    home.agents("run", "build", "--workspace", "tally")
    assert [(role(asked), asked.turn) for asked in home.sent] == [("generator", 1), ("evaluator", 0)]
    assert git(home.root / "workspaces/tally/app", "log", "--format=%s") == "Iteration 2\nIteration 1"


def test_an_archived_workspace_is_out_of_sight_until_it_is_brought_back(done):
    before = account(done, "guide")
    done.write("workspaces/other/brief.md", "Another.\n")
    done.agents("archive", "guide")
    assert "agents archive --undo guide" in done.out
    done.agents("status")
    assert "guide" not in done.out
    done.agents("archive")
    assert done.out == "guide\n"
    done.agents("archive", "--undo", exits=2)
    assert done.run("--brief", "prompts/lister.md", exits=2) == [] and "archive --undo guide" in done.err
    done.agents("rename", "other", "Guide", exits=2)
    done.agents("archive", "--undo", "guide")
    assert account(done, "guide") == before and done.run() == []
    done.agents("archive", "--undo", "guide", exits=2)


def test_no_workspace_replaces_an_archived_one_or_is_replaced_by_it(home):
    home.agents("archive", "guide")
    home.write("workspaces/guide/brief.md", "Another.\n")
    home.agents("archive", "guide", exits=2)
    home.agents("archive", "--undo", "guide", exits=2)
    assert "agents rename guide NAME" in home.err
    home.agents("rename", "guide", "other")
    home.agents("archive", "--undo", "guide")
    assert home.read("workspaces/guide/brief.md") == "A guide to knots.\n"


def test_the_same_from_python(done):
    copy = Workspace("guide").rename("knots").copy("ropes")
    copy.archive()
    assert Workspace.archived() == ["ropes"]
    copy.unarchive()
    assert Workspace.archived() == [] and copy.status().state == "done"


@pytest.mark.parametrize("command", ["rename", "copy"])
def test_bad_and_taken_names_are_refused(home, command):
    home.write("workspaces/Caf\u00e9/brief.md", "Another.\n")
    home.write("comments/gates/deleted/g.md/note.md", "Left over.\n")
    before = sorted(home.root.glob("workspaces/**/*"))
    taken = ["guide", "GUIDE", "caf\u00e9", "Cafe\u0301", "deleted"]
    for name in [*taken, "", "../up", "a/b", ".archive", "con", "a.record.jsonl", "x" * 61, "ends.", "-", "notes~"]:
        home.agents(command, "--", "guide", name, exits=2)
    home.agents(command, "guid", "knots", exits=2)
    assert "Did you mean 'guide'?" in home.err and sorted(home.root.glob("workspaces/**/*")) == before


@pytest.mark.parametrize("command", [["rename", "guide", "b"], ["copy", "guide", "b"], ["archive", "guide"]])
def test_it_is_refused_while_a_run_is_at_work(home, monkeypatch, command):
    monkeypatch.setattr(workspaces, "_LOCK_SECONDS", 0.01)
    with Project(home.root).lock("runs/guide"):
        home.agents(*command, exits=2)
    assert "is at work on 'guide'" in home.err and Project(home.root).workspace_names() == ["guide"]


def test_a_link_is_followed_only_with_consent(home, tmp_path):
    (home.root / "workspaces/guide").rename(tmp_path / "elsewhere")
    (home.root / "workspaces/guide").symlink_to(tmp_path / "elsewhere")
    home.agents("copy", "guide", "knots", exits=2)
    home.agents("copy", "guide", "knots", "--trust")
    assert not (home.root / "workspaces/knots").is_symlink() and home.read("workspaces/knots/brief.md")


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("rename guide knots", "knots"),
        ("copy guide knots", "knots"),
        ("archive guide", ""),
        ("archive --undo guide", ""),
    ],
)
def test_killed_at_any_point_it_buys_nothing_and_the_same_command_finishes(done, tmp_path, monkeypatch, command, name):
    before, rename = account(done, "guide"), Path.rename
    if "--undo" in command:
        done.agents("archive", "guide")
    shutil.copytree(done.root, tmp_path / "whole")
    for allowed in itertools.count():
        moves = itertools.count()

        def dying(source, target, moves=moves, allowed=allowed):
            if next(moves) == allowed:
                raise Killed
            return rename(source, target)

        try:
            with monkeypatch.context() as patch:
                patch.setattr(Path, "rename", dying)
                done.agents(*command.split())
            break
        except Killed:
            pass
        for workspace in filter(None, ("guide", name)):
            assert run(done, workspace, exits=None) == []
        done.agents(*command.split())
        if command == "archive guide":
            done.agents("archive", "--undo", "guide")
        assert account(done, name or "guide") == before and not list(done.root.rglob(".copy-*"))
        for path in done.root.iterdir():
            shutil.rmtree(path)
        shutil.copytree(tmp_path / "whole", done.root, dirs_exist_ok=True)
    assert allowed >= 7


@pytest.mark.parametrize("with_record", [False, True])
@pytest.mark.parametrize(("command", "by_hand"), [("rename", shutil.move), ("copy", shutil.copytree)])
def test_a_folder_moved_by_hand_is_noticed_and_the_command_finishes_the_job(done, command, by_hand, with_record):
    by_hand(done.root / "workspaces/guide", done.root / "workspaces/knots")
    if with_record:
        move = shutil.move if command == "rename" else shutil.copy
        move(done.root / "workspaces/guide.record.jsonl", done.root / "workspaces/knots.record.jsonl")
    done.write("workspaces/knots/pages/p2.md", MINE)
    mend = f"agents {command} guide knots"
    assert run(done, "knots", exits=2) == [] and mend in done.err
    done.agents("status", exits=2)
    assert mend in done.err
    if command == "rename":
        assert done.run("--brief", "prompts/lister.md", exits=2) == [] and mend in done.err
    done.agents(*mend.split()[1:])
    assert run(done, "knots") == ["critic p2", "editor"] and done.read("workspaces/knots/pages/p2.md") == MINE
    done.agents("status", "knots", "--json")
    assert json.loads(done.out)["budget"] == 500


def test_a_change_of_case_by_hand_can_be_finished(done):
    (done.root / "workspaces/guide").rename(done.root / "workspaces/Guide")
    done.agents("rename", "guide", "Guide", exits=None)  # where case is ignored, there is nothing to finish
    assert run(done, "Guide") == []


def test_a_budget_is_not_lost_with_a_folder_that_has_only_its_brief(home):
    home.run("--budget", "0", exits=4)
    (home.root / "workspaces/guide").rename(home.root / "workspaces/knots")
    assert run(home, "knots", exits=2) == [] and "agents rename guide knots" in home.err


def test_new_work_may_start_from_the_files_of_other_work(home):
    run_once(home)
    for name in ("brief.md", "pages.yaml"):
        home.write(f"workspaces/some/{name}", home.read(f"workspaces/guide/{name}"))
    assert run(home, "some") == [who for who in EVERYONE if who != "lister"]
    shutil.copytree(home.root / "workspaces/guide", home.root / "workspaces/all")
    assert run(home, "all", exits=2) == [] and "create an empty file workspaces/all.record.jsonl" in home.err
    home.write("workspaces/all.record.jsonl", "")
    assert run(home, "all") == ["critic p1", "critic p2", "editor"]


def test_folders_that_have_no_record_do_not_each_read_every_record(done, monkeypatch):
    for name in "abc":
        done.write(f"workspaces/{name}/notes.md", "Not run yet.\n")
    read = []
    monkeypatch.setattr(workspaces, "Record", lambda workspace: read.append(workspace.name) or Record(workspace))
    done.agents("status")
    assert read.count("guide") == 1
    done.run("--redo", "page")
    shutil.copytree(done.root / "workspaces/guide", done.root / "workspaces/knots")
    assert run(done, "knots", exits=2) == [] and "agents copy guide knots" in done.err


def test_a_batch_does_not_make_a_renamed_or_archived_workspace_again(home):
    home.write("briefs/knots.md", "A guide to knots.\n")
    batch = ("batch", "guide", "briefs", "--milestone", "m1")
    home.agents(*batch)
    home.agents("rename", "knots", "ropes")
    assert home.agents(*batch, exits=2) == [] and "renamed to 'ropes'" in home.err
    (home.root / "briefs/knots.md").rename(home.root / "briefs/ropes.md")
    assert home.agents(*batch) == []
    home.agents("archive", "ropes")
    assert home.agents(*batch, exits=None) == [] and "is archived" in home.out + home.err


def test_a_copy_can_be_deleted_and_made_again(done):
    done.agents("copy", "guide", "knots")
    for journal in done.root.glob(".onetask/journals/knots/*/*.jsonl"):
        journal.write_text("")
    for folder in ("workspaces", "gates", "comments/gates", "comments/workspaces"):
        shutil.rmtree(done.root / folder / "knots")
    (done.root / "workspaces/knots.record.jsonl").unlink()
    done.agents("copy", "guide", "knots")
    assert run(done, "knots") == []


def test_an_approval_holds_under_the_new_name(home):
    home.scripts["critic p1"] = failing
    home.run(exits=3)
    home.agents("approve", P1)
    home.agents("rename", "guide", "knots")
    assert run(home, "knots") == ["editor"]


def test_a_folder_that_is_taken_out_of_the_archive_by_hand_gets_its_record_back(done):
    done.agents("archive", "guide")
    (done.root / "workspaces/.archive/guide").rename(done.root / "workspaces/guide")
    assert done.run(exits=2) == [] and "archive --undo guide" in done.err
    done.agents("archive", "--undo", "guide")
    assert done.run() == []


@pytest.mark.parametrize(("take", "command"), [(shutil.move, "rename"), (shutil.copytree, "copy")])
def test_nor_is_it_bought_again_under_a_new_name(done, take, command):
    done.agents("archive", "guide")
    take(done.root / "workspaces/.archive/guide", done.root / "workspaces/knots")
    assert run(done, "knots", exits=2) == [] and "archive --undo guide" in done.err
    done.agents("archive", "--undo", "guide")
    assert run(done, "knots", exits=2) == [] and f"agents {command} guide knots" in done.err
    done.agents(command, "guide", "knots")
    assert run(done, "knots") == []


def test_a_folder_that_takes_the_name_of_a_deleted_workspace_is_noticed(done):
    done.run("--workspace", "knots", "Other knots.")
    shutil.rmtree(done.root / "workspaces/knots")
    assert done.run() == []
    (done.root / "workspaces/guide").rename(done.root / "workspaces/knots")
    assert run(done, "knots", exits=2) == [] and "a deleted workspace's record" in done.err


def test_what_a_later_workspace_left_under_a_former_name_is_no_alarm(done):
    done.agents("rename", "guide", "knots")
    done.run("Another guide.")
    shutil.rmtree(done.root / "workspaces/guide")
    (done.root / "workspaces/guide.record.jsonl").unlink()
    assert run(done, "knots") == []
