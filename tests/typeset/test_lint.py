"""The linter finds what would not print, on its line, and leaves ordinary prose alone."""

import io
import sys
from pathlib import Path

import pytest
from PIL import Image

from onetask.project.content import Content
from onetask.typeset import lint, maths

EXAMPLE = Path(__file__).parents[2] / "workspaces/example"


def figure(width=9):
    drawing = f'<svg viewBox="0 0 99 99"><rect width="{width}" height="9"/></svg>'
    return f"```figure\nkind: svg\nid: bar\nalt: A bar\nsvg: '{drawing}'\n```\n"


def found(text, path="a.md", files=()):
    problems = lint.markup_problems(Content(path, text.encode()), {one.path: one for one in files}.get)
    return [(one.line, one.message) for one in problems]


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.md", "---\ntitle: A\n---\n\nOne $x$.\n\nTwo $\\foo x$.", 7),
        ("a.md", "---\nid: a\ntitle: $\\foo x$\n---\nWords.", 3),
        ("a.md", "Words.\n\n$$\n\\foo\nx\n$$", 4),
        ("a.yaml", "questions:\n- question: |\n    One\n    $\\foo x$\n", 4),
        ("a.json", '{"a":\n["$\\\\foo x$"]}', 2),
        ("a.txt", "\n$\\foo x$", 2),
    ],
)
def test_a_bad_formula_is_named_on_its_line(path, text, line):
    assert found(text, path) == [(line, r"$\foo x$ will not render: \foo is not a known command")]


def test_a_misspelt_command_is_put_right():
    [problem] = lint.markup_problems(Content("a.md", rb"$\sqr{2}$"), {}.get)
    assert problem.hint == r"Did you mean \sqrt?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"Add \frac{1}{2} to it.", r"'\frac{1}{2}' is TeX outside a formula, and would print as typed"),
        (r"$ 2 \times 3 $", r"'\times' is TeX outside a formula, and would print as typed"),
        ("$$\nv = u + at\n\nNext.", "a formula opens with $$ and is never closed"),
        ("$$\n\nv\n\n$$", "a formula opens with $$ and is never closed"),
        ("![A map](map.png)", "there is no picture at 'map.png'"),
        ("![A](https://x.test/a.png)", "the picture '![A](https://x.test/a.png)' is not a file of the workspace"),
        ("See ```figure kind: graph ```", "a figure stands within a line of text"),
    ],
)
def test_what_would_print_wrongly_is_found(text, message):
    assert found(f"Words.\n\n{text}") == [(3, message)]


def test_a_backslash_that_became_a_tab_is_found():
    assert found('{"a": "$2\\times 3$"}', "a.json") == [(1, r"the backslash of \times was read as an escape")]


def test_a_picture_needs_alt_text():
    Image.new("RGB", (2, 2)).save(saved := io.BytesIO(), "PNG")
    files = [Content("sources/my map.png", saved.getvalue())]
    text = "![A map](sources/my map.png)\n![](sources/my map.png)"
    assert found(text, files=files) == [(2, "the picture 'sources/my map.png' has no alt text")]


def test_a_figure_must_draw_and_have_its_own_id_even_without_typst(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    assert found(figure() * 2) == []
    assert found(figure() + figure(20)) == [(7, "two different figures have the id 'bar'")]
    [(line, message)] = found(figure() + "```figure\nkind: film\n```")
    assert (line, message.partition(":")[0]) == (7, "a figure does not draw")


def test_a_file_takes_one_start_of_pandoc_and_has_a_limit(monkeypatch):
    started, pandoc = [], maths.pandoc
    monkeypatch.setattr(maths, "_known", {})
    monkeypatch.setattr(maths, "pandoc", lambda *args, **more: started.append(args) or pandoc(*args, **more))
    assert (found("a: $x$\nb: [$y$, $z$]", "a.yaml"), len(started)) == ([], 1)
    monkeypatch.setattr(lint, "MOST_FORMULAS", 2)
    assert found("$a$ $b$ $c$") == [(None, "has more than 2 formulas")]


def test_prose_about_prices_shells_and_spreadsheets_passes():
    text = r"""
It costs $5, or $10 with tax, and $$ means dear. Type echo $$ to see PID=4, or cd $HOME/$USER.
Use =$A$1*$B2 in C:\Users\pi\times.xlsx, \n for a new line, and `\frac{1}{2}` or `$$x=1` in TeX. \[Your name\]

| Cafe | Price ($) | Cost ($) |
|-|-|-|
| $$ | $___ | $3 |
"""
    assert found(text) == found("options: [$, $$, $$$]", "a.yaml") == found("a: [$", "a.yaml") == []


def test_the_example_course_passes():
    files = [Content(str(path), path.read_bytes()) for path in EXAMPLE.rglob("*.*")]
    assert files and [problem for one in files for problem in lint.markup_problems(one, {}.get)] == []
