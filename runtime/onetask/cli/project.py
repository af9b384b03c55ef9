"""`agents init`, `check` and `show`."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from onetask.agent import Session
from onetask.cli import Shared, json_option, pass_shared
from onetask.cli.terminal import Progress, say, say_error
from onetask.errors import BadInput, Problem
from onetask.lab.evals.criteria import read_rubric, rubric_names
from onetask.lab.evals.suite import known_files, read_suite
from onetask.library import Library, copies
from onetask.library.prompt import Prompt
from onetask.models import has_claude_credentials
from onetask.models.catalog import DEFAULT
from onetask.project import BRIEF, Project
from onetask.store.examples import add_example
from onetask.views.reader import validate_view
from onetask.words import count
from onetask.workflow.load import collecting
from onetask.workflow.validate import validate_project


@click.command()
@click.argument("place", metavar="[FOLDER]", required=False)
@click.option("--example", is_flag=True, help="Add a finished, model-authored course, as the workspace `example`.")
@click.option("--examples", is_flag=True, help="Add that, and a physics course with graphs and slides, as `motion`.")
@pass_shared
def init(shared: Shared, place: str | None, example: bool, examples: bool) -> None:
    """Lay out a project, with the built-in prompts and a sample brief. It overwrites nothing."""
    shared.folder = place or shared.folder
    if shared.folder:
        Path(shared.folder).mkdir(parents=True, exist_ok=True)
    project, here = shared.project(), Path.cwd().resolve()
    # A folder far above that happens to have workspaces/ must not be filled with prompts.
    library = Library(project if shared.folder or _is_part_of(project, here) else Project(here))
    made, kept = copies.copy_starter_files(library)
    also = f", and kept the {len(kept)} that were there" if kept else ""
    say(f"Made {count(len(made), 'file')} in {library.project.root}{also}.")
    for one in copies.EXAMPLES if examples else copies.EXAMPLES[:1] if example else ():
        is_new = add_example(library.project, one)
        say(f"{'Added' if is_new else 'There already is'} a workspace `{one}`. To read it: {shared.command('serve')}")
    for name in (name for name in (*made, *kept) if name.endswith(f"/{BRIEF}")):
        say(f"Put your own brief in {name}, and edit prompts/ to change how the agents work.")
        if not has_claude_credentials():
            say(f"Give your key under Settings in `{shared.command('serve')}`, or set ANTHROPIC_API_KEY.")
            say("To run with no key, add --model local.")
        say(f"Next: {shared.command(f'run {Path(name).parent.name} --review')}")


def _is_part_of(project: Project, folder: Path) -> bool:
    """Returns whether the folder is inside one of the folders that make up a project."""
    parts = (project.root / name for name in ("prompts", "workspaces", "gates", "comments"))
    return any(map(folder.is_relative_to, parts)) and (project.root / "prompts").is_dir()


@click.command()
@json_option
@pass_shared
def check(shared: Shared) -> None:
    """Check every prompt, schema, workflow, rubric and suite. No model is called."""
    session = Session(shared.project())
    problems, warnings = validate_project(session)
    for name in (name for name in session.library.files() if name.startswith("views/")):
        with collecting(problems):
            validate_view(session.library, name.removeprefix("views/"))
    for path in rubric_names(session.library).values():
        with collecting(problems):
            read_rubric(session.library, path)
    for path in (one for one in known_files(session.project).values() if one.is_relative_to(session.project.root)):
        with collecting(problems):
            read_suite(session.library, path, None)
    for warning in warnings:
        say_error(f"warning: {warning}")
    error = BadInput(*problems) if problems else None
    prompts, workflows = session.library.prompt_names(), session.library.workflow_names()
    if shared.as_json:
        outcome = {"exit_code": error.exit_code if error else 0, "error": error and error.as_data()}
        found = {"prompts": list(prompts), "workflows": list(workflows), "warnings": [asdict(one) for one in warnings]}
        shared.say_json(outcome | found)
    elif not error:
        say(f"No mistakes in {count(len(prompts), 'prompt')} and {count(len(workflows), 'workflow')}.")
    if error:
        raise error


@click.command()
@click.argument("prompts", metavar="PROMPT...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each prompt.")
@pass_shared
def show(shared: Shared, prompts: tuple[str, ...], as_json: bool) -> None:
    """Show prompts as they are read: name, description, model, tools and body."""
    session = Session(shared.project(), Progress(), folder=Path.cwd())
    problems: list[Problem | str] = []
    for name in prompts:
        with collecting(problems):
            _show(session, session.library.prompt(name, folders=[Path.cwd()]), as_json)
    if problems:
        raise BadInput(*problems)


def _show(session: Session, prompt: Prompt, as_json: bool) -> None:
    model = next(iter(prompt.models), DEFAULT)
    with suppress(BadInput):  # an unknown model is shown as it is written
        model = model if model == "inherit" else session.model_for(prompt, None).name
    description = None if prompt.get("description") is None else str(prompt.get("description"))
    facts, granted = {"name": prompt.name, "description": description, "model": model}, session.grant_of(prompt).names
    if as_json:
        more = {"tools": prompt.tools, "granted": granted, "file": prompt.file, "body": prompt.body}
        click.echo(json.dumps({**facts, **more, "frontmatter": prompt.header.values}))
        return
    tools = "all" if prompt.tools is None else ", ".join(prompt.tools) or "none"
    tools += f", but not {', '.join(prompt.withheld_tools)}" if prompt.withheld_tools else ""
    for key, value in {**facts, "tools": tools, "granted": ", ".join(granted) or "none", "file": prompt.file}.items():
        say(f"{key}: {value or ''}")
    say(f"\n{prompt.body}\n")
