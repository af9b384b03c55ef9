"""What the page knows of one of its runs: how it is going, how long it may take, and why it ended."""

import math
import time
from collections import Counter
from collections.abc import Sequence

import msgspec

from onetask import events
from onetask.api import Row
from onetask.errors import Remedy
from onetask.project.limits import DEFAULT_JOBS, DEFAULT_PATIENCE
from onetask.web import describe
from onetask.web.language import N_, _, ngettext

CANCELLED = "cancelled"
_USUAL_SECONDS = 30  # For one job, until the run has finished one of its own.
_TURNS = 2  # Where a step or gate has several items, one of them is usually sent back once.
# By the reason of the `Stopped` error.
_STOPS = {
    "budget": N_("The work has reached its spending limit. Nothing is lost. Raise the spending limit to go on."),
    "billing": N_("Your account with the model's provider has no credit left. Add credit there, and then go on."),
    "rate_limited": N_("The model's provider kept asking us to slow down. Nothing is lost. Go on a little later."),
    "api_interrupted": N_("The model could not be reached. Nothing is lost. Check your connection, and then go on."),
}


def why_stopped(reason: str | None) -> str:
    """Say why the budget or the provider stopped a run, or nothing if this is no such reason."""
    return _(_STOPS[reason]) if reason in _STOPS else ""


class Ending(msgspec.Struct, frozen=True):
    """How a run ended. One that went as far as it could has neither a reason nor a message."""

    reason: str = ""  # `CANCELLED`, or that of a `Stopped` error.
    message: str = ""
    remedy: Remedy | None = None

    @property
    def needs_key(self) -> bool:
        return self.remedy is not None and self.remedy.action == "key"

    @property
    def error(self) -> str:
        if self.needs_key:
            return _("The run stopped, since its key is missing or was not accepted. Nothing is lost.")
        return why_stopped(self.reason) or describe(self.message, self.remedy)


class Progress(msgspec.Struct):
    """A run, as its events so far describe it."""

    is_revision: bool = False
    milestone: str | None = None  # The one that it stops after.
    calls: int = 0  # How many the workspace had paid for by now. Once it has paid for more, this is old news.
    at_work: dict[str, float] = {}  # When each step or gate that is at work began.
    seconds: float = 0  # What the jobs that it has finished took, in all.
    jobs: int = 0
    failing_since: float | None = None  # When the calls began to fail, if none has been answered since.
    downloaded: float | None = None  # The share of a local model that has come.
    ending: Ending | None = None

    def note(self, event: events.Event) -> bool:
        """Take in an event, and return whether it changed anything."""
        before = msgspec.json.encode(self)
        match event:
            case events.Started():
                self.at_work[event.who] = time.time()
            case events.Finished() if event.who in self.at_work:
                self.seconds += time.time() - self.at_work.pop(event.who)
                self.jobs += 1
            case events.Retrying():
                self.failing_since = self.failing_since or time.time()
            case events.Spent():
                if self.failing_since:  # An outage says nothing of how long a job takes.
                    self.at_work = dict.fromkeys(self.at_work, time.time())
                self.failing_since, self.calls = None, self.calls + 1
            case events.Downloading():
                self.downloaded = round(event.done / event.total, 2) if event.done < event.total else None
        return msgspec.json.encode(self) != before

    @property
    def trouble(self) -> str:
        """Why the run is making no headway, if it is not."""
        if self.downloaded is not None:
            return _("The model is being downloaded: %(percent)s%% so far.", percent=round(self.downloaded * 100))
        if self.failing_since is None:
            return ""
        return ngettext(
            "The model is not answering, or is too busy. It is asked again for up to %(num)s more minute, at no cost.",
            "The model is not answering, or is too busy. It is asked again for up to %(num)s more minutes, at no cost.",
            max(1, math.ceil((self.failing_since + DEFAULT_PATIENCE - time.time()) / 60)),
        )

    def minutes_left(self, rows: Sequence[Row]) -> int:
        """Guess how long these rows will take, if each step and gate waits for the one before it.

        One that may yet be left out, since its `when` is not decided, is not counted.
        """
        left = (row.unit for row in rows if not row.closed and not row.needs_a_person)
        items = Counter(unit.entry for unit in left if unit.is_whole or not unit.entry.get("when"))
        waves = sum(math.ceil(number / DEFAULT_JOBS) for number in items.values())
        return max(1, round(waves * _TURNS * (self.seconds / self.jobs if self.jobs else _USUAL_SECONDS) / 60))
