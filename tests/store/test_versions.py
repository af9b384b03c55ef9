"""`agents log FILE`."""

import re
import shutil

import pytest

from support.finished import run_once
from support.home import MINE, P1, P1_FILE, REPOSITORY, failing, first, in_turn, page, pages
from support.wire import Say, use


def story(home, file=P1_FILE):
    home.agents("log", file)
    return re.findall(r"(?m)^  \d+  \S+ \S+ UTC  (.*)", home.out)


def test_each_version_has_its_maker_and_its_reason(home):
    home.scripts["scribe p1"] = first(Say("No heading."))
    home.scripts["critic p1"] = first(failing)
    home.run()
    home.write(P1_FILE, MINE)
    home.run()
    home.agents("reject", P1, "-m", "Name the\nrope.")
    home.run()
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be vivid.")
    home.run()
    home.run("--redo", "page/p1")
    home.run("--model", "opus")
    (home.root / P1_FILE).unlink()
    home.run()
    assert story(home) == [
        "page/p1, on sonnet: the first version",
        "page/p1, on sonnet: it failed a check: has no section 'Steps'",
        "page/p1, on sonnet: page-review/p1 sent it back (comments/gates/guide/page-review/p1.md/001-judge.md)",
        "a person: saved it",
        'page/p1, on sonnet: ana said "Name the rope."',
        "page/p1, on sonnet: prompts/scribe.md changed",
        "page/p1, on sonnet: --redo asked for it afresh",
        "page/p1, on opus: the model changed",
        "page/p1, on opus: the file was missing",
    ]
    copies = re.findall(r"\.onetask/history/\S+", home.out)
    assert len(copies) == 8 and home.read(copies[3]) == MINE


def test_a_diff_shows_one_version_or_compares_two(home):
    run_once(home)
    home.write(P1_FILE, MINE)
    home.agents("log", "pages/p1.md", "--diff", "2")
    assert "-Version 1 by scribe p1.\n+Written by a person.\n" in home.out
    home.agents("log", P1_FILE, "--diff", "2..1")
    assert "-Written by a person.\n+Version 1 by scribe p1.\n" in home.out
    home.agents("log", P1_FILE, "--diff", "1")
    assert "+## Steps" in home.out


def test_a_restored_version_stands_and_its_old_verdicts_hold(home):
    run_once(home)
    original = home.read(P1_FILE)
    home.run("--redo", "page/p1")
    home.write(P1_FILE, MINE)
    home.agents("log", P1_FILE, "--restore", "1")
    assert home.read(P1_FILE) == original and MINE in home.history()
    assert story(home)[2:] == ["a person: saved it", "ana: restored version 1"]
    assert home.run() == []
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be vivid.")
    assert "scribe p1" not in home.run()


def test_each_brief_that_a_run_saw_can_be_restored_byte_for_byte(home):
    odd = "A guide to knots.\r\n".encode("utf-16")
    home.write("workspaces/guide/brief.md", odd)
    home.run()
    home.write("workspaces/guide/brief.md", "A guide to sails.\n")
    home.agents("log", "brief.md", "--restore", "1")
    assert (home.root / "workspaces/guide/brief.md").read_bytes() == odd and home.run() == []


def test_a_reply_that_gave_way_to_an_edit_can_still_be_had(home):
    run_once(home)
    home.scripts["scribe p1"] = lambda asked, number: home.write(P1_FILE, MINE)
    home.run("--redo", "page/p1")
    assert [told.split(": ")[1] for told in story(home)] == ["the first version", "never used", "saved it"]
    home.agents("log", P1_FILE, "--restore", "2")
    assert "Version 2" in home.read(P1_FILE)


def test_a_turn_with_tools_is_one_version_and_outlives_a_persons_save(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: Write")
    home.scripts["lister"] = lambda asked, number: pages("p1")
    writes = (use("Write", file_path="pages/p1.md", content=page(words).text) for words in ("Rough.", "Smooth."))
    home.scripts["scribe"] = in_turn(*writes, Say("Done."))
    home.run()
    home.write(P1_FILE, MINE)
    assert len(story(home)) == 2
    home.agents("log", P1_FILE, "--restore", "1")
    assert "Smooth." in home.read(P1_FILE)


def test_the_file_of_an_item_that_left_its_list_can_be_brought_back(home):
    run_once(home)
    home.edit("workspaces/guide/pages.yaml", "id: p1", "id: p3")
    home.run()
    assert len(story(home)) == 1 and "does not exist now" in home.out
    home.agents("log", P1_FILE, "--restore", "1")
    assert "Version 1 by scribe p1" in home.read(P1_FILE)


def test_a_clone_has_the_story_and_says_where_the_copies_are(home):
    run_once(home)
    home.run("--redo", "page/p1")
    shutil.rmtree(home.root / ".onetask")
    assert len(story(home)) == 2 and "no copy here" in home.out
    home.agents("log", P1_FILE, "--restore", "1", exits=2)
    assert "Look in git" in home.err and "Version 2" in home.read(P1_FILE)


def test_a_record_in_format_1_tells_its_versions(home):
    shutil.rmtree(home.root / "workspaces")
    shutil.copytree(REPOSITORY / "tests/stored/format-1", home.root, dirs_exist_ok=True)
    assert story(home)[0].endswith("the first version") and "Name the rope." in home.out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([P1_FILE, "--restore", "0"], "Its versions are 1 to 1."),
        ([P1_FILE, "--diff", "1..9"], "has no version 9"),
        ([P1_FILE, "--diff", "last"], "two such as 1..3"),
        ([P1_FILE, "--diff", "1", "--restore", "1"], "not both"),
        (["guide", "--diff", "1"], "are for one file"),
        (["workspaces/guide/pages/p11.md"], "Did you mean 'pages/p1.md'?"),
        (["guide/../../prompts/scribe.md", "--restore", "1"], "has never had a file"),
        (["guid"], "Did you mean 'guide'?"),
    ],
)
def test_a_mistake_is_named(home, arguments, said):
    run_once(home)
    home.agents("log", *arguments, exits=2)
    assert said in home.err


def test_the_runtimes_last_version_stands_too_once_it_is_restored(home):
    run_once(home)
    home.write(P1_FILE, MINE)
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be vivid.")
    home.agents("log", P1_FILE, "--restore", "1")
    assert "scribe p1" not in home.run()


def test_a_save_during_a_turn_is_kept_and_no_number_shifts(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: Write")
    home.scripts["lister"] = lambda asked, number: pages("p1")
    write = use("Write", file_path="pages/p1.md", content=page("Rough.").text)
    home.scripts["scribe"] = lambda asked, number: write if number == 1 else home.write(P1_FILE, MINE)
    home.run()
    before = story(home)
    home.write(P1_FILE, "## Steps\nLater.")
    assert story(home) == [*before, "a person: saved it"] and "no copy" not in home.out and MINE in home.history()
