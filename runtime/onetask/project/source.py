"""Reads and writes YAML, JSON and frontmatter, within limits and with the line number of every value."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import yaml
from frontmatter.default_handlers import YAMLHandler

from onetask.errors import BadInput, Problem
from onetask.project import limits

KeyPath = Sequence[str | int]  # the keys and indexes that lead to a value

_TAG = "tag:yaml.org,2002:"
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # libyaml's, where it is installed
_SafeDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
# In "a #2 pencil" or "#FF0000", the # opens no comment. In "#2nd try" it does.
_NUMBER_SIGN = re.compile(r"(?: #(?:\d++(?![a-z])|[0-9A-Fa-f]{6}\b)(?:(?!\s+#).)*)+")
_ID = re.compile(r"[A-Za-z][\w.-]*\d[\w.-]*", re.A)
_TOO_DEEP = limits.YAML_DEPTH, "levels of nesting"
_TOO_MANY_VALUES = limits.YAML_VALUES, "values, counting what its aliases expand to"


class RepeatedKey(ValueError):
    """A JSON object gives one key two different values."""

    def __init__(self, key: str) -> None:
        super().__init__(f"the key '{key}' is repeated")
        self.key = key


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Makes a dict of the pairs, and raises RepeatedKey if that would lose a value."""
    made: dict[str, Any] = {}
    for key, value in pairs:
        if made.setdefault(key, value) is not value and made[key] != value:
            raise RepeatedKey(key)
    return made


class _OverLimit(yaml.MarkedYAMLError):
    def __init__(self, node: yaml.Node, limit: int, what: str) -> None:
        super().__init__(problem=f"has more than {limit:,} {what}", problem_mark=node.start_mark)


class _Loader(_SafeLoader):  # type: ignore[misc]
    """Reads only what JSON can hold, and reads it as a person means it: `no`, `1:30`, `007` and dates stay text."""

    yaml_implicit_resolvers: dict[str, Any] = {}  # noqa: RUF012
    yaml_constructors = {  # noqa: RUF012
        tag: construct
        for tag, construct in _SafeLoader.yaml_constructors.items()
        if tag is None or tag.removeprefix(_TAG) in ("null", "bool", "int", "float", "str")
    }
    _depth = _nodes = 0

    def descend_resolver(self, parent: yaml.Node, index: object) -> None:
        """Applies the limits while parsing. PyYAML calls this before each node, and deep nesting would crash it."""
        self._depth += 1
        self._nodes += 1
        if self._depth > limits.YAML_DEPTH + 1:
            raise _OverLimit(parent, *_TOO_DEEP)
        if self._nodes > limits.YAML_VALUES:
            raise _OverLimit(parent, *_TOO_MANY_VALUES)

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> Any:
        if len(node.value) > limits.LIST_ITEMS and isinstance(node, yaml.SequenceNode):
            raise _OverLimit(node.value[limits.LIST_ITEMS], limits.LIST_ITEMS, "items in one list")
        return super().construct_sequence(node, deep)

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


_Loader.add_constructor(_TAG + "seq", _Loader.construct_sequence)
_Loader.add_constructor(_TAG + "map", _Loader.construct_mapping)
for _kind, _pattern, _first_letters in (
    ("bool", "true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", "-?(?:0|[1-9][0-9]{0,17})", "-0123456789"),
    ("float", r"-?[0-9]{1,20}\.[0-9]+(?:e[-+][0-9]{1,3})?", "-0123456789"),
    ("null", "~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("merge", "<<", "<"),
):
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), list(_first_letters))


def _check_expanded_size(root: yaml.Node) -> None:
    """Raises if the document is over a limit once its aliases are expanded, as a "billion laughs" file is."""
    measured: dict[yaml.Node, tuple[int, int]] = {}
    aliases = 0

    def measure(node: yaml.Node) -> tuple[int, int]:
        """Returns the number of values in the node, and its depth."""
        nonlocal aliases
        if node in measured:
            if (aliases := aliases + 1) > limits.YAML_ALIASES:
                raise _OverLimit(node, limits.YAML_ALIASES, "aliases")
        elif isinstance(node, yaml.ScalarNode):
            measured[node] = 1 + len(node.value) // 1000, 0  # a long text that is aliased often is a bomb too
        else:
            measured[node] = limits.YAML_VALUES, 0  # an alias inside its own anchor never ends
            is_list = isinstance(node, yaml.SequenceNode)
            children = node.value if is_list else [one for pair in node.value for one in pair]
            sizes, depths = zip((1, 0), *map(measure, children), strict=True)
            measured[node] = sum(sizes), max(depths) + 1
            if sum(sizes) > limits.YAML_VALUES:
                raise _OverLimit(node, *_TOO_MANY_VALUES)
            if max(depths) >= limits.YAML_DEPTH:
                raise _OverLimit(node, *_TOO_DEEP)
        return measured[node]

    measure(root)


class _Style(yaml.representer.SafeRepresenter):
    """Writes no aliases, and writes text of several lines as a block."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        has_unusual_breaks = re.search("[\x85\u2028\u2029]", text)  # only escapes bring these back unchanged
        style = '"' if has_unusual_breaks else "|" if "\n" in text else None
        return self.represent_scalar(_TAG + "str", str(text), style)


class _PythonDumper(_Style, yaml.SafeDumper):
    pass


class _LibyamlDumper(_Style, _SafeDumper):  # type: ignore[misc]
    pass


_Style.add_representer(str, _Style.represent_text)


def stable_yaml(data: object) -> str:
    """Returns YAML for a digest or a request. It is the same to the byte whether or not libyaml is installed."""
    return _dump(data, _PythonDumper)


def dump_yaml(data: object) -> str:
    """Returns YAML for a file. libyaml writes it, unless it would escape an emoji that a person should see."""
    text = _dump(data, _LibyamlDumper)
    return stable_yaml(data) if "\\U" in text else text


def _dump(data: object, dumper: Any) -> str:
    text: str = yaml.dump(data, Dumper=dumper, sort_keys=False, allow_unicode=True, width=10**6)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


def with_frontmatter(header: dict[str, Any], body: str) -> str:
    """Returns the text of a markdown file that has this frontmatter and this body."""
    return f"---\n{dump_yaml(header)}---\n\n{body.strip()}".rstrip() + "\n"


@dataclass(frozen=True)
class Scalar:
    """A single value in a YAML text, and what was typed around it."""

    where: tuple[str | int, ...]
    line: int
    value: str
    is_text: bool
    style: str  # the quote, | or > that opens it, if any
    typed: str  # the value as it stands in the file, with any quotes and escapes
    after: str  # the rest of its last line
    next_row: str


@dataclass(frozen=True)
class Source:
    """A piece of a file's text. It begins on `first_line` of the file that error messages call `name`."""

    name: str
    text: str
    first_line: int = 1

    def load(self, is_work: bool = False) -> Any:
        """Parses the text as YAML, or as JSON if the name ends with `.json`.

        Configuration is read as any parser would read it. A file of work is read with more care: the `#2` in its
        text is no comment, and a key that is repeated in JSON is an error.
        """
        if self.name.endswith(".json"):
            return self._load_json(is_work)
        try:
            if (root := yaml.compose(self.text, Loader=_Loader)) is None:
                return None
            if "&" in self.text:  # an alias needs an anchor
                _check_expanded_size(root)
            if is_work and _NUMBER_SIGN.search(self.text):
                self._restore_number_signs(root)
            return _Loader("").construct_document(root)
        except (yaml.YAMLError, ValueError, KeyError) as error:
            raise BadInput(self._yaml_problem(error)) from error

    def scalars(self) -> list[Scalar]:
        """Returns the single values of a YAML text that is known to load."""
        return self._restore_number_signs(yaml.compose(self.text, Loader=_Loader))

    def split(self) -> tuple[Self | None, Self]:
        """Returns the frontmatter, or None if there is none, and the body."""
        handler, text = YAMLHandler(), self.text.lstrip()
        if not handler.detect(text):
            return None, self
        try:
            header, body = handler.split(text)
        except ValueError:
            hint = "Add a line of three dashes (---) after its last key."
            raise BadInput(Problem(self.name, self.first_line, "the frontmatter is never closed", hint)) from None
        header_start = self.text.index(header, self.text.index("---") + 3)
        return self._piece(header, header_start), self._piece(body, len(self.text) - len(body))

    def line(self, where: KeyPath) -> int:
        """Returns the line of a value or, if there is no such value, of the nearest one that would contain it."""
        try:
            node = yaml.compose(self.text, Loader=_Loader)
        except yaml.YAMLError:
            return self.first_line
        marked = node
        for step in where:
            if isinstance(node, yaml.MappingNode) and (pairs := [p for p in node.value if p[0].value == step]):
                marked, node = pairs[0]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                marked = node = node.value[step]
            else:
                break
        return self.first_line + (int(marked.start_mark.line) if marked else 0)

    def problem(self, where: KeyPath, message: str, hint: str = "") -> Problem:
        """Returns a problem that points at the line of a value."""
        return Problem(self.name, self.line(where), message, hint)

    def _piece(self, text: str, start: int) -> Self:
        return replace(self, text=text, first_line=self.first_line + self.text.count("\n", 0, start))

    def _restore_number_signs(self, root: yaml.Node | None) -> list[Scalar]:
        """Gives unquoted text back what YAML cut off at a number sign, and returns every value. Ids stay as read."""
        rows = [*re.split("\r\n|[\r\n\x85\u2028\u2029]", self.text), "", ""]
        nodes = list(_scalar_nodes(root, (), set()))
        ids = {node.value for where, node in nodes if where[-1:] == ("id",)}
        found = []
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
        return found

    def _load_json(self, is_work: bool) -> Any:
        try:
            return json.loads(self.text, object_pairs_hook=without_repeats if is_work else None)
        except RepeatedKey as error:
            raise BadInput(Problem(self.name, None, str(error), "Keep one of the two.")) from error
        except (ValueError, RecursionError) as error:
            problem = f"is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
            hint = "Check its commas, quotes and brackets."
            raise BadInput(Problem(self.name, getattr(error, "lineno", None), problem, hint)) from error

    def _yaml_problem(self, error: Exception) -> Problem:
        mark = getattr(error, "problem_mark", None)
        problem = str(getattr(error, "problem", None) or str(error).split("\n")[0])
        if "expected" in problem and "block" not in str(getattr(error, "context", "")):
            mark = getattr(error, "context_mark", None) or mark  # an unclosed bracket or quote: where it opens
        rows = self.text.rstrip().split("\n")
        row = min(mark.line if mark else self.text.count("\n", 0, getattr(error, "position", 0)), len(rows) - 1)
        if "nesting depth" in problem:  # newer parsers have a limit of their own, which a run of brackets meets first
            problem = "has more than {} {}".format(*_TOO_DEEP)
        if problem.startswith("has more than"):
            return Problem(self.name, self.first_line + row, problem, "Simplify it, or split it.")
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
    node: yaml.Node | None, where: tuple[str | int, ...], seen: set[yaml.Node]
) -> Iterator[tuple[tuple[str | int, ...], yaml.ScalarNode]]:
    """Yields each single value with its place. One that has aliases is yielded only once."""
    if node is None or node in seen:
        return
    seen.add(node)
    if isinstance(node, yaml.ScalarNode):
        yield where, node
        return
    is_list = isinstance(node, yaml.SequenceNode)
    for step, inner in enumerate(node.value) if is_list else ((key.value, one) for key, one in node.value):
        yield from _scalar_nodes(inner, (*where, step), seen)
