"""Running shell commands in the sandbox."""

from __future__ import annotations

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from onetask import sandbox
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.project import Project, limits
from onetask.project.files import digest
from onetask.sandbox import PUBLIC, Area, Consent, Network, Writable, confinement
from onetask.sandbox.confinement import Stage
from onetask.sandbox.installs import redirect_imports
from onetask.sandbox.process import KEPT_BYTES, ChildProcess, script, without_secrets
from onetask.sandbox.proxy import REFUSED, NetworkSettings, Proxy
from onetask.sandbox.secrets import Indexes, Secrets
from onetask.sandbox.toolchains import environment

_LISTEN = script("listen.py")
_APART = ("--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/")
_HOLD = ("/bin/sh", "-c", "echo $$; exec sleep 2147483647")


class Loopback:
    """`way_in` is the command that runs another in this network. It is empty if `nsenter` is missing or refused."""

    def __init__(self) -> None:
        self._holder: ChildProcess | None = None
        self.way_in: list[str] = []
        if nsenter := sandbox.find_program("nsenter"):
            self._holder = ChildProcess([str(sandbox.sandbox_program()), *_APART, *_HOLD], environment(network=False))
            while not (said := self._holder.output.take()) and self._holder.finish(0.005) is None:
                pass
            way_in = [nsenter, "--target", said, "--user", "--net", "--preserve-credentials"]
            self.way_in = way_in if said.isdigit() and sandbox.can_enter(way_in) else []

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


_MOST_HIDDEN = 1000  # each is a mount, and bubblewrap takes only so many arguments
_TOO_MANY = (
    "There are {count:,} .env files and private keys in sight, such as {example}, and the sandbox cannot hide so many. "
    "Work in a smaller folder, or add --allow-secrets."
)
_TO_REACH_IT = (
    "If it is your index, set it in PIP_INDEX_URL or NPM_CONFIG_REGISTRY. --allow-network gives the whole network."
)
_NO_PROXY = (
    "A command cannot be given `network: public` here, since `nsenter` is missing or refused. Install util-linux, "
    "or give it the whole network with --allow-network."
)


def require_proxy(consent: Consent) -> None:
    """Raises if a command could not be given `network: public` here, so that no call is paid for first."""
    if sys.platform == "linux" and not (consent.allow_network or consent.no_sandbox or sandbox.why_no_sandbox()):
        with closing(Loopback()) as loopback:
            if not loopback.way_in:
                raise BadInput(_NO_PROXY)


@dataclass(frozen=True)
class Ended:
    output: str
    files: dict[Path, tuple[bytes, int]] = field(default_factory=dict)  # content and mode, for the caller to save
    dropped: list[Path] = field(default_factory=list)
    found: dict[Path, bytes] = field(default_factory=dict)  # what those files held when the command began

    def is_unmoved(self, path: Path) -> bool:
        """Whether the real file is still what the command was given a copy of."""
        return (path.read_bytes() if path.is_file() else None) == self.found.get(path)


@dataclass(frozen=True)
class Command:
    process: ChildProcess
    stage: Stage | None

    def stop(self) -> Ended:
        output = self.process.stop()
        return Ended(output, *self.stage.changes(), self.stage.found) if self.stage else Ended(output)


class Shell:
    """Its commands share a temporary folder and, once one needs a server or the proxy, a loopback of their own."""

    def __init__(self, consent: Consent) -> None:
        self._is_confined = not consent.no_sandbox
        if self._is_confined and (why := sandbox.why_no_sandbox()):
            raise BadInput(why)
        self._scratch = tempfile.TemporaryDirectory(prefix="onetask-", ignore_cleanup_errors=True)
        self._temporary = Path(self._scratch.name, "tmp").resolve()
        self._temporary.mkdir()
        self.hides_secrets = self._is_confined and not consent.allow_secrets
        self._loopback: Loopback | None = None
        self._running_proxy: Proxy | None = None
        self._indexes = Indexes(self._temporary.parent)
        self._machines_ports = confinement.listening_ports() if self._is_confined and not self.stages else set()

    @cached_property
    def _routes(self) -> NetworkSettings:
        return NetworkSettings.of_user()

    @property
    def stages(self) -> bool:
        """Whether single files are changed in a copy, and not in place."""
        return self._is_confined and sys.platform == "linux"

    def guard(self, area: Area) -> Area:
        """Returns the area with the user's secrets hidden, and with Python importing the copies that are in it."""
        hidden = Secrets(Project(area.project)).within([area.root, *area.shown]) if self.hides_secrets else []
        if len(hidden) > _MOST_HIDDEN:
            raise BadInput(_TOO_MANY.format(count=len(hidden), example=hidden[len(hidden) // 2]))
        imports, replaced = redirect_imports(area), dict[Path, Path]()
        if self.stages:
            marked = self._indexes.marking(hidden, partial(self._run_in, area))
            replaced = {index: copy for index, copy in marked.items() if not area.writable.holds(index)}
            for file, text in imports.files.items():
                replaced[file] = self._temporary.with_name(digest(text))
                if not replaced[file].exists():
                    replaced[file].write_text(text, encoding="utf-8")
        return replace(area, hidden=hidden, replaced=replaced, python_path=imports.python_path)

    def start(self, words: list[str], area: Area, kept_bytes: int, values: Mapping[str, str] | None = None) -> Command:
        temporary, home, stage, before = self._temporary, Path.home().resolve(), None, list[str]()
        is_open = area.network is True
        proxied = self._proxy.environment if self._is_confined and area.network == PUBLIC else {}
        if self.stages:
            stage, way_in = self._stage(area), self._loopback.way_in if self._loopback and not is_open else []
            confined = confinement.bubblewrap_arguments(area, stage, temporary, is_open or bool(way_in))
            before, temporary = [*way_in, str(sandbox.sandbox_program()), *confined, "--"], confinement.TEMPORARY
        elif self._is_confined:
            closed = self._machines_ports - (self._routes.loopback_ports if proxied else set())
            before, home = (
                [str(sandbox.sandbox_program()), *confinement.seatbelt_arguments(area, temporary, closed)],
                temporary,
            )
        places = {"HOME": str(home), "TMPDIR": str(temporary), "XDG_CACHE_HOME": str(temporary / ".cache")}
        env = {
            **(environment(is_open) | proxied | places if self._is_confined else without_secrets()),
            **(values or {}),
        }
        if area.python_path:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (*map(str, area.python_path), env.get("PYTHONPATH"))))
        return Command(ChildProcess([*before, *words], env, area.root, kept_bytes, area.writable.pulse), stage)

    async def share_loopback(self) -> list[str]:
        """So that later commands reach a server. Returns the command that enters it: none, if each keeps its own."""
        return self._shared_loopback().way_in if self.stages else []

    def with_refusals(self, output: str, warn: Callable[[Problem], None] = lambda problem: None) -> str:
        """Adds to a command's output why the proxy made no connection, which few programs show, and warns of it."""
        refusals = self._running_proxy.take_refusals() if self._running_proxy else []
        for refusal in refusals:
            warn(Problem("a command", None, refusal, _TO_REACH_IT if refusal.startswith(REFUSED) else ""))
        return "\n".join(filter(None, (output, *refusals)))

    def close_proxy(self) -> None:
        """Takes `network: public` away from whatever runs in the shared loopback from now on."""
        if self._running_proxy:
            self._running_proxy.close()
            self._running_proxy = None

    def close(self) -> None:
        self.close_proxy()
        if self._loopback:
            self._loopback.close()
        self._scratch.cleanup()

    def _run_in(self, area: Area, words: list[str], folder: Path, written: Path) -> None:
        """Runs a script of the runtime's own in that folder, with what the area shows."""
        beside = Area(folder, area.project, Writable([written]), shown=[area.root, *area.shown])
        command = self.start([sandbox.shell_program(), "-c", *words], beside, KEPT_BYTES)
        command.process.finish(limits.GIT_SECONDS)
        command.stop()

    def _shared_loopback(self) -> Loopback:
        self._loopback = self._loopback or Loopback()
        return self._loopback

    @property
    def _proxy(self) -> Proxy:
        if self._running_proxy is None:
            if not self.stages:
                listeners = {0: socket.create_server(("127.0.0.1", 0))}
            elif (loopback := self._shared_loopback()).way_in:
                listeners = loopback.listen([*self._routes.loopback_ports, 0])
            else:
                raise BadInput(_NO_PROXY)
            self._running_proxy = Proxy(self._routes, listeners)
        return self._running_proxy

    def _stage(self, area: Area) -> Stage:
        folders = {one.parent for one in area.writable.files} | ({area.root} if area.has_scratch else set())
        return Stage(self._temporary.parent, sorted(folders - {*area.writable.folders}), area.writable.files)


_RELAY = script("relay.py")
_NO_WAY_IN = (
    "A server in the sandbox cannot be reached here, since `nsenter` is missing or refused. Install util-linux, "
    "or let the server share this machine's network with --allow-network."
)


@dataclass(frozen=True)
class Server:
    process: ChildProcess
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
            relay = ChildProcess([*_RELAY, *way_in], {})
            stack.callback(relay.stop)
            port = int(await relay.first_words())
        else:
            require_reachable(shell, way_in, area.network)
            with socket.create_server(("127.0.0.1", 0)) as spare:
                port = spare.getsockname()[1]
        area = replace(area, network=shell.stages and not way_in)
        command = shell.start(words, area, KEPT_BYTES, {**values, "PORT": str(port)})
        stack.callback(command.stop)
        yield Server(command.process, port)


def require_reachable(shell: Shell, way_in: list[str], network: Network) -> None:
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
