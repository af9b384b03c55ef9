"""Digests of all that shapes a run's work."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path

import onetask
from onetask.errors import BadInput
from onetask.evals.arms import SKILLS, Arm
from onetask.library import Prompt
from onetask.library.library import MESSAGES
from onetask.project.files import digest, digest_file
from onetask.tools import grant_of
from onetask.workflow.spec import Entry, Gate, Step
from onetask.workflow.state import State

_FOR_OTHERS = (
    "score",
    "derive",
    "draft",
    "drafted_skill",
    "diagnose",
    "edit",
    "to_read",
    "target",
    "invariant",
    "rewrite",
    "must_draft",
    "must_edit",
    "form_problem",
    "form_target",
    "form_invariants",
    "oracle",
    "oracle_unknown",
    "match",
)  # messages that no run is sent


def prompts_of(state: State, arm: Arm, entries: list[Entry], subagents: Mapping[str, str]) -> dict[str, str]:
    library, found = state.session.library, dict[str, str]()
    tools = {name for entry in entries for name in grant_of(entry.agent).tools}
    flow = [(_as_compared(one), asdict(one.rubric) if isinstance(one, Gate) else None) for one in entries]
    found[entries[0].placed.source.name] = digest(
        [flow, state.workflow.repository and asdict(state.workflow.repository)]
    )
    found |= {entry.agent.file: _version_of(entry.agent) for entry in entries}
    means_to_delegate = any("Task" in grant_of(entry.agent).listed for entry in entries)
    for name, agent in ((name, library.subagents[name]) for name in subagents):
        if means_to_delegate or agent.file in arm.amended:
            found[agent.file] = subagents[name]
    for schema in (entry.schema for entry in entries if isinstance(entry, Step) and entry.schema):
        found.setdefault(schema.source.name, digest(schema.value))
    given = (one for entry in entries for one in library.skills.for_step(state.workflow.name, entry.name))
    skills = [""] if "Skill" in tools else [f"{one.folder.name}/" for one in given]
    also = ("prompts/runtime/", *(f"prompts/{SKILLS}{one}" for one in skills))
    found |= {path: one for path, one in arm.files.digests().items() if path.startswith(also)}
    if found.pop(messages := f"prompts/{MESSAGES}", None):
        own = {name: said for name, said in (arm.files[messages].data or {}).items() if name not in _FOR_OTHERS}
        found |= {messages: digest(own)} if own else {}
    return found | dict(arm.project_files)


def _as_compared(entry: Entry) -> Mapping[str, object]:
    """Returns an entry's keys. How far its network reaches is left out, so that narrowing it buys no run again."""
    return {**entry.placed.value, **({"network": True} if entry.network else {})}


def _version_of(agent: Prompt) -> str:
    return digest([agent.digest, agent.max_tokens, agent.max_turns, agent.skills, agent.servers, agent.output])


def subagents_of(state: State, entries: list[Entry]) -> dict[str, str]:
    """With what says when each is started, and on what."""
    agents = state.session.library.subagents if any("Task" in grant_of(one.agent).tools for one in entries) else {}
    return {
        name: digest([_version_of(one), one.get("description"), _model_of(state, one)]) for name, one in agents.items()
    }


def _model_of(state: State, agent: Prompt) -> list[str | None]:
    with suppress(BadInput):  # the agent that starts it is told
        model = state.session.model_for(agent, state.settings.model)
        return [*agent.models[:1], model.id, model.endpoint or model.cloud]
    return list(agent.models)


@cache
def runtime_version() -> str:
    """With a digest of the code, since a checkout changes between releases."""
    package = Path(onetask.__file__).parent
    code = digest([digest_file(path) for path in sorted(package.rglob("*.py"))])
    return f"{metadata.version('onetask')}+{code[:8]}"
