"""The page's web server: the Flask app, the guard in front of it, and the socket that it listens on."""

import ipaddress
import logging
import secrets
import socket
import threading
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, render_template, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from onetask.errors import BadInput, OnetaskError
from onetask.project import Project, limits
from onetask.typeset import markup
from onetask.views import document_style
from onetask.web import decisions, describe, files, revisions, workspaces
from onetask.web.runs import Runs
from onetask.words import count, dollars

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",  # With no-referrer, a form's Origin would be null.
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_HTTP_ERRORS = {
    404: "There is no such page. What it showed may have been renamed or removed.",
    413: f"That is more than the limit of {limits.UPLOAD_BYTES // 10**6} MB. Go back, and send less at once.",
    500: "onetask met a fault of its own. The terminal in which it was started says where.",
}
# The fields of forms that the page fills in, or that a person only chooses from.
_UNTYPED_FIELDS = ("seen", "base", "do", "version", "file", "finding", "workflow", "milestone", "agreed", "settles")


class Server:
    """Serves a project's page."""

    def __init__(self, project: Project, host: str, port: int, trust: bool) -> None:
        host = host.strip("[]")
        listener = _listen(host, port)
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        name = socket.gethostname() if address.is_unspecified else host
        token = secrets.token_urlsafe(24)
        self.is_private = address.is_loopback
        self.link = f"http://{f'[{name}]' if ':' in name else name}:{port}/{token}/"
        self._runs = Runs(project, trust)
        guard = Guard(create_app(project, self._runs), token, name, any_address=address.is_unspecified)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
        self._server = create_server(guard, sockets=[listener], max_request_body_size=2 * limits.UPLOAD_BYTES)

    def run(self) -> None:
        """Answer requests until Ctrl-C, and then stop the runs that the page started."""
        try:
            with suppress(KeyboardInterrupt):
                self._server.run()
        finally:
            self._runs.stop_all()
            self._server.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        why = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise BadInput(f"Cannot listen on '{host}', port {port}: {why}. Choose another --host or --port.") from error


class Guard:
    """Refuses any request that lacks the token, names another host, or comes from another site.

    The token is the first part of every path. A cookie would also go to every other server on this machine.
    Changes are let through one at a time, so that two tabs cannot both pass the check for a stale page.
    """

    def __init__(self, app: WSGIApplication, token: str, host: str, any_address: bool = False) -> None:
        self._app, self._token, self._host, self._any_address = app, token, host.lower(), any_address
        self._write_lock = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start_with_headers(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(status, [*headers, *_SECURITY_HEADERS.items()], *error)

        token, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if refusal := self._refusal(environ, token):
            start_with_headers("403 Forbidden", [("Content-Type", "text/plain; charset=utf-8")])
            return [f"{refusal} Open the whole link that `agents serve` printed when it started.\n".encode()]
        with self._write_lock if environ["REQUEST_METHOD"].upper() == "POST" else nullcontext():
            return self._app({**environ, "SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}, start_with_headers)

    def _refusal(self, environ: WSGIEnvironment, token: str) -> str | None:
        host, origin = environ.get("HTTP_HOST", ""), environ.get("HTTP_ORIGIN")
        if not self._is_our_host(host):
            return "This page does not go by that name."
        if origin != f"http://{host}" and (origin or environ["REQUEST_METHOD"] not in ("GET", "HEAD")):
            return "That request did not come from this page."
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return "The link's token is missing, or is from an earlier start."
        return None

    def _is_our_host(self, host: str) -> bool:
        """Check the Host header. Another site can point its name at this machine, but cannot pass for an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._host) or ipaddress.ip_address(name).is_loopback or self._any_address
        except ValueError:
            return False


def create_app(project: Project, runs: Runs) -> Flask:
    app = Flask(__name__)
    app.config.update(
        PROJECT=project,
        RUNS=runs,
        MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.UPLOAD_BYTES,
        MAX_FORM_PARTS=limits.LIST_ITEMS,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"demoted": markup.demoted, "counted": count, "dollars": dollars}
    app.jinja_env.globals["describe"] = describe
    for module in (workspaces, decisions, files, revisions):
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/document.css", "style", lambda: Response(document_style(), mimetype="text/css"))
    for kind in (OnetaskError, OSError, HTTPException):
        app.register_error_handler(kind, _error_page)
    return app


def _error_page(error: Any) -> tuple[str, int]:
    """Say what went wrong. Whatever was typed is shown again, so that it can be copied."""
    if isinstance(error, HTTPException):
        code = error.code or 500
        message = _HTTP_ERRORS.get(code) or error.description
    elif isinstance(error, OSError):
        code, message = 500, f"A file could not be read or written: {error.strerror}. Mend that, and try again."
    else:
        code, message = 400, describe(error.message, error.remedy)
    fields = () if code == 413 else request.form.items()  # A form that is too large cannot be read.
    typed = [text for name, text in fields if name not in _UNTYPED_FIELDS and text.strip()]
    return render_template("error.html", error=message, typed=typed), code
