"""Many runs under one budget, which stop together."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from onetask import events
from onetask.agent import Session
from onetask.errors import BadInput, OnetaskError, Problem, Stopped
from onetask.models import Model
from onetask.project import Project
from onetask.project.files import JsonLinesFile, now

PROVIDER_FAULTS = ("rate_limited", "api_interrupted")
_OUTAGE = 3  # pieces of work in a row that the provider has failed, after which no more is begun
_QUEUED = 1000  # shares that are with the workers or wait for one
_PASSED_ON = events.Retrying | events.Throttled | events.Unthrottled | events.Downloading | events.Warned


class Job(NamedTuple):
    """A piece of a command's work, for another machine."""

    name: str
    places: Sequence[Path]  # all that it writes; the first is what no two shares have in common
    details: Mapping[str, Any]


class JobLost(OnetaskError):
    """No worker brought a share to its end."""


RemoteRunner = Callable[[Job], Awaitable[dict[str, Any] | None]]  # None if the command stopped before it was begun


@dataclass(eq=False)
class Pool:
    session: Session
    limit: float | None = None  # in dollars. With none, the session's own budget holds
    ledger: Path | None = None  # with one, the limit holds from one command to the next
    before: float = 0.0  # what earlier commands spent, besides what the ledger says

    def __post_init__(self) -> None:
        self.error: Exception | None = None
        self._live: list[Session] = []
        self._within: list[Pool] = []
        self._failed_in_a_row = 0
        self.spent_by: dict[str, float] = {}  # in this command
        self.afar: RemoteRunner | None = None
        self._lines = self.ledger and self._open(self.ledger)
        lines = self._lines.read() if self._lines else []
        for other in sorted(self.ledger.parent.glob(f"{self.ledger.stem}-*.jsonl")) if self.ledger else ():
            lines += self._open(other).read()  # a worker's
        past = [line.get("usd") for line in lines]
        self.tokens: int = sum(line["tokens"] for line in lines if isinstance(line.get("tokens"), int))
        if not all(isinstance(usd, int | float | None) for usd in past):
            raise BadInput(Problem(str(self.ledger), None, "a line's `usd` is not a number", "Remove that line."))
        self.spent: float = self.before + sum(usd or 0 for usd in past)
        self.is_priced = None not in past
        self.session.budget.set(self.limit, self.spent)
        self.session.budget.on_stop.append(self.halt)

    @property
    def budget(self) -> float | None:
        """The limit that the user gave, if any."""
        return self.session.budget.stated

    def _open(self, ledger: Path) -> JsonLinesFile:
        return JsonLinesFile(ledger, self.session.project.name_of(ledger), "Remove that line.")

    @property
    def usd(self) -> float | None:
        """All that has been spent, unless some call had no price."""
        return self.spent if self.is_priced else None

    def reach(self, models: Iterable[Model]) -> None:
        """A client takes seconds to load, which the first run would be charged."""
        for model in models:
            self.session.gateway.connect(model)

    @asynccontextmanager
    async def branch(
        self, who: str, project: Project | None = None, listener: events.Sink = events.ignore
    ) -> AsyncIterator[Session]:
        """`listener` hears the events that are not passed on."""
        own = self.session.branch(project or self.session.project, partial(self._hear, who, listener))
        self._live.append(own)
        try:
            self.hold_to_budget()
            if self.error:
                self.halt(self.error)
            yield own
        finally:
            self._live.remove(own)
            await own.kit.close()

    @contextmanager
    def over(self, inner: Pool) -> Iterator[None]:
        """`inner` is the pool of one of its branches, and stops when this one does."""
        self._within.append(inner)
        try:
            if self.error:
                inner.halt(self.error)
            yield
        finally:
            self._within.remove(inner)

    def halt(self, error: Exception) -> None:
        """Calls in flight finish, since they are paid for."""
        self.error = self.error or error
        told = self.error if isinstance(self.error, Stopped) else Stopped("stopped", "Other work could not go on.")
        for one in self._live:
            one.gateway.halt(told)
        for inner in self._within:
            inner.halt(told)

    def note(self, outage: str | None) -> None:
        """How a piece of work ended: well, or with what the provider said."""
        self._failed_in_a_row = self._failed_in_a_row + 1 if outage else 0
        if outage and self._failed_in_a_row >= _OUTAGE:
            self.halt(Stopped(PROVIDER_FAULTS[1], outage))

    async def carry_out(self, jobs: Iterable[Callable[[], Awaitable[None]]], at_once: int) -> None:
        """They begin in their order. The first error is kept in `error`."""
        queue, at_once = iter(jobs), _QUEUED if self.afar else at_once

        async def worker() -> None:
            while not self.error and (job := next(queue, None)):
                try:
                    await job()
                except (OnetaskError, OSError) as error:
                    self.halt(error)

        workers = [asyncio.create_task(worker()) for _ in range(at_once)]
        try:
            await asyncio.gather(*workers)
        finally:
            for one in workers:
                if not one.cancelling():  # a second cancellation would cut its tidying short
                    one.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    def count_from_elsewhere(self, event: events.Spent) -> None:
        """Count a call that another process made for this command."""
        self.session.budget.charge(event.usd or 0)
        self._count(event)

    def _count(self, event: events.Spent) -> None:
        self.spent, self.is_priced = self.spent + (event.usd or 0), self.is_priced and event.usd is not None
        self.tokens += event.tokens
        self.spent_by[event.who] = self.spent_by.get(event.who, 0) + (event.usd or 0)
        self.hold_to_budget()

    def _hear(self, who: str, listener: events.Sink, event: events.Event) -> None:
        if isinstance(event, events.Spent):
            event = events.Spent(who, event.tokens, event.usd)
            self._count(event)
            if self._lines:
                line = {"kind": "spent", "at": now(), "who": who, "tokens": event.tokens, "usd": event.usd}
                self._lines.append(line, synced=False)
            self.session.sink(event)
        elif isinstance(event, events.Retrying):
            self.session.sink(events.Retrying(who, event.why, event.seconds))
        elif isinstance(event, _PASSED_ON):
            self.session.sink(event)
        else:
            listener(event)

    def hold_to_budget(self) -> None:
        if self.session.budget.left <= 0 and not self.error:
            self.session.budget.stop()
