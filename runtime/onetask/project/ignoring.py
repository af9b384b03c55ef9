"""Which files of a folder are work: those that git would commit, but for clutter.

Git is not asked, since `status` runs no command.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from onetask.project import limits
from onetask.project.clutter import is_backup, is_clutter, is_environment
from onetask.project.paths import inside, never

EXCLUDED = ".git/info/exclude"
TRACKED = ".git/info/onetask-tracked"  # the paths that git had when the work began, each ended by a NUL


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    ignores: bool
    only_folders: bool


_Rules = tuple[tuple[str, list[_Rule]], ...]  # each with the folder that it starts from, the innermost first


@dataclass
class Sorted:
    """Paths from the folder. A link is a file, wherever it leads."""

    kept: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # a folder stands for all that it holds
    repositories: list[str] = field(default_factory=list)  # each `.git`
    skipped_folders: list[str] = field(default_factory=list)  # the other folders that were not entered


def sort_out(folder: Path, patterns: Sequence[str]) -> Sorted:
    """Sort a repository's files. `patterns` are read as a .gitignore that any other outranks.

    Submodules are left out. Clutter is ignored, unless a `!` line brings it back.
    """
    submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", _text(folder / ".gitmodules"))
    outermost = [*patterns, _text(folder / EXCLUDED), *map(exactly, submodules), ".onetask-????????.tmp"]
    found = _sort(folder, (("", _compiled("\n".join(outermost))),))
    if not folder.is_symlink():
        hidden = (folder / one for one in sorted(tracked_at_first(folder) - {*found.kept}))
        present = (one for one in hidden if one.is_symlink() or one.is_file())
        found.kept += [
            one.relative_to(folder).as_posix() for one in present if inside(folder, one.parent) == one.parent
        ]
    return found


def sort_output(folder: Path, is_named: Callable[[str], bool]) -> Sorted:
    """Sort the files of a folder that a step writes, and that is no repository. Hidden folders are not entered.

    Only dependencies, caches, locks and system files are ignored, and never a path that `is_named` accepts. No
    .gitignore is read and backups are kept, since with either a writer could hide its product from its judge.
    """
    return _sort(folder, (), lambda path: is_backup(path.rpartition("/")[2]) or is_named(path), uses_git=False)


def _sort(folder: Path, outermost: _Rules, is_exempt: Callable[[str], bool] = never, uses_git: bool = True) -> Sorted:
    found = Sorted()

    def visit(start: str, rules: _Rules) -> None:
        if uses_git and (own := _text(folder / start / ".gitignore")):
            rules = ((start, _compiled(own)), *rules)
        for entry in _entries(folder / start):
            path, is_folder = start + entry.name, entry.is_dir(follow_symlinks=False)
            if is_repository(entry.name):
                found.repositories.append(path)
            elif _is_ignored(entry, path, is_folder, rules) and not is_exempt(path):
                found.ignored.append(path)
                found.skipped_folders += [path] * is_folder
            elif is_folder and (uses_git or not entry.name.startswith(".")):
                visit(f"{path}/", rules)
            elif is_folder:
                found.skipped_folders.append(path)
            elif entry.is_symlink() or entry.is_file():
                found.kept.append(path)

    if not folder.is_symlink():
        visit("", outermost)
    return found


def tracked_at_first(folder: Path) -> set[str]:
    """What a person has committed stays part of the work, whatever would ignore it."""
    with suppress(OSError):
        return {*os.fsdecode((folder / TRACKED).read_bytes()).split("\0")[:-1]}
    return set()


def is_repository(name: str) -> bool:
    """By any of the spellings that some file system takes for `.git`, which git refuses too."""
    return name.lower().rstrip(". ") in (".git", "git~1")


def exactly(path: str) -> str:
    """The pattern for just this path."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")


def _is_ignored(entry: os.DirEntry[str], path: str, is_folder: bool, rules: _Rules) -> bool:
    fitting = (
        rule
        for start, own in rules
        for rule in reversed(own)
        if (is_folder or not rule.only_folders) and rule.pattern.match(path.removeprefix(start))
    )
    if rule := next(fitting, None):
        return rule.ignores
    return is_clutter(entry.name) or (is_folder and is_environment(entry.path))


@lru_cache(maxsize=256)
def _compiled(text: str) -> list[_Rule]:
    """pathspec lets `!name` bring back all that a folder holds, which git does not, so each line is read as a glob."""
    from wcmatch import glob  # on first use: most workflows have no repository

    rules, flags = [], glob.GLOBSTAR | glob.DOTGLOB | glob.CASE | glob.FORCEUNIX
    for line in (re.sub(r"(?<!\\) +$", "", line) for line in text.splitlines()):
        body = line.removeprefix("!").removesuffix("/")
        if body and not line.startswith("#") and not body.endswith("\\"):
            pattern = glob.translate(body.removeprefix("/") if "/" in body else f"**/{body}", flags=flags)[0]
            rules += [_Rule(re.compile(one), not line.startswith("!"), line.endswith("/")) for one in pattern]
    return rules


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= limits.FILE_BYTES:
            return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    return ""
