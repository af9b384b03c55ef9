"""Presents one workspace to the page's templates, in a reader's words.

Templates use the presenter, its reader and the small types in this file, and never the engine's own objects.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Self

from flask import abort, redirect, request, url_for
from markupsafe import Markup
from werkzeug import Response

from onetask.agent import Session
from onetask.api import Decisions, Move, Row, Workspace, WorkspaceStatus
from onetask.errors import BadInput, Problem
from onetask.exports.option_order import balanced
from onetask.project import SOURCES
from onetask.project.content import Content
from onetask.project.paths import resolve_inside
from onetask.reports import gates
from onetask.reports.progress import Readiness, score_of, visible_rows
from onetask.store.comments import Comment
from onetask.store.lines import Moved
from onetask.store.record import Record, saved_versions
from onetask.views.reader import Reader
from onetask.web import current_project, current_runs, wording
from onetask.web.language import _, ngettext
from onetask.words import one_line
from onetask.workflow.spec import Gate


@dataclass(frozen=True)
class Entry:
    """A step or a gate, as a line in a list."""

    key: str
    title: str
    milestone: str
    is_gate: bool
    is_closed: bool
    state: str  # The word on its badge.
    reason: str  # Why it is in that state, or nothing.
    carried: str  # Why it was not redone after a change, if it was not.
    is_new: bool  # It has never been done, which needs no explaining in a list.
    score: float | None
    target: str | None  # The gate's key or the file's path that its link leads to, if there is a page for it yet.


def is_signed(row: Row) -> bool:
    """Return whether a gate always waits for a person, whose approval the page then calls a signature."""
    return bool(row.unit.entry.get("human") == "always")


def is_blocked(row: Row) -> bool:
    """Return whether a gate is not asked again, since a file that its last verdict faulted is still as it was."""
    return isinstance(row.unit.entry, Gate) and row.verdict is None and bool(row.blamed)


def _former_names(record: Record) -> list[str]:
    moves = reversed(list(record.lines_of(Moved)))
    return [move.old for move in takewhile(lambda move: not move.is_copy, moves)]


def _redirect_after_renaming(name: str) -> Response | None:
    """Lead a request, with all that it has posted, to the workspace that used to have this name."""
    project = current_project()
    for new in project.workspace_names():
        with suppress(BadInput):
            if name in _former_names(Record(project.workspace(new))):
                return redirect(url_for(str(request.endpoint), **{**(request.view_args or {}), "name": new}), 307)
    return None


class Presenter:
    """One request's look at a workspace. All that the request shows or decides rests on the same status."""

    def __init__(self, workspace_status: WorkspaceStatus) -> None:
        self._workspace_status = workspace_status
        self.snapshot, self.status = workspace_status.snapshot, workspace_status.detail
        self.name = self.snapshot.workspace.name
        self.rows = visible_rows(workspace_status.rows)
        self.readiness = Readiness(self.status)
        self.reader = Reader(self.snapshot, balanced)
        self.title = str(self.reader.setting("title") or self.name)
        self.has_work = workspace_status.state == "due"  # A run would find something to do.
        self.sources = [path for path in self.snapshot.files.names() if path.startswith(SOURCES)]  # Supporting files.

    @classmethod
    def open(cls, name: str) -> Self:
        """Look at a workspace. One that has never been run is shown if a workflow has the same name."""
        session = Session(current_project())
        if name not in session.project.workspace_names():
            abort(_redirect_after_renaming(name) or 404)
        workspace = Workspace.within(session, name)
        if not resolve_inside(session.project.root, workspace.paths.folder):
            raise BadInput(_("The folder of %(name)s is a link that leads elsewhere. Put a copy there.", name=name))
        if not workspace.paths.record_file.exists() and name in session.library.workflow_names():
            return cls(workspace.plan(name))
        return cls(workspace.status())

    # For templates.

    @cached_property
    def is_running(self) -> bool:
        return current_runs().is_running(self.name)

    @property
    def former_names(self) -> list[str]:
        """The names that it had before it was renamed, and that no other workspace has taken."""
        taken = self.snapshot.workspace.project.workspace_names()
        return [name for name in _former_names(self.snapshot.record) if name not in taken]

    def shown(self) -> list[tuple[str, list[str]]]:
        """List the sections and fields that steps name under `show`, each with its label."""
        files = (
            (row.unit, one)
            for row in self.rows
            if row.unit.entry.get("show")
            for one in self.snapshot.outputs(row.unit)
        )
        return [found for unit, content in files for found in unit.to_show(content)]

    def has_file(self, path: str) -> bool:
        return path in self.snapshot.files.names()

    def html(self, content: Content) -> Markup:
        if content.is_image:
            address = url_for("files.picture", name=self.name, path=content.path)
            return Markup('<img src="{}" alt="{}">').format(address, content.path)
        return self.reader.html(content)

    def approvals_of(self, path: str) -> list[Entry]:
        """List the gates whose approval would end if this file were changed."""
        return [self.entry(row) for row in self.rows if row.move is Move.APPROVED and path in row.unit.will_judge]

    def lapsed_approval(self, row: Row) -> Comment | None:
        """Return a gate's last decision, if that is an approval of files that have changed since."""
        comments = self.snapshot.gate_comments.get(row.key, [])
        last = next((one for one in reversed(comments) if one.kind in ("approval", "rejection")), None)
        return last if last and last.kind == "approval" and row.move is not Move.APPROVED else None

    def waits_for_a_person(self, row: Row) -> bool:
        """Return whether a row belongs in the inbox: it needs a decision, or no longer holds as its person left it."""
        is_outdated = bool(row.stale_files) and not row.job
        return row.needs_a_person or is_outdated or self.fails_unseen(row) or self.has_lapsed_signature(row)

    def has_lapsed_signature(self, row: Row) -> bool:
        return is_signed(row) and self.lapsed_approval(row) is not None

    def fails_unseen(self, row: Row) -> bool:
        """Return whether a person's file fails its checks, although no run has seen it yet."""
        return row.move is Move.CHECK and row.protected and not row.is_waived and bool(self.readiness.problems(row))

    @property
    def summary(self) -> str:
        """A sentence on how far the work has come."""
        readiness, last = self.readiness, self.readiness.sign_off
        if readiness.is_done:
            return _("Signed off.") if last else _("Finished.")
        if last and last.move is Move.APPROVED:
            return _("Signed, but some earlier work is still open.")
        if last and self.lapsed_approval(last):
            return _("Changed since you signed it, so your signature has lapsed.")
        if readiness.is_ready:
            return _("Ready for sign-off.")
        return _("Not ready for sign-off.") if last else _("Not finished.")

    def open_points(self, but: Row | None = None) -> list[str]:
        """List what whoever signs or hands out the work should know."""
        readiness, title, points = self.readiness, self.reader.title, []
        for row in self.rows:
            is_open = row.move not in (Move.PASSED, Move.APPROVED) and not (but and row.key == but.key)
            if isinstance(row.unit.entry, Gate) and is_open:
                points.append(_("“%(review)s” is still open.", review=self.reader.of_row(row)))
        for one in readiness.stale():
            names = {"file": title(one.path), "changed": wording.inputs_in_words(one.changed, self.reader)}
            points.append(_("“%(file)s” may be out of date, after a change to %(changed)s.", **names))
        for waived in readiness.waived():
            points.append(_("“%(file)s” fails a check, and was let stand.", file=title(waived.path)))
        if found := len(readiness.findings):
            points.append(ngettext("%(num)s finding is still open.", "%(num)s findings are still open.", found))
        return points

    def before_signing(self, row: Row) -> list[str]:
        """List the open points if this row is the sign-off, and otherwise none."""
        last = self.readiness.sign_off
        if not (last and row.key == last.key):
            return []
        points = self.open_points(but=last)
        if carried := [self.reader.of_row(one) for one in self.rows if self._why_carried(one)]:
            said = _("A quick look found that later changes do not affect %(parts)s.", parts=wording.listed(carried))
            points.append(said)
        return points

    # For request handlers.

    def entry(self, row: Row) -> Entry:
        state, reason = self._state_of(row)
        return Entry(
            key=row.key,
            title=self.reader.of_row(row),
            milestone=row.unit.entry.milestone,
            is_gate=isinstance(row.unit.entry, Gate),
            is_closed=row.closed,
            state=state,
            reason=reason,
            carried=self._why_carried(row),
            is_new=row.is_new,
            score=score_of(row),
            target=self._target_of(row),
        )

    def file(self, path: str) -> Content | None:
        """Return a file that the workspace lists, or None if a step has yet to write it. No other path is opened."""
        writer = self.status.writer_of(path)
        if not self.has_file(path) and not (writer and path in writer.unit.writes):
            abort(404)
        return self.snapshot.files.get(path)

    def saved_version(self, path: str, digest: str) -> Content | None:
        """Return the version of a file that had this digest, if there is a copy of it on this machine."""
        paths = self.snapshot.workspace
        copy = saved_versions(paths.project, paths.file_name(path)).get(digest)
        return Content(path, copy.read_bytes()) if copy else None

    def decisions(self) -> Decisions:
        """Return the means to decide on the very status that the form was checked against."""
        return Workspace(self.name, current_project()).decisions(at=self._workspace_status)

    def publish(self) -> None:
        """Bring the gate files up to date after an edit, so that none says `passed` of text that was not judged."""
        self.snapshot.refresh()
        gates.publish(self.status.again())

    def _state_of(self, row: Row) -> tuple[str, str]:
        if self.fails_unseen(row):
            return "needs you", _("It fails a check, and you edited or approved it. Mend it, or let it stand.")
        if row.job and not row.waits_for and self.is_running:
            return "at work", ""
        state = "needs you" if row.needs_a_person else wording.state_of(row)
        reason = "" if state == "later" else wording.reason_for(row, self.reader)
        if self.lapsed_approval(row):
            lapsed = _("Your signature has lapsed.") if is_signed(row) else _("Your approval has lapsed.")
            return state, f"{lapsed} {reason}".strip()
        return state, reason

    def _why_carried(self, row: Row) -> str:
        if row.carried is None or row.job or row.move is Move.APPROVED:
            return ""
        return self.reader.plainly(one_line(row.carried)) or _("It gave no reason.")

    def _target_of(self, row: Row) -> str | None:
        if isinstance(row.unit.entry, Gate):
            return row.key if row.unit.is_whole and not row.unit.is_list else None
        mistaken = (one.file for one in row.unit.problems if isinstance(one, Problem) and self.has_file(one.file))
        paths = [*mistaken, *row.blamed, *(content.path for content in self.snapshot.outputs(row.unit))]
        if row.needs_a_person:
            paths += [path for path in row.unit.writes if not path.endswith("/")]
        return paths[0] if paths else None
