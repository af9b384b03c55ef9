"""What the user has agreed to."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Consent:
    """Given by flags, for one command. No agent's file can give it."""

    allow_network: bool = False
    no_sandbox: bool = False
    trust: bool = False  # the shell commands and MCP servers that an agent's file spells out
    allow_secrets: bool = False  # `.env` files and private keys
