"""The page that offers a workspace's exports, and the downloads themselves."""

import io

from flask import abort, request, send_file
from flask.typing import ResponseReturnValue

from onetask import exports
from onetask.errors import BadInput, Problem
from onetask.exports.book import Book, NothingToExport, build_book
from onetask.web import render
from onetask.web.language import N_
from onetask.web.presenter import Presenter
from onetask.web.workspaces import blueprint

_LABELS = {
    "pdf": N_("PDF files to print"),
    "docx": N_("Word files"),
    "pptx": N_("Slides"),
    "site": N_("Web pages"),
    "moodle": N_("Quizzes for Moodle"),
    "qti": N_("Quizzes for Canvas"),
    "imscc": N_("Everything, for a learning platform (Common Cartridge)"),
    "gift": N_("Quizzes as text (GIFT)"),
}
_OF_QUIZZES = ("moodle", "qti", "gift")


@blueprint.get("/w/<name>/export/")
def downloads(name: str) -> ResponseReturnValue:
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
    offered = {kind: [edition for edition, book in books.items() if _can_make(book, kind)] for kind in exports.FORMATS}
    folder = workspace.snapshot.workspace.file_name("")
    return render(
        "downloads.html",
        workspace=workspace,
        formats=[(kind, _LABELS[kind], editions) for kind, editions in offered.items() if editions],
        faulty=list(dict.fromkeys(one.file.removeprefix(folder) for one in obstacles if isinstance(one, Problem))),
        remarks=[one for one in obstacles if isinstance(one, str)],
    )


def _can_make(book: Book, kind: str) -> bool:
    if kind in exports.WITH_ANSWERS and not book.is_teachers:
        return False
    if kind in _OF_QUIZZES:
        return any(page.questions for page in book.pages)
    return bool(book.decks if kind == "pptx" else book.pages)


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
