"""A Word file is read as Word shows it."""

import pytest

from onetask.project.documents.convert import convert
from support.documents import word_xml


def run(text, format_=""):
    return f'<w:r><w:rPr>{format_}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style="", more=""):
    named = style and f'<w:pStyle w:val="{style}"/>'
    return f"<w:p><w:pPr>{named}{more}</w:pPr>{''.join(one if one[0] == '<' else run(one) for one in runs)}</w:p>"


def in_list(number, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'


def item(text, number=90, depth=0, style="", more=""):
    return paragraph(text, style=style, more=in_list(number, depth) + more)


def numbering(number, *levels, start=1):
    each = (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (kind, text) in enumerate(levels)
    )
    definition = f'<w:abstractNum w:abstractNumId="{number}">{"".join(each)}</w:abstractNum>'
    return f'{definition}<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'


def style(name, inner, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/>{inner}</w:style>'


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def drawing(inner):
    graphic = f"<a:graphic><a:graphicData>{inner}</a:graphicData></a:graphic>"
    return f"<w:r><w:drawing><wp:inline>{graphic}</wp:inline></w:drawing></w:r>"


LISTS = (
    numbering(90, ("decimal", "%1."), ("lowerLetter", "%2)"))
    + numbering(91, ("decimal", "4.NF.A.%1"), start=3)
    + numbering(92, ("upperRoman", "Unit %1"), ("decimalZero", "%1-%2"), start=3)
    + '<w:num w:numId="93"><w:abstractNumId w:val="90"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/>'
    + '</w:lvlOverride></w:num><w:num w:numId="94"><w:abstractNumId w:val="90"/></w:num>'
)
STYLES = (
    style("Standard", f"<w:pPr>{in_list(91)}</w:pPr>")
    + style("Key", '<w:basedOn w:val="Standard"/>')
    + style("Greek", f"<w:rPr>{font('Symbol')}</w:rPr>", "character")
    + style("Answer", "<w:rPr><w:vanish/></w:rPr>")
)
BOX = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
HALF = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
POINT = '<c:pt idx="0"><c:v>{}</c:v></c:pt>'.format
PARTS = {
    "chart": f"<c:ser><c:tx>{POINT('Rain')}</c:tx><c:cat>{POINT('May')}</c:cat><c:val>{POINT(40)}</c:val></c:ser>",
    "data": "<a:p><a:r><a:t>Egg</a:t></a:r></a:p><a:p><a:r><a:t>Larva</a:t></a:r></a:p>",
    "footnotes": f'<w:footnote w:id="2">{paragraph("5 ", run("W", font("Symbol")))}</w:footnote>',
    "comments": f'<w:comment w:id="1">{paragraph("Too long?")}</w:comment>',
}
CORRECTED = {
    "a list after a note": (item("A") + paragraph("Note") + item("B"), "1. A\n\nNote\n\n2. B"),
    "letters": (item("A") + item("B", depth=1) + item("C") + item("D", depth=1), "1. A\n   a) B\n2. C\n   a) D"),
    "a prefix": (item("A", 91) + item("B", 91), "4.NF.A.3 A\n4.NF.A.4 B"),
    "headings": (item("A", 92, style="Heading1") + item("B", 92, 1, "Heading2"), "# Unit III A\n\n## III-03 B"),
    "styles": (paragraph("A", style="Standard") + paragraph("B", style="Key"), "4.NF.A.3 A\n\n4.NF.A.4 B"),
    "a restart": (item("A") + item("B", 94) + item("C", 93) + item("D", 93), "1. A\n2. B\n7. C\n8. D"),
    "a list in a table": (
        f"{item('A')}<w:tbl><w:tr><w:tc>{item('B')}</w:tc></w:tr></w:tbl>",
        "1. A\n\n| 2. B |\n| --- |",
    ),
    "Symbol": (paragraph("150 ", run("m", font("Symbol")), "g"), "150 μg"),
    "Symbol by style": (paragraph(run("\uf044", '<w:rStyle w:val="Greek"/>'), "T"), "ΔT"),
    "Wingdings": (paragraph(run("ü", font("Wingdings")), "Lamp"), "✓Lamp"),
    "double strike": (paragraph(run("ten", "<w:dstrike/>"), " six"), "~~ten~~ six"),
    "raised by hand": (paragraph("10", run("3", '<w:position w:val="8"/>')), "10<sup>3</sup>"),
    "hidden": (paragraph("Q") + paragraph("4", "2", style="Answer"), "Q\n\n[hidden text left out]"),
    "a chart": (paragraph(drawing('<c:chart r:id="chart"/>')), "[chart left out; it says: Rain: May = 40]"),
    "SmartArt": (paragraph(drawing('<dgm:relIds r:dm="data"/>')), "[diagram left out; it says: Egg; Larva]"),
    "a new text box": (paragraph("A", drawing(BOX)), "A\n\nBoxed"),
    "a drop-down": (
        paragraph(
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/>'
            '<w:listEntry w:val="Year 7"/><w:listEntry w:val="Year 8"/></w:ddList></w:ffData></w:fldChar></w:r>'
        ),
        "Year 8",
    ),
}
PLAIN = {
    "a simple list": (item("A") + item("B"), "1. A\n2. B"),
    "numbering switched off": (paragraph("A", style="Standard", more=in_list(0)), "A"),
    "a symbol": (paragraph("5 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "m"), "5 μm"),
    "an unknown symbol": (paragraph("A", '<w:r><w:sym w:font="Odd" w:char="F06D"/></w:r>'), "A[symbol left out]"),
    "digits in Symbol": (paragraph(run("15", font("Symbol")), run("m", font("Segoe UI Symbol"))), "15m"),
    "a strike switched off": (paragraph(run("six", '<w:dstrike w:val="0"/>')), "six"),
    "tracked changes": (
        item("<w:del><w:r><w:delText>Old</w:delText></w:r></w:del>", more="<w:rPr><w:del/></w:rPr>")
        + item(f"<w:ins>{run('New')}</w:ins><w:moveFrom>{run('Moved')}</w:moveFrom>"),
        "1. New",
    ),
    "equations": (
        paragraph("Add ", HALF, " to ", f"<m:oMathPara>{HALF}</m:oMathPara>"),
        r"Add $\frac{1}{2}$ to $\frac{1}{2}$",
    ),
    "a text box saved twice": (
        paragraph(
            "A",
            f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice><mc:Fallback><w:pict>"
            f"<v:shape><v:textbox>{BOX}</v:textbox></v:shape></w:pict></mc:Fallback></mc:AlternateContent></w:r>",
        ),
        "A\n\nBoxed",
    ),
    "objects": (
        paragraph(
            "A", *(f'<w:r><w:object><o:OLEObject ProgID="{one}"/></w:object></w:r>' for one in ("Equation.3", "Excel"))
        ),
        "A[equation left out][embedded object left out]",
    ),
    "a shape": (paragraph("A", "<w:r><w:pict><v:line/></w:pict></w:r>"), "A[drawing left out]"),
    "a comment": (paragraph("A", '<w:r><w:commentReference w:id="1"/></w:r>'), "A [comment: Too long?]"),
}


@pytest.mark.parametrize("name", [*CORRECTED, *PLAIN])
def test_it_reads_as_word_shows_it_and_knows_when_a_plain_extraction_would_not(name):
    body, text = (CORRECTED | PLAIN)[name]
    reading = convert(word_xml(body, LISTS, STYLES, **{key: PARTS[key] for key in ("chart", "data", "comments")}))
    assert (reading.text, reading.is_corrected) == (text, name in CORRECTED)


def test_a_footnote_is_read_with_the_same_care():
    body = paragraph("A", '<w:r><w:footnoteReference w:id="2"/></w:r>')
    assert "5 Ω" in convert(word_xml(body, footnotes=PARTS["footnotes"])).text
