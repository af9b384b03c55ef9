"""Reads Word, PDF, PowerPoint, OpenDocument and RTF files as text.

Each file is converted in a process of its own, with limits on memory and time, and the result is cached on disk. Marks
in square brackets, such as `[picture: a map]`, stand for what text cannot show.
"""

import base64
import hashlib
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from html import unescape
from itertools import zip_longest
from pathlib import Path
from unicodedata import normalize

from onetask.errors import BadInput, Problem
from onetask.project import cache_folder, limits
from onetask.project.files import delete_old, write_atomic

DOCUMENT_ENDINGS = (".docx", ".pdf", ".pptx", ".odt", ".rtf")
SPLIT_HINT = "Split it, or keep only the pages that matter."
RESAVE_HINT = "Open it, and save it again as .docx, as a PDF with no password, or as plain text."
OCR_HINT = "If it is a scan, run text recognition (OCR) on it first, or type in the parts that matter."
SLIDE_THEME, WORD_TEMPLATE = TEMPLATES = "[a slide theme, with no text]", "[a Word template, with no text]"
OMISSION = re.compile(
    r"\[(?:(picture): [^\]]*|page \d+ (holds no text)[^\]]*"
    r"|(chart|diagram|drawing|embedded object|equation|form|hidden text|number|symbol|text) left out[^\]]*)\]"
)
POSSIBLE_SCAN = re.compile(r"\[page (\d+) may be a scan[^\]]*\]")
_PAGE_START = re.compile(r"\n\n(?=\[page \d+[^\]]*\]$)", re.MULTILINE)
_UNREAD_PAGE = re.compile(r"\[page (\d+) (?:holds no text|may be a scan[^\]]*)\]")
_SVG_WORDS = re.compile(r"<(?:title|desc|text|tspan)\b[^<>]*>([^<]+)")
_LONGEST_SVG_WORDS = 1_000  # in characters
_MARK = re.compile(r"\[(?:page \d+[^\]]*|(?:picture|comment): [^\]]*|[a-z ]+ left out)\]")
# Where the loss of a raised or lowered place changes a number or a formula, as in 10³, x² and 101₂, but not 4th.
MEANINGFUL_SCRIPT = re.compile(r"(?:\d|\)|\b[^\W\d])<sup>(?!st|nd|rd|th|e\b|er\b|[ºª°®™*])|\d<sub>")


@dataclass(frozen=True)
class Reading:
    """A document's text, or else why it has none."""

    text: str = ""
    # True if a plain extraction of its text says something else, as with a Symbol-font µ, a list that goes on after a
    # note, or 10³; or says nothing, as with slides. Work that was made from such an extraction is out of date.
    is_corrected: bool = False
    error: str = ""
    hint: str = ""
    is_temporary: bool = False  # the error may be the machine's, and another try may succeed
    scanned_pages: list[int] = field(default_factory=list)  # the numbers of a PDF's pages that can be read only by eye
    when_empty: str = ""  # what it is read as if it has no words. Only a template has this, and the rest are refused

    def problem(self, name: str) -> Problem:
        return Problem(name, None, self.error, self.hint)


class Unreadable(Exception):
    """The file is refused. The arguments are what is wrong with it, and the mend."""


def require_within_limit(characters: float) -> None:
    if characters > limits.DOCUMENT_CHARACTERS:
        raise Unreadable(f"holds more than {limits.DOCUMENT_CHARACTERS:,} characters", SPLIT_HINT)


def left_out(kind: str, words: str = "") -> str:
    """Returns the mark for something that text cannot show, with any words that it holds."""
    return f"[{kind} left out; it says: {_in_one_line(words)}]" if words.strip() else f"[{kind} left out]"


def picture(description: str | None = None) -> str:
    return f"[picture: {_in_one_line(description or '') or 'not shown'}]"


def svg_in_words(svg: str) -> str:
    """Returns the mark for a drawing, with its title, its description and its labels."""
    return picture(_in_one_line(unescape(" ".join(_SVG_WORDS.findall(svg))))[:_LONGEST_SVG_WORDS])


def with_pages(text: str, transcribed: Mapping[int, str]) -> str:
    """Returns a PDF's text with these pages filled in. Any real text that their transcripts lack is kept."""

    def filled(page: str) -> str:
        if not ((mark := _UNREAD_PAGE.match(page)) and (words := transcribed.get(int(mark[1])))):
            return page
        seen = "".join(words.split())
        lacking = (line for line in page[mark.end() :].split("\n") if "".join(line.split()) not in seen)
        return "\n".join([f"[page {mark[1]}]", words, *lacking])

    pages = _PAGE_START.split(text) if text else [f"[page {number} holds no text]" for number in transcribed]
    return "\n\n".join(map(filled, pages))


def aside(kind: str, words: str) -> str:
    """Returns words from outside the main text, such as a header or a comment, labelled with their kind."""
    return f"[{kind}: {_in_one_line(words)}]"


def omissions(text: str) -> Counter[str]:
    """Counts the marks in a text by what they stand for."""
    names = {"holds no text": "textless page", "text": "passage", "hidden text": "hidden passage"}
    return Counter(names.get(kind := "".join(groups), kind) for groups in OMISSION.findall(text))


def is_same_text(stored: str, given: str) -> bool:
    """Returns whether a stored brief says what this one does.

    Two readings of one document may differ in their marks and spacing. A corrected word or number is a difference.
    """
    if stored == given or not (_MARK.search(given) or _MARK.search(stored)):
        return stored == given
    if left_out("equation") in stored:
        given = re.sub(r"\$[^$\n]+\$", "", given)
    if "<sup>" not in stored and "<sub>" not in stored and not MEANINGFUL_SCRIPT.search(given):
        given = re.sub("</?su[bp]>", "", given)
    before, after = (re.sub(r"[\s•\uf0b7]|\[ \]", "", normalize("NFKC", _MARK.sub("", one))) for one in (stored, given))
    return before == after


def first_difference(stored: str, given: str) -> tuple[str, str]:
    """Returns a few words of each text, from where they first differ."""
    before, after = (_MARK.sub("", one).split() for one in (stored, given))
    at = next((at for at, (old, new) in enumerate(zip_longest(before, after)) if old != new), 0)
    near = slice(max(at - 2, 0), at + 3)
    return " ".join(before[near])[:80], " ".join(after[near])[:80]


def _in_one_line(words: str) -> str:
    return " ".join(words.replace("[", "(").replace("]", ")").split())


@lru_cache(maxsize=32)
def read_document(raw: bytes) -> Reading:
    """Returns the cached reading of a document, and converts it if there is none."""
    file = cache_folder() / "documents" / f"{hashlib.sha256(_readers_digest() + raw).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError):
        return Reading(**json.loads(file.read_bytes()))
    try:
        reading = Reading(**json.loads(_converted(raw)))
    except Unreadable as failure:
        return Reading(error=failure.args[0], hint=failure.args[1], is_temporary=True)
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomic(file, json.dumps(asdict(reading)), synced=False)
        delete_old(file.parent.iterdir())
    return reading


def render_pages(name: str, raw: bytes, numbers: Sequence[int]) -> list[bytes]:
    """Returns these pages of a PDF as pictures. `name` is what an error calls the file."""
    try:
        return list(map(base64.b64decode, _converted(raw, *map(str, numbers)).split()))
    except Unreadable as failure:
        raise BadInput(Problem(name, None, *failure.args)) from failure


def _converted(raw: bytes, *arguments: str) -> bytes:
    """Returns what the converting process prints."""
    command = [sys.executable, "-P", "-m", "onetask.project.documents.convert", *arguments]  # -P: none of the project
    try:
        done = subprocess.run(command, input=raw, capture_output=True, timeout=limits.DOCUMENT_SECONDS, check=True)
    except subprocess.TimeoutExpired as error:
        raise Unreadable(f"takes more than {limits.DOCUMENT_SECONDS} seconds to read", SPLIT_HINT) from error
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it may be out of memory"
        raise Unreadable(f"could not be read, as its reader stopped ({cause})", SPLIT_HINT) from error
    return done.stdout


@cache
def _readers_digest() -> bytes:
    """Returns a digest of the readers' code and limits, so that an upgrade never uses an older reading."""
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(limits.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
