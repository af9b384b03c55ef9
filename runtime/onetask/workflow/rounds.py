"""One round at a gate: its files are committed, its app is booted, and a verdict is given and stored."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from onetask import tracing
from onetask.events import Finished
from onetask.review import Verdict
from onetask.workflow.dossier import Dossier
from onetask.workflow.judge import Panel, record_verdict
from onetask.workflow.keeping import repository_of
from onetask.workflow.rows import Judge
from onetask.workflow.spec import Gate
from onetask.workflow.state import State
from onetask.workflow.unit import Unit


def panel_for(state: State, unit: Unit, job: Judge) -> Panel:
    if unit.app is None:
        return Panel(state, unit, job)
    from onetask.workflow.app_panel import AppPanel  # on first use: few gates have an app

    return AppPanel(state, unit, job)


async def hold_round(state: State, unit: Unit, job: Judge) -> Finished:
    with tracing.gate(unit.entry.name, unit.key) as span:
        verdict, finished = await _hold(state, unit, job)
        score = unit.rubric.total(verdict.scores) if verdict.passes else None
        span.note(round=verdict.round, verdict=(outcome := verdict.outcome(unit.rubric)), score=score)
        if outcome == "error":
            span.fail("no_verdict")
    return finished


async def _hold(state: State, unit: Unit, job: Judge) -> tuple[Verdict, Finished]:
    assert isinstance(unit.entry, Gate)
    if unit.entry.is_committed and (repository := repository_of(state)):
        number = job.blank.iteration
        commit = await asyncio.to_thread(repository.commit, f"Iteration {number}", f"iteration-{number:03}")
        job = replace(job, blank=replace(job.blank, commit=commit))
    verdict = _again(job.same, job.blank) if job.same else await panel_for(state, unit, job).verdict()
    name = verdict.store(state.comments, state.workspace.gate_name(unit.key), unit.rubric, job.before)
    finished = record_verdict(state, unit.key, replace(verdict, name=name), unit.rubric)
    state.given[unit.key][job.moment] += 1
    Dossier(state, unit.entry).copy_verdicts()
    return verdict, finished


def _again(same: Verdict, blank: Verdict) -> Verdict:
    said = ("scores", "passes", "dropped", "spread", "needs_human", "summary", "findings", "shortened", "boot")
    return replace(
        blank, **{key: getattr(same, key) for key in (*said, "unseen")}, repeats=same.repeats or same.iteration
    )
