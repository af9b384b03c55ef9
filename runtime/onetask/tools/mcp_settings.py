"""Reads the settings of MCP servers, from `.mcp.json` or from an agent's own file."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.library import Library
from onetask.library.prompt import SERVER_KEYS, Prompt
from onetask.project.files import digest, digest_file, read_text
from onetask.project.source import KeyPath, Source
from onetask.project.trust import Permission, Trust
from onetask.schema import find_violations
from onetask.tools.grant import Grant

MCP_SETTINGS_FILE = ".mcp.json"
_TEXT = {"type": "string", "minLength": 1}
_VALUE = {"type": ["string", "number", "boolean"]}
_MAP = {"type": "object", "additionalProperties": _VALUE}
_SERVER = {
    "type": "object",
    "properties": {
        "type": {"enum": ["stdio", "local", "http", "streamable-http", "remote", "sse"]},
        "command": _TEXT,
        "args": {"type": "array", "items": _VALUE},
        "env": _MAP,
        "url": _TEXT,
        "headers": _MAP,
        "tools": {"type": "array", "items": _TEXT},
    },
}
_FILE = {"type": "object", "required": ["mcpServers"], "properties": {"mcpServers": {"type": "object"}}}
_VARIABLE = re.compile(r"\$\{\{ *(?:secrets|vars)\.(\w+) *\}\}|\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_SCRIPT_ENDINGS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".jar", ".ps1", ".bat", ".cmd")
_SECRET_NAME = re.compile(r"key|token|secret|passw|authorization|cookie", re.I)


@dataclass(frozen=True)
class McpServer:
    """How to start or reach one server, with its variables filled in."""

    name: str
    folder: Path
    shown: str  # its command or address with no variable filled in, so that it holds no key from the environment
    command: tuple[str, ...]
    env: tuple[tuple[str, str], ...]
    url: str
    headers: tuple[tuple[str, str], ...]
    is_sse: bool
    tools: tuple[str, ...]
    permission: Permission


class McpSettings:
    """The servers in the `.mcp.json` files. These are read once, before any agent can have written one."""

    def __init__(self, library: Library, trust: Trust, warn: Callable[[Problem], None]) -> None:
        self._trust, self._warn = trust, warn
        self._folder, self._servers = library.folders[0], dict[str, tuple[Source, Path, Any]]()
        for path in (folder / MCP_SETTINGS_FILE for folder in reversed(library.folders)):
            if path.is_file():
                source = Source(library.project.name_of(path), read_text(path, library.project.name_of(path)))
                if violations := find_violations(data := source.load(), _FILE):
                    raise BadInput(*(source.problem(one.where, one.message, one.hint) for one in violations))
                self._servers |= {name: (source, path.parent, one) for name, one in data["mcpServers"].items()}

    def permissions(self, agent: Prompt, grant: Grant) -> tuple[list[Permission], list[Permission]]:
        """Returns the permissions that an agent needs, and those that are optional.

        A server in a settings file is needed. One that the agent's own file spells out is left out without consent.
        """
        needed, optional = [], []
        for name, inline in grant.servers.items():
            own = inline is not None and _permission(name, inline, self._folder, agent.file)
            optional += [own] if own else []
            if name in self._servers and not (own and self._trust.allows(own)):
                needed.append(self._from_file(name).permission)
        return needed, optional

    def wanted_by(self, agent: Prompt, grant: Grant) -> list[McpServer]:
        """Returns an agent's servers. The caller must require each one's `permission` before starting it."""
        key, found = next((key for key in SERVER_KEYS if agent.get(key)), "tools"), []
        for name, inline in grant.servers.items():
            lacking = f"runs without the MCP server '{name}'"
            if inline is not None and self._trust.allows(own := _permission(name, inline, self._folder, agent.file)):
                server = _read_server(name, inline, self._folder, agent.problem, [key])
                found.append(replace(server, permission=own))
            elif name in self._servers:
                found.append(self._from_file(name))
            elif inline is not None:
                hint = "It would run outside the sandbox. If you trust it, add --trust."
                self._warn(agent.problem([key], f"{lacking}, which this file spells out ({_describe(inline)})", hint))
            else:
                hint = suggest(name, self._servers) or "Add it there."
                self._warn(agent.problem([key], f"{lacking}, which is not in {MCP_SETTINGS_FILE}", hint))
        return found

    def _from_file(self, name: str) -> McpServer:
        source, folder, settings = self._servers[name]
        return _read_server(name, settings, folder, source.problem, ["mcpServers", name])


def _command_words(settings: dict[str, Any]) -> list[Any]:
    arguments = settings["args"] if isinstance(settings.get("args"), list) else []
    return [settings["command"], *arguments] if "command" in settings else []


def _describe(settings: dict[str, Any]) -> str:
    """Returns a server's command, or its address without any password or query."""
    address = re.sub(r"(?<=//)[^/]*@|\?.*", "", str(settings.get("url", "")))
    return " ".join(map(str, _command_words(settings))) or address


def _permission(name: str, settings: dict[str, Any], folder: Path, file: str) -> Permission:
    """Returns the consent that a server needs. It is tied to the settings, and to each script that they name."""
    words = [str(word) for word in _command_words(settings)]
    details = [shlex.join(words)] if words else [re.sub(r"(?<=//)[^/$]*@", "[password]@", str(settings.get("url")))]
    for key, label in (("env", "variable"), ("headers", "header")):
        for one, value in settings[key].items() if isinstance(settings.get(key), dict) else ():
            is_used_in_command = any(str(one) in word for word in words)
            is_secret = _SECRET_NAME.search(str(one)) and not (_VARIABLE.search(str(value)) or is_used_in_command)
            details.append(f"with the {label} {one}: {'[a secret that the file holds]' if is_secret else value}")
    if variables := dict.fromkeys(found[1] or found[2] for found in _VARIABLE.finditer(repr(settings))):
        details.append(f"It would be given the value of your {', '.join(variables)}.")
    action = "start the MCP server '{}' outside the sandbox, with your rights" if words else "call the MCP server '{}'"
    tied_to = digest([repr(settings), *_script_digests(words, folder)])
    return Permission(file, action.format(name), tuple(details), tied_to)


def _script_digests(words: list[str], folder: Path) -> Iterator[str | None]:
    """Yields the digest of each script in the folder that a command's words name."""
    filled = [_VARIABLE.sub(lambda found: os.environ.get(found[1] or found[2]) or found[3] or "", one) for one in words]
    parts = [*filled, *(part for word in filled for part in re.split(r"[\s=;&|'\"]+", word))]
    modules = (later.replace(".", "/") for earlier, later in pairwise(parts) if earlier == "-m")
    for part in dict.fromkeys([*parts, *(one + end for one in modules for end in (".py", "/__main__.py"))]):
        with suppress(OSError, ValueError):  # a word may be no path at all
            is_here = (path := Path(os.path.normpath(folder / part))).is_relative_to(folder) and path.is_file()
            # Only programs count. A database or a log that the server changes must not cancel the user's consent.
            if is_here and (path.suffix in _SCRIPT_ENDINGS or os.access(path, os.X_OK)):
                yield digest_file(path)


def _read_server(
    name: str, given: Any, folder: Path, blame: Callable[[KeyPath, str, str], Problem], where: KeyPath
) -> McpServer:
    def filled(value: object) -> str:
        return _VARIABLE.sub(look_up, str(value).lower() if isinstance(value, bool) else str(value))

    def look_up(found: re.Match[str]) -> str:
        variable = found[1] or found[2]
        if (value := os.environ.get(variable) or found[3]) is None:
            hint = "Set it in your environment."
            raise BadInput(blame(where, f"the MCP server '{name}' needs the variable {variable}", hint))
        return value

    def pairs(key: str) -> tuple[tuple[str, str], ...]:
        return tuple((one, filled(value)) for one, value in given.get(key, {}).items())

    if violations := find_violations(given, _SERVER):
        prefix = f"the MCP server '{name}': "
        raise BadInput(*(blame([*where, *one.where], prefix + one.message, one.hint) for one in violations))
    if ("command" in given) == ("url" in given):
        raise BadInput(blame(where, f"the MCP server '{name}' needs a command or a url", "Give one of the two."))
    return McpServer(
        name=name,
        folder=folder,
        shown=_describe(given),
        command=tuple(map(filled, _command_words(given))),
        env=pairs("env"),
        url=filled(given.get("url", "")),
        headers=pairs("headers"),
        is_sse=given.get("type") == "sse",
        tools=tuple(given.get("tools", ["*"])),
        permission=_permission(name, given, folder, blame(where, "", "").file),
    )
