"""Filling in one unit's templates, and noting each file that this takes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from typing import Any, Protocol

from onetask.checks import COMPARANDS, Check, Compared, check_mistakes
from onetask.errors import BadInput, Problem
from onetask.library import templates
from onetask.project import limits
from onetask.project.content import Content, Found, NoSuchField, select, spread
from onetask.project.files import digest
from onetask.project.paths import is_glob, overlap, tidy
from onetask.review.rubric import CRITERIA
from onetask.schema import Fault, faults, mistakes
from onetask.workflow.spec import Gate, Placed, Step, is_per_item, without_templates
from onetask.workflow.unit import App, Shown, Unit

_REQUIRED = object()


class Lacks(Exception):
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
        self._fetched: dict[str, tuple[Content, Found]] = {}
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
                raise Lacks(folder)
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
                for found in select(Found(content.data), selector, strict=False):
                    if wrong := faults(found.value, CRITERIA):
                        placed = [Fault((*found.where, *one.where), one.problem, one.hint) for one in wrong]
                        raise BadInput(
                            *(Problem(content.path, content.line(f.where), f.message, f.hint) for f in placed)
                        )
                    self._unit.amended = self._unit.rubric.amended(found.value)

    def _app(self, view: str, folder: str) -> App:
        with self._blaming(placed := self._placed.at("app")):
            build, start = (templates.pieces(placed.value.get(key, ""), self._variables) for key in ("build", "start"))
        return App(folder, build, start, view)

    def _reference(self, placed: Placed) -> tuple[str, str]:
        """A path and a selector. A value can add neither a pattern nor a way out."""
        with self._blaming(placed):
            pieces = templates.pieces(placed.value, self._variables)
        path, _, selector = "".join(pieces).strip().partition("#")
        unsafe = [value for value in pieces[1::2] if re.search(r"[*?#\[\]]|(^|/)\.\.(/|$)", value)]
        if unsafe or (path and not tidy(path)):
            hint = "Build paths from ids, which are always safe."
            raise BadInput(placed.problem(f"'{(unsafe or [path])[0][:80]}' cannot be part of a path", hint))
        return (tidy(path) or "") if path else "", selector

    def _paths(self, path: str) -> list[str]:
        paths = self._earlier.matching(path) if is_glob(path) else [path]
        self._unit.needs.update(set(paths) - set(self._unit.writes))
        if is_glob(path):
            self._unit.patterns.add(path)
            self._unit.needs.update(folder for folder in self._earlier.folders() if overlap(path, folder))
        return paths

    def _shown(self, placed: Placed, path: str, selector: str) -> Shown:
        content = self._earlier.require(path)
        shared = not is_per_item(placed.value)
        is_named = not is_glob(without_templates(placed.value).partition("#")[0])
        if is_named and not content.is_image and content.words() is None:
            raise BadInput(Problem(path, None, "is neither text nor an image", "Save it as plain text or markdown."))
        if not selector:
            return Shown.whole(content, shared)
        with self._blaming(placed, path):
            text = content.part(selector)
        return Shown(f"{path}#{selector}", content, text, digest(text), shared)

    def _select(self, reference: str, strict: bool) -> list[Found]:
        path, _, selector = str(reference).partition("#")
        if not (plain := tidy(path)):
            raise ValueError(f"'{reference}' is not FILE#FIELD within the workspace")
        if plain in self._unit.writes:
            raise ValueError(f"'{path}' is this step's own file; in a check, write '#{selector}'")
        try:
            return [
                one
                for name in self._paths(plain)
                for one in select(Found(self._earlier.require(name).data), selector, strict)
            ]
        except NoSuchField as error:
            raise templates.TemplateMistake(f"{path} {error}", error.hint) from error

    def _values(self, reference: str, default: Any = _REQUIRED) -> Any:
        found = spread(self._select(reference, default is _REQUIRED))
        return [one.value for one in found] if found or default is _REQUIRED else default

    def _value(self, reference: str, default: Any = _REQUIRED) -> Any:
        found = self._select(reference, default is _REQUIRED)
        if not found and default is _REQUIRED:
            raise ValueError(f"'{reference}' selects nothing")
        if found and not is_glob(path := tidy(reference.partition("#")[0]) or ""):
            self._fetched[reference] = self._earlier.require(path), found[0]
        return found[0].value if found else default

    def _schema(self, placed: Placed) -> Any:
        if placed.value is self._unit.entry.agent.output:  # a prompt's own schema is no template
            return placed.value
        with self._blaming(placed):
            schema = templates.fill(placed.value, placed.templated, self._variables)
        self._vet(placed, schema, lambda filled: mistakes(filled, changed=placed.templated))
        return schema

    def _vet(self, placed: Placed, filled: Any, find: Callable[[Any], list[Fault]]) -> None:
        if placed.templated and (found := find(filled)):  # all else was vetted when it was loaded
            raise BadInput(*(self._at_its_origin(placed, fault) for fault in found))

    def _at_its_origin(self, placed: Placed, fault: Fault) -> Problem:
        """It was sound before it was filled, so the fault lies in a value that a template fetched, if one did."""
        with suppress(LookupError, TypeError):
            for reference, (content, found) in self._fetched.items():
                if reference in str(placed.at(*fault.where).value):
                    hint = f"Mend it: {placed.source.name} uses it as a {fault.where[-1]}."
                    return Problem(
                        content.path, content.line(found.where), Fault(found.where, fault.problem).message, hint
                    )
        return placed.problem(fault.message, fault.hint, fault.where)

    def _check(self, check: Placed, kind: str) -> Check:
        placed = check.at(kind)
        with self._blaming(placed):
            if kind == "run":
                return Check(kind, templates.pieces(placed.value, self._variables))
            settings = copy(templates.fill(placed.value, placed.templated, self._variables))
            self._vet(check, {kind: settings}, lambda filled: check_mistakes(kind, settings))
            if kind == "quote":
                settings["in"] = self._sources(settings["in"])
            for key in (key for key in COMPARANDS if isinstance(settings, dict) and isinstance(settings.get(key), str)):
                if "#" not in settings[key]:
                    hint = "Write '#field' for this file, 'FILE#field' for another, or a list or a number."
                    raise templates.TemplateMistake(f"'{settings[key][:80]}' selects nothing", hint, where=[key])
                if not settings[key].startswith("#"):
                    settings[key] = Compared(self._values(settings[key]), settings[key])
        return Check(kind, settings)

    def _sources(self, given: str | list[str]) -> dict[str, str]:
        """With their digests, so that the check runs again when one changes."""
        found: dict[str, str] = {}
        for place in [given] if isinstance(given, str) else given:
            if place.startswith("#"):
                found[place] = ""
            elif (plain := tidy(place)) and "#" not in plain:
                found |= {path: self._earlier.require(path).digest for path in self._paths(plain)}
            else:
                raise ValueError(f"'{place}' is neither a file or pattern within the workspace, nor '#field'")
        return found

    @contextmanager
    def _blaming(self, placed: Placed, path: str = "") -> Iterator[None]:
        try:
            yield
        except templates.TemplateMistake as mistake:
            raise BadInput(placed.problem(mistake.message, mistake.hint, mistake.where)) from mistake
        except NoSuchField as error:
            raise BadInput(placed.problem(f"{path} {error}", error.hint)) from error
        except ValueError as error:
            raise BadInput(placed.problem(str(error), "Mend the reference.")) from error
