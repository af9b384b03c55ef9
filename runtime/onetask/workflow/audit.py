"""`agents check`: every prompt, schema and workflow, each on its own, so that one mistake hides no other."""

from __future__ import annotations

from onetask.errors import BadInput, Problem
from onetask.library import copies
from onetask.project.paths import walk
from onetask.review import Rubric
from onetask.schema import mistakes
from onetask.task import Session
from onetask.tools import unknown_tools
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.rehearsal import rehearse


def audit(session: Session) -> tuple[list[Problem | str], list[Problem]]:
    """The mistakes, and the warnings."""
    library = session.library
    problems: list[Problem | str] = []
    warnings: list[Problem] = []
    for name in library.prompt_names():
        with collecting(problems):
            prompt = library.prompt(name)
            warnings += [*prompt.header.warnings, *unknown_tools(prompt)]
            session.model_for(prompt, None)
            if "criteria" in prompt.header.values:
                Rubric.of(prompt)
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
            rehearse(
                workflow, {name: "x0" for name, default in workflow.options.items() if default is None}, None, present
            )
    with collecting(problems):
        library.vet_messages()
    with collecting(problems):
        warnings += copies.outdated(library)
    return list(dict.fromkeys(problems)), list(dict.fromkeys(warnings))
