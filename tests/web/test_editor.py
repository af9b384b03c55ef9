"""Editing, and drafts, in Chromium."""

import pytest
from playwright.sync_api import expect

from onetask.project.content import Content
from support.browser import press, watched
from support.standin import serving

pytestmark = pytest.mark.slow
QUIZ, LESSON = "units/u1/quiz.yaml", "units/u1/u1-m1/lesson.md"
PUT_BACK = "What you typed here earlier has been put back."


def data_of(home, path):
    return Content(path, (home.root / "workspaces/course" / path).read_bytes()).data


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def act(page, name):
    """Press a button that redraws the form, and wait until it has."""
    old = button(page, name).element_handle()
    old.click()
    page.wait_for_function("old => !old.isConnected", arg=old)


def serve(home):
    with serving(home.answer) as url:  # These tests call no model.
        return home.start(url, "serve").stdout.readline().decode().strip()


def stop(home):
    home.processes[-1].terminate()
    home.processes[-1].wait()


def stored(page):
    return page.evaluate("Object.entries(localStorage).join()")


def test_a_note_outlasts_a_reload_and_a_refusal_until_it_is_accepted_or_discarded(made, browser, link):
    with watched(browser, link) as page:
        page.goto(f"{link}w/course/gate/final-sign-off")
        note = page.locator("#decide textarea")
        note.fill("Never mind.")
        page.reload()
        button(page, "Discard what I typed").click()
        expect(note).to_have_value("")
        assert stored(page) == ""

        page.locator("#decide").evaluate(
            """form => form.insertAdjacentHTML('beforeend', '<input type=password name=word><input name=secret>')"""
        )
        page.locator("[name=word]").fill("made-up")
        page.locator("[name=secret]").fill("made-up")
        note.fill(f"See {link}")
        assert "See" in stored(page) and "made-up" not in stored(page) and link.split("/")[3] not in stored(page)
        page.reload()
        expect(note).to_have_value(f"See {link}")
        expect(page.get_by_text(PUT_BACK)).to_be_visible()

        made.edit(f"workspaces/course/{QUIZ}", "Where", "Whither")
        press(page, "Send back")
        expect(page.get_by_text("Nothing was done").first).to_be_visible()
        made.edit(f"workspaces/course/{QUIZ}", "Whither", "Where")
        page.goto(f"{link}w/course/gate/final-sign-off")
        expect(note).to_have_value(f"See {link}")
        press(page, "Send back")
        assert stored(page) == ""


def test_a_brief_that_was_sent_to_a_stopped_server_is_still_there_after_its_restart(home, browser):
    link = serve(home)
    with browser.new_page() as page:
        page.goto(f"{link}new")
        page.get_by_label("Short name").fill("Shadows")
        page.get_by_label("Brief", exact=True).fill("Three hours.")
        stop(home)
        with page.expect_event("framenavigated"):
            page.get_by_label("Short name").press("Enter")
        page.goto(f"{serve(home)}new")
        expect(page.get_by_label("Brief", exact=True)).to_have_value("Three hours.")


def test_a_reshaped_form_outlasts_a_restart_and_is_merged_with_the_file_as_it_is_then(made, browser):
    link, before = serve(made), data_of(made, QUIZ)["questions"]
    with watched(browser, link) as page:
        page.goto(f"{link}w/course/edit/{QUIZ}")
        act(page, "Move question 2 up")
        act(page, "Insert another above option 2")
        page.keyboard.type("Beside")
        stop(made)
        button(page, "Save").click()
        expect(page.get_by_role("alert")).to_contain_text("What you typed is kept.")
        made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: Theirs")
        assert serve(made) == link
        page.reload()
        expect(page.get_by_text(PUT_BACK)).to_be_visible()
        expect(page.get_by_label("Option 2", exact=True).first).to_have_value("Beside")
        expect(page.get_by_label("Title")).to_have_value("Theirs")
        press(page, "Save")
        assert stored(page) == ""
    before[1]["options"].insert(1, "Beside")
    assert data_of(made, QUIZ)["questions"] == before[::-1] and data_of(made, QUIZ)["title"] == "Theirs"


def test_two_tabs_keep_their_own_drafts_and_choose_only_where_they_overlap(made, browser, link):
    made.edit(f"workspaces/course/{LESSON}", "## Answers", "One.\n\nTwo.\n\nThree.\n\n## Answers")
    text, address = data_of(made, LESSON)["body"], f"{link}w/course/edit/{LESSON}"
    with browser.new_context() as context:
        first, second, third = (context.new_page() for _ in range(3))
        first.goto(address)
        first.get_by_label("Text", exact=True).fill(text.replace("One.", "Uno.").replace("Two.", "Dos."))
        second.goto(address)
        expect(second.get_by_label("Text", exact=True)).to_have_value(text)
        second.get_by_label("Text", exact=True).fill(text.replace("Two.", "Deux.").replace("Three.", "Trois."))
        second.close()
        press(first, "Save")

        third.goto(address)
        expect(third.locator("#overlaps blockquote")).to_have_text(["Deux.", "Dos."])
        third.get_by_label("Keep both").check()
        press(third, "Save with these choices")
    assert "Uno.\n\nDos.\n\nDeux.\n\nTrois." in data_of(made, LESSON)["body"]


def test_moving_inserting_removing_and_undoing_keep_the_place(made, browser, link):
    def top(control):
        return pytest.approx(control.bounding_box()["y"], abs=2)

    before = data_of(made, QUIZ)["questions"]
    with watched(browser, link, viewport={"width": 375, "height": 600}) as page:
        page.goto(f"{link}w/course/edit/{QUIZ}")
        focused = page.locator(":focus")
        button(page, "Move option 1 down").evaluate("one => one.scrollIntoView({block: 'center'})")
        at = top(button(page, "Move option 1 down"))
        act(page, "Move option 1 down")
        expect(focused).to_have_text("Move option 2 down")
        expect(page.get_by_label("Option 2 is the answer").first).to_be_checked()
        assert focused.bounding_box()["y"] == at and page.evaluate("scrollY") > 300

        act(page, "Remove option 2")
        expect(focused).to_have_text("Undo")
        assert focused.bounding_box()["y"] == at
        act(page, "Undo")
        expect(focused).to_have_value("Behind")
        assert focused.bounding_box()["y"] == at and page.evaluate("document.documentElement.scrollWidth") == 375

        button(page, "Preview").click()
        expect(page.locator("#preview li.key").first).to_contain_text("Behind")
        press(page, "Save")
    assert data_of(made, QUIZ)["questions"] == [before[0] | {"options": ["In front", "Behind", "Above"]}, before[1]]


def test_a_lesson_is_written_with_the_toolbar_and_seen_as_it_is_typed(made, browser, link):
    with watched(browser, link) as page:
        page.goto(f"{link}w/course/edit/{LESSON}")
        text, preview = page.get_by_label("Text", exact=True), page.locator("#preview")
        text.fill("Light")
        text.select_text()
        button(page, "Bold").click()
        expect(preview.locator("p strong")).to_have_text("Light")
        page.keyboard.press("Control+z")
        expect(text).to_have_value("Light")
        button(page, "Heading").click()
        for name in ("Exercise", "Exercise", "Line to write on", "Table", "Formula"):
            button(page, name).click()
            page.keyboard.press("Control+End")
        page.keyboard.press("Enter")
        button(page, "Numbers").click()
        for name in ("Graph", "Bar chart", "Number line", "Triangle", "Timeline", "Boxes and arrows"):
            page.keyboard.press("Control+End")
            button(page, "Figure").click()
            button(page, name).click()
        expect(preview.locator("figure img")).to_have_count(6)
        expect(preview.locator("p strong")).to_have_text(["1.", "2."])
        for part in ("h3:text('Light')", "hr.write", "th:text('Second column')", "math mfrac", "ol li"):
            expect(preview.locator(part)).to_have_count(1)
        expect(preview.locator(".alert")).to_have_count(0)

        text.fill("Half is $\\frac{1}{2$.\n\n```figure\nkind: graph\n```")
        expect(preview.locator(".alert")).to_contain_text(
            ["cannot be shown: its braces do not match", "cannot be drawn"]
        )
