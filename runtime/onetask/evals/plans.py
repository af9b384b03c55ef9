"""What a suite would run and what that may cost, in words."""

from __future__ import annotations

from collections.abc import Iterator

from onetask.evals.bundles import load
from onetask.evals.evaluation import Evaluation
from onetask.evals.results import differences
from onetask.evals.runs import NOT_RUN, Run, commit_of
from onetask.evals.statistics import ALPHA, fewest_cases
from onetask.models import Usage
from onetask.words import count, dollars, some
from onetask.workflow.estimates import roughly
from onetask.workflow.ledger import Cost
from onetask.workflow.rows import differing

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
            changed = differing(is_own, staged.prompts) + ["the model"] * (then.get("models") != models)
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
        yield f"  At the least, {roughly(least)}. Lists, tool loops and repair can make it many times that."
        yield "  The expected cost is shown as runs end."
    if budget and to_run:
        yield f"  The runs stop at about {dollars(budget * len(to_run))} in all. Scoring comes on top."
    if any(run.staged.case.standard.needs_a_judge for run in evaluation.due):
        yield f"  The judge is {judge.model.name}, with {judge.passes} {'pass' if judge.passes == 1 else 'passes'}."
