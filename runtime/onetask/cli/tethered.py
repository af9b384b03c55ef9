"""Runs the `agents` command only for as long as the process that started it lives.

That process holds the other end of this one's standard input, so the system closes it however that process ends,
`kill -9` included. The command then stops as it does at SIGTERM.
"""

from __future__ import annotations

import os
import signal
import threading
import time

from onetask.cli import main

_SECONDS_TO_STOP = 15


def _stop_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    signal.raise_signal(signal.SIGTERM)
    time.sleep(_SECONDS_TO_STOP)
    os._exit(1)


def _take_standard_input() -> int:
    """Move standard input to a private descriptor. On Windows, a waiting read would block whatever else touched it."""
    pipe, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return pipe


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_when_closed, args=(_take_standard_input(),), daemon=True).start()
    main()
