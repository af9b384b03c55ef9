"""Decides which secrets are hidden from agents: the user's, and not those that an agent made itself."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from onetask.project.files import digest_bytes, digest_file, write_atomic
from onetask.project.layout import Project, Workspace, cache_folder
from onetask.sandbox.secret_files import find, is_secret, is_secret_file
from onetask.sandbox.toolchains import home_secrets

_MADE = "made-by-agents"  # a folder with an empty file for the digest of each such secret
_NO_FILES = ("/proc", "/sys", "/dev")


@dataclass(frozen=True)
class Secrets:
    """An agent's own are known by their content, so one is hidden as soon as a person types a key into it."""

    project: Project

    def hides(self, name: str, content: bytes) -> bool:
        """True if a file at this path, with this content, is a secret of the user's."""
        return is_secret(PurePosixPath(name).name, content) and not self._is_made(content)

    def hides_file(self, path: Path) -> bool:
        """As `hides`, for a file on disk or a link to one."""
        try:
            return is_secret_file(path) and path.is_file() and not self._is_made(path.read_bytes())
        except OSError as error:
            return isinstance(error, PermissionError)

    def remember(self, name: str, content: bytes) -> None:
        """Notes that an agent wrote this, if it would otherwise be hidden."""
        if self.hides(name, content):
            write_atomic(self.project.private(_MADE, digest_bytes(content)), b"", synced=False)
            with suppress(OSError):
                write_atomic(cache_folder() / _MADE / digest_bytes(content), b"", synced=False)

    def remember_recorded(self, workspace: Workspace, written: Mapping[str, Collection[str]]) -> None:
        """Notes the files of a workspace that still have a digest with which an agent wrote them.

        An agent's copy of a secret of the user's is left out, since noting its content would show the original too.
        """
        hidden = (path for path in written if self.hides_file(workspace.folder / path))
        own = {workspace.folder / path for path in hidden if digest_file(workspace.folder / path) in written[path]}
        if not own:
            return
        elsewhere = (self.project.root / ".onetask", workspace.folder.parent)
        users = set()
        for file in {*self.named_within([self.project.root, workspace.folder], elsewhere)} - own:
            with suppress(OSError):
                users.add(digest_file(file))
        for file in own:
            if digest_file(file) not in users:
                self.remember(file.name, file.read_bytes())

    def within(self, places: Sequence[Path]) -> list[Path]:
        """Returns every file and folder to hide in these places. For a link, that is the file to which it leads."""
        history = self.project.root / ".onetask/history"  # it has copies of what was in workspaces
        shut = [history, *(one for place in places for one in home_secrets(place))]
        found = [one for one in self.named_within(places, shut) if os.path.isdir(one) or self.hides_file(one)]  # noqa: PTH112
        hidden = {one.resolve() if one.is_symlink() and one not in places else one for one in found}
        hidden |= {*_other_names(hidden, places), *([history] if history.is_dir() else [])}
        return sorted(one for one in hidden if any(map(one.is_relative_to, places)))

    @staticmethod
    def named_within(places: Iterable[Path], but: Iterable[Path] = ()) -> list[Path]:
        """Returns the secrets in these places, whoever made them."""
        left_out = {*map(str, but), *_NO_FILES}
        return [one for place in places for one in find(place, left_out)]

    @property
    def has_agents_own(self) -> bool:
        """True if an agent has ever made one."""
        return any(folder.exists() for folder in self._lists)

    @property
    def _lists(self) -> tuple[Path, Path]:
        """The project's serves workers on other machines, and the cache's another project that scores the work."""
        return self.project.root / ".onetask" / _MADE, cache_folder() / _MADE

    def _is_made(self, content: bytes) -> bool:
        return any((folder / digest_bytes(content)).exists() for folder in self._lists)


def _other_names(files: Iterable[Path], places: Sequence[Path]) -> list[Path]:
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
