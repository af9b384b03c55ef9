"""PowerPoint, OpenDocument and RTF files are read as their programs show them."""

import pytest

from onetask.project.documents import rtf
from onetask.project.documents.convert import convert
from support.documents import odt, slides


def shape(*paragraphs, role=""):
    placeholder = role and f'<p:ph type="{role}"/>'
    body = "".join(f"<a:p>{one if one[0] == '<' else run(one)}</a:p>" for one in paragraphs)
    return f"<p:sp><p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:txBody>{body}</p:txBody></p:sp>"


def run(text, attributes="", font="Arial"):
    return f'<a:r><a:rPr {attributes}><a:latin typeface="{font}"/></a:rPr><a:t>{text}</a:t></a:r>'


def test_slides_keep_their_order_groups_numbers_symbols_equations_and_notes():
    lettered = '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="3"/></a:pPr>'
    marked = run("10") + run("3", 'baseline="30000"') + run("m", font="Symbol") + run("old", 'strike="dblStrike"')
    equation = "<m:oMath><m:rad><m:deg/><m:e><m:r><m:t>x</m:t></m:r></m:e></m:rad></m:oMath>"
    first = shape("Tides", role="title") + f"<p:grpSp>{shape(marked, equation)}</p:grpSp>"
    second = shape(lettered + run("A &lt;b&gt;"), lettered + run("B")) + "<p:pic/>"
    text = convert(slides(first, second, notes=shape("Ask first.", role="body"))).text
    assert text.split("\n\n") == [
        *("[slide 1]", "## Tides", "10<sup>3</sup>μ~~old~~", r"$\sqrt{x}$", "[notes]", "Ask first."),
        *("[slide 2]", "c) A <b>\nd) B", "[picture: not shown]"),
    ]


def test_slides_of_pictures_alone_are_a_theme_with_a_mark_for_them():
    assert convert(slides("<p:pic/>")).text == "[a slide theme, with no text] [picture: not shown]"


ODT_STYLES = (
    '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1"'
    ' style:num-prefix="4.NF.A." text:start-value="3"/></text:list-style><text:outline-style>'
    '<text:outline-level-style text:level="1" style:num-format="I" style:num-prefix="Unit "/></text:outline-style>'
) + "".join(
    f'<style:style style:name="{name}"><style:text-properties {said}/></style:style>'
    for name, said in {
        "greek": 'style:font-name="Symbol"',
        "up": 'style:text-position="super 58%"',
        "struck": 'style:text-line-through-style="solid"',
        "hidden": 'text:display="none"',
    }.items()
)
SPAN = '<text:span text:style-name="{}">{}</text:span>'.format
LIST = '<text:list text:style-name="L" {}><text:list-item><text:p>A</text:p></text:list-item></text:list>'.format
ROOT = '<math xmlns="http://www.w3.org/1998/Math/MathML"><msqrt><mi>x</mi></msqrt></math>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            LIST("") + "<text:p>Note</text:p>" + LIST('text:continue-numbering="true"'),
            "4.NF.A.3 A\n\nNote\n\n4.NF.A.4 A",
        ),
        ('<text:h text:outline-level="1">A</text:h>' * 2, "# Unit I A\n\n# Unit II A"),
        (
            f"<text:p>10{SPAN('up', 3)} {SPAN('greek', 'm')}g {SPAN('struck', 'old')}</text:p>",
            "10<sup>3</sup> μg ~~old~~",
        ),
        (f"<text:p>Q{SPAN('hidden', 42)}</text:p>", "Q[hidden text left out]"),
        ("<text:tracked-changes><text:p>Old</text:p></text:tracked-changes><text:p>New</text:p>", "New"),
        ("<text:p>A<draw:custom-shape><text:p>Boxed</text:p></draw:custom-shape></text:p>", "A\n\nBoxed"),
        ('<text:p>A <draw:frame><draw:object xlink:href="./root"/></draw:frame></text:p>', r"A $\sqrt{x}$"),
        ("<text:p>A<draw:frame><draw:image/></draw:frame></text:p>", "A[picture: not shown]"),
        (
            "<text:p>A<text:note><text:note-body><text:p>B</text:p></text:note-body></text:note></text:p>",
            "A[^1]\n\n[^1]: B",
        ),
    ],
)
def test_an_opendocument_file_reads_as_it_is_shown(body, text):
    assert convert(odt(body, ODT_STYLES, root=ROOT)).text == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"\'c4\'f0\'ee\'e1\'e8 {\f1 \'b7\'d6} \u-10179?\u-8704? a&#65;\{b\}", "Дроби 分 😀 a&#65;{b}"),
        (r"150 {\f2 m}g, 10{\super 3}, {\striked1 old}", "150 μg, 10<sup>3</sup>, ~~old~~"),
        (r"{\listtext 4.NF.A.3\tab}\ls1 A\par Note\par{\pntext b)\tab}B", "4.NF.A.3 A\n\nNote\n\nb) B"),
        ("\\trowd\\intbl A\\\nB\\cell C\\cell\\row\\pard D", "| A B | C |\n| --- | --- |\n\nD"),
        (r"A{\super\chftn{\*\footnote\chftn\pard\plain B}} C", "A [footnote: B] C"),
        (r"Q{\v 42}{\deleted old}", "Q[hidden text left out]"),
        (
            r"A{\*\shppict{\pict\bin2 }}}}{\nonshppict{\pict 00}}{\object x}",
            "A[picture: not shown][embedded object left out]",
        ),
        (r"A{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt Boxed\par}}{\shprslt Boxed}}", "A[drawing left out] Boxed"),
        (r"\trowd\cellx1\cellx2\intbl A\cell B\cell\row", "| A | B |\n| --- | --- |"),
        (
            r"\trowd\cellx1\cellx2\pard\plain\intbl{Tides}\par\pard\plain\intbl{\listtext\pard\plain \u8226?\tab}\ls1"
            r"{Boots}\line Hat\cell\pard\intbl 4|0\cell\row\pard After",
            "| Tides - Boots Hat | 4\\|0 |\n| --- | --- |\n\nAfter",
        ),
        (
            r"\trowd\cellx2\cellx3\intbl\b A\cell B\b0\cell\row"
            r"\trowd\cellx1\cellx2\cellx3\intbl C\cell\cell E\cell\row",
            "| **A** |  | **B** |\n| --- | --- | --- |\n| C |  | E |",
        ),
    ],
)
def test_an_rtf_file_reads_as_it_is_shown(body, text):
    fonts = r"{\fonttbl{\f0\fnil Arial;}{\f1\fcharset134 SimSun;}{\f2\fcharset2{\*\panose 05}Symbol;}}"
    assert convert(rf"{{\rtf1\ansi\ansicpg1251\deff0{fonts}{body}\par}}".encode()).text == text


def test_words_that_pandoc_drops_from_an_rtf_file_are_marked(monkeypatch):
    monkeypatch.setattr(rtf, "pandoc", lambda *_: b"<p>Bring boots</p>")
    raw = rb"{\rtf1{\fonttbl{\f0 Arial;}}{\*\generator Writer}Spring tides\par Bring boots\par}"
    assert convert(raw).text == "Bring boots\n\n[text left out; it says: Spring tides]"
