"""Earlier versions, as plain copies under `.onetask/history/`."""

from __future__ import annotations

import hashlib
from pathlib import PurePosixPath

from onetask.project.files import write_atomic
from onetask.project.layout import Project


def keep_version(project: Project, name: str, raw: bytes) -> str:
    """Keep these bytes as a version of the project's file `name`. Returns the name of the copy."""
    copy = project.private("history", name, hashlib.sha256(raw).hexdigest()[:16] + PurePosixPath(name).suffix)
    if not copy.exists():
        write_atomic(copy, raw)
    return project.name_of(copy)
