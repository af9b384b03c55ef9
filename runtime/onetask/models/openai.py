"""Any server that speaks OpenAI's chat completions: vLLM, Ollama, llama.cpp and others."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable, Iterator
from typing import Any

import httpx2

from onetask.errors import BadInput
from onetask.models.faults import Provider
from onetask.models.protocol import Block, Message, Reply, Request, Transient, Usage
from onetask.schema import Schema, for_grammar

_PROVIDER = Provider("The model server", "OPENAI_API_KEY", "OPENAI_BASE_URL", "Add credit or raise the limit there.")
_STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
_IDLE_SECONDS = 1800  # a small machine reads a long prompt slowly, and sends nothing meanwhile


class OpenAICompatible:
    def __init__(self, base_url: str, key: str | None, *, trust_env: bool = True) -> None:
        if not base_url.startswith(("http://", "https://")):
            raise BadInput("OPENAI_BASE_URL must be an address such as http://127.0.0.1:11434/v1.")
        self._key = key
        self._answered = False
        self.client = httpx2.AsyncClient(
            base_url=base_url,
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(_IDLE_SECONDS, connect=10),
            trust_env=trust_env,
        )

    def needs_schema_in_prompt(self, schema: Schema, with_tools: bool) -> bool:
        return True  # these servers make a grammar of it, and the model never sees its descriptions

    async def send(self, request: Request, began: Callable[[], None]) -> Reply:
        stream, body = _Assembly(), chat_body(request)
        if self.client.base_url.host == "api.openai.com":  # which refuses the older name
            body["max_completion_tokens"] = body.pop("max_tokens")
        try:
            async with self.client.stream("POST", "chat/completions", json=body) as response:
                self._answered = True
                if response.status_code >= 300:
                    await response.aread()
                    raise self._fault(response, _json_or_text(response.text), request)
                async for event in httpx2.EventSource(response):
                    began()
                    if event.data in ("", "[DONE]"):
                        continue
                    chunk = json.loads(event.data)
                    if chunk.get("error"):
                        raise self._fault(response, chunk, request)
                    stream.take(chunk)
            return stream.reply()
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.ConnectError) and not self._answered:
                raise BadInput("No server answers at OPENAI_BASE_URL. Start it, or check the address.") from error
            raise Transient(f"the connection to the model server failed ({type(error).__name__})") from error
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise Transient("the reply was garbled") from error

    async def close(self) -> None:
        await self.client.aclose()

    def _fault(self, response: httpx2.Response, body: Any, request: Request) -> Exception:
        return _PROVIDER.fault(response.status_code, body, response.headers, request.model, self._key)


def chat_body(request: Request) -> dict[str, Any]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: dict[str, Any] = {
        "model": request.model,
        "messages": [*system, *(turn for message in request.messages for turn in _turns(message))],
        "max_tokens": request.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.tools:  # a grammar would rule out tool calls, so with tools the prompt alone carries the schema
        functions = [
            {"name": t.name, "description": t.description, "parameters": t.input_schema} for t in request.tools
        ]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    elif request.schema:
        shape = {"name": "reply", "schema": for_grammar(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    return body


def _turns(message: Message) -> Iterator[dict[str, Any]]:
    blocks = message["content"]
    if message["role"] == "assistant":
        calls = [
            {"id": b["id"], "type": "function", "function": {"name": b["name"], "arguments": json.dumps(b["input"])}}
            for b in blocks
            if b["type"] == "tool_use"
        ]
        yield {"role": "assistant", "content": _text(blocks), **({"tool_calls": calls} if calls else {})}
        return
    said = [block for block in blocks if block["type"] != "tool_result"]
    for result in (block for block in blocks if block["type"] == "tool_result"):
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": _text(result["content"])}
        said += [block for block in result["content"] if block["type"] == "image"]  # a tool turn holds only text
    if any(block["type"] == "image" for block in said):
        yield {"role": "user", "content": [_part(block) for block in said]}
    elif said:
        yield {"role": "user", "content": _text(said)}


def _text(blocks: list[Block]) -> str:
    return "\n\n".join(block["text"] for block in blocks if block["type"] == "text")


def _part(block: Block) -> dict[str, Any]:
    if block["type"] == "text":
        return {"type": "text", "text": block["text"]}
    source = block["source"]
    return {"type": "image_url", "image_url": {"url": f"data:{source['media_type']};base64,{source['data']}"}}


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


class _Assembly:
    def __init__(self) -> None:
        self._text: list[str] = []
        self._calls: dict[object, dict[str, str]] = {}
        self._finish: str | None = None
        self._refused = False
        self._usage = Usage()

    def take(self, chunk: Any) -> None:
        if counts := chunk.get("usage"):
            cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            self._usage = Usage(counts.get("prompt_tokens", 0) - cached, counts.get("completion_tokens", 0), cached)
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            self._finish = choice.get("finish_reason") or self._finish
            self._refused |= bool(delta.get("refusal"))
            self._text.append(delta.get("content") or delta.get("refusal") or "")
            for piece in delta.get("tool_calls") or []:
                self._take_call(piece)

    def _take_call(self, piece: Any) -> None:
        index, function = piece.get("index"), piece.get("function") or {}
        earlier = self._calls.get(index)
        if earlier and piece.get("id") not in (None, "", earlier["id"]):  # some servers number every call 0
            self._calls = {object() if key == index else key: call for key, call in self._calls.items()}
        new = {"id": piece.get("id") or f"call_{secrets.token_hex(6)}", "name": "", "arguments": ""}
        call = self._calls.setdefault(index, new)
        call["name"] = function.get("name") or call["name"]
        call["arguments"] += function.get("arguments") or ""

    def reply(self) -> Reply:
        if self._finish is None:
            raise Transient("the reply ended early")
        stop = "refusal" if self._refused else _STOPS.get(self._finish, self._finish)
        blocks: list[Block] = [{"type": "text", "text": "".join(self._text)}]
        for call in self._calls.values():
            arguments = _json_or_text(call["arguments"] or "{}")  # broken arguments become a tool error
            usable = arguments if isinstance(arguments, dict) else {}
            blocks.append({"type": "tool_use", "id": call["id"], "name": call["name"], "input": usable})
        return Reply(blocks, "tool_use" if self._calls and stop == "end_turn" else stop, self._usage)
