"""`agents run`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from onetask.cli import summary
from onetask.cli.options import split_options
from onetask.cli.progress import showing_progress
from onetask.cli.shared import Shared, amount, budget_option, common_options, model_option, say, until_stopped
from onetask.errors import BadInput
from onetask.models import has_claude_credentials
from onetask.project.files import plain_newlines, read_text, storable
from onetask.record import Settings
from onetask.task.session import DEFAULT_JOBS, DEFAULT_PATIENCE, Session
from onetask.workflow import opening
from onetask.workflow.load import load_workflow
from onetask.workflow.orchestrator import Run
from onetask.workflow.routing import Move
from onetask.workflow.rows import Row
from onetask.workflow.state import State
from onetask.workflow.survey import Survey

_FAILED, _BAD_INPUT, _WAITING = 1, 2, 3


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", metavar="WORKFLOW")
@click.argument("rest", metavar="[BRIEF]", nargs=-1, type=click.UNPROCESSED)
@click.option("--brief", metavar="FILE", help="Read the brief from a file.")
@click.option("--milestone", metavar="M", help="Stop after this milestone.  [default: the last]")
@click.option("--workspace", metavar="NAME", help="The folder under workspaces/.  [default: the workflow's name]")
@model_option
@click.option("--draft", is_flag=True, help="A cheap first look: checks and gates report, and nothing is revised.")
@click.option("--dry-run", is_flag=True, help="Say what would be done, and do nothing.")
@click.option("--review", is_flag=True, help="Pause after each milestone.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=DEFAULT_JOBS, show_default=True, help="Calls at once."
)
@budget_option
@click.option(
    "--patience",
    metavar="S",
    type=float,
    default=DEFAULT_PATIENCE,
    show_default=True,
    callback=amount,
    help="Seconds to retry faults.",
)
@common_options
@click.pass_obj
def run(shared: Shared, /, name: str, rest: tuple[str, ...], **flags: Any) -> int:
    """Bring a workspace up to a milestone, doing only what is out of date.

    Each of the workflow's options is a flag too: `reading_level` is --reading-level. The workspace remembers them,
    --model and --budget.
    """
    session = Session(shared.project(), jobs=flags["jobs"], patience=flags["patience"])
    workflow = load_workflow(session.library, name)
    milestones = workflow.up_to(flags["milestone"])
    words, options = split_options(workflow, list(rest))
    brief = _brief(words, flags["brief"])
    workspace = session.project.workspace(workflow.name if flags["workspace"] is None else flags["workspace"])
    state = opening.prepare(
        session, workspace, workflow, Settings(name, flags["model"], flags["budget"], options), brief
    )
    state.draft = flags["draft"]
    if flags["dry_run"]:
        return _dry_run(state, milestones)
    opening.require_models(state, milestones)
    with opening.holding(state, brief):
        earlier, attempt = len(state.record.lines), Run(state)
        survey = until_stopped(_reach(attempt, milestones, flags["review"]))
    rows = survey.within(milestones)
    summary.say_made(state, survey, state.record.lines[earlier:])
    summary.say_cost(state, state.record.lines[earlier:])
    summary.say_open(shared, state, survey, rows)
    if attempt.review_after:
        say(f"Paused after {attempt.review_after}, for your review.")
    summary.say_next(shared, state, survey, flags["milestone"], _flags_to_add(attempt, flags["review"]))
    if attempt.error:
        sys.stdout.flush()
        raise attempt.error
    return _exit_code(rows)


async def _reach(attempt: Run, milestones: list[str], review: bool) -> Survey:
    with showing_progress() as progress:
        async with attempt.state.session.telling(progress):
            return await attempt.reach(milestones, review)


def _exit_code(rows: list[Row]) -> int:
    causes = [row for row in rows if row.needs_a_person and not row.closed]
    if any(row.rule == "broken" for row in causes):
        return _BAD_INPUT
    if any(row.move is Move.FAIL for row in causes):
        return _FAILED
    return 0 if all(row.closed for row in rows) else _WAITING


def _flags_to_add(attempt: Run, review: bool) -> str:
    state = attempt.state
    if attempt.error or review:
        return " --draft" * (state.draft and bool(attempt.error or attempt.review_after)) + " --review" * review
    if state.settings.model == "tiny" and state.draft and not has_claude_credentials():
        return " --model local\n  tiny writes nonsense. With ANTHROPIC_API_KEY set, leave out --model to use Claude."
    return ""


def _dry_run(state: State, milestones: list[str]) -> int:
    unsettled = [row for row in summary.worth_showing(Survey(state).within(milestones)) if not row.closed]
    rows = [row for row in unsettled if row.job or row.unit.is_list or row.move in (Move.PAUSE, Move.FAIL)]
    say(f"A run would take up these, in {state.workspace.name}:" if rows else f"Nothing to do up to {milestones[-1]}.")
    summary.say_rows(rows)
    if later := len(unsettled) - len(rows):
        say(f"After those, {later} more would be redone only if what they read or judge comes out changed.")
    return 0


def _brief(words: list[str], file: str | None) -> str | None:
    if len(words) + (file is not None) > 1:
        raise BadInput("Give one brief: either one text, in quotes, or --brief FILE.")
    if file is not None:
        return read_text(Path(file), file)
    if words and _looks_like_a_file(words[0]):
        raise BadInput(f"'{words[0]}' looks like a file's name. To use its text, write: --brief {words[0]}")
    return plain_newlines(storable(words[0].strip())) if words else None


def _looks_like_a_file(word: str) -> bool:
    is_short = len(word.encode(errors="replace")) < 200
    has_ending = len(word.split()) == 1 and word.lower().endswith((".md", ".txt", ".docx", ".pdf"))
    return has_ending or (is_short and Path(word).is_file())
