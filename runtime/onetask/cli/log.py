"""`agents log`: what happened in a workspace, or to one of its files."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from onetask.agent.journal import Bill, SavedConversations
from onetask.cli.shared import Shared, chosen_workspaces, common_options, say, tokens_and_dollars
from onetask.engine.decisions import Target
from onetask.errors import BadInput, suggest
from onetask.models import Usage
from onetask.project import Project, WorkspacePaths
from onetask.project.paths import normalize_path, walk_files
from onetask.store.comments import local_author
from onetask.store.history import Versions, workspace_log
from onetask.words import count


def tree_lines(name: str, bills: Sequence[Bill], depth: int = 0, lead: str = "", indent: str = "") -> Iterator[str]:
    own = [one.usage for one in bills if len(one.under) == depth]
    below = list(dict.fromkeys(one.under[depth] for one in bills if len(one.under) > depth))
    in_all = (
        f" (with all beneath it: {tokens_and_dollars(sum((one.usage for one in bills), Usage()))})" if below else ""
    )
    yield f"{lead}{' '.join(name.split())}: {count(len(own), 'call')}, {tokens_and_dollars(sum(own, Usage()))}{in_all}"
    for node in below:
        theirs = [one for one in bills if one.under[depth : depth + 1] == (node,)]
        marks = ("└─ ", "   ") if node == below[-1] else ("├─ ", "│  ")
        yield from tree_lines(node.rpartition("#")[0], theirs, depth + 1, indent + marks[0], indent + marks[1])


@click.command()
@click.argument("subject", metavar="[WORKSPACE | FILE]", required=False)
@click.option("--diff", metavar="N[..M]", help="Show what version N of FILE changed, or how M differs from N.")
@click.option("--restore", metavar="N", type=int, help="Make version N the file again. What it replaces is kept.")
@common_options
@click.pass_obj
def log(shared: Shared, subject: str | None, diff: str | None, restore: int | None) -> None:
    """Show what happened in a workspace, oldest first: calls, files, verdicts and people's words.

    Subagents are shown as a tree, and so is the last conversation of each agent that was invoked in this folder.
    Given a file, list its versions, with who made each and why.
    """
    project = shared.project()
    name = (subject or "").removeprefix("workspaces/").rstrip("/")
    if diff is not None and restore is not None:
        raise BadInput("Give --diff or --restore, not both.")
    if subject is None or name in project.workspace_names() or not _may_be_a_file(project, subject):
        if diff is not None or restore is not None:
            raise BadInput("--diff and --restore are for one file. Name it: agents log workspaces/WORKSPACE/PATH")
        invoked = [] if subject else SavedConversations(Path.cwd()).all()
        for workspace in chosen_workspaces(project, subject) if project.workspace_names() or not invoked else ():
            _say_story(workspace)
        for saved in invoked:
            say(f"agents invoke, {_when(saved.at)}, {saved.ending or 'not ended'}: {' '.join(saved.task.split())[:60]}")
            say("\n".join(tree_lines(saved.agent, saved.bills(), lead="  ", indent="  ")))
    elif restore is not None:
        _restore(_versions(project, subject), restore)
    elif diff is not None:
        _say_diff(_versions(project, subject), diff)
    else:
        _say_versions(shared, project, _versions(project, subject))


def _may_be_a_file(project: Project, subject: str) -> bool:
    name = subject.removeprefix("workspaces/").rstrip("/")
    holders = (project.workspace(one).folder / name for one in project.workspace_names())
    return "/" in name or "." in name or any(path.is_file() for path in holders)


def _versions(project: Project, given: str) -> Versions:
    target = Target.named(project, given)
    (workspace,) = chosen_workspaces(project, target.workspace)
    if (path := normalize_path(target.name)) and (versions := Versions(workspace, path)).all:
        return versions
    hint = suggest(target.name, walk_files(workspace.folder))
    raise BadInput(f"The workspace '{workspace.name}' has never had a file '{target.name}'. {hint}")


def _say_versions(shared: Shared, project: Project, versions: Versions) -> None:
    say(versions.name)
    for number, one in enumerate(versions.all, 1):
        say(f"  {number}  {_when(one.at)}  {one.who}: {' '.join(one.why.split())}")
        place = "the file as it is now" if one.is_current else project.name_of(one.copy) if one.copy else "no copy here"
        say(f"  {' ' * len(str(number))}  {place}")
    if not any(one.is_current for one in versions.all):
        say("The file does not exist now.")
    if len(versions.all) > 1 or not versions.all[0].is_current:
        say(f"Add --diff {len(versions.all)} to see what a version changed, or --restore 1 to bring one back.")


def _say_diff(versions: Versions, given: str) -> None:
    if not (numbers := re.fullmatch(r"(?:([0-9]{1,9})\.\.)?([0-9]{1,9})", given)):
        raise BadInput(f"--diff takes a version's number, or two such as 1..3, and was given '{given}'.")
    new = int(numbers[2])
    old = int(numbers[1]) if numbers[1] else new - 1
    after = versions.content(new).text
    before = versions.content(old).text if old or numbers[1] else ""
    if before is None or after is None:
        raise BadInput(f"{versions.name} is not text, so it has no diff. `agents log` names each version's copy.")
    first, second = (f"{versions.name} (version {number})" if number else "nothing" for number in (old, new))
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), first, second, lineterm=""))
    say("\n".join(lines) or f"Versions {old} and {new} are the same.")


def _restore(versions: Versions, number: int) -> None:
    if not versions.restore(number, local_author()):
        say(f"{versions.name} is version {number} already.")
        return
    say(f"Restored version {number} of {versions.name}. What it replaced is kept.")
    say("It counts as your edit: the next run takes it as it stands, and redoes what was made from it.")


def _say_story(workspace: WorkspacePaths) -> None:
    entries = workspace_log(workspace)
    say(workspace.name if entries else f"{workspace.name}: nothing has happened yet.")
    for entry in entries:
        rows = tree_lines(entry.who, entry.calls) if entry.calls else [" ".join(entry.text.split())]
        when = _when(entry.at)
        say(f"  {when}  " + f"\n  {' ' * len(when)}  ".join(rows))


def _when(at: str) -> str:
    return f"{at.replace('T', ' ').removesuffix('Z')} UTC"
