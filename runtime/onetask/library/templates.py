"""Renders templates with a sandboxed, strict Jinja. A value that is put into a template is never rendered again."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from onetask.errors import suggest
from onetask.project.source import KeyPath, stable_yaml

_ONE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\}\}|\{\{).)*)\}\}\s*", re.S)
_MARK = "\0"  # put on both sides of each value. No text file holds it, and it is removed from the values themselves


class TemplateError(Exception):
    """A template is broken. `line` counts from 1 within it, and `where` leads to it within some data."""

    def __init__(self, message: str, hint: str, line: int = 1, where: KeyPath = ()) -> None:
        super().__init__(message)
        self.message, self.hint, self.line, self.where = message, hint, line, where


class _Undefined(jinja2.StrictUndefined):
    """An unknown name, whose error has a message, a mark and then a hint."""

    @property
    def _undefined_message(self) -> str:
        name, holder = self._undefined_name, self._undefined_obj
        if holder is None:
            return f"there is no {name!r} in an empty value{_MARK}Test it first: {{% if previous %}}"
        message = self._undefined_hint or f"there is no {name!r}"
        return f"{message}{_MARK}{suggest(name, holder if isinstance(holder, dict) else ())}"


class _Environment(ImmutableSandboxedEnvironment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # every rendering copies these, and the usual ChainMap is slow to copy

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `item.items` and `item.values` are the user's fields before they are a dict's methods.
        return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)


def _mark_value(value: Any) -> str:
    text = stable_yaml(value).rstrip("\n") if isinstance(value, dict | list) else "" if value is None else str(value)
    return f"{_MARK}{text.replace(_MARK, '')}{_MARK}"


_ENVIRONMENT = _Environment(undefined=_Undefined, trim_blocks=True, lstrip_blocks=True, optimized=False)
_ENVIRONMENT.filters["yaml"] = lambda value: stable_yaml(value).rstrip("\n")
_MARKING_ENVIRONMENT = _ENVIRONMENT.overlay(finalize=_mark_value)
_parse = lru_cache(maxsize=1024)(_MARKING_ENVIRONMENT.parse)
_compile_expression = lru_cache(maxsize=1024)(_ENVIRONMENT.compile_expression)


@lru_cache(maxsize=1024)
def _compile_template(text: str) -> jinja2.Template:
    return _MARKING_ENVIRONMENT.from_string(_parse(text))


def _is_template(text: str) -> bool:
    """Other text is used exactly as it is, where Jinja would change its line ends and drop the last."""
    return "{" in text


@lru_cache(maxsize=1024)
def variables_in(text: str) -> frozenset[str]:
    """Returns the names that a template needs to be given."""
    return frozenset(meta.find_undeclared_variables(_parse(text)))


def validate(text: str, names: Collection[str]) -> None:
    """Raises TemplateError unless the template compiles and uses only these names."""
    try:
        unknown = variables_in(text) - set(names) if _is_template(text) else ()
    except jinja2.TemplateSyntaxError as error:
        hint = "Close each {{ and {%, or wrap literal marks in {% raw %} and {% endraw %}."
        raise TemplateError(f"the template is broken: {error.message}", hint, error.lineno) from error
    for name in sorted(unknown):
        used = re.search(rf"\{{[{{%][^}}]*?\b{name}\b", text)
        line = text.count("\n", 0, used.end() if used else 0) + 1
        raise TemplateError(f"the template uses '{name}', which is unknown here", suggest(name, names), line)


def render(text: str, variables: Mapping[str, Any]) -> str:
    return "".join(render_pieces(text, variables))


def render_pieces(text: str, variables: Mapping[str, Any]) -> list[str]:
    """Returns the rendered text in pieces: the author's words at the even indexes, and values at the odd ones."""
    if not _is_template(text):
        return [text]
    rendered: str = _with_template_errors(lambda: _compile_template(text).render(variables))
    return rendered.split(_MARK)


def find_templates(data: Any, where: KeyPath = ()) -> Iterator[KeyPath]:
    """Yields the place of each template within some data."""
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from find_templates(value, (*where, key))
    elif isinstance(data, str) and _is_template(data):
        yield where


def fill(data: Any, places: Iterable[KeyPath], variables: Mapping[str, Any]) -> Any:
    """Returns a copy of the data with the templates at these places rendered. It shares all else with the original.

    A template that is a single `{{ expression }}` becomes that expression's value, which may be a list or a number.
    """
    for where in places:
        try:
            data = _fill_one(data, where, variables)
        except TemplateError as error:
            error.where = where
            raise
    return data


def _fill_one(data: Any, where: KeyPath, variables: Mapping[str, Any]) -> Any:
    if where:
        copy = data.copy()
        copy[where[0]] = _fill_one(data[where[0]], where[1:], variables)
        return copy
    if whole := _ONE_EXPRESSION.fullmatch(data):
        return _with_template_errors(lambda: _as_data(_compile_expression(whole[1], False)(variables)))
    return render(data, variables)


def _as_data(value: Any) -> Any:
    """Turns what an expression gave, such as a generator, into plain lists and dicts."""
    if isinstance(value, jinja2.Undefined):
        return str(value)  # this raises, and names what is missing
    if isinstance(value, Mapping):
        return {str(key): _as_data(inner) for key, inner in value.items()}
    return value if value is None or isinstance(value, str | int | float) else [_as_data(inner) for inner in value]


def _with_template_errors(action: Callable[[], Any]) -> Any:
    """Returns the action's result. Whatever a template makes it raise becomes a TemplateError with the line."""
    try:
        return action()
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        message, _, hint = str(error).partition(_MARK)
        line, frame = getattr(error, "lineno", 1), error.__traceback__
        while frame:
            line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == "<template>" else line
            frame = frame.tb_next
        raise TemplateError(f"the template fails: {message}", hint or "Check its names and filters.", line) from error
