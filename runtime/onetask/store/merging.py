"""What git's merges do to a project that several people share.

A comment or a decision is a new file with a name of its own, so it merges by itself. Records and gate files are
changed by everybody's commands, so git is told to keep both sides' lines. What can still conflict is what two people
made by running the same step or gate: verdicts with one number, which are both kept, and the work itself.
"""

from __future__ import annotations

import re

from onetask.project import Project
from onetask.project.files import write_atomic

_ATTRIBUTES = {"workspaces/.gitattributes": "*.record.jsonl", "gates/.gitattributes": "*/**/*.md"}
_EXPLANATION = "# Everybody's commands change these files. When git merges them, it keeps the lines of both sides.\n"
_CONFLICT_START = re.compile(r"^<{7} ", re.MULTILINE)
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
# For each part of a file, the markers that end it, and the part that follows each.
_NEXT_PART = {
    "both": {"<<<<<<<": "ours"},
    "ours": {"|||||||": "base", "=======": "theirs"},
    "base": {"=======": "theirs"},
    "theirs": {">>>>>>>": "both"},
}


def write_merge_rules(project: Project) -> None:
    """Tell git how to merge records and gate files. A `.gitattributes` that is already there is left as it is."""
    for name, pattern in _ATTRIBUTES.items():
        if not (path := project.root / name).exists():
            write_atomic(path, f"{_EXPLANATION}{pattern} merge=union\n", synced=False)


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


def conflict_line(text: str) -> int | None:
    """Return the number of the line at which git's conflict markers begin. Those in a code block are an example."""
    for start in _CONFLICT_START.finditer(text):
        before = text[: start.start()]
        if len(_FENCE.findall(before)) % 2 == 0:
            return before.count("\n") + 1 if conflict_sides(text[start.start() :]) else None
    return None
