"""Spending limits: the default, estimates beside calls in flight, and billed tries."""

import asyncio
import json
import math
import shutil
import threading

import pytest

from onetask import BadInput, Stopped, invoke_subagent
from onetask.models import Request, Usage
from onetask.models import budget as estimates
from onetask.models.budget import Budget, Estimate
from onetask.models.catalog import Model
from onetask.project import limits
from support.home import pages
from support.library import on_topic, shelve
from support.sockets import over_a_socket
from support.wire import Refuse, Say, use

SONNET = Model("sonnet", "claude", "claude-sonnet-5-6", {"input": 2, "output": 10})


def price_each_call(home, usd):
    """The scripted model's replies have 100 tokens."""
    home.write("prompts/models.yaml", f"sonnet: {{price: {{input: 2, output: {(usd - 0.002) * 10_000}}}}}")


def loop_for_ever(home, name="scribe"):
    home.write(f"prompts/{name}.md", f"---\ntools: Glob\n---\nROLE={name}")
    home.scripts[name] = lambda asked, number: use("Glob", pattern="*.none")


def request_of(*blocks, max_tokens=64_000):
    return Request(SONNET.id, "", [{"role": "user", "content": list(blocks)}], max_tokens)


def test_a_run_with_no_budget_stops_at_twenty_dollars_and_the_same_command_goes_on(home):
    price_each_call(home, 3)
    loop_for_ever(home)
    assert len(home.run(exits=4)) == 6
    assert "default budget of $20" in home.err and "--budget none" in home.err and "Cost: $18.00" in home.out
    assert len(home.run(exits=4)) == 6 and "In all: $36.00" in home.out


def test_none_lifts_the_default_for_that_command_alone(home):
    price_each_call(home, 9)
    assert len(home.run("--budget", "none")) == 6
    assert len(home.run("--redo", "page", exits=4)) == 2


def test_a_budget_that_is_given_replaces_the_default(home):
    price_each_call(home, 9)
    assert len(home.run("--budget", "50", exits=4)) == 5
    assert "Next: agents run guide --budget 100" in home.out


def test_a_large_budget_is_remembered_for_its_user_but_not_in_a_clone(home, monkeypatch):
    price_each_call(home, 9)
    home.run("--budget", "1000", "--milestone", "m1")
    clone = shutil.copytree(home.root, home.root.with_name("clone"))
    assert len(home.run()) == 5
    monkeypatch.chdir(clone)
    assert len(home.run(exits=4)) == 2 and "give --budget 1000" in home.err


def test_a_dry_run_says_that_the_default_would_stop_the_run(home):
    price_each_call(home, 9)
    home.run("--dry-run")
    assert "a run stops at $20" in home.out


def test_invoke_has_the_default_and_goes_on_without_buying_a_call_again(home):
    price_each_call(home, 6)
    home.write("prompts/finder.md", "ROLE=finder")
    home.scripts["finder"] = lambda asked, number: use("Glob", pattern="*.none") if number < 5 else Say("Done.")
    assert len(home.agents("invoke", "finder", exits=4)) == 3
    assert len(home.agents("invoke", "finder")) == 2


def test_python_has_the_default_and_can_set_another(home):
    price_each_call(home, 6)
    home.write("prompts/finder.md", "ROLE=finder")
    home.scripts["finder"] = lambda asked, number: use("Glob", pattern="*.none") if asked.turn < 4 else Say("Done.")
    for budget, calls in ((None, 3), (7, 1)):
        home.requests.clear()
        with pytest.raises(Stopped, match="budget"):
            asyncio.run(invoke_subagent("finder", budget=budget))
        assert len(home.requests) == calls
    assert asyncio.run(invoke_subagent("finder", budget=math.inf)).usage.usd == pytest.approx(30)
    with pytest.raises(BadInput, match="0 or more"):
        asyncio.run(invoke_subagent("finder", budget=math.nan))


@pytest.mark.parametrize(
    ("model", "table"),
    [
        ("openai:any", "{}"),
        ("sonnet", "sonnet: {price: {input: 0, output: 0}}"),
        ("sonnet", "sonnet: {price: {input: 2, output: 10, long: {over: 1, times: 0}}}"),
    ],
)
def test_neither_a_missing_price_nor_a_projects_own_escapes_the_default(home, monkeypatch, model, table):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr(limits, "DEFAULT_DOLLARS", 0.0125)
    home.write("prompts/models.yaml", table)
    loop_for_ever(home, "finder")
    assert len(home.agents("invoke", "finder", "--model", model, exits=4)) == 4


def test_a_server_of_ones_own_with_a_price_of_zero_is_never_stopped(home, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr(limits, "DEFAULT_DOLLARS", 0.001)
    home.write("prompts/models.yaml", "'openai:mine': {price: {input: 0, output: 0}}")
    assert len(home.run("--model", "openai:mine")) == 6


def test_in_a_batch_a_workspace_that_loops_stops_alone(home):
    price_each_call(home, 3)
    shelve(home, "knots", "sails")
    loop_for_ever(home)
    looping = home.scripts["scribe"]
    home.scripts["scribe"] = lambda asked, n: looping(asked, n) if "knots" in asked.text else on_topic(asked, n)
    home.agents("batch", "guide", "briefs", "--json", exits=4)
    found = [(one["state"], one["calls"]) for one in json.loads(home.out)["workspaces"]]
    assert found == [("stopped", 6), ("done", 6)] and "default budget of $20" in home.out


def test_a_batch_stops_at_a_hundred_dollars_in_all_unless_that_is_lifted(home):
    price_each_call(home, 3)
    shelve(home, *"abcdefg")
    home.scripts["scribe"] = on_topic
    assert len(home.agents("batch", "guide", "briefs", exits=4)) == 33 and "default budget of $100" in home.err
    assert len(home.agents("batch", "guide", "briefs", "--budget", "none")) == 9


def test_an_eval_stops_at_the_default_and_no_run_is_blamed(lab):
    price_each_call(lab.home, 6)
    lab.suite()
    lab.eval("--serial", exits=4)
    assert len(lab.home.sent) == 3 and "default budget of $20" in lab.home.err
    lab.eval()
    assert len(lab.home.sent) == 1 and {run["ended"] for run in lab.runs.values()} == {"done"}


def test_calls_at_once_keep_to_the_limit_and_one_total_is_shown(home):
    price_each_call(home, 0.1)
    home.scripts["lister"] = lambda asked, number: pages(*(f"p{n}" for n in range(12)))
    home.scripts["scribe"] = lambda asked, number: threading.Event().wait(0.05)
    with over_a_socket(home):
        assert len(home.run("--budget", "0.45", exits=4)) == 4
    assert "Cost: $0.40" in home.out and "spent" not in home.err


def test_a_call_that_cannot_fit_is_not_started(home):
    home.write("workspaces/guide/brief.md", "Knots hold. " * 30_000)
    assert home.run("--budget", "0.2", exits=4) == []
    assert "too little left for a call of about $0.24" in home.err


def test_room_is_set_aside_for_the_longest_reply_while_a_call_is_in_flight():
    estimator, parent = estimates.Estimator(), Budget()
    parent.set(1)
    estimate, budget = estimator.estimate(SONNET, request_of()), Budget(parent=parent)
    assert estimate == Estimate(0.02, 0.64)
    for has_room in (True, False):
        budget.reserve(estimate)
        assert Budget(parent=parent).has_room_for(estimate) is has_room and parent.stop_for(estimate) is None
    budget.release(estimate)
    assert parent.has_room_for(estimate)
    parent.processes = 2
    assert not parent.has_room_for(estimate)


def test_an_estimate_follows_the_longest_reply_and_counts_images_and_other_scripts():
    estimator = estimates.Estimator()
    estimator.note(SONNET, Usage(0, 30_000))
    assert estimator.estimate(SONNET, request_of()) == Estimate(0.3, 0.64)
    blocks = {"type": "text", "text": "分" * 1000}, {"type": "image"}, {"type": "text", "text": "a" * 1200}
    assert estimator.estimate(SONNET, request_of(*blocks, max_tokens=0)) == Estimate(0.006, 0.006)


@pytest.mark.parametrize("fault", ["cut", "truncated", "error"])
def test_a_reply_that_keeps_breaking_is_bought_five_times(home, fault):
    home.scripts["lister"] = lambda asked, number: Say("x" * 200, fault=fault)
    assert len(home.run(exits=4)) == 5 and "broke off 5 times" in home.err


def test_refusals_cost_nothing_and_use_up_no_try(home):
    home.scripts["lister"] = lambda asked, n: Refuse(500) if n < 9 else Say("x", fault="cut") if n < 13 else None
    assert home.run("--milestone", "m1") == ["lister"] * 13
