"""The ledger, from which the state of every change is read. docs/ledger.md describes each kind of line."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import EVALS
from onetask.project import EVOLVE, LEDGER, Project
from onetask.project.files import JsonLinesFile, Line, now
from onetask.project.paths import is_safe_name, normalize_path
from onetask.store.comments import Comment, Comments

CLARIFY, REVISE, REPAIR, RETAIN = "CLARIFY", "REVISE_SKILL", "REPAIR_OTHER_COMPONENT", "RETAIN_INCUMBENT"
PROMOTE, REJECT, INSUFFICIENT = "PROMOTE", "REJECT", "INSUFFICIENT_EVIDENCE"
DRAFTED, UNFINISHED, CONTRACT, PROMOTED, DISCARDED = "drafted", "unfinished", "contract", "promoted", "discarded"
_MEND = "Restore it from git, or remove the damaged line."
_LINEAGE = ("target", "parent", "version", "author", "note")
_KEYS = {
    "drafted": ("change", "target", "parent", "candidate", "step", "incidents", "seen"),
    "declined": ("step", "incidents"),
    "opened": ("change", "target", "parent", "request"),
    "settings": ("change", "given"),
    "sliced": ("change", "slices", "digests", "cases", "shown"),
    "diagnosed": ("change", "owner", "decision", "stopped", "evidence", "advice", "decisions", "asked", "heard"),
    "answered": ("change", "number", "id", "question", "answer"),
    "confirmed": ("change", "contract"),
    "proposed": ("change", "candidate", "summary", "diff"),
    "tried": ("change", "outcome", "why", "candidate", "candidates", "cases", "slices", "locked", "rollouts"),
    "promoted": ("change", *_LINEAGE),
    "discarded": ("change",),
    "deprecated": _LINEAGE,
    "rolled_back": _LINEAGE,
}


def _is_sound(line: Line) -> bool:
    is_whole = all(key in line for key in ("at", *_KEYS.get(line["kind"], ())))
    return (
        is_whole and is_safe_name(str(line.get("change", "a"))) and bool(normalize_path(str(line.get("target", "a"))))
    )


class Ledger:
    def __init__(self, project: Project) -> None:
        self.project, self.lines = project, list[Line]()
        self._file = JsonLinesFile(project.root / LEDGER, LEDGER, _MEND)
        self.refresh()

    def refresh(self) -> None:
        for line in self._file.read():
            self.lines.append(line)
            if not _is_sound(line):
                raise BadInput(Problem(LEDGER, len(self.lines), "this line is damaged", _MEND))

    def add(self, kind: str, **values: Any) -> Line:
        line = {"kind": kind, "at": now(), **values}
        assert _is_sound(line)
        with self.project.lock("ledger"):
            self.refresh()
            self._file.append(line)
        self.lines.append(line)
        return line

    def of_kind(self, *kinds: str) -> list[Line]:
        return [line for line in self.lines if line["kind"] in kinds]

    @property
    def changes(self) -> dict[str, Change]:
        """Oldest first."""
        return {line["change"]: Change(self, line) for line in self.of_kind("drafted", "opened")}

    def change(self, name: str) -> Change:
        """By its own name or its folder. A skill's name means its latest draft."""
        name, changes = name.removeprefix(f"{EVOLVE}/").rstrip("/"), self.changes
        drafts = [one for one in changes.values() if one.is_draft and Path(one.place).name == name]
        if found := drafts[-1] if drafts else changes.get(name):
            return found
        raise BadInput(f"There is no draft or change '{name}'. {suggest(name, changes) or 'There are none yet.'}")

    def lineage(self, place: str) -> list[Line]:
        return [line for line in self.of_kind("promoted", "deprecated", "rolled_back") if line["target"] == place]

    def free_name(self, stem: str, is_numbered: bool, taken: Collection[str] = ()) -> str:
        names = (f"{stem}-{n}" if n > 1 or is_numbered else stem for n in range(1, len(self.lines) + len(taken) + 2))
        return next(name for name in names if name not in self.changes and name not in taken)


@dataclass(frozen=True)
class Change:
    """A drafted skill, or a request to improve something."""

    ledger: Ledger
    opening: Line

    @property
    def name(self) -> str:
        return str(self.opening["change"])

    @property
    def place(self) -> str:
        return str(self.opening["target"])

    @property
    def is_draft(self) -> bool:
        return bool(self.opening["kind"] == "drafted")

    @property
    def address(self) -> str:
        return f"{EVOLVE}/{self.name}"

    @property
    def folder(self) -> Path:
        return self.ledger.project.root / self.address

    @property
    def runs(self) -> Path:
        return self.ledger.project.root / EVALS / EVOLVE / self.name

    @property
    def spent_file(self) -> Path:
        return self.runs / "spent.jsonl"

    def add(self, kind: str, **values: Any) -> Line:
        return self.ledger.add(kind, change=self.name, **values)

    def all(self, *kinds: str) -> list[Line]:
        return [line for line in self.ledger.of_kind(*kinds) if line.get("change") == self.name]

    def last(self, *kinds: str) -> Line:
        """Empty if there is none."""
        return next(reversed(self.all(*kinds)), {})

    @property
    def trials(self) -> dict[str, Line]:
        """For each version that decided a trial in which runs were made, the last such trial."""
        return {line["candidate"]: line for line in self.all("tried") if line["rollouts"]}

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for line in self.all("settings") for key, value in line["given"].items()}

    @property
    def without(self) -> Collection[str]:
        """The guards that a study has switched off."""
        return tuple(self.settings.get("without", ()))

    @property
    def stage(self) -> str:
        """A decision, an outcome, or one of the plain words above."""
        last = self.last("drafted", "diagnosed", "confirmed", "proposed", "tried", PROMOTED, DISCARDED)
        match last.get("kind"):
            case "drafted":
                return CONTRACT if self.all("sliced") else DRAFTED
            case "diagnosed":
                return CONTRACT if last["decision"] == REVISE else str(last["decision"])
            case "tried":
                return str(last["outcome"])
            case "promoted" | "discarded":
                return str(last["kind"])
        return UNFINISHED

    @property
    def is_closed(self) -> bool:
        return self.stage in (PROMOTED, DISCARDED)

    @property
    def waits(self) -> bool:
        """For a person."""
        return not self.is_closed and (self.is_draft or self.stage not in (REPAIR, RETAIN, REJECT))


def find_addressed(ledger: Ledger, given: str) -> tuple[Change, int | None] | None:
    """The change, and any question's number, that `evolve/NAME` or `evolve/NAME/qN` means."""
    found = re.fullmatch(rf"(?:comments/)?{EVOLVE}/([^/]+)/?(.*)", given)
    project, names = ledger.project, ledger.project.workspace_names()
    is_a_workspaces = EVOLVE in names or any((project.workspace(name).folder / EVOLVE).exists() for name in names)
    if not found or (found[1] not in ledger.changes and is_a_workspaces):
        return None
    change, number = ledger.change(found[1]), re.fullmatch(r"[qQ]?([0-9]{1,6})/?", found[2])
    if not (number or found[2] in ("", "REPORT.md", "contract.yaml")):
        raise BadInput(f"'{found[2]}' is no question. Write {change.address}/q1, or {change.address} for a remark.")
    return change, int(number[1]) if number else None


def address_of(change: Change, number: int | None) -> str:
    return change.address if number is None else f"{change.address}/q{number}"


def add_comment(change: Change, number: int | None, text: str, author: str) -> None:
    if not text.strip():
        raise BadInput('The note is empty. Say it with -m "...".')
    if change.is_draft:
        raise BadInput(f"No agent would read a comment on a draft. Edit {change.address}/SKILL.md, or discard it.")
    if change.is_closed or change.all("confirmed"):
        raise BadInput(f"{change.name} is past its diagnosis, so no comment can change it. Make a new request.")
    if number is not None and number not in (known := [one["number"] for one in asked_questions(change)]):
        raise BadInput(f"{change.name} has no question {number}. It has asked {len(known)}.")
    Comments(change.ledger.project).add(address_of(change, number), "note", text, author)


def asked_questions(change: Change) -> list[Line]:
    return [one for line in change.all("diagnosed") for one in line["asked"]]


def comments_on(change: Change, number: int | None) -> list[Comment]:
    return Comments(change.ledger.project).on(address_of(change, number))


def all_comments(change: Change) -> list[Comment]:
    return [
        one for number in (None, *(q["number"] for q in asked_questions(change))) for one in comments_on(change, number)
    ]


def unheard(change: Change, comments: list[Comment]) -> list[Comment]:
    return [one for one in comments if one.key not in change.last("diagnosed").get("heard", ())]


def unanswered(change: Change) -> list[Line]:
    """A remark on the change as a whole is taken to answer the whole round."""
    asked = [] if unheard(change, comments_on(change, None)) else change.last("diagnosed").get("asked", [])
    return [one for one in asked if not comments_on(change, one["number"])]


def has_news(change: Change) -> bool:
    return bool(unheard(change, all_comments(change))) and not unanswered(change)


def record_answers(change: Change) -> None:
    """Each answer that is not in the ledger yet."""
    known, remarks = {line["number"]: line["answer"] for line in change.all("answered")}, comments_on(change, None)
    for question in asked_questions(change):
        number = question["number"]
        comments = comments_on(change, number) or ([] if number in known else unheard(change, remarks))
        if comments and (answer := "\n\n".join(one.text for one in comments)) != known.get(number):
            about = {key: question[key] for key in ("number", "id", "field", "question", "could_alter")}
            change.add("answered", **about, answer=answer, author=comments[-1].author)
