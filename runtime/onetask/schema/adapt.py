"""The schema that a server is sent. The reply is always validated against the whole one."""

from __future__ import annotations

import json
import math
import re

from onetask.schema.pairs import with_pairs
from onetask.schema.walk import Schema, descend, is_a, rebuild, target

_CLAUDE_KEEPS = {"type", "properties", "required", "items", "enum", "const", "anyOf", "allOf", "$ref", "$defs"}
_CLAUDE_KEEPS |= {"definitions", "description", "title"}
_SAYS_NOTHING = {"$schema", "$id", "$comment", "additionalProperties"}
_MOST_OPTIONAL, _MOST_UNIONS = 24, 16
_SIZES = ("minLength", "maxLength", "minItems", "maxItems")
_LONGEST_IN_A_GRAMMAR = 1000  # llama.cpp unrolls a bound into that many rules, and refuses large ones


def for_claude(schema: Schema) -> Schema | None:
    """What structured outputs accept, with each dropped rule noted in its description. None if it cannot be said."""
    reduced: Schema = rebuild(with_pairs(schema), _reduce)
    parts = [part for _, part in descend(reduced)]
    optional = sum(len(part.get("properties", {}).keys() - set(part.get("required", ()))) for part in parts)
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    too_open = any(_is_open(part) or _has_compound_values(part) for _, part in descend(schema)) or _recurses(
        schema, schema, ()
    )
    return None if too_open or optional > _MOST_OPTIONAL or unions > _MOST_UNIONS else reduced


def _reduce(part: Schema) -> Schema:
    if "oneOf" in part and "anyOf" not in part:
        part["anyOf"] = part.pop("oneOf")
    kept = {key: value for key, value in part.items() if key in _CLAUDE_KEEPS}
    dropped = {key: value for key, value in part.items() if key not in _CLAUDE_KEEPS | _SAYS_NOTHING}
    if dropped.get("minItems") == 1:  # the only bound that the API takes
        kept["minItems"] = dropped.pop("minItems")
    if dropped:
        kept["description"] = f"{kept.get('description', '')} {json.dumps(dropped, ensure_ascii=False)}".strip()
    if "anyOf" in kept and "type" in kept:  # the API takes only one of the two
        beside: Schema = {key: kept.pop(key) for key in ("type", "items", "minItems") if key in kept}
        kept["anyOf"] = [_with_type(branch, beside) for branch in kept["anyOf"]]
    elif is_a(part, "object"):
        kept = {"type": "object", **kept, "additionalProperties": False}
    return kept


def _with_type(branch: Schema | bool, beside: Schema) -> Schema | bool:
    """Returns a branch of `anyOf` with the type that stood beside the `anyOf`, unless it has its own."""
    if not isinstance(branch, dict) or "$ref" in branch or "anyOf" in branch:
        return branch
    return {**beside, **branch} if branch.get("type", beside["type"]) == beside["type"] else branch


def _has_compound_values(part: Schema) -> bool:
    """True for an `enum` or `const` of objects or lists, which the API refuses."""
    return any(isinstance(value, dict | list) for value in (*part.get("enum", ()), part.get("const")))


def _is_open(part: Schema) -> bool:
    """A free-form map, list or value: closing it, as the API demands, would leave the model nothing to say."""
    if is_a(part, "object"):
        is_map = isinstance(part.get("additionalProperties"), dict) or "patternProperties" in part
        return is_map or bool(part.keys() & {"allOf", "anyOf", "oneOf"}) or not part.get("properties")
    if is_a(part, "array"):
        return not isinstance(part.get("items"), dict) or "prefixItems" in part
    return not part.keys() & {"type", "enum", "const", "anyOf", "oneOf", "$ref"}


def _recurses(schema: Schema, root: Schema, trail: tuple[str, ...]) -> bool:
    references = {part["$ref"] for _, part in descend(schema) if "$ref" in part}
    return any(ref in trail or _recurses(target(root, ref), root, (*trail, ref)) for ref in references)


def for_grammar(schema: Schema) -> Schema:
    """For a server that compiles the schema into a grammar."""

    def loosen(part: Schema) -> Schema:
        bounds = [key for key in _SIZES if part.get(key, 0) > _LONGEST_IN_A_GRAMMAR]
        is_anchored = re.fullmatch(r"\^.*\$", part.get("pattern", "^$"))  # llama.cpp takes no other kind
        dropped = (*bounds, "uniqueItems", *(() if is_anchored else ("pattern",)))
        return {key: value for key, value in part.items() if key not in dropped}

    loosened: Schema = rebuild(schema, loosen)
    return loosened


def tighten(schema: Schema, longest: int) -> Schema:
    """A narrower schema, for a model that fills whatever room it has: short text, few items, ids in their order."""

    def narrow(part: Schema) -> Schema:
        if is_a(part, "string") and not part.keys() & {"enum", "const", "pattern"}:
            part["maxLength"] = max(part.get("minLength", 0), min(part.get("maxLength", longest), longest))
        if part.get("type") == "number" and math.ceil(part.get("minimum", 1)) <= part.get("maximum", 0):
            part["type"] = "integer"  # a grammar can bound only whole numbers
        if is_a(part, "array") and isinstance(items := part.get("items"), dict):
            count = part["maxItems"] = min(part.get("maxItems", math.inf), max(part.get("minItems", 0), 1))
            ids = items.get("properties", {}).get("id", {}).get("enum", [])
            if 0 < count <= len(ids):
                each = [{**items, "properties": {**items["properties"], "id": {"const": one}}} for one in ids[:count]]
                return {"type": "array", "prefixItems": each}
        return part

    tightened: Schema = rebuild(schema, narrow)
    return tightened
