"""The commands `agents approve`, `reject`, `comment` and `dismiss`."""

from collections.abc import Sequence

import click

from onetask.api import Decision, Decisions, Target, Workspace
from onetask.cli import Shared, json_option, pass_shared
from onetask.cli.terminal import Progress, say_result, until_stopped
from onetask.project import EVOLVE
from onetask.reports.gates import run_command
from onetask.reports.progress import Readiness
from onetask.store.comments import local_author
from onetask.words import one_line, shell_line


@click.command()
@click.argument("address")
@click.option("-m", "--message", "note", metavar="NOTE", default="", help="Why; it is kept with the decision.")
@click.option("--waive", is_flag=True, help="ADDRESS is a file: let it stand despite its failed checks. Needs -m.")
@json_option
@pass_shared
def approve(shared: Shared, address: str, note: str, waive: bool) -> None:
    """Approve a gate's files exactly as they are now.

    ADDRESS is WORKSPACE/GATE, or WORKSPACE/GATE/ITEM.
    """
    target, decisions = _open(shared, address)
    if waive:
        _report(shared, target, decisions.waive(target, note), f"{target.name} stands despite its checks.")
        return
    waiting = decisions.waiting_rejections(target)
    decision = until_stopped(decisions.approve(target, note))
    snapshot = decision.status.snapshot
    unanswered = dict.fromkeys(comment.name for path in decision.files for comment in snapshot.unanswered(path))
    warnings = [
        f"But {name} has not reached its writer yet, so the next run will revise what you approved. "
        f"To withdraw it: {shared.command(shell_line(['comment', name, '--withdraw']))}"
        for name in unanswered
    ]
    warnings += [f"This withdraws the rejection {one.name}." for one in waiting if one.name not in unanswered]
    warnings += Readiness(decision.status).before_signing(decision.row, with_findings=True)
    _report(shared, target, decision, f"Approved {target.name}.", warnings)


@click.command()
@click.argument("address")
@click.option("-m", "--message", "note", metavar="NOTE", required=True, help="What the writers should change.")
@click.option("--file", "files", metavar="PATH", multiple=True, help="Send back only this file. May be repeated.")
@json_option
@pass_shared
def reject(shared: Shared, address: str, note: str, files: tuple[str, ...]) -> None:
    """Send a gate's files back to their writers with a note.

    ADDRESS is WORKSPACE/GATE, or WORKSPACE/GATE/ITEM.
    """
    target, decisions = _open(shared, address)
    decision = decisions.reject(target, note, files)
    _report(shared, target, decision, f"Rejected {target.name}; its writers will get the note.")


@click.command()
@click.argument("file")
@click.option("-m", "--message", "note", metavar="NOTE", help="What to change. With --withdraw, why.")
@click.option("--withdraw", is_flag=True, help="Take back your last comment or rejection on FILE.")
@json_option
@pass_shared
def comment(shared: Shared, file: str, note: str | None, withdraw: bool) -> None:
    """Leave a note for a file's writer. Given a gate's address, leave it for the judge.

    Given evolve/CHANGE or evolve/CHANGE/qN, it answers `agents improve`.

    With --withdraw, FILE may also be a comment's own file under comments/.
    """
    if withdraw:
        _withdraw(shared, file, note or "")
        return
    if note is None:
        raise click.UsageError("Missing option '-m' / '--message'.")
    if EVOLVE in file and _answer_change(shared, file, note):
        return
    target, decisions = _open(shared, file)
    reader = "writer" if target.is_file else "judge"
    decision = decisions.comment(target, note)
    snapshot, advice = decision.status.snapshot, []
    is_signed = target.is_file and any(map(snapshot.is_approved, snapshot.outputs(decision.row.unit)))
    if is_signed and not snapshot.workflow.uses_apps:
        command = shared.command(shell_line(["revise", target.workspace]))
        advice = [f"A run changes no other approved file. To have edits proposed for those too: {command}"]
    _report(shared, target, decision, f"Noted, for the {reader} of {target.name}.", advice)


@click.command()
@click.argument("workspace")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("-m", "--message", "note", metavar="NOTE", required=True, help="Why they may stand.")
@json_option
@pass_shared
def dismiss(shared: Shared, workspace: str, ids: tuple[str, ...], note: str) -> None:
    """End open findings without having them mended.

    `agents status WORKSPACE --readiness` lists them with their ids.
    """
    opened = Workspace(workspace, shared.project())
    last = opened.decisions(at=opened.status(on_event=Progress())).dismiss(ids, note)[-1]
    _report(shared, Target(workspace, last.row.key, is_file=False), last, f"Dismissed {', '.join(ids)}.")


def _withdraw(shared: Shared, given: str, why: str) -> None:
    target, decisions = _open(shared, given)
    request = decisions.find_request(target)
    effect = "No model has acted on it, and none will."
    if decisions.has_reached(request):
        effect = "It is no longer passed on. What was already done for it stays."
    _report(shared, target, decisions.withdraw(request, why), f'Withdrew "{one_line(request.text, 80)}". {effect}')


def _answer_change(shared: Shared, address: str, note: str) -> bool:
    """Leave the note for `agents improve` if the address is that of one of its changes, and return whether it is."""
    from onetask.lab.evolve import ledger, report  # on first use: few comments are for the lab

    if not (addressed := ledger.find_addressed(ledger.Ledger(shared.project()), address)):
        return False
    change, number = addressed
    change.add_comment(number, note, local_author())
    command = shared.command(report.next_commands(change)[0])
    data = {"kind": "note", "workspace": None, "target": f"{EVOLVE}/{change.name}", "next": command}
    say_result(shared, data, f"Noted, for {change.name}.\nNext: {command}")
    return True


def _open(shared: Shared, given: str) -> tuple[Target, Decisions]:
    target = Target.named(shared.project(), given)
    workspace = Workspace(target.workspace, shared.project())
    return target, workspace.decisions(at=workspace.status(on_event=Progress()))


def _report(shared: Shared, target: Target, decision: Decision, done: str, warnings: Sequence[str] = ()) -> None:
    command = shared.command(run_command(decision.status.snapshot, decision.row.unit.entry.milestone))
    about = {"kind": decision.kind, "workspace": target.workspace, "target": target.name, "files": decision.files}
    data = {**about, "comment": decision.comment, "warnings": warnings, "next": command}
    say_result(shared, data, "\n  ".join([done, *warnings]) + f"\nNext: {command}")
