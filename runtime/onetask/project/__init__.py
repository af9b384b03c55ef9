"""A project on disk: where it keeps its workspaces, gates, comments and private files."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.errors import BadInput, Remedy
from onetask.project.files import retry_if_deleted, write_atomic
from onetask.project.paths import SAFE_NAME_RULE, is_clutter, is_safe_name
from onetask.words import shell_line

if TYPE_CHECKING:
    from onetask.project.locks import Lock

BRIEF = "brief.md"
SOURCES = "sources/"
PROTECTED_FOLDERS = ("gates", "comments", ".onetask")  # no agent may write in these
EVOLVE = "evolve"
LEDGER = f"{EVOLVE}/ledger.jsonl"
RECORD_ENDING = ".record.jsonl"
_LOCKS = ("runs", "records", "comments")  # each workspace has these, so that no run can hold up another


@cache
def starter_folder() -> Path:
    """Returns the built-in project, which is packed inside an installed wheel, or else is the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    return package / "starter" if (package / "starter").is_dir() else package.parents[1]


def cache_folder() -> Path:
    """Returns the user's folder for what can be downloaded or computed again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onetask"


@dataclass(frozen=True)
class Project:
    """A folder that holds `workspaces/`, `gates/`, `comments/` and, optionally, its own `prompts/`."""

    root: Path

    @classmethod
    def find(cls, given: str | os.PathLike[str] | None = None) -> Project:
        """Returns the given folder's project. By default it is the nearest folder upward that has `workspaces/`.

        If there is none, the current folder is the project.
        """
        if given is not None:
            if not Path(given).is_dir():
                command = shell_line(["init", os.fspath(given)])
                remedy = Remedy("init", "Check the path.", "Check the path, or start a project:", command)
                raise BadInput(f"There is no folder {given}.", remedy=remedy)
            return cls(Path(given).resolve())
        here = Path.cwd().resolve()
        return cls(next((folder for folder in (here, *here.parents) if (folder / "workspaces").is_dir()), here))

    def workspace(self, name: str) -> WorkspacePaths:
        """Returns the paths of the workspace with that name, whether or not it exists yet."""
        if not is_safe_name(name) or name.endswith(RECORD_ENDING):
            raise BadInput(f"'{name}' cannot name a workspace. {SAFE_NAME_RULE}")
        return WorkspacePaths(self, name)

    def workspace_names(self) -> list[str]:
        names = (p.name for p in (self.root / "workspaces").glob("*") if p.is_dir() and is_safe_name(p.name))
        return sorted(name for name in names if not is_clutter(name) or WorkspacePaths(self, name).record_file.exists())

    def private(self, *parts: str) -> Path:
        """Returns a path under `.onetask/`, after making sure that git ignores that folder."""
        folder = self.root / ".onetask"
        if not (folder / ".gitignore").exists():
            retry_if_deleted(lambda: write_atomic(folder / ".gitignore", "*\n"))
        return folder.joinpath(*parts)

    def write_merge_rules(self) -> None:
        """Tells git how to merge records and gate files. A `.gitattributes` that is already there is left as it is."""
        why = "# Everybody's commands change these files. When git merges them, it keeps the lines of both sides.\n"
        for folder, pattern in (("workspaces", f"*{RECORD_ENDING}"), ("gates", "*/**/*.md")):
            if not (path := self.root / folder / ".gitattributes").exists():
                for left_by_a_kill in path.parent.glob(".onetask-????????.tmp"):
                    left_by_a_kill.unlink(missing_ok=True)
                with suppress(FileNotFoundError):  # another run has just removed ours, and writes the file itself
                    write_atomic(path, f"{why}{pattern} merge=union\n", synced=False)

    def lock(self, name: str) -> Lock:
        """Returns a lock between processes, not yet taken. It is released if its holder dies."""
        from onetask.project.locks import Lock  # imported here because filelock is slow to load

        return Lock(self.private("locks", f"{name}.lock"))

    @contextmanager
    def alone(self, name: str, what: str, seconds: float = 0) -> Iterator[None]:
        """Holds the named lock, or raises if it stays taken for that long. `what` names the work in that error."""
        lock = self.lock(name)
        try:
            lock.acquire(seconds)
        except TimeoutError:
            raise BadInput(f"Another command is at work on {what}. Wait for it to end.") from None
        try:
            yield
        finally:
            lock.release()

    def name_of(self, path: Path) -> str:
        """Returns a path as messages show it: relative to the project if it is inside, and whole otherwise."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def is_guarded(self, path: Path) -> bool:
        """True if this resolved path holds verdicts, approvals or records, which no agent may write."""
        folded = Path(str(path).casefold())  # some file systems ignore case

        def under(name: str) -> bool:
            return folded.is_relative_to(os.path.realpath(self.root / name).casefold())

        is_record = under("workspaces") and folded.name.endswith(RECORD_ENDING)
        return is_record or any(map(under, (*PROTECTED_FOLDERS, LEDGER)))


@dataclass(frozen=True)
class WorkspacePaths:
    """Where one workspace's files are, within its project."""

    project: Project
    name: str

    @property
    def folder(self) -> Path:
        return self.project.root / "workspaces" / self.name

    @property
    def record_file(self) -> Path:
        return self.project.root / "workspaces" / (self.name + RECORD_ENDING)

    @property
    def places(self) -> list[Path]:
        """Every file and folder that a run writes for this workspace. The first is its own folder."""
        tops = ("workspaces", "gates", "comments/gates", "comments/workspaces", ".onetask/history/workspaces")
        folders = (self.project.root / top / self.name for top in (*tops, ".onetask/journals"))
        locks = (self.project.root / ".onetask/locks" / top / f"{self.name}.lock" for top in _LOCKS)
        return [*folders, self.record_file, *locks]

    def journals(self, record_id: str) -> Path:
        """Returns the folder for the journals of its calls. Only a run writes there, after taking its lock."""
        return self.project.root.joinpath(".onetask", "journals", self.name, record_id)

    @property
    def run_mark(self) -> Path:
        """The file that names a run's process. Only a run that ends in good order removes it."""
        return self.project.root.joinpath(".onetask", "locks", "runs", f"{self.name}.began")

    @property
    def revision_file(self) -> Path:
        """The file that describes a revision that is under way. Its working copy is in the same folder."""
        return self.project.root.joinpath(".onetask", "revisions", self.name, "revision.json")

    @property
    def scratch(self) -> Path:
        """The folder for what a run needs only while it lasts. The next run clears it."""
        return self.project.root.joinpath(".onetask", "scratch", self.name)

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        """Makes a temporary folder under `scratch`, and removes it afterwards."""
        self.scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()

    def file_name(self, path: str) -> str:
        """Returns the path from the project's root to one of this workspace's files."""
        return f"workspaces/{self.name}/{path}"

    def address(self, gate: str) -> str:
        """Returns a gate's address, as commands take it."""
        return f"{self.name}/{gate}"

    def gate_name(self, gate: str) -> str:
        """Returns the path from the project's root to a gate's file."""
        return f"gates/{self.address(gate)}.md"
