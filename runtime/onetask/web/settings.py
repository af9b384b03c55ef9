"""The page on which a person gives their key and chooses a model, and the offer of the examples."""

import re
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from onetask.agent import Session
from onetask.api import Workspace
from onetask.errors import BadInput
from onetask.library import copies
from onetask.models import Usage, catalog, keys
from onetask.models.keys import Trial
from onetask.project.files import write_atomic
from onetask.project.trust import trust_folder
from onetask.store.examples import add_example
from onetask.web import current_project, form_text, redirect_to, refusable, render
from onetask.web.language import N_, _

blueprint = Blueprint("settings", __name__)

MODELS = {
    "sonnet": N_("The usual choice: good work at a moderate price."),
    "opus": N_("More capable and slower. It suits hard subjects."),
    "fable": N_("The most capable, and the most expensive."),
    "haiku": N_("Quick and cheap, but more likely to make mistakes. It suits a first try."),
}
_TYPICAL_CALL = Usage(input_tokens=10_000, output_tokens=3_000)
_WHY_NOT_KEPT = {
    Trial.UNKNOWN_KEY: N_(
        "Anthropic does not know that key. Part of it may be missing, or it may have been deleted. "
        "Copy it again, or make a new one."
    ),
    Trial.FORBIDDEN: N_(
        "Anthropic does not allow that key to be used from here. Ask whoever runs the account, or make a new key."
    ),
    Trial.NO_CREDIT: N_("That key's account has no credit. Add some in the Claude Console, and give the key again."),
    Trial.BUSY: N_("Anthropic could not check the key just now. Give it again in a few minutes."),
    Trial.UNREACHED: N_(
        "Anthropic could not be reached, so the key was not checked. Check your internet connection, and give the "
        "key again. A school's network may block it."
    ),
}


def has_key() -> bool:
    """Return whether a run would have a key for Claude."""
    return catalog.has_claude_credentials()


def chosen_model() -> str | None:
    """Return the model that the person has chosen for new work. It is None for the usual one."""
    with suppress(OSError, ValueError):
        name = _model_file().read_text(encoding="utf-8").strip()
        return name if name in MODELS and name != catalog.DEFAULT else None
    return None


def examples_to_offer() -> list[str]:
    """List the examples that the project has neither open nor archived."""
    project = current_project()
    archived = Workspace.archived(project)
    return [name for name in copies.EXAMPLES if name not in archived and not copies.has_example(project, name)]


@blueprint.route("/settings", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    """Let a person give, replace or forget their key, and choose the model for new work."""
    if request.method == "POST":
        with refusable():
            return redirect_to(".show", done=_act(form_text("do")))
    return render(
        "settings.html",
        has_key=has_key(),
        is_saved=catalog.saved_key_mark().exists(),
        is_held=bool(catalog.held_key()),
        was_started_with_key=catalog.has_claude_variables(),
        models=[(name, _(description), _relative_price(name)) for name, description in MODELS.items()],
        chosen=chosen_model() or catalog.DEFAULT,
        usual=catalog.DEFAULT,
        folder=current_project().root,
    )


@blueprint.post("/examples")
def add_examples() -> ResponseReturnValue:
    for example in examples_to_offer():
        add_example(current_project(), example)
    return redirect_to("inbox.show", done="examples")


def _act(action: str) -> str:
    """Do what the form asks, and return the name of the sentence that confirms it."""
    if action == "key":
        _take_key(form_text("secret").strip().strip("\"'\u201c\u201d\u2018\u2019\u200b"))
    elif action == "forget":
        return "forget" if keys.forget_key() else "forget-partly"
    elif action == "model" and form_text("model") in MODELS:
        write_atomic(_model_file(), form_text("model") + "\n")
    else:
        abort(400)
    return action


def _take_key(key: str) -> None:
    if not re.fullmatch(r"[!-~]{8,1000}", key) or "..." in key:
        raise BadInput(_("That is not a whole key. Paste the key alone: one long word, which begins with sk-ant-."))
    if (trial := keys.try_key(key)) is not Trial.ACCEPTED:
        raise BadInput(_(_WHY_NOT_KEPT[trial]))
    keys.keep_key(key)


def _relative_price(name: str) -> float | None:
    """Return what this model charges for work that costs a dollar with the usual one, if both have a price."""
    with suppress(BadInput):  # A mistake in the project's table of models must not keep a person from their key.
        models = Session(current_project()).catalog
        own, usual = (models.find(one).priced(_TYPICAL_CALL).usd for one in (name, catalog.DEFAULT))
        return own / usual if own and usual else None
    return None


def _model_file() -> Path:
    return trust_folder().with_name("model")
