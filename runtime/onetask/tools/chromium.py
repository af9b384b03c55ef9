"""Headless Chromium that reaches one address and no other."""

from __future__ import annotations

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.errors import BadInput
from onetask.sandbox import system
from onetask.sandbox.process import without_secrets

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserType

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_GET_ONE = "Install one (apt install chromium, or: playwright install chromium)"
_APART = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in Playwright's own build
    "--disable-quic",
)


class NoBrowser(BadInput):
    """Chromium cannot be had on this machine."""


@asynccontextmanager
async def chromium(origin: str) -> AsyncIterator[Browser]:
    """All but `origin` is sent to a proxy that takes no connection, which also stops sockets, workers and redirects."""
    try:
        from playwright.async_api import async_playwright  # on first use: it is an extra
    except ModuleNotFoundError as error:
        raise NoBrowser("The extra `browser` is missing. Add it: pip install '/path/to/onetask[browser]'.") from error
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))  # it never listens, and no other program can take its port
        flags = [f"--proxy-server=http://127.0.0.1:{nowhere.getsockname()[1]}", *_APART]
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

    programs = [one for one in (launcher.executable_path, *map(system.program, _NAMES)) if one and Path(one).is_file()]
    if not programs:
        raise NoBrowser(f"There is no Chromium, from Playwright or on PATH. {_GET_ONE}.")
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
    raise NoBrowser(f"{programs[0]} does not start ({why}). {_GET_ONE}.")
