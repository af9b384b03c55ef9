"""Run as a script inside a sandbox's network: listens on its loopback, and hands the sockets to the runtime.

A socket stays in the network where it was made, so the runtime can then accept the sandbox's connections from outside.
Standard input is the Unix socket to send them over. The arguments are the ports, where 0 is any free one.
"""

import contextlib
import socket
import sys


def main(*ports: str) -> None:
    made = {}
    for port in ports:
        with contextlib.suppress(PermissionError):  # a port below 1024
            made[port] = socket.create_server(("127.0.0.1", int(port)), backlog=256)
    with socket.socket(fileno=0) as runtime:
        socket.send_fds(runtime, [" ".join(made).encode()], [one.fileno() for one in made.values()])


if __name__ == "__main__":
    main(*sys.argv[1:])
