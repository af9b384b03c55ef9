"""Validates data against a JSON Schema, and checks that a schema is itself sound."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from onetask.errors import nearest, suggest
from onetask.schema.quick import FAMILIAR, is_surely_sound, surely_fits

Schema = dict[str, Any]
Where = tuple[str | int, ...]

_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_LISTS = ("anyOf", "allOf", "oneOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")


def subschemas(schema: Any, where: Where = ()) -> Iterator[tuple[Where, Schema]]:
    """The schema and every schema within it."""
    if not isinstance(schema, dict):
        return
    yield where, schema
    for key, value in schema.items():
        if key in _ONE:
            yield from subschemas(value, (*where, key))
        elif key in _LISTS and isinstance(value, list):
            for index, child in enumerate(value):
                yield from subschemas(child, (*where, key, index))
        elif key in _MAPS and isinstance(value, dict):
            for name, child in value.items():
                yield from subschemas(child, (*where, key, name))


def shallow(schema: Schema) -> Schema:
    """The schema with `true` in place of each schema that `descend` finds within it, and their names left out."""
    flat = dict(schema)
    for key, value in schema.items():
        if key in _ONE and isinstance(value, dict):
            flat[key] = True
        elif key in _LISTS and isinstance(value, list):
            flat[key] = [True if isinstance(child, dict) else child for child in value]
        elif key in _MAPS and key != "patternProperties" and isinstance(value, dict):
            flat[key] = {name: child for name, child in value.items() if not isinstance(child, dict)}
    return flat


def map_subschemas(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """A copy with `change` applied to every schema within it, the innermost first."""
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for key, value in schema.items():
        if key in _ONE:
            copy[key] = map_subschemas(value, change)
        elif key in _LISTS:
            copy[key] = [map_subschemas(child, change) for child in value]
        elif key in _MAPS:
            copy[key] = {name: map_subschemas(child, change) for name, child in value.items()}
    return change(copy)


def resolve_ref(root: Schema, reference: str) -> Any:
    """What a `$ref` within the same schema points at, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    found: Any = root
    for step in reference.split("/")[1:]:
        found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    return found


def has_type(schema: Schema, kind: str) -> bool:
    declared = schema.get("type")
    if declared is None:
        return {"object": "properties", "array": "items"}.get(kind) in schema
    return kind in declared if isinstance(declared, list) else bool(declared == kind)


@dataclass(frozen=True)
class Violation:
    where: Where
    problem: str
    hint: str = ""

    @property
    def message(self) -> str:
        place = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.where)
        return f"{place.lstrip('.') or 'it'} {self.problem}"


class _Authority(Protocol):
    KEYWORDS: set[str]

    def data_faults(self, data: Any, schema: Schema) -> list[Violation]: ...

    def schema_faults(self, schema: Schema) -> list[Violation]: ...


def object_schema(*required: str, **properties: Schema) -> Schema:
    """The schema of an object with just these keys."""
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def find_violations(data: Any, schema: Schema) -> list[Violation]:
    return [] if surely_fits(data, schema) else _authority().data_faults(data, schema)


def check_schema(
    schema: Any, templated: bool = False, changed: Sequence[Sequence[str | int]] | None = None
) -> list[Violation]:
    """What is wrong with the schema itself. A misspelt keyword counts, since it would silently check nothing.

    With `templated`, a value that holds a template is let be: it can be judged only once it is filled.
    With `changed`, the schema is known to be sound but for what was put at those places.
    """
    if not isinstance(schema, dict):
        return [Violation((), "is not a JSON Schema", "Begin with 'type: object'.")]
    parts = list(subschemas(schema))
    if changed is not None:
        parts = [(where, part) for where, part in parts if any(_is_near(where, tuple(one)) for one in changed)]
    rules = ((key, value) for _, part in parts for key, value in shallow(part).items())
    doubts = [{key: value} for key, value in rules if not (is_surely_sound(key, value) or _awaits(value, templated))]
    found = [] if all(_is_sound(json.dumps(rule)) for rule in doubts) else _authority().schema_faults(schema)
    found = [fault for fault in found if not _awaits(fault.problem, templated)]
    for where, part in parts:
        found += [Violation((*where, key), problem, hint) for key, problem, hint in _slips(part, schema)]
    return list(dict.fromkeys(found))


def _is_near(part: Where, place: Where) -> bool:
    """Whether that part holds the place, lies within it, or names the properties there."""
    return (place[: len(part)] == part and len(place) <= len(part) + 2) or part[: len(place)] == place


def _awaits(value: object, templated: bool) -> bool:
    return templated and isinstance(value, str) and "{{" in value


@lru_cache(maxsize=4096)
def _is_sound(rule: str) -> bool:
    """Of one keyword alone, since the schemas of an entry's items have nearly all of theirs in common."""
    return not _authority().schema_faults(json.loads(rule))


def _authority() -> _Authority:
    from onetask.schema import explain

    return explain


def _slips(part: Schema, root: Schema) -> Iterator[tuple[str, str, str]]:
    """What is valid JSON Schema but cannot be what was meant: the keyword, the problem and the mend."""
    for key in (key for key in part if key not in FAMILIAR and key not in _authority().KEYWORDS):
        if close := nearest(key, _authority().KEYWORDS, 0.75):
            yield key, "is not a JSON Schema keyword", f"Did you mean '{close}'?"
        elif isinstance(part[key], dict) and "type" in part[key] and not key.startswith("x-"):
            yield key, "is not a JSON Schema keyword", "Put an object's fields under 'properties'."
    if isinstance(part.get("$ref"), str) and not _leads_somewhere(part, root):
        yield "$ref", "leads nowhere in this file", "Use '#/$defs/NAME', and define NAME."
    known, required = part.get("properties"), part.get("required")
    for name in required if isinstance(known, dict) and isinstance(required, list) else ():
        if (
            known
            and str(name) not in known
            and (part.get("additionalProperties") is False or nearest(name, known, 0.75))
        ):
            yield "required", f"names '{name}', which is no property", suggest(name, known)
    for least, most in (("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")):
        is_bounded = least in part and all(isinstance(part.get(key), int | float) for key in (least, most))
        if is_bounded and part[least] > part[most]:
            yield (
                most,
                f"is {part[most]}, under the {least} of {part[least]}, so nothing can fit",
                "Change one of them.",
            )


def _leads_somewhere(part: Any, root: Schema) -> bool:
    seen = set()
    while isinstance(part, dict) and isinstance(part.get("$ref"), str) and part["$ref"] not in seen:
        seen.add(part["$ref"])
        part = resolve_ref(root, part["$ref"])
    return isinstance(part, bool) or (isinstance(part, dict) and "$ref" not in part)


_COMBINING = {"allOf", "anyOf", "oneOf", "patternProperties", "then"}
_UNFORESEEN = {"x0": "x0"}  # stands for whatever a schema leaves open


def example_data(schema: Schema, numbers: Iterator[int]) -> Any:
    """Every property is present and every list has two members. Each text is x and the next of `numbers`."""

    def make(part: Any, position: int, depth: int) -> Any:
        if not isinstance(part, dict) or depth > 8:
            return _UNFORESEEN
        if choices := [part["const"]] if "const" in part else part.get("enum"):
            return choices[position % len(choices)]
        if "$ref" in part:
            return make(resolve_ref(schema, part["$ref"]), position, depth + 1)
        if has_type(part, "object"):
            is_open = not part.get("properties") or part.get("additionalProperties") or part.keys() & _COMBINING
            made = {name: make(inner, position, depth + 1) for name, inner in part.get("properties", {}).items()}
            return {**(_UNFORESEEN if is_open else {}), **made}
        if has_type(part, "array"):
            return [make(part.get("items"), index, depth + 1) for index in range(2)]
        if has_type(part, "string"):
            return f"x{next(numbers)}"
        if has_type(part, "integer") or has_type(part, "number"):
            least, most = part.get("minimum", 1), part.get("maximum", math.inf)
            return min(max(least, min(most - 1, 100)) + position, most)  # the two members of a list differ
        if has_type(part, "boolean"):
            return position == 0
        branches = [one for one in (*part.get("anyOf", ()), *part.get("oneOf", ())) if one != {"type": "null"}]
        return make(branches[0], position, depth + 1) if len(branches) == 1 else _UNFORESEEN

    return make(schema, 0, 0)
