"""Changes the data in a YAML, JSON or markdown file, and leaves the rest of its text as it was typed.

A person's comments, quotes and line breaks survive, since only the values that differ are written again.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import yaml

from onetask.errors import BadInput
from onetask.project.content import Content, serialize
from onetask.project.source import Source, dump_yaml


def with_data(content: Content, data: Any) -> str:
    """Returns the file's text, changed so that it holds this data.

    The file is written anew if that cannot be done in place, as when the changed value has a YAML alias. Its comments
    then stand together at its top.
    """
    path, anew = content.path, serialize(content.path, data)
    with suppress(BadInput, yaml.YAMLError):
        if content.text is None or content.text == serialize(path, content.data):
            return anew
        wanted = Content(path, anew.encode()).data
        spliced = (_splice_markdown if path.endswith(".md") else _splice)(content.text, content.data, wanted)
        if _is_same(Content(path, spliced.encode()).data, wanted):
            return spliced
    return with_comments_of(content, anew)


def with_comments_of(content: Content, anew: str) -> str:
    is_markdown, source = content.path.endswith(".md"), Source("", content.text or "")
    with suppress(BadInput, yaml.YAMLError):
        if content.path.endswith(".json") or not (old := source.split()[0] if is_markdown else source):
            return anew
        tokens = yaml.scan(text := old.text.replace("\t", " "), Loader=yaml.SafeLoader)
        edges = [0, *(at for one in tokens for at in (one.start_mark.index, one.end_mark.index)), len(text)]
        between = "\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        comments = "".join(f"{one}\n" for one in re.findall(r"#.*", between) if one not in anew)
        return re.sub(r"\A---\n", lambda rule: rule[0] + comments, anew) if is_markdown else comments + anew
    return anew


def _is_same(one: Any, other: Any) -> bool:
    """Unlike `==`, this tells `true` from 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _splice_markdown(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    if old_body := str(old.get("body", "")):
        start = text.rfind(old_body)
        text = text[:start] + str(new.get("body", "")) + text[start + len(old_body) :]
    old_fields, new_fields = ({key: value for key, value in one.items() if key != "body"} for one in (old, new))
    if old_fields and (header := Source("", text).split()[0]):
        return text.replace(header.text, _splice(header.text, old_fields, new_fields), 1)
    return text


def _splice(text: str, old: Any, new: Any) -> str:
    # libyaml's marks need not count characters, so this is the parser in Python, which takes no tab for a space.
    root = yaml.compose(text.replace("\t", " "), Loader=yaml.SafeLoader)
    if not _can_descend(root, old, new):
        return text
    for start, end, replacement in sorted(_Splicer(text).changes(root, old, new), key=lambda one: one[:2])[::-1]:
        text = text[:start] + replacement + text[end:]
    return text


def _can_descend(node: yaml.Node | None, old: Any, new: Any) -> bool:
    return isinstance(node, yaml.CollectionNode) and type(old) is type(new) and bool(old) and bool(new)


class _Member(NamedTuple):
    """A member of a list, or a key of a map with its value, and where it stands in the text."""

    start: int
    end: int
    value: yaml.Node


class _Splicer:
    """Finds the spans of a YAML text to replace. JSON is read as YAML, in which it is all in flow style."""

    def __init__(self, text: str) -> None:
        self._text = text

    def changes(self, node: Any, old: Any, new: Any) -> Iterator[tuple[int, int, str]]:
        """Yields the start, the end and the new text of each span that turns this list or map into the new one."""
        members, is_map = self._members(node), isinstance(old, dict)
        if len(members) != len(old):  # a merge key has brought in others
            return
        if is_map:
            new = {**{key: new[key] for key in old if key in new}, **new}
        before, after = ([{key: one[key]} for key in one] if is_map else [[x] for x in one] for one in (old, new))
        was, now = ([json.dumps(key_or_member, sort_keys=True) for key_or_member in one] for one in (old, new))
        for tag, first, last, new_first, new_last in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
            paired = 0 if is_map and tag != "equal" else min(last - first, new_last - new_first)
            for index in range(paired):
                yield from self._changed(node, members[first + index], before[first + index], after[new_first + index])
            if tag != "equal":
                yield from self._replaced(node, members, first + paired, last, after[new_first + paired : new_last])

    def _changed(self, parent: Any, member: _Member, old: Any, new: Any) -> Iterator[tuple[int, int, str]]:
        """`old` and `new` are each a list or a map with that one member."""
        was, now = (next(iter(one.values() if isinstance(one, dict) else one)) for one in (old, new))
        if _is_same(was, now):
            return
        if _can_descend(member.value, was, now):
            yield from self.changes(member.value, was, now)
        else:
            written = self._written(parent, member, new)
            if "\n" in written and self._text[member.end : self._line_end(member.end)].strip():  # a comment follows
                key = dump_yaml(next(iter(new))).rstrip() + ":" if isinstance(new, dict) else "-"
                written = f"{key} {json.dumps(now, ensure_ascii=False)}"
            yield member.start, member.end, written

    def _replaced(
        self, parent: Any, members: Sequence[_Member], first: int, last: int, new: Sequence[Any]
    ) -> Iterator[tuple[int, int, str]]:
        """Puts new members in place of those from `first` up to `last`. There may be none of either."""
        text, written = self._text, [self._written(parent, members[0], one) for one in new]
        if parent.flow_style:
            comma = text[members[0].end : members[1].start] if members[1:] else ", "
            if first:
                yield members[first - 1].end, members[last - 1].end, "".join(comma + one for one in written)
            elif last < len(members):
                yield members[0].start, members[last].start, "".join(one + comma for one in written)
            else:
                yield members[0].start, members[-1].end, comma.join(written)
            return
        indent = self._indent(members[0])
        if not first and text[self._line_start(members[0].start) : members[0].start].strip():  # it follows a dash
            end = members[last].start if last < len(members) else self._line_end(members[-1].end)
            yield members[0].start, end, f"\n{indent}".join([*written, *[""] * (last < len(members))])
            return
        for member in members[first:last]:  # whole lines go, and the comments between them stay
            yield max(self._line_start(member.start) - 1, 0), self._line_end(member.end), ""
        if first:
            at = self._line_end(members[last - 1].end)
            yield at, at, "".join(f"\n{indent}{one}" for one in written)
        elif written:
            at = self._line_start(members[last].start) if last < len(members) else len(text)
            yield at, at, "".join(f"{indent}{one}\n" for one in written)

    def _written(self, parent: Any, beside: _Member, one: Any) -> str:
        """Returns the text of the one member of a list or map, in the style of its neighbours."""
        if parent.flow_style:
            return json.dumps(one, ensure_ascii=False)[1:-1]
        first, *rest = dump_yaml(one).removesuffix("\n").split("\n")
        return "\n".join([first, *(line and self._indent(beside) + line for line in rest)])

    def _members(self, node: Any) -> list[_Member]:
        if isinstance(node, yaml.MappingNode):
            return [_Member(key.start_mark.index, self._end(value), value) for key, value in node.value]
        starts = (one.start_mark.index for one in node.value)
        dashes = (start if node.flow_style else self._dash_before(start, node) for start in starts)
        return [_Member(start, self._end(one), one) for start, one in zip(dashes, node.value, strict=True)]

    def _dash_before(self, at: int, node: Any) -> int:
        """Returns the dash of the member of a list that starts here. All of a list's dashes are in one column."""
        dash = self._text.rfind("-", 0, at)
        while dash > 0 and dash - self._line_start(dash) != node.start_mark.column:
            dash = self._text.rfind("-", 0, dash)
        return dash

    def _end(self, node: Any) -> int:
        """Returns where a value's own text ends. The mark of a block also takes in the blank lines and comments."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            return self._end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
        start: int = node.start_mark.index
        return start + len(self._text[start : node.end_mark.index].rstrip())

    def _indent(self, member: _Member) -> str:
        return " " * (member.start - self._line_start(member.start))

    def _line_start(self, at: int) -> int:
        return self._text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        end = self._text.find("\n", at)
        return len(self._text) if end < 0 else end
