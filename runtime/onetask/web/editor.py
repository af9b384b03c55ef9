"""Editing a file: through a form where it holds data, and else as text."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from onetask.engine.step import static_problems
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.project import limits
from onetask.project.content import DATA_ENDINGS, Content, serialize
from onetask.project.files import storable
from onetask.project.misreadings import data_for_editing
from onetask.store.history import ChangedMeanwhile, Versions
from onetask.store.record import saved_versions
from onetask.web.changes import changes
from onetask.web.forms import Field, Form
from onetask.web.visit import Visit, code_of, go_to, require_fresh, typed
from onetask.workflow.expand import Unit

pages = Blueprint("editor", __name__, url_prefix="/w/<name>/edit")


@pages.route("/<path:path>", methods=["GET", "POST"])
def edit(name: str, path: str) -> ResponseReturnValue:
    visit, error, focus = Visit(name), None, None
    content, writer = visit.file(path), visit.survey.writer_of(path)
    if content is None or content.text is None:
        raise BadInput(f"{path} is missing or is not text, so it cannot be edited here.")
    unit = writer.unit if writer else None
    form, draft, seen = _form(content, unit), content, content.digest
    if request.method == "POST":
        focus = form.take(request.form, typed("do")) if form else None
        draft = _draft(content, form)
        try:
            if typed("do") == "save":
                _save(visit, draft)
                page = "editor.edit" if _problems(visit, unit, draft) else "files.show"
                return go_to(page, name=name, path=path, done="save")
            seen = typed("seen")  # checking must not make a stale page fresh
        except OnetaskError as refusal:
            error = refusal
    problems = _problems(visit, unit, draft)
    return render_template(
        "edit.html",
        visit=visit,
        path=path,
        form=form,
        draft=draft,
        error=error,
        seen=seen,
        focus=focus,
        cannot_check=writer.reason if writer and not writer.unit.is_whole else None,
        problems=[(problem, _field_of(problem, draft, form)) for problem in problems],
        findings=visit.findings_on(content),
        meanwhile=changes(visit.reader, _opened(visit, draft), content)
        if isinstance(error, ChangedMeanwhile)
        else None,
    ), code_of(error)


def _form(content: Content, unit: Unit | None) -> Form | None:
    """A page that was opened as a form, or as text, stays one, whatever has become of the file."""
    data: Any = None
    if request.method == "POST":
        try:
            data = json.loads(typed("base") or "null")
        except (ValueError, RecursionError):
            abort(400)
    elif content.path.endswith(DATA_ENDINGS) and (not content.path.endswith(".md") or (unit and unit.schema)):
        with suppress(BadInput):
            data = data_for_editing(content, unit and unit.schema)
    return Form(data, unit) if isinstance(data, dict | list) else None


def _draft(content: Content, form: Form | None) -> Content:
    with suppress(BadInput):
        if form and form.data == content.data:
            return content  # as it is written, comments and all
    text = serialize(content.path, form.data) if form else typed("text").rstrip("\n") + "\n"
    return Content(content.path, storable(text).encode())


def _save(visit: Visit, draft: Content) -> None:
    versions = Versions(visit.state.workspace, draft.path)
    require_fresh(versions.now.digest if versions.now else "", "this file")
    if len(draft.raw) > limits.FILE_BYTES:
        raise BadInput(f"That is more than a file's limit of {limits.FILE_BYTES // 10**6} MB. Cut it down.")
    versions.save(draft.raw)
    if versions.now is None or versions.now.digest != draft.digest:
        visit.decisions().settle(draft.path, request.form.getlist("settles"))
    visit.publish()


def _opened(visit: Visit, draft: Content) -> Content:
    """The version that the page was opened on, if a copy is kept, and else what was typed."""
    workspace = visit.state.workspace
    copy = saved_versions(workspace.project, workspace.file_name(draft.path)).get(typed("seen"))
    return Content(draft.path, copy.read_bytes()) if copy else draft


def _problems(visit: Visit, unit: Unit | None, draft: Content) -> list[Problem]:
    if unit is None or not unit.is_whole:
        return []
    return list(dict.fromkeys([*unit.bad_ids(draft), *static_problems(visit.state, visit.survey, unit, draft)]))


def _field_of(problem: Problem, draft: Content, form: Form | None) -> Field | None:
    if form is None or problem.line is None:
        return None
    lines = [(draft.line(field.where) or 0, field) for field in form.leaves()]
    return max(
        ((line, field) for line, field in lines if line <= problem.line), key=lambda pair: pair[0], default=(0, None)
    )[1]
