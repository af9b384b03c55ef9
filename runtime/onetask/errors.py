"""The errors that onetask raises, sorted by who must act, and the remedies that they carry."""

import difflib
import errno
import os
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

INTERRUPTED = 130  # the exit code after Ctrl-C or a cancellation
_MOST_SUGGESTIONS = 20


@dataclass(frozen=True)
class Problem:
    """A mistake in a file: where it is, what it is, and how to mend it."""

    file: str
    line: int | None
    message: str
    hint: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}{'' if self.message.endswith(('.', '?')) else '.'} {self.hint}".rstrip()


@dataclass(frozen=True)
class Remedy:
    """What the user can do about an error or a notice. Each interface words it for its own reader."""

    action: str
    """A name that a program can branch on, such as `run`, `raise_budget` or `consent`."""
    advice: str = ""
    """A sentence for any reader, which names no flag and no command. It is empty if only a terminal can act."""
    terminal: str = ""
    """The wording for a terminal, if that differs. Where there is a `command`, this leads up to it."""
    command: str = ""
    """The arguments of the `agents` command that does it, if one does."""

    def for_terminal(self, program: str = "agents") -> str:
        """Returns the remedy for someone who types commands. `program` is how they start `agents`."""
        return _join(self.terminal or self.advice, self.command and f"{program} {self.command}")


def for_terminal(message: str, remedy: Remedy | None, program: str = "agents") -> str:
    """Returns a message followed by its remedy, worded for a terminal."""
    return _join(message, remedy.for_terminal(program) if remedy else "")


def in_plain_words(message: str, remedy: Remedy | None) -> str:
    """Returns a message followed by its remedy, with no flag or command."""
    return _join(message, remedy.advice if remedy else "")


def _join(first: str, second: str) -> str:
    """Joins two texts with a space, or with a line break if the first already has several lines."""
    return ("\n" if "\n" in first else " ").join(filter(None, (first, second)))


class OnetaskError(Exception):
    """The work failed, and neither the input nor waiting explains it. This is the base of all of onetask's errors.

    `message` says what is wrong, and `remedy` what to do about it. `str(error)` has both, worded for a terminal.
    """

    exit_code = 1

    def __init__(self, message: str = "", remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return for_terminal(self.message, self.remedy)

    @property
    def in_plain_words(self) -> str:
        """The message and its remedy, for a reader who types no commands."""
        return in_plain_words(self.message, self.remedy)

    def as_data(self) -> dict[str, Any]:
        """Returns the error as `--json` prints it."""
        return {"message": self.message, "remedy": self.remedy and asdict(self.remedy), "problems": []}


class BadInput(OnetaskError):
    """The user must mend a file, an argument or a key. `causes` lists each thing that is wrong."""

    exit_code = 2

    def __init__(self, *causes: Problem | str, remedy: Remedy | None = None) -> None:
        self.causes = tuple(dict.fromkeys(causes))
        super().__init__("\n".join(map(str, self.causes)), remedy)

    def as_data(self) -> dict[str, Any]:
        return {**super().as_data(), "problems": [asdict(one) for one in self.causes if isinstance(one, Problem)]}


class MissingRequirement(BadInput):
    """A run lacks something that is not in its workspace: a key, a sandbox, a browser or the user's consent."""


class Stopped(OnetaskError):
    """The provider or the budget stopped the work. Nothing is lost, and it can go on.

    `reason` is `budget`, `billing`, `rate_limited` or `api_interrupted`.
    """

    exit_code = 4

    def __init__(self, reason: str, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message, remedy)
        self.reason, self.args = reason, (reason, message)  # an exception is copied and pickled by its `args`

    def as_data(self) -> dict[str, Any]:
        return {**super().as_data(), "reason": self.reason}


def explain(fault: Exception) -> OnetaskError:
    """Returns any exception as an error that a user can act on."""
    if isinstance(fault, OnetaskError):
        return fault
    if isinstance(fault, OSError) and is_in_use(fault):
        return _in_use(fault)
    if isinstance(fault, OSError) and fault.strerror:
        place = fault.filename2 or fault.filename
        named = f"{relative_path(place)}: " if isinstance(place, str) else ""
        mend = "Free some space" if fault.errno in (errno.ENOSPC, errno.EDQUOT) else "Mend that"
        remedy = Remedy("run", f"{mend}, and try again.", f"{mend}, and type the same command again.")
        return OnetaskError(f"{named}{fault.strerror}.", remedy)
    remedy = Remedy("debug", terminal="Add --debug to see where.")
    return OnetaskError(f"onetask met a fault of its own ({fault!r}).", remedy)


def is_in_use(fault: OSError) -> bool:
    """True if Windows may have refused a file because a program has it open. A read-only file gives the same error."""
    return sys.platform == "win32" and isinstance(fault, PermissionError) and isinstance(fault.filename, str)


def _in_use(fault: OSError) -> OnetaskError:
    is_replaced = fault.filename2 and os.path.isfile(fault.filename2)  # noqa: PTH113 - it never raises
    place = fault.filename2 if is_replaced else fault.filename
    named = f"{'A file in ' if os.path.isdir(place) else ''}{relative_path(place)}"  # noqa: PTH112
    remedy = Remedy("close_file", "Close it, and try again.", "Close it, and type the same command again.")
    return OnetaskError(f"{named} is open in another program, such as Word, or is read-only.", remedy)


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    """Returns the way from `start` to a path, with `/` on every system. One on another drive is returned whole."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.fspath(path).replace(os.sep, "/")


def to_add(extra: str) -> str:
    """Returns a sentence that says how to install one of the package's extras."""
    return f'Add it: pip install "/path/to/onetask[{extra}]"'


def nearest(word: object, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Returns the known name that is most like the word, if any is close."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(str(word).lower()[:200], by_lower, n=1, cutoff=cutoff)
    return by_lower[close[0]] if close else None


def suggest(word: object, known: Iterable[str]) -> str:
    """Returns a sentence that offers the nearest of the known names, or else lists them."""
    names = list(known)
    if close := nearest(word, names):
        return f"Did you mean '{close}'?"
    more = ", ..." if names[_MOST_SUGGESTIONS:] else ""
    return f"Choose from: {', '.join(names[:_MOST_SUGGESTIONS])}{more}." if names else ""
