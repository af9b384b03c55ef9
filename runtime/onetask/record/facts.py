"""What a record's lines add up to. docs/files.md describes each kind of line."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from onetask.errors import Problem
from onetask.models import Usage
from onetask.project.lines import Line


@dataclass(frozen=True)
class Settings:
    """What a workspace remembers until it is given anew."""

    workflow: str
    model: str | None = None
    budget: float | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Try:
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
        self.wrote: dict[str, Try] = {}
        self.missed: dict[str, Try] = {}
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
        done = Try(**{name: line[name] for name in Try.__dataclass_fields__})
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
