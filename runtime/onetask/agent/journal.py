"""Conversations on disk. Each reply and tool result is written before it is acted on."""

from __future__ import annotations

import glob
import json
import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from onetask.agent.context import recall, without_images
from onetask.errors import BadInput, Problem
from onetask.library import Library
from onetask.models import Message, Usage
from onetask.project import cache_folder
from onetask.project.files import (
    FORMAT,
    JsonLinesFile,
    Line,
    digest,
    now,
    require_known_format,
    retry_if_deleted,
    write_atomic,
)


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
        self._lines = JsonLinesFile(path, name, "Delete the file; its calls will be made again.") if path else None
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
            retry_if_deleted(lambda: self._append(file, lines))

    def _append(self, file: JsonLinesFile, lines: list[Line]) -> None:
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


_KEPT_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class SavedConversation:
    """What one command asked, so that it can be resumed. At its end, its part joins `earlier` and `spent`."""

    agent: str
    key: str  # of its journal
    task: str
    piped: str
    first_task: str
    inputs: dict[str, Any]
    model: str | None
    earlier: list[Message] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # said after the task
    ending: str | None = None  # the stop reason
    spent: list[dict[str, Any]] = field(default_factory=list)
    at: str = field(default_factory=now)

    @property
    def journal(self) -> Path:
        return cache_folder() / "journals" / f"{self.key}.jsonl"

    def bills(self) -> list[Bill]:
        journals = [] if self.ending else [self.journal, *all_beneath(self.journal)]
        return [*map(Bill.read, self.spent), *bills_in(journals)]

    def turns(self, library: Library) -> list[Message]:
        lines = () if self.ending else Journal(self.journal, str(self.journal)).past
        return recall(lines, library) or self.earlier

    def ended(self, ending: str, library: Library) -> SavedConversation:
        turns = [without_images(one) if ending == "request_refused" else one for one in self.turns(library)]
        return replace(self, earlier=turns, ending=ending, spent=[one.stored() for one in self.bills()])

    def drop_journals(self) -> None:
        for path in (self.journal, *all_beneath(self.journal)):
            path.unlink(missing_ok=True)


class SavedConversations:
    def __init__(self, folder: Path) -> None:
        self._place = cache_folder() / "conversations" / digest(str(folder.resolve()))

    def all(self) -> list[SavedConversation]:
        return sorted(map(_read, self._place.glob("*.json")), key=lambda one: one.at)

    def last(self, agent_file: str) -> SavedConversation | None:
        return _read(path) if (path := self._place / f"{digest(agent_file)}.json").exists() else None

    def put(self, agent_file: str, saved: SavedConversation) -> None:
        self._place.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomic(self._place / f"{digest(agent_file)}.json", json.dumps({"format": FORMAT, **vars(saved)}))

    def sweep(self) -> None:
        for path in (*self._place.parent.glob("*/*.json"), *(cache_folder() / "journals").glob("*.jsonl")):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()


@contextmanager
def lock_journal(saved: SavedConversation) -> Iterator[SavedConversation]:
    """With a journal of its own, if the same command is running twice at once."""
    from filelock import FileLock, Timeout  # on first use: `log` takes no lock

    saved.journal.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(saved.journal.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        saved = replace(saved, key=secrets.token_hex(8))
    try:
        yield saved
    finally:
        lock.release()


def _read(path: Path) -> SavedConversation:
    try:
        values = json.loads(path.read_bytes())
        require_known_format(values["format"], str(path))
        return SavedConversation(**{name: values[name] for name in SavedConversation.__dataclass_fields__})
    except (ValueError, TypeError, KeyError) as error:
        raise BadInput(Problem(str(path), None, "this saved conversation is damaged", "Delete the file.")) from error
