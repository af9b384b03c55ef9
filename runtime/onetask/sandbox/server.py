"""A web server in the sandbox, on a free port that a browser outside it can reach."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace

from onetask.errors import BadInput
from onetask.sandbox.area import Area, Network
from onetask.sandbox.process import KEPT_BYTES, Tethered, script
from onetask.sandbox.shell import Shell

_RELAY = script("relay.py")
_NO_WAY_IN = (
    "A server in the sandbox cannot be reached here, since `nsenter` is missing or refused. Install util-linux, "
    "or let the server share this machine's network with --allow-network."
)


@dataclass(frozen=True)
class Server:
    process: Tethered
    port: int

    async def address(self, seconds: float) -> str | None:
        """Once it answers a request. None if it ends first, or takes longer than that."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while await self.process.wait(0.1) is None:
                    for host in ("127.0.0.1", "[::1]"):
                        if await _answers(host, self.port):
                            return f"http://{host}:{self.port}"
        return None


@asynccontextmanager
async def serving(shell: Shell, words: list[str], area: Area, values: Mapping[str, str]) -> AsyncIterator[Server]:
    """It is told its port as $PORT. It has no network, unless `area` has all of it and that is the only way in."""
    with ExitStack() as stack:
        if way_in := await shell.share_loopback():
            relay = Tethered([*_RELAY, *way_in], {})
            stack.callback(relay.stop)
            port = int(await relay.first_words())
        else:
            require_way_in(shell, way_in, area.network)
            with socket.create_server(("127.0.0.1", 0)) as spare:
                port = spare.getsockname()[1]
        area = replace(area, network=shell.stages and not way_in)
        command = shell.start(words, area, KEPT_BYTES, {**values, "PORT": str(port)})
        stack.callback(command.stop)
        yield Server(command.process, port)


def require_way_in(shell: Shell, way_in: list[str], network: Network) -> None:
    if shell.stages and not (way_in or network is True):
        raise BadInput(_NO_WAY_IN)


async def _answers(host: str, port: int) -> bool:
    """The relay takes any connection, so only a reply shows that the server is up."""
    with suppress(OSError):
        reader, writer = await asyncio.open_connection(host.strip("[]"), port)
        try:
            writer.write(f"GET / HTTP/1.1\r\nHost: {host}:{port}\r\nConnection: close\r\n\r\n".encode())
            return bool(await reader.read(1))
        finally:
            writer.close()
    return False
