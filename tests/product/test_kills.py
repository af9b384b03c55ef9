"""A run that is killed at any moment, again and again, ends as an unbroken one does."""

import pytest

from support import chaos_stored as stored
from support.chaos import Trial, laboratory
from support.chaos_faults import Fault
from support.chaos_kills import trials
from support.chaos_stories import INDEX, KIT, WHOLE, one_file
from support.home import MINE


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
