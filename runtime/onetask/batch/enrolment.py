"""Gives each brief of a batch its workspace.

A batch hands a workspace only what is new since it last did, so that a person's changes there stand.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from onetask.agent import Session
from onetask.api import Plan, Workspace
from onetask.batch.briefs import Brief
from onetask.errors import BadInput, Problem
from onetask.project import BRIEF, WorkspacePaths
from onetask.project.content import Content
from onetask.project.documents import is_same_text
from onetask.project.files import digest, digest_file
from onetask.store.intake import doubts, misreading_hint, stored_brief
from onetask.store.lines import Handed
from onetask.store.record import Record, Settings
from onetask.words import some
from onetask.workflow.spec import Workflow, flag_of


@dataclass
class Enrolment:
    """What the command line gives every workspace of a batch."""

    session: Session
    workflow: Workflow
    milestone: str | None
    model: str | None
    options: Mapping[str, Any]
    sources: Sequence[Content]
    draft: bool
    keep: bool
    _checked_options: set[str] = field(default_factory=set)

    @property
    def last_milestone(self) -> str:
        return self.workflow.up_to(self.milestone)[-1]

    def plan(self, brief: Brief) -> tuple[Plan, bool]:
        """Return the brief's workspace as a run would find it, and whether anything must be stored there first.

        This writes nothing, so that a person can be asked before anything is stored.
        """
        workspace = Workspace.within(self.session, brief.workspace)
        handover = _Handover(workspace.paths, brief, self)
        plan = workspace.plan(
            self.workflow,
            brief=handover.text,
            sources=handover.sources,
            model=handover.model,
            options=handover.options,
            milestone=self.milestone,
            draft=self.draft,
            keep=self.keep,
        )
        record, settings = plan.snapshot.record, plan.snapshot.settings
        for warning in handover.warnings(settings):
            self.session.warn(warning)
        if is_changed := not handover.line.is_same_as(record.handed):
            record.stage(handover.line)
        has_files = handover.text is not None or bool(handover.sources)
        return plan, is_changed or has_files or settings != record.settings or bool(plan.kept)

    def check(self, plan: Plan) -> None:
        """Find the mistakes that can be found before a call is paid for. Most depend only on the options."""
        if (options := digest(plan.snapshot.settings.options)) not in self._checked_options:
            plan.preparation.check()
            self._checked_options.add(options)
        for doubt in doubts(plan.snapshot.files):
            self.session.warn(doubt)


class _Handover:
    """What is new for one workspace. A flag that is left off one command is not forgotten."""

    def __init__(self, workspace: WorkspacePaths, brief: Brief, given: Enrolment) -> None:
        self._workspace, self._given = workspace, given
        self._warnings = list(brief.warnings)
        text, own_sources = brief.read(self._warnings.append)
        record = Record(workspace)
        self._last = last = record.handed
        self.text = None if self._has_brief(brief, text) else text

        sources = [*given.sources, *own_sources]
        known = last.sources if self.text is None else {}
        new = [(one, digest_file(workspace.folder / one.path)) for one in sources if one.digest != known.get(one.path)]
        self.sources = [source for source, there in new if there is None]
        self._differing = [source.path for source, there in new if there not in (None, source.digest)]

        self._wanted = wanted = {**given.options, **brief.options}
        paths = {source.path for source in sources}
        self._unlisted = [name for name in last.listed if name not in wanted and name not in paths]
        # An option whose cell was emptied goes back to its default, unless a person has changed it since.
        defaults, remembered = given.workflow.options, record.settings.options if record.settings else {}
        emptied = (name for name in self._unlisted if name in defaults)
        self.options = {name: defaults[name] for name in emptied if remembered.get(name) == last.options.get(name)}
        self.options |= {name: value for name, value in wanted.items() if value != last.options.get(name)}
        # `tiny` gives way to Claude unless it is named each time.
        self.model = None if given.model == last.model and given.model != "tiny" else given.model

        self.line = Handed(
            brief=digest(text),
            sources=last.sources | {one.path: one.digest for one in sources if one.path not in self._differing},
            model=given.model or last.model,
            options={name: value for name, value in last.options.items() if name not in self._unlisted} | wanted,
            listed=[*sorted(brief.options), *(source.path for source in own_sources)],
        )

    def warnings(self, settings: Settings) -> Iterator[Problem]:
        """Yield what may be misread, and where the workspace stays different from what the list and the flags say."""
        yield from self._warnings
        name_of, model, repository = self._workspace.file_name, self._given.model, self._given.workflow.repository
        compared = (name for name in self._wanted if not (repository and name == repository.clone_option))
        flags = [flag_of(name) for name in compared if self._wanted[name] != settings.options.get(name)]
        if model and model not in ("inherit", settings.model) and not model.startswith("local:"):
            flags.append("--model")
        if flags:
            message = f"keeps the {some(flags)} that `agents run` gave it"
            yield Problem(name_of(""), None, message, "Change it back so too.")
        for path in self._differing:
            yield Problem(name_of(path), None, "differs from the listed file, and is kept", "Make the two agree.")
        for path in self._unlisted:
            if path in self._last.sources and digest_file(self._workspace.folder / path):
                hint = "Delete it, if it should not be."
                yield Problem(name_of(path), None, "is no longer listed, and is still read", hint)

    def _has_brief(self, brief: Brief, text: str) -> bool:
        """Return whether the workspace has its brief already. Raises BadInput if the list now gives another."""
        stored = stored_brief(self._workspace)
        if stored and digest(text) != self._last.brief and not is_same_text(stored, text):
            message = f"{self._workspace.file_name(BRIEF)} holds a different brief, and was not replaced."
            hint = "Make the same change there, or give this brief another name."
            more = " A column is added to the brief unless its heading begins with #." if brief.parts[1:] else ""
            raise BadInput(f"{brief.place}: {message} {misreading_hint(stored, text, 'this one')} {hint}{more}")
        return bool(stored)
