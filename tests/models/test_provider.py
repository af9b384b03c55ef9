"""A provider that is crowded or failing, as a user meets it."""

import asyncio
import threading
import time

import pytest

from onetask import Stopped, invoke_subagent
from onetask.models import gateway, rate_limit
from support.home import FLOW, first, in_turn, page, pages
from support.sockets import over_a_socket
from support.wire import Refuse, Say, use


def used_up(reset):
    facts = {"limit": "1", "remaining": "0", "reset": reset}
    return {f"x-ratelimit-{fact}-requests": value for fact, value in facts.items()}


@pytest.fixture
def slow_reply(monkeypatch):
    """A script whose every reply takes a second and a half, by the clock of the gateway and the limiter."""
    skipped = []
    for module in (gateway, rate_limit):
        monkeypatch.setattr(module, "monotonic", lambda: time.monotonic() + sum(skipped))
    return lambda asked, number: skipped.append(1.5)


@pytest.mark.parametrize("model", ["sonnet", "openai:any"])
def test_a_wait_for_the_rate_limit_says_why_and_for_how_long(home, monkeypatch, model):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    times = []

    def lister(asked, number):
        times.append(time.monotonic())
        return Say(pages("p1").text, headers=used_up("750ms"))

    home.scripts.update(lister=lister, scribe=lambda asked, number: times.append(time.monotonic()))
    home.run("--model", model, "--patience", "0")
    assert times[1] - times[0] >= 0.75
    assert " s: its limit of 1 requests for " in home.err and home.err.count("Calls to ") == 1


def test_a_limit_that_would_outlast_the_patience_stops_the_run_at_once(home):
    home.scripts["lister"] = first(Say(pages("p1").text, headers=used_up("3h")))
    assert home.run(exits=4) == ["lister"]
    assert "rate_limited" in home.err and "Try in 10," in home.err
    assert home.run() == ["critic p1", "editor", "scribe p1"]


def test_a_stop_wakes_the_calls_that_are_waiting_out_a_pause(home):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", "p3")
    together = threading.Barrier(2)

    def scribe(asked, number):
        together.wait(60)
        return Refuse(429, headers={"retry-after": "800" if asked.who == "scribe p1" else "5000"})

    home.scripts["scribe"] = scribe
    with over_a_socket(home):
        home.run("--jobs", "2", exits=4)
    assert (home.counts["scribe p1"], home.counts["scribe p3"]) == (1, 0)


def test_a_529_in_a_tool_loop_repeats_only_that_turn(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: Write")
    turns = [use("Write", file_path="pages/p1.md", content="## Steps\nTie."), Refuse(529), Refuse(529), Say("Done.")]
    home.scripts["lister"] = lambda asked, number: pages("p1")
    home.scripts["scribe"] = lambda asked, number: turns[number - 1]
    home.run("--patience", "0", exits=4)
    home.run()
    assert [len(asked.results) for asked in home.asked("scribe p1")] == [0, 1, 1, 1]


def test_calls_from_python_share_one_limiter(home):
    room, refused = threading.Semaphore(3), []

    def answer(asked):
        if not room.acquire(blocking=False):
            refused.append(asked)
            return Refuse(429)
        time.sleep(0.2)
        room.release()
        return page("Tied.")

    async def fan_out():
        return await asyncio.gather(*(invoke_subagent("scribe", str(number)) for number in range(24)))

    with over_a_socket(home, answer):
        assert all(result.ok for result in asyncio.run(fan_out()))
    assert len(refused) < 21, "with a limiter each, the first wave alone has 21 refusals"


def test_one_python_callers_stop_is_not_anothers(home):
    home.scripts["lister"] = lambda asked, number: Refuse(402, "billing_error")

    async def both():
        with pytest.raises(Stopped):
            await invoke_subagent("lister")
        return await invoke_subagent("scribe")

    assert asyncio.run(both()).ok


def test_a_call_that_is_refused_while_others_are_served_keeps_its_patience(home, slow_reply):
    names = [f"p{number}" for number in range(1, 13)]
    home.scripts["lister"] = lambda asked, number: pages(*names)
    home.scripts["scribe"] = slow_reply
    home.scripts["scribe p1"] = lambda asked, number: Refuse(429) if number <= 2 else None
    home.run("--jobs", "1", "--patience", "10")
    assert home.counts["scribe p1"] == 3


def test_time_in_the_queue_does_not_use_up_the_patience_for_a_later_fault(home, slow_reply):
    home.scripts["lister"] = lambda asked, number: pages(*(f"p{number}" for number in range(1, 13)))
    home.scripts["scribe"] = slow_reply
    home.scripts["scribe p1"] = in_turn(Refuse(429), Refuse(500), None)
    home.run("--jobs", "1", "--patience", "10")
    assert home.counts["scribe p1"] == 3


@pytest.mark.parametrize("other", ["openai:any", "haiku"])
def test_a_wait_for_one_model_holds_no_slot_and_no_other_model(home, monkeypatch, other):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    home.write("prompts/aside.md", f"---\ntools: []\nmodel: '{other}'\n---\nROLE=aside")
    home.edit(
        FLOW, "    - gate: page-review", "    - {step: aside, agent: aside, writes: a.md}\n    - gate: page-review"
    )
    home.scripts["lister"] = first(Say(pages("p1", "p2").text, headers=used_up("50s")))
    home.scripts["aside"] = lambda asked, number: Refuse(402)
    assert home.run("--jobs", "1", exits=4) == ["aside", "lister"]


def test_a_spent_budget_ends_a_wait(home):
    refused = threading.Event()

    def scribe(asked, number):
        if asked.who == "scribe p1":
            return refused.set() or Refuse(429, headers={"retry-after": "800"})
        return refused.wait(60) and time.sleep(0.2)

    home.scripts["scribe"] = scribe
    home.write("prompts/models.yaml", "sonnet: {price: {input: 3, output: 0}}")
    with over_a_socket(home):
        home.run("--budget", "0.005", exits=4)
    assert "budget" in home.err and refused.is_set()


def test_without_on_event_a_wait_is_logged(home, caplog):
    home.scripts["scribe"] = first(Refuse(529, message="Overloaded"))
    with caplog.at_level("INFO", "onetask"):
        asyncio.run(invoke_subagent("scribe"))
    assert "529 Overloaded; trying again" in caplog.text


def test_half_a_character_in_a_tool_call_is_no_outage(home):
    home.write("prompts/finder.md", "ROLE=finder")
    home.scripts["finder"] = in_turn(use("Read", file_path="a\ud83d"), Say("Done."))
    assert len(home.agents("invoke", "finder")) == 2
