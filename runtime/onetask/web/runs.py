"""Runs that the page starts. Each has a process of its own, which runs this module.

The run's process calls `Workspace.run` or `Workspace.revise`, and writes its progress to a file as lines of JSON.
That file outlasts the page, so that it can still say why a run ended after a restart.

The page holds the other end of the run's standard input, and sends one line, which says what to do. The run stops when
that input closes, which it does however the page's process ends, even by `kill -9`.
"""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from onetask import events
from onetask.api import Revision, RunResult, Workspace
from onetask.errors import OnetaskError, Stopped, explain
from onetask.project import Project
from onetask.project.content import Content
from onetask.project.files import delete_file, digest, storable
from onetask.sandbox import Consent
from onetask.sandbox.process import OWN_GROUP
from onetask.store.record import Record
from onetask.web.language import _
from onetask.web.progress import CANCELLED, Ending, Progress

PROGRESS_FOLDER = ".onetask/page-runs"
_SECONDS_TO_STOP = 15
_LAST_LINES_BYTES = 200_000


class Running(msgspec.Struct, frozen=True, tag=True):
    """The order to run a workflow, with the arguments of `Workspace.run`."""

    arguments: dict[str, Any]

    async def carry_out(self, workspace: Workspace, consent: Consent, sink: events.Sink) -> RunResult:
        return await workspace.run(**self.arguments, consent=consent, on_event=sink)


class Revising(msgspec.Struct, frozen=True, tag=True):
    """The order to plan a revision, or to go on with one."""

    request: str = ""
    sources: dict[str, bytes] = {}  # The supporting files that come with it, by their paths.
    budget: float | None = None
    agreed: str = ""  # The `plan_digest` of the plan that the person has agreed to. It stops at any other.

    async def carry_out(self, workspace: Workspace, consent: Consent, sink: events.Sink) -> Revision:
        return await workspace.revise(
            self.request,
            sources=[Content(path, raw) for path, raw in self.sources.items()],
            confirm=lambda plan: plan_digest(plan) == self.agreed,
            budget=self.budget,
            consent=consent,
            on_event=sink,
        )


def plan_digest(plan: Revision) -> str:
    return digest([plan.request, plan.reason, plan.starts, plan.reaches, plan.calls])


class Runs:
    """The page's runs: the latest for each workspace. With `trust`, they need no further consent."""

    def __init__(self, project: Project, trust: bool = False) -> None:
        self._project, self.consent = project, Consent(trust=trust)
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._orders: dict[str, Running | Revising] = {}  # They outlast a run that is stopped.

    def start(self, name: str, workflow: str, **arguments: Any) -> None:
        """Run a workflow in the named workspace. The other arguments are those of `Workspace.run`."""
        self._begin(name, Running({"workflow": workflow, **arguments}))

    def revise(self, name: str, order: Revising) -> None:
        """Plan a revision of the named workspace, or go on with one."""
        self._begin(name, order)

    def revising(self, name: str) -> Revising | None:
        """Return the order for the page's last run there, if that was for a revision."""
        order = self._orders.get(name)
        return order if isinstance(order, Revising) else None

    def can_stop(self, name: str) -> bool:
        """Return whether a run that the page started is at work in this workspace."""
        process = self._processes.get(name)
        return process is not None and process.poll() is None

    def at_work(self) -> list[str]:
        """List the workspaces in which a run that the page started is at work."""
        return list(filter(self.can_stop, list(self._processes)))

    def is_running(self, name: str) -> bool:
        """Return whether any run is at work there. One of the page's counts even before it has taken the lock."""
        return self.can_stop(name) or Workspace(name, self._project).is_running

    def progress(self, name: str) -> Progress | None:
        """Return how the page's run is going, if it is at work."""
        return self._last_progress(name) if self.can_stop(name) else None

    def ending(self, name: str, of_revision: bool = False) -> Ending | None:
        """Return how the page's last run there ended, unless another has been at work since."""
        progress = None if self.is_running(name) else self._last_progress(name)
        if progress is None or progress.is_revision != of_revision:
            return None
        cut_off = _("The run was cut off, as when the computer is shut down. Nothing is lost, so you can go on.")
        ending = progress.ending or Ending(message=cut_off)
        is_news = (ending.reason or ending.message) and _calls_paid(self._project, name) <= progress.calls
        return ending if is_news else None

    def error(self, name: str, of_revision: bool = False) -> str:
        """Say what went wrong in the page's last run there, if anything did."""
        ending = self.ending(name, of_revision)
        return ending.error if ending else ""

    def stop(self, name: str) -> None:
        """Ask the page's run to stop, and kill it if it does not."""
        if process := self._processes.pop(name, None):
            try:
                process.communicate(timeout=_SECONDS_TO_STOP)  # This closes its standard input.
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def stop_all(self) -> None:
        for name in list(self._processes):
            self.stop(name)

    def forget(self, name: str) -> None:
        """Forget what the last run there was asked to do, and how it ended."""
        self.stop(name)
        self._orders.pop(name, None)
        delete_file(progress_file(self._project, name))

    def _begin(self, name: str, order: Running | Revising) -> None:
        self.stop(name)
        self._orders[name] = order
        self._project.private()  # This keeps the folder out of git.
        file = progress_file(self._project, name)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(msgspec.json.encode(_beginning(self._project, name, order)) + b"\n")
        self._launch(name, order)

    def _launch(self, name: str, order: Running | Revising) -> None:
        # -P keeps the current folder, where anyone may have saved a module, off the import path.
        command = [sys.executable, "-P", "-m", __name__, str(self._project.root), name]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **OWN_GROUP)
        self._processes[name] = process
        assert process.stdin
        with suppress(OSError):  # The process has died, which `ending` reports.
            process.stdin.write(msgspec.json.encode([self.consent.trust, order]) + b"\n")
            process.stdin.flush()

    def _last_progress(self, name: str) -> Progress | None:
        with suppress(OSError, ValueError), progress_file(self._project, name).open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _LAST_LINES_BYTES))
            *_earlier, last, _unfinished = file.read().rsplit(b"\n", 2)
            return msgspec.json.decode(last, type=Progress)
        return None


def progress_file(project: Project, name: str) -> Path:
    return project.root / PROGRESS_FOLDER / f"{name}.jsonl"


def _calls_paid(project: Project, name: str) -> int:
    with suppress(OnetaskError):  # The workspace's own page says what is wrong with its record.
        return len(Record(project.workspace(name)).calls)
    return 0


def _beginning(project: Project, name: str, order: Running | Revising) -> Progress:
    milestone = order.arguments.get("milestone") if isinstance(order, Running) else None
    return Progress(isinstance(order, Revising), milestone, _calls_paid(project, name))


async def carry_out(workspace: Workspace, consent: Consent, order: Running | Revising) -> None:
    """Carry out an order, and add a line to its file of progress at each change."""
    project, name = workspace.paths.project, workspace.name
    progress = _beginning(project, name, order)

    def write() -> None:
        with suppress(OSError), progress_file(project, name).open("ab") as file:  # The work matters more.
            file.write(msgspec.json.encode(progress) + b"\n")

    def note(event: events.Event) -> None:
        if progress.note(event):
            write()

    ending = Ending(CANCELLED)
    try:
        if error := (await order.carry_out(workspace, consent, note)).error:
            raise error
        ending = Ending()
    except Exception as error:
        fault = explain(error)
        ending = Ending(fault.reason if isinstance(fault, Stopped) else "", storable(fault.message), fault.remedy)
        if not isinstance(error, OnetaskError | OSError):
            raise  # It is a fault of onetask's own, whose traceback belongs in the page's terminal.
        print(f"{name}: {fault}", file=sys.stderr)  # noqa: T201 - the page leaves out the provider's own words
    finally:
        progress.ending, progress.calls = ending, _calls_paid(project, name)
        write()


async def _run_until_page_ends(workspace: Workspace, trust: bool, order: Running | Revising) -> None:
    # The page's end moves to a descriptor of its own. Then on Windows the waiting read cannot block whatever else
    # touches standard input.
    page_pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def cancel_when_pipe_closes() -> None:
        os.read(page_pipe, 1)
        with suppress(RuntimeError):  # The loop has closed, since the run is over.
            loop.call_soon_threadsafe(run.cancel)
        time.sleep(_SECONDS_TO_STOP)
        os._exit(1)

    loop = asyncio.get_running_loop()
    run = asyncio.create_task(carry_out(workspace, Consent(trust=trust), order))
    threading.Thread(target=cancel_when_pipe_closes, daemon=True).start()
    if sys.platform == "win32":  # Ctrl-Break reaches every process of the page's window.
        signal.signal(signal.SIGBREAK, lambda *args: loop.call_soon_threadsafe(run.cancel))
    else:
        loop.add_signal_handler(signal.SIGTERM, run.cancel)
    await run


if __name__ == "__main__":
    told = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[bool, Running | Revising])
    with suppress(asyncio.CancelledError):
        asyncio.run(_run_until_page_ends(Workspace(sys.argv[2], sys.argv[1]), *told))
