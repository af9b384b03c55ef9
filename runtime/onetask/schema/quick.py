"""Seeing at a glance that data fits a plain schema, or that a plain rule is sound.

`jsonschema` is the authority, and explains every fault. But importing it is an eighth of `agents status`, and most
data is valid. So these say True only where it would agree, and False for a fault or for anything unfamiliar.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

_TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}
_TYPES |= {"array": (list,), "object": (dict,), "null": (type(None),)}
_JSON = {kind for kinds in _TYPES.values() for kind in kinds}
REPLY_REQUIRES = "x-reply-requires"  # our own keyword; see workflow/reply_fields.py
_SIZED = {"Length": str, "Items": list, "Properties": dict}


def surely_fits(data: Any, schema: Any) -> bool:
    if not isinstance(schema, dict) or type(data) not in _JSON:
        return schema is True
    return all(key in _RULES and _RULES[key](data, value, schema) for key, value in schema.items())


def is_surely_sound(key: str, value: Any) -> bool:
    """For one keyword of a `shallow` schema."""
    if key == "type":
        names = value if isinstance(value, list) else [value]
        return bool(names) and _are_names(names) and set(names) <= _TYPES.keys()
    if key in ("required", REPLY_REQUIRES):
        return isinstance(value, list) and _are_names(value)
    if key in _SIZES:
        return type(value) is int and value >= 0
    return type(value) in _TAKE.get(key, ()) or (key in ("properties", "$defs") and value == {})


def _are_names(values: list[Any]) -> bool:
    return all(isinstance(one, str) for one in values) and len(set(values)) == len(values)


def _has_type(data: Any, named: Any, schema: Any) -> bool:
    return any(type(data) in _TYPES[name] for name in (named if isinstance(named, list) else [named]))


def _is_among(data: Any, choices: Any, schema: Any) -> bool:
    return not isinstance(data, list | dict) and any(type(one) is type(data) and one == data for one in choices)


def _has_properties(data: Any, known: Any, schema: Any) -> bool:
    return not isinstance(data, dict) or all(surely_fits(data[name], known[name]) for name in data if name in known)


def _has_others(data: Any, other: Any, schema: Any) -> bool:
    known = schema.get("properties", ())
    return not isinstance(data, dict) or all(surely_fits(data[name], other) for name in data if name not in known)


def _size(kind: Any, is_least: bool) -> Callable[[Any, Any, Any], bool]:
    return lambda data, bound, _: type(data) is not kind or (len(data) >= bound if is_least else len(data) <= bound)


_SIZES = {f"{end}{what}": _size(kind, end == "min") for what, kind in _SIZED.items() for end in ("min", "max")}
_RULES: dict[str, Callable[[Any, Any, Any], bool]] = {
    **_SIZES,
    **dict.fromkeys(("description", "title", "default"), lambda data, value, _: True),
    "type": _has_type,
    "enum": _is_among,
    "const": lambda data, value, schema: _is_among(data, [value], schema),
    "properties": _has_properties,
    "additionalProperties": _has_others,
    "required": lambda data, names, _: not isinstance(data, dict) or all(name in data for name in names),
    "items": lambda data, each, _: not isinstance(data, list) or all(surely_fits(one, each) for one in data),
    "minimum": lambda data, bound, _: type(data) not in (int, float) or data >= bound,
    "maximum": lambda data, bound, _: type(data) not in (int, float) or data <= bound,
    "exclusiveMinimum": lambda data, bound, _: type(data) not in (int, float) or data > bound,
}
_TAKE: dict[str, tuple[type, ...]] = {"description": (str,), "title": (str,), "enum": (list,), "items": (bool,)}
_TAKE |= {"additionalProperties": (bool,), "minimum": (int, float), "maximum": (int, float)}
FAMILIAR = {*_RULES, "$defs", REPLY_REQUIRES}
