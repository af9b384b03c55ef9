"""Remembers the link of a project's page, so that an open tab goes on working when the page is started again."""

from contextlib import suppress

from filelock import FileLock, Timeout

from onetask.project import Project
from onetask.project.files import digest, write_atomic
from onetask.project.trust import trust_folder


class SavedLink:
    """The last link of one project's page. If the user's settings cannot be written, nothing is remembered.

    It lies among the user's consents, where no agent can write. It is an `.env` file, so that none can read it.
    """

    def __init__(self, project: Project) -> None:
        self._file = trust_folder() / "pages" / f"{digest(str(project.root))}.env"
        self._lock = FileLock(self._file.with_suffix(".lock"))

    def claim(self) -> bool:
        """Take the link for as long as this object lives. Return False if another process is serving it."""
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.parent.chmod(0o700)
            self._lock.acquire(timeout=0)
        except OSError as error:
            return not isinstance(error, Timeout)
        return True

    def read(self) -> str:
        with suppress(OSError, ValueError):
            return self._file.read_text(encoding="utf-8").strip().removeprefix("LINK=")
        return ""

    def write(self, link: str) -> None:
        with suppress(OSError):
            self._file.touch(0o600)
            write_atomic(self._file, f"LINK={link}\n")
