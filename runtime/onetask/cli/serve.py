"""`agents serve`."""

from __future__ import annotations

import contextlib
import signal

import click

from onetask.cli.shared import Shared, common_options, complain, needing, say


@click.command()
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="[default: any that is free]")
@click.option("--open", "opens", is_flag=True, help="Open the page in your browser.")
@click.option("--trust", is_flag=True, help="Give --trust to the runs that the page starts.")
@common_options
@click.pass_obj
def serve(shared: Shared, host: str, port: int, opens: bool, trust: bool) -> None:
    """Start, review, edit, sign off and download work on a local page.

    Whoever has the link that it prints can do all of that, and spend on your key.
    """
    with needing("web"):
        from onetask.web.server import Server

    with Server(shared.project(), host, port, ["--trust"] * trust) as server:
        say(server.link)
        if not server.is_private:
            complain("warning: other machines can reach this page, and it is not encrypted. Use a network you trust.")
        complain("Open that link. Ctrl-C stops the page and the runs that it started; nothing is lost.")
        if opens:
            click.launch(server.link)
        for name in ("SIGTERM", "SIGHUP"):
            with contextlib.suppress(AttributeError):
                if signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:  # as under nohup
                    signal.signal(getattr(signal, name), signal.default_int_handler)
        server.run()
