"""One streamed call to the Messages API, by any of the SDK's clients."""

from __future__ import annotations

import json
from typing import Any

import anthropic

from onetask.models.bodies import claude_body
from onetask.models.faults import read_stream
from onetask.models.protocol import (
    CHARACTERS_PER_TOKEN,
    Attempt,
    Block,
    Reply,
    Request,
    Transient,
    Usage,
    refusal_reason,
)

_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")
USAGE_FIELDS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
CloudClient = anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex | anthropic.AsyncAnthropicFoundry


def encode(request: Request, on_cloud: bool = False) -> bytes:
    """Given data, the SDK copies all of it first, which is a quarter of each turn of a long conversation."""
    text = json.dumps(claude_body(request, on_cloud), ensure_ascii=False, separators=(",", ":"), check_circular=False)
    return text.encode(errors="replace")  # a model's own tool call may hold half of a surrogate pair


async def streamed(client: anthropic.AsyncAnthropic | CloudClient, attempt: Attempt, **payload: Any) -> Reply:
    # Events as plain dicts: they cost least, and the SDK's own assembly hides a stream that ends early.
    events = await client.post(
        "/v1/messages", **payload, cast_to=object, stream=True, stream_cls=anthropic.AsyncStream[object]
    )
    stream = Assembly()

    def take(event: Any) -> None:
        attempt.begin(events.response.headers)
        stream.take(event)

    try:
        async with events:
            await read_stream(aiter(events), take, stream, attempt.patience)
    finally:
        attempt.used = stream.usage
    return stream.reply()


class Assembly:
    """Builds a reply from stream events, and knows whether it is whole."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._deltas: dict[tuple[int, str], list[str]] = {}
        self._counts: dict[str, int] = {}
        self._stop: str | None = None
        self._reason, self._searches, self._written, self._closed = "", 0, 0, 0
        self.is_whole = self.is_thinking = False

    @property
    def size(self) -> int:
        return self._written + len(self._blocks) + self._closed + self.is_whole

    @property
    def usage(self) -> Usage:
        """The output is counted only at the end, so that of a broken stream is estimated from what arrived."""
        fresh, written, cache_read, cache_write = (self._counts.get(name, 0) for name in USAGE_FIELDS)
        written = written if self._stop else max(written, self._written // CHARACTERS_PER_TOKEN)
        return Usage(fresh, written, cache_read, cache_write)

    def take(self, event: Any) -> None:
        match event["type"]:
            case "content_block_delta":
                self._take_delta(event["index"], event["delta"])
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
                # Thinking may be hidden, and a tool's argument is held back until it is whole.
                self.is_thinking = event["content_block"]["type"] != "text"
            case "content_block_stop":
                self._closed = event["index"] + 1
                self.is_thinking = self._blocks[event["index"]]["type"] == "server_tool_use"  # which now runs
            case "message_start":
                self._count(event["message"])
            case "message_delta":
                self._stop, self._reason = event["delta"].get("stop_reason"), refusal_reason(event["delta"])
                self._count(event)
            case "message_stop":
                self.is_whole = True

    def reply(self) -> Reply:
        if not self.is_whole:
            raise Transient("the reply ended early" if self._counts else "the server sent no reply")
        for (index, name), pieces in self._deltas.items():
            block, joined = self._blocks[index], "".join(pieces)
            if name != "partial_json":
                block[name] = (block.get(name) or "") + joined
            elif self._stop in ("tool_use", "pause_turn") or index < max(self._blocks):  # else it may be cut short
                block["input"] = json.loads(joined or "{}")
        return Reply(list(self._blocks.values()), self._stop or "none", self.usage, self._searches, self._reason)

    def _take_delta(self, index: int, delta: Any) -> None:
        for name in _DELTA_FIELDS:
            if name in delta:
                self._deltas.setdefault((index, name), []).append(delta[name])
                self._written += len(delta[name])
        if "citation" in delta:
            block = self._blocks[index]
            block["citations"] = [*(block.get("citations") or ()), delta["citation"]]

    def _count(self, holder: Any) -> None:
        usage = holder.get("usage") or {}
        self._counts |= {name: count for name, count in usage.items() if isinstance(count, int)}
        self._searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or self._searches
