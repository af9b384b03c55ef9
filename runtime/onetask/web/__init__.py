"""The review page, and the helpers that all of its request handlers use.

The page does its work through `Workspace`, as the commands do.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from flask import current_app, g, redirect, render_template, request, url_for
from werkzeug import Response

from onetask.errors import OnetaskError, Remedy, explain, in_plain_words, is_in_use
from onetask.project import Project
from onetask.project.files import storable, unix_newlines
from onetask.store.history import ChangedMeanwhile
from onetask.web.language import N_, _

if TYPE_CHECKING:
    from onetask.web.runs import Runs

# The page's own wording for the remedies that would otherwise need a terminal, by their actions.
_ADVICE = {
    "consent": N_("If you trust these files, start this page again with `agents serve --trust`."),
    "debug": N_("The terminal in which this page was started says where."),
}


def current_project() -> Project:
    project: Project = current_app.config["PROJECT"]
    return project


def current_runs() -> Runs:
    runs: Runs = current_app.config["RUNS"]
    return runs


def form_text(name: str) -> str:
    """Return what was typed in a field of the posted form, as text that can be stored."""
    return unix_newlines(storable(request.form.get(name, "")))


def require_fresh(seen: str) -> None:
    """Refuse a form that was drawn before its subject changed. `seen` is a digest of what it would show now."""
    if request.form.get("seen") != seen:
        raise ChangedMeanwhile(
            _("Nothing was done: something changed after you opened this page. What you typed is kept below.")
        )


def describe(message: str, remedy: Remedy | None) -> str:
    """Word an error or a notice, with its remedy, for a reader who types no commands."""
    if remedy and remedy.action in _ADVICE:
        remedy = Remedy(remedy.action, _(_ADVICE[remedy.action]))
    return in_plain_words(message, remedy)


def redirect_to(endpoint: str, **values: Any) -> Response:
    return redirect(url_for(endpoint, **values), 303)


@contextmanager
def refusable() -> Iterator[None]:
    """Enclose the handling of a form. An error ends the block and is kept as `g.refusal`, for `render` to show."""
    try:
        yield
    except OnetaskError as error:
        g.refusal = error
    except OSError as error:
        if not is_in_use(error):
            raise
        g.refusal = explain(error)


def render(template: str, **values: Any) -> tuple[str, int]:
    """Draw a page. If its form has just been refused, the page says why, and its status code says so too."""
    error = g.get("refusal")
    status_code = 200 if error is None else 409 if isinstance(error, ChangedMeanwhile) else 400
    message = describe(error.message, error.remedy) if error else ""
    return render_template(template, error=message, **values), status_code
