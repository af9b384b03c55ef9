"""Gathering calls into batches, and giving each its own result: from an earlier command's batch, if it is in one."""

from __future__ import annotations

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from onetask.errors import OnetaskError, Stopped
from onetask.events import Notice, Sink
from onetask.models.economy.api import Api, Result
from onetask.models.economy.batch import Batch, Unsent, pause
from onetask.models.economy.orders import Order
from onetask.models.economy.receipts import Receipt, inherit, key_of
from onetask.models.faults import Adjustments
from onetask.models.protocol import Backend, Reply, TooLong, Transient, Unacceptable
from onetask.words import count

_QUIET_SECONDS, _QUIET_TICKS = 1.0, 10
_LONGEST_GATHERING = 60.0  # seconds
_MOST_BYTES = 250_000_000  # the API takes 256 MB
_WRAPPING = 100  # bytes around each request
_TRIES = 3

UnlessHalted = Callable[[], AbstractAsyncContextManager[None]]


class _Place(NamedTuple):
    batch: Batch
    custom_id: str


class _Waiting(NamedTuple):
    api: Api
    placed: asyncio.Future[_Place]


class Dispatch:
    def __init__(self, root: Path, sink: Sink, patience: float) -> None:
        self._root, self._sink, self._patience = root, sink, patience
        receipts = inherit(root)
        self._known = {receipt.id for receipt in receipts if receipt.id}
        self._batches = [Batch(receipt, sink, patience, self._known, is_inherited=True) for receipt in receipts]
        self._unclaimed: defaultdict[str, deque[_Place]] = defaultdict(deque)  # by key
        for batch in self._batches:
            for custom_id in (one for one in batch.receipt.ids if one not in batch.receipt.used):
                self._unclaimed[key_of(custom_id)].append(_Place(batch, custom_id))
        self._apis: dict[Backend, Api] = {}
        self._queue: dict[Order, _Waiting] = {}
        self._sender: asyncio.Task[None] | None = None
        self._has_news = False
        self.adjustments = Adjustments()

    async def reply(self, order: Order, backend: Backend, unless_halted: UnlessHalted) -> Reply:
        """A halt ends only the wait to be sent. It raises Transient once batches have been refused for too long."""
        api, tries = self._apis.setdefault(backend, Api(backend)), 0
        while True:
            batch, result = await self._result(order, api, unless_halted)
            if batch.is_inherited and result["type"] != "succeeded":  # its cause may have been mended since
                continue
            if result["type"] == "canceled":
                raise Stopped("api_interrupted", f"Batch {batch.receipt.id} was canceled. Run the command again.")
            try:
                return api.reply(result, order.model.id)
            except Transient as fault:
                if (tries := tries + 1) == _TRIES:
                    message = f"Anthropic failed a call in {_TRIES} batches: {fault}. Run the command again later."
                    raise Stopped("api_interrupted", message) from fault

    async def close(self) -> None:
        """Batches that are still out are left to be picked up."""
        if self._sender:
            self._sender.cancel()
        await asyncio.gather(*(batch.close() for batch in self._batches))
        if self._sender:
            await asyncio.wait([self._sender])

    async def _result(self, order: Order, api: Api, unless_halted: UnlessHalted) -> tuple[Batch, Result]:
        refusals, first_refusal = 0, 0.0
        while True:
            try:
                place = self._claim(order) or await self._place(order, api, unless_halted)
                return place.batch, await self._take(place, api)
            except Unsent as unsent:
                fault, size = unsent.fault, len(place.batch.receipt.ids)
            finally:
                order.release()
                self._stir()
            if place.batch.is_inherited:
                continue
            if isinstance(fault, TooLong | Unacceptable) and size > 1:  # halves, until the one at fault is alone
                order.most = (size + 1) // 2
                continue
            if not isinstance(fault, Transient):
                raise fault
            delay, first_refusal = max(pause(refusals), fault.retry_after), first_refusal or monotonic()
            if monotonic() + delay - first_refusal > self._patience:
                raise fault
            refusals += 1
            async with unless_halted():
                await asyncio.sleep(delay)

    def _claim(self, order: Order) -> _Place | None:
        if not (places := self._unclaimed.get(order.key)):
            return None
        order.reserve()
        return places.popleft()

    async def _place(self, order: Order, api: Api, unless_halted: UnlessHalted) -> _Place:
        placed: asyncio.Future[_Place] = asyncio.get_running_loop().create_future()
        try:
            async with unless_halted():
                self._queue[order] = _Waiting(api, placed)
                self._stir()
                await placed
        except OnetaskError:
            if not placed.done() or placed.cancelled():  # else it went just before the halt
                raise
        finally:
            self._queue.pop(order, None)
        return placed.result()

    async def _take(self, place: _Place, api: Api) -> Result:
        try:
            return await place.batch.take(api, place.custom_id)
        except (OnetaskError, asyncio.CancelledError):
            self._unclaimed[key_of(place.custom_id)].append(place)
            raise

    def _stir(self) -> None:
        """A call has come, or one has ended and so may have left room in a budget."""
        self._has_news = True
        if self._queue and (self._sender is None or self._sender.done()):
            self._sender = asyncio.create_task(self._send())

    async def _send(self) -> None:
        while self._has_news and self._queue:
            await self._gather()
            due, has_sent = list(self._queue), False
            while orders := self._fill(due):
                await self._submit(orders)
                has_sent = True
            if has_sent and (held := sum(not order.is_affordable for order in self._queue)):
                self._sink(Notice(f"Holding back {count(held, 'call')} until it is known what the budget has left"))

    async def _gather(self) -> None:
        """A late tick means that the loop has other work, from which more calls may come."""
        tick, quiet, latest = _QUIET_SECONDS / _QUIET_TICKS, 0, monotonic() + _LONGEST_GATHERING
        while quiet < _QUIET_TICKS and (start := monotonic()) < latest:
            self._has_news = False
            await asyncio.sleep(tick)
            quiet = 0 if self._has_news or monotonic() - start > tick + 0.1 else quiet + 1

    def _fill(self, due: list[Order]) -> list[Order]:
        """Those of one endpoint that fit in a batch and in their budgets, with their estimates reserved."""
        orders: list[Order] = []
        size = 0
        for order in due:
            if (waiting := self._queue.get(order)) is None or waiting.placed.done():
                continue
            if stop := order.budget.stop_for(order.estimate):
                waiting.placed.set_exception(stop)
                continue
            first, more = orders[0] if orders else order, len(order.params) + _WRAPPING
            is_alike = waiting.api is self._queue[first].api and order.most == first.most
            has_room = not orders or (len(orders) < order.most and size + more <= _MOST_BYTES)
            if is_alike and has_room and order.is_affordable:
                order.reserve()
                orders.append(order)
                size += more
        return orders

    async def _submit(self, orders: list[Order]) -> None:
        waiting = [self._queue.pop(order) for order in orders]
        receipt = Receipt.new(self._root, orders[0].model.prefix, [order.key for order in orders])
        self._batches.append(batch := Batch(receipt, self._sink, self._patience, self._known))
        for one, custom_id in zip(waiting, receipt.ids, strict=True):
            one.placed.set_result(_Place(batch, custom_id))
        await batch.submit(waiting[0].api, [order.params for order in orders])
