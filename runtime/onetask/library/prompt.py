"""An agent as it is read from its markdown file: its frontmatter and its body."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from onetask.errors import BadInput, Problem, nearest, suggest
from onetask.library import templates
from onetask.project.files import digest
from onetask.project.source import KeyPath, Source
from onetask.schema import COUNT, Schema, find_violations

_TEXT = {"type": "string"}
_NAMES = {"type": ["string", "array", "object", "null"], "items": _TEXT, "additionalProperties": {"type": "boolean"}}
KEYS: dict[str, dict[str, Any]] = {
    "name": {},
    "description": {},
    "model": {"type": ["string", "array", "null"], "items": _TEXT},
    "tools": _NAMES,
    "disallowedTools": _NAMES,
    "max_tokens": COUNT,
    "initial_max_tokens": COUNT,
    "max_turns": COUNT,
    "effort": {"enum": ["low", "medium", "high", "xhigh", "max"]},
    "skills": {},
    "mcp_servers": {},
    "extends": _TEXT,
    "inputs": {"type": "object"},
    "output": {"type": ["object", "string"]},
    "threshold": {},
    "criteria": {},
}
_PROSE_KEYS = ("name", "description")
SERVER_KEYS = ("mcp_servers", "mcpServers", "mcp-servers")
TURN_KEYS = ("max_turns", "maxTurns", "maxSteps", "steps")
_OTHER_TOOLS_KEYS = (*SERVER_KEYS, *TURN_KEYS, "hooks", "permission", "permissions", "permissionMode")
_IGNORED_KEYS = ("color", "mode", "argument-hint", "allowed-tools", "allowedTools")  # these are not typos
_DIALOGUE = ("user", "assistant", "context", "example", "examples", "commentary")
_LISTED_NAME = re.compile(r"(?i)(?:bash\s+(?=\()|[^\s,(]+)(?:\([^)]*\)?)?")  # `Bash (git:*)` is not `Bash`
_SCHEMA_KEYS = ("type", "properties", "required", "items", "enum", "const", "anyOf", "oneOf", "allOf", "$ref")
_TYPE_NAMES = ("object", "array", "string", "number", "integer", "boolean", "null")
_PYTHON_TYPE_NAMES = ("dict", "map", "list", "str", "int", "float", "bool")
_SCHEMA_TEXT = re.compile(r"\A\{(?![^:}]*\})|^\s*(type|properties|required|items):", re.M)
_SCHEMA_PATH = re.compile(r"(prompts/)?schemas/.*|\S+\.(ya?ml|json)", re.I)
_KEY_LINE = re.compile(r"""(["']?)([A-Za-z_][\w-]*)\1[ \t]*:""")


@dataclass
class Header:
    """A prompt's frontmatter."""

    values: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)  # for each key, YAML that holds it
    warnings: list[Problem] = field(default_factory=list)

    def warn(self, key: str, message: str, hint: str) -> None:
        self.warnings.append(self.sources[key].problem([key], message, hint))


def read_keys(source: Source) -> Header:
    """Reads frontmatter as YAML or, if that fails, key by key, so that one loose line cannot hide the others."""
    return _read_as_yaml(source) or _read_key_by_key(source)


def read_header(source: Source) -> Header:
    """Reads an agent's frontmatter, and raises if a known key has a value of the wrong form."""
    header = read_keys(source)
    if "output" in header.values and not _is_schema(header.values["output"]):
        del header.values["output"]
        hint = "To get data back, give it a JSON Schema, or the path of one under prompts/."
        header.warn("output", "'output' is no schema, so it is ignored", hint)
    problems = [
        header.sources[str(violation.where[0])].problem(violation.where, violation.message, violation.hint)
        for violation in find_violations(header.values, {"properties": KEYS})
    ]
    for key in sorted(header.values.keys() - {*KEYS, *_OTHER_TOOLS_KEYS, *_IGNORED_KEYS}):
        if close := nearest(key, (*KEYS, *_OTHER_TOOLS_KEYS), 0.8):
            typo = header.sources[key].problem([key], f"'{key}' is not a known key", f"Did you mean '{close}'?")
            # Ignoring a misspelt tool list would hand the agent every tool.
            limits_tools = close in ("tools", "disallowedTools") and close not in header.values
            (problems if limits_tools else header.warnings).append(typo)
    if problems:
        raise BadInput(*problems)
    if header.values.get("hooks"):
        header.warn("hooks", "its hooks are not run", "Do not rely on one as a guard.")
    for key in (key for key in TURN_KEYS[1:3] if key in header.values and find_violations(header.values[key], COUNT)):
        header.warn(key, f"'{key}' is ignored", "Make it a whole number, 1 or more.")
    return header


def _is_schema(output: Any) -> bool:
    """True if `output` is meant as a schema or the path of one. Other tools' agents describe their work there."""
    if isinstance(output, dict):
        return not output or any(_is_schema_keyword(key, value) for key, value in output.items())
    return isinstance(output, str) and _SCHEMA_PATH.fullmatch(output) is not None


def _is_schema_keyword(key: object, value: Any) -> bool:
    """True if a key and its value, even with a typo in either, belong in a schema. `type: report` does not."""
    keyword = None if key == "requires" else nearest(key, _SCHEMA_KEYS, 0.75)
    if keyword == "type":
        names = value if isinstance(value, list) else [value]
        return any(
            not isinstance(one, str) or one in _PYTHON_TYPE_NAMES or nearest(one, _TYPE_NAMES, 0.75) for one in names
        )
    if keyword in ("properties", "required", "items"):
        return isinstance(value, dict | list)
    return keyword is not None


def _read_as_yaml(source: Source) -> Header | None:
    try:
        values = source.load()
    except BadInput:
        return None
    if not isinstance(values, dict) or any(key.lower() in _DIALOGUE for key in values):
        return None
    for key, raw, _ in _split_by_key(source):
        if key == "description" and " #" in raw and raw[0] not in "\"'|>":  # YAML takes the rest for a comment
            values[key] = raw
    return Header(values, dict.fromkeys(values, source))


def _read_key_by_key(source: Source) -> Header:
    header = Header()
    for key, raw, chunk in _split_by_key(source):
        if not key:
            if any(line.strip() and not line.lstrip().startswith("#") for line in chunk.text.split("\n")):
                source.load()
                raise BadInput(chunk.problem([], "the frontmatter is not a set of keys", "Write lines of key: value."))
            continue
        if key in header.values and key in KEYS:
            raise BadInput(chunk.problem([], f"the key '{key}' is repeated", "Keep one of the two."))
        header.values[key], header.sources[key] = _read_value(chunk, key, raw), chunk
        for offset, line in enumerate(chunk.text.split("\n")[1:], 1):
            if isinstance(header.values[key], str) and re.match(r"\s+(tools|disallowedTools)\s*:", line):
                message = f"'{line.strip()}' is indented, so it would be read as part of '{key}'"
                raise BadInput(Problem(chunk.name, chunk.first_line + offset, message, "Start it at the margin."))
    return header


def _read_value(chunk: Source, key: str, raw: str) -> Any:
    if key in _PROSE_KEYS and not raw.startswith(('"', "'", "|", ">")):
        return raw
    try:
        loaded = chunk.load()
    except BadInput:
        is_prose = key in _PROSE_KEYS or (key == "output" and not _SCHEMA_TEXT.search(raw))
        if key in KEYS and not is_prose and (key, raw) != ("tools", "*"):
            raise
        return raw
    if isinstance(loaded, dict) and list(loaded) == [key]:
        return loaded[key]
    if key in KEYS and key not in _PROSE_KEYS:
        raise BadInput(chunk.problem([], f"'{key}' cannot be read", f"Write it as '{key}: value', with a space."))
    return raw


def _split_by_key(source: Source) -> Iterator[tuple[str, str, Source]]:
    """Yields each top-level key, its value as typed, and its lines. A description runs on over any sample dialogue."""
    rows, starts, current = source.text.split("\n"), [0], ""
    for index, row in enumerate(rows):
        found = _KEY_LINE.match(row)
        if found and not (current == "description" and found[2].lower() in _DIALOGUE):
            starts.append(index)
            current = found[2]
    for start, end in pairwise([*starts, len(rows)]):
        chunk = Source(source.name, "\n".join(rows[start:end]), source.first_line + start)
        found = _KEY_LINE.match(chunk.text)
        yield (found[2], chunk.text[found.end() :].strip(), chunk) if found else ("", "", chunk)


def tool_names(value: Any) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """Returns the tools that a `tools` value grants (None means all), and those that it switches off."""
    if isinstance(value, dict):
        withheld = tuple(name for name, granted in value.items() if not granted)
        if "*" in withheld or not withheld:
            return tuple(name for name, granted in value.items() if granted), ()
        return None, withheld
    names = names_in(value)
    return (None if "*" in names else tuple(names)), ()


def names_in(value: Any) -> list[str]:
    """Returns the names that a text or a list holds, or that a map switches on."""
    if isinstance(value, str):
        return _LISTED_NAME.findall(value)
    if isinstance(value, dict):
        return [name for name, is_on in value.items() if is_on]
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []


DEFAULT_MAX_TOKENS = 16_000
DEFAULT_MAX_TURNS = 100
_TASK_MARK = "$ARGUMENTS"


@dataclass(frozen=True)
class PromptBody:
    """The body of one prompt file. A prompt has several if it extends another."""

    source: Source
    is_template: bool

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns an error in the template into one that names the file and the line."""
        try:
            yield
        except templates.TemplateError as error:
            line = self.source.first_line + error.line - 1
            raise BadInput(Problem(self.source.name, line, error.message, error.hint)) from error

    def render(self, values: Mapping[str, Any], task: str) -> str:
        with self.blamed():
            pieces = templates.render_pieces(self.source.text, values) if self.is_template else [self.source.text]
        return "".join(text if index % 2 else text.replace(_TASK_MARK, task) for index, text in enumerate(pieces))


@dataclass(frozen=True)
class Prompt:
    """An agent: its frontmatter, its instructions and the schema of its reply, if it has one."""

    name: str
    file: str
    header: Header  # with the keys of what it extends
    parts: tuple[PromptBody, ...]
    output: Schema | None

    def get(self, key: str, default: Any = None) -> Any:
        value = self.header.values.get(key)
        return default if value is None else value

    @property
    def models(self) -> list[str]:
        """The models that it names, the preferred one first."""
        named = self.get("model") or []
        return [named] if isinstance(named, str) else list(named)

    @property
    def skills(self) -> list[str] | None:
        """The skills that it names. None means those that are offered to every agent."""
        return None if self.get("skills") is None else names_in(self.get("skills"))

    @property
    def servers(self) -> dict[str, Any]:
        """The MCP servers that it asks for, each with its settings if the file spells them out."""
        found: dict[str, Any] = {}
        for given in map(self.get, SERVER_KEYS):
            for one in given if isinstance(given, list) else [given]:
                found |= dict.fromkeys(names_in(one))
                found |= {k: v for k, v in one.items() if isinstance(v, dict)} if isinstance(one, dict) else {}
        return found

    @property
    def tools(self) -> tuple[str, ...] | None:
        """The tools that it lists. None means every tool, which is the default for any agent but a judge."""
        return tool_names(self.header.values.get("tools", [] if "criteria" in self.header.values else "*"))[0]

    @property
    def withheld_tools(self) -> tuple[str, ...]:
        named = tool_names(self.get("disallowedTools"))[0]
        return (*(("*",) if named is None else named), *tool_names(self.get("tools"))[1])

    @property
    def max_tokens(self) -> int:
        """The limit that it sets, or else the least that a call starts with. Stored digests hold this number."""
        return int(self.get("max_tokens", self.get("initial_max_tokens", DEFAULT_MAX_TOKENS)))

    @property
    def max_turns(self) -> int:
        given = (self.get(key) for key in TURN_KEYS)
        return int(next((one for one in given if type(one) in (int, float) and one >= 1), DEFAULT_MAX_TURNS))

    @property
    def inputs(self) -> dict[str, Any]:
        return dict(self.get("inputs", {}))

    @property
    def body(self) -> str:
        return "\n\n".join(filter(None, (part.source.text.strip() for part in self.parts)))

    @cached_property
    def digest(self) -> str:
        """A digest of what shapes its replies. Limits and descriptions are left out, so changing them is free."""
        return digest([self.body, self.tools, self.withheld_tools, self.get("effort"), self.inputs])

    def system(self, inputs: Mapping[str, Any], task: str) -> str:
        """Returns its system prompt for this task, with its inputs filled in."""
        for name in sorted(inputs.keys() - self.inputs.keys()):
            hint = suggest(name, self.inputs) or f"Declare it in the frontmatter: inputs: {{{name}: null}}"
            raise BadInput(self.problem(["inputs"], f"has no input '{name}'", hint))
        values = {**self.inputs, **inputs}
        for name in (name for name in values if values[name] is None):
            hint = f"Pass it (--set {name}=VALUE, or as an option of the workflow), or give it a default."
            raise BadInput(self.problem(["inputs", name], f"needs the input '{name}'", hint))
        return "\n\n".join(filter(None, (part.render(values, task).strip() for part in self.parts)))

    def problem(self, where: KeyPath, message: str, hint: str) -> Problem:
        """Returns a problem that points at a key in its frontmatter."""
        source = self.header.sources.get(str(where[0]))
        return source.problem(where, message, hint) if source else Problem(self.file, 1, message, hint)
