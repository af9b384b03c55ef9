"""Skills: names and descriptions up front, and all else on demand."""

import json

import pytest

from support.home import FLOW, bash, by_results
from support.wire import Say, use


@pytest.fixture(autouse=True)
def skills(home):
    home.write("prompts/skills/tides/SKILL.md", "---\nname: tides\ndescription: Use when: tides.\n---\nBODY {{ x }}")
    home.write("prompts/skills/tides/references/table.md", "TABLE")
    home.write("prompts/skills/tides/scripts/high.sh", "echo HIGH")
    home.write(
        ".claude/skills/knots/SKILL.md", "---\ndescription: Ties knots.\ninputs: [rope]\n---\n${CLAUDE_SKILL_DIR}/a"
    )
    home.write("../.claude/skills/private/SKILL.md", "---\ndescription: Personal.\n---\nPRIVATE")


def test_a_skill_is_disclosed_step_by_step(home, calls):
    uses = [
        use("Skill", skill="tides", **more) for more in ({}, {"file": "references/table.md"}, {"file": "../../doer.md"})
    ]
    body, table, outside, unknown = calls(*uses, use("Skill", skill="private"))
    first = json.dumps(home.sent[0].body)
    assert "- tides: Use when: tides.\n- knots: Ties knots." in home.sent[0].system
    assert "BODY" not in first and "TABLE" not in first and "Personal" not in first
    assert body.startswith("BODY {{ x }}") and "references/table.md" in body and "TABLE" not in body
    assert (
        table == "1\tTABLE"
        and outside.startswith("!This skill has no file")
        and unknown.startswith("!There is no skill")
    )


def test_a_skill_is_told_where_it_lies(calls):
    assert calls(use("Skill", skill="knots")) == [".claude/skills/knots/a"]


def test_an_agent_that_names_its_skills_has_just_those(home, calls):
    assert calls(use("Skill", skill="private"), header="tools: []\nskills: private, tidse") == ["PRIVATE"]
    assert "tides" not in home.sent[0].system and "Did you mean 'tides'?" in home.err
    calls(header="tools: Read")
    assert (home.sent[0].system, home.sent[0].tools) == ("ROLE=doer", ["Read"])


def test_a_step_can_run_a_skills_script_and_not_change_it(home):
    home.write("prompts/doer.md", "ROLE=doer")
    home.write(FLOW, "milestones: {m1: [{step: s, agent: doer, writes: out/}]}")
    script = "../../prompts/skills/tides/scripts/high.sh"
    home.scripts["doer"] = by_results(use("Skill", skill="tides"), bash(f"sh {script} > out/a; : > {script}"), Say("."))
    home.run()
    told, ran = home.sent[-1].outcomes
    assert "in ../../prompts/skills/tides/]" in told and "Read-only" in ran
    assert home.read("workspaces/guide/out/a") == "HIGH\n"


def test_check_warns_of_a_skill_that_departs_from_the_specification_or_cannot_be_read(home):
    home.agents("check")
    assert not home.err
    home.write("prompts/skills/a/SKILL.md", "---\nname: Bad_Name\n---\nBody.")
    home.write("prompts/skills/b/SKILL.md", "---\nname: b\nBody.")
    home.agents("check")
    assert all(words in home.err for words in ("'Bad_Name' is not", "description is missing", "b/SKILL.md:1"))
