"""Tags, code and emphasis are shown as they were written, on the page and in every export."""
# ruff: noqa: RUF001

import docx
import pytest
import yaml
from lxml import html

from onetask.typeset.markup import markdown, phrase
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
        Site(made.root).open("w/course/file/units/u1/quiz.yaml").reply.text,
    ):
        for part in (f"<pre><code>{CODE}", "<p>&lt;br&gt;</p>", "<strong>注意：</strong>看", "<code>  a\nb"):
            assert part in shown
    paragraphs = docx.Document(out / "course-student.docx").paragraphs
    assert {CODE, "<br>", "  a\nb"} <= {one.text for one in paragraphs}
    assert "注意：" in [run.text for one in paragraphs for run in one.runs if run.bold]


PRODUCTS = ["长*宽*高", "а*б*в", "2*3*4", "COUNT(*), MAX(*)", "a.*, b.*", "n!*m!*k", "5*$3 + 2*$4", r"\(\{1\}\)"]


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
        Site(made.root).open(f"w/course/file/units/u1/{path.parent.name}/materials.md").reply.text,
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
