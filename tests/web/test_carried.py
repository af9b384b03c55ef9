"""Work that was carried forward, or reviewed only in part, is not shown as judged afresh."""

from support import course
from support.home import MINE, P1_FILE, finding
from support.page import Site
from support.wire import data, verdict

REASON = "Only a <b>typo</b> is mended."


def spares_all(asked, number):
    return data({"reason": REASON, "affected": []}) if course.triaged(asked) else course.sound(asked)


def test_carried_work_has_its_badge_and_its_reason_on_every_page(made):
    site = Site(made.root)
    made.write("workspaces/course/brief.md", made.read("workspaces/course/brief.md") + "\nThank you.\n")
    [row] = site.open("w/course/").all("//*[@id='map']//li[@data-key='outline']")
    assert row.startswith("may change") and "finds out whether that affects it" in row and "triage" not in row

    made.scripts[""] = spares_all
    made.agents("run", "course", exits=3)
    overview = site.open("w/course/")
    [step], [gate] = (
        overview.all(f"//*[@id='map']//li[@data-key='{key}']") for key in ("outline", "outline-to-structure")
    )
    assert step.startswith("unaffected") and "Not written again" in step and REASON in step
    assert gate.startswith("unaffected") and "9 of 10, before the change" in gate and "The reason is the same" in gate
    assert REASON in site.open("w/course/file/outline.yaml").all("//p[@class='aside']")[0]
    page = site.open("w/course/gate/outline-to-structure").text
    assert REASON in page and "What the reviewer said before the change" in page and "found no fault" not in page


def test_a_review_of_changes_says_that_it_is_one(home):
    home.scripts[""] = full = course.Course(units=1, is_full_size=True)
    home.write("workspaces/course/brief.md", full.brief())
    home.agents("run", "course", exits=3)
    home.write("workspaces/course/syllabus.md", home.read("workspaces/course/syllabus.md") + "\nEnjoy it.\n")
    home.agents("run", "course", exits=3)
    page = Site(home.root).open("w/course/gate/final-sign-off").text
    assert "changes only" in page and "It reviewed only what had changed" in page and "found no fault" not in page


def test_a_gate_that_waits_for_a_persons_file_shows_its_last_verdict(home):
    home.write(P1_FILE, MINE)
    faults = finding("pages/p1.md", "Yours is thin."), finding("pages/p2.md")
    home.scripts["editor"] = lambda asked, _: verdict(asked, 4, *faults)
    home.run(exits=3)
    page = Site(home.root).open("w/guide/gate/whole-review").text
    assert "The last review faulted “pages/p1.md”" in page and "Yours is thin." in page and "judge.md" not in page
    assert "This is its last review" in page and "This is as it was when the reviewer faulted it" in page
