"""The facts of one step, and the job that its rule calls for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from onetask.checks import depends_on_other_files
from onetask.errors import Problem
from onetask.project.files import digest, moment
from onetask.record import Try
from onetask.words import some
from onetask.workflow import routing
from onetask.workflow.routing import Move
from onetask.workflow.rows import MODEL, Lint, Row, Write, changed, differing, misread_documents
from onetask.workflow.spec import Step
from onetask.workflow.state import State, note_id
from onetask.workflow.unit import Unit


class StepSurvey:
    def __init__(self, state: State, unit: Unit, step: Step) -> None:
        self.state, self.unit, self.step, record = state, unit, step, state.record
        self.contents = state.outputs(unit)
        self.digests = {content.path: content.digest for content in self.contents}
        # A folder is worked on in place, so a person's changes there do not hold its writer back.
        self.redo = record.redo.get(unit.key)
        released = {one.path for one in self.contents if self.redo and self.redo.get(one.path) == one.digest}
        self.protected = {
            content.path
            for content in self.contents
            if state.is_approved(content) or (content.path in unit.writes and state.protection(content))
        } - released
        free = [one for one in self.contents if one.path not in self.protected and record.is_own(one.path, one.digest)]
        self.all_protected = bool(self.protected) and not (free or released)
        self.inputs = {
            **unit.made_from,
            MODEL: state.model_of(step).name,
            **{shown.label: shown.digest for shown in unit.reads},
        }
        checks = unit.checks_digest
        self.rules = _rules(checks, step.agent.max_tokens, step.agent.max_turns)
        self.checked_of = _checked_of(checks, *self.digests.items())
        self.last = record.wrote.get(unit.key)
        before = self.last.inputs if self.last else record.found.get(unit.key, ({}, []))[0]
        is_kept = any(state.files.is_same(one, self.inputs) for one in record.also_current.get(unit.key, ()))
        self.changed = [] if is_kept else self._changed_since(before)
        said = [(path, one) for path in dict.fromkeys([*unit.writes, *self.digests]) for one in state.notes_on(path)]
        self.notes = [pair for pair in said if note_id(*pair) not in record.answered]
        self.guidance = [pair for pair in said if pair not in self.notes]
        self.note_ids = sorted(note_id(*pair) for pair in self.notes)
        sent = record.feedback.get(unit.key, ())
        self.feedback = [
            one for one in sent if one.file not in self.protected and state.failing_verdict(one.gate, one.verdict)
        ]
        self.missed = self._standing_miss()
        self.bad_ids = [problem for content in self.contents for problem in unit.bad_ids(content)]
        self.stored = self._stored_problems()

    def row(self, as_it_stands: bool = False, outdated: Sequence[Row] = ()) -> Row:
        """`outdated` has the steps upstream whose files are out of date, and may not be rewritten."""
        latest = self.missed or self.last
        used = latest.attempt if latest and latest.rules == self.rules else 0
        facts = routing.StepFacts(
            draft=self.state.draft,
            unfinished=self.unit.key in self.state.record.unfinished,
            missed=self.missed is not None,
            attempts_left=used < self.step.attempts,
            redo=self.redo is not None,
            word=bool(self.notes),
            missing=bool(absent(self.unit, self.digests)),
            feedback=bool(self.feedback),
            stale=bool(self.changed),
            protected=self.all_protected,
            beyond_its_writer=any(problem.file in self.protected for problem in self.stored or ()),
            checked=self.stored is not None,
            clean=not self.stored,
            waived=self.is_waived(),
            usable=not self.bad_ids,
            outdated_source=bool(outdated),
        )
        rule = routing.route(routing.STEPS, facts.as_it_stands() if as_it_stands else facts)
        row = Row(
            self.unit, rule.move, rule.name, rule.reason, done_before=not facts.missing, protected=self.all_protected
        )
        row.outdated, row.is_waived = list(outdated), facts.waived and self.stored != []
        row.misread = misread_documents(self.unit, self.last.inputs) if self.last else []
        if rule.name == "outdated":
            row.blamed, row.reason = [path for one in outdated for path in one.unsettled], _why_outdated(outdated)
            row.changed = self.changed if self.last else []
        elif rule.name in ("again", "no-reply") and self.missed:
            row.problems = [Problem(self.unit.writes[0], None, problem) for problem in self.missed.problems]
        elif rule.name in ("reported", "protected", "mend", "spent"):
            row.problems = list(dict.fromkeys([*self.bad_ids, *(self.stored or ())]))
        has_past = self.last is not None or self.unit.key in self.state.record.found
        if rule.move is Move.WRITE:
            row.job = self._write(used + 1 if rule.name in ("again", "mend") else 1, rule.name == "resume")
        elif has_past and rule.name != "outdated":
            made_from = self.state.record.kept[self.unit.key]
            stale = {
                path: self._changed_since(made_from[path]) if path in made_from else self.changed
                for path in self.protected
            }
            row.kept = sorted(path for path in stale if stale[path])
            row.changed = stale[row.kept[0]] if row.kept else []
            row.unsettled = [path for path in row.kept if not self._is_edited_after(path, stale[path])]
        if rule.move is Move.CHECK:
            row.job = Lint(self.checked_of, self.contents, None if has_past else self.inputs)
        if rule.name == "stale":
            row.changed = self.changed if self.last else []
            row.reason = changed(self.changed, row.misread) if self.last else "it was not made by this step"
        return row

    def _changed_since(self, inputs: dict[str, str]) -> list[str]:
        return differing(self.state.files.comparable(inputs, self.inputs), self.inputs)

    def _is_edited_after(self, path: str, labels: Sequence[str]) -> bool:
        """Return whether a person edited this file after all of these inputs changed. Only a file's time is known."""
        record, files, now = self.state.record, self.state.files, self.digests[path]
        sources = {shown.label: shown.content.path for shown in self.unit.reads}
        if record.is_own(path, now) or not sources.keys() >= {*labels}:
            return False
        try:
            saved = (files.root / path).stat()
            inputs = [(files.root / sources[label]).stat() for label in labels]
        except OSError:
            return False
        edits = [line for line in record.lines if line["kind"] == "edited" and line["path"] == path]
        if edits and edits[-1]["digest"] == now and edits[-1]["saved"] != moment(saved.st_mtime):
            return False  # it has only been copied or touched since that edit
        # A file that is moved into place keeps its old `st_mtime`.
        return all(max(one.st_mtime_ns, one.st_ctime_ns) < saved.st_mtime_ns for one in inputs)

    def _standing_miss(self) -> Try | None:
        miss = self.state.record.missed.get(self.unit.key)
        if self.all_protected and not self.notes and not absent(self.unit, self.digests):
            return None  # a person has approved what the revision would have replaced
        if miss is None or (miss.rules, miss.notes) != (self.rules, self.note_ids):
            return None
        is_same = self.state.files.is_same
        return miss if is_same(miss.inputs, self.inputs) and is_same(miss.files, self.digests) else None

    def _stored_problems(self) -> list[Problem] | None:
        of, problems = self.state.record.checked.get(self.unit.key, ("", []))
        is_unseen = self.state.rechecked is not None and self.unit.key not in self.state.rechecked
        doubted = is_unseen and (problems or depends_on_other_files(self.unit.checks, self.contents))
        return problems if of == self.checked_of and not doubted else None

    def is_waived(self) -> bool:
        comments = (comment for path in self.unit.writes for comment in self.state.comments_on(path))
        return any(one.kind == "waiver" and self.state.files.is_same(one.files, self.digests) for one in comments)

    def afresh(self) -> Write:
        """The job that `--redo` would give it, to be shown and not run."""
        job = replace(self._write(1, False), is_afresh=True)
        return replace(job, current=[], keep=set(), feedback=[], problems=[], changed=[], missed_reply=None)

    def _write(self, attempt: int, resuming: bool) -> Write:
        record, key = self.state.record, self.unit.key
        released = {path for path, _ in self.notes}
        has_new_model = MODEL in self.changed and self.last is not None and not (self.notes or self.protected)
        afresh = has_new_model or (self.redo is not None and not self.all_protected)
        of, failed = record.checked.get(key, ("", []))
        standing = (
            [] if afresh else [*self.bad_ids, *(failed if of == self.checked_of and not self.is_waived() else ())]
        )
        # A resumed run finds the same journal, unless the request or a person's file has changed meanwhile.
        request = digest([key, record.turns[key], self.inputs, self.note_ids, len(record.feedback.get(key, ()))])
        journal = f"{request}-{digest({path: self.digests[path] for path in self.protected})[:6]}"
        if resuming and record.unfinished[key][1].startswith(request):
            attempt, journal = record.unfinished[key]
        return Write(
            turn=Try(self.inputs, self.rules, attempt, self.digests, self.note_ids),
            journal=journal,
            current=[] if afresh else [content for content in self.contents if content.path in self.unit.writes],
            keep={path for path in self.protected if not any(path.startswith(one) for one in released)},
            approved={content.path for content in self.contents if self.state.is_approved(content)},
            notes=self.notes,
            guidance=self.guidance,
            # A person's note, such as "fix the key", may lean on the findings that they were reading.
            feedback=[] if afresh else self.feedback or (self.state.open_findings(self.contents) if self.notes else []),
            problems=[*dict.fromkeys(map(str, standing)), *(self.missed.problems if self.missed else ())],
            changed=self.changed if self.last and not afresh else [],
            missed_reply=self.missed.reply if self.missed else None,
            found=(self.last.files if self.last else {}) if resuming else self.digests,
            is_afresh=afresh,
        )


def _why_outdated(sources: Sequence[Row]) -> str:
    paths = [path for row in sources for path in row.unsettled]
    causes = changed(list(dict.fromkeys(name for row in sources for name in row.changed)))
    is_or_are, them = ("are", "them") if paths[1:] else ("is", "it")
    fault = f"it would be made from {some(paths)}, which {is_or_are} edited or approved but out of date"
    return f"{fault}: {causes} since. Keep {them}, or have {them} rewritten"


@lru_cache(maxsize=65536)
def _checked_of(checks: str, *files: tuple[str, str]) -> str:
    return digest([checks, dict(files)])


@lru_cache(maxsize=65536)
def _rules(checks: str, max_tokens: int, max_turns: int) -> str:
    """New rules bring new attempts."""
    return digest([checks, max_tokens, max_turns])


def absent(unit: Unit, present: dict[str, str]) -> list[str]:
    """The unit's outputs that do not exist. A folder exists once it holds a file."""
    return [
        place
        for place in unit.writes
        if place not in present
        and place != unit.notes
        and not (place.endswith("/") and any(path.startswith(place) for path in present))
    ]
