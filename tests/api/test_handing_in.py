"""What a person is told of the documents that they hand in, and what becomes of work that was made from them."""

import io
import subprocess

import pytest

from onetask.project import limits
from onetask.project.content import Content
from onetask.project.documents import is_same_text, read_document
from onetask.project.documents.convert import convert
from support import course
from support.documents import drawn_pdf, odt, slides, word, word_xml
from support.home import REPOSITORY
from support.page import Site

WITH_A_SHAPE = "<w:p><w:r><w:t>Shadows.</w:t><w:pict><v:line/></w:pict></w:r></w:p>"
WARNING = "is read with these left out: 1 drawing"


@pytest.fixture
def home(home):
    home.scripts[""] = course.sound
    return home


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["run", "course", "--brief", "in/a.docx"], "course/brief.md"),
        (["run", "course", "Light.", "--source", "in/a.docx"], "course/sources/a.docx"),
        (["batch", "course", "in"], "a/brief.md"),
    ],
)
def test_what_is_left_out_is_warned_of_before_any_call(home, command, file):
    home.write("in/a.docx", word_xml(WITH_A_SHAPE))
    assert home.agents(*command, "--dry-run") == []
    assert f"warning: workspaces/{file}: {WARNING}" in home.err


def test_the_page_shows_what_is_left_out_and_waits_to_be_told_to_start(home):
    site = Site(home.root)
    tab = site.open("new?workflow=course")
    tab.fill("Short name", "shadows")
    tab = tab.press("Start", brief_file=(io.BytesIO(word_xml(WITH_A_SHAPE)), "a.docx"))
    assert WARNING in tab.text and not site.runs.asked
    tab.press("Go on with the run")
    assert site.runs.asked


def test_the_page_takes_a_brief_in_an_older_encoding_and_asks_for_a_look_before_any_call(home):
    site = Site(home.root)
    tab = site.open("new?workflow=course")
    tab.fill("Short name", "sizes")
    tab = tab.press("Start", brief_file=(io.BytesIO("Größe für Schüler".encode("cp1252")), "a.txt"))
    assert "read by a guess" in tab.text and not site.runs.asked
    assert home.read("workspaces/sizes/brief.md") == "Größe für Schüler\n"


def test_a_batchs_folder_may_hold_slides_opendocument_and_rtf(home):
    home.write("in/a.pptx", slides("<p:sp><p:txBody><a:p><a:r><a:t>On tides.</a:t></a:r></a:p></p:txBody></p:sp>"))
    home.write("in/b/brief.odt", odt("<text:p>On knots.</text:p>"))
    home.write("in/b/reading.rtf", rb"{\rtf1\ansi A caf\'e9 reading.}")
    home.agents("batch", "course", "in", "--milestone", "m1")
    told = "".join(asked.text for asked in home.sent)
    assert all(words in told for words in ("On tides.", "On knots.", "A café reading.")) and "rtf1" not in told


@pytest.mark.parametrize(("font", "is_stale"), [("Symbol", True), ("Arial", False)])
def test_work_made_from_a_plain_extraction_is_out_of_date_only_if_that_misread(home, monkeypatch, font, is_stale):
    def dose(document):
        document.add_paragraph("150 ").add_run("m").font.name = font

    home.write("workspaces/course/sources/dose.docx", word(then=dose))
    with monkeypatch.context() as earlier:
        earlier.setattr(Content, "shown_digest", property(lambda content: content.digest))
        home.agents("run", "course", "Iodine.", "--milestone", "m1")
    home.agents("status")
    assert ("sources/dose.docx was misread, and is now read differently" in home.out) is is_stale
    assert bool(home.agents("run", "course", "--milestone", "m1")) is is_stale
    assert home.agents("run", "course", "--milestone", "m1") == []


@pytest.mark.parametrize(
    ("stored", "given", "is_same"),
    [
        ("[page 1]\nThe 4 th ﬁeld", "[page 1]\nThe 4<sup>th</sup> field\n[picture: not shown]", True),
        ("Solve [equation left out].", "Solve $x^{2}$.", True),
        ("[page 1]\n103 ml", "[page 1]\n10<sup>3</sup> ml", False),
        ("[page 1]\n3 + 4", "[page 1]\n3 - 4", False),
        ("Teach 1 2", "Teach 12", False),
    ],
)
def test_a_brief_that_is_only_laid_out_differently_is_the_same_brief(stored, given, is_same):
    assert is_same_text(stored, given) is is_same


def test_without_transcripts_a_page_that_may_be_a_scan_is_read_and_warned_of(home):
    workflow = (REPOSITORY / "prompts/workflows/course.yaml").read_text()
    home.write("prompts/workflows/course.yaml", workflow.replace("transcribe: sources/", ""))
    picture = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    home.write("poster.pdf", drawn_pdf(f"{picture} BT /H 24 Tf 72 400 Td (Tides for Year 5) Tj ET"))
    home.agents("run", "course", "Tides.", "--source", "poster.pdf", "--milestone", "m1")
    assert "poster.pdf: may be a scan whose words were not read, on page 1" in home.err
    assert "Tides for Year 5" in home.sent[0].text


def test_a_brief_that_was_stored_from_a_misreading_is_refused_with_the_difference(home):
    home.write("workspaces/course/brief.md", "Teach that 150 mg is enough.")
    home.write("a.docx", word("Teach that 150 μg is enough."))
    home.agents("run", "course", "--brief", "a.docx", exits=2)
    assert "'that 150 mg is enough.' where a.docx has 'that 150 μg is enough.'" in home.err and "misread" in home.err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Дроби для школы", "cp1251"), ("五年级分数课程", "gbk"), ("Þórður: ¼½¾½, ÁÉÍÓÚ ····", "cp1252")],
)
def test_a_brief_that_was_stored_in_the_wrong_encoding_is_warned_of(home, text, encoding):
    home.write("workspaces/course/brief.md", text.encode(encoding).decode("cp1252"))
    for command in (["run", "course", "--milestone", "m1"], ["status"]):
        home.agents(*command)
        assert (f"may be '{text}'" in home.err) is ("misread" in home.err) is (encoding != "cp1252")


def test_a_document_is_converted_once_and_by_no_code_of_the_projects(home, monkeypatch):
    home.write("json.py", "raise SystemExit('imported from the project')")
    assert read_document(raw := word("Converted once.")).text == "Converted once."
    read_document.cache_clear()
    monkeypatch.delattr(subprocess, "run")
    assert read_document(raw).text == "Converted once."


@pytest.mark.parametrize(
    ("limit", "complaint"), [("DOCUMENT_MARKUP", "5 XML tags and attributes"), ("DOCUMENT_CHARACTERS", "5 characters")]
)
def test_a_document_past_a_limit_is_refused(monkeypatch, limit, complaint):
    monkeypatch.setattr(limits, limit, 5)
    assert convert(word("Too many words.")).error == f"holds more than {complaint}"


def test_a_reader_that_is_stopped_makes_no_work_go_on_without_its_document(home, monkeypatch):
    home.write("workspaces/course/sources/slow.docx", word("Slow to read."))
    monkeypatch.setattr(limits, "DOCUMENT_SECONDS", 0.001)
    assert home.agents("run", "course", "Light.", "--milestone", "m1", exits=2) == []
    assert "slow.docx: takes more than 0.001 seconds" in home.err
