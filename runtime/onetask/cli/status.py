"""The command `agents status`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

import click

from onetask.api import Row, Workspace, WorkspaceStatus
from onetask.cli import Shared, chosen_workspaces, pass_shared
from onetask.cli.terminal import say, say_error
from onetask.errors import BadInput
from onetask.library import Library
from onetask.project import EVOLVE, LEDGER
from onetask.reports.costs import breakdown_as_data, breakdown_lines, cost_line, estimate_lines, forecast
from onetask.reports.gates import dismiss_command, next_line, open_lines, revision_line, waiting_lines
from onetask.reports.progress import Readiness, describe_row, table_lines, visible_rows
from onetask.store.intake import garbled_brief
from onetask.store.record import Cost
from onetask.store.workspaces import merge_notice, require_in_place
from onetask.words import shell_line, some


class _Output(NamedTuple):
    """What the command prints for one workspace."""

    text: str  # With --json, this is the workspace's JSON object, without the project's reviews.
    warnings: list[str]


@click.command()
@click.argument("workspace", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each workspace.")
@click.option("--readiness", is_flag=True, help="Say what edits have reopened, and what stands before sign-off.")
@pass_shared
def status(shared: Shared, workspace: str | None, as_json: bool, readiness: bool) -> int:
    """Show what is done, what is stale and why, what waits for whom, and what it cost."""
    project, exit_code = shared.project(), 0
    try:
        reviews = _reviews(shared)
    except BadInput as error:
        say_error(f"error: {shared.describe(error)}")
        reviews, exit_code = [], error.exit_code
    has_only_reviews = reviews and not (workspace or as_json or project.workspace_names())
    chosen = [] if has_only_reviews else chosen_workspaces(project, workspace)
    render, cache = partial(_render, shared, as_json, readiness), None
    if len(chosen) > 1:
        from onetask.views.summaries import SummaryCache  # This hashes the runtime, which one workspace is spared.

        cache = SummaryCache(project, _Output, render, variant=repr(("status", as_json, readiness, shared.folder)))
    for paths in chosen:
        try:
            if paths.record_file.exists():
                text, warnings = cache.summary(paths.name) if cache else render(Workspace(paths.name, project).status())
            else:
                text, warnings = _not_run(shared, paths.name, as_json), []
        except BadInput as error:  # One broken workspace must not hide the others.
            say_error(f"error: {shared.describe(error)}")
            exit_code = error.exit_code
            continue
        if paths.revision_file.exists():  # A cached summary knows nothing of .onetask/.
            warnings = [*warnings, revision_line(paths.name, shared.program)]
        for warning in warnings:
            say_error(f"warning: {warning}")
        say(json.dumps({**json.loads(text), "reviews": reviews}) if as_json else text)
    for review in () if as_json or readiness else reviews:
        say("\n  ".join([f"{EVOLVE}/{review['name']}: {review['reason']}.", *review["commands"]]))
    return exit_code


def _reviews(shared: Shared) -> list[dict[str, Any]]:
    """List the drafts and changes that wait for a person. They belong to the project, and to no one workspace."""
    if not (shared.project().root / LEDGER).exists():
        return []
    from onetask.lab.evolve.ledger import Ledger  # Most projects have no ledger, and are spared these imports.
    from onetask.lab.evolve.report import describe_stage, next_commands

    return [
        {
            "name": change.name,
            "target": change.place,
            "state": change.stage,
            "reason": describe_stage(change),
            "commands": [shared.command(command) for command in next_commands(change)],
        }
        for change in Ledger(shared.project()).changes.values()
        if change.waits
    ]


def _not_run(shared: Shared, name: str, as_json: bool) -> str:
    require_in_place(shared.project().workspace(name))
    if as_json:
        return json.dumps({"workspace": name, "workflow": None, "entries": []})
    words = [name] if name in Library(shared.project()).workflow_names() else ["WORKFLOW", "--workspace", name]
    return f"{name}: not run yet. Start it: {shared.command(shell_line(['run', *words]))}"


def _render(shared: Shared, as_json: bool, readiness: bool, status: WorkspaceStatus) -> _Output:
    snapshot = status.snapshot
    problems = [
        *garbled_brief(snapshot.files),
        *snapshot.files.conflicts(),
        merge_notice(snapshot.record, snapshot.comments),
    ]
    warnings = [str(problem) for problem in problems if problem]
    if as_json:
        more = {"readiness": _readiness_as_data(status)} if readiness else {}
        return _Output(json.dumps(_status_as_data(shared, status) | more), warnings)
    lines = _readiness_lines(shared, status) if readiness else _status_lines(shared, status)
    return _Output("\n".join(lines), warnings)


def _status_lines(shared: Shared, status: WorkspaceStatus) -> Iterator[str]:
    snapshot, rows = status.snapshot, visible_rows(status.rows)
    model = f", on {snapshot.settings.model}" if snapshot.settings.model else ""
    yield f"{snapshot.workspace.name} (workflow {snapshot.workflow.name}{model})"
    yield from table_lines(rows)
    yield cost_line(snapshot)
    yield from breakdown_lines(snapshot)
    yield from estimate_lines(status.snapshot, forecast(status.detail, status.rows))
    if stop := snapshot.record.stop:
        yield f"The last run stopped ({stop.reason}). Nothing is lost, and it can go on."
    yield from open_lines(status.detail, rows, shared.program)
    open_milestone = next((row.unit.entry.milestone for row in rows if not row.closed), None)
    yield next_line(status.detail, open_milestone, shared.program)


def _readiness_lines(shared: Shared, status: WorkspaceStatus) -> Iterator[str]:
    readiness = Readiness(status.detail)
    yield f"{status.snapshot.workspace.name}: {readiness.summary}"
    for edit in readiness.edits():
        reopened = ", ".join(row.key for row in edit.reopened)
        outcome = f"which reopened {reopened}" if reopened else "and nothing is open because of it"
        yield f"{'Deleted' if edit.is_deleted else 'Edited'}: {edit.path}, {outcome}"
    if in_the_way := readiness.in_the_way():
        yield "In the way:"
        yield from table_lines(in_the_way)
    for row in (row for row in in_the_way if not row.needs_a_person):
        for problem in readiness.problems(row):
            yield f"Fails a check: {problem}"
    for stale in readiness.stale():
        whose = "approved" if stale.approved else "a person's"
        yield f"Stale, and kept since it is {whose}: {stale.path} ({some(stale.changed)} changed)"
    for waived in readiness.waived():
        yield "\n  ".join([f"Waived: {waived.path} stands, though it fails its checks:", *waived.problems])
    if not (readiness.sign_off and readiness.sign_off.needs_a_person):  # which lists them itself
        yield from (f"Open finding: {one}" for one in readiness.findings)
    yield from estimate_lines(status.snapshot, forecast(status.detail, status.rows))
    yield from waiting_lines(status.detail, status.rows, shared.program)
    for one in readiness.findings[:1]:
        command = dismiss_command(status.snapshot, [one.finding.id])
        yield f"To have a finding mended, edit its file or comment on it. Or: {shared.command(command)}"
    if any(row.job for row in status.rows):
        yield next_line(status.detail, None, shared.program)


def _status_as_data(shared: Shared, status: WorkspaceStatus) -> dict[str, Any]:
    snapshot = status.snapshot
    costs_by_name = snapshot.spending.by(lambda call: call.who)
    commands_by_name = {waiting.name: waiting.commands for waiting in status.waiting}
    entries = [
        {
            **asdict(entry),
            "commands": [shared.command(command) for command in commands_by_name.get(entry.name, ())],
            "usage": asdict(costs_by_name.get(entry.name, Cost()).usage),
        }
        for entry in status.entries
    ]
    return {
        "workspace": snapshot.workspace.name,
        "workflow": snapshot.workflow.name,
        "model": snapshot.settings.model,
        "budget": snapshot.settings.budget,
        "usage": asdict(status.usage),
        "costs": breakdown_as_data(snapshot),
        "estimate": forecast(status.detail, status.rows).as_data(),
        "stopped": snapshot.record.stop and snapshot.record.stop.reason,
        "entries": entries,
    }


def _readiness_as_data(status: WorkspaceStatus) -> dict[str, Any]:
    readiness = Readiness(status.detail)

    def obstacle(row: Row) -> dict[str, Any]:
        state, reason = describe_row(row)
        return {"name": row.key, "state": state, "reason": reason, "problems": list(map(str, readiness.problems(row)))}

    return {
        "ready": readiness.is_ready,
        "done": readiness.is_done,
        "edits": [
            {"path": edit.path, "deleted": edit.is_deleted, "reopened": [row.key for row in edit.reopened]}
            for edit in readiness.edits()
        ],
        "in_the_way": [obstacle(row) for row in readiness.in_the_way()],
        "stale": [asdict(stale) for stale in readiness.stale()],
        "findings": [one.as_data() for one in readiness.findings],
        "waived": [asdict(waived) for waived in readiness.waived()],
    }
