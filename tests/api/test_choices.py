"""`--only`, `--redo` and `--keep`, and the question that a terminal asks."""

import io
import os
import pty
import select
import signal

import pytest
import yaml

from support.home import EVERYONE, FLOW, MINE, P1, P1_FILE, failing, finding, first, page, pages
from support.standin import serving
from support.wire import Refuse, verdict

REVIEW = "prompts/gates/page-review.md"


def be_vivid(home):
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be vivid.")


def stored(home):
    return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["page/p1", "pages/p1.md", P1_FILE])
def test_only_tries_a_prompt_on_one_item_and_a_later_run_does_the_rest(home, name):
    home.run()
    be_vivid(home)
    assert home.run("--only", name) == ["scribe p1"]
    assert "Next: agents run guide" in home.out and home.gate(P1)["status"] == "revising"
    assert home.run() == ["critic p1", "critic p2", "editor", "scribe p2"]


def test_only_does_not_wait_for_stale_work_before_it(home):
    home.run()
    be_vivid(home)
    home.edit("prompts/lister.md", "ROLE=lister", "ROLE=lister Be brief.")
    assert home.run("--only", "page") == ["scribe p1", "scribe p2"]


def test_only_a_gate_gives_a_verdict_and_revises_nothing(home):
    home.run()
    home.edit(REVIEW, "ROLE=critic", "ROLE=critic Be stern.")
    be_vivid(home)
    home.scripts["critic p1"] = failing
    assert home.run("--only", P1) == ["critic p1"]
    assert "page-review/p1: the verdict fails" in home.out
    assert home.run("--only", P1) == []


def test_only_a_gate_and_its_writer_go_through_their_rounds(home):
    home.run("--milestone", "m1")
    home.scripts["critic p1"] = first(failing)
    assert home.run("--only", "page/p1", "--only", P1) == ["critic p1"] * 2 + ["scribe p1"] * 2


def test_only_never_judges_a_file_that_fails_its_checks(home):
    home.run()
    home.write(P1_FILE, "No heading.\n")
    assert home.run("--only", P1, exits=3) == []
    assert "has no section 'Steps'" in home.out


@pytest.mark.parametrize("model", ["sonnet", "openai:any"])
@pytest.mark.parametrize(("name", "who"), [("page/p2", "scribe p2"), ("whole-review", "editor")])
def test_a_dry_run_of_one_entry_prints_its_exact_request(home, monkeypatch, model, name, who):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    home.write("workspaces/guide/brief.md", "Knots \x1b[31m 🪢 \n---\n# no comment\n")
    home.run("--model", model)
    be_vivid(home)
    home.edit("prompts/gates/whole-review.md", "ROLE=editor", "ROLE=editor Be stern.")
    before = stored(home)
    assert home.run("--only", name, "--dry-run") == [] and stored(home) == before
    shown = yaml.safe_load(home.out)
    assert home.run("--only", name) == [who] and home.sent[0].body == shown
    home.run("--only", name, "--dry-run")
    shown = yaml.safe_load(home.out)
    assert "With --redo it would send this" in home.out
    assert home.run("--only", name, "--redo", name) == [who] and home.sent[0].body == shown


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--only", "pgae"], "Did you mean 'page'?"),
        (["--redo", "page/p7"], "there is no 'page/p7'"),
        (["--redo", "list/p1"], "there is no 'list/p1'"),
        (["--redo", ""], "has no step or gate ''"),
        (["--only", "page", "--milestone", "m1"], "belongs to m2"),
        (["--only", "page/p1", "--redo", "page"], "reaches beyond --only"),
        (["--only", "page-review/p1"], "cannot run yet, since it needs workspaces/guide/pages/p1.md"),
    ],
)
def test_a_choice_that_cannot_be_met_says_why_and_stores_nothing(home, flags, said):
    home.run("--milestone", "m1")
    record = home.read("workspaces/guide.record.jsonl")
    assert home.run(*flags, "--model", "opus", exits=2) == []
    assert said in home.err and home.read("workspaces/guide.record.jsonl") == record


def test_redo_starts_afresh_and_what_it_changes_spreads(home):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Name the rope.")
    home.run()
    assert home.run("--redo", "page/p1") == ["critic p1", "editor", "scribe p1"]
    assert "Version 2" not in home.asked("scribe p1")[2].text and "Name the rope." in home.asked("scribe p1")[2].text
    assert home.run() == []


def test_redo_replaces_a_persons_approved_file_and_keeps_it(home):
    home.run()
    home.write(P1_FILE, MINE)
    home.agents("approve", P1)
    home.run("--redo", "page/p1")
    assert "Version 2" in home.read(P1_FILE) and MINE in home.history()
    be_vivid(home)
    assert "scribe p1" in home.run(), "it is the runtime's again"


def test_redo_is_a_persons_word_so_rounds_and_attempts_start_afresh(home):
    home.scripts["critic p1"] = failing
    home.run(exits=3)
    home.run("--redo", "page/p1", exits=3)
    assert [one["round"] for one in home.verdicts(P1)] == [1, 2, 1, 2]
    home.scripts["scribe p1"] = lambda asked, number: page("Cut", stop="max_tokens")
    for _ in range(2):
        assert home.run("--redo", "page/p1", exits=3) == ["scribe p1"] * 3


def test_redo_of_a_gate_buys_a_new_verdict_but_not_over_an_approval(home):
    home.run()
    home.agents("approve", P1)
    assert home.run("--redo", "page-review") == ["critic p2"]
    assert "a person approved it" in home.err and len(home.verdicts("guide/page-review/p2")) == 2
    assert home.run() == []


def test_the_same_redo_after_a_stop_does_not_buy_again_what_it_has_made(home):
    home.run()
    home.scripts["editor"] = lambda asked, number: Refuse(402) if number == 2 else None
    home.run("--redo", "page", exits=4)
    assert home.run("--redo", "page") == ["editor"]
    assert home.run("--redo", "page") == [who for who in EVERYONE if who != "lister"]


@pytest.mark.parametrize("then", ["edit", "approve", "keep"])
def test_a_redo_that_was_stopped_gives_way_to_a_later_word(home, then):
    home.run()
    home.scripts["scribe p1"] = lambda asked, number: Refuse(402)
    home.run("--redo", "page/p1", exits=4)
    home.write(P1_FILE, MINE) if then == "edit" else home.agents("approve", P1) if then == "approve" else None
    assert "scribe p1" not in home.run(*["--keep"] * (then == "keep"))


@pytest.mark.parametrize(
    "edit",
    [
        ("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be vivid."),
        (REVIEW, "ROLE=critic", "ROLE=critic Be stern."),
        ("workspaces/guide/brief.md", "knots", "Knots"),
        ("workspaces/guide/pages.yaml", "Knots", "Bends"),
        (REVIEW, "---\n", "---\nmodel: opus\n"),
    ],
)
def test_keep_takes_stale_work_as_current_for_good(home, edit):
    home.run()
    home.edit(*edit)
    before = stored(home)
    home.run("--keep", "--dry-run")
    assert "Estimate" not in home.out and stored(home) == before
    assert home.run("--keep") == [] and home.run() == []
    assert home.gate(P1)["status"] == "passed"


def test_after_keep_only_a_newer_change_is_stale(home):
    home.run()
    home.edit("workspaces/guide/pages.yaml", "Knots", "Bends")
    home.run("--keep")
    home.edit("prompts/gates/whole-review.md", "ROLE=editor", "ROLE=editor Be stern.")
    home.agents("status")
    assert "to judge      prompts/gates/whole-review.md changed" in home.out
    assert home.run() == ["editor"]


def test_keep_goes_on_with_new_work_and_with_comments(home):
    home.run("--milestone", "m1")
    home.edit("prompts/lister.md", "ROLE=lister", "ROLE=lister Be brief.")
    assert home.run("--keep") == [who for who in EVERYONE if who != "lister"]
    be_vivid(home)
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    assert home.run("--keep") == ["critic p1", "editor", "scribe p1"]


def test_keep_upholds_no_verdict_for_content_or_criteria_that_it_never_judged(home):
    home.run()
    home.write(P1_FILE, MINE)
    assert home.run("--keep") == ["critic p1", "editor"]
    home.edit(REVIEW, "criteria:\n", "criteria:\n  tone: It is kind.\n")
    assert home.run("--keep") == ["critic p1", "critic p2"]


def test_keep_ends_the_notice_about_a_persons_stale_file(home):
    home.run()
    home.write(P1_FILE, MINE)
    be_vivid(home)
    home.run()
    assert "Kept pages/p1.md" in home.out
    home.run("--keep")
    assert "Kept pages/p1.md" not in home.out


def test_keep_carries_work_over_to_a_renamed_step(home):
    home.run()
    home.edit(FLOW, "step: list", "step: contents")
    assert home.run("--keep") == [] and home.run() == []


def test_redo_one_and_keep_the_rest(home):
    home.run()
    be_vivid(home)
    assert home.run("--redo", "page/p1", "--keep") == ["critic p1", "editor", "scribe p1"]


def test_the_same_keep_after_a_stop_still_redoes_what_its_own_run_made_stale(home):
    home.run()
    home.agents("comment", "pages.yaml", "-m", "Bends.")
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", title="Bends")
    home.scripts["scribe"] = lambda asked, number: Refuse(402)
    home.run("--keep", exits=4)
    del home.scripts["scribe"]
    assert home.run("--keep") == [who for who in EVERYONE if who != "lister"]
    home.edit("workspaces/guide/pages.yaml", "Bends", "Hitches")
    assert home.run("--keep") == []


def test_undoing_an_edit_that_was_kept_costs_nothing(home):
    home.run()
    assert home.run("--keep", "--model", "opus") == home.run("--model", "inherit") == []


def test_keep_does_not_uphold_a_pause_over_a_file_that_has_been_mended(home):
    home.scripts["editor"] = first(lambda asked, number: verdict(asked, 9, finding("pages.yaml", severity="critical")))
    home.run(exits=3)
    home.edit("workspaces/guide/pages.yaml", "Knots", "Bends")
    assert home.run("--keep") == ["editor"]


def test_a_withdrawn_redo_does_not_come_back(home):
    home.run()
    home.scripts["scribe"] = lambda asked, number: Refuse(402)
    home.run("--redo", "page", exits=4)
    home.scripts.clear()
    home.write(P1_FILE, MINE)
    home.agents("approve", "guide/page-review/p2")
    home.run()
    home.agents("log", P1_FILE, "--restore", "1")
    home.agents("reject", "guide/page-review/p2", "-m", "Mend the typo.")
    assert "scribe p1" not in home.run() and "Version 1 by scribe p2" in home.asked("scribe p2")[-1].text


def test_a_redo_under_review_goes_on_when_it_is_typed_again(home):
    home.run()
    flags = ("--redo", "list", "--redo", "page/p1", "--review")
    assert home.run(*flags, exits=3) == ["lister"]
    assert home.run(*flags) == ["critic p1", "editor", "scribe p1"]


def test_a_model_that_is_tried_on_one_entry_is_not_remembered(home):
    home.run()
    assert home.run("--only", "page/p1", "--model", "opus", "--budget", "3") == ["scribe p1"]
    assert "opus" in home.sent[0].body["model"] and "not remembered" in home.out
    assert home.run() == ["critic p1", "editor", "scribe p1"] and "budget of $3" in home.out


def test_trying_a_judge_uses_up_no_round(home):
    home.run()
    home.scripts["critic p1"] = failing
    for _ in range(3):
        home.edit(REVIEW, "ROLE=critic", "ROLE=critic Be stern.")
        home.run("--only", P1)
    assert [one["round"] for one in home.verdicts(P1)] == [1, 1, 1, 1]


def test_only_a_gate_calls_no_writer_for_a_file_that_it_does_not_judge(home):
    home.run()
    home.edit("prompts/scribe.md", "tools: []", "tools: Write")
    home.edit(FLOW, 'writes: "pages/{{ item.id }}.md"', 'writes: ["pages/{{ item.id }}.md", "keys/{{ item.id }}.md"]')
    assert home.run("--only", P1, "--redo", P1) == ["critic p1"]


def at_a_terminal(home, typed, *flags):
    """Returns the exit code, all that was shown, and the number of calls."""
    with pytest.MonkeyPatch.context() as terminal:
        terminal.setattr("onetask.cli.run.can_ask", lambda: True)
        terminal.setattr("sys.stdin", io.StringIO(typed.decode()))
        calls = home.run(*flags, exits=None)
    return home.code, home.err + home.out, len(calls)


@pytest.mark.parametrize("reply", [b"yes\n", signal.SIGINT, signal.SIGTERM])
def test_a_real_terminal_asks_before_its_panel_opens_and_a_signal_ends_the_question(home, reply):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", "p3", "p4", "p5")
    home.run()
    be_vivid(home)
    (ours, theirs), shown, before = pty.openpty(), b"", len(home.requests)
    with serving(home.answer) as url:
        process = home.start(url, "run", "guide", stdin=theirs, stdout=theirs, stderr=theirs)
        while b"as it is: " not in shown:
            shown += os.read(ours, 65536)
        assert b"\x1b[" not in shown
        os.write(ours, reply) if isinstance(reply, bytes) else process.send_signal(reply)
        while (is_ready := select.select([ours], [], [], 0.1)[0]) or process.poll() is None:
            shown += os.read(ours, 65536) if is_ready else b""
    os.close(ours), os.close(theirs)
    ending = (0, 11, True) if isinstance(reply, bytes) else (130, 0, False)
    assert (process.returncode, len(home.requests) - before, b" closed, " in shown) == ending, shown
    assert b"Traceback" not in shown


@pytest.mark.parametrize(
    ("typed", "code", "calls", "calls_after"), [(b"\n", 3, 0, 11), (b"what\nY\n", 0, 11, 0), (b"keep\n", 0, 0, 0)]
)
def test_a_terminal_asks_before_much_finished_work_is_redone(home, typed, code, calls, calls_after):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", "p3", "p4", "p5")
    home.run()
    be_vivid(home)
    exit_code, shown, made = at_a_terminal(home, typed)
    assert "up to 11 calls for about $0." in shown and "page/p1 and 4 more: prompts/scribe.md changed" in shown
    assert (exit_code, made, len(home.run())) == (code, calls, calls_after)


def test_a_model_that_was_declined_is_not_remembered(home):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", "p3", "p4", "p5")
    home.run()
    assert at_a_terminal(home, b"n\n", "--model", "opus", "--redo", "list")[::2] == (3, 0)
    assert home.run() == []


def test_a_terminal_does_not_ask_about_a_little(home):
    home.run()
    be_vivid(home)
    assert at_a_terminal(home, b"")[::2] == (0, 5)


def test_keep_is_offered_only_for_what_it_can_keep(home):
    home.scripts["lister"] = lambda asked, number: pages(*(f"p{n}" for n in range(11)))
    home.run()
    be_vivid(home)
    home.edit(REVIEW, "criteria:\n", "criteria:\n  tone: It is kind.\n")
    code, shown, made = at_a_terminal(home, b"k\nn\n")
    assert (code, made, shown.count("Go on?"), shown.count("[k]eep")) == (3, 0, 2, 1)
