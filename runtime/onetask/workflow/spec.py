"""The types that describe a workflow, and the keys that its file may have."""

import math
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from operator import getitem
from typing import Any, Self, cast

import click

from onetask.checks import CHECK_SCHEMA
from onetask.errors import BadInput, Problem
from onetask.library import templates
from onetask.library.prompt import Prompt
from onetask.project.files import storable
from onetask.project.paths import glob_matches, globs_overlap
from onetask.project.source import KeyPath, Source
from onetask.sandbox import Network
from onetask.schema import Schema, object_schema, subschemas
from onetask.schema.adapt import varying_rules
from onetask.store.files import FilePatterns
from onetask.store.verdicts import SCORE, Rubric
from onetask.tools.grant import Grant

BROWSER_VIEW, SCREENSHOT_VIEW, CODE_VIEW = VIEWS = ("playwright", "screenshot", "code-only")
ITERATION_NUMBER = "NNN"  # It stands for an iteration's number in the name of a report.
SMALLEST_EDITED = 1000  # In bytes. A shorter file is revised whole, since edits would save too little.
ITEM_NAMES = ("item", "previous", "parent")
FUNCTION_NAMES = ("value", "values", "ids")
_PER_ITEM = re.compile(rf"\{{.*\b({'|'.join(ITEM_NAMES)})\b", re.S)
_NAMES_ITS_ITEM = re.compile(r"\{.*\b(item|previous)\b", re.S)
ADDED = "x-added"  # It marks a field that a schema has gained, which replies must give and stored files may lack.

_TEXT = {"type": "string", "minLength": 1}
_TEXTS = {"type": "array", "items": _TEXT}
_PATHS = {"type": ["string", "array"], "items": _TEXT, "minLength": 1}
_SOME_PATHS = {**_PATHS, "minItems": 1}
_COUNT = {"type": "integer", "minimum": 1, "maximum": 100}
_ITEMS = {"type": ["integer", "string"], "minimum": 0}
NETWORK = {"enum": [False, "public", True]}
_COMMON: dict[str, Schema] = {
    "each": _TEXT,
    "task": {"type": "string"},
    "reads": _PATHS,
    "network": NETWORK,
    "when": {"type": "boolean"},
}
STEP_SCHEMA = object_schema(
    *("step", "agent", "writes"),
    step=_TEXT,
    agent=_TEXT,
    **_COMMON,
    writes=_SOME_PATHS,
    schema={"type": ["string", "object"]},
    notes=_TEXT,
    show=_TEXTS,
    attempts=_COUNT,
    adopt={"type": "boolean"},
    checks={"type": "array", "items": CHECK_SCHEMA},
)
GATE_SCHEMA = object_schema(
    *("gate", "judges"),
    gate=_TEXT,
    **_COMMON,
    judges=_SOME_PATHS,
    rounds=_COUNT,
    passes=_COUNT,
    threshold=SCORE,
    iterate={"type": "boolean"},
    plateau=_COUNT,
    criteria=_TEXT,
    pictures={"type": "boolean"},
    model={"type": "string"},
    strict={"type": "boolean"},
    passes_if_close=_COUNT,
    solve={"type": "array", "items": object_schema(questions=_TEXT, sheet=_TEXT, key=_TEXT, under=_TEXT)},
    app=object_schema("start", build=_TEXT, start=_TEXT, view={"enum": list(VIEWS)}),
    reports={**object_schema(feedback=_TEXT, screenshots=_TEXT, log=_TEXT, summary=_TEXT), "minProperties": 1},
    human={"enum": ["on-fail", "always", "never"]},
)
WORKFLOW_SCHEMA = object_schema(
    "milestones",
    description={"type": "string"},
    version={"type": "integer", "minimum": 1},
    options={"type": "object", "additionalProperties": {"type": ["string", "number", "boolean", "null"]}},
    repository=object_schema("folder", folder=_TEXT, ignore=_TEXTS, clone={"type": "string"}),
    triage=_TEXT,
    passages=object_schema("files", files=_TEXT, characters={"type": "integer", "minimum": 2000}),
    transcribe=_TEXT,
    expect=object_schema(
        "lists",
        let={"type": "object", "additionalProperties": {"type": ["string", "number"]}},
        lists={"type": "object", "additionalProperties": object_schema("low", "high", low=_ITEMS, high=_ITEMS)},
        when={"type": "object", "additionalProperties": _TEXT},
    ),
    shared={},  # This is a place for YAML anchors.
    milestones={"type": "object", "minProperties": 1, "additionalProperties": {"type": "array", "minItems": 1}},
)


@dataclass(frozen=True)
class Located:
    """A value from a YAML file with its place there, so that an error can name the line."""

    source: Source
    where: tuple[str | int, ...]
    value: Any

    def at(self, *keys: str | int) -> Self:
        """Return the member that these keys and indexes lead to."""
        return type(self)(self.source, (*self.where, *keys), reduce(getitem, keys, self.value))

    def each(self, key: str) -> list[Self]:
        """Return the members under a key that holds one value or a list of them."""
        given = self.value.get(key, [])
        return [self.at(key, index) for index in range(len(given))] if isinstance(given, list) else [self.at(key)]

    @cached_property
    def templated(self) -> list[KeyPath]:
        """The places within it that hold templates."""
        return list(templates.find_templates(self.value))

    def problem(self, message: str, hint: str = "", below: KeyPath = ()) -> Problem:
        return self.source.problem((*self.where, *below), message, hint)


@dataclass(frozen=True, eq=False)
class Entry:
    """A step or a gate as the workflow file states it, with its templates not yet filled in."""

    name: str
    milestone: str
    placed: Located
    agent: Prompt

    def get(self, key: str, default: Any = None) -> Any:
        return self.placed.value.get(key, default)

    def model_or(self, of_the_run: str | None) -> str | None:
        """Return the name of the model that it asks for itself, or else that of the run."""
        return self.get("model") or of_the_run

    @property
    def network(self) -> Network:
        return cast(Network, self.get("network", False))

    @property
    def as_compared(self) -> Mapping[str, object]:
        """Its keys, as an eval hashes them. Narrowing its network, or spelling out `iterate`, buys no run again."""
        keys = {**self.placed.value, **({"network": True} if self.network else {})}
        if isinstance(self, Gate) and self.iterates == self.iterates_by_default:
            keys.pop("iterate", None)
        return keys

    def pattern(self, reference: Located) -> str:
        """Return a pattern for every file that one of its references could name."""
        return pattern_of(reference.value, self.get("each", ""))

    @cached_property
    def shown(self) -> list[Located]:
        """Its references to the files that it needs."""
        return [one for key in ("each", "reads", "judges", "criteria") for one in self.placed.each(key)]

    @cached_property
    def write_patterns(self) -> list[str]:
        return [self.pattern(one) for key in ("writes", "notes") for one in self.placed.each(key)]

    @cached_property
    def judge_patterns(self) -> list[str]:
        return [self.pattern(one) for one in self.placed.each("judges")]


@dataclass(frozen=True, eq=False)
class Step(Entry):
    """An entry in which an agent writes files."""

    schema: Located | None
    grant: Grant
    reply_requires: tuple[str, ...] = ()  # Fields that a model must give, though a stored file may lack them.

    @cached_property
    def is_one_file(self) -> bool:
        return len(self.write_patterns) == 1 and not self.write_patterns[0].endswith("/")

    @property
    def uses_tools(self) -> bool:
        """True if the agent writes its output with tools. If false, its reply is saved as the output."""
        return self.grant.writes_files or (self.grant.writes_by_shell and not self.is_one_file)

    @property
    def attempts(self) -> int:
        return int(self.get("attempts", 3))

    @cached_property
    def has_added_fields(self) -> bool:
        return self.schema is not None and any(part.get(ADDED) for _, part in subschemas(self.schema.value))

    @cached_property
    def varying(self) -> list[KeyPath]:
        """The rules of its schema that differ between its items."""
        return [*varying_rules(self.schema.value, is_per_item)] if self.schema and self.get("each") else []


@dataclass(frozen=True, eq=False)
class Gate(Entry):
    """An entry in which an agent judges files."""

    rubric: Rubric  # A file may amend it: see `Unit.rubric`.
    is_committed: bool = False  # It judges the workflow's repository.
    flags: Mapping[str, str] = field(default_factory=dict)  # For each key that an option sets, that option's flag.

    @property
    def iterates(self) -> bool:
        """True if its rounds are one series of scored tries, in which every turn of the writer counts."""
        return bool(self.get("iterate", self.iterates_by_default))

    @property
    def iterates_by_default(self) -> bool:
        """What a missing `iterate` means. Stored workflows rely on `reports` to turn it on."""
        return self.must_iterate or bool(self.get("reports"))

    @property
    def must_iterate(self) -> bool:
        """True if it has a plateau, an app or the repository, none of which works without iterations."""
        return bool(self.plateau or self.get("app") or self.is_committed)

    @property
    def plateau(self) -> int:
        return int(self.get("plateau", 0))

    @property
    def view(self) -> str | None:
        """How its judge sees the app, if it has one."""
        return self.get("app").get("view", BROWSER_VIEW) if self.get("app") else None

    @property
    def rounds(self) -> int:
        return int(self.get("rounds", 3))

    @property
    def passes(self) -> int:
        return int(self.get("passes", 1))

    @property
    def passes_if_close(self) -> int:
        """How many passes make up a verdict that is near its threshold or a floor."""
        return max(int(self.get("passes_if_close", 1)), self.passes)

    @property
    def is_strict(self) -> bool:
        """True if its findings quote their places, are followed until they end, and fail it if they are major."""
        return bool(self.get("strict"))

    @property
    def human(self) -> str:
        return str(self.get("human", "on-fail"))


@dataclass(frozen=True)
class RepositorySpec:
    """The folder that a workflow keeps in git. Evals hash these fields' names."""

    folder: str
    ignore: Sequence[str] = ()
    clone: str = ""  # The path, from the project, of a repository to start from.
    clone_option: str | None = None  # The option that gives that path, if one does.


@dataclass(frozen=True)
class PassagesSpec:
    """The files of which agents are shown only passages, if they are long."""

    files: str  # A pattern.
    characters: int = 24_000  # How much of them one agent is shown.


@dataclass(frozen=True)
class Workflow:
    """A workflow, as it reads with one choice of options."""

    name: str
    options: Schema  # Their defaults.
    milestones: list[str]
    entries: list[Entry]  # Each comes after the writers of what it reads.
    repository: RepositorySpec | None = None
    left_out: Sequence[tuple[Entry, str | None]] = ()  # The entries whose `when` is false, each with its option.
    has_settings: bool = False  # It would read differently with other options.
    triage: Prompt | None = None  # The agent that says what a change affects. Without one, every change affects all.
    passages: PassagesSpec | None = None
    transcribe: str | None = None  # The pattern of the scans and pictures that agents read as transcripts.
    expect: Located | None = None  # How many items its lists will have. Only estimates use it: see `expected.py`.
    version: int = 1  # Work that was finished under a lower one stands: see `engine/versions.py`.

    @cached_property
    def write_patterns(self) -> list[str]:
        """Patterns for all that its steps write."""
        return [pattern for entry in self.entries for pattern in entry.write_patterns]

    @property
    def file_patterns(self) -> FilePatterns:
        """What it says of its files, by which the work is told from clutter."""
        each = {entry.name: entry.get("each", "#") for entry in self.entries}
        return FilePatterns(
            written=set(self.write_patterns),
            shown={entry.pattern(one) for entry in self.entries for one in entry.shown},
            lists={name: pattern_of(source) for name, source in each.items() if "#" not in source},
            repository=self.repository.folder if self.repository else None,
            ignore=self.repository.ignore if self.repository else (),
            in_passages=self.passages.files if self.passages else None,
        )

    @property
    def uses_apps(self) -> bool:
        """True if it has a repository or an app, and so needs `onetask.apps`."""
        return self.repository is not None or any(entry.get("app") for entry in self.entries)

    def holds_code(self, path: str) -> bool:
        """Return whether a path is in an app or in the repository."""
        folders = [pattern for entry in self.entries if entry.get("app") for pattern in entry.judge_patterns]
        folders += [self.repository.folder] if self.repository else []
        return any(glob_matches(folder, path) for folder in folders)

    def may_repeat(self, entry: Entry) -> bool:
        """Return whether an entry's agent may be called again for the same item, after a check or a verdict."""
        if isinstance(entry, Gate):
            return entry.rounds > 1
        judged = (pattern for gate in self.entries for pattern in gate.judge_patterns)
        is_judged = any(globs_overlap(one, own) for one in judged for own in entry.write_patterns)
        return is_judged or bool(entry.get("checks"))

    def up_to(self, milestone: str | None) -> list[str]:
        """Return the milestones up to and including this one, or all of them."""
        if milestone is None:
            return self.milestones
        if milestone not in self.milestones:
            listing = f"Its milestones are {', '.join(self.milestones)}."
            raise BadInput(f"The workflow '{self.name}' has no milestone '{milestone}'. {listing}")
        return self.milestones[: self.milestones.index(milestone) + 1]


@lru_cache(maxsize=1024)
def pattern_of(reference: str, each: str = "") -> str:
    """Return a pattern for every file that a templated reference could name, in an entry that runs over `each`."""
    if re.search(r"\{%-?\s*el", reference):
        return "**"
    source = each.partition("#")[0]
    places = {"parent.folder": posixpath.dirname(source) or ".", "parent.path": source}
    places |= {} if "#" in each else {"item.path": source}
    plain = re.sub(r"\{%.*?%\}", "", reference, flags=re.S)
    plain = re.sub(r"\{\{(.*?)\}\}", lambda found: places.get(found[1].strip(), "*"), plain, flags=re.S)
    return re.sub(r"^(\./)+", "", plain.partition("#")[0].strip())


def without_templates(reference: str) -> str:
    """Return a reference with a plain letter in place of each template tag."""
    return re.sub(r"(?s)\{[{%].*?[}%]\}", "x", reference)


def names_its_item(template: str) -> bool:
    """Return whether a template may come out differently for two items of one parent's list."""
    return bool(_NAMES_ITS_ITEM.search(template))


def is_per_item(template: object) -> bool:
    """Return whether a template may come out differently for each item."""
    return bool(_PER_ITEM.search(str(template)))


def flag_of(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def option_value(name: str, value: str, default: object) -> object:
    """Convert typed text to the type of an option's default. With no default, only a whole number is converted."""
    if default is None and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", value):
        return int(value)
    if not isinstance(default, bool | int | float):
        return storable(value)
    if not isinstance(default, bool) and re.fullmatch(r"-?[0-9]+\.[0-9]+", value):
        return float(value)
    hint = f"Give a value like its default, {default}."
    try:
        converted = click.types.convert_type(type(default)).convert(value, None, None)
    except click.BadParameter as error:
        raise BadInput(f"{name}: {error.message} {hint}") from error
    if isinstance(converted, float) and not math.isfinite(converted):
        raise BadInput(f"{name}: '{value}' is not a number. {hint}")
    return converted
