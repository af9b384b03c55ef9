"""The Browser tool. It reaches the app that its caller serves, and nothing else."""

from __future__ import annotations

import asyncio
import difflib
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from onetask.library import Library
from onetask.models import ToolSpec
from onetask.project import limits
from onetask.schema import fields
from onetask.tools.images import slices
from onetask.tools.scope import Refused
from onetask.tools.tab import SIZES, Remark, Tab
from onetask.tools.tool import FLAG, NUMBER, TEXT, Outcome, Tool

if TYPE_CHECKING:
    from playwright.async_api import Locator, Page

_NEEDS = {"type": "text", "keys": "keys", "select": "text", "drag": "to"}
_ACTIONS = (
    "open",
    "click",
    "type",
    "keys",
    "select",
    "hover",
    "drag",
    "scroll",
    "wait",
    "read",
    "console",
    "screenshot",
)
_MILLISECONDS = {**NUMBER, "maximum": 10_000}
_SCHEMA = fields(
    "action",
    action={"type": "string", "enum": list(_ACTIONS)},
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
_GLIMPSE = 12_000  # characters of the page that follow an action
_TALLEST = 3 * limits.IMAGE_PIXELS
_QUIET = ("log", "info", "debug", "verbose")


def browser_spec(library: Library) -> ToolSpec:
    return ToolSpec("Browser", library.message("about_browser"), _SCHEMA)


async def screenshot(page: Page, full_page: bool = False) -> bytes:
    width = page.viewport_size["width"] if page.viewport_size else SIZES["desktop"][0]
    timeout = limits.BROWSER_SECONDS * 1000
    if not full_page:
        return await page.screenshot(timeout=timeout)
    clip = {"x": 0, "y": 0, "width": width, "height": _TALLEST}
    return await page.screenshot(full_page=True, clip=clip, timeout=timeout)  # type: ignore[arg-type]


@dataclass
class Driver:
    tab: Tab
    library: Library
    keep: Callable[[bytes], None]  # is given each screenshot
    lost: str = ""  # the part whose loss closed the page that the agent had open, until the agent has been told

    def __post_init__(self) -> None:
        self._console: list[Remark] = []
        self._last_seen, self._pictures = list[str](), 0

    def tool(self) -> Tool:
        return Tool(browser_spec(self.library), self._run)

    async def _run(self, arguments: dict[str, Any], place: str) -> Outcome:
        from playwright.async_api import Error

        action = arguments["action"]
        if (needed := _NEEDS.get(action)) and needed not in arguments:
            raise Refused("tool_bad_arguments", why=f"'{action}' needs '{needed}'")
        if action != "open" and self.tab.page is None and not self.lost:
            raise Refused("tool_browser_closed")
        try:
            async with asyncio.timeout(2 * limits.BROWSER_SECONDS):
                outcome = await (self._reopen if self.lost else self._act)(action, arguments)
        except Refused:
            raise
        except Exception as error:  # Playwright raises a bare Exception if its own driver has ended
            await self.tab.require_app(has_failed=True)
            if not isinstance(error, Error | TimeoutError):
                raise
            if isinstance(error, TimeoutError) or not await self.tab.is_answering():
                await self.tab.abandon()
                raise Refused("tool_browser_frozen") from None
            lines = (line.strip(" -") for line in self.tab.plain(error.message).split("\n"))
            raise Refused("tool_failed", why="\n".join(list(dict.fromkeys(filter(None, lines)))[:12])) from error
        await self.tab.require_app(has_failed=False)
        return outcome

    async def _reopen(self, action: str, arguments: dict[str, Any]) -> Outcome:
        """Open the app again after a restart, and say so. Any other action was meant for a page that is gone."""
        outcome = await self._act("open", arguments if action == "open" else {})
        opened = self.library.message(outcome.message, **outcome.values)
        values = {"lost": self.lost, "is_skipped": action != "open", "opened": opened}
        self.lost = ""
        return replace(outcome, message="tool_browser_restarted", values=values)

    async def _act(self, action: str, arguments: dict[str, Any]) -> Outcome:
        if "size" in arguments:
            await self.tab.resize(*SIZES[arguments["size"]])
        page = await self.tab.open(_path(arguments.get("path", "/"))) if action == "open" else self.tab.page
        assert page
        self.tab.answer = arguments.get("text", "") if action == "click" else ""
        for target in (arguments[key] for key in ("target", "to") if key in arguments):
            if _REFERENCE.fullmatch(target) and not await _element(page, target).count():
                raise Refused("tool_browser_stale", target=target)
        if gesture := _GESTURES.get(action):
            await gesture(page, arguments)
        await asyncio.sleep(arguments.get("ms", 1000) / 1000 if action == "wait" else _SETTLE_SECONDS)
        return await self._look(action, self.tab.page or page, arguments)

    async def _look(self, action: str, page: Page, arguments: dict[str, Any]) -> Outcome:
        images, seen = [], ""
        if action == "screenshot":
            images = await self._photograph(page, arguments.get("full_page", False))
        elif action != "console":
            # It waits out all of this time for a frame that never loads.
            seconds = limits.BROWSER_SECONDS if action == "read" else limits.BROWSER_ACTION_SECONDS
            seen = self.tab.plain(await page.aria_snapshot(mode="ai", timeout=seconds * 1000))
        self._console += (fresh := self.tab.remarks())
        lines = seen.splitlines()
        changes = _changes(self._last_seen, lines) if seen and action not in ("open", "read") else None
        self._last_seen, whole = lines or self._last_seen, seen if changes is None else changes
        shown = whole if action == "read" else whole[:_GLIMPSE]
        remarks = self._console[-100:] if action == "console" else [one for one in fresh if one.kind not in _QUIET][:20]
        values = {
            "path": self.tab.plain(page.url) if page.url.startswith(f"{self.tab.origin}/") else "",
            "page": shown,
            "is_changes": changes is not None,
            "is_cut": shown != whole,
            "remarks": [one._asdict() for one in remarks],
            "is_console": action == "console",
        }
        is_unopened = action == "open" and (self.tab.is_error_page or not values["path"])
        return Outcome("tool_browsed", values, images, is_error=is_unopened)

    async def _photograph(self, page: Page, full_page: bool) -> list[bytes]:
        """Every picture is sent again with each turn, and an API takes a request of only so many bytes."""
        if self._pictures >= limits.BROWSER_PICTURES:
            raise Refused("tool_no_more_pictures")
        if full_page:  # else what sticks to the top is drawn in the middle
            await page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
        self.keep(picture := await screenshot(page, full_page))
        parts = slices(picture)[: limits.BROWSER_PICTURES - self._pictures]
        self._pictures += len(parts)
        return parts


def _changes(before: list[str], now: list[str]) -> str | None:
    """None where the whole tree says as much. An element that is only drawn anew has a new ref, and so is listed."""
    rows = list(difflib.unified_diff(before, now, n=1, lineterm=""))[2:]
    text = "\n".join("..." if row.startswith("@@") else f"{row[0]} {row[1:].strip(' -')}" for row in rows)
    return text if len(text) < sum(map(len, now)) / 2 else None


def _path(given: str) -> str:
    if re.match(r"\s*([A-Za-z][\w+.-]*:|[/\\]{2})", given):
        raise Refused("tool_browser_elsewhere", path=given[:200])
    return given


def _element(page: Page, target: str) -> Locator:
    reference = _REFERENCE.fullmatch(target)
    return page.locator(f"aria-ref={reference[1]}") if reference else page.locator(target).filter(visible=True)


async def _point_at(page: Page, target: str | None) -> None:
    if target is None:
        raise Refused("tool_bad_arguments", why="this action needs 'target'")
    if at := _POINT.fullmatch(target):
        await page.mouse.move(int(at[1]), int(at[2]), steps=5)
    else:
        await _element(page, target).hover()


async def _click(page: Page, arguments: dict[str, Any]) -> None:
    target, clicks = arguments.get("target"), 2 if arguments.get("double") else 1
    if target is None:
        raise Refused("tool_bad_arguments", why="'click' needs 'target'")
    if at := _POINT.fullmatch(target):
        await page.mouse.click(int(at[1]), int(at[2]), click_count=clicks)
    else:
        await _element(page, target).click(click_count=clicks)


async def _type(page: Page, arguments: dict[str, Any]) -> None:
    if "target" in arguments:
        await _element(page, arguments["target"]).fill(arguments["text"])
    else:
        await page.keyboard.type(arguments["text"])
    await _keys(page, {"keys": arguments.get("keys", [])})


async def _keys(page: Page, arguments: dict[str, Any]) -> None:
    if "target" in arguments:
        await _element(page, arguments["target"]).focus()
    keys = arguments["keys"]
    for key in keys:  # a game that looks once a frame would miss a key that is not held
        await page.keyboard.press(key, delay=min(arguments.get("ms", 40), _MILLISECONDS["maximum"] / len(keys)))


async def _select(page: Page, arguments: dict[str, Any]) -> None:
    await _element(page, arguments.get("target", "select")).select_option(arguments["text"])


async def _hover(page: Page, arguments: dict[str, Any]) -> None:
    await _point_at(page, arguments.get("target"))


async def _drag(page: Page, arguments: dict[str, Any]) -> None:
    await _hover(page, arguments)
    await page.mouse.down()
    try:
        for _ in range(2):  # a drop needs a second move over its place
            await _point_at(page, arguments["to"])
    finally:
        await page.mouse.up()


async def _scroll(page: Page, arguments: dict[str, Any]) -> None:
    if "target" in arguments and not _POINT.fullmatch(arguments["target"]):
        await _element(page, arguments["target"]).scroll_into_view_if_needed()
        return
    await _point_at(page, arguments.get("target", "190,400"))
    await page.mouse.wheel(0, -600 if arguments.get("to") == "up" else 600)


_GESTURES: dict[str, Callable[[Page, dict[str, Any]], Awaitable[None]]] = {
    "click": _click,
    "type": _type,
    "keys": _keys,
    "select": _select,
    "hover": _hover,
    "drag": _drag,
    "scroll": _scroll,
}
