"""What the names in a tool list mean, in each dialect. docs/dialects.md lists them."""

from __future__ import annotations

import re
from typing import NamedTuple

from onetask.errors import nearest

BUILT_IN = ("Read", "Write", "Edit", "Glob", "Grep", "Bash", "Task", "Skill")
WEB = ("WebSearch", "WebFetch")  # run by Anthropic, and only for an agent that lists them
BROWSER = "Browser"  # only for a judge that lists it, of an app that its gate serves
ALL = (*BUILT_IN, *WEB, BROWSER)
WRITERS = ("Write", "Edit")
MEANINGS = {
    ("Read",): "view readfile read/readfile read/* search/readfile fs_read",
    ("Write",): "create createfile edit/createfile edit/createdirectory",
    ("Edit",): "multiedit",
    ("Write", "Edit"): "editfiles edit/editfiles edit/* fs_write",
    ("Glob",): "ls list filesearch listdirectory search/filesearch search/listdirectory",
    ("Grep",): "usages textsearch search/usages search/textsearch",
    ("Glob", "Grep"): "search search/*",
    ("Read", "Glob", "Grep"): "codebase search/codebase",
    ("Bash",): "shell execute execute/* execute_bash terminal terminalcommand runcommands runinterminal "
    "execute/runinterminal runcommands/runinterminal",
    ("Task",): "agent custom-agent subagent runsubagent agent/runsubagent",
    ("WebFetch",): "fetch web/fetch web_fetch",
    ("WebSearch",): "web_search",
    ("WebSearch", "WebFetch"): "web web/*",
    (): "bashoutput killshell killbash getterminaloutput execute/getterminaloutput",  # these come with Bash
}
_TOOLS_OF = {name.lower(): (name,) for name in ALL} | {
    name: tools for tools, names in MEANINGS.items() for name in names.split()
}
_COPILOT_SETS = ("edit", "search", "read", "execute", "web", "agent", "vscode", "runcommands", "runtasks", "browser")
_LIMITED = re.compile(r"([^\s(]+)\s*(?:\((.*)\))?", re.S)


class Named(NamedTuple):
    tools: tuple[str, ...]  # built-in ones, or a pattern such as `mcp__server__*`
    limits: tuple[str, ...]  # what stood in brackets; none for the whole tool


def read_name(written: str) -> Named | None:
    """None if its meaning is not clear."""
    if not (found := _LIMITED.fullmatch(written.strip())):
        return None
    name, within = found[1], found[2]
    tools = _TOOLS_OF.get(name.lower(), _of_a_server(name))
    if tools is None or within is None or within.strip() == "*":
        return None if tools is None else Named(tools, ())
    pieces = tuple(piece.strip() for piece in within.split(","))
    is_one_command = tools == ("Bash",) and not all(piece.endswith("*") for piece in pieces)
    return Named(tools, (within.strip(),) if is_one_command else pieces)


def _of_a_server(name: str) -> tuple[str, ...] | None:
    if name.startswith("mcp__"):
        return (name if "__" in name.removeprefix("mcp__") else f"{name}__*",)
    server, _, tool = name.rpartition("/")
    return (f"mcp__{server}__{tool}",) if server and server.lower() not in _COPILOT_SETS else None


def server_of(pattern: str) -> str:
    return pattern.removeprefix("mcp__").partition("__")[0]


def misspelt(name: str) -> str | None:
    close = nearest(name, ALL, 0.7)
    return close if close and abs(len(close) - len(name)) <= 1 else None
