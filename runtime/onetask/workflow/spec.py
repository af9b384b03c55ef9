"""A workflow, as its file states it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, cast

from onetask.errors import BadInput, Problem
from onetask.library import Prompt, templates
from onetask.project.paths import matches
from onetask.project.source import Source, Where
from onetask.review import Rubric
from onetask.sandbox.area import Network
from onetask.schema import Schema, varying
from onetask.tools import Grant

LIVE, PICTURES, SOURCE = VIEWS = ("playwright", "screenshot", "code-only")
NUMBER = "NNN"  # an iteration's, in the name of a report
ITEM_NAMES = ("item", "previous", "parent")
FUNCTION_NAMES = ("value", "values", "ids")
_PER_ITEM = re.compile(rf"\{{.*\b({'|'.join(ITEM_NAMES)})\b", re.S)


@dataclass(frozen=True)
class Placed:
    """A value, and where it stands in its file."""

    source: Source
    where: tuple[str | int, ...]
    value: Any

    def at(self, *steps: str | int) -> Placed:
        if steps not in self._below:
            value = self.value
            for step in steps:
                value = value[step]
            self._below[steps] = Placed(self.source, (*self.where, *steps), value)
        return self._below[steps]

    @cached_property
    def _below(self) -> dict[tuple[str | int, ...], Placed]:
        return {}

    @cached_property
    def templated(self) -> list[Where]:
        """Where the templates are within it. Every item of an entry asks."""
        return list(templates.places(self.value))

    def each(self, key: str) -> list[Placed]:
        """The members under a key that holds one value or a list of them."""
        given = self.value.get(key, [])
        return [self.at(key, index) for index in range(len(given))] if isinstance(given, list) else [self.at(key)]

    def problem(self, message: str, hint: str = "", below: Where = ()) -> Problem:
        return self.source.problem((*self.where, *below), message, hint)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    milestone: str
    placed: Placed
    agent: Prompt

    def get(self, key: str, default: Any = None) -> Any:
        return self.placed.value.get(key, default)

    @property
    def network(self) -> Network:
        return cast(Network, self.get("network", False))

    def pattern(self, reference: Placed) -> str:
        return pattern_of(reference.value, self.get("each", ""))

    @cached_property
    def shown(self) -> list[Placed]:
        """Every file reference that it waits for."""
        return [one for key in ("each", "reads", "judges", "criteria") for one in self.placed.each(key)]

    @cached_property
    def write_patterns(self) -> list[str]:
        return [self.pattern(one) for key in ("writes", "notes") for one in self.placed.each(key)]

    @cached_property
    def judge_patterns(self) -> list[str]:
        return [self.pattern(one) for one in self.placed.each("judges")]


@dataclass(frozen=True, eq=False)
class Step(Entry):
    schema: Placed | None
    grant: Grant
    reply_requires: tuple[str, ...] = ()  # fields that a model must give, though a stored file may lack them

    @cached_property
    def is_one_file(self) -> bool:
        return len(self.write_patterns) == 1 and not self.write_patterns[0].endswith("/")

    @property
    def uses_tools(self) -> bool:
        """Else its reply is the file. Many an agent has a shell only to look around, and answers with its work."""
        return self.grant.writes_files or (self.grant.writes_by_shell and not self.is_one_file)

    @property
    def attempts(self) -> int:
        return int(self.get("attempts", 3))

    @cached_property
    def varying(self) -> list[Where]:
        """The rules of its schema that differ between its items."""
        return [*varying(self.schema.value, is_per_item)] if self.schema and self.get("each") else []


@dataclass(frozen=True, eq=False)
class Gate(Entry):
    rubric: Rubric  # a unit's may be amended by a file
    is_committed: bool = False  # it judges the workflow's repository
    flags: Mapping[str, str] = field(default_factory=dict)  # by key, those that set it

    @property
    def plateau(self) -> int:
        return int(self.get("plateau", 0))

    @property
    def iterates(self) -> bool:
        """Whether its rounds are one series of scored tries, in which every turn of the writer counts."""
        return bool(self.is_committed or self.plateau or self.get("app") or self.get("reports"))

    @property
    def view(self) -> str | None:
        """How its judge meets the app, if it has one."""
        return self.get("app").get("view", LIVE) if self.get("app") else None

    @property
    def rounds(self) -> int:
        return int(self.get("rounds", 3))

    @property
    def passes(self) -> int:
        return int(self.get("passes", 1))

    @property
    def human(self) -> str:
        return str(self.get("human", "on-fail"))


@dataclass(frozen=True)
class Kept:
    """The folder that a workflow keeps in git."""

    folder: str
    ignore: Sequence[str] = ()
    clone: str = ""  # a repository's path from the project
    clone_option: str | None = None


@dataclass(frozen=True)
class Workflow:
    name: str
    options: Schema
    milestones: list[str]
    entries: list[Entry]  # each after the writers of what it reads
    repository: Kept | None = None
    left_out: Sequence[tuple[Entry, str | None]] = ()  # by `when`, each with the option that decides it
    has_settings: bool = False  # whether it would be read otherwise with other options

    def holds_code(self, path: str) -> bool:
        apps = (pattern for entry in self.entries if entry.get("app") for pattern in entry.judge_patterns)
        return any(matches(folder, path) for folder in (*apps, *([self.repository.folder] if self.repository else ())))

    def up_to(self, milestone: str | None) -> list[str]:
        if milestone is None:
            return self.milestones
        if milestone not in self.milestones:
            listing = f"Its milestones are {', '.join(self.milestones)}."
            raise BadInput(f"The workflow '{self.name}' has no milestone '{milestone}'. {listing}")
        return self.milestones[: self.milestones.index(milestone) + 1]


@lru_cache(maxsize=1024)
def pattern_of(reference: str, each: str = "") -> str:
    """A pattern for every file that a templated reference could name, in an entry that runs over `each`."""
    if re.search(r"\{%-?\s*el", reference):
        return "**"
    source = each.partition("#")[0]
    places = {"parent.folder": posixpath.dirname(source) or ".", "parent.path": source}
    places |= {} if "#" in each else {"item.path": source}
    plain = re.sub(r"\{%.*?%\}", "", reference, flags=re.S)
    plain = re.sub(r"\{\{(.*?)\}\}", lambda found: places.get(found[1].strip(), "*"), plain, flags=re.S)
    return re.sub(r"^(\./)+", "", plain.partition("#")[0].strip())


def without_templates(reference: str) -> str:
    """The author's own marks, with a plain letter where each template tag stood."""
    return re.sub(r"(?s)\{[{%].*?[}%]\}", "x", reference)


def is_per_item(template: object) -> bool:
    """Whether it may come out differently for each item."""
    return bool(_PER_ITEM.search(str(template)))


def flag_of(option: str) -> str:
    return f"--{option.replace('_', '-')}"
