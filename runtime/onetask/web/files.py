"""A file: reading it, commenting on it, letting it stand, and its earlier versions."""

from __future__ import annotations

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from onetask.engine.decisions import Target
from onetask.errors import BadInput, OnetaskError
from onetask.project.content import Content
from onetask.project.files import digest, image_type
from onetask.store.comments import local_author
from onetask.store.history import Versions
from onetask.web.changes import changes
from onetask.web.visit import Visit, code_of, go_to, require_fresh, typed

pages = Blueprint("files", __name__, url_prefix="/w/<name>")


@pages.route("/file/<path:path>", methods=["GET", "POST"])
def show(name: str, path: str) -> ResponseReturnValue:
    visit, error = Visit(name), None
    content, writer, state = visit.file(path), visit.survey.writer_of(path), visit.state
    seen = content.digest if content else ""
    if request.method == "POST":
        try:
            require_fresh(seen, "this file")
            if typed("do") == "remove" and path in visit.sources:
                Versions(state.workspace, path).remove()
                visit.publish()
                return go_to("workspaces.show", name=name, done="remove")
            _say(visit, Target(name, path, is_file=True), typed("do"), typed("note"))
            return go_to(".show", name=name, path=path, done=typed("do"))
        except OnetaskError as refusal:
            error = refusal
    return render_template(
        "file.html",
        visit=visit,
        path=path,
        content=content,
        writer=writer,
        error=error,
        seen=seen,
        problems=visit.readiness.problems(writer) if writer else [],
        findings=visit.findings_on(content) if content else [],
        gates=[row for row in visit.rows if path in row.unit.will_judge and row.unit.is_whole],
        versions=Versions(state.workspace, path).all,
    ), code_of(error)


def _say(visit: Visit, file: Target, action: str, note: str) -> None:
    if action not in ("note", "waive"):
        abort(400)
    if not note.strip():
        raise BadInput("Write what should change." if action == "note" else "Write why it may stand as it is.")
    if action == "waive":
        visit.decisions().waive(file, note)
    elif all(one.text != note.strip() for one in visit.state.unanswered(file.name)):  # as after a double click
        visit.decisions().comment(file, note)


@pages.route("/version/<int:number>/<path:path>", methods=["GET", "POST"])
def version(name: str, number: int, path: str) -> ResponseReturnValue:
    visit, error = Visit(name), None
    visit.file(path)
    versions = Versions(visit.state.workspace, path)
    then, now = versions.content(number), versions.now or Content(path, b"")
    seen = digest([then.digest, now.digest])
    if request.method == "POST":
        try:
            require_fresh(seen, "this file")
            versions.restore(number, local_author())
            visit.publish()
            return go_to(".show", name=name, path=path, done="restore")
        except OnetaskError as refusal:
            error = refusal
    return render_template(
        "version.html",
        visit=visit,
        path=path,
        number=number,
        version=versions.all[number - 1],
        content=then,
        is_same=then.digest == now.digest,
        changes=changes(visit.reader, now, then),
        error=error,
        seen=seen,
    ), code_of(error)


@pages.get("/picture/<path:path>")
def picture(name: str, path: str) -> Response:
    content = Visit(name).file(path)
    if content is None or not content.is_image:
        abort(404)
    return Response(content.raw, mimetype=image_type(content.raw))
