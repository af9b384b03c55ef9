"""What `agents status` says after an undo, and of a sign-off whose verdict is carried."""

import json

from support.changes import model
from support.home import FLOW, finding
from support.wire import verdict

BRIEF = "workspaces/guide/brief.md"
FLOW_WITH = """\
    triage: runtime/triage
    milestones:
      m1:
        - {step: a, agent: scribe, task: ITEM=a, reads: [brief.md], writes: a.md}
        - %s
    """


def begin(home, entry, exits=0):
    home.write(FLOW, FLOW_WITH % entry)
    home.scripts[""] = model(add_to_brief="Use a rope.")
    home.run(exits=exits)


def states(home):
    home.agents("status", "guide", "--json")
    return {entry["name"]: (entry["state"], entry["reason"]) for entry in json.loads(home.out)["entries"]}


def revise_and_undo(home):
    home.agents("revise", "guide", "Use a rope.", "--yes", exits=3)
    home.agents("revise", "guide", "--accept", "all", exits=None)
    home.agents("revise", "guide", "--undo")


def test_a_verdict_of_an_undone_revision_no_longer_counts(home):
    begin(home, "{gate: page-review, judges: [a.md], reads: [brief.md], rounds: 1}")
    home.write(BRIEF, "A guide to bends.\n")
    before = states(home)
    home.scripts[""] = model(lambda key: True, add_to_brief="Use a rope.")
    home.scripts["critic"] = lambda asked, number: verdict(asked, 3, finding("a.md"))
    revise_and_undo(home)
    assert states(home) == before


def test_status_says_that_the_verdict_of_a_sign_off_is_carried(home):
    begin(home, "{gate: page-review, judges: [a.md], reads: [brief.md], human: always}", exits=3)
    home.write(BRIEF, "A guide to bends.\n")
    assert len(home.run(exits=3)) == 1, "only the triage is asked"
    assert "not judged again" in states(home)["page-review"][1]
