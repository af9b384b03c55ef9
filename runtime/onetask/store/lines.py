"""The kinds of line that a workspace's record holds, and how they are stored as JSON.

Class names are free to change. Each `tag` and each field name is part of the stored format.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import msgspec

from onetask.errors import Problem
from onetask.models import Usage
from onetask.project.files import now

Digests = dict[str, str]  # The digest of each file or input, by its name.

MODEL = "the model"  # The name of the model among a turn's inputs.


def changed_keys(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    """List the names whose digests changed, came or went."""
    if before == after:
        return []
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def changes_between(before: Digests, after: Digests, names: Iterable[str]) -> Digests:
    """Return the old and the new digest of each of these inputs, so that a triage holds for that very change alone."""
    return {name: f"{before.get(name, '')}>{after.get(name, '')}" for name in names}


@dataclass(frozen=True)
class Feedback:
    """What a verdict tells the writer of one file."""

    gate: str  # The gate's key, with its item.
    verdict: str  # The verdict's file.
    file: str
    summary: str
    findings: list[dict[str, str]]


@dataclass(frozen=True)
class Answer:
    """What a solver that saw no key made of a question, or of one part of it."""

    part: str
    working: str
    answer: str  # It is empty if there is no definite one.
    also_fair: str  # A second answer that could be defended, if there is one.


@dataclass(frozen=True)
class KeptStep:
    """The inputs for which a step's files are taken as still right."""

    inputs: Digests
    files: list[str]


@dataclass(frozen=True)
class KeptVerdict:
    """A verdict, by its id, and the prompt, model and references for which it is taken to hold as well."""

    verdict: str
    prompt: str
    model: str
    read: Digests


class Line(msgspec.Struct, tag_field="kind", frozen=True, kw_only=True, omit_defaults=True):
    """A line of the record. In every kind, `who` is the key of a step or a gate, with its item."""

    at: str = msgspec.field(default_factory=now)  # When it was written, in UTC.
    revision: str = ""  # The id of the revision that it belongs to, if any. It stops counting if that is undone.

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


# What a run is given, and how it ends


class SettingsChanged(Line, tag="settings", frozen=True, kw_only=True):
    """The workspace remembers these settings from now on."""

    id: str  # Names the folder of its journals, so that a new workspace of the same name replays none.
    workflow: str
    model: str | None
    budget: float | None  # In US dollars, for all its runs together.
    options: dict[str, Any]
    was: dict[str, Any] | None = None
    """What each setting that changed was before, with an option as `options.NAME`. If given, only those change."""


class Handed(Line, tag="handed", frozen=True, kw_only=True):
    """What a batch last gave the workspace, so that the next batch gives only what is new."""

    brief: str | None = None  # The brief's digest.
    sources: Digests = {}
    model: str | None = None
    options: dict[str, Any] = {}
    listed: list[str] = []
    """The options and sources that came from the workspace's own row or folder, and not from a flag."""

    def is_same_as(self, other: Self) -> bool:
        """Return whether the two give the same, whenever they were written."""
        return msgspec.structs.replace(self, at=other.at) == other


class ReviewChanged(Line, tag="review", frozen=True, kw_only=True):
    """A run was given `--review` and the one before was not, or the reverse."""

    on: bool


class Redo(Line, tag="redo", frozen=True, kw_only=True):
    """A person asked with `--redo` for steps to be written, or gates to be judged, afresh."""

    id: str  # A later verdict lists it among what it has heard.
    names: list[str]  # What the flag named.
    steps: dict[str, Digests]  # For each step, the files that it may replace.
    gates: list[str]


class Kept(Line, tag="kept", frozen=True, kw_only=True):
    """A person took out-of-date work as still right, by `--keep` or by approving it."""

    steps: dict[str, KeptStep]
    gates: dict[str, KeptVerdict]
    version: int = 1


class Versioned(Line, tag="version", frozen=True, kw_only=True):
    """This work, which is from earlier versions of the workflow, is taken as made under this one."""

    version: int
    steps: dict[str, Digests]  # The digests of each step's prompt, schema and task in this version.
    checks: Digests  # For each step whose files were checked, what `Checked.of` is for them in this version.
    gates: dict[str, Digests]  # For each gate, its judge's digest in this version, by those from before.


class Began(Line, tag="began", frozen=True):
    """A run began whose gates keep reports."""


class Ended(Line, tag="ended", frozen=True, kw_only=True):
    """A run was stopped, or one that had been stopped or asked to redo or keep came to its end."""

    reason: str | None  # The reason of the `Stopped` error, or None if the run came to its end.


class Moved(Line, tag="moved", frozen=True, kw_only=True):
    """The workspace was renamed, or made as a copy of another."""

    old: str
    new: str
    is_copy: bool = False


# The work of steps and gates


class Spent(Line, tag="spent", frozen=True, kw_only=True):
    """A call to a model was paid for."""

    who: str
    call: str  # The call's id, by which it is counted only once.
    model: str
    usage: Usage
    under: list[str] = []  # The subagents from `who` down to the one that called, each as `name#id`.


class Claimed(Line, tag="claimed", frozen=True, kw_only=True):
    """An agent or a check is saving this content, so that after a crash it is not taken for a person's edit."""

    who: str
    attempt: int = 0  # The writer's attempt, and `journal` is its journal: with these, an interrupted turn is resumed.
    journal: str = ""
    by_check: bool = False  # True if a check's command changed the file, and not the writer.
    in_background: bool = False  # True if only a background command was running, so a person may have saved it.
    path: str
    digest: str


class Turn(Line, frozen=True, kw_only=True):
    """One turn of a step's writer. It is stored when it ends, as one of the next three kinds."""

    who: str
    inputs: Digests  # What the writer was given: its prompt, task, schema, model and files.
    rules: str  # A digest of the step's checks and limits. New rules bring new attempts.
    attempt: int  # Which attempt at passing the checks this is, from 1.
    files: Digests  # The step's files.
    notes: list[str]  # The ids of the comments that the writer was asked to answer.
    problems: list[str]  # Why the reply could not be used.
    reply: str | None  # Where history keeps a reply that was not used.
    version: int = 1  # Of the workflow, here and in the other kinds.

    @classmethod
    def of(cls, begun: "Turn", **outcome: Any) -> Self:
        """Make the line that ends a turn. `outcome` has the fields that have changed, and those that this kind adds."""
        return cls(**{**msgspec.structs.asdict(begun), "at": now(), **outcome})


class Wrote(Turn, tag="wrote", frozen=True, kw_only=True):
    """A writer delivered its files."""

    changed: list[str]  # The files that differ from before the turn.
    kept: list[str]  # The files that it had to leave alone.
    anew: list[str] = []  # Those that had been fitted, and that a person then deleted.


class Missed(Turn, tag="missed", frozen=True):
    """A writer's reply could not be used."""


class Yielded(Turn, tag="yielded", frozen=True, kw_only=True):
    """A writer's reply was set aside, because a person edited or approved the file first."""

    unused: Digests = {}  # What it would have saved.


class Checked(Line, tag="checked", frozen=True, kw_only=True):
    """A step's checks ran."""

    who: str
    of: str  # A digest of the files and the checks.
    problems: list[Problem]
    inputs: Digests | None = None  # The step's inputs, if no writer made its files. Then `files` lists those.
    files: list[str] | None = None
    version: int = 1


class Judged(Line, tag="judged", frozen=True, kw_only=True):
    """A gate's verdict was stored."""

    who: str
    comment: str  # The verdict's file.
    verdict: str  # Its outcome at the time: `pass`, `revise`, `escalate` or `error`.
    score: float | None
    round: int
    version: int = 1


class Sent(Line, tag="sent", frozen=True, kw_only=True):
    """A gate sent a verdict's findings back to the writers."""

    who: str
    verdict: str  # The verdict's id.
    feedback: dict[str, list[Feedback]]  # What each writer is told.


class Triaged(Line, tag="triaged", frozen=True, kw_only=True):
    """A triage said which out-of-date work a change could affect. See `changes_between` for what a change is."""

    reason: str  # The model's own words, or nothing if none was asked.
    carried: dict[str, str]  # For each unit that is carried forward, the digest of the changes that it is carried over.
    affected: dict[str, Digests]  # For each of the others, its changes.


class Solved(Line, tag="solved", frozen=True, kw_only=True):
    """Some questions were answered blind."""

    answers: dict[str, list[Answer]]  # By the digest of the solver and of what it was shown of the question.


class Read(Line, tag="read", frozen=True, kw_only=True):
    """A long source was read whole, and this is the guide to it."""

    path: str
    digest: str
    sections: list[dict[str, Any]]  # Each has its `first` and `last` page or line, and what it is `about`.


class Transcribed(Line, tag="transcribed", frozen=True, kw_only=True):
    """A model's transcript of a scan. It is stored before the file is saved, to claim it, and again after."""

    path: str  # The transcript's path, and `digest` is its digest.
    digest: str
    scan: str  # The scan's path.
    scan_digest: str  # As it is recorded for work that is made from the scan.
    is_saved: bool = False


class Retired(Line, tag="retired", frozen=True, kw_only=True):
    """An item left its list, or its step now writes another path."""

    who: str
    files: list[str]  # The files that were moved to history.
    kept: list[str]  # The files that stay where they are, though later steps no longer read them.


# What people do


class PersonsVersion(Line, frozen=True, kw_only=True):
    """This version of a file is a person's. The next three kinds say how it came to be."""

    path: str
    digest: str


class Edited(PersonsVersion, tag="edited", frozen=True, kw_only=True):
    """A person's edit was found, and a copy of it was saved in history."""

    saved: str  # When the person saved the file.


class Saved(PersonsVersion, tag="saved", frozen=True):
    """A person saved the very text that a writer had once made, so it is now theirs."""


class Restored(PersonsVersion, tag="restored", frozen=True, kw_only=True):
    """A person brought an earlier version back."""

    version: int  # Its number in `agents log FILE`.
    author: str


class Fitted(Line, tag="fitted", frozen=True, kw_only=True):
    """A person's own text stands at this path, and frontmatter was added to it."""

    path: str


class Decided(Line, tag="decided", frozen=True, kw_only=True):
    """A comment or decision was stored that a run at work, or a `--redo` that is still due, must take into account."""

    who: str
    comment: str  # The comment's file.
    approved: list[str]  # The files that it approves.


class Settled(Line, tag="settled", frozen=True, kw_only=True):
    """A person's edit stood in for a revision, so these comments, by their ids, are now only guidance."""

    notes: list[str]


class Excused(Line, tag="excused", frozen=True, kw_only=True):
    """A person changed a list, and chose what follows. Their other files may go out of date, but hold nothing up."""

    steps: list[str]  # The steps that have those files.
    files: Digests  # The versions that the change made. Any other edit by a person counts as usual.
    until: str  # It ends when this step has been written, or this gate judged.


class Revised(Line, tag="revised", frozen=True, kw_only=True):
    """A revision was accepted. It is one line, so that a crash leaves all of it or none."""

    id: str
    request: str
    author: str
    files: dict[str, tuple[str | None, str | None]]
    """For each path, the names in its history of the copies from before and after. None is no file."""
    notes: dict[str, str] = {}  # The comments that put the request to writers, by their paths in the workspace's own.
    verdicts: dict[str, str] = {}  # The name in its working copy of each of its verdicts, by the name that it has here.
    made: list[dict[str, Any]] = []  # The lines of its working copy that say how its files were made and judged.
    left: dict[str, Literal["declined", "overtaken"]] = {}  # The files that it would have changed, and why it has not.
    remarks: list[str] = []  # What its judges said of files that it did not change.


class Undone(Line, tag="undone", frozen=True, kw_only=True):
    """A person undid a revision."""

    id: str
    author: str
    own: Digests = {}  # The versions that it brings back which are the runtime's own, whatever has been written since.


class Applied(Line, tag="applied", frozen=True):
    """The files now agree with the last revision or undoing. Until this line, any command that writes sees to that."""


# An app's repository


class Cloned(Line, tag="cloned", frozen=True, kw_only=True):
    """The user's repository was cloned at this commit."""

    commit: str
    steps: list[str]  # The steps whose files were in that folder, and which must write again.


class Adopted(Line, tag="adopted", frozen=True, kw_only=True):
    """These contents come from git, so they are not a person's edits."""

    files: Digests


class GoingBack(Line, frozen=True, kw_only=True):
    """A gate's return to its best iteration. The next two kinds mark its start and its end."""

    who: str
    after: str  # The id of the gate's last verdict.
    to: str | None  # The file of the best verdict, or None if the files stayed as they were.
    ignored: list[str] | None = None  # What git ignored when it began. This is None once it has finished.


class Returning(GoingBack, tag="returning", frozen=True, kw_only=True):
    """A gate began to go back to its best iteration."""

    ignored: list[str]


class Returned(GoingBack, tag="returned", frozen=True):
    """A gate finished going back to its best iteration."""


class Delivered(Line, tag="delivered", frozen=True, kw_only=True):
    """The work was added to the user's repository as a new branch."""

    commit: str
    branch: str


_IN_WORKSPACE = re.compile(r"^(comments/gates|comments/workspaces|\.onetask/history/workspaces)/[^/]+/")
_KINDS = {
    kind.__struct_config__.tag: kind
    for base in (Line, Turn, PersonsVersion, GoingBack)
    for kind in base.__subclasses__()
}


def from_json(data: dict[str, Any]) -> Line:
    """Make a line from its stored form. Unknown keys and kinds are ignored. Raises ValueError if it is damaged."""
    kind = _KINDS.get(data["kind"])
    return msgspec.convert(data, kind, strict=False) if kind else Line()


def unpacked(line: Line) -> list[Line]:
    """Return the line, after any that it holds. Raises ValueError if one of those is damaged."""
    if not isinstance(line, Revised):
        return [line]
    held = (from_json({"kind": "", **data}) for data in line.made)
    return [msgspec.structs.replace(one, revision=line.id) for one in (*held, line)]


def with_workspace(line: Line, name: str) -> Line:
    """Return the line with the files that it names moved to the workspace of this name.

    A record is not rewritten when its workspace is renamed or copied, so that it stays append-only, and still merges.
    """

    def moved(path: str) -> str:
        return _IN_WORKSPACE.sub(lambda match: f"{match[1]}/{name}/", path)

    match line:
        case Judged() | Decided():
            return msgspec.structs.replace(line, comment=moved(line.comment))
        case Turn() if line.reply:
            return msgspec.structs.replace(line, reply=moved(line.reply))
        case GoingBack() if line.to:
            return msgspec.structs.replace(line, to=moved(line.to))
        case Sent():
            feedback = {
                writer: [replace(one, verdict=moved(one.verdict)) for one in told]
                for writer, told in line.feedback.items()
            }
            return msgspec.structs.replace(line, feedback=feedback)
    return line
