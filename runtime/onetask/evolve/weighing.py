"""From paired scores to an outcome. There is no I/O here, and docs/statistics.md gives the reasons."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean, stdev

import numpy as np
from scipy import stats

from onetask.evals.statistics import cases_for
from onetask.evolve.contract import Terms
from onetask.evolve.ledger import INSUFFICIENT, PROMOTE, REJECT

_LARGE_MOVE = 2 / 3
_SMALLEST_MARGIN = 0.02  # that more cases are reckoned for
_DRAWS = 100_000


@dataclass(frozen=True)
class Pair:
    """One case: the score of each run of the incumbent, and of the candidate."""

    before: Sequence[float]
    after: Sequence[float]

    @cached_property
    def gain(self) -> float:
        return round(fmean(self.after) - fmean(self.before), 9)

    def is_critical(self, drop: float) -> bool:
        return self.gain <= -drop


@dataclass(frozen=True)
class Finding:
    outcome: str
    why: str
    gain: float | None
    interval: tuple[float, float] | None
    regressions: int
    at_risk: int


def is_all_or_nothing(pairs: Sequence[Pair]) -> bool:
    """Whether runs pass or fail, or nearly so. Student's interval is then too narrow."""
    moved = sum(abs(one.gain) for one in pairs)
    is_binary = all(score in (0, 1) for one in pairs for score in (*one.before, *one.after))
    return is_binary or sum(one.gain**2 for one in pairs) > _LARGE_MOVE * moved


def interval(pairs: Sequence[Pair], alpha: float) -> tuple[float, float] | None:
    """Of the mean gain. Each end is wrong at the rate `alpha`."""
    gains = [one.gain for one in pairs]
    if len(gains) < 2:
        return None
    if is_all_or_nothing(pairs):
        return _at_least(tuple(sorted(gains)), alpha), -_at_least(tuple(sorted(-one for one in gains)), alpha)
    reach = _student(alpha, len(gains)) * stdev(gains) / math.sqrt(len(gains))
    return max(round(fmean(gains) - reach, 9), -1.0), min(round(fmean(gains) + reach, 9), 1.0)


@lru_cache(maxsize=256)
def _student(alpha: float, cases: int) -> float:
    return float(stats.t.isf(alpha, cases - 1))


@lru_cache(maxsize=4096)
def _at_least(gains: tuple[float, ...], alpha: float) -> float:
    """Learned-Miller and Thomas's bound, which no library has: a Bayesian bootstrap with one more case, the worst."""
    counts = Counter([*gains, -1.0])
    weights = np.random.default_rng(0).dirichlet(list(counts.values()), _DRAWS)
    return round(float(np.quantile(weights @ np.array(list(counts)), alpha)), 9)


def weigh(pairs: Sequence[Pair], terms: Terms, looks: int, breaks_invariant: bool = False) -> Finding:
    """`looks` counts the candidates that have had a chance on these cases, this one among them."""
    alpha, fewest = terms.alpha / looks, terms.fewest_cases(looks)
    gain, ends = round(fmean(one.gain for one in pairs), 9) if pairs else None, interval(pairs, alpha)
    at_risk = sum(round(fmean(one.before), 9) >= terms.critical_drop for one in pairs)
    regressions = sum(one.is_critical(terms.critical_drop) for one in pairs)

    def found(outcome: str, why: str) -> Finding:
        return Finding(outcome, why, gain, ends, regressions, at_risk)

    if breaks_invariant:
        return found(REJECT, "invariant")
    if regressions and regressions / at_risk > terms.rho:
        return found(REJECT, "regressions")
    if len(pairs) < fewest or gain is None or ends is None:
        return found(INSUFFICIENT, "too_few_cases")
    if ends[0] > terms.delta:
        return found(PROMOTE, "gain")
    if ends[1] <= terms.delta:
        return found(REJECT, "no_gain")
    return found(INSUFFICIENT, "holds_delta")


def more_cases(pairs: Sequence[Pair], terms: Terms, looks: int) -> int | None:
    """How many would settle it four times in five, if the gain and the spread stay. `looks` is as it will be then."""
    gains, alpha = [one.gain for one in pairs], terms.alpha / looks
    margin = max(abs(fmean(gains) - terms.delta), _SMALLEST_MARGIN)
    needed = cases_for(margin, stdev(gains), 2 * alpha, max(len(gains) + 1, terms.fewest_cases(looks)))
    if needed and is_all_or_nothing(pairs):  # it takes about this many more to outweigh the case that the bound adds
        needed += math.ceil(math.log(1 / alpha) / margin)
    return needed and needed - len(pairs)


def best(findings: Sequence[Finding]) -> int:
    """The index of the one that decides the trial."""
    order = (REJECT, INSUFFICIENT, PROMOTE)

    def rank(index: int) -> tuple[int, float]:
        one = findings[index]
        return order.index(one.outcome), one.interval[0] if one.interval else -1

    return max(range(len(findings)), key=rank)
