"""From passes to a winner, or to `unresolved`."""

import math

import numpy as np
import pytest
from scipy import stats

from onetask.lab.evals import report, statistics
from onetask.lab.evals.report import group_failures
from onetask.lab.evals.scoring import BOOT
from onetask.lab.evals.statistics import Comparison, ScoredRun
from support.simulation import TRIALS, share_won

ALLOWED = 0.05 + 1.96 * math.sqrt(0.05 * 0.95 / TRIALS)


def pair(*gaps):
    return Comparison("old", "new", gaps, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("cases", [3, 8, 30])
@pytest.mark.parametrize("kind", ["graded", "crashing", "pass or fail"])
def test_identical_arms_get_a_winner_in_at_most_one_trial_of_twenty(cases, kind):
    assert share_won(cases, kind, (0, 0)) <= ALLOWED


@pytest.mark.slow
def test_three_identical_arms_get_one_no_more_often():
    assert share_won(8, "graded", (0, 0, 0)) <= ALLOWED and share_won(30, "graded", (0, 0, 0)) <= ALLOWED


@pytest.mark.parametrize("cases", [8, 30])
def test_a_planted_large_gap_is_found(cases):
    assert share_won(cases, "graded", (0, 0.35), trials=40) >= 0.95


def test_passes_are_averaged_within_a_run_then_runs_within_a_case():
    runs = [ScoredRun("a", "x", [0.597]), ScoredRun("a", "x", [0, 0, 0]), ScoredRun("a", "y", [1, 0.5])]
    assert statistics.case_means(runs)["a"] == {"x": pytest.approx(0.2985), "y": 0.75}


def test_repeats_of_one_case_are_no_evidence_about_others():
    runs = [
        ScoredRun(arm, case, [n / 1000 + gap])
        for arm, gap in (("a", 0), ("b", 0.5))
        for case in "xy"
        for n in range(99)
    ]
    [found] = statistics.compare_all(["a", "b"], runs)
    assert (found.unresolved, found.winner, found.to_settle()) == ("too_few_cases", None, (4, 0.5))


def test_arms_are_compared_only_on_the_cases_that_all_completed():
    scores = {"a": {"x": 0.2, "y": 0.4, "z": 1}, "b": {"x": 0.3, "y": 0.7, "z": 0}, "c": {"x": 0, "y": 0}}
    runs = [ScoredRun(arm, case, [score]) for arm in scores for case, score in scores[arm].items()]
    found = statistics.compare_all(list(scores), runs)
    assert [(one.first, one.second) for one in found] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert found[0].gaps == [0.1, 0.3] and found[0].alpha == pytest.approx(0.05 / 3)


def test_the_interval_is_the_paired_one_and_each_way_of_being_unresolved_is_named():
    gaps = (0.1, 0.2, 0.15, 0.05, 0.3, 0.12)
    assert pair(*gaps).interval == pytest.approx(tuple(stats.ttest_1samp(gaps, 0).confidence_interval()))
    assert (pair(*gaps).winner, pair(*(-one for one in gaps)).winner) == ("new", "old")
    assert pair(*gaps[:5]).unresolved == "too_few_cases"
    assert pair(*gaps, -0.5).unresolved == "holds_zero"
    sparse = pair(1, 1, 1, 1, 0, 0, 0, 0)
    assert sparse.interval[0] > 0 and sparse.unresolved == "too_few_differ" and sparse.to_settle()[0] >= 4


@pytest.mark.parametrize("gaps", [(), (0.2,), (0, 0), (0,) * 8, (0.3,) * 3, (1, -1) * 4, (1e-9,) * 5])
def test_every_corner_has_words(gaps):
    assert "Unresolved" in report.describe_comparison(pair(*gaps).as_data())


def test_that_many_more_cases_do_settle_it():
    gaps = (0.3, -0.1, 0.2, -0.15, 0.1, 0.25, 0, 0.2)
    more, gap = pair(*gaps).to_settle()
    random, spread = np.random.default_rng(1), np.std(gaps, ddof=1)
    drawn = random.normal(gap, spread, (2000, len(gaps) + more))
    assert gap == pytest.approx(0.1) and 0.77 < np.mean(stats.ttest_1samp(drawn, 0, axis=1).pvalue < 0.05) < 0.85


def test_the_noise_of_runs_and_of_the_judge_come_out_apart():
    random = np.random.default_rng(2)
    levels = [
        (str(case), mean + random.normal(0, 0.05)) for case, mean in enumerate(random.random(300)) for _ in range(3)
    ]
    found = statistics.noise([ScoredRun("a", case, list(random.normal(level, 0.1, 3))) for case, level in levels])
    assert found["run"] == pytest.approx(0.05, abs=0.007) and found["judge"] == pytest.approx(0.1, abs=0.005)
    assert statistics.noise([ScoredRun("a", "x", [0.5])]) == {"run": None, "judge": None}


def test_agreement_with_a_person():
    found = statistics.agreement([(0.9, 0.7), (0.5, 0.4), (0.3, 0.3), (0.2, None), (None, 0.2)])
    assert found == pytest.approx({"rated": 3, "distance": 0.1, "bias": 0.1, "rank_correlation": 1})
    assert statistics.agreement([(0.5, 0.1), (0.5, 0.2), (0.5, 0.9)])["rank_correlation"] is None


def test_failures_are_grouped_by_their_error_whatever_its_particulars():
    def crash(words):
        return BOOT, f"The page fails as it loads.\n[uncaught] {words}\n    at /game.js:{len(words)}:3"

    traceback = "a.py: the command `python3 t.py` exited with 1. Traceback:\n  File 'a.py', line 3\nKeyError: {!r}"
    runs = [
        ("a/1", "a", [crash("ReferenceError: grid is not defined"), ("tests", traceback.format("x"))]),
        ("a/2", "a", [crash("ReferenceError: player is not defined")]),
        ("b/1", "b", [crash("ReferenceError: ctx is not defined"), ("tests", traceback.format("y"))]),
        ("b/2", "b", [crash("TypeError: Cannot read properties of null (reading 'x')")]),
        ("b/3", "b", [("lint", f"units/u{n}/plan.md:{n}: minutes add up to {n}5. Mend it.") for n in (1, 2)]),
    ]
    assert [(one["error"], one["arms"]) for one in group_failures(runs)] == [
        ("ReferenceError: … is not defined", {"a": 2, "b": 1}),
        ("KeyError: '…'", {"a": 1, "b": 1}),
        ("TypeError: Cannot read properties of null (reading 'x')", {"b": 1}),
        ("plan.md: minutes add up to N", {"b": 1}),
    ]
