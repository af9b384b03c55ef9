"""Read, Write, Edit, Glob and Grep. None of them writes: a change is returned, to be journaled and then made."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import regex

from onetask.errors import BadInput
from onetask.library import Library
from onetask.models import ToolSpec
from onetask.project import limits
from onetask.project.clutter import is_clutter
from onetask.project.files import decode, image_type, read_bytes
from onetask.project.paths import inside, walk
from onetask.sandbox.toolchains import cloud_secrets
from onetask.schema import fields
from onetask.tools.editing import Saved
from onetask.tools.grant import Grant
from onetask.tools.names import WRITERS
from onetask.tools.scope import Refused, Scope
from onetask.tools.tool import FLAG, NUMBER, TEXT, Outcome, Tool

_DEFAULT_LINES = 2000
_MODES = {"enum": ["content", "files_with_matches", "count"]}
_GREP = {"glob": TEXT, "output_mode": _MODES, "head_limit": NUMBER, "-i": FLAG, "-n": FLAG}
_GREP |= dict.fromkeys(("-A", "-B", "-C"), NUMBER)
_EDIT = {"file_path": TEXT, "old_string": TEXT, "new_string": TEXT}
_SCHEMAS = {
    "Read": fields("file_path", file_path=TEXT, offset=NUMBER, limit=NUMBER),
    "Write": fields("file_path", "content", file_path=TEXT, content=TEXT),
    "Edit": fields(*_EDIT, **_EDIT, replace_all=FLAG),
    "Glob": fields("pattern", pattern=TEXT, path=TEXT),
    "Grep": fields("pattern", pattern=TEXT, path=TEXT, **_GREP),
}


def file_tools(grant: Grant, scope: Scope, library: Library) -> list[Tool]:
    def run(function: Callable[..., Outcome], arguments: dict[str, Any], place: str) -> Outcome:
        return function(scope, **arguments)

    functions: list[Callable[..., Outcome]] = [read, write, edit, glob, grep]
    return [
        Tool(ToolSpec(name, library.message(f"about_{name.lower()}"), _SCHEMAS[name]), partial(run, function))
        for name, function in zip(_SCHEMAS, functions, strict=True)
        if name in grant.tools and (scope.may_write or name not in WRITERS)
    ]


def read(scope: Scope, file_path: str, offset: int = 1, limit: int = _DEFAULT_LINES) -> Outcome:
    raw = _bytes(scope, *scope.locate(file_path))
    if image_type(raw):
        return Outcome("tool_image", {"path": file_path}, images=[raw])
    rows, first = _text(raw, file_path).removesuffix("\n").split("\n"), max(int(offset), 1)
    shown = rows[first - 1 : first - 1 + int(limit)] if raw else []
    listing = "\n".join(f"{number}\t{row}" for number, row in enumerate(shown, first))
    return Outcome("tool_read", {"listing": listing, "last": first - 1 + len(shown), "total": len(rows) if raw else 0})


def write(scope: Scope, file_path: str, content: str) -> Outcome:
    real, name = scope.locate_writable(file_path)
    if file_path.endswith("/") or (real.exists() and not real.is_file()):
        raise Refused("tool_no_file", path=file_path)
    is_known = real.exists() and real.stat().st_size <= limits.FILE_BYTES
    saved = Saved(name, _bytes(scope, real, name) if is_known else b"")
    return Outcome("tool_wrote", {"path": name}, change=(name, saved.rewritten(content)))


def edit(scope: Scope, file_path: str, old_string: str, new_string: str, replace_all: bool = False) -> Outcome:
    real, name = scope.locate_writable(file_path)
    _text(raw := _bytes(scope, real, name), name)
    content = Saved(name, raw).edited(old_string, new_string, replace_all)
    return Outcome("tool_wrote", {"path": name}, change=(name, content))


def glob(scope: Scope, pattern: str, path: str = ".") -> Outcome:
    pattern = pattern.removeprefix(f"{scope.root}/").removeprefix("./")
    return Outcome("tool_found", {"listing": "\n".join(name for name, _ in _files(scope, path, pattern))})


def grep(scope: Scope, pattern: str, path: str = ".", glob: str = "**", **options: Any) -> Outcome:
    found: list[str] = []
    try:
        wanted = regex.compile(pattern, regex.I if options.get("-i") else 0)
        for name, real in _files(scope, path, glob, at_any_depth=True):
            with contextlib.suppress(Refused):
                found += _hits(name, _text(_bytes(scope, real, name), name).split("\n"), wanted, options)
    except (regex.error, TimeoutError) as error:
        raise Refused("tool_bad_pattern", why=str(error)) from error
    return Outcome("tool_found", {"listing": "\n".join(found[: int(options.get("head_limit", 0)) or None])})


def _hits(name: str, rows: list[str], wanted: regex.Pattern[str], options: dict[str, Any]) -> list[str]:
    hits = [index for index, row in enumerate(rows) if wanted.search(row, timeout=limits.PATTERN_SECONDS)]
    before, after = (min(int(options.get(key, options.get("-C", 0))), 100) for key in ("-B", "-A"))
    shown = sorted({near for hit in hits for near in range(max(hit - before, 0), min(hit + after + 1, len(rows)))})
    modes = {
        "content": [f"{name}:{index + 1}:{rows[index][:500]}" for index in shown],
        "files_with_matches": [name],
        "count": [f"{name}:{len(hits)}"],
    }
    return modes[options.get("output_mode", "content")] if hits else []


def _files(scope: Scope, path: str, pattern: str, at_any_depth: bool = False) -> Iterator[tuple[str, Path]]:
    from wcmatch import glob as wcglob  # on first use: most commands run no tool

    start, name = scope.locate(path)
    if start.is_file():
        yield name, start
        return
    if not start.is_dir():
        raise Refused("tool_no_file", path=path)
    flags = wcglob.GLOBSTAR | wcglob.BRACE | wcglob.NEGATE | wcglob.NEGATEALL | wcglob.MATCHBASE * at_any_depth
    try:
        wanted = wcglob.compile(pattern, flags=flags)
    except Exception as error:  # braces that expand too far; the error's class is private
        raise Refused("tool_bad_pattern", why=str(error)) from error
    is_hidden = scope.hiding()
    names_hidden = bool(re.search(r"(^|[/{,])\.\w", pattern)) or any(map(is_clutter, pattern.split("/")))
    for below in walk(start, names_hidden, scope.clutter()):
        if wanted.match(below) and (real := inside(scope.root, start / below)) and not is_hidden(real):
            yield (start / below).relative_to(scope.root).as_posix(), real


def _bytes(scope: Scope, real: Path, name: str) -> bytes:
    if not real.is_file():
        raise Refused("tool_no_file", path=name)
    if real in cloud_secrets():
        raise Refused("tool_failed", why=f"{name} holds a cloud's credentials")
    try:
        with scope.pinned(real) as path:
            return read_bytes(path, name)
    except BadInput as error:
        raise Refused("tool_failed", why=str(error)) from error


def _text(raw: bytes, name: str) -> str:
    if (text := decode(raw)) is None:
        raise Refused("tool_not_text", path=name)
    return text
