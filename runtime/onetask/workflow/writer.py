"""One turn of a step's writer: asking it, and delivering what it made without losing anything of a person's."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

from onetask.events import Finished, Notice
from onetask.library import Prompt
from onetask.project.content import Content, serialize
from onetask.project.files import write_atomic
from onetask.project.ignoring import is_repository
from onetask.project.paths import matches
from onetask.record import Try, keep_version
from onetask.review import Comment
from onetask.sandbox.hiding import Secrets
from onetask.task import Assignment, Attachment, Result
from onetask.task.result import FINISHED
from onetask.tools import Refused, Scope
from onetask.words import some
from onetask.workflow.calls import ask, assignment
from onetask.workflow.in_place import InPlace
from onetask.workflow.rows import Write
from onetask.workflow.spec import Step
from onetask.workflow.state import State
from onetask.workflow.survey_step import absent
from onetask.workflow.unit import Shown, Unit


class Writer:
    def __init__(self, state: State, unit: Unit, job: Write) -> None:
        assert isinstance(unit.entry, Step)
        self.state, self.unit, self.step, self.job = state, unit, unit.entry, job
        claim = {"who": unit.key, "attempt": job.turn.attempt, "journal": job.journal}
        self._in_place = InPlace(state, unit.writes, claim, lambda one: self._is_overtaken(one.path))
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
        files = [Shown.whole(content).attached(essential=True) for content in self.job.current]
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
        except Refused:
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
        problems = [f"{place} is missing or empty. Write it." for place in absent(self.unit, filled)]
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
        return any(matches(place, path) for place in self.unit.writes)

    def _may_write(self, path: str) -> bool:
        is_run_later = any(map(is_repository, path.split("/")))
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
            raise Refused("tool_edited_meanwhile", path=path)

    def _claim(self, path: str, raw: bytes) -> None:
        old = self.state.files.latest(path)
        self._look_again(path)
        self._in_place.claim_before_saving(path, old, raw)

    def _keep(self, path: str, raw: bytes) -> str:
        """For what a model has just made, which its journal holds too."""
        return keep_version(self.state.workspace.project, self.state.workspace.file_name(path), raw, synced=False)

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

    def _end(self, kind: str, turn: Try, **more: object) -> None:
        self.state.record.add(kind, who=self.unit.key, **asdict(turn), **more)


def _unfenced(path: str, reply: str) -> str:
    """Models wrap a whole file in a code fence even when told not to. In markdown, only a `markdown` fence is that."""
    fenced = re.fullmatch(r"\s*(`{3,})(\w*)[ \t]*\n(.*)\n\1\s*", reply, re.S)
    if not fenced or (path.endswith(".md") and fenced[2] not in ("markdown", "md")):
        return reply.strip("\n") + "\n"
    first_inner = re.search(rf"(?m)^{fenced[1]}(\w*)", fenced[3])
    closes_early = first_inner and not first_inner[1]  # so the reply is several blocks, and not one around it all
    return (reply if closes_early else fenced[3]).strip("\n") + "\n"
