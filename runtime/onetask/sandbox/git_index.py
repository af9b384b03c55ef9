"""Keeps git from taking a hidden file for a changed one, by showing it an index that marks the file as unchanged."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from onetask.project.files import fingerprint

_MARK = """export GIT_INDEX_FILE="$0" GIT_LITERAL_PATHSPECS=1
git ls-files -z -- "$@" | git -c core.hooksPath=/dev/null update-index -z --assume-unchanged --stdin"""
Run = Callable[[list[str], Path, Path], None]  # runs `sh -c` with these words in a folder, where it may write another


class Indexes:
    """The copies are made in `scratch`, each once for each state of its original."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._copies: dict[object, Path | None] = {}

    def marking(self, hidden: Iterable[Path], run: Run) -> dict[Path, Path]:
        """Returns a stand-in for each index that tracks one of these files."""
        by_repository: dict[Path, list[str]] = {}
        for file in hidden:
            if top := next((one for one in file.parents if os.path.lexists(one / ".git")), None):
                by_repository.setdefault(top, []).append(file.relative_to(top).as_posix())
        found: dict[Path, Path] = {}
        for top, names in by_repository.items():
            index = _index_of(top)
            if (key := (index, fingerprint(index), *names)) not in self._copies:
                self._copies[key] = self._marked(top, index, names, run) if key[1] else None
            found |= {index: copy} if (copy := self._copies[key]) else {}
        return found

    def _marked(self, top: Path, index: Path, names: list[str], run: Run) -> Path | None:
        content = index.read_bytes()
        lists_whole_paths = content[4:8] != b"\0\0\0\4"
        may_track = not lists_whole_paths or any(os.fsencode(name) + b"\0" in content for name in names)
        if not (content.startswith(b"DIRC") and may_track):
            return None
        copy = Path(tempfile.mkdtemp(dir=self._scratch), "index")
        copy.write_bytes(content)
        os.utime(copy, ns=(index.stat().st_mtime_ns,) * 2)  # git looks again at files that are as new as its index
        run([_MARK, str(copy), *names], top, copy.parent)
        return copy if copy.is_file() and not copy.is_symlink() else None


def _index_of(top: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    folder = top / ".git"
    with suppress(OSError, ValueError):
        folder = top / folder.read_text().removeprefix("gitdir:").strip() if folder.is_file() else folder
    return Path(os.path.realpath(folder / "index"))
