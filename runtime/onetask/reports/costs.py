"""Reports what work has cost, and estimates what a run would cost."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob, Row, SendBackJob, Status, WriteJob
from onetask.models import Usage
from onetask.models.protocol import WORTH_SHARING
from onetask.store.record import Cost, entry_of
from onetask.words import count, dollars, some
from onetask.workflow.expand import Unit
from onetask.workflow.spec import CODE_VIEW, Entry, Gate, Step

MUCH_CALLS, MUCH_USD = 10, 1.0  # of finished work, from which a person is asked first
_CHARACTERS_PER_TOKEN = 3.5
_RUNTIME_WORDS = 500  # characters that the runtime adds to a task
_FILE_TOKENS = 2000  # guesses, for an entry that has never been called
_VERDICT_TOKENS = 1000


class Stale(NamedTuple):
    key: str
    reason: str
    calls: int


@dataclass
class Forecast:
    due: Cost = field(default_factory=Cost)
    possible: Cost = field(default_factory=Cost)  # if every file that is rewritten comes out changed
    held: Cost = field(default_factory=Cost)  # due, but behind a pause that only a person can end
    finished: Cost = field(
        default_factory=Cost
    )  # the part of the first two that is work done before, which nobody asked for
    stale: list[Stale] = field(default_factory=list)  # the rows of that part that are due
    unknown: list[str] = field(default_factory=list)  # entries whose items are not known yet, and are not counted

    @property
    def is_much(self) -> bool:
        return self.finished.calls >= MUCH_CALLS or self.finished.known_usd >= MUCH_USD

    def add(self, other: Forecast) -> None:
        """Another workspace's."""
        self.due, self.possible = self.due + other.due, self.possible + other.possible
        self.held, self.finished = self.held + other.held, self.finished + other.finished
        self.stale += other.stale
        self.unknown += [name for name in other.unknown if name not in self.unknown]


def forecast(state: Snapshot, survey: Status, rows: Sequence[Row]) -> Forecast:
    found, changing, pricer = Forecast(), set[str](), _Pricer(state)
    sent_back = {key for row in rows if isinstance(row.job, SendBackJob) for key in row.job.feedback}

    def will_change(path: str) -> bool:
        return bool((writer := survey.writer_of(path)) and writer.key in changing)

    held = _behind_a_pause(rows)
    for row in rows:
        unit = row.unit
        awaits_a_file = bool(unit.lacks and survey.writer_of(unit.lacks))
        if unit.is_list:
            is_unsettled = awaits_a_file or any(will_change(path) and not state.files.get(path) for path in unit.needs)
            found.unknown += [unit.entry.name] if is_unsettled else []
            continue
        is_due = (
            isinstance(row.job, WriteJob | JudgeJob) or awaits_a_file or row.key in sent_back or row.rule == "outdated"
        )
        # An approval holds for the judged files alone.
        sources = unit.will_judge if row.move is Move.APPROVED else unit.needs
        if not is_due and (row.protected or not any(map(will_change, sources))):
            continue
        changing.add(row.key)
        if row.key in held:
            found.held += pricer.cost(row) if is_due else Cost()
            continue
        cost = pricer.cost(row)
        found.due, found.possible = (found.due + cost, found.possible) if is_due else (found.due, found.possible + cost)
        is_stale = row.rule in ("stale", "unjudged") and not row.is_asked_for
        if row.done_before and (is_stale or not is_due):
            found.finished += cost
            found.stale += [Stale(row.key, row.reason, unit.entry.get("passes", 1))] if is_stale else []
    return found


def _behind_a_pause(rows: Sequence[Row]) -> set[str]:
    held: set[str] = set()
    milestone = None
    for row in rows:
        is_later = milestone not in (None, row.unit.entry.milestone)
        is_paused = (row.needs_a_person and not row.closed) or row.rule == "outdated"
        if is_paused or is_later or held.intersection(row.waits_for):
            held.add(row.key)
            milestone = milestone or row.unit.entry.milestone
    return held


class _Pricer:
    """Input is reckoned from what the agent would be shown, and output from its last turn, or else its siblings'."""

    def __init__(self, state: Snapshot) -> None:
        self._state = state
        self._last_turns: dict[str, tuple[int, Cost]] = {}
        for call in state.ledger.calls:
            turn, cost = self._last_turns.get(call.who, (-1, Cost()))
            self._last_turns[call.who] = call.turn, (cost if turn == call.turn else Cost()) + Cost.of(call.usage)
        self._by_entry = state.ledger.by(entry_of)
        self._warmed: set[Entry] = set()

    def cost(self, row: Row) -> Cost:
        unit, entry = row.unit, row.unit.entry
        model, last = self._state.model_of(entry), self._last_turns.get(unit.key, (0, None))[1]
        loops = entry.uses_tools if isinstance(entry, Step) else bool(unit.app)
        if last and last.calls > 1 and loops:  # a loop's input is not foreseen
            return Cost.of(model.priced(last.usage), last.calls)
        past = last or self._by_entry.get(entry.name)
        guess = min(_VERDICT_TOKENS if isinstance(entry, Gate) else _FILE_TOKENS, entry.agent.max_tokens)
        output = past.usage.output_tokens // past.calls if past else guess
        calls = entry.passes if isinstance(entry, Gate) else 1
        shared, own = self._shown(row)
        if past and not unit.is_whole:
            own = max(own, (past.usage.tokens - past.usage.output_tokens) // past.calls - shared)
        is_cached = entry in self._warmed and shared * _CHARACTERS_PER_TOKEN >= WORTH_SHARING
        self._warmed.add(entry)
        cached = shared if is_cached and model.backend == "claude" else 0
        usage = model.priced(Usage(shared + own - cached, output, cached))
        return sum([Cost.of(usage)] * calls, Cost())

    def _shown(self, row: Row) -> tuple[int, int]:
        """The tokens that its siblings are shown too, and its own."""
        unit, entry = row.unit, row.unit.entry
        shared = len(entry.agent.body) + sum(len(shown.text) for shown in unit.reads if shown.shared)
        shared += len(json.dumps(unit.rubric.as_told if isinstance(entry, Gate) else unit.schema))
        judged = unit.judged if unit.app is None or unit.app.view == CODE_VIEW else ()
        own = [shown.text for shown in (*judged, *(one for one in unit.reads if not one.shared))]
        named = [one for one in self._state.outputs(unit) if one.path in unit.writes]
        current = row.job.current if isinstance(row.job, WriteJob) else named
        characters = sum(map(len, [unit.task, *own, *(content.text or "" for content in current)])) + _RUNTIME_WORDS
        tokens = int(characters / _CHARACTERS_PER_TOKEN) + _FILE_TOKENS * _unseen(unit)
        return int(shared / _CHARACTERS_PER_TOKEN), tokens


def _unseen(unit: Unit) -> int:
    """The files that it needs and whose size is not known, since a missing one ended its filling."""
    return len(unit.needs - {shown.content.path for shown in (*unit.reads, *unit.judged)}) if unit.lacks else 0


def describe_price(cost: Cost) -> str:
    if cost.usage.usd is None and cost.known_usd:
        return f"{dollars(cost.known_usd)} and an unknown amount"
    return dollars(cost.usage.usd)


def describe_estimate(cost: Cost, what: str = "call") -> str:
    amount = "at an unknown price" if cost.usage.usd is None else f"for about {dollars(cost.usage.usd)}"
    return f"{count(cost.calls, what)} {amount}"


def estimate_lines(state: Snapshot, coming: Forecast) -> list[str]:
    """No lines, if no call is foreseen."""
    due, possible, lines = coming.due, coming.possible, []
    if due.calls:
        lines.append(f"Estimate: {describe_estimate(due)}, if nothing is sent back.")
    if possible.calls:
        lines.append(f"  If what is rewritten comes out changed, up to {describe_estimate(possible, 'more call')}.")
    if coming.held.calls:
        lines.append(
            f"{'  ' if lines else 'Estimate: '}{describe_estimate(coming.held)}, once a person has ended the pause."
        )
    if coming.unknown:
        lines.append(f"  Not counted, since their items are not all known yet: {some(coming.unknown)}.")
    budget, spent = state.settings.budget, state.ledger.total.known_usd
    if budget is not None and due.known_usd > max(budget - spent, 0):
        lines.append(f"  The budget has {dollars(max(budget - spent, 0))} left, so the run may stop before its end.")
    elif state.session.budget.is_default and budget is None and due.known_usd > state.session.budget.limit:
        lines.append(f"  With no budget given, a run stops at ${state.session.budget.limit:g}, and can go on later.")
    return lines if due.calls or coming.held.calls else []
