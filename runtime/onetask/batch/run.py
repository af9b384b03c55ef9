"""Runs the workspaces of a batch, and tracks where each stands."""

from __future__ import annotations

import asyncio
import errno
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from onetask import events
from onetask.agent import Session
from onetask.apps import repository
from onetask.batch.briefs import Brief, Roll
from onetask.batch.enrolment import Handed, Registrar
from onetask.engine import permissions, prepare
from onetask.engine.intake import Intake
from onetask.engine.pool import PROVIDER_FAULTS, Job, JobLost, Pool
from onetask.engine.rules import Move
from onetask.engine.run import Run
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Status
from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.events import Finished, Progressed
from onetask.library.prompt import Prompt
from onetask.models import Model
from onetask.project.trust import Permission
from onetask.reports import gates
from onetask.reports.costs import Forecast, forecast
from onetask.reports.gates import remedies, run_command
from onetask.reports.progress import ending
from onetask.reports.scoreboard import update_reports
from onetask.store.record import Record, Settings, Spending
from onetask.workflow.spec import Workflow

DONE, WAITING, FAILED, REFUSED, STOPPED, DUE = "done", "waiting", "failed", "refused", "stopped", "due"


@dataclass(frozen=True)
class Outcome:
    workspace: str
    state: str
    milestone: str | None = None  # the first that is not closed
    reason: str = ""
    waits: list[dict[str, Any]] = field(default_factory=list)  # `at`, `reason`, `read` and `commands`
    open: int = 0  # the steps and gates that a draft has left open
    calls: int = 0
    tokens: int = 0
    usd: float = 0.0  # of the calls whose price is known
    is_priced: bool = True

    @classmethod
    def of(cls, state: Snapshot, survey: Status, milestones: Sequence[str]) -> Outcome:
        rows = survey.within(milestones)
        milestone = next((row.unit.entry.milestone for row in rows if not row.closed), None)
        is_due = any(row.job and not row.waits_for and row.unit.entry.milestone == milestone for row in rows)
        waits = [
            {
                "at": row.key,
                "reason": " ".join([f"{row.reason.rstrip('.')}.", *map(str, row.problems[:1])]),
                "read": row.verdict and row.verdict.name,
                "commands": remedies(state, survey, row),
            }
            for row in rows
            if row.needs_a_person
        ]
        word, left_open = DUE if is_due else ending(rows), sum(row.move is Move.OPEN for row in rows)
        return cls(state.workspace.name, word, milestone, "", waits, left_open).counted(state.ledger)

    def counted(self, ledger: Spending) -> Outcome:
        total = ledger.total
        is_priced = total.usage.usd is not None
        return replace(self, calls=total.calls, tokens=total.usage.tokens, usd=total.known_usd, is_priced=is_priced)

    def after(self, error: Exception) -> Outcome:
        state = STOPPED if isinstance(error, Stopped) else REFUSED if isinstance(error, BadInput) else FAILED
        is_known = isinstance(error, OnetaskError | OSError)
        own = f"onetask met a fault of its own ({error!r}). `agents run` with --debug shows where."
        return replace(
            self,
            state=state,
            reason=re.sub(r"with --workspace( NAME)?", "in the list", str(error)) if is_known else own,
        )

    def capped(self, state: Snapshot) -> Outcome:
        """By the budget that it remembers from `agents run`, which a batch's does not lift."""
        lift = f"agents {run_command(state, self.milestone)} --budget none"
        return replace(self, state=STOPPED, reason=f"The workspace's own budget is used up. To lift it: {lift}")

    @property
    def in_words(self) -> str:
        if self.reason or self.state not in (WAITING, FAILED) or not self.waits:
            return ": ".join(filter(None, (self.state, self.reason)))
        return f"{self.state} at {self.waits[0]['at']}"


_EVERYONES = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EROFS)


@dataclass(frozen=True)
class Goal:
    """All else that a run needs, its workspace remembers."""

    workflow: Workflow
    milestone: str | None
    draft: bool
    is_tiny: bool  # that model gives way to Claude, unless it is named again


async def advance(pool: Pool, goal: Goal, before: Outcome) -> Outcome:
    """A fault that every workspace would meet halts the pool. Any other is told in the outcome."""
    name, state = before.workspace, None
    if before.state == DUE:
        pool.session.sink(events.Started(name, "going on" if before.calls else "beginning"))
    async with pool.branch(name, listener=_teller(name, pool.session.sink)) as session:
        if pool.session.budget.is_default:
            session.budget.set_default()
        try:
            state = _open(session, goal, name)
            with prepare.holding(state, Intake()):
                outcome, error = await _work(state, goal, pool)
        except Exception as fault:
            outcome, error = before.counted(state.ledger) if state else before, fault
        if everyones := session.gateway.fatal_error or (getattr(error, "errno", None) in _EVERYONES and error):
            pool.halt(everyones)
            return replace(outcome, state=DUE) if error else outcome
    reason = error.reason if isinstance(error, Stopped) else None
    if reason and pool.error and reason not in PROVIDER_FAULTS:
        return replace(outcome, state=STOPPED)  # the reason is said once, for all
    if reason or outcome.calls > before.calls:
        pool.note(str(error) if reason in PROVIDER_FAULTS else None)
    if reason == "budget" and state and state.settings.budget is not None:
        return outcome.capped(state)
    return outcome.after(error) if error else outcome


def _open(session: Session, goal: Goal, name: str) -> Snapshot:
    given = Settings(goal.workflow.name, "tiny" if goal.is_tiny else None)
    state = prepare.prepare(session, session.project.workspace(name), goal.workflow, given, Intake())
    state.draft = goal.draft
    return state


async def _work(state: Snapshot, goal: Goal, pool: Pool) -> tuple[Outcome, Exception | None]:
    milestones, survey = state.workflow.up_to(goal.milestone), Status(state)
    run, rows = Run(state), survey.within(milestones)
    try:
        if any(row.job for row in rows):
            prepare.require_models(state, milestones)
            state.session.trust.require(permissions.for_workspace(state, has_work=True))
            await asyncio.to_thread(prepare.require_sandbox, state, [row.unit.entry for row in rows if not row.closed])
    except BadInput as lack:  # it is this machine's
        pool.halt(lack)
    prepare.begin(state, survey, review=False)
    survey, lines_before = prepare.set_up(state, survey, milestones), len(state.record.lines)
    gates.publish(state, survey)
    if any(row.job for row in survey.within(milestones)) and not pool.error:
        survey = await run.reach(survey, milestones)
    error = run.error
    try:
        repository.deliver_branch(state, survey)
    except OnetaskError as failure:
        error = error or failure
    prepare.end(state, error, is_midway=False)
    update_reports(state, survey, has_worked=len(state.record.lines) > lines_before)
    return Outcome.of(state, survey, milestones), error


def _teller(name: str, sink: events.Sink) -> Callable[[events.Event], None]:
    """One workspace's events, as its row of the table."""
    count, last = "", ""

    def tell(event: events.Event) -> None:
        nonlocal count, last
        before = count, last
        if isinstance(event, events.Progressed):
            count = f"{event.milestone}: {event.closed} of {event.total} closed"
        elif isinstance(event, events.Started):
            last = event.who
        elif isinstance(event, events.Notice):
            sink(events.Notice(f"{name}: {event.text}"))
        if (count, last) != before:
            sink(events.Working(name, ", ".join(filter(None, (count, last)))))

    return tell


@dataclass
class Batch:
    briefs: Sequence[Brief]
    registrar: Registrar
    goal: Goal
    roll: Roll
    is_afar: bool = False
    outcomes: list[Outcome] = field(default_factory=list)  # one for each brief
    _at_work: set[int] = field(default_factory=set)

    def look(self) -> None:
        """Find where each stands and what is to come. It writes nothing."""
        self.outcomes, self.coming = [], Forecast()
        self.models: dict[str, Model] = {}  # of the work that is due
        self._agents: dict[tuple[str, str], tuple[Prompt, Model]] = {}
        self._permissions: dict[Permission, None] = {}
        self.due: list[int] = []
        self._unstored: list[int] = []
        for index, brief in enumerate(self.briefs):
            try:
                self.outcomes.append(self._look_at(index, brief))
            except (OnetaskError, OSError) as error:
                self.outcomes.append(self._counted(Outcome(brief.workspace, REFUSED)).after(error))
        self.dropped = [one for name in self.roll.dropped if (one := self._counted(Outcome(name, DONE))).calls]
        self.before = self.everything

    @property
    def everything(self) -> list[Outcome]:
        """All whose spending counts against the budget."""
        return [*self.outcomes, *self.dropped]

    def _counted(self, outcome: Outcome) -> Outcome:
        """From its record alone, which can be read when the rest cannot."""
        session = self.registrar.session
        with suppress(OnetaskError, OSError):
            record = Record(session.project.workspace(outcome.workspace))
            if Handed.last(record).brief:  # or else it only has the name of other work
                return outcome.counted(Spending(record.calls.values(), session.catalog))
        return outcome

    def _look_at(self, index: int, brief: Brief) -> Outcome:
        look, milestones = self.registrar.look(brief), self.registrar.milestones
        state, outcome = look.state, Outcome.of(look.state, look.survey, milestones)
        if outcome.state == DUE:
            self.registrar.vet(state)
            self.coming.add(forecast(state, look.survey, look.survey.within(milestones)))
            entries = [entry for entry in state.workflow.entries if entry.milestone in milestones]
            for entry, model in zip(entries, map(state.model_of, entries), strict=True):
                self.models[model.name], self._agents[entry.name, model.name] = model, (entry.agent, model)
            self._permissions |= dict.fromkeys(permissions.for_networks(state.session, entries))
        self._permissions |= dict.fromkeys(permissions.for_workspace(state, has_work=outcome.state == DUE))
        if not look.is_stored:
            self._unstored.append(index)
        if outcome.state == DUE or _has_loose_ends(state) or (outcome.state != DONE and not self.is_afar):
            self.due.append(index)
        return outcome

    def require_consent(self) -> None:
        """Ask once for all workspaces."""
        self.registrar.session.require_consent(self._agents.values(), self._permissions)

    def store(self) -> None:
        self.roll.save()
        for index in self._unstored:
            try:
                self.registrar.store(self.briefs[index])
            except OnetaskError as error:
                self.outcomes[index] = self.outcomes[index].after(error)
                self.due = [one for one in self.due if one != index]

    def recount(self) -> None:
        """After an interruption, which leaves the outcomes of those at work behind the times."""
        for index in self._at_work:
            with suppress(OnetaskError, OSError):
                look = self.registrar.look(self.briefs[index])
                self.outcomes[index] = Outcome.of(look.state, look.survey, self.registrar.milestones)

    async def carry_out(self, pool: Pool, at_once: int) -> None:
        self._tally = Counter(one.state for one in self.outcomes)
        self._tell(pool)
        await pool.carry_out((partial(self._one, pool, index) for index in self.due), at_once)

    async def _one(self, pool: Pool, index: int) -> None:
        before = self.outcomes[index]
        self._at_work.add(index)
        after = await self._advance(pool, before)
        self._at_work.remove(index)
        self.outcomes[index] = after
        self._tally.subtract([before.state])
        self._tally.update([after.state])
        if before.state != after.state:
            pool.session.sink(Finished(after.workspace, after.in_words, after.state == DONE))
        self._tell(pool)

    async def _advance(self, pool: Pool, before: Outcome) -> Outcome:
        if not pool.afar:
            return await advance(pool, self.goal, before)
        places = pool.session.project.workspace(before.workspace).places
        try:
            found = await pool.afar(Job(before.workspace, places, asdict(before)))
        except JobLost as error:
            return self._counted(before).after(error)
        return Outcome(**found) if found else self._counted(before)

    def _tell(self, pool: Pool) -> None:
        held = ", ".join(f"{n} {state}" for state, n in self._tally.items() if n and state not in (DONE, DUE))
        label = self.registrar.milestones[-1] + (f" ({held})" if held else "")
        pool.session.sink(Progressed(label, self._tally[DONE], len(self.outcomes)))


def _has_loose_ends(state: Snapshot) -> bool:
    """Whether a run has something left to tidy or hand back, though no call is due."""
    kept = state.workflow.repository
    return bool((kept and state.record.base) or state.record.stopped or prepare.mark_of(state.workspace).exists())
