"""Estimates the cost of one step's or gate's next turn, from what its agent would be shown and what it would give."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from onetask.engine.jobs import JudgeJob, TriageJob, WriteJob
from onetask.engine.status import Row, Status
from onetask.errors import BadInput
from onetask.models import Usage
from onetask.models.protocol import WORTH_SHARING
from onetask.project.content import Content, transcript_path
from onetask.store.record import Cost, entry_of
from onetask.workflow.expand import Unit
from onetask.workflow.spec import CODE_VIEW, SMALLEST_EDITED, Entry, Gate, Step

_CHARACTERS_PER_TOKEN = 3.5
_EDITED_SHARE = 0.2  # The size of a reply with edits, against that of its file.
# The rest are in tokens.
RUNTIME_TOKENS = 150  # What the runtime adds to a task.
_ABOUT_EDITS = 500  # What it adds to that for a revision by edits.
FILE_TOKENS, VERDICT_TOKENS = 2000, 1000  # Guesses at the output of a step or gate that has never been called.
_REVIEW_TOKENS, _WIDE_REVIEW_READS = 350, 7000
_GUIDE_TOKENS = 2500
_TRIAGE = Usage(9000, 150)
_SOLVING = Usage(1800, 450)
_SCANNED_PAGE = Usage(3200, 900)  # The picture with the transcriber's prompt, and its transcript.


class Size(NamedTuple):
    """The tokens of one call."""

    shared: float = 0  # What every item of its step or gate is shown.
    of_list: float = 0  # What the items from the same file are shown besides.
    own: float = 0
    output: float = 0

    def as_revision(self, schema: float, file: float) -> "Size":
        """Return the size of a call that edits a file of this many tokens. Its schema is given in words, uncached."""
        own = self.own + schema + file + _ABOUT_EDITS
        return Size(self.shared - schema, self.of_list, own, file * _EDITED_SHARE)


def tokens_in(*texts: str) -> float:
    return sum(map(len, texts)) / _CHARACTERS_PER_TOKEN


def times(cost: Cost, number: int) -> Cost:
    """Return the cost of making the same calls this many times."""
    usage = replace(cost.usage, **{name: one * number for name, one in vars(cost.usage).items() if one})
    return Cost(cost.calls * number, usage, cost.known_usd * number) if number else Cost()


class Estimator:
    """Estimates the calls of one run. Ask in the order of the rows, since earlier calls make later ones cheaper."""

    def __init__(self, status: Status) -> None:
        self._status, self._snapshot = status, status.snapshot
        spending = status.snapshot.spending
        first = {call.who: call.turn for call in reversed(spending.calls)}
        last = {call.who: call.turn for call in spending.calls}
        # Only a first turn is sure to have been neither edits nor a review of changes.
        self._first_turns = spending.by(lambda call: call.who if call.turn == first[call.who] else "")
        self._first_by_entry = spending.by(lambda call: entry_of(call) if call.turn == first[call.who] else "")
        self._last_turns = spending.by(lambda call: call.who if call.turn == last[call.who] else "")
        self.transcribed: list[str] = []  # The paths of the scans whose transcripts are counted.
        self._cached: set[object] = set()
        self._read: set[str] = set()  # The digests of the long sources whose reading is counted.
        self._new_files: set[str] = set()  # The files that are written from nothing.

    def cost(self, row: Row) -> Cost:
        """Return the cost of a row's next turn, with that of reading any long source that it is the first to need."""
        unit, entry, last = row.unit, row.unit.entry, self._last_turns.get(row.key)
        has_tools = entry.uses_tools if isinstance(entry, Step) else bool(unit.app)
        if last and last.calls > 1 and has_tools:  # what a loop of tool calls will read cannot be foreseen
            return Cost.of(self._snapshot.model_of(entry).priced(last.usage), last.calls) + self.reading(unit)
        size = self._of_writer(row, entry) if isinstance(entry, Step) else self._of_judge(row)
        of_list = (entry, *unit.lists)
        cached = size.shared * (entry in self._cached) + size.of_list * (of_list in self._cached)
        self._cached |= {entry, of_list}
        return self.turn(entry, size, cached) + self.reading(unit) + self._solving_for(row)

    def solving(self, gate: Entry, calls: int) -> Cost:
        """Return the cost of this many calls to a gate's blind solver."""
        return times(Cost.of(self._snapshot.model_of(gate).priced(_SOLVING)), calls)

    def _solving_for(self, row: Row) -> Cost:
        """Count a call for each file whose questions are not solved as they stand, or are yet to be written."""
        unit = row.unit
        if self._status.options.draft or not unit.entry.get("solve"):
            return Cost()
        if not unit.is_whole or self._new_files.intersection(unit.will_judge):
            return self.solving(unit.entry, len(unit.entry.get("solve")))
        if not isinstance(row.job, JudgeJob):
            return Cost()
        from onetask.engine.solving import Solving  # on first use: it brings the agents

        with suppress(BadInput):  # The run reports a file that it cannot solve.
            return self.solving(unit.entry, len(Solving(self._snapshot, unit, row.job).unsolved()))
        return Cost()

    def turn(self, entry: Entry, size: Size, cached: float) -> Cost:
        """Return the cost of one turn of this size, of whose input an earlier call has sent `cached` tokens."""
        model = self._snapshot.model_of(entry)
        is_cached = model.features.prompt_cache and cached * _CHARACTERS_PER_TOKEN >= WORTH_SHARING
        from_cache = int(cached) if is_cached else 0
        usage = Usage(int(size.shared + size.of_list + size.own) - from_cache, int(size.output), from_cache)
        return times(Cost.of(model.priced(usage)), entry.passes if isinstance(entry, Gate) else 1)

    def triage(self, beside: Entry) -> Cost:
        return Cost.of(self._snapshot.helper_model(self._snapshot.workflow.triage, beside).priced(_TRIAGE))

    def later_triages(self, changed: Iterable[str], rows: Iterable[Row]) -> Cost:
        """Return the triages after these files change: one for each step with a file that several rows need."""
        if not self._status.may_triage:
            return Cost()
        finished = [row.unit for row in rows if row.done_before]
        dependents = Counter(path for unit in finished for path in unit.needs)
        writers = (self._status.writer_of(path) for path in changed if dependents[path] > 1)
        waves = {writer.unit.entry if writer else None for writer in writers}
        return times(self.triage(finished[0].entry), len(waves)) if waves else Cost()

    def reading(self, unit: Unit) -> Cost:
        """Return the cost of the transcripts and the guides that a unit's sources lack, if not counted yet."""
        snapshot, total = self._snapshot, self.transcribing(unit)
        for source in () if self._status.options.draft else unit.sources_to_read_once(snapshot.workflow.passages):
            if not (source.shown_digest in snapshot.record.guides or source.shown_digest in self._read):
                self._read.add(source.shown_digest)
                with suppress(BadInput):  # The run reports a prompt that is broken.
                    model = snapshot.helper_model(snapshot.session.library.prompt("runtime/reader"), unit.entry)
                    total += Cost.of(model.priced(Usage(int(tokens_in(source.shown_text)), _GUIDE_TOKENS)))
        return total

    def transcribing(self, unit: Unit) -> Cost:
        """Return the cost of a transcript of each scan that a unit reads and that has none, if not counted yet."""
        snapshot, total = self._snapshot, Cost()
        with suppress(BadInput):  # The run reports a prompt that is broken.
            for scan in snapshot.scans_to_transcribe(unit):
                if scan.path not in self.transcribed:
                    self.transcribed.append(scan.path)
                    page = Cost.of(snapshot.helper_model(snapshot.transcriber, unit.entry).priced(_SCANNED_PAGE))
                    total += times(page, len(scan.scanned_pages) or 1)
        return total

    def shown(self, unit: Unit) -> Size:
        """Return the size of a unit's prompt and task and of the files that it reads."""
        passages = self._snapshot.workflow.passages
        long = {source.path for source in unit.long_sources(passages)}
        reads = [one for one in unit.reads if one.label not in long]
        shared = tokens_in(unit.entry.agent.body, *(one.text for one in reads if one.shared))
        shared += sum(self._added_by_transcript(one.content) for one in unit.reads)
        of_list = tokens_in(*(one.text for one in reads if not (one.shared or one.of_its_item)))
        own = tokens_in(unit.task, *(one.text for one in reads if one.of_its_item)) + RUNTIME_TOKENS
        if long and passages:
            own += passages.characters / _CHARACTERS_PER_TOKEN
            shared += 0 if self._status.options.draft else _GUIDE_TOKENS * len(unit.sources_to_read_once(passages))
        return Size(shared, of_list, own)

    def whole_output(self, entry: Entry, guess: float, key: str = "") -> float:
        """Return the size of a whole file or a full verdict: as at the first turn of this unit, or of its siblings."""
        past = self._first_turn(entry, key)
        return past.usage.output_tokens / past.calls if past else min(guess, entry.agent.max_tokens)

    def _added_by_transcript(self, content: Content) -> float:
        """Return how many tokens more than its own text a scan's transcript has, or is likely to have."""
        files = self._snapshot.files
        if not files.is_transcribed(content):
            return 0
        if transcript := files.get(transcript_path(content.path)):
            return max(tokens_in(transcript.shown_text) - tokens_in(content.shown_text), 0)
        return _SCANNED_PAGE.output_tokens * (len(content.scanned_pages) or 1)

    def _of_writer(self, row: Row, step: Step) -> Size:
        unit, job = row.unit, row.job if isinstance(row.job, WriteJob) else None
        existing = [one for one in self._snapshot.outputs(unit) if one.path in unit.writes]
        current, schema = job.current if job else existing, tokens_in(json.dumps(unit.schema))
        size, file = self._input(unit, schema), tokens_in(*(one.text or "" for one in current))
        follows_edits = self._snapshot.follows_edits(step) and not (job and job.missed_reply)
        if not current:
            self._new_files.update(unit.writes)
        elif len(current[0].raw) >= SMALLEST_EDITED and follows_edits:
            return size.as_revision(schema, file)
        least = 0 if step.uses_tools else tokens_in(*(one.text or "" for one in existing))
        return size._replace(own=size.own + file, output=max(self.whole_output(step, FILE_TOKENS, row.key), least))

    def _of_judge(self, row: Row) -> Size:
        unit = row.unit
        size = self._input(unit, tokens_in(json.dumps(unit.rubric.as_told)))
        output = self.whole_output(unit.entry, VERDICT_TOKENS, row.key)
        if not self._is_review(row):
            return size._replace(output=output)
        if any(self._status.nearest_gates.get(path) != row.key for path in unit.will_judge):
            size = Size(own=min(sum(size), _WIDE_REVIEW_READS))
        return size._replace(output=min(output, _REVIEW_TOKENS))

    def _is_review(self, row: Row) -> bool:
        """Return whether a gate would build on a verdict that passed. A file that is new is no small change."""
        unit, gate = row.unit, row.unit.entry
        assert isinstance(gate, Gate)
        if not self._status.may_triage or gate.iterates or self._new_files.intersection(unit.will_judge):
            return False
        if isinstance(row.job, JudgeJob):
            return row.job.since is not None
        return isinstance(row.job, TriageJob) or bool(row.verdict and row.verdict.outcome(unit.rubric) == "pass")

    def _input(self, unit: Unit, schema: float) -> Size:
        shared, of_list, own, _ = self.shown(unit)
        if unit.app is None or unit.app.view == CODE_VIEW:
            own += tokens_in(*(shown.text for shown in unit.judged))
        if unit.lacks:  # the files after the missing one were not read, so their sizes are guessed
            own += FILE_TOKENS * len(unit.needs - {shown.content.path for shown in (*unit.reads, *unit.judged)})
        if not unit.is_whole and (past := self._first_turn(unit.entry, unit.key)):
            own = max(own, (past.usage.tokens - past.usage.output_tokens) / past.calls - shared - schema - of_list)
        return Size(shared + schema, of_list, own)

    def _first_turn(self, entry: Entry, key: str) -> Cost | None:
        return (self._first_turns.get(key) if key else None) or self._first_by_entry.get(entry.name)
