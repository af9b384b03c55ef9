"""The state machine: every transition of a step or a gate. There is no I/O here.

A workflow expands into units, one for each step or gate and each item that it runs over. No unit has a stored state.
Each time, `status.py` reads the workspace and gathers a few facts about every unit. A table below turns those facts
into a move: the first row that applies decides. The run does the moves that are jobs, which changes the files, and
then asks again. That is why a crash, or a person's edit in mid-run, needs no transition of its own.

A step's usual path is

    WRITE -> CHECK -> DONE
      ^        |
      +--------+   its checks fail. When its attempts are used up, it goes to PAUSE.

and that of a gate, once the steps that write its files are done, is

    JUDGE -> PASSED
     ^  |
     |  +--> SEND_BACK   its verdict fails. When its rounds are used up, it goes to PAUSE or FAIL.
     |           |
     +-----------+   those steps WRITE and CHECK again.

Once every gate of a milestone has passed, each strict one sends back its minor findings, for one last pass. Later work
waits for those edits, but not for the gates to check them.

If the workflow has a triage, work that is out of date only because other files have changed goes to TRIAGE first. It is
then either carried forward, and counts as done or passed for exactly those changes, or it is written or judged again.

Four things hold throughout:

- A file that a person wrote or approved is protected. Only their comment or their `--redo` has it rewritten.
- A verdict holds only for the files, the prompt and the model that it was given on. Its outcome is computed from its
  scores, so a new threshold costs nothing.
- A unit is closed when what depends on it may go ahead. Until then, those units wait (see `Dependencies`).
- Every loop has an end: a step's attempts, a gate's rounds, and a limit on gates that keep reopening one another.

A gate that iterates treats its verdicts as one series of scored tries. Each turn of the writer uses up a round, even
if it changes nothing. The gate may stop early on a plateau, and go back to the best iteration (see `GateHistory`).
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.project.paths import globs_overlap, is_within
from onetask.store.lines import Feedback
from onetask.store.verdicts import Rubric, Verdict
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Gate

if TYPE_CHECKING:
    from onetask.engine.status import Row

LOOP_LIMIT = 4  # With no comment from a person, a gate may send files back this many times its `rounds`.
MAX_VERDICTS_PER_TURN = 3  # In one run, a gate that iterates judges files that change by themselves this often.

WriterOf = Callable[[str], Unit | None]


class Move(Enum):
    """What happens to a unit next. The first six are jobs, and in the others it is at rest."""

    WRITE = "write"
    CHECK = "check"
    JUDGE = "judge"
    SEND_BACK = "send back"
    GO_BACK = "go back to the best"
    TRIAGE = "triage"
    DONE = "done"
    PASSED = "passed"
    APPROVED = "approved"
    OPEN = "open"  # It falls short, but this run only reports that and goes on.
    PAUSE = "paused"
    FAIL = "failed"


class Rule(Enum):
    """The name of a transition. The tables below say when each applies."""

    # For any unit
    BROKEN = auto()
    LIST = auto()
    LEFT_OUT = auto()
    REPORTED = auto()
    USED_UP = auto()
    UNTRIAGED = auto()
    # For a step
    OUTDATED_SOURCE = auto()
    INTERRUPTED = auto()
    RETRY = auto()
    NO_REPLY = auto()
    REDO = auto()
    ADOPT = auto()
    COMMENTED = auto()
    NEW = auto()
    FEEDBACK = auto()
    STALE = auto()
    UNCHECKED = auto()
    CLEAN = auto()
    PROTECTED = auto()
    FIX = auto()
    # For a gate
    UNCLEAN = auto()
    APPROVED = auto()
    REJECTED = auto()
    RETURNING = auto()
    UNSTABLE = auto()
    BLOCKED = auto()
    UNJUDGED = auto()
    ANSWERED = auto()
    JUDGE_ERROR = auto()
    MEND_OTHERS = auto()
    UPSTREAM = auto()
    ESCALATED = auto()
    LAST_PASS = auto()
    SIGN_OFF = auto()
    PASSED = auto()
    REPEATED = auto()
    UNCHANGED = auto()
    BEST = auto()
    PLATEAU_FAILS = auto()
    PLATEAU_PAUSES = auto()
    FAILED = auto()
    LOOPING = auto()
    UNTOUCHABLE = auto()
    REVISE = auto()


class Best(Enum):
    """Where a gate's best iteration is, compared with the files that are checked out."""

    HERE = "here"
    ELSEWHERE = "elsewhere"
    PASSING = "passing"  # It is elsewhere, and passes, as after a change to the threshold.
    RETURNING = "returning"  # Going back to it was interrupted.


@dataclass(frozen=True)
class StepFacts:
    """All that decides a step's move. The defaults are those of a step that is done."""

    draft: bool = False
    interrupted: bool = False  # Its writer was stopped after it had begun to change files.
    missed: bool = False  # Its last reply could not be used, and what was asked for is still wanted.
    attempts_left: bool = True
    redo: bool = False  # A person has asked for it to be made afresh.
    bare: bool = False  # Its file is a person's text, to which it can add the frontmatter.
    commented: bool = False  # A person's comment or rejection has not reached the writer yet.
    missing: bool = False  # One of its files does not exist.
    feedback: bool = False  # A gate has sent findings back.
    stale: bool = False  # Something that it was made from has changed.
    untriaged: bool = False  # A triage may yet find that those changes do not affect it.
    protected: bool = False  # Each of its files is a person's, or approved.
    fails_on_protected: bool = False  # A check fails on such a file.
    checked: bool = True
    clean: bool = True  # It passes its checks.
    waived: bool = False
    valid_ids: bool = True  # The ids in its lists can name files.
    outdated_source: bool = False  # It is made, directly or not, from a protected file that is out of date.

    @property
    def rewritable(self) -> bool:
        return not (self.protected or self.missed)

    def would_write(self) -> bool:
        return decide_step(replace(self, outdated_source=False)).move is Move.WRITE

    def without_writing(self) -> StepFacts:
        """Return these facts without any that would call the writer, for a step that may only be checked."""
        causes = ("interrupted", "missed", "attempts_left", "redo", "commented", "missing", "feedback", "stale")
        return replace(self, untriaged=False, bare=False, **dict.fromkeys(causes, False))


@dataclass(frozen=True)
class GateFacts:
    """All that decides a gate's move. The last four are set only for a gate that iterates."""

    draft: bool = False
    human: str = "on-fail"
    clean: bool = True  # Its files pass their checks. Only a draft reaches a gate without that.
    approved: bool = False  # A person approved the judged files exactly as they are.
    rejected: bool = False  # A person rejected them exactly as they are.
    outcome: str | None = None  # That of the verdict that holds, if one does.
    untriaged: bool = False  # No verdict holds, but a triage may yet carry the last one forward.
    blocked: bool = False  # Its last verdict would pause on a file that is unchanged, and only the others were mended.
    answered: bool = False  # A person has commented on the gate, or dismissed a finding, since its last verdict.
    upstream: bool = False  # A finding that fails it is on a file that the gate only reads.
    untouchable: bool = False  # A file that would go back may not be rewritten.
    mendable: bool = False  # Another file has a critical or major finding, and may be rewritten.
    last_pass: bool = False  # It is strict, all of its milestone has passed, and it has minor findings to send back.
    sent: bool = False  # This verdict has gone back already.
    rounds_left: bool = True
    looping: bool = False  # It has reached `LOOP_LIMIT`.
    repeats: bool = False  # A turn of the writer has left files that the gate has judged before.
    unstable: bool = False  # It has reached `MAX_VERDICTS_PER_TURN`.
    plateau: bool = False
    best: Best = Best.HERE

    @property
    def stops(self) -> bool:
        return self.plateau or self.looping or not self.rounds_left

    @property
    def can_mend_others(self) -> bool:
        return self.mendable and not (self.sent or self.repeats or self.stops or self.draft)


Facts = TypeVar("Facts")


@dataclass(frozen=True)
class Transition(Generic[Facts]):
    """One row of a table: if `when` is true of a unit's facts, it makes that move, and a person is given the reason."""

    rule: Rule
    move: Move
    when: Callable[[Facts], bool]
    reason: str
    provided: str = ""  # What `when` asks beyond the reason, for the table in the docs.


# Each row has its rule, move and condition on one line, and its words on the next.
# fmt: off
STEP_TRANSITIONS: Sequence[Transition[StepFacts]] = (
    Transition(Rule.OUTDATED_SOURCE, Move.PAUSE, lambda f: f.outdated_source and f.would_write(),
        "it is made from a person's or approved file that is out of date", "a row below would write it"),
    Transition(Rule.INTERRUPTED, Move.WRITE, lambda f: f.interrupted and not f.protected,
        "its writer was interrupted", "the file is not a person's or approved"),
    Transition(Rule.RETRY, Move.WRITE, lambda f: f.missed and f.attempts_left,
        "its last reply could not be used", "attempts are left"),
    Transition(Rule.NO_REPLY, Move.PAUSE, lambda f: f.missed and not f.waived,
        "no reply could be used"),
    Transition(Rule.REDO, Move.WRITE, lambda f: f.redo and f.rewritable,
        "--redo asks for it afresh", "no person has edited or approved the file since"),
    Transition(Rule.ADOPT, Move.WRITE, lambda f: f.bare and not (f.missed or f.waived),
        "a person's own text lacks its frontmatter", "the step has `adopt`, so only that is added"),
    Transition(Rule.COMMENTED, Move.WRITE, lambda f: f.commented and not f.missed,
        "a person commented on it"),
    Transition(Rule.NEW, Move.WRITE, lambda f: f.missing,
        "it is not written yet"),
    Transition(Rule.FEEDBACK, Move.WRITE, lambda f: f.feedback and f.rewritable and not f.draft,
        "a gate sent it back", "this is no draft, and the file is not a person's or approved"),
    Transition(Rule.UNTRIAGED, Move.TRIAGE, lambda f: f.stale and f.untriaged and not f.missed,
        "files that it was made from changed", "the workflow has a triage, which has not seen those changes"),
    Transition(Rule.STALE, Move.WRITE, lambda f: f.stale and f.rewritable,
        "what it was made from changed", "the file is not a person's or approved"),
    Transition(Rule.UNCHECKED, Move.CHECK, lambda f: not f.checked,
        "it is not checked as it stands"),
    Transition(Rule.CLEAN, Move.DONE, lambda f: f.valid_ids and (f.clean or f.waived),
        "it passes its checks, or they are waived"),
    Transition(Rule.REPORTED, Move.OPEN, lambda f: f.valid_ids and f.draft,
        "it fails its checks, and this is a draft"),
    Transition(Rule.PROTECTED, Move.PAUSE, lambda f: f.protected or f.fails_on_protected,
        "it fails its checks, and is a person's or approved"),
    Transition(Rule.FIX, Move.WRITE, lambda f: f.attempts_left,
        "it fails its checks", "attempts are left"),
    Transition(Rule.USED_UP, Move.PAUSE, lambda f: True,
        "it still fails its checks, with no attempts left"),
)

GATE_TRANSITIONS: Sequence[Transition[GateFacts]] = (
    Transition(Rule.UNCLEAN, Move.OPEN, lambda f: not f.clean and (f.approved or bool(f.outcome)),
        "its files fail their checks", "a draft has judged them"),
    Transition(Rule.APPROVED, Move.APPROVED, lambda f: f.approved,
        "a person approved these files"),
    Transition(Rule.REJECTED, Move.PAUSE, lambda f: f.rejected,
        "a person rejected these files, and they have not changed"),
    Transition(Rule.RETURNING, Move.GO_BACK, lambda f: f.best is Best.RETURNING,
        "going back to its best iteration was interrupted"),
    Transition(Rule.UNSTABLE, Move.PAUSE, lambda f: f.unstable and f.outcome is None,
        "something keeps changing its files while they are judged", "the gate iterates"),
    Transition(Rule.BLOCKED, Move.PAUSE, lambda f: f.blocked and f.outcome is None and not f.draft,
        "the other files are mended, but the one that it cannot send back is unchanged"),
    Transition(Rule.UNTRIAGED, Move.TRIAGE, lambda f: f.untriaged and f.outcome is None,
        "files changed since it passed", "the workflow has a triage, and an earlier gate judges those that it judges"),
    Transition(Rule.UNJUDGED, Move.JUDGE, lambda f: f.outcome is None,
        "these files are not judged yet"),
    Transition(Rule.ANSWERED, Move.JUDGE, lambda f: f.answered and f.outcome != "pass",
        "a person commented on the gate, or dismissed a finding", "its verdict did not pass"),
    Transition(Rule.JUDGE_ERROR, Move.PAUSE, lambda f: f.outcome == "error",
        "no reply of the judge's could be used"),
    Transition(Rule.MEND_OTHERS, Move.SEND_BACK, lambda f: (f.upstream or f.untouchable) and f.can_mend_others,
        "the verdict fails on a file that it cannot send back, and on others that it can", "rounds are left"),
    Transition(Rule.UPSTREAM, Move.PAUSE, lambda f: f.upstream,
        "a finding that fails it is on a file that the gate only reads"),
    Transition(Rule.ESCALATED, Move.PAUSE, lambda f: f.outcome == "escalate",
        "the judge asks for a person"),
    Transition(Rule.LAST_PASS, Move.SEND_BACK, lambda f: f.outcome == "pass" and f.last_pass,
        "it passed, with minor findings to mend", "it is strict, its milestone has passed, and this is its first"),
    Transition(Rule.SIGN_OFF, Move.PAUSE, lambda f: f.outcome == "pass" and f.human == "always",
        "it passed, and awaits sign-off", "`human` is `always`"),
    Transition(Rule.PASSED, Move.PASSED, lambda f: f.outcome == "pass",
        "the verdict passes"),
    Transition(Rule.REPEATED, Move.JUDGE, lambda f: f.repeats,
        "these files were judged before",
        "the gate iterates, so the turn counts, and their verdict is taken again with no call"),
    Transition(Rule.UNCHANGED, Move.PAUSE, lambda f: f.sent and not f.untouchable,
        "the revision changed nothing"),
    Transition(Rule.BEST, Move.GO_BACK, lambda f: f.best is Best.PASSING or (f.best is Best.ELSEWHERE and f.stops),
        "another iteration was better", "it judges the repository, and is about to stop or that one now passes"),
    Transition(Rule.PLATEAU_FAILS, Move.FAIL, lambda f: f.plateau and f.human == "never",
        "the score has reached a plateau", "`human` is `never`"),
    Transition(Rule.PLATEAU_PAUSES, Move.PAUSE, lambda f: f.plateau,
        "the verdict fails, and the score has reached a plateau"),
    Transition(Rule.FAILED, Move.FAIL, lambda f: f.stops and f.human == "never",
        "no rounds are left", "`human` is `never`"),
    Transition(Rule.USED_UP, Move.PAUSE, lambda f: not f.rounds_left,
        "the verdict fails, with no rounds left"),
    Transition(Rule.LOOPING, Move.PAUSE, lambda f: f.looping,
        "it has sent files back many times with no word from a person"),
    Transition(Rule.UNTOUCHABLE, Move.PAUSE, lambda f: f.untouchable,
        "the verdict fails on a file that may not be rewritten"),
    Transition(Rule.REPORTED, Move.OPEN, lambda f: f.draft,
        "the verdict fails, and this is a draft"),
    Transition(Rule.REVISE, Move.SEND_BACK, lambda f: True,
        "the verdict fails"),
)
# fmt: on


def decide_step(facts: StepFacts) -> Transition[StepFacts]:
    return next(row for row in STEP_TRANSITIONS if row.when(facts))


def decide_gate(facts: GateFacts, writers_left_out: bool = False) -> Transition[GateFacts]:
    """Return the first transition that applies to a gate.

    If `--only` leaves out a writer of its files, nothing can be revised, so a failing verdict is only reported.
    """
    chosen = next(row for row in GATE_TRANSITIONS if row.when(facts))
    if writers_left_out and chosen.rule is Rule.MEND_OTHERS:
        return decide_gate(replace(facts, mendable=False), writers_left_out)
    if writers_left_out and chosen.rule in (Rule.REVISE, Rule.UNCHANGED, Rule.REPEATED):
        return replace(chosen, rule=Rule.REPORTED, move=Move.OPEN, reason="the verdict fails")
    return chosen


def next_attempt(rule: Rule, used: int) -> int:
    """Return the number of a writer's next attempt. Attempts start afresh unless it is putting right its last one."""
    return used + 1 if rule in (Rule.RETRY, Rule.FIX) else 1


def is_closed(move: Move, has_verdict: bool, draft: bool) -> bool:
    """Return whether what depends on a unit at rest may go ahead. In a draft, no verdict holds anything back."""
    if move in (Move.PAUSE, Move.FAIL):
        return has_verdict and draft
    return move in (Move.DONE, Move.PASSED, Move.APPROVED, Move.OPEN)


def ending(rows: Collection[Row]) -> tuple[Literal["done", "paused", "failed"], int]:
    """Return the state and the exit code with which a run ends, if it has no job left among these rows."""
    causes = [row for row in rows if row.needs_a_person and not row.closed]
    if any(row.is_broken for row in causes):
        return "failed", BadInput.exit_code
    if any(row.move is Move.FAIL for row in causes):
        return "failed", 1
    return ("done", 0) if all(row.closed for row in rows) else ("paused", 3)


class Dependencies:
    """Says what a unit waits for. It is told of each unit that is not closed, in the workflow's order."""

    def __init__(self, writer_of: WriterOf) -> None:
        self._writer_of = writer_of
        self._first_open_milestone: str | None = None
        self._open: set[str] = set()
        self._open_gates: dict[str, list[Unit]] = {}  # By the files that they judge.
        self._open_lists: list[Unit] = []

    def add_open(self, unit: Unit, checks_last_pass: bool = False) -> None:
        """Note a unit that is not closed. A gate that only checks a last pass holds back no later milestone."""
        if not checks_last_pass:
            self._first_open_milestone = self._first_open_milestone or unit.entry.milestone
        self._open.add(unit.key)
        for path in unit.will_judge:
            self._open_gates.setdefault(path, []).append(unit)
        if unit.is_list:
            self._open_lists.append(unit)

    def waits_for(self, unit: Unit) -> list[str]:
        """Return an earlier milestone that is open, or else the open units that write or judge what this one needs."""
        if self._first_open_milestone and self._first_open_milestone != unit.entry.milestone:
            return [self._first_open_milestone]
        keys = []
        for path in sorted(unit.needs):
            if (writer := self._writer_of(path)) and writer.key in self._open:
                keys.append(writer.key)
            keys += [one.key for one in self._open_gates.get(path, ()) if one.entry.milestone == unit.entry.milestone]
        for listing in self._open_lists:  # Its items are not all known, and one may write or judge those files too.
            entry = listing.entry
            pairs = (*product(unit.patterns, entry.write_patterns), *product(unit.needs, entry.judge_patterns))
            if entry is not unit.entry and any(globs_overlap(*pair) for pair in pairs):
                keys.append(listing.key)
        return list(dict.fromkeys(keys))


def verdict_id(verdict: Verdict) -> str:
    """Return what names a verdict in the record. Its number alone could be used again, if its file were deleted."""
    return f"{verdict.name.rpartition('/')[2]}@{digest([verdict.judged, verdict.read, verdict.summary])}"


@dataclass(frozen=True)
class Series:
    """A gate's verdicts since its rounds last started afresh. Scores are compared only within one series."""

    verdicts: Sequence[Verdict]
    rubric: Rubric

    @classmethod
    def ending(cls, verdicts: Sequence[Verdict], rubric: Rubric) -> Series:
        """Return the last series among all of a gate's verdicts."""
        start = max((index for index, verdict in enumerate(verdicts) if verdict.round == 1), default=0)
        return cls(verdicts[start:], rubric)

    @property
    def best(self) -> Verdict | None:
        """A verdict that passes, or else the one that scores highest. Of equals, the latest has had the most fixed."""
        return max((verdict for verdict in reversed(self.verdicts) if verdict.passes), key=self._rank, default=None)

    def among(self, names: Collection[str]) -> Series:
        return Series([verdict for verdict in self.verdicts if verdict.name in names], self.rubric)

    def has_plateau(self, rounds: int) -> bool:
        """Return whether the last so many verdicts did no better than the best before them."""
        totals = [self._total(verdict) for verdict in self.verdicts]
        return 0 < rounds < len(totals) and max(totals[-rounds:]) <= max(totals[:-rounds])

    def _rank(self, verdict: Verdict) -> tuple[bool, float, bool]:
        is_sound = all(finding.severity != "critical" for finding in verdict.findings)
        return verdict.outcome(self.rubric) == "pass", self._total(verdict), is_sound

    def _total(self, verdict: Verdict) -> float:
        return self.rubric.total(verdict.scores) if verdict.passes else -1  # Any score beats an app that did not boot.


@dataclass(frozen=True)
class GateHistory:
    """What has happened at a gate that has given at least one verdict. It counts the rounds."""

    gate: Gate
    rubric: Rubric
    verdicts: Sequence[Verdict]
    sent: Collection[str]  # The ids of the verdicts that it has sent back.
    heard: Collection[str]  # The keys of all that people have said of its files, up to now.

    @property
    def latest(self) -> Verdict:
        return self.verdicts[-1]

    @cached_property
    def series(self) -> Series:
        return Series.ending(self.verdicts, self.rubric)

    def was_sent(self, verdict: Verdict | None) -> bool:
        return verdict is not None and verdict_id(verdict) in self.sent

    def has_a_last_pass_left(self, holding: Verdict) -> bool:
        """Return whether a passing verdict's minor findings may go back.

        They do so once. It takes a person's word and then a strict verdict on the whole to allow that again.
        """
        up_to = self.verdicts[: self.verdicts.index(holding) + 1]
        whole = max((index for index, one in enumerate(up_to) if not one.since), default=0)
        since_a_word = [
            one for one in self.verdicts[:whole] if (one.heard, one.model) == (holding.heard, holding.model)
        ]
        passed = filter(self._passes, [*since_a_word, *self.verdicts[whole:]])
        return up_to[whole].strict and not any(map(self.was_sent, passed))

    def has_comment_since(self, verdict: Verdict) -> bool:
        return not set(self.heard) <= set(verdict.heard)

    def next_round(self, *, judge_changed: bool, judged_in_this_run: bool, is_narrowed: bool) -> int:
        """Return the round of the next verdict. Rounds start afresh after a pass, or a comment from a person.

        `judge_changed` is true if the judge's prompt or references have changed, and `is_narrowed` under `--only`.
        """
        latest, iterates = self.latest, self.gate.iterates
        if self._passes(latest) or self.has_comment_since(latest) or (iterates and judge_changed):
            return 1
        if self.was_sent(latest) or not (iterates or is_narrowed):
            return latest.round + 1
        # No writer has had a turn, so no round is used up. If the gate had stopped, a person has changed its files.
        had_stopped = latest.round >= self.gate.rounds or self.series.has_plateau(self.gate.plateau)
        return 1 if iterates and had_stopped and not judged_in_this_run else latest.round

    def with_rounds(self, facts: GateFacts, holding: Verdict | None, is_owed: bool) -> GateFacts:
        """Add the facts that come from counting rounds.

        `holding` is the verdict that holds for the files. `is_owed` is true if its findings have yet to reach a writer.
        """
        was_revised = self.was_sent(holding) and not (facts.draft and is_owed)  # A draft revises nothing.
        limit = self.gate.rounds * LOOP_LIMIT
        if not self.gate.iterates:
            unheeded = sum(self.was_sent(one) and not self.has_comment_since(one) for one in self.verdicts)
            rounds_left = holding is not None and holding.round < self.gate.rounds
            return replace(facts, sent=was_revised, rounds_left=rounds_left, looping=unheeded >= limit)
        # After going back, the verdict that holds is not the latest, but it is the latest that counts the rounds.
        has_had_a_turn = self.was_sent(self.latest) and (was_revised or not facts.draft)
        return replace(
            facts,
            repeats=has_had_a_turn or self.has_comment_since(self.latest) or holding not in self.series.verdicts,
            rounds_left=self.latest.round < self.gate.rounds,
            looping=self._sent_since_a_person_started() >= limit,
            plateau=self.series.has_plateau(self.gate.plateau),
        )

    def locate(self, best: Verdict | None, holding: Verdict) -> Best:
        """Say where the best iteration is, if the files are those of the verdict `holding`."""
        if best is None or best.judged == holding.judged:
            return Best.HERE
        return Best.PASSING if self._passes(best) else Best.ELSEWHERE

    def _sent_since_a_person_started(self) -> int:
        """Count the verdicts sent back. A series that follows a pass is not a person's: another gate reopened it."""
        count, follows_a_pass = 0, False
        for verdict in self.verdicts:
            if verdict.round == 1 and not follows_a_pass:
                count = 0
            count += self.was_sent(verdict)
            follows_a_pass = self._passes(verdict)
        return count

    def _passes(self, verdict: Verdict) -> bool:
        return verdict.outcome(self.rubric) == "pass"


class Rework:
    """What a verdict asks for: which files go back, and what their writers are told.

    A file goes back if it has a critical or major finding, or `with_minor` any finding. If none has, they all go back,
    with the verdict's summary.
    """

    def __init__(self, gate: Unit, verdict: Verdict, writer_of: WriterOf, with_minor: bool = False) -> None:
        self._gate, self._verdict, self._writer_of = gate, verdict, writer_of
        named = {one.file for one in verdict.findings if with_minor or one.severity != "minor"} & verdict.judged.keys()
        self.names_files = bool(named)
        self._files = [shown for shown in gate.judged if shown.label in (named or verdict.judged)]

    def obstacles(self, protection: Callable[[Unit, Content], str | None]) -> dict[str, str]:
        """Return the files that would go back but may not be rewritten, each with the reason."""
        found = {}
        for shown in self._files:
            if (writer := self._writer_of(shown.label)) is None:
                found[shown.label] = "written by no step"
            elif writer.entry.milestone != self._gate.entry.milestone:
                found[shown.label] = "of an earlier milestone"
            elif shown.label in self._gate.lists:
                found[shown.label] = "the list that the gate runs over"
            elif reason := protection(writer, shown.content):
                found[shown.label] = reason
        return found

    def has_findings_beyond(self, obstacles: Collection[str]) -> bool:
        """Return whether a file that is none of these has findings of its own to mend."""
        return self.names_files and any(shown.label not in obstacles for shown in self._files)

    def feedback(self, account: str = "", but: Collection[str] = ()) -> dict[str, list[Feedback]]:
        """Return the feedback for each writer. An `account` is told in place of the summary, and always."""
        verdict = self._verdict
        summary = account or ("" if self.names_files else verdict.summary)
        general = [] if self.names_files else [one for one in verdict.findings if one.file not in verdict.judged]
        writers = {}
        for path in (shown.label for shown in self._files if shown.label not in but):
            if writer := self._writer_of(path):
                output = next(place for place in writer.writes if is_within(path, place))
                writers[path if self.names_files else output] = writer.key  # A folder gets the summary only once.
        by_writer: dict[str, list[Feedback]] = {}
        for place, key in writers.items():
            findings = [one.as_feedback for one in verdict.findings if is_within(one.file, place) or one in general]
            by_writer.setdefault(key, []).append(Feedback(self._gate.key, verdict.name, place, summary, findings))
        return by_writer
