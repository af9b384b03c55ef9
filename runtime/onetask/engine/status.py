"""Works out where every step and gate stands, and which job would move it on. It changes nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from itertools import product

from onetask.checks import depends_on_other_files
from onetask.engine import rules
from onetask.engine.rules import ROUNDS_WITHOUT_A_WORD, GateFacts, Move, Series
from onetask.engine.snapshot import Snapshot, note_id
from onetask.errors import Problem
from onetask.project.content import Content
from onetask.project.files import digest, format_time
from onetask.project.paths import globs_overlap, is_within
from onetask.store.comments import Comment
from onetask.store.record import Feedback, Turn
from onetask.store.verdicts import Verdict
from onetask.words import some
from onetask.workflow.expand import Expansion, ShownFile, Unit
from onetask.workflow.spec import Gate, Step

MODEL = "the model"  # its name among a step's inputs
_MOST_NAMED = 5


@dataclass(frozen=True)
class WriteJob:
    turn: Turn  # what the record will say of it; its files are those that stand now
    journal: str
    current: list[Content]  # shown to the writer to revise; none when it starts afresh
    keep: set[str]  # its files that it may not touch
    approved: set[str]
    notes: list[tuple[str, Comment]]
    guidance: list[tuple[str, Comment]]
    feedback: list[Feedback]
    problems: list[str]
    changed: list[str]
    missed_reply: str | None
    found: dict[str, str]  # its files before it began, which a resumed writer has since changed
    is_afresh: bool = False


@dataclass(frozen=True)
class CheckJob:
    of: str  # the digest of the files and the rules
    contents: list[Content]
    found_with: dict[str, str] | None = None  # the inputs, if no writer made these files


@dataclass(frozen=True)
class JudgeJob:
    blank: Verdict
    journal: str
    last: Verdict | None
    comments: list[Comment]
    before: Verdict | None = None  # the scored one that its writer went on from
    same: Verdict | None = None  # one that holds for these files, and is taken again
    moment: str = ""  # it differs after any writer's turn, or word of a person's


@dataclass(frozen=True)
class SendBackJob:
    verdict: Verdict
    feedback: dict[str, list[Feedback]]


@dataclass(frozen=True)
class GoBackJob:
    to: Verdict | None  # None if that verdict has since been deleted
    after: Verdict


@dataclass(frozen=True)
class RetireJob:
    keys: list[str]


Job = WriteJob | CheckJob | JudgeJob | SendBackJob | GoBackJob | RetireJob


@dataclass
class Row:
    unit: Unit
    move: Move
    rule: str
    reason: str
    job: Job | None = None
    problems: list[Problem] = field(default_factory=list)  # failed checks
    kept: list[str] = field(default_factory=list)  # stale files that may not be rewritten
    unsettled: list[str] = field(default_factory=list)  # those of `kept` that no person has edited since the change
    changed: list[str] = field(default_factory=list)  # what made them, the step or the gate stale
    misread: list[str] = field(default_factory=list)  # those of `changed` that only read differently now
    outdated: list[Row] = field(default_factory=list)  # the steps with `unsettled` files that it is made from
    verdict: Verdict | None = None
    blamed: list[str] = field(default_factory=list)  # files to comment on, where the fault lies upstream
    waits_for: list[str] = field(default_factory=list)
    closed: bool = False
    done_before: bool = False  # it has its files, or has had a verdict
    is_waived: bool = False  # a person has let its files stand as they are, whatever its checks find
    is_asked_for: bool = False  # by --redo
    protected: bool = False  # a change upstream would not have it rewritten

    @property
    def key(self) -> str:
        return self.unit.key

    @property
    def needs_a_person(self) -> bool:
        return self.move in (Move.PAUSE, Move.FAIL) and not self.waits_for


def verdict_id(verdict: Verdict) -> str:
    """Its number alone could be taken again, by a new verdict after this one's file is deleted."""
    return f"{verdict.name.rpartition('/')[2]}@{digest([verdict.judged, verdict.read, verdict.summary])}"


def changed_keys(before: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
    """The names whose values changed, came or went."""
    if before == now:
        return []
    return [name for name in {**before, **now} if before.get(name) != now.get(name)]


def misread_documents(unit: Unit, before: Mapping[str, str]) -> list[str]:
    """Returns the documents whose bytes are those that work was made from, but which were misread then."""
    return [one.label for one in unit.reads if before.get(one.label) == one.content.digest != one.digest]


def describe_changes(names: Sequence[str], misread: Sequence[str] = ()) -> str:
    """Says what has changed. A name that is also in `misread` is said to be read differently."""
    edited, reread = [one for one in names if one not in misread], [one for one in names if one in misread]
    said = [f"{_listed(edited)} changed"] if edited or not reread else []
    if reread:
        verbs = "were misread, and are" if reread[1:] else "was misread, and is"
        said.append(f"{_listed(reread)} {verbs} now read differently")
    return "; ".join(said)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return f"{', '.join(names[:_MOST_NAMED])}{more}"


class Sending:
    def __init__(self, state: Snapshot, gate: Unit, verdict: Verdict, writer_of: Callable[[str], Unit | None]) -> None:
        self._state, self._gate, self._verdict, self._writer_of = state, gate, verdict, writer_of
        named = [(finding.file, finding.severity) for finding in verdict.findings]
        paths, self._none_named = rules.sent_back(list(verdict.judged), named)
        returned = set(paths)
        self._returned = [shown for shown in gate.judged if shown.label in returned]

    def untouchable(self) -> dict[str, str]:
        reasons = {shown.label: self._why_untouchable(shown) for shown in self._returned}
        return {path: why for path, why in reasons.items() if why}

    def feedback(self, account: str = "") -> dict[str, list[Feedback]]:
        """By writer. An `account` is told in place of the summary, and even where files are named."""
        verdict, by_writer = self._verdict, dict[str, list[Feedback]]()
        unplaced = [one for one in verdict.findings if self._none_named and one.file not in verdict.judged]
        summary = account or (verdict.summary if self._none_named else "")
        for place, writer in self._places().items():
            own = [asdict(one) for one in verdict.findings if is_within(one.file, place) or one in unplaced]
            by_writer.setdefault(writer, []).append(Feedback(self._gate.key, verdict.name, place, summary, own))
        return by_writer

    def _places(self) -> dict[str, str]:
        """With their writers. What is said of no file is said once for a whole folder."""
        places = {}
        for path in (shown.label for shown in self._returned):
            if writer := self._writer_of(path):
                whole = next(place for place in writer.writes if is_within(path, place))
                places[whole if self._none_named else path] = writer.key
        return places

    def _why_untouchable(self, shown: ShownFile) -> str | None:
        if (writer := self._writer_of(shown.label)) is None:
            return "written by no step"
        if writer.entry.milestone != self._gate.entry.milestone:
            return "of an earlier milestone"
        if shown.label in self._gate.lists:
            return "the list that the gate runs over"
        is_free = shown.label not in writer.writes and not self._state.is_approved(shown.content)  # in a folder
        return None if is_free else self._state.protection(shown.content)


_MOST_WITHOUT_A_TURN = 3  # verdicts in one run, on files that something keeps changing


class Iterations:
    def __init__(self, state: Snapshot, unit: Unit, gate: Gate, verdicts: Sequence[Verdict]) -> None:
        """There is at least one verdict."""
        self._state, self._unit, self._gate, self._verdicts, self._latest = state, unit, gate, verdicts, verdicts[-1]
        self.series, self._sent = Series.ending(verdicts, unit.rubric), state.record.sent.get(unit.key, ())
        self._is_sent = verdict_id(self._latest) in self._sent
        line = state.record.returns.get(unit.key)
        self._return = line if line and line["after"] == verdict_id(self._latest) else None

    def next_round(self) -> int:
        """Files that changed with no turn use up none. If the gate had stopped before this run, a person has spoken."""
        if self._is_sent:
            return self._latest.round + 1
        has_stopped = self._latest.round >= self._gate.rounds or self.series.has_levelled(self._gate.plateau)
        return 1 if has_stopped and self._unit.key not in self._state.given else self._latest.round

    def amend(self, facts: GateFacts, holding: Verdict | None, heard: Sequence[str], moment: str) -> GateFacts:
        """Once it has gone back, the verdict that holds is not the last, and it is the last that counts the rounds."""
        is_owed = self._state.draft and not facts.sent  # a draft revises nothing, so its writer has had no turn
        has_had_a_turn = (self._is_sent and not is_owed) or not {*heard} <= {*self._latest.heard}
        return replace(
            facts,
            sent=False,
            repeats=has_had_a_turn or holding not in self.series.verdicts,
            restless=self._state.given.get(self._unit.key, Counter())[moment] >= _MOST_WITHOUT_A_TURN,
            rounds_left=self._latest.round < self._gate.rounds,
            looping=self._sent_unbidden() >= self._gate.rounds * ROUNDS_WITHOUT_A_WORD,
            levelled=self.series.has_levelled(self._gate.plateau),
            best=self._where_best_is(holding),
        )

    def way_back(self) -> GoBackJob:
        return GoBackJob(self._gone_back_to() if self._is_returning else self._best(), self._latest)

    @property
    def _is_returning(self) -> bool:
        return bool(self._return and self._return["kind"] == "returning")

    def _where_best_is(self, holding: Verdict | None) -> str:
        """Files that a person has checked out stay."""
        if self._is_returning:
            return "coming"
        left = self._gone_back_to() if self._return else self._latest
        if not (self._gate.is_committed and holding and holding is left and (best := self._best())):
            return "here"
        is_passing = best.outcome(self._unit.rubric) == "pass"  # as after a new threshold
        return "here" if best.judged == holding.judged else "passing" if is_passing else "elsewhere"

    def _sent_unbidden(self) -> int:
        """Since a person last started a series. A pass starts one too, and another gate may reopen that for ever."""
        count = 0
        for before, one in zip([None, *self._verdicts], self._verdicts, strict=False):
            is_bidden = one.round == 1 and not (before and before.outcome(self._unit.rubric) == "pass")
            count = (0 if is_bidden else count) + (verdict_id(one) in self._sent)
        return count

    def last_scored(self) -> Verdict | None:
        """The one whose files the writer last had, unless those did not boot."""
        return self._gone_back_to() or next((one for one in reversed(self._verdicts) if one.passes), None)

    def account(self, verdict: Verdict) -> str:
        """For its writer."""
        earlier = [one for one in self._verdicts[: self._verdicts.index(verdict)] if one.passes]
        was = earlier[-1].scores if earlier else {}
        scores = [{"name": name, "now": now, "was": was.get(name)} for name, now in verdict.scores.items()]
        return self._state.session.library.message("iteration", summary=verdict.summary, scores=scores)

    def _gone_back_to(self) -> Verdict | None:
        return next((one for one in self._verdicts if self._return and one.name == self._return["to"]), None)

    def _best(self) -> Verdict | None:
        """Of those since a person last edited the files, since to go further back would undo that."""
        since, folder = set[str](), self._state.workflow.repository
        for line in reversed(self._state.record.lines):
            is_edit = (
                line["kind"] in ("edited", "restored", "saved") and folder and line["path"].startswith(folder.folder)
            )
            if is_edit or line["kind"] == "cloned":
                break
            since |= {line["comment"]} if line["kind"] == "judged" else set()
        return replace(self.series, verdicts=[one for one in self.series.verdicts if one.name in since]).best


class StepStatus:
    def __init__(self, state: Snapshot, unit: Unit, step: Step) -> None:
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
        facts = rules.StepFacts(
            draft=self.state.draft,
            unfinished=self.unit.key in self.state.record.unfinished,
            missed=self.missed is not None,
            attempts_left=used < self.step.attempts,
            redo=self.redo is not None,
            word=bool(self.notes),
            missing=bool(missing_outputs(self.unit, self.digests)),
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
        rule = rules.route(rules.STEP_TRANSITIONS, facts.as_it_stands() if as_it_stands else facts)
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
            row.job = CheckJob(self.checked_of, self.contents, None if has_past else self.inputs)
        if rule.name == "stale":
            row.changed = self.changed if self.last else []
            row.reason = describe_changes(self.changed, row.misread) if self.last else "it was not made by this step"
        return row

    def _changed_since(self, inputs: dict[str, str]) -> list[str]:
        return changed_keys(self.state.files.comparable(inputs, self.inputs), self.inputs)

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
        if edits and edits[-1]["digest"] == now and edits[-1]["saved"] != format_time(saved.st_mtime):
            return False  # it has only been copied or touched since that edit
        # A file that is moved into place keeps its old `st_mtime`.
        return all(max(one.st_mtime_ns, one.st_ctime_ns) < saved.st_mtime_ns for one in inputs)

    def _standing_miss(self) -> Turn | None:
        miss = self.state.record.missed.get(self.unit.key)
        if self.all_protected and not self.notes and not missing_outputs(self.unit, self.digests):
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

    def afresh(self) -> WriteJob:
        """The job that `--redo` would give it, to be shown and not run."""
        job = replace(self._write(1, False), is_afresh=True)
        return replace(job, current=[], keep=set(), feedback=[], problems=[], changed=[], missed_reply=None)

    def _write(self, attempt: int, resuming: bool) -> WriteJob:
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
        return WriteJob(
            turn=Turn(self.inputs, self.rules, attempt, self.digests, self.note_ids),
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
    causes = describe_changes(list(dict.fromkeys(name for row in sources for name in row.changed)))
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


def missing_outputs(unit: Unit, present: dict[str, str]) -> list[str]:
    """The unit's outputs that do not exist. A folder exists once it holds a file."""
    return [
        place
        for place in unit.writes
        if place not in present
        and place != unit.notes
        and not (place.endswith("/") and any(path.startswith(place) for path in present))
    ]


class GateStatus:
    def __init__(self, state: Snapshot, unit: Unit, gate: Gate, writer_of: Callable[[str], Unit | None]) -> None:
        self.state, self.unit, self.gate, self.writer_of = state, unit, gate, writer_of
        self.comments = state.gate_comments.get(unit.key, [])
        self.verdicts = state.verdicts(unit.key)
        model, record = state.model_of(gate).name, state.record
        self.latest = self.verdicts[-1] if self.verdicts else None
        # Another model's rounds and findings, such as a draft's on `tiny`, are not this judge's.
        self.last = self.latest if self.latest and self._as_upheld(self.latest).model == model else None
        on_folders = (comment for folder in unit.folders for comment in state.comments_on(folder))
        self.words = [one for one in (*on_folders, *self._on(unit.judged), *self.comments) if one.is_persons]
        every_word = [*self.words, *(comment for comment in self._on(unit.reads) if comment.is_persons)]
        self.redo = record.rejudge.get(unit.key)
        redone = {self.redo, *(record.redone.get(shown.content.path) for shown in (*unit.judged, *unit.reads))}
        self.heard = sorted({comment.key for comment in every_word} | set(filter(None, redone)))
        self.unheard = [comment for comment in every_word if self.last and comment.key not in self.last.heard]
        self._read = {shown.label: shown.digest for shown in unit.reads}
        self._iterations = Iterations(state, unit, gate, self.verdicts) if gate.iterates and self.verdicts else None
        self.blank = Verdict(
            self._round(),
            model,
            unit.judge_digest,
            {shown.label: shown.digest for shown in unit.judged},
            self._read,
            self.heard,
            iteration=max(len(self.verdicts), self.latest.iteration if self.latest else 0) + 1 if gate.iterates else 0,
        )
        self.verdict = next(filter(self._holds, reversed(self.verdicts)), None)

    def _round(self) -> int:
        if (last := self.last) is None:
            return 1
        has_word = bool(set(self.heard) - set(last.heard))
        if self._iterations and not has_word and last.outcome(self.unit.rubric) != "pass":
            return 1 if self._has_new_brief(self._as_upheld(last)) else self._iterations.next_round()
        number = rules.next_round(last.round, last.outcome(self.unit.rubric) == "pass", has_word)
        # Trying a judge's prompt again uses up no round, since no writer has had a turn.
        is_trial = self.state.only and verdict_id(last) not in self.state.record.sent.get(self.unit.key, ())
        return min(number, last.round) if is_trial else number

    def _has_new_brief(self, last: Verdict) -> bool:
        """Scores are compared only under one prompt and one set of references. The writer's own notes are none."""
        writers = {writer.key for path in self.unit.will_judge if (writer := self.writer_of(path))}
        changed = (self.writer_of(label.partition("#")[0]) for label in self._differing(last.read, self._read))
        return last.prompt != self.unit.judge_digest or any(one is None or one.key not in writers for one in changed)

    @property
    def _moment(self) -> str:
        record = self.state.record
        return digest([sum(record.turns[who] for who in record.wrote), self.heard])

    def _holds(self, verdict: Verdict) -> bool:
        upheld = self._as_upheld(verdict)
        if upheld is not verdict and self._is_current(upheld) and self.unit.rubric.is_scored_by(verdict.scores):
            return True
        return self._is_current(verdict) and not self._is_disowned(verdict)

    def _is_disowned(self, verdict: Verdict) -> bool:
        return self.redo is not None and self.redo not in verdict.heard

    def _is_current(self, verdict: Verdict) -> bool:
        """A verdict holds for its prompt, its model, and the files that it judged and read."""
        now, is_same = self.blank, self.state.files.is_same
        is_same_judge = (verdict.prompt, verdict.model) == (now.prompt, now.model)
        return is_same_judge and is_same(verdict.judged, now.judged) and is_same(verdict.read, now.read)

    def _differing(self, stored: dict[str, str], now: dict[str, str]) -> list[str]:
        return changed_keys(self.state.files.comparable(stored, now), now)

    def _as_upheld(self, verdict: Verdict) -> Verdict:
        """As if it had been given on what `--keep` took it to hold for."""
        kept = self.state.record.upheld.get(self.unit.key)
        if kept is None or kept["verdict"] != verdict_id(verdict):
            return verdict
        return replace(verdict, prompt=kept["prompt"], model=kept["model"], read=kept["read"])

    def to_uphold(self) -> dict[str, object] | None:
        """What `--keep` records. No verdict is upheld for content that it never judged, or criteria that it lacks."""
        now, rubric = self.blank, self.unit.rubric
        alike = (one for one in self.verdicts if self.state.files.is_same(one.judged, now.judged))
        fit = [one for one in alike if rubric.is_scored_by(one.scores)]
        if self.verdict or not fit:
            return None
        mended = {label.partition("#")[0] for label in self._differing(fit[-1].read, now.read)}
        if any(finding.file in mended for finding in fit[-1].upstream):
            return None
        return {"verdict": verdict_id(fit[-1]), "prompt": now.prompt, "model": now.model, "read": now.read}

    def _on(self, files: list[ShownFile]) -> list[Comment]:
        return [comment for shown in files for comment in self.state.comments_on(shown.content.path)]

    def row(self, clean: bool) -> Row:
        verdict, gate, sent = self.verdict, self.gate, self.state.record.sent.get(self.unit.key, [])
        decision = self._decision()
        outcome = verdict.outcome(self.unit.rubric) if verdict else None
        sending = Sending(self.state, self.unit, verdict, self.writer_of) if verdict and outcome != "pass" else None
        untouchable = sending.untouchable() if sending else {}
        returned = [one for one in self.verdicts if sent and verdict_id(one) in sent]
        unheeded = [one for one in returned if set(self.heard) <= set(one.heard)]
        facts = rules.GateFacts(
            draft=self.state.draft,
            human=gate.human,
            clean=clean,
            approved=decision == "approval",
            rejected=decision == "rejection",
            outcome=outcome,
            answered=any(comment.kind == "note" and comment in self.comments for comment in self.unheard),
            upstream=bool(verdict and verdict.upstream),
            sent=verdict in returned and not (self.state.draft and self._is_owed()),
            rounds_left=bool(verdict and verdict.round < gate.rounds),
            looping=len(unheeded) >= gate.rounds * rules.ROUNDS_WITHOUT_A_WORD,
            untouchable=bool(untouchable),
        )
        if self._iterations:
            facts = self._iterations.amend(facts, verdict, self.heard, self._moment)
        rule = rules.route(rules.GATE_TRANSITIONS, facts)
        row = Row(self.unit, rule.move, rule.name, rule.reason, verdict=verdict, done_before=bool(self.verdicts))
        if rule.move is Move.JUDGE:
            same = verdict if rule.name == "repeated" and verdict and verdict.passes and not self.unheard else None
            row.job = replace(self._judge(), same=same)
            if rule.name == "unjudged" and self.latest:
                row.changed = self._changes_since(self._as_upheld(self.latest))
                row.is_asked_for = self._is_disowned(self.latest)
                row.misread = misread_documents(self.unit, self.latest.read)
                row.reason = (
                    "--redo asks for a new verdict" if row.is_asked_for else describe_changes(row.changed, row.misread)
                )
            elif approvals := [one for one in self.comments if one.kind == "approval"]:
                row.changed = self._differing(approvals[-1].files, self.blank.judged)
        elif rule.move is Move.SEND_BACK and verdict and sending:
            account = self._iterations.account(verdict) if self._iterations and verdict.passes else ""
            row.job = SendBackJob(self.verdicts[-1] if self._iterations else verdict, sending.feedback(account))
        elif rule.move is Move.GO_BACK and self._iterations:
            row.job = self._iterations.way_back()
        elif rule.name == "error" and verdict and verdict.summary:
            row.reason = f"{rule.reason}. {verdict.summary}"
        elif rule.name == "upstream" and verdict:
            row.blamed = list(dict.fromkeys(finding.file for finding in verdict.upstream))
            row.reason = f"a critical finding is on {', '.join(row.blamed)}, which the gate only reads"
        elif rule.name == "untouchable":
            row.blamed = list(untouchable)
            row.reason = f"the verdict fails, and {'; '.join(f'{path} is {why}' for path, why in untouchable.items())}"
        return row

    def _is_owed(self) -> bool:
        """Whether findings that this gate sent back have yet to reach a writer."""
        return any(one.gate == self.unit.key for notes in self.state.record.feedback.values() for one in notes)

    def _changes_since(self, verdict: Verdict) -> list[str]:
        def basis(one: Verdict) -> dict[str, object]:
            judged = {path: ("judged", value) for path, value in one.judged.items()}
            return {**one.read, **judged, self.gate.agent.file: one.prompt, MODEL: one.model}

        now, comparable = self.blank, self.state.files.comparable
        then = replace(verdict, judged=comparable(verdict.judged, now.judged), read=comparable(verdict.read, now.read))
        return changed_keys(basis(then), basis(now))

    def _decision(self) -> str | None:
        """A person's last decision on the judged files as they now stand."""
        now = self.blank.judged
        for comment in (one for one in reversed(self.comments) if one.is_persons):
            files = self.state.files.comparable(comment.files, now)
            if comment.kind == "approval" and files == now:
                return comment.kind
            if comment.kind == "rejection" and files and files.items() <= now.items():
                return comment.kind
        return None

    def afresh(self) -> JudgeJob:
        """The job that `--redo` would give it, to be shown and not run."""
        return replace(self._judge(), last=None)

    def _judge(self) -> JudgeJob:
        turn = [self.unit.key, self.state.record.turns[self.unit.key], len(self.verdicts)]
        last = self.last if self.last and self.last.outcome(self.unit.rubric) != "pass" else None
        last = None if last and self._is_disowned(last) else last
        journal, words = digest([turn, self.blank.request]), [one for one in self.words if one.text]
        if not self.gate.iterates:
            return JudgeJob(self.blank, journal, last, words)
        before = self._iterations.last_scored() if self._iterations and self.last else None
        if before and self._as_upheld(before).prompt != self.blank.prompt:  # as in another view of an app
            before = None
        return JudgeJob(self.blank, journal, before if last else None, words, before, moment=self._moment)


ASIDE = "aside"


class Status:
    def __init__(self, state: Snapshot, running: Collection[str] = ()) -> None:
        self._state = state
        self._plan = Expansion(
            state.workflow, state.settings.options, state.files, state.record.left_behind, state.filled
        )
        self._units = list(self._plan.units())
        self.gate_files, record = set(state.gate_files.keys()), state.record
        present = {unit.key for unit in self._units}
        self._gone_gates = self.gate_files - present
        self._gone_steps = {*record.wrote, *record.missed, *record.checked} - present
        self._gates_over: dict[str, list[Row]] = {}
        self._open_lists: list[Row] = []
        self._open_milestones: dict[str, None] = {}
        self._has_outdated = False
        self._paused_over: dict[str, str] = {}  # for each out-of-date file, the first row that pauses over it
        self.rows: dict[str, Row] = {}
        # A gate that runs alone still needs its files checked.
        under = (path for unit in self._units if state.only and unit.is_among(state.only) for path in unit.will_judge)
        self._to_check = {writer.key for path in under if (writer := self._plan.writer_of(path))}
        for unit in self._units:
            row = self.rows[unit.key] = self._narrowed(unit) if state.only else self._row(unit)
            row.waits_for = [] if row.rule == ASIDE else self._waits(unit)
            self._has_outdated |= bool(row.unsettled)
            if row.rule == "outdated" and not row.waits_for:
                self._pause_once(row)
            is_free = not row.waits_for and unit.key not in running and row.job is None
            row.closed = is_free and rules.is_closed(row.move, row.verdict is not None, state.draft)
            for path in unit.will_judge:
                self._gates_over.setdefault(path, []).append(row)
            if not row.closed:
                self._open_milestones[unit.entry.milestone] = None
                self._open_lists += [row] if unit.is_list else []

    def within(self, milestones: Collection[str]) -> list[Row]:
        return [row for row in self.rows.values() if row.unit.entry.milestone in milestones and row.rule != ASIDE]

    def writer_of(self, path: str) -> Row | None:
        unit = self._plan.writer_of(path)
        return self.rows.get(unit.key) if unit else None

    def of_gate(self, unit: Unit) -> GateStatus:
        assert isinstance(unit.entry, Gate)
        return GateStatus(self._state, unit, unit.entry, self._plan.writer_of)

    def writers_under(self, gate: Unit) -> list[Row]:
        """The steps that write what a gate judges."""
        return list({row.key: row for path in gate.will_judge if (row := self.writer_of(path))}.values())

    def _narrowed(self, unit: Unit) -> Row:
        """Under `--only`, all else is taken as it stands, and holds nothing back."""
        only = self._state.only
        if not unit.is_among(only):
            if unit.key in self._to_check and isinstance(unit.entry, Step) and unit.is_whole:
                return StepStatus(self._state, unit, unit.entry).row(as_it_stands=True)
            return Row(unit, Move.DONE, ASIDE, "")
        row = self._row(unit)
        is_cut_off = not all(writer.unit.is_among(only) for writer in self.writers_under(unit))
        if row.rule in ("revise", "unchanged", "repeated") and is_cut_off:
            return replace(row, move=Move.OPEN, rule="reported", reason="the verdict fails", job=None)
        return row

    def _row(self, unit: Unit) -> Row:
        if unit.problems:
            return Row(unit, Move.PAUSE, "broken", "\n".join(map(str, unit.problems)))
        if unit.lacks:
            return Row(
                unit, Move.PAUSE, "broken", f"it needs {self._state.workspace.file_name(unit.lacks)}, which is missing"
            )
        if unit.is_list:
            gone = self._departed(unit)
            return Row(
                unit, Move.DONE, "list", "items have left its list" * bool(gone), RetireJob(gone) if gone else None
            )
        if isinstance(unit.entry, Gate):
            clean = not any(writer.problems for writer in self.writers_under(unit))
            return self.of_gate(unit).row(clean)
        assert isinstance(unit.entry, Step)
        return StepStatus(self._state, unit, unit.entry).row(outdated=self._outdated_sources(unit))

    def _outdated_sources(self, unit: Unit) -> list[Row]:
        """List the steps, however far upstream, whose out-of-date files are kept and lead to this unit's."""
        found: dict[str, Row] = {}
        for path in sorted(unit.needs) if self._has_outdated else ():
            if writer := self.writer_of(path):
                is_outdated = any(is_within(kept, path) for kept in writer.unsettled)
                found |= {row.key: row for row in (*writer.outdated, *[writer] * is_outdated)}
        return list(found.values())

    def _pause_once(self, row: Row) -> None:
        """Have a row wait for earlier ones that pause over the same files, so that a person is asked only once."""
        firsts = [self._paused_over.setdefault(path, row.key) for path in row.blamed]
        row.waits_for = [] if row.key in firsts else list(dict.fromkeys(firsts))

    def _departed(self, listing: Unit) -> list[str]:
        gone = self._gone_gates if isinstance(listing.entry, Gate) else self._gone_steps
        return sorted(key for key in gone if key.startswith(f"{listing.entry.name}/"))

    def _waits(self, unit: Unit) -> list[str]:
        """The open milestone before its own; else the open writers of its files, and earlier gates over them."""
        if (first := next(iter(self._open_milestones), None)) not in (None, unit.entry.milestone):
            return [str(first)]
        before = [row for path in sorted(unit.needs) for row in (self.writer_of(path), *self._gates_over.get(path, ()))]
        for row in (row for row in self._open_lists if row.unit.entry is not unit.entry):
            # An unsettled list may yet add a writer of what this reads, or a gate over it.
            entry = row.unit.entry
            pairs = (*product(unit.patterns, entry.write_patterns), *product(unit.needs, entry.judge_patterns))
            before += [row] if any(globs_overlap(*pair) for pair in pairs) else []
        return list(dict.fromkeys(row.key for row in before if row and row.unit is not unit and not row.closed))
