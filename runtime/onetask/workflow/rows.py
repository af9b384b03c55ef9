"""What a survey finds: a row for each unit, with the job that would move it on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from onetask.errors import Problem
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.record import Feedback, Try
from onetask.review import Comment, Verdict
from onetask.workflow.routing import Move
from onetask.workflow.unit import Unit

MODEL = "the model"  # its name among a step's inputs
_MOST_NAMED = 5


@dataclass(frozen=True)
class Write:
    turn: Try  # what the record will say of it; its files are those that stand now
    journal: str
    current: list[Content]  # shown to the writer to revise; none when it starts afresh
    keep: set[str]  # its files that it may not touch
    approved: set[str]
    notes: list[tuple[str, Comment]]
    guidance: list[tuple[str, Comment]]
    feedback: list[Feedback]
    problems: list[str]
    changed: list[str]
    missed_reply: str | None
    found: dict[str, str]  # its files before it began, which a resumed writer has since changed
    is_afresh: bool = False


@dataclass(frozen=True)
class Lint:
    of: str  # the digest of the files and the rules
    contents: list[Content]
    found_with: dict[str, str] | None = None  # the inputs, if no writer made these files


@dataclass(frozen=True)
class Judge:
    blank: Verdict
    journal: str
    last: Verdict | None
    comments: list[Comment]
    before: Verdict | None = None  # the scored one that its writer went on from
    same: Verdict | None = None  # one that holds for these files, and is taken again
    moment: str = ""  # it differs after any writer's turn, or word of a person's


@dataclass(frozen=True)
class SendBack:
    verdict: Verdict
    feedback: dict[str, list[Feedback]]


@dataclass(frozen=True)
class GoBack:
    to: Verdict | None  # None if that verdict has since been deleted
    after: Verdict


@dataclass(frozen=True)
class Retire:
    keys: list[str]


Job = Write | Lint | Judge | SendBack | GoBack | Retire


@dataclass
class Row:
    unit: Unit
    move: Move
    rule: str
    reason: str
    job: Job | None = None
    problems: list[Problem] = field(default_factory=list)  # failed checks
    kept: list[str] = field(default_factory=list)  # stale files that may not be rewritten
    unsettled: list[str] = field(default_factory=list)  # those of `kept` that no person has edited since the change
    changed: list[str] = field(default_factory=list)  # what made them, the step or the gate stale
    misread: list[str] = field(default_factory=list)  # those of `changed` that only read differently now
    outdated: list[Row] = field(default_factory=list)  # the steps with `unsettled` files that it is made from
    verdict: Verdict | None = None
    blamed: list[str] = field(default_factory=list)  # files to comment on, where the fault lies upstream
    waits_for: list[str] = field(default_factory=list)
    closed: bool = False
    done_before: bool = False  # it has its files, or has had a verdict
    is_waived: bool = False  # a person has let its files stand as they are, whatever its checks find
    is_asked_for: bool = False  # by --redo
    protected: bool = False  # a change upstream would not have it rewritten

    @property
    def key(self) -> str:
        return self.unit.key

    @property
    def needs_a_person(self) -> bool:
        return self.move in (Move.PAUSE, Move.FAIL) and not self.waits_for


def verdict_id(verdict: Verdict) -> str:
    """Its number alone could be taken again, by a new verdict after this one's file is deleted."""
    return f"{verdict.name.rpartition('/')[2]}@{digest([verdict.judged, verdict.read, verdict.summary])}"


def differing(before: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
    """The names whose values changed, came or went."""
    if before == now:
        return []
    return [name for name in {**before, **now} if before.get(name) != now.get(name)]


def misread_documents(unit: Unit, before: Mapping[str, str]) -> list[str]:
    """Returns the documents whose bytes are those that work was made from, but which were misread then."""
    return [one.label for one in unit.reads if before.get(one.label) == one.content.digest != one.digest]


def changed(names: Sequence[str], misread: Sequence[str] = ()) -> str:
    """Says what has changed. A name that is also in `misread` is said to be read differently."""
    edited, reread = [one for one in names if one not in misread], [one for one in names if one in misread]
    said = [f"{_listed(edited)} changed"] if edited or not reread else []
    if reread:
        verbs = "were misread, and are" if reread[1:] else "was misread, and is"
        said.append(f"{_listed(reread)} {verbs} now read differently")
    return "; ".join(said)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return f"{', '.join(names[:_MOST_NAMED])}{more}"
