"""The tools that an agent may be given. This module defines what a tool is and what all tools share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from onetask import sandbox
from onetask.errors import MissingRequirement, Problem
from onetask.library import Library
from onetask.library.prompt import Prompt
from onetask.models import ToolSpec
from onetask.project.trust import Trust
from onetask.sandbox import Consent
from onetask.schema import Schema
from onetask.tools.grant import Grant
from onetask.tools.mcp_settings import McpServer, McpSettings

if TYPE_CHECKING:
    from onetask.tools.mcp import Connection

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "integer", "minimum": 0}


@dataclass(frozen=True)
class ToolOutcome:
    """The result of a tool call. The model is sent the runtime's message of that name, filled with these values."""

    message: str
    values: dict[str, Any] = field(default_factory=dict)
    images: Sequence[bytes] = ()
    change: tuple[str, bytes] | None = None  # a file's name and content, to be journaled and then saved
    is_error: bool = False


@dataclass(frozen=True)
class Tool:
    """A tool: how it is described to the model, and the function that carries out a call."""

    spec: ToolSpec
    # `run` is given the arguments, and an id for the call that stays the same when a stopped run is resumed.
    run: Callable[[dict[str, Any], str], ToolOutcome | Awaitable[ToolOutcome]]
    is_repeatable: bool = True  # if false, a call that a crash cut short is reported to the model, and not made again
    checks_itself: bool = False  # if true, its arguments are passed on without being validated


@dataclass
class SharedTools:
    """What the tools of all agents in one session share: the user's consent, and connections to MCP servers."""

    library: Library
    consent: Consent
    trust: Trust
    warn: Callable[[Problem], None]
    tell: Callable[[str], None]
    has_shell: bool = False  # true once any agent has run a command
    connections: dict[McpServer, Connection] = field(default_factory=dict)

    @property
    def missing_sandbox(self) -> MissingRequirement | None:
        """The reason why no command can run here, or None if commands can run."""
        return None if self.consent.no_sandbox else sandbox.missing_sandbox()

    def require_sandbox(self, why_needed: str) -> None:
        """Raises if no command can run here. `why_needed` is a sentence that opens the error."""
        if missing := self.missing_sandbox:
            raise MissingRequirement(f"{why_needed} {missing.message}", remedy=missing.remedy)

    @cached_property
    def mcp(self) -> McpSettings:
        return McpSettings(self.library, self.trust, self.warn)

    def servers_of(self, agent: Prompt, grant: Grant) -> list[McpServer]:
        """Returns the MCP servers that an agent is to use, and warns of those that it must do without."""
        return self.mcp.wanted_by(agent, grant) if grant.servers else []

    async def server_tools(self, agent: Prompt, grant: Grant) -> list[Tool]:
        """Returns an agent's MCP tools. A server is started for the first agent that names it, and then shared."""
        servers = self.servers_of(agent, grant)
        self.trust.require(server.permission for server in servers)
        for server in (server for server in servers if server not in self.connections):
            from onetask.tools.mcp import Connection  # imported here because the SDK takes a second to load

            self.tell(f"Connecting to the MCP server '{server.name}', outside the sandbox: {server.shown}")
            self.connections[server] = Connection(server)
        return [tool for server in servers for tool in await self.connections[server].tools(grant)]

    async def close(self) -> None:
        while self.connections:
            await self.connections.popitem()[1].close()
