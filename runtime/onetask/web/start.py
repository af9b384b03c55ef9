"""Starting new work from a brief."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import regex
from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from onetask.agent import Session
from onetask.engine import permissions, prepare
from onetask.engine.intake import Intake, reading_doubts, source, stored_brief, text_of
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.models import has_claude_credentials
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.files import storable
from onetask.store.record import Settings
from onetask.views.reader import settings_of
from onetask.web.visit import code_of, go_to, project, runs, typed
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow, option_value
from onetask.workflow.validate import validate_workflow

pages = Blueprint("start", __name__)


@pages.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    session, error = Session(project()), None
    names = session.library.workflow_names()
    with_views = [name for name in names if f"views/{name}.yaml" in session.library.files()]
    workflow = load_workflow(session.library, request.values.get("workflow") or (with_views or names)[0])
    if request.method == "POST":
        try:
            return _start(session, workflow)
        except OnetaskError as refusal:
            error = refusal
    about = settings_of(session.library, workflow.name)
    page = render_template(
        "new.html", workflow=workflow, names=names, about=about, error=error, has_key=has_claude_credentials()
    )
    return page, code_of(error)


def _start(session: Session, workflow: Workflow) -> ResponseReturnValue:
    name = regex.sub(r"[^\w-]+", "-", typed("name").strip().lower())[:60].strip("-")
    if not name:
        raise BadInput("Give it a short name, with a letter or a digit in it.")
    workspace = session.project.workspace(name)
    guesses: list[Problem] = []
    parts = [text_of(*file, guesses.append) for file in _uploads("brief_file")] + [typed("brief")]
    intake = Intake("\n\n".join(part.strip() for part in parts if part.strip()), uploaded_sources())
    if name in map(str.lower, session.project.workspace_names()) or workspace.record_file.exists():
        if runs().is_ours(name) and stored_brief(workspace) == intake.brief:  # as after a double click
            return go_to("workspaces.show", name=name)
        raise BadInput(
            f"The name '{name}' is taken. If that is this same work, it is in the inbox; else choose another."
        )
    options: dict[str, Any] = {
        option: option_value(option, typed(f"option-{option}"), default)
        for option, default in workflow.options.items()
        if typed(f"option-{option}").strip()
    }
    permissions.allow_typed_repository(session, workflow, options)
    given = Settings(workflow.name, typed("model").strip() or None, typed_budget(), options)
    permissions.allow_typed_budget(session, workspace, given.budget)
    state = prepare.prepare(session, workspace, workflow, given, intake)
    validate_workflow(workflow, state.settings.options, state.files)
    prepare.require_models(state, workflow.milestones)
    with prepare.holding(state, intake):
        state.record.remember(state.settings)
        prepare.end(state, None, is_midway=False)
    if guesses:
        return go_to("workspaces.show", name=name, done="guess")
    if not any(reading_doubts(state)):  # else its page shows them first, and the person starts the run there
        runs().start(state, ["--review"] if request.form.get("review") else [])
    return go_to("workspaces.show", name=name)


def typed_budget() -> float | None:
    """None if the field is empty, which leaves the default."""
    if not (text := typed("budget").strip().strip("$ ")):
        return None
    with suppress(ValueError):
        if regex.fullmatch(r"\d{1,9}([.,]\d{1,2}|\.\d+)?|\.\d+", text):
            return float(text.replace(",", "."))
    raise BadInput("The spending limit must be a number of dollars, such as 2.50, or be left empty.")


def uploaded_sources() -> list[Content]:
    return [source(*file) for file in _uploads("sources")]


def _uploads(field: str) -> list[tuple[str, bytes]]:
    files = [(storable(file.filename), file.read()) for file in request.files.getlist(field) if file.filename]
    for name in (name for name, raw in files if len(raw) > limits.FILE_BYTES):
        message = f"is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
        raise BadInput(Problem(name, None, message, "Split it, or cut it down."))
    return files
