"""`agents batch` on one machine."""

import io
import json
import os
import pty
import re
import signal
import threading
from contextlib import suppress

import pytest

from onetask import tracing
from onetask.cli import execute
from support.app import Crew, counter, repository
from support.home import EVERYONE, failing, wait_until
from support.library import NAMES, of, on_topic, shelve
from support.standin import serving
from support.wire import Refuse, verdict

CALL = 0.003  # 1,000 tokens in and 100 out


@pytest.fixture(autouse=True)
def topics(home):
    home.scripts["scribe"] = on_topic


def batch(home, *flags, briefs="briefs", exits=0):
    home.agents("batch", "guide", briefs, *flags, exits=exits)
    return sorted(map(of, home.sent))


def summary(home, *flags, **more):
    batch(home, "--json", *flags, **more)
    return {one["workspace"]: one for one in json.loads(home.out)["workspaces"]}


def only_for(name, script):
    return lambda asked, number: script(asked, number) if of(asked) == name else None


def test_each_brief_gets_a_workspace_and_a_second_time_nothing_is_done(home):
    shelve(home)
    assert batch(home) == sorted(NAMES * len(EVERYONE))
    assert home.read("workspaces/sails/brief.md") == "TOPIC=sails\n"
    assert "Done up to m2, 3 of 3: knots, sails, tides." in home.out
    assert f"Cost: ${18 * CALL:.4f} for 18 calls and 19,800 tokens. One that is done cost ${6 * CALL:.4f}" in home.out
    records = [home.read(f"workspaces/{name}.record.jsonl") for name in NAMES]
    assert batch(home) == []
    assert records == [home.read(f"workspaces/{name}.record.jsonl") for name in NAMES]
    assert home.agents("run", "guide", "--workspace", "sails") == []


def test_a_pause_a_failure_and_a_bad_brief_each_hold_back_only_their_own(home):
    rows = ["workspace,brief,reviewer", "knots,TOPIC=knots,Ana", "sails,TOPIC=sails,Ben", "tides,TOPIC=tides,", "x,,"]
    home.write("all.csv", "\n".join(rows))
    home.scripts["editor"] = only_for("knots", lambda asked, _: verdict(asked, 9, needs_human=True))
    home.scripts["lister"] = only_for("sails", lambda *_: Refuse(400, "invalid_request_error", "Not this one"))
    batch(home, briefs="all.csv", exits=2)
    assert "1 of 4: tides." in home.out
    assert re.search(r"Waiting for Ana, 1:\n  knots, at whole-review: .*\n    Read comments/gates/knots/", home.out)
    assert re.search(r"Failed, 1:\n  sails: .*Not this one", home.out)
    assert "x: all.csv:5: the cell under `brief` is empty" in home.out
    assert not (home.root / "workspaces/x").exists()

    home.agents(*re.search(r"agents (approve \S+)", home.out)[1].split())
    del home.scripts["lister"]
    home.write("all.csv", "\n".join(rows[:-1]))
    assert batch(home, briefs="all.csv") == ["sails"] * 6


def test_a_fault_of_the_runtimes_own_holds_back_only_its_workspace(home, monkeypatch, capsys):
    shelve(home, "knots", "sails")
    monkeypatch.setattr(tracing.Span, "concluded", lambda *_: 1 / (of(home.requests[-1]) != "knots"))
    assert execute(["batch", "guide", "briefs", "--milestone", "m1", "--at-once", "1"]) == 1
    out = capsys.readouterr().out
    assert "1 of 2: sails" in out and "knots: onetask met a fault of its own (ZeroDivisionError" in out


def test_the_json_says_who_waits_and_for_what(home):
    home.write("all.csv", "Title;Brief;Reviewer\nKnots & Hitches;TOPIC=knots;Ana\n")
    home.scripts["critic p1"] = failing
    (found,) = summary(home, briefs="all.csv", exits=3).values()
    assert (found["workspace"], found["state"], found["milestone"]) == ("knots-hitches", "waiting", "m2")
    assert (found["reviewer"], found["brief"], found["usd"]) == ("Ana", "all.csv:2", round(found["calls"] * CALL, 8))
    assert "agents approve knots-hitches/page-review/p1" in found["waits"][0]["commands"]


def test_one_budget_holds_for_all_and_from_one_command_to_the_next(home):
    shelve(home)
    flags = "--jobs", "1", "--budget", str(8.5 * CALL)
    found = summary(home, *flags, exits=4)
    assert [(one["state"], one["calls"]) for one in found.values()] == [("done", 6), ("stopped", 3), ("due", 0)]
    assert "Raise it with --budget" in home.err
    assert batch(home, *flags, exits=4) == []
    assert len(batch(home, "--budget", str(17.5 * CALL))) == 9  # the last call takes the last cent


def test_a_workspaces_own_budget_holds_back_only_it(home):
    shelve(home)
    home.agents("run", "guide", "TOPIC=knots", "--workspace", "knots", "--budget", "0.003", exits=4)
    assert set(batch(home, exits=4)) == {"sails", "tides"}
    assert "--workspace knots --milestone m2 --budget none" in home.out


@pytest.mark.parametrize(
    ("refusal", "code"), [(Refuse(401, "authentication_error"), 2), (Refuse(402, "billing_error"), 4)]
)
def test_a_refused_key_or_bill_stops_them_all_and_is_said_once(home, refusal, code):
    shelve(home)
    home.scripts["lister"] = lambda *_: refusal
    assert batch(home, "--at-once", "1", exits=code) == ["knots"]
    assert (home.out + home.err).count("refused") in (1, 2)
    assert "Still to run, 3" in home.out


def test_an_outage_begins_no_more_after_three(home):
    shelve(home, *"abcde")
    home.scripts["lister"] = lambda *_: Refuse(500)
    assert set(batch(home, "--at-once", "1", "--patience", "0", exits=4)) == {*"abc"}


def test_a_batchs_flag_on_a_single_run_points_to_the_batch(home):
    home.run("--economy", exits=2)
    assert "--economy is an option of `agents batch`" in home.err


def test_a_dry_run_and_a_missing_key_write_nothing(home, monkeypatch):
    shelve(home)
    before = sorted(home.root.glob("workspaces/*"))
    batch(home, "--dry-run", "--json")
    full = json.loads(home.out)["estimate"]
    batch(home, "--dry-run", "--json", "--economy")
    assert json.loads(home.out)["estimate"] == {**full, "usd": full["usd"] / 2}
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert batch(home, exits=2) == []
    assert "There is no key" in home.err
    assert sorted(home.root.glob("workspaces/*")) == before


def test_a_persons_edits_stand_and_another_brief_replaces_none(home):
    shelve(home, "knots")
    batch(home, "--milestone", "m1")
    home.write("workspaces/knots/brief.md", "TOPIC=knots, for children\n")
    batch(home, "--milestone", "m1")
    assert "for children" in home.sent[0].text
    home.write("briefs/knots.md", "TOPIC=ropes\n")
    assert batch(home, exits=2) == []
    assert "workspaces/knots/brief.md holds a different brief" in home.out and "for 2 calls" in home.out
    assert "for children" in home.read("workspaces/knots/brief.md")


@pytest.mark.parametrize(("answer", "calls", "code"), [("no", 0, 3), ("keep", 0, 0), ("yes", 18, 0)])
def test_a_terminal_is_asked_once_before_a_library_is_redone(home, monkeypatch, answer, calls, code):
    shelve(home)
    batch(home)
    asked, record = [], home.read("workspaces/knots.record.jsonl")
    monkeypatch.setattr("onetask.cli.batch.can_ask", lambda: True)
    monkeypatch.setattr(
        "onetask.cli.run.ask_about_redoing", lambda coming, can_keep: asked.append(coming.finished.calls) or answer
    )
    assert len(batch(home, "--model", "opus", exits=code)) == calls
    assert asked == [18]
    assert (home.read("workspaces/knots.record.jsonl") == record) == (answer == "no")
    assert batch(home) == []


def test_options_and_sources_come_from_flags_and_from_columns(home):
    home.edit("prompts/workflows/guide.yaml", "milestones:", "options: {page_count: 2}\nmilestones:")
    reads = "reads: [brief.md, sources/]\n      task: PAGES={{ page_count }}"
    home.edit("prompts/workflows/guide.yaml", "reads: [brief.md]", reads)
    home.write("all.txt", "For all.")
    home.write("in/own/the tide.txt", "High at noon.")
    rows = ["Name,Brief,Page count,Sources,Age", "a,TOPIC=a,5,own\\the tide.txt,7", "b,TOPIC=b,,,", "c,TOPIC=c,many,,"]
    home.write("in/all.csv", "\n".join([*rows, "d,TOPIC=d,,../all.txt,"]))
    flags = "--milestone", "m1", "--page-count", "3", "--source", "all.txt"
    found = summary(home, *flags, briefs="in/all.csv", exits=2)
    a, b = sorted(home.sent, key=of)
    assert all(words in a.text for words in ("PAGES=5", "High at noon.", "For all.", "TOPIC=a\n\nName: a\nAge: 7"))
    assert "PAGES=3" in b.text and "For all." in b.text and "noon" not in b.text
    assert "page_count" in found["c"]["reason"] and "outside the sheet's folder" in found["d"]["reason"]

    home.write("workspaces/a/sources/all.txt", "Mine.")
    (home.root / "workspaces/a/sources/the tide.txt").unlink()
    home.agents("run", "guide", "--workspace", "a", "--milestone", "m1", "--page-count", "9", "--model", "opus")
    assert batch(home, *flags, briefs="in/all.csv", exits=2) == []
    assert "keeps the --page-count that `agents run` gave it" in home.err
    home.write("all.txt", "For all, anew.")
    home.edit("in/all.csv", ",5,", ",6,")
    assert batch(home, *flags, briefs="in/all.csv", exits=2) == ["a"]
    assert all(words in home.sent[0].text for words in ("PAGES=6", "Mine.")) and "and is kept" in home.err
    home.edit("in/all.csv", ",6,", ",,")
    assert batch(home, "--milestone", "m1", "--source", "all.txt", briefs="in/all.csv", exits=2) == ["a"]
    assert "PAGES=2" in home.sent[0].text and "and is kept" in home.err


def test_a_flag_that_is_left_off_once_undoes_nothing_when_it_comes_back(home):
    home.edit("prompts/workflows/guide.yaml", "reads: [brief.md]", "reads: [brief.md, sources/]")
    shelve(home, "knots")
    home.write("all.txt", "For all.")
    batch(home, *(flags := ("--milestone", "m1", "--model", "haiku", "--source", "all.txt")))
    (home.root / "workspaces/knots/sources/all.txt").unlink()
    home.agents("run", "guide", "--workspace", "knots", "--milestone", "m1", "--model", "opus")
    assert batch(home, *flags[:2]) == batch(home, *flags) == []
    assert "keeps the --model" in home.err


def test_a_draft_says_what_has_failed(home):
    shelve(home, "knots")
    home.edit("prompts/workflows/guide.yaml", "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = failing
    batch(home, "--draft")
    assert "knots, at page-review/p1" in home.out


def test_other_work_with_a_briefs_name_uses_none_of_the_budget(home):
    home.agents("run", "guide", "TOPIC=other", "--workspace", "knots", "--milestone", "m1")
    shelve(home, "knots", "sails")
    assert batch(home, "--milestone", "m1", "--budget", str(CALL), exits=2) == ["sails"]


@pytest.mark.parametrize(
    ("raw", "names"),
    [
        ('Our courses;;\r\n;;\r\nTitle;Brief;\r\nÉté;"Un, deux;\r\ntrois";\r\n;;\r\n'.encode("cp1252"), ["été"]),
        ("\ufeffTITLE\t Brief \nशून्य\tगणित\n\t\n".encode("utf-16-le"), ["शून्य"]),
        (b"\xef\xbb\xbfsep=|\nname|brief\n../../x|One\nCON|Two\n", ["x", r"con-\w{6}"]),
        (b"Brief\rKnots, and hitches\rKnots, and bends", [r"knots-and-hitches-\w{6}", r"knots-and-bends-\w{6}"]),
        (b"workspace,brief\nYear 7 Maths,One\n???,Two", ["Year 7 Maths", r"brief-\w{6}"]),
        (b"brief\nbriefs\\knots.md", ["knots"]),
        (b"Brief,\ntitle,brief\nA,One\ntitle,brief\nB,Two", ["a", "b"]),
        (b"Brief\n\nTitle;Brief;#;#\nA;One\ntitle;brief;#;#\nB;Two", ["a", "b"]),
        (b"brief\nKnots\nSails\nBrief, plain guide", [r"knots-\w+", r"sails-\w+", r"brief-plain-guide-\w+"]),
        (f"title,brief\nUs 👩\u200d🏫,{'課' * 150}.pdf".encode(), ["us"]),
    ],
)
def test_a_sheet_is_read_as_a_spreadsheet_saves_it(home, raw, names):
    shelve(home, "knots")
    home.write("all.csv", raw)
    found = summary(home, "--dry-run", briefs="all.csv")
    assert all(re.fullmatch(*pair) for pair in zip(names, found, strict=True))


def test_a_cell_that_is_meant_as_a_file_is_never_paid_for_as_a_brief(home):
    home.write("briefs/tides.odt", b"PK\x03\x04")
    cells = ["briefs/Unit 4 of the year.md", "unit 3.docx", "briefs/tides.odt", "https://example.test/doc"]
    home.write("all.csv", "\n".join(["brief", *cells]))
    assert [one["state"] for one in summary(home, briefs="all.csv", exits=2).values()] == ["refused"] * 4


def test_a_sheets_repository_is_named_from_its_folder_and_stays_within_it(home):
    home.write("in/all.csv", "name,brief,dir\na,One,../private\nb,Two,repo")
    repository(home.root / "in/repo", {"a.txt": "A"})
    home.agents("batch", "build", "in/all.csv", "--dry-run", exits=2)
    assert "a: in/all.csv:2: ../private: is outside" in home.out and "Still to run, 1: b" in home.out


def test_an_edit_of_the_sheet_neither_buys_it_again_unsaid_nor_resets_the_budget(home, monkeypatch):
    flags = "--milestone", "m1", "--budget", str(1.5 * CALL)
    home.write("all.csv", "brief,grade,age\nTOPIC=a,4,9\nTOPIC=b,5,10")
    batch(home, *flags, briefs="all.csv")
    home.write("all.csv", "age,# status,brief,grade\n10,done,TOPIC=b,5\n9,done,TOPIC=a,4")
    assert batch(home, *flags, briefs="all.csv") == []
    home.edit("all.csv", "grade", "year")
    assert batch(home, *flags, briefs="all.csv", exits=2) == []
    assert "unless its heading begins with #" in home.out

    home.write("all.csv", "title,brief\nA,TOPIC=a")
    with monkeypatch.context() as terminal:
        terminal.setattr("onetask.cli.batch.can_ask", lambda: True)
        terminal.setattr("sys.stdin", io.StringIO("n\n"))
        batch(home, briefs="all.csv", exits=3)
    assert "The list has lost topic-" in home.err and not (home.root / "workspaces/a").exists()
    for _ in range(2):
        assert batch(home, *flags, briefs="all.csv", exits=4) == []
        assert f"That includes ${2 * CALL:.4f} for what is no longer listed" in home.out


@pytest.mark.slow
def test_apps_are_built_and_judged_in_a_browser(home):
    home.write("briefs/sheep.md", "Count sheep.")
    home.scripts[""] = Crew([counter("One")], [(9, 9, 9, 9)])
    home.agents("batch", "build", "briefs")
    assert "1 of 1: sheep" in home.out and "PASS" in home.read("workspaces/sheep/gan-harness/build-report.md")


def test_a_folder_may_hold_folders_with_sources_and_clutter(home):
    home.edit("prompts/workflows/guide.yaml", "reads: [brief.md]", "reads: [brief.md, sources/]")
    for name in ("Unit 10.txt", "unit 2/Brief.md", "unit 2/more/notes.md", "README.md", "~$x.docx", ".DS_Store"):
        home.write(f"briefs/{name}", f"TOPIC=x {name}")
    home.write("briefs/old.doc", b"\xd0\xcf\0\0")
    home.write("briefs/empty.md", " \n")
    found = summary(home, "--milestone", "m1", exits=2)
    assert {name: one["state"] for name, one in found.items()} == {
        **dict.fromkeys(("unit-10", "unit-2"), "done"),
        **dict.fromkeys(("old-doc", "empty"), "refused"),
    }
    assert "more/notes.md" in home.read("workspaces/unit-2/sources/notes.md")


@pytest.mark.parametrize(
    ("raw", "words", "said"),
    [
        (b"", ["nothing"], "There is no nothing"),
        (b"", ["workspaces"], "the project's own files"),
        (b"", [], "Name one folder"),
        (b"title,grade\nKnots,4", ["all.csv"], "no row with the heading brief"),
        (b"brief\n\n", ["all.csv"], "has no brief in it"),
        (b'title,brief\nA,"One\nB,Two\n', ["all.csv"], "all.csv:2: a quote opens"),
        (b"brief\nOne", ["all.csv", "--at-once", "2", "--temporal", "127.0.0.1:9"], "each worker has its own"),
        (b'title,brief\nA,"One\nB,Two\nC,"Three"\nD,Four', ["all.csv"], "all.csv:2: a quote opens"),
        (b"brief,grade\nOne,4\nOne,5", ["all.csv"], "give the newer a name"),
        (b"PK\x03\x04", ["all.csv"], "save it as .xlsx or CSV"),
        (b"title,brief\nKnots,One\nKNOTS,Two", ["all.csv"], "all.csv:2 and all.csv:3 would both be 'knots'"),
        (b"brief\nOne", ["all.csv", "--econmy"], "Did you mean --economy?"),
        (b"brief\nOne", ["all.csv", "--economy", "--dry-run", "--model", "openai:x"], "--economy"),
        (b"brief\nOne", ["all.csv", "--model", "sonet"], "Did you mean 'sonnet'?"),
        (b"brief\nOne", ["all.csv", "--economy", "--temporal", "127.0.0.1:9"], "Leave out --temporal"),
    ],
)
def test_what_is_wrong_with_the_whole_is_refused_before_anything_is_made(home, raw, words, said):
    home.write("all.csv", raw)
    assert home.agents("batch", "guide", *words, exits=2) == []
    assert said in home.err
    assert os.listdir(home.root / "workspaces") == ["guide"]  # noqa: PTH208


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interruption_only_the_calls_in_flight_are_repeated(home, how):
    shelve(home)
    goes_on, held = threading.Event(), []

    def hold(asked, number):
        held.append(asked)
        goes_on.wait(60)

    home.scripts["editor"] = hold
    with serving(home.answer) as url:
        process = home.start(url, "batch", "guide", "briefs", text=True)
        wait_until(lambda: len(held) == 3)
        assert batch(home, exits=2) == []
        assert "Another command is at work on the batch" in home.err
        process.send_signal(how)
        out, _ = process.communicate()
        goes_on.set()
    assert how == signal.SIGKILL or "for 15 calls" in out
    assert home.agents("batch", "guide", "briefs") == ["editor"] * 3


@pytest.mark.slow
def test_a_terminal_has_one_table_and_all_share_the_slots(home):
    shelve(home, *"abcdef")
    now, most, shown, seen = [], [0], bytearray(), threading.Event()

    def answer(asked):
        now.append(asked)
        most[0] = max(most[0], len(now))
        seen.wait(60)
        now.remove(asked)
        return home.answer(asked)

    def watch():
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown.extend(piece)

    ours, theirs = pty.openpty()
    with serving(answer) as url:
        process = home.start(url, "batch", "guide", "briefs", "--jobs", "2", "--at-once", "4", stderr=theirs)
        os.close(theirs)
        threading.Thread(target=watch, daemon=True).start()
        wait_until(lambda: shown.count(b"m1: 0 of 1 closed, list") > 4 and b"m2: 0 of 6 closed" in shown and now[1:])
        seen.set()
        assert process.wait(60) == 0
    os.close(ours)
    assert most == [2]
