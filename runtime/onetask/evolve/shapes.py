"""Holding a skill's examples and field names to a workflow's schemas."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from onetask.errors import BadInput, nearest
from onetask.project.source import Source
from onetask.schema import Schema, faults
from onetask.schema.walk import descend, rebuild

# An example is a fragment, and stands its own words in for real ones.
_NOT_HELD = ("required", "minItems", "minLength", "minProperties", "pattern", "$ref")
_FIELD = re.compile(r"([a-z]\w*(?:(?:\[\w*\])?\.[a-z_]\w*)*)(?:\[\w*\])?(?::\s+(.+))?")


class Shapes:
    def __init__(self, schemas: Sequence[Schema]) -> None:
        """The step's own comes first."""
        parts = [[part for _, part in descend(rebuild(one, _loosened)) if part.get("properties")] for one in schemas]
        self._own, self._objects = next(iter(parts), []), [part for some in parts for part in some]
        self._names = {name for part in self._objects for name in part["properties"]}

    def of_example(self, text: str, language: str) -> list[str]:
        try:
            data = Source(f"example.{language}", text).load()
        except BadInput:
            return [] if "..." in text or "…" in text else [f"it is not valid {language.upper()}"]
        examples = [one for one in (data if isinstance(data, list) else [data]) if isinstance(one, dict)]
        return [objection for one in examples for objection in self._of_object(one)]

    def _of_object(self, data: dict[str, Any]) -> list[str]:
        """By whichever part of a schema it fits best."""
        most = max((len(data.keys() & one["properties"].keys()) for one in self._objects), default=0)
        alike = [one for one in self._objects if len(data.keys() & one["properties"].keys()) == most]
        alike = [one for one in alike if one in self._own] or alike
        if not most:
            return [f"no schema has any of its keys ({', '.join(map(str, data))})"] if data else []
        return min(
            ([f"{fault.message}. {fault.hint}".strip() for fault in faults(data, one)] for one in alike), key=len
        )

    def names_a_field(self, text: str) -> bool:
        """A plain word may be anything, unless a schema has it."""
        found = _FIELD.fullmatch(text)
        head = re.split(r"\W", text)[0]
        return bool(found and (head in self._names or "_" in head or (found[2] and nearest(head, self._names, 0.8))))

    def of_field(self, text: str) -> str | None:
        found = _FIELD.fullmatch(text)
        assert found
        holders = self._objects
        for name in (path := re.sub(r"\[\w*\]", "", found[1]).split(".")):
            known = [key for one in holders for key in one.get("properties", {})]
            if name not in known:
                close = nearest(name, known)
                return f"the schemas have no `{name}` there{f'; the nearest is `{close}`' if close else ''}"
            parts = [one["properties"][name] for one in holders if name in one.get("properties", {})]
            holders = [one.get("items", one) for one in parts if isinstance(one, dict)]
        is_a_value = found[2] and not re.search(r"<.*>|\.\.\.|…", found[2])
        return next(iter(self.of_example(f"{path[-1]}: {found[2]}", "yaml")), None) if is_a_value else None


def _loosened(part: Schema) -> Schema:
    """Without the rules that a template fills in, too."""

    def is_held(key: str, value: Any) -> bool:
        return key not in _NOT_HELD and (key in ("properties", "items") or not re.search(r"\{[{%]", str(value)))

    return {key: value for key, value in part.items() if is_held(key, value)}
