"""The prompt cache: where a request marks it, and which of several calls goes first to fill it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from onetask.models.protocol import WORTH_SHARING, Message, Request, WaitClock, characters

MARK = {"cache_control": {"type": "ephemeral"}}
_LIFETIME_SECONDS = 300
_CHARACTERS_PER_TOKEN = 4  # low estimates suit the limiter: a refusal corrects one, and nothing corrects a high one


def marked(request: Request, on_blocks: bool = False) -> dict[str, Any]:
    """Return the parts of a request's body that carry cache breakpoints, of which the API takes four.

    `on_blocks` is for a server that may refuse a mark on the body itself, which stands for one on the last block.
    """
    body: dict[str, Any] = {}
    messages = list(request.messages)
    is_first_turn = len(messages) == 1
    prefixes = {request.shared_blocks, request.lasting_blocks} - {None}
    if request.system:
        body["system"] = [{"type": "text", "text": request.system, **(MARK if is_first_turn and prefixes else {})}]
    for length in filter(None, prefixes):
        messages[0] = _with_mark(messages[0], length - 1)
    if not is_first_turn:  # a breakpoint looks back only 20 blocks, and one turn of tool calls may add more
        previous = next(index for index in reversed(range(len(messages) - 1)) if messages[index]["role"] == "user")
        messages[previous] = _with_mark(messages[previous], -1)
    is_sent_again = request.tools or request.has_twins or not is_first_turn
    if is_sent_again and on_blocks:
        markable = [index for index, block in enumerate(messages[-1]["content"]) if "thinking" not in block["type"]]
        if markable:
            messages[-1] = _with_mark(messages[-1], markable[-1])
    return {**body, "messages": messages, **(MARK if is_sent_again and not on_blocks else {})}


def _with_mark(message: Message, index: int) -> Message:
    blocks = list(message["content"])
    blocks[index] = {**blocks[index], **MARK}
    return {"role": message["role"], "content": blocks}


@dataclass
class _Entry:
    written: asyncio.Event = field(default_factory=asyncio.Event)
    used_at: float = field(default_factory=monotonic)

    @property
    def has_expired(self) -> bool:
        return self.written.is_set() and monotonic() - self.used_at >= _LIFETIME_SECONDS


@dataclass
class CacheUse:
    """The entries that one call reads and writes."""

    fresh_tokens: int  # an estimate of the input that is not in the cache
    reads: list[_Entry] = field(default_factory=list)
    writes: list[_Entry] = field(default_factory=list)

    def begin(self) -> None:
        """Note that the reply has begun, so the entries now exist."""
        for entry in (*self.reads, *self.writes):
            entry.used_at = monotonic()
            entry.written.set()


class CacheTracker:
    """Tracks what the cache holds. An entry exists only once a reply has begun, so one call must go first."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}

    @asynccontextmanager
    async def use(self, request: Request, has_cache: bool, waiting: WaitClock) -> AsyncIterator[CacheUse]:
        """Wait for any call that is writing a prefix of this request. Calls that share one of its own wait for it."""
        is_first_turn = len(request.messages) == 1
        size = sum(characters(message["content"]) for message in request.messages[-2:])
        size += len(request.system) if is_first_turn else 0
        use = CacheUse(size // _CHARACTERS_PER_TOKEN)
        for key, length in _shared_prefixes(request) if has_cache and is_first_turn else ():
            if key in self._entries and not self._entries[key].has_expired:
                use.reads.append(self._entries[key])
                use.fresh_tokens = (size - length) // _CHARACTERS_PER_TOKEN
            else:
                self._entries[key] = _Entry()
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
    for count in (request.shared_blocks, len(opening) if request.has_twins else None):
        length = len(request.system) + characters(opening[:count])
        if count is not None and length >= WORTH_SHARING:
            tools = (tool.name for tool in request.tools)
            texts = (block["source"]["data"] if "source" in block else block["text"] for block in opening[:count])
            # Another output schema or effort is another cache.
            yield hash((request.model, str(request.schema), request.effort, *tools, request.system, *texts)), length
