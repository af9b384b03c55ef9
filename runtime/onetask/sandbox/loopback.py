"""A network of its own, with nothing but a loopback, which several sandboxed commands share. It is for Linux."""

from __future__ import annotations

import socket
import subprocess
from collections.abc import Iterable

from onetask.errors import OnetaskError
from onetask.sandbox import system
from onetask.sandbox.process import Tethered, script
from onetask.sandbox.toolchains import environment

_LISTEN = script("listen.py")
_APART = ("--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/")
_HOLD = ("/bin/sh", "-c", "echo $$; exec sleep 2147483647")


class Loopback:
    """`way_in` is the command that runs another in this network. It is empty if `nsenter` is missing or refused."""

    def __init__(self) -> None:
        self._holder: Tethered | None = None
        self.way_in: list[str] = []
        if nsenter := system.program("nsenter"):
            self._holder = Tethered([str(system.confiner()), *_APART, *_HOLD], environment(network=False))
            while not (said := self._holder.output.take()) and self._holder.finish(0.005) is None:
                pass
            way_in = [nsenter, "--target", said, "--user", "--net", "--preserve-credentials"]
            self.way_in = way_in if said.isdigit() and system.can_enter(way_in) else []

    def listen(self, ports: Iterable[int]) -> dict[int, socket.socket]:
        """Returns a socket that listens in this network for each port that can be had. 0 is any free one."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            words = [*self.way_in, *_LISTEN, *map(str, ports)]
            ended = subprocess.run(words, env={}, stdin=theirs.fileno(), capture_output=True, text=True, check=False)
            if ended.returncode:
                raise OnetaskError(f"The sandbox's proxy could not be started: {ended.stderr.strip()}. Run again.")
            made, handles, _, _ = socket.recv_fds(ours, 4096, 250)
        return {int(port): socket.socket(fileno=one) for port, one in zip(made.split(), handles, strict=True)}

    def close(self) -> None:
        if self._holder:
            self._holder.stop()
