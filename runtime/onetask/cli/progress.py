"""Runs work in a terminal: shows its progress on standard error, and stops it on a signal."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import sys
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from onetask import events
from onetask.cli.shared import harmless, say_error, tokens_and_dollars
from onetask.models import Usage
from onetask.words import count, dollars

if TYPE_CHECKING:
    from rich.console import RenderableType

T = TypeVar("T")


def until_stopped(work: Coroutine[Any, Any, T]) -> T:
    """Run it, and let SIGTERM and a closed terminal unwind it as Ctrl-C does."""

    async def guarded() -> T:
        task = asyncio.current_task()
        if task and sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                with contextlib.suppress(RuntimeError):  # not the main thread
                    if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await work

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


_MOST_ROWS = 12
_REPEAT_SECONDS = 10


class Progress:
    """The sink for a pipe."""

    def __init__(self) -> None:
        self.usage, self.calls = Usage(), 0
        self._by_unit: dict[str, Usage] = {}
        self._tenths: dict[str, int] = {}
        self._told: dict[tuple[str, str], float] = {}  # when each reason for waiting was last given

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Spent(who, tokens, usd):
                spent = Usage(tokens, usd=usd)
                self.usage, self.calls = self.usage + spent, self.calls + 1
                self._by_unit[who] = self._by_unit.get(who, Usage()) + spent
            case events.Finished(who, outcome, good):
                cost = self._by_unit.pop(who, None)
                self.line(
                    f"{who}: {outcome}" + (f" ({tokens_and_dollars(cost)})" if cost else ""),
                    "green" if good else "yellow",
                )
            case events.Retrying(who, why, seconds):
                self.line(f"{who}: {why}; trying again in {seconds:.1f} s", "yellow")
            case events.ToolUsed(who, tool, target):
                self.line(f"{who}: {tool} {target}", "dim")
            case events.Notice():
                self.line(str(event), "cyan")
            case events.Warned(problem):
                self.line(f"warning: {problem}", "cyan")
            case _:
                self.passing(event)

    def line(self, text: str, style: str) -> None:
        say_error(" ".join(text.split("\n")))

    def passing(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self.line(f"{event.who}: {event.doing}", "")
        elif isinstance(event, events.Throttled):
            reason, now = (event.endpoint, event.why), time.monotonic()
            if reason not in self._told or now - self._told[reason] >= _REPEAT_SECONDS:
                self._told[reason] = now
                self.line(_waiting(event, 0), "yellow")
        elif isinstance(event, events.Downloading):
            tenths = event.done * 10 // event.total
            if self._tenths.get(event.name) != tenths:
                self._tenths[event.name] = tenths
                self.line(
                    f"[{'#' * tenths:<10}] {event.done / 1e6:,.0f} of {event.total / 1e6:,.0f} MB {event.name}", ""
                )


class LiveProgress(Progress):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        super().__init__()
        self._at_work: dict[str, tuple[str, float]] = {}
        self._downloads: dict[str, events.Downloading] = {}
        self._holds: dict[str, tuple[events.Throttled, float]] = {}
        self._retries: dict[str, tuple[str, float]] = {}  # why, and when the next try is due
        self._milestone = ""
        self._spinner = Spinner("dots")
        self.live = Live(
            console=Console(stderr=True), get_renderable=self._panel, transient=True, redirect_stdout=False
        )

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Finished):
            self._at_work.pop(event.who, None)
        elif isinstance(event, events.Retrying):
            self._retries[event.who] = event.why, time.monotonic() + event.seconds
        super().__call__(event)

    def line(self, text: str, style: str) -> None:
        self.live.console.print(
            harmless(" ".join(text.split("\n"))),
            style=style,
            markup=False,
            highlight=False,
            emoji=False,
            soft_wrap=True,
        )

    def passing(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self._at_work[event.who] = event.doing, time.monotonic()
        elif isinstance(event, events.Working):
            if event.who in self._at_work:
                usd = self._by_unit.get(event.who, Usage()).usd
                self._at_work[event.who] = (
                    event.doing + (f", {dollars(usd)}" if usd else ""),
                    self._at_work[event.who][1],
                )
        elif isinstance(event, events.Downloading):
            self._downloads[event.name] = event
        elif isinstance(event, events.Throttled):
            self._holds[event.endpoint] = event, time.monotonic()
        elif isinstance(event, events.Unthrottled):
            self._holds.pop(event.endpoint, None)
        elif isinstance(event, events.Progressed):
            self._milestone = f"{event.milestone}: {event.closed} of {event.total} closed, "

    def _panel(self) -> RenderableType:
        """Called from rich's thread, so it works on copies."""
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        table, now, at_work = Table.grid(padding=(0, 1)), time.monotonic(), list(self._at_work.items())
        for who, (doing, since) in at_work[:_MOST_ROWS]:
            why, due = self._retries.get(who, ("", now))
            doing = f"trying again in {due - now:.0f} s: {why}" if due > now else doing
            what = Text(harmless(doing), no_wrap=True, overflow="ellipsis")
            table.add_row(self._spinner.render(now), Text(harmless(who), "bold"), what, f"{now - since:.0f} s")
        for one in (one for one in list(self._downloads.values()) if one.done < one.total):
            size = f"{one.done / 1e6:,.0f} of {one.total / 1e6:,.0f} MB"
            table.add_row("", Text(one.name.rpartition("/")[2]), ProgressBar(one.total, one.done, width=24), size)
        more = f"{len(at_work) - _MOST_ROWS} more at work, " if at_work[_MOST_ROWS:] else ""
        holds = [Text(harmless(_waiting(held, now - since)), "yellow") for held, since in list(self._holds.values())]
        total = Text(f"{self._milestone}{more}{count(self.calls, 'call')}, {tokens_and_dollars(self.usage)}", "bold")
        return Group(table, *holds, total)


def _waiting(held: events.Throttled, elapsed: float) -> str:
    span = f"{'' if held.is_timed else 'up to '}{max(held.seconds - elapsed, 0):.1f} s"
    return f"Calls to {held.endpoint} wait {span}: {held.why}"


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    progress = LiveProgress()
    with progress.live:
        yield progress
