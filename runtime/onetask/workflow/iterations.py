"""What a survey knows of a gate that iterates, beyond the verdict that holds for its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from onetask.review import Series, Verdict
from onetask.workflow.routing import GateFacts
from onetask.workflow.rows import GoBack, verdict_id
from onetask.workflow.spec import Gate
from onetask.workflow.state import State
from onetask.workflow.unit import Unit


class Iterations:
    def __init__(self, state: State, unit: Unit, verdicts: Sequence[Verdict]) -> None:
        """There is at least one verdict."""
        self._state, self._unit, self._verdicts, self._latest = state, unit, verdicts, verdicts[-1]
        self.series = Series.ending(verdicts, unit.rubric)
        self.is_sent = verdict_id(self._latest) in state.record.sent.get(unit.key, ())
        line = state.record.returns.get(unit.key)
        self._return = line if line and line["after"] == verdict_id(self._latest) else None

    def amend(self, facts: GateFacts, holding: Verdict | None, gate: Gate) -> GateFacts:
        """Once it has gone back, the verdict that holds is not the last, and it is the last that counts the rounds."""
        best = "coming" if self._return and self._return["kind"] == "returning" else "here"
        if gate.is_committed and holding is self._latest and not self._return:
            best = "here" if (found := self._best()) is None or found.judged == holding.judged else "elsewhere"
        is_owed = self._state.draft and not facts.sent  # a draft revises nothing, so its writer has had no turn
        return replace(
            facts,
            sent=False,
            repeats=holding not in self.series.verdicts or (self.is_sent and not is_owed),
            rounds_left=self._latest.round < gate.rounds,
            levelled=self.series.has_levelled(gate.plateau),
            best=best,
        )

    def way_back(self) -> GoBack:
        return GoBack(self._gone_back_to() if self._return else self._best(), self._latest)

    def last_scored(self) -> Verdict | None:
        """The one whose files the writer last had, unless those did not boot."""
        return self._gone_back_to() or next((one for one in reversed(self._verdicts) if one.passes), None)

    def account(self, verdict: Verdict) -> str:
        """For its writer."""
        earlier = [one for one in self._verdicts[: self._verdicts.index(verdict)] if one.passes]
        was = earlier[-1].scores if earlier else {}
        scores = [{"name": name, "now": now, "was": was.get(name)} for name, now in verdict.scores.items()]
        return self._state.session.library.message("iteration", summary=verdict.summary, scores=scores)

    def _gone_back_to(self) -> Verdict | None:
        return next((one for one in self._verdicts if self._return and one.name == self._return["to"]), None)

    def _best(self) -> Verdict | None:
        """Of those since a person last edited the files, since to go further back would undo that."""
        since, folder = set[str](), self._state.workflow.repository
        for line in reversed(self._state.record.lines):
            if line["kind"] in ("edited", "restored") and folder and line["path"].startswith(folder.folder):
                break
            since |= {line["comment"]} if line["kind"] == "judged" else set()
        return replace(self.series, verdicts=[one for one in self.series.verdicts if one.name in since]).best
