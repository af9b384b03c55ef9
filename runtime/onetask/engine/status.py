"""Works out where every step and gate stands, and which job would move it on. It changes nothing.

`status` takes a snapshot of a workspace and returns a row for each unit. For each, it gathers the facts, lets
`rules.py` decide the move, and describes the job in full. A run, a dry run, `agents status` and the page all ask this
one function, which is why they agree.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from onetask.checks import FOR_WRITERS, depends_on_other_files, file_problems
from onetask.engine import rules
from onetask.engine.jobs import (
    CheckJob,
    GateJob,
    GoBackJob,
    JudgeJob,
    RetireJob,
    SendBackJob,
    StepJob,
    TriageJob,
    WriteJob,
)
from onetask.engine.rules import Best, GateFacts, GateHistory, Move, Rework, Rule, StepFacts, verdict_id
from onetask.engine.snapshot import Snapshot, note_id
from onetask.errors import Problem
from onetask.project.content import Content, NoSuchField
from onetask.project.files import digest
from onetask.project.paths import is_within, resolve_inside
from onetask.store.comments import Comment
from onetask.store.lines import MODEL, Feedback, KeptVerdict, Missed, Turn, changed_keys, changes_between
from onetask.store.verdicts import Rubric, Verdict
from onetask.words import some
from onetask.workflow.expand import Expansion, ShownFile, Unit
from onetask.workflow.spec import Gate, Step

if TYPE_CHECKING:
    import asyncio

_MAX_NAMES_IN_REASON = 5


@dataclass
class RunMemory:
    """What one run remembers that is in no file."""

    running: Collection[str] = ()  # The keys of the units whose jobs are under way.
    # The steps that this run has checked. It trusts no stored failure before that: a command may have been fixed since.
    rechecked: set[str] = field(default_factory=set)
    # For each gate, how many verdicts this run has given at each `JudgeJob.moment`.
    verdicts_given: dict[str, Counter[str]] = field(default_factory=dict)
    last_passes: set[str] = field(default_factory=set)  # The milestones whose last pass is under way.
    is_stopping: bool = False  # An error has ended the run, which is finishing the calls that are paid for.
    tried_to_read: set[str] = field(default_factory=set)  # The digests of long sources.
    _locks: dict[str, asyncio.Lock] = field(default_factory=dict)

    def lock(self, name: str) -> asyncio.Lock:
        """Return the lock by which jobs that need the same call have just one of them make it."""
        import asyncio  # on first use: `agents status` does without it

        return self._locks.setdefault(name, asyncio.Lock())


@dataclass(frozen=True)
class StatusOptions:
    """How the work is to be done. The defaults are those of an ordinary run that has not begun."""

    draft: bool = False
    only: Collection[str] = ()  # The entries and units that the run is limited to, if it is.
    memory: RunMemory | None = None
    exact: bool = False  # Digests alone decide. Nothing is carried forward, and no review of changes counts.


@dataclass
class Row:
    """Where one unit stands."""

    unit: Unit
    move: Move
    rule: Rule
    reason: str
    job: StepJob | GateJob | TriageJob | None = None
    waits_for: list[str] = field(default_factory=list)  # The units, or the milestone, that must close first.
    closed: bool = False  # What depends on it may go ahead.
    done_before: bool = False  # It has its files, or has had a verdict.
    changed: list[str] = field(default_factory=list)  # The inputs that made it, or its `stale_files`, stale.
    misread: list[str] = field(default_factory=list)  # Those of `changed` that are the same, but are read differently.
    blamed: list[str] = field(default_factory=list)  # The files to comment on, if the fault lies upstream.
    carried: str | None = None  # Why a triage found that changes since it was made or judged do not affect it.
    # For a step
    problems: list[Problem] = field(default_factory=list)  # Its failed checks.
    stale_files: list[str] = field(default_factory=list)  # Its files that are stale, but stay since they are protected.
    unsettled: list[str] = field(default_factory=list)  # The `stale_files` that nobody has edited since the change.
    outdated: list[Row] = field(default_factory=list)  # The steps with `unsettled` files that it is made from.
    protected: bool = False  # No change upstream would have it rewritten.
    is_waived: bool = False  # A person has let its files stand, though they fail their checks.
    # For a gate
    verdict: Verdict | None = None  # The one that holds for its files.
    is_asked_for: bool = False  # `--redo` asks for a new verdict.

    @property
    def key(self) -> str:
        return self.unit.key

    @property
    def needs_a_person(self) -> bool:
        return self.move in (Move.PAUSE, Move.FAIL) and not self.waits_for

    @property
    def is_broken(self) -> bool:
        """True if the unit has a mistake, or lacks a file without which its templates cannot be filled in."""
        return self.rule is Rule.BROKEN

    @property
    def is_new(self) -> bool:
        return self.rule is Rule.NEW

    @property
    def has_outdated_source(self) -> bool:
        return self.rule is Rule.OUTDATED_SOURCE

    @property
    def judge_needs_comment(self) -> bool:
        """True if the judge gave no usable reply or asked for a person, so that a comment would have it try again."""
        return self.rule in (Rule.JUDGE_ERROR, Rule.ESCALATED)


def status(snapshot: Snapshot, options: StatusOptions | None = None, previous: Status | None = None) -> Status:
    """Return where every unit of a workspace stands. It changes none of its arguments.

    `previous` is an earlier status of the same snapshot. It only saves time: its units are not expanded again.
    """
    return Status(snapshot, options or StatusOptions(), previous)


class Status:
    """A row for each unit of a workspace, by its key. Each comes after all those that it may wait for."""

    def __init__(self, snapshot: Snapshot, options: StatusOptions, previous: Status | None) -> None:
        self.snapshot, self.options = snapshot, options
        earlier, record = previous.expansion if previous else None, snapshot.record
        self.expansion: Expansion = Expansion(
            snapshot.workflow, snapshot.settings.options, snapshot.files, record.left_behind, earlier, record.item_ids
        )
        self.gate_files = set(snapshot.gate_files.keys())
        self.rows: dict[str, Row] = {}
        self._units = {unit.key: unit for unit in self.expansion.units()}
        self._has_unsettled = False  # Some row so far has `unsettled` files.
        self._add_rows()

    def again(self) -> Status:
        """Return the status of the same snapshot with the same options, after it has been refreshed."""
        return status(self.snapshot, self.options, self)

    def within(self, milestones: Collection[str]) -> list[Row]:
        """Return the rows of these milestones, without those that `--only` leaves out."""
        rows = (row for row in self.rows.values() if row.rule is not Rule.LEFT_OUT)
        return [row for row in rows if row.unit.entry.milestone in milestones]

    def writer_of(self, path: str) -> Row | None:
        unit = self.expansion.writer_of(path)
        return self.rows.get(unit.key) if unit else None

    def writers_under(self, gate: Unit) -> list[Row]:
        """Return the steps that write what a gate judges."""
        return list({row.key: row for path in gate.will_judge if (row := self.writer_of(path))}.values())

    @property
    def may_triage(self) -> bool:
        options = self.options
        return self.snapshot.workflow.triage is not None and not (options.exact or options.draft or options.only)

    @cached_property
    def nearest_gates(self) -> dict[str, str]:
        """For each judged file, the key of the first gate that judges it."""
        return {path: unit.key for unit in reversed(self._units.values()) for path in unit.will_judge}

    def rubric_of(self, gate: str) -> Rubric | None:
        """Return the rubric of the gate with this key, or None if the workflow has no such gate."""
        entry = next((entry for entry in self.snapshot.workflow.entries if entry.name == gate.partition("/")[0]), None)
        if not isinstance(entry, Gate):
            return None
        return self._units[gate].rubric if gate in self._units else entry.rubric

    def failing_verdict(self, gate: str, name: str | None = None) -> Verdict | None:
        """Return the gate's verdict of that name, or else its last, unless it passes by today's rubric."""
        verdicts = [verdict for verdict in self.snapshot.verdicts(gate) if name in (None, verdict.name)]
        if verdicts and (rubric := self.rubric_of(gate)) and verdicts[-1].outcome(rubric) != "pass":
            return verdicts[-1]
        return None

    def still_owed(self, feedback: Feedback) -> Feedback | None:
        """Return what a writer has yet to answer of some feedback, now that rubrics or people may have overruled it."""
        dismissed = self.snapshot.dismissals(feedback.gate)
        findings = [one for one in feedback.findings if one.get("id") not in dismissed]
        if feedback.findings and not (findings or feedback.summary):
            return None
        is_strict = any(one.strict and one.name == feedback.verdict for one in self.snapshot.verdicts(feedback.gate))
        is_owed = self.failing_verdict(feedback.gate, feedback.verdict) or (is_strict and findings)
        return replace(feedback, findings=findings) if is_owed else None

    def static_problems(self, unit: Unit, content: Content, is_adopted: bool = False) -> list[Problem]:
        """Return what a step's checks find in one of its files, apart from those that run a command.

        A text that a person brought keeps its own headings.
        """
        files, path = self.snapshot.files, content.path

        def exists(target: str) -> bool:
            is_planned = (writer := self.expansion.writer_of(target)) and target in writer.writes
            with suppress(OSError, ValueError):  # A model may write what no file could be called.
                return bool(is_planned or ((real := resolve_inside(files.root, target)) and real.exists()))
            return False

        @cache
        def read(target: str) -> Content | None:
            """A model may name the file, and is told what a check finds there."""
            found = files.get(target)
            return None if found and self.snapshot.is_secret(found) else found

        if path == unit.notes:
            return []
        if path in unit.writes and content.text is not None and not content.text.strip():
            return [Problem(path, None, "is empty", "Write it, or delete it to have it written.")]
        if path in unit.writes and content.text is None and not content.is_image:
            return [Problem(path, None, "is not a text file", "Save it as plain text, in UTF-8.")]
        is_code = path not in unit.writes and self.snapshot.workflow.holds_code(path)
        is_adopted = is_adopted or path in self.snapshot.record.fitted
        spared = {*(["sections"] if is_adopted else ()), *(() if self._is_fresh_work(unit, content) else FOR_WRITERS)}
        checks = [check for check in unit.checks if check.kind not in spared]
        try:
            found = file_problems(content, unit.schema, checks, exists, read, unit.schema is None, is_code)
        except NoSuchField as error:
            return [Problem(path, None, str(error), error.hint or "Add it.")]
        if not any(problem.message[-1:].isdigit() for problem in found):
            return found
        from onetask.workflow.origins import with_origin  # on first use: few files miss a bound

        return [with_origin(problem, unit, files) for problem in found]

    def _is_fresh_work(self, unit: Unit, content: Content) -> bool:
        """Return whether a model wrote a file under this version of the workflow, and no person had a hand in it."""
        snapshot, record = self.snapshot, self.snapshot.record
        is_recent = (wrote := record.wrote.get(unit.key)) is not None and wrote.version == snapshot.workflow.version
        is_a_persons = content.path in record.edits or snapshot.protection(unit, content)
        return is_recent and record.is_own(content.path, content.digest) and not is_a_persons

    def _add_rows(self) -> None:
        dependencies = rules.Dependencies(self.expansion.writer_of)
        running = self.options.memory.running if self.options.memory else ()
        paused_over: dict[str, str] = {}  # For each out-of-date file, the first step that pauses over it.

        def add(unit: Unit) -> Row:
            row = self.rows[unit.key] = self._row(unit)
            if row.rule is not Rule.LEFT_OUT:
                row.waits_for = dependencies.waits_for(unit)
            if row.has_outdated_source and not row.waits_for:  # A person is asked about each file only once.
                firsts = [paused_over.setdefault(path, row.key) for path in row.blamed]
                row.waits_for = [] if row.key in firsts else list(dict.fromkeys(firsts))
            is_at_rest = not row.waits_for and row.job is None and unit.key not in running
            row.closed = is_at_rest and rules.is_closed(row.move, row.verdict is not None, self.options.draft)
            if not row.closed:
                dependencies.add_open(unit, self._checks_last_pass(row))
            self._has_unsettled |= bool(row.unsettled)
            return row

        wanted = (one for one in self._units.values() if not one.is_unwanted or self._departed_items(one))
        for _, units in groupby(wanted, key=lambda unit: unit.entry.milestone):
            for row in self._last_passes(list(map(add, units))):
                self.rows[row.key] = row
                dependencies.add_open(row.unit)

    def _last_passes(self, milestone: Sequence[Row]) -> list[Row]:
        """Return new rows for the gates that have minor findings to send back, if the whole milestone has passed.

        They all go back at once, so that a file is edited only once for all of its gates.
        """
        has_passed = all(row.closed or (row.rule is Rule.SIGN_OFF and not row.waits_for) for row in milestone)
        if not has_passed or self.options.draft or self.options.only or self.snapshot.is_working_copy:
            return []
        gates = (row.unit for row in milestone if row.verdict and row.verdict.strict and row.verdict.findings)
        rows = (GateStatus(self, unit).row(has_milestone_passed=True) for unit in gates)
        return [row for row in rows if row.rule is Rule.LAST_PASS]

    def _checks_last_pass(self, row: Row) -> bool:
        """Return whether a gate is open only to check a last pass of this run, and will need no signature."""
        entry, memory = row.unit.entry, self.options.memory
        if not (memory and entry.milestone in memory.last_passes) or row.move in (Move.PAUSE, Move.FAIL):
            return False
        return isinstance(entry, Gate) and entry.human != "always" and not self.failing_verdict(row.key)

    def _row(self, unit: Unit) -> Row:
        if self.is_left_out(unit):
            if unit.key in self._writers_of_chosen_gates and unit.is_whole:
                return StepStatus(self, unit).row(may_write=False)
            return Row(unit, Move.DONE, Rule.LEFT_OUT, "")
        if unit.problems:
            return Row(unit, Move.PAUSE, Rule.BROKEN, "\n".join(map(str, unit.problems)))
        if unit.lacks:
            name = self.snapshot.workspace.file_name(unit.lacks)
            return Row(unit, Move.PAUSE, Rule.BROKEN, f"it needs {name}, which is missing")
        if unit.is_list:
            if gone := self._departed_items(unit):
                return Row(unit, Move.DONE, Rule.LIST, "items have left its list", RetireJob(gone))
            return Row(unit, Move.DONE, Rule.LIST, "")
        if isinstance(unit.entry, Step):
            return StepStatus(self, unit).row(outdated=self._outdated_sources(unit))
        return GateStatus(self, unit).row()

    def is_left_out(self, unit: Unit) -> bool:
        """Return whether `--only` leaves a unit out. It is then taken as it stands, and holds nothing back."""
        return bool(self.options.only) and not unit.is_among(self.options.only)

    @cached_property
    def _writers_of_chosen_gates(self) -> set[str]:
        """The steps that are checked even if `--only` leaves them out, since a chosen gate judges their files."""
        chosen = (unit for unit in self._units.values() if unit.is_among(self.options.only))
        return {writer.key for unit in chosen for path in unit.will_judge if (writer := self.expansion.writer_of(path))}

    def _departed_items(self, listing: Unit) -> list[str]:
        record = self.snapshot.record
        known = self.gate_files if isinstance(listing.entry, Gate) else {*record.wrote, *record.missed, *record.checked}
        return sorted(key for key in known - self._units.keys() if key.startswith(f"{listing.entry.name}/"))

    def _outdated_sources(self, unit: Unit) -> list[Row]:
        """Return the steps, however far upstream, whose protected and out-of-date files lead to this unit's."""
        found: dict[str, Row] = {}
        for path in sorted(unit.needs) if self._has_unsettled else ():
            if writer := self.writer_of(path):
                found |= {row.key: row for row in writer.outdated}
                if any(is_within(file, path) for file in writer.unsettled):
                    found[writer.key] = writer
        return list(found.values())


class StepStatus:
    """Gathers the facts about one step, and describes the job that its move calls for."""

    def __init__(self, status: Status, unit: Unit) -> None:
        assert isinstance(unit.entry, Step)
        snapshot, record = status.snapshot, status.snapshot.record
        self._status, self._snapshot, self._record = status, snapshot, record
        self._unit, self._step = unit, unit.entry

        # Its files, and which of them are protected. `--redo` releases those that have not changed since it was asked.
        self.contents = snapshot.outputs(unit)
        self.digests = {content.path: content.digest for content in self.contents}
        self.redo = record.redo.get(unit.key)
        released = {path for path, _ in self.digests.items() & (self.redo or {}).items()}
        self._protected = {one.path for one in self.contents if snapshot.protection(unit, one)} - released
        has_own = any(path not in self._protected and record.is_own(path, now) for path, now in self.digests.items())
        self._is_all_protected = bool(self._protected) and not (has_own or released)
        is_brought = snapshot.is_working_copy and self.contents and not has_own  # Nothing is protected there.
        self._is_bare = bool(self._is_all_protected or is_brought) and unit.would_adopt(self.contents[0])

        # What it is made from, and what of that has changed since its last turn or since `--keep`.
        reads = {shown.label: shown.digest for shown in unit.reads}
        self.inputs = {**unit.made_from, MODEL: snapshot.model_of(unit.entry).name, **reads}
        self._last = record.wrote.get(unit.key)
        self._made = self._last or record.found.get(unit.key)  # Files that no writer made are `found`.
        is_kept = any(snapshot.files.is_same(inputs, self.inputs) for inputs in record.also_current.get(unit.key, ()))
        self.changed = [] if is_kept else snapshot.files.changed(self._made.inputs if self._made else {}, self.inputs)

        self._unseen = self.changed  # Its writer is told of these, even if a triage has carried it over them.
        self._triage, self._carried = self._as_triaged()
        if self._carried is not None:
            self.changed = []

        # What people and gates have said.
        said = [(path, one) for path in dict.fromkeys([*unit.writes, *self.digests]) for one in snapshot.notes_on(path)]
        self._notes = [note for note in said if note_id(*note) not in record.answered]
        self._guidance = [note for note in said if note_id(*note) in record.answered]
        self._note_ids = sorted(note_id(*note) for note in self._notes)
        sent_back = (one for one in record.feedback.get(unit.key, ()) if one.file not in self._protected)
        self._feedback = list(filter(None, map(status.still_owed, sent_back)))

        # How its last turn and its checks went.
        self._missed = self._open_miss()
        self.checked_of = unit.digest_as_checked(self.digests)
        self.bad_ids = [problem for content in self.contents for problem in unit.bad_ids(content)]
        self.stored = self._stored_problems()

    def row(self, outdated: Sequence[Row] = (), may_write: bool = True) -> Row:
        """Return the step's row. `outdated` has the steps upstream whose files are out of date but protected."""
        unit, latest = self._unit, self._missed or self._last
        attempts_used = latest.attempt if latest and latest.rules == unit.attempts_digest else 0
        facts = StepFacts(
            draft=self._status.options.draft,
            interrupted=unit.key in self._record.unfinished,
            missed=self._missed is not None,
            attempts_left=attempts_used < self._step.attempts,
            redo=self.redo is not None,
            bare=self._is_bare,
            commented=bool(self._notes),
            missing=bool(missing_outputs(unit, self.digests)),
            feedback=bool(self._feedback),
            stale=bool(self.changed),
            untriaged=self._triage is not None,
            protected=self._is_all_protected,
            fails_on_protected=any(problem.file in self._protected for problem in self.stored or ()),
            checked=self.stored is not None,
            clean=not self.stored,
            waived=self.is_waived(),
            valid_ids=not self.bad_ids,
            outdated_source=bool(outdated),
        )
        chosen = rules.decide_step(facts if may_write else facts.without_writing())
        row = Row(unit, chosen.move, chosen.rule, chosen.reason, outdated=list(outdated))
        row.done_before, row.protected = not facts.missing, facts.protected
        row.is_waived = facts.waived and self.stored != []
        if row.move is Move.WRITE:
            row.job = self._write_job(rules.next_attempt(row.rule, attempts_used), row.rule is Rule.INTERRUPTED)
        elif self._carried is not None:
            row.carried = self._carried
        elif self._made and not row.has_outdated_source:
            self._add_stale_files(row)
        if row.move is Move.TRIAGE:
            row.job = self._triage
        if row.move is Move.CHECK:
            row.job = CheckJob(self.checked_of, self.contents, None if self._made else self.inputs)
        self._explain(row)
        return row

    def is_waived(self) -> bool:
        """Return whether a person has waived the checks for the files exactly as they are."""
        comments = (comment for path in self._unit.writes for comment in self._snapshot.comments_on(path))
        return any(one.kind == "waiver" and self._snapshot.files.is_same(one.files, self.digests) for one in comments)

    def afresh(self) -> WriteJob:
        """Return the job that `--redo` would give the step, for a dry run to show."""
        job = replace(self._write_job(1, is_resumed=False), is_afresh=True, adopts=False)
        return replace(job, current=[], keep=set(), feedback=[], problems=[], changed=[], missed_reply=None)

    def _as_triaged(self) -> tuple[TriageJob | None, str | None]:
        """Return the triage that is still to be asked about its changes, and the reason why one has carried it.

        Only changes to files are triaged, and never one to its prompt, task, schema or model.
        """
        unit, record = self._unit, self._record
        if (
            not (self._made and self.changed)
            or self._status.options.exact
            or {*self.changed} & {*unit.made_from, MODEL}
        ):
            return None, None
        changes = changes_between(self._made.inputs, self.inputs, self.changed)
        is_due = self._status.may_triage and not record.is_triaged(unit.key, changes)
        return TriageJob(self._made.inputs, changes) if is_due else None, record.why_carried(unit.key, changes)

    def _explain(self, row: Row) -> None:
        """Add the details that a person needs to understand the row's rule."""
        if self._last:
            row.misread = _misread_documents(self._unit, self._last.inputs)
        match row.rule:
            case Rule.OUTDATED_SOURCE:
                row.changed = self.changed if self._last else []
                row.blamed = [path for source in row.outdated for path in source.unsettled]
                row.reason = _why_outdated(row)
            case Rule.STALE | Rule.UNTRIAGED if self._last:
                row.changed, row.reason = self.changed, describe_changes(self.changed, row.misread)
            case Rule.STALE:
                row.reason = "it was not made by this step"
            case Rule.RETRY | Rule.NO_REPLY if self._missed:
                row.problems = [Problem(self._unit.writes[0], None, problem) for problem in self._missed.problems]
            case Rule.REPORTED | Rule.PROTECTED | Rule.FIX | Rule.USED_UP:
                row.problems = list(dict.fromkeys([*self.bad_ids, *(self.stored or ())]))

    def _add_stale_files(self, row: Row) -> None:
        """Note the protected files that are stale, and which of them no person has edited since."""
        made_from, files = self._record.kept.get(self._unit.key, {}), self._snapshot.files
        paths = {shown.label: shown.content.path for shown in self._unit.reads}
        for content in sorted((one for one in self.contents if one.path in self._protected), key=lambda one: one.path):
            changed = files.changed(made_from[content.path], self.inputs) if content.path in made_from else self.changed
            if not changed:
                continue
            row.stale_files.append(content.path)
            row.changed = row.changed or changed
            if self._is_excused(changed):
                continue
            are_files = paths.keys() >= set(changed)  # A change to a prompt or a model has no known time.
            if not (are_files and self._snapshot.was_edited_after(content, [paths[label] for label in changed])):
                row.unsettled.append(content.path)

    def _is_excused(self, changed: Collection[str]) -> bool:
        """Return whether these inputs changed only because a person added, removed or moved an item."""
        contents = (shown.content for shown in self._unit.reads if shown.label in changed)
        return not {*changed} & {*self._unit.made_from, MODEL} and self._record.excuses(self._unit.key, contents)

    def _open_miss(self) -> Missed | None:
        """Return the last turn if its reply could not be used, and the very same thing is still being asked for."""
        miss = self._record.missed.get(self._unit.key)
        if miss is None or (miss.rules, miss.notes) != (self._unit.attempts_digest, self._note_ids):
            return None
        if self._is_all_protected and not (self._notes or self._is_bare or missing_outputs(self._unit, self.digests)):
            return None  # A person has approved what the revision would have replaced.
        is_same = self._snapshot.files.is_same
        return miss if is_same(miss.inputs, self.inputs) and is_same(miss.files, self.digests) else None

    def _last_check(self) -> list[Problem] | None:
        """Return what the checks found in these very files, or None if they have not been checked."""
        checked = self._record.checked.get(self._unit.key)
        return checked.problems if checked and checked.of == self.checked_of else None

    def _stored_problems(self) -> list[Problem] | None:
        """Return the last check's problems, or None if it must be run. Each run repeats any that may now differ."""
        problems, memory = self._last_check(), self._status.options.memory
        if memory is None or self._unit.key in memory.rechecked:
            return problems
        return None if problems or depends_on_other_files(self._unit.checks, self.contents) else problems

    def _write_job(self, attempt: int, is_resumed: bool) -> WriteJob:
        unit, record, last, missed = self._unit, self._record, self._last, self._missed
        has_new_model = MODEL in self.changed and last is not None and not (self._notes or self._protected)
        is_afresh = has_new_model or (self.redo is not None and not self._is_all_protected)
        adopts = self._is_bare and not self.is_waived()
        failures = (
            [] if is_afresh or adopts else [*self.bad_ids, *([] if self.is_waived() else self._last_check() or [])]
        )

        # A resumed run finds the same journal, unless the request or a person's file has changed meanwhile.
        sent_back = len(record.feedback.get(unit.key, ()))
        request = digest([unit.key, record.turns[unit.key], self.inputs, self._note_ids, sent_back])
        journal = f"{request}-{digest({path: self.digests[path] for path in self._protected})[:6]}"
        if is_resumed and (begun := record.unfinished[unit.key]).journal.startswith(request):
            attempt, journal = begun.attempt, begun.journal

        commented = tuple(path for path, _ in self._notes)  # A comment releases the file or folder that it is on.
        given: dict[str, Any] = {"at": "", "inputs": self.inputs, "files": self.digests, "notes": self._note_ids}
        given["version"] = self._snapshot.workflow.version
        return WriteJob(
            turn=Turn(who=unit.key, rules=unit.attempts_digest, attempt=attempt, problems=[], reply=None, **given),
            journal=journal,
            current=[] if is_afresh else [content for content in self.contents if content.path in unit.writes],
            keep={path for path in self._protected if not path.startswith(commented)},
            approved={content.path for content in self.contents if self._snapshot.is_approved(content)},
            notes=self._notes,
            guidance=self._guidance,
            # A person's note, such as "fix the key", may lean on the findings that they were reading.
            feedback=[] if is_afresh else self._feedback or (list(self._open_findings()) if self._notes else []),
            problems=[*dict.fromkeys(map(str, failures)), *(missed.problems if missed else ())],
            changed=self._unseen if last and not is_afresh else [],
            missed_reply=missed.reply if missed else None,
            found=(last.files if last else {}) if is_resumed else self.digests,
            before=last.inputs if last else {},
            is_afresh=is_afresh,
            draft=self._status.options.draft,
            adopts=adopts,
        )

    def _open_findings(self) -> Iterator[Feedback]:
        """Yield what failing verdicts say of the step's files as they now stand: first by file, and then on apps."""
        snapshot, failing, comparable = self._snapshot, self._status.failing_verdict, self._snapshot.files.comparable
        for gate, verdict in ((gate, verdict) for gate in snapshot.gate_comments if (verdict := failing(gate))):
            for path, now in self.digests.items():
                findings = [finding.as_feedback for finding in verdict.findings if finding.file == path]
                if findings and now in (verdict.judged.get(path), verdict.read.get(path)):
                    yield Feedback(gate, verdict.name, path, "", findings)
        for gate in snapshot.gate_comments:
            on_apps = (verdict for verdict in snapshot.verdicts(gate) if verdict.boot)
            held = [one for one in on_apps if comparable(one.judged, self.digests).items() <= self.digests.items()]
            if held and held[-1].findings and failing(gate, held[-1].name):
                findings = [finding.as_feedback for finding in held[-1].findings]
                yield Feedback(gate, held[-1].name, held[-1].findings[0].file, "", findings)


class GateStatus:
    """Gathers the facts about one gate, and describes the job that its move calls for."""

    def __init__(self, status: Status, unit: Unit) -> None:
        assert isinstance(unit.entry, Gate)
        snapshot, record = status.snapshot, status.snapshot.record
        self._snapshot, self._record, self._files = snapshot, record, snapshot.files
        self._unit, self._gate, self._options = unit, unit.entry, status.options
        self._status, self._writer_of = status, status.expansion.writer_of
        memory = status.options.memory
        self._given_in_this_run: Mapping[str, int] = memory.verdicts_given.get(unit.key, {}) if memory else {}

        # What a verdict must have been given on, if it is to hold now.
        self._model = snapshot.model_of(unit.entry).name
        self._judged = {shown.label: shown.digest for shown in unit.judged}
        self._read = {shown.label: shown.digest for shown in unit.reads}
        self._redo = record.rejudge.get(unit.key)

        # Its verdicts. Another model's rounds and findings, such as those of a draft on `tiny`, are not this judge's.
        self._verdicts = snapshot.verdicts(unit.key)
        self._holding = next(filter(self._holds, reversed(self._verdicts)), None)
        self._carried: str | None = None
        if self._holding is None and unit.key in record.carried and not status.options.exact:
            self._holding, self._carried = self._carried_verdict()
        if self._holding and self._is_overtaken(self._holding):
            self._holding = self._carried = None
        self._last = next((one for one in self._verdicts[-1:] if self._as_kept(one).model == self._model), None)

        # What people have said. A `--redo` counts as a comment.
        self._comments = snapshot.gate_comments.get(unit.key, [])
        on_folders = [comment for folder in unit.folders for comment in snapshot.comments_on(folder)]
        self._said = [one for one in (*on_folders, *self._comments_on(unit.judged), *self._comments) if one.is_persons]
        all_said = [*self._said, *(comment for comment in self._comments_on(unit.reads) if comment.is_persons)]
        redone = {self._redo, *(record.redone.get(shown.content.path) for shown in (*unit.judged, *unit.reads))}
        self._heard = sorted({comment.key for comment in all_said} | set(filter(None, redone)))
        self._unheard = [
            one for one in all_said if self._last and one.key not in self._last.heard and self._stands(one)
        ]
        self._history = GateHistory(unit.entry, unit.rubric, self._verdicts, record.sent.get(unit.key, ()), self._heard)

        # Its going back to an earlier iteration, if it has done so or begun to since its latest verdict.
        went = record.last_return.get(unit.key)
        self._return = went if went and self._verdicts and went.after == verdict_id(self._verdicts[-1]) else None
        self._returned_to = next((one for one in self._verdicts if self._return and one.name == self._return.to), None)

    def row(self, has_milestone_passed: bool = False) -> Row:
        verdict, decision, writers = self._holding, self._decision(), self._status.writers_under(self._unit)
        outcome = verdict.outcome(self._unit.rubric) if verdict else None
        rework = Rework(self._unit, verdict, self._writer_of) if verdict and outcome != "pass" else None
        obstacles = rework.obstacles(self._snapshot.protection) if rework else {}
        triage, blockers = (None, []) if verdict else (self._triage_job(), self._blockers())
        facts = GateFacts(
            draft=self._options.draft,
            # A revision is carried all the way down first. Any signatures are given once it is in the workspace.
            human="on-fail" if self._snapshot.is_working_copy else self._gate.human,
            clean=not any(writer.problems for writer in writers),
            approved=decision == "approval",
            rejected=decision == "rejection",
            outcome=outcome,
            answered=any(one.kind in ("note", "dismissal") and one in self._comments for one in self._unheard),
            upstream=bool(verdict and verdict.upstream),
            untouchable=bool(obstacles),
            mendable=bool(rework and not self._gate.iterates and rework.has_findings_beyond(obstacles)),
            untriaged=triage is not None,
            blocked=bool(blockers),
            last_pass=bool(has_milestone_passed and verdict and self._has_last_pass(verdict)),
        )
        if self._verdicts and outcome != "pass":
            is_owed = any(one.gate == self._unit.key for owed in self._record.feedback.values() for one in owed)
            facts = self._history.with_rounds(facts, verdict, is_owed)
        if self._verdicts and self._gate.iterates:
            is_unstable = self._given_in_this_run.get(self._moment(), 0) >= rules.MAX_VERDICTS_PER_TURN
            facts = replace(facts, unstable=is_unstable, best=self._where_best_is())
        chosen = rules.decide_gate(facts, any(self._status.is_left_out(writer.unit) for writer in writers))
        row = Row(self._unit, chosen.move, chosen.rule, chosen.reason, verdict=verdict, carried=self._carried)
        row.done_before = bool(self._verdicts)
        if row.move is Move.JUDGE:
            is_reused = row.rule is Rule.REPEATED and verdict and verdict.passes and not self._unheard
            row.job = replace(self._judge_job(), same=verdict if is_reused else None)
        elif row.move is Move.TRIAGE:
            row.job = triage
        elif row.move is Move.SEND_BACK and verdict:
            row.job = self._send_back_job(verdict, rework, obstacles)
        elif row.move is Move.GO_BACK:
            best = self._returned_to if row.rule is Rule.RETURNING else self._best()
            row.job = GoBackJob(best, self._history.latest, self._return.ignored if self._return else None)
        elif row.rule is Rule.BLOCKED:
            row.blamed = blockers
        self._explain(row, obstacles)
        return row

    def afresh(self) -> JudgeJob:
        """Return the job that `--redo` would give the gate, for a dry run to show."""
        return replace(self._judge_job(), last=None, since=None)

    def verdict_to_keep(self) -> KeptVerdict | None:
        """Return what `--keep` records so that a stale verdict holds again, or None if there is none that may.

        No verdict is kept for content that it never judged, for criteria that it lacks, or after its cause is fixed.
        """
        alike = (verdict for verdict in self._verdicts if self._files.is_same(verdict.judged, self._judged))
        fit = [verdict for verdict in alike if self._unit.rubric.is_scored_by(verdict.scores)]
        if self._holding or not fit:
            return None
        fixed = {label.partition("#")[0] for label in self._files.changed(fit[-1].read, self._read)}
        if any(finding.file in fixed for finding in fit[-1].upstream):
            return None
        return KeptVerdict(verdict_id(fit[-1]), self._unit.judge_digest, self._model, self._read)

    def _explain(self, row: Row, obstacles: Mapping[str, str]) -> None:
        """Add the details that a person needs to understand the row's rule."""
        approvals = [comment for comment in self._comments if comment.kind == "approval"]
        match row.rule:
            case Rule.BLOCKED:
                unchanged = f"{some(row.blamed)} is as it was when {self._history.latest.name} faulted it"
                row.reason = f"the files that it could send back are mended, but {unchanged}"
            case Rule.UNJUDGED | Rule.UNTRIAGED if self._verdicts:
                latest = self._history.latest
                row.changed = self._changes_since(self._as_kept(latest))
                row.misread = _misread_documents(self._unit, latest.read)
                row.is_asked_for = self._is_redone(latest)
                changes = describe_changes(row.changed, row.misread)
                row.reason = "--redo asks for a new verdict" if row.is_asked_for else changes
            case Rule.UNJUDGED | Rule.ANSWERED | Rule.REPEATED if approvals:
                row.changed = self._files.changed(approvals[-1].files, self._judged)
            case Rule.JUDGE_ERROR if row.verdict and row.verdict.summary:
                row.reason = f"{row.reason}. {row.verdict.summary}"
            case Rule.UPSTREAM if row.verdict:
                row.blamed = list(dict.fromkeys(finding.file for finding in row.verdict.upstream))
                severity = row.verdict.upstream[0].severity
                row.reason = f"a {severity} finding is on {', '.join(row.blamed)}, which the gate only reads"
            case Rule.UNTOUCHABLE:
                row.blamed = list(obstacles)
                reasons = "; ".join(f"{path} is {why}" for path, why in obstacles.items())
                row.reason = f"the verdict fails, and {reasons}"

    def _comments_on(self, files: list[ShownFile]) -> list[Comment]:
        return [comment for shown in files for comment in self._snapshot.comments_on(shown.content.path)]

    def _stands(self, comment: Comment) -> bool:
        """Return whether a comment is anything but a rejection that an approval withdrew before any writer had it."""
        return comment.kind != "rejection" or any(comment in self._snapshot.notes_on(path) for path in comment.files)

    def _decision(self) -> str | None:
        """Return the kind of a person's last decision on the judged files as they now stand.

        A rejection stands until one of its files changes. But while any is unchanged, it voids earlier approvals.
        One that an approval has withdrawn does neither, even when that approval has lapsed.
        """
        for comment in (one for one in reversed(self._comments) if one.is_persons):
            files = self._files.comparable(comment.files, self._judged)
            if comment.kind == "approval" and files == self._judged:
                return comment.kind
            unchanged = (path for path, _ in files.items() & self._judged.items())
            if comment.kind == "rejection" and not all(self._snapshot.is_withdrawn(one, comment) for one in unchanged):
                return comment.kind if files.items() <= self._judged.items() else None
        return None

    def _carried_verdict(self) -> tuple[Verdict | None, str | None]:
        """Return a verdict that a triage has carried over to today's files, with its reason."""
        for verdict in filter(self._may_build_on, reversed(self._verdicts)):
            changes = self._changes_in_files(verdict)
            reason = self._record.why_carried(self._unit.key, changes)
            if reason is not None and not self._must_judge(changes, verdict):
                return verdict, reason
        return None, None

    def _triage_job(self) -> TriageJob | None:
        """Return the triage that could spare this gate a verdict, if one could and it has not been asked yet."""
        if not (self._status.may_triage and (base := self._closest_pass(self._verdicts))):
            return None
        changes = self._changes_in_files(base)
        if self._must_judge(changes, base) or self._record.is_triaged(self._unit.key, changes):
            return None
        return TriageJob({**self._as_kept(base).read, **base.judged}, changes)

    def _must_judge(self, changed: Collection[str], since: Verdict) -> bool:
        """Return whether this is the nearest gate over a file that has changed, or a person will sign one here.

        A strict gate must also say whether the change has mended a finding.
        """
        if since.strict and {label.partition("#")[0] for label in changed} & {one.file for one in since.findings}:
            return True
        judged = [path for path in changed if path in self._judged or path in since.judged]
        is_nearest = any(self._status.nearest_gates.get(path) == self._unit.key for path in judged)
        return is_nearest or (bool(judged) and self._gate.human == "always")

    def _closest_pass(self, verdicts: Sequence[Verdict]) -> Verdict | None:
        """Return the one of these verdicts since which least has changed, unless the last fails or is questioned."""
        is_questioned = any(
            one.kind not in ("approval", "dismissal") and one in self._comments for one in self._unheard
        )
        if is_questioned or self._gate.iterates or not (verdicts and self._may_build_on(verdicts[-1])):
            return None
        return min(filter(self._may_build_on, reversed(verdicts)), key=lambda one: len(self._changes_in_files(one)))

    def _may_build_on(self, verdict: Verdict) -> bool:
        """Return whether a verdict passes, and today's judge gave it on all that it was to see."""
        kept = self._as_kept(verdict)
        is_this_judges = (kept.prompt, kept.model) == (self._unit.judge_digest, self._model)
        is_sound = verdict.outcome(self._unit.rubric) == "pass" and not (verdict.shortened or verdict.is_unsolved)
        return is_this_judges and is_sound and not self._is_redone(verdict)

    def _changes_in_files(self, verdict: Verdict) -> dict[str, str]:
        before, now = {**self._as_kept(verdict).read, **verdict.judged}, {**self._read, **self._judged}
        changed = self._files.changed(before, now) + [one for one in self._judged if one not in verdict.judged]
        return changes_between(before, now, changed)

    def _blockers(self) -> list[str]:
        """Return the files that its last verdict could not send back, if nothing but the others' mending has followed.

        Another verdict would then only pause on them again.
        """
        last, unit = self._last, self._unit
        if not (last and self._history.was_sent(last)) or self._gate.iterates or self._history.has_comment_since(last):
            return []
        if self._as_kept(last).prompt != unit.judge_digest or last.outcome(unit.rubric) == "pass":
            return []
        changed = self._changes_in_files(last)
        if not all(path in self._judged and self._record.is_own(path, self._judged[path]) for path in changed):
            return []
        rework = Rework(unit, last, self._writer_of)
        found = [*rework.obstacles(self._snapshot.protection), *(finding.file for finding in last.upstream)]
        return [path for path in dict.fromkeys(found) if path not in changed]

    def _holds(self, verdict: Verdict) -> bool:
        if (verdict.since and self._options.exact) or (verdict.is_unsolved and not self._options.draft):
            return False
        kept = self._as_kept(verdict)
        if kept is not verdict and self._is_current(kept) and self._unit.rubric.is_scored_by(verdict.scores):
            return True
        return self._is_current(verdict) and not self._is_redone(verdict)

    def _is_overtaken(self, verdict: Verdict) -> bool:
        """Return whether a later strict verdict has a new finding on words that are still there, as after an undo."""
        last = self._snapshot.last_scored(self._unit.key)
        if not (last and last.strict) or self._verdicts.index(last) <= self._verdicts.index(verdict):
            return False
        from onetask.project.quotations import find_quotation  # on first use: few edits are undone

        known = {finding.id for finding in verdict.findings}
        new = ((one.quote, self._files.get(one.file)) for one in last.findings if one.id not in known)
        return any(content and find_quotation(quote, content.shown_text) for quote, content in new)

    def _is_current(self, verdict: Verdict) -> bool:
        """Return whether a verdict was given with today's prompt and model, on today's files."""
        if (verdict.prompt, verdict.model) != (self._unit.judge_digest, self._model):
            return False
        return self._files.is_same(verdict.judged, self._judged) and self._files.is_same(verdict.read, self._read)

    def _is_redone(self, verdict: Verdict) -> bool:
        """Return whether `--redo` has asked for a new verdict since this one."""
        return self._redo is not None and self._redo not in verdict.heard

    def _as_kept(self, verdict: Verdict) -> Verdict:
        """Return a verdict as if it had been given on what `--keep`, or a new version, took it to hold for."""
        kept = self._record.kept_verdicts.get(self._unit.key)
        if kept and kept.verdict == verdict_id(verdict):
            verdict = replace(verdict, prompt=kept.prompt, model=kept.model, read=kept.read)
        prompt = self._record.same_judge.get(self._unit.key, {}).get(verdict.prompt)
        return replace(verdict, prompt=prompt) if prompt else verdict

    def _changes_since(self, verdict: Verdict) -> list[str]:
        prompt_file = self._gate.agent.file
        judge = {prompt_file: self._unit.judge_digest, MODEL: self._model}
        in_files = self._files.changed(verdict.read, self._read) + self._files.changed(verdict.judged, self._judged)
        in_judge = changed_keys({prompt_file: verdict.prompt, MODEL: verdict.model}, judge)
        return list(dict.fromkeys(in_files + in_judge))

    def _judge_job(self) -> JudgeJob:
        unit, gate, verdicts = self._unit, self._gate, self._verdicts
        last_iteration = max(len(verdicts), verdicts[-1].iteration) if verdicts else 0
        blank = Verdict(
            round=self._next_round(),
            model=self._model,
            prompt=unit.judge_digest,
            judged=self._judged,
            read=self._read,
            heard=self._heard,
            iteration=last_iteration + 1 if gate.iterates or gate.get("reports") else 0,
        )
        journal = digest([[unit.key, self._record.turns[unit.key], len(verdicts)], blank.request])
        last = self._last
        if last and (last.outcome(unit.rubric) == "pass" or self._is_redone(last)):
            last = None
        said = [one for one in self._said if one.text and one.kind != "dismissal" and self._stands(one)]
        job = JudgeJob(blank, journal, last, said, draft=self._options.draft, solutions=self._record.solutions)
        if not gate.iterates:
            job = self._as_strict(job) if gate.is_strict else job
            return self._as_review(job) if self._verdicts and self._status.may_triage else job
        before = self._last_scored()
        return replace(job, last=before if last else None, before=before, moment=self._moment())

    def _as_review(self, job: JudgeJob) -> JudgeJob:
        """Let the judge build on the gate's last verdict on the whole, if that passed."""
        nearest_to = [path for path in self._judged if self._status.nearest_gates[path] == self._unit.key]
        since = self._closest_pass([verdict for verdict in self._verdicts if not verdict.since])
        return replace(job, since=since and self._as_kept(since), nearest_to=nearest_to)

    def _next_round(self) -> int:
        if self._last is None:
            return 1
        return self._history.next_round(
            judge_changed=self._has_judge_changed(self._as_kept(self._last)),
            judged_in_this_run=bool(self._given_in_this_run),
            is_narrowed=bool(self._options.only),
        )

    def _has_judge_changed(self, last: Verdict) -> bool:
        """Return whether the judge's prompt or references have changed. The writer's own notes are no reference."""
        writers = {writer.key for path in self._unit.will_judge if (writer := self._writer_of(path))}
        sources = (self._writer_of(one.partition("#")[0]) for one in self._files.changed(last.read, self._read))
        return last.prompt != self._unit.judge_digest or any(one is None or one.key not in writers for one in sources)

    def _all_feedback(self, verdict: Verdict) -> dict[str, list[Feedback]]:
        """Return the feedback for each file that has a finding, however small, and that may be rewritten."""
        rework = Rework(self._unit, verdict, self._writer_of, with_minor=True)
        return rework.feedback(but=rework.obstacles(self._snapshot.protection)) if rework.names_files else {}

    def _has_last_pass(self, verdict: Verdict) -> bool:
        """Return whether its minor findings go back. What a person has just accepted from a revision stays as it is."""
        is_revised = any(verdict.name in revision.verdicts for revision in self._record.revisions)
        return not is_revised and self._history.has_a_last_pass_left(verdict) and bool(self._all_feedback(verdict))

    def _as_strict(self, job: JudgeJob) -> JudgeJob:
        obstacles = Rework(self._unit, job.blank, self._writer_of).obstacles(self._snapshot.protection)
        last = self._snapshot.last_scored(self._unit.key)
        was_sent = bool(last and last.strict and self._history.was_sent(last))
        return replace(job, rewritable=self._judged.keys() - obstacles.keys(), was_sent=was_sent)

    def _send_back_job(self, verdict: Verdict, rework: Rework | None, obstacles: Collection[str]) -> SendBackJob:
        if rework is None or (verdict.strict and rework.names_files):
            return SendBackJob(verdict, self._all_feedback(verdict))
        if not self._gate.iterates:
            return SendBackJob(verdict, rework.feedback(but=obstacles))
        account = ""
        if verdict.passes:  # The writer is told how each score has moved.
            earlier = [one.scores for one in self._verdicts[: self._verdicts.index(verdict)] if one.passes] or [{}]
            scores = [{"name": name, "now": now, "was": earlier[-1].get(name)} for name, now in verdict.scores.items()]
            account = self._snapshot.session.library.message("iteration", summary=verdict.summary, scores=scores)
        return SendBackJob(self._history.latest, rework.feedback(account))

    def _moment(self) -> str:
        return digest([sum(self._record.turns[key] for key in self._record.wrote), self._heard])

    def _last_scored(self) -> Verdict | None:
        """Return the scored iteration whose files the writer last had, if this same judge scored it."""
        scored = self._returned_to or next((verdict for verdict in reversed(self._verdicts) if verdict.passes), None)
        return scored if scored and self._last and self._as_kept(scored).prompt == self._unit.judge_digest else None

    def _best(self) -> Verdict | None:
        """Return the best iteration since a person last edited the repository. To go further back would undo that."""
        return self._history.series.among(self._record.verdicts_since_edit(self._unit.folders[0])).best

    def _where_best_is(self) -> Best:
        if self._return and self._return.ignored is not None:
            return Best.RETURNING
        as_left = self._returned_to if self._return else self._history.latest
        if self._gate.is_committed and self._holding and self._holding is as_left:
            return self._history.locate(self._best(), self._holding)
        return Best.HERE  # Files that a person has checked out stay.


def worth_a_triage(jobs: Mapping[str, TriageJob]) -> list[str]:
    """Return the units that share a changed file with another. For one alone, a triage costs as much as its call."""
    paths = {key: {label.partition("#")[0] for label in job.changes} for key, job in jobs.items()}
    dependents = Counter(path for changed in paths.values() for path in changed)
    return [key for key, changed in paths.items() if any(dependents[path] > 1 for path in changed)]


def missing_outputs(unit: Unit, present: Collection[str]) -> list[str]:
    """Return those of a step's outputs that are not among the files `present`. A folder must hold at least one."""
    required = (place for place in unit.writes if place != unit.notes)
    return [place for place in required if not any(is_within(path, place) for path in present)]


def describe_changes(names: Sequence[str], misread: Sequence[str] = ()) -> str:
    """Say that these inputs have changed. One that is also in `misread` is said to be read differently."""
    edited = [name for name in names if name not in misread]
    reread = [name for name in names if name in misread]
    said = [f"{some(edited, _MAX_NAMES_IN_REASON)} changed"] if edited or not reread else []
    if reread:
        verbs = "were misread, and are" if len(reread) > 1 else "was misread, and is"
        said.append(f"{some(reread, _MAX_NAMES_IN_REASON)} {verbs} now read differently")
    return "; ".join(said)


def _misread_documents(unit: Unit, before: Mapping[str, str]) -> list[str]:
    """Return the documents whose bytes are those that the work was made from, but whose text was misread then."""
    return [shown.label for shown in unit.reads if before.get(shown.label) == shown.content.digest != shown.digest]


def _why_outdated(row: Row) -> str:
    causes = describe_changes(list(dict.fromkeys(name for source in row.outdated for name in source.changed)))
    is_or_are, them = ("are", "them") if len(row.blamed) > 1 else ("is", "it")
    fault = f"it would be made from {some(row.blamed)}, which {is_or_are} edited or approved but out of date"
    return f"{fault}: {causes} since. Keep {them}, or have {them} rewritten"
