"""Real Chromium, on a real `agents serve`."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def watched(browser, allowed, **options):
    """A page on which a script's error, a dialog or a request to any other place fails the test."""
    page, faults = browser.new_page(**options), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.accept()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()
