"""The boot check: an app builds, serves, loads with no uncaught error, and shows something."""

from __future__ import annotations

import asyncio
import io
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from onetask import sandbox
from onetask.checks.command import missing_program, require_sandbox_started, separate_values
from onetask.errors import BadInput
from onetask.project import limits
from onetask.sandbox import Area, Consent
from onetask.sandbox.process import KEPT_BYTES
from onetask.sandbox.shell import Shell, serving
from onetask.tools.browser import SIZES, UNCAUGHT, UNLOADED, PageEvent, Tab, chromium, new_tab, screenshot

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page

_LATE_ERROR_SECONDS = 1  # Many apps throw from their first timer or their first fetch.
_VISIBLE_ELEMENTS = "canvas, svg, img, video, iframe, input, button, select, textarea"
_ANY_WORD = re.compile(r"\S")
_MAX_PAGE_EVENTS = 20


@dataclass
class Boot:
    """The result of a boot check."""

    failure: str = ""  # If it failed: build, slow-build, server, slow-server, error, frozen or blank.
    words: str = ""  # What the app printed, or logged in the browser.
    origin: str = ""  # Where it is served.
    browser: Browser | None = None
    pictures: dict[str, bytes] = field(default_factory=dict)


@asynccontextmanager
async def booting(
    build: Sequence[str], start: Sequence[str], area: Area, consent: Consent, has_browser: bool
) -> AsyncIterator[Boot]:
    """Build, start and check an app. One that boots is served until the block ends."""

    def plain(output: str) -> str:
        return output.replace(f"{area.root}{os.sep}", "").replace(str(area.root), ".")

    async with AsyncExitStack() as stack:
        shell = stack.enter_context(closing(Shell(consent)))
        area = shell.guard(area)
        if failed := await _build(shell, build, area):
            yield replace(failed, words=plain(failed.words))
            return
        line, values = separate_values(start)
        server = await stack.enter_async_context(serving(shell, [sandbox.shell_program(), "-c", line], area, values))
        if (origin := await server.address(limits.APP_START_SECONDS)) is None:
            boot = Boot("slow-server" if server.process.exit_code is None else "server")
        elif has_browser:
            browser = await stack.enter_async_context(chromium(origin))
            async with new_tab(browser, origin) as tab:
                boot = replace(await _load(tab), origin=origin, browser=browser)
        else:
            boot = Boot(origin=origin)
        if boot.failure:
            await server.process.wait(0.1)  # This lets its last output be read.
            require_sandbox_started(server.process.exit_code, printed := server.process.output.take(), "the app")
            _require_programs(line, printed)
            printed = printed.replace(str(server.port), "$PORT")
            boot.words = plain("\n\n".join(filter(None, (boot.words, printed))))
        yield boot


async def _build(shell: Shell, build: Sequence[str], area: Area) -> Boot | None:
    line, values = separate_values(build)
    if not line.strip():
        return None
    command = shell.start([sandbox.shell_program(), "-c", line], area, KEPT_BYTES, values)
    try:
        code = await command.process.wait(limits.APP_BUILD_SECONDS)
    finally:
        output = shell.with_refusals(command.stop().output)
        shell.close_proxy()  # The server shares its loopback, and is to have no network.
    require_sandbox_started(code, output, "the app")
    if code == 0:
        return None
    _require_programs(line, output)
    return Boot("slow-build" if code is None else "build", output)


def _require_programs(line: str, output: str) -> None:
    """Raise BadInput if a program such as npm is missing, since every iteration would fail and be paid for."""
    if lack := missing_program(line, output):
        raise BadInput(f"The app cannot be built or started: {lack}. Then run again.")


async def _load(tab: Tab) -> Boot:
    """Load the app's page, watch it for errors, and take a screenshot at each size."""
    from playwright.async_api import Error

    boot, remarks = Boot(), list[PageEvent]()

    def has_failed() -> bool:
        remarks.extend(tab.remarks())
        return any(one.kind in (UNCAUGHT, UNLOADED) for one in remarks)

    try:
        async with asyncio.timeout(3 * limits.BROWSER_SECONDS):
            page = await tab.open("/")
            until = asyncio.get_running_loop().time() + limits.APP_PAINT_SECONDS
            while not (has_failed() or await _shows_something(page)) and asyncio.get_running_loop().time() < until:
                await asyncio.sleep(0.25)
            await asyncio.sleep(_LATE_ERROR_SECONDS)
            boot.failure = "error" if has_failed() else "" if await _shows_something(page) else "blank"
            for name, size in SIZES.items():
                await tab.resize(*size)
                await asyncio.sleep(0.2)
                boot.pictures[name] = await screenshot(page, full_page=True)
    except (TimeoutError, Error) as error:
        boot.failure = "error" if has_failed() else "frozen"
        remarks += [PageEvent("browser", tab.plain(error.message.split("\n")[0]))] if isinstance(error, Error) else []
    remarks.sort(key=lambda one: one.kind not in (UNCAUGHT, UNLOADED))
    boot.words = "\n".join(f"[{one.kind}] {one.text}" for one in remarks[:_MAX_PAGE_EVENTS])
    return boot


async def _shows_something(page: Page) -> bool:
    """Return whether a page shows anything. A background alone is blank, and so is a canvas with nothing drawn."""
    from PIL import Image
    from playwright.async_api import Error

    with suppress(Error):  # A dev server may reload the page at any moment.
        has_words = await page.locator("body, body *").filter(has_text=_ANY_WORD, visible=True).count()
        if has_words or await page.locator(_VISIBLE_ELEMENTS).filter(visible=True).count():
            with Image.open(io.BytesIO(await screenshot(page))) as image:
                return image.getcolors(1) is None
    return False
