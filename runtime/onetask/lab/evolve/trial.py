"""The trial of candidates against the incumbent, in pairs of runs."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath
from statistics import fmean, stdev
from typing import Any

import numpy as np
from scipy import stats

from onetask.engine.pool import PROVIDER_FAULTS, Pool
from onetask.errors import BadInput, Stopped
from onetask.lab.evals.bundles import Bundle
from onetask.lab.evals.criteria import Criteria, Requirement
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import REFUSED, Run, stage
from onetask.lab.evals.scoring import SCORED, UNSCORED, Assessor
from onetask.lab.evals.statistics import MOST_CASES, POWER
from onetask.lab.evals.suite import LOCKED, SKILLS, Arm, Case, Suite
from onetask.lab.evolve import contract as guards
from onetask.lab.evolve.agents import Unusable
from onetask.lab.evolve.contract import VALIDATION, Contract, Slices, Terms, count_rollouts, inputs_of
from onetask.lab.evolve.ledger import INSUFFICIENT, PROMOTE, REJECT, Change
from onetask.lab.evolve.versions import Target, draft_of, load_version

INCUMBENT = "incumbent"


@dataclass
class Bench:
    change: Change
    pool: Pool
    suite: Suite
    jobs: int

    def __post_init__(self) -> None:
        session, settings, judge = self.pool.session, self.change.settings, self.suite.judge
        self.target = Target(session.library, self.change.place)
        self.parent = load_version(session.project, self.change.opening["parent"])
        model = settings.get("judge") or judge.get("model") or settings.get("model") or self.base.model
        self.assessor = Assessor(self.pool, model, settings.get("passes") or judge.get("passes"), judge.get("view"))

    @cached_property
    def base(self) -> Arm:
        """The suite's first arm whose work the target can change."""
        other = Bundle(draft_of(self.change) if self.change.is_draft else self.parent)
        other.put(self.target.main, f"{other[self.target.main].text}\n\nAnd more.")
        for arm in self.suite.arms:
            if any(self._key(arm, other, case) != self._key(arm, self.parent, case) for case in self.suite.cases):
                return arm
        hint = "Give an agent there the Skill tool." if self.target.is_skill else "Name a suite that runs it."
        raise BadInput(f"Nothing in {self.suite.arms[0].placed.source.name} uses {self.target.place}. {hint}")

    def vet(self, version: Bundle) -> list[str]:
        """What would keep it from running."""
        try:
            self._key(self.base, version, self.suite.cases[0])
        except BadInput as error:
            return [str(error)]
        return []

    def _key(self, arm: Arm, version: Bundle, case: Case) -> str:
        return stage(self.pool.session, self._with(arm, arm.name, version), case, self.suite.limits).key

    def _with(self, arm: Arm, name: str, version: Bundle) -> Arm:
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
        files = Bundle.of([*others, *own])
        return replace(
            arm, name=name, files=files, amended=amended, project_files=same, inherits=False, names_skills=False
        )

    def evaluation(self, part: str, versions: Mapping[str, Bundle], cases: Sequence[Case], repeats: int) -> Evaluation:
        """The incumbent and these versions, alike in all else."""
        arms = [self._with(self.base, name, one) for name, one in {INCUMBENT: self.parent, **versions}.items()]
        seed = f"{self.change.settings.get('seed', self.change.name)}/{part}"
        suite = replace(self.suite, name=part, arms=arms, cases=cases, repeats=repeats, seed=seed)
        return Evaluation(suite, self.change.runs / part, self.assessor)

    async def carry_out(self, evaluation: Evaluation) -> Evaluation:
        """To its end: nothing is decided on the runs that happened to finish first. A refused run has no score."""
        if evaluation.due:
            evaluation.require_means()
            await evaluation.carry_out(max(self.jobs, len(evaluation.suite.arms)))
        if self.pool.error:
            raise self.pool.error
        any_ran = any(run.is_over for run in evaluation.runs)
        for run in (run for run in evaluation.runs if not (any_ran and run.trace.ended == REFUSED)):
            if (score := evaluation.score_of(run)) is None or score.outage:
                why = score.outage if score else f"{run.trace.ended}. {run.trace.detail}"
                raise Stopped(
                    PROVIDER_FAULTS[1], f"The run {run.label} is not finished: {why} The same command goes on."
                )
        return evaluation


RECHECKS = 4  # fresh pairs of runs, in which a critical regression must show again
_LARGE_MOVE = 2 / 3
_BAD_CASE = 3  # standard deviations below the mean
_SMALLEST_MARGIN = 0.02  # that more cases are reckoned for
_DRAWS = 100_000


@dataclass(frozen=True)
class Pair:
    """One case: the score of each run of the incumbent, and of the candidate."""

    before: Sequence[float]
    after: Sequence[float]
    again: Pair | None = None  # fresh runs, where it fell far. They have no part in the gain

    @cached_property
    def gain(self) -> float:
        return round(fmean(self.after) - fmean(self.before), 9)

    def is_critical(self, drop: float) -> bool:
        return self.gain <= -drop and (self.again is None or self.again.is_critical(drop))


@dataclass(frozen=True)
class Finding:
    outcome: str
    why: str
    gain: float | None
    interval: tuple[float, float] | None
    regressions: int
    at_risk: int


def is_all_or_nothing(pairs: Sequence[Pair]) -> bool:
    """Whether runs pass or fail, or nearly so. Student's interval is then too narrow."""
    moved = sum(abs(one.gain) for one in pairs)
    is_binary = all(score in (0, 1) for one in pairs for score in (*one.before, *one.after))
    return is_binary or sum(one.gain**2 for one in pairs) > _LARGE_MOVE * moved


def interval(pairs: Sequence[Pair], alpha: float) -> tuple[float, float] | None:
    """Of the mean gain. Each end is meant to be wrong at the rate `alpha`."""
    gains = [one.gain for one in pairs]
    if len(gains) < 2:
        return None
    if is_all_or_nothing(pairs):
        return _at_least(tuple(sorted(gains)), alpha), -_at_least(tuple(sorted(-one for one in gains)), alpha)
    # Gains near a ceiling have a long lower tail, which a small sample misses. So the lower end allows for a bad case.
    doubted = [*gains, min(fmean(gains) - _BAD_CASE * stdev(gains), *gains)]
    low, high = fmean(doubted) - _reach(doubted, alpha), fmean(gains) + _reach(gains, alpha)
    return max(round(low, 9), -1.0), min(round(high, 9), 1.0)


def _reach(gains: Sequence[float], alpha: float) -> float:
    return _student(alpha, len(gains)) * stdev(gains) / math.sqrt(len(gains))


@lru_cache(maxsize=256)
def _student(alpha: float, cases: int) -> float:
    return float(stats.t.isf(alpha, cases - 1))


@lru_cache(maxsize=4096)
def _at_least(gains: tuple[float, ...], alpha: float) -> float:
    """Learned-Miller and Thomas's bound, which no library has: a Bayesian bootstrap with one more case, the worst."""
    counts = Counter([*gains, -1.0])
    weights = np.random.default_rng(0).dirichlet(list(counts.values()), _DRAWS)
    return round(float(np.quantile(weights @ np.array(list(counts)), alpha)), 9)


def decide_outcome(
    pairs: Sequence[Pair], terms: Terms, looks: int, breaks_invariant: bool = False, without: Collection[str] = ()
) -> Finding:
    """`looks` counts the candidates that have had a chance on these cases, this one among them."""
    alpha, fewest = terms.alpha / looks, terms.fewest_cases(looks)
    gain, ends = round(fmean(one.gain for one in pairs), 9) if pairs else None, interval(pairs, alpha)
    if gain is not None and {guards.BOUND, guards.GATE} & {*without}:
        ends, fewest = (gain, gain), 1
    at_risk = sum(round(fmean(one.before), 9) >= terms.critical_drop for one in pairs)
    regressions = sum(one.is_critical(terms.critical_drop) for one in pairs)

    def found(outcome: str, why: str) -> Finding:
        return Finding(outcome, why, gain, ends, regressions, at_risk)

    if guards.GATE in without:
        return found(PROMOTE, "ungated")
    if breaks_invariant:
        return found(REJECT, "invariant")
    is_enough = ends is not None and len(pairs) >= fewest
    if ends and is_enough and ends[1] <= terms.delta:
        return found(REJECT, "no_gain")
    if regressions and regressions / at_risk > terms.rho:
        return found(REJECT, "regressions")
    if guards.INSUFFICIENT in without and not (ends and is_enough and ends[0] > terms.delta):
        return found(PROMOTE if (gain or 0) > 0 else REJECT, "forced")
    if not (ends and is_enough):
        return found(INSUFFICIENT, "too_few_cases")
    return found(PROMOTE, "gain") if ends[0] > terms.delta else found(INSUFFICIENT, "holds_delta")


def more_cases(pairs: Sequence[Pair], terms: Terms, looks: int) -> int | None:
    """How many would settle it four times in five, if the gain and the spread stay. `looks` is as it will be then."""
    gains, alpha = [one.gain for one in pairs], terms.alpha / looks
    mean, spread, is_ahead = fmean(gains), stdev(gains), fmean(gains) > terms.delta
    to_the_end = 1 + mean if is_ahead else 1 - mean
    added = (
        to_the_end if is_all_or_nothing(pairs) else _BAD_CASE * spread * is_ahead
    )  # the bound's own case, from the mean

    def is_enough(cases: int) -> bool:
        reach = _student(alpha, cases + 1) * math.sqrt((spread**2 + added**2 / (cases + 1)) / (cases + 1))
        luck = float(stats.norm.ppf(POWER)) * spread / math.sqrt(cases)
        return added / (cases + 1) + reach + luck <= max(abs(mean - terms.delta), _SMALLEST_MARGIN)

    counts = range(max(len(gains) + 1, terms.fewest_cases(looks)), MOST_CASES + 1)
    return counts[at] - len(gains) if (at := bisect_left(counts, True, key=is_enough)) < len(counts) else None


def best(findings: Sequence[Finding]) -> int:
    """The index of the one that decides the trial."""
    order = (REJECT, INSUFFICIENT, PROMOTE)

    def rank(index: int) -> tuple[int, float]:
        one = findings[index]
        return order.index(one.outcome), one.interval[0] if one.interval else -1

    return max(range(len(findings)), key=rank)


_HOLDS = 0.5  # the judge's least score


async def breaches(bench: Bench, contract: Contract, evaluation: Evaluation, arm: str) -> list[str]:
    """A run that scores 0 for having no sound work has none to hold to them."""
    assessor, standard, pool = bench.assessor, contract.invariants, bench.pool
    if not (standard.assertions or standard.requirements):
        return []
    scores = {run: evaluation.score_of(run) for run in evaluation.runs if run.staged.arm.name == arm}
    runs = [run for run, score in scores.items() if score and score.status in (SCORED, UNSCORED)]
    for run in (run for run in runs if assessor.stored(run.work, standard).status == UNSCORED):
        assessor.forget_doubts(run.work, standard, only_passes=True)
    due = [run for run in runs if assessor.is_due(run.work, standard)]
    assessor.require_means([(run.work.order, standard) for run in due])
    await pool.carry_out([partial(assessor.score, run.work, standard, "its invariants: ") for run in due], bench.jobs)
    if pool.error:
        raise pool.error
    return [breach for run in runs for breach in _of_run(bench, contract, run)]


def _of_run(bench: Bench, contract: Contract, run: Run) -> Iterator[str]:
    score = bench.assessor.stored(run.work, contract.invariants)
    if score.status == UNSCORED:  # so they are neither held nor broken
        said = f"The judge gave no word on the invariants of {run.label}. The same command asks it again."
        raise Stopped(PROVIDER_FAULTS[1], said) if score.outage else Unusable(said)
    yield from (f"{run.label}: {one.name}. {' '.join(one.problems)[:300]}" for one in score.tried if one.value < 1)
    for one in score.standard.requirements if score.passes else ():
        if fmean(each.scores[one.name] for each in score.passes) < _HOLDS:
            worst = min(score.passes, key=lambda each: each.scores[one.name])
            yield f"{run.label}: {contract.wording(one.name)} The judge: {worst.evidence[one.name]}"


_NO_CANDIDATE: dict[str, Any] = {"outcome": REJECT, "why": "no_candidate", "candidate": None}


class TooManyRuns(BadInput):
    """More than the contract allows."""


def earlier_looks(change: Change, slices: Slices, versions: Collection[str] = ()) -> int:
    """The chances that candidates have had against this incumbent on any of these cases, but for the one in hand."""
    now, same = set(map(inputs_of, slices.among(*VALIDATION))), (change.place, change.opening["parent"])
    tried = (
        one for one in change.ledger.of_kind("tried") if (one["target"], one["parent"]) == same and one["rollouts"]
    )
    looks = {
        (line["change"], one["candidate"], line["slices"]["validation"])
        for line in tried
        for one in line["candidates"]
        if not now.isdisjoint(line["cases"].values())
    }
    return len(looks - {(change.name, one, slices.digests["validation"]) for one in versions})


@dataclass
class Trial:
    bench: Bench
    contract: Contract
    slices: Slices
    versions: Mapping[str, str]  # the candidates', by the name of each one's arm

    def __post_init__(self) -> None:
        self._change, self._terms = self.bench.change, self.contract.terms
        self._without = self._change.without
        self._kinds, self._is_gated = guards.deciding_slices(self._without), guards.GATE not in self._without
        self._cases, self._locked = (list(map(self._aimed, self.slices.among(*one))) for one in (self._kinds, [LOCKED]))
        self._looks = max(len(self.versions) + earlier_looks(self._change, self.slices, self.versions.values()), 1)
        self._made, self._rechecks = set[Path](), 0
        self._files = {name: load_version(self._change.ledger.project, one) for name, one in self.versions.items()}

    def _aimed(self, case: Case) -> Case:
        if not (weight := self.contract.said["target_weight"]):
            return case
        told = self.bench.pool.session.library.message("target", text=self.contract.said["target"])
        return replace(case, standard=case.standard + Criteria(requirements=(Requirement("the_target", told, weight),)))

    async def carry_out(self) -> dict[str, Any]:
        """Returns its line for the ledger. With too few cases for any promotion, no run is paid for."""
        evaluation = locked = None
        needs_enough = not {guards.GATE, guards.BOUND, guards.INSUFFICIENT} & {*self._without}
        if self.versions and len(self._cases) >= (self._terms.fewest_cases(self._looks) if needs_enough else 1):
            self._require_rollouts(0)
            part = "validation" if self._is_gated else "diagnosis"  # whose runs of the incumbent serve again
            evaluation = await self._run(part, list(self.versions), self._cases, self.contract.repeats)
        weighed = [await self._weigh(evaluation, name) for name in self.versions]
        rows = [row for _, row in weighed]
        chosen = rows[best([finding for finding, _ in weighed])] if rows else _NO_CANDIDATE
        if chosen["outcome"] == PROMOTE and self._locked:
            locked = await self._run(LOCKED, [chosen["name"]], self._locked, self.contract.repeats)
        return {
            **{key: chosen[key] for key in _NO_CANDIDATE},
            "more_cases": self._more_cases(evaluation, chosen) if chosen["outcome"] == INSUFFICIENT else None,
            "candidates": rows,
            "incumbent": _process(evaluation, INCUMBENT),
            "locked": locked and self._summary(_pairs(locked, chosen["name"])),
            "looks": self._looks,
            "cases": {case.name: inputs_of(case) for case in self._cases},
            "slices": self.slices.digests,
            "rollouts": len(self._made),
            "judge": self.bench.assessor.as_data(),
            "models": _models(evaluation) if evaluation else [],
        }

    def _more_cases(self, evaluation: Evaluation | None, chosen: Mapping[str, Any]) -> int | None:
        if evaluation is None:
            return self._terms.fewest_cases(self._looks) - len(self._cases)
        pairs, looks = list(_pairs(evaluation, chosen["name"]).values()), self._looks + len(self.versions)
        if chosen["why"] == "unscored":
            return None
        return more_cases(pairs, self._terms, looks)

    def _require_rollouts(self, more: int) -> None:
        """The runs of a draft as it was before an edit still count."""
        most = self._change.settings.get("rollouts") or self.contract.said["rollouts"]
        needed = more + count_rollouts(self.contract.repeats, len(self._cases), len(self._locked), len(self.versions))
        tried = (
            one["candidate"] for line in self._change.all("tried") if line["rollouts"] for one in line["candidates"]
        )
        needed += len({*tried} - {*self.versions.values()}) * len(self._cases) * self.contract.repeats
        if needed > most:
            raise TooManyRuns(
                f"The trial takes up to {needed} runs, and may make {most}. Allow them: --rollouts {needed}"
            )

    def _require_same_models(self, evaluation: Evaluation) -> None:
        """Else one could try judges until one agrees."""
        judge = self.bench.assessor.judge
        for last in list(self._change.trials.values())[-1:]:
            then = last["judge"]["model"], last["judge"]["passes"]
            if then != (judge.model.name, judge.passes) or {*last["models"]}.isdisjoint(_models(evaluation)):
                began = f"ran on {', '.join(last['models'])}, and was judged by {then[0]} with passes: {then[1]}"
                raise BadInput(f"This trial {began}. Put that back, or discard {self._change.name} and begin anew.")

    async def _run(self, part: str, names: Sequence[str], cases: Sequence[Case], repeats: int) -> Evaluation:
        """A judge that gave no usable pass in an earlier command is asked again."""
        made = partial(self.bench.evaluation, part, {name: self._files[name] for name in names}, cases, repeats)
        self._require_same_models(evaluation := made())
        unscored = [
            run for run in evaluation.runs if (one := evaluation.score_of(run)) and one.value is None and one.dropped
        ]
        for run in unscored:
            self.bench.assessor.forget_doubts(run.work, run.staged.case.standard, only_passes=True)
        evaluation = await self.bench.carry_out(made() if unscored else evaluation)
        self._made |= {run.folder for run in evaluation.runs}
        return evaluation

    async def _weigh(self, evaluation: Evaluation | None, name: str) -> tuple[Finding, dict[str, Any]]:
        """With its row for the ledger. What costs more is done only while it could change the outcome."""
        pairs, at_worst = (_pairs(evaluation, name, one) if evaluation else {} for one in (None, 0.0))
        broken = [f"it loses the words: {one}" for one in self.contract.lost_words(self._files[name])]

        def weigh(pairs: Mapping[str, Pair]) -> Finding:
            return decide_outcome(list(pairs.values()), self._terms, self._looks, bool(broken), self._without)

        if weigh(pairs).why == "regressions":
            again = await self._again(
                name, [n for n, one in pairs.items() if one.is_critical(self._terms.critical_drop)]
            )
            pairs, at_worst = (
                {n: replace(one, again=again.get(n)) for n, one in some.items()} for some in (pairs, at_worst)
            )
        if evaluation and self._is_gated and weigh(pairs).outcome != REJECT:
            broken += await breaches(self.bench, self.contract, evaluation, name)
        finding, kinds = weigh(pairs), self.slices.kinds
        unscored = _unscored(evaluation, name) if evaluation else []
        if unscored and (finding.why == "too_few_cases" or (finding.outcome == PROMOTE != weigh(at_worst).outcome)):
            finding = replace(finding, outcome=INSUFFICIENT, why="unscored")
        slices = {kind: self._summary({n: one for n, one in pairs.items() if kinds[n] == kind}) for kind in self._kinds}
        row = {
            "name": name,
            "candidate": self.versions[name],
            **asdict(finding),
            "broken": broken,
            "unscored": unscored,
        }
        return finding, row | {"slices": slices} | _process(evaluation, name)

    async def _again(self, name: str, fallen: Collection[str]) -> dict[str, Pair]:
        """One pass that turns into a fail is mostly chance, so a regression counts only if fresh runs show it too."""
        self._rechecks += 2 * RECHECKS * len(fallen)
        self._require_rollouts(self._rechecks)
        cases = [one for one in self._cases if one.name in fallen]
        return _pairs(await self._run("regressions", [name], cases, RECHECKS), name, 0.0)

    def _summary(self, pairs: Mapping[str, Pair]) -> dict[str, Any] | None:
        if not pairs:
            return None
        return {
            "gain": round(fmean(one.gain for one in pairs.values()), 9),
            "interval": interval(list(pairs.values()), self._terms.alpha),
            "critical": [name for name, one in pairs.items() if one.is_critical(self._terms.critical_drop)],
            "again": {name: [one.again.before, one.again.after] for name, one in pairs.items() if one.again},
            "scores": {name: [list(one.before), list(one.after)] for name, one in pairs.items()},
        }


def _models(evaluation: Evaluation) -> list[str]:
    return sorted({model.name for one in evaluation.staged.values() for model in one.models.values()})


def _values(evaluation: Evaluation) -> dict[str, float | None]:
    return {run.label: score.value if (score := evaluation.score_of(run)) else None for run in evaluation.runs}


def _unscored(evaluation: Evaluation, arm: str) -> list[str]:
    return [
        label for label, one in _values(evaluation).items() if one is None and label.split("/")[0] in (arm, INCUMBENT)
    ]


def _pairs(evaluation: Evaluation, arm: str, or_else: float | None = None) -> dict[str, Pair]:
    """A repeat counts only if both of its runs have a score. `or_else` stands in for one that the candidate lacks."""
    values, found = _values(evaluation), defaultdict(list)
    for run in (run for run in evaluation.runs if run.staged.arm.name == arm):
        before, after = values[f"{INCUMBENT}/{run.staged.case.name}/{run.repeat}"], values[run.label]
        if before is not None and (after := or_else if after is None else after) is not None:
            found[run.staged.case.name].append((before, after))
    return {case: Pair([one for one, _ in both], [one for _, one in both]) for case, both in found.items()}


def _process(evaluation: Evaluation | None, arm: str) -> dict[str, float | None]:
    """Of a run, on average. It has no part in the outcome."""
    runs = (
        [run.trace.process for run in evaluation.runs if run.staged.arm.name == arm and run.is_over]
        if evaluation
        else []
    )
    figures = {key: [one[key] for one in runs] for key in ("tokens", "usd")}
    return {f"{key}_per_run": round(fmean(one), 6) if one and None not in one else None for key, one in figures.items()}
