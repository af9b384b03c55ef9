"""Runs work in a terminal: shows its progress on standard error, and stops it on a signal."""

from __future__ import annotations

import signal
import sys
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from onetask import events
from onetask.cli.shared import harmless, say_error, tokens_and_dollars
from onetask.models import Usage
from onetask.words import count, dollars

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

T = TypeVar("T")

_MOST_ROWS = 12
_REPEAT_SECONDS = 10  # between two lines that give the same reason for waiting


def until_stopped(work: Coroutine[Any, Any, T]) -> T:
    """Runs the work on a new event loop. SIGTERM and a closed terminal stop it as Ctrl-C does."""
    import asyncio

    async def guarded() -> T:
        task = asyncio.current_task()
        if task and sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                with suppress(RuntimeError):  # this is not the main thread
                    if signal.getsignal(number) is not signal.SIG_IGN:  # as it is under nohup
                        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await work

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Yields a sink that shows a live panel in a terminal, and plain lines anywhere else."""
    progress = LiveProgress() if sys.stderr.isatty() else Progress()
    try:
        yield progress
    finally:
        progress.close()


class Progress:
    """A sink that prints events as plain lines, and counts what is spent."""

    def __init__(self) -> None:
        self.usage, self.calls = Usage(), 0
        self.is_at_work = False
        self._usage_by_unit: dict[str, Usage] = {}
        self._tenths_downloaded: dict[str, int] = {}
        self._throttles_shown: dict[tuple[str, str], float] = {}  # when each reason was last given

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Spent(who, tokens, usd):
                spent = Usage(tokens, usd=usd)
                self.usage += spent
                self.calls += 1
                self._usage_by_unit[who] = self._usage_by_unit.get(who, Usage()) + spent
            case events.Finished(who, _, good):
                usage = self._usage_by_unit.pop(who, None)
                cost = f" ({tokens_and_dollars(usage)})" if usage else ""
                self.line(f"{event}{cost}", "green" if good else "yellow")
            case events.Retrying():
                self.line(str(event), "yellow")
            case events.ToolUsed():
                self.line(str(event), "dim")
            case events.Notice() | events.Warned():
                self.line(str(event), "cyan")
            case events.Ended():
                pass  # the command prints its own summary
            case _:
                self.is_at_work = True
                self._show_activity(event)

    def line(self, text: str, style: str) -> None:
        say_error(text.replace("\n", " "))

    def close(self) -> None:
        """Gives the terminal back."""

    def _show_activity(self, event: events.Event) -> None:
        """Shows what is going on now. Here it gets a line, but only if it is news."""
        match event:
            case events.Started():
                self.line(str(event), "")
            case events.Throttled(endpoint, why):
                last, now = self._throttles_shown.get((endpoint, why)), time.monotonic()
                if last is None or now - last >= _REPEAT_SECONDS:
                    self._throttles_shown[endpoint, why] = now
                    self.line(str(event), "yellow")
            case events.Downloading(name, done, total):
                if self._tenths_downloaded.get(name) != (tenths := done * 10 // total):
                    self._tenths_downloaded[name] = tenths
                    self.line(f"[{'#' * tenths:<10}] {event}", "")


class LiveProgress(Progress):
    """A sink that shows what is going on in a panel. The panel opens when work begins, after any question."""

    def __init__(self) -> None:
        super().__init__()
        self._at_work: dict[str, tuple[str, float]] = {}  # what each is doing, and since when
        self._downloads: dict[str, events.Downloading] = {}
        self._throttles: dict[str, tuple[events.Throttled, float]] = {}
        self._retries: dict[str, tuple[str, float]] = {}  # why, and when the next try is due
        self._milestone = ""

    @cached_property
    def live(self) -> Live:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        self._spinner = Spinner("dots")
        return Live(console=Console(stderr=True), get_renderable=self._panel, transient=True, redirect_stdout=False)

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Finished):
            self._at_work.pop(event.who, None)
        elif isinstance(event, events.Retrying):
            self._retries[event.who] = event.why, time.monotonic() + event.seconds
        super().__call__(event)

    def line(self, text: str, style: str) -> None:
        shown = harmless(text.replace("\n", " "))
        self.live.console.print(shown, style=style, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def close(self) -> None:
        if self.is_at_work:
            self.live.stop()

    def _show_activity(self, event: events.Event) -> None:
        match event:
            case events.Started(who, doing):
                self._at_work[who] = doing, time.monotonic()
            case events.Working(who, doing) if who in self._at_work:
                usd = self._usage_by_unit.get(who, Usage()).usd
                self._at_work[who] = doing + (f", {dollars(usd)}" if usd else ""), self._at_work[who][1]
            case events.Downloading(name):
                self._downloads[name] = event
            case events.Throttled(endpoint):
                self._throttles[endpoint] = event, time.monotonic()
            case events.Unthrottled(endpoint):
                self._throttles.pop(endpoint, None)
            case events.Progressed():
                self._milestone = f"{event}, "
        if self.live.console.is_terminal:
            self.live.start()

    def _panel(self) -> RenderableType:
        """Draws the panel. rich calls this from its own thread, so it works on copies."""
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
        throttles = [
            Text(harmless(str(replace(throttle, seconds=max(throttle.seconds - (now - since), 0)))), "yellow")
            for throttle, since in list(self._throttles.values())
        ]
        more = f"{len(at_work) - _MOST_ROWS} more at work, " if at_work[_MOST_ROWS:] else ""
        total = Text(f"{self._milestone}{more}{count(self.calls, 'call')}, {tokens_and_dollars(self.usage)}", "bold")
        return Group(table, *throttles, total)
