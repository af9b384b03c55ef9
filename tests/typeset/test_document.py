"""The reading of a page's HTML as the document model."""

import base64

import pytest

from onetask.typeset.document import (
    Box,
    Cell,
    Code,
    Figure,
    Formula,
    Heading,
    Item,
    ItemList,
    LineBreak,
    Paragraph,
    Picture,
    Quotation,
    Rule,
    Sheet,
    Text,
    read_html,
    text_of,
)

IMAGE = '<img src="data:image/png;base64,YQ==" alt="A" width="96" height="48">'
PICTURE = Picture(b"a", "image/png", "A", 25.4, 12.7)


def says(text, **look):
    return Paragraph([Text(text, **look)])


@pytest.mark.parametrize(
    ("page", "blocks"),
    [
        ("<h1>A</h1> b <!-- c -->", [Heading(2, [Text("A")]), says("b")]),
        ("<p> a\n <br> b </p><p> </p>", [Paragraph([Text("a"), LineBreak(), Text("b")])]),
        (
            '<p><em><a href="x"><b dir="rtl">a</b></a></em></p>',
            [Paragraph([Text("a", True, True, False, False, "rtl", "x")])],
        ),
        (
            '<p><strong>a <span class="math">x&lt;1</span> b</strong></p>',
            [Paragraph([Text("a ", is_bold=True), Formula("x<1"), Text(" b", is_bold=True)])],
        ),
        (
            '<p>a<br><span class="math display">x</span><br>b</p>',
            [Paragraph([Text("a"), Formula("x", True), Text("b")])],
        ),
        ('<hr><hr class="write"><hr class="overleaf">', [Rule("plain"), Rule("write"), Rule("overleaf")]),
        ("<pre><code>  a\n</code></pre>", [Code("  a")]),
        ("<aside><blockquote>a</blockquote></aside>", [Box([Quotation([says("a")])])]),
        (
            '<ol start="3" class="questions"><li>a</li><li value="1"></li></ol>',
            [ItemList("numbers", [Item(3, [says("a")]), Item(1, [])], is_questions=True)],
        ),
        (f"<p>{IMAGE}</p>", [Figure(PICTURE)]),
        (f"<figure>{IMAGE}<figcaption>b</figcaption></figure>", [Figure(PICTURE, [Text("b")])]),
        ("<figure>[a]<figcaption>b</figcaption></figure>", [says("[a]"), says("b")]),
        ('<p><img src="https://example.org/a.png"></p>', []),
    ],
)
def test_html_is_read_as_blocks(page, blocks):
    assert read_html(page) == blocks


def test_a_tables_rows_are_made_even():
    caption, table = read_html(
        "<table><caption>Runs</caption><tr><th>t</th><!-- --><th>What the cyclist does</th></tr>"
        "<tr><td>1</td></tr></table>"
    )
    assert (caption, table.has_header, table.rows[1]) == (says("Runs"), True, [Cell([says("1")]), Cell(())])


@pytest.mark.parametrize(
    ("cells", "shares"), [(["1", "What the cyclist does"], [0.11, 0.89]), (["0", "", "5", ""], [0.25] * 4)]
)
def test_long_texts_have_wider_columns_and_a_table_to_fill_in_has_even_ones(cells, shares):
    [table] = read_html(f"<table><tr><td>{'</td><td>'.join(cells)}</td></tr></table>")
    assert table.shares == pytest.approx(shares, abs=0.01)


def test_an_empty_header_is_left_out():
    [table] = read_html("<table><thead><tr><th></th></tr></thead><tbody><tr><td>a</td></tr></tbody></table>")
    assert table.rows == [[Cell([says("a")])]]


def test_a_form_may_hold_a_table():
    [form] = read_html('<table class="form"><tr><th>a</th><td><table><tr><td>b</td></tr></table></td></tr></table>')
    assert (form.is_form, len(form.rows), form.shares, text_of([form])) == (True, 1, (0.2, 0.8), "a b")


def test_a_page_of_many_large_pictures_is_read_to_its_end():
    image = f'<p><img src="data:image/png;base64,{base64.b64encode(bytes(3_000_000)).decode()}"></p>'
    *figures, last = read_html(image * 4 + "<p>End</p>")
    assert ([len(one.picture.raw) for one in figures], last) == ([3_000_000] * 4, says("End"))


@pytest.mark.parametrize(("language", "is_letter"), [("en", True), ("es-MX", True), ("en-GB", False), ("ca", False)])
def test_the_language_decides_the_paper(language, is_letter):
    assert Sheet("", [], language).is_on_letter_paper is is_letter


def test_a_number_stays_on_the_line_of_its_unit():
    [paragraph] = read_html("<p>At 13 s and 2 m/s², 4 men add 5 kg.</p>")
    assert paragraph.inlines[0].text == "At 13\xa0s and 2\xa0m/s², 4 men add 5\xa0kg."
