"""One `agents run`, from its flags to its exit code: the choices, the question, the work and the summary."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from onetask.cli import costs, question, summary
from onetask.cli.consent import as_flags
from onetask.cli.shared import Shared, say
from onetask.errors import BadInput, OnetaskError
from onetask.events import Notice
from onetask.models import has_claude_credentials
from onetask.project.collector import importing
from onetask.words import some
from onetask.workflow import choices, holding, keeping, opening, permissions, report
from onetask.workflow.forecast import forecast
from onetask.workflow.intake import Intake, doubts
from onetask.workflow.rehearsal import rehearse
from onetask.workflow.standing import ending
from onetask.workflow.state import State
from onetask.workflow.survey import Survey

_CODES = {"done": 0, "failed": 1, "refused": 2, "waiting": 3}


class Errand:
    def __init__(self, shared: Shared, state: State, milestones: list[str], flags: Mapping[str, Any]) -> None:
        self._shared, self._state, self._milestones, self._flags = shared, state, milestones, flags
        self._redo: set[str] = set()

    def run(self, intake: Intake) -> int:
        state, flags = self._state, self._flags
        is_vetted = flags["dry_run"] or flags["only"] or flags["redo"] or state.record.settings is None
        keeping.vet(state)
        if is_vetted:  # before a new workspace is made
            _vet(state)
        if flags["only"] or flags["redo"]:
            self._read_names(Survey(state))
        if flags["dry_run"]:
            from onetask.cli import preview

            say_it = preview.say_requests if state.only else preview.say_plan
            say_it(self._shared, state, self._choose(flags["keep"], self._redo), self._milestones)
            return 0
        opening.require_models(state, self._milestones)
        state.session.trust.require(permissions.for_workspace(state, has_work=False))
        with holding.holding(state, intake):
            survey = self._choose(flags["keep"], self._redo)
            rows = survey.within(self._milestones)
            if not is_vetted and any(row.job or row.rule == "broken" for row in rows):
                _vet(state)
            if any(row.job for row in rows):
                costs.warn_of_economy(state.session.project)
                entries = [row.unit.entry for row in rows if not row.closed]
                permissions.require_consent(state, entries, permissions.for_workspace(state, has_work=True))
                opening.require_sandbox(state, entries)
            if flags["keep"] or state.only or not question.can_ask():
                return self._carry_out(survey)
            if agreed := self._ask(survey):
                return self._carry_out(agreed)
            say("Nothing was done. --dry-run lists it all, and --only tries one entry.")
            return _CODES["waiting"]

    def _ask(self, survey: Survey) -> Survey | None:
        """The survey to go on from, unless the answer is no. What cannot be kept is asked about again."""
        state, answer = self._state, "keep"
        while answer == "keep" and (coming := forecast(state, survey, survey.within(self._milestones))).is_much:
            answer = question.ask(coming, can_keep=bool(self._keepable(survey).keys))
            state.refresh()  # the answer may have been long in coming
            survey = self._choose(answer == "keep", set())
        return None if answer == "no" else survey

    def _keepable(self, survey: Survey) -> choices.Keepable:
        only = self._state.only
        rows = [row for row in survey.within(self._milestones) if not only or row.unit.is_among(only)]
        return choices.keepable(self._state, survey, rows, self._redo)

    def _read_names(self, survey: Survey) -> None:
        state = self._state
        self._redo = choices.named(state, survey, "--redo", self._flags["redo"], self._milestones)
        state.only = only = choices.named(state, survey, "--only", self._flags["only"], self._milestones)
        for name in (name for name in sorted(self._redo) if only and not {name, name.partition("/")[0]} & only):
            raise BadInput(f"--redo {name} reaches beyond --only. Give both flags the same name.")

    def _choose(self, keep: bool, redo: set[str]) -> Survey:
        state, survey = self._state, Survey(self._state)
        if state.only:
            choices.require_ready(state, survey)
        if keep:
            (kept := self._keepable(survey)).keep(state)
            state.session.sink(Notice(f"Taking as current: {some(kept.keys) or 'nothing'}"))
        if redo:
            choices.redo(state, survey, redo)
        return Survey(state) if keep or redo else survey

    def _carry_out(self, survey: Survey) -> int:
        shared, state, flags = self._shared, self._state, self._flags
        holding.begin(state, survey, self._flags["review"])
        survey = holding.set_up(state, survey, self._milestones)
        lines_before, calls_before = len(state.record.lines), len(state.record.calls)

        def say_made(is_reported: bool = False) -> None:
            if not is_reported:
                summary.say_made(self._state, survey, self._state.record.lines[lines_before:])
            if not is_reported or calls_before:
                costs.say_cost(self._state, calls_before)

        report.publish(state, survey)
        error = review_after = None
        try:
            if any(row.job for row in survey.within(self._milestones)):
                survey, error, review_after = self._work(survey)
        except KeyboardInterrupt:
            with suppress(OSError):  # its terminal may be gone
                say_made()
            raise
        try:
            keeping.hand_back(state, survey)
        except OnetaskError as failure:  # the work is reported all the same
            error = error or failure
        holding.end(state, error, is_midway=review_after is not None)
        rows = survey.within(self._milestones)
        say_made(summary.say_reports(state, survey, has_worked=len(state.record.lines) > lines_before))
        summary.say_open(shared, state, survey, rows)
        if state.only:
            if len(state.record.calls) == calls_before and all(row.closed for row in rows) and not flags["keep"]:
                say("It needs no call. To have it afresh, name it after --redo as well.")
            tried, state = state.settings, opening.reopen(state.session, state.workspace.name)
            state.draft = flags["draft"]
            if (tried.model, tried.options) != (state.settings.model, state.settings.options):
                say("With --only, a model or an option is tried and not remembered.")
            survey = Survey(state)
            report.publish(state, survey)
        if review_after:
            say(f"Paused after {review_after}, for your review.")
        more = _flags_to_add(state, bool(error), flags["review"], bool(error or review_after))
        more = as_flags(state.session.consent) + more
        summary.say_next(shared, state, survey, flags["milestone"], more)
        if error:
            sys.stdout.flush()
            raise error
        return _CODES[ending(rows)]

    def _work(self, survey: Survey) -> tuple[Survey, Exception | None, str | None]:
        """The last survey, what stopped the run, and the milestone after which it paused for review."""
        with importing():  # a run with nothing to do needs none of this
            from onetask.cli.progress import showing_progress
            from onetask.cli.stopping import until_stopped
            from onetask.workflow.orchestrator import Run

        async def reach() -> Survey:
            with showing_progress() as progress:
                async with self._state.session.telling(progress):
                    return await run.reach(survey, self._milestones, self._flags["review"])

        run = Run(self._state)
        return until_stopped(reach()), run.error, run.review_after


def _vet(state: State) -> None:
    """Meet the mistakes that can be met before a call is paid for."""
    state.session.library.vet_messages()
    opening.warn_of_shadows(state.session, state.workflow)
    for doubt in doubts(state):
        state.session.warn(doubt)
    rehearse(state.workflow, state.settings.options, state.files)


def _flags_to_add(state: State, failed: bool, review: bool, ended_early: bool) -> str:
    if failed or review:
        return " --draft" * (state.draft and ended_early) + " --review" * review
    if state.settings.model == "tiny" and state.draft and not has_claude_credentials():
        return " --model local\n  tiny writes nonsense. With ANTHROPIC_API_KEY set, leave out --model to use Claude."
    return ""
