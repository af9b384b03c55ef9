"""The page's web server: the guard in front of the app, and the socket that it listens on."""

import ipaddress
import logging
import random
import re
import secrets
import socket
import threading
from base64 import b64encode
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from hashlib import sha256
from string import Template
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.server import create_server

from onetask.errors import BadInput
from onetask.project import Project, limits
from onetask.web.app import create_app
from onetask.web.runs import Runs

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",  # With no-referrer, a form's Origin would be null.
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# A system takes the ports of its own outgoing connections from above these, so one of these is likely to stay free.
_LASTING_PORTS = range(20_000, 32_000)
_PUBLIC = "net."  # It begins a token that crosses a network, which is never used for a second start.

_REFUSAL_STYLE = "body { font: 1.1rem/1.5 system-ui, sans-serif; max-width: 36rem; margin: 3rem auto; padding: 1rem; }"
_REFUSAL_HEADERS = {
    **_SECURITY_HEADERS,
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; "
    f"style-src 'sha256-{b64encode(sha256(_REFUSAL_STYLE.encode()).digest()).decode()}'",
}
# It is not translated, since translations belong to the project, of which a stranger is shown nothing.
_REFUSAL_PAGE = Template(f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>This link does not open onetask</title>
<style>{_REFUSAL_STYLE}</style>
<main>
<h1>This link does not open onetask</h1>
<p>$why Your saved work is safe.</p>
<p>Open the whole link that is shown in the window where onetask was started. If you cannot find it, open a terminal
and type <code>agents serve</code>.</p>
<p>If you had just typed something, press your browser's Back button and copy it first.</p>
</main>
</html>
""")


class Server:
    """Serves a project's page. With no `port` it takes that of the `last_link`, or another if that one is in use.

    The last link's token is kept too, unless `renews`, or others may have seen it: because it crossed a network, or
    because an open tab has been sending it to whatever took the port.
    """

    def __init__(
        self, project: Project, host: str, port: int | None, trust: bool, last_link: str = "", renews: bool = False
    ) -> None:
        host = host.strip("[]")
        listener = _listen(host, _ports_to_try(last_link) if port is None else [port])
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        name = socket.gethostname() if address.is_unspecified else host
        origin = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        self.is_private = address.is_loopback
        last = re.fullmatch(rf"{re.escape(origin)}([\w-]{{32}})/", last_link)
        if not self.is_private:
            token = _PUBLIC + secrets.token_urlsafe(24)
        else:
            token = last[1] if last and not renews else secrets.token_urlsafe(24)
        self.link = f"{origin}{token}/"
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


def _ports_to_try(last_link: str) -> list[int]:
    ports = [*random.sample(_LASTING_PORTS, 5), 0]
    with suppress(ValueError):
        if last_port := urlsplit(last_link).port:
            ports.insert(0, last_port)
    return ports


def _listen(host: str, ports: list[int]) -> socket.socket:
    """Listen on the first of these ports that is free."""
    for port in ports:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, UnicodeError, TypeError) as error:
            why = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
    raise BadInput(f"Cannot listen on '{host}', port {port}: {why}. Choose another --host or --port.")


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
            start_response("403 Forbidden", list(_REFUSAL_HEADERS.items()))
            return [_REFUSAL_PAGE.substitute(why=refusal).encode()]
        with self._write_lock if environ["REQUEST_METHOD"].upper() == "POST" else nullcontext():
            return self._app({**environ, "SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}, start_with_headers)

    def _refusal(self, environ: WSGIEnvironment, token: str) -> str | None:
        host, origin = environ.get("HTTP_HOST", ""), environ.get("HTTP_ORIGIN")
        if not self._is_our_host(host):
            return "This page does not go by that name."
        if origin != f"http://{host}" and (origin or environ["REQUEST_METHOD"] not in ("GET", "HEAD")):
            return "That request did not come from this page."
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return "Part of the link is missing, or a new link has replaced it."
        return None

    def _is_our_host(self, host: str) -> bool:
        """Check the Host header. Another site can point its name at this machine, but cannot pass for an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._host) or ipaddress.ip_address(name).is_loopback or self._any_address
        except ValueError:
            return False
