"""Reads and writes YAML, JSON and frontmatter, within limits and with the line number of every value."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from onetask.errors import BadInput, Problem
from onetask.project import limits


class RepeatedKey(ValueError):
    def __init__(self, key: str) -> None:
        super().__init__(f"the key '{key}' is repeated")
        self.key = key


def parse_json(text: str, strict: bool = True) -> Any:
    """Like `json.loads`, but raises RepeatedKey where an object gives one key two different values."""
    return json.loads(text, strict=strict, object_pairs_hook=without_repeats)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Makes a dict of the pairs, and raises RepeatedKey if that would lose a value."""
    made: dict[str, Any] = {}
    for key, value in pairs:
        if made.setdefault(key, value) is not value and made[key] != value:
            raise RepeatedKey(key)
    return made


KeyPath = Sequence[str | int]  # the keys and indexes that lead to a value

_TAG = "tag:yaml.org,2002:"
_INDENTATION = str.maketrans("\t?:-", "    ")  # each of these can open a level
# In "a #2 pencil" or "#FF0000", the # opens no comment. In "#2nd try" it does.
_NUMBER_SIGN = re.compile(r"(?: #(?:\d++(?![a-z])|[0-9A-Fa-f]{6}\b)(?:(?!\s+#).)*)+")
_ID = re.compile(r"[A-Za-z][\w.-]*\d[\w.-]*", re.A)
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CSafeDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _Loader(_SafeLoader):  # type: ignore[misc]
    """Reads only what JSON can hold, as a person means it: `no`, `1:30`, `007` and dates stay text."""

    yaml_implicit_resolvers: dict[str, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be text", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep=deep) for key, value in node.value}


for _kind, _pattern, _first in (
    ("bool", "true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", "-?(?:0|[1-9][0-9]{0,17})", "-0123456789"),
    ("float", r"-?[0-9]{1,20}\.[0-9]+(?:e[-+][0-9]{1,3})?", "-0123456789"),
    ("null", "~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("merge", "<<", "<"),
):
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), list(_first))


_Loader.yaml_constructors = {
    tag: build
    for tag, build in _SafeLoader.yaml_constructors.items()
    if tag is None or tag.removeprefix(_TAG) in ("null", "bool", "int", "float", "str", "seq", "map")
}


class _Style(yaml.representer.SafeRepresenter):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        odd_breaks = re.search("[\x85\u2028\u2029]", text)  # only escapes bring these back unchanged
        return self.represent_scalar(_TAG + "str", str(text), '"' if odd_breaks else "|" if "\n" in text else None)


class _Dumper(_Style, yaml.SafeDumper):
    pass


class _QuickDumper(_Style, _CSafeDumper):  # type: ignore[misc]
    pass


_Style.add_representer(str, _Style.represent_text)


def stable_yaml(data: object) -> str:
    """Its text goes into digests, so it must not depend on whether libyaml is installed."""
    return _dump(data, _Dumper)


def dump_yaml(data: object) -> str:
    """Several times as fast. libyaml escapes emoji, which a person should read as they are."""
    return stable_yaml(data) if "\\U" in (text := _dump(data, _QuickDumper)) else text


def _dump(data: object, dumper: Any) -> str:
    text: str = yaml.dump(data, Dumper=dumper, sort_keys=False, allow_unicode=True, width=10**6)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


def with_frontmatter(header: dict[str, Any], body: str) -> str:
    """A markdown file with frontmatter."""
    return f"---\n{dump_yaml(header)}---\n\n{body.strip()}".rstrip() + "\n"


@dataclass(frozen=True)
class Scalar:
    """A single value of a YAML text, and what was typed around it."""

    where: tuple[str | int, ...]
    line: int
    value: str
    is_text: bool
    style: str  # the quote, | or > that opens it, if any
    typed: str
    after: str  # the rest of its last line
    next_row: str


@dataclass(frozen=True)
class Source:
    """Text that begins on `first_line` of the file that errors call `name`."""

    name: str
    text: str
    first_line: int = 1

    def load(self, is_work: bool = False) -> Any:
        """Returns the data. Configuration is read as any YAML or JSON parser reads it.

        A file of work keeps the `#2` in its text, and must not repeat a key in JSON.
        """
        if self.name.endswith(".json"):
            return self._load_json(is_work)
        try:
            if not _is_modest(self.text):
                self._refuse_excess()
            if not (is_work and _NUMBER_SIGN.search(self.text)):
                return yaml.load(self.text, Loader=_Loader)
            root, _ = self._compose()
            return root and _Loader("").construct_document(root)
        except (yaml.YAMLError, ValueError, KeyError) as error:
            raise BadInput(self._syntax_problem(error)) from error

    def scalars(self) -> list[Scalar]:
        """Returns the single values of a YAML text that is known to load."""
        return self._compose()[1]

    def _compose(self) -> tuple[yaml.Node | None, list[Scalar]]:
        """Parses the text into nodes, and gives back to unquoted text, but not to ids, what a number sign cut off."""
        root, rows, found = yaml.compose(self.text, Loader=_Loader), [*_LINE_BREAK.split(self.text), "", ""], []
        nodes = list(_scalar_nodes(root, (), set()))
        ids = {node.value for where, node in nodes if where[-1:] == ("id",)}
        for where, node in nodes:
            start, end = node.start_mark, node.end_mark
            after = rows[end.line][end.column :].rstrip()
            typed = "\n".join([*rows[start.line : end.line], rows[end.line][: end.column]])[start.column :]
            is_id = node.value in ids or _ID.fullmatch(node.value)
            is_prose = not node.style and not is_id and (node.tag == _TAG + "str" or not node.value)
            if is_prose and (lost := _NUMBER_SIGN.match(after)):
                node.tag, node.value, after = _TAG + "str", (node.value + lost[0]).lstrip(), after[lost.end() :]
            line, is_text = self.first_line + (start if node.style else end).line, node.tag == _TAG + "str"
            found.append(Scalar(where, line, node.value, is_text, node.style or "", typed, after, rows[end.line + 1]))
        return root, found

    def split(self) -> tuple[Source | None, Source]:
        """The frontmatter, if there is any, and the body."""
        handler, text = YAMLHandler(), self.text.lstrip()
        if not handler.detect(text):
            return None, self
        try:
            header, body = handler.split(text)
        except ValueError:
            hint = "Add a line of three dashes (---) after its last key."
            raise BadInput(Problem(self.name, self.first_line, "the frontmatter is never closed", hint)) from None
        header_at = self.text.index(header, self.text.index("---") + 3)
        return self._part(header, header_at), self._part(body, len(self.text) - len(body))

    def line(self, where: KeyPath) -> int:
        """The line of a value, or of the nearest one above it that exists."""
        try:
            node = yaml.compose(self.text, Loader=_Loader)
        except yaml.YAMLError:
            return self.first_line
        mark = node
        for step in where:
            if isinstance(node, yaml.MappingNode) and (pairs := [p for p in node.value if p[0].value == step]):
                mark, node = pairs[0]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                mark = node = node.value[step]
            else:
                break
        return self.first_line + (int(mark.start_mark.line) if mark else 0)

    def problem(self, where: KeyPath, message: str, hint: str = "") -> Problem:
        return Problem(self.name, self.line(where), message, hint)

    def _load_json(self, is_work: bool) -> Any:
        try:
            return parse_json(self.text) if is_work else json.loads(self.text)
        except RepeatedKey as error:
            raise BadInput(Problem(self.name, None, str(error), "Keep one of the two.")) from error
        except (ValueError, RecursionError) as error:
            problem = f"is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
            hint = "Check its commas, quotes and brackets."
            raise BadInput(Problem(self.name, getattr(error, "lineno", None), problem, hint)) from error

    def _part(self, text: str, start: int) -> Source:
        return Source(self.name, text, self.first_line + self.text.count("\n", 0, start))

    def _refuse_excess(self) -> None:
        """Count from the parser's events, before anything is built: deep nesting overflows the C composer."""
        opened: list[_Collection] = []
        anchors: dict[str | None, tuple[int, int]] = {}  # the values under each, and their depth
        values = aliases = 0
        for event in yaml.parse(self.text, Loader=_Loader):
            size, depth = 1, 0
            if isinstance(event, yaml.CollectionEndEvent):
                done = opened.pop()
                size, depth = 0, done.depth + 1
                anchors[done.anchor] = values - done.values_before, depth
            elif not isinstance(event, yaml.NodeEvent):
                continue
            elif isinstance(event, yaml.AliasEvent):
                aliases += 1
                size, depth = anchors.get(event.anchor, (1, 0))
            elif isinstance(event, yaml.ScalarEvent):
                size += len(event.value) // 1000  # a long text, aliased often, is a bomb too
                anchors[event.anchor] = size, 0
            if opened:
                opened[-1].items += bool(size and opened[-1].is_list)
                opened[-1].depth = max(opened[-1].depth, depth)
            items = opened[-1].items if opened else 0
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append(_Collection(event.anchor, isinstance(event, yaml.SequenceStartEvent), values))
                anchors[event.anchor] = limits.YAML_VALUES + 1, 0  # an alias inside its own anchor never ends
            values += size
            self._within(event, len(opened) + depth, aliases, values, items)

    def _within(self, event: Any, *counts: int) -> None:
        for count, (most, what) in zip(counts, _LIMITS, strict=True):
            if count > most:
                raise BadInput(self._excess(event.start_mark.line, most, what))

    def _excess(self, row: int, most: int, what: str) -> Problem:
        return Problem(self.name, self.first_line + row, f"has more than {most:,} {what}", "Simplify it, or split it.")

    def _syntax_problem(self, error: Exception) -> Problem:
        mark = getattr(error, "problem_mark", None)
        problem = str(getattr(error, "problem", None) or str(error).split("\n")[0])
        if "expected" in problem and "block" not in str(getattr(error, "context", "")):
            mark = getattr(error, "context_mark", None) or mark  # an unclosed bracket or quote: where it opens
        rows = self.text.rstrip().split("\n")
        row = min(mark.line if mark else self.text.count("\n", 0, getattr(error, "position", 0)), len(rows) - 1)
        if "nesting depth" in problem:  # newer parsers stop on a run of brackets before they give any event
            return self._excess(row, *_LIMITS[0])
        if "repeated" in problem:
            hint = "Keep one of the two."
        elif "\t" in rows[row]:
            hint = "Indent with spaces, not tabs."
        elif rows[row].startswith("```"):
            hint = "Remove the code fence around it."
        elif "\xa0" in self.text:
            hint = "It holds a non-breaking space, as text pasted from a page does. Type a plain space there."
        elif "{{" in rows[row]:
            hint = 'Put quotes around a value that holds a template: "{{ name }}".'
        else:
            hint = "Check the indentation, brackets and quotes, and put quotes around text that holds a colon."
        return Problem(self.name, self.first_line + row, f"is not valid YAML: {problem}", hint)


def _scalar_nodes(
    node: yaml.Node | None, where: tuple[str | int, ...], seen: set[int]
) -> Iterator[tuple[tuple[str | int, ...], yaml.ScalarNode]]:
    """Yields each value once, however many aliases it has."""
    if node is None or id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.ScalarNode):
        yield where, node
        return
    is_list = isinstance(node, yaml.SequenceNode)
    for step, inner in enumerate(node.value) if is_list else ((key.value, one) for key, one in node.value):
        yield from _scalar_nodes(inner, (*where, step), seen)


def _is_modest(text: str) -> bool:
    """Whether it is too plain to pass any limit, so that it need not be parsed twice.

    A bracket opens at most two levels, as in `[a: b]`, and so does each column of indentation.
    """
    brackets = text.count("[") + text.count("{") - text.count("[]") - text.count("{}")
    if len(text) >= limits.LIST_ITEMS or brackets > 8 or ("&" in text and "*" in text):
        return False
    return " " * 14 not in text.translate(_INDENTATION)


@dataclass
class _Collection:
    anchor: str | None
    is_list: bool
    values_before: int
    items: int = 0
    depth: int = 0


_LIMITS = (
    (limits.YAML_DEPTH, "levels of nesting"),
    (limits.YAML_ALIASES, "aliases"),
    (limits.YAML_VALUES, "values, counting what its aliases expand to"),
    (limits.LIST_ITEMS, "items in one list"),
)
