"""Turns a model's reply into data that fits a schema. A reply that could be read in two ways is turned down."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from onetask.project import limits, misreadings
from onetask.project.files import storable, unix_newlines
from onetask.project.source import RepeatedKey, parse_json, without_repeats
from onetask.schema import Schema, Violation, Where, find_violations, resolve_ref
from onetask.schema.adapt import as_pairs

_FENCED = re.compile(r"^```(?:json)?[ \t\r]*\n(.*)\n```", re.S | re.M | re.I)
# With these words alone, a judge can announce its verdict or take its leave, but cannot take the verdict back.
_PLAIN_WORDS = re.compile(
    r"""(?ix) (?: [\s.,:!'\u2019*#-] | \b (?: sure | certainly | okay | here | below | is | are | s | my | the | this
    | of | in | as | for | requested | final | json | format | verdict | assessment | evaluation | review | scores?
    | result | answer | please | let | me | know | if | you | need | have | any | anything | more | else | questions
    | i | hope | that | helps ) \b )*+"""
)
_RETRACTION = re.compile(r"(?i)draft|withdr|retract|earlier|at first|ignore|disregard|would|fail|\d\D{1,8}10\b")
_ONE_VALUE = "Reply with one JSON value, your final one, and nothing else."
_UNCLEAR = Violation((), "has more than its JSON, so it is unclear what is final", _ONE_VALUE)
_BACKSLASH = "In JSON, write each backslash of your text as two, or use plain characters such as ½ and √."
_LINE_BREAK = r"In JSON, write a line break as \n, with one backslash. Put a \n that readers should see in backticks."
_IF_MEANT = "If the text is as you meant it, give it again unchanged."


def read_reply(text: str, schema: Schema, is_verdict: bool = False, told: str = "") -> tuple[Any, list[Violation]]:
    """Returns the reply's data and no violations, or else None and what is wrong with it.

    A verdict is checked for words around it that take it back, and other replies for lost backslashes. A doubt that may
    be unfounded is raised only once: if it is in `told`, the message that the model was answering, the reply stands.
    """
    fenced = None if text.lstrip().startswith(("{", "[")) else _FENCED.search(text)
    before, after = (text[: fenced.start()], text[fenced.end() :]) if fenced else ("", "")
    if _holds_an_answer(before + after, schema) or (is_verdict and _may_be_withdrawn(before, after, told)):
        return None, [_UNCLEAR]
    try:
        written = parse_json(fenced[1] if fenced else text, strict=False)
        data = _normalize(written, [schema], schema, 0)
    except RepeatedKey as error:
        return None, [Violation((), f"gives the key '{error.key}' twice", "Give it once, with all that belongs there.")]
    except (ValueError, RecursionError) as error:
        is_escape = isinstance(error, json.JSONDecodeError) and "escape" in error.msg
        return None, [Violation((), f"is not usable JSON ({error})", _BACKSLASH if is_escape else _ONE_VALUE)]
    found = [*(() if is_verdict else _escape_violations(written, (), told)), *find_violations(data, schema)]
    return (None, found) if found else (data, [])


def _holds_an_answer(words: str, schema: Schema) -> bool:
    """True if the words around a fenced reply hold more JSON with the schema's keys."""
    keys = "|".join(map(re.escape, schema.get("properties", ()))) or r"\w+"
    return bool(re.search(rf"""[{{,]\s*["'](?:{keys})["']\s*:""", words))


def _may_be_withdrawn(before: str, after: str, told: str) -> bool:
    """True if the words around a fenced verdict may overrule it.

    A judge that reasons first, even when told not to, is believed if the verdict is its last word and is no draft.
    """
    if _PLAIN_WORDS.fullmatch(f"{before} {after}"):
        return False
    if _UNCLEAR.problem not in told or not _PLAIN_WORDS.fullmatch(after):
        return True
    lead_in = re.split(r"[.!?]\s|\n", before.strip())[-1]
    is_announced = "verdict" in lead_in.lower() and _PLAIN_WORDS.fullmatch(lead_in)
    return not is_announced and bool(_RETRACTION.search(before))


def _escape_violations(value: Any, where: Where, told: str) -> Iterator[Violation]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _escape_violations(inner, (*where, step), told)
    if not isinstance(value, str):
        return
    if lost := misreadings.lost_backslash(value):
        yield Violation(
            where, _one_backslash(lost), f"{_BACKSLASH} If you did mean that escape, reword what follows it."
        )
    elif (lost := misreadings.perhaps_lost_backslash(value)) and _one_backslash(lost) not in told:
        yield Violation(where, _one_backslash(lost), f"{_BACKSLASH} {_IF_MEANT}")
    if misreadings.is_double_escaped(value):
        yield Violation(where, r"has \\n for its line breaks, so it would be printed as one line", _LINE_BREAK)
    elif misreadings.is_perhaps_double_escaped(value) and (problem := r"has \\n, which breaks no line") not in told:
        yield Violation(where, problem, f"{_LINE_BREAK} {_IF_MEANT}")


def _one_backslash(lost: str) -> str:
    return f"has {lost} with one backslash, which JSON reads as the escape {lost[:2]} and '{lost[2:]}'"


def _normalize(value: Any, schemas: list[Any], root: Schema, depth: int) -> Any:
    """Returns the value in a form that a file can store. Enum values get back their case, which the API may change."""
    if depth >= limits.YAML_DEPTH or (isinstance(value, list) and len(value) > limits.LIST_ITEMS):
        raise ValueError("it is nested too deeply, or a list is too long")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a number")
    parts = _alternatives(schemas, root)
    for part in parts:
        if (pairs := as_pairs(value, part)) is not None:
            value = without_repeats(pairs)
    if isinstance(value, dict):
        rules = {key: [part.get("properties", {}).get(key) for part in parts] for key in value}
        return without_repeats([(storable(key), _normalize(value[key], rules[key], root, depth + 1)) for key in value])
    if isinstance(value, list):
        return [_normalize(inner, [part.get("items") for part in parts], root, depth + 1) for inner in value]
    if not isinstance(value, str):
        return value
    allowed = [one for part in parts for one in (*part.get("enum", ()), part.get("const")) if isinstance(one, str)]
    alike = {one for one in allowed if one.casefold() == value.casefold()}
    return alike.pop() if len(alike) == 1 else unix_newlines(storable(value))


def _alternatives(schemas: list[Any], root: Schema) -> list[Schema]:
    """Returns these schemas, and all that they refer to or combine."""
    found: list[Schema] = []
    while schemas:
        part = schemas.pop()
        if isinstance(part, dict) and not any(part is seen for seen in found):
            found.append(part)
            schemas += [*part.get("anyOf", ()), *part.get("oneOf", ()), *part.get("allOf", ())]
            schemas += [resolve_ref(root, part["$ref"])] if "$ref" in part else []
    return found
