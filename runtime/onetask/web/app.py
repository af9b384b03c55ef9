"""The app: its pages, its templates' helpers, and how an error is shown."""

from __future__ import annotations

import threading
from typing import Any

from flask import Flask, Response, g, render_template, request
from werkzeug.exceptions import HTTPException

from onetask.errors import OnetaskError
from onetask.project import limits
from onetask.project.layout import Project
from onetask.views import STYLE, markup
from onetask.views.names import without_commands
from onetask.web import editor, files, gates, inbox, reviews, start, workspaces
from onetask.web.runs import Runs
from onetask.words import count
from onetask.workflow.standing import score_of

_NOT_TYPED = ("seen", "base", "do", "version", "file", "workflow", "milestone", "agreed", "settles")
_REFUSALS = {
    404: "There is no such page. What it showed may have been renamed or removed.",
    413: f"That is more than the limit of {limits.UPLOAD_BYTES // 10**6} MB. Go back, and send less at once.",
    500: "onetask met a fault of its own. The terminal in which it was started says where.",
}


def create_app(project: Project, runs: Runs) -> Flask:
    app, writing = Flask(__name__), threading.Lock()
    app.config.update(
        PROJECT=project,
        RUNS=runs,
        MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.UPLOAD_BYTES,
        MAX_FORM_PARTS=limits.LIST_ITEMS,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"demoted": markup.demoted, "counted": count, "score": score_of}
    for module in (inbox, start, workspaces, gates, files, editor, reviews):
        app.register_blueprint(module.pages)
    app.add_url_rule("/document.css", "style", lambda: Response(STYLE.read_bytes(), mimetype="text/css"))
    for kind in (OnetaskError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)

    @app.before_request
    def one_change_at_a_time() -> None:  # so that two tabs cannot both pass the check for a stale page
        g.is_writing = request.method == "POST" and writing.acquire()

    @app.teardown_request
    def let_the_next_in(_: BaseException | None) -> None:
        if g.pop("is_writing", False):
            writing.release()

    return app


def _explain(error: Any) -> tuple[str, int]:
    """Whatever was typed is shown again, so that it can be copied."""
    if isinstance(error, HTTPException):
        code = error.code or 500
        message = _REFUSALS.get(code) or error.description
    elif isinstance(error, OSError):
        code, message = 500, f"A file could not be read or written: {error.strerror}. Mend that, and try again."
    else:
        code, message = 400, without_commands(str(error))
    typed = (
        [] if code == 413 else [text for name, text in request.form.items() if name not in _NOT_TYPED and text.strip()]
    )
    return render_template("error.html", error=message, typed=typed), code
