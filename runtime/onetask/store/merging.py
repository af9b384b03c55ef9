"""What git's merges do to a project that several people share.

A comment or a decision is a new file with a name of its own, so it merges by itself. Records and gate files are
changed by everybody's commands, so git is told to keep both sides' lines (`Project.write_merge_rules`). What can still
conflict is what two people made by running the same step or gate: verdicts with one number, which are both kept, and
the work itself.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from onetask.errors import Problem
from onetask.words import some

if TYPE_CHECKING:
    from onetask.store.comments import Comments
    from onetask.store.record import Record

_CONFLICT_START = re.compile(r"^<{7} ", re.MULTILINE)
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
# For each part of a file, the markers that end it, and the part that follows each.
_NEXT_PART = {
    "both": {"<<<<<<<": "ours"},
    "ours": {"|||||||": "base", "=======": "theirs"},
    "base": {"=======": "theirs"},
    "theirs": {">>>>>>>": "both"},
}


def conflict_sides(text: str) -> tuple[str, str] | None:
    """Return the two texts that git could not merge into this one, or None if it holds no conflict."""
    if not _CONFLICT_START.search(text):
        return None
    ours, theirs, part = [], [], "both"
    for line in text.split("\n"):
        if following := _NEXT_PART[part].get(line.partition(" ")[0]):
            part = following
            continue
        if part in ("both", "ours"):
            ours.append(line)
        if part in ("both", "theirs"):
            theirs.append(line)
    return ("\n".join(ours), "\n".join(theirs)) if part == "both" else None


def conflict_problem(name: str, text: str) -> Problem | None:
    """Say what to do about a file of the work that has conflict markers. Those in a code block are only an example."""
    for start in _CONFLICT_START.finditer(text):
        before = text[: start.start()]
        if len(_FENCE.findall(before)) % 2 == 0 and conflict_sides(text[start.start() :]):
            hint = (
                "Join the two by hand, or keep one with `git checkout --ours` or `--theirs` and this path; "
                "the other stays in git. If the markers are meant as text, indent them."
            )
            message = "has conflict markers from a git merge, since two people changed it or ran its step"
            return Problem(name, before.count("\n") + 1, message, hint)
    return None


def merge_notice(record: Record, comments: Comments) -> str | None:
    """Say which of the runtime's own files have conflict markers, among those that have been read, and what to do."""
    if not (names := _conflicted(record, comments)):
        return None
    return (
        f"A git merge left conflict markers in {some(names)}, since two people ran or decided on the same work. "
        "Both sides count, and nothing is lost. The next run removes the markers; then `git add` and commit."
    )


def resolve_conflicts(record: Record, comments: Comments) -> str:
    """Rewrite those files without their markers, keeping both sides, and return what to tell the user."""
    names = _conflicted(record, comments)
    comments.split_conflicts()
    record.remove_conflict_markers()
    return (
        f"Removed the conflict markers that a git merge left in {some(names)}, and kept both sides. "
        "To finish the merge: git add -A && git commit"
    )


def _conflicted(record: Record, comments: Comments) -> list[str]:
    return [*comments.conflicts, *([record.name] if record.has_conflict_markers else [])]
