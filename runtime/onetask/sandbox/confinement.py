"""Builds the arguments that confine a command to its area: bubblewrap's on Linux, and `sandbox-exec`'s on macOS."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from onetask.project import limits
from onetask.project.files import fingerprint, write_atomic
from onetask.sandbox import Area, Writable
from onetask.sandbox.toolchains import SYSTEM, answer_keys, cloud_secrets, home_secrets, system_secrets, toolchains

# Other files up to this size are copied too, read-only. Mounting one fails if another step replaces it at that moment.
_COPIED_BYTES = 1_000_000


class Stage:
    """Copies of the single files that a command may write, in folders where it may write nothing else.

    A mount cannot express that, and `sed -i` and most editors need to make a file beside their target. So the command
    gets a scratch folder in place of the real one, with a copy of each file, and the changed copies are handed back.
    """

    def __init__(self, scratch: Path, area: Area) -> None:
        files = area.writable.files
        needed = {file.parent for file in files} | ({area.root} if area.has_scratch else set())
        folders = sorted(needed - {*area.writable.folders})
        self.stand_ins = {folder: Path(tempfile.mkdtemp(dir=scratch)) for folder in folders}
        self.neighbours: list[Path] = []  # to be mounted read-only
        self._originals: dict[Path, bytes] = {}  # what each writable file held when it was copied
        self._files, self._fingerprints = files, dict[Path, object]()
        for folder, stand_in in self.stand_ins.items():
            for entry in (one for one in folder.iterdir() if not one.name.startswith(".onetask-")):  # temporary files
                with suppress(FileNotFoundError, PermissionError):
                    self._place(entry, stand_in / entry.name)

    def _place(self, entry: Path, copy: Path) -> None:
        is_copied = entry in self._files or (entry.is_file() and entry.stat().st_size <= _COPIED_BYTES)
        if is_copied or entry.is_symlink():
            shutil.copy2(entry, copy, follow_symlinks=False)
            if entry not in self._files and not copy.is_symlink():
                copy.chmod(copy.stat().st_mode & 0o555)
            self._fingerprints[entry] = fingerprint(copy)
            if entry in self._files and self._fingerprints[entry]:
                self._originals[entry] = copy.read_bytes()
        else:
            self.neighbours.append(entry)

    def refresh(self, file: Path, content: bytes) -> None:
        """Updates the copy of a file, whose original now has this content."""
        if file in self._files:
            with suppress(OSError):  # the command may have put anything there
                write_atomic(copy := self.stand_ins[file.parent] / file.name, content, synced=False)
                self._fingerprints[file], self._originals[file] = fingerprint(copy), content

    def changes(self) -> tuple[dict[Path, tuple[bytes, int]], list[Path]]:
        """Returns each changed file's content and mode, and the changes that cannot be kept. Call it at the end."""
        changed, dropped = {}, []
        for folder, stand_in in self.stand_ins.items():
            with suppress(OSError):
                stand_in.chmod(0o700)
            made = {folder / name for name in os.listdir(stand_in)} - {*self.neighbours}  # noqa: PTH208
            for entry in sorted(made | {one for one in self._fingerprints if one.parent == folder}):
                copy = stand_in / entry.name
                if entry in self._fingerprints and self._fingerprints[entry] == fingerprint(copy):
                    continue
                is_plain = not copy.is_symlink() and copy.is_file() and os.access(copy, os.R_OK)
                is_savable = entry in self._files and is_plain and copy.stat().st_size <= limits.FILE_BYTES
                # If the real file has changed in the meantime, that change is the one that stays.
                if is_savable and (entry.read_bytes() if entry.is_file() else None) == self._originals.get(entry):
                    changed[entry] = copy.read_bytes(), copy.stat().st_mode & 0o777
                else:
                    dropped.append(entry)
            shutil.rmtree(stand_in, ignore_errors=True)
        return changed, dropped


TEMPORARY = Path("/tmp")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_EMPTY = ("--tmpfs",)
Mounts = dict[Path, tuple[str, ...]]  # for each place, the words that come before its name


def bubblewrap_arguments(area: Area, stage: Stage, temporary: Path, shares_network: bool) -> list[str]:
    """Returns the arguments with which bubblewrap shows a command its area, the system, and nothing else."""
    home = Path.home().resolve()
    mounts: Mounts = {Path("/proc"): ("--proc",), Path("/dev"): ("--dev",), TEMPORARY: ("--bind", str(temporary))}
    mounts |= _system_mounts(area.network is True)
    mounts |= {one: _EMPTY for one in (home, area.project) if one.name and not one.is_relative_to(area.root)}
    mounts |= {one: _read_only(one) for one in (area.root, *area.shown, *stage.neighbours)}
    mounts |= {folder: ("--bind", str(stand_in)) for folder, stand_in in stage.stand_ins.items()}
    mounts |= _writable_mounts(area.writable, area.hidden)
    mounts |= {one: _hidden(one) for one in (*home_secrets(area.root), *answer_keys())}
    mounts |= {one: _read_only(one) for one in toolchains(area.root) if not _is_a_shown_link(one, mounts)}
    covers: Mounts = {one: ("--ro-bind", str(other)) for one, other in area.replaced.items()}
    covers |= {one: _hidden(one) for one in (*cloud_secrets(), *area.hidden)}
    mounts |= {one: how for one, how in covers.items() if one.parent in stage.stand_ins or _is_visible(one, mounts)}
    # What leads down to a mount is made of its own empty folder. In /tmp, a command could swap it for a link.
    for one in list(mounts):
        for base in (base for base in (TEMPORARY, home) if base in one.parents[1:] and base in mounts):
            if not (top := base / one.relative_to(base).parts[0]).is_relative_to(area.root):
                mounts.setdefault(top, _EMPTY)
    words = [word for one in sorted(mounts, key=lambda one: len(one.parts)) for word in (*mounts[one], str(one))]
    sealed = [one for one, how in mounts.items() if how == _EMPTY and one != home]
    words += [word for one in (*sealed, "/") for word in ("--remount-ro", str(one))]
    return [*_ISOLATION, *(["--share-net"] if shares_network else []), *words, "--chdir", str(area.root)]


def _is_visible(place: Path, mounts: Mounts) -> bool:
    above = next((one for one in (place, *place.parents) if one in mounts), None)
    return above is not None and mounts[above][1:] == (str(above),)


def _is_a_shown_link(place: Path, mounts: Mounts) -> bool:
    """True for a link that is visible already, such as lib64 in a .venv. Bubblewrap 0.12 will not mount on one."""
    return place.is_symlink() and _is_visible(place.parent, mounts)


def _system_mounts(network: bool) -> Mounts:
    mounts: Mounts = {one: _read_only(one) for one in map(Path, SYSTEM)}
    mounts |= {one: ("--symlink", str(one.readlink())) for one in mounts if one.is_symlink()}
    mounts |= {one: _hidden(one) for one in system_secrets()}
    if network and not (resolver := Path("/etc/resolv.conf").resolve()).is_relative_to("/etc"):
        mounts[resolver] = _read_only(resolver)
    return mounts


def _writable_mounts(writable: Writable, hidden: Sequence[Path]) -> Mounts:
    mounts: Mounts = {folder: ("--bind", str(folder)) for folder in writable.folders}
    for barred in (*writable.barred, *hidden):
        # A mount cannot be renamed, so neither can any folder above what is barred or hidden.
        above = (one for one in barred.parents if any(map(one.is_relative_to, writable.folders)))
        mounts |= {one: ("--bind", str(one)) for one in above if writable.holds(one)}
    return mounts | {barred: _read_only(barred) for barred in writable.barred}


def _read_only(place: Path) -> tuple[str, ...]:
    return "--ro-bind-try", str(place)


def _hidden(place: Path) -> tuple[str, ...]:
    return _EMPTY if place.is_dir() else ("--ro-bind", "/dev/null")


_MACOS_SYSTEM = (*SYSTEM, "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library", "/dev")
_MACOS_DEVELOPER = (
    "/Applications/Xcode.app",
    "/private/var/select",
    "/private/var/db/timezone",
    "/private/var/db/dyld",
)
_SEATBELT_BASE = """(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata ipc-posix-sem ipc-posix-shm sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""
_SEATBELT_NETWORK = """(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd"))"""
_SEATBELT_CERTIFICATES = '(allow mach-lookup (global-name "com.apple.trustd.agent"))'


def listening_ports() -> set[int]:
    """Returns the ports on which this machine's programs listen now."""
    listed = subprocess.run(["/usr/sbin/netstat", "-an", "-p", "tcp"], capture_output=True, text=True, check=False)
    return {int(port) for port in re.findall(r"\.(\d+)\s+\*\.\*\s+LISTEN", listed.stdout)}


def seatbelt_arguments(area: Area, temporary: Path, closed_ports: Iterable[int] = ()) -> list[str]:
    """Returns the arguments with which macOS's `sandbox-exec` holds a command to its area.

    Where several rules apply, the last decides. Paths are passed as parameters, so none is ever parsed as a rule. A Mac
    has one loopback for all, which a command needs for its own servers and the proxy, so only `closed_ports` are
    denied.
    """
    rules, values = [_SEATBELT_BASE, *([_SEATBELT_CERTIFICATES] if area.network else [])], list[str]()
    closed = [f'(deny network-outbound (remote ip "localhost:{port}"))' for port in sorted(closed_ports)]
    rules += [_SEATBELT_NETWORK] if area.network is True else closed

    def add(rule: str, places: Iterable[Path], kind: str = "subpath") -> None:
        for place in places:
            rules.append(f'({rule} ({kind} (param "P{len(values)}")))')
            values.append(f"P{len(values)}={place.resolve()}")

    tools, secrets = toolchains(area.root), [*home_secrets(area.root), *cloud_secrets()]
    add("allow file-read*", map(Path, (*_MACOS_SYSTEM, *_MACOS_DEVELOPER)))
    add("deny file-read-data", (Path.home(), area.project, Path("/Library/Keychains")))
    add("allow file-read* file-read-data", (area.root, *area.shown, temporary))
    add("allow file-write*", [temporary])
    add("allow file-write*", area.writable.files, "literal")
    add("deny file-read-data", secrets)
    add("allow file-read* file-read-data", tools)
    add("deny file-read-data", (*answer_keys(), *area.hidden))
    for place in sorted({*area.writable.folders, *area.writable.barred}, key=lambda one: len(one.parts)):
        add("deny file-write*" if place in area.writable.barred else "allow file-write*", [place])
    add("deny file-write*", (*tools, *secrets, *area.hidden))
    above_protected = {one for place in (*area.writable.barred, *area.hidden) for one in place.parents}
    add("deny file-write-unlink", {*area.writable.folders, *above_protected}, "literal")
    return [*(word for value in values for word in ("-D", value)), "-p", "\n".join(rules)]
