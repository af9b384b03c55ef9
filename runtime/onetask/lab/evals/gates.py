"""Measures a gate on labelled files: what it misses, what it wrongly flags, and how much it wavers."""

import math
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.agent.pool import PROVIDER_FAULTS, Pool
from onetask.api import Snapshot, judge_once, require_means_to_judge
from onetask.checks import file_problems
from onetask.errors import BadInput, Problem, Stopped, suggest
from onetask.events import Finished, Progressed, Started
from onetask.lab.evals import statistics
from onetask.lab.evals.bundles import FORMAT, TEXT, Bundle, Data, Document, map_of, relative, workspace_path
from onetask.lab.evals.criteria import OPTIONS
from onetask.lab.evals.plans import WORKSPACE
from onetask.lab.evals.suite import COUNT, DEFAULT_REPEATS, FILES, SUITES, find_file, known_files, named_entries
from onetask.models import Usage
from onetask.models.protocol import CHARACTERS_PER_TOKEN
from onetask.project import BRIEF, Project
from onetask.project.content import NoSuchField, serialize
from onetask.project.files import digest, load_json, now, save_json
from onetask.reports.costs import describe_estimate
from onetask.schema import object_schema
from onetask.store.record import Cost, Record, Settings
from onetask.store.verdicts import Finding, Verdict
from onetask.words import count
from onetask.workflow.expand import Expansion, Unit
from onetask.workflow.load import collecting, load_workflow
from onetask.workflow.spec import Gate, Located

GOOD, FAULTY = "good", "faulty"
_FOLDER = f"{SUITES}/gates"
_CASE = object_schema(
    *("gate", "label"),
    gate=TEXT,
    label={"enum": [GOOD, FAULTY]},
    kind=TEXT,
    files=FILES,
    file=TEXT,
    set={"type": "object"},
    replace=map_of({"type": "string"}),
)
_LABELLED_SET = object_schema(
    *("workflow", "cases"),
    format=FORMAT,
    description={"type": "string"},
    workflow=TEXT,
    options=OPTIONS,
    model=TEXT,
    files=FILES,
    repeats=COUNT,
    shared={},
    cases=map_of(_CASE, 1),
)
_VERDICT_TOKENS = 1500  # a guess


@dataclass(frozen=True)
class LabelledCase:
    """Files that are known to be good, or that have a fault planted in them."""

    name: str
    placed: Located
    gate: str  # with its item, if it has them
    label: str
    file: str | None  # where the fault is
    files: Bundle
    unplanted: Bundle  # the same files without the fault, or none if they are not known


@dataclass(frozen=True)
class LabelledSet:
    description: str
    workflow: str
    options: Mapping[str, Any]
    repeats: int
    cases: list[LabelledCase]
    model: str | None


def read_labelled(project: Project, given: str | None, gate: str) -> LabelledSet:
    """Reads the gate's cases from the given file, or else from the one under suites/gates/ that has cases for it."""
    paths: list[Path] = [find_file(project, given, _FOLDER)] if given else list(known_files(project, _FOLDER).values())
    gates: dict[str, Document] = {}
    for document in (Document.read(path, project, _LABELLED_SET) for path in paths):  # the project's come last, and win
        gates |= {one["gate"].partition("/")[0]: document for one in document.placed.value["cases"].values()}
    if gate not in gates:
        where = given or f"{_FOLDER}/"
        raise BadInput(f"There are no labelled cases for the gate '{gate}' in {where}. {suggest(gate, gates)}")
    whole, problems, cases = (document := gates[gate]).placed, list[Problem | str](), []
    common, entries = document.bundle(whole), named_entries(whole.at("cases"), "a case")
    for placed in (one for one in entries if one.value["gate"].partition("/")[0] == gate):
        with collecting(problems):
            cases.append(_read_case(document, placed, common))
    if problems:
        raise BadInput(*problems)
    values = whole.value
    repeats = int(values.get("repeats", DEFAULT_REPEATS))
    description, options = values.get("description", ""), values.get("options", {})
    return LabelledSet(description, values["workflow"], options, repeats, cases, values.get("model"))


def _read_case(document: Document, placed: Located, common: Bundle) -> LabelledCase:
    values, own = placed.value, document.bundle(placed)
    is_another_workspace = isinstance(values.get("files"), str) and BRIEF in own
    unplanted = Bundle() if is_another_workspace else common
    files = Bundle(unplanted | own)
    path = workspace_path(placed.at("file"), values["file"], is_file=True) if "file" in values else None
    if path and path not in files:
        raise BadInput(placed.problem(f"its files have no {path}", suggest(path, files), ["file"]))
    if values.keys() & {"set", "replace"}:
        if path is None:
            raise BadInput(placed.problem("it does not say which file to change", "Add `file`."))
        unplanted = Bundle(files)
        files.put(path, _with_fault_planted(placed, files, path))
    return LabelledCase(str(placed.where[-1]), placed, values["gate"], values["label"], path, files, unplanted)


def _with_fault_planted(placed: Located, files: Bundle, path: str) -> str:
    """Returns the file's text after the case's `set` and `replace`."""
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
            message = f"{path} does not say '{old[:60]}'"
            raise BadInput(placed.problem(message, "Copy its words exactly.", ["replace", old]))
        text = text.replace(old, new)
    return text


@dataclass(frozen=True)
class GateCase:
    """A labelled case as its judge meets it: in round one, with no earlier verdict and no comment."""

    labelled: LabelledCase
    unit: Unit
    blank: Verdict  # the verdict as it is before any judge has spoken
    folder: Path
    writer: Unit | None  # the step that writes the faulty file

    @cached_property
    def new_problems(self) -> list[str] | None:
        """What the step's own checks find in the faulty file and not in the unplanted one, if that can be told."""
        case, writer = self.labelled, self.writer
        if not (writer and writer.is_whole and case.file and case.file in case.unplanted):
            return None

        def problems(files: Bundle, path: str) -> Counter[str]:
            content, is_strict = files[path], writer.schema is None
            try:
                found = file_problems(content, writer.schema, writer.checks, files.__contains__, files.get, is_strict)
            except NoSuchField as error:
                return Counter([str(error)])
            return Counter(one.message for one in (*found, *writer.bad_ids(content)))

        planted = problems(case.files, case.file)
        return list(planted and planted - problems(case.unplanted, case.file))

    def file(self, repeat: int) -> Path:
        return self.folder / f"verdict-{repeat}.json"

    def verdict(self, repeat: int) -> Verdict | None:
        """Reads a stored verdict. One that an earlier release stored lacks the fields that were added since."""
        if (stored := load_json(self.file(repeat), "scores", "passes", "findings")) is None:
            return None
        values = {key: value for key, value in stored.items() if key in vars(self.blank)}
        values["findings"] = [Finding(**one) for one in stored["findings"]]
        return replace(self.blank, **values)


class GateEvaluation:
    """The verdicts of one gate on each labelled case, several times over."""

    def __init__(self, pool: Pool, labelled: LabelledSet, gate: str, model: str | None, folder: Path) -> None:
        self.pool, self.labelled, self.folder, self._session = pool, labelled, folder, pool.session
        self._workflow = load_workflow(self._session.library, labelled.workflow, labelled.options)
        gates = {one.name: one for one in self._workflow.entries if isinstance(one, Gate)}
        if gate not in gates:
            raise BadInput(f"The workflow '{labelled.workflow}' has no gate '{gate}'. {suggest(gate, gates)}")
        own = gates[gate]  # The model that is to be measured outranks even the gate's own.
        self.gate = (
            replace(own, placed=replace(own.placed, value={**own.placed.value, "model": model})) if model else own
        )
        entries = [self.gate if one is own else one for one in self._workflow.entries]
        self._workflow, model = replace(self._workflow, entries=entries), self.gate.model_or(labelled.model)
        self._settings = Settings(labelled.workflow, model, None, dict(labelled.options))
        self.model, self._has_browser = self._session.model_for(self.gate.agent, model), True
        self._cases = [self._prepare(case) for case in labelled.cases]
        repeats = range(1, labelled.repeats + 1)
        self.due = [(case, number) for number in repeats for case in self._cases if not case.file(number).is_file()]
        self.total = len(self._cases) * labelled.repeats
        self._done = self.total - len(self.due)

    def _prepare(self, case: LabelledCase) -> GateCase:
        expansion = Expansion(self._workflow, self.labelled.options, case.files)
        units = {unit.key: unit for unit in expansion.units() if unit.entry is self.gate and not unit.is_list}
        if (unit := units.get(case.gate)) is None:
            hint = suggest(case.gate, units) or "Add the file that holds its list."
            raise BadInput(case.placed.problem(f"with these files there is no '{case.gate}'", hint, ["gate"]))
        if not unit.is_whole:
            raise BadInput(*unit.problems or [case.placed.problem(f"its files lack {unit.lacks}", "Add it.")])
        shown = {one.content.path for one in (*unit.judged, *unit.reads)}
        if case.label == FAULTY and case.file and case.file not in shown:
            raise BadInput(case.placed.problem(f"'{case.gate}' is never shown {case.file}", "Name another.", ["file"]))
        judged, read = ({one.label: one.digest for one in files} for files in (unit.judged, unit.reads))
        blank = Verdict(round=1, model=self.model.name, prompt=unit.judge_digest, judged=judged, read=read, heard=[])
        care = [{name: self.gate.get(name)} for name in ("strict", "solve", "passes_if_close") if self.gate.get(name)]
        key = digest([blank.request, self.model.id, self.model.endpoint or self.model.cloud, self.gate.passes, *care])
        writer = expansion.writer_of(case.file) if case.file else None
        return GateCase(case, unit, blank, self.folder / "cases" / f"{case.name}-{key[:8]}", writer)

    def _snapshot(self, session: Session) -> Snapshot:
        session.library, workspace = self._session.library, session.project.workspace(WORKSPACE)
        return Snapshot(session, workspace, self._workflow, self._settings, Record(workspace))

    def describe_plan(self) -> str:
        """Says how many verdicts are due, and what they may cost."""

        def cost(unit: Unit) -> Cost:
            characters = len(self.gate.agent.body) + sum(len(one.text) for one in (*unit.judged, *unit.reads))
            return Cost.of(self.model.priced(Usage(characters // CHARACTERS_PER_TOKEN, _VERDICT_TOKENS)))

        estimate = describe_estimate(sum((cost(case.unit) for case, _ in self.due * self.gate.passes), Cost()))
        if self.gate.get("solve") or self.gate.passes_if_close > self.gate.passes:
            estimate += ", before any blind solving and further passes"
        return f"{len(self.due)} of {count(self.total, 'verdict')} to give, on {self.model.name}: {estimate}."

    def preflight(self) -> None:
        """Raises BadInput if the gate's judge needs a key, consent, a sandbox or a browser that is lacking."""
        self.model.require_usable(self._session.budget.stated)
        with tempfile.TemporaryDirectory(prefix="onetask-") as folder:
            snapshot = self._snapshot(self._session.branch(Project(Path(folder)), self._session.sink))
            self._has_browser = require_means_to_judge(snapshot, self.gate)

    async def execute(self, at_once: int) -> None:
        for case in {case.folder: case for case, _ in self.due}.values():
            case.labelled.files.lay_out(case.folder / "workspaces" / WORKSPACE)
        await self.pool.run_all([partial(self._judge, *each) for each in self.due], at_once)

    async def _judge(self, case: GateCase, repeat: int) -> None:
        who, tell = f"{case.labelled.name}/{repeat}", self._session.sink
        tell(Started(who, "judging"))
        try:
            async with self.pool.branch(who, Project(case.folder)) as session:
                snapshot = self._snapshot(session)
                verdict = await judge_once(snapshot, case.unit, case.blank, f"verdict-{repeat}", self._has_browser)
        except Stopped as stop:
            if stop.reason not in PROVIDER_FAULTS:
                raise
            self.pool.note_ending(str(stop))
            tell(Finished(who, f"{stop.reason}, and left out. {stop}", good=False))
            return
        save_json(case.file(repeat), asdict(verdict))
        self.pool.note_ending(None)
        self._done += 1
        outcome = verdict.outcome(case.unit.rubric)
        tell(Finished(who, outcome, good=(outcome == "pass") == (case.labelled.label == GOOD)))
        tell(Progressed(self.gate.name, self._done, self.total))

    def results(self) -> Data:
        """Returns the results by today's threshold, weights and floors, so that trying others costs nothing."""
        cases = [self._case_row(case) for case in self._cases]
        flagged = [(case, case["flagged"] / case["judged"]) for case in cases if case["judged"]]
        scores = ([each["score"] for each in one["verdicts"] if each["score"] is not None] for one in cases)
        variance = statistics.pooled_variance(scores)
        faulty = [case for case, _ in flagged if case["label"] == FAULTY]
        kinds = sorted({case["kind"] for case in faulty} - {None})
        by_kind = {kind: _miss_rates([case for case in faulty if case["kind"] == kind]) for kind in kinds}
        return {
            "kind": "gate",
            "gate": self.gate.name,
            "description": self.labelled.description,
            "at": now(),
            "model": self.model.name,
            "prompt": self.gate.agent.digest,
            "threshold": self.gate.rubric.threshold,
            **({**_miss_rates(faulty), "by_kind": by_kind} if faulty else {"misses": None}),
            "false_alarms": statistics.rate([share for case, share in flagged if case["label"] == GOOD]),
            "wavers": statistics.rate([float(0 < share < 1) for case, share in flagged if case["judged"] > 1]),
            "score_noise": None if variance is None else math.sqrt(variance),
            "missing": self.total - sum(len(one["verdicts"]) for one in cases),
            "usd": self.pool.usd,
            "cases": cases,
        }

    def _case_row(self, prepared: GateCase) -> Data:
        case, rubric = prepared.labelled, prepared.unit.rubric
        verdicts: list[Data] = [
            {
                "outcome": one.outcome(rubric),
                "is_flagged": one.outcome(rubric) in ("revise", "escalate"),
                "names_the_file": any(each.file == case.file and each.severity != "minor" for each in one.findings),
                "score": rubric.total(one.scores) if one.passes else None,
                **{key: value for key, value in asdict(one).items() if key in ("scores", "summary", "findings")},
            }
            for one in filter(None, map(prepared.verdict, range(1, self.labelled.repeats + 1)))
        ]
        fault = {"kind": case.placed.value.get("kind"), "checks": prepared.new_problems} if case.label == FAULTY else {}
        return {
            "name": case.name,
            "label": case.label,
            "file": case.file,
            **fault,
            "folder": relative(prepared.folder / "workspaces" / WORKSPACE, self.folder),
            "judged": sum(one["outcome"] != "error" for one in verdicts),
            "dropped": sum(one["outcome"] == "error" for one in verdicts),
            "flagged": sum(one["is_flagged"] for one in verdicts),
            "on_the_file": sum(one["is_flagged"] and one["names_the_file"] for one in verdicts),
            "verdicts": verdicts,
        }


def _miss_rates(cases: Sequence[Data]) -> Data:
    """Returns the shares of these faulty cases that get through. Only a case that names its file has strict ones."""

    def missed(among: Sequence[Data], caught: str, with_checks: bool) -> Data | None:
        return statistics.rate(
            [0.0 if with_checks and one["checks"] else 1 - one[caught] / one["judged"] for one in among]
        )

    placed = [one for one in cases if one["file"]]
    return {
        "misses": missed(cases, "flagged", with_checks=False),
        "strict_misses": missed(placed, "on_the_file", with_checks=False),
        "caught_by_checks": sum(bool(one["checks"]) for one in cases),
        "uncaught": missed(cases, "flagged", with_checks=True),
        "strict_uncaught": missed(placed, "on_the_file", with_checks=True),
    }
