"""`--json` of `agents log` and of the decisions."""

import json

from support.finished import run_once
from support.home import P1, P1_FILE


def printed(home, *arguments, exits=0):
    home.agents(*arguments, "--json", exits=exits)
    return json.loads(home.out)


def test_a_decision_says_what_it_stored(home):
    run_once(home)
    note = printed(home, "comment", P1_FILE, "-m", "Again.")
    assert (note["kind"], note["workspace"], note["target"]) == ("note", "guide", "pages/p1.md")
    assert "Again." in home.read(note["comment"]) and note["next"] == "agents run guide --milestone m2"
    approval = printed(home, "approve", P1)
    assert approval["files"] == ["pages/p1.md"] and note["comment"] in approval["warnings"][0]
    assert printed(home, "reject", P1, "-m", "No.")["kind"] == "rejection"
    assert printed(home, "approve", P1_FILE, "--waive", "-m", "Fine.")["kind"] == "waiver"
    assert "no gate" in printed(home, "approve", "guide/nothing", exits=2)["error"]["message"]


def test_the_log_of_a_workspace_and_of_a_file(home):
    run_once(home)
    home.agents("comment", P1_FILE, "-m", "Again.")
    home.run()
    entries = printed(home, "log", "guide")["entries"]
    assert {(one["kind"], one["who"]) for one in entries} >= {("note", "ana"), ("wrote", "page/p1")}
    assert sum(call["usage"]["usd"] > 0 for one in entries for call in one["calls"]) == 9
    first, second = printed(home, "log", P1_FILE)["versions"]
    assert "Version 1" in home.read(first["copy"]) and second["is_current"] and "Again." in second["why"]
    assert "+Version 2" in printed(home, "log", P1_FILE, "--diff", "2")["diff"]
    assert printed(home, "log", P1_FILE, "--restore", "1") == {"file": P1_FILE, "restored": 1, "changed": True}


def test_a_batch_that_is_refused_says_why(home):
    assert "nowhere" in printed(home, "batch", "guide", "nowhere", exits=2)["error"]["message"]
    assert "--jobs" in printed(home, "batch", "guide", "nowhere", "--jobs", "0", exits=2)["error"]["message"]
