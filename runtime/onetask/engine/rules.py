"""The state machine: every transition of a step or a gate. There is no I/O here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Generic, TypeVar

from onetask.store.verdicts import Rubric, Verdict

JUDGE_TRIES = 4  # a pass whose reply is unusable is tried three times more, and then dropped
# Rounds start afresh at each pass, so gates that keep reopening one another need an end of their own:
# this many times a gate's rounds, with no word from a person.
ROUNDS_WITHOUT_A_WORD = 4


class Move(Enum):
    WRITE = "write"
    CHECK = "check"
    JUDGE = "judge"
    SEND_BACK = "send back"
    GO_BACK = "go back to the best"
    DONE = "done"
    PASSED = "passed"
    APPROVED = "approved"
    OPEN = "open"  # a draft reports it, and goes on
    PAUSE = "paused"
    FAIL = "failed"


@dataclass(frozen=True)
class StepFacts:
    draft: bool = False
    unfinished: bool = False  # its writer was stopped after it had begun to change files
    missed: bool = False  # its last reply could not be used, and what it was asked for is still wanted
    attempts_left: bool = True
    redo: bool = False  # a person has asked for it to be made afresh
    word: bool = False  # a person's comment or rejection has not reached the writer yet
    missing: bool = False
    feedback: bool = False  # a gate has sent findings back
    stale: bool = False
    protected: bool = False  # each of its files is a person's, or approved
    beyond_its_writer: bool = False  # a check fails on such a file
    checked: bool = True
    clean: bool = True
    waived: bool = False
    usable: bool = True  # the ids in its lists can name files
    outdated_source: bool = False  # it is made, directly or not, from a person's or approved file that is out of date

    def as_it_stands(self) -> StepFacts:
        """With nothing that would call its writer."""
        causes = ("unfinished", "missed", "attempts_left", "redo", "word", "missing", "feedback", "stale")
        return replace(self, **dict.fromkeys(causes, False))

    @property
    def rewritable(self) -> bool:
        return not (self.protected or self.missed)


@dataclass(frozen=True)
class GateFacts:
    draft: bool = False
    human: str = "on-fail"
    clean: bool = True  # its files pass their checks; only a draft reaches a gate without that
    approved: bool = False  # for the judged files exactly as they are
    rejected: bool = False  # likewise
    outcome: str | None = None  # of the verdict that holds for the files, the prompt and the model
    answered: bool = False  # a person has commented on the gate since its last verdict
    upstream: bool = False  # a critical finding is on a file that the gate only reads
    sent: bool = False  # this verdict has gone back already
    rounds_left: bool = True
    looping: bool = False
    untouchable: bool = False  # a file that would go back may not be rewritten
    repeats: bool = False  # the gate iterates, and a turn has left files that it has judged before
    restless: bool = False  # it iterates, and this run has judged it again and again with no turn between
    levelled: bool = False  # by its `plateau`
    # Or `elsewhere` or `passing`, if another iteration was better, or `coming`, if going back to it was cut short.
    best: str = "here"


Facts = TypeVar("Facts")


@dataclass(frozen=True)
class Rule(Generic[Facts]):
    name: str
    when: Callable[[Facts], bool]
    move: Move
    reason: str
    provided: str = ""  # for the manual: what `when` asks that the reason does not say


STEP_TRANSITIONS: Sequence[Rule[StepFacts]] = (
    Rule(
        "outdated",
        lambda f: f.outdated_source and route(STEP_TRANSITIONS, replace(f, outdated_source=False)).move is Move.WRITE,
        Move.PAUSE,
        "it is made from a person's or approved file that is out of date",
        "a row below would write it",
    ),
    Rule(
        "resume",
        lambda f: f.unfinished and not f.protected,
        Move.WRITE,
        "its writer was interrupted",
        "the file is not a person's or approved",
    ),
    Rule(
        "again",
        lambda f: f.missed and f.attempts_left,
        Move.WRITE,
        "its last reply could not be used",
        "attempts are left",
    ),
    Rule("no-reply", lambda f: f.missed and not f.waived, Move.PAUSE, "no reply could be used"),
    Rule(
        "redo",
        lambda f: f.redo and f.rewritable,
        Move.WRITE,
        "--redo asks for it afresh",
        "no person has edited or approved the file since",
    ),
    Rule("word", lambda f: f.word and not f.missed, Move.WRITE, "a person commented on it"),
    Rule("new", lambda f: f.missing, Move.WRITE, "it is not written yet"),
    Rule(
        "feedback",
        lambda f: f.feedback and f.rewritable and not f.draft,
        Move.WRITE,
        "a gate sent it back",
        "this is no draft, and the file is not a person's or approved",
    ),
    Rule(
        "stale",
        lambda f: f.stale and f.rewritable,
        Move.WRITE,
        "what it was made from changed",
        "the file is not a person's or approved",
    ),
    Rule("unchecked", lambda f: not f.checked, Move.CHECK, "it is not checked as it stands"),
    Rule("clean", lambda f: f.usable and (f.clean or f.waived), Move.DONE, "it passes its checks, or they are waived"),
    Rule("reported", lambda f: f.usable and f.draft, Move.OPEN, "it fails its checks, and this is a draft"),
    Rule(
        "protected",
        lambda f: f.protected or f.beyond_its_writer,
        Move.PAUSE,
        "it fails its checks, and is a person's or approved",
    ),
    Rule("mend", lambda f: f.attempts_left, Move.WRITE, "it fails its checks", "attempts are left"),
    Rule("spent", lambda f: True, Move.PAUSE, "it still fails its checks, with no attempts left"),
)

GATE_TRANSITIONS: Sequence[Rule[GateFacts]] = (
    Rule(
        "unclean",
        lambda f: not f.clean and (f.approved or bool(f.outcome)),
        Move.OPEN,
        "its files fail their checks",
        "a draft has judged them",
    ),
    Rule("approved", lambda f: f.approved, Move.APPROVED, "a person approved these files"),
    Rule("rejected", lambda f: f.rejected, Move.PAUSE, "a person rejected these files, and they have not changed"),
    Rule("returning", lambda f: f.best == "coming", Move.GO_BACK, "going back to its best iteration was interrupted"),
    Rule(
        "restless",
        lambda f: f.restless and f.outcome is None,
        Move.PAUSE,
        "something keeps changing its files while they are judged",
        "the gate iterates",
    ),
    Rule("unjudged", lambda f: f.outcome is None, Move.JUDGE, "these files are not judged yet"),
    Rule(
        "answered",
        lambda f: f.answered and f.outcome != "pass",
        Move.JUDGE,
        "a person commented on the gate",
        "its verdict did not pass",
    ),
    Rule("error", lambda f: f.outcome == "error", Move.PAUSE, "no reply of the judge's could be used"),
    Rule("upstream", lambda f: f.upstream, Move.PAUSE, "a critical finding is on a file that the gate only reads"),
    Rule("escalated", lambda f: f.outcome == "escalate", Move.PAUSE, "the judge asks for a person"),
    Rule(
        "sign-off",
        lambda f: f.outcome == "pass" and f.human == "always",
        Move.PAUSE,
        "it passed, and awaits sign-off",
        "`human` is `always`",
    ),
    Rule("passed", lambda f: f.outcome == "pass", Move.PASSED, "the verdict passes"),
    Rule(
        "repeated",
        lambda f: f.repeats,
        Move.JUDGE,
        "these files were judged before",
        "the gate iterates, so the turn counts, and their verdict is taken again with no call",
    ),
    Rule("unchanged", lambda f: f.sent, Move.PAUSE, "the revision changed nothing"),
    Rule(
        "best",
        lambda f: f.best == "passing" or (f.best == "elsewhere" and (f.levelled or f.looping or not f.rounds_left)),
        Move.GO_BACK,
        "another iteration was better",
        "it judges the repository, and is about to stop or that one now passes",
    ),
    Rule(
        "plateau",
        lambda f: f.levelled and f.human == "never",
        Move.FAIL,
        "the score has reached a plateau",
        "`human` is `never`",
    ),
    Rule("levelled", lambda f: f.levelled, Move.PAUSE, "the verdict fails, and the score has reached a plateau"),
    Rule(
        "failed",
        lambda f: f.human == "never" and (f.looping or not f.rounds_left),
        Move.FAIL,
        "no rounds are left",
        "`human` is `never`",
    ),
    Rule("spent", lambda f: not f.rounds_left, Move.PAUSE, "the verdict fails, with no rounds left"),
    Rule("looping", lambda f: f.looping, Move.PAUSE, "it has sent files back many times with no word from a person"),
    Rule("untouchable", lambda f: f.untouchable, Move.PAUSE, "the verdict fails on a file that may not be rewritten"),
    Rule("reported", lambda f: f.draft, Move.OPEN, "the verdict fails, and this is a draft"),
    Rule("revise", lambda f: True, Move.SEND_BACK, "the verdict fails"),
)


def route(table: Sequence[Rule[Facts]], facts: Facts) -> Rule[Facts]:
    return next(rule for rule in table if rule.when(facts))


def is_closed(move: Move, is_gate: bool, draft: bool) -> bool:
    """Whether what depends on it may go ahead. In a draft, no verdict holds anything back."""
    if move in (Move.PAUSE, Move.FAIL):
        return is_gate and draft
    return move in (Move.DONE, Move.PASSED, Move.APPROVED, Move.OPEN)


def next_round(last_round: int | None, last_passed: bool, word_since: bool) -> int:
    """Rounds count the verdicts since the last pass or a person's last word."""
    return 1 if last_round is None or last_passed or word_since else last_round + 1


def sent_back(judged: Sequence[str], findings: Sequence[tuple[str, str]]) -> tuple[list[str], bool]:
    """The files that go back for these (file, severity) findings, and whether that is because none was named."""
    named = [path for path in judged if (path, "critical") in findings or (path, "major") in findings]
    return named or list(judged), not named


_NO_SCORE = -1.0  # so any score improves on an app that did not boot


@dataclass(frozen=True)
class Series:
    verdicts: Sequence[Verdict]
    rubric: Rubric

    @classmethod
    def ending(cls, verdicts: Sequence[Verdict], rubric: Rubric) -> Series:
        start = max((index for index, one in enumerate(verdicts) if one.round == 1), default=0)
        return cls(verdicts[start:], rubric)

    @property
    def best(self) -> Verdict | None:
        """One that passes, and else one that scores highest. Of equals, the latest has had the most mended."""
        return max((one for one in reversed(self.verdicts) if one.passes), key=self._rank, default=None)

    def has_levelled(self, rounds: int) -> bool:
        """Whether the last so many did no better than the best before them."""
        totals = list(map(self._total, self.verdicts))
        return 0 < rounds < len(totals) and max(totals[-rounds:]) <= max(totals[:-rounds])

    def _rank(self, verdict: Verdict) -> tuple[bool, float, bool]:
        is_sound = all(finding.severity != "critical" for finding in verdict.findings)
        return verdict.outcome(self.rubric) == "pass", self._total(verdict), is_sound

    def _total(self, verdict: Verdict) -> float:
        return self.rubric.total(verdict.scores) if verdict.passes else _NO_SCORE
