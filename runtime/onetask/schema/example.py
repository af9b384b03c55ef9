"""Data in the shape of a schema, so that a workflow can be rehearsed before any of its files exist."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from onetask.schema.walk import Schema, is_a, target


class Anything(Exception):
    """The schema leaves its shape open, so nothing can be concluded from an example."""


def example(schema: Schema, numbers: Iterator[int]) -> Any:
    """Every property is present and every list has two members. No two texts are alike, as `numbers` counts them."""

    def make(part: Any, position: int, depth: int) -> Any:
        if not isinstance(part, dict) or depth > 12:
            raise Anything
        if "const" in part or part.get("enum"):
            return (
                part["const"]
                if "const" in part
                else next(itertools.islice(itertools.cycle(part["enum"]), position, None))
            )
        if "$ref" in part:
            return make(target(schema, part["$ref"]), position, depth + 1)
        if is_a(part, "object") and part.get("properties") and not part.get("additionalProperties"):
            return {name: make(inner, position, depth + 1) for name, inner in part["properties"].items()}
        if is_a(part, "array"):
            return [make(part.get("items"), index, depth + 1) for index in range(2)]
        if is_a(part, "string"):
            return f"x{next(numbers)}"
        if is_a(part, "integer") or is_a(part, "number"):
            return next(numbers) + 1
        if is_a(part, "boolean"):
            return True
        raise Anything

    return make(schema, 0, 0)
