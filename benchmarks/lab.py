"""Running one program against a stand-in, apart from the user's keys and settings, and reading what it cost."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from support.standin import StandIn, Tally

PROGRAMS = Path(__file__).parent / "programs"
AGENTS = Path(sysconfig.get_path("scripts")) / "agents"
ONETASK, BARE = "onetask", "Bare SDK"
PEERS = {
    BARE: PROGRAMS / "peer_bare.py",
    "Pydantic AI": PROGRAMS / "peer_pydantic_ai.py",
    "LangGraph": PROGRAMS / "peer_langgraph.py",
}
CONTENDERS = (*PEERS, ONETASK)
_PATIENCE = 3600
# Only these are passed on, so no key, proxy, tracing or PYTHONDONTWRITEBYTECODE reaches a child.
_INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "TMPDIR")

_Found = TypeVar("_Found")


class NotDone(Exception):
    """A program did not do the work that it was being measured on."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotDone(otherwise)


@dataclass(frozen=True)
class Trial:
    """One process, and what the stand-in saw of it. Times are in seconds and sizes in bytes."""

    began: float
    ended: float
    cpu: float
    peak: int
    output: str
    tally: Tally

    @property
    def wall(self) -> float:
        return self.ended - self.began


@dataclass(frozen=True)
class Site:
    """A new working folder and a new home. With `profile`, each program that runs there leaves one at that path."""

    root: Path
    profile: Path | None = None
    checkout: Path | None = None  # of another version of onetask, to run in place of the installed one

    @property
    def project(self) -> Path:
        return self.root / "project"

    def lay_out(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")

    def disk(self) -> int:
        return sum(path.stat().st_size for path in self.root.rglob("*") if path.is_file())

    def run(self, script: Sequence[str | Path], server: StandIn, exits: Sequence[int] = (0,)) -> Trial:
        """Run a Python script with its arguments, serving it from a stand-in that has not been used yet."""
        profiler: list[str | Path] = [PROGRAMS / "profiled.py", self.profile] if self.profile else []
        for folder in (self.project, self.root / "home"):
            folder.mkdir(parents=True, exist_ok=True)
        with server, tempfile.TemporaryDirectory() as scratch:
            code, began, ended, cpu, peak = self._meter([sys.executable, *profiler, *script], server.url, Path(scratch))
            output, errors = (Path(scratch, name).read_text(errors="replace") for name in ("stdout", "stderr"))
        said = f"{' '.join(map(str, script))} exited with {code}, saying:\n{output[-2000:]}{errors[-2000:]}"
        require(not server.tally.faults, f"The stand-in could not answer: {server.tally.faults[:3]}. {said}")
        require(int(code) in exits, said)
        require(server.tally.streamed == server.tally.replies, f"Not every call was streamed. {said}")
        return Trial(float(began), float(ended), float(cpu), int(peak), output, server.tally)

    def _meter(self, command: list[str | Path], url: str, scratch: Path) -> list[str]:
        with (scratch / "stdout").open("wb") as stdout, (scratch / "stderr").open("wb") as stderr:
            meter = subprocess.Popen(
                [sys.executable, "-I", "-S", PROGRAMS / "meter.py", scratch / "report", *command],
                cwd=self.project,
                env=self.environment(url),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        try:
            require(meter.wait(_PATIENCE) == 0, f"The meter failed: {(scratch / 'stderr').read_text()}")
        finally:
            if meter.returncode is None:
                os.killpg(meter.pid, signal.SIGKILL)
                meter.wait()
        return (scratch / "report").read_text().split()

    def environment(self, url: str) -> dict[str, str]:
        code = {"PYTHONPATH": str(self.checkout / "runtime")} if self.checkout else {}
        return {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            **code,
            "ANTHROPIC_API_KEY": "not-a-key",
            "ANTHROPIC_BASE_URL": url,
            "HOME": str(self.root / "home"),
            "XDG_CACHE_HOME": str(self.root / "home/.cache"),
            "NO_PROXY": "*",
            "ONETASK_AUTHOR": "teacher",
        }


@contextmanager
def new_site() -> Iterator[Site]:
    with tempfile.TemporaryDirectory(prefix="onetask-bench-") as root:
        yield Site(Path(root))


def interleave(repeats: int, runs: Mapping[str, Callable[[Site], _Found]]) -> dict[str, list[_Found]]:
    """Each run in turn at a new site, and then all again, so that a slow spell of the machine falls on all alike."""
    found: dict[str, list[_Found]] = {name: [] for name in runs}
    for repeat in range(1, repeats + 1):
        for name, run in runs.items():
            print(f"  {repeat} of {repeats}: {name}", file=sys.stderr)
            with new_site() as site:
                found[name].append(run(site))
    return found
