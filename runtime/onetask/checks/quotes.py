"""The check that what a file cites is to be found in its sources, since models invent codes and quotations."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import regex

from onetask.checks import prose
from onetask.errors import Problem
from onetask.project.content import DATA_ENDINGS, Content, Found, select, spread

_GAP = r"[\s\u00ad\u200b]*"  # a PDF's text breaks anywhere
_DASHES = regex.compile(r"[\p{Pd}\u2212]")
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"  # scripts that have no spaces run straight into a code


def is_quoted(words: str, text: str) -> bool:
    """Whether they stand whole there: A.1 is in neither A.12 nor A.1.2. Case, gaps and kinds of dash may differ."""
    letters = _GAP.join(map(regex.escape, "".join(_plain(words).split())))
    return bool(regex.search(rf"(?<!{_LETTER}){letters}(?!{_LETTER}|[.-]\d)", _plain(text)))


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
    if "pattern" in settings:
        yield from dict(prose.matches(content, settings["pattern"])).items()
    if "field" not in settings or not content.path.endswith(DATA_ENDINGS):
        return
    whole = Found(content.data)
    for part in spread(select(whole, settings["each"], strict)) if "each" in settings else [whole]:
        if isinstance(part.value, dict) and part.value.get(settings.get("unless")) is not True:
            yield from (
                (str(one.value), content.line(one.where)) for one in spread(select(part, settings["field"], strict))
            )
