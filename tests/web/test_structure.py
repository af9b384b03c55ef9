"""Adding, removing and moving a lesson or a unit: one action each, after which the run simply goes on."""

import re

import pytest

from onetask import Workspace
from onetask.project import Project
from onetask.views.lists import unused_id
from onetask.views.reader import Reader
from support import course
from support.browser import press, watched
from support.page import Site
from support.wire import data

HERE = "workspaces/course"
PLAN = f"{HERE}/units/u1/plan.md"
NEW = {"new:title": "Mirrors", "new:summary": "They bounce light around."}


def reader_of(home, name="course"):
    return Reader(Workspace(name, home.root).status().snapshot, lambda data, _: data)


def headings(tab):
    return tab.all("//*[@class='contents']//*[self::h2 or self::h3]")


def reworded(home, asked, name="course"):
    """The outline or a plan as it stands, with a few more words."""
    content = dict(Workspace(name, home.root).status().snapshot.files.get(course.target(asked)).data)
    key = "body" if "body" in content else "learners"
    if "Do not write the file again" in asked.text:
        return data({"edits": [{"at": [key], "set": f"{content[key]} So it is."}]})
    if "modules" in content:
        content["modules"] = [{"handoff": "It teaches shadows.", **one} for one in content["modules"]]
    return data({**content, key: f"{content[key]} So it is."})


def add_with_no_rewording(site, after):
    tab = site.open(f"w/course/add/{after}")
    ticks = [one for one in tab.all("//input[@name='tick']/@value") if not one.startswith("reword")]
    assert "Mirrors" in " ".join(headings(tab.press("Add the lesson", tick=ticks, **NEW)))


def go_on(home, carries=True, name="course"):
    """Run to the sign-off with writers that follow the plans, and return what they wrote besides those rewordings."""
    asked_for = []

    def answer(asked, number):
        if carries and course.triaged(asked):
            return data({"reason": "It stands alone.", "affected": []})
        if not (path := course.target(asked)):
            return course.sound(asked)
        if "Keep the members of that list" in asked.text and path.endswith(("outline.yaml", "plan.md")):
            return reworded(home, asked, name)
        asked_for.append(path)
        reader, content = reader_of(home, name), course.sound.content(path)
        for activity in content.get("activities", ()):
            activity["objectives"] = reader.members[path.split("/")[2]].data["objectives"]
        for term in content.get("terms", ()):
            term["unit"] = reader.value("outline.yaml#units.id")
        for objective in content.get("objectives", ()):
            objective["big_idea"] = reader.members[path.split("/")[1]].data["big_ideas"][0]
        return data(content)

    home.scripts[""] = answer
    home.agents("run", "course", "--workspace", name, exits=3)
    assert "Waiting for you at final-sign-off: it passed" in home.out, home.out
    return asked_for


def test_a_lesson_that_replaces_another_gets_its_number_and_none_of_its_files(made):
    made.write(PLAN, made.read(PLAN).replace("modules:", "# Mine.\nmodules:"))
    made.agents("comment", f"{HERE}/units/u1/u1-m1/lesson.md", "-m", "Use candles.")
    site = Site(made.root)
    tab = site.open("w/course/remove/u1-m1")
    for said in ("minutes of unit 1 from 90 to 45", "“Brief”, change the minutes of the whole course from 180 to 135"):
        assert said in tab.text
    assert tab.all("//*[@id='follows']//li") == [
        *("Lesson 1.1: Torches", "Handout 1.1", "Lesson 1.2: Torches", "Syllabus")
    ]
    assert "Removed the lesson “Torches”" in tab.press("Remove the lesson").text
    tab = site.open("w/course/").follow("Add a new lesson to unit 1").press("Add the lesson", place="0", **NEW)
    assert headings(tab)[:3] == [
        *("Unit 1: Light 90 minutes", "Lesson 1.1: Mirrors 45 minutes", "Lesson 1.2: Torches 45 minutes")
    ]
    assert "# Mine." in made.read(PLAN) and 'the lesson "Mirrors" is added' in made.read(f"{HERE}/brief.md")

    written = [f"units/u1/{one}/{file}.md" for one in ("u1-m2", "u1-m3") for file in ("lesson", "materials")]
    assert sorted(go_on(made)) == ["syllabus.md", *written]
    assert not any("Use candles" in asked.text for asked in made.sent)
    made.agents("export", "course", "--format", "site")
    index = made.read("exports/course/course-teacher-site/index.html")
    assert re.findall(r'href="(u1-m\d)-lesson.html">Lesson ([\d.]+)', index) == [("u1-m1", "1.1"), ("u1-m2", "1.2")]


@pytest.mark.parametrize("is_signed", [False, True])
def test_the_first_unit_can_make_way_for_a_new_one(made, is_signed):
    if is_signed:
        made.agents("approve", "course/final-sign-off")
    site = Site(made.root)
    tab = site.open("w/course/remove/u1")
    assert ("This ends your approval at “Sign-off”" in tab.text) is is_signed
    tab.press("Remove the unit")
    reader = reader_of(made)
    assert reader.values("outline.yaml#big_ideas.id") == ["b2"] and reader.value("brief.md#units") == 1
    assert reader.title("units/u2/u2-m2/lesson.md") == "Lesson 1.2: Torches"
    assert go_on(made) == ["glossary.yaml", "syllabus.md"]

    site.open("w/course/add/u2").press("Add the unit", place="0", **NEW)
    assert reader_of(made).values("outline.yaml#units.id") == ["u3", "u2"]
    written = go_on(made, carries=not is_signed)  # Signed work that the change affects holds nothing up.
    assert len(written) == 9 and not any("u2" in path for path in written)


@pytest.mark.parametrize("action", ["remove/u2-m2", "move/u1"])
def test_the_example_goes_on_to_its_sign_off_with_no_lesson_written_again(example, action):
    example.agents("approve", "example/final-sign-off")
    Site(example.root).open(f"w/example/{action}").press(action.partition("/")[0].capitalize())
    assert set(go_on(example, name="example")) <= {"glossary.yaml", "syllabus.md"}


def test_a_later_edit_by_hand_still_holds_the_run_up(made):
    add_with_no_rewording(Site(made.root), "u1-m2")
    made.write(f"{HERE}/brief.md", made.read(f"{HERE}/brief.md") + "\nIt is for adults.\n")
    made.agents("run", "course", exits=3)
    assert "outline.yaml, which is edited or approved but out of date" in made.out


def test_a_move_keeps_comments_and_can_be_undone_with_its_signature(made):
    made.write(PLAN, re.sub(r"(- id: u1-m\d)", r"\1 # was \1", made.read(PLAN)))
    go_on(made)
    made.agents("approve", "course/final-sign-off")
    before, site = made.read(PLAN), Site(made.root)
    tab = site.open("w/course/move/u1-m2").press("Move the lesson")
    assert reader_of(made).name_of("u1-m2") == "lesson 1.1" and made.read(PLAN).count("# was") == 2
    tab.follow("See or undo it").press("Undo")
    site.open("w/course/remove/u1").press("Remove the unit").follow("See or undo it").press("Undo")
    assert made.read(PLAN) == before and Workspace("course", made.root).status().state == "done"


def test_a_new_lesson_can_be_taken_back_after_it_is_written(made):
    site = Site(made.root)
    add_with_no_rewording(site, "u2-m2")
    go_on(made)
    site.open("w/course/change").press("Undo")
    assert go_on(made) == ["syllabus.md"] and not (made.root / HERE / "units/u2/u2-m3/lesson.md").exists()
    site.open("w/course/add/u2-m2").press("Add the lesson", **NEW)
    assert reader_of(made).name_of("u2-m4") == "lesson 2.3"


def test_units_can_be_rearranged_before_they_are_planned(home):
    home.scripts[""] = course.sound
    home.write(f"{HERE}/brief.md", course.sound.brief())
    home.agents("run", "course", "--milestone", "m1")
    tab = Site(home.root).open("w/course/remove/u1").press("Remove the unit", **{"heir:b1": "u2"})
    tab = tab.follow("Add a new unit").press("Add the unit", **NEW)
    assert headings(tab) == ["Unit 1: Light 90 minutes", "Unit 2: Mirrors 90 minutes"]
    assert [one["big_ideas"] for one in reader_of(home).values("outline.yaml#units[u2]")] == [["b2", "b1"]]
    home.scripts[""] = lambda asked, _: reworded(home, asked) if course.target(asked) else course.sound(asked)
    home.agents("run", "course", "--milestone", "m1")


def test_choices_that_change_what_follows_are_shown_before_anything_is_done(made):
    site, before = Site(made.root), made.read(PLAN)
    tab = site.open("w/course/add/u1-m2").press("Add the lesson", 400, **{"new:title": "Mine", "new:minutes": "1 h"})
    assert "Write a few words under “What happens in it”. Give a whole number of at least 5" in tab.text
    assert tab.field("Title").value == "Mine"
    tab = tab.press("Add the lesson", **NEW, **{"new:minutes": "30"})
    assert "Nothing is done yet" in tab.text and "from 90 to 120" in tab.text
    tab = tab.press("Add the lesson", tick=["brief"])
    assert "must add up to 90. That is because “Outline” gives unit 1 90 minutes." in tab.text
    tab = site.open("w/course/remove/u1-m1").press("Remove the lesson", **{"heir:u1-o1": ""})
    assert "Nothing is done yet" in tab.text and "Quiz" in tab.text and made.read(PLAN) == before
    tab.press("Remove the lesson")
    assert reader_of(made).values("units/u1/plan.md#objectives.id") == ["u1-o2"]
    assert "only lesson here" in site.open("w/course/remove/u1-m2", 400).text


def test_it_is_refused_on_a_stale_page_and_during_a_run(made):
    site, before = Site(made.root), made.read(PLAN)
    tab = site.open("w/course/remove/u1-m1")
    made.write(f"{HERE}/units/u1/u1-m1/materials.md", "Mine.\n")
    tab = tab.press("Remove the lesson", 409)
    with Project(made.root).lock("runs/course"):
        assert "A run is at work" in tab.press("Remove the lesson", 409).text
    assert made.read(PLAN) == before


def test_neither_a_form_nor_a_writer_is_offered_an_id_that_has_been_used(made):
    Site(made.root).open("w/course/remove/u1-m2").press("Remove the lesson")
    status = Workspace("course", made.root).status()
    ids = status.detail.rows["plan/u1"].unit.reply_schema["properties"]["modules"]["items"]["properties"]["id"]["enum"]
    assert ids[:3] == ["u1-m1", "u1-m3", "u1-m4"] and len(ids) == 20
    assert unused_id(status.snapshot, ["u1-m1", "u1-m2", "u1-m3"], ["u1-m1"]) == "u1-m3"
    assert unused_id(status.snapshot, ["u1", "u2"], []) is None


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (PLAN, "minutes: 45", "minutes: 50", "must be exactly 90, since outline.yaml has minutes: 90 for u1."),
        (f"{HERE}/outline.yaml", "minutes: 180", "minutes: 200", "at most 180, since brief.md has minutes: 180."),
    ],
)
def test_a_check_names_the_file_that_its_number_is_from(made, path, old, new, said):
    made.write(path, made.read(path).replace(old, new, 1))
    made.agents("run", "course", exits=3)
    assert said in made.out


def test_messages_are_put_in_a_teachers_words(made):
    said = "quiz/u2 leaves out 'u2-o1' of b1. Module u1-m2 waits for between-modules/u1-m1, not sources/u1.pdf."
    assert reader_of(made).plainly(said) == (
        "Quiz 2: Quiz leaves out objective 2.1 of Big Idea 1. Lesson 1.2 waits for Review of a lesson: Torches, "
        "not sources/u1.pdf."
    )
    said = "Import the module. Every objective must be taught in a module."
    assert reader_of(made).plainly(said) == "Import the module. Every objective must be taught in a lesson."


def test_a_view_with_no_lists_numbers_by_id_and_offers_nothing(made):
    made.write("prompts/views/course.yaml", "files: {units/*/*/lesson.md: course/lesson.html}\n")
    site = Site(made.root)
    assert reader_of(made).title("units/u2/u2-m1/lesson.md") == "Lesson 2.1: Torches"
    assert headings(site.open("w/course/")) == [] and site.open("w/course/remove/u1", 404)


@pytest.mark.slow
def test_on_a_phone_a_lesson_is_added_in_the_middle(made, browser, link):
    with watched(browser, link, viewport={"width": 375, "height": 700}) as page:
        page.goto(f"{link}w/course/")
        page.get_by_role("link", name="Add a new lesson to unit 2").click()
        page.get_by_label("Title").fill("Mirrors")
        page.get_by_label("What happens in it").fill("They bounce light around.")
        page.get_by_label("Where it goes").select_option(label="After lesson 2.1: Torches")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        press(page, "Add the lesson")
        assert page.get_by_role("heading", name="Lesson 2.2: Mirrors").is_visible()
        assert page.get_by_role("link", name="Remove lesson 2.3").bounding_box()["height"] >= 44


def test_the_course_shows_a_lessons_own_title_and_what_is_not_written(made):
    made.edit(f"{HERE}/units/u1/u1-m1/lesson.md", "title: Torches", "title: Lamps")
    tab = Site(made.root).open("w/course/add/u1-m2").press("Add the lesson", **NEW)
    assert headings(tab)[1] == "Lesson 1.1: Lamps 45 minutes"
    assert tab.all("//*[@class='members']/li[contains(., 'not written yet')]/h3") == ["Lesson 1.3: Mirrors 45 minutes"]


def test_what_the_page_tells_the_writers_stays_true_and_is_not_shown_as_the_teachers_words(made):
    site = Site(made.root)
    site.open("w/course/add/u1-m2").press("Add the lesson", **NEW)
    assert made.read(f"{HERE}/brief.md").endswith('"Mirrors" is added to the unit "Light", which then has 3 lessons.\n')
    syllabus = site.open("w/course/file/syllabus.md").text
    assert "into line with a change: Added lesson 1.3: Mirrors" in syllabus and "their ids" not in syllabus


def test_undo_promises_less_once_a_run_has_built_on_the_change(made):
    site = Site(made.root)
    add_with_no_rewording(site, "u2-m2")
    assert "That costs nothing" in site.open("w/course/change").text
    go_on(made)
    assert "costs another run" in site.open("w/course/change").text


def test_a_lesson_whose_objectives_are_no_list_can_still_get_a_neighbour(made):
    made.write(PLAN, re.sub(r"(?m)^  objectives:\n(  - .*\n)+", "  objectives: 1\n", made.read(PLAN), count=1))
    assert Site(made.root).open("w/course/add/u1-m1").all("//h1") == ["Add a new lesson to unit 1"]
