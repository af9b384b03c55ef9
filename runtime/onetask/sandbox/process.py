"""Starting and stopping a child process."""

from __future__ import annotations

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

_SECRET = re.compile(r"^(ANTHROPIC|OPENAI)_|KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.I)
_KEPT_BYTES = 4000  # of each end of a process's output


class Tethered:
    """A process that ends with this one. Its output goes to a nameless file, so it never blocks on a full pipe."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], cwd: Path | None = None) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py")), *command],
            cwd=cwd,
            env={**{name: value for name, value in os.environ.items() if not _SECRET.search(name)}, **env},
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # so that a signal to the runtime's group leaves the tether to clean up
        )

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def stop(self) -> str:
        """End the process, and return the head and tail of what it printed."""
        self._process.communicate()
        if self._output.closed:
            return ""
        with self._output as output:
            size = output.seek(0, os.SEEK_END)
            output.seek(0)
            raw = output.read(_KEPT_BYTES)
            if size > 2 * _KEPT_BYTES:
                output.seek(-_KEPT_BYTES, os.SEEK_END)
                raw += b"\n[...]\n"
            return (raw + output.read(_KEPT_BYTES)).decode(errors="replace").replace("\0", "").strip()


async def run_shell(command: str, env: Mapping[str, str], cwd: Path, seconds: float) -> tuple[int | None, str]:
    """The exit code, or None if time ran out, and the output."""
    process, deadline = Tethered(["sh", "-c", command], env, cwd), time.monotonic() + seconds
    try:
        while (code := process.exit_code) is None and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
    finally:
        output = process.stop()
    return code, output
