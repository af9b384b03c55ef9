"""Reads past runs: where they struggled, and the cases that can be drawn from them."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from onetask.agent import Session
from onetask.api import Snapshot, Status, Workspace, WorkspaceStatus
from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import Bundle, Data, File
from onetask.lab.evals.criteria import FROM_BRIEF, scripts_in
from onetask.lab.evals.runs import Conversation, oldest_first, read_conversations
from onetask.lab.evals.suite import CHALLENGE, REGRESSION, TARGET, TRIGGER
from onetask.lab.evolve.contract import slice_sizes
from onetask.lab.evolve.ledger import Change
from onetask.lab.evolve.versions import Target, slug
from onetask.project import BRIEF, limits
from onetask.project.content import Content
from onetask.project.files import FORMAT, Line, digest
from onetask.project.paths import is_within
from onetask.project.source import Source, dump_yaml
from onetask.store.history import Correction, FailedTurn, SentBack, Setbacks
from onetask.store.record import saved_versions
from onetask.tools.grant import grant_of
from onetask.tools.mcp_settings import MCP_SETTINGS_FILE
from onetask.tools.skills import skills_of
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Step

CHECK, REJECTION, PAUSE, CORRECTION, TOOL = "failed check", "rejection", "pause", "correction", "tool error"
WEIGHTS = {CHECK: 1, REJECTION: 2, PAUSE: 3, CORRECTION: 3, TOOL: 3}
MOST_OF_A_KIND = 3  # that count for one piece of work
STANDS_OUT, FEWEST_INCIDENTS = 0.5, 2
CASES_FILE = "cases.yaml"
_PREAMBLE = (
    "# Drawn from past runs. Until the contract is confirmed, you may remove cases and change their assertions.\n"
)
_JUDGES_WEIGHT = 3  # beside 1 for the step's own checks


@dataclass(frozen=True)
class Incident:
    """Something that went wrong with one piece of work."""

    id: str
    kind: str
    text: str  # as it was said


@dataclass
class PastItem:
    """One item of a step, in one workspace, with what went wrong there."""

    state: Snapshot
    status: Status
    unit: Unit
    written_at: str  # the time of its writer's last turn, if it has had one
    incidents: list[Incident] = field(default_factory=list)
    conversations: list[Conversation] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name = self.state.workspace.address(self.unit.key)
        self.step = f"{self.state.workflow.name}/{self.unit.entry.name}"
        self.case_name = f"{slug(self.name)[:48].rstrip('-')}-{digest(self.name)[:4]}"

    @property
    def paths(self) -> list[str]:
        """The places that it writes, and the files that are in them."""
        return list(dict.fromkeys([*self.unit.writes, *(one.path for one in self.state.outputs(self.unit))]))

    @property
    def pressure(self) -> float:
        """How much it struggled. Tool errors count by their share of the calls, so that length is no fault."""
        counts = Counter(one.kind for one in self.incidents)
        share = counts.pop(TOOL, 0) / max(sum(len(one.tool_results) for one in self.conversations), 1)
        return WEIGHTS[TOOL] * share + sum(WEIGHTS[kind] * min(n, MOST_OF_A_KIND) for kind, n in counts.items())

    def add_incident(self, kind: str, mark: object, text: str) -> None:
        """Adds an incident. `mark` goes into its id, which the ledger stores so that it leads to only one draft."""
        incident = Incident(digest([self.state.record.id, self.unit.key, mark]), kind, text)
        if all(one.id != incident.id for one in self.incidents):
            self.incidents.append(incident)


class StepHistory:
    """One step's items in every workspace. The step is named as WORKFLOW/STEP."""

    def __init__(self, step: str, items: Sequence[PastItem]) -> None:
        self.step, self.items = step, items
        self.incidents = [one for item in items for one in item.incidents]
        self.pressure = fmean(item.pressure for item in items)
        self.stands_out = self.pressure >= STANDS_OUT and len(self.incidents) >= FEWEST_INCIDENTS


def past_work(session: Session, workspaces: Sequence[str] = ()) -> list[PastItem]:
    """Returns every item that has been written in these workspaces, or in all of them."""
    found: list[PastItem] = []
    for name in workspaces or session.project.workspace_names():
        try:
            if session.project.workspace(name).record_file.exists():
                found += _WorkspaceHistory(Workspace.within(session, name).status()).items()
        except BadInput as error:  # one broken workspace must not hide the others
            session.warn(Problem(f"workspaces/{name}", None, "is left out, since it cannot be opened", str(error)))
    return found


def rank_steps(items: Sequence[PastItem], drafts: Sequence[Line]) -> list[StepHistory]:
    """Ranks the steps by what has happened since each one's last draft, the worst first."""
    by_step = defaultdict(list)
    used, last = {one for line in drafts for one in line["incidents"]}, {line["step"]: line["at"] for line in drafts}
    for item in items:
        new_incidents = [one for one in item.incidents if one.id not in used]
        if new_incidents or item.written_at > last.get(item.step, ""):
            by_step[item.step].append(replace(item, incidents=new_incidents))
    return sorted((StepHistory(*one) for one in by_step.items()), key=lambda one: (-one.pressure, one.step))


class _WorkspaceHistory:
    """Reads the incidents of one workspace from its record, comments and journals."""

    def __init__(self, workspace: WorkspaceStatus) -> None:
        self._state = state = workspace.snapshot
        self._status = workspace.detail
        self._setbacks = Setbacks(state.record)
        steps = (row.unit for row in self._status.rows.values() if isinstance(row.unit.entry, Step))
        written_at = self._setbacks.last_turn_at
        self._items = {one.key: PastItem(state, self._status, one, written_at.get(one.key, "")) for one in steps}

    def items(self) -> list[PastItem]:
        for setback in self._setbacks.all:
            self._add_setback(setback)
        worked = [item for item in self._items.values() if item.written_at]
        for item in worked:
            self._add_comments(item)
            for file in self._state.outputs(item.unit):  # an edit that no run has seen yet
                self._add_correction(file.path, self._setbacks.last_written.get(file.path, file.digest), file.digest)
        self._add_open_verdicts()
        self._add_tool_errors()
        return worked

    def _writer_of(self, path: str) -> PastItem | None:
        return self._items.get(row.key) if (row := self._status.writer_of(path)) else None

    def _add_setback(self, setback: Correction | SentBack | FailedTurn) -> None:
        if isinstance(setback, Correction):
            self._add_correction(setback.path, setback.written, setback.edited)
        elif item := self._items.get(setback.who):
            if isinstance(setback, FailedTurn):
                item.add_incident(CHECK, setback.key, "\n".join(setback.problems))
            else:
                rows = (row for one in setback.feedback for row in (one.summary, *_describe_findings(one.findings)))
                item.add_incident(REJECTION, setback.feedback[0].verdict, "\n".join(filter(None, rows)))

    def _add_correction(self, path: str, written: str, edited: str) -> None:
        """Adds a person's edit of a file, given by its digests before and after."""
        item, workspace = self._writer_of(path), self._state.workspace
        if not item or written == edited or self._state.record.is_own(path, edited):
            return
        copies = saved_versions(workspace.project, workspace.file_name(path))
        texts = {one: Content(path, copies[one].read_bytes()).text for one in (written, edited) if one in copies}
        if current := self._state.files.get(path):
            texts[current.digest] = current.text
        text = path
        if (old := texts.get(written)) and (new := texts.get(edited)):
            text = "\n".join(difflib.unified_diff(old.split("\n"), new.split("\n"), path, path, lineterm=""))
        item.add_incident(CORRECTION, [path, edited], text)

    def _add_comments(self, item: PastItem) -> None:
        for path in item.paths:
            for comment in self._state.notes_on(path):
                item.add_incident(CORRECTION, comment.name, comment.text)
            for comment in (one for one in self._state.comments_on(path) if one.kind == "linter"):
                item.add_incident(PAUSE, comment.name, comment.text)

    def _add_open_verdicts(self) -> None:
        """Adds each failing verdict that was not sent back. A pause for a signature follows a pass, and so is none."""
        for gate in self._state.gate_comments:
            sent = {one.partition("@")[0] for one in self._state.record.sent.get(gate, ())}
            for verdict in self._state.verdicts(gate):
                if Path(verdict.name).name in sent or not self._status.failing_verdict(gate, verdict.name):
                    continue
                grave = [one for one in verdict.findings if one.severity != "minor"]
                for path in [one.file for one in grave] or (list(verdict.judged) if verdict.passes else []):
                    if item := self._writer_of(path):
                        own = [vars(one) for one in grave if self._writer_of(one.file) is item]
                        item.add_incident(PAUSE, verdict.name, "\n".join(_describe_findings(own)) or verdict.summary)

    def _add_tool_errors(self) -> None:
        journals = self._state.workspace.journals(self._state.record.id).glob("*.jsonl")
        for conversation in read_conversations(oldest_first(journals)):
            if item := self._items.get(conversation.who):
                item.conversations.append(conversation)
                for number, text in conversation.tool_errors.items():
                    item.add_incident(TOOL, [conversation.journal.name, number], text)


def _describe_findings(findings: Sequence[Data]) -> Iterator[str]:
    return (f"{one['severity']}, {one['file']}: {one['problem']} Fix: {one['fix']}" for one in findings)


def past_work_using(session: Session, change: Change) -> list[PastItem]:
    """Returns the past work that the change's target had a part in, or would have."""
    target = Target(session.project, change.place)

    def has_a_part(item: PastItem) -> bool:
        agent, library = item.unit.entry.agent, session.library
        if not target.is_skill:
            return any(part.source.name == target.place for part in agent.parts)
        if change.is_draft:
            return bool(item.step == change.opening["step"])
        if (skill := library.skills.by_name.get(target.name)) and skill.steps:
            return item.step in skill.steps
        return target.name in skills_of(agent, grant_of(agent), library, session.warn)

    return list(filter(has_a_part, past_work(session)))


def draw_cases(change: Change, items: Sequence[PastItem]) -> None:
    """Adds a case to the change's suite for each new item: its one step, on the files that the step reads.

    A case that a person has removed still has its folder, and so is not drawn again.
    """
    path, name, folder = change.folder / CASES_FILE, f"{change.address}/{CASES_FILE}", change.folder / "cases"
    usable = _distinct(change, [one for one in items if _can_run_alone(one)])
    suite = Source(name, change.read_file(CASES_FILE)).load() if path.is_file() else _empty_suite(change, usable)
    if not (isinstance(suite, dict) and isinstance(suite.get("cases"), dict)):
        return  # reading it as a suite says what is wrong
    own = [one for one in usable if one.state.workflow.name == suite.get("workflow")]
    new = [one for one in own if not (path.is_file() and (folder / one.case_name).exists())]
    room = limits.DRAWN_CASES - (0 if change.is_confirmed else len(own) - len(new))
    troubled = [one.name for one in new if one.incidents][: limits.DRAWN_CASES // 2]
    new = sorted(new, key=lambda one: (one.name not in troubled, bool(one.incidents)))[: max(room, 0)]
    for item, kind in _with_slices(new, has_triggers=not (suite["cases"] or change.is_draft)):
        _inputs(item).lay_out(folder / item.case_name)
        suite["cases"][item.case_name] = _suite_case(item) | ({"slice": kind} if kind else {})
    if new:
        change.save_file(CASES_FILE, _PREAMBLE + dump_yaml(suite))


def _distinct(change: Change, items: Sequence[PastItem]) -> list[PastItem]:
    """Keeps one of any items that had the same inputs, and none that a drafter has read."""
    seen, found = change.opening.get("seen", ()), dict[str, PastItem]()

    def precedence(one: PastItem) -> tuple[bool, bool, bool, str]:
        is_drawn = (change.folder / "cases" / one.case_name).exists()
        return one.name not in seen, not is_drawn, not one.incidents, digest(one.name)

    for item in sorted(items, key=precedence):
        unit = item.unit
        found.setdefault(digest([_inputs(item).digests(), unit.task, item.state.settings.options, unit.key]), item)
    if items and all(one.name in seen for one in found.values()):
        raise BadInput("Its drafter has read all past work of that step. Run more briefs first, or give --cases FILE.")
    return [one for one in found.values() if one.name not in seen]


def _can_run_alone(item: PastItem) -> bool:
    """False for a step of an app, which is scored by starting it and so needs a suite of whole builds."""
    unit, workflow = item.unit, item.state.workflow
    is_code = any(workflow.holds_code(f"{one}x" if one.endswith("/") else one) for one in unit.writes)
    has_clone = workflow.repository and workflow.repository.clone
    brief = item.state.files.get(BRIEF)
    return unit.is_whole and not is_code and not has_clone and bool(brief and brief.raw.strip())


def _empty_suite(change: Change, items: Sequence[PastItem]) -> Data:
    if not items:
        raise BadInput(
            f"No past run has a step that uses {change.place} and can be run alone, so no cases can be drawn. "
            "Name a suite with --cases FILE; a gate's prompt and a step that builds an app always need one."
        )
    [(name, _)] = Counter(one.state.workflow.name for one in items).most_common(1)
    own = [one for one in items if one.state.workflow.name == name]
    [(model, _)] = Counter(one.state.settings.model for one in own).most_common(1)
    scripts = sorted({path for one in own for path in _project_files(one)})
    more = {"model": model if model != "tiny" else None, "project_files": scripts}
    values = {"format": FORMAT, "workflow": name, **{key: value for key, value in more.items() if value}}
    return values | {"repair": False, "repeats": 2, "judge": {"passes": 1}, "cases": {}}


def _project_files(item: PastItem) -> Iterator[str]:
    """Yields the project's files that the step needs, beyond its prompts."""
    entry, root = item.unit.entry, item.state.workspace.project.root
    named = [path for check in entry.get("checks", ()) for path in scripts_in(str(check.get("run", "")))]
    named += [MCP_SETTINGS_FILE] * bool(grant_of(entry.agent).servers)
    named += [part.source.name for part in entry.agent.parts if not part.source.name.startswith(("prompts/", "/"))]
    return (path for path in named if ".." not in path and (root / path).exists())


def _with_slices(items: Sequence[PastItem], has_triggers: bool) -> Iterator[tuple[PastItem, str | None]]:
    """Gives each item its slice. The worst trigger; with no incidents at all, they are found later by running them."""
    worst = sorted((one for one in items if one.incidents), key=lambda one: -one.pressure)
    triggers = {one.name: one.step for one in worst[: slice_sizes(len(items))[0]]} if has_triggers else {}
    for item in items:
        if item.name in triggers:
            yield item, TRIGGER
        elif item.incidents:
            yield item, CHALLENGE if triggers and item.step not in triggers.values() else TARGET
        else:
            yield item, REGRESSION if worst or not has_triggers else None


def _suite_case(item: PastItem) -> Data:
    unit, options = item.unit, item.state.settings.options
    with_options = {"options": dict(options)} if options else {}
    checks = {"name": "the step's checks", "workflow": item.state.workflow.name, "only": unit.key, **with_options}
    return {
        "files": f"cases/{item.case_name}",
        "only": unit.key,
        **with_options,
        **({"task": unit.task} if unit.task.strip() else {}),
        "reads": list(dict.fromkeys([BRIEF, *(one.content.path for one in unit.reads)])),
        "delivers": [one for one in unit.writes if one != unit.notes],
        "assertions": [checks, {"rubric": FROM_BRIEF, "weight": _JUDGES_WEIGHT}],
    }


def _inputs(item: PastItem) -> Bundle:
    """Returns the files that lead to the step, as they stand now, and those that no step writes. Never its own."""
    state, status, units = item.state, item.status, [item.unit]
    paths = {one for one in state.files.names() if not status.writer_of(one) and one not in state.record.left_behind}
    for unit in units:  # it grows
        needed = {*unit.needs, *unit.lists, *(one.content.path for one in unit.reads)}
        paths |= needed
        writers = {row.key: row.unit for path in needed if (row := status.writer_of(path))}
        units += [one for key, one in writers.items() if all(key != known.key for known in units)]
    reports = [place.partition("NNN")[0] for one in state.workflow.entries for place in one.get("reports", {}).values()]
    paths = {path for path in paths if not any(is_within(path, own) for own in item.unit.writes)}
    wanted = (path for path in paths if not path.startswith(tuple(reports)))
    contents = [one for one in map(state.files.get, wanted) if one]
    return Bundle.of(File.at(state.files.root / one.path, one.path, one.raw) for one in contents)
