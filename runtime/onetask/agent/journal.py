"""Conversations on disk: the journal of one that is under way, and the last one of each agent that was invoked."""

import glob
import json
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

from onetask.errors import BadInput, Problem
from onetask.library import Library
from onetask.models import Block, Message, Usage
from onetask.models.protocol import append_blocks, portable
from onetask.project import cache_folder, files
from onetask.project.files import JsonLinesFile, Line, digest


class Bill(NamedTuple):
    """What one call to a model cost, and who made it."""

    who: str  # the step, gate or agent at the top
    call: str  # a random id
    model: str
    usage: Usage
    under: tuple[str, ...] = ()  # the subagents from the top down to the one that called, each as `name#id`

    @classmethod
    def read(cls, line: Line) -> Self:
        return cls(line["who"], line["call"], line["model"], Usage(**line["usage"]), tuple(line.get("under", ())))

    def stored(self) -> Line:
        under = {"under": self.under} if self.under else {}
        return {"who": self.who, "call": self.call, "model": self.model, "usage": vars(self.usage), **under}


class Journal:
    """One conversation, as lines of JSON. With no path it saves nothing. `name` is what errors call the file.

    The kinds of line are `opening`, `reply`, `result` and `summary`. Before a result there may be `began` (a tool that
    must not run twice has started) or `intent` (a file is about to be saved).
    """

    def __init__(self, path: Path | None, name: str | None = None) -> None:
        self.path = path
        hint = "Delete the file; its calls will be made again."
        self._file = JsonLinesFile(path, name or str(path), hint) if path else None
        self._lines = self._file.read() if self._file else []
        self.past = deque(self._lines)  # what an earlier process wrote, and has not been replayed yet
        self._pending: list[Line] = []

    @property
    def is_replaying(self) -> bool:
        return bool(self.past)

    @property
    def next_kind(self) -> str | None:
        return self.past[0]["kind"] if self.past else None

    def replay(self, kind: str) -> Line | None:
        """Take the next line of the past, if it is of this kind."""
        return self.past.popleft() if self.next_kind == kind else None

    def bills(self) -> list[Bill]:
        return [Bill.read(line) for line in self.past if line["kind"] == "reply" and "who" in line]

    def write_with_next(self, kind: str, **values: object) -> None:
        self._pending.append({"kind": kind, **values})

    def write(self, kind: str, **values: object) -> None:
        lines, self._pending = [*self._pending, {"kind": kind, **values}], []
        if file := self._file:
            self._lines += lines
            files.retry_if_deleted(lambda: self._append(file, lines))

    def _append(self, file: JsonLinesFile, lines: list[Line]) -> None:
        if file.was_cut():  # as when `.onetask/` is deleted; the end of a journal is no use without its start
            file.start_again()
            lines = self._lines
        file.append(*lines)


def subagent_journals(journal: Path | None, place: str = "") -> list[Path]:
    """Return the journals of a conversation's subagents whose places begin so, and of all that those started."""
    return sorted(journal.parent.glob(f"{glob.escape(journal.stem)}.{place}*.jsonl")) if journal else []


def bills_in(journals: Iterable[Path]) -> list[Bill]:
    return [bill for path in journals for bill in Journal(path).bills()]


@dataclass(frozen=True)
class SavedConversation:
    """What one `agents invoke` asked, so that it can be resumed or continued. These fields are stored by name."""

    agent: str
    key: str  # names its journal
    task: str
    piped: str  # standard input
    first_task: str  # of the whole conversation
    inputs: dict[str, Any]
    model: str | None
    earlier: list[Message] = field(default_factory=list)  # the turns before it; once it has ended, its own too
    notes: list[str] = field(default_factory=list)  # said after the task
    ending: str | None = None  # the stop reason
    spent: list[dict[str, Any]] = field(default_factory=list)  # the bills for `earlier`
    at: str = field(default_factory=files.now)

    @property
    def journal(self) -> Path:
        return cache_folder() / "journals" / f"{self.key}.jsonl"

    def bills(self) -> list[Bill]:
        journals = [] if self.ending else [self.journal, *subagent_journals(self.journal)]
        return [*map(Bill.read, self.spent), *bills_in(journals)]

    def messages(self, library: Library) -> list[Message]:
        lines = () if self.ending else Journal(self.journal).past
        return _messages_in(lines, library.message("tool_interrupted")) or self.earlier

    def ended(self, ending: str, library: Library) -> Self:
        """Return it with all that its journals hold, so that they can be deleted."""
        messages = [_without_images(one) if ending == "request_refused" else one for one in self.messages(library)]
        return replace(self, earlier=messages, ending=ending, spent=[bill.stored() for bill in self.bills()])

    def delete_journals(self) -> None:
        for path in (self.journal, *subagent_journals(self.journal)):
            path.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """Lock its journal. If the same command is running already, yield a copy that has a journal of its own."""
        from filelock import FileLock, Timeout  # on first use: `log` takes no lock

        self.journal.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock, saved = FileLock(self.journal.with_suffix(".lock")), self
        try:
            lock.acquire(timeout=0)
        except Timeout:
            saved = replace(self, key=secrets.token_hex(8))
        try:
            yield saved
        finally:
            lock.release()


class SavedConversations:
    """The last conversation of each agent in one folder. They are kept in the user's cache, to leave no litter."""

    def __init__(self, folder: Path) -> None:
        self._folder = cache_folder() / "conversations" / digest(str(folder.resolve()))

    def all(self) -> list[SavedConversation]:
        return sorted(map(self._read, self._folder.glob("*.json")), key=lambda saved: saved.at)

    def last(self, prompt_file: str) -> SavedConversation | None:
        path = self._folder / f"{digest(prompt_file)}.json"
        return self._read(path) if path.exists() else None

    def save(self, prompt_file: str, saved: SavedConversation) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        text = json.dumps({"format": files.FORMAT, **vars(saved)})
        files.write_atomic(self._folder / f"{digest(prompt_file)}.json", text)

    def delete_old(self) -> None:
        """Delete the conversations and journals, of any folder, that have not been touched for a month."""
        files.delete_old([*self._folder.parent.glob("*/*.json"), *(cache_folder() / "journals").glob("*.jsonl")])

    @staticmethod
    def _read(path: Path) -> SavedConversation:
        try:
            values = json.loads(path.read_bytes())
            files.require_known_format(values["format"], str(path))
            return SavedConversation(**{name: values[name] for name in SavedConversation.__dataclass_fields__})
        except (ValueError, TypeError, KeyError) as error:
            problem = Problem(str(path), None, "this saved conversation is damaged", "Delete the file.")
            raise BadInput(problem) from error


def _messages_in(lines: Iterable[Line], interrupted: str) -> list[Message]:
    """Return a journal's conversation, however it ended, in a form that any prompt, tools and model can go on from."""
    messages: list[Message] = []
    opening: list[Block] = []
    results: dict[str, Block] = {}  # for the calls of the latest reply
    lost = {"type": "tool_result", "content": [{"type": "text", "text": interrupted}]}
    for line, following in pairwise([*lines, {"kind": "end"}]):
        if line["kind"] == "opening":
            opening, messages = line["content"], list(line.get("earlier", ()))
            append_blocks(messages, "user", opening)
        elif line["kind"] == "summary":
            messages, results = [{"role": "user", "content": [*opening, *line["notes"]]}, *line["kept"]], {}
        elif line["kind"] == "result" and (call := line["result"]["tool_use_id"]) in results:
            results[call] = line["result"]
        elif line["kind"] == "reply":
            if line["stop"] == "max_tokens" and following["kind"] == "reply":  # it was asked for again
                continue
            append_blocks(messages, "user", list(results.values()))
            append_blocks(messages, "assistant", portable(line["blocks"]))
            calls = (block["id"] for block in line["blocks"] if block["type"] == "tool_use")
            results = {call: {**lost, "tool_use_id": call, "is_error": True} for call in calls}
    append_blocks(messages, "user", list(results.values()))
    return messages


def _without_images(message: Message) -> Message:
    def bare(result: Block) -> Block:
        return {**result, "content": [block for block in result["content"] if block["type"] != "image"]}

    blocks = [bare(block) if block["type"] == "tool_result" else block for block in message["content"]]
    return {"role": message["role"], "content": blocks}
