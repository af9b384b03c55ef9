"""Tracks which files an agent or a shell command changed, to tell them from a person's edits."""

from __future__ import annotations

import json
import math
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onetask.engine.snapshot import Snapshot
from onetask.errors import BadInput
from onetask.events import Notice
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.files import FORMAT, digest, digest_bytes, retry_if_deleted, write_atomic
from onetask.project.paths import is_utf8_name, is_within, resolve_inside, walk_files
from onetask.sandbox import Writable
from onetask.store.record import save_version
from onetask.tools.scope import CommandState

MARKER_SUFFIX = ".shell"  # the ending of a file that lies among the journals for as long as a command may be at work
_MOST_BARRED = 500  # each is a mount, so beyond this their folders are barred instead


@dataclass
class ChangeTracker:
    state: Snapshot
    writes: Sequence[str]
    claim: Mapping[str, Any]  # the rest of a `claimed` line
    is_off_limits: Callable[[Content], bool]

    def __post_init__(self) -> None:
        self._launches: list[CommandState] = []
        self._watched, self._seen = list[str](), dict[str, str]()
        self._unsaved: set[str] = set()  # what history has no copy of, and no command made
        self._authored: set[str] = set()  # what a person or a file tool wrote last
        self._doubtful: set[str] = set()  # what appeared beside a background command, and may be a person's
        self._hidden: set[str] = set()  # what was ignored before the agent changed a .gitignore
        self._marker = self.state.workspace.journals(self.state.record.id) / f"{digest(self.claim)}{MARKER_SUFFIX}"

    @contextmanager
    def for_command(self, launch: CommandState) -> Iterator[Writable]:
        self._watched = [place for place in self.writes if place.endswith("/") or not launch.stages]
        self.state.hear_decisions()
        self.claim_uncovered()
        if self._launches:
            self.settle()
        else:
            self._save(self._changed())
            marker = {"format": FORMAT, "watched": self._watched, "seen": self._seen, "claim": self.claim}
            retry_if_deleted(lambda: write_atomic(self._marker, json.dumps(marker)))
        self._launches.append(launch)
        launch.settle = self.settle
        try:
            yield self._writable()
        finally:
            self.settle()
            self._launches.remove(launch)
            if not self._launches:
                self._marker.unlink(missing_ok=True)

    def claim_before_saving(self, path: str, old: Content | None, raw: bytes) -> None:
        """Keep the old content and the new, and record that the new is the runtime's."""
        project, name = self.state.workspace.project, self.state.workspace.file_name(path)
        if path.endswith("/.gitignore"):
            self._hidden.update(self.state.files.sorted_out().ignored)
        if old:
            self.state.record.save_edit(old)
            save_version(project, name, old.raw)
        save_version(project, name, raw, synced=False)  # now, since a person's next save would leave no copy
        self.state.record.add("claimed", **self.claim, path=path, digest=digest_bytes(raw))
        self._authored.add(path)
        if path in self._doubtful:
            self._doubtful.remove(path)
            said = f"{path} was saved while a background command ran, and the agent has now replaced it"
            self.state.session.sink(Notice(f"{said}. If it was yours: agents log {name}"))

    def claim_uncovered(self) -> None:
        """Else what the agent has stopped ignoring would be taken for a person's edit."""
        if tops := tuple(f"{one}/" for one in self._hidden):
            kept = self.state.files.sorted_out().kept
            _claim(self.state, (path for path in kept if f"{path}/".startswith(tops)), self.claim)
            self._hidden.clear()

    def settle(self) -> None:
        """What changes while a command lives is its doing. But a server rarely touches a file that someone wrote."""
        if not self._launches:
            return
        changed, is_unattended = self._changed(), all(one.is_background for one in self._launches)
        theirs = self._authored.intersection(changed) if is_unattended else set()
        self._save(theirs)
        ours = [path for path in changed if path not in theirs]
        undone = _undo_what_cannot_stay(self.state, ours)
        for launch in self._launches:
            launch.undone += undone
        claim = {**self.claim, "in_background": True} if is_unattended else self.claim
        claimed = _claim(self.state, (path for path in ours if path not in undone), claim)
        self._authored -= claimed
        self._doubtful = self._doubtful | claimed if is_unattended else self._doubtful - claimed

    def _save(self, paths: Iterable[str]) -> None:
        for path in paths:
            if (content := _read(self.state, path)) is None:
                self._unsaved.add(path)
                continue
            self._unsaved.discard(path)
            self.state.record.save_edit(content)
            is_own = self.state.record.is_own(path, content.digest)
            is_in_git = is_own and bool((kept := self.state.workflow.repository) and path.startswith(kept.folder))
            save_version(self.state.workspace.project, self.state.workspace.file_name(path), content.raw, not is_in_git)
            if not is_own:
                self._authored.add(path)

    def _changed(self) -> list[str]:
        marks = _marks(self.state, self._watched)
        changed, self._seen = [path for path in marks if marks[path] != self._seen.get(path)], marks
        return changed

    def _writable(self) -> Writable:
        root = self.state.files.root

        def real(places: Iterable[str]) -> list[Path]:
            """A place that is reached by a link is left out, since a mount would lead there too."""
            return [root / one for one in places if resolve_inside(root, one) == root / one]

        contents = filter(None, (_read(self.state, path) for path in self._seen))
        held = {*self._unsaved.intersection(self._seen), *(one.path for one in contents if self.is_off_limits(one))}
        folders = real(place for place in self.writes if place.endswith("/"))
        files = real(place for place in self.writes if not place.endswith("/") and place not in held)
        files = [one for one in files if not any(map(one.is_relative_to, folders))]
        for folder in (*folders, *(one.parent for one in files)):
            folder.mkdir(parents=True, exist_ok=True)
        barred = {one for one in real(held) if any(map(one.is_relative_to, folders))}
        while len(barred) > _MOST_BARRED and not barred <= {*folders}:
            barred = {one if one in folders else one.parent for one in barred}
        return Writable(folders, files, sorted(barred), self._marker)


def claim_after_kill(state: Snapshot) -> None:
    """What a killed command left is the runtime's. A file saved after its marker's last touch is a person's."""
    for path in state.workspace.journals(state.record.id).glob(f"*{MARKER_SUFFIX}"):
        with suppress(ValueError, KeyError):
            marker, until = json.loads(path.read_bytes()), path.stat().st_mtime_ns
            marks = ((one, mark) for one, mark in _marks(state, marker["watched"]).items() if _saved_at(mark) <= until)
            changed = [one for one, mark in marks if not _is_as_seen(mark, marker["seen"].get(one))]
            undone = _undo_what_cannot_stay(state, changed)
            _claim(state, (one for one in changed if one not in undone), marker["claim"])
        path.unlink()
    state.files.refresh()


def adapt_marker_to_copy(path: Path, old: Path, copy: Path, is_alive: bool) -> None:
    """Have the marker say of a copy of the workspace what it said of the old one. A live command may write till now."""
    with suppress(ValueError, KeyError):
        marker, until = json.loads(path.read_bytes()), math.inf if is_alive else path.stat().st_mtime_ns
        for name in {*walk_files(old, hidden=True), *marker["seen"]}:
            with suppress(OSError):
                if _is_as_seen(mark := _mark(old / name), marker["seen"].get(name)) or _saved_at(mark) > until:
                    marker["seen"][name] = _mark(copy / name)
        write_atomic(path, json.dumps(marker))


def _claim(state: Snapshot, paths: Iterable[str], claim: Mapping[str, Any]) -> set[str]:
    contents = filter(None, (_read(state, path) for path in paths))
    new = [one for one in contents if not state.record.is_own(one.path, one.digest)]
    new = [one for one in new if state.record.edits.get(one.path) != one.digest]  # a person's that was only touched
    for content in new:
        save_version(state.workspace.project, state.workspace.file_name(content.path), content.raw, synced=False)
    state.record.add_all("claimed", [{**claim, "path": one.path, "digest": one.digest} for one in new])
    return {one.path for one in new}


def _marks(state: Snapshot, places: Sequence[str]) -> dict[str, str]:
    """Return the mark of each file of the work in these places, and of each `.git`."""
    marks, kept, listed = {}, state.workflow.repository, state.files.sorted_out()
    paths = {path for path in (*listed.kept, *listed.repositories) if any(is_within(path, one) for one in places)}
    for place in (place for place in places if not (kept and place.startswith(kept.folder))):
        if not place.endswith("/"):
            paths.add(place)
        elif not any(is_within(path, place) for path in paths):  # the workflow's patterns do not foresee every path
            found = state.files.sort_output(place)
            paths.update(place + path for path in (*found.kept, *found.repositories))
    for path in sorted(paths):
        with suppress(FileNotFoundError, NotADirectoryError):
            marks[path] = _mark(state.files.root / path)
    return marks


def _mark(path: Path) -> str:
    """Return what changes when a file is saved, beginning with the time at which it last was.

    That is the later of two times: a program can set `st_mtime` back, and on Windows `st_ctime` is that of creation.
    """
    found = path.lstat()
    return f"{max(found.st_ctime_ns, found.st_mtime_ns)} {found.st_ino} {found.st_size} {found.st_mtime_ns}"


def _saved_at(mark: str) -> int:
    return int(mark.split()[0])


def _is_as_seen(mark: str, seen: str | None) -> bool:
    """Return whether a mark is the one in a stored marker, which may lack the last field."""
    return seen in (mark, mark.rpartition(" ")[0])


def _read(state: Snapshot, path: str) -> Content | None:
    """None for what history cannot keep: a file too large or oddly named, a link to outside, or a repository."""
    with suppress(BadInput):
        return state.files.latest(path) if is_utf8_name(path) else None
    return None


def _undo_what_cannot_stay(state: Snapshot, paths: Iterable[str]) -> list[str]:
    """A link out of the workspace, or a file too large to read, would stop this run and every later one."""
    undone, workspace = [], state.workspace
    for path in paths:
        file = state.files.root / path
        if file.is_symlink() and not resolve_inside(state.files.root, path):
            file.unlink()
            undone.append(path)
        elif file.is_file() and file.lstat().st_size > limits.FILE_BYTES:
            away = workspace.project.private("history", workspace.file_name(path), f"large-{secrets.token_hex(4)}")
            away.parent.mkdir(parents=True, exist_ok=True)
            file.rename(away)
            state.session.sink(
                Notice(f"{path} is too large for a workspace. It is in {workspace.project.name_of(away)}")
            )
            undone.append(path)
    return undone
