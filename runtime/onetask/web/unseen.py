"""Finds the version of a file that the page compares it with, to show a person what they have not seen."""

from typing import Literal, NamedTuple

from onetask.api import Row
from onetask.project.content import Content
from onetask.store.comments import local_author
from onetask.store.seen import Seen
from onetask.store.verdicts import Verdict
from onetask.web.presenter import Presenter


class Earlier(NamedTuple):
    """An earlier version of a file that differs from today's."""

    since: Literal["look", "decision", "round"]
    content: Content | None  # There is none if it is not on this machine.


def has_unseen_changes(workspace: Presenter, path: str) -> bool:
    """Return whether a file has changed since this person last looked at it. It has not, if they never looked."""
    seen = Seen(workspace.snapshot.workspace).version(path)
    now = workspace.snapshot.files.get(path) if seen else None
    return bool(seen and now and seen.raw != now.raw and seen.digest != now.digest)


def earlier_version(workspace: Presenter, content: Content, last_round: dict[str, str]) -> Earlier | None:
    """Return what a person last saw of a file, else what they last decided on, else what the last round judged."""
    seen, path = Seen(workspace.snapshot.workspace), content.path
    if (version := seen.version(path)) and version.digest != content.digest:
        return Earlier("look", version)
    if seen.is_marked(path):
        return None
    gates = (workspace.snapshot.gate_comments.get(row.key, []) for row in workspace.rows if path in row.unit.will_judge)
    decisions = [one for said in gates for one in said if path in one.files and one.is_by(local_author())]
    decided = max(decisions, key=lambda one: one.time or 0).files[path] if decisions else None
    if (before := decided or last_round.get(path)) in (None, content.digest):
        return None
    return Earlier("decision" if decided else "round", workspace.saved_version(path, str(before)))


def last_other_round(workspace: Presenter, row: Row) -> dict[str, str]:
    """Return the digests of the last files to be judged or approved at a gate that differ from today's, if any did."""
    snapshot, now = workspace.snapshot, {shown.label: shown.digest for shown in row.unit.judged}
    for comment in reversed(snapshot.gate_comments.get(row.key, [])):
        if comment.kind in ("verdict", "approval") and comment.name not in snapshot.record.undone_verdicts:
            stored = Verdict.stored(comment).judged if comment.kind == "verdict" else comment.files
            if (digests := snapshot.files.comparable(stored, now)) != now:
                return digests
    return {}


def remember(workspace: Presenter, content: Content, is_marked: bool = False) -> None:
    """Keep a copy of what a person has looked at or marked as seen, unless it may hold secrets."""
    seen = Seen(workspace.snapshot.workspace)
    if (is_marked or not seen.version(content.path)) and not workspace.snapshot.is_secret(content):
        (seen.mark if is_marked else seen.look)(content)
