"""What every call on behalf of a step or gate has in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from onetask.library import Prompt
from onetask.project.paths import overlap
from onetask.task import Assignment, Attachment, Result
from onetask.task.conversation import Conversation
from onetask.task.invoke import invoke_subagent
from onetask.task.tree import Node
from onetask.tools import Scope
from onetask.workflow.spec import Entry, Gate, Workflow
from onetask.workflow.state import State
from onetask.workflow.unit import Unit


def assignment(state: State, unit: Unit, journal: str, own: Sequence[Attachment], notes: Sequence[str]) -> Assignment:
    """Read-only, until the caller gives it a scope that writes."""
    return Assignment(
        state.session,
        unit.key,
        Scope(state.files.root, clutter=state.files.clutter),
        files=[*(replace(shown.attached(), lasting=True) for shown in unit.reads), *own],
        notes=notes,
        has_siblings="/" in unit.key,
        may_recur=not state.draft and _may_come_back(state.workflow, unit.entry),
        has_twins=unit.entry.get("passes", 1) > 1,
        may_shorten=state.draft,
        journal=state.workspace.journals(state.record.id) / f"{journal}.jsonl",
        paid=state.record.pay,
        network=unit.entry.network,
        skills=state.session.library.skills.for_step(state.workflow.name, unit.entry.name),
    )


def _may_come_back(workflow: Workflow, entry: Entry) -> bool:
    """A cache write costs a quarter more than plain input, so it is made only where a second call may follow."""
    if isinstance(entry, Gate):
        return entry.rounds > 1
    judged = (pattern for gate in workflow.entries for pattern in gate.judge_patterns)
    return bool(entry.get("checks")) or any(overlap(one, own) for one in judged for own in entry.write_patterns)


async def ask(state: State, unit: Unit, agent: Prompt, asked: Assignment) -> Result:
    return await invoke_subagent(agent, unit.task, inputs=unit.inputs, model=state.settings.model, _assignment=asked)


def first_body(state: State, unit: Unit, agent: Prompt, asked: Assignment) -> dict[str, Any]:
    """What `ask` would send first."""
    return Conversation(Node(agent, asked, invoke_subagent, state.settings.model), unit.task, unit.inputs).first_body()
