"""The command `agents batch`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from onetask import cli
from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.batch.briefs import Roster, read_briefs
from onetask.batch.enrolment import Enrolment
from onetask.batch.run import DONE, DUE, FAILED, REFUSED, STOPPED, WAITING, Batch, Outcome
from onetask.cli import Shared, run
from onetask.cli.terminal import Progress, can_ask, give_consent, is_yes, say, say_error
from onetask.cli.worker import check_worker_flags, run_pool, stop_workers, using_workers, worker_options
from onetask.errors import BadInput, Stopped
from onetask.models import Usage
from onetask.models.batches import require_economy
from onetask.project import limits
from onetask.project.files import FORMAT, digest
from onetask.reports.costs import Range, describe_cost, describe_estimate, describe_price, possible_line, range_lines
from onetask.store.intake import read_source
from onetask.store.record import Cost
from onetask.store.workspaces import require_not_renamed
from onetask.words import count, dollars, some
from onetask.workflow import permissions
from onetask.workflow.load import load_workflow
from onetask.workflow.validate import warn_of_economy

_CODES = {REFUSED: 2, FAILED: 1, STOPPED: 4, DUE: 4, WAITING: 3}  # the exit code is that of the first that any has
_HEADINGS = {FAILED: "Failed", REFUSED: "Could not be run", STOPPED: "Stopped, with nothing lost"}
_MOST_IN_FULL = 5  # pauses whose commands are spelled out
_AT_ONCE_IN_ECONOMY = 500  # each turn waits for a batch, so many go together
_OPEN_FILES = 10_240


@click.command(cls=run.WithWorkflow, context_settings={"ignore_unknown_options": True})
@click.argument("name", metavar="WORKFLOW")
@click.argument("rest", metavar="BRIEFS", nargs=-1, type=click.UNPROCESSED)
@run.source_option(help="Copy a supporting file into every workspace's sources/. May be repeated.")
@click.option("--milestone", metavar="M", help="Stop each after this milestone.  [default: the last]")
@cli.model_option
@run.draft_option
@click.option("--dry-run", is_flag=True, help="Say where each stands and what it may cost, and do nothing.")
@run.keep_option
@click.option("--economy", is_flag=True, help="Half price and much slower: call Claude through Message Batches.")
@click.option(
    "--at-once",
    metavar="N",
    type=click.IntRange(1),
    help=f"Workspaces at work at once.  [default: as --jobs, or {_AT_ONCE_IN_ECONOMY} with --economy and no app]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object.")
@worker_options
@cli.jobs_option
@cli.budget_option
@cli.patience_option
@cli.consent_options(is_parsed=False)
@cli.pass_shared
def batch(shared: Shared, /, name: str, rest: tuple[str, ...], **flags: Any) -> int:
    """Run a workflow on many briefs, each in a workspace of its own, under one budget.

    BRIEFS is a folder with a file for each, or .xlsx or CSV with a column headed `brief`. A pause or a failure holds
    back only its own workspace, and the same command goes on where it stopped.
    """
    session = Session(shared.project(), Progress(), jobs=flags["jobs"], patience=flags["patience"])
    session.budget.set_default(limits.DEFAULT_BATCH_DOLLARS)
    path, enrolment = _read_arguments(session, name, rest, flags)
    briefs = read_briefs(path, enrolment.workflow, session.project)
    key = f"batches/{digest([name, session.project.name_of(path.resolve())])}"
    with nullcontext() if flags["dry_run"] else session.project.alone(key, f"the batch {path}"):
        roster = Roster(session.project, key, [brief.workspace for brief in briefs])
        require_not_renamed(session.project, roster.listed)
        if not flags["dry_run"]:
            _stop_earlier_workers(session, roster)
        batch = Batch(briefs, enrolment, roster, has_workers=bool(flags["temporal"]))
        batch.plan()
        if roster.looks_renamed:
            change = f"The list has lost {some(roster.just_dropped)}, and gained {some(roster.new)}"
            say_error(f"warning: {change}. What was only renamed is made and paid for again.")
        if flags["economy"]:
            for model in batch.models.values():
                require_economy(model)
        session.budget.set(flags["budget"], spent=sum(outcome.cost.known_usd for outcome in batch.everything))
        summary = _Summary(shared, batch, session.budget.stated, flags["economy"], flags["as_json"])
        if flags["dry_run"]:
            return summary.say_plan()

        if not flags["temporal"]:  # each worker has its own keys and consent
            batch.require_consent()
            for model in batch.models.values():
                model.require_usable(session.budget.stated)
        if batch.models and not flags["economy"]:
            warn_of_economy(session)
        if not _is_confirmed(batch):
            say_error("Nothing was done. --dry-run says where each stands.")
            return _CODES[WAITING]
        batch.store()
        _run(session, batch, summary, flags)
        return summary.exit_code


def _read_arguments(session: Session, name: str, rest: Sequence[str], flags: dict[str, Any]) -> tuple[Path, Enrolment]:
    """Return the path of the briefs, and what every workspace is given."""
    workflow = load_workflow(session.library, name)
    words, options, files, consent = run.split_options(workflow, rest)
    give_consent(session, consent)
    permissions.allow_typed_repository(session, workflow, options)
    if len(words) != 1:
        raise BadInput("Name one folder of briefs or one spreadsheet, after the workflow: agents batch course briefs/")
    if flags["economy"] and flags["temporal"]:
        raise BadInput("With --economy the provider does the work, so workers would only wait. Leave out --temporal.")
    if flags["at_once"] and flags["temporal"]:
        raise BadInput("With --temporal, each worker has its own --at-once. Give it to `agents worker`.")
    cloned = workflow.repository and options.get(str(workflow.repository.clone_option))
    check_worker_flags(session, flags, *([Path(str(cloned)).expanduser()] if cloned else []))
    # These mistakes are every brief's, so they end the command instead of each workspace.
    session.catalog.find(flags["model"])
    session.library.vet_messages()
    workflow.up_to(flags["milestone"])
    sources = list(map(read_source, files))
    choices = {key: flags[key] for key in ("milestone", "model", "draft", "keep")}
    return Path(words[0]), Enrolment(session, workflow, options=options, sources=sources, **choices)


def _stop_earlier_workers(session: Session, roster: Roster) -> None:
    stop_workers(session, roster.key)
    for other in roster.overlapping():
        with suppress(BadInput), session.project.alone(other, other):  # unless its command is still alive
            stop_workers(session, other)


def _is_confirmed(batch: Batch) -> bool:
    """Ask before much finished work is made again, which one edit of the list or of a prompt can cause."""
    if batch.roster.looks_renamed and can_ask() and not is_yes("Go on?"):
        return False
    while batch.forecast.is_much and can_ask():
        answer = run.ask_about_redoing(batch.forecast, can_keep=not batch.enrolment.keep)
        if answer != "keep":
            return answer == "yes"
        batch.enrolment.keep = True
        batch.plan()
    return True


@dataclass(frozen=True)
class _Summary:
    """Says what is done, what waits for whom, and what it cost."""

    shared: Shared
    batch: Batch
    budget: float | None
    is_economy: bool
    as_json: bool

    @property
    def exit_code(self) -> int:
        return next((code for state, code in _CODES.items() if self._in_state(state)), 0)

    def say_plan(self) -> int:
        coming, whole = self.batch.forecast, self._whole()
        due = self._as_billed(coming.due)
        if self.as_json:
            estimate = {"calls": due.calls, "usd": due.usage.usd, "not_counted": coming.unknown}
            self.shared.say_json({**self._as_data(), "estimate": {**estimate, "whole": whole and whole.as_data()}})
        else:
            self._say_states()
            if whole:
                say("Estimate: " + "\n  ".join(range_lines(whole)))
            else:
                self._say_counts(due)
            self._say_cost()
        return _CODES[REFUSED] if self._in_state(REFUSED) else 0

    def _say_counts(self, due: Cost) -> None:
        coming = self.batch.forecast
        if due.calls:
            say(f"Estimate: {describe_estimate(due)}, if nothing is sent back.")
        if coming.possible.calls:
            say(f"  {possible_line(coming, count(coming.possible.calls, 'more call'))}")
        if coming.unknown:
            say(f"  Not counted, since their items are not all known yet: {some(coming.unknown)}.")

    def _whole(self) -> Range | None:
        """Add up the ranges of the workspaces that are due. Each is planned again, since a batch keeps no plans."""
        batch, low, high = self.batch, Cost(), Cost()
        if not (batch.forecast.unknown and batch.enrolment.workflow.expect):
            return None
        for brief in (brief for brief, one in zip(batch.briefs, batch.outcomes, strict=True) if one.state == DUE):
            coming = batch.enrolment.plan(brief)[0].forecast
            if coming.unknown and not coming.whole:
                return None
            ends = coming.whole or Range(coming.due + coming.held, coming.due + coming.held + coming.possible)
            low, high = low + ends.low, high + ends.high
        return Range(self._as_billed(low), self._as_billed(high))

    def _as_billed(self, cost: Cost) -> Cost:
        share = 0.5 if self.is_economy else 1
        return Cost.of(Usage(usd=None if cost.usage.usd is None else cost.known_usd * share), cost.calls)

    def say(self) -> None:
        if self.as_json:
            self.shared.say_json(self._as_data())
            return
        self._say_states()
        self._say_cost()
        if self.exit_code:
            say("The same command goes on from here.")

    def _in_state(self, state: str) -> list[Outcome]:
        return [one for one in self.batch.outcomes if one.state == state]

    def _say_states(self) -> None:
        outcomes, done = self.batch.outcomes, self._in_state(DONE)
        names = f": {some([one.workspace for one in done])}" if done else ""
        say(f"Done up to {self.batch.enrolment.last_milestone}, {len(done):,} of {len(outcomes):,}{names}.")
        if drafts := [one.workspace for one in done if one.open]:
            say(f"  With failed checks or verdicts, since a draft revises nothing: {some(drafts)}.")
        self._say_waits()
        for state, heading in _HEADINGS.items():
            by_reason = defaultdict(list)
            for one in (one for one in self._in_state(state) if one.reason or not one.waits):
                by_reason[one.reason].append(one.workspace)
            if by_reason:
                say(f"{heading}, {sum(map(len, by_reason.values())):,}:")
            for reason, those in by_reason.items():
                say(f"  {': '.join(filter(None, (some(those), reason)))}".replace("\n", "\n    "))
        if due := [one.workspace for one in self._in_state(DUE)]:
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
        total, before = _total(self.batch.everything), _total(self.batch.before)
        said = f"Cost: {describe_cost(total)}"
        said += "" if self.budget is None else f", of a budget of ${self.budget:g}"
        if before.calls and total.usage.usd is not None:
            said += f"; {dollars(max(total.known_usd - before.known_usd, 0))} of that in this command"
        done = self._in_state(DONE)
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
        goal = {"workflow": self.batch.enrolment.workflow.name, "milestone": self.batch.enrolment.last_milestone}
        return {"format": FORMAT, **goal, "workspaces": workspaces, **_cost_as_data(self.batch.everything)}


def _total(outcomes: Sequence[Outcome]) -> Cost:
    return sum((outcome.cost for outcome in outcomes), Cost())


def _cost_as_data(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    total = _total(outcomes)
    return {"calls": total.calls, "tokens": total.usage.tokens, "usd": total.usage.usd and round(total.usage.usd, 8)}


def _run(session: Session, batch: Batch, summary: _Summary, flags: dict[str, Any]) -> None:
    pool = Pool(session)
    if flags["economy"] and batch.due:
        session.gateway.economize()
    has_apps = any(entry.get("app") for entry in batch.enrolment.workflow.entries)  # each is served as its judge waits
    at_once = flags["at_once"] or (_AT_ONCE_IN_ECONOMY if flags["economy"] and not has_apps else flags["jobs"])
    _allow_open_files()

    async def work() -> None:
        async with using_workers(pool, flags, batch.roster.key, batch.task):
            await batch.run(pool, at_once)
        is_over = not any(outcome.state in (DUE, STOPPED) for outcome in batch.outcomes)
        if is_over and isinstance(pool.error, Stopped):  # the last call took the last cent
            pool.error = None

    def report() -> None:
        batch.refresh_interrupted()
        summary.say()

    run_pool(pool, work, report)


def _allow_open_files() -> None:
    """Raise the limit on open files. Each running workspace holds a lock, and macOS allows only 256 by default."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
