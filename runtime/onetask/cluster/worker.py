"""A worker: takes jobs from Temporal, and does each under a lease."""

import asyncio
import contextvars
import secrets
import socket
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import temporalio.worker
from temporalio import activity
from temporalio.exceptions import ApplicationError

from onetask.agent import Session
from onetask.agent.pool import Job, Pool, RemoteRunner
from onetask.cluster.board import POLL_SECONDS, Board, Terms, error_as_data, require_release, result_file, write_json
from onetask.cluster.leases import Fenced, Lease, take_over
from onetask.cluster.temporal import ACTIVITY, JobWorkflow, connect, queue_of
from onetask.errors import BadInput, Stopped
from onetask.events import Event, Notice, Spent, Working
from onetask.library import Library
from onetask.project.files import load_json
from onetask.project.paths import resolve_inside
from onetask.words import count

# The module whose `job_runner` does the jobs of each kind of command. It is imported when the first such job comes.
_RUNNERS = {
    "batch": "onetask.batch.run",
    "eval": "onetask.lab.evals.evaluation",
    "study": "onetask.lab.study.registration",
}
_HEARTBEATS = 5  # in the time after which a silent worker's job is taken over


class Worker:
    """Does the jobs of any command in the session's project."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.id = secrets.token_hex(4)
        self._commands: dict[str, _Command] = {}  # by the id in their terms

    async def serve(self, address: str, at_once: int) -> None:
        """Take jobs until cancelled. Those in hand then go back to the queue at once."""
        import_module("anthropic")  # now, since it blocks for seconds, and a job's heartbeats would stop meanwhile
        project, client = self.session.project, await connect(address)
        try:
            poller = temporalio.worker.Worker(
                client,
                task_queue=queue_of(project),
                workflows=[JobWorkflow],
                activities=[self.take_job],
                max_concurrent_activities=at_once,
                max_cached_workflows=0,  # or a dead worker's workflows would wait for it
                max_heartbeat_throttle_interval=timedelta(seconds=1),
                debug_mode=True,  # its only effect is that a busy machine is not taken for a deadlock
            )
            self.session.sink(Notice(f"Working for {project.root}, on {count(at_once, 'run')} at once. Ctrl-C stops."))
            await poller.run()
        except RuntimeError as error:
            said = str(error.__cause__ or error)[:300]
            raise BadInput(f"Temporal gives this worker no work: {said}. Check the TEMPORAL_ variables.") from error
        finally:
            followers = [command.follower for command in self._commands.values()]
            for follower in followers:
                follower.cancel()
            await asyncio.gather(*followers, return_exceptions=True)

    @activity.defn(name=ACTIVITY)
    async def take_job(self, job_file: str) -> str:
        """Do the job in that file. An error may quote the project's files, so Temporal is told only its kind."""
        project = self.session.project
        try:
            if path := resolve_inside(project.private("cluster").resolve(), project.root / job_file):
                await self._run_under_lease(path)
        except Exception as error:
            self.session.sink(Notice(f"Left to another worker: {getattr(error, 'strerror', None) or error}"))
            raise ApplicationError(type(error).__name__) from None
        return job_file

    async def _run_under_lease(self, job_file: Path) -> None:
        project, attempt = self.session.project, activity.info()
        board = Board(project, job_file.parent)
        if not ((terms := board.terms()) and (saved := load_json(job_file, "name", "places", "details"))):
            return  # its command has stopped
        job = Job(saved["name"], [project.root / place for place in saved["places"]], saved["details"])
        if terms.id not in self._commands:
            self._commands[terms.id] = _Command(self, board, terms)
            self._commands[terms.id].follower.add_done_callback(lambda _: self._commands.pop(terms.id))

        epoch = f"{attempt.scheduled_time:%Y%m%d%H%M%S%f}-{attempt.attempt:03}"
        lease = Lease.take(project, saved["places"][0], epoch, self.id)
        interval = attempt.heartbeat_timeout.total_seconds() / _HEARTBEATS if attempt.heartbeat_timeout else 1
        with lease.guarding():
            task = asyncio.create_task(self._commands[terms.id].run(job, lease, result_file(job_file)))
        try:
            while not task.done():
                activity.heartbeat()
                if not lease.is_held:
                    raise Fenced
                await asyncio.wait([task], timeout=interval)
            task.result()
        finally:
            task.cancel()
            with suppress(Exception, asyncio.CancelledError):
                await task
            if not lease.silent_holders:
                lease.end()


class _Command:
    """One command as a worker knows it: a pool that is held to the command's budget, and stops when it does."""

    def __init__(self, worker: Worker, board: Board, terms: Terms) -> None:
        self._worker, self._board, self._terms = worker, board, terms
        session = worker.session.branch(board.project, self._report)
        session.library = Library(board.project)  # prompts may have been edited since the last command
        session.budget.limit, session.budget.spent, session.budget.is_default = terms.funds
        ledger = board.project.root / terms.ledger if terms.ledger else None
        self._pool = Pool(session, ledger=ledger and ledger.with_stem(f"{ledger.stem}-{worker.id}"))
        self._jobs_running = 0
        self._is_over = False
        self.follower = asyncio.create_task(self._follow(), context=contextvars.Context())  # outside any lease

    async def run(self, job: Job, lease: Lease, result: Path) -> None:
        """Do the job, and write down what it found or what went wrong."""
        found = failure = None
        machine, silent = socket.gethostname(), lease.silent_holders
        try:
            is_taken = await asyncio.to_thread(take_over, job.places, silent) if silent else False
            if is_taken:
                self._report(Notice(f"{job.name}: taken over from a worker that fell silent"))
                silent.clear()
            found = await self._run_unless_halted(job)
        except Exception as error:
            failure = error_as_data(error, machine)
        halt = error_as_data(self._pool.error, machine) if self._pool.error else None
        write_json(result, {"found": found, "error": failure, "halt": halt})

    async def _run_unless_halted(self, job: Job) -> dict[str, Any] | None:
        self._board.show_busy(self._worker.id, True)
        self._read_board()
        if self._pool.error:
            return None
        self._jobs_running += 1
        try:
            return await self._runner(job)
        finally:
            self._jobs_running -= 1

    @cached_property
    def _runner(self) -> RemoteRunner:
        require_release(self._pool.session.library, self._terms.release)
        task = self._terms.task
        try:
            runner: RemoteRunner = import_module(_RUNNERS[task["kind"]]).job_runner(self._pool, task)
        except ModuleNotFoundError as error:
            hint = "Install onetask there with the extras that the command has."
            raise BadInput(f"{error.name} is missing. {hint}") from error
        return runner

    async def _follow(self) -> None:
        """Keep up with the board until the command is over, and this worker's part in it too."""
        try:
            while self._jobs_running or not self._is_over:
                await asyncio.sleep(POLL_SECONDS)
                self._board.show_busy(self._worker.id, self._jobs_running > 0)
                self._read_board()
        finally:
            self._board.show_busy(self._worker.id, False)
            await self._pool.session.kit.close()

    def _read_board(self) -> None:
        """Count what other workers have spent, and halt if the command has stopped."""
        for event in self._board.new_events():
            if isinstance(event, Spent):
                self._pool.count_remote_call(event)
        with suppress(BadInput, OSError):  # the folder may be out of reach for a moment
            self._pool.session.budget.processes = max(self._board.count_busy(), 1)
            if self._board.terms() is None:
                self._is_over = True
                self._pool.halt(Stopped("stopped", "The command has stopped."))

    def _report(self, event: Event) -> None:
        with suppress(OSError):  # its lease is gone, or the job will meet the fault itself
            self._board.report(self._worker.id, event)
        if not isinstance(event, Working | Spent):
            self._worker.session.sink(event)
