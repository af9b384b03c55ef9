"""Numbers the members of the work's lists by where they stand, and finds an id for a new one.

A view's `lists` says which lists these are. An id never changes and is never used again, since files, comments and
verdicts are stored under it. So it says nothing of a member's place, and a reader is shown the number instead.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from onetask.api import Snapshot
from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.project.paths import is_glob, walk_files
from onetask.typeset import maths

_STORED_UNDER = ("comments", ".onetask/history")  # What is kept of a file is in these folders, under its path.


@dataclass(frozen=True)
class Member:
    """One member of a list, such as a chapter of a book."""

    id: str
    noun: str  # Its list's key among the view's `lists`.
    number: str  # Such as 2, or 2.1 for the first in a list that belongs to a second.
    path: str  # The file that lists it.
    parent: str  # The id of the member that this file belongs to, or nothing.
    data: Mapping[str, Any]

    @property
    def name(self) -> str:
        return f"{self.noun} {self.number}"

    @property
    def title(self) -> str:
        """Its `title`, or else the first of its texts, as plain text."""
        texts = (value for key, value in self.data.items() if key != "id" and isinstance(value, str))
        return maths.as_text(str(self.data.get("title") or next(texts, "")))


def find_members(lists: Mapping[str, Any], files: Callable[[str], Iterable[Content]]) -> dict[str, Member]:
    """Return the members by their ids. A file belongs to the member of an earlier list whose id names its folder."""
    found: dict[str, Member] = {}
    for noun, settings in lists.items():
        pattern, _, key = settings["in"].partition("#")
        for content in files(pattern):
            parent = next((found[name] for name in reversed(content.path.split("/")) if name in found), None)
            if is_glob(pattern) and parent is None:  # Its member has left the work.
                continue
            parent_id, prefix = (parent.id, f"{parent.number}.") if parent else ("", "")
            for place, data in enumerate(_listed(content, key), 1):
                name = str(data.get("id", ""))
                found.setdefault(name, Member(name, noun, f"{prefix}{place}", content.path, parent_id, data))
    found.pop("", None)
    return found


def _listed(content: Content, key: str) -> Iterator[dict[str, Any]]:
    with suppress(BadInput):
        if isinstance(content.data, dict) and isinstance(listed := content.data.get(key), list):
            yield from (one if isinstance(one, dict) else {} for one in listed)


def unused_id(snapshot: Snapshot, candidates: Sequence[str], taken: Collection[str]) -> str | None:
    """Return a candidate that is not taken, and under which the workspace has never stored anything.

    Those after the last that is taken come first, since a file may still refer to one that has left a gap.
    """
    workspace = snapshot.workspace
    tops = (f"comments/gates/{workspace.name}", *(f"{top}/{workspace.file_name('')}" for top in _STORED_UNDER))
    paths = [*snapshot.files.names(), *(path for top in tops for path in walk_files(workspace.project.root / top))]
    used = {*taken, *snapshot.record.item_ids, *(name.partition(".")[0] for path in paths for name in path.split("/"))}
    last = max((index for index, one in enumerate(candidates) if one in taken), default=0)
    return next((one for one in (*candidates[last:], *candidates[:last]) if one not in used), None)
