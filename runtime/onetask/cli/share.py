"""The commands that show the work to other people: `agents serve` and `agents export`."""

import os
import signal
import sys
import threading
import webbrowser
from pathlib import Path

import click

from onetask.api import Workspace
from onetask.cli import Shared, chosen_workspaces, pass_shared
from onetask.cli.terminal import Progress, say, say_error, say_lines, stop_signals
from onetask.errors import BadInput, relative_path
from onetask.exports import EDITIONS, FORMATS, Exporter, save_exports
from onetask.library.copies import EXAMPLES
from onetask.project import Project, starter_folder

_MOST_NOTES = 6
_THIS_MACHINE = "127.0.0.1"
_USUAL_PROJECT = "onetask-work"  # In the home. A download or a clone of onetask itself may well be ~/onetask.


@click.command()
@click.option("--host", metavar="ADDRESS", default=_THIS_MACHINE, show_default=True, help="The address to listen on.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), help="[default: the same as last time]")
@click.option("--open/--no-open", "opens", default=None, help="Open the page in a browser.  [default: at a terminal]")
@click.option("--new-link", is_flag=True, help="Replace the link, so that the old one stops working.")
@click.option("--trust", is_flag=True, help="Give --trust to the runs that the page starts.")
@pass_shared
def serve(shared: Shared, host: str, port: int | None, opens: bool | None, new_link: bool, trust: bool) -> None:
    """Start, review, edit, sign off and download work on a local page.

    Whoever has the link that it prints can do all of that, and spend on your key. Outside a project, it uses the
    folder onetask-work in your home folder, which it makes the first time.
    """
    from onetask.web.saved_link import SavedLink  # on first use: `agents export` does without the page
    from onetask.web.server import Server

    project = _project_to_serve(shared)
    saved, opens = SavedLink(project), _is_at_a_desktop() if opens is None else opens
    is_first, last_link = saved.claim(), saved.read()
    if not is_first:
        if new_link or trust or host != _THIS_MACHINE or not last_link or (port and f":{port}/" not in last_link):
            raise BadInput("This project's page is already running. Stop it with Ctrl-C in its terminal first.")
        say(last_link)
        say_error("This project's page is already running, at that link.")
        if opens:
            webbrowser.open(last_link)
        return
    server = Server(project, host, port, trust, last_link, renews=new_link)
    saved.write(server.link)
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    say(server.link)
    if last_link and server.link != last_link:
        say_error("That link is new. The last one no longer works.")
    if not server.is_private:
        say_error("warning: other machines can reach this page, and it is not encrypted. Use a network you trust.")
    say_error("Open that link, and leave this window open. Ctrl-C stops the page and its runs; nothing is lost.")
    if opens:  # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
    server.run()


def _project_to_serve(shared: Shared) -> Project:
    """Return the project that was named, or the one here, or else the usual one. Make it if it does not exist."""
    if shared.folder:
        root = Path(shared.folder).expanduser().resolve()
    else:
        here = shared.project()
        root = here.root if _is_for_work(here) else (Path.home() / _USUAL_PROJECT).resolve()
    is_new = not (root / "workspaces").is_dir()
    (root / "workspaces").mkdir(parents=True, exist_ok=True)
    say_error(f"Made a project for your work in {root}" if is_new else f"Your work is in {root}")
    return Project(root)


def _is_for_work(found: Project) -> bool:
    """Tell a project from a folder that only looks like one."""
    root = found.root
    if Path.home().resolve().is_relative_to(root):  # Many a home has a folder called workspaces.
        return (root / "workspaces").is_dir() and (root / "gates").is_dir()
    if (root / "runtime/onetask").is_dir() and root != starter_folder():  # A download, which may be thrown away.
        return any(found.workspace(name).record_file.exists() for name in {*found.workspace_names()} - {*EXAMPLES})
    return (root / "workspaces").is_dir() or (root / "prompts/workflows").is_dir()


def _is_at_a_desktop() -> bool:
    """Return whether a person typed the command, on a machine that can show them a browser."""
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return has_screen and sys.stdout.isatty()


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
    exports = exporter.make(formats, editions)
    if has_report := "teacher" in (editions or EDITIONS):
        exports.append(exporter.report())
    folder = project.root / "exports" / name if out is None else Path(out).resolve()
    renamed = save_exports(project, folder, exports)
    say_lines(relative_path(folder / one.name) for one in exports)
    say_lines(f"Left out: {shared.describe(error)}" for error in exporter.skipped)
    for old, new in renamed:
        say(f"{relative_path(old)} had been changed, so it is kept as {new.name}")
    notes = exporter.notes
    if has_report and len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [f"and {len(notes) - _MOST_NOTES + 1} more, in {exports[-1].name}"]
    for title, lines in (("Not as it was written:", notes), ("Still open:", exporter.open_points)):
        if lines:
            say_lines([title, *(f"  {line}" for line in lines)])
