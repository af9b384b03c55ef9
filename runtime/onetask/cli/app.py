"""The group of commands, and how each way of ending becomes an exit code."""

from __future__ import annotations

import errno
import importlib
import os
import re
import traceback

import click

from onetask.cli.shared import Shared, common_options, say_error
from onetask.errors import OnetaskError
from onetask.project.collector import importing

_INTERRUPTED = 130
# As --help lists them. Each line fits a terminal of 80 columns.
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
_MODULES |= dict.fromkeys(("serve", "export"), "share")
_MODULES |= {"score": "eval", "evolve": "improve"}
_MODULES |= dict.fromkeys(("init", "check", "show"), "project")
_FUNCTIONS = {"eval": "evaluate"}


class _Commands(click.Group):
    """A command's module is imported when it is named, so that each pays only for what it uses."""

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
    with importing():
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


def execute(arguments: list[str]) -> int:
    shared = Shared()
    # Text that opens with a bullet or a rule is no bundle of flags; a space in front tells click so.
    arguments = [f" {word}" if re.match(r"-+\s", word) else word for word in arguments]
    try:
        return int(agents.main(arguments, "agents", standalone_mode=False, obj=shared) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        say_error("Interrupted. Nothing is lost: the same command goes on, and repeats only the calls in flight.")
        return _INTERRUPTED
    except Exception as error:
        if shared.debug:
            traceback.print_exc()
        say_error(_explain(error))
        return error.exit_code if isinstance(error, OnetaskError) else 1


def _explain(error: Exception) -> str:
    if isinstance(error, OnetaskError):
        return f"error: {error}"
    if isinstance(error, OSError) and error.strerror:
        place = error.filename2 or error.filename
        named = f"{os.path.relpath(place)}: " if isinstance(place, str) else ""
        mend = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Mend that"
        return f"error: {named}{error.strerror}. {mend}, and type the same command again."
    return f"error: onetask met a fault of its own ({error!r}). Add --debug to see where."
