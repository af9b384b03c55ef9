"""Claude's prompt cache: where a request marks it, what a call will find there, and who goes first to fill it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from onetask.models.protocol import WORTH_SHARING, Message, Request, WaitClock, characters

MARK = {"cache_control": {"type": "ephemeral"}}
_LIFETIME_SECONDS = 300
_CHARACTERS_PER_TOKEN = 4  # low estimates suit the limiter: a refusal corrects one, and nothing corrects a high one


def marked(request: Request, on_blocks: bool = False) -> dict[str, Any]:
    """The parts of a request's body that carry breakpoints, of which the API takes four.

    `on_blocks` is for a server that may refuse the mark on the body itself, which stands for one on the last block.
    """
    messages, body = list(request.messages), dict[str, Any]()
    is_opening = len(messages) == 1
    counts = {request.shared_blocks, request.lasting_blocks} - {None}
    if request.system:
        mark = MARK if is_opening and counts else {}
        body["system"] = [{"type": "text", "text": request.system, **mark}]
    for count in counts:
        if count:
            messages[0] = _with_mark(messages[0], count - 1)
    if not is_opening:  # a breakpoint looks back only 20 blocks, and one turn of tool calls may add more
        last = next(index for index in reversed(range(len(messages) - 1)) if messages[index]["role"] == "user")
        messages[last] = _with_mark(messages[last], -1)
    is_sent_again = request.tools or request.has_twins or not is_opening
    if is_sent_again and on_blocks:
        markable = [at for at, block in enumerate(messages[-1]["content"]) if "thinking" not in block["type"]]
        messages[-1] = _with_mark(messages[-1], markable[-1]) if markable else messages[-1]
    return {**body, "messages": messages, **(MARK if is_sent_again and not on_blocks else {})}


def _with_mark(message: Message, index: int) -> Message:
    blocks = list(message["content"])
    blocks[index] = {**blocks[index], **MARK}
    return {"role": message["role"], "content": blocks}


@dataclass
class _Entry:
    written: asyncio.Event = field(default_factory=asyncio.Event)
    used_at: float = field(default_factory=monotonic)


@dataclass(frozen=True)
class Turn:
    fresh_tokens: int  # an estimate of the input that is not in the cache
    began: Callable[[], None] = lambda: None


class Warming:
    """An entry exists only once a reply has begun, so of the calls that share a prefix, one goes first."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}

    @asynccontextmanager
    async def turn(self, request: Request, caches: bool, waiting: WaitClock) -> AsyncIterator[Turn]:
        if len(request.messages) > 1:
            yield Turn(sum(characters(one["content"]) for one in request.messages[-2:]) // _CHARACTERS_PER_TOKEN)
            return
        opening = request.messages[0]["content"]
        counts = (request.shared_blocks, len(opening) if request.has_twins else None) if caches else ()
        mine, theirs, cached = [], [], 0
        for count in (count for count in counts if count is not None):
            if (size := len(request.system) + characters(opening[:count])) < WORTH_SHARING:
                continue
            # Another output schema or effort is another cache.
            tools = [tool.name for tool in request.tools]
            texts = (block["source"]["data"] if "source" in block else block["text"] for block in opening[:count])
            key = hash((request.model, str(request.schema), request.effort, *tools, request.system, *texts))
            entry = self._entries.get(key)
            if entry and (not entry.written.is_set() or monotonic() - entry.used_at < _LIFETIME_SECONDS):
                theirs.append(entry)
                cached = size
            else:
                self._entries[key] = entry = _Entry()
                mine.append(entry)

        def began() -> None:
            for entry in (*mine, *theirs):
                entry.used_at = monotonic()
            release()

        def release() -> None:
            for entry in mine:
                entry.written.set()

        try:
            for entry in theirs:
                with waiting():
                    await entry.written.wait()
            yield Turn((len(request.system) + characters(opening) - cached) // _CHARACTERS_PER_TOKEN, began)
        finally:
            release()
