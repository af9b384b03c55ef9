"""The commands `agents approve`, `reject` and `comment`."""

from __future__ import annotations

import click

from onetask.agent import Session
from onetask.cli.progress import Progress, until_stopped
from onetask.cli.shared import Shared, common_options, say
from onetask.engine.decisions import Decisions, Target
from onetask.engine.prepare import reopen
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.lab.evolve import ledger, report
from onetask.lab.evolve.ledger import Ledger
from onetask.project import EVOLVE
from onetask.reports.gates import run_command
from onetask.reports.progress import Readiness
from onetask.store.comments import local_author


@click.command()
@click.argument("address")
@click.option("-m", "--message", "note", metavar="NOTE", default="", help="Why; it is kept with the decision.")
@click.option("--waive", is_flag=True, help="ADDRESS is a file: let it stand despite its failed checks. Needs -m.")
@common_options
@click.pass_obj
def approve(shared: Shared, address: str, note: str, waive: bool) -> None:
    """Approve a gate's files exactly as they are now.

    ADDRESS is WORKSPACE/GATE, or WORKSPACE/GATE/ITEM.
    """
    state, target, decisions = _open(shared, address)
    row = decisions.waive(target, note) if waive else until_stopped(decisions.approve(target, note))
    done = f"{target.name} stands despite its checks." if waive else f"Approved {target.name}."
    for name in dict.fromkeys(one.name for shown in row.unit.judged for one in state.unanswered(shown.label)):
        done += f"\nBut {name} has not reached its writer yet, so the next run will revise what you approved."
        done += " To withdraw it, delete that file."
    done += "".join(f"\n  {point}" for point in Readiness(state, Status(state)).before_signing(row))
    _confirm(shared, state, row, done)


@click.command()
@click.argument("address")
@click.option("-m", "--message", "note", metavar="NOTE", required=True, help="What the writers should change.")
@click.option("--file", "files", metavar="PATH", multiple=True, help="Send back only this file. May be repeated.")
@common_options
@click.pass_obj
def reject(shared: Shared, address: str, note: str, files: tuple[str, ...]) -> None:
    """Send a gate's files back to their writers with a note.

    ADDRESS is WORKSPACE/GATE, or WORKSPACE/GATE/ITEM.
    """
    state, target, decisions = _open(shared, address)
    _confirm(
        shared, state, decisions.reject(target, note, files), f"Rejected {target.name}; its writers will get the note."
    )


@click.command()
@click.argument("file")
@click.option("-m", "--message", "note", metavar="NOTE", required=True, help="What to change.")
@common_options
@click.pass_obj
def comment(shared: Shared, file: str, note: str) -> None:
    """Leave a note for a file's writer. Given a gate's address, leave it for the judge.

    Given evolve/CHANGE or evolve/CHANGE/qN, it answers `agents improve`.
    """
    if EVOLVE in file and (asked := ledger.find_addressed(Ledger(shared.project()), file)):
        ledger.add_comment(*asked, note, local_author())
        say(f"Noted, for {asked[0].name}.\nNext: {shared.command(report.next_commands(asked[0])[0])}")
        return
    state, target, decisions = _open(shared, file)
    reader = "writer" if target.is_file else "judge"
    _confirm(shared, state, decisions.comment(target, note), f"Noted, for the {reader} of {target.name}.")


def _open(shared: Shared, given: str) -> tuple[Snapshot, Target, Decisions]:
    target = Target.named(shared.project(), given)
    state = reopen(Session(shared.project(), Progress()), target.workspace)
    return state, target, Decisions(state, local_author())


def _confirm(shared: Shared, state: Snapshot, row: Row, done: str) -> None:
    say(done)
    say(f"Next: {shared.command(run_command(state, row.unit.entry.milestone))}")
