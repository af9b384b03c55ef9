"""A worker: takes work from Temporal, and does it under a lease."""

from __future__ import annotations

import asyncio
import contextvars
import secrets
import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from onetask.agent import Session
from onetask.batch.run import Goal, Outcome, advance
from onetask.cluster.board import POLL_SECONDS, Board, Terms, as_data, put, require_release, result_of
from onetask.cluster.leases import Fenced, Lease, take_over
from onetask.cluster.temporal import ACTIVITY, OneShare, connect, queue_of
from onetask.engine.pool import Job, Pool
from onetask.errors import BadInput, Stopped
from onetask.events import Event, Notice, Spent, Working
from onetask.lab.evals import runs
from onetask.lab.evals.bundles import load
from onetask.lab.evals.evaluation import conclude
from onetask.lab.evals.runs import Run, Staged, require_means, stage
from onetask.lab.evals.scoring import Assessor
from onetask.lab.evals.suite import known_files, read_suite
from onetask.library import Library
from onetask.project.paths import resolve_inside
from onetask.words import count
from onetask.workflow.load import load_workflow

Doer = Callable[[Job], Awaitable[dict[str, Any]]]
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

    async def do(share: Job) -> dict[str, Any]:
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

    async def do(share: Job) -> dict[str, Any]:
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
            await runs.carry_out(run, pool, assessor.scorer.has_browser)
        await conclude(run, assessor)
        return {}

    return do


def _of_study(pool: Pool, task: Mapping[str, Any]) -> Doer:
    from onetask.lab.study.registration import (
        Registration,  # on first use: it needs an extra
        Study,
    )

    folder = pool.session.project.root / task["folder"]
    if (registration := Registration.stored(folder)) is None:
        raise BadInput(f"The study in {task['folder']} {_CHANGED}")
    study = Study(folder, registration)
    blocks, prompts = {one.folder: one for one in study.blocks}, study.prompts(pool.session.library)

    async def do(share: Job) -> dict[str, Any]:
        if not (block := blocks[share.places[0]]).is_done:
            await block.carry_out(study.episode(block.episode), prompts, pool, pool.session.gateway.jobs)
        return {}

    return do


class Commission:
    def __init__(self, trunk: Session, board: Board, terms: Terms, worker: str) -> None:
        self._trunk, self._board, self._terms, self._worker = trunk, board, terms, worker
        session, project = trunk.branch(trunk.project, self._tell), trunk.project
        session.library = Library(project)  # prompts may have been edited since the last command
        ledger = project.root / terms.ledger if terms.ledger else None
        self.pool = Pool(session, None, ledger and ledger.with_stem(f"{ledger.stem}-{worker}"))
        session.budget.limit, session.budget.spent, session.budget.is_default = terms.funds
        self._at_work, self._is_over = 0, False

    async def carry_out(self, share: Job) -> dict[str, Any] | None:
        self._board.show_busy(self._worker, True)
        self._hear()
        if self.pool.error:
            return None
        self._at_work += 1
        try:
            return await self._doer(share)
        finally:
            self._at_work -= 1

    async def follow(self) -> None:
        """Until the command is over, and this worker's part in it."""
        try:
            while self._at_work or not self._is_over:
                await asyncio.sleep(POLL_SECONDS)
                self._board.show_busy(self._worker, self._at_work > 0)
                self._hear()
        finally:
            self._board.show_busy(self._worker, False)
            await self.pool.session.kit.close()

    @cached_property
    def _doer(self) -> Doer:
        require_release(self.pool.session.library, self._terms.release)
        return doer(self.pool, self._terms.task)

    def _hear(self) -> None:
        for event in self._board.news():
            if isinstance(event, Spent):
                self.pool.count_from_elsewhere(event)
        with suppress(BadInput, OSError):  # the folder may be out of reach for a moment
            self.pool.session.budget.processes = max(self._board.count_busy(), 1)
            if self._board.terms() is None:
                self._is_over = True
                self.pool.halt(Stopped("stopped", "The command has stopped."))

    def _tell(self, event: Event) -> None:
        with suppress(OSError):  # it is fenced off, or the work will meet the fault itself
            self._board.tell(self._worker, event)
        if not isinstance(event, Working | Spent):
            self._trunk.sink(event)


_BEATS = 5  # in the time after which a silent worker's work is taken over


async def work(session: Session, address: str, at_once: int) -> None:
    """Until it is cancelled. The shares in hand then go back to the queue at once."""
    hand, client = _Hand(session), await connect(address)
    try:
        worker = Worker(
            client,
            task_queue=queue_of(session.project),
            workflows=[OneShare],
            activities=[hand.carry_out],
            max_concurrent_activities=at_once,
            max_cached_workflows=0,  # or a dead worker's workflows would wait for it
            max_heartbeat_throttle_interval=timedelta(seconds=1),
            debug_mode=True,  # it has no other effect than that a busy machine is not taken for a deadlock
        )
        session.sink(Notice(f"Working for {session.project.root}, on {count(at_once, 'run')} at once. Ctrl-C stops."))
        await worker.run()
    except RuntimeError as error:
        said = str(error.__cause__ or error)[:300]
        raise BadInput(f"Temporal gives this worker no work: {said}. Check the TEMPORAL_ variables.") from error
    finally:
        await hand.close()


class _Hand:
    def __init__(self, session: Session) -> None:
        self._session, self._project, self._token = session, session.project, secrets.token_hex(4)
        self._commissions: dict[str, Commission] = {}
        self._following: set[asyncio.Task[None]] = set()

    async def close(self) -> None:
        for task in self._following:
            task.cancel()
        await asyncio.gather(*self._following, return_exceptions=True)

    @activity.defn(name=ACTIVITY)
    async def carry_out(self, name: str) -> str:
        """What went wrong may quote a file, so Temporal is told only its kind."""
        try:
            if orders := resolve_inside(self._project.private("cluster").resolve(), self._project.root / name):
                await self._follow(orders)
        except Exception as error:
            self._session.sink(Notice(f"Left to another worker: {getattr(error, 'strerror', None) or error}"))
            raise ApplicationError(type(error).__name__) from None
        return name

    async def _follow(self, orders: Path) -> None:
        board, info = Board(self._project, orders.parent), activity.info()
        if not ((terms := board.terms()) and (said := load(orders, "name", "places", "details"))):
            return
        share = Job(said["name"], [self._project.root / one for one in said["places"]], said["details"])
        if terms.id not in self._commissions:
            self._keep(terms.id, Commission(self._session, board, terms, self._token))
        commission, epoch = self._commissions[terms.id], f"{info.scheduled_time:%Y%m%d%H%M%S%f}-{info.attempt:03}"
        lease = Lease.take(self._project, said["places"][0], epoch, self._token)
        beat = (info.heartbeat_timeout or timedelta(seconds=_BEATS)) / _BEATS
        with lease.guarding():
            task = asyncio.create_task(self._do(commission, share, lease, result_of(orders)))
        try:
            while not task.done():
                activity.heartbeat()
                if not lease.is_held:
                    raise Fenced
                await asyncio.wait([task], timeout=beat.total_seconds())
            task.result()
        finally:
            task.cancel()
            with suppress(Exception, asyncio.CancelledError):
                await task
            if not lease.unended:
                lease.end()

    async def _do(self, commission: Commission, share: Job, lease: Lease, result: Path) -> None:
        said: dict[str, Any] = {"found": None, "error": None}
        try:
            is_taken = await asyncio.to_thread(take_over, share.places, lease.unended) if lease.unended else False
            if is_taken:
                commission.pool.session.sink(Notice(f"{share.name}: taken over from a worker that fell silent"))
                lease.unended.clear()
            said["found"] = await commission.carry_out(share)
        except Exception as error:
            said["error"] = as_data(error, socket.gethostname())
        halt = commission.pool.error
        put(result, {**said, "halt": halt and as_data(halt, socket.gethostname())})

    def _keep(self, key: str, commission: Commission) -> None:
        self._commissions[key] = commission
        task = asyncio.create_task(commission.follow(), context=contextvars.Context())
        self._following.add(task)
        task.add_done_callback(self._following.remove)
        task.add_done_callback(lambda _: self._commissions.pop(key))
