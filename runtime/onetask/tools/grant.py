"""Works out which tools an agent's frontmatter grants it, in the dialects of Claude Code, Copilot and OpenCode."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from onetask.errors import Problem, nearest
from onetask.library.prompt import Prompt, names_in

BUILT_IN = ("Read", "Write", "Edit", "Glob", "Grep", "Bash", "Task", "Skill")
WEB = ("WebSearch", "WebFetch")  # run by Anthropic, and only for an agent that lists them
BROWSER = "Browser"  # only for a judge that lists it, of an app that its gate serves
ALL_TOOLS = (*BUILT_IN, *WEB, BROWSER)
WRITERS = ("Write", "Edit")
TOOL_ALIASES = {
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
_TOOLS_OF = {name.lower(): (name,) for name in ALL_TOOLS} | {
    name: tools for tools, names in TOOL_ALIASES.items() for name in names.split()
}
_COPILOT_SETS = ("edit", "search", "read", "execute", "web", "agent", "vscode", "runcommands", "runtasks", "browser")
_NAME_AND_LIMITS = re.compile(r"([^\s(]+)\s*(?:\((.*)\))?", re.S)


class _ToolName(NamedTuple):
    tools: tuple[str, ...]  # built-in ones, or a pattern such as `mcp__server__*`
    limits: tuple[str, ...]  # what stood in brackets; none for the whole tool


def _parse_name(written: str) -> _ToolName | None:
    """Returns what one item of a tool list means, or None if that is not clear."""
    if not (found := _NAME_AND_LIMITS.fullmatch(written.strip())):
        return None
    name, within = found[1], found[2]
    tools = _TOOLS_OF.get(name.lower(), _as_mcp_pattern(name))
    if tools is None or within is None or within.strip() == "*":
        return None if tools is None else _ToolName(tools, ())
    pieces = tuple(piece.strip() for piece in within.split(","))
    is_one_command = tools == ("Bash",) and not all(piece.endswith("*") for piece in pieces)
    return _ToolName(tools, (within.strip(),) if is_one_command else pieces)


def _as_mcp_pattern(name: str) -> tuple[str, ...] | None:
    if name.startswith("mcp__"):
        return (name if "__" in name.removeprefix("mcp__") else f"{name}__*",)
    server, _, tool = name.rpartition("/")
    return (f"mcp__{server}__{tool}",) if server and server.lower() not in _COPILOT_SETS else None


def _server_of(pattern: str) -> str:
    return pattern.removeprefix("mcp__").partition("__")[0]


def _closest_tool(name: str) -> str | None:
    close = nearest(name, ALL_TOOLS, 0.7)
    return close if close and abs(len(close) - len(name)) <= 1 else None


# A word in which the shell expands nothing but file names.
_WORD = r"""(?:[^\s;&|<>()$`\\#{}!'"]|'[^']*'|"(?:[^"$`\\]|\\["$`\\]|\\(?=\w))*")++"""
_HARMLESS_REDIRECTION = r"(?:[12]?>&[12]|[12&]?> ?/dev/null)(?=[\s;&|]|$)"
_PIECE = re.compile(rf"[ \t]+|{_HARMLESS_REDIRECTION}|(?P<join>&&|\|\||[;|\n])|(?P<word>{_WORD})")
_PROGRAM = re.compile(r"[\w./+-]+")
_SHELL_KEYWORD = re.compile("if|then|else|elif|while|until|for|do|case|select|coproc|time|function")


class ToolLimit(NamedTuple):
    """A limit such as the `git:*` of `Bash(git:*)`: the patterns that are allowed, and those that are denied."""

    allowed: tuple[str, ...] = ("*",)
    denied: tuple[str, ...] = ()

    def permits(self, text: str) -> bool:
        is_denied = any(_pattern_matches(one, text) for one in self.denied)
        return not is_denied and any(_pattern_matches(one, text) for one in self.allowed)


def _pattern_matches(pattern: str, text: str) -> bool:
    """True if the text matches. `*` is any text, and `git:*` and `git *` both mean `git` with any arguments."""
    stem, rest = (pattern[:-2], "(?: .*)?") if pattern.endswith((":*", " *")) else (pattern, "")
    if pattern.endswith(":*") and " " in stem:
        rest = "(?:[ :].*)?"  # `npm run test:*` is also written for `test:unit`
    return bool(re.fullmatch(".*".join(map(re.escape, stem.split("*"))) + rest, text, re.S))


def refused_part(limits: Sequence[ToolLimit], line: str) -> str | None:
    """Returns the first command in a line that the limits forbid, or None if the line may run.

    It returns an empty string for a line that is too complex to judge, since what is matched must be what would run.
    """
    if not limits:
        return None
    if not (commands := _plain_commands(line)):
        return ""
    refused = (one for one in commands if not all(_command_is_within(limit, one) for limit in limits))
    return next(map(shlex.join, refused), None)


def _command_is_within(limit: ToolLimit, words: list[str]) -> bool:
    if not _PROGRAM.fullmatch(words[0]) or _SHELL_KEYWORD.fullmatch(words[0]):
        return False
    if "/" in words[0]:  # `git*` is not meant for `git/../sh`
        named = tuple(one for one in limit.allowed if "/" in one.partition(" ")[0])
        limit = ToolLimit(() if ".." in words[0].lstrip("./") else named, limit.denied)
    return limit.permits(" ".join(words))


def _plain_commands(line: str) -> list[list[str]]:
    """Returns the words of each command in a line, or no commands if it substitutes, redirects or groups anything."""
    commands, at = [list[str]()], 0
    while at < len(line):
        if not (piece := _PIECE.match(line, at)):
            return []
        if piece["join"]:
            commands.append([])
        elif piece["word"]:
            commands[-1] += shlex.split(piece["word"])
        at = piece.end()
    return [words for words in commands if words]


_LIMITABLE = ("Bash", "Task", "Skill", "WebFetch")


@dataclass(frozen=True)
class Grant:
    """The tools that an agent may use. Each use must keep to all of a tool's limits: its own, and its callers'."""

    tools: Mapping[str, tuple[ToolLimit, ...]]
    servers: Mapping[str, Any]  # each one's settings if the agent's file spells them out, else None
    server_tools: tuple[ToolLimit, ...]  # limits on the names of those servers' tools
    shell_writes: bool  # false if Write or Edit is withheld, since Bash must not be a way around that
    listed: frozenset[str]  # the tools that the header names, and so cannot do without
    warnings: tuple[Problem, ...]

    @property
    def writes_files(self) -> bool:
        return any(name in self.tools for name in WRITERS)

    @property
    def writes_by_shell(self) -> bool:
        return self.shell_writes and self.tools.get("Bash") == ()

    @property
    def names(self) -> list[str]:
        """Its tools and servers, written as a tool list would have them."""
        names = []
        for name, limits in self.tools.items():
            allowed = ", ".join(one for limit in limits for one in limit.allowed)
            names.append(f"{name}({allowed})" if allowed else name)
        return [*names, *(f"mcp__{server}" for server in self.servers)]

    def without(self, names: Collection[str]) -> Self:
        return replace(self, tools={name: limits for name, limits in self.tools.items() if name not in names})

    def within(self, caller: Self) -> Self:
        """Returns what is left of this grant for a subagent, which may do nothing that its caller may not."""
        return replace(
            self,
            tools={name: (*limits, *caller.tools[name]) for name, limits in self.tools.items() if name in caller.tools},
            servers={name: settings for name, settings in caller.servers.items() if name in self.servers},
            server_tools=(*self.server_tools, *caller.server_tools),
            shell_writes=self.shell_writes and caller.shell_writes,
        )


def grant_of(agent: Prompt) -> Grant:
    builder = _GrantBuilder(agent)
    builder.allow_listed()
    builder.withhold(agent.withheld_tools, "disallowedTools" if agent.get("disallowedTools") else "tools")
    builder.follow_permissions()
    return builder.grant()


@dataclass
class _GrantBuilder:
    agent: Prompt
    allowed: dict[str, list[str]] = field(default_factory=dict)  # patterns for each tool, where `*` is all of it
    denied: dict[str, list[str]] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    warnings: list[Problem] = field(default_factory=list)

    def allow_listed(self) -> None:
        agent, unknown = self.agent, []
        listed, is_a_map = list(_split_names(names_in(agent.get("tools")))), isinstance(agent.get("tools"), dict)
        says_all = " ".join(listed).lower() in ("all", "all tools")
        if agent.tools is None or says_all:
            self.allowed = {name: ["*"] for name in BUILT_IN}
        for written in (one for one in listed if one != "*" and not says_all):
            # In Copilot's lists `edit` makes files too. OpenCode's maps have `write` for that.
            named = _parse_name("editFiles" if written == "edit" and not is_a_map else written)
            if named is None or (named.limits and not _is_enforceable(named)):
                unknown.append(written)
            else:
                self._allow(named)
        if unknown:
            close = _closest_tool(unknown[0]) if unknown[0].isalpha() else None
            hint = f"Did you mean '{close}'?" if close else f"The tools are {', '.join(ALL_TOOLS)}."
            self._warn("tools", f"runs without {', '.join(unknown)}: onetask has no such tool, or no such limit", hint)
        if agent.skills:
            self._allow(_ToolName(("Skill",), ()))

    def withhold(self, names: Iterable[str], key: str) -> None:
        """Takes these tools away. A misspelt name, or a limit that cannot be enforced, takes away the whole tool."""
        for written in _split_names(names):
            bare = written.partition("(")[0].strip()
            named = _parse_name(written) or _parse_name(bare) or _parse_name(_closest_tool(bare) or "")
            for tool in (*ALL_TOOLS, "mcp__*") if written == "*" else named.tools if named else ():
                self.denied.setdefault(tool, []).extend(named.limits if named and named.limits else ["*"])
            if named is None and "_" in bare:  # OpenCode's `server_tool`
                self.denied[f"mcp__{bare.replace('_', '*_', 1)}"] = ["*"]
            elif named is None and written != "*" and key == "disallowedTools":
                self._warn(key, f"cannot withhold {written}: there is no such tool", "")

    def follow_permissions(self) -> None:
        """Applies OpenCode's permission rules and Claude Code's permission mode, which can only take tools away.

        Nobody is there to answer, so `ask` means `deny`.
        """
        if self.agent.get("permissionMode") == "plan":
            self.withhold(WRITERS, "permissionMode")
        key = "permission" if self.agent.get("permission") is not None else "permissions"
        rules = _permission_rules(self.agent.get(key, {}))
        if rules is None:
            self._warn(key, f"runs with no tools: '{key}' cannot be read", "Give each tool allow, ask or deny.")
            rules = [("*", "*", "deny")]
        for tool in (*ALL_TOOLS, *(one for one in list(self.allowed) if one.startswith("mcp__")), "mcp__*"):
            own = [rule for rule in rules if _rule_applies(rule[0], tool)]
            start = max((index for index, rule in enumerate(own) if rule[1] == "*"), default=-1)
            later = own[start + 1 :]
            if start >= 0 and own[start][2] != "allow":
                self._narrow(tool, [pattern for _, pattern, effect in later if effect == "allow"])
            if denied := [pattern for _, pattern, effect in later if effect != "allow"]:
                self.denied.setdefault(tool, []).extend(denied)
        if asking := sorted({name for name, _, effect in rules if effect == "ask"}):
            self._warn(key, f"takes 'ask' as 'deny' for {', '.join(asking)}", "Write 'allow' to let it go ahead.")

    def grant(self) -> Grant:
        tools = {name: limits for name in ALL_TOOLS if (limits := self._limits(name)) is not None}
        patterns = [name for name in self.allowed if name.startswith("mcp__")]
        named = {_server_of(one): None for one in patterns if "*" not in _server_of(one)}
        patterns += [f"mcp__{name}__*" for name in self.agent.servers if name not in named]
        denied = tuple(name for name in self.denied if name.startswith("mcp__"))
        servers = {} if "mcp__*" in denied else {**named, **self.agent.servers}
        shell_writes = not any(name in self.denied for name in WRITERS)
        limit = ToolLimit(tuple(patterns), denied)
        return Grant(tools, servers, (limit,), shell_writes, frozenset(self.listed), tuple(self.warnings))

    def _allow(self, named: _ToolName) -> None:
        self.listed.update(named.tools)
        for tool in named.tools:
            self.allowed.setdefault(tool, []).extend(named.limits or ["*"])

    def _narrow(self, tool: str, patterns: list[str]) -> None:
        if patterns and tool in ("Bash", "Task", "Skill") and "*" in self.allowed.get(tool, ()):
            self.allowed[tool] = patterns
        else:
            self.denied[tool] = ["*"]

    def _limits(self, tool: str) -> tuple[ToolLimit, ...] | None:
        """Returns a tool's limits, which are empty if it is granted whole, or None if it is not granted."""
        allowed, denied = self.allowed.get(tool, []), self.denied.get(tool, [])
        if not allowed or "*" in denied:
            return None
        # A whole shell has many ways to a forbidden command, and a file tool has no limits of its own.
        if denied and (tool not in ("Task", "Skill") if "*" in allowed else tool == "WebFetch"):
            message = f"runs without {tool}, which cannot be kept from just {', '.join(denied)}"
            self._warn("disallowedTools", message, "List what it may run, like Bash(git log:*)." * (tool == "Bash"))
            return None
        return () if "*" in allowed and not denied else (ToolLimit(tuple(allowed), tuple(denied)),)

    def _warn(self, key: str, message: str, hint: str) -> None:
        self.warnings.append(self.agent.problem([key], message, hint))


def _split_names(names: Iterable[str]) -> Iterator[str]:
    """Yields each name in a list. One item may be a list itself, as in `['Read, Grep']`."""
    for name in names:
        yield from names_in(name) if "," in name else [name]


def _is_enforceable(named: _ToolName) -> bool:
    if named.tools == ("WebFetch",):
        return all(one.startswith("domain:") and "*" not in one for one in named.limits)
    return all(named.limits) and all(tool in _LIMITABLE for tool in named.tools)


def _rule_applies(name: str, tool: str) -> bool:
    named = _parse_name("editFiles" if name == "edit" else name)
    if named is None and "_" in name and tool.startswith("mcp__"):
        return name.partition("_")[0] == _server_of(tool)
    return name == "*" or bool(named and tool in named.tools)


def _permission_rules(given: Any) -> list[tuple[str, str, Any]] | None:
    """Returns the tool, pattern and effect of each rule in order, or None if they are in no known form."""
    if isinstance(given, list) and all(isinstance(one, dict) and "action" in one for one in given):
        return [(str(one["action"]), str(one.get("resource", "*")), one.get("effect")) for one in given]
    if given in ("allow", "ask", "deny"):
        return [("*", "*", given)]
    if not isinstance(given, dict):
        return None
    maps = {name: value if isinstance(value, dict) else {"*": value} for name, value in given.items()}
    return [(name, pattern, effect) for name, effects in maps.items() for pattern, effect in effects.items()]
