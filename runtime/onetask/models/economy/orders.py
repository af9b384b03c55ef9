"""A call as a batch takes it: what is sent, what names it across restarts, and what it may cost."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from onetask.models import cache
from onetask.models.bodies import claude_body
from onetask.models.budget import Budget, Estimate
from onetask.models.catalog import Model
from onetask.models.protocol import CLAUDE_MAX_TOKENS, Request
from onetask.project.files import digest

_MOST_REQUESTS = 100_000  # in a batch


class Order:
    def __init__(self, model: Model, request: Request, journal: str | None, budget: Budget, estimate: Estimate) -> None:
        params = _params(request)
        # Stored receipts name a call by its prompt's max_tokens, and not by Claude's default.
        stated = request.reserved_tokens if request.max_tokens == CLAUDE_MAX_TOKENS else request.max_tokens
        self.model, self.key = model, digest([model.prefix, journal, {**params, "max_tokens": stated}])
        # A model's own tool call may hold half of a surrogate pair.
        self.params = json.dumps(params, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        self.most = _MOST_REQUESTS  # of the batch that it may go in
        self.budget, self.estimate, self._is_reserved = budget, estimate, False

    @property
    def is_affordable(self) -> bool:
        return self.budget.has_room_for(self.estimate)

    def reserve(self) -> None:
        self._is_reserved = True
        self.budget.reserve(self.estimate)

    def release(self) -> None:
        if self._is_reserved:
            self.budget.release(self.estimate)
        self._is_reserved = False


def _params(request: Request) -> dict[str, Any]:
    """Only the opening that siblings share is marked: a later turn comes a batch later, when the cache is gone."""
    opening = replace(request, messages=request.messages[:1], tools=(), lasting_blocks=None, has_twins=False)
    marked = cache.marked(opening)
    rest = {name: value for name, value in claude_body(request).items() if name not in ("stream", *cache.MARK)}
    return {**rest, **marked, "messages": [*marked["messages"], *request.messages[1:]]}
