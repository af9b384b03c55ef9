"""Keeps a revision apart until it is accepted, and then brings it into its workspace, or takes it out again.

A revision is made in a working copy of the workspace, under `.onetask/revisions/`. Accepting it takes one append to
the record, after every version has been saved to history. The files follow. If a kill comes between, the next command
that takes the workspace's lock sees the line and finishes. Undoing works in the same way.
"""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal, Self

import msgspec

from onetask.errors import BadInput, Remedy
from onetask.project import BRIEF, SOURCES, Project, WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import delete_file, load_json, retry_if_in_use, save_json, write_atomic
from onetask.project.paths import resolve_inside, walk_files
from onetask.store import lines
from onetask.store.comments import Comment, Comments
from onetask.store.files import DiskFiles
from onetask.store.record import Record, save_version
from onetask.words import shell_line, some

_OF_ONE_STEP = lines.Claimed | lines.Turn | lines.Checked | lines.Retired
_OF_ONE_GATE = lines.Judged | lines.Sent

Taken = Mapping[str, Content | None]  # By path. None removes the file.
Left = dict[str, Literal["declined", "overtaken"]]


class _Overtaken(Exception):
    """A file is no longer the version that was to be replaced."""


@dataclass
class Pending:
    """A revision that is not yet accepted or declined. Its fields are stored by name."""

    id: str
    workspace_id: str  # That of the record, so that a new workspace of the same name does not take it up.
    request: str
    author: str
    reason: str  # Where the request belongs, in the model's words.
    starts: list[str]  # The files whose writers are given the request, and the brief if that is edited.
    reaches: list[str]  # The other files that are likely to change.
    brief: str | None  # The brief's new text, if it has one.
    calls: int = 0
    usd: float | None = None
    most_usd: float | None = None
    stage: Literal["planned", "working", "proposed"] = "planned"
    before: dict[str, str] = field(default_factory=dict)  # The digest of each file when the copy was made.
    record_length: int = 0  # Likewise, that of the record.
    notes: dict[str, str] = field(default_factory=dict)  # The comments that bear the request, by the paths they are on.
    open: list[str] = field(default_factory=list)  # What the work in the copy ended by waiting for.
    remarks: list[str] = field(default_factory=list)  # What its judges say of files that it has not changed.
    decisions: dict[str, bool] = field(default_factory=dict)  # For each path decided so far, whether it is accepted.

    @classmethod
    def of(cls, workspace: WorkspacePaths, record: Record) -> Self | None:
        data = load_json(workspace.revision_file)
        try:
            pending = msgspec.convert(data, cls) if data else None
        except msgspec.ValidationError as error:
            folder = workspace.project.name_of(workspace.revision_file.parent)
            remedy = Remedy("drop_revision", f"To drop it, delete the folder {folder}/")
            raise BadInput("The revision that is under way is damaged.", remedy=remedy) from error
        if pending is None or pending.workspace_id != record.id:
            return None
        return None if any(line.id == pending.id for line in record.lines_of(lines.Revised)) else pending

    def save(self, workspace: WorkspacePaths) -> None:
        workspace.project.private()  # This keeps the folder out of git.
        save_json(workspace.revision_file, asdict(self))


def working_copy(workspace: WorkspacePaths) -> WorkspacePaths:
    return WorkspacePaths(Project(workspace.revision_file.with_name("copy")), workspace.name)


def save_sources(workspace: WorkspacePaths, sources: Sequence[Content]) -> None:
    """Keep the files that came with a request beside its plan, until that is confirmed."""
    for content in sources:
        write_atomic(workspace.revision_file.parent / content.path, content.raw)


def saved_sources(workspace: WorkspacePaths) -> list[Content]:
    folder = workspace.revision_file.parent / SOURCES
    return [Content(SOURCES + name, (folder / name).read_bytes()) for name in walk_files(folder)]


def discard(workspace: WorkspacePaths) -> None:
    """Forget the pending revision, if there is one."""
    delete_file(workspace.revision_file)
    shutil.rmtree(workspace.revision_file.parent, ignore_errors=True)


def share_costs(record: Record, of_copy: Record) -> None:
    """Have the workspace pay for each call in its working copy, and the copy count all that the workspace has spent."""
    for one, other in ((record, of_copy), (of_copy, record)):
        one.append(*(line for line in other.lines_of(lines.Spent) if line.call not in one.calls))
    of_copy.original = record


def share_withdrawals(record: Record) -> None:
    """Have the working copy follow what people have since withdrawn, corrected or deleted. New requests wait for a run.

    Approvals come along, since one withdraws a rejection.
    """
    workspace, copy = record.workspace, working_copy(record.workspace)
    own = pending.notes.values() if (pending := Pending.of(workspace, record)) else ()
    here, there, top = Comments(workspace.project), Comments(copy.project), copy.project.root / "comments"
    for target in {name.rpartition("/")[0] for name in walk_files(top)}:
        now, had = ({one.name: one for one in comments.on(target) if one.is_persons} for comments in (here, there))
        known = {one.key for one in had.values()}
        for name, one in now.items():
            follows = name in had or one.kind == "approval" or str(one.header.get("withdraws")) in known
            if follows and one.key not in known and (file := workspace.project.root / name).is_file():
                write_atomic(copy.project.root / name, file.read_bytes())
                known.add(one.key)
        for name in had.keys() - now.keys() - {*own}:
            delete_file(copy.project.root / name)


def has_reached(workspace: WorkspacePaths, comment: Comment) -> bool:
    """Return whether a writer has answered a comment in the working copy, or a judge there has read one on its gate."""
    if not (copy := working_copy(workspace)).record_file.exists():
        return False
    if comment.kind == "note" and comment.target.startswith("gates/"):
        return any(comment.key in one.header.get("heard", ()) for one in Comments(copy.project).on(comment.target))
    return any(note.endswith(f"@{comment.key}") for note in Record(copy).answered)


def changed_paths(pending: Pending, record: Record, in_copy: DiskFiles, of_copy: Record) -> list[str]:
    """List the files that the working copy has changed, added or removed. A gate's reports are no part of the work."""
    paths = dict.fromkeys([BRIEF, *in_copy.names(), *pending.before])
    of_work = (one for one in paths if one in of_copy.owned or one in record.owned or one in (BRIEF, *pending.starts))
    handed = (one for one in paths if one.startswith(SOURCES))
    return [
        path for path in dict.fromkeys([*of_work, *handed]) if _digest(in_copy.get(path)) != pending.before.get(path)
    ]


def accept(
    pending: Pending,
    files: DiskFiles,
    record: Record,
    taken: Taken,
    left: Left,
    judged_by: Mapping[str, Collection[str]],
) -> None:
    """Bring the `taken` files of the working copy into the workspace, with all that is known of their making.

    What was done there with a file that is `left`, or that has been changed since, does not count. `judged_by` has the
    files of each gate.
    """
    workspace, copy = files.workspace, working_copy(files.workspace)
    new = Record(copy).lines_since(pending.record_length)
    differing = {*left, *(path for path, was in pending.before.items() if _digest(files.latest(path)) != was)}
    void = {line.who for line in new if isinstance(line, _OF_ONE_STEP) and differing.intersection(_paths_in(line))}
    void |= {key for key, judged in judged_by.items() if differing.intersection(judged)}
    kept: list[lines.Line] = [
        line
        for line in new
        if isinstance(line, lines.Triaged) or (isinstance(line, _OF_ONE_STEP | _OF_ONE_GATE) and line.who not in void)
    ]
    # A person's file stays theirs, although a writer has had a turn at it.
    touched = {*taken, *(path for line in kept if isinstance(line, _OF_ONE_STEP) for path in _paths_in(line))}
    for path in sorted(touched):
        now = files.latest(path)
        if now and not record.is_own(path, now.digest) and (final := taken.get(path, now)):
            record.save_edit(now)
            kept.append(lines.Saved(path=path, digest=final.digest))

    _copy_history(copy, workspace)
    judged = (line.comment for line in kept if isinstance(line, lines.Judged))
    new_names = {name: _free_name(workspace, name, pending.id) for name in judged}
    swaps = {path: (_save(workspace, files.latest(path)), _save(workspace, after)) for path, after in taken.items()}
    answered = {note.rpartition("@")[0] for line in kept if isinstance(line, lines.Wrote) for note in line.notes}
    names = (name for path, name in pending.notes.items() if path in answered)
    notes = {name.split("/", 3)[-1]: (copy.project.root / name).read_text(encoding="utf-8") for name in names}
    revised = lines.Revised(
        id=pending.id,
        request=pending.request,
        author=pending.author,
        files=swaps,
        notes=notes,
        verdicts={name: in_copy for in_copy, name in new_names.items()},
        made=msgspec.to_builtins([_with_verdicts_renamed(line, new_names) for line in kept]),
        left=left,
        remarks=pending.remarks,
    )
    record.append(*(line for line in new if isinstance(line, lines.Read | lines.Solved)), revised)
    finish(files, record)


def undo(files: DiskFiles, record: Record, author: str) -> None:
    """Put every file of the last revision back as it was. Raises BadInput, and changes nothing, if one cannot be."""
    revised, workspace = record.revisions[-1], files.workspace
    if lost := [path for path, copies in revised.files.items() if None in _found(workspace, path, copies)]:
        hint = "Copies are under .onetask/, which a clone leaves behind. Undo it where it was made, or with git."
        raise BadInput(f"There is no copy here of {some(lost)} from before the revision. {hint}")
    versions = {path: versions_of(workspace, path, copies) for path, copies in revised.files.items()}
    if changed := [path for path, both in versions.items() if _digest(files.latest(path)) not in map(_digest, both)]:
        advice = "First bring back the version that the revision made"
        remedy = Remedy(
            "restore", f"{advice}.", f"{advice}, with --restore:", shell_line(["log", workspace.file_name(changed[0])])
        )
        raise BadInput(
            f"{some(changed)} has changed since the revision, and undoing it would lose that.", remedy=remedy
        )
    theirs = {line.path for line in record.lines_of(lines.Saved) if line.revision == revised.id}
    own = {path: before.digest for path, (before, _) in versions.items() if before and path not in theirs}
    record.append(lines.Undone(id=revised.id, author=author, own=own))
    finish(files, record)


def finish(files: DiskFiles, record: Record) -> None:
    """Make the files agree with the revision or the undoing that was last recorded. It is safe to repeat."""
    if (line := record.unapplied) is None:
        return
    workspace, is_undone = files.workspace, isinstance(line, lines.Undone)
    for revised in (one for one in record.lines_of(lines.Revised) if one.id == line.id):
        for path, copies in revised.files.items():
            if None not in _found(workspace, path, copies):
                before, after = versions_of(workspace, path, copies)
                old, new = (after, before) if is_undone else (before, after)
                _swap(files, path, old, new)
        _copy_verdicts(workspace, revised.verdicts)
        folder = (workspace.project.root / "comments/workspaces" / workspace.name).resolve()
        for name, text in revised.notes.items():
            if (file := resolve_inside(folder, name)) and not is_undone and not file.exists():
                write_atomic(file, text)
            elif file and is_undone and file.is_file() and file.read_text(encoding="utf-8", errors="replace") == text:
                delete_file(file)
    discard(workspace)
    record.append(lines.Applied())
    files.refresh()


def versions_of(
    workspace: WorkspacePaths, path: str, copies: tuple[str | None, str | None]
) -> tuple[Content | None, Content | None]:
    """Return a file as it was before and after a revision. It is None if it did not exist, or its copy is gone."""
    found = (_copy_of(workspace, path, name) if name else None for name in copies)
    before, after = (Content(path, copy.read_bytes()) if copy else None for copy in found)
    return before, after


def _swap(files: DiskFiles, path: str, old: Content | None, new: Content | None) -> None:
    """Replace or remove a file, unless it is no longer the old version."""

    def require_old() -> None:
        if _digest(files.latest(path)) != _digest(old):
            raise _Overtaken(path)

    def remove() -> None:
        require_old()
        (files.root / path).unlink(missing_ok=True)

    files.require_inside(path)
    with suppress(_Overtaken):
        require_old()
        if new:
            write_atomic((files.root / path).resolve(), new.raw, require_old)
        else:
            retry_if_in_use(remove)


def _found(workspace: WorkspacePaths, path: str, copies: Collection[str | None]) -> list[Path | None]:
    return [_copy_of(workspace, path, name) for name in copies if name]


def _copy_of(workspace: WorkspacePaths, path: str, name: str) -> Path | None:
    """Return a copy in history, if it is there. A record may come with a clone, so its names are not trusted."""
    history = (workspace.project.root / ".onetask/history" / workspace.file_name("")).resolve()
    copy = resolve_inside(history, f"{path}/{name}")
    return copy if copy and copy.is_file() else None


def _save(workspace: WorkspacePaths, content: Content | None) -> str | None:
    if content is None:
        return None
    return PurePosixPath(save_version(workspace.project, workspace.file_name(content.path), content.raw)).name


def _copy_history(copy: WorkspacePaths, workspace: WorkspacePaths) -> None:
    source, target = (one.project.root / ".onetask/history" / one.file_name("") for one in (copy, workspace))
    for name in (name for name in walk_files(source) if not (target / name).exists()):
        write_atomic(target / name, (source / name).read_bytes(), synced=False)


def _free_name(workspace: WorkspacePaths, verdict: str, mark: str) -> str:
    """If a run has meanwhile taken a verdict's number, it gets a longer name, as after a merge in git."""
    folder, _, name = verdict.rpartition("/")
    is_taken = (workspace.project.root / verdict).exists()
    return f"{folder}/{name.replace('-', f'-{mark[:6]}-', 1)}" if is_taken else verdict


def _with_verdicts_renamed(line: lines.Line, new_names: Mapping[str, str]) -> lines.Line:
    if isinstance(line, lines.Judged):
        return msgspec.structs.replace(line, comment=new_names[line.comment])
    if not isinstance(line, lines.Sent):
        return line
    verdict, feedback = line.verdict, dict[str, list[lines.Feedback]]()
    for writer, told in line.feedback.items():
        feedback[writer] = [replace(one, verdict=new_names.get(one.verdict, one.verdict)) for one in told]
        for one in feedback[writer]:  # They all name the one verdict, whose id begins with its file's name.
            verdict = f"{PurePosixPath(one.verdict).name}@{line.verdict.rpartition('@')[2]}"
    return msgspec.structs.replace(line, verdict=verdict, feedback=feedback)


def _copy_verdicts(workspace: WorkspacePaths, verdicts: Mapping[str, str]) -> None:
    top = f"comments/gates/{workspace.name}/"
    source, target = ((one.project.root / top).resolve() for one in (working_copy(workspace), workspace))
    for name, in_copy in verdicts.items():
        old, new = resolve_inside(source, in_copy.removeprefix(top)), resolve_inside(target, name.removeprefix(top))
        if old and new and old.is_file() and not new.exists():
            write_atomic(new, old.read_bytes())


def _paths_in(line: lines.Line) -> Iterator[str]:
    if isinstance(line, lines.Claimed):
        yield line.path
    elif isinstance(line, lines.Turn | lines.Retired):
        yield from line.files


def _digest(content: Content | None) -> str | None:
    return content.digest if content else None
