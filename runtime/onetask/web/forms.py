"""Makes a form for a file's data, from the schema and the checks of the step that writes it.

The page carries the data that it was drawn from, and typed values are laid over that. So a field that the form does not
show is kept, and so is what was typed on a page that has gone stale.

Two keywords of a schema are for the form. `x-when: {kind: [a, b]}` shows a field only while the field `kind` beside it
is a or b. `x-among: options` makes a field pick from the list `options` beside it.
"""

import copy
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, Self

from werkzeug.datastructures import MultiDict

from onetask.checks import Check
from onetask.errors import BadInput
from onetask.project.files import digest, storable, unix_newlines
from onetask.web.language import _
from onetask.web.merging import Where

NewId = Callable[[Sequence[str], Collection[str]], str | None]  # Given the candidates, and the ids that are taken.
_ROOMY = 3000  # A text that may be this long has room for tables and figures.
_MAX_LINE_LENGTH = 130  # A longer text is edited in a box of several lines.
_JSON_TYPES = {list: "array", bool: "boolean", int: "number", float: "number"}


@dataclass
class Field:
    """A part of a form. Its kind is group, list, line, text, number, switch, choice, choices, pick or id.

    A pick, such as a question's answer, holds one of the members of a list beside it, and is drawn as radio buttons.
    One that holds several is drawn as tick boxes. An id is not drawn at all.
    """

    kind: str
    name: str
    where: Where
    label: str
    value: Any
    schema: dict[str, Any]
    parent: Self | None = field(default=None, repr=False, compare=False)
    members: list[Self] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)  # Each value that may be chosen, by its text.
    is_optional: bool = False  # Its group's schema does not require it.
    pick: Self | None = None  # For a list, the field that picks from its members.
    member_label: str = ""  # For a list, what one of its members is called.
    is_deciding: bool = False  # Its value decides which other fields its group has.
    left_out: list[Self] = field(default_factory=list)  # For a group, the values that do not belong in it now.

    @property
    def text(self) -> str:
        return _text(self.value)

    @property
    def id(self) -> str:
        """For a member of a list, its id, if it has one."""
        return next((one.text for one in self.members if one.kind == "id"), "")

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
        told = ((one.label, ", ".join(texts_in(one.value))) for one in self.left_out)
        return "; ".join(f"{label} ({words})" for label, words in told if words)

    @property
    def place(self) -> str:
        """Its label after those of the members that it is in, such as "Question 7, option 2"."""
        outer = self.parent
        while outer and not (outer.parent and outer.parent.kind == "list"):
            outer = outer.parent
        return _("%(outer)s, %(inner)s", outer=outer.place, inner=in_a_sentence(self.label)) if outer else self.label

    @property
    def is_blank(self) -> bool:
        """Nothing has been typed in it."""
        return not any(one.text for one in self.walk() if one.kind in ("line", "text", "number"))

    @property
    def markup(self) -> str:
        """Whether it holds a whole "document" in markdown, a "phrase" that has no headings or lists, or neither."""
        if self.kind != "text":
            return ""
        if self.where[-1:] == ("body",) or "markdown" in str(self.schema.get("description")).lower():
            return "document"
        return "phrase" if self.schema.get("maxLength", 0) >= _ROOMY else ""

    def walk(self) -> Iterator[Self]:
        """Yield this field and all that it holds, in the order of the page."""
        yield self
        for member in self.members:
            yield from member.walk()

    def leaves(self) -> list[Self]:
        return [one for one in self.walk() if one.kind not in ("group", "list")]


@dataclass
class Removal:
    """A member that was taken out of the list whose field has this name."""

    name: str
    index: int
    value: Any
    was_picked: bool


class Form:
    """A form for some data. A file that is edited as text is a form whose data is that text."""

    def __init__(
        self, data: Any, schema: Any, checks: Sequence[Check], labels: Mapping[str, str], new_id: NewId
    ) -> None:
        self.data, self._schema, self._labels, self._new_id = data, schema, labels, new_id
        settings = [check.settings for check in checks if check.kind == "resolve"]
        # The key of each pick, by the path of its group and the key of the list that it picks from.
        self._picks = {
            (one.get("each", ""), one["among"][1:]): one["field"] for one in settings if isinstance(one["among"], str)
        }
        self.removed: list[Removal] = []  # The last of these can be undone.
        self.has_untold_loss = False  # What was just posted leaves out typed text, and no page has said so yet.
        self._rebuild()

    @property
    def data_to_save(self) -> Any:
        """The data without what `x-when` rules out. The page goes on carrying that, so a choice can be taken back."""
        data = copy.deepcopy(self.data)
        for group in self.root.walk():
            for one in group.left_out:
                del reduce(getitem, group.where, data)[one.where[-1]]
        return data

    @property
    def picks(self) -> set[tuple[str | int, str | int]]:
        """The key of each pick, with that of the list that it picks from."""
        return {(one.pick.where[-1], one.where[-1]) for one in self.root.walk() if one.pick}

    def find(self, where: Where) -> Field:
        """Return the field at this place, or else the nearest that holds the place."""
        return max(
            (one for one in self.root.walk() if one.where == where[: len(one.where)]), key=lambda one: len(one.where)
        )

    def replace(self, data: Any) -> None:
        self.data, self.removed = data, []
        self._rebuild()

    def apply(self, posted: MultiDict[str, str]) -> str | None:
        """Lay what was typed over the data. Return the name of a field whose new value has changed the form."""
        decided = []
        for leaf in self.root.leaves():
            if leaf.kind not in ("pick", "id") and (value := _posted_value(leaf, posted)) != leaf.value:
                self._set(leaf.where, value)
                if value == "" and leaf.is_optional:
                    self._delete(leaf.where)
                decided += [leaf.where] if leaf.is_deciding else []
        for among in self.root.walk():
            self._apply_pick(among, posted)
        groups = [one for one in self.root.walk() if one.where in [where[:-1] for where in decided]]
        for group in groups:
            self._set(group.where, _with_blanks(self._get(group.where), group.schema))
        self._rebuild()
        self.has_untold_loss = any(self.find(group.where).left_out_in_words for group in groups)
        return self.find(decided[0]).name if decided else None

    def act(self, action: str) -> str | None:
        """Do what a button such as `add f-steps` or `up f-steps-2` asks. Return the id of the control to focus."""
        verb, name = action.partition(" ")[::2]
        target = next((one for one in self.root.walk() if one.name == name), None)
        if target is None:
            return None
        if target.kind == "list" and verb == "add":
            return self._insert(target, len(target.members))
        if target.kind == "list" and verb == "undo" and self.removed and self.removed[-1].name == name:
            return self._put_back(target, self.removed.pop())
        if not (among := target.parent) or among.kind != "list":
            return None
        index = int(target.where[-1])
        if verb == "insert":
            return self._insert(among, index)
        if verb == "remove":
            self.removed.append(Removal(among.name, index, target.value, any(one is target for one in among.picked)))
            self._delete(target.where)
            self._rebuild()
            return "undo"
        return self._move(among, index, verb) if verb in ("up", "down") else None

    def mend_ids(self, wanting: Collection[str] = ()) -> None:
        """Give a new id to each member that has none, that has an earlier one's, or that has one of these."""
        for among in (one for one in self.root.walk() if one.kind == "list"):
            ids = [one for member in among.members for one in member.members if one.kind == "id"]
            for index, one in enumerate(ids):
                if one.text in ("", *wanting, *(earlier.text for earlier in ids[:index])):
                    new = self._id_for(among, one.schema, wanting)
                    referring = (leaf for leaf in self.root.walk() if one.text in wanting and one.text in leaf.choices)
                    for leaf in referring:
                        self._set(leaf.where, _renamed(self._get(leaf.where), one.text, new))
                    self._set(one.where, new)
        self._rebuild()

    def _id_for(self, among: Field, schema: dict[str, Any], also_taken: Collection[str] = ()) -> str:
        taken = [str(one["id"]) for one in self._get(among.where) or () if isinstance(one, dict) and one.get("id")]
        stem = taken[-1].rstrip("0123456789") if taken else "n"
        candidates = schema.get("enum") or [f"{stem}{number}" for number in range(1, len(taken) + 1000)]
        if (new := self._new_id(candidates, [*taken, *also_taken])) is None:
            message = _(
                "“%(list)s” has no room for another, since a new one never takes over from one that was removed. "
                "If you have just removed one, save and try again. Or else rewrite one that is there.",
                list=among.label,
            )
            raise BadInput(message)
        return new

    def _insert(self, among: Field, index: int) -> str:
        members = among.value or []
        schema = among.schema.get("items")
        if not (isinstance(schema, dict) and "type" in schema):
            schema = _schema_like(members[min(index, len(members) - 1)] if members else "")
        blank = _blank(schema)
        if isinstance(blank, dict) and _is_made_id(rule := schema.get("properties", {}).get("id")):
            blank["id"] = self._id_for(among, rule)
        self._set(among.where, [*members[:index], blank, *members[index:]])
        self.replace(self.data)
        return self._first_control((*among.where, index))

    def _move(self, among: Field, index: int, verb: str) -> str:
        last = len(among.members) - 1
        goal = max(index - 1, 0) if verb == "up" else min(index + 1, last)
        among.value.insert(goal, among.value.pop(index))
        self.replace(self.data)
        return f"{'down' if goal == 0 else 'up' if goal == last else verb}-{among.name}-{goal}"

    def _put_back(self, among: Field, removal: Removal) -> str:
        members, pick = among.value or [], among.pick
        self._set(among.where, [*members[: removal.index], removal.value, *members[removal.index :]])
        if removal.was_picked and pick and pick.is_several and removal.value not in (pick.value or ()):
            self._set(
                pick.where, [one for one in self._get(among.where) if one in (removal.value, *(pick.value or ()))]
            )
        self._rebuild()
        return self._first_control((*among.where, removal.index))

    def _first_control(self, where: Where) -> str:
        member = self.find(where)
        return next((leaf.name for leaf in member.leaves() if leaf.kind not in ("id", "pick", "choices")), member.name)

    def _apply_pick(self, among: Field, posted: MultiDict[str, str]) -> None:
        if not (pick := among.pick):
            return
        picked = [self._get(member.where) for member in among.members if member.name in posted.getlist(pick.name)]
        if pick.is_several and set(map(_text, picked)) != set(texts_in(pick.value)):
            self._set(pick.where, picked)
        elif picked and not pick.is_several:
            self._set(pick.where, picked[0])

    def _rebuild(self) -> None:
        self.root = self._build(None, (), _("Text") if isinstance(self.data, str) else "", self.data, self._schema)
        if isinstance(self.data, str):
            self.root.kind = "text"
        self.root.members.sort(key=lambda one: one.where != ("body",))  # A file's text comes before its data.

    def _label_of(self, key: str) -> str:
        return self._labels.get(key) or {"body": _("Text"), "id": _("Short code")}.get(key) or in_plain_words(key)

    def _build(self, parent: Field | None, where: Where, label: str, value: Any, schema: Any) -> Field:
        schema = schema if isinstance(schema, dict) else {}
        # A draft that was kept in the browser names its fields, so a name must not depend on what others there are.
        name = "-".join(
            ["f", *(str(step) if re.fullmatch(r"\w+", str(step), re.A) else digest(step)[:8] for step in where)]
        )
        built = Field(_kind_of(value, schema), name, where, str(schema.get("title") or label), value, schema, parent)
        if built.kind == "group":
            built.members = self._build_members(built)
        elif built.kind == "list":
            singular = built.label if built.label.endswith(("ss", "us")) else built.label.removesuffix("s")
            built.member_label = (where and self._labels.get(f"{where[-1]}[]")) or singular or _("Entry")
            for index, item in enumerate(value or ()):
                member = self._build(built, (*where, index), built.member_label, item, schema.get("items"))
                member.label += f" {index + 1}"
                built.members.append(member)
        elif built.kind == "line" and where[-1:] == ("body",):
            built.kind = "text"
        elif built.kind == "choices":
            built.choices = {_text(one): one for one in (*schema["items"]["enum"], *(value or ()))}
        elif built.kind == "choice":
            built.choices = {_text(one): one for one in (*schema["enum"], value)}
        return built

    def _build_members(self, group: Field) -> list[Field]:
        """Build a field for each key of a group, except an optional group that is absent.

        The fields that decide what others there are come first, and those that they rule out are left out.
        """
        value, members = group.value or {}, {}
        properties, required = group.schema.get("properties", {}), group.schema.get("required", ())
        rules = {key: rule for key, rule in properties.items() if isinstance(rule, dict)}
        deciding = [key for rule in rules.values() for key in _conditions(rule) if key in rules]
        for key in dict.fromkeys([*deciding, *(rules if deciding else ()), *value, *properties]):
            schema = rules.get(key, {})
            is_absent_group = key not in value and key not in required and _kind_of(None, schema) == "group"
            held = value.get(key, schema.get("default") if key in deciding else None)
            built = self._build(group, (*group.where, key), self._label_of(key), held, schema)
            if not _applies(schema, value, rules):
                group.left_out += [built] if key in value else []
            elif not is_absent_group:
                built.is_optional, built.is_deciding = bool(properties) and key not in required, key in deciding
                if key == "id" and group.parent and group.parent.kind == "list" and _is_made_id(schema):
                    built.kind, built.choices, built.members = "id", {}, []
                members[key] = built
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


def texts_in(value: Any) -> list[str]:
    """List the texts and numbers in a value, however deep they lie."""
    if isinstance(value, dict | list):
        return [text for inner in (value.values() if isinstance(value, dict) else value) for text in texts_in(inner)]
    return [] if value in (None, "") or isinstance(value, bool) else [str(value)]


def in_plain_words(key: str) -> str:
    """Turn a key or a choice, such as `short-answer`, into a label."""
    return key[:1].upper() + re.sub("[-_]", " ", key[1:])


def in_a_sentence(label: str) -> str:
    """Take the capital from a label, unless it is a name that has others."""
    return label.lower() if label[1:] == label[1:].lower() else label


def _is_made_id(schema: Any) -> bool:
    """Return whether the form makes up such an id. One that has a pattern means something, so a person types it."""
    return isinstance(schema, dict) and "pattern" not in schema


def _renamed(value: Any, old: str, new: str) -> Any:
    return [_renamed(one, old, new) for one in value] if isinstance(value, list) else new if value == old else value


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
    return group | {key: blank for key in due if (blank := _blank(rules[key])) not in ("", [])}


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
    is_untyped_number = not leaf.schema and leaf.parent and not leaf.parent.parent and re.fullmatch("[1-9][0-9]*", text)
    if (leaf.kind == "number" or is_untyped_number) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", text.strip()):
        number = float(text) if "." in text else int(text)
        return number if leaf.schema or str(number) == text.strip() else text  # 1.10 may be no number.
    return leaf.choices.get(text, text)


def _schema_like(example: Any) -> dict[str, Any]:
    """Make a schema for values that are like this one."""
    if isinstance(example, dict):
        properties = {key: _schema_like(value) for key, value in example.items()}
        return {"type": "object", "properties": properties, "required": list(example)}
    return {"type": _JSON_TYPES.get(type(example), "string")}


def _blank(schema: Any) -> Any:
    """Make an empty member for a list."""
    schema = schema if isinstance(schema, dict) else {}
    if _type_in(schema) == "object":
        properties, required = schema.get("properties", {}), schema.get("required", ())
        return _with_blanks({key: _blank(inner) for key, inner in properties.items() if key in required}, schema)
    if _type_in(schema) == "array":
        length = 0 if _kind_of(None, schema) == "choices" else schema.get("minItems", 0)
        return [_blank(schema.get("items")) for _index in range(length)]
    return False if _type_in(schema) == "boolean" else ""
