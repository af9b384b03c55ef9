"""Turning a model's reply into data that fits a schema."""

from __future__ import annotations

import json
import math
import re
from typing import Any

from onetask.project import limits
from onetask.project.files import plain_newlines, storable
from onetask.schema.validate import Fault, faults
from onetask.schema.walk import Schema, target

_FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*)\n```", re.S | re.M)


def read_reply(text: str, schema: Schema) -> tuple[Any, list[Fault]]:
    """The data, or None and what is wrong with the reply."""
    fenced = None if text.lstrip().startswith(("{", "[")) else _FENCED.search(text)
    try:
        data = _tidy(json.loads(fenced[1] if fenced else text, strict=False), [schema], schema, 0)
    except (ValueError, RecursionError) as error:
        return None, [Fault((), f"is not usable JSON ({error})", "Reply with one JSON value and nothing else.")]
    found = faults(data, schema)
    return (None, found) if found else (data, [])


def _tidy(value: Any, schemas: list[Any], root: Schema, depth: int) -> Any:
    """Hold it to what a file can store, and restore the case of enum values, which the API may change."""
    if depth >= limits.YAML_DEPTH or (isinstance(value, list) and len(value) > limits.LIST_ITEMS):
        raise ValueError("it is nested too deeply, or a list is too long")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a number")
    parts = _alternatives(schemas, root)
    if isinstance(value, dict):
        return {
            storable(key): _tidy(inner, [part.get("properties", {}).get(key) for part in parts], root, depth + 1)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [_tidy(inner, [part.get("items") for part in parts], root, depth + 1) for inner in value]
    if not isinstance(value, str):
        return value
    allowed = [one for part in parts for one in (*part.get("enum", ()), part.get("const")) if isinstance(one, str)]
    alike = {one for one in allowed if one.casefold() == value.casefold()}
    return alike.pop() if len(alike) == 1 else plain_newlines(storable(value))


def _alternatives(schemas: list[Any], root: Schema) -> list[Schema]:
    found: list[Schema] = []
    while schemas:
        part = schemas.pop()
        if isinstance(part, dict) and not any(part is seen for seen in found):
            found.append(part)
            schemas += [*part.get("anyOf", ()), *part.get("oneOf", ()), *part.get("allOf", ())]
            schemas += [target(root, part["$ref"])] if "$ref" in part else []
    return found
