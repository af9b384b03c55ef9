"""A formula that is accepted renders in every format, and one that is not says why."""
# ruff: noqa: RUF001

import io
import json
import subprocess
import sys

import docx
import pytest
from docx.oxml import parse_xml
from lxml import etree

from onetask.project.pandoc import pandoc
from onetask.typeset import maths, tex
from onetask.typeset.compiler import compile_source, string
from onetask.typeset.document import Formula
from onetask.typeset.markup import inline

AS_TEXT = {
    r"v^2 = u^2 + 2as": "v² = u² + 2as",
    r"2\frac{3}{4} \times \frac{a+b}{2}": "2 3/4 × (a + b)/2",
    r"\sqrt{b^2-4ac} + \sqrt[3]{8}": "√(b² − 4ac) + ³√8",
    r"90^\circ + 50% + 3{,}5 + (2, 3) + \euro 4": "90° + 50% + 3,5 + (2, 3) + €4",
    r"3 + \underline{\hspace{1cm}} = \square - |x| - 1": "3 + ______ = □ − |x| − 1",
    r"\text{50\% of \$8}": "50% of $8",
    r"\begin{align*} 2x &= 4 \\ x &= 2 \end{align*}": "2x = 4; x = 2",
    r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}": "(1 2; 3 4)",
    r"\int_0^1 \sin x \, dx \in A \cap \R": "∫₀¹ sin x dx ∈ A ∩ ℝ",
    r"\boxed{\cancel{3}} \vec{v}": "3v⃗",
    r"9.8\,\mathrm{m/s^2}": "9.8 m/s²",
    r"\qty{3e8}{\kilo\metre\per\second\squared}": "3 × 10⁸ km s⁻²",
    r"\pu{25 °C}, \pu{1.2 kJ mol-1}, \si{kg.m/s}, \ang{30}": "25 °C, 1.2 kJ mol⁻¹, kg m/s, 30°",
    r"\ce{2H2(g) + 1/2 O2 -> 2H2O(l)}": "2 H₂(g) + 1/2 O₂ → 2 H₂O(l)",
    r"\ce{SO4^2- + Na+(aq) + NH4+ + 2e- <=> BaSO4 v}": "SO₄²⁻ + Na⁺(aq) + NH₄⁺ + 2 e⁻ ⇌ BaSO₄ ↓",
    r"\ce{H2O2 ->[MnO2][450 °C] CuSO4.5H2O}": "H₂O₂ → (MnO₂, 450 °C) CuSO₄ ⋅ 5H₂O",
    r"\ce{^{238}_{92}U -> ^4_2He + [Cu(NH3)4]^{2+}}": "²³⁸₉₂U → ⁴₂He + [Cu(NH₃)₄]²⁺",
}


@pytest.fixture
def calls(monkeypatch):
    """Lists the starts of pandoc, with nothing remembered at first."""
    started = []
    monkeypatch.setattr(maths, "_known", {})
    monkeypatch.setattr(maths, "pandoc", lambda *args, **more: started.append(args) or pandoc(*args, **more))
    return started


def test_school_maths_and_chemistry_read_rightly_as_text():
    maths.prepare(map(Formula, AS_TEXT))
    assert {written: maths.as_text(f"${written}$") for written in AS_TEXT} == AS_TEXT


def test_every_accepted_command_renders_in_every_format():
    formulas = [*map(Formula, AS_TEXT), *(Formula(rf"a \{name}{{x}}{{y}}") for name in sorted(tex._commands()))]
    maths.prepare(formulas)
    accepted = [one for one in formulas if maths.converted(one, "mathml")]
    assert accepted[: len(AS_TEXT)] == formulas[: len(AS_TEXT)] and len(accepted) > 550
    for one in accepted:
        assert not etree.fromstring(maths.converted(one, "mathml")).xpath("//@style")
        assert etree.fromstring(maths.converted(one, "omml")).tag.endswith("}oMath")
    assert compile_source("\n\n".join(f"${maths.converted(one, 'typst')}$" for one in accepted)).startswith(b"%PDF")


def test_pandoc_reads_the_same_equations_back_from_word():
    written = [
        r"\frac{1}{2}",
        r"\sqrt[3]{x^{2}}",
        r"\sum_{i = 1}^{n}i = \overline{x}",
        r"\left( \frac{a}{b} \right)_{1}",
    ]
    maths.prepare(map(Formula, written))
    document = docx.Document()
    for one in written:
        document.add_paragraph()._p.append(parse_xml(maths.converted(Formula(one), "omml")))
    document.save(saved := io.BytesIO())
    blocks = json.loads(pandoc(saved.getvalue(), "docx", "json"))["blocks"]
    assert [block["c"][0]["c"][1] for block in blocks] == written


def test_a_sign_with_no_term_beside_it_is_literal_for_libreoffice():
    equation = etree.fromstring(maths.converted(Formula(r"\ce{Na+} + |x|"), "omml"))
    assert equation.xpath("//m:r[m:rPr/m:lit]/m:t/text()", namespaces=equation.nsmap) == ["Na", "+", "|", "|"]


def test_a_fraction_keeps_its_size_in_a_line_but_not_in_a_power():
    formula = Formula(r"\frac12 x^{\frac13}")
    assert maths.converted(formula, "typst") == "display(frac(1, 2))/**/attach(scripts(x), t: frac(1, 3))"


def test_words_in_a_formula_never_become_code_or_tags():
    formula = Formula(r'\text{") #panic() <b>} #panic() </math>')
    assert compile_source(f'#eval({string(maths.converted(formula, "typst"))}, mode: "math")').startswith(b"%PDF")
    assert "".join(etree.fromstring(maths.converted(formula, "mathml")).itertext()).count("<") == 2


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (r"\fracc{1}{2}", r"\fracc is not a known command"),
        (r"\def\a{\a}", r"\def is not a known command"),
        (r"\frac{1}{2", "its braces do not match"),
        (r"\left(x", r"its \left and \right do not match"),
        (r"\begin{tabular}a\end{tabular}", "'tabular' is not a known environment"),
        (r"\begin{array}{r}1\\\hline 2\end{array}", "the lines of an array cannot be drawn"),
        (r"\text{5 \times 2}", r"\times stands within \text, which holds only words"),
        (r"\ce{Fe3+}", "'Fe3+' can be read in two ways"),
        (r"\ce{A <=>> B}", r"\ce cannot read '>'"),
        (r"\qty{1}{\furlong}", r"'\furlong' cannot be read as part of a quantity"),
        ("x^", "it is not valid TeX"),
        pytest.param("x" * 2001, "it has more than 2,000 characters", id="long"),
        pytest.param(r"\left(" * 40 + r"x\right)" * 40, "it is nested too deeply", id="deep"),
    ],
)
def test_what_will_not_render_is_refused_with_the_reason(written, message):
    assert [str(fault) for fault in maths.faults([(written, False)]).values()] == [message]
    assert maths.converted(Formula(written), "omml") is None


def test_a_formula_that_will_not_render_is_shown_as_its_source():
    page = inline(r"$\foo<b>$ $$x^$$")
    assert maths.with_mathml(page) == maths.with_tex(page) == r"$\foo&lt;b&gt;$ $$x^$$"


def test_moodle_gets_only_what_mathjax_knows():
    page = inline(r"\ce{H2O} $$\qty{5}{m} < \cancel{x} \text{5\%}$$")
    assert maths.with_tex(page) == (
        r"\({\mathrm{H}_{2}\mathrm{O} }\) \[\require{cancel}{5\,\mathrm{m}} &lt; \cancel{x} \text{5%}\]"
    )


def test_one_start_of_pandoc_serves_every_page_and_format(calls):
    pages = [inline("$a$ and $$b$$"), inline("$c^$")]
    maths.prepare_html(pages)
    assert [maths.with_mathml(page).count("<math ") for page in pages] == [2, 0]
    assert (maths.converted(Formula("a"), "typst"), len(calls)) == ("a", 1)


def test_only_the_newest_formulas_are_remembered(calls, monkeypatch):
    monkeypatch.setattr(maths, "_REMEMBERED", 2)
    assert maths.as_text("$a$ $b$ $c$") == "a b c"
    assert list(maths._known) == [("b", False), ("c", False)]


def test_a_failure_of_pandoc_is_not_remembered(calls, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(maths, "_SECONDS", 0)
        assert maths.as_text("$x^2$") == "$x^2$"
    assert maths.as_text("$x^2$") == "x²"


def test_text_with_no_formula_starts_no_pandoc_and_loads_nothing_heavy():
    script = """
import sys
from onetask.project.content import Content
from onetask.typeset import lint, markup, maths
maths.pandoc = None
maths.with_mathml(markup.markdown("# $5 and $10", title="$5"))
print(lint.markup_problems(Content("a.md", b"$5 and $10"), print), {"lxml", "typst", "PIL"} & {*sys.modules})
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[] set()\n"
