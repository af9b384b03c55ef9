"""Tags, code and emphasis are shown as they were written, on the page and in every export."""
# ruff: noqa: RUF001

import base64
import re

import docx
import pytest
import yaml
from lxml import html

from onetask.typeset import figures
from onetask.typeset.markup import figure_blocks, heading, inline, markdown, phrase, sums_left_to_right
from support import course
from support.outside import Cartridge
from support.page import Site

CODE = "for x in y:\n    if x:\n\n        print(x * 2 * x)"


@pytest.mark.parametrize("render", [markdown, phrase])
@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<br>", "&lt;br&gt;"),
        ("a<BR/>b, or <br />", "a&lt;BR/&gt;b, or &lt;br /&gt;"),
        ("**问题五：**谁", "<strong>问题五：</strong>谁"),
        ("**「母集団」**と**「標本」**を", "<strong>「母集団」</strong>と<strong>「標本」</strong>を"),
        ("这是*“样本”*的，***注意！***看", "这是<em>“样本”</em>的，<em><strong>注意！</strong></em>看"),
        ("**50%**의 **Q1：**What", "<strong>50%</strong>의 <strong>Q1：</strong>What"),
        ("これは_「標本」_です", "これは<em>「標本」</em>です"),
        ("**一，*二。*三。**四", "<strong>一，<em>二。</em>三。</strong>四"),
        ("学生_姓名_表，3*（4+5）*2，甲 * 乙 * 丙", "学生_姓名_表，3*（4+5）*2，甲 * 乙 * 丙"),
        ("`a  b`", "<code>a\xa0\xa0b</code>"),
        ("He said\n  Go on.", "He said<br>\n\xa0\xa0Go on."),
        ("Do:\n  a) **this**", "Do:<br>\n\xa0\xa0a) <strong>this</strong>"),
    ],
)
def test_words_are_shown_as_written(render, written, shown):
    assert render(written).strip() == f"<p>{shown}</p>"


def test_a_br_breaks_a_line_only_between_words_in_a_cell():
    shown = markdown("| a<br>b | <br> | the <br> tag |\n|-|-|-|")
    assert "<th>a<br>\nb</th>\n<th>&lt;br&gt;</th>\n<th>the &lt;br&gt; tag</th>" in shown


@pytest.mark.parametrize(
    ("before", "after"), [("", ""), ("What prints?\n", ""), ("Read this code:\n\n", "\n\nWhat does it print?")]
)
def test_code_with_no_fence_keeps_its_indentation(before, after):
    shown = phrase(before + CODE + after)
    assert f"<pre><code>{CODE}\n</code></pre>" in shown and shown.count("<p>") == bool(before) + bool(after)


def test_a_handout_keeps_the_indentation_of_lines_in_a_paragraph():
    assert markdown("if x:\n\tgo()").strip() == "<p>if x:<br>\n\xa0\xa0\xa0\xa0go()</p>"


def on_the_page(home, path):
    """A file's page, without the marks of what has changed and the names of its places."""
    page = Site(home.root).open(f"w/course/file/{path}").press("Mark as seen").reply.text
    return re.sub(r' data-place="[^"]*"', "", page)


def test_they_reach_every_export_and_the_page(made):
    quiz, options = course.quiz("u1"), ["<br>", "**注意：**看", "  a\nb"]
    quiz["questions"][0] |= {"question": f"What prints?\n{CODE}", "options": options, "answer": options[2]}
    made.write("workspaces/course/units/u1/quiz.yaml", yaml.safe_dump(quiz))
    made.agents("export")
    out = made.root / "exports/course"
    for shown in (
        (out / "course-student-site/u1-quiz.html").read_text(),
        (out / "course-teacher-site/u1-quiz-key.html").read_text(),
        "".join(Cartridge(out / "course-teacher.imscc").tests[0].itertext()),
        (out / "course-teacher.gift.txt").read_text().replace("\\n", "\n").replace("\\:", ":"),
        on_the_page(made, "units/u1/quiz.yaml"),
    ):
        for part in (f"<pre><code>{CODE}", "<p>&lt;br&gt;</p>", "<strong>注意：</strong>看", "<code>  a\nb"):
            assert part in shown
    paragraphs = docx.Document(out / "course-teacher-docx/u1-quiz.docx").paragraphs
    assert {CODE, "<br>", "  a\nb"} <= {one.text for one in paragraphs}
    assert "注意：" in [run.text for one in paragraphs for run in one.runs if run.bold]


PRODUCTS = ["长*宽*高", "а*б*в", "2*3*4", "COUNT(*), MAX(*)", "a.*, b.*", "n!*m!*k", "5*$3 + 2*$4", r"\[1\]"]


@pytest.mark.parametrize("render", [markdown, phrase])
def test_a_star_begins_italics_only_before_a_word(render):
    for text in (*PRODUCTS, '"*" or "*"', "x*-1*y", "长*（宽+1）*高"):
        assert render(text).striptags() == text
    assert render('*강조*는 (*да*) "*a b*", 注：*重点*。').count("<em>") == 4


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| -2 | |x| = 2 |", ["-2", "|x| = 2"]),
        ("| P(A|B) | `a | b` |", ["P(A|B)", "a | b"]),
        ("| |x| | |", ["|x|", ""]),
        ("| a | b | c |", ["a", "b | c"]),
        ("|a|b||", ["a", "b"]),
        (r"| a \| b | c |", ["a | b", "c"]),
    ],
)
def test_a_pipe_in_a_cell_loses_nothing(row, cells):
    shown = html.fromstring(markdown(f"| x | |y| |\n|:-|-|\n{row}"))
    assert [one.text_content() for one in shown.xpath("//th|//td")] == ["x", "|y|", *cells]


@pytest.mark.parametrize("text", ["12\n+ 5", "12\n\n+ 5", "12\n- 5\n- 3", "3x\n* 2", "> 5"])
def test_the_sign_of_a_sum_is_no_bullet(text):
    assert markdown(text).striptags().split() == text.split()


def test_lists_are_still_lists():
    assert markdown("Add:\n- 5\n- 7\n\n1. a\n1. b\n   - 2\n   - 3").count("<li>") == 6


def test_a_handout_keeps_its_stars_pipes_numbers_and_signs_in_every_export_and_on_the_page(made):
    path = next(made.root.glob("workspaces/course/units/u1/*/materials.md"))
    table = "| x | y |\n|-|-|\n| -2 | |x| = 2 |"
    path.write_text("\n\n".join(["# Sums", *PRODUCTS, "1) One\n3) Three\n4) Four", table, "12\n+ 5"]), encoding="utf-8")
    made.agents("export")
    out, name = made.root / "exports/course", f"{path.parent.name}-handout.html"
    for shown in (
        (out / "course-student-site" / name).read_text(encoding="utf-8"),
        Cartridge(out / "course-student.imscc").files[f"pages/{name}"].decode(),
        on_the_page(made, f"units/u1/{path.parent.name}/materials.md"),
    ):
        for part in (*PRODUCTS, '<li value="3">Three', "<td>|x| = 2</td>", "+ 5"):
            assert part in shown
    word = docx.Document(out / "course-student.docx")
    paragraphs = {one.text: one for one in word.paragraphs}
    assert {*PRODUCTS, "12\n+ 5"} <= paragraphs.keys()
    assert "|x| = 2" in [cell.text for one in word.tables for cell in one.rows[-1].cells]
    [third], [fourth] = (paragraphs[text]._p.xpath(".//w:numId/@w:val") for text in ("Three", "Four"))
    start = word.part.numbering_part.element.xpath(f"w:abstractNum[@w:abstractNumId={third}]//w:start/@w:val")
    assert (start, fourth) == (["3"], third)


def formulas(shown):
    return [one.text for one in html.fromstring(f"<div>{shown}</div>").find_class("math")]


@pytest.mark.parametrize("render", [markdown, phrase, inline])
def test_prices_variables_and_brackets_stay_text(render):
    prices = ("$5 and $10", "$5-$10", "$5/$10", "US$5 or A$", "5$ or 10$", "5$/10$", "$5 and 10$", "($) or ($/kg)")
    blanks = ("$____ + $____", "($___)/($___)", "$___+$___", "$$ and $$$", "$, $$ or $$", '"$" or "$"')
    variables = ("$A$1:$B$2", "=$A1*$B1", "$A:$A", "$HOME/$USER", "${A}/${B}", "$(pwd)/$(date)", "价格$5，面积$x")
    for text in (*prices, *blanks, *variables, r"\[your name\]", r"\[x\] \[ \] \[2 marks\]", r"\(optional\)"):
        assert render(text).striptags() == text
    assert render(r"\$5 or \$x\$").striptags() == "$5 or $x$"


@pytest.mark.parametrize("render", [markdown, phrase, inline])
@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("It costs $5, so $x=5$ and $2 ($y$ each)", ["x=5", "y"]),
        (r"$\$5 + \$3$", [r"\$5 + \$3"]),
        (r"\(a_1*b_2*c\) and \[x < 1\]", ["a_1*b_2*c", "x < 1"]),
        ("the $n$th, H$_2$O, $5$cm, **$mgh$**, $x =$ ___", ["n", "_2", "5", "mgh", "x ="]),
        (r"\ce{SO4^{2-}} at \pu{5 m/s}", [r"\ce{SO4^{2-}}", r"\pu{5 m/s}"]),
        (r"$\text{if $x$} y$", [r"\text{if $x$} y"]),
        ("So $$\n  a\n- b\n+ c\n> d\n$$", ["a - b + c > d"]),
        ("`$x$`, $5 or `a$`", []),
    ],
)
def test_formulas_are_found(render, written, found):
    assert formulas(render(written)) == found


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("| a | b |\n|-|-|\n| $P(A | B)$ | $|x|$ |", ["P(A | B)", "|x|"]),
        ("## $a$\n1. $b$\n   $$\n   c\n   - d\n   $$", ["a", "b", "c - d"]),
        ("> $$\n> a\n> - b\n> $$", ["a - b"]),
        ("```\n$$\na\n$$\n```\n\n    $x$", []),
        ("- Cafe: $$\n- Bistro: $$", []),
    ],
)
def test_formulas_are_found_in_every_block_but_code(written, found):
    assert formulas(markdown(written)) == found


def test_a_formula_is_escaped_and_a_field_is_one_line():
    shown = '1. <span class="math">a&lt;b</span> <span class="math display">c</span>'
    assert inline("1. $a<b$\n$$c$$") == shown


def test_a_formula_is_no_sum_to_turn_round():
    assert sums_left_to_right(inline("$8 - 3$ 8 - 3")) == '<span class="math">8 - 3</span> <span dir="ltr">8 - 3</span>'


def test_a_title_with_maths_is_plain_text_and_is_not_repeated():
    text = "# Using $v^2 < 2as$\n\nGo."
    assert heading(text) == "Using v² < 2as"
    for title in ("Using v² &lt; 2as", "1. Using $v^2 < 2as$", inline("Using $v^2 < 2as$")):
        assert markdown(text, title=title) == "<p>Go.</p>\n"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            "![A <b>](sources/my graph (1).png)",
            '<span class="picture" data-path="sources/my graph (1).png">[A &lt;b&gt;]</span>',
        ),
        ('![a](<b c.jpg> "Title")', '<span class="picture" data-path="b c.jpg">[a]</span>'),
        ("![a](https://x.test/a.png) ![b](//x.test/b.png)", "[a] [b]"),
        ("5![3](2)", "5![3](2)"),
    ],
)
def test_a_picture_waits_to_be_embedded_unless_it_is_on_the_web(written, shown):
    assert inline(written) == shown


@pytest.fixture
def drawn(monkeypatch):
    """Draws each figure as a picture that holds its block and its version."""

    def draw(block, answers):
        if "broken" in block:
            raise figures.BadFigure("it is broken", "Mend it.")
        return figures.Drawing(f"{block}{answers}", 'A "line"', "Of $x$", "", 40, 30, True)

    monkeypatch.setattr(figures, "draw", draw)


@pytest.mark.parametrize("render", [markdown, phrase])
@pytest.mark.parametrize(("before", "indent"), [("Look:", 0), ("1. Look:", 3), ("Look:", 4), ("1. Look:\n", 8)])
def test_a_figure_is_the_learners_unless_answers_are_asked_for(drawn, render, before, indent):
    text = before + "".join(f"\n{' ' * indent}{line}" for line in ("```figure", "a:", "  b: 1", "```"))
    assert figure_blocks(text) == ["a:\n  b: 1\n"]
    for version, shown in ((False, render(text)), (True, render(text, answers=True))):
        svg = base64.b64encode(f"a:\n  b: 1\n{version}".encode()).decode()
        image = f'<img src="data:image/svg+xml;base64,{svg}" alt="A &#34;line&#34;" width="40" height="30">'
        assert f'<figure>{image}<figcaption>Of <span class="math">x</span></figcaption></figure>' in shown


@pytest.mark.parametrize("text", ["```figure\nbroken: 42\n```", "```figure\nbroken: 42", "```figure answer: 42 ```"])
def test_a_broken_figure_never_shows_its_source(drawn, text):
    assert markdown(text).striptags() == "[This figure could not be drawn.]"


@pytest.mark.parametrize(
    ("written", "underscores"), [("Name: ______", 30), ("**Name:** ___\nGo.", 30), ("It is ______", 6), ("A: ___ m", 3)]
)
def test_a_blank_that_ends_a_line_after_a_colon_has_room_for_handwriting(written, underscores):
    assert markdown(written).count("_") == underscores
