"""Queues a command's jobs in Temporal, and follows what the workers report.

Temporal is told only paths. It runs one workflow of one activity for each job, and retries it on another worker if the
first falls silent.
"""

import asyncio
import logging
import re
import secrets
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import cache
from operator import attrgetter
from typing import Any

from temporalio import workflow
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.common import RetryPolicy, WorkflowIDConflictPolicy
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError

from onetask.agent.pool import Job, JobLost, Pool
from onetask.cluster.board import POLL_SECONDS, Board, Terms, error_from_data, release_of, result_file, write_json
from onetask.errors import BadInput, OnetaskError, Stopped
from onetask.events import Notice, Spent
from onetask.project import Project
from onetask.project.files import digest, load_json, write_atomic

ACTIVITY = "onetask-share"  # this name and the workflow's are in the queues of running servers
_ATTEMPTS = 10  # work that kills its worker is not passed round for ever
_ABSENT_SECONDS = 90  # an idle worker asks for work once a minute
_FIRST_LOOK_SECONDS, _LATER_LOOK_SECONDS = 5, 60  # when it is checked that there are workers


@workflow.defn(name="onetask", sandboxed=False)  # Temporal's sandbox would import this module again, and refuse it
class JobWorkflow:
    @workflow.run
    async def run(self, job_file: str, takeover_seconds: float) -> str:
        await workflow.execute_activity(
            ACTIVITY,
            job_file,
            start_to_close_timeout=timedelta(days=30),
            heartbeat_timeout=timedelta(seconds=takeover_seconds),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=10), maximum_attempts=_ATTEMPTS),
        )
        return job_file


def queue_of(project: Project) -> str:
    """Return the project's own task queue, which is the same wherever its folder is mounted."""
    file = project.private("cluster", "queue")
    with project.lock("queue"):
        if not file.is_file():
            write_atomic(file, f"onetask-{secrets.token_hex(6)}")
        return file.read_text().strip()


async def connect(address: str) -> Client:
    """Connect to Temporal. The namespace, TLS and any key come from Temporal's own variables and profiles."""
    if not re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", address):
        raise BadInput(f"--temporal: '{address}' is not HOST:PORT. Write it like 127.0.0.1:7233.")
    try:
        config = ClientConfig.load_client_connect_config()
        config["target_host"] = address
        return await Client.connect(**config, runtime=_quiet_runtime())
    except (RuntimeError, ValueError) as error:
        said = found[1] if (found := re.search(r'.*message: "(.*?)"', str(error))) else str(error)[:200]
        hint = "Check the address and the TEMPORAL_ variables. For a trial: temporal server start-dev"
        raise BadInput(f"Temporal cannot be reached at {address}: {said}. {hint}") from error


@cache
def _quiet_runtime() -> Runtime:
    """Return a runtime that logs nothing. A takeover is no fault, and the SDK would print a traceback for each."""
    logging.getLogger("temporalio").setLevel(logging.ERROR)
    return Runtime(telemetry=TelemetryConfig(logging=None))


@asynccontextmanager
async def sending_to_workers(
    pool: Pool, address: str, takeover_seconds: float, key: str, task: dict[str, Any]
) -> AsyncIterator[None]:
    """Set `pool.remote`, so that jobs go to workers. `key` names the command, and `task` tells them what it is."""
    board = Board.new(pool.session.project, key)
    sender = _Sender(pool, await connect(address), board, task, takeover_seconds)
    sender.post_terms()
    for earlier in (path for path in board.folder.parent.iterdir() if path.is_dir()):
        shutil.rmtree(earlier, ignore_errors=True)
    pool.remote = sender.send
    watchers = [asyncio.create_task(sender.follow()), asyncio.create_task(sender.watch_for_workers())]
    try:
        yield
    finally:
        pool.remote = None
        for watcher in watchers:
            watcher.cancel()
        sender.post_terms(is_over=True)
        sender.relay_events()
    shutil.rmtree(board.folder, ignore_errors=True)


class _Sender:
    """The command's side of one board."""

    def __init__(self, pool: Pool, client: Client, board: Board, task: dict[str, Any], takeover_seconds: float) -> None:
        self._pool, self._client, self._board = pool, client, board
        self._task, self._takeover_seconds = task, takeover_seconds
        self._queue = queue_of(board.project)
        self._release = release_of(pool.session.library)
        self._has_sent = False

    def post_terms(self, is_over: bool = False) -> None:
        board, pool = self._board, self._pool
        ledger = board.project.name_of(pool.ledger) if pool.ledger else None
        funds = attrgetter("limit", "spent", "is_default")(pool.session.budget)
        board.post(Terms(board.folder.name, self._task, funds, ledger, self._release, is_over))

    async def send(self, job: Job) -> dict[str, Any] | None:
        """Have a worker do the job, and return what it found, or None if the command stopped before it was begun."""
        self._pool.check_budget()
        if self._pool.error:
            return None
        if not self._has_sent:  # the command may have made calls of its own since the terms were posted
            self._has_sent = True
            self.post_terms()
        name_of = self._board.project.name_of
        places = [name_of(place) for place in job.places]
        file = self._board.folder / f"{digest(places[0])}.json"
        write_json(file, {"name": job.name, "places": places, "details": job.details})
        await self._execute(job, f"{self._queue}-{file.stem}", name_of(file))
        self.relay_events()

        result = load_json(result_file(file), "found", "error", "halt")
        if result is None:
            if self._pool.error:
                return None
            hint = "Start each worker in this same folder, shared, and not in a copy of it."
            raise BadInput(f"A worker took {job.name}, and did not find its orders. {hint}")
        if result["halt"]:
            self._pool.halt(error_from_data(result["halt"]))
        if result["error"]:
            raise error_from_data(result["error"])
        found: dict[str, Any] | None = result["found"]
        return found

    async def _execute(self, job: Job, workflow_id: str, job_file: str) -> None:
        """Run the job's workflow. One place has one workflow at a time, so an earlier command's must end first."""
        finished = None
        try:
            while finished != job_file:
                finished = await self._client.execute_workflow(
                    JobWorkflow.run,
                    args=[job_file, self._takeover_seconds],
                    id=workflow_id,
                    task_queue=self._queue,
                    id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                )
        except WorkflowFailureError as error:
            why = f"it was ended in Temporal, or {_ATTEMPTS} workers in turn were lost while they had it"
            hint = f"See the workers' output, and Temporal's {workflow_id}."
            raise JobLost(f"{job.name} is not finished: {why}. {hint}") from error
        except RPCError as error:
            if error.status.name == "NOT_FOUND" and "namespace" not in error.message.lower():
                message = "Temporal has lost this work, as at a restart. Type the same command."
            elif error.status.name in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "UNKNOWN"):
                message = f"Temporal no longer answers: {error.message}. Once it does, type the same command."
            else:
                raise OnetaskError(f"Temporal refused: {error.message}. Check the TEMPORAL_ variables.") from error
            raise Stopped("stopped", message) from error

    def relay_events(self) -> None:
        for event in self._board.new_events():
            if isinstance(event, Spent):
                self._pool.count_remote_call(event)
            self._pool.session.sink(event)

    async def follow(self) -> None:
        """Relay the workers' events until cancelled, and tell the workers if the pool halts."""
        has_told = False
        while True:
            self.relay_events()
            if self._pool.error and not has_told:
                self.post_terms(is_over=True)
                has_told = True
            await asyncio.sleep(POLL_SECONDS)

    async def watch_for_workers(self) -> None:
        """Tell the user whenever there is no worker. A busy one asks for no activity, but still for workflow tasks."""
        question = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=self._queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        await asyncio.sleep(_FIRST_LOOK_SECONDS)
        while True:
            with suppress(RPCError):
                pollers = (await self._client.workflow_service.describe_task_queue(question)).pollers
                if not any(time.time() - poller.last_access_time.ToSeconds() < _ABSENT_SECONDS for poller in pollers):
                    command = f"agents worker --temporal {self._client.service_client.config.target_host}"
                    self._pool.session.sink(Notice(f"Waiting for a worker. Start one in this folder: {command}"))
            await asyncio.sleep(_LATER_LOOK_SECONDS)
