"""Leases, which let a worker take over from a silent one, and keep that one from writing if it was only frozen.

Each attempt at a job has a lease, which is a file, and a later attempt deletes it. An audit hook looks for that file
before each of the attempt's writes, so no code that writes, a library's included, has to know of leases.
"""

import errno
import json
import os
import shutil
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from onetask.project import Project
from onetask.project.files import APPEND_EVENT, digest, fingerprint, remove_temporary_files, write_atomic
from onetask.project.locks import Lock, holder
from onetask.project.paths import resolve_inside, walk_files
from onetask.store.markers import MARKER_SUFFIX, adapt_marker_to_copy

_ENDED = ".ended"
_LOCK_SECONDS = 1
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_CHANGES = ("remove", "rmdir", "mkdir", "truncate", "chmod", "utime", "rename", "link", "symlink")
_GUARDED = frozenset({"open", APPEND_EVENT, "subprocess.Popen", "shutil.rmtree", *(f"os.{one}" for one in _CHANGES)})
_current: ContextVar["Lease | None"] = ContextVar("lease", default=None)


class Fenced(OSError):
    """A write was refused, because its worker no longer has the lease."""

    def __init__(self) -> None:
        super().__init__(errno.ESTALE, "Another worker has taken this work over")


@dataclass
class Lease:
    """One attempt's right to write in the project."""

    root: str  # the project's folder
    file: Path
    own_ending: str  # of the files that only this worker writes
    silent_holders: set[str]  # of earlier leases that were never ended; they may yet wake

    @classmethod
    def take(cls, project: Project, place: str, epoch: str, worker: str) -> Self:
        """Take the lease on a place, and delete all earlier ones. `epoch` must sort after theirs.

        The latest lease stays even after it ends, to turn away an earlier attempt that comes late.
        """
        folder = project.private("cluster", "leases", digest(place))
        silent_holders = _silent_holders(folder)
        write_atomic(file := folder / epoch, json.dumps([holder(), *silent_holders]), synced=False)
        others = [one for one in folder.glob("[0-9]*") if one != file]
        if any(one.name > epoch for one in others):
            file.unlink(missing_ok=True)
            raise Fenced
        silent_holders |= _silent_holders(folder, but=file)
        for one in others:
            one.unlink(missing_ok=True)
        return cls(f"{project.root}{os.sep}", file, f"-{worker}.jsonl", silent_holders)

    @property
    def is_held(self) -> bool:
        try:
            os.close(os.open(self.file, os.O_RDONLY))  # NFS asks its server at an open, and may not at a stat
        except OSError as error:
            return error.errno not in (errno.ENOENT, errno.ESTALE)
        return True

    def end(self) -> None:
        with suppress(FileNotFoundError):
            self.file.rename(f"{self.file}{_ENDED}")

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Refuse writes once the lease is gone, also in the tasks and threads that are started within."""
        _add_hook()
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def covers(self, event: str, args: tuple[Any, ...]) -> bool:
        """Return whether this audit event may change a file of the project that another worker could be using."""
        if event == "open" and not args[2] & _WRITING:
            return False
        path = args[1] if event in ("os.rename", "os.link", "os.symlink") else args[0]
        if event == "subprocess.Popen" or isinstance(path, int) or not os.path.isabs(name := os.fsdecode(path)):  # noqa: PTH117
            return True
        is_own = name.endswith(self.own_ending) or (event == "os.remove" and name.endswith(".tmp"))
        return name.startswith(self.root) and not is_own


def _silent_holders(folder: Path, but: Path | None = None) -> set[str]:
    found = set[str]()
    for file in (one for one in folder.glob("[0-9]*") if one != but and one.suffix != _ENDED):
        with suppress(FileNotFoundError):
            try:
                found.update(json.loads(file.read_bytes()))
            except ValueError:  # as after a power cut
                found.add("")
    return found


@cache
def _add_hook() -> None:
    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in _GUARDED and (lease := _current.get()) and lease.covers(event, args) and not lease.is_held:
            raise Fenced

    sys.addaudithook(hook)


def take_over(places: Sequence[Path], holders: Collection[str]) -> bool:
    """Take from silent workers what they still hold in these places: locks, temporary files, open files and mounts.

    Returns False, with nothing done, if someone else's run is at work there. Doing it twice does no harm.
    """
    with ExitStack() as held:
        stuck = []
        # A worker may have frozen with only the local half of a lock, so the project need not have its file.
        named = (place for place in places if place.suffix == ".lock" and place.parents[1].name == "locks")
        for path in dict.fromkeys([*named, *_runtime_files(places, "*.lock", "locks")]):
            try:
                _hold(path, held)
            except TimeoutError:
                stuck.append(path)
        marks = (path.with_suffix(".began") for path in stuck)
        if any(mark.is_file() and mark.read_text() not in holders for mark in marks):
            return False
        for path in stuck:
            Lock(path).break_open()
            _hold(path, held)
        for place in places:
            remove_temporary_files(place)  # so that renaming one into place fails
        markers = _runtime_files(places, f"*{MARKER_SUFFIX}", "journals")
        for journals in {one.parents[1] for one in markers}:
            _replace_workspace(journals, [one for one in markers if one.parents[1] == journals], is_alive=bool(stuck))
        for path in _under(places, "*.jsonl"):  # so that an append goes to a file that has no name
            if not path.is_symlink() and not any(_workspaces_above(path)):
                write_atomic(path, path.read_bytes())
    return True


def _hold(path: Path, held: ExitStack) -> None:
    lock = Lock(path)
    lock.acquire(_LOCK_SECONDS)
    held.callback(lock.release)


def _under(places: Sequence[Path], pattern: str) -> list[Path]:
    found = (path for place in places for path in (place, *place.rglob(pattern)))
    return [path for path in found if path.match(pattern) and path.is_file()]


def _runtime_files(places: Sequence[Path], pattern: str, folder: str) -> list[Path]:
    """Return the matching files in that folder of `.onetask/`, and not an agent's files with names like theirs."""
    found = (path for path in _under(places, pattern) if f"/.onetask/{folder}/" in path.as_posix())
    return [path for path in found if not any(_workspaces_above(path))]


def _workspaces_above(path: Path) -> Iterator[Path]:
    return (one for one in path.parents if one.name and one.with_name(f"{one.name}.record.jsonl").is_file())


def _replace_workspace(journals: Path, markers: Sequence[Path], is_alive: bool) -> None:
    """Replace a workspace with a copy, since a shell command may still be at work in a sandbox that has mounted it."""
    root, name = journals.parents[2], journals.name
    folder = (root / "workspaces" / name).resolve()
    aside = folder.with_name(f".{name}.takeover")
    before = _fingerprints(folder)
    if folder.exists():
        shutil.rmtree(aside, ignore_errors=True)
        shutil.copytree(folder, aside / "new", symlinks=True, ignore=_special_files)
        folder.rename(aside / "old")
    if (aside / "new").exists():
        (aside / "new").rename(folder)
    for path, mark in _fingerprints(aside / "old").items():
        if mark and mark != before.get(path):  # saved during the copy
            with suppress(FileNotFoundError):
                if resolve_inside(folder, path) == folder / path:  # the copy may have a link where this has a folder
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(aside / "old" / path, folder / path, follow_symlinks=False)
    for marker in markers:
        adapt_marker_to_copy(marker, aside / "old", folder, is_alive)
    shutil.rmtree(aside, ignore_errors=True)


def _fingerprints(folder: Path) -> dict[str, object]:
    return {
        path: fingerprint(folder / path) for path in walk_files(folder, hidden=True) if not (folder / path).is_symlink()
    }


def _special_files(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [one.name for one in paths if not (one.is_symlink() or one.is_file() or one.is_dir())]
