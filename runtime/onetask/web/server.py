"""The page's web server: the Flask app, the guard in front of it, and the socket that it listens on."""

from __future__ import annotations

import ipaddress
import logging
import secrets
import socket
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, g, render_template, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from onetask.errors import BadInput, OnetaskError
from onetask.project import Project, limits
from onetask.reports.progress import score_of
from onetask.views import STYLE, markup
from onetask.views.reader import without_commands
from onetask.web import editor, files, gates, inbox, reviews, start, workspaces
from onetask.web.runs import Runs
from onetask.words import count

# What a request must show before the app sees it.
#
# The token is the first part of every path. A cookie would also go to every other server on this machine.


_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",  # with no-referrer, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: WSGIApplication, token: str, host: str, any_address: bool = False) -> None:
        self._app, self._token, self._host, self._any_address = app, token, host.lower(), any_address

    def __call__(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def begin(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start(status, [*headers, *_HEADERS.items()], *error)

        token, slash, rest = request.get("PATH_INFO", "").removeprefix("/").partition("/")
        if refusal := self._refusal(request, token):
            begin("403 Forbidden", [("Content-Type", "text/plain; charset=utf-8")])
            return [f"{refusal} Open the whole link that `agents serve` printed when it started.\n".encode()]
        return self._app({**request, "SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}, begin)

    def _refusal(self, request: WSGIEnvironment, token: str) -> str | None:
        host, origin = request.get("HTTP_HOST", ""), request.get("HTTP_ORIGIN")
        if not self._is_ours(host):
            return "This page does not go by that name."
        if origin != f"http://{host}" and (origin or request["REQUEST_METHOD"] not in ("GET", "HEAD")):
            return "That request did not come from this page."
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return "The link's token is missing, or is from an earlier start."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but cannot pass for an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._host) or ipaddress.ip_address(name).is_loopback or self._any_address
        except ValueError:
            return False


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


class Server:
    def __init__(self, project: Project, host: str, port: int, run_flags: Sequence[str] = ()) -> None:
        host = host.strip("[]")
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, UnicodeError, TypeError) as error:
            why = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise BadInput(
                f"Cannot listen on '{host}', port {port}: {why}. Choose another --host or --port."
            ) from error
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        name, token = socket.gethostname() if address.is_unspecified else host, secrets.token_urlsafe(24)
        self.is_private = address.is_loopback
        self.link = f"http://{f'[{name}]' if ':' in name else name}:{port}/{token}/"
        self._runs = Runs(project, run_flags)
        guard = Guard(create_app(project, self._runs), token, name, any_address=address.is_unspecified)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        self._server = create_server(guard, sockets=[listener], max_request_body_size=2 * limits.UPLOAD_BYTES)

    def run(self) -> None:
        """Until Ctrl-C."""
        with suppress(KeyboardInterrupt):
            self._server.run()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self._runs.stop_all()
        self._server.close()
