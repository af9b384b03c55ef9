"""The HTTP proxy through which a command with `network: public` reaches public web servers, and nothing private.

It is a thread of the runtime, so it ends with the run. It resolves a name once, checks every address, and connects to
one of those, so a name cannot change its answer in between.
"""

import asyncio
import base64
import configparser
import os
import re
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Self
from urllib.parse import SplitResult, unquote, urlsplit

from onetask import sandbox

Address = IPv4Address | IPv6Address

THIS_MACHINE, PRIVATE, METADATA = "this machine", "a private address", "a cloud's metadata service"
# The first kind that holds an address names it. `is_global` is not used, since it differs between Python's releases.
_RANGES = {
    THIS_MACHINE: "0.0.0.0/8 127.0.0.0/8 ::/127",
    METADATA: "169.254.169.254 169.254.170.0/24 168.63.129.16 100.100.100.200 192.0.0.192 fd00:ec2::/32",
    PRIVATE: "10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.19.0.0/16 "
    "224.0.0.0/3 ::/3 2001::/23 4000::/2 8000::/1",
}
_KINDS = [(ip_network(one), kind) for kind, ranges in _RANGES.items() for one in ranges.split()]
# No real host has these. Transparent proxies and package caches answer for public names with them.
_RESERVED = [ip_network(one) for one in ("192.0.2.0/24", "198.18.0.0/16", "198.51.100.0/24", "203.0.113.0/24")]
_NAT64 = ip_network("64:ff9b::/96")
_PRIVATE_ENDINGS = (".internal", ".local", ".localdomain", ".localhost", ".lan", ".home", ".corp", ".arpa", ".svc")


def kind_of_address(address: Address, is_from_name: bool = False) -> str | None:
    """Returns what an address is, or None if it is public. `is_from_name` means that a host's name resolved to it."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if not is_from_name and any(address in one for one in _RESERVED):
        return PRIVATE
    return next((kind for network, kind in _KINDS if address in network), None)


def kind_of_name(host: str) -> str | None:
    """Returns what a host is by its name alone, or None if only its addresses can tell."""
    if address := _as_address(host):
        return kind_of_address(address)
    if host == "localhost" or host.endswith(".localhost"):
        return THIS_MACHINE
    if host in ("metadata.google.internal", "metadata.goog", "metadata.tencentyun.com"):
        return METADATA
    return PRIVATE if "." not in host or host.endswith(_PRIVATE_ENDINGS) else None


def _as_address(host: str) -> Address | None:
    """Returns the address that a host spells out, in any form that the system accepts, such as 127.1."""
    try:
        return ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def is_own(address: Address) -> bool:
    """True if one of this machine's interfaces has the address, since only then can a socket be bound to it."""
    address = getattr(address, "ipv4_mapped", None) or address
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True


_INDEX = re.compile(
    r"PIP_((EXTRA_)?INDEX_URL|FIND_LINKS)|UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX)|GOPROXY"
    r"|NPM_CONFIG_(@.+:)?REGISTRY|YARN_(REGISTRY|NPM_REGISTRY_SERVER)|COREPACK_NPM_REGISTRY",
    re.I,
)
_PROXIES = ("npm_config_https_proxy", "npm_config_proxy", "PIP_PROXY", "HTTP_PROXY", "ALL_PROXY")
_URL = re.compile(r"https?://[^\s,|]+")
_OWN_LOOPBACK = "localhost,127.0.0.1,::1,0.0.0.0"
Endpoint = tuple[str, int]


@dataclass(frozen=True)
class NetworkSettings:
    """The proxies and package indexes that the user has set, in variables and in their own npm and pip settings.

    `settings` holds each under the name of its variable. A project's `.npmrc` or `pip.conf` is never read, since an
    agent, or whoever made the project, could have written it.
    """

    settings: Mapping[str, str]

    @classmethod
    def of_user(cls) -> Self:
        variables = ((name.upper(), value) for name, value in sorted(os.environ.items()) if value)
        given = {name.lower() if name.startswith("NPM_CONFIG_") else name: value for name, value in variables}
        return cls({**_pip_settings(), **_npm_settings(given), **given})

    @property
    def indexes(self) -> set[Endpoint]:
        """The hosts and ports that may be reached wherever they are."""
        urls = (url for name, value in self.settings.items() if _INDEX.fullmatch(name) for url in _URL.findall(value))
        return {found for url in urls if (found := endpoint(url))}

    @property
    def local_indexes(self) -> dict[int, str]:
        """The host of each index that runs on this machine, by its port."""
        return {port: host for host, port in sorted(self.indexes, reverse=True) if kind_of_name(host) == THIS_MACHINE}

    def proxy_for(self, scheme: str, host: str, port: int) -> SplitResult | None:
        """Returns the user's proxy for this host, or None if it is to be reached directly."""
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        exempt = self.settings.get("NO_PROXY") or self.settings.get("npm_config_noproxy", "")
        if kind_of_name(host) == THIS_MACHINE or proxy_bypass_environment(f"{host}:{port}", {"no": exempt}):
            return None
        url = next(filter(None, map(self.settings.get, (f"{scheme.upper()}_PROXY", *_PROXIES))), None)
        try:
            return urlsplit(url if "://" in url else f"http://{url}") if url else None
        except ValueError:
            return urlsplit("malformed:")  # it is refused, and not passed over

    def environment(self, proxy_port: int) -> dict[str, str]:
        """Returns the variables that send a command through our proxy. An index with a password is left out."""
        passed = {
            name: value
            for name, value in self.settings.items()
            if (name == "PIP_TRUSTED_HOST" or (_INDEX.fullmatch(name) and _URL.search(value))) and "@" not in value
        }
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{proxy_port}")
        usual = {**proxies, "NO_PROXY": _OWN_LOOPBACK}
        # A proxy in /etc/pip.conf or a global npmrc would outrank the usual variables.
        tools = ("PIP_PROXY", "npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY")
        lower = {name.lower(): value for name, value in usual.items()}
        return {**passed, **usual, **lower, **dict.fromkeys(tools, proxies["HTTP_PROXY"])}


def endpoint(url: str) -> Endpoint | None:
    """Returns a URL's host and port, or None if it is malformed."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if host := (parts.hostname or "").rstrip(".").encode("idna").decode():
            return host, parts.port or (443 if parts.scheme == "https" else 80)
    return None


def _pip_settings() -> dict[str, str]:
    home, found = Path.home(), dict[str, str]()
    shared = [Path(one, "pip/pip.conf") for one in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep)]
    own = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip/pip.conf")
    mac = home / "Library/Application Support/pip/pip.conf"
    named = Path(os.environ.get("PIP_CONFIG_FILE", ""))
    for file in (*shared, Path("/etc/pip.conf"), home / ".pip/pip.conf", own, mac, named):
        parser = configparser.RawConfigParser()
        with suppress(configparser.Error):
            parser.read_string(_read_settings(file))
        for section in filter(parser.has_section, ("global", "install")):
            for key, text in parser.items(section):
                found[f"PIP_{key.upper().replace('-', '_')}"] = " ".join(text.split())
    return found


def _npm_settings(given: Mapping[str, str]) -> dict[str, str]:
    """Returns the user's npm settings. A registry that needs a login is left out, since a command gets no token."""
    node = sandbox.find_program("node")
    beside_node = Path(node).resolve().parents[1] / "etc/npmrc" if node else ""
    shared = given.get("npm_config_globalconfig", beside_node)
    own = given.get("npm_config_userconfig", Path.home() / ".npmrc")
    text = "\n".join(_read_settings(Path(one)) for one in ("/etc/npmrc", shared, own))
    text = re.sub(r"\$\{(\w+)\}", lambda name: os.environ.get(name[1], ""), text)
    pairs = dict(re.findall(r"""(?m)^[ \t]*([^\s=;#]+)[ \t]*=[ \t]*["']?([^\s"']+)""", text))
    logins = {endpoint(f"https:{key.rpartition(':')[0]}") for key in pairs if key.startswith("//")}
    return {
        f"npm_config_{key.replace('https-proxy', 'https_proxy')}": value
        for key, value in pairs.items()
        if not (key.endswith("registry") and endpoint(value) in logins) and value not in ("null", "false")
    }


def _read_settings(file: Path) -> str:
    """Returns a file's text, if it has any. A relative path is not followed, since it would lead into the project."""
    with suppress(OSError):
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_absolute() else ""
    return ""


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
    """The running proxy. `listeners` has its own socket under 0, and one for each port of a local package index."""

    def __init__(self, settings: NetworkSettings, listeners: Mapping[int, socket.socket]) -> None:
        self.settings, self._indexes = settings, settings.indexes
        self.environment = settings.environment(listeners[0].getsockname()[1])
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
                    host = self.settings.local_indexes[index_port]
                    server = await _connect(await resolve(host), index_port, f"{host}, port {index_port}")
                    await _connect_streams((reader, writer), server)
                else:
                    await self._forward((reader, writer))
            except NotConnected as why:
                self._refusals[str(why)] = None
                writer.write(f"HTTP/1.1 403 Refused by the sandbox\r\nConnection: close\r\n\r\n{why}\n".encode())
                await writer.drain()

    async def _forward(self, client: Streams) -> None:
        first, *rows = (await client[0].readuntil(b"\r\n\r\n")).decode("latin-1").splitlines()[:-1]
        request = _REQUEST.fullmatch(first)
        if not (request and (target := endpoint(f"//{request['tunnel'] or request['site']}"))):
            raise NotConnected("The sandbox's proxy carries only HTTP and HTTPS.")
        host, port = target
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        via = self.settings.proxy_for("https" if request["tunnel"] else "http", host, port)
        addresses = await self._allowed_addresses(host, port)
        if request["tunnel"]:
            server = await (_tunnel(via, authority) if via else _connect(addresses, port, f"{host}, port {port}"))
            client[1].write(b"HTTP/1.1 200 Connected\r\n\r\n")
            await _connect_streams(client, server)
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
        server = await (_connect_to_proxy(via) if via else _connect(addresses, port, f"{host}, port {port}"))
        server[1].write("\r\n".join([*head, *(_authorization(via) if via else ()), "", ""]).encode("latin-1"))
        await _connect_streams(client, server, int(length[0]))

    async def _allowed_addresses(self, host: str, port: int) -> list[Address]:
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


async def _connect(addresses: Sequence[Address | str], port: int, name: str, ssl: bool = False) -> Streams:
    """Connects to the first of the addresses that answers. `name` is what an error calls the server."""
    why = "its name was not found"
    for address in addresses:
        try:
            return await asyncio.wait_for(asyncio.open_connection(str(address), port, ssl=ssl), _CONNECT_SECONDS)
        except OSError as error:
            why = error.strerror or "it did not answer"
    raise NotConnected(f"The sandbox could not reach {name}: {why}.")


async def _connect_to_proxy(via: SplitResult) -> Streams:
    if via.scheme not in ("http", "https") or not (place := endpoint(via.geturl())):
        raise NotConnected("The sandbox can use only an HTTP proxy. The user must set HTTPS_PROXY to http://HOST:PORT.")
    return await _connect([place[0]], place[1], f"the user's proxy, {place[0]}", ssl=via.scheme == "https")


async def _tunnel(via: SplitResult, authority: str) -> Streams:
    """Opens a tunnel through the user's proxy. That is given the host's name, since many admit hosts by name."""
    reader, writer = await _connect_to_proxy(via)
    head = [f"CONNECT {authority} HTTP/1.1", f"Host: {authority}", *_authorization(via)]
    writer.write("\r\n".join([*head, "", ""]).encode())
    status = ""
    with suppress(OSError, EOFError):
        status = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").splitlines()[0].partition(" ")[2]
    if not status.startswith("2"):
        writer.close()
        raise NotConnected(f"The user's proxy did not connect to {authority}: {status[:100] or 'it hung up'}.")
    return reader, writer


def _authorization(via: SplitResult) -> list[str]:
    pair = f"{unquote(via.username or '')}:{unquote(via.password or '')}"
    return [f"Proxy-Authorization: Basic {base64.b64encode(pair.encode()).decode()}"] if via.username else []


async def _connect_streams(client: Streams, server: Streams, sent_bytes: int | None = None) -> None:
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
