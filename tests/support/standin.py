"""A loopback server that answers as a model's API does, from a script. Tests and benchmarks both use it."""

from __future__ import annotations

import json
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.prompt_cache import LIFETIME, Bill, Cache
from support.wire import CHARACTERS_PER_TOKEN, Asked, Refuse, Reply, Say, encode

Script = Callable[[Asked], Reply]


@dataclass(frozen=True)
class Pace:
    """How long a model takes, in its own seconds, of which `speed` pass in each real one."""

    speed: float = 1
    tokens_a_second: float = 60
    first_token: float = 1

    def waits(self, tokens: int) -> tuple[float, float]:
        """Returns the real seconds from a request to the start of a reply with that many tokens, and to its end."""
        return self.first_token / self.speed, (self.first_token + tokens / self.tokens_a_second) / self.speed


@dataclass(frozen=True)
class Call:
    """A call that a stand-in with a pace has answered. Its times are on the model's clock."""

    asked: Asked
    bill: Bill
    output_tokens: int
    began: float
    ended: float


@dataclass
class Tally:
    """What the server has seen. Times are `time.monotonic()`, which all processes on a machine share."""

    replies: int = 0
    streamed: int = 0
    refusals: int = 0
    bytes_received: int = 0
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    first_request: float = math.inf
    last_reply: float = -math.inf
    faults: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)  # only with a pace

    @property
    def cached_share(self) -> float:
        return self.cache_read_tokens / self.input_tokens

    @property
    def input_cost(self) -> float:
        """The cost against no caching, at Sonnet's prices: a read costs a twentieth, and a write a quarter more."""
        return 1 + (0.25 * self.cache_write_tokens - 0.95 * self.cache_read_tokens) / self.input_tokens


class StandIn(ThreadingHTTPServer):
    """Serves for the length of a `with` block. Each call takes `delay` seconds, and `admits` may run at once.

    If it `bills`, a call costs what its size and the prompt cache make it. If not, every call costs the same.
    With a `pace`, a call's time goes with its output instead, and the cache expires on the same clock.
    """

    request_queue_size = 1024
    lists_models: Refuse | str | None = '{"data": []}'  # the answer to that request; None drops the connection

    def __init__(
        self, script: Script, delay: float = 0, admits: float = math.inf, bills: bool = True, pace: Pace | None = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.delay, self.pace = script, delay, pace
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.cache = Cache(LIFETIME / pace.speed if pace else math.inf) if bills else None
        self.tally = Tally()
        self._free, self._lock = admits, threading.Lock()

    def __enter__(self) -> StandIn:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def admit(self, size: int, arrived: float) -> bool:
        with self._lock:
            self.tally.bytes_received += size
            self.tally.first_request = min(self.tally.first_request, arrived)
            if self._free < 1:
                self.tally.refusals += 1
                return False
            self._free -= 1
            return True

    def release(self) -> None:
        with self._lock:
            self._free += 1

    def count(self, asked: Asked, bill: Bill | None, output_tokens: int, arrived: float) -> None:
        with self._lock:
            self.tally.replies += 1
            self.tally.streamed += bool(asked.body.get("stream"))
            self.tally.last_reply = time.monotonic()
            if bill:
                self.tally.input_tokens += bill.fresh + bill.read + bill.written
                self.tally.cache_read_tokens += bill.read
                self.tally.cache_write_tokens += bill.written
            if bill and self.pace:
                began, ended = arrived, arrived + self.pace.waits(output_tokens)[1]
                self.tally.calls.append(
                    Call(asked, bill, output_tokens, began * self.pace.speed, ended * self.pace.speed)
                )


@contextmanager
def serving(script: Script) -> Iterator[str]:
    """Yields the address of a stand-in that answers at once, and at a flat price."""
    with StandIn(script, bills=False) as server:
        yield server.url


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: StandIn

    def handle(self) -> None:
        with suppress(ConnectionError):  # clients are killed on purpose
            super().handle()

    def do_GET(self) -> None:
        if (listed := self.server.lists_models) is None:
            raise ConnectionResetError
        if isinstance(listed, Refuse):
            self.wfile.write(self._begin(listed))
            return
        self.send_response(200)
        self.send_header("content-type", "application/json" if listed.startswith("{") else "text/html")
        self.send_header("content-length", str(len(listed)))
        self.end_headers()
        self.wfile.write(listed.encode())

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionResetError
        arrived = time.monotonic()
        if not self.server.admit(length, arrived):
            self.wfile.write(self._begin(Refuse(429, "rate_limit_error", "Too many calls.", {"retry-after": "1"})))
            return
        try:
            rest = self._answer(Asked(json.loads(body), dict(self.headers)), arrived)
        except (ValueError, LookupError) as error:
            self.server.tally.faults.append(repr(error))
            sys.stderr.write(f"The script could not answer: {error!r}\n")
            rest = self._begin(Refuse(400, "invalid_request_error", str(error)))
        finally:
            self.server.release()
        self.wfile.write(rest)  # only now that its place is free, so that a prompt next call is not refused

    def _answer(self, asked: Asked, arrived: float) -> bytes:
        server, cache = self.server, self.server.cache
        bill = cache.bill(asked.body) if cache else None
        reply = server.script(asked)
        tokens = _output_tokens(reply)
        to_start, to_end = server.pace.waits(tokens) if server.pace else (server.delay / 10, server.delay)
        # Both waits run from the request's arrival, so the stand-in's own work adds nothing to a call's length.
        _sleep_until(arrived + to_start)
        if cache and bill:
            cache.store(bill)
        rest = self._begin(reply, bill)
        _sleep_until(arrived + to_end)
        server.count(asked, bill, tokens, arrived)
        return rest

    def _begin(self, reply: Reply, bill: Bill | None = None) -> bytes:
        """Sends the headers and the first event of a stream, and returns the rest of the response."""
        status, headers, body = encode(self.path.partition("?")[0], reply, bill.usage if bill else None)
        self.send_response(status)
        for name, value in {**headers, "content-length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        first = body.find(b"\n\n") + 2 if (self.server.delay or self.server.pace) and status == 200 else 0
        self.wfile.write(body[:first])
        return body[first:]

    def log_message(self, *_: object) -> None:
        pass


def _output_tokens(reply: Reply) -> int:
    if not isinstance(reply, Say):
        return 0
    size = len(reply.text) + sum(len(json.dumps(arguments)) for _, _, arguments in reply.calls)
    return size // CHARACTERS_PER_TOKEN + 1


def _sleep_until(moment: float) -> None:
    if (wait := moment - time.monotonic()) > 0:
        time.sleep(wait)
