"""Nothing new is made from an edited or approved file that is out of date, until it is kept or rewritten."""

import json
import os
import shlex
import time

import pytest

from support import course
from support.home import FLOW, P1_FILE
from support.page import Site

LIST, BRIEF = "workspaces/guide/pages.yaml", "workspaces/guide/brief.md"
THE_REST = ["critic p1", "critic p2", "editor", "scribe p1", "scribe p2"]


@pytest.fixture
def outdated(home):
    """A person has edited the list of pages, and then changed the brief."""
    home.run("--milestone", "m1")
    home.edit(LIST, "Knots", "Bends")
    home.write(BRIEF, "A guide to sails.\n")
    return home


def commands(home):
    home.run(exits=3)
    home.agents("status", "--json")
    [paused] = [one for one in json.loads(home.out)["entries"] if one["state"] == "paused"]
    return [shlex.split(one)[1:] for one in paused["commands"]]


def test_an_approved_outline_whose_brief_changed_starts_no_course(home):
    home.scripts[""] = course.sound
    home.agents("run", "course", "Shadows.", "--milestone", "m1")
    home.agents("approve", "course/outline-to-structure")
    home.write("workspaces/course/brief.md", "Fractions.\n")
    assert home.agents("run", "course", exits=3) == []
    assert home.out.count("Waiting for you") == 1 and "outline.yaml" in home.out and "brief.md changed" in home.out
    assert home.agents("run", "course", "--milestone", "m1") == []


def test_every_view_shows_the_one_pause(outdated):
    home, said = outdated, "it would be made from pages.yaml, which is edited or approved but out of date"
    assert home.run(exits=3) == [] and home.out.count(said) == 1
    assert home.run("--draft", exits=3) == []
    for command in (["status"], ["status", "--readiness"], ["run", "guide", "--dry-run"]):
        assert home.agents(*command) == [] and said in home.out
    home.agents("status", "--json")
    assert json.loads(home.out)["estimate"]["due"]["calls"] == 0
    on_the_page = "It is made from “pages.yaml”, which you edited or approved, and which may be out of date."
    assert all(on_the_page in Site(home.root).open(path).text for path in ("w/guide/", ""))
    home.write("briefs/guide.md", home.read(BRIEF))
    assert home.agents("batch", "guide", "briefs", exits=3) == [] and "--only list --keep" in home.out


@pytest.mark.parametrize(("way", "calls"), [(0, THE_REST), (1, ["lister", *THE_REST]), (2, ["lister", *THE_REST])])
def test_each_command_that_the_pause_names_ends_it(outdated, way, calls):
    assert sorted(outdated.agents(*commands(outdated)[way]) + outdated.run()) == sorted(calls)
    assert ("Bends" in outdated.read(LIST)) == (way == 0)


@pytest.mark.parametrize("on_the_page", [False, True])
def test_keeping_the_file_leaves_other_stale_work_to_be_redone(home, on_the_page):
    home.run()
    home.write(LIST, home.read(LIST) + "# Mine.\n")
    home.write(BRIEF, "A guide to sails.\n")
    assert home.run(exits=3) == []
    if on_the_page:
        Site(home.root).open("w/guide/").press("Keep it as it is")
    else:
        assert home.agents(*commands(home)[0]) == []
    assert home.run() == THE_REST


def later():
    """Let the file system's clock move on."""
    time.sleep(0.03)


def test_an_edit_after_the_change_ends_the_pause_until_the_next_change(outdated):
    later()
    outdated.edit(LIST, "Bends", "Sails")
    assert sorted(outdated.run()) == THE_REST and "Sails" in outdated.read(LIST)
    outdated.write(BRIEF, "A guide to oars.\n")
    assert outdated.run(exits=3) == []


def test_a_touch_is_no_edit(outdated):
    outdated.run(exits=3)
    os.utime(outdated.root / LIST, (time.time() + 5,) * 2)
    assert outdated.run(exits=3) == []


def test_an_old_file_that_is_moved_into_place_is_a_later_change(outdated):
    os.utime(outdated.root / BRIEF, (0, 0))
    assert outdated.run(exits=3) == []


@pytest.mark.parametrize("is_approved_first", [False, True])
def test_an_approval_after_the_change_settles_it_until_the_next_change(home, is_approved_first):
    home.scripts[""] = course.sound
    home.agents("run", "course", "Shadows.", "--milestone", "m1")
    if is_approved_first:
        home.agents("approve", "course/outline-to-structure")
    home.write("workspaces/course/brief.md", "Shadows, for a class of ten.\n")
    home.agents("approve", "course/outline-to-structure")
    assert home.agents("run", "course", "--milestone", "m2") and "Kept" not in home.out
    home.write("workspaces/course/brief.md", "Fractions.\n")
    home.agents("run", "course", "--milestone", "m3", exits=3)
    assert all(map(course.triaged, home.sent)) and "brief.md changed" in home.out


def test_the_page_keeps_only_what_it_showed(outdated):
    tab = Site(outdated.root).open("w/guide/")
    outdated.write(BRIEF, "A guide to oars.\n")
    tab.press("Keep it as it is", 409)
    assert outdated.run(exits=3) == []


def test_the_pause_reaches_through_finished_files_and_spares_unrelated_ones(home):
    chain = {"a": "brief.md", "b": "a.md", "c": "b.md", "d": "brief.md"}
    steps = [
        {"step": name, "agent": "scribe", "task": f"ITEM={name}", "reads": source, "writes": f"{name}.md"}
        for name, source in chain.items()
    ]
    home.write(FLOW, json.dumps({"milestones": {"m1": steps}}))
    home.run()
    home.write("workspaces/guide/a.md", "Mine.")
    home.run()
    home.write(BRIEF, "A guide to sails.\n")
    (home.root / "workspaces/guide/c.md").unlink()
    assert home.run(exits=3) == ["scribe d"] and "Waiting for you at c: it would be made from a.md" in home.out


def test_a_file_that_nothing_is_made_from_is_judged_and_pauses_nothing(home):
    home.run()
    home.edit(P1_FILE, "Version 1", "Mine")
    home.write(BRIEF, "A guide to sails.\n")
    assert "critic p1" in home.run() and "Kept pages/p1.md" in home.out


def test_only_runs_on_the_files_as_they_stand(outdated):
    assert outdated.run("--only", "page/p1") == ["scribe p1"]
