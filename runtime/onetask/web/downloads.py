"""The page that offers a workspace's exports, and the downloads themselves."""

import io

from flask import Blueprint, abort, request, send_file
from flask.typing import ResponseReturnValue

from onetask import exports
from onetask.errors import BadInput, Problem
from onetask.exports.book import Book, NothingToExport, build_book
from onetask.web import render
from onetask.web.presenter import Presenter

blueprint = Blueprint("downloads", __name__)


@blueprint.get("/w/<name>/export/")
def show(name: str) -> ResponseReturnValue:
    """Offer each export that can be made of the work as it stands, or say what stands in the way."""
    workspace = Presenter.open(name)
    books: dict[str, Book] = {}
    obstacles: tuple[Problem | str, ...] = ()
    for edition in exports.EDITIONS:
        try:
            books[edition] = build_book(workspace.status, edition == "teacher")
        except NothingToExport:
            continue
        except BadInput as error:
            obstacles = obstacles or error.causes
    offered = {
        kind: [edition for edition, book in books.items() if exports.can_make(book, kind)] for kind in exports.FORMATS
    }
    folder = workspace.snapshot.workspace.file_name("")
    return render(
        "downloads.html",
        workspace=workspace,
        formats={kind: editions for kind, editions in offered.items() if editions},
        faulty=list(dict.fromkeys(one.file.removeprefix(folder) for one in obstacles if isinstance(one, Problem))),
        remarks=[one for one in obstacles if isinstance(one, str)],
    )


@blueprint.get("/w/<name>/export/<edition>/<kind>")
def download(name: str, edition: str, kind: str) -> ResponseReturnValue:
    """Send an export. The query may name one `file` to print, and ask for `large` print."""
    if edition not in exports.EDITIONS or kind not in exports.FORMATS:
        abort(404)
    exporter = exports.Exporter(Presenter.open(name).status, "large" in request.args, request.args.get("file", ""))
    file_name, raw = exports.as_one_file(exporter.make([kind], [edition]))
    return send_file(io.BytesIO(raw), as_attachment=True, download_name=file_name)


@blueprint.get("/w/<name>/export/report")
def report(name: str) -> ResponseReturnValue:
    exporter = exports.Exporter(Presenter.open(name).status)
    exporter.make([], ["teacher"])
    return send_file(io.BytesIO(exports.as_one_file([exporter.report()])[1]), mimetype="text/plain")
