"""Progress, as typed events to one sink. `who` is a step or gate, such as `chapter/c1`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from onetask.errors import Problem


class Started(NamedTuple):
    who: str
    doing: str


class Working(NamedTuple):
    """What has started is now at this. It is for a live table, and is not worth a line."""

    who: str
    doing: str


class Finished(NamedTuple):
    who: str
    outcome: str
    good: bool = True


class Progressed(NamedTuple):
    """How many steps and gates of the milestone in hand are closed."""

    milestone: str
    closed: int
    total: int


class Spent(NamedTuple):
    """One call's cost. `usd` is None where the model's price is unknown."""

    who: str
    tokens: int
    usd: float | None


class ToolUsed(NamedTuple):
    who: str
    tool: str
    target: str


class Retrying(NamedTuple):
    who: str
    why: str
    seconds: float


class Throttled(NamedTuple):
    """An endpoint's limiter keeps calls waiting: for that long, or unless `is_timed`, less if one in flight ends."""

    endpoint: str
    why: str
    seconds: float
    is_timed: bool


class Unthrottled(NamedTuple):
    endpoint: str


class Downloading(NamedTuple):
    name: str
    done: int
    total: int


class Notice(NamedTuple):
    text: str


class Warned(NamedTuple):
    problem: Problem


Passing = Started | Working | Progressed | Downloading | Throttled | Unthrottled
Event = Passing | Finished | Spent | ToolUsed | Retrying | Notice | Warned
Sink = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The sink for a caller that wants no progress."""
