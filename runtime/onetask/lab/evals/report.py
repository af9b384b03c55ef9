"""Reports an evaluation: as data, as tables and as a page."""

from __future__ import annotations

import base64
import importlib
import io
import re
import shlex
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import quote

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from onetask.engine.status import changed_keys
from onetask.lab.evals import statistics
from onetask.lab.evals.bundles import load, save
from onetask.lab.evals.criteria import Criteria
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import NOT_RUN, Run, commit_of, journals_of, read_conversations
from onetask.lab.evals.scoring import BOOT, Assessor, Score, relative
from onetask.lab.evals.statistics import ALPHA, MOST_CASES, POWER, Observed, fewest_cases
from onetask.lab.evals.suite import ALONE
from onetask.lab.evals.work import Work
from onetask.models import Usage
from onetask.project.files import now, storable, write_atomic
from onetask.reports.costs import describe_estimate
from onetask.store.record import Cost
from onetask.words import count, dollars, some

_ERROR_LINE = re.compile(r"\w(Error|Exception)\b|\[(uncaught|unloaded)\]|(?i:\b(error|fatal|fail(ed)?)\b)")
_PARTICULARS = (
    (r"(?<!\w)'[^'\n]*'(?!\w)|\"[^\"\n]*\"", "'…'"),
    (r"(?<=Error: )[\w$.]+(?= is not )", "…"),
    (r"(?<![\w`])(?:[\w.@-]*/)+(?=[\w.@-]+)", ""),  # folders, which hold an item's id
    (r"(?<=\w)(:\d+)+", ""),
    (r"\b0x[0-9a-f]+\b|\b[0-9a-f]{8,}\b|(?<![A-Za-z\d])\d+([.,]\d+)*", "N"),
)
_LONGEST = 300


@dataclass
class Group:
    stage: str
    error: str  # as it stands, if it is the same in every run
    example: str
    arms: dict[str, int] = field(default_factory=dict)  # runs that met it
    runs: list[str] = field(default_factory=list)


def failures_of(score: Score) -> Iterator[tuple[str, str]]:
    """Each stage's name, and what it said."""
    if score.is_nothing:
        yield "the run", "It has nothing to show."
    for tried in score.tried:
        yield from ((tried.name, problem) for problem in tried.problems)
    yield from (("the judge", why) for why in score.dropped)


def grouped(runs: Iterable[tuple[str, str, Iterable[tuple[str, str]]]]) -> list[Group]:
    """Of each run's name, arm and failures. The commonest comes first."""
    groups: dict[tuple[str, str], Group] = {}
    for name, arm, failures in runs:
        for stage, said in failures:
            line = telling_line(stage, said)
            group = groups.setdefault((stage, kind := _masked(line)), Group(stage, line, said))
            group.error = line if group.error == line else kind
            if name not in group.runs:
                group.runs.append(name)
                group.arms[arm] = group.arms.get(arm, 0) + 1
    return sorted(groups.values(), key=lambda group: -len(group.runs))


def telling_line(stage: str, said: str) -> str:
    said = re.sub(r"(?s)^.*?: the command `.*?` (exited with -?\d+|ran past \d+ seconds)\. ?", "\\1\n", said)
    lines = [line.strip() for line in said.strip().split("\n") if line.strip()] or [""]
    errors = [line for line in lines[1:] if _ERROR_LINE.search(line)]
    # A browser or a build names the cause first, and a traceback or a test runner names it last.
    line = errors[0 if stage == BOOT else -1] if errors else lines[0 if stage == BOOT else -1]
    return line.removeprefix("[uncaught] ")[:_LONGEST]


def _masked(line: str) -> str:
    """Without what differs from one run to the next, and without a second sentence, which is a hint."""
    for pattern, plain in _PARTICULARS:
        line = re.sub(pattern, plain, line)
    return re.split(r"\.(?: (?=[A-Z])|$)", line)[0]


Data = dict[str, Any]
TRANSCRIPT = "transcript.html"


def of_suite(evaluation: Evaluation) -> Data:
    suite = evaluation.suite
    arms, cases = [arm.name for arm in suite.arms], [case.name for case in suite.cases]
    runs = sorted(evaluation.runs, key=lambda run: (cases.index(run.trace.case), arms.index(run.trace.arm), run.repeat))
    scores = {run: score for run in runs if (score := evaluation.score_of(run))}
    observed = {
        run: Observed(run.trace.arm, run.trace.case, score.totals, bool(score.passes))
        for run, score in scores.items()
        if score.totals
    }
    common = statistics.common_cases(arms, list(observed.values()))
    compared = {run: one for run, one in observed.items() if one.case in common}
    rows = [_run(evaluation, run, scores.get(run), run in compared) for run in runs]
    return {
        "kind": "suite",
        "suite": suite.name,
        "description": suite.description,
        "at": now(),
        "judge": evaluation.assessor.as_data(),
        "limits": asdict(suite.limits),
        "repeats": suite.repeats,
        "is_finished": all(run.is_over and (scores[run].is_whole) for run in runs),
        "cases": cases,
        "briefs": {case.name: case.order.brief for case in suite.cases},
        "common_cases": common,
        "arms": [_arm(evaluation, name, compared, scores) for name in arms],
        "comparisons": [one.as_data() for one in statistics.compare_all(arms, list(compared.values()))],
        "agreement": _agreement(rows),
        "failures": _failures((run.label, run.trace.arm, _all_failures(run, one)) for run, one in scores.items()),
        "notes": list(_notes(evaluation, list(compared))),
        "usd": evaluation.pool.usd,
        "runs": rows,
    }


def of_folders(assessor: Assessor, works: Sequence[tuple[Work, Criteria]], start: Path) -> Data:
    """Work on one brief makes one case."""
    scores = [(work, assessor.stored(work, standard)) for work, standard in works]
    rows = [
        {"name": work.name, "folder": relative(work.folder, start), **assessor.describe(work, score, start)}
        for work, score in scores
    ]
    observed = [Observed("", work.order.brief, score.totals) for work, score in scores if score.totals]
    return {
        "kind": "scores",
        "at": now(),
        "judge": assessor.as_data(),
        "score": _mean(statistics.case_means(observed)[""].values()),
        "judge_noise": statistics.noise(observed).judge,
        "agreement": _agreement(rows),
        "failures": _failures((work.name, work.name, failures_of(score)) for work, score in scores),
        "works": rows,
    }


def _run(evaluation: Evaluation, run: Run, score: Score | None, is_compared: bool) -> Data:
    trace, home = asdict(run.trace), evaluation.folder
    has_folder = run.trace.ended != NOT_RUN
    described = evaluation.assessor.describe(run.work, score, home) if score else {"status": "left_out", "score": None}
    if score:
        trace["versions"] |= {"requirements": score.standard.version, "judge": evaluation.assessor.as_data()}
    return {
        "name": run.label,
        **trace,
        "folder": relative(run.folder, home) if has_folder else None,
        "work": relative(run.work.folder, home) if has_folder else None,
        "transcript": relative(run.folder / TRANSCRIPT, home) if has_folder else None,
        "files": [relative(run.work.folder / path, home) for path in run.work.paths] if has_folder else [],
        "is_compared": is_compared,
        **described,
    }


def _arm(evaluation: Evaluation, name: str, compared: Mapping[Run, Observed], scores: Mapping[Run, Score]) -> Data:
    own = {run: one for run, one in compared.items() if one.arm == name}
    every = [run for run in evaluation.runs if run.staged.arm.name == name]
    means, traces = statistics.case_means(own.values())[name], [run.trace for run in own]
    rounds = range(1, evaluation.suite.repeats + 1) if every[0].staged.arm.inherits else ()
    figures = ("calls", "tokens", "tool_errors", "usd")
    process = {key: _by_case(own, [one.process.get(key) for one in traces]) for key in figures}
    process["tool_uses"] = _by_case(own, [sum(one.process.get("tool_uses", {}).values()) for one in traces])
    process |= {key: _by_case(own, [getattr(one, key) for one in traces]) for key in ("seconds", "waited")}
    return {
        "name": name,
        "differs_in": differences(evaluation, name),
        "score": _mean(means.values()),
        "cases": means,
        "rounds": [_mean(one.score for run, one in own.items() if run.repeat == number) for number in rounds],
        "runs": len(own),
        "zeros": sum(one.score == 0 for one in own.values()),
        "left_out": sum(run.trace.ended != NOT_RUN and not (run in scores and scores[run].totals) for run in every),
        "dropped_passes": sum(len(scores[run].dropped) for run in every if run in scores),
        "noise": asdict(statistics.noise(list(own.values()))),
        "endings": dict(Counter(run.trace.ended for run in every)),
        "process": process,
    }


def _by_case(runs: Mapping[Run, Observed], values: Sequence[float | None]) -> float | None:
    """Averaged as scores are."""
    known = [
        Observed("", one.case, [value]) for one, value in zip(runs.values(), values, strict=True) if value is not None
    ]
    return _mean(statistics.case_means(known)[""].values()) if len(known) == len(values) else None


def differences(evaluation: Evaluation, arm: str) -> list[str]:
    """From the first arm."""
    suite = evaluation.suite
    first, own = (evaluation.staged[name, suite.cases[0].name] for name in (suite.arms[0].name, arm))
    found = [f"the workflow {own.arm.workflow}"] if own.arm.workflow != first.arm.workflow else []
    files = changed_keys(first.prompts, own.prompts)
    if first.arm.repairs != own.arm.repairs or own.arm.workflow == ALONE:  # which these would only say again
        files = [
            one
            for one in files
            if not one.startswith(("prompts/workflows/", "prompts/gates/")) or one in own.arm.amended
        ]
    found = found or [*files, *changed_keys(first.options, own.options)]
    models = [sorted({one.name for one in staged.models.values()}) for staged in (first, own)]
    found += [f"the model {', '.join(models[1])}"] * (models[0] != models[1])
    found += ["repair"] * (first.arm.repairs != own.arm.repairs)
    return found + ["inheriting skills"] * (first.arm.inherits != own.arm.inherits)


def _all_failures(run: Run, score: Score) -> Iterator[tuple[str, str]]:
    found = list(failures_of(score))
    own = [one for one in (run.trace.detail, *run.trace.problems) if one and all(one != said for _, said in found)]
    return iter([*(("the run", one) for one in own), *found])


def _failures(runs: Iterable[tuple[str, str, Iterable[tuple[str, str]]]]) -> list[Data]:
    return [asdict(group) for group in grouped(runs)]


def _agreement(rows: Sequence[Data]) -> Data | None:
    pairs = [(row.get("judge_score"), row.get("person_score")) for row in rows]
    found = statistics.agreement([(a, b) for a, b in pairs if a is not None and b is not None])
    return asdict(found) if found else None


def _notes(evaluation: Evaluation, compared: Sequence[Run]) -> Iterator[str]:
    """What the intervals cannot allow for."""
    judge, arms = evaluation.assessor.judge.model, evaluation.suite.arms
    for one, other in evaluation.twins:
        yield f"{one} and {other} are the same, so any difference between them is noise."
    for arm in arms:
        own = [run for run in evaluation.runs if run.staged.arm is arm]
        if errors := sum(run.trace.ended == "error" for run in own):
            yield f"{arm.name} has {count(errors, 'run')} counted in spite of an error. --recheck tries such again."
        if earlier := max(len(evaluation.earlier_versions(run)) for run in own):
            yield (
                f"{arm.name} has had {count(earlier, 'other version')} on these cases. Each try is another chance of a "
                "false winner, so confirm one on new cases."
            )
    if len({run.trace.versions.get("runtime") for run in compared}) > 1:
        yield "These runs were made by more than one version of onetask; each trace names its own."
    is_judged = any(case.standard.needs_a_judge for case in evaluation.suite.cases)
    kin = {one.arm.name for one in evaluation.staged.values() if any(m.id == judge.id for m in one.models.values())}
    if is_judged and 0 < len(kin) < len(arms):
        yield f"The judge is the model of {', '.join(sorted(kin))}, and a model may favour its own work."
    if "tiny" in {judge.name * is_judged, *(m.name for one in evaluation.staged.values() for m in one.models.values())}:
        yield "tiny writes nonsense, and so these scores mean nothing."


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(listed), 9) if (listed := list(values)) else None


_ONE_PASS = Usage(input_tokens=3000, output_tokens=800)  # a guess at the least


def plan(evaluation: Evaluation) -> Iterator[str]:
    suite, due = evaluation.suite, evaluation.due
    arms, cases, limits = suite.arms, suite.cases, suite.limits
    size = f"{count(len(arms), 'arm')} on {count(len(cases), 'case')}, {count(suite.repeats, 'time')} each"
    to_run = sum(not run.is_over for run in due)
    yield f"{suite.name}: {size}. Of {count(len(evaluation.runs), 'run')}, {to_run} to make and {len(due)} to score."
    for arm in arms[1:]:
        yield f"  {arm.name} differs from {arms[0].name} in: {some(differences(evaluation, arm.name)) or 'nothing'}."
    for base in dict.fromkeys(one.base for one in evaluation.staged.values() if one.base):
        yield f"  Runs start from commit {base.commit[:12]} of {base.origin.folder}, without uncommitted changes."
    yield from _changes(evaluation)
    yield f"  Each run has {limits}."
    if (pairs := len(arms) * (len(arms) - 1) // 2) and len(cases) < (fewest := fewest_cases(ALPHA / pairs)):
        yield f"  With under {fewest} cases, no winner can be declared."
    if due:
        yield from _cost(evaluation)


def _changes(evaluation: Evaluation) -> Iterator[str]:
    found: dict[str, list[str]] = {}
    for run in (run for run in evaluation.due if run.trace.ended == NOT_RUN):
        for earlier in evaluation.earlier_versions(run)[-1:]:
            then, staged = (load(earlier, "versions") or {})["versions"], run.staged
            is_own = {
                path: one
                for path, one in then.get("prompts", {}).items()
                if path in staged.prompts or not staged.arm.inherits
            }
            models = {name: model.name for name, model in staged.models.items()}
            changed = changed_keys(is_own, staged.prompts) + ["the model"] * (then.get("models") != models)
            if staged.base and commit_of(earlier.parent, then) not in (None, staged.base.commit):
                changed.append("the repository's last commit")
            found.setdefault(staged.arm.name, []).extend(changed or [f"the case {staged.case.name} or what it started"])
    for arm, names in found.items():
        yield f"  {arm} is run again, since this changed: {some(list(dict.fromkeys(names)))}. Earlier runs are kept."


def _passes_left(evaluation: Evaluation, run: Run) -> int:
    score = evaluation.score_of(run)
    heard = len(score.passes) + len(score.dropped) * (not score.outage) if score else 0
    return (evaluation.assessor.judge.passes - heard) * run.staged.case.standard.needs_a_judge


def _cost(evaluation: Evaluation) -> Iterator[str]:
    judge, budget = evaluation.assessor.judge, evaluation.suite.limits.budget
    to_run = [run for run in evaluation.due if not run.is_over]
    if len(to_run) == len(evaluation.due) and (more := evaluation.expected()):
        yield f"  Expected cost: about {dollars(more)}, going by the runs so far."
    else:
        passes = sum(_passes_left(evaluation, run) for run in evaluation.due)
        least = sum((run.staged.coming.due for run in to_run), Cost())
        least = sum([Cost.of(judge.model.priced(_ONE_PASS))] * passes, least)
        yield f"  At the least, {describe_estimate(least)}. Lists, tool loops and repair can make it many times that."
        yield "  The expected cost is shown as runs end."
    if budget and to_run:
        yield f"  The runs stop at about {dollars(budget * len(to_run))} in all. Scoring comes on top."
    if any(run.staged.case.standard.needs_a_judge for run in evaluation.due):
        yield f"  The judge is {judge.model.name}, with {judge.passes} {'pass' if judge.passes == 1 else 'passes'}."


@dataclass(frozen=True)
class Table:
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: Sequence[int] = (0,)  # the columns that are not figures


def figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(round(value, 9) + 0.0, form)


def verdict(pair: Data, is_finished: bool = True) -> str:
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
    return f"{lead}. Unresolved: {why}. {_to_settle(pair) if is_finished else 'Runs are still to come.'}"


def _to_settle(pair: Data) -> str:
    more, gap = pair["more_cases"], pair["gap"]
    if gap is None and more:
        return f"It needs at least {count(more, 'more case')}."
    if gap is None:
        return "No case tells them apart. Look for a failure that they share, or add harder cases."
    if more is None:
        return f"A true gap of {gap:.3f} would take over {MOST_CASES:,} cases."
    return f"About {count(more, 'more case')} would settle a true gap of {gap:.3f}, {POWER:.0%} of the time."


def quality(results: Data) -> Table:
    common, cases = results["common_cases"], results["cases"]
    rows = [
        [arm["name"], figure(arm["score"]), *(str(arm[key]) for key in ("runs", "zeros", "left_out", "dropped_passes"))]
        + [figure(arm["noise"][key]) for key in ("run", "judge")]
        for arm in results["arms"]
    ]
    head = ["arm", "score", "runs", "at 0", "left out", "passes dropped", "run noise", "judge noise"]
    lacking = [case for case in cases if case not in common]
    note = f"Not compared, since some arm has no scored run there: {some(lacking)}." if lacking else ""
    return Table(
        f"Quality, from 0 to 1, on the {count(len(common), 'case')} that every arm completed", head, rows, note
    )


def process(results: Data) -> Table:
    rows = [
        [arm["name"], *(figure(own[key], form) for key, form in (("calls", ",.1f"), ("tokens", ",.0f")))]
        + [figure(own[key], ",.1f") for key in ("tool_uses", "tool_errors", "seconds", "waited")]
        + [dollars(own["usd"]) if arm["runs"] else "-"]
        for arm in results["arms"]
        for own in [arm["process"]]
    ]
    head = ["arm", "calls", "tokens", "tool uses", "tool errors", "seconds", "waited", "cost"]
    return Table("Process, for a run. None of it enters a score", head, rows)


def rounds(results: Data) -> Table:
    rows = [[arm["name"], *map(figure, arm["rounds"])] for arm in results["arms"] if arm["rounds"]]
    head = ["arm", *(f"round {number + 1}" for number in range(results["repeats"]))]
    return Table("By round, for arms that inherit skills. The first has none", head, rows)


def failures(results: Data, most: int | None = None) -> Table:
    arms, groups = [arm["name"] for arm in results.get("arms", ())], results["failures"]
    rows = [
        [*([str(one["arms"].get(arm, 0)) for arm in arms] or [str(len(one["runs"]))]), one["stage"], one["error"]]
        for one in groups[:most]
    ]
    head, more = [*(arms or ["folders"]), "where", "error"], len(groups) - len(rows)
    note = f"{count(more, 'rarer kind')} of failure: see the JSON." if more else ""
    return Table("Failures, by how many met each", head, rows, note, (len(head) - 2, len(head) - 1))


def left_out(results: Data) -> Table:
    def why(run: Data) -> str:
        if run["score"] is not None:
            return f"It scores {figure(run['score'])}, but another arm has no scored run on this case."
        return str(run.get("why") or run["detail"] or "It goes on when the command is run again.")

    rows = [
        [run["name"], run["ended"], why(run)]
        for run in results["runs"]
        if not run["is_compared"] and run["ended"] != NOT_RUN
    ]
    waiting = sum(run["ended"] == NOT_RUN for run in results["runs"])
    note = f"Not begun: {count(waiting, 'run')}." if waiting else ""
    return Table("Kept, and left out of every figure", ["run", "ended", "why"], rows, note, (0, 1, 2))


def folders(results: Data) -> Table:
    def row(one: Data) -> list[str]:
        passes, person = " ".join(figure(each, ".2f") for each in one["passes"]), figure(one["person_score"], ".2f")
        return [one["name"], figure(one["score"]), passes or "-", str(len(one["dropped"])), person, one["why"]]

    rows = list(map(row, results["works"]))
    note = f"Mean: {figure(results['score'])}. " * (len(rows) > 1)
    note += f"Judge noise: {figure(results['judge_noise'])}. " * (results["judge_noise"] is not None)
    note += "To tell a real difference from noise, use `agents eval`." * (len(rows) > 1)
    return Table("Scores, from 0 to 1", ["folder", "score", "passes", "dropped", "person", ""], rows, note, (0, 2, 5))


def parts(work: Data) -> Table:
    rows = [
        [one["name"], "gate" if not one["weight"] else f"{one['weight']:.2g}", figure(one["value"], ".2f"), ""]
        for one in work["assertions"]
    ]
    rows += [
        [one["name"], f"{one['weight']:.2g}", figure(one["score"], ".2f"), " ".join(one["description"].split())]
        for one in work["requirements"]
    ]
    return Table(f"In {work['name']}", ["part", "weight", "score", ""], rows, words=(0, 3))


def agreement(results: Data) -> str:
    if (found := results["agreement"]) is None:
        return ""
    leaning = (
        "with no leaning"
        if abs(found["bias"]) < 0.0005
        else f"{'kinder' if found['bias'] > 0 else 'harsher'} by {abs(found['bias']):.3f}"
    )
    ranks = found["rank_correlation"]
    ranked = "too few, or too alike, to rank" if ranks is None else f"rank correlation {ranks:.2f}"
    apart = f"{found['distance']:.3f} apart on average"
    return f"The judge against people, on {found['rated']} rated: {apart}, {leaning}; {ranked}."


def gate_cases(results: Data) -> Table:
    def row(one: Data) -> list[str]:
        named = f"{one['on_the_file']} of {one['flagged']}" if one["label"] == "faulty" and one["file"] else "-"
        scores = " ".join(figure(each["score"], ".3g") for each in one["verdicts"] if each["score"] is not None)
        return [one["name"], one["label"], f"{one['flagged']} of {one['judged']}", named, scores, str(one["dropped"])]

    rows = list(map(row, results["cases"]))
    head = ["case", "label", "flagged", "names the file", "scores of 10", "dropped"]
    return Table(f"The gate {results['gate']}, on {results['model']}", head, rows, words=(0, 1, 4))


def gate_lines(results: Data) -> list[str]:
    def rated(key: str, lead: str, kind: str) -> str:
        if (found := results[key]) is None:
            return f"{lead}: not known, with no {kind}."
        low, high = found["interval"]
        interval = f"{1 - ALPHA:.0%} interval {low:.0%} to {high:.0%}"
        return f"{lead}: {found['rate']:.0%} ({interval}), on {count(found['cases'], kind)}."

    noise = results["score_noise"]
    return [
        rated("misses", "It misses", "faulty case"),
        rated("false_alarms", "It wrongly flags", "good case"),
        rated("wavers", "It changes its verdict on the same files", "repeated case"),
        *([] if noise is None else [f"On the same files, its score of 10 has a standard deviation of {noise:.2f}."]),
    ]


_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_MARKS = "osD^vP*X"
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "onetask", "text.parse_math": False, "font.size": 10}


def by_case(results: Data) -> str:
    cases, arms = results["cases"], results["arms"]
    with plot(len(cases) * (0.15 * len(arms) + 0.12)) as (axes, saved):
        marks = []
        for index, arm in enumerate(arms):
            shift, look = 0.7 * ((index + 0.5) / len(arms) - 0.5), style(index)
            runs = [run for run in results["runs"] if run["arm"] == arm["name"] and run["score"] is not None]
            rows = [cases.index(run["case"]) + shift for run in runs]
            axes.scatter([run["score"] for run in runs], rows, s=14, alpha=0.4, linewidths=0, **look)
            rows = [cases.index(case) + shift for case in arm["cases"]]
            marks.append(axes.scatter(list(arm["cases"].values()), rows, s=48, edgecolors="white", **look))
        for row in range(0, len(cases), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f1f1ee", zorder=0, linewidth=0)
        axes.set(xlim=(-0.03, 1.03), xlabel="score: large marks are means, and small ones runs")
        label_rows(axes, cases)
        names = [arm["name"] for arm in arms]
        axes.legend(marks, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return saved.getvalue()


def plot_differences(results: Data) -> str:
    pairs = results["comparisons"]
    with plot(0.45 * len(pairs)) as (axes, saved):
        for row, pair in enumerate(pairs):
            colour = _COLOURS[0] if pair["winner"] else "#777777"
            axes.plot(
                pair["interval"] or [], [row] * len(pair["interval"] or ()), color=colour, marker="|", markersize=10
            )
            axes.plot([pair["difference"]], [row], "o", color=colour)
        reach = max([0.1, *(abs(one) for pair in pairs for one in pair["interval"] or [pair["difference"]])]) * 1.1
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlim=(-reach, reach), xlabel="difference in score, with its interval: grey is unresolved")
        label_rows(axes, [f"{pair['second']} against {pair['first']}" for pair in pairs])
    return saved.getvalue()


def gate_scores(results: Data) -> str:
    cases = results["cases"]
    with plot(0.35 * len(cases)) as (axes, saved):
        for index, (label, is_flagged) in enumerate((("let through", False), ("flagged", True))):
            verdicts = [
                (row, one) for row, case in enumerate(cases) for one in case["verdicts"] if one["score"] is not None
            ]
            points = [(one["score"], row) for row, one in verdicts if one["is_flagged"] == is_flagged]
            axes.scatter([x for x, _ in points], [y for _, y in points], s=48, alpha=0.6, label=label, **style(index))
        axes.set(xlim=(-0.3, 10.3), xlabel="the gate's score, of 10")
        label_rows(axes, [f"{case['name']} ({case['label']})" for case in cases])
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    return saved.getvalue()


def style(index: int) -> Data:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKS[index % len(_MARKS)]}


def label_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


@contextmanager
def plot(inches: float) -> Iterator[tuple[Axes, io.StringIO]]:
    # It warns of letters that its own font lacks, and the browser draws them.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figure, saved = Figure(figsize=(8, inches + 1), layout="constrained"), io.StringIO()
        axes = figure.add_subplot()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes, saved
        figure.savefig(saved, format="svg", metadata={"Date": None, "Creator": None})


REPORT, RESULTS = "report.html", "results.json"


def write_suite(evaluation: Evaluation, results: dict[str, Any]) -> None:
    save(evaluation.folder / RESULTS, results)
    for run in (run for run in evaluation.runs if run.trace.ended != NOT_RUN):
        own, score = list(read_conversations(journals_of(run.folder))), evaluation.score_of(run)
        judges = list(read_conversations(evaluation.assessor.journals(run.work, score), "the judge")) if score else []
        if own or not (run.folder / TRANSCRIPT).exists():  # a clone has the page, and not the journals
            back = relative(evaluation.folder / REPORT, run.folder)
            write_page(run.folder / TRANSCRIPT, "transcript.html", name=run.label, own=own, judges=judges, back=back)
    pictures = {"by_case": by_case(results)}
    pictures |= {"differences": plot_differences(results)} if results["common_cases"] and results["comparisons"] else {}
    home = relative(evaluation.folder, evaluation.session.project.root)
    write_page(evaluation.folder / REPORT, "report.html", results=results, plots=pictures, home=home)


def write_gate(folder: Path, results: dict[str, Any]) -> None:
    save(folder / RESULTS, results)
    write_page(folder / REPORT, "gate.html", results=results, plot=gate_scores(results))


def write_page(path: Path, template: str, *folders: Path, **values: Any) -> None:
    """`folders` have more templates, which may build on these."""
    write_atomic(path, storable(_environment(*folders).get_template(template).render(values)), synced=False)


@cache
def _environment(*folders: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([*folders, Path(__file__).with_name("templates")])
    found = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    found.globals["tables"] = importlib.import_module("onetask.lab.evals.report")
    found.filters |= {
        "figure": figure,
        "dollars": dollars,
        "quoted": shlex.quote,
        "link": lambda path: f"./{quote(path)}",
    }
    found.filters["picture"] = lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return found
