"""The command `agents revise`."""

from collections.abc import Sequence
from typing import Any

import click

from onetask import cli
from onetask.api import FileChange, Revision, Workspace
from onetask.cli import Shared, terminal
from onetask.cli.terminal import Progress, can_ask, say, say_error
from onetask.errors import BadInput
from onetask.project.trust import Permission
from onetask.reports.costs import cost_line
from onetask.reports.gates import next_line, waiting_lines
from onetask.sandbox import Consent
from onetask.words import count, dollars, one_line, shell_line

_NOTES = {
    "proposed": "yours or approved: it waits for your decision",
    "follows": "it changes unless you decline all",
    "accepted": "accepted",
    "declined": "declined",
    "overtaken": "it has been changed meanwhile, so it stays as it is",
}


@click.command()
@click.argument("name", metavar="WORKSPACE")
@click.argument("request", required=False)
@click.option("--source", metavar="FILE", multiple=True, help="Hand in a supporting file with it. May be repeated.")
@click.option("--dry-run", is_flag=True, help="Say what it would reach and cost, and stop. That takes one small call.")
@click.option("-y", "--yes", is_flag=True, help="Start without asking. It accepts no proposal.")
@click.option("--show", is_flag=True, help="Show the revision that is under way, or else the last one.")
@click.option(
    "--accept", metavar="FILE|all", multiple=True, help="Accept a proposal, or all that are left. May be repeated."
)
@click.option(
    "--decline", metavar="FILE|all", multiple=True, help="Decline a proposal, or all that are left. May be repeated."
)
@click.option("--undo", is_flag=True, help="Take the last revision back, or drop the one that is under way.")
@cli.exact_option
@cli.jobs_option
@cli.budget_option
@cli.patience_option
@cli.json_option
@cli.consent_options(is_parsed=True)
@cli.pass_shared
def revise(shared: Shared, /, name: str, request: str | None, **flags: Any) -> int:
    """Ask for a change in your own words, and have it carried through every file that it affects.

    It first shows which files it will reach and what that will cost. Changes to files that you edited or approved are
    only proposed. With no REQUEST, it goes on with the revision that is under way, or else proposes what your edits
    and comments call for in those files.
    """
    (paths,) = cli.chosen_workspaces(shared.project(), name)
    workspace, is_deciding = Workspace(paths.name, shared.project()), bool(flags["accept"] or flags["decline"])
    is_asking = request is not None or bool(flags["source"] or flags["dry_run"])
    if sum((is_asking, flags["show"], is_deciding, flags["undo"])) > 1:
        raise click.UsageError("Give only one of a request, --show, --accept or --decline, and --undo.")
    if request is not None and not request.strip():
        raise click.UsageError("The request is empty. Say what to change.")
    consent = Consent(*(flags[flag[2:].replace("-", "_")] for flag in cli.CONSENT_FLAGS))

    shows_diffs = not (is_deciding or flags["undo"])
    if flags["undo"]:
        revision = workspace.undo(consent=consent)
    elif is_deciding:
        revision = _decide(workspace, flags["accept"], flags["decline"], consent)
    elif flags["dry_run"] and _is_under_way(workspace):
        raise BadInput("A revision is under way, so no other can be planned. Add only --show to see it.")
    elif flags["show"]:
        if (found := workspace.revision()) is None:
            raise BadInput(f"The workspace '{workspace.name}' has no revision to show.")
        revision = found
    else:
        may_ask = can_ask() and not (shared.as_json or flags["dry_run"])
        revision = _ask(workspace, request, flags, consent, may_ask)
        if revision.state == "planned" and may_ask:  # The answer was no.
            revision = workspace.undo(consent=consent)
        elif revision.state == "proposed" and may_ask:
            revision, shows_diffs = _decide_in_terminal(workspace, revision, consent), False

    if shared.as_json:
        shared.say_json({"workspace": workspace.name, **revision.as_data()})
    else:
        _report(shared, workspace, revision, shows_diffs)
    if revision.error:
        raise revision.error
    return 0 if flags["show"] or flags["dry_run"] else revision.exit_code


def _is_under_way(workspace: Workspace) -> bool:
    return (revision := workspace.revision()) is not None and revision.state in ("working", "proposed")


def _ask(workspace: Workspace, request: str | None, flags: dict[str, Any], consent: Consent, may_ask: bool) -> Revision:
    with terminal.showing_progress() as progress:

        def confirm(plan: Revision) -> bool:
            if flags["dry_run"] or not (flags["yes"] or may_ask):
                return False
            progress.close()
            for line in _plan_lines(plan):
                say_error(line)
            return flags["yes"] or terminal.is_yes("Go on?")

        def ask_before_work(permissions: Sequence[Permission]) -> bool | None:
            return None if progress.is_at_work else terminal.ask_consent(permissions)

        limits = {key: flags[key] for key in ("exact", "budget", "jobs", "patience")}
        return terminal.until_stopped(
            workspace.revise(
                request,
                sources=flags["source"],
                confirm=confirm,
                consent=consent,
                on_event=progress,
                ask_consent=ask_before_work,
                **limits,
            )
        )


def _decide(workspace: Workspace, accepted: Sequence[str], declined: Sequence[str], consent: Consent) -> Revision:
    """Takes the decisions on named files first, so that `all` means the rest."""
    for both in set(accepted) & set(declined):
        raise click.UsageError(f"'{both}' cannot be both accepted and declined.")
    rest = True if "all" in accepted else False if "all" in declined else None
    named = {**dict.fromkeys(accepted, True), **dict.fromkeys(declined, False)}
    named.pop("all", None)
    return workspace.decide(named, rest, consent=consent)


def _decide_in_terminal(workspace: Workspace, revision: Revision, consent: Consent) -> Revision:
    _say_changes(revision.changes, shows_diffs=True)
    _say_open(revision)
    proposed = [one for one in revision.changes if one.state == "proposed"]
    question = f"{count(len(proposed), 'proposal')}: [a]ccept all, [d]ecline all, go [o]ne by one, or decide [l]ater?"
    answer = terminal.read_answer(question, drops_typeahead=True)[:1]
    if answer in ("a", "d"):
        return workspace.decide({}, answer == "a", consent=consent)
    decisions = {}
    for change in proposed if answer == "o" else ():
        _say_changes([change], shows_diffs=True)
        if (said := terminal.read_answer("Accept it? [y]es, [n]o, or [l]ater")[:1]) in ("y", "n"):
            decisions[change.path] = said == "y"
    return workspace.decide(decisions, consent=consent) if decisions else revision


def _request_line(revision: Revision) -> str:
    return f'The request: "{one_line(revision.request, 300)}"' if revision.request else ""


def _plan_lines(plan: Revision) -> list[str]:
    said = [*filter(None, (_request_line(plan), plan.reason))]
    for lead, paths in (("It starts in:", plan.starts), ("It is likely to reach:", plan.reaches)):
        said += [lead, *(f"  {path}" for path in paths)] if paths else []
    if plan.usd is None or plan.most_usd is None:
        return [*said, f"Estimate: {count(plan.calls, 'call')}, at an unknown price."]
    most = f"{dollars(plan.most_usd)} if it reaches all that it could"
    return [*said, f"Estimate: {count(plan.calls, 'call')} for about {dollars(plan.usd)}, and about {most}."]


def _say_changes(changes: Sequence[FileChange], shows_diffs: bool, is_over: bool = False) -> None:
    for change in changes:
        note = "" if is_over and change.state in ("accepted", "follows") else f" ({_NOTES[change.state]})"
        say(f"{'=== ' if shows_diffs else '  '}{change.path}{note}")
        if shows_diffs and change.diff:
            say(f"{change.diff}\n")


def _say_open(revision: Revision) -> None:
    for point in revision.open:
        say(f"The revised work does not pass {point}")
    for remark in revision.remarks:
        say(f"A judge remarks on a file that is not changed, {remark}")


def _report(shared: Shared, workspace: Workspace, revision: Revision, shows_diffs: bool) -> None:
    command = shared.command(shell_line(["revise", workspace.name]))
    if revision.state == "planned":
        say("\n".join([*_plan_lines(revision), f"Nothing is changed yet. To go on: {command} --yes"]))
        return
    status = workspace.status(on_event=Progress())
    changed = sum(one.state in ("accepted", "follows") for one in revision.changes)
    if revision.request:
        say(_request_line(revision))
    _say_changes(revision.changes, shows_diffs, is_over=revision.state != "proposed")
    _say_open(revision)
    match revision.state:
        case "working":
            say(f"The revision is not finished, and nothing is changed yet. To go on: {command}")
        case "proposed":
            say("Nothing is changed until you have decided on each proposal.")
            say(f"Type: {command} --accept all\n  or: {command} --accept FILE --decline FILE\n  or: {command} --undo")
        case "applied":
            say(f"Changed {count(changed, 'file')}. To take it all back: {command} --undo")
        case "undone":
            say(f"Put {count(changed, 'file')} back. The revised versions are kept in history.")
        case "declined":
            say("The revision is dropped, and nothing is changed.")
    say(cost_line(status.snapshot))
    if revision.state in ("applied", "undone"):
        terminal.say_lines(waiting_lines(status.detail, status.rows, shared.program))
        say(next_line(status.detail, None, shared.program))
