"""Claude, through the anthropic SDK."""

from __future__ import annotations

import json
import os
from typing import Any

import anthropic

from onetask.errors import BadInput
from onetask.models.bodies import claude_body
from onetask.models.faults import Provider
from onetask.models.protocol import Attempt, Block, Reply, Request, Transient, Usage

_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")
_USAGE_FIELDS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Claude:
    def __init__(self, endpoint: str | None = None) -> None:
        billing = "Add credit or raise the limit in the Claude Console."
        self._provider = Provider("Anthropic", endpoint or "ANTHROPIC", billing)
        try:  # the gateway is the only layer that retries
            self._client = anthropic.AsyncAnthropic(max_retries=0, **(_apart(endpoint) if endpoint else {}))
        except anthropic.AnthropicError as error:
            raise _no_credentials(error) from error

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        stream = _Assembly()
        try:
            return await self._read(request, stream, attempt)
        finally:
            attempt.used = stream.usage

    async def close(self) -> None:
        await self._client.close()

    async def _read(self, request: Request, stream: _Assembly, attempt: Attempt) -> Reply:
        try:
            # Events as plain dicts: they cost least, and the SDK's own assembly hides a stream that ends early.
            events = await self._client.post(
                "/v1/messages",
                content=_encode(request),
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
            async with events:
                async for event in events:
                    attempt.begin(events.response.headers)
                    stream.take(event)
            return stream.reply()
        except anthropic.APIStatusError as error:
            key = self._client.api_key or self._client.auth_token
            status, headers = error.status_code, error.response.headers
            raise self._provider.fault(status, error.body, headers, request.model, key) from error
        except anthropic.APIConnectionError as error:
            raise Transient(
                f"the connection to Anthropic failed ({type(error.__cause__ or error).__name__})"
            ) from error
        except (anthropic.AnthropicError, TypeError, ValueError, LookupError, AttributeError) as error:
            if isinstance(error, anthropic.AnthropicError) or "authentication" in str(error):
                raise _no_credentials(error) from error
            raise Transient("the reply was garbled") from error


def _apart(endpoint: str) -> dict[str, Any]:
    """The SDK would add the headers that are meant for the usual endpoint, and they may hold its key."""
    key, lines = os.environ[f"{endpoint}_API_KEY"], os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    headers = {name: f"Bearer {key}" if name.lower() == "authorization" else anthropic.omit for name in names}
    return {"base_url": os.environ[f"{endpoint}_BASE_URL"], "api_key": key, "default_headers": headers}


def _encode(request: Request) -> bytes:
    """Given data, the SDK copies all of it first, which is a quarter of each turn of a long conversation."""
    text = json.dumps(claude_body(request), ensure_ascii=False, separators=(",", ":"), check_circular=False)
    return text.encode(errors="replace")  # a model's own tool call may hold half of a surrogate pair


def _no_credentials(error: Exception) -> BadInput:
    return BadInput(f"The anthropic SDK cannot sign in: {str(error).rstrip('.')}. Set ANTHROPIC_API_KEY.")


class _Assembly:
    """Builds a reply from stream events, and knows whether it is whole."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._deltas: dict[tuple[int, str], list[str]] = {}
        self._counts: dict[str, int] = {}
        self._stop: str | None = None
        self._ended, self._searches = False, 0

    @property
    def usage(self) -> Usage:
        fresh, written, cache_read, cache_write = (self._counts.get(name, 0) for name in _USAGE_FIELDS)
        return Usage(fresh, written, cache_read, cache_write)

    def take(self, event: Any) -> None:
        match event["type"]:
            case "content_block_delta":
                for name in _DELTA_FIELDS:
                    if name in event["delta"]:
                        self._deltas.setdefault((event["index"], name), []).append(event["delta"][name])
                if "citation" in event["delta"]:
                    block = self._blocks[event["index"]]
                    block["citations"] = [*(block.get("citations") or ()), event["delta"]["citation"]]
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "message_start":
                self._count(event["message"])
            case "message_delta":
                self._stop = event["delta"].get("stop_reason")
                self._count(event)
            case "message_stop":
                self._ended = True

    def reply(self) -> Reply:
        if not self._ended:
            raise Transient("the reply ended early" if self._counts else "the server sent no reply")
        for (index, name), pieces in self._deltas.items():
            block, joined = self._blocks[index], "".join(pieces)
            if name != "partial_json":
                block[name] = (block.get(name) or "") + joined
            elif self._stop in ("tool_use", "pause_turn") or index < max(self._blocks):  # else it may be cut short
                block["input"] = json.loads(joined or "{}")
        return Reply(list(self._blocks.values()), self._stop or "none", self.usage, self._searches)

    def _count(self, holder: Any) -> None:
        usage = holder.get("usage") or {}
        self._counts |= {name: count for name, count in usage.items() if isinstance(count, int)}
        self._searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or self._searches
