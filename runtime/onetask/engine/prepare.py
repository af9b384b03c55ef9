"""Opens a workspace, and makes the checks and choices that come before any call."""

from __future__ import annotations

import math
import os
import platform
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onetask.agent import Session
from onetask.apps import repository
from onetask.engine import permissions
from onetask.engine.intake import Intake, doubts
from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob, Row, Status, StepStatus, WriteJob
from onetask.errors import BadInput, MissingRequirement, OnetaskError, Problem, Stopped, suggest
from onetask.events import Notice
from onetask.models import has_claude_credentials
from onetask.project import BRIEF, SOURCES, WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import digest, retry_if_deleted, write_atomic
from onetask.project.paths import is_glob
from onetask.reports.gates import gate_reports, run_command
from onetask.sandbox.secrets import Secrets
from onetask.store.record import Record, Settings
from onetask.words import count, some
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Entry, Gate, Step, Workflow, flag_of, option_value

if TYPE_CHECKING:
    from onetask.apps.git import Origin


@dataclass(frozen=True)
class Request:
    """What a caller asks of one run. `Workspace.run` documents each field."""

    workflow: str | Workflow | None = None
    brief: str | os.PathLike[str] | None = None
    sources: Sequence[str | os.PathLike[str] | Content] = ()
    milestone: str | None = None
    options: Mapping[str, Any] | None = None
    model: str | None = None
    budget: float | None = None
    draft: bool = False
    review: bool = False
    only: Sequence[str] = ()
    redo: Sequence[str] = ()
    keep: bool = False


@dataclass(frozen=True)
class Trial:
    """How the lab sets up a run that is part of an experiment.

    Such a run takes its model and `only` as they are given, and hands nothing back to the repository that it cloned.
    """

    adopted: Mapping[str, str] = field(default_factory=dict)
    """The digests, by path, of starting files that agents may change. Otherwise they would count as a person's."""
    base: tuple[Origin, str] | None = None
    """The repository and the commit to start from."""
    edit_workflow: Callable[[Workflow], Workflow] | None = None
    has_browser: bool = True


class Preparation:
    """A request, resolved against its workspace. Nothing here writes to the project.

    `is_direct` is true if the request is the user's own word, and false if a batch or a suite made it from files.
    """

    def __init__(
        self, session: Session, workspace: WorkspacePaths, request: Request, trial: Trial | None, is_direct: bool
    ) -> None:
        self.session, self.request, self.trial, self.is_direct = session, request, trial, is_direct
        workflow = _workflow_of(session, workspace, request.workflow)
        self.milestones = workflow.up_to(request.milestone)
        options = _checked_options(request.options or {}, workflow) if is_direct else dict(request.options or {})
        given = Settings(workflow.name, request.model, _budget_of(request), options)
        if is_direct:
            session.budget.set(given.budget)
            permissions.allow_typed_repository(session, workflow, given.options)
            permissions.allow_typed_budget(session, workspace, given.budget)
        self.intake = Intake.read(request.brief, _as_list(request.sources), session.warn)
        self.snapshot = prepare(session, workspace, workflow, given, self.intake)
        self.snapshot.draft = request.draft
        self.kept: list[str] = []
        self._redo: set[str] = set()
        self._is_checked = False
        if trial:
            self._set_up_trial(trial)
        elif request.only or request.redo:
            self.check()
            self._resolve_names()

    def _set_up_trial(self, trial: Trial) -> None:
        old = self.snapshot
        if old.record.settings is None and trial.adopted:
            old.record.suppose("adopted", files=dict(trial.adopted))
        workflow = trial.edit_workflow(old.workflow) if trial.edit_workflow else old.workflow
        settings = replace(old.settings, model=old.settings.model and self.request.model)
        self.snapshot = Snapshot(self.session, old.workspace, workflow, settings, old.record)
        self.snapshot.draft, self.snapshot.only = self.request.draft, _as_list(self.request.only)
        self.snapshot.has_browser = trial.has_browser

    def _resolve_names(self) -> None:
        snapshot, status = self.snapshot, Status(self.snapshot)
        self._redo = named(snapshot, status, "--redo", _as_list(self.request.redo), self.milestones)
        snapshot.only = only = named(snapshot, status, "--only", _as_list(self.request.only), self.milestones)
        for name in sorted(self._redo):
            if only and not {name, name.partition("/")[0]} & only:
                raise BadInput(f"--redo {name} reaches beyond --only. Give both flags the same name.")

    def validate_repository(self) -> None:
        """Raises BadInput if the repository that the workflow starts from cannot be cloned, or is another one now."""
        if not self.trial:
            repository.validate_clone(self.snapshot)

    def check(self) -> None:
        """Finds the mistakes that can be found before a call is paid for. A second call does nothing."""
        from onetask.workflow.validate import validate_workflow

        if self._is_checked:
            return
        snapshot = self.snapshot
        self.session.library.vet_messages()
        warn_of_shadows(self.session, snapshot.workflow)
        for doubt in doubts(snapshot):
            self.session.warn(doubt)
        validate_workflow(snapshot.workflow, snapshot.settings.options, snapshot.files)
        self._is_checked = True

    def apply_choices(self) -> Status:
        """Applies `keep` and `redo` to the record in memory, and returns the status that follows. Call it once."""
        snapshot, status = self.snapshot, Status(self.snapshot)
        if snapshot.only and not self.trial:
            require_ready(snapshot, status)
        if self.request.keep:
            self.keep(status)
        if self._redo:
            redo(snapshot, status, self._redo)
        return Status(snapshot) if self.request.keep or self._redo else status

    def keepable(self, status: Status) -> Keepable:
        only = self.snapshot.only
        rows = [row for row in status.within(self.milestones) if not only or row.unit.is_among(only)]
        return keepable(self.snapshot, status, rows, self._redo)

    def keep(self, status: Status) -> None:
        """Takes all the stale work that can be kept as current."""
        stale = self.keepable(status)
        self.kept = stale.keys
        if self.kept or self.is_direct:
            stale.keep(self.snapshot)
        if self.is_direct:
            self.session.sink(Notice(f"Taking as current: {some(self.kept) or 'nothing'}"))

    def first_request(self, status: Status, row: Row) -> tuple[dict[str, Any] | None, bool]:
        """Returns the body of a row's first request and whether it is due. If not, it is what `redo` would send."""
        from onetask.engine.gate import panel_for
        from onetask.engine.step import Writer, first_body

        snapshot, unit, job = self.snapshot, row.unit, row.job
        if not isinstance(job, WriteJob | JudgeJob):
            if unit.is_list or not unit.is_whole or row.move is Move.APPROVED:
                return None, False
            if isinstance(unit.entry, Step):
                job = StepStatus(snapshot, unit, unit.entry).afresh()
            else:
                job = status.of_gate(unit).afresh()
        if job is None:
            return None, False
        asker = Writer(snapshot, unit, job) if isinstance(job, WriteJob) else panel_for(snapshot, unit, job)
        return first_body(snapshot, unit, *asker.question()), job is row.job

    def require_models(self) -> None:
        with _as_missing_requirement():
            require_models(self.snapshot, self.milestones)

    def require_consent(self, rows: Sequence[Row]) -> None:
        """Asks in one question for all that the open ones of these rows need."""
        with _as_missing_requirement():
            others = permissions.for_workspace(self.snapshot, has_work=True)
            permissions.require_consent(self.snapshot, _open_entries(rows), others)

    def require_machine(self, rows: Sequence[Row]) -> None:
        """Tries the sandbox and the browser, if the open ones of these rows need them."""
        with _as_missing_requirement():
            require_sandbox(self.snapshot, _open_entries(rows))


def _workflow_of(session: Session, workspace: WorkspacePaths, given: str | Workflow | None) -> Workflow:
    if isinstance(given, Workflow):
        return given
    if given is None:
        if (settings := Record(workspace).settings) is None:
            raise BadInput(f"The workspace '{workspace.name}' has not been run yet, so name its workflow.")
        given = settings.workflow
    return load_workflow(session.library, given)


def _budget_of(request: Request) -> float | None:
    budget = request.budget
    if budget is not None and (isinstance(budget, bool) or not isinstance(budget, int | float) or not budget >= 0):
        raise BadInput(f"A budget is a number of dollars, 0 or more, and not {budget!r}.")
    return budget


def _checked_options(given: Mapping[str, Any], workflow: Workflow) -> dict[str, Any]:
    """Returns the options, each of its default's type, just as if it had been typed as a flag."""
    options = {}
    for name, value in given.items():
        if name not in workflow.options:
            raise BadInput(f"The workflow '{workflow.name}' has no option '{name}'. {suggest(name, workflow.options)}")
        if not isinstance(value, str | int | float | os.PathLike):
            raise BadInput(f"The option '{name}' must be text, a path, a number or a boolean, and not {value!r}.")
        default = workflow.options[name]
        is_number = type(value) in (int, float) and type(default) in (int, float) and math.isfinite(value)  # type: ignore[arg-type]
        options[name] = value if is_number else option_value(name, str(value), default)
    return options


def _as_list(given: Sequence[Any]) -> list[Any]:
    """Returns the values as a list. One name or path by itself is taken as a list of one."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _open_entries(rows: Sequence[Row]) -> list[Entry]:
    return list(dict.fromkeys(row.unit.entry for row in rows if not row.closed))


@contextmanager
def _as_missing_requirement() -> Iterator[None]:
    try:
        yield
    except BadInput as lack:
        raise MissingRequirement(*lack.causes, remedy=lack.remedy) from lack


def warn_of_economy(session: Session) -> None:
    """Warns if Message Batches were sent and not yet read, since a run would pay for those calls again."""
    if session.project.root.joinpath(".onetask", "economy").is_dir():
        from onetask.models.economy import unread_batches

        if unread := unread_batches(session.project.root):
            sent = f"Only `agents batch --economy` picks up the {count(unread, 'set')} of calls that it has sent"
            message = f"{sent}, so this may pay for some again"
            session.warn(Problem(".onetask/economy/", None, message, "To give them up, delete that folder."))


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
    return is_locked(state.workspace)


def is_locked(workspace: WorkspacePaths) -> bool:
    """Returns whether a run is at work in the workspace."""
    from onetask.project.locks import Lock

    mark = mark_of(workspace)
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
