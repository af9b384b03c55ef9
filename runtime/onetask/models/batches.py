"""Calls at half price, through Anthropic's Message Batches.

The `Dispatcher` gathers calls (each an `Order`) into batches. A `Receipt` is saved before a batch is submitted, so a
later command finds the batch again and gives each call its result, instead of paying for it twice.
"""

import asyncio
import json
import re
import secrets
import time
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple, Self

from onetask.errors import BadInput, OnetaskError, Problem, Stopped
from onetask.events import Notice, Retrying, Sink
from onetask.models.budget import Budget, Estimate
from onetask.models.catalog import Model
from onetask.models.claude import CACHE_MARK, BatchResult, Claude, NoSuchBatch, Unreached, cache_marks, encode
from onetask.models.faults import Adjustments
from onetask.models.protocol import Backend, Reply, Request, TooLong, Transient, Unacceptable
from onetask.project import Project
from onetask.project.files import FORMAT, digest, format_time, require_known_format, write_atomic
from onetask.words import count

_FOLDER = ".onetask/economy"
_KEPT_SECONDS = 29 * 24 * 3600  # as long as Anthropic keeps results
_MOST_REQUESTS = 100_000  # in a batch
_MOST_BYTES = 250_000_000  # the API takes 256 MB
_WRAPPING_BYTES = 100  # around each request
_QUIET_SECONDS, _QUIET_TICKS = 1.0, 10  # a batch is sent once no call has come for this long
_LONGEST_GATHERING = 60.0  # seconds
_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 1.0, 60.0
_LISTED_SECONDS = 10.0  # by when a batch that was accepted is taken to be in the account's list
_CLOCK_SLACK, _UPLOAD_SECONDS = 300, 3600  # how long before and after its receipt a batch may have been created
_SAVE_SECONDS = 0.1
_TRIES = 3  # batches in which one call may fail

Results = dict[str, BatchResult]  # by the id of each request
UnlessHalted = Callable[[], AbstractAsyncContextManager[None]]


def require_economy(model: Model) -> None:
    """Raise BadInput unless the model's back end has Message Batches."""
    if not model.features.message_batches:
        why = f"goes through {model.cloud}" if model.cloud else "is not a Claude model"
        hint = "Choose another model with --model, or leave out --economy."
        raise BadInput(f"--economy needs Claude on Anthropic's own API, and '{model.name}' {why}. {hint}")


def unread_batches(root: Path) -> int:
    """Return how many submitted batches have not been read. One whose receipt is damaged counts."""
    unread = 0
    for path in (root / _FOLDER).glob("*.json"):
        try:
            receipt = Receipt.read(path)
            unread += bool(receipt and not receipt.is_read)
        except (BadInput, OSError):
            unread += 1
    return unread


@dataclass(eq=False)
class Receipt:
    """What is saved of a batch, from before it is submitted until its last result is used."""

    path: Path
    at: float
    endpoint: str  # the prefix of its variables
    ids: list[str]  # of its requests
    id: str | None = None  # of the batch, once the server has given it
    is_read: bool = False
    used: set[str] = field(default_factory=set)  # the ids whose results a call has taken

    @classmethod
    def new(cls, root: Path, endpoint: str, keys: Sequence[str]) -> Self:
        """A request's id is its call's key and a place in this batch alone, so no twin or repeat is taken for it."""
        token = secrets.token_hex(8)
        ids = [f"{key}-{token}-{place}" for place, key in enumerate(keys)]
        return cls(root / _FOLDER / f"{token}.json", time.time(), endpoint, ids)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Return the receipt, or None if its results have expired or another command has just finished with it."""
        name, oldest = f"{_FOLDER}/{path.name}", time.time() - _KEPT_SECONDS
        try:
            if path.stat().st_mtime < oldest:
                return None
            saved = json.loads(path.read_bytes())
            require_known_format(saved.get("format"), name)
            at, ids, used = datetime.fromisoformat(saved["at"]).timestamp(), saved["ids"], saved.get("used", [])
            words = [saved["endpoint"], *ids, *used, *([] if saved.get("id") is None else [saved["id"]])]
            if not (isinstance(ids, list) and ids and all(re.fullmatch(r"\S+", word) for word in words)):
                raise ValueError
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, LookupError, AttributeError):
            hint = "Delete the file; any of its calls that are still due will be sent, and paid for, again."
            raise BadInput(Problem(name, None, "this note of a submitted batch is damaged", hint)) from None
        receipt = cls(path, at, saved["endpoint"], ids, saved.get("id"), bool(saved.get("is_read")), set(used))
        return receipt if at >= oldest else None

    def save(self) -> None:
        """Write the receipt, or delete it if every result has been used."""
        if self.used.issuperset(self.ids):
            self.path.unlink(missing_ok=True)
            return
        Project(self.path.parents[2]).private()  # which keeps the folder out of git
        batch = {"at": format_time(self.at), "endpoint": self.endpoint, "id": self.id, "ids": self.ids}
        progress = {"is_read": self.is_read, "used": sorted(self.used)}
        write_atomic(self.path, json.dumps({"format": FORMAT, **batch, **progress}) + "\n")


@dataclass(eq=False)
class Order:
    """One call, as a batch takes it."""

    model: Model
    key: str  # names the call across restarts
    body: bytes
    budget: Budget
    estimate: Estimate
    largest_batch: int  # the most requests of a batch that it may go in
    _is_reserved: bool = False

    @property
    def is_affordable(self) -> bool:
        return self.budget.has_room_for(self.estimate)

    def reserve(self) -> None:
        self._is_reserved = True
        self.budget.reserve(self.estimate)

    def release(self) -> None:
        if self._is_reserved:
            self.budget.release(self.estimate)
        self._is_reserved = False


class _Unsent(Exception):
    """The server does not have the batch, so nothing is owed for it."""

    def __init__(self, fault: Exception) -> None:
        self.fault = fault


@dataclass(eq=False)
class _Batch:
    """One batch: submits it, finds it if the answer to that was lost, and waits for its results."""

    receipt: Receipt
    sink: Sink
    patience: float
    known: set[str]  # the ids of all the batches whose receipts name them
    is_inherited: bool = False  # an earlier command submitted it
    _ruled_out: set[str] = field(default_factory=set)  # batches that a search has found to be others'
    _results: asyncio.Task[Results] | None = None
    _saving: asyncio.TimerHandle | None = None

    async def submit(self, claude: Claude, bodies: Sequence[bytes]) -> None:
        """Return once the server has answered. Any fault goes to those who wait for a result."""
        posted = asyncio.create_task(self._post(claude, bodies))
        self._results = asyncio.create_task(self._follow(claude, posted))
        await asyncio.wait([posted])

    async def take(self, claude: Claude, request_id: str) -> BatchResult:
        if self._results is None:
            self.sink(Notice(f"Picked up {self._name}, which was submitted earlier"))
            self._results = asyncio.create_task(self._follow(claude))
        await asyncio.wait([results := self._results])  # a caller that is cancelled leaves it running
        result = results.result().pop(request_id)
        # The caller journals it before the loop turns, and so before this is saved: no crash can lose it.
        self.receipt.used.add(request_id)
        self._saving = self._saving or asyncio.get_running_loop().call_later(_SAVE_SECONDS, self._save)
        return result

    async def close(self) -> None:
        if self._saving:
            self._saving.cancel()
            self._save()
        if self._results:
            self._results.cancel()
            await asyncio.gather(self._results, return_exceptions=True)

    @property
    def _name(self) -> str:
        calls = count(len(self.receipt.ids), "call")
        return f"batch {self.receipt.id} of {calls}" if self.receipt.id else f"a batch of {calls}"

    def _save(self) -> None:
        """Save the receipt if possible. Its first version is enough to find the batch, and journals show its use."""
        self._saving = None
        with suppress(OSError):
            self.receipt.save()

    def _identify(self, batch: str) -> None:
        self.receipt.id = batch
        self.known.add(batch)
        self._save()

    async def _post(self, claude: Claude, bodies: Sequence[bytes]) -> Transient | None:
        """Submit the batch. Returns the fault, if one leaves it unclear whether the batch was created."""
        try:
            self.receipt.save()
            self._identify(await claude.create_batch(zip(self.receipt.ids, bodies, strict=True)))
        except NoSuchBatch:
            raise _Unsent(self._no_batches()) from None
        except (Transient, TooLong, OnetaskError, OSError) as fault:
            if isinstance(fault, Transient) and not (fault.crowded or isinstance(fault, Unreached)):
                self.sink(Notice(f"No clear answer to {self._name} ({fault}); looking for it in the account"))
                return fault
            raise _Unsent(fault) from fault
        self.sink(Notice(f"Submitted {self._name}"))
        return None

    async def _follow(self, claude: Claude, posted: Awaitable[Transient | None] | None = None) -> Results:
        try:
            unclear = await posted if posted else None
            if self.receipt.id:
                results = await self._poll(partial(self._look, claude, self.receipt.id), at_once=not posted)
            else:
                is_recent = time.time() < self.receipt.at + _UPLOAD_SECONDS
                listed_by = monotonic() + (_LISTED_SECONDS if is_recent else 0)
                results = await self._poll(partial(self._search, claude, listed_by, unclear), at_once=True)
        except _Unsent as unsent:
            with suppress(OSError):
                self.receipt.path.unlink()
            if isinstance(unsent.fault, Transient):
                self.sink(Notice(f"Anthropic did not take {self._name}: {unsent.fault}"))
            raise
        except Exception:
            self._results = None  # a later call may try again
            raise
        self.receipt.is_read = True
        self._save()
        kinds = Counter(result["type"] for result in results.values())
        self.sink(Notice(f"Read {self._name}: {', '.join(f'{n:,} {kind}' for kind, n in kinds.most_common())}"))
        return results

    async def _poll(self, look: Callable[[], Awaitable[Results | None]], at_once: bool) -> Results:
        looks, delay = 0, 0 if at_once else _pause(0)
        failing_since: float | None = None
        while True:
            await asyncio.sleep(delay)
            looks += 1
            delay = _pause(looks)
            try:
                if (results := await look()) is not None:
                    return results
                failing_since = None
            except Transient as fault:
                failing_since, delay = failing_since or monotonic(), max(delay, fault.retry_after)
                if monotonic() + delay - failing_since > self.patience:
                    hint = "Run the command again to pick it up, or wait longer with --patience."
                    message = f"There is no word of {self._name} ({fault.reason}): {fault}. {hint}"
                    raise Stopped(fault.reason, message) from fault
                self.sink(Retrying(self._name, str(fault), delay))

    async def _look(self, claude: Claude, batch: str) -> Results | None:
        """Return the results, or None if the batch has not ended."""
        try:
            status = await claude.batch_status(batch)
            if status.is_archived:
                return {request_id: {"type": "expired"} for request_id in self.receipt.ids}
            if not status.has_ended:
                return None
            results = await claude.batch_results(status)
        except NoSuchBatch:
            prefix = self.receipt.endpoint
            raise BadInput(
                f"Anthropic has no {self._name}. Set {prefix}_API_KEY and {prefix}_BASE_URL as they were when it was "
                f"submitted, or delete {_FOLDER}/{self.receipt.path.name} to send its calls again."
            ) from None
        if not results.keys() >= set(self.receipt.ids):
            raise Transient("the results ended early")
        return results

    async def _search(self, claude: Claude, listed_by: float, unclear: Transient | None) -> Results | None:
        """Look for the batch in the account. Only results show whose a batch is, so each candidate is waited for."""
        at, ids, is_last_look = self.receipt.at, self.receipt.ids, monotonic() >= listed_by
        try:
            listed = await claude.batches_created(at - _CLOCK_SLACK, at + _UPLOAD_SECONDS)
        except NoSuchBatch:
            raise self._no_batches() from None
        candidates = [one for one in listed if one.size == len(ids) and one.id not in self.known | self._ruled_out]
        for candidate in (one for one in candidates if one.has_ended):
            with suppress(NoSuchBatch):  # it was deleted meanwhile
                if (results := await claude.batch_results(candidate)).keys() >= set(ids):
                    self._identify(candidate.id)
                    return results
            self._ruled_out.add(candidate.id)
        if is_last_look and all(one.has_ended for one in candidates):
            raise _Unsent(unclear or Transient("it never arrived"))
        return None

    def _no_batches(self) -> BadInput:
        hint = f"Check {self.receipt.endpoint}_BASE_URL, or leave out --economy."
        return BadInput(f"The server has no Message Batches API. {hint}")


class _Place(NamedTuple):
    batch: _Batch
    request_id: str

    @property
    def key(self) -> str:
        return self.request_id.partition("-")[0]


class _Queued(NamedTuple):
    claude: Claude
    placed: asyncio.Future[_Place]


class Dispatcher:
    """Gathers calls into batches, and gives each its result: from an earlier command's batch, if it is in one."""

    def __init__(self, root: Path, sink: Sink, patience: float) -> None:
        self.adjustments = Adjustments()
        self._root, self._sink, self._patience = root, sink, patience
        receipts = []  # those that earlier commands left
        for path in sorted((root / _FOLDER).glob("*.json")):
            if receipt := Receipt.read(path):
                receipts.append(receipt)
            else:
                path.unlink(missing_ok=True)  # it has expired
        receipts.sort(key=lambda receipt: receipt.at)
        self._known = {receipt.id for receipt in receipts if receipt.id}
        self._batches = [_Batch(receipt, sink, patience, self._known, is_inherited=True) for receipt in receipts]
        self._unclaimed: defaultdict[str, deque[_Place]] = defaultdict(deque)  # by the key of a call
        for batch in self._batches:
            for place in (_Place(batch, one) for one in batch.receipt.ids if one not in batch.receipt.used):
                self._unclaimed[place.key].append(place)
        self._queue: dict[Order, _Queued] = {}
        self._sender: asyncio.Task[None] | None = None
        self._has_news = False

    def order(self, model: Model, request: Request, journal: Path | None, budget: Budget, estimate: Estimate) -> Order:
        require_economy(model)
        # Only the opening that siblings share is marked: a later turn comes a batch later, when the cache is gone.
        opening = replace(request, messages=request.messages[:1], tools=(), lasting_blocks=None, has_twins=False)
        marked = cache_marks(opening)
        body = {name: value for name, value in Claude.body(request).items() if name not in ("stream", *CACHE_MARK)}
        body |= {**marked, "messages": [*marked["messages"], *request.messages[1:]]}
        # Stored receipts name a call by its prompt's max_tokens, and not by the back end's default.
        stated = request.reserved_tokens if request.max_tokens == model.features.max_tokens else request.max_tokens
        conversation = Project(self._root).name_of(journal) if journal else None
        key = digest([model.prefix, conversation, {**body, "max_tokens": stated}])
        return Order(model, key, encode(body), budget, estimate, _MOST_REQUESTS)

    async def reply(self, order: Order, claude: Backend, unless_halted: UnlessHalted) -> Reply:
        """Return the call's reply. A halt ends only the wait to be sent.

        Raises Transient once batches have been refused for longer than the patience allows.
        """
        assert isinstance(claude, Claude)
        tries = 0
        while True:
            batch, result = await self._result(order, claude, unless_halted)
            if batch.is_inherited and result["type"] != "succeeded":  # its cause may have been mended since
                continue
            if result["type"] == "canceled":
                raise Stopped("api_interrupted", f"Batch {batch.receipt.id} was canceled. Run the command again.")
            try:
                return claude.batch_reply(result, order.model.id)
            except Transient as fault:
                if (tries := tries + 1) == _TRIES:
                    message = f"Anthropic failed a call in {_TRIES} batches: {fault}. Run the command again later."
                    raise Stopped("api_interrupted", message) from fault

    async def close(self) -> None:
        """Stop waiting. Batches that are still out are left for a later command to pick up."""
        if self._sender:
            self._sender.cancel()
        await asyncio.gather(*(batch.close() for batch in self._batches))
        if self._sender:
            await asyncio.wait([self._sender])

    async def _result(self, order: Order, claude: Claude, unless_halted: UnlessHalted) -> tuple[_Batch, BatchResult]:
        refusals, first_refusal = 0, 0.0
        while True:
            try:
                place = self._claim(order) or await self._enqueue(order, claude, unless_halted)
                return place.batch, await self._take(place, claude)
            except _Unsent as unsent:
                fault, size = unsent.fault, len(place.batch.receipt.ids)
            finally:
                order.release()
                self._wake_sender()
            if place.batch.is_inherited:
                continue
            if isinstance(fault, TooLong | Unacceptable) and size > 1:  # halve it until the one at fault is alone
                order.largest_batch = (size + 1) // 2
                continue
            if not isinstance(fault, Transient):
                raise fault
            delay, first_refusal = max(_pause(refusals), fault.retry_after), first_refusal or monotonic()
            if monotonic() + delay - first_refusal > self._patience:
                raise fault
            refusals += 1
            async with unless_halted():
                await asyncio.sleep(delay)

    def _claim(self, order: Order) -> _Place | None:
        """Return the call's place in a batch that is already out, if it has one."""
        if not (places := self._unclaimed.get(order.key)):
            return None
        order.reserve()
        return places.popleft()

    async def _enqueue(self, order: Order, claude: Claude, unless_halted: UnlessHalted) -> _Place:
        placed: asyncio.Future[_Place] = asyncio.get_running_loop().create_future()
        try:
            async with unless_halted():
                self._queue[order] = _Queued(claude, placed)
                self._wake_sender()
                await placed
        except OnetaskError:
            if not placed.done() or placed.cancelled():  # otherwise it was sent just before the halt
                raise
        finally:
            self._queue.pop(order, None)
        return placed.result()

    async def _take(self, place: _Place, claude: Claude) -> BatchResult:
        try:
            return await place.batch.take(claude, place.request_id)
        except (OnetaskError, asyncio.CancelledError):
            self._unclaimed[place.key].append(place)
            raise

    def _wake_sender(self) -> None:
        """Note that a call has come, or that one has ended and so may have left room in a budget."""
        self._has_news = True
        if self._queue and (self._sender is None or self._sender.done()):
            self._sender = asyncio.create_task(self._send())

    async def _send(self) -> None:
        while self._has_news and self._queue:
            await self._wait_for_quiet()
            due, has_sent = list(self._queue), False
            while orders := self._fill_batch(due):
                await self._submit(orders)
                has_sent = True
            if has_sent and (held := sum(not order.is_affordable for order in self._queue)):
                self._sink(Notice(f"Holding back {count(held, 'call')} until it is known what the budget has left"))

    async def _wait_for_quiet(self) -> None:
        """Wait until calls stop coming. A late tick means that the loop has other work, from which more may come."""
        tick, quiet_ticks, latest = _QUIET_SECONDS / _QUIET_TICKS, 0, monotonic() + _LONGEST_GATHERING
        while quiet_ticks < _QUIET_TICKS and (start := monotonic()) < latest:
            self._has_news = False
            await asyncio.sleep(tick)
            quiet_ticks = 0 if self._has_news or monotonic() - start > tick + 0.1 else quiet_ticks + 1

    def _fill_batch(self, due: list[Order]) -> list[Order]:
        """Return the orders for one endpoint that fit in a batch and in their budgets, and reserve their estimates."""
        orders: list[Order] = []
        size = 0
        for order in due:
            if (queued := self._queue.get(order)) is None or queued.placed.done():
                continue
            if stop := order.budget.stop_for(order.estimate):
                queued.placed.set_exception(stop)
                continue
            first, more = orders[0] if orders else order, len(order.body) + _WRAPPING_BYTES
            is_alike = queued.claude is self._queue[first].claude and order.largest_batch == first.largest_batch
            has_room = not orders or (len(orders) < order.largest_batch and size + more <= _MOST_BYTES)
            if is_alike and has_room and order.is_affordable:
                order.reserve()
                orders.append(order)
                size += more
        return orders

    async def _submit(self, orders: list[Order]) -> None:
        queued = [self._queue.pop(order) for order in orders]
        receipt = Receipt.new(self._root, orders[0].model.prefix, [order.key for order in orders])
        self._batches.append(batch := _Batch(receipt, self._sink, self._patience, self._known))
        for one, request_id in zip(queued, receipt.ids, strict=True):
            one.placed.set_result(_Place(batch, request_id))
        await batch.submit(queued[0].claude, [order.body for order in orders])


def _pause(looks: int) -> float:
    """Return the seconds to wait after that many looks at a batch."""
    return min(_FIRST_POLL_SECONDS * 1.5 ** min(looks, 100), _LAST_POLL_SECONDS)
