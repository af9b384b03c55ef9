"""Validates data against a JSON Schema, and checks that a schema is itself sound.

`jsonschema-rs` does the validating. This module words what it finds so that a teacher or a model can act on it.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial, reduce
from operator import getitem
from typing import Any
from urllib.parse import quote

from jsonschema_rs import Draft202012Validator, FancyRegexOptions, ValidationError

from onetask.errors import nearest, suggest
from onetask.project.files import storable

Schema = dict[str, Any]
Where = tuple[str | int, ...]  # the keys and indexes that lead to a value
COUNT: Schema = {"type": "integer", "minimum": 1}

# The keywords whose value is one schema, a list of schemas, or a map from names to schemas.
_HOLD_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_HOLD_A_LIST = ("anyOf", "allOf", "oneOf", "prefixItems")
_HOLD_A_MAP = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_KEYWORDS = {
    *(*_HOLD_ONE, *_HOLD_A_LIST, *_HOLD_A_MAP, "unevaluatedItems", "unevaluatedProperties"),
    *("type", "enum", "const", "required", "dependentRequired", "pattern", "format", "uniqueItems", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"),
    *("minProperties", "maxProperties", "minContains", "maxContains", "$ref", "$dynamicRef", "$schema", "$id"),
    *("$comment", "title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"),
}
# These can hold a pattern or a reference that passes the metaschema, but that the library cannot use.
_CHECKED_BY_COMPILING = {"patternProperties", "$dynamicRef", "$anchor", "unevaluatedItems", "unevaluatedProperties"}
_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a set of keys",
    "null": "empty",
}
_MESSAGES = {
    "minLength": "has {size} characters, and needs at least {rule}",
    "maxLength": "has {size} characters, and may have at most {rule}",
    "minItems": "has {size} items, and needs at least {rule}",
    "maxItems": "has {size} items, and may have at most {rule}",
    "minProperties": "has {size} keys, and needs at least {rule}",
    "minimum": "is {value}, and must be at least {rule}",
    "maximum": "is {value}, and must be at most {rule}",
    "exclusiveMinimum": "is {value}, and must be more than {rule}",
    "const": "is {value}, and must be {rule}",
    "pattern": "is {value}, and must match {rule}",
    "uniqueItems": "has the same item twice",
    "falseSchema": "is not allowed",
}


@dataclass(frozen=True)
class Violation:
    """One thing that is wrong with some data, or with a schema."""

    where: Where
    problem: str
    hint: str = ""

    @property
    def message(self) -> str:
        """The problem with its place in front, such as "units[2].title must be text"."""
        place = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.where)
        return f"{place.lstrip('.') or 'it'} {self.problem}"


def object_schema(*required: str, **properties: Schema) -> Schema:
    """Returns the schema of an object that may have these properties and no others."""
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def rows_schema(**fields: Schema) -> Schema:
    """Returns the schema of a list of objects, each of which has all of these fields and no others."""
    return {"type": "array", "items": object_schema(*fields, **fields)}


def has_type(schema: Schema, name: str) -> bool:
    """True if the schema allows that type. With no `type`, `properties` implies an object and `items` a list."""
    declared = schema.get("type")
    if declared is None:
        return {"object": "properties", "array": "items"}.get(name) in schema
    return name in declared if isinstance(declared, list) else bool(declared == name)


def subschemas(schema: Any, where: Where = ()) -> Iterator[tuple[Where, Schema]]:
    """Yields the schema and every schema inside it, each with its place."""
    if not isinstance(schema, dict):
        return
    yield where, schema
    for key, value in schema.items():
        if key in _HOLD_ONE:
            yield from subschemas(value, (*where, key))
        elif key in _HOLD_A_LIST and isinstance(value, list):
            for index, child in enumerate(value):
                yield from subschemas(child, (*where, key, index))
        elif key in _HOLD_A_MAP and isinstance(value, dict):
            for name, child in value.items():
                yield from subschemas(child, (*where, key, name))


def map_subschemas(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """Returns a copy with `change` applied to every schema inside it, the innermost first."""
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for key, value in schema.items():
        if key in _HOLD_ONE:
            copy[key] = map_subschemas(value, change)
        elif key in _HOLD_A_LIST:
            copy[key] = [map_subschemas(child, change) for child in value]
        elif key in _HOLD_A_MAP:
            copy[key] = {name: map_subschemas(child, change) for name, child in value.items()}
    return change(copy)


def resolve_ref(root: Schema, reference: str) -> Any:
    """Returns what a `$ref` points at within the same schema, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    found: Any = root
    for step in reference.split("/")[1:]:
        found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    return found


def find_violations(data: Any, schema: Schema) -> list[Violation]:
    """Returns each way in which the data does not fit the schema. The schema must have passed `check_schema`."""
    return compile_schema(schema)(data)


def compile_schema(schema: Schema) -> Callable[[Any], list[Violation]]:
    """Returns `find_violations` for one schema, for a caller that validates many values against it."""
    return partial(_validate, _validator(json.dumps(schema)), schema)


class _PythonPattern:
    """The `pattern` keyword, matched by Python's `re`. In the library's own dialect, `\\w` would not match é."""

    def __init__(self, parent_schema: Schema, value: str, schema_path: list[str | int]) -> None:
        self._pattern = value

    def validate(self, instance: Any) -> None:
        if isinstance(instance, str) and not re.search(self._pattern, instance):
            raise ValueError(self._pattern)


@lru_cache(maxsize=16)  # most filled-in schemas are used once, and a compiled one is large
def _validator(schema_json: str) -> Draft202012Validator:
    """Compiles a schema. It is offline, so a `$ref` never makes the runtime fetch an address or read a file."""

    def with_local_references(part: Schema) -> Schema:
        part.pop("$id", None)  # every reference starts from the root
        return {**part, "$ref": quote(part["$ref"], safe="#/$")} if "$ref" in part else part

    return Draft202012Validator(
        map_subschemas(json.loads(schema_json), with_local_references),
        offline=True,
        keywords={"pattern": _PythonPattern},
        pattern_options=FancyRegexOptions(syntax="engine"),
    )


def _validate(validator: Draft202012Validator, schema: Schema, data: Any) -> list[Violation]:
    try:
        errors = list(validator.iter_errors(data))
    except ValueError:  # the library takes only plain JSON: no lone surrogate, and no subclass of str or float
        try:
            plain = json.loads(storable(json.dumps(data, ensure_ascii=False, default=str)))
            errors = list(validator.iter_errors(plain))
        except (ValueError, RecursionError):
            return [Violation((), "is nested too deeply", "Simplify it.")]
    return list(dict.fromkeys(violation for error in errors for violation in _explain(error, schema)))


def _explain(error: ValidationError, schema: Schema) -> Iterator[Violation]:
    where, value = tuple(error.instance_path), error.instance
    keyword, rule, details = error.kind.name, error.kind.value, error.kind.as_dict()
    if branch_errors := [one for branch in details.get("context", ()) for one in branch]:
        # Of the branches of an `anyOf` or `oneOf`, the value most likely meant the one that it fits the deepest.
        fitting = [one for one in branch_errors if one.kind.name != "type" or one.instance_path != error.instance_path]
        yield from _explain(max(fitting or branch_errors, key=lambda one: len(one.instance_path)), schema)
    elif keyword == "propertyNames":
        key = details["error"].instance
        yield from (replace(one, where=(*where, key)) for one in _explain(details["error"], schema))
    elif keyword == "required":
        yield Violation(where, f"lacks '{rule}'", "Add it.")
    elif keyword == "additionalProperties":
        known = _look_up(schema, [*error.schema_path[:-1], "properties"]) or {}
        yield from (Violation((*where, key), "is not a known key", suggest(key, known)) for key in rule)
    elif keyword == "enum":
        hint = 'Put it in quotes: "null".' if value is None and "null" in rule else suggest(value, map(str, rule))
        yield Violation(where, f"cannot be {_shorten(value)}", hint)
    elif keyword == "type":
        wanted = " or ".join(words for name, words in _TYPE_WORDS.items() if name in rule)
        hint = "Put it in quotes." if wanted == "text" and value is not None else f"Make it {wanted}."
        yield Violation(where, f"must be {wanted}, not {_shorten(value)}", hint)
    else:
        if "message" in details:  # from _PythonPattern
            keyword, rule = "pattern", details["message"]
        elif keyword in ("contains", "oneOf", "unevaluatedItems", "unevaluatedProperties"):
            rule = _look_up(schema, error.schema_path)
        message = _MESSAGES.get(keyword, "breaks the rule '{keyword}: {rule}' with {value}")
        size = len(value) if isinstance(value, str | list | dict) else 0
        yield Violation(where, message.format(keyword=keyword, size=size, value=_shorten(value), rule=_shorten(rule)))


def _look_up(schema: Any, path: list[str | int]) -> Any:
    with suppress(LookupError, TypeError):
        return reduce(getitem, path, schema)
    return None


def _shorten(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:57] + "..."


def check_schema(schema: Any, templated: bool = False) -> list[Violation]:
    """Returns what is wrong with a schema. A misspelt keyword counts, since it would silently check nothing.

    With `templated`, values that hold a template are not judged, since they have yet to be filled in.
    """
    if not isinstance(schema, dict):
        return [Violation((), "is not a JSON Schema", "Begin with 'type: object'.")]
    found = [one for one in _validate(_metaschema(), {}, schema) if not (templated and "{{" in one.problem)]
    parts = dict(subschemas(schema))
    for where, part in parts.items():
        found += [Violation((*where, key), problem, hint) for key, problem, hint in _likely_mistakes(part, schema)]
    may_not_compile = any(part.keys() & _CHECKED_BY_COMPILING for part in parts.values())
    if may_not_compile and not found and not (templated and "{{" in json.dumps(schema)):
        try:
            _validator(json.dumps(schema))
        except ValidationError as error:
            return [Violation(tuple(error.instance_path), f"cannot be used: {error.message}", "Rewrite that rule.")]
    return list(dict.fromkeys(found))


@cache
def _metaschema() -> Draft202012Validator:
    """Returns a validator of schemas. The library has the metaschema built in."""
    formats = {"regex": _is_regex, "uri": lambda text: True, "uri-reference": lambda text: True}
    reference = {"$ref": "https://json-schema.org/draft/2020-12/schema"}
    return Draft202012Validator(reference, offline=True, validate_formats=True, formats=formats)


def _is_regex(text: str) -> bool:
    with suppress(re.error):
        return bool(re.compile(text))
    return False


def _likely_mistakes(part: Schema, root: Schema) -> Iterator[tuple[str, str, str]]:
    """Yields the keyword, problem and hint for what is valid JSON Schema, but cannot be what its author meant."""
    for key in (key for key in part if key not in _KEYWORDS and not key.startswith("x-")):
        if close := nearest(key, _KEYWORDS, 0.75):
            yield key, "is not a JSON Schema keyword", f"Did you mean '{close}'?"
        elif isinstance(part[key], dict) and "type" in part[key]:
            yield key, "is not a JSON Schema keyword", "Put an object's fields under 'properties'."
    if isinstance(part.get("$ref"), str) and not _ref_resolves(part, root):
        yield "$ref", "leads nowhere in this file", "Use '#/$defs/NAME', and define NAME."
    known, required = part.get("properties"), part.get("required")
    if known and isinstance(known, dict) and isinstance(required, list):
        for name in (name for name in required if str(name) not in known):
            if part.get("additionalProperties") is False or nearest(name, known, 0.75):
                yield "required", f"names '{name}', which is no property", suggest(name, known)
    for least, most in (("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")):
        low, high = part.get(least), part.get(most)
        if isinstance(low, int | float) and isinstance(high, int | float) and low > high:
            yield most, f"is {high}, under the {least} of {low}, so nothing can fit", "Change one of them."


def _ref_resolves(part: Any, root: Schema) -> bool:
    seen = set()
    while isinstance(part, dict) and isinstance(part.get("$ref"), str) and part["$ref"] not in seen:
        seen.add(part["$ref"])
        part = resolve_ref(root, part["$ref"])
    return isinstance(part, bool) or (isinstance(part, dict) and "$ref" not in part)


_COMBINING = {"allOf", "anyOf", "oneOf", "patternProperties", "then"}
_ANYTHING = {"x0": "x0"}  # stands for whatever a schema leaves open


def example_data(schema: Schema, numbers: Iterator[int]) -> Any:
    """Returns data in the shape of a schema, so that a workflow can be tried out before any of its files exist.

    Every property is present, and every list has two members. Each text is "x" and the next of `numbers`.
    """

    def make(part: Any, position: int, depth: int) -> Any:
        if not isinstance(part, dict) or depth > 8:
            return _ANYTHING
        if choices := [part["const"]] if "const" in part else part.get("enum"):
            return choices[position % len(choices)]
        if "$ref" in part:
            return make(resolve_ref(schema, part["$ref"]), position, depth + 1)
        if has_type(part, "object"):
            is_open = not part.get("properties") or part.get("additionalProperties") or part.keys() & _COMBINING
            made = {name: make(inner, position, depth + 1) for name, inner in part.get("properties", {}).items()}
            return {**(_ANYTHING if is_open else {}), **made}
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
        return make(branches[0], position, depth + 1) if len(branches) == 1 else _ANYTHING

    return make(schema, 0, 0)
