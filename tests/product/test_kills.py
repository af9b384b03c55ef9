"""A run that is killed at any moment, again and again, ends as an unbroken one does."""

import pytest

from support import chaos_stored as stored
from support.changes import kind_of
from support.chaos import Trial, laboratory
from support.chaos_faults import Fault
from support.chaos_kills import trials
from support.chaos_stories import EDITED, INDEX, KIT, REVISED, TRIAGED, WHOLE, one_file
from support.home import MINE, P1_FILE


@pytest.fixture(scope="module")
def lab():
    with laboratory() as made:
        yield made


@pytest.mark.slow
def test_the_story_goes_through_all_that_a_kill_could_break(lab):
    unbroken = lab.unbroken(WHOLE)
    record = stored.lines(unbroken.root / stored.RECORD)
    told = {(line["kind"], line.get("who")) for line in record}
    assert {("missed", "list"), ("sent", "page-review/p2"), ("sent", "whole-review"), ("retired", "page/p3")} <= told
    assert any(line["kind"] == "checked" and line["problems"] for line in record)
    assert [one["verdict"] for one in unbroken.verdicts("guide/page-review/p1")] == ["revise", "revise", "pass"]
    assert {one["passes"] for one in unbroken.verdicts("guide/whole-review")} == {2}
    assert unbroken.gate("guide/sign-off")["status"] == "approved"
    assert unbroken.read(INDEX).count("stamp-") == 4 and "WEAK" not in unbroken.read(INDEX)


@pytest.mark.slow
def test_seeded_kills_lose_nothing_and_repeat_no_journaled_call(lab):
    failed = [str(outcome) for outcome in trials(lab, kills=15, seed=1) if outcome.losses]
    assert not failed, "\n".join(failed)


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(
            Fault("kill", 2, r"^replace \S+/guide/index.md$", "after"), id="an Edit is made, and not journaled"
        ),
        pytest.param(
            Fault("kill", 1, r"^(replace|link) comments/\S+-judge.md", "after"), id="a verdict is not recorded"
        ),
        pytest.param(Fault("kill", 1, r"^write \S+record.jsonl spent"), id="a reply is journaled, and not paid for"),
        pytest.param(Fault("kill", 1, "^write workspaces/guide/cards/", "during"), id="a file is half written"),
        pytest.param(Fault("kill", 1, "^write comments/", "during"), id="a verdict is half written"),
        pytest.param(Fault("kill", 1, "^write gates/", "during"), id="a gate's file is half written"),
    ],
)
def test_a_kill_in_a_window_that_a_few_random_ones_would_miss(lab, fault):
    trial = Trial(lab, KIT)
    assert trial.run(fault=fault).code == -9
    assert trial.finish() == []


@pytest.mark.slow
def test_a_file_that_was_saved_just_before_a_kill_is_recorded_as_changed(lab):
    trial = Trial(lab, one_file("scribe"))
    assert trial.run(fault=Fault("kill", 1, r"^write \S+record.jsonl wrote")).code == -9
    assert trial.finish() == []
    record = stored.lines(trial.root / stored.RECORD)
    assert [line["changed"] for line in record if line["kind"] == "wrote"] == [["index.md"]], trial.runs[1].told


@pytest.mark.slow
def test_a_journaled_reply_is_paid_for_even_if_no_run_needs_it_again(lab):
    trial = Trial(lab, one_file("scribe"))
    assert trial.run(fault=Fault("kill", 1, r"^write \S+record.jsonl spent")).code == -9
    trial.write(INDEX, MINE)
    assert trial.run().sent == [] and len(trial.journaled) == 1
    assert stored.record_faults(trial.root, trial.journaled) == []


@pytest.mark.slow
def test_the_stories_of_changes_go_through_all_that_a_kill_could_break(lab):
    edited, triaged, revised = map(lab.unbroken, (EDITED, TRIAGED, REVISED))
    asks_for_edits = ["only the edits" in asked.text for asked in edited.runs[1].sent if asked.who == "author p2"]
    assert asks_for_edits == [True, True, False] and edited.read(P1_FILE).count("stamp-") == 2
    assert {"triage", "review"} <= set(map(kind_of, triaged.runs[1].sent))
    assert "carried" in {entry["state"] for entry in triaged.accounts[1].status}
    planned, proposed, accepted, undone = (work_in(files) for _, files in revised.phases[2:6])
    assert planned == proposed == undone != accepted and "workspaces/guide/sources/rope.md" in accepted


def work_in(files):
    return {path: raw for path, raw in files.items() if path.startswith("workspaces/")}


AT_ONCE, PLAN, WORK, ACCEPT, UNDO = ((REVISED, number) for number in (2, 3, 4, 5, 6))
WINDOWS = {
    "a failed edit is journaled": (EDITED, 2, Fault("kill", 1, r"^write \S+record.jsonl spent")),
    "an edit is claimed, and not saved": (EDITED, 2, Fault("kill", 1, r"^replace workspaces/guide/pages/p1.md")),
    "an edit is saved, and not recorded": (EDITED, 2, Fault("kill", 1, r"^replace \S+/guide/pages/p1.md", "after")),
    "the second try is half journaled": (EDITED, 2, Fault("kill", 1, r"^write \S+-again.jsonl .*reply", "during")),
    "a triage is paid for, and not recorded": (TRIAGED, 2, Fault("kill", 1, r"^write \S+record.jsonl triaged")),
    "a triage is half recorded": (TRIAGED, 3, Fault("kill", 1, r"^write \S+record.jsonl triaged", "during")),
    "a review is not recorded": (TRIAGED, 3, Fault("kill", 1, r"^write \S+record.jsonl judged")),
    "the plan is paid for, and not saved": (*PLAN, Fault("kill", 1, r"^replace \S+revision.json")),
    "the working copy is half made": (*WORK, Fault("kill", 1, r"^create \S+/copy/workspaces/guide/pages/", "after")),
    "the copy has the request, and is not begun": (*WORK, Fault("kill", 2, r"^replace \S+revision.json")),
    "the workspace has not paid for a reply": (*WORK, Fault("kill", 2, r"^write workspaces/\S+record.jsonl spent")),
    "the copy has not paid for a reply": (*WORK, Fault("kill", 2, r"^write \S+/copy/\S+record.jsonl spent")),
    "the work is done, and not proposed": (*WORK, Fault("kill", 3, r"^replace \S+revision.json")),
    "history has only some versions": (*ACCEPT, Fault("kill", 1, r"^replace \S+history/\S+/p3.md/")),
    "verdicts are brought in, and not recorded": (*ACCEPT, Fault("kill", 1, r"^write \S+record.jsonl .*revised")),
    "only some files are brought in": (*ACCEPT, Fault("kill", 1, r"^replace workspaces/guide/pages/p1.md")),
    "the files are brought in, and not the gates": (*ACCEPT, Fault("kill", 1, r"^replace gates/")),
    "a revision is half recorded": (*AT_ONCE, Fault("kill", 1, r"^write \S+record.jsonl .*revised", "during")),
    "a revision that did not wait is recorded": (*AT_ONCE, Fault("kill", 1, r"^replace workspaces/guide/pages/p2.md")),
    "the files are put back, and not the gates": (*UNDO, Fault("kill", 1, r"^replace gates/")),
    "an undo is half recorded": (*UNDO, Fault("kill", 1, r"^write \S+record.jsonl undone", "during")),
    "only some files are put back": (*UNDO, Fault("kill", 1, r"^replace workspaces/guide/pages/p1.md")),
}


@pytest.mark.slow
@pytest.mark.parametrize("window", WINDOWS)
def test_a_kill_during_a_change_loses_nothing(lab, window):
    story, phase, fault = WINDOWS[window]
    trial = lab.at_phase(story, phase)
    assert trial.run(fault=fault).code == -9
    assert trial.finish() == []


@pytest.mark.slow
@pytest.mark.parametrize("story", ["edited", "triaged", "revised"])
def test_seeded_kills_during_changes_lose_nothing(lab, story):
    failed = [str(outcome) for outcome in trials(lab, kills=1, seed=1, story=story) if outcome.losses]
    assert not failed, "\n".join(failed)


@pytest.mark.slow
def test_a_kill_while_a_plan_is_confirmed_does_not_lose_the_plan(lab):
    trial = lab.at_phase(*WORK)
    trial.typed = ("revise", "guide", "--yes")
    assert trial.run(fault=Fault("kill", 1, r"^replace \S+revision.json")).code == -9
    assert trial.finish() == []
