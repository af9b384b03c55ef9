"""Tells a person when the encoding of a text that they hand in is in doubt."""

from __future__ import annotations

import re

from onetask.errors import BadInput, Problem
from onetask.project.files import guess_encoding

_UNSURE = 0.13  # chardet's confidence
_NO_WESTERN_WORD = re.compile("[\xc0-\xff]{4}")  # how a line of another script looks among pages of English


def encoding_doubts(name: str, raw: bytes) -> list[Problem]:
    """Returns a warning that quotes the text, if it may be misread. Text that is surely misread is refused."""
    encoding, confidence = guess_encoding(raw)
    if encoding is None or confidence == 1:
        return []
    as_utf8 = raw.decode(errors="replace")
    if confidence < 0.9 and len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) > as_utf8.count("\ufffd") > 0:
        line = as_utf8.partition("\ufffd")[0].count("\n") + 1
        hint = "Type that line again, and save the file as UTF-8."
        raise BadInput(Problem(name, line, "is UTF-8 but for text in another encoding", hint))
    text = raw.decode(encoding, "replace")
    doubted = re.search("\ufffd", text) or _NO_WESTERN_WORD.search(text)
    if not doubted and confidence < _UNSURE and text != raw.decode("cp1252", "replace"):
        doubted = re.search(r"[^\x00-\x7f]", text)
    if not doubted:
        return []
    at = doubted.start()
    message = f"is read as {encoding}, which may be wrong: '{' '.join(text[max(at - 20, 0) : at + 20].split())}'"
    return [Problem(name, text.count("\n", 0, at) + 1, message, "If so, save it as UTF-8.")]
