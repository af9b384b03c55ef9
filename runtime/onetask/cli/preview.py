"""What a dry run prints."""

from __future__ import annotations

from collections.abc import Sequence

from onetask.cli import summary
from onetask.cli.shared import Shared, say
from onetask.project.source import dump
from onetask.workflow.calls import first_body
from onetask.workflow.estimates import estimate
from onetask.workflow.forecast import forecast
from onetask.workflow.rounds import panel_for
from onetask.workflow.routing import Move
from onetask.workflow.rows import Judge, Row, Write
from onetask.workflow.spec import Step
from onetask.workflow.standing import standing, worth_showing
from onetask.workflow.state import State
from onetask.workflow.survey import Survey
from onetask.workflow.survey_step import StepSurvey
from onetask.workflow.writer import Writer


def say_plan(shared: Shared, state: State, survey: Survey, milestones: Sequence[str]) -> None:
    within = survey.within(milestones)
    unsettled = [row for row in worth_showing(within) if not row.closed]
    rows = [row for row in unsettled if row.job or row.unit.is_list or row.move in (Move.PAUSE, Move.FAIL)]
    say(f"A run would take up these, in {state.workspace.name}:" if rows else f"Nothing to do up to {milestones[-1]}.")
    summary.say_rows(rows)
    summary.say_kept(shared, state, within)
    for line in estimate(state, forecast(state, survey, within)):
        say(line)


def say_requests(shared: Shared, state: State, survey: Survey, milestones: Sequence[str]) -> None:
    """The body of each first request, as a YAML document. All else is a comment, so that a program can read it."""
    within = survey.within(milestones)
    for row in (row for row in worth_showing(within) if row.unit.is_among(state.only)):
        job = row.job if isinstance(row.job, Write | Judge) else _job_on_redo(state, survey, row)
        where = ": ".join(filter(None, (row.key, *standing(row))))
        lead = "It would send this." if job is row.job else "It needs no call now. With --redo it would send this."
        _comment(f"{where}. {lead if job else 'It has no request yet.'}")
        if job:
            asker = Writer(state, row.unit, job) if isinstance(job, Write) else panel_for(state, row.unit, job)
            say(f"---\n{dump(first_body(state, row.unit, *asker.question()))}")
    for line in estimate(state, forecast(state, survey, within)):
        _comment(line)


def _job_on_redo(state: State, survey: Survey, row: Row) -> Write | Judge | None:
    unit = row.unit
    if unit.is_list or not unit.is_whole or row.move is Move.APPROVED:
        return None
    if isinstance(unit.entry, Step):
        return StepSurvey(state, unit, unit.entry).afresh()
    return survey.of_gate(unit).afresh()


def _comment(text: str) -> None:
    say(f"# {' '.join(text.split())}")
