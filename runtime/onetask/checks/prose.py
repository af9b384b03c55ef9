"""Checks on a file's text."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

import regex

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.content import Content

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MOST_MATCHES = 5


@cache
def _markdown(inline: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt  # on first use: a run with nothing to do checks nothing

    return MarkdownIt() if inline else MarkdownIt().disable("inline")


def sections(content: Content, wanted: list[str]) -> Iterator[Problem]:
    tokens = _markdown(inline=False).parse(content.body.text)
    present = {_plain(tokens[index + 1].content) for index, token in enumerate(tokens) if token.type == "heading_open"}
    for heading in wanted:
        if _plain(str(heading)) not in present:
            yield Problem(content.path, None, f"has no section '{heading}'", f"Add the heading: ## {heading}")


def section(content: Content, heading: str) -> list[str]:
    """The lines under it that are not empty, each indented."""
    tokens, lines = _markdown(inline=False).parse(content.body.text), content.body.text.split("\n")
    found = [
        (one.tag, one.map, tokens[index + 1])
        for index, one in enumerate(tokens)
        if one.type == "heading_open" and one.map
    ]
    for index, (level, (_, start), words) in enumerate(found):
        if _plain(words.content) == _plain(heading):
            end = next((place[0] for tag, place, _ in found[index + 1 :] if tag <= level), len(lines))
            return [f"  {line}" for line in lines[start:end] if line.strip()]
    return []


def _plain(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", heading).strip("*_`: ").casefold().split())


def forbid(content: Content, patterns: list[str]) -> Iterator[Problem]:
    for pattern in map(str, patterns):
        try:
            for words, line in islice(matches(content, pattern), _MOST_MATCHES):
                yield Problem(content.path, line, f"holds '{words[:60]}', which is forbidden", "Replace it.")
        except BadInput as error:
            yield from (cause for cause in error.causes if isinstance(cause, Problem))


def matches(content: Content, pattern: str) -> Iterator[tuple[str, int]]:
    """Each match, and its line."""
    text = content.text or ""
    try:
        for hit in regex.finditer(pattern, text, regex.M, timeout=limits.PATTERN_SECONDS):
            yield hit[0], text.count("\n", 0, hit.start()) + 1
    except (TimeoutError, regex.error) as error:
        message = f"could not be searched for '{pattern}' ({error})"
        raise BadInput(Problem(content.path, None, message, "Mend the pattern.")) from error


def length(content: Content, bounds: dict[str, int]) -> Iterator[Problem]:
    words = len(content.body.text.split())
    if words < bounds.get("min", 0):
        yield Problem(content.path, None, f"has {words} words, and needs at least {bounds['min']}", "Add to it.")
    if words > bounds.get("max", words):
        yield Problem(content.path, None, f"has {words} words, and may have at most {bounds['max']}", "Cut it down.")


def may_have_links(content: Content) -> bool:
    return bool(re.search(r"\](\((?!https?://)|:)", content.text or ""))


def links(content: Content, exists: Callable[[str], bool]) -> Iterator[Problem]:
    for token in _markdown(inline=True).parse(content.body.text) if may_have_links(content) else ():
        for child in token.children or ():
            address = str(child.attrs.get("href") or child.attrs.get("src") or "")
            path = unquote(re.split(r"[#?]", address)[0])
            is_local = path and not re.match(r"[a-zA-Z][\w+.-]*:|//", path)
            if is_local and not exists(posixpath.normpath(posixpath.join(posixpath.dirname(content.path), path))):
                line = content.body.first_line + (token.map or [0])[0]
                yield Problem(content.path, line, f"links to '{path}', which does not exist", "Mend it, or remove it.")
