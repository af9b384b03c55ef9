"""One run of an arm on a case: its folder, which is a project of its own, and its trace."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.evals.arms import SKILLS
from onetask.evals.bundles import Bundle, File, load, save
from onetask.evals.staging import WORKSPACE, Staged
from onetask.evals.suite import Limits
from onetask.evals.work import Work
from onetask.project.files import digest
from onetask.project.layout import Project
from onetask.project.paths import inside
from onetask.record import Record

TRACE, WORK = "trace.json", f"workspaces/{WORKSPACE}"
NOT_RUN, STOPPED, REFUSED, ENVIRONMENT = "not_run", "stopped", "refused", "environment"
TIME_CAP, BUDGET_CAP = "time_cap", "budget_cap"
ITS_OWN = ("done", "paused", "failed", "error", TIME_CAP, BUDGET_CAP)  # only a run that ended in one of these counts


@dataclass
class Trace:
    arm: str
    case: str
    repeat: int
    ended: str = NOT_RUN
    detail: str = ""
    work: str = WORK  # the folder that is scored
    problems: list[str] = field(default_factory=list)  # what its own workflow left open
    interruptions: list[str] = field(default_factory=list)  # earlier endings, from which it went on
    limits: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0  # without its waits
    waited: float = 0.0
    process: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Run:
    staged: Staged
    repeat: int
    project: Project  # the user's
    home: Path  # the evaluation's folder
    limits: Limits
    previous: Run | None = None  # whose skills it inherits
    doubts_errors: bool = False  # until it has gone on once more
    seed: str | None = None

    @property
    def label(self) -> str:
        return f"{self.staged.arm.name}/{self.staged.case.name}/{self.repeat}"

    @property
    def is_ready(self) -> bool:
        """Until it is, it has no folder."""
        return self.previous is None or self.previous.is_over

    @cached_property
    def inherited(self) -> Bundle:
        if self.previous is None:
            return Bundle()
        work = self.previous.work
        kept = (one for one in work.files.values() if one.path.startswith(SKILLS) and inside(work.folder, one.path))
        return Bundle.of(File.at(work.folder / one.path, one.path, one.raw) for one in kept)

    @cached_property
    def folder(self) -> Path:
        """Named after what it is made from: an edit starts new runs, and undoing it finds the old ones again."""
        assert self.is_ready
        key = digest([self.previous.folder.name, self.inherited.digests()]) if self.previous else self.staged.key
        while True:  # of the subagents that it merely could start, only those that it did are part of it
            folder, now = self.home / "runs" / f"{self.label}-{key[:8]}", self.staged.subagents
            stored = load(folder / TRACE, "versions", "process") or {"versions": {}, "process": {}}
            started, then = stored["process"].get("subagents", ()), stored["versions"].get("subagents", {})
            if (base := self.staged.base) and commit_of(folder, stored["versions"]) not in (None, base.commit):
                key = digest([key, base.commit])
            elif any(then.get(name) != now.get(name) for name in started):
                key = digest([key, [now.get(name) for name in started]])
            else:
                return folder

    @cached_property
    def _trace(self) -> Trace:
        blank = Trace(self.staged.arm.name, self.staged.case.name, self.repeat)
        stored = load(self.folder / TRACE, *vars(blank))
        found = Trace(**{key: stored[key] for key in vars(blank)}) if stored else blank
        return replace(found, arm=blank.arm, case=blank.case)  # its folder may have been renamed

    @property
    def trace(self) -> Trace:
        return self._trace if self.is_ready else Trace(self.staged.arm.name, self.staged.case.name, self.repeat)

    def forget(self) -> None:
        """Another process has carried it out."""
        for name in ("_trace", "work"):
            vars(self).pop(name, None)

    def save(self) -> None:
        save(self.folder / TRACE, asdict(self.trace))

    @property
    def is_over(self) -> bool:
        """One that met a cap goes on once the cap is raised, so that it has the same room as new runs."""
        trace, now = self.trace, asdict(self.limits)
        cap = {TIME_CAP: "minutes", BUDGET_CAP: "budget"}.get(trace.ended)
        is_doubted = self.doubts_errors and trace.ended == "error"
        return trace.ended in ITS_OWN and not is_doubted and not (cap and _is_higher(now, trace.limits, cap))

    def require_same_room(self) -> None:
        trace, now = self.trace, asdict(self.limits)
        used = {"minutes": trace.seconds / 60, "budget": trace.process.get("usd") or 0}
        for cap in (
            cap for cap in used if trace.limits and _is_higher(trace.limits, now, cap) and used[cap] > now[cap]
        ):
            message = f"The run {self.label} used more than limits.{cap} now allows, so it had more room than others."
            raise BadInput(f"{message} Put that limit back, or start afresh with --out FOLDER.")

    @cached_property
    def work(self) -> Work:
        """Its files are read once, so it is asked for only when the run has ended."""
        work = work_folder(self.folder, self.trace.work)
        return Work(self.label, work, self.staged.case.order, self.folder / "score", self.project)


def work_folder(run: Path, named: str) -> Path:
    """Return the folder that a run's trace names as its work, which must lie within the run's own."""
    if not inside(run.resolve(), str(named)):
        name = os.path.relpath(run / TRACE)
        raise BadInput(Problem(name, None, "its `work` leads out of the run's folder", "Delete the run's folder."))
    return run / named


def commit_of(folder: Path, versions: Mapping[str, Any]) -> str | None:
    """Return the commit that the run in this folder was cloned from, by its trace or else by its record."""
    return versions.get("commit") or Record(Project(folder).workspace(WORKSPACE)).base


def _is_higher(one: Mapping[str, Any], other: Mapping[str, Any], cap: str) -> bool:
    return other.get(cap) is not None and (one.get(cap) is None or one[cap] > other[cap])
