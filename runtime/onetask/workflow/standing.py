"""A row's state in words, the same wherever a person reads it."""

from __future__ import annotations

from collections.abc import Sequence

from onetask.words import count, some
from onetask.workflow.routing import Move
from onetask.workflow.rows import Row, changed

_TO_DO = {Move.WRITE: "to write", Move.CHECK: "to check", Move.JUDGE: "to judge", Move.SEND_BACK: "to send back"}
_TO_DO[Move.GO_BACK] = "to go back"


def standing(row: Row) -> tuple[str, str]:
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
            f"{changed(row.changed, row.misread)}, but the file is a person's or approved, and is kept",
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


def worth_showing(rows: Sequence[Row]) -> list[Row]:
    """A list has a row of its own only while its items are not known."""
    with_items = {row.unit.entry for row in rows if not row.unit.is_list}
    return [
        row
        for row in rows
        if not row.unit.is_list or row.job or not row.unit.is_whole or not (row.closed or row.unit.entry in with_items)
    ]
