"""Reads and writes files safely: text in any encoding, digests, atomic writes and append-only JSON lines."""

import hashlib
import json
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from onetask.errors import BadInput, Problem, is_in_use, relative_path
from onetask.project import limits

T = TypeVar("T")
Line = dict[str, Any]  # one line of a JSON lines file

FORMAT = 1  # the version of every stored format
APPEND_EVENT = "onetask.append"  # the audit event before each append, at which a cluster's worker checks its lease

_LINE_ENDS = (b"\n", b"\r")
_CONFLICT_MARKER = rb"(<{7}|\|{7}|={7}|>{7})( |\r?\n|$)"  # as git leaves them after a merge
_RETRIES = 5
_WAITS_FOR_A_FILE = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 1)  # in seconds
# The Windows encodings all agree on ASCII, and on these quotes, dashes and bullets.
_DEPENDS_ON_ENCODING = r"[^\x00-\x7f\xa0\u2013\u2014\u2018\u2019\u201c\u201d\u2022\u2026]"
_IMAGE = re.compile(rb"(?s)(?P<png>\x89PNG\r\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)")
_OTHER_IMAGE = re.compile(
    rb"(?s)(?P<HEIC>.{4}ftyp(?:he[iv][cxms]|m[is]f1))|(?P<AVIF>.{4}ftypavi[fs])|(?P<TIFF>II\*\0|MM\0\*)"
)
_ZIP_PARTS = {
    b"META-INF/manifest.xml": "odt",
    b"word/document": "docx",
    b"ppt/presentation.xml": "pptx",
    b"xl/workbook.xml": "xlsx",
}


def image_type(raw: bytes) -> str | None:
    """Returns the media type of an image that a model can be shown, or None for any other bytes."""
    return f"image/{found.lastgroup}" if (found := _IMAGE.match(raw)) else None


def unshowable_image_kind(raw: bytes) -> str | None:
    """Returns the name of a picture's format, if it is one that phones and scanners save and no model can be shown."""
    return found.lastgroup if (found := _OTHER_IMAGE.match(raw)) else None


def document_kind(raw: bytes) -> str | None:
    """Returns a document's usual file ending, judged by its bytes, or None if it is no document."""
    if raw.startswith(b"PK\x03\x04"):
        # The last name counts, since an archive lists its own parts at its end, after those of any embedded file.
        at, kind = max((raw.rfind(part), kind) for part, kind in _ZIP_PARTS.items())
        return kind if at > 0 and kind != "xlsx" else None
    return {b"%PDF-": "pdf", b"{\\rtf": "rtf"}.get(raw[:5])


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


def encoding_warnings(name: str, raw: bytes) -> list[Problem]:
    """Returns a warning that quotes the text, if its encoding was guessed. Raises if it is certainly misread."""
    encoding, confidence = guess_encoding(raw)
    if encoding is None or confidence == 1:
        return []
    as_utf8 = raw.decode(errors="replace")
    if confidence < 0.9 and len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) > as_utf8.count("\ufffd") > 0:
        line = as_utf8.partition("\ufffd")[0].count("\n") + 1
        hint = "Type that line again, and save the file as UTF-8."
        raise BadInput(Problem(name, line, "is UTF-8 but for text in another encoding", hint))
    text = raw.decode(encoding, "replace")
    doubtful = re.search("\ufffd", text) or re.search(_DEPENDS_ON_ENCODING, text)
    if not doubtful or (encoding.startswith("utf") and doubtful[0] != "\ufffd"):
        return []
    at = doubtful.start()
    message = f"is read as {encoding}, which may be wrong: '{' '.join(text[max(at - 20, 0) : at + 20].split())}'"
    return [Problem(name, text.count("\n", 0, at) + 1, message, "If so, save it as UTF-8.")]


def decode(raw: bytes) -> str | None:
    """Returns the text, with `\\n` for line ends and no byte-order mark, or None if the bytes are not text."""
    encoding, _ = guess_encoding(raw)
    if encoding is None or "\0" in (text := raw.decode(encoding, "replace")):
        return None
    return unix_newlines(text.lstrip("\ufeff"))


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Returns text from a model or a command line without NULs and lone surrogates, which no text file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def read_bytes(path: Path, name: str) -> bytes:
    """Returns a file's bytes, and refuses a file that is too large. `name` is what an error calls it."""
    try:
        with retry_if_in_use(lambda: path.open("rb")) as file:
            size = os.fstat(file.fileno()).st_size
            raw = b"" if size > limits.FILE_BYTES else file.read(size + 1)
            raw += file.read(limits.FILE_BYTES) if len(raw) > size else b""  # it is a pipe, or it has grown
    except OSError as error:
        hint = "Close any program that has it open." if is_in_use(error) else "Check the path and its permissions."
        raise BadInput(Problem(name, None, f"cannot be read ({error.strerror})", hint)) from error
    if max(size, len(raw)) > limits.FILE_BYTES:
        message = f"is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
        raise BadInput(Problem(name, None, message, "Split it, or cut it down."))
    return raw


def read_text(path: Path, name: str) -> str:
    """Returns a file's text, in whatever encoding it was saved. `name` is what an error calls it."""
    text = decode(read_bytes(path, name))
    if text is None:
        raise BadInput(Problem(name, None, "is not a text file", "Save it as plain text or markdown, in UTF-8."))
    return text


def digest(value: object) -> str:
    """Returns a short hash of text or JSON data. Newlines at the end of text do not count."""
    text = value.rstrip("\n") if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def digest_bytes(raw: bytes) -> str:
    """Returns the digest of a file's content. A text has the same one in any encoding and with any line ends."""
    text = decode(raw)
    return hashlib.sha256(raw).hexdigest()[:16] if text is None else digest(text)


def digest_file(path: Path) -> str | None:
    return digest_bytes(path.read_bytes()) if path.is_file() else None


def write_atomic(
    path: Path, content: str | bytes, last_look: Callable[[], None] | None = None, synced: bool = True
) -> None:
    """Replaces a file in one step, so that a reader or a crash sees the old file or the new one, and never a part.

    `last_look` is called at the last moment, and may raise to keep the old file. Waiting for the disk holds up
    every call in progress, so pass `synced=False` for what can be made again after a power cut.
    """
    temporary = path.with_name(f".onetask-{os.urandom(4).hex()}.tmp")

    def replace() -> None:
        if last_look:  # before each try, since whoever had the file open may have saved it
            last_look()
        with _errors_naming(path):
            temporary.replace(path)

    try:
        with _errors_naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                if synced:
                    os.fsync(file.fileno())
            if path.exists() and sys.platform != "win32":  # there, a read-only temporary file could not be removed
                shutil.copymode(path, temporary)
        retry_if_in_use(replace)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def remove_temporary_files(folder: Path) -> None:
    """Removes the temporary files that a killed `write_atomic` left under this folder."""
    for temporary in folder.rglob(".onetask-????????.tmp"):
        temporary.unlink(missing_ok=True)


def delete_old(paths: Iterable[Path]) -> None:
    """Deletes those of these cached files that have not been touched for a month."""
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - 30 * 24 * 3600:
                path.unlink()


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Puts this path in any OSError. A full disk is otherwise reported with no name, or with a temporary file's."""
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
        found = os.stat(path)  # noqa: PTH116 - a Path costs more than the stat
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return found.st_ino, found.st_ctime_ns, found.st_size, found.st_mtime_ns


def require_known_format(version: object, name: str) -> None:
    """Raises if a file was stored by a newer release, in a format that this one cannot read."""
    if isinstance(version, int) and version > FORMAT:
        message = f"is in format {version}, and this release reads up to format {FORMAT}"
        raise BadInput(Problem(name, None, message, "Upgrade onetask."))


def save_json(path: Path, data: dict[str, Any]) -> None:
    """Writes a JSON file that states its format."""
    text = json.dumps({"format": FORMAT, **data}, indent=1, ensure_ascii=False, allow_nan=False)
    write_atomic(path, f"{text}\n".encode(errors="replace"))


def load_json(path: Path, *required_keys: str) -> dict[str, Any] | None:
    """Returns what `save_json` wrote, or None if there is no such file."""
    if not path.is_file():
        return None
    name = relative_path(path)
    try:
        data = dict(json.loads(read_text(path, name)))
        require_known_format(data.pop("format"), name)
        return data | {key: data[key] for key in required_keys}
    except (ValueError, TypeError, KeyError) as error:
        raise BadInput(Problem(name, None, "is damaged", "Restore it, or delete it to have it made again.")) from error


@cache
def runtime_version() -> str:
    """Returns onetask's version with a digest of its code, since a checkout changes between releases."""
    from importlib import metadata  # imported here because it is slow, and few commands need it

    code = digest([digest_file(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))])
    return f"{metadata.version('onetask')}+{code[:8]}"


def now() -> str:
    """Returns the current time, in the form that stored files use."""
    return format_time(time.time())


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def retry_if_deleted(write: Callable[[], T]) -> T:
    """Calls `write`, and calls it again if its folder vanished. A person may delete `.onetask/` at any moment."""
    for _ in range(_RETRIES):
        with suppress(FileNotFoundError, FileExistsError):
            return write()
    return write()


def retry_if_in_use(act: Callable[[], T]) -> T:
    """Calls `act`, and tries again for two seconds while Windows says that its file is open.

    A file cannot be replaced, moved or deleted there even while the page or a virus scanner only reads it.
    """
    for seconds in _WAITS_FOR_A_FILE:
        try:
            return act()
        except OSError as error:
            if not is_in_use(error):
                raise
        time.sleep(seconds)
    return act()


def delete_file(path: Path) -> None:
    """Deletes a file, if it is there."""
    retry_if_in_use(lambda: path.unlink(missing_ok=True))


class JsonLinesFile:
    """An append-only file of JSON lines that survives a crash in the middle of a write.

    Processes that append to the same file must share a lock, and must `read` under it before they append.
    """

    def __init__(self, path: Path, name: str, hint: str) -> None:
        """`name` is what errors call the file, and `hint` tells the user what to do about a damaged line."""
        self.path, self.name, self._hint = path, name, hint
        self.start_again()

    def read(self) -> list[Line]:
        """Returns the lines added since the last call, passing over git's conflict markers.

        A torn last line is left out, and the next append replaces it.
        """
        try:
            with self.path.open("rb") as file:
                file.seek(self._offset)
                pieces = file.read().splitlines(keepends=True)
        except (FileNotFoundError, NotADirectoryError):
            return []
        found = []
        for piece in pieces:
            line = _parse_line(piece)
            if line is not None:
                require_known_format(line.get("format"), self.name)
                found.append(line)
            elif re.match(_CONFLICT_MARKER, piece):
                self.has_conflict_markers = True
            elif not piece.endswith(_LINE_ENDS):
                break
            elif piece.strip():
                raise BadInput(Problem(self.name, self._count + 1, "this line is damaged", self._hint))
            self._advance(piece)
        return found

    def was_cut(self) -> bool:
        """True if the file has been deleted or shortened since it was last read or appended to."""
        try:
            return self.path.stat().st_size < self._offset
        except (FileNotFoundError, NotADirectoryError):
            return self._offset > 0

    def start_again(self) -> None:
        """Forgets what was read. The next read starts at the top, and an append before that replaces the whole file."""
        self._offset = self._count = 0
        self._ends_a_line = True
        self.has_conflict_markers = False

    def remove_conflict_markers(self) -> None:
        """Rewrites the file with the lines from both sides of a merge, and no markers. The caller holds the lock."""
        pieces = self.path.read_bytes().splitlines(keepends=True)
        write_atomic(self.path, b"".join(piece for piece in pieces if not re.match(_CONFLICT_MARKER, piece)))
        self.start_again()
        self.read()

    def append(self, *lines: Line, synced: bool = True) -> None:
        piece = "".join(json.dumps({"format": FORMAT, **line}, separators=(",", ":")) + "\n" for line in lines).encode()
        piece = piece if self._ends_a_line else b"\n" + piece
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with _errors_naming(self.path), self.path.open("ab") as file:
            sys.audit(APPEND_EVENT, self.path)
            if file.tell() > self._offset:
                file.truncate(self._offset)
            file.write(piece)
            file.flush()
            if synced:
                os.fsync(file.fileno())
        self._advance(piece)

    def _advance(self, piece: bytes) -> None:
        self._offset += len(piece)
        self._count += piece.count(b"\n")
        self._ends_a_line = piece.endswith(_LINE_ENDS)


def _parse_line(piece: bytes) -> Line | None:
    try:
        line = json.loads(piece)
    except ValueError:
        return None
    return line if isinstance(line, dict) and isinstance(line.get("kind"), str) else None
