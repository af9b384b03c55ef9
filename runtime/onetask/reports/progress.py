"""Describes how far the work has come: each row's state in words, and what stands before the sign-off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from onetask.engine.jobs import CheckJob, WriteJob
from onetask.engine.rules import Move, Rule
from onetask.engine.status import Row, Status, describe_changes
from onetask.errors import Problem
from onetask.project import SOURCES
from onetask.project.paths import natural_order
from onetask.reports.findings import OpenFinding, open_findings
from onetask.store.record import RecentWork
from onetask.words import count, one_line, some
from onetask.workflow.spec import Gate

_SETTLED = (Move.DONE, Move.PASSED, Move.APPROVED)
_JOB_VERBS = {Move.GO_BACK: "go back", Move.DONE: "retire"}  # Any other job is called by its move.


def describe_row(row: Row) -> tuple[str, str]:
    """Return a word for a row's state, and the reason for it, as every interface shows them."""
    if row.waits_for and (row.move in (Move.PAUSE, Move.FAIL) or row.unit.is_list):
        then = f", and then for you: {row.reason}" if row.has_outdated_source else ""
        return "waiting", f"for {some(row.waits_for)}{then}"
    if row.job:
        after = f"; after {some(row.waits_for)}" if row.waits_for else ""
        return f"to {_JOB_VERBS.get(row.move, row.move.value)}", row.reason + after
    if row.stale_files:
        changes = describe_changes(row.changed, row.misread)
        return row.move.value, f"{changes}, but the file is a person's or approved, and is kept"
    if row.is_waived and row.move is Move.DONE:
        return row.move.value, "it fails its checks, and a person has waived them"
    if row.carried is not None and row.move in (Move.DONE, Move.PASSED):
        return "carried", f"{carried_line(row)} {caveats_of(row)}".rstrip()
    if row.carried is not None and row.rule is Rule.SIGN_OFF:
        return row.move.value, f"{row.reason}; it was {carried_line(row)}"
    if row.move is Move.PASSED:
        return row.move.value, caveats_of(row)
    return row.move.value, "" if row.move in _SETTLED else row.reason


def carried_line(row: Row) -> str:
    """Say that a row was carried forward, and why."""
    return f"not {'judged' if row.verdict else 'written'} again after a change: {one_line(row.carried or '', 200)}"


def caveats_of(row: Row | None) -> str:
    """Say what a person should know of a gate's verdict, even if it passes."""
    if not (row and row.verdict):
        return ""
    caveats = []
    if majors := sum(finding.severity == "major" for finding in row.verdict.findings):
        caveats.append(count(majors, "major finding"))
    if row.verdict.since:
        caveats.append("on a review of the changes")
    if row.verdict.shortened:
        caveats.append("on a draft's shortened reading")
    if row.verdict.unseen:
        caveats.append(f"{count(len(row.verdict.unseen), 'file')} not shown to the judge")
    return ", ".join(caveats)


def score_of(row: Row) -> float | None:
    """Return a gate's score out of 10, if it has one."""
    return row.unit.rubric.total(row.verdict.scores) if row.verdict and row.verdict.passes else None


def table_lines(rows: Sequence[Row]) -> Iterator[str]:
    """Yield a line for each row with its state, under the name of its milestone."""
    width, milestone = max((len(row.key) for row in rows), default=0), None
    for row in rows:
        if row.unit.entry.milestone != milestone:
            milestone = row.unit.entry.milestone
            yield f"  {milestone}"
        word, reason = describe_row(row)
        score = "" if (total := score_of(row)) is None else f"{total:.3g} of 10"
        details = ", ".join(filter(None, (score, reason.partition("\n")[0])))
        yield f"    {row.key:<{width}}  {word:<12}  {details}".rstrip()


def work_lines(status: Status, work: RecentWork) -> Iterator[str]:
    """Yield the lines that say which files a run made, and which verdicts it got."""
    workspace = status.snapshot.workspace
    if work.files:
        yield f"Made {count(len(work.files), 'file')} in {workspace.file_name('')}"
        yield from (f"  {path}" for path in work.files)
    if work.verdicts:
        yield f"Verdicts, in comments/gates/{workspace.name}/"
        width = max(map(len, work.verdicts))
        for key, judged in work.verdicts.items():
            score = "" if judged.score is None else f"{judged.score:.3g} of 10"
            details = (judged.verdict, score, f"round {judged.round}", caveats_of(status.rows.get(key)))
            yield f"  {key:<{width}}  {', '.join(filter(None, details))}"
    if work.unchanged:
        yield f"The comment changed nothing in {some(work.unchanged)}: the writer gave back the same text."
    if not (work.files or work.verdicts):
        yield "Made nothing new."


def visible_rows(rows: Sequence[Row]) -> list[Row]:
    """Return the rows that people are shown. A list has a row of its own only while its items are not known."""
    with_items = {row.unit.entry for row in rows if not row.unit.is_list}
    return [
        row
        for row in rows
        if not row.unit.is_list or row.job or not row.unit.is_whole or not (row.closed or row.unit.entry in with_items)
    ]


class Naming(Protocol):
    """The names that a reader knows steps, gates and files by."""

    def of_row(self, row: Row) -> str:
        """Return a step's or a gate's title."""

    def plainly(self, text: str) -> str:
        """Return the text with titles in place of paths."""


@dataclass(frozen=True)
class Edit:
    """A file that a person has changed or deleted."""

    path: str
    reopened: list[Row]  # The rows that were done, and are now due or stale because of it.
    is_deleted: bool = False


@dataclass(frozen=True)
class StaleFile:
    """A file that is kept, although what it was made from has changed."""

    path: str
    approved: bool  # True if it is kept because it was approved, and false if because a person wrote it.
    changed: list[str]


@dataclass(frozen=True)
class WaivedFile:
    """A file that stands only because a person has waived the checks that it fails."""

    path: str
    problems: list[str]


class Readiness:
    """What people's edits have reopened, and what stands between the work and its last gate."""

    def __init__(self, status: Status) -> None:
        self._snapshot, self._status = status.snapshot, status
        self._rows = visible_rows(list(status.rows.values()))
        self._problems: dict[str, list[Problem]] = {}  # By the keys of the steps that no run has checked.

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
        """Whether nothing is missing but, perhaps, the signature."""
        last = self.sign_off
        return all(row.closed or (row is last and row.rule is Rule.SIGN_OFF) for row in self._rows)

    @property
    def summary(self) -> str:
        """The end of a sentence that begins with the workspace's name and `is`."""
        if self.is_done:
            return "signed off." if self.sign_off else "finished."
        if self.is_ready:
            return "ready for sign-off."
        return "not ready for sign-off." if self.sign_off else "not finished."

    def in_the_way(self) -> list[Row]:
        """List the rows that need work of their own, without those that only wait to be found unchanged."""
        return [row for row in self._rows if (row.job or row.move not in _SETTLED) and row.rule is not Rule.SIGN_OFF]

    @cached_property
    def findings(self) -> list[OpenFinding]:
        """The open findings. One that two gates have raised in the same words is listed once."""
        return list({one.finding.id: one for one in reversed(open_findings(self._status))}.values())[::-1]

    def stale(self) -> list[StaleFile]:
        return [
            StaleFile(path, self._snapshot.is_approved(content), row.changed)
            for row in self._rows
            for path in row.stale_files
            if (content := self._snapshot.files.get(path))
        ]

    def waived(self) -> list[WaivedFile]:
        found = []
        for row in self._rows:
            if row.is_waived and not isinstance(row.job, WriteJob):
                last_check = self._snapshot.record.checked.get(row.key)
                if problems := self.problems(row) or (last_check.problems if last_check else []):
                    found.append(WaivedFile(row.unit.writes[0], list(map(str, problems))))
        return found

    def edits(self) -> list[Edit]:
        """List the files that people have changed or deleted, by their paths."""
        files, wrote = self._snapshot.files, self._snapshot.record.wrote
        reopened: dict[str, list[Row]] = {}
        for row in self._rows:
            for path in dict.fromkeys(label.partition("#")[0] for label in row.changed):
                reopened.setdefault(path, []).append(row)
        outputs = (content.path for row in self._rows for content in self._snapshot.outputs(row.unit))
        once_written = {*self._snapshot.record.left_behind, *(path for turn in wrote.values() for path in turn.files)}
        of_work = {*outputs, *(path for path in reopened if path not in once_written or self._status.writer_of(path))}
        edits = [Edit(path, reopened.get(path, [])) for path in of_work if self._is_a_persons(path)]
        for row in self._rows:
            if row.is_new and row.key in wrote:
                written = (path for path in wrote[row.key].files if path in row.unit.writes)
                edits += [Edit(path, [row], is_deleted=True) for path in written if not files.get(path)]
        sources = (path for path in reopened if path.startswith(SOURCES))
        edits += [Edit(path, reopened[path], is_deleted=True) for path in sources if not files.get(path)]
        return sorted(edits, key=lambda edit: natural_order(edit.path))

    def problems(self, row: Row) -> list[Problem]:
        """List a step's failed checks, even on a file that no run has seen yet. Only a run tries a `run` check."""
        if not isinstance(row.job, CheckJob):
            return row.problems
        if row.key not in self._problems:
            found = (self._status.static_problems(row.unit, content) for content in row.job.contents)
            self._problems[row.key] = [problem for problems in found for problem in problems]
        return self._problems[row.key]

    def open_points(self, names: Naming | None = None, but: Row | None = None) -> list[str]:
        """List what whoever signs or hands out the work should know. None of it quotes the work."""
        on_gates, on_files = [], []
        for row in self._rows:
            if isinstance(row.unit.entry, Gate) and row is not but and row.move not in (Move.PASSED, Move.APPROVED):
                key = row.key.removesuffix("/*")
                title = f"{names.of_row(row)} (the gate {key})" if names else f"The gate {key}"
                on_gates.append(f"{title} is open.")
        for stale in self.stale():
            why_kept = "was approved" if stale.approved else "was edited by a person"
            on_files.append(f"{stale.path} {why_kept}, and has gone stale: {some(stale.changed)} changed since.")
        for waived in self.waived():
            on_files.append(f"{waived.path} fails {count(len(waived.problems), 'check')}, and a person waived that.")
        findings = [f"Findings that are still open: {len(self.findings)}."] if self.findings else []
        return [*on_gates, *(map(names.plainly, on_files) if names else on_files), *findings]

    def before_signing(self, row: Row, with_findings: bool = False) -> list[str]:
        """List the open points if this row is the sign-off, and otherwise none. Each open finding may follow."""
        last = self.sign_off
        if not (last and row.key == last.key):
            return []
        points = self.open_points(but=last) + (list(map(str, self.findings)) if with_findings else [])
        if carried := [one for one in self._rows if one.carried is not None and one.move is not Move.APPROVED]:
            titles = some([one.key for one in carried])
            points.append(
                f"A quick look found that later changes do not affect these, so they were not redone: {titles}."
            )
        return points

    def _is_a_persons(self, path: str) -> bool:
        snapshot = self._snapshot
        if content := snapshot.files.get(path):
            return not snapshot.record.is_own(path, content.digest)
        is_prompt = any(entry.agent.file == path for entry in snapshot.workflow.entries)
        return is_prompt and (snapshot.workspace.project.root / path).exists()  # otherwise it is built in
