"""Tags, code and emphasis are shown as they were written, on the page and in every export."""
# ruff: noqa: RUF001

import docx
import pytest
import yaml

from onetask.views.markup import markdown, phrase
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
