"""`agents check`: every prompt, schema and workflow, each on its own, so that one mistake hides no other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from onetask.errors import BadInput, Problem, suggest
from onetask.events import Warned
from onetask.library import Library, Prompt, copies
from onetask.project.paths import walk
from onetask.review import Rubric
from onetask.schema import mistakes
from onetask.task import Session
from onetask.tools.skills import skills_of
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.opening import warn_of_shadows
from onetask.workflow.rehearsal import rehearse


def audit(session: Session) -> tuple[list[Problem | str], list[Problem]]:
    """The mistakes, and the warnings."""
    library = session.library
    problems: list[Problem | str] = []
    warnings: list[Problem] = []
    session.sink = lambda event: warnings.append(event.problem) if isinstance(event, Warned) else None
    for name in library.prompt_names():
        with collecting(problems):
            _vet_agent(session, library.prompt(name))
    for skill in library.skills.by_name.values():
        warnings += skill.flaws if skill.is_offered else ()
    for agent in library.subagents.values():
        with suppress(BadInput):  # other tools' files get only warnings
            _vet_agent(session, agent)
    warnings += [*library.skills.unreadable, *library.unreadable]
    for name in library.files():
        if name.startswith("schemas/") and name.endswith((".yaml", ".yml", ".json")):
            with collecting(problems):
                source = library.source(name)
                if found := mistakes(source.load(), templated=True):
                    raise BadInput(*(source.problem(fault.where, fault.message, fault.hint) for fault in found))
    present = [
        path for name in session.project.workspace_names() for path in walk(session.project.workspace(name).folder)
    ]
    for name in library.workflow_names():
        with collecting(problems):
            workflow = load_workflow(library, name)
            for entry in workflow.entries:  # some are kept outside prompts/
                _vet_agent(session, entry.agent)
            warn_of_shadows(session, workflow)
            rehearse(
                workflow, {name: "x0" for name, default in workflow.options.items() if default is None}, None, present
            )
    with suppress(BadInput):  # a workflow that cannot be read has been reported
        warnings += _stray_steps(library)
    with collecting(problems):
        library.vet_messages()
    with collecting(problems):
        warnings += copies.outdated(library)
    return list(dict.fromkeys(problems)), list(dict.fromkeys(warnings))


def _stray_steps(library: Library) -> Iterator[Problem]:
    if skills := [one for one in library.skills.by_name.values() if one.is_offered and one.steps]:
        known = [
            f"{name}/{one.name}" for name in library.workflow_names() for one in load_workflow(library, name).entries
        ]
        for skill, step in ((one, name) for one in skills for name in one.steps if name not in known):
            file = library.project.name_of(skill.folder / "SKILL.md")
            yield Problem(file, 1, f"it names the step '{step}', which no workflow has", suggest(step, known))


def _vet_agent(session: Session, agent: Prompt) -> None:
    grant = session.grant_of(agent)
    session.model_for(agent, None)
    skills_of(agent, grant, session.library, session.warn)
    try:
        session.kit.servers_of(agent, grant)
    except BadInput as error:  # a variable may be set only where the agent runs
        for problem in (cause for cause in error.causes if isinstance(cause, Problem)):
            session.warn(problem)
    if "criteria" in agent.header.values:
        Rubric.of(agent)
