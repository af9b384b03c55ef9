"""A suite's runs: which there are, in what order they go, and what is left to do and to pay."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean

from onetask.engine.pool import PROVIDER_FAULTS, Job
from onetask.errors import BadInput, Problem, suggest
from onetask.events import Finished, Notice, Progressed
from onetask.lab.evals.runs import ITS_OWN, TRACE, Run, carry_out, require_means, stage
from onetask.lab.evals.scoring import Assessor, Score
from onetask.lab.evals.suite import Suite
from onetask.project.files import digest
from onetask.words import dollars


@dataclass
class Evaluation:
    suite: Suite
    folder: Path
    assessor: Assessor
    rechecks: bool = False
    runs: list[Run] = field(default_factory=list)

    def __post_init__(self) -> None:
        suite, self.pool = self.suite, self.assessor.pool
        self.session = session = self.pool.session
        self.staged = {(a.name, c.name): stage(session, a, c, suite.limits) for a in suite.arms for c in suite.cases}
        self._vet()
        self.assessor.require_programs(case.standard for case in suite.cases)
        last: dict[tuple[str, str], Run] = {}
        for repeat in range(1, suite.repeats + 1):
            for index, case in enumerate(suite.cases):
                turn = (repeat - 1 + index) % len(suite.arms)  # so that no arm always goes first
                for arm in (*suite.arms[turn:], *suite.arms[:turn]):
                    pair = arm.name, case.name
                    previous = last.get(pair) if arm.inherits else None
                    last[pair] = Run(
                        self.staged[pair], repeat, session.project, self.folder, suite.limits, previous, self.rechecks
                    )
                    last[pair].seed = suite.seed and digest([suite.seed, case.name, repeat])
                    last[pair].require_same_room()
                    self.runs.append(last[pair])
        self._ended: dict[Run, asyncio.Event] = defaultdict(asyncio.Event)
        for run in (run for run in self.runs if self.rechecks and run.is_over):
            self.assessor.forget_doubts(run.work, run.staged.case.standard)
        self.due = [
            run for run in self.runs if not run.is_over or self.assessor.is_due(run.work, run.staged.case.standard)
        ]
        self._costs = {run: self._cost(run) for run in self.runs if run not in self.due}  # of those that are done

    def _vet(self) -> None:
        known = {name for one in self.staged.values() for name in one.known_options}
        for one in self.staged.values():
            for name in (name for name in (*one.arm.options, *one.case.options) if name not in known):
                hint = suggest(name, sorted(known))
                raise BadInput(Problem(one.arm.placed.source.name, None, f"no arm has the option '{name}'", hint))
        for first, other in self.twins:
            message = f"'{first}' and '{other}' use the same prompts, models and skills, so only noise can part them"
            self.session.warn(self.suite.arms[0].placed.source.problem(["arms", other], message))

    @property
    def twins(self) -> list[tuple[str, str]]:
        keys = {
            arm.name: [self.staged[arm.name, case.name].key for case in self.suite.cases] for arm in self.suite.arms
        }
        return [(one, other) for one, other in combinations(keys, 2) if keys[one] == keys[other]]

    def score_of(self, run: Run) -> Score | None:
        """None unless the run counts."""
        return self.assessor.stored(run.work, run.staged.case.standard) if run.is_over else None

    def earlier_versions(self, run: Run) -> list[Path]:
        """The traces of this run as its arm or its case was before, the oldest first."""
        others = run.folder.parent.glob(f"{run.repeat}-*/{TRACE}") if run.is_ready else ()
        return sorted((one for one in others if one.parent != run.folder), key=lambda one: one.stat().st_mtime)

    def require_means(self) -> None:
        due = self.due
        # Only its options make one case of an arm need more than another, such as a repository or a browser.
        to_run = {digest([run.staged.arm.name, run.staged.case.options]): run.staged for run in due if not run.is_over}
        for staged in to_run.values():
            require_means(self.session, staged, self.suite.limits, self.pool.budget)
        self.assessor.require_means([(run.staged.case.order, run.staged.case.standard) for run in due])

    def require_means_to_send(self) -> None:
        """All other keys and programs are the workers'."""
        cases = (run.staged.case for run in self.due)
        if any(self.assessor.settled(case.order, case.standard).to_derive for case in cases):
            try:
                self.assessor.judge.model.require_usable(self.pool.budget)
            except BadInput as error:
                said = f"The command itself draws the requirements, with the judge. {error}"
                raise BadInput(said.replace("--model", "--judge")) from error

    async def carry_out(self, at_once: int) -> None:
        due = self.due
        if not self.pool.afar:
            self.pool.reach(model for run in due if not run.is_over for model in run.staged.models.values())
        cases = {run.staged.case.name: run.staged.case for run in due}
        await self.assessor.derive([(name, case.order, case.standard) for name, case in cases.items()], at_once)
        self.session.sink(Progressed(self.suite.name, len(self._costs), len(self.runs)))
        await self.pool.carry_out([partial(self._one, run) for run in due], at_once)

    async def _one(self, run: Run) -> None:
        tell = self.session.sink
        try:
            if run.previous and run.previous in self.due:
                await self._ended[run.previous].wait()
            if self.pool.error or not run.is_ready:
                return
            if afar := self.pool.afar:
                details = {"arm": run.staged.arm.name, "case": run.staged.case.name, "repeat": run.repeat}
                details |= {"doubts_errors": run.doubts_errors, "seed": run.seed}
                details |= {"commit": run.staged.base.commit} if run.staged.base else {}
                try:
                    is_done = await afar(Job(run.label, [run.folder], details)) is not None
                finally:
                    run.forget()
                if not is_done:
                    return
                run.doubts_errors = False
            elif not run.is_over:
                await carry_out(run, self.pool, self.assessor.scorer.has_browser)
        finally:
            self._ended[run].set()
        if not afar:
            await conclude(run, self.assessor)
        if run.trace.ended in ITS_OWN:
            self._costs[run] = self._cost(run)
            tell(Progressed(self.suite.name, len(self._costs), len(self.runs)))
            tell(Notice(self._standing()))

    def _cost(self, run: Run) -> float | None:
        costs = run.trace.process.get("usd"), score.usage.usd if (score := self.score_of(run)) else None
        return None if costs[0] is None or costs[1] is None else costs[0] + costs[1]

    def mean_cost(self) -> float | None:
        """Of a finished run, with its scoring."""
        known = [usd for usd in self._costs.values() if usd is not None]
        return round(fmean(known), 6) if known else None

    def expected(self) -> float | None:
        """What is still to pay, if each run costs what its arm's have so far, with their scoring."""
        costs = self._costs
        known = {run: usd for run, usd in costs.items() if usd is not None}
        if not known or len(known) < len(costs):
            return None
        by_arm = defaultdict(list)
        for run, usd in known.items():
            by_arm[run.staged.arm.name].append(usd)
        means = {arm.name: fmean(by_arm[arm.name] or known.values()) for arm in self.suite.arms}
        paid = self.pool.spent_by
        return sum(max(means[run.staged.arm.name] - paid.get(run.label, 0), 0) for run in self.runs if run not in costs)

    def _standing(self) -> str:
        said = f"{len(self._costs)} of {len(self.runs)} runs, {dollars(self.pool.usd)}"
        more = self.expected()
        return f"{said}; about {dollars(more)} more is expected" if more else said


async def conclude(run: Run, assessor: Assessor) -> None:
    """Score a run that has ended, or say why it is left out."""
    if (trace := run.trace).ended in ITS_OWN:
        await assessor.score(run.work, run.staged.case.standard, f"{trace.ended}; ")
    else:
        assessor.pool.note(trace.detail if trace.ended in PROVIDER_FAULTS else None)
        assessor.pool.session.sink(Finished(run.label, f"{trace.ended}, and left out. {trace.detail}", good=False))
