"""Asking for a change on the review page: the box, the plan, the proposals, and Undo."""

import io
import os
import signal
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from onetask import Workspace
from onetask.web.runs import Runs
from support import course
from support.browser import watched
from support.finished import run_once
from support.home import FLOW, P1, P1_FILE, page, processes_with, wait_until
from support.page import InlineRuns, Site
from support.standin import serving
from support.wire import Say, data

REQUEST, MARKUP = "Make it about hitches.", "<script>alert(1)</script><img src=x> {{ 7*7 }}"
BRIEF_FILE, P2_FILE, CHANGE = "workspaces/guide/brief.md", "workspaces/guide/pages/p2.md", "w/guide/change"
LESSON, HANDOUT = "units/u1/u1-m1/lesson.md", "units/u1/u1-m1/materials.md"


def placed(*starts, edits=(), reaches=(), reason="It belongs in the brief."):
    edits = [{"find": old, "replace": new} for old, new in edits]
    return data({"reason": reason, "brief_edits": edits, "add_to_brief": "", "starts": starts, "reaches": reaches})


IN_THE_BRIEF = placed(edits=[("knots", "hitches")], reaches=["pages/*.md"])


@pytest.fixture
def guide(home):
    """A finished guide whose first page is approved."""
    run_once(home)
    home.agents("approve", P1)
    home.scripts[""] = lambda *_: IN_THE_BRIEF
    return home


@pytest.fixture
def site(guide):
    return Site(guide.root, InlineRuns)


def ask(site, request=REQUEST, status=200, name="guide", **more):
    return site.open(f"w/{name}/").fill("What should change?", request).press("See what it would", status, **more)


def files_of(home, name="guide"):
    return {path: path.read_bytes() for path in (home.root / "workspaces" / name).rglob("*") if path.is_file()}


def states(tab):
    cards = "//section[@data-path]"
    return dict(zip(tab.all(f"{cards}/@data-path"), tab.all(f"{cards}/h2/span"), strict=True))


def test_a_request_is_planned_made_accepted_and_undone(guide, site):
    before = files_of(guide)
    plan = ask(site)
    assert all(words in plan.text for words in (REQUEST, "It belongs in the brief.", "pages/p2.md", "About $"))
    assert len(guide.requests) == 1 and "A change is planned" in site.open().text

    proposals = plan.press("Go on")
    assert sum("The request:" in asked.text for asked in guide.requests) == 1
    assert states(proposals) == {"brief.md": "proposed", "pages/p1.md": "proposed", "pages/p2.md": "follows"}
    assert (proposals.all("//del")[0], proposals.all("//ins")[0]) == ("knots", "hitches")
    assert files_of(guide) == before and "A change waits for your decision" in site.open().text

    applied = proposals.press("Accept all")
    assert "3 files changed" in applied.text and "hitches" in guide.read(BRIEF_FILE) and applied.all("//ins")
    assert "Nothing waits for you" in site.open().text
    undone = site.open("w/guide/").follow("See or undo the last change").press("Undo")
    assert "The change is undone" in undone.text and files_of(guide) == before


def test_proposals_are_decided_one_by_one_and_a_decision_can_be_changed(guide, site):
    mine = guide.read(P1_FILE)
    tab = ask(site).press("Go on").press("Accept: pages/p1.md").press("Decline instead: pages/p1.md")
    assert states(tab)["pages/p1.md"] == "declined" and "1 proposal is left" in tab.text
    tab = tab.press("Accept: brief.md")
    assert list(states(tab)) == ["brief.md", "pages/p2.md", "pages/p1.md"] and states(tab)["pages/p1.md"] == "declined"
    assert guide.read(P1_FILE) == mine
    assert tab.all("//aside//li[@data-key='page/p1']/span[1]") == ["out of date"]


def test_declining_all_changes_nothing(guide, site):
    before = files_of(guide)
    tab = ask(site).press("Go on").press("Decline all")
    assert "The change is dropped" in tab.text and files_of(guide) == before
    assert not tab.field("What should change?").value.strip()


def test_dropping_a_plan_leaves_the_change_before_it_standing(guide, site):
    ask(site).press("Go on").press("Accept all")
    after = files_of(guide)
    guide.scripts[""] = lambda *_: placed("pages/p2.md")
    assert "The change is dropped" in ask(site, "Shorten the second page.").press("Drop it").text
    assert files_of(guide) == after and Workspace("guide").revision().request == REQUEST


def test_a_stale_tab_decides_nothing_about_another_revision(guide, site):
    plan = ask(site)
    proposals = plan.press("Go on")
    plan.press("Drop it", 409)
    site.open(CHANGE).press("Decline all")
    ask(site).press("Go on")
    applied = proposals.press("Accept all", 409).press("Accept all")

    guide.scripts[""] = lambda *_: placed("pages/p2.md")
    assert "The change is made" in ask(site, "Shorten the second page.").press("Go on").text
    after = files_of(guide)
    assert "Shorten the second page." in applied.press("Undo", 409).text and files_of(guide) == after


def test_a_plan_that_comes_out_differently_is_shown_again(guide, site):
    plan = ask(site)
    guide.edit(BRIEF_FILE, "A guide", "A short guide")
    guide.scripts[""] = lambda *_: placed("pages/p2.md", reason="It belongs on one page.")
    again = plan.press("Go on")
    assert "Look the plan over again" in again.text and "It belongs on one page." in again.text
    assert len(guide.requests) == 2


def test_a_request_with_no_place_comes_back_with_the_question_and_all_text_is_escaped(guide, site):
    guide.scripts[""] = lambda *_: placed(reason=f"Which page? {MARKUP}")
    tab = ask(site, MARKUP)
    for shown in (tab, site.open("w/guide/")):
        assert f"Which page? {MARKUP}" in shown.text and shown.field("What should").value.strip() == MARKUP
    guide.scripts[""] = lambda *_: placed("pages/p1.md", reason=MARKUP)
    guide.scripts["scribe p1"] = lambda *_: page(MARKUP)
    plan = tab.fill("What should change?", f"{MARKUP} On page 1.").press("See what it would")
    for shown in (tab, plan, plan.press("Go on"), site.open(), site.open("w/guide/")):
        assert MARKUP in shown.text and not shown.all("//main//script | //main//img")


def test_an_empty_request_and_one_behind_another_are_refused(guide, site):
    box = site.open("w/guide/")
    assert "Write what should change." in ask(site, " ", 400).text and not guide.requests
    ask(site).press("Go on")
    refused = box.fill("What should change?", "Another thing.").press("See what it would", 409)
    assert refused.field("What you typed").value.strip() == "Another thing."


def test_a_file_that_is_edited_meanwhile_is_left_out_and_one_edited_afterwards_bars_undo(guide, site):
    shown = ask(site).press("Go on")
    guide.edit(P2_FILE, "Version", "My version")
    tab = shown.press("Accept all", 409)
    assert states(tab)["pages/p2.md"] == "left out" and "That version stays" in tab.text
    applied = tab.press("Accept all")
    guide.edit(P1_FILE, "Version", "My version")
    tab = applied.press("Undo", 409)
    assert "It cannot be undone now" in tab.text and not tab.all("//button[@value='undo']")
    assert "agents log" not in tab.text and "My version" in guide.read(P2_FILE)


def test_what_the_changed_work_does_not_pass_is_listed(guide, site):
    guide.scripts["scribe p2"] = lambda *_: Say("It has no heading.")
    [alert] = ask(site).press("Go on").all("//aside/div[@class='alert']")
    assert "pages/p2.md: it still fails its checks" in alert


def test_a_change_that_the_limit_stops_goes_on_with_a_higher_one(guide, site):
    guide.run("--budget", "5")
    stopped = ask(site).press("Go on", budget="0")
    assert "Raise the spending limit" in stopped.text and "--" not in stopped.text
    stopped = stopped.press("Go on", budget="0")
    assert "Raise the spending limit" in stopped.text and len(guide.requests) == 1
    assert "Look over the change" in stopped.press("Go on", budget="5").text


def test_a_damaged_revision_hides_no_other_page(guide, site):
    guide.write(".onetask/revisions/guide/revision.json", '{"id": 1}')
    assert all("cannot be read" in site.open(path).text for path in ("", "w/guide/"))
    assert "is damaged" in site.open(CHANGE, 400).text


def test_the_box_is_not_offered_before_any_work_or_for_an_app(home):
    site = Site(home.root)
    assert "Ask for a change" not in site.open("w/guide/").text
    home.run()
    home.edit(FLOW, "milestones:", "repository: {folder: app/}\nmilestones:")
    assert "Ask for a change" not in site.open("w/guide/").text
    site.open(CHANGE, 400)


def mentions_torches(asked, number):
    """Writes a course whose first lesson and its handout gain a sentence, and whose triage spares the rest."""
    if "The request:" in asked.text:
        return placed(LESSON, reaches=[HANDOUT], reason="Only the first lesson and its handout speak of equipment.")
    if (path := course.target(asked)) in (LESSON, HANDOUT):
        content = course.content(path)
        return data({**content, "body": content["body"] + " Bring a torch."})
    if listed := course.triaged(asked):
        return data({"reason": "Only the equipment changes.", "affected": [one for one in listed if "u1-m1" in one]})
    return course.sound(asked)


@pytest.fixture
def signed(made):
    made.agents("approve", "course/final-sign-off")
    made.scripts[""] = mentions_torches
    return made


def test_a_comment_on_a_signed_lesson_reaches_its_signed_handout(signed):
    site = Site(signed.root, InlineRuns)
    assert "Propose the edits" not in site.open("w/course/").text
    tab = site.open(f"w/course/file/{LESSON}").fill("Comment", "Mention torches.").press("Leave the comment")
    assert "Propose the edits" in site.open("w/course/").text
    proposals = tab.press("Propose the edits").press("Go on")
    assert states(proposals) == {LESSON: "proposed", HANDOUT: "proposed"} and LESSON not in proposals.text
    assert "waits for your signature" in proposals.press("Accept all").text
    assert "Bring a torch." in signed.read(f"workspaces/course/{HANDOUT}")


def test_edits_are_proposed_for_signed_files_that_are_out_of_date(signed):
    signed.edit(f"workspaces/course/{LESSON}", "leaves a shadow", "casts a shadow")
    tab = Site(signed.root, InlineRuns).open("w/course/").press("Propose the edits").press("Go on")
    assert states(tab) == {HANDOUT: "proposed"}


@pytest.mark.slow
class TestInItsOwnProcess:
    @pytest.fixture
    def site(self, home, monkeypatch):
        with serving(home.answer) as url:
            self.serve = lambda: (monkeypatch.setenv("ANTHROPIC_BASE_URL", url), home.router.stop())
            site = Site(home.root, Runs)
            yield site
            site.runs.stop_all()

    def at_rest(self, site, name="guide"):
        wait_until(lambda: not site.runs.can_stop(name))
        return site.open(f"w/{name}/change")

    def test_one_that_is_stopped_or_killed_can_be_continued(self, guide, site):
        self.serve()
        may_answer = threading.Event()
        guide.scripts["lister"] = lambda *_: may_answer.wait(60) and None
        ask(site)
        self.at_rest(site).press("Go on")
        wait_until(lambda: guide.asked("lister"))
        at_work = site.open(CHANGE)
        assert "Making the change" in at_work.text and "“pages.yaml”" in at_work.text
        assert "This change is not finished" in at_work.press("Stop").text and "was stopped" in site.open().text

        site.open(CHANGE).press("Go on")
        wait_until(lambda: guide.asked("lister")[1:])
        [process] = processes_with(f"onetask.web.runs\0{guide.root}\0")
        os.kill(int(process), signal.SIGKILL)
        may_answer.set()
        killed = self.at_rest(site)
        assert "The run was cut off" in killed.text and killed.all("//button") == ["Go on", "Drop it"]
        killed.press("Go on")
        assert "Look over the change" in self.at_rest(site).text

    def test_long_text_and_a_file_reach_it_by_no_argument(self, signed, site):
        self.serve()
        too_long, may_answer = "ünï " * 100_000, threading.Event()
        ask(site, too_long, name="course")
        refused = self.at_rest(site, "course")
        assert "is longer than" in refused.text and refused.field("What should").value.strip() == too_long.strip()

        signed.scripts[""] = lambda *call: may_answer.wait(60) and mentions_torches(*call)
        ask(site, "Use this reading.", name="course", sources=(io.BytesIO(b"Torches shine."), "reading.txt"))
        [process] = processes_with(f"onetask.web.runs\0{signed.root}\0")
        assert b"reading" not in Path(f"/proc/{process}/cmdline").read_bytes()
        may_answer.set()
        self.at_rest(site, "course").press("Go on")
        self.at_rest(site, "course").press("Accept all")
        assert signed.read("workspaces/course/sources/reading.txt") == "Torches shine."


@pytest.mark.slow
def test_in_a_browser_from_the_box_to_undo(signed, browser):
    before = files_of(signed, "course")
    with serving(signed.answer) as url:
        link = signed.start(url, "serve").stdout.readline().decode().strip()
        with watched(browser, link) as tab:
            tab.goto(f"{link}w/course/")
            tab.get_by_label("What should change?").fill("Have them bring a torch to the first lesson.")
            tab.get_by_role("button", name="See what it would change").click()
            tab.get_by_role("button", name="Go on").click()  # The page follows each run, and is never reloaded.
            expect(tab.locator("h1")).to_have_text("Look over the change", timeout=90_000)
            expect(tab.locator(f"[data-path='{HANDOUT}'] ins")).to_contain_text("Bring a torch")
            tab.get_by_role("link", name="Inbox").click()
            tab.get_by_role("link", name="A change waits for your decision").click()
            tab.locator(f"[data-path='{LESSON}']").get_by_role("button", name="Accept").click()
            tab.get_by_role("button", name="Accept the rest").click()
            undo = tab.get_by_role("button", name="Undo the whole change")
            undo.wait_for()
            assert "Bring a torch." in signed.read(f"workspaces/course/{HANDOUT}")
            undo.click()
            expect(tab.locator("#summary")).to_have_text("Signed off.", timeout=90_000)
    assert files_of(signed, "course") == before
