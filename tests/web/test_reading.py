"""Reading a file and a gate in Chromium: selecting a passage, hiding the changes, and the scores on a phone."""

import pytest
from playwright.sync_api import expect

from onetask import Workspace
from support.browser import press, watched
from support.home import FLOW, P1_FILE, failing, pages

pytestmark = pytest.mark.slow
FILE, GATE = "w/guide/file/pages/p1.md", "w/guide/gate/page-review/p1"
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
TEXT = (
    "## Steps\n\nTake $\\frac{1}{2}$ of the **long** rope.\n\n1. Loop it.\n   Pull hard.\n2. Tuck it.\n   Pull hard.\n"
)
# Selects from within one text to within another, as a finger would.
SELECT = """([from, to, nth]) => {
  const walker = document.createTreeWalker(document.querySelector(".document"), NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  const [start, end] = [from, to].map((words) => texts.filter((one) => one.data.includes(words))[nth]);
  getSelection().setBaseAndExtent(start, start.data.indexOf(from), end, end.data.indexOf(to) + to.length);
}"""


@pytest.fixture
def written(home):
    home.write(P1_FILE, TEXT)
    home.run()


@pytest.fixture
def four_pages(home):
    home.scripts["lister"] = lambda *_: pages("p1", "p2", "p3", "p4")
    home.run()


@pytest.fixture
def five_reviews(home):
    home.edit(FLOW, "rounds: 2", "rounds: 5")
    home.scripts["critic p1"] = failing
    home.run(exits=3)


def waiting():
    return [one.text for one in Workspace("guide").status().snapshot.unanswered("pages/p1.md")]


def leave(page, words):
    page.keyboard.type(words)
    press(page, "Leave it on this passage")


def test_a_passage_is_selected_by_touch_and_its_comment_stands_under_it(written, browser, link):
    with watched(browser, link, **PHONE) as page:
        page.goto(link + GATE)
        page.evaluate(SELECT, ["2", "lo", 0])
        page.get_by_role("button", name="Comment on what is selected").tap()
        leave(page, "A third.")
        expect(page.locator("mark math")).to_be_in_viewport()
        expect(page.locator(".document [data-remark]")).to_be_in_viewport()

        page.evaluate(SELECT, ["Pull", "hard", 1])
        page.get_by_role("button", name="Comment on what is selected").tap()
        leave(page, "Gently.")
        expect(page.locator(".document li").nth(1)).to_contain_text("Gently.")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert waiting() == [
        "> $\\frac{1}{2}$ of the long\n> — Steps\n\nA third.",
        "> Pull hard\n> — Steps / 2. Tuck it. Pull hard.\n\nGently.",
    ]


def test_a_passage_is_chosen_by_keyboard_and_what_is_typed_survives_a_reload(written, browser, link):
    page = browser.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(link + FILE)
    page.locator(".on-passage summary").focus()
    for key in ("Enter", "Tab", "Enter", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("Which way?")
    page.reload()
    expect(page.get_by_label("What should change there")).to_have_value("Which way?")
    press(page, "Leave it on this passage")
    page.close()
    assert waiting() == ["> Loop it. Pull hard.\n> — Steps / 1. Loop it. Pull hard.\n\nWhich way?"]


def test_opening_a_folded_file_is_a_look_and_its_later_changes_can_be_hidden(four_pages, home, browser, link):
    with watched(browser, link) as page:
        page.goto(f"{link}w/guide/gate/whole-review")
        with page.expect_response(lambda reply: reply.status == 204):
            page.locator("details.file > summary").first.click()
        home.edit(P1_FILE, "Version", "Draft")
        page.reload()
        expect(page.get_by_text("since you last looked")).to_be_visible()
        expect(page.locator(".document del")).to_be_visible()
        page.get_by_label("Show the changes").uncheck()
        expect(page.locator(".document p").first).to_have_text("Draft 1 by scribe p1.", use_inner_text=True)


def test_a_phone_shows_the_latest_scores_and_folds_the_rest(five_reviews, browser, link):
    with watched(browser, link, **PHONE) as page:
        page.goto(link + GATE)
        expect(page.locator(".scores thead th:visible")).to_have_text(["What is judged", "Review 5"])
        page.get_by_text("4 earlier reviews").tap()
        expect(page.locator("caption:visible")).to_have_text([f"Review {number}" for number in (4, 3, 2, 1)])
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        targets = page.locator("main :is(button, summary, .button, label.tick, .jumps a):visible").all()
        assert [one.inner_text() for one in targets if one.bounding_box()["height"] < 44] == []
