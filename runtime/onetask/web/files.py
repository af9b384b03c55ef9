"""The pages about one file: reading it, commenting on it, and its earlier versions."""

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from onetask.api import Target
from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.project.files import digest, image_type
from onetask.store.comments import local_author
from onetask.store.history import Versions
from onetask.store.seen import Seen
from onetask.web import form_text, redirect_to, refusable, render, require_fresh
from onetask.web.editing import what_follows_saving
from onetask.web.findings import ACTIONS, MarkedFile, decide_finding, open_cards
from onetask.web.presenter import Presenter
from onetask.web.revisions import RevisionBox
from onetask.workflow.expand import Unit

blueprint = Blueprint("files", __name__, url_prefix="/w/<name>")


def has_unseen_changes(workspace: Presenter, path: str) -> bool:
    """Return whether a file has changed since this person last looked at it. It has not, if they never looked."""
    seen = Seen(workspace.snapshot.workspace).version(path)
    now = workspace.snapshot.files.get(path) if seen else None
    return bool(seen and now and seen.raw != now.raw and seen.digest != now.digest)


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
        after_saving=what_follows_saving(workspace, path),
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
