"""A workspace's map, its runs, its supporting files and its downloads."""

from __future__ import annotations

import io
from dataclasses import replace

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from onetask.engine import prepare
from onetask.engine.intake import Intake, doubts, is_read
from onetask.engine.status import Row
from onetask.errors import BadInput, OnetaskError
from onetask.exports import EDITIONS, FORMATS
from onetask.exports.book import bind
from onetask.exports.delivery import make
from onetask.project import SOURCES, limits
from onetask.project.files import digest
from onetask.reports.costs import describe_estimate, describe_price, estimate_lines, forecast
from onetask.store.history import ChangedMeanwhile
from onetask.web.start import typed_budget, uploaded_sources
from onetask.web.visit import Visit, code_of, go_to, require_fresh, runs, typed

pages = Blueprint("workspaces", __name__, url_prefix="/w/<name>")


@pages.route("/", methods=["GET", "POST"])
def show(name: str) -> ResponseReturnValue:
    visit, error = Visit(name), None
    if request.method == "POST":
        try:
            _act(visit, typed("do"))
            return go_to(".show", name=name)
        except OnetaskError as refusal:
            error = refusal
    state, rows = visit.state, list(visit.survey.rows.values())
    coming = forecast(state, visit.survey, rows)
    keepable = _keepable(visit) if coming.finished.calls or visit.readiness.stale() else None
    return render_template(
        "workspace.html",
        visit=visit,
        error=error,
        runs=runs(),
        default_budget=limits.DEFAULT_DOLLARS,
        spent=describe_price(state.ledger.total),
        estimate=estimate_lines(state, coming),
        redone=describe_estimate(coming.finished) if coming.is_much else "",
        agreed=coming.finished.calls if coming.is_much else 0,
        can_keep=bool(keepable and keepable.keys),
        seen=digest(keepable and vars(keepable)),
        outdated=(outdated := _outdated(visit)),
        seen_outdated=_digest_of(visit, outdated),
        doubts=list(doubts(state)),
        takes_sources=is_read(state, f"{SOURCES}a.pdf"),
        formats=FORMATS if "book" in visit.reader.settings and state.record.wrote else {},
    ), code_of(error)


def _keepable(visit: Visit) -> prepare.Keepable:
    return prepare.keepable(visit.state, visit.survey, list(visit.survey.rows.values()), set())


def _outdated(visit: Visit) -> list[Row]:
    """List the steps whose out-of-date files hold other work back."""
    paused = (row for row in visit.rows if row.rule == "outdated")
    return list({one.key: one for row in paused for one in row.outdated}.values())


def _digest_of(visit: Visit, steps: list[Row]) -> str:
    files = [content.digest for row in steps for content in visit.state.outputs(row.unit)]
    return digest([files, prepare.keepable(visit.state, visit.survey, steps, set()).steps])


def _act(visit: Visit, action: str) -> None:
    if action == "stop":
        runs().stop(visit.name)
    elif action == "add":
        if not (sources := uploaded_sources()):
            raise BadInput("Choose a file to add.")
        Intake(None, sources).store(visit.state)
        visit.publish()
    elif action == "keep-outdated":
        require_fresh(_digest_of(visit, outdated := _outdated(visit)), "the work")
        visit.decisions().keep(outdated)
    elif action in ("run", "keep"):
        _run(visit, keep=action == "keep")
    else:
        abort(400)


def _run(visit: Visit, keep: bool) -> None:
    state, survey = visit.state, visit.survey
    if visit.is_running:
        raise ChangedMeanwhile("A run is already at work here.")
    if keep:
        require_fresh(digest(vars(_keepable(visit))), "the work")
    milestones, budget = state.workflow.up_to(typed("milestone") or None), typed_budget()
    coming = forecast(state, survey, survey.within(milestones))
    if not keep and coming.is_much and coming.finished.calls > request.form.get("agreed", 0, type=int):
        raise ChangedMeanwhile("Nothing was done: going on would now redo more finished work. See the estimate below.")
    flags = [f"--milestone={milestones[-1]}"]
    if budget is not None:
        flags.append(f"--budget={budget}")
    elif "budget" in request.form:  # it was emptied, which leaves the default
        state.record.remember(replace(state.settings, budget=None))
    runs().start(state, [*flags, *["--keep"] * keep, *["--review"] * bool(typed("review"))])


@pages.get("/export/<edition>/<kind>")
def export(name: str, edition: str, kind: str) -> ResponseReturnValue:
    if edition not in EDITIONS or kind not in FORMATS:
        abort(404)
    file, raw = make(bind(Visit(name).state, edition == "teacher"), kind).as_one_file()
    return send_file(io.BytesIO(raw), as_attachment=True, download_name=file)
