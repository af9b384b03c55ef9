"""What a caller asks of an agent, where the agent runs, and what comes back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from onetask.agent.session import Assignment
from onetask.models import Reply, Usage
from onetask.models.protocol import OVERFLOW
from onetask.project.files import storable, unix_newlines
from onetask.schema import Schema
from onetask.schema.reply import read_reply

FINISHED = ("end_turn", "stop_sequence")
_FAULTS = {
    "max_tokens": "The reply was cut short at max_tokens. It must be shorter, or the prompt must allow more.",
    OVERFLOW: "The reply was cut short where the model's window ended. It must be shorter.",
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
    is_final: bool = False  # asking again would not help: it was refused, or cut short even with more room

    @property
    def ok(self) -> bool:
        return not self.problems


def result_of(
    last: Reply, text_before: str, schema: Schema | None, usage: Usage, had_more_room: bool, job: Assignment
) -> Result:
    """`text_before` is what was said before a pause. `had_more_room` is true if max_tokens was raised for it."""
    stop = last.stop
    text = "" if stop == "schema_enforcement_failed" else unix_newlines(storable(text_before + last.text))
    if stop == "refusal":
        reason = " ".join(storable(last.reason).split())[:500].rstrip(".") or "no reason was given"
        fault = f"The model or its provider declined the task: {reason}. Reword the task, or try another model."
        return Result(text, None, usage, stop, (fault,), is_final=True)
    if stop == "max_tokens" and had_more_room:
        fault = "The reply was cut short, even with max_tokens raised. Ask for less, or lower the prompt's effort."
        return Result(text, None, usage, stop, (fault,), is_final=True)
    if stop not in FINISHED:
        fault = _FAULTS.get(stop, f"The reply ended for an unknown reason ({stop}), so it may not be whole.")
        return Result(text, None, usage, stop, (fault,))
    if schema is None:
        return Result(text, None, usage, stop)
    told = "\n".join(job.notes)
    data, wrong = read_reply(last.passages[-1], schema, job.is_verdict, told)
    if wrong and (text_before or last.passages[1:]):
        data, wrong = read_reply(text, schema, job.is_verdict, told)
    problems = tuple(f"In the reply, {fault.message}. {fault.hint}".strip() for fault in wrong[:20])
    return Result(text, data, usage, stop, problems)
