"""Describes a revision to whoever asked for it: what it will reach and cost, and then what it changes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from onetask.errors import explain
from onetask.project import SOURCES
from onetask.project.content import Content, diff


@dataclass(frozen=True)
class FileChange:
    """What a revision does to one file. `before` and `after` are for the page, and not public."""

    path: str
    state: Literal["proposed", "accepted", "declined", "follows", "overtaken"]
    """A file that is the person's own or approved is `proposed` until they decide. Any other `follows`: it changes
    unless they decline all. One that has been changed since the revision began is `overtaken`, and stays as it is."""
    before: Content | None = field(repr=False)
    after: Content | None = field(repr=False)

    @property
    def diff(self) -> str:
        """The change as a unified diff. There is none for a source that was handed in, which may be a whole book."""
        if self.path.startswith(SOURCES):
            return ""
        before, after = (one.shown_text if one else "" for one in (self.before, self.after))
        return diff(before, after, context=2)


@dataclass(frozen=True)
class Revision:
    """One request for a change, and how far it has come."""

    request: str
    state: Literal["planned", "working", "proposed", "applied", "declined", "undone"]
    """`planned` until it is confirmed, `working` until its calls are made, and `proposed` while it awaits decisions."""
    reason: str = ""
    """Where the request belongs, and why."""
    starts: list[str] = field(default_factory=list)
    """The files in which the change begins."""
    reaches: list[str] = field(default_factory=list)
    """The other files that are likely to change."""
    calls: int = 0
    usd: float | None = None
    """What it is likely to cost, in about that many `calls`."""
    most_usd: float | None = None
    """What it would cost if it reached every file that it could."""
    changes: list[FileChange] = field(default_factory=list)
    open: list[str] = field(default_factory=list)
    """The checks and gates that the revised work does not pass."""
    remarks: list[str] = field(default_factory=list)
    """What its judges say of files that it has not changed, such as a plan that is now out of step."""
    error: Exception | None = None
    """What stopped the work early, if anything did."""

    @property
    def exit_code(self) -> int:
        """What `agents revise` would exit with."""
        if self.error:
            return explain(self.error).exit_code
        is_waiting = self.state in ("planned", "working", "proposed") or (self.state == "applied" and bool(self.open))
        return 3 if is_waiting else 0

    def as_data(self) -> dict[str, Any]:
        """Return it as plain data, which is what `agents revise --json` prints."""
        changes = [{"path": one.path, "state": one.state, "diff": one.diff} for one in self.changes]
        error = self.error and explain(self.error).as_data()
        return {**vars(self), "changes": changes, "error": error, "exit_code": self.exit_code}
