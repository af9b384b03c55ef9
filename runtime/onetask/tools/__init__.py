"""The tools that an agent may be given. This module defines what a tool is and what all tools share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from onetask import sandbox
from onetask.errors import Problem
from onetask.library import Library
from onetask.library.prompt import Prompt
from onetask.models import ToolSpec
from onetask.project.trust import Permission, Trust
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
    """What to tell the model: the message of that name, with these values."""

    message: str
    values: dict[str, Any] = field(default_factory=dict)
    images: Sequence[bytes] = ()
    change: tuple[str, bytes] | None = None  # a file's name and content, to be journaled and then saved
    is_error: bool = False


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    # It is given the arguments, and the call's place in its conversation, which is the same after a resume.
    run: Callable[[dict[str, Any], str], ToolOutcome | Awaitable[ToolOutcome]]
    is_repeatable: bool = True  # else a call that a crash cut short is reported, and not made again
    checks_itself: bool = False  # its arguments are passed on as they came


@dataclass
class SharedTools:
    library: Library
    consent: Consent
    trust: Trust
    warn: Callable[[Problem], None]
    tell: Callable[[str], None]
    has_shell: bool = False  # whether any agent has run a command
    _connections: dict[McpServer, Connection] = field(default_factory=dict)

    @property
    def sandbox_lack(self) -> str | None:
        return None if self.consent.no_sandbox else sandbox.why_no_sandbox()

    @cached_property
    def _declared(self) -> McpSettings:
        return McpSettings(self.library)

    def servers_of(self, agent: Prompt, grant: Grant) -> list[McpServer]:
        return self._declared.wanted_by(agent, grant, self.trust, self.warn) if grant.servers else []

    def server_permissions(self, agent: Prompt, grant: Grant) -> tuple[list[Permission], list[Permission]]:
        """Those that the agent needs, and those that it can go without."""
        return self._declared.permissions(agent, grant, self.trust) if grant.servers else ([], [])

    async def server_tools(self, agent: Prompt, grant: Grant) -> list[Tool]:
        """A server is started for the first agent that names it, and serves all of them."""
        servers = self.servers_of(agent, grant)
        self.trust.require(server.permission for server in servers)
        for server in (server for server in servers if server not in self._connections):
            from onetask.tools.mcp import Connection  # on first use: the SDK takes a second to import

            self.tell(f"Connecting to the MCP server '{server.name}', outside the sandbox: {server.shown}")
            self._connections[server] = Connection(server)
        return [tool for server in servers for tool in await self._connections[server].tools(grant)]

    async def close(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].close()
