"""What the tools of all agents in one process share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from onetask.errors import Problem
from onetask.library import Library, Prompt
from onetask.project.trust import Permission, Trust
from onetask.sandbox import Consent, system
from onetask.tools.grant import Grant
from onetask.tools.servers import Declared, Server
from onetask.tools.tool import Tool

if TYPE_CHECKING:
    from onetask.tools.mcp import Connection


@dataclass
class Kit:
    library: Library
    consent: Consent
    trust: Trust
    warn: Callable[[Problem], None]
    tell: Callable[[str], None]
    has_shell: bool = False  # whether any agent has run a command
    _connections: dict[Server, Connection] = field(default_factory=dict)

    @property
    def sandbox_lack(self) -> str | None:
        return None if self.consent.no_sandbox else system.lack()

    @cached_property
    def _declared(self) -> Declared:
        return Declared(self.library)

    def servers_of(self, agent: Prompt, grant: Grant) -> list[Server]:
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
