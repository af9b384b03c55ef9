"""Finds what would not print in a file: maths that will not render, figures that do not draw and missing pictures."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from markdown_it.token import Token

from onetask.errors import BadInput, Problem
from onetask.project.content import DATA_ENDINGS, Content
from onetask.typeset import markup, maths

MOST_FORMULAS = 2_000  # Different ones, in one file.
MOST_FIGURES = 100
_MOST_PROBLEMS = 20

_MAY_HOLD_MARKUP = re.compile(r"[$\\]|!\[|(?:```|~~~) *(?i:figure)")
# A command with an argument, or one of the commonest signs. A path such as C:\Users\times holds neither.
_LOOSE_COMMAND = re.compile(
    r"\\(?:[dt]?frac|sqrt|text|math(?:rm|bf|bb)|vec|overline|boxed|ce|pu|qty|SI|si)\{|\\begin\{(?:align|cases|.?matrix)"
    r"|(?<![A-Za-z:.\\])\\(?:frac|sqrt|times|div|cdot|pm|leq?|geq?|neq|approx|pi|theta|Delta|circ)(?![A-Za-z\\]|\.\w)"
)
_OPEN_DISPLAY = re.compile(r"(?<!\$)\$\$(?!\$)(?=\s*\Z(?<=\A\$\$)|[^$]{0,200}?(?:\\[A-Za-z]{2}|\w\^|\w ?= ?[-\w]))")

Where = tuple[str | int, ...]


@dataclass(frozen=True)
class _Finding:
    where: Where
    typed: str  # What to look for in the file, to tell the line.
    message: str
    hint: str


def markup_problems(content: Content, read: Callable[[str], Content | None]) -> list[Problem]:
    """Return what would not print in any of a file's texts. `read` gives the file at a path, if there is one."""
    texts = [(where, text) for where, text in texts_of(content) if _MAY_HOLD_MARKUP.search(text)]
    parts = [(where, token) for where, text in texts for token in _tokens(text, where)]
    findings = (
        *_bad_formulas([(where, token) for where, token in parts if token.type == "formula"]),
        *_bad_figures([(where, token) for where, token in parts if token.type == "figure"]),
        *(one for where, token in parts for one in _bad_words(where, token)),
        *(
            one
            for where, token in parts
            if token.type == "picture"
            for one in _bad_picture(where, token, content, read)
        ),
    )
    first = islice(dict.fromkeys(findings), _MOST_PROBLEMS)
    problems = [Problem(content.path, _line(content, one), one.message, one.hint) for one in first]
    return sorted(problems, key=lambda problem: problem.line or 0)


def texts_of(content: Content) -> Iterator[tuple[Where, str]]:
    """Yield each text of a file with the keys that lead to it. Data that cannot be parsed has none."""
    with suppress(BadInput):
        yield from _texts(content.data if content.path.endswith(DATA_ENDINGS) else content.text, ())


def _texts(value: object, where: Where) -> Iterator[tuple[Where, str]]:
    if isinstance(value, str):
        yield where, markup.writable(value)
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(inner, (*where, key))


def _tokens(text: str, where: Where) -> Iterator[Token]:
    for token in markup.parse(text, is_phrase=where not in ((), ("body",))):
        yield from (token, *(token.children or ()))


def _bad_formulas(formulas: list[tuple[Where, Token]]) -> Iterator[_Finding]:
    written = [(token.content, bool(token.meta["is_display"])) for _, token in formulas]
    if len(set(written)) > MOST_FORMULAS:
        yield _Finding((), "", f"has more than {MOST_FORMULAS:,} formulas", "Split it, or shorten it.")
        return
    faults = maths.faults(written)
    for (where, token), one in zip(formulas, written, strict=True):
        if fault := faults.get(one):
            yield _Finding(where, token.content, f"${_short(token.content)}$ will not render: {fault}", fault.hint)


def _bad_words(where: Where, token: Token) -> Iterator[_Finding]:
    if token.type == "figure_in_a_line":
        hint = "Give ```figure, each key and the closing ``` a line of its own. In YAML, begin the text with |, not >."
        yield _Finding(where, "```figure", "a figure stands within a line of text", hint)
    elif token.type == "text" and (found := _OPEN_DISPLAY.search(token.content)):
        hint = "Close it with $$, and leave no empty line or other dollar sign between the two."
        yield _Finding(where, token.content[found.start() :], "a formula opens with $$ and is never closed", hint)
    elif token.type == "text" and (found := _LOOSE_COMMAND.search(token.content)):
        hint = r"Put the formula between dollar signs, with no space just inside them and no digit just after: $\frac{1}{2}$."
        typed = token.content[found.start() :]
        yield _Finding(where, typed, f"'{_short(typed)}' is TeX outside a formula, and would print as typed", hint)


def _bad_figures(blocks: list[tuple[Where, Token]]) -> Iterator[_Finding]:
    if len(blocks) > MOST_FIGURES:
        yield _Finding((), "", f"has more than {MOST_FIGURES} figures", "Split it, or shorten it.")
        return
    drawn: dict[str, list[str]] = {}
    for where, token in blocks:
        from onetask.typeset import figures

        typed = f"figure {token.content}"
        try:
            versions = [figures.draw(token.content, answers) for answers in (False, True)]
        except figures.BadFigure as fault:
            yield _Finding(where, typed, f"a figure does not draw: {fault}", fault.hint)
            continue
        name, pictures = versions[0].id, [one.svg for one in versions]
        if name and drawn.setdefault(name, pictures) != pictures:
            yield _Finding(where, typed, f"two different figures have the id '{name}'", "Give each an id of its own.")
        caption = [(where, one) for one in _tokens(versions[0].caption or "", where) if one.type == "formula"]
        yield from _bad_formulas(caption)


def _bad_picture(
    where: Where, token: Token, file: Content, read: Callable[[str], Content | None]
) -> Iterator[_Finding]:
    from onetask.typeset.pictures import find_picture

    if not (path := token.meta["path"]):
        hint = "Nothing is fetched. Save it among the sources and give its path, or draw a figure."
        yield _Finding(
            where, token.markup, f"the picture '{_short(token.markup)}' is not a file of the workspace", hint
        )
    elif find_picture(path, file.path, read) is None:
        hint = "Give the path of a picture in the workspace, such as sources/map.png, or draw a figure."
        yield _Finding(where, token.markup, f"there is no picture at '{path}'", hint)
    elif not token.content:
        hint = f"Say what it shows between the square brackets: ![A map of the river]({path})."
        yield _Finding(where, token.markup, f"the picture '{path}' has no alt text", hint)


def _short(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"


def _line(content: Content, finding: _Finding) -> int | None:
    """Return the line where the finding was typed, or else where its text begins, if that can be told."""
    if not finding.typed:
        return None
    first = content.line(finding.where) if content.path.endswith(DATA_ENDINGS) else None
    rest = (content.text or "").split("\n", (first or 1) - 1)[-1]
    words = (
        re.escape(word).replace("\\\\", r"\\{1,2}") for word in finding.typed.split()[:200]
    )  # Quotes may double them.
    found = re.search(r"[\s>]+".join(words), rest)
    return (first or 1) + rest.count("\n", 0, found.start()) if found else first
