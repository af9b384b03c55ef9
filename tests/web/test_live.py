"""An open tab follows the work, costs little while nothing happens, and can notify."""

import threading

import pytest
from playwright.sync_api import expect

from support.browser import press, watched
from support.wire import verdict

pytestmark = pytest.mark.slow
expect.set_options(timeout=90_000)
NOTING = """
window.shown = [];
window.Notification = Object.assign(class { constructor(title) { shown.push(title) } }, {
  permission: sessionStorage.permission ?? "default",
  requestPermission: async () => (sessionStorage.permission = Notification.permission = "granted"),
});
document.hasFocus = () => false;
"""


def test_an_idle_tab_asks_only_for_the_pulse_and_shows_the_readers_own_time(made, browser, link):
    asked = []
    with watched(browser, link, timezone_id="Asia/Kolkata", locale="en-GB") as page:
        page.goto(link)
        page.on("request", lambda request: asked.append(request.url))
        for _ in range(3):
            page.wait_for_event("requestfinished")
        time = page.locator("time").first
        minute = (int(time.get_attribute("datetime")[14:16]) + 30) % 60
        assert set(asked) - {f"{link}static/icon.svg"} == {f"{link}pulse"} and time.inner_text().endswith(
            f":{minute:02}"
        )


def test_the_browser_tells_once_when_a_gate_comes_to_wait(home, browser, link):
    may_judge = threading.Event()
    home.scripts["editor"] = lambda asked, number: may_judge.wait(120) and verdict(asked, 9, needs_human=True)
    with watched(browser, link) as page:
        page.add_init_script(NOTING)
        page.goto(f"{link}w/guide/")
        press(page, "Go on with the run")
        page.get_by_role("button", name="Tell me when something waits for me").click()
        expect(page.locator("#now [data-key='whole-review'] .badge")).to_have_text("at work")
        expect(page.locator("#time-left")).to_contain_text("Roughly 1 minute is left")
        may_judge.set()
        expect(page.locator("#summary")).to_have_text("Not finished.")
        assert page.evaluate("shown") == ["guide: “Whole review” waits for you."]
