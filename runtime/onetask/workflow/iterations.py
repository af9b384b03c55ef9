"""What a survey knows of a gate that iterates, beyond the verdict that holds for its files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from onetask.review import Series, Verdict
from onetask.workflow.routing import ROUNDS_WITHOUT_A_WORD, GateFacts
from onetask.workflow.rows import GoBack, verdict_id
from onetask.workflow.spec import Gate
from onetask.workflow.state import State
from onetask.workflow.unit import Unit

_MOST_WITHOUT_A_TURN = 3  # verdicts in one run, on files that something keeps changing


class Iterations:
    def __init__(self, state: State, unit: Unit, gate: Gate, verdicts: Sequence[Verdict]) -> None:
        """There is at least one verdict."""
        self._state, self._unit, self._gate, self._verdicts, self._latest = state, unit, gate, verdicts, verdicts[-1]
        self.series, self._sent = Series.ending(verdicts, unit.rubric), state.record.sent.get(unit.key, ())
        self._is_sent = verdict_id(self._latest) in self._sent
        line = state.record.returns.get(unit.key)
        self._return = line if line and line["after"] == verdict_id(self._latest) else None

    def next_round(self) -> int:
        """Files that changed with no turn use up none. If the gate had stopped before this run, a person has spoken."""
        if self._is_sent:
            return self._latest.round + 1
        has_stopped = self._latest.round >= self._gate.rounds or self.series.has_levelled(self._gate.plateau)
        return 1 if has_stopped and self._unit.key not in self._state.given else self._latest.round

    def amend(self, facts: GateFacts, holding: Verdict | None, heard: Sequence[str], moment: str) -> GateFacts:
        """Once it has gone back, the verdict that holds is not the last, and it is the last that counts the rounds."""
        is_owed = self._state.draft and not facts.sent  # a draft revises nothing, so its writer has had no turn
        has_had_a_turn = (self._is_sent and not is_owed) or not {*heard} <= {*self._latest.heard}
        return replace(
            facts,
            sent=False,
            repeats=has_had_a_turn or holding not in self.series.verdicts,
            restless=self._state.given.get(self._unit.key, Counter())[moment] >= _MOST_WITHOUT_A_TURN,
            rounds_left=self._latest.round < self._gate.rounds,
            looping=self._sent_unbidden() >= self._gate.rounds * ROUNDS_WITHOUT_A_WORD,
            levelled=self.series.has_levelled(self._gate.plateau),
            best=self._where_best_is(holding),
        )

    def way_back(self) -> GoBack:
        return GoBack(self._gone_back_to() if self._is_returning else self._best(), self._latest)

    @property
    def _is_returning(self) -> bool:
        return bool(self._return and self._return["kind"] == "returning")

    def _where_best_is(self, holding: Verdict | None) -> str:
        """Files that a person has checked out stay."""
        if self._is_returning:
            return "coming"
        left = self._gone_back_to() if self._return else self._latest
        if not (self._gate.is_committed and holding and holding is left and (best := self._best())):
            return "here"
        is_passing = best.outcome(self._unit.rubric) == "pass"  # as after a new threshold
        return "here" if best.judged == holding.judged else "passing" if is_passing else "elsewhere"

    def _sent_unbidden(self) -> int:
        """Since a person last started a series. A pass starts one too, and another gate may reopen that for ever."""
        count = 0
        for before, one in zip([None, *self._verdicts], self._verdicts, strict=False):
            is_bidden = one.round == 1 and not (before and before.outcome(self._unit.rubric) == "pass")
            count = (0 if is_bidden else count) + (verdict_id(one) in self._sent)
        return count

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
            is_edit = (
                line["kind"] in ("edited", "restored", "saved") and folder and line["path"].startswith(folder.folder)
            )
            if is_edit or line["kind"] == "cloned":
                break
            since |= {line["comment"]} if line["kind"] == "judged" else set()
        return replace(self.series, verdicts=[one for one in self.series.verdicts if one.name in since]).best
