"""The command `agents log`: what happened in a workspace, or to one of its files."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from onetask import api
from onetask.agent.journal import Bill, SavedConversation, SavedConversations
from onetask.cli import Shared, chosen_workspaces, json_option, pass_shared, workspace_named
from onetask.cli.terminal import say, say_result, tokens_and_dollars
from onetask.errors import BadInput, suggest
from onetask.models import Usage
from onetask.project import Project
from onetask.project.paths import normalize_path, walk_files
from onetask.store.comments import local_author
from onetask.store.history import LogEntry, Versions, workspace_log
from onetask.words import count, one_line

_TASK_CHARACTERS = 60


@click.command()
@click.argument("subject", metavar="[WORKSPACE | FILE]", required=False)
@click.option("--diff", metavar="N[..M]", help="Show what version N of FILE changed, or how M differs from N.")
@click.option("--restore", metavar="N", type=int, help="Make version N the file again. What it replaces is kept.")
@json_option
@pass_shared
def log(shared: Shared, subject: str | None, diff: str | None, restore: int | None) -> None:
    """Show what happened in a workspace, oldest first: calls, files, verdicts and people's words.

    Subagents are shown as a tree, and so is the last conversation of each agent that was invoked in this folder.
    Given a file, list its versions, with who made each and why.
    """
    project = shared.project()
    if diff is not None and restore is not None:
        raise BadInput("Give --diff or --restore, not both.")
    if subject is None or not _may_be_a_file(project, subject):
        if diff is not None or restore is not None:
            raise BadInput("--diff and --restore are for one file. Name it: agents log workspaces/WORKSPACE/PATH")
        _show_workspaces(shared, subject)
    elif restore is not None:
        _restore(shared, _versions_of(project, subject), restore)
    elif diff is not None:
        _show_diff(shared, _versions_of(project, subject), diff)
    else:
        _show_versions(shared, _versions_of(project, subject))


def _may_be_a_file(project: Project, subject: str) -> bool:
    name, workspaces = workspace_named(subject), project.workspace_names()
    if name in workspaces:
        return False
    return "/" in name or "." in name or any((project.workspace(one).folder / name).is_file() for one in workspaces)


def _show_workspaces(shared: Shared, name: str | None) -> None:
    project = shared.project()
    conversations = [] if name else SavedConversations(Path.cwd()).all()
    workspaces = chosen_workspaces(project, name) if project.workspace_names() or not conversations else []
    logs = {workspace.name: workspace_log(workspace) for workspace in workspaces}
    if shared.as_json:
        entries = [_entry_as_data(workspace, entry) for workspace, entries in logs.items() for entry in entries]
        shared.say_json({"entries": entries, "conversations": list(map(_conversation_as_data, conversations))})
        return
    for workspace, log_entries in logs.items():
        say(workspace if log_entries else f"{workspace}: nothing has happened yet.")
        for entry in log_entries:
            rows = _tree(entry.who, entry.calls) if entry.kind == "subagents" else [one_line(entry.text)]
            when = _when(entry.at)
            say(f"  {when}  " + f"\n  {' ' * len(when)}  ".join(rows))
    for saved in conversations:
        task = one_line(saved.task)[:_TASK_CHARACTERS]
        say(f"agents invoke, {_when(saved.at)}, {saved.ending or 'not ended'}: {task}")
        say("\n".join(f"  {row}" for row in _tree(saved.agent, saved.bills())))


def _entry_as_data(workspace: str, entry: LogEntry) -> dict[str, Any]:
    return {"workspace": workspace, **vars(entry), "calls": _calls_as_data(entry.calls)}


def _conversation_as_data(saved: SavedConversation) -> dict[str, Any]:
    calls = _calls_as_data(saved.bills())
    return {"agent": saved.agent, "at": saved.at, "task": saved.task, "stop_reason": saved.ending, "calls": calls}


def _calls_as_data(calls: Sequence[Bill]) -> list[dict[str, Any]]:
    return [{"model": call.model, "usage": asdict(call.usage), "under": call.under} for call in calls]


def _tree(name: str, calls: Sequence[Bill], depth: int = 0) -> Iterator[str]:
    """Draw an agent and its subagents, with the tokens and cost of each."""
    own = [call.usage for call in calls if len(call.under) == depth]
    subagents = list(dict.fromkeys(call.under[depth] for call in calls if len(call.under) > depth))
    row = f"{one_line(name)}: {count(len(own), 'call')}, {tokens_and_dollars(sum(own, Usage()))}"
    in_all = tokens_and_dollars(sum((call.usage for call in calls), Usage()))
    yield f"{row} (with all beneath it: {in_all})" if subagents else row
    for subagent in subagents:
        its_calls = [call for call in calls if call.under[depth : depth + 1] == (subagent,)]
        first, *rest = _tree(subagent.rpartition("#")[0], its_calls, depth + 1)
        branch, indent = ("└─ ", "   ") if subagent == subagents[-1] else ("├─ ", "│  ")
        yield branch + first
        yield from (indent + row for row in rest)


def _versions_of(project: Project, given: str) -> Versions:
    target = api.Target.named(project, given)
    (workspace,) = chosen_workspaces(project, target.workspace)
    if (path := normalize_path(target.name)) and (versions := Versions(workspace, path)).all:
        return versions
    hint = suggest(target.name, walk_files(workspace.folder))
    raise BadInput(f"The workspace '{workspace.name}' has never had a file '{target.name}'. {hint}")


def _show_versions(shared: Shared, versions: Versions) -> None:
    listed = [
        {"number": number, **vars(version), "copy": version.copy and shared.project().name_of(version.copy)}
        for number, version in enumerate(versions.all, 1)
    ]
    if shared.as_json:
        shared.say_json({"file": versions.name, "versions": listed})
        return
    say(versions.name)
    for version in listed:
        number = str(version["number"])
        say(f"  {number}  {_when(version['at'])}  {version['who']}: {one_line(version['why'])}")
        place = "the file as it is now" if version["is_current"] else version["copy"] or "no copy here"
        say(f"  {' ' * len(number)}  {place}")
    if versions.now is None:
        say("The file does not exist now.")
    if len(listed) > 1 or versions.now is None:
        say(f"Add --diff {len(listed)} to see what a version changed, or --restore 1 to bring one back.")


def _show_diff(shared: Shared, versions: Versions, given: str) -> None:
    if not (numbers := re.fullmatch(r"(?:([0-9]{1,9})\.\.)?([0-9]{1,9})", given)):
        raise BadInput(f"--diff takes a version's number, or two such as 1..3, and was given '{given}'.")
    new = int(numbers[2])
    old = int(numbers[1]) if numbers[1] else new - 1
    after = versions.content(new).text
    before = versions.content(old).text if old or numbers[1] else ""
    if before is None or after is None:
        raise BadInput(f"{versions.name} is not text, so it has no diff. `agents log` names each version's copy.")
    first, second = (f"{versions.name} (version {number})" if number else "nothing" for number in (old, new))
    diff = "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), first, second, lineterm=""))
    data = {"file": versions.name, "from": old, "to": new, "diff": diff}
    say_result(shared, data, diff or f"Versions {old} and {new} are the same.")


def _restore(shared: Shared, versions: Versions, number: int) -> None:
    if has_changed := versions.restore(number, local_author()):
        text = f"Restored version {number} of {versions.name}. What it replaced is kept.\n"
        text += "It counts as your edit: the next run takes it as it stands, and redoes what was made from it."
    else:
        text = f"{versions.name} is version {number} already."
    say_result(shared, {"file": versions.name, "restored": number, "changed": has_changed}, text)


def _when(at: str) -> str:
    return f"{at.replace('T', ' ').removesuffix('Z')} UTC"
