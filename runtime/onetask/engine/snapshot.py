"""A snapshot of a workspace: its files, its record and its comments."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from onetask.agent import Session
from onetask.library.prompt import Prompt
from onetask.models import Model
from onetask.project import WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import format_time
from onetask.project.paths import filter_by_glob
from onetask.sandbox.secrets import Secrets
from onetask.store.comments import Comment, Comments, GateFiles
from onetask.store.intake import FilesWithScans
from onetask.store.record import Record, Settings, Spending, save_version
from onetask.store.verdicts import Verdict
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Entry, Step, Workflow


@dataclass
class Snapshot:
    """All that is known of a workspace. A file is read when it is first asked for, and stays so until `refresh`."""

    session: Session
    workspace: WorkspacePaths
    workflow: Workflow
    settings: Settings
    record: Record

    def __post_init__(self) -> None:
        self.files = FilesWithScans(self.workspace, self.workflow.file_patterns, self.record, self.workflow.transcribe)
        self.comments = Comments(self.workspace.project)
        self.gate_files = GateFiles(self.workspace)
        self._spending: Spending | None = None
        self._decisions_shared: int | None = None  # In a working copy, how many of the original's it has followed.
        self._models: dict[Entry, Model] = {}
        self._verdicts: dict[str, tuple[Comment, set[str], Verdict]] = {}  # Each with the ids that are dismissed.
        self.refresh()
        with_work = (*self.record.wrote, *self.record.found, *self.gate_comments)
        if behind := {key for key in with_work if self.record.versions.get(key, 1) < self.workflow.version}:
            from onetask.engine.versions import carry_over  # on first use: work meets each version once

            carry_over(self, behind)

    def refresh(self) -> None:
        """See the workspace as it is now."""
        self.files.refresh()
        self.record.refresh()
        self._follow_original()
        self._decisions_seen = self.record.decisions
        keys = sorted(name.removesuffix(".md") for name in self.comments.targets(f"gates/{self.workspace.name}"))
        self.gate_comments = {key: self.comments.standing_on(self.workspace.gate_name(key)) for key in keys}
        self._file_comments: dict[str, list[Comment]] = {}
        self._approved: set[tuple[str, str]] = set()
        self._rejections: dict[str, list[Comment]] = {}  # By path.
        self._later_approvals: dict[str, list[Comment]] = {}  # By the name of a rejection.
        self.gates_with_dismissals: list[str] = []
        for key, comments in self.gate_comments.items():
            self._index_decisions(comments)
            if any(comment.kind == "dismissal" for comment in comments):
                self.gates_with_dismissals.append(key)

    def refresh_decisions(self) -> None:
        """See any decision that has been given since the last refresh. It costs one read if there is none."""
        self.record.refresh()
        if self._follow_original() or self.record.decisions != self._decisions_seen:
            self.refresh()

    @property
    def is_working_copy(self) -> bool:
        """Whether it is a revision's copy of the workspace, where a change is only a proposal."""
        return self.record.original is not None

    @property
    def spending(self) -> Spending:
        if self._spending is None or len(self._spending.calls) != len(self.record.calls):
            self._spending = Spending(self.record.calls.values(), self.session.catalog)
        return self._spending

    def model_of(self, entry: Entry) -> Model:
        if entry not in self._models:
            self._models[entry] = self.session.model_for(entry.agent, entry.model_or(self.settings.model))
        return self._models[entry]

    def helper_model(self, agent: Prompt | None, beside: Entry) -> Model:
        """Return the model of an agent that works for the whole workspace: its own, or else that of this entry."""
        return self.session.model_for(agent, self.settings.model) if agent and agent.models else self.model_of(beside)

    @property
    def transcriber(self) -> Prompt:
        return self.session.library.prompt("runtime/transcriber")

    def scans_to_transcribe(self, unit: Unit) -> list[Content]:
        """Return the scans that a unit reads which have no transcript yet, apart from any secret.

        If the model cannot see, a PDF that has text of its own is read for that alone.
        """
        lacking = (one.content for one in unit.reads if self.files.lacks_transcript(one.content))
        scans = [scan for scan in lacking if not self.is_secret(scan)]
        is_blind = scans and self.helper_model(self.transcriber, unit.entry).is_blind
        return [scan for scan in scans if not (is_blind and scan.shown_text)]

    def follows_edits(self, step: Step) -> bool:
        """Return whether a step's reply is its file, and its model can be asked for edits to that."""
        return not (step.uses_tools or step.grant.writes_by_shell) and self.model_of(step).revises_by_edits

    def verdicts(self, gate: str) -> list[Verdict]:
        """Return the verdicts of the gate with this key, oldest first, without the findings that are dismissed."""
        standing = (one for one in self.gate_comments.get(gate, ()) if one.name not in self.record.undone_verdicts)
        comments = [comment for comment in standing if comment.kind == "verdict"]
        dismissed = set(self.dismissals(gate))
        for comment in comments:
            known = self._verdicts.get(comment.name)
            if not (known and known[0] is comment and known[1] == dismissed):
                self._verdicts[comment.name] = comment, dismissed, Verdict.stored(comment).without(dismissed)
        return [self._verdicts[comment.name][2] for comment in comments]

    def last_scored(self, gate: str) -> Verdict | None:
        """Return a gate's last verdict in which the judge gave a usable reply."""
        return next((verdict for verdict in reversed(self.verdicts(gate)) if verdict.passes), None)

    def dismissals(self, gate: str) -> dict[str, Comment]:
        """Return the comments by which people have dismissed a gate's findings, by the ids of those."""
        return {name: comment for comment in self.gate_comments.get(gate, ()) for name in comment.dismissed}

    def outputs(self, unit: Unit) -> list[Content]:
        """Return those of a step's files that exist."""
        paths = [
            path
            for place in unit.writes
            for path in (filter_by_glob(place, self.files.names()) if place.endswith("/") else [place])
        ]
        return [content for path in paths if (content := self.files.get(path))]

    def comments_on(self, path: str) -> list[Comment]:
        if path not in self._file_comments:
            self._file_comments[path] = self.comments.standing_on(self.workspace.file_name(path.rstrip("/")))
        return self._file_comments[path]

    def notes_on(self, path: str) -> list[Comment]:
        """Return what people have asked of a file's writer, without rejections that an approval withdrew in time."""
        rejections = [
            comment
            for comment in self._rejections.get(path, ())
            if note_id(path, comment) in self.record.answered or not self.is_withdrawn(path, comment)
        ]
        notes = [comment for comment in self.comments_on(path) if comment.kind == "note"]
        return sorted([*rejections, *notes], key=lambda comment: comment.time or math.inf)

    def unanswered(self, path: str) -> list[Comment]:
        """Return the notes on a file that its writer has not had yet."""
        return [comment for comment in self.notes_on(path) if note_id(path, comment) not in self.record.answered]

    def is_secret(self, content: Content) -> bool:
        """Return whether a version of a file is a secret of the user's, or the file links to one."""
        secrets = Secrets(self.workspace.project)
        return secrets.hides(content.path, content.raw) or secrets.hides_file(self.files.root / content.path)

    def save_inputs(self, units: Collection[Unit]) -> None:
        """Copy to history each file that these units are shown, so that a later change can be shown as a diff."""
        judged = (shown for unit in units if not unit.folders for shown in unit.judged)
        shown = {one.content.path: one.content for one in (*judged, *(one for unit in units for one in unit.reads))}
        for content in (one for one in shown.values() if not (one.is_image or self.is_secret(one))):
            save_version(self.workspace.project, self.workspace.file_name(content.path), content.raw, synced=False)

    def is_approved(self, content: Content) -> bool:
        return (content.path, content.digest) in self._approved

    def protection(self, writer: Unit, content: Content) -> str | None:
        """Say why a step may not rewrite one of its files unless a person asks, or return None if it may.

        A folder is worked on in place, so a person's edit to a file in it does not hold the writer back.
        """
        if self.is_working_copy:
            return None
        is_approved = self.is_approved(content)
        if not self.record.is_own(content.path, content.digest) and (is_approved or content.path in writer.writes):
            return "a person's"
        return "approved" if is_approved else None

    def was_edited_after(self, content: Content, others: Sequence[str]) -> bool:
        """Return whether a person edited a file after all these others had changed, going by the files' times."""
        if self.record.is_own(content.path, content.digest):
            return False
        try:
            saved = (self.files.root / content.path).stat()
            changes = [(self.files.root / path).stat() for path in others]
        except OSError:
            return False
        edit = self.record.last_edit(content.path)
        if edit and edit.digest == content.digest and edit.saved != format_time(saved.st_mtime):
            return False  # It has only been copied or touched since that edit.
        # A file that is moved into place keeps its old `st_mtime`.
        return all(max(change.st_mtime_ns, change.st_ctime_ns) < saved.st_mtime_ns for change in changes)

    def is_withdrawn(self, path: str, rejection: Comment) -> bool:
        """Return whether later approvals withdraw a rejection of a file.

        While the file is just as it was rejected, an approval of another version does not, as after a merge in git.
        """
        rejected, approvals = rejection.files.get(path), self._later_approvals.get(rejection.name, [])
        if not approvals or any(approval.files.get(path) == rejected for approval in approvals):
            return bool(approvals)
        return (now := self.files.get(path)) is None or now.digest != rejected

    def _follow_original(self) -> bool:
        """In a working copy, take in what people have withdrawn in the workspace. Returns whether any may be new."""
        if (original := self.record.original) is None:
            return False
        from onetask.store.revisions import share_withdrawals  # on first use: a plain run has no need of it

        original.refresh()
        if is_behind := original.decisions != self._decisions_shared:
            self._decisions_shared = original.decisions
            share_withdrawals(original)
        return is_behind

    def _index_decisions(self, comments: list[Comment]) -> None:
        """Take in the approvals and rejections at one gate."""
        approved: set[tuple[str, str]] = set()
        for index, comment in enumerate(comments):
            if comment.kind == "approval":
                approved |= comment.files.items()
            elif comment.kind == "rejection":
                approved -= comment.files.items()
                self._later_approvals[comment.name] = [one for one in comments[index:] if one.kind == "approval"]
                for path in comment.files:
                    self._rejections.setdefault(path, []).append(comment)
        self._approved |= approved


def note_id(path: str, comment: Comment) -> str:
    """Return what names a person's note on a file in the record."""
    return f"{path}@{comment.key}"
