"""Decides when a call may be sent to an endpoint.

`Pace` holds what is known of the limits, from headers and from refusals, and has no I/O and no clock. `Limiter` is the
queue that waits as long as the pace says. `CacheTracker` holds back calls until the prompt cache has their shared
prefix, which then counts neither against the limits nor at the full price.
"""

import asyncio
import math
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from onetask.events import Sink, Throttled, Unthrottled
from onetask.models.protocol import WORTH_SHARING, Request, Transient, WaitClock, characters

FIRST_WAVE = 12  # calls sent before the endpoint has answered any; each wave that it takes may be twice the last
CALM_SECONDS = 10.0  # without a refusal, after which more calls are tried though none has ended
_MOST_CAUTION = 16
_UNLIMITED = 1024
_CACHE_SECONDS = 300  # how long the provider keeps an unused entry
_CHARACTERS_PER_TOKEN = 4  # low estimates suit the limiter: a refusal corrects one, and nothing corrects a high one
_NUMBER = r"[0-9]{1,15}(?:\.[0-9]+)?"
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_PIECE = rf"({_NUMBER})(ms|s|m|h|d)"
_NAMES = ("anthropic-ratelimit-{kind}-{fact}", "x-ratelimit-{fact}-{kind}")
_KINDS = ("requests", "tokens", "input-tokens", "output-tokens")


@dataclass(frozen=True)
class Bucket:
    """One limit, as a response's headers give it."""

    kind: str
    size: float
    left: float
    refill: float  # each second

    def cost(self, input_tokens: int) -> float:
        """Return what a call takes from it. A reply's length is unknown, so an output bucket need only not be empty."""
        return min(input_tokens if self.kind in ("tokens", "input-tokens") else 1, self.size)


def buckets(headers: Mapping[str, str]) -> list[Bucket]:
    """Return the limits in a response's headers, in Anthropic's form or OpenAI's."""
    found, given = [], dict(headers.items())
    for name, kind in ((name, kind) for name in _NAMES for kind in _KINDS):
        size, left, reset = (given.get(name.format(kind=kind, fact=fact)) for fact in ("limit", "remaining", "reset"))
        if (most := _number(size)) and (remaining := _number(left)) is not None:
            seconds = _seconds_until(reset or "", headers)
            # Most limits are by the minute. The reset is rounded, so it says little of a bucket that is nearly full.
            by_the_minute = most / 60 if seconds <= 61 or remaining >= most else 0
            by_the_reset = (most - remaining) / seconds if seconds else 0
            found.append(Bucket(kind, most, remaining, max(by_the_minute, by_the_reset)))
    return found


def retry_after(headers: Mapping[str, str]) -> float:
    if (milliseconds := _number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    return _seconds_until(headers.get("retry-after", ""), headers)


def _number(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(_NUMBER, text) else None


def _seconds_until(text: str, headers: Mapping[str, str]) -> float:
    """Read seconds, a span such as `6m0s`, or a moment. A moment is read by the server's clock, and not by ours."""
    if (seconds := _number(text)) is not None:
        return seconds
    if re.fullmatch(f"({_PIECE})+", text):
        return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in re.findall(_PIECE, text))
    moment, now = _moment(text), _moment(headers.get("date", "")) or datetime.now(UTC)
    return max((moment - now).total_seconds(), 0.0) if moment else 0.0


def _moment(text: str) -> datetime | None:
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = read(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


@dataclass(eq=False)
class Ticket:
    """One attempt at a call. `tokens` estimates the input that is not in the cache."""

    model: str
    tokens: int
    sent: float = 0.0
    among: int = 0  # the calls in flight when it was sent, itself included


@dataclass(frozen=True)
class Wait:
    """A wait of `seconds`, or less if a call begins or ends meanwhile. One with no `why` is not reported."""

    seconds: float
    why: str = ""
    is_timed: bool = False  # no other call's end can shorten it


class Pace:
    """Decides how long the next call to an endpoint must wait.

    The width is how many calls may be in flight. A refusal narrows it to the calls that the endpoint still holds. Calm
    widens it by ever larger steps, and each widening that is refused doubles the calm that the next one needs.
    """

    def __init__(self) -> None:
        self.width = math.inf
        self._last_success = -math.inf
        self._proven_width = math.inf  # the width before the last widening, which is known to work
        self._step = self._caution = 1
        self._successes, self._changed_at = 0, 0.0
        self._active = self._most_taken = 0
        self._closed_until, self._closed_by = -math.inf, ""
        self._unanswered: set[Ticket] = set()
        self._readings: dict[str, tuple[Ticket, float, Sequence[Bucket]]] = {}  # limits are by model

    def wait(self, ticket: Ticket, now: float) -> Wait | None:
        """Return what the call must wait for, or None if it may be sent now."""
        timed = [Wait(self._closed_until - now, self._closed_by, is_timed=True), *self._refills(ticket, now)]
        if (longest := max(timed, key=lambda wait: wait.seconds)).seconds > 0:
            return longest
        while self.width < math.inf and (due := self._changed_at + CALM_SECONDS * self._rounds) <= now:
            self._widen(due)
        if self._active >= self.width:
            return Wait(due - now, f"since a refusal, they go {self.width:.0f} at a time")
        return Wait(math.inf) if self._active >= max(FIRST_WAVE, 2 * self._most_taken) else None

    def last_served(self, now: float) -> float:
        return now if self._active > len(self._unanswered) else self._last_success

    def send(self, ticket: Ticket, now: float) -> None:
        self._active += 1
        ticket.sent, ticket.among = now, self._active
        self._unanswered.add(ticket)

    def begin(self, ticket: Ticket, buckets: Sequence[Bucket], now: float) -> None:
        self._most_taken = max(self._most_taken, ticket.among)
        self._read(ticket, buckets, now)

    def succeed(self, ticket: Ticket, now: float) -> None:
        self.end(ticket)
        self._last_success = now
        self._successes += 1
        if self._successes >= self.width * self._rounds:
            self._widen(now)

    def fail(self, ticket: Ticket, fault: Transient, now: float) -> None:
        was_a_trial = fault.crowded and self._active > self._proven_width
        self._read(ticket, fault.buckets, now)
        self.end(ticket)
        # A refused trial shows only that the old width was right, so the calls within that width need not wait.
        if not was_a_trial and now + fault.retry_after > self._closed_until:
            self._closed_until, self._closed_by = now + fault.retry_after, f"it asked for a pause ({fault})"
        if fault.crowded:
            self.width = max(1, min(self.width, self._active))
            self._proven_width = min(self._proven_width, self.width)
            self._caution = min(2 * self._caution, _MOST_CAUTION) if was_a_trial else 1
            self._step, self._successes, self._changed_at = 1, 0, max(now, self._closed_until)

    def end(self, ticket: Ticket) -> None:
        self._active -= 1
        self._unanswered.discard(ticket)

    @property
    def _rounds(self) -> int:
        """How many rounds of calm the next widening needs. One is enough to show that the last one held."""
        return 1 if self.width > self._proven_width else self._caution

    def _widen(self, now: float) -> None:
        if self.width > self._proven_width:
            self._step, self._caution = 2 * self._step, 1
        self._proven_width, self.width = self.width, self.width + self._step
        self._successes, self._changed_at = 0, now
        if self.width > _UNLIMITED:
            self.width = self._proven_width = math.inf

    def _read(self, ticket: Ticket, buckets: Sequence[Bucket], now: float) -> None:
        self._unanswered.discard(ticket)
        last = self._readings.get(ticket.model)
        if buckets and (last is None or last[0].sent <= ticket.sent):  # a slow answer to an earlier call is old news
            self._readings[ticket.model] = ticket, now, buckets

    def _refills(self, ticket: Ticket, now: float) -> list[Wait]:
        if ticket.model not in self._readings:
            return []
        source, read_at, buckets = self._readings[ticket.model]
        uncounted = [one for one in self._unanswered if one.model == ticket.model and one.sent >= source.sent]
        waits = []
        for bucket in buckets:
            lacking = sum(bucket.cost(one.tokens) for one in (*uncounted, ticket)) - bucket.left
            seconds = lacking / bucket.refill - (now - read_at)
            why = f"its limit of {bucket.size:,.0f} {bucket.kind.replace('-', ' ')} for {ticket.model} is used up"
            waits.append(Wait(seconds, why, is_timed=True))
        return waits


class Limiter:
    """The queue at one endpoint. Each model's calls go in the order that they came."""

    def __init__(self, name: str) -> None:
        self.name, self.pace = name, Pace()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # one model's wait is not another's
        self._changed = asyncio.Event()

    async def enter(self, ticket: Ticket, slots: asyncio.Semaphore, longest: float, sink: Sink) -> None:
        """Wait until the call may be sent, and take one of `slots`. The caller must then call `leave`.

        It holds no slot while it waits, since other endpoints share them. Raises Transient rather than wait for more
        than `longest` seconds.
        """
        async with self._turns[ticket.model]:
            while True:
                await self._until_clear(ticket, longest, sink)
                await slots.acquire()
                if not self.pace.wait(ticket, monotonic()):
                    return self.pace.send(ticket, monotonic())
                slots.release()

    async def _until_clear(self, ticket: Ticket, longest: float, sink: Sink) -> None:
        told = False
        try:
            while wait := self.pace.wait(ticket, monotonic()):
                if wait.is_timed and wait.seconds > longest:
                    raise Transient(wait.why, status=429, retry_after=wait.seconds)
                if wait.why:
                    told = True
                    sink(Throttled(self.name, wait.why, wait.seconds, wait.is_timed))
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if wait.seconds == math.inf else wait.seconds):
                        await self._changed.wait()
        finally:
            if told:
                sink(Unthrottled(self.name))

    def begin(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        self.pace.begin(ticket, buckets(headers), monotonic())
        self._changed.set()

    def leave(self, ticket: Ticket, error: BaseException | None) -> None:
        if error is None:
            self.pace.succeed(ticket, monotonic())
        elif isinstance(error, Transient):
            self.pace.fail(ticket, error, monotonic())
        else:
            self.pace.end(ticket)
        self._changed.set()


@dataclass
class _CacheEntry:
    written: asyncio.Event = field(default_factory=asyncio.Event)
    used_at: float = field(default_factory=monotonic)


@dataclass
class CacheUse:
    """The entries that one call reads and writes."""

    fresh_tokens: int  # an estimate of the input that is not in the cache
    reads: list[_CacheEntry] = field(default_factory=list)
    writes: list[_CacheEntry] = field(default_factory=list)

    def begin(self) -> None:
        """Note that the reply has begun, so the entries now exist."""
        for entry in (*self.reads, *self.writes):
            entry.used_at = monotonic()
            entry.written.set()


class CacheTracker:
    """Tracks what the cache holds. An entry exists only once a reply has begun, so one call must go first."""

    def __init__(self) -> None:
        self._entries: dict[int, _CacheEntry] = {}

    @asynccontextmanager
    async def use(self, request: Request, has_cache: bool, waiting: WaitClock) -> AsyncIterator[CacheUse]:
        """Wait for any call that is writing a prefix of this request. Calls that share one of its own wait for it."""
        is_first_turn = len(request.messages) == 1
        size = sum(characters(message["content"]) for message in request.messages[-2:])
        size += len(request.system) if is_first_turn else 0
        use = CacheUse(size // _CHARACTERS_PER_TOKEN)
        for key, length in _shared_prefixes(request) if has_cache and is_first_turn else ():
            entry = self._entries.get(key)
            if entry and (not entry.written.is_set() or monotonic() - entry.used_at < _CACHE_SECONDS):
                use.reads.append(entry)
                use.fresh_tokens = (size - length) // _CHARACTERS_PER_TOKEN
            else:
                self._entries[key] = _CacheEntry()
                use.writes.append(self._entries[key])
        try:
            for entry in use.reads:
                with waiting():
                    await entry.written.wait()
            yield use
        finally:
            for entry in use.writes:
                entry.written.set()


def _shared_prefixes(request: Request) -> Iterator[tuple[int, int]]:
    """Yield the key and the length in characters of each prefix that other calls send too, the shortest first."""
    opening = request.messages[0]["content"]
    lasting = None if request.shared_blocks is None else request.lasting_blocks  # some siblings may share that too
    for count in dict.fromkeys((request.shared_blocks, lasting, len(opening) if request.has_twins else None)):
        length = len(request.system) + characters(opening[:count])
        if count is not None and length >= WORTH_SHARING:
            tools = (tool.name for tool in request.tools)
            texts = (block["source"]["data"] if "source" in block else block["text"] for block in opening[:count])
            # Another output schema or effort is another cache.
            yield hash((request.model, str(request.schema), request.effort, *tools, request.system, *texts)), length
