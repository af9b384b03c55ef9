"""What a run does, redoes and keeps."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from support.home import EVERYONE, FLOW, KEY, MINE, P1, P1_FILE, failing, first, in_turn, page, pages, wait_until
from support.standin import serving
from support.wire import Refuse, Say


def test_a_run_says_what_it_made_what_it_cost_and_what_to_type(home):
    home.run("--milestone", "m1", "--workspace", "my guide", "On ropes.")
    assert home.out.split("\n") == [
        "Made 1 file in workspaces/my guide/",
        "  pages.yaml",
        "Cost: $0.0030 for 1 call and 1,100 tokens.",
        "Next: agents run guide --workspace 'my guide' --milestone m2",
        "",
    ]
    assert home.err == "list: writing\nlist: wrote pages.yaml (1,100 tokens, $0.0030)\n"


def test_a_terminal_gets_a_live_panel_with_the_spend(home):
    seen, screen, release = pty.openpty(), bytearray(), threading.Event()
    home.scripts["scribe"] = lambda asked, number: release.wait(60) and None
    with serving(home.answer) as url:
        process = home.start(url, "run", "guide", stderr=seen[1])
        os.close(seen[1])
        with suppress(OSError):
            while piece := os.read(seen[0], 4096):
                screen += piece
                if b"m2: 0 of 5 closed, 1 call, 1,100 tokens, $0.0030" in screen and b"page/p2" in screen:
                    release.set()
        assert process.wait(60) == 0
    assert release.is_set() and b"\x1b[" in screen and b"\x1b[" not in process.stdout.read()


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_a_moved_project_with_other_line_ends_and_no_private_folder_costs_nothing(home, monkeypatch, line_end):
    home.run()
    stored = b"".join(path.read_bytes() for path in home.root.rglob("*") if path.is_file())
    assert KEY.encode() not in stored and bytes(home.root) not in stored
    shutil.rmtree(home.root / ".onetask")
    home.root = home.root.rename(home.root.with_name("moved"))
    monkeypatch.chdir(home.root / "workspaces/guide")
    for path in (path for path in home.root.rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    assert home.run() == []
    assert "Your edit" not in home.err and "In all: $0.0180" in home.out


def test_status_and_a_dry_run_say_what_is_stale_and_change_nothing(home):
    home.run()
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be brief.")
    before = {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file()}
    for command in (["run", "guide", "--dry-run"], ["status"]):
        assert home.agents(*command) == []
        assert "prompts/scribe.md changed" in home.out
    home.agents("status", "guide", "--json")
    states = {entry["name"]: entry["state"] for entry in json.loads(home.out)["entries"]}
    assert (states["list"], states["page/p1"]) == ("done", "to write")
    assert before == {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file()}


def test_a_command_that_calls_no_model_never_imports_the_sdk(home):
    home.run()
    script = "import sys; from onetask.cli import execute\n"
    script += "for c in ('status', 'check', 'log', 'run guide'): assert execute(c.split()) == 0\n"
    assert subprocess.run([sys.executable, "-c", script + "assert 'anthropic' not in sys.modules"]).returncode == 0


def test_the_log_tells_the_story(home):
    home.scripts["critic p1"] = failing
    home.run(exits=3)
    home.agents("approve", P1, "-m", "Good enough.")
    home.agents("log")
    told = ["list: called sonnet", "page/p1: wrote", "round 1, revise", "sent back to page/p1", "Good enough."]
    assert [home.out.index(one) for one in told] == sorted(home.out.index(one) for one in told)


def test_only_the_selected_part_of_a_file_is_shown_and_counts(home):
    home.edit(
        FLOW,
        'reads: [brief.md]\n      writes: "pages',
        'reads: ["pages.yaml#pages[{{ item.id }}]"]\n      writes: "pages',
    )
    home.run()
    assert "p2" not in home.asked("scribe p1")[0].text
    home.edit("workspaces/guide/pages.yaml", "- id: p2", "- id: p2\n  extra: 1")
    assert home.run() == ["critic p2", "editor", "scribe p2"]


def test_a_higher_limit_buys_nothing_again_but_ends_a_pause(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: []\nmax_tokens: 10000")
    home.scripts["scribe p1"] = lambda asked, n: (
        page("Half", stop="max_tokens") if asked.body["max_tokens"] < 20_000 else None
    )
    assert home.run(exits=3).count("scribe p1") == 3
    assert not (home.root / P1_FILE).exists() and "max_tokens" in home.out
    home.edit("prompts/scribe.md", "10000", "20000")
    assert home.run() == ["critic p1", "editor", "scribe p1"]


def test_an_unusable_reply_is_shown_to_its_writer_with_the_fault(home):
    home.scripts["lister"] = in_turn(pages("p1", title="x" * 201), pages("p1", "P1"), pages("p1"))
    home.run("--milestone", "m1")
    assert "x" * 201 in home.sent[1].text and "at most 200" in home.sent[1].text
    assert "'P1' is used twice" in home.sent[2].text


def test_a_persons_stale_file_is_named_and_kept_until_their_word(home):
    home.run()
    home.write(P1_FILE, MINE)
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be brief.")
    assert "scribe p1" not in home.run()
    assert "Kept pages/p1.md" in home.out
    home.agents("comment", "pages/p1.md", "-m", "Name the rope.")
    assert home.run() == ["critic p1", "editor", "scribe p1"]
    assert "Name the rope." in home.sent[0].text and "Written by a person." in home.sent[0].text
    assert MINE in home.history()


@pytest.mark.parametrize("meanwhile", ["edit", "approve"])
def test_a_persons_act_while_the_writer_works_wins(home, meanwhile):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Again.")
    kept = MINE if meanwhile == "edit" else home.read(P1_FILE)

    def act(asked, number):
        if meanwhile == "edit":
            home.write(P1_FILE, MINE)
        else:
            assert home.start("http://127.0.0.1:9", "approve", P1).wait(60) == 0

    home.scripts["scribe p1"] = act
    assert home.run().count("scribe p1") == 1
    assert home.read(P1_FILE) == kept and any("Version 2" in text for text in home.history())


def test_an_item_that_leaves_its_list_moves_to_history_unless_it_is_a_persons(home):
    home.scripts["lister"] = in_turn(pages("p1", "p2", "p3"), pages("p3"))
    home.run()
    home.write(P1_FILE, MINE)
    home.write("workspaces/guide/brief.md", "Shorter.")
    home.run()
    assert sorted(path.name for path in home.root.glob("workspaces/guide/pages/*")) == ["p1.md", "p3.md"]
    assert any("by scribe p2" in text for text in home.history())
    assert not (home.root / "gates/guide/page-review/p2.md").exists()


def test_a_persons_bad_ids_pause_and_cannot_be_waived(home):
    home.write("workspaces/guide/pages.yaml", "pages:\n- {id: a, title: A}\n- {id: ../b, title: B}\n")
    assert home.run("--draft", exits=3) == []
    assert "pages.yaml:3: the id '../b'" in home.out
    home.agents("approve", "workspaces/guide/pages.yaml", "--waive", "-m", "Please.", exits=2)


def test_a_models_text_cannot_steer_a_path(home):
    home.edit(FLOW, 'writes: "pages/{{ item.id }}.md"', 'writes: "pages/{{ item.title }}.md"')
    home.edit(FLOW, 'judges: ["pages/{{ item.id }}.md"]', 'judges: ["pages/{{ item.title }}.md"]')
    home.scripts["lister"] = in_turn(pages("p1", title="../brief"))
    assert home.run(exits=2) == ["lister"]
    assert "cannot be part of a path" in home.out


def test_no_link_leads_a_step_out_of_its_workspace(home, tmp_path):
    (tmp_path / "outside").mkdir()
    (home.root / "workspaces/guide/pages").symlink_to(tmp_path / "outside")
    assert home.run(exits=2) == ["lister"]
    assert not list((tmp_path / "outside").iterdir())


def test_options_are_flags_and_are_remembered(home):
    home.edit(FLOW, "milestones:", "options: {house_style: plain, most: 2}\nmilestones:")
    home.edit(FLOW, "agent: lister", "agent: lister\n      task: At most {{ most + 1 }}.")
    home.write("prompts/scribe.md", "---\ntools: []\ninputs: {house_style: null}\n---\nROLE=scribe {{ house_style }}")
    home.run("--house-style", "warm", "--most=4", "--model", "haiku", "--milestone", "m1")
    home.run()
    assert "At most 5." in home.asked("lister")[0].text and home.asked("scribe p1")[0].system.endswith("warm")
    assert {asked.body["model"] for asked in home.requests} == {"claude-haiku-5-5"}
    for flags, advice in ((["--most", "many"], "--most"), (["--mielstone", "m1"], "Did you mean --milestone?")):
        home.run(*flags, exits=2)
        assert advice in home.err


def test_a_reader_waits_for_a_writer_that_is_listed_after_it(home):
    home.write(
        FLOW,
        """\
        milestones:
          m1:
            - {gate: page-review, judges: [a.md]}
            - {step: a, agent: scribe, task: ITEM=a, reads: [b.md], writes: a.md}
            - {step: b, agent: scribe, task: ITEM=b, writes: b.md}
        """,
    )
    home.run()
    assert [asked.who for asked in home.sent] == ["scribe b", "scribe a", "critic"]


def test_each_can_run_over_files(home):
    for name in ("one", "two"):
        home.write(f"workspaces/guide/notes/{name}.txt", f"Note {name}.")
    entry = '{step: s, each: notes/*.txt, agent: scribe, task: "ITEM={{ item.id }}", reads: "{{ item.path }}"'
    home.write(FLOW, "milestones: {m1: [" + entry + ', writes: "{{ item.id }}.md"}]}')
    assert home.run() == ["scribe one", "scribe two"]
    assert "Note two." in home.asked("scribe two")[0].text


def test_review_pauses_after_each_milestone(home):
    assert home.run("--review", exits=3) == ["lister"]
    assert "Next: agents run guide --review" in home.out
    assert len(home.run("--review")) == 5


def test_a_budget_is_remembered_and_needs_a_price(home, monkeypatch):
    assert len(home.run("--budget", "0.005", "--jobs", "1", exits=4)) == 2
    assert home.run(exits=4) == []
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    home.run("--model", "openai:any", exits=2)
    assert "prompts/models.yaml" in home.err
    assert len(home.run("--budget", "1")) == 4


def test_a_reply_that_was_journaled_is_not_bought_again(home):
    home.run("--milestone", "m1")
    record = home.root / "workspaces/guide.record.jsonl"
    lines = record.read_bytes().splitlines(keepends=True)
    for kept in range(1, len(lines)):  # as if killed while each line was being written
        record.write_bytes(b"".join(lines[:kept]) + lines[kept][:25])
        if b'"claimed"' not in b"".join(lines[:kept]):
            (home.root / "workspaces/guide/pages.yaml").unlink()
        assert home.run("--milestone", "m1") == []
        assert [json.loads(line)["kind"] for line in record.read_text().splitlines()].count("spent") == 1
    home.write("workspaces/guide/brief.md", "Another.")
    assert home.run("--milestone", "m1") == ["lister"], "the file is still the runtime's"


def test_a_failure_lets_the_calls_in_flight_land(home):
    release = threading.Event()
    home.scripts["scribe p1"] = lambda asked, number: release.wait(60) and None
    home.scripts["scribe p2"] = first(lambda asked, n: wait_until(lambda: home.asked("scribe p1")) or Refuse(402))
    with serving(home.answer) as url:
        process = home.start(url, "run", "guide")
        next(line for line in process.stderr if b"page/p2: stopped" in line)
        release.set()
        assert process.wait(60) == 4
    assert "scribe p1" not in home.run()


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
@pytest.mark.slow
def test_one_run_holds_a_workspace_until_it_ends_in_any_way(home, how, code):
    release = threading.Event()
    home.scripts["editor"] = first(lambda asked, number: release.wait(60) and Say())
    with serving(home.answer) as url:
        process = home.start(url, "run", "guide")
        wait_until(lambda: home.asked("editor"))
        assert home.run(exits=2) == []
        process.send_signal(how)
        assert b"Traceback" not in process.communicate(timeout=60)[1] and process.returncode == code
        release.set()
    assert home.run() == ["editor"]
    assert len(home.requests) == len(EVERYONE) + 1


def test_a_live_run_notices_an_approval(home):
    release = threading.Event()
    home.edit(FLOW, 'judges: ["pages/*.md"]', "judges: [pages/p1.md]")
    home.scripts = {"critic p1": failing, "scribe p2": lambda asked, number: release.wait(60) and None}
    with serving(home.answer) as url:
        process = home.start(url, "run", "guide")
        wait_until(lambda: len(home.verdicts(P1)) == 2)
        home.agents("approve", P1)
        wait_until(lambda: home.asked("editor"))
        release.set()
        assert process.wait(60) == 0


def test_a_steps_old_file_stays_when_its_path_changes_but_is_judged_no_more(home):
    home.run()
    for _ in range(2):
        home.edit(FLOW, "pages/{{ item.id }}.md", "pages/on-{{ item.id }}.md")
    home.run()
    assert (home.root / P1_FILE).exists() and "no longer writes pages/p1.md" in home.err
    assert list(home.verdicts("guide/whole-review")[-1]["digests"]["judged"]) == ["pages/on-p1.md", "pages/on-p2.md"]


def test_the_next_command_keeps_review_and_raises_a_spent_budget(home):
    home.run("--budget", "0", "--review", exits=4)
    assert "Next: agents run guide --budget 1 --review" in home.out
    home.agents("status")
    assert "--budget 1" in home.out
    assert home.run("--budget", "none") == EVERYONE


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--fun", "false", "--size", "9"], "False 18"),
        (["--no-fun", "--size=1"], "False 2"),
        (["--fun", "--size", "2"], "True 4"),
    ],
)
def test_switches_and_numbers_mean_what_they_say(home, flags, told):
    home.edit(FLOW, "milestones:", "options: {fun: true, size: null}\nmilestones:")
    home.edit(FLOW, "agent: lister", "agent: lister\n      task: So {{ fun }} {{ size * 2 }}.")
    home.run("--workspace", "गणित", *flags, "- Hitches\n- Cords", "--milestone", "m1")
    assert f"So {told}." in home.sent[0].text and home.read("workspaces/गणित/brief.md") == "- Hitches\n- Cords\n"


def test_a_fence_around_a_whole_reply_is_not_part_of_the_file(home):
    home.scripts["scribe p1"] = first(Say("```markdown\n## Steps\n\n```sh\ntie\n```\n```"))
    two_blocks = "```markdown\n*a*\n```\n## Steps\n```html\n<i>a</i>\n```\n"
    home.scripts["scribe p2"] = first(Say(two_blocks))
    home.run()
    assert home.read(P1_FILE) == "## Steps\n\n```sh\ntie\n```\n"
    assert home.read("workspaces/guide/pages/p2.md") == two_blocks
