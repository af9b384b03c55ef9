"""Finds the place in a file that a model has quoted."""

import unicodedata
from typing import NamedTuple

import regex

from onetask.words import one_line

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_BETWEEN_WORDS = r"(?:\\n|[^\p{L}\p{M}\p{N}])+"  # Within YAML's double quotes, a line break is written \n.
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"  # Other scripts may have no spaces between their words.
# A quotation neither begins nor ends within a word or a number: "5 m" is not in "15 m", nor "12" in "12.5".
_EDGE = rf"(?!(?<=\d[.,]?)\d|(?<=\d)[.,]\d|(?<={_LETTER})(?<!\\n){_LETTER})"
_ELLIPSIS = regex.compile(r"\.{3}|…")
_LONGEST = 300  # In characters. The start of a longer quotation is enough to place it.


class Place(NamedTuple):
    """Where a quotation stands in a text."""

    start: int
    end: int
    line: int
    words: str  # As the text has them, on one line.

    def overlaps(self, other: "Place | None") -> bool:
        return other is not None and self.start < other.end and other.start < self.end


def find_quotation(quotation: str, text: str) -> Place | None:
    """Return the first place where the text has a quotation's words, in their order and with no others between.

    Case, punctuation, markup and line breaks may differ. An ellipsis stands for words that are left out.
    """
    text, quotation = (unicodedata.normalize("NFC", one) for one in (text, quotation))
    if len(quotation) > _LONGEST:
        quotation = quotation[:_LONGEST].rsplit(maxsplit=1)[0]
    matches: list[regex.Match[str]] = []
    for piece in filter(None, map(str.strip, _ELLIPSIS.split(quotation))):
        patterns = regex.escape(piece), _BETWEEN_WORDS.join(_WORD.findall(piece))
        start = matches[-1].end() if matches else 0
        whole = (f"(?i){_EDGE}{one}{_EDGE}" for one in patterns if one)
        if not (found := next(filter(None, (regex.search(one, text, pos=start) for one in whole)), None)):
            return None
        matches.append(found)
    if not matches:
        return None
    start, words = matches[0].start(), " … ".join(one_line(found[0]) for found in matches)
    return Place(start, matches[-1].end(), text.count("\n", 0, start) + 1, words)
