"""The shipped examples are current, and their exports pass outside checks."""

import io
import re

import pptx
import pytest
import yaml
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pypdf import PdfReader

from support.browser import watched
from support.home import REPOSITORY
from support.outside import SPACES, Cartridge, gift_questions, text_of, word_as_html

OUT = "exports/example"
QUIZZES = [yaml.safe_load(path.read_text()) for path in sorted(REPOSITORY.glob("workspaces/example/units/*/quiz.yaml"))]
QUESTIONS = [one for quiz in QUIZZES for one in quiz["questions"]]


def letters(text):
    return re.sub(r"[\W_]", "", text)


def assert_same_questions(found):
    assert QUESTIONS
    assert [(letters(stem), sorted(options), right) for stem, options, right in found] == [
        (letters(one["question"]), sorted(one["options"]), one["answer"]) for one in QUESTIONS
    ]


@pytest.fixture
def exported(example):
    example.agents("export")
    return example.root / OUT


def test_with_no_key_it_is_ready_to_sign_and_says_who_made_it(home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    home.agents("init", "new")
    assert not (home.root / "new/workspaces/example").exists()
    home.agents("init", "new", "--example")
    home.agents("-C", "new", "status", "example", "--readiness")
    assert home.out.startswith("example: ready for sign-off.\nWaiting"), "run it again, or take it with --keep"
    home.agents("-C", "new", "approve", "example/final-sign-off")
    home.agents("-C", "new", "export", "example")
    assert "Still open" not in home.out
    for name in ("teacher.gift.txt", "student-site/index.html"):
        assert "Model-authored" in home.read(f"new/{OUT}/example-{name}")
    home.write("new/workspaces/example/syllabus.md", "Mine.")
    home.agents("init", "new", "--example")
    assert home.read("new/workspaces/example/syllabus.md") == "Mine."


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["teacher", "student"])
def test_the_cartridge_is_valid_and_every_reference_resolves(exported, edition):
    cartridge = Cartridge(exported / f"example-{edition}.imscc")
    assert f'xmlns="{SPACES["c"]}"'.encode() in cartridge.files["imsmanifest.xml"][:1024]
    assert sorted(cartridge.all("//@identifierref")) == sorted(cartridge.all("//c:resource/@identifier"))
    assert {*cartridge.all("//@href"), "imsmanifest.xml"} == cartridge.files.keys()
    pages = b"".join(raw for name, raw in cartridge.files.items() if name.endswith(".html")).decode()
    assert {f"pages/{one}" for one in re.findall(r'(?:href|src)="(?!https?:)([^"]*)', pages)} <= cartridge.files.keys()
    hidden = cartridge.all("//c:resource[.//lom:intendedEndUserRole/lom:value='Instructor']/@href")
    shown = {name: raw for name, raw in cartridge.files.items() if name.endswith(".html") and name not in hidden}
    assert {name.rpartition("-")[2] for name in shown} - {"quiz.html", "pages/index.html"} == {
        *("pages/syllabus.html", "pages/glossary.html", "handout.html", *["task.html"] * (edition == "teacher"))
    }
    if edition == "teacher":
        assert_same_questions(cartridge.questions())
        assert {"pages/u1-quiz-key.html", "pages/u2-task-key.html", "pages/u1-m1-lesson.html"} <= set(hidden)
    else:
        assert not hidden and not cartridge.tests
    cartridge.validate()


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["teacher", "student"])
def test_the_word_file_says_all_that_the_site_does(exported, edition):
    in_word = letters(text_of(word_as_html(exported / f"example-{edition}.docx")))
    for page in (exported / f"example-{edition}-site").glob("*.html"):
        if page.stem not in ("index", "all"):
            text = letters(text_of(page.read_text().partition("</h1>")[2].partition("</main>")[0]))
            is_kept_back = edition == "student" and page.stem.endswith(("-task", "-quiz"))
            assert (text in in_word) != is_kept_back, page.name
    assert [letters(one["explanation"]) in in_word for one in QUESTIONS] == [edition == "teacher"] * len(QUESTIONS)


@pytest.mark.slow
def test_gift_is_read_back_by_another_parser(exported, gift_parser):
    assert_same_questions(gift_questions(exported / "example-teacher.gift.txt", gift_parser))


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["teacher", "student"])
def test_the_site_opens_from_disk_and_each_handout_prints_on_one_sheet(exported, browser, edition):
    folder = exported / f"example-{edition}-site"
    pages = {path.as_uri() for path in folder.iterdir()}
    with watched(browser, folder.as_uri()) as page:
        for address in pages:
            page.goto(address)
            for link in page.eval_on_selector_all("a", "links => links.map(link => link.href)"):
                place, _, part = link.partition("#")
                assert place in pages and (not part or page.locator(f"#{part}").count() == 1), link
            if "handout" in address:
                assert len(PdfReader(io.BytesIO(page.pdf())).pages) <= 2, address
        page.goto((folder / "u1-m1-handout.html").as_uri())
        page.emulate_media(media="print")
        assert page.locator("nav").count() == 2 and page.locator("nav:visible").count() == 0


def test_the_table_of_objectives_drops_no_standard_that_is_cited(stored_example):
    stored_example.edit("workspaces/example/units/u1/plan.md", "- 7.SP.A.1", "- 7.SP")
    stored_example.agents("export", "example", "--format", "site", "--edition", "teacher")
    assert ">7.SP<" in stored_example.read("exports/example/example-teacher-site/objectives.html")


def test_the_physics_example_is_ready_to_sign_with_no_key_and_its_slides_are_read_back(home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    home.agents("init", ".", "--examples")
    home.agents("approve", "motion/final-sign-off")
    home.agents("export", "motion", "--format", "pptx", "--format", "site")
    assert "Still open" not in home.out
    assert "Model-authored" in home.read("exports/motion/motion-student-site/index.html")
    decks = [pptx.Presentation(str(path)) for path in sorted(home.root.glob("exports/motion/**/*.pptx"))]
    assert len(decks) == len(list(home.root.glob("workspaces/motion/units/*/*/slides.yaml"))) > 0
    for deck in decks:
        assert any(shape.shape_type == MSO_SHAPE_TYPE.PICTURE for slide in deck.slides for shape in slide.shapes)
        assert any(slide.has_notes_slide and slide.notes_slide.notes_text_frame.text for slide in deck.slides)
