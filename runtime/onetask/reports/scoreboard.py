"""Summarises a gate's iterations, for the terminal and as markdown."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from onetask.apps.repository import origin_of, repository_of
from onetask.engine.rules import Move, Series
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.project import BRIEF
from onetask.reports.costs import describe_price
from onetask.reports.gates import gate_reports
from onetask.store.comments import as_text
from onetask.store.verdicts import FAILED, Verdict, as_block, as_cell
from onetask.words import count
from onetask.workflow.spec import Gate

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_ROWS, _WIDTH = 5, 96


def chart(scores: Mapping[str, Sequence[float | None]], numbers: Sequence[int]) -> list[str]:
    """A panel for each name, side by side as far as they fit. A missing score is a cross."""
    cell = max(2, len(str(max(numbers))))
    panels = [_panel(" ".join(name.split()), values, numbers, cell) for name, values in scores.items()]
    width = max(len(row) for panel in panels for row in panel) + 2
    across, rows = max(_WIDTH // width, 1), list[str]()
    for start in range(0, len(panels), across):
        beside = zip(*panels[start : start + across], strict=True)
        rows += ["", *("".join(one.ljust(width) for one in row).rstrip() for row in beside)]
    return rows[1:]


def _panel(name: str, values: Sequence[float | None], numbers: Sequence[int], cell: int) -> list[str]:
    rows = [f"    {name}"]
    for level in reversed(range(_ROWS)):
        eighths = (None if one is None else round(one / 10 * _ROWS * 8) - 8 * level for one in values)
        marks = (("" if level else "x") if one is None else _EIGHTHS[min(max(one, 0), 8)] * cell for one in eighths)
        rows.append(f"{(level + 1) * 10 // _ROWS:>2} │{' '.join(mark.rjust(cell) for mark in marks)}")
    return [*rows, f"    {' '.join(str(number).rjust(cell) for number in numbers)}"]


_RESULTS = {Move.PASSED: "PASS", Move.APPROVED: "APPROVED", Move.FAIL: "FAIL"}
_CHANGES = {"A": "", "D": " (deleted)"}
_BRIEF_CHARACTERS, _FILES, _ISSUES = 300, 20, 10  # in the terminal


def update_reports(state: Snapshot, survey: Status, has_worked: bool) -> list[tuple[Scoreboard, str]]:
    """Bring each gate's reports up to date. Returns the summaries, each with its place."""
    found = []
    for dossier in gate_reports(state):
        if state.verdicts(key := dossier.gate.name):
            board = Scoreboard(state, survey.rows[key])
            dossier.copy_verdicts()
            if dossier.save_summary(board.as_markdown()) or has_worked:
                dossier.log(f"Result: {board.result}")
            if place := dossier.place("summary"):
                found.append((board, place))
    return found


class Scoreboard:
    def __init__(self, state: Snapshot, row: Row) -> None:
        """The gate has at least one verdict."""
        assert isinstance(row.unit.entry, Gate)
        self._state, self._row, self._gate, self._rubric = state, row, row.unit.entry, row.unit.rubric
        self._series = Series.ending(state.verdicts(row.key), self._rubric)
        final = row.verdict or self._series.verdicts[-1]
        self._final = next((one for one in self._series.verdicts if 0 < one.iteration == final.repeats), final)
        self._files = self._made()

    @property
    def result(self) -> str:
        row = self._row
        if row.waits_for or row.move not in (*_RESULTS, Move.PAUSE):
            return "UNFINISHED"
        if row.move is Move.FAIL and self._series.best is None:
            return "FAIL (the app did not boot in any iteration)"
        word = _RESULTS.get(row.move, "PAUSED")
        return f"{word} ({row.reason})" if row.move in (Move.FAIL, Move.PAUSE) else word

    def as_markdown(self) -> str:
        rows = [f"# {as_text(self._state.workspace.name)}: {as_text(self.result)}", "", "## Brief", ""]
        rows += [as_block(self._brief()), "", "## Result", "", *(f"- {as_text(one)}" for one in self._facts())]
        rows += ["", "## Scores", "", *self._table(as_cell), "", as_block("\n".join(self._chart()))]
        rows += ["", "## Remaining issues", "", *([f"- {as_text(one)}" for one in self._issues()] or ["None."])]
        rows += ["", "## Files made", "", *([f"- {as_text(one)}" for one in self._files] or ["None."])]
        return "\n".join([*rows, ""])

    def for_a_terminal(self) -> list[str]:
        brief = " ".join(self._brief().split())
        rows = [f"{self._state.workspace.name}: {self.result}", f"  Brief: {_clipped(brief, _BRIEF_CHARACTERS)}"]
        rows += [f"  {one}" for one in (*self._facts(), "", *self._table(str), "", *self._chart(), "")]
        issues = [_clipped(" ".join(one.split()), _BRIEF_CHARACTERS) for one in self._issues()]
        for title, things, most in (("Remaining issues", issues, _ISSUES), ("Files made", self._files, _FILES)):
            more = [f"and {len(things) - most} more"] if things[most:] else []
            rows += [f"{title}:{'' if things else ' none'}", *(f"  {one}" for one in (*things[:most], *more))]
        return [row.rstrip() for row in rows]

    def _brief(self) -> str:
        content = self._state.files.get(BRIEF)
        return ((content and content.text) or "").strip() or "None was given."

    def _facts(self) -> Iterator[str]:
        state, final, best, verdicts = self._state, self._final, self._series.best, self._series.verdicts
        earlier = f", after {verdicts[0].iteration - 1} before a person's last change" * (verdicts[0].iteration > 1)
        yield f"Iterations: {verdicts[-1].round} of {self._gate.rounds}{earlier}"
        score = f"{self._total(final)} of 10" if final.passes else "none"
        since = "" if self._row.verdict else ", and the files have changed since"
        yield f"Final score: {score}, from iteration {final.iteration}{since}; {self._rubric.threshold:g} passes"
        if self._row.move is Move.FAIL and best and best.judged != final.judged:
            yield f"Iteration {best.iteration} scored {self._total(best)}, but is not what is checked out."
        if final.boot == "served":
            yield "There was no browser, so the boot check did not load the page."
        if self._gate.is_committed and (kept := state.workflow.repository):
            yield f"Checked out in: {state.workspace.file_name(kept.folder)}"
        if (sent := state.record.delivery) and (origin := origin_of(state)):
            yield f"Branch: {sent.branch}, in {origin.folder.name}"
        total = state.ledger.total
        yield f"Time: {state.record.time_at_work()}"
        yield f"Cost: {describe_price(total)} for {count(total.calls, 'call')} and {count(total.usage.tokens, 'token')}"

    def _table(self, plain: Callable[[str], str]) -> list[str]:
        criteria = self._rubric.criteria
        table = [
            ["Iteration", *(f"{plain(name)} ({one.weight:g})" for name, one in criteria.items()), "Total", "Verdict"]
        ]
        for one in self._series.verdicts:
            scores = [f"{one.scores[name]:.3g}" if name in one.scores else "-" for name in criteria]
            word = "did not boot" if one.boot == FAILED else one.outcome(self._rubric)
            word += ", unchanged" * bool(one.repeats) + ", kept" * (one is self._final and bool(self._row.verdict))
            table.append([str(one.iteration or one.round), *scores, self._total(one), word])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        table.insert(1, ["-" * width for width in widths])
        return [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in table]

    def _chart(self) -> list[str]:
        verdicts = self._series.verdicts
        lines = {name: [one.scores.get(name) for one in verdicts] for name in self._rubric.criteria}
        return chart(lines, [one.iteration or one.round for one in verdicts])

    def _issues(self) -> list[str]:
        lead = f"{self._final.summary} " * (self._final.boot == FAILED)
        return [f"{one.severity}: {lead}{one.problem}" for one in self._final.findings]

    def _made(self) -> list[str]:
        repository = repository_of(self._state) if self._gate.is_committed else None
        if not (repository and (base := self._state.record.base) and repository.has(base)):
            return [shown.label for shown in self._row.unit.judged]
        return [f"{repository.place}{path}{_CHANGES.get(how, ' (changed)')}" for how, path in repository.changes(base)]

    def _total(self, verdict: Verdict) -> str:
        return f"{self._rubric.total(verdict.scores):.3g}" if verdict.passes else "-"


def _clipped(words: str, most: int) -> str:
    return words if len(words) <= most else f"{words[: most - 3]}..."
