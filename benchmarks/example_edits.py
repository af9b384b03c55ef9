"""Edits of a given size, which change a file's words and leave its size and its soundness as they are."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from support.wire import Json

# The fields that hold prose, in the order in which they are reworded. Of their members, only these are.
_FIELDS = ("modules", "units", "body", "strong_answer", "misconceptions")
_MEMBERS = ("summary", "remedy")
_TWO_WORDS = re.compile(r"(?<= )([a-z]+) (?!\1 )([a-z]+)(?= )")
_SHORTEST, _LONGEST = 60, 400  # The characters that one edit finds.


def rewordings(data: Json, size: float, first: Sequence[Json] = ()) -> list[Json]:
    """Return the edits `first`, and then as many rewordings as bring the reply nearest to `size` characters."""
    edits = list(first)
    for field in _FIELDS:
        texts = list(_texts(data.get(field)))
        for line in (line[:_LONGEST] for text in texts for line in text.splitlines()):
            edit = rewording(field, line)
            is_usable = len(line) >= _SHORTEST and edit["replace"] != line and "\n".join(texts).count(line) == 1
            if is_usable and (not edits or _size(edits) + _size([edit]) / 2 <= size):
                edits.append(edit)
    return edits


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
