"""A read-only view of a workspace's files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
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
from onetask.store.record import Record
from onetask.workflow.spec import Workflow, pattern_of


class Files(Protocol):
    def names(self) -> Sequence[str]:
        """In sorted order."""

    def get(self, path: str) -> Content | None: ...


class DiskFiles:
    """Each file keeps the content that was first seen, until `refresh`; so one survey sees one state."""

    def __init__(self, workspace: WorkspacePaths, workflow: Workflow, record: Record) -> None:
        self._workspace, self.root, self._repository = workspace, workspace.folder.resolve(), workflow.repository
        self._folder, self._record = str(self.root), record
        written = {pattern for entry in workflow.entries for pattern in entry.write_patterns}
        shown = {entry.pattern(one) for entry in workflow.entries for one in entry.shown}
        self._folder_patterns = {pattern for pattern in written if pattern.endswith("/")}
        self._folder_patterns -= {self._repository.folder} if self._repository else set()
        self._named = {place for pattern in written | shown for place in literal_prefixes(pattern)}
        lists = {entry.name: entry.get("each", "#") for entry in workflow.entries}
        self._file_lists = {name: pattern_of(each) for name, each in lists.items() if "#" not in each}
        self._read: dict[str, tuple[object, Content]] = {}
        self.refresh()

    def refresh(self) -> None:
        self._names: list[str] | None = None
        self._seen: dict[str, Content | None] = {}
        self._ignored: set[str] = set()  # what the last listing left out of folder outputs

    def suppose(self, content: Content) -> None:
        """See this content until the next refresh, though it is not on disk."""
        self._seen[content.path] = content
        self._names = sorted({*self.names(), content.path})

    def names(self) -> Sequence[str]:
        if self._names is None:
            self._names = sorted(filter(is_utf8_name, self._walk()))
        return self._names

    def _walk(self) -> Iterator[str]:
        """List the work. In a repository, that is what git would commit: hidden files too, if they can be read."""
        folders = self._sort_folders()
        self._ignored = {folder + path for folder, found in folders.items() for path in found.ignored}
        yield from walk_files(
            self.root, but=[f"{self._folder}/{folder[:-1]}" for folder in folders], is_named=self._is_named
        )
        for folder, found in folders.items():
            if self._repository and folder == self._repository.folder:
                yield from filter(self._can_be_read, (folder + path for path in found.kept))
            else:
                visible = (folder + path for path in found.kept if "/." not in f"/{path}")
                files = (path for path in visible if not (self.root / path).is_dir())  # a link may lead to one
                yield from (path for path in files if not self._is_persons_backup(path))

    def _is_persons_backup(self, path: str) -> bool:
        """Return whether a file in a folder output is a backup, or in one. What a writer made counts by any name."""
        names = path.split("/")
        backups = ("/".join(names[:depth]) for depth, name in enumerate(names, 1) if is_backup(name))
        return path not in self._record.owned and not all(map(self._is_named, backups))

    def skipped_folders(self, within: Sequence[str]) -> list[str]:
        """List the folders of dependencies, caches and the like that are left out of these folder outputs."""
        repository = self._repository.folder if self._repository else None
        outputs = {folder: found for folder, found in self._sort_folders().items() if folder != repository}
        skipped = (f"{folder}{path}/" for folder, found in outputs.items() for path in found.skipped_folders)
        return [path for path in skipped if path.startswith(tuple(within)) and is_utf8_name(path[:-1])]

    def _is_named(self, path: str) -> bool:
        """Return whether the workflow spells out this file's or folder's name, so that it is never passed over."""
        return any(glob_matches(place, path) for place in self._named)

    def _can_be_read(self, path: str) -> bool:
        mark = fingerprint(f"{self._folder}/{path}")
        return bool(mark and mark[2] <= limits.FILE_BYTES and not (self.root / path).is_symlink())

    def _sort_folders(self) -> dict[str, FolderScan]:
        """Sort the repository and each other folder that a step writes, by paths from that folder."""
        repository = self._repository
        found = (
            {repository.folder: scan_repository(self.root / repository.folder, repository.ignore)} if repository else {}
        )
        others = folders_matching(self.root, self._folder_patterns, but={SOURCES, *found} - self._folder_patterns)
        return found | {folder: self.sort_output(folder) for folder in others}

    def sort_output(self, folder: str) -> FolderScan:
        """Sort a folder that a step writes as it is at this moment, by paths from that folder."""
        return scan_output(self.root / folder, lambda path: self._is_named(folder + path))

    def sorted_out(self) -> FolderScan:
        """Sort all the folders that steps write as they are at this moment, by paths from the workspace."""
        whole = FolderScan()
        for folder, found in self._sort_folders().items():
            for kind, paths in vars(found).items():
                getattr(whole, kind).extend(folder + path for path in paths)
        return whole

    def clutter(self) -> set[str]:
        found = self.sorted_out()
        return {f"{self._folder}/{path}" for path in (*found.ignored, *found.repositories)}

    def comparable(self, stored: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
        """Return the stored digests without those of files that are now passed over, to compare with `now`.

        That such a file no longer counts is no change to the work, so it makes nothing stale and voids no approval.
        """
        if stored.keys() <= now.keys():
            return dict(stored)
        return {label: one for label, one in stored.items() if label in now or not self._is_passed_over(label)}

    def is_same(self, stored: Mapping[str, str], now: Mapping[str, str]) -> bool:
        """Return whether stored digests are those of the same work as `now`."""
        return stored == now or (len(stored) > len(now) and self.comparable(stored, now) == now)

    def _is_passed_over(self, label: str) -> bool:
        path = label if is_clutter(label.rpartition("/")[2]) else label.partition("#")[0]
        if self._is_clutter(path):
            return True
        turn = self._record.last_delivery_of(path) if self._file_lists else None
        return turn is not None and self._is_item_of_clutter(turn.who, turn.inputs)

    def _is_clutter(self, path: str) -> bool:
        listed, names = self.names(), path.split("/")
        places = {"/".join(names[:depth]): name for depth, name in enumerate(names, 1)}
        if any(one in self._ignored or (is_clutter(name) and not self._is_named(one)) for one, name in places.items()):
            return path not in listed  # a repository may track it all the same
        return any(is_environment(self.root / one) and not self._is_named(one) for one in places) and path not in listed

    def _is_item_of_clutter(self, key: str, inputs: Mapping[str, str]) -> bool:
        """Return whether a stored step ran only because its `each` pattern matched a file that is clutter."""
        entry, _, item = key.partition("/")
        own = [path for path in inputs if PurePosixPath(path).stem == item]
        return any(glob_matches(self._file_lists.get(entry, ""), path) and self._is_clutter(path) for path in own)

    def get(self, path: str) -> Content | None:
        if path not in self._seen:
            self._seen[path] = self.latest(path)
        return self._seen[path]

    def latest(self, path: str) -> Content | None:
        """The file as it is at this moment."""
        if (mark := fingerprint(f"{self._folder}/{path}")) is None:
            return None
        if path not in self._read or self._read[path][0] != mark:
            self.require_inside(path)
            self._read[path] = mark, Content(path, read_bytes(self.root / path, self._workspace.file_name(path)))
        return self._read[path][1]

    def require_inside(self, path: str) -> None:
        if not resolve_inside(self.root, path):
            name = self._workspace.file_name(path)
            raise BadInput(Problem(name, None, "leads out of the workspace by a link", "Put a copy there instead."))
