"""Makes a form for a file's data, from the schema and the checks of the step that writes it.

The page carries the data that it was drawn from, and typed values are laid over that. So a field that the form does not
show is kept, and so is what was typed on a page that has gone stale.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from werkzeug.datastructures import MultiDict

from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.project.files import storable, unix_newlines
from onetask.workflow.expand import Unit

Where = tuple[str | int, ...]  # The keys and indexes that lead to a value in the data.
_MAX_LINE_LENGTH = 130  # A longer text is edited in a box of several lines.
_JSON_TYPES = {list: "array", bool: "boolean", int: "number", float: "number"}


@dataclass
class Field:
    """A part of a form. Its kind is group, list, line, text, number, switch, choice, choices or pick.

    A pick, such as a question's answer, holds one of the members of a list beside it. It is drawn as radio buttons.
    """

    kind: str
    name: str
    where: Where
    label: str
    value: Any
    schema: dict[str, Any]
    members: list[Self] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)  # Each value that may be chosen, by its text.
    is_optional: bool = False  # Its group's schema does not require it.
    pick: Self | None = None  # For a list, the field that picks one of its members.

    @property
    def text(self) -> str:
        return _text(self.value)

    def walk(self) -> Iterator[Self]:
        """Yield this field and all that it holds, in the order of the page."""
        yield self
        for member in self.members:
            yield from member.walk()

    def leaves(self) -> list[Self]:
        return [one for one in self.walk() if one.kind not in ("group", "list")]

    def reword(self, message: str) -> str:
        """Reword a check's message about this field, for a reader who sees its label and knows no patterns."""
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.where).lstrip(".")
        message = re.sub(r", and must match .*", ", which is not in the right form", message.removeprefix(f"{path} "))
        return "is empty" if message.startswith("has 0 characters") else message


class Form:
    def __init__(self, data: Any, unit: Unit | None) -> None:
        self.data, self._unit = data, unit
        settings = [check.settings for check in (unit.checks if unit else ()) if check.kind == "resolve"]
        # The key of each pick, by the path of its group and the key of the list that it picks from.
        self._picks = {
            (one.get("each", ""), one["among"][1:]): one["field"] for one in settings if isinstance(one["among"], str)
        }
        self.root = self._build_root()

    @property
    def data_as_json(self) -> str:
        return json.dumps(self.data)

    def apply(self, posted: MultiDict[str, str], action: str) -> str | None:
        """Lay what was typed over the data, and then add or remove a member. Return the name of the field to focus."""
        for leaf in self.root.leaves():
            if leaf.kind != "pick" and (value := _posted_value(leaf, posted)) != leaf.value:
                self._set(leaf.where, value)
                if value == "" and leaf.is_optional:
                    self._delete(leaf.where)
        for among in self.root.walk():
            for member in among.members:
                if among.pick and member.name == posted.get(among.pick.name):
                    self._set(among.pick.where, self._get(member.where))
        focus = self._add_or_remove(action)
        self.root = self._build_root()
        if (focused := self._find(focus)) is None:
            return None
        return next((leaf.name for leaf in focused.leaves()), focus)

    def field_at(self, draft: Content, line: int | None) -> Field | None:
        """Return the field whose value is on this line of the draft."""
        starts = [(draft.line(leaf.where) or 0, leaf) for leaf in self.root.leaves()]
        above = [(start, leaf) for start, leaf in starts if line is not None and start <= line]
        return max(above, key=lambda pair: pair[0])[1] if above else None

    def choices_for(self, chooser: Field) -> dict[str, Any]:
        """Return a field's choices. If they are ids, those that stand for nothing are left out, unless chosen."""
        chosen = map(_text, chooser.value or ()) if chooser.kind == "choices" else [chooser.text]
        meaningful = {text for text in chooser.choices if self.describe_choice(text) != text}
        offered = {*meaningful, *chosen} if meaningful else chooser.choices
        return {text: value for text, value in chooser.choices.items() if text in offered}

    def describe_choice(self, choice: str) -> str:
        """Return an id with the words that it stands for, in this file or in one that its writer reads."""
        documents = [self.data]
        for shown in self._unit.reads if self._unit else ():
            with suppress(BadInput):
                documents += [shown.content.data] if shown.content.text else []
        values = (value for data in documents if isinstance(data, dict) for value in data.values())
        members = (member for value in values if isinstance(value, list) for member in value)
        named = next((one for one in members if isinstance(one, dict) and one.get("id") == choice), {})
        words = named.get("statement") or named.get("title")
        return f"{choice}: {words}" if words else choice

    def _add_or_remove(self, action: str) -> str | None:
        """Do what a button such as `add f-2` or `remove f-2-0` asks. Return the name of the field that it affects."""
        verb, _, name = action.partition(" ")
        target = self._find(name)
        if verb == "add" and target and target.kind == "list":
            members = self._get(target.where) or []
            schema = target.schema.get("items") or _schema_like(members[-1] if members else "")
            self._set(target.where, [*members, _blank(schema, members)])
            return f"{name}-{len(members)}"
        if verb == "remove" and target and target.where and isinstance(target.where[-1], int):
            self._delete(target.where)
            return name.rpartition("-")[0]
        return None

    def _find(self, name: str | None) -> Field | None:
        return next((one for one in self.root.walk() if one.name == name), None)

    def _build_root(self) -> Field:
        return self._build("f", (), "", self.data, self._unit and self._unit.schema)

    def _build(self, name: str, where: Where, label: str, value: Any, schema: Any) -> Field:
        schema = schema if isinstance(schema, dict) else {}
        built = Field(_kind_of(value, schema), name, where, str(schema.get("title") or label), value, schema)
        if built.kind == "group":
            built.members = self._build_members(built)
        elif built.kind == "list":
            singular = built.label if built.label.endswith(("ss", "us")) else built.label.removesuffix("s")
            for index, item in enumerate(value or ()):
                member = self._build(f"{name}-{index}", (*where, index), singular, item, schema.get("items"))
                member.label += f" {index + 1}"
                built.members.append(member)
        elif built.kind == "choices":
            built.choices = {_text(one): one for one in (*schema["items"]["enum"], *(value or ()))}
        elif built.kind == "choice":
            built.choices = {_text(one): one for one in (*schema["enum"], value)}
        return built

    def _build_members(self, group: Field) -> list[Field]:
        """Build a field for each key of a group, except an optional group that is absent and an id that is valid."""
        value, members = group.value or {}, {}
        properties, required = group.schema.get("properties", {}), group.schema.get("required", ())
        for index, key in enumerate(dict.fromkeys([*value, *properties])):
            schema = properties[key] if isinstance(properties.get(key), dict) else {}
            is_absent_group = key not in value and key not in required and _kind_of(None, schema) == "group"
            is_valid_id = key == "id" and value.get(key) in schema.get("enum", ())
            if not (is_absent_group or is_valid_id):
                name, label = f"{group.name}-{index}", key.replace("_", " ").capitalize()
                members[key] = self._build(name, (*group.where, key), label, value.get(key), schema)
                members[key].is_optional = bool(properties) and key not in required
        group_path = ".".join(step for step in group.where if isinstance(step, str))
        for key, among in members.items():
            pick = members.get(self._picks.get((group_path, key), ""))
            is_flat_list = among.kind == "list" and all(member.kind != "group" for member in among.members)
            if pick and pick.kind in ("line", "text", "number") and is_flat_list:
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

    def _delete(self, where: Where) -> None:
        del self._get(where[:-1])[where[-1]]


def _text(value: Any) -> str:
    return "" if value is None else str(value)


def _type_in(schema: dict[str, Any]) -> str:
    given = schema.get("type", "string")
    return str(given[0] if isinstance(given, list) else given)


def _kind_of(value: Any, schema: dict[str, Any]) -> str:
    """Choose a field's kind. What the file holds counts before what the schema wants, so that nothing is hidden."""
    json_type = _type_in(schema if value is None else _schema_like(value))
    if json_type == "array":
        has_choices = isinstance(schema.get("items"), dict) and "enum" in schema["items"]
        return "choices" if has_choices and not any(isinstance(one, dict | list) for one in value or ()) else "list"
    if json_type in ("object", "boolean"):
        return "group" if json_type == "object" else "switch"
    if "enum" in schema:
        return "choice"
    if (_type_in(schema) if "type" in schema else json_type) in ("integer", "number"):
        return "number"
    likely_length = max(len(_text(value)), schema.get("maxLength", 0) // 3)
    return "text" if likely_length > _MAX_LINE_LENGTH or re.search("[\r\n]", _text(value)) else "line"


def _posted_value(leaf: Field, posted: MultiDict[str, str]) -> Any:
    """Return what was posted for a field. If the person did not change it, that is exactly its old value."""
    if leaf.kind == "switch":
        is_ticked = leaf.name in posted
        return leaf.value if is_ticked == bool(leaf.value) else is_ticked
    if leaf.kind == "choices":
        ticked = [value for text, value in leaf.choices.items() if text in posted.getlist(leaf.name)]
        return leaf.value if set(map(_text, ticked)) == set(map(_text, leaf.value or ())) else ticked
    text = unix_newlines(storable(posted.get(leaf.name, leaf.text))).rstrip()
    should_become_text = leaf.schema.get("type") == "string" and isinstance(leaf.value, int | float)
    if text == unix_newlines(leaf.text).rstrip() and not should_become_text:
        return leaf.value
    if leaf.kind == "number" and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", text.strip()):
        return float(text) if "." in text else int(text)
    return leaf.choices.get(text, text)


def _schema_like(example: Any) -> dict[str, Any]:
    """Make a schema for values that are like this one."""
    if isinstance(example, dict):
        properties = {key: _schema_like(value) for key, value in example.items()}
        return {"type": "object", "properties": properties, "required": list(example)}
    return {"type": _JSON_TYPES.get(type(example), "string")}


def _blank(schema: Any, siblings: list[Any]) -> Any:
    """Make an empty member for a list. It gets the first id that its siblings have not taken."""
    schema = schema if isinstance(schema, dict) else {}
    if _type_in(schema) == "object":
        properties = schema.get("properties", {})
        blank = {key: _blank(inner, []) for key, inner in properties.items() if key in schema.get("required", ())}
        taken = [one.get("id") for one in siblings if isinstance(one, dict)]
        free = [one for one in properties.get("id", {}).get("enum", ()) if one not in taken]
        return blank | ({"id": free[0]} if free else {})
    if _type_in(schema) == "array":
        length = 0 if _kind_of(None, schema) == "choices" else schema.get("minItems", 0)
        return [_blank(schema.get("items"), []) for _ in range(length)]
    return False if _type_in(schema) == "boolean" else ""
