"""Bash, and the two tools that follow a command in the background."""

from __future__ import annotations

import errno
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from onetask.errors import Problem
from onetask.library import Library
from onetask.models import ToolSpec
from onetask.project import limits
from onetask.sandbox import Area, system
from onetask.sandbox.area import Network
from onetask.sandbox.shell import Shell
from onetask.schema import fields
from onetask.tools.grant import Grant
from onetask.tools.patterns import refused_part
from onetask.tools.running import Running
from onetask.tools.scope import Refused, Scope
from onetask.tools.tool import FLAG, NUMBER, TEXT, Outcome, Tool

_BASH = fields("command", command=TEXT, description=TEXT, timeout=NUMBER, run_in_background=FLAG)
_OUTPUT = fields("bash_id", bash_id=TEXT, timeout=NUMBER)
_KILL = fields("shell_id", shell_id=TEXT)
_FIRST_LOOK_SECONDS = 0.5  # a server that cannot start usually says so by then


@dataclass
class Commands:
    """One agent's. Those in the background end with it."""

    shell: Callable[[], Shell]
    scope: Scope
    grant: Grant
    library: Library
    network: Network
    shown: Sequence[Path]
    kept_bytes: int
    warn: Callable[[Problem], None]

    def __post_init__(self) -> None:
        self._running: dict[str, Running] = {}
        self._limits = self.grant.tools.get("Bash", ())

    def tools(self) -> list[Tool]:
        say = self.library.message
        about = say(
            "about_bash",
            seconds=limits.BASH_SECONDS,
            longest=limits.LONGEST_BASH_SECONDS,
            network=self.network,
            writes=bool(self.scope.for_command and self.grant.shell_writes),
            limits=self._limits,
        )
        return [
            Tool(ToolSpec("Bash", about, _BASH), self._bash, is_repeatable=False),
            Tool(ToolSpec("BashOutput", say("about_bash_output"), _OUTPUT), self._output),
            Tool(ToolSpec("KillShell", say("about_kill_shell"), _KILL), self._kill),
        ]

    async def output_of(self, line: str, values: Mapping[str, str]) -> str:
        """For a command that the agent's own file spells out."""
        self._start(line, "inline", values)
        return str((await self._finish("inline", limits.BASH_SECONDS)).values["output"])

    def show(self, name: str, content: bytes) -> None:
        """So that a server does not go on serving a file's old text."""
        for running in self._running.values():
            running.show(name, content)

    def close(self) -> None:
        with ExitStack() as stack:  # each is ended, whatever the one before raised
            for name in list(self._running):
                stack.callback(self._end, name)

    async def _bash(self, arguments: dict[str, Any], place: str) -> Outcome:
        if (part := refused_part(self._limits, arguments["command"])) is not None:
            raise Refused("tool_command_refused", limits=self._limits, part=part[:200])
        if not arguments.get("run_in_background"):
            self._start(arguments["command"], place)
            return await self._finish(place, _seconds(arguments) or limits.BASH_SECONDS)
        if len(self._running) >= limits.BACKGROUND_COMMANDS:
            raise Refused("tool_too_many_commands", ids=list(self._running))
        if self.network is not True:
            await self.shell().share_loopback()
        self._start(arguments["command"], f"bash-{place}")
        return await self._look(f"bash-{place}", _FIRST_LOOK_SECONDS)

    async def _output(self, arguments: dict[str, Any], place: str) -> Outcome:
        return await self._look(self._known(arguments["bash_id"]), _seconds(arguments))

    def _kill(self, arguments: dict[str, Any], place: str) -> Outcome:
        return replace(self._end(self._known(arguments["shell_id"])), is_error=False)

    def _known(self, name: str) -> str:
        if name not in self._running:
            raise Refused("tool_no_command", id=name, ids=list(self._running))
        return name

    def _start(self, line: str, name: str, values: Mapping[str, str] | None = None) -> None:
        scope = self.scope if self.grant.shell_writes else replace(self.scope, for_command=None)
        shown = [one for one in (*scope.shown, *self.shown) if not one.is_relative_to(scope.root)]
        area = Area(scope.root, self.library.project.root, shown=shown, network=self.network)
        words = [system.interpreter(), "-c", line]
        try:
            self._running[name] = Running(self.shell(), scope, area, words, self.kept_bytes, values)
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise Refused("tool_failed", why=error.strerror) from error

    async def _finish(self, name: str, seconds: float) -> Outcome:
        await self._running[name].process.wait(seconds)
        return self._end(name, seconds)

    async def _look(self, name: str, seconds: float) -> Outcome:
        running = self._running[name]
        if await running.process.wait(seconds) is None:
            running.leave_running()
            return Outcome("tool_command_running", {"id": name, "output": self._explained(running.take_output())})
        return self._end(name)

    def _end(self, name: str, seconds: float | None = None) -> Outcome:
        ending = (running := self._running.pop(name)).end()
        for saved in running.saved.items():
            self.show(*saved)
        values = {**ending._asdict(), "output": self._explained(ending.output), "seconds": seconds}
        return Outcome("tool_command_ended", values, is_error=ending.code != 0)

    def _explained(self, output: str) -> str:
        return self.shell().with_refusals(output, self.warn)


def _seconds(arguments: dict[str, Any]) -> float:
    return float(min(arguments.get("timeout", 0), limits.LONGEST_BASH_SECONDS * 1000) / 1000)
