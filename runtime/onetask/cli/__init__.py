"""The `agents` command: flags in, events out. This package is the only code that prints.

This module lists the commands, has the flags that they share, and turns each way of ending into an exit code.
"""

import atexit
import contextlib
import gc
import importlib
import io
import json
import math
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import click

from onetask.errors import INTERRUPTED, BadInput, OnetaskError, explain, for_terminal, suggest, to_add
from onetask.project import Project, WorkspacePaths
from onetask.project.limits import DEFAULT_BATCH_DOLLARS, DEFAULT_DOLLARS, DEFAULT_JOBS, DEFAULT_PATIENCE
from onetask.project.paths import with_slashes
from onetask.words import shell_word

_AFTER_INTERRUPTION = "Interrupted. Nothing is lost: the same command goes on, and repeats only the calls in flight."
# The commands, as --help lists them. Each line fits a terminal of 80 columns.
_SECTIONS = {
    "Start and run": {
        "init": "Lay out a project, with prompts and a sample brief.",
        "run": "Run a workflow on one brief, doing only what is out of date.",
        "batch": "Run a workflow on many briefs, under one budget.",
        "status": "Show what is done, what waits for you, and what it cost.",
        "log": "Show what happened in a workspace, or a file's versions.",
    },
    "Review and hand out": {
        "serve": "Start, review, edit and sign off work on a local page.",
        "revise": "Ask for a change, and have it carried through every file.",
        "comment": "Leave a note for a file's writer or a gate's judge.",
        "approve": "Approve a gate's files as they are now.",
        "reject": "Send a gate's files back with a note.",
        "dismiss": "End open findings without having them mended.",
        "export": "Write a course as a site, a Word file, or files for an LMS.",
    },
    "Manage workspaces": {
        "rename": "Give a workspace another name, with its record and verdicts.",
        "copy": "Copy a workspace, so that nothing is made again.",
        "archive": "Put a workspace away, bring it back, or list the archive.",
    },
    "Work on agents": {
        "invoke": "Run one agent in the current folder.",
        "show": "Show a prompt's model, tools and body.",
        "check": "Check the project's prompts, workflows and suites.",
    },
    "Measure and improve": {
        "score": "Score finished work, by checks and a judge.",
        "eval": "Find out whether a change to a prompt or model helped.",
        "evolve": "Draft a skill for each step that has struggled.",
        "improve": "Change a prompt as you ask, if a trial shows a gain.",
        "study": "Compare `improve` with simpler ways to change a skill.",
    },
    "Use more machines": {
        "worker": "Take work from commands that are given --temporal.",
    },
}
_MODULES = {name: name for section in _SECTIONS.values() for name in section}
_MODULES |= dict.fromkeys(("approve", "reject", "comment", "dismiss"), "decisions")
_MODULES |= dict.fromkeys(("rename", "copy", "archive"), "workspaces")
_MODULES |= dict.fromkeys(("serve", "export"), "share")
_MODULES |= {"score": "eval", "evolve": "improve"}
_MODULES |= dict.fromkeys(("init", "check", "show"), "project")
Command = TypeVar("Command", bound=Callable[..., Any])
CONSENT_FLAGS = {  # in the order of Consent's fields
    "--allow-network": "Let shell commands reach the network.",
    "--no-sandbox": "Run shell commands with all of your own rights.",
    "--trust": "Allow what the project's files ask for, such as MCP servers and the network.",
    "--allow-secrets": "Let agents read .env files and private keys.",
}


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
        return f"agents -C {shell_word(self.folder)}" if self.folder else "agents"

    def command(self, arguments: str) -> str:
        """Returns a whole command that works from where the user is."""
        return f"{self.program} {arguments}"

    def describe(self, error: OnetaskError) -> str:
        """Returns an error and its remedy, with any command in a form that works from where the user is."""
        return for_terminal(error.message, error.remedy, self.program)

    def say_json(self, data: object) -> None:
        """Prints the command's one JSON document. An error that follows it goes only to standard error."""
        self.has_said_json = True
        click.echo(json.dumps(data))


def _store_in_shared(context: click.Context, parameter: click.Parameter, value: object) -> None:
    if value:
        setattr(context.ensure_object(Shared), str(parameter.name), value)


_shared_option = partial(click.option, expose_value=False, callback=_store_in_shared)
# It is read before the other flags, so that a mistake in one of them is reported as JSON too.
json_option = _shared_option("--json", "as_json", is_flag=True, is_eager=True, help="Print one JSON document.")


def common_options(command: Command) -> Command:
    """Adds -C and --debug, which are accepted both before a command's name and after it."""
    folder = _shared_option("-C", "folder", metavar="DIR", help="The project's folder.")
    debug = _shared_option("--debug", is_flag=True, help="Show tracebacks.")
    return folder(debug(command))


def pass_shared(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the common options, and passes them to the command as a `Shared`, which is its first argument."""
    return common_options(click.pass_obj(command))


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
exact_option = click.option(
    "--exact", is_flag=True, help="Redo all that a change makes stale, and carry nothing forward."
)
jobs_option = click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=DEFAULT_JOBS, show_default=True, help="Model calls at once."
)
patience_option = click.option(
    "--patience",
    metavar="S",
    type=float,
    default=DEFAULT_PATIENCE,
    callback=amount,
    help=f"Seconds to keep retrying the provider.  [default: {DEFAULT_PATIENCE}]",
)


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


def workspace_named(given: str) -> str:
    """Returns a workspace's name, which may have been typed as the path of its folder."""
    return with_slashes(given).removeprefix("workspaces/").rstrip("/")


def chosen_workspaces(project: Project, name: str | None) -> list[WorkspacePaths]:
    """Returns the workspace with that name, or all of the project's if no name is given."""
    names = project.workspace_names()
    if not names:
        raise BadInput("There is no workspace here. Start a project with `agents init`, or name one with -C DIR.")
    if name is not None and (name := workspace_named(name)) not in names:
        raise BadInput(f"There is no workspace '{name}'. {suggest(name, names)}")
    return [project.workspace(one) for one in ([name] if name else names)]


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Encloses the imports of optional libraries, and says which extra to install if one is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"This command needs the extra `{extra}`, and {error.name} is missing."
        raise BadInput(f"{message} {to_add(extra)}") from error


class _Commands(click.Group):
    """Imports a command's module only when it is named, so that each command pays only for what it uses."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        for one in [name] if name in _MODULES else _MODULES:  # all of them, for click to suggest one
            module = importlib.import_module(f"onetask.cli.{_MODULES[one]}")
            self.add_command(getattr(module, "evaluate" if one == "eval" else one))
        return self.commands.get(name)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in section.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="onetask")
@common_options
def agents() -> None:
    """Run agents, and workflows whose work is checked, judged and approved.

    Begin with `agents init`, and then `agents run course --review`. Each command has its own --help.
    """


def main() -> None:
    """Runs the command that this process was started with, and exits."""
    if sys.getfilesystemencoding() == "ascii":  # it would garble every accent in a name or an argument
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})  # the variable is for the page's runs
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, what goes to a file or a pipe would be in an old encoding that lacks most letters.
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")
    # Loading the SDK makes a great many objects that live until the exit. By default Python searches them for garbage
    # again and again, and once more as it exits, which takes a third of a short command's time.
    gc.set_threshold(15_000)
    atexit.register(gc.freeze)
    sys.exit(execute(sys.argv[1:]))


def execute(arguments: list[str]) -> int:
    """Runs the command that the arguments name, reports any error, and returns the exit code."""
    shared = Shared()
    # Text that opens with a bullet or a rule is no bundle of flags; a space in front tells click so.
    arguments = [f" {word}" if re.match(r"-+\s", word) else word for word in arguments]
    try:
        return int(agents.main(arguments, "agents", standalone_mode=False, obj=shared) or 0)
    except click.ClickException as misuse:
        misuse.show()
        error, exit_code, text = OnetaskError(misuse.format_message()), misuse.exit_code, ""
    except (click.Abort, KeyboardInterrupt):
        error, exit_code, text = OnetaskError(_AFTER_INTERRUPTION), INTERRUPTED, _AFTER_INTERRUPTION
    except Exception as fault:
        if shared.debug:
            traceback.print_exc()
        error = explain(fault)
        exit_code, text = error.exit_code, f"error: {shared.describe(error)}"
    if text:
        from onetask.cli.terminal import say_error  # on first use: `agents --help` needs none of it

        say_error(text)
    if shared.as_json and not shared.has_said_json:
        shared.say_json({"error": error.as_data(), "exit_code": exit_code})
    return exit_code
