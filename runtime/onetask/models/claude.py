"""The back end for Claude on Anthropic's own API: streamed calls and Message Batches, through the anthropic SDK."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import msgspec

from onetask.errors import BadInput, Remedy
from onetask.events import Sink
from onetask.models import Block, Message, Reply, Request, Usage, protocol
from onetask.models.catalog import (
    WAYS_TO_A_MODEL,
    Model,
    has_claude_credentials,
    has_claude_variables,
    held_key,
    saved_key_mark,
)
from onetask.models.faults import GARBLED, PartialReply, Provider, read_stream
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Attempt, Backend, Features, NoSuchModel, Transient
from onetask.schema import Schema
from onetask.schema.adapt import for_claude

BatchResult = dict[str, Any]
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_BATCHES = "/v1/messages/batches"
_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")
_USAGE_FIELDS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_GIVE_A_KEY = Remedy("key", "Give your key for Claude under Settings.", WAYS_TO_A_MODEL.terminal)
_CHECK_THE_KEY = Remedy("key", "Give another key under Settings.", "Check ANTHROPIC_API_KEY.")
_CHECK_THE_GIVEN_KEY = replace(_CHECK_THE_KEY, terminal="Give another key under Settings in `agents serve`.")


class MessagesApi(Backend):
    """What Anthropic's API and the clouds have in common."""

    marks_only_blocks = False  # whether the server may refuse a cache mark on the body itself
    _client: Any = None  # the SDK's

    @classmethod
    def shows_schema(cls, model: Model, schema: Schema, has_tools: bool) -> bool:
        return for_claude(schema) is not None

    @classmethod
    def body(cls, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": request.model, "max_tokens": request.max_tokens, "stream": True}
        if request.tools:
            body["tools"] = [
                tool.served or {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
                for tool in request.tools
            ]
        body |= cache_marks(request, cls.marks_only_blocks)
        config: dict[str, Any] = {"effort": request.effort} if request.effort else {}
        if request.schema and (reduced := for_claude(request.schema)):
            config["format"] = {"type": "json_schema", "schema": reduced}
        return {**body, "output_config": config} if config else body

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    @staticmethod
    async def _stream(client: Any, attempt: Attempt, **sent: Any) -> Reply:
        """Make one call. Its events are read as plain dicts, since the SDK's own assembly hides an early end."""
        from anthropic import AsyncStream

        stream = _Stream()
        events = await client.post("/v1/messages", **sent, cast_to=object, stream=True, stream_cls=AsyncStream[object])

        def take(event: Any) -> None:
            attempt.begin(events.response.headers)
            stream.take(event)

        try:
            async with events:
                await read_stream(aiter(events), take, stream, attempt.patience)
        finally:
            attempt.used = stream.usage
        return stream.reply()


class Unreached(Transient):
    """No connection was made, so the server has seen nothing."""


class NoSuchBatch(Exception):
    """The server has no such batch, or no batches at all."""


class BatchStatus(NamedTuple):
    id: str
    size: int
    has_ended: bool
    is_archived: bool
    results_url: str

    @classmethod
    def read(cls, batch: Any) -> Self:
        size, has_ended = sum((batch.get("request_counts") or {}).values()), batch["processing_status"] == "ended"
        return cls(str(batch["id"]), size, has_ended, bool(batch.get("archived_at")), batch.get("results_url") or "")


class Claude(MessagesApi):
    features = Features(
        name="Anthropic",
        trace_name="anthropic",
        prefix="ANTHROPIC",
        window=1_000_000,
        max_tokens=64_000,  # thinking counts toward it, and what is not used is not billed
        prompt_cache=True,
        message_batches=True,
        compiles_schemas=True,
        web_tools=("WebSearch", "WebFetch"),
    )

    def __init__(self, model: Model, root: Path, sink: Sink) -> None:
        import anthropic

        super().__init__(model, root, sink)
        self._provider = Provider("Anthropic", model.prefix, "Add credit or raise the limit in the Claude Console.")
        if model.has_own_endpoint:
            settings = _own_endpoint(model.prefix)
        else:
            settings = {"api_key": key} if (key := _given_key()) else {}
            self._provider = replace(self._provider, key_remedy=_CHECK_THE_GIVEN_KEY if key else _CHECK_THE_KEY)
        settings["http_client"] = anthropic.DefaultAsyncHttpxClient(verify=protocol.tls_context())
        with self._sorting_faults():  # the gateway is the only layer that retries
            self._client: anthropic.AsyncAnthropic = anthropic.AsyncAnthropic(max_retries=0, **settings)

    @classmethod
    def require(cls, model: Model) -> None:
        if model.has_own_endpoint:
            model.require_variables("BASE_URL", "API_KEY")
        elif not has_claude_credentials():
            raise BadInput(f"There is no key with which to reach the model '{model.name}'.", remedy=_GIVE_A_KEY)
        else:
            _given_key()  # so that a locked keyring is met before any work begins

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        with self._sorting_faults(request.model):
            return await self._stream(self._client, attempt, content=encode(self.body(request)))

    async def create_batch(self, requests: Iterable[tuple[str, bytes]]) -> str:
        """Submit requests, each as its id and its encoded body, and return the batch's id."""
        entries = b",".join(b'{"custom_id":"%s","params":%s}' % (name.encode(), body) for name, body in requests)
        with self._sorting_batch_faults():
            created = await self._client.post(_BATCHES, content=b'{"requests":[%s]}' % entries, cast_to=object)
            return BatchStatus.read(created).id

    async def batch_status(self, batch: str) -> BatchStatus:
        with self._sorting_batch_faults():
            return BatchStatus.read(await self._client.get(f"{_BATCHES}/{quote(batch, safe='')}", cast_to=object))

    async def batches_created(self, since: float, until: float) -> list[BatchStatus]:
        """List the account's batches of that period, which is by this machine's clock, however wrong that is."""
        found: list[BatchStatus] = []
        after: dict[str, Any] = {}
        with self._sorting_batch_faults():
            while True:
                response = await self._client.messages.batches.with_raw_response.list(limit=100, **after)
                page, date = response.http_response.json(), response.headers.get("date")
                clock_ahead = parsedate_to_datetime(date).timestamp() - time.time() if date else 0
                for batch in page["data"]:  # the newest first
                    created_at = datetime.fromisoformat(batch["created_at"]).timestamp() - clock_ahead
                    if created_at < since:
                        return found
                    if created_at <= until:
                        found.append(BatchStatus.read(batch))
                if not page.get("has_more"):
                    return found
                after = {"after_id": page["data"][-1]["id"]}

    async def batch_results(self, batch: BatchStatus) -> dict[str, BatchResult]:
        """Return the results by request id. The key goes to no other server, wherever the batch says that they are."""
        is_here = batch.results_url.startswith(f"{str(self._client.base_url).rstrip('/')}/")
        address = batch.results_url if is_here else f"{_BATCHES}/{quote(batch.id, safe='')}/results"
        with self._sorting_batch_faults():
            raw = await self._client.get(address, cast_to=bytes, options={"headers": {"Accept": "application/binary"}})
            lines = [json.loads(line) for line in raw.splitlines() if line.strip()]
            if len(lines) < batch.size:
                raise Transient("the results ended early")
            return {line["custom_id"]: {"type": line["result"]["type"], **line["result"]} for line in lines}

    def batch_reply(self, result: BatchResult, model: str) -> Reply:
        """Return the reply in one result of a batch, or raise as `send` would."""
        if result["type"] == "errored":  # like an error in a stream, it has a type and no status
            raise self._fault(200, result.get("error"), {}, model)
        if result["type"] != "succeeded":
            raise Transient(f"the request {result['type']}")
        with self._sorting_faults():
            message = result["message"]
            counts, stop = message.get("usage") or {}, message.get("stop_reason") or "none"
            return Reply(list(message["content"]), stop, _usage(counts), _searches(counts), _refusal_reason(message))

    def _fault(self, status: int, body: Any, headers: Mapping[str, str], model: str) -> Exception:
        return self._provider.fault(status, body, headers, model, self._client.api_key or self._client.auth_token)

    @contextmanager
    def _sorting_faults(self, model: str = "") -> Iterator[None]:
        """Turn the SDK's errors into those of the protocol."""
        import anthropic

        try:
            yield
        except anthropic.APIStatusError as error:
            raise self._fault(error.status_code, error.body, error.response.headers, model) from error
        except anthropic.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
            kind = Unreached if cause in ("ConnectError", "ConnectTimeout") else Transient
            raise kind(f"the connection to Anthropic failed ({cause})") from error
        except (anthropic.AnthropicError, *GARBLED) as error:
            if isinstance(error, anthropic.AnthropicError) or "authentication" in str(error):
                remedy = replace(_GIVE_A_KEY, terminal=f"Set {self._provider.prefix}_API_KEY.")
                raise BadInput(f"The anthropic SDK cannot sign in: {str(error).rstrip('.')}.", remedy=remedy) from error
            raise Transient("the reply was garbled") from error

    @contextmanager
    def _sorting_batch_faults(self) -> Iterator[None]:
        try:
            with self._sorting_faults():
                yield
        except Exception as error:
            if isinstance(error, NoSuchModel) or getattr(error.__cause__, "status_code", None) == 405:
                raise NoSuchBatch from error
            raise


def cache_marks(request: Request, on_blocks: bool = False) -> dict[str, Any]:
    """Return the parts of a request's body that carry cache breakpoints, of which the API takes four.

    `on_blocks` is for a server that may refuse a mark on the body itself, which stands for one on the last block.
    """
    body: dict[str, Any] = {}
    messages = list(request.messages)
    is_first_turn = len(messages) == 1
    prefixes = {request.shared_blocks, request.lasting_blocks} - {None}
    if request.system:
        mark = CACHE_MARK if is_first_turn and prefixes else {}
        body["system"] = [{"type": "text", "text": request.system, **mark}]
    for length in filter(None, prefixes):
        messages[0] = _with_mark(messages[0], length - 1)
    if not is_first_turn:  # a breakpoint looks back only 20 blocks, and one turn of tool calls may add more
        previous = next(index for index in reversed(range(len(messages) - 1)) if messages[index]["role"] == "user")
        messages[previous] = _with_mark(messages[previous], -1)
    is_sent_again = request.tools or request.has_twins or not is_first_turn
    if is_sent_again and on_blocks:
        markable = [index for index, block in enumerate(messages[-1]["content"]) if "thinking" not in block["type"]]
        if markable:
            messages[-1] = _with_mark(messages[-1], markable[-1])
    return {**body, "messages": messages, **(CACHE_MARK if is_sent_again and not on_blocks else {})}


def _with_mark(message: Message, index: int) -> Message:
    blocks = list(message["content"])
    blocks[index] = {**blocks[index], **CACHE_MARK}
    return {"role": message["role"], "content": blocks}


def encode(body: Mapping[str, Any]) -> bytes:
    """Return a request's body as JSON. The whole conversation is encoded at every turn, so this must be quick."""
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError:  # a model's own tool call may hold half of a surrogate pair
        return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def _given_key() -> str:
    """Return the key that was given on the page. One in the keyring gives way to the environment's."""
    if held_key() or has_claude_variables() or not saved_key_mark().exists():
        return held_key()
    from onetask.models.keys import saved_key

    return saved_key()


def _own_endpoint(prefix: str) -> dict[str, Any]:
    """Return the client's settings. The SDK would add the usual endpoint's headers, which may hold its key."""
    from anthropic import omit

    key = os.environ[f"{prefix}_API_KEY"]
    lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    headers = {name: f"Bearer {key}" if name.lower() == "authorization" else omit for name in names}
    return {"base_url": os.environ[f"{prefix}_BASE_URL"], "api_key": key, "default_headers": headers}


class _Stream(PartialReply):
    """Builds a reply from the events of a stream, and knows whether it is whole."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._deltas: dict[tuple[int, str], list[str]] = {}
        self._counts: dict[str, int] = {}
        self._stop: str | None = None
        self._reason = ""
        self._searches = self._characters = self._closed_blocks = 0

    @property
    def size(self) -> int:
        return self._characters + len(self._blocks) + self._closed_blocks + self.is_whole

    @property
    def usage(self) -> Usage:
        """The output is counted only at the end, so that of a broken stream is estimated from what arrived."""
        arrived = 0 if self._stop else self._characters // CHARACTERS_PER_TOKEN
        return _usage({**self._counts, "output_tokens": max(self._counts.get("output_tokens", 0), arrived)})

    def take(self, event: Any) -> None:
        match event["type"]:
            case "content_block_delta":
                index, delta = event["index"], event["delta"]
                for name in (name for name in _DELTA_FIELDS if name in delta):
                    self._deltas.setdefault((index, name), []).append(delta[name])
                    self._characters += len(delta[name])
                if "citation" in delta:
                    block = self._blocks[index]
                    block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
                # Thinking may be hidden, and a tool's argument is held back until it is whole.
                self.is_thinking = event["content_block"]["type"] != "text"
            case "content_block_stop":
                self._closed_blocks = event["index"] + 1
                self.is_thinking = self._blocks[event["index"]]["type"] == "server_tool_use"  # which now runs
            case "message_start":
                self._take_counts(event["message"].get("usage") or {})
            case "message_delta":
                self._stop, self._reason = event["delta"].get("stop_reason"), _refusal_reason(event["delta"])
                self._take_counts(event.get("usage") or {})
            case "message_stop":
                self.is_whole = True

    def reply(self) -> Reply:
        if not self.is_whole:
            raise Transient("the reply ended early" if self._counts else "the server sent no reply")
        for (index, name), pieces in self._deltas.items():
            block, joined = self._blocks[index], "".join(pieces)
            if name != "partial_json":
                block[name] = (block.get(name) or "") + joined
            elif self._stop in ("tool_use", "pause_turn") or index < max(self._blocks):  # the last may be cut short
                block["input"] = json.loads(joined or "{}")
        return Reply(list(self._blocks.values()), self._stop or "none", self.usage, self._searches, self._reason)

    def _take_counts(self, counts: Mapping[str, Any]) -> None:
        self._counts |= {name: count for name, count in counts.items() if isinstance(count, int)}
        self._searches = _searches(counts) or self._searches


def _usage(counts: Mapping[str, Any]) -> Usage:
    return Usage(*(int(counts.get(name) or 0) for name in _USAGE_FIELDS))


def _searches(counts: Mapping[str, Any]) -> int:
    return (counts.get("server_tool_use") or {}).get("web_search_requests") or 0


def _refusal_reason(message: Mapping[str, Any]) -> str:
    details = message.get("stop_details") or {}
    explanation, category = (details.get("explanation") or "").rstrip("."), details.get("category")
    return f"{explanation} (category: {category})".strip() if category else explanation
