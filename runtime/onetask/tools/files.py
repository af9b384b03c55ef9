"""Read, Write, Edit, Glob and Grep. None of them writes: a change is returned, to be journaled and then made."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

from onetask.errors import BadInput
from onetask.project import limits
from onetask.project.files import decode, encoding_of, image_type, plain_newlines, read_bytes
from onetask.project.paths import inside, matches, walk
from onetask.tools.scope import Refused, Scope

_DEFAULT_LINES = 2000


@dataclass(frozen=True)
class Outcome:
    """What to tell the model: the message of that name, with these values."""

    message: str
    values: dict[str, Any] = field(default_factory=dict)
    image: bytes | None = None
    change: tuple[str, bytes] | None = None


def read(scope: Scope, file_path: str, offset: int = 1, limit: int = _DEFAULT_LINES) -> Outcome:
    raw = _bytes(*scope.locate(file_path))
    if image_type(raw):
        return Outcome("tool_image", {"path": file_path}, image=raw)
    rows, first = _text(raw, file_path).removesuffix("\n").split("\n"), max(int(offset), 1)
    shown = rows[first - 1 : first - 1 + int(limit)] if raw else []
    listing = "\n".join(f"{number}\t{row}" for number, row in enumerate(shown, first))
    return Outcome("tool_read", {"listing": listing, "last": first - 1 + len(shown), "total": len(rows) if raw else 0})


def write(scope: Scope, file_path: str, content: str) -> Outcome:
    real, name = scope.locate_writable(file_path)
    if real.exists() and not real.is_file():
        raise Refused("tool_no_file", path=file_path)
    return Outcome("tool_wrote", {"path": name}, change=(name, content.encode()))


def edit(scope: Scope, file_path: str, old_string: str, new_string: str, replace_all: bool = False) -> Outcome:
    real, name = scope.locate_writable(file_path)
    raw = _bytes(real, name)
    text, old = _text(raw, name), plain_newlines(old_string)
    count = text.count(old) if old else 0
    if count == 0 or (count > 1 and not replace_all):
        raise Refused("tool_edit_mismatch", path=name, count=count)
    encoding, text = encoding_of(raw) or "utf-8", text.replace(old, plain_newlines(new_string))
    text = text.replace("\n", "\r\n") if "\r\n" in raw.decode(encoding) else text
    try:
        content = text.encode(encoding)
    except UnicodeEncodeError:
        content = text.encode()
    return Outcome("tool_wrote", {"path": name}, change=(name, content))


def glob(scope: Scope, pattern: str, path: str = ".") -> Outcome:
    pattern = pattern.removeprefix(f"{scope.root}/").removeprefix("./")
    return Outcome("tool_found", {"listing": "\n".join(name for name, _ in _files(scope, path, pattern))})


def grep(
    scope: Scope, pattern: str, path: str = ".", glob: str = "**", output_mode: str = "content", **flags: bool
) -> Outcome:
    found: list[str] = []
    try:
        wanted = regex.compile(pattern, regex.M | (regex.I if flags.get("-i") else 0))
        for name, real in _files(scope, path, glob if "/" in glob else f"**/{glob}"):
            with contextlib.suppress(Refused):
                rows = enumerate(_text(_bytes(real, name), name).split("\n"), 1)
                hits = [
                    f"{name}:{n}:{row[:500]}" for n, row in rows if wanted.search(row, timeout=limits.PATTERN_SECONDS)
                ]
                modes = {"content": hits, "files_with_matches": [name], "count": [f"{name}:{len(hits)}"]}
                found += modes[output_mode] if hits else []
    except (regex.error, TimeoutError) as error:
        raise Refused("tool_bad_pattern", why=str(error)) from error
    return Outcome("tool_found", {"listing": "\n".join(found)})


def _files(scope: Scope, path: str, pattern: str) -> Iterator[tuple[str, Path]]:
    start, name = scope.locate(path)
    if start.is_file():
        yield name, start
        return
    if not start.is_dir():
        raise Refused("tool_no_file", path=path)
    patterns = _without_braces(pattern)
    for below in walk(start):
        if any(matches(one, below) for one in patterns) and (real := inside(scope.root, start / below)):
            yield (start / below).relative_to(scope.root).as_posix(), real


def _without_braces(pattern: str) -> list[str]:
    """`*.{md,txt}` as `*.md` and `*.txt`."""
    group = re.search(r"\{([^{}]*)\}", pattern)
    return [pattern.replace(group[0], choice, 1) for choice in group[1].split(",")] if group else [pattern]


def _bytes(real: Path, name: str) -> bytes:
    if not real.is_file():
        raise Refused("tool_no_file", path=name)
    try:
        return read_bytes(real, name)
    except BadInput as error:
        raise Refused("tool_failed", why=str(error)) from error


def _text(raw: bytes, name: str) -> str:
    if (text := decode(raw)) is None:
        raise Refused("tool_not_text", path=name)
    return text
