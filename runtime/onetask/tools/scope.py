"""Where an agent may read and write."""

import os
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
    """A tool call cannot be carried out. The model is sent the message of that name in `runtime/messages.yaml`."""

    def __init__(self, message: str, /, **values: Any) -> None:
        super().__init__(message)
        self.message, self.values = message, values


@dataclass(eq=False)
class CommandState:
    """What a running command and its scope tell each other."""

    stages: bool  # true if it changes single files in a copy, and not in place
    is_background: bool = False
    settle: Callable[[], None] = lambda: None  # set by the scope: counts the changes so far as the command's own
    undone: list[str] = field(default_factory=list)  # filled by the scope: the files whose changes it undid


@dataclass(frozen=True)
class Scope:
    """The folder that an agent works in, and the rules for what it may read and write there."""

    root: Path  # resolved
    may_write: Callable[[str], bool] | None = None  # if this is None, the agent is given no tool that writes
    before_write: Callable[[str, bytes], None] = lambda path, content: None  # may raise ToolError to refuse the write
    last_look: Callable[[str], None] = lambda path: None  # the same, at the last moment before the file is replaced
    # Entered for as long as a command runs, and gives what it may write. If this is None, a command writes nothing.
    for_command: Callable[[CommandState], AbstractContextManager[Writable]] | None = None
    shown: Sequence[Path] = ()  # what a command may read outside the root
    clutter: Callable[[], Collection[str]] = tuple  # returns the whole paths of the folders that searches skip
    commands_may_be_running: Callable[[], bool] = lambda: False
    secrets: Secrets | None = None  # None if the user has allowed agents to see them

    def hidden_test(self, reads_files: bool = True) -> Callable[[Path], bool]:
        """Returns a function that tells whether a resolved path is hidden from the agent. Use it for one tool call."""
        if (secrets := self.secrets) is None:
            return lambda real: False
        places = (*secrets.within([self.root], reads_files), *home_secrets(self.root))
        hidden = tuple(f"{one}{os.sep}" for one in places)
        return lambda real: f"{real}{os.sep}".startswith(hidden) or secrets.hides_file(real)

    def locate(self, given: str) -> tuple[Path, str]:
        """Returns where a path really leads, and its name from the root. Raises if the agent may not read it."""
        if "\0" in given or not (real := resolve_inside(self.root, given)):
            raise ToolError("tool_outside", path=given)
        # A file with no hard link is hidden by its own content, its folder or a symbolic link, and by no other file.
        stands_alone = os.path.isfile(real) and real.stat().st_nlink == 1  # noqa: PTH113
        if self.hidden_test(reads_files=not stands_alone)(real):
            raise ToolError("tool_secret", path=given)
        return real, real.relative_to(self.root).as_posix()

    def locate_writable(self, given: str) -> tuple[Path, str]:
        """Like `locate`, but also raises if the agent may not write there."""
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
        """Yields a path to this very file or folder, even if a command swaps a part of its name for a link."""
        if not (hasattr(os, "O_PATH") and self.commands_may_be_running()):
            yield real
            return
        held = os.open(real, os.O_PATH)
        try:
            if (path := Path(f"/proc/self/fd/{held}")).readlink() != real:
                raise ToolError("tool_outside", path=real.name)
            yield path
        finally:
            os.close(held)


_RUN_LATER = (".git", MCP_SETTINGS_FILE)  # these can name programs that are later run outside any sandbox
_DEPTHS = ("", "*/", "*/*/")  # how far down commands are kept from changing them


class FolderAccess:
    """Makes the `scope` of an agent that works in a folder, outside any workflow.

    It may write anywhere there, except for `.git`, `.mcp.json`, the runtime's own installation, the user's consents,
    and the project's verdicts, approvals and records.
    """

    def __init__(self, root: Path, project: Project, notify: Callable[[str], None]) -> None:
        self._root, self._project, self._notify = root.resolve(), project, notify
        self._installed = [one for one in [Path(sys.prefix).resolve()] if self._root in one.parents]
        self._home, self._trust_folder = Path.home().resolve(), trust_folder().resolve()
        self._commands, self._placeholders = 0, list[Path]()
        # In the home, a new hidden file could run at the next login.
        is_read_only = self._home.is_relative_to(self._root) or project.is_guarded(self._root)
        is_read_only |= self._root.is_relative_to(self._trust_folder)
        for_command = None if is_read_only or ".git" in self._root.parts else self._for_command
        self.scope = Scope(self._root, self._may_write, for_command=for_command, shown=_repository_folders(self._root))

    def _may_write(self, name: str) -> bool:
        path = self._root / name
        is_barred = self._project.is_guarded(path)
        is_barred |= any(map(path.is_relative_to, (*self._installed, self._trust_folder)))
        is_barred |= self._home.is_relative_to(self._root) and str(path).startswith(f"{self._home}{os.sep}.")
        return not is_barred and set(name.lower().split("/")).isdisjoint(_RUN_LATER)

    @cached_property
    def _run_later(self) -> list[Path]:
        """The protected places that exist before the first command. A repository that the agent makes is its own."""
        return [path for depth in _DEPTHS for name in _RUN_LATER for path in self._root.glob(depth + name)]

    @contextmanager
    def _for_command(self, command: CommandState) -> Iterator[Writable]:
        settings, self._commands = self._root / MCP_SETTINGS_FILE, self._commands + 1
        had_settings = os.path.lexists(settings)
        try:
            yield self._writable()
        finally:
            self._commands -= 1
            if not had_settings and os.path.lexists(settings):  # no mount can keep a file from being made
                aside = settings.rename(settings.with_name(f"mcp.proposed-{os.urandom(2).hex()}.json"))
                advice = f"It is now {aside.name}: read it, then rename it"
                self._notify(f"{MCP_SETTINGS_FILE} appeared while a command ran. {advice}")
                command.undone.append(MCP_SETTINGS_FILE)
            while self._placeholders and not self._commands:
                with suppress(OSError):
                    self._placeholders.pop().rmdir()

    def _writable(self) -> Writable:
        root, project = self._root, self._project
        guarded = [project.root / name for name in PROTECTED_FOLDERS]
        workspaces = (project.root / "workspaces").resolve()
        if workspaces.is_dir():  # only what exists can be made read-only
            for place in (one for one in guarded if one.is_relative_to(root) and not os.path.lexists(one)):
                with suppress(OSError):
                    place.mkdir()
                    self._placeholders.append(place)
        if self._trust_folder.is_relative_to(root):
            self._trust_folder.mkdir(parents=True, exist_ok=True)
        own = (project.root / LEDGER, workspaces, *self._installed, self._trust_folder)
        named = (*guarded, *own, *self._run_later, root / MCP_SETTINGS_FILE)
        places = {one.resolve() for one in named if os.path.exists(one)}  # noqa: PTH110
        barred = sorted(one for one in places if one.is_relative_to(root))
        # The records lie beside the workspaces, so that folder is barred and each workspace is opened again.
        within = (project.workspace(name).folder.resolve() for name in project.workspace_names())
        folders = [one for one in within if one.parent == workspaces and workspaces in barred]
        return Writable([root, *folders], barred=barred)


def _repository_folders(root: Path) -> list[Path]:
    """Returns what git needs outside this folder: the rest of its repository, and a worktree's main `.git`."""
    top = up_to_repository(root)[-1]
    with suppress(OSError, ValueError):
        kept = (top / (top / ".git").read_text().removeprefix("gitdir:").strip()).resolve()
        # Anyone can write such a file, so the place that it names must be a submodule's, or must point back.
        if kept.is_relative_to(up_to_repository(top.parent)[-1] / ".git/modules") and top.parent != Path.home():
            return [top, kept]
        if (kept / (kept / "gitdir").read_text().strip()).resolve() == top / ".git" and not kept.is_relative_to(top):
            return [top, kept.parents[1]]
    return [top]
