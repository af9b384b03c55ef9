"""All that touches the terminal: printing, questions, progress on standard error, and signals."""

from __future__ import annotations

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from msgspec.structs import replace

from onetask import events
from onetask.agent import Session
from onetask.cli import Shared
from onetask.models import Usage
from onetask.project.limits import DEFAULT_JOBS
from onetask.project.trust import Permission
from onetask.sandbox import Consent
from onetask.words import count, dollars

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

T = TypeVar("T")

_MOST_ROWS = 12
_REPEAT_SECONDS = 10  # between two lines that give the same reason for waiting
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Returns the text without the control characters by which a model's words could drive a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    """Prints a line of a command's result, on standard output."""
    click.echo(harmless(text))


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_result(shared: Shared, data: object, text: str) -> None:
    """Prints a command's result: the data if --json was given, and otherwise the text."""
    if shared.as_json:
        shared.say_json(data)
    else:
        say(text)


def say_error(text: str) -> None:
    """Prints a line of progress or an error, on standard error."""
    click.echo(harmless(text), err=True)


def can_ask() -> bool:
    """Returns whether a person can answer a question. A job in the background cannot read from its terminal."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # it is a terminal, but not the one that controls this process
        return True


def read_answer(question: str, keeps_case: bool = False, drops_typeahead: bool = False) -> str:
    """Asks a question in the terminal, and returns the answer in lower case unless `keeps_case`.

    With `drops_typeahead`, what was typed before the question was shown is discarded.
    """
    if drops_typeahead and sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    # An event loop would put off its signals until the read had ended.
    with ExitStack() as restore:
        for number in (signal.SIGINT, *stop_signals()):
            if callable(signal.getsignal(number)):
                restore.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        click.echo(f"{question}: ", nl=False, err=True)
        answer = sys.stdin.readline().strip()
    return answer if keeps_case else answer.lower()


def is_yes(question: str, drops_typeahead: bool = False) -> bool:
    return read_answer(f"{question} [y]es or [n]o", drops_typeahead=drops_typeahead) in ("y", "yes")


def tokens_and_dollars(usage: Usage) -> str:
    return f"{count(usage.tokens, 'token')}, {dollars(usage.usd)}"


def open_session(shared: Shared, flags: Mapping[str, Any], folder: Path | None = None) -> Session:
    """Returns a command's session, with those of the flags for jobs, patience, budget and consent that it has."""
    session = Session(shared.project(), Progress(), flags.get("jobs", DEFAULT_JOBS), flags["patience"], folder)
    give_consent(session, Consent(**{field.name: flags.get(field.name, False) for field in fields(Consent)}))
    session.budget.set(flags.get("budget"))
    return session


def give_consent(session: Session, consent: Consent) -> None:
    """Applies the flags, and lets the session ask in the terminal about whatever they do not cover."""
    session.consent, session.trust.allows_all, session.trust.ask = consent, consent.trust, _ask_outside_the_loop


def ask_consent(permissions: Sequence[Permission]) -> bool | None:
    """Asks whether to allow what a project's files want. Returns None if nobody can answer."""
    if not can_ask():
        return None
    say_error("\n".join(map(str, permissions)))
    return is_yes("Allow this? A yes is remembered for this project, until what is asked changes.")


def _ask_outside_the_loop(permissions: Sequence[Permission]) -> bool | None:
    """Asks only before the event loop runs. After that, the progress display has the terminal."""
    import asyncio

    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return None
    return ask_consent(permissions)


def stop_signals() -> list[signal.Signals]:
    """Returns the signals that should stop a command as Ctrl-C does. One that is ignored, as under nohup, stays so."""
    numbers = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK"))
    return [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]


def until_stopped(work: Coroutine[Any, Any, T]) -> T:
    """Runs the work on a new event loop. SIGTERM, Ctrl-Break and a closed terminal stop it as Ctrl-C does."""
    import asyncio

    async def guarded() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        with ExitStack() as restore:
            for number in stop_signals() if threading.current_thread() is threading.main_thread() else ():
                if sys.platform == "win32":  # its event loops take no signal handlers
                    before = signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
                    restore.callback(signal.signal, number, before)
                else:
                    loop.add_signal_handler(number, task.cancel)
            return await work

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def showing_progress() -> closing[Progress]:
    """Returns a context that gives a sink, which shows a live panel in a terminal and plain lines anywhere else."""
    return closing(LiveProgress() if sys.stderr.isatty() else Progress())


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
