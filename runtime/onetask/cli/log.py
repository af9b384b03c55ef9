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
from onetask.project.files import Line
from onetask.project.paths import normalize_path, walk_files
from onetask.store.comments import Comments, local_author
from onetask.store.history import Versions
from onetask.store.record import Record
from onetask.words import count, some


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
    told = list(_events(Record(workspace).lines))
    say(workspace.name if told else f"{workspace.name}: nothing has happened yet.")
    words = ((at, [" ".join(text.split())]) for at, text in _words(workspace))
    for at, rows in sorted([*told, *words], key=lambda pair: pair[0]):
        say(f"  {_when(at)}  " + f"\n  {' ' * len(_when(at))}  ".join(rows))


def _events(lines: list[Line]) -> Iterator[tuple[str, list[str]]]:
    """The calls of subagents are added up, in a tree at the end of the turn that started them."""
    turns: dict[str, list[Bill]] = {}

    def tree(who: str, at: str) -> list[tuple[str, list[str]]]:
        bills = turns.pop(who, [])
        return [(at, list(tree_lines(who, bills)))] if any(one.under for one in bills) else []

    for line in lines:
        if line["kind"] == "spent":
            turns.setdefault(line["who"], []).append(Bill.read(line))
        elif line["kind"] in ("wrote", "missed", "yielded", "judged"):
            yield from tree(line["who"], line["at"])
        if "under" not in line and (text := _tell(line) or _tell_choice(line)):
            yield line["at"], [" ".join(text.split())]
    for who in list(turns):
        yield from tree(who, lines[-1]["at"])


def _when(at: str) -> str:
    return f"{at.replace('T', ' ').removesuffix('Z')} UTC"


def _words(workspace: WorkspacePaths) -> Iterator[tuple[str, str]]:
    comments = Comments(workspace.project)
    for top in (f"gates/{workspace.name}", f"workspaces/{workspace.name}"):
        for target in {name.rpartition("/")[0] for name in walk_files(workspace.project.root / "comments" / top)}:
            for one in comments.on(f"{top}/{target}"):
                if one.is_persons and "at" in one.header:
                    yield (
                        str(one.header["at"]),
                        f"{one.author}: {one.kind} on {top}/{target}{': ' * bool(one.text)}{one.text}",
                    )


def _tell(line: Line) -> str | None:
    who = line.get("who")
    match line["kind"]:
        case "settings":
            given = {"model": line["model"], "budget": line["budget"], **line["options"]}
            return ", ".join([f"workflow {line['workflow']}", *(f"{k} {v}" for k, v in given.items() if v is not None)])
        case "spent":
            return f"{who}: called {line['model']}, {tokens_and_dollars(Usage(**line['usage']))}"
        case "wrote":
            files = ", ".join(line["files"]) if len(line["files"]) <= 10 else some(line["changed"]) or "nothing new"
            return f"{who}: wrote {files} (attempt {line['attempt']})"
        case "missed":
            return f"{who}: unusable: {line['problems'][0]}"
        case "yielded":
            return f"{who}: gave way to a person's edit or approval"
        case "checked" if line["problems"]:
            return f"{who}: fails {count(len(line['problems']), 'check')}: {line['problems'][0]['message']}"
        case "judged":
            return f"{who}: round {line['round']}, {line['verdict']} ({line['comment']})"
        case "sent":
            return f"{who}: sent back to {', '.join(line['feedback'])}"
        case "retired":
            return f"{who}: left its list; moved to history: {', '.join(line['files']) or 'nothing'}"
    return None


def _tell_choice(line: Line) -> str | None:
    match line["kind"]:
        case "edited":
            return f"found a person's version of {line['path']}"
        case "saved":
            return f"a person saved {line['path']} as their own"
        case "restored":
            return f"{line['author']}: restored version {line['version']} of {line['path']}"
        case "redo" | "kept":
            said = "asked for afresh" if line["kind"] == "redo" else "kept as current"
            return f"{said}: {some([*line['steps'], *line['gates']]) or 'nothing'}"
        case "ended" if line["reason"]:
            return f"the run stopped: {line['reason']}"
        case "cloned":
            return f"cloned a repository at {line['commit'][:12]}"
        case "returned" if line["to"]:
            return f"{line['who']}: went back to its best iteration ({line['to']})"
        case "delivered":
            return f"added the branch {line['branch']} at {line['commit'][:12]}"
    return None
