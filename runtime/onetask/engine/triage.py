"""Asks which of the work that is out of date a change could really affect. The rest is carried forward.

One call covers every unit that waits for a triage. Whatever goes wrong, the work counts as affected, and is done
again as it would be with no triage at all. `status.py` decides which units may be carried, and which never are.
"""

from collections.abc import Collection, Sequence
from typing import Any

from onetask.agent import Attachment, Task
from onetask.agent.call import Unusable
from onetask.agent.request import PromptTooLong
from onetask.engine.changes import LONGEST_DIFFS, Change, Changes
from onetask.engine.jobs import TriageJob, WriteJob
from onetask.engine.passages import most_like
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status, worth_a_triage
from onetask.engine.step import ask_helper
from onetask.events import Finished, Started
from onetask.project.files import digest
from onetask.schema import object_schema
from onetask.store import lines
from onetask.words import one_line, some
from onetask.workflow.expand import fitting
from onetask.workflow.spec import Entry, Gate

TRIAGE = "triage"  # The name under which it is billed.
# In characters. These limits keep the cost of a triage the same, however large the work is.
_LONGEST_FILE_SHOWN = 6_000
_ROOM_FOR_PASSAGES = 20_000
_REPLY = object_schema(
    *("reason", "affected"),
    reason={"type": "string", "minLength": 1},
    affected={"type": "array", "items": {"type": "string"}},
)


async def run_job(status: Status, row: Row) -> Finished | None:
    """Triage this row, and with it all others that wait for that. Their own jobs then find nothing left to do."""
    assert status.options.memory
    snapshot = status.snapshot
    async with status.options.memory.lock(TRIAGE):
        jobs = {
            one.key: one.job
            for one in status.rows.values()
            if isinstance(one.job, TriageJob) and not snapshot.record.is_triaged(one.key, one.job.changes)
        }
        if row.key not in jobs:
            return None
        settled = {key: job for key, job in jobs.items() if not _will_change_again(status, status.rows[key])}
        triage = Triage(snapshot, [status.rows[key] for key in worth_a_triage(settled)])
        if row.key not in triage.changes_of:  # Work that still waits may yet come to share a change with others.
            unasked = (key for key in jobs if key not in triage.changes_of and not status.rows[key].waits_for)
            affected = {key: jobs[key].changes for key in unasked}
            snapshot.record.append(lines.Triaged(reason="", carried={}, affected=affected))
            return None
        reason, cleared = await triage.ask()
        affected = {key: jobs[key].changes for key in triage.changes_of if key not in cleared}
        carried = {key: digest(jobs[key].changes) for key in sorted(cleared)}
        snapshot.record.append(lines.Triaged(reason=reason, carried=carried, affected=affected))
    reached = some(list(affected)) or "nothing"
    return Finished(TRIAGE, f"affects {reached}; {len(cleared)} carried forward. {one_line(reason, 200)}")


def _will_change_again(status: Status, row: Row) -> bool:
    """Return whether a file that this row needs is about to be rewritten, so that an answer now would not last."""
    writers = filter(None, map(status.writer_of, row.unit.needs))
    return any(isinstance(writer.job, WriteJob) for writer in writers)


class Triage:
    """One question about these rows. It leaves out those whose changes cannot be shown."""

    def __init__(self, snapshot: Snapshot, rows: Sequence[Row]) -> None:
        self._snapshot, self._changes = snapshot, Changes(snapshot)
        self._rows = {row.key: row for row in rows}
        self.changes_of: dict[str, list[Change]] = {}
        self._numbers: dict[Change, int] = {}
        room = LONGEST_DIFFS
        for row in rows:
            assert isinstance(row.job, TriageJob)
            shown = [*row.unit.reads, *row.unit.judged]
            found = [self._changes.of(label, row.job.before, shown) for label in row.job.changes]
            known = [change for change in found if change]
            size = sum(len(change.diff) for change in known if change not in self._numbers)
            if len(known) == len(found) and size <= room:
                room -= size
                self.changes_of[row.key] = known
                for change in known:
                    self._numbers.setdefault(change, len(self._numbers) + 1)

    async def ask(self) -> tuple[str, set[str]]:
        """Return the reason that the model gives, and the keys of the rows that it clears."""
        snapshot, prompt = self._snapshot, self._snapshot.workflow.triage
        assert prompt
        changed = some(list(dict.fromkeys(change.path for change in self._numbers)))
        snapshot.session.sink(Started(TRIAGE, f"asking what the change to {changed} affects"))
        task = Task(self._request(), self._files(), schema=_REPLY, is_verdict=True)
        beside = self._rows[next(iter(self.changes_of))].unit.entry
        try:
            return await ask_helper(snapshot, TRIAGE, prompt, task, beside, self._take)
        except PromptTooLong:
            return "It was too long for the model.", set()
        except Unusable as failure:
            return f"No reply could be used. {one_line(failure.problems[0], 200)}", set()

    def _take(self, reply: dict[str, Any]) -> tuple[str, set[str]]:
        named = {name: self._named_by(name) for name in reply["affected"]}
        if unknown := [name for name in named if not named[name]]:
            raise Unusable(*(f"'{name}' is not on the list." for name in unknown))
        return one_line(reply["reason"], 1000), set(self.changes_of).difference(*named.values())

    def _named_by(self, name: str) -> set[str]:
        """Return the keys that a name stands for: a unit, every item of an entry, or the writer of a file."""
        units = (self._rows[key].unit for key in self.changes_of)
        return {unit.key for unit in units if unit.is_among([name.removesuffix("/*")]) or name in unit.writes}

    def _request(self) -> str:
        by_entry: dict[Entry, list[Row]] = {}
        for key in self.changes_of:
            by_entry.setdefault(self._rows[key].unit.entry, []).append(self._rows[key])
        entries = [
            {
                "name": entry.name,
                "is_gate": isinstance(entry, Gate),
                "about": one_line(_purpose(rows[0]), 300),
                "units": [
                    {
                        "key": row.key,
                        "files": some(row.unit.writes or row.unit.will_judge, 2),
                        "changes": [self._numbers[change] for change in self.changes_of[row.key]],
                    }
                    for row in rows
                ],
            }
            for entry, rows in by_entry.items()
        ]
        return self._snapshot.session.library.message("triage", entries=entries)

    def _files(self) -> list[Attachment]:
        """Return the changes, the changed files if they are short, and the passages most like them in the work."""
        changes = list(self._numbers)
        diffs = [self._changes.attached(change, self._numbers[change]) for change in changes]
        edited = [Attachment(one.label, one.new) for one in changes if one.old and one.new]
        whole = fitting([one for one in edited if len(one.text) <= _LONGEST_FILE_SHOWN], 2 * _LONGEST_FILE_SHOWN)
        work = self._work(but={change.path for change in changes})
        passages = most_like(
            self._snapshot, work, [query for change in changes for query in change.queries], _ROOM_FOR_PASSAGES
        )
        return [*whole, *passages, *diffs]

    def _work(self, but: Collection[str]) -> dict[str, str]:
        """Return the texts that the rows have written, or have compared the changed files with."""
        texts: dict[str, str] = {}
        for unit in (self._rows[key].unit for key in self.changes_of):
            compared = [shown.content for shown in unit.judged]
            if unit.is_item and compared:
                compared += [shown.content for shown in unit.reads if not shown.shared]
            texts |= {one.path: one.shown_text for one in (*self._snapshot.outputs(unit), *compared)}
        return {path: text for path, text in texts.items() if path not in but}


def _purpose(row: Row) -> str:
    agent = row.unit.entry.agent
    if isinstance(row.unit.entry, Gate):
        return " ".join([agent.get("description", ""), *(one.description for one in row.unit.rubric.criteria.values())])
    return row.unit.task or agent.get("description", "")
