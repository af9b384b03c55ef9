"""`--json` on `agents run` and `agents check`: one document on standard output, whatever happens."""

import json

import pytest

from support.home import FLOW, failing


def test_a_run_prints_its_result_and_nothing_else(home):
    home.scripts["critic p1"] = failing
    home.agents("-C", str(home.root), "run", "guide", "--json", exits=3)
    result = json.loads(home.out)
    assert (result["state"], result["exit_code"], result["waiting"][0]["name"]) == ("paused", 3, "page-review/p1")
    assert result["waiting"][0]["commands"][0] == f"agents -C {home.root} approve guide/page-review/p1"
    assert "list: writing" in home.err


def test_a_run_that_is_stopped_prints_its_result_with_the_error(home):
    home.run("--budget", "0.003", "--json", exits=4)
    result = json.loads(home.out)
    assert (result["state"], result["error"]["reason"], result["written"]) == ("stopped", "budget", ["pages.yaml"])
    assert "error: The budget" in home.err


@pytest.mark.parametrize("words", ["run nothing", "run guide --budget lots", "run guide --nonsense", "run", "check x"])
def test_a_mistake_is_a_document_too(home, words):
    home.agents(*words.split(), "--json", exits=2)
    refusal = json.loads(home.out)
    assert refusal["exit_code"] == 2 and refusal["error"]["message"] in home.err


def test_a_dry_run_prints_its_plan_and_the_requests_of_only(home):
    assert home.run("--dry-run", "--only", "list", "--json") == []
    plan = json.loads(home.out)
    assert plan["entries"][0]["state"] == "to write" and plan["estimate"]["due"]["calls"] == 1
    assert "A guide to knots." in json.dumps(plan["requests"]["list"])


def test_a_workflows_own_option_called_json_comes_first(home):
    home.write(FLOW, "options: {json: false}\n" + home.read(FLOW))
    home.edit(FLOW, "agent: lister", 'agent: lister\n      task: "JSON is {{ json }}."')
    home.run("--json", "--milestone", "m1")
    assert "JSON is True." in home.sent[0].text and home.out.startswith("Made 1 file")


def test_check_lists_each_problem_with_its_place(home):
    home.edit(FLOW, "agent: scribe", "agent: scrib")
    home.agents("check", "--json", exits=2)
    found = json.loads(home.out)
    (problem,) = found["error"]["problems"]
    assert (found["exit_code"], problem["file"]) == (2, FLOW) and problem["line"] and "guide" in found["workflows"]

    home.edit(FLOW, "agent: scrib", "agent: scribe")
    home.agents("check", "--json")
    assert json.loads(home.out)["error"] is None
