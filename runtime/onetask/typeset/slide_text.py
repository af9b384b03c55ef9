"""Turns blocks into the flat paragraphs that a slide's text box holds, and measures them."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from html import escape, unescape
from typing import Any

import regex
from lxml import etree

from onetask.typeset import FONTS, maths
from onetask.typeset.document import (
    Block,
    Box,
    Code,
    Figure,
    Formula,
    Heading,
    Inline,
    ItemList,
    LineBreak,
    Paragraph,
    Picture,
    Quotation,
    Table,
    Text,
)

# These are in ems, and so are all the lengths here.
LINE, GAP, INDENT = 1.2, 0.45, 1.7  # A line's height, the space above a paragraph, and a list's step.
_TALL_LINE = 1.5  # That of a script which the Latin fonts lack.
_BREAK = 1e-6  # The width of a place where a line may break, but where there is no space.
_SLACK = 1.02  # Programs differ a little in where they break a line.
_NO_WIDER_THAN_ARIAL = ("arial", "helvetica", "liberation sans", "calibri", "calibri light", "carlito", "aptos")
_WIDER = 1.2  # Verdana, the widest of the usual fonts, is about this much wider.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}][\p{{M}}\p{{Po}}\p{{Pe}}]*|[^ {_UNSPACED}]+| ")
_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Common}\p{Inherited}]")
_BEFORE_A_UNIT = regex.compile(r"(?<=\d) (?=(?:[kcm]?[mgslNJWV]|°[CF]|Hz|min|h)\b)")  # No line should break there.
_STACKED = ("mfrac", "mtable", "munder", "munderover")


@dataclass(frozen=True)
class Line:
    """One paragraph of a text box. It may wrap."""

    inlines: Sequence[Text | Formula | LineBreak]
    depth: int = 0  # How many lists it is in.
    marker: str = ""  # The kind of its list, if it begins an item.
    number: int = 0
    is_centered: bool = False


@dataclass(frozen=True)
class Passage:
    lines: Sequence[Line]
    is_panel: bool = False  # It has a tinted ground, as a source or code does.


def pieces(blocks: Iterable[Block]) -> list[Passage | Table | Figure]:
    """Return what needs a shape of its own on a slide, in order."""
    found: list[Passage | Table | Figure] = []
    for block in blocks:
        is_panel, is_open = isinstance(block, Quotation | Box | Code), True
        for one in _flat([block], 0):
            last = found[-1] if found else None
            if not isinstance(one, Line):
                found.append(one)
            elif isinstance(last, Passage) and last.is_panel == is_panel and not (is_panel and is_open):
                found[-1] = replace(last, lines=[*last.lines, one])
            else:
                found.append(Passage([one], is_panel))
            is_open = False
    return found


def lines_of(blocks: Iterable[Block]) -> list[Line]:
    """Return the text of a table's cell, which can hold nothing else. A picture in it gives way to its alt text."""
    flat = (Line([Text(f"[{one.picture.alt}]")]) if isinstance(one, Figure) else one for one in _flat(blocks, 0))
    return [one for one in flat if isinstance(one, Line)]


def _flat(blocks: Iterable[Block], depth: int) -> Iterator[Line | Table | Figure]:
    for block in blocks:
        match block:
            case Paragraph():
                yield from _split(block.inlines, Line((), depth, is_centered=block.is_centered))
            case Heading():
                bold = [replace(one, is_bold=True) if isinstance(one, Text) else one for one in block.inlines]
                yield from _split(bold, Line((), depth))
            case Code():
                rows = block.text.expandtabs(4).split("\n")
                yield Line([one for row in rows for one in (LineBreak(), Text(row, is_code=True))][1:], depth)
            case ItemList():
                for item in block.items:
                    held = list(_flat(item.blocks, depth + 1))
                    first = held.pop(0) if held and isinstance(held[0], Line) and not held[0].marker else None
                    inlines = first.inlines if isinstance(first, Line) else [Text(" ")]
                    yield from (Line(inlines, depth + 1, block.kind, item.number), *held)
            case Quotation() | Box():
                yield from _flat(block.blocks, depth)
            case Table() | Figure():
                yield block


def _split(inlines: Iterable[Inline], like: Line) -> Iterator[Line | Figure]:
    """Yield a paragraph's words, with each picture and each displayed formula apart from them."""
    words: list[Text | Formula | LineBreak] = []
    for one in inlines:
        if isinstance(one, Picture) or (isinstance(one, Formula) and one.is_display):
            yield from [replace(like, inlines=words)] if words else []
            yield Figure(one) if isinstance(one, Picture) else replace(like, inlines=[one], is_centered=True)
            words = []
        elif isinstance(one, Text):
            words.append(one if one.is_code else replace(one, text=_BEFORE_A_UNIT.sub("\xa0", one.text)))
        elif words or isinstance(one, Formula):
            words.append(one)
    yield from [replace(like, inlines=words)] if words else []


@lru_cache(maxsize=4096)
def formula_as_text(formula: Formula) -> str:
    span = f'<span class="math{" display" * formula.is_display}">{escape(formula.tex)}</span>'
    return unescape(maths.with_text(span))


def measure(lines: Sequence[Line], width: float, font: str) -> tuple[float, float]:
    """Return the height of these paragraphs in a box so wide, and the width that their longest word needs."""
    is_known = font.lower() in _NO_WIDER_THAN_ARIAL
    stretch = _SLACK if is_known else _WIDER
    height, widest = GAP * max(len(lines) - 1, 0), 0.0
    for line in lines:
        room, used, tallest = (width - INDENT * line.depth) / stretch, 0.0, LINE
        for word, tall, space in _words(tuple(line.inlines)):
            if used and used + word > room:
                height, used, tallest = height + tallest, 0, LINE
            used, tallest = used + word + space, max(tallest, tall)
            widest = max(widest, word * stretch + INDENT * line.depth)
        height += tallest
    return height * (1 if is_known else 1.05), widest


def full_width(lines: Sequence[Line], font: str) -> float:
    """Return a width at which none of these paragraphs wraps."""
    stretch = _SLACK if font.lower() in _NO_WIDER_THAN_ARIAL else _WIDER
    widths = (sum(word + min(space, 1) for word, _, space in _words(tuple(line.inlines))) for line in lines)
    return max((width * stretch + INDENT * line.depth for width, line in zip(widths, lines, strict=True)), default=0)


@lru_cache(maxsize=4096)
def _words(inlines: Sequence[Text | Formula | LineBreak]) -> list[tuple[float, float, float]]:
    """Return the width and the height of each stretch in which no line can break, and the space after it."""
    words = [(0.0, LINE, 0.0)]

    def add(width: float, height: float, space: float = 0) -> None:
        before, tall, gap = words[-1]
        words[-1:] = [words[-1], (width, height, space)] if gap else [(before + width, max(tall, height), space)]

    for one in inlines:
        if isinstance(one, LineBreak):
            add(0, LINE, float("inf"))
        elif isinstance(one, Formula):
            width, height = _formula_size(one)
            sides = [formula_as_text(one)] if one.is_display else regex.split("(?<== )", formula_as_text(one))
            for at, side in enumerate(sides, 1):  # A formula in a line may break after an equals sign.
                add(width * (len(side) + 1) / sum(len(each) + 1 for each in sides), height, _BREAK * (at < len(sides)))
        elif one.is_code and not _OTHER_SCRIPT.search(one.text):
            add(0.6 * len(one.text), LINE)
        else:
            for word in _WORD.findall(one.text):
                width, is_other = _width(word, one.is_bold), _OTHER_SCRIPT.search(word)
                if word == " ":
                    add(0, LINE, width)
                else:  # A line may break after any letter of a script that has no spaces.
                    may_break = is_other and regex.match(f"[{_UNSPACED}]", word)
                    add(width, _TALL_LINE if is_other else LINE, _BREAK if may_break else 0)
    return words


def _formula_size(formula: Formula) -> tuple[float, float]:
    """Estimate the room that a formula takes, both as an equation and as the text that stands in for it."""
    width = 1.1 * _width(formula_as_text(formula), False)
    if (mathml := maths.converted(formula, "mathml")) is None:
        return width, LINE
    across, rows = _extent(etree.fromstring(mathml))
    if formula.is_display:
        return (across if rows > 1 else max(across, width)), 0.2 + 1.25 * rows
    return max(across, width), 0.5 + 0.75 * rows


def _extent(node: Any) -> tuple[float, float]:
    """Return the width of a MathML element, and how many rows high it is."""
    tag = etree.QName(node).localname
    if tag == "annotation":
        return 0, 0
    if not len(node):
        return 1.1 * _width(node.text or "", False) + (0.4 if tag in ("mo", "mspace") else 0), 1
    widths, heights = zip(*map(_extent, node), strict=True)
    if tag in _STACKED:
        return max(widths) + 0.2, sum(heights)
    if tag in ("msub", "msup", "msubsup"):
        return widths[0] + 0.75 * max(widths[1:]), heights[0] + 0.15 * sum(heights[1:])
    extra = {"msqrt": (0.9, 0.2), "mroot": (0.9, 0.2), "mover": (0, 0.2), "mtd": (0.6, 0)}.get(tag, (0, 0))
    return sum(widths) + extra[0], max(heights) + extra[1]


def _width(text: str, is_bold: bool) -> float:
    return sum(_letter_width(letter, is_bold) for letter in text)


@cache
def _letter_width(letter: str, is_bold: bool) -> float:
    """Return a letter's width. One that the font lacks has that of the sign for a missing letter, which is wide."""
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return float(_font(is_bold).getlength(letter)) / 2048


@cache
def _font(is_bold: bool) -> Any:
    from PIL import ImageFont

    path = FONTS / f"LiberationSans-{'Bold' if is_bold else 'Regular'}.ttf"
    return ImageFont.truetype(path, 2048, layout_engine=ImageFont.Layout.BASIC)
