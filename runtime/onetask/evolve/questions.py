"""The tree of open decisions: what to ask next, when to stop, and what is decided. There is no I/O here."""

from __future__ import annotations

import graphlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from onetask.evolve.ledger import CLARIFY, REPAIR, RETAIN, REVISE

DECISIONS = {
    "skill": REVISE,
    **dict.fromkeys(("routing", "tool", "data", "model", "evaluator"), REPAIR),
    "spec": CLARIFY,
    **dict.fromkeys(("noise", "nobody"), RETAIN),
}
ENOUGH_CONFIDENCE, LEAST_CONFIDENCE, LEAST_GAIN = 0.9, 0.5, 0.1
MOST_AT_ONCE, DEFAULT_TURNS = 3, 3


@dataclass(frozen=True)
class Open:
    """Something that must be decided, as the diagnosis names it."""

    id: str
    field: str
    question: str
    after: Sequence[str]
    critical: bool
    could_alter: bool  # the decision
    gain: float
    answer: str  # if it has a source, the project's; else a guess, which is offered with the question
    source: str = ""
    quote: str = ""


@dataclass(frozen=True)
class Step:
    decision: str
    stopped: str | None  # why no more is asked
    ask: Sequence[Open] = ()


def flaws(tree: Sequence[Open], answered: Collection[str]) -> list[str]:
    ids = [one.id for one in tree]
    found = [f"The id '{one}' is used twice." for one in dict.fromkeys(ids) if ids.count(one) > 1]
    unknown = ((one, other) for one in tree for other in one.after if other not in (*ids, *answered))
    found += [f"'{one.id}' comes after '{other}', which is not listed." for one, other in unknown]
    try:
        graphlib.TopologicalSorter({one.id: one.after for one in tree}).prepare()
    except graphlib.CycleError as error:
        found.append(f"These wait for each other: {', '.join(error.args[1])}.")
    return found


def unsettled(tree: Sequence[Open], answered: Collection[str]) -> list[Open]:
    return [one for one in tree if not one.source and one.id not in answered]


def next_step(owner: str, confidence: float, tree: Sequence[Open], answered: Collection[str], turns_left: int) -> Step:
    left = {one.id: one for one in unsettled(tree, answered)}

    def with_followers(one: Open) -> list[Open]:
        found = [one]
        for known in found:  # it grows
            found += [other for other in left.values() if known.id in other.after and other not in found]
        return found

    def worth(one: Open) -> tuple[bool, float]:
        """A question is worth as much as the best that it opens the way to."""
        return max((other.could_alter, other.gain) for other in with_followers(one))

    ready = sorted((one for one in left.values() if left.keys().isdisjoint(one.after)), key=worth, reverse=True)
    useful = [one for one in ready if worth(one) >= (False, LEAST_GAIN)]
    is_unclear = DECISIONS[owner] == CLARIFY or confidence < LEAST_CONFIDENCE
    decision = CLARIFY if is_unclear else DECISIONS[owner]
    if not any(one.critical for one in left.values()) and not (is_unclear and useful):
        return Step(decision, "settled")
    if confidence >= ENOUGH_CONFIDENCE and not is_unclear:
        return Step(decision, "confident")
    if not useful:
        return Step(decision, "little_to_gain")
    return Step(CLARIFY, None, useful[:MOST_AT_ONCE]) if turns_left > 0 else Step(CLARIFY, "turn_limit")
