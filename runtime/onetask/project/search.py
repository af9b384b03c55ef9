"""Cuts texts into passages, and finds those that are most like a query. SQLite's full-text search ranks them."""

import re
import sqlite3
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

import regex

_PAGE_MARK = re.compile(r"\[(page|slide) (\d+)\b")  # as the readers of documents write it
# Some scripts have no spaces between words, so each of their letters counts as one.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])\w)+")
_MAX_TERMS = 400


class Passage(NamedTuple):
    path: str
    unit: str  # `page` or `slide` if the file has those, and otherwise `line`
    number: int
    text: str
    about: str = ""  # more words by which it is found


def cut(path: str, text: str, size: int) -> Iterator[Passage]:
    """Yields a text in passages of about that many characters, none of which runs over the end of a page."""
    has_pages = bool(_PAGE_MARK.match(text))
    unit, number, rows = "line", 1, list[str]()
    for line, whole_row in enumerate(text.split("\n"), 1):
        mark = _PAGE_MARK.match(whole_row) if has_pages else None
        for row in textwrap.wrap(whole_row, size) if len(whole_row) > size else [whole_row]:
            longest = 2 * size if row.startswith(" ") else size  # An indented row belongs with the one above it.
            if mark or sum(map(len, rows)) + len(row) > longest:
                yield from _passage(path, unit, number, rows)
                rows, number = [], number if has_pages else line
            if mark:
                unit, number, mark = mark[1], int(mark[2]), None
            rows.append(row)
    yield from _passage(path, unit, number, rows)


def _passage(path: str, unit: str, number: int, rows: Sequence[str]) -> Iterator[Passage]:
    if text := "\n".join(rows).strip("\n"):
        yield Passage(path, unit, number, text)


def rank(passages: Sequence[Passage], queries: Iterable[str]) -> list[list[Passage]]:
    """Returns, for each query, the passages that share a word with it, the best first."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE passages USING fts5(words, content='', tokenize='porter unicode61')")
        rows = ((number, " ".join(_WORD.findall(f"{one.text} {one.about}"))) for number, one in enumerate(passages))
        index.executemany("INSERT INTO passages(rowid, words) VALUES (?, ?)", rows)
        rankings = []
        for query in queries:
            words = _WORD.findall(query.casefold())
            pairs = map(" ".join, pairwise(words))  # being rarer than its words, a pair that matches counts for more
            any_of = (
                " OR ".join(f'"{term}"' for term, _ in Counter(chain(words, pairs)).most_common(_MAX_TERMS)) or '""'
            )
            found = index.execute("SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank, rowid", [any_of])
            rankings.append([passages[number] for (number,) in found])
    return rankings


def take_turns(rankings: Iterable[Sequence[Passage]], room: int) -> set[Passage]:
    """Takes the best of each ranking in turn, until that many characters are used."""
    taken: set[Passage] = set()
    for passage in chain.from_iterable(zip_longest(*rankings)):
        if passage is not None and passage not in taken:
            if (room := room - len(passage.text)) < 0:
                break
            taken.add(passage)
    return taken
