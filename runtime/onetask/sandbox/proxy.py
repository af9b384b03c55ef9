"""The HTTP proxy through which a command with `network: public` reaches out.

It is a thread of the runtime, so it ends with the run. It resolves a name once, checks every address, and connects to
one of those, so a name cannot change its answer in between.
"""

from __future__ import annotations

import asyncio
import base64
import re
import socket
import threading
from collections.abc import Mapping
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from ipaddress import ip_address
from urllib.parse import SplitResult, unquote

from onetask.sandbox.addresses import THIS_MACHINE, Address, is_own, kind_of_address, kind_of_name
from onetask.sandbox.routes import Routes, endpoint

REFUSED = "The sandbox refused"
_WEB_PORTS = (80, 443)  # a machine behind NAT cannot know its public address, so other ports could be its own
_CONNECT_SECONDS = 15
_MOST_REFUSALS = 10
_REQUEST = re.compile(r"CONNECT (?P<tunnel>[!-~]+) HTTP/1\.[01]|[A-Z]+ http://(?P<site>[^/?#\s]+)[!-~]* HTTP/1\.[01]")
_NOT_PASSED_ON = ("connection", "keep-alive", "proxy-connection", "proxy-authorization", "host")
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class NotConnected(Exception):
    """A request that the proxy refuses, or cannot carry out. Its text says why."""


class Proxy:
    """`listeners` has the proxy's own socket under 0, and one for each port on which the user runs an index."""

    def __init__(self, routes: Routes, listeners: Mapping[int, socket.socket]) -> None:
        self._routes, self._indexes = routes, routes.indexes
        self.environment = routes.environment(listeners[0].getsockname()[1])
        self._refusals: dict[str, None] = {}
        self._loop, self._closed = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=(listeners,), daemon=True)
        self._thread.start()

    def take_refusals(self) -> list[str]:
        """Returns a sentence for each host that was not connected to since the last call."""
        taken, self._refusals = self._refusals, {}
        return list(taken)[:_MOST_REFUSALS]

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join(1)  # a slow lookup of a name cannot be interrupted

    def _run(self, listeners: Mapping[int, socket.socket]) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listeners))

    async def _serve(self, listeners: Mapping[int, socket.socket]) -> None:
        async with AsyncExitStack() as stack:
            for port, listener in listeners.items():
                server = await asyncio.start_server(partial(self._accept, port), sock=listener)
                stack.callback(server.close)
            await self._closed.wait()

    async def _accept(self, index_port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            try:
                if index_port:
                    host = min(one for one, port in self._indexes if port == index_port and _is_loopback(one))
                    await _join((reader, writer), await _connect(await resolve(host), host, index_port))
                else:
                    await self._carry_out((reader, writer))
            except NotConnected as why:
                self._refusals[str(why)] = None
                writer.write(f"HTTP/1.1 403 Refused by the sandbox\r\nConnection: close\r\n\r\n{why}\n".encode())
                await writer.drain()

    async def _carry_out(self, client: Streams) -> None:
        first, *rows = (await client[0].readuntil(b"\r\n\r\n")).decode("latin-1").splitlines()[:-1]
        request = _REQUEST.fullmatch(first)
        if not (request and (target := endpoint(f"//{request['tunnel'] or request['site']}"))):
            raise NotConnected("The sandbox's proxy carries only HTTP and HTTPS.")
        host, port = target
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        via = self._routes.proxy_for("https" if request["tunnel"] else "http", host, port)
        addresses = await self._vetted(host, port)
        if request["tunnel"]:
            server = await (_tunnel(via, authority) if via else _connect(addresses, host, port))
            client[1].write(b"HTTP/1.1 200 Connected\r\n\r\n")
            await _join(client, server)
            return
        # Just this request is passed on. A second one on the same connection could name another host.
        headers = [(name.strip().lower(), value.strip()) for name, _, value in (row.partition(":") for row in rows)]
        length = [value for name, value in headers if name in ("content-length", "transfer-encoding")] or ["0"]
        if length[1:] or not length[0].isdecimal():
            raise NotConnected(f"The sandbox's proxy needs a Content-Length to send to {host}. Use HTTPS.")
        method, url, version = first.split(" ")
        path, site = url.removeprefix(f"http://{request['site']}").removeprefix("/"), authority.removesuffix(":80")
        head = [f"{method} {f'http://{site}' if via else ''}/{path} {version}", f"Host: {site}", "Connection: close"]
        head += [f"{name}: {value}" for name, value in headers if name not in _NOT_PASSED_ON]
        server = await (_connect_to_proxy(via) if via else _connect(addresses, host, port))
        server[1].write("\r\n".join([*head, *(_login(via) if via else ()), "", ""]).encode("latin-1"))
        await _join(client, server, int(length[0]))

    async def _vetted(self, host: str, port: int) -> list[Address]:
        """Returns the host's addresses, if it may be reached. There may be none, where only a proxy resolves names."""
        if (host, port) in self._indexes:
            return await resolve(host)
        kind = kind_of_name(host)
        addresses = [] if kind else await resolve(host)
        for address in addresses:
            kind = kind or kind_of_address(address, is_from_name=True) or (THIS_MACHINE if is_own(address) else None)
        if kind or port not in _WEB_PORTS:
            raise NotConnected(
                f"{REFUSED} {host}, port {port}: that is {kind or 'not a port of the web'}. "
                "It allows only public web servers, and a package index that the user has set."
            )
        return addresses


async def resolve(host: str) -> list[Address]:
    """Returns a host's addresses, IPv4 first, or none if the name is unknown."""
    with suppress(OSError):
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        return sorted(dict.fromkeys(ip_address(one[4][0]) for one in found), key=lambda one: one.version)
    return []


def _is_loopback(host: str) -> bool:
    return kind_of_name(host) == THIS_MACHINE


async def _connect(addresses: list[Address], host: str, port: int) -> Streams:
    why = "its name was not found"
    for address in addresses:
        try:
            return await asyncio.wait_for(asyncio.open_connection(str(address), port), _CONNECT_SECONDS)
        except OSError as error:
            why = error.strerror or "it did not answer"
    raise NotConnected(f"The sandbox could not reach {host}, port {port}: {why}.")


async def _connect_to_proxy(via: SplitResult) -> Streams:
    if via.scheme not in ("http", "https") or not (place := endpoint(via.geturl())):
        raise NotConnected("The sandbox can use only an HTTP proxy. The user must set HTTPS_PROXY to http://HOST:PORT.")
    try:
        return await asyncio.wait_for(asyncio.open_connection(*place, ssl=via.scheme == "https"), _CONNECT_SECONDS)
    except OSError as error:
        why = error.strerror or "it did not answer"
        raise NotConnected(f"The sandbox could not reach the user's proxy, {place[0]}: {why}.") from error


async def _tunnel(via: SplitResult, authority: str) -> Streams:
    """The user's proxy is given the name, and not an address, since many admit hosts by name."""
    reader, writer = await _connect_to_proxy(via)
    writer.write("\r\n".join([f"CONNECT {authority} HTTP/1.1", f"Host: {authority}", *_login(via), "", ""]).encode())
    status = ""
    with suppress(OSError, EOFError):
        status = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").splitlines()[0].partition(" ")[2]
    if not status.startswith("2"):
        writer.close()
        raise NotConnected(f"The user's proxy did not connect to {authority}: {status[:100] or 'it hung up'}.")
    return reader, writer


def _login(via: SplitResult) -> list[str]:
    pair = f"{unquote(via.username or '')}:{unquote(via.password or '')}"
    return [f"Proxy-Authorization: Basic {base64.b64encode(pair.encode()).decode()}"] if via.username else []


async def _join(client: Streams, server: Streams, sent_bytes: int | None = None) -> None:
    """Copies both ways until the server has finished. No more than `sent_bytes` go to the server."""
    with closing(server[1]):
        sending = asyncio.create_task(_copy(client[0], server[1], sent_bytes))
        try:
            await _copy(server[0], client[1], None)
        finally:
            sending.cancel()


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter, left: int | None) -> None:
    with suppress(OSError):
        while piece := await source.read(65536 if left is None else min(left, 65536)):
            sink.write(piece)
            await sink.drain()
            left = left and left - len(piece)
        if left is None and sink.can_write_eof():
            sink.write_eof()
