"""Carrying out one run by the ordinary orchestrator, under its caps, and saying why it ended."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from time import monotonic

from onetask.errors import BadInput, OnetaskError, Problem, Stopped
from onetask.evals import staging, versions
from onetask.evals.pool import Pool
from onetask.evals.process import process_of
from onetask.evals.runs import BUDGET_CAP, ENVIRONMENT, NOT_RUN, REFUSED, STOPPED, TIME_CAP, WORK, Run
from onetask.events import Started
from onetask.models.protocol import Unacceptable
from onetask.project.layout import Project
from onetask.review import Series
from onetask.task.opening import Overfull
from onetask.words import dollars
from onetask.workflow import holding, keeping, orchestrator, report
from onetask.workflow.intake import Intake
from onetask.workflow.routing import Move
from onetask.workflow.rows import Row
from onetask.workflow.spec import Gate
from onetask.workflow.state import State
from onetask.workflow.survey import Survey

_SAVE_SECONDS = 5  # the most of its clock that a kill can lose


async def carry_out(run: Run, pool: Pool, has_browser: bool) -> None:
    """Until it ends, its trace says that it was stopped, which is what a kill leaves true."""
    trace, staged = run.trace, run.staged
    pool.session.sink(Started(run.label, "going on" if trace.limits else "running"))
    if trace.ended == NOT_RUN:
        staging.lay_out(run.folder, staged.arm, staged.case)
        for place in ("prompts", WORK):
            run.inherited.lay_out(run.folder / place)
        inherited = {f"prompts/{path}": one for path, one in run.inherited.digests().items()}
        models = {name: model.name for name, model in staged.models.items()}
        trace.versions = {"prompts": staged.prompts | inherited, "models": models, "subagents": staged.subagents}
    else:
        trace.interruptions.append(trace.ended)
    trace.versions |= {"runtime": versions.runtime_version(), **({"seed": run.seed} if run.seed else {})}
    trace.versions |= {"commit": staged.base.commit} if staged.base else {}
    trace.ended, trace.detail, trace.problems, trace.limits = STOPPED, "", [], asdict(run.limits)
    trace.work, run.doubts_errors = WORK, False
    run.save()
    try:
        async with pool.branch(run.label, Project(run.folder)) as session:
            session.seed = run.seed
            state = staging.open_state(session, staged.arm, staged.case, run.limits, run.inherited)
            state.has_browser = has_browser
            with holding.holding(state, Intake()):
                try:
                    await _work(run, state)
                except Stopped as stop:
                    if _ending(stop, pool) != BUDGET_CAP:
                        raise
                    trace.ended, trace.detail = BUDGET_CAP, f"It reached its cap of {dollars(run.limits.budget)}."
                if trace.ended in (TIME_CAP, BUDGET_CAP):
                    _take_its_best(run, state)
    except (OnetaskError, OSError) as error:
        trace.ended, trace.detail = _ending(error, pool), str(error).replace(f"{run.folder}/", "")
        if trace.ended == ENVIRONMENT:
            raise
        if isinstance(error, Unacceptable) and not process_of(run.folder)["calls"]:  # so the arm was never tried
            trace.ended = REFUSED
    finally:
        trace.process = process_of(run.folder)
        run.save()


async def _work(run: Run, state: State) -> None:
    arm, trace = run.staged.arm, run.trace
    milestones = state.workflow.up_to(arm.milestone)
    holding.begin(state, survey := Survey(state), review=False)
    if base := run.staged.base:
        keeping.clone(state, base.origin, base.commit)
    loop = orchestrator.Run(state)
    work = asyncio.create_task(loop.reach(holding.set_up(state, survey, milestones), milestones))
    try:
        await _until_done_or_capped(run, state, work)
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
    if work.cancelled() and not loop.error:
        trace.ended, trace.detail = TIME_CAP, f"It reached its cap of {run.limits.minutes:g} minutes."
        return
    if not work.cancelled():
        keeping.commit_if_ended(state, survey := work.result())
        report.publish(state, survey)
    holding.end(state, loop.error, is_midway=False)
    if loop.error:
        raise loop.error
    rows = survey.within(milestones)
    open_rows = [row for row in rows if row.needs_a_person and not row.closed]
    trace.ended = "failed" if any(row.move is Move.FAIL for row in open_rows) else "paused" if open_rows else "done"
    trace.problems = _problems(rows, open_rows)


async def _until_done_or_capped(run: Run, state: State, work: asyncio.Task[Survey]) -> None:
    trace, waiting, began = run.trace, state.session.gateway.waiting, monotonic()
    seconds, waited, cap = trace.seconds, trace.waited, 60 * run.limits.minutes
    while not work.done() and trace.seconds < cap:
        try:
            await asyncio.wait([work], timeout=min(max(cap - trace.seconds, 0.05), _SAVE_SECONDS))
        finally:
            trace.waited = round(waited + waiting.seconds, 3)
            trace.seconds = round(seconds + max(monotonic() - began - waiting.seconds, 0), 3)
        run.save()


def _take_its_best(run: Run, state: State) -> None:
    """A loop that is cut short in mid-edit has an earlier iteration. That is copied, so that the loop can go on."""
    gates = (one for one in state.workflow.entries if isinstance(one, Gate) and one.is_committed)
    if not ((gate := next(gates, None)) and (repository := keeping.repository_of(state))):
        return
    state.refresh()
    Survey(state)  # for criteria that come from files
    best = Series.ending(state.verdicts(gate.name), state.rubric_of(gate.name) or gate.rubric).best
    if best and repository.has(best.commit):
        shutil.rmtree(copy := run.folder / f"iteration-{best.iteration:03}", ignore_errors=True)
        shutil.copytree(
            state.files.root,
            copy,
            symlinks=True,
            ignore=lambda at, names: [one for one in names if Path(at, one) == repository.folder],
        )
        repository.export(best.commit, copy / repository.place)
        run.trace.work = copy.name
        run.trace.detail += f" Its best iteration, {best.iteration}, is what is scored."


def _problems(rows: Sequence[Row], open_rows: Sequence[Row]) -> list[str]:
    found = [f"{row.unit.entry.name}: {row.reason}" for row in open_rows if not row.problems]
    return list(dict.fromkeys([*found, *(str(one) for row in rows for one in row.problems[:10])]))


def _ending(error: Exception, pool: Pool) -> str:
    """What is wrong with a run's own files or requests is the arm's doing. Keys, servers and disks are not."""
    if isinstance(error, Stopped):
        if error.reason == "billing":
            pool.halt(error)
        return BUDGET_CAP if error.reason == "budget" and error is not pool.error else error.reason
    is_in_its_files = isinstance(error, BadInput) and all(
        isinstance(one, Problem) and not one.file.startswith((".onetask/", "prompts/")) for one in error.causes
    )
    return "error" if is_in_its_files or isinstance(error, Overfull | Unacceptable) else ENVIRONMENT
