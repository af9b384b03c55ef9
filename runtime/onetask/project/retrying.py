"""Writing under `.onetask/`, which a person may be deleting at that very moment."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
_RETRIES = 5


def despite_deletion(write: Callable[[], T]) -> T:
    """Call `write`, and call it again if a folder that it had just made or found was deleted under it."""
    for _ in range(_RETRIES):
        with suppress(FileNotFoundError, FileExistsError):
            return write()
    return write()
