"""Tells a person when a text that they hand in was read by a guess at its encoding."""

from __future__ import annotations

import re

from onetask.errors import BadInput, Problem
from onetask.project.files import guess_encoding

# The Windows encodings all agree on ASCII, and on these quotes, dashes and bullets.
_DEPENDS_ON_ENCODING = re.compile(r"[^\x00-\x7f\xa0\u2013\u2014\u2018\u2019\u201c\u201d\u2022\u2026]")


def encoding_doubts(name: str, raw: bytes) -> list[Problem]:
    """Returns a warning that quotes the text, unless it is Unicode. Text that is surely misread is refused."""
    encoding, confidence = guess_encoding(raw)
    if encoding is None or confidence == 1:
        return []
    as_utf8 = raw.decode(errors="replace")
    if confidence < 0.9 and len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) > as_utf8.count("\ufffd") > 0:
        line = as_utf8.partition("\ufffd")[0].count("\n") + 1
        hint = "Type that line again, and save the file as UTF-8."
        raise BadInput(Problem(name, line, "is UTF-8 but for text in another encoding", hint))
    text = raw.decode(encoding, "replace")
    doubted = re.search("\ufffd", text) or _DEPENDS_ON_ENCODING.search(text)
    if not doubted or (encoding.startswith("utf") and doubted[0] != "\ufffd"):
        return []
    at = doubted.start()
    message = f"is read as {encoding}, which may be wrong: '{' '.join(text[max(at - 20, 0) : at + 20].split())}'"
    return [Problem(name, text.count("\n", 0, at) + 1, message, "If so, save it as UTF-8.")]
