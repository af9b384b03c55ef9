"""Seeded trials of candidates whose true gain is known. Run as a module, it prints the table and draws the curves."""

import sys
from pathlib import Path

import numpy as np

from onetask.evolve.contract import Terms
from onetask.evolve.ledger import PROMOTE
from onetask.evolve.weighing import Pair, weigh

TRIALS, SIZES = 1000, (8, 15, 30)
TERMS = Terms(rho=1)  # with no cap on regressions, so that the bound alone must hold the line
SPREAD = 0.15  # of a graded case's gain
KINDS = ("graded", "binary", "rare losses")


def scores(random, kind, cases, candidates, gain):
    """The incumbent's and then each candidate's, by case and run. No score is clipped, so the gain is exact."""
    shape = (1 + candidates, cases, 1)
    gains = np.array([0, *[gain] * candidates])[:, None, None]
    if kind == "binary":
        return (random.random(shape) < random.uniform(0.2, 0.5, (1, cases, 1)) + gains).astype(float)
    base = random.uniform(0.35, 0.45, (1, cases, 1))
    if kind == "graded":  # each side's noise has a deviation of SPREAD / sqrt(2)
        return base + gains + (random.beta(5, 5, shape) - 0.5) * SPREAD / 2**0.5 / (1 / 44) ** 0.5
    fails = (random.random(shape) < 0.1) & (gains != 0)  # one run in ten of a candidate's scores 0
    return np.where(fails, 0, (base + gains) / np.where(gains != 0, 0.9, 1) + random.uniform(-0.1, 0.1, shape))


def findings(random, kind, cases, candidates, gain, terms=TERMS):
    incumbent, *others = scores(random, kind, cases, candidates, gain).tolist()
    return [weigh(list(map(Pair, incumbent, one)), terms, candidates) for one in others]


def share_promoted(kind, cases, candidates, gain, terms=TERMS, trials=TRIALS, is_any=True):
    """Of trials that promote any of the candidates; or else the first, as if it alone had that gain."""
    random = np.random.default_rng([cases, candidates, KINDS.index(kind)])
    outcomes = ([one.outcome for one in findings(random, kind, cases, candidates, gain, terms)] for _ in range(trials))
    return sum(PROMOTE in (found if is_any else found[:1]) for found in outcomes) / trials


def draw(path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = {"graded": np.linspace(-0.05, 0.2, 11), "binary": np.linspace(-0.05, 0.45, 11)}
    for axes, (kind, margins) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for colour, cases in enumerate(SIZES):
            for candidates, style in ((1, "-"), (4, "--")):
                shares = [share_promoted(kind, cases, candidates, TERMS.delta + one, is_any=False) for one in margins]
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
        shares = " | ".join(f"{share_promoted(kind, cases, count, gain, is_any=is_any):.1%}" for cases in SIZES)
        sys.stdout.write(f"| {'δ' if is_any else 'δ + 0.8 sd'} | {kind} | {count} | {shares} |\n")
    draw(Path(__file__).parents[2] / "docs/power.png")
