"""An arm and a case, made into a workflow that is ready to run, with the versions of all that shapes its work."""

from __future__ import annotations

import math
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.evals import permissions, versions
from onetask.evals.arms import ALONE, SKILLS, Arm
from onetask.evals.bundles import Bundle
from onetask.evals.repositories import Base
from onetask.evals.standard import Command, FileChecks
from onetask.evals.suite import Case, Limits
from onetask.library.skills import Skills
from onetask.models import Model
from onetask.project.files import digest
from onetask.project.layout import BRIEF, Project
from onetask.project.paths import matches, overlap
from onetask.project.source import Source, dump_file
from onetask.record import Settings
from onetask.task import Session
from onetask.tools import grant_of
from onetask.tools.skills import skills_of
from onetask.workflow import opening
from onetask.workflow.forecast import Forecast, forecast
from onetask.workflow.intake import Intake
from onetask.workflow.load import load_workflow
from onetask.workflow.rehearsal import rehearse
from onetask.workflow.spec import Entry, Placed, Step, Workflow
from onetask.workflow.state import State
from onetask.workflow.survey import Survey

WORKSPACE = "work"
_A_TEST = re.compile("test|check|spec", re.I)


def lay_out(root: Path, arm: Arm, case: Case) -> None:
    arm.files.lay_out(root)
    case.order.given.lay_out(root / "workspaces" / WORKSPACE)
    if arm.workflow == ALONE:
        data = Source(ALONE, (path := root / f"prompts/workflows/{ALONE}.yaml").read_text(encoding="utf-8")).load()
        data["options"] = {**arm.options, **case.options, **data["options"]}  # for the agent's inputs
        data["milestones"]["work"][0]["reads"] = list(case.order.reads)
        path.write_text(dump_file(data), encoding="utf-8")


def open_state(session: Session, arm: Arm, case: Case, limits: Limits, inherited: Bundle) -> State:
    """`session` is that of a project that `lay_out` has made."""
    library, project = session.library, session.project
    library.skills = Skills()  # the arm's, and none from the home or the built-in prompts
    library.skills.shelve(project, [library.own / SKILLS], is_offered=True)
    workflow = load_workflow(library, arm.workflow)
    options = {name: value for name, value in {**arm.options, **case.options}.items() if name in workflow.options}
    if (option := workflow.repository and workflow.repository.clone_option) and options.get(option):
        options[option] = str(arm.repositories.locate(str(options[option])))
    given = Settings(workflow.name, arm.model, limits.budget or math.inf, options)
    state = opening.prepare(session, project.workspace(WORKSPACE), workflow, given, Intake())
    given_files = (case.order.given.digests() if arm.workflow == ALONE else {}) | inherited.digests()
    if state.record.settings is None and (own := {path: one for path, one in given_files.items() if path != BRIEF}):
        state.record.suppose("adopted", files=own)  # else they would be a person's, which no agent may change
    workflow = state.workflow if arm.repairs else _without_repair(state.workflow)
    # A file of weights is named from the user's project, whose gateway serves it.
    settings = replace(state.settings, model=state.settings.model and arm.model)
    only = [case.only] if case.only else []
    return State(session, state.workspace, workflow, settings, state.record, draft=not arm.repairs, only=only)


def _without_repair(workflow: Workflow) -> Workflow:
    """One try at each step. As a draft, it goes on past failed checks; and with no gate, no judge is paid."""

    def once(step: Step) -> Step:
        return replace(step, placed=Placed(step.placed.source, step.placed.where, {**step.placed.value, "attempts": 1}))

    return replace(workflow, entries=[once(entry) for entry in workflow.entries if isinstance(entry, Step)])


@dataclass(frozen=True)
class Staged:
    arm: Arm
    case: Case
    prompts: dict[str, str]  # digests, by file
    subagents: dict[str, str]  # digests, by name, of all that it could start
    models: dict[str, Model]  # by step or gate
    options: Mapping[str, Any]
    known_options: list[str]
    coming: Forecast
    base: Base | None  # what its workflow's repository is cloned from

    @property
    def key(self) -> str:
        """Runs with the same key are repeats of one thing. What only scores them has no part in it."""
        models = {name: [one.id, one.endpoint] for name, one in self.models.items()}
        order, arm = self.case.order, self.arm
        made_from = [self.prompts, models, dict(self.options), arm.repairs, arm.inherits, order.given.digests()]
        return digest([*made_from, *filter(None, [self.case.only])])


def stage(session: Session, arm: Arm, case: Case, limits: Limits) -> Staged:
    """Meets the mistakes that can be met before a call is paid for."""
    with on_trial(session, arm, case, limits) as state:
        milestones = state.workflow.up_to(arm.milestone)
        entries = [entry for entry in state.workflow.entries if entry.milestone in milestones]
        state.session.library.vet_messages()
        entries = _chosen(state, case, entries) if case.only else entries
        rehearse(state.workflow, state.settings.options, state.files)
        known = list(entries[0].agent.inputs if arm.workflow == ALONE else state.workflow.options)
        for name in (name for name in (arm.placed.value or {}).get("options", ()) if name not in known):
            raise BadInput(f"it has no option or input '{name}'. {suggest(name, known)}".strip())
        _vet_fit(state, arm, case, entries)
        survey, subagents = Survey(state), versions.subagents_of(state, entries)
        return Staged(
            arm,
            case,
            versions.prompts_of(state, arm, entries, subagents),
            subagents,
            {entry.name: state.model_of(entry) for entry in entries},
            {**state.workflow.options, **state.settings.options},
            known,
            forecast(state, survey, survey.within(milestones)),
            arm.repositories.base_of(state),
        )


def _chosen(state: State, case: Case, entries: list[Entry]) -> list[Entry]:
    rows = {key: row for key, row in Survey(state).rows.items() if row.unit.entry in entries}
    if not (chosen := [row for row in rows.values() if row.unit.is_among(state.only)]):
        raise BadInput(f"the case '{case.name}' has no step '{case.only}'. {suggest(case.only, rows)}")
    for row in (row for row in chosen if not row.unit.is_whole):
        raise BadInput(f"in the case '{case.name}', {row.key} cannot run: {row.reason}. Mend the case's `files`.")
    return [chosen[0].unit.entry]


def require_means(session: Session, staged: Staged, limits: Limits, budget: float | None) -> None:
    """Check the user's consent, keys, prices, the sandbox and a browser."""
    with on_trial(session, staged.arm, staged.case, limits) as state:
        permissions.require_for_run(session, state, staged.arm, staged.base)
        for model in staged.models.values():
            model.require_usable(limits.budget or budget)
        opening.require_sandbox(state, (entry for entry in state.workflow.entries if entry.name in staged.models))


@contextmanager
def on_trial(session: Session, arm: Arm, case: Case, limits: Limits) -> Iterator[State]:
    with tempfile.TemporaryDirectory(prefix="onetask-") as folder:
        lay_out(root := Path(folder).resolve(), arm, case)
        try:
            yield open_state(session.branch(Project(root), session.sink), arm, case, limits, Bundle())
        except BadInput as error:
            made_up = rf"^prompts/workflows/{ALONE}\.yaml:\d+: |{re.escape(str(root))}/"  # the user has seen neither
            said = (re.sub(made_up, "", str(one)).replace("the workflow's", "the arm's") for one in error.causes)
            raise BadInput(*(arm.placed.problem(f"in the arm '{arm.name}': {one}") for one in said)) from error


def _vet_fit(state: State, arm: Arm, case: Case, entries: list[Entry]) -> None:
    """Each of these would otherwise be paid for, and compare nothing."""
    library, written = state.session.library, [one for entry in entries for one in entry.write_patterns]
    if not any(overlap(one, other) for one in case.order.delivers for other in written):
        raise BadInput(f"no step writes what the suite `delivers`. They write: {', '.join(written) or 'nothing'}.")
    if arm.inherits and not any(overlap(SKILLS, one) for one in written):
        raise BadInput(f"no step writes under {SKILLS}, so there would be nothing to inherit. Add one that does.")
    for test in (one.test for one in case.standard.assertions if isinstance(one.test, FileChecks)):
        if not any(overlap(test.pattern, one) for one in (*written, *case.order.given)):
            raise BadInput(f"an assertion is on {test.pattern}, which no step writes. {suggest(test.pattern, written)}")
    commands = [one.test for one in case.standard.assertions if isinstance(one.test, Command)]
    for path in (
        path for path in case.order.given if _A_TEST.search(path) and any(matches(one, path) for one in written)
    ):
        if any(path not in one.files and path.partition("/")[0] in one.line for one in commands):
            hint = f"If it is a test, lay your own over it: with: {{{path}: FILE}}"
            state.session.warn(
                Problem(path, None, "a run may change this starting file before a command uses it", hint)
            )
    has_tool = any("Skill" in grant_of(entry.agent).tools for entry in entries)
    reached = {
        name for one in entries for name in skills_of(one.agent, grant_of(one.agent), library, state.session.warn)
    }
    reached |= {skill.name for one in entries for skill in library.skills.for_step(arm.workflow, one.name)}
    if (arm.inherits and not has_tool) or (arm.names_skills and not reached):
        raise BadInput(
            "no agent of it can load its skills. Add Skill to an agent's `tools`, and them to any `skills` there."
        )
