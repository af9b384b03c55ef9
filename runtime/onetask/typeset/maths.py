"""Converts TeX formulas for each format: MathML for the web, OMML for Office, Typst for print, and TeX for Moodle.

Pandoc reads the TeX. Starting it takes far longer than a formula does, so formulas go in batches and are remembered.
"""

from __future__ import annotations

import io
import json
import re
import subprocess
import threading
import zipfile
from collections.abc import Callable, Iterable, Sequence
from html import unescape
from typing import TYPE_CHECKING, Literal

from markupsafe import Markup, escape

from onetask.project.pandoc import pandoc
from onetask.typeset import delimiters, mathml
from onetask.typeset.notation import BadMaths
from onetask.typeset.tex import for_mathjax, plain_tex

if TYPE_CHECKING:
    from onetask.typeset.document import Formula

Target = Literal["mathml", "omml", "typst"]
Written = tuple[str, bool]  # A formula's TeX, and whether it is displayed.

_REMEMBERED = 50_000
_AT_ONCE = 2_000
_SECONDS = 20  # For one batch.
_SPAN = re.compile(r'<span class="math( display)?">([^<]*)</span>')
_OFFICE = "http://schemas.openxmlformats.org"
_DECLARED = f'<m:oMath xmlns:m="{_OFFICE}/officeDocument/2006/math" xmlns:w="{_OFFICE}/wordprocessingml/2006/main">'
_UNREADABLE = (
    "it is not valid TeX",
    r"Give each command, ^ and _ its argument, each \left its \right and each \begin its \end. Write & as \&.",
)

_known: dict[tuple[Written, bool], str | BadMaths] = {}  # By formula, and by whether it is for Office.
_lock = threading.Lock()


def prepare(formulas: Iterable[Formula], target: Target) -> None:
    """Convert these formulas together, so that `converted` finds each of them ready."""
    _conversions(((one.tex, one.is_display) for one in formulas), for_office=target == "omml")


def converted(formula: Formula, target: Target) -> str | None:
    """Return a `<math>` element, an `<m:oMath>` element or Typst maths, or None if the formula will not render."""
    [made] = _conversions([(formula.tex, formula.is_display)], for_office=target == "omml").values()
    if isinstance(made, BadMaths):
        return None
    return made if target == "omml" else (mathml.as_typst if target == "typst" else mathml.as_html)(mathml.read(made))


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


def _conversions(formulas: Iterable[Written], for_office: bool = False) -> dict[Written, str | BadMaths]:
    """Return pandoc's OMML or MathML for each formula, or else why there is none."""
    wanted = dict.fromkeys(formulas)
    with _lock:
        made = {one: _known[one, for_office] for one in wanted if (one, for_office) in _known}
    missing = [one for one in wanted if one not in made]
    for at in range(0, len(missing), _AT_ONCE):
        batch = missing[at : at + _AT_ONCE]
        try:
            made |= (new := _convert(batch, for_office))
        except (subprocess.SubprocessError, MemoryError):  # The machine may be at fault, so this is not remembered.
            stopped = BadMaths(
                "pandoc stopped while reading it or another formula", "Simplify the largest, or try again."
            )
            return made | dict.fromkeys(missing[at:], stopped)
        with _lock:
            _known.update(((one, for_office), result) for one, result in new.items())
            for oldest in list(_known)[:-_REMEMBERED] if len(_known) > _REMEMBERED else ():
                del _known[oldest]
    return made


def _convert(formulas: Sequence[Written], for_office: bool) -> dict[Written, str | BadMaths]:
    made: dict[Written, str | BadMaths] = {}
    plain: dict[Written, Written] = {}
    for tex, is_display in formulas:
        try:
            plain[tex, is_display] = plain_tex(tex), is_display
        except BadMaths as fault:
            made[tex, is_display] = fault.with_traceback(None)
    results = (_as_omml if for_office else _as_mathml)(_document(plain.values())) if plain else []
    return made | {one: result or BadMaths(*_UNREADABLE) for one, result in zip(plain, results, strict=True)}


def _document(formulas: Iterable[Written]) -> bytes:
    """Return pandoc's own form of a document with a paragraph for each formula, in which no TeX can pass for markup."""
    maths = ({"t": "Math", "c": [{"t": "DisplayMath" if shown else "InlineMath"}, tex]} for tex, shown in formulas)
    blocks = [{"t": "Para", "c": [one]} for one in maths]
    return json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks}).encode()


def _as_mathml(document: bytes) -> list[str]:
    page = pandoc(document, "json", "html", "--mathml", "--quiet", seconds=_SECONDS).decode()
    return re.findall(r"(?s)<p>(?:(<math\b.*?</math>)|.*?)</p>", page)


def _as_omml(document: bytes) -> list[str]:
    with zipfile.ZipFile(io.BytesIO(pandoc(document, "json", "docx", "--quiet", seconds=_SECONDS))) as package:
        paragraphs = package.read("word/document.xml").decode().split("</w:p>")[:-1]
    found = (re.search(r"(?s)<m:oMath>(.*</m:oMath>)", paragraph) for paragraph in paragraphs)
    return [_DECLARED + one[1] if one else "" for one in found]
