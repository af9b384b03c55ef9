"""A scripted model's replies, on the wire of either API. respx serves them in this process, and `standin` to others."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import httpx
import httpx2
from respx import Router
from respx.mocks import HTTPCoreMocker

Json = dict[str, Any]
CHARACTERS_PER_TOKEN = 4
_DELTA_CHARACTERS = 40
_call_ids = itertools.count(1)
_FINISH = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}


class Httpcore2Mocker(HTTPCoreMocker):
    """The SDK uses httpx2, which respx's own mocker does not see."""

    name = "httpcore2"
    targets = [target.replace("httpcore.", "httpcore2.") for target in HTTPCoreMocker.targets]  # noqa: RUF012


@dataclass
class Say:
    text: str = ""
    stop: str | None = "end_turn"
    calls: list[tuple[str, str, Json]] = field(default_factory=list)
    fault: str | None = None  # truncated, error, cut, stalled, empty or html
    headers: dict[str, str] = field(default_factory=dict)
    served: list[tuple[Json, list[Json]]] = field(default_factory=list)  # blocks of server tools, with their deltas
    signature: str = "signed"
    stop_details: Json | None = None
    extra: Json = field(default_factory=dict)  # more keys for the block of text


@dataclass
class Refuse:
    status: int
    kind: str = "api_error"
    message: str = "refused"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Wire:
    """A response exactly as given: events for a stream, or with another status a JSON body."""

    body: Any
    status: int = 200


Reply = Say | Refuse | Wire


def chunks(*deltas: Json, finish: str = "stop") -> Wire:
    """A chat completion with these deltas."""
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": finish}]
    return Wire([{"choices": [choice]} for choice in choices])


def event_text(event: Json) -> str:
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


def data(value: object) -> Say:
    return Say(json.dumps(value))


def use(tool: str, stop: str = "tool_use", /, **arguments: object) -> Say:
    return Say(stop=stop, calls=[(f"call_{next(_call_ids)}", tool, arguments)])


def verdict(
    asked: Asked, score: float, *findings: Json, needs_human: bool = False, summary: str = "I read it.", **more: object
) -> Say:
    scores = dict.fromkeys(asked.schema["properties"]["scores"]["properties"], score)
    reply = {"summary": summary, "findings": findings, "scores": scores, "needs_human": needs_human}
    return data({**accounts(asked), **reply, **more})


def accounts(asked: Asked, is_mended: bool = True, ruling: str = "key_is_right") -> Json:
    """What a judge says of each earlier finding and each disagreement with a key, if it is asked for that."""
    earlier, disputes = (re.findall(one, asked.text) for one in (r"(?m)^- (f\w{6}) \(", r"(?m)^(f\w{6}): "))
    said = {
        "earlier": [{"id": one, "why": "I looked.", "is_mended": is_mended} for one in earlier],
        "rulings": [{"id": one, "working": "I worked it.", "ruling": ruling, "fix": ""} for one in disputes],
    }
    return {name: value for name, value in said.items() if name in asked.schema["properties"]}


def to_solve(asked: Asked) -> list[str]:
    """The questions that a solver is asked, or none if this is another request."""
    found = re.search(r"(?m)^Answer (.+), using those as the ids", asked.text)
    return found[1].split(", ") if found else []


def solution(name: str, answer: str, also_fair: str = "", part: str = "") -> Json:
    return {"id": name, "part": part, "working": "My sum.", "answer": answer, "also_fair": also_fair}


def to_quote(asked: Asked) -> list[str]:
    """The findings for which a quotation is asked again, or none if this is another request."""
    return re.findall(r"(?m)^- (f\w{6}), in ", asked.text)


def together(*uses: Say) -> Say:
    return Say(stop="tool_use", calls=[call for one in uses for call in one.calls])


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or _text(block.get("content", "")) for block in content or ())


@dataclass
class Asked:
    """A request, read the same way whichever API it came by."""

    body: Json
    headers: dict[str, str]

    @property
    def system(self) -> str:
        return _text(self.body.get("system")) + self._said("system")

    @property
    def text(self) -> str:
        return self._said("user", "tool")

    @property
    def who(self) -> str:
        found = re.search(r"ROLE=([\w-]+)", self.system), re.search(r"ITEM=([\w-]+)", self.text)
        return " ".join(one[1] for one in found if one)

    @property
    def schema(self) -> Any:
        claude = self.body.get("output_config", {}).get("format")
        return (claude or self.body.get("response_format", {}).get("json_schema", {})).get("schema")

    @property
    def tools(self) -> list[str]:
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def results(self) -> list[Json]:
        turns = self.body["messages"]
        blocks = [b for turn in turns if isinstance(turn["content"], list) for b in turn["content"]]
        return [one for one in (*blocks, *turns) if one.get("type") == "tool_result" or one.get("role") == "tool"]

    @property
    def result_texts(self) -> list[str]:
        return [_text(result["content"]) for result in self.results]

    @property
    def outcomes(self) -> list[str]:
        return ["!" * bool(result.get("is_error")) + _text(result["content"]) for result in self.results]

    @property
    def turn(self) -> int:
        return sum(turn["role"] == "assistant" for turn in self.body["messages"])

    @property
    def last_said(self) -> str:
        return _text(self.body["messages"][-1]["content"])

    def _said(self, *roles: str) -> str:
        return "\n".join(_text(turn["content"]) for turn in self.body["messages"] if turn["role"] in roles)


def _halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _pieces(text: str) -> list[str]:
    return [text[start : start + _DELTA_CHARACTERS] for start in range(0, len(text), _DELTA_CHARACTERS)]


def _claude_events(say: Say, billed: dict[str, int] | None) -> Iterator[Json]:
    """A reply that is `billed` comes as a real one does, in many small deltas. Any other has a block of thinking."""
    split, input_usage = (_pieces, billed) if billed else (_halves, {"input_tokens": 1000})
    message = {"id": f"msg_{next(_call_ids)}", "type": "message", "role": "assistant", "model": "any", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": {**input_usage, "output_tokens": 1}}}
    thought = {"type": "thinking", "thinking": "", "signature": ""}, [{"thinking": "Hm."}, {"signature": say.signature}]
    blocks: list[tuple[Json, list[Json]]] = [*([] if billed else [thought]), *say.served]
    if say.text or not billed:
        deltas = [{"type": "text_delta", "text": piece} for piece in split(say.text)]
        blocks.append(({"type": "text", "text": "", **say.extra}, deltas))
    for call_id, name, arguments in say.calls:
        pieces = split(json.dumps(arguments))[: 1 if say.stop == "max_tokens" else None]
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if say.fault == "error":
        yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    elif not say.fault:
        searches = sum(block["type"] == "web_search_tool_result" for block, _ in say.served)
        size = len(say.text) + sum(len(json.dumps(arguments)) for _, _, arguments in say.calls)
        usage = {
            "output_tokens": size // CHARACTERS_PER_TOKEN + 1 if billed else 100,
            "server_tool_use": {"web_search_requests": searches} if searches else None,
        }
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": say.stop, "stop_details": say.stop_details},
            "usage": usage,
        }
        yield {"type": "message_stop"}


def _openai_events(say: Say) -> Iterator[Json]:
    deltas: list[Json] = [{"content": half} for half in _halves(say.text)]
    for index, (call_id, name, arguments) in enumerate(say.calls):
        first, second = _halves(json.dumps(arguments))
        deltas.append({"tool_calls": [{"index": index, "id": call_id, "function": {"name": name, "arguments": first}}]})
        if say.stop != "max_tokens":
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    yield from ({"choices": [{"delta": delta}]} for delta in deltas)
    if say.fault == "error":
        yield {"error": {"code": 503, "message": "Overloaded"}}
    elif not say.fault:
        yield {"choices": [{"delta": {}, "finish_reason": _FINISH.get(say.stop or "", say.stop)}]}
        yield {"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}


def encode(path: str, reply: Reply, billed: dict[str, int] | None = None) -> tuple[int, dict[str, str], bytes]:
    """Returns the status, headers and body with which that API would give this reply."""
    if isinstance(reply, Refuse):
        body = {"error": {"type": reply.kind, "message": reply.message}}
        return reply.status, {"content-type": "application/json", **reply.headers}, json.dumps(body).encode()
    if isinstance(reply, Wire) and reply.status == 200:
        return 200, {"content-type": "text/event-stream"}, "".join(map(event_text, reply.body)).encode()
    if isinstance(reply, Wire):
        return reply.status, {"content-type": "application/json"}, json.dumps(reply.body).encode()
    if reply.fault == "html":
        return 200, {"content-type": "text/html"}, b"<html>Sign in to the network</html>"
    events = map(event_text, _claude_events(reply, billed) if path.endswith("/messages") else _openai_events(reply))
    headers = {"content-type": "text/event-stream", **reply.headers}
    return 200, headers, b"" if reply.fault == "empty" else "".join(events).encode()


class _Breaking(httpx.AsyncByteStream):
    def __init__(self, body: bytes, error: Exception) -> None:
        self.body, self.error = body, error

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self.body
        raise self.error


def mount(router: Router, answer: Callable[[Asked], Reply]) -> None:
    """Route both APIs, and llama-server's own routes, to `answer`."""

    def chat(request: httpx.Request) -> httpx.Response:
        reply = answer(Asked(json.loads(request.content), dict(request.headers)))
        status, headers, body = encode(request.url.path, reply)
        errors = {"cut": httpx2.ReadError("cut"), "stalled": httpx2.ReadTimeout("stalled")}
        if error := errors.get(getattr(reply, "fault", "")):
            return httpx.Response(status, headers=headers, stream=_Breaking(body, error))
        return httpx.Response(status, headers=headers, content=body)

    def lay_out(request: httpx.Request) -> httpx.Response:
        return httpx.Response(200, json={"prompt": json.dumps(json.loads(request.content)["messages"])})

    def tokenize(request: httpx.Request) -> httpx.Response:
        return httpx.Response(200, json={"tokens": [0] * (len(json.loads(request.content)["content"]) // 4)})

    router.post(host="127.0.0.1", path__regex=r"/v1/(messages|chat/completions)$", name="chat").mock(side_effect=chat)
    router.post(host="127.0.0.1", path="/apply-template").mock(side_effect=lay_out)
    router.post(host="127.0.0.1", path="/tokenize").mock(side_effect=tokenize)
    router.get(host="127.0.0.1", path="/props", name="props").respond(json={"modalities": {"vision": True}})
