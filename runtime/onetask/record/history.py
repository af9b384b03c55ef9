"""Earlier versions, as plain copies under `.onetask/history/`."""

from __future__ import annotations

import hashlib
from pathlib import Path, PurePosixPath

from onetask.project.files import digest_bytes, write_atomic
from onetask.project.layout import Project
from onetask.project.retrying import despite_deletion


def keep_version(project: Project, name: str, raw: bytes, synced: bool = True) -> str:
    """Keep these bytes as a version of the project's file `name`. Returns the name of the copy."""
    copy = project.private("history", name, hashlib.sha256(raw).hexdigest()[:16] + PurePosixPath(name).suffix[:40])

    def write() -> None:
        if not copy.exists() or copy.read_bytes() != raw:
            write_atomic(copy, raw, synced=synced)

    despite_deletion(write)
    return project.name_of(copy)


def kept_versions(project: Project, name: str) -> dict[str, Path]:
    """The copies of that file by their digests, oldest first."""
    copies = (one for one in (project.root / ".onetask/history" / name).glob("[0-9a-f]" * 16 + "*") if one.is_file())
    return {digest_bytes(one.read_bytes()): one for one in sorted(copies, key=lambda one: one.stat().st_mtime)}
