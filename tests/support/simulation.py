"""Seeded trials of arms whose true gap is known. Run as a module, it prints the table in docs/evals.md."""

import sys

import numpy as np

from onetask.lab.evals.statistics import ScoredRun, compare_all

TRIALS, REPEATS, PASSES = 1000, 3, 3
KINDS = ("graded", "crashing", "pass or fail")


def trial(random, cases, kind, gaps):
    """Cases differ by 0.15, an arm's fit to a case by 0.08, runs by 0.12 and passes by 0.06."""
    shape = (len(gaps), cases, REPEATS)
    true = 0.45 + np.array(gaps)[:, None, None] + random.normal(0, 0.15, (1, cases, 1))
    true = true + random.normal(0, 0.08, (len(gaps), cases, 1))
    scores = np.clip((true + random.normal(0, 0.12, shape))[..., None] + random.normal(0, 0.06, (*shape, PASSES)), 0, 1)
    chance, kept = random.random(shape), random.binomial(PASSES, 0.8, shape)
    runs = []
    for place in np.ndindex(shape):
        totals = scores[place].tolist()
        if kind == "pass or fail":
            totals = [float(chance[place] < true[place[:2]][0])]
        elif kind == "crashing":  # a fifth do not start, and a fifth of the others' passes are dropped
            totals = [0.0] if chance[place] < 0.2 else totals[: kept[place]]
        runs += [ScoredRun(str(place[0]), str(place[1]), totals)] if totals else []
    return compare_all([str(arm) for arm in range(len(gaps))], runs)


def share_won(cases, kind, gaps, trials=TRIALS):
    """Of trials in which any winner is declared; or, where the arms differ, the right one."""
    random, wanted = np.random.default_rng([cases, KINDS.index(kind), len(gaps)]), str(np.argmax(gaps))
    winners = ([pair.winner for pair in trial(random, cases, kind, gaps)] for _ in range(trials))
    return sum(wanted in found if any(gaps) else any(found) for found in winners) / trials


if __name__ == "__main__":
    for gaps in ((0, 0), (0, 0, 0), (0, 0.1), (0, 0.35)):
        for kind in KINDS:
            shares = " | ".join(f"{share_won(cases, kind, gaps):.1%}" for cases in (3, 8, 30))
            sys.stdout.write(f"| {len(gaps)} | {max(gaps)} | {kind} | {shares} |\n")
