"""The trial of candidates against the incumbent, in pairs of runs. docs/improve.md gives the reasons for its rules."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath
from statistics import NormalDist, fmean
from typing import Any, Self

from onetask.agent.pool import Pool
from onetask.errors import BadInput, Stopped
from onetask.lab.evals.bundles import Bundle, Data
from onetask.lab.evals.criteria import Criteria, Requirement
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.plans import plan_run
from onetask.lab.evals.runs import REFUSED
from onetask.lab.evals.scoring import SCORED, UNSCORED, Score, Scorer
from onetask.lab.evals.statistics import POWER, first_enough, mean, t_margin
from onetask.lab.evals.suite import LOCKED, SKILLS, Arm, Case, Suite
from onetask.lab.evolve.agents import Unusable
from onetask.lab.evolve.contract import Contract, Slices, Terms, count_rollouts, deciding_slices, inputs_of
from onetask.lab.evolve.ledger import INSUFFICIENT, PROMOTE, REJECT, Change, Guard
from onetask.lab.evolve.versions import Target, draft_of, load_version

INCUMBENT = "incumbent"
RECHECKS = 4  # fresh pairs of runs, in which a critical regression must show again
_LARGE_MOVE = 2 / 3
_BAD_CASE = 3  # standard deviations below the mean
_SMALLEST_MARGIN = 0.02  # for which the number of further cases is estimated
_DRAWS = 100_000
_HOLDS = 0.5  # the judge's least score for an invariant that holds
_NO_CANDIDATE: Data = {"outcome": REJECT, "why": "no_candidate", "candidate": None}


class Bench:
    """Runs versions of one prompt or skill on a suite's cases, as the arms of an evaluation."""

    def __init__(self, change: Change, pool: Pool, suite: Suite, jobs: int) -> None:
        self.change, self.pool, self.suite, self.jobs = change, pool, suite, jobs
        self.target = Target(pool.session.project, change.place)
        self.parent = load_version(pool.session.project, change.opening["parent"])
        settings, judge = change.settings, suite.judge
        model = settings.get("judge") or judge.get("model") or settings.get("model") or self.base.model
        self.scorer = Scorer(self.pool, model, settings.get("passes") or judge.get("passes"), judge.get("view"))

    @property
    def starting_files(self) -> Bundle:
        """A draft as it now stands, or else the incumbent."""
        return draft_of(self.change) if self.change.is_draft else self.parent

    @cached_property
    def base(self) -> Arm:
        """The suite's first arm whose work the target can change."""
        other = Bundle(self.starting_files)
        other.put(self.target.main, f"{other[self.target.main].text}\n\nAnd more.")
        for arm in self.suite.arms:
            if any(self._key(arm, other, case) != self._key(arm, self.parent, case) for case in self.suite.cases):
                return arm
        hint = "Give an agent there the Skill tool." if self.target.is_skill else "Name a suite that runs it."
        raise BadInput(f"Nothing in {self.suite.source.name} uses {self.target.place}. {hint}")

    def problems_of(self, version: Bundle) -> list[str]:
        """Returns what would keep this version from running."""
        try:
            self._key(self.base, version, self.suite.cases[0])
        except BadInput as error:
            return [str(error)]
        return []

    def _key(self, arm: Arm, version: Bundle, case: Case) -> str:
        return plan_run(self.pool.session, self._arm_with(arm, arm.name, version), case, self.suite.limits).key

    def _arm_with(self, arm: Arm, name: str, version: Bundle) -> Arm:
        """Returns the arm under a new name, with this version in place of the target."""
        target, home = self.target, self.target.home
        if target.is_skill:
            home = f"prompts/{SKILLS}{target.name}/"
        elif not home.startswith("prompts/") and target.place not in arm.files:  # a suite's own agent
            copies = (one for one in arm.files.values() if one.digest == self.parent[target.main].digest)
            home = next((f"{PurePosixPath(one.path).parent}/" for one in copies), home)
        others = (one for one in arm.files.values() if not (target.is_skill and one.path.startswith(home)))
        own = [replace(one, path=home + path) for path, one in version.items()]
        amended = [*arm.amended, *(one.path for one in own)]
        same = {path: one for path, one in arm.project_files.items() if path not in amended}
        arm = replace(arm, files=Bundle.of([*others, *own]), amended=amended, project_files=same)
        return replace(arm, name=name, inherits=False, names_skills=False)

    def evaluation(self, part: str, versions: Mapping[str, Bundle], cases: Sequence[Case], repeats: int) -> Evaluation:
        """Returns an evaluation of the incumbent and these versions, which are alike in all else."""
        arms = [self._arm_with(self.base, name, one) for name, one in {INCUMBENT: self.parent, **versions}.items()]
        seed = f"{self.change.settings.get('seed', self.change.name)}/{part}"
        suite = replace(self.suite, name=part, arms=arms, cases=cases, repeats=repeats, seed=seed)
        return Evaluation(suite, self.change.runs / part, self.scorer)

    async def execute(self, evaluation: Evaluation) -> Evaluation:
        """Runs an evaluation to its end, so that nothing is decided on the runs that happened to finish first.

        A run that the provider refuses is left without a score.
        """
        if evaluation.due:
            evaluation.preflight()
            await evaluation.execute(max(self.jobs, len(evaluation.suite.arms)))
        if self.pool.error:
            raise self.pool.error
        any_ran = any(run.is_finished for run in evaluation.runs)
        for run in (run for run in evaluation.runs if not (any_ran and run.trace.ended == REFUSED)):
            if (score := evaluation.score_of(run)) is None or score.outage:
                why = score.outage if score else f"{run.trace.ended}. {run.trace.detail}"
                message = f"The run {run.label} is not finished: {why} The same command goes on."
                raise Stopped("api_interrupted", message)
        return evaluation


@dataclass(frozen=True)
class Pair:
    """One case: the score of each run of the incumbent, and of the candidate."""

    before: Sequence[float]
    after: Sequence[float]
    again: Self | None = None  # fresh runs, where it fell far. They have no part in the gain

    @cached_property
    def gain(self) -> float:
        return round(fmean(self.after) - fmean(self.before), 9)

    def is_critical(self, drop: float) -> bool:
        return self.gain <= -drop and (self.again is None or self.again.is_critical(drop))


@dataclass(frozen=True)
class TrialResult:
    """What a trial found for one candidate. These fields are stored in the ledger."""

    outcome: str
    why: str
    gain: float | None
    interval: tuple[float, float] | None
    regressions: int
    at_risk: int


def is_all_or_nothing(pairs: Sequence[Pair]) -> bool:
    """True if runs pass or fail, or nearly so. Student's interval is then too narrow."""
    moved = sum(abs(one.gain) for one in pairs)
    is_binary = all(score in (0, 1) for one in pairs for score in (*one.before, *one.after))
    return is_binary or sum(one.gain**2 for one in pairs) > _LARGE_MOVE * moved


def interval(pairs: Sequence[Pair], alpha: float) -> tuple[float, float] | None:
    """Returns an interval for the mean gain. Each end is meant to be wrong at the rate `alpha`."""
    gains = [one.gain for one in pairs]
    if len(gains) < 2:
        return None
    if is_all_or_nothing(pairs):
        return _lower_bound(tuple(sorted(gains)), alpha), -_lower_bound(tuple(sorted(-one for one in gains)), alpha)
    # Gains near a ceiling have a long lower tail, which a small sample misses. So the lower end allows for a bad case.
    doubted = [*gains, min(fmean(gains) - _BAD_CASE * _spread(gains), *gains)]
    low = fmean(doubted) - t_margin(_spread(doubted), len(doubted), alpha)
    high = fmean(gains) + t_margin(_spread(gains), len(gains), alpha)
    return max(round(low, 9), -1.0), min(round(high, 9), 1.0)


def _spread(gains: Sequence[float]) -> float:
    """Returns the standard deviation. `statistics.stdev` works in exact fractions, and is many times slower."""
    return math.dist(gains, [fmean(gains)] * len(gains)) / math.sqrt(len(gains) - 1)


@lru_cache(maxsize=4096)
def _lower_bound(gains: tuple[float, ...], alpha: float) -> float:
    """Returns Learned-Miller and Thomas's bound, which no library has.

    It is a Bayesian bootstrap with one more case, the worst that is possible.
    """
    import numpy as np

    counts = Counter([*gains, -1.0])
    weights = np.random.default_rng(0).dirichlet(list(counts.values()), _DRAWS)
    return round(float(np.quantile(weights @ np.array(list(counts)), alpha)), 9)


def decide_outcome(
    pairs: Sequence[Pair], terms: Terms, looks: int, breaks_invariant: bool = False, without: Collection[str] = ()
) -> TrialResult:
    """Decides on one candidate. `looks` counts those that have had a chance on these cases, this one among them."""
    alpha, fewest = terms.alpha / looks, terms.fewest_cases(looks)
    gain, ends = round(fmean(one.gain for one in pairs), 9) if pairs else None, interval(pairs, alpha)
    if gain is not None and {Guard.CONFIDENCE_BOUND, Guard.GATE} & {*without}:
        ends, fewest = (gain, gain), 1
    at_risk = sum(round(fmean(one.before), 9) >= terms.critical_drop for one in pairs)
    regressions = sum(one.is_critical(terms.critical_drop) for one in pairs)

    def found(outcome: str, why: str) -> TrialResult:
        return TrialResult(outcome, why, gain, ends, regressions, at_risk)

    if Guard.GATE in without:
        return found(PROMOTE, "ungated")
    if breaks_invariant:
        return found(REJECT, "invariant")
    is_enough = ends is not None and len(pairs) >= fewest
    if ends and is_enough and ends[1] <= terms.delta:
        return found(REJECT, "no_gain")
    if regressions and regressions / at_risk > terms.rho:
        return found(REJECT, "regressions")
    if Guard.INSUFFICIENT_EVIDENCE in without and not (ends and is_enough and ends[0] > terms.delta):
        return found(PROMOTE if (gain or 0) > 0 else REJECT, "forced")
    if not (ends and is_enough):
        return found(INSUFFICIENT, "too_few_cases")
    return found(PROMOTE, "gain") if ends[0] > terms.delta else found(INSUFFICIENT, "holds_delta")


def more_cases(pairs: Sequence[Pair], terms: Terms, looks: int) -> int | None:
    """Returns how many more cases would settle a trial four times in five, if the gain and the spread stay."""
    gains, alpha = [one.gain for one in pairs], terms.alpha / looks
    gain, spread = fmean(gains), _spread(gains)
    # How far from the mean lies the case that `interval` adds.
    if is_all_or_nothing(pairs):
        added = 1 + gain if gain > terms.delta else 1 - gain
    else:
        added = _BAD_CASE * spread if gain > terms.delta else 0

    def is_enough(cases: int) -> bool:
        margin = t_margin(math.sqrt(spread**2 + added**2 / (cases + 1)), cases + 1, alpha)
        luck = NormalDist().inv_cdf(POWER) * spread / math.sqrt(cases)
        return added / (cases + 1) + margin + luck <= max(abs(gain - terms.delta), _SMALLEST_MARGIN)

    needed = first_enough(max(len(gains) + 1, terms.fewest_cases(looks)), is_enough)
    return needed and needed - len(gains)


def best(results: Sequence[TrialResult]) -> int:
    """Returns the index of the result that decides the trial."""
    order = (REJECT, INSUFFICIENT, PROMOTE)
    ranks = [(order.index(one.outcome), one.interval[0] if one.interval else -1) for one in results]
    return ranks.index(max(ranks))


async def _broken_invariants(bench: Bench, contract: Contract, evaluation: Evaluation, arm: str) -> list[str]:
    """Holds each of an arm's runs to the invariants. One that scores 0 for having no sound work is skipped."""
    scorer, criteria, pool = bench.scorer, contract.invariants, bench.pool
    if not (criteria.assertions or criteria.requirements):
        return []
    scores = {run: evaluation.score_of(run) for run in evaluation.runs_of(arm)}
    runs = [run for run, score in scores.items() if score and score.status in (SCORED, UNSCORED)]
    for run in runs:
        if scorer.stored(run.work, criteria).status == UNSCORED:
            scorer.forget_dropped_passes(run.work, criteria)
    due = [run.work for run in runs if scorer.is_due(run.work, criteria)]
    scorer.preflight([(work.task, criteria) for work in due])
    jobs = [partial(scorer.score_with_progress, work, criteria, "its invariants: ") for work in due]
    await pool.run_all(jobs, bench.jobs)
    if pool.error:
        raise pool.error
    return [text for run in runs for text in _broken_in_run(run.label, scorer.stored(run.work, criteria), contract)]


def _broken_in_run(label: str, score: Score, contract: Contract) -> Iterator[str]:
    if score.status == UNSCORED:  # so they are neither held nor broken
        message = f"The judge gave no word on the invariants of {label}. The same command asks it again."
        raise Stopped("api_interrupted", message) if score.outage else Unusable(message)
    yield from (f"{label}: {one.name}. {' '.join(one.problems)[:300]}" for one in score.assertions if one.value < 1)
    for one in score.criteria.requirements:
        if (marks := score.marks(one)) and fmean(mark["score"] for mark in marks) < _HOLDS:
            worst = min(marks, key=lambda mark: mark["score"])
            yield f"{label}: {contract.wording(one.name)} The judge: {worst['evidence']}"


class TooManyRuns(BadInput):
    """The trial would take more runs than its contract allows."""


def earlier_looks(change: Change, slices: Slices, versions: Collection[str] = ()) -> int:
    """Counts the chances that candidates have had against this incumbent on any of these cases, before this trial."""
    now, same = set(map(inputs_of, slices.validation)), (change.place, change.opening["parent"])
    tried = (one for one in change.ledger.of_kind("tried") if (one["target"], one["parent"]) == same)
    looks = {
        (line["change"], one["candidate"], line["slices"]["validation"])
        for line in tried
        for one in line["candidates"]
        if line["rollouts"] and not now.isdisjoint(line["cases"].values())
    }
    return len(looks - {(change.name, one, slices.digests["validation"]) for one in versions})


class Trial:
    """The incumbent against its candidates. The validation cases decide, and the locked ones are only reported."""

    def __init__(self, bench: Bench, contract: Contract, slices: Slices, versions: Mapping[str, str]) -> None:
        self.bench, self.contract, self.slices = bench, contract, slices
        self.versions = versions  # each candidate's version, by the name of its arm
        self._change = change = bench.change
        self._without = change.settings.get("without", ())
        self._terms, self._kinds = contract.terms, deciding_slices(self._without)
        self._cases = [self._with_target(case) for case in self.slices.of_kind(*self._kinds)]
        self._locked = [self._with_target(case) for case in self.slices.of_kind(LOCKED)]
        self._looks = max(len(self.versions) + earlier_looks(change, self.slices, self.versions.values()), 1)
        self._files = {name: load_version(change.ledger.project, one) for name, one in self.versions.items()}
        self._run_folders: set[Path] = set()
        self._rechecks = 0  # the runs that are made to see whether regressions show again

    def _with_target(self, case: Case) -> Case:
        """Adds the contract's target to what the judge scores a case on."""
        if not (weight := self.contract.values["target_weight"]):
            return case
        told = self.bench.pool.session.library.message("target", text=self.contract.values["target"])
        return replace(case, criteria=case.criteria + Criteria(requirements=(Requirement("the_target", told, weight),)))

    async def execute(self) -> Data:
        """Returns the fields of its line in the ledger. With too few cases for a promotion, no run is paid for."""
        evaluation = locked = None
        needs_enough = not self._change.lacks(Guard.GATE, Guard.CONFIDENCE_BOUND, Guard.INSUFFICIENT_EVIDENCE)
        if self.versions and len(self._cases) >= (self._terms.fewest_cases(self._looks) if needs_enough else 1):
            self._require_rollouts(0)
            # With no gate, the incumbent's runs for the diagnosis serve again.
            part = "diagnosis" if self._change.lacks(Guard.GATE) else "validation"
            evaluation = await self._run(part, list(self.versions), self._cases, self.contract.repeats)
        assessed = [await self._assess(evaluation, name) for name in self.versions]
        rows = [row for _, row in assessed]
        chosen = rows[best([result for result, _ in assessed])] if rows else _NO_CANDIDATE
        if chosen["outcome"] == PROMOTE and self._locked:
            locked = await self._run(LOCKED, [chosen["name"]], self._locked, self.contract.repeats)
        return {
            **{key: chosen[key] for key in _NO_CANDIDATE},
            "more_cases": self._more_cases(evaluation, chosen) if chosen["outcome"] == INSUFFICIENT else None,
            "candidates": rows,
            "incumbent": _cost_per_run(evaluation, INCUMBENT),
            "locked": locked and self._summary(_pairs(locked, chosen["name"])),
            "looks": self._looks,
            "cases": {case.name: inputs_of(case) for case in self._cases},
            "slices": self.slices.digests,
            "rollouts": len(self._run_folders),
            "judge": self.bench.scorer.judge.as_data(),
            "models": evaluation.model_names if evaluation else [],
        }

    def _more_cases(self, evaluation: Evaluation | None, chosen: Mapping[str, Any]) -> int | None:
        if evaluation is None:
            return self._terms.fewest_cases(self._looks) - len(self._cases)
        pairs, looks = list(_pairs(evaluation, chosen["name"]).values()), self._looks + len(self.versions)
        return None if chosen["why"] == "unscored" else more_cases(pairs, self._terms, looks)

    def _require_rollouts(self, more: int) -> None:
        """Raises TooManyRuns if these runs exceed the contract's. Those of a draft before it was edited still count."""
        most = self._change.settings.get("rollouts") or self.contract.values["rollouts"]
        needed = more + count_rollouts(self.contract.repeats, len(self._cases), len(self._locked), len(self.versions))
        rows = (one for line in self._change.all("tried") if line["rollouts"] for one in line["candidates"])
        earlier = {one["candidate"] for one in rows} - {*self.versions.values()}
        needed += len(earlier) * len(self._cases) * self.contract.repeats
        if needed > most:
            hint = f"Allow them: --rollouts {needed}"
            raise TooManyRuns(f"The trial takes up to {needed} runs, and may make {most}. {hint}")

    def _require_same_models(self, evaluation: Evaluation) -> None:
        """Refuses other models than the trial began with, or one could try judges until one agrees."""
        judge = self.bench.scorer.judge
        for last in list(self._change.trials.values())[-1:]:
            then = last["judge"]["model"], last["judge"]["passes"]
            if then != (judge.model.name, judge.passes) or {*last["models"]}.isdisjoint(evaluation.model_names):
                began = f"ran on {', '.join(last['models'])}, and was judged by {then[0]} with passes: {then[1]}"
                raise BadInput(f"This trial {began}. Put that back, or discard {self._change.name} and begin anew.")

    async def _run(self, part: str, names: Sequence[str], cases: Sequence[Case], repeats: int) -> Evaluation:
        """Runs these candidates and the incumbent. A judge that gave no usable pass before is asked again."""
        evaluation = self.bench.evaluation(part, {name: self._files[name] for name in names}, cases, repeats)
        self._require_same_models(evaluation)
        evaluation.retry_unscored()
        await self.bench.execute(evaluation)
        self._run_folders |= {run.folder for run in evaluation.runs}
        return evaluation

    async def _assess(self, evaluation: Evaluation | None, name: str) -> tuple[TrialResult, Data]:
        """Returns a candidate's outcome and its row. What costs more is done only while it could change the outcome."""
        pairs = _pairs(evaluation, name) if evaluation else {}
        at_worst = _pairs(evaluation, name, 0.0) if evaluation else {}
        broken = [f"it loses the words: {one}" for one in self.contract.lost_words(self._files[name])]

        def decide(pairs: Mapping[str, Pair]) -> TrialResult:
            return decide_outcome(list(pairs.values()), self._terms, self._looks, bool(broken), self._without)

        if decide(pairs).why == "regressions":
            again = await self._rerun(name, self._critical(pairs))
            pairs = {case: replace(pair, again=again.get(case)) for case, pair in pairs.items()}
            at_worst = {case: replace(pair, again=again.get(case)) for case, pair in at_worst.items()}
        if evaluation and not self._change.lacks(Guard.GATE) and decide(pairs).outcome != REJECT:
            broken += await _broken_invariants(self.bench, self.contract, evaluation, name)
        result, unscored = decide(pairs), evaluation.unscored(INCUMBENT, name) if evaluation else []
        could_hide_a_loss = unscored and result.outcome == PROMOTE and decide(at_worst).outcome != PROMOTE
        if unscored and (result.why == "too_few_cases" or could_hide_a_loss):
            result = replace(result, outcome=INSUFFICIENT, why="unscored")
        slices = {
            kind: self._summary({case: pair for case, pair in pairs.items() if self.slices.kinds[case] == kind})
            for kind in self._kinds
        }
        row = {"name": name, "candidate": self.versions[name], **asdict(result), "broken": broken, "unscored": unscored}
        return result, row | {"slices": slices} | _cost_per_run(evaluation, name)

    def _critical(self, pairs: Mapping[str, Pair]) -> list[str]:
        return [case for case, pair in pairs.items() if pair.is_critical(self._terms.critical_drop)]

    async def _rerun(self, name: str, fallen: Collection[str]) -> dict[str, Pair]:
        """Runs the cases that fell again. One fall is mostly chance, so it counts only if fresh runs show it too."""
        self._rechecks += 2 * RECHECKS * len(fallen)
        self._require_rollouts(self._rechecks)
        cases = [one for one in self._cases if one.name in fallen]
        return _pairs(await self._run("regressions", [name], cases, RECHECKS), name, 0.0)

    def _summary(self, pairs: Mapping[str, Pair]) -> Data | None:
        if not pairs:
            return None
        return {
            "gain": round(fmean(one.gain for one in pairs.values()), 9),
            "interval": interval(list(pairs.values()), self._terms.alpha),
            "critical": self._critical(pairs),
            "again": {name: [one.again.before, one.again.after] for name, one in pairs.items() if one.again},
            "scores": {name: [list(one.before), list(one.after)] for name, one in pairs.items()},
        }


def _pairs(evaluation: Evaluation, arm: str, or_else: float | None = None) -> dict[str, Pair]:
    """Pairs an arm's scores with the incumbent's, by case. `or_else` stands in for a score that the arm lacks."""
    found = defaultdict(list)
    for incumbent, run in zip(evaluation.runs_of(INCUMBENT), evaluation.runs_of(arm), strict=True):
        before, after = evaluation.value_of(incumbent), evaluation.value_of(run, or_else)
        if before is not None and after is not None:
            found[run.case.name].append((before, after))
    return {case: Pair([one for one, _ in both], [one for _, one in both]) for case, both in found.items()}


def _cost_per_run(evaluation: Evaluation | None, arm: str) -> Data:
    """Returns the mean tokens and dollars of an arm's runs, which have no part in the outcome."""
    runs = [run for run in evaluation.runs_of(arm) if run.is_finished] if evaluation else []
    figures = {key: [run.trace.process[key] for run in runs] for key in ("tokens", "usd")}
    return {f"{key}_per_run": None if None in one else mean(one, digits=6) for key, one in figures.items()}
