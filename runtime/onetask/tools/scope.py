"""Where an agent may read and write."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.library.discovery import up_to_repository
from onetask.project import LEDGER, PROTECTED_FOLDERS, Project
from onetask.project.files import write_atomic
from onetask.project.paths import resolve_inside
from onetask.project.trust import trust_folder
from onetask.sandbox import Writable
from onetask.sandbox.secrets import Secrets
from onetask.sandbox.toolchains import home_secrets
from onetask.tools.mcp_settings import MCP_SETTINGS_FILE


class ToolError(Exception):
    """A tool call that cannot be carried out. It names a message in `prompts/runtime/messages.yaml`."""

    def __init__(self, message: str, /, **values: Any) -> None:
        super().__init__(message)
        self.message, self.values = message, values


@dataclass(eq=False)
class CommandState:
    """A command, as its scope hears of it."""

    stages: bool  # whether it changes single files in a copy
    is_background: bool = False
    settle: Callable[[], None] = lambda: None  # the scope's: it takes what has changed so far as the command's
    undone: list[str] = field(default_factory=list)  # the scope's answer: files whose changes it did not let stand


@dataclass(frozen=True)
class Scope:
    root: Path  # resolved
    may_write: Callable[[str], bool] | None = None  # None: the agent is given no tool that writes
    before_write: Callable[[str, bytes], None] = lambda path, content: None  # may raise Refused
    last_look: Callable[[str], None] = lambda path: None  # likewise, at the instant before the file is replaced
    # It is held while a command lives. Without it, a command writes nothing.
    for_command: Callable[[CommandState], AbstractContextManager[Writable]] | None = None
    shown: Sequence[Path] = ()  # what a command may read beyond the root
    clutter: Callable[[], Collection[str]] = tuple  # the whole paths of folders that a search does not go down into
    is_contested: Callable[[], bool] = lambda: False  # whether a command may be changing the folder meanwhile
    secrets: Secrets | None = None  # None where the user has allowed them

    def hiding(self) -> Callable[[Path], bool]:
        """Returns a test of whether a resolved path is kept from the agent. It holds for one call of a tool."""
        if (secrets := self.secrets) is None:
            return lambda real: False
        hidden = tuple(f"{one}{os.sep}" for one in (*secrets.within([self.root]), *home_secrets(self.root)))
        return lambda real: f"{real}{os.sep}".startswith(hidden) or secrets.hides_file(real)

    def locate(self, given: str) -> tuple[Path, str]:
        """Where a path really leads, and that place's name from the root."""
        if "\0" in given or not (real := resolve_inside(self.root, given)):
            raise ToolError("tool_outside", path=given)
        if self.hiding()(real):
            raise ToolError("tool_secret", path=given)
        return real, real.relative_to(self.root).as_posix()

    def locate_writable(self, given: str) -> tuple[Path, str]:
        real, name = self.locate(given)
        if not (self.may_write and self.may_write(name)):
            raise ToolError("tool_not_writable", path=given)
        return real, name

    def save(self, name: str, content: bytes) -> None:
        path = self.root / name
        if self.secrets:
            self.secrets.remember(name, content)
        path.parent.mkdir(parents=True, exist_ok=True)
        with self.pinned(path.parent) as folder:
            write_atomic(folder / path.name, content, lambda: self.last_look(name))

    @contextmanager
    def pinned(self, real: Path) -> Iterator[Path]:
        """A path to that very file or folder, even if a command swaps a link in for a part of its name."""
        if not (hasattr(os, "O_PATH") and self.is_contested()):
            yield real
            return
        held = os.open(real, os.O_PATH)
        try:
            if (path := Path(f"/proc/self/fd/{held}")).readlink() != real:
                raise ToolError("tool_outside", path=real.name)
            yield path
        finally:
            os.close(held)


_RUN_LATER = (".git", MCP_SETTINGS_FILE)  # what these name is run later, outside any sandbox
_DEPTHS = ("", "*/", "*/*/")  # how far down the shell is kept from them


class FolderAccess:
    """All of it may be written, but for those, the runtime's own installation, and people's and the runtime's files."""

    def __init__(self, root: Path, project: Project, tell: Callable[[str], None]) -> None:
        self._root, self._project, self._tell = root.resolve(), project, tell
        self._installed = [one for one in [Path(sys.prefix).resolve()] if self._root in one.parents]
        self._home, self._answers = Path.home().resolve(), trust_folder().resolve()
        self._commands, self._placeholders = 0, list[Path]()
        # In the home, a new hidden file could run at the next login.
        is_shut = self._home.is_relative_to(self._root) or project.is_guarded(self._root)
        is_shut |= self._root.is_relative_to(self._answers)
        for_command = None if is_shut or ".git" in self._root.parts else self._for_command
        self.scope = Scope(self._root, self._may_write, for_command=for_command, shown=_repository(self._root))

    def _may_write(self, name: str) -> bool:
        path = self._root / name
        is_barred = self._project.is_guarded(path) or any(map(path.is_relative_to, (*self._installed, self._answers)))
        is_barred |= self._home.is_relative_to(self._root) and str(path).startswith(f"{self._home}{os.sep}.")
        return not is_barred and set(name.lower().split("/")).isdisjoint(_RUN_LATER)

    @cached_property
    def _run_later(self) -> list[Path]:
        """Those that were there before the first command. A repository that the agent makes is its own."""
        return [path for depth in _DEPTHS for name in _RUN_LATER for path in self._root.glob(depth + name)]

    @contextmanager
    def _for_command(self, launch: CommandState) -> Iterator[Writable]:
        settings, self._commands = self._root / MCP_SETTINGS_FILE, self._commands + 1
        had_settings = os.path.lexists(settings)
        try:
            yield self._writable()
        finally:
            self._commands -= 1
            if not had_settings and os.path.lexists(settings):  # no mount can keep a file from being made
                aside = settings.rename(settings.with_name(f"mcp.proposed-{secrets.token_hex(2)}.json"))
                self._tell(
                    f"{MCP_SETTINGS_FILE} appeared while a command ran. It is now {aside.name}: read it, then rename it"
                )
                launch.undone.append(MCP_SETTINGS_FILE)
            while self._placeholders and not self._commands:
                with suppress(OSError):
                    self._placeholders.pop().rmdir()

    def _writable(self) -> Writable:
        root, project = self._root, self._project
        guarded, workspaces = (
            [project.root / name for name in PROTECTED_FOLDERS],
            (project.root / "workspaces").resolve(),
        )
        if workspaces.is_dir():  # only what exists can be made read-only
            for place in (one for one in guarded if one.is_relative_to(root) and not os.path.lexists(one)):
                with suppress(OSError):
                    place.mkdir()
                    self._placeholders.append(place)
        if self._answers.is_relative_to(root):
            self._answers.mkdir(parents=True, exist_ok=True)
        own = (project.root / LEDGER, workspaces, *self._installed, self._answers)
        named = (*guarded, *own, *self._run_later, root / MCP_SETTINGS_FILE)
        places = {one.resolve() for one in named if os.path.exists(one)}  # noqa: PTH110
        barred = sorted(one for one in places if one.is_relative_to(root))
        # The records lie beside the workspaces, so that folder is barred and each workspace is opened again.
        within = (project.workspace(name).folder.resolve() for name in project.workspace_names())
        folders = [one for one in within if one.parent == workspaces and workspaces in barred]
        return Writable([root, *folders], barred=barred)


def _repository(root: Path) -> list[Path]:
    """What git needs beyond this folder: the rest of its repository and, for a worktree, the main one's `.git`."""
    top = up_to_repository(root)[-1]
    with suppress(OSError, ValueError):
        kept = (top / (top / ".git").read_text().removeprefix("gitdir:").strip()).resolve()
        # Anyone can write such a file, so the place that it names must be a submodule's, or must point back.
        if kept.is_relative_to(up_to_repository(top.parent)[-1] / ".git/modules") and top.parent != Path.home():
            return [top, kept]
        if (kept / (kept / "gitdir").read_text().strip()).resolve() == top / ".git" and not kept.is_relative_to(top):
            return [top, kept.parents[1]]
    return [top]
