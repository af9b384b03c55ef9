"""The review page in Chromium, with real runs behind it."""

import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import course
from support.browser import press, watched
from support.documents import pdf, word
from support.home import finding, processes_with, wait_until
from support.outside import text_of, word_as_html
from support.wire import Refuse, data, verdict

pytestmark = pytest.mark.slow
expect.set_options(timeout=90_000)
QUIZ, TASK = "units/u1/quiz.yaml", "units/u1/task.md"


def begin(page, link):
    page.goto(link)
    page.get_by_role("link", name="Start from a brief").click()
    page.get_by_label("Short name").fill("Shadows")
    page.get_by_label("Brief", exact=True).fill("Three hours.")


def test_from_a_brief_through_a_pause_to_sign_off_and_a_download(home, browser, link, tmp_path):
    may_plan = threading.Event()

    def script(asked, number):
        if course.target(asked) == "units/u2/plan.md":
            may_plan.wait(120)
        if f"Judge: units/u1/task.md, {QUIZ}." in asked.text and "Under it" not in asked.text:
            return verdict(asked, 5, finding(QUIZ, "The key of question 1 is wrong.", "critical"), needs_human=True)
        return course.sound(asked)

    home.scripts[""] = script
    (tmp_path / "brief.docx").write_bytes(word("Shadows, for ten-year-olds."))
    (tmp_path / "standards.pdf").write_bytes(pdf("SC.5.1 Light travels straight."))
    with watched(browser, link) as page:
        begin(page, link)
        page.get_by_label("Or a file that holds it").set_input_files(tmp_path / "brief.docx")
        page.get_by_label("Supporting files").set_input_files(tmp_path / "standards.pdf")
        press(page, "Start")

        # The map follows the run, and is never reloaded.
        expect(page.locator("#map [data-key='plan/u1'] .badge")).to_have_text("done")
        expect(page.locator("#map [data-key='plan/u2'] .badge")).to_have_text("at work")
        assert all(words in home.requests[0].text for words in ("ten-year-olds", "Three hours.", "SC.5.1 Light"))
        may_plan.set()
        expect(page.locator("#summary")).to_have_text("Not ready for sign-off.")

        page.get_by_role("link", name="Inbox").click()
        page.get_by_role("link", name="Review of a unit's task and quiz").click()
        quiz = page.locator("details.file", has_text="The key of question 1 is wrong.")
        quiz.get_by_role("link", name="Edit").click()
        page.get_by_label("Option 2", exact=True).first.fill("Under it")
        page.get_by_label("Option 2 is the answer").first.check()
        press(page, "Save")
        expect(page.locator("li.key").first).to_have_text("Under it ◄")
        page.get_by_role("link", name="Go on from the overview").click()
        press(page, "Go on with the run")
        expect(page.locator("#summary")).to_have_text("Ready for sign-off.")

        page.locator("#now").get_by_role("link", name="Sign-off").click()
        page.get_by_label("Note").fill("Mention the torches.")
        press(page, "Send back")
        home.scripts[""] = lambda asked, number: (
            data({"body": course.content("syllabus.md")["body"] + " Bring a torch."})
            if "Mention the torches." in asked.text and course.target(asked)
            else course.sound(asked)
        )
        press(page, "Go on with the run")
        expect(page.locator("#summary")).to_have_text("Ready for sign-off.")
        page.locator("#now").get_by_role("link", name="Sign-off").click()
        expect(page.locator("ins")).to_have_text(" Bring a torch.")
        page.get_by_role("button", name="Approve and sign off").dblclick()
        expect(page.locator("#summary")).to_have_text("Signed off.")
        page.get_by_role("link", name="Download").click()
        with page.expect_download() as download:
            page.get_by_role("row", name="Word files").get_by_role("link", name="Teacher").click()
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    with zipfile.ZipFile(saved) as files:
        text = text_of(word_as_html(Path(files.extract("shadows-teacher.docx", tmp_path))))
    assert saved.name == "shadows-teacher-docx.zip" and "Answer key: Under it" in text and "Still open" not in text
    with ThreadPoolExecutor(1) as thread:  # This thread has Playwright's event loop.
        assert thread.submit(home.agents, "run", "course", "--workspace", "shadows").result() == []


def test_a_run_says_why_it_stopped_and_ends_when_asked_or_with_the_page(home, browser, link):
    home.scripts[""] = lambda asked, number: Refuse(402, "billing_error", "No credit.")
    with watched(browser, link) as page:
        begin(page, link)
        press(page, "Start")
        expect(page.locator("#now .alert")).to_contain_text("has no credit left")
        release, run = threading.Event(), f"onetask.web.runs\0{home.root}\0"
        home.scripts[""] = lambda asked, number: release.wait(120) and course.sound(asked)
        press(page, "Go on with the run")
        wait_until(lambda: len(home.requests) == 2)
        press(page, "Stop the run")
        assert not processes_with(run)
        press(page, "Go on with the run")
        wait_until(lambda: len(home.requests) == 3)
        assert processes_with(run)
        home.processes[0].terminate()
        expect(page.locator("#offline")).to_be_visible()
        wait_until(lambda: not processes_with(run))
        release.set()


def test_a_gate_is_decided_by_keyboard_alone_with_no_script(made, browser, link):
    def tab_to(words):
        for _ in range(150):
            page.keyboard.press("Tab")
            if page.locator(":focus").count() and page.locator(":focus").inner_text().startswith(words):
                return
        pytest.fail(f"Tab never reaches '{words}'")

    with watched(browser, link, java_script_enabled=False) as page:
        page.goto(link)
        tab_to("Sign-off")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        tab_to("Go to your decision")
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        page.keyboard.type("By keys.")
        tab_to("Approve")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        [approval] = made.root.glob("comments/gates/course/final-sign-off.md/002-*ana.md")
        assert "By keys." in approval.read_text()

        page.goto(f"{link}w/course/edit/{QUIZ}")
        with page.expect_navigation():
            page.get_by_label("Option 1", exact=True).first.press("Enter")
        expect(page.get_by_text("Not saved yet.")).to_be_visible()
        expect(page.get_by_label("Option 3", exact=True)).to_have_count(2)


@pytest.fixture
def faulted(made):
    """The course, with open findings on a formula in a quiz and on a cell of a task's rubric."""
    made.edit(f"workspaces/course/{QUIZ}", "Where is the shadow?", r"Is it $\frac{1}{2}$ as long?")
    made.edit(f"workspaces/course/{TASK}", "Predicts", "Foretells the shape")
    findings = [
        {**finding(QUIZ, "Half of what?", "minor"), "quote": r"Is it $\frac{1}{2}$ as long"},
        {**finding(TASK, "Too hard a word.", "minor"), "quote": "criterion: Foretells the shape"},
    ]
    made.scripts[""] = lambda asked, number: (
        verdict(asked, 9, *findings) if f"Judge: {TASK}, {QUIZ}." in asked.text else course.sound(asked)
    )
    made.agents("run", "course", exits=3)


def test_findings_are_read_and_decided_beside_their_passages_on_a_phone_with_no_script(faulted, browser, link):
    with watched(browser, link, viewport={"width": 340, "height": 700}, java_script_enabled=False) as page:
        page.goto(f"{link}w/course/")
        page.get_by_role("link", name="Half of what?").click()
        expect(page.locator("mark math")).to_be_in_viewport()
        expect(page.locator("[data-finding]")).to_be_in_viewport()
        press(page, "Have it mended")
        expect(page.get_by_text("Its writer is asked to mend this.")).to_be_in_viewport()

        page.goto(f"{link}w/course/gate/final-sign-off")
        page.get_by_role("link", name="Too hard a word.").click()
        expect(page.locator("th mark")).to_be_in_viewport()
        card = page.locator("td [data-finding]")
        box = card.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 340, "it fits, though its table does not"
        card.get_by_text("Dismiss it").click()
        card.get_by_label("Why it may stand").fill("We teach that word.")
        press(page, "Dismiss for this reason")
        expect(page.locator("#open-findings h2")).to_have_text("1 open finding, from all reviews")


def test_a_note_outlasts_a_decision_on_a_finding(faulted, browser, link):
    with watched(browser, link) as page:
        page.goto(f"{link}w/course/gate/final-sign-off")
        page.get_by_label("Note").press_sequentially("Mine.")
        press(page, "Have it mended")
        expect(page.get_by_label("Note")).to_have_value("Mine.")


def test_every_kind_of_page_fits_a_phone_and_names_its_controls(example, browser, link):
    pages = ["", "new", "w/example/", "w/example/gate/unit-closure-m3/u1", "w/example/gate/final-sign-off"]
    files = ("outline.yaml", "units/u1/task.md", QUIZ, "units/u2/u2-m1/materials.md")
    pages += [f"w/example/{kind}/{path}" for kind in ("file", "edit") for path in files]
    unnamed = """[...document.querySelectorAll('input:not([type=hidden]), textarea, select')]
        .filter(one => !one.labels.length && !one.ariaLabel).map(one => one.name)"""
    with watched(browser, link, viewport={"width": 340, "height": 700}, is_mobile=True) as page:
        for path in pages:
            assert page.goto(link + path).ok
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
            assert page.evaluate(unnamed) == [], path
