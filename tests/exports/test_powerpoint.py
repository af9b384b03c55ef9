"""A deck is written as an editable PowerPoint file, in our theme or the school's."""

import io
import posixpath
import shutil
import subprocess
import time

import pypandoc
import pypdfium2
import pytest
from lxml import etree
from pptx import Presentation

from onetask.exports.powerpoint import write_powerpoint
from onetask.typeset import slide_theme
from onetask.typeset.slides import fit_problems
from support.slides import GRAPH, bullets, deck_of, drawing, members, png, rewritten, school_theme

TABLE = "| Time | Speed |\n|---|---|\n| 2 | |"


def written(*slides, theme=None, language="en-GB", is_rtl=False):
    return write_powerpoint(deck_of(*slides), theme, language, is_rtl, "Written by a model")


def slides_of(raw):
    return list(Presentation(io.BytesIO(raw)).slides)


def found(raw, path):
    """Return what a path finds in the first slide after the title."""
    root = etree.fromstring(members(raw)["ppt/slides/slide2.xml"])
    return root.xpath(path, namespaces={prefix: name for one in root.iter() for prefix, name in one.nsmap.items()})


def test_slides_have_real_placeholders_and_notes():
    raw = written(
        {"title": "*Use* $v^2$ <b>", "body": "- **Why** & how?", "notes": "Say $x^2$.\nWait.", "answer": "So"}
    )
    cover, question, answer = slides_of(raw)
    assert [one.text for one in cover.placeholders] == ["Motion", "Written by a model"]
    assert [one.text for one in question.placeholders] == ["Use v² <b>", "Why & how?", "2"]
    assert [one.text for one in answer.placeholders] == ["Answers: Use v² <b>", "So", "3"]
    assert question.notes_slide.notes_text_frame.text == "Say x².\nWait."
    assert found(raw, "//a:r[a:rPr/@b=1]/a:t/text() | //a:buChar/@char") == ["•", "Why"]
    assert question.placeholders[1].element.spPr.xfrm is None


def test_pandoc_reads_the_words_and_the_table(tmp_path):
    (path := tmp_path / "deck.pptx").write_bytes(written({"title": "Results", "body": f"Fill it in.\n\n{TABLE}"}))
    page = pypandoc.convert_file(path, "html", "pptx")
    assert all(part in page for part in ("Results</h2>", "Fill it in.", "<th>Speed</th>", "<td>2</td>"))


@pytest.mark.parametrize(
    ("body", "starts"),
    [
        ("1. a\n   - b\n2. c", [None, None]),
        ("4. a\n5. b", ["4", "5"]),
        ("1. a\n\nThen:\n\n2. b", [None, "2"]),
        ("1. a\n3. b", [None, "3"]),
    ],
)
def test_numbering_keeps_the_exercises_numbers(body, starts):
    assert [one.get("startAt") for one in found(written({"body": body}), "//a:buAutoNum")] == starts


def test_a_number_that_powerpoint_cannot_count_is_text():
    assert slides_of(written({"body": "0. none"}))[1].placeholders[1].text == "0. none"


def test_a_formula_is_an_equation_with_plain_text_to_fall_back_on():
    raw = written({"body": "So $x^2$ is\n\n$$\\frac{a}{2}$$"})
    assert found(raw, "//mc:Choice//a14:m/m:oMathPara//m:f//m:t/text()") == ["\U0001d44e", "2"]
    assert found(raw, "//m:r/a:rPr[following-sibling::m:t]/@sz") == ["2800"] * 4
    assert found(raw, "//mc:Fallback//a:t/text()") == ["So ", "x²", " is", "a/2"]
    assert found(raw, "//mc:Choice//p:cNvPr/@id") == found(raw, "//mc:Fallback//p:cNvPr/@id")


def test_a_picture_has_alt_text_is_on_white_and_is_stored_once():
    raw = written({"body": drawing(300, 200), "answer": "North"})
    assert found(raw, "//p:pic//@descr | //p:pic//a:srgbClr/@val") == ["A <map>", "FFFFFF"]
    assert len([name for name in members(raw) if "media" in name]) == 1


def test_a_deck_from_right_to_left_is_mirrored():
    raw = written({"body": f"احسب 8 - 3\n\n{bullets(3, 'نعم')}\n{drawing(400, 320)}"}, language="ar", is_rtl=True)
    _, text, picture, _ = slides_of(raw)[1].shapes
    assert picture.left + picture.width < text.left
    assert set(found(raw, "//a:pPr/@rtl")) == {"1"}
    assert found(raw, "//a:r[a:rPr/@lang!='ar']/a:t/text()") == ["\u200e8 - 3\u200e"]


def test_the_same_deck_gives_the_same_bytes_on_another_day(monkeypatch):
    first = written({"body": TABLE, "notes": "Wait."})
    monkeypatch.setattr(time, "time", lambda: 2_000_000_000)
    slide_theme.read_theme.cache_clear()
    assert written({"body": TABLE, "notes": "Wait."}) == first
    assert b"modified" not in members(first)["docProps/core.xml"]


@pytest.mark.parametrize("is_schools", [False, True])
def test_every_relationship_leads_to_a_part_and_every_id_to_a_relationship(is_schools):
    slide = {"body": f"[Look](https://example.org)\n\n{drawing(300, 200)}", "notes": "Wait."}
    parts = members(written(slide, theme=school_theme() if is_schools else None))
    for name in (name for name in parts if name.endswith(".xml") and name.startswith("ppt/")):
        folder, file = posixpath.split(name)
        links = etree.fromstring(parts.get(f"{folder}/_rels/{file}.rels", b"<none/>"))
        inner = (one.get("Target") for one in links if one.get("TargetMode") != "External")
        assert {posixpath.normpath(f"{folder}/{one}") for one in inner} <= set(parts)
        used = etree.fromstring(parts[name]).xpath("//@r:*", namespaces=slide_theme.NAMESPACES)
        assert set(used) <= {one.get("Id") for one in links}
    order = [etree.QName(one).localname for one in etree.fromstring(parts["ppt/presentation.xml"])]
    assert order == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst", "sldSz", "notesSz", "defaultTextStyle"]


@pytest.mark.parametrize(
    "kind",
    [
        "application/vnd.openxmlformats-officedocument.presentationml.template.main",
        "application/vnd.ms-powerpoint.presentation.macroEnabled.main",
    ],
)
def test_a_schools_design_is_used_and_nothing_else_of_its_file(kind):
    usual = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main"
    raw = written({"body": "Hello"}, theme=rewritten(school_theme(), usual, kind))
    parts = members(raw)
    assert [one.slide_layout.name for one in slides_of(raw)] == ["Folie title", "Folie obj"]
    assert Presentation(io.BytesIO(raw)).slide_width == 9_144_000
    assert [part for name, part in parts.items() if "media" in name] == [png("blue")]
    assert [name for name, part in parts.items() if b"PRIVATE" in part or kind.encode() in part] == []


def test_text_outside_the_placeholder_has_the_themes_colour():
    theme = rewritten(school_theme(), '<a:schemeClr val="tx1"/>', '<a:schemeClr val="accent4"/>')
    raw = written({"body": f"Before\n\n{TABLE}\n\nAfter"}, theme=theme)
    assert found(raw, "//a:r[a:rPr//a:schemeClr/@val='accent4']/a:t/text()") == ["Time", "Speed", "2", "After"]


@pytest.mark.parametrize(("switch", "footers"), [("", []), ('<p:hf dt="0"/>', ["Hill School"])])
def test_the_schools_footer_is_shown_if_it_is_switched_on(switch, footers):
    deck = Presentation()
    deck.slide_layouts[1].placeholders[3].text = "Hill School"
    deck.save(saved := io.BytesIO())
    raw = written({"body": "Hello"}, theme=rewritten(saved.getvalue(), "<p:txStyles>", f"{switch}<p:txStyles>"))
    assert found(raw, "//p:sp[.//p:ph/@type='ftr']//a:t/text()") == footers


def test_a_look_that_is_only_on_the_masters_sample_text_is_copied():
    deck = Presentation()
    deck.slide_master.element.remove(deck.slide_master.element.xpath("p:txStyles")[0])
    deck.slide_master.placeholders[1].text_frame.paragraphs[0].runs[0].font.name = "Georgia"
    deck.save(saved := io.BytesIO())
    raw = written({"body": "Hello"}, theme=saved.getvalue())
    assert found(raw, "//a:r[a:t='Hello']//a:latin/@typeface") == ["Georgia"]


def test_type_is_as_large_on_the_screen_whatever_the_slides_size():
    larger = rewritten(school_theme(), 'cx="9144000" cy="6858000"', 'cx="10058400" cy="7543800"')
    assert found(written({"body": "Hello"}, theme=larger), "//a:r[a:t='Hello']/a:rPr/@sz") == ["3080"]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda raw: b"", "is damaged"),
        (lambda raw: raw[:5000], "is damaged"),
        (lambda raw: rewritten(raw, "</p:sldMaster>", ""), "is damaged"),
        (
            lambda raw: rewritten(raw, "presentationml.presentation.main", "wordprocessingml.document.main"),
            "is damaged",
        ),
        (lambda raw: rewritten(raw, 'cy="6858000"', 'cy="0"'), "is damaged"),
        (lambda raw: rewritten(raw, '<p:ph type="title"/>', ""), "has no layout with a title"),
    ],
)
def test_a_theme_that_cannot_be_used_is_refused(spoil, reason):
    with pytest.raises(ValueError, match=reason):
        written({"body": "Hello"}, theme=spoil(school_theme()))


def test_a_theme_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(slide_theme, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="too large"):
        written({"body": "Hello"}, theme=school_theme(font="Too large"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_shows_every_word_of_the_fullest_slides_inside_the_body(tmp_path):
    line = "The **cyclist** slows down as she comes to the lights, and waits there for ten seconds until they change."
    fillings = [
        lambda count: bullets(count, line),
        lambda count: f"{GRAPH}\n\n{bullets(count, line)}",
        lambda count: "| Who | What |\n|---|---|\n" + f"| Ana $x^2$ | {line} |\n" * count,
        lambda count: f"> {' '.join([line] * count)}",
        lambda count: "".join(f"{at + 4}. Find $v^2$ when the time is long.\n" for at in range(count)),
    ]
    fullest = []
    for filling in fillings:
        bodies = ({"title": line[:80], "body": f"{filling(count)}\n\nThe end"} for count in range(15, 0, -1))
        fullest.append(next(one for one in bodies if not fit_problems(deck_of(one), None)))
    (tmp_path / "deck.pptx").write_bytes(written(*fullest))
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", "pdf", "deck.pptx"], cwd=tmp_path, check=True, timeout=120)
    pages = [page.get_textpage() for page in pypdfium2.PdfDocument(tmp_path / "deck.pdf")]
    asked = [page for page in pages[1:] if "Answers" not in page.get_text_range()]
    body = slide_theme.read_theme(None).body.area
    for page in asked:
        left, bottom, right, _ = page.get_charbox(page.get_text_range().index("The end"))
        assert body.left - 1 <= left < right <= body.left + body.width
        assert 0.7 * body.height < 540 - bottom - body.top <= body.height
    assert len(asked) == 5
    assert "Ana x²" in asked[2].get_text_range()
    assert "5. Find v² when" in asked[4].get_text_range()
