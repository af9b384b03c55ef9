"""Turns characters in Symbol, Wingdings and Webdings into the Unicode characters that they show."""

from __future__ import annotations

import re
from functools import cache

from mammoth.docx.dingbats import dingbats

_FONT = re.compile(r"(?i)(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)[ -]?([23]?)(?:MT|-Regular)?")
_PRIVATE = 0xF000  # Office may store a symbol's code with this added


def is_symbol_font(font: str) -> bool:
    return bool(_table(font))


def in_unicode(text: str, font: str) -> str:
    """Returns what the text shows in that font. Text in an ordinary font is returned as it is."""
    return text.translate(table) if (table := _table(font)) else text


@cache
def _table(font: str) -> dict[int, int]:
    found = _FONT.fullmatch(font.strip("'\" "))
    name = f"{found[1].capitalize()} {found[2]}".strip() if found else None
    table = {code: letter for (family, code), letter in dingbats.items() if family == name}
    return table | {code + _PRIVATE: letter for code, letter in table.items()}
