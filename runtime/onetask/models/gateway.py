"""The one door to every model: slots, the budget, and the only layer of retries."""

from __future__ import annotations

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import tenacity

from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.events import Retrying, Sink
from onetask.models.catalog import Model
from onetask.models.limiter import Limiter
from onetask.models.protocol import Backend, Reply, Request, Transient, Usage
from onetask.project.files import digest

_BACKOFF = tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=30)
_SMALLEST_CACHED = 2000  # characters; the API caches nothing under 512 tokens


@dataclass
class Gateway:
    sink: Sink
    root: Path
    jobs: int
    patience: float
    budget: float | None = None
    spent: float = 0.0
    halted: OnetaskError | None = None  # once set, calls in flight finish and no other starts
    _backends: dict[str, tuple[Backend, Limiter]] = field(default_factory=dict)
    _warmed: dict[str, asyncio.Event] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._slots = asyncio.Semaphore(self.jobs)

    def vet(self, model: Model) -> None:
        model.require_reachable()
        if self.budget is not None and model.priced(Usage()).usd is None:
            raise BadInput(f"A budget needs a price, and '{model.name}' has none. Add it to prompts/models.yaml.")

    def backend(self, model: Model) -> Backend:
        return self._endpoint(model)[0]

    async def call(self, model: Model, request: Request, who: str, wasted: Callable[[Usage], None]) -> Reply:
        """A whole reply, with its cost. `wasted` hears what each broken attempt cost."""
        if model.window and model.backend != "embedded":  # some servers would cut a long prompt in silence
            request = request.within(model.window, request.estimated_tokens)
        deadline: float | None = None

        def out_of_patience(state: tenacity.RetryCallState) -> bool:
            nonlocal deadline  # counted from the first fault, not from the wait for a slot
            deadline = deadline or time.monotonic() + self.patience
            return time.monotonic() + state.upcoming_sleep > deadline

        def announce(state: tenacity.RetryCallState) -> None:
            self.sink(Retrying(who, str(_fault(state)), state.upcoming_sleep))

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Transient),
            wait=lambda state: max(_BACKOFF(state), _fault(state).retry_after),
            stop=out_of_patience,
            before_sleep=announce,
            reraise=True,
        )
        try:
            async with self._after_first_sibling(model, request) as began:
                return await retrying(self._attempt, model, request, began, wasted)
        except Transient as fault:
            reason = "rate_limited" if str(fault).startswith("429") else "api_interrupted"
            message = f"The provider is still failing ({reason}): {fault}. Try later, or wait longer with --patience."
            self.halted = self.halted or Stopped(reason, message)
            raise self.halted from fault

    async def close(self) -> None:
        for backend, _ in self._backends.values():
            await backend.close()

    async def _attempt(
        self, model: Model, request: Request, began: Callable[[], None], wasted: Callable[[Usage], None]
    ) -> Reply:
        backend, limiter = self._endpoint(model)
        async with limiter.slot(), self._slots:
            if self.budget is not None and self.spent >= self.budget and model.backend != "embedded":
                message = (
                    f"The budget of ${self.budget:g} is used up (${self.spent:.2f} spent). Raise it with --budget."
                )
                self.halted = self.halted or Stopped("budget", message)
            if self.halted:
                raise self.halted
            try:
                reply = await backend.send(request, began)
            except Transient as fault:
                if fault.usage.tokens:
                    wasted(self._charge(model, fault.usage))
                raise
            except (Stopped, BadInput) as error:  # about money or keys, so every other call would meet it too
                self.halted = self.halted or error
                raise
            return replace(reply, usage=self._charge(model, reply.usage))

    def _charge(self, model: Model, usage: Usage) -> Usage:
        priced = model.priced(usage)
        self.spent += priced.usd or 0
        return priced

    @asynccontextmanager
    async def _after_first_sibling(self, model: Model, request: Request) -> AsyncIterator[Callable[[], None]]:
        """A cache entry exists only once a reply has begun, so calls that share a prefix let one go first."""
        shared = json.dumps([model.id, request.system, request.messages[0]["content"][: request.shared_blocks or 0]])
        if request.shared_blocks is None or len(shared) < _SMALLEST_CACHED or model.backend != "claude":
            yield lambda: None
            return
        mine = asyncio.Event()
        if (first := self._warmed.setdefault(digest(shared), mine)) is not mine:
            await first.wait()
        try:
            yield mine.set
        finally:
            mine.set()

    def _endpoint(self, model: Model) -> tuple[Backend, Limiter]:
        key = f"local:{model.id}" if model.backend == "embedded" else model.backend
        if key not in self._backends:
            self.vet(model)
            self._backends[key] = self._open(model), Limiter(1 if model.backend == "embedded" else self.jobs)
        return self._backends[key]

    def _open(self, model: Model) -> Backend:
        if model.backend == "claude":
            from onetask.models.claude import Claude

            return Claude()
        if model.backend == "openai":
            from onetask.models.openai import OpenAICompatible

            address = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
            return OpenAICompatible(address, os.environ.get("OPENAI_API_KEY"))
        from onetask.models.embedded.backend import Embedded

        return Embedded(model, self.root, self.sink)


def _fault(state: tenacity.RetryCallState) -> Transient:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Transient)
    return fault
