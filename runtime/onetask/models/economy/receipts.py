"""What is kept of a batch, from before it is submitted until its last result is used: enough to find it again."""

from __future__ import annotations

import json
import re
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from onetask.errors import BadInput, Problem
from onetask.project import Project
from onetask.project.files import FORMAT, format_time, require_known_format, write_atomic

_KEPT_SECONDS = 29 * 24 * 3600  # as long as Anthropic keeps results
_FOLDER = ".onetask/economy"


@dataclass(eq=False)
class Receipt:
    path: Path
    at: float
    endpoint: str  # the prefix of its variables
    ids: list[str]  # of its requests
    id: str | None = None  # of the batch, once the server has said it
    is_read: bool = False
    used: set[str] = field(default_factory=set)  # the ids whose results a call has taken

    @classmethod
    def new(cls, root: Path, endpoint: str, keys: Sequence[str]) -> Receipt:
        """An id is its call's key and a place in this batch alone, so no twin or repeat is mistaken for it."""
        token = secrets.token_hex(8)
        ids = [f"{key}-{token}-{place}" for place, key in enumerate(keys)]
        return cls(root / _FOLDER / f"{token}.json", time.time(), endpoint, ids)

    @property
    def name(self) -> str:
        return _name_of(self.path)

    def save(self) -> None:
        if self.used.issuperset(self.ids):
            self.discard()
            return
        Project(self.path.parents[2]).private()  # which keeps the folder out of git
        kept = {"format": FORMAT, "at": format_time(self.at), "endpoint": self.endpoint, "id": self.id, "ids": self.ids}
        write_atomic(self.path, json.dumps({**kept, "is_read": self.is_read, "used": sorted(self.used)}) + "\n")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def key_of(custom_id: str) -> str:
    return custom_id.partition("-")[0]


def inherit(root: Path) -> list[Receipt]:
    """Those that earlier commands left. Any whose results have expired are deleted."""
    found = []
    for path in _paths(root):
        with suppress(FileNotFoundError):  # another command has just finished with it
            if receipt := _unexpired(path):
                found.append(receipt)
            else:
                path.unlink()
    return sorted(found, key=lambda receipt: receipt.at)


def unread_batches(root: Path) -> int:
    """How many submitted batches have not been read. One whose file is damaged counts."""
    unread = 0
    for path in _paths(root):
        try:
            unread += bool((receipt := _unexpired(path)) and not receipt.is_read)
        except FileNotFoundError:
            continue
        except (BadInput, OSError):
            unread += 1
    return unread


def _paths(root: Path) -> list[Path]:
    return sorted((root / _FOLDER).glob("*.json"))


def _name_of(path: Path) -> str:
    return f"{_FOLDER}/{path.name}"


def _unexpired(path: Path) -> Receipt | None:
    oldest = time.time() - _KEPT_SECONDS
    if path.stat().st_mtime < oldest:
        return None
    try:
        receipt = _read(path)
    except (ValueError, TypeError, LookupError, AttributeError):
        hint = "Delete the file; any of its calls that are still due will be sent, and paid for, again."
        raise BadInput(Problem(_name_of(path), None, "this note of a submitted batch is damaged", hint)) from None
    return receipt if receipt.at >= oldest else None


def _read(path: Path) -> Receipt:
    kept = json.loads(path.read_bytes())
    require_known_format(kept.get("format"), _name_of(path))
    at, ids, used = datetime.fromisoformat(kept["at"]).timestamp(), kept["ids"], kept.get("used", [])
    names = [kept["endpoint"], *ids, *used, *([] if kept.get("id") is None else [kept["id"]])]
    if not (isinstance(ids, list) and ids and all(re.fullmatch(r"\S+", name) for name in names)):
        raise ValueError
    return Receipt(path, at, kept["endpoint"], ids, kept.get("id"), bool(kept.get("is_read")), set(used))
