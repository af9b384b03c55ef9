"""Gives each brief of a batch its workspace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from onetask.agent import Session
from onetask.apps import repository
from onetask.batch.briefs import Brief
from onetask.engine import prepare
from onetask.engine.intake import Intake, doubts, misreading_hint, stored_brief
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Status
from onetask.errors import BadInput, Problem
from onetask.project import BRIEF, WorkspacePaths
from onetask.project.content import Content
from onetask.project.documents import is_same_text
from onetask.project.files import digest
from onetask.store.record import Record, Settings
from onetask.words import some
from onetask.workflow.spec import Workflow, flag_of
from onetask.workflow.validate import validate_workflow

HANDED = "handed"


@dataclass(frozen=True)
class Handed:
    """A flag that is left off one command is not forgotten. What its own row or folder gave it is `listed`."""

    brief: str | None = None
    sources: dict[str, str] = field(default_factory=dict)
    model: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)

    @classmethod
    def last(cls, record: Record) -> Handed:
        line: dict[str, Any] = next((one for one in reversed(record.lines) if one["kind"] == HANDED), {})
        return cls(**{name: line[name] for name in cls.__dataclass_fields__ if name in line})


class Handover:
    def __init__(
        self, workspace: WorkspacePaths, workflow: Workflow, brief: Brief, given: Settings, shared: Sequence[Content]
    ) -> None:
        self._doubts = list(brief.doubts)
        whole, record = brief.intake(self._doubts.append), Record(workspace)
        self._workspace, self._last = workspace, Handed.last(record)
        last, self._model, self._options = self._last, given.model, {**given.options, **brief.options}
        text = self._unless_there(brief, str(whole.brief))
        sources, known = [*shared, *whole.sources], last.sources if text is None else {}
        news = [one for one in sources if one.digest != known.get(one.path)]
        self._differing = [one.path for one in news if self._digest_there(one.path) not in (None, one.digest)]
        self.intake = Intake(text, [one for one in news if self._digest_there(one.path) is None])
        self._unlisted = [one for one in last.listed if one not in (*self._options, *(each.path for each in sources))]
        remembered = record.settings.options if record.settings else {}
        emptied = (one for one in self._unlisted if one in workflow.options)
        options = {one: workflow.options[one] for one in emptied if remembered.get(one) == last.options.get(one)}
        options |= {name: value for name, value in self._options.items() if value != last.options.get(name)}
        is_said_again = given.model == last.model and given.model != "tiny"  # which would give way
        self.settings = Settings(workflow.name, None if is_said_again else given.model, None, options)
        self._now = Handed(
            digest(whole.brief),
            last.sources | {one.path: one.digest for one in sources if one.path not in self._differing},
            given.model or last.model,
            {name: value for name, value in last.options.items() if name not in self._unlisted} | self._options,
            [*sorted(brief.options), *(one.path for one in whole.sources)],
        )

    def suppose(self, state: Snapshot) -> bool:
        """Returns whether the workspace has anything to store."""
        if self._now != self._last:
            state.record.suppose(HANDED, **asdict(self._now))
        return self._now != self._last or self.intake != Intake() or state.settings != state.record.settings

    def doubts(self, state: Snapshot) -> Iterator[Problem]:
        """Yields what may be misread, and where the workspace stays otherwise than the list and the flags say."""
        yield from self._doubts
        name, own, kept = self._workspace.file_name, state.settings, state.workflow.repository
        options = (one for one in self._options if not (kept and one == kept.clone_option))
        flags = [flag_of(one) for one in options if self._options[one] != own.options.get(one)]
        if self._model and self._model not in ("inherit", own.model) and not self._model.startswith("local:"):
            flags.append("--model")
        if flags:
            yield Problem(
                name(""), None, f"keeps the {some(flags)} that `agents run` gave it", "Change it back so too."
            )
        for path in self._differing:
            yield Problem(name(path), None, "differs from the listed file, and is kept", "Make the two agree.")
        for path in (one for one in self._unlisted if one in self._last.sources and self._digest_there(one)):
            yield Problem(name(path), None, "is no longer listed, and is still read", "Delete it, if it should not be.")

    def _digest_there(self, path: str) -> str | None:
        file = self._workspace.folder / path
        return Content(path, file.read_bytes()).digest if file.is_file() else None

    def _unless_there(self, brief: Brief, text: str) -> str | None:
        if not (stored := stored_brief(self._workspace)):
            return text
        if digest(text) != self._last.brief and not is_same_text(stored, text):
            message = f"{self._workspace.file_name(BRIEF)} holds a different brief, and was not replaced."
            hint = "Make the same change there, or give this brief another name."
            more = " A column is added to the brief unless its heading begins with #." if brief.parts[1:] else ""
            raise BadInput(f"{brief.place}: {message} {misreading_hint(stored, text, 'this one')} {hint}{more}")
        return None


@dataclass(frozen=True)
class Look:
    state: Snapshot
    survey: Status
    intake: Intake  # what the workspace lacks
    is_stored: bool


@dataclass
class Registrar:
    session: Session
    workflow: Workflow
    milestones: Sequence[str]
    given: Settings
    sources: Sequence[Content] = ()  # for every workspace
    draft: bool = False
    keep: bool = False
    _rehearsed: set[str] = field(default_factory=set)

    def look(self, brief: Brief) -> Look:
        workspace = self.session.project.workspace(brief.workspace)
        handover = Handover(workspace, self.workflow, brief, self.given, self.sources)
        state = prepare.prepare(self.session, workspace, self.workflow, handover.settings, handover.intake)
        state.draft, state.rechecked = self.draft, set()
        repository.validate_clone(state)
        for doubt in handover.doubts(state):
            self.session.warn(doubt)
        is_stored, survey = not handover.suppose(state), Status(state)
        if self.keep and (kept := prepare.keepable(state, survey, survey.within(self.milestones), set())).keys:
            kept.keep(state)
            is_stored, survey = False, Status(state)
        return Look(state, survey, handover.intake, is_stored)

    def vet(self, state: Snapshot) -> None:
        """Meet the mistakes that can be met before a call is paid for. Most are the same for every brief."""
        for doubt in doubts(state):
            self.session.warn(doubt)
        if (key := digest(state.settings.options)) not in self._rehearsed:
            validate_workflow(state.workflow, state.settings.options, state.files)
            self._rehearsed.add(key)

    def store(self, brief: Brief) -> None:
        state = (look := self.look(brief)).state
        with prepare.holding(state, look.intake):
            state.record.remember(state.settings)
            state.record.confirm()
            prepare.end(state, None, is_midway=True)
