"""A workspace's record, on disk: append-only lines."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from onetask.errors import BadInput, OnetaskError, Problem
from onetask.project.content import Content
from onetask.project.files import moment, now
from onetask.project.layout import Workspace
from onetask.project.lines import Line, Lines
from onetask.record.facts import Facts, Settings
from onetask.record.history import keep_version
from onetask.task.journal import Bill

_MEND = "Restore it from git, or remove the damaged line."
_DERIVED = ("spent", "wrote", "checked", "judged")  # these can be worked out again, so they need not wait for the disk


class Record(Facts):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._lines = Lines(workspace.record_file, workspace.project.name_of(workspace.record_file), _MEND)
        self._unsaved: list[Line] = []
        self.refresh()

    def refresh(self) -> None:
        if self._lines.was_cut():
            raise OnetaskError(
                f"{self._lines.name} was deleted or cut short while this command was at work, so it has stopped. "
                "Restore the workspace if you can, and type the same command again."
            )
        for line in self._lines.read():
            try:
                self._apply(line)
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                raise BadInput(Problem(self._lines.name, len(self.lines), "this line is damaged", _MEND)) from error

    def add(self, kind: str, **values: Any) -> None:
        self.add_all(kind, [values])

    def add_all(self, kind: str, each: Sequence[dict[str, Any]]) -> None:
        """With one wait for the disk."""
        if lines := [{"kind": kind, "at": now(), **values} for values in each]:
            self._append(*lines)
        for line in lines:
            self._apply(line)

    def suppose(self, kind: str, **values: Any) -> None:
        """Know this line, but store it only at `confirm`."""
        self._unsaved.append({"kind": kind, "at": now(), **values})
        self._apply(self._unsaved[-1])

    def confirm(self) -> None:
        if self._unsaved:
            self._append(*self._unsaved)
            self._unsaved = []

    def _append(self, *lines: Line) -> None:
        with self._workspace.project.lock(f"records/{self._workspace.name}"):  # `approve` appends during a run
            self.refresh()
            self._lines.append(*lines, synced=any(line["kind"] not in _DERIVED for line in lines))

    def remember(self, settings: Settings) -> None:
        if settings != self.settings:
            self.add("settings", id=self.id or secrets.token_hex(6), **asdict(settings))

    def pay(self, bill: Bill) -> bool:
        """Returns whether the call was not on record yet."""
        if is_new := bill.call not in self.calls:
            self.add("spent", **bill.stored())
        return is_new

    def save_edit(self, content: Content) -> None:
        """If this is a person's version that is not on record yet, keep it."""
        path, workspace = content.path, self._workspace
        if not self.is_own(path, content.digest) and self.edits.get(path) != content.digest:
            keep_version(workspace.project, workspace.file_name(path), content.raw)
            saved = moment(file.stat().st_mtime) if (file := workspace.folder / path).exists() else now()
            self.add("edited", path=path, digest=content.digest, saved=saved)
