"""Asks for a large table of texts as a list of pairs, which compiles to a far smaller grammar than one key for each."""

from __future__ import annotations

from typing import Any

from onetask.schema.walk import Schema, rebuild

_MOST_KEYS = 24


def with_pairs(schema: Schema) -> Schema:
    """Returns the schema with a list of pairs in place of each large table within it. `as_pairs` reads one back."""
    changed: Schema = rebuild(schema, _pairs_schema)
    return schema if _is_table(schema) else changed


def as_pairs(value: Any, schema: Schema) -> list[tuple[str, Any]] | None:
    """Returns the keys and values of a table that was given as a list of pairs, or None for any other value."""
    if not (isinstance(value, list) and _is_table(schema)):
        return None
    if not all(isinstance(one, dict) and one.keys() == {"key", "value"} for one in value):
        return None
    known = schema["properties"]
    by_case = {key.casefold(): key for key in known}  # the API may change the case of an enum's value
    keys = (str(one["key"]) for one in value)
    return [
        (key if key in known else by_case.get(key.casefold(), key), one["value"])
        for key, one in zip(keys, value, strict=True)
    ]


def _is_table(schema: Schema) -> bool:
    """Whether it is an object with many keys, all of them required and all with the same rule for their text."""
    rules = list(schema.get("properties", {}).values())
    return (
        len(rules) > _MOST_KEYS
        and isinstance(rules[0], dict)
        and rules[0].get("type") == "string"
        and all(rule == rules[0] for rule in rules)
        and set(schema.get("required", ())) == set(schema["properties"])
    )


def _pairs_schema(schema: Schema) -> Schema:
    if not _is_table(schema):
        return schema
    keys = schema["properties"]
    pair = {"key": {"type": "string", "enum": list(keys)}, "value": next(iter(keys.values()))}
    return {
        "type": "array",
        **({"description": schema["description"]} if "description" in schema else {}),
        "minItems": len(keys),
        "maxItems": len(keys),
        "items": {"type": "object", "required": list(pair), "properties": pair},
    }
