"""The sandbox on Linux: the arguments with which bubblewrap shows a command its area and nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from onetask.sandbox.area import Area, Writable
from onetask.sandbox.stage import Stage
from onetask.sandbox.toolchains import SYSTEM, answer_keys, cloud_secrets, home_secrets, system_secrets, toolchains

TEMPORARY = Path("/tmp")
_APART = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_EMPTY = ("--tmpfs",)
Mounts = dict[Path, tuple[str, ...]]  # for each place, the words that come before its name


def arguments(area: Area, stage: Stage, temporary: Path, shares_network: bool) -> list[str]:
    home = Path.home().resolve()
    mounts: Mounts = {Path("/proc"): ("--proc",), Path("/dev"): ("--dev",), TEMPORARY: ("--bind", str(temporary))}
    mounts |= _system(area.network is True)
    mounts |= {one: _EMPTY for one in (home, area.project) if one.name and not one.is_relative_to(area.root)}
    mounts |= {one: _read_only(one) for one in (area.root, *area.shown, *stage.neighbours)}
    mounts |= {folder: ("--bind", str(stand_in)) for folder, stand_in in stage.stand_ins.items()}
    mounts |= _writable(area.writable, area.hidden)
    mounts |= {one: _hidden(one) for one in (*home_secrets(area.root), *answer_keys())}
    mounts |= {one: _read_only(one) for one in toolchains(area.root) if not _is_a_shown_link(one, mounts)}
    covers: Mounts = {one: ("--ro-bind", str(other)) for one, other in area.replaced.items()}
    covers |= {one: _hidden(one) for one in (*cloud_secrets(), *area.hidden)}
    mounts |= {one: how for one, how in covers.items() if one.parent in stage.stand_ins or _is_seen(one, mounts)}
    # What leads down to a mount is made of its own empty folder. In /tmp, a command could swap it for a link.
    for one in list(mounts):
        for base in (base for base in (TEMPORARY, home) if base in one.parents[1:] and base in mounts):
            if not (top := base / one.relative_to(base).parts[0]).is_relative_to(area.root):
                mounts.setdefault(top, _EMPTY)
    words = [word for one in sorted(mounts, key=lambda one: len(one.parts)) for word in (*mounts[one], str(one))]
    sealed = [one for one, how in mounts.items() if how == _EMPTY and one != home]
    words += [word for one in (*sealed, "/") for word in ("--remount-ro", str(one))]
    return [*_APART, *(["--share-net"] if shares_network else []), *words, "--chdir", str(area.root)]


def _is_seen(place: Path, mounts: Mounts) -> bool:
    above = next((one for one in (place, *place.parents) if one in mounts), None)
    return above is not None and mounts[above][1:] == (str(above),)


def _is_a_shown_link(place: Path, mounts: Mounts) -> bool:
    """Such as lib64 in a project's .venv. It is there already, and bubblewrap 0.12 refuses to mount on a link."""
    return place.is_symlink() and _is_seen(place.parent, mounts)


def _system(network: bool) -> Mounts:
    mounts: Mounts = {
        one: ("--symlink", str(one.readlink())) if one.is_symlink() else _read_only(one) for one in map(Path, SYSTEM)
    }
    mounts |= {one: _hidden(one) for one in system_secrets()}
    if network and not (resolver := Path("/etc/resolv.conf").resolve()).is_relative_to("/etc"):
        mounts[resolver] = _read_only(resolver)
    return mounts


def _writable(writable: Writable, hidden: Sequence[Path]) -> Mounts:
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
