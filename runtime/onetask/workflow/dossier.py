"""A gate's `reports`: what it leaves in the workspace for people to read. Nothing is ever read back from them."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from pathlib import Path

from onetask.events import Notice
from onetask.project.files import now, write_atomic
from onetask.record import keep_version
from onetask.review.comments import as_text
from onetask.workflow.spec import NUMBER, Gate, flag_of
from onetask.workflow.state import State


@dataclass(frozen=True)
class Dossier:
    state: State
    gate: Gate

    def place(self, kind: str) -> str | None:
        return self.gate.get("reports", {}).get(kind) or None

    def open(self) -> None:
        """At the start of a run that has work to do."""
        state = self.state
        for place in self.gate.get("reports").values():
            self._path(posixpath.dirname(place)).mkdir(parents=True, exist_ok=True)
        options = {**state.workflow.options, **state.settings.options}
        options |= {"model": state.settings.model, "budget": state.settings.budget}
        given = ", ".join(f"{flag_of(name)} {value}" for name, value in options.items() if value not in (None, ""))
        self.log(said := f"Started {state.workflow.name}: {given or 'no options'}")
        state.session.sink(Notice(said))

    def log(self, words: str) -> None:
        if place := self.place("log"):
            with self._path(place).open("a", encoding="utf-8") as file:
                file.write(f"- {now()} {as_text(words)}\n")

    def copy_verdicts(self) -> None:
        """Those that have no copy yet."""
        if not (place := self.place("feedback")):
            return
        for comment in self.state.comments.on(self.state.workspace.gate_name(self.gate.name)):
            if comment.kind == "verdict" and (number := comment.header.get("iteration")):
                path = self._path(place.replace(NUMBER, f"{number:03}"))
                if not path.exists():
                    write_atomic(path, comment.text + "\n", synced=False)

    def keep_picture(self, iteration: int, name: str, picture: bytes) -> None:
        if place := self.place("screenshots"):
            write_atomic(self._path(f"{place}{iteration:03}-{name}.png"), picture, synced=False)

    def save_summary(self, text: str) -> None:
        """The one that it replaces is kept, since a person may have written in it."""
        if not (place := self.place("summary")):
            return
        path, workspace = self._path(place), self.state.workspace
        if (old := path.read_bytes() if path.is_file() else None) != text.encode():
            if old:
                keep_version(workspace.project, workspace.file_name(place), old)
            write_atomic(path, text)

    def _path(self, place: str) -> Path:
        self.state.files.require_inside(place)
        return self.state.files.root / place


def dossiers(state: State) -> list[Dossier]:
    return [Dossier(state, one) for one in state.workflow.entries if isinstance(one, Gate) and one.get("reports")]
