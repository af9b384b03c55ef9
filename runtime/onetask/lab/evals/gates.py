"""Measures a gate on labelled files: what it misses, what it wrongly flags, and how much it wavers."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.engine import prepare
from onetask.engine.gate import panel_for
from onetask.engine.pool import PROVIDER_FAULTS, Pool
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import JudgeJob
from onetask.errors import BadInput, Problem, Stopped, suggest
from onetask.events import Finished, Progressed, Started
from onetask.lab.evals import statistics
from onetask.lab.evals.bundles import Bundle, Document, load, plain_path, save
from onetask.lab.evals.criteria import FORMAT, OPTIONS, TEXT
from onetask.lab.evals.runs import WORKSPACE
from onetask.lab.evals.scoring import relative
from onetask.lab.evals.suite import COUNT, DEFAULT_REPEATS, FILES, SUITES, find_file, known_files, named
from onetask.models import Usage
from onetask.models.protocol import CHARACTERS_PER_TOKEN
from onetask.project import Project
from onetask.project.content import serialize
from onetask.project.files import digest, now
from onetask.reports.costs import describe_estimate
from onetask.schema import object_schema
from onetask.store.record import Cost, Record, Settings
from onetask.store.verdicts import Finding, Verdict
from onetask.workflow.expand import Expansion, Unit
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Gate, Located

GOOD, FAULTY = "good", "faulty"
_FOLDER = f"{SUITES}/gates"
_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_CASE = object_schema(
    *("gate", "label"),
    gate=TEXT,
    label={"enum": [GOOD, FAULTY]},
    files=FILES,
    file=TEXT,
    set={"type": "object"},
    replace=_TEXTS,
)
_FILE = object_schema(
    *("workflow", "cases"),
    format=FORMAT,
    description={"type": "string"},
    workflow=TEXT,
    options=OPTIONS,
    files=FILES,
    repeats=COUNT,
    shared={},
    cases={"type": "object", "minProperties": 1, "additionalProperties": _CASE},
)


@dataclass(frozen=True)
class Labelled:
    name: str
    placed: Located
    gate: str  # with its item, if it has them
    label: str
    file: str | None  # where the fault is
    files: Bundle


@dataclass(frozen=True)
class LabelledSet:
    description: str
    workflow: str
    options: Mapping[str, Any]
    repeats: int
    cases: list[Labelled]


def read_labelled(project: Project, given: str | None, gate: str) -> LabelledSet:
    """From that file, or else the one under suites/gates/ that has cases for this gate."""
    paths: list[Path] = [find_file(project, given, _FOLDER)] if given else list(known_files(project, _FOLDER).values())
    gates: dict[str, Document] = {}
    for document in (Document.read(path, project, _FILE) for path in paths):  # the project's come last, and win
        gates |= {one["gate"].partition("/")[0]: document for one in document.placed.value["cases"].values()}
    if gate not in gates:
        where = given or f"{_FOLDER}/"
        raise BadInput(f"There are no labelled cases for the gate '{gate}' in {where}. {suggest(gate, gates)}")
    whole, problems, cases = (document := gates[gate]).placed, list[Problem | str](), []
    common = document.bundle(whole.at("files")) if "files" in whole.value else Bundle()
    for placed in (one for one in named(whole.at("cases"), "a case") if one.value["gate"].partition("/")[0] == gate):
        with collecting(problems):
            cases.append(_case(document, placed, common))
    if problems:
        raise BadInput(*problems)
    said = whole.value
    repeats = int(said.get("repeats", DEFAULT_REPEATS))
    return LabelledSet(said.get("description", ""), said["workflow"], said.get("options", {}), repeats, cases)


def _case(document: Document, placed: Located, common: Bundle) -> Labelled:
    said = placed.value
    files = Bundle({**common, **(document.bundle(placed.at("files")) if "files" in said else {})})
    path = plain_path(placed.at("file"), said["file"], is_file=True) if "file" in said else None
    if path and path not in files:
        raise BadInput(placed.problem(f"its files have no {path}", suggest(path, files), ["file"]))
    if said.keys() & {"set", "replace"}:
        if path is None:
            raise BadInput(placed.problem("it does not say which file to change", "Add `file`."))
        files.put(path, _planted(placed, files, path))
    return Labelled(str(placed.where[-1]), placed, said["gate"], said["label"], path, files)


def _planted(placed: Located, files: Bundle, path: str) -> str:
    text = files[path].text or ""
    if changes := placed.value.get("set"):
        data = deepcopy(files[path].data)
        for place, value in changes.items():
            *steps, last = (int(step) if step.isdecimal() else step for step in place.split("/"))
            try:
                (holder := reduce(getitem, steps, data))[last]
                holder[last] = value
            except (LookupError, TypeError) as error:
                hint = "Write a path such as questions/0/answer; lists count from 0."
                raise BadInput(placed.problem(f"{path} has no {place}", hint, ["set", place])) from error
        text = serialize(path, data)
    for old, new in placed.value.get("replace", {}).items():
        if not old or old not in text:
            raise BadInput(
                placed.problem(f"{path} does not say '{old[:60]}'", "Copy its words exactly.", ["replace", old])
            )
        text = text.replace(old, new)
    return text


_VERDICT_TOKENS = 1500  # a guess


@dataclass(frozen=True)
class GateCase:
    """A case as its judge meets it: in round one, with no earlier verdict and no comment."""

    case: Labelled
    unit: Unit
    blank: Verdict
    folder: Path

    def file(self, repeat: int) -> Path:
        return self.folder / f"verdict-{repeat}.json"

    def verdict(self, repeat: int) -> Verdict | None:
        if (stored := load(self.file(repeat), *vars(self.blank))) is None:
            return None
        said = {key: stored[key] for key in vars(self.blank)}
        return replace(Verdict(**said), findings=[Finding(**one) for one in said["findings"]])


class GateEvaluation:
    def __init__(self, pool: Pool, labelled: LabelledSet, gate: str, model: str | None, folder: Path) -> None:
        self.pool, self.labelled, self.folder, self._session = pool, labelled, folder, pool.session
        self._workflow = load_workflow(self._session.library, labelled.workflow, labelled.options)
        gates = {one.name: one for one in self._workflow.entries if isinstance(one, Gate)}
        if gate not in gates:
            raise BadInput(f"The workflow '{labelled.workflow}' has no gate '{gate}'. {suggest(gate, gates)}")
        self.gate, self._settings = gates[gate], Settings(labelled.workflow, model, None, dict(labelled.options))
        self.model, self._has_browser = self._session.model_for(self.gate.agent, model), True
        self._trials = [self._trial(case) for case in labelled.cases]
        repeats = range(1, labelled.repeats + 1)
        self.due = [(trial, number) for number in repeats for trial in self._trials if not trial.file(number).is_file()]
        self.total, self._done = len(self._trials) * labelled.repeats, 0

    def _trial(self, case: Labelled) -> GateCase:
        planned = Expansion(self._workflow, self.labelled.options, case.files).units()
        units = {unit.key: unit for unit in planned if unit.entry is self.gate and not unit.is_list}
        if (unit := units.get(case.gate)) is None:
            hint = suggest(case.gate, units) or "Add the file that holds its list."
            raise BadInput(case.placed.problem(f"with these files there is no '{case.gate}'", hint, ["gate"]))
        if not unit.is_whole:
            raise BadInput(*unit.problems or [case.placed.problem(f"its files lack {unit.lacks}", "Add it.")])
        judged, read = ({one.label: one.digest for one in shown} for shown in (unit.judged, unit.reads))
        if (
            case.label == FAULTY
            and case.file
            and case.file not in {one.content.path for one in (*unit.judged, *unit.reads)}
        ):
            raise BadInput(case.placed.problem(f"'{case.gate}' is never shown {case.file}", "Name another.", ["file"]))
        blank = Verdict(1, self.model.name, unit.judge_digest, judged, read, [])
        key = digest([blank.request, self.model.id, self.model.endpoint or self.model.cloud, self.gate.passes])
        return GateCase(case, unit, blank, self.folder / "cases" / f"{case.name}-{key[:8]}")

    def _state(self, session: Session) -> Snapshot:
        session.library, workspace = self._session.library, session.project.workspace(WORKSPACE)
        return Snapshot(
            session, workspace, self._workflow, self._settings, Record(workspace), has_browser=self._has_browser
        )

    def estimate(self) -> str:
        def cost(unit: Unit) -> Cost:
            characters = len(self.gate.agent.body) + sum(len(one.text) for one in (*unit.judged, *unit.reads))
            return Cost.of(self.model.priced(Usage(characters // CHARACTERS_PER_TOKEN, _VERDICT_TOKENS)))

        return describe_estimate(sum((cost(trial.unit) for trial, _ in self.due * self.gate.passes), Cost()))

    def require_means(self) -> None:
        self.model.require_usable(self.pool.budget)
        with tempfile.TemporaryDirectory(prefix="onetask-") as folder:
            state = self._state(self._session.branch(Project(Path(folder)), self._session.sink))
            prepare.require_sandbox(state, [self.gate])
            self._has_browser = state.has_browser

    async def carry_out(self, at_once: int) -> None:
        for trial in {trial.folder: trial for trial, _ in self.due}.values():
            trial.case.files.lay_out(trial.folder / "workspaces" / WORKSPACE)
        await self.pool.carry_out([partial(self._one, *each) for each in self.due], at_once)

    async def _one(self, trial: GateCase, repeat: int) -> None:
        who, tell = f"{trial.case.name}/{repeat}", self._session.sink
        tell(Started(who, "judging"))
        with self._unless_the_provider_fails(who):
            async with self.pool.branch(who, Project(trial.folder)) as session:
                job = JudgeJob(trial.blank, f"verdict-{repeat}", None, [])
                verdict = await panel_for(self._state(session), trial.unit, job).verdict()
            save(trial.file(repeat), asdict(verdict))
            self._done += 1
            outcome = verdict.outcome(trial.unit.rubric)
            tell(Finished(who, outcome, good=(outcome == "pass") == (trial.case.label == GOOD)))
            tell(Progressed(self.gate.name, self.total - len(self.due) + self._done, self.total))

    @contextmanager
    def _unless_the_provider_fails(self, who: str) -> Iterator[None]:
        try:
            yield
            self.pool.note(None)
        except Stopped as stop:
            if stop.reason not in PROVIDER_FAULTS:
                raise
            self.pool.note(str(stop))
            self._session.sink(Finished(who, f"{stop.reason}, and left out. {stop}", good=False))

    def results(self) -> dict[str, Any]:
        """By today's threshold, weights and floors, so that trying others costs nothing."""
        cases = [self._case(trial) for trial in self._trials]
        shares = {one["name"]: one["flagged"] / one["judged"] for one in cases if one["judged"]}
        by_label = {
            label: [shares[c["name"]] for c in cases if c["label"] == label and c["judged"]] for label in (GOOD, FAULTY)
        }
        rates = {
            "misses": statistics.rate([1 - share for share in by_label[FAULTY]]),
            "false_alarms": statistics.rate(by_label[GOOD]),
            "wavers": statistics.rate([float(0 < shares[one["name"]] < 1) for one in cases if one["judged"] > 1]),
        }
        scores = ([each["score"] for each in one["verdicts"] if each["score"] is not None] for one in cases)
        variance = statistics.pooled_variance(scores)
        return {
            "kind": "gate",
            "gate": self.gate.name,
            "description": self.labelled.description,
            "at": now(),
            "model": self.model.name,
            "prompt": self.gate.agent.digest,
            "threshold": self.gate.rubric.threshold,
            **{key: asdict(one) if one else None for key, one in rates.items()},
            "score_noise": None if variance is None else math.sqrt(variance),
            "missing": self.total - sum(len(one["verdicts"]) for one in cases),
            "usd": self.pool.usd,
            "cases": cases,
        }

    def _case(self, trial: GateCase) -> dict[str, Any]:
        case, rubric, verdicts = trial.case, trial.unit.rubric, []
        for one in filter(None, map(trial.verdict, range(1, self.labelled.repeats + 1))):
            outcome = one.outcome(rubric)
            verdicts.append(
                {
                    "outcome": outcome,
                    "is_flagged": outcome in ("revise", "escalate"),
                    "names_the_file": any(each.file == case.file and each.severity != "minor" for each in one.findings),
                    "score": rubric.total(one.scores) if one.passes else None,
                    **{key: value for key, value in asdict(one).items() if key in ("scores", "summary", "findings")},
                }
            )
        return {
            "name": case.name,
            "label": case.label,
            "file": case.file,
            "folder": relative(trial.folder / "workspaces" / WORKSPACE, self.folder),
            "judged": sum(one["outcome"] != "error" for one in verdicts),
            "dropped": sum(one["outcome"] == "error" for one in verdicts),
            "flagged": sum(one["is_flagged"] for one in verdicts),
            "on_the_file": sum(one["is_flagged"] and one["names_the_file"] for one in verdicts),
            "verdicts": verdicts,
        }
