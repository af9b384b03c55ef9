"""Expands a workflow into units of work: one for each step or gate, and for each item that it runs over.

A unit's templates may read the files that earlier units write. So a workflow is expanded anew over the files that
exist each time its status is asked for, and a unit whose files are still missing says which one it lacks.
"""

from __future__ import annotations

import itertools
import re
from bisect import insort
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any, TypeVar

from onetask.agent import Attachment
from onetask.checks import (
    COMPARED_KEYS,
    FILE_KEYS,
    Check,
    ComparedValues,
    id_problems,
    section_lines,
    settings_violations,
)
from onetask.errors import BadInput, Problem
from onetask.library import templates
from onetask.project import limits
from onetask.project.content import Content, NoSuchField, Selection, flatten, select, transcript_path
from onetask.project.files import digest
from onetask.project.paths import (
    SAFE_NAME_RULE,
    filter_by_glob,
    glob_matches,
    globs_overlap,
    is_glob,
    is_safe_name,
    natural_order,
    normalize_path,
)
from onetask.schema import Schema, Violation, check_schema, find_violations, map_subschemas
from onetask.store.files import Files
from onetask.store.verdicts import CRITERIA, Rubric
from onetask.workflow.spec import (
    ADDED,
    Entry,
    Gate,
    Located,
    PassagesSpec,
    Step,
    Workflow,
    is_per_item,
    names_its_item,
    pattern_of,
    without_templates,
)

Variables = dict[str, Any]
_REQUIRED = object()


@dataclass(frozen=True)
class ShownFile:
    """A file, or the part of one that a selector picks, as an agent sees it."""

    label: str  # Its path, with the selector if there is one.
    content: Content
    part: str | None
    digest: str
    shared: bool = False  # Every item of the entry is shown it.
    of_its_item: bool = False  # Even the other items of the same list may not be shown it.

    @classmethod
    def whole(cls, content: Content) -> ShownFile:
        return cls(content.path, content, None, content.digest)

    @property
    def text(self) -> str:
        return self.content.shown_text if self.part is None else self.part

    def attached(self, essential: bool = False) -> Attachment:
        image = self.content.raw if self.content.is_image else None
        unreadable = self.content.is_unreadable
        return Attachment(self.label, self.text, image, shared=self.shared, essential=essential, unreadable=unreadable)


_File = TypeVar("_File", ShownFile, Attachment)


def fitting(files: Sequence[_File], room: int) -> list[_File]:
    """Return as many of these files, from the first on, as fit in that many characters."""
    totals = itertools.accumulate(len(file.text) for file in files)
    return [file for file, total in zip(files, totals, strict=True) if total <= room]


@dataclass(frozen=True)
class App:
    """A gate's app. Each command alternates between shell text and values. These fields' names are hashed."""

    folder: str
    build: list[str]
    start: list[str]
    view: str


@dataclass(frozen=True)
class ToSolve:
    """Questions that a gate has solved blind: a list in a data file, or the numbered exercises of a sheet."""

    file: Content
    key: Content  # The file that has their answers.
    field: str = ""  # The list. A sheet has none.
    key_field: str = ""  # A sheet's answers are in this field of the key's file,
    under: str = ""  # or else under this heading.


@dataclass
class Unit:
    """A step or a gate for one item, with its templates filled in. It does not change once it is expanded."""

    key: str  # The entry's name, or `name/item`. The key `name/*` stands for the entry's list itself.
    entry: Entry
    needs: set[str] = field(default_factory=set)  # The paths whose writers and earlier gates it waits for.
    patterns: set[str] = field(default_factory=set)  # What it reads that a list may yet add to.
    lists: set[str] = field(default_factory=set)  # The files that its item comes from.
    reads: list[ShownFile] = field(default_factory=list)
    task: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)  # The values of its prompt's inputs.
    item: Any = None
    is_skipped: bool = False  # Its `when` is false, so it is no part of the work.
    is_unwanted: bool = False  # It is a list for whose every item `when` is false. It may have items to retire.
    lacks: str | None = None  # A missing file without which it cannot be filled in.
    problems: list[Problem | str] = field(default_factory=list)
    # For a step
    writes: list[str] = field(default_factory=list)
    notes: str | None = None  # The one of `writes` that need not be written.
    schema: Schema | None = None
    plain_schema: Schema | None = None  # Its schema with `ids` counting from 1, if that is not how they now run.
    checks: list[Check] = field(default_factory=list)
    feeds: list[tuple[str, frozenset[str]]] = field(default_factory=list)  # Lists in its file, with the ids in use.
    # For a gate
    judged: list[ShownFile] = field(default_factory=list)
    will_judge: list[str] = field(default_factory=list)  # These paths are known even while the files are missing.
    folders: list[str] = field(default_factory=list)  # The folders that it judges whole.
    amended: Rubric | None = None
    app: App | None = None
    solves: list[ToSolve] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.key.endswith("/*")

    @property
    def is_item(self) -> bool:
        """True if it is one of the units of an entry with `each`."""
        return "/" in self.key and not self.is_list

    @property
    def is_whole(self) -> bool:
        """True if all its templates could be filled in."""
        return not (self.lacks or self.problems)

    @property
    def rubric(self) -> Rubric:
        """The gate's rubric, with any criteria that files add."""
        assert isinstance(self.entry, Gate)
        return self.amended or self.entry.rubric

    @property
    def reply_schema(self) -> Schema | None:
        """The schema that its writer is held to, which may require more than its checks do."""
        if not (self.schema and isinstance(self.entry, Step)):
            return self.schema
        schema: Schema = map_subschemas(self.schema, _requiring_added) if self.entry.has_added_fields else self.schema
        required = dict.fromkeys([*self.entry.reply_requires, *schema.get("required", ())])
        return {**schema, "required": list(required)} if self.entry.reply_requires else schema

    def is_among(self, names: Collection[str]) -> bool:
        return self.key in names or self.entry.name in names

    def declares(self, path: str) -> bool:
        """Return whether a path is one of its outputs, or in one."""
        return any(glob_matches(place, path) for place in self.writes)

    def sources(self, passages: PassagesSpec | None) -> list[ShownFile]:
        """Return the files that it reads which the workflow allows to be shown in passages."""
        return [one for one in self.reads if passages and one.part is None and glob_matches(passages.files, one.label)]

    def long_sources(self, passages: PassagesSpec | None) -> list[Content]:
        """Return the files of which it is shown only passages: the longest, until the rest are short enough."""
        sources = self.sources(passages)
        if not passages or sum(len(one.text) for one in sources) <= 2 * passages.characters:  # Little would be saved.
            return []
        sources.sort(key=lambda one: len(one.text))
        return [one.content for one in sources[len(fitting(sources, passages.characters)) :]]

    def sources_to_read_once(self, passages: PassagesSpec | None) -> list[Content]:
        """Return those of its long sources that are worth a guide. Shorter ones are only searched."""
        return [one for one in self.long_sources(passages) if passages and len(one.shown_text) > passages.characters]

    def would_adopt(self, content: Content) -> bool:
        """Return whether a file is text alone, with none of the fields that this step can add to a person's text."""
        if not (self.entry.get("adopt") and self.schema and content.text and content.text.strip()):
            return False
        fields = [name for name in self.schema.get("required", ()) if name != "body"]
        # Frontmatter that is only damaged still has their names.
        has_some = any(re.search(rf"(?m)^{re.escape(name)}:", content.text) for name in fields)
        return bool(fields) and not has_some and content.body.first_line == 1

    def to_show(self, content: Content) -> list[tuple[str, list[str]]]:
        """Return the label and the lines of each section or field of this file that the step lists under `show`."""
        names = self.entry.get("show", ()) if content.path in self.writes else ()
        found = ((name[:1].upper() + name[1:].replace("_", " "), section_lines(content, name)) for name in names)
        return [(label, lines) for label, lines in found if lines]

    def bad_ids(self, content: Content) -> list[Problem]:
        """Return what is wrong with the ids in those of a file's lists that other entries run over."""
        found = (problem for selector, taken in self.feeds for problem in id_problems(content, selector, taken)[1])
        return list(dict.fromkeys(found))

    # These digests and their labels are stored. To change what goes into one makes users pay for finished work again.

    @cached_property
    def _hashed_schema(self) -> Any:
        has_added_fields = isinstance(self.entry, Step) and self.entry.has_added_fields
        schema = self.plain_schema or self.schema  # Which ids are free is no reason to write a file again.
        return map_subschemas(schema, _without_added) if has_added_fields else schema

    @cached_property
    def made_from(self) -> dict[str, str]:
        """The digests of a step's prompt, schema and task."""
        agent = self.entry.agent
        prompt = digest([agent.digest, self.inputs])
        return {agent.file: prompt, "the schema": digest(self._hashed_schema), "the task": digest(self.task)}

    @cached_property
    def checks_digest(self) -> str:
        return digest([self._hashed_schema, [asdict(check) for check in self.checks]])

    def digest_as_checked(self, files: Mapping[str, str]) -> str:
        """Return the digest of its checks together with those of its files."""
        return digest([self.checks_digest, files])

    @cached_property
    def attempts_digest(self) -> str:
        """The digest of what a writer's attempts must meet. When that changes, they start afresh."""
        return digest([self.checks_digest, self.entry.agent.max_tokens, self.entry.agent.max_turns])

    @cached_property
    def judge_digest(self) -> str:
        app = [asdict(self.app)] if self.app else []
        return digest([self.entry.agent.digest, self.rubric.as_told, self.task, self.inputs, *app])


def _added_fields(part: Schema) -> list[str]:
    return [name for name, rule in part.get("properties", {}).items() if isinstance(rule, dict) and rule.get(ADDED)]


def _without_added(part: Schema) -> Schema:
    if added := _added_fields(part):
        part["properties"] = {name: rule for name, rule in part["properties"].items() if name not in added}
    return part


def _requiring_added(part: Schema) -> Schema:
    for name in _added_fields(part):
        del part["properties"][name][ADDED]
        part["required"] = list(dict.fromkeys([*part.get("required", ()), name]))
    return part


class MissingFile(Exception):
    """A template needs a file that does not exist yet."""

    def __init__(self, path: str) -> None:
        self.path = path


@dataclass
class _Lookups:
    """All that was looked at to fill in a unit. While the answers stay the same, the unit can be used again."""

    source: set[str]  # The file that its item comes from, if it has one.
    variables: Variables
    files: dict[str, Content | None] = field(default_factory=dict)
    patterns: dict[str, list[str]] = field(default_factory=dict)
    folders: list[str] | None = None

    def still_hold(self, source: set[str], variables: Variables, expansion: Expansion) -> bool:
        try:
            return (
                (source, variables) == (self.source, self.variables)
                and all(expansion.files.get(path) is content for path, content in self.files.items())
                and all(expansion.matching(pattern) == paths for pattern, paths in self.patterns.items())
                and self.folders in (None, expansion.folders)
            )
        except BadInput:  # A file has become unreadable, which filling it in again will report.
            return False


class Expansion:
    """The units of a workflow over some files. It knows the writer of a path once `units` has yielded that writer."""

    def __init__(
        self,
        workflow: Workflow,
        options: Mapping[str, Any],
        files: Files,
        left_behind: Collection[str] = (),
        previous: Expansion | None = None,
        item_ids: Mapping[str, bool] | None = None,
    ) -> None:
        """No pattern matches a file in `left_behind`. The units of `previous` are used again wherever they hold.

        `item_ids` has the id of each item that the workspace has ever had, and whether it was retired.
        """
        self.item_ids = item_ids or {}
        self.workflow, self.files, self._left_behind = workflow, files, left_behind
        self._options: Variables = {**workflow.options, **options}
        self._filled: dict[str, tuple[Unit, _Lookups]] = {}
        is_alike = previous and previous.workflow is workflow and previous._options == self._options
        self._reusable: Mapping[str, tuple[Unit, _Lookups]] = previous._filled if previous and is_alike else {}
        self.folders: list[str] = []  # The folders that the units so far write.
        self._writers: dict[str, Unit] = {}  # By file, or by folder with its last slash.
        self._outputs: list[str] = []  # The same paths, sorted.
        self._later: list[str] = []  # Patterns for what the entries still to come write.
        self._lists = sorted({str(entry.get("each")) for entry in workflow.entries if "#" in entry.get("each", "")})
        self._ids_in_use: dict[str, set[str]] = {}
        self._items: dict[tuple[str, ...], list[tuple[str, Variables]]] = {}  # Several entries may share one list.

    def units(self) -> Iterator[Unit]:
        """Yield each unit, after all that it may wait for."""
        return (unit for unit in self._all_units() if not unit.is_skipped)

    def _all_units(self) -> Iterator[Unit]:
        for index, entry in enumerate(self.workflow.entries):
            self._later = [pattern for later in self.workflow.entries[index:] for pattern in later.write_patterns]
            if not entry.get("each"):
                yield self._add(Unit(entry.name, entry), {})
                continue
            listing = Unit(f"{entry.name}/*", entry)
            listing.is_unwanted = self._leaves_out_every_item(entry)
            items = [] if listing.is_unwanted else self._items_of(listing)
            yield listing
            for path, variables in items:
                lists = {path} if "#" in entry.get("each") else set()
                yield self._add(Unit(f"{entry.name}/{variables['item']['id']}", entry, {path}, lists=lists), variables)

    def _leaves_out_every_item(self, entry: Entry) -> bool:
        """Return whether an entry's `when` is false whatever the item, so that its list need not even be written."""
        if isinstance(entry.get("when"), str) and not is_per_item(entry.get("when")):
            with suppress(MissingFile, BadInput):  # Each item then reports it.
                return not _Filler(Unit(entry.name, entry), self._options, self, _Lookups(set(), {})).is_wanted()
        return False

    def writer_of(self, path: str) -> Unit | None:
        if path in self._writers or not self.folders:
            return self._writers.get(path)
        folders = (path[: index + 1] for index, letter in enumerate(path) if letter == "/")
        return next((self._writers[folder] for folder in folders if folder in self._writers), None)

    def matching(self, pattern: str) -> list[str]:
        """Return the matches that earlier units write, whether they exist yet or not, and those that no step writes."""
        planned = [path for path in filter_by_glob(pattern, self._outputs) if not path.endswith("/")]
        on_disk = filter_by_glob(pattern, self.files.names())
        present = [path for path in on_disk if self.writer_of(path) or self._is_given(path)]
        found = {*planned, *present}
        if self.workflow.transcribe:  # A transcript is reached through its scan, so that the two count as one file.
            found -= {self.transcript_of(path) for path in present if transcript_path(path) in found}
        return sorted(found, key=natural_order)

    def transcript_of(self, path: str) -> str | None:
        """Return the path of the transcript that is to be read in place of this file, if the file is a scan."""
        content = self.files.get(path) if glob_matches(self.workflow.transcribe or "", path) else None
        return transcript_path(path) if content and content.is_scan else None

    def _is_given(self, path: str) -> bool:
        return path not in self._left_behind and not any(glob_matches(pattern, path) for pattern in self._later)

    def _add(self, blank: Unit, variables: Variables) -> Unit:
        """Fill in a blank unit or use its last filling again, and note what it writes."""
        unit, lookups = self._reusable.get(blank.key, (blank, None))
        if not (lookups and lookups.still_hold(blank.needs, variables, self) and not self._rival(unit)):
            unit, lookups = blank, _Lookups(set(blank.needs), variables)
            filler = _Filler(unit, {**self._options, **variables}, self, lookups)
            with _noting_failure(unit):
                filler.fill_writes()
                if other := self._rival(unit):
                    unit.writes = []
                    message = f"'{other.entry.name}' and '{unit.entry.name}' would both write one file"
                    raise BadInput(unit.entry.placed.problem(message, "Give each its own path.", ["writes"]))
                filler.fill_the_rest()
        if (feeds := self._feeds(unit)) != unit.feeds:
            unit = replace(unit, feeds=feeds)
        if not unit.problems:
            self._filled[unit.key] = unit, lookups
        for place in dict.fromkeys(unit.writes):
            self._writers[place] = unit
            insort(self._outputs, place)
            if place.endswith("/"):
                self.folders.append(place)
        return unit

    def _rival(self, unit: Unit) -> Unit | None:
        """Return an earlier unit that writes where this one would, if there is one."""
        for path in unit.writes:
            within = (self._writers[one] for one in (filter_by_glob(path, self._outputs) if path.endswith("/") else ()))
            if other := self.writer_of(path) or next(within, None):
                return other
        return None

    def _feeds(self, unit: Unit) -> list[tuple[str, frozenset[str]]]:
        """Find the lists that a step writes. Their ids are checked with it, so that its writer is asked to fix them."""
        feeds = []
        for source in self._lists:
            for path in (path for path in unit.writes if glob_matches(pattern_of(source), path)):
                selector, taken = source.partition("#")[2], self._ids_in_use.setdefault(source, set())
                feeds.append((selector, frozenset(taken)))
                with suppress(MissingFile, BadInput):
                    self._read_list(path, selector, taken)
        return feeds

    def _read_list(self, path: str, selector: str, taken: set[str]) -> list[Variables]:
        """Return the variables for each item of a list in a file, and add their ids to those that are taken."""
        if (content := self.files.get(path)) is None:
            raise MissingFile(path)
        items, wrong = id_problems(content, selector, taken)
        if wrong:
            raise BadInput(*wrong)
        taken |= {str(item.value["id"]).casefold() for item in items}
        data = content.data if isinstance(content.data, dict) else {}
        parent = {"path": path, "folder": str(PurePosixPath(path).parent), **data}
        return _item_variables([item.value for item in items], parent)

    def _items_of(self, listing: Unit) -> list[tuple[str, Variables]]:
        """Return, for each item of an entry, the file that it comes from and its template variables."""
        source = listing.entry.get("each")
        pattern, selector = pattern_of(source), source.partition("#")[2]
        paths = self.matching(pattern) if is_glob(pattern) else [pattern]
        listing.needs, listing.patterns = set(paths), {pattern}
        if "#" not in source:
            return _file_items(listing, paths)
        if (source, *paths) in self._items:
            return self._items[source, *paths]
        found: list[tuple[str, Variables]] = []
        taken: set[str] = set()
        for path in paths:
            with _noting_failure(listing):
                found += [(path, variables) for variables in self._read_list(path, selector, taken)]
        if listing.is_whole:
            self._items[source, *paths] = found
        return found


def _file_items(listing: Unit, paths: list[str]) -> list[tuple[str, Variables]]:
    """Return the items of an entry that runs over files. Each file's name is its id."""
    items: dict[str, dict[str, str]] = {}
    for path in paths:
        name = PurePosixPath(path).stem
        if not is_safe_name(name) or name.casefold() in items:
            listing.problems.append(Problem(path, None, "its name cannot be an item's own id", SAFE_NAME_RULE))
        else:
            items[name.casefold()] = {"id": name, "path": path}
    if len(items) > limits.EACH_ITEMS:
        message = f"matches more than {limits.EACH_ITEMS:,} files"
        listing.problems.append(listing.entry.placed.problem(message, "Split the work.", ["each"]))
        return []
    return [(variables["item"]["path"], variables) for variables in _item_variables(list(items.values()), None)]


def _item_variables(items: list[Any], parent: object) -> list[Variables]:
    pairs = zip(items, [None, *items], strict=False)
    return [{"item": item, "previous": previous, "parent": parent} for item, previous in pairs]


@contextmanager
def _noting_failure(unit: Unit) -> Iterator[None]:
    """Note a missing file or a mistake in the unit itself, so that it holds back only that unit."""
    try:
        yield
    except MissingFile as missing:
        unit.lacks = unit.lacks or missing.path
        unit.needs.add(missing.path)
        unit.patterns.add(missing.path)
    except BadInput as error:
        unit.problems += error.causes


class _Filler:
    """Fills in one unit's templates, and notes in `lookups` all that this reads."""

    def __init__(self, unit: Unit, variables: Variables, expansion: Expansion, lookups: _Lookups) -> None:
        self._unit, self._placed, self._expansion, self._lookups = unit, unit.entry.placed, expansion, lookups
        self._given = variables
        self._fetched: dict[str, tuple[Content, Selection]] = {}  # What `value` has returned, by its reference.
        unit.item = variables.get("item")
        unit.inputs = {name: variables[name] for name in unit.entry.agent.inputs if variables.get(name) is not None}

    @property
    def _variables(self) -> Variables:
        # To store these methods would make a cycle, and so keep each earlier expansion in memory.
        return {**self._given, "value": self._value, "values": self._values, "ids": _ids}

    def fill_writes(self) -> None:
        unit = self._unit
        unit.writes = [path for one in self._placed.each("writes") if (path := self._reference(one)[0])]
        if isinstance(unit.entry, Step) and not unit.writes:
            raise BadInput(self._placed.problem("'writes' comes out empty", "Name a file.", ["writes"]))
        if "notes" in self._placed.value and (path := self._reference(self._placed.at("notes"))[0]):
            unit.writes.append(path)
            unit.notes = path

    def fill_the_rest(self) -> None:
        unit, entry = self._unit, self._unit.entry
        if isinstance(entry.get("when"), str) and not self.is_wanted():
            unit.is_skipped, unit.writes = True, []
            return
        self._fill_shown_files()
        if entry.get("task"):
            with _blaming(self._placed.at("task")):
                unit.task = templates.render(entry.get("task"), self._variables).strip()
        if isinstance(entry, Step):
            unit.schema = self._schema(entry.schema) if entry.schema else None
            unit.checks = [self._check(one, kind) for one in self._placed.each("checks") for kind in one.value]
        elif isinstance(entry, Gate):
            self._amend_rubric()
            unit.app = self._app(entry.view) if entry.view else None
            unit.solves = list(map(self._to_solve, self._placed.each("solve")))

    def is_wanted(self) -> bool:
        """Return what its `when` comes out as."""
        with _blaming(placed := self._placed.at("when")):
            result = templates.fill(placed.value, placed.templated, self._variables)
        if not isinstance(result, bool):
            hint = "Write one comparison, such as \"{{ value('plan.yaml#size') > 1 }}\"."
            raise BadInput(placed.problem("'when' must come out as true or false", hint))
        return result

    def _fill_shown_files(self) -> None:
        unit = self._unit
        wanted = {key: [(one, *self._reference(one)) for one in self._placed.each(key)] for key in ("judges", "reads")}
        # Every need is noted here, before the first missing file ends the filling.
        paths = {key: [self._paths(path) for _, path, _ in wanted[key]] for key in wanted}
        unit.will_judge = [path for matched in paths["judges"] for path in matched]
        unit.folders = [path for _, path, _ in wanted["judges"] if path.endswith("/")]
        seen = set(unit.writes)
        for key, into in (("judges", unit.judged), ("reads", unit.reads)):
            for (placed, _, selector), matched in zip(wanted[key], paths[key], strict=True):
                for path in map(self._as_read, matched) if key == "reads" and not selector else matched:
                    shown = None if path in seen else self._shown(placed, path, selector)
                    if shown and shown.label not in seen:
                        seen.add(shown.label)
                        is_read_whole = key == "reads" and shown.part is None
                        into.append(replace(shown, digest=shown.content.shown_digest) if is_read_whole else shown)
        if unit.entry.get("pictures"):
            self._add_pictures(seen)
        if isinstance(unit.entry, Gate) and not unit.judged:
            if to_be_written := [folder for folder in unit.folders if folder in self._folders()]:
                raise MissingFile(to_be_written[0])
            raise BadInput(self._placed.problem("there is no file to judge", "Check the pattern.", ["judges"]))

    def _add_pictures(self, seen: set[str]) -> None:
        """Have a gate read each picture that its judged files show, so that its verdict holds for those alone."""

        def read(path: str) -> Content | None:
            self._lookups.files[path] = self._expansion.files.get(path)
            return self._lookups.files[path]

        for judged in (one.content for one in self._unit.judged if "![" in (one.content.text or "")):
            from onetask.typeset.lint import pictures_in  # on first use: few files show a picture

            for picture in (one for one in pictures_in(judged, read) if one.path not in seen):
                seen.add(picture.path)
                self._unit.reads.append(replace(ShownFile.whole(picture), of_its_item=True))

    def _amend_rubric(self) -> None:
        """Lay the criteria from files over the gate's own. A file that has no such field amends nothing."""
        for pattern, selector in map(self._reference, self._placed.each("criteria")):
            for content in map(self._require, self._paths(pattern)):
                if content.text is None:
                    hint = "Save it as plain text, in UTF-8."
                    raise BadInput(Problem(content.path, None, "is not a text file", hint))
                for found in select(Selection(content.data), selector, strict=False):
                    if violations := find_violations(found.value, CRITERIA):
                        raise BadInput(*(_in_file(content, found, one, one.hint) for one in violations))
                    self._unit.amended = self._unit.rubric.amended(found.value)

    def _to_solve(self, placed: Located) -> ToSolve:
        def shown(key: str) -> tuple[Content, str]:
            path, selector = self._reference(placed.at(key))
            files = {one.label: one.content for one in (*self._unit.judged, *self._unit.reads)}
            if path not in files:
                hint = "Name one file that is under 'judges' or 'reads'."
                raise BadInput(placed.problem(f"the gate is not shown the whole of '{path}'", hint, [key]))
            return files[path], selector

        if "questions" in placed.value:
            file, selector = shown("questions")
            return ToSolve(file, file, selector)
        with _blaming(placed):
            under = templates.render(placed.value.get("under", ""), self._variables)
        key, selector = shown("key")
        return ToSolve(shown("sheet")[0], key, key_field=selector, under=under)

    def _app(self, view: str) -> App:
        with _blaming(placed := self._placed.at("app")):
            build = templates.render_pieces(placed.value.get("build", ""), self._variables)
            start = templates.render_pieces(placed.value["start"], self._variables)
        return App(self._reference(self._placed.each("judges")[0])[0], build, start, view)

    def _reference(self, placed: Located) -> tuple[str, str]:
        """Fill in a reference, and return its path and its selector. A value can add no pattern, and no way out."""
        with _blaming(placed):
            pieces = templates.render_pieces(placed.value, self._variables)
        path, _, selector = "".join(pieces).strip().partition("#")
        unsafe = [value for value in pieces[1::2] if re.search(r"[*?#\[\]]|(^|/)\.\.(/|$)", value)]
        if unsafe or (path and not normalize_path(path)):
            hint = "Build paths from ids, which are always safe."
            raise BadInput(placed.problem(f"'{(unsafe or [path])[0][:80]}' cannot be part of a path", hint))
        return (normalize_path(path) or "") if path else "", selector

    def _paths(self, path: str) -> list[str]:
        """Return the files that a path or a pattern names, and note that the unit needs them."""
        paths = [path] if path else []
        if is_glob(path):
            paths = self._lookups.patterns[path] = self._expansion.matching(path)
            self._unit.patterns.add(path)
            self._unit.needs.update(folder for folder in self._folders() if globs_overlap(path, folder))
        self._unit.needs.update(set(paths) - set(self._unit.writes))
        return paths

    def _folders(self) -> list[str]:
        self._lookups.folders = list(self._expansion.folders)
        return self._lookups.folders

    def _require(self, path: str) -> Content:
        content = self._lookups.files[path] = self._expansion.files.get(path)
        if content is None:
            raise MissingFile(path)
        return content

    def _as_read(self, path: str) -> str:
        """Return the path of a scan's transcript if it has one, and otherwise the path itself."""
        if transcript := self._expansion.transcript_of(path):
            self._require(path)
            self._lookups.files[transcript] = content = self._expansion.files.get(transcript)
            return transcript if content else path
        return path

    def _shown(self, placed: Located, path: str, selector: str) -> ShownFile:
        content, shared = self._require(path), not is_per_item(placed.value)
        is_named = not is_glob(without_templates(placed.value).partition("#")[0])
        if is_named and not (content.is_image or self._expansion.transcript_of(path)) and content.words() is None:
            raise BadInput(Problem(path, None, "is neither text nor an image", "Save it as plain text or markdown."))
        if not selector:
            return ShownFile(path, content, None, content.digest, shared, names_its_item(placed.value))
        with _blaming(placed, path):
            text = content.part(selector)
        return ShownFile(f"{path}#{selector}", content, text, digest(text), shared, names_its_item(placed.value))

    def _select(self, reference: str, strict: bool) -> list[Selection]:
        path, _, selector = str(reference).partition("#")
        if not (plain := normalize_path(path)):
            raise ValueError(f"'{reference}' is not FILE#FIELD within the workspace")
        if plain in self._unit.writes:
            raise ValueError(f"'{path}' is this step's own file; in a check, write '#{selector}'")
        try:
            contents = map(self._require, self._paths(plain))
            return [found for content in contents for found in select(Selection(content.data), selector, strict)]
        except NoSuchField as error:
            raise templates.TemplateError(f"{path} {error}", error.hint) from error

    def _values(self, reference: str, default: Any = _REQUIRED) -> Any:
        found = flatten(self._select(reference, default is _REQUIRED))
        return [one.value for one in found] if found or default is _REQUIRED else default

    def _value(self, reference: str, default: Any = _REQUIRED) -> Any:
        found = self._select(reference, default is _REQUIRED)
        if not found and default is _REQUIRED:
            raise ValueError(f"'{reference}' selects nothing")
        if found and not is_glob(path := normalize_path(reference.partition("#")[0]) or ""):
            self._fetched[reference] = self._require(path), found[0]
        return found[0].value if found else default

    def _schema(self, placed: Located) -> Any:
        if placed.value is self._unit.entry.agent.output:  # A prompt's own schema is no template.
            return placed.value
        asked: list[tuple[str, int]] = []

        def plain_ids(prefix: str, count: int) -> list[str]:
            self._require_count(count, placed)
            asked.append((prefix, count))
            return _ids(prefix, count)

        with _blaming(placed):
            fill = partial(templates.fill, placed.value, placed.templated)
            schema = fill({**self._variables, "ids": plain_ids})
            if any(self._free_ids(*one) != _ids(*one) for one in set(asked)):
                self._unit.plain_schema, schema = schema, fill({**self._variables, "ids": self._free_ids})
        self._validate_filled(placed, lambda: check_schema(schema))
        return schema

    def _require_count(self, count: object, placed: Located) -> None:
        """Blame the file from which a template fetched a number of ids, if that is no such number."""
        for reference, (content, found) in () if _is_count(count) else self._fetched.items():
            if found.value is count:
                wanted = f"must be a whole number from 1 to {limits.EACH_ITEMS:,}, written in digits"
                message = f"{reference.partition('#')[2]} {wanted}, not {count!r}"
                hint = f"Mend it: {placed.source.name} counts with it."
                raise BadInput(Problem(content.path, content.line(found.where), message, hint))

    def _free_ids(self, prefix: str, count: int) -> list[str]:
        """Return the ids that the step's file has, made up to that many with later ones that no item has had.

        A gap is never filled, since other files may still refer to what has left it. A file that is not there may be
        written again for the items that it had, but for none that was retired.
        """
        path, had = self._unit.writes[0], self._expansion.item_ids
        own = self._lookups.files[path] = None if path.endswith("/") else self._expansion.files.get(path)
        pattern = rf"""\bid["']?: *["']?{re.escape(str(prefix))}([1-9][0-9]{{0,5}})(?![\w-])"""
        present = set(map(int, re.findall(pattern, own.text or ""))) if own else set()
        spent = had if present else {name for name, is_retired in had.items() if is_retired}
        free = (number for number in itertools.count(max(present, default=0) + 1) if f"{prefix}{number}" not in spent)
        numbers = [*present, *itertools.islice(free, max(count - len(present), 0))]
        return [f"{prefix}{number}" for number in sorted(numbers)]

    def _validate_filled(self, placed: Located, find: Callable[[], list[Violation]]) -> None:
        """Report what filling in its templates has spoilt. All else was validated when the workflow was loaded."""
        if placed.templated and (found := find()):
            raise BadInput(*(self._at_its_origin(placed, fault) for fault in found))

    def _at_its_origin(self, placed: Located, fault: Violation) -> Problem:
        """Blame the file from which a template fetched the bad value, if it did, and else the template."""
        with suppress(LookupError, TypeError):
            for reference, (content, found) in self._fetched.items():
                if reference in str(placed.at(*fault.where).value):
                    hint = f"Mend it: {placed.source.name} uses it as a {fault.where[-1]}."
                    return _in_file(content, found, replace(fault, where=()), hint)
        return placed.problem(fault.message, fault.hint, fault.where)

    def _check(self, check: Located, kind: str) -> Check:
        placed = check.at(kind)
        with _blaming(placed):
            if kind == "run":
                return Check(kind, templates.render_pieces(placed.value, self._variables))
            settings = copy(templates.fill(placed.value, placed.templated, self._variables))
            self._validate_filled(check, lambda: settings_violations(kind, settings))
            if (key := FILE_KEYS.get(kind)) and key in settings:
                settings[key] = self._other_files(settings[key])
            compared = COMPARED_KEYS if isinstance(settings, dict) else ()
            for key in (key for key in compared if isinstance(settings.get(key), str)):
                if "#" not in settings[key]:
                    hint = "Write '#field' for this file, 'FILE#field' for another, or a list or a number."
                    raise templates.TemplateError(f"'{settings[key][:80]}' selects nothing", hint, where=[key])
                if not settings[key].startswith("#"):
                    settings[key] = ComparedValues(self._values(settings[key]), settings[key])
        return Check(kind, settings)

    def _other_files(self, given: str | list[str]) -> dict[str, str]:
        """Return the files that a check looks at with their digests, so that it runs again when one changes."""
        found: dict[str, str] = {}
        for place in filter(None, [given] if isinstance(given, str) else given):
            if place.startswith("#"):
                found[place] = ""
            elif (plain := normalize_path(place)) and ("#" not in plain or plain in self._expansion.files.names()):
                found |= {path: self._require(path).digest for path in map(self._as_read, self._paths(plain))}
            else:
                raise ValueError(f"'{place}' is neither a file or pattern within the workspace, nor '#field'")
        return found


def _in_file(content: Content, found: Selection, violation: Violation, hint: str) -> Problem:
    """Place a violation within a selected value at its line of the file."""
    placed = replace(violation, where=(*found.where, *violation.where))
    return Problem(content.path, content.line(placed.where), placed.message, hint)


def _is_count(count: object) -> bool:
    return type(count) is int and 0 < count <= limits.EACH_ITEMS


def _ids(prefix: str, count: int) -> list[str]:
    if not _is_count(count):
        raise ValueError(f"ids() counts from 1 to at most {limits.EACH_ITEMS:,}, and was given {count!r}")
    return [f"{prefix}{number}" for number in range(1, count + 1)]


@contextmanager
def _blaming(placed: Located, path: str = "") -> Iterator[None]:
    """Report a failure to fill in a template as a mistake at its line of the workflow."""
    try:
        yield
    except templates.TemplateError as mistake:
        raise BadInput(placed.problem(mistake.message, mistake.hint, mistake.where)) from mistake
    except NoSuchField as error:
        raise BadInput(placed.problem(f"{path} {error}", error.hint)) from error
    except ValueError as error:
        raise BadInput(placed.problem(str(error), "Mend the reference.")) from error
