"""Briefs and supporting files in Word and PDF, the codes that are cited from them, and other languages."""

import io
import re
import zipfile

import pytest
import yaml
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from onetask.checks import is_quoted
from onetask.project.documents import read_document
from support import course
from support.documents import pdf, word
from support.home import FLOW, REPOSITORY
from support.wire import data

STANDARDS = pdf("Light\nSC.5.1 Light travels in straight lines.", "", "SC.5.12 Shadows move.")
GLOSSARY = yaml.safe_load((REPOSITORY / "prompts/schemas/glossary.yaml").read_text())
LABELS = list(GLOSSARY["properties"]["labels"]["properties"])


@pytest.fixture
def home(home):
    home.scripts[""] = course.sound
    home.write("in/standards.pdf", STANDARDS)
    return home


def start(home, *more, exits=0, milestone="m1"):
    return home.agents("run", "course", "Shadows.", "--milestone", milestone, *more, exits=exits)


def test_a_brief_in_word_keeps_its_headings_lists_and_tables_and_marks_what_is_lost(home):
    def more(document):
        document.add_heading("Équipement", 1)
        document.add_paragraph("Torches", "List Bullet")
        for cell, text in zip(document.add_table(2, 2)._cells, ("Day", "Minutes", "Monday", "45"), strict=True):
            cell.text = text
        math = '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><m:r><m:t>x</m:t></m:r></m:oMath>'
        document.add_paragraph("Solve ")._p.append(parse_xml(math))

    home.write("in/My brief.DOCX", word("Shadows: fill in ______ and 3*4.", then=more))
    home.agents("run", "course", "--brief", "in/My brief.DOCX", "--milestone", "m1")
    brief = home.read("workspaces/course/brief.md")
    for part in (
        "fill in ______ and 3*4.",
        "# Équipement",
        "- Torches",
        "| Monday | 45 |",
        "Solve $x$",
    ):
        assert part in brief and part in home.sent[0].text
    assert home.agents("run", "course", "--brief", "in/My brief.DOCX", "--milestone", "m1") == []


def test_a_word_file_keeps_its_ticks_margins_fields_and_columns():
    def more(document):
        document.sections[0].header.paragraphs[0].text = "Year 5 & 6"
        run = "<w:r><w:t>{}</w:t></w:r>".format
        box = '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox></w:sdtPr>'
        box += "<w:sdtContent>{}</w:sdtContent></w:sdt>"
        for inner in (
            box.format(1, run("x")) + run("Lamp") + box.format(0, run("o")) + run("Laptop"),
            f'<w:fldSimple w:instr="TITLE">{run("Field")}</w:fldSimple><w:dir w:val="rtl">{run("ظل")}</w:dir>',
            f"<w:r><w:ruby><w:rt>{run('かげ')}</w:rt><w:rubyBase>{run('影')}</w:rubyBase></w:ruby></w:r>",
        ):
            document.add_paragraph()._p.extend(parse_xml(f"<w:p {nsdecls('w', 'w14')}>{inner}</w:p>"))
        table = document.add_table(3, 2)
        table.cell(1, 0).merge(table.cell(2, 0)).text, table.cell(2, 1).text = "Tall", "|x|"

    lines = read_document(word(then=more)).text.split("\n")
    assert {"[x]Lamp[ ]Laptop", "Fieldظل", "影", "| Tall |  |", "|  | \\|x\\| |", "[header: Year 5 & 6]"} <= {*lines}


def test_the_planner_and_its_judge_read_supporting_files_and_a_new_one_makes_the_outline_stale(home):
    home.write("in/a reading #1.docx", word("The sundial is old."))
    start(home, "--source", "in/standards.pdf", "--source=in/a reading #1.docx", "--dry-run")
    assert not (home.root / "workspaces/course").exists()
    start(home, "--source", "in/standards.pdf", "--source=in/a reading #1.docx")
    for words in ("SC.5.1 Light travels", "[page 2 holds no text]", "The sundial is old."):
        assert [words in asked.text for asked in home.sent] == [True, True]
    assert (home.root / "workspaces/course/sources/standards.pdf").read_bytes() == STANDARDS
    assert start(home, "--source", "in/standards.pdf") == []
    home.write("workspaces/course/sources/more.pdf", pdf("Eclipses."))
    start(home)
    assert "Eclipses." in home.sent[0].text and "sources/more.pdf" in home.sent[0].text.rpartition("have changed")[2]


def packed(size):
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * size)
    return made.getvalue()


@pytest.mark.parametrize("flag", ["--brief", "--source"])
@pytest.mark.parametrize(
    ("raw", "complaint"),
    [
        (lambda: pdf(""), "text recognition"),
        (lambda: pdf("Secret.", password="x"), "is locked with a password"),
        (lambda: STANDARDS[:200], "is damaged"),
        (lambda: word("Words.")[:-900], "is damaged"),
        (word, "holds no text"),
        (lambda: packed(100_000_001), "unpacks to more than 100 MB"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "save it again as .docx"),
        (lambda: rb"{\rtf1\ansi }", "holds no text"),
        (lambda: b" \n", "is empty"),
    ],
)
def test_a_file_with_no_words_to_read_is_refused_before_anything_is_made(home, flag, raw, complaint):
    home.write("in/given", raw())
    brief = ["Shadows."] if flag == "--source" else []
    assert home.agents("run", "course", *brief, flag, "in/given", exits=2) == []
    assert complaint in home.err and not (home.root / "workspaces/course").exists()


def test_a_source_replaces_nothing_and_one_put_there_by_hand_is_warned_of(home):
    home.write("workspaces/course/sources/standards.pdf", pdf(""))
    start(home, "--source", "in/standards.pdf", exits=2)
    assert "is already there, and differs" in home.err
    start(home)
    assert "warning: workspaces/course/sources/standards.pdf: holds no text" in home.err


def test_source_is_refused_where_nothing_reads_it_and_gives_way_to_an_option_of_that_name(home):
    home.run("--source", "in/standards.pdf", exits=2)
    assert "would not read sources/standards.pdf" in home.err
    home.edit(FLOW, "milestones:", "options: {source: none}\nmilestones:")
    home.edit(FLOW, "agent: lister", "agent: lister\n      task: From {{ source }}.")
    home.run("--source", "the web", "--milestone", "m1")
    assert "From the web." in home.sent[0].text


@pytest.mark.parametrize(
    ("code", "text", "is_there"),
    [
        ("SC.5.1", "See SC.5.1.", True),
        ("SC.5.1", "SC.5.12 and ESC.5.1", False),
        ("SC.5.1", "SC.5.1.2", True),
        ("7.SP.C.7", "7.SP.C.7a", True),
        ("7.SP.C.7a", "7.SP.C.7.A", True),
        ("7.SP.A.1", "**7.SP.**A.1", True),
        ("7.SP.A.2", "7.SP.A.1-3", True),
        ("7.SP.A.3", "7.SP.A.1 \u2013 7.SP.A.4", True),
        ("7.SP.A.4", "7.SP.A.1-3", False),
        ("7.SP.A.2", "7.SP.A.1 - 3 lessons", False),
        ("7.SP.A.1a", "7.SP.A.1 A sample", False),
        ("7.SP.A.12", "7.SP.A.1\n2 lessons", False),
        ("MS-LS2-3", "ms\u2013LS2-\n3:", True),
        ("7.SP.A.1", "CCSS.Math.Content.7.SP.A.1", True),
        ("A.1", "标准Ａ．１要求", True),  # noqa: RUF001
        ("A.1", "A-1", False),
    ],
)
def test_a_code_is_found_only_whole(code, text, is_there):
    assert is_quoted(code, text) is is_there


def citing(home, path, *takes):
    """The writer of that file adds each of these in turn to a sound reply."""
    left = list(takes)
    home.scripts[""] = lambda asked, number: (
        data(course.content(path) | left.pop(0)) if course.target(asked) == path else course.sound(asked)
    )


def test_a_code_that_is_in_no_source_goes_back_until_it_is_marked_unverified(home):
    def listed(*codes, unverified=False):
        return [{"code": code, "statement": "Light.", "unverified": unverified} for code in codes]

    citing(
        home,
        "outline.yaml",
        {"standards": listed("SC.5.1", "ACSSU080")},
        {"standards": ["5-ESS1-2: Patterns of shadows.", "SC.5.7 Light bends."]},
        {"standards": listed("SC.5.1") + listed("5-ESS1-2", unverified=True)},
    )
    start(home, "--source", "in/standards.pdf")
    _, second, third, judge = (asked.text.rpartition("failed these checks")[2] for asked in home.sent)
    assert "cites 'ACSSU080', which is not in brief.md or sources/standards.pdf" in second and "SC.5.1'" not in second
    assert "cites '5-ESS1-2'" in third and "cites 'SC.5.7'" in third and "Judge: outline.yaml" in judge
    home.agents("export", "course", "--format", "site", "--edition", "teacher")
    shown = home.read("exports/course/course-teacher-site/outline.html")
    assert shown.count("(unverified)") == 1 and '5-ESS1-2 <em class="flag">(unverified)' in shown


def test_a_later_file_cites_no_invented_code(home):
    invented = ["7.SP.A.9", "8.F.A.9", "RL.9-10.14", "W.5.22", "MS-LS2-9", "AC9M7ST99", "ACSSU080"]
    words = "Meets {}. SARS-COV-2, III.1.56, LOT-A-12, ISO-8859-1, ACT 3,"
    words += " 2024-10-12, u1-o1 and 1.2.3 are no codes. Lee TODO el texto."
    citing(home, "units/u1/task.md", {"body": words.format(", ".join(invented))}, {"body": words.format("7.SP.A.2")})
    home.agents("run", "course", "Teach 7.SP.A.1-2.", "--milestone", "m3")
    [again] = [asked.text for asked in home.sent if "failed these checks" in asked.text]
    assert re.findall(r"cites '(.+?)'", again) == invented and "forbidden" not in again


def test_a_plan_cites_only_the_outlines_standards_and_its_schema_may_lack_them(home):
    objectives = course.content("units/u1/plan.md")["objectives"]
    citing(home, "outline.yaml", {"standards": ["SC.5.1: Light."]})
    start(home, "--source", "in/standards.pdf")
    takes = ({"objectives": [one | {"standards": [code]} for one in objectives]} for code in ("SC.5.12", "SC.5.1"))
    citing(home, "units/u1/plan.md", *takes)
    start(home, milestone="m2")
    assert sum("cites 'SC.5.12', which is not in outline.yaml" in one.text for one in home.sent) == 1
    schema = yaml.safe_load((REPOSITORY / "prompts/schemas/plan.yaml").read_text())
    del schema["properties"]["objectives"]["items"]["properties"]["standards"]
    home.write("prompts/schemas/plan.yaml", yaml.safe_dump(schema))
    home.scripts[""] = course.sound
    assert start(home, "--workspace=other", milestone="m2")


def test_a_course_in_another_language_has_its_own_headings_in_files_and_exports(home):
    labels = {english: f"عنوان {number}" for number, english in enumerate(LABELS)}

    def script(asked, number):
        if not (path := course.target(asked)):
            return course.sound(asked)
        content = course.content(path) | {"outline.yaml": {"language": "ar", "title": "ظل"}}.get(path, {})
        if path == "glossary.yaml":
            assert "labels" in asked.schema["required"]
            content["labels"] = labels
        if path.endswith(("lesson.md", "syllabus.md")):
            content["body"] = course.headed(*(one for one in labels.values() if f'"{one}"' in asked.text))
        return data(content)

    home.scripts[""] = script
    start(home, milestone="m5", exits=3)
    assert "awaits sign-off" in home.out and not any("failed these checks" in asked.text for asked in home.sent)
    home.agents("export", "course", "--format", "site")
    page = home.read("exports/course/course-teacher-site/all.html").partition("<body")
    assert '<html lang="ar" dir="rtl">' in page[0]
    assert [english for english in LABELS if f">{english}<" in page[2]] == []
    home.edit("workspaces/course/units/u1/u1-m1/lesson.md", f"## {labels['Answers']}", "## Answers")
    start(home, milestone="m5", exits=3)
    assert f"has no section '{labels['Answers']}'" in home.out
