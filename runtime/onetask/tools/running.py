"""One command within a scope, from its start to the saving of what it changed."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from onetask.project.layout import Project
from onetask.sandbox import Area
from onetask.sandbox.hiding import Secrets
from onetask.sandbox.masking import mask_history
from onetask.sandbox.shell import Ended, Shell
from onetask.tools.scope import Launch, Refused, Scope


class Ending(NamedTuple):
    code: int | None  # None if it had to be stopped
    output: str
    dropped: list[str]  # the files whose changes were not kept


class Running:
    def __init__(
        self,
        shell: Shell,
        scope: Scope,
        area: Area,
        words: list[str],
        kept_bytes: int,
        values: Mapping[str, str] | None = None,
    ) -> None:
        """`area` is all but what it may write, which the scope says."""
        self._scope, self._launch = scope, Launch(shell.stages)
        self.saved: dict[str, bytes] = {}  # from its copies, once it has ended
        with ExitStack() as books:
            if scope.for_command:
                area = replace(area, writable=books.enter_context(scope.for_command(self._launch)))
            self.area, self._line = shell.guard(area), words[-1]
            self._secrets = Secrets(Project(area.project)) if shell.hides_secrets else None
            self._own_before = self._writable_secrets() if self._secrets and self._secrets.has_agents_own else set()
            self._command = shell.start(words, self.area, kept_bytes, values)
            self.process, self._books = self._command.process, books.pop_all()

    def leave_running(self) -> None:
        """Nobody waits for it from now on."""
        self._launch.settle()
        self._remember_secrets()
        self._launch.is_background = True

    def show(self, name: str, content: bytes) -> None:
        """Let it see a file that has just been saved, if it was given a copy of that."""
        if self._command.stage:
            self._command.stage.refresh(self._scope.root / name, content)

    def end(self) -> Ending:
        with self._books:
            code, ended = self.process.exit_code, self._command.stop()
            dropped = [*ended.dropped, *(path for path in ended.files if not self._save(path, ended))]
            self._remember_secrets()
        return Ending(code, self._masked(ended.output), [*map(self._name_of, dropped), *self._launch.undone])

    def take_output(self) -> str:
        """Returns what it has printed since the last call."""
        return self._masked(self.process.output.take())

    def _masked(self, output: str) -> str:
        return mask_history(self._line, output, self.area.hidden) if self._secrets else output

    def _writable_secrets(self) -> set[Path]:
        places = [*self.area.writable.folders, *self.area.writable.files]
        return {one for one in Secrets.named_within(places, self.area.hidden) if not one.is_symlink()}

    def _remember_secrets(self) -> None:
        """Takes the secrets that it made for the agent's own, so that they are not hidden from later commands.

        A person may have saved one meanwhile. So none is taken from a command in the background, and one that was
        there before is taken only if the command names it.
        """
        if self._secrets is None or self._launch.is_background:
            return
        for path in self._writable_secrets() - {*self.area.hidden}:
            if path not in self._own_before or path.name in self._line:
                with suppress(OSError):
                    self._secrets.remember(path.name, path.read_bytes())

    def _save(self, path: Path, ended: Ended) -> bool:
        name, (content, mode) = self._name_of(path), ended.files[path]
        with suppress(Refused):
            if ended.is_unmoved(path):
                self._scope.before_write(name, content)
                self._scope.save(name, content)
                path.chmod(mode)
                self.saved[name] = content
                return True
        return False

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self._scope.root).as_posix()
