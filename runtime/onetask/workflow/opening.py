"""Opening a workspace: its settings, and the checks that come before any call."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from onetask.errors import BadInput, Problem, suggest
from onetask.models import has_claude_credentials
from onetask.project.layout import BRIEF, SOURCES, Workspace
from onetask.project.paths import is_glob
from onetask.record import Record, Settings
from onetask.task import Session
from onetask.workflow import permissions
from onetask.workflow.intake import Intake
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Entry, Gate, Workflow, flag_of
from onetask.workflow.state import State


def reopen(session: Session, name: str) -> State:
    """A workspace that has been run, as it remembers itself."""
    workspace = session.project.workspace(name)
    record = Record(workspace)
    if record.settings is None:
        if workspace.folder.is_dir():
            raise BadInput(f"The workspace '{name}' has not been run yet. Start it with `agents run`.")
        hint = suggest(name, session.project.workspace_names()) or "Start one with `agents init`."
        raise BadInput(f"There is no workspace '{name}'. {hint}")
    workflow = load_workflow(session.library, record.settings.workflow, record.settings.options)
    return State(session, workspace, workflow, _settled(workflow, record.settings, Settings(workflow.name)), record)


def prepare(session: Session, workspace: Workspace, workflow: Workflow, given: Settings, intake: Intake) -> State:
    """The state that a run would start from. It writes nothing."""
    record = Record(workspace)
    if record.settings and record.settings.workflow != workflow.name:
        message = f"The workspace '{workspace.name}' belongs to the workflow '{record.settings.workflow}'."
        raise BadInput(f"{message} Choose another with --workspace NAME.")
    if given.model and given.model.startswith("local:") and (file := Path(given.model[6:]).expanduser()).is_file():
        given = replace(
            given, model=f"local:{os.path.relpath(file, session.project.root)}"
        )  # no absolute path is stored
    if (option := workflow.repository and workflow.repository.clone_option) and given.options.get(option):
        folder = os.path.relpath(Path(str(given.options[option])).expanduser().resolve(), session.project.root)
        given = replace(given, options={**given.options, option: folder})
    settings = _settled(workflow, record.settings or given, given)
    if workflow.has_settings:
        workflow = load_workflow(session.library, workflow.name, settings.options)
    state = State(session, workspace, workflow, settings, record)
    intake.suppose(state)
    _refuse_leftovers(state)
    _require_what_is_left_out(state)
    problems: list[Problem | str] = []
    for name in (name for name, value in {**workflow.options, **state.settings.options}.items() if value is None):
        problems.append(f"The workflow '{workflow.name}' needs {flag_of(name)} VALUE.")
    for entry in workflow.entries:
        with collecting(problems):
            state.model_of(entry)
    if problems:
        raise BadInput(*problems)
    return state


def require_models(state: State, milestones: Sequence[str]) -> None:
    chosen = {name.partition("/")[0] for name in state.only}
    for entry in state.workflow.entries:
        if entry.milestone in milestones and (entry.name in chosen or not chosen):
            state.model_of(entry).require_usable(state.settings.budget)


def require_sandbox(state: State, entries: Iterable[Entry]) -> None:
    """Check that these steps and gates have a sandbox, and the user's consent to whatever reaches out of it."""
    permissions.require_consent(state, entries := list(dict.fromkeys(entries)))
    for entry in entries:
        state.session.require_sandbox_for(entry.agent)
        if any("run" in check for check in entry.get("checks", ())) and (lack := state.session.kit.sandbox_lack):
            raise BadInput(f"The step '{entry.name}' has a `run` check. {lack}")
    if any(entry.network == "public" for entry in entries):
        from onetask.sandbox.shell import require_proxy  # on first use: it brings asyncio

        require_proxy(state.session.consent)
    if gates := [entry for entry in entries if isinstance(entry, Gate) and entry.view]:
        from onetask.workflow.preflight import require_apps  # on first use: few gates have an app

        require_apps(state, gates)


def warn_of_shadows(session: Session, workflow: Workflow) -> None:
    for name in dict.fromkeys(entry.get("agent") for entry in workflow.entries):
        if name and (shadowed := session.library.shadowed(name)):
            session.warn(shadowed)


def _settled(workflow: Workflow, remembered: Settings, given: Settings) -> Settings:
    gives_way = remembered.model == "tiny" and has_claude_credentials()
    model = given.model or (None if gives_way else remembered.model)
    budget = remembered.budget if given.budget is None else given.budget
    options = {**remembered.options, **given.options}
    return Settings(
        workflow.name,
        None if model == "inherit" else model,
        None if budget == math.inf else budget,
        {name: value for name, value in options.items() if name in workflow.options},
    )


def _require_what_is_left_out(state: State) -> None:
    """A step that is left out leaves it to the user to give the files that others read."""
    needed = {entry.pattern(one) for entry in state.workflow.entries for one in entry.shown}
    for step, option in state.workflow.left_out:
        for path in (path for path in step.write_patterns if path in needed and not is_glob(path)):
            if (content := state.files.get(path)) is None or not content.raw.strip():
                name, flag = state.workspace.file_name(path), flag_of(option) if option else "its `when`"
                lack = f"{name} is {'empty' if content else 'missing'}, and {flag} leaves out the step that writes it."
                is_on = option and state.settings.options.get(option) is True
                other = f"run with {flag_of(f'no_{option}')}" if is_on else f"change {flag}"
                raise BadInput(f"{lack} Write that file, or {other}.")


def _refuse_leftovers(state: State) -> None:
    """A deleted workspace's verdicts and rejections would be taken for those of a new one with its name."""
    name = state.workspace.name
    is_new = not state.record.lines and all(one == BRIEF or one.startswith(SOURCES) for one in state.files.names())
    if is_new and any(state.gate_comments.values()):
        places = f"gates/{name}/, comments/gates/{name}/ and comments/workspaces/{name}/"
        hint = f"Delete or move {places}, or choose another name with --workspace."
        raise BadInput(f"Verdicts of an earlier workspace called '{name}' are still here. {hint}")
