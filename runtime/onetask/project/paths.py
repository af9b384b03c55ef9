"""Checks and matches paths, and lists the files of a folder that count as work."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from onetask.project import limits

# Clutter is what systems, editors and package managers leave among a person's work. It matches no pattern, so it makes
# nothing out of date, reaches no model and is in no export. A file that a workflow names exactly is always read.
_FROM_SYSTEMS = (
    r"desktop\.ini|(eh)?thumbs(_vista)?\.db|\$recycle\.bin|system volume information",  # Windows
    r"\.ds_store|\._.*|icon[\r\uf00d]|__macosx|\.appledouble|\.spotlight-v100|\.fseventsd|\.trashes",  # macOS
    r"\.directory|\.trash-\d+|\.nfs[0-9a-f]{8,}|\.fuse_hidden.*|lost\+found|@eadir",  # Linux and file servers
    # An NTFS stream becomes a file when it is copied elsewhere, as into WSL. The colon may then be a private character.
    r".*zone\.identifier(:\$data)?|.*[:\uf03a\uf022](encryptable|mshield|sec\.endpointdlp|com\.(apple|dropbox)\..*)",
)
_LOCKS = (r"~\$.*|\.~lock\..*#|\.#.*",)  # of Office, LibreOffice and Emacs
_BACKUPS = (
    r".*~|#.*#|.+\.(rej|wbk|xlk)|autorecovery save of .*",  # from editors, and what a merge leaves
    r".+\.(bak|bkp)([-_.\d].*)?|.+\.(old|orig|backup|bk)[-_.\d]*",  # these may go on with a number or a date
    r".+\.(sw[pon]|kate-swp|tmp|crdownload)|.+___jb_(tmp|old)___",  # swap files, and saves or downloads under way
    r".+\.\w+\.(save(\.\d+)?|part)",  # usual endings too, so they count only after another
)
_FROM_TOOLS = (r"node_modules|bower_components|__pycache__|__pypackages__|.+\.pyc|.+\.egg-info|\.venv",)
_CLUTTER = re.compile("|".join((*_FROM_SYSTEMS, *_LOCKS, *_BACKUPS, *_FROM_TOOLS)), re.IGNORECASE | re.DOTALL)
_BACKUP = re.compile("|".join(_BACKUPS), re.IGNORECASE | re.DOTALL)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


@lru_cache(maxsize=65536)
def is_clutter(name: str) -> bool:
    """True if a file or folder is clutter, judging by its name alone."""
    return bool(_CLUTTER.fullmatch(name))


@lru_cache(maxsize=65536)
def is_backup(name: str) -> bool:
    """True for the kind of clutter that is a copy of some work, such as `plan.md.bak`."""
    return bool(_BACKUP.fullmatch(name))


def is_lock(name: str) -> bool:
    """True for the file that an editor keeps beside one that it has open. On Windows it may be unreadable."""
    return any(re.fullmatch(pattern, name) for pattern in _LOCKS)


def is_environment(folder: str | Path) -> bool:
    """True if a folder, whatever its name, is a virtual environment or has marked itself as a cache."""
    return any(os.access(f"{folder}/{mark}", os.F_OK) for mark in _ENVIRONMENT_MARKS)


SAFE_NAME_RULE = "Use up to 60 letters, digits, '-', '_' and inner dots or spaces."
_SAFE_NAME = regex.compile(r"\w(?:[\w .-]{0,58}[\w-])?")  # unlike `re`, its \w takes the vowel signs of Indic scripts
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def is_safe_name(name: str) -> bool:
    """True if the name can be a file's or a folder's on every system."""
    return bool(_SAFE_NAME.fullmatch(name)) and not _RESERVED_ON_WINDOWS.fullmatch(name) and ".." not in name


def is_utf8_name(path: str) -> bool:
    """True if the name is valid UTF-8. Any other cannot be stored, or shown to a model."""
    return path.isascii() or not re.search("[\ud800-\udfff]", path)


def with_slashes(typed: str) -> str:
    """Returns a path as a shell completes it, such as `.\\prompts\\a.md` on Windows, in the form `prompts/a.md`."""
    return typed.replace(os.sep, "/").removeprefix("./")


@lru_cache(maxsize=65536)
def normalize_path(path: str) -> str | None:
    """Returns a relative path in its simplest form, or None if it leads out. A folder keeps its last slash."""
    plain = posixpath.normpath(path)
    if plain.split("/")[0] in ("", ".", "..") or re.search(r"[\\\x00-\x1f]|^\w:", plain):
        return None
    return plain + "/" if path.endswith("/") else plain


def resolve_inside(root: Path, path: str | Path) -> Path | None:
    """Returns where the path leads once links are followed, or None if that is outside the resolved `root`."""
    real = Path(os.path.realpath(root / path))
    return real if real.is_relative_to(root) else None


def is_within(path: str, place: str) -> bool:
    """True if the path is that file, or lies in that folder. A folder ends with a slash, and neither is a pattern."""
    return path == place or (place.endswith("/") and path.startswith(place))


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or path.endswith("/")


@lru_cache(maxsize=4096)
def _compile_glob(pattern: str) -> re.Pattern[str]:
    meanings = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", re.sub(r"\*{3,}", "**", pattern + "**" * pattern.endswith("/")))
    return re.compile("".join(meanings.get(piece) or re.escape(piece) for piece in pieces))


def glob_matches(pattern: str, path: str) -> bool:
    """True if the path matches. `*` and `?` stay within a name, `**` crosses folders, and `folder/` is all in it."""
    return bool(_compile_glob(pattern).fullmatch(path))


@lru_cache(maxsize=65536)
def globs_overlap(first: str, second: str) -> bool:
    """True if some path might match both patterns. In doubt, the answer is true."""
    ones, others = ((pattern + "**" * pattern.endswith("/")).split("/") for pattern in (first, second))
    for one, other in zip(ones, others, strict=False):
        if "**" in one or "**" in other:
            return True
        if not (is_glob(one) and is_glob(other)):
            if not (glob_matches(one, other) or glob_matches(other, one)):
                return False
            continue
        a, b = re.split(r"[*?]", one), re.split(r"[*?]", other)
        if not (a[0].startswith(b[0]) or b[0].startswith(a[0])) or not (a[-1].endswith(b[-1]) or b[-1].endswith(a[-1])):
            return False
    return len(ones) == len(others)


def filter_by_glob(pattern: str, names: Sequence[str]) -> list[str]:
    """Returns the names that match the pattern. `names` must be sorted."""
    start = re.split(r"[*?]", pattern, maxsplit=1)[0]
    alike = names[bisect_left(names, start) : bisect_left(names, f"{start}\U0010ffff")]
    return list(filter(_compile_glob(pattern).fullmatch, alike))


def walk_files(
    root: Path, hidden: bool = False, but: Collection[str] = (), is_named: Callable[[str], bool] = lambda path: False
) -> Iterator[str]:
    """Yields the path from `root` to each file under it. Linked folders are not entered.

    Hidden files and clutter are left out unless `hidden` is set, though clutter is kept if `is_named` accepts its path.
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
    """Yields the outermost folders under `root` that match these patterns. Paths and patterns end with a slash."""
    for folder, folders, _ in os.walk(root) if patterns else ():
        prefix = f"{Path(folder).relative_to(root).as_posix()}/".removeprefix("./")
        paths = {name: f"{prefix}{name}/" for name in sorted(folders) if f"{prefix}{name}/" not in but}
        folders.clear()
        for name, path in paths.items():
            is_visible = not (name.startswith(".") or is_clutter(name))
            if path in patterns or (is_visible and any(glob_matches(pattern[:-1], path[:-1]) for pattern in patterns)):
                yield path
            elif is_visible:
                folders.append(name)


def literal_prefixes(pattern: str) -> Iterator[str]:
    """Yields each leading part of a pattern that ends with a plain name: `a/*/b/*.md` gives `a` and `a/*/b`."""
    names = pattern.rstrip("/").split("/")
    return ("/".join(names[:depth]) for depth, name in enumerate(names, 1) if not is_glob(name))


@lru_cache(maxsize=65536)
def natural_order(name: str) -> list[str | int]:
    """Returns a sort key that puts u2 before u10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"([0-9]{1,18})", name))]


# The scans below read .gitignore files themselves, since `status` must run no command, not even git.
GIT_EXCLUDE_FILE = ".git/info/exclude"
TRACKED_FILE = ".git/info/onetask-tracked"  # the paths that git had when the work began, each ended by a NUL


class _IgnoreRule(NamedTuple):
    pattern: re.Pattern[str]
    ignores: bool
    only_folders: bool


_IgnoreRules = tuple[tuple[str, list[_IgnoreRule]], ...]  # each with its folder, the innermost first


@dataclass
class FolderScan:
    """A folder's files, sorted into work and the rest. Paths are relative to it, and a link counts as a file."""

    kept: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # a folder stands for all that it holds
    repositories: list[str] = field(default_factory=list)  # each `.git`
    skipped_folders: list[str] = field(default_factory=list)  # the other folders that were not entered


def scan_repository(folder: Path, patterns: Sequence[str]) -> FolderScan:
    """Scans a repository for the files that git would commit. `patterns` act as a .gitignore of the lowest rank.

    Submodules are left out. Clutter is ignored, unless a `!` line brings it back.
    """
    submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", read_unless_link(folder / ".gitmodules"))
    excluded = read_unless_link(folder / GIT_EXCLUDE_FILE)
    outermost = [*patterns, excluded, *map(gitignore_pattern, submodules), ".onetask-????????.tmp"]
    found = _scan(folder, (("", _compile_gitignore("\n".join(outermost))),), lambda path: False, uses_git=True)
    if not folder.is_symlink():
        hidden = (folder / one for one in sorted(initially_tracked(folder) - {*found.kept}))
        present = (one for one in hidden if one.is_symlink() or one.is_file())
        unlinked = (one for one in present if resolve_inside(folder, one.parent) == one.parent)
        found.kept += [one.relative_to(folder).as_posix() for one in unlinked]
    return found


def scan_output(folder: Path, is_named: Callable[[str], bool]) -> FolderScan:
    """Scans a folder that a step writes, and that is not a repository. Hidden folders are not entered.

    Only dependencies, caches, locks and system files are ignored, and never a path that `is_named` accepts. No
    .gitignore is read and backups are kept, since an agent could use either to hide its work from its judge.
    """
    return _scan(folder, (), lambda path: is_backup(path.rpartition("/")[2]) or is_named(path), uses_git=False)


def _scan(folder: Path, outermost: _IgnoreRules, is_exempt: Callable[[str], bool], uses_git: bool) -> FolderScan:
    found = FolderScan()

    def visit(start: str, rules: _IgnoreRules) -> None:
        if uses_git and (own := read_unless_link(folder / start / ".gitignore")):
            rules = ((start, _compile_gitignore(own)), *rules)
        for entry in sorted_entries(folder / start):
            path, is_folder = start + entry.name, entry.is_dir(follow_symlinks=False)
            if is_git_folder(entry.name):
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


def initially_tracked(folder: Path) -> set[str]:
    """Returns the paths that git tracked when the work began. They count as work even if a rule ignores them."""
    with suppress(OSError):
        return {*os.fsdecode((folder / TRACKED_FILE).read_bytes()).split("\0")[:-1]}
    return set()


def is_git_folder(name: str) -> bool:
    """True for `.git`, in any spelling that some file system takes for it. Git refuses the same names."""
    return name.lower().rstrip(". ") in (".git", "git~1")


def gitignore_pattern(path: str) -> str:
    """Returns the .gitignore pattern that matches just this path."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")


def _is_ignored(entry: os.DirEntry[str], path: str, is_folder: bool, rules: _IgnoreRules) -> bool:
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
def _compile_gitignore(text: str) -> list[_IgnoreRule]:
    """Reads each line as a glob. pathspec is not used, since it lets `!name` bring back more than git does."""
    from wcmatch import glob  # on first use: most workflows have no repository

    rules, flags = [], glob.GLOBSTAR | glob.DOTGLOB | glob.CASE | glob.FORCEUNIX
    for line in (re.sub(r"(?<!\\) +$", "", line) for line in text.splitlines()):
        body = line.removeprefix("!").removesuffix("/")
        if body and not line.startswith("#") and not body.endswith("\\"):
            pattern = glob.translate(body.removeprefix("/") if "/" in body else f"**/{body}", flags=flags)[0]
            rules += [_IgnoreRule(re.compile(one), not line.startswith("!"), line.endswith("/")) for one in pattern]
    return rules


def sorted_entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def read_unless_link(path: Path) -> str:
    """Returns a file's text, or nothing. A link is not followed, since an agent could point one at a hidden file."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= limits.FILE_BYTES:
            return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    return ""
