"""Holds a strict gate's judge to its findings: each quotes its place, and none is lost between verdicts.

A strict verdict lists every finding that is open at its gate. The judge is asked about the earlier ones by their ids,
and code carries forward each that it does not declare mended.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from onetask.agent import Task
from onetask.agent.call import Unusable
from onetask.engine.jobs import JudgeJob
from onetask.engine.snapshot import Snapshot
from onetask.engine.step import ask_helper
from onetask.project.quotations import Place, find_quotation
from onetask.schema import Schema, object_schema, rows_schema
from onetask.store.verdicts import Finding, Verdict
from onetask.workflow.expand import ShownFile, Unit

QUOTER = "quoter"  # The name under which asking again for a quotation is billed.
_TEXT: Schema = {"type": "string"}
EARLIER = rows_schema(id=_TEXT, why=_TEXT, is_mended={"type": "boolean"})
_QUOTES = object_schema("quotes", quotes=rows_schema(id=_TEXT, quote=_TEXT))


class FindingTracker:
    """Completes one verdict of a strict gate."""

    def __init__(self, snapshot: Snapshot, unit: Unit, job: JudgeJob) -> None:
        self._snapshot, self._unit, self._job = snapshot, unit, job
        self._shown: dict[str, list[ShownFile]] = {}
        for one in (*unit.judged, *unit.reads):
            self._shown.setdefault(one.content.path, []).append(one)
        last = self._last = snapshot.last_scored(unit.key)
        gone = {label.partition("#")[0] for label in (*last.judged, *last.read)} - self._shown.keys() if last else ()
        self._earlier = [one for one in last.findings if one.file not in gone] if last else []

    def note(self) -> str:
        """Return what the judge is told."""
        snapshot = self._snapshot
        verdicts = (verdict for key in snapshot.gates_with_dismissals for verdict in snapshot.verdicts(key))
        dismissed = {one.id: one for verdict in verdicts for one in verdict.dismissed if one.file in self._shown}
        return snapshot.session.library.message(
            "strict", earlier=list(map(asdict, self._earlier)), dismissed=list(map(asdict, dismissed.values()))
        )

    async def completed(self, verdict: Verdict, replies: Sequence[dict[str, Any]]) -> Verdict:
        """Return the verdict with the earlier findings that are still open, and with each finding at its place."""
        carried = list(self._still_open([said for reply in replies for said in reply.get("earlier", ())]))
        known = {one.id for one in carried} | self._snapshot.dismissals(self._unit.key).keys()
        unquoted = [one for one in carried if one.is_misquoted or not one.quote]  # Asking again would not help.
        new = [one for one in verdict.findings if one.id not in known]
        placed = [*unquoted, *await self._placed([one for one in carried if one not in unquoted] + new)]
        elsewhere = list(self._open_at_other_gates()) if new else []
        findings = [one if one.id in known else self._weighed_against(elsewhere, one) for one in placed]
        still_open = {one.id for one in findings}
        mended = [one.id for one in (self._last.findings if self._last else ()) if one.id not in still_open]
        return replace(verdict, strict=True, mended=mended).with_findings(findings)

    def _still_open(self, said: Sequence[dict[str, Any]]) -> Iterator[Finding]:
        """Yield the earlier findings, but for those that the passes call mended after a change of files or model."""
        last, blank = self._last, self._job.blank
        has_changed = last and (last.judged, last.read, last.model) != (blank.judged, blank.read, blank.model)
        for finding in self._earlier:
            accounts = [one for one in said if one["id"] == finding.id]
            standing = next((one["why"] for one in accounts if not one["is_mended"]), None)
            if standing is not None and self._job.was_sent and finding.file in self._job.rewritable:
                yield replace(finding.raised_again(), problem=f"{finding.problem} {standing}".strip())
            elif standing is not None or not (accounts and has_changed):
                yield finding

    def _open_at_other_gates(self) -> Iterator[Finding]:
        others = (self._snapshot.last_scored(key) for key in self._snapshot.gate_comments if key != self._unit.key)
        return (one for verdict in others if verdict for one in verdict.findings if one.file in self._shown)

    def _weighed_against(self, others: Sequence[Finding], finding: Finding) -> Finding:
        """Return a new finding, as raised twice if another gate has an open one on the same words.

        That is only so where this gate can have it mended, since otherwise a small matter would pause the run.
        """
        place = self._place_of(finding) if finding.file in self._job.rewritable else None
        is_repeat = place and any(one.file == finding.file and place.overlaps(self._place_of(one)) for one in others)
        return finding.raised_again() if is_repeat else finding

    def _place_of(self, finding: Finding) -> Place | None:
        """Look for a quotation in its file, and then in what the judge was shown of it, which has no lines to name."""
        shown = self._shown.get(finding.file, [])
        for content in (one.content for one in shown[:1] if not one.content.is_document):
            if place := find_quotation(finding.quote, content.text or ""):
                return place
        found = (find_quotation(finding.quote, one.text) for one in shown)
        return next((place._replace(line=0) for place in found if place), None)

    def _located(self, finding: Finding) -> Finding:
        if place := self._place_of(finding):
            return replace(finding, quote=place.words, line=place.line or None, is_misquoted=False)
        has_words = finding.file not in self._shown or any(one.text for one in self._shown[finding.file])
        return replace(finding, quote=finding.quote if has_words else "", line=None, is_misquoted=has_words)

    async def _placed(self, findings: Sequence[Finding]) -> list[Finding]:
        """Verify each quotation, and ask once more for those that are not there. A finding counts in any case."""
        snapshot, located = self._snapshot, list(map(self._located, findings))
        lost = [one for one in located if one.is_misquoted and one.file in self._shown]
        quotes: dict[str, str] = {}
        if lost and not self._job.draft:
            files = [one.attached() for path in dict.fromkeys(one.file for one in lost) for one in self._shown[path]]
            asked = snapshot.session.library.message("quote_again", findings=list(map(asdict, lost)))
            task, agent = Task(asked, files, schema=_QUOTES), snapshot.session.library.prompt("runtime/quoter")
            with suppress(Unusable):
                reply = await ask_helper(snapshot, QUOTER, agent, task, self._unit.entry, dict, self._job.journal)
                quotes = {one["id"]: one["quote"] for one in reply["quotes"]}
        again = (self._located(replace(one, quote=quotes[one.id])) for one in lost if one.id in quotes)
        found = {one.id: one for one in again if not one.is_misquoted}
        return [found.get(one.id, one) for one in located]
