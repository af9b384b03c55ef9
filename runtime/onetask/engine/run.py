"""One run of a workflow: lock the workspace, recover, do what is out of date, deliver, and say how it ended."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Any, Literal, TypeVar

from onetask import tracing
from onetask.agent import Session
from onetask.agent.journal import Journal
from onetask.apps import repository
from onetask.apps.repository import go_back, repository_of
from onetask.engine import permissions, prepare
from onetask.engine.ownership import claim_after_kill
from onetask.engine.prepare import Preparation
from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import CheckJob, GoBackJob, JudgeJob, RetireJob, Row, SendBackJob, Status, WriteJob
from onetask.errors import BadInput, OnetaskError
from onetask.events import Event, Finished, Progressed, Started
from onetask.models.economy import NO_SLOT_LIMIT
from onetask.project.files import remove_temporary_files
from onetask.reports import gates
from onetask.reports.costs import Forecast, forecast
from onetask.reports.scoreboard import Scoreboard, update_reports
from onetask.store.record import Cost, Spending

_LATEST_SECONDS = 1.0  # how soon a live run notices that a person has ended a pause
_LATEST_SURVEYS = 20  # or that many times a survey's length, so that a large run spends little on looking
_ECONOMY_SECONDS = 60.0  # or in batches, where hundreds of runs may wait for hours
_YIELDED_SURVEYS = 5  # for so long, the replies in hand come first, and then share one survey
_TICK_SECONDS = 0.002


class Cadence:
    """It surveys early only when that may start a call: a job's end has freed another, and there is a slot for it."""

    def __init__(self, running: Collection[str], slots: int) -> None:
        self._running, self._slots = running, slots
        self._ended: dict[str, bool] = {}
        self._news = asyncio.Event()
        self.survey_seconds = 0.0

    def hear(self, key: str, is_good: bool) -> None:
        self._ended[key] = is_good
        self._news.set()

    async def wait(self, rows: Sequence[Row]) -> None:
        """`rows` are those of the last survey."""
        self._ended.clear()
        self._news.clear()
        latest = monotonic() + max(_LATEST_SECONDS, _LATEST_SURVEYS * self.survey_seconds)
        if not any(row.needs_a_person for row in rows):
            await self._news.wait()
        elif self._slots == NO_SLOT_LIMIT:
            with suppress(TimeoutError):
                async with asyncio.timeout(_ECONOMY_SECONDS):
                    await self._news.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(max(latest - monotonic(), _TICK_SECONDS)):
                while not self._may_start_a_call(rows):
                    self._news.clear()
                    await self._news.wait()
                until = monotonic() + _YIELDED_SURVEYS * self.survey_seconds
                while self._running and await _is_busy() and monotonic() < until:
                    pass

    def _may_start_a_call(self, rows: Sequence[Row]) -> bool:
        if len(self._running) >= self._slots:
            return False
        is_freed = (row.waits_for and all(key in self._ended for key in row.waits_for) for row in rows)
        return not self._running or not all(self._ended.values()) or any(is_freed)


async def _is_busy() -> bool:
    """A timer is late only if the loop has other work."""
    start = monotonic()
    await asyncio.sleep(_TICK_SECONDS)
    return monotonic() - start > 2 * _TICK_SECONDS


_CLOCK_SLACK = 2  # seconds; some file systems keep coarse times


def recover(state: Snapshot, began: float) -> None:
    """`began` is when that run did. Doing this twice does no harm."""
    _sweep_drafts(state)
    _settle_calls(state, began)
    claim_after_kill(state)
    _record_verdicts(state)
    if repository := repository_of(state):
        repository.unlock()


def _sweep_drafts(state: Snapshot) -> None:
    workspace = state.workspace
    with workspace.project.lock(f"comments/{workspace.name}"):  # a person's comment may be on its way
        for place in workspace.places:
            remove_temporary_files(place)


def _settle_calls(state: Snapshot, began: float) -> None:
    """A journal that an edit has made obsolete is never replayed, but its last reply was bought all the same."""
    for path in state.workspace.journals(state.record.id).glob("*.jsonl"):
        if path.stat().st_mtime >= began - _CLOCK_SLACK:
            with suppress(BadInput):  # a damaged one is reported if it is needed
                for bill in Journal(path, path.name).bills():
                    state.record.pay(bill)


def _record_verdicts(state: Snapshot) -> None:
    from onetask.engine.gate import record_verdict

    recorded = {line["comment"] for line in state.record.lines if line["kind"] == "judged"}
    Status(state)  # for criteria that come from files
    for key in state.gate_comments:
        for verdict in state.verdicts(key)[-1:]:
            if verdict.name not in recorded and (rubric := state.rubric_of(key)):
                record_verdict(state, key, verdict, rubric)


@dataclass
class Run:
    state: Snapshot
    error: Exception | None = None
    review_after: str | None = None
    _running: dict[str, asyncio.Task[Finished | None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._cadence = Cadence(self._running, self.state.session.gateway.jobs)

    async def reach(self, survey: Status, milestones: Sequence[str], review: bool = False) -> Status:
        """Do all that can be done. After an error, calls in flight are still finished, since they are paid for."""
        with tracing.workflow(self.state.workflow.name, self.state.workspace.name) as span:
            survey = await self._reach(survey, milestones, review)
            span.ended(self.error or _ending(survey.within(milestones), self.review_after))
        return survey

    async def _reach(self, survey: Status, milestones: Sequence[str], review: bool) -> Status:
        permissions.apply_budget(self.state)
        for count, milestone in enumerate(milestones, 1):
            calls = len(self.state.record.calls)
            survey = await self._drive(survey, milestones[:count])
            if self.error or not all(row.closed for row in survey.within(milestones[:count])):
                break
            if review and count < len(milestones) and len(self.state.record.calls) > calls:
                self.review_after = milestone
                break
        return survey

    async def _drive(self, survey: Status, milestones: Sequence[str]) -> Status:
        try:
            while True:
                shown = [row for row in survey.within(milestones[-1:]) if not row.unit.is_list]
                self.state.session.sink(Progressed(milestones[-1], sum(row.closed for row in shown), len(shown)))
                rows = survey.within(milestones)
                for row in rows:
                    if row.job and not (row.waits_for or self.error or row.key in self._running):
                        self._running[row.key] = task = asyncio.create_task(self._traced(survey, row))
                        task.add_done_callback(partial(self._reap, row.key))
                if not self._running:
                    return survey
                await self._cadence.wait(rows)
                survey = self._survey(survey)
        except Exception as error:
            self._fail(error)
            await asyncio.gather(*self._running.values(), return_exceptions=True)
            raise
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)

    def _survey(self, before: Status) -> Status:
        start = monotonic()
        self.state.refresh()
        survey = Status(self.state, self._running)
        prepare.renew(self.state, before, survey)
        gates.publish(self.state, survey)
        self._cadence.survey_seconds = monotonic() - start
        return survey

    def _reap(self, key: str, task: asyncio.Task[Finished | None]) -> None:
        del self._running[key]
        try:
            finished = None if task.cancelled() else task.result()
        except Exception as error:
            self._fail(error)
            finished = Finished(key, "stopped", good=False)
        except KeyboardInterrupt:  # a second Ctrl-C, which is already ending the loop
            return
        self._cadence.hear(key, is_good=finished is None or finished.good)
        if finished:
            self.state.session.sink(finished)

    def _fail(self, error: Exception) -> None:
        self.error = self.error or error
        self.state.session.gateway.halt(OnetaskError("The run has stopped."))

    async def _traced(self, survey: Status, row: Row) -> Finished | None:
        if not isinstance(job := row.job, WriteJob | CheckJob):
            return await self._do(survey, row)
        with tracing.step(
            row.unit.entry.name, row.key, job.turn.attempt if isinstance(job, WriteJob) else None
        ) as span:
            finished = await self._do(survey, row)
            is_good = finished.good if finished else not self.state.record.checked.get(row.key, ("", []))[1]
            span.note(status="done" if is_good else "rejected")
        return finished

    async def _do(self, survey: Status, row: Row) -> Finished | None:
        from onetask.engine import step
        from onetask.engine.gate import run_round

        state, unit = self.state, row.unit
        match job := row.job:
            case WriteJob():
                again = f" (attempt {job.turn.attempt})" if job.turn.attempt > 1 else ""
                state.session.sink(
                    Started(unit.key, "writing" if row.rule == "new" else f"rewriting{again}: {row.reason}")
                )
                if not (finished := await step.Writer(state, unit, job).run()).good or self.error:
                    return finished
                state.session.sink(finished)
                return await step.run_checks_if_due(state, survey, unit)
            case JudgeJob():
                state.session.sink(Started(unit.key, f"judging, round {job.blank.round}"))
                return await run_round(state, unit, job)
            case GoBackJob():
                return await go_back(state, unit, job)
            case CheckJob():
                return await step.run_checks(state, survey, unit, job)
            case SendBackJob():
                return step.send_back(state, unit, job)
            case RetireJob():
                return step.retire(state, unit, job)
        return None


def _ending(rows: Sequence[Row], review_after: str | None) -> str:
    if any(row.move is Move.FAIL or row.rule == "broken" for row in rows if row.needs_a_person and not row.closed):
        return "failed"
    return "done" if all(row.closed for row in rows) and not review_after else "paused"


T = TypeVar("T")
Confirm = Callable[[Forecast, bool], Literal["yes", "no", "keep"]]


@dataclass(frozen=True)
class Outcome:
    """What one run did."""

    snapshot: Snapshot
    status: Status
    milestones: Sequence[str]
    cost: Cost
    written: list[str]
    lines: Sequence[dict[str, Any]]
    reports: list[tuple[Scoreboard, str]]
    paused_after: str | None
    was_declined: bool


class WorkspaceRun:
    """One run, from taking the workspace's lock to releasing it."""

    def __init__(self, preparation: Preparation, confirm: Confirm | None = None) -> None:
        self._preparation, self._confirm = preparation, confirm
        self._snapshot, self._milestones = preparation.snapshot, preparation.milestones
        self._loop: Run | None = None
        self._reports: list[tuple[Scoreboard, str]] = []
        self._lines_before, self._calls_before = len(self._snapshot.record.lines), len(self._snapshot.record.calls)
        self._was_declined = self.has_begun = False
        self.error: Exception | None = None

    async def execute(self) -> None:
        preparation, snapshot = self._preparation, self._snapshot
        if preparation.is_direct:
            await _in_thread(preparation.validate_repository)
            if snapshot.record.settings is None:  # a mistake must not leave a new workspace behind
                preparation.check()
                preparation.require_models()
        snapshot.session.trust.require(permissions.for_workspace(snapshot, has_work=False))
        with prepare.holding(snapshot, preparation.intake):
            self._status = preparation.apply_choices()
            self._lines_before, self._calls_before = len(snapshot.record.lines), len(snapshot.record.calls)
            await self._check()
            if not self._is_confirmed():
                self._was_declined = True
                return
            await self._begin()
            await self._work()
            await self._finish()

    def store(self) -> None:
        snapshot = self._snapshot
        with prepare.holding(snapshot, self._preparation.intake):
            snapshot.record.remember(snapshot.settings)
            snapshot.record.confirm()
            prepare.end(snapshot, None, is_midway=True)

    @property
    def _rows(self) -> list[Row]:
        return self._status.within(self._milestones)

    @property
    def _has_work(self) -> bool:
        return any(row.job for row in self._rows)

    async def _check(self) -> None:
        preparation = self._preparation
        if preparation.is_direct and (self._has_work or any(row.rule == "broken" for row in self._rows)):
            preparation.check()
        if self._has_work and not preparation.trial:
            preparation.require_models()
            if preparation.is_direct:
                prepare.warn_of_economy(preparation.session)
            preparation.require_consent(self._rows)
            await _in_thread(preparation.require_machine, self._rows)

    def _is_confirmed(self) -> bool:
        if not self._confirm or self._preparation.request.keep or self._snapshot.only:
            return True
        answer = "keep"
        while answer == "keep" and (coming := forecast(self._snapshot, self._status, self._rows)).is_much:
            answer = self._confirm(coming, bool(self._preparation.keepable(self._status).keys))
            self._snapshot.refresh()  # the answer may have been long in coming
            self._status = Status(self._snapshot)
            if answer == "keep":
                self._preparation.keep(self._status)
                self._status = Status(self._snapshot)
        return answer != "no"

    async def _begin(self) -> None:
        snapshot, trial = self._snapshot, self._preparation.trial
        prepare.begin(snapshot, self._status, self._preparation.request.review)
        if trial and trial.base:
            await _in_thread(repository.clone, snapshot, *trial.base)
        self._status = await _in_thread(prepare.set_up, snapshot, self._status, self._milestones)
        self._lines_before = len(snapshot.record.lines)
        gates.publish(snapshot, self._status)
        self.has_begun = True

    async def _work(self) -> None:
        if self._has_work:
            self._loop = Run(self._snapshot)
            async with self._snapshot.session:
                self._status = await self._loop.reach(self._status, self._milestones, self._preparation.request.review)
            self.error = self._loop.error

    async def _finish(self) -> None:
        snapshot, is_trial = self._snapshot, self._preparation.trial is not None
        try:
            deliver = repository.commit_if_ended if is_trial else repository.deliver_branch
            await _in_thread(deliver, snapshot, self._status)
        except OnetaskError as failure:  # the work is reported all the same
            self.error = self.error or failure
        prepare.end(snapshot, self.error, is_midway=bool(self._loop and self._loop.review_after))
        if is_trial:
            return
        if snapshot.only:
            whole = prepare.reopen(snapshot.session, snapshot.workspace.name)
            whole.draft = snapshot.draft
            gates.publish(whole, Status(whole))
        else:
            self._reports = update_reports(snapshot, self._status, len(snapshot.record.lines) > self._lines_before)

    def outcome(self) -> Outcome:
        snapshot = self._snapshot
        lines = snapshot.record.lines[self._lines_before :]
        written = list(dict.fromkeys(path for line in lines if line["kind"] == "wrote" for path in line["changed"]))
        cost = Spending(snapshot.ledger.calls[self._calls_before :], snapshot.session.catalog).total
        paused_after = self._loop.review_after if self._loop else None
        return Outcome(
            snapshot,
            self._status,
            self._milestones,
            cost,
            written,
            lines,
            self._reports,
            paused_after,
            self._was_declined,
        )


async def _in_thread(function: Callable[..., T], *arguments: object) -> T:
    """Calls a function that waits for another process, without blocking the event loop.

    A thread cannot be stopped, so a cancellation waits for it. Otherwise it could write after the lock is released.
    """
    work = asyncio.ensure_future(asyncio.to_thread(function, *arguments))
    try:
        return await asyncio.shield(work)
    finally:
        while not work.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([work])


class Relay:
    """Passes a run's events to the caller's function, always on the event loop's thread.

    If that function raises, calls in flight are finished and no more are made, so that nothing paid for is lost.
    """

    def __init__(self, on_event: Callable[[Event], object]) -> None:
        self._on_event = on_event
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()
        self.session: Session | None = None
        self.error: Exception | None = None

    def __call__(self, event: Event) -> None:
        if threading.get_ident() != self._thread:
            self._loop.call_soon_threadsafe(self, event)
        elif not self.error:
            try:
                self._on_event(event)
            except Exception as error:
                self.error = error
                if self.session:
                    self.session.gateway.halt(OnetaskError("The run has stopped."))
