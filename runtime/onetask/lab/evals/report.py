"""Reports what an evaluation found: as the data of its JSON, and from that as sentences, tables and plots."""

from __future__ import annotations

import base64
import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import jinja2

from onetask.lab.evals import statistics
from onetask.lab.evals.bundles import Data, relative
from onetask.lab.evals.criteria import Criteria
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import NOT_RUN, Run, read_conversations
from onetask.lab.evals.scoring import BOOT, LEFT_OUT, Score, Scorer
from onetask.lab.evals.statistics import ALPHA, MOST_CASES, POWER, ScoredRun, mean
from onetask.lab.evals.suite import Arm
from onetask.lab.evals.work import Work
from onetask.project.files import now, save_json, storable, write_atomic
from onetask.words import count, dollars, shell_word, some

if TYPE_CHECKING:
    from matplotlib.axes import Axes


TRANSCRIPT = "transcript.html"
Failure = tuple[str, str]  # the name of the stage that failed, and what it said
_ERROR_LINE = re.compile(r"\w(Error|Exception)\b|\[(uncaught|unloaded)\]|(?i:\b(error|fatal|fail(ed)?)\b)")
# What differs between two occurrences of one error, and what stands in for it.
_PARTICULARS = (
    (r"(?<!\w)'[^'\n]*'(?!\w)|\"[^\"\n]*\"", "'…'"),
    (r"(?<=Error: )[\w$.]+(?= is not )", "…"),
    (r"(?<![\w`])(?:[\w.@-]*/)+(?=[\w.@-]+)", ""),  # folders, which hold an item's id
    (r"(?<=\w)(:\d+)+", ""),
    (r"\b0x[0-9a-f]+\b|\b[0-9a-f]{8,}\b|(?<![A-Za-z\d])\d+([.,]\d+)*", "N"),
)
_LONGEST_ERROR = 300
_FIGURES = ("calls", "tokens", "tool_errors", "usd", "tool_uses", "seconds", "waited")
REPORT, RESULTS = "report.html", "results.json"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_MARKS = "osD^vP*X"
_PLOT_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "onetask", "text.parse_math": False, "font.size": 10}


def suite_results(evaluation: Evaluation) -> Data:
    suite = evaluation.suite
    arms, cases = [arm.name for arm in suite.arms], [case.name for case in suite.cases]
    runs = sorted(evaluation.runs, key=lambda run: (cases.index(run.case.name), arms.index(run.arm.name), run.repeat))
    scores = {run: score for run in runs if (score := evaluation.score_of(run))}
    scored = {
        run: ScoredRun(run.arm.name, run.case.name, score.totals, bool(score.passes))
        for run, score in scores.items()
        if score.totals
    }
    common = statistics.common_cases(arms, list(scored.values()))
    compared = {run: one for run, one in scored.items() if one.case in common}
    rows = [_run_row(evaluation, run, scores.get(run), run in compared) for run in runs]
    return {
        "kind": "suite",
        "suite": suite.name,
        "description": suite.description,
        "at": now(),
        "judge": evaluation.scorer.judge.as_data(),
        "limits": asdict(suite.limits),
        "repeats": suite.repeats,
        "is_finished": all(run in scores and scores[run].is_whole for run in runs),
        "cases": cases,
        "briefs": {case.name: case.task.brief for case in suite.cases},
        "common_cases": common,
        "arms": [_arm_row(evaluation, arm, compared, scores) for arm in suite.arms],
        "comparisons": [one.as_data() for one in statistics.compare_all(arms, list(compared.values()))],
        "agreement": statistics.agreement((row.get("judge_score"), row.get("person_score")) for row in rows),
        "failures": group_failures((run.label, run.arm.name, _run_failures(run, one)) for run, one in scores.items()),
        "notes": list(_caveats(evaluation, list(compared))),
        "usd": evaluation.pool.usd,
        "runs": rows,
    }


def folder_results(scorer: Scorer, works: Sequence[tuple[Work, Criteria]], start: Path) -> Data:
    """Returns the scores of these folders, with paths from `start`. All work on one brief counts as one case."""
    scores = [(work, scorer.stored(work, criteria)) for work, criteria in works]
    rows = [
        {"name": work.name, "folder": relative(work.folder, start), **_score_row(scorer, work, score, start)}
        for work, score in scores
    ]
    scored = [ScoredRun("", work.task.brief, score.totals) for work, score in scores if score.totals]
    return {
        "kind": "scores",
        "at": now(),
        "judge": scorer.judge.as_data(),
        "score": _mean_over_cases(scored),
        "judge_noise": statistics.noise(scored)["judge"],
        "agreement": statistics.agreement((row["judge_score"], row["person_score"]) for row in rows),
        "failures": group_failures((work.name, work.name, _failures(score)) for work, score in scores),
        "works": rows,
    }


def _score_row(scorer: Scorer, work: Work, score: Score, start: Path) -> Data:
    requirements = [
        {
            **{key: getattr(one, key) for key in ("name", "description", "weight")},
            "score": mean(mark["score"] for mark in score.marks(one)),
            "passes": score.marks(one),
        }
        for one in score.criteria.requirements
    ]
    derived = relative(scorer.requirements_file(work.task), start) if score.criteria.is_derived else None
    return {
        "status": score.status,
        "why": score.why,
        "score": score.value,
        "passes": score.totals if score.passes else [],
        "dropped": score.dropped,
        "assertions": [asdict(one) for one in score.assertions],
        "requirements": requirements,
        "requirements_version": score.criteria.version,
        "derived_requirements": derived,
        "judge_score": mean(score.opinions),
        "judge_usage": asdict(score.usage),
        "person_score": scorer.ratings.of(work.folder),
        "screenshots": [relative(work.store / name, start) for name in score.pictures],
    }


def _run_row(evaluation: Evaluation, run: Run, score: Score | None, is_compared: bool) -> Data:
    home, scorer = evaluation.folder, evaluation.scorer
    row = {"name": run.label, **asdict(run.trace), "folder": None, "work": None, "transcript": None, "files": []}
    if run.trace.ended != NOT_RUN:
        row["folder"], row["work"] = relative(run.folder, home), relative(run.work.folder, home)
        row["transcript"] = relative(run.folder / TRANSCRIPT, home)
        row["files"] = [relative(run.work.folder / path, home) for path in run.work.paths]
    row["is_compared"] = is_compared
    if score is None:
        return row | {"status": LEFT_OUT, "score": None}
    row["versions"] |= {"requirements": score.criteria.version, "judge": scorer.judge.as_data()}
    return row | _score_row(scorer, run.work, score, home)


def _arm_row(evaluation: Evaluation, arm: Arm, compared: Mapping[Run, ScoredRun], scores: Mapping[Run, Score]) -> Data:
    own = {run: one for run, one in compared.items() if run.arm is arm}
    every = evaluation.runs_of(arm.name)
    rounds = range(1, evaluation.suite.repeats + 1) if arm.inherits else ()

    def average(figure: str) -> float | None:
        """Averages a figure of the traces as scores are averaged, unless some run lacks it."""
        values = [(run.case.name, run.trace.figures.get(figure)) for run in own]
        known = [ScoredRun("", case, [value]) for case, value in values if value is not None]
        return _mean_over_cases(known) if len(known) == len(values) else None

    return {
        "name": arm.name,
        "differs_in": evaluation.differences(arm.name),
        "score": _mean_over_cases(own.values()),
        "cases": statistics.case_means(own.values())[arm.name],
        "rounds": [mean((one.score for run, one in own.items() if run.repeat == n), digits=9) for n in rounds],
        "runs": len(own),
        "zeros": sum(one.score == 0 for one in own.values()),
        "left_out": sum(run.trace.ended != NOT_RUN and not (run in scores and scores[run].totals) for run in every),
        "dropped_passes": sum(len(scores[run].dropped) for run in every if run in scores),
        "noise": statistics.noise(list(own.values())),
        "endings": dict(Counter(run.trace.ended for run in every)),
        "process": {one: average(one) for one in _FIGURES},
    }


def _mean_over_cases(runs: Iterable[ScoredRun]) -> float | None:
    return mean((one for by_case in statistics.case_means(runs).values() for one in by_case.values()), digits=9)


def _caveats(evaluation: Evaluation, compared: Sequence[Run]) -> Iterator[str]:
    """Yields a note on each thing that the intervals cannot allow for."""
    judge, arms = evaluation.scorer.judge.model, evaluation.suite.arms
    for one, other in evaluation.identical_arms:
        yield f"{one} and {other} are the same, so any difference between them is noise."
    for arm in arms:
        runs = evaluation.runs_of(arm.name)
        if errors := sum(run.trace.ended == "error" for run in runs):
            yield f"{arm.name} has {count(errors, 'run')} counted in spite of an error. --recheck tries such again."
        if earlier := max(len(run.earlier_traces()) for run in runs):
            yield (
                f"{arm.name} has had {count(earlier, 'other version')} on these cases. Each try is another chance of a "
                "false winner, so confirm one on new cases."
            )
    if len({run.trace.versions.get("runtime") for run in compared}) > 1:
        yield "These runs were made by more than one version of onetask; each trace names its own."
    is_judged = any(case.criteria.needs_a_judge for case in evaluation.suite.cases)
    kin = {plan.arm.name for plan in evaluation.plans.values() for one in plan.models.values() if one.id == judge.id}
    if is_judged and 0 < len(kin) < len(arms):
        yield f"The judge is the model of {', '.join(sorted(kin))}, and a model may favour its own work."
    if "tiny" in evaluation.model_names or (is_judged and judge.name == "tiny"):
        yield "tiny writes nonsense, and so these scores mean nothing."


def _failures(score: Score) -> list[Failure]:
    empty = [("the run", "It has nothing to show.")] if score.is_empty else []
    checked = [(one.name, problem) for one in score.assertions for problem in one.problems]
    return [*empty, *checked, *(("the judge", why) for why in score.dropped)]


def _run_failures(run: Run, score: Score) -> list[Failure]:
    """Returns the failures of a run's score, after those of the run itself that the score does not repeat."""
    failures = _failures(score)
    known = {"", *(text for _, text in failures)}
    return [*(("the run", text) for text in (run.trace.detail, *run.trace.problems) if text not in known), *failures]


def group_failures(runs: Iterable[tuple[str, str, Iterable[Failure]]]) -> list[Data]:
    """Groups failures by their error, the commonest first. Each run is given as its name, its arm and its failures."""
    groups: dict[tuple[str, str], Data] = {}
    for name, arm, failures in runs:
        for stage, text in failures:
            line = _error_line(stage, text)
            pattern = _without_particulars(line)
            blank = {"stage": stage, "error": line, "example": text, "arms": {}, "runs": []}
            group = groups.setdefault((stage, pattern), blank)
            if group["error"] != line:
                group["error"] = pattern
            if name not in group["runs"]:
                group["runs"].append(name)
                group["arms"][arm] = group["arms"].get(arm, 0) + 1
    return sorted(groups.values(), key=lambda group: -len(group["runs"]))


def _error_line(stage: str, text: str) -> str:
    """Returns the line of a failure that best names its cause."""
    text = re.sub(r"(?s)^.*?: the command `.*?` (exited with -?\d+|ran past \d+ seconds)\. ?", "\\1\n", text)
    lines = [line.strip() for line in text.strip().split("\n") if line.strip()] or [""]
    candidates = [line for line in lines[1:] if _ERROR_LINE.search(line)] or lines
    # A browser or a build names the cause first, and a traceback or a test runner names it last.
    return candidates[0 if stage == BOOT else -1].removeprefix("[uncaught] ")[:_LONGEST_ERROR]


def _without_particulars(line: str) -> str:
    """Masks what differs from one run to the next, and drops a second sentence, which is a hint."""
    for pattern, mask in _PARTICULARS:
        line = re.sub(pattern, mask, line)
    return re.split(r"\.(?: (?=[A-Z])|$)", line)[0]


@dataclass(frozen=True)
class Table:
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: Sequence[int] = (0,)  # the columns that are not figures


def figure(value: float | None, form: str = ".3f") -> str:
    """Formats a number, or gives a dash for None. It never shows -0."""
    return "-" if value is None else format(round(value, 9) + 0.0, form)


def describe_comparison(pair: Data, is_finished: bool = True) -> str:
    """Says which of two arms is better, or why that is unresolved and what would settle it."""
    lead = f"{pair['second']} against {pair['first']}"
    if pair["difference"] is not None:
        lead += f": {figure(pair['difference'], '+.3f')} on {count(pair['cases'], 'case')}"
    if pair["interval"] and pair["interval"][0] < pair["interval"][1]:
        low, high = (figure(one, "+.3f") for one in pair["interval"])
        lead += f", {100 * pair['confidence']:.3g}% interval {low} to {high}"
    if pair["winner"]:
        return f"{lead}. {pair['winner']} is better{'.' if is_finished else ' so far, with runs still to come.'}"
    why = {
        "too_few_cases": f"too few cases to tell, as it takes at least {pair['fewest_cases']}",
        "holds_zero": "the interval holds zero",
        "too_few_differ": "too few cases differ to rule out chance",
    }[pair["unresolved"]]
    outlook = _describe_what_would_settle(pair) if is_finished else "Runs are still to come."
    return f"{lead}. Unresolved: {why}. {outlook}"


def _describe_what_would_settle(pair: Data) -> str:
    more, gap = pair["more_cases"], pair["gap"]
    if gap is None and more:
        return f"It needs at least {count(more, 'more case')}."
    if gap is None:
        return "No case tells them apart. Look for a failure that they share, or add harder cases."
    if more is None:
        return f"A true gap of {gap:.3f} would take over {MOST_CASES:,} cases."
    return f"About {count(more, 'more case')} would settle a true gap of {gap:.3f}, {POWER:.0%} of the time."


def quality_table(results: Data) -> Table:
    common, cases = results["common_cases"], results["cases"]
    rows = [
        [arm["name"], figure(arm["score"]), *(str(arm[key]) for key in ("runs", "zeros", "left_out", "dropped_passes"))]
        + [figure(arm["noise"][key]) for key in ("run", "judge")]
        for arm in results["arms"]
    ]
    head = ["arm", "score", "runs", "at 0", "left out", "passes dropped", "run noise", "judge noise"]
    lacking = [case for case in cases if case not in common]
    note = f"Not compared, since some arm has no scored run there: {some(lacking)}." if lacking else ""
    title = f"Quality, from 0 to 1, on the {count(len(common), 'case')} that every arm completed"
    return Table(title, head, rows, note)


def process_table(results: Data) -> Table:
    forms = dict.fromkeys(("calls", "tokens", "tool_uses", "tool_errors", "seconds", "waited"), ",.1f")
    forms["tokens"] = ",.0f"
    rows = []
    for arm in results["arms"]:
        cost = dollars(arm["process"]["usd"]) if arm["runs"] else "-"
        rows.append([arm["name"], *(figure(arm["process"][key], form) for key, form in forms.items()), cost])
    head = ["arm", *(key.replace("_", " ") for key in forms), "cost"]
    return Table("Process, for a run. None of it enters a score", head, rows)


def rounds_table(results: Data) -> Table:
    rows = [[arm["name"], *map(figure, arm["rounds"])] for arm in results["arms"] if arm["rounds"]]
    head = ["arm", *(f"round {number + 1}" for number in range(results["repeats"]))]
    return Table("By round, for arms that inherit skills. The first has none", head, rows)


def failures_table(results: Data, most: int | None = None) -> Table:
    arms, groups = [arm["name"] for arm in results.get("arms", ())], results["failures"]
    rows = [
        [*([str(one["arms"].get(arm, 0)) for arm in arms] or [str(len(one["runs"]))]), one["stage"], one["error"]]
        for one in groups[:most]
    ]
    head, more = [*(arms or ["folders"]), "where", "error"], len(groups) - len(rows)
    note = f"{count(more, 'rarer kind')} of failure: see the JSON." if more else ""
    return Table("Failures, by how many met each", head, rows, note, (len(head) - 2, len(head) - 1))


def left_out_table(results: Data) -> Table:
    def why(run: Data) -> str:
        if run["score"] is not None:
            return f"It scores {figure(run['score'])}, but another arm has no scored run on this case."
        return str(run.get("why") or run["detail"] or "It goes on when the command is run again.")

    begun = [run for run in results["runs"] if run["ended"] != NOT_RUN]
    rows = [[run["name"], run["ended"], why(run)] for run in begun if not run["is_compared"]]
    waiting = len(results["runs"]) - len(begun)
    note = f"Not begun: {count(waiting, 'run')}." if waiting else ""
    return Table("Kept, and left out of every figure", ["run", "ended", "why"], rows, note, (0, 1, 2))


def folders_table(results: Data) -> Table:
    rows = []
    for one in results["works"]:
        passes, person = " ".join(figure(each, ".2f") for each in one["passes"]), figure(one["person_score"], ".2f")
        rows.append([one["name"], figure(one["score"]), passes or "-", str(len(one["dropped"])), person, one["why"]])
    note = f"Mean: {figure(results['score'])}. " * (len(rows) > 1)
    note += f"Judge noise: {figure(results['judge_noise'])}. " * (results["judge_noise"] is not None)
    note += "To tell a real difference from noise, use `agents eval`." * (len(rows) > 1)
    return Table("Scores, from 0 to 1", ["folder", "score", "passes", "dropped", "person", ""], rows, note, (0, 2, 5))


def parts_table(work: Data) -> Table:
    """Returns the score of one piece of work on each assertion and requirement."""
    rows = [
        [one["name"], "gate" if not one["weight"] else f"{one['weight']:.2g}", figure(one["value"], ".2f"), ""]
        for one in work["assertions"]
    ]
    rows += [
        [one["name"], f"{one['weight']:.2g}", figure(one["score"], ".2f"), " ".join(one["description"].split())]
        for one in work["requirements"]
    ]
    return Table(f"In {work['name']}", ["part", "weight", "score", ""], rows, words=(0, 3))


def describe_agreement(results: Data) -> str:
    if (found := results["agreement"]) is None:
        return ""
    bias, ranks = found["bias"], found["rank_correlation"]
    leaning = f"{'kinder' if bias > 0 else 'harsher'} by {abs(bias):.3f}" if abs(bias) >= 0.0005 else "with no leaning"
    ranked = "too few, or too alike, to rank" if ranks is None else f"rank correlation {ranks:.2f}"
    apart = f"{found['distance']:.3f} apart on average"
    return f"The judge against people, on {found['rated']} rated: {apart}, {leaning}; {ranked}."


def gate_table(results: Data) -> Table:
    def row(one: Data) -> list[str]:
        named = f"{one['on_the_file']} of {one['flagged']}" if one["label"] == "faulty" and one["file"] else "-"
        scores = " ".join(figure(each["score"], ".3g") for each in one["verdicts"] if each["score"] is not None)
        checks = "-" if one.get("checks") is None else "caught" if one["checks"] else "missed"
        flagged = f"{one['flagged']} of {one['judged']}"
        return [one["name"], one["label"], flagged, named, checks, scores, str(one["dropped"])]

    rows = list(map(row, results["cases"]))
    head = ["case", "label", "flagged", "names the file", "checks", "scores of 10", "dropped"]
    return Table(f"The gate {results['gate']}, on {results['model']}", head, rows, words=(0, 1, 4, 5))


def kinds_table(results: Data) -> Table:
    def share(found: Data | None) -> str:
        return "{:.0%} ({:.0%} to {:.0%})".format(found["rate"], *found["interval"]) if found else "-"

    def row(kind: str, one: Data) -> list[str]:
        gate, both = ([share(one[key]), share(one[f"strict_{key}"])] for key in ("misses", "uncaught"))
        return [kind, str(one["misses"]["cases"]), *gate, str(one["caught_by_checks"]), *both]

    rows = [row(*each) for each in (*results["by_kind"].items(), ("in all", results))] if results["misses"] else []
    head = ["kind", "cases", "gate misses", "strictly", "checks catch", "neither catches", "strictly"]
    note = "Strictly, the gate catches a fault only with a finding on the faulty file that is not minor."
    return Table(f"Faults by kind, with {1 - ALPHA:.0%} intervals", head, rows, note if rows else "")


def describe_gate(results: Data) -> list[str]:
    def rated(key: str, lead: str, kind: str) -> str:
        if (found := results[key]) is None:
            return f"{lead}: not known, with no {kind}."
        low, high = found["interval"]
        interval = f"{1 - ALPHA:.0%} interval {low:.0%} to {high:.0%}"
        return f"{lead}: {found['rate']:.0%} ({interval}), on {count(found['cases'], kind)}."

    noise = results["score_noise"]
    return [
        rated("misses", "It misses", "faulty case"),
        *([rated("strict_misses", "Strictly, it misses", "faulty case")] if results.get("strict_misses") else []),
        rated("false_alarms", "It wrongly flags", "good case"),
        rated("wavers", "It changes its verdict on the same files", "repeated case"),
        *([] if noise is None else [f"On the same files, its score of 10 has a standard deviation of {noise:.2f}."]),
    ]


def _plot_scores(results: Data) -> str:
    cases, arms = results["cases"], results["arms"]
    with drawing(len(cases) * (0.15 * len(arms) + 0.12), cases) as (axes, saved):
        marks = []
        for index, arm in enumerate(arms):
            shift, look = 0.7 * ((index + 0.5) / len(arms) - 0.5), series_style(index)
            runs = [run for run in results["runs"] if run["arm"] == arm["name"] and run["score"] is not None]
            rows = [cases.index(run["case"]) + shift for run in runs]
            axes.scatter([run["score"] for run in runs], rows, s=14, alpha=0.4, linewidths=0, **look)
            rows = [cases.index(case) + shift for case in arm["cases"]]
            marks.append(axes.scatter(list(arm["cases"].values()), rows, s=48, edgecolors="white", **look))
        for row in range(0, len(cases), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f1f1ee", zorder=0, linewidth=0)
        axes.set(xlim=(-0.03, 1.03), xlabel="score: large marks are means, and small ones runs")
        add_legend(axes, marks, [arm["name"] for arm in arms], columns=4)
    return saved.getvalue()


def _plot_differences(results: Data) -> str:
    pairs = results["comparisons"]
    with drawing(0.45 * len(pairs), [f"{pair['second']} against {pair['first']}" for pair in pairs]) as (axes, saved):
        for row, pair in enumerate(pairs):
            colour, ends = _COLOURS[0] if pair["winner"] else "#777777", pair["interval"] or []
            axes.plot(ends, [row] * len(ends), color=colour, marker="|", markersize=10)
            axes.plot([pair["difference"]], [row], "o", color=colour)
        reach = max([0.1, *(abs(one) for pair in pairs for one in pair["interval"] or [pair["difference"]])]) * 1.1
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlim=(-reach, reach), xlabel="difference in score, with its interval: grey is unresolved")
    return saved.getvalue()


def _plot_gate_scores(results: Data) -> str:
    cases = results["cases"]
    verdicts = [(row, one) for row, case in enumerate(cases) for one in case["verdicts"] if one["score"] is not None]
    with drawing(0.35 * len(cases), [f"{case['name']} ({case['label']})" for case in cases]) as (axes, saved):
        for index, (label, is_flagged) in enumerate((("let through", False), ("flagged", True))):
            scores = [one["score"] for _, one in verdicts if one["is_flagged"] == is_flagged]
            rows = [row for row, one in verdicts if one["is_flagged"] == is_flagged]
            axes.scatter(scores, rows, s=48, alpha=0.6, label=label, **series_style(index))
        axes.set(xlim=(-0.3, 10.3), xlabel="the gate's score, of 10")
        add_legend(axes)
    return saved.getvalue()


def series_style(index: int) -> Data:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKS[index % len(_MARKS)]}


def add_legend(axes: Axes, *entries: Any, columns: int = 6) -> None:
    axes.legend(*entries, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, frameon=False)


@contextmanager
def drawing(inches: float, row_labels: Sequence[str] = ()) -> Iterator[tuple[Axes, io.StringIO]]:
    """Yields axes to draw on, and a buffer that afterwards holds the plot as SVG whose text stays text."""
    import matplotlib
    from matplotlib.figure import Figure

    # It warns of letters that its own font lacks, and the browser draws them.
    with matplotlib.rc_context(_PLOT_STYLE), warnings.catch_warnings(action="ignore"):
        figure, saved = Figure(figsize=(8, inches + 1), layout="constrained"), io.StringIO()
        axes = figure.add_subplot()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes, saved
        if row_labels:
            axes.set_yticks(range(len(row_labels)), row_labels)
            axes.set_ylim(len(row_labels) - 0.5, -0.5)
        figure.savefig(saved, format="svg", metadata={"Date": None, "Creator": None})


def write_suite_report(evaluation: Evaluation, results: Data) -> None:
    """Writes the results, the report, and a transcript of each run."""
    folder = evaluation.folder
    save_json(folder / RESULTS, results)
    for run in (run for run in evaluation.runs if run.trace.ended != NOT_RUN):
        own = read_conversations(run.journals)
        if own or not (run.folder / TRANSCRIPT).exists():  # a clone has the page, and not the journals
            journals = evaluation.scorer.judging(run.work, run.case.criteria).journals() if run.is_finished else []
            judges, back = read_conversations(journals), relative(folder / REPORT, run.folder)
            write_page(run.folder / TRANSCRIPT, "transcript.html", name=run.label, own=own, judges=judges, back=back)
    plots = {"by_case": _plot_scores(results)}
    if results["common_cases"] and results["comparisons"]:
        plots["differences"] = _plot_differences(results)
    home = relative(folder, evaluation.session.project.root)
    write_page(folder / REPORT, "report.html", tables=sys.modules[__name__], results=results, plots=plots, home=home)


def write_gate_report(folder: Path, results: Data) -> None:
    save_json(folder / RESULTS, results)
    lines, tables = describe_gate(results), [kinds_table(results), gate_table(results)]
    write_page(
        folder / REPORT, "gate.html", results=results, lines=lines, tables=tables, plot=_plot_gate_scores(results)
    )


def write_page(path: Path, template: str, **values: Any) -> None:
    """Writes a page that needs no server and runs no script."""
    write_atomic(path, storable(_templates().get_template(template).render(values)), synced=False)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("onetask.lab")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "figure": figure,
        "dollars": dollars,
        "quoted": shell_word,
        "link": lambda path: f"./{quote(path)}",
        "picture": lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}",
    }
    return environment
