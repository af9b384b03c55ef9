"""Reports what work has cost, and estimates what a run would cost."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

from onetask.engine.rules import Move, Rule
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob, Row, SendBackJob, Status, TriageJob, WriteJob
from onetask.models import Usage
from onetask.models.protocol import WORTH_SHARING
from onetask.store.record import Cost, entry_of
from onetask.words import count, dollars, some
from onetask.workflow.spec import CODE_VIEW, Entry, Gate, Step

# A person is asked before this much finished work is redone.
MUCH_CALLS = 10
MUCH_USD = 1.0

_CHARACTERS_PER_TOKEN = 3.5
_RUNTIME_CHARACTERS = 500  # what the runtime adds to a task
# Guesses at the output of a step or gate that has never been called.
_FILE_TOKENS = 2000
_VERDICT_TOKENS = 1000


def describe_price(cost: Cost) -> str:
    """Say what some calls cost, as in `$1.20 and an unknown amount`."""
    if cost.usage.usd is None and cost.known_usd:
        return f"{dollars(cost.known_usd)} and an unknown amount"
    return dollars(cost.usage.usd)


def describe_cost(cost: Cost) -> str:
    """Say what some calls cost and used, as in `$1.20 for 3 calls and 9,000 tokens`."""
    return f"{describe_price(cost)} for {count(cost.calls, 'call')} and {count(cost.usage.tokens, 'token')}"


def cost_line(snapshot: Snapshot, of_run: Cost | None = None) -> str:
    """Say what a workspace has cost against its budget, beginning with what one run cost if that is given."""
    total, budget = snapshot.spending.total, snapshot.settings.budget
    in_all = describe_cost(total) + ("" if budget is None else f", of a budget of ${budget:g}")
    if of_run is None:
        return f"Cost so far: {in_all}."
    is_more_to_say = total.calls > of_run.calls or budget is not None
    return f"Cost: {describe_cost(of_run)}." + (f" In all: {in_all}." if is_more_to_say else "")


def breakdown_lines(snapshot: Snapshot) -> list[str]:
    """Lay out a workspace's costs by step, gate and model, as a table for the terminal."""
    table: list[Sequence[str]] = []
    for kind, costs in _breakdown(snapshot).items():
        if costs:
            table.append((f"By {kind}", "calls", "input", "from cache", "output", "cost"))
        for name, cost in costs.items():
            usage = cost.usage
            numbers = (cost.calls, usage.tokens - usage.output_tokens, usage.cache_read_tokens, usage.output_tokens)
            table.append((f"  {name}", *(f"{number:,}" for number in numbers), describe_price(cost)))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in table]


def breakdown_as_data(snapshot: Snapshot) -> dict[str, Any]:
    """Return a workspace's costs by step, gate and model, as `--json` prints them."""
    return {
        f"{kind}s": {name: {"calls": cost.calls, **asdict(cost.usage)} for name, cost in costs.items()}
        for kind, costs in _breakdown(snapshot).items()
    }


def _breakdown(snapshot: Snapshot) -> dict[str, dict[str, Cost]]:
    spending, entries = snapshot.spending, snapshot.workflow.entries
    order = {entry.name: index for index, entry in enumerate(entries)}
    gates = {entry.name for entry in entries if isinstance(entry, Gate)}
    gates |= {key.partition("/")[0] for key in snapshot.gate_comments}  # some may have left the workflow
    costs = sorted(spending.by(entry_of).items(), key=lambda pair: order.get(pair[0], len(order)))
    return {
        "step": {name: cost for name, cost in costs if name not in gates},
        "gate": {name: cost for name, cost in costs if name in gates},
        "model": spending.by(lambda call: call.model),
    }


class StaleWork(NamedTuple):
    """A finished step or gate that a run would do again."""

    key: str
    reason: str
    calls: int


@dataclass
class Forecast:
    """What a run would call and roughly pay, if every reply were good the first time."""

    due: Cost = field(default_factory=Cost)
    possible: Cost = field(default_factory=Cost)  # What comes on top if every file that is rewritten comes out changed.
    held: Cost = field(default_factory=Cost)  # What is due, but lies behind a pause that only a person can end.
    finished: Cost = field(default_factory=Cost)
    """The part of `due` and `possible` that redoes finished work, although nobody asked for that."""
    stale: list[StaleWork] = field(default_factory=list)  # The rows of that part that are due.
    unknown: list[str] = field(default_factory=list)
    """The entries that are not counted, since their items are not known yet."""

    @property
    def is_much(self) -> bool:
        """Whether so much finished work would be redone that a person should be asked first."""
        return self.finished.calls >= MUCH_CALLS or self.finished.known_usd >= MUCH_USD

    def add(self, other: Self) -> None:
        """Add the forecast for another workspace."""
        self.due += other.due
        self.possible += other.possible
        self.held += other.held
        self.finished += other.finished
        self.stale += other.stale
        self.unknown += [name for name in other.unknown if name not in self.unknown]

    def as_data(self) -> dict[str, Any]:
        """Return the forecast as `--json` prints it."""
        parts = {"due": self.due, "possible": self.possible, "after_pause": self.held}
        costs = {name: {"calls": cost.calls, "usd": cost.usage.usd} for name, cost in parts.items()}
        return {**costs, "not_counted": self.unknown}


def forecast(status: Status, rows: Sequence[Row]) -> Forecast:
    """Estimate what it would cost to bring these rows up to date."""
    snapshot = status.snapshot
    result, estimator = Forecast(), _Estimator(snapshot)
    sent_back = {key for row in rows if isinstance(row.job, SendBackJob) for key in row.job.feedback}
    held = _behind_a_pause(rows)
    changing: set[str] = set()

    def will_change(path: str) -> bool:
        return bool((writer := status.writer_of(path)) and writer.key in changing)

    for row in rows:
        unit = row.unit
        awaits_a_file = bool(unit.lacks and status.writer_of(unit.lacks))
        if unit.is_list:
            if awaits_a_file or any(will_change(path) and not snapshot.files.get(path) for path in unit.needs):
                result.unknown.append(unit.entry.name)
            continue
        has_call = isinstance(row.job, WriteJob | JudgeJob | TriageJob)
        is_due = has_call or awaits_a_file or row.key in sent_back or row.has_outdated_source
        sources = unit.will_judge if row.move is Move.APPROVED else unit.needs  # an approval holds for those alone
        if is_due or (not row.protected and any(map(will_change, sources))):
            changing.add(row.key)
            if row.key not in held:
                _count(result, row, estimator.cost(row), is_due)
            elif is_due:
                result.held += estimator.cost(row)
    return result


def estimate_change(
    status: Status, rows: Sequence[Row], starts: Collection[str], reaches: Collection[str]
) -> tuple[Cost, Cost]:
    """Estimate a change that starts in some files: if it reaches those others, and if it reaches all that it could."""
    estimator, likely, most = _Estimator(status.snapshot), Cost(), Cost()
    expected, possible = {*starts, *reaches}, {*starts, *reaches}
    for row in (row for row in rows if not row.unit.is_list):
        is_expected = not expected.isdisjoint([*row.unit.writes, *row.unit.will_judge])
        if is_expected or not possible.isdisjoint(row.unit.needs):
            possible.update(row.unit.writes)
            most += (cost := estimator.cost(row))
            likely += cost if is_expected else Cost()
    return likely, most


def _count(result: Forecast, row: Row, cost: Cost, is_due: bool) -> None:
    if is_due:
        result.due += cost
    else:
        result.possible += cost
    is_stale = row.rule in (Rule.STALE, Rule.UNJUDGED, Rule.UNTRIAGED) and not row.is_asked_for
    if row.done_before and (is_stale or not is_due):
        result.finished += cost
        if is_stale:
            result.stale.append(StaleWork(row.key, row.reason, row.unit.entry.get("passes", 1)))


def _behind_a_pause(rows: Sequence[Row]) -> set[str]:
    """Return the keys of the rows that are paused, wait for one that is, or belong to a later milestone."""
    held: set[str] = set()
    milestone = None
    for row in rows:
        is_later = milestone not in (None, row.unit.entry.milestone)
        is_paused = (row.needs_a_person and not row.closed) or row.has_outdated_source
        if is_paused or is_later or held.intersection(row.waits_for):
            held.add(row.key)
            milestone = milestone or row.unit.entry.milestone
    return held


class _Estimator:
    """Estimates a row's input from what its agent would be shown, and its output from its own or its siblings' past."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        last_turn = {call.who: call.turn for call in snapshot.spending.calls}
        self._last_turns = snapshot.spending.by(lambda call: call.who if call.turn == last_turn[call.who] else "")
        self._by_entry = snapshot.spending.by(entry_of)
        self._cached_entries: set[Entry] = set()

    def cost(self, row: Row) -> Cost:
        entry = row.unit.entry
        model, last = self._snapshot.model_of(entry), self._last_turns.get(row.key)
        has_tools = entry.uses_tools if isinstance(entry, Step) else bool(row.unit.app)
        if last and last.calls > 1 and has_tools:  # what a loop of tool calls will read cannot be foreseen
            return Cost.of(model.priced(last.usage), last.calls)
        past = last or self._by_entry.get(entry.name)
        guess = min(_VERDICT_TOKENS if isinstance(entry, Gate) else _FILE_TOKENS, entry.agent.max_tokens)
        output = past.usage.output_tokens // past.calls if past else guess
        shared, own = self._input_tokens(row)
        if past and not row.unit.is_whole:
            own = max(own, (past.usage.tokens - past.usage.output_tokens) // past.calls - shared)
        is_cached = entry in self._cached_entries and shared * _CHARACTERS_PER_TOKEN >= WORTH_SHARING
        self._cached_entries.add(entry)
        cached = shared if is_cached and model.features.prompt_cache else 0
        one_call = Cost.of(model.priced(Usage(shared + own - cached, output, cached)))
        return sum([one_call] * (entry.passes if isinstance(entry, Gate) else 1), Cost())

    def _input_tokens(self, row: Row) -> tuple[int, int]:
        """Return the tokens that the row's siblings are shown too, and those that are its own."""
        unit, entry = row.unit, row.unit.entry
        schema = json.dumps(unit.rubric.as_told if isinstance(entry, Gate) else unit.schema)
        shared = [entry.agent.body, schema, *(shown.text for shown in unit.reads if shown.shared)]
        own = [unit.task, *(shown.text for shown in unit.reads if not shown.shared)]
        if unit.app is None or unit.app.view == CODE_VIEW:
            own += [shown.text for shown in unit.judged]
        if isinstance(row.job, WriteJob):
            own += [content.text or "" for content in row.job.current]
        else:
            own += [content.text or "" for content in self._snapshot.outputs(unit) if content.path in unit.writes]
        own_tokens = int((sum(map(len, own)) + _RUNTIME_CHARACTERS) / _CHARACTERS_PER_TOKEN)
        if unit.lacks:  # the files after the missing one were not read, so their sizes are guessed
            unread = unit.needs - {shown.content.path for shown in (*unit.reads, *unit.judged)}
            own_tokens += _FILE_TOKENS * len(unread)
        return int(sum(map(len, shared)) / _CHARACTERS_PER_TOKEN), own_tokens


def describe_estimate(cost: Cost, what: str = "call") -> str:
    """Say what some calls would cost, as in `3 calls for about $1.20`."""
    amount = "at an unknown price" if cost.usage.usd is None else f"for about {dollars(cost.usage.usd)}"
    return f"{count(cost.calls, what)} {amount}"


def estimate_lines(snapshot: Snapshot, coming: Forecast) -> list[str]:
    """Put a forecast into words, with a warning if the budget falls short. There are no lines if no call is due."""
    if not (coming.due.calls or coming.held.calls):
        return []
    said = []
    if coming.due.calls:
        said.append(f"{describe_estimate(coming.due)}, if nothing is sent back.")
    if coming.possible.calls:
        more = describe_estimate(coming.possible, "more call")
        said.append(f"If what is rewritten comes out changed, up to {more}.")
    if coming.held.calls:
        said.append(f"{describe_estimate(coming.held)}, once a person has ended the pause.")
    if coming.unknown:
        said.append(f"Not counted, since their items are not all known yet: {some(coming.unknown)}.")
    budget, default = snapshot.settings.budget, snapshot.session.budget
    if budget is not None and coming.due.known_usd > (left := max(budget - snapshot.spending.total.known_usd, 0)):
        said.append(f"The budget has {dollars(left)} left, so the run may stop before its end.")
    elif budget is None and default.is_default and coming.due.known_usd > default.limit:
        said.append(f"With no budget given, a run stops at ${default.limit:g}, and can go on later.")
    return [f"Estimate: {said[0]}", *(f"  {line}" for line in said[1:])]
