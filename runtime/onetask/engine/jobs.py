"""The jobs that move a step or a gate on. `status.py` describes each in full, and the run does it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from onetask.project.content import Content
from onetask.store.comments import Comment
from onetask.store.lines import Answer, Feedback, Turn
from onetask.store.verdicts import Verdict


@dataclass(frozen=True)
class WriteJob:
    """One turn of a step's writer."""

    turn: Turn  # What the record will say of it. Its `files` are those that exist now.
    journal: str
    current: list[Content]  # The files that the writer is shown to revise. There are none if it starts afresh.
    keep: set[str]  # The files that it may not touch.
    approved: set[str]
    notes: list[tuple[str, Comment]]  # People's new comments, each with the path that it is on.
    guidance: list[tuple[str, Comment]]  # Their earlier comments, which still apply.
    feedback: list[Feedback]
    problems: list[str]  # Failed checks, and what was wrong with its last reply.
    changed: list[str]  # The inputs that have changed since its last turn.
    missed_reply: str | None  # Where history keeps the reply that could not be used.
    found: dict[str, str]  # The digests of its files before the turn began, even if it is now being resumed.
    before: dict[str, str]  # The digests of its inputs at its last turn.
    is_afresh: bool = False
    draft: bool = False
    adopts: bool = False  # It only adds the frontmatter to a person's text.


@dataclass(frozen=True)
class CheckJob:
    """Running a step's checks."""

    of: str  # The digest of the files and of the checks.
    contents: list[Content]
    found_with: dict[str, str] | None = None  # The step's inputs, if no writer made these files.


@dataclass(frozen=True)
class RetireJob:
    """Putting away the files of items that have left their list."""

    keys: list[str]


@dataclass(frozen=True)
class JudgeJob:
    """Getting one verdict."""

    blank: Verdict  # It says what is judged, and has no scores yet.
    journal: str
    last: Verdict | None  # The failing verdict whose findings the judge is shown.
    comments: list[Comment]
    before: Verdict | None = None  # The scored iteration that the writer went on from.
    same: Verdict | None = None  # A verdict that holds for these files, and is taken again with no call.
    moment: str = ""  # A digest that changes with any writer's turn, and with any person's comment.
    draft: bool = False
    since: Verdict | None = None  # A full verdict that passed. If little has changed since, the judge builds on it.
    nearest_to: Collection[str] = ()  # The files that no earlier gate judges, which the judge is always shown whole.
    rewritable: Collection[str] = ()  # At a strict gate, the files that it may send back.
    was_sent: bool = False  # The writers of those have been given all the findings of its last verdict.
    solutions: dict[str, list[Answer]] = field(default_factory=dict)  # The blind answers that are on record.


@dataclass(frozen=True)
class TriageJob:
    """Asking whether changes to other files affect a unit."""

    before: dict[str, str]  # The digests of what it was last really made from, or judged on.
    changes: dict[str, str]  # As `changes_between` gives them.


@dataclass(frozen=True)
class SendBackJob:
    """Passing a verdict's findings to the writers, by their keys."""

    verdict: Verdict
    feedback: dict[str, list[Feedback]]


@dataclass(frozen=True)
class GoBackJob:
    """Restoring the repository to its best iteration."""

    to: Verdict | None  # None if that verdict has since been deleted.
    after: Verdict
    ignored: list[str] | None  # What git ignored when this began, if it is being resumed.


StepJob = WriteJob | CheckJob | RetireJob
GateJob = JudgeJob | SendBackJob | GoBackJob
