"""What a command and its workers tell each other, as files in the shared folder."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from onetask import events
from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.lab.evals.bundles import Bundle, load
from onetask.lab.evals.runs import runtime_version
from onetask.library import Library
from onetask.project import Project
from onetask.project.files import FORMAT, JsonLinesFile, digest, write_atomic
from onetask.words import some

POLL_SECONDS = 0.25
_STILL_SECONDS = 5  # after which a busy worker is taken for gone
_TERMS, _CODE = "terms.json", "its code"
_TOLD = (events.Started, events.Working, events.Finished, events.Spent, events.Retrying, events.Notice)
_EVENTS: dict[str, Any] = {one.__name__: one for one in (*_TOLD, events.Throttled, events.Unthrottled)}


class Funds(NamedTuple):
    """A command's budget, as it stood before any worker began."""

    limit: float
    spent: float
    is_default: bool


@dataclass(frozen=True)
class Terms:
    id: str  # of one typing of the command. A later one replaces it
    task: dict[str, Any]
    funds: Funds
    ledger: str | None
    release: dict[str, str]
    is_over: bool = False


class Board:
    """`folder` has one typing's orders, results and events. The terms lie above it."""

    def __init__(self, project: Project, folder: Path) -> None:
        self.project, self.folder = project, folder
        self._terms = folder.parent / _TERMS
        self._logs: dict[Path, JsonLinesFile] = {}

    def post(self, terms: Terms) -> None:
        put(self._terms, asdict(terms))

    def terms(self) -> Terms | None:
        """None once the command has stopped, or has been typed again."""
        found = load(self._terms, *(names := Terms.__dataclass_fields__))
        if found and found["id"] == self.folder.name and not found["is_over"]:
            found["funds"] = Funds(*found["funds"])
            return Terms(**{name: found[name] for name in names})
        return None

    def tell(self, worker: str, event: events.Event) -> None:
        """Each worker has a file of its own, since appending to one from two machines is not safe."""
        event = events.Notice(f"warning: {event.problem}") if isinstance(event, events.Warned) else event
        if (kind := type(event).__name__) in _EVENTS:
            self._log(self.folder / f"said-{worker}.jsonl").append(
                {"kind": kind, "event": events.to_json(event)}, synced=False
            )

    def show_busy(self, worker: str, is_busy: bool) -> None:
        """By a file that keeps changing, which a dead worker's does not."""
        file = self.folder / f"busy-{worker}"
        with suppress(OSError):
            file.write_text(secrets.token_hex(4)) if is_busy else file.unlink()

    def count_busy(self) -> int:
        """The workers that are at work for this command, or were when they died."""
        return len(list(self.folder.glob("busy-*")))

    def news(self) -> Iterator[events.Event]:
        """What others have told since the last call."""
        for path in sorted(self.folder.glob("said-*.jsonl")):
            with suppress(BadInput, OSError):  # a line that is still on its way is read next time
                yield from (events.from_json(line["event"]) for line in self._log(path).read())

    def _log(self, path: Path) -> JsonLinesFile:
        return self._logs.setdefault(path, JsonLinesFile(path, path.name, ""))


def home_of(project: Project, key: str) -> Path:
    """`key` is the same for each typing of one command."""
    return project.private("cluster", "commands", digest(key))


def dismiss(project: Project, key: str, sink: events.Sink) -> None:
    """End an earlier typing of the command, and wait until its workers have saved their calls in flight."""
    home = home_of(project, key)
    if (terms := load(home / _TERMS, "is_over")) and not terms["is_over"]:
        put(home / _TERMS, {**terms, "is_over": True})
    seen, since = dict[Path, str](), time.monotonic()
    while (busy := _signs(home)) and time.monotonic() - since < _STILL_SECONDS:
        if not seen:
            sink(events.Notice("Waiting for workers to save the calls that they have in flight for this command"))
        seen, since = busy, since if busy == seen else time.monotonic()
        time.sleep(POLL_SECONDS)
    for file in busy:
        file.unlink(missing_ok=True)


def _signs(home: Path) -> dict[Path, str]:
    found = {}
    for file in home.glob("*/busy-*"):
        with suppress(OSError):
            found[file] = file.read_text()
    return found


def release(library: Library) -> dict[str, str]:
    """Other code or other built-in prompts would find finished work stale, and pay for it again."""
    return {_CODE: runtime_version(), **Bundle.read(library.built_in).digests()}


def require_release(library: Library, wanted: Mapping[str, str]) -> None:
    own = release(library)
    differing = [name for name in {**own, **wanted} if own.get(name) != wanted.get(name)]
    if differing := [name for name in differing if not (library.own / name).is_file()]:
        raise BadInput(f"Its onetask differs from the command's, in {some(differing)}. Give all the same release.")


def result_of(orders: Path) -> Path:
    return orders.with_suffix(".result.json")


def put(path: Path, data: dict[str, Any]) -> None:
    write_atomic(path, json.dumps({"format": FORMAT, **data}), synced=False)


def as_data(error: Exception, worker: str) -> dict[str, Any]:
    if isinstance(error, Stopped):
        lead = "" if error.reason in ("budget", "stopped") else f"On the worker {worker}: "
        return {"reason": error.reason, "message": f"{lead}{error}"}
    said = str(error) if isinstance(error, OnetaskError | OSError) else f"onetask met a fault of its own ({error!r})."
    return {"is_bad_input": isinstance(error, BadInput), "message": f"On the worker {worker}: {said}"}


def as_error(data: dict[str, Any]) -> OnetaskError:
    if "reason" in data:
        return Stopped(data["reason"], data["message"])
    return (BadInput if data["is_bad_input"] else OnetaskError)(data["message"])
