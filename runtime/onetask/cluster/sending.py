"""A command's side: hand each share to Temporal, and follow what the workers tell."""

from __future__ import annotations

import asyncio
import secrets
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError

from onetask.cluster.board import POLL_SECONDS, Board, Funds, Terms, as_error, home_of, put, release, result_of
from onetask.cluster.temporal import ATTEMPTS, OneShare, connect, queue_of
from onetask.engine.pool import Job, JobLost, Pool
from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.events import Notice, Spent
from onetask.lab.evals.bundles import load
from onetask.project.files import digest

_ABSENT_SECONDS = 90  # an idle worker asks for work once a minute
_LOOK_SECONDS = 5, 60  # when workers are first looked for, and how often afterwards


@asynccontextmanager
async def sending(pool: Pool, address: str, takeover: float, key: str, task: dict[str, Any]) -> AsyncIterator[None]:
    """Within it, the pool's shares go to workers."""
    project = pool.session.project
    board = Board(project, home_of(project, key) / secrets.token_hex(6))
    sender = _Sender(pool, await connect(address), queue_of(project), board, task, takeover)
    sender.post()
    for earlier in (one for one in board.folder.parent.iterdir() if one.is_dir()):
        shutil.rmtree(earlier, ignore_errors=True)
    pool.afar, watches = sender.send, [asyncio.create_task(sender.follow()), asyncio.create_task(sender.miss_workers())]
    try:
        yield
    finally:
        pool.afar = None
        for watch in watches:
            watch.cancel()
        sender.post(is_over=True)
        sender.hear()
    shutil.rmtree(board.folder, ignore_errors=True)


@dataclass
class _Sender:
    pool: Pool
    client: Client
    queue: str
    board: Board
    task: dict[str, Any]
    takeover: float
    _has_begun: bool = False

    def __post_init__(self) -> None:
        self._release = release(self.pool.session.library)

    def post(self, is_over: bool = False) -> None:
        pool = self.pool
        ledger = self.board.project.name_of(pool.ledger) if pool.ledger else None
        budget = pool.session.budget
        funds = Funds(budget.limit, budget.spent, budget.is_default)
        self.board.post(Terms(self.board.folder.name, self.task, funds, ledger, self._release, is_over))

    async def send(self, share: Job) -> dict[str, Any] | None:
        self.pool.hold_to_budget()
        if self.pool.error:
            return None
        if not self._has_begun:  # the command may have made calls of its own
            self._has_begun = True
            self.post()
        places = list(map(self.board.project.name_of, share.places))
        orders = self.board.folder / f"{digest(places[0])}.json"
        put(orders, {"name": share.name, "places": places, "details": share.details})
        await self._wait_for(share, f"{self.queue}-{orders.stem}", self.board.project.name_of(orders))
        self.hear()
        if (result := load(result_of(orders), "found", "error", "halt")) is None:
            if self.pool.error:
                return None
            hint = "Start each worker in this same folder, shared, and not in a copy of it."
            raise BadInput(f"A worker took {share.name}, and did not find its orders. {hint}")
        if result["halt"]:
            self.pool.halt(as_error(result["halt"]))
        if result["error"]:
            raise as_error(result["error"])
        found: dict[str, Any] | None = result["found"]
        return found

    async def _wait_for(self, share: Job, name: str, orders: str) -> None:
        """One place has one workflow at a time, so an earlier command's comes to its end first."""
        try:
            while orders != await self.client.execute_workflow(
                OneShare.run,
                args=[orders, self.takeover],
                id=name,
                task_queue=self.queue,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            ):
                pass
        except WorkflowFailureError as error:
            why = f"it was ended in Temporal, or {ATTEMPTS} workers in turn were lost while they had it"
            raise JobLost(
                f"{share.name} is not finished: {why}. See the workers' output, and Temporal's {name}."
            ) from error
        except RPCError as error:
            if error.status.name == "NOT_FOUND" and "namespace" not in error.message.lower():
                raise Stopped(
                    "stopped", "Temporal has lost this work, as at a restart. Type the same command."
                ) from error
            if error.status.name in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "UNKNOWN"):
                message = f"Temporal no longer answers: {error.message}. Once it does, type the same command."
                raise Stopped("stopped", message) from error
            raise OnetaskError(f"Temporal refused: {error.message}. Check the TEMPORAL_ variables.") from error

    def hear(self) -> None:
        for event in self.board.news():
            if isinstance(event, Spent):
                self.pool.count_from_elsewhere(event)
            self.pool.session.sink(event)

    async def follow(self) -> None:
        is_told = False
        while True:
            self.hear()
            if self.pool.error and not is_told:
                self.post(is_over=(is_told := True))
            await asyncio.sleep(POLL_SECONDS)

    async def miss_workers(self) -> None:
        """A worker whose hands are full asks for no activity, but it still asks for workflow tasks."""
        asked = DescribeTaskQueueRequest(
            namespace=self.client.namespace,
            task_queue=TaskQueue(name=self.queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        await asyncio.sleep(_LOOK_SECONDS[0])
        while True:
            with suppress(RPCError):
                pollers = (await self.client.workflow_service.describe_task_queue(asked)).pollers
                if not any(time.time() - one.last_access_time.ToSeconds() < _ABSENT_SECONDS for one in pollers):
                    start = f"agents worker --temporal {self.client.service_client.config.target_host}"
                    self.pool.session.sink(Notice(f"Waiting for a worker. Start one in this folder: {start}"))
            await asyncio.sleep(_LOOK_SECONDS[1])
