"""A project on disk: where it keeps its workspaces, gates, comments and private files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.errors import BadInput
from onetask.project.files import retry_if_deleted, write_atomic
from onetask.project.paths import SAFE_NAME_RULE, is_clutter, is_safe_name

if TYPE_CHECKING:
    from onetask.project.locks import Lock

BRIEF = "brief.md"
SOURCES = "sources/"
PROTECTED_FOLDERS = ("gates", "comments", ".onetask")
EVOLVE = "evolve"
LEDGER = f"{EVOLVE}/ledger.jsonl"
_RECORD_ENDING = ".record.jsonl"
_LOCKS = ("runs", "records", "comments")  # each workspace has these, so that no run can hold up another


def starter_folder() -> Path:
    """The built-in project: packed into an installed wheel, or else the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    return package / "starter" if (package / "starter").is_dir() else package.parents[1]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onetask"


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def find(cls, given: str | os.PathLike[str] | None = None) -> Project:
        """The given folder, else the nearest upward that has `workspaces/`, else the current one."""
        if given is not None:
            if not Path(given).is_dir():
                raise BadInput(f"There is no folder {given}. Check the path, or start a project: agents init {given}")
            return cls(Path(given).resolve())
        here = Path.cwd().resolve()
        return cls(next((folder for folder in (here, *here.parents) if (folder / "workspaces").is_dir()), here))

    def workspace(self, name: str) -> WorkspacePaths:
        if not is_safe_name(name) or name.endswith(_RECORD_ENDING):
            raise BadInput(f"'{name}' cannot name a workspace. {SAFE_NAME_RULE}")
        return WorkspacePaths(self, name)

    def workspace_names(self) -> list[str]:
        names = (p.name for p in (self.root / "workspaces").glob("*") if p.is_dir() and is_safe_name(p.name))
        return sorted(name for name in names if not is_clutter(name) or WorkspacePaths(self, name).record_file.exists())

    def private(self, *parts: str) -> Path:
        """A path under `.onetask/`, which keeps itself out of git."""
        folder = self.root / ".onetask"
        if not (folder / ".gitignore").exists():
            retry_if_deleted(lambda: write_atomic(folder / ".gitignore", "*\n"))
        return folder.joinpath(*parts)

    def lock(self, name: str) -> Lock:
        """A lock between processes, which dies with its holder."""
        from onetask.project.locks import Lock  # on first use: `status` takes none

        return Lock(self.private("locks", f"{name}.lock"))

    @contextmanager
    def alone(self, name: str, what: str) -> Iterator[None]:
        """Hold that lock, or refuse at once. `what` is what the refusal calls the work."""
        lock = self.lock(name)
        try:
            lock.acquire(timeout=0)
        except TimeoutError:
            raise BadInput(f"Another command is at work on {what}. Wait for it to end.") from None
        try:
            yield
        finally:
            lock.release()

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def is_guarded(self, path: Path) -> bool:
        """Whether this resolved path holds verdicts, approvals or records, which no agent may write."""
        folded = Path(str(path).casefold())  # some file systems ignore case

        def under(name: str) -> bool:
            return folded.is_relative_to(os.path.realpath(self.root / name).casefold())

        is_record = under("workspaces") and folded.name.endswith(_RECORD_ENDING)
        return is_record or any(map(under, (*PROTECTED_FOLDERS, LEDGER)))


@dataclass(frozen=True)
class WorkspacePaths:
    project: Project
    name: str

    @property
    def folder(self) -> Path:
        return self.project.root / "workspaces" / self.name

    @property
    def record_file(self) -> Path:
        return self.folder.with_name(self.name + _RECORD_ENDING)

    @property
    def places(self) -> list[Path]:
        """All that a run writes for it in the project. The first is its folder."""
        tops = ("workspaces", "gates", "comments/gates", "comments/workspaces", ".onetask/history/workspaces")
        folders = (self.project.root / top / self.name for top in (*tops, ".onetask/journals"))
        locks = (self.project.root / ".onetask/locks" / top / f"{self.name}.lock" for top in _LOCKS)
        return [*folders, self.record_file, *locks]

    def journals(self, record_id: str) -> Path:
        """Only a run writes there, and its lock has made `.onetask/` by then."""
        return self.project.root.joinpath(".onetask", "journals", self.name, record_id)

    @property
    def scratch(self) -> Path:
        """For what a run needs only while it lives. The next run clears it."""
        return self.project.root.joinpath(".onetask", "scratch", self.name)

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        import tempfile  # on first use: `status` makes none

        self.scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()

    def file_name(self, path: str) -> str:
        """A workspace file, as the project calls it."""
        return f"workspaces/{self.name}/{path}"

    def address(self, gate: str) -> str:
        return f"{self.name}/{gate}"

    def gate_name(self, gate: str) -> str:
        return f"gates/{self.address(gate)}.md"
