"""The page on which a person edits a file."""

import json
from contextlib import suppress
from typing import Any

from flask import Blueprint, abort, g, request
from flask.typing import ResponseReturnValue

from onetask.errors import BadInput
from onetask.project import limits
from onetask.project.content import DATA_ENDINGS, Content, serialize
from onetask.project.files import digest, storable
from onetask.project.misreadings import data_for_editing
from onetask.store.history import ChangedMeanwhile, Versions
from onetask.web import current_project, form_text, redirect_to, refusable, render, require_fresh
from onetask.web.checking import problems_in
from onetask.web.findings import open_cards
from onetask.web.forms import Form
from onetask.web.presenter import Presenter, Remark
from onetask.workflow.expand import Unit

blueprint = Blueprint("editing", __name__, url_prefix="/w/<name>")


@blueprint.app_template_global()
def project_key() -> str:
    """Tell this project's drafts from those of another that is later served at the same address."""
    return digest(str(current_project().root))


@blueprint.route("/edit/<path:path>", methods=["GET", "POST"])
def edit(name: str, path: str) -> ResponseReturnValue:
    """Edit a file: through a form if it holds data, and otherwise as text."""
    workspace, focus = Presenter.open(name), None
    content, writer = workspace.file(path), workspace.status.writer_of(path)
    if content is None or content.text is None:
        raise BadInput(f"{path} is missing or is not text, so it cannot be edited here.")
    unit = writer.unit if writer else None
    form, draft, seen = _form_for(content, unit), content, content.digest
    if request.method == "POST":
        focus = form.apply(request.form, form_text("do")) if form else None
        draft = _posted_draft(content, form)
        with refusable():
            if form_text("do") == "save" and not (form and form.has_untold_loss):
                _save(workspace, draft)
                endpoint = ".edit" if problems_in(workspace, draft) else "files.show"
                return redirect_to(endpoint, name=name, path=path, done="save")
            seen = form_text("seen")  # Checking must not make a stale page fresh.
    changed_meanwhile = None
    if isinstance(g.get("refusal"), ChangedMeanwhile):
        opened = workspace.saved_version(path, form_text("seen")) or draft
        changed_meanwhile = workspace.reader.diff(opened, content)
    return render(
        "edit.html",
        workspace=workspace,
        path=path,
        form=form,
        draft=draft,
        seen=seen,
        focus=focus,
        after_saving=what_follows_saving(workspace, path),
        why_unchecked=writer.reason if writer and not writer.unit.is_whole else "",
        problems=[(one, form and form.field_at(draft, one.line)) for one in problems_in(workspace, draft)],
        cards=open_cards(workspace, path=path),
        unanswered=[Remark(comment) for comment in workspace.snapshot.unanswered(path)],
        changed_meanwhile=changed_meanwhile,
    )


def _form_for(content: Content, unit: Unit | None) -> Form | None:
    """Return a form for the file's data, or None if it is edited as text.

    A page that was opened as a form stays one, and so does one opened as text, whatever has become of the file.
    """
    data: Any = None
    schema = unit.schema if unit else None
    if request.method == "POST":
        try:
            data = json.loads(form_text("base") or "null")
        except (ValueError, RecursionError):
            abort(400)
    elif content.path.endswith(DATA_ENDINGS) and (schema or not content.path.endswith(".md")):
        with suppress(BadInput):
            data = data_for_editing(content, schema)
    return Form(data, unit) if isinstance(data, dict | list) else None


def _posted_draft(content: Content, form: Form | None) -> Content:
    with suppress(BadInput):
        if form and form.data_to_save == content.data:
            return content  # Nothing was changed, so its layout and its YAML comments stay.
    text = serialize(content.path, form.data_to_save) if form else form_text("text").rstrip("\n") + "\n"
    return Content(content.path, storable(text).encode())


def _save(workspace: Presenter, draft: Content) -> None:
    versions = Versions(workspace.snapshot.workspace, draft.path)
    replaced = versions.now.digest if versions.now else ""
    require_fresh(replaced, "this file")
    if len(draft.raw) > limits.FILE_BYTES:
        raise BadInput(f"That is more than a file's limit of {limits.FILE_BYTES // 10**6} MB. Cut it down.")
    versions.save(draft.raw)
    if draft.digest != replaced:
        workspace.decisions().settle(draft.path, request.form.getlist("settles"))
    workspace.publish()


def what_follows_saving(workspace: Presenter, path: str) -> str:
    """Say whether a file that a person has just saved will stay as they left it."""
    writer = workspace.status.writer_of(path)
    if workspace.snapshot.unanswered(path):
        return "A comment still waits, so its writer will revise your version."
    if writer is None:
        return ""
    if path not in writer.unit.writes:
        return (
            "Its writer works on this whole folder, and may still change it. Your version is kept among the versions."
        )
    return "The file is now yours, and is not rewritten unless you ask."
