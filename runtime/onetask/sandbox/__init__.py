"""The sandbox: what a command may touch, and whether this machine can confine it. `shell` starts the commands."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Final, Literal

from onetask.errors import MissingRequirement, Remedy
from onetask.project.paths import read_unless_link

PUBLIC: Final = "public"
Network = bool | Literal["public"]  # none, the whole network, or public web servers through a filtering proxy

_INSTALL_IT = "Install bubblewrap (apt install bubblewrap, dnf install bubblewrap or pacman -S bubblewrap)."
_ALLOW_IT = "Allow it to make user namespaces. In a container, its seccomp profile decides that."
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_ALLOW_IT_IN_APPARMOR = """AppArmor blocks it, as it does on Ubuntu 24.04. To allow it, type this once in a terminal:
  sudo apt install apparmor-profiles
  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"""
_PROGRAM_ENDINGS = (".com", ".exe", ".bat", ".cmd")  # on Windows
TRIAL = ("--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":")


@dataclass(frozen=True)
class Writable:
    """What a command may write."""

    folders: Sequence[Path] = ()  # with all that they hold
    files: Sequence[Path] = ()  # in folders that are not writable
    barred: Sequence[Path] = ()  # read-only, though they lie in one of `folders`. The innermost decides
    pulse: Path | None = None  # a file that is touched while the command lives, which may be a little past the run

    def holds(self, place: Path) -> bool:
        """True if the place is in one of `folders`, and is not barred."""
        innermost = next((one for one in (place, *place.parents) if one in self.barred or one in self.folders), None)
        return innermost is not None and innermost not in self.barred


@dataclass(frozen=True)
class Area:
    """What a command may touch. It can read all of `root`, which is its working folder. Every path is resolved."""

    root: Path
    project: Path  # it cannot be seen, except for `root` and `shown`
    writable: Writable = field(default_factory=Writable)
    shown: Sequence[Path] = ()  # read-only, outside `root`
    has_scratch: bool = False  # new files can be made in `root`, and are dropped when the command ends
    network: Network = False
    hidden: Sequence[Path] = ()  # files and folders that can be neither read nor changed
    replaced: Mapping[Path, Path] = field(default_factory=dict)  # for each of these files, another to show in its place
    python_path: Sequence[Path] = ()


@dataclass(frozen=True)
class Consent:
    """What the user allows for one command, by flags. No file can give it."""

    allow_network: bool = False
    no_sandbox: bool = False
    trust: bool = False  # all that the project's files ask for, inline commands included
    allow_secrets: bool = False  # `.env` files and private keys


def find_program(name: str, path: str | None = None) -> str | None:
    """Returns a program's path. Relative folders on PATH are skipped, since an agent may write in those."""
    folders = [one for one in (path or os.environ.get("PATH", "")).split(os.pathsep) if Path(one).is_absolute()]
    if sys.platform != "win32":
        return shutil.which(name, path=os.pathsep.join(folders))
    # There `which` looks in the current folder first, and may take the shell script `npx` for `npx.cmd`.
    endings = [""] if name.lower().endswith(_PROGRAM_ENDINGS) else _PROGRAM_ENDINGS
    return next(filter(os.path.isfile, (str(Path(one, name + ending)) for one in folders for ending in endings)), None)


def shell_program() -> str:
    return find_program("bash") or find_program("sh") or "/bin/sh"


def sandbox_program() -> str | None:
    """Returns the path of the program that confines commands on this system, if it is installed."""
    return find_program("sandbox-exec" if sys.platform == "darwin" else "bwrap")


def missing_sandbox() -> MissingRequirement | None:
    """Returns the error that says why no command can be confined on this machine, or None if commands can be."""

    def missing(message: str, advice: str) -> MissingRequirement:
        instead = "To run commands with all of your own rights instead, add --no-sandbox."
        terminal = ("\n" if "\n" in advice else " ").join((advice, instead))
        return MissingRequirement(message, remedy=Remedy("install_sandbox", advice, terminal))

    program = sandbox_program()
    if sys.platform == "darwin":
        trial = ("-p", "(version 1)(allow default)", "/bin/sh", "-c", ":")
        if why := trial_error(program, *trial) if program else "it is not on PATH":
            return missing(f"sandbox-exec cannot be used ({why}).", "Run onetask outside any other sandbox.")
    elif sys.platform != "linux":
        return missing("There is no sandbox for this system.", "Use WSL 2, with bubblewrap.")
    elif program is None:
        return missing("There is no sandbox here.", _INSTALL_IT)
    elif why := trial_error(program, *TRIAL):
        advice = _ALLOW_IT_IN_APPARMOR if read_unless_link(_APPARMOR_SWITCH).strip() == "1" else _ALLOW_IT
        return missing(f"bubblewrap cannot make a sandbox here ({why}).", advice)
    return None


@lru_cache(maxsize=16)
def trial_error(*command: str) -> str | None:
    """Runs a command once, and returns its error message, or None if it succeeded."""
    try:
        ended = subprocess.run(command, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (ended.stderr.decode(errors="replace").strip() or "it failed") if ended.returncode else None
