"""The rule by which a candidate is promoted, on trials whose truth is known."""

import math

import numpy as np
import pytest
from scipy import stats

from onetask.lab.evolve.contract import Terms
from onetask.lab.evolve.trial import Pair, best, decide_outcome, interval, more_cases
from support.promotions import KINDS, SIZES, SPREAD, TERMS, TRIALS, pairs, scores, share_promoted

AT_MOST = TERMS.alpha + 2 * math.sqrt(TERMS.alpha * (1 - TERMS.alpha) / TRIALS)


@pytest.mark.slow
@pytest.mark.parametrize("candidates", [1, 4])
@pytest.mark.parametrize("cases", SIZES)
@pytest.mark.parametrize(("kind", "gain"), [("graded", 0), *((kind, TERMS.delta) for kind in KINDS[:3])])
def test_a_gain_of_delta_or_less_is_promoted_at_most_at_the_rate_alpha(kind, gain, cases, candidates):
    assert share_promoted(kind, cases, candidates, gain) <= AT_MOST


@pytest.mark.slow
@pytest.mark.parametrize("candidates", [1, 4])
def test_a_real_gain_is_promoted_four_times_in_five_at_thirty_cases(candidates):
    assert share_promoted("graded", 30, candidates, TERMS.delta + 0.8 * SPREAD, Terms(), is_any=False) >= 0.8


@pytest.mark.parametrize("delta", [0, 0.1, 0.25, 0.5])
@pytest.mark.parametrize("cases", SIZES)
def test_where_each_case_is_won_or_lost_the_exact_rate_is_at_most_alpha(cases, delta):
    """Student's bound promotes 13% of these at eight cases and a delta of 0.25."""
    outcomes = ([Pair([0], [1])] * won + [Pair([1], [0])] * (cases - won) for won in range(cases + 1))
    promoted = [
        won for won, pairs in enumerate(outcomes) if decide_outcome(pairs, Terms(delta, rho=1), 1).outcome == "PROMOTE"
    ]
    assert stats.binom.pmf(promoted, cases, (1 + delta) / 2).sum() <= 0.0505


def test_chance_flips_do_not_reject_a_real_gain_in_passing():
    assert share_promoted("binary", 30, 1, 0.45, Terms(), trials=60) >= 0.7


def test_the_simulation_has_the_gain_and_the_spread_that_it_claims():
    before, after = scores(np.random.default_rng(0), "graded", 50_000, 1, 0.17)
    assert ((after - before).mean(), (after - before).std()) == pytest.approx((0.17, SPREAD), abs=0.002)
    assert before.min() >= 0 and after.max() <= 1


def test_the_bounds_are_students_and_for_wins_and_losses_clopper_and_pearsons():
    gains = [0.1, 0.3, -0.1, 0.2, 0.25, 0.05]
    doubted = [*gains, np.mean(gains) - 3 * np.std(gains, ddof=1)]
    low, high = (stats.ttest_1samp(one, 0).confidence_interval(0.9) for one in (doubted, gains))
    assert interval([Pair([0.4], [0.4 + one]) for one in gains], 0.05) == pytest.approx((low.low, high.high))
    exact = stats.binomtest(12, 15).proportion_ci(0.9)
    found = interval([Pair([0], [1])] * 12 + [Pair([1], [0])] * 3, 0.05)
    assert found == pytest.approx((2 * exact.low - 1, 2 * exact.high - 1), abs=0.005)


def test_more_candidates_widen_the_interval_and_the_best_bound_wins():
    steady, wild = ([Pair([0.4], [0.4 + one]) for one in gains] for gains in ([0.15, 0.16] * 4, [0.06, 0.4] * 4))
    assert [decide_outcome(wild, Terms(0), looks).outcome for looks in (1, 4)] == ["PROMOTE", "INSUFFICIENT_EVIDENCE"]
    assert best([decide_outcome(one, Terms(), 2) for one in (wild, steady)]) == 1


@pytest.mark.parametrize(("kind", "gain"), [("graded", 0.13), ("binary", 0.35)])
def test_the_cases_that_it_asks_for_mostly_settle_it(kind, gain):
    random = np.random.default_rng(1)
    first = (pairs(random, kind, 15, 1, gain)[0] for _ in range(15))
    asked = int(
        np.median([more_cases(one, TERMS, 1) for one in first if decide_outcome(one, TERMS, 1).why == "holds_delta"])
    )
    assert share_promoted(kind, 15 + asked, 1, gain, trials=30) >= 0.6
