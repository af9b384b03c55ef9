"""Where every step and gate stands, and what comes next. It changes nothing."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import product

from onetask.project.paths import is_within, overlap
from onetask.workflow import routing
from onetask.workflow.plan import Plan
from onetask.workflow.routing import Move
from onetask.workflow.rows import Retire, Row
from onetask.workflow.spec import Gate, Step
from onetask.workflow.state import State
from onetask.workflow.survey_gate import GateSurvey
from onetask.workflow.survey_step import StepSurvey
from onetask.workflow.unit import Unit

ASIDE = "aside"


class Survey:
    def __init__(self, state: State, running: Collection[str] = ()) -> None:
        self._state = state
        self._plan = Plan(state.workflow, state.settings.options, state.files, state.record.left_behind, state.filled)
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
            row.closed = is_free and routing.is_closed(row.move, row.verdict is not None, state.draft)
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

    def of_gate(self, unit: Unit) -> GateSurvey:
        assert isinstance(unit.entry, Gate)
        return GateSurvey(self._state, unit, unit.entry, self._plan.writer_of)

    def writers_under(self, gate: Unit) -> list[Row]:
        """The steps that write what a gate judges."""
        return list({row.key: row for path in gate.will_judge if (row := self.writer_of(path))}.values())

    def _narrowed(self, unit: Unit) -> Row:
        """Under `--only`, all else is taken as it stands, and holds nothing back."""
        only = self._state.only
        if not unit.is_among(only):
            if unit.key in self._to_check and isinstance(unit.entry, Step) and unit.is_whole:
                return StepSurvey(self._state, unit, unit.entry).row(as_it_stands=True)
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
            return Row(unit, Move.DONE, "list", "items have left its list" * bool(gone), Retire(gone) if gone else None)
        if isinstance(unit.entry, Gate):
            clean = not any(writer.problems for writer in self.writers_under(unit))
            return self.of_gate(unit).row(clean)
        assert isinstance(unit.entry, Step)
        return StepSurvey(self._state, unit, unit.entry).row(outdated=self._outdated_sources(unit))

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
            before += [row] if any(overlap(*pair) for pair in pairs) else []
        return list(dict.fromkeys(row.key for row in before if row and row.unit is not unit and not row.closed))
