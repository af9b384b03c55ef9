"""Which files of a folder git would commit. Git is not asked, since `status` runs no command."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.project import limits

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

EXCLUDED = ".git/info/exclude"
_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]  # each with the folder that it starts from, the innermost first


@dataclass
class Sorted:
    """Paths from the folder. A link is a file, wherever it leads."""

    kept: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # a folder stands for all that it holds
    repositories: list[str] = field(default_factory=list)  # each `.git`


def sort_out(folder: Path, patterns: Sequence[str]) -> Sorted:
    """`patterns` are read as a .gitignore that any other outranks. Submodules are left out."""
    found = Sorted()
    submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", _text(folder / ".gitmodules"))
    outermost = [*patterns, _text(folder / EXCLUDED), *map(exactly, submodules), ".onetask-????????.tmp"]

    def visit(start: str, rules: _Rules) -> None:
        if own := _text(folder / start / ".gitignore"):
            rules = ((start, _compiled(own)), *rules)
        for entry in _entries(folder / start):
            path, is_folder = start + entry.name, entry.is_dir(follow_symlinks=False)
            if is_repository(entry.name):
                found.repositories.append(path)
            elif _is_ignored(path + "/" * is_folder, rules):
                found.ignored.append(path)
            elif is_folder:
                visit(f"{path}/", rules)
            elif entry.is_symlink() or entry.is_file():
                found.kept.append(path)

    if not folder.is_symlink():
        visit("", (("", _compiled("\n".join(outermost))),))
    return found


def is_repository(name: str) -> bool:
    """By any of the spellings that some file system takes for `.git`, which git refuses too."""
    return name.lower().rstrip(". ") in (".git", "git~1")


def exactly(path: str) -> str:
    """The pattern for just this path."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")


def _is_ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path.removeprefix(start)).include for start, spec in rules)
    return next((one for one in verdicts if one is not None), False)


@lru_cache(maxsize=256)
def _compiled(text: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec  # on first use: most workflows have no repository

    sound = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):  # git passes over a pattern that it cannot read
            GitIgnoreSpec.from_lines([line])
            sound.append(line)
    return GitIgnoreSpec.from_lines(sound)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= limits.FILE_BYTES:
            return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    return ""
