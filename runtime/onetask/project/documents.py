"""The words of a Word file or a PDF. Their readers are slow to import, so each is imported on first use."""

from __future__ import annotations

import io
import logging
import re
import unicodedata
from functools import lru_cache

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.files import plain_newlines, storable

_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")  # a PDF may hold each letter's shape, in place of the letter
_SAVE_AGAIN = "Open it, and save it again as .docx, as a PDF with no password, or as plain text."


def is_pdf(raw: bytes) -> bool:
    return raw.startswith(b"%PDF-")


def is_document(raw: bytes) -> bool:
    return is_pdf(raw) or (raw.startswith(b"PK\x03\x04") and b"word/document" in raw)


def document_text(raw: bytes, name: str) -> str:
    """Markdown for a Word file, and each page's text for a PDF. `name` is what an error calls it."""
    text, fault = _read(raw)
    if fault:
        raise BadInput(Problem(name, None, fault, _SAVE_AGAIN))
    if not re.search(r"\w", re.sub(r"\[(page \d+|picture|header|footer)\b[^\]]*\]", "", text)):
        hint = "If it is a scan, run text recognition (OCR) on it first, or type in the parts that matter."
        raise BadInput(Problem(name, None, "holds no text", hint))
    return text


@lru_cache(maxsize=32)
def _read(raw: bytes) -> tuple[str, str]:
    """The text, or else what is wrong."""
    from onetask.project import word_files

    try:
        text = _pdf(raw) if is_pdf(raw) else word_files.as_markdown(raw)
    except word_files.TooLarge:
        return "", f"unpacks to more than {limits.UNPACKED_BYTES // 10**6} MB"
    except Exception as error:  # either reader raises errors of any kind on a damaged file
        is_locked = "decrypt" in f"{type(error).__name__} {error}".lower()
        return "", "is locked with a password" if is_locked else "is damaged, and cannot be read"
    return plain_newlines(storable(text)).strip(), ""


def _pdf(raw: bytes) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports each flaw that it works around
    texts = (page.extract_text().strip() for page in PdfReader(io.BytesIO(raw)).pages)
    pages = (_SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text) for text in texts)
    return "\n\n".join(
        f"[page {n}]\n{text}" if text else f"[page {n} holds no text]" for n, text in enumerate(pages, 1)
    )
