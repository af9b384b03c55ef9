"""Nothing is shown as judged, checked or a person's own unless it is."""

import json

import pytest

from support.home import FLOW, P1, P1_FILE, finding
from support.page import Site
from support.wire import Say, verdict

NO_FAULT, PROMISE = "The reviewer found no fault here", "is not rewritten unless you ask"


def gate_page(home, key="page-review/p1"):
    return Site(home.root).open(f"w/guide/gate/{key}").text


def save(home, text=None, path="pages/p1.md"):
    tab = Site(home.root).open(f"w/guide/edit/{path}")
    return (tab.fill("Text", text) if text else tab).press("Save").text


def test_no_fault_is_said_only_of_the_text_that_was_judged(home):
    home.run()
    assert gate_page(home, "whole-review").count(NO_FAULT) == 2
    home.edit(P1_FILE, "Version 1", "Mine")
    home.write("workspaces/guide/pages/p3.md", "Another.")
    assert NO_FAULT not in gate_page(home) and "is not judged as it stands" in gate_page(home)
    assert NO_FAULT not in gate_page(home, "whole-review")


@pytest.mark.parametrize(
    ("name", "content", "flags", "why"),
    [
        ("prod.env", b"KEY=made-up\n", [], "may hold secrets"),
        ("prod.env", b"KEY=made-up\n", ["--allow-secrets"], None),
        ("tune.wav", bytes(range(256)), [], "no text or picture"),
    ],
)
def test_no_fault_is_not_said_of_a_file_that_the_judge_was_not_shown(home, name, content, flags, why):
    home.edit(FLOW, '["pages/*.md"]', "[pages/]")
    home.write(f"workspaces/guide/pages/{name}", "")
    (home.root / "workspaces/guide/pages" / name).write_bytes(content)
    home.run(*flags)
    page = gate_page(home, "whole-review")
    assert page.count(NO_FAULT) == (2 if why else 3) and (why or NO_FAULT) in page
    assert home.verdicts("guide/whole-review")[-1].get("unseen") == ([f"pages/{name}"] if why else None)
    home.agents("status", "guide")
    assert ("1 file not shown to the judge" in home.out) == bool(why)


def test_findings_beside_edited_text_are_said_to_be_on_the_earlier(home):
    home.scripts["critic p1"] = lambda asked, _: verdict(asked, 9, finding("pages/p1.md", severity="minor"))
    home.run()
    home.edit(P1_FILE, "Version 1", "Mine")
    assert "These findings are on the earlier text" in gate_page(home)


def test_a_judge_that_gave_no_verdict_found_nothing(home):
    home.scripts["critic p1"] = lambda *_: Say("Fine.")
    home.run(exits=3)
    assert NO_FAULT not in gate_page(home) and "has not judged this file" in gate_page(home)


def test_an_approval_of_other_text_is_shown_as_that(home):
    home.run()
    home.agents("approve", P1)
    assert "earlier versions" not in gate_page(home)
    home.edit(P1_FILE, "Version 1", "Mine")
    assert "That was for earlier versions" in gate_page(home)


def test_a_save_on_the_page_reopens_the_gates_file(home):
    home.run()
    save(home, "## Steps\n\nMine.")
    assert home.gate(P1)["status"] == "revising"


@pytest.mark.parametrize("is_edited_first", [False, True])
def test_a_file_saved_as_its_writer_left_it_is_not_rewritten(home, is_edited_first):
    home.run()
    written = home.read(P1_FILE)
    if is_edited_first:
        save(home, "## Steps\n\nMine.")
    assert PROMISE in save(home, written)
    assert home.run() == []
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be brief.")
    assert "scribe p1" not in home.run() and home.read(P1_FILE) == written
    home.agents("log", "guide")
    assert "a person saved pages/p1.md as their own" in home.out


def test_a_file_saved_unchanged_while_its_writer_works_is_not_rewritten(home):
    home.run()
    written = home.read(P1_FILE)
    home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=scribe Be brief.")
    home.scripts["scribe p1"] = lambda *_: save(home) and None
    home.run()
    assert home.read(P1_FILE) == written


def test_no_promise_is_made_of_a_file_in_a_folder_that_its_writer_works_on(home, step):
    home.write("workspaces/guide/site/a.txt", "One.")
    step(Say("Done."))
    assert PROMISE not in save(home, "Two.", "site/a.txt")


@pytest.mark.parametrize("is_run_since", [False, True])
def test_a_waived_check_is_an_open_point_until_the_file_is_mended(home, is_run_since):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    home.run(exits=3)
    home.write(P1_FILE, "No steps.\n")
    home.agents("approve", P1_FILE, "--waive", "-m", "It needs none.")
    point = "pages/p1.md fails 1 check, and a person waived that."
    if is_run_since:
        home.run(exits=3)
        assert point in home.out and point in home.read("gates/guide/whole-review.md")
    assert (
        "“pages/p1.md” fails a check, and was let stand."
        in gate_page(home, "whole-review").partition("Before you sign")[2]
    )
    home.agents("status", "--readiness")
    assert "Waived: pages/p1.md" in home.out and "Steps" in home.out
    home.agents("status", "--readiness", "--json")
    assert [one["path"] for one in json.loads(home.out)["readiness"]["waived"]] == ["pages/p1.md"]
    home.write(P1_FILE, "## Steps\n\nMine.\n")
    page = gate_page(home, "whole-review")
    assert "was let stand" not in page and "That was for an earlier version" in page


def test_an_export_lists_a_waived_check(made):
    syllabus = "workspaces/course/syllabus.md"
    made.write(syllabus, made.read(syllabus) + "\nTBD\n")
    made.agents("approve", syllabus, "--waive", "-m", "The date is not known.")
    made.agents("approve", "course/final-sign-off")
    assert "waived" in made.out
    made.agents("export", "course", "--format", "gift")
    assert "a person waived that" in made.read("exports/course/course-teacher.gift.txt")
