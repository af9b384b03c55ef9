"""Turns a model's reply into data that fits a schema. A reply that could be read in two ways is turned down."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from onetask.project import limits
from onetask.project.escapes import is_double_escaped, lost_command
from onetask.project.files import plain_newlines, storable
from onetask.project.json_text import RepeatedKey, parse_json, without_repeats
from onetask.schema.pairs import as_pairs
from onetask.schema.validate import Fault, faults
from onetask.schema.walk import Schema, Where, target

_FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*)\n```", re.S | re.M)
# Any other words after the JSON may take it back, as in "On reflection, this fails."
_COURTESY = re.compile(r"(?i)(?:\s*(?:please |i )?(?:let me know|hope th|feel free)[^\d.!{}\n]{0,80}[.!]?)*\s*")
_ONE_VALUE = "Reply with one JSON value, your final one, and nothing else."
_BACKSLASH = "In JSON, write each backslash of your text as two, or use plain characters such as ½ and √."


def read_reply(text: str, schema: Schema) -> tuple[Any, list[Fault]]:
    """Returns the data, or None and what is wrong with the reply."""
    fenced = None if text.lstrip().startswith(("{", "[")) else _FENCED.search(text)
    if fenced and _may_be_a_draft(fenced, schema):
        return None, [Fault((), "has more than its JSON, so it is unclear what is final", _ONE_VALUE)]
    try:
        written = parse_json(fenced[1] if fenced else text, strict=False)
        data = _tidy(written, [schema], schema, 0)
    except RepeatedKey as error:
        return None, [Fault((), f"gives the key '{error.key}' twice", "Give it once, with all that belongs there.")]
    except (ValueError, RecursionError) as error:
        is_escape = isinstance(error, json.JSONDecodeError) and "escape" in error.msg
        return None, [Fault((), f"is not usable JSON ({error})", _BACKSLASH if is_escape else _ONE_VALUE)]
    found = [*_escape_faults(written, ()), *faults(data, schema)]
    return (None, found) if found else (data, [])


def _may_be_a_draft(fenced: re.Match[str], schema: Schema) -> bool:
    """Whether another answer stands before the fenced one, or anything but a courtesy after it."""
    before, after = fenced.string[: fenced.start()], fenced.string[fenced.end() :]
    keys = "|".join(map(re.escape, schema.get("properties", ()))) or r"\w+"
    return bool(re.search(rf"""[{{,]\s*["'](?:{keys})["']\s*:""", before)) or not _COURTESY.fullmatch(after)


def _escape_faults(value: Any, where: Where) -> Iterator[Fault]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _escape_faults(inner, (*where, step))
    elif isinstance(value, str) and (command := lost_command(value)):
        problem = f"has {command} with one backslash, which JSON reads as the escape {command[:2]} and '{command[2:]}'"
        yield Fault(where, problem, f"{_BACKSLASH} If you did mean that escape, reword what follows it.")
    elif isinstance(value, str) and is_double_escaped(value):
        hint = r"In JSON, write a line break as \n, with one backslash. Put a \n that readers should see in backticks."
        yield Fault(where, r"has \\n for its line breaks, so it would be printed as one line", hint)


def _tidy(value: Any, schemas: list[Any], root: Schema, depth: int) -> Any:
    """Holds the value to what a file can store, and restores the case of enum values, which the API may change."""
    if depth >= limits.YAML_DEPTH or (isinstance(value, list) and len(value) > limits.LIST_ITEMS):
        raise ValueError("it is nested too deeply, or a list is too long")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a number")
    parts = _alternatives(schemas, root)
    for part in parts:
        if (pairs := as_pairs(value, part)) is not None:
            value = without_repeats(pairs)
    if isinstance(value, dict):
        return without_repeats(
            [
                (storable(key), _tidy(inner, [part.get("properties", {}).get(key) for part in parts], root, depth + 1))
                for key, inner in value.items()
            ]
        )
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
