"""The one rule for files and folders that lie among a person's work and are no part of it.

Systems, editors and package managers leave them there. They match no pattern, so they make nothing stale, reach no
model and are in no export. A file that a workflow names exactly is read whatever its name.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

_FROM_SYSTEMS = (
    r"desktop\.ini|(eh)?thumbs(_vista)?\.db|\$recycle\.bin|system volume information",  # Windows
    r"\.ds_store|\._.*|icon[\r\uf00d]|__macosx|\.appledouble|\.spotlight-v100|\.fseventsd|\.trashes",  # macOS
    r"\.directory|\.trash-\d+|\.nfs[0-9a-f]{8,}|\.fuse_hidden.*|lost\+found|@eadir",  # Linux and file servers
    # An NTFS stream becomes a file when it is copied elsewhere, as into WSL. The colon may then be a private character.
    r".*zone\.identifier(:\$data)?|.*[:\uf03a\uf022](encryptable|mshield|sec\.endpointdlp|com\.(apple|dropbox)\..*)",
)
_LOCKS = (r"~\$.*|\.~lock\..*#|\.#.*",)  # of Office, LibreOffice and Emacs
_BACKUPS = (
    r".*~|#.*#|.+\.(rej|wbk|xlk)|autorecovery save of .*",  # from editors, and what a merge leaves
    r".+\.(bak|bkp)([-_.\d].*)?|.+\.(old|orig|backup|bk)[-_.\d]*",  # these may go on with a number or a date
    r".+\.(sw[pon]|kate-swp|tmp|crdownload)|.+___jb_(tmp|old)___",  # swap files, and saves or downloads under way
    r".+\.\w+\.(save(\.\d+)?|part)",  # usual endings too, so they count only after another
)
_FROM_TOOLS = (r"node_modules|bower_components|__pycache__|__pypackages__|.+\.pyc|.+\.egg-info|\.venv",)
_CLUTTER = re.compile("|".join((*_FROM_SYSTEMS, *_LOCKS, *_BACKUPS, *_FROM_TOOLS)), re.IGNORECASE | re.DOTALL)
_BACKUP = re.compile("|".join(_BACKUPS), re.IGNORECASE | re.DOTALL)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


@lru_cache(maxsize=65536)
def is_clutter(name: str) -> bool:
    """Return whether a file or folder is clutter by its name alone."""
    return bool(_CLUTTER.fullmatch(name))


@lru_cache(maxsize=65536)
def is_backup(name: str) -> bool:
    """Return whether a name is of the kind of clutter that is a copy of some work."""
    return bool(_BACKUP.fullmatch(name))


def is_environment(folder: str | Path) -> bool:
    """Return whether a folder, whatever its name, is a virtual environment or has marked itself as a cache."""
    return any(os.access(f"{folder}/{mark}", os.F_OK) for mark in _ENVIRONMENT_MARKS)
