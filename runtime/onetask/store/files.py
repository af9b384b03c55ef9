"""A read-only view of a workspace's files."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol

from onetask.errors import BadInput, Problem
from onetask.project import SOURCES, WorkspacePaths, limits
from onetask.project.content import Content
from onetask.project.files import fingerprint, read_bytes
from onetask.project.paths import (
    FolderScan,
    folders_matching,
    glob_matches,
    is_backup,
    is_clutter,
    is_environment,
    is_utf8_name,
    literal_prefixes,
    resolve_inside,
    scan_output,
    scan_repository,
    walk_files,
)
from onetask.store.comments import GIT_CONFLICT
from onetask.store.lines import changed_keys
from onetask.store.record import Record

_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_CONFLICT = "has conflict markers from a git merge, since two people changed it or ran its step"
_CONFLICT_MEND = (
    "Join the two by hand, or keep one with `git checkout --ours` or `--theirs` and this path; "
    "the other stays in git. If the markers are meant as text, indent them."
)


class Files(Protocol):
    """Files by their paths in a workspace."""

    def names(self) -> Sequence[str]:
        """List the paths, in sorted order."""

    def get(self, path: str) -> Content | None:
        """Return a file, or None if there is none at this path."""


@dataclass(frozen=True)
class FilePatterns:
    """What a workflow says of its files, by which the work is told from clutter. Folders end with a slash."""

    written: Collection[str]  # The patterns of the files and folders that steps write.
    shown: Collection[str]  # The patterns of those that agents are shown.
    lists: Mapping[str, str]  # For each step or gate that runs once for each file that matches a pattern, that pattern.
    repository: str | None = None  # The folder that is kept in git, if there is one.
    ignore: Sequence[str] = ()  # What git ignores there.
    in_passages: str | None = None  # The pattern of the files of which agents are shown only passages if they are long.


class DiskFiles:
    """The files of the work, without clutter such as caches and backups.

    `names` and `get` go on returning what they first saw until `refresh`, so that one status sees one state.
    """

    def __init__(self, workspace: WorkspacePaths, patterns: FilePatterns, record: Record) -> None:
        self.root = workspace.folder.resolve()
        self._root = str(self.root)
        self.workspace, self.patterns, self._record = workspace, patterns, record
        self._output_folders = {one for one in patterns.written if one.endswith("/") and one != patterns.repository}
        self._named = {place for one in (*patterns.written, *patterns.shown) for place in literal_prefixes(one)}
        self._cache: dict[str, tuple[object, Content]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Forget what has been seen, so that the disk is looked at again."""
        self._names: list[str] | None = None
        self._seen: dict[str, Content | None] = {}
        self._ignored: set[str] = set()  # what the last listing left out of folder outputs

    def suppose(self, content: Content) -> None:
        """See this content until the next refresh, though it is not on disk."""
        self._seen[content.path] = content
        self._names = sorted({*self.names(), content.path})

    def is_read(self, path: str) -> bool:
        """Return whether any step or gate is shown the file at this path."""
        return any(glob_matches(pattern, path) for pattern in self.patterns.shown)

    def names(self) -> Sequence[str]:
        if self._names is None:
            self._names = sorted(filter(is_utf8_name, self._walk()))
        return self._names

    def get(self, path: str) -> Content | None:
        if path not in self._seen:
            self._seen[path] = self.latest(path)
        return self._seen[path]

    def latest(self, path: str) -> Content | None:
        """Return a file as it is at this moment."""
        if (mark := fingerprint(f"{self._root}/{path}")) is None:
            return None
        if path not in self._cache or self._cache[path][0] != mark:
            self.require_inside(path)
            self._cache[path] = mark, Content(path, read_bytes(self.root / path, self.workspace.file_name(path)))
        return self._cache[path][1]

    def require_inside(self, path: str) -> None:
        """Refuse a path that a link leads out of the workspace."""
        if not resolve_inside(self.root, path):
            name = self.workspace.file_name(path)
            raise BadInput(Problem(name, None, "leads out of the workspace by a link", "Put a copy there instead."))

    def conflicts(self) -> list[Problem]:
        """List the files in which git has left conflict markers since the last run. Those in a code block are text."""
        record, found = self._record, []
        for path in sorted((record.owned.keys() | record.edits.keys()).intersection(self.names())):
            content = self.get(path)
            if content is None or record.is_own(path, content.digest) or record.edits.get(path) == content.digest:
                continue
            texts_before = (match.string[: match.start()] for match in GIT_CONFLICT.finditer(content.text or ""))
            if lines := [text.count("\n") + 1 for text in texts_before if len(_FENCE.findall(text)) % 2 == 0]:
                found.append(Problem(self.workspace.file_name(path), lines[0], _CONFLICT, _CONFLICT_MEND))
        return found

    def scan_folder(self, folder: str) -> FolderScan:
        """Scan one folder that a step writes, as it is at this moment. The paths are from that folder."""
        return scan_output(self.root / folder, lambda path: self._is_named(folder + path))

    def scan_folders(self) -> FolderScan:
        """Scan all the folders that steps write, as they are at this moment. The paths are from the workspace."""
        whole = FolderScan()
        for folder, scan in self._scans().items():
            for kind, paths in vars(scan).items():
                getattr(whole, kind).extend(folder + path for path in paths)
        return whole

    def clutter(self) -> set[str]:
        """Return the absolute paths of what is ignored in those folders, and of the repositories there."""
        scan = self.scan_folders()
        return {f"{self._root}/{path}" for path in (*scan.ignored, *scan.repositories)}

    def skipped_folders(self, within: Sequence[str]) -> list[str]:
        """List the folders of dependencies, caches and the like that are left out of these folder outputs."""
        scans = {folder: scan for folder, scan in self._scans().items() if folder != self.patterns.repository}
        skipped = (f"{folder}{path}/" for folder, scan in scans.items() for path in scan.skipped_folders)
        return [path for path in skipped if path.startswith(tuple(within)) and is_utf8_name(path[:-1])]

    def _scans(self) -> dict[str, FolderScan]:
        repository = self.patterns.repository
        scans = {repository: scan_repository(self.root / repository, self.patterns.ignore)} if repository else {}
        others = folders_matching(self.root, self._output_folders, but={SOURCES, *scans} - self._output_folders)
        return scans | {folder: self.scan_folder(folder) for folder in others}

    def _walk(self) -> Iterator[str]:
        """List the work. In a repository, that is what git would commit: hidden files too, if they can be read."""
        scans = self._scans()
        self._ignored = {folder + path for folder, scan in scans.items() for path in scan.ignored}
        scanned = [f"{self._root}/{folder[:-1]}" for folder in scans]
        yield from walk_files(self.root, but=scanned, is_named=self._is_named)
        for folder, scan in scans.items():
            if folder == self.patterns.repository:
                yield from filter(self._can_be_read, (folder + path for path in scan.kept))
            else:
                visible = (folder + path for path in scan.kept if "/." not in f"/{path}")
                files = (path for path in visible if not (self.root / path).is_dir())  # a link may lead to one
                yield from (path for path in files if not self._is_persons_backup(path))

    def _is_persons_backup(self, path: str) -> bool:
        """Return whether a file in a folder output is a backup, or in one. What a writer made counts by any name."""
        backups = (place for place, name in _places_down_to(path).items() if is_backup(name))
        return path not in self._record.owned and not all(map(self._is_named, backups))

    def _is_named(self, path: str) -> bool:
        """Return whether the workflow spells out this file's or folder's name, so that it is never left out."""
        return any(glob_matches(place, path) for place in self._named)

    def _can_be_read(self, path: str) -> bool:
        mark = fingerprint(f"{self._root}/{path}")
        return bool(mark and mark[2] <= limits.FILE_BYTES and not (self.root / path).is_symlink())

    def comparable(self, stored: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
        """Return the stored digests without those of files that now count as clutter, to compare with `now`.

        That such a file no longer counts is no change to the work, so it makes nothing stale and voids no approval.
        """
        if stored.keys() <= now.keys():
            return dict(stored)
        return {label: one for label, one in stored.items() if label in now or not self._no_longer_counts(label)}

    def changed(self, stored: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
        """List the labels whose digests have changed, come or gone since these were stored."""
        return changed_keys(self.comparable(stored, now), now)

    def is_same(self, stored: Mapping[str, str], now: Mapping[str, str]) -> bool:
        """Return whether stored digests are those of the same work as `now`."""
        return stored == now or (len(stored) >= len(now) and self.comparable(stored, now) == now)

    def _no_longer_counts(self, label: str) -> bool:
        """Return whether a file is clutter, or was written only because a step's `each` pattern matched clutter."""
        path = label if is_clutter(label.rpartition("/")[2]) else label.partition("#")[0]
        if self._is_clutter(path):
            return True
        turn = self._record.last_delivery_of(path) if self.patterns.lists else None
        if turn is None:
            return False
        entry, _, item = turn.who.partition("/")
        sources = (source for source in turn.inputs if PurePosixPath(source).stem == item)
        return any(glob_matches(self.patterns.lists.get(entry, ""), one) and self._is_clutter(one) for one in sources)

    def _is_clutter(self, path: str) -> bool:
        if path in self.names():  # a repository may track it, whatever its name
            return False
        return any(
            place in self._ignored
            or ((is_clutter(name) or is_environment(self.root / place)) and not self._is_named(place))
            for place, name in _places_down_to(path).items()
        )


def _places_down_to(path: str) -> dict[str, str]:
    """Map the path of each folder above a file, and of the file itself, to its last name."""
    names = path.split("/")
    return {"/".join(names[:depth]): name for depth, name in enumerate(names, 1)}
