"""The flags by which a user lets agents do more. They hold for one command, and are never remembered."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import click

from onetask.cli.shared import Command
from onetask.sandbox import Consent

_FLAGS = {
    "--allow-network": "Let shell commands reach the network.",
    "--no-sandbox": "Run shell commands with all of your own rights.",
    "--trust": "Run the inline commands and MCP servers that an agent's file spells out.",
    "--allow-secrets": "Let agents read .env files and private keys.",
}


class Listed(click.Option):
    """It is in the help, and is left among the unknown words, where a workflow's option of that name comes first."""

    def add_to_parser(self, *_: Any, **__: Any) -> None:
        pass


def consent_options(is_parsed: bool) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for flag, text in reversed(_FLAGS.items()):
            kind = click.Option if is_parsed else Listed
            command = click.option(flag, cls=kind, is_flag=True, expose_value=is_parsed, help=text)(command)
        return command

    return add


def take_consent(words: list[str], taken: Collection[str]) -> tuple[Consent, list[str]]:
    """What these words consent to, and the other words."""
    given = {word for word in words if word in _FLAGS and word not in taken}
    return Consent(*(flag in given for flag in _FLAGS)), [word for word in words if word not in given]


def as_flags(consent: Consent) -> str:
    return "".join(f" {flag}" for flag, is_given in zip(_FLAGS, vars(consent).values(), strict=True) if is_given)
