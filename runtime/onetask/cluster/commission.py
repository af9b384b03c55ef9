"""One command, as a worker knows it: a pool that is held to the command's budget, and stops when it does."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import cached_property
from typing import Any

from onetask.cluster.board import POLL_SECONDS, Board, Terms, require_release
from onetask.cluster.shares import Doer, doer
from onetask.errors import BadInput, Stopped
from onetask.evals.pool import Pool, Share
from onetask.events import Event, Spent, Stepped
from onetask.library import Library
from onetask.task import Session


class Commission:
    def __init__(self, trunk: Session, board: Board, terms: Terms, worker: str) -> None:
        self._trunk, self._board, self._terms, self._worker = trunk, board, terms, worker
        session, project = trunk.branch(trunk.project, self._tell), trunk.project
        session.library = Library(project)  # prompts may have been edited since the last command
        ledger = project.root / terms.ledger if terms.ledger else None
        self.pool = Pool(session, None, ledger and ledger.with_stem(f"{ledger.stem}-{worker}"))
        session.budget.limit, session.budget.left, session.budget.is_default = terms.funds
        self._at_work, self._is_over = 0, False

    async def carry_out(self, share: Share) -> dict[str, Any] | None:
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
        if not isinstance(event, Stepped | Spent):
            self._trunk.sink(event)
