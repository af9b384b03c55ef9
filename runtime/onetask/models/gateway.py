"""Sends every model call: within the budget, the slots and the endpoint's rate limits, and with the only retries."""

from __future__ import annotations

import asyncio
import math
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import tenacity

from onetask.errors import BadInput, OnetaskError, Remedy, Stopped
from onetask.events import Retrying, Sink
from onetask.models.budget import Budget, Estimate, Estimator
from onetask.models.catalog import Model
from onetask.models.faults import Adjustments
from onetask.models.protocol import Attempt, Backend, NoSuchModel, Reply, Request, Transient, Usage, WaitClock
from onetask.models.rate_limit import CacheTracker, CacheUse, Limiter, Pace, Ticket
from onetask.project.files import digest

if TYPE_CHECKING:
    from onetask.models.batches import Dispatcher

BILLED_TRIES = 5  # of one call. A refusal costs nothing, so only the patience limits those
_BACKOFF = tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=30)
_REFILL_SECONDS = 60  # keeping to a limit by the minute is no fault, so it is waited for whatever the patience
_this_thread = threading.local()  # its event loop, and that loop's endpoints


@dataclass(eq=False)
class Endpoint:
    """One server and account, which every call on an event loop shares.

    What its limiter has learned outlives its users. Its client, or its local server, closes with the last of them.
    """

    limiter: Limiter
    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)  # for a local server
    adjustments: Adjustments = field(default_factory=Adjustments)
    _backend: Backend | None = None
    _users: int = 0

    @classmethod
    def of(cls, model: Model, root: Path) -> Endpoint:
        loop = asyncio.get_running_loop()
        if getattr(_this_thread, "loop", None) is not loop:
            _this_thread.loop, _this_thread.endpoints = loop, {}
        key = model.backend_class, digest(model.backend_class.endpoint_key(model, root))
        name = f"the endpoint {model.prefix}" if model.has_own_endpoint else model.features.name
        endpoint: Endpoint = _this_thread.endpoints.setdefault(key, cls(Limiter(name)))
        return endpoint

    def join(self, model: Model, root: Path, sink: Sink) -> Backend:
        self._backend = self._backend or model.backend_class(model, root, sink)
        self._users += 1
        return self._backend

    async def leave(self) -> None:
        self._users -= 1
        if self._backend and not self._users:
            backend, self._backend = self._backend, None
            self.adjustments = Adjustments()  # the server may have changed by the next use
            await backend.close()


@dataclass
class _Shared:
    """What a gateway shares with its branches."""

    slots: asyncio.Semaphore
    cache: CacheTracker = field(default_factory=CacheTracker)
    estimator: Estimator = field(default_factory=Estimator)
    call_ended: asyncio.Event = field(default_factory=asyncio.Event)
    dispatcher: Dispatcher | None = None  # set when calls go through Message Batches


@dataclass(eq=False)
class Gateway:
    """The calls of one run. They stop together, and spend from one budget."""

    sink: Sink
    root: Path
    jobs: int  # the most calls in flight
    patience: float  # how many seconds a failing provider is waited for
    budget: Budget = field(default_factory=Budget)
    parent: Gateway | None = None

    def __post_init__(self) -> None:
        self.waiting = WaitClock()  # for a slot, the limiter, the budget, a retry, the cache, a server or a batch
        self.fatal_error: OnetaskError | None = None  # a refusal about money or keys, which every run would meet
        self._shared: _Shared = self.parent._shared if self.parent else _Shared(asyncio.Semaphore(self.jobs))
        self.halted_by: OnetaskError | None = None
        self._waits: dict[asyncio.Timeout, Estimate] = {}
        self._connections: dict[object, tuple[Endpoint, Backend]] = {}

    def branch(self, sink: Sink) -> Gateway:
        """Return a gateway that stops and spends by itself, within this one's budget, slots and clients."""
        return Gateway(sink, self.root, self.jobs, self.patience, Budget(parent=self.budget), parent=self)

    def economize(self) -> None:
        """Send every call, from here and from all branches, through Message Batches."""
        from onetask.models.batches import Dispatcher

        self._shared.dispatcher = Dispatcher(self.root, lambda event: self.sink(event), self.patience)

    @property
    def is_economy(self) -> bool:
        return self._shared.dispatcher is not None

    def halt(self, error: OnetaskError | None = None) -> OnetaskError:
        """Let the calls in flight finish, and have all others raise at once. Returns the first error given here."""
        if self.halted_by is None:
            self.halted_by = error or OnetaskError("The run has stopped.")
            for wait in self._waits:
                wait.reschedule(0)
        return self.halted_by

    def connect(self, model: Model) -> tuple[Endpoint, Backend]:
        """Return the model's endpoint and client, which stay open until the topmost gateway closes."""
        if self.parent:
            if model.price is None:  # the parent knows only its own budget
                model.require_usable(self.budget.stated)
            return self.parent.connect(model)
        key = model.name, model.backend, model.id, model.endpoint, model.cloud  # branches may use one name differently
        if key not in self._connections:
            model.require_usable(self.budget.stated)
            endpoint = Endpoint.of(model, self.root)
            self._connections[key] = endpoint, endpoint.join(model, self.root, self.sink)
        return self._connections[key]

    async def close(self) -> None:
        if self._shared.dispatcher and not self.parent:
            await self._shared.dispatcher.close()
        while self._connections:
            _, (endpoint, _) = self._connections.popitem()
            await endpoint.leave()

    async def call(
        self, model: Model, request: Request, who: str, on_waste: Callable[[Usage], None], journal: Path | None = None
    ) -> Reply:
        """Return a whole reply, with its cost. `on_waste` is told what each broken or interrupted attempt cost.

        `journal` names the conversation, so that a call which went into a batch is found again after a restart.
        """
        request = model.backend_class.fit(model, request)
        if dispatcher := self._shared.dispatcher:
            return await dispatcher.adjustments.send(request, partial(self._call_in_batch, dispatcher, model, journal))
        tries = _Tries(self.patience, self.connect(model)[0].limiter.pace)
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Transient),
            wait=lambda state: max(_BACKOFF(state), _fault(state).retry_after),
            stop=lambda state: tries.are_used_up or tries.is_out_of_patience(_fault(state), state.upcoming_sleep),
            before_sleep=lambda state: self.sink(Retrying(who, str(_fault(state)), state.upcoming_sleep)),
            sleep=partial(self._sleep, self._estimate(model, request)),
            reraise=True,
        )
        try:
            async with self._shared.cache.use(request, model.features.prompt_cache, self.waiting) as cache:
                return await retrying(self._attempt, model, request, cache, tries, on_waste)
        except Transient as fault:
            raise self.halt(_keeps_breaking(who, fault) if tries.are_used_up else _still_failing(fault)) from fault
        finally:
            retrying.iter_state.reset()  # it refers back to `retrying`, so every call would leave garbage behind

    async def _attempt(
        self, model: Model, request: Request, cache: CacheUse, tries: _Tries, on_waste: Callable[[Usage], None]
    ) -> Reply:
        endpoint, backend = self.connect(model)
        limiter, slots, ticket = endpoint.limiter, self._shared.slots, Ticket(model.id, cache.fresh_tokens)

        def on_begin(headers: Mapping[str, str]) -> None:
            limiter.begin(ticket, headers)
            cache.begin()

        async with AsyncExitStack() as held:
            estimate = await self._reserve(model, request)
            held.callback(self._release, estimate)
            async with self._unless_halted(estimate):
                if model.features.is_local:
                    await held.enter_async_context(endpoint.one_at_a_time)
                await limiter.enter(ticket, slots, max(self.patience, _REFILL_SECONDS), self.sink)
                held.callback(slots.release)
                held.push(lambda kind, error, trace: limiter.leave(ticket, error))
            self._require_budget(estimate)  # again, since others may have spent it during the wait
            attempt, sent_at = Attempt(on_begin, self.waiting, self.patience), monotonic()
            tries.attempts.append(attempt)
            try:
                reply = await endpoint.adjustments.send(request, lambda adjusted: backend.send(adjusted, attempt))
            except BaseException as error:
                if attempt.used.tokens:
                    on_waste(self._charge(model, attempt.used))
                if isinstance(error, Transient):
                    error.lasted = monotonic() - sent_at
                self._halt_if_fatal(error)
                raise
            return self._charged(model, reply)

    async def _call_in_batch(self, batches: Dispatcher, model: Model, journal: Path | None, request: Request) -> Reply:
        order = batches.order(model, request, journal, self.budget, self._estimate(model, request))
        backend = self.connect(model)[1]
        if self.halted_by:
            raise self.halted_by
        try:
            reply = await batches.reply(order, backend, partial(self._unless_halted, order.estimate))
        except Transient as fault:
            raise self.halt(_still_failing(fault)) from fault
        except OnetaskError as error:
            self._halt_if_fatal(error)
            if isinstance(error, Stopped):
                self.halt(error)
            raise
        return self._charged(model, reply)

    def _halt_if_fatal(self, error: BaseException) -> None:
        is_about_money = isinstance(error, Stopped) and error.reason == "billing"
        is_about_keys = isinstance(error, BadInput) and not isinstance(error, NoSuchModel)
        if isinstance(error, OnetaskError) and (is_about_money or is_about_keys) and error is not self.halted_by:
            self.fatal_error = self.fatal_error or error
            self.halt(error)

    async def _sleep(self, estimate: Estimate, seconds: float) -> None:
        async with self._unless_halted(estimate):
            await asyncio.sleep(seconds)

    @asynccontextmanager
    async def _unless_halted(self, estimate: Estimate) -> AsyncIterator[None]:
        """Wrap a wait, which then ends with the error as soon as the gateway halts."""
        self._require_budget(estimate)
        try:
            async with asyncio.timeout(None) as wait:
                self._waits[wait] = estimate
                try:
                    with self.waiting():
                        yield
                finally:
                    del self._waits[wait]
        except TimeoutError as error:
            raise self.halted_by or error from None

    async def _reserve(self, model: Model, request: Request) -> Estimate:
        """Wait until the call fits the budget beside those in flight, and reserve its estimate."""
        while True:
            estimate = self._estimate(model, request)
            self._require_budget(estimate)
            if self.budget.has_room_for(estimate):
                self.budget.reserve(estimate)
                return estimate
            self._shared.call_ended.clear()
            async with self._unless_halted(estimate):
                await self._shared.call_ended.wait()

    def _release(self, estimate: Estimate) -> None:
        self.budget.release(estimate)
        self._shared.call_ended.set()

    def _estimate(self, model: Model, request: Request) -> Estimate:
        return self._shared.estimator.estimate(self._as_counted(model), request)

    def _require_budget(self, estimate: Estimate) -> None:
        self._halt_unless_affordable(estimate)
        if self.halted_by:
            raise self.halted_by

    def _halt_unless_affordable(self, estimate: Estimate) -> None:
        if not self.halted_by and (stop := self.budget.stop_for(estimate)):
            self.halt(stop)

    def _charged(self, model: Model, reply: Reply) -> Reply:
        self._shared.estimator.note(model, reply.usage)
        return replace(reply, usage=self._charge(model, reply.usage, reply.searches))

    def _charge(self, model: Model, usage: Usage, searches: int = 0) -> Usage:
        """Take the usage from the budget, and return it with the price that the provider bills."""
        self.budget.charge(self._as_counted(model).priced(usage, searches).usd or 0)
        if self._waits:
            self._halt_unless_affordable(max(self._waits.values()))
        return self._as_billed(model).priced(usage, searches)

    def _as_counted(self, model: Model) -> Model:
        """Return the model at the price by which the budget counts it."""
        return self._as_billed(model.at_cautious_price if self.budget.stated is None else model)

    def _as_billed(self, model: Model) -> Model:
        return model.at_half_price if self.is_economy else model


@dataclass
class _Tries:
    """The attempts at one call, and when to give up on it."""

    patience: float
    pace: Pace
    attempts: list[Attempt] = field(default_factory=list)
    _first_fault_at: float = math.inf
    _seconds_failing: float = 0.0

    @property
    def are_used_up(self) -> bool:
        return sum(attempt.has_begun or attempt.used.tokens > 0 for attempt in self.attempts) >= BILLED_TRIES

    def is_out_of_patience(self, fault: Transient, next_sleep: float) -> bool:
        """Count this fault. A queue at an endpoint that serves others is no outage, but the call's own faults are."""
        now = monotonic()
        self._first_fault_at = min(self._first_fault_at, now)
        if not fault.crowded:  # counted from the first fault, however long that attempt had run
            self._seconds_failing += (fault.lasted if self._seconds_failing else 0) + next_sleep
        outage = now + next_sleep - max(self._first_fault_at, self.pace.last_served(now))
        return max(outage, self._seconds_failing) > self.patience


def _fault(state: tenacity.RetryCallState) -> Transient:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Transient)
    return fault


def _keeps_breaking(who: str, fault: Transient) -> Stopped:
    message = f"The reply for {who} broke off {BILLED_TRIES} times, and each try is billed: {fault}."
    check = "Check the connection and any proxy, then"
    return Stopped("api_interrupted", message, Remedy("run", f"{check} try again.", f"{check} run the command again."))


def _still_failing(fault: Transient) -> Stopped:
    later = f"in {fault.retry_after:,.0f} s" if fault.retry_after >= 1 else "later"
    remedy = Remedy("run", f"Try {later}.", f"Try {later}, or wait longer with --patience ({fault.reason}).")
    how = "is still limiting calls" if fault.reason == "rate_limited" else "is still failing"
    return Stopped(fault.reason, f"The provider {how}: {fault}.", remedy)
