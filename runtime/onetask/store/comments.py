"""The comments on a file or a gate: people's notes and decisions, verdicts, and the linter's findings.

The comments on the project's file PATH are the files `comments/PATH/<id>-<author>.md`. An id is the next number in
that folder. A person's also has a few random characters, so that no two clones make the same file. But if two people
run the same gate, git leaves both their verdicts in one file, between conflict markers. Both are then read.
"""

import getpass
import math
import os
import re
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.project import Project, WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import (
    FORMAT,
    decode,
    digest,
    fingerprint,
    format_time,
    read_text,
    require_known_format,
    storable,
    write_atomic,
)
from onetask.project.paths import is_clutter, natural_order, walk_files
from onetask.project.source import with_frontmatter

GIT_CONFLICT = re.compile(
    r"^<{7} [^\n]*\n(?>(?P<ours>.*?)^(?=\|{7}|={7}))(?>.*?^={7} *\n)(?P<theirs>.*?)^>{7} [^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)
_FILE_NAME = re.compile(r"(\d{3,9})-(.+)\.md")
_KINDS = ("note", "approval", "rejection", "waiver", "dismissal", "withdrawal", "verdict", "linter")
_RUNTIME_AUTHORS = {"verdict": "judge", "linter": "linter"}


@dataclass(frozen=True)
class Comment:
    name: str  # Its file, from the project's root.
    kind: str  # One of `_KINDS`.
    author: str
    header: dict[str, Any]  # Its frontmatter. A note that was written by hand has none.
    text: str

    @cached_property
    def key(self) -> str:
        """Its id within the workspace. This changes when the comment is edited, so that it is heard again."""
        return digest([self.name.split("/", 3)[-1], self.text])

    @property
    def is_persons(self) -> bool:
        return self.kind not in _RUNTIME_AUTHORS

    @property
    def files(self) -> dict[str, str]:
        """The digests of the files that a decision is about."""
        return dict(self.header.get("files", {}))

    @property
    def dismissed(self) -> list[str]:
        """The ids of the findings that it dismisses."""
        ids = self.header.get("findings") if self.kind == "dismissal" else None
        return list(map(str, ids)) if isinstance(ids, list) else []

    @property
    def is_request(self) -> bool:
        """Whether it asks something of a writer or a judge. Only such a comment can be withdrawn."""
        return self.kind in ("note", "rejection")

    @property
    def target(self) -> str:
        """The project's file that it is on."""
        return self.name.removeprefix("comments/").rpartition("/")[0]

    def is_by(self, author: str) -> bool:
        return self.author == _signature(author)

    @property
    def at(self) -> str:
        """When it was written, to the second and by its author's clock. It is empty if that is not known."""
        seconds = _read_time(self.header.get("at"))
        return "" if seconds is None else format_time(seconds)

    @cached_property
    def time(self) -> float | None:
        """When it counts as written, in seconds: never before a comment that its author could see."""
        times = (_read_time(self.header.get(key)) for key in ("at", "not_before"))
        return max((time for time in times if time is not None), default=None)

    @cached_property
    def number(self) -> int | None:
        """The number that its file's name begins with."""
        return _number_of(self.name.rpartition("/")[2])


class Comments:
    """A project's comments. A file is read again only when it has changed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._root = str(project.root)
        self._cache: dict[str, tuple[object, list[Comment]]] = {}
        # For each file in which a merge has left two comments: their texts, by the names under which they are read.
        self.conflicts: dict[str, dict[str, str]] = {}

    def on(self, target: str) -> list[Comment]:
        """List the comments on the project's file `target`, oldest first."""
        folder = f"comments/{target}"
        names = _file_names(f"{self._root}/{folder}")
        found = (comment for name in names for comment in self._load(f"{folder}/{name}"))
        return [comment for comment in _in_order(found) if comment.text or comment.kind != "note"]

    def standing_on(self, target: str) -> list[Comment]:
        """List the comments on a file that count. One that is withdrawn is as if it had never been written."""
        comments = self.on(target)
        withdrawn = withdrawals(comments)
        return [one for one in comments if one.kind != "withdrawal" and one.name not in withdrawn]

    def targets(self, top: str) -> list[str]:
        """List the markdown files under `top`, at most one folder down, that have a folder of comments."""
        found = []
        for outer in filter(os.DirEntry.is_dir, _entries(f"{self._root}/comments/{top}")):
            found += [outer.name, *(f"{outer.name}/{inner.name}" for inner in _entries(outer.path) if inner.is_dir())]
        return [name for name in found if name.endswith(".md")]

    def add(self, target: str, kind: str, text: str, author: str = "", **header: Any) -> str:
        """Store a comment on the project's file `target`, and return the name of its file."""
        author = _RUNTIME_AUTHORS.get(kind) or _signature(author)
        ending = author if kind in _RUNTIME_AUTHORS else f"{secrets.token_hex(3)}-{author}"
        folder = self._project.root / "comments" / target
        workspace = target.split("/")[1]
        with self._project.lock(f"comments/{workspace}"):  # a person and a run may both be taking the next number
            number = max((_number_of(name) or 0 for name in _file_names(folder)), default=0) + 1
            path = folder / f"{number:03}-{ending}.md"
            header = {"format": FORMAT, "kind": kind, "author": author, **self._times(target), **header}
            write_atomic(path, with_frontmatter(header, storable(text)))
        return self._project.name_of(path)

    def split_conflicts(self) -> None:
        """Give a file of its own to each of two comments that a merge has left in one."""
        for name, texts in self.conflicts.items():
            for own_name in sorted(texts, key=lambda one: one == name):  # the shared file is replaced last
                write_atomic(self._project.root / own_name, texts[own_name])
        self.conflicts = {}

    def _times(self, target: str) -> dict[str, str]:
        """Return a new comment's `at`, and a `not_before` if this machine's clock is behind an earlier comment."""
        now = datetime.now(UTC).timestamp()
        latest = max((comment.time or 0 for comment in self.on(target)), default=0)
        return {"at": _write_time(now), **({"not_before": _write_time(latest + 0.001)} if latest >= now else {})}

    def _load(self, name: str) -> list[Comment]:
        if (mark := fingerprint(f"{self._root}/{name}")) is None:
            return []
        if name not in self._cache or self._cache[name][0] != mark:
            text = read_text(self._project.root / name, name)
            self.conflicts.pop(name, None)
            if both := _both_sides(name, text):
                self.conflicts[name] = both
            self._cache[name] = mark, [_parse(*one) for one in (both or {name: text}).items()]
        # A split that was interrupted has already given one side its own file.
        comments = self._cache[name][1]
        return [one for one in comments if one.name == name or not (self._project.root / one.name).exists()]


def withdrawals(comments: Sequence[Comment]) -> dict[str, Comment]:
    """Return the comments of one folder that withdraw or correct another, by the names of those others."""
    by_key = {str(one.header["withdraws"]): one for one in comments if "withdraws" in one.header}
    return {one.name: by_key[one.key] for one in comments if by_key and one.is_request and one.key in by_key}


def _in_order(comments: Iterable[Comment]) -> list[Comment]:
    """Sort the comments of one folder by when they were written. Those with no number come last, by name.

    Numbers alone would not do, since two people may each have drawn the same ones. Nor would times alone, since a
    clock may be wrong. But whoever drew a number had seen a comment with the number before, so no comment counts as
    earlier than the first of those. Where the times are equal and the numbers cannot tell, a rejection comes last,
    so that nothing passes by chance.
    """
    by_name = sorted(comments, key=lambda comment: natural_order(comment.name.rpartition("/")[2]))
    numbered = (comment for comment in by_name if comment.number is not None)
    ranks: dict[str, tuple[float, bool]] = {}
    earliest = -math.inf
    for _, group in groupby(numbered, key=lambda comment: comment.number):
        peers = list(group)
        for comment in peers:
            time = comment.time or -math.inf
            time = time if time >= earliest else math.nextafter(earliest, math.inf)
            ranks[comment.name] = time, comment.kind == "rejection" and len(peers) > 1
        earliest = min(ranks[comment.name][0] for comment in peers)
    return sorted(by_name, key=lambda comment: ranks.get(comment.name, (math.inf, False)))


def _both_sides(name: str, text: str) -> dict[str, str] | None:
    """Return the two stored comments that a merge has left in this file, by their names. The earlier keeps this one."""
    folder, _, file = name.rpartition("/")
    if not (GIT_CONFLICT.search(text) and _FILE_NAME.fullmatch(file)):
        return None
    sides = [GIT_CONFLICT.sub(rf"\g<{side}>", text) for side in ("ours", "theirs")]
    ours, theirs = (_stored_header(name, side) for side in sides)
    if not (ours and theirs) or ours | {"body": ""} == theirs | {"body": ""}:  # it is one comment that quotes markers
        return None
    (_, earlier), (_, later) = sorted(zip((str(ours.get("at")), str(theirs.get("at"))), sides, strict=True))
    return {name: earlier, f"{folder}/{file.replace('-', f'-{digest(later)[:6]}-', 1)}": later}


def _parse(name: str, text: str) -> Comment:
    match = _FILE_NAME.fullmatch(name.rpartition("/")[2])
    author = match[2] if match else "a person"
    if header := _stored_header(name, text):
        if author.endswith(f"-{header.get('author')}"):  # the rest is the random part of its id
            author = str(header["author"])
        return Comment(name, header["kind"], author, header, str(header.pop("body", "")))
    # What the runtime stored must never be mistaken for a person's note, which would release a file for rewriting.
    if author in _RUNTIME_AUTHORS.values() or re.match(r"\s*---\s*\nformat: \d+\nkind:", text):
        if GIT_CONFLICT.search(text):
            raise BadInput(Problem(name, 1, "has conflict markers from a git merge", "Keep one side of each."))
        raise damaged(name)
    return Comment(name, "note", author, {}, text.strip())


def _stored_header(name: str, text: str) -> dict[str, Any]:
    """Return the frontmatter and `body` of a comment that onetask stored, or nothing if this is not one."""
    try:
        header: dict[str, Any] = Content(name.lower(), text.encode()).data
    except BadInput:
        return {}
    if "format" not in header or "kind" not in header:
        return {}
    require_known_format(header["format"], name)
    return header if header["kind"] in _KINDS and isinstance(header.get("files", {}), dict) else {}


def damaged(name: str) -> BadInput:
    """Make the error for a stored comment that cannot be read."""
    return BadInput(Problem(name, 1, "its frontmatter is damaged", "Restore it from git, or delete the file."))


def _read_time(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(str(value))
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).timestamp()
    return None


def _write_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _number_of(file_name: str) -> int | None:
    return int(match[1]) if (match := _FILE_NAME.fullmatch(file_name)) else None


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _file_names(folder: str | Path) -> list[str]:
    names = (entry.name for entry in _entries(folder))
    return [name for name in names if name.lower().endswith(".md") and not (name.startswith(".") or is_clutter(name))]


def local_author() -> str:
    """Return the name of whoever is at this machine."""
    with suppress(OSError, KeyError):  # a container's user may have no name
        return os.environ.get("ONETASK_AUTHOR") or getpass.getuser()
    return ""


def _signature(author: str) -> str:
    """Make an author's name fit for a file's name, and different from the runtime's own."""
    plain = re.sub(r"\W+", "-", author.lower())[:40].strip("-") or "person"
    return f"{plain}-person" if plain in _RUNTIME_AUTHORS.values() else plain


def as_text(words: str) -> str:
    """Put a model's words on one line of markdown, where they can make no link, image, heading or HTML."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", words).split())
    return re.sub(r"[\\<\[`]|^[#>]|^[-=_*~](?=[-=_*~])", r"\\\g<0>", line)


def fenced(text: str, language: str = "") -> str:
    """Put text in a markdown code block that it cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


class GateFiles:
    """The files `gates/<address>.md`, which tell people each gate's state. Nothing is ever decided by them."""

    def __init__(self, workspace: WorkspacePaths) -> None:
        self._workspace = workspace
        self._written: dict[str, object] = {}

    def keys(self) -> list[str]:
        """List the gates that have a file."""
        folder = self._workspace.project.root / "gates" / self._workspace.name
        return [name.removesuffix(".md") for name in walk_files(folder) if name.endswith(".md")]

    def write(self, gate: str, header: dict[str, Any], body: str) -> bytes | None:
        """Bring a gate's file up to date. Returns what it held before, if a person had edited that."""
        if self._written.get(gate) == (header, body):
            return None
        self._written[gate] = header, body
        name = self._workspace.gate_name(gate)
        path = self._workspace.project.root / name
        header = {"format": FORMAT, **header}
        text = with_frontmatter({**header, "seal": digest([header, body.strip()])}, body)
        old = path.read_bytes() if path.is_file() else b""
        if decode(old) == text:
            return None
        self._workspace.project.write_merge_rules()
        write_atomic(path, text, synced=False)
        return old if old and _is_edited(Content(name, old)) else None


def _is_edited(gate_file: Content) -> bool:
    """Return whether a gate's file differs from what its seal was made for. One with two seals was merged by git."""
    if gate_file.raw.count(b"\nseal: ") > 1:
        return False
    with suppress(BadInput):
        header = dict(gate_file.data)
        seal, body = header.pop("seal", None), header.pop("body", "")
        return bool(seal != digest([header, body]))
    return True
