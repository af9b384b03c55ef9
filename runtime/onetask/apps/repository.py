"""A workflow's repository during a run: it is made or cloned, taken back to its best iteration, and delivered."""

import asyncio

from onetask.apps.git import GitFolder, Origin
from onetask.engine.jobs import GoBackJob
from onetask.engine.rules import Move, verdict_id
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Status
from onetask.errors import BadInput, Remedy
from onetask.events import Finished, Notice
from onetask.project.content import Content
from onetask.project.paths import filter_by_glob, is_utf8_name, scan_repository
from onetask.store import lines
from onetask.workflow import permissions
from onetask.workflow.expand import Unit
from onetask.workflow.spec import RepositorySpec, flag_of


class GitRepository:
    """Implements the engine's `Repository`, which says what each method does."""

    def __init__(self, snapshot: Snapshot, spec: RepositorySpec) -> None:
        self._snapshot, self._record = snapshot, snapshot.record
        self._name = snapshot.workspace.file_name(spec.folder)
        self.git = GitFolder(snapshot.workspace, spec.folder, spec.ignore, snapshot.session.consent)
        self.origin: Origin | None = None
        if spec.clone:
            folder = (snapshot.workspace.project.root / spec.clone).resolve()
            label = flag_of(spec.clone_option) if spec.clone_option else "The repository"
            self.origin = Origin(folder, f"{label} {folder}")

    def validate(self) -> None:
        if (origin := self.origin) is None:
            return
        head, base = origin.head(), self._record.base
        remedy = Remedy("new_workspace", "Use a new workspace.", "Start other work with --workspace NAME.")
        if origin.folder.is_relative_to(self._snapshot.workspace.folder.resolve()):
            raise BadInput(f"{origin.label}: it is inside the workspace. Name a repository outside it.")
        if self.git.is_empty:
            return
        if base is None:
            raise BadInput(f"{origin.label}: {self._name} is already begun, and no clone replaces it.", remedy=remedy)
        if not origin.has(base):
            raise BadInput(f"{origin.label}: {self._name} was cloned from another repository.", remedy=remedy)
        if head != base:
            said = f"{origin.folder} has moved on since {self._name} was cloned"
            advice = "To start from the newer, use another"
            remedy = Remedy("new_workspace", f"{advice} workspace.", f"{advice} --workspace.")
            self._tell(f"{said}, and the work goes on from the older commit.", remedy)

    def set_up(self) -> None:
        self._snapshot.files.require_inside(self.git.place)
        if (origin := self.origin) and self.git.is_empty:
            self.clone(origin, head := origin.head())
            left = " What is not committed there is not in the clone." if origin.has_uncommitted_changes() else ""
            self._tell(f"Cloned {origin.folder} at {head[:12]} into {self._name}.{left}")
        self.git.init()

    def clone(self, origin: Origin, commit: str) -> None:
        if not self.git.is_empty:
            return
        self._snapshot.files.require_inside(self.git.place)
        turns = self._record.wrote.items()
        steps = [key for key, turn in turns if any(path.startswith(self.git.place) for path in turn.files)]
        self._record.append(lines.Cloned(commit=commit, steps=steps))
        origin.clone_into(self.git, commit)
        self.git.init()
        self._record.append(lines.Adopted(files={content.path: content.digest for content in self._contents()}))

    def unlock(self) -> None:
        self.git.unlock()

    def commit_iteration(self, number: int) -> str:
        return self.git.commit(f"Iteration {number}", f"iteration-{number:03}")

    async def go_back(self, unit: Unit, job: GoBackJob) -> Finished:
        git, best, record, after = self.git, job.to, self._record, verdict_id(job.after)
        ignored = scan_repository(git.folder, git.ignored).ignored if job.ignored is None else job.ignored
        ignored_prefixes = tuple(f"{git.place}{path}/" for path in ignored)

        def is_edited(content: Content) -> bool:
            path, digest = content.path, content.digest
            is_known = job.after.judged.get(path) == digest or record.is_own(path, digest)
            return not (is_known or f"{content.path}/".startswith(ignored_prefixes))

        if best is None or not await asyncio.to_thread(git.has, best.commit):
            record.append(lines.Returned(who=unit.key, after=after, to=None))
            return Finished(unit.key, "git no longer has its best iteration, so the files stay as they are", good=False)
        if any(map(is_edited, self._contents())):
            record.append(lines.Returned(who=unit.key, after=after, to=None))
            return Finished(unit.key, "a person has just edited its files, so they stay as they are")
        if job.ignored is None:
            await asyncio.to_thread(git.commit)
            # The files are claimed before git touches any, so that a crash leaves none that looks edited.
            record.append(lines.Adopted(files=best.judged))
            storable = list(filter(is_utf8_name, ignored))
            record.append(lines.Returning(who=unit.key, after=after, to=best.name, ignored=storable))
        message = f"Go back to iteration {best.iteration}, the best"
        for place in await asyncio.to_thread(git.go_back_to, best.commit, message, ignored):
            self._tell(f"Iteration {best.iteration} does not ignore all that later ones did. See {place}")
        record.append(lines.Returned(who=unit.key, after=after, to=best.name))
        return Finished(unit.key, f"went back to iteration {best.iteration}, the best")

    def deliver(self, status: Status, to_origin: bool = True) -> None:
        rows, git = status.rows.values(), self.git
        has_ended = all(row.closed for row in rows) or any(row.move is Move.FAIL and row.needs_a_person for row in rows)
        if status.options.draft or status.options.only or not has_ended or not git.exists:
            return
        commit, base, delivered = git.commit(), self._record.base, self._record.delivery
        if not (to_origin and self.origin and base):
            return
        known = delivered.commit if delivered else base
        if not git.has(known) or git.changes(known):
            self._snapshot.session.trust.require([permissions.to_clone(self.origin.folder)])
            branch = self.origin.receive(git, base, commit, f"onetask-{self._snapshot.workspace.name}")
            self._record.append(lines.Delivered(commit=commit, branch=branch))

    def _contents(self) -> list[Content]:
        """Return its files as they are at this moment."""
        files = self._snapshot.files
        files.refresh()
        return list(filter(None, map(files.get, filter_by_glob(self.git.place, files.names()))))

    def _tell(self, text: str, remedy: Remedy | None = None) -> None:
        self._snapshot.session.sink(Notice(text, remedy))


def open_repository(snapshot: Snapshot) -> GitRepository | None:
    """Return the repository of a workspace, if its workflow has one."""
    return GitRepository(snapshot, spec) if (spec := snapshot.workflow.repository) else None
