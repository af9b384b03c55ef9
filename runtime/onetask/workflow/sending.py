"""Where a failing verdict would go: the files that go back, why one may not, and what each writer is told."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict

from onetask.project.paths import is_within
from onetask.record import Feedback
from onetask.review import Verdict
from onetask.workflow import routing
from onetask.workflow.state import State
from onetask.workflow.unit import Shown, Unit


class Sending:
    def __init__(self, state: State, gate: Unit, verdict: Verdict, writer_of: Callable[[str], Unit | None]) -> None:
        self._state, self._gate, self._verdict, self._writer_of = state, gate, verdict, writer_of
        named = [(finding.file, finding.severity) for finding in verdict.findings]
        paths, self._none_named = routing.sent_back(list(verdict.judged), named)
        returned = set(paths)
        self._returned = [shown for shown in gate.judged if shown.label in returned]

    def untouchable(self) -> dict[str, str]:
        reasons = {shown.label: self._why_untouchable(shown) for shown in self._returned}
        return {path: why for path, why in reasons.items() if why}

    def feedback(self, account: str = "") -> dict[str, list[Feedback]]:
        """By writer. An `account` is told in place of the summary, and even where files are named."""
        verdict, by_writer = self._verdict, dict[str, list[Feedback]]()
        unplaced = [one for one in verdict.findings if self._none_named and one.file not in verdict.judged]
        summary = account or (verdict.summary if self._none_named else "")
        for place, writer in self._places().items():
            own = [asdict(one) for one in verdict.findings if is_within(one.file, place) or one in unplaced]
            by_writer.setdefault(writer, []).append(Feedback(self._gate.key, verdict.name, place, summary, own))
        return by_writer

    def _places(self) -> dict[str, str]:
        """With their writers. What is said of no file is said once for a whole folder."""
        places = {}
        for path in (shown.label for shown in self._returned):
            if writer := self._writer_of(path):
                whole = next(place for place in writer.writes if is_within(path, place))
                places[whole if self._none_named else path] = writer.key
        return places

    def _why_untouchable(self, shown: Shown) -> str | None:
        if (writer := self._writer_of(shown.label)) is None:
            return "written by no step"
        if writer.entry.milestone != self._gate.entry.milestone:
            return "of an earlier milestone"
        if shown.label in self._gate.lists:
            return "the list that the gate runs over"
        is_free = shown.label not in writer.writes and not self._state.is_approved(shown.content)  # in a folder
        return None if is_free else self._state.protection(shown.content)
