"""The pages on which a person renames, copies, archives and restores a workspace."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from onetask.api import Workspace
from onetask.errors import BadInput
from onetask.web import current_project, current_runs, form_text, redirect_to, refusable, render
from onetask.web.language import _
from onetask.web.posted import typed_name
from onetask.web.revisions import stage_of

blueprint = Blueprint("archive", __name__)


@blueprint.route("/w/<name>/manage", methods=["GET", "POST"])
def manage(name: str) -> ResponseReturnValue:
    """Offer to rename, copy or archive a workspace. It is never opened, so one that is broken can be put away too."""
    if name not in current_project().workspace_names():
        abort(404)
    if request.method == "POST":
        with refusable():
            return _act(Workspace(name, current_project()), form_text("do"))
    return render("manage.html", name=name, can_stop=current_runs().can_stop(name))


def _act(workspace: Workspace, action: str) -> ResponseReturnValue:
    runs, name = current_runs(), workspace.name
    if action not in ("rename", "copy", "archive"):
        abort(400)
    new_name = "" if action == "archive" else _free_name()
    if action == "archive":
        runs.stop(name)  # Work that was started by mistake should cost no more.
    if runs.is_running(name):
        raise BadInput(_("A run is at work here. Stop it, or wait for its end."))
    if action != "copy" and stage_of(workspace.paths):
        raise BadInput(_("A change that you asked for is under way. Finish it or drop it first."))
    if action == "copy":
        workspace.copy(new_name, consent=runs.consent)
        return redirect_to("workspaces.overview", name=new_name, done="copy")
    if action == "rename":
        workspace.rename(new_name, consent=runs.consent)
        runs.forget(name)
        return redirect_to("workspaces.overview", name=new_name, done="rename")
    workspace.archive(consent=runs.consent)
    runs.forget(name)
    return redirect_to(".show", done="archive")


def _free_name() -> str:
    name, project = typed_name(), current_project()
    if name in map(str.lower, (*project.workspace_names(), *Workspace.archived(project))):
        raise BadInput(_("The name “%(name)s” is taken, here or in the archive. Choose another.", name=name))
    return name


@blueprint.route("/archive", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    """List the archived workspaces, and bring one back."""
    project = current_project()
    if request.method == "POST":
        with refusable():
            if (name := form_text("name")) not in Workspace.archived(project):
                raise BadInput(_("That is no longer in the archive."))
            Workspace(name, project).unarchive(consent=current_runs().consent)
            return redirect_to("inbox.show", done="unarchive")
    return render("archive.html", names=Workspace.archived(project))
