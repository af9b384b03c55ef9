"""Does the jobs of a gate: getting a verdict from its judges, and sending findings back.

A gate may also keep its files in git, or judge a running app. The engine knows those only by the two interfaces below.
`onetask.apps` implements them, and is not even imported for a workflow that needs neither.
"""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from onetask import tracing
from onetask.agent import Attachment, Result
from onetask.agent.call import FINISHED
from onetask.agent.request import without_secrets
from onetask.agent.subagents import gather_all
from onetask.engine.jobs import GoBackJob, JudgeJob, SendBackJob
from onetask.engine.rules import Rule, verdict_id
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.engine.step import Asker, Question
from onetask.events import Finished, Started
from onetask.library.prompt import PromptBody
from onetask.project.source import Source
from onetask.reports.gates import GateReports
from onetask.sandbox.secrets import Secrets
from onetask.schema import Schema
from onetask.schema.adapt import read_reply
from onetask.store import lines
from onetask.store.comments import Comment
from onetask.store.verdicts import FAILED, FILE_RULE, JUDGE_TRIES, Rubric, Verdict, should_stop_retrying
from onetask.tools.scope import Scope
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Gate

if TYPE_CHECKING:
    from onetask.engine.findings import FindingTracker
    from onetask.engine.solving import Solving

_MAX_FILES_IN_SCHEMA = 30  # More are listed in words, since a large schema may not compile.
_MAX_FOLDERS_NAMED = 50


class Repository(Protocol):
    """The folder that a workflow keeps in git."""

    def validate(self) -> None:
        """Raise BadInput if the repository that it is cloned from does not fit the workspace. It changes nothing."""

    def set_up(self) -> None:
        """Make or clone it, unless it is there."""

    def clone(self, origin: Any, commit: str) -> None:
        """Fill it from that commit of an `apps.git.Origin`, unless it is already begun. An eval starts so."""

    def unlock(self) -> None:
        """Remove the locks that a killed run left."""

    def commit_iteration(self, number: int) -> str:
        """Commit and tag the files that are about to be judged. Returns the commit."""

    async def go_back(self, unit: Unit, job: GoBackJob) -> Finished:
        """Restore the files of a gate's best iteration."""

    def deliver(self, status: Status, to_origin: bool = True) -> None:
        """If the work has ended, commit it, and add it as a branch to the repository that it was cloned from."""


class AppJudging(Protocol):
    """Builds, starts and judges the app of a gate that has one."""

    has_browser: bool  # It is what `require_machine` found.

    def require_machine(self, gates: Sequence[Gate]) -> None:
        """Raise BadInput unless this machine and these gates' models can do what their apps need."""

    def panel(self, unit: Unit, job: JudgeJob) -> Panel:
        """Return the panel that gives the verdict on a gate's app."""


@dataclass(frozen=True)
class Apps:
    """What a run is given for a workflow with a repository or an app."""

    repository: Repository | None = None
    judge: AppJudging | None = None


async def run_job(status: Status, row: Row, apps: Apps) -> Finished:
    """Do the job of a gate's row, and return what to tell the user."""
    snapshot, unit, job = status.snapshot, row.unit, row.job
    if isinstance(job, SendBackJob) and row.rule is Rule.LAST_PASS:
        _begin_last_pass(status, unit.entry.milestone)
        return Finished(unit.key, f"sent its minor findings to {', '.join(job.feedback)}")
    if isinstance(job, SendBackJob):  # The next status gives those writers a turn.
        snapshot.record.append(_sent(unit.key, job))
        return Finished(unit.key, f"sent back to {', '.join(job.feedback)}", good=False)
    if isinstance(job, GoBackJob):
        assert apps.repository
        return await apps.repository.go_back(unit, job)
    assert isinstance(job, JudgeJob)
    return await _judge(status, unit, job, apps)


def _sent(gate: str, job: SendBackJob) -> lines.Sent:
    return lines.Sent(who=gate, verdict=verdict_id(job.verdict), feedback=job.feedback)


def _begin_last_pass(status: Status, milestone: str) -> None:
    """Send back the minor findings of all of a milestone's gates. It is one write, so that no crash can split it."""
    record, rows = status.snapshot.record, status.within([milestone])
    sent = [_sent(row.key, row.job) for row in rows if isinstance(row.job, SendBackJob)]
    record.append(*(line for line in sent if line.verdict not in record.sent[line.who]))
    if memory := status.options.memory:
        memory.last_passes.add(milestone)


async def _judge(status: Status, unit: Unit, job: JudgeJob, apps: Apps) -> Finished:
    """Hold one round: commit the files if they are in git, get a verdict on them, and store it."""
    assert isinstance(unit.entry, Gate)
    snapshot, rubric = status.snapshot, unit.rubric
    snapshot.session.sink(Started(unit.key, f"judging, round {job.blank.round}"))
    with tracing.gate(unit.entry.name, unit.key) as span:
        if unit.entry.is_committed and apps.repository:
            commit = await asyncio.to_thread(apps.repository.commit_iteration, job.blank.iteration)
            job = replace(job, blank=replace(job.blank, commit=commit))
        verdict = _repeated(job.same, job.blank) if job.same else await panel_for(snapshot, unit, job, apps).verdict()
        name = verdict.store(snapshot.comments, snapshot.workspace.gate_name(unit.key), rubric, job.before)
        outcome, score = _record_verdict(snapshot, unit.key, replace(verdict, name=name), rubric)
        if memory := status.options.memory:
            memory.verdicts_given.setdefault(unit.key, Counter())[job.moment] += 1
        GateReports(snapshot, unit.entry).copy_verdicts()
        span.note(round=verdict.round, verdict=outcome, score=score)
        if outcome == "error":
            span.fail("no_verdict")
    if verdict.boot == FAILED:
        return Finished(unit.key, f"it does not boot. {verdict.summary}", good=False)
    return Finished(unit.key, outcome if score is None else f"{outcome}, {score:.3g} of 10", good=outcome == "pass")


def record_missing_verdicts(status: Status) -> None:
    """Add to the record each gate's last verdict, if a run was killed between storing it and recording it."""
    snapshot = status.snapshot
    recorded = snapshot.record.recorded_verdicts()
    for key in snapshot.gate_comments:
        for verdict in snapshot.verdicts(key)[-1:]:
            if verdict.name not in recorded and (rubric := status.rubric_of(key)):
                _record_verdict(snapshot, key, verdict, rubric)


def _record_verdict(snapshot: Snapshot, key: str, verdict: Verdict, rubric: Rubric) -> tuple[str, float | None]:
    outcome, score = verdict.outcome(rubric), rubric.total(verdict.scores) if verdict.passes else None
    version = snapshot.workflow.version
    line = lines.Judged(
        who=key, comment=verdict.name, verdict=outcome, score=score, round=verdict.round, version=version
    )
    snapshot.record.append(line)
    return outcome, score


def _repeated(earlier: Verdict, blank: Verdict) -> Verdict:
    """Return what the judges said in an earlier verdict on the same files, as this round's verdict."""
    of_this_round = ("round", "model", "prompt", "judged", "read", "heard", "name", "iteration", "commit")
    repeats = earlier.repeats or earlier.iteration
    return replace(earlier, **{key: getattr(blank, key) for key in of_this_round}, repeats=repeats)


def panel_for(snapshot: Snapshot, unit: Unit, job: JudgeJob, apps: Apps) -> Panel:
    if job.since:
        from onetask.engine.review import review_of_changes  # on first use: a first verdict is never one

        if review := review_of_changes(snapshot, unit, job):
            return review
    if unit.app is None:
        return Panel(snapshot, unit, job)
    assert apps.judge
    return apps.judge.panel(unit, job)


@dataclass(frozen=True)
class Exhibit:
    """What a judge is shown of the work, and what it is told about that."""

    files: list[Attachment]
    judged: list[str]  # The paths that it is asked to judge.
    changed: list[str]  # Those of them that have changed since the last verdict.
    blamable: list[str]  # The paths that a finding may name.
    note: str = ""


class Panel(Asker):
    """Gives one verdict. The judge is asked once for each of the gate's `passes`, and code adds up the replies.

    Before that, any questions are solved blind. After it, a strict gate's findings are verified and accounted for.
    """

    def __init__(self, snapshot: Snapshot, unit: Unit, job: JudgeJob) -> None:
        assert isinstance(unit.entry, Gate)
        super().__init__(snapshot, unit, job.draft)
        self.gate, self.job = unit.entry, job
        self._shortened: set[str] = set()  # The files that a draft cut down to fit the model.
        self._last_problem = ""
        self._solving: Solving | None = None
        self.tracker: FindingTracker | None = None
        self._more_fields: dict[str, Schema] = {}  # Of the judge's reply.
        if self.gate.is_strict:
            from onetask.engine import findings  # on first use, like the solving: a plain gate needs neither

            self.tracker, self._more_fields["earlier"] = findings.FindingTracker(snapshot, unit, job), findings.EARLIER
        if unit.solves and not job.draft:
            from onetask.engine import solving

            self._solving, self._more_fields["rulings"] = solving.Solving(snapshot, unit, job), solving.RULINGS

    async def verdict(self) -> Verdict:
        """Ask the judges. If no reply can be used, the verdict has no scores, so it is neither a zero nor a pass."""
        gate = self.gate
        if self._solving:
            await self._solving.run()
        replies = await gather_all(map(self._run_pass, range(gate.passes)))
        verdict = await self._added_up(replies)
        if gate.passes_if_close > gate.passes and not self.job.draft and self._is_close(verdict):
            replies += await gather_all(map(self._run_pass, range(gate.passes, gate.passes_if_close)))
            verdict = await self._added_up(replies)
        return verdict

    def _is_close(self, verdict: Verdict) -> bool:
        """Return whether further passes could well change the outcome. They cannot take back a finding."""
        is_decided = not verdict.passes or verdict.blocking or verdict.needs_human
        return not is_decided and self.unit.rubric.is_close(verdict.scores)

    async def _added_up(self, outcomes: Sequence[dict[str, Any] | None]) -> Verdict:
        replies = [outcome for outcome in outcomes if outcome]
        blank = replace(
            self.job.blank,
            dropped=len(outcomes) - len(replies),
            shortened=sorted(self._shortened),
            unseen=self._unseen(),
            is_unsolved=bool(self.unit.solves and not self._solving),
        )
        if not replies:
            return replace(blank, summary=self._last_problem)
        verdict = blank.with_replies(replies, self.unit.rubric)
        if self._solving:
            verdict = self._solving.applied_to(verdict, replies)
        return await self.tracker.completed(verdict, replies) if self.tracker else verdict

    def question(self, number: int = 0, attempt: int = 0, problems: Sequence[str] = ()) -> Question:
        """Return the question for one try of one pass, after a reply with these problems."""
        unit, job, exhibit = self.unit, self.job, self.exhibit()
        request = self.message(
            "judge",
            judged=exhibit.judged,
            has_reads=bool(unit.reads),
            findings=[asdict(finding) for finding in job.last.findings] if job.last and not self.tracker else [],
            changed=exhibit.changed,
            comments=[{"author": one.author, "about": self._subject_of(one), "text": one.text} for one in job.comments],
        )
        further = [one.note() for one in (self.tracker, self._solving) if one]
        notes = [exhibit.note, request, *further, self.message("judge_again", problems=list(problems))]
        varying = [FILE_RULE] if unit.is_item or len(exhibit.blamable) > _MAX_FILES_IN_SCHEMA else []
        task = self.task([*exhibit.files, *self._pictures(exhibit)], notes, varying)
        task = replace(task, schema=self._reply_schema(exhibit.blamable), is_verdict=True)
        agent = self.gate.agent
        told = Source(agent.file, self.message("criteria", criteria=unit.rubric.as_told))
        criteria = PromptBody(told, is_template=False)
        environment = self.environment(f"{job.journal}-{number}-{attempt}")
        return Question(replace(agent, parts=(*agent.parts, criteria)), task, environment)

    def exhibit(self) -> Exhibit:
        unit, last, now = self.unit, self.job.last, self.job.blank.judged
        skipped = self.snapshot.files.skipped_folders(unit.folders) if unit.folders else []
        named = skipped[:_MAX_FOLDERS_NAMED]
        return Exhibit(
            files=[shown.attached(essential=True) for shown in unit.judged],
            judged=list(now),
            changed=[path for path in now if last and last.judged.get(path) != now[path]],
            blamable=list(dict.fromkeys(shown.content.path for shown in (*unit.judged, *unit.reads))),
            note=self.message("judge_left_out", folders=named, count=len(skipped)) if skipped else "",
        )

    def _reply_schema(self, files: Sequence[str] | None = None) -> Schema:
        return self.unit.rubric.reply_schema(files, self.gate.is_strict, **self._more_fields)

    def _pictures(self, exhibit: Exhibit) -> list[Attachment]:
        """Return the figures of the files that the judge is asked about, if it is to see them."""
        if not self.gate.get("pictures") or self.snapshot.model_of(self.gate).is_blind:
            return []
        from onetask.engine.pictures import drawn_figures  # on first use: it brings the typesetter

        return drawn_figures(self.snapshot, [one.content for one in self.unit.judged if one.label in exhibit.judged])

    async def _run_pass(self, number: int) -> dict[str, Any] | None:
        """Return one judge's reply, or None if it gives none that can be used."""
        problems: tuple[str, ...] = ()
        results: list[Result] = []
        for attempt in range(JUDGE_TRIES):
            results.append(result := await self.ask(self.question(number, attempt, problems)))
            self._shortened.update(result.shortened)
            # A finding that names its file loosely does not spoil a reply.
            reply = result.data or read_reply(result.text, self._reply_schema(), True, " ".join(problems))[0]
            unsettled = self._solving.problems_with(reply) if reply and self._solving else ()
            if reply and result.stop_reason in FINISHED and not unsettled:
                return dict(reply)
            problems = (*result.problems, *unsettled)
            self._last_problem = " ".join(problems)
            if should_stop_retrying(results):
                break
        return None

    def _unseen(self) -> list[str]:
        """Return the judged files that are withheld as secrets, or that are neither text nor a picture."""
        session, files = self.snapshot.session, self.exhibit().files
        secrets = None if session.consent.allow_secrets else Secrets(self.snapshot.workspace.project)
        shown = without_secrets(files, Scope(self.snapshot.files.root, secrets=secrets), session.kit)
        return [file.name for file, sent in zip(files, shown, strict=True) if file.unreadable or sent != file]

    def _subject_of(self, comment: Comment) -> str:
        """Return the files that a person's comment is about, or nothing if it is about the whole."""
        if self.unit.app:
            return ""
        path = comment.name.removeprefix(f"comments/{self.snapshot.workspace.file_name('')}").rpartition("/")[0]
        return ", ".join(comment.files) or (path if path in self.job.blank.judged else "")
