"""The incumbent against its candidates, in pairs: the validation slice decides, and the locked one only reports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.evals.bundles import Bundle
from onetask.evals.evaluation import Evaluation
from onetask.evals.pool import PROVIDERS_FAULTS
from onetask.evals.runs import Run
from onetask.evals.score import SCORED, UNSCORED
from onetask.evals.standard import Requirement, Standard
from onetask.evals.suite import LOCKED, Case
from onetask.evolve import weighing
from onetask.evolve.bench import INCUMBENT, Bench
from onetask.evolve.contract import Contract, rollouts
from onetask.evolve.ledger import INSUFFICIENT, PROMOTE, REJECT, Change
from onetask.evolve.slicing import VALIDATION, Slices, inputs_of
from onetask.evolve.targets import kept
from onetask.evolve.weighing import Finding, Pair

_HOLDS = 0.5  # the judge's least score for an invariant
_NO_CANDIDATE: dict[str, Any] = {"outcome": REJECT, "why": "no_candidate", "candidate": None}


def earlier_looks(change: Change, cases: Sequence[Case]) -> int:
    """Candidates that have had their chance against the same incumbent, on any of these cases."""
    now, same = set(map(inputs_of, cases)), (change.place, change.opening["parent"])
    tried = (one for one in change.ledger.of_kind("tried") if (one["target"], one["parent"]) == same)
    return sum(len(one["candidates"]) for one in tried if one["rollouts"] and not now.isdisjoint(one["cases"].values()))


@dataclass
class Trial:
    bench: Bench
    contract: Contract
    slices: Slices
    versions: Mapping[str, str]  # the candidates', by the name of each one's arm

    def __post_init__(self) -> None:
        self._change, self._terms = self.bench.change, self.contract.terms
        self._cases, self._locked = (list(map(self._aimed, self.slices.among(*one))) for one in (VALIDATION, [LOCKED]))
        self._looks = max(len(self.versions) + earlier_looks(self._change, self._cases), 1)
        self._files = {name: kept(self._change.ledger.project, one) for name, one in self.versions.items()}

    def _aimed(self, case: Case) -> Case:
        if not (weight := self.contract.said["target_weight"]):
            return case
        told = self.bench.pool.session.library.message("target", text=self.contract.said["target"])
        return replace(case, standard=case.standard + Standard(requirements=(Requirement("the_target", told, weight),)))

    async def carry_out(self) -> dict[str, Any]:
        """Returns its line for the ledger. With too few cases for any promotion, no run is paid for."""
        evaluation = locked = None
        if self.versions and len(self._cases) >= self._terms.fewest_cases(self._looks):
            self._require_rollouts()
            evaluation = await self._run("validation", self._files, self._cases)
        weighed = [await self._weigh(evaluation, name) for name in self.versions]
        rows = [row for _, row in weighed]
        chosen = rows[weighing.best([finding for finding, _ in weighed])] if rows else _NO_CANDIDATE
        if chosen["outcome"] == PROMOTE and self._locked:
            locked = await self._run(LOCKED, {chosen["name"]: self._files[chosen["name"]]}, self._locked)
        staged = evaluation.staged.values() if evaluation else ()
        return {
            **{key: chosen[key] for key in _NO_CANDIDATE},
            "more_cases": self._more_cases(evaluation, chosen) if chosen["outcome"] == INSUFFICIENT else None,
            "candidates": rows,
            "incumbent": _process(evaluation, INCUMBENT),
            "locked": locked and self._summary(_pairs(locked, chosen["name"])),
            "looks": self._looks,
            "cases": {case.name: inputs_of(case) for case in self._cases},
            "slices": self.slices.digests,
            "rollouts": sum(len(one.runs) for one in (evaluation, locked) if one),
            "judge": self.bench.assessor.as_data(),
            "models": sorted({model.name for one in staged for model in one.models.values()}),
        }

    def _more_cases(self, evaluation: Evaluation | None, chosen: Mapping[str, Any]) -> int | None:
        if evaluation is None:
            return self._terms.fewest_cases(self._looks) - len(self._cases)
        pairs, looks = list(_pairs(evaluation, chosen["name"]).values()), self._looks + len(self.versions)
        if chosen["why"] == "too_few_cases":
            return self._terms.fewest_cases(looks) - len(pairs)
        return weighing.more_cases(pairs, self._terms, looks)

    def _require_rollouts(self) -> None:
        """An edited draft, or a new model or prompt beside the target, makes new runs; the old ones still count."""
        most = self._change.settings.get("rollouts") or self.contract.said["rollouts"]
        needed = rollouts(self.contract.repeats, len(self._cases), len(self._locked), len(self.versions))
        others = {
            one["candidate"] for line in self._change.all("tried") if line["rollouts"] for one in line["candidates"]
        }
        needed += len(others - {*self.versions.values()}) * len(self._cases) * self.contract.repeats
        if needed > most:
            raise BadInput(
                f"The trial would take up to {needed} runs, and may make {most}. Allow them: --rollouts {needed}"
            )

    async def _run(self, part: str, versions: Mapping[str, Bundle], cases: Sequence[Case]) -> Evaluation:
        evaluation = await self.bench.carry_out(self.bench.evaluation(part, versions, cases, self.contract.repeats))
        if part != LOCKED and not any(_pairs(evaluation, name) for name in versions):
            for run in evaluation.runs:
                self.bench.assessor.forget_doubts(run.work, run.staged.case.standard)
            raise OnetaskError("The judge gave no usable pass, so nothing is decided. The same command asks it again.")
        return evaluation

    async def _weigh(self, evaluation: Evaluation | None, name: str) -> tuple[Finding, dict[str, Any]]:
        """With its row for the ledger. Invariants are tried only on a candidate that is not rejected without them."""
        pairs = _pairs(evaluation, name) if evaluation else {}
        weigh = partial(weighing.weigh, list(pairs.values()), self._terms, self._looks)
        broken = [f"it loses the words: {one}" for one in self.contract.lost_words(self._files[name])]
        if evaluation and weigh(bool(broken)).outcome != REJECT:
            broken = await self._broken(evaluation, name)
        finding, kinds = weigh(bool(broken)), self.slices.kinds
        slices = {kind: self._summary({n: one for n, one in pairs.items() if kinds[n] == kind}) for kind in VALIDATION}
        row = {"name": name, "candidate": self.versions[name], **asdict(finding), "broken": broken, "slices": slices}
        return finding, row | _process(evaluation, name)

    async def _broken(self, evaluation: Evaluation, name: str) -> list[str]:
        """A run that scores 0 for having no sound work has none to hold to them."""
        assessor, standard, pool = self.bench.assessor, self.contract.invariants, self.bench.pool
        scores = {run: evaluation.score_of(run) for run in evaluation.runs if run.staged.arm.name == name}
        runs = [run for run, score in scores.items() if score and score.status in (SCORED, UNSCORED)]
        if not (standard.assertions or standard.requirements):
            return []
        due = [run for run in runs if assessor.is_due(run.work, standard)]
        assessor.require_means([(run.work.order, standard) for run in due])
        await pool.carry_out(
            [partial(assessor.score, run.work, standard, "its invariants: ") for run in due], self.bench.jobs
        )
        if pool.error:
            raise pool.error
        return [breach for run in runs for breach in self._breaches(run)]

    def _breaches(self, run: Run) -> Iterator[str]:
        assessor, standard = self.bench.assessor, self.contract.invariants
        score = assessor.stored(run.work, standard)
        if score.status == UNSCORED:  # so it is neither held nor broken
            assessor.forget_doubts(run.work, standard, only_passes=True)
            said = f"The judge gave no word on the invariants of {run.label}. The same command asks it again."
            raise Stopped(PROVIDERS_FAULTS[1], said) if score.outage else OnetaskError(said)
        yield from (f"{run.label}: {one.name}. {' '.join(one.problems)[:300]}" for one in score.tried if one.value < 1)
        for one in score.standard.requirements if score.passes else ():
            if fmean(each.scores[one.name] for each in score.passes) < _HOLDS:
                worst = min(score.passes, key=lambda each: each.scores[one.name])
                yield f"{run.label}: {self.contract.wording(one.name)} The judge: {worst.evidence[one.name]}"

    def _summary(self, pairs: Mapping[str, Pair]) -> dict[str, Any] | None:
        if not pairs:
            return None
        return {
            "gain": round(fmean(one.gain for one in pairs.values()), 9),
            "interval": weighing.interval(list(pairs.values()), self._terms.alpha),
            "critical": [name for name, one in pairs.items() if one.is_critical(self._terms.critical_drop)],
            "scores": {name: [list(one.before), list(one.after)] for name, one in pairs.items()},
        }


def _pairs(evaluation: Evaluation, arm: str) -> dict[str, Pair]:
    """A repeat counts only if both of its runs have a score."""
    values = {run.label: score.value for run in evaluation.runs if (score := evaluation.score_of(run))}
    found = defaultdict(list)
    for run in (run for run in evaluation.runs if run.staged.arm.name == arm):
        before, after = values.get(f"{INCUMBENT}/{run.staged.case.name}/{run.repeat}"), values.get(run.label)
        if before is not None and after is not None:
            found[run.staged.case.name].append((before, after))
    return {case: Pair(*zip(*both, strict=True)) for case, both in found.items()}


def _process(evaluation: Evaluation | None, arm: str) -> dict[str, float | None]:
    """Of a run, on average. It has no part in the outcome."""
    runs = [run.trace.process for run in evaluation.runs if run.staged.arm.name == arm] if evaluation else []
    figures = {key: [one[key] for one in runs] for key in ("tokens", "usd")}
    return {f"{key}_per_run": round(fmean(one), 6) if one and None not in one else None for key, one in figures.items()}
