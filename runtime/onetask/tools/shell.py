"""The Bash tool, and the two tools that follow a command in the background: BashOutput and KillShell."""

import errno
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from onetask import sandbox
from onetask.models import ToolSpec
from onetask.project import Project, limits
from onetask.sandbox import Area, Network
from onetask.sandbox.secrets import Secrets, find_secrets, mask_history
from onetask.sandbox.shell import Shell
from onetask.schema import object_schema
from onetask.tools import FLAG, NUMBER, TEXT, SharedTools, Tool, ToolOutcome
from onetask.tools.grant import Grant, refused_part
from onetask.tools.scope import CommandState, Scope, ToolError


class CommandResult(NamedTuple):
    code: int | None  # None if it had to be stopped
    output: str
    dropped: list[str]  # the files whose changes were not kept


class RunningCommand:
    """One command within a scope, from its start to the saving of what it changed."""

    def __init__(
        self,
        shell: Shell,
        scope: Scope,
        area: Area,
        words: list[str],
        kept_bytes: int,
        values: Mapping[str, str] | None = None,
    ) -> None:
        """Starts the command. The scope decides what it may write, and `area` decides the rest."""
        self._scope, self._state = scope, CommandState(shell.stages)
        self.saved: dict[str, bytes] = {}  # the files that were saved from its copies, once it has ended
        with ExitStack() as cleanup:
            if scope.for_command:
                area = replace(area, writable=cleanup.enter_context(scope.for_command(self._state)))
            self.area, self._line = shell.guard(area), words[-1]
            self._secrets = Secrets(Project(area.project)) if shell.hides_secrets else None
            self._own_before = self._writable_secrets() if self._secrets and self._secrets.has_agents_own else set()
            self._command = shell.start(words, self.area, kept_bytes, values)
            self.process, self._cleanup = self._command.process, cleanup.pop_all()

    def leave_running(self) -> None:
        """Notes that the command goes on in the background, with nobody waiting for it."""
        self._state.settle()
        self._remember_secrets()
        self._state.is_background = True

    def refresh(self, name: str, content: bytes) -> None:
        """Updates the command's copy of a file that has just been saved, if it has a copy."""
        if self._command.stage:
            self._command.stage.refresh(self._scope.root / name, content)

    def end(self) -> CommandResult:
        """Stops the command if it is still running, and saves the files that it changed."""
        with self._cleanup:
            code, stopped = self.process.exit_code, self._command.stop()
            refused = [path for path, changed in stopped.files.items() if not self._save(path, *changed)]
            self._remember_secrets()
        dropped = [*map(self._name_of, stopped.dropped + refused), *self._state.undone]
        return CommandResult(code, self._masked(stopped.output), dropped)

    def take_output(self) -> str:
        """Returns what it has printed since the last call."""
        return self._masked(self.process.output.take())

    def _masked(self, output: str) -> str:
        return mask_history(self._line, output, self.area.hidden) if self._secrets else output

    def _writable_secrets(self) -> set[Path]:
        places = [*self.area.writable.folders, *self.area.writable.files]
        return {one for one in find_secrets(places, self.area.hidden) if not one.is_symlink()}

    def _remember_secrets(self) -> None:
        """Notes the secrets that the command made as the agent's own, so that later commands can see them.

        A person may have saved one in the meantime. So none is taken from a command in the background, and one that was
        there before is taken only if the command names it.
        """
        if self._secrets is None or self._state.is_background:
            return
        for path in self._writable_secrets() - {*self.area.hidden}:
            if path not in self._own_before or path.name in self._line:
                with suppress(OSError):
                    self._secrets.remember(path.name, path.read_bytes())

    def _save(self, path: Path, content: bytes, mode: int) -> bool:
        """Saves a changed copy over the real file, and returns whether the scope allowed that."""
        with suppress(ToolError):
            self._scope.before_write(name := self._name_of(path), content)
            self._scope.save(name, content)
            path.chmod(mode)
            self.saved[name] = content
            return True
        return False

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self._scope.root).as_posix()


_BASH = object_schema("command", command=TEXT, description=TEXT, timeout=NUMBER, run_in_background=FLAG)
_OUTPUT = object_schema("bash_id", bash_id=TEXT, timeout=NUMBER)
_KILL = object_schema("shell_id", shell_id=TEXT)
_FIRST_LOOK_SECONDS = 0.5  # a server that cannot start usually says so by then


@dataclass
class ShellTools:
    """One agent's shell commands. Those in the background end when the agent does."""

    shell: Callable[[], Shell]
    scope: Scope
    grant: Grant
    shared: SharedTools
    network: Network
    shown: Sequence[Path]
    kept_bytes: int

    def __post_init__(self) -> None:
        self._running: dict[str, RunningCommand] = {}
        self._limits = self.grant.tools.get("Bash", ())

    def tools(self) -> list[Tool]:
        say = self.shared.library.message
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
        """Runs a command that the agent's own file spells out, and returns its output."""
        outcome = await self._run(line, "inline", limits.BASH_SECONDS, values)
        return str(outcome.values["output"])

    def refresh(self, name: str, content: bytes) -> None:
        """Shows a saved file to the commands in the background, so that a server does not serve its old text."""
        for running in self._running.values():
            running.refresh(name, content)

    def close(self) -> None:
        with ExitStack() as stack:  # so that each is stopped, even if an earlier one raises
            for name in list(self._running):
                stack.callback(self._end, name)

    async def _bash(self, arguments: dict[str, Any], call_id: str) -> ToolOutcome:
        if (part := refused_part(self._limits, arguments["command"])) is not None:
            raise ToolError("tool_command_refused", limits=self._limits, part=part[:200])
        if not arguments.get("run_in_background"):
            return await self._run(arguments["command"], call_id, _seconds(arguments) or limits.BASH_SECONDS)
        if len(self._running) >= limits.BACKGROUND_COMMANDS:
            raise ToolError("tool_too_many_commands", ids=list(self._running))
        if self.network is not True:
            await self.shell().share_loopback()
        self._start(arguments["command"], f"bash-{call_id}")
        return await self._poll(f"bash-{call_id}", _FIRST_LOOK_SECONDS)

    async def _output(self, arguments: dict[str, Any], call_id: str) -> ToolOutcome:
        return await self._poll(self._known(arguments["bash_id"]), _seconds(arguments))

    def _kill(self, arguments: dict[str, Any], call_id: str) -> ToolOutcome:
        return replace(self._end(self._known(arguments["shell_id"])), is_error=False)

    def _known(self, name: str) -> str:
        if name not in self._running:
            raise ToolError("tool_no_command", id=name, ids=list(self._running))
        return name

    def _start(self, line: str, name: str, values: Mapping[str, str] | None = None) -> None:
        scope = self.scope if self.grant.shell_writes else replace(self.scope, for_command=None)
        shown = [one for one in (*scope.shown, *self.shown) if not one.is_relative_to(scope.root)]
        area = Area(scope.root, self.shared.library.project.root, shown=shown, network=self.network)
        words = [sandbox.shell_program(), "-c", line]
        try:
            self._running[name] = RunningCommand(self.shell(), scope, area, words, self.kept_bytes, values)
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise ToolError("tool_failed", why=error.strerror) from error

    async def _run(self, line: str, name: str, seconds: float, values: Mapping[str, str] | None = None) -> ToolOutcome:
        self._start(line, name, values)
        await self._running[name].process.wait(seconds)
        return self._end(name, seconds)

    async def _poll(self, name: str, seconds: float) -> ToolOutcome:
        """Waits that long for a command in the background, and returns its output so far, or its result."""
        running = self._running[name]
        if await running.process.wait(seconds) is None:
            running.leave_running()
            output = self.shell().with_refusals(running.take_output(), self.shared.warn)
            return ToolOutcome("tool_command_running", {"id": name, "output": output})
        return self._end(name)

    def _end(self, name: str, seconds: float | None = None) -> ToolOutcome:
        result = (running := self._running.pop(name)).end()
        for saved in running.saved.items():
            self.refresh(*saved)
        output = self.shell().with_refusals(result.output, self.shared.warn)
        values = {**result._asdict(), "output": output, "seconds": seconds}
        return ToolOutcome("tool_command_ended", values, is_error=result.code != 0)


def _seconds(arguments: dict[str, Any]) -> float:
    return float(min(arguments.get("timeout", 0), limits.LONGEST_BASH_SECONDS * 1000) / 1000)
