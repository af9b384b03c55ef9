"""The comments on a file or a gate: people's notes and decisions, verdicts, and the linter's findings."""

from __future__ import annotations

import contextlib
import getpass
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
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
    now,
    read_text,
    require_known_format,
    storable,
    write_atomic,
)
from onetask.project.paths import is_clutter, natural_order, walk_files
from onetask.project.source import with_frontmatter

_NAME = re.compile(r"(\d{3,9})-(.+)\.md")
_KINDS = ("note", "approval", "rejection", "waiver", "verdict", "linter")
_RUNTIME_AUTHORS = {"verdict": "judge", "linter": "linter"}


@dataclass(frozen=True)
class Comment:
    name: str  # its file, from the project
    kind: str
    author: str
    header: dict[str, Any]
    text: str

    @cached_property
    def key(self) -> str:
        """Changes when the comment is edited, so that it is heard again."""
        return digest([self.name.split("/", 3)[-1], self.text])

    @property
    def is_persons(self) -> bool:
        return self.kind not in _RUNTIME_AUTHORS

    @property
    def files(self) -> dict[str, str]:
        """The digests of the files that a decision is about."""
        return dict(self.header.get("files", {}))


class Comments:
    def __init__(self, project: Project) -> None:
        self._project, self._root = project, str(project.root)
        self._read: dict[str, tuple[object, Comment]] = {}

    def on(self, target: str) -> list[Comment]:
        """Those on the project's file `target`, oldest first. Files with no id come last."""
        names = _names(f"{self._root}/comments/{target}")
        found = (self._load(f"comments/{target}/{name}") for name in sorted(names, key=_order))
        return [comment for comment in found if comment and (comment.text or comment.kind != "note")]

    def targets(self, top: str) -> list[str]:
        """The paths of the markdown files under `top`, at most one folder down, that have a folder of comments."""
        folder, found = f"{self._root}/comments/{top}", []
        for name in _folders(folder):
            found += [name, *(f"{name}/{one}" for one in _folders(f"{folder}/{name}"))]
        return [name for name in found if name.endswith(".md")]

    def add(self, target: str, kind: str, text: str, author: str = "", **header: Any) -> str:
        """Returns the new comment's file."""
        author = _RUNTIME_AUTHORS.get(kind) or _signature(author)
        content = with_frontmatter(
            {"format": FORMAT, "kind": kind, "author": author, "at": now(), **header}, storable(text)
        )
        folder = self._project.root / "comments" / target
        with self._project.lock(
            f"comments/{target.split('/')[1]}"
        ):  # a person and a run may both be taking the next id
            last = max((int(found[1]) for name in _names(folder) if (found := _NAME.fullmatch(name))), default=0)
            path = folder / f"{last + 1:03}-{author}.md"
            write_atomic(path, content)
        return self._project.name_of(path)

    def _load(self, name: str) -> Comment | None:
        if (mark := fingerprint(f"{self._root}/{name}")) is None:
            return None
        if name not in self._read or self._read[name][0] != mark:
            self._read[name] = mark, _parse(name, read_text(self._project.root / name, name))
        return self._read[name][1]


def _parse(name: str, text: str) -> Comment:
    named = _NAME.fullmatch(Path(name).name)
    author = named[2] if named else "a person"
    try:
        header = Content(name.lower(), text.encode()).data
    except BadInput:
        header = {}
    if "format" in header and "kind" in header:
        require_known_format(header["format"], name)
        if header["kind"] in _KINDS and isinstance(header.get("files", {}), dict):
            return Comment(name, header["kind"], author, header, str(header.pop("body", "")))
    # What the runtime stored must never be mistaken for a person's note, which would release a file for rewriting.
    if author in _RUNTIME_AUTHORS.values() or re.match(r"\s*---\s*\nformat: \d+\nkind:", text):
        raise damaged(name)
    return Comment(name, "note", author, {}, text.strip())


def damaged(name: str) -> BadInput:
    return BadInput(Problem(name, 1, "its frontmatter is damaged", "Restore it from git, or delete the file."))


def _folders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.name for entry in entries if entry.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return []


def _names(folder: str | Path) -> list[str]:
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [name for name in names if name.lower().endswith(".md") and not (name.startswith(".") or is_clutter(name))]


def _order(name: str) -> tuple[bool, list[str | int]]:
    return not _NAME.fullmatch(name), natural_order(name)


def local_author() -> str:
    """Whoever is at this machine."""
    with contextlib.suppress(OSError, KeyError):  # a container's user may have no name
        return os.environ.get("ONETASK_AUTHOR") or getpass.getuser()
    return ""


def _signature(author: str) -> str:
    plain = re.sub(r"\W+", "-", author.lower())[:40].strip("-") or "person"
    return f"{plain}-person" if plain in _RUNTIME_AUTHORS.values() else plain


def as_text(words: str) -> str:
    """A model's words on one line of markdown, where they can make no link, image, heading or HTML."""
    return re.sub(
        r"[\\<\[`]|^[#>]|^[-=_*~](?=[-=_*~])", r"\\\g<0>", " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", words).split())
    )


def fenced(text: str, language: str = "") -> str:
    """In a fence that the text cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


class GateFiles:
    def __init__(self, workspace: WorkspacePaths) -> None:
        self._workspace = workspace
        self._written: dict[str, object] = {}

    def keys(self) -> list[str]:
        folder = self._workspace.project.root / "gates" / self._workspace.name
        return [name.removesuffix(".md") for name in walk_files(folder) if name.endswith(".md")]

    def write(self, gate: str, header: dict[str, Any], body: str) -> bytes | None:
        """Bring the file up to date. Returns what it held, if a person had written in it."""
        if self._written.get(gate) == (header, body):
            return None
        self._written[gate] = header, body
        name = self._workspace.gate_name(gate)
        path, header = self._workspace.project.root / name, {"format": FORMAT, **header}
        text = with_frontmatter({**header, "seal": digest([header, body.strip()])}, body)
        old = path.read_bytes() if path.is_file() else b""
        if decode(old) == text:
            return None
        write_atomic(path, text, synced=False)
        return old if old and not _is_sealed(Content(name, old)) else None


def _is_sealed(content: Content) -> bool:
    with suppress(BadInput):
        header = dict(content.data)
        seal, body = header.pop("seal", None), header.pop("body", "")
        return bool(seal == digest([header, body]))
    return False
