"""The `agents` command: flags in, events out. This package is the only code that prints.

This module lists the commands, and turns each way of ending into an exit code.
"""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import re
import sys
import traceback

import click

from onetask.cli.shared import Shared, common_options, say_error, say_json
from onetask.errors import INTERRUPTED, OnetaskError, explain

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
        "comment": "Leave a note for a file's writer or a gate's judge.",
        "approve": "Approve a gate's files as they are now.",
        "reject": "Send a gate's files back with a note.",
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
_MODULES |= dict.fromkeys(("approve", "reject", "comment"), "decisions")
_MODULES |= dict.fromkeys(("rename", "copy", "archive"), "workspaces")
_MODULES |= dict.fromkeys(("serve", "export"), "share")
_MODULES |= {"score": "eval", "evolve": "improve"}
_MODULES |= dict.fromkeys(("init", "check", "show"), "project")
_FUNCTIONS = {"eval": "evaluate"}


class _Commands(click.Group):
    """Imports a command's module only when it is named, so that each command pays only for what it uses."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        for one in [name] if name in _MODULES else _MODULES:  # all of them, for click to suggest one
            self.add_command(_load(one))
        return self.commands.get(name)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in section.items()])


def _load(name: str) -> click.Command:
    module = importlib.import_module(f"onetask.cli.{_MODULES[name]}")
    command: click.Command = getattr(module, _FUNCTIONS.get(name, name))
    return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="onetask")
@common_options
def agents() -> None:
    """Run agents, and workflows whose work is checked, judged and approved.

    Begin with `agents init`, and then `agents run course --review`. Each command has its own --help.
    """


def main() -> None:
    """Runs the command that this process was started with, and exits."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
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
    except click.ClickException as error:
        error.show()
        return _fail(shared, OnetaskError(error.format_message()), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        say_error(_AFTER_INTERRUPTION)
        return _fail(shared, OnetaskError(_AFTER_INTERRUPTION), INTERRUPTED)
    except Exception as fault:
        if shared.debug:
            traceback.print_exc()
        explained = explain(fault)
        say_error(f"error: {shared.describe(explained)}")
        return _fail(shared, explained, explained.exit_code)


def _fail(shared: Shared, error: OnetaskError, exit_code: int) -> int:
    """Prints the error as JSON if that was asked for and nothing is printed yet, and returns the exit code."""
    if shared.as_json and not shared.has_said_json:
        say_json({"error": error.as_data(), "exit_code": exit_code}, shared)
    return exit_code
