"""Converts TeX formulas for each format: MathML for the web, OMML for Office, Typst for print, and TeX for Moodle.

Pandoc reads the TeX into MathML, and every format is written from that. Starting pandoc takes far longer than a formula
does, so formulas go in batches and are remembered.
"""

from __future__ import annotations

import json
import re
import subprocess
import threading
from collections.abc import Callable, Iterable, Sequence
from html import unescape
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Literal

from markupsafe import Markup, escape

from onetask.project.pandoc import pandoc
from onetask.typeset import delimiters, mathml
from onetask.typeset.notation import BadMaths
from onetask.typeset.omml import as_omml
from onetask.typeset.tex import for_mathjax, plain_tex
from onetask.typeset.typst_maths import as_typst

if TYPE_CHECKING:
    from onetask.typeset.document import Formula

Target = Literal["mathml", "omml", "typst"]
Written = tuple[str, bool]  # A formula's TeX, and whether it is displayed.

_REMEMBERED = 50_000
_AT_ONCE = 2_000
_DEEPEST = 30  # Levels of MathML.
_SECONDS = 20  # For one batch.
_SPAN = re.compile(r'<span class="math( display)?">([^<]*)</span>')
_WRITERS = {"mathml": mathml.as_html, "omml": as_omml, "typst": as_typst}
_UNREADABLE = (
    "it is not valid TeX",
    r"Give each command, ^ and _ its argument, each \left its \right and each \begin its \end. Write & as \&.",
)
_STOPPED = "pandoc stopped while reading it or another formula", "Simplify the most deeply nested, or try again."

_known: dict[Written, str | BadMaths] = {}
_lock = threading.Lock()


def prepare(formulas: Iterable[Formula]) -> None:
    """Read these formulas together, so that `converted` finds each of them ready, for any target."""
    _conversions((one.tex, one.is_display) for one in formulas)


def converted(formula: Formula, target: Target) -> str | None:
    """Return a `<math>` element, an `<m:oMath>` element or Typst maths, or None if the formula will not render."""
    [made] = _conversions([(formula.tex, formula.is_display)]).values()
    return _WRITERS[target](mathml.read(made)) if isinstance(made, str) else None


def faults(formulas: Iterable[Written]) -> dict[Written, BadMaths]:
    """Return what is wrong with each of these formulas that will not render."""
    return {one: made for one, made in _conversions(formulas).items() if isinstance(made, BadMaths)}


def prepare_html(pages: Iterable[str]) -> None:
    """Convert the formulas of many pages together, ahead of `with_mathml` or `with_tex`."""
    _conversions(_written(span) for page in pages for span in _SPAN.finditer(page))


def with_mathml(html: str) -> Markup:
    """Return the HTML with each formula as MathML."""
    return _replaced(html, lambda _, made: mathml.as_html(mathml.read(made)))


def with_tex(html: str) -> str:
    r"""Return the HTML with each formula between \( and \), or \[ and \], for MathJax."""

    def delimited(formula: Written, _: str) -> str:
        tex = escape(for_mathjax(plain_tex(formula[0])))
        return rf"\[{tex}\]" if formula[1] else rf"\({tex}\)"

    return str(_replaced(html, delimited))


def with_text(html: str) -> Markup:
    """Return the HTML with each formula as plain Unicode."""
    return _replaced(html, lambda _, made: escape(mathml.as_text(mathml.read(made))))


def as_text(text: str) -> str:
    """Return a title or a label with each formula as plain Unicode. One that will not render stays as it was typed."""
    found = list(delimiters.formulas_in(text))
    made, parts, at = _conversions((one.tex, one.is_display) for one in found), [], 0
    for one in found:
        if isinstance(pandocs := made[one.tex, one.is_display], str):
            parts += [text[at : one.start].replace("\\$", "$"), mathml.as_text(mathml.read(pandocs))]
            at = one.end
    return "".join([*parts, text[at:].replace("\\$", "$")])


def _written(span: re.Match[str]) -> Written:
    return unescape(span[2]), bool(span[1])


def _replaced(html: str, write: Callable[[Written, str], str]) -> Markup:
    """Replace each formula's span by what `write` makes of it and its MathML, or by its source if it has none."""
    conversions = _conversions(map(_written, _SPAN.finditer(html)))

    def replacement(span: re.Match[str]) -> str:
        made, dollars = conversions[formula := _written(span)], "$$" if span[1] else "$"
        return write(formula, made) if isinstance(made, str) else f"{dollars}{span[2]}{dollars}"

    return Markup(_SPAN.sub(replacement, str(html)))


def _conversions(formulas: Iterable[Written]) -> dict[Written, str | BadMaths]:
    """Return pandoc's MathML for each formula, or else why there is none."""
    wanted = dict.fromkeys(formulas)
    with _lock:
        made = {one: _known[one] for one in wanted if one in _known}
    missing = [one for one in wanted if one not in made]
    for at in range(0, len(missing), _AT_ONCE):
        try:
            made |= (new := _convert(missing[at : at + _AT_ONCE]))
        except (subprocess.SubprocessError, MemoryError):  # The machine may be at fault, so this is not remembered.
            return made | dict.fromkeys(missing[at:], BadMaths(*_STOPPED))
        with _lock:
            _known.update(new)
            for oldest in list(islice(_known, max(len(_known) - _REMEMBERED, 0))):
                del _known[oldest]
    return made


def _convert(formulas: Sequence[Written]) -> dict[Written, str | BadMaths]:
    """Give pandoc a paragraph for each formula, in its own syntax tree, where no TeX can pass for markup."""
    made: dict[Written, str | BadMaths] = {}
    paragraphs = {}
    for formula in formulas:
        try:
            maths = [{"t": "DisplayMath" if formula[1] else "InlineMath"}, plain_tex(formula[0])]
            paragraphs[formula] = {"t": "Para", "c": [{"t": "Math", "c": maths}]}
        except BadMaths as fault:
            made[formula] = fault.with_traceback(None)
    document = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": [*paragraphs.values()]}).encode()
    page = pandoc(document, "json", "html", "--mathml", "--quiet", seconds=_SECONDS).decode() if paragraphs else ""
    results = re.findall(r"(?s)<p>(?:(<math\b.*?</math>)|.*?)</p>", page)
    return made | dict(zip(paragraphs, map(_checked, results), strict=True))


def _checked(pandocs: str) -> str | BadMaths:
    if not pandocs:
        return BadMaths(*_UNREADABLE)
    depth = max(accumulate(-1 if closes else 1 for closes in re.findall("<(/?)", pandocs)))
    return BadMaths("it is nested too deeply", "Split it into several formulas.") if depth > _DEEPEST else pandocs
