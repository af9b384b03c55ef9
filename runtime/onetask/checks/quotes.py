"""The check that what a file cites is to be found in its sources, since models invent codes and quotations."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import regex

from onetask.checks import prose
from onetask.errors import Problem
from onetask.project.content import DATA_ENDINGS, Content, Found, select, spread

_UNSEEN = r"[\u00ad\u200b*]*"  # soft breaks, and the marks of bold type
_GAP = r"[\s\u00ad\u200b*]*"  # a PDF's text breaks beside any mark
_DASHES = regex.compile(r"[\p{Pd}\u2212]")
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"  # scripts that have no spaces run straight into a code
_PIECE = regex.compile(r"(?P<part>(?<=\d)\.?[a-z]$)|(?P<gap>\s+)|(?P<mark>\W)|\w")


def is_quoted(words: str, text: str) -> bool:
    """Whether they stand whole there, whatever the case or the kind of dash.

    A.2 is not in A.21. It is in its own parts, A.2.1 and A.2b, and in the range A.1-3.
    """
    words, text = _plain(words).strip(), _plain(text)
    if regex.search(rf"(?<!{_LETTER}){_loosely(words)}(?:(?<=\d)[a-z])?(?!{_LETTER})", text):
        return True
    if not (numbered := regex.fullmatch(r"(.*[.-])(\d{1,4})", words)):
        return False
    stem = _loosely(numbered[1])
    ranges = regex.findall(rf"(?<!{_LETTER}){stem}(\d{{1,4}})(?:-| ?- ?{stem})(\d{{1,4}})(?!\d)", text)
    return any(int(first) <= int(numbered[2]) <= int(last) for first, last in ranges)


def _loosely(words: str) -> str:
    def piece(found: regex.Match[str]) -> str:
        if found["part"]:  # 7a is also written 7.A
            return rf"\.?{found[0][-1]}"
        return (
            _GAP if found["gap"] else f"{_GAP}{regex.escape(found[0])}{_GAP}" if found["mark"] else found[0] + _UNSEEN
        )

    return _PIECE.sub(piece, words).removesuffix(_UNSEEN)


def _plain(text: str) -> str:
    return _DASHES.sub("-", unicodedata.normalize("NFKC", text)).casefold()


def quote(
    content: Content, settings: dict[str, Any], read: Callable[[str], Content | None], strict: bool
) -> Iterator[Problem]:
    """`settings['in']` has the sources' paths, and `#field` for values of this same file."""
    paths = [path for path in settings["in"] if not path.startswith("#")]
    own = [place[1:] for place in settings["in"] if place.startswith("#")]
    for words, line in list(_cited(content, settings, strict)):
        texts = [str(one.value) for field in own for one in spread(select(Found(content.data), field, False))]
        texts += [source.shown_text for path in paths if (source := read(path))]
        if words.strip() and not any(is_quoted(words, text) for text in texts):
            message = f"cites '{words[:80]}', which is not in {' or '.join(paths) or 'any source'}"
            yield Problem(content.path, line, message, settings.get("hint", "Copy it exactly, or leave it out."))


def _cited(content: Content, settings: dict[str, Any], strict: bool) -> Iterator[tuple[str, int | None]]:
    if "field" not in settings:
        yield from dict(prose.matches(content, settings["pattern"])).items()
        return
    for one in _values(content, settings, strict and not settings.get("optional")):
        if "pattern" not in settings:
            yield str(one.value), content.line(one.where)
        elif isinstance(one.value, str):
            found = prose.matches(Content(content.path, one.value.encode()), settings["pattern"])
            yield from ((words, content.line(one.where)) for words, _ in found)


def _values(content: Content, settings: dict[str, Any], strict: bool) -> Iterator[Found]:
    if not content.path.endswith(DATA_ENDINGS):
        return
    whole = Found(content.data)
    for part in spread(select(whole, settings["each"], strict)) if "each" in settings else [whole]:
        if isinstance(part.value, dict) and part.value.get(settings.get("unless")) is not True:
            yield from spread(select(part, settings["field"], strict))
