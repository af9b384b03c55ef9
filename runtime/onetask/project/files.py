"""Reads and writes files safely: text in any encoding, digests, atomic writes and append-only JSON lines."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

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
    return unix_newlines(text.lstrip("\ufeff"))


def unix_newlines(text: str) -> str:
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


def remove_temporary_files(folder: Path) -> None:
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
    return format_time(time.time())


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


# The Windows encodings all agree on ASCII, and on these quotes, dashes and bullets.
_DEPENDS_ON_ENCODING = re.compile(r"[^\x00-\x7f\xa0\u2013\u2014\u2018\u2019\u201c\u201d\u2022\u2026]")


def encoding_warnings(name: str, raw: bytes) -> list[Problem]:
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


T = TypeVar("T")
_RETRIES = 5


def retry_if_deleted(write: Callable[[], T]) -> T:
    """Call `write`, and call it again if a folder that it had just made or found was deleted under it."""
    for _ in range(_RETRIES):
        with suppress(FileNotFoundError, FileExistsError):
            return write()
    return write()


Line = dict[str, Any]
APPEND_EVENT = "onetask.append"  # an audit event, once the file is open, at which a worker looks at its lease
_LINE_ENDS = (b"\n", b"\r")


class JsonLinesFile:
    """Two processes that append to one file must share a lock, and `read` under it first."""

    def __init__(self, path: Path, name: str, mend: str) -> None:
        self.path, self.name, self.mend = path, name, mend
        self.start_again()

    def read(self) -> list[Line]:
        """The lines added since the last call. A torn last line is left out, and the next append replaces it."""
        try:
            with self.path.open("rb") as file:
                file.seek(self._offset)
                pieces = file.read().splitlines(keepends=True)
        except (FileNotFoundError, NotADirectoryError):
            return []
        found = []
        for piece in pieces:
            line = _parse(piece)
            if line is None and not piece.endswith(_LINE_ENDS):
                break
            if line is None and piece.strip():
                raise BadInput(Problem(self.name, self._count + 1, "this line is damaged", self.mend))
            if line is not None:
                require_known_format(line.get("format"), self.name)
                found.append(line)
            self._passed(piece)
        return found

    def was_cut(self) -> bool:
        """Return whether the file has been deleted or shortened since its lines were read or appended."""
        try:
            return self.path.stat().st_size < self._offset
        except (FileNotFoundError, NotADirectoryError):
            return self._offset > 0

    def start_again(self) -> None:
        """Have the next append replace all that the file holds."""
        self._offset = self._count = 0
        self._ends_a_line = True

    def append(self, *lines: Line, synced: bool = True) -> None:
        piece = "".join(json.dumps({"format": FORMAT, **line}, separators=(",", ":")) + "\n" for line in lines).encode()
        piece = piece if self._ends_a_line else b"\n" + piece
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with naming(self.path), self.path.open("ab") as file:
            sys.audit(APPEND_EVENT, self.path)
            if file.tell() > self._offset:
                file.truncate(self._offset)
            file.write(piece)
            file.flush()
            if synced:
                os.fsync(file.fileno())
        self._passed(piece)

    def _passed(self, piece: bytes) -> None:
        self._offset += len(piece)
        self._count += piece.count(b"\n")
        self._ends_a_line = piece.endswith(_LINE_ENDS)


def _parse(piece: bytes) -> Line | None:
    try:
        line = json.loads(piece)
    except ValueError:
        return None
    return line if isinstance(line, dict) and isinstance(line.get("kind"), str) else None
