"""A suite, and the scoring of its runs, reach beyond the sandbox only with the user's consent."""

import pytest

from support.home import FLOW, REPOSITORY
from support.wire import Refuse


def refused(lab, *command):
    assert lab.home.agents(*command, exits=2) == [] and "--trust" in lab.home.err
    return lab.home.err


def test_a_suites_network_is_asked_for_in_the_suites_name(lab):
    lab.suite(network=True)
    assert "s.yaml asks to let" in refused(lab, "eval", "s.yaml")
    assert lab.eval("--trust")["is_finished"]


def test_a_prompt_that_is_a_link_out_of_the_project_is_asked_for(lab, tmp_path):
    (lab.home.root / "prompts/poet.md").rename(tmp_path / "poet.md")
    (lab.home.root / "prompts/poet.md").symlink_to(tmp_path / "poet.md")
    assert str(tmp_path / "poet.md") in refused(lab, "eval", "s.yaml")
    assert lab.eval("--trust")["is_finished"]


def test_a_suites_own_build_command_is_shown_before_it_gets_the_network(lab):
    lab.suite(agent="build/generator", arms=None, delivers=None, app={"build": "make sheep", "start": "./serve"})
    assert "make sheep" in refused(lab, "eval", "s.yaml")


def test_an_edited_build_workflow_is_asked_for_by_score_and_by_a_built_in_suite(lab):
    flow = (REPOSITORY / "prompts/workflows/build.yaml").read_text()
    lab.home.write("prompts/workflows/build.yaml", flow.replace("npm install", "make sheep && npm install"))
    lab.home.write("game/index.html", "<h1>Sheep</h1>")
    assert "make sheep" in refused(lab, "score", "game", "--rubric", "game")
    assert "make sheep" in refused(lab, "eval", "games", "--case", "bees")


def test_a_scored_workspaces_checks_get_the_network_only_with_consent(lab):
    check = "- sections: [Steps]"
    lab.home.edit(FLOW, check, f"{check}\n        - run: 'true'\n      network: true")
    lab.home.run("--trust")
    refused(lab, "score", "workspaces/guide")
    assert lab.score("workspaces/guide", "--trust")["score"] == 0.5


@pytest.mark.slow
def test_a_built_in_suite_needs_no_consent(home):
    home.scripts[""] = lambda asked, number: Refuse(402, "billing_error")
    assert home.agents("eval", "games", "--case", "bees", "--repeats", "1", exits=4)
