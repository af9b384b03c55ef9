"""One visitor's view of a served app, with all that its console says."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from onetask.errors import OnetaskError
from onetask.project import limits

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, ConsoleMessage, Dialog, Error, Page, Request, Response

SIZES = {"desktop": (1280, 800), "phone": (390, 844)}
UNCAUGHT, UNLOADED = "uncaught", "unloaded"  # kinds of remark, beside `blocked`, `failed` and the console's levels
_NEEDED = ("document", "script", "stylesheet")
_MOST_REMARKS, _LONGEST_REMARK = 200, 1500
CRASHED = "The page crashed."
BROWSER_LOST, SERVER_LOST, PAGE_LOST = "browser", "server", "page"
_LOSSES = {
    BROWSER_LOST: "The browser stopped working.",
    SERVER_LOST: "The app's server stopped answering.",
    PAGE_LOST: "The app's page crashed or froze.",
}


class AppLost(OnetaskError):
    """The app can no longer be seen, because this `part` has stopped: the browser, the server or the page."""

    def __init__(self, part: str) -> None:
        super().__init__(_LOSSES[part])
        self.part = part


class Remark(NamedTuple):
    kind: str
    text: str


class Tab:
    """It has cookies and storage of its own. Nothing that it says holds the port, which differs from run to run."""

    def __init__(self, context: BrowserContext, origin: str) -> None:
        self._context, self.origin = context, origin
        self._pages: list[Page] = []
        self._remarks: dict[Remark, None] = {}
        self._size = SIZES["desktop"]
        self._has_crashed = self._has_lost_a_request = False
        self.is_error_page = False  # true if the server answered the last `open` with an error
        self.answer = ""  # to a prompt() dialog
        context.set_default_timeout(limits.BROWSER_ACTION_SECONDS * 1000)
        context.set_default_navigation_timeout(limits.BROWSER_SECONDS * 1000)
        context.on("page", self._adopt)
        context.on("console", self._hear_console)
        context.on("response", self._hear_response)
        context.on("requestfailed", self._hear_failure)
        context.on("dialog", self._accept)

    @property
    def page(self) -> Page | None:
        """The newest that is still open, since that is where a visitor would be looking."""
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

    async def is_answering(self) -> bool:
        try:
            async with asyncio.timeout(limits.BROWSER_ACTION_SECONDS):
                with suppress(Exception):  # a page that is being left has not frozen
                    await (self.page.evaluate("0") if self.page else asyncio.sleep(0))
        except TimeoutError:
            return False
        return True

    async def require_app(self, has_failed: bool) -> None:
        """Raise AppLost if the page has crashed, or if an action or a request failed for want of browser or server."""
        assert self._context.browser
        is_in_doubt, self._has_lost_a_request = has_failed or self._has_lost_a_request, False
        if is_in_doubt and (part := await find_loss(self._context.browser, self.origin)):
            raise AppLost(part)
        if self._has_crashed:
            raise AppLost(PAGE_LOST)

    async def abandon(self) -> None:
        """For a page that no longer answers."""
        with suppress(Exception):
            while self.page:
                await self.page.close()

    def remarks(self) -> list[Remark]:
        """Those since it was last asked, each once."""
        taken, self._remarks = list(self._remarks), {}
        return taken

    def plain(self, text: str) -> str:
        return text.replace(self.origin, "").replace(self.origin.removeprefix("http://"), "")

    def _note(self, kind: str, text: str) -> None:
        if len(self._remarks) < _MOST_REMARKS * (2 if kind in (UNCAUGHT, UNLOADED) else 1):  # chatter hides no error
            self._remarks[Remark(kind, self.plain(text)[:_LONGEST_REMARK])] = None

    def _adopt(self, page: Page) -> None:
        self._pages.append(page)
        page.on("pageerror", self._hear_error)
        page.on("crash", self._hear_crash)
        page.on("download", lambda download: self._note("download", download.suggested_filename))

    def _hear_crash(self, page: Page) -> None:
        self._has_crashed = True
        self._note(UNCAUGHT, CRASHED)

    def _hear_error(self, error: Error) -> None:
        stack = error.stack or ""
        self._note(UNCAUGHT, stack if error.message in stack else f"{error.name or 'Error'}: {error.message}\n{stack}")

    def _hear_console(self, message: ConsoleMessage) -> None:
        if not re.match("Failed to load resource", message.text):  # it names no address, and is told below
            self._note(message.type, message.text)

    def _hear_response(self, response: Response) -> None:
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            request = response.request
            kind = UNLOADED if request.resource_type in _NEEDED else "failed"
            self._note(kind, f"{request.method} {response.url}: {response.status} {response.status_text}")

    def _hear_failure(self, request: Request) -> None:
        if not request.url.startswith((f"{self.origin}/", "blob:", "data:")):
            self._note("blocked", request.url)
        elif request.failure != "net::ERR_ABORTED":
            self._has_lost_a_request = True
            self._note("failed", f"{request.method} {request.url}: {request.failure}")

    async def _accept(self, dialog: Dialog) -> None:
        self._note("dialog", f"{dialog.type}: {dialog.message}")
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


async def find_loss(browser: Browser, origin: str) -> str:
    """Return the part that no longer works, the browser or the server, or nothing if both do.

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
