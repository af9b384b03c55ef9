"""A scripted model, on the wire of either API. respx serves it in this process, and a loopback server to others."""

import itertools
import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import httpx2
from respx.mocks import HTTPCoreMocker

_call_ids = itertools.count(1)
_FINISH = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}


class Httpcore2Mocker(HTTPCoreMocker):
    """The SDK uses httpx2, which respx's own mocker does not see."""

    name = "httpcore2"
    targets = tuple(target.replace("httpcore.", "httpcore2.") for target in HTTPCoreMocker.targets)


@dataclass
class Say:
    text: str = ""
    stop: str | None = "end_turn"
    calls: list = field(default_factory=list)
    fault: str | None = None  # truncated, error, cut, stalled, empty or html
    headers: dict = field(default_factory=dict)
    served: list = field(default_factory=list)  # blocks of tools that the server ran, each with its deltas
    signature: str = "signed"
    stop_details: dict | None = None


@dataclass
class Refuse:
    status: int
    kind: str = "api_error"
    message: str = "refused"
    headers: dict = field(default_factory=dict)


@dataclass
class Wire:
    """A response exactly as given: events for a stream, or with another status a JSON body."""

    body: object
    status: int = 200


def chunks(*deltas, finish="stop"):
    """A chat completion with these deltas."""
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": finish}]
    return Wire([{"choices": [choice]} for choice in choices])


def event_text(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


def data(value):
    return Say(json.dumps(value))


def use(tool, stop="tool_use", /, **arguments):
    return Say(stop=stop, calls=[(f"call_{next(_call_ids)}", tool, arguments)])


def together(*uses):
    return Say(stop="tool_use", calls=[call for one in uses for call in one.calls])


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or _text(block.get("content", "")) for block in content or ())


@dataclass
class Asked:
    """A request, read the same way whichever API it came by."""

    body: dict
    headers: dict

    @property
    def system(self):
        return _text(self.body.get("system")) + self._said("system")

    @property
    def text(self):
        return self._said("user", "tool")

    @property
    def who(self):
        found = re.search(r"ROLE=([\w-]+)", self.system), re.search(r"ITEM=([\w-]+)", self.text)
        return " ".join(one[1] for one in found if one)

    @property
    def schema(self):
        claude = self.body.get("output_config", {}).get("format")
        return (claude or self.body.get("response_format", {}).get("json_schema", {})).get("schema")

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def results(self):
        turns = self.body["messages"]
        blocks = [b for turn in turns if isinstance(turn["content"], list) for b in turn["content"]]
        return [one for one in (*blocks, *turns) if one.get("type") == "tool_result" or one.get("role") == "tool"]

    @property
    def result_texts(self):
        return [_text(result["content"]) for result in self.results]

    @property
    def outcomes(self):
        return ["!" * bool(result.get("is_error")) + _text(result["content"]) for result in self.results]

    @property
    def turn(self):
        return sum(turn["role"] == "assistant" for turn in self.body["messages"])

    def _said(self, *roles):
        return "\n".join(_text(turn["content"]) for turn in self.body["messages"] if turn["role"] in roles)


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _claude_events(say):
    yield {"type": "message_start", "message": {"usage": {"input_tokens": 1000, "output_tokens": 1}}}
    blocks = [
        ({"type": "thinking", "thinking": "", "signature": ""}, [{"thinking": "Hm."}, {"signature": say.signature}]),
        *say.served,
        ({"type": "text", "text": ""}, [{"text": half} for half in _halves(say.text)]),
    ]
    for call_id, name, arguments in say.calls:
        pieces = _halves(json.dumps(arguments))[: 1 if say.stop == "max_tokens" else 2]
        blocks.append(
            ({"type": "tool_use", "id": call_id, "name": name, "input": {}}, [{"partial_json": p} for p in pieces])
        )
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if say.fault == "error":
        yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    elif not say.fault:
        searches = sum(block["type"] == "web_search_tool_result" for block, _ in say.served)
        usage = {"output_tokens": 100, "server_tool_use": {"web_search_requests": searches} if searches else None}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": say.stop, "stop_details": say.stop_details},
            "usage": usage,
        }
        yield {"type": "message_stop"}


def _openai_events(say):
    deltas = [{"content": half} for half in _halves(say.text)]
    for index, (call_id, name, arguments) in enumerate(say.calls):
        first, second = _halves(json.dumps(arguments))
        deltas.append({"tool_calls": [{"index": index, "id": call_id, "function": {"name": name, "arguments": first}}]})
        if say.stop != "max_tokens":
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    yield from ({"choices": [{"delta": delta}]} for delta in deltas)
    if say.fault == "error":
        yield {"error": {"code": 503, "message": "Overloaded"}}
    elif not say.fault:
        yield {"choices": [{"delta": {}, "finish_reason": _FINISH.get(say.stop, say.stop)}]}
        yield {"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}


def encode(path, reply):
    """The status, headers and body with which that API would give this reply."""
    if isinstance(reply, Refuse):
        body = {"error": {"type": reply.kind, "message": reply.message}}
        return reply.status, {"content-type": "application/json", **reply.headers}, json.dumps(body).encode()
    if isinstance(reply, Wire) and reply.status == 200:
        return 200, {"content-type": "text/event-stream"}, "".join(map(event_text, reply.body)).encode()
    if isinstance(reply, Wire):
        return reply.status, {"content-type": "application/json"}, json.dumps(reply.body).encode()
    if reply.fault == "html":
        return 200, {"content-type": "text/html"}, b"<html>Sign in to the network</html>"
    events = map(event_text, _claude_events(reply) if path.endswith("/messages") else _openai_events(reply))
    headers = {"content-type": "text/event-stream", **reply.headers}
    return 200, headers, b"" if reply.fault == "empty" else "".join(events).encode()


class _Breaking(httpx.AsyncByteStream):
    def __init__(self, body, error):
        self.body, self.error = body, error

    async def __aiter__(self):
        yield self.body
        raise self.error


def mount(router, answer):
    """Route both APIs, and llama-server's own routes, to `answer`."""

    def chat(request):
        reply = answer(Asked(json.loads(request.content), dict(request.headers)))
        status, headers, body = encode(request.url.path, reply)
        errors = {"cut": httpx2.ReadError("cut"), "stalled": httpx2.ReadTimeout("stalled")}
        if error := errors.get(getattr(reply, "fault", None)):
            return httpx.Response(status, headers=headers, stream=_Breaking(body, error))
        return httpx.Response(status, headers=headers, content=body)

    def lay_out(request):
        return httpx.Response(200, json={"prompt": json.dumps(json.loads(request.content)["messages"])})

    def tokenize(request):
        return httpx.Response(200, json={"tokens": [0] * (len(json.loads(request.content)["content"]) // 4)})

    router.post(host="127.0.0.1", path__regex=r"/v1/(messages|chat/completions)$", name="chat").mock(side_effect=chat)
    router.post(host="127.0.0.1", path="/apply-template").mock(side_effect=lay_out)
    router.post(host="127.0.0.1", path="/tokenize").mock(side_effect=tokenize)
    router.get(host="127.0.0.1", path="/props", name="props").respond(json={"modalities": {"vision": True}})


@contextmanager
def serving(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = Asked(json.loads(self.rfile.read(int(self.headers["content-length"]))), dict(self.headers))
            status, headers, body = encode(self.path, answer(asked))
            with suppress(ConnectionError):  # clients are killed on purpose
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
