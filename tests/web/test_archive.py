"""Renaming, copying and archiving on the page."""

import pytest
from playwright.sync_api import expect

from support.browser import press, watched
from support.home import FLOW, P1_FILE
from support.page import Site

MANAGE = "w/guide/manage"


@pytest.fixture
def site(home):
    home.run("--milestone", "m1")
    return Site(home.root)


def test_work_that_was_started_by_mistake_leaves_the_inbox_and_can_come_back(home, site):
    archive = site.open("w/guide/").follow("Rename, copy or archive").press("Archive it")
    assert not site.open().all("//@data-name") and site.open().follow("See the archive").all("//li/span") == ["guide"]
    assert archive.press("Bring it back").all("//@data-name") == ["guide"]
    assert "no longer in the archive" in archive.press("Bring it back", 400).text
    assert "lister" not in home.run()


def test_a_copy_and_a_new_name_buy_nothing_again(home, site):
    home.run()
    assert "This is the copy" in site.open(MANAGE).fill("Short name of the copy", "Class 7 B").press("Copy it").text
    assert "is now “knots”" in site.open(MANAGE).fill("New short name", "Knots").press("Rename it").text
    assert not (home.root / P1_FILE).exists()
    assert [home.agents("run", "guide", "--workspace", name) for name in ("class-7-b", "knots")] == [[], []]


@pytest.mark.parametrize(("typed", "complaint"), [("GUIDE", "is taken"), ("../", "Give it a short name")])
def test_a_name_that_will_not_do_is_refused_and_kept(site, typed, complaint):
    refused = site.open(MANAGE).fill("New short name", typed).press("Rename it", 400)
    assert complaint in refused.text and refused.field("New short name").value == typed


def test_work_that_cannot_be_opened_can_still_be_put_away(home, site):
    home.write(FLOW, "milestones: [")
    site.open().follow("Rename, copy or archive").press("Archive it")
    assert "cannot open" not in site.open().text


def test_a_form_that_was_opened_before_a_renaming_is_still_saved(home, site):
    home.run()
    tab = site.open("w/guide/edit/pages/p1.md").fill("Text", "## Steps\n\nMine.")
    site.open(MANAGE).fill("Short name of the copy", "other").press("Copy it")
    site.open(MANAGE).fill("New short name", "knots").press("Rename it")
    assert "Saved." in tab.press("Save").text and "Mine." in home.read("workspaces/knots/pages/p1.md")


@pytest.mark.slow
def test_a_draft_follows_a_renaming(made, browser, link):
    with watched(browser, link) as page:
        page.goto(f"{link}w/course/add/u1-m1")
        page.get_by_label("Title").fill("Mirrors")
        page.goto(f"{link}w/course/manage")
        page.get_by_label("New short name").fill("light")
        press(page, "Rename it")
        page.goto(f"{link}w/course/add/u1-m1")
        expect(page.get_by_label("Title")).to_have_value("Mirrors")
        assert "/w/light/" in page.url
