"""One run of an arm on a case. Its folder is a project of its own, and its trace says how it went."""

import asyncio
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any, Self

from onetask.agent import Session
from onetask.agent.journal import Journal
from onetask.agent.pool import Pool
from onetask.agent.request import PromptTooLong
from onetask.api import Row, RunResult, TrialSetup, WorkspaceStatus
from onetask.apps.repository import open_repository
from onetask.errors import BadInput, OnetaskError, Problem, Stopped, relative_path
from onetask.events import Started
from onetask.lab.evals.bundles import Bundle, Data, File
from onetask.lab.evals.plans import WORKSPACE, RunPlan, lay_out_project, open_workspace
from onetask.lab.evals.suite import SKILLS
from onetask.lab.evals.work import Work
from onetask.models import Block, Usage
from onetask.models.protocol import Unacceptable
from onetask.project import Project
from onetask.project.files import Line, digest, load_json, runtime_version, save_json
from onetask.project.paths import resolve_inside
from onetask.store.record import Record
from onetask.words import dollars
from onetask.workflow.spec import Gate

TRACE, WORK = "trace.json", f"workspaces/{WORKSPACE}"
NOT_RUN, STOPPED, REFUSED, ENVIRONMENT = "not_run", "stopped", "refused", "environment"
TIME_CAP, BUDGET_CAP = "time_cap", "budget_cap"
FINAL_ENDINGS = ("done", "paused", "failed", "error", TIME_CAP, BUDGET_CAP)  # only a run with one of these is scored
_SAVE_SECONDS = 5  # the most of a run's clock that a kill can lose


@dataclass
class Trace:
    """What is stored about a run. None of it enters a score."""

    arm: str
    case: str
    repeat: int
    ended: str = NOT_RUN
    detail: str = ""
    work: str = WORK  # the folder that is scored
    problems: list[str] = field(default_factory=list)  # what its own workflow left open
    interruptions: list[str] = field(default_factory=list)  # earlier endings, from which it went on
    limits: Data = field(default_factory=dict)
    versions: Data = field(default_factory=dict)
    seconds: float = 0.0  # without its waits
    waited: float = 0.0
    process: Data = field(default_factory=dict)  # its calls, tokens, cost and tool uses

    @property
    def figures(self) -> Data:
        """Each figure of the run as one number."""
        tool_uses = sum(self.process.get("tool_uses", {}).values())
        return self.process | {"tool_uses": tool_uses, "seconds": self.seconds, "waited": self.waited}


@dataclass(eq=False)
class Run:
    plan: RunPlan
    repeat: int
    project: Project  # the user's
    home: Path  # the evaluation's folder
    previous: Self | None = None  # the run whose skills it inherits
    retries_errors: bool = False  # true until a run that ended in an error has gone on once more
    seed: str | None = None

    def __post_init__(self) -> None:
        self.arm, self.case = self.plan.arm, self.plan.case
        self.label = f"{self.arm.name}/{self.case.name}/{self.repeat}"

    @property
    def is_ready(self) -> bool:
        """False while it waits for the run that it inherits from. Until then it has no folder."""
        return self.previous is None or self.previous.is_finished

    @property
    def is_finished(self) -> bool:
        """True if it needs no more work. A run that met a cap goes on if that is raised, to have the same room."""
        trace = self.trace
        cap = {TIME_CAP: "minutes", BUDGET_CAP: "budget"}.get(trace.ended)
        has_more_room = cap and _is_higher(asdict(self.plan.limits), trace.limits, cap)
        is_retried = self.retries_errors and trace.ended == "error"
        return trace.ended in FINAL_ENDINGS and not is_retried and not has_more_room

    @cached_property
    def inherited(self) -> Bundle:
        """The skills that the previous run left."""
        if self.previous is None:
            return Bundle()
        work = self.previous.work
        paths = (path for path in work.files if path.startswith(SKILLS) and resolve_inside(work.folder, path))
        return Bundle.of(File.at(work.folder / path, path, work.files[path].raw) for path in paths)

    @cached_property
    def folder(self) -> Path:
        """It is named after what the run is made from: an edit starts new runs, and undoing it finds the old ones."""
        assert self.is_ready
        key = digest([self.previous.folder.name, self.inherited.digests()]) if self.previous else self.plan.key
        base, subagents = self.plan.base, self.plan.subagents
        while True:  # only a stored run shows which commit it was cloned from, and which subagents it started
            folder = self.home / "runs" / f"{self.label}-{key[:8]}"
            stored = load_json(folder / TRACE, "versions", "process") or {"versions": {}, "process": {}}
            started, then = stored["process"].get("subagents", ()), stored["versions"].get("subagents", {})
            if base and commit_of(folder, stored["versions"]) not in (None, base.commit):
                key = digest([key, base.commit])
            elif any(then.get(name) != subagents.get(name) for name in started):
                key = digest([key, [subagents.get(name) for name in started]])
            else:
                return folder

    @property
    def trace(self) -> Trace:
        return self._stored_trace if self.is_ready else Trace(self.arm.name, self.case.name, self.repeat)

    @cached_property
    def _stored_trace(self) -> Trace:
        """The trace in its folder, under today's names, since the folder may have been renamed."""
        keys = Trace.__dataclass_fields__
        stored = load_json(self.folder / TRACE, *keys) or {}
        names: Data = {"arm": self.arm.name, "case": self.case.name, "repeat": self.repeat}
        return Trace(**{key: value for key, value in (stored | names).items() if key in keys})

    @cached_property
    def work(self) -> Work:
        """What it has made. The files are read once, so ask for this only when the run has ended."""
        folder = work_folder(self.folder, self.trace.work)
        return Work(self.label, folder, self.case.task, self.folder / "score", self.project)

    @property
    def journals(self) -> list[Path]:
        """The journals of its conversations, in the order in which they ended."""
        return oldest_first(self.folder.glob(f".onetask/journals/{WORKSPACE}/*/*.jsonl"))

    def earlier_traces(self) -> list[Path]:
        """Returns the traces of this run as its arm or its case was before, the oldest first."""
        traces = self.folder.parent.glob(f"{self.repeat}-*/{TRACE}") if self.is_ready else ()
        return oldest_first(one for one in traces if one.parent != self.folder)

    def reload(self) -> None:
        """Forgets what was read from its folder, after another process has worked there."""
        for name in ("_stored_trace", "work"):
            vars(self).pop(name, None)

    def require_same_limits(self) -> None:
        """Raises BadInput if a limit has been lowered below what this run used."""
        trace, limits = self.trace, asdict(self.plan.limits)
        for cap, used in {"minutes": trace.seconds / 60, "budget": trace.process.get("usd") or 0}.items():
            if trace.limits and _is_higher(trace.limits, limits, cap) and used > limits[cap]:
                raise BadInput(
                    f"The run {self.label} used more than limits.{cap} now allows, so it had more room than others. "
                    "Put that limit back, or start afresh with --out FOLDER."
                )

    def _save(self) -> None:
        save_json(self.folder / TRACE, asdict(self.trace))

    async def execute(self, pool: Pool, has_browser: bool) -> None:
        """Runs the workflow under the suite's limits, and stores how it ended."""
        trace, plan = self.trace, self.plan
        pool.session.sink(Started(self.label, "going on" if trace.limits else "running"))
        self._begin()
        trial = TrialSetup(self.inherited.digests(), plan.base, has_browser=has_browser)
        try:
            async with pool.branch(self.label, Project(self.folder)) as session:
                session.seed = self.seed
                workspace, arguments = open_workspace(session, plan.arm, plan.case, plan.limits, trial)
                work = asyncio.create_task(workspace.run(**arguments))
                await self._wait_for(work, session)
                result = workspace.last_result if work.cancelled() else work.result()
                if result and result.error:
                    if _ending(result.error, pool) != BUDGET_CAP:
                        raise result.error
                    trace.ended, trace.detail = BUDGET_CAP, f"It reached its cap of {dollars(plan.limits.budget)}."
                elif result and not work.cancelled():
                    trace.ended, trace.problems = result.state, _open_problems(result.status.rows)
                else:
                    trace.ended, trace.detail = TIME_CAP, f"It reached its cap of {plan.limits.minutes:g} minutes."
                if trace.ended in (TIME_CAP, BUDGET_CAP):
                    self._take_best_iteration(workspace.plan(**arguments))
        except (OnetaskError, OSError) as error:
            trace.ended, trace.detail = _ending(error, pool), str(error).replace(f"{self.folder}{os.sep}", "")
            if trace.ended == ENVIRONMENT:
                raise
            if isinstance(error, Unacceptable) and not self._process()["calls"]:  # so the arm was never tried
                trace.ended = REFUSED
        finally:
            trace.process = self._process()
            self._save()

    def _begin(self) -> None:
        """Lays out a new run, and stores a trace that says it was stopped, which is what a kill leaves true."""
        trace, plan = self.trace, self.plan
        if trace.ended == NOT_RUN:
            lay_out_project(self.folder, plan.arm, plan.case)
            for place in ("prompts", WORK):
                self.inherited.lay_out(self.folder / place)
            prompts = plan.prompts | {f"prompts/{path}": one for path, one in self.inherited.digests().items()}
            trace.versions = {"prompts": prompts, "models": plan.model_names, "subagents": plan.subagents}
        else:
            trace.interruptions.append(trace.ended)
        versions = {"runtime": runtime_version(), "seed": self.seed, "commit": plan.base and plan.base.commit}
        trace.versions |= {key: value for key, value in versions.items() if value}
        trace.ended, trace.detail, trace.work = STOPPED, "", WORK
        trace.problems, trace.limits = [], asdict(plan.limits)
        self.retries_errors = False
        self._save()

    async def _wait_for(self, work: asyncio.Task[RunResult], session: Session) -> None:
        """Keeps the run's clock until the work ends, and cancels it at the time cap. Waits for a slot do not count."""
        trace, waiting, began = self.trace, session.gateway.waiting, monotonic()
        seconds, waited, cap = trace.seconds, trace.waited, 60 * self.plan.limits.minutes
        try:
            while not work.done() and trace.seconds < cap:
                try:
                    await asyncio.wait([work], timeout=min(max(cap - trace.seconds, 0.05), _SAVE_SECONDS))
                finally:
                    trace.waited = round(waited + waiting.seconds, 3)
                    trace.seconds = round(seconds + max(monotonic() - began - waiting.seconds, 0), 3)
                if not work.done():
                    self._save()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    def _take_best_iteration(self, status: WorkspaceStatus) -> None:
        """Has the best iteration scored, if a loop was cut short in mid-edit. It is copied, so the loop can go on."""
        state = status.snapshot
        gate = next((one for one in state.workflow.entries if isinstance(one, Gate) and one.is_committed), None)
        if not (gate and (repository := open_repository(state))):
            return
        git, best = repository.git, status.best_iteration(gate)
        if best and git.has(best.commit):
            copy = self.folder / f"iteration-{best.iteration:03}"
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(
                state.files.root,
                copy,
                symlinks=True,
                ignore=lambda parent, names: [name for name in names if Path(parent, name) == git.folder],
            )
            git.export(best.commit, copy / git.place)
            self.trace.work = copy.name
            self.trace.detail += f" Its best iteration, {best.iteration}, is what is scored."

    def _process(self) -> Data:
        """Returns the figures of how it went, from its record and journals."""
        record = Record(Project(self.folder).workspace(WORKSPACE))
        conversations = read_conversations(self.journals)
        usage = sum((call.usage for call in record.calls.values()), Usage())
        return {
            "calls": len(record.calls),
            "tokens": usage.tokens,
            **asdict(usage),
            "tool_uses": dict(Counter(name for one in conversations for name in one.tools_used)),
            "subagents": record.subagents(),
            "tool_errors": sum(len(one.tool_errors) for one in conversations),
        }


def _open_problems(rows: Sequence[Row]) -> list[str]:
    """Returns what a run's own workflow left open."""
    reasons = [f"{row.unit.entry.name}: {row.reason}" for row in rows if row.needs_a_person and not row.problems]
    return list(dict.fromkeys([*reasons, *(str(one) for row in rows for one in row.problems[:10])]))


def _ending(error: Exception, pool: Pool) -> str:
    """Names the ending that an error gives a run. Its own files and requests are the arm's doing, and keys are not."""
    if isinstance(error, Stopped):
        if error.reason == "billing":
            pool.halt(error)
        return BUDGET_CAP if error.reason == "budget" and error is not pool.error else error.reason
    is_in_its_files = isinstance(error, BadInput) and all(
        isinstance(one, Problem) and not one.file.startswith((".onetask/", "prompts/")) for one in error.causes
    )
    return "error" if is_in_its_files or isinstance(error, PromptTooLong | Unacceptable) else ENVIRONMENT


def work_folder(run: Path, named: str) -> Path:
    """Returns the folder that a run's trace names as its work, which must lie within the run's own."""
    if not resolve_inside(run.resolve(), str(named)):
        name = relative_path(run / TRACE)
        raise BadInput(Problem(name, None, "its `work` leads out of the run's folder", "Delete the run's folder."))
    return run / named


def commit_of(folder: Path, versions: Mapping[str, Any]) -> str | None:
    """Returns the commit that the run in this folder was cloned from, by its trace or else by its record."""
    return versions.get("commit") or Record(Project(folder).workspace(WORKSPACE)).base


def oldest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path))


def _is_higher(limits: Mapping[str, Any], other: Mapping[str, Any], cap: str) -> bool:
    return other.get(cap) is not None and (limits.get(cap) is None or limits[cap] > other[cap])


class Conversation:
    """One journal, read as a transcript."""

    def __init__(self, journal: Path) -> None:
        self.journal, self.lines = journal, Journal(journal).past
        self._bill = next((line for line in self.lines if "who" in line), {})
        self.who = str(self._bill.get("who", ""))  # the step or gate that it was for
        blocks = (block for line in self.lines if line["kind"] == "reply" for block in line["blocks"])
        self.tools_used = [block["name"] for block in blocks if block["type"] in ("tool_use", "server_tool_use")]
        self.tool_results = [line["result"] for line in self.lines if line["kind"] == "result"]

    def title(self, name: str | None = None) -> str:
        subagents = (one.rpartition("#")[0] for one in self._bill.get("under", ()))
        return f"{' > '.join([name or self.who, *subagents])}, on {self._bill.get('model')}"

    @property
    def turns(self) -> list[tuple[str, str]]:
        """Each role, with what it said."""
        return [(role, text) for line in self.lines for role, text in _turns(line) if text]

    @property
    def tool_errors(self) -> dict[int, str]:
        """The text of each error, by its place among the tool results."""
        return {n: _text(one["content"]) for n, one in enumerate(self.tool_results) if one.get("is_error")}


def read_conversations(journals: Iterable[Path]) -> list[Conversation]:
    found = []
    for path in journals:
        with suppress(BadInput):  # a damaged journal is reported by the run that needs it
            found.append(Conversation(path))
    return [one for one in found if one.lines]


def _turns(line: Line) -> Iterator[tuple[str, str]]:
    match line["kind"]:
        case "opening":
            yield "system", line["system"]
            yield "user", _text(line["content"])
        case "reply":
            yield "agent", _text(line["blocks"])
        case "result":
            yield "tool error" if line["result"].get("is_error") else "tool", _text(line["result"]["content"])
        case "summary":
            yield "summary", _text(line["notes"])


def _text(blocks: Sequence[Block]) -> str:
    def of_block(block: Block) -> str:
        if "input" in block:
            values = ((key, one if isinstance(one, str) else json.dumps(one)) for key, one in block["input"].items())
            return "\n".join([f"[{block['name']}]", *(f"{key}: {value}" for key, value in values)])
        return "[a picture]" if block["type"] == "image" else str(block.get("text", ""))

    return "\n\n".join(filter(None, map(of_block, blocks)))
