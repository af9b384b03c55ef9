"""Rewrites an MCP tool's schema as a plain object, since the APIs refuse a union or a `$ref` at the top."""

from __future__ import annotations

import json
from typing import Any

from onetask.schema.walk import Schema, target

_COMBINING = ("$ref", "allOf", "anyOf", "oneOf")


def as_plain_object(schema: Schema) -> Schema:
    """Returns a schema with the arguments of every branch. The server still checks a call against its own."""
    properties, required = _arguments(schema, schema, ())
    plain = {key: value for key, value in schema.items() if key not in _COMBINING}
    if len(plain) < len(schema):
        plain |= {"properties": properties, "required": required}
        # The rules that tell the branches apart can only be said in the description.
        if unions := {key: schema[key] for key in ("anyOf", "oneOf") if key in schema}:
            plain["description"] = f"{plain.get('description', '')} {json.dumps(unions, ensure_ascii=False)}".strip()
    return {"properties": {}, **plain, "type": "object"}


def _arguments(part: Any, root: Schema, followed: tuple[str, ...]) -> tuple[Schema, list[str]]:
    """Returns the properties that this part of a schema may have, and the names that it always requires."""
    if not isinstance(part, dict):
        return {}, []
    found = [(part.get("properties") or {}, _listed(part, "required"))]
    if isinstance(reference := part.get("$ref"), str) and reference not in followed:
        found.append(_arguments(target(root, reference), root, (*followed, reference)))
    found += [_arguments(one, root, followed) for one in _listed(part, "allOf")]
    for key in ("anyOf", "oneOf"):
        if branches := [_arguments(one, root, followed) for one in _listed(part, key)]:
            in_all = [name for name in branches[0][1] if all(name in names for _, names in branches)]
            found.append((_merged([properties for properties, _ in branches], "anyOf"), in_all))
    required = dict.fromkeys(name for _, names in found for name in names)
    return _merged([properties for properties, _ in found], "allOf"), list(required)


def _merged(groups: list[Schema], keyword: str) -> Schema:
    """Returns the properties of all the groups. Where they differ on one, its forms are joined by the keyword."""
    forms: dict[str, list[Any]] = {}
    for name, form in (pair for group in groups for pair in group.items()):
        if form not in forms.setdefault(name, []):
            forms[name].append(form)
    return {name: each[0] if len(each) == 1 else {keyword: each} for name, each in forms.items()}


def _listed(part: Schema, key: str) -> list[Any]:
    return part[key] if isinstance(part.get(key), list) else []
