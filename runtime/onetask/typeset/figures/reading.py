"""Reads a figure's YAML against the schema of its kind, and forgives what can mean only one thing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from onetask.errors import BadInput
from onetask.project.source import Source
from onetask.schema import Schema, Violation, find_violations, object_schema
from onetask.typeset.figures.errors import BadFigure

Data = dict[str, Any]

MOST_CHARACTERS = 40_000
NUMBER: Schema = {"type": "number", "minimum": -1e12, "maximum": 1e12}
POSITIVE: Schema = {**NUMBER, "minimum": 1e-9}
FLAG: Schema = {"type": "boolean"}
LABEL: Schema = {"type": "string", "maxLength": 120, "x-drawn": True}
PAIR: Schema = {"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2, "x-pair": True}

_SYNONYMS = {
    **{"text": "label", "title": "label", "name": "label", "min": "from", "max": "to", "start": "from", "end": "to"},
    **{"center": "centre", "value": "at", "year": "at", "date": "at", "nodes": "boxes", "vertices": "points"},
}
_NUMBER = re.compile(
    r"([-+]?)(?:(?:(\d{1,9}) )?(\d{1,9}) ?/ ?([1-9]\d{0,8})|((?:\d{1,30}(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?))"
)
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_QUOTE = 'Inside { } or [ ], put quotes around text that holds a comma, a colon, ? or #, as in "Time, in s".'


class Ratio(float):
    """A number that was typed as a fraction."""

    denominator: int


def many(item: Schema, most: int = 30, least: int = 0) -> Schema:
    """Returns the schema of a list."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def element(*required: str, short: str = "", **keys: Schema) -> Schema:
    """Returns the schema of something that is drawn, which may have a label. A bare value is its key `short`."""
    return {**object_schema(*required, label=LABEL, **keys), "x-short": short}


def span(*required: str, ends: Schema, **keys: Schema) -> Schema:
    """Returns the schema of an element with `from` and `to`, which may also be typed `[a, b]` or `a -> b`."""
    return {**object_schema(*required, label=LABEL, **{"from": ends, "to": ends}, **keys), "x-span": True}


def load(block: str) -> Data:
    """Returns the keys of a figure as they were typed."""
    if len(block) > MOST_CHARACTERS:
        raise BadFigure(f"the figure has more than {MOST_CHARACTERS:,} characters", "Simplify it, or split it.")
    source = Source("figure", _NOT_XML.sub("", block))
    try:
        data = source.load(is_work=True)
    except BadInput as error:
        problem: Any = error.causes[0]
        hint = f"{problem.hint} {_QUOTE}" if "quotes" in problem.hint else problem.hint
        raise BadFigure(f"line {problem.line} of the figure {problem.message}", hint) from error
    if not isinstance(data, dict):
        raise BadFigure("the figure is not a set of keys", "Write YAML that begins with `kind:` and `alt:`.")
    for scalar in source.scalars():
        if re.fullmatch(r"-?\d+\.\d*0", scalar.typed):  # a label of 2.50 keeps its zero
            with suppress(LookupError):  # a merged key is not where it was typed
                holder: Any = reduce(getitem, scalar.where[:-1], data)
                holder[scalar.where[-1]] = scalar.typed
    return data


def checked(data: Data, schema: Schema) -> Data:
    """Returns a figure in the form that its schema gives. The error holds every violation, so that one try mends it."""
    figure: Data = _conformed(data, schema)
    if violations := find_violations(figure, schema)[:6]:
        hints = (_QUOTE if _is_cut_text(data, one) else one.hint for one in violations)
        hint = " ".join(filter(None, dict.fromkeys(hints))) or "Bring it within that limit."
        raise BadFigure("; ".join(one.message[:200] for one in violations), hint)
    return figure


def each(part: Data, key: str) -> Iterator[tuple[str, Any]]:
    """Yields the elements under a key of the question or the answer, each with what an error calls it."""
    for number, one in enumerate(part.get(key, ()), 1):
        yield f"{part['prefix']}{key}[{number}]", one


def _is_cut_text(data: Any, violation: Violation) -> bool:
    """True if an unknown key has no value, which is what YAML makes of the text after a comma inside braces."""
    for step in violation.where:
        data = data[0] if isinstance(data, list) and isinstance(step, str) and data else data
        if isinstance(data, dict) and isinstance(step, int):
            continue
        try:
            data = data[step]
        except (LookupError, TypeError):
            return False
    return data is None and "known key" in violation.problem


def _conformed(value: Any, schema: Schema) -> Any:
    types = schema.get("type", ())
    if "object" in types:
        return _as_object(value, schema)
    if "string" in types and not isinstance(value, list | dict):
        return _as_text(value, schema)
    if "array" in types:
        return _as_list(value, schema)
    if "boolean" in types and isinstance(value, str):
        return {"yes": True, "no": False}.get(value.lower(), value)
    return _as_number(value) if "number" in types else value


def _as_object(value: Any, schema: Schema) -> Any:
    if not (known := schema.get("properties")):  # its keys are names that the writer chose
        if isinstance(value, list):
            value = _by_name(value)
        if not isinstance(value, dict):
            return value
        return {name: _conformed(one, schema["additionalProperties"]) for name, one in value.items()}
    if schema.get("x-span"):
        value = _as_span(value)
    if "at" in known and isinstance(value, dict) and {"x", "y"} <= value.keys():
        value = {"at": [value["x"], value["y"]], **{key: one for key, one in value.items() if key not in ("x", "y")}}
    if not isinstance(value, dict):
        if not schema.get("x-short"):
            return value
        value = {schema["x-short"]: value}
    made = {}
    for key, one in value.items():
        meant = _SYNONYMS.get(key, key)
        if meant in known and meant not in value and (key not in known or meant in schema["required"]):
            key = meant
        if key not in known or one is not None:
            made[key] = _conformed(one, known.get(key, {}))
    return made


def _by_name(items: list[Any]) -> Any:
    """Returns a list of texts, or of things that each have an `id`, as a map."""
    named = {}
    for one in items:
        name = one.get("id", one.get("name")) if isinstance(one, dict) else one
        rest = [inner for key, inner in one.items() if key not in ("id", "name")] if isinstance(one, dict) else [one]
        if name is None or len(rest) > 1 or str(name) in named:
            return items
        named[str(name)] = rest[0] if rest else None
    return named


def _as_span(value: Any) -> Any:
    if isinstance(value, str):
        value = [end.strip() for end in re.split("->|→", value)] if len(value) != 2 else list(value)
        return dict(zip(("from", "to"), value, strict=True)) if len(value) == 2 else " -> ".join(value)
    if isinstance(value, list) and len(value) in (2, 3):
        return dict(zip(("from", "to", "label"), value, strict=False))
    return value


def _as_list(value: Any, schema: Schema) -> Any:
    if isinstance(value, dict) and value.keys() == {"x", "y"} and schema.get("x-pair"):
        value = [value["x"], value["y"]]
    elif isinstance(value, str) and "string" in schema["items"].get("type", ()) and re.fullmatch("[A-Z]+", value):
        value = list(value)  # as in the triangle ABC
    elif isinstance(value, dict) and "properties" in schema["items"]:
        value = [value]
    return [_conformed(one, schema["items"]) for one in value] if isinstance(value, list) else value


def _as_text(value: Any, schema: Schema) -> str:
    text = "" if value is None else _NOT_XML.sub("", str(value)).strip()
    if schema.get("x-drawn") and text.count("$") > 1 and len(text) <= schema["maxLength"]:
        from onetask.typeset.maths import as_text

        return as_text(text)
    return text


def _as_number(value: Any) -> Any:
    if isinstance(value, float) and not abs(value) < 1e300:
        return str(value)
    if not isinstance(value, str) or not (found := _NUMBER.fullmatch(value.strip().replace("\u2212", "-"))):
        return value
    sign, whole, above, below, plain = found.groups()
    if plain:
        return float(sign + plain)
    ratio = Ratio((int(whole or 0) + int(above) / int(below)) * int(f"{sign}1"))
    ratio.denominator = int(below)
    return ratio
