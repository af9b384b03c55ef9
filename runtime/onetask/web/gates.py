"""A gate: its files, findings, scores and changes, and a person's decision on them."""

from __future__ import annotations

import asyncio

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from onetask.engine.decisions import Target
from onetask.engine.status import Row
from onetask.errors import BadInput, OnetaskError
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.store.record import saved_versions
from onetask.store.verdicts import Verdict
from onetask.web.changes import Change, changes
from onetask.web.visit import Visit, code_of, go_to, require_fresh, typed
from onetask.workflow.expand import ShownFile

pages = Blueprint("gates", __name__, url_prefix="/w/<name>/gate")


@pages.route("/<path:key>", methods=["GET", "POST"])
def show(name: str, key: str) -> ResponseReturnValue:
    visit, error = Visit(name), None
    row = visit.survey.rows.get(key)
    if row is None or not visit.is_gate(row) or row.unit.is_list:
        abort(404)
    if not row.unit.is_whole:
        raise BadInput(f"There is nothing to decide on here yet: {row.reason}")
    comments, now = visit.state.gate_comments.get(key, []), {shown.label: shown.digest for shown in row.unit.judged}
    said = [*comments, *(note for path in now for note in visit.state.unanswered(path))]
    read = [shown.digest for shown in row.unit.reads]
    seen = digest([now, read, [comment.key for comment in said], visit.readiness.before_signing(row)])
    if request.method == "POST":
        try:
            require_fresh(seen, "the files or their review")
            _decide(visit, Target(name, key, is_file=False), typed("do"), typed("note"))
            return go_to("workspaces.show", name=name, done=typed("do"))
        except OnetaskError as refusal:
            error = refusal
    verdicts = visit.state.verdicts(key)
    verdict = row.verdict or (verdicts[-1] if verdicts else None)
    rounds = [
        Verdict.stored(one).judged if one.kind == "verdict" else one.files
        for one in comments
        if one.kind in ("verdict", "approval")
    ]
    earlier = (visit.state.files.comparable(files, now) for files in reversed(rounds))
    before = next((files for files in earlier if files != now), None)
    return render_template(
        "gate.html",
        visit=visit,
        row=row,
        error=error,
        seen=seen,
        verdicts=verdicts,
        verdict=verdict,
        words=[comment for comment in comments if comment.is_persons],
        judged=(judged := _worth_showing(visit, row)),
        now=now,
        before=before,
        changed={
            one.label: _since(visit, one.content, before)
            for one in judged
            if before and before.get(one.label) != one.digest
        },
        problems=[
            problem for writer in visit.survey.writers_under(row.unit) for problem in visit.readiness.problems(writer)
        ],
        ticked=request.form.getlist("file") if error else _likely(visit, row, verdict),
    ), code_of(error)


def _worth_showing(visit: Visit, row: Row) -> list[ShownFile]:
    """Of a repository that was cloned, only what has changed since."""
    record = visit.state.record
    adopted = (line["files"] for line in record.lines if record.base and line["kind"] == "adopted")
    cloned = dict[str, str](next(adopted, {}))
    return [one for one in row.unit.judged if cloned.get(one.label) != one.digest] or row.unit.judged[:1]


def _decide(visit: Visit, gate: Target, action: str, note: str) -> None:
    if action == "approve":
        asyncio.run(visit.decisions().approve(gate, note))
    elif action not in ("reject", "comment"):
        abort(400)
    elif not note.strip():
        raise BadInput("Write a note first, to say what should change.")
    elif action == "comment":
        visit.decisions().comment(gate, note)
    elif files := request.form.getlist("file"):
        visit.decisions().reject(gate, note, files)
    else:
        raise BadInput("Tick each file that should go back with your note.")


def _likely(visit: Visit, row: Row, verdict: Verdict | None) -> list[str]:
    """The files that a note is probably for. Each that goes back is paid for."""
    faulted = {one.file for one in verdict.findings if one.severity != "minor"} if verdict else set()
    paths, writers = row.unit.will_judge, visit.survey.writers_under(row.unit)
    own = [path for one in writers if one.unit.entry.milestone == row.unit.entry.milestone for path in one.unit.writes]
    return [path for path in paths if path in faulted] or (own if len(own) == 1 else [])


def _since(visit: Visit, now: Content, before: dict[str, str]) -> list[Change] | None:
    """None, if there is no copy of what it was."""
    workspace = visit.state.workspace
    copy = saved_versions(workspace.project, workspace.file_name(now.path)).get(before.get(now.path, ""))
    return changes(visit.reader, Content(now.path, copy.read_bytes()), now) if copy else None
