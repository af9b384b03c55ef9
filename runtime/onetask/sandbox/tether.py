"""Run as a script: starts a command, and kills it and all that it started once standard input closes.

The runtime holds the other end of that pipe, so the system closes it however the runtime ends, `kill -9` included.
The arguments are `relay` (to pass standard input on) or `hold`, a file to keep touching or nothing, and the command.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
import time

_PULSE_SECONDS = 0.2
_GRACE_SECONDS = 1  # for a server to end by itself once its input has closed
_PR_SET_CHILD_SUBREAPER = 36
_JOB_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000


def adopt_orphans() -> None:
    """Makes this process the parent of any daemon, which leaves its process group and would be out of reach."""
    with contextlib.suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def join_a_job() -> None:
    """On Windows, puts this process and all that it starts in a job, which is killed when this process ends."""
    if sys.platform != "win32":
        return
    import ctypes

    kernel = ctypes.windll.kernel32
    kernel.CreateJobObjectW.restype = ctypes.c_void_p
    job, this_process = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(-1)
    limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    limits[4] = _KILL_ON_JOB_CLOSE  # its LimitFlags, which follow two times of 64 bits
    kernel.SetInformationJobObject(job, _JOB_EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
    kernel.AssignProcessToJobObject(job, this_process)


def through_cmd(command: tuple[str, ...]) -> str:
    """Returns the line that runs a batch file, such as `npx.cmd`. Cmd would act on an `&` that is not in quotes."""
    if any("\n" in word or "\r" in word for word in command):
        raise OSError(0, "a batch file cannot be given a line break")
    words = (re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word).replace('"', '""') for word in command)
    line = " ".join(word if re.fullmatch(r"[\w@./:+-]+", word) else f'"{word}"' for word in words)
    cmd = os.environ.get("SYSTEMROOT", r"C:\Windows") + r"\System32\cmd.exe"
    return f'"{cmd}" /d /s /c "{line}"'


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
    join_a_job()
    is_batch_file = sys.platform == "win32" and command[0].lower().endswith((".cmd", ".bat"))
    stdin = subprocess.PIPE if mode == "relay" else subprocess.DEVNULL
    try:
        child = subprocess.Popen(
            through_cmd(command) if is_batch_file else command, stdin=stdin, start_new_session=True
        )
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
