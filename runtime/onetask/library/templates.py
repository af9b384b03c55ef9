"""Sandboxed, strict Jinja. A value put into a template is never rendered again."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from onetask.errors import suggest
from onetask.project.source import KeyPath, stable_yaml

_ONE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\}\}|\{\{).)*)\}\}\s*", re.S)
_FIELD = re.compile(r"\{\{ ?([A-Za-z]\w*\.[A-Za-z]\w*) ?\}\}", re.A)
_MARK = "\0"  # no text file holds it, and it is removed from every value


class TemplateError(Exception):
    """`line` counts from 1 within the template, and `where` leads to the template within some data."""

    def __init__(self, message: str, hint: str, line: int = 1, where: KeyPath = ()) -> None:
        super().__init__(message)
        self.message, self.hint, self.line, self.where = message, hint, line, where


class _Missing(jinja2.StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        if self._undefined_obj is None:
            return f"there is no {self._undefined_name!r} in an empty value{_MARK}Test it first: {{% if previous %}}"
        known = self._undefined_obj if isinstance(self._undefined_obj, dict) else ()
        return f"{self._undefined_hint or f'there is no {self._undefined_name!r}'}{_MARK}" + suggest(
            self._undefined_name, known
        )


class _Environment(ImmutableSandboxedEnvironment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # every rendering copies these, and the usual ChainMap is slow to copy

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `item.items` and `item.values` are the user's fields before they are a dict's methods.
        return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)


def _marked(value: Any) -> str:
    text = stable_yaml(value).rstrip("\n") if isinstance(value, dict | list) else "" if value is None else str(value)
    return f"{_MARK}{text.replace(_MARK, '')}{_MARK}"


_ENVIRONMENT = _Environment(undefined=_Missing, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.filters["yaml"] = lambda value: stable_yaml(value).rstrip("\n")
_MARKING = _ENVIRONMENT.overlay(finalize=_marked)
_template = lru_cache(maxsize=1024)(_MARKING.from_string)
_expression = lru_cache(maxsize=1024)(lambda text: _ENVIRONMENT.compile_expression(text, undefined_to_none=False))


@lru_cache(maxsize=1024)
def variables_in(text: str) -> frozenset[str]:
    return frozenset(meta.find_undeclared_variables(_ENVIRONMENT.parse(text)))


@lru_cache(maxsize=1024)
def _is_plain(text: str, names: frozenset[str]) -> bool:
    """Whether it names only these, and no filter or test. The full search compiles the template, which is slow."""
    if cut := _cut_at_fields(text):
        return all(field.partition(".")[0] in names for field in cut[1::2])
    found = _ENVIRONMENT.parse(text).find_all((nodes.Name, nodes.Filter, nodes.Test, nodes.Stmt))
    rest = (one for one in found if not isinstance(one, nodes.Output | nodes.If))
    return all(isinstance(one, nodes.Name) and one.name in names for one in rest)


def validate(text: str, names: Collection[str]) -> None:
    """Raise unless the template compiles and uses only these names."""
    if "{" not in text:
        return
    try:
        unknown = set() if _is_plain(text, frozenset(names)) else variables_in(text) - set(names)
    except jinja2.TemplateSyntaxError as error:
        hint = "Close each {{ and {%, or wrap literal marks in {% raw %} and {% endraw %}."
        raise TemplateError(f"the template is broken: {error.message}", hint, error.lineno) from error
    for name in sorted(unknown):
        used = re.search(rf"\{{[{{%][^}}]*?\b{name}\b", text)
        line = text.count("\n", 0, used.end() if used else 0) + 1
        raise TemplateError(f"the template uses '{name}', which is unknown here", suggest(name, names), line)


def render_pieces(text: str, variables: Mapping[str, Any]) -> list[str]:
    """The rendered text, cut so that the author's words have the even indexes and values the odd ones."""
    if "{" not in text:
        return [text]
    if plain := _looked_up(text, variables):
        return plain
    rendered: str = _attempt(lambda: _template(text).render(variables))
    return rendered.split(_MARK)


@lru_cache(maxsize=1024)
def _cut_at_fields(text: str) -> tuple[str, ...]:
    """Words and field names in turn, if its only tags are like `{{ item.id }}`. Most paths and tasks are."""
    cut = _FIELD.split(text)
    return () if re.search(r"[{\r\0]", "".join(cut)) or text.endswith("\n") else tuple(cut)


def _looked_up(text: str, variables: Mapping[str, Any]) -> list[str]:
    """Its pieces without compiling it, or none if Jinja has anything to decide or to report."""
    found = list(_cut_at_fields(text))
    for index in range(1, len(found), 2):
        name, key = found[index].split(".")
        value = holder.get(key) if isinstance(holder := variables.get(name), dict) else None
        if not isinstance(value, str | int):
            return []
        found[index] = str(value).replace(_MARK, "")
    return found


def render(text: str, variables: Mapping[str, Any]) -> str:
    return "".join(render_pieces(text, variables))


def find_templates(data: Any, where: KeyPath = ()) -> Iterator[KeyPath]:
    """Where the templates are within some data."""
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from find_templates(value, (*where, key))
    elif isinstance(data, str) and "{" in data:
        yield where


def fill(data: Any, templated: Iterable[KeyPath], variables: Mapping[str, Any]) -> Any:
    """A copy with the text at each of these places rendered. It shares all else with the original."""
    for where in templated:
        data = _filled_at(data, where, 0, variables)
    return data


def _filled_at(data: Any, where: KeyPath, depth: int, variables: Mapping[str, Any]) -> Any:
    """A text that is a single `{{ expression }}` becomes its value: a list, say."""
    if depth < len(where):
        copy = data.copy()
        copy[where[depth]] = _filled_at(data[where[depth]], where, depth + 1, variables)
        return copy
    try:
        if whole := _ONE_EXPRESSION.fullmatch(data):
            return _attempt(lambda: _plain(_expression(whole[1])(variables)))
        return render(data, variables)
    except TemplateError as mistake:
        mistake.where = where
        raise


def _plain(value: Any) -> Any:
    if isinstance(value, jinja2.Undefined):
        return str(value)  # raises, and names what is missing
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    return value if value is None or isinstance(value, str | int | float) else [_plain(inner) for inner in value]


def _attempt(action: Callable[[], Any]) -> Any:
    try:
        return action()
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        message, _, hint = str(error).partition(_MARK)
        line, frame = getattr(error, "lineno", 1), error.__traceback__
        while frame:
            line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == "<template>" else line
            frame = frame.tb_next
        raise TemplateError(f"the template fails: {message}", hint or "Check its names and filters.", line) from error
