"""Run as a script: joins a port of this machine's loopback to the same port of a sandbox's own.

The arguments are the command that enters the sandbox's network. It prints the port, enters, and relays until killed.
"""

import contextlib
import os
import socket
import sys
import threading

_ENTERED = "--entered"


def pump(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while piece := source.recv(65536):
            sink.sendall(piece)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def join(outer: socket.socket, port: int) -> None:
    with outer:
        for host in ("127.0.0.1", "::1"):  # a server that binds `localhost` may be on either
            with contextlib.suppress(OSError), socket.create_connection((host, port)) as inner:
                back = threading.Thread(target=pump, args=(inner, outer), daemon=True)
                back.start()
                pump(outer, inner)
                back.join()
                return


def main(*words: str) -> None:
    if words[0] != _ENTERED:  # a socket stays in the network where it was made
        listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        listener.set_inheritable(True)
        os.write(1, f"{listener.getsockname()[1]}\n".encode())
        again = sys.orig_argv[: -len(words)]
        os.execv(words[0], [*words, *again, _ENTERED, str(listener.fileno())])
    listener = socket.socket(fileno=int(words[1]))
    while True:
        threading.Thread(target=join, args=(listener.accept()[0], listener.getsockname()[1]), daemon=True).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
