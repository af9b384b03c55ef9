"""The tools that one agent holds, and how a call to one is carried out."""

from __future__ import annotations

import errno
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from onetask.errors import is_in_use
from onetask.library.prompt import Prompt
from onetask.models import Block, Model, ToolSpec
from onetask.models.protocol import CHARACTERS_PER_TOKEN, ToolCall
from onetask.project import limits
from onetask.project.files import digest_bytes, storable
from onetask.sandbox import Network
from onetask.sandbox.secrets import Secrets
from onetask.schema import find_violations, object_schema
from onetask.tools import TEXT, SharedTools, Tool, ToolOutcome
from onetask.tools.files import FILE_TOOLS, file_tool
from onetask.tools.grant import BROWSER, WEB, WRITERS, Grant
from onetask.tools.images import image_block
from onetask.tools.scope import Scope, ToolError
from onetask.tools.skills import skill_tool, skills_of

if TYPE_CHECKING:
    from onetask.sandbox.shell import Shell
    from onetask.tools.shell import ShellTools

Delegate = Callable[[Prompt, str, str], Awaitable[ToolOutcome]]  # runs a subagent, given its task and the call's id

_TASK_SCHEMA = object_schema("subagent_type", "prompt", subagent_type=TEXT, prompt=TEXT, description=TEXT)
_LONGEST_DESCRIPTION = 400  # a subagent's may run to pages of examples, and each turn pays for them
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}
_WEB_FETCH = {"type": "web_fetch_20250910", "name": "web_fetch"}
_SHARE_OF_WINDOW = 5  # one result may take a fifth of the model's context window


@dataclass
class Toolbox:
    """One agent's tools. It warns of each tool that the agent was granted but cannot have here."""

    agent: Prompt
    model: Model
    grant: Grant
    scope: Scope
    kit: SharedTools
    shell: Callable[[], Shell]  # returns the shell that the agent shares with its subagents
    network: Network
    delegate: Delegate | None  # None where no subagent may be started
    browser: Tool | None = None
    extra: Sequence[Tool] = ()  # the caller's own, which the agent gets whatever its header lists

    def __post_init__(self) -> None:
        grant, library = self.grant, self.kit.library
        secrets = None if self.kit.consent.allow_secrets else Secrets(library.project)
        self.scope = replace(self.scope, commands_may_be_running=lambda: self.kit.has_shell, secrets=secrets)
        self._longest_result = limits.TOOL_RESULT_CHARACTERS
        if window := self.model.window:
            share = window * CHARACTERS_PER_TOKEN // _SHARE_OF_WINDOW
            self._longest_result = max(min(share, self._longest_result), 1000)
        self._commands: ShellTools | None = None
        self.skills = skills_of(self.agent, grant, library, self.kit.warn) if "Skill" in grant.tools else {}
        self._tools = {tool.spec.name: tool for tool in (*self._granted_tools(), *self.extra)}

    async def connect(self) -> None:
        """Adds the tools of the agent's MCP servers."""
        if self.grant.servers:
            self._tools |= {tool.spec.name: tool for tool in await self.kit.server_tools(self.agent, self.grant)}

    def close(self) -> None:
        """Stops the commands that the agent left running."""
        if self._commands:
            self._commands.close()

    @property
    def specs(self) -> list[ToolSpec]:
        """The tools as they are described to the model."""
        return [*(tool.spec for tool in self._tools.values()), *self._web_specs()]

    @property
    def commands(self) -> ShellTools:
        from onetask.tools.shell import ShellTools  # imported here because most agents run no command

        if self._commands is None:
            shown = [skill.folder for skill in self.skills.values()]
            kept_bytes = min(self._longest_result - 500, limits.BASH_OUTPUT_BYTES)
            self._commands = ShellTools(self.shell, self.scope, self.grant, self.kit, self.network, shown, kept_bytes)
        return self._commands

    async def run(self, call: ToolCall, call_id: str, journal: Callable[..., None]) -> Block:
        """Carries out a call, and returns its result. What must not be done twice is journaled before it is done."""
        try:
            tool, arguments = self._validate(call)
            if not tool.is_repeatable:
                journal("began")
            with _as_tool_errors():
                started = tool.run(arguments, call_id)
            outcome = started if isinstance(started, ToolOutcome) else await started
            result = self.result(call, outcome)
            if outcome.change:
                name, content = outcome.change
                # An OSError in these two is the runtime's own, so it stops the run and is not sent to the model.
                self.scope.before_write(name, content)
                journal("intent", path=name, digest=digest_bytes(content), result=result)
                with _as_tool_errors(is_saving=True):
                    self.scope.save(name, content)
                if self._commands:
                    self._commands.refresh(name, content)
        except ToolError as error:
            return self.result(call, ToolOutcome(error.message, error.values, is_error=True))
        return result

    def result(self, call: ToolCall, outcome: ToolOutcome) -> Block:
        """Returns an outcome as the block that the model is sent, cut short if it is too long."""
        text = storable(self.kit.library.message(outcome.message, **outcome.values)) or "."
        if len(text) > self._longest_result:
            note = self.kit.library.message("tool_cut")
            text = f"{text[: self._longest_result - len(note) - 1]}\n{note}"
        content = [{"type": "text", "text": text}, *map(image_block, outcome.images)]
        failed = {"is_error": True} if outcome.is_error else {}
        return {"type": "tool_result", "tool_use_id": call.id, "content": content, **failed}

    def _validate(self, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
        if (tool := self._tools.get(call.name)) is None:
            raise ToolError("tool_unknown", name=call.name, known=", ".join(self._tools))
        if tool.checks_itself:
            return tool, call.arguments
        given = {name: value for name, value in call.arguments.items() if value is not None}
        arguments = {name: storable(value) if isinstance(value, str) else value for name, value in given.items()}
        if violations := find_violations(arguments, tool.spec.input_schema):
            raise ToolError("tool_bad_arguments", why="; ".join(one.message for one in violations))
        return tool, arguments

    def _granted_tools(self) -> Iterator[Tool]:
        granted, library = self.grant.tools, self.kit.library
        for name in FILE_TOOLS:
            if name in granted and (self.scope.may_write or name not in WRITERS):
                yield file_tool(name, self.scope, library)
        if "Bash" in granted and (missing := self.kit.missing_sandbox):
            self._warn_without("Bash", str(missing))
        elif "Bash" in granted:
            yield from self.commands.tools()
        if "Task" in granted and self.delegate:
            yield from self._task_tool(self.delegate)
        if self.skills:
            yield skill_tool(self.skills, self.scope, library)
        if BROWSER in granted and self.browser:
            yield self.browser
        elif BROWSER in granted:
            self._warn_without(BROWSER, "Only a gate that serves an app has it.")

    def _task_tool(self, delegate: Delegate) -> Iterator[Tool]:
        """Yields the Task tool, unless there is no agent that it could start."""
        library, allowed = self.kit.library, self.grant.tools["Task"]
        agents = {name: one for name, one in library.subagents.items() if all(limit.permits(name) for limit in allowed)}
        for problem in library.unreadable:
            self.kit.warn(problem)

        def start(arguments: dict[str, Any], call_id: str) -> Awaitable[ToolOutcome]:
            if (name := arguments["subagent_type"]) not in agents:
                raise ToolError("tool_no_agent", name=name, known=list(agents))
            return delegate(agents[name], arguments["prompt"], call_id)

        if agents:
            words = {name: str(agent.get("description", "")).split() for name, agent in agents.items()}
            descriptions = {name: " ".join(words[name])[:_LONGEST_DESCRIPTION] for name in agents}
            yield Tool(ToolSpec("Task", library.message("about_task", agents=descriptions), _TASK_SCHEMA), start)

    def _web_specs(self) -> list[ToolSpec]:
        """Returns web search and fetch, which the provider runs on its own side."""
        features = self.model.features
        if lacking := [name for name in WEB if name in self.grant.tools and name not in features.web_tools]:
            on_cloud = f"{features.name} serves no such tool. An MCP server can."
            self._warn_without(", ".join(lacking), on_cloud if self.model.cloud else "Only Claude's API has them.")
        granted = self.grant.without(lacking).tools
        tools: list[dict[str, Any]] = [_WEB_SEARCH] if "WebSearch" in granted else []
        if (allowed := granted.get("WebFetch")) is not None:
            fetch = {**_WEB_FETCH, "max_content_tokens": self._longest_result // CHARACTERS_PER_TOKEN}
            named = sorted({one for limit in allowed for one in limit.allowed})
            domains = [one.removeprefix("domain:") for one in named if all(limit.permits(one) for limit in allowed)]
            if domains:
                tools.append({**fetch, "allowed_domains": domains})
            elif not allowed:  # there is no limit, as opposed to limits that leave no domain
                tools.append(fetch)
        return [ToolSpec(tool["name"], "", {}, tool) for tool in tools]

    def _warn_without(self, tools: str, hint: str) -> None:
        self.kit.warn(self.agent.problem(["tools"], f"runs without {tools}", hint))


@contextmanager
def _as_tool_errors(is_saving: bool = False) -> Iterator[None]:
    """Turns an OSError into an error for the model, except what no further turn could mend.

    That is a full disk, or a file to save that a person has open.
    """
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or (is_saving and is_in_use(error)):
            raise
        raise ToolError("tool_failed", why=error.strerror) from error
