"""The command `agents run`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from onetask.agent import Session
from onetask.apps import repository
from onetask.cli import costs, summary
from onetask.cli.options import (
    WithWorkflow,
    as_flags,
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
from onetask.engine import permissions, prepare
from onetask.engine.gate import panel_for
from onetask.engine.intake import BRIEF_ENDINGS, Intake, doubts, source, text_of
from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob, Row, Status, StepStatus, WriteJob
from onetask.engine.step import Writer, first_body
from onetask.errors import BadInput, OnetaskError
from onetask.events import Notice
from onetask.models import has_claude_credentials
from onetask.project.files import read_bytes, storable, unix_newlines
from onetask.project.source import stable_yaml
from onetask.reports import gates
from onetask.reports.costs import Forecast, describe_estimate, estimate_lines, forecast
from onetask.reports.progress import describe_row, ending, visible_rows
from onetask.store.record import Settings
from onetask.words import count, some
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Step
from onetask.workflow.validate import validate_workflow

_MOST_REASONS = 5


def can_ask() -> bool:
    """A job in the background would be stopped by reading from its terminal."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # it is a terminal, but not the one that controls this process
        return True


def is_yes(question: str) -> bool:
    click.echo(f"{question} [y]es or [n]o: ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def ask(coming: Forecast, can_keep: bool) -> str:
    """Returns `yes`, `keep` or `no`."""
    say_error(f"This may redo finished work: up to {describe_estimate(coming.finished)}.")
    reasons = Counter(row.reason for row in coming.stale)
    for reason, times in reasons.most_common(_MOST_REASONS):
        example = next(row.key for row in coming.stale if row.reason == reason)
        say_error(f"  {example}{f' and {times - 1} more' if times > 1 else ''}: {reason}")
    if len(reasons) > _MOST_REASONS:
        say_error(f"  and for {count(len(reasons) - _MOST_REASONS, 'other reason')}, which --dry-run lists")
    if later := coming.finished.calls - sum(row.calls for row in coming.stale):
        say_error(f"  {count(later, 'call')} only if what they are shown comes out changed")
    choices = {"y": "yes", "n": "no", **({"k": "keep"} if can_keep else {})}
    question = f"Go on? [y]es, [n]o{', or [k]eep the stale work as it is' if can_keep else ''}"
    while True:
        click.echo(f"{question}: ", nl=False, err=True)
        answer = sys.stdin.readline().strip().lower() or "n"
        if answer in choices or answer in choices.values():
            return choices[answer[0]]


def say_plan(shared: Shared, state: Snapshot, survey: Status, milestones: Sequence[str]) -> None:
    within = survey.within(milestones)
    unsettled = [row for row in visible_rows(within) if not row.closed]
    rows = [row for row in unsettled if row.job or row.unit.is_list or row.move in (Move.PAUSE, Move.FAIL)]
    say(f"A run would take up these, in {state.workspace.name}:" if rows else f"Nothing to do up to {milestones[-1]}.")
    summary.say_rows(rows)
    summary.say_kept(shared, state, within)
    for line in estimate_lines(state, forecast(state, survey, within)):
        say(line)


def say_requests(shared: Shared, state: Snapshot, survey: Status, milestones: Sequence[str]) -> None:
    """The body of each first request, as a YAML document. All else is a comment, so that a program can read it."""
    within = survey.within(milestones)
    for row in (row for row in visible_rows(within) if row.unit.is_among(state.only)):
        job = row.job if isinstance(row.job, WriteJob | JudgeJob) else _job_on_redo(state, survey, row)
        where = ": ".join(filter(None, (row.key, *describe_row(row))))
        lead = "It would send this." if job is row.job else "It needs no call now. With --redo it would send this."
        _comment(f"{where}. {lead if job else 'It has no request yet.'}")
        if job:
            asker = Writer(state, row.unit, job) if isinstance(job, WriteJob) else panel_for(state, row.unit, job)
            say(f"---\n{stable_yaml(first_body(state, row.unit, *asker.question()))}")
    for line in estimate_lines(state, forecast(state, survey, within)):
        _comment(line)


def _job_on_redo(state: Snapshot, survey: Status, row: Row) -> WriteJob | JudgeJob | None:
    unit = row.unit
    if unit.is_list or not unit.is_whole or row.move is Move.APPROVED:
        return None
    if isinstance(unit.entry, Step):
        return StepStatus(state, unit, unit.entry).afresh()
    return survey.of_gate(unit).afresh()


def _comment(text: str) -> None:
    say(f"# {' '.join(text.split())}")


_CODES = {"done": 0, "failed": 1, "refused": 2, "waiting": 3}


class Errand:
    def __init__(self, shared: Shared, state: Snapshot, milestones: list[str], flags: Mapping[str, Any]) -> None:
        self._shared, self._state, self._milestones, self._flags = shared, state, milestones, flags
        self._redo: set[str] = set()

    def run(self, intake: Intake) -> int:
        state, flags = self._state, self._flags
        is_vetted = flags["dry_run"] or flags["only"] or flags["redo"] or state.record.settings is None
        repository.validate_clone(state)
        if is_vetted:  # before a new workspace is made
            _vet(state)
        if flags["only"] or flags["redo"]:
            self._read_names(Status(state))
        if flags["dry_run"]:
            say_it = say_requests if state.only else say_plan
            say_it(self._shared, state, self._choose(flags["keep"], self._redo), self._milestones)
            return 0
        prepare.require_models(state, self._milestones)
        state.session.trust.require(permissions.for_workspace(state, has_work=False))
        with prepare.holding(state, intake):
            survey = self._choose(flags["keep"], self._redo)
            rows = survey.within(self._milestones)
            if not is_vetted and any(row.job or row.rule == "broken" for row in rows):
                _vet(state)
            if any(row.job for row in rows):
                costs.warn_of_economy(state.session.project)
                entries = [row.unit.entry for row in rows if not row.closed]
                permissions.require_consent(state, entries, permissions.for_workspace(state, has_work=True))
                prepare.require_sandbox(state, entries)
            if flags["keep"] or state.only or not can_ask():
                return self._carry_out(survey)
            if agreed := self._ask(survey):
                return self._carry_out(agreed)
            say("Nothing was done. --dry-run lists it all, and --only tries one entry.")
            return _CODES["waiting"]

    def _ask(self, survey: Status) -> Status | None:
        """The survey to go on from, unless the answer is no. What cannot be kept is asked about again."""
        state, answer = self._state, "keep"
        while answer == "keep" and (coming := forecast(state, survey, survey.within(self._milestones))).is_much:
            answer = ask(coming, can_keep=bool(self._keepable(survey).keys))
            state.refresh()  # the answer may have been long in coming
            survey = self._choose(answer == "keep", set())
        return None if answer == "no" else survey

    def _keepable(self, survey: Status) -> prepare.Keepable:
        only = self._state.only
        rows = [row for row in survey.within(self._milestones) if not only or row.unit.is_among(only)]
        return prepare.keepable(self._state, survey, rows, self._redo)

    def _read_names(self, survey: Status) -> None:
        state = self._state
        self._redo = prepare.named(state, survey, "--redo", self._flags["redo"], self._milestones)
        state.only = only = prepare.named(state, survey, "--only", self._flags["only"], self._milestones)
        for name in (name for name in sorted(self._redo) if only and not {name, name.partition("/")[0]} & only):
            raise BadInput(f"--redo {name} reaches beyond --only. Give both flags the same name.")

    def _choose(self, keep: bool, redo: set[str]) -> Status:
        state, survey = self._state, Status(self._state)
        if state.only:
            prepare.require_ready(state, survey)
        if keep:
            (kept := self._keepable(survey)).keep(state)
            state.session.sink(Notice(f"Taking as current: {some(kept.keys) or 'nothing'}"))
        if redo:
            prepare.redo(state, survey, redo)
        return Status(state) if keep or redo else survey

    def _carry_out(self, survey: Status) -> int:
        shared, state, flags = self._shared, self._state, self._flags
        prepare.begin(state, survey, self._flags["review"])
        survey = prepare.set_up(state, survey, self._milestones)
        lines_before, calls_before = len(state.record.lines), len(state.record.calls)

        def say_made(is_reported: bool = False) -> None:
            if not is_reported:
                summary.say_made(self._state, survey, self._state.record.lines[lines_before:])
            if not is_reported or calls_before:
                costs.say_cost(self._state, calls_before)

        gates.publish(state, survey)
        error = review_after = None
        try:
            if any(row.job for row in survey.within(self._milestones)):
                survey, error, review_after = self._work(survey)
        except KeyboardInterrupt:
            with suppress(OSError):  # its terminal may be gone
                say_made()
            raise
        try:
            repository.deliver_branch(state, survey)
        except OnetaskError as failure:  # the work is reported all the same
            error = error or failure
        prepare.end(state, error, is_midway=review_after is not None)
        rows = survey.within(self._milestones)
        say_made(summary.say_reports(state, survey, has_worked=len(state.record.lines) > lines_before))
        summary.say_open(shared, state, survey, rows)
        if state.only:
            if len(state.record.calls) == calls_before and all(row.closed for row in rows) and not flags["keep"]:
                say("It needs no call. To have it afresh, name it after --redo as well.")
            tried, state = state.settings, prepare.reopen(state.session, state.workspace.name)
            state.draft = flags["draft"]
            if (tried.model, tried.options) != (state.settings.model, state.settings.options):
                say("With --only, a model or an option is tried and not remembered.")
            survey = Status(state)
            gates.publish(state, survey)
        if review_after:
            say(f"Paused after {review_after}, for your review.")
        more = _flags_to_add(state, bool(error), flags["review"], bool(error or review_after))
        more = as_flags(state.session.consent) + more
        summary.say_next(shared, state, survey, flags["milestone"], more)
        if error:
            sys.stdout.flush()
            raise error
        return _CODES[ending(rows)]

    def _work(self, survey: Status) -> tuple[Status, Exception | None, str | None]:
        """The last survey, what stopped the run, and the milestone after which it paused for review."""
        from onetask.cli.progress import showing_progress, until_stopped
        from onetask.engine.run import Run

        work = Run(self._state)

        async def reach() -> Status:
            with showing_progress() as progress:
                async with self._state.session.telling(progress):
                    return await work.reach(survey, self._milestones, self._flags["review"])

        return until_stopped(reach()), work.error, work.review_after


def _vet(state: Snapshot) -> None:
    """Meet the mistakes that can be met before a call is paid for."""
    state.session.library.vet_messages()
    prepare.warn_of_shadows(state.session, state.workflow)
    for doubt in doubts(state):
        state.session.warn(doubt)
    validate_workflow(state.workflow, state.settings.options, state.files)


def _flags_to_add(state: Snapshot, failed: bool, review: bool, ended_early: bool) -> str:
    if failed or review:
        return " --draft" * (state.draft and ended_early) + " --review" * review
    if state.settings.model == "tiny" and state.draft and not has_claude_credentials():
        return " --model local\n  tiny writes nonsense. With ANTHROPIC_API_KEY set, leave out --model to use Claude."
    return ""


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
    state = prepare.prepare(
        session, workspace, workflow, Settings(name, flags["model"], flags["budget"], options), intake
    )
    state.draft = flags["draft"]
    return Errand(shared, state, milestones, flags).run(intake)


def _brief(words: list[str], file: str | None, session: Session) -> str | None:
    if len(words) + (file is not None) > 1:
        raise BadInput("Give one brief: either one text, in quotes, or --brief FILE.")
    if file is not None:
        return text_of(file, read_bytes(Path(file), file), session.warn)
    if words and _looks_like_a_file(words[0]):
        raise BadInput(f"'{words[0]}' looks like a file's name. To use its text, write: --brief {words[0]}")
    return unix_newlines(storable(words[0].strip())) if words else None


def _looks_like_a_file(word: str) -> bool:
    is_short = len(word.encode(errors="replace")) < 200
    has_ending = len(word.split()) == 1 and word.lower().endswith(BRIEF_ENDINGS)
    return has_ending or (is_short and Path(word).is_file())
