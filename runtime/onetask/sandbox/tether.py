"""Run as a script: starts a command, and kills it and all that it started once standard input closes.

The runtime holds the other end of that pipe, so the system closes it however the runtime ends, `kill -9` included.
The arguments are `relay` (to pass standard input on) or `hold`, a file to keep touching or nothing, and the command.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

_PULSE_SECONDS = 0.2
_GRACE_SECONDS = 1  # for a server to end by itself once its input has closed
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Makes this process the parent of any daemon, which leaves its process group and would be out of reach."""
    with contextlib.suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_adopted() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - importing pathlib slows each start
                with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                    if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(pid), signal.SIGKILL)
            os.wait()


def wait_for(child: subprocess.Popen[bytes]) -> int:
    if sys.platform != "linux":
        return child.wait()
    while (ended := os.wait())[0] != child.pid:
        pass
    return os.waitstatus_to_exitcode(ended[1])


def touch(pulse: str) -> None:
    with contextlib.suppress(OSError):
        os.utime(pulse)


def keep_touching(pulse: str) -> None:
    while pulse:
        touch(pulse)
        time.sleep(_PULSE_SECONDS)


def follow_input(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        while piece := os.read(0, 65536):
            if child.stdin:
                child.stdin.write(piece)
                child.stdin.flush()
        if child.stdin:
            child.stdin.close()
            time.sleep(_GRACE_SECONDS)
    kill(child)


def kill(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


def main(mode: str, pulse: str, *command: str) -> int:
    if sys.platform == "linux":
        adopt_orphans()
    stdin = subprocess.PIPE if mode == "relay" else subprocess.DEVNULL
    try:
        child = subprocess.Popen(command, stdin=stdin, start_new_session=True)
    except OSError as error:
        sys.stderr.write(f"{command[0]}: {error.strerror}\n")
        return 127
    signal.signal(signal.SIGTERM, lambda *_: kill(child))
    threading.Thread(target=follow_input, args=(child,), daemon=True).start()
    threading.Thread(target=keep_touching, args=(pulse,), daemon=True).start()
    code = wait_for(child)
    kill(child)
    if sys.platform == "linux":
        kill_adopted()
    touch(pulse)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
