"""The back end for any server that speaks OpenAI's chat completions: vLLM, Ollama, llama.cpp and others."""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from onetask.errors import BadInput
from onetask.events import Sink
from onetask.models import Block, Message, Reply, Request, Usage, faults, protocol
from onetask.models.catalog import WAYS_TO_A_MODEL, Model
from onetask.models.faults import GARBLED, LONGEST_SILENCE, PartialReply, Provider, json_or_text
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Attempt, Backend, Features, Transient, Unacceptable, text_of
from onetask.schema import Schema
from onetask.schema.adapt import for_grammar

if TYPE_CHECKING:
    import httpx2

Body = dict[str, Any]
# Google documents this value for a tool call whose own signature is lost.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_PATH = "chat/completions"
_STOPS = {
    "stop": "end_turn",
    "eos": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "model_length": "max_tokens",
    "content_filter": "refusal",
}
_BROKEN = (None, "error", "insufficient_system_resource")
_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.S)
_END_OF_THINKING = re.compile(r"</think>\s*")
_INLINE_CODE = re.compile(r"(?<!`)(``?)[^`\n]+\1(?!`)")
# The tag as a word of a sentence, in quotes, or as a line of indented code.
_MENTION = re.compile(r"""(?m)[^\s.!?] </think>(?=[ .,;:!?)]|\Z)|["'(]</think>["')]|^(?: {4}|\t)</think>""")


class OpenAICompatible(Backend):
    features = Features(name="the model server", trace_name="openai", prefix="OPENAI")

    def __init__(self, model: Model, root: Path, sink: Sink, local: tuple[str, str] | None = None) -> None:
        """`local` is the address and key of a server that onetask has started. No proxy is used for it."""
        import httpx2

        super().__init__(model, root, sink)
        address, key = local or (os.environ.get(f"{model.prefix}_BASE_URL"), os.environ.get(f"{model.prefix}_API_KEY"))
        self._provider = Provider("The model server", model.prefix, "Add credit or raise the limit there.")
        self._key, self._has_answered = key, False
        self._quirks: dict[str, frozenset[Quirk]] = {}  # by model
        url = httpx2.URL(address or "https://api.openai.com/v1")  # Azure's ends with _PATH and a query
        self._usual_quirks = frozenset([MAX_COMPLETION_TOKENS] if url.host == "api.openai.com" else [])
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self._client = httpx2.AsyncClient(
            base_url=url.copy_with(path=url.path.rstrip("/").removesuffix(_PATH), query=None),
            params=url.params,
            headers=headers | ({"api-key": key} if key and "api-version" in url.params else {}),
            timeout=httpx2.Timeout(LONGEST_SILENCE, connect=10),  # a small machine is silent as it reads a long prompt
            trust_env=local is None,
            verify=protocol.tls_context(),
        )

    @classmethod
    def require(cls, model: Model) -> None:
        if model.has_own_endpoint:
            model.require_variables("BASE_URL")
        elif not (os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_KEY")):
            raise BadInput(f"OPENAI_BASE_URL is not set, so '{model.name}' cannot be reached.", remedy=WAYS_TO_A_MODEL)

    @classmethod
    def shows_schema(cls, model: Model, schema: Schema, has_tools: bool) -> bool:
        return False  # these servers make a grammar of it, which hides its descriptions

    @classmethod
    def body(cls, request: Request) -> Body:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: dict[str, Any] = {
            "model": request.model,
            "messages": [*system, *(turn for message in request.messages for turn in _turns(message))],
            "max_tokens": request.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.seed is not None:
            body["seed"] = request.seed
        if request.tools:  # a grammar would rule out tool calls, so with tools the prompt alone carries the schema
            for tool in request.tools:
                function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
                body.setdefault("tools", []).append({"type": "function", "function": function})
        elif request.schema:
            shape = {"name": "reply", "schema": for_grammar(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        while True:
            quirks = self._quirks.setdefault(request.model, self._usual_quirks)
            body = self.body(request)
            for quirk in (quirk for quirk in QUIRKS if quirk in quirks):
                body = quirk.change(body)
            try:
                return await self._post(request, body, attempt)
            except Unacceptable as refusal:
                asked_for = (one for one in QUIRKS if one not in quirks and re.search(one.refusal, refusal.said, re.I))
                if not (untried := next((one for one in asked_for if one.change(body) != body), None)):
                    raise
                self._quirks[request.model] |= {untried}

    async def close(self) -> None:
        await self._client.aclose()

    async def _post(self, request: Request, body: Body, attempt: Attempt) -> Reply:
        import httpx2

        stream = ChatStream(request)

        def take(chunk: Any) -> None:
            holders = chunk if isinstance(chunk, list) else [chunk, *(chunk.get("choices") or ())]
            for failed in (one for one in holders if one.get("error")):
                raise self._fault(response, failed, request)
            attempt.begin(response.headers)
            stream.take(chunk)

        try:
            async with self._client.stream("POST", _PATH, json=body) as response:
                self._has_answered = True
                if response.status_code >= 300:
                    await response.aread()
                    raise self._fault(response, json_or_text(response.text), request)
                await faults.read_stream(_chunks(response), take, stream, attempt.patience)
            return stream.reply()
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.ConnectError) and not self._has_answered:
                variable = f"{self._provider.prefix}_BASE_URL"
                raise BadInput(f"No server answers at {variable}. Start it, or check the address.") from error
            raise Transient(f"the connection to the model server failed ({type(error).__name__})") from error
        except GARBLED as error:
            raise Transient("the reply was garbled") from error
        finally:
            if attempt.has_begun:
                attempt.used = stream.usage

    def _fault(self, response: httpx2.Response, body: Any, request: Request) -> Exception:
        return self._provider.fault(response.status_code, body, response.headers, request.model, self._key)


async def _chunks(response: httpx2.Response) -> AsyncIterator[Any]:
    from httpx2 import EventSource

    if "json" in response.headers.get("content-type", ""):  # a server that does not stream
        yield json.loads(await response.aread())
        return
    async for event in EventSource(response):
        if event.data not in ("", "[DONE]"):
            yield json.loads(event.data)


def _turns(message: Message) -> Iterator[Body]:
    """Yield the chat turns for one message. Each tool result is a turn of its own."""
    blocks = message["content"]
    if message["role"] == "assistant":
        yield _assistant_turn(blocks)
        return
    said = [block for block in blocks if block["type"] != "tool_result"]
    for result in (block for block in blocks if block["type"] == "tool_result"):
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": text_of(result["content"], "\n\n")}
        said += [block for block in result["content"] if block["type"] == "image"]  # a tool turn holds only text
    if any(block["type"] == "image" for block in said):
        yield {"role": "user", "content": [_part(block) for block in said]}
    elif said:
        yield {"role": "user", "content": text_of(said, "\n\n")}


def _assistant_turn(blocks: list[Block]) -> Body:
    """Return an earlier reply, with the reasoning and signatures that its server wants back."""
    thinking = next((block for block in blocks if block["type"] == "thinking"), {})
    extra = thinking.get("extra_content", {})
    calls = [
        {"id": b["id"], "type": "function", "function": {"name": b["name"], "arguments": json.dumps(b["input"])}}
        | ({"extra_content": extra[b["id"]]} if b["id"] in extra else {})
        for b in blocks
        if b["type"] == "tool_use"
    ]
    turn = {"role": "assistant", "content": text_of(blocks, "\n\n"), **thinking.get("echo", {})}
    return {**turn, "tool_calls": calls} if calls else turn


def _part(block: Block) -> dict[str, Any]:
    if block["type"] == "text":
        return {"type": "text", "text": block["text"]}
    source = block["source"]
    return {"type": "image_url", "image_url": {"url": f"data:{source['media_type']};base64,{source['data']}"}}


class Quirk(NamedTuple):
    """A change to the body that some servers need. It is made once a server's refusal has asked for it.

    Going by the refusal, and not by the server's address or the model's name, also works behind a proxy.
    """

    refusal: str  # a pattern for what the server says
    change: Callable[[Body], Body]


def _without(*keys: str) -> Callable[[Body], Body]:
    return lambda body: {key: value for key, value in body.items() if key not in keys}


def _in_replies(change: Callable[[Body], Body]) -> Callable[[Body], Body]:
    def changed(turn: Body) -> Body:
        return change(turn) if turn["role"] == "assistant" else turn

    return lambda body: {**body, "messages": list(map(changed, body["messages"]))}


def _rename_max_tokens(body: Body) -> Body:
    return {"max_completion_tokens" if key == "max_tokens" else key: value for key, value in body.items()}


def _no_reasoning_with_tools(body: Body) -> Body:
    return {**body, "reasoning_effort": "none"} if "tools" in body else body


def _any_json_object(body: Body) -> Body:
    """Ask only for JSON, since the prompt has the schema too. That mode cannot give a list or a plain value."""
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    rest = _without("response_format")(body)
    return {**rest, "response_format": {"type": "json_object"}} if schema.get("type") == "object" else rest


def _sign_calls(turn: Body) -> Body:
    calls = [{"extra_content": _NO_SIGNATURE, **call} for call in turn.get("tool_calls", ())]
    return {**turn, "tool_calls": calls} if calls else turn


# A complaint about one schema is no reason to give up all of them.
_NO_FORMAT = r"^(?!.*(invalid (json )?schema|grammar)).*(response.format|json_schema|json_object|json mode)"
MAX_COMPLETION_TOKENS = Quirk(r"use .?max_completion_tokens|max_tokens.? is not supported", _rename_max_tokens)
QUIRKS = (
    MAX_COMPLETION_TOKENS,  # OpenAI and Azure
    Quirk("reasoning_effort", _no_reasoning_with_tools),  # gpt-5.6
    Quirk(_NO_FORMAT, _any_json_object),  # DeepSeek
    Quirk(_NO_FORMAT, _without("response_format")),
    Quirk("seed", _without("seed")),
    Quirk("stream_options", _without("stream_options")),
    # A turn that is carried over a summary, or into --continue, has lost its reasoning.
    Quirk("thought.signature", _in_replies(_sign_calls)),  # Gemini
    Quirk("reasoning_content", _in_replies(lambda turn: {"reasoning_content": "", **turn})),  # DeepSeek
    Quirk("reasoning_(content|details)", _in_replies(_without("reasoning_content", "reasoning_details"))),
)


@dataclass
class _Call:
    id: str
    name: str = ""
    arguments: str = ""
    extra_content: dict[str, Any] = field(default_factory=dict)


class ChatStream(PartialReply):
    """Collects the chunks of one reply. Its reasoning becomes a thinking block, which later turns send back."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._text: list[str] = []
        self._refusal: list[str] = []
        self._reasoning: list[str] = []
        self._echo: dict[str, Any] = {}  # the fields that the server wants back with this turn
        self._calls: dict[object, _Call] = {}
        self._filters: set[str] = set()
        self._finish: str | None = None
        self._reported, self._written = Usage(), 0

    @property
    def size(self) -> int:
        return self._written + bool(self._finish)

    @property
    def usage(self) -> Usage:
        """The usage as the server reported it, or else an estimate, so that no reply slips past a budget."""
        estimate = Usage(self._request.estimated_tokens, self._written // CHARACTERS_PER_TOKEN)
        if not self._reported.tokens:
            return estimate
        written = self._reported.output_tokens
        return replace(self._reported, output_tokens=written if self.is_whole else max(written, estimate.output_tokens))

    def take(self, chunk: Any) -> None:
        if counts := chunk.get("usage"):
            cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            read, written = counts.get("prompt_tokens") or 0, counts.get("completion_tokens") or 0
            written = max(written, (counts.get("total_tokens") or 0) - read)  # Gemini's thinking is only in the total
            self._reported = Usage(read - cached, written, cached)
        for choice in chunk.get("choices") or []:
            self._finish = choice.get("finish_reason") or self._finish
            self.is_whole = self._finish is not None
            results = choice.get("content_filter_results") or {}
            self._filters |= {name for name, one in results.items() if isinstance(one, dict) and one.get("filtered")}
            self._take_delta(choice.get("delta") or choice.get("message") or {})

    def reply(self) -> Reply:
        if self._finish in _BROKEN:
            raise Transient("the reply ended early")
        finish, _, detail = str(self._finish).partition(":")  # Gemini adds the filter's name
        stop = "refusal" if self._refusal else _STOPS.get(finish, finish)
        filters = ", ".join(sorted(self._filters)) or detail.strip()
        blocked = "the server's content filter blocked the reply" + (f" ({filters})" if filters else "")
        reason = ("".join(self._refusal) or blocked) if stop == "refusal" else ""
        text = "".join(self._text)
        blocks = [*self._thinking(), {"type": "text", "text": text if self._reasoning else _without_thinking(text)}]
        for call in self._calls.values():
            arguments = json_or_text(call.arguments or "{}")  # broken arguments become a tool error
            usable = arguments if isinstance(arguments, dict) else {}
            blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": usable})
        return Reply(blocks, "tool_use" if self._calls and stop == "end_turn" else stop, self.usage, reason=reason)

    def _take_delta(self, delta: Any) -> None:
        content = delta.get("content")
        for part in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            if part["type"] == "thinking":  # Mistral's, which is itself a list of parts
                inner = part["thinking"]
                thinking = inner if isinstance(inner, str) else "".join(piece.get("text", "") for piece in inner)
                self._add(self._reasoning, thinking)
            else:
                self._add(self._refusal, part.get("refusal"))
                self._add(self._text, part.get("text"))
        self._add(self._refusal, delta.get("refusal"))
        self._add(self._reasoning, delta.get("reasoning_content") or delta.get("reasoning"))
        if delta.get("reasoning_content") is not None:
            self._echo["reasoning_content"] = ""  # filled in at the end
        for detail in delta.get("reasoning_details") or []:
            self._take_detail(detail)
        for piece in delta.get("tool_calls") or []:
            self._take_call(piece)

    def _add(self, pieces: list[str], text: str | None) -> None:
        if text:
            pieces.append(text)
            self._written += len(text)

    def _take_detail(self, detail: Any) -> None:
        """OpenRouter streams a reasoning text in pieces, the last with its signature, and wants it back whole."""
        details = self._echo.setdefault("reasoning_details", [])
        if details and details[-1].get("type") == detail.get("type") == "reasoning.text":
            text = (details[-1].get("text") or "") + (detail.get("text") or "")
            details[-1] |= {key: value for key, value in detail.items() if value} | {"text": text}
        else:
            details.append(detail)

    def _take_call(self, piece: Any) -> None:
        index, function = piece.get("index"), piece.get("function") or {}
        earlier = self._calls.get(index)
        if earlier and piece.get("id") not in (None, "", earlier.id):  # some servers number every call 0
            self._calls = {object() if key == index else key: call for key, call in self._calls.items()}
        call = self._calls.setdefault(index, _Call(piece.get("id") or f"call_{secrets.token_hex(6)}"))
        call.name = function.get("name") or call.name
        call.extra_content |= piece.get("extra_content") or {}
        arguments = function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.arguments += arguments
        self._written += len(arguments)

    def _thinking(self) -> list[Block]:
        thinking = "".join(self._reasoning)
        echo = self._echo | ({"reasoning_content": thinking} if "reasoning_content" in self._echo else {})
        extra = {call.id: call.extra_content for call in self._calls.values() if call.extra_content}
        block = {"type": "thinking", "thinking": thinking, "echo": echo, "extra_content": extra}
        return [block] if thinking or echo or extra else []


def _without_thinking(text: str) -> str:
    """Remove the reasoning that starts a reply. A chat template may have written its opening tag into the prompt."""
    if tagged := _THINKING.match(text):
        return text[tagged.end() :]
    if "</think>" not in text or isinstance(json_or_text(text), dict | list):
        return text
    unquoted = text
    for quotation in (_INLINE_CODE, _MENTION):
        unquoted = quotation.sub(lambda found: "_" * len(found[0]), unquoted)
    for end in _END_OF_THINKING.finditer(unquoted):
        before, after = unquoted[: end.start()], unquoted[end.end() :]
        is_in_code = before.count("```") % 2 and after.count("```") % 2  # reasoning may leave a fence open
        if not is_in_code:
            return text if "<think>" in before else text[end.end() :]
    return text
