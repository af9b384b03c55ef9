"""What an agent's header lets it use, whichever dialect it is written in."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from onetask.errors import Problem
from onetask.library import Prompt
from onetask.library.header import names_in
from onetask.tools.names import ALL, BUILT_IN, WRITERS, Named, misspelt, read_name, server_of
from onetask.tools.patterns import Limit

_LIMITABLE = ("Bash", "Task", "Skill", "WebFetch")


@dataclass(frozen=True)
class Grant:
    """A use of a tool must keep to every one of its limits: the agent's own, and each of its callers'."""

    tools: Mapping[str, tuple[Limit, ...]]
    servers: Mapping[str, Any]  # each one's settings if the agent's file spells them out, else None
    server_tools: tuple[Limit, ...]
    shell_writes: bool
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
        limited = {
            name: ", ".join(one for limit in limits for one in limit.allowed) for name, limits in self.tools.items()
        }
        return [
            *(f"{name}({within})" if within else name for name, within in limited.items()),
            *(f"mcp__{one}" for one in self.servers),
        ]

    def without(self, names: Collection[str]) -> Grant:
        return replace(self, tools={name: limits for name, limits in self.tools.items() if name not in names})

    def within(self, caller: Grant) -> Grant:
        return Grant(
            {name: (*limits, *caller.tools[name]) for name, limits in self.tools.items() if name in caller.tools},
            {name: settings for name, settings in caller.servers.items() if name in self.servers},
            (*self.server_tools, *caller.server_tools),
            self.shell_writes and caller.shell_writes,
            self.listed,
            self.warnings,
        )


def grant_of(agent: Prompt) -> Grant:
    reading = _Reading(agent)
    reading.allow_listed()
    reading.withhold(agent.withheld_tools, "disallowedTools" if agent.get("disallowedTools") else "tools")
    reading.follow_permissions()
    return reading.grant()


@dataclass
class _Reading:
    agent: Prompt
    allowed: dict[str, list[str]] = field(default_factory=dict)  # patterns, of which `*` is the whole tool
    denied: dict[str, list[str]] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    warnings: list[Problem] = field(default_factory=list)

    def allow_listed(self) -> None:
        agent, strays = self.agent, []
        listed, is_a_map = list(_apart(names_in(agent.get("tools")))), isinstance(agent.get("tools"), dict)
        says_all = " ".join(listed).lower() in ("all", "all tools")
        if agent.tools is None or says_all:
            self.allowed = {name: ["*"] for name in BUILT_IN}
        for written in (one for one in listed if one != "*" and not says_all):
            # In Copilot's lists `edit` makes files too. OpenCode's maps have `write` for that.
            named = read_name("editFiles" if written == "edit" and not is_a_map else written)
            if named is None or (named.limits and not _can_keep_to(named)):
                strays.append(written)
            else:
                self._allow(named)
        if strays:
            close = misspelt(strays[0]) if strays[0].isalpha() else None
            hint = f"Did you mean '{close}'?" if close else f"The tools are {', '.join(ALL)}."
            self._warn("tools", f"runs without {', '.join(strays)}: onetask has no such tool, or no such limit", hint)
        if agent.skills:
            self._allow(Named(("Skill",), ()))

    def withhold(self, names: Iterable[str], key: str) -> None:
        """A name that is misspelt or limited withholds the whole tool, unless the limit can be kept to."""
        for written in _apart(names):
            bare = written.partition("(")[0].strip()
            named = read_name(written) or read_name(bare) or read_name(misspelt(bare) or "")
            for tool in (*ALL, "mcp__*") if written == "*" else named.tools if named else ():
                self.denied.setdefault(tool, []).extend(named.limits if named and named.limits else ["*"])
            if named is None and "_" in bare:  # OpenCode's `server_tool`
                self.denied[f"mcp__{bare.replace('_', '*_', 1)}"] = ["*"]
            elif named is None and written != "*" and key == "disallowedTools":
                self._warn(key, f"cannot withhold {written}: there is no such tool", "")

    def follow_permissions(self) -> None:
        """OpenCode's rules, and Claude Code's mode. They only narrow. Nobody is there to ask, so `ask` is `deny`."""
        if self.agent.get("permissionMode") == "plan":
            self.withhold(WRITERS, "permissionMode")
        key = "permission" if self.agent.get("permission") is not None else "permissions"
        rules = _rules(self.agent.get(key, {}))
        if rules is None:
            self._warn(key, f"runs with no tools: '{key}' cannot be read", "Give each tool allow, ask or deny.")
        for tool in (*ALL, *(one for one in list(self.allowed) if one.startswith("mcp__")), "mcp__*"):
            own = [rule for rule in rules or () if _is_about(rule[0], tool)] if rules is not None else [("", "*", "")]
            start = max((index for index, rule in enumerate(own) if rule[1] == "*"), default=-1)
            later = own[start + 1 :]
            if start >= 0 and own[start][2] != "allow":
                self._narrow(tool, [pattern for _, pattern, effect in later if effect == "allow"])
            if denied := [pattern for _, pattern, effect in later if effect != "allow"]:
                self.denied.setdefault(tool, []).extend(denied)
        if asking := sorted({name for name, _, effect in rules or () if effect == "ask"}):
            self._warn(key, f"takes 'ask' as 'deny' for {', '.join(asking)}", "Write 'allow' to let it go ahead.")

    def grant(self) -> Grant:
        tools = {name: limits for name in ALL if (limits := self._limits(name)) is not None}
        patterns = [name for name in self.allowed if name.startswith("mcp__")]
        named = {server_of(one): None for one in patterns if "*" not in server_of(one)}
        patterns += [f"mcp__{name}__*" for name in self.agent.servers if name not in named]
        denied = tuple(name for name in self.denied if name.startswith("mcp__"))
        servers = {} if "mcp__*" in denied else {**named, **self.agent.servers}
        shell_writes = not any(name in self.denied for name in WRITERS)
        limit = Limit(tuple(patterns), denied)
        return Grant(tools, servers, (limit,), shell_writes, frozenset(self.listed), tuple(self.warnings))

    def _allow(self, named: Named) -> None:
        self.listed.update(named.tools)
        for tool in named.tools:
            self.allowed.setdefault(tool, []).extend(named.limits or ["*"])

    def _narrow(self, tool: str, patterns: list[str]) -> None:
        if patterns and tool in ("Bash", "Task", "Skill") and "*" in self.allowed.get(tool, ()):
            self.allowed[tool] = patterns
        else:
            self.denied[tool] = ["*"]

    def _limits(self, tool: str) -> tuple[Limit, ...] | None:
        allowed, denied = self.allowed.get(tool, []), self.denied.get(tool, [])
        if not allowed or "*" in denied:
            return None
        # A whole shell has many ways to a forbidden command, and a file tool has no limits of its own.
        if denied and (tool not in ("Task", "Skill") if "*" in allowed else tool == "WebFetch"):
            message = f"runs without {tool}, which cannot be kept from just {', '.join(denied)}"
            self._warn("disallowedTools", message, "List what it may run, like Bash(git log:*)." * (tool == "Bash"))
            return None
        return () if "*" in allowed and not denied else (Limit(tuple(allowed), tuple(denied)),)

    def _warn(self, key: str, message: str, hint: str) -> None:
        self.warnings.append(self.agent.problem([key], message, hint))


def _apart(names: Iterable[str]) -> Iterator[str]:
    """One item of a list may be a list itself, as in `['Read, Grep']`."""
    for name in names:
        yield from names_in(name) if "," in name else [name]


def _can_keep_to(named: Named) -> bool:
    if named.tools == ("WebFetch",):
        return all(one.startswith("domain:") and "*" not in one for one in named.limits)
    return all(named.limits) and all(tool in _LIMITABLE for tool in named.tools)


def _is_about(name: str, tool: str) -> bool:
    named = read_name("editFiles" if name == "edit" else name)
    if named is None and "_" in name and tool.startswith("mcp__"):
        return name.partition("_")[0] == server_of(tool)
    return name == "*" or bool(named and tool in named.tools)


def _rules(given: Any) -> list[tuple[str, str, Any]] | None:
    """Tool, pattern and effect, in their order. None if they are in no known form."""
    if isinstance(given, list) and all(isinstance(one, dict) and "action" in one for one in given):
        return [(str(one["action"]), str(one.get("resource", "*")), one.get("effect")) for one in given]
    if given in ("allow", "ask", "deny"):
        return [("*", "*", given)]
    if not isinstance(given, dict):
        return None
    maps = {name: value if isinstance(value, dict) else {"*": value} for name, value in given.items()}
    return [(name, pattern, effect) for name, effects in maps.items() for pattern, effect in effects.items()]
