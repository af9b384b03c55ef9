"""The command `agents invoke`."""

import json
import os
import select
import stat
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from onetask import cli
from onetask.agent import Attachment, Result, Session, Task
from onetask.agent.call import FINISHED
from onetask.agent.journal import SavedConversation, SavedConversations
from onetask.agent.loop import invoke_subagent
from onetask.cli import Shared, terminal
from onetask.cli.terminal import say_error
from onetask.errors import BadInput, OnetaskError
from onetask.events import Started
from onetask.library import discovery
from onetask.library.prompt import Prompt
from onetask.project import limits
from onetask.project.files import decode, digest, storable
from onetask.words import count
from onetask.workflow.spec import option_value

_WAIT_SECONDS = 3


@click.command()
@click.argument("prompt")
@click.argument("task", default="")
@click.option("--set", "settings", metavar="NAME=VALUE", multiple=True, help="Give one of the prompt's inputs.")
@click.option(
    "--continue", "is_continued", is_flag=True, help="Go on with this agent's last conversation in this folder."
)
@click.option("--stdin", is_flag=True, help="Wait for standard input, however long it takes to begin.")
@cli.model_option
@cli.budget_option
@cli.patience_option
@cli.consent_options(is_parsed=True)
@click.option("--json", "as_json", is_flag=True, help="Print the text, data, usage and problems as JSON.")
@cli.pass_shared
def invoke(shared: Shared, /, prompt: str, task: str, settings: tuple[str, ...], **flags: Any) -> None:
    """Run one agent in the current folder, and print its reply.

    PROMPT is a name under prompts/ or .claude/agents/, or the path of any markdown file. Standard input is shown to
    the agent with the task, or is the task if there is none.
    """
    for setting in (setting for setting in settings if "=" not in setting):
        raise BadInput(f"--set takes NAME=VALUE, and '{setting}' has no '='.")
    session = terminal.open_session(shared, flags, Path.cwd())
    agent = session.library.prompt(prompt, folders=[Path.cwd()])
    if shadowed := session.library.shadowed(prompt):
        session.warn(shadowed)
    given = dict(setting.split("=", 1) for setting in settings)
    inputs = {name: option_value(name, value, agent.inputs.get(name)) for name, value in given.items()}
    task, piped = "" if task == "-" else storable(task), _read_stdin(flags["stdin"] or task == "-")
    task, piped = (task, piped) if task.strip() else (piped, "")
    asked = SavedConversation(agent.name, "", task, piped, task, inputs, flags["model"])
    asked = _continuing(session, agent, asked) if flags["is_continued"] else asked
    session.require_consent([(agent, session.model_for(agent, asked.model))])
    _say(terminal.until_stopped(_ask(session, agent, asked)), flags["as_json"])


def _continuing(session: Session, agent: Prompt, asked: SavedConversation) -> SavedConversation:
    """Return what to ask under --continue: the last command again if it was cut short, or else its next turn."""
    if (last := SavedConversations(Path.cwd()).last(agent.file)) is None:
        raise BadInput(f"{agent.name} has no conversation in this folder to go on with. Leave out --continue.")
    is_same = not asked.task or (asked.task, asked.piped) == (last.task, last.piped)
    model, inputs = asked.model or last.model, {**last.inputs, **asked.inputs}
    inputs = {name: value for name, value in inputs.items() if name in agent.inputs or name in asked.inputs}
    if last.ending is None and is_same and (model, inputs) == (last.model, last.inputs):
        return last
    if last.ending in FINISHED and not asked.task:
        raise BadInput(f"{agent.name} finished its last task. Give it the next one, or leave out --continue.")
    if not (earlier := last.messages(session.library)):  # it never had a reply
        return replace(asked if asked.task else last, key="", inputs=inputs, model=model)
    if not asked.task:  # it is said again, since a summary keeps only the latest message
        asked = replace(asked, task=last.task, notes=[session.library.message("go_on")])
    asked = replace(asked, first_task=last.first_task, inputs=inputs, model=model)
    return replace(asked, earlier=earlier, spent=[bill.stored() for bill in last.bills()])


async def _ask(session: Session, agent: Prompt, asked: SavedConversation) -> Result:
    """Run the agent. Its journal is named after the request and kept until it ends, so the same command resumes."""
    here, library, chosen = Path.cwd(), session.library, session.model_for(agent, asked.model)
    system = agent.system(asked.inputs, asked.first_task)
    request = [str(here), agent.digest, agent.output, system, asked.task, chosen.id]
    asked = replace(asked, key=asked.key or digest([*request, *filter(None, (asked.piped, asked.earlier))]))
    chosen.require_usable(session.budget.stated)
    session.require_sandbox_for(agent)
    files = [Attachment(library.message("piped"), asked.piped, essential=True)] if asked.piped else []
    conversations = SavedConversations(here)
    with asked.locked() as saved, terminal.showing_progress() as progress:
        conversations.delete_old()
        conversations.save(agent.file, saved)
        if saved.earlier:
            task = Task(saved.first_task or saved.task, files, [saved.task, *saved.notes], earlier=saved.earlier)
        else:
            task = Task(saved.task, files, saved.notes)
        instructions = discovery.folder_instructions(here.resolve())
        environment = replace(session.in_folder(agent.name), journal=saved.journal, instructions=instructions)
        session.sink = session.gateway.sink = progress
        async with session:
            progress(Started(agent.name, f"working, on {chosen.name}"))
            result = await invoke_subagent(agent, task, inputs=saved.inputs, model=saved.model, environment=environment)
        conversations.save(agent.file, saved.ended(result.stop_reason, library))
        saved.delete_journals()
    return result


def _say(result: Result, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({key: value for key, value in asdict(result).items() if key != "shortened"}))
    elif result.ok:
        text = result.text if result.data is None else json.dumps(result.data, indent=2, ensure_ascii=False)
        click.echo(terminal.harmless(text) if sys.stdout.isatty() else text, color=True)
    elif result.text:
        say_error(result.text)
    say_error(terminal.tokens_and_dollars(result.usage))
    if not result.ok:
        more = " Add --continue to let it go on." if result.stop_reason in ("max_turns", "max_tokens") else ""
        raise OnetaskError(" ".join(result.problems) + more)


def _read_stdin(is_expected: bool) -> str:
    """Return standard input. The wait is short unless it is expected, as programs often leave a pipe open."""
    try:
        number, stream = sys.stdin.fileno(), sys.stdin.buffer
    except (AttributeError, OSError, ValueError):  # it is closed, or is no real stream
        return ""
    if sys.stdin.isatty() and not is_expected:
        return ""
    with suppress(OSError):  # Windows cannot wait for a pipe
        if not select.select([number], [], [], _WAIT_SECONDS)[0]:
            if not (is_expected or sys.stderr.isatty()):
                hint = "--stdin waits for it."
                say_error(f"warning: going on without standard input, silent for {_WAIT_SECONDS} s. {hint}")
                return ""
            say_error("Waiting for standard input.")
    raw = stream.read(limits.FILE_BYTES + 1)
    if len(raw) > limits.FILE_BYTES:
        raise BadInput(f"Standard input is larger than the limit of {limits.FILE_BYTES // 10**6} MB. Cut it down.")
    if (text := decode(raw)) is None:
        raise BadInput("Standard input is not text. Save it as a file in this folder, and name that in the task.")
    if text.strip():
        say_error(f"Read {count(len(text.splitlines()), 'line')} from standard input.")
    elif stat.S_ISFIFO(os.fstat(number).st_mode):
        say_error("warning: standard input was empty.")
    return storable(text) if text.strip() else ""
