"""An agent, as read from its markdown file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.library import templates
from onetask.library.header import SERVER_KEYS, TURN_KEYS, Header, names_in, tool_names
from onetask.project.files import digest
from onetask.project.source import Source, Where
from onetask.schema import Schema

DEFAULT_MAX_TOKENS = 16_000
DEFAULT_MAX_TURNS = 100
_TASK_MARK = "$ARGUMENTS"


@dataclass(frozen=True)
class Part:
    """One file's body. A prompt has several when it extends another."""

    source: Source
    is_template: bool

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except templates.TemplateMistake as mistake:
            line = self.source.first_line + mistake.line - 1
            raise BadInput(Problem(self.source.name, line, mistake.message, mistake.hint)) from mistake

    def render(self, values: Mapping[str, Any], task: str) -> str:
        with self.blamed():
            pieces = templates.pieces(self.source.text, values) if self.is_template else [self.source.text]
        return "".join(text if index % 2 else text.replace(_TASK_MARK, task) for index, text in enumerate(pieces))


@dataclass(frozen=True)
class Prompt:
    name: str
    file: str
    header: Header  # with the keys of what it extends
    parts: tuple[Part, ...]
    output: Schema | None

    def get(self, key: str, default: Any = None) -> Any:
        value = self.header.values.get(key)
        return default if value is None else value

    @property
    def models(self) -> list[str]:
        """As it names them, the most wanted first."""
        named = self.get("model") or []
        return [named] if isinstance(named, str) else list(named)

    @property
    def skills(self) -> list[str] | None:
        """None means those that are offered to every agent."""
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
        """None means every tool, which is what listing none gives an agent; a judge has only those that it lists."""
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
        """Covers what shapes a good reply. Limits and descriptions do not, so changing them buys nothing again."""
        return digest([self.body, self.tools, self.withheld_tools, self.get("effort"), self.inputs])

    def system(self, inputs: Mapping[str, Any], task: str) -> str:
        for name in sorted(inputs.keys() - self.inputs.keys()):
            hint = suggest(name, self.inputs) or f"Declare it in the frontmatter: inputs: {{{name}: null}}"
            raise BadInput(self.problem(["inputs"], f"has no input '{name}'", hint))
        values = {**self.inputs, **inputs}
        for name in (name for name in values if values[name] is None):
            hint = f"Pass it (--set {name}=VALUE, or as an option of the workflow), or give it a default."
            raise BadInput(self.problem(["inputs", name], f"needs the input '{name}'", hint))
        return "\n\n".join(filter(None, (part.render(values, task).strip() for part in self.parts)))

    def problem(self, where: Where, message: str, hint: str) -> Problem:
        source = self.header.sources.get(str(where[0]))
        return source.problem(where, message, hint) if source else Problem(self.file, 1, message, hint)
