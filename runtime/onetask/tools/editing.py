"""Changing a file's text, and nothing else about it: its encoding, its mark and its line ends stay."""

from __future__ import annotations

import codecs
import difflib
import re

from onetask.project.files import decode, encoding_of, plain_newlines, storable
from onetask.tools.scope import Refused

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_LINE_END = r"\r\n|\r(?!\n)|(?<!\r)\n"
_LINES_SHOWN = 12


class Saved:
    """A file as it was saved. One that is not text, or does not exist, counts as empty UTF-8."""

    def __init__(self, name: str, raw: bytes) -> None:
        raw = b"" if decode(raw) is None else raw
        marked = ((mark, codec) for mark, codec in _MARKS if raw.startswith(mark))
        self._name, (self._mark, self._codec) = name, next(marked, (b"", encoding_of(raw) or "utf-8"))
        # Bytes that the codec cannot read are carried through an edit as they are.
        self._errors = "surrogatepass" if self._codec.startswith(("utf-16", "utf-32")) else "surrogateescape"
        try:
            self._text = raw[len(self._mark) :].decode(self._codec, self._errors)
        except UnicodeDecodeError as error:
            raise Refused("tool_not_text", path=name) from error
        ends = re.findall(_LINE_END, self._text)
        self._line_end = max(("\n", "\r\n", "\r"), key=ends.count) if ends else None

    def rewritten(self, content: str) -> bytes:
        return self._encoded(self._with_line_ends(content.removeprefix("\ufeff") if self._mark else content))

    def edited(self, old: str, new: str, everywhere: bool) -> bytes:
        shown, wanted = storable(self._text), plain_newlines(old)
        if not old or old == new:
            raise Refused("tool_edit_idle", is_empty=not old)
        found = list(re.finditer(f"(?:{_LINE_END})".join(map(re.escape, wanted.split("\n"))), shown))
        if not found:
            raise Refused(
                "tool_edit_mismatch", path=self._name, count=0, **_why_not(plain_newlines(shown), wanted, new)
            )
        if found[1:] and not everywhere:
            lines = [plain_newlines(shown[: one.start()]).count("\n") + 1 for one in found[:_LINES_SHOWN]]
            raise Refused("tool_edit_mismatch", path=self._name, count=len(found), lines=lines)
        starts, ends = [0, *(one.end() for one in found)], [*(one.start() for one in found), len(shown)]
        kept = (self._text[start:end] for start, end in zip(starts, ends, strict=True))
        return self._encoded(self._with_line_ends(new).join(kept))

    def _with_line_ends(self, text: str) -> str:
        return plain_newlines(text).replace("\n", self._line_end) if self._line_end else text

    def _encoded(self, text: str) -> bytes:
        try:
            return self._mark + text.encode(self._codec, self._errors)
        except UnicodeEncodeError as error:
            raise Refused("tool_encoding", path=self._name, letter=text[error.start], encoding=self._codec) from error


def _why_not(text: str, old: str, new: str) -> dict[str, object]:
    """The likely cause, and the file's own lines at the likely place."""
    rows, bare = text.split("\n"), re.sub(r"(?m)^ *\d+\t", "", old)
    spaced = re.search(r"\s+".join(map(re.escape, old.split())), text) if old.strip() else None
    if bare != old and bare in text:
        return {"cause": "numbers", "near": ""}
    if spaced:
        cause, first = "spaces", text.count("\n", 0, spaced.start())
    elif new.strip() and plain_newlines(new) in text:
        cause, first = "done", text.count("\n", 0, text.index(plain_newlines(new)))
    else:
        opening, stripped = old.strip().partition("\n")[0][:200], [row.strip()[:200] for row in rows[:20_000]]
        close = difflib.get_close_matches(opening, stripped, n=1)
        cause, first = "other", stripped.index(close[0]) if close else len(rows)
    near = rows[first : first + min(old.count("\n") + 1, _LINES_SHOWN)]
    return {"cause": cause, "near": "\n".join(f"{number}\t{row[:500]}" for number, row in enumerate(near, first + 1))}
