"""Runs that the page starts. Each has a process of its own, which runs this module.

The run's process calls `Workspace.run` or `Workspace.revise`, and writes its events to a file as lines of JSON. The
page holds the other end of its standard input, and sends one line, which says what to do. The run stops when that input
closes, which it does however the page's process ends, even by `kill -9`.
"""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

import msgspec

from onetask import events
from onetask.api import Revision, RunResult, Workspace
from onetask.errors import OnetaskError
from onetask.project import Project
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.sandbox import Consent
from onetask.web import describe

_SECONDS_TO_STOP = 15
_EVENTS_NOT_SHOWN = (events.Working, events.Progressed, events.Spent, events.Unthrottled)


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
        self._runs: dict[str, _Run] = {}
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
        run = self._runs.get(name)
        return run is not None and run.process.poll() is None

    def is_running(self, name: str) -> bool:
        """Return whether any run is at work there. One of the page's counts even before it has taken the lock."""
        return self.can_stop(name) or Workspace(name, self._project).is_running

    def progress(self, name: str) -> str:
        """Say what the page's run has last done, if it is at work."""
        run = self._runs.get(name)
        event = run.latest_event()[0] if run and run.process.poll() is None else None
        if isinstance(event, events.Notice):
            return describe(event.text, event.remedy)
        return "" if event is None or isinstance(event, events.Ended) else str(event)

    def error(self, name: str) -> str:
        """Say why the page's last run ended early, unless the work has moved on since."""
        run, record_file = self._runs.get(name), self._project.workspace(name).record_file
        if run is None or run.process.poll() is None:
            return ""
        ended, ended_at = run.latest_event()
        if not isinstance(ended, events.Ended):
            return "The run was killed."
        has_moved_on = record_file.exists() and record_file.stat().st_mtime > ended_at
        return "" if has_moved_on else describe(ended.message, ended.remedy)

    def stop(self, name: str) -> None:
        if run := self._runs.pop(name, None):
            run.stop()

    def stop_all(self) -> None:
        for name in list(self._runs):
            self.stop(name)

    def forget(self, name: str) -> None:
        """Forget what the last run there was asked to do, and how it ended."""
        self.stop(name)
        self._orders.pop(name, None)

    def _begin(self, name: str, order: Running | Revising) -> None:
        self.stop(name)
        self._orders[name] = order
        self._runs[name] = _Run(self._project, name, self.consent.trust, order)


class _Run:
    """A run's process, as the page sees it. Its events go to a file, so a page that is suspended cannot block it."""

    def __init__(self, project: Project, name: str, trust: bool, order: Running | Revising) -> None:
        self._events = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 - `stop` closes it
        self._lock = threading.Lock()
        # -P keeps the current folder, where anyone may have saved a module, off the import path.
        command = [sys.executable, "-P", "-m", __name__, str(project.root), name]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=self._events, start_new_session=True)
        assert self.process.stdin
        with suppress(OSError):  # The process has died, which `Runs.error` reports.
            self.process.stdin.write(msgspec.json.encode([trust, order]) + b"\n")
            self.process.stdin.flush()

    def latest_event(self) -> tuple[events.Event | None, float]:
        """Return the last whole event, if there is one, and when it was written by the clock that dates files."""
        with self._lock:
            if self._events.closed:
                return None, 0
            self._events.seek(0)
            *lines, _unfinished = self._events.read().rsplit(b"\n", 2)
            return events.from_json(lines[-1]) if lines else None, os.fstat(self._events.fileno()).st_mtime

    def stop(self) -> None:
        """Ask the run to stop, and kill it if it does not."""
        try:
            self.process.communicate(timeout=_SECONDS_TO_STOP)  # This closes its standard input.
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        with self._lock:
            self._events.close()


async def _run_until_page_ends(workspace: Workspace, trust: bool, order: Running | Revising) -> None:
    # The page's two ends move to descriptors of their own. Then nothing else can print among the events, and on
    # Windows the waiting read cannot block whatever else touches standard input.
    page_pipe, event_file = os.dup(0), os.fdopen(os.dup(1), "w", encoding="utf-8")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def send(event: events.Event) -> None:
        if not isinstance(event, _EVENTS_NOT_SHOWN):
            print(events.to_json(event), file=event_file, flush=True)

    def cancel_when_pipe_closes() -> None:
        os.read(page_pipe, 1)
        with suppress(RuntimeError):  # The loop has closed, since the run is over.
            loop.call_soon_threadsafe(run.cancel)
        time.sleep(_SECONDS_TO_STOP)
        os._exit(1)

    loop = asyncio.get_running_loop()
    run: asyncio.Task[RunResult | Revision] = asyncio.create_task(
        order.carry_out(workspace, Consent(trust=trust), send)
    )
    threading.Thread(target=cancel_when_pipe_closes, daemon=True).start()
    if sys.platform != "win32":
        loop.add_signal_handler(signal.SIGTERM, run.cancel)
    error = (await run).error
    if error and not isinstance(error, OnetaskError | OSError):
        raise error  # It is a fault of onetask's own, whose traceback belongs in the page's terminal.


if __name__ == "__main__":
    told = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[bool, Running | Revising])
    with suppress(asyncio.CancelledError, OnetaskError):  # The last event has told the page of these.
        asyncio.run(_run_until_page_ends(Workspace(sys.argv[2], sys.argv[1]), *told))
