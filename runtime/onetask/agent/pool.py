"""Many runs at once, which share one session's slots and budget, and stop together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from onetask import events
from onetask.agent import Session
from onetask.errors import BadInput, OnetaskError, Problem, Stopped
from onetask.models import Model
from onetask.project import Project
from onetask.project.files import JsonLinesFile, now

if TYPE_CHECKING:
    from onetask.models.gateway import Gateway

PROVIDER_FAULTS = ("rate_limited", "api_interrupted")  # the reasons for a stop that are the provider's doing
_OUTAGE = 3  # after the provider has failed this many runs in a row, no more are begun
_MOST_QUEUED = 1000  # jobs that are with the workers, or wait for one
_PASSED_ON = events.Throttled | events.Unthrottled | events.Downloading | events.Warned


class Job(NamedTuple):
    """A piece of a command's work, for a worker on another machine."""

    name: str
    places: Sequence[Path]  # all that it writes. No two jobs have the same first one
    details: Mapping[str, Any]


class JobLost(OnetaskError):
    """No worker brought a job to its end."""


RemoteRunner = Callable[[Job], Awaitable[dict[str, Any] | None]]  # returns None if the command stopped first


class Pool:
    """The runs of one command. Each works in a branch of `session`, whose budget is a child of the session's.

    `limit` sets the session's budget, in dollars. `ledger` is a file that lists what is spent, so that the limit holds
    from one command to the next.
    """

    def __init__(self, session: Session, limit: float | None = None, ledger: Path | None = None) -> None:
        self.session, self.ledger = session, ledger
        self.error: Exception | None = None  # the first reason to stop everything
        self.remote: RemoteRunner | None = None  # set while jobs go to workers
        self.spent, self.tokens = 0.0, 0  # including what the ledger lists
        self.is_priced = True  # whether every call had a price
        self.spent_by: dict[str, float] = {}  # by run, in this command alone
        self._members: list[Gateway | Pool] = []  # what halts with it
        self._failed_in_a_row = 0
        self._ledger_file = self._read_ledger(ledger) if ledger else None
        for workers_ledger in sorted(ledger.parent.glob(f"{ledger.stem}-*.jsonl")) if ledger else ():
            self._read_ledger(workers_ledger)
        session.budget.set(limit, self.spent)
        session.budget.on_stop.append(self.halt)

    @property
    def usd(self) -> float | None:
        """All that has been spent, or None if some call had no price."""
        return self.spent if self.is_priced else None

    def connect(self, models: Iterable[Model]) -> None:
        """Load the models' clients now. That takes seconds, which would otherwise count in the first run's time."""
        for model in models:
            self.session.gateway.connect(model)

    @asynccontextmanager
    async def branch(
        self, who: str, project: Project | None = None, listener: events.Sink = events.ignore
    ) -> AsyncIterator[Session]:
        """Yield the session for one run. Costs, waits and warnings go to the pool's sink, the rest to `listener`."""
        branch = self.session.branch(project or self.session.project, partial(self._on_event, who, listener))
        try:
            with self.containing(branch.gateway):
                self.check_budget()
                yield branch
        finally:
            await branch.kit.close()

    @contextmanager
    def containing(self, member: "Gateway | Pool") -> Iterator[None]:
        """Have a branch's gateway, or a pool that was made in a branch, halt when this one does."""
        self._members.append(member)
        try:
            if self.error:
                self.halt(self.error)
            yield
        finally:
            self._members.remove(member)

    async def run_all(self, jobs: Iterable[Callable[[], Awaitable[None]]], at_once: int) -> None:
        """Run the jobs, beginning them in order. An error halts the pool, and is kept in `error`."""
        queue = iter(jobs)

        async def take_jobs() -> None:
            while not self.error and (job := next(queue, None)):
                try:
                    await job()
                except (OnetaskError, OSError) as error:
                    self.halt(error)

        tasks = [asyncio.create_task(take_jobs()) for _ in range(_MOST_QUEUED if self.remote else at_once)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                if not task.cancelling():  # a second cancellation would cut its tidying short
                    task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def halt(self, error: Exception) -> None:
        """Stop every run. Calls in flight finish, since they are paid for."""
        self.error = self.error or error
        stop = self.error if isinstance(self.error, Stopped) else Stopped("stopped", "Other work could not go on.")
        for member in self._members:
            member.halt(stop)

    def check_budget(self) -> None:
        """Halt if the budget is used up."""
        if self.session.budget.left <= 0 and not self.error:
            self.session.budget.stop()

    def note_ending(self, outage: str | None) -> None:
        """Note that a run has ended. `outage` is what the provider said, if it failed the run."""
        self._failed_in_a_row = self._failed_in_a_row + 1 if outage else 0
        if outage and self._failed_in_a_row >= _OUTAGE:
            self.halt(Stopped("api_interrupted", outage))

    def count_remote_call(self, call: events.Spent) -> None:
        """Count a call that another process made for this command."""
        self.session.budget.charge(call.usd or 0)
        self._count(call)

    def _on_event(self, who: str, listener: events.Sink, event: events.Event) -> None:
        if isinstance(event, events.Spent):
            call = events.Spent(who, event.tokens, event.usd)
            self._count(call)
            if self._ledger_file:
                line = {"kind": "spent", "at": now(), "who": who, "tokens": call.tokens, "usd": call.usd}
                self._ledger_file.append(line, synced=False)
            self.session.sink(call)
        elif isinstance(event, events.Retrying):
            self.session.sink(events.Retrying(who, event.why, event.seconds))
        elif isinstance(event, _PASSED_ON):
            self.session.sink(event)
        else:
            listener(event)

    def _count(self, call: events.Spent) -> None:
        self._add(call.tokens, call.usd)
        self.spent_by[call.who] = self.spent_by.get(call.who, 0) + (call.usd or 0)
        self.check_budget()

    def _add(self, tokens: int, usd: float | None) -> None:
        self.tokens += tokens
        self.spent += usd or 0
        self.is_priced &= usd is not None

    def _read_ledger(self, path: Path) -> JsonLinesFile:
        file = JsonLinesFile(path, self.session.project.name_of(path), "Remove that line.")
        for line in file.read():
            tokens, usd = line.get("tokens"), line.get("usd")
            if not isinstance(usd, int | float | None):
                raise BadInput(Problem(file.name, None, "a line's `usd` is not a number", "Remove that line."))
            self._add(tokens if isinstance(tokens, int) else 0, usd)
        return file
