"""What `agents score` makes of the folders that it is given."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from onetask.errors import BadInput
from onetask.evals.bundles import Bundle
from onetask.evals.runs import TRACE
from onetask.evals.staging import WORKSPACE
from onetask.evals.standard import Assertion, Standard, WorkflowChecks
from onetask.evals.work import App, Order, Work
from onetask.library import Library
from onetask.project.files import digest, read_text
from onetask.project.layout import BRIEF, SOURCES, Project
from onetask.record import Record
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Step

_MARKS_OF_AN_APP = ("index.html", "package.json")


def folder_of(given: str) -> Path:
    """An evaluation's run stands for its workspace."""
    if not (folder := Path(given).resolve()).is_dir():
        hint = "Name the folder that holds it, and add --files NAME." if folder.exists() else "Check the path."
        raise BadInput(f"{given} is not a folder. {hint}")
    return (
        folder / "workspaces" / WORKSPACE if (folder / TRACE).is_file() and (folder / "workspaces").is_dir() else folder
    )


@dataclass(frozen=True)
class Asked:
    """What the flags say of every folder."""

    standard: Standard
    brief: str | None
    files: Sequence[str]
    milestone: str | None


def works_in(library: Library, given: Sequence[str], asked: Asked) -> list[tuple[Work, Standard]]:
    """If one is an app, all are held to be, so that one which lacks its page fails the boot check."""
    folders, project = {folder_of(one): one for one in given}, library.project
    made = {folder: _workflow_of(library, folder, asked.milestone) for folder in folders}
    if asked.milestone and not any(made.values()):
        raise BadInput("--milestone is for workspaces that a workflow has run in, and none of these is one.")
    apps = {folder: one and App.of(one.workflow, one.options) for folder, one in made.items()}
    has_page = (_app_folder(folder) is not None for folder in folders if not made[folder])
    is_app = not asked.files and (asked.standard.is_for_apps or any(apps.values()) or any(has_page))
    found = []
    for folder, name in folders.items():
        if project.root.is_relative_to(folder) and (folder / "workspaces").is_dir():
            raise BadInput(f"{name} is a whole project. Name the work in it, such as workspaces/NAME.")
        app = (apps[folder] or replace(App.usual(library), folder=_app_folder(folder) or "")) if is_app else None
        order, standard = _order(folder, asked, made[folder], app), asked.standard
        if checks := made[folder] if not (app or asked.files) else None:
            standard = Standard((Assertion(f"the checks of {checks.workflow.name}", checks),)) + standard
        if (standard := standard.or_derived()).to_derive and not order.brief:
            raise BadInput(f"{name} has no {BRIEF} to draw requirements from. Give --brief FILE, or --rubric NAME.")
        store = project.root / ".onetask" / "scores" / digest(os.path.relpath(folder, project.root))
        found.append((Work(os.path.relpath(folder), folder, order, store), standard))
    return found


def _app_folder(folder: Path) -> str | None:
    return next(
        (one for one in ("", "app/") if any((folder / one / name).is_file() for name in _MARKS_OF_AN_APP)), None
    )


def _workflow_of(library: Library, folder: Path, milestone: str | None) -> WorkflowChecks | None:
    """This project's workflow of that name, up to the last milestone in which the workspace has been worked on."""
    if folder.parent.name != "workspaces" or not Path(f"{folder}.record.jsonl").is_file():
        return None
    record = Record(Project(folder.parents[1]).workspace(folder.name))
    if record.settings is None or record.settings.workflow not in library.workflow_names():
        return None
    workflow = load_workflow(library, record.settings.workflow, record.settings.options)
    begun = {who.partition("/")[0] for who in (*record.wrote, *record.missed, *record.checked)}
    reached = max(
        (one.milestone for one in workflow.entries if one.name in begun), key=workflow.milestones.index, default=None
    )
    return WorkflowChecks(workflow, workflow.up_to(milestone or reached), record.settings.options)


def _order(folder: Path, asked: Asked, made: WorkflowChecks | None, app: App | None) -> Order:
    own = folder / BRIEF
    brief = asked.brief or (read_text(own, os.path.relpath(own)).strip() if own.is_file() else "")
    given = Bundle.read(folder / SOURCES, SOURCES.rstrip("/")) if (folder / SOURCES).is_dir() and not app else Bundle()
    if own.is_file():
        given |= Bundle.read(own)
    steps = (
        [one for one in made.workflow.entries if isinstance(one, Step) and one.milestone in made.milestones]
        if made
        else []
    )
    written = [step.pattern(one) for step in steps for one in step.placed.each("writes")]
    delivers = [app.folder or "**"] if app else list(asked.files) or list(dict.fromkeys(written)) or ["**"]
    return Order(brief, delivers, app, given=given, reads=[BRIEF, SOURCES])
