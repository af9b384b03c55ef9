"""What every back end takes and gives. Conversations use the Messages API's blocks, which must return unchanged."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

from onetask.errors import BadInput, OnetaskError
from onetask.schema import Schema

if TYPE_CHECKING:
    from onetask.models.rate_limit import Bucket


class WaitClock:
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


Block = dict[str, Any]
WORTH_SHARING = 4000  # characters. Most models cache nothing under 1,024 tokens
CHARACTERS_PER_TOKEN = 3  # for estimates, which should err towards more tokens
CLAUDE_MAX_TOKENS = 64_000  # where a prompt sets none. Thinking counts toward it, and what is not used is not billed
OVERFLOW = "model_context_window_exceeded"  # a stop reason


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: list[Block]


def characters(blocks: Sequence[Block]) -> int:
    """Images aside."""
    return sum(map(_characters, blocks))


def _characters(block: Block) -> int:
    if block["type"] == "tool_result":
        return characters(block["content"])
    if "text" in block or block["type"] == "image":
        return len(block.get("text", ""))
    return len(str(block.get("input", ""))) + _served_characters(block.get("content"))


def _served_characters(value: Any) -> int:
    """Of the pages that a search or a fetch brought in. A PDF's text is taken as a tenth of its encoded size."""
    if isinstance(value, dict):
        return sum(map(_served_characters, value.values())) // (10 if value.get("type") == "base64" else 1)
    return (
        sum(map(_served_characters, value)) if isinstance(value, list) else len(value) if isinstance(value, str) else 0
    )


@dataclass(frozen=True)
class Usage:
    """Tokens used, and their cost. `usd` is None when a price is unknown."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    usd: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            None if self.usd is None or other.usd is None else self.usd + other.usd,
        )


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    input_schema: Schema
    served: dict[str, Any] | None = None  # the settings of a tool that the provider runs itself


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    messages: Sequence[Message]
    max_tokens: int
    tools: Sequence[ToolSpec] = ()
    schema: Schema | None = None
    effort: str | None = None
    shared_blocks: int | None = None  # siblings share the system prompt and this many blocks of the first message
    lasting_blocks: int | None = None  # and a revision or a later round would begin with this many
    has_twins: bool = False  # other calls send just the same
    seed: int | None = None  # for a back end that takes one
    reserved_tokens: int | None = None  # of a window, that a prompt must leave for the reply; by default, max_tokens
    counted_tokens: int = 0  # of its prompt, where earlier replies have reported most of them
    schema_in_words: Sequence[Block] = ()  # added to the last message if the server refuses the schema

    @property
    def fixed_characters(self) -> int:
        return len(self.system) + sum(len(tool.description) + len(str(tool.input_schema)) for tool in self.tools)

    @property
    def estimated_tokens(self) -> int:
        return (
            self.fixed_characters + sum(characters(one["content"]) for one in self.messages)
        ) // CHARACTERS_PER_TOKEN

    def within(self, window: int, tokens: int) -> Request:
        """Returns this request, whose prompt has that many tokens, with max_tokens lowered to fit the window."""
        room = window - min(self.reserved_tokens or self.max_tokens, window // 4)
        if tokens > room:
            detail = f"about {tokens:,} tokens, and its window of {window:,} has room for {room:,} beside a reply"
            raise TooLong(detail, tokens / room)
        return replace(self, max_tokens=min(self.max_tokens, window - tokens))


@dataclass(frozen=True)
class Reply:
    """A whole reply. `stop` is a stop reason of the Messages API, or whatever unknown word the server gave."""

    blocks: list[Block]
    stop: str
    usage: Usage = field(default_factory=Usage)
    searches: int = 0  # of the web, which are billed by the piece
    reason: str = ""  # for a refusal, as the server gave it
    max_tokens: int | None = None  # as it was sent, which a model's limit or its window may have lowered
    added: Sequence[Block] = ()  # to the request's last message, where later turns must send them too

    @property
    def passages(self) -> list[str]:
        """Its text, cut where the server ran a tool."""
        found = [""]
        for block in self.blocks:
            if block["type"] == "text":
                found[-1] += block["text"]
            elif block["type"] == "server_tool_use" and found[-1]:
                found.append("")
        return found

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self.passages))

    @property
    def served_calls(self) -> list[ToolCall]:
        return [ToolCall(b["id"], b["name"], b["input"]) for b in self.blocks if b["type"] == "server_tool_use"]

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall(b["id"], b["name"], b["input"]) for b in self.blocks if b["type"] == "tool_use"]


def refusal_reason(message: Mapping[str, Any]) -> str:
    """Returns the explanation and category in the `stop_details` of one of Claude's messages."""
    details = message.get("stop_details") or {}
    explanation, category = (details.get("explanation") or "").rstrip("."), details.get("category")
    return f"{explanation} (category: {category})".strip() if category else explanation


class Transient(Exception):
    """A fault that waiting may mend, with what the server said of its limits."""

    def __init__(self, why: str, status: int = 0, retry_after: float = 0.0, buckets: Sequence[Bucket] = ()) -> None:
        super().__init__(why)
        self.status, self.retry_after, self.buckets = status, retry_after, buckets
        self.crowded = status in (429, 529)
        self.lasted = 0.0  # seconds, of the attempt that met it


class SchemaRateLimit(Transient):
    """The server will compile no more new schemas for now."""


class TooLong(Exception):
    """The request does not fit the model's window. `excess` is its size over the room for it, where that is known."""

    def __init__(self, detail: str, excess: float | None = None, window: int | None = None) -> None:
        super().__init__(detail)
        self.said, self.excess, self.window = detail, excess, window


class NoSuchModel(BadInput):
    """The server lacks this model, though it may have others."""


class Unacceptable(OnetaskError):
    """The server will not take this request, though it may take others. `said` is its own message."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


class Filtered(OnetaskError):
    """A content filter blocked this request or its reply. The message is the server's."""


@dataclass
class Attempt:
    """What a back end reports besides a reply. It sets `used` however the attempt ends, since that is billed."""

    on_begin: Callable[[Mapping[str, str]], None]
    waiting: WaitClock
    patience: float = math.inf  # seconds, which bound the wait on a stream that brings nothing
    used: Usage = field(default_factory=Usage)
    has_begun: bool = False

    def begin(self, headers: Mapping[str, str]) -> None:
        """Called at each sign of a reply, with the response's headers."""
        if not self.has_begun:
            self.has_begun = True
            self.on_begin(headers)


class Backend(Protocol):
    async def send(self, request: Request, attempt: Attempt) -> Reply:
        """Raises Transient, TooLong, Filtered, or another OnetaskError for what no retry can mend."""

    async def close(self) -> None: ...
