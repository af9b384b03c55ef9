"""Spending limits, and the estimates by which a call is held to them.

Budgets form a tree: a batch's is the parent of each workspace's. A call starts only if its estimate fits, beside the
calls in flight, in its own budget and in every one above it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from onetask.errors import Remedy, Stopped
from onetask.models.catalog import Model
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Block, Request, Usage, characters
from onetask.project import limits
from onetask.words import dollars

FIRST_REPLY_TOKENS = 2_000  # the guess at a reply's length, until the model has replied once
_IMAGE_TOKENS = 1_600


class Estimate(NamedTuple):
    """What a call may cost, in dollars."""

    likely: float  # this must fit for the call to start
    high: float  # with the longest reply allowed; this is reserved while the call is in flight


@dataclass(eq=False)
class Budget:
    """A limit in dollars. What is spent or reserved here is also spent or reserved in its parent."""

    limit: float = math.inf
    spent: float = 0.0
    is_default: bool = False  # the user gave no limit, so this one counts only what the current command spends
    parent: Self | None = None
    processes: int = 1  # how many spend from it. Each sees only its own calls in flight, so it takes an equal part
    on_stop: list[Callable[[Stopped], None]] = field(default_factory=list)  # told when it cannot pay for a call
    _reserved: list[float] = field(default_factory=list)

    def set(self, limit: float | None, spent: float = 0.0) -> None:
        """Take the user's limit, of which earlier commands spent `spent`. None changes nothing; infinity lifts it."""
        if limit is not None:
            self.limit, self.spent, self.is_default = limit, spent, False

    def set_default(self, limit: float | None = None) -> None:
        """Take the limit that holds when the user gives none."""
        self.limit = limits.DEFAULT_DOLLARS if limit is None else limit
        self.spent, self.is_default = 0.0, True

    @property
    def left(self) -> float:
        return self.limit - self.spent

    @property
    def stated(self) -> float | None:
        """The limit that the user gave, here or above. Only a model with a price can be held to it."""
        return next((budget.limit for budget in self._limited() if not budget.is_default), None)

    def charge(self, usd: float) -> None:
        for budget in self._chain():
            budget.spent += usd

    def charge_replayed(self, usd: float) -> None:
        """Count a call that an earlier command paid for."""
        if not self.is_default:
            self.spent += usd

    def has_room_for(self, estimate: Estimate) -> bool:
        """Return whether the call fits beside those in flight. A free call always does."""
        taken = ((budget, sum(budget._reserved) * budget.processes) for budget in self._limited())
        return not estimate.likely or all(in_flight + estimate.likely <= budget.left for budget, in_flight in taken)

    def reserve(self, estimate: Estimate) -> None:
        for budget in self._chain():
            budget._reserved.append(estimate.high)

    def release(self, estimate: Estimate) -> None:
        for budget in self._chain():
            budget._reserved.remove(estimate.high)

    def stop_for(self, estimate: Estimate) -> Stopped | None:
        """Return the error to stop with, if the call would not fit even with nothing in flight."""
        short = [budget for budget in self._limited() if estimate.likely > max(budget.left, 0)]
        return short[-1].stop(estimate.likely) if short else None

    def stop(self, needed: float = 0.0) -> Stopped:
        """Tell `on_stop` that this budget cannot pay for the next call, and return the error."""
        lack = f"has too little left for a call of about {dollars(needed)}" if self.left > 0 else "is used up"
        if self.is_default:
            message = f"The default budget of ${self.limit:g} {lack}. Nothing is lost."
            ways = "The same command goes on, with as much again. Raise it with --budget, or lift it: --budget none."
        else:
            message, ways = f"The budget of ${self.limit:g} {lack}.", "Raise it with --budget."
        error = Stopped("budget", message, Remedy("raise_budget", "Raise the spending limit to go on.", ways))
        for listener in self.on_stop:
            listener(error)
        return error

    def _chain(self) -> list[Self]:
        return [self, *(self.parent._chain() if self.parent else ())]

    def _limited(self) -> Iterator[Self]:
        return (budget for budget in self._chain() if budget.limit < math.inf)


class Estimator:
    """Estimates calls. Input is priced as if nothing were cached, and a reply as the model's longest so far."""

    def __init__(self) -> None:
        self._longest_reply: dict[str, int] = {}

    def estimate(self, model: Model, request: Request) -> Estimate:
        """Return the estimate at the price that `model` has."""
        tokens_in = request.counted_tokens
        if not tokens_in:
            blocks = (block for message in request.messages for block in message["content"])
            tokens_in = request.fixed_characters // CHARACTERS_PER_TOKEN + sum(map(_tokens, blocks))

        def usd(tokens_out: int) -> float:
            return model.priced(Usage(tokens_in, min(tokens_out, request.max_tokens))).usd or 0

        return Estimate(usd(self._longest_reply.get(model.id, FIRST_REPLY_TOKENS)), usd(request.max_tokens))

    def note(self, model: Model, usage: Usage) -> None:
        self._longest_reply[model.id] = max(self._longest_reply.get(model.id, 0), usage.output_tokens)


def _tokens(block: Block) -> int:
    """Estimate a block. Text counts in bytes, since a letter of most scripts takes more tokens than a Latin one."""
    if block["type"] == "image":
        return _IMAGE_TOKENS
    size = len(block["text"].encode(errors="replace")) if "text" in block else characters([block])
    return size // CHARACTERS_PER_TOKEN
