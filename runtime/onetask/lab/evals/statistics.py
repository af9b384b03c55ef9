"""Compares arms by their scores. There is no I/O here, and docs/evals.md gives the reasons.

scipy and statsmodels take seconds to import, so each function imports what it uses.
"""

import math
import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from statistics import fmean, stdev, variance
from typing import Any, Literal

ALPHA = 0.05  # for all the pairs of one report together
POWER = 0.8
SMALLEST_GAP = 0.05  # for which the number of further cases is estimated
MOST_CASES = 10_000
_FLIPS = 19_999


@dataclass(frozen=True)
class ScoredRun:
    """A run that counts towards its arm's score."""

    arm: str
    case: str
    totals: Sequence[float]  # one for each pass; a single one where no judge has a say
    is_judged: bool = True

    @property
    def score(self) -> float:
        return fmean(self.totals)


@dataclass(frozen=True)
class Comparison:
    """Two arms on the cases that both completed.

    Each case gives one gap, `second` less `first`, because its runs and passes are not independent evidence.
    """

    first: str
    second: str
    gaps: Sequence[float]
    alpha: float

    @property
    def difference(self) -> float | None:
        return fmean(self.gaps) if self.gaps else None

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        if len(self.gaps) < 2:
            return None
        middle, margin = fmean(self.gaps), t_margin(stdev(self.gaps), len(self.gaps), self.alpha / 2)
        return max(middle - margin, -1.0), min(middle + margin, 1.0)

    @cached_property
    def unresolved(self) -> str | None:
        """The reason why no winner can be declared, if none can."""
        if len(self.gaps) < fewest_cases(self.alpha) or self.interval is None:
            return "too_few_cases"
        if self.interval[0] <= 0 <= self.interval[1]:
            return "holds_zero"
        return "too_few_differ" if sign_flip_p(self.gaps, _FLIPS, "two-sided") > self.alpha else None

    @property
    def winner(self) -> str | None:
        return None if self.unresolved else self.second if sum(self.gaps) > 0 else self.first

    def to_settle(self) -> tuple[int | None, float | None]:
        """Returns how many more cases would settle it, and for what true gap. With no gap, that count is the least."""
        count, fewest, differing = len(self.gaps), fewest_cases(self.alpha), sum(map(bool, self.gaps))
        if not self.unresolved:
            return None, None
        if count < 2 or not differing:
            return fewest - count if count < fewest else None, None
        gap, least = max(abs(fmean(self.gaps)), SMALLEST_GAP), max(count + 1, math.ceil(fewest * count / differing))
        needed = _cases_needed(gap, stdev(self.gaps), self.alpha, least)
        return needed and needed - count, gap

    def as_data(self) -> dict[str, object]:
        keys = ("first", "second", "difference", "interval", "winner", "unresolved")
        sizes = {"cases": len(self.gaps), "fewest_cases": fewest_cases(self.alpha), "confidence": 1 - self.alpha}
        more_cases, gap = self.to_settle()
        return {**{key: getattr(self, key) for key in keys}, **sizes, "more_cases": more_cases, "gap": gap}


def case_means(runs: Iterable[ScoredRun]) -> dict[str, dict[str, float]]:
    """Returns each arm's mean on each case. Passes are averaged within a run, and then runs within a case."""
    means: dict[str, dict[str, float]] = defaultdict(dict)
    for (arm, case), cell in _cells(runs).items():
        means[arm][case] = fmean(run.score for run in cell)
    return means


def common_cases(arms: Sequence[str], runs: Sequence[ScoredRun]) -> list[str]:
    means = case_means(runs)
    return [case for case in means[arms[0]] if all(case in means[arm] for arm in arms)]


def compare_all(arms: Sequence[str], runs: Sequence[ScoredRun]) -> list[Comparison]:
    means, cases, pairs = case_means(runs), common_cases(arms, runs), list(combinations(arms, 2))
    gaps = {(a, b): [round(means[b][case] - means[a][case], 9) for case in cases] for a, b in pairs}
    return [Comparison(*pair, gaps[pair], ALPHA / len(pairs)) for pair in pairs]


def fewest_cases(alpha: float) -> int:
    """Returns the fewest cases that would not all favour one arm by chance more often than `alpha`."""
    return math.ceil(math.log2(2 / alpha))


def t_margin(spread: float, cases: int, alpha: float) -> float:
    """Returns how far from the mean lies one end of Student's interval, if that end is wrong at the rate `alpha`."""
    return _t_quantile(alpha, cases) * spread / math.sqrt(cases)


@lru_cache(maxsize=256)
def _t_quantile(alpha: float, cases: int) -> float:
    from scipy import stats

    return float(stats.t.isf(alpha, cases - 1))


def noise(runs: Sequence[ScoredRun]) -> dict[str, float | None]:
    """Returns two standard deviations, each of which is None if nothing was done twice.

    `judge` is of a pass about its run's mean. `run` is of a run about its case's mean, without the judge's share.
    """
    judge = pooled_variance(run.totals for run in runs)
    cells = [cell for cell in _cells(runs).values() if cell[1:]]
    between = pooled_variance([run.score for run in cell] for cell in cells)
    if between is not None and judge:
        between -= fmean(judge / len(run.totals) * run.is_judged for cell in cells for run in cell)
    return {"run": between and math.sqrt(max(between, 0)), "judge": judge and math.sqrt(judge)}


def pooled_variance(groups: Iterable[Sequence[float]]) -> float | None:
    repeated = [group for group in groups if len(group) > 1]
    return fmean([variance(one) for one in repeated], [len(one) - 1 for one in repeated]) if repeated else None


def agreement(given: Iterable[tuple[float | None, float | None]]) -> dict[str, Any] | None:
    """Compares a judge's scores with people's, in the pairs that have both. A bias above 0 means a kinder judge."""
    if not (pairs := [(a, b) for a, b in given if a is not None and b is not None]):
        return None
    from scipy import stats

    judge, person = ([round(one, 9) for one in side] for side in zip(*pairs, strict=True))
    gaps, is_ranked = [a - b for a, b in pairs], len(pairs) > 2 and len({*judge}) > 1 and len({*person}) > 1
    rank = float(stats.spearmanr(judge, person).statistic) if is_ranked else None
    return {"rated": len(pairs), "distance": fmean(map(abs, gaps)), "bias": fmean(gaps), "rank_correlation": rank}


def rate(shares: Sequence[float]) -> dict[str, Any] | None:
    """Averages each case's share. Wilson's interval takes a case as one trial, however often it was repeated."""
    from statsmodels.stats.proportion import proportion_confint

    if not shares:
        return None
    low, high = proportion_confint(sum(shares), len(shares), ALPHA, "wilson")
    return {"cases": len(shares), "rate": fmean(shares), "interval": (float(low), float(high))}


def _cells(runs: Iterable[ScoredRun]) -> dict[tuple[str, str], list[ScoredRun]]:
    cells = defaultdict(list)
    for run in runs:
        cells[run.arm, run.case].append(run)
    return cells


def sign_flip_p(gaps: Sequence[float], draws: int, alternative: Literal["two-sided", "greater"]) -> float:
    """Returns the p-value for no effect, under which each gap is as likely to have had the other sign."""
    import numpy as np
    from scipy import stats

    test = stats.permutation_test(
        (gaps,), np.mean, permutation_type="samples", n_resamples=draws, alternative=alternative, rng=0
    )
    return float(test.pvalue)


def _cases_needed(gap: float, spread: float, alpha: float, least: int) -> int | None:
    """Returns how many cases would show that gap with the usual power."""
    from statsmodels.stats.power import TTestPower

    def is_enough(cases: int) -> bool:
        with warnings.catch_warnings(action="ignore"):  # far out in the tail it gives NaN, where the power is 1
            return not spread or not TTestPower().power(gap / spread, cases, alpha) < POWER

    return first_enough(least, is_enough)


def first_enough(least: int, is_enough: Callable[[int], bool]) -> int | None:
    """Returns the first number of cases from `least` on that is enough, or None if MOST_CASES is not."""
    cases = bisect_left(range(MOST_CASES + 1), True, least, key=is_enough)
    return cases if cases <= MOST_CASES else None


def mean(values: Iterable[float | None], digits: int | None = None) -> float | None:
    """Returns the mean of the values that are known, or None if none is."""
    if not (known := [value for value in values if value is not None]):
        return None
    return fmean(known) if digits is None else round(fmean(known), digits)
