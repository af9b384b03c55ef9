"""Rewrites a schema into a form that a model's server accepts, and reads the reply back into data for the original.

A reply that could be read in two ways is turned down.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from onetask.project import limits, misreadings
from onetask.project.files import storable, unix_newlines
from onetask.project.source import RepeatedKey, without_repeats
from onetask.schema import Schema, Violation, Where, find_violations, has_type, map_subschemas, resolve_ref, subschemas

_MOST_KEYS = 24


def _as_pairs(value: Any, schema: Schema) -> list[tuple[str, Any]] | None:
    """Returns the keys and values of a table that was given as a list of pairs, or None for any other value."""
    if not (isinstance(value, list) and _is_table(schema)):
        return None
    if not all(isinstance(one, dict) and one.keys() == {"key", "value"} for one in value):
        return None
    known = schema["properties"]
    by_case = {key.casefold(): key for key in known}  # the API may change the case of an enum's value
    pairs = ((str(one["key"]), one["value"]) for one in value)
    return [(key if key in known else by_case.get(key.casefold(), key), text) for key, text in pairs]


def _is_table(schema: Schema) -> bool:
    """True for an object with many keys, all of them required, and all with the same rule for their text."""
    rules = list(schema.get("properties", {}).values())
    return (
        len(rules) > _MOST_KEYS
        and isinstance(rules[0], dict)
        and rules[0].get("type") == "string"
        and all(rule == rules[0] for rule in rules)
        and set(schema.get("required", ())) == set(schema["properties"])
    )


def _pairs_schema(schema: Schema) -> Schema:
    """Turns a large table of texts into a list of key and value pairs, which compiles to a far smaller grammar."""
    if not _is_table(schema):
        return schema
    keys = schema["properties"]
    pair = {"key": {"type": "string", "enum": list(keys)}, "value": next(iter(keys.values()))}
    return {
        "type": "array",
        **({"description": schema["description"]} if "description" in schema else {}),
        "minItems": len(keys),
        "maxItems": len(keys),
        "items": {"type": "object", "required": list(pair), "properties": pair},
    }


_CLAUDE_KEEPS = {"type", "properties", "required", "items", "enum", "const", "anyOf", "allOf", "$ref", "$defs"}
_CLAUDE_KEEPS |= {"definitions", "description", "title"}
_NOT_WORTH_NOTING = {"$schema", "$id", "$comment", "additionalProperties"}
_MOST_OPTIONAL, _MOST_UNIONS = 24, 16
_SIZES = ("minLength", "maxLength", "minItems", "maxItems")
_LONGEST_IN_A_GRAMMAR = 1000  # llama.cpp unrolls a bound into that many rules, and refuses large ones


def for_claude(schema: Schema) -> Schema | None:
    """Returns the schema in the form that Claude's structured outputs accept, or None if it has no such form.

    Each rule that the API does not take is moved into the description.
    """
    return _for_claude(json.dumps(schema))


@lru_cache(maxsize=32)  # each call asks twice, and sibling calls share a schema; nobody may change the result
def _for_claude(schema_json: str) -> Schema | None:
    schema = json.loads(schema_json)
    paired = schema if _is_table(schema) else map_subschemas(schema, _pairs_schema)
    reduced: Schema = map_subschemas(paired, _reduce_for_claude)
    parts = [part for _, part in subschemas(reduced)]
    optional = sum(len(part.get("properties", {}).keys() - set(part.get("required", ()))) for part in parts)
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    choices = (value for _, part in subschemas(schema) for value in (*part.get("enum", ()), part.get("const")))
    has_compound_choice = any(isinstance(value, dict | list) for value in choices)
    is_refused = has_compound_choice or any(_is_open(part) for _, part in subschemas(schema))
    is_too_complex = optional > _MOST_OPTIONAL or unions > _MOST_UNIONS or _is_recursive(schema, schema, ())
    return None if is_refused or is_too_complex else reduced


def _reduce_for_claude(part: Schema) -> Schema:
    if "oneOf" in part and "anyOf" not in part:
        part["anyOf"] = part.pop("oneOf")
    kept = {key: value for key, value in part.items() if key in _CLAUDE_KEEPS}
    dropped = {key: value for key, value in part.items() if key not in _CLAUDE_KEEPS | _NOT_WORTH_NOTING}
    if dropped.get("minItems") == 1:  # the only bound that the API takes
        kept["minItems"] = dropped.pop("minItems")
    if dropped:
        kept["description"] = f"{kept.get('description', '')} {json.dumps(dropped, ensure_ascii=False)}".strip()
    if "anyOf" in kept and "type" in kept:  # the API takes only one of the two
        beside: Schema = {key: kept.pop(key) for key in ("type", "items", "minItems") if key in kept}
        kept["anyOf"] = [_with_type(branch, beside) for branch in kept["anyOf"]]
    elif has_type(part, "object"):
        kept = {"type": "object", **kept, "additionalProperties": False}
    return kept


def _with_type(branch: Schema | bool, beside: Schema) -> Schema | bool:
    """Returns a branch of `anyOf` with the type that stood beside the `anyOf`, unless it has its own."""
    if not isinstance(branch, dict) or "$ref" in branch or "anyOf" in branch:
        return branch
    return {**beside, **branch} if branch.get("type", beside["type"]) == beside["type"] else branch


def _is_open(part: Schema) -> bool:
    """True for a free-form map, list or value. Closing it, as the API demands, would leave nothing to say."""
    if has_type(part, "object"):
        is_map = isinstance(part.get("additionalProperties"), dict) or "patternProperties" in part
        return is_map or bool(part.keys() & {"allOf", "anyOf", "oneOf"}) or not part.get("properties")
    if has_type(part, "array"):
        return not isinstance(part.get("items"), dict) or "prefixItems" in part
    return not part.keys() & {"type", "enum", "const", "anyOf", "oneOf", "$ref"}


def _is_recursive(schema: Schema, root: Schema, trail: tuple[str, ...]) -> bool:
    references = {part["$ref"] for _, part in subschemas(schema) if "$ref" in part}
    return any(ref in trail or _is_recursive(resolve_ref(root, ref), root, (*trail, ref)) for ref in references)


def for_grammar(schema: Schema) -> Schema:
    """Returns the schema without the rules that llama.cpp cannot compile into a grammar."""

    def loosen(part: Schema) -> Schema:
        bounds = [key for key in _SIZES if part.get(key, 0) > _LONGEST_IN_A_GRAMMAR]
        is_anchored = re.fullmatch(r"\^.*\$", part.get("pattern", "^$"))  # llama.cpp takes no other kind
        dropped = (*bounds, "uniqueItems", *(() if is_anchored else ("pattern",)))
        return {key: value for key, value in part.items() if key not in dropped}

    return dict(map_subschemas(schema, loosen))


def tighten(schema: Schema, longest: int) -> Schema:
    """Returns a narrower schema for a small model, which fills any room: short text, few items, and ids in order."""

    def narrow(part: Schema) -> Schema:
        if has_type(part, "string") and not part.keys() & {"enum", "const", "pattern"}:
            part["maxLength"] = max(part.get("minLength", 0), min(part.get("maxLength", longest), longest))
        if properties := part.get("properties"):  # a grammar cannot bound the length of a text that has a pattern
            unbounded = {name for name, rule in properties.items() if isinstance(rule, dict) and "pattern" in rule}
            unwanted = unbounded - set(part.get("required", ()))
            part["properties"] = {name: rule for name, rule in properties.items() if name not in unwanted}
        if part.get("type") == "number" and math.ceil(part.get("minimum", 1)) <= part.get("maximum", 0):
            part["type"] = "integer"  # a grammar can bound only whole numbers
        if has_type(part, "array") and isinstance(items := part.get("items"), dict):
            count = part["maxItems"] = min(part.get("maxItems", math.inf), max(part.get("minItems", 0), 1))
            ids = items.get("properties", {}).get("id", {}).get("enum", [])
            if 0 < count <= len(ids):
                each = [{**items, "properties": {**items["properties"], "id": {"const": one}}} for one in ids[:count]]
                return {"type": "array", "prefixItems": each}
        return part

    return dict(map_subschemas(schema, narrow))


# A schema still describes the same shape without these.
_NARROWING = {"enum", "const", "pattern", "description", "title", "multipleOf", "minimum", "maximum"}
_NARROWING |= {"exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"}


def varying_rules(template: Any, varies: Callable[[Any], bool]) -> list[Where]:
    """Returns the places of the rules that differ between the units of one step, and can be stated in words.

    Claude's prompt cache serves only calls with the same schema, so these rules are moved out of it.
    """
    return [
        (*where, key)
        for where, part in subschemas(template)
        if "type" in part and _is_unconditional(where)
        for key in part
        if key in _NARROWING and varies(part[key])
    ]


def _is_unconditional(where: Where) -> bool:
    """True if the place is a plain field. A rule in a branch would mislead if it were stated outside it."""
    if not where:
        return True
    return where[0] in ("properties", "items") and _is_unconditional(where[2 if where[0] == "properties" else 1 :])


def without_rules(schema: Schema, places: Sequence[Sequence[str | int]]) -> tuple[Schema, dict[str, str]]:
    """Returns the schema without the rules at these places, and those rules as JSON, keyed by their field."""
    common = json.loads(json.dumps(schema))  # unlike a deep copy, this parts what a YAML alias has joined
    parts, rules = dict(subschemas(common)), dict[str, dict[str, Any]]()
    for *where, key in places:
        rules.setdefault(_field_name(where), {})[str(key)] = parts[tuple(where)].pop(str(key))
    return common, {field: json.dumps(said, ensure_ascii=False) for field, said in rules.items()}


def _field_name(where: Sequence[str | int]) -> str:
    if not where:
        return ""
    return f"[]{_field_name(where[1:])}" if where[0] == "items" else f".{where[1]}{_field_name(where[2:])}"


_COMBINING = ("$ref", "allOf", "anyOf", "oneOf")


def as_plain_object(schema: Schema) -> Schema:
    """Rewrites an MCP tool's schema as one object with the arguments of every branch.

    The APIs refuse a union or a `$ref` at the top. The MCP server still checks each call against its own schema.
    """
    properties, required = _collect_arguments(schema, schema, ())
    plain = {key: value for key, value in schema.items() if key not in _COMBINING}
    if len(plain) < len(schema):
        plain |= {"properties": properties, "required": required}
        # The rules that tell the branches apart can only be said in the description.
        if unions := {key: schema[key] for key in ("anyOf", "oneOf") if key in schema}:
            plain["description"] = f"{plain.get('description', '')} {json.dumps(unions, ensure_ascii=False)}".strip()
    return {"properties": {}, **plain, "type": "object"}


def _collect_arguments(part: Any, root: Schema, followed: tuple[str, ...]) -> tuple[Schema, list[str]]:
    """Returns the properties that this part of a schema may have, and the names that it always requires."""
    if not isinstance(part, dict):
        return {}, []
    found = [(part.get("properties") or {}, _list_under(part, "required"))]
    if isinstance(reference := part.get("$ref"), str) and reference not in followed:
        found.append(_collect_arguments(resolve_ref(root, reference), root, (*followed, reference)))
    found += [_collect_arguments(one, root, followed) for one in _list_under(part, "allOf")]
    for key in ("anyOf", "oneOf"):
        if branches := [_collect_arguments(one, root, followed) for one in _list_under(part, key)]:
            in_all = [name for name in branches[0][1] if all(name in names for _, names in branches)]
            found.append((_merge_properties([properties for properties, _ in branches], "anyOf"), in_all))
    required = dict.fromkeys(name for _, names in found for name in names)
    return _merge_properties([properties for properties, _ in found], "allOf"), list(required)


def _merge_properties(groups: list[Schema], keyword: str) -> Schema:
    """Returns the properties of all the groups. Where they differ on one, its forms are joined by the keyword."""
    forms: dict[str, list[Any]] = {}
    for name, form in (pair for group in groups for pair in group.items()):
        if form not in forms.setdefault(name, []):
            forms[name].append(form)
    return {name: each[0] if len(each) == 1 else {keyword: each} for name, each in forms.items()}


def _list_under(part: Schema, key: str) -> list[Any]:
    return part[key] if isinstance(part.get(key), list) else []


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
        written = json.loads(fenced[1] if fenced else text, strict=False, object_pairs_hook=without_repeats)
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
        hint = f"{_BACKSLASH} If you did mean that escape, reword what follows it."
        yield Violation(where, _one_backslash(lost), hint)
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
        if (pairs := _as_pairs(value, part)) is not None:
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
