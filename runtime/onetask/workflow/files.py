"""A read-only view of a workspace's files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.files import fingerprint, read_bytes
from onetask.project.ignoring import Sorted, sort_out
from onetask.project.layout import Workspace
from onetask.project.paths import inside, is_plain_name, walk
from onetask.workflow.spec import Kept


class Files(Protocol):
    def names(self) -> Sequence[str]:
        """In sorted order."""

    def get(self, path: str) -> Content | None: ...


class DiskFiles:
    """Each file keeps the content that was first seen, until `refresh`; so one survey sees one state."""

    def __init__(self, workspace: Workspace, repository: Kept | None = None) -> None:
        self._workspace, self.root, self._repository = workspace, workspace.folder.resolve(), repository
        self._folder = str(self.root)
        self._names: list[str] | None = None
        self._seen: dict[str, Content | None] = {}
        self._read: dict[str, tuple[object, Content]] = {}

    def refresh(self) -> None:
        self._names, self._seen = None, {}

    def suppose(self, content: Content) -> None:
        """See this content until the next refresh, though it is not on disk."""
        self._seen[content.path] = content
        self._names = sorted({*self.names(), content.path})

    def names(self) -> Sequence[str]:
        if self._names is None:
            self._names = sorted(filter(is_plain_name, self._walk()))
        return self._names

    def _walk(self) -> Iterator[str]:
        """In a repository, the work is what git would commit: hidden files too, but none that cannot be read."""
        if self._repository is None:
            yield from walk(self.root)
            return
        yield from walk(self.root, but=[str(self.root / self._repository.folder)])
        for path in self.sorted_out().kept:
            mark, file = fingerprint(f"{self._folder}/{path}"), self.root / path
            if mark and mark[2] <= limits.FILE_BYTES and not file.is_symlink():
                yield path

    def sorted_out(self) -> Sorted:
        """The repository as it is at this moment, by paths from the workspace."""
        if (kept := self._repository) is None:
            return Sorted()
        found = sort_out(self.root / kept.folder, kept.ignore)
        return Sorted(*([kept.folder + path for path in paths] for paths in vars(found).values()))

    def clutter(self) -> set[str]:
        found = self.sorted_out()
        return {f"{self._folder}/{path}" for path in (*found.ignored, *found.repositories)}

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
        if not inside(self.root, path):
            name = self._workspace.file_name(path)
            raise BadInput(Problem(name, None, "leads out of the workspace by a link", "Put a copy there instead."))
