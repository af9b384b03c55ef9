"""Edits of a given size, which change a file's words and leave its size and its soundness as they are."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from support.wire import Json

# The fields that hold prose, in the order in which they are reworded. Of their members, only these are.
_FIELDS = ("modules", "units", "body", "strong_answer", "misconceptions", "big_ideas", "terms", "questions")
_MEMBERS = ("summary", "remedy", "statement", "definition", "question")
_TWO_WORDS = re.compile(r"(?<= )([a-z]+) (?!\1 )([a-z]+)(?= )")
_SHORTEST, _LONGEST = 60, 400  # The characters that one edit finds.


def rewordings(data: Json, size: float, first: Sequence[Json] = (), quotes: Sequence[str] = ()) -> list[Json]:
    """Return the edits `first`, and then as many rewordings as bring the reply nearest to `size` characters.

    The passages that hold these quotations are reworded before any other.
    """
    edits = list(first)
    for field, line in sorted(passages(data), key=lambda passage: not any(one in passage[1] for one in quotes)):
        edit = rewording(field, line)
        if not edits or _size(edits) + _size([edit]) / 2 <= size:
            edits.append(edit)
    return edits


def passages(data: Json) -> Iterator[tuple[str, str]]:
    """Yield each passage that can be reworded, after the name of its field."""
    for field in _FIELDS:
        texts = list(_texts(data.get(field)))
        for line in (line[:_LONGEST] for text in texts for line in text.splitlines()):
            if len(line) >= _SHORTEST and _TWO_WORDS.search(line) and "\n".join(texts).count(line) == 1:
                yield field, line


def unchanging_end(passage: str, size: int) -> str:
    """Return whole words from the end of a passage, up to that size, but none that a rewording would move."""
    return _TWO_WORDS.split(passage, maxsplit=1)[-1][-size - 1 :].partition(" ")[2].rpartition(" ")[0]


def rewording(field: str, text: str) -> Json:
    """Return an edit that swaps two words of this text."""
    return {"at": [field], "find": text, "replace": _TWO_WORDS.sub(r"\2 \1", text, count=1)}


def _size(edits: Sequence[Json]) -> int:
    return len(json.dumps({"edits": edits}, ensure_ascii=False))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (member[name] for member in value for name in _MEMBERS if name in member)
