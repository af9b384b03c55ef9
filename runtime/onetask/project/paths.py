"""Names and patterns that stay inside a folder."""

from __future__ import annotations

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import regex

from onetask.project.clutter import is_clutter, is_environment

SAFE_NAME_RULE = "Use up to 60 letters, digits, '-', '_' and inner dots or spaces."
_SAFE_NAME = regex.compile(r"\w(?:[\w .-]{0,58}[\w-])?")  # unlike `re`, its \w takes the vowel signs of Indic scripts
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def is_safe_name(name: str) -> bool:
    return bool(_SAFE_NAME.fullmatch(name)) and not _RESERVED_ON_WINDOWS.fullmatch(name) and ".." not in name


def is_plain_name(path: str) -> bool:
    """A name that is not UTF-8 cannot be stored, or shown to a model."""
    return path.isascii() or not re.search("[\ud800-\udfff]", path)


def tidy(path: str) -> str | None:
    """The path in its plain relative form, with a folder's last slash kept; None if it leads out."""
    plain = posixpath.normpath(path)
    if plain.split("/")[0] in ("", ".", "..") or re.search(r"[\\\x00-\x1f]|^\w:", plain):
        return None
    return plain + "/" if path.endswith("/") else plain


def inside(root: Path, path: str | Path) -> Path | None:
    """Where the path really leads, links followed, if that is within the resolved `root`."""
    real = Path(os.path.realpath(root / path))
    return real if real.is_relative_to(root) else None


def is_within(path: str, place: str) -> bool:
    """`place` is a file, or a folder with its last slash. Neither is a pattern."""
    return path == place or (place.endswith("/") and path.startswith(place))


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or path.endswith("/")


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> re.Pattern[str]:
    meanings = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", re.sub(r"\*{3,}", "**", pattern + "**" * pattern.endswith("/")))
    return re.compile("".join(meanings.get(piece) or re.escape(piece) for piece in pieces))


def matches(pattern: str, path: str) -> bool:
    """`*` and `?` stay within a name, `**` crosses folders, and `folder/` is all that it holds."""
    return bool(_compiled(pattern).fullmatch(path))


@lru_cache(maxsize=65536)
def overlap(first: str, second: str) -> bool:
    """Whether some path might match both patterns. It errs towards yes."""
    ones, others = ((pattern + "**" * pattern.endswith("/")).split("/") for pattern in (first, second))
    for one, other in zip(ones, others, strict=False):
        if "**" in one or "**" in other:
            return True
        if not (is_glob(one) and is_glob(other)):
            if not (matches(one, other) or matches(other, one)):
                return False
            continue
        a, b = re.split(r"[*?]", one), re.split(r"[*?]", other)
        if not (a[0].startswith(b[0]) or b[0].startswith(a[0])) or not (a[-1].endswith(b[-1]) or b[-1].endswith(a[-1])):
            return False
    return len(ones) == len(others)


def among(pattern: str, names: Sequence[str]) -> list[str]:
    """Those of the sorted `names` that match. Only the ones that begin as the pattern does are tried."""
    start = re.split(r"[*?]", pattern, maxsplit=1)[0]
    alike = names[bisect_left(names, start) : bisect_left(names, f"{start}\U0010ffff")]
    return list(filter(_compiled(pattern).fullmatch, alike))


def never(path: str) -> bool:
    return False


def walk(
    root: Path, hidden: bool = False, but: Collection[str] = (), is_named: Callable[[str], bool] = never
) -> Iterator[str]:
    """List the files under `root`, relative to it. Linked folders are skipped.

    Hidden files and clutter are left out unless `hidden` is set. Clutter is also listed if `is_named` accepts its path.
    `but` has the whole paths of folders to leave out.
    """
    start = len(str(root).rstrip(os.sep)) + 1

    def is_listed(name: str, is_folder: bool = False) -> bool:
        if hidden or name.startswith("."):
            return hidden
        return not (is_clutter(name) or (is_folder and is_environment(f"{folder}/{name}"))) or is_named(prefix + name)

    left_out = {os.path.normpath(one) for one in but}
    for folder, folders, names in os.walk(root):
        prefix = f"{folder}/".replace(os.sep, "/")[start:].lstrip("/")
        entered = (name for name in folders if f"{folder}{os.sep}{name}" not in left_out)
        folders[:] = sorted(name for name in entered if is_listed(name, is_folder=True))
        yield from (prefix + name for name in sorted(filter(is_listed, names)))


def folders_matching(root: Path, patterns: Collection[str], but: Collection[str]) -> Iterator[str]:
    """List the outermost folders under `root` that these patterns match. Each path and pattern ends with a slash."""
    for folder, folders, _ in os.walk(root) if patterns else ():
        prefix = f"{Path(folder).relative_to(root).as_posix()}/".removeprefix("./")
        paths = {name: f"{prefix}{name}/" for name in sorted(folders) if f"{prefix}{name}/" not in but}
        folders.clear()
        for name, path in paths.items():
            is_visible = not (name.startswith(".") or is_clutter(name))
            if path in patterns or (is_visible and any(matches(pattern[:-1], path[:-1]) for pattern in patterns)):
                yield path
            elif is_visible:
                folders.append(name)


def named_places(pattern: str) -> Iterator[str]:
    """List a pattern for each file or folder that this one spells out by name: `a/*/b/*.md` gives `a` and `a/*/b`."""
    names = pattern.rstrip("/").split("/")
    return ("/".join(names[:depth]) for depth, name in enumerate(names, 1) if not is_glob(name))


@lru_cache(maxsize=65536)
def natural_order(name: str) -> list[str | int]:
    """Sorts u2 before u10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"([0-9]{1,18})", name))]
