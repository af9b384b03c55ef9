"""Kill real runs at seeded moments, resume them, and count what was lost or bought twice.

python -m benchmarks.kills [KILLS] [SEED] [whole|edited|triaged|revised]
"""

from __future__ import annotations

import sys

from support.chaos import laboratory
from support.chaos_kills import trials


def measure(kills: int = 200) -> tuple[str, bool]:
    """The figures, and whether nothing was lost."""
    return _measure(kills)


def _measure(kills: int = 200, seed: int = 1, story: str = "whole") -> tuple[str, bool]:
    with laboratory(hash_seeds=(1, 2)) as lab:
        outcomes = trials(lab, kills, seed, story)
    failed = [outcome for outcome in outcomes if outcome.losses]
    figures = [
        f"Kills landed: {sum(len(outcome.kills) for outcome in outcomes)}",
        f"Trials: {len(outcomes)}",
        f"Calls repeated because they were in flight: {sum(outcome.in_flight for outcome in outcomes)}",
        f"Journaled calls repeated: {sum(outcome.journaled for outcome in outcomes)}",
        f"Trials that differed from an unbroken run: {len(failed)}",
    ]
    return "\n".join([*figures, *map(str, failed)]), not failed


if __name__ == "__main__":
    text, is_whole = _measure(*map(int, sys.argv[1:3]), *sys.argv[3:4])
    sys.stdout.write(f"{text}\n")
    sys.exit(not is_whole)
