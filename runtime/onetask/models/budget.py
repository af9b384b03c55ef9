"""Spending limits. A call starts only if its estimate fits beside the calls in flight, in every budget above it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from onetask.errors import Stopped
from onetask.models.catalog import Model
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Block, Request, Usage, characters
from onetask.project import limits
from onetask.words import dollars


class Estimate(NamedTuple):
    """What a call may cost, in dollars. The length of a reply is not known until it has come."""

    likely: float  # must fit for the call to start
    high: float  # with the longest reply allowed; it is set aside while the call is in flight


class Budget:
    """A limit in dollars, or none. What is spent or reserved here is also spent or reserved in its parent."""

    def __init__(self, parent: Budget | None = None) -> None:
        self.parent = parent
        self.limit = self.left = math.inf
        self.is_default = False
        self.processes = 1  # that spend from it. Each sees only its own calls in flight, so it takes an equal part
        self.on_stop: list[Callable[[Stopped], None]] = []
        self._reserved: list[float] = []

    def set(self, limit: float | None, spent: float = 0.0) -> None:
        """Take the user's limit, of which earlier commands spent `spent`. None changes nothing; infinity lifts it."""
        if limit is not None:
            self.limit, self.left, self.is_default = limit, limit - spent, False

    def set_default(self, limit: float | None = None) -> None:
        """Take the limit that holds when the user gives none. It counts only what this command spends."""
        self.limit = self.left = limits.DEFAULT_DOLLARS if limit is None else limit
        self.is_default = True

    @property
    def stated(self) -> float | None:
        """The limit that the user gave, here or above. Only a model with a price can be held to it."""
        return next((one.limit for one in self._limits() if not one.is_default), None)

    @property
    def is_unlimited(self) -> bool:
        return not any(self._limits())

    def charge(self, usd: float) -> None:
        for budget in self._chain():
            budget.left -= usd

    def charge_replayed(self, usd: float) -> None:
        """Count a call that an earlier command paid for."""
        if not self.is_default:
            self.left -= usd

    def stop_for(self, estimate: Estimate) -> Stopped | None:
        """The error to stop with, if the call would not fit even with nothing in flight. `on_stop` hears of it."""
        short = [one for one in self._limits() if estimate.likely > max(one.left, 0)]
        return short[-1].stop(estimate.likely) if short else None

    def has_room_for(self, estimate: Estimate) -> bool:
        """Whether the call fits beside those in flight. A free call always does."""
        return not estimate.likely or all(
            sum(one._reserved) * one.processes + estimate.likely <= one.left for one in self._limits()
        )

    def reserve(self, estimate: Estimate) -> None:
        for budget in self._chain():
            budget._reserved.append(estimate.high)

    def release(self, estimate: Estimate) -> None:
        for budget in self._chain():
            budget._reserved.remove(estimate.high)

    def stop(self, needed: float = 0.0) -> Stopped:
        """Tell `on_stop` that this budget cannot pay for the next call, and return the error."""
        lack = f"has too little left for a call of about {dollars(needed)}" if self.left > 0 else "is used up"
        if self.is_default:
            ways = "The same command goes on, with as much again. Raise it with --budget, or lift it: --budget none."
            error = Stopped("budget", f"The default budget of ${self.limit:g} {lack}. Nothing is lost. {ways}")
        else:
            error = Stopped("budget", f"The budget of ${self.limit:g} {lack}. Raise it with --budget.")
        for listener in self.on_stop:
            listener(error)
        return error

    def _chain(self) -> Iterator[Budget]:
        yield self
        if self.parent:
            yield from self.parent._chain()

    def _limits(self) -> Iterator[Budget]:
        return (one for one in self._chain() if one.limit < math.inf)


FIRST_REPLY_TOKENS = 2_000  # the guess until the model has replied once
_IMAGE_TOKENS = 1_600


class Estimator:
    """Input is priced as if nothing were cached. A reply is taken to be as long as that model's longest so far."""

    def __init__(self) -> None:
        self._longest: dict[str, int] = {}

    def estimate(self, model: Model, request: Request) -> Estimate:
        """`model` has the price at which the call will be counted."""
        tokens_in = request.counted_tokens or request.fixed_characters // CHARACTERS_PER_TOKEN + sum(
            _tokens(message["content"]) for message in request.messages
        )
        likely = self._longest.get(model.id, FIRST_REPLY_TOKENS)

        def usd(tokens_out: int) -> float:
            return model.priced(Usage(tokens_in, min(tokens_out, request.max_tokens))).usd or 0

        return Estimate(usd(likely), usd(request.max_tokens))

    def note(self, model: Model, usage: Usage) -> None:
        self._longest[model.id] = max(self._longest.get(model.id, 0), usage.output_tokens)


def _tokens(blocks: Sequence[Block]) -> int:
    """Text is measured in bytes, since a letter of most other scripts takes more tokens than a Latin one."""
    tokens = 0
    for block in blocks:
        if block["type"] == "image":
            tokens += _IMAGE_TOKENS
        elif not (text := block.get("text", "")).isascii():
            tokens += len(text.encode(errors="replace")) // CHARACTERS_PER_TOKEN
        else:
            tokens += characters([block]) // CHARACTERS_PER_TOKEN
    return tokens
