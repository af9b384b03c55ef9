"""`agents export`, on a scripted course and on awkward text. test_example.py has the outside checks."""

import re

import docx
import pytest
import yaml
from lxml import html

from onetask.typeset.markup import language_of, markdown, phrase, sums_left_to_right
from support import course
from support.home import REPOSITORY
from support.outside import Cartridge, gift_questions, text_of, unzipped, word_as_html

OUT, UNIT = "exports/course", "workspaces/course/units/u1"
AWKWARD = ["0", "%50% of {x} = ~y: #1 -> C:\\new", "<b>&amp;</b> [html] // 3*4*5", "½ שלום 🙂"]


@pytest.fixture
def awkward(made):
    """What the first question should read as, in any format."""
    quiz = course.quiz("u1") | {"title": 'A/B: "{1}" <i> \x0b::'}
    question = "Is 1 = 2?\n\n// No.\n\n```\n{ a }\n\n  b\n```\n\n<script>x</script>\x07"
    quiz["questions"][0] |= {"question": question, "options": AWKWARD, "answer": AWKWARD[1], "explanation": "#### }"}
    made.write(f"{UNIT}/quiz.yaml", yaml.safe_dump(quiz))
    made.agents("export")
    return "Is 1 = 2? // No. { a } b <script>x</script>", AWKWARD, AWKWARD[1]


def test_awkward_text_stays_text_in_the_site_the_word_file_and_the_cartridge(made, awkward):
    out = made.root / OUT
    for page in (
        (out / "course-student-site/u1-quiz.html").read_text().partition("<main>")[2],
        word_as_html(out / "course-teacher-docx/u1-quiz.docx"),
    ):
        assert "<script" not in page and all(words in text_of(page) for words in (awkward[0], *AWKWARD))
    cartridge = Cartridge(out / "course-teacher.imscc")
    assert cartridge.questions()[0] == awkward
    cartridge.validate()


@pytest.mark.slow
def test_awkward_text_stays_text_in_gift(made, awkward, gift_parser):
    assert gift_questions(made.root / OUT / "course-teacher.gift.txt", gift_parser)[0] == awkward


def test_the_students_edition_is_the_same_whatever_the_teachers_notes_say(made):
    def exported():
        made.agents("export")
        return {path: path.read_bytes() for path in (made.root / OUT).rglob("*.*")}

    def change_answers(word):
        for path, field in (
            ("quiz.yaml", "explanation"),
            ("task.md", "strong_answer"),
            ("task.md", "proficient"),
            ("plan.md", "remedy"),
        ):
            made.edit(f"{UNIT}/{path}", f"{field}: ", f"{field}: {word} ")
        made.edit(f"{UNIT}/task.md", "criterion: ", f"criterion: {word} ")
        made.edit(f"{UNIT}/u1-m1/lesson.md", "## Answers\n\n", f"## Answers\n\n{word} ")

    change_answers("First")  # so that the same gates are open both times
    before = exported()
    change_answers("Second")
    changed = {path.relative_to(made.root / OUT).parts[0] for path, raw in exported().items() if raw != before[path]}
    endings = ("-site", "-pdf", "-docx", ".docx", ".imscc", ".gift.txt")
    assert changed == {f"course-teacher{end}" for end in (*endings, ".moodle.xml", ".qti.zip")}


def test_learners_get_no_test_in_their_book_and_no_word_of_gates(made):
    made.agents("export")
    out = made.root / OUT
    site = {path.stem: path.read_text() for path in (out / "course-student-site").iterdir()}
    assert "Where is the shadow?" in site.pop("u1-quiz") and "Puppets" in site.pop("u1-task")
    others = [text for name, text in site.items() if not name.startswith("u2-") or "handout" in name]
    others += [word_as_html(out / "course-student.docx"), str(unzipped(out / "course-student.imscc"))]
    assert not any(re.search("Where is the shadow|Puppets|u1-quiz|the gate|Still open", text) for text in others)
    for kind in ("pdf", "docx"):
        ours, theirs = (
            {one.stem for one in (out / f"course-{who}-{kind}").iterdir()} for who in ("teacher", "student")
        )
        assert theirs == {"syllabus", "glossary", *(f"u{u}-m{m}-handout" for u in (1, 2) for m in (1, 2))}
        assert ours >= {*theirs, "u1-plan", "u1-m1-lesson", "u1-quiz", "u1-quiz-key", "u1-task", "u1-task-key"}
    assert "the gate final-sign-off" in made.read(f"{OUT}/course-teacher-site/index.html")


@pytest.mark.parametrize("kind", ["pptx", "moodle", "qti", "gift"])
def test_a_format_that_holds_answers_has_no_students_edition(made, kind):
    made.agents("export", "--format", kind, "--edition", "student", exits=2)
    assert "has no student's edition" in made.err


def test_the_table_sets_each_objective_against_its_lessons_and_assessments(made):
    made.agents("export", "--edition", "teacher")
    page = html.fromstring(made.read(f"{OUT}/course-teacher-site/objectives.html"))
    in_site = [[cell.text_content() for cell in row] for row in page.xpath("(//table)[1]//tr")]
    in_word = [
        [cell.text for cell in row.cells]
        for row in docx.Document(made.root / OUT / "course-teacher.docx").tables[0].rows
    ]
    assert in_site == in_word
    assert [row[2:] for row in in_site] == [
        ["Lesson", "Task", "Quiz"],
        ["1.1", "Predicts; Explains", "1"],
        ["1.2", "", "2"],
    ]


def test_a_word_file_keeps_an_exercises_number_and_starts_a_new_side_where_asked(made):
    made.write(
        f"{UNIT}/u1-m1/materials.md", "# Mine\n\n4. Four\n   - a [link](https://example.org/a)\n5. Five\n\n***\n\nBack"
    )
    made.agents("export", "--format", "docx", "--edition", "student")
    path = made.root / OUT / "course-student.docx"
    assert '<li>Four<ul><li>a <a href="https://example.org/a">link</a></li></ul>' in word_as_html(path)
    assert b'<w:start w:val="4"/>' in unzipped(path)["word/numbering.xml"]
    turns = [one.text for one in docx.Document(path).paragraphs if one.paragraph_format.page_break_before]
    assert turns == ["Back"]


def test_an_export_replaces_only_what_an_export_wrote(made):
    made.agents("export")
    made.write(f"{OUT}/course-teacher.docx", "My changes.")
    made.write(f"{OUT}/course-student-site/mine.html", "Mine.")
    (made.root / "workspaces/course/syllabus.md").unlink()
    made.agents("export")
    assert made.out.count("kept as") == 1 and made.read(f"{OUT}/course-teacher-kept-1.docx") == "My changes."
    pages = {path.name for path in (made.root / OUT / "course-student-site").iterdir()}
    assert "mine.html" in pages and "syllabus.html" not in pages


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        ("quiz.yaml", "answer: Behind", "answer: Below", "question 1: answer has 'Below', which is not among"),
        ("quiz.yaml", "options:", "choices:", "question 1: options is missing"),
        ("quiz.yaml", "- Above", "- 1.50", "must be text"),
        ("quiz.yaml", "title: Quiz", "title: [", "is not valid YAML"),
        ("task.md", "---\n", "", "units/u1/task.md"),  # all of it is now the text that learners would get
        ("plan.md", "modules:", "lessons:", "lacks 'modules'"),
    ],
)
def test_a_file_that_has_lost_its_shape_stops_the_export(made, path, old, new, complaint):
    made.edit(f"{UNIT}/{path}", old, new)
    for edition in ("teacher", "student"):
        made.agents("export", "--edition", edition, exits=2)
        assert complaint in made.err and not (made.root / "exports").exists()


def test_what_cannot_be_exported_is_explained(home):
    home.scripts[""] = course.sound
    home.agents("run", "course", "Shadows.", "--milestone", "m1")
    home.agents("export")
    assert "course-teacher.docx" in home.out and "nothing for the student's edition" in home.out
    home.run()
    for arguments, complaint in (
        ((), "Name the workspace to export: course, guide"),
        (("guide",), "prompts/views/guide.yaml"),
        (("course", "--format", "gift", "--edition", "teacher"), "there is none yet"),
        (("course", "--format", "pptx", "--edition", "teacher"), "There are no slides"),
        (("course", "--out", "workspaces/course/out"), "where the work itself is kept"),
    ):
        home.agents("export", *arguments, exits=2)
        assert complaint in home.err


def test_a_projects_own_view_is_used_and_checked(made):
    made.write(
        "prompts/views/course/syllabus.html", "{% macro title() %}Ours{% endmacro %}{% macro body() %}{% endmacro %}"
    )
    made.agents("export", "--format", "site")
    assert "<h1>Ours</h1>" in made.read(f"{OUT}/course-student-site/syllabus.html")
    made.write("prompts/views/course/syllabus.html", "\n{% macro title( %}")
    for command in ("check", "export"):
        made.agents(command, exits=2)
        assert "prompts/views/course/syllabus.html:2: the template is broken" in made.err


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("(______) or (______)", "<p>(______) or (______)</p>"),
        ("2*3*4 and *so*", "<p>2*3*4 and <em>so</em></p>"),
        ("l*w*h, 2**3 + x**y, __init__, **so**", "<p>l*w*h, 2**3 + x**y, __init__, <strong>so</strong></p>"),
        ("2*π*r, x²*y²*z², ½*b*½*h", "<p>2*π*r, x²*y²*z², ½*b*½*h</p>"),
        ("2[3+1](5-2) = [2+3](4.5)", "<p>2[3+1](5-2) = [2+3](4.5)</p>"),
        ("**12**cm, the **3**rd, 2**3", "<p><strong>12</strong>cm, the <strong>3</strong>rd, 2**3</p>"),
        ("[Name]: Ana", "<p>[Name]: Ana</p>"),
        ("[a](../task.md) ![b](https://x.test/b.png)", "<p>a [b]</p>"),
        ("a\n\n___", '<p>a</p>\n<hr class="write">'),
        ("#### a\n# b", "<h3>a</h3>\n<h2>b</h2>"),
    ],
)
def test_markdown_loses_no_words_and_loads_nothing(written, shown):
    assert markdown(written).strip() == shown


@pytest.mark.parametrize("written", ["- 5 + 3 = ?", "> or <", "# of sides", "345\n+ 123\n---", "1. A", r"C:\x &lt;"])
def test_a_quiz_reads_as_it_was_written(written):
    assert html.fromstring(phrase(written)).text_content() == written


def test_options_keep_their_lines_and_an_empty_quiz_is_no_assessment(made):
    quiz = course.quiz("u1")
    quiz["questions"][0] |= {"options": ["0 1", "0\n1", "`1`"], "answer": "0\n1"}
    made.write(f"{UNIT}/quiz.yaml", yaml.safe_dump(quiz))
    made.write("workspaces/course/units/u2/quiz.yaml", yaml.safe_dump(quiz | {"questions": []}))
    made.agents("export", "--edition", "teacher", "--format", "gift", "--format", "imscc")
    gift = made.read(f"{OUT}/course-teacher.gift.txt")
    assert "~<p>0 1</p>\n  =<p>0<br>\\n1</p>\n  ~<p><code>1</code></p>" in gift and gift.count("$CATEGORY") == 1
    Cartridge(made.root / OUT / "course-teacher.imscc").validate()


def test_a_sum_runs_from_left_to_right_in_a_hebrew_course(made):
    assert language_of("", "צל") == ("und", True) and language_of("", "Shade") == ("en", False)
    untouched = '<a href="1-2">ב-5</a> ٨ - ٣ <code>1+1</code> e-mail MS-LS2-3'
    assert sums_left_to_right(untouched) == untouched
    made.edit("workspaces/course/outline.yaml", "language: en\ntitle: Shadows", "title: צל")
    made.edit(f"{UNIT}/quiz.yaml", "Where", "כמה (8 - 3) < -5")
    made.agents("export", "--edition", "teacher")
    turned = '<span dir="ltr">(8 - 3) &lt; -5</span>'
    assert turned in made.read(f"{OUT}/course-teacher-site/u1-quiz.html")
    assert f'<div dir="rtl"><p>כמה {turned}' in made.read(f"{OUT}/course-teacher.gift.txt").replace("\\=", "=")
    assert "\u200e(8 - 3) &lt; -5\u200e" in word_as_html(made.root / OUT / "course-teacher.docx")


def test_every_heading_in_the_views_is_one_that_the_glossary_translates():
    labels = yaml.safe_load((REPOSITORY / "prompts/schemas/glossary.yaml").read_text())["properties"]["labels"]
    used = {
        one
        for path in REPOSITORY.glob("prompts/views/course/*")
        for one in re.findall(r"\bt\('([^']+)'", path.read_text())
    }
    assert len(used) > 25 and used <= set(labels["properties"])
    assert set(labels["required"]) == {name for name, rule in labels["properties"].items() if "x-added" not in rule}
