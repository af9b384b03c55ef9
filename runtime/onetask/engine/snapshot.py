"""A snapshot of a workspace: its files, its record and its comments."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from onetask.agent import Session
from onetask.models import Model
from onetask.project import WorkspacePaths
from onetask.project.content import Content
from onetask.project.paths import filter_by_glob
from onetask.store.comments import Comment, Comments, GateFiles
from onetask.store.files import DiskFiles
from onetask.store.record import Feedback, Record, Settings, Spending
from onetask.store.verdicts import Rubric, Verdict
from onetask.workflow.expand import CachedUnit, Unit
from onetask.workflow.spec import Entry, Gate, Workflow

if TYPE_CHECKING:
    from onetask.project.locks import Lock


@dataclass
class Snapshot:
    session: Session
    workspace: WorkspacePaths
    workflow: Workflow
    settings: Settings
    record: Record
    draft: bool = False
    # A run trusts a stored failure only once it has seen it itself: a command may have been mended since.
    rechecked: set[str] | None = None
    only: Collection[str] = ()  # the entries and units that a run is held to, if it is
    has_browser: bool = True
    gate_comments: dict[str, list[Comment]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.files = DiskFiles(self.workspace, self.workflow, self.record)
        self.comments = Comments(self.workspace.project)
        self.gate_files = GateFiles(self.workspace)
        self.lock: Lock | None = None  # the workspace's, while a run holds it
        self.filled: dict[str, CachedUnit] = {}
        # The verdicts that this run has given, by their gate and the writers' turns and people's words before them.
        self.given: dict[str, Counter[str]] = defaultdict(Counter)
        self._ledger: Spending | None = None
        self._models: dict[Entry, Model] = {}
        self._verdicts: dict[str, tuple[Comment, Verdict]] = {}
        self.refresh()

    def refresh(self) -> None:
        self.files.refresh()
        self.record.refresh()
        self._decisions = self.record.decisions
        keys = sorted(name.removesuffix(".md") for name in self.comments.targets(f"gates/{self.workspace.name}"))
        self.gate_comments = {key: self.comments.on(self.workspace.gate_name(key)) for key in keys}
        self._file_comments: dict[str, list[Comment]] = {}
        self._approved: set[tuple[str, str]] = set()
        self._rejections: dict[str, list[tuple[Comment, bool]]] = {}
        for comments in self.gate_comments.values():
            self._note_decisions(comments)

    @property
    def ledger(self) -> Spending:
        if self._ledger is None or len(self._ledger.calls) != len(self.record.calls):
            self._ledger = Spending(self.record.calls.values(), self.session.catalog)
        return self._ledger

    def hear_decisions(self) -> None:
        """Know of every approval, at the cost of one read unless there is a new one."""
        self.record.refresh()
        if self.record.decisions != self._decisions:
            self.refresh()

    def model_of(self, entry: Entry) -> Model:
        if entry not in self._models:
            self._models[entry] = self.session.model_for(entry.agent, self.settings.model)
        return self._models[entry]

    def verdicts(self, gate: str) -> list[Verdict]:
        comments = [one for one in self.gate_comments.get(gate, ()) if one.kind == "verdict"]
        for one in comments:
            if one.name not in self._verdicts or self._verdicts[one.name][0] is not one:
                self._verdicts[one.name] = one, Verdict.stored(one)
        return [self._verdicts[one.name][1] for one in comments]

    def outputs(self, unit: Unit) -> list[Content]:
        """The unit's files that exist."""
        paths = [
            path
            for place in unit.writes
            for path in (filter_by_glob(place, self.files.names()) if place.endswith("/") else [place])
        ]
        return [content for path in paths if (content := self.files.get(path))]

    def comments_on(self, path: str) -> list[Comment]:
        if path not in self._file_comments:
            self._file_comments[path] = self.comments.on(self.workspace.file_name(path.rstrip("/")))
        return self._file_comments[path]

    def notes_on(self, path: str) -> list[Comment]:
        """What people have asked of this file's writer, but for rejections that an approval withdrew in time."""
        rejections = [
            comment
            for comment, withdrawn in self._rejections.get(path, ())
            if not withdrawn or note_id(path, comment) in self.record.answered
        ]
        notes = [comment for comment in self.comments_on(path) if comment.kind == "note"]
        return sorted([*rejections, *notes], key=lambda comment: str(comment.header.get("at", "~")))

    def unanswered(self, path: str) -> list[Comment]:
        return [comment for comment in self.notes_on(path) if note_id(path, comment) not in self.record.answered]

    def failing_verdict(self, gate: str, name: str | None = None) -> Verdict | None:
        """The gate's verdict of that name, or else its last, unless it passes by today's threshold and weights."""
        verdicts = [one for one in self.verdicts(gate) if name in (None, one.name)]
        if not (verdicts and (rubric := self.rubric_of(gate))):
            return None
        return verdicts[-1] if verdicts[-1].outcome(rubric) != "pass" else None

    def rubric_of(self, gate: str) -> Rubric | None:
        """As the last survey found it. None if the workflow has no such gate."""
        entry = next((one for one in self.workflow.entries if one.name == gate.partition("/")[0]), None)
        if not isinstance(entry, Gate):
            return None
        return self.filled[gate].unit.rubric if gate in self.filled else entry.rubric

    def open_findings(self, contents: list[Content]) -> list[Feedback]:
        """What failing verdicts say of these files as they now stand."""
        verdicts = {gate: verdict for gate in self.gate_comments if (verdict := self.failing_verdict(gate))}
        return [
            Feedback(gate, verdict.name, content.path, "", found)
            for gate, verdict in verdicts.items()
            for content in contents
            if content.digest in (verdict.judged.get(content.path), verdict.read.get(content.path))
            and (found := [asdict(one) for one in verdict.findings if one.file == content.path])
        ] + list(self._open_on_folders({content.path: content.digest for content in contents}))

    def _open_on_folders(self, now: dict[str, str]) -> Iterator[Feedback]:
        for gate in self.gate_comments:
            booted = (one for one in self.verdicts(gate) if one.boot)
            held = [one for one in booted if self.files.comparable(one.judged, now).items() <= now.items()]
            if held and held[-1].findings and self.failing_verdict(gate, held[-1].name):
                yield Feedback(gate, held[-1].name, held[-1].findings[0].file, "", list(map(asdict, held[-1].findings)))

    def protection(self, content: Content) -> str | None:
        """Why the file may not be rewritten without a person's word."""
        if not self.record.is_own(content.path, content.digest):
            return "a person's"
        return "approved" if self.is_approved(content) else None

    def is_approved(self, content: Content) -> bool:
        return (content.path, content.digest) in self._approved

    def _note_decisions(self, comments: list[Comment]) -> None:
        approved: set[tuple[str, str]] = set()
        for index, comment in enumerate(comments):
            if comment.kind == "approval":
                approved |= comment.files.items()
            elif comment.kind == "rejection":
                approved -= comment.files.items()
                withdrawn = any(later.kind == "approval" for later in comments[index:])
                for path in comment.files:
                    self._rejections.setdefault(path, []).append((comment, withdrawn))
        self._approved |= approved


def note_id(path: str, comment: Comment) -> str:
    return f"{path}@{comment.key}"
