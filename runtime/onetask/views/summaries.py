"""Caches a summary of each workspace's status, so that looking over hundreds of workspaces is quick.

A summary is stored with a seal: a hash of the summary and of everything that the status is worked out from. That is the
workspace's files, record, gates and comments, the prompts, the runtime's code, whether there is a key for Claude, and
the records that have lost their folders, since one of those may be the workspace's own.
A summary is used only if its seal can be made again, so one that is stale, damaged or another's is never shown.

The cache is in the user's cache folder and not in the project, so no clone or agent can bring a summary with it.
"""

import hashlib
import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec

import onetask
from onetask.agent import Session
from onetask.api import Workspace, WorkspaceStatus
from onetask.library.discovery import AGENT_FOLDERS
from onetask.models import has_claude_credentials
from onetask.project import Project, cache_folder
from onetask.project.files import delete_old, digest, write_atomic
from onetask.store.lines import Moved
from onetask.store.workspaces import require_in_place

Summary = TypeVar("Summary")

# Beyond these, as in an app with its node_modules, reading every file would take longer than the status does.
MAX_FILES, MAX_BYTES = 10_000, 100_000_000


class SummaryCache(Generic[Summary]):
    """One look over a project's workspaces. Make a new one for each look, since it reads the prompts only once.

    `summarize` turns a status into a value of type `kind`, which msgspec must be able to store as JSON. If that value
    depends on anything besides the status, such as a flag, `variant` must say so.
    """

    def __init__(
        self, project: Project, kind: type[Summary], summarize: Callable[[WorkspaceStatus], Summary], variant: str
    ) -> None:
        self._session, self._summarize, self._variant = Session(project), summarize, variant
        self._stored_type: Any = tuple[bool, kind]  # type: ignore[valid-type]
        self._folder = cache_folder() / "summaries" / digest(str(project.root))
        with suppress(OSError):
            delete_old(self._folder.parent.glob("*/*"))  # Those of any project.
        # A workflow may name a prompt anywhere by its path. Earlier looks have listed the paths that this project's do.
        self._prompt_paths_file = self._folder / "prompt-paths"
        self._prompt_paths = {os.fsdecode(path) for path in _read(self._prompt_paths_file).split(b"\0") if path}
        self._shared_hash = self._hash_shared_inputs()

    def summary(self, name: str) -> Summary:
        """Return the summary of a workspace that has been run. It raises what `Workspace.status` raises."""
        workspace = Workspace.within(self._session, name)
        file = self._folder / digest([name, self._variant])
        inputs_hash = self._hash_inputs(name, self._shared_hash)
        seal, _, stored = _read(file).partition(b"\n")
        if inputs_hash and seal == _seal(inputs_hash, stored):
            may_have_moved, summary = msgspec.json.decode(stored, type=self._stored_type)
            if may_have_moved:
                require_in_place(workspace.paths)  # Some of its work may lie under an old name, which no seal covers.
            return cast(Summary, summary)

        status = workspace.status()
        summary = self._summarize(status)
        has_verdicts = (self._session.project.root / "comments/gates" / name).exists()
        may_have_moved = not has_verdicts or any(not line.is_copy for line in status.snapshot.record.lines_of(Moved))
        # A step may have a problem for a passing reason, as when a document's reader ran out of time.
        if inputs_hash and not any(row.unit.problems for row in status.rows):
            with suppress(OSError, UnicodeError):
                self._store(name, file, inputs_hash, msgspec.json.encode([may_have_moved, summary]))
        return summary

    def _store(self, name: str, file: Path, inputs_hash: str, encoded: bytes) -> None:
        """Store a summary, if the hash covers all of its inputs and none changed while it was worked out."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        paths_tried = {str(path) for path in self._session.library.paths_tried}
        if not paths_tried <= self._prompt_paths:
            listing = b"\0".join(map(os.fsencode, paths_tried | self._prompt_paths))
            write_atomic(self._prompt_paths_file, listing, synced=False)
        elif self._hash_inputs(name, self._hash_shared_inputs()) == inputs_hash:
            write_atomic(file, _seal(inputs_hash, encoded) + b"\n" + encoded, synced=False)

    def _hash_shared_inputs(self) -> str | None:
        library = self._session.library
        agent_folders = [top / folder for top in (*library.folders, Path.home()) for folder in AGENT_FOLDERS]
        records = sorted(self._session.project.root.glob("workspaces/*.record.jsonl"))
        orphans = [file for file in records if not Path(str(file).removesuffix(".record.jsonl")).exists()]
        files_hash = _hash_files([library.own, library.built_in, *agent_folders, *sorted(self._prompt_paths), *orphans])
        return files_hash and digest([files_hash, _RUNTIME_HASH, has_claude_credentials(), self._variant])

    def _hash_inputs(self, name: str, shared_hash: str | None) -> str | None:
        project = self._session.project
        private = project.root / ".onetask"  # A status reads nothing there.
        places = [place for place in project.workspace(name).places if not place.is_relative_to(private)]
        own_hash = shared_hash and _hash_files(places)
        return own_hash and f"{shared_hash} {own_hash}"


def _read(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 - thousands are read, and a Path costs more than the read
            return file.read()
    except OSError:
        return b""


def _seal(inputs_hash: str, encoded: bytes) -> bytes:
    return hashlib.sha256(inputs_hash.encode() + encoded).hexdigest().encode()


def _hash_files(places: Iterable[str | Path]) -> str | None:
    """Hash these files and all that these folders hold, following links. Return None if that is too much to read.

    The contents count, since an edit may leave a file's size and times as they were. The times count too, so that
    an edit that is made and undone while a status is worked out does not go unnoticed.
    """
    hashed, files, total_bytes = hashlib.sha256(), [], 0
    paths = [os.fspath(place) for place in places]
    for path in paths:  # The list grows as folders are opened.
        try:
            found = os.lstat(path)
            link = os.readlink(path) if stat.S_ISLNK(found.st_mode) else ""  # noqa: PTH115
            found = os.stat(path) if link else found  # noqa: PTH116
            if stat.S_ISDIR(found.st_mode):
                paths += [f"{path}/{name}" for name in sorted(os.listdir(path))]  # noqa: PTH208
            elif stat.S_ISREG(found.st_mode):
                files.append(path)
                total_bytes += found.st_size
            facts: object = (link, found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        except OSError as error:
            facts = error.errno
        hashed.update(ascii((path, facts)).encode())
        if len(paths) > MAX_FILES or total_bytes > MAX_BYTES:
            return None
    for path in files:
        hashed.update(hashlib.sha256(_read(path)).digest())
    return hashed.hexdigest()


def _hash_runtime() -> str:
    """Hash onetask's own code, and the versions of Python and of every installed package."""
    sources = sorted(Path(onetask.__file__).parent.rglob("*.py"))
    packages = sorted(path.name for folder in sys.path if folder for path in Path(folder).glob("*.dist-info"))
    return digest([_hash_files(sources), packages, sys.version])


# It is taken once, since a page that is left open goes on with the code that it has loaded.
_RUNTIME_HASH = _hash_runtime()
