"""Ends a stream that stays open but brings nothing. Pings keep a socket's own timeout from ever doing so."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any, Protocol

from onetask.models.protocol import Transient

LONGEST_SILENCE = 1800.0  # seconds
SHORTEST_SILENCE = 20.0
SHORTEST_THINKING = 180.0
_THINKING_FACTOR = 4  # of the patience
_CLOSING_SECONDS = 10.0  # for the count of tokens, which may follow a whole reply


class Progress(Protocol):
    """A reply as it is being put together."""

    @property
    def size(self) -> int:
        """Grows with each event that adds something to the reply."""

    @property
    def is_thinking(self) -> bool:
        """True if the server has said that the model is at work on something that it may not stream."""

    @property
    def is_whole(self) -> bool: ...


async def read_stream(
    events: AsyncIterator[Any], take: Callable[[Any], None], reply: Progress, patience: float
) -> None:
    """Gives each event to `take`. Raises Transient if the reply stops growing for longer than the patience allows."""
    loop, patience = asyncio.get_running_loop(), min(patience, LONGEST_SILENCE)
    silence, thinking = max(patience, SHORTEST_SILENCE), max(patience * _THINKING_FACTOR, SHORTEST_THINKING)
    allowed, size = silence, reply.size
    try:
        async with asyncio.timeout(allowed) as timer:
            async for event in events:
                take(event)
                if reply.size == size:
                    continue
                size = reply.size
                allowed = _CLOSING_SECONDS if reply.is_whole else thinking if reply.is_thinking else silence
                deadline = loop.time() + allowed
                if abs(deadline - (timer.when() or 0)) > allowed / 100:  # a new timer costs more than an event
                    timer.reschedule(deadline)
    except TimeoutError:
        if not reply.is_whole:  # else it is paid for and usable, though the server never closed the stream
            raise Transient(
                f"the server kept the stream open but sent no more of the reply for {allowed:,.0f} s"
            ) from None
