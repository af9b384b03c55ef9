"""Task: fresh contexts, rights, caps, and resuming through the tree."""

import re
import threading

import pytest

from onetask.project import limits
from support.home import FLOW, bash, by_results
from support.sockets import over_a_socket
from support.wire import Refuse, Say, together, use


def task(name, prompt="Help."):
    return use("Task", subagent_type=name, prompt=prompt)


def helper(home, header, *replies, name="helper"):
    home.write(f"prompts/{name}.md", f"---\ndescription: It is {name}.\n{header}\n---\nROLE={name}")
    home.scripts[name] = by_results(*replies)


@pytest.fixture
def flow(home):
    home.write("prompts/doer.md", "ROLE=doer")
    home.write(FLOW, "milestones: {m1: [{step: s, agent: doer, reads: brief.md, writes: out/}]}")


def breed(asked, number):
    return Say("Done.") if asked.results or "Task" not in asked.tools else together(task("doer"), task("doer"))


def test_a_subagent_has_a_fresh_context_and_its_report_comes_back(home, calls):
    helper(home, "model: haiku", Say("Found it."))
    home.write(".claude/agents/other.md", "---\nmodel: inherit\n---\nROLE=other")
    said = calls(task("helper", "Look."), task("other"), task("prompts/helper.md"), header="model: opus")
    assert said[0] == "Found it." and said[2].startswith("!There is no agent")
    [child], [other] = home.asked("helper"), home.asked("other")
    assert child.text == "Look." and "haiku" in child.body["model"] and "opus" in other.body["model"]
    assert (
        "- helper: It is helper."
        in next(one for one in home.sent[0].body["tools"] if one["name"] == "Task")["description"]
    )
    assert "6,600 tokens" in home.err


def test_a_subagent_never_has_more_rights_than_its_caller(home, calls):
    helper(home, "tools: Read, Write, Bash, WebFetch, Task", bash("touch x"), bash("echo fine"), task("scribe"))
    calls(task("helper"), header="tools: Task(helper), Read, Bash(echo:*)")
    last = home.asked("helper")[-1]
    assert last.tools == ["Read", "Bash", "BashOutput", "KillShell", "Task"]
    assert [one[:5] for one in last.outcomes] == ["!That", "fine", "!Ther"]
    assert "runs without WebFetch, Write under doer" in home.err


def test_a_judges_subagent_cannot_write(home):
    home.edit("prompts/gates/whole-review.md", "criteria:", "tools: Task, Write, Bash\ncriteria:")
    helper(home, "", use("Write", file_path="a", content="x"), bash("touch a"))
    home.scripts["editor"] = lambda asked, number: None if asked.results else task("helper")
    home.run()
    assert all(one.startswith("!") for one in home.asked("helper")[-1].outcomes)


def test_two_subagents_at_every_level_stop_at_the_depth_even_with_one_slot(home, flow):
    home.write("workspaces/guide/out/a", "A person's.")
    home.scripts["doer"] = breed
    assert len(home.run("--redo", "s", "--jobs", "1")) == 2 * (1 + 2 + 4) + 8
    home.agents("log")
    rows = [
        re.sub(r"^ {27}|^.*UTC  ", "", row) for row in home.out.split("\n") if " call, " in row or " calls, " in row
    ]
    assert rows[:4] == [
        "s: 2 calls, 2,200 tokens, $0.0060 (with all beneath it: 24,200 tokens, $0.0660)",
        "├─ doer: 2 calls, 2,200 tokens, $0.0060 (with all beneath it: 11,000 tokens, $0.0300)",
        "│  ├─ doer: 2 calls, 2,200 tokens, $0.0060 (with all beneath it: 4,400 tokens, $0.0120)",
        "│  │  ├─ doer: 1 call, 1,100 tokens, $0.0030",
    ]
    assert len(rows) == 15


def test_the_count_is_capped_over_the_whole_tree_and_across_a_resume(home):
    home.write("prompts/doer.md", "ROLE=doer")

    def script(asked, number):
        wants_more = "Task" in asked.tools and not any("No more" in one for one in asked.outcomes)
        return Refuse(402) if number == 40 else together(task("doer"), task("doer")) if wants_more else Say("Done.")

    home.scripts["doer"] = script
    home.agents("invoke", "doer", "Go.", exits=4)
    home.agents("invoke", "doer", "Go.")
    assert f"at their cap of {limits.SUBAGENTS}" in home.err
    home.agents("log")
    assert home.out.count("─ doer") == limits.SUBAGENTS


def test_spend_is_capped_over_the_tree_by_the_budget_or_else_by_default(home, calls, monkeypatch):
    monkeypatch.setattr(limits, "DEFAULT_DOLLARS", 0.02)
    helper(home, "", *[use("Glob", pattern="*")] * 20)
    calls(task("helper"), task("helper"), exits=4)
    assert 3 < len(home.sent) < 7 and "default budget" in home.err
    home.write("prompts/models.yaml", "sonnet: {price: {input: 0, output: 30}}")
    calls(task("helper"), flags=["--budget", "0.031"], exits=4)
    assert len(home.requests) == 10
    calls(task("helper"), flags=["--budget", "0.031"], exits=4)
    assert home.sent == []


def test_siblings_run_at_once_and_answer_in_their_order(home):
    both = threading.Barrier(2, timeout=30)
    helper(home, "", lambda asked: (both.wait(), Say(f"Did {asked.text}"))[1])
    helper(home, "", together(task("helper", "a"), task("helper", "b")), name="doer")
    with over_a_socket(home):
        home.agents("invoke", "doer", "Go.")
    assert home.requests[-1].outcomes == ["Did a", "Did b"]


def test_a_stop_deep_in_the_tree_resumes_there_and_buys_nothing_twice(home, flow):
    stops = [Refuse(402)]
    helper(home, "", bash("echo once >> out/log"), lambda asked: stops.pop() if stops else Say("Deep."), name="deep")
    helper(home, "", task("deep"))
    helper(home, "", Say("Quick."), name="quick")
    home.scripts["doer"] = by_results(together(task("helper"), task("quick")))
    assert home.run(exits=4) == ["deep", "deep", "doer", "helper", "quick"]
    assert home.run() == ["deep", "doer", "helper"]
    assert home.read("workspaces/guide/out/log") == "once\n" and home.sent[-1].outcomes == ["Done.", "Quick."]
    assert home.read("workspaces/guide.record.jsonl").count('"spent"') == 7


def test_a_subagent_that_fails_or_cannot_run_is_an_error_result(home, calls):
    helper(home, "max_tokens: 9", Say("Half", "max_tokens"))
    helper(home, "model: 'openai:none'", name="away")
    cut, away = calls(task("helper"), task("away"))
    assert cut.startswith("![the subagent did not finish") and away.startswith("!") and "OPENAI_BASE_URL" in away


def test_a_model_that_the_server_lacks_fails_only_its_subagent(home, calls):
    helper(home, "model: claude-gone-1", Refuse(404))
    assert "has no model 'claude-gone-1'" in calls(task("helper"))[0]


def test_on_a_server_of_ones_own_a_subagent_stays_there_and_is_capped_with_no_price(home, calls, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr(limits, "DEFAULT_DOLLARS", 0.02)
    helper(home, "", *[use("Glob", pattern="*")] * 20)
    calls(task("helper"), header="model: 'openai:m'", exits=4)
    assert {asked.body["model"] for asked in home.asked("helper")} == {"m"} and len(home.sent) < 7


def test_continue_with_a_new_task_keeps_the_reports_and_costs_of_subagents_that_ended(home, calls):
    helper(home, "", lambda asked: Say("Report.") if asked.text == "b" else Refuse(402))
    calls(together(task("helper", "b"), task("helper", "a")), exits=4)
    home.agents("invoke", "doer", "Instead.", "--continue")
    assert [one[:9] for one in home.sent[0].outcomes] == ["Report.", "!This cal"]
    home.agents("log")
    assert "doer: 2 calls" in home.out and "helper: 1 call" in home.out
