"""OpenTelemetry spans, by the GenAI semantic conventions v0.1.0: `workflow`, `step`, `gate`, `agent`, `chat`, `tool`.

Nothing of OpenTelemetry is imported until there is somewhere to send spans. Of an error, only the kind is recorded.
"""

from __future__ import annotations

import json
import logging
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from onetask.errors import Stopped, to_add
from onetask.models import Block, Model, Reply, Request, ToolCall, Usage
from onetask.project.files import storable

if TYPE_CHECKING:
    from opentelemetry import trace
    from opentelemetry.trace import TracerProvider


_OPERATION = "gen_ai.operation.name"
_NAME = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_current: ContextVar[Span | None] = ContextVar("span", default=None)
_starting = threading.Lock()


class Span:
    """A span that adds up the cost of the calls beneath it. When tracing is off, its methods do nothing."""

    def __init__(self) -> None:
        self.usage = Usage()  # of the calls beneath it
        self.has_content = False
        self._parent = _current.get()
        self._tracer: trace.Tracer | None = self._parent._tracer if self._parent else None
        self._real: trace.Span | None = None

    def set(self, attributes: Mapping[str, Any]) -> None:
        if self._real:
            self._real.set_attributes(_cleaned(attributes))

    def note(self, **own: object) -> None:
        """Set attributes that the conventions have no name for."""
        self.set({f"onetask.{name}": value for name, value in own.items()})

    def spend(self, usage: Usage) -> None:
        if self._real:
            self.usage += usage
            if self._parent:
                self._parent.spend(usage)

    def fail(self, cause: Exception | str) -> None:
        if self._real:
            from opentelemetry.trace import StatusCode

            kind = cause.reason if isinstance(cause, Stopped) else cause
            self.set({"error.type": kind if isinstance(kind, str) else type(kind).__name__})
            self.note(status="stopped" if isinstance(cause, Stopped) else "failed")
            self._real.set_status(StatusCode.ERROR)

    def find_tracer(self) -> None:
        """Let this span begin a trace, if tracing is on. Other spans are made only beneath such a one."""
        if self._tracer is None and (provider := hosts_provider() or own_provider()):
            self._tracer = provider.get_tracer("onetask")

    @contextmanager
    def opened(self, name: str, attributes: Mapping[str, Any], is_client: bool = False) -> Iterator[None]:
        if self._tracer is None:
            yield
            return
        from opentelemetry.trace import SpanKind

        with self._tracer.start_as_current_span(
            storable(name),
            kind=SpanKind.CLIENT if is_client else SpanKind.INTERNAL,
            attributes=_cleaned(attributes),
            record_exception=False,
            set_status_on_exception=False,
        ) as self._real:
            self.has_content, token = self._real.is_recording() and wants_content(), _current.set(self)
            try:
                yield
            except Exception as error:
                self.fail(error)
                raise
            except BaseException:
                self.note(status="interrupted")
                raise
            finally:
                if self.usage.tokens and self.usage.usd is not None:
                    self.note(cost_usd=round(self.usage.usd, 8))
                with suppress(ValueError):  # an abandoned coroutine is closed in another context
                    _current.reset(token)


@contextmanager
def suppressed() -> Iterator[None]:
    """Keep the MCP SDK from reporting to a host's provider, since its spans quote what servers say of errors."""
    if _current.get() is None or hosts_provider() is None:
        yield
        return
    from opentelemetry import trace

    now = trace.get_current_span().get_span_context()
    with trace.use_span(trace.NonRecordingSpan(trace.SpanContext(now.trace_id, now.span_id, is_remote=False))):
        yield


def _cleaned(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Drop empty attributes, and mend any half of a surrogate pair, which could not be encoded."""
    return {name: storable(one) if isinstance(one, str) else one for name, one in attributes.items() if one is not None}


class RunSpan(Span):
    def ended(self, how: Exception | str) -> None:
        """Note how the run ended: with the error that stopped it, or else as `done`, `paused` or `failed`."""
        if isinstance(how, Exception) or how == "failed":
            self.fail(how)
        else:
            self.note(status=how)


class AgentSpan(Span):
    def ended(self, stop: str, problems: Sequence[str]) -> None:
        self.set({"gen_ai.response.finish_reasons": [_name(stop)]})
        if problems:
            self.fail("unusable_reply")


class ChatSpan(Span):
    def replied(self, reply: Reply) -> None:
        self.spend(reply.usage)
        self.set({"gen_ai.response.finish_reasons": [_name(reply.stop)]})
        self.note(web_searches=reply.searches or None)
        if self.has_content:
            message = {"role": "assistant", "parts": _parts(reply.blocks), "finish_reason": reply.stop}
            self.set({"gen_ai.output.messages": _json([message])})


class ToolSpan(Span):
    def answered(self, result: Block) -> None:
        if result.get("is_error"):
            self.fail("tool_error")
        if self.has_content:
            self.set({"gen_ai.tool.call.result": _text(result)})


@contextmanager
def workflow(name: str, workspace: str) -> Iterator[RunSpan]:
    (span := RunSpan()).find_tracer()
    names = {"gen_ai.agent.name": name, "gen_ai.workflow.name": name}  # the second is the older name
    with span.opened(
        f"invoke_workflow {name}", {_OPERATION: "invoke_workflow", **names, "onetask.workspace": workspace}
    ):
        yield span


@contextmanager
def step(name: str, unit: str, attempt: int | None) -> Iterator[Span]:
    """Trace a step. With no attempt, its files are only being checked."""
    said = {"onetask.step": name, "onetask.unit": unit, "onetask.attempt": attempt}
    with (span := Span()).opened(f"step {name}", said):
        yield span


@contextmanager
def gate(name: str, unit: str) -> Iterator[Span]:
    with (span := Span()).opened(f"gate {name}", {"onetask.gate": name, "onetask.unit": unit}):
        yield span


@contextmanager
def agent(name: str, model: Model) -> Iterator[AgentSpan]:
    (span := AgentSpan()).find_tracer()
    said = {_OPERATION: "invoke_agent", "gen_ai.agent.name": name, "gen_ai.request.model": model.id}
    with span.opened(f"invoke_agent {name}", said):
        try:
            yield span
        finally:
            span.set(_tokens(span.usage))


@contextmanager
def chat(model: Model, request: Request) -> Iterator[ChatSpan]:
    """Trace one call, with its waits and retries. What broken attempts used is included, since it is billed."""
    with (span := ChatSpan()).opened(f"chat {model.id}", _request_attributes(model, request), is_client=True):
        if span.has_content:
            span.set(_request_content(request))
        try:
            yield span
        finally:
            read, written = span.usage.cache_read_tokens or None, span.usage.cache_write_tokens or None
            cached = {"gen_ai.usage.cache_read.input_tokens": read, "gen_ai.usage.cache_write.input_tokens": written}
            span.set(_tokens(span.usage) | cached)


@contextmanager
def tool(call: ToolCall) -> Iterator[ToolSpan]:
    name = _name(call.name)
    said = {"gen_ai.tool.name": name, "gen_ai.tool.call.id": _name(call.id), "gen_ai.tool.type": "function"}
    with (span := ToolSpan()).opened(f"execute_tool {name}", {_OPERATION: "execute_tool", **said}):
        if span.has_content:
            span.set({"gen_ai.tool.call.arguments": _json(call.arguments)})
        with suppressed() if name.startswith("mcp__") else nullcontext():
            yield span


def _request_attributes(model: Model, request: Request) -> dict[str, Any]:
    return {
        _OPERATION: "chat",
        "gen_ai.provider.name": model.features.trace_name,
        "gen_ai.request.model": model.id,
        "gen_ai.request.max_tokens": request.max_tokens,
        "gen_ai.request.reasoning.level": request.effort,
        "gen_ai.output.type": "json" if request.schema else None,
        "onetask.cloud": model.cloud,
        **_server(model),
    }


def _server(model: Model) -> dict[str, Any]:
    """Return the server's host and port, if the user has named it. The rest of its address may hold a password."""
    if not model.features.is_local:
        with suppress(ValueError):
            if (url := urlsplit(os.environ.get(f"{model.prefix}_BASE_URL", ""))).hostname:
                port = url.port or (80 if url.scheme == "http" else 443)
                return {"server.address": url.hostname, "server.port": port}
    return {}


def _tokens(usage: Usage) -> dict[str, int]:
    """Return the counts of tokens. To the conventions, what is read from the cache or written to it is input too."""
    read, written = usage.tokens - usage.output_tokens, usage.output_tokens
    return {"gen_ai.usage.input_tokens": read, "gen_ai.usage.output_tokens": written} if usage.tokens else {}


def _name(word: object) -> str:
    """Return the word if it is a plain name. A model or its server can put any text where one belongs."""
    return word if isinstance(word, str) and _NAME.fullmatch(word) else "_OTHER"


__all__ = ["agent", "chat", "gate", "step", "suppressed", "tool", "workflow"]


def wants_content() -> bool:
    return _setting("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") in ("true", "span_only", "span_and_event")


def hosts_provider() -> TracerProvider | None:
    """Return the provider of a program that uses onetask as a library. To set one, it must have imported the API."""
    if "opentelemetry.trace" in sys.modules:
        from opentelemetry import trace

        with suppress(Exception):  # OTEL_PYTHON_TRACER_PROVIDER may name one that is not installed
            found = trace.get_tracer_provider()
            return None if isinstance(found, trace.ProxyTracerProvider | trace.NoOpTracerProvider) else found
    return None


def own_provider() -> TracerProvider | None:
    """Return the provider that the OTEL_ variables ask for. It is never global, so other libraries stay untraced."""
    has_endpoint = _setting("EXPORTER_OTLP_TRACES_ENDPOINT") or _setting("EXPORTER_OTLP_ENDPOINT")
    named = _setting("TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    exporters = frozenset(name.strip() for name in named.split(",")) - {"none", ""}
    if not exporters or _setting("SDK_DISABLED") == "true":
        return None
    with _starting:
        return _started(exporters)


@cache
def _started(exporters: frozenset[str]) -> TracerProvider | None:
    protocol = _setting("EXPORTER_OTLP_TRACES_PROTOCOL") or _setting("EXPORTER_OTLP_PROTOCOL")
    if unknown := exporters - {"otlp", "console"}:
        why = f"there is no exporter '{min(unknown)}'. Set OTEL_TRACES_EXPORTER to otlp, console or none."
    elif "otlp" in exporters and protocol not in ("", "http/protobuf"):
        name = "TRACES_PROTOCOL" if _setting("EXPORTER_OTLP_TRACES_PROTOCOL") else "PROTOCOL"
        why = (
            f"onetask cannot send by '{protocol}'. Set OTEL_EXPORTER_OTLP_{name}=http/protobuf, "
            "with the collector's HTTP port (usually 4318) in the endpoint."
        )
    else:
        try:
            from onetask.tracing.export import start

            return start(exporters)
        except ImportError:
            why = f"it needs the extra 'tracing'. {to_add('tracing')}"
        except Exception as error:  # the SDK has no one kind for a bad setting
            why = f"an OTEL_ variable cannot be used ({error})."
    logging.getLogger("onetask").warning("Tracing is off: %s", why)
    return None


def _setting(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip().lower()


def _request_content(request: Request) -> dict[str, str]:
    """Return a request in the conventions' JSON. Images are left out."""
    messages = [{"role": one["role"], "parts": _parts(one["content"])} for one in request.messages]
    system = [{"type": "text", "content": request.system}]
    return {"gen_ai.system_instructions": _json(system), "gen_ai.input.messages": _json(messages)}


def _parts(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    return [_part(block) for block in blocks]


def _part(block: Block) -> dict[str, Any]:
    match block:
        case {"type": "text", "text": text}:
            return {"type": "text", "content": text}
        case {"type": "thinking", "thinking": text}:
            return {"type": "reasoning", "content": text}
        case {"type": "tool_use", "id": call, "name": name, "input": arguments}:
            return {"type": "tool_call", "id": call, "name": name, "arguments": arguments}
        case {"type": "tool_result", "tool_use_id": call}:
            return {"type": "tool_call_response", "id": call, "response": _text(block)}
    return {"type": block["type"]}


def _text(result: Block) -> str:
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
