"""Finds agents, skills and a folder's instructions in the places where other tools keep them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.library.prompt import Header, read_keys
from onetask.project import Project
from onetask.project.files import decode, read_bytes, read_text
from onetask.project.paths import resolve_inside, walk_files
from onetask.project.source import Source
from onetask.sandbox.secrets import is_secret_file

AGENT_FOLDERS = (".claude/agents", ".github/agents", ".opencode/agents", ".opencode/agent")
SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".github/skills", ".opencode/skills")
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")


def agent_name(path: Path) -> str:
    """Returns the name of an agent whose file states none."""
    return path.parent.name if path.name == "SKILL.md" else path.stem.removesuffix(".agent")


def up_to_repository(folder: Path) -> list[Path]:
    """Returns the folder and those above it, up to the top of its git repository. The home is never included.

    Outside a repository, it returns just the folder.
    """
    chain = [one for one in (folder, *folder.parents) if one == folder or not Path.home().is_relative_to(one)]
    return chain[: 1 + next((index for index, one in enumerate(chain) if os.path.lexists(one / ".git")), 0)]


def agent_files(folders: Iterable[Path]) -> list[Path]:
    """Returns the agent files that other tools keep in these folders."""
    places = (folder / place for folder in folders for place in AGENT_FOLDERS)
    found = (place / name for place in places for name in walk_files(place) if name.endswith(".md"))
    return [path for path in found if path.name != "README.md"]


def read_instructions(path: Path, name: str) -> str:
    """Returns the text of a file for a model. A cloned folder could have made it a link to the user's secrets."""
    if is_secret_file(path):
        raise BadInput(Problem(name, None, "is an .env file or a private key, or links to one", "Use another file."))
    return read_text(path, name)


def folder_instructions(folder: Path) -> tuple[str, str] | None:
    """Returns the name and text of a folder's AGENTS.md or CLAUDE.md. A link out of the folder is not followed."""
    for name in _INSTRUCTION_FILES:
        path = resolve_inside(folder, name)
        if path and path.is_file() and (text := read_instructions(path, name).strip()):
            return name, text
    return None


_SKILL_NAME = re.compile(r"(?=.{1,64}$)[^\W_]+(-[^\W_]+)*")
_LONGEST_DESCRIPTION = 1024
STEPS_KEY, REFERENCES = "onetask-steps", "references/"  # a key under `metadata`, and a folder


@dataclass(frozen=True)
class Skill:
    """A skill as the Agent Skills specification lays it out: a folder with a SKILL.md, and any other files."""

    name: str
    description: str
    body: str
    folder: Path  # resolved
    is_offered: bool  # true if it is offered even to an agent that does not name it
    flaws: tuple[Problem, ...]  # where it departs from the specification, though it can be used
    steps: tuple[str, ...] = ()  # each as WORKFLOW/STEP. Their writers are given it whole, whatever their tools

    def references(self) -> dict[str, str]:
        """Returns the text of each file in its `references/` folder."""
        names = (name for name in walk_files(self.folder) if name.startswith(REFERENCES))
        paths = {name: resolve_inside(self.folder, name) for name in names}
        shown = {name: path for name, path in paths.items() if path and not is_secret_file(self.folder / name)}
        texts = {name: decode(read_bytes(path, name)) for name, path in shown.items() if path.is_file()}
        return {name: text.strip() for name, text in texts.items() if text}


@dataclass
class Skills:
    """The skills that were found, and what is wrong with those that could not be read."""

    by_name: dict[str, Skill] = field(default_factory=dict)
    unreadable: list[Problem] = field(default_factory=list)

    def for_step(self, workflow: str, step: str) -> list[Skill]:
        """Returns the skills whose metadata names this step."""
        return [one for one in self.by_name.values() if one.is_offered and f"{workflow}/{step}" in one.steps]

    def add_from(self, project: Project, places: Iterable[Path], is_offered: bool) -> None:
        """Adds the skills in these folders. Of two skills with one name, the first is kept."""
        for path in (path for place in places for path in sorted(place.glob("*/SKILL.md"))):
            try:
                skill = _read_skill(path, project.name_of(path), is_offered)
                self.by_name.setdefault(skill.name, skill)
            except BadInput as error:
                self.unreadable += [one for one in error.causes if is_offered and isinstance(one, Problem)]


def _read_skill(path: Path, file: str, is_offered: bool) -> Skill:
    if (real := path.resolve()).name != path.name and not real.is_relative_to(path.parent.resolve()):
        raise BadInput(Problem(file, None, "is a link to a file that is no SKILL.md", "Put a copy there instead."))
    head, body = Source(file, read_instructions(path, file)).split()
    values = (read_keys(head) if head else Header()).values
    name, description = str(values.get("name") or path.parent.name), str(values.get("description") or "").strip()
    flaws = []
    if name != path.parent.name or name != name.lower() or not _SKILL_NAME.fullmatch(name):
        hint = "Give it its folder's name: up to 64 small letters, digits and single inner hyphens."
        flaws.append(Problem(file, 1, f"'{name}' is not a skill's name by the specification", hint))
    if not 0 < len(description) <= _LONGEST_DESCRIPTION:
        hint = f"Say what it does and when to use it, in up to {_LONGEST_DESCRIPTION:,} characters."
        flaws.append(Problem(file, 1, "its description is missing or too long", hint))
    summary = " ".join((description or body.text.strip().partition("\n")[0]).split())[:_LONGEST_DESCRIPTION]
    is_offered = is_offered and values.get("disable-model-invocation") is not True
    return Skill(name, summary, body.text.strip(), path.parent.resolve(), is_offered, tuple(flaws), steps_in(values))


def steps_in(header: Mapping[str, Any]) -> tuple[str, ...]:
    """Returns the steps that a skill's frontmatter names, each as WORKFLOW/STEP."""
    steps = metadata.get(STEPS_KEY) if isinstance(metadata := header.get("metadata"), dict) else None
    listed = map(str, steps) if isinstance(steps, list) else str(steps or "").split(",")
    return tuple(filter(None, map(str.strip, listed)))
