"""One run's hold on its workspace: the lock, and what is stored as the run begins and ends."""

from __future__ import annotations

import os
import platform
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.project.files import digest, write_atomic
from onetask.project.layout import BRIEF, Workspace
from onetask.project.locks import Lock
from onetask.project.retrying import despite_deletion
from onetask.sandbox.hiding import Secrets
from onetask.words import some
from onetask.workflow import keeping
from onetask.workflow.dossier import dossiers
from onetask.workflow.intake import Intake
from onetask.workflow.state import State
from onetask.workflow.survey import Survey

_LOCK_SECONDS = 0.5  # to wait for the lock, which `is_held` takes for an instant


@contextmanager
def holding(state: State, intake: Intake) -> Iterator[None]:
    """Hold the workspace for one run, and store what is handed in."""
    workspace = state.workspace
    lock = workspace.project.lock(f"runs/{workspace.name}")
    try:
        lock.acquire(_LOCK_SECONDS)
    except TimeoutError:
        raise _taken(workspace) from None
    try:
        state.lock = lock
        mark = mark_of(workspace)
        began = mark.stat().st_mtime if mark.exists() else None
        if began is None:
            _mark(workspace)
        if workspace.scratch.exists():
            shutil.rmtree(workspace.scratch, ignore_errors=True)
        intake.store(state)
        state.refresh()
        state.rechecked = set()
        if began is not None:
            from onetask.workflow.recovery import recover

            recover(state, began)
            _mark(workspace)
        Secrets(workspace.project).remember_recorded(workspace, _written_by_agents(state))
        yield
    finally:
        state.lock = None
        lock.release()


def renew(state: State, before: Survey, now: Survey) -> None:
    """Put back the lock's file and the mark, if `.onetask/` was deleted during this run.

    If finished work went with it, as at a `git clean`, the run stops instead of buying that work again.
    """
    workspace = state.workspace
    try:
        if state.lock is None or (not state.lock.renew(_LOCK_SECONDS) and mark_of(workspace).exists()):
            return
    except TimeoutError:
        raise _taken(workspace) from None
    _mark(workspace)
    finished = {key for key, row in before.rows.items() if row.done_before}
    if deleted := [key for key, row in now.rows.items() if key in finished and not row.done_before]:
        raise OnetaskError(
            f".onetask/ and the files of {some(deleted)} were deleted during this run, so it has stopped. "
            "Restore those files if you can. The same command goes on, and writes any that are still missing."
        )


def _written_by_agents(state: State) -> dict[str, set[str]]:
    """Return the digests that agents gave each file, up to the first time that a person may have had a hand in it."""
    written, persons = defaultdict[str, set[str]](set), set[str]()
    for line in state.record.lines:
        if line["kind"] == "adopted":
            persons.update(line["files"])
        elif line["kind"] in ("edited", "saved", "restored") or line.get("in_background"):
            persons.add(line["path"])
        elif line["kind"] == "claimed" and line["path"] not in persons:
            written[line["path"]].add(line["digest"])
    return written


def _mark(workspace: Workspace) -> None:
    workspace.project.private()  # which keeps the folder out of git
    despite_deletion(lambda: write_atomic(mark_of(workspace), holder(), synced=False))


def _taken(workspace: Workspace) -> BadInput:
    hint = f"Wait for it to end, or follow it: agents status {workspace.name}"
    return BadInput(f"Another run is at work in the workspace '{workspace.name}'. {hint}")


def holder() -> str:
    """This process, among those of every machine."""
    return digest([platform.node(), os.getpid()])


def is_held(state: State) -> bool:
    """Whether a run is at work there."""
    mark = mark_of(state.workspace)
    lock = Lock(mark.with_suffix(".lock"))
    if not (mark.exists() or lock.has_local_file()):
        return False
    try:
        lock.acquire(timeout=0.1)
    except TimeoutError:
        return True
    lock.release()
    return False


def begin(state: State, survey: Survey, review: bool) -> None:
    """Store the run's settings and choices, and what people have saved since the last one."""
    earlier, given = state.record.settings, state.settings
    # A model or option that is tried on one entry would make all the others stale.
    state.record.remember(replace(earlier, budget=given.budget) if earlier and state.only else given)
    state.record.confirm()
    if review != state.record.reviewing:
        state.record.add("review", on=review)
    outputs = (content for row in survey.rows.values() for content in state.outputs(row.unit))
    for content in filter(None, (state.files.get(BRIEF), *outputs)):
        state.record.save_edit(content)


def set_up(state: State, survey: Survey, milestones: Sequence[str]) -> Survey:
    """The folders, the log and the repository of a run that has work to do."""
    if not any(row.job for row in survey.within(milestones)):
        return survey
    if opened := dossiers(state):
        state.record.add("began")
    for dossier in opened:
        dossier.open()
    if state.workflow.repository is None:
        return survey
    keeping.set_up(state)
    state.refresh()
    return Survey(state)


def end(state: State, error: Exception | None, is_midway: bool) -> None:
    """Record a stop, or that the run which was stopped or asked to redo or keep has now come to its end."""
    record = state.record
    is_open = record.stopped or record.redo_under_way or record.written_since_keep is not None
    if isinstance(error, Stopped):
        record.add("ended", reason=error.reason)
    elif error is None and is_open and not is_midway:
        record.add("ended", reason=None)
    if error is None or isinstance(error, OnetaskError):
        mark_of(state.workspace).unlink(missing_ok=True)


def mark_of(workspace: Workspace) -> Path:
    """It names the holder, and outlives only a run that did not end in good order."""
    return workspace.project.root.joinpath(".onetask", "locks", "runs", f"{workspace.name}.began")
