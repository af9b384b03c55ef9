"""Fits requests to the limits that a server reveals only by refusing one: on the length of a reply, and on schemas.

A refused request is not billed, so asking costs less than a table of every model's limits, and is never out of date.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from onetask.models.protocol import OVERFLOW, Block, Reply, Request, SchemaRateLimit, TooLong, Unacceptable
from onetask.project.files import digest

_SMALLEST_REPLY = 256  # tokens
_TEMPLATE_TOKENS = 200  # a guess at what a chat template adds to a prompt
_NO_SCHEMAS = re.compile(r"output_config\S*: Extra inputs|structured.outputs?\b|support output.format", re.I)
_BAD_SCHEMA = re.compile(r"^(?!.*(input_schema|for function)).*(schema|grammar)", re.I)  # the reply's, not a tool's
_OUTPUT_LIMIT = re.compile(r"max_?(completion_|output_?|new_)?tokens|maximum tokens", re.I)
_NUMBER = re.compile(r"(?<![\w.-])(\d[\d,]{3,})(?![\w-])( \(exclusive\))?")
_WINDOW = re.compile(r"(?:maximum context length is|context limit: \d+ \+ \d+ >) (\d+)")
_PROMPT = re.compile(r"(at least )?(\d+) (?:in the messages|input tokens|of text input|\+ \d+ >)")


class Adjustments:
    """What one server has refused so far. It is applied as each call is sent, so calls in the queue gain from it."""

    def __init__(self) -> None:
        self._output_limits: dict[str, int] = {}  # by model
        self._refused_schemas: set[tuple[str, str | None]] = set()  # a model, and a schema's digest or None for all

    async def send(self, request: Request, send: Callable[[Request], Awaitable[Reply]]) -> Reply:
        """Sends the request, and again in a smaller form for as long as the server's refusals suggest one."""
        added: Sequence[Block] = ()
        room = request.max_tokens
        is_in_words = _has_schema_in_words(request)
        while True:
            if request.schema and (is_in_words or self._refuses_schema(request)):
                added = () if _has_schema_in_words(request) else request.schema_in_words
                *earlier, last = request.messages
                last = {"role": last["role"], "content": [*last["content"], *added]}
                request = replace(request, schema=None, messages=[*earlier, last])
            limit = min(request.max_tokens, self._output_limits.get(request.model, request.max_tokens))
            sent = replace(request, max_tokens=min(limit, room))
            try:
                reply = await send(sent)
                break
            except SchemaRateLimit:  # it passes, so it is not remembered
                if not sent.schema:
                    raise
                is_in_words = True
            except (TooLong, Unacceptable) as refusal:
                if window := _WINDOW.search(refusal.said):
                    room = _room_for_reply(sent, int(window[1]), refusal.said)
                elif not self._learn(sent, refusal):
                    raise
        stop = OVERFLOW if reply.stop == "max_tokens" and room < limit else reply.stop
        return replace(reply, stop=stop, max_tokens=sent.max_tokens, added=added)

    def _refuses_schema(self, request: Request) -> bool:
        refused = self._refused_schemas
        return bool(refused) and not refused.isdisjoint((request.model, one) for one in (None, digest(request.schema)))

    def _learn(self, sent: Request, refusal: TooLong | Unacceptable) -> bool:
        """Notes the limit that the refusal names. Returns False if it names none that the request is over."""
        said = refusal.said
        if sent.schema and (_NO_SCHEMAS.search(said) or _BAD_SCHEMA.search(said)):
            self._refused_schemas.add((sent.model, None if _NO_SCHEMAS.search(said) else digest(sent.schema)))
            return True
        numbers = [int(digits.replace(",", "")) - bool(exclusive) for digits, exclusive in _NUMBER.findall(said)]
        limit = max((number for number in numbers if number < sent.max_tokens), default=0)
        if limit >= _SMALLEST_REPLY and _OUTPUT_LIMIT.search(said) and "input" not in said.lower():
            self._output_limits[sent.model] = limit
            return True
        return False


def _has_schema_in_words(request: Request) -> bool:
    """Whether an earlier turn of the conversation fell back, so that the later ones must match it."""
    return any(block in message["content"] for block in request.schema_in_words for message in request.messages)


def _room_for_reply(sent: Request, window: int, said: str) -> int:
    """Returns a lower max_tokens for a server that counts it against the window. Raises if the prompt fills that."""
    prompt = _PROMPT.search(said)
    if prompt and not prompt[1]:
        room = window - int(prompt[2])
    else:  # vLLM's "at least N input tokens" is worked back from max_tokens, and says nothing of the prompt
        estimate = window - sent.estimated_tokens - _TEMPLATE_TOKENS
        room = estimate if _SMALLEST_REPLY <= estimate < sent.max_tokens else min(sent.max_tokens, window) // 2
    if not _SMALLEST_REPLY <= room < sent.max_tokens:
        raise TooLong(said, window=window)
    return room
