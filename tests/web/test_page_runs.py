"""The page follows its runs, each in a process of its own, and says in a teacher's words why one ended."""

import os
import signal
import threading

import pytest

from onetask.web.runs import Runs
from support.home import FLOW, processes_with, wait_until
from support.page import Site
from support.standin import serving
from support.wire import Refuse

pytestmark = pytest.mark.slow


@pytest.fixture
def site(home, monkeypatch):
    with serving(home.answer) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        home.router.stop()
        site = Site(home.root, Runs)
        yield site
        site.runs.stop_all()


def go_on(site, **fields):
    site.open("w/guide/").press("Go on with the run", **fields)


def alert_at_the_end(site):
    wait_until(lambda: not site.runs.can_stop("guide"))
    return " ".join(site.open("w/guide/").all("//*[@id='now']/*[@class='alert']"))


def test_a_run_that_the_budget_stops_says_so_with_no_flag_until_the_work_moves_on(home, site):
    go_on(site, budget="0")
    alert = alert_at_the_end(site)
    assert alert.endswith("Raise the spending limit to go on.") and "--" not in alert and alert in site.open().text
    home.run("--budget", "5", "--milestone", "m1")
    assert alert_at_the_end(site) == ""


def test_a_run_that_needs_consent_says_how_to_start_the_page_with_it(home, site):
    home.edit(FLOW, "agent: lister", "agent: lister\n      network: true")
    home.write("prompts/lister.md", "---\ntools: Bash\n---\nROLE=lister\n")
    go_on(site)
    assert "agents serve --trust" in alert_at_the_end(site) and not home.requests


def test_a_run_shows_its_progress_and_says_when_it_was_killed(home, site):
    may_answer = threading.Event()
    home.scripts["lister"] = lambda *_: may_answer.wait(60) and None
    go_on(site)
    wait_until(lambda: home.requests)
    assert site.open("w/guide/").all("//*[@id='now']//@data-key") == ["list"]
    assert "Roughly 4 minutes are left" in site.open("w/guide/").text
    [process] = processes_with(f"onetask.web.runs\0{home.root}\0")
    os.kill(int(process), signal.SIGKILL)
    may_answer.set()
    assert alert_at_the_end(site).startswith("The run was cut off") and "cut off" in Site(home.root).open().text


def test_an_outage_is_said_at_once_and_a_stop_is_no_fault(home, site):
    home.scripts["lister"] = lambda *_: Refuse(529, "overloaded_error", "Overloaded")
    go_on(site)
    wait_until(lambda: "The model is not answering" in site.open().text)
    page = site.open("w/guide/")
    assert page.all("//*[@id='summary']") == ["The run is waiting for the model."] and "15 more minutes" in page.text
    assert "The run was stopped before its end" in page.press("Stop the run").text and alert_at_the_end(site) == ""
