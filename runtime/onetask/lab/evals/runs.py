"""One run of an arm on a case, in a project of its own."""

from __future__ import annotations

import asyncio
import json
import math
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from time import monotonic
from typing import Any

import onetask
from onetask.agent import Session
from onetask.agent.journal import Journal
from onetask.agent.request import PromptTooLong
from onetask.apps.repository import clone, commit_if_ended, repository_of
from onetask.engine import prepare
from onetask.engine import run as orchestrator
from onetask.engine.intake import Intake
from onetask.engine.permissions import for_networks, has_network_anyway, to_clone, to_use_network
from onetask.engine.pool import Pool
from onetask.engine.rules import Move, Series
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.errors import BadInput, OnetaskError, Problem, Stopped, suggest
from onetask.events import Started
from onetask.lab.evals.bundles import Bundle, File, load, save
from onetask.lab.evals.criteria import Command, Criteria, FileChecks, WorkflowChecks
from onetask.lab.evals.suite import ALONE, SKILLS, Arm, Base, Case, Limits
from onetask.lab.evals.work import Task, Work
from onetask.library import MESSAGES
from onetask.library.discovery import Skills
from onetask.library.prompt import Prompt
from onetask.models import Block, Model, Usage
from onetask.models.protocol import Unacceptable
from onetask.project import BRIEF, Project, starter_folder
from onetask.project.files import Line, digest, digest_file
from onetask.project.paths import glob_matches, globs_overlap, resolve_inside
from onetask.project.source import Source, dump_yaml
from onetask.project.trust import Permission
from onetask.reports.costs import Forecast, forecast
from onetask.reports.gates import publish
from onetask.store.record import Record, Settings
from onetask.tools.grant import grant_of
from onetask.tools.skills import skills_of
from onetask.words import dollars
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Entry, Gate, Located, Step, Workflow
from onetask.workflow.validate import validate_workflow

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


def prompts_of(state: Snapshot, arm: Arm, entries: list[Entry], subagents: Mapping[str, str]) -> dict[str, str]:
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


def subagents_of(state: Snapshot, entries: list[Entry]) -> dict[str, str]:
    """With what says when each is started, and on what."""
    agents = state.session.library.subagents if any("Task" in grant_of(one.agent).tools for one in entries) else {}
    return {
        name: digest([_version_of(one), one.get("description"), _model_of(state, one)]) for name, one in agents.items()
    }


def _model_of(state: Snapshot, agent: Prompt) -> list[str | None]:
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


def require_for_run(session: Session, state: Snapshot, arm: Arm, base: Base | None) -> None:
    """Ask for what the run's own workflow would not: its repository, linked prompts, and the suite's `network`.

    `session` is the user's, and `state` is the run's.
    """
    suite = arm.placed.source
    networks = list(for_networks(state.session, state.workflow.entries)) if arm.workflow == ALONE else []
    asked = [] if _is_built_in(session, suite) else [replace(one, file=suite.name) for one in networks]
    session.trust.require([*asked, *session.library.read_outside, *([to_clone(base.origin.folder)] if base else [])])
    session.trust.allow(networks)  # the same again, under the name of the workflow that was made for the agent


def for_scoring(session: Session, order: Task, standard: Criteria) -> Iterator[Permission]:
    """Yield what is needed for the network of an app's build, and of a workflow's `run` checks."""
    app = order.app
    if app and app.network and not (has_network_anyway(session.consent) or _is_built_in(session, app.source)):
        commands = ["".join(pieces).strip() for pieces in (app.build, app.start)]
        yield to_use_network(app.source.name, "the build of a scored app", app.network, commands)
    for test in (one.test for one in standard.assertions if isinstance(one.test, WorkflowChecks)):
        steps = (one for one in test.workflow.entries if any("run" in check for check in one.get("checks", ())))
        yield from for_networks(session, steps)


def _is_built_in(session: Session, source: Source) -> bool:
    is_shipped = Path(source.name).is_relative_to(starter_folder() / "suites")
    return is_shipped or session.library.is_built_in(source)


WORKSPACE = "work"
_A_TEST = re.compile("test|check|spec", re.I)


def lay_out(root: Path, arm: Arm, case: Case) -> None:
    arm.files.lay_out(root)
    case.order.given.lay_out(root / "workspaces" / WORKSPACE)
    if arm.workflow == ALONE:
        data = Source(ALONE, (path := root / f"prompts/workflows/{ALONE}.yaml").read_text(encoding="utf-8")).load()
        data["options"] = {**arm.options, **case.options, **data["options"]}  # for the agent's inputs
        data["milestones"]["work"][0]["reads"] = list(case.order.reads)
        path.write_text(dump_yaml(data), encoding="utf-8")


def open_state(session: Session, arm: Arm, case: Case, limits: Limits, inherited: Bundle) -> Snapshot:
    """`session` is that of a project that `lay_out` has made."""
    library, project = session.library, session.project
    library.skills = Skills()  # the arm's, and none from the home or the built-in prompts
    library.skills.shelve(project, [library.own / SKILLS], is_offered=True)
    workflow = load_workflow(library, arm.workflow)
    options = {name: value for name, value in {**arm.options, **case.options}.items() if name in workflow.options}
    if (option := workflow.repository and workflow.repository.clone_option) and options.get(option):
        options[option] = str(arm.repositories.locate(str(options[option])))
    given = Settings(workflow.name, arm.model, limits.budget or math.inf, options)
    state = prepare.prepare(session, project.workspace(WORKSPACE), workflow, given, Intake())
    given_files = (case.order.given.digests() if arm.workflow == ALONE else {}) | inherited.digests()
    if state.record.settings is None and (own := {path: one for path, one in given_files.items() if path != BRIEF}):
        state.record.suppose("adopted", files=own)  # else they would be a person's, which no agent may change
    workflow = state.workflow if arm.repairs else _without_repair(state.workflow)
    # A file of weights is named from the user's project, whose gateway serves it.
    settings = replace(state.settings, model=state.settings.model and arm.model)
    only = [case.only] if case.only else []
    return Snapshot(session, state.workspace, workflow, settings, state.record, draft=not arm.repairs, only=only)


def _without_repair(workflow: Workflow) -> Workflow:
    """One try at each step. As a draft, it goes on past failed checks; and with no gate, no judge is paid."""

    def once(step: Step) -> Step:
        return replace(
            step, placed=Located(step.placed.source, step.placed.where, {**step.placed.value, "attempts": 1})
        )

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
        validate_workflow(state.workflow, state.settings.options, state.files)
        known = list(entries[0].agent.inputs if arm.workflow == ALONE else state.workflow.options)
        for name in (name for name in (arm.placed.value or {}).get("options", ()) if name not in known):
            raise BadInput(f"it has no option or input '{name}'. {suggest(name, known)}".strip())
        _vet_fit(state, arm, case, entries)
        survey, subagents = Status(state), subagents_of(state, entries)
        return Staged(
            arm,
            case,
            prompts_of(state, arm, entries, subagents),
            subagents,
            {entry.name: state.model_of(entry) for entry in entries},
            {**state.workflow.options, **state.settings.options},
            known,
            forecast(state, survey, survey.within(milestones)),
            arm.repositories.base_of(state),
        )


def _chosen(state: Snapshot, case: Case, entries: list[Entry]) -> list[Entry]:
    rows = {key: row for key, row in Status(state).rows.items() if row.unit.entry in entries}
    if not (chosen := [row for row in rows.values() if row.unit.is_among(state.only)]):
        raise BadInput(f"the case '{case.name}' has no step '{case.only}'. {suggest(case.only, rows)}")
    for row in (row for row in chosen if not row.unit.is_whole):
        raise BadInput(f"in the case '{case.name}', {row.key} cannot run: {row.reason}. Mend the case's `files`.")
    return [chosen[0].unit.entry]


def require_means(session: Session, staged: Staged, limits: Limits, budget: float | None) -> None:
    """Check the user's consent, keys, prices, the sandbox and a browser."""
    with on_trial(session, staged.arm, staged.case, limits) as state:
        require_for_run(session, state, staged.arm, staged.base)
        for model in staged.models.values():
            model.require_usable(limits.budget or budget)
        prepare.require_sandbox(state, (entry for entry in state.workflow.entries if entry.name in staged.models))


@contextmanager
def on_trial(session: Session, arm: Arm, case: Case, limits: Limits) -> Iterator[Snapshot]:
    with tempfile.TemporaryDirectory(prefix="onetask-") as folder:
        lay_out(root := Path(folder).resolve(), arm, case)
        try:
            yield open_state(session.branch(Project(root), session.sink), arm, case, limits, Bundle())
        except BadInput as error:
            made_up = rf"^prompts/workflows/{ALONE}\.yaml:\d+: |{re.escape(str(root))}/"  # the user has seen neither
            said = (re.sub(made_up, "", str(one)).replace("the workflow's", "the arm's") for one in error.causes)
            raise BadInput(*(arm.placed.problem(f"in the arm '{arm.name}': {one}") for one in said)) from error


def _vet_fit(state: Snapshot, arm: Arm, case: Case, entries: list[Entry]) -> None:
    """Each of these would otherwise be paid for, and compare nothing."""
    library, written = state.session.library, [one for entry in entries for one in entry.write_patterns]
    if not any(globs_overlap(one, other) for one in case.order.delivers for other in written):
        raise BadInput(f"no step writes what the suite `delivers`. They write: {', '.join(written) or 'nothing'}.")
    if arm.inherits and not any(globs_overlap(SKILLS, one) for one in written):
        raise BadInput(f"no step writes under {SKILLS}, so there would be nothing to inherit. Add one that does.")
    for test in (one.test for one in case.standard.assertions if isinstance(one.test, FileChecks)):
        if not any(globs_overlap(test.pattern, one) for one in (*written, *case.order.given)):
            raise BadInput(f"an assertion is on {test.pattern}, which no step writes. {suggest(test.pattern, written)}")
    commands = [one.test for one in case.standard.assertions if isinstance(one.test, Command)]
    for path in (
        path for path in case.order.given if _A_TEST.search(path) and any(glob_matches(one, path) for one in written)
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


def process_of(root: Path) -> dict[str, Any]:
    record = Record(Project(root).workspace(WORKSPACE))
    lines = [line for path in journals_of(root) for line in lines_of(path)]
    blocks = (block for line in lines if line["kind"] == "reply" for block in line["blocks"])
    tools = Counter(block["name"] for block in blocks if block["type"] in ("tool_use", "server_tool_use"))
    usage = sum((call.usage for call in record.calls.values()), Usage())
    return {
        "calls": len(record.calls),
        "tokens": usage.tokens,
        **asdict(usage),
        "tool_uses": dict(tools),
        "subagents": sorted({one.rpartition("#")[0] for line in record.lines for one in line.get("under", ())}),
        "tool_errors": sum(bool(line["result"].get("is_error")) for line in lines if line["kind"] == "result"),
    }


def journals_of(root: Path) -> list[Path]:
    """In the order in which they ended."""
    return sorted(root.glob(f".onetask/journals/{WORKSPACE}/*/*.jsonl"), key=lambda path: path.stat().st_mtime_ns)


@dataclass(frozen=True)
class Conversation:
    who: str
    turns: list[tuple[str, str]]  # each with its role


def read_conversations(journals: Sequence[Path], name: str | None = None) -> Iterator[Conversation]:
    for lines in filter(None, map(lines_of, journals)):
        bill = next((line for line in lines if "who" in line), {})
        who = " > ".join([name or bill.get("who", ""), *(one.rpartition("#")[0] for one in bill.get("under", ()))])
        yield Conversation(
            f"{who}, on {bill.get('model')}", [turn for line in lines for turn in _turns(line) if turn[1]]
        )


def lines_of(path: Path) -> list[Line]:
    with suppress(BadInput):  # a damaged one is reported by the run that needs it
        return list(Journal(path, path.name).past)
    return []


def _turns(line: Line) -> Iterator[tuple[str, str]]:
    match line["kind"]:
        case "opening":
            yield "system", line["system"]
            yield "user", text_of(line["content"])
        case "reply":
            yield "agent", text_of(line["blocks"])
        case "result":
            yield "tool error" if line["result"].get("is_error") else "tool", text_of(line["result"]["content"])
        case "summary":
            yield "summary", text_of(line["notes"])


def text_of(blocks: Sequence[Block]) -> str:
    def one(block: Block) -> str:
        if "input" in block:
            said = ((key, v if isinstance(v, str) else json.dumps(v)) for key, v in dict(block["input"]).items())
            return "\n".join([f"[{block['name']}]", *(f"{key}: {value}" for key, value in said)])
        return "[a picture]" if block["type"] == "image" else str(block.get("text", ""))

    return "\n\n".join(filter(None, map(one, blocks)))


TRACE, WORK = "trace.json", f"workspaces/{WORKSPACE}"
NOT_RUN, STOPPED, REFUSED, ENVIRONMENT = "not_run", "stopped", "refused", "environment"
TIME_CAP, BUDGET_CAP = "time_cap", "budget_cap"
ITS_OWN = ("done", "paused", "failed", "error", TIME_CAP, BUDGET_CAP)  # only a run that ended in one of these counts


@dataclass
class Trace:
    arm: str
    case: str
    repeat: int
    ended: str = NOT_RUN
    detail: str = ""
    work: str = WORK  # the folder that is scored
    problems: list[str] = field(default_factory=list)  # what its own workflow left open
    interruptions: list[str] = field(default_factory=list)  # earlier endings, from which it went on
    limits: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0  # without its waits
    waited: float = 0.0
    process: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Run:
    staged: Staged
    repeat: int
    project: Project  # the user's
    home: Path  # the evaluation's folder
    limits: Limits
    previous: Run | None = None  # whose skills it inherits
    doubts_errors: bool = False  # until it has gone on once more
    seed: str | None = None

    @property
    def label(self) -> str:
        return f"{self.staged.arm.name}/{self.staged.case.name}/{self.repeat}"

    @property
    def is_ready(self) -> bool:
        """Until it is, it has no folder."""
        return self.previous is None or self.previous.is_over

    @cached_property
    def inherited(self) -> Bundle:
        if self.previous is None:
            return Bundle()
        work = self.previous.work
        kept = (
            one for one in work.files.values() if one.path.startswith(SKILLS) and resolve_inside(work.folder, one.path)
        )
        return Bundle.of(File.at(work.folder / one.path, one.path, one.raw) for one in kept)

    @cached_property
    def folder(self) -> Path:
        """Named after what it is made from: an edit starts new runs, and undoing it finds the old ones again."""
        assert self.is_ready
        key = digest([self.previous.folder.name, self.inherited.digests()]) if self.previous else self.staged.key
        while True:  # of the subagents that it merely could start, only those that it did are part of it
            folder, now = self.home / "runs" / f"{self.label}-{key[:8]}", self.staged.subagents
            stored = load(folder / TRACE, "versions", "process") or {"versions": {}, "process": {}}
            started, then = stored["process"].get("subagents", ()), stored["versions"].get("subagents", {})
            if (base := self.staged.base) and commit_of(folder, stored["versions"]) not in (None, base.commit):
                key = digest([key, base.commit])
            elif any(then.get(name) != now.get(name) for name in started):
                key = digest([key, [now.get(name) for name in started]])
            else:
                return folder

    @cached_property
    def _trace(self) -> Trace:
        blank = Trace(self.staged.arm.name, self.staged.case.name, self.repeat)
        stored = load(self.folder / TRACE, *vars(blank))
        found = Trace(**{key: stored[key] for key in vars(blank)}) if stored else blank
        return replace(found, arm=blank.arm, case=blank.case)  # its folder may have been renamed

    @property
    def trace(self) -> Trace:
        return self._trace if self.is_ready else Trace(self.staged.arm.name, self.staged.case.name, self.repeat)

    def forget(self) -> None:
        """Another process has carried it out."""
        for name in ("_trace", "work"):
            vars(self).pop(name, None)

    def save(self) -> None:
        save(self.folder / TRACE, asdict(self.trace))

    @property
    def is_over(self) -> bool:
        """One that met a cap goes on once the cap is raised, so that it has the same room as new runs."""
        trace, now = self.trace, asdict(self.limits)
        cap = {TIME_CAP: "minutes", BUDGET_CAP: "budget"}.get(trace.ended)
        is_doubted = self.doubts_errors and trace.ended == "error"
        return trace.ended in ITS_OWN and not is_doubted and not (cap and _is_higher(now, trace.limits, cap))

    def require_same_room(self) -> None:
        trace, now = self.trace, asdict(self.limits)
        used = {"minutes": trace.seconds / 60, "budget": trace.process.get("usd") or 0}
        for cap in (
            cap for cap in used if trace.limits and _is_higher(trace.limits, now, cap) and used[cap] > now[cap]
        ):
            message = f"The run {self.label} used more than limits.{cap} now allows, so it had more room than others."
            raise BadInput(f"{message} Put that limit back, or start afresh with --out FOLDER.")

    @cached_property
    def work(self) -> Work:
        """Its files are read once, so it is asked for only when the run has ended."""
        work = work_folder(self.folder, self.trace.work)
        return Work(self.label, work, self.staged.case.order, self.folder / "score", self.project)


def work_folder(run: Path, named: str) -> Path:
    """Return the folder that a run's trace names as its work, which must lie within the run's own."""
    if not resolve_inside(run.resolve(), str(named)):
        name = os.path.relpath(run / TRACE)
        raise BadInput(Problem(name, None, "its `work` leads out of the run's folder", "Delete the run's folder."))
    return run / named


def commit_of(folder: Path, versions: Mapping[str, Any]) -> str | None:
    """Return the commit that the run in this folder was cloned from, by its trace or else by its record."""
    return versions.get("commit") or Record(Project(folder).workspace(WORKSPACE)).base


def _is_higher(one: Mapping[str, Any], other: Mapping[str, Any], cap: str) -> bool:
    return other.get(cap) is not None and (one.get(cap) is None or one[cap] > other[cap])


_SAVE_SECONDS = 5  # the most of its clock that a kill can lose


async def carry_out(run: Run, pool: Pool, has_browser: bool) -> None:
    """Until it ends, its trace says that it was stopped, which is what a kill leaves true."""
    trace, staged = run.trace, run.staged
    pool.session.sink(Started(run.label, "going on" if trace.limits else "running"))
    if trace.ended == NOT_RUN:
        lay_out(run.folder, staged.arm, staged.case)
        for place in ("prompts", WORK):
            run.inherited.lay_out(run.folder / place)
        inherited = {f"prompts/{path}": one for path, one in run.inherited.digests().items()}
        models = {name: model.name for name, model in staged.models.items()}
        trace.versions = {"prompts": staged.prompts | inherited, "models": models, "subagents": staged.subagents}
    else:
        trace.interruptions.append(trace.ended)
    trace.versions |= {"runtime": runtime_version(), **({"seed": run.seed} if run.seed else {})}
    trace.versions |= {"commit": staged.base.commit} if staged.base else {}
    trace.ended, trace.detail, trace.problems, trace.limits = STOPPED, "", [], asdict(run.limits)
    trace.work, run.doubts_errors = WORK, False
    run.save()
    try:
        async with pool.branch(run.label, Project(run.folder)) as session:
            session.seed = run.seed
            state = open_state(session, staged.arm, staged.case, run.limits, run.inherited)
            state.has_browser = has_browser
            with prepare.holding(state, Intake()):
                try:
                    await _work(run, state)
                except Stopped as stop:
                    if _ending(stop, pool) != BUDGET_CAP:
                        raise
                    trace.ended, trace.detail = BUDGET_CAP, f"It reached its cap of {dollars(run.limits.budget)}."
                if trace.ended in (TIME_CAP, BUDGET_CAP):
                    _take_its_best(run, state)
    except (OnetaskError, OSError) as error:
        trace.ended, trace.detail = _ending(error, pool), str(error).replace(f"{run.folder}/", "")
        if trace.ended == ENVIRONMENT:
            raise
        if isinstance(error, Unacceptable) and not process_of(run.folder)["calls"]:  # so the arm was never tried
            trace.ended = REFUSED
    finally:
        trace.process = process_of(run.folder)
        run.save()


async def _work(run: Run, state: Snapshot) -> None:
    arm, trace = run.staged.arm, run.trace
    milestones = state.workflow.up_to(arm.milestone)
    prepare.begin(state, survey := Status(state), review=False)
    if base := run.staged.base:
        clone(state, base.origin, base.commit)
    loop = orchestrator.Run(state)
    work = asyncio.create_task(loop.reach(prepare.set_up(state, survey, milestones), milestones))
    try:
        await _until_done_or_capped(run, state, work)
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
    if work.cancelled() and not loop.error:
        trace.ended, trace.detail = TIME_CAP, f"It reached its cap of {run.limits.minutes:g} minutes."
        return
    if not work.cancelled():
        commit_if_ended(state, survey := work.result())
        publish(state, survey)
    prepare.end(state, loop.error, is_midway=False)
    if loop.error:
        raise loop.error
    rows = survey.within(milestones)
    open_rows = [row for row in rows if row.needs_a_person and not row.closed]
    trace.ended = "failed" if any(row.move is Move.FAIL for row in open_rows) else "paused" if open_rows else "done"
    trace.problems = _problems(rows, open_rows)


async def _until_done_or_capped(run: Run, state: Snapshot, work: asyncio.Task[Status]) -> None:
    trace, waiting, began = run.trace, state.session.gateway.waiting, monotonic()
    seconds, waited, cap = trace.seconds, trace.waited, 60 * run.limits.minutes
    while not work.done() and trace.seconds < cap:
        try:
            await asyncio.wait([work], timeout=min(max(cap - trace.seconds, 0.05), _SAVE_SECONDS))
        finally:
            trace.waited = round(waited + waiting.seconds, 3)
            trace.seconds = round(seconds + max(monotonic() - began - waiting.seconds, 0), 3)
        run.save()


def _take_its_best(run: Run, state: Snapshot) -> None:
    """A loop that is cut short in mid-edit has an earlier iteration. That is copied, so that the loop can go on."""
    gates = (one for one in state.workflow.entries if isinstance(one, Gate) and one.is_committed)
    if not ((gate := next(gates, None)) and (repository := repository_of(state))):
        return
    state.refresh()
    Status(state)  # for criteria that come from files
    best = Series.ending(state.verdicts(gate.name), state.rubric_of(gate.name) or gate.rubric).best
    if best and repository.has(best.commit):
        shutil.rmtree(copy := run.folder / f"iteration-{best.iteration:03}", ignore_errors=True)
        shutil.copytree(
            state.files.root,
            copy,
            symlinks=True,
            ignore=lambda at, names: [one for one in names if Path(at, one) == repository.folder],
        )
        repository.export(best.commit, copy / repository.place)
        run.trace.work = copy.name
        run.trace.detail += f" Its best iteration, {best.iteration}, is what is scored."


def _problems(rows: Sequence[Row], open_rows: Sequence[Row]) -> list[str]:
    found = [f"{row.unit.entry.name}: {row.reason}" for row in open_rows if not row.problems]
    return list(dict.fromkeys([*found, *(str(one) for row in rows for one in row.problems[:10])]))


def _ending(error: Exception, pool: Pool) -> str:
    """What is wrong with a run's own files or requests is the arm's doing. Keys, servers and disks are not."""
    if isinstance(error, Stopped):
        if error.reason == "billing":
            pool.halt(error)
        return BUDGET_CAP if error.reason == "budget" and error is not pool.error else error.reason
    is_in_its_files = isinstance(error, BadInput) and all(
        isinstance(one, Problem) and not one.file.startswith((".onetask/", "prompts/")) for one in error.causes
    )
    return "error" if is_in_its_files or isinstance(error, PromptTooLong | Unacceptable) else ENVIRONMENT
