"""A workflow's repository during a run: it is made or cloned, taken back to its best iteration, and delivered."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onetask.engine import permissions
from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import GoBackJob, Status, verdict_id
from onetask.errors import BadInput
from onetask.events import Finished, Notice
from onetask.project.content import Content
from onetask.project.paths import filter_by_glob, is_utf8_name, scan_repository
from onetask.workflow.expand import Unit
from onetask.workflow.spec import flag_of

if TYPE_CHECKING:
    from onetask.apps.git import Origin, Repository


def repository_of(state: Snapshot) -> Repository | None:
    if (kept := state.workflow.repository) is None:
        return None
    from onetask.apps.git import Repository  # on first use: it brings asyncio

    return Repository(state.workspace, kept.folder, kept.ignore, state.session.consent)


def origin_of(state: Snapshot) -> Origin | None:
    if not ((kept := state.workflow.repository) and kept.clone):
        return None
    from onetask.apps.git import Origin

    folder = (state.workspace.project.root / kept.clone).resolve()
    return Origin(folder, f"{flag_of(kept.clone_option) if kept.clone_option else 'The repository'} {folder}")


def validate_clone(state: Snapshot) -> None:
    """What is to be cloned, or was. It changes nothing."""
    if not ((repository := repository_of(state)) and (origin := origin_of(state))):
        return
    name, other = state.workspace.file_name(repository.place), "Start other work with --workspace NAME."
    head = origin.head()
    if origin.folder.is_relative_to(state.workspace.folder.resolve()):
        raise BadInput(f"{origin.called}: it is inside the workspace. Name a repository outside it.")
    if _is_empty(repository):
        return
    if state.record.base is None:
        raise BadInput(f"{origin.called}: {name} is already begun, and no clone replaces it. {other}")
    if not origin.has(state.record.base):
        raise BadInput(f"{origin.called}: {name} was cloned from another repository. {other}")
    if head != state.record.base:
        said = f"{origin.folder} has moved on since {name} was cloned, and the work goes on from the older commit"
        state.session.sink(Notice(f"{said}. To start from the newer, use another --workspace."))


def set_up(state: Snapshot) -> None:
    if (repository := repository_of(state)) is None:
        return
    state.files.require_inside(repository.place)
    if (origin := origin_of(state)) and _is_empty(repository):
        clone(state, origin, head := origin.head())
        left = " What is not committed there is not in the clone." if origin.has_uncommitted_changes() else ""
        where = state.workspace.file_name(repository.place)
        state.session.sink(Notice(f"Cloned {origin.folder} at {head[:12]} into {where}.{left}"))
    repository.start()


def clone(state: Snapshot, origin: Origin, commit: str) -> None:
    """Fill the workflow's repository from that commit, unless it is already begun. The origin is only read."""
    if (repository := repository_of(state)) is None or not _is_empty(repository):
        return
    state.files.require_inside(repository.place)
    wrote = state.record.wrote.items()
    steps = [who for who, turn in wrote if any(path.startswith(repository.place) for path in turn.files)]
    state.record.add("cloned", commit=commit, steps=steps)
    origin.clone_into(repository, commit)
    repository.start()
    state.files.refresh()
    state.record.add("adopted", files={one.path: one.digest for one in _contents(state, repository)})


async def go_back(state: Snapshot, unit: Unit, job: GoBackJob) -> Finished:
    """Its files are taken for the runtime's before git touches any, so a crash leaves none that looks edited."""
    import asyncio

    repository, best, record = repository_of(state), job.to, state.record
    assert repository
    begun = record.returns.get(unit.key, {})
    is_begun = begun.get("kind") == "returning" and begun["after"] == verdict_id(job.after)
    ignored = begun["ignored"] if is_begun else scan_repository(repository.folder, repository.ignored).ignored
    tops = tuple(f"{repository.place}{one}/" for one in ignored)

    def note(kind: str, to: str | None, **more: object) -> None:
        record.add(kind, who=unit.key, after=verdict_id(job.after), to=to, **more)

    def is_edited(one: Content) -> bool:
        is_known = job.after.judged.get(one.path) == one.digest or record.is_own(one.path, one.digest)
        return not (is_known or f"{one.path}/".startswith(tops))

    if best is None or not await asyncio.to_thread(repository.has, best.commit):
        note("returned", None)
        return Finished(unit.key, "git no longer has its best iteration, so the files stay as they are", good=False)
    state.files.refresh()
    if any(map(is_edited, _contents(state, repository))):
        note("returned", None)
        return Finished(unit.key, "a person has just edited its files, so they stay as they are")
    if not is_begun:
        await asyncio.to_thread(repository.commit)
        record.add("adopted", files=best.judged)
        note("returning", best.name, ignored=[one for one in ignored if is_utf8_name(one)])
    message = f"Go back to iteration {best.iteration}, the best"
    for place in await asyncio.to_thread(repository.go_back_to, best.commit, message, ignored):
        state.session.sink(Notice(f"Iteration {best.iteration} does not ignore all that later ones did. See {place}"))
    note("returned", best.name)
    return Finished(unit.key, f"went back to iteration {best.iteration}, the best")


def _contents(state: Snapshot, repository: Repository) -> list[Content]:
    return list(filter(None, map(state.files.get, filter_by_glob(repository.place, state.files.names()))))


def commit_if_ended(state: Snapshot, survey: Status) -> str | None:
    """Commit the work once it has come to its end, good or bad. Returns the commit, if so."""
    rows = survey.rows.values()
    has_ended = all(row.closed for row in rows) or any(row.move is Move.FAIL and row.needs_a_person for row in rows)
    if state.draft or state.only or not has_ended or not ((repository := repository_of(state)) and repository.exists):
        return None
    return repository.commit()


def deliver_branch(state: Snapshot, survey: Status) -> None:
    """Commit work that has ended, and add a clone's commits to the user's repository as a new branch."""
    if not ((commit := commit_if_ended(state, survey)) and (repository := repository_of(state))):
        return
    base, last = state.record.base, state.record.delivered
    known = last["commit"] if last else base
    if (origin := origin_of(state)) and base and known and (not repository.has(known) or repository.changes(known)):
        state.session.trust.require([permissions.to_clone(origin.folder)])
        branch = origin.receive(repository, base, commit, f"onetask-{state.workspace.name}")
        state.record.add("delivered", commit=commit, branch=branch)


def _is_empty(repository: Repository) -> bool:
    return not (repository.folder.exists() and any(repository.folder.iterdir()))
