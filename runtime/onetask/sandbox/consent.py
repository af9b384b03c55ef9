"""What the user allows by flags."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Consent:
    """Given by flags, for one command. No file can give it."""

    allow_network: bool = False
    no_sandbox: bool = False
    trust: bool = False  # all that the project's files ask for, inline commands included
    allow_secrets: bool = False  # `.env` files and private keys
