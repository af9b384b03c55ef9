"""Reports what work has cost, and estimates what a run would cost."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

from onetask.engine.jobs import JudgeJob, SendBackJob, TriageJob, WriteJob
from onetask.engine.rules import Move, Rule
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status, worth_a_triage
from onetask.project.paths import globs_overlap
from onetask.reports.estimator import Estimator
from onetask.store.record import Cost, entry_of
from onetask.words import count, dollars, some
from onetask.workflow.spec import Entry, Gate

# A person is asked before this much finished work is redone.
MUCH_CALLS = 10
MUCH_USD = 1.0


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


class Range(NamedTuple):
    """What all the work that is left may cost."""

    low: Cost  # With few items, and nothing sent back.
    high: Cost  # With many items, and the usual revisions.

    def as_data(self) -> dict[str, Any]:
        return {"low": _as_data(self.low), "high": _as_data(self.high)}


@dataclass
class Forecast:
    """What a run would call and roughly pay, if every reply were good the first time."""

    due: Cost = field(default_factory=Cost)
    possible: Cost = field(default_factory=Cost)
    """What comes on top if a triage finds all work affected, and every file that is rewritten comes out changed."""
    held: Cost = field(default_factory=Cost)  # What is due, but lies behind a pause that only a person can end.
    triage: Cost = field(default_factory=Cost)  # The part of `due` that asks what a change affects.
    finished: Cost = field(default_factory=Cost)
    """The part of `due` and `possible` that redoes finished work, although nobody asked for that."""
    stale: list[StaleWork] = field(default_factory=list)  # The rows of that part that are out of date already.
    scans: list[str] = field(default_factory=list)  # The paths of those whose transcripts are counted.
    unknown: list[str] = field(default_factory=list)
    """The entries that only `whole` counts, since their items are not known yet."""
    _find_whole: Callable[[], Range | None] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def whole(self) -> Range | None:
        """All that is left, with the `unknown` entries. None if there are none, or if `expect` cannot tell."""
        return self._find_whole() if self._find_whole else None

    @property
    def is_much(self) -> bool:
        """Whether so much finished work would be redone that a person should be asked first."""
        return self.finished.calls >= MUCH_CALLS or self.finished.known_usd >= MUCH_USD

    def add(self, other: Self) -> None:
        """Add the forecast for another workspace, without its `whole` and its `scans`."""
        self.due += other.due
        self.possible += other.possible
        self.held += other.held
        self.triage += other.triage
        self.finished += other.finished
        self.stale += other.stale
        self.unknown += [name for name in other.unknown if name not in self.unknown]

    def as_data(self) -> dict[str, Any]:
        """Return the forecast as `--json` prints it."""
        parts = {"due": self.due, "possible": self.possible, "after_pause": self.held, "triage": self.triage}
        costs = {name: _as_data(cost) for name, cost in parts.items()}
        return {**costs, "not_counted": self.unknown, "whole": self.whole and self.whole.as_data()}


def _as_data(cost: Cost) -> dict[str, Any]:
    return {"calls": cost.calls, "usd": cost.usage.usd}


def forecast(status: Status, rows: Sequence[Row]) -> Forecast:
    """Estimate what it would cost to bring these rows up to date."""
    result, estimator, held = Forecast(), Estimator(status), _behind_a_pause(rows)
    jobs = {row.key: row.job for row in status.rows.values() if isinstance(row.job, TriageJob)}
    triaged = set(worth_a_triage(jobs))
    due, possible, rewritten = list[Row](), list[Row](), list[str]()
    result.due = sum((estimator.transcribing(row.unit) for row in awaiting_transcripts(status, rows)), Cost())
    for row, is_due in _rows_reached(status, rows, triaged):
        if row.unit.is_list:
            result.unknown.append(row.unit.entry.name)
            continue
        (due if is_due else possible).append(row)
        if row.key not in held:
            _count(result, row, estimator.cost(row), is_due)
            rewritten += row.unit.writes
        elif is_due:
            result.held += estimator.cost(row)
    if first := next((row for row in rows if row.key in triaged and row.key not in held), None):
        result.triage = estimator.triage(first.unit.entry)
        result.due += result.triage
    elif first := next((row for row in rows if row.key in triaged), None):
        result.held += estimator.triage(first.unit.entry)
    result.possible += estimator.later_triages(rewritten, possible)
    result.scans = estimator.transcribed
    if result.unknown and status.snapshot.workflow.expect and not status.options.only:
        result._find_whole = partial(_whole, status, due, possible, result.unknown, result.triage)
    return result


def has_work(status: Status, rows: Sequence[Row]) -> bool:
    """Return whether any of these rows has a job or a scan to transcribe."""
    return any(row.job for row in rows) or bool(awaiting_transcripts(status, rows))


def awaiting_transcripts(status: Status, rows: Sequence[Row]) -> list[Row]:
    """Return the rows for which a run would now have scans transcribed. Work that is finished asks for none."""
    if not status.snapshot.workflow.transcribe:
        return []

    def awaits(row: Row) -> bool:
        has_call = isinstance(row.job, WriteJob | JudgeJob | TriageJob)
        scans = status.snapshot.scans_to_transcribe(row.unit) if has_call or row.changed else ()
        return any(has_call or scan.path in row.changed for scan in scans)

    return [row for row in rows if not row.waits_for and awaits(row)]


def _rows_reached(status: Status, rows: Sequence[Row], triaged: Collection[str]) -> Iterator[tuple[Row, bool]]:
    """Yield each row that may need a call, with whether that is sure, and each list whose items are not all known."""
    sent_back = {key for row in rows if isinstance(row.job, SendBackJob) for key in row.job.feedback}
    changing: set[str] = set()
    unknown: list[Entry] = []

    def will_change(path: str) -> bool:
        return bool((writer := status.writer_of(path)) and writer.key in changing)

    for row in rows:
        unit = row.unit
        awaits_a_file = bool(unit.lacks and status.writer_of(unit.lacks))
        if unit.is_list:
            is_unwritten = any(will_change(path) and not status.snapshot.files.get(path) for path in unit.needs)
            to_come = (pattern for entry in unknown for pattern in entry.write_patterns)
            if (
                awaits_a_file
                or is_unwritten
                or any(globs_overlap(one, own) for one in to_come for own in unit.patterns)
            ):
                unknown.append(unit.entry)
                yield row, False
            continue
        has_call = isinstance(row.job, WriteJob | JudgeJob | TriageJob) and row.key not in triaged
        is_due = has_call or awaits_a_file or row.key in sent_back or row.has_outdated_source
        sources = unit.will_judge if row.move is Move.APPROVED else unit.needs  # an approval holds for those alone
        if is_due or row.key in triaged or (not row.protected and any(map(will_change, sources))):
            changing.add(row.key)
            yield row, is_due


def _whole(status: Status, due: list[Row], possible: list[Row], unknown: list[str], triage: Cost) -> Range | None:
    from onetask.reports.outlook import ends_of_range  # on first use: a run does without it

    ends = ends_of_range(status, due, possible, unknown)
    return Range(ends[0] + triage, ends[1] + triage) if ends else None


def estimate_change(
    status: Status, rows: Sequence[Row], starts: Collection[str], reaches: Collection[str]
) -> tuple[Cost, Cost]:
    """Estimate a change that starts in some files: if it reaches those others, and if it reaches all that it could."""
    of_likely, of_most, likely, most = Estimator(status), Estimator(status), Cost(), Cost()
    expected, possible = {*starts, *reaches}, {*starts, *reaches}
    for row in (row for row in rows if not row.unit.is_list):
        is_expected = not expected.isdisjoint([*row.unit.writes, *row.unit.will_judge])
        if is_expected or not possible.isdisjoint(row.unit.needs):
            possible.update(row.unit.writes)
            most += of_most.cost(row)
        if is_expected:
            likely += of_likely.cost(row)
    return likely + of_likely.later_triages(expected, rows), most + of_most.later_triages(possible, rows)


def _count(result: Forecast, row: Row, cost: Cost, is_due: bool) -> None:
    if is_due:
        result.due += cost
    else:
        result.possible += cost
    is_stale = row.rule in (Rule.STALE, Rule.UNJUDGED, Rule.UNTRIAGED) and not row.is_asked_for
    if row.done_before and (is_stale or not is_due):
        result.finished += cost
        if is_stale:
            result.stale.append(StaleWork(row.key, row.reason, cost.calls))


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


def describe_estimate(cost: Cost, what: str = "call") -> str:
    """Say what some calls would cost, as in `3 calls for about $1.20`."""
    amount = "at an unknown price" if cost.usage.usd is None else f"for about {dollars(cost.usage.usd)}"
    return f"{count(cost.calls, what)} {amount}"


def range_lines(whole: Range) -> list[str]:
    """Put a range into words, as in `30 to 60 calls for about $0.90 to $1.80`, and say what its ends stand for."""
    least, most = whole.low.usage.usd, whole.high.usage.usd
    amount = "at an unknown price" if None in (least, most) else f"for about {dollars(least)} to {dollars(most)}"
    return [
        f"{whole.low.calls:,} to {count(whole.high.calls, 'call')} {amount}, since not all of the work is planned yet.",
        "The low end is few items and nothing sent back. The high end is many items and the usual revisions.",
    ]


def _count_lines(coming: Forecast) -> list[str]:
    said = []
    if coming.due.calls:
        said.append(f"{describe_estimate(coming.due)}, if nothing is sent back.")
    if coming.possible.calls:
        said.append(possible_line(coming, describe_estimate(coming.possible, "more call")))
    if coming.held.calls:
        said.append(f"{describe_estimate(coming.held)}, once a person has ended the pause.")
    if coming.unknown:
        said.append(f"Not counted, since their items are not all known yet: {some(coming.unknown)}.")
    return said


def possible_line(coming: Forecast, more: str) -> str:
    """Say on what the `possible` calls depend. `more` says how many they are."""
    if coming.triage.calls:
        return f"A triage goes first, and the rest is paid only if it is affected: up to {more}."
    return f"If what is rewritten comes out changed, up to {more}."


def estimate_lines(snapshot: Snapshot, coming: Forecast) -> list[str]:
    """Put a forecast into words, with a warning if the budget falls short. There are no lines if no call is due."""
    if not (coming.due.calls or coming.held.calls):
        return []
    said = range_lines(coming.whole) if coming.whole else _count_lines(coming)
    if coming.scans:
        said.append(f"That includes transcribing {some(coming.scans)}, once, in one call for each page.")
    needed = (coming.whole.high if coming.whole else coming.due).known_usd
    budget, default = snapshot.settings.budget, snapshot.session.budget
    if budget is not None and needed > (left := max(budget - snapshot.spending.total.known_usd, 0)):
        said.append(f"The budget has {dollars(left)} left, so the run may stop before its end.")
    elif budget is None and default.is_default and needed > default.limit:
        said.append(f"With no budget given, a run stops at ${default.limit:g}, and can go on later.")
    return [f"Estimate: {said[0]}", *(f"  {line}" for line in said[1:])]
