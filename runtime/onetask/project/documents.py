"""The words of a Word file or a PDF. Their readers are slow to import, so each is imported on first use."""

from __future__ import annotations

import io
import logging
import re
from functools import lru_cache

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.files import plain_newlines, storable

_EQUATION = re.compile(rb"<m:(oMathPara|oMath)[ >].*?</m:\1>", re.S)  # mammoth would drop it without a trace
_NO_EQUATION = b"<w:r><w:t>[equation left out]</w:t></w:r>"
_SAVE_AGAIN = "Open it, and save it again as .docx, as a PDF with no password, or as plain text."


def is_document(raw: bytes) -> bool:
    return raw.startswith(b"%PDF-") or (raw.startswith(b"PK\x03\x04") and b"word/document" in raw)


def document_text(raw: bytes, name: str) -> str:
    """Markdown for a Word file, and each page's text for a PDF. `name` is what an error calls it."""
    text, fault = _read(raw)
    if fault:
        raise BadInput(Problem(name, None, fault, _SAVE_AGAIN))
    if not re.search(r"\w", re.sub(r"\[(page \d+|picture\b)[^\]]*\]", "", text)):
        hint = "If it is a scan, run text recognition (OCR) on it first, or type in the parts that matter."
        raise BadInput(Problem(name, None, "holds no text", hint))
    return text


@lru_cache(maxsize=32)
def _read(raw: bytes) -> tuple[str, str]:
    """The text, or else what is wrong."""
    try:
        text = _pdf(raw) if raw.startswith(b"%PDF-") else _word(raw)
    except _TooLarge:
        return "", f"unpacks to more than {limits.UNPACKED_BYTES // 10**6} MB"
    except Exception as error:  # either reader raises errors of any kind on a damaged file
        is_locked = "decrypt" in f"{type(error).__name__} {error}".lower()
        return "", "is locked with a password" if is_locked else "is damaged, and cannot be read"
    return plain_newlines(storable(text)).strip(), ""


class _TooLarge(Exception):
    pass


def _pdf(raw: bytes) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports each flaw that it works around
    pages = (page.extract_text().strip() for page in PdfReader(io.BytesIO(raw)).pages)
    return "\n\n".join(
        f"[page {n}]\n{text}" if text else f"[page {n} holds no text]" for n, text in enumerate(pages, 1)
    )


def _word(raw: bytes) -> str:
    import zipfile

    import mammoth
    from markdownify import markdownify

    marked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as given, zipfile.ZipFile(marked, "w") as copy:
        if sum(member.file_size for member in given.infolist()) > limits.UNPACKED_BYTES:
            raise _TooLarge
        for name in given.namelist():
            part = given.read(name)
            copy.writestr(name, _EQUATION.sub(_NO_EQUATION, part) if name.endswith(".xml") else part)
    page = mammoth.convert_to_html(marked, convert_image=mammoth.images.img_element(lambda image: {})).value
    page = re.sub(r'<img(?: alt="([^"]*)")?[^>]*>', lambda found: f"[picture: {found[1] or 'not shown'}]", page)
    return markdownify(
        page,
        heading_style="atx",
        bullets="-",
        escape_underscores=False,
        escape_asterisks=False,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        table_infer_header=True,
    )
