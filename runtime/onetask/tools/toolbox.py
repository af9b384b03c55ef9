"""The tools that one agent holds, and the running of a call."""

from __future__ import annotations

import errno
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from onetask.library import Library
from onetask.library.prompt import Prompt
from onetask.models import Block, Model, ToolCall, ToolSpec
from onetask.models.clouds import CLOUDS
from onetask.models.protocol import CHARACTERS_PER_TOKEN
from onetask.project import limits
from onetask.project.files import digest_bytes, storable
from onetask.sandbox import Network
from onetask.sandbox.secrets import Secrets
from onetask.sandbox.shell import Shell
from onetask.schema import find_violations, object_schema
from onetask.tools import TEXT, SharedTools, Tool, ToolOutcome
from onetask.tools.files import file_tools
from onetask.tools.grant import BROWSER, WEB, Grant
from onetask.tools.images import image_block
from onetask.tools.scope import Scope, ToolError
from onetask.tools.shell import ShellTools
from onetask.tools.skills import skill_tool, skills_of

Delegate = Callable[[Prompt, str, str], Awaitable[ToolOutcome]]  # the agent, its task, and the call's place
_SCHEMA = object_schema("subagent_type", "prompt", subagent_type=TEXT, prompt=TEXT, description=TEXT)
_LONGEST_DESCRIPTION = 400  # some run to pages of examples, and each turn pays for them


def task_tools(grant: Grant, library: Library, delegate: Delegate) -> list[Tool]:
    agents = {
        name: agent
        for name, agent in library.subagents.items()
        if all(one.permits(name) for one in grant.tools["Task"])
    }

    def start(arguments: dict[str, Any], place: str) -> Awaitable[ToolOutcome]:
        if (name := arguments["subagent_type"]) not in agents:
            raise ToolError("tool_no_agent", name=name, known=list(agents))
        return delegate(agents[name], arguments["prompt"], place)

    said = {
        name: " ".join(str(one.get("description", "")).split())[:_LONGEST_DESCRIPTION] for name, one in agents.items()
    }
    return [Tool(ToolSpec("Task", library.message("about_task", agents=said), _SCHEMA), start)] if agents else []


_SEARCH = {"type": "web_search_20250305", "name": "web_search"}
_FETCH = {"type": "web_fetch_20250910", "name": "web_fetch"}


def web_specs(grant: Grant, longest: int) -> list[ToolSpec]:
    served: list[dict[str, Any]] = [_SEARCH] if "WebSearch" in grant.tools else []
    if (limits := grant.tools.get("WebFetch")) is not None:
        fetch = {**_FETCH, "max_content_tokens": longest // CHARACTERS_PER_TOKEN}
        named = sorted({one for limit in limits for one in limit.allowed})
        domains = [one.removeprefix("domain:") for one in named if all(limit.permits(one) for limit in limits)]
        served += [{**fetch, "allowed_domains": domains}] if domains else [] if limits else [fetch]
    return [ToolSpec(one["name"], "", {}, one) for one in served]


_SHARE_OF_WINDOW = 5  # one result may take a fifth


@contextmanager
def _failures_told() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # no turn of the agent's can mend a full disk
            raise
        raise ToolError("tool_failed", why=error.strerror) from error


@dataclass
class Toolbox:
    agent: Prompt
    model: Model
    grant: Grant
    scope: Scope
    kit: SharedTools
    shell: Callable[[], Shell]
    network: Network
    delegate: Delegate | None  # None where no subagent may be started
    browser: Tool | None = None

    def __post_init__(self) -> None:
        grant, kit, library = self.grant, self.kit, self.kit.library
        secrets = None if kit.consent.allow_secrets else Secrets(library.project)
        self.scope = replace(self.scope, is_contested=lambda: kit.has_shell, secrets=secrets)
        self._longest = limits.TOOL_RESULT_CHARACTERS
        if window := self.model.window:
            self._longest = max(min(window * CHARACTERS_PER_TOKEN // _SHARE_OF_WINDOW, self._longest), 1000)
        self.skills = skills_of(self.agent, grant, library, kit.warn)
        shown, kept = [one.folder for one in self.skills.values()], min(self._longest - 500, limits.BASH_OUTPUT_BYTES)
        self.commands = ShellTools(self.shell, self.scope, grant, library, self.network, shown, kept, kit.warn)
        tools = file_tools(grant, self.scope, library)
        if "Bash" in grant.tools and (lack := kit.sandbox_lack):
            kit.warn(self.agent.problem(["tools"], "runs without Bash", lack))
        elif "Bash" in grant.tools:
            tools += self.commands.tools()
        if "Task" in grant.tools and self.delegate:
            tools += task_tools(grant, library, self.delegate)
            for problem in library.unreadable:
                kit.warn(problem)
        tools += [skill_tool(self.skills, self.scope, library)] if self.skills else []
        if BROWSER in grant.tools and self.browser:
            tools.append(self.browser)
        elif BROWSER in grant.tools:
            kit.warn(self.agent.problem(["tools"], f"runs without {BROWSER}", "Only a gate that serves an app has it."))
        self._tools: dict[str, Tool] = {tool.spec.name: tool for tool in tools}

    async def connect(self) -> None:
        self._tools |= {tool.spec.name: tool for tool in await self.kit.server_tools(self.agent, self.grant)}

    @property
    def specs(self) -> list[ToolSpec]:
        cloud = CLOUDS.get(self.model.cloud or "")
        served = cloud.web_tools if cloud else WEB if self.model.backend == "claude" else ()
        if lacking := [name for name in WEB if name in self.grant.tools and name not in served]:
            hint = f"{cloud.name} serves no such tool. An MCP server can." if cloud else "Only Claude's API has them."
            self.kit.warn(self.agent.problem(["tools"], f"runs without {', '.join(lacking)}", hint))
        web = web_specs(self.grant.without(lacking), self._longest)
        return [*(tool.spec for tool in self._tools.values()), *web]

    async def run(self, call: ToolCall, place: str, note: Callable[..., None]) -> Block:
        """The call's result. `note` is given a journal's line before anything is done that must not be done twice."""
        try:
            tool, arguments = self._vetted(call)
            if not tool.is_repeatable:
                note("began")
            with _failures_told():
                started = tool.run(arguments, place)
            outcome = started if isinstance(started, ToolOutcome) else await started
            result = self.result(call, outcome)
            if outcome.change:
                name, content = outcome.change
                # These keep the runtime's own books, so a fault there stops the run and is not the agent's to hear.
                self.scope.before_write(name, content)
                note("intent", path=name, digest=digest_bytes(content), result=result)
                with _failures_told():
                    self.scope.save(name, content)
                self.commands.show(name, content)
        except ToolError as refusal:
            return self.result(call, ToolOutcome(refusal.message, refusal.values, is_error=True))
        return result

    def result(self, call: ToolCall, outcome: ToolOutcome) -> Block:
        text = storable(self.kit.library.message(outcome.message, **outcome.values)) or "."
        if len(text) > self._longest:
            note = self.kit.library.message("tool_cut")
            text = f"{text[: self._longest - len(note) - 1]}\n{note}"
        content = [{"type": "text", "text": text}, *map(image_block, outcome.images)]
        failed = {"is_error": True} if outcome.is_error else {}
        return {"type": "tool_result", "tool_use_id": call.id, "content": content, **failed}

    def _vetted(self, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
        if (tool := self._tools.get(call.name)) is None:
            raise ToolError("tool_unknown", name=call.name, known=", ".join(self._tools))
        if tool.checks_itself:
            return tool, call.arguments
        arguments = {
            name: storable(one) if isinstance(one, str) else one
            for name, one in call.arguments.items()
            if one is not None
        }
        if wrong := find_violations(arguments, tool.spec.input_schema):
            raise ToolError("tool_bad_arguments", why="; ".join(fault.message for fault in wrong))
        return tool, arguments
