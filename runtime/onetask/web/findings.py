"""Presents the judges' findings on the page, and takes a person's decision on one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flask import url_for

from onetask.api import Finding, Target
from onetask.errors import BadInput
from onetask.project.files import digest
from onetask.project.paths import natural_order
from onetask.reports.findings import OpenFinding, open_findings
from onetask.store.comments import Comment
from onetask.store.history import ChangedMeanwhile
from onetask.web import form_text, require_fresh
from onetask.web.language import _
from onetask.web.presenter import Presenter
from onetask.words import one_line


class FindingCard:
    """An open finding, with what a person can do about it."""

    def __init__(self, workspace: Presenter, found: OpenFinding) -> None:
        snapshot, finding = workspace.snapshot, found.finding
        self._workspace, self._gate = workspace, found.gate
        self.finding, self.id, self.path, self.is_changed = finding, finding.id, finding.file, found.is_changed
        self.quote = "" if finding.is_misquoted else finding.quote
        self.has_file = workspace.has_file(self.path)
        content = snapshot.files.get(self.path) if self.has_file else None
        now, verdict = content.digest if content else "", snapshot.last_scored(found.gate)
        self.is_of_earlier_text = verdict is not None and verdict.judged.get(self.path, now) != now
        self.has_writer = self.has_file and workspace.status.writer_of(self.path) is not None
        waiting = snapshot.unanswered(self.path) if self.has_writer else []
        self.request = next((one for one in waiting if self.id in one.text), None)  # The comment that hands it over.
        self.is_with_writer = self.request is not None
        self.seen = digest([self.id, finding.severity, finding.problem, finding.fix, now])

    @property
    def link(self) -> str:
        """The address of its passage on its file's page, or else of its gate's page."""
        name, anchor = self._workspace.name, f"at-{self.id}"
        if self.has_file:
            return url_for("files.show", name=name, path=self.path, _anchor=anchor)
        return url_for("decisions.gate", name=name, key=self._gate, _anchor=anchor)

    @property
    def as_comment(self) -> str:
        """What its writer is asked. The id in it shows that this finding has been handed over."""
        line = f"line {self.finding.line}, " if self.finding.line else ""
        said = {
            "Problem": self.finding.problem,
            "Place": f"{line}“{self.quote}”" if self.quote else "",
            "Fix": self.finding.fix,
        }
        lines = (f"{label}: {one_line(text)}" for label, text in said.items() if text)
        return "\n".join([f"Mend the reviewer's finding {self.id}.", *lines])


class ClosedFinding(NamedTuple):
    """A finding that is mended or dismissed."""

    finding: Finding
    dismissal: Comment | None  # There is none if it was mended.


def open_cards(workspace: Presenter, gate: str | None = None, path: str | None = None) -> list[FindingCard]:
    """List the open findings, or those of one gate or file. One that several gates have raised is listed once."""
    found = workspace.readiness.findings if gate is None else open_findings(workspace.status)
    return [
        FindingCard(workspace, one) for one in found if gate in (None, one.gate) and path in (None, one.finding.file)
    ]


def by_file(cards: Iterable[FindingCard]) -> dict[str, list[FindingCard]]:
    """Group findings by the paths of their files, in the order of those."""
    groups: dict[str, list[FindingCard]] = {}
    for card in sorted(cards, key=lambda card: natural_order(card.path)):
        groups.setdefault(card.path, []).append(card)
    return groups


def closed_findings(workspace: Presenter, gate: str) -> list[ClosedFinding]:
    """List the findings that a gate has raised and that are now mended or dismissed."""
    dismissals = workspace.snapshot.dismissals(gate)
    raised: dict[str, Finding] = {}
    closed: dict[str, ClosedFinding] = {}
    for verdict in workspace.snapshot.verdicts(gate):
        closed |= {name: ClosedFinding(raised[name], None) for name in verdict.mended if name in raised}
        closed |= {one.id: ClosedFinding(one, dismissals[one.id]) for one in verdict.dismissed}
        for finding in verdict.findings:
            raised[finding.id] = finding
            closed.pop(finding.id, None)
    return list(closed.values())


def decide_finding(workspace: Presenter, cards: Sequence[FindingCard]) -> None:
    """Dismiss the posted finding, or hand it to its writer."""
    card, action = next((one for one in cards if one.id == form_text("finding")), None), form_text("do")
    if card is None:
        raise ChangedMeanwhile(_("Nothing was done: that finding is no longer open."))
    require_fresh(card.seen)
    if action == "dismiss":
        if not form_text("reason").strip():
            raise BadInput(_("Write why this finding can be dismissed."))
        workspace.decisions().dismiss([card.id], form_text("reason"))
    elif not card.is_with_writer:  # Otherwise it was a double click.
        workspace.decisions().comment(Target(workspace.name, card.path, is_file=True), card.as_comment)
