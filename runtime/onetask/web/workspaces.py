"""The form that starts new work, and a workspace's own page, from which it is run."""

from dataclasses import replace

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from onetask import api
from onetask.errors import BadInput, Problem
from onetask.library import Library
from onetask.project import BRIEF, SOURCES, limits
from onetask.project.files import digest
from onetask.reports.costs import forecast
from onetask.store import intake
from onetask.store.history import ChangedMeanwhile
from onetask.views.reader import view_settings
from onetask.web import (
    current_project,
    current_runs,
    form_text,
    redirect_to,
    refusable,
    render,
    require_fresh,
    settings,
    wording,
)
from onetask.web.findings import by_file, open_cards
from onetask.web.language import _
from onetask.web.posted import forget_emptied_budget, typed_budget, typed_name, uploaded_sources, uploads
from onetask.web.presenter import Presenter
from onetask.web.revisions import RevisionBox
from onetask.web.standstill import WorkLeft
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow, option_value

blueprint = Blueprint("workspaces", __name__)


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    """Start new work from a brief. The workflow that is offered first is one that has views."""
    library = Library(current_project())
    names = library.workflow_names()
    with_views = [name for name in names if f"views/{name}.yaml" in library.files()]
    workflow = load_workflow(library, request.values.get("workflow") or (with_views or names)[0])
    if request.method == "POST":
        with refusable():
            return _start(workflow)
    views = view_settings(library, workflow.name)
    return render(
        "new.html",
        workflow=workflow.name,
        other_workflows=[name for name in names if name != workflow.name],
        noun=views.get("noun") or workflow.name,
        brief_help=views.get("brief", ""),
        labels=views.get("options", {}),
        options=workflow.options,
        has_key=settings.has_key(),
    )


def _start(workflow: Workflow) -> ResponseReturnValue:
    """Store the new work, and start its run unless there is a doubt that the person should see before paying."""
    name = typed_name()
    workspace = api.Workspace(name, current_project())
    encoding_doubts: list[Problem] = []
    parts = [*(intake.text_of(*file, encoding_doubts.append) for file in uploads("brief_file")), form_text("brief")]
    brief = "\n\n".join(part.strip() for part in parts if part.strip())
    if name in map(str.lower, current_project().workspace_names()) or workspace.paths.record_file.exists():
        if current_runs().can_stop(name) and intake.stored_brief(workspace.paths) == brief:  # It was a double click.
            return redirect_to(".overview", name=name)
        raise BadInput(_("The name “%(name)s” is taken. If that is this same work, it is in the inbox.", name=name))
    options = {
        option: option_value(option, text, default)
        for option, default in workflow.options.items()
        if (text := form_text(f"option-{option}")).strip()
    }
    plan = workspace.plan(
        workflow.name,
        brief=brief,
        sources=uploaded_sources(),
        options=options,
        model=form_text("model").strip() or settings.chosen_model(),
        budget=typed_budget(),
    )
    plan.preparation.require_models()
    workspace.store(plan)
    if encoding_doubts:
        return redirect_to(".overview", name=name, done="guess")
    if not any(intake.reading_doubts(plan.snapshot.files)):
        current_runs().start(name, workflow.name, review=bool(form_text("review")))
    return redirect_to(".overview", name=name)


@blueprint.route("/w/<name>/", methods=["GET", "POST"])
def overview(name: str) -> ResponseReturnValue:
    """Show where each step and gate stands, and let a person run, stop or keep the work."""
    workspace, runs = Presenter.open(name), current_runs()
    if request.method == "POST":
        with refusable():
            _act(workspace, form_text("do"))
            return redirect_to(".overview", name=name)
    snapshot, readiness = workspace.snapshot, workspace.readiness
    rows = list(workspace.status.rows.values())
    coming = forecast(workspace.status, rows)
    has_stale_work = coming.finished.calls or readiness.stale()
    outdated = _outdated_steps(workspace)
    titles = workspace.reader.settings.get("milestones", {})
    progress, work_left = runs.progress(name), None if workspace.is_running else WorkLeft.of(workspace)
    aimed_at = snapshot.workflow.up_to(progress.milestone) if progress else []
    return render(
        "overview.html",
        workspace=workspace,
        credit=workspace.reader.setting("credit"),
        milestones={milestone: titles.get(milestone, milestone) for milestone in snapshot.workflow.milestones},
        entries=[workspace.entry(row) for row in workspace.rows],
        edited=wording.listed([workspace.reader.title(edit.path) for edit in readiness.edits() if edit.reopened]),
        doubts=[replace(one, file=one.file.partition(f"{name}/")[2]) for one in intake.doubts(snapshot.files)],
        open_findings=by_file(open_cards(workspace)),
        can_stop=runs.can_stop(name),
        standstill=work_left.standstill(name) if work_left else None,
        box=RevisionBox(workspace),
        progress=progress,
        minutes_left=progress.minutes_left(workspace.status.within(aimed_at)) if progress else None,
        pauses_for_review=snapshot.record.reviewing,
        spent=snapshot.spending.total,
        budget=snapshot.settings.budget,
        default_budget=limits.DEFAULT_DOLLARS,
        coming=coming,
        stale_count=len(readiness.stale()),
        seen_keepable=_keepable_digest(workspace, rows) if has_stale_work else "",
        outdated=[workspace.entry(row) for row in outdated],
        seen_outdated=_digest_of_steps(workspace, outdated),
        inputs=[path for path in (BRIEF, *workspace.sources) if workspace.has_file(path)],
        takes_sources=snapshot.files.is_read(f"{SOURCES}a.pdf"),
        can_export="book" in workspace.reader.settings and bool(snapshot.record.wrote),
    )


def _keepable_digest(workspace: Presenter, rows: list[api.Row]) -> str:
    """Return a digest of what keeping these rows would take as current, or nothing if none of them is stale."""
    found = api.keepable_work(workspace.status, rows)
    return digest(repr((found.steps, found.gates))) if found.steps or found.gates else ""


def _outdated_steps(workspace: Presenter) -> list[api.Row]:
    """List the steps whose out-of-date files hold other work back."""
    paused = (row for row in workspace.rows if row.has_outdated_source)
    return list({step.key: step for row in paused for step in row.outdated}.values())


def _digest_of_steps(workspace: Presenter, steps: list[api.Row]) -> str:
    files = [content.digest for row in steps for content in workspace.snapshot.outputs(row.unit)]
    return digest([files, _keepable_digest(workspace, steps)])


def _act(workspace: Presenter, action: str) -> None:
    if action == "stop":
        current_runs().stop(workspace.name)
    elif action == "add":
        if not (sources := uploaded_sources()):
            raise BadInput(_("Choose a file to add."))
        handed = intake.Intake(None, sources)
        handed.preview(workspace.snapshot.files)
        handed.store(workspace.snapshot.files)
        workspace.publish()
    elif action == "keep-outdated":
        outdated = _outdated_steps(workspace)
        require_fresh(_digest_of_steps(workspace, outdated))
        workspace.decisions().keep(outdated)
    elif action in ("run", "keep"):
        _go_on(workspace, keep=action == "keep")
    else:
        abort(400)


def _go_on(workspace: Presenter, keep: bool) -> None:
    """Start a run, unless it would redo more finished work than the person was told of."""
    snapshot, status = workspace.snapshot, workspace.status
    if workspace.is_running:
        raise ChangedMeanwhile(_("A run is already at work here."))
    if keep:
        require_fresh(_keepable_digest(workspace, list(status.rows.values())))
    milestones, budget = snapshot.workflow.up_to(form_text("milestone") or None), typed_budget()
    coming = forecast(status, status.within(milestones))
    if not keep and coming.is_much and coming.finished.calls > request.form.get("agreed", 0, type=int):
        raise ChangedMeanwhile(_("Nothing was done: going on would now redo more. See the new estimate."))
    forget_emptied_budget(snapshot)
    current_runs().start(
        workspace.name,
        snapshot.workflow.name,
        milestone=milestones[-1],
        budget=budget,
        keep=keep,
        review=bool(form_text("review")),
    )
