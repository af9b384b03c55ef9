"""Masks secrets in what git prints, since a file that is hidden may still be in the repository's history."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from onetask.project import limits

_MASK = "[hidden]"
_RUNS_GIT = re.compile(r"(?<![\w.-])git\s")
_NAME = re.compile(r"^\s*(?:export\s+)?([A-Za-z_][\w.]*)\s*=", re.M)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----).*?(?=-----END |\Z)", re.S)


def mask_history(command: str, output: str, hidden: Iterable[Path]) -> str:
    """Returns a git command's output without private keys, or the values that it gives to a hidden file's names.

    It goes by name, so earlier values are masked too. It stops an accident, but not a command that encodes its output.
    """
    if not _RUNS_GIT.search(command):
        return output
    names, lines = set[str](), set[str]()
    for path in hidden:
        with suppress(OSError):
            if path.stat().st_size <= limits.FILE_BYTES:
                text = path.read_text(encoding="utf-8-sig", errors="replace")
                names.update(_NAME.findall(text))
                lines.update(line.strip() for line in text.splitlines() if re.search(r"\w\s+=\s*\S", line))
    for line in lines:  # by name alone, `NAME = value` would match source code too
        output = output.replace(line, f"{line.partition('=')[0]}= {_MASK}")
    if names:
        output = re.sub(rf"\b({'|'.join(map(re.escape, names))})=\S.*", rf"\1={_MASK}", output)
    return _PRIVATE_KEY.sub(rf"\1\n{_MASK}\n", output)
