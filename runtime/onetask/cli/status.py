"""`agents status`."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

import click

from onetask.cli import costs, summary
from onetask.cli.readiness import readiness_as_data, say_readiness
from onetask.cli.shared import Shared, chosen_workspaces, common_options, complain, say
from onetask.errors import BadInput
from onetask.evolve import telling
from onetask.evolve.ledger import Ledger
from onetask.project.layout import EVOLVE
from onetask.task import Session
from onetask.workflow.estimates import estimate
from onetask.workflow.forecast import forecast
from onetask.workflow.intake import garbled_brief
from onetask.workflow.ledger import Cost
from onetask.workflow.opening import reopen
from onetask.workflow.report import remedies
from onetask.workflow.spec import Gate
from onetask.workflow.standing import score_of, standing, worth_showing
from onetask.workflow.state import State
from onetask.workflow.survey import Survey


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
        complain(f"error: {error}")
        reviews, code = [], error.exit_code
    has_only_reviews = reviews and not (workspace or as_json or session.project.workspace_names())
    for one in () if has_only_reviews else chosen_workspaces(session.project, workspace):
        try:
            if one.record_file.exists():
                state = reopen(session, one.name)
                for problem in garbled_brief(state):
                    complain(f"warning: {problem}")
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
            complain(f"error: {error}")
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
            "reason": telling.standing(one),
            "commands": list(map(shared.command, telling.commands(one))),
        }
        for one in Ledger(shared.project()).changes.values()
        if one.waits
    ]


def _say_status(shared: Shared, state: State) -> None:
    survey = Survey(state)
    rows = worth_showing(list(survey.rows.values()))
    model = f", on {state.settings.model}" if state.settings.model else ""
    say(f"{state.workspace.name} (workflow {state.workflow.name}{model})")
    summary.say_rows(rows)
    costs.say_cost(state)
    costs.say_breakdown(state)
    for line in estimate(state, forecast(state, survey, list(survey.rows.values()))):
        say(line)
    if stop := state.record.stopped:
        say(f"The last run stopped ({stop['reason']}). Nothing is lost, and it can go on.")
    summary.say_open(shared, state, survey, rows)
    summary.say_next(shared, state, survey, next((row.unit.entry.milestone for row in rows if not row.closed), None))


def _as_data(shared: Shared, state: State, readiness: bool) -> dict[str, Any]:
    survey, ledger = Survey(state), state.ledger
    by_unit = ledger.by(lambda call: call.who)
    entries = [
        {
            "name": row.key,
            "kind": "gate" if isinstance(row.unit.entry, Gate) else "step",
            "milestone": row.unit.entry.milestone,
            **dict(zip(("state", "reason"), standing(row), strict=True)),
            "files": row.unit.writes or row.unit.will_judge,
            "score": score_of(row),
            "waits_for": row.waits_for,
            "commands": [shared.command(one) for one in remedies(state, survey, row)] if row.needs_a_person else [],
            "usage": asdict(by_unit.get(row.key, Cost()).usage),
        }
        for row in worth_showing(list(survey.rows.values()))
    ]
    facts = {"workspace": state.workspace.name, "workflow": state.workflow.name, "model": state.settings.model}
    return {
        **facts,
        "budget": state.settings.budget,
        "usage": asdict(ledger.total.usage),
        "costs": costs.breakdown_as_data(state),
        "estimate": costs.estimate_as_data(forecast(state, survey, list(survey.rows.values()))),
        "stopped": state.record.stopped and state.record.stopped["reason"],
        "entries": entries,
        **({"readiness": readiness_as_data(state, survey)} if readiness else {}),
    }
