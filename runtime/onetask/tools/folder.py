"""The scope of an agent that works in a folder, outside any workflow."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from onetask.library.shelves import up_to_repository
from onetask.project.layout import GUARDED, LEDGER, Project
from onetask.project.trust import trust_folder
from onetask.sandbox import Writable
from onetask.tools.scope import Launch, Scope
from onetask.tools.servers import SETTINGS_FILE

_RUN_LATER = (".git", SETTINGS_FILE)  # what these name is run later, outside any sandbox
_DEPTHS = ("", "*/", "*/*/")  # how far down the shell is kept from them


class Folder:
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
    def _for_command(self, launch: Launch) -> Iterator[Writable]:
        settings, self._commands = self._root / SETTINGS_FILE, self._commands + 1
        had_settings = os.path.lexists(settings)
        try:
            yield self._writable()
        finally:
            self._commands -= 1
            if not had_settings and os.path.lexists(settings):  # no mount can keep a file from being made
                aside = settings.rename(settings.with_name(f"mcp.proposed-{secrets.token_hex(2)}.json"))
                self._tell(
                    f"{SETTINGS_FILE} appeared while a command ran. It is now {aside.name}: read it, then rename it"
                )
                launch.undone.append(SETTINGS_FILE)
            while self._placeholders and not self._commands:
                with suppress(OSError):
                    self._placeholders.pop().rmdir()

    def _writable(self) -> Writable:
        root, project = self._root, self._project
        guarded, workspaces = [project.root / name for name in GUARDED], (project.root / "workspaces").resolve()
        if workspaces.is_dir():  # only what exists can be made read-only
            for place in (one for one in guarded if one.is_relative_to(root) and not os.path.lexists(one)):
                with suppress(OSError):
                    place.mkdir()
                    self._placeholders.append(place)
        if self._answers.is_relative_to(root):
            self._answers.mkdir(parents=True, exist_ok=True)
        own = (project.root / LEDGER, workspaces, *self._installed, self._answers)
        named = (*guarded, *own, *self._run_later, root / SETTINGS_FILE)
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
