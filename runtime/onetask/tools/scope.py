"""Where an agent may read and write."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from onetask.project.files import write_atomic
from onetask.project.paths import inside
from onetask.sandbox import Writable
from onetask.sandbox.hiding import Secrets
from onetask.sandbox.toolchains import home_secrets


class Refused(Exception):
    """A tool call that cannot be carried out. It names a message in `prompts/runtime/messages.yaml`."""

    def __init__(self, message: str, /, **values: Any) -> None:
        super().__init__(message)
        self.message, self.values = message, values


@dataclass(eq=False)
class Launch:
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
    for_command: Callable[[Launch], AbstractContextManager[Writable]] | None = None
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
        if "\0" in given or not (real := inside(self.root, given)):
            raise Refused("tool_outside", path=given)
        if self.hiding()(real):
            raise Refused("tool_secret", path=given)
        return real, real.relative_to(self.root).as_posix()

    def locate_writable(self, given: str) -> tuple[Path, str]:
        real, name = self.locate(given)
        if not (self.may_write and self.may_write(name)):
            raise Refused("tool_not_writable", path=given)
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
                raise Refused("tool_outside", path=real.name)
            yield path
        finally:
            os.close(held)
