"""Applies the edits with which a writer revises a file: all of them, or none.

In a file of data, an edit names its place by keys and ids, and never by a position in a list. In any other file, it
quotes the text that it replaces. The message `deliver_edits` in `prompts/runtime/messages.yaml` tells the writer how.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from onetask.agent.call import Unusable
from onetask.errors import BadInput
from onetask.project.content import Content, without_fence
from onetask.project.splice import with_data
from onetask.schema import Schema, find_violations, object_schema
from onetask.schema.adapt import read_reply
from onetask.tools.files import with_text
from onetask.words import one_line, some

_TEXT: Schema = {"type": "string"}
_FLAG: Schema = {"type": "boolean"}
_EDIT = object_schema(
    at={"type": "array", "items": _TEXT},
    find={"type": "string", "minLength": 1},
    replace=_TEXT,
    all=_FLAG,
    set={},
    add={},
    before=_TEXT,
    remove={"const": True},
)
_REPLY = object_schema("edits", edits={"type": "array", "items": _EDIT}) | {"additionalProperties": True}
_ACTIONS = ("find", "set", "add", "remove")
_HAS_EDITS = re.compile(r"""["'](edits["']\s*:\s*\[|find["']\s*:\s*["'])""")
_NO_CHANGE = re.compile(r"(?i)\W*no changes?( (is |are )?(needed|required|necessary))?\W*")
_SHORTEST_BEGINNING = 20  # A member may be named by how it begins, but a short name could be meant as a position.
_MAX_NAMES_LISTED = 20
_MOST_SHRINKING = 3

Place = tuple[Any, Any]  # A list or a map, and an index or a key in it.


class NoEdits(Unusable):
    """A reply is neither edits nor plainly the whole file. Only asking for the whole file can settle which."""


def can_be_edited(content: Content, schema: Schema | None) -> bool:
    """Return whether a file can be read, and no reply with the whole of it could be taken for edits."""
    if content.text is None or _HAS_EDITS.search(content.text) or re.search('"(edits|find)":', json.dumps(schema)):
        return False
    with suppress(BadInput):
        return schema is None or isinstance(content.data, dict | list)
    return False


def revised_by(reply: str, current: Content, schema: Schema | None, of_whole: Schema | None, told: str) -> Content:
    """Return the file that a reply makes, whether that has edits or the whole file. Raises Unusable if it makes none.

    A whole file must fit the schema `of_whole`. `told` is what the writer has been told was wrong with its last reply.
    """
    if (edits := _read_edits(reply, told)) is not None:
        return apply_edits(current, edits, schema)
    if of_whole:
        return with_content(current, _read(reply, of_whole, told), is_data=True)
    if len(reply) * _MOST_SHRINKING < len(current.text or ""):  # It may be a remark on the file.
        raise NoEdits("The reply has no edits, and is much shorter than the file.")
    return with_content(current, without_fence(current.path, reply), is_data=False)


def _read_edits(reply: str, told: str) -> list[dict[str, Any]] | None:
    """Return the edits in a reply, or None if it is meant as a whole file."""
    if _NO_CHANGE.fullmatch(reply):
        return []
    return list(_read(reply, _REPLY, told)["edits"]) if _HAS_EDITS.search(reply) else None


def _read(reply: str, schema: Schema, told: str) -> Any:
    data, violations = read_reply(reply, schema, told=told)
    if violations:
        raise Unusable(*(f"In the reply, {one.message}. {one.hint}".strip() for one in violations))
    return data


def apply_edits(content: Content, edits: Sequence[dict[str, Any]], schema: Schema | None) -> Content:
    """Return the file as these edits leave it. Raises Unusable if one fails, or the result breaks the schema."""
    # The copy parts what a YAML alias has joined. It is in a list so that the whole has a place, as its parts do.
    holder = [json.loads(json.dumps(content.data)) if schema else content.text]
    problems = []
    for number, edit in enumerate(edits, 1):
        try:
            _apply(holder, edit if schema else _for_text(edit))
        except Unusable as failure:
            problems.append(f"Edit {number} does not apply: {failure.problems[0]}")
    if problems:
        raise Unusable(*problems)
    if schema and (violations := find_violations(holder[0], schema)):
        raise Unusable(*(f"After the edits, {one.message}. {one.hint}".strip() for one in violations))
    return with_content(content, holder[0], is_data=bool(schema)) if edits else content


def with_content(content: Content, new: Any, is_data: bool) -> Content:
    """Return a file with this data or text. What is the same stays so to the byte, in the file's own encoding."""
    text = with_data(content, new) if is_data else new
    if not text.strip():
        raise Unusable("That would leave the file empty.")
    return Content(content.path, with_text(content.raw, text))


def _for_text(edit: dict[str, Any]) -> dict[str, Any]:
    if "find" not in edit:
        raise Unusable("this file is plain text, so an edit needs `find` and `replace`.")
    return {**edit, "at": []}


def _apply(holder: list[Any], edit: dict[str, Any]) -> None:
    if sum(action in edit for action in _ACTIONS) != 1 or ("find" in edit) != ("replace" in edit):
        raise Unusable("it needs exactly one of `find` with `replace`, `set`, `add` and `remove`.")
    steps = edit.get("at", [])
    if not steps and ("set" in edit or "remove" in edit):
        raise Unusable("it needs `at`.")
    parent: Any = holder
    key: Any = 0
    for index, step in enumerate(steps):
        may_be_new = index == len(steps) - 1 and ("set" in edit or "add" in edit)
        parent = parent[key]
        key = step if may_be_new and isinstance(parent, dict) else _key_of(parent, step)
    if "find" in edit:
        _replace_text(list(_texts((parent, key))), edit["find"], edit["replace"], edit.get("all", False))
    elif "set" in edit:
        parent[key] = edit["set"]
    elif "remove" in edit:
        del parent[key]
    elif isinstance(members := parent.setdefault(key, []) if isinstance(parent, dict) else parent[key], list):
        members.insert(int(_key_of(members, edit["before"])) if "before" in edit else len(members), edit["add"])
    else:
        raise Unusable("`add` needs `at` to lead to a list.")


def _key_of(parent: Any, name: str) -> str | int:
    """Return the key or the index that one step of `at` names."""
    if isinstance(parent, dict):
        if name not in parent:
            raise Unusable(f"there is no key '{name}' there. The keys are: {some(list(parent), _MAX_NAMES_LISTED)}.")
        return name
    if not isinstance(parent, list):
        raise Unusable(f"`at` goes on to '{name}' from a single value.")
    names = list(map(_names_of, parent))
    by_id = [index for index, one in enumerate(parent) if isinstance(one, dict) and str(one.get("id")) == name]
    by_text = [index for index, known in enumerate(names) if name in known]
    by_beginning = [index for index, known in enumerate(names) if any(one.startswith(name) for one in known)]
    found = by_id or by_text or (by_beginning if len(name) >= _SHORTEST_BEGINNING else [])
    if len(found) != 1:
        listing = some([f"'{one_line(known[0], 60)}'" for known in names if known], _MAX_NAMES_LISTED)
        raise Unusable(f"'{name}' names {len(found)} members of that list, and must name one. They are: {listing}.")
    return found[0]


def _names_of(member: Any) -> list[str]:
    """Return what can name a member of a list: its texts if it is a map, and else its own value."""
    if isinstance(member, dict):
        return [value for value in member.values() if isinstance(value, str)]
    return [] if isinstance(member, list) else [str(member)]


def _texts(place: Place) -> Iterator[Place]:
    """Yield the place of each text at or under this one."""
    value = place[0][place[1]]
    if isinstance(value, str):
        yield place
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _texts((value, key))


def _replace_text(places: Sequence[Place], old: str, new: str, everywhere: bool) -> None:
    times = sum(len(re.findall(f"(?={re.escape(old)})", parent[key])) for parent, key in places)  # with overlaps
    if not times:
        raise Unusable(f"this is in no text there, so copy it exactly, from one field: {one_line(old, 200)}")
    if times > 1 and not everywhere:
        raise Unusable(f"this is there {times} times, so quote more around it, or set `all`: {one_line(old, 200)}")
    for parent, key in places:
        parent[key] = parent[key].replace(old, new)
