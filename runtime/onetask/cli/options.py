"""The flags that several commands share, and those that a workflow adds to `run` and `batch`."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import click

from onetask.agent import Session
from onetask.agent.session import DEFAULT_JOBS, DEFAULT_PATIENCE
from onetask.cli import shared
from onetask.cli.shared import Command, Shared, amount, is_yes, say_error
from onetask.errors import BadInput, nearest
from onetask.project.trust import Permission
from onetask.sandbox import Consent
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow, flag_of, option_value

jobs_option = click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=DEFAULT_JOBS, show_default=True, help="Model calls at once."
)
patience_option = click.option(
    "--patience",
    metavar="S",
    type=float,
    default=DEFAULT_PATIENCE,
    show_default=True,
    callback=amount,
    help="Seconds to keep retrying the provider.",
)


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
    """Applies the flags, and lets the session ask in the terminal about whatever they do not cover."""
    session.consent, session.trust.allows_all, session.trust.ask = consent, consent.trust, _ask_outside_the_loop


def ask_consent(permissions: Sequence[Permission]) -> bool | None:
    """Asks whether to allow what a project's files want. Returns None if nobody can answer."""
    if not shared.can_ask():
        return None
    say_error("\n".join(map(str, permissions)))
    return is_yes("Allow this? A yes is remembered for this project, until what is asked changes.")


def _ask_outside_the_loop(permissions: Sequence[Permission]) -> bool | None:
    """Asks only before the event loop runs. After that, the progress display has the terminal."""
    import asyncio

    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return None
    return ask_consent(permissions)


def as_flags(consent: Consent) -> str:
    return "".join(f" {flag}" for flag, is_given in zip(_FLAGS, vars(consent).values(), strict=True) if is_given)


_YES_OR_NO = ("true", "false", "yes", "no", "on", "off", "1", "0")
_FOR_MANY = ("--economy", "--temporal")

draft_option = click.option(
    "--draft", is_flag=True, help="A cheap first look: checks and gates report, and nothing is revised."
)
keep_option = click.option("--keep", is_flag=True, help="Take stale work as current, with no call, and go on.")


def source_option(text: str) -> Callable[[Command], Command]:
    return click.option("--source", cls=Listed, metavar="FILE", expose_value=False, help=text)


class WithWorkflow(click.Command):
    """Its help lists the flags of the workflow that is named before --help."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["workflow"] = args[0] if args and not args[0].startswith("-") else None
        return super().parse_args(ctx, args)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if name := ctx.meta.get("workflow"):
            with suppress(BadInput):
                options = load_workflow(Session(ctx.ensure_object(Shared).project()).library, name).options
                rows = [
                    (flag_of(one), "[required]" if d is None else f"[default: {json.dumps(d)}]")
                    for one, d in options.items()
                ]
                with formatter.section(f"Options of {name}"):
                    formatter.write_dl(rows or [("none", "")])


def own_flags(workflow: Workflow) -> list[str]:
    return [*map(flag_of, workflow.options), *_switches(workflow)]


def _switches(workflow: Workflow) -> dict[str, str]:
    return {flag_of(f"no_{name}"): name for name, default in workflow.options.items() if isinstance(default, bool)}


def split_options(workflow: Workflow, rest: list[str]) -> tuple[list[str], dict[str, Any], list[str]]:
    """The words that are no flag, the workflow's own options, and the files of --source unless that is one of them."""
    words, options, sources = [], {}, []
    flags = {flag_of(name): name for name in workflow.options}
    switches = _switches(workflow)
    while rest:
        word = rest.pop(0)
        flag, has_value, value = word.partition("=")
        if not flag.startswith("-") or len(flag.split()) != 1:
            words.append(word)
        elif flag in flags:
            default = workflow.options[flags[flag]]
            options[flags[flag]] = option_value(flag, value if has_value else _next_value(flag, default, rest), default)
        elif word in switches:
            options[switches[word]] = False
        elif flag == "--source":
            sources.append(value if has_value else _next_value(flag, "", rest))
        elif flag in _FOR_MANY:
            raise BadInput(f"{flag} is an option of `agents batch`, which also takes a folder with just one brief.")
        else:
            command = click.get_current_context().command
            close = nearest(flag, [*flags, *(name for one in command.params for name in one.opts if "--" in name)])
            hint = f"Did you mean {close}?" if close else f"The workflow's own are: {', '.join(flags) or 'none'}."
            raise BadInput(f"Neither `{command.name}` nor the workflow '{workflow.name}' has the option {flag}. {hint}")
    return words, options, sources


def _next_value(flag: str, default: object, rest: list[str]) -> str:
    if isinstance(default, bool):
        return rest.pop(0) if rest and rest[0].lower() in _YES_OR_NO else "true"
    if not rest or rest[0].startswith("--"):
        raise BadInput(f"{flag} needs a value.")
    return rest.pop(0)
