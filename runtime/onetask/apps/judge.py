"""Judges an app: after the boot check, judges use it in a browser, see screenshots of it, or read its source.

Only a judge that saw the app gives a verdict on it. If the browser or the app's server is lost, both are started again,
and the judge goes on from its journal, so no reply is bought twice. The lab's scores use the same functions.
"""

import asyncio
import itertools
import shutil
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from onetask.agent import Attachment, Environment, Result, Session
from onetask.agent.journal import Journal
from onetask.apps.boot import Boot, booting
from onetask.engine.gate import Exhibit, Panel
from onetask.engine.jobs import JudgeJob
from onetask.engine.snapshot import Snapshot
from onetask.engine.step import Question
from onetask.errors import BadInput, MissingRequirement, Problem, Remedy
from onetask.events import Notice
from onetask.library import Library
from onetask.library.prompt import Prompt
from onetask.models import Block, Model
from onetask.project import limits
from onetask.project.paths import scan_repository
from onetask.reports.gates import GateReports
from onetask.sandbox import Area, Network, Writable
from onetask.sandbox.shell import Shell, require_reachable
from onetask.store.verdicts import FAILED, UNSEEN, Finding, Verdict
from onetask.tools import Tool, ToolOutcome, browser
from onetask.tools.browser import BROWSER_LOST, PAGE_LOST, SERVER_LOST, AppLost
from onetask.tools.grant import BROWSER, grant_of
from onetask.tools.images import split_screenshot
from onetask.tools.scope import Scope
from onetask.workflow.expand import ShownFile, Unit
from onetask.workflow.spec import BROWSER_VIEW, CODE_VIEW, SCREENSHOT_VIEW, Gate

STARTS = 3  # An app is started at most this often for one verdict or score.
MAX_UNSHOWN_NAMES = 200
READERS = ("Read", "Glob", "Grep")
_WITHHELD = {BROWSER_VIEW: READERS, SCREENSHOT_VIEW: (*READERS, BROWSER), CODE_VIEW: (BROWSER,)}
_LOCK_FILES = (".lock", "-lock.json", "-lock.yaml")
T = TypeVar("T")
Start = Callable[[], AbstractAsyncContextManager["RunningApp"]]


@dataclass
class SandboxedApps:
    """Implements the engine's `AppJudging`, which says what each method does."""

    snapshot: Snapshot
    has_browser: bool  # What an earlier `require_machine` found, if there was one.

    def require_machine(self, gates: Sequence[Gate]) -> None:
        model_of = self.snapshot.model_of
        judges = [
            AppJudge(gate.name, gate.agent, model_of(gate), gate.view, gate.network, gate.flags.get("view", "`view:`"))
            for gate in gates
            if gate.view
        ]
        if judges:
            self.has_browser = can_load_pages(self.snapshot.session, judges)

    def panel(self, unit: Unit, job: JudgeJob) -> Panel:
        return AppPanel(self.snapshot, unit, job, self.has_browser)


@dataclass(frozen=True)
class RunningApp:
    """An app after its boot check. `lost` names what made it start again, if anything did."""

    boot: Boot
    folder: Path | None = None  # The copy that is served.
    lost: str = ""

    def require_files(self) -> None:
        """Raise AppLost if the served copy has been deleted, since its server would go on and show nothing."""
        if self.folder and not self.folder.exists():
            raise AppLost(SERVER_LOST)

    async def visit(
        self,
        environment: Environment,
        ask: Callable[[Environment], Awaitable[Result]],
        keep: Callable[[bytes], None] = lambda picture: None,
    ) -> Result:
        """Ask a judge that has a tab of its own, so that it finds nothing that another saved.

        `keep` is given each screenshot. The result has a problem if the judge never opened the app.
        """
        assert self.boot.browser
        library = environment.session.library
        was_open = _has_opened(_browser_calls(environment.journal))
        async with browser.new_tab(self.boot.browser, self.boot.origin) as tab:
            driver = browser.BrowserTool(tab, library, keep, lost=(self.lost or BROWSER_LOST) if was_open else "")

            def run(arguments: dict[str, Any], place: str) -> Awaitable[ToolOutcome]:
                self.require_files()
                return driver.run(arguments)

            result = await ask(replace(environment, tools=[Tool(browser.browser_spec(library), run)]))
        calls = _browser_calls(environment.journal)
        if _has_opened(calls) or result.is_final:  # A final result has a problem already.
            return result
        errors = [outcome["content"][0]["text"].split("\n")[0] for _, outcome in calls if outcome.get("is_error")]
        problem = library.message("judge_unseen", error=errors[-1] if errors else "")
        return replace(result, text="", data=None, stop_reason=UNSEEN, problems=(*result.problems, problem))


async def with_restarts(session: Session, name: str, start: Start, use: Callable[[RunningApp], Awaitable[T]]) -> T:
    """Start an app and `use` it, and do both again if it is lost. Raises AppLost after `STARTS` starts.

    `use` is given a failed boot check only if the failure is the app's own.
    """
    lost, has_booted = "", False
    for starts_left in reversed(range(STARTS)):
        try:
            async with AsyncExitStack() as stack:
                try:
                    app = await stack.enter_async_context(start())
                except Exception as error:
                    if type(error).__module__.startswith("playwright."):
                        raise AppLost(BROWSER_LOST) from error
                    raise
                app.require_files()
                if app.boot.failure:
                    await _require_own_failure(app.boot, lost, has_booted)
                has_booted = True
                return await use(replace(app, lost=lost))
        except AppLost as loss:
            if not starts_left:
                raise
            lost = loss.part
            session.sink(Notice(f"{name}: {loss} The app is started again."))
    raise AssertionError("The last start returns or raises.")


def describe_loss(loss: AppLost) -> str:
    """Say why an app was given up, for a person."""
    return f"{loss} The app was started {STARTS} times, and could not be judged."


async def _require_own_failure(boot: Boot, lost: str, has_booted: bool) -> None:
    """Raise AppLost unless the app is to blame for its failed boot check.

    The machine may be why a page crashes or freezes, or a server ends, so the app is blamed only the second time.
    """
    part = await browser.find_lost_part(boot.browser, boot.origin) if boot.browser else ""
    part = part or (PAGE_LOST if browser.CRASHED in boot.words or boot.failure == "frozen" else "")
    if has_booted or part == BROWSER_LOST or (part and part != lost):
        raise AppLost(part or SERVER_LOST)


def _browser_calls(journal: Path | None) -> list[tuple[Block, Block]]:
    """Return each Browser call of a conversation with its result, including those made before a resume."""
    asked, calls = dict[str, Block](), []
    for line in Journal(journal, str(journal)).past:
        if line["kind"] == "reply":
            asked = {one["id"]: one for one in line["blocks"] if one["type"] == "tool_use" and one["name"] == BROWSER}
        elif line["kind"] == "result" and (call := asked.get(line["result"]["tool_use_id"])):
            calls.append((call, line["result"]))
    return calls


def _has_opened(calls: list[tuple[Block, Block]]) -> bool:
    return any(call["input"].get("action") == "open" and not outcome.get("is_error") for call, outcome in calls)


class AppPanel(Panel):
    """Gives the verdict on an app. It runs in a copy, so nothing that it writes changes the files that are judged."""

    def __init__(self, snapshot: Snapshot, unit: Unit, job: JudgeJob, has_browser: bool) -> None:
        super().__init__(snapshot, unit, job)
        assert unit.app
        self._app, self._has_browser = unit.app, has_browser
        self._keep = partial(GateReports(snapshot, self.gate).save_screenshot, job.blank.iteration)
        self._running, self._numbers = RunningApp(Boot()), itertools.count(1)
        self._root = snapshot.files.root

    async def verdict(self) -> Verdict:
        session = self.snapshot.session
        session.sink(Notice(f"{self.unit.key}: building and starting {self._app.folder}"))
        with self.snapshot.workspace.scratch_folder() as self._root:
            try:
                verdict = await with_restarts(session, self.unit.key, self._start, self._while_running)
            except AppLost as loss:
                return replace(self.job.blank, dropped=self.gate.passes, summary=describe_loss(loss))
            if verdict is None and self._app.view == CODE_VIEW:
                await asyncio.to_thread(self._copy, self._root)
            return verdict or await self._judged()

    @asynccontextmanager
    async def _start(self) -> AsyncIterator[RunningApp]:
        snapshot, app, consent = self.snapshot, self._app, self.snapshot.session.consent
        with snapshot.workspace.scratch_folder() as served:
            folder = await asyncio.to_thread(self._copy, served)
            network = consent.allow_network or self.gate.network
            area = Area(folder, snapshot.workspace.project.root, Writable([folder]), network=network)
            loads_page = self._has_browser or app.view != CODE_VIEW
            async with booting(app.build, app.start, area, consent, loads_page) as boot:
                yield RunningApp(boot, folder)

    async def _while_running(self, running: RunningApp) -> Verdict | None:
        """Give the verdict, or None if the app boots and its judges do not need it to keep running."""
        self._running = running
        for name, picture in self._running.boot.pictures.items():
            self._keep(name, picture)
        if self._running.boot.failure:
            return self._failure()
        return await self._judged() if self._app.view == BROWSER_VIEW else None

    def question(self, number: int = 0, attempt: int = 0, problems: Sequence[str] = ()) -> Question:
        agent, task, environment = super().question(number, attempt, problems)
        spec = browser.browser_spec(self.snapshot.session.library)
        unopened = Tool(spec, lambda *_: ToolOutcome("tool_browser_closed"))
        withheld = _WITHHELD[self._app.view]
        return Question(agent, task, replace(environment, scope=Scope(self._root), tools=[unopened], withheld=withheld))

    async def ask(self, question: Question) -> Result:
        ask = super().ask
        if self._app.view != BROWSER_VIEW:
            return await ask(question)
        return await self._running.visit(
            question.environment,
            ask=lambda environment: ask(question._replace(environment=environment)),
            keep=lambda picture: self._keep(f"{next(self._numbers):02}", picture),
        )

    async def _judged(self) -> Verdict:
        verdict = await super().verdict()
        findings = [replace(one, file=self._app.folder) for one in verdict.findings]
        return replace(verdict, findings=findings, boot="loaded" if self._running.boot.browser else "served")

    def _failure(self) -> Verdict:
        lead = self.message("boot_failed", why=self._running.boot.failure)
        finding = Finding(self._app.folder, "critical", self._running.boot.words or lead, self.message("boot_fix"))
        return replace(self.job.blank, boot=FAILED, summary=lead, findings=[finding])

    def exhibit(self) -> Exhibit:
        folder, view, last = self._app.folder, self._app.view, self.job.last
        files, unshown = self._source() if view == CODE_VIEW else ([], [])
        if view == SCREENSHOT_VIEW:
            files = as_attachments(self._running.boot.pictures)
        console, names = self._running.boot.words, unshown[:MAX_UNSHOWN_NAMES]
        note = self.message("judge_app", view=view, console=console, unshown=names, count=len(unshown))
        changed = [folder] if last and last.judged != self.job.blank.judged else []
        return Exhibit(files, [folder], changed, [folder], note)

    def _source(self) -> tuple[list[Attachment], list[str]]:
        """Return the source that fits, and the names of the rest. What agents wrote comes before what was cloned."""
        written = set(self.snapshot.record.work_since(0).files)
        return fit_source(sorted(self.unit.judged, key=lambda one: one.label not in written))

    def _copy(self, root: Path) -> Path:
        """Copy only the files that would be committed, so that what boots here also boots from a clone."""
        repository, source = self.snapshot.workflow.repository, self.snapshot.files.root / self._app.folder
        (folder := root / self._app.folder).mkdir(parents=True)
        for path in scan_repository(source, repository.ignore if repository and self.gate.is_committed else ()).kept:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, folder / path, follow_symlinks=False)
        return folder


def as_attachments(pictures: Mapping[str, bytes]) -> list[Attachment]:
    return [
        Attachment(f"{name}-{number}.png", "", part, essential=True)
        for name, picture in pictures.items()
        for number, part in enumerate(split_screenshot(picture), 1)
    ]


def fit_source(files: Sequence[ShownFile], takes_documents: bool = False) -> tuple[list[Attachment], list[str]]:
    """Return the source files that a judge has room for, and the names of the rest."""
    shown, unshown, room = [], [], limits.APP_SOURCE_CHARACTERS
    for one in files:
        is_readable = one.content.text is not None or (takes_documents and one.text)
        if not is_readable or one.label.endswith(_LOCK_FILES) or len(one.text) > room:
            unshown.append(one.label)
        else:
            shown.append(one.attached(essential=True))
            room -= len(one.text) + len(one.label)
    return shown, unshown


_trial_lock = threading.Lock()
_working: WeakKeyDictionary[Library, list[object]] = WeakKeyDictionary()  # The settings that a command has seen work.


@dataclass(frozen=True)
class AppJudge:
    """What `can_load_pages` needs to know of an app's judge."""

    name: str
    agent: Prompt
    model: Model
    view: str
    network: Network
    flag: str  # The flag that sets the view.
    model_flag: str = "--model"

    @property
    def other_view(self) -> str:
        return f"or judge the source alone with {self.flag} {CODE_VIEW}"


def can_load_pages(session: Session, judges: Sequence[AppJudge]) -> bool:
    """Return whether this machine has a browser. Raises BadInput if any of these judges lacks what it needs."""
    for one in judges:
        other = one.other_view
        if one.view == BROWSER_VIEW and BROWSER not in grant_of(one.agent).tools:
            raise BadInput(one.agent.problem(["tools"], f"cannot use the app without {BROWSER}", f"List it, {other}."))
        if one.view != CODE_VIEW and one.model.is_blind:
            hint = f"Choose another with {one.model_flag}, {other}."
            remedy = Remedy("choose_model", "Choose another model, or have the source alone judged.", hint)
            raise MissingRequirement(f"The model '{one.model.name}' cannot see the app.", remedy=remedy)
    tried = session.consent, all(one.network is True for one in judges)
    with _trial_lock, ThreadPoolExecutor(1) as thread:  # The caller may be within an event loop.
        if tried in (working := _working.setdefault(session.library, [])):
            return True
        has_browser = thread.submit(lambda: asyncio.run(_try_machine(session, judges))).result()
        if has_browser:
            working.append(tried)
    return has_browser


async def _try_machine(session: Session, judges: Sequence[AppJudge]) -> bool:
    with closing(Shell(session.consent)) as shell:
        network = session.consent.allow_network or all(one.network is True for one in judges)
        require_reachable(shell, await shell.share_loopback(), network)
    try:
        async with browser.chromium("http://127.0.0.1:0"):
            return True
    except browser.NoBrowser as lack:
        for one in (one for one in judges if one.view != CODE_VIEW):
            remedy = Remedy("choose_view", "Or have the source alone judged.", f"{one.other_view.capitalize()}.")
            raise MissingRequirement(f"The mode '{one.view}' needs a browser. {lack}", remedy=remedy) from lack
        message = "with no browser, its boot check builds and serves the app, but cannot load the page"
        session.warn(Problem(judges[0].name, None, message, str(lack)))
        return False
