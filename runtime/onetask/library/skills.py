"""Skills, as the Agent Skills specification lays them out: a folder with a SKILL.md, and any other files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.library.header import Header, read_keys
from onetask.library.shelves import read_instructions
from onetask.project.files import decode, read_bytes
from onetask.project.layout import Project
from onetask.project.paths import inside, walk
from onetask.project.source import Source
from onetask.sandbox.secret_files import is_secret_file

_NAME = re.compile(r"(?=.{1,64}$)[^\W_]+(-[^\W_]+)*")
_LONGEST_DESCRIPTION = 1024
STEPS, REFERENCES = "onetask-steps", "references/"  # a key under `metadata`, and a folder


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path  # resolved
    is_offered: bool  # to an agent that does not name it
    flaws: tuple[Problem, ...]  # where it departs from the specification, though it can be used
    steps: tuple[str, ...] = ()  # each as WORKFLOW/STEP. Their writers are given it whole, whatever their tools

    def references(self) -> dict[str, str]:
        paths = {name: inside(self.folder, name) for name in walk(self.folder) if name.startswith(REFERENCES)}
        shown = {name: path for name, path in paths.items() if path and not is_secret_file(self.folder / name)}
        texts = {name: decode(read_bytes(path, name)) for name, path in shown.items() if path.is_file()}
        return {name: text.strip() for name, text in texts.items() if text}


@dataclass
class Skills:
    by_name: dict[str, Skill] = field(default_factory=dict)
    unreadable: list[Problem] = field(default_factory=list)

    def for_step(self, workflow: str, step: str) -> list[Skill]:
        return [one for one in self.by_name.values() if one.is_offered and f"{workflow}/{step}" in one.steps]

    def shelve(self, project: Project, shelves: Iterable[Path], is_offered: bool) -> None:
        """Of two skills with one name, the first stays."""
        for path in (path for shelf in shelves for path in sorted(shelf.glob("*/SKILL.md"))):
            try:
                skill = _read(path, project.name_of(path), is_offered)
                self.by_name.setdefault(skill.name, skill)
            except BadInput as error:
                self.unreadable += [one for one in error.causes if is_offered and isinstance(one, Problem)]


def _read(path: Path, file: str, is_offered: bool) -> Skill:
    if (real := path.resolve()).name != path.name and not real.is_relative_to(path.parent.resolve()):
        raise BadInput(Problem(file, None, "is a link to a file that is no SKILL.md", "Put a copy there instead."))
    head, body = Source(file, read_instructions(path, file)).split()
    values = (read_keys(head) if head else Header()).values
    name, description = str(values.get("name") or path.parent.name), str(values.get("description") or "").strip()
    flaws = []
    if name != path.parent.name or name != name.lower() or not _NAME.fullmatch(name):
        hint = "Give it its folder's name: up to 64 small letters, digits and single inner hyphens."
        flaws.append(Problem(file, 1, f"'{name}' is not a skill's name by the specification", hint))
    if not 0 < len(description) <= _LONGEST_DESCRIPTION:
        hint = f"Say what it does and when to use it, in up to {_LONGEST_DESCRIPTION:,} characters."
        flaws.append(Problem(file, 1, "its description is missing or too long", hint))
    said = " ".join((description or body.text.strip().partition("\n")[0]).split())[:_LONGEST_DESCRIPTION]
    is_offered = is_offered and values.get("disable-model-invocation") is not True
    return Skill(name, said, body.text.strip(), path.parent.resolve(), is_offered, tuple(flaws), steps_in(values))


def steps_in(header: Mapping[str, Any]) -> tuple[str, ...]:
    steps = metadata.get(STEPS) if isinstance(metadata := header.get("metadata"), dict) else None
    listed = map(str, steps) if isinstance(steps, list) else str(steps or "").split(",")
    return tuple(filter(None, map(str.strip, listed)))
