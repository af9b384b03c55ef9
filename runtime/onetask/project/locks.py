"""Locks between processes that end with their holder, and that deleting `.onetask/` does not lift.

A lock on a file stops no one once that file is deleted. So each lock is taken on two files. The shared one is in the
project, where other users and machines see it. The local one is in `/tmp`, where tidying the project cannot
reach it.
"""

import os
import platform
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock

from onetask.project.files import digest, retry_if_deleted


def _local_folder() -> Path:
    """Returns a folder that a terminal and a scheduled job agree on. Their TMPDIR and HOME may differ."""
    return Path("/tmp" if os.name == "posix" and os.access("/tmp", os.W_OK) else tempfile.gettempdir())


class Lock:
    """A lock that is named by the path of its shared file. It is not reentrant."""

    def __init__(self, path: Path) -> None:
        self.path = path
        user = "" if sys.platform == "win32" else os.getuid()  # on Windows, each user has a temporary folder
        self._local_path = _local_folder() / f"onetask-{digest([user, os.path.realpath(path)])}.lock"

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def acquire(self, timeout: float = -1) -> None:
        """Takes the lock, or raises TimeoutError after that many seconds. By default it waits for ever."""
        self._local = FileLock(self._local_path, thread_local=False)
        self._local.acquire(timeout)
        try:
            self._acquire_shared(timeout)
        except BaseException:
            self._release_local()
            raise

    def release(self) -> None:
        self._shared.release()
        self._release_local()

    def renew(self, timeout: float) -> bool:
        """Takes the shared file again if it was deleted, and returns whether it was.

        Raises TimeoutError if another user or machine has taken it in the meantime.
        """
        if self._held_inode is not None and self._inode() == self._held_inode:
            return False
        deleted = self._shared
        self._acquire_shared(timeout)
        deleted.release()
        return True

    def has_local_file(self) -> bool:
        """True if one of this user's processes holds the lock on this machine, or was killed while it did."""
        return self._local_path.exists()

    def break_open(self) -> None:
        """Takes the lock away from a holder that is frozen."""
        self.path.unlink(missing_ok=True)
        self._local_path.unlink(missing_ok=True)

    def _acquire_shared(self, timeout: float) -> None:
        shared = FileLock(self.path, thread_local=False)
        retry_if_deleted(lambda: shared.acquire(timeout))
        self._shared, self._held_inode = shared, self._inode()

    def _release_local(self) -> None:
        # Whoever waits on the deleted file notices, and opens a new one. Windows refuses, and filelock tidies up there.
        with suppress(OSError):
            self._local_path.unlink()
        self._local.release()

    def _inode(self) -> int | None:
        with suppress(FileNotFoundError):
            return self.path.stat().st_ino
        return None


def holder() -> str:
    """Returns a name for this process that no process of another machine has."""
    return digest([platform.node(), os.getpid()])
