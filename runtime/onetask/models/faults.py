"""What goes wrong in a call to a server: refusals, the limits that they reveal, and streams that stall."""

import asyncio
import json
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from onetask.errors import BadInput, Remedy, Stopped
from onetask.models import Block, Reply, Request
from onetask.models.protocol import OVERFLOW, Filtered, NoSuchModel, SchemaRateLimit, TooLong, Transient, Unacceptable
from onetask.models.rate_limit import buckets, retry_after
from onetask.project.files import digest

GARBLED = (TypeError, ValueError, LookupError, AttributeError)  # what reading a malformed reply may raise
MONEY = re.compile(
    r"spend_limit_reached|reached your specified|credit balance is too low|billing_error|insufficient_quota", re.I
)
_TOO_LONG = re.compile(r"prompt is too long|context.(length|size|window|limit)|maximum model length", re.I)
_FILTERED = re.compile(
    r"content.(filter|policy|management policy)|ResponsibleAIPolicyViolation|was flagged|Content Exists Risk", re.I
)
_BAD_KEY = re.compile(r"API.key.(not.valid|invalid|expired)|pass a valid API key", re.I)  # Gemini's, with status 400
_SET_UP = re.compile(r"requires --|is not supported|does not support", re.I)  # llama.cpp gives these status 500
# An error inside a stream arrives under status 200, so its type stands in for the status.
STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


@dataclass(frozen=True)
class Provider:
    """Sorts one server's refusals by who must act, and words how to mend each."""

    name: str
    prefix: str  # of its variables
    billing: str  # what to do when credit runs out
    check_key: str = ""  # what to check when it refuses the key, if not just its variable
    check_model: str = ""  # what to check when it lacks the model, likewise
    key_remedy: Remedy | None = None  # in place of `check_key`, where the page can take another key

    def fault(self, status: int, body: Any, headers: Mapping[str, str], model: str, key: str | None) -> Exception:
        """Return the exception for an error in a response, or in its stream."""
        details = error_details(body)
        said = without_keys(_message(details), [key])[:500]
        if status < 500 and _FILTERED.search(f"{said} {details.get('code')} {details.get('type')}"):
            return Filtered(said)
        if status < 300:
            code = details.get("code")
            status = code if isinstance(code, int) else STATUS_OF_TYPE.get(str(details.get("type")), 500)
        if "schema_compilation_rate_limit" in str(body):
            return SchemaRateLimit(f"{status} {said}", status, retry_after(headers))
        if status == 402 or MONEY.search(str(body)):
            return Stopped("billing", f"{self.name} refused for want of credit: {said}. {self.billing}")
        if status in (401, 403) or _BAD_KEY.search(said):
            hint = self.check_key or f"Check {self.prefix}_API_KEY."
            remedy = self.key_remedy or Remedy("credentials", "Ask whoever set up this model to check its key.", hint)
            return BadInput(f"{self.name} did not accept the credentials: {said}.", remedy=remedy)
        if status == 413 or (status == 400 and _TOO_LONG.search(str(body))):
            sizes = re.search(r"(\d+) tokens > (\d+)", said)
            return TooLong(said, int(sizes[1]) / max(int(sizes[2]), 1), int(sizes[2])) if sizes else TooLong(said)
        if status in (408, 409, 429) or (status >= 500 and not _SET_UP.search(said)):
            return Transient(f"{status} {said}", status, retry_after(headers), buckets(headers))
        if status == 404:
            hint = self.check_model or f"Check the name, and {self.prefix}_BASE_URL."
            return NoSuchModel(f"{self.name} has no model '{model}': {said}. {hint}")
        hint = "Mend the prompt, or try another model."
        refusal = Unacceptable(f"{self.name} refused the request ({status}): {said}. {hint}")
        refusal.said = said
        return refusal


def error_details(body: Any) -> dict[str, Any]:
    """Return the fields of the error in a response's body, however it is wrapped."""
    body = body[0] if isinstance(body, list) and body else body  # Google's errors are a list
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _message(details: dict[str, Any]) -> str:
    """Return an error's message on one line. OpenRouter's has the error of the provider behind it in `metadata`."""
    said = details.get("message") or details.get("detail") or details.get("type") or "no reason given"
    said = " ".join(str(said).split()).rstrip(".")
    if isinstance(metadata := details.get("metadata"), dict) and (raw := metadata.get("raw")):
        return f"{said}: {_message(error_details(json_or_text(raw) if isinstance(raw, str) else raw))}"
    return said


def without_keys(text: str, keys: Iterable[str | None]) -> str:
    for key in sorted(filter(None, keys), key=len, reverse=True):
        text = text.replace(key, "[key]") if len(key) > 7 else text
    return text


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


_SMALLEST_REPLY = 256  # tokens
_TEMPLATE_TOKENS = 200  # a guess at what a chat template adds to a prompt
_NO_SCHEMAS = re.compile(r"output_config\S*: Extra inputs|structured.outputs?\b|support output.format", re.I)
_BAD_SCHEMA = re.compile(r"^(?!.*(input_schema|for function)).*(schema|grammar)", re.I)  # the reply's, not a tool's
_OUTPUT_LIMIT = re.compile(r"max_?(completion_|output_?|new_)?tokens|maximum tokens", re.I)
_NUMBER = re.compile(r"(?<![\w.-])(\d[\d,]{3,})(?![\w-])( \(exclusive\))?")
_WINDOW = re.compile(r"(?:maximum context length is|context limit: \d+ \+ \d+ >) (\d+)")
_PROMPT = re.compile(r"(at least )?(\d+) (?:in the messages|input tokens|of text input|\+ \d+ >)")


class Adjustments:
    """Fits requests to the limits that a server reveals only by refusing one: on a reply's length, and on schemas.

    A refused request is not billed, so asking costs less than a table of every model's limits, and is never stale.
    """

    def __init__(self) -> None:
        self._output_limits: dict[str, int] = {}  # by model
        self._refused_schemas: set[tuple[str, str | None]] = set()  # a model, and a schema's digest or None for all

    async def send(self, request: Request, send: Callable[[Request], Awaitable[Reply]]) -> Reply:
        """Send the request, and again in a smaller form for as long as the server's refusals suggest one."""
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
        return replace(reply, stop=stop, max_tokens=reply.max_tokens or sent.max_tokens, added=added)

    def _refuses_schema(self, request: Request) -> bool:
        refused = (schema for model, schema in self._refused_schemas if model == request.model)
        return any(schema in (None, digest(request.schema)) for schema in refused)

    def _learn(self, sent: Request, refusal: TooLong | Unacceptable) -> bool:
        """Note the limit that the refusal names. Returns False if it names none that the request is over."""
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
    """Return whether an earlier turn gave the schema in words, so that later ones must do the same."""
    return any(block in message["content"] for block in request.schema_in_words for message in request.messages)


def _room_for_reply(sent: Request, window: int, said: str) -> int:
    """Return a lower max_tokens for a server that counts it against the window. Raises if the prompt fills that."""
    prompt = _PROMPT.search(said)
    if prompt and not prompt[1]:
        room = window - int(prompt[2])
    else:  # vLLM's "at least N input tokens" is worked back from max_tokens, and says nothing of the prompt
        estimate = window - sent.estimated_tokens - _TEMPLATE_TOKENS
        room = estimate if _SMALLEST_REPLY <= estimate < sent.max_tokens else min(sent.max_tokens, window) // 2
    if not _SMALLEST_REPLY <= room < sent.max_tokens:
        raise TooLong(said, window=window)
    return room


LONGEST_SILENCE = 1800.0  # seconds
SHORTEST_SILENCE = 20.0
SHORTEST_THINKING = 180.0
_THINKING_FACTOR = 4  # of the patience
_CLOSING_SECONDS = 10.0  # for the count of tokens, which may follow a whole reply


class PartialReply(ABC):
    """A reply as it is being put together."""

    is_whole = False
    is_thinking = False  # the server has said that the model is at work on something that it may not stream

    @property
    @abstractmethod
    def size(self) -> int:
        """Grows with each event that adds something to the reply."""


async def read_stream(
    events: AsyncIterator[Any], take: Callable[[Any], None], reply: PartialReply, patience: float
) -> None:
    """Give each event to `take`. Raises Transient if the reply stops growing for longer than the patience allows.

    A socket's own timeout would never notice that, since a server's pings keep it busy.
    """
    loop, patience = asyncio.get_running_loop(), min(patience, LONGEST_SILENCE)
    silence, thinking = max(patience, SHORTEST_SILENCE), max(patience * _THINKING_FACTOR, SHORTEST_THINKING)
    allowed, size, due = silence, reply.size, loop.time() + silence
    try:
        async with asyncio.timeout(allowed) as timer:
            async for event in events:
                take(event)
                before, size = size, reply.size
                if size == before:
                    continue
                allowed = _CLOSING_SECONDS if reply.is_whole else thinking if reply.is_thinking else silence
                deadline = loop.time() + allowed
                if abs(deadline - due) > allowed / 100:  # moving a timer costs more than an event
                    timer.reschedule(due := deadline)
    except TimeoutError:
        if not reply.is_whole:  # a whole reply is paid for and usable, though the server never closed the stream
            why = f"the server kept the stream open but sent no more of the reply for {allowed:,.0f} s"
            raise Transient(why) from None
