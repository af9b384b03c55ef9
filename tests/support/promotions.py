"""Seeded trials of candidates whose true gain is known. Run as a module, it prints the table and draws the curves."""

import sys
from pathlib import Path

import numpy as np

from onetask.lab.evolve.contract import Terms
from onetask.lab.evolve.ledger import PROMOTE
from onetask.lab.evolve.trial import RECHECKS, Pair, decide_outcome

TRIALS, SIZES = 1000, (8, 15, 30)
TERMS = Terms(rho=1)  # with no cap on regressions, so that the bound alone must hold the line
SPREAD = 0.15  # of a graded case's gain
KINDS = ("graded", "binary", "near a ceiling", "rare losses")


def scores(random, kind, cases, candidates, gain):
    """The incumbent's and then each candidate's, by case and run. No score is clipped, so the gain is exact."""
    shape, gains = (1 + candidates, cases, 1 + RECHECKS), np.array([0, *[gain] * candidates])[:, None, None]
    is_candidate = np.arange(1 + candidates)[:, None, None] > 0
    if kind == "binary":
        return (random.random(shape) < random.uniform(0.2, 0.5, (1, cases, 1)) + gains).astype(float)
    if kind == "near a ceiling":  # a candidate's gains have a long lower tail
        return np.where(is_candidate, random.beta(4, 1, shape), 0.8 - gain + random.uniform(-0.05, 0.05, shape))
    base = random.uniform(0.35, 0.45, (1, cases, 1))
    if kind == "graded":  # each side's noise has a deviation of SPREAD / sqrt(2)
        return base + gains + (random.beta(5, 5, shape) - 0.5) * SPREAD / 2**0.5 / (1 / 44) ** 0.5
    fails = (random.random((*shape[:2], 1)) < 0.1) & is_candidate  # on one case in ten, it scores 0
    return np.where(fails, 0, (base + gains) / np.where(is_candidate, 0.9, 1) + random.uniform(-0.1, 0.1, shape))


def pairs(random, kind, cases, candidates, gain):
    """For each candidate: one run of each case, and the fresh ones in which a regression must show again."""
    incumbent, *others = scores(random, kind, cases, candidates, gain).tolist()
    return [[Pair(a[:1], b[:1], Pair(a[1:], b[1:])) for a, b in zip(incumbent, one, strict=True)] for one in others]


def share_promoted(kind, cases, candidates, gain, terms=TERMS, trials=TRIALS, is_any=True):
    """Of trials that promote any of the candidates; or else one of them, whatever the others do."""
    random = np.random.default_rng([cases, candidates, KINDS.index(kind)])
    drawn = (pairs(random, kind, cases, candidates if is_any else 1, gain) for _ in range(trials))
    return (
        sum(any(decide_outcome(one, terms, candidates).outcome == PROMOTE for one in each) for each in drawn) / trials
    )


def draw(path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = {"graded": np.linspace(-0.025, 0.225, 11), "binary": np.linspace(-0.05, 0.45, 11)}
    for axes, (kind, margins) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for colour, cases in enumerate(SIZES):
            for candidates, style in ((1, "-"), (4, "--")):
                shares = [
                    share_promoted(kind, cases, candidates, TERMS.delta + one, Terms(), is_any=False) for one in margins
                ]
                label = f"{cases} cases, {'alone' if candidates == 1 else 'one of four'}"
                axes.plot(margins / (SPREAD if kind == "graded" else 1), shares, style, color=f"C{colour}", label=label)
        unit = "in standard deviations" if kind == "graded" else "in the rate of passing"
        axes.set(title=f"{kind.capitalize()} scores", xlabel=f"True gain above δ, {unit}", ylim=(0, 1.02))
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Share promoted")
    figure.axes[1].legend(fontsize="small")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    rows = [(kind, count, TERMS.delta, True) for kind in KINDS for count in (1, 4)]
    rows += [("graded", count, TERMS.delta + 0.8 * SPREAD, False) for count in (1, 4)]
    for kind, count, gain, is_any in rows:
        terms = TERMS if is_any else Terms()
        shares = " | ".join(f"{share_promoted(kind, cases, count, gain, terms, is_any=is_any):.1%}" for cases in SIZES)
        sys.stdout.write(f"| {'δ' if is_any else 'δ + 0.8 sd'} | {kind} | {count} | {shares} |\n")
    draw(Path(__file__).parents[2] / "docs/power.png")
