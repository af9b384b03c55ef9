"""Run as a script: joins a sandbox's private network to the outside. The first argument is `listen` or `relay`.

Both rely on the fact that a socket stays in the network where it was made.
"""

import contextlib
import os
import socket
import sys
import threading


def listen(*ports: str) -> None:
    """Lets commands reach out. It runs inside, and sends the runtime a listening socket for each port (0 is any)."""
    made = {}
    for port in ports:
        with contextlib.suppress(PermissionError):  # a port below 1024
            made[port] = socket.create_server(("127.0.0.1", int(port)), backlog=256)
    with socket.socket(fileno=0) as runtime:
        socket.send_fds(runtime, [" ".join(made).encode()], [one.fileno() for one in made.values()])


def relay(*enter: str) -> None:
    """Lets a browser reach in. It listens outside, prints the port, and starts itself again under that command."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    listener.set_inheritable(True)
    os.write(1, f"{listener.getsockname()[1]}\n".encode())
    this_script = sys.orig_argv[: -len(enter) - 1]
    os.execv(enter[0], [*enter, *this_script, "forward", str(listener.fileno())])


def forward(descriptor: str) -> None:
    """Passes each connection from outside to the same port inside, until it is killed."""
    listener = socket.socket(fileno=int(descriptor))
    while True:
        threading.Thread(target=join, args=(listener.accept()[0], listener.getsockname()[1]), daemon=True).start()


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


if __name__ == "__main__":
    {"listen": listen, "relay": relay, "forward": forward}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
