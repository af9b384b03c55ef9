"""Tracks which files an agent or a shell command changed, to tell them from a person's edits.

A version of a file is the runtime's own only if the record has claimed its digest. Any other is a person's, and is
protected. So a tool's write is claimed before it is made. A shell command changes files in place, so its folders are
compared before and after, and a marker file lets the next run finish that if this one is killed.
"""

import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from onetask.engine.jobs import WriteJob
from onetask.engine.snapshot import Snapshot
from onetask.errors import BadInput, Remedy
from onetask.events import Notice
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.files import FORMAT, delete_file, digest, digest_bytes, retry_if_deleted, write_atomic
from onetask.project.paths import is_git_folder, is_utf8_name, is_within, resolve_inside
from onetask.sandbox import Writable
from onetask.sandbox.secrets import Secrets
from onetask.store.lines import Claimed
from onetask.store.markers import MARKER_SUFFIX, is_by_command, stamp_of
from onetask.store.record import save_version
from onetask.tools.scope import CommandState, Scope, ToolError
from onetask.words import shell_line
from onetask.workflow.expand import Unit

_MAX_READ_ONLY = 500  # Each read-only file is a mount, so beyond this many their folders are mounted instead.


class WriteGuard:
    """Keeps one turn of a writer from overwriting a file that a person edits or approves meanwhile."""

    def __init__(self, snapshot: Snapshot, unit: Unit, job: WriteJob) -> None:
        self._snapshot, self._unit, self._job = snapshot, unit, job
        self._own_at_first = {file for file in job.turn.files.items() if snapshot.record.is_own(*file)}
        claim = {"who": unit.key, "attempt": job.turn.attempt, "journal": job.journal}
        self.tracker = ChangeTracker(snapshot, unit.writes, claim, lambda content: self.is_overtaken(content.path))

    def scope(self) -> Scope:
        files, tracker = self._snapshot.files, self.tracker
        hooks = tracker.claim_before_saving, tracker.require_unprotected, tracker.for_command
        return Scope(files.root, self._may_write, *hooks, clutter=files.clutter)

    def save(self, content: Content) -> None:
        """Save a reply as the step's file. Raises ToolError if a person has overtaken the writer."""
        files, path = self._snapshot.files, content.path
        self.tracker.claim_before_saving(path, content.raw)
        Secrets(self._snapshot.workspace.project).remember(path, content.raw)  # Its checks and judges must see it.
        if (old := files.latest(path)) is None or old.digest != content.digest:
            last_look = partial(self.tracker.require_unprotected, path)
            write_atomic((files.root / path).resolve(), content.raw, last_look)

    def is_overtaken(self, path: str) -> bool:
        """Return whether the file is protected from this turn, or a person has edited or approved it since it began."""
        if (now := self._snapshot.files.latest(path)) is None:
            return False
        is_newly_approved = self._snapshot.is_approved(now) and path not in self._job.approved
        return path in self._job.keep or is_newly_approved or self._is_called_off(now) or not self.is_unedited(now)

    def is_unedited(self, content: Content) -> bool:
        """Return whether a file is as this turn found or left it, and no person has since saved it as their own."""
        if self._snapshot.record.is_own(content.path, content.digest):
            return True
        was_own = (content.path, content.digest) in self._own_at_first
        return content.digest == self._job.turn.files.get(content.path) and not was_own

    def _is_called_off(self, content: Content) -> bool:
        """Return whether a file was to be rewritten only for comments that have been withdrawn since the turn began."""
        job, snapshot = self._job, self._snapshot
        withdrawn = [path for path, note in job.notes if note not in snapshot.notes_on(path)]
        standing = [path for path, note in job.notes if note in snapshot.notes_on(path)]
        if withdrawn and snapshot.protection(self._unit, content):
            return not content.path.startswith(tuple(standing))
        return bool(withdrawn) and not (standing or job.feedback or job.is_afresh)

    def _may_write(self, path: str) -> bool:
        is_in_git_folder = any(map(is_git_folder, path.split("/")))  # Git would later run a hook that is put there.
        return self._unit.declares(path) and path not in self._job.keep and not is_in_git_folder


def scope_for_checks(snapshot: Snapshot, unit: Unit) -> Scope:
    """Return the scope for a step's `run` checks. They run the writer's code, so they may change only what it may."""
    claim = {"who": unit.key, "by_check": True}
    tracker = ChangeTracker(snapshot, unit.writes, claim, lambda content: bool(snapshot.protection(unit, content)))
    return Scope(snapshot.files.root, before_write=tracker.claim_before_saving, for_command=tracker.for_command)


def restore_outputs(snapshot: Snapshot, unit: Unit, contents: Sequence[Content]) -> None:
    """Put a step's files back to these contents, apart from any that a person has changed."""
    before = {content.path: content for content in contents}
    now = {content.path: content for content in snapshot.outputs(unit)}
    for path in before.keys() | now.keys():
        if path in now and (now[path] == before.get(path) or not snapshot.record.is_own(path, now[path].digest)):
            continue
        if path in before:
            write_atomic(snapshot.files.root / path, before[path].raw)
        else:
            delete_file(snapshot.files.root / path)
    snapshot.files.refresh()


class ChangeTracker:
    """Claims what one job's tools and commands change among a step's outputs. `claim` names the job in the record."""

    def __init__(
        self,
        snapshot: Snapshot,
        writes: Sequence[str],
        claim: Mapping[str, Any],
        is_protected: Callable[[Content], bool],
    ) -> None:
        self._snapshot, self._writes, self._claim, self._is_protected = snapshot, writes, claim, is_protected
        self._marker = snapshot.workspace.journals(snapshot.record.id) / f"{digest(claim)}{MARKER_SUFFIX}"
        self._launches: list[CommandState] = []  # The commands that are running.
        self._watched: list[str] = []
        self._seen: dict[str, str] = {}  # The stamp of each watched file, when it was last looked at.
        self._unsaved: set[str] = set()  # Files that no command made, and of which history can keep no copy.
        self._authored: set[str] = set()  # Files that a person or a file tool wrote last.
        self._doubtful: set[str] = set()  # Files that appeared beside a background command, and may be a person's.
        self._once_ignored: set[str] = set()  # What was ignored before the agent changed a .gitignore.

    @contextmanager
    def for_command(self, launch: CommandState) -> Iterator[Writable]:
        """Yield what a command may write, and claim what it has changed when it ends."""
        self._watched = [place for place in self._writes if place.endswith("/") or not launch.stages]
        self._snapshot.refresh_decisions()
        self.claim_unignored()
        if self._launches:
            self.settle()
        else:
            self._save_versions(self._changed())
            marker = {"format": FORMAT, "watched": self._watched, "seen": self._seen, "claim": self._claim}
            retry_if_deleted(lambda: write_atomic(self._marker, json.dumps(marker)))
        self._launches.append(launch)
        launch.settle = self.settle
        try:
            yield self._writable()
        finally:
            self.settle()
            self._launches.remove(launch)
            if not self._launches:
                delete_file(self._marker)

    def require_unprotected(self, path: str) -> None:
        """Raise ToolError if a file may not be replaced, going by the very latest edits and approvals."""
        self._snapshot.refresh_decisions()
        self.settle()
        if (now := self._snapshot.files.latest(path)) and self._is_protected(now):
            raise ToolError("tool_edited_meanwhile", path=path)

    def claim_before_saving(self, path: str, raw: bytes) -> None:
        """Keep a file's old and new content in history, and record that the new is the runtime's, unless protected."""
        snapshot, old = self._snapshot, self._snapshot.files.latest(path)
        self.require_unprotected(path)
        project, name = snapshot.workspace.project, snapshot.workspace.file_name(path)
        if path.endswith("/.gitignore"):
            self._once_ignored.update(snapshot.files.scan_folders().ignored)
        if old:
            snapshot.record.save_edit(old)
            save_version(project, name, old.raw)
        save_version(project, name, raw, synced=False)  # A person's next save would leave no copy of it.
        snapshot.record.append(Claimed(**self._claim, path=path, digest=digest_bytes(raw)))
        self._authored.add(path)
        if path in self._doubtful:
            self._doubtful.remove(path)
            said = f"{path} was saved while a background command ran, and the agent has now replaced it."
            command = shell_line(["log", name])
            remedy = Remedy("log", "If it was yours, it is in the file's history.", "If it was yours:", command)
            snapshot.session.sink(Notice(said, remedy))

    def claim_unignored(self) -> None:
        """Claim the files that the agent has stopped ignoring, which would otherwise look like a person's."""
        if prefixes := tuple(f"{path}/" for path in self._once_ignored):
            paths = (path for path in self._snapshot.files.scan_folders().kept if f"{path}/".startswith(prefixes))
            _claim(self._snapshot, paths, self._claim)
            self._once_ignored.clear()

    def settle(self) -> None:
        """Claim what has changed while a command runs.

        A server rarely touches a file that someone wrote. So if only background commands run, that is a person's edit.
        """
        if not self._launches:
            return
        changed, is_background = self._changed(), all(launch.is_background for launch in self._launches)
        edited = self._authored.intersection(changed) if is_background else set()
        self._save_versions(edited)
        made = [path for path in changed if path not in edited]
        removed = _remove_unusable(self._snapshot, made)
        for launch in self._launches:
            launch.undone += removed
        claim = {**self._claim, "in_background": True} if is_background else self._claim
        claimed = _claim(self._snapshot, (path for path in made if path not in removed), claim)
        self._authored -= claimed
        self._doubtful = self._doubtful | claimed if is_background else self._doubtful - claimed

    def _save_versions(self, paths: Iterable[str]) -> None:
        snapshot, repository = self._snapshot, self._snapshot.workflow.repository
        for path in paths:
            if (content := _read(snapshot, path)) is None:
                self._unsaved.add(path)
                continue
            self._unsaved.discard(path)
            snapshot.record.save_edit(content)
            is_own = snapshot.record.is_own(path, content.digest)
            is_in_git = is_own and repository is not None and path.startswith(repository.folder)
            save_version(snapshot.workspace.project, snapshot.workspace.file_name(path), content.raw, not is_in_git)
            if not is_own:
                self._authored.add(path)

    def _changed(self) -> list[str]:
        """Return the watched files that have changed since this was last called."""
        before, self._seen = self._seen, _stamps(self._snapshot, self._watched)
        return [path for path, stamp in self._seen.items() if stamp != before.get(path)]

    def _writable(self) -> Writable:
        root = self._snapshot.files.root

        def real(places: Iterable[str]) -> list[Path]:
            """Leave out a place that is reached by a link, since a mount would lead there too."""
            return [root / place for place in places if resolve_inside(root, place) == root / place]

        contents = filter(None, (_read(self._snapshot, path) for path in self._seen))
        protected = self._unsaved.intersection(self._seen) | {one.path for one in contents if self._is_protected(one)}
        folders = real(place for place in self._writes if place.endswith("/"))
        files = real(place for place in self._writes if not place.endswith("/") and place not in protected)
        files = [file for file in files if not any(map(file.is_relative_to, folders))]
        for folder in (*folders, *(file.parent for file in files)):
            folder.mkdir(parents=True, exist_ok=True)
        read_only = {path for path in real(protected) if any(map(path.is_relative_to, folders))}
        while len(read_only) > _MAX_READ_ONLY and not read_only <= set(folders):
            read_only = {path if path in folders else path.parent for path in read_only}
        return Writable(folders, files, sorted(read_only), self._marker)


def claim_after_kill(snapshot: Snapshot) -> None:
    """Claim what the commands of a killed run left. A file saved after a marker was last touched is a person's."""
    for path in snapshot.workspace.journals(snapshot.record.id).glob(f"*{MARKER_SUFFIX}"):
        with suppress(ValueError, KeyError):
            marker, until = json.loads(path.read_bytes()), path.stat().st_mtime_ns
            stamps = _stamps(snapshot, marker["watched"])
            changed = [name for name, stamp in stamps.items() if is_by_command(stamp, marker["seen"].get(name), until)]
            removed = _remove_unusable(snapshot, changed)
            _claim(snapshot, (name for name in changed if name not in removed), marker["claim"])
        path.unlink()
    snapshot.files.refresh()


def _claim(snapshot: Snapshot, paths: Iterable[str], claim: Mapping[str, Any]) -> set[str]:
    """Claim these files as they are now, but not a person's version that was only touched. Returns those claimed."""
    record, workspace = snapshot.record, snapshot.workspace
    contents = filter(None, (_read(snapshot, path) for path in paths))
    unclaimed = (one for one in contents if not record.is_own(one.path, one.digest))
    new = [one for one in unclaimed if record.edits.get(one.path) != one.digest]
    for content in new:
        save_version(workspace.project, workspace.file_name(content.path), content.raw, synced=False)
    record.append(*(Claimed(**claim, path=content.path, digest=content.digest) for content in new))
    return {content.path for content in new}


def _stamps(snapshot: Snapshot, places: Sequence[str]) -> dict[str, str]:
    """Return the stamp of each file of the work in these places, and of each `.git`."""
    stamps, repository, listed = {}, snapshot.workflow.repository, snapshot.files.scan_folders()
    paths = {path for path in (*listed.kept, *listed.repositories) if any(is_within(path, one) for one in places)}
    for place in (place for place in places if not (repository and place.startswith(repository.folder))):
        if not place.endswith("/"):
            paths.add(place)
        elif not any(is_within(path, place) for path in paths):  # The workflow's patterns do not foresee every path.
            found = snapshot.files.scan_folder(place)
            paths.update(place + path for path in (*found.kept, *found.repositories))
    for path in sorted(paths):
        with suppress(FileNotFoundError, NotADirectoryError):
            stamps[path] = stamp_of(snapshot.files.root / path)
    return stamps


def _read(snapshot: Snapshot, path: str) -> Content | None:
    """Return a file, or None if history cannot keep it: it is too large, oddly named, a link out or a repository."""
    with suppress(BadInput):
        return snapshot.files.latest(path) if is_utf8_name(path) else None
    return None


def _remove_unusable(snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """Remove links out of the workspace and files too large to read, which would stop every run. Returns those."""
    removed, workspace = [], snapshot.workspace
    for path in paths:
        file = snapshot.files.root / path
        if file.is_symlink() and not resolve_inside(snapshot.files.root, path):
            file.unlink()
            removed.append(path)
        elif file.is_file() and file.lstat().st_size > limits.FILE_BYTES:
            away = workspace.project.private("history", workspace.file_name(path), f"large-{secrets.token_hex(4)}")
            away.parent.mkdir(parents=True, exist_ok=True)
            where = workspace.project.name_of(file.rename(away))
            snapshot.session.sink(Notice(f"{path} is too large for a workspace. It is in {where}"))
            removed.append(path)
    return removed
