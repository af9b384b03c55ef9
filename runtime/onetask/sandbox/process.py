"""Starts and stops child processes, which never outlive the runtime."""

import asyncio
import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
# A cloud's region and profile stay: without them, its tools would act on another account.
_CLOUD_SECRET = r"^AZURE_.*(CERTIFICATE|CONNECTION_STRING)|^(IDENTITY|MSI)_(ENDPOINT|HEADER)$|^CLOUDSDK_AUTH_"
_SECRET = re.compile(
    rf"^(ANTHROPIC|OPENAI)_|KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^(OTEL_.*HEADERS|TEMPORAL_)|{_CLOUD_SECRET}", re.I
)
_STYLES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\0")
KEPT_BYTES = 8000
_DRAIN_SECONDS = 2  # a stray process may still hold the pipe

# The arguments of `Popen` that keep the terminal's Ctrl-C from a child, which its parent then stops in good order.
OWN_GROUP: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

# These scripts run outside the sandbox, so they are read on import, before any command can have changed them.
_TETHER, BRIDGE = (
    [os.path.realpath(sys.executable), "-I", "-S", "-c", Path(__file__).with_name(name).read_text("utf-8")]
    for name in ("tether.py", "bridge.py")
)


def tethered(command: Sequence[str], relay: bool = False, pulse: Path | None = None) -> list[str]:
    """Wraps a command so that it is killed when its standard input closes. With `relay`, that input is passed on."""
    return [*_TETHER, "relay" if relay else "hold", str(pulse or ""), *command]


def without_secrets() -> dict[str, str]:
    """Returns the environment without the variables whose names suggest a key."""
    return {name: value for name, value in os.environ.items() if not _SECRET.search(name)}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Starts work that may hang. Unlike an executor's thread, this one does not hold up the exit after Ctrl-C."""
    outcome = Future[T]()
    outcome.set_running_or_notify_cancel()  # so that one who gives up waiting does not cancel it for others

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


class Output:
    """What a process has printed since it was last taken. Only the start and the end are stored."""

    def __init__(self, kept_bytes: int) -> None:
        self._half, self._lock = kept_bytes // 2, threading.Lock()
        self._head, self._tail, self._size = b"", b"", 0

    def add(self, piece: bytes) -> None:
        with self._lock:
            room = self._half - len(self._head)
            self._head, self._tail = self._head + piece[:room], (self._tail + piece[room:])[-self._half :]
            self._size += len(piece)

    def take(self) -> str:
        with self._lock:
            lost = self._size - len(self._head) - len(self._tail)
            raw = self._head + (f"\n[... {lost:,} bytes ...]\n".encode() if lost else b"") + self._tail
            self._head, self._tail, self._size = b"", b"", 0
        return _STYLES.sub("", raw.decode(errors="replace")).strip("\n").rstrip()


class ChildProcess:
    """A process that is killed when this one ends. `env` is the whole of its environment."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: Path | None = None,
        kept_bytes: int = KEPT_BYTES,
        pulse: Path | None = None,
    ) -> None:
        self.output = Output(kept_bytes)
        self._process = subprocess.Popen(
            tethered(command, pulse=pulse),
            bufsize=0,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **OWN_GROUP,  # so that a signal to the runtime's group leaves the tether to clean up
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._ended = in_thread(self._process.wait)

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    async def wait(self, seconds: float) -> int | None:
        """Returns the exit code, or None if the process is still running after that long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.wrap_future(self._ended)
        return self.exit_code

    async def first_output(self) -> str:
        """Waits until it prints something, and returns that. It is empty if the process ends first."""
        while not (output := self.output.take()) and self.exit_code is None:
            await self.wait(0.005)
        return output

    def finish(self, seconds: float) -> int | None:
        """Like `wait`, for a caller with no event loop."""
        with suppress(TimeoutError):
            self._ended.result(seconds)
        return self.exit_code

    def stop(self) -> str:
        """Ends the process, and returns what it printed."""
        assert self._process.stdin
        self._process.stdin.close()
        self._ended.result()
        self._reader.join(_DRAIN_SECONDS)
        return self.output.take()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while piece := pipe.read(65536):
                self.output.add(piece)
