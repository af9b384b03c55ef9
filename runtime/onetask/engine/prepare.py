"""Opens a workspace, and makes the checks and choices that come before any call."""

from __future__ import annotations

import math
import os
import platform
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from onetask.agent import Session
from onetask.apps import repository
from onetask.engine import permissions
from onetask.engine.intake import Intake
from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status, StepStatus
from onetask.errors import BadInput, OnetaskError, Problem, Stopped, suggest
from onetask.events import Notice
from onetask.models import has_claude_credentials
from onetask.project import BRIEF, SOURCES, WorkspacePaths
from onetask.project.files import digest, retry_if_deleted, write_atomic
from onetask.project.locks import Lock
from onetask.project.paths import is_glob
from onetask.reports.gates import gate_reports, run_command
from onetask.sandbox.secrets import Secrets
from onetask.store.record import Record, Settings
from onetask.words import some
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Entry, Gate, Step, Workflow, flag_of


def reopen(session: Session, name: str) -> Snapshot:
    """A workspace that has been run, as it remembers itself."""
    workspace = session.project.workspace(name)
    record = Record(workspace)
    if record.settings is None:
        if workspace.folder.is_dir():
            raise BadInput(f"The workspace '{name}' has not been run yet. Start it with `agents run`.")
        hint = suggest(name, session.project.workspace_names()) or "Start one with `agents init`."
        raise BadInput(f"There is no workspace '{name}'. {hint}")
    workflow = load_workflow(session.library, record.settings.workflow, record.settings.options)
    return Snapshot(session, workspace, workflow, _settled(workflow, record.settings, Settings(workflow.name)), record)


def prepare(
    session: Session, workspace: WorkspacePaths, workflow: Workflow, given: Settings, intake: Intake
) -> Snapshot:
    """The state that a run would start from. It writes nothing."""
    record = Record(workspace)
    if record.settings and record.settings.workflow != workflow.name:
        message = f"The workspace '{workspace.name}' belongs to the workflow '{record.settings.workflow}'."
        raise BadInput(f"{message} Choose another with --workspace NAME.")
    if given.model and given.model.startswith("local:") and (file := Path(given.model[6:]).expanduser()).is_file():
        given = replace(
            given, model=f"local:{os.path.relpath(file, session.project.root)}"
        )  # no absolute path is stored
    if (option := workflow.repository and workflow.repository.clone_option) and given.options.get(option):
        folder = os.path.relpath(Path(str(given.options[option])).expanduser().resolve(), session.project.root)
        given = replace(given, options={**given.options, option: folder})
    settings = _settled(workflow, record.settings or given, given)
    if workflow.has_settings:
        workflow = load_workflow(session.library, workflow.name, settings.options)
    state = Snapshot(session, workspace, workflow, settings, record)
    intake.suppose(state)
    _refuse_leftovers(state)
    _require_what_is_left_out(state)
    problems: list[Problem | str] = []
    for name in (name for name, value in {**workflow.options, **state.settings.options}.items() if value is None):
        problems.append(f"The workflow '{workflow.name}' needs {flag_of(name)} VALUE.")
    for entry in workflow.entries:
        with collecting(problems):
            state.model_of(entry)
    if problems:
        raise BadInput(*problems)
    return state


def require_models(state: Snapshot, milestones: Sequence[str]) -> None:
    chosen = {name.partition("/")[0] for name in state.only}
    for entry in state.workflow.entries:
        if entry.milestone in milestones and (entry.name in chosen or not chosen):
            state.model_of(entry).require_usable(state.settings.budget)


def require_sandbox(state: Snapshot, entries: Iterable[Entry]) -> None:
    """Check that these steps and gates have a sandbox, and the user's consent to whatever reaches out of it."""
    permissions.require_consent(state, entries := list(dict.fromkeys(entries)))
    for entry in entries:
        state.session.require_sandbox_for(entry.agent)
        if any("run" in check for check in entry.get("checks", ())) and (lack := state.session.kit.sandbox_lack):
            raise BadInput(f"The step '{entry.name}' has a `run` check. {lack}")
    if any(entry.network == "public" for entry in entries):
        from onetask.sandbox.shell import require_proxy  # on first use: it brings asyncio

        require_proxy(state.session.consent)
    if gates := [entry for entry in entries if isinstance(entry, Gate) and entry.view]:
        from onetask.apps.judge import require_apps  # on first use: few gates have an app

        require_apps(state, gates)


def warn_of_shadows(session: Session, workflow: Workflow) -> None:
    for name in dict.fromkeys(entry.get("agent") for entry in workflow.entries):
        if name and (shadowed := session.library.shadowed(name)):
            session.warn(shadowed)


def _settled(workflow: Workflow, remembered: Settings, given: Settings) -> Settings:
    gives_way = remembered.model == "tiny" and has_claude_credentials()
    model = given.model or (None if gives_way else remembered.model)
    budget = remembered.budget if given.budget is None else given.budget
    options = {**remembered.options, **given.options}
    return Settings(
        workflow.name,
        None if model == "inherit" else model,
        None if budget == math.inf else budget,
        {name: value for name, value in options.items() if name in workflow.options},
    )


def _require_what_is_left_out(state: Snapshot) -> None:
    """A step that is left out leaves it to the user to give the files that others read."""
    needed = {entry.pattern(one) for entry in state.workflow.entries for one in entry.shown}
    for step, option in state.workflow.left_out:
        for path in (path for path in step.write_patterns if path in needed and not is_glob(path)):
            if (content := state.files.get(path)) is None or not content.raw.strip():
                name, flag = state.workspace.file_name(path), flag_of(option) if option else "its `when`"
                lack = f"{name} is {'empty' if content else 'missing'}, and {flag} leaves out the step that writes it."
                is_on = option and state.settings.options.get(option) is True
                other = f"run with {flag_of(f'no_{option}')}" if is_on else f"change {flag}"
                raise BadInput(f"{lack} Write that file, or {other}.")


def _refuse_leftovers(state: Snapshot) -> None:
    """A deleted workspace's verdicts and rejections would be taken for those of a new one with its name."""
    name = state.workspace.name
    is_new = not state.record.lines and all(one == BRIEF or one.startswith(SOURCES) for one in state.files.names())
    if is_new and any(state.gate_comments.values()):
        places = f"gates/{name}/, comments/gates/{name}/ and comments/workspaces/{name}/"
        hint = f"Delete or move {places}, or choose another name with --workspace."
        raise BadInput(f"Verdicts of an earlier workspace called '{name}' are still here. {hint}")


def named(state: Snapshot, survey: Status, flag: str, given: Sequence[str], milestones: Sequence[str]) -> set[str]:
    """The entries and units that these words name, each as ENTRY, ENTRY/ITEM, a gate's address or a step's file."""
    workspace, entries, names = state.workspace, {entry.name: entry for entry in state.workflow.entries}, set()
    for word in given:
        name = word.strip("/")
        path = name.removeprefix(workspace.file_name(""))
        if name not in entries and name not in survey.rows:
            writer = survey.writer_of(path) or survey.writer_of(f"{path}/")
            name = writer.key if writer else name.removeprefix(workspace.address(""))
        if (entry := entries.get(name.partition("/")[0])) is None:
            hint = suggest(name.partition("/")[0], entries)
            raise BadInput(f"{flag}: the workflow '{state.workflow.name}' has no step or gate '{word}'. {hint}")
        name = entry.name if name == f"{entry.name}/*" else name
        if name not in entries and name not in survey.rows:
            items = [key for key, row in survey.rows.items() if row.unit.entry is entry and not row.unit.is_list]
            hint = suggest(name, items) or f"Its items are not known yet: agents {run_command(state, entry.milestone)}"
            raise BadInput(f"{flag}: there is no '{name}'. {hint}")
        if entry.milestone not in milestones:
            message = f"{flag}: '{name}' belongs to {entry.milestone}, and this run stops at {milestones[-1]}."
            raise BadInput(f"{message} Change --milestone, or leave it out.")
        names.add(name)
    return names


def require_ready(state: Snapshot, survey: Status) -> None:
    """Under `--only`, nothing else will make a file that is missing."""
    for row in survey.within(state.workflow.milestones):
        writer = survey.writer_of(row.unit.lacks) if row.unit.lacks else None
        if row.unit.lacks and not (writer and writer.unit.is_among(state.only)):
            go_on = run_command(state, (writer or row).unit.entry.milestone)
            name = row.key.removesuffix("/*")
            raise BadInput(f"--only: {name} cannot run yet, since {row.reason}. Go on first: agents {go_on}")


def redo(state: Snapshot, survey: Status, names: set[str]) -> None:
    """The same command after a crash or a stop goes on: what it asked for then is not asked for again."""
    record, tell = state.record, state.session.sink
    if sorted(names) == record.redo_under_way:
        tell(Notice("Going on with the same --redo, which did not come to its end; what it has made is not made again"))
        return
    steps, gates = {}, []
    for row in (row for row in survey.rows.values() if row.unit.is_among(names) and not row.unit.is_list):
        if isinstance(row.unit.entry, Step):
            steps[row.key] = {content.path: content.digest for content in state.outputs(row.unit)}
        elif row.move is Move.APPROVED:
            tell(Notice(f"{row.key} is not judged again, since a person approved it. `agents reject` reopens it"))
        else:
            gates.append(row.key)
    record.suppose("redo", id=f"redo-{secrets.token_hex(6)}", names=sorted(names), steps=steps, gates=gates)


@dataclass(frozen=True)
class Keepable:
    steps: dict[str, object]
    gates: dict[str, object]

    @property
    def keys(self) -> list[str]:
        return [*self.steps, *self.gates]

    def keep(self, state: Snapshot) -> None:
        state.record.suppose("kept", steps=self.steps, gates=self.gates)


def keepable(state: Snapshot, survey: Status, rows: Sequence[Row], but: set[str]) -> Keepable:
    """The stale ones of these rows, and those with a `--redo` left over.

    What a run with `--keep` made stale before it was cut short is left out, since that run would have redone it.
    """
    found, written = Keepable({}, {}), state.record.written_since_keep or set()
    for row in (row for row in rows if row.done_before and row.unit.is_whole and not row.unit.is_among(but)):
        if written & row.unit.needs and not row.kept:
            continue
        if isinstance(row.unit.entry, Step):
            step = StepStatus(state, row.unit, row.unit.entry)
            if (row.kept or step.redo or (step.changed and row.rule != "unchecked")) and row.rule != "resume":
                found.steps[row.key] = {"inputs": step.inputs, "files": list(step.digests)}
        elif row.move is not Move.APPROVED and (upheld := survey.of_gate(row.unit).to_uphold()):
            found.gates[row.key] = upheld
    return found


_LOCK_SECONDS = 0.5  # to wait for the lock, which `is_held` takes for an instant


@contextmanager
def holding(state: Snapshot, intake: Intake) -> Iterator[None]:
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
            from onetask.engine.run import recover

            recover(state, began)
            _mark(workspace)
        Secrets(workspace.project).remember_recorded(workspace, _written_by_agents(state))
        yield
    finally:
        state.lock = None
        lock.release()


def renew(state: Snapshot, before: Status, now: Status) -> None:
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


def _written_by_agents(state: Snapshot) -> dict[str, set[str]]:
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


def _mark(workspace: WorkspacePaths) -> None:
    workspace.project.private()  # which keeps the folder out of git
    retry_if_deleted(lambda: write_atomic(mark_of(workspace), holder(), synced=False))


def _taken(workspace: WorkspacePaths) -> BadInput:
    hint = f"Wait for it to end, or follow it: agents status {workspace.name}"
    return BadInput(f"Another run is at work in the workspace '{workspace.name}'. {hint}")


def holder() -> str:
    """This process, among those of every machine."""
    return digest([platform.node(), os.getpid()])


def is_running(state: Snapshot) -> bool:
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


def begin(state: Snapshot, survey: Status, review: bool) -> None:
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


def set_up(state: Snapshot, survey: Status, milestones: Sequence[str]) -> Status:
    """The folders, the log and the repository of a run that has work to do."""
    if not any(row.job for row in survey.within(milestones)):
        return survey
    if opened := gate_reports(state):
        state.record.add("began")
    for dossier in opened:
        dossier.open()
    if state.workflow.repository is None:
        return survey
    repository.set_up(state)
    state.refresh()
    return Status(state)


def end(state: Snapshot, error: Exception | None, is_midway: bool) -> None:
    """Record a stop, or that the run which was stopped or asked to redo or keep has now come to its end."""
    record = state.record
    is_open = record.stopped or record.redo_under_way or record.written_since_keep is not None
    if isinstance(error, Stopped):
        record.add("ended", reason=error.reason)
    elif error is None and is_open and not is_midway:
        record.add("ended", reason=None)
    if error is None or isinstance(error, OnetaskError):
        mark_of(state.workspace).unlink(missing_ok=True)


def mark_of(workspace: WorkspacePaths) -> Path:
    """It names the holder, and outlives only a run that did not end in good order."""
    return workspace.project.root.joinpath(".onetask", "locks", "runs", f"{workspace.name}.began")
