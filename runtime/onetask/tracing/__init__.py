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
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from onetask.errors import Stopped, to_add
from onetask.models import Block, Model, Reply, Request, Usage
from onetask.models.protocol import ToolCall, text_of
from onetask.project.files import storable

if TYPE_CHECKING:
    from opentelemetry import trace

_OPERATION = "gen_ai.operation.name"
_NAME = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_current: ContextVar[Span | None] = ContextVar("span", default=None)
_starting = threading.Lock()


class Span:
    """A span that adds up the cost of the calls beneath it. When tracing is off, its methods do nothing."""

    def __init__(self, tracer: trace.Tracer | None = None, real: trace.Span | None = None) -> None:
        self.tracer, self._real, self._parent = tracer, real, _current.get()
        self.usage = Usage()
        self.has_content = real is not None and real.is_recording() and wants_content()

    def set(self, attributes: Mapping[str, Any]) -> None:
        if self._real:
            self._real.set_attributes(_cleaned(attributes))

    def note(self, **own: object) -> None:
        """Set attributes that the conventions have no name for."""
        self.set({f"onetask.{name}": value for name, value in own.items()})

    def spend(self, usage: Usage) -> None:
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

    def ended(self, how: Exception | str) -> None:
        """Note how a run ended: with the error that stopped it, or else as `done`, `paused` or `failed`."""
        if isinstance(how, Exception) or how == "failed":
            self.fail(how)
        else:
            self.note(status=how)

    def concluded(self, stop: str, problems: Sequence[str] = ()) -> None:
        """Note why an agent or a model stopped."""
        self.set({"gen_ai.response.finish_reasons": [_name(stop)]})
        if problems:
            self.fail("unusable_reply")

    def replied(self, reply: Reply) -> None:
        self.spend(reply.usage)
        self.concluded(reply.stop)
        self.note(web_searches=reply.searches or None)
        if self.has_content:
            message = {"role": "assistant", "parts": list(map(_part, reply.blocks)), "finish_reason": reply.stop}
            self.set({"gen_ai.output.messages": _json([message])})

    def answered(self, result: Block) -> None:
        if result.get("is_error"):
            self.fail("tool_error")
        if self.has_content:
            self.set({"gen_ai.tool.call.result": text_of(result["content"])})


def workflow(name: str, workspace: str) -> AbstractContextManager[Span]:
    names = {"gen_ai.agent.name": name, "gen_ai.workflow.name": name}  # the second is the older name
    return _span(f"invoke_workflow {name}", {_OPERATION: "invoke_workflow", **names, "onetask.workspace": workspace})


def step(name: str, unit: str, attempt: int | None) -> AbstractContextManager[Span]:
    """Trace a step. With no attempt, its files are only being checked."""
    return _span(f"step {name}", {"onetask.step": name, "onetask.unit": unit, "onetask.attempt": attempt})


def gate(name: str, unit: str) -> AbstractContextManager[Span]:
    return _span(f"gate {name}", {"onetask.gate": name, "onetask.unit": unit})


def agent(name: str, model: Model) -> AbstractContextManager[Span]:
    attributes = {_OPERATION: "invoke_agent", "gen_ai.agent.name": name, "gen_ai.request.model": model.id}
    return _span(f"invoke_agent {name}", attributes)


@contextmanager
def chat(model: Model, request: Request) -> Iterator[Span]:
    """Trace one call, with its waits and retries. What broken attempts used is included, since it is billed."""
    attributes = {
        _OPERATION: "chat",
        "gen_ai.provider.name": model.features.trace_name,
        "gen_ai.request.model": model.id,
        "gen_ai.request.max_tokens": request.max_tokens,
        "gen_ai.request.reasoning.level": request.effort,
        "gen_ai.output.type": "json" if request.schema else None,
        "onetask.cloud": model.cloud,
    }
    with _span(f"chat {model.id}", attributes | _server(model)) as span:
        if span.has_content:
            messages = [{"role": one["role"], "parts": list(map(_part, one["content"]))} for one in request.messages]
            system = [{"type": "text", "content": request.system}]
            span.set({"gen_ai.system_instructions": _json(system), "gen_ai.input.messages": _json(messages)})
        yield span


@contextmanager
def tool(call: ToolCall) -> Iterator[Span]:
    name = _name(call.name)
    attributes = {"gen_ai.tool.name": name, "gen_ai.tool.call.id": _name(call.id), "gen_ai.tool.type": "function"}
    with _span(f"execute_tool {name}", {_OPERATION: "execute_tool", **attributes}) as span:
        if span.has_content:
            span.set({"gen_ai.tool.call.arguments": _json(call.arguments)})
        with suppressed() if name.startswith("mcp__") else nullcontext():
            yield span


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


@contextmanager
def _span(name: str, attributes: Mapping[str, Any]) -> Iterator[Span]:
    """Open a span beneath the current one. Only a workflow or an agent can begin a trace."""
    parent, operation = _current.get(), attributes.get(_OPERATION)
    tracer = parent.tracer if parent else None
    if not parent and operation in ("invoke_workflow", "invoke_agent"):
        provider = hosts_provider() or own_provider()
        tracer = provider.get_tracer("onetask") if provider else None
    if tracer is None:
        yield Span()
        return
    from opentelemetry.trace import SpanKind

    kind = SpanKind.CLIENT if operation == "chat" else SpanKind.INTERNAL
    no_error_text: dict[str, Any] = {"record_exception": False, "set_status_on_exception": False}
    with tracer.start_as_current_span(storable(name), None, kind, _cleaned(attributes), **no_error_text) as real:
        token = _current.set(span := Span(tracer, real))
        try:
            yield span
        except Exception as error:
            span.fail(error)
            raise
        except BaseException:
            span.note(status="interrupted")
            raise
        finally:
            span.set(_usage_attributes(span.usage, operation) if span.usage.tokens else {})
            with suppress(ValueError):  # an abandoned coroutine is closed in another context
                _current.reset(token)


def _cleaned(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Drop empty attributes, and mend any half of a surrogate pair, which could not be encoded."""
    return {name: storable(one) if isinstance(one, str) else one for name, one in attributes.items() if one is not None}


def _usage_attributes(usage: Usage, operation: str | None) -> dict[str, Any]:
    attributes: dict[str, Any] = {"onetask.cost_usd": None if usage.usd is None else round(usage.usd, 8)}
    if operation in ("invoke_agent", "chat"):  # to the conventions, what the cache reads or writes is input too
        attributes["gen_ai.usage.input_tokens"] = usage.tokens - usage.output_tokens
        attributes["gen_ai.usage.output_tokens"] = usage.output_tokens
    if operation == "chat":
        attributes["gen_ai.usage.cache_read.input_tokens"] = usage.cache_read_tokens or None
        attributes["gen_ai.usage.cache_write.input_tokens"] = usage.cache_write_tokens or None
    return attributes


def _server(model: Model) -> dict[str, Any]:
    """Return the server's host and port, if the user has named it. The rest of its address may hold a password."""
    if not model.features.is_local:
        with suppress(ValueError):
            if (url := urlsplit(os.environ.get(f"{model.prefix}_BASE_URL", ""))).hostname:
                port = url.port or (80 if url.scheme == "http" else 443)
                return {"server.address": url.hostname, "server.port": port}
    return {}


def _name(word: object) -> str:
    """Return the word if it is a plain name. A model or its server can put any text where one belongs."""
    return word if isinstance(word, str) and _NAME.fullmatch(word) else "_OTHER"


def wants_content() -> bool:
    return _setting("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") in ("true", "span_only", "span_and_event")


def hosts_provider() -> trace.TracerProvider | None:
    """Return the provider of a program that uses onetask as a library. To set one, it must have imported the API."""
    if "opentelemetry.trace" in sys.modules:
        from opentelemetry import trace

        with suppress(Exception):  # OTEL_PYTHON_TRACER_PROVIDER may name one that is not installed
            found = trace.get_tracer_provider()
            return None if isinstance(found, trace.ProxyTracerProvider | trace.NoOpTracerProvider) else found
    return None


def own_provider() -> trace.TracerProvider | None:
    """Return the provider that the OTEL_ variables ask for. It is never global, so other libraries stay untraced."""
    has_endpoint = _setting("EXPORTER_OTLP_TRACES_ENDPOINT") or _setting("EXPORTER_OTLP_ENDPOINT")
    named = _setting("TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    exporters = frozenset(name.strip() for name in named.split(",")) - {"none", ""}
    if not exporters or _setting("SDK_DISABLED") == "true":
        return None
    with _starting:
        return _started(exporters)


@cache
def _started(exporters: frozenset[str]) -> trace.TracerProvider | None:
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


def _part(block: Block) -> dict[str, Any]:
    """Return a block in the conventions' JSON. An image's content is left out."""
    match block:
        case {"type": "text", "text": text}:
            return {"type": "text", "content": text}
        case {"type": "thinking", "thinking": text}:
            return {"type": "reasoning", "content": text}
        case {"type": "tool_use", "id": call, "name": name, "input": arguments}:
            return {"type": "tool_call", "id": call, "name": name, "arguments": arguments}
        case {"type": "tool_result", "tool_use_id": call}:
            return {"type": "tool_call_response", "id": call, "response": text_of(block["content"])}
    return {"type": block["type"]}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
