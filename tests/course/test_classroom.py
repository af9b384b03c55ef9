"""What a course makes when the brief or an option asks for it, and what its checks and judges make of that."""

import io
import json
import re

import docx
import pytest
import yaml
from PIL import Image
from pypdf import PdfReader

from onetask.project.files import digest_bytes
from support import course
from support.wire import data

MODULE, OUT = "units/u1/u1-m1", "exports/course"
HANDOUT = f"workspaces/course/{MODULE}/materials.md"
LINE = """\
```figure
id: line
kind: number-line
alt: A number line from 0 to 10
from: 0
to: 10
step: 1
```"""


def making(home, *flags, milestone="m4", **changes):
    """Runs a course of one unit. Each change, named by its file's stem, is a function of the data and the request."""
    small = course.Course(units=1)

    def script(asked, number):
        path = course.target(asked) or ""
        change = changes.get(path.rpartition("/")[2].partition(".")[0])
        if not change:
            return small(asked)
        content = json.loads(small(asked).text)
        return data(content | (change(content, asked) or {}))

    home.scripts[""] = script
    home.agents("run", "course", "Shadows.", "--milestone", milestone, *flags)
    return [course.target(one) for one in home.sent]


def requests_for(home, path):
    return [one for one in home.sent if course.target(one) == path]


def is_retry(asked):
    return "The last try failed these checks" in asked.text


def images_in(asked):
    return [block for block in asked.body["messages"][0]["content"] if block["type"] == "image"]


def judging(home, path):
    return [one for one in home.sent if re.search(rf"(?m)^Judge: .*{re.escape(path)}", one.text)]


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_nothing_extra_is_made_unless_it_is_asked_for(made):
    names = {path.name for path in (made.root / "workspaces/course").rglob("*.*")}
    assert not names & {"slides.yaml", "easier.md", "support.md", "challenge.md", "key-words.yaml"}


def test_an_option_adds_slides_to_a_finished_course_and_its_estimate_counts_them(made):
    made.agents("run", "course", "--slides", "--dry-run", "--json")
    assert json.loads(made.out)["estimate"]["due"]["calls"] >= 4
    made.agents("run", "course", "--slides", exits=3)
    written = sorted(filter(None, map(course.target, made.sent)))
    assert written == [f"units/u{u}/u{u}-m{m}/slides.yaml" for u in (1, 2) for m in (1, 2)]
    assert f"{MODULE}/lesson.md" in judging(made, f"{MODULE}/slides.yaml")[0].text
    made.agents("export", "--format", "pptx")
    assert (made.root / OUT / "course-teacher-pptx/u1-m1-slides.pptx").is_file() and "student" not in made.out

    made.agents("run", "course", "--no-slides", exits=3)
    assert not (made.root / f"workspaces/course/{MODULE}/slides.yaml").exists()
    assert not any(map(course.target, made.sent))


def test_before_the_outline_the_estimate_counts_what_the_brief_asks_for(home):
    def least_calls(more):
        home.agents("run", "course", f"One unit of three lessons. {more}", "--dry-run", "--json")
        return json.loads(home.out)["estimate"]["whole"]["low"]["calls"]

    plain = least_calls("")
    assert least_calls("I need slides.") == plain + 3
    assert least_calls("Make easier-to-read sheets.") == plain + 6
    assert least_calls("Two are English learners.") == plain + 2


def test_what_cannot_be_made_is_said_at_the_first_milestone(home):
    wish = "No video can be made, so lesson 1 has a demonstration."
    making(home, milestone="m1", outline=lambda *_: {"cannot_make": [wish]})
    assert wish in home.out + home.err
    assert all("there is no video" in asked.system for asked in home.sent) and len(home.sent) == 2


def test_adapted_sheets_stand_beside_the_handout_and_follow_it(home):
    sheet = "# Torches\n\n**1.** Where does the shadow fall?\n\n___\n\n**2.** Why is that?"

    def easier(content, asked):
        return {"body": sheet if is_retry(asked) else sheet.replace("**2.**", "**3.**"), "for_teacher": "A secret."}

    wishes = {"adapted_sheets": ["easier"], "home_languages": ["Polish"], "large_print": True}
    making(home, outline=lambda *_: wishes, materials=lambda *_: {"body": sheet}, easier=easier)
    assert "numbers its items 1, 3, where" in requests_for(home, f"{MODULE}/adapted/easier.md")[1].text
    home.agents("export", "--format", "pdf")
    folder = home.root / OUT / "course-student-pdf"
    assert pdf_text(folder / "u1-m1-handout-a.pdf").startswith("Handout 1.1a: Torches 1. Where")
    with_words = pdf_text(folder / "u1-m1-handout-pl.pdf")
    assert "shadow po polsku" in with_words and "ray po polsku" not in with_words
    assert (folder / "u1-m1-handout-large.pdf").is_file()
    assert not any(re.search("secret|[Ee]asier", one.name + pdf_text(one)) for one in folder.iterdir())
    assert "A secret." in pdf_text(home.root / OUT / "course-teacher-pdf/u1-m1-pack.pdf")

    home.edit(HANDOUT, "Why is that?", "Why is it long?")
    home.agents("run", "course", "--milestone", "m4")
    assert set(filter(None, map(course.target, home.sent))) == {f"{MODULE}/adapted/easier.md"}


def test_a_handouts_sides_are_counted_on_its_pdf(home):
    def handout(content, asked):
        return {"body": "# Torches\n\nDraw the shadow of the tree.\n\n" + "___\n\n" * (20 if is_retry(asked) else 40)}

    making(home, outline=lambda *_: {"handout_sides": 1}, materials=handout)
    assert "prints on 2 sides" in requests_for(home, f"{MODULE}/materials.md")[1].text
    home.agents("export", "--format", "pdf")
    assert len(PdfReader(home.root / OUT / "course-student-pdf/u1-m1-handout.pdf").pages) == 1
    assert "- u1-m1-handout.pdf: 1 side\n" in home.read(f"{OUT}/course-teacher-report.txt")


def test_a_figure_must_draw_and_agree_with_the_lessons_and_the_judge_sees_it(home):
    tries = [LINE.replace("number-line", "pie"), LINE.replace("to: 10", "to: 9"), LINE]

    def handout(content, asked):
        is_first = course.target(asked).startswith(MODULE)
        return {"body": f"{course.WORDS}\n\n{tries.pop(0)}"} if is_first else {}

    making(home, lesson=lambda content, _: {"body": f"{content['body']}\n\n{LINE}"}, materials=handout)
    _, second, third = requests_for(home, f"{MODULE}/materials.md")
    assert "a figure does not draw" in second.text and "differs from the one in" in third.text
    nearest, whole_unit = judging(home, f"{MODULE}/materials.md")
    assert len(images_in(nearest)) == 1 and "A number line from 0 to 10" in nearest.text
    assert not images_in(whole_unit)


def test_a_judge_that_cannot_see_is_sent_no_picture(home):
    home.write("prompts/models.yaml", "sonnet: {vision: false}")
    making(home, lesson=lambda content, _: {"body": f"{content['body']}\n\n{LINE}"})
    assert not any(map(images_in, home.sent))


def test_a_lesson_follows_the_schools_template_with_its_safety_note_on_top(home):
    template = docx.Document()
    template.add_heading("Hill School plan", 0)
    for row, label in zip(template.add_table(2, 2).rows, ("Do Now", "Exit Ticket"), strict=True):
        row.cells[0].text = label
    template.save(home.root / "school.docx")

    def plan(content, asked):
        content["modules"][0]["practical"] = True

    def lesson(content, asked):
        order = ["Do Now", "Exit Ticket"][:: 1 if is_retry(asked) else -1]
        return {"body": course.headed(*order, "Answers"), "safety": "Never look at the sun."}

    school = {"template": {"file": "sources/school.docx", "headings": ["Do Now", "Exit Ticket"]}}
    making(home, "--source", "school.docx", outline=lambda *_: school, plan=plan, lesson=lesson)
    first, second = requests_for(home, f"{MODULE}/lesson.md")
    assert "safety" in first.schema["required"] and "has its sections in another order" in second.text
    home.agents("export", "--format", "docx", "--format", "pdf")
    filled = docx.Document(home.root / OUT / "course-teacher-docx/u1-m1-lesson.docx")
    assert filled.paragraphs[0].text == "Hill School plan"
    rows = [[cell.text for cell in row.cells] for table in filled.tables for row in table.rows]
    assert ["Do Now", course.WORDS] in rows and ["Exit Ticket", course.WORDS] in rows
    for name, after in (("teacher-pdf/u1-m1-lesson", "Do Now"), ("student-pdf/u1-m1-handout", "Light travels")):
        assert f"Safety Never look at the sun. {after}" in pdf_text(home.root / OUT / f"course-{name}.pdf")


def test_the_quiz_must_have_the_kinds_of_question_that_the_plan_picks(home):
    def plan(content, asked):
        content["objectives"][0]["questions"] = ["numeric", "multiple-choice"]

    def quiz(content, asked):
        numeric = {"kind": "numeric", "value": 2.5, "tolerance": "2%", "unit": "m", "working": "5 m / 2"}
        added = {"id": "q9", "objective": "u1-o1", "question": "How long is it?", "explanation": "Measure.", **numeric}
        return {"questions": [*content["questions"], added]} if is_retry(asked) else {}

    making(home, milestone="m3", plan=plan, quiz=quiz)
    assert "leaves out 'numeric'" in requests_for(home, "units/u1/quiz.yaml")[1].text


def test_a_teachers_picture_and_a_formula_reach_every_format(made):
    Image.new("RGB", (300, 200), "navy").save(picture := io.BytesIO(), "PNG")
    made.write("workspaces/course/sources/cyclist graph.png", picture.getvalue())
    made.write(HANDOUT, "# Mine\n\n![cyclist graph](sources/cyclist%20graph.png)\n\n$\\frac{v}{t}$ costs $5 and $10.")
    made.agents("export", "--edition", "student")
    out = made.root / OUT
    page = made.read(f"{OUT}/course-student-site/u1-m1-handout.html")
    assert 'alt="cyclist graph"' in page and "<mfrac>" in page and "costs $5 and $10." in page
    in_word = docx.Document(out / "course-student-docx/u1-m1-handout.docx")
    assert len(in_word.inline_shapes) == 1 and "<m:f>" in in_word.element.xml
    assert len(PdfReader(out / "course-student-pdf/u1-m1-handout.pdf").pages[0].images) == 1
    assert "Not as it was written" not in made.out


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [("![map](sources/map.png)", "there is no picture at 'sources/map.png'"), ("$\\nonsense{x}$", "will not render")],
)
def test_an_export_says_what_it_could_not_show(made, typed, complaint):
    made.write(HANDOUT, f"# Mine\n\n{typed}")
    made.agents("export", "--format", "site")
    assert complaint in made.out and complaint in made.read(f"{OUT}/course-teacher-report.txt")


def test_replacing_a_picture_has_the_file_that_shows_it_judged_again(home):
    def picture(colour):
        Image.new("RGB", (30, 20), colour).save(home.root / "workspaces/course/sources/map.png")

    home.write("workspaces/course/sources/map.png.md", "A map, as the teacher describes it.")
    picture("navy")
    making(home, materials=lambda content, _: {"body": f"{course.WORDS}\n\n![A map](sources/map.png)"})
    assert len(images_in(judging(home, f"{MODULE}/materials.md")[0])) == 1
    picture("red")
    home.agents("run", "course", "--milestone", "m4")
    assert len(home.sent) == 2 and all(len(images_in(one)) == 1 for one in home.sent)


def test_key_words_do_not_give_away_a_figures_answer(made):
    figure = "```figure\nkind: boxes\nalt: A blank box\nboxes: {a: ''}\nanswer: {boxes: {a: shadow}}\n```"
    made.agents("run", "course", "--home-languages", "Polish", exits=3)
    made.write(HANDOUT, f"# Mine\n\nWhat does a ray make?\n\n{figure}\n\n<!-- Tell them:\nshadow -->\n")
    made.agents("export", "--format", "site", "--edition", "student")
    page = made.read(f"{OUT}/course-student-site/u1-m1-handout-pl.html").partition("<main>")[2]
    assert "ray po polsku" in page and "shadow" not in page and "<figure>" in page


def test_a_sheet_that_has_left_the_course_is_not_exported_and_no_row_is_left_of_its_step(made):
    made.agents("run", "course", "--easier-sheets", exits=3)
    made.edit(f"workspaces/course/{MODULE}/adapted/easier.md", "Light", "My light")
    made.agents("run", "course", "--no-easier-sheets", exits=3)
    made.agents("export", "--format", "site")
    assert not list((made.root / OUT).rglob("*-handout-a.html"))
    made.edit("workspaces/course/glossary.yaml", "Light", "All light")
    made.agents("status")
    assert not re.search(r"(?m)^ +(easier|support|adapted|slides)\S* +\D+$", made.out)


def test_copied_views_give_way_to_newer_ones_until_one_is_edited(made):
    made.agents("init")
    old = "{% macro title() %}Old{% endmacro %}{% macro body() %}{% endmacro %}"
    origins = yaml.safe_load(made.read("prompts/.origins.yaml"))
    origins["copies"]["prompts/views/course/syllabus.html"] = digest_bytes(old.encode())
    made.write("prompts/.origins.yaml", yaml.safe_dump(origins))
    made.write("prompts/views/course/syllabus.html", old)
    for title in ("Syllabus", "Old"):
        made.agents("export", "--format", "site")
        assert f"<h1>{title}</h1>" in made.read(f"{OUT}/course-student-site/syllabus.html")
        made.edit("prompts/views/course/brief.html", "Brief", "My Brief")


def test_key_words_are_not_exported_once_no_language_is_asked_for(made):
    for languages, is_exported in (("Polish", True), ("", False)):
        made.agents("run", "course", "--home-languages", languages, exits=3)
        made.agents("export", "--format", "site")
        assert bool(list((made.root / OUT).rglob("*-pl.html"))) == is_exported


def test_what_a_view_shows_only_to_the_teacher_is_not_printed_for_students(made):
    sheet = "<p>What is 6 x 7?{% if teacher %} It is 42.{% endif %}</p>"
    made.write("prompts/views/course/book.html", "{% call page('sheet', 'Sheet') %}" + sheet + "{% endcall %}")
    made.agents("export", "--format", "pdf", "--format", "docx")
    for edition in ("teacher", "student"):
        printed = PdfReader(made.root / OUT / f"course-{edition}-pdf/sheet.pdf").pages[0].extract_text()
        in_word = docx.Document(made.root / OUT / f"course-{edition}.docx").element.xml
        assert ("It is 42" in printed) == ("It is 42" in in_word) == (edition == "teacher")


def with_own_lesson(home, path):
    """Runs a course whose plan names this file as the teacher's own lesson. Returns all that was sent."""
    home.write("workspaces/course/brief.md", "Shadows.")

    def script(asked, number):
        reply = course.Course(units=1)(asked)
        if course.target(asked) != "units/u1/plan.md":
            return reply
        plan = json.loads(reply.text)
        plan["modules"][0]["own_lesson"] = path
        return data(plan)

    home.scripts[""] = script
    home.agents("run", "course", "--milestone", "m4", exits=None)
    return "\n".join(one.text for one in home.sent)


def test_a_check_quotes_nothing_from_a_secret_that_a_model_names(home):
    home.write("workspaces/course/sources/school.env", "DB_PASSWORD=dummy-hunter2-hunter2\n")
    assert "hunter2" not in with_own_lesson(home, "sources/school.env")
    assert requests_for(home, f"{MODULE}/lesson.md")


def test_an_own_lesson_may_have_a_hash_in_its_name(home):
    home.write("workspaces/course/sources/Lesson #3.md", "# Shadow tag\n\nWe go out to the yard at noon today.\n")
    assert "word for word, such as" in with_own_lesson(home, "sources/Lesson #3.md")


def test_a_name_that_no_file_could_have_goes_back_to_the_planner(home):
    home.write("workspaces/course/sources/notes.md", "Go outside.")
    assert "there is no such file" in with_own_lesson(home, "sources/" + "my lesson " * 40)


LESSON = f"{MODULE}/lesson.md"
FIELDS = {name: value for name, value in course.content(LESSON).items() if name != "body"}


@pytest.fixture
def pasted(made):
    made.write(f"workspaces/course/{LESSON}", "# Shadow tag\n\nWe go out to the yard at noon.\n")
    made.scripts[""] = lambda asked, _: (
        data(FIELDS) if "Their text stays exactly" in asked.text else course.sound(asked)
    )
    return made


def test_a_revision_takes_in_a_pasted_lesson_as_a_run_does(pasted):
    pasted.agents("revise", "course", "--yes", exits=3)
    assert not requests_for(pasted, LESSON)
    pasted.agents("revise", "course", "--accept", "all")
    assert pasted.read(f"workspaces/course/{LESSON}").endswith(
        "---\n\n# Shadow tag\n\nWe go out to the yard at noon.\n"
    )


def test_what_replaces_a_deleted_lesson_of_the_teachers_needs_its_headings_again(pasted):
    pasted.agents("run", "course", exits=3)
    (pasted.root / "workspaces/course" / LESSON).unlink()
    plain = data(FIELDS | {"body": course.WORDS})
    pasted.scripts[""] = lambda asked, _: plain if course.target(asked) == LESSON else course.sound(asked)
    pasted.agents("run", "course", exits=3)
    assert is_retry(requests_for(pasted, LESSON)[-1])
