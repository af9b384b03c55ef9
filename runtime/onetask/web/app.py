"""Puts the page's parts together as a Flask app, and answers for their errors."""

import mimetypes
from typing import Any

from flask import Flask, Response, render_template, request
from werkzeug.exceptions import HTTPException

from onetask.errors import OnetaskError, explain
from onetask.project import Project, limits
from onetask.typeset import markup
from onetask.views import document_style
from onetask.web import (
    archive,
    decisions,
    describe,
    downloads,
    editing,
    files,
    inbox,
    language,
    pulse,
    revisions,
    settings,
    structure,
    wording,
    workspaces,
)
from onetask.web.language import N_, _
from onetask.web.runs import Runs

_PARTS = (pulse, inbox, workspaces, archive, downloads, decisions, files, editing, revisions, settings, structure)
_HTTP_ERRORS = {
    404: N_("There is no such page. What it showed may have been renamed or removed."),
    413: N_("That is more than the limit of %(limit)s MB. Go back, and send less at once."),
    500: N_("onetask met a fault of its own. The terminal in which it was started says where."),
}
# The fields of forms that the page fills in, or that a person only chooses from.
_UNTYPED_FIELDS = (
    "seen",
    "base",
    "do",
    "version",
    "file",
    "finding",
    "workflow",
    "milestone",
    "agreed",
    "settles",
    "remark",
    "place",
)
_SECRET_FIELD = "secret"


def create_app(project: Project, runs: Runs) -> Flask:
    # Windows' registry may call these plain text, which a browser then refuses to use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.config.update(
        PROJECT=project,
        RUNS=runs,
        MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.UPLOAD_BYTES,
        MAX_FORM_PARTS=limits.LIST_ITEMS,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"demoted": markup.demoted, "dollars": wording.dollars}
    app.jinja_env.filters["badge_word"] = wording.badge_word
    app.jinja_env.filters["direction"] = lambda tag: "rtl" if markup.language_of(tag)[1] else "ltr"
    app.jinja_env.globals |= {"describe": describe, "current_language": language.current_language}
    app.jinja_env.add_extension("jinja2.ext.i18n")
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.install_gettext_callables(language.lookup, language.lookup_plural, newstyle=True)  # type: ignore[attr-defined]
    app.before_request(language.choose_language)
    for module in _PARTS:
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/document.css", "style", lambda: Response(document_style(), mimetype="text/css"))
    for kind in (OnetaskError, OSError, HTTPException):
        app.register_error_handler(kind, _error_page)
    return app


def _error_page(error: Any) -> tuple[str, int]:
    """Say what went wrong. Whatever was typed is shown again, so that it can be copied."""
    if isinstance(error, HTTPException):
        code = error.code or 500
        message = (
            _(_HTTP_ERRORS[code], limit=limits.UPLOAD_BYTES // 10**6) if code in _HTTP_ERRORS else error.description
        )
    elif isinstance(error, OSError):
        code, message = 500, explain(error).in_plain_words
    else:
        code, message = 400, describe(error.message, error.remedy)
    fields = () if code == 413 else request.form.items()  # A form that is too large cannot be read.
    typed = [text for name, text in fields if name not in (*_UNTYPED_FIELDS, _SECRET_FIELD) and text.strip()]
    return render_template("error.html", error=message, typed=typed), code
