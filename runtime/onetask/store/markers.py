"""Markers, by which the files that a shell command changed are told from a person's edits, even after a kill.

A marker holds the stamp of each file from before the command began. It is touched for as long as the command runs.
"""

import json
import math
from contextlib import suppress
from pathlib import Path

from onetask.project.files import write_atomic
from onetask.project.paths import walk_files

MARKER_SUFFIX = ".shell"  # A marker lies among the journals for as long as a command may be running.


def stamp_of(path: Path) -> str:
    """Return what changes when a file is saved, beginning with the time at which it last was.

    That is the later of two times: a program can set `st_mtime` back, and on Windows `st_ctime` is that of creation.
    """
    found = path.lstat()
    return f"{max(found.st_ctime_ns, found.st_mtime_ns)} {found.st_ino} {found.st_size} {found.st_mtime_ns}"


def is_by_command(stamp: str, seen: str | None, until: float) -> bool:
    """Return whether a file has changed since a marker saw it, and no later than its command ended."""
    is_as_seen = seen in (stamp, stamp.rpartition(" ")[0])  # A stored marker may lack the last field.
    return not is_as_seen and int(stamp.split()[0]) <= until


def adapt_marker_to_copy(path: Path, old: Path, copy: Path, is_alive: bool) -> None:
    """Have a marker say of a workspace's copy what it said of the old one. A live command may have written till now."""
    with suppress(ValueError, KeyError):
        marker, until = json.loads(path.read_bytes()), math.inf if is_alive else path.stat().st_mtime_ns
        for name in {*walk_files(old, hidden=True), *marker["seen"]}:
            with suppress(OSError):
                if not is_by_command(stamp_of(old / name), marker["seen"].get(name), until):
                    marker["seen"][name] = stamp_of(copy / name)
        write_atomic(path, json.dumps(marker))
