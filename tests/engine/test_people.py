"""A person's edits and words, at awkward moments."""

import shlex
import shutil

import pytest

from support.home import FLOW, MINE, P1, P1_FILE, failing, finding, first, in_turn, page
from support.wire import Refuse, Say, use, verdict

CUT = page("Half", stop="schema_enforcement_failed")


@pytest.mark.parametrize(("replies", "code"), [((CUT, Refuse(402)), 4), ((CUT, CUT, CUT), 3)])
def test_approving_after_a_revision_missed_keeps_the_file_and_ends_the_pause(home, replies, code):
    home.scripts = {"critic p1": failing, "scribe p1": in_turn(page("The first."), *replies)}
    home.run(exits=code)
    home.agents("approve", P1)
    assert "scribe p1" not in home.run()
    assert "The first." in home.read(P1_FILE)


def test_a_resumed_writer_never_writes_over_an_edit_that_it_has_not_seen(home):
    home.run()
    home.edit("prompts/scribe.md", "tools: []", "tools: Read, Write")
    home.agents("comment", P1_FILE, "-m", "Again.")
    home.scripts["scribe p2"] = lambda asked, number: Say("It is fine.")
    home.scripts["scribe p1"] = in_turn(None, use("Read", file_path="brief.md"), Refuse(402), Say("It is fine."))
    home.run(exits=4)
    home.write(P1_FILE, MINE)
    home.run()
    assert "Written by a person." in home.asked("scribe p1")[-1].text and home.read(P1_FILE) == MINE


def test_approve_warns_of_a_comment_that_will_still_be_acted_on(home):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Again.")
    home.agents("approve", P1)
    assert f"comments/{P1_FILE}/001-" in home.out and "-ana.md has not reached its writer" in home.out


@pytest.mark.parametrize("folder", ["workspaces/guide", "gates/guide"])
def test_printed_commands_work_from_any_folder_of_the_project(home, monkeypatch, folder):
    home.scripts = {"critic p1": failing, "scribe p2": lambda asked, number: CUT}
    home.run(exits=3)
    commands = [shlex.split(line.partition(": agents ")[2]) for line in home.out.split("\n") if ": agents " in line]
    monkeypatch.chdir(home.root / folder)
    assert len(commands) == 4
    for command in commands[:-1]:
        home.agents(*command)


def test_a_rejection_brings_the_findings_that_the_person_was_reading(home):
    home.scripts["critic p1"] = lambda asked, number: failing(asked, number) if number < 3 else None
    home.run(exits=3)
    home.agents("reject", P1, "-m", "Do as the judge says.")
    home.run()
    assert "Complaint 2." in home.sent[0].text
    assert "ana, on pages/p1.md: Do as the judge says." in home.sent[1].text


def test_a_comment_upstream_starts_the_rounds_afresh(home):
    home.scripts["editor"] = first(lambda asked, number: verdict(asked, 9, finding("pages.yaml", severity="critical")))
    home.run(exits=3)
    home.agents("comment", "workspaces/guide/pages.yaml", "-m", "Add one.")
    home.scripts["lister"] = lambda asked, number: Say('{"pages": [{"id": "p1", "title": "Bends"}]}')
    home.run()
    assert [one["round"] for one in home.verdicts("guide/whole-review")] == [1, 1]


def test_a_comment_that_changes_nothing_is_reported(home):
    home.scripts["scribe p1"] = lambda asked, number: page("The same.")
    home.run()
    home.agents("comment", P1_FILE, "-m", "Again.")
    home.run()
    assert "The comment changed nothing in page/p1" in home.out and "Made nothing new" in home.out


def test_an_edit_to_one_of_a_steps_files_does_not_freeze_the_other(home):
    home.write("prompts/doer.md", "ROLE=doer")
    entries = "[{step: s, agent: doer, writes: [a.md, b.md]}, {gate: whole-review, judges: '*.md'}]"
    home.write(FLOW, f"milestones: {{m1: {entries}}}")

    def write_both(asked, number):
        calls = [call for name in "ab" for call in use("Write", file_path=f"{name}.md", content=f"v{number}").calls]
        return Say("Done.") if asked.results else Say(stop="tool_use", calls=calls)

    home.scripts = {
        "doer": write_both,
        "editor": lambda asked, n: verdict(asked, 3, finding("b.md")) if n == 2 else None,
    }
    home.run()
    home.write("workspaces/guide/a.md", MINE)
    home.run()
    assert (home.read("workspaces/guide/a.md"), home.read("workspaces/guide/b.md")) == (MINE, "v3")
    home.edit("prompts/doer.md", "doer", "doer Be brief.")
    home.run()
    assert "Kept a.md" in home.out and home.read("workspaces/guide/b.md") == "v5"


def test_a_file_that_a_person_supplied_is_named_once_it_is_stale(home):
    home.write(P1_FILE, MINE)
    home.run()
    assert "Kept" not in home.out
    home.write("workspaces/guide/brief.md", "Another.")
    assert "scribe p1" not in home.run()
    assert "Kept pages/p1.md" in home.out and "brief.md changed" in home.out


def test_a_file_saved_from_word_is_not_passed_unread(home):
    home.run()
    home.write(P1_FILE, b"PK\x03\x04 a zipped document")
    assert home.run(exits=3) == []
    assert "is not a text file" in home.out


def test_an_unreadable_file_under_a_pattern_reopens_the_gate_and_is_named_to_the_judge(home):
    home.edit(FLOW, '["pages/*.md"]', "[pages/]")
    home.run()
    home.write("workspaces/guide/pages/extra.pdf", b"%PDF-1.7")
    assert home.run() == ["editor"]
    assert 'pages/extra.pdf">\n\n[this file is neither text nor an image' in home.sent[0].text


def test_a_new_workspace_does_not_inherit_a_deleted_ones_verdicts(home):
    home.run()
    shutil.rmtree(home.root / "workspaces/guide")
    (home.root / "workspaces/guide.record.jsonl").unlink()
    assert home.run("A guide to bread.", exits=2) == []
    shutil.rmtree(home.root / "comments/gates/guide")
    assert len(home.run("A guide to bread.")) == 6


def decide_elsewhere(home, versions, *decision):
    """Store a decision that was made on other versions of some pages, as a merge in git would bring it."""
    paths = {f"workspaces/guide/pages/{name}.md": text for name, text in versions.items()}
    here = {path: home.read(path) for path in (*paths, "workspaces/guide.record.jsonl")}
    for path, text in paths.items():
        home.write(path, text)
    home.agents(*decision)
    for path, text in here.items():
        home.write(path, text)


def test_a_later_rejection_of_any_file_as_it_stands_voids_an_approval(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    home.run(exits=3)
    home.agents("approve", "guide/whole-review")
    decide_elsewhere(home, {"p1": MINE}, "reject", "guide/whole-review", "-m", "Both are thin.")
    home.scripts["scribe"] = lambda asked, number: Say(home.read(f"workspaces/guide/pages/{asked.who[-2:]}.md"))
    assert "scribe p2" in home.run(exits=3)
    assert home.gate("guide/whole-review")["status"] == "paused"


def test_a_later_approval_of_another_version_leaves_a_rejection_for_the_writer(home):
    home.run()
    home.agents("reject", P1, "-m", "Add a knot.")
    decide_elsewhere(home, {"p1": MINE}, "approve", P1)
    assert "scribe p1" in home.run() and "Add a knot." in home.asked("scribe p1")[-1].text


def test_approving_an_edit_withdraws_a_rejection_for_good(home):
    home.run()
    home.agents("reject", P1, "-m", "Add a knot.")
    home.write(P1_FILE, MINE)
    home.agents("approve", P1)
    assert "scribe p1" not in home.run()
    home.write(P1_FILE, f"{MINE}And more.\n")
    assert "scribe p1" not in home.run()


def test_a_rule_of_thumb_holds_back_a_writer_but_never_a_person(home):
    home.edit(FLOW, "- sections: [Steps]", "- sums: {section: Steps}")
    home.scripts["scribe p1"] = lambda asked, number: page(f"So 6 + 7 = {11 + number}.")
    home.run()
    assert home.counts["scribe p1"] == 2 and "6 + 7 = 13" in home.read(P1_FILE)
    home.edit(P1_FILE, "13", "15")
    assert home.run() == ["critic p1", "editor"]
