"""Lets a gate that has passed review a small change from its diff and the gate's own last verdict.

Its judge is told that the rest has passed, so that one edit does not reopen work that nobody touched. A wide gate, some
of whose files an earlier gate judges, is not even shown the rest. The diff is always taken from the last verdict on the
whole, so small changes cannot add up unseen. Once they are no longer small, the whole is judged again.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from onetask.agent import Attachment
from onetask.engine.changes import LONGEST_DIFFS, Change, Changes
from onetask.engine.gate import Exhibit, Panel
from onetask.engine.jobs import JudgeJob
from onetask.engine.passages import most_like
from onetask.engine.snapshot import Snapshot
from onetask.store.verdicts import Verdict
from onetask.workflow.expand import ShownFile, Unit, fitting

# In characters. These limits keep the cost of a review the same, however large the work is.
_ROOM_FOR_FILES = 16_000
_ROOM_FOR_PASSAGES = 8_000


def review_of_changes(snapshot: Snapshot, unit: Unit, job: JudgeJob) -> Review | None:
    """Return the panel that reviews the changes, or None if one is unknown or they are not small."""
    assert job.since
    shown, before, finder = [*unit.judged, *unit.reads], {**job.since.read, **job.since.judged}, Changes(snapshot)
    labels = snapshot.files.changed(before, {one.label: one.digest for one in shown})
    changes = [change for label in labels if (change := finder.of(label, before, shown))]
    longest = min(LONGEST_DIFFS, sum(len(one.text) for one in shown) // 2)
    if not changes or len(changes) < len(labels) or sum(len(change.diff) for change in changes) > longest:
        return None
    reads = _reads_to_keep(snapshot, unit) if len(job.nearest_to) == len(unit.judged) else []
    others = [one for one in shown if one not in reads]
    files = [*_context(snapshot, others, changes, job.nearest_to), *map(finder.attached, changes)]
    return Review(snapshot, unit, job, reads, files, [one.path for one in changes])


def _reads_to_keep(snapshot: Snapshot, unit: Unit) -> list[ShownFile]:
    """Return what a gate reads, less the longest of the files that all its items share. Those grow with the work."""
    sources = unit.sources(snapshot.workflow.passages)  # These have a limit of their own.
    shared = sorted((one for one in unit.reads if one.shared and one not in sources), key=lambda one: len(one.text))
    too_long = shared[len(fitting(shared, _ROOM_FOR_FILES)) :]
    return [one for one in unit.reads if one not in too_long]


def _context(
    snapshot: Snapshot, shown: Sequence[ShownFile], changes: Sequence[Change], nearest_to: Collection[str]
) -> list[Attachment]:
    """Return the files that no other gate judges, the changed ones that fit, and passages from the rest."""
    changed = {change.label for change in changes if change.old is not None}  # A new file is whole in its diff.
    whole = [one for one in shown if one.label in nearest_to]
    whole += fitting([one for one in shown if one.label in changed and one.label not in nearest_to], _ROOM_FOR_FILES)
    seen = {*(one.label for one in whole), *(change.label for change in changes if change.old is None)}
    rest = {one.label: one.text for one in shown if one.label not in seen}
    queries = [query for change in changes for query in change.queries]
    return [*most_like(snapshot, rest, queries, _ROOM_FOR_PASSAGES), *(one.attached(essential=True) for one in whole)]


class Review(Panel):
    """Gives a verdict on what has changed. The earlier findings on the other files stand."""

    def __init__(
        self,
        snapshot: Snapshot,
        unit: Unit,
        job: JudgeJob,
        reads: list[ShownFile],
        files: list[Attachment],
        changed: list[str],
    ) -> None:
        assert job.since
        super().__init__(snapshot, unit, replace(job, journal=f"{job.journal}-changes"))
        self._whole = super().exhibit()
        self.unit = replace(unit, reads=reads)
        self._since, self._files, self._changed = job.since, files, changed
        self._is_partial = len(reads) < len(unit.reads) or len(job.nearest_to) < len(unit.judged)

    async def verdict(self) -> Verdict:
        verdict, since = await super().verdict(), self._since
        standing = [] if self.tracker else [one for one in since.findings if one.file not in self._changed]
        if verdict.passes:
            summary = f"{verdict.summary}\n\n{self.message('earlier_summary', summary=since.summary)}"
            verdict = replace(verdict, summary=summary).with_findings([*verdict.findings, *standing])
        return replace(verdict, since=since.name.rpartition("/")[2], unseen=sorted({*verdict.unseen, *since.unseen}))

    def _is_close(self, verdict: Verdict) -> bool:
        """Scores that are no lower than those of the full verdict have had their further passes."""
        has_fallen = any(score < int(self._since.scores.get(name, 0)) for name, score in verdict.scores.items())
        return has_fallen and super()._is_close(verdict)

    def exhibit(self) -> Exhibit:
        whole, since = self._whole, self._since
        findings = [asdict(finding) for finding in since.findings if finding.file in self._changed and not self.tracker]
        note = self.message(
            "review_changes", summary=since.summary, scores=since.scores, findings=findings, is_partial=self._is_partial
        )
        judged = [path for path in whole.judged if path in self._changed or path in self.job.nearest_to]
        labels = [*(file.name for file in self._files), *(one.label for one in self.unit.reads)]
        shown = {*self._changed, *(label.partition("#")[0] for label in labels)}
        blamable = [path for path in whole.blamable if path in shown]
        return Exhibit(self._files, judged or [self.message("the_changes")], whole.changed, blamable, note)
