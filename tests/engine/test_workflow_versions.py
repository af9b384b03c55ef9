"""Raising a workflow's `version` lets finished work stand under its new prompts, tasks and checks."""

import json

import pytest

from support.home import FLOW, P1_FILE

RECORD = "workspaces/guide.record.jsonl"


def upgrade(home):
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be kind.")
    home.edit("prompts/gates/page-review.md", "ROLE=critic", "ROLE=critic Be fair.")
    home.edit(FLOW, "on {{ item.title }}", "about {{ item.title }}")
    home.edit(FLOW, "- sections: [Steps]", "- sections: [Steps]\n        - forbid: [Version 1]")
    home.edit(FLOW, "milestones:", "version: 2\nmilestones:")


@pytest.fixture
def upgraded(home):
    home.run()
    upgrade(home)
    return home


def test_finished_work_stands_before_and_after_the_first_run(upgraded):
    record = upgraded.read(RECORD)
    upgraded.agents("status", "--json")
    assert {one["state"] for one in json.loads(upgraded.out)["entries"]} == {"done", "passed"}
    assert upgraded.read(RECORD) == record
    assert upgraded.run() == upgraded.run() == []


def test_a_change_to_a_file_still_counts_and_is_held_to_the_new_version(upgraded):
    upgraded.write("workspaces/guide/brief.md", "A guide to hitches.\n")
    assert "scribe p1" in upgraded.run()
    assert "Be kind." in upgraded.asked("scribe p1")[-1].system


def test_an_edit_that_was_never_checked_is_not_taken_as_checked(upgraded):
    upgraded.write(P1_FILE, "## Steps\n\nVersion 1, by a person.\n")
    upgraded.run(exits=3)
    assert "which is forbidden" in upgraded.out + upgraded.err


def test_a_later_edit_to_a_prompt_counts_again(upgraded):
    upgraded.run()
    upgraded.edit("prompts/gates/page-review.md", "Be fair.", "Be strict.")
    assert upgraded.run() == ["critic p1", "critic p2"]


def test_an_edit_counts_in_work_that_began_under_this_version(home):
    home.edit(FLOW, "milestones:", "version: 2\nmilestones:")
    home.run()
    home.edit("prompts/gates/page-review.md", "ROLE=critic", "ROLE=critic Be fair.")
    assert home.run() == ["critic p1", "critic p2"]


def test_it_stands_through_several_versions_until_it_is_asked_for_afresh(upgraded):
    upgraded.run()
    upgraded.edit("prompts/gates/page-review.md", "Be fair.", "Be strict.")
    upgraded.edit(FLOW, "version: 2", "version: 3")
    assert upgraded.run() == []
    assert upgraded.run("--redo", "page-review/p1") == ["critic p1"]


def test_a_value_that_a_task_takes_from_a_changed_file_still_counts(upgraded):
    upgraded.edit("workspaces/guide/pages.yaml", "Knots", "Volcanoes")
    asked = upgraded.run()
    assert "scribe p1" in asked and "scribe p2" not in asked


def test_a_typo_at_the_first_run_costs_nothing_once_it_is_mended(upgraded):
    good = upgraded.read("workspaces/guide/pages.yaml")
    upgraded.write("workspaces/guide/pages.yaml", good + "\n  oops: [\n")
    assert upgraded.run(exits=None) == []
    upgraded.write("workspaces/guide/pages.yaml", good)
    assert upgraded.run() == []


def test_work_of_an_earlier_version_stands_when_git_merges_it_in(home):
    home.run()
    base = home.read(RECORD)
    home.run("--redo", "page/p1")
    theirs = home.read(RECORD).removeprefix(base)
    home.write(RECORD, base)
    upgrade(home)
    home.run("--only", "page/p2")
    home.write(RECORD, home.read(RECORD) + theirs)
    assert home.run() == []
