"""What a command and its workers tell each other, as files in the shared folder."""

import json
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from onetask import events
from onetask.errors import BadInput, OnetaskError, Stopped, explain
from onetask.library import Library
from onetask.project import Project
from onetask.project.files import FORMAT, JsonLinesFile, digest, digest_file, load_json, runtime_version, write_atomic
from onetask.project.paths import walk_files
from onetask.store.lines import changed_keys
from onetask.words import some

POLL_SECONDS = 0.25
_STILL_SECONDS = 5  # a busy worker that shows no sign for this long is taken to be gone
_TERMS = "terms.json"


@dataclass(frozen=True)
class Terms:
    """What a command tells all of its workers. These fields are stored by name."""

    id: str  # of one start of the command; a later start replaces it
    task: dict[str, Any]  # the kind of command, and its arguments
    funds: Sequence[Any]  # the state of its budget before any worker began
    ledger: str | None  # the file that lists what it spends
    release: dict[str, str]  # the digests of its code and its built-in prompts
    is_over: bool = False


class Board:
    """The folder with the jobs, results and events of one start of a command. The terms lie in the folder above."""

    def __init__(self, project: Project, folder: Path) -> None:
        self.project, self.folder = project, folder
        self._logs: dict[Path, JsonLinesFile] = {}

    @classmethod
    def new(cls, project: Project, key: str) -> Self:
        return cls(project, _command_folder(project, key) / secrets.token_hex(6))

    def post(self, terms: Terms) -> None:
        write_json(self.folder.parent / _TERMS, asdict(terms))

    def terms(self) -> Terms | None:
        """Return the terms, or None once the command has stopped or has been started again."""
        names = Terms.__dataclass_fields__
        found = load_json(self.folder.parent / _TERMS, *names)
        if found and found["id"] == self.folder.name and not found["is_over"]:
            return Terms(**{name: found[name] for name in names})
        return None

    def report(self, worker: str, event: events.Event) -> None:
        """Pass on a worker's event. Each has a file of its own, since two machines cannot safely append to one."""
        if isinstance(event, events.Warned):
            event = events.Notice(f"warning: {event.problem}")
        if not isinstance(event, events.Downloading | events.Progressed):
            line = {"kind": "event", "event": events.to_json(event)}
            self._log(self.folder / f"said-{worker}.jsonl").append(line, synced=False)

    def new_events(self) -> Iterator[events.Event]:
        """Yield what others have reported since the last call."""
        for path in sorted(self.folder.glob("said-*.jsonl")):
            with suppress(BadInput, OSError):  # a line that is still on its way is read next time
                yield from (events.from_json(line["event"]) for line in self._log(path).read() if "event" in line)

    def show_busy(self, worker: str, is_busy: bool) -> None:
        """Show whether a worker is at work, by a file that keeps changing. A dead worker's file does not."""
        file = self.folder / f"busy-{worker}"
        with suppress(OSError):
            if is_busy:
                file.write_text(secrets.token_hex(4))
            else:
                file.unlink()

    def count_busy(self) -> int:
        """Return how many workers are at work for this command, or were when they died."""
        return len(list(self.folder.glob("busy-*")))

    def _log(self, path: Path) -> JsonLinesFile:
        return self._logs.setdefault(path, JsonLinesFile(path, path.name, ""))


def _command_folder(project: Project, key: str) -> Path:
    """Return the folder for a command's terms and boards. `key` is the same each time that it is started."""
    return project.private("cluster", "commands", digest(key))


def result_file(job_file: Path) -> Path:
    return job_file.with_suffix(".result.json")


def write_json(path: Path, data: dict[str, Any]) -> None:
    """Write a file for `load_json`. It need not outlive a crash, and may hold an infinite budget."""
    write_atomic(path, json.dumps({"format": FORMAT, **data}), synced=False)


def dismiss(project: Project, key: str, sink: events.Sink) -> None:
    """End an earlier start of the command, and wait until its workers have saved their calls in flight."""
    folder = _command_folder(project, key)
    if (terms := load_json(folder / _TERMS, "is_over")) and not terms["is_over"]:
        write_json(folder / _TERMS, {**terms, "is_over": True})
    seen: dict[Path, str] = {}
    changed_at = time.monotonic()
    while (busy := _busy_files(folder)) and time.monotonic() - changed_at < _STILL_SECONDS:
        if not seen:
            sink(events.Notice("Waiting for workers to save the calls that they have in flight for this command"))
        if busy != seen:
            seen, changed_at = busy, time.monotonic()
        time.sleep(POLL_SECONDS)
    for file in busy:
        file.unlink(missing_ok=True)


def _busy_files(folder: Path) -> dict[Path, str]:
    found = {}
    for file in folder.glob("*/busy-*"):
        with suppress(OSError):
            found[file] = file.read_text()
    return found


def release_of(library: Library) -> dict[str, str]:
    """Return the digests of this onetask's code and built-in prompts."""
    prompts = {name: digest_file(library.built_in / name) or "" for name in walk_files(library.built_in)}
    return {"its code": runtime_version(), **prompts}


def require_release(library: Library, wanted: Mapping[str, str]) -> None:
    """Raise BadInput unless this onetask is the command's. Another would find finished work stale, and pay again."""
    if differing := [name for name in changed_keys(release_of(library), wanted) if not (library.own / name).is_file()]:
        raise BadInput(f"Its onetask differs from the command's, in {some(differing)}. Give all the same release.")


def error_as_data(error: Exception, worker: str) -> dict[str, Any]:
    if isinstance(error, Stopped):
        lead = "" if error.reason in ("budget", "stopped") else f"On the worker {worker}: "
        return {"reason": error.reason, "message": f"{lead}{error}"}
    return {"is_bad_input": isinstance(error, BadInput), "message": f"On the worker {worker}: {explain(error)}"}


def error_from_data(data: dict[str, Any]) -> OnetaskError:
    if "reason" in data:
        return Stopped(data["reason"], data["message"])
    return (BadInput if data["is_bad_input"] else OnetaskError)(data["message"])
