"""An MCP server's settings, from `.mcp.json` or from an agent's own file."""

from __future__ import annotations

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
    """The settings files are read once, before any agent can have written one."""

    def __init__(self, library: Library) -> None:
        self._folder, self._servers = library.folders[0], dict[str, tuple[Source, Path, Any]]()
        for path in (folder / MCP_SETTINGS_FILE for folder in reversed(library.folders)):
            if path.is_file():
                source = Source(library.project.name_of(path), read_text(path, library.project.name_of(path)))
                if wrong := find_violations(data := source.load(), _FILE):
                    raise BadInput(*(source.problem(one.where, one.message, one.hint) for one in wrong))
                self._servers |= {name: (source, path.parent, one) for name, one in data["mcpServers"].items()}

    def permissions(self, agent: Prompt, grant: Grant, trust: Trust) -> tuple[list[Permission], list[Permission]]:
        """Those of its servers in a settings file, which it needs, and of those in its own, which it can go without."""
        needed, optional = [], []
        for name, inline in grant.servers.items():
            own = inline is not None and _permission(name, inline, self._folder, agent.file)
            optional += [own] if own else []
            if name in self._servers and not (own and trust.allows(own)):
                source, folder, settings = self._servers[name]
                needed.append(_server(name, settings, folder, source.problem, ["mcpServers", name]).permission)
        return needed, optional

    def wanted_by(self, agent: Prompt, grant: Grant, trust: Trust, warn: Callable[[Problem], None]) -> list[McpServer]:
        """Before starting one, the caller must require its `permission`."""
        key, found = next((key for key in SERVER_KEYS if agent.get(key)), "tools"), []
        for name, inline in grant.servers.items():
            lacking = f"runs without the MCP server '{name}'"
            if inline is not None and trust.allows(permission := _permission(name, inline, self._folder, agent.file)):
                server = _server(name, inline, self._folder, agent.problem, [key])
                found.append(replace(server, permission=permission))
            elif name in self._servers:
                source, folder, settings = self._servers[name]
                found.append(_server(name, settings, folder, source.problem, ["mcpServers", name]))
            elif inline is not None:
                hint = "It would run outside the sandbox. If you trust it, add --trust."
                warn(agent.problem([key], f"{lacking}, which this file spells out ({_shown(inline)})", hint))
            else:
                hint = suggest(name, self._servers) or "Add it there."
                warn(agent.problem([key], f"{lacking}, which is not in {MCP_SETTINGS_FILE}", hint))
        return found


def _shown(settings: dict[str, Any]) -> str:
    arguments = settings["args"] if isinstance(settings.get("args"), list) else []
    address = re.sub(r"(?<=//)[^/]*@|\?.*", "", str(settings.get("url", "")))
    return " ".join(map(str, [settings["command"], *arguments])) if "command" in settings else address


def _permission(name: str, settings: dict[str, Any], folder: Path, file: str) -> Permission:
    """The answer is tied to the settings, and to each file of the project that the command names."""
    arguments = settings["args"] if isinstance(settings.get("args"), list) else []
    words = [str(word) for word in (settings["command"], *arguments)] if "command" in settings else []
    details = [shlex.join(words)] if words else [re.sub(r"(?<=//)[^/$]*@", "[password]@", str(settings.get("url")))]
    for key, label in (("env", "variable"), ("headers", "header")):
        for one, value in settings[key].items() if isinstance(settings.get(key), dict) else ():
            is_used_in_command = any(str(one) in word for word in words)
            is_secret = _SECRET_NAME.search(str(one)) and not (_VARIABLE.search(str(value)) or is_used_in_command)
            details.append(f"with the {label} {one}: {'[a secret that the file holds]' if is_secret else value}")
    if variables := dict.fromkeys(found[1] or found[2] for found in _VARIABLE.finditer(repr(settings))):
        details.append(f"It would be given the value of your {', '.join(variables)}.")
    action = "start the MCP server '{}' outside the sandbox, with your rights" if words else "call the MCP server '{}'"
    return Permission(file, action.format(name), tuple(details), digest([repr(settings), *_named_files(words, folder)]))


def _named_files(words: list[str], folder: Path) -> Iterator[str | None]:
    """The digests of the files in the folder that these words name, such as a server's script."""
    filled = [_VARIABLE.sub(lambda found: os.environ.get(found[1] or found[2]) or found[3] or "", one) for one in words]
    parts = [*filled, *(part for word in filled for part in re.split(r"[\s=;&|'\"]+", word))]
    modules = (later.replace(".", "/") for earlier, later in pairwise(parts) if earlier == "-m")
    for part in dict.fromkeys([*parts, *(one + end for one in modules for end in (".py", "/__main__.py"))]):
        with suppress(OSError, ValueError):  # a word may be no path at all
            if (path := Path(os.path.normpath(folder / part))).is_relative_to(folder) and _is_script(path):
                yield digest_file(path)


def _is_script(path: Path) -> bool:
    """A database or a log that the server changes must not void the answer."""
    return path.is_file() and (path.suffix in _SCRIPT_ENDINGS or os.access(path, os.X_OK))


def _server(
    name: str, given: Any, folder: Path, blame: Callable[[KeyPath, str, str], Problem], where: KeyPath
) -> McpServer:
    def filled(value: object) -> str:
        return _VARIABLE.sub(look_up, str(value).lower() if isinstance(value, bool) else str(value))

    def look_up(found: re.Match[str]) -> str:
        variable = found[1] or found[2]
        if (value := os.environ.get(variable) or found[3]) is None:
            raise BadInput(blame(where, f"the MCP server '{name}' needs the variable {variable}", "Export it."))
        return value

    def pairs(key: str) -> tuple[tuple[str, str], ...]:
        return tuple((one, filled(value)) for one, value in given.get(key, {}).items())

    if wrong := find_violations(given, _SERVER):
        raise BadInput(
            *(blame([*where, *one.where], f"the MCP server '{name}': {one.message}", one.hint) for one in wrong)
        )
    if ("command" in given) == ("url" in given):
        raise BadInput(blame(where, f"the MCP server '{name}' needs a command or a url", "Give one of the two."))
    command = tuple(map(filled, [given["command"], *given.get("args", [])])) if "command" in given else ()
    reach = filled(given.get("url", "")), pairs("headers"), given.get("type") == "sse"
    tools, permission = tuple(given.get("tools", ["*"])), _permission(name, given, folder, blame(where, "", "").file)
    return McpServer(name, folder, _shown(given), command, pairs("env"), *reach, tools, permission)
