"""The sandbox: what a command may touch, and whether this machine can confine it. `shell` starts the commands."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Final, Literal

PUBLIC: Final = "public"
Network = bool | Literal["public"]  # none, the whole network, or public web servers through a filtering proxy


@dataclass(frozen=True)
class Writable:
    folders: Sequence[Path] = ()  # with all that they hold
    files: Sequence[Path] = ()  # in folders that are not writable
    barred: Sequence[Path] = ()  # read-only, though they lie in one of `folders`. The innermost decides
    pulse: Path | None = None  # touched for as long as the command lives, which may be a moment longer than the run

    def holds(self, place: Path) -> bool:
        """True if the place is in one of `folders`, and is not barred."""
        innermost = next((one for one in (place, *place.parents) if one in self.barred or one in self.folders), None)
        return innermost is not None and innermost not in self.barred


@dataclass(frozen=True)
class Area:
    """Every path is resolved. All of `root` can be read."""

    root: Path
    project: Path  # unseen, but for `root` and `shown`
    writable: Writable = field(default_factory=Writable)
    shown: Sequence[Path] = ()  # read-only, outside `root`
    has_scratch: bool = False  # new files can be made in `root`, and are dropped when the command ends
    network: Network = False
    hidden: Sequence[Path] = ()  # files and folders in sight that can be neither read nor changed
    replaced: Mapping[Path, Path] = field(default_factory=dict)  # for a file in sight, another to show in its place
    python_path: Sequence[Path] = ()


@dataclass(frozen=True)
class Consent:
    """Given by flags, for one command. No file can give it."""

    allow_network: bool = False
    no_sandbox: bool = False
    trust: bool = False  # all that the project's files ask for, inline commands included
    allow_secrets: bool = False  # `.env` files and private keys


_GET_ONE = "Install bubblewrap (apt install bubblewrap, dnf install bubblewrap or pacman -S bubblewrap)"
_LET_IT = "Allow it to make user namespaces: in a container by its seccomp profile, and on Ubuntu by AppArmor's"
_OR_ELSE = "To run commands with all of your own rights instead, add --no-sandbox."
_TRIAL = ("--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":")


def find_program(name: str) -> str | None:
    """A relative part of PATH would lead into a folder where an agent writes."""
    folders = (one for one in os.environ.get("PATH", "").split(os.pathsep) if Path(one).is_absolute())
    return shutil.which(name, path=os.pathsep.join(folders))


def shell_program() -> str:
    return find_program("bash") or find_program("sh") or "/bin/sh"


def sandbox_program() -> str | None:
    return find_program("sandbox-exec" if sys.platform == "darwin" else "bwrap")


def why_no_sandbox() -> str | None:
    """Why no command can be confined here, and what to do about it."""
    found = sandbox_program()
    if sys.platform == "darwin":
        why = (
            trial_error(found, "-p", "(version 1)(allow default)", "/bin/sh", "-c", ":")
            if found
            else "it is not on PATH"
        )
        return why and f"sandbox-exec cannot be used ({why}). Run onetask outside any other sandbox. {_OR_ELSE}"
    if sys.platform != "linux":
        return f"There is no sandbox for this system. Use WSL 2, with bubblewrap. {_OR_ELSE}"
    if found is None:
        return f"There is no sandbox here. {_GET_ONE}. {_OR_ELSE}"
    why = trial_error(found, *_TRIAL)
    return why and f"bubblewrap cannot make a sandbox here ({why}). {_LET_IT}. {_OR_ELSE}"


def can_enter(way_in: Sequence[str]) -> bool:
    """Whether a sandbox can be made within the namespaces that this command enters."""
    return trial_error(*way_in, str(sandbox_program()), *_TRIAL) is None


@lru_cache(maxsize=16)
def trial_error(*command: str) -> str | None:
    try:
        ended = subprocess.run(command, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (ended.stderr.decode(errors="replace").strip() or "it failed") if ended.returncode else None
