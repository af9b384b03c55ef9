"""What work has cost and would cost, and the budget."""

import json
import re

import pytest

from support.home import FLOW, MINE, P1, P1_FILE, in_turn
from support.wire import Refuse, Say, use


def status(home):
    home.agents("status", "--json")
    return json.loads(home.out)


def calls(home):
    estimate = status(home)["estimate"]
    return estimate["due"]["calls"], estimate["possible"]["calls"]


def test_status_gives_tokens_and_dollars_by_step_gate_and_model(home):
    home.edit("prompts/gates/whole-review.md", "---\n", "---\nmodel: opus\n")
    home.run()
    home.agents("status")
    rows = [" ".join(line.split()) for line in home.out.splitlines()]
    start = rows.index("By step calls input from cache output cost")
    assert rows[start + 1 : start + 9] == [
        "list 1 1,000 0 100 $0.0030",
        "page 2 2,000 0 200 $0.0060",
        "By gate calls input from cache output cost",
        "page-review 2 2,000 0 200 $0.0060",
        "whole-review 1 1,000 0 100 $0.0060",
        "By model calls input from cache output cost",
        "sonnet 5 5,000 0 500 $0.0150",
        "opus 1 1,000 0 100 $0.0060",
    ]
    data = status(home)
    assert data["costs"]["gates"]["page-review"]["usd"] == 0.006 and data["entries"][1]["usage"]["usd"] == 0.003


def test_an_unknown_price_is_never_zero_and_counts_against_a_budget_once_it_is_known(home):
    home.edit("prompts/scribe.md", "---\n", "---\nmodel: claude-next\n")
    home.run("--dry-run")
    home.run("--budget", "5", exits=2)
    assert "'claude-next' has none" in home.err
    home.run()
    assert "Cost: $0.0120 and an unknown amount" in home.out
    home.edit("workspaces/guide/pages.yaml", "Knots", "Bends")
    home.agents("status")
    assert re.search(r"claude-next .* price unknown", home.out) and "calls at an unknown price" in home.out
    assert status(home)["costs"]["models"]["claude-next"]["usd"] is None
    home.write("prompts/models.yaml", "claude-next: {price: {input: 1000, output: 0}}")
    assert home.run("--budget", "2", exits=4) == []
    assert "budget of $2 is used up" in home.err and "In all: $2.01" in home.out


def test_the_estimate_counts_what_is_due_and_what_a_change_may_reach(home):
    home.run()
    assert calls(home) == (0, 0)
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be vivid.")
    home.run("--dry-run")
    assert "prompts/scribe.md changed" in home.out
    assert re.search(r"Estimate: 2 calls for about \$0\.00\d+, .*\n .* up to 3 more calls for about \$", home.out)
    home.agents("approve", P1)
    assert calls(home) == (1, 2) and len(home.run()) == 3


def test_the_estimate_counts_work_that_waits_for_its_files_and_names_unknown_lists(home):
    home.edit(FLOW, "rounds: 2", "passes: 3")
    home.run("--dry-run")
    assert "not all known yet: page, page-review" in home.out
    home.run("--milestone", "m1")
    assert calls(home) == (9, 0) and len(home.run()) == 9


def test_a_change_stops_at_a_persons_file(home):
    home.run()
    home.write(P1_FILE, MINE)
    home.run()
    home.edit("workspaces/guide/brief.md", "knots", "bends")
    assert calls(home) == (2, 3), "the list and the other page are due, and only the gates may follow"


def test_the_estimate_grows_with_what_would_be_sent_and_warns_of_the_budget(home):
    home.run("--budget", "0.1")
    home.write("workspaces/guide/brief.md", "Knots. " * 50_000)
    # 100,000 tokens at $2 a million, for the list and the first page; the second page reads them from the cache.
    assert status(home)["estimate"]["due"]["usd"] == pytest.approx(0.41, rel=0.25)
    home.run("--dry-run")
    assert "The budget has $0.0820 left" in home.out


def test_status_says_why_the_last_run_stopped_until_one_goes_on(home):
    home.scripts["editor"] = in_turn(Refuse(429), None)
    home.run("--patience", "0", exits=4)
    assert status(home)["stopped"] == "rate_limited"
    home.agents("status")
    assert "The last run stopped (rate_limited)" in home.out
    home.run()
    assert status(home)["stopped"] is None


def test_the_budget_of_an_invocation_does_not_restart_when_it_is_resumed(home):
    home.write("prompts/finder.md", "ROLE=finder")
    home.scripts["finder"] = lambda asked, number: use("Glob", pattern="*.none") if number < 4 else Say("Done.")
    assert len(home.agents("invoke", "finder", "--budget", "0.008", exits=4)) == 2
    assert home.agents("invoke", "finder", "--budget", "0.008", exits=4) == []
    assert len(home.agents("invoke", "finder", "--budget", "1")) == 2


def test_work_behind_a_pause_is_counted_apart(home):
    home.edit(FLOW, "rounds: 2", "human: always")
    home.run(exits=3)
    assert calls(home) == (0, 0) and status(home)["estimate"]["after_pause"]["calls"] == 1
    home.run("--dry-run")
    assert re.search("Estimate: 1 call for about .*, once a person has ended the pause", home.out)
