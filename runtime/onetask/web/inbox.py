"""The inbox: all that waits for a person, with the most urgent first, and then every workspace."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from onetask.api import Rule, Workspace
from onetask.errors import BadInput
from onetask.lab.evolve.ledger import Ledger
from onetask.lab.evolve.report import describe_stage
from onetask.project import LEDGER
from onetask.project.paths import resolve_inside
from onetask.views.summaries import SummaryCache
from onetask.web import current_project, current_runs, render, settings
from onetask.web.language import _, current_language
from onetask.web.presenter import Entry, Presenter
from onetask.web.revisions import Stage, stage_of
from onetask.web.standstill import Standstill, WorkLeft

blueprint = Blueprint("inbox", __name__)


@dataclass(frozen=True)
class Summary:
    """What the inbox shows of a workspace. It does not depend on whether a run is at work there."""

    name: str
    title: str
    progress: str
    changed_at: str  # When anything was last done there, in UTC. It is empty if nothing has been.
    is_done: bool
    work_left: WorkLeft | None
    is_held_up: bool  # Something other than a signature needs a person.
    entries: list[Entry]  # Those that wait for a person, or whose files are kept though out of date.


class Card(NamedTuple):
    """A workspace as it stands at this moment."""

    summary: Summary
    is_running: bool
    trouble: str  # Why its run is making no headway.
    standstill: Standstill | None
    revision: Stage | None

    @property
    def waits(self) -> bool:
        return bool(self.summary.entries or self.trouble or self.standstill or (self.revision and not self.is_running))

    @property
    def urgency(self) -> tuple[bool, bool, bool, str]:
        """Faults sort first, then decisions that hold work up, and then other decisions. Of equals, the oldest does."""
        is_fault = self.trouble or (self.standstill and self.standstill.is_fault)
        summary = self.summary
        return not is_fault, not summary.is_held_up, not (summary.entries or self.revision), summary.changed_at


@blueprint.get("/")
def show() -> ResponseReturnValue:
    """Show the inbox, or what of it has the words `q`. A workspace that is broken does not hide the others."""
    project, words = current_project(), _folded(request.args.get("q", "")).split()
    cache = SummaryCache(project, Summary, lambda status: _summarize(Presenter(status)), f"inbox {current_language()}")
    cards, reviews, broken = [], [], {}
    for name in project.workspace_names():
        try:
            paths = project.workspace(name)
            is_cached = paths.record_file.exists() and resolve_inside(project.root, paths.folder)
            cards.append(_card(cache.summary(name) if is_cached else _summarize(Presenter.open(name))))
        except BadInput as error:
            broken[name] = error
    try:
        for change in (one for one in Ledger(project).changes.values() if one.waits):
            purpose = change.opening.get("request") or _("A skill for %(step)s", step=change.opening["step"])
            reviews.append((change.name, purpose, describe_stage(change)))
    except BadInput as error:
        broken[LEDGER] = error

    def is_wanted(*texts: str) -> bool:
        return all(word in _folded(" ".join(texts)) for word in words)

    found = [one for one in cards if is_wanted(one.summary.name, one.summary.title)]
    return render(
        "inbox.html",
        waiting=sorted((one for one in found if one.waits), key=lambda one: one.urgency),
        cards=sorted(found, key=lambda one: one.summary.changed_at, reverse=True),
        reviews=[one for one in reviews if is_wanted(*one)],
        broken={name: error for name, error in broken.items() if is_wanted(name)},
        is_first_visit=not any(one.summary.changed_at for one in cards),
        has_key=settings.has_key(),
        examples=settings.examples_to_offer(),
        archived=Workspace.archived(project),
    )


def _summarize(workspace: Presenter) -> Summary:
    snapshot, record = workspace.snapshot, workspace.snapshot.record
    rows = [row for row in workspace.rows if workspace.waits_for_a_person(row)]
    comments = (comment for said in snapshot.gate_comments.values() for comment in said[-1:])
    return Summary(
        name=workspace.name,
        title=workspace.title,
        progress=workspace.summary,
        changed_at=max([record.last_at, *(comment.at for comment in comments)]),
        is_done=workspace.readiness.is_done,
        work_left=WorkLeft.of(workspace) if record.settings else None,
        is_held_up=any(row.rule is not Rule.SIGN_OFF and not row.stale_files for row in rows),
        entries=list(map(workspace.entry, rows)),
    )


def _card(summary: Summary) -> Card:
    """Add what no summary covers, since it is kept under `.onetask/` or is not stored at all."""
    name, runs = summary.name, current_runs()
    is_running, progress = runs.is_running(name), runs.progress(name)
    standstill = summary.work_left.standstill(name) if summary.work_left and not is_running else None
    revision = stage_of(current_project().workspace(name))
    return Card(summary, is_running, progress.trouble if progress else "", standstill, revision)


def _folded(text: str) -> str:
    """Return a text without its case and its accents."""
    return "".join(one for one in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(one))
