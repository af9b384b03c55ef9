"""Rewrites a writer's TeX as the plain TeX that both pandoc and MathJax know, and refuses the rest."""

from functools import cache
from pathlib import Path

import regex

from onetask.errors import nearest
from onetask.typeset.notation import GROUP, BadMaths, expanded

LONGEST = 2_000  # characters in a formula
DEEPEST = 10  # levels of braces

_SYNONYMS = {
    "degree": r"\text{°}",
    "textdegree": r"\text{°}",
    "celsius": r"\text{°C}",
    "ohm": r"\Omega ",
    "micro": r"\text{µ}",
    "textmu": r"\text{µ}",
    "euro": r"\text{€}",
    "pounds": r"\text{£}",
    "textsterling": r"\text{£}",
    "yen": r"\text{¥}",
    "cent": r"\text{¢}",
    "textcent": r"\text{¢}",
    "permil": r"\text{‰}",
    "AA": r"\text{Å}",
    "square": r"\text{□}",
    "Box": r"\text{□}",
    "bm": r"\boldsymbol ",
    "cfrac": r"\dfrac ",
    "dbinom": r"\binom ",
    "textnormal": r"\text",
    "textup": r"\text",
    "emph": r"\textit",
    "thinspace": r"\,",
    "space": r"\ ",
    "newline": r"\\",
    "tfrac": r"\frac ",
    "R": r"\mathbb{R}",
    "N": r"\mathbb{N}",
    "Z": r"\mathbb{Z}",
    "Q": r"\mathbb{Q}",
}
_TEXT = regex.compile(rf"(\\(?:text(?:rm|bf|it|sf|tt)?|mbox))\s*{GROUP}")
_ENVIRONMENTS = ("aligned", "gathered", "split", "cases", "array", "matrix", *(f"{kind}matrix" for kind in "pbBvV"))
_BLANK = r"\_" * 6
# Each is a pattern, and what takes its place outside \text.
_REWRITES = [
    (regex.compile(rf"{_TEXT.pattern}(*SKIP)(*FAIL)|{pattern}"), replacement)
    for pattern, replacement in (
        (r"(?:\{\})?\^\s*(?:\\circ(?![A-Za-z])|\{\s*\\circ\s*\})|°", r"\\text{°}"),
        (r"\\underline\s*\{(?:\s|~|\\[ ,;]|\\q?quad|\\(?:hspace\*?|phantom)(?&group))*\}", lambda _: _BLANK),
        (r"\\rule(?&group)(?&group)|(?<!\\)_{2,}", lambda _: _BLANK),
        (r"\\(?:textcolor|color|label)\s*(?&group)|\\(?:nonumber|notag|[lL]arge|small)(?![A-Za-z])", ""),
        (r"\{\s*\\(?P<face>rm|bf|it)(?![A-Za-z])(?P<rest>(?:[^{}]|(?&group))*)\}", r"{\\math\g<face>{\g<rest>}}"),
        (r"\\fbox\s*(?P<words>(?&group))", r"\\boxed{\\text\g<words>}"),
        (r"\\hphantom", r"\\phantom"),
        (r"(?<=\d),\s+(?=\d)", ",{}"),  # These are two numbers, and 3,5 is one.
        (r"(?<=[\w)}])(?<!\\[A-Za-z]+)\|(?=\s*[-+])", "|{}"),  # The sign after |x| is not that of a negative number.
        (r"\\hspace\*", r"\\hspace"),
        (r"\\tag\s*\{(?P<tag>[^{}]*)\}", r"\\qquad\\text{(\g<tag>)}"),
        (r"(?<=\\(?:begin|end)\{)(?P<name>align|gather)\*?(?=\})", r"\g<name>ed"),
        (r"\\(?:begin|end)\{equation\*?\}", ""),
    )
]
_SYNONYM = regex.compile(r"\\\\(*SKIP)(*FAIL)|\\(\L<names>)(?![A-Za-z])", names=[*_SYNONYMS])
_BARE_SIGN = regex.compile(r"\\.(*SKIP)(*FAIL)|[%#]")  # To TeX, 50% is 50 and a comment.


def plain_tex(tex: str) -> str:
    """Return the formula in plain TeX. Raises `BadMaths` for one that is too large, or that some format cannot show."""
    if len(tex) > LONGEST:
        raise BadMaths(f"it has more than {LONGEST:,} characters", "Split it into several formulas.")
    _check_braces(tex)
    tex = expanded(tex)
    for pattern, replacement in _REWRITES:
        tex = pattern.sub(replacement, tex)
    tex = _BARE_SIGN.sub(r"\\\g<0>", _SYNONYM.sub(lambda found: _SYNONYMS[found[1]], tex))
    tex = _TEXT.sub(lambda text: regex.sub(r"(?<=\\[%#&_$]) ", r"\\ ", text[0]), tex)  # Pandoc would drop the space.
    if "\\begin" not in tex and regex.search(r"\\\\", tex) and "\\substack" not in tex:
        lines = "aligned" if "&" in tex else "gathered"
        tex = rf"\begin{{{lines}}}{tex}\end{{{lines}}}"
    _check_commands(tex)
    return tex


def for_mathjax(plain: str) -> str:
    r"""Return plain TeX as MathJax needs it, which shows a backslash in \text and may not have loaded \cancel."""
    tex = _TEXT.sub(lambda text: regex.sub(r"\\([%#&_ ])", r"\1", text[0]), plain)
    return (r"\require{cancel}" if regex.search(r"\\[bx]?cancel", tex) else "") + tex


def _check_braces(tex: str) -> None:
    depth = 0
    for brace in regex.findall(r"\\.(*SKIP)(*FAIL)|[{}]", tex):
        depth += 1 if brace == "{" else -1
        if depth > DEEPEST:
            raise BadMaths(f"it has more than {DEEPEST} levels of braces", "Split it into several formulas.")
        if depth < 0:
            break
    if depth:
        raise BadMaths("its braces do not match", r"Close each { with a }. To show a brace, write \{ or \}.")


def _check_commands(tex: str) -> None:
    if regex.search(r"\\hline|\\begin\{array\}\s*\{[^{}]*\|", tex):  # Pandoc would drop them in silence.
        hint = r"Use \underline for the rule of a sum, \middle| between two matrices, or a Markdown table."
        raise BadMaths("the lines of an array cannot be drawn", hint)
    names = regex.findall(r"\\(?:([A-Za-z]+)|.)", tex)
    if names.count("left") != names.count("right"):
        raise BadMaths(r"its \left and \right do not match", r"Pair them. \right. closes one and shows nothing.")
    for name in names:
        if name and name not in _commands():
            close = nearest(name, sorted(_commands()), cutoff=0.8)
            hint = (
                f"Did you mean \\{close}?" if close else "Use the commands of plain LaTeX and amsmath, and define none."
            )
            raise BadMaths(f"\\{name} is not a known command", hint)
    for name in regex.findall(r"\\begin\s*\{([^{}]*)\}", tex):
        if name not in _ENVIRONMENTS:
            raise BadMaths(f"'{name}' is not a known environment", f"Use one of: {', '.join(_ENVIRONMENTS)}.")
    for text in _TEXT.finditer(tex):
        if inner := regex.search(r"\\[A-Za-z]+", regex.sub(r"\$[^$]*\$", "", text["group"])):
            raise BadMaths(f"{inner[0]} stands within {text[1]}, which holds only words", "Move it outside the braces.")


@cache
def _commands() -> frozenset[str]:
    _, names = Path(__file__).with_name("commands.txt").read_text().split("\n", 1)
    return frozenset(names.split())
