"""What a worker does with a share of a batch, an eval or a study: just what the command would do itself."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from onetask.batch.advancing import Goal, advance
from onetask.batch.outcome import Outcome
from onetask.errors import BadInput
from onetask.evals import running
from onetask.evals.assessing import Assessor
from onetask.evals.evaluation import conclude
from onetask.evals.pool import Pool, Share
from onetask.evals.runs import Run
from onetask.evals.staging import Staged, require_means, stage
from onetask.evals.suite import known_files, read_suite
from onetask.workflow.load import load_workflow

Doer = Callable[[Share], Awaitable[dict[str, Any]]]
_CHANGED = "is not what the command saw. After an edit, type the command again."


def doer(pool: Pool, task: Mapping[str, Any]) -> Doer:
    try:
        return {"batch": _of_batch, "eval": _of_eval, "study": _of_study}[task["kind"]](pool, task)
    except ModuleNotFoundError as error:
        raise BadInput(
            f"{error.name} is missing. Install onetask there with the extras that the command has."
        ) from error


def _of_batch(pool: Pool, task: Mapping[str, Any]) -> Doer:
    workflow = load_workflow(pool.session.library, task["workflow"])
    goal = Goal(workflow, task["milestone"], task["draft"], task["is_tiny"])

    async def do(share: Share) -> dict[str, Any]:
        return asdict(await advance(pool, goal, Outcome(**share.details)))

    return do


def _of_eval(pool: Pool, task: Mapping[str, Any]) -> Doer:
    session, project = pool.session, pool.session.project
    file = project.root / task["file"] if "file" in task else known_files(project)[task["name"]]
    suite, assessor = read_suite(session.library, file, task["model"]), Assessor(pool, *task["judge"])
    arms, cases = {one.name: one for one in suite.arms}, {one.name: one for one in suite.cases}

    staging = asyncio.Lock()

    @cache
    def staged(arm: str, case: str) -> Staged:
        if arm not in arms or case not in cases:
            raise BadInput(f"{file.name} {_CHANGED}")
        require_means(session, found := stage(session, arms[arm], cases[case], suite.limits), suite.limits, pool.budget)
        assessor.require_programs([found.case.standard])
        assessor.require_means([(found.case.order, found.case.standard)])
        return found

    async def do(share: Share) -> dict[str, Any]:
        details, run = share.details, None
        async with staging:  # in a thread, since it may start a browser, and heartbeats must go on
            own = await asyncio.to_thread(staged, details["arm"], details["case"])
        if own.base:  # the repository may have moved on since the command looked
            own = replace(own, base=replace(own.base, commit=details["commit"]))
        for repeat in range(1 if own.arm.inherits else details["repeat"], details["repeat"] + 1):
            run = Run(own, repeat, project, project.root / task["folder"], suite.limits, run)
        if not (run and run.is_ready and run.folder == share.places[0]):
            raise BadInput(f"What {share.name} is made from {_CHANGED}")
        run.doubts_errors, run.seed = details["doubts_errors"], details["seed"]
        if not run.is_over:
            await running.carry_out(run, pool, assessor.scorer.has_browser)
        await conclude(run, assessor)
        return {}

    return do


def _of_study(pool: Pool, task: Mapping[str, Any]) -> Doer:
    from onetask.study.registration import Registration  # on first use: it needs an extra
    from onetask.study.running import Study

    folder = pool.session.project.root / task["folder"]
    if (registration := Registration.stored(folder)) is None:
        raise BadInput(f"The study in {task['folder']} {_CHANGED}")
    study = Study(folder, registration)
    blocks, prompts = {one.folder: one for one in study.blocks}, study.prompts(pool.session.library)

    async def do(share: Share) -> dict[str, Any]:
        if not (block := blocks[share.places[0]]).is_done:
            await block.carry_out(study.episode(block.episode), prompts, pool, pool.session.gateway.jobs)
        return {}

    return do
