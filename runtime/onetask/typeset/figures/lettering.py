"""Measures and wraps the text of a figure."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from onetask.typeset import FONTS

FAMILY = "Liberation Sans, Arial, sans-serif"
SIZE, LINE = 13, 16  # in CSS pixels, of which 12 are 9 pt
MINUS = "\u2212"

# Chinese and Japanese may break after any character, but not before their punctuation.
_PIECE = re.compile(
    r"\s*(?:[\u3040-\u9fff][\u3001\u3002\uff01-\uff1f]*|[^\s\u3040-\u9fff]+?(?:(?<=\w{3})-(?=\w{3})|(?![^\s\u3040-\u9fff])))"
)


def width(text: str, bold: bool = False) -> float:
    """Returns the width of the longest line of a text."""
    return SIZE * max(sum(_advance(letter, bold) for letter in line) for line in text.split("\n"))


def height(text: str) -> float:
    return LINE * (text.count("\n") + 1)


def wrapped(text: str, room: float, bold: bool = False) -> str:
    """Returns a text with line breaks added. A word that is wider than the room stays whole."""
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        for piece in _PIECE.findall(" ".join(paragraph.split())):
            if lines[-1] and width(lines[-1] + piece, bold) > room:
                lines.append(piece.lstrip())
            else:
                lines[-1] += piece
    return "\n".join(lines)


def numeral(value: float) -> str:
    """Returns a number as it is printed beside a tick."""
    plain = f"{value:,.9f}" if 10_000 <= abs(value) < 1e6 else f"{value:,.2f}" if abs(value) >= 1e6 else f"{value:.9f}"
    plain = plain.rstrip("0").rstrip(".").replace(",", " ")
    return "0" if plain == "-0" else plain.replace("-", MINUS)


def runs_leftwards(text: str) -> bool:
    """True if the first letter of a text is of a script such as Arabic or Hebrew."""
    return next((kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


@lru_cache(maxsize=8192)
def _advance(letter: str, bold: bool) -> float:
    """Returns a character's width in ems. It is an estimate if the reader's machine must find another font for it."""
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    font = _font(bold)
    if font.getbbox(letter) != font.getbbox("\uffff"):
        return float(font.getlength(letter)) / 1000
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return (0.55 if runs_leftwards(letter) else 0.8) * (1.15 if bold else 1)


@cache
def _font(bold: bool) -> Any:
    from PIL import ImageFont

    path = FONTS / f"LiberationSans-{'BoldItalic' if bold else 'Regular'}.ttf"
    return ImageFont.truetype(path, 1000, layout_engine=ImageFont.Layout.BASIC)
