"""Does the jobs of a step: writing its files, checking them, and retiring items that have left their list.

Each job ends by adding a line to the record, from which the next status learns how it went.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from onetask import tracing
from onetask.agent import Attachment, Environment, Result, Reuse, Task
from onetask.agent.call import FINISHED, Unusable
from onetask.agent.loop import first_request, invoke_subagent
from onetask.engine.jobs import CheckJob, RetireJob, WriteJob
from onetask.engine.ownership import WriteGuard, restore_outputs, scope_for_checks
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status, StepStatus, missing_outputs
from onetask.errors import Problem
from onetask.events import Finished, Notice, Started
from onetask.library.prompt import Prompt
from onetask.project.content import Content, serialize, without_fence
from onetask.project.files import delete_file, digest
from onetask.project.misreadings import find_misreadings
from onetask.project.source import KeyPath
from onetask.sandbox import Area
from onetask.store import lines
from onetask.store.comments import Comment
from onetask.store.record import save_version
from onetask.tools.scope import Scope, ToolError
from onetask.words import some
from onetask.workflow.expand import ShownFile, Unit
from onetask.workflow.spec import ADDED, SMALLEST_EDITED, Entry, Step

T = TypeVar("T")

_MAX_DIFFS, _LONGEST_DIFF = 20, 20_000  # The second is in characters.


async def run_job(status: Status, row: Row) -> Finished | None:
    """Do the job of a step's row. Returns what to tell the user, or None if there is no news."""
    unit, job = row.unit, row.job
    if isinstance(job, RetireJob):
        return _retire(status.snapshot, unit, job)
    assert isinstance(job, WriteJob | CheckJob)
    with tracing.step(unit.entry.name, unit.key, job.turn.attempt if isinstance(job, WriteJob) else None) as span:
        finished = await (_write(status, row, job) if isinstance(job, WriteJob) else check_files(status, unit, job))
        checked = status.snapshot.record.checked.get(unit.key)
        is_good = finished.good if finished else not (checked and checked.problems)
        span.note(status="done" if is_good else "rejected")
    return finished


async def _write(status: Status, row: Row, job: WriteJob) -> Finished | None:
    """Give the writer a turn, and check its files at once, so that what waits for them is spared a new status."""
    snapshot, unit, memory = status.snapshot, row.unit, status.options.memory
    attempt = f" (attempt {job.turn.attempt})" if job.turn.attempt > 1 else ""
    snapshot.session.sink(Started(unit.key, "writing" if row.is_new else f"rewriting{attempt}: {row.reason}"))
    finished = await writer_for(status, unit, job).run()
    if not finished.good or (memory and memory.is_stopping):
        return finished
    snapshot.session.sink(finished)
    snapshot.files.refresh()
    next_job = StepStatus(status, unit).row().job
    return await check_files(status, unit, next_job) if isinstance(next_job, CheckJob) else None


def writer_for(status: Status, unit: Unit, job: WriteJob) -> "Writer":
    if job.adopts:
        from onetask.engine.adoption import Adopter  # on first use: few files are a person's own

        return Adopter(status, unit, job)
    return Writer(status.snapshot, unit, job)


class Question(NamedTuple):
    """One call to an agent: who is asked, what, and where it runs."""

    agent: Prompt
    task: Task
    environment: Environment


class Asker:
    """What a step's writer and a gate's judges have in common: they call an agent on behalf of a unit."""

    def __init__(self, snapshot: Snapshot, unit: Unit, draft: bool) -> None:
        self.snapshot, self.unit, self._draft = snapshot, unit, draft
        self.message, self._model = snapshot.session.library.message, unit.entry.model_or(snapshot.settings.model)

    async def ask(self, question: Question) -> Result:
        agent, task, environment = question
        return await invoke_subagent(agent, task, inputs=self.unit.inputs, model=self._model, environment=environment)

    def first_request(self, question: Question) -> dict[str, Any]:
        """Return the body of the first request that `ask` would send, for a dry run to show."""
        agent, task, environment = question
        return first_request(agent, task, inputs=self.unit.inputs, model=self._model, environment=environment)

    def task(self, files: Sequence[Attachment], notes: Sequence[str], varying: Sequence[KeyPath]) -> Task:
        """Return the unit's task, with the files that it reads and then these. `varying` is as in `Reuse`."""
        unit = self.unit
        # A revision by edits has no output schema, so it would miss the cache of a first request that has one.
        is_repeated = not self._draft and self.snapshot.workflow.may_repeat(unit.entry) and not self._changes_schema
        reuse = Reuse(
            siblings=unit.is_item,
            revisions=is_repeated or (unit.is_item and any(not (one.shared or one.of_its_item) for one in unit.reads)),
            twins=unit.entry.get("passes", 1) > 1,
            varying=varying,
        )
        in_place: dict[str, list[Attachment]] = {}
        if unit.long_sources(self.snapshot.workflow.passages):
            from onetask.engine.passages import in_place_of_long_sources  # on first use: few sources are long

            in_place = in_place_of_long_sources(self.snapshot, unit, [file.text for file in files])
        reads: list[Attachment] = []
        for shown in unit.reads:
            whole = replace(shown.attached(), lasting=is_repeated or not shown.of_its_item)
            reads += in_place.get(shown.label, [whole])
        return Task(unit.task, [*reads, *files], notes, may_shorten=self._draft, reuse=reuse)

    @property
    def _changes_schema(self) -> bool:
        """True if the agent's next call for this unit is likely to have another output schema than its first."""
        return False

    def environment(self, journal: str, scope: Scope | None = None) -> Environment:
        """Return where the agent runs. With no `scope`, its tools can only read the workspace."""
        snapshot, entry = self.snapshot, self.unit.entry
        return Environment(
            snapshot.session,
            self.unit.key,
            scope or Scope(snapshot.files.root, clutter=snapshot.files.clutter),
            journal=snapshot.workspace.journals(snapshot.record.id) / f"{journal}.jsonl",
            on_bill=snapshot.record.pay,
            network=entry.network,
            skills=snapshot.session.library.skills.for_step(snapshot.workflow.name, entry.name),
        )


async def ask_helper(
    snapshot: Snapshot,
    name: str,
    agent: Prompt,
    task: Task,
    beside: Entry,
    take: Callable[[Any], T],
    within: str = "",
    tries: int = 2,
) -> T:
    """Call an agent that works for the whole workspace, bill it under that name, and return what `take` makes of it.

    If the reply does not fit, or `take` raises Unusable, the agent is told why, and at the last try that is raised.
    Unless its prompt names a model, it has that of the entry `beside`, which the user is known to reach. Jobs that may
    ask the very same at once each name their own journal as `within`.
    """
    session, files, problems = snapshot.session, snapshot.files, list[str]()
    model = snapshot.settings.model if agent.models else snapshot.model_of(beside).name
    for _ in range(tries):
        task = replace(task, notes=[session.library.message("judge_again", problems=problems)])
        asked = digest([agent.digest, model, agent.models, task.text, task.notes, [file.text for file in task.files]])
        journal = (
            snapshot.workspace.journals(snapshot.record.id) / f"{name}-{within}{asked}.jsonl"
        )  # So a repeat is free.
        environment = Environment(session, name, Scope(files.root, clutter=files.clutter), journal, snapshot.record.pay)
        result = await invoke_subagent(agent, task, model=model, environment=environment)
        try:
            if result.ok:
                return take(result.data)
            problems = list(result.problems)
        except Unusable as failure:
            problems = failure.problems
    raise Unusable(*problems)


class Writer(Asker):
    """One turn of a step's writer. Either it writes with its tools, or its reply is saved as the step's file.

    A writer that revises a long file may reply with edits to it instead, which `edits.py` applies.

    The turn ends in one of three ways: it wrote its files, it missed with a reply that cannot be used, or it yielded
    to a person who edited or approved the file meanwhile.
    """

    def __init__(self, snapshot: Snapshot, unit: Unit, job: WriteJob) -> None:
        assert isinstance(unit.entry, Step)
        super().__init__(snapshot, unit, job.draft)
        self._step, self._job, self._guard = unit.entry, job, WriteGuard(snapshot, unit, job)

    async def run(self) -> Finished:
        files = self.snapshot.files
        for place in self.unit.writes:
            files.require_inside(place)
            if place.endswith("/"):
                (files.root / place).mkdir(parents=True, exist_ok=True)
        if self._was_saved_before_a_kill():
            return self._wrote(self._job.turn.files)
        result, edited = await self._ask_for_edits() if self._may_edit else (await self.ask(self.question()), None)
        self._guard.tracker.claim_unignored()
        files.refresh()  # A person may have edited or approved a file meanwhile.
        self.snapshot.refresh_decisions()
        if edited:
            return self._save(result, edited)
        has_written = self._step.uses_tools or self._wrote_by_shell()
        return self._collect_files(result) if has_written else self._save_reply(result)

    def _was_saved_before_a_kill(self) -> bool:
        """Return whether this turn's reply is the file already. Its edits must not be applied to their own result."""
        begun, job = self.snapshot.record.unfinished.get(self.unit.key), self._job
        if not (begun and begun.journal == job.journal and self.snapshot.follows_edits(self._step)):
            return False
        return job.turn.files == {begun.path: begun.digest}

    @property
    def _changes_schema(self) -> bool:
        return self.unit.schema is not None and self.snapshot.follows_edits(self._step)

    @cached_property
    def _may_edit(self) -> bool:
        job = self._job
        if job.missed_reply or not (job.current and len(job.current[0].raw) >= SMALLEST_EDITED):
            return False
        if (journal := self.environment(job.journal).journal) and journal.exists():  # It has been asked for the whole.
            return False
        from onetask.engine.edits import can_be_edited  # on first use: most files are written only once

        return self.snapshot.follows_edits(self._step) and can_be_edited(job.current[0], self.unit.schema)

    async def _ask_for_edits(self) -> tuple[Result, Content | None]:
        """Return the last reply, and the file that it makes if it may have edits. If not, it is a whole file's.

        What is wrong with the first reply is explained. If the second is no better, the whole file is asked for.
        """
        from onetask.engine.edits import NoEdits, revised_by

        current, unit, failed, problems = self._job.current[0], self.unit, "", list[str]()
        name = f"{self._job.journal}-{current.digest}"  # Edits fit only the version that their writer was shown.
        for journal in (name, f"{name}-again"):
            result = await self.ask(self._question_for_edits(journal, failed, problems))
            if not result.ok:
                return result, None
            try:
                return result, revised_by(result.text, current, unit.schema, unit.reply_schema, " ".join(problems))
            except Unusable as failure:
                failed, problems = result.text, failure.problems
                self.snapshot.session.sink(Notice(f"{unit.key}: asking again. {problems[0]}"))
                if isinstance(failure, NoEdits):
                    break
        return await self.ask(self._question_for_file(f"{name}-whole")), None

    def question(self) -> Question:
        """Return the first question of this turn."""
        return self._question_for_edits(self._job.journal) if self._may_edit else self._question_for_file()

    def _question_for_edits(self, journal: str, failed: str = "", problems: Sequence[str] = ()) -> Question:
        unit = self.unit
        schema = json.dumps(unit.schema, ensure_ascii=False).replace(f', "{ADDED}": true', "") if unit.schema else ""
        deliver = self.message("deliver_edits", path=unit.writes[0], schema=schema)
        files = [*self._files_to_revise(), *([Attachment(self.message("missed_reply"), failed)] if failed else [])]
        task = self.task(files, [*self._revision(), deliver, self.message("edits_failed", problems=problems)], ())
        return Question(replace(self._step.agent, output=None), task, self.environment(journal))

    def _question_for_file(self, journal: str | None = None) -> Question:
        step, job = self._step, self._job
        # After a reply that could not be used, holding the next to the whole schema is worth more than the cache.
        varying = () if step.uses_tools or job.missed_reply or journal else step.varying
        task = self.task(self._files_to_revise(), self._instructions(), varying)
        if not step.uses_tools:
            task = replace(task, schema=self.unit.reply_schema)
        scope = self._guard.scope() if step.uses_tools or step.grant.writes_by_shell else None
        return Question(replace(step.agent, output=None), task, self.environment(journal or job.journal, scope))

    def _files_to_revise(self) -> list[Attachment]:
        project = self.snapshot.workspace.project
        files = [*self._diffs, *(ShownFile.whole(content).attached(essential=True) for content in self._job.current)]
        missed = project.root / (self._job.missed_reply or "")
        if missed.is_file() and missed.resolve().is_relative_to(project.private("history")):
            files.append(Attachment(self.message("missed_reply"), missed.read_text(encoding="utf-8")))
        return files

    @cached_property
    def _diffs(self) -> list[Attachment]:
        """How the files that it reads have changed since its last turn, where a diff says that in few words."""
        job, unit = self._job, self.unit
        labels = [label for label in job.changed if label not in (*unit.made_from, lines.MODEL)]
        if not labels:
            return []
        from onetask.engine.changes import Changes  # on first use, like the edits

        changes = Changes(self.snapshot)
        found = (changes.of(label, job.before, unit.reads) for label in labels[:_MAX_DIFFS])
        shown = [changes.attached(one) for one in found if one and one.old and len(one.diff) <= _LONGEST_DIFF]
        return [replace(one, essential=False) for one in shown]

    def _revision(self) -> list[str]:
        """Return what the writer is told of why it is revising."""
        job, unit = self._job, self.unit
        revision = self.message(
            "revise",
            files=[content.path for content in job.current if content.path != unit.notes],
            changed=job.changed,
            problems=job.problems,
            feedback=[asdict(feedback) for feedback in job.feedback],
            notes=_grouped(job.notes),
            guidance=_grouped(job.guidance),
        )
        added = [label for label in job.changed if label not in job.before and label not in unit.made_from]
        return [revision, self.message("see_changes", has_diffs=bool(self._diffs), added=added) if job.changed else ""]

    def _instructions(self) -> list[str]:
        """Return what the writer is told besides its task: what to revise, and how to deliver its work."""
        job, unit = self._job, self.unit
        if not self._step.uses_tools:
            deliver = self.message("deliver_data" if unit.schema else "deliver_text", path=unit.writes[0])
            return [*self._revision(), deliver]
        begun = [one for one in unit.writes if one.endswith("/") and any(path.startswith(one) for path in job.found)]
        schema = json.dumps(unit.reply_schema, ensure_ascii=False) if unit.schema else ""
        return [
            self.message("go_on_in", folders=begun, afresh=job.is_afresh),
            *self._revision(),
            self.message("deliver_with_tools", paths=unit.writes, keep=sorted(job.keep), schema=schema),
            self.message("notes", path=unit.notes) if unit.notes else "",
        ]

    def _wrote_by_shell(self) -> bool:
        """Return whether an agent that was to reply with its file has made it with its shell instead."""
        path, record = self.unit.writes[0], self.snapshot.record
        if not (self._step.grant.writes_by_shell and self.unit.key in record.unfinished):
            return False
        now = self.snapshot.files.latest(path)
        return now is not None and now.digest != self._job.found.get(path) and record.is_own(path, now.digest)

    def _save_reply(self, result: Result) -> Finished:
        path = self.unit.writes[0]
        if not result.ok or not result.text.strip():
            return self._refuse_reply(result, list(result.problems) or ["The reply was empty."])
        if not self.unit.schema:
            return self._save(result, Content(path, without_fence(path, result.text).encode()))
        if not self._job.current:
            return self._save(result, Content(path, serialize(path, result.data).encode()))
        from onetask.engine.edits import with_content  # A person's comments in the file outlive a whole reply too.

        return self._save(result, with_content(self._job.current[0], result.data, is_data=True))

    def _save(self, result: Result, content: Content) -> Finished:
        path = content.path
        if bad_ids := self.unit.bad_ids(content):
            return self._refuse_reply(result, [f"In the reply, {one.message}. {one.hint}" for one in bad_ids])
        copy = self._copy_to_history(content.raw)
        try:
            self._guard.save(content)
        except ToolError:
            return self._yielded(copy, {path: content.digest})
        return self._wrote({path: content.digest})

    def _refuse_reply(self, result: Result, problems: list[str]) -> Finished:
        copy = self._copy_to_history(result.text.encode()) if result.text.strip() else None
        if self._guard.is_overtaken(self.unit.writes[0]):
            return self._yielded(copy, {})
        return self._missed(result, problems, self._job.turn.files, copy if result.stop_reason in FINISHED else None)

    def _collect_files(self, result: Result) -> Finished:
        """End a turn in which the agent wrote with its tools."""
        unit, record, contents = self.unit, self.snapshot.record, self.snapshot.outputs(self.unit)
        missing = missing_outputs(unit, [content.path for content in contents if content.raw.strip()])
        problems = [f"{place} is missing or empty. Write it." for place in missing]
        if problems and result.ok and unit.key not in record.unfinished:
            agent = self._step.agent.file
            problems.append(f"It answered without writing. For a reply to be the file, {agent} needs `tools: []`.")
        if problems or not result.ok:
            digests = {content.path: content.digest for content in contents}
            return self._missed(result, [*result.problems, *([] if result.is_final else problems)], digests, None)
        # A file that a person added to a folder stays theirs. One that they released by a comment does not.
        own = (one for one in contents if one.path in unit.writes or record.is_own(one.path, one.digest))
        unedited = (one for one in own if one.path not in self._job.keep and self._guard.is_unedited(one))
        return self._wrote({content.path: content.digest for content in unedited})

    def _copy_to_history(self, raw: bytes) -> str:
        """Keep a copy of a reply, and return where. It need not wait for the disk, since the journal has it too."""
        workspace = self.snapshot.workspace
        return save_version(workspace.project, workspace.file_name(self.unit.writes[0]), raw, synced=False)

    def _wrote(self, files: dict[str, str]) -> Finished:
        key, record = self.unit.key, self.snapshot.record
        if former := [path for path in record.files_of(key) if not self.unit.declares(path)]:
            said = f"{key} no longer writes {', '.join(former)}; it is left there, but no pattern matches it"
            self.snapshot.session.sink(Notice(said))
            record.append(lines.Retired(who=key, files=[], kept=former))
        changed = [path for path, digest in files.items() if digest != self._job.found.get(path)]
        kept, anew = sorted(self._job.keep), sorted(record.fitted & (files.keys() - self._job.found.keys()))
        record.append(lines.Wrote.of(self._job.turn, files=files, changed=changed, kept=kept, anew=anew))
        return Finished(key, f"wrote {some(changed)}" if changed else "changed nothing")

    def _missed(self, result: Result, problems: list[str], files: dict[str, str], reply: str | None) -> Finished:
        attempt = self._step.attempts if result.is_final else self._job.turn.attempt  # Another try would not help.
        line = lines.Missed.of(self._job.turn, attempt=attempt, files=files, problems=problems, reply=reply)
        self.snapshot.record.append(line)
        return Finished(self.unit.key, f"unusable: {problems[0]}", good=False)

    def _yielded(self, reply: str | None, unused: dict[str, str], **more: Any) -> Finished:
        self.snapshot.record.append(lines.Yielded.of(self._job.turn, files={}, reply=reply, unused=unused, **more))
        where = f"; the reply is in {reply}" if reply else ""
        return Finished(self.unit.key, f"a person edited or approved it meanwhile, and that stands{where}")


def _grouped(comments: Sequence[tuple[str, Comment]]) -> list[dict[str, str]]:
    """Return each comment once, with its files. One rejection may be on every file of a folder."""
    by_name: dict[str, tuple[Comment, list[str]]] = {}
    for path, comment in comments:
        by_name.setdefault(comment.name, (comment, []))[1].append(path)
    return [{"file": some(paths), "author": one.author, "text": one.text} for one, paths in by_name.values()]


async def check_files(status: Status, unit: Unit, job: CheckJob) -> Finished | None:
    """Run a step's checks, and record what they find. Returns an event only for a failure that is new."""
    snapshot, record = status.snapshot, status.snapshot.record
    for content in job.contents:
        record.save_edit(content)
        for doubt in (one for one in (find_misreadings(content) if unit.schema else ()) if not one.is_likely):
            snapshot.session.warn(replace(doubt.problem, file=snapshot.workspace.file_name(content.path)))
    failures, checked = await _run_commands(status, unit, job)
    problems = [problem for content in checked.contents for problem in status.static_problems(unit, content)] + failures
    last = record.checked.get(unit.key)
    if problems and checked.of != job.of and last and last.of == job.of:
        restore_outputs(snapshot, unit, job.contents)  # A report that differs each time would void a waiver or verdict.
        checked = job
    if status.options.memory:
        status.options.memory.rechecked.add(unit.key)
    if last and (last.of, last.problems) == (checked.of, problems):
        return None
    found = [content.path for content in checked.contents] if job.found_with else None
    given: dict[str, Any] = {"inputs": job.found_with, "files": found, "version": snapshot.workflow.version}
    record.append(lines.Checked(who=unit.key, of=checked.of, problems=problems, **given))
    if not problems:
        _show_sections(snapshot, unit, checked.contents)
        return None
    more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    return Finished(unit.key, f"fails its checks: {problems[0]}{more}", good=False)


async def _run_commands(status: Status, unit: Unit, job: CheckJob) -> tuple[list[Problem], CheckJob]:
    """Run the `run` checks. Returns their failures, and the job for the files as they left them.

    What they change counts as checked, or a formatter would be run for ever.
    """
    if not any(check.kind == "run" for check in unit.checks):
        return [], job
    from onetask.checks.command import command_problems  # It brings the sandbox, which most runs do without.

    snapshot, session, record = status.snapshot, status.snapshot.session, status.snapshot.record
    scope = scope_for_checks(snapshot, unit)
    area = Area(scope.root, session.project.root, network=session.consent.allow_network or unit.entry.network)
    asked = "\n".join([unit.task, *(shown.text for shown in unit.reads)])
    failures = await command_problems(
        unit.checks, unit.writes, scope, area, session.consent, session.warn, asked, record.was_claimed
    )
    snapshot.files.refresh()
    after, before = StepStatus(status, unit), {(content.path, content.digest) for content in job.contents}
    if missing_outputs(unit, after.digests):  # Its writer would start afresh, and never hear of the failure.
        restore_outputs(snapshot, unit, job.contents)
    elif all(file in before or record.is_own(*file) for file in after.digests.items()):
        job = replace(job, of=after.checked_of, contents=after.contents)
    return failures, job


def _show_sections(snapshot: Snapshot, unit: Unit, contents: Sequence[Content]) -> None:
    """Show the user the sections and fields that the step lists under `show`."""
    for content in contents:
        for label, section in unit.to_show(content):
            for line in (f"{label}, from {snapshot.workspace.file_name(content.path)}:", *section):
                snapshot.session.sink(Notice(line))


def _retire(snapshot: Snapshot, listing: Unit, job: RetireJob) -> Finished:
    """Move to history the files of items that have left their list.

    If a person edited one of those files, it stays where it is. Later steps no longer read it.
    """
    record, workspace = snapshot.record, snapshot.workspace
    for key in job.keys:
        _move_to_history(snapshot, workspace.gate_name(key))
        moved, kept = [], []
        for path in dict.fromkeys([*record.files_of(key), *record.made_by_checks[key]]):
            content = snapshot.files.latest(path)
            if content is None or any(path in turn.files for other, turn in record.wrote.items() if other != key):
                continue
            if record.is_own(path, content.digest):
                _move_to_history(snapshot, workspace.file_name(path))
                moved.append(path)
            else:
                said = f"{path} is no longer part of the work. It is a person's, so it is left alone"
                snapshot.session.sink(Notice(said))
                kept.append(path)
        record.append(lines.Retired(who=key, files=moved, kept=kept))
    return Finished(listing.key, f"retired {', '.join(job.keys)}, no longer in the list")


def _move_to_history(snapshot: Snapshot, name: str) -> None:
    if (file := snapshot.workspace.project.root / name).is_file():
        save_version(snapshot.workspace.project, name, file.read_bytes())
        delete_file(file)
