"""The one loop: survey, start what is ready, wait for something to finish, and survey again."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from onetask import tracing
from onetask.errors import OnetaskError
from onetask.events import Advanced, Finished, Started
from onetask.workflow import chores, holding, keeping, permissions, report
from onetask.workflow.cadence import Cadence
from onetask.workflow.rounds import hold_round
from onetask.workflow.routing import Move
from onetask.workflow.rows import GoBack, Judge, Lint, Retire, Row, SendBack, Write
from onetask.workflow.state import State
from onetask.workflow.survey import Survey
from onetask.workflow.writer import Writer


@dataclass
class Run:
    state: State
    error: Exception | None = None
    review_after: str | None = None
    _running: dict[str, asyncio.Task[Finished | None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._cadence = Cadence(self._running, self.state.session.gateway.jobs)

    async def reach(self, survey: Survey, milestones: Sequence[str], review: bool = False) -> Survey:
        """Do all that can be done. After an error, calls in flight are still finished, since they are paid for."""
        with tracing.workflow(self.state.workflow.name, self.state.workspace.name) as span:
            survey = await self._reach(survey, milestones, review)
            span.ended(self.error or _ending(survey.within(milestones), self.review_after))
        return survey

    async def _reach(self, survey: Survey, milestones: Sequence[str], review: bool) -> Survey:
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

    async def _drive(self, survey: Survey, milestones: Sequence[str]) -> Survey:
        try:
            while True:
                shown = [row for row in survey.within(milestones[-1:]) if not row.unit.is_list]
                self.state.session.sink(Advanced(milestones[-1], sum(row.closed for row in shown), len(shown)))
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

    def _survey(self, before: Survey) -> Survey:
        start = monotonic()
        self.state.refresh()
        survey = Survey(self.state, self._running)
        holding.renew(self.state, before, survey)
        report.publish(self.state, survey)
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

    async def _traced(self, survey: Survey, row: Row) -> Finished | None:
        if not isinstance(job := row.job, Write | Lint):
            return await self._do(survey, row)
        with tracing.step(row.unit.entry.name, row.key, job.turn.attempt if isinstance(job, Write) else None) as span:
            finished = await self._do(survey, row)
            is_good = finished.good if finished else not self.state.record.checked.get(row.key, ("", []))[1]
            span.note(status="done" if is_good else "rejected")
        return finished

    async def _do(self, survey: Survey, row: Row) -> Finished | None:
        state, unit = self.state, row.unit
        match job := row.job:
            case Write():
                again = f" (attempt {job.turn.attempt})" if job.turn.attempt > 1 else ""
                state.session.sink(
                    Started(unit.key, "writing" if row.rule == "new" else f"rewriting{again}: {row.reason}")
                )
                if not (finished := await Writer(state, unit, job).run()).good or self.error:
                    return finished
                state.session.sink(finished)
                return await chores.lint_if_due(state, survey, unit)
            case Judge():
                state.session.sink(Started(unit.key, f"judging, round {job.blank.round}"))
                return await hold_round(state, unit, job)
            case GoBack():
                return await keeping.go_back(state, unit, job)
            case Lint():
                return await chores.lint(state, survey, unit, job)
            case SendBack():
                return chores.send_back(state, unit, job)
            case Retire():
                return chores.retire(state, unit, job)
        return None


def _ending(rows: Sequence[Row], review_after: str | None) -> str:
    if any(row.move is Move.FAIL or row.rule == "broken" for row in rows if row.needs_a_person and not row.closed):
        return "failed"
    return "done" if all(row.closed for row in rows) and not review_after else "paused"
