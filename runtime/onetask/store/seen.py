"""The version of each file that the person at this machine last saw.

The copies are under `.onetask/history/`, which git does not share and no agent can read.
"""

from contextlib import suppress
from pathlib import Path

from onetask.project import WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import digest, write_atomic
from onetask.project.paths import resolve_inside
from onetask.store.comments import local_author


class Seen:
    """A first look sets a file's version. After that only `mark` does, so that looking again loses nothing."""

    def __init__(self, workspace: WorkspacePaths) -> None:
        self._project = workspace.project
        self._folder = self._project.root.resolve() / ".onetask/history/seen" / workspace.name / digest(local_author())

    def version(self, path: str) -> Content | None:
        """Return what the person last saw of a file, or None if they have never looked."""
        for copy in filter(None, (self._copy(path, "marked"), self._copy(path, "first"))):
            with suppress(OSError):
                return Content(path, copy.read_bytes())
        return None

    def is_marked(self, path: str) -> bool:
        return self._has(path, "marked")

    def look(self, content: Content) -> None:
        """Remember this version, unless the person has looked at its file before."""
        if not (self.is_marked(content.path) or self._has(content.path, "first")):
            self._keep(content, "first")

    def mark(self, content: Content) -> None:
        """Remember that the person has read this version, decided on it, or made it."""
        self._keep(content, "marked")

    def _copy(self, path: str, ending: str) -> Path | None:
        """Return where a copy belongs, or None if a link would lead elsewhere. Nothing is remembered then."""
        copy = self._folder / f"{digest(path)}.{ending}"
        return copy if resolve_inside(self._folder, copy) else None

    def _has(self, path: str, ending: str) -> bool:
        return (copy := self._copy(path, ending)) is not None and copy.exists()

    def _keep(self, content: Content, ending: str) -> None:
        if content.text is not None and (copy := self._copy(content.path, ending)):
            with suppress(OSError):  # A project that cannot be written to can still be read.
                self._project.private()
                write_atomic(copy, content.raw, synced=False)
