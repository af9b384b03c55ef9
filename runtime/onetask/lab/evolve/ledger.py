"""The ledger, from which the state of every change is read. docs/projects.md describes each kind of line.

A person's answers and remarks are comments on a change, or on one of its questions.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import EVALS, SPENT, Data
from onetask.project import EVOLVE, LEDGER, Project
from onetask.project.files import JsonLinesFile, Line, now, read_text, write_atomic
from onetask.project.paths import is_safe_name, normalize_path
from onetask.store.comments import Comment, Comments
from onetask.store.record import save_version

CLARIFY, REVISE, REPAIR, RETAIN = "CLARIFY", "REVISE_SKILL", "REPAIR_OTHER_COMPONENT", "RETAIN_INCUMBENT"
PROMOTE, REJECT, INSUFFICIENT = "PROMOTE", "REJECT", "INSUFFICIENT_EVIDENCE"
DRAFTED, UNFINISHED, CONTRACT, PROMOTED, DISCARDED = "drafted", "unfinished", "contract", "promoted", "discarded"
_MEND = "Restore it from git, or remove the damaged line."
_LINEAGE = ("target", "parent", "version", "author", "note")
_REQUIRED_KEYS = {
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


class Guard(StrEnum):
    """A part of `agents improve` that a study can switch off. The comments say what happens without it."""

    ELICITATION = "elicitation"  # no diagnosis, questions or contract: the request goes to a plain rewriter
    GATE = "gate"  # the candidate that does best on the triggering cases is taken
    QUESTIONS = "questions"  # nothing is asked
    LOCK = "lock"  # no case is set aside for the report
    CLASSIFIER = "classifier"  # the diagnosis says only whether to edit
    ADAPTIVE_QUESTIONS = "adaptive-questions"  # one fixed form is asked
    CONTRACT = "contract"  # the editor is told no problem, target or invariant, and none is enforced
    NO_CHANGE = "no-change"  # every diagnosis leads to an edit
    SIZE_LIMIT = "size-limit"  # an edit may be of any size
    HELD_OUT_SLICE = "held-out-slice"  # the triggering cases stand in for it
    REGRESSION_SLICE = "regression-slice"  # its cases have no say
    CONFIDENCE_BOUND = "confidence-bound"  # the mean gain is taken at its word
    INSUFFICIENT_EVIDENCE = "insufficient-evidence"  # an undecided trial goes by the sign of its gain
    LEDGER = "ledger"  # no agent hears of an earlier round or candidate


def _is_valid(line: Line) -> bool:
    is_whole = all(key in line for key in ("at", *_REQUIRED_KEYS.get(line["kind"], ())))
    name, place = str(line.get("change", "a")), str(line.get("target", "a"))
    return is_whole and is_safe_name(name) and bool(normalize_path(place))


class Ledger:
    """The project's evolve/ledger.jsonl, to which lines are only ever added."""

    def __init__(self, project: Project) -> None:
        self.project, self.lines = project, list[Line]()
        self._file = JsonLinesFile(project.root / LEDGER, LEDGER, _MEND)
        self.refresh()

    def refresh(self) -> None:
        """Reads the lines that have been added since it was last read."""
        for line in self._file.read():
            self.lines.append(line)
            if not _is_valid(line):
                raise BadInput(Problem(LEDGER, len(self.lines), "this line is damaged", _MEND))

    def add(self, kind: str, **values: Any) -> Line:
        line = {"kind": kind, "at": now(), **values}
        assert _is_valid(line)
        with self.project.lock("ledger"):
            self.refresh()
            self._file.append(line)
        self.lines.append(line)
        return line

    def of_kind(self, *kinds: str) -> list[Line]:
        return [line for line in self.lines if line["kind"] in kinds]

    @property
    def changes(self) -> dict[str, Change]:
        """Every change by its name, the oldest first."""
        return {line["change"]: Change(self, line) for line in self.of_kind("drafted", "opened")}

    def change(self, name: str) -> Change:
        """Returns a change by its name or its folder. A skill's name means its latest draft."""
        name, changes = name.removeprefix(f"{EVOLVE}/").rstrip("/"), self.changes
        drafts = [one for one in changes.values() if one.is_draft and Path(one.place).name == name]
        if found := drafts[-1] if drafts else changes.get(name):
            return found
        raise BadInput(f"There is no draft or change '{name}'. {suggest(name, changes) or 'There are none yet.'}")

    def lineage(self, place: str) -> list[Line]:
        """Returns the lines that replaced the live version of a prompt or a skill."""
        return [line for line in self.of_kind("promoted", "deprecated", "rolled_back") if line["target"] == place]

    def free_name(self, stem: str, is_numbered: bool, taken: Collection[str] = ()) -> str:
        names = (f"{stem}-{n}" if n > 1 or is_numbered else stem for n in range(1, len(self.lines) + len(taken) + 2))
        return next(name for name in names if name not in self.changes and name not in taken)


class Change:
    """A drafted skill, or a request to improve something. `opening` is its first line in the ledger."""

    def __init__(self, ledger: Ledger, opening: Line) -> None:
        self.ledger, self.opening = ledger, opening
        self.name = str(opening["change"])
        self.place = str(opening["target"])  # the path of the prompt or the skill that it would change
        self.is_draft: bool = opening["kind"] == "drafted"
        self.address = f"{EVOLVE}/{self.name}"
        self.folder = ledger.project.root / self.address
        self.runs = ledger.project.root / EVALS / self.address  # the folder of its evaluations
        self.spent_file = self.runs / SPENT

    def add(self, kind: str, **values: Any) -> Line:
        return self.ledger.add(kind, change=self.name, **values)

    def all(self, *kinds: str) -> list[Line]:
        return [line for line in self.ledger.of_kind(*kinds) if line.get("change") == self.name]

    def last(self, *kinds: str) -> Line:
        """Returns its last line of any of these kinds, or an empty one if there is none."""
        return next(reversed(self.all(*kinds)), {})

    @property
    def trials(self) -> dict[str, Line]:
        """For each version that decided a trial in which runs were made, the last such trial."""
        return {line["candidate"]: line for line in self.all("tried") if line["rollouts"]}

    @property
    def settings(self) -> Data:
        return {key: value for line in self.all("settings") for key, value in line["given"].items()}

    def lacks(self, *guards: Guard) -> bool:
        """True if a study has switched off any of these guards."""
        return any(guard in self.settings.get("without", ()) for guard in guards)

    @property
    def is_confirmed(self) -> bool:
        """True once a person has agreed to its contract."""
        return bool(self.all("confirmed"))

    @property
    def candidates(self) -> list[Line]:
        """The line of each version that has been proposed."""
        return [line for line in self.all("proposed") if line["candidate"]]

    @property
    def answers(self) -> dict[str, Line]:
        """The latest answer to each question, by the question's id."""
        return {line["id"]: line for line in self.all("answered")}

    @property
    def stage(self) -> str:
        """Where it stands: a diagnosis's decision, a trial's outcome, or one of the lower-case stages."""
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
        """True if it waits for a person."""
        return not self.is_closed and (self.is_draft or self.stage not in (REPAIR, RETAIN, REJECT))

    @property
    def questions(self) -> list[Line]:
        return [one for line in self.all("diagnosed") for one in line["asked"]]

    def address_of(self, number: int | None) -> str:
        return self.address if number is None else f"{self.address}/q{number}"

    def comments_on(self, number: int | None) -> list[Comment]:
        """Returns the answers to the question of that number, or with no number the remarks on the whole change."""
        return Comments(self.ledger.project).on(self.address_of(number))

    def all_comments(self) -> list[Comment]:
        return [one for number in (None, *(q["number"] for q in self.questions)) for one in self.comments_on(number)]

    def unread(self, comments: list[Comment]) -> list[Comment]:
        """Returns those of the comments that the last diagnosis was not shown."""
        return [one for one in comments if one.key not in self.last("diagnosed").get("heard", ())]

    def has_new_answers(self) -> bool:
        """True if a person has said something since the last diagnosis, and no question is open."""
        return bool(self.unread(self.all_comments())) and not self.unanswered()

    def record_answers(self) -> None:
        """Adds to the ledger each answer that is not there yet."""
        known = {line["number"]: line["answer"] for line in self.all("answered")}
        for question in self.questions:
            number = question["number"]
            comments = self.comments_on(number) or ([] if number in known else self.unread(self.comments_on(None)))
            if comments and (answer := "\n\n".join(one.text for one in comments)) != known.get(number):
                about = {key: question[key] for key in ("number", "id", "field", "question", "could_alter")}
                self.add("answered", **about, answer=answer, author=comments[-1].author)

    def unanswered(self) -> list[Line]:
        """Returns the open questions. A remark on the change as a whole is taken to answer the whole round."""
        asked = [] if self.unread(self.comments_on(None)) else self.last("diagnosed").get("asked", [])
        return [one for one in asked if not self.comments_on(one["number"])]

    def add_comment(self, number: int | None, text: str, author: str) -> None:
        """Stores an answer to the question of that number, or with no number a remark on the whole change."""
        if not text.strip():
            raise BadInput('The note is empty. Say it with -m "...".')
        if self.is_draft:
            raise BadInput(f"No agent would read a comment on a draft. Edit {self.address}/SKILL.md, or discard it.")
        if self.is_closed or self.is_confirmed:
            raise BadInput(f"{self.name} is past its diagnosis, so no comment can change it. Make a new request.")
        if number is not None and number not in (known := [one["number"] for one in self.questions]):
            raise BadInput(f"{self.name} has no question {number}. It has asked {len(known)}.")
        Comments(self.ledger.project).add(self.address_of(number), "note", text, author)

    def require_open(self) -> None:
        if self.is_closed:
            raise BadInput(f"{self.name} has been {self.stage} already.")

    def read_file(self, name: str) -> str:
        return read_text(self.folder / name, f"{self.address}/{name}")

    def save_file(self, name: str, text: str) -> None:
        """Writes a file in its folder. What that replaces is kept as a version, since a person may have edited it."""
        if (path := self.folder / name).is_file():
            save_version(self.ledger.project, f"{self.address}/{name}", path.read_bytes())
        write_atomic(path, text)


def find_addressed(ledger: Ledger, given: str) -> tuple[Change, int | None] | None:
    """Returns the change, and any question's number, that `evolve/NAME` or `evolve/NAME/qN` means."""
    found = re.fullmatch(rf"(?:comments/)?{EVOLVE}/([^/]+)/?(.*)", given)
    project, names = ledger.project, ledger.project.workspace_names()
    is_a_workspaces = EVOLVE in names or any((project.workspace(name).folder / EVOLVE).exists() for name in names)
    if not found or (found[1] not in ledger.changes and is_a_workspaces):
        return None
    change, number = ledger.change(found[1]), re.fullmatch(r"[qQ]?([0-9]{1,6})/?", found[2])
    if not (number or found[2] in ("", "REPORT.md", "contract.yaml")):
        raise BadInput(f"'{found[2]}' is no question. Write {change.address}/q1, or {change.address} for a remark.")
    return change, int(number[1]) if number else None
