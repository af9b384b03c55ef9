"""The pages about one file: reading it, commenting on it, editing it, and its earlier versions."""

import json
from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue

from onetask.api import Target
from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.content import DATA_ENDINGS, Content, serialize
from onetask.project.files import digest, image_type, storable
from onetask.project.misreadings import data_for_editing
from onetask.store.comments import local_author
from onetask.store.history import ChangedMeanwhile, Versions
from onetask.web import form_text, redirect_to, refusable, render, require_fresh
from onetask.web.findings import ACTIONS, MarkedFile, decide_finding, open_cards
from onetask.web.forms import Form
from onetask.web.presenter import Presenter, Remark
from onetask.web.revisions import RevisionBox
from onetask.workflow.expand import Unit

blueprint = Blueprint("files", __name__, url_prefix="/w/<name>")


@blueprint.route("/file/<path:path>", methods=["GET", "POST"])
def show(name: str, path: str) -> ResponseReturnValue:
    """Show a file, and let a person comment on it, decide on its findings, waive its checks or remove it."""
    workspace = Presenter.open(name)
    content, writer = workspace.file(path), workspace.status.writer_of(path)
    versions = Versions(workspace.snapshot.workspace, path)
    seen = content.digest if content else ""
    cards = open_cards(workspace, path=path)
    if request.method == "POST":
        with refusable():
            if form_text("do") in ACTIONS:
                return decide_finding(workspace, cards)
            require_fresh(seen, "this file")
            if form_text("do") == "remove" and path in workspace.sources:
                versions.remove()
                workspace.publish()
                return redirect_to("workspaces.overview", name=name, done="remove")
            _comment_or_waive(workspace, path, form_text("do"), form_text("note"))
            return redirect_to(".show", name=name, path=path, done=form_text("do"))
    return render(
        "file.html",
        workspace=workspace,
        path=path,
        content=content,
        seen=seen,
        after_saving=_what_follows_saving(workspace, path),
        writer=workspace.entry(writer) if writer else None,
        problems=workspace.readiness.problems(writer) if writer else [],
        cards=cards,
        marked=MarkedFile(workspace, content, cards) if content else None,
        gates=[workspace.entry(row) for row in workspace.rows if path in row.unit.will_judge and row.unit.is_whole],
        printable=_formats_to_print(workspace, writer.unit) if writer and content else {},
        versions=versions.all,
        box=RevisionBox(workspace),
    )


def _formats_to_print(workspace: Presenter, unit: Unit) -> dict[str, str]:
    """Return the formats in which a step's file can be downloaded by itself, with their labels."""
    if not ("book" in workspace.reader.settings and workspace.reader.view_of(unit.writes[0])):
        return {}
    return (
        {"pptx": "PowerPoint"} if any(one.kind == "slides" for one in unit.checks) else {"pdf": "PDF", "docx": "Word"}
    )


def _comment_or_waive(workspace: Presenter, path: str, action: str, note: str) -> None:
    if action not in ("note", "waive"):
        abort(400)
    if not note.strip():
        raise BadInput("Write what should change." if action == "note" else "Write why it may stand as it is.")
    target = Target(workspace.name, path, is_file=True)
    is_double_click = any(comment.text == note.strip() for comment in workspace.snapshot.unanswered(path))
    if action == "waive":
        workspace.decisions().waive(target, note)
    elif not is_double_click:
        workspace.decisions().comment(target, note)


def _what_follows_saving(workspace: Presenter, path: str) -> str:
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


@blueprint.get("/picture/<path:path>")
def picture(name: str, path: str) -> Response:
    content = Presenter.open(name).file(path)
    if content is None or not content.is_image:
        abort(404)
    return Response(content.raw, mimetype=image_type(content.raw))


@blueprint.route("/version/<int:number>/<path:path>", methods=["GET", "POST"])
def version(name: str, number: int, path: str) -> ResponseReturnValue:
    """Show an earlier version of a file, and let a person restore it."""
    workspace = Presenter.open(name)
    workspace.file(path)  # It refuses a path that is not the workspace's.
    versions = Versions(workspace.snapshot.workspace, path)
    earlier, current = versions.content(number), versions.now or Content(path, b"")
    seen = digest([earlier.digest, current.digest])
    if request.method == "POST":
        with refusable():
            require_fresh(seen, "this file")
            versions.restore(number, local_author())
            workspace.publish()
            return redirect_to(".show", name=name, path=path, done="restore")
    return render(
        "version.html",
        workspace=workspace,
        path=path,
        content=earlier,
        seen=seen,
        number=number,
        version=versions.all[number - 1],
        is_same=earlier.digest == current.digest,
        diff=workspace.reader.diff(current, earlier),
    )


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
                endpoint = ".edit" if _check(workspace, unit, draft) else ".show"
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
        after_saving=_what_follows_saving(workspace, path),
        why_unchecked=writer.reason if writer and not writer.unit.is_whole else "",
        problems=[(one, form and form.field_at(draft, one.line)) for one in _check(workspace, unit, draft)],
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


def _check(workspace: Presenter, unit: Unit | None, draft: Content) -> list[Problem]:
    """Run the checks of the file's step on a draft, except those that run a command."""
    if unit is None or not unit.is_whole:
        return []
    problems = workspace.status.static_problems(unit, draft)
    return list(dict.fromkeys([*unit.bad_ids(draft), *problems]))
