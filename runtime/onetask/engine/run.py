"""The life of one run. Every caller goes through `Run.execute`, by way of `Workspace.run`.

A run takes the workspace's lock, and tidies up if the run before it was killed. It checks what can be checked before a
call is paid for. Then the `Scheduler` repeats one loop: take the status, start each job that waits for nothing, and
wait for a job to end. Last, the run delivers its work and records how it ended.

The scheduler keeps no plan of its own. That is why a crash, an edit or an approval in the middle of a run needs no
special handling, and why `status` and `--dry-run` agree with `run`.
"""

from __future__ import annotations

import asyncio
import math
import shutil
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Literal

from onetask.agent import Session
from onetask.agent.journal import Journal
from onetask.engine.jobs import JudgeJob, StepJob, TriageJob, WriteJob
from onetask.engine.prepare import Preparation, reopen
from onetask.engine.rules import ending
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, RunMemory, Status, StatusOptions, status
from onetask.errors import BadInput, OnetaskError, Remedy, Stopped
from onetask.events import Event, Finished, Notice, Progressed
from onetask.project import BRIEF, WorkspacePaths
from onetask.project.files import delete_file, remove_temporary_files, retry_if_deleted, write_atomic
from onetask.project.locks import Lock, holder
from onetask.reports.costs import Forecast, awaiting_transcripts, forecast, has_work
from onetask.reports.gates import gate_reports, publish
from onetask.sandbox.secrets import Secrets
from onetask.store import lines, workspaces
from onetask.tracing import workflow as workflow_span
from onetask.words import shell_line, some

if TYPE_CHECKING:
    from onetask.engine.gate import Apps
    from onetask.reports.scoreboard import Scoreboard

Confirm = Callable[[Forecast, bool], Literal["yes", "no", "keep"]]

_LOCK_SECONDS = 0.5  # how long to wait for the lock, which `is_locked` takes for an instant
_CLOCK_SLACK_SECONDS = 2  # some file systems keep coarse times


class Run:
    """One run, from taking the workspace's lock to releasing it. Its public attributes say what it has done."""

    status: Status

    def __init__(self, preparation: Preparation, confirm: Confirm | None = None) -> None:
        self.preparation, self._confirm = preparation, confirm
        self._snapshot, self._record = preparation.snapshot, preparation.snapshot.record
        self._repository = preparation.apps.repository if preparation.apps else None
        self._lock = RunLock(preparation.snapshot.workspace)
        self.has_begun = False
        self.error: Exception | None = None  # what ended the work early
        self.paused_after: str | None = None  # the milestone after which it paused for review
        self.reports: list[tuple[Scoreboard, str]] = []  # the gates' summaries, each with its path
        self.lines_before = self.calls_before = 0  # how many of each the record had when the work began

    async def execute(self) -> None:
        """Does all that can be done. If the answer to `confirm` is no, it returns with `has_begun` still false."""
        await self._check_before_locking()
        try:
            await _in_thread(self._lock.acquire)
            self._take_over()
            self.status = self.preparation.apply_choices(RunMemory())
            self.lines_before, self.calls_before = self._record.length, len(self._record.calls)
            await self._check_before_paying()
            if self._is_confirmed():
                await self._begin()
                await self._work()
                await self._finish()
        finally:
            self._lock.release()

    def store(self) -> None:
        """Stores what is handed in, with the settings and choices, and does no work."""
        with self.holding():
            self._record.remember(self._snapshot.settings)
            self._record.save_staged()

    @contextmanager
    def holding(self, purpose: str = "") -> Iterator[None]:
        """Holds the workspace as a run does, for something else that changes it. The mark names that purpose."""
        self._lock.purpose = purpose
        workspaces.require_links(self.preparation.session.trust, self._snapshot.workspace)
        with ExitStack() as held:
            held.callback(self._lock.release)
            self._lock.acquire()
            self._take_over()
            held.callback(self._lock.clear_mark)
            yield

    @property
    def _rows(self) -> list[Row]:
        return self.status.within(self.preparation.milestones)

    @property
    def _has_work(self) -> bool:
        return has_work(self.status, self._rows)

    async def _check_before_locking(self) -> None:
        """Makes the checks that must pass before anything is written, so that a mistake leaves no new workspace."""
        preparation = self.preparation
        if preparation.is_direct and self._repository:
            await _in_thread(self._repository.validate)
        if preparation.is_direct and self._record.settings is None:
            preparation.check()
            preparation.require_models()
        workspaces.require_links(preparation.session.trust, self._snapshot.workspace)

    def _take_over(self) -> None:
        """Stores what is handed in, and tidies up after the last run if that did not end in good order."""
        snapshot, workspace = self._snapshot, self._snapshot.workspace
        self._record.refresh()
        if self._record.settings not in (self.preparation.remembered, snapshot.settings):
            # This run would put the older settings back, and with them buy the other run's work again.
            raise BadInput(
                f"Another run has just changed the settings of the workspace '{workspace.name}'.",
                remedy=Remedy("run", "Try again.", "Type the same command again."),
            )
        interrupted_at = self._lock.marked_at()
        if interrupted_at is None:
            self._lock.mark()
        if workspace.scratch.exists():
            shutil.rmtree(workspace.scratch, ignore_errors=True)
        if self._record.unapplied:
            from onetask.store import revisions  # on first use: only a kill leaves this to do

            revisions.finish(snapshot.files, self._record)
        self.preparation.intake.store(snapshot.files)
        snapshot.refresh()
        snapshot.files.remove_obsolete_transcripts()
        if interrupted_at is not None:
            _recover(snapshot, interrupted_at)
            if self._repository:
                self._repository.unlock()
            self._lock.mark()
        Secrets(workspace.project).remember_recorded(workspace, self._record.written_by_agents())

    async def _check_before_paying(self) -> None:
        """Makes the checks that only a run with work to do needs. The lab has made them before its trials."""
        preparation = self.preparation
        for doubt in self._snapshot.files.stranded_corrections():  # they are why there may be no work
            preparation.session.warn(doubt)
        if preparation.is_direct and any(row.job or row.is_broken for row in self._rows):
            preparation.check()
        if self._has_work and not preparation.trial:
            preparation.require_models()
            preparation.require_consent(self._rows)
            await _in_thread(partial(preparation.require_machine, self._rows))

    def _is_confirmed(self) -> bool:
        """Asks before much finished work is redone. After `keep`, it asks again about what could not be kept."""
        preparation = self.preparation
        if not self._confirm or preparation.request.keep or self.status.options.only:
            return True
        answer = "keep"
        while answer == "keep" and (coming := forecast(self.status, self._rows)).is_much:
            keepable = preparation.keepable(self.status)
            answer = self._confirm(coming, bool(keepable.steps or keepable.gates))
            self._snapshot.refresh()  # the answer may have been long in coming
            self.status = self.status.again()
            if answer == "keep":
                self.status = preparation.keep(self.status)
        return answer in ("yes", "keep")

    async def _begin(self) -> None:
        """Stores the run's settings and choices and people's edits, and sets up the reports and the repository."""
        snapshot, record, trial = self._snapshot, self._record, self.preparation.trial
        if merged := workspaces.resolve_conflicts(snapshot.record, snapshot.comments):
            snapshot.session.sink(Notice(merged))
        settings, review = snapshot.settings, self.preparation.request.review
        if record.settings and self.status.options.only:
            # A model or an option that is tried on one entry would make all the others stale, so it is not remembered.
            settings = replace(record.settings, budget=settings.budget)
        record.remember(settings)
        record.save_staged()
        if review != record.reviewing:
            record.append(lines.ReviewChanged(on=review))
        outputs = (content for row in self.status.rows.values() for content in snapshot.outputs(row.unit))
        for content in filter(None, (snapshot.files.get(BRIEF), *outputs)):
            record.save_edit(content)
        has_history = snapshot.workspace.project.private("history", snapshot.workspace.file_name("")).exists()
        if (self._has_work or not has_history) and not trial:  # A clone has none.
            snapshot.save_inputs([row.unit for row in self.status.rows.values()])

        if self._has_work and (reports := gate_reports(snapshot)):
            record.append(lines.Began())
            for report in reports:
                report.open()
        if self._has_work and self._repository:
            if trial and trial.base:
                await _in_thread(partial(self._repository.clone, *trial.base))
            await _in_thread(self._repository.set_up)
            snapshot.refresh()
            self.status = self.status.again()
        self.lines_before, self.has_begun = record.length, True
        publish(self.status)

    async def _work(self) -> None:
        if not self._has_work:
            return
        snapshot = self._snapshot
        scheduler = Scheduler(self.status, self.preparation.apps, self._lock)
        async with snapshot.session:
            with workflow_span(snapshot.workflow.name, snapshot.workspace.name) as span:
                self.preparation.apply_budget()
                try:
                    await self._work_through_milestones(scheduler)
                finally:
                    self.status, self.error = scheduler.status, scheduler.error
                span.ended(self.error or ending(self._rows)[0])

    async def _work_through_milestones(self, scheduler: Scheduler) -> None:
        milestones = self.preparation.milestones
        if not self.preparation.request.review:
            await scheduler.reach(milestones)
            return
        for count, milestone in enumerate(milestones, 1):
            calls_before = len(self._record.calls)
            if not await scheduler.reach(milestones[:count]):
                return
            has_called = len(self._record.calls) > calls_before
            if has_called and milestone != milestones[-1]:
                self.paused_after = milestone
                return

    async def _finish(self) -> None:
        """Delivers the work, records how the run ended, and brings the reports up to date."""
        snapshot, record, is_trial = self._snapshot, self._record, self.preparation.trial is not None
        if self._repository:
            try:
                await _in_thread(partial(self._repository.deliver, self.status, to_origin=not is_trial))
            except OnetaskError as failure:  # the work is reported all the same
                self.error = self.error or failure

        was_unfinished = record.stop or record.redo_under_way or record.written_since_keep is not None
        if isinstance(self.error, Stopped):
            record.append(lines.Ended(reason=self.error.reason))
        elif was_unfinished and not (self.error or self.paused_after):
            record.append(lines.Ended(reason=None))
        if self.error is None or isinstance(self.error, OnetaskError):
            self._lock.clear_mark()

        if is_trial:
            return
        if self.status.options.only:
            remembered = reopen(snapshot.session, snapshot.workspace.name)
            publish(status(remembered, StatusOptions(draft=self.status.options.draft)))
        elif gate_reports(snapshot):
            from onetask.reports.scoreboard import update_reports  # on first use: few gates have reports

            self.reports = update_reports(self.status, record.length > self.lines_before)


class Scheduler:
    """Starts each job as soon as the status says that it is free, and takes the status again as jobs end.

    After an error it starts no more, but lets the calls in flight finish, since they are paid for.
    """

    def __init__(self, first: Status, apps: Apps | None, lock: RunLock) -> None:
        assert first.options.memory
        self.status, self._apps, self._lock = first, apps, lock
        self.error: Exception | None = None
        self._session, self._memory = first.snapshot.session, first.options.memory
        self._running: dict[str, asyncio.Task[Finished | None]] = {}
        self._memory.running = self._running
        self._timer = StatusTimer(self._running, math.inf if self._session.gateway.is_economy else self._session.jobs)
        self._progress: dict[str, Progressed] = {}  # What was last reported of each milestone.

    async def reach(self, milestones: Sequence[str]) -> bool:
        """Does every job of these milestones that can be done, and returns whether they are all closed."""
        try:
            while True:
                rows = self.status.within(milestones)
                self._report_progress(milestones)
                if not self.error and (awaiting := awaiting_transcripts(self.status, rows)):
                    await self._transcribe(awaiting)
                    continue
                for row in rows:
                    if row.job and not (row.waits_for or self.error or row.key in self._running):
                        self._running[row.key] = task = asyncio.create_task(self._do_job(self.status, row))
                        task.add_done_callback(partial(self._job_ended, row))
                if not self._running:
                    return not self.error and all(row.closed for row in rows)
                await self._timer.wait(rows)
                self._update_status()
        except Exception as error:
            self._stop(error)
            await asyncio.gather(*self._running.values(), return_exceptions=True)
            raise
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _transcribe(self, rows: Sequence[Row]) -> None:
        """Has the scans of these rows transcribed. That changes what they read, so no job starts meanwhile."""
        from onetask.engine.scans import transcribe_for  # on first use: few runs have a scan

        try:
            await transcribe_for(self.status.snapshot, [row.unit for row in rows])
        except OnetaskError as error:
            self._stop(error)
        self._update_status()

    async def _do_job(self, current: Status, row: Row) -> Finished | None:
        from onetask.engine import gate, step  # on first use: a run with nothing to do needs no agent

        if isinstance(row.job, TriageJob):
            from onetask.engine import triage

            return await triage.run_job(current, row)
        is_call = isinstance(row.job, WriteJob | JudgeJob) and not current.options.draft
        if is_call and row.unit.long_sources(current.snapshot.workflow.passages):
            from onetask.engine.passages import read_long_sources

            await read_long_sources(current, row.unit)
        if isinstance(row.job, StepJob):
            return await step.run_job(current, row)
        return await gate.run_job(current, row, self._apps or gate.Apps())

    def _job_ended(self, row: Row, task: asyncio.Task[Finished | None]) -> None:
        key = row.key
        del self._running[key]
        try:
            finished = None if task.cancelled() else task.result()
        except Exception as error:
            self._stop(error)
            finished = Finished(key, "stopped", good=False)
        except KeyboardInterrupt:  # a second Ctrl-C, which is already ending the event loop
            return
        # After a triage, as after a failure, the same unit may have a call to make at once.
        self._timer.job_ended(key, is_good=(finished is None or finished.good) and not isinstance(row.job, TriageJob))
        if finished:
            self._session.sink(finished)

    def _stop(self, error: Exception) -> None:
        self.error, self._memory.is_stopping = self.error or error, True
        self._session.gateway.halt()

    def _update_status(self) -> None:
        started, before = monotonic(), self.status
        before.snapshot.refresh()
        self.status = before.again()
        self._memory.last_passes &= {row.unit.entry.milestone for row in self.status.rows.values() if not row.closed}
        if self._lock.renew():
            _refuse_deleted_work(before, self.status)
        publish(self.status)
        self._timer.status_seconds = monotonic() - started

    def _report_progress(self, milestones: Sequence[str]) -> None:
        """Reports any change in the milestones up to the first that is open."""
        for milestone in milestones:
            rows = self.status.within([milestone])
            closed = [row.closed for row in rows if not row.unit.is_list]
            if (progress := Progressed(milestone, sum(closed), len(closed))) != self._progress.get(milestone):
                self._progress[milestone] = progress
                self._session.sink(progress)
            if not all(row.closed for row in rows):
                return


class StatusTimer:
    """Says when to take the status again. That costs more as the work grows, so once for each job would be quadratic.

    It is taken at once if that may start a call: a job's end has freed another, and there is a slot for it. Otherwise
    it waits for a while, so that several jobs share one status.
    """

    LONGEST_WAIT_SECONDS = 1.0  # this is also how soon a run notices that a person has ended a pause
    LONGEST_WAIT_IN_STATUSES = 20  # a large run waits longer, so that it spends little of its time on looking
    ECONOMY_WAIT_SECONDS = 60.0  # with Message Batches, hundreds of paused runs may wait for hours
    YIELD_IN_STATUSES = 5  # how long replies that have already arrived may go first
    TICK_SECONDS = 0.002

    def __init__(self, running: Collection[str], slots: float) -> None:
        self.status_seconds = 0.0  # how long the last status took
        self._running, self._slots = running, slots
        self._ended: dict[str, bool] = {}  # for each job that has ended since the last status, whether it went well
        self._a_job_ended = asyncio.Event()

    def job_ended(self, key: str, is_good: bool) -> None:
        self._ended[key] = is_good
        self._a_job_ended.set()

    async def wait(self, rows: Sequence[Row]) -> None:
        """Returns when it is time for the next status. `rows` are those of the last."""
        self._ended.clear()
        self._a_job_ended.clear()
        deadline = monotonic() + max(self.LONGEST_WAIT_SECONDS, self.LONGEST_WAIT_IN_STATUSES * self.status_seconds)
        if not any(row.needs_a_person for row in rows):
            await self._a_job_ended.wait()
        elif self._slots == math.inf:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._a_job_ended.wait(), self.ECONOMY_WAIT_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(max(deadline - monotonic(), self.TICK_SECONDS)):
                while not self._may_start_a_call(rows):
                    self._a_job_ended.clear()
                    await self._a_job_ended.wait()
                await self._yield_to_replies()

    def _may_start_a_call(self, rows: Sequence[Row]) -> bool:
        if len(self._running) >= self._slots:
            return False
        is_freed = (row.waits_for and all(key in self._ended for key in row.waits_for) for row in rows)
        return not self._running or not all(self._ended.values()) or any(is_freed)

    async def _yield_to_replies(self) -> None:
        """Waits briefly while the event loop is busy, which shows in a short sleep that ends late."""
        deadline = monotonic() + self.YIELD_IN_STATUSES * self.status_seconds
        while self._running:
            started = monotonic()
            await asyncio.sleep(self.TICK_SECONDS)
            if monotonic() - started <= 2 * self.TICK_SECONDS or monotonic() >= deadline:
                return


class RunLock:
    """The lock that lets one run at a time work in a workspace, and the mark that shows a run was interrupted.

    The lock ends with its process. The mark is a file that only a run which ends in good order removes.
    """

    def __init__(self, workspace: WorkspacePaths) -> None:
        self._workspace, self._mark = workspace, workspace.run_mark
        self._held: Lock | None = None
        self.purpose = ""  # With none, the mark names the process, by which a worker knows a frozen one's lock.

    def acquire(self) -> None:
        lock = self._workspace.project.lock(f"runs/{self._workspace.name}")
        try:
            lock.acquire(_LOCK_SECONDS)
        except TimeoutError:
            raise self._taken() from None
        self._held = lock

    def release(self) -> None:
        if self._held:
            self._held.release()
            self._held = None

    def renew(self) -> bool:
        """Puts back the lock's file and the mark if `.onetask/` was deleted, and returns whether it was."""
        assert self._held
        try:
            was_deleted = self._held.renew(_LOCK_SECONDS) or not self._mark.exists()
        except TimeoutError:
            raise self._taken() from None
        if was_deleted:
            self.mark()
        return was_deleted

    def is_locked(self) -> bool:
        """Returns whether any run holds the lock. It makes no file where no run has been."""
        lock = Lock(self._mark.with_suffix(".lock"))
        if not (self._mark.exists() or lock.has_local_file()):
            return False
        try:
            lock.acquire(timeout=0.1)
        except TimeoutError:
            return True
        lock.release()
        return False

    def mark(self) -> None:
        self._workspace.project.private()  # this keeps the folder out of git
        retry_if_deleted(lambda: write_atomic(self._mark, self.purpose or holder(), synced=False))

    def is_marked_for(self, purpose: str) -> bool:
        try:
            return self._mark.read_bytes() == purpose.encode()
        except FileNotFoundError:
            return False

    def marked_at(self) -> float | None:
        return self._mark.stat().st_mtime if self._mark.exists() else None

    def clear_mark(self) -> None:
        delete_file(self._mark)

    def _taken(self) -> BadInput:
        name = self._workspace.name
        command = shell_line(["status", name])
        remedy = Remedy("wait", "Wait for it to end.", "Wait for it to end, or follow it:", command)
        return BadInput(f"Another run is at work in the workspace '{name}'.", remedy=remedy)


class Relay:
    """A sink that passes events to the caller's function, always on the event loop's thread.

    If that function raises, the calls in flight are finished and no more are made, so nothing paid for is lost.
    """

    def __init__(self, on_event: Callable[[Event], object]) -> None:
        self.session: Session | None = None
        self.error: Exception | None = None
        self._on_event = on_event
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()

    def __call__(self, event: Event) -> None:
        if threading.get_ident() != self._thread:
            self._loop.call_soon_threadsafe(self, event)
        elif not self.error:
            try:
                self._on_event(event)
            except Exception as error:
                self.error = error
                if self.session:
                    self.session.gateway.halt()


def _recover(snapshot: Snapshot, interrupted_at: float) -> None:
    """Completes each pair of writes that a run was killed between. Doing this twice does no harm."""
    from onetask.engine import gate, ownership

    workspace = snapshot.workspace
    with workspace.project.lock(f"comments/{workspace.name}"):  # a person's comment may be half written
        for place in workspace.places:
            remove_temporary_files(place)
    # A journal that an edit has made obsolete is never replayed, but its last reply was bought all the same.
    for path in workspace.journals(snapshot.record.id).glob("*.jsonl"):
        if path.stat().st_mtime >= interrupted_at - _CLOCK_SLACK_SECONDS:
            with suppress(BadInput):  # a damaged journal is reported if it is needed
                for bill in Journal(path, path.name).bills():
                    snapshot.record.pay(bill)
    ownership.claim_after_kill(snapshot)
    gate.record_missing_verdicts(status(snapshot))


def _refuse_deleted_work(before: Status, now: Status) -> None:
    """Stops the run if finished work was deleted with `.onetask/`, as by `git clean`, rather than buy it again."""
    finished = {key for key, row in before.rows.items() if row.done_before}
    if deleted := [key for key, row in now.rows.items() if key in finished and not row.done_before]:
        restore, goes_on = "Restore those files if you can.", "goes on, and writes any that are still missing."
        raise OnetaskError(
            f".onetask/ and the files of {some(deleted)} were deleted during this run, so it has stopped.",
            Remedy("run", f"{restore} The next run {goes_on}", f"{restore} The same command {goes_on}"),
        )


async def _in_thread(function: Callable[[], None]) -> None:
    """Calls a function that waits for another process, without blocking the event loop.

    A thread cannot be stopped, so a cancellation waits for it. Otherwise it could write after the lock is released.
    """
    work = asyncio.ensure_future(asyncio.to_thread(function))
    try:
        await asyncio.shield(work)
    finally:
        while not work.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([work])
        work.exception()  # after a cancellation, nobody else takes it
