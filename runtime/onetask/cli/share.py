"""The commands that show the work to other people: `agents serve` and `agents export`."""

import os
import signal
from pathlib import Path

import click

from onetask.api import Workspace
from onetask.cli import Shared, chosen_workspaces, needing, pass_shared
from onetask.cli.terminal import Progress, say, say_error, say_lines, stop_signals
from onetask.errors import BadInput
from onetask.exports import EDITIONS, FORMATS, Exporter, save_exports

_MOST_NOTES = 6


@click.command()
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="[default: any that is free]")
@click.option("--open", "opens", is_flag=True, help="Open the page in your browser.")
@click.option("--trust", is_flag=True, help="Give --trust to the runs that the page starts.")
@pass_shared
def serve(shared: Shared, host: str, port: int, opens: bool, trust: bool) -> None:
    """Start, review, edit, sign off and download work on a local page.

    Whoever has the link that it prints can do all of that, and spend on your key.
    """
    with needing("web"):
        from onetask.web.server import Server

    server = Server(shared.project(), host, port, trust)
    say(server.link)
    if not server.is_private:
        say_error("warning: other machines can reach this page, and it is not encrypted. Use a network you trust.")
    say_error("Open that link. Ctrl-C stops the page and the runs that it started; nothing is lost.")
    if opens:
        click.launch(server.link)
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    server.run()


@click.command()
@click.argument("workspace", required=False)
@click.option(
    "--format", "formats", type=click.Choice(list(FORMATS)), multiple=True, help="May be repeated.  [default: all]"
)
@click.option("--edition", "editions", type=click.Choice(EDITIONS), multiple=True, help="[default: both]")
@click.option("--large-print", is_flag=True, help="Add a large, widely spaced copy of each sheet for learners.")
@click.option("--out", metavar="DIR", help="The folder to write in.  [default: exports/WORKSPACE]")
@pass_shared
def export(
    shared: Shared,
    workspace: str | None,
    formats: tuple[str, ...],
    editions: tuple[str, ...],
    large_print: bool,
    out: str | None,
) -> None:
    """Write a workspace as PDF and Word files, slides, a site, and files for an LMS.

    The student's edition holds no answers, and its book no tests. No model is called.
    """
    project = shared.project()
    chosen = chosen_workspaces(project, workspace)
    begun = [one for one in chosen if one.record_file.exists()] or chosen[:1]
    if len(begun) > 1:
        raise BadInput(f"Name the workspace to export: {', '.join(one.name for one in begun)}.")
    name = begun[0].name
    status = Workspace(name, project).status(on_event=Progress())
    exporter = Exporter(status.detail, large_print)
    with needing("export"):
        exports = exporter.make(formats, editions)
    if has_report := "teacher" in (editions or EDITIONS):
        exports.append(exporter.report())
    folder = project.root / "exports" / name if out is None else Path(out).resolve()
    renamed = save_exports(project, folder, exports)
    say_lines(os.path.relpath(folder / one.name) for one in exports)
    say_lines(f"Left out: {shared.describe(error)}" for error in exporter.skipped)
    for old, new in renamed:
        say(f"{os.path.relpath(old)} had been changed, so it is kept as {new.name}")
    notes = exporter.notes
    if has_report and len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [f"and {len(notes) - _MOST_NOTES + 1} more, in {exports[-1].name}"]
    for title, lines in (("Not as it was written:", notes), ("Still open:", exporter.open_points)):
        if lines:
            say_lines([title, *(f"  {line}" for line in lines)])
