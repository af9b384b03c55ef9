"""An evaluation: the runs of a suite, the order in which they go, and what is left to do and to pay."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

from onetask.agent.pool import PROVIDER_FAULTS, Job, Pool, RemoteRunner
from onetask.errors import BadInput, Problem, suggest
from onetask.events import Finished, Notice, Progressed
from onetask.lab.evals.bundles import Data
from onetask.lab.evals.criteria import require_programs
from onetask.lab.evals.plans import RunPlan, plan_run
from onetask.lab.evals.runs import FINAL_ENDINGS, NOT_RUN, Run, commit_of
from onetask.lab.evals.scoring import Score, Scorer
from onetask.lab.evals.statistics import ALPHA, fewest_cases, mean
from onetask.lab.evals.suite import ALONE, Base, Suite, known_files, read_suite
from onetask.models import Usage
from onetask.project.files import digest, load_json
from onetask.reports.costs import describe_estimate
from onetask.store.lines import changed_keys
from onetask.store.record import Cost
from onetask.words import count, dollars, some

CHANGED_SINCE = "is not what the command saw. After an edit, type the command again."
_ONE_PASS = Usage(input_tokens=3000, output_tokens=800)  # a guess at the least that a judge's pass takes


class Evaluation:
    """Every run of every arm on every case. With `recheck`, whatever failed or was dropped is tried again."""

    def __init__(self, suite: Suite, folder: Path, scorer: Scorer, recheck: bool = False) -> None:
        self.suite, self.folder, self.scorer = suite, folder, scorer
        self.pool, self.session = scorer.pool, scorer.session
        self.plans = {
            (arm.name, case.name): plan_run(self.session, arm, case, suite.limits)
            for arm in suite.arms
            for case in suite.cases
        }
        self._validate()
        self.runs = list(self._schedule(recheck))
        for run in self.runs:
            run.require_same_limits()
        for run in (run for run in self.runs if recheck and run.is_finished):
            scorer.forget_for_recheck(run.work, run.case.criteria)
        self.due = [run for run in self.runs if not run.is_finished or scorer.is_due(run.work, run.case.criteria)]
        self._costs = {run: self._cost(run) for run in self.runs if run not in self.due}  # of the runs that are done
        self._ended: dict[Run, asyncio.Event] = defaultdict(asyncio.Event)

    def _validate(self) -> None:
        source = self.suite.source
        known = {name for plan in self.plans.values() for name in plan.known_options}
        for name in (name for plan in self.plans.values() for name in (*plan.arm.options, *plan.case.options)):
            if name not in known:
                hint = suggest(name, sorted(known))
                raise BadInput(Problem(source.name, None, f"no arm has the option '{name}'", hint))
        for first, other in self.identical_arms:
            message = f"'{first}' and '{other}' use the same prompts, models and skills, so only noise can part them"
            self.session.warn(source.problem(["arms", other], message))
        require_programs(case.criteria for case in self.suite.cases)

    def _schedule(self, recheck: bool) -> Iterator[Run]:
        suite, last = self.suite, dict[tuple[str, str], Run]()
        for repeat in range(1, suite.repeats + 1):
            for index, case in enumerate(suite.cases):
                seed = suite.seed and digest([suite.seed, case.name, repeat])
                turn = (repeat - 1 + index) % len(suite.arms)  # so that no arm always goes first
                for arm in (*suite.arms[turn:], *suite.arms[:turn]):
                    key = arm.name, case.name
                    previous = last.get(key) if arm.inherits else None
                    last[key] = Run(self.plans[key], repeat, self.session.project, self.folder, previous, recheck, seed)
                    yield last[key]

    @property
    def identical_arms(self) -> list[tuple[str, str]]:
        suite = self.suite
        keys = {arm.name: [self.plans[arm.name, case.name].key for case in suite.cases] for arm in suite.arms}
        return [(one, other) for one, other in combinations(keys, 2) if keys[one] == keys[other]]

    @property
    def model_names(self) -> list[str]:
        return sorted({name for plan in self.plans.values() for name in plan.model_names.values()})

    @property
    def has_begun(self) -> bool:
        return any(run.trace.ended != NOT_RUN for run in self.runs)

    def runs_of(self, arm: str) -> list[Run]:
        return [run for run in self.runs if run.arm.name == arm]

    def score_of(self, run: Run) -> Score | None:
        """Returns the run's score as far as it has got, or None if the run is not finished."""
        return self.scorer.stored(run.work, run.case.criteria) if run.is_finished else None

    def value_of(self, run: Run, or_else: float | None = None) -> float | None:
        score = self.score_of(run)
        return or_else if score is None or score.value is None else score.value

    def unscored(self, *arms: str) -> list[str]:
        return [run.label for run in self.runs if run.arm.name in arms and self.value_of(run) is None]

    def retry_unscored(self) -> None:
        """Makes due again each run on which every pass of the judge was dropped."""
        for run in self.runs:
            if (score := self.score_of(run)) and score.value is None and score.dropped:
                self.scorer.forget_dropped_passes(run.work, run.case.criteria)
                self._costs.pop(run, None)
        self.due = [run for run in self.runs if run not in self._costs]

    def differences(self, arm: str) -> list[str]:
        """Names what sets an arm apart from the first."""
        first, own = (self.plans[name, self.suite.cases[0].name] for name in (self.suite.arms[0].name, arm))
        files = changed_keys(first.prompts, own.prompts)
        if first.arm.repairs != own.arm.repairs or own.arm.workflow == ALONE:  # which these files would only say again
            implied = ("prompts/workflows/", "prompts/gates/")
            files = [path for path in files if not path.startswith(implied) or path in own.arm.amended]
        if own.arm.workflow != first.arm.workflow:
            found = [f"the workflow {own.arm.workflow}"]
        else:
            found = [*files, *changed_keys(first.options, own.options)]
        if (models := {*own.model_names.values()}) != {*first.model_names.values()}:
            found.append(f"the model {', '.join(sorted(models))}")
        if first.arm.repairs != own.arm.repairs:
            found.append("repair")
        if first.arm.inherits != own.arm.inherits:
            found.append("inheriting skills")
        return found

    def preflight(self) -> None:
        """Raises BadInput if this machine lacks anything that the runs or their scoring need."""
        # Only its options make one case of an arm need more than another, such as a repository or a browser.
        plans = {digest([run.arm.name, run.case.options]): run.plan for run in self.due if not run.is_finished}
        for plan in plans.values():
            plan.preflight(self.session)
        self.scorer.preflight([(run.case.task, run.case.criteria) for run in self.due])

    def preflight_for_workers(self) -> None:
        """Checks only what the command itself needs. All other keys and programs are the workers'."""
        if any(self.scorer.with_derived(run.case.task, run.case.criteria).derived_weight for run in self.due):
            self.scorer.judge.preflight("The command itself draws the requirements, with the judge.")

    async def execute(self, at_once: int) -> None:
        """Makes and scores the runs that are due. An error that stops them all is left in `pool.error`."""
        if not self.pool.remote:
            self.pool.connect(model for run in self.due if not run.is_finished for model in run.plan.models.values())
        cases = {run.case.name: run.case for run in self.due}
        await self.scorer.derive([(name, case.task, case.criteria) for name, case in cases.items()], at_once)
        self.session.sink(Progressed(self.suite.name, len(self._costs), len(self.runs)))
        await self.pool.run_all([partial(self._advance, run) for run in self.due], at_once)

    async def _advance(self, run: Run) -> None:
        try:
            if run.previous and run.previous in self.due:
                await self._ended[run.previous].wait()
            if self.pool.error or not run.is_ready:
                return
            if self.pool.remote:
                if not await _send(run, self.pool.remote):
                    return
            elif not run.is_finished:
                await run.execute(self.pool, self.scorer.has_browser)
        finally:
            self._ended[run].set()
        if not self.pool.remote:
            await _score(run, self.scorer)
        if run.trace.ended in FINAL_ENDINGS:
            self._costs[run] = self._cost(run)
            done, more = len(self._costs), self._expected_cost()
            outlook = f"; about {dollars(more)} more is expected" if more else ""
            self.session.sink(Progressed(self.suite.name, done, len(self.runs)))
            self.session.sink(Notice(f"{done} of {len(self.runs)} runs, {dollars(self.pool.usd)}{outlook}"))

    def _cost(self, run: Run) -> float | None:
        score = self.score_of(run)
        own, scoring = run.trace.process.get("usd"), score.usage.usd if score else None
        return None if own is None or scoring is None else own + scoring

    def mean_cost(self) -> float | None:
        """Returns the mean cost of a finished run, with its scoring."""
        return mean(self._costs.values(), digits=6)

    def _expected_cost(self) -> float | None:
        """Returns what is still to pay, if each run costs what its arm's runs have so far."""
        if not self._costs or None in self._costs.values():
            return None
        total = 0.0
        for arm in self.suite.arms:
            runs = self.runs_of(arm.name)
            each = mean([self._costs[run] for run in runs if run in self._costs] or self._costs.values()) or 0
            total += sum(max(each - self.pool.spent_by.get(run.label, 0), 0) for run in runs if run not in self._costs)
        return total

    def describe_plan(self) -> Iterator[str]:
        """Yields the lines that say what would be run, and what that may cost."""
        suite, arms, cases = self.suite, self.suite.arms, self.suite.cases
        size = f"{count(len(arms), 'arm')} on {count(len(cases), 'case')}, {count(suite.repeats, 'time')} each"
        left = f"{sum(not run.is_finished for run in self.due)} to make and {len(self.due)} to score"
        yield f"{suite.name}: {size}. Of {count(len(self.runs), 'run')}, {left}."
        for arm in arms[1:]:
            yield f"  {arm.name} differs from {arms[0].name} in: {some(self.differences(arm.name)) or 'nothing'}."
        for base in dict.fromkeys(plan.base for plan in self.plans.values() if plan.base):
            yield f"  Runs start from commit {base.commit[:12]} of {base.origin.folder}, without uncommitted changes."
        for arm in arms:
            if changed := dict.fromkeys(name for run in self.runs_of(arm.name) for name in _changed_since_last(run)):
                yield f"  {arm.name} is run again, since this changed: {some(list(changed))}. Earlier runs are kept."
        yield f"  Each run has {suite.limits}."
        if (pairs := math.comb(len(arms), 2)) and len(cases) < (fewest := fewest_cases(ALPHA / pairs)):
            yield f"  With under {fewest} cases, no winner can be declared."
        if self.due:
            yield from self._describe_cost()

    def _describe_cost(self) -> Iterator[str]:
        judge, budget = self.scorer.judge, self.suite.limits.budget
        to_make = [run for run in self.due if not run.is_finished]
        if len(to_make) == len(self.due) and (more := self._expected_cost()):
            yield f"  Expected cost: about {dollars(more)}, going by the runs so far."
        else:
            passes = [Cost.of(judge.model.priced(_ONE_PASS))] * sum(map(self._passes_left, self.due))
            least = describe_estimate(sum([*(run.plan.forecast.due for run in to_make), *passes], Cost()))
            yield f"  At the least, {least}. Lists, tool loops and repair can make it many times that."
            yield "  The expected cost is shown as runs end."
        if budget and to_make:
            yield f"  The runs stop at about {dollars(budget * len(to_make))} in all. Scoring comes on top."
        if any(run.case.criteria.needs_a_judge for run in self.due):
            yield f"  The judge is {judge.model.name}, with {judge.passes} {'pass' if judge.passes == 1 else 'passes'}."

    def _passes_left(self, run: Run) -> int:
        score = self.score_of(run)
        made = len(score.passes) + (0 if score.outage else len(score.dropped)) if score else 0
        return self.scorer.judge.passes - made if run.case.criteria.needs_a_judge else 0


def _changed_since_last(run: Run) -> list[str]:
    """For a run that is yet to be made, names what has changed since an earlier version of it was."""
    if run.trace.ended != NOT_RUN or not (traces := run.earlier_traces()):
        return []
    then, plan = (load_json(traces[-1], "versions") or {})["versions"], run.plan
    differing = changed_keys(then.get("prompts", {}), plan.prompts)
    changed = [path for path in differing if path in plan.prompts or not run.arm.inherits]
    if then.get("models") != plan.model_names:
        changed.append("the model")
    if plan.base and commit_of(traces[-1].parent, then) not in (None, plan.base.commit):
        changed.append("the repository's last commit")
    return changed or [f"the case {run.case.name} or what it started"]


async def _score(run: Run, scorer: Scorer) -> None:
    """Scores a run that has ended, or says why it is left out."""
    if (trace := run.trace).ended in FINAL_ENDINGS:
        await scorer.score_with_progress(run.work, run.case.criteria, f"{trace.ended}; ")
    else:
        scorer.pool.note_ending(trace.detail if trace.ended in PROVIDER_FAULTS else None)
        scorer.session.sink(Finished(run.label, f"{trace.ended}, and left out. {trace.detail}", good=False))


async def _send(run: Run, send: RemoteRunner) -> bool:
    """Has a worker make and score the run. Returns False if the command stopped before it began."""
    details = {"arm": run.arm.name, "case": run.case.name, "repeat": run.repeat, "seed": run.seed}
    details |= {"retries_errors": run.retries_errors, "commit": run.plan.base and run.plan.base.commit}
    try:
        if await send(Job(run.label, [run.folder], details)) is None:
            return False
    finally:
        run.reload()
    run.retries_errors = False
    return True


def job_runner(pool: Pool, command: Mapping[str, Any]) -> Callable[[Job], Awaitable[Data]]:
    """Returns the function by which a worker makes and scores each run that `agents eval` sends it."""
    session, project = pool.session, pool.session.project
    file = project.root / command["file"] if "file" in command else known_files(project)[command["name"]]
    suite, scorer = read_suite(session.library, file, command["model"]), Scorer(pool, *command["judge"])
    arms, cases = {arm.name: arm for arm in suite.arms}, {case.name: case for case in suite.cases}
    planning = asyncio.Lock()

    @cache
    def checked_plan(arm: str, case: str) -> RunPlan:
        if arm not in arms or case not in cases:
            raise BadInput(f"{file.name} {CHANGED_SINCE}")
        plan = plan_run(session, arms[arm], cases[case], suite.limits)
        plan.preflight(session)
        require_programs([plan.case.criteria])
        scorer.preflight([(plan.case.task, plan.case.criteria)])
        return plan

    async def run_job(job: Job) -> Data:
        details, run = job.details, None
        async with planning:  # in a thread, since it may start a browser, and heartbeats must go on
            plan = await asyncio.to_thread(checked_plan, details["arm"], details["case"])
        if plan.base:  # the repository may have moved on since the command looked
            plan = replace(plan, base=Base(plan.base.origin, details["commit"]))
        for repeat in range(1 if plan.arm.inherits else details["repeat"], details["repeat"] + 1):
            run = Run(plan, repeat, project, project.root / command["folder"], run)
        if not (run and run.is_ready and run.folder == job.places[0]):
            raise BadInput(f"What {job.name} is made from {CHANGED_SINCE}")
        run.retries_errors, run.seed = details["retries_errors"], details["seed"]
        if not run.is_finished:
            await run.execute(pool, scorer.has_browser)
        await _score(run, scorer)
        return {}

    return run_job
