"""Runs Typst, which lays out PDF files, measures text and turns drawings into pixels."""

import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import Any

from onetask.typeset import FONTS

_one_at_a_time = threading.Lock()  # The page answers requests in several threads.


class CannotTypeset(ValueError):
    """Typst has refused a source. The message is Typst's own."""


def string(text: str) -> str:
    """Return text as a Typst string, in which nothing is markup or code."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "") + '"'


def compile_source(source: str, **options: Any) -> Any:
    """Return what Typst makes of a source. `options` are those of its `compile`, such as `format`."""
    with _one_at_a_time:
        compiler, _ = _compiler()
        try:
            return compiler.compile(source.encode(errors="replace"), **options)
        except RuntimeError as error:
            raise CannotTypeset(str(error)) from error


def require_typst() -> None:
    _compiler()


@cache
def _compiler() -> tuple[Any, object]:
    """Return a compiler that can read nothing but an empty folder, and that folder, which must be kept."""
    import typst  # on first use: it is large

    empty = tempfile.TemporaryDirectory(prefix="onetask-")
    places: dict[str, Any] = dict.fromkeys(("root", "package_path", "package_cache_path"), empty.name)
    # Of two fonts with one name Typst takes the first, so ours is put before any other release that is installed.
    installed = sorted({Path(font.path).parent for font in typst.Fonts().fonts() if font.path})
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[FONTS, *installed])
    return typst.Compiler(font_paths=fonts, **places), empty
