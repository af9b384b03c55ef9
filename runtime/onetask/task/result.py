"""What an agent's last reply amounts to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from onetask.models import Usage

FINISHED = ("end_turn", "stop_sequence")
_FAULTS = {
    "max_tokens": "The reply was cut short at max_tokens. It must be shorter, or the prompt must allow more.",
    "model_context_window_exceeded": "The reply was cut short where the model's window ended. It must be shorter.",
    "refusal": "The model declined the task.",
    "schema_enforcement_failed": "The reply could not be held to its schema, and was discarded.",
    "request_refused": "The server refused an image that the agent read. It must do without that image.",
    "max_turns": "The agent was still at work after max_turns. It must take fewer, or the prompt must allow more.",
}


@dataclass(frozen=True)
class Result:
    """If `problems` is not empty the reply must not be used: `data` is None, and `text` is whatever arrived."""

    text: str
    data: Any
    usage: Usage
    stop_reason: str
    problems: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems


def fault_of(stop: str) -> str:
    return _FAULTS.get(stop, f"The reply ended for an unknown reason ({stop}), so it may not be whole.")
