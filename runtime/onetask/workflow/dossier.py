"""A gate's `reports`: what it leaves in the workspace for people to read. Nothing is ever read back from them."""

from __future__ import annotations

import posixpath
import shlex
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
        given = " ".join(_as_typed(name, value) for name, value in options.items() if value not in (None, ""))
        self.log(said := f"Started {state.workflow.name}: {given or 'no options'}")
        state.session.sink(Notice(said))

    def log(self, words: str) -> None:
        if place := self.place("log"):
            with self._path(place).open("a", encoding="utf-8") as file:
                file.write(f"- {now()} {as_text(words)}\n")

    def copy_of(self, iteration: int) -> str | None:
        return place.replace(NUMBER, f"{iteration:03}") if (place := self.place("feedback")) and iteration else None

    def copy_verdicts(self) -> None:
        """Those that have no copy yet."""
        gate = self.state.workspace.gate_name(self.gate.name)
        for comment in self.state.comments.on(gate) if self.place("feedback") else ():
            place = self.copy_of(comment.header.get("iteration", 0)) if comment.kind == "verdict" else None
            if place and not self._path(place).exists():
                write_atomic(self._path(place), comment.text + "\n", synced=False)

    def keep_picture(self, iteration: int, name: str, picture: bytes) -> None:
        if place := self.place("screenshots"):
            write_atomic(self._path(f"{place}{iteration:03}-{name}.png"), picture, synced=False)

    def save_summary(self, text: str) -> bool:
        """Returns whether it is news. The one that it replaces is kept, since a person may have written in it."""
        if not (place := self.place("summary")):
            return False
        path, workspace = self._path(place), self.state.workspace
        if (old := path.read_bytes() if path.is_file() else None) != text.encode():
            if old:
                keep_version(workspace.project, workspace.file_name(place), old)
            write_atomic(path, text)
        return old != text.encode()

    def _path(self, place: str) -> Path:
        self.state.files.require_inside(place)
        return self.state.files.root / place


def _as_typed(option: str, value: object) -> str:
    if isinstance(value, bool):
        return flag_of(option if value else f"no_{option}")
    return f"{flag_of(option)} {shlex.quote(str(value))}"


def dossiers(state: State) -> list[Dossier]:
    return [Dossier(state, one) for one in state.workflow.entries if isinstance(one, Gate) and one.get("reports")]
