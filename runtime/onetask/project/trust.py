"""The user's consent to what a project's files ask for beyond the sandbox.

A project may be someone else's, so its files grant nothing. The answers are stored outside it, where it cannot write.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from onetask.errors import MissingRequirement, Remedy
from onetask.project.files import write_atomic

_HOW_TO_AGREE = Remedy(
    "consent", terminal="If you trust these files, add --trust, or type the command in a terminal, which asks once."
)


@dataclass(frozen=True)
class Permission:
    """Something that a file asks to do. An answer holds only while every field stays the same."""

    file: str
    action: str  # completes "FILE asks to ..."
    details: tuple[str, ...] = ()  # exactly what would run or be sent
    content: str = ""  # a digest of whatever else the answer is tied to

    def __str__(self) -> str:
        lines = [f"{self.file} asks to {self.action}{':' if self.details else '.'}"]
        lines += [f"    {line}" for detail in self.details for line in detail.split("\n")]
        return "\n".join(map(_visible, lines))


def trust_folder() -> Path:
    """Returns the folder, among the user's own settings, that has a file for each permission that they gave."""
    import click  # imported here because a Python program that needs no consent has no use for it

    return Path(click.get_app_dir("onetask")) / "trusted"


class Trust:
    """What the user has allowed in one project."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.allows_all = False  # for this command only
        self.ask: Callable[[Sequence[Permission]], bool | None] = lambda permissions: None  # None: nobody is there
        self._answers: dict[Permission, bool] = {}

    def allows(self, permission: Permission) -> bool:
        if permission not in self._answers and self._file_of(permission).is_file():
            self._answers[permission] = True
        return self.allows_all or self._answers.get(permission, False)

    def require(self, needed: Iterable[Permission], optional: Iterable[Permission] = ()) -> None:
        """Asks the user about all of these at once, and raises unless those that are needed are allowed."""
        needed = list(dict.fromkeys(needed))
        wanted = dict.fromkeys([*needed, *optional])
        unasked = [one for one in wanted if not self.allows(one) and one not in self._answers]
        if unasked and (answer := self.ask(unasked)) is not None:
            self._answers |= dict.fromkeys(unasked, False)
            for permission in unasked if answer else ():
                self.remember(permission)
        if refused := [one for one in needed if not self.allows(one)]:
            raise MissingRequirement("\n".join(["This needs your consent.", *map(str, refused)]), remedy=_HOW_TO_AGREE)

    def allow(self, permissions: Iterable[Permission]) -> None:
        """Allows these for the current command only."""
        self._answers |= dict.fromkeys(permissions, True)

    def remember(self, permission: Permission) -> None:
        """Allows this from now on. If the answer cannot be stored, it holds for the current command."""
        self._answers[permission] = True
        if not (file := self._file_of(permission)).is_file():
            with suppress(OSError):
                write_atomic(file, f"{self._root}\n{permission}\n", synced=False)

    def _file_of(self, permission: Permission) -> Path:
        return trust_folder() / hashlib.sha256(json.dumps([str(self._root), *astuple(permission)]).encode()).hexdigest()


def _visible(line: str) -> str:
    """Escapes what a terminal would act on or hide, so that the text shown is the text agreed to."""
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in line)
