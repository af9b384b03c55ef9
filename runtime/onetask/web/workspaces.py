"""The pages about whole workspaces: the inbox, the form that starts new work, and a workspace's overview."""

import io
from dataclasses import dataclass, replace

import regex
from flask import Blueprint, abort, request, send_file
from flask.typing import ResponseReturnValue

from onetask import api, exports
from onetask.errors import BadInput, Problem
from onetask.lab.evolve.ledger import Ledger
from onetask.lab.evolve.report import describe_stage
from onetask.library import Library
from onetask.models import has_claude_credentials
from onetask.project import BRIEF, LEDGER, SOURCES, limits
from onetask.project.files import digest
from onetask.project.paths import resolve_inside
from onetask.reports.costs import describe_estimate, describe_price, estimate_lines, forecast
from onetask.store import intake
from onetask.store.history import ChangedMeanwhile
from onetask.views.reader import view_settings
from onetask.views.summaries import SummaryCache
from onetask.web import current_project, current_runs, form_text, redirect_to, refusable, render, require_fresh
from onetask.web.findings import by_file, open_cards
from onetask.web.posted import forget_emptied_budget, typed_budget, uploaded_sources, uploads
from onetask.web.presenter import Entry, Presenter
from onetask.web.revisions import RevisionBox, stage_of
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow, option_value

blueprint = Blueprint("workspaces", __name__)


@dataclass(frozen=True)
class Summary:
    """What the inbox shows of a workspace. It does not depend on whether a run is at work there."""

    name: str
    title: str
    progress: str
    has_begun: bool
    has_work: bool
    is_done: bool
    pauses_for_review: bool
    needs_a_person: bool
    entries: list[Entry]  # Those that wait for a person, or whose files are kept though out of date.


@blueprint.get("/")
def inbox() -> ResponseReturnValue:
    """List all that waits for a person, and then every workspace. One that is broken does not hide the others."""
    project, runs = current_project(), current_runs()
    cache = SummaryCache(project, Summary, lambda status: _summarize(Presenter(status)), "inbox")
    summaries, reviews, revisions, broken = [], [], {}, {}
    for name in project.workspace_names():
        try:
            paths = project.workspace(name)
            is_cached = paths.record_file.exists() and resolve_inside(project.root, paths.folder)
            summaries.append(cache.summary(name) if is_cached else _summarize(Presenter.open(name)))
            revisions[name] = stage_of(paths)  # It is kept under .onetask/, which no summary covers.
        except BadInput as error:
            broken[name] = error
    try:
        for change in (one for one in Ledger(project).changes.values() if one.waits):
            purpose = change.opening.get("request") or f"A skill for {change.opening['step']}"
            reviews.append((change.name, purpose, describe_stage(change)))
    except BadInput as error:
        broken[LEDGER] = error
    return render(
        "inbox.html",
        summaries=summaries,
        running={summary.name for summary in summaries if runs.is_running(summary.name)},
        run_errors={one.name: "" if runs.revising(one.name) else runs.error(one.name) for one in summaries},
        reviews=reviews,
        revisions=revisions,
        broken=broken,
    )


def _summarize(workspace: Presenter) -> Summary:
    record, readiness, rows = workspace.snapshot.record, workspace.readiness, workspace.rows
    return Summary(
        name=workspace.name,
        title=workspace.title,
        progress=readiness.summary,
        has_begun=record.settings is not None,
        has_work=workspace.has_work,
        is_done=readiness.is_done,
        pauses_for_review=record.reviewing,
        needs_a_person=any(row.needs_a_person for row in rows) or bool(readiness.stale()),
        entries=[workspace.entry(row) for row in rows if row.needs_a_person or (row.stale_files and not row.job)],
    )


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
    settings = view_settings(library, workflow.name)
    return render(
        "new.html",
        workflow=workflow.name,
        other_workflows=[name for name in names if name != workflow.name],
        noun=settings.get("noun") or workflow.name,
        brief_help=settings.get("brief", ""),
        options=workflow.options,
        has_key=has_claude_credentials(),
    )


def _start(workflow: Workflow) -> ResponseReturnValue:
    """Store the new work, and start its run unless there is a doubt that the person should see before paying."""
    name = regex.sub(r"[^\w-]+", "-", form_text("name").strip().lower())[:60].strip("-")
    if not name:
        raise BadInput("Give it a short name, with a letter or a digit in it.")
    workspace = api.Workspace(name, current_project())
    encoding_doubts: list[Problem] = []
    parts = [*(intake.text_of(*file, encoding_doubts.append) for file in uploads("brief_file")), form_text("brief")]
    brief = "\n\n".join(part.strip() for part in parts if part.strip())
    if name in map(str.lower, current_project().workspace_names()) or workspace.paths.record_file.exists():
        if current_runs().can_stop(name) and intake.stored_brief(workspace.paths) == brief:  # It was a double click.
            return redirect_to(".overview", name=name)
        raise BadInput(
            f"The name '{name}' is taken. If that is this same work, it is in the inbox; else choose another."
        )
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
        model=form_text("model").strip() or None,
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
    """Show where each step and gate stands, and let a person run, stop, keep or download the work."""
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
    can_export = "book" in workspace.reader.settings and snapshot.record.wrote
    has_slides = any(check.kind == "slides" for row in rows if row.done_before for check in row.unit.checks)
    formats = {kind: label for kind, label in exports.FORMATS.items() if has_slides or kind != "pptx"}
    return render(
        "overview.html",
        workspace=workspace,
        credit=workspace.reader.setting("credit"),
        progress=readiness.summary,
        milestones={milestone: titles.get(milestone, milestone) for milestone in snapshot.workflow.milestones},
        entries=[workspace.entry(row) for row in workspace.rows],
        edits=[(edit.path, edit.is_deleted, len(edit.reopened)) for edit in readiness.edits() if edit.reopened],
        doubts=[replace(one, file=one.file.partition(f"{name}/")[2]) for one in intake.doubts(snapshot.files)],
        open_findings=by_file(open_cards(workspace)),
        can_stop=runs.can_stop(name),
        run_error="" if runs.revising(name) else runs.error(name),
        box=RevisionBox(workspace),
        run_progress=runs.progress(name),
        pauses_for_review=snapshot.record.reviewing,
        spent=describe_price(snapshot.spending.total),
        budget=snapshot.settings.budget,
        default_budget=limits.DEFAULT_DOLLARS,
        estimate=estimate_lines(snapshot, coming),
        redo_estimate=describe_estimate(coming.finished) if coming.is_much else "",
        has_triage=bool(coming.triage.calls),
        redo_calls=coming.finished.calls,
        stale_count=len(readiness.stale()),
        seen_keepable=_keepable_digest(workspace, rows) if has_stale_work else "",
        outdated=[workspace.entry(row) for row in outdated],
        seen_outdated=_digest_of_steps(workspace, outdated),
        inputs=[path for path in (BRIEF, *workspace.sources) if workspace.has_file(path)],
        takes_sources=snapshot.files.is_read(f"{SOURCES}a.pdf"),
        formats=formats if can_export else {},
        with_answers=exports.WITH_ANSWERS,
        open_points=readiness.open_points(workspace.reader) if can_export else [],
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
            raise BadInput("Choose a file to add.")
        handed = intake.Intake(None, sources)
        handed.preview(workspace.snapshot.files)
        handed.store(workspace.snapshot.files)
        workspace.publish()
    elif action == "keep-outdated":
        outdated = _outdated_steps(workspace)
        require_fresh(_digest_of_steps(workspace, outdated), "the work")
        workspace.decisions().keep(outdated)
    elif action in ("run", "keep"):
        _go_on(workspace, keep=action == "keep")
    else:
        abort(400)


def _go_on(workspace: Presenter, keep: bool) -> None:
    """Start a run, unless it would redo more finished work than the person was told of."""
    snapshot, status = workspace.snapshot, workspace.status
    if workspace.is_running:
        raise ChangedMeanwhile("A run is already at work here.")
    if keep:
        require_fresh(_keepable_digest(workspace, list(status.rows.values())), "the work")
    milestones, budget = snapshot.workflow.up_to(form_text("milestone") or None), typed_budget()
    coming = forecast(status, status.within(milestones))
    if not keep and coming.is_much and coming.finished.calls > request.form.get("agreed", 0, type=int):
        raise ChangedMeanwhile("Nothing was done: going on would now redo more finished work. See the estimate below.")
    forget_emptied_budget(snapshot)
    current_runs().start(
        workspace.name,
        snapshot.workflow.name,
        milestone=milestones[-1],
        budget=budget,
        keep=keep,
        review=bool(form_text("review")),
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
