"""What `agents score` makes of the folders that it is given."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.errors import BadInput
from onetask.evals.app_finder import AppFinder
from onetask.evals.bundles import Bundle, load, way_out
from onetask.evals.runs import ITS_OWN, STOPPED, TRACE, WORK, work_folder
from onetask.evals.standard import Assertion, Standard, WorkflowChecks
from onetask.evals.work import App, Order, Work
from onetask.library import Library
from onetask.project.files import digest, read_text
from onetask.project.layout import BRIEF, SOURCES, Project
from onetask.record import Record
from onetask.workflow.holding import mark_of
from onetask.workflow.load import load_workflow


def folder_of(given: str) -> Path:
    """An evaluation's run stands for its work."""
    if not (folder := Path(given).resolve()).is_dir():
        hint = "Name the folder that holds it, and add --files NAME." if folder.exists() else "Check the path."
        raise BadInput(f"{given} is not a folder. {hint}")
    return work_folder(folder, trace["work"]) if (trace := _trace_in(folder)) else folder


@dataclass(frozen=True)
class Asked:
    """What the flags say of every folder."""

    standard: Standard
    brief: str | None
    files: Sequence[str]
    milestone: str | None


@dataclass(frozen=True)
class _Found:
    name: str
    folder: Path
    brief: str
    made: WorkflowChecks | None  # up to the last milestone that it began
    stopped: str

    @property
    def app(self) -> App | None:
        return App.of(self.made.workflow, self.made.options) if self.made else None

    @cached_property
    def finder(self) -> AppFinder:
        return AppFinder(self.folder, self.name)


def works_in(library: Library, given: Sequence[str], asked: Asked) -> list[tuple[Work, Standard]]:
    found = [_look_at(library, name, folder, asked) for folder, name in {folder_of(one): one for one in given}.items()]
    if asked.milestone and not any(one.made for one in found):
        raise BadInput("--milestone is for workspaces that a workflow has run in, and none of these is one.")
    works: dict[Path, tuple[Work, Standard]] = {}
    for brief in dict.fromkeys(one.brief for one in found):
        group = _on_one_brief(library, [one for one in found if one.brief == brief], asked)
        works |= {work.folder: (work, standard) for work, standard in group}
    return [works[one.folder] for one in found]


def _on_one_brief(library: Library, group: list[_Found], asked: Asked) -> Iterator[tuple[Work, Standard]]:
    """They get one kind of work, one milestone and one set of requirements, so that none gains by doing less."""
    project = library.project
    has_app = any(one.app if one.made else one.finder.is_an_app for one in group)
    is_app = not asked.files and (asked.standard.is_for_apps or has_app)
    orders, standards = [], []
    for one in group:
        app = _app_of(library, one, has_app) if is_app else None
        checks, standard = _furthest(one, group), asked.standard
        if checks and not (app or asked.files):
            standard = Standard((Assertion(f"the checks of {checks.workflow.name}", checks),)) + standard
        if (standard := standard.or_derived()).to_derive and not one.brief:
            raise BadInput(f"{one.name} has no {BRIEF} to draw requirements from. Give --brief FILE, or --rubric NAME.")
        orders.append(_order(one, asked, checks, app))
        standards.append(standard)
    basis = max(orders, key=lambda order: len(order.given))
    basis = basis if all(order.delivers == basis.delivers for order in orders) else replace(basis, delivers=["**"])
    for one, order, standard in zip(group, orders, standards, strict=True):
        store = project.root / ".onetask" / "scores" / digest(os.path.relpath(one.folder, project.root))
        yield (
            Work(os.path.relpath(one.folder), one.folder, replace(order, basis=basis), store, project, one.stopped),
            standard,
        )


def _furthest(one: _Found, group: list[_Found]) -> WorkflowChecks | None:
    if one.made is None:
        return None
    alike = (other.made for other in group if other.made and other.made.workflow.name == one.made.workflow.name)
    return replace(one.made, milestones=max((made.milestones for made in alike), key=len))


def _look_at(library: Library, name: str, folder: Path, asked: Asked) -> _Found:
    if library.project.root.is_relative_to(folder) and (folder / "workspaces").is_dir():
        raise BadInput(f"{name} is a whole project. Name the work in it, such as workspaces/NAME.")
    own, made, stopped = folder / BRIEF, None, ""
    for link in filter(None, (way_out(one, [folder, library.project.root]) for one in (own, folder / SOURCES))):
        raise BadInput(f"{os.path.relpath(link)} leads out of {name} and the project. Replace the link with a copy.")
    brief = asked.brief or (read_text(own, os.path.relpath(own)).strip() if own.is_file() else "")
    if folder.parent.name == "workspaces" and Path(f"{folder}.record.jsonl").is_file():
        record = Record(workspace := Project(folder.parents[1]).workspace(folder.name))
        made = _workflow_of(library, record, asked.milestone)
        stopped = STOPPED if mark_of(workspace).exists() else record.stopped["reason"] if record.stopped else ""
        if trace := _trace_in(folder.parents[1]):  # a run's own caps are no excuse
            stopped = "" if trace["ended"] in ITS_OWN else trace["ended"]
    return _Found(name, folder, brief, made, stopped)


def _trace_in(folder: Path) -> dict[str, Any] | None:
    return load(folder / TRACE, "ended", "work") if (folder / WORK).is_dir() else None


def _app_of(library: Library, found: _Found, has_rival: bool) -> App:
    """Return how to serve that work. Beside a rival that is an app, work with no page at all fails the boot check."""
    if found.app:
        return found.app
    usual, finder = App.usual(library), found.finder
    if not finder.has_a_page and (has_rival or finder.is_empty):
        return replace(usual, folder="")
    return finder.app(usual)


def _workflow_of(library: Library, record: Record, milestone: str | None) -> WorkflowChecks | None:
    """This project's workflow of that name."""
    if record.settings is None or record.settings.workflow not in library.workflow_names():
        return None
    workflow = load_workflow(library, record.settings.workflow, record.settings.options)
    begun = {who.partition("/")[0] for who in (*record.wrote, *record.missed, *record.checked)}
    reached = [one.milestone for one in workflow.entries if one.name in begun]
    last = milestone or max(reached, key=workflow.milestones.index, default=None)
    return WorkflowChecks(workflow, workflow.up_to(last), record.settings.options)


def _order(found: _Found, asked: Asked, made: WorkflowChecks | None, app: App | None) -> Order:
    sources, own = found.folder / SOURCES, found.folder / BRIEF
    given = Bundle.read(sources, sources.name) if sources.is_dir() and not app else Bundle()
    given |= Bundle.read(own) if own.is_file() else {}
    steps = [one for one in made.workflow.entries if one.milestone in made.milestones] if made else []
    written = list(dict.fromkeys(step.pattern(one) for step in steps for one in step.placed.each("writes")))
    delivers = [app.folder or "**"] if app else list(asked.files) or written or ["**"]
    return Order(found.brief, delivers, app, given=given, reads=[BRIEF, SOURCES])
