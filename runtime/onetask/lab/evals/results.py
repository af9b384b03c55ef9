"""What an evaluation or `agents score` has found, as the data that the JSON, the tables and the page all show."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from onetask.lab.evals import statistics
from onetask.lab.evals.bundles import Data, relative
from onetask.lab.evals.criteria import Criteria
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import NOT_RUN, Run, Trace
from onetask.lab.evals.scoring import BOOT, LEFT_OUT, Score, Scorer
from onetask.lab.evals.statistics import ScoredRun, mean
from onetask.lab.evals.suite import Arm
from onetask.lab.evals.work import Work
from onetask.project.files import now
from onetask.words import count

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
        "agreement": _agreement(rows),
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
        "judge_noise": statistics.noise(scored).judge,
        "agreement": _agreement(rows),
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
        values = [(run.case.name, _figures(run.trace).get(figure)) for run in own]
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
        "noise": asdict(statistics.noise(list(own.values()))),
        "endings": dict(Counter(run.trace.ended for run in every)),
        "process": {
            one: average(one) for one in ("calls", "tokens", "tool_errors", "usd", "tool_uses", "seconds", "waited")
        },
    }


def _figures(trace: Trace) -> Data:
    tool_uses = sum(trace.process.get("tool_uses", {}).values())
    return trace.process | {"tool_uses": tool_uses, "seconds": trace.seconds, "waited": trace.waited}


def _mean_over_cases(runs: Iterable[ScoredRun]) -> float | None:
    return mean((one for by_case in statistics.case_means(runs).values() for one in by_case.values()), digits=9)


def _agreement(rows: Sequence[Data]) -> Data | None:
    pairs = [(row.get("judge_score"), row.get("person_score")) for row in rows]
    found = statistics.agreement([(a, b) for a, b in pairs if a is not None and b is not None])
    return asdict(found) if found else None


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
