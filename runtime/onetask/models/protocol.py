"""What every back end takes and gives. Conversations use the Messages API's blocks, which must return unchanged."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, TypedDict

from onetask.errors import OnetaskError
from onetask.schema import Schema

Block = dict[str, Any]
CHARACTERS_PER_TOKEN = 3  # for estimates, which should err towards more tokens


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: list[Block]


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

    @property
    def estimated_tokens(self) -> int:
        blocks = [inner for message in self.messages for b in message["content"] for inner in b.get("content", [b])]
        return (len(self.system) + sum(len(block.get("text", "")) for block in blocks)) // CHARACTERS_PER_TOKEN

    def within(self, window: int, tokens: int) -> Request:
        """This request of that many tokens, with its reply held to the window; a quarter of that is kept for it."""
        room = window - min(self.max_tokens, window // 4)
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

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall(b["id"], b["name"], b["input"]) for b in self.blocks if b["type"] == "tool_use"]


class Transient(Exception):
    """A fault that waiting may mend. `usage` is what the broken call had already used."""

    def __init__(self, why: str, *, crowded: bool = False, retry_after: float = 0.0) -> None:
        super().__init__(why)
        self.crowded, self.retry_after, self.usage = crowded, retry_after, Usage()


class TooLong(Exception):
    """The request does not fit the model's window. `excess` is its size over the room for it, where that is known."""

    def __init__(self, detail: str, excess: float | None = None) -> None:
        super().__init__(detail)
        self.excess = excess


class Unacceptable(OnetaskError):
    """The server will not take this request, though it may take others."""


class Backend(Protocol):
    def needs_schema_in_prompt(self, schema: Schema, with_tools: bool) -> bool:
        """Whether the model would otherwise not see the schema."""

    async def send(self, request: Request, began: Callable[[], None]) -> Reply:
        """Make one attempt, and call `began` at its first sign of a reply.

        Raises Transient, TooLong, or an OnetaskError for what no retry can mend.
        """

    async def close(self) -> None: ...
