"""Makes sure that an app's judge really saw the app, for gates and for scores alike.

If the browser or the app's server is lost, both are started again and the judge goes on from its journal, so no reply
is bought twice. A reply from a judge that never opened the app is not used.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from onetask.checks.boot import Boot
from onetask.events import Notice
from onetask.models import Block
from onetask.task import Assignment, Result, Session
from onetask.task.journal import Journal
from onetask.tools.browser import Driver
from onetask.tools.names import BROWSER
from onetask.tools.tab import BROWSER_LOST, CRASHED, PAGE_LOST, SERVER_LOST, AppLost, find_loss, new_tab
from onetask.tools.tool import Outcome
from onetask.workflow.judge import UNSEEN

STARTS = 3  # how often an app is started for one verdict or score
T = TypeVar("T")


@dataclass(frozen=True)
class RunningApp:
    """An app after its boot check. `lost` names what made it start again, if anything did."""

    boot: Boot
    folder: Path | None = None  # the copy that is served
    lost: str = ""

    def require_files(self) -> None:
        """Raise AppLost if the served copy has been deleted, since its server would go on and show nothing."""
        if self.folder and not self.folder.exists():
            raise AppLost(SERVER_LOST)

    async def visit(
        self,
        asked: Assignment,
        ask: Callable[[Assignment], Awaitable[Result]],
        keep: Callable[[bytes], None] = lambda picture: None,
    ) -> Result:
        """Ask a judge that has a tab of its own, so that it finds nothing that another saved.

        `keep` is given each screenshot. The result has a problem if the judge never opened the app.
        """
        assert self.boot.browser
        library = asked.session.library
        was_open = _has_opened(_browser_calls(asked.journal))
        async with new_tab(self.boot.browser, self.boot.origin) as tab:
            driver = Driver(tab, library, keep, lost=(self.lost or BROWSER_LOST) if was_open else "")
            tool = driver.tool()

            def run(arguments: dict[str, Any], place: str) -> Outcome | Awaitable[Outcome]:
                self.require_files()
                return tool.run(arguments, place)

            result = await ask(replace(asked, browser=replace(tool, run=run)))
        calls = _browser_calls(asked.journal)
        if _has_opened(calls) or result.is_final:  # a final one has a problem already
            return result
        errors = [outcome["content"][0]["text"].split("\n")[0] for _, outcome in calls if outcome.get("is_error")]
        problem = library.message("judge_unseen", error=errors[-1] if errors else "")
        return Result("", None, result.usage, UNSEEN, (*result.problems, problem))


Start = Callable[[], AbstractAsyncContextManager[RunningApp]]


async def with_restarts(
    session: Session,
    name: str,
    start: Start,
    use: Callable[[RunningApp], Awaitable[T]],
) -> T:
    """Start an app and `use` it, and do both again if it is lost. Raises AppLost after `STARTS` starts.

    `use` is given a failed boot check only if the failure is the app's own.
    """
    lost, has_booted = "", False
    for starts_left in reversed(range(STARTS)):
        try:
            async with AsyncExitStack() as stack:
                app = await _started(stack, start)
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


def in_words(loss: AppLost) -> str:
    """Say why an app was given up, for a person."""
    return f"{loss} The app was started {STARTS} times, and could not be judged."


async def _started(stack: AsyncExitStack, start: Start) -> RunningApp:
    try:
        return await stack.enter_async_context(start())
    except Exception as error:
        if type(error).__module__.startswith("playwright."):
            raise AppLost(BROWSER_LOST) from error
        raise


async def _require_own_failure(boot: Boot, lost: str, has_booted: bool) -> None:
    """Raise AppLost unless the app is to blame for its failed boot check.

    The machine may be why a page crashes or freezes, or a server ends, so the app is blamed only the second time.
    """
    part = await find_loss(boot.browser, boot.origin) if boot.browser else ""
    part = part or (PAGE_LOST if CRASHED in boot.words or boot.failure == "frozen" else "")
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
