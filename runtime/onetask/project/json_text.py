"""Parses JSON without letting a repeated key erase a value."""

from __future__ import annotations

import json
from typing import Any


class RepeatedKey(ValueError):
    def __init__(self, key: str) -> None:
        super().__init__(f"the key '{key}' is repeated")
        self.key = key


def parse_json(text: str, strict: bool = True) -> Any:
    """Like `json.loads`, but raises RepeatedKey where an object gives one key two different values."""
    return json.loads(text, strict=strict, object_pairs_hook=without_repeats)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Makes a dict of the pairs, and raises RepeatedKey if that would lose a value."""
    made: dict[str, Any] = {}
    for key, value in pairs:
        if made.setdefault(key, value) is not value and made[key] != value:
            raise RepeatedKey(key)
    return made
