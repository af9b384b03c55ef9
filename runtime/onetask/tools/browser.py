"""The Browser tool, on a headless Chromium that can reach the app that a gate serves, and nothing else."""

from __future__ import annotations

import asyncio
import difflib
import os
import re
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from onetask import sandbox
from onetask.errors import MissingRequirement, OnetaskError, to_add
from onetask.library import Library
from onetask.models import ToolSpec
from onetask.project import limits
from onetask.sandbox.process import without_secrets
from onetask.schema import object_schema
from onetask.tools import FLAG, NUMBER, TEXT, ToolOutcome
from onetask.tools.images import split_screenshot
from onetask.tools.scope import ToolError

if TYPE_CHECKING:
    from playwright import async_api
    from playwright.async_api import Browser, BrowserContext, BrowserType, Locator, Page

SIZES = {"desktop": (1280, 800), "phone": (390, 844)}
UNCAUGHT, UNLOADED = "uncaught", "unloaded"  # kinds of event, beside `blocked`, `failed` and the console's levels
_ESSENTIAL_RESOURCES = ("document", "script", "stylesheet")
_MOST_EVENTS, _LONGEST_EVENT = 200, 1500
CRASHED = "The page crashed."
BROWSER_LOST, SERVER_LOST, PAGE_LOST = "browser", "server", "page"
_LOSSES = {
    BROWSER_LOST: "The browser stopped working.",
    SERVER_LOST: "The app's server stopped answering.",
    PAGE_LOST: "The app's page crashed or froze.",
}

_REQUIRED_ARGUMENT = {"click": "target", "type": "text", "keys": "keys", "select": "text", "drag": "to"}
_ACTIONS = "open click type keys select hover drag scroll wait read console screenshot"
_MILLISECONDS = {**NUMBER, "maximum": 10_000}
_SCHEMA = object_schema(
    "action",
    action={"type": "string", "enum": _ACTIONS.split()},
    path=TEXT,
    target=TEXT,
    to=TEXT,
    text=TEXT,
    keys={"type": "array", "items": TEXT, "maxItems": 50},
    ms=_MILLISECONDS,
    size={"type": "string", "enum": list(SIZES)},
    double=FLAG,
    full_page=FLAG,
)
_POINT = re.compile(r"\s*(\d{1,5})\s*,\s*(\d{1,5})\s*")
_REFERENCE = re.compile(r"\s*\[?(?:ref=)?((?:f\d+)?e\d+)\]?\s*")
_SETTLE_SECONDS = 0.3
_CHARACTERS_AFTER_ACTION = 12_000
_TALLEST = 3 * limits.IMAGE_PIXELS
_QUIET_LEVELS = ("log", "info", "debug", "verbose")

_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_INSTALL_HINT = "Install one (apt install chromium, or: playwright install chromium)"
_ISOLATION_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in Playwright's own build
    "--disable-quic",
)


class AppLost(OnetaskError):
    """The app can no longer be seen, because this `part` has stopped: the browser, the server or the page."""

    def __init__(self, part: str) -> None:
        super().__init__(_LOSSES[part])
        self.part = part


class PageEvent(NamedTuple):
    """Something that happened on a page, such as a console message, an error or a failed request."""

    kind: str
    text: str


class Tab:
    """One visitor's view of a served app, with cookies and storage of its own.

    The app's port differs from run to run, so it is removed from all that the tab reports.
    """

    def __init__(self, context: BrowserContext, origin: str) -> None:
        self._context, self.origin = context, origin
        self._pages: list[Page] = []
        self._events: dict[PageEvent, None] = {}
        self._size = SIZES["desktop"]
        self._has_crashed = self._has_lost_a_request = False
        self.is_error_page = False  # true if the server answered the last `open` with an error
        self.answer = ""  # to a prompt() dialog
        context.set_default_timeout(limits.BROWSER_ACTION_SECONDS * 1000)
        context.set_default_navigation_timeout(limits.BROWSER_SECONDS * 1000)
        context.on("page", self._on_page)
        context.on("console", self._on_console)
        context.on("response", self._on_response)
        context.on("requestfailed", self._on_request_failed)
        context.on("dialog", self._on_dialog)

    @property
    def page(self) -> Page | None:
        """The newest page that is still open, since that is where a visitor would be looking."""
        return next((page for page in reversed(self._pages) if not page.is_closed()), None)

    async def open(self, path: str) -> Page:
        page = self.page or await self._context.new_page()
        await self.resize(*self._size)
        address = f"{self.origin}/{path.lstrip('/')}"
        response = await (page.reload() if page.url == address else page.goto(address))
        self.is_error_page = response is not None and response.status >= 400
        return page

    async def resize(self, width: int, height: int) -> None:
        self._size = width, height
        if self.page:
            await self.page.set_viewport_size({"width": width, "height": height})

    async def is_responsive(self) -> bool:
        try:
            async with asyncio.timeout(limits.BROWSER_ACTION_SECONDS):
                with suppress(Exception):  # a page that is being left has not frozen
                    await (self.page.evaluate("0") if self.page else asyncio.sleep(0))
        except TimeoutError:
            return False
        return True

    async def require_app(self, has_failed: bool) -> None:
        """Raises AppLost if the page has crashed, or if something failed because the browser or the server is gone."""
        assert self._context.browser
        is_in_doubt, self._has_lost_a_request = has_failed or self._has_lost_a_request, False
        if is_in_doubt and (part := await find_lost_part(self._context.browser, self.origin)):
            raise AppLost(part)
        if self._has_crashed:
            raise AppLost(PAGE_LOST)

    async def close_pages(self) -> None:
        """Closes every page, which is the only way out of one that has frozen."""
        with suppress(Exception):
            while self.page:
                await self.page.close()

    def remarks(self) -> list[PageEvent]:
        """Returns the events since the last call, without repeats."""
        taken, self._events = list(self._events), {}
        return taken

    def plain(self, text: str) -> str:
        """Returns the text without the app's origin."""
        return text.replace(self.origin, "").replace(self.origin.removeprefix("http://"), "")

    def _add_event(self, kind: str, text: str) -> None:
        if len(self._events) < _MOST_EVENTS * (2 if kind in (UNCAUGHT, UNLOADED) else 1):  # chatter hides no error
            self._events[PageEvent(kind, self.plain(text)[:_LONGEST_EVENT])] = None

    def _on_page(self, page: Page) -> None:
        self._pages.append(page)
        page.on("pageerror", self._on_error)
        page.on("crash", self._on_crash)
        page.on("download", lambda download: self._add_event("download", download.suggested_filename))

    def _on_crash(self, page: Page) -> None:
        self._has_crashed = True
        self._add_event(UNCAUGHT, CRASHED)

    def _on_error(self, error: async_api.Error) -> None:
        stack, heading = error.stack or "", f"{error.name or 'Error'}: {error.message}"
        self._add_event(UNCAUGHT, stack if error.message in stack else f"{heading}\n{stack}")

    def _on_console(self, message: async_api.ConsoleMessage) -> None:
        if not message.text.startswith("Failed to load resource"):  # it names no address, and is reported below
            self._add_event(message.type, message.text)

    def _on_response(self, response: async_api.Response) -> None:
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            request = response.request
            kind = UNLOADED if request.resource_type in _ESSENTIAL_RESOURCES else "failed"
            self._add_event(kind, f"{request.method} {response.url}: {response.status} {response.status_text}")

    def _on_request_failed(self, request: async_api.Request) -> None:
        if not request.url.startswith((f"{self.origin}/", "blob:", "data:")):
            self._add_event("blocked", request.url)
        elif request.failure != "net::ERR_ABORTED":
            self._has_lost_a_request = True
            self._add_event("failed", f"{request.method} {request.url}: {request.failure}")

    async def _on_dialog(self, dialog: async_api.Dialog) -> None:
        self._add_event("dialog", f"{dialog.type}: {dialog.message}")
        with suppress(Exception):  # its page may have closed
            await dialog.accept(self.answer or dialog.default_value)


@asynccontextmanager
async def new_tab(browser: Browser, origin: str) -> AsyncIterator[Tab]:
    try:
        context = await browser.new_context(accept_downloads=False)
    except Exception as error:  # Playwright raises a bare Exception if its own driver has ended
        raise AppLost(BROWSER_LOST) from error
    try:
        yield Tab(context, origin)
    finally:
        with suppress(Exception):  # the browser may be gone
            await context.close()


async def find_lost_part(browser: Browser, origin: str) -> str:
    """Returns the part that no longer works, the browser or the server, or an empty string if both do.

    The browser is tried on a page of our own, so that nothing in the app can make it seem broken.
    """
    part = BROWSER_LOST
    with suppress(Exception):
        async with (
            asyncio.timeout(2 * limits.BROWSER_SECONDS),
            await browser.new_context(java_script_enabled=False) as context,
        ):
            page = await context.new_page()
            await page.set_content("<p>A test page</p>")
            await page.screenshot()
            part = SERVER_LOST
            await page.goto(origin, wait_until="commit")
            part = ""
    return part


def browser_spec(library: Library) -> ToolSpec:
    return ToolSpec("Browser", library.message("about_browser"), _SCHEMA)


async def screenshot(page: Page, full_page: bool = False) -> bytes:
    width = page.viewport_size["width"] if page.viewport_size else SIZES["desktop"][0]
    clip: Any = {"x": 0, "y": 0, "width": width, "height": _TALLEST} if full_page else None
    return await page.screenshot(full_page=full_page, clip=clip, timeout=limits.BROWSER_SECONDS * 1000)


@dataclass
class BrowserTool:
    """Carries out an agent's actions in a tab, and tells it what the page then shows."""

    tab: Tab
    library: Library
    keep: Callable[[bytes], None]  # is given each screenshot
    lost: str = ""  # the part whose loss closed the page that the agent had open, until the agent has been told
    _console: list[PageEvent] = field(default_factory=list)
    _last_seen: list[str] = field(default_factory=list)  # the lines of the page's tree
    _pictures: int = 0  # how many have been sent

    async def run(self, arguments: dict[str, Any]) -> ToolOutcome:
        from playwright.async_api import Error

        action = arguments["action"]
        if (needed := _REQUIRED_ARGUMENT.get(action)) and needed not in arguments:
            raise ToolError("tool_bad_arguments", why=f"'{action}' needs '{needed}'")
        if action != "open" and self.tab.page is None and not self.lost:
            raise ToolError("tool_browser_closed")
        try:
            async with asyncio.timeout(2 * limits.BROWSER_SECONDS):
                outcome = await (self._reopen if self.lost else self._act)(action, arguments)
        except ToolError:
            raise
        except Exception as error:  # Playwright raises a bare Exception if its own driver has ended
            await self.tab.require_app(has_failed=True)
            if not isinstance(error, Error | TimeoutError):
                raise
            if isinstance(error, TimeoutError) or not await self.tab.is_responsive():
                await self.tab.close_pages()
                raise ToolError("tool_browser_frozen") from None
            lines = (line.strip(" -") for line in self.tab.plain(error.message).split("\n"))
            raise ToolError("tool_failed", why="\n".join(list(dict.fromkeys(filter(None, lines)))[:12])) from error
        await self.tab.require_app(has_failed=False)
        return outcome

    async def _reopen(self, action: str, arguments: dict[str, Any]) -> ToolOutcome:
        """Opens the app again after a restart, and says so. Any other action was meant for a page that is gone."""
        outcome = await self._act("open", arguments if action == "open" else {})
        opened = self.library.message(outcome.message, **outcome.values)
        values = {"lost": self.lost, "is_skipped": action != "open", "opened": opened}
        self.lost = ""
        return replace(outcome, message="tool_browser_restarted", values=values)

    async def _act(self, action: str, arguments: dict[str, Any]) -> ToolOutcome:
        if "size" in arguments:
            await self.tab.resize(*SIZES[arguments["size"]])
        path = arguments.get("path", "/")
        if action == "open" and re.match(r"\s*([A-Za-z][\w+.-]*:|[/\\]{2})", path):
            raise ToolError("tool_browser_elsewhere", path=path[:200])
        page = await self.tab.open(path) if action == "open" else self.tab.page
        assert page
        self.tab.answer = arguments.get("text", "") if action == "click" else ""
        for target in (arguments[key] for key in ("target", "to") if key in arguments):
            if _REFERENCE.fullmatch(target) and not await _element(page, target).count():
                raise ToolError("tool_browser_stale", target=target)
        await _perform(page, action, arguments)
        await asyncio.sleep(arguments.get("ms", 1000) / 1000 if action == "wait" else _SETTLE_SECONDS)
        return await self._observe(action, self.tab.page or page, arguments)

    async def _observe(self, action: str, page: Page, arguments: dict[str, Any]) -> ToolOutcome:
        images, seen = [], ""
        if action == "screenshot":
            images = await self._take_screenshot(page, arguments.get("full_page", False))
        elif action != "console":
            # It waits out all of this time for a frame that never loads.
            seconds = limits.BROWSER_SECONDS if action == "read" else limits.BROWSER_ACTION_SECONDS
            seen = self.tab.plain(await page.aria_snapshot(mode="ai", timeout=seconds * 1000))
        self._console += (fresh := self.tab.remarks())
        lines = seen.splitlines()
        changes = _diff(self._last_seen, lines) if seen and action not in ("open", "read") else None
        self._last_seen, whole = lines or self._last_seen, seen if changes is None else changes
        shown = whole if action == "read" else whole[:_CHARACTERS_AFTER_ACTION]
        notable = [one for one in fresh if one.kind not in _QUIET_LEVELS]
        remarks = self._console[-100:] if action == "console" else notable[:20]
        values = {
            "path": self.tab.plain(page.url) if page.url.startswith(f"{self.tab.origin}/") else "",
            "page": shown,
            "is_changes": changes is not None,
            "is_cut": shown != whole,
            "remarks": [one._asdict() for one in remarks],
            "is_console": action == "console",
        }
        is_unopened = action == "open" and (self.tab.is_error_page or not values["path"])
        return ToolOutcome("tool_browsed", values, images, is_error=is_unopened)

    async def _take_screenshot(self, page: Page, full_page: bool) -> list[bytes]:
        """Returns a screenshot in parts. Their number is limited, since each is sent again with every turn."""
        if self._pictures >= limits.BROWSER_PICTURES:
            raise ToolError("tool_no_more_pictures")
        if full_page:  # otherwise a sticky header is drawn in the middle of the picture
            await page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
        self.keep(picture := await screenshot(page, full_page))
        parts = split_screenshot(picture)[: limits.BROWSER_PICTURES - self._pictures]
        self._pictures += len(parts)
        return parts


def _diff(before: list[str], now: list[str]) -> str | None:
    """Returns how the page's tree has changed, or None if the whole tree would be about as short."""
    rows = list(difflib.unified_diff(before, now, n=1, lineterm=""))[2:]
    text = "\n".join("..." if row.startswith("@@") else f"{row[0]} {row[1:].strip(' -')}" for row in rows)
    return text if len(text) < sum(map(len, now)) / 2 else None


def _element(page: Page, target: str) -> Locator:
    reference = _REFERENCE.fullmatch(target)
    return page.locator(f"aria-ref={reference[1]}") if reference else page.locator(target).filter(visible=True)


async def _point_at(page: Page, target: str | None) -> None:
    if target is None:
        raise ToolError("tool_bad_arguments", why="this action needs 'target'")
    if at := _POINT.fullmatch(target):
        await page.mouse.move(int(at[1]), int(at[2]), steps=5)
    else:
        await _element(page, target).hover()


async def _perform(page: Page, action: str, arguments: dict[str, Any]) -> None:
    """Does what an action does with the mouse or the keyboard, if anything."""
    target = arguments.get("target")
    clicks = 2 if arguments.get("double") else 1
    match action:
        case "click" if at := _POINT.fullmatch(arguments["target"]):
            await page.mouse.click(int(at[1]), int(at[2]), click_count=clicks)
        case "click":
            await _element(page, arguments["target"]).click(click_count=clicks)
        case "select":
            await _element(page, arguments.get("target", "select")).select_option(arguments["text"])
        case "hover":
            await _point_at(page, target)
        case "drag":
            await _drag(page, target, arguments["to"])
        case "scroll" if target is not None and not _POINT.fullmatch(target):
            await _element(page, target).scroll_into_view_if_needed()
        case "scroll":
            await _point_at(page, target or "190,400")
            await page.mouse.wheel(0, -600 if arguments.get("to") == "up" else 600)
        case "type" | "keys":
            await _use_keyboard(page, action, arguments)


async def _use_keyboard(page: Page, action: str, arguments: dict[str, Any]) -> None:
    element = _element(page, arguments["target"]) if "target" in arguments else None
    if action == "type":
        await (element.fill if element else page.keyboard.type)(arguments["text"])
    elif element:
        await element.focus()
    keys, held = arguments.get("keys", []), arguments.get("ms", 40) if action == "keys" else 40
    for key in keys:  # a game that looks once a frame would miss a key that is not held
        await page.keyboard.press(key, delay=min(held, _MILLISECONDS["maximum"] / len(keys)))


async def _drag(page: Page, start: str | None, end: str) -> None:
    await _point_at(page, start)
    await page.mouse.down()
    try:
        for _ in range(2):  # a drop needs a second move over its place
            await _point_at(page, end)
    finally:
        await page.mouse.up()


class NoBrowser(MissingRequirement):
    """Chromium is not installed, or does not start."""


@asynccontextmanager
async def chromium(origin: str) -> AsyncIterator[Browser]:
    """Starts a Chromium that can reach only `origin`.

    All else is sent to a proxy that accepts no connection, which also stops sockets, workers and redirects.
    """
    try:
        from playwright.async_api import async_playwright  # on first use: it is an extra
    except ModuleNotFoundError as error:
        raise NoBrowser(f"The extra `browser` is missing. {to_add('browser')}.") from error
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))  # it never listens, and no other program can take its port
        flags = [f"--proxy-server=http://127.0.0.1:{nowhere.getsockname()[1]}", *_ISOLATION_FLAGS]
        flags.append(f"--proxy-bypass-list=<-loopback>;{origin.removeprefix('http://')}")
        async with async_playwright() as playwright:
            browser = await _launch(playwright.chromium, flags)
            try:
                yield browser
            finally:
                with suppress(Exception):  # Ctrl-C may have reached its driver first
                    await browser.close()


async def _launch(launcher: BrowserType, flags: list[str]) -> Browser:
    from playwright.async_api import Error

    candidates = (launcher.executable_path, *map(sandbox.find_program, _CHROMIUM_NAMES))
    programs = [one for one in candidates if one and Path(one).is_file()]
    if not programs:
        raise NoBrowser(f"There is no Chromium, from Playwright or on PATH. {_INSTALL_HINT}.")
    why = ""
    # Chromium's own sandbox does not start for root, or where user namespaces are withheld.
    for has_sandbox in (True, False) if hasattr(os, "geteuid") and os.geteuid() else (False,):
        for program in programs:
            try:
                return await launcher.launch(
                    executable_path=program, args=flags, env={**without_secrets()}, chromium_sandbox=has_sandbox
                )
            except Error as error:
                why = why or error.message.split("\n")[0]
    raise NoBrowser(f"{programs[0]} does not start ({why}). {_INSTALL_HINT}.")
