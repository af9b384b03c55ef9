"""Recognises `.env` files and private keys, and finds them in a folder."""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SETTINGS = re.compile(
    r"\.(env|envrc|flaskenv|dev\.vars)([._~ -].*)?|.+\.(env|envrc)(~|\.txt)?"
    r"|(.+\.)?env\.(local|dev|development|test|staging|prod|production|secrets?|bak|backup|old|orig|save)",
    re.I,
)
_TEMPLATE = re.compile(r"(.*[._-])?(example|sample|template|tmpl|tpl|dist|schema|d\.ts)(\.(env|envrc|txt|md))?", re.I)
_KEY_STORE = re.compile(
    r"(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|master\.key|\.netrc|\.pypirc|\.git-credentials|.*\.(p12|pfx|jks|keystore|ppk))"
    r"(\.(bak|old|orig)|~)?",
    re.I,
)
_MAY_BE_KEY = re.compile(r"id_.*|.*\.(pem|key|p8|pk8|der|asc|priv|crt)(\.(bak|old|orig)|~)?", re.I)
_MAY_BE_SETTINGS = re.compile(r"(?!.*\.((ba|z)?sh|py|rb|js|lua|r|mk)$)(.*\.)?env(rc)?([.~].*)?", re.I)  # but no script
_START = rb"\A[\x80-\xff]{0,3}\s*(#[^\n]*\n\s*)*"  # a byte order mark and comments
_STARTS_AS_SETTINGS = re.compile(_START + rb"(# ?)?(export )?[A-Za-z_]\w* ?=")
_STARTS_AS_KEY = re.compile(_START + rb"(----[- ]BEGIN |Bag Attributes|AGE-SECRET-KEY-|PuTTY-User-Key-File-)")
_KEY_LINE = rb"----[- ]BEGIN [A-Z0-9 ]*PRIVATE KEY"
_HOLDS_KEY = re.compile(_KEY_LINE + rb"|AGE-SECRET-KEY-1|PuTTY-User-Key-File-")
_BINARY_KEY = re.compile(rb"\x30(\x82..|\x81.|.)\x02\x01[\x00\x01]", re.S)
_SERVICE_ACCOUNT = re.compile(_START + rb'[{\[](?s:.*)"private_key"\s*:\s*"' + _KEY_LINE)
_HEAD_BYTES = 65536
# What is in these was published, or is git's own.
_NOT_SEARCHED = frozenset(("node_modules", "site-packages", "dist-packages", "__pycache__", ".git"))
_SETTLED_NANOSECONDS = 2 * 10**9  # a folder that changed more recently may change again within one tick of its clock


def has_secret_name(name: str) -> bool:
    """True if the name alone makes a file secret, as with `.env.local` or `id_rsa`. A template's does not."""
    is_settings = _SETTINGS.fullmatch(name) and not _TEMPLATE.fullmatch(name)
    return bool(is_settings or _KEY_STORE.fullmatch(name))


def is_secret(name: str, content: bytes) -> bool:
    """True if a file of this name, without its folder, and this content is an `.env` file or a private key."""
    if has_secret_name(name):
        return True
    head = content[:_HEAD_BYTES]
    text = head.replace(b"\0", b"")  # so that UTF-16 reads as ASCII
    if _MAY_BE_SETTINGS.fullmatch(name) and not _TEMPLATE.fullmatch(name) and _STARTS_AS_SETTINGS.match(text):
        return True
    if _MAY_BE_KEY.fullmatch(name):
        return bool(_HOLDS_KEY.search(text) or _BINARY_KEY.match(head))
    return bool((_STARTS_AS_KEY.match(text) and _HOLDS_KEY.search(text)) or _SERVICE_ACCOUNT.match(text))


def is_secret_file(path: str | Path) -> bool:
    """True if the file is secret under its own name, or under that of the file that it links to."""
    names, head = {os.path.basename(path), os.path.basename(os.path.realpath(path))}, _head(path)  # noqa: PTH119
    return any(is_secret(name, head) for name in names)


def find(top: Path, but: Collection[str] = ()) -> Iterator[Path]:
    """Yields each secret at or below `top`, and each folder that cannot be searched. Linked folders are not entered.

    `but` has the whole paths of folders to leave out. A folder that has not changed costs one `stat` the next time.
    """
    if top.is_file():
        yield from [top] if is_secret_file(top) else []
        return
    waiting = [str(top)]
    while waiting:
        try:
            listing = _listing(folder := waiting.pop())
        except PermissionError:
            yield Path(folder)
        except OSError:
            continue
        else:
            waiting += [one for one in listing.folders if one not in but]
            yield from (Path(one) for one in listing.suspects if os.path.isfile(one) and is_secret_file(one))  # noqa: PTH113


class _Listing(NamedTuple):
    version: tuple[int, int, int] | None
    folders: list[str]
    suspects: list[str]  # the files that are secret, or have a name under which an edit could make them so


_listings: dict[str, _Listing] = {}


def _listing(folder: str) -> _Listing:
    found = os.stat(folder)  # noqa: PTH116 - a Path costs more than the stat
    version = found.st_ino, found.st_mtime_ns, found.st_ctime_ns
    if (known := _listings.get(folder)) and known.version == version:
        return known
    if not os.access(folder, os.X_OK):
        raise PermissionError(folder)
    listing = _Listing(version if time.time_ns() - found.st_ctime_ns > _SETTLED_NANOSECONDS else None, [], [])
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                listing.folders.extend(() if entry.name in _NOT_SEARCHED else (entry.path,))
            elif _is_suspect(entry):
                listing.suspects.append(entry.path)
    _listings[folder] = listing
    return listing


def _is_suspect(entry: os.DirEntry[str]) -> bool:
    name = entry.name
    return bool(_MAY_BE_KEY.fullmatch(name) or _MAY_BE_SETTINGS.fullmatch(name) or is_secret(name, _head(entry.path)))


def _head(path: str | Path) -> bytes:
    """Returns the start of a regular file. A pipe is not opened, since that would wait for its writer."""
    with suppress(OSError):
        if stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(_HEAD_BYTES)
    return b""
