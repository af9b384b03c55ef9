"""What the commands share: their common flags, and the ways to print and to ask in a terminal."""

from __future__ import annotations

import contextlib
import json
import math
import os
import re
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import click

from onetask.errors import BadInput, OnetaskError, for_terminal, suggest, to_add
from onetask.project import Project, WorkspacePaths
from onetask.project.limits import DEFAULT_BATCH_DOLLARS, DEFAULT_DOLLARS
from onetask.sandbox import Consent
from onetask.words import count, dollars

if TYPE_CHECKING:
    from onetask.agent import Session
    from onetask.models import Usage
    from onetask.project.trust import Permission

Command = TypeVar("Command", bound=Callable[..., Any])
CONSENT_FLAGS = {  # in the order of Consent's fields
    "--allow-network": "Let shell commands reach the network.",
    "--no-sandbox": "Run shell commands with all of your own rights.",
    "--trust": "Allow what the project's files ask for, such as MCP servers and the network.",
    "--allow-secrets": "Let agents read .env files and private keys.",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Shared:
    """The flags that every command has, and what it has printed."""

    folder: str | None = None
    debug: bool = False
    as_json: bool = False
    has_said_json: bool = False

    def project(self) -> Project:
        return Project.find(self.folder)

    @property
    def program(self) -> str:
        """How to start `agents` on this project from where the user is."""
        return f"agents -C {shlex.quote(self.folder)}" if self.folder else "agents"

    def command(self, arguments: str) -> str:
        """Returns a whole command that works from where the user is."""
        return f"{self.program} {arguments}"

    def describe(self, error: OnetaskError) -> str:
        """Returns an error and its remedy, with any command in a form that works from where the user is."""
        return for_terminal(error.message, error.remedy, self.program)


def _store_in_shared(context: click.Context, parameter: click.Parameter, value: object) -> object:
    if value:
        setattr(context.ensure_object(Shared), str(parameter.name), value)
    return value


def common_options(command: Command) -> Command:
    """Adds -C and --debug, which are accepted both before a command's name and after it."""
    stored: dict[str, Any] = {"expose_value": False, "callback": _store_in_shared}
    folder = click.option("-C", "folder", metavar="DIR", help="The project's folder.", **stored)
    debug = click.option("--debug", is_flag=True, help="Show tracebacks.", **stored)
    return folder(debug(command))


# It is read before the other flags, so that a mistake in one of them is reported as JSON too.
json_option = click.option(
    "--json", "as_json", is_flag=True, is_eager=True, callback=_store_in_shared, help="Print one JSON document."
)


def amount(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    """Checks that a flag's value is a finite number, 0 or more."""
    if value is not None and not (math.isfinite(value) and value >= 0):
        raise click.BadParameter("it must be a number, 0 or more")
    return value


def _budget(context: click.Context, parameter: click.Parameter, value: str | None) -> float | None:
    if value is None or value == "none":
        return None if value is None else math.inf
    try:
        return amount(context, parameter, float(value.removeprefix("$")))
    except ValueError:
        raise click.BadParameter("it must be a number of dollars, such as 2.50, or `none`") from None


model_option = click.option(
    "--model",
    metavar="M",
    help="sonnet, opus, haiku, fable, a Claude id, bedrock:ID, vertex:ID, foundry:ID, openai:NAME, local, "
    "local:REPO_OR_FILE or tiny.",
)
budget_option = click.option(
    "--budget",
    metavar="USD",
    callback=_budget,
    help=f"Spend no more than this; `none` lifts it.  [default: {DEFAULT_DOLLARS:g} in this command; "
    f"{DEFAULT_BATCH_DOLLARS:g} for a batch]",
)


def jobs_option(command: Command) -> Command:
    """Adds --jobs."""
    from onetask.agent.session import DEFAULT_JOBS  # on first use: `agents --help` needs no agent

    kind, text = click.IntRange(1), "Model calls at once."
    return click.option("--jobs", metavar="N", type=kind, default=DEFAULT_JOBS, show_default=True, help=text)(command)


def patience_option(command: Command) -> Command:
    """Adds --patience."""
    from onetask.agent.session import DEFAULT_PATIENCE

    text = "Seconds to keep retrying the provider."
    option = click.option(
        "--patience", metavar="S", type=float, default=DEFAULT_PATIENCE, show_default=True, callback=amount, help=text
    )
    return option(command)


class ListedOnly(click.Option):
    """A flag that the help lists but click does not parse, so that a workflow's option of that name can come first."""

    def add_to_parser(self, *_: Any, **__: Any) -> None:
        pass


def consent_options(is_parsed: bool) -> Callable[[Command], Command]:
    """Returns a decorator that adds the consent flags. Unless `is_parsed`, they are left among the unknown words."""

    def add(command: Command) -> Command:
        kind = click.Option if is_parsed else ListedOnly
        for flag, text in reversed(CONSENT_FLAGS.items()):
            command = click.option(flag, cls=kind, is_flag=True, expose_value=is_parsed, help=text)(command)
        return command

    return add


def consent_in(flags: Mapping[str, Any]) -> Consent:
    """Returns the consent that a command's parsed flags give."""
    return Consent(*(flags[flag.removeprefix("--").replace("-", "_")] for flag in CONSENT_FLAGS))


def give_consent(session: Session, consent: Consent) -> None:
    """Applies the flags, and lets the session ask in the terminal about whatever they do not cover."""
    session.consent, session.trust.allows_all, session.trust.ask = consent, consent.trust, _ask_outside_the_loop


def ask_consent(permissions: Sequence[Permission]) -> bool | None:
    """Asks whether to allow what a project's files want. Returns None if nobody can answer."""
    if not can_ask():
        return None
    say_error("\n".join(map(str, permissions)))
    return is_yes("Allow this? A yes is remembered for this project, until what is asked changes.")


def _ask_outside_the_loop(permissions: Sequence[Permission]) -> bool | None:
    """Asks only before the event loop runs. After that, the progress display has the terminal."""
    import asyncio

    with contextlib.suppress(RuntimeError):
        asyncio.get_running_loop()
        return None
    return ask_consent(permissions)


def chosen_workspaces(project: Project, name: str | None) -> list[WorkspacePaths]:
    """Returns the workspace with that name, or all of the project's if no name is given."""
    names = project.workspace_names()
    if not names:
        raise BadInput("There is no workspace here. Start a project with `agents init`, or name one with -C DIR.")
    if name is not None and (name := name.removeprefix("workspaces/").rstrip("/")) not in names:
        raise BadInput(f"There is no workspace '{name}'. {suggest(name, names)}")
    return [project.workspace(one) for one in ([name] if name else names)]


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Encloses the imports of optional libraries, and says which extra to install if one is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BadInput(
            f"This command needs the extra `{extra}`, and {error.name} is missing. {to_add(extra)}"
        ) from error


def harmless(text: str) -> str:
    """Returns the text without the control characters by which a model's words could drive a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    """Prints a line of a command's result, on standard output."""
    click.echo(harmless(text))


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_error(text: str) -> None:
    """Prints a line of progress or an error, on standard error."""
    click.echo(harmless(text), err=True)


def say_json(data: object, shared: Shared | None = None) -> None:
    """Prints a command's one JSON document. An error that follows it goes only to standard error."""
    (shared or click.get_current_context().ensure_object(Shared)).has_said_json = True
    click.echo(json.dumps(data))


def can_ask() -> bool:
    """Returns whether a person can answer a question. A job in the background cannot read from its terminal."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # it is a terminal, but not the one that controls this process
        return True


def read_answer(question: str) -> str:
    """Asks a question in the terminal, and returns the answer in lower case."""
    # An event loop would put off its signals until the read had ended.
    names = ("SIGINT", "SIGTERM", "SIGHUP")
    handlers = {number: signal.getsignal(number) for number in signal.Signals if number.name in names}
    with contextlib.ExitStack() as restore:
        for number, handler in handlers.items():
            if callable(handler):
                restore.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        click.echo(f"{question}: ", nl=False, err=True)
        return sys.stdin.readline().strip().lower()


def is_yes(question: str) -> bool:
    return read_answer(f"{question} [y]es or [n]o") in ("y", "yes")


def tokens_and_dollars(usage: Usage) -> str:
    return f"{count(usage.tokens, 'token')}, {dollars(usage.usd)}"
