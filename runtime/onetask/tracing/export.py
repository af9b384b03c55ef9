"""Sends spans from a thread of the SDK's, so that a dead collector costs one notice and a short wait at the exit."""

import atexit
import logging
import os
import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from time import monotonic

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExportResult

from onetask.tracing import wants_content

_EXIT_MILLISECONDS = 2000
_LONGEST_EXIT_SECONDS = 25  # at 30, the SDK drops the rest in silence
_QUEUE = 32_768  # spans. The SDK's 2,048 is too few for a large batch, whose open spans all end at a Ctrl-C
_REQUEST_CHARACTERS = 4_000_000  # a collector takes 20 MiB by default, and a character may be four bytes


class _Losses(logging.Handler):
    """Reports lost spans once. It keeps only a status from the SDK's log, which may quote a header."""

    def __init__(self) -> None:
        super().__init__()
        self.last_taken = 0.0  # when the collector last took some
        self._status: int | None = None
        self._untold = threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        statuses = (one for one in record.args or () if isinstance(one, int) and 400 <= one < 600)
        self._status = next(statuses, self._status)
        if str(record.msg).startswith("Queue full"):
            self.tell("fell behind. Raise OTEL_BSP_MAX_QUEUE_SIZE.")

    def tell(self, why: str = "") -> None:
        if self._untold.acquire(blocking=False):
            fault = f"answered {self._status}" if self._status else "did not take them"
            mend = "Check that it is up, and the OTEL_EXPORTER_OTLP_ variables."
            logging.getLogger("onetask").warning("Spans were lost: the collector %s", why or f"{fault}. {mend}")


class _Exporter(OTLPSpanExporter):
    def __init__(self, losses: _Losses) -> None:
        super().__init__()
        self._losses = losses

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        result = SpanExportResult.SUCCESS
        for some in _by_request(spans):
            if super().export(some) is SpanExportResult.SUCCESS:
                self._losses.last_taken = monotonic()
            else:
                result = SpanExportResult.FAILURE
                self._losses.tell()
        return result


def _by_request(spans: Sequence[ReadableSpan]) -> Iterator[Sequence[ReadableSpan]]:
    """Split spans into requests by size. The SDK goes by their number, and one may hold a whole conversation."""
    first, size = 0, 0
    for at, span in enumerate(spans):
        more = sum(len(value) for value in (span.attributes or {}).values() if isinstance(value, str))
        if at > first and size + more > _REQUEST_CHARACTERS:
            yield spans[first:at]
            first, size = at, 0
        size += more
    yield spans[first:]


def start(exporters: Collection[str]) -> TracerProvider:
    logging.getLogger("opentelemetry").addHandler(losses := _Losses())
    seconds = int(os.environ.get("OTEL_BSP_EXPORT_TIMEOUT") or _EXIT_MILLISECONDS) / 1000
    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "onetask", "service.version": version("onetask")}))
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    queue = None if os.environ.get("OTEL_BSP_MAX_QUEUE_SIZE") or wants_content() else _QUEUE
    if "console" in exporters:
        provider.add_span_processor(BatchSpanProcessor(ConsoleSpanExporter(out=sys.stderr), queue))
    if "otlp" in exporters:
        provider.add_span_processor(BatchSpanProcessor(_Exporter(losses), queue))
    _flush_at_exit(provider, losses, seconds)
    return provider


def _flush_at_exit(provider: TracerProvider, losses: _Losses, seconds: float) -> None:
    """Send the last spans at the exit, in a thread that can be left behind: the SDK's shutdown has no time limit."""
    exiting = threading.Event()

    def flush() -> None:
        exiting.wait()
        provider.shutdown()

    def wait() -> None:
        exiting.set()
        with suppress(KeyboardInterrupt):
            began = monotonic()
            while flusher.is_alive():  # for as long as the collector keeps taking them
                until = min(max(began, losses.last_taken), began + _LONGEST_EXIT_SECONDS) + seconds
                if (left := until - monotonic()) <= 0:
                    losses.tell()
                    return
                flusher.join(left)

    flusher = threading.Thread(target=flush, daemon=True)
    flusher.start()  # now, since from Python 3.12 no thread can start at the exit
    atexit.register(wait)
