"""What `jsonschema` finds, in words that a teacher or a model can act on."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry

from onetask.errors import suggest
from onetask.schema import Schema, Violation

KEYWORDS = {
    *Draft202012Validator.VALIDATORS,
    *("$schema", "$id", "$defs", "$comment", "definitions", "title", "description", "default", "examples"),
    *("then", "else", "minContains", "maxContains", "deprecated", "readOnly", "writeOnly"),
}
_KINDS = {"object": "a set of keys", "array": "a list", "string": "text", "integer": "a whole number"}
_KINDS |= {"number": "a number", "boolean": "true or false", "null": "empty"}
_BOUNDS = {
    "minLength": "has {size} characters, and needs at least {bound}",
    "maxLength": "has {size} characters, and may have at most {bound}",
    "minItems": "has {size} items, and needs at least {bound}",
    "maxItems": "has {size} items, and may have at most {bound}",
    "minProperties": "has {size} keys, and needs at least {bound}",
    "minimum": "is {value}, and must be at least {bound}",
    "maximum": "is {value}, and must be at most {bound}",
    "exclusiveMinimum": "is {value}, and must be more than {bound}",
    "const": "is {value}, and must be {bound}",
    "pattern": "is {value}, and must match {bound}",
    "uniqueItems": "has the same item twice",
}


def data_faults(data: Any, schema: Schema) -> list[Violation]:
    # An empty registry: a schema never makes the runtime fetch an address.
    errors = Draft202012Validator(schema, registry=Registry()).iter_errors(data)
    return list(dict.fromkeys(fault for error in errors for fault in _explain(error)))


def schema_faults(schema: Schema) -> list[Violation]:
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA, format_checker=Draft202012Validator.FORMAT_CHECKER)
    return [fault for error in meta.iter_errors(schema) for fault in _explain(error)]


def _explain(error: ValidationError) -> Iterator[Violation]:
    if error.context:
        fitting = [one for one in error.context if one.validator != "type" or one.relative_path]
        yield from _explain(max(fitting or error.context, key=lambda one: len(one.relative_path)))
        return
    where, keyword = tuple(error.absolute_path), str(error.validator)
    value: Any = error.instance
    bound: Any = error.validator_value
    if keyword == "required":
        yield from (Violation(where, f"lacks '{name}'", "Add it.") for name in bound if name not in value)
    elif keyword == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema.get("properties", {})
        yield from (
            Violation((*where, key), "is not a known key", suggest(key, known)) for key in value if key not in known
        )
    elif keyword == "enum":
        hint = 'Put it in quotes: "null".' if value is None and "null" in bound else suggest(value, map(str, bound))
        yield Violation(where, f"cannot be {_brief(value)}", hint)
    elif keyword == "type":
        kinds = " or ".join(_KINDS[kind] for kind in ([bound] if isinstance(bound, str) else bound))
        hint = "Put it in quotes." if kinds == "text" and value is not None else f"Make it {kinds}."
        yield Violation(where, f"must be {kinds}, not {_brief(value)}", hint)
    elif keyword in _BOUNDS:
        size = len(value) if isinstance(value, str | list | dict) else 0
        yield Violation(where, _BOUNDS[keyword].format(size=size, value=_brief(value), bound=_brief(bound)))
    else:
        yield Violation(where, f"breaks the rule '{keyword}: {_brief(bound)}' with {_brief(value)}")


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:57] + "..."
