"""Whose a file is once a command has changed it, and that nothing of a person's is lost."""

import json
import os

import pytest

from onetask.store.markers import is_by_command, stamp_of
from support.home import FLOW, MINE, P1_FILE, bash, by_results, long_sleep, processes_with, wait_until
from support.standin import serving
from support.wire import Say, use

SITE = "workspaces/guide/site"


def test_a_shell_writes_a_single_declared_file_and_nothing_beside_it(home, step):
    home.write("workspaces/guide/pages/p2.md", MINE)
    line = (
        "echo one > pages/p1.md; sed -i s/one/two/ pages/p1.md; echo x > pages/p2.md; echo x > pages/new; rm brief.md"
    )
    [said] = step(bash(line), writes="pages/p1.md")
    assert home.read(P1_FILE) == "two\n" and home.read("workspaces/guide/pages/p2.md") == MINE
    assert said.count("Read-only") == said.count("Permission denied") == 1 and "to outside: pages/new]" in said
    home.write("workspaces/guide/brief.md", "Another.")
    assert home.run() == ["doer", "doer"]  # so the file is the runtime's


def test_an_agent_with_only_a_shell_may_reply_with_its_file_or_write_it(home, step):
    step(bash("ls"), Say("Replied."), writes="a.md", header="tools: Bash")
    step(bash("echo Written. > b.md"), writes="b.md", header="tools: Bash")
    assert [home.read(f"workspaces/guide/{name}.md") for name in "ab"] == ["Replied.\n", "Written.\n"]


def test_a_persons_edit_beats_a_shell_and_every_replaced_version_is_kept(home, step):
    def edit_meanwhile(asked):
        home.write(f"{SITE}/deep/a", MINE)
        return bash("echo second > site/deep/a; mv site/deep site/moved; rm site/old; ln -s /etc/passwd site/link")

    home.write(f"{SITE}/old", "A person's old file.")
    _, said = step(bash("mkdir site/deep; echo first > site/deep/a"), edit_meanwhile)
    assert home.read(f"{SITE}/deep/a") == MINE and "site/link" in said
    assert os.listdir(home.root / SITE) == ["deep"]  # noqa: PTH208
    assert {"first\n", MINE, "A person's old file."} <= set(home.history())


def test_what_a_killed_command_left_is_the_runtimes_and_a_later_edit_is_a_persons(home, step):
    sleep = long_sleep()
    step()
    retry = use("Write", file_path="site/a", content="again")
    home.scripts["doer"] = by_results(bash(f"echo a >> site/a; echo b > site/b; {sleep}"), retry)
    with serving(home.answer) as url:
        process = home.start(url, "run", "guide")
        wait_until((home.root / SITE / "b").exists)
        process.kill()
    wait_until(lambda: not processes_with(sleep.split()[1]) and not processes_with(str(home.root / SITE)))
    wait_until(lambda: home.write(f"{SITE}/b", MINE) or _is_later(home.root / SITE / "b", *home.root.rglob("*.shell")))
    home.run()
    assert "interrupted" in home.sent[0].outcomes[0] and {"a\n", MINE} <= set(home.history())
    lines = map(json.loads, home.read("workspaces/guide.record.jsonl").splitlines())
    assert [line["path"] for line in lines if line["kind"] == "edited"] == ["brief.md", "site/b"]


def _is_later(file, marker):
    return file.stat().st_ctime_ns > marker.stat().st_mtime_ns


def test_a_check_cannot_rewrite_a_persons_file(home, step):
    home.write("workspaces/guide/a.md", MINE)
    step(Say("Text."), header="tools: []", writes="a.md", more="checks: [run: echo x > a.md]")
    assert home.read("workspaces/guide/a.md") == MINE and "change to it is not kept" in home.err


def test_what_a_check_changes_is_the_runtimes_and_is_not_checked_for_ever(home, step):
    checks = "checks: [run: sed -i s/Text/Text+/ a.md, run: date +%N >> site/log; ln -s /etc/passwd site/out]"
    step(bash("echo Text > a.md; echo x > site/a"), writes="[a.md, site/]", more=checks)
    assert home.run() == [] and home.read("workspaces/guide/a.md") == "Text+\n"
    assert (
        home.read(f"{SITE}/log").count("\n") == 1
        and '"edited"' not in home.read("workspaces/guide.record.jsonl").partition('"claimed"')[2]
    )
    home.agents("log", "workspaces/guide/a.md")
    assert "one of its checks changed it" in home.out


def test_a_check_that_empties_an_output_uses_up_attempts(home, step):
    checks = "attempts: 2, checks: [run: 'rm site/*; echo BUILD FAILED; exit 1']"
    step(bash("date +%N > site/a"), more=checks, exits=3)
    assert len(home.sent) == 4 and "BUILD FAILED" in home.sent[2].text and (home.root / SITE / "a").exists()


def test_a_waiver_holds_though_the_failing_check_writes_a_report(home, step):
    step(bash("echo x > site/a"), more="attempts: 1, checks: [run: 'date +%N > site/report; exit 1']", exits=3)
    home.run(exits=3)
    home.agents("approve", f"{SITE}/", "--waive", "-m", "Known.")
    assert home.run() == []


def test_what_a_check_made_leaves_with_its_item(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: Bash")
    home.edit(FLOW, 'writes: "pages/{{ item.id }}.md"', 'writes: ["pages/{{ item.id }}.md", "built/{{ item.id }}/"]')
    home.edit(FLOW, "sections: [Steps]", "run: echo x > built/{{ item.id }}/by-check")
    home.scripts["scribe"] = by_results(lambda asked: bash(f"p={asked.who[-2:]}; echo x | tee pages/$p.md built/$p/a"))
    home.run()
    home.write("workspaces/guide/pages.yaml", "pages: [{id: p1, title: Knots}]")
    home.run()
    assert [path.parent.name for path in home.root.glob("workspaces/guide/built/*/*")] == ["p1", "p1"]


def test_a_new_file_beside_a_background_command_is_not_replaced_in_silence(home, step):
    def add_meanwhile(asked):
        home.write(f"{SITE}/notes", MINE)
        return use("Write", file_path="site/notes", content="The agent's.")

    step(bash("sleep 60", run_in_background=True), add_meanwhile)
    assert f"If it was yours: agents log {SITE}/notes" in home.err
    home.agents("log", f"{SITE}/notes", "--restore", "1")
    assert home.read(f"{SITE}/notes") == MINE


def test_a_command_cannot_remove_what_history_cannot_keep_and_its_own_large_file_is_moved(home, step):
    def add_meanwhile(asked):
        home.write(f"{SITE}/.env", "A person's settings.")
        home.write(f"{SITE}/video", bytes(11_000_000))
        return bash("find site -mindepth 1 -delete; head -c 11000000 /dev/zero > site/big; echo x > site/a")

    def take_the_video_away(asked):
        (home.root / SITE / "video").unlink()
        return Say("Done.")

    home.write(f"{SITE}/.git/HEAD", "main")
    _, said = step(bash("true"), add_meanwhile, take_the_video_away)
    assert home.read(f"{SITE}/.git/HEAD") == "main" and "A person's settings." in home.history()
    assert "site/big]" in said and "site/big is too large" in home.err and not (home.root / SITE / "big").exists()


def test_with_a_server_running_a_persons_edit_still_wins_and_the_server_sees_each_save(home, step):
    def edit_meanwhile(asked):
        home.write(f"{SITE}/a", MINE)
        return use("Write", file_path="site/a", content="second")

    watch = bash("echo built > site/b; until grep -q two i.html; do sleep 0.05; done; echo SAW", run_in_background=True)
    writes = [use("Write", file_path=path, content=text) for path, text in (("site/a", "first"), ("i.html", "one"))]
    then = use("Write", file_path="i.html", content="two"), use("BashOutput", bash_id="bash-3-0", timeout=30_000)
    said = step(
        *writes, watch, edit_meanwhile, *then, use("Write", file_path="site/b", content="x"), writes="[i.html, site/]"
    )
    assert home.read(f"{SITE}/a") == MINE and "their version stands" in said[3]
    assert said[5:] == ["SAW", "Saved site/b."] and home.read("workspaces/guide/i.html") == "two"


@pytest.mark.parametrize("saved", [1_000, 3_000])
def test_a_same_length_edit_is_noticed_where_ctime_is_the_time_of_creation(tmp_path, monkeypatch, saved):
    """As on Windows. A file that is copied over another may even be older than that one's creation."""
    (file := tmp_path / "a.md").write_text("150 mg")

    def as_on_windows(path):
        found = os.lstat(path)
        return os.stat_result(found, {"st_ctime_ns": 2_000, "st_mtime_ns": found.st_mtime_ns})

    monkeypatch.setattr(type(file), "lstat", as_on_windows)
    os.utime(file, ns=(0, 1_500))
    before = stamp_of(file)
    file.write_text("150 ug")
    os.utime(file, ns=(0, saved))
    assert is_by_command(stamp_of(file), before, until=max(saved, 2_000))
    assert not is_by_command(stamp_of(file), before, until=max(saved, 2_000) - 1)
