"""Runs shell commands and web servers in the sandbox."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from onetask import sandbox
from onetask.errors import BadInput, MissingRequirement, OnetaskError, Problem, Remedy
from onetask.project import Project, limits
from onetask.project.files import digest
from onetask.sandbox import PUBLIC, Area, Consent, Network, Writable, confinement
from onetask.sandbox.confinement import Stage
from onetask.sandbox.installs import redirect_imports
from onetask.sandbox.process import BRIDGE, KEPT_BYTES, ChildProcess, free_port, without_secrets
from onetask.sandbox.proxy import REFUSED, NetworkSettings, Proxy
from onetask.sandbox.secrets import GitIndexes, Secrets
from onetask.sandbox.toolchains import environment

_OWN_NETWORK = ("--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/")
_HOLD = ("/bin/sh", "-c", "echo $$; exec sleep 2147483647")
_MOST_HIDDEN = 1000  # each is a mount, and bubblewrap takes only so many arguments
_REFUSAL_HINT = (
    "If it is your index, set it in PIP_INDEX_URL or NPM_CONFIG_REGISTRY. --allow-network gives the whole network."
)


def _no_nsenter(what_fails: str, alternative: str) -> MissingRequirement:
    terminal = f"Install util-linux, or {alternative} with --allow-network."
    remedy = Remedy("allow_network", "Install util-linux.", terminal)
    return MissingRequirement(f"{what_fails} here, since `nsenter` is missing or refused.", remedy=remedy)


def _no_proxy() -> MissingRequirement:
    return _no_nsenter("A command cannot be given `network: public`", "give it the whole network")


class Loopback:
    """A network with nothing but a loopback interface, which several sandboxed commands share. It is for Linux.

    `enter` is the command that runs another in this network. It is empty if `nsenter` is missing or refused.
    """

    def __init__(self) -> None:
        self._holder: ChildProcess | None = None
        self.enter: list[str] = []
        if nsenter := sandbox.find_program("nsenter"):
            bubblewrap = str(sandbox.sandbox_program())
            self._holder = ChildProcess([bubblewrap, *_OWN_NETWORK, *_HOLD], environment(network=False))
            while not (pid := self._holder.output.take()) and self._holder.finish(0.005) is None:
                pass
            enter = [nsenter, "--target", pid, "--user", "--net", "--preserve-credentials"]
            can_confine = pid.isdigit() and not sandbox.trial_error(*enter, bubblewrap, *sandbox.TRIAL)
            self.enter = enter if can_confine else []

    def listen(self, ports: Iterable[int]) -> dict[int, socket.socket]:
        """Returns a socket that listens in this network for each port that can be had. 0 is any free one."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            words = [*self.enter, *BRIDGE, "listen", *map(str, ports)]
            ended = subprocess.run(words, env={}, stdin=theirs.fileno(), capture_output=True, text=True, check=False)
            if ended.returncode:
                raise OnetaskError(f"The sandbox's proxy could not be started: {ended.stderr.strip()}. Run again.")
            made, handles, _, _ = socket.recv_fds(ours, 4096, 250)
        return {int(port): socket.socket(fileno=one) for port, one in zip(made.split(), handles, strict=True)}

    def close(self) -> None:
        if self._holder:
            self._holder.stop()


def require_proxy(consent: Consent) -> None:
    """Raises if a command could not be given `network: public` here, so that no call is paid for first."""
    if sys.platform == "linux" and not (consent.allow_network or consent.no_sandbox or sandbox.missing_sandbox()):
        with closing(Loopback()) as loopback:
            if not loopback.enter:
                raise _no_proxy()


@dataclass(frozen=True)
class StoppedCommand:
    """What a command printed, and the changes that it made to its copies of single files."""

    output: str
    files: dict[Path, tuple[bytes, int]] = field(default_factory=dict)  # content and mode, for the caller to save
    dropped: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Command:
    process: ChildProcess
    stage: Stage | None

    def stop(self) -> StoppedCommand:
        output = self.process.stop()
        return StoppedCommand(output, *self.stage.changes()) if self.stage else StoppedCommand(output)


class Shell:
    """Starts commands in the sandbox. They share a temporary folder and, once one needs it, a private network."""

    def __init__(self, consent: Consent) -> None:
        self._is_confined = not consent.no_sandbox
        if self._is_confined and (missing := sandbox.missing_sandbox()):
            raise missing
        self._scratch = tempfile.TemporaryDirectory(prefix="onetask-", ignore_cleanup_errors=True)
        self._temporary = Path(self._scratch.name, "tmp").resolve()
        self._temporary.mkdir()
        self.hides_secrets = self._is_confined and not consent.allow_secrets
        self.stages = self._is_confined and sys.platform == "linux"  # single files are changed in a copy, not in place
        self._loopback: Loopback | None = None
        self._running_proxy: Proxy | None = None
        self._indexes = GitIndexes(self._temporary.parent)
        self._host_ports = confinement.listening_ports() if self._is_confined and not self.stages else set()

    def guard(self, area: Area) -> Area:
        """Returns the area with the user's secrets hidden, and with Python importing the copies that are in it."""
        hidden = Secrets(Project(area.project)).within([area.root, *area.shown]) if self.hides_secrets else []
        if len(hidden) > _MOST_HIDDEN:
            found = f"{len(hidden):,} .env files and private keys in sight, such as {hidden[len(hidden) // 2]}"
            terminal = "Work in a smaller folder, or add --allow-secrets."
            remedy = Remedy("allow_secrets", "Work in a smaller folder.", terminal)
            raise BadInput(f"There are {found}, and the sandbox cannot hide so many.", remedy=remedy)
        rewritten, python_path = redirect_imports(area)
        replaced: dict[Path, Path] = {}
        if self.stages:
            marked = self._indexes.stand_ins(hidden, partial(self._run_in, area))
            replaced = {index: copy for index, copy in marked.items() if not area.writable.holds(index)}
            for file, text in rewritten.items():
                replaced[file] = self._temporary.with_name(digest(text))
                if not replaced[file].exists():
                    replaced[file].write_text(text, encoding="utf-8", errors="surrogateescape")
        return replace(area, hidden=hidden, replaced=replaced, python_path=python_path)

    def start(self, words: list[str], area: Area, kept_bytes: int, values: Mapping[str, str] | None = None) -> Command:
        """Starts a command. `values` are added to its environment, and `kept_bytes` of its output are kept."""
        temporary, home, stage, before = self._temporary, Path.home().resolve(), None, list[str]()
        is_open = area.network is True
        proxied = self._proxy.environment if self._is_confined and area.network == PUBLIC else {}
        if self.stages:
            stage = Stage(self._temporary.parent, area)
            enter = self._loopback.enter if self._loopback and not is_open else []
            confined = confinement.bubblewrap_arguments(area, stage, temporary, is_open or bool(enter))
            before, temporary = [*enter, str(sandbox.sandbox_program()), *confined, "--"], confinement.TEMPORARY
        elif self._is_confined:
            closed = self._host_ports - ({*self._proxy.settings.local_indexes} if proxied else set())
            confined = confinement.seatbelt_arguments(area, temporary, closed)
            before, home = [str(sandbox.sandbox_program()), *confined], temporary
        places = {"HOME": str(home), "TMPDIR": str(temporary), "XDG_CACHE_HOME": str(temporary / ".cache")}
        env = environment(is_open) | proxied | places if self._is_confined else without_secrets()
        env.update(values or {})
        if area.python_path:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (*map(str, area.python_path), env.get("PYTHONPATH"))))
        return Command(ChildProcess([*before, *words], env, area.root, kept_bytes, area.writable.pulse), stage)

    async def share_loopback(self) -> list[str]:
        """Puts later commands in one network, so that they can reach a server that one of them starts.

        Returns the command that enters that network, or an empty list if there can be none.
        """
        return self._shared_loopback().enter if self.stages else []

    def with_refusals(self, output: str, warn: Callable[[Problem], None] = lambda problem: None) -> str:
        """Adds to a command's output why the proxy made no connection, which few programs show, and warns of it."""
        refusals = self._running_proxy.take_refusals() if self._running_proxy else []
        for refusal in refusals:
            warn(Problem("a command", None, refusal, _REFUSAL_HINT if refusal.startswith(REFUSED) else ""))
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
            settings = NetworkSettings.of_user()
            if not self.stages:
                listeners = {0: socket.create_server(("127.0.0.1", 0))}
            elif (loopback := self._shared_loopback()).enter:
                listeners = loopback.listen([*settings.local_indexes, 0])
            else:
                raise _no_proxy()
            self._running_proxy = Proxy(settings, listeners)
        return self._running_proxy


@dataclass(frozen=True)
class Server:
    process: ChildProcess
    port: int

    async def address(self, seconds: float) -> str | None:
        """Waits until it answers a request, and returns its origin. Returns None if it ends or takes too long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while await self.process.wait(0.1) is None:
                    for host in ("127.0.0.1", "[::1]"):
                        if await _answers(host, self.port):
                            return f"http://{host}:{self.port}"
        return None


@asynccontextmanager
async def serving(shell: Shell, words: list[str], area: Area, values: Mapping[str, str]) -> AsyncIterator[Server]:
    """Runs a web server on a free port, given as $PORT, that a browser outside the sandbox can reach.

    It has no network, unless `area` allows all of it and there is no other way to reach the server.
    """
    with ExitStack() as stack:
        if enter := await shell.share_loopback():
            relay = ChildProcess([*BRIDGE, "relay", *enter], {})
            stack.callback(relay.stop)
            port = int(await relay.first_output())
        else:
            require_reachable(shell, enter, area.network)
            port = free_port()
        area = replace(area, network=shell.stages and not enter)
        command = shell.start(words, area, KEPT_BYTES, {**values, "PORT": str(port)})
        stack.callback(command.stop)
        yield Server(command.process, port)


def require_reachable(shell: Shell, enter: list[str], network: Network) -> None:
    """Raises if a browser could not reach a server in this shell. `enter` is what `share_loopback` returned."""
    if shell.stages and not (enter or network is True):
        raise _no_nsenter("A server in the sandbox cannot be reached", "let the server share this machine's network")


async def _answers(host: str, port: int) -> bool:
    """True if a request gets a reply. The relay accepts any connection, so connecting alone proves nothing."""
    with suppress(OSError):
        reader, writer = await asyncio.open_connection(host.strip("[]"), port)
        with closing(writer):
            writer.write(f"GET / HTTP/1.1\r\nHost: {host}:{port}\r\nConnection: close\r\n\r\n".encode())
            return bool(await reader.read(1))
    return False
