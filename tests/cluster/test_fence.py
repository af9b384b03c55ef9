"""A worker that is frozen at any moment, and wakes after a takeover."""

import asyncio
import shutil
import subprocess
import sys
import threading

import pytest

from onetask.cluster.leases import Fenced, Lease, take_over
from onetask.project import Project
from onetask.project.files import APPEND_EVENT, JsonLinesFile, write_atomic
from onetask.project.locks import holder

_at_append = []
sys.addaudithook(lambda event, _: event == APPEND_EVENT and _at_append and _at_append.pop()())


@pytest.fixture
def workspace(home):
    return Project(home.root).workspace("guide")


def lease(workspace, epoch):
    return Lease.take(workspace.project, "workspaces/guide", epoch, f"w{epoch}")


def succeed(workspace):
    """In another thread, which is under no lease."""
    thread = threading.Thread(target=lambda: take_over(workspace.places, lease(workspace, "2").silent_holders))
    thread.start()
    thread.join()


@pytest.mark.parametrize(
    "write",
    [
        lambda file: write_atomic(file, "Stale."),
        lambda file: file.write_text("Stale."),
        lambda file: file.unlink(),
        lambda file: file.rename(file.with_name("other.md")),
        lambda file: shutil.rmtree(file.parent),
        lambda file: subprocess.run(["rm", file]),
        lambda file: asyncio.run(asyncio.to_thread(file.unlink)),
    ],
)
def test_no_way_of_writing_passes_the_fence(workspace, write):
    first, file = lease(workspace, "1"), workspace.folder / "brief.md"
    lease(workspace, "2")
    with first.guarding(), pytest.raises(Fenced):
        assert file.read_text()
        write(file)
    assert [(one, one.read_text()) for one in workspace.folder.iterdir()] == [(file, "A guide to knots.\n")]


def test_an_attempt_that_comes_late_gets_no_lease_and_leaves_the_later_one(workspace):
    later = lease(workspace, "2")
    with pytest.raises(Fenced):
        lease(workspace, "1")
    assert later.is_held
    later.end()
    with pytest.raises(Fenced):
        lease(workspace, "1")
    assert not lease(workspace, "3").silent_holders


def test_a_draft_that_had_passed_the_fence_is_not_renamed(workspace):
    lease(workspace, "1")
    with pytest.raises(FileNotFoundError):
        write_atomic(workspace.folder / "brief.md", "Stale.", last_look=lambda: succeed(workspace))
    assert (workspace.folder / "brief.md").read_text() == "A guide to knots.\n"


@pytest.mark.parametrize("has_passed", [False, True])
def test_an_append_to_an_open_file_is_lost(workspace, has_passed):
    first, lines = lease(workspace, "1"), JsonLinesFile(workspace.record_file, "", "")
    lines.append({"kind": "good"})
    _at_append.append(lambda: succeed(workspace))
    if has_passed:
        lines.append({"kind": "stale"})
    else:
        with first.guarding(), pytest.raises(Fenced):
            lines.append({"kind": "stale"})
    assert [line["kind"] for line in JsonLinesFile(workspace.record_file, "", "").read()] == ["good"]


def test_what_is_saved_while_a_workspace_is_copied_is_in_the_copy(workspace, home, monkeypatch):
    home.write(".onetask/journals/guide/id/a.shell", '{"seen": {}}')
    copytree, before = shutil.copytree, workspace.folder.stat().st_ino

    def copy_and_save(*places, **how):
        copytree(*places, **how)
        home.write("workspaces/guide/brief.md", "Mine.")

    monkeypatch.setattr(shutil, "copytree", copy_and_save)
    assert take_over(workspace.places, {""})
    assert workspace.folder.stat().st_ino != before and home.read("workspaces/guide/brief.md") == "Mine."


@pytest.mark.parametrize("is_broken", [True, False])
def test_only_the_silent_workers_lock_is_broken(workspace, monkeypatch, is_broken):
    monkeypatch.setattr("onetask.cluster.leases._LOCK_SECONDS", 0)
    lease(workspace, "1")
    with workspace.project.lock("runs/guide"):
        workspace.run_mark.write_text(holder() if is_broken else "a person's run")
        before = (path := workspace.run_mark.with_suffix(".lock")).stat().st_ino
        assert take_over(workspace.places, lease(workspace, "2").silent_holders) == is_broken
        assert (path.stat().st_ino != before) == is_broken


def test_a_worker_that_froze_halfway_through_taking_a_lock_holds_up_no_one(workspace, monkeypatch):
    monkeypatch.setattr("onetask.cluster.leases._LOCK_SECONDS", 0)
    lease(workspace, "1")
    with workspace.project.lock("comments/guide") as frozen:
        frozen.path.unlink()  # as before its shared half is first taken
        assert take_over(workspace.places, lease(workspace, "2").silent_holders)
        (successors := workspace.project.lock("comments/guide")).acquire(timeout=0)
        successors.release()
