"""`agents batch`: its flags, and the checks before any call."""

from __future__ import annotations

import math
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from onetask.batch.advancing import Goal
from onetask.batch.batch import Batch
from onetask.batch.briefs import read_briefs
from onetask.batch.enrolling import Registrar
from onetask.batch.outcome import DUE, STOPPED
from onetask.batch.roll import Roll, overlapping
from onetask.cli import costs, measuring, question, tally
from onetask.cli.afar import dismiss_workers, far_options, sending_far, vet_far
from onetask.cli.consent import consent_options, give_consent, take_consent
from onetask.cli.options import WithWorkflow, draft_option, keep_option, own_flags, source_option, split_options
from onetask.cli.pacing import jobs_option, patience_option
from onetask.cli.progress import Progress
from onetask.cli.shared import Shared, budget_option, common_options, complain, model_option
from onetask.errors import BadInput, Stopped
from onetask.evals.pool import Pool
from onetask.models.economy import require_economy
from onetask.project import limits
from onetask.project.files import digest, read_bytes
from onetask.record import Settings
from onetask.task import Session
from onetask.words import some
from onetask.workflow import opening, permissions
from onetask.workflow.intake import source
from onetask.workflow.load import load_workflow

_AT_ONCE_IN_ECONOMY = 500  # each turn waits for a batch, so many go together
_WAITING = 3


@click.command(cls=WithWorkflow, context_settings={"ignore_unknown_options": True})
@click.argument("name", metavar="WORKFLOW")
@click.argument("rest", metavar="BRIEFS", nargs=-1, type=click.UNPROCESSED)
@source_option("Copy a supporting file into every workspace's sources/. May be repeated.")
@click.option("--milestone", metavar="M", help="Stop each after this milestone.  [default: the last]")
@model_option
@draft_option
@click.option("--dry-run", is_flag=True, help="Say where each stands and what it may cost, and do nothing.")
@keep_option
@click.option("--economy", is_flag=True, help="Half price and much slower: call Claude through Message Batches.")
@click.option(
    "--at-once",
    metavar="N",
    type=click.IntRange(1),
    help=f"Workspaces at work at once.  [default: as --jobs, or {_AT_ONCE_IN_ECONOMY} with --economy and no app]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object.")
@far_options
@jobs_option
@budget_option
@patience_option
@consent_options(is_parsed=False)
@common_options
@click.pass_obj
def batch(shared: Shared, /, name: str, rest: tuple[str, ...], **flags: Any) -> int:
    """Run a workflow on many briefs, each in a workspace of its own, under one budget.

    BRIEFS is a folder with a file for each, or .xlsx or CSV with a column headed `brief`. A pause or a failure holds
    back only its own workspace, and the same command goes on where it stopped.
    """
    session = Session(shared.project(), Progress(), jobs=flags["jobs"], patience=flags["patience"])
    session.budget.set_default(limits.DEFAULT_BATCH_DOLLARS)
    workflow = load_workflow(session.library, name)
    consent, others = take_consent(list(rest), own_flags(workflow))
    give_consent(session, consent)
    words, options, files = split_options(workflow, others)
    permissions.allow_typed_repository(session, workflow, options)
    if len(words) != 1:
        raise BadInput("Name one folder of briefs or one spreadsheet, after the workflow: agents batch course briefs/")
    if flags["economy"] and flags["temporal"]:
        raise BadInput("With --economy the provider does the work, so workers would only wait. Leave out --temporal.")
    if flags["at_once"] and flags["temporal"]:
        raise BadInput("With --temporal, each worker has its own --at-once. Give it to `agents worker`.")
    cloned = workflow.repository and options.get(str(workflow.repository.clone_option))
    vet_far(session, flags, *([Path(str(cloned)).expanduser()] if cloned else []))
    session.catalog.find(flags["model"])
    session.library.vet_messages()
    opening.warn_of_shadows(session, workflow)
    given, sources = Settings(name, flags["model"], None, options), [source(f, read_bytes(Path(f), f)) for f in files]
    milestones, path = workflow.up_to(flags["milestone"]), Path(words[0])
    registrar = Registrar(session, workflow, milestones, given, sources, flags["draft"], flags["keep"])
    goal = Goal(workflow, flags["milestone"], flags["draft"], flags["model"] == "tiny")
    briefs = read_briefs(path, workflow, session.project)
    key = f"batches/{digest([name, session.project.name_of(path.resolve())])}"
    with nullcontext() if flags["dry_run"] else session.project.alone(key, f"the batch {path}"):
        roll = Roll.read(session.project, key, [one.workspace for one in briefs])
        if not flags["dry_run"]:
            _dismiss_all(session, roll)
        (whole := Batch(briefs, registrar, goal, roll, bool(flags["temporal"]))).look()
        if roll.looks_renamed:
            said = f"The list has lost {some(roll.just_dropped)}, and gained {some(roll.new)}"
            complain(f"warning: {said}. What was only renamed is made and paid for again.")
        for model in whole.models.values() if flags["economy"] else ():
            require_economy(model)
        summary = tally.Summary(shared, whole, measuring.budget_of(flags), flags["economy"], flags["as_json"])
        if flags["dry_run"]:
            return summary.say_plan()
        _require_means(session, whole, flags)
        if not _is_agreed(whole):
            complain("Nothing was done. --dry-run says where each stands.")
            return _WAITING
        whole.store()
        return _carry_out(session, whole, summary, key, flags)


def _dismiss_all(session: Session, roll: Roll) -> None:
    dismiss_workers(session, roll.key)
    for other in overlapping(session.project, roll.key, roll.listed):
        with suppress(BadInput), session.project.alone(other, other):  # unless its command is still alive
            dismiss_workers(session, other)


def _require_means(session: Session, whole: Batch, flags: dict[str, Any]) -> None:
    if not flags["temporal"]:  # each worker needs its own
        whole.require_consent()
    for model in () if flags["temporal"] else whole.models.values():  # there, the keys are the workers'
        model.require_usable(measuring.budget_of(flags))
    if whole.models and not flags["economy"]:
        costs.warn_of_economy(session.project)


def _is_agreed(whole: Batch) -> bool:
    """One edit, of the list or of a prompt, can have a whole library made again."""
    if whole.roll.looks_renamed and question.can_ask() and not question.is_yes("Go on?"):
        return False
    while whole.coming.is_much and question.can_ask():
        answer = question.ask(whole.coming, can_keep=not whole.registrar.keep)
        if answer != "keep":
            return answer == "yes"
        whole.registrar.keep = True
        whole.look()
    return True


def _carry_out(session: Session, whole: Batch, summary: tally.Summary, key: str, flags: dict[str, Any]) -> int:
    pool, goal = Pool(session, flags["budget"], before=sum(one.usd for one in whole.everything)), whole.goal
    if flags["economy"] and whole.due:
        session.gateway.economize()
    has_apps = any(entry.get("app") for entry in goal.workflow.entries)  # each is served while its judge waits
    at_once = flags["at_once"] or (_AT_ONCE_IN_ECONOMY if flags["economy"] and not has_apps else flags["jobs"])
    _allow_open_files()

    async def work() -> None:
        task = {"kind": "batch", **vars(goal), "workflow": goal.workflow.name}
        async with sending_far(pool, flags, key, task):
            await whole.carry_out(pool, at_once)
        is_over = not any(one.state in (DUE, STOPPED) for one in whole.outcomes)
        if is_over and isinstance(pool.error, Stopped):  # the last call took the last cent
            pool.error = None

    def report() -> None:
        whole.recount()
        summary.say()

    measuring.carry_out(pool, work, report)
    return summary.exit_code


def _allow_open_files() -> None:
    """Each workspace at work holds a lock, and macOS allows 256 files unless it is asked for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            most = min(10_240, math.inf if hard == resource.RLIM_INFINITY else hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, int(most)), hard))
