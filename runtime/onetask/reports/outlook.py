"""Estimates all the work that is left as a range, while some of its lists are still unwritten.

An item that does not exist has no paths. So its size comes from the patterns that its step or gate reads, and from how
many files the workflow's `expect` key has their writers make.
"""

import json
from collections import Counter
from collections.abc import Collection, Sequence

from onetask.engine.status import Row, Status
from onetask.errors import BadInput
from onetask.project.paths import globs_overlap, is_glob
from onetask.reports.estimator import FILE_TOKENS, VERDICT_TOKENS, Estimator, Size, times, tokens_in
from onetask.store.record import Cost
from onetask.workflow.expand import ShownFile, Unit
from onetask.workflow.expected import expected_conditions, expected_items
from onetask.workflow.spec import (
    Entry,
    Gate,
    Located,
    Step,
    is_per_item,
    names_its_item,
    pattern_of,
    without_templates,
)

_SHORT_SHARE = 0.75  # The low end's guess at the size of a reply, against the usual guess.
_USUAL_REVISIONS = 0.75  # The further turns of a step or gate, for each first one.
_SELECTED_SHARE = 0.25  # How much of a file a selector picks.


def ends_of_range(
    status: Status, due: Sequence[Row], possible: Sequence[Row], unknown: Collection[str]
) -> tuple[Cost, Cost] | None:
    """Return the low and the high cost of these rows and of the `unknown` entries, or None if that cannot be told."""
    snapshot = status.snapshot
    lists = [entry for entry in snapshot.workflow.entries if entry.name in unknown]
    try:
        expected = expected_items(snapshot.workflow, snapshot.settings.options, snapshot.files)
        if not all(entry.get("each") in expected for entry in lists):
            return None
        likely = expected_conditions(snapshot.workflow, snapshot.settings.options, snapshot.files)
        lists = [entry for entry in lists if likely.get(entry.name, True)]
        certain = [row for row in due if not _may_be_skipped(row.unit) or likely.get(row.unit.entry.name)]
        at_most = [row for row in (*due, *possible) if row.unit.is_whole or likely.get(row.unit.entry.name, True)]
        low = _Scenario(status, {entry: expected[entry.get("each")][0] for entry in lists}, is_high=False)
        high = _Scenario(status, {entry: expected[entry.get("each")][1] for entry in lists}, is_high=True)
        return low.cost(certain), high.cost(at_most)
    except BadInput:  # `agents check` reports a mistake in the key, and a run reports one in a file.
        return None


def _may_be_skipped(unit: Unit) -> bool:
    """Return whether a unit's `when` waits for a file, so that nothing else of it is filled in."""
    return isinstance(unit.entry.get("when"), str) and not (unit.reads or unit.will_judge)


class _Scenario:
    """One end of the range, in which the entries in `expected` have that many items."""

    def __init__(self, status: Status, expected: dict[Entry, int], is_high: bool) -> None:
        self._status, self._workflow, self._is_high = status, status.snapshot.workflow, is_high
        self._estimator = Estimator(status)
        known = Counter(row.unit.entry for row in status.rows.values() if not row.unit.is_list)
        self._items = known | Counter(expected)
        self._unknown_items = self._items - known

    def cost(self, rows: Sequence[Row]) -> Cost:
        new = self._unknown_items + Counter(row.unit.entry for row in rows if not row.done_before)
        again = sum((self._estimator.cost(row) for row in rows if row.done_before), Cost())
        return sum((self._cost_of(entry, number) for entry, number in new.items()), again)

    def _cost_of(self, entry: Entry, number: int) -> Cost:
        """Return the cost of this many new items of an entry."""
        estimator, items = self._estimator, self._items[entry]
        references = [one for key in ("judges", "reads") for one in entry.placed.each(key) if "{%" not in one.value]
        unit = Unit(entry.name, entry, reads=self._given(references), task=entry.get("task", ""))
        told = entry.rubric.as_told if isinstance(entry, Gate) else isinstance(entry, Step) and entry.schema
        schema = tokens_in(json.dumps(told.value if isinstance(told, Located) else told, default=str))
        shared, of_list, own, _ = estimator.shown(unit)
        for reference in references:
            tokens = self._written_tokens(entry, reference)
            if names_its_item(reference.value):
                own += tokens
            elif is_per_item(reference.value):
                of_list += tokens
            else:
                shared += tokens
        size = Size(shared + schema, of_list, own, self._output(entry))
        lists = min(sum(self._items[one] for one in self._writers(pattern_of(entry.get("each", "")))) or 1, items)
        cached = (size.shared * (items - 1) + of_list * (items - lists)) / items
        total = times(estimator.turn(entry, size, cached), number) + estimator.reading(unit)
        if not self._status.options.draft:
            total += estimator.solving(entry, number * len(entry.get("solve", ())))
        if self._is_high and self._workflow.may_repeat(entry) and not self._status.options.draft:
            if isinstance(entry, Step) and self._status.snapshot.follows_edits(entry):
                size = size.as_revision(schema, size.output)
            total += times(estimator.turn(entry, size, min(cached, size.shared)), round(number * _USUAL_REVISIONS))
        return total

    def _given(self, references: Sequence[Located]) -> list[ShownFile]:
        """Return the files that every item is shown and that no step writes, such as the brief."""
        expansion, files = self._status.expansion, self._status.snapshot.files
        patterns = (pattern_of(one.value) for one in references if not is_per_item(one.value))
        paths = (path for one in patterns if not self._writers(one) for path in expansion.matching(one))
        return [ShownFile(one.path, one, None, one.digest, shared=True) for one in map(files.get, paths) if one]

    def _written_tokens(self, entry: Entry, reference: Located) -> float:
        """Return how much of the steps' files one item is shown through a reference."""
        writers, literal = self._writers(entry.pattern(reference)), without_templates(reference.value)
        tokens = sum(self._items[writer] * self._output(writer) for writer in writers)
        if is_per_item(reference.value):  # The items divide a pattern's files among them, and a path names one.
            is_pattern = is_glob(literal.partition("#")[0])
            tokens /= self._items[entry] if is_pattern else sum(self._items[writer] for writer in writers) or 1
        return tokens * (_SELECTED_SHARE if "#" in literal else 1)

    def _writers(self, pattern: str) -> list[Entry]:
        entries = self._workflow.entries if pattern else ()
        return [entry for entry in entries if any(globs_overlap(pattern, one) for one in entry.write_patterns)]

    def _output(self, entry: Entry) -> float:
        guess = VERDICT_TOKENS if isinstance(entry, Gate) else FILE_TOKENS
        return self._estimator.whole_output(entry, guess * (1 if self._is_high else _SHORT_SHARE))
