"""The one door to every model: slots, the budget, and the only layer of retries."""

from __future__ import annotations

import asyncio
import math
import os
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import tenacity

from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.events import Retrying, Sink
from onetask.models.bodies import fitted
from onetask.models.budget import Budget, Estimate, Estimator
from onetask.models.cache import Turn, Warming
from onetask.models.catalog import Model
from onetask.models.clouds import CLOUDS
from onetask.models.economy import NO_SLOT_LIMIT, at_half_price, require_economy
from onetask.models.economy.orders import Order
from onetask.models.protocol import Attempt, Backend, NoSuchModel, Reply, Request, Transient, Usage, WaitClock
from onetask.models.rate_limit import Limiter, Ticket
from onetask.project import Project
from onetask.project.collector import importing
from onetask.project.files import digest

if TYPE_CHECKING:
    from onetask.models.economy.dispatch import Dispatch

_NAMES = {"claude": "Anthropic", "openai": "the model server", "embedded": "llama-server"}
_threads = threading.local()


@dataclass(eq=False)
class Endpoint:
    """What its limiter has learned outlives its users. Its client, or its server, closes with the last of them."""

    limiter: Limiter
    alone: asyncio.Lock = field(default_factory=asyncio.Lock)  # for a server that takes one call at a time
    _backend: Backend | None = None
    _users: int = 0

    @classmethod
    def of(cls, model: Model, root: Path) -> Endpoint:
        loop = asyncio.get_running_loop()
        if getattr(_threads, "loop", None) is not loop:
            _threads.loop, _threads.endpoints = loop, {}
        cloud = CLOUDS.get(model.cloud or "")
        if model.backend == "embedded":
            key = digest([str(root), model.id])
        else:  # another address, region or account has other limits
            starts = (f"{model.prefix}_", *(cloud.settings if cloud else ()))
            settings = {name: os.environ[name] for name in os.environ if name.startswith(starts)}
            key = digest([model.backend, model.prefix, settings])
        usual = cloud.name if cloud else _NAMES[model.backend]
        name = f"the endpoint {model.prefix}" if model.has_own_endpoint else usual
        found: Endpoint = _threads.endpoints.setdefault(key, cls(Limiter(name)))
        return found

    def join(self, model: Model, root: Path, sink: Sink) -> Backend:
        self._backend = self._backend or open_backend(model, root, sink)
        self._users += 1
        return self._backend

    async def leave(self) -> None:
        self._users -= 1
        if self._backend and not self._users:
            backend, self._backend = self._backend, None
            await backend.close()


def open_backend(model: Model, root: Path, sink: Sink) -> Backend:
    if model.backend == "claude":
        with importing():
            from onetask.models.claude import Claude
            from onetask.models.clouds.backend import ClaudeOnCloud

            if model.cloud:
                return ClaudeOnCloud(CLOUDS[model.cloud]())
            return Claude(model.prefix if model.has_own_endpoint else None)
    if model.backend == "openai":
        from onetask.models.openai import OpenAICompatible

        address = os.environ.get(f"{model.prefix}_BASE_URL") or "https://api.openai.com/v1"
        return OpenAICompatible(address, os.environ.get(f"{model.prefix}_API_KEY"), prefix=model.prefix)
    from onetask.models.embedded.backend import Embedded

    return Embedded(model, root, sink)


_BACKOFF = tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=30)
BILLED_TRIES = 5  # of one call. A refusal costs nothing, so only the patience limits those
_REFILL_SECONDS = 60  # keeping to a limit by the minute is no fault, so it is waited for whatever the patience


@dataclass
class Gateway:
    sink: Sink
    root: Path
    jobs: int
    patience: float
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        self._slots, self._warming = asyncio.Semaphore(self.jobs), Warming()
        self._reached: dict[object, tuple[Endpoint, Backend]] = {}  # branches may mean different things by one name
        self._halted: OnetaskError | None = None
        self.halted_by: OnetaskError | None = None  # only a refusal about money or keys, which all would meet
        self._waits: dict[asyncio.Timeout, Estimate] = {}
        self._trunk: Gateway | None = None
        self._dispatch: Dispatch | None = None
        self._estimator, self._call_ended = Estimator(), asyncio.Event()
        self.waiting = WaitClock()  # for a slot, the limiter, the budget, a retry, the cache, a server or a batch

    def branch(self, sink: Sink) -> Gateway:
        """One with a budget and a halt of its own, whose calls take this one's slots, clients and servers."""
        jobs = NO_SLOT_LIMIT if self._dispatch else self.jobs
        other = Gateway(sink, self.root, jobs, self.patience, Budget(self.budget))
        other._slots, other._warming, other._trunk = self._slots, self._warming, self
        other._dispatch, other._estimator, other._call_ended = self._dispatch, self._estimator, self._call_ended
        return other

    def economize(self) -> None:
        """Send every call through Message Batches. Call it before `branch`."""
        with importing():
            from onetask.models.economy.dispatch import Dispatch

        self._dispatch = Dispatch(self.root, lambda event: self.sink(event), self.patience)

    @property
    def is_economy(self) -> bool:
        return self._dispatch is not None

    @property
    def is_halted(self) -> bool:
        return self._halted is not None

    def halt(self, error: OnetaskError) -> OnetaskError:
        """Calls in flight finish, and all others raise the first such error at once. Returns that error."""
        if self._halted is None:
            self._halted = error
            for wait in self._waits:
                wait.reschedule(0)
        return self._halted

    async def call(
        self, model: Model, request: Request, who: str, wasted: Callable[[Usage], None], journal: Path | None = None
    ) -> Reply:
        """A whole reply, with its cost. `wasted` hears what each broken or interrupted attempt cost."""
        if self._dispatch:
            require_economy(model)
            send = partial(self._call_in_batch, self._dispatch, model, journal=journal)
            return await self._dispatch.adjustments.send(fitted(model, request), send)
        request, pace = fitted(model, request), self.reach(model)[0].limiter.pace
        first_fault, own_seconds, attempts = math.inf, 0.0, list[Attempt]()

        def out_of_patience(state: tenacity.RetryCallState) -> bool:
            """A queue at an endpoint that serves others is no outage. This call's own failures still count."""
            nonlocal first_fault, own_seconds
            now, fault = monotonic(), _fault(state)
            first_fault = min(first_fault, now)
            if not fault.crowded:  # counted from the first fault, however long that call had run
                own_seconds += (fault.lasted if own_seconds else 0) + state.upcoming_sleep
            outage = now + state.upcoming_sleep - max(first_fault, pace.last_served(now))
            return max(outage, own_seconds) > self.patience

        def out_of_tries() -> bool:
            return sum(one.has_begun or one.used.tokens > 0 for one in attempts) >= BILLED_TRIES

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Transient),
            wait=lambda state: max(_BACKOFF(state), _fault(state).retry_after),
            stop=lambda state: out_of_tries() or out_of_patience(state),
            before_sleep=lambda state: self.sink(Retrying(who, str(_fault(state)), state.upcoming_sleep)),
            sleep=partial(self._sleep, model, request),
            reraise=True,
        )
        try:
            async with self._warming.turn(request, model.backend == "claude", self.waiting) as turn:
                return await retrying(self._attempt, model, request, turn, wasted, attempts)
        except Transient as fault:
            raise self.halt(_keeps_breaking(who, fault) if out_of_tries() else _still_failing(fault)) from fault

    async def close(self) -> None:
        if self._dispatch and not self._trunk:
            await self._dispatch.close()
        while self._reached:
            await self._reached.popitem()[1][0].leave()

    async def _call_in_batch(self, dispatch: Dispatch, model: Model, request: Request, journal: Path | None) -> Reply:
        backend = self.reach(model)[1]
        if self._halted:
            raise self._halted
        estimate = self._estimate(model, request)
        order = Order(model, request, Project(self.root).name_of(journal) if journal else None, self.budget, estimate)
        try:
            reply = await dispatch.reply(order, backend, partial(self._unless_halted, estimate))
        except Transient as fault:
            raise self.halt(_still_failing(fault)) from fault
        except (Stopped, BadInput) as error:
            if error is not self._halted and not isinstance(error, NoSuchModel):
                if isinstance(error, BadInput) or error.reason == "billing":
                    self.halted_by = self.halted_by or error
                self.halt(error)
            raise
        return self._charged(model, reply)

    async def _attempt(
        self, model: Model, request: Request, turn: Turn, wasted: Callable[[Usage], None], attempts: list[Attempt]
    ) -> Reply:
        (endpoint, backend), ticket = self.reach(model), Ticket(model.id, turn.fresh_tokens)

        def began(headers: Mapping[str, str]) -> None:
            endpoint.limiter.begin(ticket, headers)
            turn.began()

        async with AsyncExitStack() as held:
            estimate = await self._reserve(model, request)
            held.callback(self._release, estimate)
            async with self._unless_halted(estimate):
                if model.backend == "embedded":
                    await held.enter_async_context(endpoint.alone)
                await endpoint.limiter.enter(ticket, self._slots, max(self.patience, _REFILL_SECONDS), self.sink)
                held.callback(self._slots.release)
                held.push(lambda kind, error, trace: endpoint.limiter.leave(ticket, error))
            self._require_budget(estimate)  # again, since others may have spent it during the wait
            attempt, sent = Attempt(began, self.waiting, self.patience), monotonic()
            attempts.append(attempt)
            try:
                reply = await backend.send(request, attempt)
            except BaseException as error:
                if attempt.used.tokens:
                    wasted(self._charge(model, attempt.used))
                if isinstance(error, Transient):
                    error.lasted = monotonic() - sent
                if isinstance(error, Stopped | BadInput) and not isinstance(error, NoSuchModel):
                    self.halted_by = self.halted_by or error
                    self.halt(error)  # it is about money or keys, so every other call would meet it too
                raise
            return self._charged(model, reply)

    async def _reserve(self, model: Model, request: Request) -> Estimate:
        """Wait until the call fits beside those in flight, and set its estimate aside."""
        while True:
            self._require_budget(estimate := self._estimate(model, request))
            if self.budget.has_room_for(estimate):
                self.budget.reserve(estimate)
                return estimate
            self._call_ended.clear()
            async with self._unless_halted(estimate):
                await self._call_ended.wait()

    def _release(self, estimate: Estimate) -> None:
        self.budget.release(estimate)
        self._call_ended.set()

    def _estimate(self, model: Model, request: Request) -> Estimate:
        return Estimate(0, 0) if self.budget.is_unlimited else self._estimator.estimate(self._counted(model), request)

    def _counted(self, model: Model) -> Model:
        """The model at the price by which the budget counts it."""
        return self._billed(model if self.budget.stated is not None else model.at_cautious_price)

    def _billed(self, model: Model) -> Model:
        return at_half_price(model) if self._dispatch else model

    def _require_budget(self, estimate: Estimate) -> None:
        self._halt_unless_affordable(estimate)
        if self._halted:
            raise self._halted

    def _halt_unless_affordable(self, estimate: Estimate) -> None:
        if not self._halted and (stop := self.budget.stop_for(estimate)):
            self.halt(stop)

    def _charged(self, model: Model, reply: Reply) -> Reply:
        self._estimator.note(model, reply.usage)
        return replace(reply, usage=self._charge(model, reply.usage, reply.searches))

    def _charge(self, model: Model, usage: Usage, searches: int = 0) -> Usage:
        self.budget.charge(self._counted(model).priced(usage, searches).usd or 0)
        if self._waits:
            self._halt_unless_affordable(max(self._waits.values()))
        return self._billed(model).priced(usage, searches)

    async def _sleep(self, model: Model, request: Request, seconds: float) -> None:
        async with self._unless_halted(self._estimate(model, request)):
            await asyncio.sleep(seconds)

    @asynccontextmanager
    async def _unless_halted(self, estimate: Estimate) -> AsyncIterator[None]:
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
            raise self._halted or error from None

    def reach(self, model: Model) -> tuple[Endpoint, Backend]:
        if self._trunk:
            if model.price is None:  # the trunk knows only its own budget
                model.require_usable(self.budget.stated)
            return self._trunk.reach(model)
        if (key := (model.name, model.backend, model.id, model.endpoint, model.cloud)) not in self._reached:
            model.require_usable(self.budget.stated)
            endpoint = Endpoint.of(model, self.root)
            self._reached[key] = endpoint, endpoint.join(model, self.root, self.sink)
        return self._reached[key]


def _keeps_breaking(who: str, fault: Transient) -> Stopped:
    message = f"The reply for {who} broke off {BILLED_TRIES} times, and each try is billed: {fault}."
    return Stopped("api_interrupted", f"{message} Check the connection and any proxy, then run the command again.")


def _still_failing(fault: Transient) -> Stopped:
    reason = "rate_limited" if fault.status == 429 else "api_interrupted"
    later = f"in {fault.retry_after:,.0f} s" if fault.retry_after >= 1 else "later"
    message = f"The provider is still failing ({reason}): {fault}. Try {later}, or wait longer with --patience."
    return Stopped(reason, message)


def _fault(state: tenacity.RetryCallState) -> Transient:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Transient)
    return fault
