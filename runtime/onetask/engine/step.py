"""Does the jobs of a step: writing its files, checking them, and retiring items that have left their list."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from onetask.agent import Assignment, Attachment, Result
from onetask.agent.call import FINISHED
from onetask.agent.loop import Conversation, invoke_subagent
from onetask.agent.subagents import Node
from onetask.checks import file_problems, section_lines
from onetask.checks.command import command_problems
from onetask.engine.ownership import ChangeTracker
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import (
    CheckJob,
    RetireJob,
    SendBackJob,
    Status,
    StepStatus,
    WriteJob,
    missing_outputs,
    verdict_id,
)
from onetask.errors import Problem
from onetask.events import Finished, Notice
from onetask.library.prompt import Prompt
from onetask.project.content import Content, NoSuchField, serialize
from onetask.project.files import write_atomic
from onetask.project.misreadings import find_misreadings
from onetask.project.paths import glob_matches, globs_overlap, is_git_folder, resolve_inside
from onetask.sandbox import Area
from onetask.sandbox.secrets import Secrets
from onetask.store.comments import Comment
from onetask.store.record import Turn, save_version
from onetask.tools.scope import Scope, ToolError
from onetask.words import some
from onetask.workflow.expand import ShownFile, Unit
from onetask.workflow.spec import Entry, Gate, Step, Workflow


def assignment(
    state: Snapshot, unit: Unit, journal: str, own: Sequence[Attachment], notes: Sequence[str]
) -> Assignment:
    """Read-only, until the caller gives it a scope that writes."""
    return Assignment(
        state.session,
        unit.key,
        Scope(state.files.root, clutter=state.files.clutter),
        files=[*(replace(shown.attached(), lasting=True) for shown in unit.reads), *own],
        notes=notes,
        has_siblings="/" in unit.key,
        may_recur=not state.draft and _may_come_back(state.workflow, unit.entry),
        has_twins=unit.entry.get("passes", 1) > 1,
        may_shorten=state.draft,
        journal=state.workspace.journals(state.record.id) / f"{journal}.jsonl",
        paid=state.record.pay,
        network=unit.entry.network,
        skills=state.session.library.skills.for_step(state.workflow.name, unit.entry.name),
    )


def _may_come_back(workflow: Workflow, entry: Entry) -> bool:
    """A cache write costs a quarter more than plain input, so it is made only where a second call may follow."""
    if isinstance(entry, Gate):
        return entry.rounds > 1
    judged = (pattern for gate in workflow.entries for pattern in gate.judge_patterns)
    return bool(entry.get("checks")) or any(globs_overlap(one, own) for one in judged for own in entry.write_patterns)


async def ask(state: Snapshot, unit: Unit, agent: Prompt, asked: Assignment) -> Result:
    return await invoke_subagent(agent, unit.task, inputs=unit.inputs, model=state.settings.model, _assignment=asked)


def first_body(state: Snapshot, unit: Unit, agent: Prompt, asked: Assignment) -> dict[str, Any]:
    """What `ask` would send first."""
    return Conversation(Node(agent, asked, invoke_subagent, state.settings.model), unit.task, unit.inputs).first_body()


class Writer:
    def __init__(self, state: Snapshot, unit: Unit, job: WriteJob) -> None:
        assert isinstance(unit.entry, Step)
        self.state, self.unit, self.step, self.job = state, unit, unit.entry, job
        claim = {"who": unit.key, "attempt": job.turn.attempt, "journal": job.journal}
        self._in_place = ChangeTracker(state, unit.writes, claim, lambda one: self._is_overtaken(one.path))
        self._own_at_first = {one for one in job.turn.files.items() if state.record.is_own(*one)}

    async def run(self) -> Finished:
        state, unit = self.state, self.unit
        for place in unit.writes:
            state.files.require_inside(place)
        for folder in (place for place in unit.writes if place.endswith("/")):
            (state.files.root / folder).mkdir(parents=True, exist_ok=True)
        result = await ask(state, unit, *self.question())
        self._in_place.claim_uncovered()
        state.files.refresh()  # a person may have edited or approved meanwhile
        state.hear_decisions()
        return self._collect(result) if self.step.uses_tools or self._has_written() else self._deliver(result)

    def question(self) -> tuple[Prompt, Assignment]:
        asked = assignment(self.state, self.unit, self.job.journal, self._own_files(), self._notes())
        if self.step.uses_tools or self.step.grant.writes_by_shell:
            books = self._may_write, self._claim, self._look_again, self._in_place.for_command
            asked = replace(asked, scope=Scope(self.state.files.root, *books, clutter=self.state.files.clutter))
        if not self.step.uses_tools:
            # After a reply that could not be used, holding the next to the whole schema is worth more than the cache.
            varying = () if self.job.missed_reply else self.step.varying
            asked = replace(asked, schema=self.unit.reply_schema, varying=varying)
        return replace(self.step.agent, output=None), asked

    def _has_written(self) -> bool:
        """Whether an agent that was to reply with its file has made it by its shell instead."""
        if not (self.step.grant.writes_by_shell and self.unit.key in self.state.record.unfinished):
            return False
        now = self.state.files.latest(path := self.unit.writes[0])
        return bool(now and now.digest != self.job.found.get(path) and self.state.record.is_own(path, now.digest))

    def _own_files(self) -> list[Attachment]:
        files = [ShownFile.whole(content).attached(essential=True) for content in self.job.current]
        missed = self.state.workspace.project.root / (self.job.missed_reply or "")
        if missed.is_file() and missed.resolve().is_relative_to(self.state.workspace.project.private("history")):
            label = self.state.session.library.message("missed_reply")
            files.append(Attachment(label, missed.read_text(encoding="utf-8")))
        return files

    def _notes(self) -> list[str]:
        job, unit, say = self.job, self.unit, self.state.session.library.message
        begun = [one for one in unit.writes if one.endswith("/") and any(path.startswith(one) for path in job.found)]
        revision = say(
            "revise",
            files=[content.path for content in job.current if content.path != unit.notes],
            changed=job.changed,
            problems=job.problems,
            feedback=[asdict(one) for one in job.feedback],
            notes=self._said(job.notes),
            guidance=self._said(job.guidance),
        )
        if not self.step.uses_tools:
            return [revision, say("deliver_data" if unit.schema else "deliver_text", path=unit.writes[0])]
        schema = json.dumps(unit.reply_schema, ensure_ascii=False) if unit.schema else ""
        delivery = say("deliver_with_tools", paths=unit.writes, keep=sorted(job.keep), schema=schema)
        return [
            say("go_on_in", folders=begun, afresh=job.is_afresh),
            revision,
            delivery,
            say("notes", path=unit.notes) if unit.notes else "",
        ]

    def _said(self, comments: Sequence[tuple[str, Comment]]) -> list[dict[str, str]]:
        """A rejection is on every file of a folder, and is told once."""
        about: dict[str, tuple[Comment, list[str]]] = {}
        for path, comment in comments:
            about.setdefault(comment.name, (comment, []))[1].append(path)
        return [{"file": some(paths), "author": one.author, "text": one.text} for one, paths in about.values()]

    def _deliver(self, result: Result) -> Finished:
        """The reply is the file."""
        path = self.unit.writes[0]
        if not result.ok or not result.text.strip():
            return self._turn_down(result, list(result.problems) or ["The reply was empty."])
        text = serialize(path, result.data) if self.unit.schema else _unfenced(path, result.text)
        content = Content(path, text.encode())
        if bad_ids := self.unit.bad_ids(content):
            return self._turn_down(result, [f"In the reply, {one.message}. {one.hint}" for one in bad_ids])
        copy = self._keep(path, content.raw)
        try:
            self._claim(path, content.raw)
            Secrets(self.state.workspace.project).remember(path, content.raw)  # so that its checks and judges see it
            if (old := self.state.files.latest(path)) is None or old.digest != content.digest:
                write_atomic((self.state.files.root / path).resolve(), content.raw, partial(self._look_again, path))
        except ToolError:
            return self._yield(copy, {path: content.digest})
        return self._wrote({path: content.digest})

    def _turn_down(self, result: Result, problems: list[str]) -> Finished:
        copy = self._keep(self.unit.writes[0], result.text.encode()) if result.text.strip() else None
        if self._is_overtaken(self.unit.writes[0]):
            return self._yield(copy, {})
        return self._miss(result, problems, copy if result.stop_reason in FINISHED else None)

    def _collect(self, result: Result) -> Finished:
        """The agent wrote with its tools."""
        contents = self.state.outputs(self.unit)
        digests = {content.path: content.digest for content in contents}
        filled = {content.path: content.digest for content in contents if content.raw.strip()}
        problems = [f"{place} is missing or empty. Write it." for place in missing_outputs(self.unit, filled)]
        if problems and result.ok and not self.state.record.unfinished.get(self.unit.key):
            problems.append(
                f"It answered without writing. For a reply to be the file, {self.step.agent.file} needs `tools: []`."
            )
        if problems or not result.ok:
            return self._miss(result, [*result.problems, *([] if result.is_final else problems)], None, digests)
        # A file that a person added to a folder stays theirs; one that they released by a comment does not.
        own = [c for c in contents if c.path in self.unit.writes or self.state.record.is_own(c.path, c.digest)]
        return self._wrote({c.path: c.digest for c in own if c.path not in self.job.keep and self._is_unmoved(c)})

    def _is_declared(self, path: str) -> bool:
        return any(glob_matches(place, path) for place in self.unit.writes)

    def _may_write(self, path: str) -> bool:
        is_run_later = any(map(is_git_folder, path.split("/")))
        return self._is_declared(path) and path not in self.job.keep and not is_run_later

    def _is_unmoved(self, content: Content) -> bool:
        """Whether the file is as this turn found or left it, and no person has since saved it as their own."""
        if self.state.record.is_own(content.path, content.digest):
            return True
        was_own = (content.path, content.digest) in self._own_at_first
        return content.digest == self.job.turn.files.get(content.path) and not was_own

    def _is_overtaken(self, path: str) -> bool:
        """Whether a person has edited or approved the file since this turn began."""
        if (now := self.state.files.latest(path)) is None:
            return False
        is_newly_approved = self.state.is_approved(now) and path not in self.job.approved
        return path in self.job.keep or is_newly_approved or not self._is_unmoved(now)

    def _look_again(self, path: str) -> None:
        self.state.hear_decisions()
        self._in_place.settle()
        if self._is_overtaken(path):
            raise ToolError("tool_edited_meanwhile", path=path)

    def _claim(self, path: str, raw: bytes) -> None:
        old = self.state.files.latest(path)
        self._look_again(path)
        self._in_place.claim_before_saving(path, old, raw)

    def _keep(self, path: str, raw: bytes) -> str:
        """For what a model has just made, which its journal holds too."""
        return save_version(self.state.workspace.project, self.state.workspace.file_name(path), raw, synced=False)

    def _yield(self, copy: str | None, unused: dict[str, str]) -> Finished:
        self._end("yielded", replace(self.job.turn, files={}, reply=copy), unused=unused)
        where = f"; the reply is in {copy}" if copy else ""
        return Finished(self.unit.key, f"a person edited or approved it meanwhile, and that stands{where}")

    def _wrote(self, files: dict[str, str]) -> Finished:
        record = self.state.record
        if former := [path for path in record.files_of(self.unit.key) if not self._is_declared(path)]:
            said = f"{self.unit.key} no longer writes {', '.join(former)}; it is left there, but no pattern matches it"
            self.state.session.sink(Notice(said))
            record.add("retired", who=self.unit.key, files=[], kept=former)
        changed = [path for path, digest in files.items() if digest != self.job.found.get(path)]
        self._end("wrote", replace(self.job.turn, files=files), changed=changed, kept=sorted(self.job.keep))
        more = f" and {len(changed) - 3} more" if changed[3:] else ""
        return Finished(self.unit.key, f"wrote {', '.join(changed[:3])}{more}" if changed else "changed nothing")

    def _miss(
        self, result: Result, problems: list[str], reply: str | None, files: dict[str, str] | None = None
    ) -> Finished:
        files = self.job.turn.files if files is None else files
        attempt = self.step.attempts if result.is_final else self.job.turn.attempt  # so that it pauses at once
        self._end("missed", replace(self.job.turn, attempt=attempt, files=files, problems=problems, reply=reply))
        return Finished(self.unit.key, f"unusable: {problems[0]}", good=False)

    def _end(self, kind: str, turn: Turn, **more: object) -> None:
        self.state.record.add(kind, who=self.unit.key, **asdict(turn), **more)


def _unfenced(path: str, reply: str) -> str:
    """Models wrap a whole file in a code fence even when told not to. In markdown, only a `markdown` fence is that."""
    fenced = re.fullmatch(r"\s*(`{3,})(\w*)[ \t]*\n(.*)\n\1\s*", reply, re.S)
    if not fenced or (path.endswith(".md") and fenced[2] not in ("markdown", "md")):
        return reply.strip("\n") + "\n"
    first_inner = re.search(rf"(?m)^{fenced[1]}(\w*)", fenced[3])
    closes_early = first_inner and not first_inner[1]  # so the reply is several blocks, and not one around it all
    return (reply if closes_early else fenced[3]).strip("\n") + "\n"


async def run_commands(state: Snapshot, unit: Unit, job: CheckJob) -> tuple[list[Problem], CheckJob]:
    """Their failures, and the job as it stands after what they changed: else a formatter would run for ever."""
    assert isinstance(unit.entry, Step)
    session, project = state.session, state.workspace.project

    def is_off_limits(content: Content) -> bool:
        return state.is_approved(content) or (content.path in unit.writes and bool(state.protection(content)))

    def before_write(path: str, raw: bytes) -> None:
        state.hear_decisions()
        if (old := state.files.latest(path)) and is_off_limits(old):
            raise ToolError("tool_edited_meanwhile", path=path)
        books.claim_before_saving(path, old, raw)

    def is_written(path: str) -> bool:
        """The files of a clone are the runtime's too, but no agent has claimed them."""
        return any(line["kind"] == "claimed" and line["path"] == path for line in state.record.lines)

    books = ChangeTracker(state, unit.writes, {"who": unit.key, "by_check": True}, is_off_limits)
    scope = Scope(state.files.root, before_write=before_write, for_command=books.for_command)
    area = Area(scope.root, project.root, network=session.consent.allow_network or unit.entry.network)
    asked = "\n".join([unit.task, *(one.text for one in unit.reads)])
    failures = await command_problems(
        unit.checks, unit.writes, scope, area, session.consent, session.warn, asked, is_written
    )
    state.files.refresh()
    after, before = StepStatus(state, unit, unit.entry), {(one.path, one.digest) for one in job.contents}
    if missing_outputs(unit, after.digests):  # its writer would start afresh, and never hear of the failure
        take_back(state, unit, job)
        return failures, job
    is_theirs = all(one in before or state.record.is_own(*one) for one in after.digests.items())
    return failures, replace(job, of=after.checked_of, contents=after.contents) if is_theirs else job


def take_back(state: Snapshot, unit: Unit, job: CheckJob) -> None:
    """Undo what the checks did to the files of that job."""
    before, now = {one.path: one for one in job.contents}, {one.path: one for one in state.outputs(unit)}
    for path in before.keys() | now.keys():
        if path in now and (now[path] == before.get(path) or not state.record.is_own(path, now[path].digest)):
            continue
        if path in before:
            write_atomic(state.files.root / path, before[path].raw)
        else:
            (state.files.root / path).unlink()
    state.files.refresh()


async def run_checks(state: Snapshot, survey: Status, unit: Unit, job: CheckJob) -> Finished | None:
    for content in job.contents:
        state.record.save_edit(content)
        for doubt in (one for one in (find_misreadings(content) if unit.schema else ()) if not one.is_likely):
            state.session.warn(replace(doubt.problem, file=state.workspace.file_name(content.path)))
    failures, given = list[Problem](), job
    if any(check.kind == "run" for check in unit.checks):
        failures, job = await run_commands(state, unit, job)
    problems = [
        problem for content in job.contents for problem in static_problems(state, survey, unit, content)
    ] + failures
    if problems and job.of != given.of and state.record.checked.get(unit.key, ("",))[0] == given.of:
        take_back(state, unit, job := given)  # a report that differs each time would void a waiver or a verdict
    is_new = state.record.checked.get(unit.key) != (job.of, problems)
    if is_new:
        found_with = {"inputs": job.found_with, "files": [c.path for c in job.contents]} if job.found_with else {}
        state.record.add("checked", who=unit.key, of=job.of, problems=list(map(asdict, problems)), **found_with)
    if is_new and not problems:
        _show(state, unit, job)
    if state.rechecked is not None:
        state.rechecked.add(unit.key)
    more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
    return Finished(unit.key, f"fails its checks: {problems[0]}{more}", good=False) if problems and is_new else None


def _show(state: Snapshot, unit: Unit, job: CheckJob) -> None:
    for heading in unit.entry.get("show", ()):
        for content in (one for one in job.contents if one.path in unit.writes):
            if lines := section_lines(content, heading):
                for line in (f"{heading}, from {state.workspace.file_name(content.path)}:", *lines):
                    state.session.sink(Notice(line))


async def run_checks_if_due(state: Snapshot, survey: Status, unit: Unit) -> Finished | None:
    """Straight after its writer, so that what waits for the step is spared a survey."""
    assert isinstance(unit.entry, Step)
    state.files.refresh()
    job = StepStatus(state, unit, unit.entry).row().job
    return await run_checks(state, survey, unit, job) if isinstance(job, CheckJob) else None


def static_problems(state: Snapshot, survey: Status, unit: Unit, content: Content) -> list[Problem]:
    """By every check but `run`. It changes nothing."""

    def exists(path: str) -> bool:
        is_planned = (writer := survey.writer_of(path)) and path in writer.unit.writes
        return bool(is_planned or ((real := resolve_inside(state.files.root, path)) and real.exists()))

    if content.path == unit.notes:
        return []
    if content.path in unit.writes and content.text is not None and not content.text.strip():
        return [Problem(content.path, None, "is empty", "Write it, or delete it to have it written.")]
    if content.path in unit.writes and content.text is None and not content.is_image:
        return [Problem(content.path, None, "is not a text file", "Save it as plain text, in UTF-8.")]
    is_code = content.path not in unit.writes and state.workflow.holds_code(content.path)
    try:
        return file_problems(content, unit.schema, unit.checks, exists, state.files.get, unit.schema is None, is_code)
    except NoSuchField as error:
        return [Problem(content.path, None, str(error), error.hint or "Add it.")]


def send_back(state: Snapshot, unit: Unit, job: SendBackJob) -> Finished:
    feedback = {writer: [asdict(note) for note in notes] for writer, notes in job.feedback.items()}
    state.record.add("sent", who=unit.key, verdict=verdict_id(job.verdict), feedback=feedback)
    return Finished(unit.key, f"sent back to {', '.join(feedback)}", good=False)


def retire(state: Snapshot, unit: Unit, job: RetireJob) -> Finished:
    for key in job.keys:
        _move_to_history(state, state.workspace.gate_name(key))
        _put_away(state, key)
    return Finished(unit.key, f"retired {', '.join(job.keys)}, no longer in the list")


def _put_away(state: Snapshot, key: str) -> None:
    """Move to history the files of an item that has left its list. A person's stay, but no pattern matches them."""
    moved, kept = [], []
    for path in dict.fromkeys([*state.record.files_of(key), *state.record.made_by_checks[key]]):
        content = state.files.latest(path)
        if content is None or any(path in turn.files for other, turn in state.record.wrote.items() if other != key):
            continue
        if state.record.is_own(path, content.digest):
            _move_to_history(state, state.workspace.file_name(path))
            moved.append(path)
        else:
            state.session.sink(Notice(f"{path} is no longer part of the work. It is a person's, so it is left alone"))
            kept.append(path)
    state.record.add("retired", who=key, files=moved, kept=kept)


def _move_to_history(state: Snapshot, name: str) -> None:
    if (file := state.workspace.project.root / name).is_file():
        save_version(state.workspace.project, name, file.read_bytes())
        file.unlink()
