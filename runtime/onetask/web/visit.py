"""One request's look at a workspace, and the names by which a person knows its parts."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from flask import abort, current_app, redirect, request, url_for
from markupsafe import Markup
from werkzeug import Response

from onetask.agent import Session
from onetask.engine import prepare
from onetask.engine.decisions import Decisions
from onetask.engine.intake import Intake
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.errors import BadInput, OnetaskError
from onetask.project import SOURCES, Project
from onetask.project.content import Content
from onetask.project.files import storable, unix_newlines
from onetask.project.paths import resolve_inside
from onetask.reports import gates
from onetask.reports.progress import Readiness, describe_row, visible_rows
from onetask.store.comments import local_author
from onetask.store.history import ChangedMeanwhile
from onetask.store.record import Settings
from onetask.store.verdicts import Finding
from onetask.views import Reader
from onetask.views.quiz_order import balanced
from onetask.views.reader import Names
from onetask.web.runs import Runs
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Gate


def project() -> Project:
    found: Project = current_app.config["PROJECT"]
    return found


def runs() -> Runs:
    found: Runs = current_app.config["RUNS"]
    return found


def typed(name: str) -> str:
    return unix_newlines(storable(request.form.get(name, "")))


def require_fresh(seen: str, what: str) -> None:
    if request.form.get("seen") != seen:
        raise ChangedMeanwhile(
            f"Nothing was done: {what} changed after you opened this page. What you typed is kept below."
        )


def code_of(error: OnetaskError | None) -> int:
    return 200 if error is None else 409 if isinstance(error, ChangedMeanwhile) else 400


def go_to(page: str, **values: Any) -> Response:
    return redirect(url_for(page, **values), 303)


class Visit:
    def __init__(self, name: str) -> None:
        self.name, self.state = name, _open(name)
        self.survey = Status(self.state)
        self.rows = visible_rows(list(self.survey.rows.values()))
        self.readiness = Readiness(self.state, self.survey)
        self.reader = Reader(self.state.session.library, self.state.workflow.name, self.state.files, balanced)
        self.names = Names(self.reader)

    @cached_property
    def is_running(self) -> bool:
        return runs().is_at_work(self.state)

    @property
    def title(self) -> str:
        return str(self.reader.said("title") or self.name)

    @property
    def waiting(self) -> list[Row]:
        return [row for row in self.rows if row.needs_a_person]

    @property
    def can_go_on(self) -> bool:
        return not self.is_running and any(row.job and not row.waits_for for row in self.survey.rows.values())

    @property
    def sources(self) -> list[str]:
        return [path for path in self.state.files.names() if path.startswith(SOURCES)]

    def decisions(self) -> Decisions:
        """Over the very survey that a page's freshness is checked against."""
        return Decisions(self.state, local_author(), self.survey)

    def publish(self) -> None:
        """Bring the gate files up to date after a change, so that none says `passed` of text that was not judged."""
        self.state.refresh()
        gates.publish(self.state, Status(self.state))

    def file(self, path: str) -> Content | None:
        """Only a file that the workspace lists, or that a step is to write: no other path is ever opened."""
        writer = self.survey.writer_of(path)
        if path not in self.state.files.names() and not (writer and path in writer.unit.writes):
            abort(404)
        return self.state.files.get(path)

    def html(self, content: Content) -> Markup:
        if content.is_image:
            return Markup('<img src="{}" alt="{}">').format(
                url_for("files.picture", name=self.name, path=content.path), content.path
            )
        return self.reader.html(content)

    def findings_on(self, content: Content) -> list[Finding]:
        """What each gate's last verdict says of the file as it now stands."""
        last = [verdicts[-1] for gate in self.survey.rows if (verdicts := self.state.verdicts(gate))]
        current = (one for one in last if content.digest in (one.judged.get(content.path), one.read.get(content.path)))
        return list(dict.fromkeys(one for verdict in current for one in verdict.findings if one.file == content.path))

    def is_gate(self, row: Row) -> bool:
        return isinstance(row.unit.entry, Gate)

    def link(self, row: Row) -> str | None:
        if self.is_gate(row):
            return (
                url_for("gates.show", name=self.name, key=row.key)
                if row.unit.is_whole and not row.unit.is_list
                else None
            )
        paths = [*row.blamed, *(content.path for content in self.state.outputs(row.unit))]
        paths += [path for path in row.unit.writes if row.needs_a_person and not path.endswith("/")]
        return url_for("files.show", name=self.name, path=paths[0]) if paths else None

    def standing(self, row: Row) -> tuple[str, str]:
        if row.needs_a_person:
            return "needs you", self.names.plainly(row.reason)
        if row.job and not row.waits_for and self.is_running:
            return "at work", ""
        word, reason = describe_row(row)
        if row.waits_for and not row.done_before:
            return "later", ""
        return "stale" if row.kept and not row.job else word, self.names.plainly(reason.partition("; after ")[0])


def _open(name: str) -> Snapshot:
    session = Session(project())
    if name not in session.project.workspace_names():
        abort(404)
    workspace = session.project.workspace(name)
    if not resolve_inside(session.project.root, workspace.folder):
        raise BadInput(f"workspaces/{name} leads out of the project by a link. Put a copy there instead.")
    if workspace.record_file.exists() or name not in session.library.workflow_names():
        return prepare.reopen(session, name)
    return prepare.prepare(session, workspace, load_workflow(session.library, name), Settings(name), Intake())
