"""How many calls an endpoint is given at once."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from onetask.models.protocol import Transient


class Limiter:
    """Halves its width when the endpoint is crowded, holds everyone for `retry-after`, and widens on success."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._width = float(most)
        self._active = 0
        self._narrowed_at = self._closed_until = 0.0
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._changed:
            await self._changed.wait_for(lambda: self._active < int(self._width))
            self._active += 1
        try:
            while (wait := self._closed_until - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            entered = time.monotonic()
            yield
            self._width = min(self._most, self._width + 1 / self._width)
        except Transient as fault:
            if fault.crowded and entered > self._narrowed_at:  # one wave of refusals narrows it once
                self._width, self._narrowed_at = max(1, min(self._width, self._active) / 2), time.monotonic()
            self._closed_until = max(self._closed_until, time.monotonic() + fault.retry_after)
            raise
        finally:
            self._active -= 1
            async with self._changed:
                self._changed.notify_all()
