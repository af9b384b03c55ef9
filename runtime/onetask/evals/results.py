"""What an evaluation has found, as the data that the JSON, the table and the page all show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from onetask.evals import statistics
from onetask.evals.arms import ALONE
from onetask.evals.assessing import Assessor, relative
from onetask.evals.evaluation import Evaluation
from onetask.evals.failures import failures_of, grouped
from onetask.evals.runs import NOT_RUN, Run
from onetask.evals.score import Score
from onetask.evals.standard import Standard
from onetask.evals.statistics import Observed
from onetask.evals.work import Work
from onetask.project.files import now
from onetask.words import count
from onetask.workflow.rows import differing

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


def of_folders(assessor: Assessor, works: Sequence[tuple[Work, Standard]], start: Path) -> Data:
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
    files = differing(first.prompts, own.prompts)
    if first.arm.repairs != own.arm.repairs or own.arm.workflow == ALONE:  # which these would only say again
        files = [
            one
            for one in files
            if not one.startswith(("prompts/workflows/", "prompts/gates/")) or one in own.arm.amended
        ]
    found = found or [*files, *differing(first.options, own.options)]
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
