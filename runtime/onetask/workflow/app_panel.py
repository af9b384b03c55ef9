"""The verdict on an app: the boot check, and then judges who use it, see it or read it."""

from __future__ import annotations

import asyncio
import itertools
import shutil
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from onetask.checks.boot import Boot, booting
from onetask.events import Notice
from onetask.library import Prompt
from onetask.project import limits
from onetask.project.ignoring import sort_out
from onetask.review import Finding, Verdict
from onetask.review.verdict import FAILED
from onetask.sandbox import Area, Writable
from onetask.task import Assignment, Attachment, Result
from onetask.tools import Scope
from onetask.tools.browser import browser_spec
from onetask.tools.images import slices
from onetask.tools.names import BROWSER
from onetask.tools.tab import AppLost
from onetask.tools.tool import Outcome, Tool
from onetask.workflow.app_visits import RunningApp, in_words, with_restarts
from onetask.workflow.dossier import Dossier
from onetask.workflow.judge import Exhibit, Panel
from onetask.workflow.rows import Judge
from onetask.workflow.spec import LIVE, PICTURES, SOURCE
from onetask.workflow.state import State
from onetask.workflow.unit import Shown, Unit

READERS = ("Read", "Glob", "Grep")
_WITHHELD = {LIVE: READERS, PICTURES: (*READERS, BROWSER), SOURCE: (BROWSER,)}
_LOCK_FILES = (".lock", "-lock.json", "-lock.yaml")
MOST_UNSHOWN = 200


class AppPanel(Panel):
    """The app runs in a copy, so nothing that its build or its server writes changes the files that are judged."""

    def __init__(self, state: State, unit: Unit, job: Judge) -> None:
        super().__init__(state, unit, job)
        assert unit.app
        self._app, self._dossier = unit.app, Dossier(state, self.gate)
        self._running, self._numbers = RunningApp(Boot()), itertools.count(1)
        self._root = state.files.root

    async def verdict(self) -> Verdict:
        session = self.state.session
        session.sink(Notice(f"{self.unit.key}: building and starting {self._app.folder}"))
        with self.state.workspace.scratch_folder() as self._root:
            try:
                verdict = await with_restarts(session, self.unit.key, self._start, self._while_running)
            except AppLost as loss:
                return replace(self.job.blank, dropped=self.gate.passes, summary=in_words(loss))
            if verdict is None and self._app.view == SOURCE:
                await asyncio.to_thread(self._copy, self._root)
            return verdict or await self._judged()

    @property
    def _boot(self) -> Boot:
        return self._running.boot

    @asynccontextmanager
    async def _start(self) -> AsyncIterator[RunningApp]:
        state, app, consent = self.state, self._app, self.state.session.consent
        with state.workspace.scratch_folder() as served:
            folder = await asyncio.to_thread(self._copy, served)
            network = consent.allow_network or self.gate.network
            area = Area(folder, state.workspace.project.root, Writable([folder]), network=network)
            loads_page = state.has_browser or app.view != SOURCE
            async with booting(app.build, app.start, area, consent, loads_page) as boot:
                yield RunningApp(boot, folder)

    async def _while_running(self, running: RunningApp) -> Verdict | None:
        """Give the verdict, or None if the app boots and its judges do not need it to keep running."""
        self._running = running
        for name, picture in self._boot.pictures.items():
            self._keep(name, picture)
        if self._boot.failure:
            return self._failure()
        return await self._judged() if self._app.view == LIVE else None

    def question(self, number: int = 0, attempt: int = 0, problems: Sequence[str] = ()) -> tuple[Prompt, Assignment]:
        agent, asked = super().question(number, attempt, problems)
        unopened = Tool(browser_spec(self.state.session.library), lambda *_: Outcome("tool_browser_closed"))
        return agent, replace(asked, scope=Scope(self._root), browser=unopened, withheld=_WITHHELD[self._app.view])

    async def _ask(self, agent: Prompt, asked: Assignment) -> Result:
        ask = partial(super()._ask, agent)
        if self._app.view != LIVE:
            return await ask(asked)
        return await self._running.visit(asked, ask, lambda picture: self._keep(f"{next(self._numbers):02}", picture))

    async def _judged(self) -> Verdict:
        verdict = await super().verdict()
        findings = [replace(one, file=self._app.folder) for one in verdict.findings]
        return replace(verdict, findings=findings, boot="loaded" if self._boot.browser else "served")

    def _failure(self) -> Verdict:
        lead = self._say("boot_failed", why=self._boot.failure)
        finding = Finding(self._app.folder, "critical", self._boot.words or lead, self._say("boot_fix"))
        return replace(self.job.blank, boot=FAILED, summary=lead, findings=[finding])

    def _exhibit(self) -> Exhibit:
        folder, view, last = self._app.folder, self._app.view, self.job.last
        files, unshown = self._source() if view == SOURCE else ([], [])
        if view == PICTURES:
            files = as_attachments(self._boot.pictures)
        note = self._say(
            "judge_app", view=view, console=self._boot.words, unshown=unshown[:MOST_UNSHOWN], count=len(unshown)
        )
        changed = [folder] if last and last.judged != self.job.blank.judged else []
        return Exhibit(files, [folder], changed, [folder], note)

    def _source(self) -> tuple[list[Attachment], list[str]]:
        """What this work has written comes before what it was given."""
        lines = self.state.record.lines
        written = {path for line in lines if line["kind"] == "wrote" for path in line["changed"]}
        return within_room(sorted(self.unit.judged, key=lambda one: one.label not in written))

    def _keep(self, name: str, picture: bytes) -> None:
        self._dossier.keep_picture(self.job.blank.iteration, name, picture)

    def _copy(self, root: Path) -> Path:
        """Only what would be committed, so what boots here boots from a clone."""
        kept, source = self.state.workflow.repository, self.state.files.root / self._app.folder
        (folder := root / self._app.folder).mkdir(parents=True)
        for path in sort_out(source, kept.ignore if kept and self.gate.is_committed else ()).kept:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, folder / path, follow_symlinks=False)
        return folder


def as_attachments(pictures: Mapping[str, bytes]) -> list[Attachment]:
    return [
        Attachment(f"{name}-{number}.png", "", part, essential=True)
        for name, picture in pictures.items()
        for number, part in enumerate(slices(picture), 1)
    ]


def within_room(files: Sequence[Shown], takes_documents: bool = False) -> tuple[list[Attachment], list[str]]:
    """What is shown, and the names of the rest."""
    shown, unshown, room = [], [], limits.APP_SOURCE_CHARACTERS
    for one in files:
        is_readable = one.content.text is not None or (takes_documents and one.text)
        if not is_readable or one.label.endswith(_LOCK_FILES) or len(one.text) > room:
            unshown.append(one.label)
        else:
            shown.append(one.attached(essential=True))
            room -= len(one.text) + len(one.label)
    return shown, unshown
