"""Carrying one workspace of a batch as far as it will go, here or on a worker."""

from __future__ import annotations

import asyncio
import errno
from collections.abc import Callable
from dataclasses import dataclass, replace

from onetask import events
from onetask.batch.outcome import DUE, STOPPED, Outcome
from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.evals.pool import PROVIDERS_FAULTS, Pool
from onetask.record import Settings
from onetask.task import Session
from onetask.workflow import holding, keeping, opening, permissions, report
from onetask.workflow.intake import Intake
from onetask.workflow.orchestrator import Run
from onetask.workflow.scoreboard import file_reports
from onetask.workflow.spec import Workflow
from onetask.workflow.state import State
from onetask.workflow.survey import Survey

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
            with holding.holding(state, Intake()):
                outcome, error = await _work(state, goal, pool)
        except Exception as fault:
            outcome, error = before.counted(state.ledger) if state else before, fault
        if everyones := session.gateway.halted_by or (getattr(error, "errno", None) in _EVERYONES and error):
            pool.halt(everyones)
            return replace(outcome, state=DUE) if error else outcome
    reason = error.reason if isinstance(error, Stopped) else None
    if reason and pool.error and reason not in PROVIDERS_FAULTS:
        return replace(outcome, state=STOPPED)  # the reason is said once, for all
    if reason or outcome.calls > before.calls:
        pool.note(str(error) if reason in PROVIDERS_FAULTS else None)
    if reason == "budget" and state and state.settings.budget is not None:
        return outcome.capped(state)
    return outcome.after(error) if error else outcome


def _open(session: Session, goal: Goal, name: str) -> State:
    given = Settings(goal.workflow.name, "tiny" if goal.is_tiny else None)
    state = opening.prepare(session, session.project.workspace(name), goal.workflow, given, Intake())
    state.draft = goal.draft
    return state


async def _work(state: State, goal: Goal, pool: Pool) -> tuple[Outcome, Exception | None]:
    milestones, survey = state.workflow.up_to(goal.milestone), Survey(state)
    run, rows = Run(state), survey.within(milestones)
    try:
        if any(row.job for row in rows):
            opening.require_models(state, milestones)
            state.session.trust.require(permissions.for_workspace(state, has_work=True))
            await asyncio.to_thread(opening.require_sandbox, state, [row.unit.entry for row in rows if not row.closed])
    except BadInput as lack:  # it is this machine's
        pool.halt(lack)
    holding.begin(state, survey, review=False)
    survey, lines_before = holding.set_up(state, survey, milestones), len(state.record.lines)
    report.publish(state, survey)
    if any(row.job for row in survey.within(milestones)) and not pool.error:
        survey = await run.reach(survey, milestones)
    error = run.error
    try:
        keeping.hand_back(state, survey)
    except OnetaskError as failure:
        error = error or failure
    holding.end(state, error, is_midway=False)
    file_reports(state, survey, has_worked=len(state.record.lines) > lines_before)
    return Outcome.of(state, survey, milestones), error


def _teller(name: str, sink: events.Sink) -> Callable[[events.Event], None]:
    """One workspace's events, as its row of the table."""
    count, last = "", ""

    def tell(event: events.Event) -> None:
        nonlocal count, last
        before = count, last
        if isinstance(event, events.Advanced):
            count = f"{event.milestone}: {event.closed} of {event.total} closed"
        elif isinstance(event, events.Started):
            last = event.who
        elif isinstance(event, events.Notice):
            sink(events.Notice(f"{name}: {event.text}"))
        if (count, last) != before:
            sink(events.Stepped(name, ", ".join(filter(None, (count, last)))))

    return tell
