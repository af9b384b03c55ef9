"""Runs that the page starts. Each is `agents run`, in a process of its own that ends with the page's."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from onetask.engine.prepare import is_running
from onetask.engine.snapshot import Snapshot
from onetask.project import Project, WorkspacePaths
from onetask.views.reader import without_commands

_SECONDS_TO_STOP = 15
_TAIL_BYTES = 20_000


@dataclass(frozen=True)
class _Run:
    process: subprocess.Popen[bytes]
    log: IO[bytes]

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.log.close()


class Runs:
    def __init__(self, project: Project, flags: Sequence[str] = ()) -> None:
        """`flags` are given to every run."""
        self._project, self._flags = project, flags
        self._started: dict[str, _Run] = {}

    def start(self, state: Snapshot, flags: Sequence[str]) -> None:
        # -P keeps the current folder, where anyone may have saved a module, off the import path.
        command = [sys.executable, "-P", "-m", "onetask.cli.tethered", "-C", str(self._project.root), "run"]
        command += [f"--workspace={state.workspace.name}", *self._flags, *flags, "--", state.workflow.name]
        log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lasts as long as the run is remembered
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,  # nothing is sent: the run stops when it closes
            stdout=subprocess.DEVNULL,
            stderr=log,
            env=environment,
            start_new_session=True,
        )
        if earlier := self._started.get(state.workspace.name):
            earlier.close()
        self._started[state.workspace.name] = _Run(process, log)

    def is_ours(self, name: str) -> bool:
        return name in self._started and self._started[name].process.poll() is None

    def is_at_work(self, state: Snapshot) -> bool:
        return self.is_ours(state.workspace.name) or is_running(state)

    def progress(self, name: str) -> str:
        """The last line of progress of a run that is at work."""
        return self._tail(name).strip().rpartition("\n")[2] if self.is_ours(name) else ""

    def error(self, paths: WorkspacePaths) -> str:
        """Why the page's last run stopped, unless the work has moved on since."""
        run, record = self._started.get(paths.name), paths.record_file
        if run is None or run.process.poll() is None:
            return ""
        if run.process.returncode < 0:
            return "The run was killed."
        found = re.search(r"(?ms)^(?:error|Error): (.*)", self._tail(paths.name))
        is_old = record.exists() and record.stat().st_mtime > os.fstat(run.log.fileno()).st_mtime
        return without_commands(found[1]).strip() if found and not is_old else ""

    def stop(self, name: str) -> None:
        if self.is_ours(name):
            process = self._started[name].process
            process.terminate()
            try:
                process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()
            self._started.pop(name).close()

    def stop_all(self) -> None:
        for name in list(self._started):
            self.stop(name)

    def _tail(self, name: str) -> str:
        log = self._started[name].log
        log.seek(max(os.fstat(log.fileno()).st_size - _TAIL_BYTES, 0))
        return log.read().decode(errors="replace")
