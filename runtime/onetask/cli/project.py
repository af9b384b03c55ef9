"""`agents init`, `check` and `show`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from onetask.cli.shared import Shared, common_options, complain, count, say
from onetask.errors import BadInput, Problem
from onetask.library import Library, copies
from onetask.models import has_claude_credentials
from onetask.project.layout import BRIEF, Project
from onetask.task import Session
from onetask.workflow.audit import audit
from onetask.workflow.load import collecting


@click.command()
@click.argument("place", metavar="[FOLDER]", required=False)
@common_options
@click.pass_obj
def init(shared: Shared, place: str | None) -> None:
    """Lay out a project, with the built-in prompts and a sample brief. It overwrites nothing."""
    shared.folder = place or shared.folder
    if shared.folder:
        Path(shared.folder).mkdir(parents=True, exist_ok=True)
    project, here = shared.project(), Path.cwd().resolve()
    # A folder far above that happens to have workspaces/ must not be filled with prompts.
    library = Library(project if shared.folder or _is_part_of(project, here) else Project(here))
    made, kept = copies.lay_out(library)
    also = f", and kept the {len(kept)} that were there" if kept else ""
    say(f"Made {count(len(made), 'file')} in {library.project.root}{also}.")
    for name in (name for name in (*made, *kept) if name.endswith(f"/{BRIEF}")):
        say(f"Put your own brief in {name}, and edit prompts/ to change how the agents work.")
        if not has_claude_credentials():
            say("Set ANTHROPIC_API_KEY, or add --model local to run with no key.")
        say(f"Next: {shared.command(f'run {Path(name).parent.name} --review')}")


def _is_part_of(project: Project, folder: Path) -> bool:
    parts = (project.root / name for name in ("prompts", "workspaces", "gates", "comments"))
    return any(map(folder.is_relative_to, parts)) and (project.root / "prompts").is_dir()


@click.command()
@common_options
@click.pass_obj
def check(shared: Shared) -> None:
    """Check every prompt, schema and workflow. No model is called."""
    session = Session(shared.project())
    problems, warnings = audit(session)
    for warning in warnings:
        complain(f"warning: {warning}")
    if problems:
        raise BadInput(*problems)
    prompts, workflows = session.library.prompt_names(), session.library.workflow_names()
    say(f"No mistakes in {count(len(prompts), 'prompt')} and {count(len(workflows), 'workflow')}.")


@click.command()
@click.argument("prompts", metavar="PROMPT...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each prompt.")
@common_options
@click.pass_obj
def show(shared: Shared, prompts: tuple[str, ...], as_json: bool) -> None:
    """Show prompts as they are read: name, description, model, tools and body."""
    library = Library(shared.project())
    problems: list[Problem | str] = []
    for name in prompts:
        with collecting(problems):
            prompt = library.prompt(name, folders=[Path.cwd()])
            description = None if prompt.get("description") is None else str(prompt.get("description"))
            facts = {"name": prompt.name, "description": description, "model": prompt.model or "sonnet"}
            if as_json:
                click.echo(json.dumps({**facts, "tools": prompt.tools, "file": prompt.file, "body": prompt.body}))
                continue
            tools = "all" if prompt.tools is None else ", ".join(prompt.tools) or "none"
            tools += f", but not {', '.join(prompt.withheld_tools)}" if prompt.withheld_tools else ""
            for key, value in {**facts, "tools": tools, "file": prompt.file}.items():
                say(f"{key}: {value or ''}")
            say(f"\n{prompt.body}\n")
    if problems:
        raise BadInput(*problems)
