"""What every command has: -C and --debug, the project, and a way to print."""

from __future__ import annotations

import contextlib
import math
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import click

from onetask.errors import BadInput, suggest, to_add
from onetask.project import Project, WorkspacePaths
from onetask.project.limits import DEFAULT_BATCH_DOLLARS, DEFAULT_DOLLARS
from onetask.words import count, dollars

if TYPE_CHECKING:
    from onetask.models import Usage

Command = TypeVar("Command", bound=Callable[..., Any])
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Shared:
    folder: str | None = None
    debug: bool = False

    def project(self) -> Project:
        return Project.find(self.folder)

    def command(self, rest: str) -> str:
        """A command that works from where the user is."""
        return f"agents -C {shlex.quote(self.folder)} {rest}" if self.folder else f"agents {rest}"


def common_options(command: Command) -> Command:
    """They are accepted before a command's name and after it."""

    def keep(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if value:
            setattr(context.ensure_object(Shared), str(parameter.name), value)

    folder = click.option(
        "-C", "folder", metavar="DIR", expose_value=False, callback=keep, help="The project's folder."
    )
    debug = click.option("--debug", is_flag=True, expose_value=False, callback=keep, help="Show tracebacks.")
    return folder(debug(command))


def amount(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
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


def chosen_workspaces(project: Project, name: str | None) -> list[WorkspacePaths]:
    names = project.workspace_names()
    if not names:
        raise BadInput("There is no workspace here. Start a project with `agents init`, or name one with -C DIR.")
    if name is not None and (name := name.removeprefix("workspaces/").rstrip("/")) not in names:
        raise BadInput(f"There is no workspace '{name}'. {suggest(name, names)}")
    return [project.workspace(one) for one in ([name] if name else names)]


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """For the imports of a command whose libraries are optional."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BadInput(
            f"This command needs the extra `{extra}`, and {error.name} is missing. {to_add(extra)}"
        ) from error


def harmless(text: str) -> str:
    """Without the control characters by which a model's words could drive a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    click.echo(harmless(text))


def say_error(text: str) -> None:
    click.echo(harmless(text), err=True)


def tokens_and_dollars(usage: Usage) -> str:
    return f"{count(usage.tokens, 'token')}, {dollars(usage.usd)}"
