"""What has happened in a workspace, and the versions of each file, with who made each and why."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from onetask.agent.journal import Bill
from onetask.errors import BadInput, explain
from onetask.project import WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import delete_file, format_time, read_bytes, write_atomic
from onetask.project.paths import resolve_inside, walk_files
from onetask.store import lines
from onetask.store.comments import Comments
from onetask.store.files import DiskFiles, FilePatterns
from onetask.store.record import Record, save_version, saved_versions
from onetask.store.seen import Seen
from onetask.words import count, dollars, some

_PERSON = "a person"
_MAX_FILES_NAMED = 10
_LOCK_SECONDS = 2


@dataclass(frozen=True)
class LogEntry:
    """Something that happened in a workspace."""

    at: str
    kind: str  # The kind of the record's line or of the comment, or `subagents`.
    who: str  # The step, gate or person, if there is one.
    text: str
    calls: list[Bill] = field(default_factory=list)
    """The call of a `spent` entry, or for `subagents` all the calls of a turn that started any."""


def workspace_log(workspace: WorkspacePaths) -> list[LogEntry]:
    """List the calls, files, verdicts and people's comments of a workspace, oldest first."""
    return sorted([*_record_entries(Record(workspace)), *_comment_entries(workspace)], key=lambda entry: entry.at)


def _record_entries(record: Record) -> Iterator[LogEntry]:
    """Yield an entry for each line of interest. The calls of subagents are gathered at the end of their turn."""
    turns: dict[str, list[Bill]] = defaultdict(list)

    def end_turn(who: str, at: str) -> Iterator[LogEntry]:
        calls = turns.pop(who, [])
        if any(call.under for call in calls):
            yield LogEntry(at, "subagents", who, f"{who}: {count(len(calls), 'call')}, with its subagents", calls)

    at = ""
    for line in record.lines_of(lines.Line):
        at, calls = line.at, []
        if isinstance(line, lines.Spent):
            calls = [Bill(line.who, line.call, line.model, line.usage, tuple(line.under))]
            turns[line.who] += calls
        elif isinstance(line, lines.Turn | lines.Judged):
            yield from end_turn(line.who, at)
        if text := _describe(line):
            who = getattr(line, "who", None) or getattr(line, "author", "")
            yield LogEntry(at, line.kind, who, f"{who}: {text}" if who else text, calls)
    for who in list(turns):
        yield from end_turn(who, at)


def _describe(line: lines.Line) -> str | None:  # noqa: C901 - one case for each kind of line
    match line:
        case lines.SettingsChanged():
            given = {"workflow": line.workflow, "model": line.model, "budget": line.budget, **line.options}
            return ", ".join(f"{name} {value}" for name, value in given.items() if value is not None)
        case lines.Spent(under=[]):
            return f"called {line.model}, {count(line.usage.tokens, 'token')}, {dollars(line.usage.usd)}"
        case lines.Wrote():
            is_short = len(line.files) <= _MAX_FILES_NAMED
            files = ", ".join(line.files) if is_short else some(line.changed) or "nothing new"
            return f"wrote {files} (attempt {line.attempt})"
        case lines.Missed(problems=[problem, *_]):
            return f"unusable: {problem}"
        case lines.Yielded():
            return "gave way to a person's edit or approval"
        case lines.Checked(problems=[failure, *_]):
            return f"fails {count(len(line.problems), 'check')}: {failure.message}"
        case lines.Judged():
            return f"round {line.round}, {line.verdict} ({line.comment})"
        case lines.Sent():
            return f"sent back to {', '.join(line.feedback)}"
        case lines.Triaged() if line.reason:
            carried, affected = (some(list(keys)) or "nothing" for keys in (line.carried, line.affected))
            return f"triage carried forward {carried}, and found {affected} affected: {line.reason}"
        case lines.Read():
            return f"read {line.path} whole, and wrote a guide to it"
        case lines.Revised():
            return f"revised {some(list(line.files)) or 'nothing'}{': ' if line.request else ''}{line.request}"
        case lines.Undone():
            return "undid the last revision"
        case lines.Retired():
            return f"left its list; moved to history: {', '.join(line.files) or 'nothing'}"
        case lines.Edited():
            return f"found a person's version of {line.path}"
        case lines.Saved():
            return f"a person saved {line.path} as their own"
        case lines.Restored():
            return f"restored version {line.version} of {line.path}"
        case lines.Redo():
            return f"asked for afresh: {some([*line.steps, *line.gates]) or 'nothing'}"
        case lines.Kept():
            return f"kept as current: {some([*line.steps, *line.gates]) or 'nothing'}"
        case lines.Ended() if line.reason:
            return f"the run stopped: {line.reason}"
        case lines.Moved():
            return f"{'copied' if line.is_copy else 'renamed'} from {line.old} to {line.new}"
        case lines.Cloned():
            return f"cloned a repository at {line.commit[:12]}"
        case lines.Returned() if line.to:
            return f"went back to its best iteration ({line.to})"
        case lines.Delivered():
            return f"added the branch {line.branch} at {line.commit[:12]}"
    return None


def _comment_entries(workspace: WorkspacePaths) -> Iterator[LogEntry]:
    comments = Comments(workspace.project)
    for top in (f"gates/{workspace.name}", f"workspaces/{workspace.name}"):
        names = walk_files(workspace.project.root / "comments" / top)
        for target in dict.fromkeys(f"{top}/{name.rpartition('/')[0]}" for name in names):
            for comment in comments.on(target):
                if comment.is_persons and comment.at:
                    text = f"{comment.author}: {comment.kind} on {target}{': ' if comment.text else ''}{comment.text}"
                    yield LogEntry(comment.at, comment.kind, comment.author, text)


class ChangedMeanwhile(BadInput):
    """The work is no longer as it was when a person looked at it."""


@dataclass(frozen=True)
class Version:
    digest: str
    at: str
    who: str
    why: str
    copy: Path | None = None  # Where its content is, unless that is gone.
    is_current: bool = False


class Versions:
    """The versions of one file, and the ways in which a person replaces it. Whatever is replaced is saved."""

    def __init__(self, workspace: WorkspacePaths, path: str) -> None:
        self._workspace, self._path = workspace, path
        self.name = workspace.file_name(path)
        if (file := resolve_inside(workspace.folder.resolve(), path)) is None:
            raise BadInput(f"{self.name} leads out of the workspace by a link. Put a copy there instead.")
        self._file = file
        self._record = Record(workspace)
        self.now = self._read()
        self.all = self._list()  # oldest first; people number them from 1

    def content(self, number: int) -> Content:
        if not 1 <= number <= len(self.all):
            raise BadInput(f"{self.name} has no version {number}. Its versions are 1 to {len(self.all)}.")
        wanted = self.all[number - 1].digest
        copy = next((version.copy for version in self.all if version.digest == wanted and version.copy), None)
        if copy is None:
            hint = "Copies are under .onetask/, which a clone leaves behind. Look in git, or where it was made."
            raise BadInput(f"There is no copy here of version {number} of {self.name}. {hint}")
        return Content(self._path, copy.read_bytes())

    def restore(self, number: int, author: str) -> bool:
        """Make that version the file again, and return whether the file changed."""
        wanted = self.content(number)
        self._finish_revision()
        if self.now and self.now.digest == wanted.digest:
            return False
        self._replace(wanted)
        Seen(self._workspace).mark(wanted)
        self._record.append(lines.Restored(path=self._path, digest=wanted.digest, version=number, author=author))
        return True

    def save(self, raw: bytes) -> None:
        """Save this content as a person's own, even if a writer once made the very same."""
        self._finish_revision()
        edit = Content(self._path, raw)
        if self.now is None or self.now.digest != edit.digest:
            self._replace(edit)
        Seen(self._workspace).mark(edit)
        if self._record.settings is None:
            return
        if self._record.is_own(edit.path, edit.digest):
            save_version(self._workspace.project, self.name, raw)
            self._record.append(lines.Saved(path=edit.path, digest=edit.digest))
        else:
            self._record.save_edit(edit)

    def remove(self) -> None:
        self._finish_revision()
        if self.now:
            save_version(self._workspace.project, self.name, self.now.raw)
            delete_file(self._file)

    def _finish_revision(self) -> None:
        """Finish a revision that was cut short, which would otherwise skip this file. Refuse if that changes it."""
        workspace, record = self._workspace, self._record
        record.refresh()
        if record.unapplied is None:
            return
        from onetask.store import revisions  # on first use: only a kill or a full disk leaves this to do

        try:
            with workspace.project.alone(f"runs/{workspace.name}", f"'{workspace.name}'", _LOCK_SECONDS):
                record.refresh()
                revisions.finish(DiskFiles(workspace, FilePatterns((), (), {}), record), record)
        except OSError as error:
            why = explain(error).message
            raise BadInput(f"Nothing is saved yet: an earlier change must be finished first. {why}") from error
        if self._read() != self.now:
            raise ChangedMeanwhile(
                f"Nothing is saved yet: an interrupted change has only now reached {self.name}. Try again."
            )

    def _list(self) -> list[Version]:
        project, now = self._workspace.project, self.now
        on_record = _VersionsOnRecord(self._workspace, self._path, self._record)
        versions = on_record.versions
        if now and all(version.digest != now.digest for version in versions):
            versions.append(Version(now.digest, format_time(self._file.stat().st_mtime), _PERSON, "saved it"))
        copies = saved_versions(project, self.name)
        known = on_record.claimed | {version.digest for version in versions}
        unknown = [
            Version(digest, format_time(copy.stat().st_mtime), "unknown", "it is kept, but is not on record")
            for digest, copy in copies.items()
            if digest not in known and project.name_of(copy) not in on_record.unused_replies
        ]
        versions = [replace(version, copy=copies.get(version.digest)) for version in (*unknown, *versions)]
        if now:
            last = max(index for index, version in enumerate(versions) if version.digest == now.digest)
            versions[last] = replace(versions[last], copy=self._file, is_current=True)
        return versions

    def _replace(self, new: Content) -> None:
        def require_unchanged() -> None:
            if self._read() != self.now:
                raise ChangedMeanwhile(f"{self.name} was changed at that very moment, and is left as it is. Try again.")

        if self.now:
            save_version(self._workspace.project, self.name, self.now.raw)
            if self._record.settings:
                self._record.save_edit(self.now)
        write_atomic(self._file, new.raw, require_unchanged)

    def _read(self) -> Content | None:
        return Content(self._path, read_bytes(self._file, self.name)) if self._file.is_file() else None


class _VersionsOnRecord:
    """Finds a file's versions in the record. A writer's reasons are what happened to its step since its last turn."""

    def __init__(self, workspace: WorkspacePaths, path: str, record: Record) -> None:
        self._workspace, self._path = workspace, path
        self.versions: list[Version] = []
        self.claimed: set[str] = set()  # this includes what a turn saved on its way, which is no version
        self.unused_replies: set[str | None] = set()
        self._current_digest: str | None = None
        # By step:
        self._open_claims: dict[str, lines.Claimed] = {}
        self._inputs: dict[str, lines.Digests] = {}
        self._causes: dict[str, list[str]] = defaultdict(list)
        self._failed_check: dict[str, str] = {}
        for line in record.lines_of(lines.Line):
            if isinstance(line, lines.Turn):
                self._end_turn(line)
            elif isinstance(line, lines.Claimed | lines.PersonsVersion):
                self._note_save(line)
            else:
                self._note_cause(line)
        for who, claim in self._open_claims.items():
            self._add(claim.digest, claim.at, who, "its writer has not finished")

    def _note_save(self, line: lines.Claimed | lines.PersonsVersion) -> None:
        if line.path != self._path:
            return
        match line:
            case lines.Claimed(by_check=True):
                self._add(line.digest, line.at, line.who, "one of its checks changed it")
            case lines.Claimed(in_background=True):
                self._add(line.digest, line.at, line.who, "it was saved while a background command ran")
            case lines.Claimed():
                self._open_claims[line.who] = line
                self.claimed.add(line.digest)
            case lines.Edited():
                self._add(line.digest, line.saved, _PERSON, "saved it")
            case lines.Saved():
                self._add(line.digest, line.at, _PERSON, "saved it")
            case lines.Restored():
                self._add(line.digest, line.at, line.author or _PERSON, f"restored version {line.version}")

    def _note_cause(self, line: lines.Line) -> None:
        match line:
            case lines.Checked(problems=[problem, *_]):
                self._failed_check[line.who] = problem.message
            case lines.Sent():
                for writer, feedback in line.feedback.items():
                    self._causes[writer].append(f"{line.who} sent it back ({feedback[0].verdict})")
            case lines.Redo():
                self._causes |= {who: ["--redo asked for it afresh"] for who in line.steps}
            case lines.Kept():
                for who, step in line.steps.items():
                    self._inputs[who] = step.inputs
                    self._causes[who] = [cause for cause in self._causes[who] if not cause.startswith("--redo")]

    def _end_turn(self, line: lines.Turn) -> None:
        claim = self._open_claims.pop(line.who, None)
        maker = f"{line.who}, on {line.inputs.get(lines.MODEL)}"
        self.unused_replies.add(line.reply)
        if isinstance(line, lines.Yielded):
            if unused := line.unused.get(self._path):
                why = "never used: a person's edit or approval came first"
                self.versions.append(Version(unused, line.at, maker, why))
        elif claim:
            self._add(line.files.get(self._path, claim.digest), line.at, maker, self._why(line))
        if not isinstance(line, lines.Missed):
            self._causes.pop(line.who, None)
            self._failed_check.pop(line.who, None)
        if isinstance(line, lines.Wrote):
            self._inputs[line.who] = line.inputs

    def _why(self, line: lines.Turn) -> str:
        causes = [*self._causes[line.who], *self._quote_comments(line.notes)]
        if changes := lines.changed_keys(self._inputs.get(line.who, line.inputs), line.inputs):
            causes.append(f"{some(changes)} changed")
        if not causes and line.who in self._failed_check:
            causes.append(f"it failed a check: {self._failed_check[line.who]}")
        return "; ".join(causes) or ("the file was missing" if self.versions else "the first version")

    def _quote_comments(self, note_ids: list[str]) -> list[str]:
        if not note_ids:
            return []
        workspace, comments = self._workspace, Comments(self._workspace.project)
        gates = f"gates/{workspace.name}"
        targets = [f"{gates}/{name}" for name in comments.targets(gates)]
        targets += [workspace.file_name(note_id.rpartition("@")[0].rstrip("/")) for note_id in note_ids]
        quotes = {one.key: f'{one.author} said "{one.text}"' for target in targets for one in comments.on(target)}
        keys = dict.fromkeys(note_id.rpartition("@")[2] for note_id in note_ids)
        return [quotes.get(key, "a comment that has since been edited or deleted") for key in keys]

    def _add(self, digest: str, at: str, who: str, why: str) -> None:
        if digest != self._current_digest:
            self._current_digest = digest
            self.versions.append(Version(digest, at, who, why))


@dataclass(frozen=True)
class Correction:
    """A person replaced what a writer had made of a file. `written` and `edited` are the two digests."""

    path: str
    written: str
    edited: str


@dataclass(frozen=True)
class SentBack:
    """A gate sent findings back to the writer of the step `who`."""

    who: str
    feedback: list[lines.Feedback]


@dataclass(frozen=True)
class FailedTurn:
    """A writer's reply could not be used, or failed its checks. `key` tells this failure from the step's others."""

    who: str
    key: list[str | int | None]
    problems: list[str]


class Setbacks:
    """What has gone wrong with the writers' work, for those who improve the prompts."""

    def __init__(self, record: Record) -> None:
        self.all: list[Correction | SentBack | FailedTurn] = []  # oldest first
        self.last_turn_at: dict[str, str] = {}  # by step
        self.last_written: lines.Digests = {}  # by path, what its writer last made of it
        unchecked: set[str] = set()  # any other failure is that of a person's edit, or of a new check
        for line in record.lines_of(lines.Line):
            match line:
                case lines.Edited() | lines.Restored() if line.path in self.last_written:
                    self.all.append(Correction(line.path, self.last_written[line.path], line.digest))
                case lines.Sent():
                    self.all += [SentBack(who, feedback) for who, feedback in line.feedback.items()]
                case lines.Wrote():
                    self.last_turn_at[line.who] = line.at
                    self.last_written |= line.files
                    unchecked.add(line.who)
                case lines.Missed():
                    self.last_turn_at[line.who] = line.at
                    self.all.append(FailedTurn(line.who, [line.kind, line.at, line.attempt, None], line.problems))
                case lines.Checked() if line.who in unchecked:
                    unchecked.remove(line.who)
                    if problems := list(map(str, line.problems)):
                        self.all.append(FailedTurn(line.who, [line.kind, line.at, None, line.of], problems))
