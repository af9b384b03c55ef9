"""Reads past runs: where they struggled, and the cases that can be drawn from them."""

from __future__ import annotations

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from onetask.agent import Session
from onetask.engine.prepare import reopen
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Status
from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import Bundle, File
from onetask.lab.evals.criteria import FROM_BRIEF, scripts_in
from onetask.lab.evals.runs import lines_of, text_of
from onetask.lab.evals.suite import CHALLENGE, REGRESSION, TARGET, TRIGGER
from onetask.lab.evolve.contract import shares
from onetask.lab.evolve.ledger import Change
from onetask.lab.evolve.versions import Target, slug
from onetask.project import BRIEF, limits
from onetask.project.content import Content
from onetask.project.files import FORMAT, Line, digest, read_text, write_atomic
from onetask.project.paths import is_within
from onetask.project.source import Source, dump_yaml
from onetask.store.record import save_version, saved_versions
from onetask.tools.grant import grant_of
from onetask.tools.mcp_settings import MCP_SETTINGS_FILE
from onetask.tools.skills import skills_of
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Step

CHECK, REJECTION, PAUSE, CORRECTION, TOOL = "failed check", "rejection", "pause", "correction", "tool error"
WEIGHTS = {CHECK: 1, REJECTION: 2, PAUSE: 3, CORRECTION: 3, TOOL: 3}
MOST_OF_A_KIND = 3  # that count for one piece of work
STANDS_OUT, FEWEST_INCIDENTS = 0.5, 2


@dataclass(frozen=True)
class Incident:
    id: str
    kind: str
    text: str  # as it was said


@dataclass
class PastItem:
    """One item of a step, in one workspace."""

    state: Snapshot
    survey: Status
    unit: Unit
    incidents: list[Incident] = field(default_factory=list)
    journals: list[Path] = field(default_factory=list)
    tool_calls: int = 0
    written_at: str = ""

    @property
    def name(self) -> str:
        return self.state.workspace.address(self.unit.key)

    @property
    def step(self) -> str:
        return f"{self.state.workflow.name}/{self.unit.entry.name}"

    @property
    def pressure(self) -> float:
        """Tool errors count by their share of the calls, so a long conversation is none the worse for its length."""
        counts = Counter(one.kind for one in self.incidents)
        share = counts.pop(TOOL, 0) / max(self.tool_calls, 1)
        return WEIGHTS[TOOL] * share + sum(WEIGHTS[kind] * min(n, MOST_OF_A_KIND) for kind, n in counts.items())

    def note(self, kind: str, mark: object, text: str) -> None:
        """`mark` tells it from the others for good, so that it leads to only one draft."""
        incident = Incident(digest([self.state.record.id, self.unit.key, mark]), kind, text)
        if all(one.id != incident.id for one in self.incidents):
            self.incidents.append(incident)


@dataclass(frozen=True)
class StepHistory:
    step: str  # as WORKFLOW/STEP
    pieces: Sequence[PastItem]

    @property
    def incidents(self) -> list[Incident]:
        return [one for piece in self.pieces for one in piece.incidents]

    @property
    def pressure(self) -> float:
        return fmean(piece.pressure for piece in self.pieces)

    @property
    def stands_out(self) -> bool:
        return self.pressure >= STANDS_OUT and len(self.incidents) >= FEWEST_INCIDENTS


def past_work(session: Session, workspaces: Sequence[str] = ()) -> list[PastItem]:
    found: list[PastItem] = []
    for name in workspaces or session.project.workspace_names():
        try:
            if session.project.workspace(name).record_file.exists():
                found += _Reading(reopen(session, name)).pieces()
        except BadInput as error:  # one broken workspace must not hide the others
            session.warn(Problem(f"workspaces/{name}", None, "is left out, since it cannot be opened", str(error)))
    return found


def ranked(pieces: Sequence[PastItem], drafts: Sequence[Line]) -> list[StepHistory]:
    """By what has happened since each step's last draft, the worst first."""
    by_step = defaultdict(list)
    used, last = {one for line in drafts for one in line["incidents"]}, {line["step"]: line["at"] for line in drafts}
    for piece in pieces:
        news = [one for one in piece.incidents if one.id not in used]
        if news or piece.written_at > last.get(piece.step, ""):
            by_step[piece.step].append(replace(piece, incidents=news))
    return sorted((StepHistory(*one) for one in by_step.items()), key=lambda one: (-one.pressure, one.step))


class _Reading:
    def __init__(self, state: Snapshot) -> None:
        self._state, self._survey = state, Status(state)
        steps = (row.unit for row in self._survey.rows.values() if isinstance(row.unit.entry, Step))
        self._pieces = {unit.key: PastItem(state, self._survey, unit) for unit in steps}
        self._unchecked: set[str] = set()  # whose last turn is yet to meet its checks
        self._own: dict[str, str] = {}  # for each path, the digest that its writer last gave it

    def pieces(self) -> list[PastItem]:
        for line in self._state.record.lines:
            self._hear(line)
        worked = [one for one in self._pieces.values() if one.written_at]
        for piece in worked:
            self._note_comments(piece)
            for content in self._state.outputs(piece.unit):  # an edit that no run has seen yet
                self._note_edit(content.path, content.digest)
        self._note_verdicts_left_open()
        self._note_tool_errors()
        return worked

    def _writer_of(self, path: str) -> PastItem | None:
        return self._pieces.get(row.key) if (row := self._survey.writer_of(path)) else None

    def _hear(self, line: Line) -> None:
        kind, mark = line["kind"], [line["kind"], line["at"], line.get("attempt"), line.get("of")]
        if kind in ("edited", "restored"):
            self._note_edit(line["path"], line["digest"])
        for writer, notes in line["feedback"].items() if kind == "sent" else ():
            if piece := self._pieces.get(writer):
                said = (row for one in notes for row in (one["summary"], *_findings(one["findings"])))
                piece.note(REJECTION, notes[0]["verdict"], "\n".join(filter(None, said)))
        if not (piece := self._pieces.get(line.get("who", ""))):
            return
        if kind in ("wrote", "missed"):
            piece.written_at = line["at"]
        if kind == "wrote":
            self._own |= line["files"]
            self._unchecked.add(piece.unit.key)
        elif kind == "missed":
            piece.note(CHECK, mark, "\n".join(line["problems"]))
        elif kind == "checked" and piece.unit.key in self._unchecked:  # else a person's edit or a new rule failed
            self._unchecked.remove(piece.unit.key)
            if line["problems"]:
                piece.note(CHECK, mark, "\n".join(str(Problem(**one)) for one in line["problems"]))

    def _note_edit(self, path: str, version: str) -> None:
        piece, now = self._writer_of(path), self._state.files.get(path)
        if not piece or self._own.get(path, version) == version or self._state.record.is_own(path, version):
            return
        workspace = self._state.workspace
        copies = saved_versions(workspace.project, workspace.file_name(path))
        texts = {
            one: Content(path, copies[one].read_bytes()).text for one in (self._own[path], version) if one in copies
        }
        texts |= {now.digest: now.text} if now else {}
        old, new = texts.get(self._own[path]), texts.get(version)
        rows = (
            difflib.unified_diff(old.split("\n"), new.split("\n"), path, path, lineterm="") if old and new else [path]
        )
        piece.note(CORRECTION, [path, version], "\n".join(rows))

    def _note_comments(self, piece: PastItem) -> None:
        paths = dict.fromkeys([*piece.unit.writes, *(one.path for one in self._state.outputs(piece.unit))])
        for path in paths:
            for comment in self._state.notes_on(path):
                piece.note(CORRECTION, comment.name, comment.text)
            for comment in (one for one in self._state.comments_on(path) if one.kind == "linter"):
                piece.note(PAUSE, comment.name, comment.text)

    def _note_verdicts_left_open(self) -> None:
        """A pause for a signature follows a pass, and so is none."""
        for gate in self._state.gate_comments:
            sent = {one.partition("@")[0] for one in self._state.record.sent.get(gate, ())}
            for verdict in self._state.verdicts(gate):
                if Path(verdict.name).name in sent or not self._state.failing_verdict(gate, verdict.name):
                    continue
                grave = [one for one in verdict.findings if one.severity != "minor"]
                for path in [one.file for one in grave] or (list(verdict.judged) if verdict.passes else []):
                    if piece := self._writer_of(path):
                        own = [vars(one) for one in grave if self._writer_of(one.file) is piece]
                        piece.note(PAUSE, verdict.name, "\n".join(_findings(own)) or verdict.summary)

    def _note_tool_errors(self) -> None:
        paths = self._state.workspace.journals(self._state.record.id).glob("*.jsonl")
        for path in sorted(paths, key=lambda path: path.stat().st_mtime_ns):
            lines = lines_of(path)
            if not (piece := self._pieces.get(next((line["who"] for line in lines if "who" in line), ""))):
                continue
            results = [line["result"] for line in lines if line["kind"] == "result"]
            piece.journals.append(path)
            piece.tool_calls += len(results)
            for number, result in enumerate(results):
                if result.get("is_error"):
                    piece.note(TOOL, [path.name, number], text_of(result["content"]))


def _findings(findings: Sequence[Line]) -> Iterator[str]:
    return (f"{one['severity']}, {one['file']}: {one['problem']} Fix: {one['fix']}" for one in findings)


CASES_FILE = "cases.yaml"
_PREAMBLE = (
    "# Drawn from past runs. Until the contract is confirmed, you may remove cases and change their assertions.\n"
)
_JUDGES_WEIGHT = 3  # beside 1 for the step's own checks


def case_name(piece: PastItem) -> str:
    return f"{slug(piece.name)[:48].rstrip('-')}-{digest(piece.name)[:4]}"


def pieces_for(session: Session, change: Change) -> list[PastItem]:
    """All past work that the target had a part in, or would have."""
    target = Target(session.library, change.place)

    def has_a_part(piece: PastItem) -> bool:
        agent, library = piece.unit.entry.agent, session.library
        if not target.is_skill:
            return any(part.source.name == target.place for part in agent.parts)
        if (
            steps := [change.opening["step"]]
            if change.is_draft
            else getattr(library.skills.by_name.get(target.name), "steps", ())
        ):
            return piece.step in steps
        return target.name in skills_of(agent, grant_of(agent), library, session.warn)

    return list(filter(has_a_part, past_work(session)))


def draw(change: Change, pieces: Sequence[PastItem]) -> None:
    """It only adds. A case that a person has removed still has its folder, and so is not drawn again."""
    path, name, folder = change.folder / CASES_FILE, f"{change.address}/{CASES_FILE}", change.folder / "cases"
    usable = _distinct(change, [one for one in pieces if _can_run_alone(one)])
    suite = Source(name, read_text(path, name)).load() if path.is_file() else _empty_suite(change, usable)
    if not (isinstance(suite, dict) and isinstance(suite.get("cases"), dict)):
        return  # reading it as a suite says what is wrong
    own = [one for one in usable if one.state.workflow.name == suite.get("workflow")]
    new = [one for one in own if not (path.is_file() and (folder / case_name(one)).exists())]
    room = limits.DRAWN_CASES - (0 if change.all("confirmed") else len(own) - len(new))
    troubled = [one.name for one in new if one.incidents][: limits.DRAWN_CASES // 2]
    new = sorted(new, key=lambda one: (one.name not in troubled, bool(one.incidents)))[: max(room, 0)]
    for piece, kind in _sliced(new, has_triggers=not (suite["cases"] or change.is_draft)):
        _inputs(piece).lay_out(folder / case_name(piece))
        suite["cases"][case_name(piece)] = _case(piece) | ({"slice": kind} if kind else {})
    if new:
        if path.is_file():
            save_version(change.ledger.project, name, path.read_bytes())
        write_atomic(path, _PREAMBLE + dump_yaml(suite))


def _distinct(change: Change, pieces: Sequence[PastItem]) -> list[PastItem]:
    """One of any that had the same inputs, and none that a drafter has read."""
    seen, found = change.opening.get("seen", ()), dict[str, PastItem]()

    def precedence(one: PastItem) -> tuple[bool, bool, bool, str]:
        is_drawn = (change.folder / "cases" / case_name(one)).exists()
        return one.name not in seen, not is_drawn, not one.incidents, digest(one.name)

    for piece in sorted(pieces, key=precedence):
        unit = piece.unit
        found.setdefault(digest([_inputs(piece).digests(), unit.task, piece.state.settings.options, unit.key]), piece)
    if pieces and all(one.name in seen for one in found.values()):
        raise BadInput("Its drafter has read all past work of that step. Run more briefs first, or give --cases FILE.")
    return [one for one in found.values() if one.name not in seen]


def _can_run_alone(piece: PastItem) -> bool:
    """An app is scored by starting it, which a suite of whole builds does."""
    unit, workflow = piece.unit, piece.state.workflow
    is_code = any(workflow.holds_code(f"{one}x" if one.endswith("/") else one) for one in unit.writes)
    has_clone = workflow.repository and workflow.repository.clone
    brief = piece.state.files.get(BRIEF)
    return unit.is_whole and not is_code and not has_clone and bool(brief and brief.raw.strip())


def _empty_suite(change: Change, pieces: Sequence[PastItem]) -> dict[str, Any]:
    if not pieces:
        raise BadInput(
            f"No past run has a step that uses {change.place} and can be run alone, so no cases can be drawn. "
            "Name a suite with --cases FILE; a gate's prompt and a step that builds an app always need one."
        )
    [(name, _)] = Counter(one.state.workflow.name for one in pieces).most_common(1)
    own = [one for one in pieces if one.state.workflow.name == name]
    [(model, _)] = Counter(one.state.settings.model for one in own).most_common(1)
    scripts = sorted({path for one in own for path in _scripts(one)})
    more = {"model": model if model != "tiny" else None, "project_files": scripts}
    said = {"format": FORMAT, "workflow": name, **{key: value for key, value in more.items() if value}}
    return said | {"repair": False, "repeats": 2, "judge": {"passes": 1}, "cases": {}}


def _scripts(piece: PastItem) -> Iterator[str]:
    """What the step needs of the project, beyond its prompts."""
    entry, root = piece.unit.entry, piece.state.workspace.project.root
    named = [path for check in entry.get("checks", ()) for path in scripts_in(str(check.get("run", "")))]
    named += [MCP_SETTINGS_FILE] * bool(grant_of(entry.agent).servers)
    named += [part.source.name for part in entry.agent.parts if not part.source.name.startswith(("prompts/", "/"))]
    return (path for path in named if ".." not in path and (root / path).exists())


def _sliced(pieces: Sequence[PastItem], has_triggers: bool) -> Iterator[tuple[PastItem, str | None]]:
    """The worst are triggering cases. With a smooth history, they are left to be found by running them."""
    worst = sorted((one for one in pieces if one.incidents), key=lambda one: -one.pressure)
    triggers = {one.name: one.step for one in worst[: shares(len(pieces))[0] if has_triggers else 0]}
    for piece in pieces:
        is_new_ground = triggers and piece.step not in triggers.values()
        kind = (CHALLENGE if is_new_ground else TARGET) if piece.incidents else REGRESSION
        yield piece, TRIGGER if piece.name in triggers else kind if worst or not has_triggers else None


def _case(piece: PastItem) -> dict[str, Any]:
    unit, options = piece.unit, piece.state.settings.options
    with_options = {"options": dict(options)} if options else {}
    checks = {"name": "the step's checks", "workflow": piece.state.workflow.name, "only": unit.key, **with_options}
    return {
        "files": f"cases/{case_name(piece)}",
        "only": unit.key,
        **with_options,
        **({"task": unit.task} if unit.task.strip() else {}),
        "reads": list(dict.fromkeys([BRIEF, *(one.content.path for one in unit.reads)])),
        "delivers": [one for one in unit.writes if one != unit.notes],
        "assertions": [checks, {"rubric": FROM_BRIEF, "weight": _JUDGES_WEIGHT}],
    }


def _inputs(piece: PastItem) -> Bundle:
    """The files that lead to the step, as they stand now, and those that no step writes. Never its own."""
    state, survey, units = piece.state, piece.survey, [piece.unit]
    paths = {one for one in state.files.names() if not survey.writer_of(one) and one not in state.record.left_behind}
    for unit in units:  # it grows
        needed = {*unit.needs, *unit.lists, *(one.content.path for one in unit.reads)}
        paths |= needed
        writers = {row.key: row.unit for path in needed if (row := survey.writer_of(path))}
        units += [one for key, one in writers.items() if all(key != known.key for known in units)]
    reports = [place.partition("NNN")[0] for one in state.workflow.entries for place in one.get("reports", {}).values()]
    wanted = (
        one
        for one in paths
        if not one.startswith(tuple(reports)) and not any(is_within(one, own) for own in piece.unit.writes)
    )
    contents = [one for one in map(state.files.get, wanted) if one]
    return Bundle.of(File.at(state.files.root / one.path, one.path, one.raw) for one in contents)
