"""A workspace's record: who made each file, from which inputs, and at what cost."""

from __future__ import annotations

import hashlib
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from onetask.agent.journal import Bill
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.models import Catalog, Usage
from onetask.models.catalog import UnknownModel
from onetask.models.economy import IN_ECONOMY, at_half_price
from onetask.project import Project, WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import JsonLinesFile, Line, digest_bytes, format_time, now, retry_if_deleted, write_atomic


@dataclass(frozen=True)
class Settings:
    """What a workspace remembers until it is given anew."""

    workflow: str
    model: str | None = None
    budget: float | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    """A writer's finished turn: it `wrote` its files, or `missed` with a reply that could not be used."""

    inputs: dict[str, str]
    rules: str
    attempt: int
    files: dict[str, str]
    notes: list[str]
    problems: list[str] = field(default_factory=list)
    reply: str | None = None  # where history keeps a reply that missed


@dataclass(frozen=True)
class Feedback:
    """What a verdict tells the writer of one file."""

    gate: str  # its key, with the item
    verdict: str  # its comment's file
    file: str
    summary: str
    findings: list[dict[str, str]]


@dataclass(frozen=True)
class Call:
    who: str
    turn: int  # of that step or gate
    model: str
    usage: Usage


class Facts:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.id = ""  # names this workspace's journals, so that a new workspace of the same name replays none
        self.settings: Settings | None = None
        self.owned: dict[str, set[str]] = {}  # for each path, the digests that are the runtime's own
        self.wrote: dict[str, Turn] = {}
        self.missed: dict[str, Turn] = {}
        self.unfinished: dict[str, tuple[int, str]] = {}  # the attempt and journal of a writer that began to save
        # For a step whose files no writer made: its inputs, and those files, when they were first checked.
        self.found: dict[str, tuple[dict[str, str], list[str]]] = {}
        # For each step, the files that its writer had to leave alone, and the inputs that they were made from.
        self.kept: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        self.made_by_checks: dict[str, list[str]] = defaultdict(list)
        self.left_behind: set[str] = set()  # files that stay on disk though no step writes them any more
        self.turns: Counter[str] = Counter()
        self.answered: set[str] = set()
        self.feedback: dict[str, list[Feedback]] = defaultdict(list)
        self.sent: dict[str, list[str]] = defaultdict(list)  # the verdicts that each gate has sent back
        self.checked: dict[str, tuple[str, list[Problem]]] = {}
        self.calls: dict[str, Call] = {}
        self.edits: dict[str, str] = {}  # for each path, the person's version that was last seen there
        self.redo: dict[str, dict[str, str]] = {}  # steps still to be made afresh, and the files that they may replace
        self.rejudge: dict[str, str] = {}  # for a gate, the id of the `redo` that its verdict must have heard
        self.redone: dict[str, str] = {}  # for a path, the id of its last `redo`, which is a person's word on it
        self.redo_under_way: list[str] = []  # what the last `--redo` named, until all of it has come to its end
        self.written_since_keep: set[str] | None = None  # None unless a run with `--keep` has yet to end
        self.also_current: dict[str, list[dict[str, str]]] = defaultdict(list)  # a step's inputs before each `--keep`
        self.upheld: dict[str, dict[str, Any]] = {}  # for a gate: a verdict, and what else it is taken to hold for
        self.stopped: Line | None = None  # why the last run did not come to its end
        self.reviewing = False  # whether the last run was to pause after each milestone
        self.decisions = 0
        self.base: str | None = None  # the commit that the repository was cloned at
        self.returns: dict[str, Line] = {}  # for a gate, its last going back to an earlier iteration
        self.delivered: Line | None = None

    def files_of(self, who: str) -> list[str]:
        if who not in self.wrote:
            return self.found[who][1] if who in self.found else []
        return [*self.wrote[who].files, *self.kept[who]]

    def is_own(self, path: str, digest: str) -> bool:
        return digest in self.owned.get(path, ())

    def _apply(self, line: Line) -> None:
        self.lines.append(line)
        who = line.get("who", "")
        match line["kind"]:
            case "settings":
                self.id = line["id"]
                self.settings = Settings(line["workflow"], line["model"], line["budget"], dict(line["options"]))
            case "spent" if line["call"] not in self.calls:
                self.calls[line["call"]] = Call(who, self.turns[who], line["model"], Usage(**line["usage"]))
                self.stopped = None
            case "claimed":
                self._note_claim(who, line)
            case "wrote" | "missed" | "yielded":
                self._end_turn(who, line)
            case "checked":
                self._note_checks(who, line)
            case "judged":
                self.turns[who] += 1
            case "sent":
                self.sent[who].append(line["verdict"])
                for writer, notes in line["feedback"].items():
                    self.feedback[writer] += [Feedback(**note) for note in notes]
            case "retired":
                self._forget(who, line["files"])
                self.left_behind.update(line["kept"])
            case _:
                self._note_persons_part(line)

    def _note_claim(self, who: str, line: Line) -> None:
        self.owned.setdefault(line["path"], set()).add(line["digest"])
        if line.get("by_check"):
            self.made_by_checks[who].append(line["path"])
        else:
            self.unfinished[who] = line["attempt"], line["journal"]
        if self.written_since_keep is not None:
            self.written_since_keep.add(line["path"])

    def _note_persons_part(self, line: Line) -> None:
        match line["kind"]:
            case "edited":
                self.edits[line["path"]] = line["digest"]
                self._withdraw_redo([line["path"]], unless=line["digest"])
            case "restored" | "saved":
                self.edits[line["path"]] = line["digest"]
                self.owned.pop(line["path"], None)  # a person chose it, whoever made it
                self._withdraw_redo([line["path"]])
            case "decided":
                self.decisions += 1
                self._withdraw_redo(line["approved"])
            case "settled":
                self.answered.update(line["notes"])
            case _:
                self._note_runs_choices(line)

    def _note_runs_choices(self, line: Line) -> None:
        match line["kind"]:
            case "review":
                self.reviewing = line["on"]
            case "redo":
                self._note_redo(line)
            case "kept":
                self._note_keeping(line)
            case "ended" if line["reason"]:
                self.stopped = line
            case "ended":
                self.stopped = self.written_since_keep = None
                self.redo_under_way = self.redo_under_way if self.redo.keys() - self.missed.keys() else []
            case _:
                self._note_repository(line)

    def _note_repository(self, line: Line) -> None:
        match line["kind"]:
            case "cloned":
                self.base, self.delivered = line["commit"], None
                for who in line["steps"]:  # what they wrote there is gone
                    self._forget(who, [])
            case "adopted":
                for path, digest in line["files"].items():
                    self.owned.setdefault(path, set()).add(digest)
            case "returning" | "returned":
                self.returns[line["who"]] = line
            case "delivered":
                self.delivered = line

    def _withdraw_redo(self, paths: list[str], unless: str | None = None) -> None:
        for who, files in list(self.redo.items()):
            left = {path: digest for path, digest in files.items() if path not in paths or digest == unless}
            self.redo[who] = left
            if files and not left:
                del self.redo[who]

    def _note_redo(self, line: Line) -> None:
        for who, files in line["steps"].items():
            self.redo[who] = dict(files)
            self.redone |= dict.fromkeys(files, line["id"])
            self.turns[who] += 1
            for state in (self.missed, self.unfinished, self.feedback):
                state.pop(who, None)
        for who in line["gates"]:
            self.rejudge[who] = line["id"]
            self.upheld.pop(who, None)
        self.redo_under_way = list(line["names"])

    def _note_keeping(self, line: Line) -> None:
        for who, taken in line["steps"].items():
            inputs = dict(taken["inputs"])
            if who in self.wrote:
                self.also_current[who].append(self.wrote[who].inputs)
                self.wrote[who] = replace(self.wrote[who], inputs=inputs)
            else:
                self.found[who] = inputs, list(taken["files"])
            self.kept[who] = dict.fromkeys(self.kept[who], inputs)
            self.missed.pop(who, None)
            if self.redo.pop(who, None) is not None:
                self.redo_under_way = []
        for who, taken in line["gates"].items():
            self.upheld[who] = {key: taken[key] for key in ("verdict", "prompt", "model", "read")}
        self.written_since_keep = self.written_since_keep or set()

    def _note_checks(self, who: str, line: Line) -> None:
        self.checked[who] = line["of"], [Problem(**problem) for problem in line["problems"]]
        if "inputs" in line:
            self.found[who] = dict(line["inputs"]), list(line["files"])

    def _end_turn(self, who: str, line: Line) -> None:
        self.turns[who] += 1
        self.unfinished.pop(who, None)
        self.missed.pop(who, None)
        done = Turn(**{name: line[name] for name in Turn.__dataclass_fields__})
        if line["kind"] == "missed":
            self.missed[who] = done
            return
        self.answered.update(done.notes)
        self.feedback.pop(who, None)
        self.redo.pop(who, None)
        if line["kind"] == "wrote":
            before = self.wrote[who].inputs if who in self.wrote else done.inputs
            self.kept[who] = {path: self.kept[who].get(path, before) for path in line["kept"]}
            self.wrote[who] = done
            self.also_current.pop(who, None)
            for path, digest in done.files.items():
                self.owned[path] = {digest}
                self.edits.pop(path, None)

    def _forget(self, who: str, paths: list[str]) -> None:
        for state in (
            self.wrote,
            self.missed,
            self.unfinished,
            self.feedback,
            self.checked,
            self.found,
            self.kept,
            self.redo,
            self.also_current,
            self.made_by_checks,
        ):
            state.pop(who, None)
        for path in paths:
            self.owned.pop(path, None)


def save_version(project: Project, name: str, raw: bytes, synced: bool = True) -> str:
    """Keep these bytes as a version of the project's file `name`. Returns the name of the copy."""
    copy = project.private("history", name, hashlib.sha256(raw).hexdigest()[:16] + PurePosixPath(name).suffix[:40])

    def write() -> None:
        if not copy.exists() or copy.read_bytes() != raw:
            write_atomic(copy, raw, synced=synced)

    retry_if_deleted(write)
    return project.name_of(copy)


def saved_versions(project: Project, name: str) -> dict[str, Path]:
    """The copies of that file by their digests, oldest first."""
    copies = (one for one in (project.root / ".onetask/history" / name).glob("[0-9a-f]" * 16 + "*") if one.is_file())
    return {digest_bytes(one.read_bytes()): one for one in sorted(copies, key=lambda one: one.stat().st_mtime)}


_MEND = "Restore it from git, or remove the damaged line."
_DERIVED = ("spent", "wrote", "checked", "judged")  # these can be worked out again, so they need not wait for the disk


class Record(Facts):
    def __init__(self, workspace: WorkspacePaths) -> None:
        super().__init__()
        self._workspace = workspace
        self._lines = JsonLinesFile(workspace.record_file, workspace.project.name_of(workspace.record_file), _MEND)
        self._unsaved: list[Line] = []
        self.refresh()

    def refresh(self) -> None:
        if self._lines.was_cut():
            raise OnetaskError(
                f"{self._lines.name} was deleted or cut short while this command was at work, so it has stopped. "
                "Restore the workspace if you can, and type the same command again."
            )
        for line in self._lines.read():
            try:
                self._apply(line)
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                raise BadInput(Problem(self._lines.name, len(self.lines), "this line is damaged", _MEND)) from error

    def add(self, kind: str, **values: Any) -> None:
        self.add_all(kind, [values])

    def add_all(self, kind: str, each: Sequence[dict[str, Any]]) -> None:
        """With one wait for the disk."""
        if lines := [{"kind": kind, "at": now(), **values} for values in each]:
            self._append(*lines)
        for line in lines:
            self._apply(line)

    def suppose(self, kind: str, **values: Any) -> None:
        """Know this line, but store it only at `confirm`."""
        self._unsaved.append({"kind": kind, "at": now(), **values})
        self._apply(self._unsaved[-1])

    def confirm(self) -> None:
        if self._unsaved:
            self._append(*self._unsaved)
            self._unsaved = []

    def _append(self, *lines: Line) -> None:
        with self._workspace.project.lock(f"records/{self._workspace.name}"):  # `approve` appends during a run
            self.refresh()
            self._lines.append(*lines, synced=any(line["kind"] not in _DERIVED for line in lines))

    def remember(self, settings: Settings) -> None:
        if settings != self.settings:
            self.add("settings", id=self.id or secrets.token_hex(6), **asdict(settings))

    def pay(self, bill: Bill) -> bool:
        """Returns whether the call was not on record yet."""
        if is_new := bill.call not in self.calls:
            self.add("spent", **bill.stored())
        return is_new

    def save_edit(self, content: Content) -> None:
        """If this is a person's version that is not on record yet, keep it."""
        path, workspace = content.path, self._workspace
        if not self.is_own(path, content.digest) and self.edits.get(path) != content.digest:
            save_version(workspace.project, workspace.file_name(path), content.raw)
            saved = format_time(file.stat().st_mtime) if (file := workspace.folder / path).exists() else now()
            self.add("edited", path=path, digest=content.digest, saved=saved)


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    usage: Usage = Usage()  # noqa: RUF009 - it is frozen
    known_usd: float = 0.0  # of the calls whose price is known; `usage.usd` is None if there are others

    @classmethod
    def of(cls, usage: Usage, calls: int = 1) -> Cost:
        return cls(calls, usage, usage.usd or 0)

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.calls + other.calls, self.usage + other.usage, self.known_usd + other.known_usd)


class Spending:
    """A call keeps the price of its day. One that had none takes what its model has been given since."""

    def __init__(self, calls: Iterable[Call], catalog: Catalog) -> None:
        self.calls = [_priced(call, catalog) if call.usage.usd is None else call for call in calls]
        self.total = sum((Cost.of(call.usage) for call in self.calls), Cost())

    def by(self, name_of: Callable[[Call], str]) -> dict[str, Cost]:
        costs: dict[str, Cost] = {}
        for call in self.calls:
            costs[name_of(call)] = costs.get(name_of(call), Cost()) + Cost.of(call.usage)
        return costs


def entry_of(call: Call) -> str:
    return call.who.partition("/")[0]


def _priced(call: Call, catalog: Catalog) -> Call:
    with suppress(UnknownModel):
        model = catalog.find(name := call.model.removesuffix(IN_ECONOMY))
        return replace(call, usage=(model if name == call.model else at_half_price(model)).priced(call.usage))
    return call
