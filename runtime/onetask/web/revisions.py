"""The page on which a person asks for a change, agrees to its plan, decides on its proposals and undoes it."""

from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from onetask.api import FileChange, Revision, Workspace
from onetask.errors import BadInput
from onetask.project import SOURCES, WorkspacePaths, limits
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.store.history import ChangedMeanwhile
from onetask.store.record import Record
from onetask.store.revisions import Pending
from onetask.views.diffs import Passage
from onetask.web import current_project, current_runs, form_text, redirect_to, refusable, render
from onetask.web.language import _
from onetask.web.posted import forget_emptied_budget, typed_budget, uploaded_sources
from onetask.web.presenter import Presenter
from onetask.web.runs import Revising, plan_digest
from onetask.web.wording import listed

blueprint = Blueprint("revisions", __name__)


class Stage(NamedTuple):
    """How far a revision that is under way has come, and what it was asked to do."""

    name: str
    request: str


def stage_of(paths: WorkspacePaths) -> Stage | None:
    try:
        pending = Pending.of(paths, Record(paths)) if paths.revision_file.exists() else None
    except BadInput:  # The revision's own page says what is wrong, and the others still open.
        return Stage("damaged", "")
    return Stage(pending.stage, pending.request) if pending else None


class RevisionBox:
    """What any of a workspace's pages needs in order to offer a revision."""

    def __init__(self, workspace: Presenter) -> None:
        snapshot, runs = workspace.snapshot, current_runs()
        order, applied = runs.revising(workspace.name), snapshot.record.revisions
        self.is_offered = bool(snapshot.record.wrote) and not snapshot.workflow.uses_apps
        self.is_at_work = order is not None and runs.can_stop(workspace.name)
        self.stage = stage_of(snapshot.workspace)
        self.is_free = self.is_offered and not (self.stage or workspace.is_running)
        self.takes_sources = snapshot.files.is_read(f"{SOURCES}a.pdf")
        self.draft = order.request if order else ""  # What was last typed, until a plan for it is agreed to.
        self.error = workspace.reader.plainly(runs.error(workspace.name, of_revision=True))
        self.had_sources = bool(order and order.sources)
        self.last_request = applied[-1].request if applied else None
        self.commented = [
            content.path
            for row in workspace.rows
            if row.job
            for content in snapshot.outputs(row.unit)
            if snapshot.is_approved(content) and snapshot.unanswered(content.path)
        ]
        self.stale = [one.path for one in workspace.readiness.stale() if one.path not in self.commented]
        self.left_behind = [*self.commented, *self.stale]  # A run would not carry a change through these.


@dataclass(frozen=True)
class ChangedFile:
    """One file of a revision, as the page shows it."""

    path: str
    title: str
    state: str  # That of its `FileChange`.
    before: Content | None
    after: Content | None
    diff: list[Passage]
    is_changed_since: bool  # It is neither of those two versions now.


class RevisionPage:
    """What the page shows of the revision that is under way, or else of the last one that stands."""

    def __init__(self, workspace: Presenter, revision: Revision) -> None:
        self._workspace, self.revision = workspace, revision
        self.state, self.request = revision.state, revision.request
        self.reason = workspace.reader.plainly(revision.reason)
        self.remarks = list(map(workspace.reader.plainly, revision.remarks))

    @property
    def seen(self) -> str:
        """A digest of which revision this is and of all that is shown of it, so that a stale page can be refused."""
        snapshot, revision = self._workspace.snapshot, self.revision
        pending = Pending.of(snapshot.workspace, snapshot.record)
        ids = [pending and pending.id, *(line.id for line in snapshot.record.revisions)]
        changes = [(one.path, one.state, _digest(one.before), _digest(one.after)) for one in revision.changes]
        return digest([ids, revision.state, plan_digest(revision), changes])

    def files(self) -> list[ChangedFile]:
        return [self._changed_file(change) for change in self.revision.changes]

    def open_points(self) -> list[str]:
        """List the checks and gates that the revised work does not pass, by their titles."""
        reader, points = self._workspace.reader, []
        for point in self.revision.open:
            key, _colon, why = point.partition(": ")
            row = self._workspace.status.rows.get(key)
            points.append(f"{reader.of_row(row) if row else reader.plainly(key)}: {reader.plainly(why)}")
        return points

    def _changed_file(self, change: FileChange) -> ChangedFile:
        workspace, path, before, after = self._workspace, change.path, change.before, change.after
        shown, now = after or before, workspace.snapshot.files.get(path)
        return ChangedFile(
            path=path,
            title=(workspace.reader.of_content(shown) if shown else workspace.reader.title(path)).removeprefix(SOURCES),
            state=change.state,
            before=before,
            after=after,
            diff=workspace.reader.diff(before, after) if before and after and change.state != "overtaken" else [],
            is_changed_since=shown is not None and _digest(now) not in (_digest(before), _digest(after)),
        )


def _digest(content: Content | None) -> str | None:
    return content.digest if content else None


@blueprint.route("/w/<name>/change", methods=["GET", "POST"])
def show(name: str) -> ResponseReturnValue:
    """Show a revision at whatever stage it has reached, and take a person's next step with it."""
    runs = current_runs()
    # This is asked first. If a run ends while the rest is read, the page then looks again.
    is_running = name in current_project().workspace_names() and runs.is_running(name)
    workspace = Presenter.open(name)
    box = RevisionBox(workspace)
    if not box.is_offered:
        raise BadInput(_("A change cannot be asked for here. Comment on a file instead, or edit the brief."))
    revision = None if is_running else Workspace(name, current_project()).revision()
    page = RevisionPage(workspace, revision) if revision else None
    if request.method == "POST":
        with refusable():
            done = _act(workspace, box, page, form_text("do"))
            return redirect_to("workspaces.overview", name=name, done=done) if done else redirect_to(".show", name=name)
    order = runs.revising(name)
    return render(
        "revision.html",
        workspace=workspace,
        box=box,
        page=page,
        is_running=is_running,
        can_stop=box.is_at_work,
        doing=_doing(workspace),
        is_planned_anew=bool(order and order.agreed and not box.error),
        waiting=[workspace.entry(row) for row in workspace.rows if workspace.waits_for_a_person(row)],
        budget=workspace.snapshot.settings.budget,
        default_budget=limits.DEFAULT_DOLLARS,
    )


def _doing(workspace: Presenter) -> str:
    """Say what the page's run is at, or why it makes no headway."""
    progress, rows = current_runs().progress(workspace.name), workspace.status.rows
    if progress is None:
        return ""
    return progress.trouble or listed([workspace.reader.of_row(rows[key]) for key in progress.at_work if key in rows])


def _act(workspace: Presenter, box: RevisionBox, page: RevisionPage | None, action: str) -> str | None:
    """Do what a button asks. If that leaves no revision to show, return the word for what was done."""
    if action == "stop":
        if box.is_at_work:
            current_runs().stop(workspace.name)
        return None
    if workspace.is_running:
        raise ChangedMeanwhile(_("Nothing was done: a run is at work here. Try again once it has ended."))
    if action in ("ask", "propose"):
        _plan(workspace, box, has_request=action == "ask")
        return None
    if page is None or request.form.get("seen") != page.seen:
        raise ChangedMeanwhile(_("Nothing was done: this is no longer as you saw it. Here it is as it stands now."))
    if action == "go" and page.state in ("planned", "working"):
        _go_on(workspace, page.revision)
        return None
    state = _decide(workspace, page, action)
    current_runs().forget(workspace.name)
    return {"declined": "drop", "undone": "undo"}.get(state)


def _plan(workspace: Presenter, box: RevisionBox, has_request: bool) -> None:
    """Have a plan made. A request takes the place of a plan that nobody has agreed to."""
    text = form_text("request").strip() if has_request else ""
    if has_request and not text:
        raise BadInput(_("Write what should change."))
    if box.stage and not (has_request and box.stage.name == "planned"):
        raise ChangedMeanwhile(_("Nothing was done: another change is under way. Finish or drop it first."))
    order = Revising(text, {one.path: one.raw for one in uploaded_sources()}, typed_budget())
    forget_emptied_budget(workspace.snapshot)
    current_runs().revise(workspace.name, order)


def _go_on(workspace: Presenter, plan: Revision) -> None:
    """Carry out the plan that was shown."""
    order = Revising(budget=typed_budget(), agreed=plan_digest(plan))
    forget_emptied_budget(workspace.snapshot)
    current_runs().revise(workspace.name, order)


def _decide(workspace: Presenter, page: RevisionPage, action: str) -> str:
    """Accept, decline, drop or undo, and return the state in which that leaves the revision."""
    target, consent = Workspace(workspace.name, current_project()), current_runs().consent
    if action in ("accept", "decline"):
        return target.decide({form_text("file"): action == "accept"}, consent=consent).state
    if action in ("accept-all", "decline-all"):
        return target.decide(rest=action == "accept-all", consent=consent).state
    if action != "undo":
        abort(400)
    if page.state == "applied" and any(file.is_changed_since for file in page.files()):
        raise ChangedMeanwhile(_("Nothing was done: one of its files has been changed again since."))
    return target.undo(consent=consent).state
