"""Keeps a workspace whole when it is renamed, copied or archived, even by hand, or merged by git.

A workspace is stored in several places that bear its name, and they cannot all move at once. The folder moves first
and the record last. So a command that is killed midway leaves what renaming the folder by hand would leave: a run
refuses to start there, and the same command finishes the job.
"""

import os
import shutil
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

from onetask.errors import BadInput, Remedy, suggest
from onetask.project import BRIEF, RECORD_ENDING, SOURCES, Project, WorkspacePaths
from onetask.project.files import digest_file, fingerprint, retry_if_in_use
from onetask.project.paths import is_lock, is_safe_name, walk_files
from onetask.project.trust import Permission, Trust
from onetask.store import lines
from onetask.store.comments import Comments
from onetask.store.record import Record
from onetask.words import shell_line, some

ARCHIVE = ".archive"  # The folder, in each of a workspace's places, that it is moved into when it is archived.

_SHARED_FOLDERS = ("gates", "comments/gates", "comments/workspaces")
_PRIVATE_FOLDERS = (
    ".onetask/history/workspaces",
    ".onetask/history/gates",
    ".onetask/history/seen",
    ".onetask/journals",
)
_LOCK_SECONDS = 0.5  # a look at whether a run is at work takes its lock for an instant


def rename(old: WorkspacePaths, new: WorkspacePaths) -> None:
    """Give a workspace another name, or finish a renaming that was begun by hand or interrupted."""
    _require_different(old, new)
    with _locked(old, new):
        _require_no_revision(old)
        if not _is_partly_renamed(old, new):
            _require_whole(old)
            _require_free(new)
        _move_all(old, new)
        _record_move(lines.Moved(old=old.name, new=new.name), new)
    shutil.rmtree(old.scratch, ignore_errors=True)


def copy(original: WorkspacePaths, new: WorkspacePaths) -> None:
    """Copy a workspace with all that is known of it, or finish a copy that was begun by hand or interrupted."""
    _require_different(original, new)
    staging = WorkspacePaths(new.project, f".copy-{new.name}")
    with _locked(original, new):
        _require_whole(original)
        was_interrupted = not staging.folder.exists() and any(map(os.path.lexists, _places(staging)))
        if not (was_interrupted or _origin_of(new) == original):
            _require_free(new)
        already_there = {original.folder} if new.folder.exists() else set()
        already_there |= {original.record_file} if new.record_file.exists() else set()
        _delete(_places(staging))
        try:
            for source, target in zip(_places(original), _places(staging), strict=True):
                if source not in already_there:
                    _copy(source, target)
        except Exception:
            _delete(_places(staging))
            raise
        _move_all(staging, new)
        _record_move(lines.Moved(old=original.name, new=new.name, is_copy=True), new)


def copy_elsewhere(original: WorkspacePaths, new: WorkspacePaths) -> None:
    """Make a project that holds only a copy of this workspace, with its history. The caller holds its lock."""
    _delete([new.project.root])
    for source, target in zip(_places(original), _places(new), strict=True):
        if source not in (original.run_mark, original.journals("")):
            target.parent.mkdir(parents=True, exist_ok=True)
            _copy(source, target)


def archive(trust: Trust, workspace: WorkspacePaths) -> None:
    """Put a workspace away, where no command looks until `unarchive` brings it back."""
    archived = in_archive(workspace)
    require_links(trust, workspace, archived)
    with _locked(workspace):
        _require_no_revision(workspace)
        if not archived.folder.exists():
            _require_whole(workspace)
        elif workspace.folder.exists():
            remedy = _command("rename", "Give this one another name first:", "rename", workspace.name, "NAME")
            raise BadInput(f"Another workspace called '{workspace.name}' is already archived.", remedy=remedy)
        _move_all(workspace, archived)
    shutil.rmtree(workspace.scratch, ignore_errors=True)


def unarchive(trust: Trust, workspace: WorkspacePaths) -> None:
    archived = in_archive(workspace)
    require_links(trust, workspace, archived)
    with _locked(workspace):
        if not _is_archived(workspace):
            hint = suggest(workspace.name, archived_names(workspace.project))
            raise BadInput(f"No workspace called '{workspace.name}' is archived. {hint}".rstrip())
        taken = _namesake(workspace, workspace.project.workspace_names())
        if taken and not (taken == workspace.name and _can_join(archived, workspace)):
            remedy = _command("rename", "Give that one another name first:", "rename", taken, "NAME")
            raise BadInput(f"There is now another workspace called '{taken}'.", remedy=remedy)
        _move_all(archived, workspace, folder_last=True)  # it counts as archived until its folder is back


def archived_names(project: Project) -> list[str]:
    paths = (project.root / "workspaces" / ARCHIVE).glob("*")
    parts = (path.name for path in paths if path.is_dir() or path.is_symlink() or path.name.endswith(RECORD_ENDING))
    return sorted(filter(is_safe_name, {name.removesuffix(RECORD_ENDING) for name in parts}))


def require_not_renamed(project: Project, listed: Collection[str]) -> None:
    """Refuse a batch that still lists a workspace by its former name, since it would make that one again."""
    if new := {name for name in listed if not project.workspace(name).record_file.exists()}:
        for workspace, record in _records(project, [name for name in project.workspace_names() if name not in listed]):
            for line in record.lines_of(lines.Moved):
                if line.old in new and not line.is_copy:
                    message = f"The workspace '{line.old}' has been renamed to '{workspace.name}'"
                    hint = "Give its brief the new name in the list."
                    raise BadInput(f"{message}, so it would be paid for again. {hint}")


def require_in_place(workspace: WorkspacePaths, record: Record | None = None) -> None:
    """Refuse a workspace that is archived, or parted from its record or verdicts, since a run would pay again.

    Give its `record` if that has already been read.
    """
    has_folder = workspace.folder.is_dir()
    if not (has_folder and workspace.record_file.exists()) and _is_archived(workspace):
        advice = "Choose another name, or bring it back"
        remedy = Remedy("unarchive", f"{advice}.", f"{advice}:", shell_line(["archive", "--undo", workspace.name]))
        raise BadInput(f"The workspace '{workspace.name}' is archived.", remedy=remedy)
    if has_folder and (origin := _origin_of(workspace, record)):
        is_left_behind = not workspace.record_file.exists() and _origin_of(origin) == workspace
        raise _parted(workspace, origin) if is_left_behind else _parted(origin, workspace)
    if not has_folder and any(map(os.path.lexists, _shared_places(workspace))):
        for other, its_record in _records(workspace.project, workspace.project.workspace_names()):
            if _origin_of(other, its_record) == workspace:
                raise _parted(workspace, other)


def merge_notice(record: Record, comments: Comments) -> str | None:
    """Say what to do if a merge has left conflict markers in the record, or in a comment that has been read."""
    if not (names := [*comments.conflicts, *([record.name] if record.has_conflict_markers else [])]):
        return None
    return (
        f"A git merge left conflict markers in {some(names)}, since two people ran or decided on the same work. "
        "Both sides count, and nothing is lost. A run removes the markers; after it, type: git add -A && git commit"
    )


def resolve_conflicts(record: Record, comments: Comments) -> str | None:
    """Rewrite those files without their markers, keeping both sides. Returns what to tell the user, if anything."""
    notice = merge_notice(record, comments)
    comments.split_conflicts()
    record.remove_conflict_markers()
    return notice


def _parted(origin: WorkspacePaths, workspace: WorkspacePaths) -> BadInput:
    """Return the error for a workspace that has some of its parts under the name of its origin."""
    place, name = workspace.file_name(""), origin.name.removeprefix(f"{ARCHIVE}/")
    if name != origin.name:
        remedy = _command("unarchive", "First bring that back:", "archive", "--undo", name)
        return BadInput(f"{place} seems to come from the archived workspace '{name}'.", remedy=remedy)
    if origin.record_file.exists() and workspace.record_file.exists() and not origin.folder.exists():
        renamed = f"{place} seems to have been renamed from {origin.file_name('')}"
        hint = "Give the folder its old name back, and then use `agents rename`."
        return BadInput(f"{renamed}, but has a deleted workspace's record. {hint}")
    is_copy = origin.folder.is_dir() and origin.record_file.exists()
    verb, done = ("copy", "copied") if is_copy else ("rename", "renamed")
    left_behind = "verdicts and comments" if workspace.record_file.exists() else "record, budget and verdicts"
    message = (
        f"{place} seems to have been {done} from {origin.file_name('')} without its {left_behind}, "
        "so a run would miss those, and might pay for finished work again."
    )
    if not workspace.record_file.exists():
        record_file = workspace.project.name_of(workspace.record_file)
        message += f" (If it is new work, and these files are your own, create an empty file {record_file}.)"
    return BadInput(message, remedy=_command(verb, "To bring them along:", verb, origin.name, workspace.name))


def _origin_of(workspace: WorkspacePaths, record: Record | None = None) -> WorkspacePaths | None:
    """Return the workspace that this one's folder came from, if its record or its verdicts are still there."""
    project = workspace.project
    if not workspace.folder.is_dir():
        return None
    if (owner := _owner_of_files(workspace)) or not workspace.record_file.exists():
        return owner
    record, comments = record or Record(workspace), project.root / "comments"
    name = record.last_known_name
    has_lost_verdicts = name != workspace.name and not (comments / "gates" / workspace.name).exists()
    if has_lost_verdicts and is_safe_name(name) and (comments / "gates" / name).exists():
        return WorkspacePaths(project, name)
    renames = (line for line in record.lines_of(lines.Moved) if is_safe_name(line.old) and not line.is_copy)
    formers = (WorkspacePaths(project, line.old) for line in renames)
    return next((former for former in formers if _holds_work_of(former, workspace, record)), None)


def _holds_work_of(former: WorkspacePaths, workspace: WorkspacePaths, record: Record) -> bool:
    """Return whether somebody who had not pulled a rename left files or comments under the former name."""
    if former.record_file.exists() or former == workspace:
        return False
    if former.folder.is_dir():
        return any(record.is_own(path, digest_file(former.folder / path) or "") for path in walk_files(former.folder))
    comments = [former.project.root / "comments" / top / former.name for top in ("gates", "workspaces")]
    verdicts = {path.relative_to(comments[0]).as_posix() for path in comments[0].rglob("*-judge.md")}
    own = {name.split("/", 3)[-1] for name in record.recorded_verdicts()}
    brought_along = former.project.root / "comments/gates" / workspace.name
    are_another_workspaces = any(name not in own or (brought_along / name).exists() for name in verdicts)
    return any(folder.exists() for folder in comments) and not are_another_workspaces


def _owner_of_files(workspace: WorkspacePaths) -> WorkspacePaths | None:
    """Return the workspace whose record best accounts for the files in this folder, if any does.

    A record that has lost its folder needs to fit only loosely. One that still has its own must account for most
    of the files, since a person may well start new work from one or two of another workspace's.
    """
    project, folder = workspace.project, workspace.folder.parent
    present = set(os.listdir(folder))  # noqa: PTH208 - a batch asks this for each new workspace
    names = {name.removesuffix(RECORD_ENDING) for name in present if name.endswith(RECORD_ENDING)}
    if workspace.name not in names and workspace.record_file.exists():  # the disk ignores case, so it is its own
        names = (names - {_namesake(workspace, list(names))}) | {workspace.name}
    if workspace.name in names:  # then only a record that has lost its folder can fit better than its own
        if not (names := names - present):
            return None
        names.add(workspace.name)
    paths = set(walk_files(workspace.folder))
    digest_of = cache(lambda path: digest_file(workspace.folder / path) if path in paths else None)
    if not workspace.record_file.exists():
        if all(path == BRIEF or path.startswith(SOURCES) for path in paths):
            names -= present
        else:
            names |= {f"{ARCHIVE}/{name}" for name in archived_names(project)}
    fits = {}
    for other in (WorkspacePaths(project, name) for name in sorted(names)):
        if not (known := _known_digests(other, fingerprint(other.record_file))):
            continue
        owned, edits = known
        is_orphan, written = not os.path.lexists(other.folder), owned.keys()
        same = sum(digest_of(path) in (*owned[path], edits.get(path, "")) for path in written)
        has_same_brief = digest_of(BRIEF) == edits.get(BRIEF, "")
        is_like = same > 0 or 2 * len(written & paths) > len(written) if written else has_same_brief
        if other == workspace or 2 * same > len(written) or (is_orphan and is_like):
            fits[other] = (same, other == workspace, has_same_brief, is_orphan)
    best = max(fits, key=fits.__getitem__, default=None)
    return None if best == workspace else best


@lru_cache(maxsize=4096)  # a status of many workspaces compares each folder with the same records
def _known_digests(workspace: WorkspacePaths, mark: object) -> tuple[dict[str, set[str]], lines.Digests] | None:
    """Return a record's `owned` and `edits`, or None if it is damaged. `mark` is the record's fingerprint."""
    return next(((record.owned, record.edits) for _, record in _records(workspace.project, [workspace.name])), None)


def _records(project: Project, names: list[str]) -> Iterator[tuple[WorkspacePaths, Record]]:
    """Read the records of these workspaces. A damaged one is reported only when its own workspace is opened."""
    for name in names:
        try:
            workspace = WorkspacePaths(project, name) if "/" in name else project.workspace(name)
            record = Record(workspace)
        except BadInput:
            continue
        yield workspace, record


def _is_archived(workspace: WorkspacePaths) -> bool:
    return os.path.lexists(in_archive(workspace).folder) or in_archive(workspace).record_file.exists()


def _can_join(archived: WorkspacePaths, workspace: WorkspacePaths) -> bool:
    """Return whether the two are parts of one workspace, as a move by hand or a git merge may leave it."""
    pairs = ((archived.folder / path, workspace.folder / path) for path in walk_files(workspace.folder))
    has_clash = any(one.exists() and digest_file(one) != digest_file(other) for one, other in pairs)
    return not has_clash and not (archived.record_file.exists() and workspace.record_file.exists())


def _is_partly_renamed(old: WorkspacePaths, new: WorkspacePaths) -> bool:
    if new.record_file.exists() and not old.record_file.exists() and _origin_of(new) == old:
        return True
    if old.folder.exists() or not new.folder.is_dir() or not any(map(os.path.lexists, _places(old))):
        return False
    if not new.record_file.exists():
        return not os.path.lexists(in_archive(old).folder)
    record = Record(new)
    was_called_so = old.name in (record.last_known_name, *(line.old for line in record.lines_of(lines.Moved)))
    return was_called_so and not old.record_file.exists()


def _require_different(old: WorkspacePaths, new: WorkspacePaths) -> None:
    """Refuse the same name, or one that differs only in case, unless the folder was already given that by hand."""
    if _namesake(new, [old.name]) and _origin_of(new) != old:
        hint = "Choose another. Names that differ only in case count as the same, as they do on some disks."
        raise BadInput(f"'{new.name}' is the name that the workspace already has. {hint}")


def _require_whole(workspace: WorkspacePaths) -> None:
    """Check that there is such a workspace, with all of its parts under its name."""
    names = workspace.project.workspace_names()
    if workspace.record_file.exists() or workspace.name not in names or not in_archive(workspace).folder.exists():
        require_in_place(workspace)
    if workspace.name not in names:
        raise BadInput(f"There is no workspace '{workspace.name}'. {suggest(workspace.name, names)}".rstrip())


def _require_no_revision(workspace: WorkspacePaths) -> None:
    if workspace.revision_file.exists() and workspace.revision_file.with_name("copy").exists():
        remedy = _command("revise", "Finish it first, or add --undo to drop it:", "revise", workspace.name)
        raise BadInput(f"A revision of '{workspace.name}' is under way.", remedy=remedy)


def _require_free(workspace: WorkspacePaths) -> None:
    """Check that nothing that people share bears this name, in any case."""
    project = workspace.project
    for place in (*_shared_places(workspace), in_archive(workspace).folder):
        for path in place.parent.glob("*"):
            if _folded(path.name) == _folded(place.name):
                hint = "Choose another name, or move that away."
                raise BadInput(f"The name '{workspace.name}' is taken: {project.name_of(path)} exists. {hint}")


def _namesake(workspace: WorkspacePaths, names: list[str]) -> str | None:
    return next((name for name in names if _folded(name) == _folded(workspace.name)), None)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _command(action: str, lead: str, *words: str) -> Remedy:
    return Remedy(action, "This has to be done in a terminal.", lead, shell_line(words))


@contextmanager
def _locked(*workspaces: WorkspacePaths) -> Iterator[None]:
    """Keep runs and comments out of these workspaces, or refuse if a run is at work in one."""
    with ExitStack() as held:
        for workspace in workspaces:
            held.enter_context(workspace.project.alone(f"runs/{workspace.name}", f"'{workspace.name}'", _LOCK_SECONDS))
        for workspace in workspaces:
            held.enter_context(workspace.project.lock(f"comments/{workspace.name}"))
        yield


def in_archive(workspace: WorkspacePaths) -> WorkspacePaths:
    """Return the paths that a workspace has while it is archived."""
    return WorkspacePaths(workspace.project, f"{ARCHIVE}/{workspace.name}")


def _shared_places(workspace: WorkspacePaths) -> list[Path]:
    """List the places of a workspace that people share through git: first its folder, and last its record."""
    folders = (workspace.project.root / folder / workspace.name for folder in _SHARED_FOLDERS)
    return [workspace.folder, *folders, workspace.record_file]


def _places(workspace: WorkspacePaths) -> list[Path]:
    """List all that moves with a workspace: first its folder, and last its record."""
    root, (folder, *shared) = workspace.project.root, _shared_places(workspace)
    private = (root / name / workspace.name for name in _PRIVATE_FOLDERS)
    return [folder, *private, workspace.run_mark, *shared]


def _record_move(line: lines.Moved, workspace: WorkspacePaths) -> None:
    if workspace.record_file.exists():
        with suppress(BadInput):  # a damaged record moves like any other
            Record(workspace).append(line)


def _move_all(old: WorkspacePaths, new: WorkspacePaths, folder_last: bool = False) -> None:
    """Move each of a workspace's places. Gate files, and what a namesake left in `.onetask/`, may be replaced."""
    moves = list(zip(_places(old), _places(new), strict=True))
    irreplaceable = set(_shared_places(new)) - {new.project.root / "gates" / new.name}
    for source, target in reversed(moves) if folder_last else moves:
        _move(source, target, may_replace=target not in irreplaceable)


def _move(source: Path, target: Path, may_replace: bool) -> None:
    """Move a file or a folder, if it exists. A folder joins one that is already there."""
    if not os.path.lexists(source):
        return
    if not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        retry_if_in_use(lambda: source.rename(target))
    elif source.is_dir() and not source.is_symlink() and target.is_dir():
        for path in sorted(source.iterdir()):
            _move(path, target / path.name, may_replace)
        source.rmdir()
    elif source.is_file() and target.is_file() and (may_replace or source.read_bytes() == target.read_bytes()):
        retry_if_in_use(lambda: source.replace(target))
    else:
        raise BadInput(f"{source} cannot be moved, since {target} is in the way. Keep one, and try again.")


def _copy(source: Path, target: Path) -> None:
    """Copy a file or a folder with its times. Links stay links. Pipes, sockets and editors' locks are left out."""

    def special_files(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_lock(name) or (path := Path(folder, name)).is_fifo() or path.is_socket()]

    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=special_files)
    elif source.is_file():
        shutil.copy2(source, target)


def _delete(paths: list[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def require_links(trust: Trust, *workspaces: WorkspacePaths) -> list[Permission]:
    """Asks for consent to follow the links that lead to these workspaces' files, and returns what was allowed."""
    links = [link for workspace in workspaces for link in link_permissions(workspace)]
    trust.require(links)
    return links


@contextmanager
def carrying_consent(trust: Trust, old: WorkspacePaths, new: WorkspacePaths) -> Iterator[None]:
    """Encloses a rename or a copy. What the user has allowed under the old name then holds under the new one."""
    allowed_all, targets = trust.allows_all, {link.details for link in require_links(trust, old, new)}
    yield
    trust.allows_all = False  # `--trust` holds for one command, so only answers that were stored are carried
    with suppress(BadInput):  # a damaged record is reported when the workspace is opened
        settings = Record(new).settings
        if settings and settings.budget and trust.allows(to_spend(old, settings.budget)):
            trust.remember(to_spend(new, settings.budget))
    for link in () if allowed_all else link_permissions(new):
        if link.details in targets:
            trust.remember(link)


def to_spend(workspace: WorkspacePaths, usd: float) -> Permission:
    """Returns the permission for a workspace to remember a budget above the default."""
    return Permission(workspace.project.name_of(workspace.record_file), f"spend up to ${usd:g}")


def link_permissions(workspace: WorkspacePaths) -> Iterator[Permission]:
    """Yields a permission for each link. One can come with a clone, and lead agents into any folder of the user's."""
    root = workspace.project.root
    places = (place.relative_to(root) for place in workspace.places)
    paths = dict.fromkeys(path for place in places for path in (place, *place.parents[:-1]))
    for link in (root / path for path in paths if (root / path).is_symlink()):
        action = "have a run read and write where this link leads"
        yield Permission(workspace.project.name_of(link), action, (str(link.resolve()),))
