"""Torn lines, a full disk, Ctrl-C, and a person who acts while a run is at work. Each run is a real process."""

import errno
import os
import re
import signal

import pytest

from support import chaos_stored as stored
from support.chaos import Trial, laboratory
from support.chaos_faults import Fault
from support.chaos_stories import INDEX, KIT, KIT_GATE, WHOLE, one_file, turn_of
from support.home import MINE, P1, P1_FILE

REPLY = r"^write \.onetask/journals/.* reply"
SHORT = one_file("tinker")
P2, P2_FILE = "guide/page-review/p2", "workspaces/guide/pages/p2.md"


@pytest.fixture(scope="module")
def lab():
    with laboratory() as made:
        yield made


def assert_stopped_cleanly(trial, run, cause):
    """It says why, and each file is one that an unbroken run holds at some time."""
    assert run.code == 1 and os.strerror(cause) in run.log("err").splitlines()[-1], run.told
    assert "Traceback" not in run.told and "fault of its own" not in run.told
    unbroken = trial.lab.unbroken(trial.story)
    versions = {*unbroken.phases[0][1].values(), *(text.encode() for text in unbroken.history())}
    for name, raw in stored.files(trial.root).items():
        assert raw in versions or (name == f"gates/{KIT_GATE}.md" and raw.endswith(b" --milestone m1\n")), name


@pytest.mark.slow
@pytest.mark.parametrize(("keep", "nuls"), [(1, 0), (0.5, 0), (-2, 0), (-1, 0), (0, 512), (0.5, 512)])
@pytest.mark.parametrize("line", [REPLY, r"^write \S+record.jsonl spent"], ids=["journal", "record"])
def test_a_torn_last_line_is_replaced(lab, line, keep, nuls):
    trial = Trial(lab, SHORT)
    assert trial.run(fault=Fault("kill", 2, line, "during", keep, nuls)).code == -signal.SIGKILL
    assert not (trial.root / trial.runs[0].operations[-1].split()[1]).read_bytes().endswith(b"\n")
    assert trial.finish() == []
    assert trial.repeats() == (int(line == REPLY and keep != -1), 0), "a reply that lacks only its line end is whole"


@pytest.mark.parametrize(
    ("story", "among", "nth"),
    [
        pytest.param(SHORT, r"^write \S+record.jsonl settings", 1, id="settings"),
        pytest.param(SHORT, r"^mkdir \.onetask/journals", 1, id="a journal's folder"),
        pytest.param(SHORT, REPLY, 2, id="a reply"),
        pytest.param(SHORT, r"^f\w*sync \.onetask/journals", 2, id="a journal's sync"),
        pytest.param(SHORT, r"^write \S+record.jsonl spent", 2, id="a cost"),
        pytest.param(SHORT, r"^write \S+record.jsonl claimed", 1, id="a claim"),
        pytest.param(SHORT, r"^write \S+ intent", 1, id="an intent"),
        pytest.param(SHORT, r"^write \S+record.jsonl wrote", 1, id="a delivery"),
        pytest.param(KIT, r"^write \.onetask/history", 1, id="an old version"),
        pytest.param(KIT, r"^write workspaces/guide/", 3, id="an Edit"),
        pytest.param(KIT, r"^write \S+ result", 4, id="an Edit's result"),
        pytest.param(KIT, REPLY, 4, id="one pass of two"),
        pytest.param(KIT, r"^write comments/", 1, id="a verdict"),
        pytest.param(KIT, r"^write \S+record.jsonl judged", 1, id="a verdict's line"),
        pytest.param(KIT, r"^create gates/", 1, id="a gate's file"),
    ],
)
def test_a_full_disk_is_named_and_costs_only_the_calls_in_flight(lab, story, among, nth):
    trial = Trial(lab, story)
    assert_stopped_cleanly(trial, trial.run(fault=Fault("fill", nth, among, "during")), errno.ENOSPC)
    assert trial.finish() == []


@pytest.mark.parametrize("file", ["journal", "record"])
def test_a_write_that_the_kernel_cuts_short_is_named_and_loses_nothing(lab, file):
    """The limit is on each file's size, so the longest meets it: a journal, or a record that blank lines pad."""
    trial, limit = Trial(lab, KIT), 2000
    if file == "record":
        record = (lab.unbroken(KIT).root / stored.RECORD).read_bytes()
        trial.write(stored.RECORD, b"\n" * 20_000)
        limit = 20_000 + record.index(b'"claimed"')
    assert_stopped_cleanly(trial, trial.run(most_bytes=limit), errno.EFBIG)
    assert limit in [path.stat().st_size for path in (trial.root / stored.RECORD, *stored.journals(trial.root))]
    assert trial.finish() == []


def interrupt(run, calls):
    assert run.until(lambda: len(run.held) == calls), run.told
    run.send(signal.SIGINT)
    assert run.wait().code == 130 and "Interrupted" in run.told and "Traceback" not in run.told, run.told


def test_ctrl_c_in_a_tool_loop_resumes_in_mid_conversation(lab):
    trial = Trial(lab, KIT)
    interrupt(trial.launch(holds=lambda asked: turn_of(asked) == 2), calls=1)
    assert trial.finish() == []
    assert trial.runs[1].sent[0].body == trial.runs[0].held[0].body and trial.repeats() == (1, 0)


def test_ctrl_c_while_a_tool_writes_loses_nothing(lab):
    trial = Trial(lab, KIT)
    run = trial.run(fault=Fault("interrupt", 3, "^write workspaces/guide/", "after"))
    assert run.code == 130 and "Traceback" not in run.told, run.told
    assert trial.finish() == []
    assert turn_of(trial.runs[1].sent[0]) == 2


def test_ctrl_c_with_parallel_calls_repeats_only_those(lab):
    trial = Trial(lab, WHOLE)
    interrupt(trial.launch(holds=lambda asked: asked.who.startswith("scribe") or turn_of(asked) == 1), calls=4)
    assert trial.finish() == []
    assert trial.repeats() == (4, 0)


@pytest.mark.parametrize("phase", [0, 1], ids=["first writing", "revision"])
@pytest.mark.parametrize("agent", ["scribe", "tinker"], ids=["the reply is the file", "tools"])
def test_a_save_after_any_operation_between_the_reply_and_the_rename_wins(lab, agent, phase):
    story = one_file(agent)
    ready = Trial(lab, story)
    if phase:
        ready.run()
        ready.begin(story.phases[1])
    operations = ready.copy().run().operations
    replied = next(number for number, one in enumerate(operations, 1) if re.search(REPLY, one))
    recorded = next(number for number, one in enumerate(operations, 1) if one.endswith(" wrote"))
    renamed = next((number for number, one in enumerate(operations, 1) if one == f"replace {INDEX}"), recorded)
    lost = []
    for number in (number for number in range(replied, renamed + 1) if not operations[number - 1].startswith("mkdir")):
        trial = ready.copy()
        run = trial.run(fault=Fault("save", number, when="after", path=INDEX, text=MINE))
        assert run.code == 0, run.told
        lost += [f"after {run.operations[number - 1]}"] * (trial.read(INDEX) != MINE)
    assert renamed - replied > 3
    assert lost == []
    assert trial.run().sent == [] and trial.read(INDEX) == MINE


def test_a_save_between_a_tool_writers_turns_wins_and_the_writer_is_told(lab):
    trial = Trial(lab, KIT)
    run = trial.launch(holds=lambda asked: turn_of(asked) == 1)
    assert run.until(lambda: run.held), run.told
    trial.write(INDEX, f"{MINE}END\n")  # the Edits to come would apply to it
    run.release.set()
    assert run.wait().code == 0 and trial.read(INDEX) == f"{MINE}END\n", run.told
    assert [bool(result.get("is_error")) for result in run.sent[2].results[3:]] == [True, True, False, False]
    assert trial.run().sent == []


def test_a_save_between_a_kill_in_a_tool_loop_and_the_next_run_wins(lab):
    trial = Trial(lab, KIT)
    assert trial.run(fault=Fault("kill", 3, r"^write \S+ intent", "after")).code == -signal.SIGKILL
    trial.write(INDEX, f"{MINE}END\n")
    assert trial.run().code == 0 and trial.read(INDEX) == f"{MINE}END\n", trial.runs[-1].told


def approve_meanwhile(trial, run, address, file):
    """Approve from another process while the model holds a call, and see the approval outlast the run."""
    assert run.until(lambda: run.held), run.told
    approved = trial.read(file)
    trial.command("approve", address)
    run.release.set()
    assert run.wait().code in (0, 3), run.told
    assert (trial.read(file), trial.gate(address)["status"]) == (approved, "approved")
    assert trial.run().sent == []
    assert stored.record_faults(trial.root, trial.journaled) == []


def test_approving_a_paused_gate_lets_the_same_run_go_on(lab):
    trial = Trial(lab, WHOLE)
    run = trial.launch(holds=lambda asked: asked.who == "builder")
    assert run.until(lambda: (trial.root / f"gates/{P1}.md").exists() and trial.gate(P1)["status"] == "paused")
    approve_meanwhile(trial, run, P1, P1_FILE)
    assert run.sent[-1].who == "signer" and len(trial.verdicts(P1)) == 2


def test_an_approval_outranks_the_failing_verdict_that_was_in_flight(lab):
    trial = Trial(lab, WHOLE)
    run = trial.launch(holds=lambda asked: asked.who == "critic p2")
    approve_meanwhile(trial, run, P2, P2_FILE)
    assert [asked.who for asked in run.sent if asked.who.endswith("p2")] == ["scribe p2", "critic p2"]


@pytest.mark.parametrize(
    ("story", "writer", "address", "file"),
    [(WHOLE, "scribe p2", P2, P2_FILE), (KIT, "builder", KIT_GATE, INDEX)],
    ids=["the reply is the file", "tools"],
)
def test_an_approval_outranks_the_revision_that_was_in_flight(lab, story, writer, address, file):
    trial = Trial(lab, story)
    run = trial.launch(holds=lambda asked: asked.who == writer and "THIN" in asked.text)
    approve_meanwhile(trial, run, address, file)
    assert len(trial.verdicts(address)) == 1
