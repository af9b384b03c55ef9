"""Expands a workflow into units of work: one for each step or gate, and for each item that it runs over."""

from __future__ import annotations

import re
from bisect import insort
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, Protocol

from onetask.agent import Attachment
from onetask.checks import COMPARED_KEYS, Check, ComparedValues, id_problems, settings_violations
from onetask.errors import BadInput, Problem
from onetask.library import templates
from onetask.project import limits
from onetask.project.content import Content, NoSuchField, Selection, flatten, select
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
from onetask.schema import Schema, Violation, check_schema, find_violations
from onetask.store.files import Files
from onetask.store.verdicts import CRITERIA, Rubric
from onetask.workflow.spec import Entry, Gate, Located, Step, Workflow, is_per_item, pattern_of, without_templates


@dataclass(frozen=True)
class ShownFile:
    """A file, or the part of one that a selector picks, as an agent sees it."""

    label: str
    content: Content
    part: str | None
    digest: str
    shared: bool = False

    @property
    def text(self) -> str:
        return self.content.shown_text if self.part is None else self.part

    @classmethod
    def whole(cls, content: Content, shared: bool = False) -> ShownFile:
        return cls(content.path, content, None, content.digest, shared)

    def attached(self, essential: bool = False) -> Attachment:
        image = self.content.raw if self.content.is_image else None
        unreadable = self.content.is_unreadable
        return Attachment(self.label, self.text, image, shared=self.shared, essential=essential, unreadable=unreadable)


@dataclass(frozen=True)
class App:
    """The commands alternate between shell text and values."""

    folder: str
    build: list[str]
    start: list[str]
    view: str


@dataclass
class Unit:
    """Its key is the entry's name, or `name/item`. The key `name/*` stands for the entry's list itself."""

    key: str
    entry: Entry
    needs: set[str] = field(default_factory=set)  # the paths whose writers and earlier gates it waits for
    patterns: set[str] = field(default_factory=set)  # what it reads that a list may yet add to
    lists: set[str] = field(default_factory=set)  # the files that its item comes from
    writes: list[str] = field(default_factory=list)
    notes: str | None = None  # the one of those that need not be written
    reads: list[ShownFile] = field(default_factory=list)
    judged: list[ShownFile] = field(default_factory=list)
    will_judge: list[str] = field(default_factory=list)  # known even while those files are missing
    folders: list[str] = field(default_factory=list)  # those that it judges whole
    task: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)
    schema: Schema | None = None
    checks: list[Check] = field(default_factory=list)
    amended: Rubric | None = None
    app: App | None = None
    feeds: list[tuple[str, frozenset[str]]] = field(default_factory=list)  # lists in its file, and ids already taken
    lacks: str | None = None  # a file without which it cannot be filled in
    problems: list[Problem | str] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.key.endswith("/*")

    @property
    def is_whole(self) -> bool:
        return not (self.lacks or self.problems)

    @property
    def rubric(self) -> Rubric:
        assert isinstance(self.entry, Gate)
        return self.amended or self.entry.rubric

    @property
    def reply_schema(self) -> Schema | None:
        """The schema that its writer is held to, which may require more than its checks do."""
        if not (self.schema and isinstance(self.entry, Step) and self.entry.reply_requires):
            return self.schema
        required = dict.fromkeys([*self.entry.reply_requires, *self.schema.get("required", ())])
        return {**self.schema, "required": list(required)}

    def is_among(self, names: Collection[str]) -> bool:
        return self.key in names or self.entry.name in names

    @cached_property
    def made_from(self) -> dict[str, str]:
        """The digests of a step's prompt, schema and task. This and the next two are asked for once it is filled."""
        agent = self.entry.agent
        prompt = digest([agent.digest, self.inputs])
        return {agent.file: prompt, "the schema": digest(self.schema), "the task": digest(self.task)}

    @cached_property
    def checks_digest(self) -> str:
        return digest([self.schema, [asdict(check) for check in self.checks]])

    @cached_property
    def judge_digest(self) -> str:
        app = [asdict(self.app)] if self.app else []
        return digest([self.entry.agent.digest, self.rubric.as_told, self.task, self.inputs, *app])

    def bad_ids(self, content: Content) -> list[Problem]:
        found = (problem for selector, taken in self.feeds for problem in id_problems(content, selector, taken)[1])
        return list(dict.fromkeys(found))


_REQUIRED = object()


class MissingFile(Exception):
    def __init__(self, path: str) -> None:
        self.path = path


class Earlier(Protocol):
    """What the units before this one have planned."""

    def matching(self, pattern: str) -> list[str]: ...

    def folders(self) -> list[str]: ...

    def require(self, path: str) -> Content: ...


def _ids(prefix: str, count: int) -> list[str]:
    if not isinstance(count, int) or not 0 < count <= limits.EACH_ITEMS:
        raise ValueError(f"ids() counts from 1 to at most {limits.EACH_ITEMS:,}, and was given {count!r}")
    return [f"{prefix}{number}" for number in range(1, count + 1)]


class Filler:
    def __init__(self, unit: Unit, variables: dict[str, Any], earlier: Earlier) -> None:
        self._unit, self._placed, self._earlier = unit, unit.entry.placed, earlier
        self._variables = {**variables, "value": self._value, "values": self._values, "ids": _ids}
        self._fetched: dict[str, tuple[Content, Selection]] = {}
        unit.inputs = {name: variables[name] for name in unit.entry.agent.inputs if variables.get(name) is not None}

    def fill_writes(self) -> None:
        self._unit.writes = [path for one in self._placed.each("writes") if (path := self._reference(one)[0])]
        if isinstance(self._unit.entry, Step) and not self._unit.writes:
            raise BadInput(self._placed.problem("'writes' comes out empty", "Name a file.", ["writes"]))
        if "notes" in self._placed.value and (path := self._reference(self._placed.at("notes"))[0]):
            self._unit.writes.append(path)
            self._unit.notes = path

    def fill_the_rest(self) -> None:
        unit, entry = self._unit, self._unit.entry
        wanted = {key: [(one, *self._reference(one)) for one in self._placed.each(key)] for key in ("judges", "reads")}
        # Note every need before the first missing file ends the filling.
        paths = {key: [self._paths(path) if path else [] for _, path, _ in wanted[key]] for key in wanted}
        unit.will_judge = [path for matched in paths["judges"] for path in matched]
        unit.folders = [path for _, path, _ in wanted["judges"] if path.endswith("/")]
        seen = set(unit.writes)
        for key, into in (("judges", unit.judged), ("reads", unit.reads)):
            for (placed, _, selector), matched in zip(wanted[key], paths[key], strict=True):
                for path in matched:
                    shown = None if path in seen else self._shown(placed, path, selector)
                    if shown and shown.label not in seen:
                        seen.add(shown.label)
                        is_read_whole = key == "reads" and shown.part is None
                        into.append(replace(shown, digest=shown.content.shown_digest) if is_read_whole else shown)
        if isinstance(entry, Gate) and not unit.judged:
            for folder in (folder for folder in unit.folders if folder in self._earlier.folders()):
                raise MissingFile(folder)
            raise BadInput(self._placed.problem("there is no file to judge", "Check the pattern.", ["judges"]))
        if entry.get("task"):
            with self._blaming(self._placed.at("task")):
                unit.task = templates.render(entry.get("task"), self._variables).strip()
        if isinstance(entry, Step):
            unit.schema = self._schema(entry.schema) if entry.schema else None
            unit.checks = [self._check(one, kind) for one in self._placed.each("checks") for kind in one.value]
        elif isinstance(entry, Gate):
            self._amend()
            unit.app = self._app(entry.view, wanted["judges"][0][1]) if entry.view else None

    def _amend(self) -> None:
        """A file that has no such field amends nothing."""
        for pattern, selector in map(self._reference, self._placed.each("criteria")):
            for content in map(self._earlier.require, self._paths(pattern) if pattern else ()):
                if content.text is None:
                    raise BadInput(
                        Problem(content.path, None, "is not a text file", "Save it as plain text, in UTF-8.")
                    )
                for found in select(Selection(content.data), selector, strict=False):
                    if wrong := find_violations(found.value, CRITERIA):
                        placed = [Violation((*found.where, *one.where), one.problem, one.hint) for one in wrong]
                        raise BadInput(
                            *(Problem(content.path, content.line(f.where), f.message, f.hint) for f in placed)
                        )
                    self._unit.amended = self._unit.rubric.amended(found.value)

    def _app(self, view: str, folder: str) -> App:
        with self._blaming(placed := self._placed.at("app")):
            build, start = (
                templates.render_pieces(placed.value.get(key, ""), self._variables) for key in ("build", "start")
            )
        return App(folder, build, start, view)

    def _reference(self, placed: Located) -> tuple[str, str]:
        """A path and a selector. A value can add neither a pattern nor a way out."""
        with self._blaming(placed):
            pieces = templates.render_pieces(placed.value, self._variables)
        path, _, selector = "".join(pieces).strip().partition("#")
        unsafe = [value for value in pieces[1::2] if re.search(r"[*?#\[\]]|(^|/)\.\.(/|$)", value)]
        if unsafe or (path and not normalize_path(path)):
            hint = "Build paths from ids, which are always safe."
            raise BadInput(placed.problem(f"'{(unsafe or [path])[0][:80]}' cannot be part of a path", hint))
        return (normalize_path(path) or "") if path else "", selector

    def _paths(self, path: str) -> list[str]:
        paths = self._earlier.matching(path) if is_glob(path) else [path]
        self._unit.needs.update(set(paths) - set(self._unit.writes))
        if is_glob(path):
            self._unit.patterns.add(path)
            self._unit.needs.update(folder for folder in self._earlier.folders() if globs_overlap(path, folder))
        return paths

    def _shown(self, placed: Located, path: str, selector: str) -> ShownFile:
        content = self._earlier.require(path)
        shared = not is_per_item(placed.value)
        is_named = not is_glob(without_templates(placed.value).partition("#")[0])
        if is_named and not content.is_image and content.words() is None:
            raise BadInput(Problem(path, None, "is neither text nor an image", "Save it as plain text or markdown."))
        if not selector:
            return ShownFile.whole(content, shared)
        with self._blaming(placed, path):
            text = content.part(selector)
        return ShownFile(f"{path}#{selector}", content, text, digest(text), shared)

    def _select(self, reference: str, strict: bool) -> list[Selection]:
        path, _, selector = str(reference).partition("#")
        if not (plain := normalize_path(path)):
            raise ValueError(f"'{reference}' is not FILE#FIELD within the workspace")
        if plain in self._unit.writes:
            raise ValueError(f"'{path}' is this step's own file; in a check, write '#{selector}'")
        try:
            return [
                one
                for name in self._paths(plain)
                for one in select(Selection(self._earlier.require(name).data), selector, strict)
            ]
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
            self._fetched[reference] = self._earlier.require(path), found[0]
        return found[0].value if found else default

    def _schema(self, placed: Located) -> Any:
        if placed.value is self._unit.entry.agent.output:  # a prompt's own schema is no template
            return placed.value
        with self._blaming(placed):
            schema = templates.fill(placed.value, placed.templated, self._variables)
        self._vet(placed, schema, lambda filled: check_schema(filled, changed=placed.templated))
        return schema

    def _vet(self, placed: Located, filled: Any, find: Callable[[Any], list[Violation]]) -> None:
        if placed.templated and (found := find(filled)):  # all else was vetted when it was loaded
            raise BadInput(*(self._at_its_origin(placed, fault) for fault in found))

    def _at_its_origin(self, placed: Located, fault: Violation) -> Problem:
        """It was sound before it was filled, so the fault lies in a value that a template fetched, if one did."""
        with suppress(LookupError, TypeError):
            for reference, (content, found) in self._fetched.items():
                if reference in str(placed.at(*fault.where).value):
                    hint = f"Mend it: {placed.source.name} uses it as a {fault.where[-1]}."
                    return Problem(
                        content.path, content.line(found.where), Violation(found.where, fault.problem).message, hint
                    )
        return placed.problem(fault.message, fault.hint, fault.where)

    def _check(self, check: Located, kind: str) -> Check:
        placed = check.at(kind)
        with self._blaming(placed):
            if kind == "run":
                return Check(kind, templates.render_pieces(placed.value, self._variables))
            settings = copy(templates.fill(placed.value, placed.templated, self._variables))
            self._vet(check, {kind: settings}, lambda filled: settings_violations(kind, settings))
            if kind == "quote":
                settings["in"] = self._sources(settings["in"])
            for key in (
                key for key in COMPARED_KEYS if isinstance(settings, dict) and isinstance(settings.get(key), str)
            ):
                if "#" not in settings[key]:
                    hint = "Write '#field' for this file, 'FILE#field' for another, or a list or a number."
                    raise templates.TemplateError(f"'{settings[key][:80]}' selects nothing", hint, where=[key])
                if not settings[key].startswith("#"):
                    settings[key] = ComparedValues(self._values(settings[key]), settings[key])
        return Check(kind, settings)

    def _sources(self, given: str | list[str]) -> dict[str, str]:
        """With their digests, so that the check runs again when one changes."""
        found: dict[str, str] = {}
        for place in [given] if isinstance(given, str) else given:
            if place.startswith("#"):
                found[place] = ""
            elif (plain := normalize_path(place)) and "#" not in plain:
                found |= {path: self._earlier.require(path).digest for path in self._paths(plain)}
            else:
                raise ValueError(f"'{place}' is neither a file or pattern within the workspace, nor '#field'")
        return found

    @contextmanager
    def _blaming(self, placed: Located, path: str = "") -> Iterator[None]:
        try:
            yield
        except templates.TemplateError as mistake:
            raise BadInput(placed.problem(mistake.message, mistake.hint, mistake.where)) from mistake
        except NoSuchField as error:
            raise BadInput(placed.problem(f"{path} {error}", error.hint)) from error
        except ValueError as error:
            raise BadInput(placed.problem(str(error), "Mend the reference.")) from error


class Sources(Protocol):
    def matching(self, pattern: str) -> list[str]: ...

    def folders(self) -> list[str]: ...

    def get(self, path: str) -> Content | None: ...


class CachedUnit:
    """It stands between a filler and the plan, and notes each answer."""

    def __init__(self, unit: Unit, variables: dict[str, Any], plan: Sources) -> None:
        self.unit, self._variables, self._plan = unit, variables, plan
        self._source = set(unit.needs)
        self._files: dict[str, Content | None] = {}
        self._matches: dict[str, list[str]] = {}
        self._folders: list[str] | None = None

    def matching(self, pattern: str) -> list[str]:
        self._matches[pattern] = self._plan.matching(pattern)
        return self._matches[pattern]

    def folders(self) -> list[str]:
        self._folders = self._plan.folders()
        return self._folders

    def require(self, path: str) -> Content:
        self._files[path] = content = self._plan.get(path)
        if content is None:
            raise MissingFile(path)
        return content

    def stands(self, blank: Unit, variables: dict[str, Any], plan: Sources) -> bool:
        """Whether filling this blank unit by that plan would get the same answers."""
        self._plan = plan  # so that the last plan can be freed
        try:
            return (
                (blank.needs, variables) == (self._source, self._variables)
                and all(plan.get(path) is content for path, content in self._files.items())
                and all(plan.matching(pattern) == paths for pattern, paths in self._matches.items())
                and self._folders in (None, plan.folders())
            )
        except BadInput:  # a file has become unreadable, which filling will report
            return False


class Expansion:
    def __init__(
        self,
        workflow: Workflow,
        options: Mapping[str, Any],
        files: Files,
        left_behind: Collection[str] = (),
        memo: dict[str, CachedUnit] | None = None,
    ) -> None:
        """`memo` holds the units of an earlier plan with these options, which are reused while their sources stand."""
        self._memo = {} if memo is None else memo
        self.workflow, self.files, self._left_behind = workflow, files, left_behind
        self._options = {**workflow.options, **options}
        self._writers: dict[str, Unit] = {}  # by file, or by folder with its last slash
        self._places: list[str] = []  # the same, sorted
        self._folders: list[str] = []
        self._later: list[str] = []
        self._taken: dict[str, set[str]] = {}
        self._listed: dict[tuple[str, ...], list[tuple[str, dict[str, Any]]]] = {}
        self._lists = sorted({str(entry.get("each")) for entry in workflow.entries if "#" in entry.get("each", "")})

    def units(self) -> Iterator[Unit]:
        """Each unit after all that it may wait for."""
        for index, entry in enumerate(self.workflow.entries):
            self._later = [pattern for later in self.workflow.entries[index:] for pattern in later.write_patterns]
            if not entry.get("each"):
                yield self._fill(Unit(entry.name, entry), {})
                continue
            listing = Unit(f"{entry.name}/*", entry)
            items = self._items(listing)
            yield listing
            for path, variables in items:
                lists = {path} if "#" in entry.get("each") else set()
                yield self._fill(Unit(f"{entry.name}/{variables['item']['id']}", entry, {path}, lists=lists), variables)

    def writer_of(self, path: str) -> Unit | None:
        if path in self._writers or not self._folders:
            return self._writers.get(path)
        places = (path[: index + 1] for index, letter in enumerate(path) if letter == "/")
        return next((self._writers[place] for place in places if place in self._writers), None)

    def matching(self, pattern: str) -> list[str]:
        """Files that earlier units write, whether they exist yet or not, and files that no step writes."""
        planned = [path for path in filter_by_glob(pattern, self._places) if not path.endswith("/")]
        present = [path for path in filter_by_glob(pattern, self.files.names()) if self._is_in_play(path)]
        return sorted({*planned, *present}, key=natural_order)

    def _is_in_play(self, path: str) -> bool:
        if self.writer_of(path):
            return True
        return path not in self._left_behind and not any(glob_matches(pattern, path) for pattern in self._later)

    def folders(self) -> list[str]:
        return list(self._folders)

    def _fill(self, unit: Unit, variables: dict[str, Any]) -> Unit:
        last = self._memo.pop(unit.key, None)
        if last and last.stands(unit, variables, self) and not self._rival(last.unit):
            filled, unit = last, last.unit
        else:
            filled = CachedUnit(unit, variables, self)
            filler = Filler(unit, {**self._options, **variables}, filled)
            with _noting(unit):
                filler.fill_writes()
                self._vet_writes(unit)
                filler.fill_the_rest()
        if not unit.problems:
            self._memo[unit.key] = filled
        for place in dict.fromkeys(unit.writes):
            self._writers[place] = unit
            insort(self._places, place)
            self._folders += [place] if place.endswith("/") else []
        self._note_lists(unit)
        return unit

    def _rival(self, unit: Unit) -> Unit | None:
        """An earlier unit that writes where this one would."""
        for path in unit.writes:
            within = (self._writers[one] for one in (filter_by_glob(path, self._places) if path.endswith("/") else ()))
            if other := self.writer_of(path) or next(within, None):
                return other
        return None

    def _vet_writes(self, unit: Unit) -> None:
        if other := self._rival(unit):
            unit.writes = []
            message = f"'{other.entry.name}' and '{unit.entry.name}' would both write one file"
            raise BadInput(unit.entry.placed.problem(message, "Give each its own path.", ["writes"]))

    def _note_lists(self, unit: Unit) -> None:
        """A list's ids are checked with the step that writes it, so that its writer is the one asked to mend them."""
        unit.feeds = []
        for source in self._lists:
            for path in (path for path in unit.writes if glob_matches(pattern_of(source), path)):
                selector, taken = source.partition("#")[2], self._taken.setdefault(source, set())
                unit.feeds.append((selector, frozenset(taken)))
                with suppress(MissingFile, BadInput):
                    items, wrong = id_problems(self.require(path), selector, taken)
                    taken |= set() if wrong else {str(item.value["id"]).casefold() for item in items}

    def get(self, path: str) -> Content | None:
        return self.files.get(path)

    def require(self, path: str) -> Content:
        if (content := self.files.get(path)) is None:
            raise MissingFile(path)
        return content

    def _items(self, listing: Unit) -> list[tuple[str, dict[str, Any]]]:
        """For each item, the file that it comes from and its template variables."""
        source = listing.entry.get("each")
        pattern, selector = pattern_of(source), source.partition("#")[2]
        paths = self.matching(pattern) if is_glob(pattern) else [pattern]
        listing.needs, listing.patterns = set(paths), {pattern}
        if "#" not in source:
            return _file_items(listing, paths)
        if (source, *paths) in self._listed:  # several entries run over one list
            return self._listed[source, *paths]
        found: list[tuple[str, dict[str, Any]]] = []
        taken: set[str] = set()
        for path in paths:
            with _noting(listing):
                content = self.require(path)
                items, wrong = id_problems(content, selector, taken)
                if wrong:
                    raise BadInput(*wrong)
                taken |= {str(item.value["id"]).casefold() for item in items}
                fields = content.data if isinstance(content.data, dict) else {}
                parent = {"path": path, "folder": str(PurePosixPath(path).parent), **fields}
                found += [(path, one) for one in _chained([item.value for item in items], parent)]
        if listing.is_whole:
            self._listed[source, *paths] = found
        return found


def _file_items(listing: Unit, paths: list[str]) -> list[tuple[str, dict[str, Any]]]:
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
    return [(one["item"]["path"], one) for one in _chained(list(items.values()), None)]


def _chained(items: list[Any], parent: object) -> list[dict[str, Any]]:
    pairs = zip(items, [None, *items], strict=False)
    return [{"item": item, "previous": previous, "parent": parent} for item, previous in pairs]


@contextmanager
def _noting(unit: Unit) -> Iterator[None]:
    """What is wrong with one unit holds back only that unit."""
    try:
        yield
    except MissingFile as lack:
        unit.lacks = unit.lacks or lack.path
        unit.needs.add(lack.path)
        unit.patterns.add(lack.path)
    except BadInput as error:
        unit.problems += error.causes
