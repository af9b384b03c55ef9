"""Where runs struggled, from their records, comments and journals."""

from __future__ import annotations

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from onetask.errors import BadInput, Problem
from onetask.evals.process import lines_of, text_of
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.project.lines import Line
from onetask.record import kept_versions
from onetask.task import Session
from onetask.workflow.opening import reopen
from onetask.workflow.spec import Step
from onetask.workflow.state import State
from onetask.workflow.survey import Survey
from onetask.workflow.unit import Unit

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
class Piece:
    """One item of a step, in one workspace."""

    state: State
    survey: Survey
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
class Strain:
    step: str  # as WORKFLOW/STEP
    pieces: Sequence[Piece]

    @property
    def incidents(self) -> list[Incident]:
        return [one for piece in self.pieces for one in piece.incidents]

    @property
    def pressure(self) -> float:
        return fmean(piece.pressure for piece in self.pieces)

    @property
    def stands_out(self) -> bool:
        return self.pressure >= STANDS_OUT and len(self.incidents) >= FEWEST_INCIDENTS


def past_work(session: Session, workspaces: Sequence[str] = ()) -> list[Piece]:
    found: list[Piece] = []
    for name in workspaces or session.project.workspace_names():
        try:
            if session.project.workspace(name).record_file.exists():
                found += _Reading(reopen(session, name)).pieces()
        except BadInput as error:  # one broken workspace must not hide the others
            session.warn(Problem(f"workspaces/{name}", None, "is left out, since it cannot be opened", str(error)))
    return found


def ranked(pieces: Sequence[Piece], drafts: Sequence[Line]) -> list[Strain]:
    """By what has happened since each step's last draft, the worst first."""
    by_step = defaultdict(list)
    used, last = {one for line in drafts for one in line["incidents"]}, {line["step"]: line["at"] for line in drafts}
    for piece in pieces:
        news = [one for one in piece.incidents if one.id not in used]
        if news or piece.written_at > last.get(piece.step, ""):
            by_step[piece.step].append(replace(piece, incidents=news))
    return sorted((Strain(*one) for one in by_step.items()), key=lambda one: (-one.pressure, one.step))


class _Reading:
    def __init__(self, state: State) -> None:
        self._state, self._survey = state, Survey(state)
        steps = (row.unit for row in self._survey.rows.values() if isinstance(row.unit.entry, Step))
        self._pieces = {unit.key: Piece(state, self._survey, unit) for unit in steps}
        self._unchecked: set[str] = set()  # whose last turn is yet to meet its checks
        self._own: dict[str, str] = {}  # for each path, the digest that its writer last gave it

    def pieces(self) -> list[Piece]:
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

    def _writer_of(self, path: str) -> Piece | None:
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
        copies = kept_versions(workspace.project, workspace.file_name(path))
        texts = {
            one: Content(path, copies[one].read_bytes()).text for one in (self._own[path], version) if one in copies
        }
        texts |= {now.digest: now.text} if now else {}
        old, new = texts.get(self._own[path]), texts.get(version)
        rows = (
            difflib.unified_diff(old.split("\n"), new.split("\n"), path, path, lineterm="") if old and new else [path]
        )
        piece.note(CORRECTION, [path, version], "\n".join(rows))

    def _note_comments(self, piece: Piece) -> None:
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
