"""The command `agents status`."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

import click

from onetask.agent import Session
from onetask.cli import costs, summary
from onetask.cli.shared import Shared, chosen_workspaces, common_options, say, say_error
from onetask.engine.intake import garbled_brief
from onetask.engine.prepare import reopen
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.errors import BadInput
from onetask.lab.evolve import report
from onetask.lab.evolve.ledger import Ledger
from onetask.project import EVOLVE
from onetask.reports.costs import estimate_lines, forecast
from onetask.reports.gates import remedies
from onetask.reports.progress import Readiness, describe_row, score_of, visible_rows
from onetask.store.record import Cost
from onetask.words import some
from onetask.workflow.spec import Gate


def say_readiness(shared: Shared, state: Snapshot) -> None:
    survey = Status(state)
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
    for line in estimate_lines(state, forecast(state, survey, rows)):
        say(line)
    summary.say_waiting(shared, state, survey, rows)
    if any(row.job for row in rows):
        summary.say_next(shared, state, survey, None)


def readiness_as_data(state: Snapshot, survey: Status) -> dict[str, Any]:
    ready = Readiness(state, survey)

    def obstacle(row: Row) -> dict[str, Any]:
        word, reason = describe_row(row)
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


@click.command()
@click.argument("workspace", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each workspace.")
@click.option("--readiness", is_flag=True, help="Say what edits have reopened, and what stands before sign-off.")
@common_options
@click.pass_obj
def status(shared: Shared, workspace: str | None, as_json: bool, readiness: bool) -> int:
    """Show what is done, what is stale and why, what waits for whom, and what it cost."""
    session, code = Session(shared.project()), 0
    try:
        reviews = _reviews(shared)
    except BadInput as error:
        say_error(f"error: {error}")
        reviews, code = [], error.exit_code
    has_only_reviews = reviews and not (workspace or as_json or session.project.workspace_names())
    for one in () if has_only_reviews else chosen_workspaces(session.project, workspace):
        try:
            if one.record_file.exists():
                state = reopen(session, one.name)
                for problem in garbled_brief(state):
                    say_error(f"warning: {problem}")
                if as_json:
                    click.echo(json.dumps({**_as_data(shared, state, readiness), "reviews": reviews}))
                else:
                    (say_readiness if readiness else _say_status)(shared, state)
            elif as_json:
                click.echo(json.dumps({"workspace": one.name, "workflow": None, "entries": [], "reviews": reviews}))
            else:
                rest = one.name if one.name in session.library.workflow_names() else f"WORKFLOW --workspace {one.name}"
                say(f"{one.name}: not run yet. Start it: {shared.command(f'run {rest}')}")
        except BadInput as error:  # one broken workspace must not hide the others
            say_error(f"error: {error}")
            code = error.exit_code
    for review in () if as_json or readiness else reviews:
        say("\n  ".join([f"{EVOLVE}/{review['name']}: {review['reason']}.", *review["commands"]]))
    return code


def _reviews(shared: Shared) -> list[dict[str, Any]]:
    """Drafts and changes that wait for a person. They belong to the project, and to no one workspace."""
    return [
        {
            "name": one.name,
            "target": one.place,
            "state": one.stage,
            "reason": report.describe_stage(one),
            "commands": list(map(shared.command, report.next_commands(one))),
        }
        for one in Ledger(shared.project()).changes.values()
        if one.waits
    ]


def _say_status(shared: Shared, state: Snapshot) -> None:
    survey = Status(state)
    rows = visible_rows(list(survey.rows.values()))
    model = f", on {state.settings.model}" if state.settings.model else ""
    say(f"{state.workspace.name} (workflow {state.workflow.name}{model})")
    summary.say_rows(rows)
    costs.say_cost(state)
    costs.say_breakdown(state)
    for line in estimate_lines(state, forecast(state, survey, list(survey.rows.values()))):
        say(line)
    if stop := state.record.stop:
        say(f"The last run stopped ({stop.reason}). Nothing is lost, and it can go on.")
    summary.say_open(shared, state, survey, rows)
    summary.say_next(shared, state, survey, next((row.unit.entry.milestone for row in rows if not row.closed), None))


def _as_data(shared: Shared, state: Snapshot, readiness: bool) -> dict[str, Any]:
    survey, ledger = Status(state), state.ledger
    by_unit = ledger.by(lambda call: call.who)
    entries = [
        {
            "name": row.key,
            "kind": "gate" if isinstance(row.unit.entry, Gate) else "step",
            "milestone": row.unit.entry.milestone,
            **dict(zip(("state", "reason"), describe_row(row), strict=True)),
            "files": row.unit.writes or row.unit.will_judge,
            "score": score_of(row),
            "waits_for": row.waits_for,
            "commands": [shared.command(one) for one in remedies(state, survey, row)] if row.needs_a_person else [],
            "usage": asdict(by_unit.get(row.key, Cost()).usage),
        }
        for row in visible_rows(list(survey.rows.values()))
    ]
    facts = {"workspace": state.workspace.name, "workflow": state.workflow.name, "model": state.settings.model}
    return {
        **facts,
        "budget": state.settings.budget,
        "usage": asdict(ledger.total.usage),
        "costs": costs.breakdown_as_data(state),
        "estimate": costs.estimate_as_data(forecast(state, survey, list(survey.rows.values()))),
        "stopped": state.record.stop and state.record.stop.reason,
        "entries": entries,
        **({"readiness": readiness_as_data(state, survey)} if readiness else {}),
    }
