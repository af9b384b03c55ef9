"""Tells a person when the encoding of a text that they hand in is in doubt."""

from __future__ import annotations

from onetask.errors import BadInput, Problem
from onetask.project.files import likely_encodings

_GIBBERISH = 0.005  # chardet's confidence, below which no reading looks like any language
_UNSURE = 0.02
_CLOSE_SECOND = 0.7  # as a share of the best guess's confidence


def encoding_doubts(name: str, raw: bytes) -> list[Problem]:
    """Returns a warning that quotes the text, if it may be misread. Text that is surely misread is refused."""
    (encoding, confidence), *others = likely_encodings(raw).items()
    text = raw.decode(encoding, "replace")
    if encoding.startswith("utf") and text == raw.decode(encoding, "ignore"):
        return []
    if confidence < _GIBBERISH:
        line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise BadInput(
            Problem(
                name, line, "is not UTF-8, and its encoding cannot be told", "Save it as UTF-8, and check that line."
            )
        )
    rivals = (other for other, its in others if its > _CLOSE_SECOND * confidence)
    is_usual = text == raw.decode("cp1252", "replace")  # several encodings always tie with it on English
    is_doubted = confidence < _UNSURE or any(raw.decode(other, "replace") != text for other in rivals)
    if "\ufffd" not in text and (is_usual or not is_doubted):
        return []
    at = text.find("\ufffd") if "\ufffd" in text else next(at for at, one in enumerate(text) if not one.isascii())
    message = f"is read as {encoding}, which may be wrong: '{' '.join(text[max(at - 20, 0) : at + 20].split())}'"
    return [Problem(name, text.count("\n", 0, at) + 1, message, "If so, save it as UTF-8.")]
