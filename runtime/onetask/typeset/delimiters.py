"""Finds the formulas in a text, and tells them from prices, shell variables and a spreadsheet's references.

The rule is pandoc's: a formula has no space just inside its dollar signs, and no digit after the last. It is tightened
in two ways. A sign that could belong to the word outside it, as in US$5 or $HOME/$USER, needs maths just inside it. And
plain words are never a formula.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

_FORMULA = regex.compile(
    r"""(?x)
      (?<![\\$]) \$\$ (?P<display> (?&sign)++ ) \$\$ (?![$\d])
    | \\\[ (?P<display> (?: (?!\\[][]) (?&sign) )++ ) \\\]
    | \\\( (?P<inline> (?: (?!\\[()]) (?&sign) )++ ) \\\)
    | (?P<inline> \\(?:ce|pu) (?&group) )
    | (?<![\\$]) (?: (?<![A-Za-z0-9]) \$ | \$ (?=[\\^_]) ) (?! [\s),"'] | \][ ] | __ )
      (?P<inline> (?&sign)++ )
      (?: (?<=[A-Za-z0-9}]) \$ | (?<![\s(]) \$ (?![A-Za-z_{(\\]) ) (?![$\d]|\.\d)
    (?(DEFINE)
      (?P<sign> \\text(?&group) | \\[^`] | [^\\$`\n] | \n(?![ \t>]*\n) )
      (?P<group> \{ (?: [^{}`\n]++ | \{ (?: [^{}`\n]++ | \{ [^{}`\n]*+ \} )*+ \} )*+ \} )
    )"""
)
_CODE_OR_OPENING = regex.compile(r"(?s)(?:(`++|~~~++).*?\1|`++|\\[\\$])(*SKIP)(*FAIL)|[$\\]")
_SIGN_OF_MATHS = regex.compile(r"\\[A-Za-z]|[=+<>^]|(?<![_\\])_(?!_)")
_WORDS = regex.compile(r"\p{Ll}{3}[,.:]?\s|\s\p{L}?\p{Ll}{3}|\p{Lo}{2}|^\s*$|^ \p{Ll}{2} $")
# Markdown's own way to write a bracket is \[ or \(, as in \[1\], \[x\], \[___\] or \(optional\).
_BRACKETED = regex.compile(r"\\\[[\w\s.\\]*\\\]|.*(?:\p{Ll}{4}|__|\\_).*")
_SPARE_SPACE = regex.compile(r"^ |(?<!\\) $")
_QUOTED_LINE = regex.compile(r"(?<=(?:^|\n) *>[^\n]*)")


class Found(NamedTuple):
    tex: str
    is_display: bool
    start: int  # Where it stands in the text, with its delimiters.
    end: int


def formula_at(text: str, start: int, end: int | None = None) -> Found | None:
    """Return the formula that opens at this place, if one does."""
    if text[start] not in "$\\" or not (found := _FORMULA.match(text, start, end)):
        return None
    tex = found["display"] or found["inline"]
    is_bracketed = text[start] == "\\" and _BRACKETED.fullmatch(found[0])
    if (is_bracketed or _WORDS.search(tex)) and not _SIGN_OF_MATHS.search(tex):
        return None
    return Found(_SPARE_SPACE.sub("", regex.sub(r"\s+", " ", tex)), bool(found["display"]), *found.span())


def formulas_in(text: str) -> Iterator[Found]:
    """Yield the formulas that stand outside code."""
    at = 0
    while opening := _CODE_OR_OPENING.search(text, at):
        if found := formula_at(text, opening.start()):
            yield found
        at = found.end if found else opening.end()


def with_displays_joined(text: str) -> str:
    """Put each displayed formula on one line, so that none of its lines is read as a list, a quotation or code."""
    parts, at = [], 0
    for found in formulas_in(text):
        if found.is_display and "\n" in (source := text[found.start : found.end]):
            margin = r"\n[ \t>]*" if _QUOTED_LINE.match(text, found.start) else r"\n[ \t]*"
            parts += [text[at : found.start], regex.sub(margin, " ", source)]
            at = found.end
    return "".join([*parts, text[at:]])
