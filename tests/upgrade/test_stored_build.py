"""A run of `build` that the last release began opens whole and goes on.

`stored/format-1-build` was killed in its second iteration, after the generator's first reply had been journaled.
Git cannot store a `.git` or the ignored `.onetask`, so they are there as `repository` and `private`.
"""

import json
import shutil
import sys

import pytest

from support.app import APP, GATE, HARNESS, git, role, scored
from support.home import REPOSITORY
from support.wire import Say


@pytest.fixture
def stopped(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)  # The boot check then needs no browser.
    shutil.rmtree(home.root / "workspaces")
    shutil.copytree(REPOSITORY / "tests/stored/format-1-build", home.root, dirs_exist_ok=True)
    (home.root / "private").rename(home.root / ".onetask")
    (home.root / "repository").rename(home.root / APP / ".git")
    return home


def test_a_stopped_build_opens_with_its_plan_and_its_first_iteration(stopped):
    assert stopped.agents("status", "--json") == []
    status = json.loads(stopped.out)
    states = {entry["name"]: entry["state"] for entry in status["entries"]}
    assert states == {"spec": "done", "rubric": "done", "app": "to write", "app-quality": "to judge"}
    assert status["usage"]["output_tokens"] == 700


def test_a_stopped_build_goes_on_to_its_end_and_buys_nothing_again(stopped):
    stopped.scripts[""] = lambda asked, number: scored(8) if role(asked) == "evaluator" else Say("Done.")
    stopped.agents("run", "build")
    assert [(role(asked), asked.turn) for asked in stopped.sent] == [("generator", 1), ("evaluator", 0)]
    assert "It is plain." in stopped.sent[0].text and "<h1>Two</h1>" in stopped.sent[1].text
    assert [(one["verdict"], one["score"]) for one in stopped.verdicts(GATE)] == [("revise", 5), ("pass", 8)]
    assert git(stopped.root / APP, "log", "--format=%s") == "Iteration 2\nIteration 1"
    assert "2 of 15" in stopped.read(f"{HARNESS}/build-report.md")
    assert stopped.agents("run", "build") == [] and "build: PASS" in stopped.out
