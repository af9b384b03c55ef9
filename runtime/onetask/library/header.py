"""A prompt's frontmatter, read key by key so that one loose line cannot hide the others."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from onetask.errors import BadInput, Problem, nearest
from onetask.project.source import Source
from onetask.schema import faults

_TEXT = {"type": "string"}
_COUNT = {"type": "integer", "minimum": 1}
_NAMES = {"type": ["string", "array", "object", "null"], "items": _TEXT, "additionalProperties": {"type": "boolean"}}
KEYS: dict[str, dict[str, Any]] = {
    "name": {},
    "description": {},
    "model": {"type": ["string", "array", "null"], "items": _TEXT},
    "tools": _NAMES,
    "disallowedTools": _NAMES,
    "max_tokens": _COUNT,
    "initial_max_tokens": _COUNT,
    "max_turns": _COUNT,
    "effort": {"enum": ["low", "medium", "high", "xhigh", "max"]},
    "skills": {},
    "mcp_servers": {},
    "extends": _TEXT,
    "inputs": {"type": "object"},
    "output": {"type": ["object", "string"]},
    "threshold": {},
    "criteria": {},
}
_PROSE = ("name", "description")
SERVER_KEYS = ("mcp_servers", "mcpServers", "mcp-servers")
TURN_KEYS = ("max_turns", "maxTurns", "maxSteps", "steps")
_FOREIGN = (*SERVER_KEYS, *TURN_KEYS, "hooks", "permission", "permissions", "permissionMode")  # these are acted on
_INERT = ("color", "mode", "argument-hint", "allowed-tools", "allowedTools")  # and these only resemble slips
_DIALOGUE = ("user", "assistant", "context", "example", "examples", "commentary")
_LISTED_NAME = re.compile(r"(?i)(?:bash\s+(?=\()|[^\s,(]+)(?:\([^)]*\)?)?")  # `Bash (git:*)` is not `Bash`
_SCHEMA_KEYS = ("type", "properties", "required", "items", "enum", "const", "anyOf", "oneOf", "allOf", "$ref")
_TYPE_NAMES = ("object", "array", "string", "number", "integer", "boolean", "null")
_TYPE_SLIPS = ("dict", "map", "list", "str", "int", "float", "bool")
_SCHEMA_TEXT = re.compile(r"\A\{(?![^:}]*\})|^\s*(type|properties|required|items):", re.M)
_SCHEMA_PATH = re.compile(r"(prompts/)?schemas/.*|\S+\.(ya?ml|json)", re.I)
_KEY_LINE = re.compile(r"""(["']?)([A-Za-z_][\w-]*)\1[ \t]*:""")


@dataclass
class Header:
    values: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)  # for each key, YAML that holds it
    warnings: list[Problem] = field(default_factory=list)


def read_keys(source: Source) -> Header:
    return _whole(source) or _key_by_key(source)


def read_header(source: Source) -> Header:
    """An agent's, whose known keys must have their forms."""
    header = read_keys(source)
    if "output" in header.values and not _is_schema(header.values["output"]):
        del header.values["output"]
        hint = "To get data back, give it a JSON Schema, or the path of one under prompts/."
        header.warnings.append(
            header.sources["output"].problem(["output"], "'output' is no schema, so it is ignored", hint)
        )
    problems = [
        header.sources[str(fault.where[0])].problem(fault.where, fault.message, fault.hint)
        for fault in faults(header.values, {"properties": KEYS})
    ]
    for key in sorted(header.values.keys() - {*KEYS, *_FOREIGN, *_INERT}):
        if close := nearest(key, (*KEYS, *_FOREIGN), 0.8):
            slip = header.sources[key].problem([key], f"'{key}' is not a known key", f"Did you mean '{close}'?")
            # Ignoring a misspelt tool list would hand the agent every tool.
            limits_tools = close in ("tools", "disallowedTools") and close not in header.values
            (problems if limits_tools else header.warnings).append(slip)
    if problems:
        raise BadInput(*problems)
    header.warnings += _unheeded(header)
    return header


def _is_schema(output: Any) -> bool:
    """True if `output` is meant as a schema or the path of one. Other tools' agents describe their work there."""
    if isinstance(output, dict):
        return not output or any(_is_schema_keyword(key, value) for key, value in output.items())
    return isinstance(output, str) and _SCHEMA_PATH.fullmatch(output) is not None


def _is_schema_keyword(key: object, value: Any) -> bool:
    """True if a key and its value, even with a slip in either, belong in a schema. `type: report` does not."""
    keyword = None if key == "requires" else nearest(key, _SCHEMA_KEYS, 0.75)
    if keyword == "type":
        names = value if isinstance(value, list) else [value]
        return any(not isinstance(one, str) or one in _TYPE_SLIPS or nearest(one, _TYPE_NAMES, 0.75) for one in names)
    if keyword in ("properties", "required", "items"):
        return isinstance(value, dict | list)
    return keyword is not None


def _unheeded(header: Header) -> Iterator[Problem]:
    if header.values.get("hooks"):
        yield header.sources["hooks"].problem(["hooks"], "its hooks are not run", "Do not rely on one as a guard.")
    for key in (key for key in TURN_KEYS[1:3] if key in header.values and faults(header.values[key], _COUNT)):
        yield header.sources[key].problem([key], f"'{key}' is ignored", "Make it a whole number, 1 or more.")


def _whole(source: Source) -> Header | None:
    try:
        values = source.load()
    except BadInput:
        return None
    if not isinstance(values, dict) or any(key.lower() in _DIALOGUE for key in values):
        return None
    for chunk in _chunks(source):
        key, raw = _key_and_text(chunk)
        if key == "description" and " #" in raw and raw[0] not in "\"'|>":  # YAML takes the rest for a comment
            values[key] = raw
    return Header(values, dict.fromkeys(values, source))


def _key_by_key(source: Source) -> Header:
    header = Header()
    for chunk in _chunks(source):
        key, raw = _key_and_text(chunk)
        if not key:
            if any(line.strip() and not line.lstrip().startswith("#") for line in chunk.text.split("\n")):
                source.load()
                raise BadInput(chunk.problem([], "the frontmatter is not a set of keys", "Write lines of key: value."))
            continue
        if key in header.values and key in KEYS:
            raise BadInput(chunk.problem([], f"the key '{key}' is repeated", "Keep one of the two."))
        header.values[key], header.sources[key] = _value(chunk, key, raw), chunk
        for offset, line in enumerate(chunk.text.split("\n")[1:], 1):
            if isinstance(header.values[key], str) and re.match(r"\s+(tools|disallowedTools)\s*:", line):
                message = f"'{line.strip()}' is indented, so it would be read as part of '{key}'"
                raise BadInput(Problem(chunk.name, chunk.first_line + offset, message, "Start it at the margin."))
    return header


def _value(chunk: Source, key: str, raw: str) -> Any:
    if key in _PROSE and not raw.startswith(('"', "'", "|", ">")):
        return raw
    try:
        loaded = chunk.load()
    except BadInput:
        is_prose = key in _PROSE or (key == "output" and not _SCHEMA_TEXT.search(raw))
        if key in KEYS and not is_prose and (key, raw) != ("tools", "*"):
            raise
        return raw
    if isinstance(loaded, dict) and list(loaded) == [key]:
        return loaded[key]
    if key in KEYS and key not in _PROSE:
        raise BadInput(chunk.problem([], f"'{key}' cannot be read", f"Write it as '{key}: value', with a space."))
    return raw


def _chunks(source: Source) -> list[Source]:
    """Each top-level key with its lines. A description runs on over dialogue, up to the next other key."""
    rows, starts, current = source.text.split("\n"), [0], ""
    for index, row in enumerate(rows):
        found = _KEY_LINE.match(row)
        if found and not (current == "description" and found[2].lower() in _DIALOGUE):
            starts.append(index)
            current = found[2]
    ends = [*starts[1:], len(rows)]
    return [Source(source.name, "\n".join(rows[a:b]), source.first_line + a) for a, b in zip(starts, ends, strict=True)]


def _key_and_text(chunk: Source) -> tuple[str, str]:
    found = _KEY_LINE.match(chunk.text)
    return (found[2], chunk.text[found.end() :].strip()) if found else ("", "")


def tool_names(value: Any) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """The tools that a list grants (None: all of them), and those that a map of booleans withholds."""
    if isinstance(value, dict):
        withheld = tuple(name for name, granted in value.items() if not granted)
        if "*" in withheld or not withheld:
            return tuple(name for name, granted in value.items() if granted), ()
        return None, withheld
    names = names_in(value)
    return (None if "*" in names else tuple(names)), ()


def names_in(value: Any) -> list[str]:
    """Those that a text or a list holds, or that a map turns on."""
    if isinstance(value, str):
        return _LISTED_NAME.findall(value)
    if isinstance(value, dict):
        return [name for name, is_on in value.items() if is_on]
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []
