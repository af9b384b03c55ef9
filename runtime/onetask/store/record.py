"""A workspace's record: who made each file, from which inputs, and at what cost.

The record is an append-only file of the lines in `lines.py`. `Facts` adds those up, and `Record` reads and writes them.
Other packages write lines, but read only facts and the answers to queries.
"""

from __future__ import annotations

import hashlib
import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from onetask.agent.journal import Bill
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.models import Catalog, Usage
from onetask.models.catalog import IN_ECONOMY, UnknownModel
from onetask.project import Project, WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import JsonLinesFile, digest, digest_bytes, format_time, now, retry_if_deleted, write_atomic
from onetask.store import lines
from onetask.store.lines import Digests, Feedback

if TYPE_CHECKING:
    from filelock import BaseFileLock

_Kind = TypeVar("_Kind", bound=lines.Line)

_MEND = "Restore it from git, or remove the damaged line."
# These can be worked out again after a power cut, so writing them need not wait for the disk.
_RECOVERABLE = (lines.Spent, lines.Wrote, lines.Checked, lines.Judged)
_WORK = (lines.Spent, lines.Claimed, lines.Wrote, lines.Missed, lines.Judged, lines.Sent, lines.Returned)


@dataclass(frozen=True)
class Settings:
    """What a workspace remembers until a run gives it something else."""

    workflow: str
    model: str | None = None
    budget: float | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def by_name(self) -> dict[str, Any]:
        """Return each setting that can change, with an option as `options.NAME`."""
        options = {f"options.{name}": value for name, value in self.options.items()}
        return {"model": self.model, "budget": self.budget, **options}


@dataclass(frozen=True)
class Call:
    """A call that was paid for, in the given turn of the step or gate `who`."""

    who: str
    turn: int
    model: str
    usage: Usage


class RecentWork(NamedTuple):
    """What was made since some point in the record."""

    files: list[str]  # The files that changed.
    unchanged: list[str]  # The steps whose writers answered a comment with the same text.
    verdicts: dict[str, lines.Judged]  # Each gate's last verdict.


class Facts:
    """What a record's lines add up to. Dicts are by the key of a step or gate, unless their comment says otherwise."""

    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self.id = ""  # names the folder of its journals
        self.settings: Settings | None = None
        self._changed_at: dict[str, str] = {}  # by the name of a setting
        self.versions: dict[str, int] = {}  # of the workflow, that each one's work was made or is taken to be under
        self.handed = lines.Handed()  # what a batch last gave it
        self.calls: dict[str, Call] = {}  # by their ids
        self.turns: Counter[str] = Counter()
        self.item_ids: dict[str, bool] = {}  # of each item that there has ever been work on, whether it was retired

        # Whose each file is, by its path
        self.owned: dict[str, set[str]] = {}  # the digests that are the runtime's own
        self.edits: Digests = {}  # the person's version that was last seen there
        self.left_behind: set[str] = set()  # files that stay on disk, though no step writes them any more
        self.fitted: set[str] = set()  # files whose text a person brought, which need not have the usual sections

        # Steps
        self.wrote: dict[str, lines.Wrote] = {}  # the last turn that delivered
        self.missed: dict[str, lines.Missed] = {}  # the last turn, if its reply could not be used
        self.unfinished: dict[str, lines.Claimed] = {}  # the last save of a writer that was then interrupted
        self.found: dict[str, lines.KeptStep] = {}  # files that no writer made, as they were first checked
        self.kept: dict[str, dict[str, Digests]] = defaultdict(dict)  # files left alone, with their inputs at the time
        self.checked: dict[str, lines.Checked] = {}
        self.made_by_checks: dict[str, list[str]] = defaultdict(list)
        self.feedback: dict[str, list[Feedback]] = defaultdict(list)  # findings that its writer has yet to answer

        # Gates
        self.sent: dict[str, list[str]] = defaultdict(list)  # the ids of the verdicts that it has sent back
        self.same_judge: dict[str, Digests] = {}  # its judge's digest, by those of the workflow's earlier versions
        self.solutions: dict[str, list[lines.Answer]] = {}  # as in `lines.Solved`
        self.last_return: dict[str, lines.GoingBack] = {}

        # Triages, long sources and scans
        self.carried: dict[str, dict[str, str]] = defaultdict(dict)  # the reasons, by the digests of the changes
        self.affected: dict[str, list[Digests]] = defaultdict(list)  # the changes that it was found to be affected by
        self.guides: dict[str, list[dict[str, Any]]] = {}  # by the digest of the source
        self.transcripts: dict[str, list[lines.Transcribed]] = {}  # by the transcript's path, oldest first

        # Revisions
        self.revisions: list[lines.Revised] = []  # those that stand, oldest first
        self.unapplied: lines.Revised | lines.Undone | None = None  # the files may not agree with this line yet
        self.undone_verdicts: set[str] = set()  # the files of those that an undone revision brought
        self.excused: list[lines.Excused] = []  # those that have not ended

        # People's comments
        self.answered: set[str] = set()  # the ids of those that a writer has answered
        self.decisions = 0  # goes up whenever a run at work has a new one to read

        # `--redo` and `--keep`
        self.redo: dict[str, Digests] = {}  # steps still to be written afresh, and the files that they may replace
        self.rejudge: dict[str, str] = {}  # the id of the redo that a gate's verdict must have heard
        self.redone: dict[str, str] = {}  # by path, the id of its last redo, which counts as a person's word on it
        self.redo_under_way: list[str] = []  # what the last `--redo` named, until all of that is done
        self.written_since_keep: set[str] | None = None  # None unless a run with `--keep` has yet to end
        self.also_current: dict[str, list[Digests]] = defaultdict(list)  # a step's inputs before each `--keep`
        self.kept_verdicts: dict[str, lines.KeptVerdict] = {}

        # The last run
        self.stop: lines.Ended | None = None  # why and when it stopped, if it did
        self.reviewing = False  # whether it was to pause after each milestone

        # An app's repository
        self.base: str | None = None  # the commit that it was cloned at
        self.delivery: lines.Delivered | None = None

    def files_of(self, who: str) -> list[str]:
        """List a step's files, as of its last turn or check."""
        if who in self.wrote:
            return [*self.wrote[who].files, *self.kept[who]]
        return self.found[who].files if who in self.found else []

    def is_own(self, path: str, digest: str) -> bool:
        """Return whether this content of the file is the runtime's, and not a person's."""
        return digest in self.owned.get(path, ())

    def has_seen(self, content: Content) -> bool:
        """Return whether this version of a file is the runtime's own, or the person's that is on record."""
        return self.is_own(content.path, content.digest) or self.edits.get(content.path) == content.digest

    def excuses(self, who: str, changed: Iterable[Content]) -> bool:
        """Return whether these versions of a step's inputs all come of a change to a list that it need not follow."""
        given = [one for one in self.excused if who in one.steps]
        made = {file for one in given for file in one.files.items()}
        return bool(given) and all(
            (one.path, one.digest) in made or self.is_own(one.path, one.digest) for one in changed
        )

    def why_carried(self, who: str, changes: Digests) -> str | None:
        """Return the reason why a triage carried this unit over exactly these changes, if one did."""
        return self.carried[who].get(digest(changes)) if changes and who in self.carried else None

    def is_triaged(self, who: str, changes: Digests) -> bool:
        """Return whether a triage has decided on these changes. More changes make no work less affected."""
        is_affected = any(earlier.items() <= changes.items() for earlier in self.affected.get(who, ()))
        return is_affected or self.why_carried(who, changes) is not None

    def _apply(self, line: lines.Line) -> None:  # noqa: C901 - one case for each kind of line
        if item := getattr(line, "who", "").partition("/")[2]:
            self.item_ids[item] = isinstance(line, lines.Retired)
        if self.excused and isinstance(line, lines.Wrote | lines.Judged):
            self.excused = [one for one in self.excused if one.until != line.who]
        match line:
            case lines.Spent() if line.call not in self.calls:
                self.calls[line.call] = Call(line.who, self.turns[line.who], line.model, line.usage)
                self.stop = None
            case lines.Claimed():
                self._apply_claim(line)
            case lines.Turn():
                self._apply_turn(line)
            case lines.Checked():
                self.checked[line.who] = line
                if line.inputs is not None:
                    self.found[line.who] = lines.KeptStep(line.inputs, line.files or [])
                    self.versions[line.who] = line.version
            case lines.Judged():
                self.versions[line.who] = line.version
                self.turns[line.who] += 1
                self.undone_verdicts.discard(line.comment)  # if that file was deleted, its number is used again
            case lines.Sent():
                self.sent[line.who].append(line.verdict)
                for writer, feedback in line.feedback.items():
                    self.feedback[writer] += feedback
            case lines.Triaged():
                for who, changes_digest in line.carried.items():
                    self.carried[who][changes_digest] = line.reason
                for who, changes in line.affected.items():
                    self.affected[who].append(changes)
            case lines.Solved():
                self.solutions |= line.answers
            case lines.Read():
                self.guides[line.digest] = line.sections
            case lines.Transcribed():
                self.transcripts.setdefault(line.path, []).append(line)
                self._own({line.path: line.digest})
            case lines.Revised():
                self.revisions.append(line)
                self.unapplied = line
            case lines.Undone():
                self.unapplied = line
                self._own(line.own)
            case lines.Excused():
                self.excused.append(line)
            case lines.Applied():
                self.unapplied = None
            case lines.Retired():
                self._forget(line.who, line.files)
                self.left_behind.update(line.kept)
            case lines.Edited():
                self.edits[line.path] = line.digest
                self._withdraw_redo([line.path], unless=line.digest)
            case lines.Saved() | lines.Restored():
                self.edits[line.path] = line.digest
                self.owned.pop(line.path, None)  # a person chose it, whoever made it
                self._withdraw_redo([line.path])
            case lines.Decided():
                self.decisions += 1
                self._withdraw_redo(line.approved)
            case lines.Settled():
                self.answered.update(line.notes)
            case lines.SettingsChanged():
                self._apply_settings(line)
            case lines.Handed():
                self.handed = line
            case lines.ReviewChanged():
                self.reviewing = line.on
            case lines.Redo():
                self._apply_redo(line)
            case lines.Kept():
                self._apply_keep(line)
            case lines.Versioned():
                self._apply_version(line)
            case lines.Fitted():
                self.fitted.add(line.path)
            case lines.Ended():
                self._apply_end(line)
            case lines.Cloned():
                self.base, self.delivery = line.commit, None
                for who in line.steps:
                    self._forget(who, [])
            case lines.Adopted():
                self._own(line.files)
            case lines.GoingBack():
                self.last_return[line.who] = line
            case lines.Delivered():
                self.delivery = line

    def _own(self, files: Digests) -> None:
        for path, version in files.items():
            self.owned.setdefault(path, set()).add(version)

    def _apply_settings(self, line: lines.SettingsChanged) -> None:
        """If git has merged two people's changes, both count. Of two changes to one setting, the later counts."""
        self.id, given = line.id, Settings(line.workflow, line.model, line.budget, line.options)
        if self.settings is None or line.was is None:
            self.settings = given
            return
        values = self.settings.by_name()
        for name, was in line.was.items():
            if values.get(name) == was or line.at >= self._changed_at.get(name, ""):
                values[name], self._changed_at[name] = given.by_name().get(name), line.at
        model, budget = values.pop("model"), values.pop("budget")
        options = {name.removeprefix("options."): value for name, value in values.items() if value is not None}
        self.settings = Settings(line.workflow, model, budget, options)

    def _apply_claim(self, line: lines.Claimed) -> None:
        self.owned.setdefault(line.path, set()).add(line.digest)
        if line.by_check:
            self.made_by_checks[line.who].append(line.path)
        else:
            self.unfinished[line.who] = line
        if self.written_since_keep is not None:
            self.written_since_keep.add(line.path)

    def _apply_turn(self, line: lines.Turn) -> None:
        who = line.who
        self.turns[who] += 1
        self.unfinished.pop(who, None)
        self.missed.pop(who, None)
        if isinstance(line, lines.Missed):
            self.missed[who] = line
            return
        self.answered.update(line.notes)
        self.feedback.pop(who, None)
        self.redo.pop(who, None)
        if isinstance(line, lines.Wrote):
            earlier_inputs = self.wrote[who].inputs if who in self.wrote else line.inputs
            self.kept[who] = {path: self.kept[who].get(path, earlier_inputs) for path in line.kept}
            self.wrote[who], self.versions[who] = line, line.version
            self.fitted.difference_update(line.anew)
            self.also_current.pop(who, None)
            for path, written in line.files.items():
                self.owned[path] = {written}
                self.edits.pop(path, None)

    def _apply_redo(self, line: lines.Redo) -> None:
        for who, files in line.steps.items():
            self.redo[who] = files
            self.redone |= dict.fromkeys(files, line.id)
            self.fitted -= files.keys()
            self.turns[who] += 1
            for facts in (self.missed, self.unfinished, self.feedback):
                facts.pop(who, None)
        for who in line.gates:
            self.rejudge[who] = line.id
            self.kept_verdicts.pop(who, None)
            self.same_judge.pop(who, None)
        self.redo_under_way = line.names

    def _apply_keep(self, line: lines.Kept) -> None:
        for who, step in line.steps.items():
            if who in self.wrote:
                self.also_current[who].append(self.wrote[who].inputs)
                self.wrote[who] = msgspec.structs.replace(self.wrote[who], inputs=step.inputs)
            else:
                self.found[who] = step
            self.kept[who] = dict.fromkeys(self.kept[who], step.inputs)
            self.missed.pop(who, None)
            if self.redo.pop(who, None) is not None:
                self.redo_under_way = []
        self.kept_verdicts |= line.gates
        self.versions |= dict.fromkeys([*line.steps, *line.gates], line.version)
        self.written_since_keep = self.written_since_keep or set()

    def _apply_version(self, line: lines.Versioned) -> None:
        behind = {who for who in (*line.steps, *line.gates) if self.versions.get(who, 1) < line.version}
        self.versions |= dict.fromkeys(behind, line.version)
        self.same_judge |= {who: line.gates[who] for who in behind & line.gates.keys()}
        for who in behind & line.steps.keys():
            made_from = line.steps[who]
            if who in self.wrote:
                self.wrote[who] = msgspec.structs.replace(self.wrote[who], inputs=self.wrote[who].inputs | made_from)
            if who in self.found:
                self.found[who] = lines.KeptStep(self.found[who].inputs | made_from, self.found[who].files)
            self.kept[who] = {path: inputs | made_from for path, inputs in self.kept[who].items()}
            self.also_current[who] = [inputs | made_from for inputs in self.also_current[who]]
        for who in behind & line.checks.keys() & self.checked.keys():
            self.checked[who] = msgspec.structs.replace(self.checked[who], of=line.checks[who])

    def _apply_end(self, line: lines.Ended) -> None:
        if line.reason:
            self.stop = line
            return
        self.stop = self.written_since_keep = None
        if self.redo.keys() <= self.missed.keys():
            self.redo_under_way = []

    def _withdraw_redo(self, paths: list[str], unless: str | None = None) -> None:
        """Stop an earlier `--redo` from replacing files that a person has since edited or approved."""
        for who, files in list(self.redo.items()):
            self.redo[who] = {path: digest for path, digest in files.items() if path not in paths or digest == unless}
            if files and not self.redo[who]:
                del self.redo[who]

    def _forget(self, who: str, paths: list[str]) -> None:
        of_turns = (self.wrote, self.missed, self.unfinished, self.feedback, self.kept, self.redo, self.also_current)
        for facts in (*of_turns, self.checked, self.found, self.made_by_checks):
            facts.pop(who, None)
        for path in paths:
            self.owned.pop(path, None)


class Record(Facts):
    """A workspace's record on disk. Several processes may append to it at once."""

    def __init__(self, workspace: WorkspacePaths) -> None:
        super().__init__()
        self.workspace = workspace
        self.last_known_name = workspace.name  # what the workspace was called, by the last line that tells
        self.name = workspace.project.name_of(workspace.record_file)
        self._file = JsonLinesFile(workspace.record_file, self.name, _MEND)
        self._lines: list[lines.Line] = []
        self._staged: list[lines.Line] = []
        self._has_written = False
        self.original: Record | None = None  # if this is a revision's working copy, the record that pays for it
        self.refresh()

    @property
    def last_at(self) -> str:
        """When its last line was written, or nothing if it has none."""
        return self._lines[-1].at if self._lines else ""

    def refresh(self) -> None:
        """Read the lines that other processes have added."""
        if self._file.was_cut():
            raise OnetaskError(
                f"{self.name} was deleted or cut short while this command was at work, so it has stopped. "
                "Restore the workspace if you can, and type the same command again."
            )
        for data in self._file.read():
            try:
                found = lines.unpacked(lines.from_json(data))
            except ValueError as error:
                held = sum(len(line.made) for line in self.lines_of(lines.Revised))  # they have no rows of their own
                raise BadInput(Problem(self.name, self.length - held + 1, "this line is damaged", _MEND)) from error
            for line in found:
                if isinstance(line, lines.Judged) and (parts := line.comment.split("/"))[2:]:
                    self.last_known_name = parts[2]
                elif isinstance(line, lines.Moved):
                    self.last_known_name = line.new
                self._take(lines.with_workspace(line, self.workspace.name))

    def append(self, *new: lines.Line) -> None:
        """Store these lines, with one wait for the disk."""
        self._write(new)
        for line in new:
            for one in lines.unpacked(line):
                self._take(one)

    def stage(self, line: lines.Line) -> None:
        """Count this line at once, but store it only at `save_staged`. A dry run never stores it."""
        self._staged.append(line)
        self._take(line)

    def save_staged(self) -> None:
        self._write(self._staged)
        self._staged = []

    def remember(self, settings: Settings) -> None:
        """Store the settings, if they have changed."""
        if settings == self.settings:
            return
        old, new = (self.settings or settings).by_name(), settings.by_name()
        was = {name: old.get(name) for name in old | new if old.get(name) != new.get(name)}
        self.append(lines.SettingsChanged(id=self.id or secrets.token_hex(6), was=was or None, **asdict(settings)))

    def pay(self, bill: Bill) -> bool:
        """Record a call, and return whether it was new."""
        if self.original:
            self.original.pay(bill)
        if bill.call in self.calls:
            return False
        self.append(lines.Spent(who=bill.who, call=bill.call, model=bill.model, usage=bill.usage, under=[*bill.under]))
        return True

    def save_edit(self, content: Content) -> None:
        """Record a person's version of a file and save a copy, unless it is the runtime's or already on record."""
        path, workspace = content.path, self.workspace
        if self.has_seen(content):
            return
        save_version(workspace.project, workspace.file_name(path), content.raw)
        file = workspace.folder / path
        saved = format_time(file.stat().st_mtime) if file.exists() else now()
        self.append(lines.Edited(path=path, digest=content.digest, saved=saved))

    @property
    def has_conflict_markers(self) -> bool:
        """Whether a git merge left markers in the file. The lines of both sides count all the same."""
        return self._file.has_conflict_markers

    def remove_conflict_markers(self) -> None:
        if self.has_conflict_markers:
            with retry_if_deleted(self._lock.acquire):
                self.refresh()
                self._file.remove_conflict_markers()

    @cached_property
    def _lock(self) -> BaseFileLock:
        """Keeps out other writers, such as `approve` during a run. It is held only for an instant, for each call."""
        from filelock import FileLock  # on first use: `status` writes nothing

        return FileLock(self.workspace.project.private("locks", "records", f"{self.workspace.name}.lock"))

    def _write(self, new: Collection[lines.Line]) -> None:
        if not new:
            return
        if not self._has_written:
            self.workspace.project.write_merge_rules()
            self._has_written = True
        must_sync = not all(isinstance(line, _RECOVERABLE) for line in new)
        with retry_if_deleted(self._lock.acquire):
            self.refresh()
            self._file.append(*map(msgspec.to_builtins, new), synced=must_sync)

    def _take(self, line: lines.Line) -> None:
        self._lines.append(line)
        if not isinstance(line, lines.Undone):
            self._apply(line)
            return
        self._clear()  # they are added up again, as if the revision had never been
        undone = {one.id for one in self.lines_of(lines.Undone)}
        for one in self._lines:
            if one.revision not in undone:
                self._apply(one)
            elif isinstance(one, lines.Judged):
                self.undone_verdicts.add(one.comment)

    @property
    def just_applied(self) -> lines.Revised | lines.Undone | None:
        """The last revision or undoing, if nothing has been recorded since the files were made to agree with it."""
        is_last = self._lines and isinstance(self._lines[-1], lines.Applied)
        found = (line for line in reversed(self._lines) if isinstance(line, lines.Revised | lines.Undone))
        return next(found, None) if is_last else None

    @property
    def has_work_since_revision(self) -> bool:
        """Whether a model has written or judged since the last revision that stands, apart from any later undone."""
        if not self.revisions:
            return False
        since = takewhile(lambda line: line is not self.revisions[-1], reversed(self._lines))
        return any(isinstance(line, lines.Claimed | lines.Wrote | lines.Judged) and not line.revision for line in since)

    @property
    def length(self) -> int:
        """The number of lines so far, to compare with a later one or to give to `work_since`."""
        return len(self._lines)

    def lines_of(self, *kinds: type[_Kind]) -> Iterator[_Kind]:
        """Yield the lines of these kinds, oldest first. This is for the other modules of `store` alone."""
        return (line for line in self._lines if isinstance(line, kinds))

    def lines_since(self, length: int) -> list[lines.Line]:
        """Return the lines that were added after the record had this length. Like `lines_of`, it is for `store`."""
        return self._lines[length:]

    def work_since(self, length: int) -> RecentWork:
        """Return what has been made since the record had this length."""
        recent = self.lines_since(length)
        turns = [line for line in recent if isinstance(line, lines.Wrote)]
        return RecentWork(
            files=list(dict.fromkeys(path for turn in turns for path in turn.changed)),
            unchanged=[turn.who for turn in turns if turn.notes and not turn.changed],
            verdicts={line.who: line for line in recent if isinstance(line, lines.Judged)},
        )

    def last_delivery_of(self, path: str) -> lines.Wrote | None:
        """Return the last turn in which a writer delivered this file."""
        return next((one for one in reversed(self._lines) if isinstance(one, lines.Wrote) and path in one.files), None)

    def files_when_made(self, paths: Mapping[str, Collection[str]]) -> dict[str, Digests]:
        """Return the digests that these files had when each step or gate last wrote, judged or was kept."""
        return self._files_at(paths, lines.Wrote, lines.Judged, lines.Kept)

    def files_when_checked(self, paths: Mapping[str, Collection[str]]) -> dict[str, Digests]:
        """Return the digests that these files had when each step was last checked."""
        return self._files_at(paths, lines.Checked)

    def _files_at(self, paths: Mapping[str, Collection[str]], *kinds: type[Any]) -> dict[str, Digests]:
        latest: Digests = {}
        found = {}
        for line in self._lines:
            if isinstance(line, lines.Wrote):
                latest |= line.files
            elif isinstance(line, lines.PersonsVersion):
                latest[line.path] = line.digest
            if isinstance(line, kinds):
                for who in (*line.steps, *line.gates) if isinstance(line, lines.Kept) else [line.who]:
                    found[who] = {path: latest[path] for path in paths.get(who, ()) if path in latest}
        return found

    def was_claimed(self, path: str) -> bool:
        """Return whether an agent or a check has ever saved this file. Those of a clone are owned but not claimed."""
        return any(line.path == path for line in self.lines_of(lines.Claimed))

    def written_by_agents(self) -> dict[str, set[str]]:
        """Return the digests that agents gave each file, up to the first time that a person may have touched it."""
        written: dict[str, set[str]] = defaultdict(set)
        touched: set[str] = set()
        for line in self._lines:
            match line:
                case lines.Adopted():
                    touched.update(line.files)
                case lines.PersonsVersion() | lines.Claimed(in_background=True):
                    touched.add(line.path)
                case lines.Claimed() if line.path not in touched:
                    written[line.path].add(line.digest)
        return written

    def last_edit(self, path: str) -> lines.Edited | None:
        """Return the last edit of this file that was found on disk."""
        edits = [line for line in self.lines_of(lines.Edited) if line.path == path]
        return edits[-1] if edits else None

    def recorded_verdicts(self) -> set[str]:
        """Return the files of all the verdicts on record."""
        return {line.comment for line in self.lines_of(lines.Judged)}

    def verdicts_since_edit(self, folder: str) -> set[str]:
        """Return the files of the verdicts given since this folder was cloned, or a person last edited in it."""
        verdicts: set[str] = set()
        for line in self._lines:
            match line:
                case lines.Judged():
                    verdicts.add(line.comment)
                case lines.Cloned():
                    verdicts.clear()
                case lines.PersonsVersion() if line.path.startswith(folder):
                    verdicts.clear()
        return verdicts

    def cloned_files(self) -> Digests:
        """Return the files that the repository had when it was cloned, if it was."""
        first = next(self.lines_of(lines.Adopted), None)
        return first.files if first and self.base else {}

    def subagents(self) -> list[str]:
        """List the names of the subagents that have made calls."""
        return sorted({node.rpartition("#")[0] for line in self.lines_of(lines.Spent) for node in line.under})

    def time_at_work(self) -> timedelta:
        """Add up the time from the start of each run to the last thing that it did."""
        total, previous = timedelta(), None
        for line in self._lines:
            if isinstance(line, lines.Began):
                previous = datetime.fromisoformat(line.at)
            elif previous and isinstance(line, _WORK):
                at = datetime.fromisoformat(line.at)
                total += at - previous
                previous = at
        return total

    def excerpt(self, who: str, paths: Collection[str]) -> str:
        """Return the lines about one step and its files as they are stored, for a model to read."""
        rows = JsonLinesFile(self._file.path, self.name, _MEND).read()
        stored = (one for row in rows for one in (*row.get("made", ()), row))
        about = (one for one in stored if who in (one.get("who"), *one.get("feedback", ())) or one.get("path") in paths)
        return "\n".join(json.dumps(one, ensure_ascii=False) for one in about)


@dataclass(frozen=True)
class Cost:
    """What some calls have used."""

    calls: int = 0
    usage: Usage = Usage()  # noqa: RUF009 - it is frozen
    known_usd: float = 0.0  # The cost of the calls whose price is known. If there are others, `usage.usd` is None.

    @classmethod
    def of(cls, usage: Usage, calls: int = 1) -> Cost:
        return cls(calls, usage, usage.usd or 0)

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.calls + other.calls, self.usage + other.usage, self.known_usd + other.known_usd)


class Spending:
    """What a workspace's calls have cost.

    A call keeps the price that it had when it was made. One that had none takes its model's price of today.
    """

    def __init__(self, calls: Iterable[Call], catalog: Catalog) -> None:
        self.calls = [_priced(call, catalog) if call.usage.usd is None else call for call in calls]
        self.total = sum((Cost.of(call.usage) for call in self.calls), Cost())

    def by(self, name_of: Callable[[Call], str]) -> dict[str, Cost]:
        """Add up the calls that `name_of` gives the same name."""
        costs: dict[str, Cost] = {}
        for call in self.calls:
            costs[name_of(call)] = costs.get(name_of(call), Cost()) + Cost.of(call.usage)
        return costs


def entry_of(call: Call) -> str:
    """Return the name of the step or gate that made a call, without its item."""
    return call.who.partition("/")[0]


def _priced(call: Call, catalog: Catalog) -> Call:
    name = call.model.removesuffix(IN_ECONOMY)
    with suppress(UnknownModel):
        model = catalog.find(name)
        return replace(call, usage=(model if name == call.model else model.at_half_price).priced(call.usage))
    return call


def save_version(project: Project, name: str, raw: bytes, synced: bool = True) -> str:
    """Save these bytes in `.onetask/history/` as a version of the project's file `name`, and return the copy's name."""
    copy = project.private("history", name, hashlib.sha256(raw).hexdigest()[:16] + PurePosixPath(name).suffix[:40])

    def write() -> None:
        if not copy.exists() or copy.read_bytes() != raw:
            write_atomic(copy, raw, synced=synced)

    retry_if_deleted(write)
    return project.name_of(copy)


def saved_versions(project: Project, name: str) -> dict[str, Path]:
    """Return the saved copies of the project's file `name` by their digests, oldest first."""
    folder = project.root / ".onetask/history" / name
    copies = (path for path in folder.glob("[0-9a-f]" * 16 + "*") if path.is_file())
    return {digest_bytes(copy.read_bytes()): copy for copy in sorted(copies, key=lambda copy: copy.stat().st_mtime)}
