"""The inbox, and what the page says of work that stands still."""

import pytest

from onetask import Workspace
from onetask.web.progress import Progress
from support import course
from support.home import FLOW
from support.page import TOKEN, InlineRuns, Site
from support.wire import Refuse, verdict

TASK = "workspaces/course/units/u1/task.md"


def go_on(home, **fields):
    """Runs the guide from one page, and returns the inbox's card and the guide's own words on a restarted one."""
    Site(home.root, InlineRuns).open("w/guide/").press("Go on with the run", **fields)
    restarted = Site(home.root)
    [card] = restarted.open().all("//*[@data-name='guide']//li")
    return card, restarted.open("w/guide/").all("//*[@id='now']")[0]


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (Refuse(401, "authentication_error", "invalid x-api-key"), "its key is missing or was not accepted"),
        (Refuse(402, "billing_error", "No credit."), "has no credit left"),
    ],
)
def test_why_a_run_failed_is_still_said_after_a_restart_and_an_edit(home, refusal, words):
    home.run("--review", exits=3)
    home.scripts["scribe"] = lambda *_: refusal
    card, now = go_on(home, review="on")
    assert card.startswith("stopped") and words in card and words in now and "ANTHROPIC" not in card + now
    assert ("Give your key" in now) == ("key" in words)
    Site(home.root).open("w/guide/edit/pages.yaml").press("Save")
    assert words in Site(home.root).open().text
    del home.scripts["scribe"]
    home.run()
    assert words not in Site(home.root).open().text


def test_a_run_that_reached_its_stage_is_not_called_stopped(home):
    card, now = go_on(home, milestone="m1")
    assert card == "needs youStage 1 of 2 is done. Look it over, and then go on." and "Stage 1 of 2 is done" in now


def test_a_command_that_the_budget_stopped_is_explained_too(home):
    home.run("--budget", "0", exits=4)
    assert "reached its spending limit" in Site(home.root).open().text


def test_faults_come_first_then_decisions_and_then_signatures(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    run = ["run", "guide", "Knots.", "--workspace"]
    home.agents(*run, "a-stage", "--milestone", "m1")
    home.agents(*run, "b-signature", exits=3)
    home.agents(*run, "d-fault", "--budget", "0", exits=4)
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, needs_human=True)
    home.agents(*run, "c-decision", exits=3)
    inbox = Site(home.root).open()
    assert inbox.all("//@data-name") == ["d-fault", "c-decision", "b-signature", "a-stage"]
    assert len(inbox.all("//*[@data-name]//time/@datetime")) == 4
    found = Site(home.root).open("?q=DÉCIS")
    assert found.all("//@data-name") == ["c-decision"] == found.all("//*[@id='all']//a")


def test_a_saved_file_that_fails_a_check_is_in_the_inbox_before_any_run(made):
    made.edit(TASK, "weight: 60", "weight: 110")
    [entry] = Site(made.root).open().all("//li[@data-key='task/u1']")
    assert entry.startswith("needs you") and "It fails a check, and you edited" in entry


def test_an_edit_ends_a_signature_and_signing_again_says_what_is_still_open(made):
    def summary():
        return Site(made.root).open("w/course/").all("//*[@id='summary']")[0]

    made.agents("approve", "course/final-sign-off")
    assert summary() == "Signed off." and "Nothing waits" in Site(made.root).open().text
    made.edit("workspaces/course/units/u1/quiz.yaml", "Where", "Whither")
    assert summary() == "Changed since you signed it, so your signature has lapsed."
    assert "Your signature has lapsed." in Site(made.root).open().all("//li[@data-key='final-sign-off']")[0]
    made.agents("approve", "course/final-sign-off")
    assert summary() == "Signed, but some earlier work is still open."


def test_the_pulse_changes_with_a_run_or_a_decision_and_not_with_a_look(home):
    site = Site(home.root)

    def pulse():
        return site.client.get(f"/{TOKEN}/pulse").text

    before = pulse()
    home.run()
    after_run = pulse()
    assert site.open().all("//body/@data-pulse") == site.open("w/guide/").all("//body/@data-pulse") == [after_run]
    site.open("w/guide/file/pages/p1.md").fill("Comment", "Again.").press("Leave the comment")
    assert len({before, after_run, pulse()}) == 3


def test_the_time_left_follows_the_pace_of_the_run_and_the_work_that_is_left(home):
    home.run("--milestone", "m1")
    rows = Workspace("guide").status().rows
    assert [Progress(seconds=seconds, jobs=2).minutes_left(rows) for seconds in (120, 240)] == [6, 12]
    home.run()
    rows = Workspace("guide").plan(redo=["whole-review"]).rows
    assert Progress(seconds=120, jobs=2).minutes_left(rows) == 2


def test_a_first_visit_offers_the_examples_and_asks_for_a_key(home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    first = Site(home.root).open()
    assert "Welcome" in first.text and first.all("//main//a[contains(@href, 'settings')]") == ["Give your key"]
    assert sorted(first.press("Add the examples").all("//@data-name")) == ["example", "motion"]


@pytest.mark.parametrize("milestone", ["m1", "m2", "m3"])
def test_every_download_that_is_offered_works(home, milestone):
    home.scripts[""] = course.sound
    home.agents("run", "course", "Shadows.", "--milestone", milestone)
    site = Site(home.root)
    links = site.open("w/course/").follow("Download").all("//*[@id='downloads']//a/@href")
    assert any("/student/" in one for one in links) == (milestone != "m1")
    assert any(one.endswith("/moodle") for one in links) == (milestone == "m3")
    assert links and [one for one in links if site.client.get(one).status_code != 200] == []


def test_a_file_that_keeps_all_downloads_from_working_is_named(made):
    made.write("workspaces/course/units/u1/quiz.yaml", "questions: 7\n")
    page = Site(made.root).open("w/course/export/")
    assert not page.all("//*[@id='downloads']") and page.all("//*[contains(@class, 'alert')]//a") == ["Quiz 1"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("units: one", "must be a whole number"),
        ("units: 0", "must be a whole number"),
        ("minutes: 350 min", "a number"),
    ],
)
def test_a_brief_that_would_block_the_course_fails_its_check_before_it_is_saved(made, typed, said):
    brief, draft = made.read("workspaces/course/brief.md"), f"---\n{typed}\n---\nShadows.\n"
    page = Site(made.root).open("w/course/edit/brief.md").fill(*typed.capitalize().split(": ")).press("Check")
    assert " must be " in page.text and "No check fails" not in page.text and "prompts/" not in page.text
    assert made.read("workspaces/course/brief.md") == brief
    made.write("workspaces/course/brief.md", draft)
    made.agents("run", "course", exits=2)
    assert "brief.md:2: " in made.err and said in made.err and "template" not in made.err
    assert "prompts/" not in Site(made.root).open().text


def test_a_sum_that_another_file_sets_names_that_file_in_the_form_and_beside_the_file(example):
    example.edit("workspaces/example/units/u2/plan.md", "minutes: 50", "minutes: 55")
    for page in ("edit", "file"):
        said = Site(example.root).open(f"w/example/{page}/units/u2/plan.md").text
        assert "must add up to 150. That is because “Outline” gives unit 2 150 minutes." in said


def test_the_course_marks_a_file_that_has_changed_since_it_was_read(made):
    def badges():
        return Site(made.root).open("w/course/").all("//*[@class='contents']//*[contains(@class, 'changed')]/../a")

    Site(made.root).open("w/course/file/syllabus.md")
    assert badges() == []
    made.write("workspaces/course/syllabus.md", made.read("workspaces/course/syllabus.md") + "\nBring a torch.\n")
    assert badges() == ["Syllabus"]
