"""`agents run`: its flags and its brief."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from onetask.cli.consent import consent_options, give_consent, take_consent
from onetask.cli.errand import Errand
from onetask.cli.options import WithWorkflow, draft_option, keep_option, own_flags, source_option, split_options
from onetask.cli.pacing import jobs_option, patience_option
from onetask.cli.progress import Progress
from onetask.cli.shared import Shared, budget_option, common_options, model_option
from onetask.errors import BadInput
from onetask.project.files import plain_newlines, read_bytes, storable
from onetask.record import Settings
from onetask.task import Session
from onetask.workflow import opening, permissions
from onetask.workflow.intake import BRIEF_ENDINGS, Intake, source, words_of
from onetask.workflow.load import load_workflow


@click.command(cls=WithWorkflow, context_settings={"ignore_unknown_options": True})
@click.argument("name", metavar="WORKFLOW")
@click.argument("rest", metavar="[BRIEF]", nargs=-1, type=click.UNPROCESSED)
@click.option("--brief", metavar="FILE", help="Read the brief from a text file or a document.")
@source_option("Copy a supporting file, such as standards or a reading, into sources/. May be repeated.")
@click.option("--milestone", metavar="M", help="Stop after this milestone.  [default: the last]")
@click.option("--workspace", metavar="NAME", help="The folder under workspaces/.  [default: the workflow's name]")
@model_option
@draft_option
@click.option("--dry-run", is_flag=True, help="Say what would be done, and do nothing.")
@click.option("--review", is_flag=True, help="Pause after each milestone.")
@click.option(
    "--only",
    metavar="ENTRY[/ITEM]",
    multiple=True,
    help="Run just this step or gate, on the other files as they are. With --dry-run, print its request. "
    "May be repeated.",
)
@click.option(
    "--redo", metavar="ENTRY[/ITEM]", multiple=True, help="Make or judge this afresh, whoever made it. May be repeated."
)
@keep_option
@jobs_option
@budget_option
@patience_option
@consent_options(is_parsed=False)
@common_options
@click.pass_obj
def run(shared: Shared, /, name: str, rest: tuple[str, ...], **flags: Any) -> int:
    """Bring a workspace up to a milestone, doing only what is out of date.

    WORKFLOW is `course`, `build`, or one of your own under prompts/workflows/. BRIEF says what to make; without it,
    the workspace's brief.md does.

    Each of the workflow's options is a flag too, and `agents run WORKFLOW --help` lists them. The workspace remembers
    them, --model and an amount given to --budget.
    """
    session = Session(shared.project(), Progress(), jobs=flags["jobs"], patience=flags["patience"])
    session.budget.set(flags["budget"])
    workflow = load_workflow(session.library, name)
    milestones = workflow.up_to(flags["milestone"])
    consent, others = take_consent(list(rest), own_flags(workflow))
    give_consent(session, consent)
    words, options, files = split_options(workflow, others)
    permissions.allow_typed_repository(session, workflow, options)
    brief = _brief(words, flags["brief"], session)
    intake = Intake(brief, [source(name, read_bytes(Path(name), name)) for name in files], flags["brief"])
    workspace = session.project.workspace(workflow.name if flags["workspace"] is None else flags["workspace"])
    permissions.allow_typed_budget(session, workspace, flags["budget"])
    state = opening.prepare(
        session, workspace, workflow, Settings(name, flags["model"], flags["budget"], options), intake
    )
    state.draft = flags["draft"]
    return Errand(shared, state, milestones, flags).run(intake)


def _brief(words: list[str], file: str | None, session: Session) -> str | None:
    if len(words) + (file is not None) > 1:
        raise BadInput("Give one brief: either one text, in quotes, or --brief FILE.")
    if file is not None:
        return words_of(file, read_bytes(Path(file), file), session.warn)
    if words and _looks_like_a_file(words[0]):
        raise BadInput(f"'{words[0]}' looks like a file's name. To use its text, write: --brief {words[0]}")
    return plain_newlines(storable(words[0].strip())) if words else None


def _looks_like_a_file(word: str) -> bool:
    is_short = len(word.encode(errors="replace")) < 200
    has_ending = len(word.split()) == 1 and word.lower().endswith(BRIEF_ENDINGS)
    return has_ending or (is_short and Path(word).is_file())
