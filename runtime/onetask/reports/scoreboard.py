"""Summarises a gate's iterations, for the terminal and as markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from onetask.apps.repository import open_repository
from onetask.engine.rules import Move, Series
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.project import BRIEF
from onetask.reports.costs import describe_cost
from onetask.reports.gates import gate_reports
from onetask.store.comments import as_text
from onetask.store.verdicts import FAILED, Verdict, as_block, as_cell
from onetask.words import one_line
from onetask.workflow.spec import Gate

_RESULTS = {Move.PASSED: "PASS", Move.APPROVED: "APPROVED", Move.FAIL: "FAIL", Move.PAUSE: "PAUSED"}
_CHANGES = {"A": "", "D": " (deleted)"}  # by git's letters

# The terminal shows no more than this.
_MAX_CHARACTERS = 300
_MAX_FILES = 20
_MAX_ISSUES = 10

_CHART_ROWS = 5
_CHART_WIDTH = 96
_EIGHTHS = " ▁▂▃▄▅▆▇█"


class Scoreboard:
    """The result, scores and remaining issues of a gate that has at least one verdict."""

    def __init__(self, snapshot: Snapshot, row: Row) -> None:
        assert isinstance(row.unit.entry, Gate)
        self._snapshot, self._row = snapshot, row
        self._gate, self._rubric = row.unit.entry, row.unit.rubric
        self._repository = open_repository(snapshot)
        self._series = Series.ending(snapshot.verdicts(row.key), self._rubric)
        final = row.verdict or self._series.verdicts[-1]
        self._final = next((one for one in self._series.verdicts if 0 < one.iteration == final.repeats), final)
        self._files = self._files_made()

    @property
    def result(self) -> str:
        """The outcome in capitals, with the reason if it is not good."""
        row = self._row
        if row.waits_for or row.move not in _RESULTS:
            return "UNFINISHED"
        if row.move is Move.FAIL and self._series.best is None:
            return "FAIL (the app did not boot in any iteration)"
        return _RESULTS[row.move] + (f" ({row.reason})" if row.move in (Move.FAIL, Move.PAUSE) else "")

    def as_markdown(self) -> str:
        def bullets(items: Sequence[str]) -> str:
            return "\n".join(f"- {as_text(item)}" for item in items) or "None."

        sections = {
            "Brief": as_block(self._brief()),
            "Result": bullets(list(self._facts())),
            "Scores": "\n".join([*self._table(as_cell), "", as_block("\n".join(self._chart()))]),
            "Remaining issues": bullets(self._issues()),
            "Files made": bullets(self._files),
        }
        title = f"# {as_text(self._snapshot.workspace.name)}: {as_text(self.result)}\n"
        return title + "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())

    def for_a_terminal(self) -> list[str]:
        brief = one_line(self._brief(), _MAX_CHARACTERS)
        body = [f"Brief: {brief}", *self._facts(), "", *self._table(str), "", *self._chart(), ""]
        rows = [f"{self._snapshot.workspace.name}: {self.result}", *(f"  {row}" for row in body)]
        rows += _list("Remaining issues", [one_line(one, _MAX_CHARACTERS) for one in self._issues()], _MAX_ISSUES)
        rows += _list("Files made", self._files, _MAX_FILES)
        return [row.rstrip() for row in rows]

    def _brief(self) -> str:
        content = self._snapshot.files.get(BRIEF)
        return ((content and content.text) or "").strip() or "None was given."

    def _facts(self) -> Iterator[str]:
        snapshot, final, best, verdicts = self._snapshot, self._final, self._series.best, self._series.verdicts
        skipped = verdicts[0].iteration - 1
        earlier = f", after {skipped} before a person's last change" if skipped > 0 else ""
        yield f"Iterations: {verdicts[-1].round} of {self._gate.rounds}{earlier}"
        score = f"{self._total(final)} of 10" if final.passes else "none"
        since = "" if self._row.verdict else ", and the files have changed since"
        yield f"Final score: {score}, from iteration {final.iteration}{since}; {self._rubric.threshold:g} passes"
        if self._row.move is Move.FAIL and best and best.judged != final.judged:
            yield f"Iteration {best.iteration} scored {self._total(best)}, but is not what is checked out."
        if final.boot == "served":
            yield "There was no browser, so the boot check did not load the page."
        if self._repository and self._gate.is_committed:
            yield f"Checked out in: {snapshot.workspace.file_name(self._repository.git.place)}"
        if self._repository and self._repository.origin and snapshot.record.delivery:
            yield f"Branch: {snapshot.record.delivery.branch}, in {self._repository.origin.folder.name}"
        yield f"Time: {snapshot.record.time_at_work()}"
        yield f"Cost: {describe_cost(snapshot.spending.total)}"

    def _table(self, escape: Callable[[str], str]) -> list[str]:
        criteria = self._rubric.criteria
        headings = (f"{escape(name)} ({criterion.weight:g})" for name, criterion in criteria.items())
        table = [["Iteration", *headings, "Total", "Verdict"]]
        for verdict in self._series.verdicts:
            scores = [f"{verdict.scores[name]:.3g}" if name in verdict.scores else "-" for name in criteria]
            words = ["did not boot" if verdict.boot == FAILED else verdict.outcome(self._rubric)]
            if verdict.repeats:
                words.append("unchanged")
            if verdict is self._final and self._row.verdict:
                words.append("kept")
            table.append([str(verdict.iteration or verdict.round), *scores, self._total(verdict), ", ".join(words)])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        table.insert(1, ["-" * width for width in widths])
        return [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in table]

    def _chart(self) -> list[str]:
        verdicts = self._series.verdicts
        scores = {name: [verdict.scores.get(name) for verdict in verdicts] for name in self._rubric.criteria}
        return chart(scores, [verdict.iteration or verdict.round for verdict in verdicts])

    def _issues(self) -> list[str]:
        lead = f"{self._final.summary} " if self._final.boot == FAILED else ""
        return [f"{finding.severity}: {lead}{finding.problem}" for finding in self._final.findings]

    def _files_made(self) -> list[str]:
        """List what has changed since the repository was cloned, or else all that the gate judges."""
        git = self._repository.git if self._repository and self._gate.is_committed else None
        if git and (base := self._snapshot.record.base) and git.has(base):
            return [f"{git.place}{path}{_CHANGES.get(letter, ' (changed)')}" for letter, path in git.changes(base)]
        return [shown.label for shown in self._row.unit.judged]

    def _total(self, verdict: Verdict) -> str:
        return f"{self._rubric.total(verdict.scores):.3g}" if verdict.passes else "-"


def update_reports(status: Status, has_worked: bool) -> list[tuple[Scoreboard, str]]:
    """Bring each gate's reports up to date, and return the summaries, each with its path."""
    snapshot, summaries = status.snapshot, []
    for reports in gate_reports(snapshot):
        if not snapshot.verdicts(reports.gate.name):
            continue
        scoreboard = Scoreboard(snapshot, status.rows[reports.gate.name])
        reports.copy_verdicts()
        if reports.save_summary(scoreboard.as_markdown()) or has_worked:
            reports.log(f"Result: {scoreboard.result}")
        if place := reports.place("summary"):
            summaries.append((scoreboard, place))
    return summaries


def _list(title: str, items: Sequence[str], most: int) -> list[str]:
    if not items:
        return [f"{title}: none"]
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return [f"{title}:", *(f"  {item}" for item in (*items[:most], *more))]


def chart(scores: Mapping[str, Sequence[float | None]], numbers: Sequence[int]) -> list[str]:
    """Draw scores out of 10 as columns of text, in a panel for each criterion. A missing score is a cross."""
    panels = [_panel(" ".join(name.split()), values, numbers) for name, values in scores.items()]
    width = max(len(row) for panel in panels for row in panel) + 2
    across = max(_CHART_WIDTH // width, 1)
    rows: list[str] = []
    for start in range(0, len(panels), across):
        side_by_side = zip(*panels[start : start + across], strict=True)
        rows += ["", *("".join(part.ljust(width) for part in row).rstrip() for row in side_by_side)]
    return rows[1:]


def _panel(name: str, scores: Sequence[float | None], numbers: Sequence[int]) -> list[str]:
    width = max(2, len(str(max(numbers))))

    def cell(score: float | None, level: int) -> str:
        if score is None:
            return ("" if level else "x").rjust(width)
        eighths = round(score / 10 * _CHART_ROWS * 8) - 8 * level
        return _EIGHTHS[min(max(eighths, 0), 8)] * width

    rows = [f"    {name}"]
    for level in reversed(range(_CHART_ROWS)):
        rows.append(f"{(level + 1) * 10 // _CHART_ROWS:>2} │{' '.join(cell(score, level) for score in scores)}")
    return [*rows, f"    {' '.join(str(number).rjust(width) for number in numbers)}"]
