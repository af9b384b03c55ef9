"""`agents status` and `agents log`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from onetask.cli import summary
from onetask.cli.shared import Shared, common_options, complain, count, dollars, say
from onetask.errors import BadInput, suggest
from onetask.models import Usage
from onetask.project.layout import Project, Workspace
from onetask.project.lines import Line
from onetask.project.paths import walk
from onetask.record import Record
from onetask.review import Comments
from onetask.task import Session
from onetask.workflow.opening import reopen
from onetask.workflow.report import remedies
from onetask.workflow.spec import Gate
from onetask.workflow.state import State
from onetask.workflow.survey import Survey


@click.command()
@click.argument("workspace", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each workspace.")
@common_options
@click.pass_obj
def status(shared: Shared, workspace: str | None, as_json: bool) -> int:
    """Show what is done, what is stale and why, what waits for whom, and what it cost."""
    session, code = Session(shared.project()), 0
    for one in _chosen(session.project, workspace):
        try:
            if one.record_file.exists():
                state = reopen(session, one.name)
                click.echo(json.dumps(_as_data(shared, state))) if as_json else _say_status(shared, state)
            elif as_json:
                click.echo(json.dumps({"workspace": one.name, "workflow": None, "entries": []}))
            else:
                rest = one.name if one.name in session.library.workflow_names() else f"WORKFLOW --workspace {one.name}"
                say(f"{one.name}: not run yet. Start it: {shared.command(f'run {rest}')}")
        except BadInput as error:  # one broken workspace must not hide the others
            complain(f"error: {error}")
            code = error.exit_code
    return code


def _chosen(project: Project, name: str | None) -> list[Workspace]:
    names = project.workspace_names()
    if not names:
        raise BadInput("There is no workspace here. Start a project with `agents init`, or name one with -C DIR.")
    if name is not None and (name := name.removeprefix("workspaces/").rstrip("/")) not in names:
        raise BadInput(f"There is no workspace '{name}'. {suggest(name, names)}")
    return [project.workspace(one) for one in ([name] if name else names)]


def _say_status(shared: Shared, state: State) -> None:
    survey = Survey(state)
    rows = summary.worth_showing(list(survey.rows.values()))
    model = f", on {state.settings.model}" if state.settings.model else ""
    say(f"{state.workspace.name} (workflow {state.workflow.name}{model})")
    summary.say_rows(rows)
    summary.say_cost(state)
    summary.say_open(shared, state, survey, rows)
    summary.say_next(shared, state, survey, next((row.unit.entry.milestone for row in rows if not row.closed), None))


def _as_data(shared: Shared, state: State) -> dict[str, Any]:
    survey = Survey(state)
    entries = [
        {
            "name": row.key,
            "kind": "gate" if isinstance(row.unit.entry, Gate) else "step",
            "milestone": row.unit.entry.milestone,
            **dict(zip(("state", "reason"), summary.standing(row), strict=True)),
            "files": row.unit.writes or row.unit.will_judge,
            "score": summary.score_of(row),
            "waits_for": row.waits_for,
            "commands": [shared.command(one) for one in remedies(state, survey, row)] if row.needs_a_person else [],
        }
        for row in summary.worth_showing(list(survey.rows.values()))
    ]
    facts = {"workspace": state.workspace.name, "workflow": state.workflow.name, "model": state.settings.model}
    return {**facts, "budget": state.settings.budget, "usage": asdict(state.record.usage), "entries": entries}


@click.command()
@click.argument("workspace", required=False)
@common_options
@click.pass_obj
def log(shared: Shared, workspace: str | None) -> None:
    """Show what happened in a workspace, oldest first: calls, files, verdicts and people's words."""
    for one in _chosen(shared.project(), workspace):
        told = [(line["at"], text) for line in Record(one).lines if (text := _tell(line))]
        say(one.name if told else f"{one.name}: nothing has happened yet.")
        for at, text in sorted([*told, *_words(one)], key=lambda pair: pair[0]):
            say(f"  {at.replace('T', ' ').removesuffix('Z')} UTC  {' '.join(text.split())}")


def _words(workspace: Workspace) -> Iterator[tuple[str, str]]:
    comments = Comments(workspace.project)
    for top in (f"gates/{workspace.name}", f"workspaces/{workspace.name}"):
        for target in {name.rpartition("/")[0] for name in walk(workspace.project.root / "comments" / top)}:
            for one in comments.on(f"{top}/{target}"):
                if one.is_persons and "at" in one.header:
                    yield (
                        str(one.header["at"]),
                        f"{one.author}: {one.kind} on {top}/{target}{': ' * bool(one.text)}{one.text}",
                    )


def _tell(line: Line) -> str | None:
    who = line.get("who")
    match line["kind"]:
        case "settings":
            given = {"model": line["model"], "budget": line["budget"], **line["options"]}
            return ", ".join([f"workflow {line['workflow']}", *(f"{k} {v}" for k, v in given.items() if v is not None)])
        case "spent":
            usage = Usage(**line["usage"])
            return f"{who}: called {line['model']}, {count(usage.tokens, 'token')}, {dollars(usage.usd)}"
        case "wrote":
            return f"{who}: wrote {', '.join(line['files'])} (attempt {line['attempt']})"
        case "missed":
            return f"{who}: unusable: {line['problems'][0]}"
        case "yielded":
            return f"{who}: gave way to a person's edit or approval"
        case "checked" if line["problems"]:
            return f"{who}: fails {count(len(line['problems']), 'check')}: {line['problems'][0]['message']}"
        case "judged":
            return f"{who}: round {line['round']}, {line['verdict']} ({line['comment']})"
        case "sent":
            return f"{who}: sent back to {', '.join(line['feedback'])}"
        case "retired":
            return f"{who}: left its list; moved to history: {', '.join(line['files']) or 'nothing'}"
    return None
