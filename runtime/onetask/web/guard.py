"""What a request must show before the app sees it.

The token is the first part of every path. A cookie would also go to every other server on this machine.
"""

from __future__ import annotations

import ipaddress
import secrets
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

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
