"""One run of a workflow: lock the workspace, recover, do what is out of date, deliver, and say how it ended."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from onetask import tracing
from onetask.agent.journal import Journal
from onetask.apps.repository import go_back, repository_of
from onetask.engine import permissions, prepare, step
from onetask.engine.gate import record_verdict, run_round
from onetask.engine.ownership import claim_after_kill
from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import CheckJob, GoBackJob, JudgeJob, RetireJob, Row, SendBackJob, Status, WriteJob
from onetask.engine.step import Writer
from onetask.errors import BadInput, OnetaskError
from onetask.events import Finished, Progressed, Started
from onetask.models.economy import NO_SLOT_LIMIT
from onetask.project.files import remove_temporary_files
from onetask.reports import gates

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
        state, unit = self.state, row.unit
        match job := row.job:
            case WriteJob():
                again = f" (attempt {job.turn.attempt})" if job.turn.attempt > 1 else ""
                state.session.sink(
                    Started(unit.key, "writing" if row.rule == "new" else f"rewriting{again}: {row.reason}")
                )
                if not (finished := await Writer(state, unit, job).run()).good or self.error:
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
