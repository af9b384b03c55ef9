"""The `agents` command: flags in, events out. It is the only code that prints."""

from __future__ import annotations

import io
import sys


def execute(arguments: list[str]) -> int:
    """Runs one command in this process, and returns its exit code."""
    from onetask.cli import app

    return app.execute(arguments)


def main() -> None:
    """Runs the command that this process was started with, and exits."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(execute(sys.argv[1:]))
    except KeyboardInterrupt:  # while the command's modules were loading
        sys.exit(130)
