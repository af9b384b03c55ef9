"""The page on which a person gives their key and chooses a model."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from onetask.api import Workspace
from onetask.library import copies
from onetask.models import has_claude_credentials
from onetask.project.trust import trust_folder
from onetask.store.record import save_version
from onetask.web import current_project, redirect_to, render

blueprint = Blueprint("settings", __name__)


def has_key() -> bool:
    """Return whether a run would have a key for Claude."""
    return has_claude_credentials()


def chosen_model() -> str | None:
    """Return the model that the person has chosen for new work, if they have."""
    file = trust_folder().with_name("model")
    return file.read_text(encoding="utf-8").strip() if file.is_file() else None


def examples_to_offer() -> list[str]:
    """List the examples that the project has neither open nor archived."""
    project = current_project()
    taken = {*project.workspace_names(), *Workspace.archived(project)}
    return [name for name in copies.EXAMPLES if name not in taken]


@blueprint.route("/settings", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    return render("base.html")


@blueprint.post("/examples")
def add_examples() -> ResponseReturnValue:
    project = current_project()
    for example in examples_to_offer():
        for name in copies.copy_example(project, example):
            if name.startswith(f"workspaces/{example}/"):
                save_version(project, name, (project.root / name).read_bytes(), synced=False)
    return redirect_to("workspaces.inbox", done="examples")
