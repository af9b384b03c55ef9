"""A simulation of Anthropic's prompt cache, by its documented rules."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from support.wire import CHARACTERS_PER_TOKEN, Json

MOST_BREAKPOINTS = 4
LOOK_BACK = 20
LEAST_TOKENS = 1024
LIFETIME = 300  # in seconds


class TooManyBreakpoints(ValueError):
    pass


@dataclass(frozen=True)
class Bill:
    """One request's input tokens, and the entries that it leaves or renews once its response has begun."""

    fresh: int
    read: int
    written: int
    entries: tuple[int, ...]

    @property
    def usage(self) -> dict[str, int]:
        return {
            "input_tokens": self.fresh,
            "cache_read_input_tokens": self.read,
            "cache_creation_input_tokens": self.written,
        }


class Cache:
    """An entry lasts for `lifetime` seconds after it was last written or read. By default, that is for ever."""

    def __init__(self, lifetime: float = math.inf, clock: Callable[[], float] = time.monotonic) -> None:
        self._lifetime, self._clock = lifetime, clock
        self._expiries: dict[int, float] = {}

    def bill(self, request: Json) -> Bill:
        # For each block, a hash and a token count of all up to and including it.
        keys: list[int] = []
        tokens: list[int] = []
        marks: list[int] = []
        key, characters = hash((request["model"], json.dumps(request.get("output_config")))), 0
        for index, (place, block) in enumerate(_prefix(request)):
            content = _content(block)
            key, characters = hash((key, place, content)), characters + len(content)
            keys.append(key)
            tokens.append(characters // CHARACTERS_PER_TOKEN)
            if block.get("cache_control"):
                marks.append(index)
        if request.get("cache_control"):
            marks.append(len(keys) - 1)
        if len(marks) > MOST_BREAKPOINTS:
            raise TooManyBreakpoints(f"A request may have {MOST_BREAKPOINTS} cache breakpoints; found {len(marks)}.")
        marks = [mark for mark in marks if tokens[mark] >= LEAST_TOKENS]
        in_reach = (index for mark in marks for index in range(max(mark + 1 - LOOK_BACK, 0), mark + 1))
        now = self._clock()
        hit = sorted(index for index in in_reach if self._expiries.get(keys[index], now) > now)[-1:]
        read = tokens[hit[0]] if hit else 0
        covered = tokens[marks[-1]] if marks else 0
        return Bill(tokens[-1] - covered, read, covered - read, tuple(keys[index] for index in (*hit, *marks)))

    def store(self, bill: Bill) -> None:
        self._expiries.update(dict.fromkeys(bill.entries, self._clock() + self._lifetime))


def _prefix(request: Json) -> Iterator[tuple[str, Json]]:
    yield from (("tools", tool) for tool in request.get("tools") or ())
    yield from (("system", block) for block in _blocks(request.get("system")))
    for message in request["messages"]:
        yield from ((message["role"], block) for block in _blocks(message["content"]))


def _blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _content(block: Json) -> str:
    """What the model would read. A breakpoint is no part of that, so moving one spoils no entry."""
    if block.get("type") == "text":
        return str(block["text"])
    return repr({name: value for name, value in block.items() if name != "cache_control" and value is not None})
