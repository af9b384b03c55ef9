"""A teacher's own lesson is taken into the course with its words kept."""

import json

import pytest

from support import course
from support.wire import data

LESSON = "units/u1/u1-m1/lesson.md"
FILE = f"workspaces/course/{LESSON}"
OWN = "# Shadow tag\n\nWe go out to the yard at noon.  \nEach child chalks round a friend's shadow.\n\nThen: tag!\n"
FIELDS = {key: value for key, value in course.content(LESSON).items() if key != "body"} | {"title": "Shadow tag"}


def is_adoption(asked):
    return "Their text stays exactly as it is" in asked.text


def describing(*replies):
    """A script that gives these fields in turn, and then the last again."""
    left = list(replies)
    return lambda asked, _: data(left.pop(0) if left[1:] else left[0]) if is_adoption(asked) else course.sound(asked)


@pytest.fixture
def pasted(made):
    made.write(FILE, OWN)
    made.scripts[""] = describing(FIELDS)
    return made


def test_it_can_be_exported_as_it_is(pasted):
    pasted.agents("export", "--format", "site", "--edition", "teacher")
    page = pasted.read("exports/course/course-teacher-site/u1-m1-lesson.html")
    assert "<h1>Lesson 1.1: Shadow tag</h1>" in page and "Then: tag!" in page


def test_a_run_adds_only_its_frontmatter_and_it_stays_the_teachers(pasted):
    pasted.agents("run", "course", exits=3)
    assert "awaits sign-off" in pasted.out and pasted.read(FILE).endswith(f"---\n\n{OWN}")
    [asked] = filter(is_adoption, pasted.sent)
    assert "body" not in asked.schema["properties"]
    assert "units/u1/u1-m1/materials.md" in map(course.target, pasted.sent) and OWN in pasted.history()

    fitted = pasted.read(FILE)
    pasted.edit("workspaces/course/brief.md", "shadow", "shade")
    pasted.agents("run", "course", exits=3)
    assert pasted.read(FILE) == fitted and not any(map(is_adoption, pasted.sent))


def test_fields_that_fail_their_checks_are_asked_for_again(pasted):
    too_long = FIELDS | {"activities": [one | {"minutes": 30} for one in FIELDS["activities"]]}
    pasted.scripts[""] = describing(too_long, FIELDS)
    pasted.agents("run", "course", exits=3)
    _, second = filter(is_adoption, pasted.sent)
    assert "adds up to 60" in second.text and "awaits sign-off" in pasted.out


def test_replies_that_cannot_be_used_end_in_a_pause_and_leave_the_file_alone(pasted):
    pasted.scripts[""] = describing({"title": "Only this"})
    pasted.agents("run", "course", exits=3)
    assert len(list(filter(is_adoption, pasted.sent))) == 3 and pasted.read(FILE) == OWN
    assert pasted.agents("run", "course", exits=3) == []


def test_an_edit_made_during_the_call_stands(pasted):
    def script(asked, number):
        if is_adoption(asked) and "Or hopscotch" not in asked.text:
            pasted.write(FILE, f"{OWN}Or hopscotch.\n")
        return describing(FIELDS)(asked, number)

    pasted.scripts[""] = script
    pasted.agents("run", "course", exits=3)
    assert pasted.read(FILE).endswith("Or hopscotch.\n") and "title: Shadow tag" in pasted.read(FILE)


def test_a_file_whose_frontmatter_is_only_damaged_is_not_taken_for_bare_text(made):
    made.edit(FILE, "---\n", "")
    assert made.agents("run", "course", exits=3) == [] and "lacks 'title'" in made.out + made.err


def test_a_lesson_among_the_sources_must_keep_its_sentences(home):
    def script(asked, number):
        content = json.loads(course.sound(asked).text) if course.target(asked) else None
        if course.target(asked) == "units/u1/plan.md":
            content["modules"][0]["own_lesson"] = "sources/mine.md"
        if course.target(asked) == LESSON:
            kept = OWN.removeprefix("# ") if "word for word, such as" in asked.text else "We go outside at noon."
            content["body"] += f"\n\n{kept}"
        return data(content) if content else course.sound(asked)

    home.scripts[""] = script
    home.write("mine.md", OWN)
    home.agents("run", "course", "Shadows.", "--source", "mine.md", "--milestone", "m4")
    first, second = (one for one in home.sent if course.target(one) == LESSON)
    assert "the teacher's own, in sources/mine.md" in first.text
    assert "rewords 2 of the 2 sentences" in second.text and "Each child chalks round" in home.read(FILE)
