"""Finds the places where YAML reads a file of data otherwise than the person who typed it may have meant."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.project.content import Content
from onetask.project.escapes import lost_backslash
from onetask.project.source import Scalar, Source

_WORTH_A_LOOK = re.compile(r"(?m)[ \t]#|[-:] +(?:[&!]|[>|][-+\d]* *$)|\\[abefnrtv]")
_SENTENCE_END = re.compile(r"""[.?!\u3002\uff01\uff1f\u061f]["')\u201d]?$""")
_ID = re.compile(r"\S*\d\S*")
_QUOTE_IT = "Put the whole text in single quotes."


@dataclass(frozen=True)
class Doubt:
    problem: Problem
    is_likely: bool  # text has probably been lost, so the file must not be used; otherwise a warning is enough


def doubts(content: Content) -> list[Doubt]:
    """Returns each place where a value may have lost some of its text. A file that does not parse has none."""
    with suppress(BadInput):
        if (source := _yaml_of(content)) and _WORTH_A_LOOK.search(source.text):
            return [
                Doubt(Problem(content.path, scalar.line, message, hint), is_likely)
                for scalar in source.scalars()
                for message, hint, is_likely in _doubts_about(scalar, source.text)
            ]
    return []


def _doubts_about(scalar: Scalar, whole: str) -> Iterator[tuple[str, str, bool]]:
    value, after = scalar.value, scalar.after
    if scalar.style == '"':
        if (command := lost_backslash(value)) and command in scalar.typed:
            yield f"{command} loses its first letter between double quotes", _QUOTE_IT, True
    elif scalar.style in (">", "|"):
        if not value:
            yield f"'{scalar.typed.strip()}' alone is read as no text at all", _QUOTE_IT, True
    elif not scalar.style:
        if (mark := re.match(r"!(?= |$)|&(\S+)", scalar.typed)) and not (mark[1] and f"*{mark[1]}" in whole):
            yield f"'{mark[0]}' is left out, since YAML takes it for a mark of its own", _QUOTE_IT, True
        if scalar.is_text and not after and re.match(r"\s+#\d", scalar.next_row):
            yield f"'{scalar.next_row.strip()}' is left out, as a comment", _QUOTE_IT, not _SENTENCE_END.search(value)
        if (scalar.is_text or not value) and re.match(" #", after) and scalar.where[-1:] != ("id",):
            yield from _cut_at_hash(value, after.strip())


def _cut_at_hash(kept: str, cut: str) -> Iterator[tuple[str, str, bool]]:
    """One space and a # follow unquoted text. That is a sound comment after an id or a whole sentence."""
    ends_there, ends_later = _SENTENCE_END.search(kept), _SENTENCE_END.search(cut)
    is_spaced = cut.startswith("# ")
    if (ends_there or not kept or _ID.fullmatch(kept)) and is_spaced and not cut.endswith("?"):
        return
    goes_on = bool(ends_later) and not (is_spaced and cut[2:3].isupper())
    is_likely = bool(kept) and not ends_there and not _ID.fullmatch(kept) and (goes_on or cut == "#")
    yield f"'{cut}' is left out, as a comment", f"{_QUOTE_IT} If it is a comment, put two spaces before it.", is_likely


class _Spelled(float):
    """A number that prints as it was typed."""

    typed: str

    def __str__(self) -> str:
        return self.typed


def with_spelling(content: Content) -> Any:
    """Returns the file's data for showing: a number that was typed as 1.10 prints so, and not as 1.1."""

    def spell(value: Any, typed: str, schema: Any) -> Any:
        if isinstance(value, float):
            value = _Spelled(value)
            value.typed = typed
        return value

    return _retyped(content, None, spell) if re.search(r"\.\d*0\b|\de[-+]", content.text or "") else content.data


def with_text(content: Content, schema: Any) -> Any:
    """Returns the file's data for editing: where the schema wants text, 1.10 or true is the text that was typed."""

    def as_text(value: Any, typed: str, schema: Any) -> Any:
        return typed if typed and schema.get("type") == "string" else value

    return _retyped(content, schema, as_text)


def _retyped(content: Content, schema: Any, change: Callable[[Any, str, Any], Any]) -> Any:
    """Applies `change` to each value that is no text, with what was typed for it and with its schema."""
    data, source = content.data, _yaml_of(content)
    typed = {scalar.where: scalar.value for scalar in source.scalars() if not scalar.is_text} if source else {}

    def walk(value: Any, where: tuple[str | int, ...], schema: Any) -> Any:
        schema = schema if isinstance(schema, dict) else {}
        if isinstance(value, dict):
            return {key: walk(one, (*where, key), schema.get("properties", {}).get(key)) for key, one in value.items()}
        if isinstance(value, list):
            return [walk(one, (*where, index), schema.get("items")) for index, one in enumerate(value)]
        return change(value, typed[where], schema) if where in typed and not isinstance(value, str) else value

    return walk(data, (), schema)


def _yaml_of(content: Content) -> Source | None:
    """Returns the YAML that the file's data was read from, and raises BadInput if that could not be read."""
    if not content.path.endswith((".yaml", ".yml", ".md")) or not content.data:
        return None
    source = Source(content.path, content.text or "")
    if not content.path.endswith(".md"):
        return source
    return source.split()[0] if content.data.keys() - {"body"} else None
