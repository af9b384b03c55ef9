"""Data in the shape of a schema, so that a workflow can be rehearsed before any of its files exist."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from onetask.schema.walk import Schema, is_a, target

_COMBINING = {"allOf", "anyOf", "oneOf", "patternProperties", "then"}
_UNFORESEEN = {"x0": "x0"}  # stands for whatever a schema leaves open


def example(schema: Schema, numbers: Iterator[int]) -> Any:
    """Every property is present and every list has two members. Each text is x and the next of `numbers`."""

    def make(part: Any, position: int, depth: int) -> Any:
        if not isinstance(part, dict) or depth > 8:
            return _UNFORESEEN
        if choices := [part["const"]] if "const" in part else part.get("enum"):
            return choices[position % len(choices)]
        if "$ref" in part:
            return make(target(schema, part["$ref"]), position, depth + 1)
        if is_a(part, "object"):
            is_open = not part.get("properties") or part.get("additionalProperties") or part.keys() & _COMBINING
            made = {name: make(inner, position, depth + 1) for name, inner in part.get("properties", {}).items()}
            return {**(_UNFORESEEN if is_open else {}), **made}
        if is_a(part, "array"):
            return [make(part.get("items"), index, depth + 1) for index in range(2)]
        if is_a(part, "string"):
            return f"x{next(numbers)}"
        if is_a(part, "integer") or is_a(part, "number"):
            least, most = part.get("minimum", 1), part.get("maximum", math.inf)
            return min(max(least, min(most - 1, 100)) + position, most)  # the two members of a list differ
        if is_a(part, "boolean"):
            return position == 0
        branches = [one for one in (*part.get("anyOf", ()), *part.get("oneOf", ())) if one != {"type": "null"}]
        return make(branches[0], position, depth + 1) if len(branches) == 1 else _UNFORESEEN

    return make(schema, 0, 0)
