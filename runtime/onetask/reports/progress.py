"""Describes how far the work has come: each row's state in words, and what stands before the sign-off."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import CheckJob, Row, Status, WriteJob, describe_changes
from onetask.errors import Problem
from onetask.project import SOURCES
from onetask.project.paths import natural_order
from onetask.words import count, some
from onetask.workflow.spec import Gate

_TO_DO = {Move.WRITE: "to write", Move.CHECK: "to check", Move.JUDGE: "to judge", Move.SEND_BACK: "to send back"}
_TO_DO[Move.GO_BACK] = "to go back"


def describe_row(row: Row) -> tuple[str, str]:
    """A word for the row's state, and the reason."""
    if row.waits_for and (row.move in (Move.PAUSE, Move.FAIL) or row.unit.is_list):
        then = f", and then for you: {row.reason}" if row.rule == "outdated" else ""
        return "waiting", f"for {some(row.waits_for)}{then}"
    if row.job:
        after = f"; after {some(row.waits_for)}" if row.waits_for else ""
        return _TO_DO.get(row.move, "to retire"), row.reason + after
    if row.kept:
        return (
            row.move.value,
            f"{describe_changes(row.changed, row.misread)}, but the file is a person's or approved, and is kept",
        )
    if row.is_waived and row.move is Move.DONE:
        return row.move.value, "it fails its checks, and a person has waived them"
    if row.move is Move.PASSED and (caveats := caveats_of(row)):
        return row.move.value, caveats
    return row.move.value, "" if row.move in (Move.DONE, Move.PASSED, Move.APPROVED) else row.reason


def ending(rows: Sequence[Row]) -> str:
    """How a run ended that had nothing more to do: `refused`, `failed`, `waiting` or `done`."""
    causes = [row for row in rows if row.needs_a_person and not row.closed]
    if any(row.rule == "broken" for row in causes):
        return "refused"
    if any(row.move is Move.FAIL for row in causes):
        return "failed"
    return "done" if all(row.closed for row in rows) else "waiting"


def caveats_of(row: Row | None) -> str:
    """What a person should know of a verdict, even of one that passes."""
    if not (row and row.verdict):
        return ""
    majors = sum(finding.severity == "major" for finding in row.verdict.findings)
    said = [count(majors, "major finding")] if majors else []
    if row.verdict.shortened:
        said.append("on a draft's shortened reading")
    if row.verdict.unseen:
        said.append(f"{count(len(row.verdict.unseen), 'file')} not shown to the judge")
    return ", ".join(said)


def score_of(row: Row) -> float | None:
    return row.unit.rubric.total(row.verdict.scores) if row.verdict and row.verdict.passes else None


def visible_rows(rows: Sequence[Row]) -> list[Row]:
    """A list has a row of its own only while its items are not known."""
    with_items = {row.unit.entry for row in rows if not row.unit.is_list}
    return [
        row
        for row in rows
        if not row.unit.is_list or row.job or not row.unit.is_whole or not (row.closed or row.unit.entry in with_items)
    ]


class Naming(Protocol):
    def of_row(self, row: Row) -> str: ...

    def plainly(self, text: str) -> str: ...


@dataclass(frozen=True)
class Edit:
    path: str
    reopened: list[Row]  # those that were done, and now are not or are stale, because this file changed
    is_deleted: bool = False


@dataclass(frozen=True)
class Stale:
    path: str
    approved: bool  # or else a person wrote it
    changed: list[str]


@dataclass(frozen=True)
class Waived:
    path: str
    problems: list[str]  # what its checks last found


class Readiness:
    def __init__(self, state: Snapshot, survey: Status) -> None:
        self._state, self._survey = state, survey
        self._rows = visible_rows(list(survey.rows.values()))

    @property
    def is_done(self) -> bool:
        return all(row.closed for row in self._rows)

    @property
    def sign_off(self) -> Row | None:
        """The last gate, if a person must always approve it."""
        gate = next((row for row in reversed(self._rows) if isinstance(row.unit.entry, Gate)), None)
        return gate if gate and gate.unit.entry.get("human") == "always" else None

    @property
    def is_ready(self) -> bool:
        """Whether at most the signature is missing."""
        last = self.sign_off
        is_judged = last is None or last.closed or last.rule == "sign-off"
        return is_judged and all(row.closed for row in self._rows if row is not last)

    @property
    def summary(self) -> str:
        if self.is_done:
            return "signed off." if self.sign_off else "finished."
        if self.is_ready:
            return "ready for sign-off."
        return "not ready for sign-off." if self.sign_off else "not finished."

    def in_the_way(self) -> list[Row]:
        """Those that need work of their own, and not those that only wait their turn to be found unchanged."""
        settled = (Move.DONE, Move.PASSED, Move.APPROVED)
        return [row for row in self._rows if (row.job or row.move not in settled) and row.rule != "sign-off"]

    def stale(self) -> list[Stale]:
        """Files that are kept, though what they were made from has changed."""
        files, is_approved = self._state.files, self._state.is_approved
        kept = ((row, content) for row in self._rows for path in row.kept if (content := files.get(path)))
        return [Stale(content.path, is_approved(content), row.changed) for row, content in kept]

    def waived(self) -> list[Waived]:
        """List the files that stand only because a person has waived the checks that they fail."""
        found = []
        for row in (row for row in self._rows if row.is_waived and not isinstance(row.job, WriteJob)):
            stored = self._state.record.checked.get(row.key, ("", []))[1]
            if problems := self.problems(row) or stored:
                found.append(Waived(row.unit.writes[0], list(map(str, problems))))
        return found

    def edits(self) -> list[Edit]:
        state, reopened = self._state, dict[str, list[Row]]()
        for row in self._rows:
            for path in dict.fromkeys(label.partition("#")[0] for label in row.changed):
                reopened.setdefault(path, []).append(row)
        outputs = (content.path for row in self._rows for content in state.outputs(row.unit))
        edits = [Edit(path, reopened.get(path, [])) for path in {*reopened, *outputs} if self._is_a_persons(path)]
        for row in (row for row in self._rows if row.rule == "new" and row.key in state.record.wrote):
            gone = (path for path in state.record.wrote[row.key].files if path in row.unit.writes)
            edits += [Edit(path, [row], is_deleted=True) for path in gone if not state.files.get(path)]
        removed = (path for path in reopened if path.startswith(SOURCES) and not state.files.get(path))
        edits += [Edit(path, reopened[path], is_deleted=True) for path in removed]
        return sorted(edits, key=lambda edit: natural_order(edit.path))

    def _is_a_persons(self, path: str) -> bool:
        if content := self._state.files.get(path):
            return not self._state.record.is_own(path, content.digest)
        is_prompt = any(entry.agent.file == path for entry in self._state.workflow.entries)
        return is_prompt and (self._state.workspace.project.root / path).exists()  # or else it is built in

    def problems(self, row: Row) -> list[Problem]:
        """Failed checks, even of a file that no run has seen yet. Only a run tries a `run` check."""
        if not isinstance(row.job, CheckJob):
            return row.problems
        from onetask.engine.step import static_problems  # on first use: it brings asyncio, which `status` does without

        found = (static_problems(self._state, self._survey, row.unit, content) for content in row.job.contents)
        return [problem for problems in found for problem in problems]

    def open_points(self, names: Naming | None = None, but: Row | None = None) -> list[str]:
        """What whoever signs or hands out the work should know. None of it quotes the work."""
        points = []
        for row in (row for row in self._rows if isinstance(row.unit.entry, Gate) and row is not but):
            if row.move not in (Move.PASSED, Move.APPROVED):
                key = row.key.removesuffix("/*")
                points.append(f"{names.of_row(row)} (the gate {key}) is open." if names else f"The gate {key} is open.")
        for one in self.stale():
            whose = "was approved" if one.approved else "was edited by a person"
            point = f"{one.path} {whose}, and has gone stale: {some(one.changed)} changed since."
            points.append(names.plainly(point) if names else point)
        for waived in self.waived():
            point = f"{waived.path} fails {count(len(waived.problems), 'check')}, and a person waived that."
            points.append(names.plainly(point) if names else point)
        return points

    def before_signing(self, row: Row, names: Naming | None = None) -> list[str]:
        last = self.sign_off
        return self.open_points(names, but=last) if last and row.key == last.key else []
