"""Each kind of check: how a workflow writes it, and what runs it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from onetask.checks import data, prose, quotes
from onetask.checks.data import Compared as Compared
from onetask.errors import BadInput, Problem
from onetask.project.content import DATA_ENDINGS, Content, Found, select, spread
from onetask.project.typed_yaml import doubts
from onetask.schema import Fault, Schema, faults, fields

COMPARANDS = ("among", "all", "equals", "min", "max")
_TEXT = {"type": "string", "minLength": 1}
_TEXTS = {"type": "array", "items": {"type": ["string", "number"], "minLength": 1}}
_VALUES = {"type": ["string", "array"]}
_AMOUNT = {"type": ["string", "number", "array"]}
_WORDS = {"type": "integer", "minimum": 0}
_ON_DATA = {"field": _TEXT, "each": _TEXT, "hint": _TEXT}
_ON_QUOTES: dict[str, Schema] = {
    "in": {**_VALUES, "items": _TEXT},
    "pattern": _TEXT,
    "unless": _TEXT,
    "optional": {"type": "boolean"},
}
CHECK: Schema = {
    **fields(
        sections=_TEXTS,
        forbid=_TEXTS,
        length={**fields(min=_WORDS, max=_WORDS), "minProperties": 1},
        links={"const": True},
        run=_TEXT,
        unique={**fields("field", **_ON_DATA), "type": ["string", "object"]},
        resolve=fields("field", "among", **_ON_DATA, among=_VALUES),
        cover=fields("field", "all", **_ON_DATA, all=_VALUES),
        quote=fields("in", **_ON_DATA, **_ON_QUOTES),
        sum={**fields("field", **_ON_DATA, equals=_AMOUNT, min=_AMOUNT, max=_AMOUNT), "minProperties": 2},
    ),
    "minProperties": 1,
}
DATA_CHECKS = {"unique": data.unique, "resolve": data.resolve, "cover": data.cover, "sum": data.total}
_MOST_PROBLEMS = 30


@dataclass(frozen=True)
class Check:
    """A check with its templates filled in. For `run`, the settings alternate between shell text and values."""

    kind: str
    settings: Any


def check_mistakes(kind: str, settings: Any) -> list[Fault]:
    """What is wrong with a check once its templates are filled."""
    found = faults({kind: settings}, CHECK)
    least, most = (settings.get(key) if isinstance(settings, dict) else None for key in ("min", "max"))
    if isinstance(least, int | float) and isinstance(most, int | float) and least > most:
        found.append(Fault((kind,), "has a min above its max, so nothing can pass", "Change one of them."))
    if kind == "quote" and isinstance(settings, dict) and not settings.keys() & {"field", "pattern"}:
        found.append(Fault((kind,), "does not say what is cited", "Give it a field or a pattern."))
    return found


def file_problems(
    content: Content,
    schema: Schema | None,
    checks: Sequence[Check],
    exists: Callable[[str], bool],
    read: Callable[[str], Content | None],
    strict: bool,
    is_code: bool = False,
) -> list[Problem]:
    """With `strict`, a check that names a field which the data lacks raises NoSuchField.

    Among code, a .json file need not be JSON: many a tool allows comments there.
    """
    if content.text is None:
        return [Problem(content.path, None, "is not a text file", "Save it as UTF-8.")] if schema else []
    found: list[Problem] = []
    try:
        must_parse = schema is not None or (content.path.endswith(".json") and not is_code)
        for fault in faults(content.data, schema or {})[:_MOST_PROBLEMS] if must_parse else ():
            found.append(Problem(content.path, content.line(fault.where), fault.message, fault.hint))
        found += [one.problem for one in (doubts(content) if schema else ()) if one.is_likely][:_MOST_PROBLEMS]
        for check in checks:
            found += islice(_run(check, content, exists, read, strict), _MOST_PROBLEMS)
    except BadInput as error:
        found += [cause for cause in error.causes if isinstance(cause, Problem)]
    return found


def depends_on_other_files(checks: Sequence[Check], contents: Sequence[Content]) -> bool:
    """Whether these files could pass today and fail tomorrow, though they stay as they are."""
    return any(check.kind == "links" for check in checks) and any(map(prose.may_have_links, contents))


def _run(
    check: Check, content: Content, exists: Callable[[str], bool], read: Callable[[str], Content | None], strict: bool
) -> Iterator[Problem]:
    match check.kind:
        case "sections":
            yield from prose.sections(content, check.settings)
        case "forbid":
            yield from prose.forbid(content, check.settings)
        case "length":
            yield from prose.length(content, check.settings)
        case "links":
            yield from prose.links(content, exists)
        case "quote":
            yield from quotes.quote(content, check.settings, read, strict)
        case kind if kind in DATA_CHECKS and content.path.endswith(DATA_ENDINGS):
            settings = check.settings if isinstance(check.settings, dict) else {"field": check.settings}
            whole = Found(content.data)
            for part in spread(select(whole, settings["each"], strict)) if "each" in settings else [whole]:
                yield from DATA_CHECKS[kind](data.Subject(content, part, settings, strict))
