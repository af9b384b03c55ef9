"""The events by which a run reports its progress. They are public: pass a function as `on_event` to receive them.

Each event is immutable, and prints as one readable line. In all of them, `who` names a step or a gate,
with its item if it has one, such as `chapter/c1`. Later releases may add events and fields, so ignore those that you
do not know.
"""

import json
from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Literal

import msgspec

from onetask.errors import Problem, Remedy, for_terminal
from onetask.words import count, dollars

RunState = Literal["done", "paused", "failed", "stopped"]


class Event(msgspec.Struct, frozen=True, tag=True, tag_field="event"):
    """The base of all events."""


class Started(Event, frozen=True):
    """A step or gate has begun its work."""

    who: str
    doing: str
    """What it does, such as `writing` or `judging, round 2`."""

    def __str__(self) -> str:
        return f"{self.who}: {self.doing}"


class Working(Event, frozen=True):
    """A step or gate that has started is now at another part of its work. This is meant for a live display."""

    who: str
    doing: str

    def __str__(self) -> str:
        return f"{self.who}: {self.doing}"


class Finished(Event, frozen=True):
    """A step or gate has finished one attempt or one round."""

    who: str
    outcome: str
    """What came of it, in words."""
    good: bool = True
    """False if it failed its checks or its gate, or was stopped."""

    def __str__(self) -> str:
        return f"{self.who}: {self.outcome}"


class Progressed(Event, frozen=True):
    """The count of the current milestone's steps and gates has changed."""

    milestone: str
    closed: int
    """How many of them need no more work."""
    total: int

    def __str__(self) -> str:
        return f"{self.milestone}: {self.closed} of {self.total} closed"


class Spent(Event, frozen=True):
    """A model call has been paid for."""

    who: str
    tokens: int
    usd: float | None
    """Its cost in dollars, or None if the model's price is unknown."""

    def __str__(self) -> str:
        return f"{self.who}: spent {count(self.tokens, 'token')}, {dollars(self.usd)}"


class ToolUsed(Event, frozen=True):
    """An agent has called a tool."""

    who: str
    tool: str
    target: str
    """The file, command or address that it was called on."""

    def __str__(self) -> str:
        return f"{self.who}: {self.tool} {self.target}"


class Retrying(Event, frozen=True):
    """A model call has failed, and will be tried again after a wait."""

    who: str
    why: str
    seconds: float

    def __str__(self) -> str:
        return f"{self.who}: {self.why}; trying again in {self.seconds:.1f} s"


class Throttled(Event, frozen=True):
    """The rate limiter is holding back the calls to an endpoint."""

    endpoint: str
    why: str
    seconds: float
    is_timed: bool
    """True if they wait for all of those seconds. If false, they go on as soon as a call in flight ends."""

    def __str__(self) -> str:
        return f"Calls to {self.endpoint} wait {'' if self.is_timed else 'up to '}{self.seconds:.1f} s: {self.why}"


class Unthrottled(Event, frozen=True):
    """The rate limiter no longer holds back the calls to an endpoint."""

    endpoint: str

    def __str__(self) -> str:
        return f"Calls to {self.endpoint} go on"


class Downloading(Event, frozen=True):
    """Part of a local model or its server has been downloaded. `done` and `total` are in bytes."""

    name: str
    done: int
    total: int

    def __str__(self) -> str:
        return f"{self.done / 1e6:,.0f} of {self.total / 1e6:,.0f} MB {self.name}"


class Notice(Event, frozen=True):
    """Something has happened that a person should know of."""

    text: str
    remedy: Remedy | None = None

    def __str__(self) -> str:
        return for_terminal(self.text, self.remedy)


class Warned(Event, frozen=True):
    """A file has a likely mistake, which does not stop the work."""

    problem: Problem

    def __str__(self) -> str:
        return f"warning: {self.problem}"


class Ended(Event, frozen=True):
    """The run is over. This is the last event of every run, also of one that was refused or cancelled."""

    state: RunState
    exit_code: int
    message: str = ""
    """The error that ended it, if one did."""
    remedy: Remedy | None = None

    def __str__(self) -> str:
        return f"{self.state}: {for_terminal(self.message, self.remedy)}" if self.message else self.state


Sink = Callable[[Event], None]
"""A function that receives events."""

_ANY_EVENT = reduce(or_, Event.__subclasses__())


def ignore(event: Event) -> None:
    """Does nothing. This is the sink for a caller that wants no progress."""


def to_json(event: Event) -> str:
    """Returns the event as one line of JSON, with the name of its class under the key `event`."""
    return json.dumps(msgspec.to_builtins(event))


def from_json(line: str | bytes) -> Event:
    """Returns the event that `to_json` wrote as this line. Raises ValueError if the line is anything else."""
    event: Event = msgspec.convert(json.loads(line), _ANY_EVENT)
    return event
