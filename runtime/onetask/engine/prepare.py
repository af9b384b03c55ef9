"""Prepares a run: opens its workspace, settles its settings and choices, and makes the checks that come before a call.

Nothing here writes to the project, so a dry run is a `Preparation` that is never executed.
"""

from __future__ import annotations

import math
import os
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any

from onetask.agent import Session
from onetask.checks import NEED_TYPST
from onetask.engine.jobs import JudgeJob, WriteJob
from onetask.engine.rules import Move, Rule
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import GateStatus, Row, RunMemory, Status, StatusOptions, StepStatus, status
from onetask.errors import BadInput, MissingRequirement, Problem, Remedy, relative_path, suggest
from onetask.events import Notice
from onetask.models import has_claude_credentials
from onetask.project import BRIEF, SOURCES, WorkspacePaths, limits
from onetask.project.content import Content
from onetask.project.paths import is_glob
from onetask.project.trust import Permission
from onetask.reports.gates import run_command
from onetask.store import lines
from onetask.store.intake import Intake, doubts
from onetask.store.record import Record, Settings
from onetask.store.workspaces import link_permissions, require_in_place, to_spend
from onetask.words import some
from onetask.workflow import permissions
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Entry, Gate, Step, Workflow, flag_of, option_value

if TYPE_CHECKING:
    from onetask.engine.gate import Apps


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
    exact: bool = False

    def __post_init__(self) -> None:
        for name, kind, in_words in (
            ("workflow", str | Workflow, "a name"),
            ("brief", str | os.PathLike, "text or a path"),
            ("options", Mapping, "a dictionary"),
            ("model", str, "a name"),
        ):
            if not isinstance(value := getattr(self, name), kind | None):
                raise BadInput(f"`{name}` must be {in_words}, and not {value!r}.")


@dataclass(frozen=True)
class TrialSetup:
    """How the lab sets up a run that is part of an experiment.

    Such a run takes its model and `only` as they are given, and hands nothing back to the repository that it cloned.
    """

    adopted: Mapping[str, str] = field(default_factory=dict)
    """The digests, by path, of starting files that agents may change. Otherwise they would count as a person's."""
    base: tuple[Any, str] | None = None
    """The `Origin` to clone, and the commit to start from."""
    edit_workflow: Callable[[Workflow], Workflow] | None = None
    has_browser: bool = True


class Preparation:
    """A request, resolved against its workspace.

    `is_direct` is true if the request is the user's own word, and false if a batch or the lab made it from files.
    """

    def __init__(
        self, session: Session, workspace: WorkspacePaths, request: Request, trial: TrialSetup | None, is_direct: bool
    ) -> None:
        self.session, self.request, self.trial, self.is_direct = session, request, trial, is_direct
        self.apps: Apps | None = None  # the API sets it, for a workflow that has a repository or an app
        self.kept: list[str] = []
        self._is_checked = False

        record = Record(workspace)
        require_in_place(workspace, record)
        self.remembered = record.settings
        workflow = _workflow_of(session, workspace, record, request.workflow)
        self.milestones = workflow.up_to(request.milestone)
        given = Settings(workflow.name, request.model, request.budget, dict(request.options or {}))
        if is_direct:
            given = _validated(given, workflow)
            session.budget.set(given.budget)
            # To name a repository or a budget is to consent to it, also for the runs that will remember it.
            if workflow.repository:
                permissions.allow_typed_repository(session, workflow, given.options)
            if given.budget is not None and limits.DEFAULT_DOLLARS < given.budget < math.inf:
                session.trust.remember(to_spend(workspace, given.budget))
        sources = as_list(request.sources, "sources", str | os.PathLike | Content)
        self.intake = Intake.read(request.brief, sources, session.warn)
        self.snapshot = self._open(workspace, record, workflow, given)
        self.intake.preview(self.snapshot.files)
        if conflicts := self.snapshot.files.conflicts():
            raise BadInput(*conflicts)
        _require_complete(self.snapshot)

        self._only = set(map(str, as_list(request.only, "only")))
        self._redo = set(map(str, as_list(request.redo, "redo")))
        if (self._only or self._redo) and not trial:
            self.check()
            self._resolve_names()

    def check(self) -> None:
        """Finds the mistakes in the workflow and its prompts, and warns of doubtful input. It does so only once."""
        from onetask.workflow.validate import validate_workflow, warn_of_economy, warn_of_workflow

        if self._is_checked:
            return
        snapshot = self.snapshot
        self.session.library.vet_messages()
        warn_of_workflow(self.session, snapshot.workflow)
        if self.is_direct:
            warn_of_economy(self.session)
        for doubt in doubts(snapshot.files):
            self.session.warn(doubt)
        validate_workflow(snapshot.workflow, snapshot.settings.options, snapshot.files)
        self._is_checked = True

    def require_models(self) -> None:
        """Checks that each model which the run may call has its key, and a price if there is a budget."""
        chosen = {name.partition("/")[0] for name in self._only}
        with _as_missing_requirement():
            for entry in self.snapshot.workflow.entries:
                if entry.milestone in self.milestones and (entry.name in chosen or not chosen):
                    self.snapshot.model_of(entry).require_usable(self.snapshot.settings.budget)
            if (triage := self.snapshot.workflow.triage) and triage.models:
                settings = self.snapshot.settings
                self.session.model_for(triage, settings.model).require_usable(settings.budget)

    def require_consent(self, rows: Sequence[Row]) -> None:
        """Asks in one question for all that the workspace and the open ones of these rows need."""
        with _as_missing_requirement():
            require_consent(self.snapshot, _open_entries(rows))

    def apply_budget(self) -> None:
        """Holds the run to the workspace's budget. One that came with a clone cannot lift the default."""
        session, snapshot = self.session, self.snapshot
        usd, spent = snapshot.settings.budget, snapshot.spending.total.known_usd
        lifts_default = usd is not None and session.budget.is_default and usd - spent > session.budget.left
        if usd and lifts_default and not session.trust.allows(to_spend(snapshot.workspace, usd)):
            said = f"The workspace remembers a budget of ${usd:g} that you did not set here, so the default holds."
            remedy = Remedy("raise_budget", "To take it, set that limit.", f"To take it, give --budget {usd:g}")
            session.sink(Notice(said, remedy))
        else:
            session.budget.set(usd, spent)

    def require_machine(self, rows: Sequence[Row]) -> None:
        with _as_missing_requirement():
            require_machine(self.snapshot.session, _open_entries(rows), self.apps)

    def apply_choices(self, memory: RunMemory | None = None) -> Status:
        """Stages `keep` and `redo` in the record, and returns the status that follows. Call it only once."""
        current = status(self.snapshot, StatusOptions(self.request.draft, self._only, memory, self.request.exact))
        if self._only and not self.trial:
            _require_ready(current)
        if self.request.keep:
            current = self.keep(current)
        if self._redo:
            _stage_redo(current, self._redo)
            current = current.again()
        return current

    def keepable(self, current: Status) -> lines.Kept:
        rows = [row for row in current.within(self.milestones) if not self._only or row.unit.is_among(self._only)]
        return keepable_work(current, rows, excluded=self._redo)

    def keep(self, current: Status) -> Status:
        """Takes all the stale work that can be kept as current, and returns the status that follows."""
        kept = self.keepable(current)
        self.kept = [*kept.steps, *kept.gates]
        if self.kept or self.is_direct:
            self.snapshot.record.stage(kept)
        if self.is_direct:
            self.session.sink(Notice(f"Taking as current: {some(self.kept) or 'nothing'}"))
        return current.again()

    def first_request(self, current: Status, row: Row) -> tuple[dict[str, Any] | None, bool]:
        """Returns the body of a row's first request, and whether it is due. If not, it is what `redo` would send."""
        from onetask.engine import gate, step

        unit, job = row.unit, row.job
        if not isinstance(job, WriteJob | JudgeJob):
            if unit.is_list or not unit.is_whole or row.move is Move.APPROVED:
                return None, False
            job = (StepStatus if isinstance(unit.entry, Step) else GateStatus)(current, unit).afresh()
        asker: step.Writer | gate.Panel
        if isinstance(job, WriteJob):
            asker = step.writer_for(current, unit, job)
        else:
            asker = gate.panel_for(self.snapshot, unit, job, self.apps or gate.Apps())
        return asker.first_request(asker.question()), job is row.job

    def _open(self, workspace: WorkspacePaths, record: Record, workflow: Workflow, given: Settings) -> Snapshot:
        """Returns the snapshot that a run would start from, with the given settings laid over the remembered ones."""
        session, trial, root = self.session, self.trial, self.session.project.root
        # No absolute path is stored, so that the project can be moved. The lab names weights from the user's project.
        backend, _, place = (given.model or "").partition(":")
        if backend == "local" and not trial and (weights := Path(place).expanduser()).is_file():
            given = replace(given, model=f"local:{relative_path(weights, root)}")
        if (option := workflow.repository and workflow.repository.clone_option) and given.options.get(option):
            folder = relative_path(Path(str(given.options[option])).expanduser().resolve(), root)
            given = replace(given, options={**given.options, option: folder})

        settings = _merge_settings(workflow, record.settings or given, given)
        if workflow.has_settings:
            workflow = load_workflow(session.library, workflow.name, settings.options)
        if trial and trial.edit_workflow:
            workflow = trial.edit_workflow(workflow)
        is_new = not record.length
        if trial and trial.adopted and record.settings is None:
            record.stage(lines.Adopted(files=dict(trial.adopted)))
        snapshot = Snapshot(session, workspace, workflow, settings, record)
        if is_new:
            _refuse_leftovers(snapshot)
        return snapshot

    def _resolve_names(self) -> None:
        """Turns the words that were given for `only` and `redo` into the names of entries and keys of units."""
        whole = status(self.snapshot, StatusOptions(self.request.draft))
        self._redo = {_resolve_name(whole, "--redo", word, self.milestones) for word in sorted(self._redo)}
        self._only = {_resolve_name(whole, "--only", word, self.milestones) for word in sorted(self._only)}
        for name in sorted(self._redo):
            if self._only and not {name, name.partition("/")[0]} & self._only:
                raise BadInput(f"--redo {name} reaches beyond --only. Give both flags the same name.")


def reopen(session: Session, name: str) -> Snapshot:
    """Opens a workspace that has been run, with the workflow and the settings that it remembers."""
    workspace = session.project.workspace(name)
    record = Record(workspace)
    require_in_place(workspace, record)
    if record.settings is None:
        if workspace.folder.is_dir():
            remedy = Remedy("run", "Start it first.", "Start it with `agents run`.")
            raise BadInput(f"The workspace '{name}' has not been run yet.", remedy=remedy)
        hint = suggest(name, session.project.workspace_names())
        remedy = Remedy("choose_workspace", hint, hint or "Start one with `agents init`.")
        raise BadInput(f"There is no workspace '{name}'.", remedy=remedy)
    workflow = load_workflow(session.library, record.settings.workflow, record.settings.options)
    settings = _merge_settings(workflow, record.settings, Settings(workflow.name))
    return Snapshot(session, workspace, workflow, settings, record)


def permissions_for(snapshot: Snapshot, entries: Sequence[Entry]) -> Iterator[Permission]:
    """Yields what a workspace needs for its links, and for these entries' work: its repository and the network."""
    yield from link_permissions(snapshot.workspace)
    if entries and (repository := snapshot.workflow.repository) and repository.clone:
        yield permissions.to_clone(snapshot.workspace.project.root / repository.clone)
    if online := [entry for entry in entries if entry.network]:
        yield from permissions.for_networks(snapshot.session, online)


def require_consent(snapshot: Snapshot, entries: Sequence[Entry]) -> None:
    """Asks in one question for those permissions, and for all that the entries' agents and models need."""
    agents = [(entry.agent, snapshot.model_of(entry)) for entry in entries]
    snapshot.session.require_consent(agents, permissions_for(snapshot, entries))


def require_machine(session: Session, entries: Sequence[Entry], apps: Apps | None) -> None:
    """Tries the sandbox, its proxy, the typesetter and the browser, as far as these steps and gates need them."""
    for entry in entries:
        session.require_sandbox_for(entry.agent)
        if any("run" in check for check in entry.get("checks", ())):
            session.kit.require_sandbox(f"The step '{entry.name}' has a `run` check.")
    if any(NEED_TYPST & check.keys() for entry in entries for check in entry.get("checks", ())):
        from onetask.typeset.compiler import require_typst  # on first use: few workflows print

        require_typst()
    if any(entry.network == "public" for entry in entries):
        from onetask.sandbox.shell import require_proxy  # on first use: few workflows reach the web

        require_proxy(session.consent)
    if apps and apps.judge:
        apps.judge.require_machine([entry for entry in entries if isinstance(entry, Gate)])


def _workflow_of(session: Session, workspace: WorkspacePaths, record: Record, given: str | Workflow | None) -> Workflow:
    """Returns the workflow that is given, or else the one that the workspace remembers. They must not differ."""
    remembered = record.settings.workflow if record.settings else None
    if (chosen := remembered if given is None else given) is None:
        raise BadInput(f"The workspace '{workspace.name}' has not been run yet, so its workflow must be named.")
    workflow = chosen if isinstance(chosen, Workflow) else load_workflow(session.library, chosen)
    if remembered not in (None, workflow.name):
        remedy = Remedy("new_workspace", "Choose another name.", "Choose another with --workspace NAME.")
        raise BadInput(f"The workspace '{workspace.name}' belongs to the workflow '{remembered}'.", remedy=remedy)
    return workflow


def _validated(given: Settings, workflow: Workflow) -> Settings:
    """Checks the settings that a program has passed, and gives each option the type that its flag would have."""
    if given.budget is not None and not (_is_number(given.budget) and given.budget >= 0):
        raise BadInput(f"A budget is a number of dollars, 0 or more, and not {given.budget!r}.")
    options = {}
    for name, value in given.options.items():
        if name not in workflow.options:
            raise BadInput(f"The workflow '{workflow.name}' has no option '{name}'. {suggest(name, workflow.options)}")
        if not isinstance(value, str | int | float | os.PathLike):
            raise BadInput(f"The option '{name}' must be text, a path, a number or a boolean, and not {value!r}.")
        default = workflow.options[name]
        fits = _is_number(value) and _is_number(default) and math.isfinite(float(str(value)))
        options[name] = value if fits else option_value(name, str(value), default)
    return replace(given, options=options)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _merge_settings(workflow: Workflow, remembered: Settings, given: Settings) -> Settings:
    """Lays the given settings over the remembered ones. A remembered `tiny` gives way once there is a key."""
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


def _refuse_leftovers(snapshot: Snapshot) -> None:
    """Refuses a new workspace that would take the verdicts and rejections of a deleted one of its name for its own."""
    name = snapshot.workspace.name
    has_only_input = all(path == BRIEF or path.startswith(SOURCES) for path in snapshot.files.names())
    if has_only_input and any(snapshot.gate_comments.values()):
        advice = f"Delete or move gates/{name}/, comments/gates/{name}/ and comments/workspaces/{name}/, or choose"
        remedy = Remedy("new_workspace", f"{advice} another name.", f"{advice} another name with --workspace.")
        raise BadInput(f"Verdicts of an earlier workspace called '{name}' are still here.", remedy=remedy)


def _require_complete(snapshot: Snapshot) -> None:
    """Checks that every option has a value, every model exists, and no step that is left out leaves a gap."""
    workflow, options = snapshot.workflow, snapshot.settings.options
    shown = {entry.pattern(one) for entry in workflow.entries for one in entry.shown}
    for step, option in workflow.left_out:
        for path in step.write_patterns:
            if path in shown and not is_glob(path):
                _require_given_file(snapshot, path, option)
    unset = (name for name, value in {**workflow.options, **options}.items() if value is None)
    problems: list[Problem | str] = [f"The workflow '{workflow.name}' needs {flag_of(name)} VALUE." for name in unset]
    for entry in workflow.entries:
        with collecting(problems):
            snapshot.model_of(entry)
    if problems:
        raise BadInput(*problems)


def _require_given_file(snapshot: Snapshot, path: str, option: str | None) -> None:
    """Checks that the user has given a file whose step this option leaves out."""
    if (content := snapshot.files.get(path)) and content.raw.strip():
        return
    name, flag = snapshot.workspace.file_name(path), flag_of(option) if option else "its `when`"
    is_on = option and snapshot.settings.options.get(option) is True
    other_way = f"run with {flag_of(f'no_{option}')}" if is_on else f"change {flag}"
    raise BadInput(
        f"{name} is {'empty' if content else 'missing'}, and {flag} leaves out the step that writes it.",
        remedy=Remedy("edit", "Write that file, or change that option.", f"Write that file, or {other_way}."),
    )


def _resolve_name(whole: Status, flag: str, word: str, milestones: Sequence[str]) -> str:
    """Returns the entry or unit that a word names, as ENTRY, ENTRY/ITEM, a gate's address or a step's file."""
    snapshot = whole.snapshot
    entries = {entry.name: entry for entry in snapshot.workflow.entries}
    name = word.strip("/")
    if name not in entries and name not in whole.rows:
        path = name.removeprefix(snapshot.workspace.file_name(""))
        writer = whole.writer_of(path) or whole.writer_of(f"{path}/")
        name = writer.key if writer else name.removeprefix(snapshot.workspace.address(""))
    if (entry := entries.get(name.partition("/")[0])) is None:
        hint = suggest(name.partition("/")[0], entries)
        raise BadInput(f"{flag}: the workflow '{snapshot.workflow.name}' has no step or gate '{word}'. {hint}")
    if name == f"{entry.name}/*":
        name = entry.name
    if name not in entries and name not in whole.rows:
        if items := [key for key, row in whole.rows.items() if row.unit.entry is entry and not row.unit.is_list]:
            raise BadInput(f"{flag}: there is no '{name}'. {suggest(name, items)}")
        unknown = "Its items are not known yet"
        remedy = Remedy("run", f"{unknown}.", f"{unknown}:", run_command(snapshot, entry.milestone))
        raise BadInput(f"{flag}: there is no '{name}'.", remedy=remedy)
    if entry.milestone not in milestones:
        raise BadInput(
            f"{flag}: '{name}' belongs to {entry.milestone}, and this run stops at {milestones[-1]}.",
            remedy=Remedy("change_milestone", "Choose a later milestone.", "Change --milestone, or leave it out."),
        )
    return name


def _require_ready(narrowed: Status) -> None:
    """Checks that what `only` names lacks no file, since no other step will run to make one."""
    for row in narrowed.within(narrowed.snapshot.workflow.milestones):
        if not row.unit.lacks:
            continue
        writer = narrowed.writer_of(row.unit.lacks)
        if not (writer and writer.unit.is_among(narrowed.options.only)):
            command = run_command(narrowed.snapshot, (writer or row).unit.entry.milestone)
            raise BadInput(
                f"--only: {row.key.removesuffix('/*')} cannot run yet, since {row.reason}.",
                remedy=Remedy("run", "Go on with the work first.", "Go on first:", command),
            )


def _stage_redo(current: Status, names: set[str]) -> None:
    """Stages the line that asks for these steps and gates afresh, unless an unfinished run has already asked."""
    snapshot, tell = current.snapshot, current.snapshot.session.sink
    if sorted(names) == snapshot.record.redo_under_way:
        tell(Notice("Going on with the same --redo, which did not come to its end; what it has made is not made again"))
        return
    steps, gates = {}, []
    for row in current.rows.values():
        if not row.unit.is_among(names) or row.unit.is_list:
            continue
        if isinstance(row.unit.entry, Step):
            steps[row.key] = {content.path: content.digest for content in snapshot.outputs(row.unit)}
        elif row.move is Move.APPROVED:
            remedy = Remedy("reject", "A rejection reopens it.", "`agents reject` reopens it")
            tell(Notice(f"{row.key} is not judged again, since a person approved it.", remedy))
        else:
            gates.append(row.key)
    snapshot.record.stage(lines.Redo(id=f"redo-{secrets.token_hex(6)}", names=sorted(names), steps=steps, gates=gates))


def keepable_work(current: Status, rows: Sequence[Row], excluded: Collection[str] = ()) -> lines.Kept:
    """Returns the line that takes as current those of these rows that are stale, or have a `redo` left over.

    It leaves out what an unfinished run with `keep` has itself made stale, since that run would have redone it.
    """
    written = current.snapshot.record.written_since_keep or set()
    steps, gates = {}, {}
    for row in rows:
        unit = row.unit
        is_newly_stale = written & unit.needs and not row.stale_files
        if not (row.done_before and unit.is_whole) or unit.is_among(excluded) or is_newly_stale:
            continue
        if isinstance(unit.entry, Step):
            step = StepStatus(current, unit)
            is_stale = row.stale_files or step.redo or (step.changed and row.rule is not Rule.UNCHECKED)
            if is_stale and row.rule is not Rule.INTERRUPTED:
                steps[row.key] = lines.KeptStep(step.inputs, list(step.digests))
        elif row.move is not Move.APPROVED and (verdict := GateStatus(current, unit).verdict_to_keep()):
            gates[row.key] = verdict
    return lines.Kept(steps=steps, gates=gates, version=current.snapshot.workflow.version)


def as_list(given: object, argument: str, kind: type | UnionType = str | os.PathLike) -> list[Any]:
    """Returns the values of a caller's argument as a list. None is no value, and one by itself is a list of one."""
    if given is None:
        return []
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(value, kind) for value in values):
        raise BadInput(f"`{argument}` must be a list of names or paths, and not {given!r}.")
    return values


def _open_entries(rows: Sequence[Row]) -> list[Entry]:
    return list(dict.fromkeys(row.unit.entry for row in rows if not row.closed))


@contextmanager
def _as_missing_requirement() -> Iterator[None]:
    try:
        yield
    except BadInput as lack:
        raise MissingRequirement(*lack.causes, remedy=lack.remedy) from lack
