"""The pages about one file: reading it, commenting on it, and its earlier versions."""

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from onetask.api import Target
from onetask.errors import BadInput, Problem
from onetask.exports.book import build_book
from onetask.project.content import Content
from onetask.project.files import digest, image_type
from onetask.store.comments import local_author
from onetask.store.history import Version, Versions
from onetask.web import form_text, redirect_to, refusable, render, require_fresh, signatures, wording
from onetask.web.editing import what_follows_saving
from onetask.web.findings import open_cards
from onetask.web.language import N_, _
from onetask.web.marked import ACTIONS, MarkedFile, act_in_place, leave_comment
from onetask.web.presenter import Presenter
from onetask.web.remarks import remarks_on_file
from onetask.web.revisions import RevisionBox
from onetask.web.unseen import earlier_version, last_other_round, remember
from onetask.workflow.expand import Unit

blueprint = Blueprint("files", __name__, url_prefix="/w/<name>")
blueprint.add_app_template_global(signatures.warning_for, "signature_warning")

# The page's words for how a version came about, by the first of these that its `why` has.
_BY_A_WRITER = {
    ' said "': N_("Revised by its writer, after a comment."),
    "sent it back": N_("Revised by its writer, after a review."),
    "failed a check": N_("Revised by its writer, since it failed a check."),
    "never used": N_("Written by its writer, but never used."),
    " changed": N_("Revised by its writer, after a change to what it is made from."),
    "": N_("Written by its writer."),
}
_BY_OTHERS = {
    "saved it": N_("Saved by a person."),
    "restored": N_("An earlier version that a person restored."),
    "": N_("Kept along the way."),
}


@blueprint.route("/file/<path:path>", methods=["GET", "POST"])
def show(name: str, path: str) -> ResponseReturnValue:
    """Show a file, and let a person comment on it, decide on its findings, waive its checks or remove it."""
    workspace = Presenter.open(name)
    content, writer = workspace.file(path), workspace.status.writer_of(path)
    versions = Versions(workspace.snapshot.workspace, path)
    seen = content.digest if content else ""
    cards, remarks = open_cards(workspace, path=path), remarks_on_file(workspace, path)
    if request.method == "POST":
        with refusable():
            if form_text("do") in ACTIONS:
                return act_in_place(workspace, {path: content} if content else {}, cards, remarks)
            require_fresh(seen)
            if form_text("do") == "remove" and path in workspace.sources:
                versions.remove()
                workspace.publish()
                return redirect_to("workspaces.overview", name=name, done="remove")
            _comment_or_waive(workspace, path, form_text("do"), form_text("note"))
            if content:
                remember(workspace, content, is_marked=True)
            return redirect_to(".show", name=name, path=path, done=form_text("do"))
    gates, marked = [row for row in workspace.rows if path in row.unit.will_judge and row.unit.is_whole], None
    if content:
        earlier = earlier_version(workspace, content, last_other_round(workspace, gates[0]) if gates else {})
        marked = MarkedFile(workspace, content, cards, remarks, earlier)
        remember(workspace, content)
    formats = _formats_to_print(workspace, writer.unit) if writer and content else {}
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
        remarks=remarks,
        marked=marked,
        gates=list(map(workspace.entry, gates)),
        lapses=[lapse for row in gates if (lapse := signatures.why_lapsed(workspace, row, path))],
        printable=formats,
        unprintable=_why_unprintable(workspace, path) if formats else "",
        versions=[(one, _origin_of(one)) for one in versions.all],
        box=RevisionBox(workspace),
    )


def _formats_to_print(workspace: Presenter, unit: Unit) -> dict[str, str]:
    """Return the formats in which a step's file can be downloaded by itself, with their labels."""
    if not ("book" in workspace.reader.settings and workspace.reader.view_of(unit.writes[0])):
        return {}
    return (
        {"pptx": "PowerPoint"} if any(one.kind == "slides" for one in unit.checks) else {"pdf": "PDF", "docx": "Word"}
    )


def _why_unprintable(workspace: Presenter, path: str) -> str:
    """Say why a download of a file would fail, or nothing if it would work."""
    try:
        for build_deck in build_book(workspace.status, is_teachers=True, only=path).decks.values():
            build_deck()
    except BadInput as error:
        folder = workspace.snapshot.workspace.file_name("")
        broken = [one.file.removeprefix(folder) for one in error.causes if isinstance(one, Problem)]
        if titles := [workspace.reader.title(one) for one in broken if workspace.has_file(one)]:
            return _("It can be downloaded once you have mended %(files)s.", files=wording.listed(titles))
        return _("This has no download of its own.")
    return ""


def _origin_of(version: Version) -> str:
    """Say who made a version, and why."""
    origins = _BY_A_WRITER if ", on " in version.who else _BY_OTHERS
    return _(next(words for cause, words in origins.items() if cause in version.why))


def _comment_or_waive(workspace: Presenter, path: str, action: str, note: str) -> None:
    if action not in ("note", "waive"):
        abort(400)
    if not note.strip():
        raise BadInput(_("Write what should change.") if action == "note" else _("Write why it may stand as it is."))
    if action == "waive":
        workspace.decisions().waive(Target(workspace.name, path, is_file=True), note)
    else:
        leave_comment(workspace, path, note)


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
            require_fresh(seen)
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
        origin=_origin_of(versions.all[number - 1]),
        is_same=earlier.digest == current.digest,
        diff=workspace.reader.diff(current, earlier),
    )
