"""How long a gateway's calls have been kept waiting, through no doing of their callers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Waiting:
    """Waits that overlap count once."""

    def __init__(self) -> None:
        self._open, self._since, self._ended = 0, 0.0, 0.0

    @property
    def seconds(self) -> float:
        return self._ended + (monotonic() - self._since if self._open else 0)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        self._since = self._since if self._open else monotonic()
        self._open += 1
        try:
            yield
        finally:
            self._ended, self._since = self.seconds, monotonic()
            self._open -= 1
