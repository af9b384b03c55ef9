"""Says which other file a check has its number from, since that file may well be the one to change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from onetask.errors import BadInput, Problem
from onetask.project.content import Selection, select
from onetask.store.files import Files
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Step

# The words with which each kind of bound is reported, just before its number.
_WORDS = {
    "equals": "must be exactly",
    **dict.fromkeys(("minimum", "min"), "must be at least"),
    **dict.fromkeys(("maximum", "max"), "must be at most"),
    "minItems": "items, and needs at least",
    "maxItems": "items, and may have at most",
}
_LOOKUP = re.compile(r"""\bvalue\(['"](?P<path>[^'"#]+)#(?P<selector>[^'"]+)['"]|\bitem\.(?P<field>\w+)""")


def with_origin(problem: Problem, unit: Unit, files: Files) -> Problem:
    """Return a problem that ends by naming the file and the number behind its bound, if a template fetched that."""
    field = re.sub(r"\[\d+\]", "", problem.message.partition(" ")[0])
    for bounded, words, template in _bounds(unit):
        is_its_bound = bounded == field and re.search(rf"{words} [\d.]+$", problem.message)
        if is_its_bound and (origins := list(_origins(template, unit, files))):
            return replace(problem, message=f"{problem.message}, since {' and '.join(origins)}")
    return problem


def _bounds(unit: Unit) -> Iterator[tuple[str, str, str]]:
    """Yield the field, the words and the template of each bound that a step's schema or its sums fill in."""
    if isinstance(unit.entry, Step) and (schema := unit.entry.schema):
        for where in (where for where in schema.templated if where and where[-1] in _WORDS):
            names = (str(name) for before, name in pairwise(where) if before == "properties")
            yield ".".join(names), _WORDS[str(where[-1])], schema.at(*where).value
    for settings in (check["sum"] for check in unit.entry.get("checks", ()) if isinstance(check.get("sum"), dict)):
        yield from ((settings["field"], _WORDS[key], str(settings[key])) for key in settings if key in _WORDS)


def _origins(template: str, unit: Unit, files: Files) -> Iterator[str]:
    for found in _LOOKUP.finditer(template):
        if (field := found["field"]) and field in unit.item:
            yield from (f"{path} has {field}: {unit.item[field]} for {unit.item['id']}" for path in unit.lists)
        elif found["path"] and (content := files.get(found["path"])):
            with suppress(BadInput):
                for one in select(Selection(content.data), found["selector"], strict=False)[:1]:
                    yield f"{content.path} has {found['selector']}: {one.value}"
