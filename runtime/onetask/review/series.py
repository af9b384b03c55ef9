"""A gate's verdicts since its rounds last started afresh: which is best, and whether they have levelled off."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from onetask.review.rubric import Rubric
from onetask.review.verdict import Verdict

_NO_SCORE = -1.0  # so any score improves on an app that did not boot


@dataclass(frozen=True)
class Series:
    verdicts: Sequence[Verdict]
    rubric: Rubric

    @classmethod
    def ending(cls, verdicts: Sequence[Verdict], rubric: Rubric) -> Series:
        start = max((index for index, one in enumerate(verdicts) if one.round == 1), default=0)
        return cls(verdicts[start:], rubric)

    @property
    def best(self) -> Verdict | None:
        """One that passes, and else one that scores highest. Of equals, the latest has had the most mended."""
        return max((one for one in reversed(self.verdicts) if one.passes), key=self._rank, default=None)

    def has_levelled(self, rounds: int) -> bool:
        """Whether the last so many did no better than the best before them."""
        totals = list(map(self._total, self.verdicts))
        return 0 < rounds < len(totals) and max(totals[-rounds:]) <= max(totals[:-rounds])

    def _rank(self, verdict: Verdict) -> tuple[bool, float, bool]:
        is_sound = all(finding.severity != "critical" for finding in verdict.findings)
        return verdict.outcome(self.rubric) == "pass", self._total(verdict), is_sound

    def _total(self, verdict: Verdict) -> float:
        return self.rubric.total(verdict.scores) if verdict.passes else _NO_SCORE
