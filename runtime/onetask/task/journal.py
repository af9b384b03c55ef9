"""One conversation on disk: its opening, then each reply and tool result, written before it is acted on."""

from __future__ import annotations

import glob
from collections import deque
from pathlib import Path
from typing import NamedTuple

from onetask.models import Usage
from onetask.project.lines import Line, Lines
from onetask.project.retrying import despite_deletion


class Bill(NamedTuple):
    who: str  # the step, gate or agent at the top
    call: str
    model: str
    usage: Usage
    under: tuple[str, ...] = ()  # the subagents from there down to the one that called, each as `name#id`

    @classmethod
    def read(cls, line: Line) -> Bill:
        return cls(line["who"], line["call"], line["model"], Usage(**line["usage"]), tuple(line.get("under", ())))

    def stored(self) -> Line:
        below = {"under": self.under} if self.under else {}
        return {"who": self.who, "call": self.call, "model": self.model, "usage": vars(self.usage), **below}


class Journal:
    """With no path it keeps nothing."""

    def __init__(self, path: Path | None, name: str) -> None:
        self._lines = Lines(path, name, "Delete the file; its calls will be made again.") if path else None
        # What an earlier process left, and has not been replayed yet.
        self.past = deque(self._lines.read() if self._lines else ())
        self._held: list[Line] = []
        self._written = list(self.past)

    def replay(self, kind: str) -> Line | None:
        """The next line of the past, if it is of this kind."""
        return self.past.popleft() if self.past and self.past[0]["kind"] == kind else None

    def bills(self) -> list[Bill]:
        return [Bill.read(line) for line in self.past if line["kind"] == "reply" and "who" in line]

    def hold(self, kind: str, **values: object) -> None:
        """Write this line together with the next one."""
        self._held.append({"kind": kind, **values})

    def write(self, kind: str, **values: object) -> None:
        lines, self._held = [*self._held, {"kind": kind, **values}], []
        if file := self._lines:
            self._written += lines
            despite_deletion(lambda: self._append(file, lines))

    def _append(self, file: Lines, lines: list[Line]) -> None:
        if file.was_cut():  # as when `.onetask/` is deleted; the end of a journal is no use without its start
            file.start_again()
            lines = self._written
        file.append(*lines)


def beneath(path: Path | None, name: str) -> Path | None:
    """The journal of a conversation that this one starts."""
    return path and path.with_name(f"{path.stem}.{name}.jsonl")


def all_beneath(path: Path | None, start: str = "") -> list[Path]:
    """Those whose names begin so, and all that they started in turn."""
    return sorted(path.parent.glob(f"{glob.escape(path.stem)}.{start}*.jsonl")) if path else []


def bills_in(paths: list[Path]) -> list[Bill]:
    return [bill for path in paths for bill in Journal(path, str(path)).bills()]
