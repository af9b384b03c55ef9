"""`agents export`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from onetask.cli.shared import Shared, chosen_workspaces, common_options, complain, needing, say
from onetask.errors import BadInput
from onetask.events import Event, Warned
from onetask.exports import EDITIONS, FORMATS
from onetask.task import Session
from onetask.workflow.opening import reopen


@click.command()
@click.argument("workspace", required=False)
@click.option(
    "--format", "formats", type=click.Choice(list(FORMATS)), multiple=True, help="May be repeated.  [default: all]"
)
@click.option("--edition", "editions", type=click.Choice(EDITIONS), multiple=True, help="[default: both]")
@click.option("--out", metavar="DIR", help="The folder to write in.  [default: exports/WORKSPACE]")
@common_options
@click.pass_obj
def export(
    shared: Shared, workspace: str | None, formats: tuple[str, ...], editions: tuple[str, ...], out: str | None
) -> None:
    """Write a workspace as a site, a Word file, a Common Cartridge and Moodle quizzes.

    The student's edition holds no answers. No model is called.
    """
    with needing("export"):
        from onetask.exports.delivery import deliver, make_all

    project = shared.project()
    chosen = chosen_workspaces(project, workspace)
    begun = [one for one in chosen if one.record_file.exists()] or chosen[:1]
    if len(begun) > 1:
        raise BadInput(f"Name the workspace to export: {', '.join(one.name for one in begun)}.")
    state = reopen(Session(project, _warn), begun[0].name)
    folder = project.root / "exports" / begun[0].name if out is None else Path(out).resolve()
    made, skipped = make_all(state, formats, editions)
    kept = deliver(project, folder, made)
    for one in made:
        say(os.path.relpath(folder / one.name))
    for reason in skipped:
        say(f"Left out: {reason}")
    for old, new in kept:
        say(f"{os.path.relpath(old)} had been changed, so it is kept as {new.name}")
    if points := made[0].open_points:
        say("Still open, as each export says too:")
        for point in points:
            say(f"  {point}")


def _warn(event: Event) -> None:
    if isinstance(event, Warned):
        complain(f"warning: {event.problem}")
