"""The one way in: `Workspace`, which runs a workflow, says where it stands, and records what people decide.

The command line, the page, batches, workers and the lab all work through this module, and none of them imports
`onetask.engine`. Only the names that `onetask` itself exports are public.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any, Literal

from onetask.agent import Session
from onetask.engine import prepare
from onetask.engine.decisions import Decision, Decisions, Target
from onetask.engine.jobs import JudgeJob
from onetask.engine.prepare import Preparation, Request, TrialSetup, as_list, keepable_work
from onetask.engine.rules import Move, Rule, Series, ending
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status, StatusOptions, status
from onetask.errors import INTERRUPTED, BadInput, Stopped, explain, relative_path
from onetask.events import Ended, Event, RunState, Sink, ignore
from onetask.library import Library
from onetask.models import Usage
from onetask.project import Project, WorkspacePaths
from onetask.project.content import Content
from onetask.project.limits import DEFAULT_JOBS, DEFAULT_PATIENCE
from onetask.project.paths import with_slashes
from onetask.project.trust import Permission
from onetask.reports.costs import Forecast, awaiting_transcripts, forecast, has_work
from onetask.reports.gates import publish, remedies
from onetask.reports.progress import Readiness, describe_row, score_of, visible_rows
from onetask.reports.revisions import FileChange, Revision
from onetask.sandbox import Consent
from onetask.store import workspaces
from onetask.store.comments import local_author
from onetask.store.record import Spending
from onetask.store.verdicts import Finding, Verdict
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Gate, Workflow

if TYPE_CHECKING:
    from onetask.engine.gate import Apps
    from onetask.engine.run import Confirm, Run

    AskConsent = Callable[[Sequence[Permission]], bool | None]

__all__ = ["Entry", "FileChange", "Finding", "Plan", "Revision", "RunResult", "Waiting", "Workspace", "WorkspaceStatus"]
__all__ += ["judge_once", "keepable_work", "require_means_to_judge"]  # for the lab and the page
__all__ += [
    "Decision",
    "Decisions",
    "Move",
    "Row",
    "Rule",
    "Snapshot",
    "Status",
    "Target",
    "TrialSetup",
]  # the engine


class Workspace:
    """One piece of work in a project, with its files under `workspaces/NAME/`.

    `project` is the project's folder. Without it, that is the nearest folder upward that has `workspaces/`, or else
    the current one. Making a Workspace writes nothing, and each method reads the files afresh.
    """

    def __init__(
        self, name: str, project: str | os.PathLike[str] | Project | None = None, *, _library: Library | None = None
    ) -> None:
        if not isinstance(name, str):
            raise BadInput(f"A workspace has a name, not a path. Give the project's folder as `project`, not {name!r}.")
        self.name = name
        self.paths = (project if isinstance(project, Project) else Project.find(project)).workspace(name)
        self.last_result: RunResult | None = None
        """How the last `run` of this object ended. It is also set when a run is cancelled in the midst of its work."""
        self._library = _library  # the command line has already loaded the workflow from it, to read its flags
        self._shared_session: Session | None = None
        self._trial: TrialSetup | None = None

    @classmethod
    def within(cls, session: Session, name: str, trial: TrialSetup | None = None) -> Workspace:
        """Returns a workspace that works in the caller's session. This is for batches and the lab, and is not public.

        The session's jobs, patience, budget, consent and sink take the place of the arguments of `run`. Nothing that
        is passed counts as the user's consent, and `Preparation.check` is left to the caller.
        """
        workspace = cls(name, session.project)
        workspace._shared_session, workspace._trial = session, trial
        return workspace

    def __repr__(self) -> str:
        return f"Workspace({self.name!r}, project={str(self.paths.project.root)!r})"

    async def run(
        self,
        workflow: str | Workflow | None = None,
        *,
        brief: str | os.PathLike[str] | None = None,
        sources: Sequence[str | os.PathLike[str] | Content] = (),
        milestone: str | None = None,
        options: Mapping[str, Any] | None = None,
        model: str | None = None,
        budget: float | None = None,
        draft: bool = False,
        review: bool = False,
        only: Sequence[str] = (),
        redo: Sequence[str] = (),
        keep: bool = False,
        exact: bool = False,
        jobs: int = DEFAULT_JOBS,
        patience: float = DEFAULT_PATIENCE,
        consent: Consent | None = None,
        on_event: Callable[[Event], object] | None = None,
        ask_consent: AskConsent | None = None,
        confirm: Confirm | None = None,
    ) -> RunResult:
        """Brings the workspace up to a milestone, doing only what is out of date, and returns how that ended.

        Raises BadInput if the run cannot begin, or the workspace can no longer be read. Anything else that ends the
        work early is in the result's `error`. Cancelling the task stops the run, and the next run goes on from there.

        Args:
            workflow: Its name. A workspace remembers it, with the options, model and budget.
            brief: What to make, as text or as the `Path` of a file. Without it, the workspace's brief.md says.
            sources: Supporting files, which are copied into the workspace's `sources/`.
            milestone: The milestone to stop after. The default is the last.
            options: Values for the workflow's own options.
            model: The model for every agent, in place of the ones that their prompts name.
            budget: The most that the workspace may cost over all of its runs, in dollars; `math.inf` lifts it.
                If the workspace has none, this run spends at most $20.
            draft: Have checks and gates only report, and revise nothing.
            review: Pause after each milestone in which a model was called.
            only: Run just these steps or gates, each named as `ENTRY` or `ENTRY/ITEM`.
            redo: Make or judge these afresh, whoever made them.
            keep: Take stale work as current, with no call.
            exact: Redo all that a change has made stale. Nothing is triaged, and what was carried forward is redone.
            jobs: How many model calls may be in flight at once.
            patience: How many seconds to keep retrying the provider.
            consent: What agents may do outside the sandbox. The default is nothing.
            on_event: Is called on the event loop with each event. If it raises, the run stops and raises that too.
            ask_consent: Is asked about what the project's files want beyond `consent`. True is remembered.
            confirm: Is asked before much finished work is redone, with the forecast and whether any of that work
                can be kept. It answers `yes`, `no` or `keep`. Without it, the run goes on.
        """
        from onetask.engine.run import Relay, Run

        _require_plain_functions(on_event, ask_consent, confirm)
        self.last_result = None
        relay = Relay(on_event or ignore)
        run = None
        try:
            request = Request(
                workflow, brief, sources, milestone, options, model, budget, draft, review, only, redo, keep, exact
            )
            session = relay.session = self._session(relay, consent, ask_consent, jobs, patience)
            run = Run(self._prepare(session, request), confirm)
            await run.execute()
        except BaseException as error:
            if run and run.has_begun:
                self.last_result = RunResult(run, error)
            relay(_ended_by(error))
            raise
        result = self.last_result = RunResult(run, run.error)
        relay(_ended_by(run.error) if run.error else Ended(result.state, result.exit_code))
        if relay.error:
            raise relay.error
        return result

    async def revise(
        self,
        request: str | None = None,
        *,
        sources: Sequence[str | os.PathLike[str] | Content] = (),
        confirm: Callable[[Revision], bool] | None = None,
        exact: bool = False,
        budget: float | None = None,
        jobs: int = DEFAULT_JOBS,
        patience: float = DEFAULT_PATIENCE,
        consent: Consent | None = None,
        on_event: Callable[[Event], object] | None = None,
        ask_consent: AskConsent | None = None,
    ) -> Revision:
        """Carries a request for a change through every file that it affects, and returns how far that has come.

        If it would change a file that is the person's own or approved, nothing is changed until `decide` has been told
        about each. With no request, it goes on with the revision under way, or else revises what is out of date.
        `confirm` is shown the plan, and must return True for the work to begin. The other arguments are as for `run`.
        """
        from onetask.engine.revise import Reviser
        from onetask.engine.run import Relay
        from onetask.store.intake import Intake

        _require_plain_functions(on_event, ask_consent, confirm)
        relay = Relay(on_event or ignore)
        try:
            session = relay.session = self._session(relay, consent, ask_consent, jobs, patience)
            handed = Intake.read(None, as_list(sources, "sources", str | os.PathLike | Content), session.warn)
            reviser = Reviser(session, self.paths, local_author(), budget, exact)
            revision = await reviser.revise(_text_of(request), handed, confirm)
        except BaseException as error:
            relay(_ended_by(error))
            raise
        ended = Ended("paused" if revision.exit_code else "done", revision.exit_code)
        relay(_ended_by(revision.error) if revision.error else ended)
        if relay.error:
            raise relay.error
        return revision

    def revision(self) -> Revision | None:
        """Returns the revision that is under way, or else the last one that stands, if there is one."""
        from onetask.engine.revise import last_revision

        return last_revision(prepare.reopen(self._session(None), self.name))

    def decide(
        self, files: Mapping[str, bool] | None = None, rest: bool | None = None, *, consent: Consent | None = None
    ) -> Revision:
        """Accepts (True) or declines (False) a revision's proposals for these files, and then for the `rest`.

        Once all are decided, the revision is applied. If all are declined, it is dropped.
        """
        from onetask.engine.revise import Reviser

        files = {} if files is None else files
        if not (isinstance(files, Mapping) and all(isinstance(one, bool) for one in files.values())):
            raise BadInput(f"`files` maps each path to True or False, and is not {files!r}.")
        if not isinstance(rest, bool | None):
            raise BadInput(f"`rest` is True or False, and not {rest!r}.")
        named = {self._target(path, is_file=True).name: is_accepted for path, is_accepted in files.items()}
        return Reviser(self._session(None, consent), self.paths, local_author()).decide(named, rest)

    def undo(self, *, consent: Consent | None = None) -> Revision:
        """Drops the revision that is under way, or else puts every file of the last one back as it was."""
        from onetask.engine.revise import Reviser

        return Reviser(self._session(None, consent), self.paths, local_author()).undo()

    def plan(
        self,
        workflow: str | Workflow | None = None,
        *,
        consent: Consent | None = None,
        on_event: Sink | None = None,
        **choices: Any,
    ) -> Plan:
        """Returns what `run` would do, with an estimate of its cost. It calls no model and writes nothing.

        It takes the arguments of `run` from `brief` to `exact`, and raises BadInput for the same mistakes.
        """
        preparation = self._prepare(self._session(on_event, consent), Request(workflow, **choices))
        if preparation.apps and preparation.apps.repository and not self._trial:
            preparation.apps.repository.validate()
        if not self._shared_session:
            preparation.check()
        return Plan(preparation, preparation.apply_choices())

    def store(self, plan: Plan) -> None:
        """Stores a plan's brief, sources and settings, and runs nothing. A later `run` needs no arguments."""
        from onetask.engine.run import Run

        Run(plan.preparation).store()

    def status(self, *, draft: bool = False, on_event: Sink | None = None) -> WorkspaceStatus:
        """Returns where the work stands. With `draft`, what is open or closed is as a draft run would see it."""
        return WorkspaceStatus(status(prepare.reopen(self._session(on_event), self.name), StatusOptions(draft)))

    @property
    def is_running(self) -> bool:
        """Whether a run is at work here, in this process or another."""
        from onetask.engine.run import RunLock

        return RunLock(self.paths).is_locked()

    @property
    def was_interrupted(self) -> bool:
        """Whether a run began here and has not ended in good order. The next run tidies up after it."""
        return self.paths.run_mark.exists()

    def approve(self, gate: str | Waiting, note: str | None = None) -> None:
        """Approves a gate's files exactly as they are now. `gate` is `GATE`, `GATE/ITEM`, or one of `waiting`.

        Any of those files that has changed since it was checked is checked first, and this waits for that.
        """
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        approval = self.decisions().approve(self._target(gate, is_file=False), _text_of(note))
        with ThreadPoolExecutor(1) as thread:  # the caller may be inside an event loop
            thread.submit(asyncio.run, approval).result()

    def reject(self, gate: str | Waiting, note: str, files: Sequence[str | os.PathLike[str]] = ()) -> None:
        """Sends a gate's files back to their writers with a note, or only those of them that `files` names."""
        paths = [self._target(file, is_file=True).name for file in as_list(files, "files")]
        self.decisions().reject(self._target(gate, is_file=False), _text_of(note), paths)

    def comment(self, path: str | os.PathLike[str] | Waiting, note: str) -> None:
        """Leaves a note for the writer of a file, named by its path in the workspace, or for the judge of a gate."""
        now = self.status()
        self.decisions(at=now).comment(self._file_or_gate(path, now), _text_of(note))

    def withdraw(self, path: str | os.PathLike[str] | Waiting, note: str | None = None) -> None:
        """Withdraws your last comment or rejection on a file or a gate. The note says why, and no model reads it.

        To withdraw any other, give the path of its own file in the project, which begins with `comments/`.
        """
        now = self.status()
        target, decisions = self._file_or_gate(path, now), self.decisions(at=now)
        if target.name.startswith((f"comments/workspaces/{self.name}/", f"comments/gates/{self.name}/")):
            target = Target.named(self.paths.project, str(self.paths.project.root / target.name))
        decisions.withdraw(decisions.find_request(target), _text_of(note))

    def waive(self, path: str | os.PathLike[str], note: str) -> None:
        """Lets a file stand although it fails its checks. The note says why."""
        self.decisions().waive(self._target(path, is_file=True), _text_of(note))

    def dismiss(self, findings: str | Sequence[str], note: str) -> None:
        """Ends the open findings with these ids unmended. The note says why."""
        self.decisions().dismiss(as_list(findings, "findings", str), _text_of(note))

    def rename(self, name: str, *, consent: Consent | None = None, ask_consent: AskConsent | None = None) -> Workspace:
        """Gives the workspace another name, and returns it under that name. Nothing has to be made again.

        Its record, budget, gates, comments, history and journals go with it, also if its folder has already been
        renamed by hand. This and the next three methods raise BadInput while a run is at work, or if a name is taken.
        They need consent only if the workspace is reached through a link.
        """
        return self._transfer(workspaces.rename, name, self._session(None, consent, ask_consent))

    def copy(self, name: str, *, consent: Consent | None = None, ask_consent: AskConsent | None = None) -> Workspace:
        """Copies the workspace with all that `rename` would move, and returns the copy."""
        return self._transfer(workspaces.copy, name, self._session(None, consent, ask_consent))

    def archive(self, *, consent: Consent | None = None, ask_consent: AskConsent | None = None) -> None:
        """Puts the workspace away, where no command looks. Nothing is deleted, and its name stays taken."""
        workspaces.archive(self._session(None, consent, ask_consent).trust, self.paths)

    def unarchive(self, *, consent: Consent | None = None, ask_consent: AskConsent | None = None) -> None:
        """Brings the workspace back from the archive."""
        workspaces.unarchive(self._session(None, consent, ask_consent).trust, self.paths)

    @staticmethod
    def archived(project: str | os.PathLike[str] | Project | None = None) -> list[str]:
        """Returns the names of a project's archived workspaces."""
        return workspaces.archived_names(project if isinstance(project, Project) else Project.find(project))

    def decisions(self, author: str | None = None, at: WorkspaceStatus | None = None) -> Decisions:
        """Returns the means to decide on the workspace as it was at that status, or else as it is. It is not public."""
        return Decisions((at or self.status()).detail, author or local_author())

    def _transfer(
        self, transfer: Callable[[WorkspacePaths, WorkspacePaths], object], name: str, session: Session
    ) -> Workspace:
        new = Workspace(name, self.paths.project)
        with workspaces.carrying_consent(session.trust, self.paths, new.paths):
            transfer(self.paths, new.paths)
        with suppress(BadInput):  # if it cannot be opened, its next run does this
            publish(new.status().detail)  # the commands in gate files name their workspace
        return new

    def _target(self, given: str | os.PathLike[str] | Waiting, is_file: bool) -> Target:
        name = given.name if isinstance(given, Waiting | Entry) else given
        if not isinstance(name, str | os.PathLike):
            raise BadInput(f"Name a gate or a file of the workspace, and not {given!r}.")
        path = self.paths.folder / with_slashes(os.fspath(name)).removeprefix(self.paths.file_name(""))
        return Target(self.name, relative_path(path, self.paths.folder), is_file)

    def _file_or_gate(self, given: str | os.PathLike[str] | Waiting, now: WorkspaceStatus) -> Target:
        target = self._target(given, is_file=True)
        gates = [entry.name for entry in now.snapshot.workflow.entries if isinstance(entry, Gate)]
        is_gate = target.name.partition("/")[0] in gates and not (self.paths.folder / target.name).is_file()
        return replace(target, is_file=not is_gate)

    def _prepare(self, session: Session, request: Request) -> Preparation:
        if isinstance(request.workflow, Workflow) and not (self._library or self._shared_session):
            # Only the library that loaded a workflow knows which of its files need consent.
            request = replace(request, workflow=request.workflow.name)
        preparation = Preparation(session, self.paths, request, self._trial, is_direct=self._shared_session is None)
        preparation.apps = _apps(preparation.snapshot, self._trial.has_browser if self._trial else True)
        return preparation

    def _session(
        self,
        sink: Sink | None,
        consent: Consent | None = None,
        ask_consent: AskConsent | None = None,
        jobs: int = DEFAULT_JOBS,
        patience: float = DEFAULT_PATIENCE,
    ) -> Session:
        if self._shared_session:
            return self._shared_session
        if not (isinstance(jobs, int) and jobs >= 1 and isinstance(patience, int | float) and patience >= 0):
            raise BadInput("`jobs` must be a whole number, 1 or more, and `patience` a number of seconds, 0 or more.")
        if not isinstance(consent, Consent | None):
            raise BadInput(f"`consent` must be a Consent, such as Consent(trust=True), and not {consent!r}.")
        session = Session(self.paths.project, sink or ignore, jobs=jobs, patience=patience)
        session.library = self._library or session.library
        session.consent = consent or Consent()
        session.trust.allows_all = session.consent.trust
        if ask_consent:  # only True is a yes: the word "no" and a coroutine are both truthy
            session.trust.ask = lambda asked: None if (answer := ask_consent(asked)) is None else answer is True
        return session


@dataclass(frozen=True)
class Entry:
    """Where one step or gate stands."""

    name: str
    """`ENTRY`, or `ENTRY/ITEM`."""
    kind: Literal["step", "gate"]
    milestone: str
    state: str
    """The word that `agents status` shows, such as `done`, `to write` or `passed`."""
    reason: str
    files: list[str]
    """What it writes or judges, as paths in the workspace."""
    score: float | None
    """A gate's score out of 10, if it has one."""
    waits_for: list[str]


@dataclass(frozen=True)
class Waiting:
    """A step or gate that cannot go on until a person acts."""

    name: str
    """For a gate, this is what `approve` and `reject` take."""
    address: str
    """The name with its workspace in front, as the command line takes it."""
    reason: str
    has_failed: bool
    problems: list[str]
    """The checks that fail."""
    read: str | None
    """The file that holds the gate's verdict, as a path in the project."""
    commands: list[str]
    """The arguments of `agents` commands, any one of which moves it on."""


class WorkspaceStatus:
    """Where a workspace stood when it was read. `snapshot`, `detail` and `rows` are the engine's, and not public."""

    def __init__(self, detail: Status, milestones: Sequence[str] | None = None) -> None:
        self.snapshot, self.detail = detail.snapshot, detail
        self.milestones = list(milestones or self.snapshot.workflow.milestones)
        self.rows = detail.within(self.milestones)

    def __repr__(self) -> str:
        waiting = [one.name for one in self.waiting]
        return f"{type(self).__name__}(state={self.state!r}, milestone={self.milestone!r}, waiting={waiting})"

    @property
    def state(self) -> Literal["due", "done", "paused", "failed"]:
        """`due` if a run has work that it can start. Otherwise, how a run would end."""
        if any(row.job and not row.waits_for for row in self.rows) or awaiting_transcripts(self.detail, self.rows):
            return "due"
        return ending(self.rows)[0]

    @property
    def milestone(self) -> str | None:
        """The first milestone that is not closed."""
        return next((row.unit.entry.milestone for row in self.rows if not row.closed), None)

    @property
    def usage(self) -> Usage:
        """The tokens and dollars of all of the workspace's runs."""
        return self.snapshot.spending.total.usage

    @cached_property
    def entries(self) -> list[Entry]:
        """Each step and gate, in the workflow's order."""
        return [
            Entry(
                row.key,
                "gate" if isinstance(row.unit.entry, Gate) else "step",
                row.unit.entry.milestone,
                *describe_row(row),
                files=list(row.unit.writes or row.unit.will_judge),
                score=score_of(row),
                waits_for=list(row.waits_for),
            )
            for row in visible_rows(self.rows)
        ]

    @cached_property
    def waiting(self) -> list[Waiting]:
        """The steps and gates that wait for a person."""
        return [
            Waiting(
                name=row.key,
                address=self.snapshot.workspace.address(row.key),
                reason=row.reason,
                has_failed=row.move is Move.FAIL,
                problems=[str(problem) for problem in row.problems],
                read=row.verdict.name if row.verdict else None,
                commands=remedies(self.detail, row),
            )
            for row in self.rows
            if row.needs_a_person
        ]

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings of all gates that are neither mended nor dismissed, the most severe first."""
        return [one.finding for one in Readiness(self.detail).findings]

    def best_iteration(self, gate: Gate) -> Verdict | None:
        """Returns the best verdict among a gate's latest iterations."""
        return Series.ending(self.snapshot.verdicts(gate.name), self.detail.rubric_of(gate.name) or gate.rubric).best


class Plan(WorkspaceStatus):
    """The workspace as a run would find it, with what that run would do."""

    def __init__(self, preparation: Preparation, detail: Status) -> None:
        super().__init__(detail, preparation.milestones)
        self.preparation = preparation
        self.kept = preparation.kept
        """The steps and gates that `keep` would take as current."""

    @property
    def has_work(self) -> bool:
        """Whether any step or gate has a job, even one that must wait for a person first."""
        return has_work(self.detail, self.rows)

    @cached_property
    def forecast(self) -> Forecast:
        """The calls that the run would make and their likely cost, if nothing is sent back."""
        return forecast(self.detail, self.rows)

    def requests(self) -> list[tuple[Row, dict[str, Any] | None, bool]]:
        """Returns each row that `only` names, the body of its first request if it has one, and whether that is due."""
        rows = [row for row in visible_rows(self.rows) if row.unit.is_among(self.detail.options.only)]
        return [(row, *self.preparation.first_request(self.detail, row)) for row in rows]

    def permissions(self) -> list[Permission]:
        """Returns what the workspace and its workflow need consent for, so that a batch can ask once for all."""
        entries = [entry for entry in self.snapshot.workflow.entries if entry.milestone in self.milestones]
        return list(prepare.permissions_for(self.snapshot, entries if self.state == "due" else []))

    def require_means(self) -> None:
        """Raises MissingRequirement if the run would lack a model, the user's consent, a sandbox or a browser."""
        self.preparation.require_models()
        self.preparation.require_consent(self.rows)
        self.preparation.require_machine(self.rows)


class RunResult:
    """How a run ended. `cost`, `work` and `reports` are for the command line, and not public."""

    state: RunState
    """`done` at its milestone, `paused` for a person, `failed`, or `stopped` by the budget, provider or caller."""
    exit_code: int
    """What `agents run` would exit with."""
    error: Exception | None
    """What ended the work early, if anything did. A gate that fails for good is in `waiting` instead."""
    status: WorkspaceStatus
    """Where the work stands now, up to the run's milestone."""
    usage: Usage
    """The tokens and dollars of this run alone."""
    calls: int
    """How many model calls it paid for."""
    written: list[str]
    """The files that it made or changed, as paths in the workspace."""
    paused_after: str | None
    """The milestone after which it paused for `review`."""
    was_declined: bool
    """True if it did nothing, since `confirm` answered no."""

    def __init__(self, run: Run, ended_by: BaseException | None) -> None:
        snapshot = run.preparation.snapshot
        self.status = WorkspaceStatus(run.status, run.preparation.milestones)
        ended = _ended_by(ended_by) if ended_by else Ended(*ending(self.status.rows))
        self.state, self.exit_code = ended.state, ended.exit_code
        self.error = ended_by if isinstance(ended_by, Exception) else run.error
        self.cost = Spending(snapshot.spending.calls[run.calls_before :], snapshot.session.catalog).total
        self.usage, self.calls, self.paused_after = self.cost.usage, self.cost.calls, run.paused_after
        self.work, self.reports = snapshot.record.work_since(run.lines_before), run.reports
        self.written, self.was_declined = list(self.work.files), not run.has_begun

    def __repr__(self) -> str:
        waiting = [one.name for one in self.waiting]
        return f"RunResult(state={self.state!r}, exit_code={self.exit_code}, waiting={waiting}, usage={self.usage})"

    @property
    def waiting(self) -> list[Waiting]:
        """The steps and gates that wait for a person."""
        return self.status.waiting

    def as_data(self) -> dict[str, Any]:
        """Returns the result as plain data, which is what `agents run --json` prints."""
        return {
            "workspace": self.status.snapshot.workspace.name,
            "state": self.state,
            "exit_code": self.exit_code,
            "milestone": self.status.milestone,
            "paused_after": self.paused_after,
            "waiting": [asdict(one) for one in self.waiting],
            "written": self.written,
            "calls": self.calls,
            "usage": asdict(self.usage),
            "error": self.error and explain(self.error).as_data(),
        }


def require_means_to_judge(snapshot: Snapshot, gate: Gate) -> bool:
    """Checks the consent, sandbox and browser that `judge_once` needs, and returns whether it has a browser."""
    prepare.require_consent(snapshot, [gate])
    prepare.require_machine(snapshot.session, [gate], apps := _apps(snapshot, has_browser=True))
    return apps.judge.has_browser if apps and apps.judge else True


async def judge_once(snapshot: Snapshot, unit: Unit, blank: Verdict, journal: str, has_browser: bool) -> Verdict:
    """Gets one verdict outside any run, and stores nothing but its journal. The lab measures gates by this."""
    from onetask.engine.gate import Apps, panel_for

    job = JudgeJob(blank, journal, None, [])
    return await panel_for(snapshot, unit, job, _apps(snapshot, has_browser) or Apps()).verdict()


def _apps(snapshot: Snapshot, has_browser: bool) -> Apps | None:
    """Returns what the engine needs for a workflow with a repository or an app. Any other needs nothing."""
    if not snapshot.workflow.uses_apps:
        return None
    from onetask.apps.judge import SandboxedApps
    from onetask.apps.repository import open_repository
    from onetask.engine.gate import Apps

    return Apps(open_repository(snapshot), SandboxedApps(snapshot, has_browser))


def _ended_by(error: BaseException) -> Ended:
    """Returns the last event of a run that this error, or a cancellation, has ended."""
    if not isinstance(error, Exception):
        return Ended("stopped", INTERRUPTED)
    fault = explain(error)
    return Ended("stopped" if isinstance(fault, Stopped) else "failed", fault.exit_code, fault.message, fault.remedy)


def _require_plain_functions(*functions: object) -> None:
    if any(map(iscoroutinefunction, functions)):
        raise BadInput("`on_event`, `ask_consent` and `confirm` are called, not awaited. Pass plain functions.")


def _text_of(note: str | None) -> str:
    if not isinstance(note, str | None):
        raise BadInput(f"A note is text, and not {note!r}.")
    return note or ""
