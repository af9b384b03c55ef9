"""The flags by which a user lets agents do more for one command, and the question whose answer is remembered."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import click

from onetask.cli.shared import Command, complain
from onetask.project.trust import Permission
from onetask.sandbox import Consent
from onetask.task import Session

_FLAGS = {
    "--allow-network": "Let shell commands reach the network.",
    "--no-sandbox": "Run shell commands with all of your own rights.",
    "--trust": "Allow what the project's files ask for, such as MCP servers and the network.",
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


def consent_in(flags: Mapping[str, Any]) -> Consent:
    return Consent(*(flags[flag.removeprefix("--").replace("-", "_")] for flag in _FLAGS))


def give_consent(session: Session, consent: Consent) -> None:
    """Apply the flags, and let the session ask in the terminal about whatever they do not cover."""
    session.consent, session.trust.allows_all, session.trust.ask = consent, consent.trust, _ask


def _ask(permissions: Sequence[Permission]) -> bool | None:
    """Returns None if nobody can answer. Once work is under way, its progress has the terminal."""
    from onetask.cli import question  # on first use: it brings the workflow engine, which `invoke` does not need

    if not question.can_ask() or _is_at_work():
        return None
    complain("\n".join(map(str, permissions)))
    return question.is_yes("Allow this? A yes is remembered for this project, until what is asked changes.")


def _is_at_work() -> bool:
    import asyncio  # on first use: a run with nothing to do needs none of it

    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return threading.current_thread() is not threading.main_thread()


def as_flags(consent: Consent) -> str:
    return "".join(f" {flag}" for flag, is_given in zip(_FLAGS, vars(consent).values(), strict=True) if is_given)
