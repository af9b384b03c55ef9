"""Does the jobs of a gate: getting a verdict from its judges, and sending findings back."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from onetask import tracing
from onetask.agent import Assignment, Attachment, Result
from onetask.agent.call import FINISHED
from onetask.agent.request import without_secrets
from onetask.apps.repository import repository_of
from onetask.engine.rules import JUDGE_TRIES
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob
from onetask.engine.step import ask, assignment
from onetask.events import Finished
from onetask.library.prompt import Prompt, PromptBody
from onetask.project.source import Source
from onetask.reports.gates import GateReports
from onetask.sandbox.secrets import Secrets
from onetask.schema.reply import read_reply
from onetask.store.comments import Comment
from onetask.store.verdicts import FAILED, FILE_RULE, Rubric, Verdict
from onetask.tools.scope import Scope
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Gate

UNSEEN = "app_unseen"  # the stop reason of a judge that never opened the app that it was to use

_MOST_FILES_IN_SCHEMA = 30  # more are listed in words, since a large schema may not compile
_MOST_FOLDERS_NAMED = 50


@dataclass(frozen=True)
class Exhibit:
    """What a judge is shown of the work, and what it is told that the work is."""

    files: list[Attachment]
    judged: list[str]
    changed: list[str]
    at_fault: list[str]  # what a finding may name
    note: str = ""


class Panel:
    def __init__(self, state: Snapshot, unit: Unit, job: JudgeJob) -> None:
        assert isinstance(unit.entry, Gate)
        self.state, self.unit, self.gate, self.job = state, unit, unit.entry, job
        self._say = state.session.library.message
        self._shortened: list[str] = []
        self._last_fault = ""

    async def verdict(self) -> Verdict:
        # A pass that fails must not cancel its fellows, whose calls are already paid for.
        outcomes = await asyncio.gather(*map(self._pass, range(self.gate.passes)), return_exceptions=True)
        for error in (outcome for outcome in outcomes if isinstance(outcome, BaseException)):
            raise error
        replies = [outcome for outcome in outcomes if isinstance(outcome, dict)]
        blank = replace(self.job.blank, dropped=len(outcomes) - len(replies), shortened=sorted(set(self._shortened)))
        blank = replace(blank, unseen=self._unseen())
        return blank.with_replies(replies, self.unit.rubric) if replies else replace(blank, summary=self._last_fault)

    def question(self, number: int = 0, attempt: int = 0, problems: Sequence[str] = ()) -> tuple[Prompt, Assignment]:
        """For that try of that pass, after a reply with these problems."""
        unit, job, exhibit = self.unit, self.job, self._exhibit()
        request = self._say(
            "judge",
            judged=exhibit.judged,
            has_reads=bool(unit.reads),
            findings=[asdict(finding) for finding in job.last.findings] if job.last else [],
            changed=exhibit.changed,
            comments=[{"author": one.author, "about": self._about(one), "text": one.text} for one in job.comments],
        )
        notes = [exhibit.note, request, self._say("judge_again", problems=list(problems))]
        asked = assignment(self.state, unit, f"{job.journal}-{number}-{attempt}", exhibit.files, notes)
        schema = unit.rubric.reply_schema(exhibit.at_fault)
        varying = [FILE_RULE] if asked.has_siblings or len(exhibit.at_fault) > _MOST_FILES_IN_SCHEMA else []
        return self._agent(), replace(
            asked, schema=schema, varying=varying, shortened=self._shortened.extend, is_verdict=True
        )

    def _exhibit(self) -> Exhibit:
        unit, last, now = self.unit, self.job.last, self.job.blank.judged
        skipped = self.state.files.skipped_folders(unit.folders) if unit.folders else []
        return Exhibit(
            [shown.attached(essential=True) for shown in unit.judged],
            list(now),
            [path for path in now if last and last.judged.get(path) != now[path]],
            list(dict.fromkeys(shown.content.path for shown in (*unit.judged, *unit.reads))),
            self._say("judge_left_out", folders=skipped[:_MOST_FOLDERS_NAMED], count=len(skipped)) if skipped else "",
        )

    def _unseen(self) -> list[str]:
        """List the files under review that are withheld as secrets, or that are neither text nor a picture."""
        session, files = self.state.session, self._exhibit().files
        secrets = None if session.consent.allow_secrets else Secrets(self.state.workspace.project)
        shown = without_secrets(files, Scope(self.state.files.root, secrets=secrets), session.kit)
        return [one.name for one, sent in zip(files, shown, strict=True) if one.unreadable or sent != one]

    async def _ask(self, agent: Prompt, asked: Assignment) -> Result:
        return await ask(self.state, self.unit, agent, asked)

    async def _pass(self, number: int) -> dict[str, Any] | None:
        problems: tuple[str, ...] = ()
        results: list[Result] = []
        for attempt in range(JUDGE_TRIES):
            result = await self._ask(*self.question(number, attempt, problems))
            # A finding that names its file loosely does not spoil a reply.
            reply = result.data or read_reply(result.text, self.unit.rubric.reply_schema(), True, " ".join(problems))[0]
            if reply and result.stop_reason in FINISHED:
                return dict(reply)
            problems, self._last_fault = result.problems, " ".join(result.problems)
            if should_stop_retrying(results := [*results, result]):
                break
        return None

    def _about(self, comment: Comment) -> str:
        on_file = comment.name.removeprefix(f"comments/{self.state.workspace.file_name('')}").rpartition("/")[0]
        return (
            "" if self.unit.app else ", ".join(comment.files) or (on_file if on_file in self.job.blank.judged else "")
        )

    def _agent(self) -> Prompt:
        """The gate's prompt with its criteria after it."""
        agent = self.gate.agent
        criteria = PromptBody(
            Source(agent.file, self._say("criteria", criteria=self.unit.rubric.as_told)), is_template=False
        )
        return replace(agent, parts=(*agent.parts, criteria))


def should_stop_retrying(results: Sequence[Result]) -> bool:
    """True if a judge is not worth asking again: it declined, ran out of room, or has twice not opened the app."""
    return results[-1].is_final or sum(result.stop_reason == UNSEEN for result in results) >= 2


def record_verdict(state: Snapshot, key: str, verdict: Verdict, rubric: Rubric) -> Finished:
    outcome, score = verdict.outcome(rubric), rubric.total(verdict.scores) if verdict.passes else None
    state.record.add("judged", who=key, comment=verdict.name, verdict=outcome, score=score, round=verdict.round)
    if verdict.boot == FAILED:
        return Finished(key, f"it does not boot. {verdict.summary}", good=False)
    return Finished(key, outcome + ("" if score is None else f", {score:.3g} of 10"), outcome == "pass")


def panel_for(state: Snapshot, unit: Unit, job: JudgeJob) -> Panel:
    if unit.app is None:
        return Panel(state, unit, job)
    from onetask.apps.judge import AppPanel  # on first use: few gates have an app

    return AppPanel(state, unit, job)


async def run_round(state: Snapshot, unit: Unit, job: JudgeJob) -> Finished:
    with tracing.gate(unit.entry.name, unit.key) as span:
        verdict, finished = await _hold(state, unit, job)
        score = unit.rubric.total(verdict.scores) if verdict.passes else None
        span.note(round=verdict.round, verdict=(outcome := verdict.outcome(unit.rubric)), score=score)
        if outcome == "error":
            span.fail("no_verdict")
    return finished


async def _hold(state: Snapshot, unit: Unit, job: JudgeJob) -> tuple[Verdict, Finished]:
    assert isinstance(unit.entry, Gate)
    if unit.entry.is_committed and (repository := repository_of(state)):
        number = job.blank.iteration
        commit = await asyncio.to_thread(repository.commit, f"Iteration {number}", f"iteration-{number:03}")
        job = replace(job, blank=replace(job.blank, commit=commit))
    verdict = _again(job.same, job.blank) if job.same else await panel_for(state, unit, job).verdict()
    name = verdict.store(state.comments, state.workspace.gate_name(unit.key), unit.rubric, job.before)
    finished = record_verdict(state, unit.key, replace(verdict, name=name), unit.rubric)
    state.given[unit.key][job.moment] += 1
    GateReports(state, unit.entry).copy_verdicts()
    return verdict, finished


def _again(same: Verdict, blank: Verdict) -> Verdict:
    said = ("scores", "passes", "dropped", "spread", "needs_human", "summary", "findings", "shortened", "boot")
    return replace(
        blank, **{key: getattr(same, key) for key in (*said, "unseen")}, repeats=same.repeats or same.iteration
    )
