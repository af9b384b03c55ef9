"""Plans the runs of one arm on one case: lays out their project, checks it, and digests all that shapes their work.

The digests name each run's folder, so a change to what goes into them makes users pay for finished runs again.
"""

import math
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.api import Plan, Snapshot, Status, TrialSetup, Workspace
from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import Data
from onetask.lab.evals.criteria import FileChecks
from onetask.lab.evals.suite import ALONE, SKILLS, Arm, Base, Case, Limits, is_built_in
from onetask.library import MESSAGES
from onetask.library.discovery import Skills
from onetask.library.prompt import Prompt
from onetask.models import Model
from onetask.project import BRIEF, Project
from onetask.project.files import digest
from onetask.project.paths import glob_matches, globs_overlap
from onetask.project.source import Source, dump_yaml
from onetask.reports.costs import Forecast
from onetask.tools.grant import grant_of
from onetask.tools.skills import skills_of
from onetask.workflow import permissions
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Entry, Gate, Step, Workflow
from onetask.workflow.validate import validate_workflow

WORKSPACE = "work"
_LOOKS_LIKE_A_TEST = re.compile("test|check|spec", re.I)
# The runtime's messages that no run is sent, so that editing them starts no new runs.
_LAB_MESSAGES = re.compile(
    "score|derive|draft|drafted_skill|diagnose|edit|to_read|target|invariant|rewrite|must_draft|must_edit"
    "|form_problem|form_target|form_invariants|oracle|oracle_unknown|match"
)


@dataclass(frozen=True)
class RunPlan:
    """What every run of one arm on one case is made from."""

    arm: Arm
    case: Case
    limits: Limits
    prompts: dict[str, str]  # the digest of each file
    subagents: dict[str, str]  # the digest of each subagent that it could start, by name
    models: dict[str, Model]  # by step or gate
    options: Mapping[str, Any]
    known_options: list[str]
    has_tools: bool
    forecast: Forecast
    base: Base | None  # what its workflow's repository is cloned from

    @property
    def key(self) -> str:
        """Runs with the same key are repeats of one thing. What only scores them has no part in it."""
        models = {name: [one.id, one.endpoint] for name, one in self.models.items()}
        arm, given = self.arm, self.case.task.given.digests()
        made_from = [self.prompts, models, dict(self.options), arm.repairs, arm.inherits, given]
        return digest([*made_from, *filter(None, [self.case.only])])

    @property
    def model_names(self) -> dict[str, str]:
        return {name: model.name for name, model in self.models.items()}

    def preflight(self, session: Session) -> None:
        """Raises BadInput if the runs need consent, a key, a price, a sandbox or a browser that is lacking."""
        with _dry_run(session, self.arm, self.case, self.limits) as dry:
            self._require_consent(session, dry.snapshot)
            for model in self.models.values():
                model.require_usable(self.limits.budget or session.budget.stated)
            dry.require_means()

    def _require_consent(self, session: Session, state: Snapshot) -> None:
        """Asks for what the run's own workflow would not: its repository, linked prompts, and the suite's `network`."""
        suite, entries = self.arm.placed.source, state.workflow.entries
        networks = list(permissions.for_networks(state.session, entries)) if self.arm.workflow == ALONE else []
        asked = [] if is_built_in(session.library, suite) else [replace(one, file=suite.name) for one in networks]
        cloned = [permissions.to_clone(self.base.origin.folder)] if self.base else []
        session.trust.require([*asked, *session.library.read_outside, *cloned])
        session.trust.allow(networks)  # the same again, under the name of the workflow that was made for the agent


def plan_run(session: Session, arm: Arm, case: Case, limits: Limits) -> RunPlan:
    """Plans the runs, and raises BadInput for any mistake that can be found before a call is paid for."""
    with _dry_run(session, arm, case, limits) as dry:
        state = dry.snapshot
        entries = [entry for entry in state.workflow.entries if entry.milestone in dry.milestones]
        state.session.library.vet_messages()
        if case.only:
            entries = [_only_step(dry.detail, case, entries)]
        validate_workflow(state.workflow, state.settings.options, state.files)
        known = list(entries[0].agent.inputs if arm.workflow == ALONE else state.workflow.options)
        for name in (arm.placed.value or {}).get("options", ()):
            if name not in known:
                raise BadInput(f"it has no option or input '{name}'. {suggest(name, known)}".strip())
        _check_outputs(state.session, arm, case, entries)
        _check_skills(state.session, arm, entries)
        subagents = _subagent_digests(state, entries)
        return RunPlan(
            arm=arm,
            case=case,
            limits=limits,
            prompts=_prompt_digests(state, arm, entries, subagents),
            subagents=subagents,
            models={entry.name: state.model_of(entry) for entry in entries},
            options={**state.workflow.options, **state.settings.options},
            known_options=known,
            has_tools=any(grant_of(entry.agent).tools for entry in state.workflow.entries),
            forecast=dry.forecast,
            base=arm.repositories.base_of(state),
        )


def lay_out_project(root: Path, arm: Arm, case: Case) -> None:
    """Writes the project in which a run is made: the arm's prompts, and a workspace with the case's files."""
    arm.files.lay_out(root)
    case.task.given.lay_out(root / "workspaces" / WORKSPACE)
    if arm.workflow == ALONE:
        path = root / f"prompts/workflows/{ALONE}.yaml"
        data = Source(ALONE, path.read_text(encoding="utf-8")).load()
        data["options"] = {**arm.options, **case.options, **data["options"]}  # for the agent's inputs
        data["milestones"]["work"][0]["reads"] = list(case.task.reads)
        path.write_text(dump_yaml(data), encoding="utf-8")


def open_workspace(session: Session, arm: Arm, case: Case, limits: Limits, trial: TrialSetup) -> tuple[Workspace, Data]:
    """Opens the workspace that `lay_out_project` made in the session's project.

    Returns it with the arguments for its `run` or its `plan`.
    """
    library = session.library
    library.skills = Skills()  # the arm's, and none from the home or the built-in prompts
    library.skills.add_from(session.project, [library.own / SKILLS], is_offered=True)
    workflow = load_workflow(library, arm.workflow)
    options = {name: value for name, value in {**arm.options, **case.options}.items() if name in workflow.options}
    if (option := workflow.repository and workflow.repository.clone_option) and options.get(option):
        options[option] = str(arm.repositories.locate(str(options[option])))
    starting_files = {**(case.task.given.digests() if arm.workflow == ALONE else {}), **trial.adopted}
    adopted = {path: one for path, one in starting_files.items() if path != BRIEF}
    trial = replace(trial, adopted=adopted, edit_workflow=None if arm.repairs else _without_repair)
    return Workspace.within(session, WORKSPACE, trial), {
        "workflow": workflow,
        "milestone": arm.milestone,
        "options": options,
        "model": arm.model,
        "budget": limits.budget or math.inf,
        "draft": not arm.repairs,
        "only": [case.only] if case.only else [],
    }


def _without_repair(workflow: Workflow) -> Workflow:
    """Gives each step one try, and drops the gates so that no judge is paid. A draft run goes past failed checks."""
    steps = (entry for entry in workflow.entries if isinstance(entry, Step))
    once = [replace(step, placed=replace(step.placed, value={**step.placed.value, "attempts": 1})) for step in steps]
    return replace(workflow, entries=list(once))


@contextmanager
def _dry_run(session: Session, arm: Arm, case: Case, limits: Limits) -> Iterator[Plan]:
    """Opens a run in a temporary project. A mistake in it is reported at the arm's place in the suite."""
    with tempfile.TemporaryDirectory(prefix="onetask-") as folder:
        lay_out_project(root := Path(folder).resolve(), arm, case)
        try:
            branch = session.branch(Project(root), session.sink)
            workspace, arguments = open_workspace(branch, arm, case, limits, TrialSetup())
            yield workspace.plan(**arguments)
        except BadInput as error:
            unseen = rf"^prompts/workflows/{ALONE}\.yaml:\d+: |{re.escape(str(root))}[/\\]"  # the user has seen neither
            causes = (re.sub(unseen, "", str(one)).replace("the workflow's", "the arm's") for one in error.causes)
            problems = (arm.placed.problem(f"in the arm '{arm.name}': {cause}") for cause in causes)
            raise BadInput(*problems, remedy=error.remedy) from error


def _only_step(status: Status, case: Case, entries: list[Entry]) -> Entry:
    """Returns the step that the case's `only` names, which must be able to run on the case's files."""
    rows = {key: row for key, row in status.rows.items() if row.unit.entry in entries}
    if not (chosen := [row for row in rows.values() if row.unit.is_among([str(case.only)])]):
        raise BadInput(f"the case '{case.name}' has no step '{case.only}'. {suggest(case.only, rows)}")
    for row in chosen:
        if not row.unit.is_whole:
            raise BadInput(f"in the case '{case.name}', {row.key} cannot run: {row.reason}. Mend the case's `files`.")
    return chosen[0].unit.entry


def _check_outputs(session: Session, arm: Arm, case: Case, entries: list[Entry]) -> None:
    """Refuses a run that would not write what is scored, and warns of a test that the run could rewrite."""
    written = [pattern for entry in entries for pattern in entry.write_patterns]
    if not any(globs_overlap(one, other) for one in case.task.delivers for other in written):
        raise BadInput(f"no step writes what the suite `delivers`. They write: {', '.join(written) or 'nothing'}.")
    if arm.inherits and not any(globs_overlap(SKILLS, one) for one in written):
        raise BadInput(f"no step writes under {SKILLS}, so there would be nothing to inherit. Add one that does.")
    for test in (one.test for one in case.criteria.assertions if isinstance(one.test, FileChecks)):
        if not any(globs_overlap(test.pattern, one) for one in (*written, *case.task.given)):
            raise BadInput(f"an assertion is on {test.pattern}, which no step writes. {suggest(test.pattern, written)}")
    for path in filter(_LOOKS_LIKE_A_TEST.search, case.task.given):
        is_used = any(path not in one.files and path.partition("/")[0] in one.line for one in case.criteria.commands)
        if is_used and any(glob_matches(pattern, path) for pattern in written):
            hint = f"If it is a test, lay your own over it: with: {{{path}: FILE}}"
            session.warn(Problem(path, None, "a run may change this starting file before a command uses it", hint))


def _check_skills(session: Session, arm: Arm, entries: list[Entry]) -> None:
    """Refuses an arm whose skills no agent could load, since its runs would compare nothing."""
    library, agents = session.library, [entry.agent for entry in entries]
    has_tool = any("Skill" in grant_of(agent).tools for agent in agents)
    offered = [name for agent in agents for name in skills_of(agent, grant_of(agent), library, session.warn)]
    given = [skill for entry in entries for skill in library.skills.for_step(arm.workflow, entry.name)]
    if (arm.inherits and not has_tool) or (arm.names_skills and not (offered or given)):
        hint = "Add Skill to an agent's `tools`, and them to any `skills` there."
        raise BadInput(f"no agent of it can load its skills. {hint}")


def _prompt_digests(state: Snapshot, arm: Arm, entries: list[Entry], subagents: Mapping[str, str]) -> dict[str, str]:
    """Returns the digest of each of the arm's files that can shape these steps and gates."""
    library, repository = state.session.library, state.workflow.repository
    flow = [(one.as_compared, asdict(one.rubric) if isinstance(one, Gate) else None) for one in entries]
    triage, passages = state.workflow.triage, state.workflow.passages
    savings = [*([_agent_digest(triage)] if triage else []), *([asdict(passages)] if passages else [])]
    found = {entries[0].placed.source.name: digest([flow, repository and asdict(repository), *savings])}
    found |= {entry.agent.file: _agent_digest(entry.agent) for entry in entries}
    means_to_delegate = any("Task" in grant_of(entry.agent).listed for entry in entries)
    for name, version in subagents.items():
        if means_to_delegate or library.subagents[name].file in arm.amended:
            found[library.subagents[name].file] = version
    for schema in (entry.schema for entry in entries if isinstance(entry, Step) and entry.schema):
        found.setdefault(schema.source.name, digest(schema.value))
    if any("Skill" in grant_of(entry.agent).tools for entry in entries):
        skill_folders = [f"prompts/{SKILLS}"]
    else:
        given = (one for entry in entries for one in library.skills.for_step(state.workflow.name, entry.name))
        skill_folders = [f"prompts/{SKILLS}{skill.folder.name}/" for skill in given]
    folders = ("prompts/runtime/", *skill_folders)
    found |= {path: one for path, one in arm.files.digests().items() if path.startswith(folders)}
    if found.pop(path := f"prompts/{MESSAGES}", None):
        messages = {key: text for key, text in (arm.files[path].data or {}).items() if not _LAB_MESSAGES.fullmatch(key)}
        found |= {path: digest(messages)} if messages else {}
    return found | dict(arm.project_files)


def _agent_digest(agent: Prompt) -> str:
    return digest([agent.digest, agent.max_tokens, agent.max_turns, agent.skills, agent.servers, agent.output])


def _subagent_digests(state: Snapshot, entries: list[Entry]) -> dict[str, str]:
    """Digests each subagent that could be started, with the description that says when, and with its model."""

    def model_of(agent: Prompt) -> list[str | None]:
        with suppress(BadInput):  # the agent that starts it is told
            model = state.session.model_for(agent, state.settings.model)
            return [*agent.models[:1], model.id, model.endpoint or model.cloud]
        return list(agent.models)

    agents = state.session.library.subagents if any("Task" in grant_of(one.agent).tools for one in entries) else {}
    return {name: digest([_agent_digest(one), one.get("description"), model_of(one)]) for name, one in agents.items()}
