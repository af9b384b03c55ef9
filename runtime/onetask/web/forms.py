"""A form for a file's data, made from its step's schema and checks.

The page carries the data that it was drawn from, and typed values are laid over that. So a field that the form does not
show is kept, and so is what was typed on a page that has gone stale.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from werkzeug.datastructures import MultiDict

from onetask.errors import BadInput
from onetask.project.files import storable, unix_newlines
from onetask.workflow.expand import Unit

Where = tuple[str | int, ...]
_LONGEST_LINE = 130


@dataclass
class Field:
    kind: str  # group, list, line, text, number, switch, choice, choices or pick
    name: str
    where: Where
    label: str
    value: Any
    schema: dict[str, Any]
    members: list[Field] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)  # each value by its text
    is_spare: bool = False  # its group may do without it, or has no place for it
    pick: Field | None = None  # of a list: the field beside it, whose value is one of its members

    @property
    def text(self) -> str:
        return _text(self.value)

    def plainly(self, message: str) -> str:
        """A check's words about this field, less the path that its label stands in for."""
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.where).lstrip(".")
        rest = message.removeprefix(f"{path} ")
        return re.sub(
            r"^has 0 characters.*", "is empty", re.sub(r", and must match .*", ", which is not in the right form", rest)
        )


class Form:
    def __init__(self, data: Any, unit: Unit | None) -> None:
        self.data, self._unit = data, unit
        settings = [check.settings for check in (unit.checks if unit else ()) if check.kind == "resolve"]
        self._picks = {
            (one.get("each", ""), one["among"][1:]): one["field"] for one in settings if isinstance(one["among"], str)
        }
        self._draw()

    @property
    def carried(self) -> str:
        return json.dumps(self.data)

    def leaves(self) -> list[Field]:
        return [one for one in _within(self.root) if one.kind not in ("group", "list")]

    def take(self, posted: MultiDict[str, str], action: str) -> str | None:
        """Lay what was typed over the data, and add or remove a member. Returns the field to go on at."""
        for one in self.leaves():
            if one.kind != "pick" and (value := _typed(one, posted)) != one.value:
                self._set(one.where, value)
                if value == "" and one.is_spare:
                    del self._get(one.where[:-1])[one.where[-1]]
        for one in _within(self.root):
            if one.pick and (chosen := posted.get(one.pick.name)) in [member.name for member in one.members]:
                self._set(one.pick.where, self._get(next(m.where for m in one.members if m.name == chosen)))
        verb, _, name = action.partition(" ")
        target = next((one for one in _within(self.root) if one.name == name), None)
        focus = None
        if verb == "add" and target and target.kind == "list":
            members = self._get(target.where) or []
            self._set(target.where, [*members, _blank(target.schema.get("items") or _like(members), members)])
            focus = f"{name}-{len(members)}"
        elif verb == "remove" and target and target.where and isinstance(target.where[-1], int):
            del self._get(target.where[:-1])[target.where[-1]]
            focus = name.rpartition("-")[0]
        self._draw()
        begun = next((one for one in _within(self.root) if one.name == focus), None)
        return next((one.name for one in _within(begun) if one.kind not in ("group", "list")), focus) if begun else None

    def offered(self, one: Field) -> dict[str, Any]:
        """Its choices, less ids that stand for nothing."""
        held = map(_text, one.value or ()) if one.kind == "choices" else [one.text]
        real = {text for text in one.choices if self.meaning(text) != text}
        wanted = {*real, *held} if real else one.choices
        return {text: value for text, value in one.choices.items() if text in wanted}

    def meaning(self, choice: str) -> str:
        """An id is shown with the words that it stands for, in this file or in one that its writer reads."""
        sources = [self.data]
        for shown in self._unit.reads if self._unit else ():
            with suppress(BadInput):
                sources += [shown.content.data] if shown.content.text else []
        lists = (one for data in sources if isinstance(data, dict) for one in data.values() if isinstance(one, list))
        named = (one for members in lists for one in members if isinstance(one, dict) and one.get("id") == choice)
        words = next((one.get("statement") or one.get("title") for one in named), None)
        return f"{choice}: {words}" if words else choice

    def _draw(self) -> None:
        self.root = self._field("f", (), "", self.data, (self._unit and self._unit.schema) or {})

    def _field(self, name: str, where: Where, label: str, value: Any, schema: Any) -> Field:
        schema = schema if isinstance(schema, dict) else {}
        made = Field(_kind(value, schema), name, where, str(schema.get("title") or label), value, schema)
        if made.kind == "group":
            made.members = self._members(made)
        elif made.kind == "list":
            one = made.label.removesuffix("s") if not made.label.endswith(("ss", "us")) else made.label
            for index, member in enumerate(value or ()):
                made.members.append(self._field(f"{name}-{index}", (*where, index), one, member, schema.get("items")))
                made.members[-1].label += f" {index + 1}"
        elif made.kind in ("choice", "choices"):
            listed = [*schema["items"]["enum"], *(value or ())] if made.kind == "choices" else [*schema["enum"], value]
            made.choices = {_text(one): one for one in listed}
        return made

    def _members(self, group: Field) -> list[Field]:
        value, known, members = group.value or {}, group.schema.get("properties", {}), {}
        for index, key in enumerate(dict.fromkeys([*value, *known])):
            rule = known.get(key) if isinstance(known.get(key), dict) else {}
            is_unused = (
                key not in value and key not in group.schema.get("required", ()) and _kind(None, rule) == "group"
            )
            if not is_unused and not (key == "id" and value.get(key) in rule.get("enum", ())):
                label = key.replace("_", " ").capitalize()
                members[key] = self._field(f"{group.name}-{index}", (*group.where, key), label, value.get(key), rule)
                members[key].is_spare = bool(known) and key not in group.schema.get("required", ())
        each = ".".join(step for step in group.where if isinstance(step, str))
        for key, among in members.items():
            pick = members.get(self._picks.get((each, key), ""))
            if (
                pick
                and pick.kind in ("line", "text", "number")
                and all(m.kind != "group" for m in among.members)
                and among.kind == "list"
            ):
                among.pick, pick.kind = pick, "pick"
        return list(members.values())

    def _get(self, where: Where) -> Any:
        value = self.data
        for step in where:
            value = value.get(step) if isinstance(value, dict) else value[step] if value else None
        return value

    def _set(self, where: Where, value: Any) -> None:
        if not where:
            self.data = value
            return
        if self._get(where[:-1]) is None:
            self._set(where[:-1], {})
        self._get(where[:-1])[where[-1]] = value


def _within(one: Field) -> Iterator[Field]:
    yield one
    for member in one.members:
        yield from _within(member)


def _text(value: Any) -> str:
    return "" if value is None else str(value)


def _type(schema: dict[str, Any]) -> str:
    given = schema.get("type", "string")
    return str(given[0] if isinstance(given, list) else given)


def _kind(value: Any, schema: dict[str, Any]) -> str:
    """What the file holds comes before what the schema wants, so that nothing in it is hidden."""
    kind = _type(schema) if value is None else _type(_like([value]))
    if kind == "array":
        is_set = isinstance(schema.get("items"), dict) and "enum" in schema["items"]
        return "choices" if is_set and not any(isinstance(one, dict | list) for one in value or ()) else "list"
    if kind in ("object", "boolean"):
        return "group" if kind == "object" else "switch"
    if "enum" in schema:
        return "choice"
    if (_type(schema) if "type" in schema else kind) in ("integer", "number"):
        return "number"
    longest = max(len(_text(value)), schema.get("maxLength", 0) // 3)
    return "text" if longest > _LONGEST_LINE or re.search("[\r\n]", _text(value)) else "line"


def _typed(one: Field, posted: MultiDict[str, str]) -> Any:
    """The field's own value, exactly, unless it was changed."""
    if one.kind == "switch":
        return one.value if (one.name in posted) == bool(one.value) else one.name in posted
    if one.kind == "choices":
        ticked = [value for text, value in one.choices.items() if text in posted.getlist(one.name)]
        return one.value if set(map(_text, ticked)) == set(map(_text, one.value or ())) else ticked
    text = unix_newlines(storable(posted.get(one.name, one.text))).rstrip()
    if text == unix_newlines(one.text).rstrip() and not (
        text and one.schema.get("type") == "string" and _is_number(one.value)
    ):
        return one.value
    if one.kind == "number" and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", text.strip()):
        return float(text) if "." in text else int(text)
    return one.choices.get(text, text)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _like(members: list[Any]) -> dict[str, Any]:
    """A schema for one more like the last."""
    last = members[-1] if members else ""
    if isinstance(last, dict):
        return {
            "type": "object",
            "properties": {key: _like([one]) for key, one in last.items()},
            "required": list(last),
        }
    return {"type": {list: "array", bool: "boolean", int: "number", float: "number"}.get(type(last), "string")}


def _blank(schema: Any, fellows: list[Any]) -> Any:
    """An empty member, with the first id that its fellows have not taken."""
    schema = schema if isinstance(schema, dict) else {}
    if _type(schema) == "object":
        known = schema.get("properties", {})
        made = {key: _blank(rule, []) for key, rule in known.items() if key in schema.get("required", ())}
        taken = [one.get("id") for one in fellows if isinstance(one, dict)]
        free = [one for one in known.get("id", {}).get("enum", ()) if one not in taken]
        return made | ({"id": free[0]} if free else {})
    if _type(schema) == "array":
        count = 0 if _kind(None, schema) == "choices" else schema.get("minItems", 0)
        return [_blank(schema.get("items"), []) for _ in range(count)]
    return False if _type(schema) == "boolean" else ""
