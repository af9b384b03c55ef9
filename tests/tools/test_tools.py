"""Read, Write, Edit, Glob and Grep, and where they may work."""

import pytest

from support.home import FLOW, MINE, P1_FILE, in_turn
from support.wire import Refuse, Say, use


@pytest.fixture
def call(home):
    """Makes one tool call under `agents invoke`, and returns its text and whether it was an error."""
    home.write("prompts/doer.md", "ROLE=doer")

    def call(tool, **arguments):
        home.scripts["doer"] = lambda asked, number: Say("Done.") if asked.results else use(tool, **arguments)
        home.agents("invoke", "doer", "Go.")
        return home.sent[-1].result_texts[0], bool(home.sent[-1].results[0].get("is_error"))

    return call


def test_read_numbers_lines_and_pages(home, call):
    home.write("a.txt", "one\r\ntwo\r\nthree\r\n".encode("utf-16"))
    assert call("Read", file_path="a.txt") == ("1\tone\n2\ttwo\n3\tthree", False)
    assert call("Read", file_path="a.txt", offset=2, limit=1)[0] == "2\ttwo\n[line 2 of 3; use offset to read on]"


def test_a_result_is_cut_at_its_limit(home, call):
    home.write("a.txt", "x" * 300_000)
    text, _ = call("Read", file_path="a.txt")
    assert len(text) == 100_000 and "cut here" in text


def test_edit_keeps_the_encoding_and_line_ends_and_says_why_it_fails(home, call):
    home.write("a.txt", "café\r\nand café\r\n".encode("cp1252"))
    assert "occurs 2 times" in call("Edit", file_path="a.txt", old_string="café", new_string="thé")[0]
    assert "is not in" in call("Edit", file_path="a.txt", old_string="tea", new_string="thé")[0]
    call("Edit", file_path="a.txt", old_string="café\nand", new_string="thé\nor")
    assert (home.root / "a.txt").read_bytes() == "thé\r\nor café\r\n".encode("cp1252")


def test_glob_and_grep_stay_inside(home, call):
    (home.root.parent / "secret.txt").write_text("needle")
    home.write("notes/a.md", "hay\nNeedle\n")
    home.write("notes/deep/b.txt", "needle\n")
    (home.root / "notes/link.txt").symlink_to(home.root.parent / "secret.txt")
    assert call("Glob", pattern="notes/**/*.{md,txt}")[0] == "notes/a.md\nnotes/deep/b.txt"
    assert call("Grep", pattern="needle", path="notes")[0] == "notes/deep/b.txt:1:needle"
    assert call("Grep", pattern="needle", glob="*.md", **{"-i": True})[0] == "notes/a.md:2:Needle"


def test_patterns_and_arguments_that_models_are_used_to(home, call):
    home.write("notes/.hidden/a1.yml", "one\ntwo\nthree\nfour\n")
    home.write("notes/a2.py", "two\n")
    assert call("Glob", pattern="{notes,none}/a[0-9].{py,md}")[0] == "notes/a2.py"
    assert call("Glob", pattern="notes/.hidden/*")[0] == "notes/.hidden/a1.yml"
    found = call("Grep", pattern="two", path="notes/.hidden", glob="!*.py", head_limit=2, **{"-C": 1, "-n": True})[0]
    assert found == "notes/.hidden/a1.yml:1:one\nnotes/.hidden/a1.yml:2:two"
    assert call("Read", file_path="notes/a2.py", offset=None) == ("1\ttwo", False)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Read", {"file_path": "../secret.txt"}),
        ("Read", {"file_path": "out/secret.txt"}),
        ("Read", {"file_path": "prompts"}),
        ("Read", {"path": "a"}),
        ("Read", {"file_path": "x" * 5000}),
        ("Write", {"file_path": "out/secret.txt", "content": "x"}),
        ("Write", {"file_path": "prompts/doer.md/below", "content": "x"}),
        ("Write", {"file_path": "gates/guide/a.md", "content": "x"}),
        ("Write", {"file_path": "prompts/../Comments/a.md", "content": "x"}),
        ("Write", {"file_path": "workspaces/guide.record.jsonl", "content": "x"}),
        ("Write", {"file_path": ".git/hooks/pre-commit", "content": "x"}),
        ("Write", {"file_path": "new/", "content": "x"}),
        ("Grep", {"pattern": "("}),
        ("Glob", {"pattern": "*", "path": ".."}),
        ("Write", {"file_path": ".mcp.json", "content": "x"}),
        ("Hammer", {}),
    ],
)
def test_a_refused_call_is_an_error_result_and_changes_nothing(home, call, tool, arguments):
    (home.root.parent / "secret.txt").write_text("needle")
    (home.root / "out").symlink_to(home.root.parent)
    text, is_error = call(tool, **arguments)
    assert is_error and "needle" not in text
    assert (home.root.parent / "secret.txt").read_text() == "needle"
    assert sorted(path.name for path in home.root.iterdir()) == ["out", "prompts", "workspaces"]


def writes(path, content):
    return use("Write", file_path=path, content=content)


@pytest.fixture
def with_tools(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: Write, Edit")
    home.scripts["scribe p2"] = in_turn(writes("pages/p2.md", "## Steps\n"), Say("Done."))


def test_a_step_writes_only_what_it_declares_and_a_bare_claim_is_a_failed_check(home, with_tools):
    strays = [writes("brief.md", "x"), writes("pages/p2.md", "x"), Say("All done!")]
    home.scripts["scribe p1"] = in_turn(*strays, writes("pages/p1.md", "## Steps\n"), Say("Done."))
    home.run()
    assert all(result["is_error"] for result in home.asked("scribe p1")[2].results)
    assert "pages/p1.md is missing" in home.asked("scribe p1")[3].text


def test_a_stopped_agent_goes_on_in_mid_conversation_and_its_edit_is_made_once(home, with_tools):
    grow = use("Edit", file_path="pages/p1.md", old_string="Pull.", new_string="Pull. Again.")
    home.scripts["scribe p1"] = in_turn(writes("pages/p1.md", "## Steps\nPull."), grow, Refuse(402), Say("Done."))
    home.run("--jobs", "1", exits=4)
    [journal] = [path for path in home.root.rglob(".onetask/journals/*/*/*") if "Again." in path.read_text()]
    journal.write_bytes(journal.read_bytes()[:-20])  # as if killed between the edit and the line about its result
    assert home.run().count("scribe p1") == 1
    assert home.read(P1_FILE) == "## Steps\nPull. Again."
    assert home.asked("scribe p1")[3].body == home.asked("scribe p1")[2].body


def test_a_persons_edit_beats_an_agent_at_work(home, with_tools):
    def script(asked, number):
        if number == 2:
            home.write(P1_FILE, MINE)
        return writes("pages/p1.md", f"## Steps\n{number}") if number <= 2 else Say("Done.")

    home.scripts["scribe p1"] = script
    home.run()
    assert home.read(P1_FILE) == MINE and "their version stands" in home.asked("scribe p1")[2].text


def test_a_folder_is_worked_on_in_place_after_a_persons_change_is_saved(home):
    home.write("prompts/doer.md", "ROLE=doer")
    home.write(FLOW, "milestones: {m1: [{step: site, agent: doer, reads: brief.md, writes: site/}]}")
    home.scripts["doer"] = lambda asked, number: Say("Done.") if asked.results else writes("site/a.txt", f"v{number}")
    home.run()
    home.write("workspaces/guide/site/a.txt", "mine")
    assert home.run() == []
    home.write("workspaces/guide/brief.md", "Another.")
    home.run()
    assert home.read("workspaces/guide/site/a.txt") == "v3" and "mine" in home.history()


@pytest.mark.parametrize(("header", "offered"), [("", []), ("tools: Read, Write, Edit\n", ["Read"])])
def test_a_judge_has_only_the_tools_it_lists_and_never_one_that_writes(home, header, offered):
    home.edit("prompts/gates/whole-review.md", "criteria:", f"{header}criteria:")
    home.run()
    assert home.asked("editor")[0].tools == offered
