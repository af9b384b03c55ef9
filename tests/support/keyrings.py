"""A keyring in a file of the test's home, which the test and the processes that it starts can share."""

import time
from pathlib import Path

from keyring.backend import KeyringBackend


class FileKeyring(KeyringBackend):
    """It holds one password. While the home has a file called `locked`, it waits as for a person who is away."""

    priority = 0

    def get_password(self, service, username):
        return self._file().read_text() if self._file().exists() else None

    def set_password(self, service, username, password):
        self._file().write_text(password)

    def delete_password(self, service, username):
        self._file().unlink()

    def _file(self):
        home = Path.home()
        while (home / "locked").exists():
            time.sleep(0.05)
        return home / "keyring"
