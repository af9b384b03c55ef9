"""Where other tools keep agents, skills and a folder's own instructions."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from onetask.errors import BadInput, Problem
from onetask.project.files import read_text
from onetask.project.paths import inside, walk
from onetask.sandbox.secret_files import is_secret_file

AGENTS = (".claude/agents", ".github/agents", ".opencode/agents", ".opencode/agent")
SKILLS = (".claude/skills", ".agents/skills", ".github/skills", ".opencode/skills")
_GUIDES = ("AGENTS.md", "CLAUDE.md")


def name_of(path: Path) -> str:
    """For a file that states no name."""
    return path.parent.name if path.name == "SKILL.md" else path.stem.removesuffix(".agent")


def up_to_repository(folder: Path) -> list[Path]:
    """The folder and, if it lies in a git repository, those above it up to the top of that. The home is no such top."""
    chain = [one for one in (folder, *folder.parents) if one == folder or not Path.home().is_relative_to(one)]
    return chain[: 1 + next((index for index, one in enumerate(chain) if os.path.lexists(one / ".git")), 0)]


def agent_files(folders: Iterable[Path]) -> list[Path]:
    shelves = (folder / shelf for folder in folders for shelf in AGENTS)
    found = (shelf / name for shelf in shelves for name in walk(shelf) if name.endswith(".md"))
    return [path for path in found if path.name != "README.md"]


def read_instructions(path: Path, name: str) -> str:
    """Returns the text of a file for a model. A cloned folder could have made it a link to the user's secrets."""
    if is_secret_file(path):
        raise BadInput(Problem(name, None, "is an .env file or a private key, or links to one", "Use another file."))
    return read_text(path, name)


def guide(folder: Path) -> tuple[str, str] | None:
    """The name and text of the folder's instructions for agents. A link out of the folder is not followed."""
    for name in _GUIDES:
        if (path := inside(folder, name)) and path.is_file() and (text := read_instructions(path, name).strip()):
            return name, text
    return None
