"""Seeded trials: a whole story, with each run killed at a random moment until one lives to its end."""

import random
import signal
import time
from dataclasses import dataclass

from support.chaos import Trial
from support.chaos_faults import Fault
from support.chaos_stories import EDITED, REVISED, RUN, TRIAGED, WHOLE

STORIES = {"whole": WHOLE, "edited": EDITED, "triaged": TRIAGED, "revised": REVISED}
_RUN_MARK = ".onetask/locks/runs/guide.began"
_MOST_OPERATIONS = 120
_MOST_SECONDS = 0.3
_LATENCY = 0.02  # so that parallel calls land in varying order, and some are in flight at a kill


@dataclass(frozen=True)
class Outcome:
    story: str
    seed: int
    kills: list[str]  # where each landed
    in_flight: int
    journaled: int
    losses: list[str]

    def __str__(self) -> str:
        replay = f"PYTHONPATH=tests python -m benchmarks.kills 1 {self.seed} {self.story}"
        head = f"Seed {self.seed}. To draw the same moments again (parallel calls may land in another order): {replay}"
        return "\n  ".join([head, *self.losses, *(f"killed {where}" for where in self.kills)])


def trials(lab, kills, seed, story="whole"):
    """Whole trials, with seeds counting up from this one, until that many kills have landed."""
    outcomes = []
    while sum(len(outcome.kills) for outcome in outcomes) < kills:
        outcomes.append(_trial(lab, story, seed + len(outcomes)))
    return outcomes


def _trial(lab, name, seed):
    story = STORIES[name]
    trial, kills = Trial(lab, story), []
    for number, phase in enumerate(story.phases, 1):
        unbroken = lab.unbroken(story).runs[number - 1]
        operations = len(unbroken.operations) if story.is_of_changes else _MOST_OPERATIONS
        chance = random.Random(f"{seed} {number}")  # one kill more or less in a phase leaves the next one's draws alone
        trial.begin(phase)
        while where := _kill(trial, chance, operations):
            kills.append(f"in phase {number}, {where}")
            if phase.typed != RUN and _has_let_go(trial):  # typed again, it would be a second revision or undo
                trial.runs[-1].code = phase.exits
                break
        trial.end_phase()
        if trial.runs[-1].code != phase.exits:  # the person's next command would make no sense
            break
    losses = trial.losses()
    return Outcome(name, seed, kills, *trial.repeats(), losses)


def _has_let_go(trial):
    """Whether the last command had done all of its work, and was killed only on its way out."""
    return f"unlink {_RUN_MARK}" in trial.runs[-1].operations and not (trial.root / _RUN_MARK).exists()


def _kill(trial, chance, operations):
    """Make one run. Returns where it was killed, or None if it ended first."""
    reach = chance.choice([0.1, 1, 1, 1])  # some runs die while they are still mending what the last one left
    when = chance.choice(["timer", "timer", "before", "after", "after", "during"])
    if when == "timer":
        run, seconds = trial.launch(latency=_LATENCY), chance.uniform(0, _MOST_SECONDS * reach)
        run.until(lambda: run.sent or run.operations)
        time.sleep(seconds)
        run.send(signal.SIGKILL)
        return f"{seconds:.3f} s into its work" if run.wait().code == -signal.SIGKILL else None
    among, most = ("^write", operations // 3) if when == "during" else ("", operations)
    fault = Fault("kill", chance.randint(1, max(int(most * reach), 1)), among, when, keep=chance.uniform(0.01, 0.99))
    run = trial.run(fault=fault, latency=_LATENCY)
    return f"{when} {run.operations[-1]}" if run.code == -signal.SIGKILL else None
