"""A piece of work's score, added up from what its two stages have stored. Every figure runs from 0 to 1."""

from __future__ import annotations

from dataclasses import dataclass, field
from statistics import fmean

from onetask.evals.standard import Standard
from onetask.models import Usage

SCORED, NOTHING, GATED, UNSCORED, LEFT_OUT = "scored", "nothing", "failed_gate", "unscored", "left_out"
BOOT = "the boot check"


@dataclass(frozen=True)
class Tried:
    name: str
    weight: float  # with none, it belongs to the gate
    value: float
    problems: list[str]


@dataclass(frozen=True)
class Pass:
    scores: dict[str, float]
    evidence: dict[str, str]


@dataclass(frozen=True)
class Score:
    standard: Standard
    stopped: str = ""
    is_nothing: bool = False
    is_whole: bool = True  # else a stage has yet to run
    tried: list[Tried] = field(default_factory=list)
    passes: list[Pass] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # why, for each pass that was
    outage: str | None = None  # why, if the provider or the browser cut a pass short, which may be tried again
    pictures: list[str] = field(default_factory=list)  # from the work's store
    usage: Usage = field(default_factory=Usage)

    @property
    def status(self) -> str:
        if self.stopped or self.is_nothing:
            return LEFT_OUT if self.stopped else NOTHING
        if any(one.value < 1 for one in self.tried if not one.weight):
            return GATED
        return SCORED if self.is_whole and (self.passes or not self.standard.requirements) else UNSCORED

    @property
    def totals(self) -> list[float]:
        """One for each pass that counts; a single one where no judge has a say; none if it has no score."""
        if self.status != SCORED:
            return [] if self.status in (UNSCORED, LEFT_OUT) else [0.0]
        earned, weight = sum(one.weight * one.value for one in self.tried), sum(one.weight for one in self.tried)
        judged = sum(one.weight for one in self.standard.requirements)
        return [round((earned + judged * one) / (weight + judged), 9) for one in self.opinions or [0]]

    @property
    def opinions(self) -> list[float]:
        """The judge's part alone, for each pass."""
        wanted = self.standard.requirements
        return [fmean([one.scores[r.name] for r in wanted], [r.weight for r in wanted]) for one in self.passes]

    @property
    def value(self) -> float | None:
        return round(fmean(self.totals), 9) if self.totals else None

    @property
    def why(self) -> str:
        """In a few words, unless there is nothing to explain."""
        if self.stopped:
            return f"left out, as its run ended with: {self.stopped}"
        if self.status == GATED:
            failed = next(one for one in self.tried if not one.weight and one.value < 1)
            return f"fails {failed.name}"
        if self.status == UNSCORED:
            return "every pass of the judge was dropped" if self.is_whole else "not scored yet"
        return "nothing to show" if self.is_nothing else ""
