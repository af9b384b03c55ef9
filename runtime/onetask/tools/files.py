"""The file tools: Read, Write, Edit, Glob and Grep.

Write and Edit do not write. They return the change, so that the toolbox can journal it before it is made.
"""

import contextlib
import difflib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import regex

from onetask.errors import BadInput
from onetask.library import Library
from onetask.models import ToolSpec
from onetask.project import limits
from onetask.project.files import decode, guess_encoding, image_type, read_bytes, storable, unix_newlines
from onetask.project.paths import is_clutter, resolve_inside, walk_files
from onetask.sandbox.toolchains import cloud_secrets
from onetask.schema import Schema, object_schema
from onetask.tools import FLAG, NUMBER, TEXT, Tool, ToolOutcome
from onetask.tools.scope import Scope, ToolError

_UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")  # the longest byte-order marks first
_LINE_END = r"\r\n|\r(?!\n)|(?<!\r)\n"
_LINES_SHOWN = 12
_DEFAULT_LINES = 2000
_MODES = {"enum": ["content", "files_with_matches", "count"]}
_GREP = {"glob": TEXT, "output_mode": _MODES, "head_limit": NUMBER, "-i": FLAG, "-n": FLAG}
_GREP |= dict.fromkeys(("-A", "-B", "-C"), NUMBER)
_EDIT = {"file_path": TEXT, "old_string": TEXT, "new_string": TEXT}


def file_tool(name: str, scope: Scope, library: Library) -> Tool:
    """Returns one of `FILE_TOOLS`, confined to the scope."""
    function, schema = FILE_TOOLS[name]
    spec = ToolSpec(name, library.message(f"about_{name.lower()}"), schema)
    return Tool(spec, lambda arguments, call_id: function(scope, **arguments))


def read(scope: Scope, file_path: str, offset: int = 1, limit: int = _DEFAULT_LINES) -> ToolOutcome:
    raw = _read_bytes(scope, *scope.locate(file_path))
    if image_type(raw):
        return ToolOutcome("tool_image", {"path": file_path}, images=[raw])
    rows, first = _decode_text(raw, file_path).removesuffix("\n").split("\n"), max(int(offset), 1)
    shown = rows[first - 1 : first - 1 + int(limit)] if raw else []
    listing = "\n".join(f"{number}\t{row}" for number, row in enumerate(shown, first))
    last, total = first - 1 + len(shown), len(rows) if raw else 0
    return ToolOutcome("tool_read", {"listing": listing, "last": last, "total": total})


def write(scope: Scope, file_path: str, content: str) -> ToolOutcome:
    real, name = scope.locate_writable(file_path)
    if file_path.endswith("/") or (real.exists() and not real.is_file()):
        raise ToolError("tool_no_file", path=file_path)
    is_readable = real.exists() and real.stat().st_size <= limits.FILE_BYTES
    saved = _TextFile(name, _read_bytes(scope, real, name) if is_readable else b"")
    return ToolOutcome("tool_wrote", {"path": name}, change=(name, saved.rewritten(content)))


def edit(scope: Scope, file_path: str, old_string: str, new_string: str, replace_all: bool = False) -> ToolOutcome:
    real, name = scope.locate_writable(file_path)
    _decode_text(raw := _read_bytes(scope, real, name), name)
    content = _TextFile(name, raw).edited(old_string, new_string, replace_all)
    return ToolOutcome("tool_wrote", {"path": name}, change=(name, content))


def glob(scope: Scope, pattern: str, path: str = ".") -> ToolOutcome:
    pattern = pattern.removeprefix(f"{scope.root}/").removeprefix("./")
    return ToolOutcome("tool_found", {"listing": "\n".join(name for name, _ in _find_files(scope, path, pattern))})


def grep(scope: Scope, pattern: str, path: str = ".", glob: str = "**", **options: Any) -> ToolOutcome:
    found: list[str] = []
    try:
        wanted = regex.compile(pattern, regex.I if options.get("-i") else 0)
        for name, real in _find_files(scope, path, glob, at_any_depth=True):
            with contextlib.suppress(ToolError):
                rows = _decode_text(_read_bytes(scope, real, name), name).split("\n")
                found += _matching_lines(name, rows, wanted, options)
    except (regex.error, TimeoutError) as error:
        raise ToolError("tool_bad_pattern", why=str(error)) from error
    return ToolOutcome("tool_found", {"listing": "\n".join(found[: int(options.get("head_limit", 0)) or None])})


def _matching_lines(name: str, rows: list[str], wanted: regex.Pattern[str], options: dict[str, Any]) -> list[str]:
    hits = [index for index, row in enumerate(rows) if wanted.search(row, timeout=limits.PATTERN_SECONDS)]
    before, after = (min(int(options.get(key, options.get("-C", 0))), 100) for key in ("-B", "-A"))
    shown = sorted({near for hit in hits for near in range(max(hit - before, 0), min(hit + after + 1, len(rows)))})
    modes = {
        "content": [f"{name}:{index + 1}:{rows[index][:500]}" for index in shown],
        "files_with_matches": [name],
        "count": [f"{name}:{len(hits)}"],
    }
    return modes[options.get("output_mode", "content")] if hits else []


def _find_files(scope: Scope, path: str, pattern: str, at_any_depth: bool = False) -> Iterator[tuple[str, Path]]:
    """Yields the name and real path of each file under `path` that matches a glob, and is not hidden."""
    from wcmatch import glob as wcglob  # on first use: most commands run no tool

    start, name = scope.locate(path)
    if start.is_file():
        yield name, start
        return
    if not start.is_dir():
        raise ToolError("tool_no_file", path=path)
    flags = wcglob.GLOBSTAR | wcglob.BRACE | wcglob.NEGATE | wcglob.NEGATEALL | wcglob.MATCHBASE * at_any_depth
    try:
        wanted = wcglob.compile(pattern, flags=flags)
    except Exception as error:  # braces that expand too far; the error's class is private
        raise ToolError("tool_bad_pattern", why=str(error)) from error
    is_hidden = scope.hidden_test()
    names_hidden = bool(re.search(r"(^|[/{,])\.\w", pattern)) or any(map(is_clutter, pattern.split("/")))
    for below in walk_files(start, names_hidden, scope.clutter()):
        if wanted.match(below) and (real := resolve_inside(scope.root, start / below)) and not is_hidden(real):
            yield (start / below).relative_to(scope.root).as_posix(), real


def _read_bytes(scope: Scope, real: Path, name: str) -> bytes:
    if not real.is_file():
        raise ToolError("tool_no_file", path=name)
    if real in cloud_secrets():
        raise ToolError("tool_failed", why=f"{name} holds a cloud's credentials")
    try:
        with scope.pinned(real) as path:
            return read_bytes(path, name)
    except BadInput as error:
        raise ToolError("tool_failed", why=str(error)) from error


def _decode_text(raw: bytes, name: str) -> str:
    if (text := decode(raw)) is None:
        raise ToolError("tool_not_text", path=name)
    return text


def with_text(raw: bytes, text: str) -> bytes:
    """Returns a file with this text. Lines that stay keep their bytes, unless its encoding lacks a new letter."""
    with contextlib.suppress(ToolError):
        return _TextFile("", raw).changed_to(text)
    return text.encode()


class _TextFile:
    """Changes a file's text and nothing else: its encoding, byte-order mark and line ends stay as they are.

    A file that is not text, or does not exist, counts as empty UTF-8.
    """

    def __init__(self, name: str, raw: bytes) -> None:
        raw = b"" if decode(raw) is None else raw
        marked = ((mark, codec) for codec in _UNICODE if raw.startswith(mark := "\ufeff".encode(codec)))
        self._name, (self._bom, self._codec) = name, next(marked, (b"", guess_encoding(raw)[0] or "utf-8"))
        # Bytes that the codec cannot read are carried through an edit as they are.
        self._errors = "surrogatepass" if self._codec.startswith(("utf-16", "utf-32")) else "surrogateescape"
        try:
            self._text = raw[len(self._bom) :].decode(self._codec, self._errors)
        except UnicodeDecodeError as error:
            raise ToolError("tool_not_text", path=name) from error
        ends = re.findall(_LINE_END, self._text)
        self._line_end = max(("\n", "\r\n", "\r"), key=ends.count) if ends else None

    def rewritten(self, content: str) -> bytes:
        return self._encoded(self._with_line_ends(content.removeprefix("\ufeff") if self._bom else content))

    def changed_to(self, content: str) -> bytes:
        old, new = (re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text) for text in (self._text, content))
        matcher = difflib.SequenceMatcher(None, [unix_newlines(storable(row)) for row in old], new)
        pieces = (
            "".join(old[first:last]) if tag == "equal" else self._with_line_ends("".join(new[new_first:new_last]))
            for tag, first, last, new_first, new_last in matcher.get_opcodes()
        )
        return self._encoded("".join(pieces))

    def edited(self, old: str, new: str, everywhere: bool) -> bytes:
        shown, wanted = storable(self._text), unix_newlines(old)
        if not old or old == new:
            raise ToolError("tool_edit_idle", is_empty=not old)
        found = list(re.finditer(f"(?:{_LINE_END})".join(map(re.escape, wanted.split("\n"))), shown))
        if not found:
            explanation = _explain_mismatch(unix_newlines(shown), wanted, new)
            raise ToolError("tool_edit_mismatch", path=self._name, count=0, **explanation)
        if found[1:] and not everywhere:
            lines = [unix_newlines(shown[: one.start()]).count("\n") + 1 for one in found[:_LINES_SHOWN]]
            raise ToolError("tool_edit_mismatch", path=self._name, count=len(found), lines=lines)
        starts, ends = [0, *(one.end() for one in found)], [*(one.start() for one in found), len(shown)]
        kept = (self._text[start:end] for start, end in zip(starts, ends, strict=True))
        return self._encoded(self._with_line_ends(new).join(kept))

    def _with_line_ends(self, text: str) -> str:
        return unix_newlines(text).replace("\n", self._line_end) if self._line_end else text

    def _encoded(self, text: str) -> bytes:
        try:
            return self._bom + text.encode(self._codec, self._errors)
        except UnicodeEncodeError as error:
            raise ToolError("tool_encoding", path=self._name, letter=text[error.start], encoding=self._codec) from error


def _explain_mismatch(text: str, old: str, new: str) -> dict[str, object]:
    """Returns the likely reason why an edit's old text was not found, and the file's lines at the likely place."""
    rows, bare = text.split("\n"), re.sub(r"(?m)^ *\d+\t", "", old)
    spaced = re.search(r"\s+".join(map(re.escape, old.split())), text) if old.strip() else None
    if bare != old and bare in text:
        return {"cause": "numbers", "near": ""}
    if spaced:
        cause, first = "spaces", text.count("\n", 0, spaced.start())
    elif new.strip() and unix_newlines(new) in text:
        cause, first = "done", text.count("\n", 0, text.index(unix_newlines(new)))
    else:
        opening, stripped = old.strip().partition("\n")[0][:200], [row.strip()[:200] for row in rows[:20_000]]
        close = difflib.get_close_matches(opening, stripped, n=1)
        cause, first = "other", stripped.index(close[0]) if close else len(rows)
    near = rows[first : first + min(old.count("\n") + 1, _LINES_SHOWN)]
    return {"cause": cause, "near": "\n".join(f"{number}\t{row[:500]}" for number, row in enumerate(near, first + 1))}


FILE_TOOLS: dict[str, tuple[Callable[..., ToolOutcome], Schema]] = {
    "Read": (read, object_schema("file_path", file_path=TEXT, offset=NUMBER, limit=NUMBER)),
    "Write": (write, object_schema("file_path", "content", file_path=TEXT, content=TEXT)),
    "Edit": (edit, object_schema(*_EDIT, **_EDIT, replace_all=FLAG)),
    "Glob": (glob, object_schema("pattern", pattern=TEXT, path=TEXT)),
    "Grep": (grep, object_schema("pattern", pattern=TEXT, path=TEXT, **_GREP)),
}
