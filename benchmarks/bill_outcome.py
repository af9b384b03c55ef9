"""What some commands cost and how long they kept a person waiting, from the calls that the stand-in answered."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from support.standin import Call

# Sonnet's prices, in dollars for a million tokens.
PRICES = {"output": 10, "fresh input": 2, "cache writes": 2.5, "cache reads": 0.1}


@dataclass
class Outcome:
    calls: list[Call] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # The name of each that was typed, such as `run`.
    changed: list[str] = field(default_factory=list)  # The files that they changed or made.

    @property
    def usd(self) -> float:
        return sum(dollars(self.calls).values())

    @property
    def wait(self) -> float:
        """The model's seconds in which any call was under way. So start-up, and CPU between calls, do not count."""
        total, until = 0.0, 0.0
        for call in sorted(self.calls, key=lambda call: call.began):
            total += max(call.ended - max(call.began, until), 0)
            until = max(until, call.ended)
        return total

    @property
    def cached_share(self) -> float:
        bills = [call.bill for call in self.calls]
        return sum(one.read for one in bills) / sum(one.fresh + one.written + one.read for one in bills)


def dollars(calls: Iterable[Call]) -> dict[str, float]:
    """Return the cost of these calls at each of the prices."""
    split = dict.fromkeys(PRICES, 0.0)
    for call in calls:
        counts = call.output_tokens, call.bill.fresh, call.bill.written, call.bill.read
        for name, tokens in zip(PRICES, counts, strict=True):
            split[name] += tokens * PRICES[name] / 1e6
    return split
