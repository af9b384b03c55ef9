"""Recognises the user's `.env` files and private keys, and hides them from agents."""

import os
import re
import stat
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from onetask.project import Project, WorkspacePaths, cache_folder, limits
from onetask.project.files import digest_bytes, digest_file, fingerprint, write_atomic
from onetask.sandbox.toolchains import home_secrets

_SETTINGS = re.compile(
    r"\.(env|envrc|flaskenv|dev\.vars)([._~ -].*)?|.+\.(env|envrc)(~|\.txt)?"
    r"|(.+\.)?env\.(local|dev|development|test|staging|prod|production|secrets?|bak|backup|old|orig|save)",
    re.I,
)
_TEMPLATE = re.compile(r"(.*[._-])?(example|sample|template|tmpl|tpl|dist|schema|d\.ts)(\.(env|envrc|txt|md))?", re.I)
_KEY_STORE = re.compile(
    r"(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|master\.key|\.netrc|\.pypirc|\.git-credentials|.*\.(p12|pfx|jks|keystore|ppk))"
    r"(\.(bak|old|orig)|~)?",
    re.I,
)
_MAY_BE_KEY = re.compile(r"id_.*|.*\.(pem|key|p8|pk8|der|asc|priv|crt)(\.(bak|old|orig)|~)?", re.I)
_MAY_BE_SETTINGS = re.compile(r"(?!.*\.((ba|z)?sh|py|rb|js|lua|r|mk)$)(.*\.)?env(rc)?([.~].*)?", re.I)  # but no script
_START = rb"\A[\x80-\xff]{0,3}\s*(#[^\n]*\n\s*)*"  # a byte order mark and comments
_STARTS_AS_SETTINGS = re.compile(_START + rb"(# ?)?(export )?[A-Za-z_]\w* ?=")
_STARTS_AS_KEY = re.compile(_START + rb"(----[- ]BEGIN |Bag Attributes|AGE-SECRET-KEY-|PuTTY-User-Key-File-)")
_KEY_LINE = rb"----[- ]BEGIN [A-Z0-9 ]*PRIVATE KEY"
_HOLDS_KEY = re.compile(_KEY_LINE + rb"|AGE-SECRET-KEY-1|PuTTY-User-Key-File-")
_BINARY_KEY = re.compile(rb"\x30(\x82..|\x81.|.)\x02\x01[\x00\x01]", re.S)
_SERVICE_ACCOUNT = re.compile(_START + rb'[{\[](?s:.*)"private_key"\s*:\s*"' + _KEY_LINE)
_HEAD_BYTES = 65536
# What is in these was published, or is git's own.
_NOT_SEARCHED = frozenset(("node_modules", "site-packages", "dist-packages", "__pycache__", ".git"))
_NO_FILES = ("/proc", "/sys", "/dev")
_SETTLED_NANOSECONDS = 2 * 10**9  # a folder that changed more recently may change again within one tick of its clock


def is_secret(name: str, content: bytes) -> bool:
    """True if a file of this name, without its folder, and this content is an `.env` file or a private key."""
    if _KEY_STORE.fullmatch(name) or (_SETTINGS.fullmatch(name) and not _TEMPLATE.fullmatch(name)):
        return True
    head = content[:_HEAD_BYTES]
    text = head.replace(b"\0", b"")  # so that UTF-16 reads as ASCII
    if _MAY_BE_SETTINGS.fullmatch(name) and not _TEMPLATE.fullmatch(name) and _STARTS_AS_SETTINGS.match(text):
        return True
    if _MAY_BE_KEY.fullmatch(name):
        return bool(_HOLDS_KEY.search(text) or _BINARY_KEY.match(head))
    return bool((_STARTS_AS_KEY.match(text) and _HOLDS_KEY.search(text)) or _SERVICE_ACCOUNT.match(text))


def is_secret_file(path: str | Path) -> bool:
    """True if the file is secret under its own name, or under that of the file that it links to."""
    real = os.path.realpath(path) if os.path.islink(path) else path  # noqa: PTH114
    names, head = {os.path.basename(path), os.path.basename(real)}, _head(path)  # noqa: PTH119
    return any(is_secret(name, head) for name in names)


def find_secrets(places: Iterable[Path], but: Iterable[Path], reads_files: bool = True) -> Iterator[Path]:
    """Yields each secret in these places, whoever made it, and each folder that cannot be searched.

    Linked folders are not entered, nor are those in `but`. A folder that has not changed costs one `stat` the next
    time. Without `reads_files`, only its symbolic links are looked at.
    """
    left_out, waiting = {*map(str, but), *_NO_FILES}, []
    for place in places:
        if not place.is_file():
            waiting.append(str(place))
        elif is_secret_file(place):
            yield place
    while waiting:
        try:
            listing = _listing(folder := waiting.pop())
        except PermissionError:
            yield Path(folder)
        except OSError:
            continue
        else:
            waiting += [one for one in listing.folders if one not in left_out]
            suspects = listing.suspect_links + (listing.suspect_files if reads_files else [])
            yield from (Path(one) for one in suspects if os.path.isfile(one) and is_secret_file(one))  # noqa: PTH113


@dataclass
class _Listing:
    version: tuple[int, int, int] | None
    folders: list[str]
    files: list[str]
    suspect_links: list[str]

    @cached_property
    def suspect_files(self) -> list[str]:
        return list(filter(_is_suspect, self.files))


_listings: dict[str, _Listing] = {}


def _listing(folder: str) -> _Listing:
    found = os.stat(folder)  # noqa: PTH116 - a Path costs more than the stat
    version = found.st_ino, found.st_mtime_ns, found.st_ctime_ns
    if (known := _listings.get(folder)) and known.version == version:
        return known
    if not os.access(folder, os.X_OK):
        raise PermissionError(folder)
    listing = _Listing(version if time.time_ns() - found.st_ctime_ns > _SETTLED_NANOSECONDS else None, [], [], [])
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                listing.folders.extend(() if entry.name in _NOT_SEARCHED else (entry.path,))
            elif not entry.is_symlink():
                listing.files.append(entry.path)
            elif _is_suspect(entry.path):
                listing.suspect_links.append(entry.path)
    _listings[folder] = listing
    return listing


def _is_suspect(path: str) -> bool:
    """True for a file that is secret, or has a name under which an edit could make it so."""
    name = os.path.basename(path)  # noqa: PTH119
    return bool(_MAY_BE_KEY.fullmatch(name) or _MAY_BE_SETTINGS.fullmatch(name) or is_secret(name, _head(path)))


def _head(path: str | Path) -> bytes:
    """Returns the start of a regular file. A pipe is not opened, since that would wait for its writer."""
    with suppress(OSError):
        if stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(_HEAD_BYTES)
    return b""


_MADE_BY_AGENTS = "made-by-agents"  # a folder with an empty file for the digest of each such secret


@dataclass(frozen=True)
class Secrets:
    """Decides which secrets are hidden from agents: the user's, but not those that an agent made itself.

    An agent's own are known by their content, so one is hidden as soon as a person types a key into it.
    """

    project: Project

    def hides(self, name: str, content: bytes) -> bool:
        """True if a file at this path, with this content, is a secret of the user's."""
        return is_secret(PurePosixPath(name).name, content) and not self._is_agents_own(content)

    def hides_file(self, path: Path) -> bool:
        """Like `hides`, for a file on disk or a link to one."""
        try:
            return is_secret_file(path) and path.is_file() and not self._is_agents_own(path.read_bytes())
        except OSError as error:
            return isinstance(error, PermissionError)

    def remember(self, name: str, content: bytes) -> None:
        """Notes that an agent wrote this, if it would otherwise be hidden."""
        if self.hides(name, content):
            write_atomic(self.project.private(_MADE_BY_AGENTS, digest_bytes(content)), b"", synced=False)
            with suppress(OSError):
                write_atomic(cache_folder() / _MADE_BY_AGENTS / digest_bytes(content), b"", synced=False)

    def remember_recorded(self, workspace: WorkspacePaths, written: Mapping[str, Collection[str]]) -> None:
        """Notes the files of a workspace that still have a digest with which an agent wrote them.

        An agent's copy of a secret of the user's is left out, since noting its content would show the original too.
        """
        hidden = (path for path in written if self.hides_file(workspace.folder / path))
        own = {workspace.folder / path for path in hidden if digest_file(workspace.folder / path) in written[path]}
        if not own:
            return
        elsewhere = (self.project.root / ".onetask", workspace.folder.parent)
        users = set()
        for file in {*find_secrets([self.project.root, workspace.folder], elsewhere)} - own:
            with suppress(OSError):
                users.add(digest_file(file))
        for file in own:
            if digest_file(file) not in users:
                self.remember(file.name, file.read_bytes())

    def within(self, places: Sequence[Path], reads_files: bool = True) -> list[Path]:
        """Returns every file and folder to hide in these places. For a link, that is the file to which it leads."""
        history = self.project.root / ".onetask/history"  # it has copies of what was in workspaces
        skipped = [history, *(one for place in places for one in home_secrets(place))]
        named = find_secrets(places, skipped, reads_files)
        found = [one for one in named if os.path.isdir(one) or self.hides_file(one)]  # noqa: PTH112
        hidden = {one.resolve() if one.is_symlink() and one not in places else one for one in found}
        hidden |= {*_hard_links(hidden, places), *([history] if history.is_dir() else [])}
        return sorted(one for one in hidden if any(map(one.is_relative_to, places)))

    @property
    def has_agents_own(self) -> bool:
        """True if an agent has ever made one."""
        return any(folder.exists() for folder in self._registries)

    @property
    def _registries(self) -> tuple[Path, Path]:
        """The folders that list agents' own secrets: one for workers on other machines, one for other projects."""
        return self.project.root / ".onetask" / _MADE_BY_AGENTS, cache_folder() / _MADE_BY_AGENTS

    def _is_agents_own(self, content: bytes) -> bool:
        return any((folder / digest_bytes(content)).exists() for folder in self._registries)


def _hard_links(files: Iterable[Path], places: Sequence[Path]) -> list[Path]:
    """Returns the hard links to these files. There rarely are any, and only then is every folder read."""
    linked, found = set(), []
    for file in files:
        with suppress(OSError):
            if file.is_file() and (status := file.stat()).st_nlink > 1:
                linked.add((status.st_dev, status.st_ino))
    for folder, _, names in (row for place in places if linked for row in os.walk(place)):
        for path in (Path(folder, name) for name in names):
            with suppress(OSError):
                found += [path] if ((status := path.lstat()).st_dev, status.st_ino) in linked else []
    return found


_MASK = "[hidden]"
_RUNS_GIT = re.compile(r"(?<![\w.-])git\s")
_SETTING_NAME = re.compile(r"^\s*(?:export\s+)?([A-Za-z_][\w.]*)\s*=", re.M)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----).*?(?=-----END |\Z)", re.S)


def mask_history(command: str, output: str, hidden: Iterable[Path]) -> str:
    """Returns a git command's output without private keys, or the values that it gives to a hidden file's names.

    It goes by name, so earlier values are masked too. It stops an accident, but not a command that encodes its output.
    """
    if not _RUNS_GIT.search(command):
        return output
    names, lines = set[str](), set[str]()
    for path in hidden:
        with suppress(OSError):
            if path.stat().st_size <= limits.FILE_BYTES:
                text = path.read_text(encoding="utf-8-sig", errors="replace")
                names.update(_SETTING_NAME.findall(text))
                lines.update(line.strip() for line in text.splitlines() if re.search(r"\w\s+=\s*\S", line))
    for line in lines:  # by name alone, `NAME = value` would match source code too
        output = output.replace(line, f"{line.partition('=')[0]}= {_MASK}")
    if names:
        output = re.sub(rf"\b({'|'.join(map(re.escape, names))})=\S.*", rf"\1={_MASK}", output)
    return _PRIVATE_KEY.sub(rf"\1\n{_MASK}\n", output)


_MARK_UNCHANGED = """export GIT_INDEX_FILE="$0" GIT_LITERAL_PATHSPECS=1
git ls-files -z -- "$@" | git -c core.hooksPath=/dev/null update-index -z --assume-unchanged --stdin"""
Run = Callable[[list[str], Path, Path], None]  # runs `sh -c` with these words in a folder, where it may write another


class GitIndexes:
    """Keeps git from taking a hidden file for a changed one, by showing it an index that marks it as unchanged.

    The copies are made in `scratch`, once for each state of the real index.
    """

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._copies: dict[object, Path | None] = {}

    def stand_ins(self, hidden: Iterable[Path], run: Run) -> dict[Path, Path]:
        """Returns a stand-in for each index that tracks one of these files."""
        by_repository: dict[Path, list[str]] = {}
        for file in hidden:
            if top := next((one for one in file.parents if os.path.lexists(one / ".git")), None):
                by_repository.setdefault(top, []).append(file.relative_to(top).as_posix())
        found: dict[Path, Path] = {}
        for top, names in by_repository.items():
            index = _index_of(top)
            if (key := (index, fingerprint(index), *names)) not in self._copies:
                self._copies[key] = self._marked_copy(top, index, names, run) if key[1] else None
            found |= {index: copy} if (copy := self._copies[key]) else {}
        return found

    def _marked_copy(self, top: Path, index: Path, names: list[str], run: Run) -> Path | None:
        content = index.read_bytes()
        lists_whole_paths = content[4:8] != b"\0\0\0\4"
        may_track = not lists_whole_paths or any(os.fsencode(name) + b"\0" in content for name in names)
        if not (content.startswith(b"DIRC") and may_track):
            return None
        copy = Path(tempfile.mkdtemp(dir=self._scratch), "index")
        copy.write_bytes(content)
        os.utime(copy, ns=(index.stat().st_mtime_ns,) * 2)  # git looks again at files that are as new as its index
        run([_MARK_UNCHANGED, str(copy), *names], top, copy.parent)
        return copy if copy.is_file() and not copy.is_symlink() else None


def _index_of(top: Path) -> Path:
    """Returns the path of a repository's index. In a worktree or submodule, `.git` is a file that names a folder."""
    folder = top / ".git"
    with suppress(OSError, ValueError):
        folder = top / folder.read_text().removeprefix("gitdir:").strip() if folder.is_file() else folder
    return Path(os.path.realpath(folder / "index"))
