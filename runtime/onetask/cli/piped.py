"""Standard input."""

from __future__ import annotations

import os
import select
import stat
import sys
from contextlib import suppress

from onetask.cli.shared import complain
from onetask.errors import BadInput
from onetask.project import limits
from onetask.project.files import decode, storable
from onetask.words import count

_WAIT_SECONDS = 3


def read_piped(is_expected: bool) -> str:
    """Programs often leave a pipe open that they never write to, so unless input is expected, the wait is short."""
    try:
        number, stream = sys.stdin.fileno(), sys.stdin.buffer
    except (AttributeError, OSError, ValueError):  # it is closed, or is no real stream
        return ""
    if sys.stdin.isatty() and not is_expected:
        return ""
    with suppress(OSError):  # Windows cannot wait for a pipe
        if not select.select([number], [], [], _WAIT_SECONDS)[0]:
            if not (is_expected or sys.stderr.isatty()):
                complain(
                    f"warning: going on without standard input, silent for {_WAIT_SECONDS} s. --stdin waits for it."
                )
                return ""
            complain("Waiting for standard input.")
    raw = stream.read(limits.FILE_BYTES + 1)
    if len(raw) > limits.FILE_BYTES:
        raise BadInput(f"Standard input is larger than the limit of {limits.FILE_BYTES // 10**6} MB. Cut it down.")
    if (text := decode(raw)) is None:
        raise BadInput("Standard input is not text. Save it as a file in this folder, and name that in the task.")
    if text.strip():
        complain(f"Read {count(len(text.splitlines()), 'line')} from standard input.")
    elif stat.S_ISFIFO(os.fstat(number).st_mode):
        complain("warning: standard input was empty.")
    return storable(text) if text.strip() else ""
