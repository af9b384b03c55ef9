"""A drafted skill or a change to a prompt: what it is, what its trial found, and a person's word on it."""

from __future__ import annotations

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from onetask.errors import BadInput, OnetaskError
from onetask.lab.evolve import ledger, report
from onetask.lab.evolve.contract import CONTRACT_FILE
from onetask.lab.evolve.ledger import CLARIFY, CONTRACT, PROMOTE, REPAIR, RETAIN, Change, Ledger
from onetask.lab.evolve.versions import NO_VERSION, SKILL, VALIDATION, Reviewer, Target, draft_of, load_version
from onetask.library import Library
from onetask.project.files import digest, read_text
from onetask.project.paths import resolve_inside
from onetask.store.comments import local_author
from onetask.web.visit import code_of, go_to, project, require_fresh, typed

pages = Blueprint("reviews", __name__, url_prefix="/review")

_ON_THE_PAGE = {"comment", "promote", "discard", "--promote", "--discard"}


@pages.route("/<name>", methods=["GET", "POST"])
def show(name: str) -> ResponseReturnValue:
    change, error = Ledger(project()).changes.get(name) or abort(404), None
    texts = _texts(change)
    seen = digest([texts, change.stage, change.last("diagnosed", "tried")])
    if request.method == "POST":
        try:
            require_fresh(seen, "the draft or its trial")
            _decide(change, typed("do"))
            report.write_report(change)
            return go_to("reviews.show", name=name)
        except OnetaskError as refusal:
            error = refusal
    return render_template(
        "review.html",
        change=change,
        telling=report,
        texts=texts,
        seen=seen,
        elsewhere=[one for one in report.next_commands(change) if _ON_THE_PAGE.isdisjoint(one.split())],
        error=error,
        asked=ledger.unanswered(change) if change.stage == CLARIFY else [],
        takes_remarks=not change.is_draft and change.stage in (CLARIFY, CONTRACT, REPAIR, RETAIN),
        can_promote=not change.is_closed and (change.is_draft or change.stage == PROMOTE),
        lacks_evidence=report.lacks_evidence(change),
    ), code_of(error)


def _texts(change: Change) -> dict[str, str]:
    names = [VALIDATION] if change.is_draft else []
    names += [CONTRACT_FILE] if change.stage == CONTRACT else []
    if change.is_draft and (change.folder / SKILL).is_file():
        names = [*sorted(path for path, one in draft_of(change).items() if one.text), *names]
    paths = {name: resolve_inside(project().root, change.folder / name) for name in names}
    found = {
        name: read_text(path, f"{change.address}/{name}") for name, path in paths.items() if path and path.is_file()
    }
    if change.is_draft and SKILL in found and change.opening["parent"] != NO_VERSION:
        parent, target = load_version(project(), change.opening["parent"]), Target(Library(project()), change.place)
        found["What it changes in the skill that you have"] = target.diff(parent, draft_of(change))
    return found | ({"The edit": diff} if not change.is_draft and (diff := change.last("tried").get("diff")) else {})


def _decide(change: Change, action: str) -> None:
    word = Reviewer(change.ledger, Library(project()), local_author(), typed("note"))
    if action in ("promote", "anyway"):
        word.promote(change, anyway=action == "anyway")
    elif action == "discard":
        word.discard(change)
    elif action == "answer":
        numbers = [None, *(one["number"] for one in ledger.unanswered(change))]
        given = {number: text for number in numbers if (text := typed(f"q{number or ''}").strip())}
        if not given:
            raise BadInput("Write an answer first.")
        for number, text in given.items():
            ledger.add_comment(change, number, text, word.author)
    else:
        abort(400)
