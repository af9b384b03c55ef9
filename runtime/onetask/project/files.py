"""Reading text however it was saved, digests that ignore how it was saved, and atomic writes."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from onetask.errors import BadInput, Problem
from onetask.project import limits

FORMAT = 1  # the version of every stored format

_IMAGES = {b"\x89PNG\r\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF87a": "image/gif", b"GIF89a": "image/gif"}


def image_type(raw: bytes) -> str | None:
    if raw[:4] == b"RIFF" and raw[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for magic, kind in _IMAGES.items() if raw.startswith(magic)), None)


def guess_encoding(raw: bytes) -> tuple[str | None, float]:
    """Returns the codec that reads these bytes, or None if they are not text, and the confidence in it."""
    if image_type(raw) or raw.startswith((b"%PDF-", b"PK\x03\x04")):
        return None, 1
    if b"\0" not in raw and raw.decode(errors="ignore").encode() == raw:
        return "utf-8", 1  # importing chardet would add 0.15 s to every command
    import chardet

    # Among the encodings of DOS and mainframes, a short text's µ or ° is misread.
    found = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(raw), compat_names=False)
    is_a_toss_up = found["encoding"] and found["confidence"] < 0.05  # as for one £ in a line of English
    return "cp1252" if is_a_toss_up else found["encoding"], found["confidence"]


def encoding_of(raw: bytes) -> str | None:
    """Returns the codec that reads these bytes, or None if they are not text."""
    return guess_encoding(raw)[0]


def decode(raw: bytes) -> str | None:
    """Returns the text, with `\\n` for line ends and no byte-order mark, or None if the bytes are not text."""
    encoding = encoding_of(raw)
    if encoding is None or "\0" in (text := raw.decode(encoding, "replace")):
        return None
    return plain_newlines(text.lstrip("\ufeff"))


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Text from a model or a command line, without the NULs and lone surrogates that no text file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def read_bytes(path: Path, name: str) -> bytes:
    """The file's bytes. `name` is what an error calls it."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            raw = b"" if size > limits.FILE_BYTES else file.read(size + 1)
            raw += file.read(limits.FILE_BYTES) if len(raw) > size else b""  # it is a pipe, or it has grown
    except OSError as error:
        hint = "Check the path and its permissions."
        raise BadInput(Problem(name, None, f"cannot be read ({error.strerror})", hint)) from error
    if max(size, len(raw)) > limits.FILE_BYTES:
        message = f"is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
        raise BadInput(Problem(name, None, message, "Split it, or cut it down."))
    return raw


def read_text(path: Path, name: str) -> str:
    text = decode(read_bytes(path, name))
    if text is None:
        raise BadInput(Problem(name, None, "is not a text file", "Save it as plain text or markdown, in UTF-8."))
    return text


def digest(value: object) -> str:
    """A short fingerprint of text or JSON data. Newlines at the end of text do not count."""
    text = value.rstrip("\n") if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def digest_bytes(raw: bytes) -> str:
    """The same for a text in any encoding, with any line ends."""
    text = decode(raw)
    return hashlib.sha256(raw).hexdigest()[:16] if text is None else digest(text)


def digest_file(path: Path) -> str | None:
    return digest_bytes(path.read_bytes()) if path.is_file() else None


def write_atomic(
    path: Path, content: str | bytes, last_look: Callable[[], None] | None = None, synced: bool = True
) -> None:
    """A reader, or a crash, sees the old file or the new one and never a part.

    `last_look` is called once only the rename is left, and may raise to leave the old file.
    What can be made again after a power cut need not be `synced`, which holds up every call in hand.
    """
    draft = path.with_name(f".onetask-{secrets.token_hex(4)}.tmp")
    try:
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                if synced:
                    os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
        if last_look:
            last_look()
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def sweep(folder: Path) -> None:
    """Remove the drafts that a killed `write_atomic` left under this folder."""
    for draft in folder.rglob(".onetask-????????.tmp"):
        draft.unlink(missing_ok=True)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A full disk is reported with no file's name, or with a draft's."""
    try:
        yield
    except OSError as error:
        if error.filename is None or str(error.filename).endswith(".tmp"):
            error.filename = str(path)
        raise


def fingerprint(path: str | Path) -> tuple[int, int, int, int] | None:
    """Returns what changes when a regular file is saved, at the cost of one stat. The third value is its size.

    It has both times, since a program can set `st_mtime` back, and on Windows `st_ctime` is the time of creation.
    """
    try:
        found = os.stat(path)  # noqa: PTH116 - a survey makes thousands, and a Path costs more than the stat
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return found.st_ino, found.st_ctime_ns, found.st_size, found.st_mtime_ns


def require_known_format(version: object, name: str) -> None:
    if isinstance(version, int) and version > FORMAT:
        message = f"is in format {version}, and this release reads up to format {FORMAT}"
        raise BadInput(Problem(name, None, message, "Upgrade onetask."))


def now() -> str:
    return moment(time.time())


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
