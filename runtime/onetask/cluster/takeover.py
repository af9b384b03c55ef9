"""Taking from a silent worker what it held when its lease was deleted: drafts, open files, locks and mounts."""

from __future__ import annotations

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from onetask.project.files import fingerprint, sweep, write_atomic
from onetask.project.locks import Lock
from onetask.project.paths import inside, walk
from onetask.workflow.in_place import MARKER, carry_over

_LOCK_SECONDS = 1


def take_over(places: Sequence[Path], holders: Collection[str]) -> bool:
    """Returns False, with nothing done, if someone else's run is at work there. Doing it twice does no harm."""
    with ExitStack() as held:
        stuck = []
        for path in _own(places, "*.lock", "locks"):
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
            sweep(place)  # so that the rename of a draft fails
        markers = _own(places, f"*{MARKER}", "journals")
        for journals in {one.parents[1] for one in markers}:
            _replace_workspace(journals, [one for one in markers if one.parents[1] == journals], is_alive=bool(stuck))
        for path in _under(places, "*.jsonl"):  # so that an append goes to a file that has no name
            if not path.is_symlink() and not any(path.is_relative_to(one) for one in _workspaces_above(path)):
                write_atomic(path, path.read_bytes())
    return True


def _hold(path: Path, held: ExitStack) -> None:
    lock = Lock(path)
    lock.acquire(_LOCK_SECONDS)
    held.callback(lock.release)


def _under(places: Sequence[Path], pattern: str) -> list[Path]:
    found = (path for place in places for path in (place, *place.rglob(pattern)))
    return [path for path in found if path.match(pattern) and path.is_file()]


def _own(places: Sequence[Path], pattern: str, shelf: str) -> list[Path]:
    """The runtime's, and not an agent's files with names like theirs."""
    found = (path for path in _under(places, pattern) if f"/.onetask/{shelf}/" in path.as_posix())
    return [path for path in found if not any(_workspaces_above(path))]


def _workspaces_above(path: Path) -> Iterator[Path]:
    return (one for one in path.parents if one.name and one.with_name(f"{one.name}.record.jsonl").is_file())


def _replace_workspace(journals: Path, markers: Sequence[Path], is_alive: bool) -> None:
    """A command may still be at work there. Its sandbox has mounted the folder, so the work goes on in a copy."""
    root, name = journals.parents[2], journals.name
    folder = (root / "workspaces" / name).resolve()
    aside = folder.with_name(f".{name}.takeover")
    before = _fingerprints(folder)
    if folder.exists():
        shutil.rmtree(aside, ignore_errors=True)
        shutil.copytree(folder, aside / "new", symlinks=True, ignore=_specials)
        folder.rename(aside / "old")
    if (aside / "new").exists():
        (aside / "new").rename(folder)
    for path, mark in _fingerprints(aside / "old").items():
        if mark and mark != before.get(path):  # saved during the copy
            with suppress(FileNotFoundError):
                if inside(folder, path) == folder / path:  # the copy may have a link where this has a folder
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(aside / "old" / path, folder / path, follow_symlinks=False)
    for marker in markers:
        carry_over(marker, aside / "old", folder, is_alive)
    shutil.rmtree(aside, ignore_errors=True)


def _fingerprints(folder: Path) -> dict[str, object]:
    return {path: fingerprint(folder / path) for path in walk(folder, hidden=True) if not (folder / path).is_symlink()}


def _specials(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [one.name for one in paths if not (one.is_symlink() or one.is_file() or one.is_dir())]
