"""A simulation of Anthropic's prompt cache, by its documented rules. Entries never expire."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from support.wire import CHARACTERS_PER_TOKEN, Json

MOST_BREAKPOINTS = 4
LOOK_BACK = 20
LEAST_TOKENS = 1024


class TooManyBreakpoints(ValueError):
    pass


@dataclass(frozen=True)
class Bill:
    """One request's input tokens, and the entries that it leaves once its response has begun."""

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
    def __init__(self) -> None:
        self._entries: set[int] = set()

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
        read = max((tokens[index] for index in in_reach if keys[index] in self._entries), default=0)
        covered = tokens[marks[-1]] if marks else 0
        return Bill(tokens[-1] - covered, read, covered - read, tuple(keys[mark] for mark in marks))

    def store(self, bill: Bill) -> None:
        self._entries.update(bill.entries)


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
