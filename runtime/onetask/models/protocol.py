"""What every back end takes and gives: requests, replies, errors, and the `Backend` interface.

Conversations are held as the content blocks of Anthropic's Messages API, whichever back end serves them.
"""

from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypedDict

from onetask.errors import BadInput, OnetaskError
from onetask.events import Sink
from onetask.schema import Schema

if TYPE_CHECKING:
    from ssl import SSLContext

    from onetask.models.catalog import Model
    from onetask.models.rate_limit import Bucket

Block = dict[str, Any]
Role = Literal["user", "assistant"]
WORTH_SHARING = 4000  # characters; most models cache nothing under 1,024 tokens
CHARACTERS_PER_TOKEN = 3  # for estimates, which should err towards more tokens
OVERFLOW = "model_context_window_exceeded"  # a stop reason


class Message(TypedDict):
    role: Role
    content: list[Block]


def append_blocks(messages: list[Message], role: Role, blocks: Sequence[Block]) -> None:
    """Add blocks to a conversation. They join its last message if that has the same role."""
    if blocks:
        before = messages.pop()["content"] if messages and messages[-1]["role"] == role else []
        messages.append({"role": role, "content": [*before, *blocks]})


def portable(blocks: Sequence[Block]) -> list[Block]:
    """Return a reply's words and calls without what ties them to one request: thinking, searches and citations."""
    kept = (one for one in blocks if one["type"] == "tool_use" or (one["type"] == "text" and one["text"].strip()))
    return [{key: value for key, value in block.items() if key != "citations"} for block in kept]


def text_of(blocks: Sequence[Block], separator: str = "\n") -> str:
    return separator.join(block["text"] for block in blocks if block["type"] == "text")


def characters(blocks: Sequence[Block]) -> int:
    """Return the length of the blocks' text. Images do not count."""
    return sum(map(_block_characters, blocks))


def _block_characters(block: Block) -> int:
    if block["type"] == "tool_result":
        return characters(block["content"])
    if "text" in block or block["type"] == "image":
        return len(block.get("text", ""))
    return len(str(block.get("input", ""))) + _page_characters(block.get("content"))


def _page_characters(value: Any) -> int:
    """Return the length of the pages that a search or a fetch brought in. A PDF counts a tenth of its encoded size."""
    if isinstance(value, dict):
        return sum(map(_page_characters, value.values())) // (10 if value.get("type") == "base64" else 1)
    if isinstance(value, list):
        return sum(map(_page_characters, value))
    return len(value) if isinstance(value, str) else 0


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
    """A tool as a model is told of it. Journals store these fields by name."""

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
    shared_blocks: int | None = None  # sibling calls share the system prompt and this many blocks of the first message
    lasting_blocks: int | None = None  # a revision or a later round would begin with this many
    has_twins: bool = False  # other calls send exactly the same
    seed: int | None = None
    reserved_tokens: int | None = None  # what the prompt must leave of the window; by default, max_tokens
    counted_tokens: int = 0  # the prompt's size, if earlier replies have reported most of it
    schema_in_words: Sequence[Block] = ()  # added to the last message if the server refuses the schema

    @property
    def fixed_characters(self) -> int:
        """The length of the system prompt and the tools."""
        return len(self.system) + sum(len(tool.description) + len(str(tool.input_schema)) for tool in self.tools)

    @property
    def estimated_tokens(self) -> int:
        in_messages = sum(characters(message["content"]) for message in self.messages)
        return (self.fixed_characters + in_messages) // CHARACTERS_PER_TOKEN

    def within(self, window: int, tokens: int) -> Request:
        """Return this request, whose prompt has that many tokens, with max_tokens lowered to fit the window."""
        room = window - min(self.reserved_tokens or self.max_tokens, window // 4)
        if tokens > room:
            detail = f"about {tokens:,} tokens, and its window of {window:,} has room for {room:,} beside a reply"
            raise TooLong(detail, tokens / room)
        return replace(self, max_tokens=min(self.max_tokens, window - tokens))


@dataclass(frozen=True)
class Reply:
    """A model's whole reply. Journals store these fields by name."""

    blocks: list[Block]
    stop: str  # a stop reason of the Messages API, or whatever unknown word the server gave
    usage: Usage = field(default_factory=Usage)
    searches: int = 0  # web searches, which are billed by the piece
    reason: str = ""  # the server's explanation of a refusal
    max_tokens: int | None = None  # as it was sent; a model's limit or its window may have lowered it
    added: Sequence[Block] = ()  # blocks that were added to the request's last message, which later turns must keep

    @property
    def passages(self) -> list[str]:
        """The reply's text, split where the server ran a tool."""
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
    def calls(self) -> list[ToolCall]:
        """The tool calls that are ours to answer."""
        return self._calls_of("tool_use")

    @property
    def served_calls(self) -> list[ToolCall]:
        """The tool calls that the provider ran itself."""
        return self._calls_of("server_tool_use")

    def _calls_of(self, kind: str) -> list[ToolCall]:
        return [ToolCall(one["id"], one["name"], one["input"]) for one in self.blocks if one["type"] == kind]


class Transient(Exception):
    """A fault that waiting may mend, with what the server said of its limits."""

    def __init__(self, why: str, status: int = 0, retry_after: float = 0.0, buckets: Sequence[Bucket] = ()) -> None:
        super().__init__(why)
        self.status = status
        self.reason = "rate_limited" if status == 429 else "api_interrupted"  # for a stop, if the fault lasts
        self.retry_after = retry_after
        self.buckets = buckets
        self.crowded = status in (429, 529)  # the server has too many calls
        self.lasted = 0.0  # how many seconds the attempt had run


class SchemaRateLimit(Transient):
    """The server will compile no more new schemas for now."""


class TooLong(Exception):
    """The request does not fit the model's window. `excess` is its size over the room for it, if that is known."""

    def __init__(self, said: str, excess: float | None = None, window: int | None = None) -> None:
        super().__init__(said)
        self.said, self.excess, self.window = said, excess, window


class NoSuchModel(BadInput):
    """The server lacks this model, though it may have others."""


class Unacceptable(OnetaskError):
    """The server will not take this request, though it may take others. `said` is its own message."""

    said = ""


class Filtered(OnetaskError):
    """A content filter blocked this request or its reply. The message is the server's."""


class WaitClock:
    """Counts the seconds for which calls were kept waiting. Waits that overlap count once."""

    def __init__(self) -> None:
        self._waits = 0
        self._since = self._counted = 0.0

    @property
    def seconds(self) -> float:
        return self._counted + (monotonic() - self._since if self._waits else 0)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def _add(self, waits: int) -> None:
        self._counted, self._since = self.seconds, monotonic()
        self._waits += waits


@dataclass
class Attempt:
    """One try at a call, through which a back end reports what is not in its reply."""

    on_begin: Callable[[Mapping[str, str]], None]
    waiting: WaitClock
    patience: float = math.inf  # seconds, which bound the wait on a stream that brings nothing
    used: Usage = field(default_factory=Usage)  # set however the attempt ends, since it is billed
    has_begun: bool = False

    def begin(self, headers: Mapping[str, str]) -> None:
        """Report a sign of a reply, with the response's headers. Only the first report counts."""
        if not self.has_begun:
            self.has_begun = True
            self.on_begin(headers)


@dataclass(frozen=True)
class Features:
    """What a back end is called, and what it can do. Other code asks this, and never which back end it has."""

    name: str  # for people
    trace_name: str  # `gen_ai.provider.name` in spans
    prefix: str  # how the names of the variables with its address and key begin
    window: int | None = None  # tokens, where the catalog gives none
    max_tokens: int = 0  # the least room for a reply, where the prompt sets no limit
    prompt_cache: bool = False
    message_batches: bool = False
    compiles_schemas: bool = False  # each new output schema is compiled, and misses the cache
    web_tools: tuple[str, ...] = ()  # the tools that the provider runs itself
    is_local: bool = False  # it runs on this machine: for free, and one call at a time


class Backend(ABC):
    """A way to reach models. The class describes it, and an instance is the client of one endpoint.

    A back end's module imports its SDK only when a client is made, so that a request can be checked and shown quickly.
    """

    features: ClassVar[Features]
    variables: ClassVar[tuple[str, ...]] = ()  # how the names of other variables that choose the endpoint begin

    def __init__(self, model: Model, root: Path, sink: Sink) -> None:
        self.model, self.root, self.sink = model, root, sink  # `root` is the project's folder

    @classmethod
    @abstractmethod
    def require(cls, model: Model) -> None:
        """Raise BadInput if this machine plainly has no way to the model. This uses no network."""

    @classmethod
    def endpoint_key(cls, model: Model, root: Path) -> object:
        """Return what tells endpoints apart: another address, region or account has other rate limits."""
        starts = (f"{model.prefix}_", *cls.variables)
        return [model.prefix, {name: os.environ[name] for name in os.environ if name.startswith(starts)}]

    @classmethod
    @abstractmethod
    def shows_schema(cls, model: Model, schema: Schema, has_tools: bool) -> bool:
        """Return whether the model learns the reply's schema from the request. If not, the prompt must give it."""

    @classmethod
    def fit(cls, model: Model, request: Request) -> Request:
        """Return the request as the model can take it, or raise TooLong. Some servers would cut it in silence."""
        return request.within(model.window, request.estimated_tokens) if model.window else request

    @classmethod
    @abstractmethod
    def body(cls, request: Request) -> dict[str, Any]:
        """Return what the server is sent."""

    @abstractmethod
    async def send(self, request: Request, attempt: Attempt) -> Reply:
        """Make one try. Raises Transient, TooLong, Filtered, or another OnetaskError that no retry can mend."""

    @abstractmethod
    async def close(self) -> None:
        """Release the client, and stop any server that it started."""


def tls_context() -> SSLContext:
    """Return the TLS settings for a client. They are shared, since loading certificates costs more than a call."""
    return _tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _tls_context(*variables: str | None) -> SSLContext:
    import httpx2

    return httpx2.create_ssl_context()  # which reads those variables
