"""The primitive. Every model call in the product goes through it."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from onetask import tracing
from onetask.errors import BadInput
from onetask.events import Event, Held, Retrying, Warned
from onetask.library import Prompt
from onetask.models import Reply
from onetask.project.layout import Project
from onetask.sandbox import Consent
from onetask.task.conversation import Conversation
from onetask.task.result import Result
from onetask.task.session import Assignment, Session
from onetask.task.tree import Node
from onetask.tools.folder import Folder


async def invoke_subagent(
    prompt: str | os.PathLike[str] | Prompt,
    task: str = "",
    *,
    inputs: Mapping[str, Any] | None = None,
    model: str | None = None,
    project: str | os.PathLike[str] | None = None,
    budget: float | None = None,
    trust: bool = False,
    _assignment: Assignment | None = None,
) -> Result:
    """Run the agent that `prompt` names, under `prompts/` or by its path, until it ends its turn.

    Its tools work in the current folder. A reply that is cut short is asked for again with more room, unless the
    prompt sets `max_tokens`. One that still cannot be used comes back with `problems`.

    `budget` is in dollars: 20 if it is not given, and `math.inf` lifts it. `trust` allows what the project's files
    ask for, as `--trust` does. Raises BadInput for a mistake in the prompt, the inputs or the key, and Stopped when
    the provider or the budget cannot go on.
    """
    if budget is not None and not budget >= 0:
        raise BadInput(f"A budget is a number of dollars, 0 or more, and not {budget}.")
    if _assignment is None:
        async with Session(Project.find(project), _tell, folder=Path.cwd()) as session:
            session.budget.set(budget)
            session.consent, session.trust.allows_all = Consent(trust=trust), trust
            alone = Assignment(session, "The agent", Folder(Path.cwd(), session.project, session.kit.tell).scope)
            return await invoke_subagent(prompt, task or "", inputs=inputs, model=model, _assignment=alone)

    session = _assignment.session
    agent = prompt if isinstance(prompt, Prompt) else session.library.prompt(os.fspath(prompt), folders=[Path.cwd()])
    node = Node(agent, _assignment, invoke_subagent, model)
    session.trust.require([*node.model.permissions, *session.library.read_outside])
    with tracing.agent(agent.name, node.model) as span:
        result = await _converse(node, task, inputs or {})
        span.ended(result.stop_reason, result.problems)
    return result


async def _converse(node: Node, task: str, inputs: Mapping[str, Any]) -> Result:
    async with Conversation(node, task, inputs) as conversation:
        for _ in range(node.agent.max_turns):
            reply = await conversation.reply()
            if reply.stop == "tool_use" and reply.calls:
                await conversation.answer(reply.calls)
            elif reply.stop == "pause_turn":
                conversation.carry_on(reply)
            else:
                return conversation.result(reply)
        return conversation.result(Reply([], "max_turns"))


def _tell(event: Event) -> None:
    if isinstance(event, Warned):
        warnings.warn(str(event.problem), stacklevel=2)
    elif isinstance(event, Retrying):
        logging.getLogger("onetask").info("%s; trying again in %.1f s", event.why, event.seconds)
    elif isinstance(event, Held):
        logging.getLogger("onetask").info("Calls to %s wait up to %.1f s: %s", event.endpoint, event.seconds, event.why)
