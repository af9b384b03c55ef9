"""Carries one request for a change through a whole workspace. This is `agents revise`.

An agent finds where the request belongs. Once the person has seen what it will reach and cost, an ordinary run makes
the change in a working copy, where no file is protected. If that changed a file which is the person's own or approved,
the revision waits for their decision. Only then does any of it reach the workspace. See `store/revisions.py`.
"""

import secrets
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from onetask.agent import Attachment, Session, Task
from onetask.agent.call import Unusable
from onetask.engine.edits import apply_edits
from onetask.engine.passages import most_like
from onetask.engine.prepare import Preparation, Request, reopen, require_consent
from onetask.engine.run import Run, RunLock
from onetask.engine.snapshot import Snapshot, note_id
from onetask.engine.status import Row, Status, StatusOptions, status
from onetask.engine.step import ask_helper
from onetask.errors import BadInput, OnetaskError, Remedy, suggest
from onetask.events import Finished, Started
from onetask.project import BRIEF, SOURCES, WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import storable, unix_newlines, write_atomic
from onetask.project.paths import glob_matches
from onetask.reports.costs import estimate_change
from onetask.reports.gates import publish
from onetask.reports.revisions import FileChange, Revision
from onetask.schema import object_schema
from onetask.store import lines, revisions, workspaces
from onetask.store.comments import Comments
from onetask.store.files import DiskFiles
from onetask.store.intake import Intake
from onetask.store.record import Record
from onetask.store.revisions import Pending, working_copy
from onetask.tools.files import with_text
from onetask.words import one_line, shell_line, some

_REVISING = "revising"  # What the workspace's mark says while a revision holds it.
_LOCATOR = "revise"  # The name under which finding the place is billed.
_LONGEST_REQUEST, _ROOM_FOR_PASSAGES, _START_OF_A_SOURCE = 10_000, 24_000, 4_000  # In characters.
_TEXT = {"type": "string"}
_PLACE = object_schema(
    *("reason", "brief_edits", "add_to_brief", "starts", "reaches"),
    reason=_TEXT,
    brief_edits={
        "type": "array",
        "items": object_schema("find", "replace", find={**_TEXT, "minLength": 1}, replace=_TEXT),
    },
    add_to_brief=_TEXT,
    starts={"type": "array", "items": _TEXT},
    reaches={"type": "array", "items": _TEXT},
)


def last_revision(snapshot: Snapshot) -> Revision | None:
    """Return the revision that is under way, or else the last that stands."""
    if pending := Pending.of(snapshot.workspace, snapshot.record):
        return _described(pending, _changes(snapshot, pending) if pending.stage == "proposed" else [])
    return _as_applied(snapshot, snapshot.record.revisions[-1]) if snapshot.record.revisions else None


class Reviser:
    """Plans, makes, decides on and undoes the revisions of one workspace. Each of those holds its lock."""

    def __init__(
        self, session: Session, workspace: WorkspacePaths, author: str, budget: float | None = None, exact: bool = False
    ) -> None:
        if reopen(session, workspace.name).workflow.uses_apps:
            remedy = Remedy("comment", "Comment on its files instead.", "Use `agents comment`, and run it again.")
            raise BadInput("A workflow with an app or a repository cannot be revised in a copy.", remedy=remedy)
        self._session, self._workspace, self._author = session, workspace, author
        self._exact = exact
        self._preparation = Preparation(session, workspace, Request(budget=budget), None, is_direct=True)
        self._snapshot = self._preparation.snapshot

    async def revise(self, request: str, sources: Intake, confirm: Callable[[Revision], bool] | None) -> Revision:
        """Take a request as far as it can go. With none, go on with the pending one, or with what is out of date."""
        request = unix_newlines(storable(request)).strip()
        if len(request) > _LONGEST_REQUEST:
            raise BadInput(
                f"The request is longer than {_LONGEST_REQUEST:,} characters. Hand in long text as a source."
            )
        cut_short = self._cut_short()
        with self._locked() as pending:
            if isinstance(cut_short, lines.Revised) and request in ("", cut_short.request):
                return self._finished(cut_short)
            if pending and pending.stage != "planned":
                is_handed_in = all(one.path in pending.starts for one in sources.sources)
                if request not in ("", pending.request) or not is_handed_in:
                    raise self._in_the_way(pending)
            else:
                if pending and request in ("", pending.request) and not sources.sources:
                    sources = Intake(sources=revisions.saved_sources(self._workspace))
                    pending = await self._plan(pending.request, sources)
                else:
                    pending = await self._plan(request, sources)
                    revisions.discard(self._workspace)
                    revisions.save_sources(self._workspace, sources.sources)
                pending.save(self._workspace)
                if confirm and confirm(_described(pending)) is not True:
                    return _described(pending)
                self._begin(pending, sources)
            self._snapshot.record.remember(self._snapshot.settings)
            if pending.stage == "working" and (error := await self._work(pending)):
                return replace(_described(pending), error=error)
            return self._conclude(pending)

    def decide(self, named: Mapping[str, bool], rest: bool | None) -> Revision:
        """Accept or decline the proposals for these paths, and then the rest. The last decision ends the revision."""
        cut_short = self._cut_short()
        with self._locked() as pending:
            if isinstance(cut_short, lines.Revised):
                return self._finished(cut_short)
            if not (pending and pending.stage == "proposed"):
                raise BadInput(f"No revision of '{self._workspace.name}' is waiting for a decision.")
            changes = _changes(self._snapshot, pending)
            theirs = [one.path for one in changes if one.state in ("proposed", "accepted", "declined")]
            for path in (path for path in named if path not in theirs):
                raise BadInput(f"There is no proposal for '{path}'. {suggest(path, theirs)}")
            pending.decisions = {**({} if rest is None else dict.fromkeys(theirs, rest)), **pending.decisions, **named}
            if all(pending.decisions.get(path) is False for path in theirs) and (theirs or rest is False):
                self._settle_comments(pending)
                return self._drop(pending)
            pending.save(self._workspace)
            return self._conclude(pending)

    def undo(self) -> Revision:
        """Drop the revision that is under way, or else take the last one back."""
        cut_short = self._cut_short()
        with self._locked() as pending:
            record = self._snapshot.record
            if pending:
                return self._drop(pending)
            if isinstance(cut_short, lines.Undone):  # The same command must not undo a second.
                undone = next(one for one in record.lines_of(lines.Revised) if one.id == cut_short.id)
            elif record.revisions:
                undone = record.revisions[-1]
                revisions.undo(self._snapshot.files, record, self._author)
            else:
                raise BadInput(f"The workspace '{self._workspace.name}' has no revision to undo.")
            return replace(self._finished(undone), state="undone", remarks=[])

    def _cut_short(self) -> lines.Revised | lines.Undone | None:
        """Return what a command recorded, if it did not live to its end. Taking the lock then finishes its files."""
        record = self._snapshot.record
        return record.unapplied or (record.just_applied if RunLock(self._workspace).is_marked_for(_REVISING) else None)

    def _finished(self, line: lines.Revised) -> Revision:
        self._publish()
        return _as_applied(self._snapshot, line)

    @contextmanager
    def _locked(self) -> Iterator[Pending | None]:
        with Run(self._preparation).holding(_REVISING):
            yield Pending.of(self._workspace, self._snapshot.record)

    async def _plan(self, request: str, sources: Intake) -> Pending:
        """Find where the request belongs, and estimate what it will reach and cost."""
        snapshot, record = self._snapshot, self._snapshot.record
        pending = Pending(secrets.token_hex(6), record.id, request, self._author, "", [], [], None)
        self._preparation.check()
        sources.preview(snapshot.files)
        handed = [one.path for one in sources.sources if snapshot.files.latest(one.path) is None]
        current = status(snapshot, StatusOptions(exact=self._exact))
        rows = current.within(_milestones_begun(current))
        self._preparation.require_models()
        require_consent(snapshot, list(dict.fromkeys(row.unit.entry for row in rows)))
        if request:
            self._preparation.apply_budget()
            async with self._session:
                await Locator(snapshot, rows, handed).fill_in(pending)
            self._session.sink(Finished(_LOCATOR, f"it belongs in {some([*pending.starts, *handed])}"))
        elif not any(row.job or row.stale_files for row in rows):
            remedy = Remedy(
                "revise", "Say what to change.", "Say what to change:", f'revise {self._workspace.name} "..."'
            )
            raise BadInput("Nothing is out of date, so there is nothing to carry through.", remedy=remedy)
        pending.starts += handed
        due = (path for row in rows if row.stale_files or (row.job and not handed) for path in row.unit.writes)
        pending.reaches = [one for one in dict.fromkeys([*pending.reaches, *due]) if one not in pending.starts]
        likely, most = estimate_change(current, rows, pending.starts, pending.reaches)
        pending.calls, pending.usd, pending.most_usd = likely.calls, likely.usage.usd, most.usage.usd
        snapshot.refresh()
        return pending

    def _begin(self, pending: Pending, sources: Intake) -> None:
        """Make the working copy, and put the request to it."""
        snapshot, copy = self._snapshot, working_copy(self._workspace)
        planned_on = snapshot.files.get(BRIEF)
        snapshot.refresh()  # The answer may have been long in coming.
        snapshot.record.remember(snapshot.settings)
        snapshot.save_inputs([row.unit for row in status(snapshot).rows.values()])
        workspaces.copy_elsewhere(self._workspace, copy)
        of_copy = Record(copy)
        files = DiskFiles(copy, snapshot.workflow.file_patterns, of_copy)
        pending.before = {path: content.digest for path in files.names() if (content := files.get(path))}
        pending.record_length = of_copy.length
        if pending.brief is not None and (brief := files.get(BRIEF)):
            if planned_on is None or brief.digest != planned_on.digest:
                raise BadInput("The brief was changed while the revision was being planned. Ask for it again.")
            of_copy.save_edit(brief)
            write_atomic(copy.folder / BRIEF, with_text(brief.raw, pending.brief))
        sources.store(files)
        for path in (one for one in pending.starts if one != BRIEF and not one.startswith(SOURCES)):
            on = copy.file_name(path.rstrip("/"))
            pending.notes[path] = Comments(copy.project).add(on, "note", pending.request, pending.author)
        pending.stage = "working"
        pending.save(self._workspace)

    async def _work(self, pending: Pending) -> Exception | None:
        """Run the workflow in the working copy, as far as the workspace has come. Returns what stopped it, if any."""
        settings = self._snapshot.settings
        milestone = _milestones_begun(status(self._snapshot))[-1]
        budget = inf if settings.budget is None else settings.budget
        request = Request(milestone=milestone, budget=budget, exact=self._exact)
        preparation = Preparation(self._session, working_copy(self._workspace), request, None, is_direct=False)
        revisions.share_costs(self._snapshot.record, preparation.snapshot.record)
        await (run := Run(preparation)).execute()
        if run.error is None:
            paused = (row for row in run.status.within(preparation.milestones) if row.needs_a_person)
            pending.open = [_why_open(row) for row in paused]
            pending.remarks = _remarks(run.status, self._snapshot.record.recorded_verdicts(), pending.before)
            pending.stage = "proposed"
            pending.save(self._workspace)
        return run.error

    def _conclude(self, pending: Pending) -> Revision:
        """Bring the revision into the workspace, unless a proposal is still undecided."""
        snapshot = self._snapshot
        snapshot.refresh()
        changes = _changes(snapshot, pending)
        if any(one.state == "proposed" for one in changes):
            return _described(pending, changes)
        if pending.open and not changes:
            remedy = Remedy("revise", "Mend that, or word the request differently.")
            error = OnetaskError(f"The request was not carried out. The work stopped at {pending.open[0]}", remedy)
            return replace(self._drop(pending), error=error)
        self._settle_comments(pending)
        taken = {one.path: one.after for one in changes if one.state in ("accepted", "follows")}
        left: revisions.Left = {one.path: one.state for one in changes if one.state in ("declined", "overtaken")}
        judged_by = {key: row.unit.will_judge for key, row in status(snapshot).rows.items()}
        revisions.accept(pending, snapshot.files, snapshot.record, taken, left, judged_by)
        self._publish()
        return replace(_described(pending, changes), state="applied")

    def _settle_comments(self, pending: Pending) -> None:
        """Take the comments that a declined proposal answered as answered, or the next run would make it after all."""
        snapshot, answered = self._snapshot, Record(working_copy(self._workspace)).answered
        declined = (path for path, is_accepted in pending.decisions.items() if not is_accepted)
        notes = (note_id(path, comment) for path in declined for comment in snapshot.unanswered(path))
        if settled := [note for note in notes if note in answered]:
            snapshot.record.append(lines.Settled(notes=settled))

    def _drop(self, pending: Pending) -> Revision:
        if (copy := working_copy(self._workspace)).record_file.exists():
            revisions.share_costs(self._snapshot.record, Record(copy))
        revisions.discard(self._workspace)
        return replace(_described(pending), state="declined", open=[], remarks=[])

    def _publish(self) -> None:
        self._snapshot.refresh()
        publish(status(self._snapshot))

    def _in_the_way(self, pending: Pending) -> BadInput:
        remedy = Remedy(
            "revise",
            "Finish or drop that first.",
            "Finish it first, or add --undo to drop it:",
            shell_line(["revise", self._workspace.name]),
        )
        return BadInput(f'Another revision is under way: "{one_line(pending.request, 80)}".', remedy=remedy)


class Locator:
    """Asks where a request belongs, among the files of these rows. `handed` has the sources that came with it."""

    def __init__(self, snapshot: Snapshot, rows: Sequence[Row], handed: Sequence[str]) -> None:
        self._snapshot, self._handed, self._beside = snapshot, handed, rows[0].unit.entry
        self._places = [place for row in rows if row.done_before for place in row.unit.writes]
        self._contents = [content for row in rows for content in snapshot.outputs(row.unit)]
        self._brief = snapshot.files.get(BRIEF)

    async def fill_in(self, pending: Pending) -> None:
        """Set the revision's `reason`, `starts`, `reaches` and `brief`. Raises BadInput if the request has no place."""
        snapshot, library = self._snapshot, self._snapshot.session.library
        snapshot.session.sink(Started(_LOCATOR, "finding where the request belongs"))
        titles = {content.path: _title(content) for content in self._contents}
        listing = [{"path": place, "title": titles.get(place, "")} for place in self._places]
        asked = library.message("locate", files=listing, handed=self._handed, request=pending.request)
        task, agent = Task(asked, self._files(pending.request), schema=_PLACE), library.prompt("runtime/locate")
        try:
            await ask_helper(snapshot, _LOCATOR, agent, task, self._beside, partial(self._take, pending))
        except Unusable as failure:
            remedy = Remedy("revise", "Word it differently, or comment on the file that it concerns.")
            message = f"The model could not say where the request belongs. {failure.problems[0]}"
            raise OnetaskError(message, remedy) from failure

    def _files(self, request: str) -> list[Attachment]:
        files, texts = self._snapshot.files, {content.path: content.shown_text for content in self._contents}
        brief = [Attachment(BRIEF, self._brief.shown_text)] if self._brief else []
        sources = {path: content.shown_text for path in self._handed if (content := files.get(path))}
        starts = [Attachment(path, text[:_START_OF_A_SOURCE]) for path, text in sources.items()]
        return [*brief, *starts, *most_like(self._snapshot, texts, [request], _ROOM_FOR_PASSAGES)]

    def _take(self, pending: Pending, reply: dict[str, Any]) -> None:
        starts = [path for path in dict.fromkeys(reply["starts"]) if path not in (BRIEF, *self._handed)]
        if unknown := [path for path in starts if path not in self._places]:
            raise Unusable(*(f"'{path}' is not on the list." for path in unknown))
        if self._brief and self._brief.text:
            text = apply_edits(self._brief, reply["brief_edits"], None).text or ""
            text = f"{text.rstrip()}\n\n{added}\n" if (added := reply["add_to_brief"].strip()) else text
            pending.brief = None if text == self._brief.text else text
        pending.reason = one_line(reply["reason"], 600)
        pending.starts = [*([] if pending.brief is None else [BRIEF]), *starts]
        pending.reaches = [place for place in self._places if any(glob_matches(one, place) for one in reply["reaches"])]
        if not (pending.starts or self._handed):
            remedy = Remedy("revise", "Ask again, and say more.")
            raise BadInput(f"The request was not placed, and nothing is changed. {pending.reason}", remedy=remedy)


def _title(content: Content) -> str:
    with suppress(BadInput):
        if isinstance(content.data, dict):
            return one_line(str(content.data.get("title", "")), 80)
    return ""


def _milestones_begun(current: Status) -> list[str]:
    """Return the milestones up to the last in which anything is done. A revision starts no new one."""
    workflow = current.snapshot.workflow
    done = [row.unit.entry.milestone for row in current.rows.values() if row.done_before]
    return workflow.up_to(done[-1] if done else workflow.milestones[0])


def _why_open(row: Row) -> str:
    findings = [one.problem for one in row.verdict.findings if one.severity != "minor"] if row.verdict else []
    details = [*map(str, row.problems), *findings]
    return one_line(f"{row.key}: {row.reason.rstrip('.')}. {' '.join(details[:2])}", 600)


def _remarks(after: Status, earlier: Collection[str], before: Mapping[str, str]) -> list[str]:
    """Return the first new finding on each unchanged file that a gate only reads, since no writer will hear of it."""
    found: dict[str, str] = {}
    for key, verdict in ((row.key, row.verdict) for row in after.rows.values() if row.verdict):
        standing = [one for old in after.snapshot.verdicts(key) if old.name in earlier for one in old.findings]
        for finding in (one for one in verdict.findings if one.file not in verdict.judged and one not in standing):
            if (now := after.snapshot.files.get(finding.file)) and now.digest == before.get(finding.file):
                found.setdefault(finding.file, one_line(f"{finding.file}: {finding.problem}", 600))
    return list(found.values())


def _changes(snapshot: Snapshot, pending: Pending) -> list[FileChange]:
    """Compare the working copy with the workspace as it now is, in the order in which the files are made."""
    copy, record, found = working_copy(snapshot.workspace), snapshot.record, []
    files = DiskFiles(copy, snapshot.workflow.file_patterns, of_copy := Record(copy))
    for path in _in_order(snapshot, revisions.changed_paths(pending, record, files, of_copy)):
        now, after = snapshot.files.get(path), files.get(path)
        if (now.digest if now else None) != pending.before.get(path):
            found.append(FileChange(path, "overtaken", now, now))
        elif path in pending.decisions:
            found.append(FileChange(path, "accepted" if pending.decisions[path] else "declined", now, after))
        else:
            is_theirs = now and (snapshot.is_approved(now) or not record.is_own(path, now.digest))
            found.append(FileChange(path, "proposed" if is_theirs else "follows", now, after))
    return found


def _in_order(snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
    patterns = snapshot.workflow.write_patterns
    return sorted(paths, key=lambda path: next((at for at, one in enumerate(patterns) if glob_matches(one, path)), -1))


def _described(pending: Pending, changes: Sequence[FileChange] = ()) -> Revision:
    shared = ("request", "reason", "starts", "reaches", "calls", "usd", "most_usd", "open", "remarks")
    return Revision(state=pending.stage, changes=list(changes), **{name: getattr(pending, name) for name in shared})


def _as_applied(snapshot: Snapshot, line: lines.Revised) -> Revision:
    versions = {path: revisions.versions_of(snapshot.workspace, path, copies) for path, copies in line.files.items()}
    changes = [FileChange(path, "accepted", *versions[path]) for path in versions]
    changes += [FileChange(path, why, None, None) for path, why in line.left.items()]
    return Revision(line.request, "applied", changes=changes, remarks=line.remarks)
