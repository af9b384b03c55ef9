"""Run as a script: starts the command in its arguments, and kills it and its children once standard input closes.

The runtime holds the other end of that pipe, so the system closes it however the runtime ends, `kill -9` included.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading


def main() -> int:
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, start_new_session=True)

    def kill(*_: object) -> None:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)

    def kill_when_cut_loose() -> None:
        os.read(0, 1)
        kill()

    signal.signal(signal.SIGTERM, kill)
    threading.Thread(target=kill_when_cut_loose, daemon=True).start()
    code = child.wait()
    kill()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main())
