"""Lets a wide gate review a small change from its diff and the gate's own last verdict, without reading everything.

The diff is always taken from the last verdict that was given on the whole files, so small changes cannot add up unseen.
Once they are no longer small, the whole is judged again.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace

from onetask.agent import Attachment
from onetask.engine.changes import Change, Changes
from onetask.engine.gate import Exhibit, Panel
from onetask.engine.passages import most_like
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob
from onetask.store.verdicts import SEVERITIES, Verdict
from onetask.workflow.expand import ShownFile, Unit

# In characters. These limits keep the cost of a review the same, however large the work is.
_LONGEST_DIFFS = 40_000
_ROOM_FOR_FILES = 16_000
_ROOM_FOR_PASSAGES = 8_000


def review_of_changes(snapshot: Snapshot, unit: Unit, job: JudgeJob) -> "Review | None":
    """Return the panel that reviews the changes, or None if one is unknown or that would not save half the reading."""
    assert job.since
    shown, before, finder = [*unit.judged, *unit.reads], {**job.since.read, **job.since.judged}, Changes(snapshot)
    labels = snapshot.files.changed(before, {one.label: one.digest for one in shown})
    changes = [change for label in labels if (change := finder.of(label, before, shown))]
    if not changes or len(changes) < len(labels) or sum(len(change.diff) for change in changes) > _LONGEST_DIFFS:
        return None
    files = [*_context(snapshot, shown, changes, job), *map(finder.attached, changes)]
    if 2 * sum(len(file.text) for file in files) > sum(len(one.text) for one in shown):
        return None
    return Review(snapshot, unit, job, files, [change.path for change in changes])


def _context(
    snapshot: Snapshot, shown: Sequence[ShownFile], changes: Sequence[Change], job: JudgeJob
) -> list[Attachment]:
    """Return the files that no other gate judges, the changed ones that fit, and passages from the rest."""
    changed = {change.label for change in changes if change.old is not None}  # A new file is whole in its diff.
    room = _ROOM_FOR_FILES
    whole = [
        one
        for one in shown
        if one.label in job.nearest_to or (one.label in changed and (room := room - len(one.text)) >= 0)
    ]
    seen = {*(one.label for one in whole), *(change.label for change in changes if change.old is None)}
    rest = {one.label: one.text for one in shown if one.label not in seen}
    passages = most_like(snapshot, rest, [query for change in changes for query in change.queries], _ROOM_FOR_PASSAGES)
    return [*passages, *(one.attached(essential=True) for one in whole)]


class Review(Panel):
    """Gives a verdict on what has changed. The earlier findings on the other files stand."""

    def __init__(
        self, snapshot: Snapshot, unit: Unit, job: JudgeJob, files: list[Attachment], changed: list[str]
    ) -> None:
        assert job.since
        super().__init__(snapshot, replace(unit, reads=[]), replace(job, journal=f"{job.journal}-changes"))
        self._whole = Panel(snapshot, unit, job)
        self._since, self._files, self._changed = job.since, files, changed

    async def verdict(self) -> Verdict:
        verdict, since = await super().verdict(), self._since
        standing = [one for one in since.findings if one.file not in self._changed and one not in verdict.findings]
        if verdict.passes:
            findings = sorted([*verdict.findings, *standing], key=lambda one: SEVERITIES.index(one.severity))
            summary = f"{verdict.summary}\n\n{self.message('earlier_summary', summary=since.summary)}"
            verdict = replace(verdict, summary=summary, findings=findings)
        return replace(verdict, since=since.name.rpartition("/")[2], unseen=sorted({*verdict.unseen, *since.unseen}))

    def exhibit(self) -> Exhibit:
        whole, since = self._whole.exhibit(), self._since
        findings = [asdict(finding) for finding in since.findings if finding.file in self._changed]
        note = self.message("review_changes", summary=since.summary, scores=since.scores, findings=findings)
        judged = [path for path in whole.judged if path in self._changed or path in self.job.nearest_to]
        shown = {*self._changed, *(file.name.partition("#")[0] for file in self._files)}
        blamable = [path for path in whole.blamable if path in shown]
        return Exhibit(self._files, judged or [self.message("the_changes")], whole.changed, blamable, note)
