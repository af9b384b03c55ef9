"""The command `agents batch`."""

from __future__ import annotations

import json
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from onetask.agent import Session
from onetask.batch.briefs import Roll, overlapping, read_briefs
from onetask.batch.enrolment import Registrar
from onetask.batch.run import DONE, DUE, FAILED, REFUSED, STOPPED, WAITING, Batch, Goal, Outcome
from onetask.cli import costs, eval, run
from onetask.cli.options import (
    WithWorkflow,
    consent_options,
    draft_option,
    give_consent,
    jobs_option,
    keep_option,
    own_flags,
    patience_option,
    source_option,
    split_options,
    take_consent,
)
from onetask.cli.progress import Progress
from onetask.cli.shared import Shared, budget_option, common_options, model_option, say, say_error
from onetask.cli.worker import check_worker_flags, stop_workers, using_workers, worker_options
from onetask.engine import permissions, prepare
from onetask.engine.intake import source
from onetask.engine.pool import Pool
from onetask.errors import BadInput, Stopped
from onetask.models import Usage
from onetask.models.batches import require_economy
from onetask.project import limits
from onetask.project.files import FORMAT, digest, read_bytes
from onetask.reports.costs import describe_estimate, describe_price
from onetask.store.record import Cost, Settings
from onetask.words import count, dollars, some
from onetask.workflow.load import load_workflow

_CODES = {REFUSED: 2, FAILED: 1, STOPPED: 4, DUE: 4, WAITING: 3}  # the first that any has
_HEADINGS = {FAILED: "Failed", REFUSED: "Could not be run", STOPPED: "Stopped, with nothing lost"}
_MOST_IN_FULL = 5  # pauses whose commands are spelled out


@dataclass(frozen=True)
class Summary:
    shared: Shared
    batch: Batch
    budget: float | None
    is_economy: bool
    as_json: bool

    @property
    def exit_code(self) -> int:
        return next((code for state, code in _CODES.items() if self._those(state)), 0)

    def say_plan(self) -> int:
        coming, share = self.batch.coming, 0.5 if self.is_economy else 1
        usd = None if coming.due.usage.usd is None else coming.due.known_usd * share
        if self.as_json:
            estimate = {"calls": coming.due.calls, "usd": usd, "not_counted": coming.unknown}
            click.echo(json.dumps({**self._as_data(), "estimate": estimate}))
        else:
            self._say_standing()
            if coming.due.calls:
                say(
                    f"Estimate: {describe_estimate(Cost.of(Usage(usd=usd), coming.due.calls))}, "
                    "if nothing is sent back."
                )
            if coming.possible.calls:
                say(f"  If what is rewritten comes out changed, up to {count(coming.possible.calls, 'more call')}.")
            if coming.unknown:
                say(f"  Not counted, since their items are not all known yet: {some(coming.unknown)}.")
            self._say_cost()
        return _CODES[REFUSED] if self._those(REFUSED) else 0

    def say(self) -> None:
        if self.as_json:
            click.echo(json.dumps(self._as_data()))
            return
        self._say_standing()
        self._say_cost()
        if self.exit_code:
            say("The same command goes on from here.")

    def _those(self, state: str) -> list[Outcome]:
        return [one for one in self.batch.outcomes if one.state == state]

    def _say_standing(self) -> None:
        outcomes, done = self.batch.outcomes, self._those(DONE)
        names = f": {some([one.workspace for one in done])}" if done else ""
        say(f"Done up to {self.batch.registrar.milestones[-1]}, {len(done):,} of {len(outcomes):,}{names}.")
        if drafts := [one.workspace for one in done if one.open]:
            say(f"  With failed checks or verdicts, since a draft revises nothing: {some(drafts)}.")
        self._say_waits()
        for state, heading in _HEADINGS.items():
            by_reason = defaultdict(list)
            for one in (one for one in self._those(state) if one.reason or not one.waits):
                by_reason[one.reason].append(one.workspace)
            if by_reason:
                say(f"{heading}, {sum(map(len, by_reason.values())):,}:")
            for reason, those in by_reason.items():
                say(f"  {': '.join(filter(None, (some(those), reason)))}".replace("\n", "\n    "))
        if due := [one.workspace for one in self._those(DUE)]:
            say(f"Still to run, {len(due):,}: {some(due)}.")

    def _say_waits(self) -> None:
        by_reviewer = defaultdict(list)
        for brief, one in zip(self.batch.briefs, self.batch.outcomes, strict=True):
            if one.waits:
                by_reviewer[brief.reviewer].append(one)
        is_short = sum(len(one.waits) for one in self.batch.outcomes) <= _MOST_IN_FULL
        for reviewer, those in by_reviewer.items():
            say(f"Waiting for {reviewer or 'you'}, {len(those):,}:")
            for one, wait in ((each, wait) for each in those for wait in each.waits):
                lead = "failed at" if one.state == FAILED and not one.reason else "at"
                say(f"  {one.workspace}, {lead} {wait['at']}: {' '.join(wait['reason'].split())}")
                if is_short and wait["read"]:
                    say(f"    Read {wait['read']}")
                for index, command in enumerate(wait["commands"] if is_short else ()):
                    say(f"    {'  or' if index else 'Type'}: {self.shared.command(command)}")
        if not is_short:
            ways = f"`{self.shared.command('serve')}` has them all in its inbox"
            say(f"{ways}, and `{self.shared.command('status NAME')}` gives the commands for one.")

    def _say_cost(self) -> None:
        whole, before = _total(self.batch.everything), _total(self.batch.before)
        said = (
            f"Cost: {describe_price(whole)} for {count(whole.calls, 'call')} and {count(whole.usage.tokens, 'token')}"
        )
        said += "" if self.budget is None else f", of a budget of ${self.budget:g}"
        if before.calls and whole.usage.usd is not None:
            said += f"; {dollars(max(whole.known_usd - before.known_usd, 0))} of that in this command"
        done = self._those(DONE)
        if done[1:] and (each := _total(done).usage.usd):
            said += f". One that is done cost {dollars(each / len(done))} on average"
        say(f"{said}.")
        if dropped := self.batch.dropped:
            names = some([one.workspace for one in dropped])
            say(f"  That includes {describe_price(_total(dropped))} for what is no longer listed: {names}.")

    def _as_data(self) -> dict[str, Any]:
        workspaces = [
            {
                "workspace": one.workspace,
                "brief": brief.place,
                "reviewer": brief.reviewer or None,
                "state": one.state,
                "milestone": one.milestone,
                "reason": one.reason,
                "left_open": one.open,
                "waits": [{**wait, "commands": list(map(self.shared.command, wait["commands"]))} for wait in one.waits],
                **_cost_as_data([one]),
            }
            for brief, one in zip(self.batch.briefs, self.batch.outcomes, strict=True)
        ]
        goal = {"workflow": self.batch.goal.workflow.name, "milestone": self.batch.registrar.milestones[-1]}
        return {"format": FORMAT, **goal, "workspaces": workspaces, **_cost_as_data(self.batch.everything)}


def _total(outcomes: Sequence[Outcome]) -> Cost:
    usd = round(sum(one.usd for one in outcomes), 8)
    usage = Usage(sum(one.tokens for one in outcomes), usd=usd if all(one.is_priced for one in outcomes) else None)
    return Cost(sum(one.calls for one in outcomes), usage, usd)


def _cost_as_data(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    total = _total(outcomes)
    return {"calls": total.calls, "tokens": total.usage.tokens, "usd": total.usage.usd}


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
@worker_options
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
    check_worker_flags(session, flags, *([Path(str(cloned)).expanduser()] if cloned else []))
    session.catalog.find(flags["model"])
    session.library.vet_messages()
    prepare.warn_of_shadows(session, workflow)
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
            say_error(f"warning: {said}. What was only renamed is made and paid for again.")
        for model in whole.models.values() if flags["economy"] else ():
            require_economy(model)
        summary = Summary(shared, whole, eval.budget_of(flags), flags["economy"], flags["as_json"])
        if flags["dry_run"]:
            return summary.say_plan()
        _require_means(session, whole, flags)
        if not _is_agreed(whole):
            say_error("Nothing was done. --dry-run says where each stands.")
            return _WAITING
        whole.store()
        return _carry_out(session, whole, summary, key, flags)


def _dismiss_all(session: Session, roll: Roll) -> None:
    stop_workers(session, roll.key)
    for other in overlapping(session.project, roll.key, roll.listed):
        with suppress(BadInput), session.project.alone(other, other):  # unless its command is still alive
            stop_workers(session, other)


def _require_means(session: Session, whole: Batch, flags: dict[str, Any]) -> None:
    if not flags["temporal"]:  # each worker needs its own
        whole.require_consent()
    for model in () if flags["temporal"] else whole.models.values():  # there, the keys are the workers'
        model.require_usable(eval.budget_of(flags))
    if whole.models and not flags["economy"]:
        costs.warn_of_economy(session.project)


def _is_agreed(whole: Batch) -> bool:
    """One edit, of the list or of a prompt, can have a whole library made again."""
    if whole.roll.looks_renamed and run.can_ask() and not run.is_yes("Go on?"):
        return False
    while whole.coming.is_much and run.can_ask():
        answer = run.ask(whole.coming, can_keep=not whole.registrar.keep)
        if answer != "keep":
            return answer == "yes"
        whole.registrar.keep = True
        whole.look()
    return True


def _carry_out(session: Session, whole: Batch, summary: Summary, key: str, flags: dict[str, Any]) -> int:
    pool, goal = Pool(session, flags["budget"], before=sum(one.usd for one in whole.everything)), whole.goal
    if flags["economy"] and whole.due:
        session.gateway.economize()
    has_apps = any(entry.get("app") for entry in goal.workflow.entries)  # each is served while its judge waits
    at_once = flags["at_once"] or (_AT_ONCE_IN_ECONOMY if flags["economy"] and not has_apps else flags["jobs"])
    _allow_open_files()

    async def work() -> None:
        task = {"kind": "batch", **vars(goal), "workflow": goal.workflow.name}
        async with using_workers(pool, flags, key, task):
            await whole.carry_out(pool, at_once)
        is_over = not any(one.state in (DUE, STOPPED) for one in whole.outcomes)
        if is_over and isinstance(pool.error, Stopped):  # the last call took the last cent
            pool.error = None

    def report() -> None:
        whole.recount()
        summary.say()

    eval.carry_out(pool, work, report)
    return summary.exit_code


def _allow_open_files() -> None:
    """Each workspace at work holds a lock, and macOS allows 256 files unless it is asked for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            most = min(10_240, math.inf if hard == resource.RLIM_INFINITY else hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, int(most)), hard))
