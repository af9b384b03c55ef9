"""Lists the findings of all of a workspace's gates that are still open, in one place."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from onetask.engine.status import Status
from onetask.project.paths import natural_order
from onetask.store.verdicts import SEVERITIES, Finding
from onetask.words import one_line
from onetask.workflow.spec import Gate


@dataclass(frozen=True)
class OpenFinding:
    """A finding that is neither mended nor dismissed."""

    gate: str  # The key of the gate that raised it.
    finding: Finding  # Its line is where its quotation stands now.
    is_changed: bool  # Its passage has changed since, and no judge has looked at it again.

    def as_data(self) -> dict[str, Any]:
        return {**asdict(self.finding), "gate": self.gate, "is_changed": self.is_changed}

    def __str__(self) -> str:
        finding = self.finding
        changed = " That has changed since, and is not judged again yet." if self.is_changed else ""
        return one_line(f"{finding.id}, {finding.weight}, {finding.place}: {finding.problem}{changed}")


def open_findings(status: Status) -> list[OpenFinding]:
    """List the open findings, the most severe first, and then by their places."""
    snapshot, found = status.snapshot, []
    for row in (row for row in status.rows.values() if isinstance(row.unit.entry, Gate)):
        verdict = row.verdict if row.verdict and row.verdict.passes else snapshot.last_scored(row.key)
        for finding in verdict.findings if verdict else ():
            content = snapshot.files.get(finding.file)
            if not (verdict and content and finding.line) or content.digest == verdict.judged.get(finding.file):
                found.append(OpenFinding(row.key, finding, is_changed=False))
                continue
            from onetask.project.quotations import find_quotation  # on first use: few files change under a finding

            place = find_quotation(finding.quote, content.text or "")
            found.append(OpenFinding(row.key, replace(finding, line=place and place.line), is_changed=not place))
    return sorted(found, key=lambda one: (SEVERITIES.index(one.finding.severity), natural_order(one.finding.place)))
