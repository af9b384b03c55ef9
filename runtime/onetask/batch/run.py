"""Runs the workspaces of a batch, here or on workers, and tracks where each stands."""

import errno
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

import msgspec

from onetask import events
from onetask.agent import Session
from onetask.agent.pool import PROVIDER_FAULTS, Job, JobLost, Pool, RemoteRunner
from onetask.api import Move, Workspace, WorkspaceStatus
from onetask.batch.briefs import Brief, Roster
from onetask.batch.enrolment import Enrolment
from onetask.errors import BadInput, MissingRequirement, OnetaskError, Stopped
from onetask.library.prompt import Prompt
from onetask.models import Model
from onetask.project.trust import Permission
from onetask.reports.costs import Forecast
from onetask.reports.gates import run_command
from onetask.store.record import Cost, Record, Spending
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow

DONE, WAITING, FAILED, REFUSED, STOPPED, DUE = "done", "waiting", "failed", "refused", "stopped", "due"
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EROFS)  # every workspace meets these


@dataclass(frozen=True)
class Outcome:
    """Where one workspace stands. It is plain data, so that a batch holds little of each and a worker can send it."""

    workspace: str
    state: str
    milestone: str | None = None  # the first that is not closed
    reason: str = ""  # the error that ended its run
    waits: list[dict[str, Any]] = field(default_factory=list)  # each with `at`, `reason`, `read` and `commands`
    open: int = 0  # how many steps and gates a draft has left open
    cost: Cost = field(default_factory=Cost)  # of all its runs

    @classmethod
    def of(cls, status: WorkspaceStatus) -> Self:
        state: str = WAITING if status.state == "paused" else status.state
        if state == FAILED and any(row.is_broken and row.needs_a_person for row in status.rows):
            state = REFUSED
        waits = [
            {
                "at": one.name,
                "reason": " ".join([f"{one.reason.rstrip('.')}.", *one.problems[:1]]),
                "read": one.read,
                "commands": one.commands,
            }
            for one in status.waiting
        ]
        left_open = sum(row.move is Move.OPEN for row in status.rows)
        name, cost = status.snapshot.workspace.name, status.snapshot.spending.total
        return cls(name, state, status.milestone, waits=waits, open=left_open, cost=cost)

    def recounted(self, session: Session) -> Self:
        """Return it with the cost that its record shows. The record can be read when the rest cannot."""
        with suppress(OnetaskError, OSError):
            record = Record(session.project.workspace(self.workspace))
            if record.handed.brief:  # otherwise it is other work that has the same name
                return replace(self, cost=Spending(record.calls.values(), session.catalog).total)
        return self

    def after(self, error: Exception) -> Self:
        state = STOPPED if isinstance(error, Stopped) else REFUSED if isinstance(error, BadInput) else FAILED
        if isinstance(error, OnetaskError | OSError):
            reason = re.sub(r"with --workspace( NAME)?", "in the list", str(error))
        else:
            reason = f"onetask met a fault of its own ({error!r}). `agents run` with --debug shows where."
        return replace(self, state=state, reason=reason)

    def __str__(self) -> str:
        if self.reason:
            return f"{self.state}: {self.reason}"
        if self.state in (WAITING, FAILED) and self.waits:
            return f"{self.state} at {self.waits[0]['at']}"
        return self.state


class Batch:
    """The workspaces of a list of briefs. Call `plan`, then `store`, then `run`."""

    def __init__(self, briefs: Sequence[Brief], enrolment: Enrolment, roster: Roster, has_workers: bool) -> None:
        self.briefs, self.enrolment, self.roster = briefs, enrolment, roster
        self._session, self._has_workers = enrolment.session, has_workers
        self._running: set[int] = set()

    def plan(self) -> None:
        """Find where each workspace stands, and what is to come. This writes nothing."""
        self.forecast = Forecast()
        self.models: dict[str, Model] = {}  # of the work that is due
        self.due: list[int] = []  # the briefs to run, by index
        self._unstored: list[int] = []
        self._agents: dict[tuple[str, str], tuple[Prompt, Model]] = {}
        self._permissions: dict[Permission, None] = {}
        self.outcomes: list[Outcome] = []  # one for each brief
        for index, brief in enumerate(self.briefs):
            try:
                self.outcomes.append(self._plan_one(index, brief))
            except (OnetaskError, OSError) as error:
                self.outcomes.append(Outcome(brief.workspace, REFUSED).recounted(self._session).after(error))
        dropped = (Outcome(name, DONE).recounted(self._session) for name in self.roster.dropped)
        self.dropped = [outcome for outcome in dropped if outcome.cost.calls]  # no longer listed, but paid for
        self.before = self.everything

    @property
    def everything(self) -> list[Outcome]:
        """The workspaces whose spending counts against the budget."""
        return [*self.outcomes, *self.dropped]

    @property
    def task(self) -> dict[str, Any]:
        """What `job_runner` must know of the batch. Each workspace remembers the rest."""
        given = self.enrolment
        goal = {"workflow": given.workflow.name, "milestone": given.milestone, "draft": given.draft}
        return {"kind": "batch", **goal, "is_tiny": given.model == "tiny"}

    def require_consent(self) -> None:
        """Ask in one question for all that any workspace needs."""
        self._session.require_consent(self._agents.values(), self._permissions)

    def store(self) -> None:
        """Give each workspace what is new for it."""
        self.roster.save()
        for index in self._unstored:
            try:
                plan, _ = self.enrolment.plan(self.briefs[index])
                Workspace.within(self._session, self.briefs[index].workspace).store(plan)
            except OnetaskError as error:
                self.outcomes[index] = self.outcomes[index].after(error)
                self.due = [other for other in self.due if other != index]

    async def run(self, pool: Pool, at_once: int) -> None:
        self._report_progress()
        await pool.run_all((partial(self._run_one, pool, index) for index in self.due), at_once)

    def refresh_interrupted(self) -> None:
        """Read again the workspaces whose runs were interrupted, and so gave no outcome."""
        for index in self._running:
            with suppress(OnetaskError, OSError):
                self.outcomes[index] = Outcome.of(self.enrolment.plan(self.briefs[index])[0])

    def _plan_one(self, index: int, brief: Brief) -> Outcome:
        plan, has_news = self.enrolment.plan(brief)
        outcome, snapshot = Outcome.of(plan), plan.snapshot
        if is_due := outcome.state == DUE:
            self.enrolment.check(plan)
            self.forecast.add(plan.forecast)
            for entry in (one for one in snapshot.workflow.entries if one.milestone in plan.milestones):
                model = snapshot.model_of(entry)
                self.models[model.name] = model
                self._agents[entry.name, model.name] = entry.agent, model
        self._permissions |= dict.fromkeys(plan.permissions())
        if has_news:
            self._unstored.append(index)
        # With no call due, a run may still have something to tidy or to deliver. A mere pause waits for no worker.
        has_branch = snapshot.workflow.repository and snapshot.record.base
        was_cut_short = snapshot.record.stop or Workspace.within(self._session, brief.workspace).was_interrupted
        if is_due or has_branch or was_cut_short or (outcome.state != DONE and not self._has_workers):
            self.due.append(index)
        return outcome

    async def _run_one(self, pool: Pool, index: int) -> None:
        before = self.outcomes[index]
        self._running.add(index)
        self.outcomes[index] = after = await self._advance(pool, before)
        self._running.remove(index)
        if before.state != after.state:
            self._session.sink(events.Finished(after.workspace, str(after), after.state == DONE))
        self._report_progress()

    async def _advance(self, pool: Pool, before: Outcome) -> Outcome:
        if not pool.remote:
            return await _run_workspace(pool, self.enrolment.workflow, self.task, before)
        places = self._session.project.workspace(before.workspace).places
        try:
            found = await pool.remote(Job(before.workspace, places, asdict(before)))
        except JobLost as error:
            return before.recounted(self._session).after(error)
        return msgspec.convert(found, Outcome) if found else before.recounted(self._session)

    def _report_progress(self) -> None:
        states = Counter(outcome.state for outcome in self.outcomes)
        held = ", ".join(f"{n} {state}" for state, n in states.items() if state not in (DONE, DUE))
        label = self.enrolment.last_milestone + (f" ({held})" if held else "")
        self._session.sink(events.Progressed(label, states[DONE], len(self.outcomes)))


def job_runner(pool: Pool, task: Mapping[str, Any]) -> RemoteRunner:
    """Return the function with which a worker runs one workspace of a batch."""
    workflow = load_workflow(pool.session.library, task["workflow"])

    async def run(job: Job) -> dict[str, Any]:
        return asdict(await _run_workspace(pool, workflow, task, msgspec.convert(job.details, Outcome)))

    return run


async def _run_workspace(pool: Pool, workflow: Workflow, task: Mapping[str, Any], before: Outcome) -> Outcome:
    """Run one workspace as far as it will go. An error that every workspace would meet halts the pool."""
    name, result = before.workspace, None
    if before.state == DUE:
        pool.session.sink(events.Started(name, "going on" if before.cost.calls else "beginning"))
    async with pool.branch(name, listener=_RowOfProgress(name, pool.session.sink)) as session:
        if pool.session.budget.is_default:
            session.budget.set_default()
        try:
            model = "tiny" if task["is_tiny"] else None
            workspace = Workspace.within(session, name)
            result = await workspace.run(workflow, milestone=task["milestone"], draft=task["draft"], model=model)
            outcome, error = Outcome.of(result.status), result.error
        except Exception as raised:
            outcome, error = before.recounted(session), raised
        is_of_machine = isinstance(error, MissingRequirement) or getattr(error, "errno", None) in _MACHINE_ERRORS
        if fatal := session.gateway.fatal_error or (error if is_of_machine else None):
            pool.halt(fatal)
            return replace(outcome, state=DUE) if error else outcome

    reason = error.reason if isinstance(error, Stopped) else None
    if reason and pool.error and reason not in PROVIDER_FAULTS:
        return replace(outcome, state=STOPPED)  # the pool's reason is given once, for all
    if reason or outcome.cost.calls > before.cost.calls:
        pool.note_ending(outage=str(error) if reason in PROVIDER_FAULTS else None)
    if reason == "budget" and result and result.status.snapshot.settings.budget is not None:
        # It remembers a budget from `agents run`, which a batch's does not lift.
        lift = f"agents {run_command(result.status.snapshot, outcome.milestone)} --budget none"
        return replace(outcome, state=STOPPED, reason=f"The workspace's own budget is used up. To lift it: {lift}")
    return outcome.after(error) if error else outcome


@dataclass
class _RowOfProgress:
    """Turns one workspace's events into its row of the batch's table."""

    name: str
    sink: events.Sink
    closed: str = ""
    latest: str = ""

    def __call__(self, event: events.Event) -> None:
        before = self.closed, self.latest
        if isinstance(event, events.Progressed):
            self.closed = str(event)
        elif isinstance(event, events.Started):
            self.latest = event.who
        elif isinstance(event, events.Notice):
            self.sink(events.Notice(f"{self.name}: {event.text}", event.remedy))
        if (self.closed, self.latest) != before:
            self.sink(events.Working(self.name, ", ".join(filter(None, (self.closed, self.latest)))))
