"""Append-only files of JSON lines that survive a crash in mid-write."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.project.files import FORMAT, naming, require_known_format

Line = dict[str, Any]
APPENDING = "onetask.append"  # an audit event, once the file is open, at which a worker looks at its lease
_LINE_ENDS = (b"\n", b"\r")


class Lines:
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
            sys.audit(APPENDING, self.path)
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
