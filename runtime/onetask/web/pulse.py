"""Tells an open tab whether anything has changed, for far less than it costs to draw its page again.

It notices runs, and whatever is done on the page. A tab looks again by itself when its person comes back to it, which
covers what they did in another program.
"""

import os
import secrets
import time
from contextlib import suppress

from flask import Blueprint, Response, current_app, g, request

from onetask.project.files import digest
from onetask.web import current_project, current_runs
from onetask.web.runs import PROGRESS_FOLDER

blueprint = Blueprint("pulse", __name__)

_WATCHED = ("workspaces", PROGRESS_FOLDER, ".onetask/locks/runs")
_SECONDS_BETWEEN_CLOCK_TICKS = 30  # What a page says of a run goes out of date by itself.


@blueprint.get("/pulse")
def show() -> Response:
    return Response(g.pulse, mimetype="text/plain", headers={"Cache-Control": "no-store"})


@blueprint.before_app_request
def take() -> None:
    """Take the pulse before a page reads anything, so that no change can fall between the two."""
    if request.endpoint == "static":
        return
    files = []
    for folder in _WATCHED:
        with suppress(OSError), os.scandir(current_project().root / folder) as entries:
            found = (one for one in entries if not one.name.endswith(".lock"))  # A mere look touches those.
            files += [(one.name, (seen := one.stat()).st_mtime_ns, seen.st_size) for one in found]
    at_work = current_runs().at_work()
    tick = at_work and time.time() // _SECONDS_BETWEEN_CLOCK_TICKS
    g.pulse = digest(ascii([sorted(files), at_work, tick, current_app.config.get("LAST_CHANGE")]))


@blueprint.after_app_request
def note_change(response: Response) -> Response:
    if request.method == "POST" and response.status_code == 303:
        current_app.config["LAST_CHANGE"] = secrets.token_hex()
    return response
