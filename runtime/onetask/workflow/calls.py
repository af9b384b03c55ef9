"""What every call on behalf of a step or gate has in common."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from onetask.task import Assignment, Attachment
from onetask.tools import Scope
from onetask.workflow.state import State
from onetask.workflow.unit import Unit


def assignment(state: State, unit: Unit, journal: str, own: Sequence[Attachment], notes: Sequence[str]) -> Assignment:
    """Read-only, until the caller gives it a scope that writes."""
    return Assignment(
        state.session,
        unit.key,
        Scope(state.files.root),
        files=[*(shown.attached() for shown in unit.reads), *own],
        notes=notes,
        has_siblings="/" in unit.key or unit.entry.get("passes", 1) > 1,
        may_shorten=state.draft,
        journal=state.workspace.project.private("journals", state.workspace.name, state.record.id, f"{journal}.jsonl"),
        paid=partial(state.record.pay, unit.key),
    )
