"""Reads Word, PDF, PowerPoint, OpenDocument and RTF files as text.

Each file is converted in a process of its own, with limits on memory and time, and the result is cached on disk.
"""

from __future__ import annotations

import hashlib
import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from functools import cache, lru_cache
from pathlib import Path

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.documents.reading import SPLIT_IT, Reading, kind_of
from onetask.project.files import write_atomic
from onetask.project.layout import cache_folder

ENDINGS = (".docx", ".pdf", ".pptx", ".odt", ".rtf")
_CACHE_SECONDS = 30 * 24 * 3600


def is_document(raw: bytes) -> bool:
    return kind_of(raw) is not None


def document_text(raw: bytes, name: str) -> str:
    """Returns the document as markdown, or a PDF as each page's text. `name` is what an error calls it."""
    reading = read_document(raw)
    if reading.error:
        raise BadInput(Problem(name, None, reading.error, reading.hint))
    return reading.text


@lru_cache(maxsize=32)
def read_document(raw: bytes) -> Reading:
    """Returns the cached reading of a document, and converts it if there is none."""
    file = cache_folder() / "documents" / f"{hashlib.sha256(_readers_digest() + raw).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError):
        return Reading(**json.loads(file.read_bytes()))
    command = [sys.executable, "-P", "-m", "onetask.project.documents.convert"]  # -P: no import from the project
    try:
        done = subprocess.run(command, input=raw, capture_output=True, timeout=limits.DOCUMENT_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        message = f"takes more than {limits.DOCUMENT_SECONDS} seconds to read"
        return Reading(error=message, hint=SPLIT_IT, is_temporary=True)
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it may be out of memory"
        return Reading(error=f"could not be read, as its reader stopped ({cause})", hint=SPLIT_IT, is_temporary=True)
    reading = Reading(**json.loads(done.stdout))
    with suppress(OSError):
        _store(file, reading)
    return reading


def _store(file: Path, reading: Reading) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomic(file, json.dumps(asdict(reading)), synced=False)
    for old in file.parent.iterdir():
        if old.stat().st_mtime < time.time() - _CACHE_SECONDS:
            old.unlink()


@cache
def _readers_digest() -> bytes:
    """Returns a digest of the readers' code and limits, so that an upgrade never uses an older reading."""
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(limits.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
