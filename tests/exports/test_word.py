"""Word files and filled-in templates, read back by mammoth, pandoc, python-docx and LibreOffice."""

import base64
import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import docx
import mammoth
import pypandoc
import pytest
from docx.oxml import parse_xml
from docx.shared import Mm
from lxml import etree
from PIL import Image

from onetask.exports.word import Contents, write_word
from onetask.exports.word_template import fill_template, has_table
from onetask.project import limits
from onetask.project.documents.office import pack, select
from onetask.typeset.document import Sheet, read_html
from onetask.typeset.markup import markdown
from onetask.typeset.pdf import count_sides, write_pdf
from support.documents import DECLARED, word


def png():
    Image.new("L", (4, 2)).save(saved := io.BytesIO(), "png")
    return saved.getvalue()


IMAGE = (
    f'<img src="data:image/png;base64,{base64.b64encode(png()).decode()}" alt="A &lt;ramp&gt;" width=2000 height=1000>'
)
FIGURE = f"<figure>{IMAGE}<figcaption>The ramp</figcaption></figure>"


def sheet(page, **more):
    return Sheet("Speed", read_html(str(page)), **more)


def written(page, **more):
    return write_word([sheet(page, **more)], "Motion")


def as_html(raw):
    return mammoth.convert_to_html(io.BytesIO(raw)).value


def opened(raw):
    return docx.Document(io.BytesIO(raw))


def parts(raw):
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


def found(raw, path, part="document"):
    return select(etree.fromstring(parts(raw)[f"word/{part}.xml"]), path)


def as_markdown(raw):
    command = [pypandoc.get_pandoc_path(), "-f", "docx", "-t", "markdown", "--wrap=none"]
    return subprocess.run(command, input=raw, capture_output=True, check=True).stdout.decode()


def test_words_stay_words_and_keep_their_look():
    page = markdown('## A & B\n\n**<w:p>** *"x"* [a link](https://example.org/?a=1&b=2)\n\n```\nif a:\n\tb < 1\n```')
    assert as_html(written(page)).replace('<a id="page0"></a>', "") == (
        "<h1>Speed</h1><h2>A &amp; B</h2><p><strong>&lt;w:p&gt;</strong> <em>&quot;x&quot;</em> "
        '<a href="https://example.org/?a=1&amp;b=2">a link</a></p><p>if a:<br />\tb &lt; 1</p>'
    )


def test_lists_keep_their_numbers_and_formulas_are_equations():
    page = markdown("4. Find $\\frac{a}{b}$.\n   - within\n5. Five\n9. Nine\n\nSo $$x^2$$ and $\\nonesuch$.")
    raw = written(page + markdown("1. One"))
    lines = [" ".join(line.split()) for line in as_markdown(raw).splitlines() if line.strip()]
    assert [line for line in lines if re.match(r"\d|-", line)] == [
        *(r"4. Find $\frac{a}{b}$.", "- within", "5. Five", "9. Nine", "1. One"),
    ]
    assert lines[-4:-1] == ["So", "$$x^{2}$$", r"and \\nonesuch."]


def test_a_figure_has_its_alt_text_and_caption_and_is_shrunk_to_its_room():
    raw = written(f'{FIGURE}<table class="form"><tr><th>Do</th><td>{FIGURE}</td></tr></table>', language="en-GB")
    assert re.search(r'<img alt="A &lt;ramp&gt;" src="data:image/png[^>]*></p><p>The ramp</p>', as_html(raw))
    assert [(round(one.width.mm), round(one.height.mm)) for one in opened(raw).inline_shapes] == [(176, 88), (137, 69)]
    assert sum("media" in name for name in parts(raw)) == 1


def test_a_drawing_that_cannot_be_drawn_shows_its_alt_text():
    assert "<p>[A ramp]</p>" in as_html(written('<img src="data:image/svg+xml;base64,PHN2Zw==" alt="A ramp">'))


def test_a_question_stays_on_one_side_with_its_lines_and_a_new_side_starts_where_asked():
    question = '<li><p>Why?</p><ol type="A"><li>So</li></ol><hr class="write"></li>'
    page = f'<ol class="questions">{question * 2}</ol><hr class="overleaf"><p>Back</p><hr class="overleaf">'
    paragraphs = opened(written(page)).paragraphs[1:]
    layouts = [one.paragraph_format for one in paragraphs]
    assert [one.text for one in paragraphs] == ["Why?", "So", "\t", "Why?", "So", "\t", "Back"]
    assert [bool(one.keep_with_next) for one in layouts] == [True, True, False] * 2 + [False]
    assert [bool(one.page_break_before) for one in layouts] == [False] * 6 + [True]
    assert layouts[2].space_before.pt == 10.05 and round(layouts[2].tab_stops[0].position.mm) == 182


def test_a_header_row_repeats_and_only_the_rows_of_a_form_may_break():
    inner = markdown("| a | b |\n|-|-|\n| 1 | |")
    raw = written(f'<aside><p>Take care.</p></aside><table class="form"><tr><th>Do</th><td>{inner}</td></tr></table>')
    box, form = opened(raw).tables
    assert box.cell(0, 0).text == "Take care."
    assert [cell.text for row in form.cell(0, 1).tables[0].rows for cell in row.cells] == ["a", "b", "1", ""]
    rows = [[etree.QName(one).localname for one in row] for row in found(raw, "//w:trPr")]
    assert rows == [["cantSplit"], [], ["cantSplit", "tblHeader"], ["cantSplit", "trHeight"]]
    assert not found(raw, "//w:tc/*[last()][not(self::w:p)]")


def test_each_run_has_the_direction_of_its_letters_and_a_sum_runs_from_left_to_right():
    def runs(raw):
        return [(run.text, bool(run.font.rtl)) for run in opened(raw).paragraphs[1].runs]

    hebrew = written('<p>כמה <span dir="ltr">8 - 3</span>? top speed.</p>', language="he", is_rtl=True)
    assert runs(hebrew) == [
        ("כמה ", True),
        ("\u200e8 - 3\u200e", False),
        ("? ", True),
        ("top speed", False),
        (".", True),
    ]
    assert len(found(hebrew, "//w:pPr/w:bidi")) == 2 and found(hebrew, "//w:lang/@w:bidi", "styles") == ["he"]
    assert runs(written("<p>speed (מהירות רבה).</p>")) == [("speed (", False), ("מהירות רבה", True), (").", False)]


def test_large_print_has_large_type_wide_spacing_and_no_italics():
    usual = sheet("<p>So <em>far</em></p>")
    paragraphs = opened(write_word([usual, replace(usual, is_large=True)], "")).paragraphs
    looks = [
        (one.style.font.size.pt, one.style.paragraph_format.line_spacing, one.runs[1].italic, one.runs[1].bold)
        for one in paragraphs
        if one.text == "So far"
    ]
    assert looks == [(11, 1, True, None), (16, 1.5, None, True)]


def test_each_sheet_of_a_pack_has_its_own_paper_footer_numbers_and_ids():
    one = sheet(f"<ol><li>a</li></ol>{FIGURE}", footer="First")
    raw = write_word([one, one, replace(one, language="fr", is_wide=True, footer="Last")], "Pack", "By a model")
    document = opened(raw)
    assert [
        (round(s.page_width.mm), round(s.page_height.mm), s.footer.paragraphs[0].text) for s in document.sections
    ] == [
        *[(216, 279, "First · ")] * 2,
        (297, 210, "Last · "),
    ]
    assert found(raw, "//w:pgNumType/@w:start") == ["1"] * 3
    assert found(raw, "//w:numId/@w:val") == found(raw, "w:num/@w:numId", "numbering") == ["1", "3", "5"]
    assert found(raw, "//wp:docPr/@id") == ["2", "4", "6"]
    assert (document.core_properties.title, document.core_properties.comments) == ("Pack", "By a model")
    assert found(raw, "//w:compatSetting[@w:name = 'compatibilityMode']/@w:val", "settings") == ["15"]


def test_a_books_contents_lead_to_its_sheets_and_the_same_work_gives_the_same_bytes():
    def book():
        sheets = [Sheet(title, read_html(f"<p>On {title}</p>")) for title in ("Cover", "A", "B", "C")]
        return write_word(sheets, "Motion", contents=Contents("Contents", ["", "", "Unit 1", "Unit 1"]))

    assert as_html(book()).startswith(
        '<p><a id="page0"></a>Cover</p><p>On Cover</p><h2>Contents</h2><p><a href="#page1">A\t</a></p><h3>Unit 1</h3>'
        '<p><a href="#page2">B\t</a></p><p><a href="#page3">C\t</a></p><h1><a id="page1"></a>A</h1><p>On A</p>'
    )
    assert not found(book(), "//w:pgNumType") and book() == book()


def p(*runs):
    """A paragraph, in which a run that begins with a star is bold."""
    bold = "<w:rPr><w:b/></w:rPr>"
    each = (f'<w:r>{bold * one.startswith("*")}<w:t xml:space="preserve">{one.lstrip("*")}</w:t></w:r>' for one in runs)
    return f"<w:p>{''.join(each)}</w:p>"


def tc(content="", properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if content.startswith('<') else p(content)}</w:tc>"


def table(*rows, widths=None):
    grid = "".join(f'<w:gridCol w:w="{one}"/>' for one in widths or [8000 // max(map(len, rows))] * max(map(len, rows)))
    cells = ("".join(one if one.startswith(("<w:tc>", "<w:sdt>")) else tc(one) for one in row) for row in rows)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def control(content, alias=""):
    properties = f'<w:sdtPr><w:alias w:val="{alias}"/><w:showingPlcHdr/></w:sdtPr>'
    return f"<w:sdt>{properties}<w:sdtContent>{content}</w:sdtContent></w:sdt>"


def template(body, then=lambda document: None):
    def add(document):
        document.add_heading("Our plan", 0)
        for block in parse_xml(f"<w:body {DECLARED}>{body}</w:body>"):
            document.element.body.sectPr.addprevious(block)
        then(document)

    return word(then=add)


def bare(body):
    """A template with no part but its body, which is quick to make and to read."""
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    package = "http://schemas.openxmlformats.org/package/2006"
    rels = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    main = f'<Relationship Id="a" Type="{kind}" Target="word/document.xml"/>'
    return pack(
        {
            "[Content_Types].xml": f'<Types xmlns="{package}/content-types">{rels}</Types>',
            "_rels/.rels": f'<Relationships xmlns="{package}/relationships">{main}</Relationships>',
            "word/document.xml": f"<w:document {DECLARED}><w:body>{body}</w:body></w:document>",
        }
    )


def layout(container):
    """A document in brief: paragraphs between slashes, and each row of a table in brackets."""
    blocks = (
        "".join(f"[{'|'.join(layout(cell) for cell in row.cells)}]" for row in one.rows)
        if hasattr(one, "rows")
        else one.text
        for one in container.iter_inner_content()
    )
    return "/".join(filter(None, blocks))


HEADINGS = ["Do Now", "Exit ticket"]
PLAN = sheet("<h2>Do Now</h2><p>A</p><h2>Exit ticket</h2><p>B</p>")
SPAN, MERGED, COVERED = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
TEMPLATES = {
    "beside": (
        table(["Class", "Yours"], [p("1. DO", " n", "ow :"), "Retrieve"], ["Exit Ticket (5 min)", ""]),
        "[Class|Yours][1. DO now :|A][Exit Ticket (5 min)|B]",
    ),
    "below": (table(["Do Now"], ["Retrieve"], ["Exit ticket"], [""]), "[Do Now][A][Exit ticket][B]"),
    "header row": (
        table(["Do Now", "Exit ticket", "Notes"], ["Retrieve", "", ""]),
        "[Do Now|Exit ticket|Notes][A|B|]",
    ),
    "a label of the school's own": (
        table([p("*Do Now"), p("*Notes"), p("*Exit ticket")], ["", "", ""]),
        "[Do Now|Notes|Exit ticket][A||B]",
    ),
    "pairs": (table(["Do Now", "Retrieve", "Exit ticket", ""]), "[Do Now|A|Exit ticket|B]"),
    "a column for minutes": (
        table(["Do Now", "5", "Retrieve"], ["Exit ticket", "3", ""], widths=[2000, 700, 6000]),
        "[Do Now|5|A][Exit ticket|3|B]",
    ),
    "merged": (
        table([tc("Do Now", MERGED), "Retrieve"], [tc("", COVERED), "x"], [tc("Exit ticket", SPAN)], [tc("Ask", SPAN)]),
        "[Do Now|A][Do Now|x][Exit ticket|Exit ticket][B|B]",
    ),
    "one cell": (
        table([p("Do Now: five minutes")], [p("Exit ticket") + p("Ask")], ["Notes"]),
        "[Do Now:/A][Exit ticket/B][Notes]",
    ),
    "a label on two lines": (table([p("Do") + p("Now"), ""], ["Exit ticket", ""]), "[Do/Now|A][Exit ticket|B]"),
    "paragraphs": (
        p("*Do Now", " Retrieve")
        + p("More")
        + p("*Notes")
        + p("Yours")
        + p("Exit ticket")
        + p("Ask")
        + p("Sign: _____"),
        "Do Now/A/Notes/Yours/Exit ticket/B/Sign: _____",
    ),
    "frames": (p("Do Now") + table(["Retrieve"]) + p("Exit ticket") + table([""]), "Do Now/[A]/Exit ticket/[B]"),
    "content controls": (
        table(["Do Now", control(tc("Click here"))]) + control(p("Exit ticket")) + control(p("Click here")),
        "[Do Now|A]/Exit ticket/B",
    ),
    "a heading that it lacks": (table(["Do Now", ""]), "[Do Now|A]/Exit ticket/B"),
}


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_section_takes_the_place_of_its_guidance(name):
    body, expected = TEMPLATES[name]
    filled = fill_template(bare(body), HEADINGS, PLAN)
    assert layout(opened(filled)) == f"Speed/{expected}" and not found(filled, "//w:sdt")


def test_a_template_has_a_table_if_its_headings_stand_in_one():
    kinds = [has_table(bare(TEMPLATES[name][0]), HEADINGS) for name in ("beside", "one cell", "paragraphs", "frames")]
    assert kinds == [True, True, False, False]


def test_a_filled_template_keeps_the_schools_look_and_loses_nothing_of_the_plan():
    def decorate(document):
        document.sections[0].left_margin = Mm(40)
        document.sections[0].header.paragraphs[0].add_run("Hill School").add_picture(io.BytesIO(png()))
        for row in document.tables[0].rows:
            row.cells[0].paragraphs[0].runs[0].font.name = "Verdana"

    fixed = table(["Do Now", ""], ["Exit ticket", ""]).replace("<w:tr>", "<w:tr><w:trPr><w:cantSplit/></w:trPr>")
    school = template(p("Term 1") + fixed, decorate)
    rows = f"<tr><th>Do Now (5 min)</th><td><ol><li>A</li></ol>{IMAGE}</td></tr>"
    rows += "<tr><th>Kit</th><td><h2>Ramp</h2></td></tr>"
    plan = sheet(f'<aside>Take care.</aside><table class="form">{rows}</table><h2>Answers</h2><p>Two</p>')
    raw = fill_template(school, HEADINGS, plan)
    document = opened(raw)
    assert (
        layout(document) == "Our plan/Speed/[Take care.]/Term 1/[Do Now|(5 min)/A][Exit ticket|]/Kit/Ramp/Answers/Two"
    )
    assert document.sections[0].header.paragraphs[0].text == "Hill School"
    assert round(document.sections[0].left_margin.mm) == 40
    assert [column.width.twips for column in document.tables[1].columns] == [1760, 6240]
    assert [(one.style.style_id, one.style.font.name) for one in document.paragraphs[-2:]] == [
        ("Heading2", None),
        ("SheetText", "Verdana"),
    ]
    assert "<ol><li>A</li></ol>" in as_html(raw) and len(found(raw, "w:body/w:tbl[2]//w:cantSplit")) == 1
    for ids in (
        found(raw, "w:num/@w:numId", "numbering"),
        found(raw, "w:abstractNum/@w:abstractNumId", "numbering"),
        found(raw, "//wp:docPr/@id") + found(raw, "//wp:docPr/@id", "header1"),
        found(raw, "w:style/@w:styleId", "styles"),
    ):
        assert len(set(ids)) == len(ids) > 1
    assert fill_template(school, HEADINGS, plan) == raw


def test_a_template_with_macros_gives_a_plain_document_with_no_link_to_another_file():
    files = parts(template(TEMPLATES["beside"][0]))
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    macros = (
        '<Relationship Id="m" Type="http://schemas.microsoft.com/office/2006/relationships/vbaProject" Target="v.bin"/>'
    )
    link = f'<Relationship Id="t" Type="{office}/attachedTemplate" Target="Other.dotm" TargetMode="External"/>'
    related = files["word/_rels/document.xml.rels"].decode()
    files |= {
        "word/v.bin": "macros",
        "word/_rels/document.xml.rels": related.replace("</Relationships>", f"{macros}</Relationships>"),
        "word/_rels/settings.xml.rels": re.sub("<Relationship .*/>", link, related),
        "word/settings.xml": f'<w:settings {DECLARED}><w:attachedTemplate r:id="t"/></w:settings>',
        "[Content_Types].xml": files["[Content_Types].xml"].replace(b"document.main", b"template.main"),
    }
    raw = fill_template(pack(files), HEADINGS, PLAN)
    assert "[1. DO now :|A]" in layout(opened(raw))
    assert "word/v.bin" not in parts(raw)
    assert not re.search(b"vbaProject|attachedTemplate|Other.dotm", b"".join(parts(raw).values()))


def with_entity():
    files = parts(bare(p("Do Now") + p("&a;")))
    return pack(files | {"word/document.xml": b'<!DOCTYPE d [<!ENTITY a "b">]>' + files["word/document.xml"]})


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"\xd0\xcf\x11\xe0", "not a Word file that can be read"),
        (lambda: pack({"a.txt": "a"}), "not a Word file"),
        (lambda: bare("<w:p>"), "not a Word file that can be read"),
        (lambda: bare(p("Starter")), "none of the lesson plan's headings"),
        (with_entity, "declares XML entities"),
        (lambda: bytes(limits.FILE_BYTES + 1), "larger than 10 MB"),
        (lambda: bare("<w:p/>" * 2001), "more than 2,000 paragraphs"),
        (lambda: bare("<w:p/>" * limits.DOCUMENT_MARKUP), "more than 1,000,000 XML tags"),
    ],
)
def test_a_template_that_cannot_be_used_is_refused_with_the_reason(make, reason):
    with pytest.raises(ValueError, match=reason):
        has_table(make(), HEADINGS)
    with pytest.raises(ValueError, match=reason):
        fill_template(make(), HEADINGS, PLAN)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_handout_takes_as_many_sides_in_libreoffice_as_in_the_pdf(tmp_path):
    handout = sheet(markdown("".join(f"{n}. How far does it go?\n\n   ___\n\n   ___\n\n" for n in range(1, 19))))
    (tmp_path / "a.docx").write_bytes(write_word([handout], "Speed"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True)
    assert count_sides((tmp_path / "a.pdf").read_bytes()) == count_sides(write_pdf(handout)) == 2
