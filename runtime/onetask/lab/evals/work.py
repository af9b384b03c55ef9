"""A finished piece of work: the task that it was set, and the files that it delivered."""

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle, File, list_work_files
from onetask.library import Library, templates
from onetask.project import BRIEF, Project, limits
from onetask.project.files import digest
from onetask.project.paths import glob_matches, is_utf8_name, natural_order, resolve_inside
from onetask.project.source import Source
from onetask.sandbox import Network
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow

_SCRATCH, _STALE_SECONDS = "scoring-", 86_400
APP_WORKFLOW = "build"  # an app is started as this one starts it, unless another way is given


@dataclass(frozen=True)
class App:
    """How an app is built and started. Each command is a list that alternates between shell text and values."""

    folder: str  # with its last slash, or empty for the work's own
    build: list[str]
    start: list[str]
    ignore: Sequence[str]
    network: Network  # for its build
    source: Source  # the file that gives its commands
    never_ignored: Sequence[str] = ()  # folders that it needs, and that no build would make again

    @classmethod
    def of(cls, workflow: Workflow, options: Mapping[str, Any]) -> Self | None:
        """Returns the app that a workflow's gate starts, if any does."""
        if (gate := next((entry for entry in workflow.entries if entry.get("app")), None)) is None:
            return None
        values, kept = {**workflow.options, **options}, workflow.repository
        build, start = (templates.render_pieces(gate.get("app").get(key, ""), values) for key in ("build", "start"))
        ignore = list(kept.ignore) if kept else []
        return cls(gate.judge_patterns[0], build, start, ignore, gate.network, gate.placed.source)

    @classmethod
    def usual(cls, library: Library) -> Self:
        """Returns the app as the workflow `build` starts it."""
        if (app := cls.of(load_workflow(library, APP_WORKFLOW), {})) is None:
            message = f"An app is started as the workflow '{APP_WORKFLOW}' starts it, and yours has no `app`."
            raise BadInput(f"{message} Add one.")
        return app


@dataclass(frozen=True)
class TaskSpec:
    """Everything that was asked for. It comes from the case, so nothing that a run writes can change it."""

    brief: str
    delivers: Sequence[str]  # patterns
    app: App | None = None
    instructions: str = ""  # the suite's `task`, which is said after the brief
    given: Bundle = field(default_factory=Bundle)  # the files that the work began with
    reads: Sequence[str] = ()  # patterns, for those of them that a judge is shown
    basis: Self | None = None  # another task, from which requirements are derived for this one

    @property
    def references(self) -> list[File]:
        """The starting files that a judge is shown. A hidden file is among them only if it is named exactly."""
        named = (path for path in self.given.names() if path in self.reads or "/." not in f"/{path}")
        return [self.given[path] for path in named if any(glob_matches(one, path) for one in self.reads)]

    @property
    def sources(self) -> list[File]:
        """The references other than the brief."""
        return [one for one in self.references if one.path != BRIEF]


@dataclass(frozen=True)
class Work:
    """The folder in which a task was done."""

    name: str  # its folder, as the project calls it
    folder: Path
    task: TaskSpec
    store: Path  # where its scores are stored
    project: Project
    stopped: str = ""  # the reason, if it was cut short through no fault of its own

    @cached_property
    def paths(self) -> list[str]:
        """The files that git would commit, and those that the task asks for by name."""

        def under(top: str, ignore: Sequence[str] = ()) -> set[str]:
            return {top + one for one in list_work_files(self.folder / top, self.project, ignore)}

        found = under("")
        if app := self.task.app:
            is_built = (self.folder / app.folder / "package.json").exists()  # else nothing would make dist/ again
            own = under(app.folder, [one for one in app.ignore if is_built or one != "dist/"])
            found = own.union(*map(under, app.never_ignored), (one for one in found if not one.startswith(app.folder)))
        for pattern in () if app else self.task.delivers:
            top = re.sub(r"[^/]*[*?].*", "", pattern)  # where the pattern starts, which a .gitignore above cannot hide
            if top.endswith("/"):
                found |= under(top)
            if top == pattern and (self.folder / top).is_file():
                found.add(top)
        usable = (one for one in found if is_utf8_name(one) and resolve_inside(self.folder, one))
        return sorted(usable, key=natural_order)

    @cached_property
    def files(self) -> Bundle:
        """The content of `paths`. A file that is too large to read is replaced by its hash, which no model is shown."""

        def read(path: Path) -> bytes:
            if path.stat().st_size <= limits.FILE_BYTES:
                return path.read_bytes()
            with path.open("rb") as file:
                return bytes(8) + hashlib.file_digest(file, "sha256").digest()

        return Bundle.of(File(path, read(self.folder / path)) for path in self.paths if (self.folder / path).is_file())

    @cached_property
    def delivered(self) -> Bundle:
        """The files that the task asks for. Unless it is an app, those that were given and not changed are left out."""
        task = self.task
        given = {one.path: one.digest for one in task.references}

        def is_work(file: File) -> bool:
            is_hidden = not task.app and "/." in f"/{file.path}" and file.path not in task.delivers
            is_asked_for = any(glob_matches(one, file.path) for one in task.delivers)
            return is_asked_for and not is_hidden and (task.app is not None or given.get(file.path) != file.digest)

        return Bundle.of(filter(is_work, self.files.values()))

    @cached_property
    def with_original_sources(self) -> Bundle:
        """Its files, with the task's own copy of each source, since a run could have changed its copy."""
        return Bundle(self.files | {one.path: one for one in self.task.references if one.path not in self.delivered})

    @cached_property
    def digest(self) -> str:
        return digest(self.delivered.digests())

    @property
    def is_empty(self) -> bool:
        """True if it delivered nothing new."""
        given = self.task.given.digests()
        return not any(file.raw.strip() and given.get(path) != file.digest for path, file in self.delivered.items())

    def copy_to(self, root: Path, paths: Sequence[str]) -> None:
        for path in paths:
            source, copy = self.folder / path, root / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_symlink():  # by its own text, it might lead back into the original
                copy.symlink_to(os.path.relpath(os.path.realpath(source), source.parent))
            else:
                shutil.copy2(source, copy)


def remove_stale_scratch(project: Project) -> None:
    """Removes the scratch folders that a killed command left. A recent one may be another command's."""
    for folder in project.private().glob(f"{_SCRATCH}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                shutil.rmtree(folder)


@contextmanager
def scratch_folder(project: Project) -> Iterator[Path]:
    """Makes a temporary folder two levels below the project, as a workspace is, so that a check finds its scripts."""
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=project.private(), ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
