"""`agents status --readiness`, in words and as data."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from onetask.cli import summary
from onetask.cli.shared import Shared, say
from onetask.words import some
from onetask.workflow.estimates import estimate
from onetask.workflow.forecast import forecast
from onetask.workflow.readiness import Readiness
from onetask.workflow.rows import Row
from onetask.workflow.standing import standing
from onetask.workflow.state import State
from onetask.workflow.survey import Survey


def say_readiness(shared: Shared, state: State) -> None:
    survey = Survey(state)
    ready, rows = Readiness(state, survey), list(survey.rows.values())
    say(f"{state.workspace.name}: {ready.summary}")
    for edit in ready.edits():
        keys = ", ".join(row.key for row in edit.reopened)
        outcome = f"which reopened {keys}" if keys else "and nothing is open because of it"
        say(f"{'Deleted' if edit.is_deleted else 'Edited'}: {edit.path}, {outcome}")
    if in_the_way := ready.in_the_way():
        say("In the way:")
        summary.say_rows(in_the_way)
    for problem in (one for row in in_the_way if not row.needs_a_person for one in ready.problems(row)):
        say(f"Fails a check: {problem}")
    for one in ready.stale():
        whose = "approved" if one.approved else "a person's"
        say(f"Stale, and kept since it is {whose}: {one.path} ({some(one.changed)} changed)")
    for waived in ready.waived():
        say("\n  ".join([f"Waived: {waived.path} stands, though it fails its checks:", *waived.problems]))
    for line in estimate(state, forecast(state, survey, rows)):
        say(line)
    summary.say_waiting(shared, state, survey, rows)
    if any(row.job for row in rows):
        summary.say_next(shared, state, survey, None)


def readiness_as_data(state: State, survey: Survey) -> dict[str, Any]:
    ready = Readiness(state, survey)

    def obstacle(row: Row) -> dict[str, Any]:
        word, reason = standing(row)
        return {"name": row.key, "state": word, "reason": reason, "problems": list(map(str, ready.problems(row)))}

    return {
        "ready": ready.is_ready,
        "done": ready.is_done,
        "edits": [
            {"path": one.path, "deleted": one.is_deleted, "reopened": [row.key for row in one.reopened]}
            for one in ready.edits()
        ],
        "in_the_way": list(map(obstacle, ready.in_the_way())),
        "stale": list(map(asdict, ready.stale())),
        "waived": list(map(asdict, ready.waived())),
    }
