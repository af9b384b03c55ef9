"""What `agents status` says after an undo, and of a sign-off whose verdict is carried."""

import json

from onetask import Workspace
from onetask.store import lines
from onetask.store.record import Record
from onetask.store.revisions import _with_verdicts_renamed
from support.changes import kind_of, model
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


GATE = "{gate: page-review, judges: [a.md], reads: [brief.md], rounds: %d}"


def revised(home):
    begin(home, GATE % 1)
    home.scripts[""] = model(lambda key: True, ("a.md",), add_to_brief="Use a rope.")
    home.agents("revise", "guide", "Use a rope.", "--yes", exits=None)
    home.agents("revise", "guide", "--accept", "all", exits=None)
    return Workspace("guide", home.root).paths


def test_the_mark_of_a_run_is_not_taken_for_that_of_a_killed_revision(home):
    revised(home).run_mark.write_text("a run that was declined")
    home.write(BRIEF, "A guide to bends.\n")
    home.agents("revise", "guide", "--yes", exits=None)
    assert "a.md" in map(kind_of, home.sent)


def test_a_damaged_line_after_a_revision_is_named_by_its_own_number(home):
    record = revised(home).record_file
    record.write_text(record.read_text() + '{"kind": "judged"}\n')
    home.agents("status", "guide", exits=2)
    assert f"jsonl:{len(record.read_text().splitlines())}:" in home.err


def test_a_steps_history_has_its_turns_in_a_revision(home):
    assert Record(revised(home)).excerpt("a", []).count('"kind": "wrote"') == 2


def test_a_verdict_counts_although_an_undone_one_had_its_number(home):
    revised(home)
    home.agents("revise", "guide", "--undo")
    (home.root / "comments/gates/guide/page-review.md/002-judge.md").unlink()
    home.write("workspaces/guide/a.md", "My own words.\n")
    assert home.run() == ["critic"] and home.run() == []


def test_feedback_follows_a_verdict_that_is_renamed_as_it_is_brought_in():
    def sent(name):
        feedback = lines.Feedback("review", f"comments/gates/guide/review.md/{name}", "a.md", "Weak.", [])
        return lines.Sent(who="review", verdict=f"{name}@abc", feedback={"a": [feedback]}, at="2027-01-01T00:00:00Z")

    old, new = sent("002-judge.md"), sent("002-1f2e3d-judge.md")
    assert _with_verdicts_renamed(old, {old.feedback["a"][0].verdict: new.feedback["a"][0].verdict}) == new
