"""Listening on a port, and ending the page's runs with it."""

from __future__ import annotations

import ipaddress
import logging
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress

from waitress.server import create_server

from onetask.errors import BadInput
from onetask.project import limits
from onetask.project.layout import Project
from onetask.web.app import create_app
from onetask.web.guard import Guard
from onetask.web.runs import Runs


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
