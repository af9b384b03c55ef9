"""Makes a form for a file's data, from the schema and the checks of the step that writes it.

The page carries the data that it was drawn from, and typed values are laid over that. So a field that the form does not
show is kept, and so is what was typed on a page that has gone stale.

Two keywords of a schema are for the form. `x-when: {kind: [a, b]}` shows a field only while the field `kind` beside it
is a or b. `x-among: options` makes a field pick from the list `options` beside it.
"""

import copy
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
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

    A pick, such as a question's answer, holds one of the members of a list beside it, and is drawn as radio buttons.
    One that holds several is drawn as tick boxes.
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
    pick: Self | None = None  # For a list, the field that picks from its members.
    is_deciding: bool = False  # Its value decides which other fields its group has.
    left_out: dict[str, Any] = field(default_factory=dict)  # For a group, the values that it has no field for now.

    @property
    def text(self) -> str:
        return _text(self.value)

    @property
    def is_several(self) -> bool:
        return isinstance(self.value, list) or _type_in(self.schema) == "array"

    @property
    def picked(self) -> list[Self]:
        """For a list, the first member that has each text that its pick holds."""
        held = self.pick.value if self.pick else None
        by_text = {member.text: member for member in reversed(self.members) if member.text}
        return [by_text[text] for text in map(_text, held if isinstance(held, list) else [held]) if text in by_text]

    @property
    def left_out_in_words(self) -> str:
        """Name each value that will not be saved, with its text."""
        told = ((_label_of(key), ", ".join(_texts_in(value))) for key, value in self.left_out.items())
        return "; ".join(f"{label} ({words})" for label, words in told if words)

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
        self.has_untold_loss = False  # What was just posted leaves out typed text, and no page has said so yet.

    @property
    def data_as_json(self) -> str:
        return json.dumps(self.data)

    @property
    def data_to_save(self) -> Any:
        """The data without what `x-when` rules out. The page goes on carrying that, so a choice can be taken back."""
        data = copy.deepcopy(self.data)
        for group in self.root.walk():
            for key in group.left_out:
                del reduce(getitem, group.where, data)[key]
        return data

    def apply(self, posted: MultiDict[str, str], action: str) -> str | None:
        """Lay what was typed over the data, and then add or remove a member. Return the name of the field to focus."""
        decided = []
        for leaf in self.root.leaves():
            if leaf.kind != "pick" and (value := _posted_value(leaf, posted)) != leaf.value:
                self._set(leaf.where, value)
                if value == "" and leaf.is_optional:
                    self._delete(leaf.where)
                decided += [leaf.where] if leaf.is_deciding else []
        for among in self.root.walk():
            self._apply_pick(among, posted)
        groups = [one for one in self.root.walk() if one.where in [where[:-1] for where in decided]]
        for group in groups:
            self._set(group.where, _with_blanks(self._get(group.where), group.schema))
        self.has_untold_loss = any(self._rebuilt(group).left_out_in_words for group in groups)
        focus = self._add_or_remove(action) or next(iter(decided), None)
        self.root = self._build_root()
        if (focused := next((one for one in self.root.walk() if one.where == focus), None)) is None:
            return None
        return next((leaf.name for leaf in focused.leaves() if not leaf.is_deciding), focused.name)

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

    def _apply_pick(self, among: Field, posted: MultiDict[str, str]) -> None:
        if not (pick := among.pick):
            return
        picked = [self._get(member.where) for member in among.members if member.name in posted.getlist(pick.name)]
        if pick.is_several and set(map(_text, picked)) != set(_texts_in(pick.value)):
            self._set(pick.where, picked)
        elif picked and not pick.is_several:
            self._set(pick.where, picked[0])

    def _add_or_remove(self, action: str) -> Where | None:
        """Do what a button such as `add f-2` or `remove f-2-0` asks. Return the place of the field that it affects."""
        verb, _, name = action.partition(" ")
        target = next((one for one in self.root.walk() if one.name == name), None)
        if verb == "add" and target and target.kind == "list":
            members = self._get(target.where) or []
            schema = target.schema.get("items") or _schema_like(members[-1] if members else "")
            self._set(target.where, [*members, _blank(schema, members)])
            return (*target.where, len(members))
        if verb == "remove" and target and target.where and isinstance(target.where[-1], int):
            self._delete(target.where)
            return target.where[:-1]
        return None

    def _rebuilt(self, old: Field) -> Field:
        return self._build(old.name, old.where, old.label, self._get(old.where), old.schema)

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
        """Build a field for each key of a group, except an optional group that is absent and an id that is valid.

        The fields that decide what others there are come first, and those that they rule out are left out.
        """
        value, members = group.value or {}, {}
        properties, required = group.schema.get("properties", {}), group.schema.get("required", ())
        rules = {key: rule for key, rule in properties.items() if isinstance(rule, dict)}
        deciding = [key for rule in rules.values() for key in _conditions(rule) if key in rules]
        for index, key in enumerate(dict.fromkeys([*deciding, *(rules if deciding else ()), *value, *properties])):
            schema = rules.get(key, {})
            is_absent_group = key not in value and key not in required and _kind_of(None, schema) == "group"
            is_valid_id = key == "id" and value.get(key) in schema.get("enum", ())
            if not _applies(schema, value, rules):
                group.left_out |= {key: value[key]} if key in value else {}
            elif not (is_absent_group or is_valid_id):
                held = value.get(key, schema.get("default") if key in deciding else None)
                members[key] = self._build(f"{group.name}-{index}", (*group.where, key), _label_of(key), held, schema)
                members[key].is_optional = bool(properties) and key not in required
                members[key].is_deciding = key in deciding
        self._join_picks(group, members)
        return list(members.values())

    def _join_picks(self, group: Field, members: dict[str, Field]) -> None:
        """Turn each field that a `resolve` check or `x-among` ties to a list beside it into that list's pick."""
        group_path = ".".join(step for step in group.where if isinstance(step, str))
        by_schema = {str(one.schema["x-among"]): key for key, one in members.items() if "x-among" in one.schema}
        for key, among in members.items():
            pick = members.get(by_schema.get(key) or self._picks.get((group_path, key), ""))
            if pick and among.kind == "list" and _is_flat(among) and _is_flat(pick):
                among.pick, pick.kind, pick.members = pick, "pick", []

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


def _texts_in(value: Any) -> list[str]:
    """List the texts and numbers in a value, however deep they lie."""
    if isinstance(value, dict | list):
        return [text for inner in (value.values() if isinstance(value, dict) else value) for text in _texts_in(inner)]
    return [] if value in (None, "") or isinstance(value, bool) else [str(value)]


def _label_of(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _is_flat(part: Field) -> bool:
    """Return whether a field is typed text, or a list of such."""
    return all(one.kind in ("line", "text", "number") for one in (part.members if part.kind == "list" else [part]))


def _conditions(schema: dict[str, Any]) -> dict[str, list[Any]]:
    """Return, for each field that this one depends on, the values with which this one applies."""
    given = schema.get("x-when")
    pairs = given.items() if isinstance(given, dict) else ()
    return {key: values if isinstance(values, list) else [values] for key, values in pairs}


def _applies(schema: dict[str, Any], group: dict[str, Any], rules: dict[str, Any]) -> bool:
    """Return whether a field belongs in its group. A deciding value that is mistyped rules nothing out."""

    def allows(key: str, values: list[Any]) -> bool:
        rule = rules.get(key, {})
        value = group.get(key, rule.get("default"))
        return value in values or (key in group and value not in rule.get("enum", [value]))

    return all(allows(key, values) for key, values in _conditions(schema).items())


def _with_blanks(group: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Return a group with the switches and the empty rows that `x-when` now gives it."""
    rules = {key: rule for key, rule in schema.get("properties", {}).items() if isinstance(rule, dict)}
    due = (
        key for key, rule in rules.items() if key not in group and _conditions(rule) and _applies(rule, group, rules)
    )
    return group | {key: blank for key in due if (blank := _blank(rules[key], [])) not in ("", [])}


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
        return _with_blanks(blank | ({"id": free[0]} if free else {}), schema)
    if _type_in(schema) == "array":
        length = 0 if _kind_of(None, schema) == "choices" else schema.get("minItems", 0)
        return [_blank(schema.get("items"), []) for _ in range(length)]
    return False if _type_in(schema) == "boolean" else ""
