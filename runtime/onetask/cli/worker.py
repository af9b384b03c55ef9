"""The command `agents worker`, and the flags by which other commands hand their work to workers."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from onetask.agent import Session
from onetask.cli.options import consent_options, jobs_option, patience_option
from onetask.cli.progress import until_stopped
from onetask.cli.shared import Command, Shared, amount, common_options, needing, say_error
from onetask.engine.pool import Pool
from onetask.errors import BadInput
from onetask.sandbox import Consent


def worker_options(command: Command) -> Command:
    temporal = click.option("--temporal", metavar="HOST:PORT", help="Hand the runs to `agents worker` processes.")
    takeover = click.option(
        "--takeover",
        metavar="S",
        type=click.FloatRange(2, 86_400),
        default=30,
        callback=amount,
        help="Seconds of a worker's silence after which another takes its run.  [default: 30]",
    )
    return temporal(takeover(command))


def check_worker_flags(session: Session, flags: Mapping[str, Any], *places: Path) -> None:
    """`places` are those that workers would have to reach."""
    if flags["temporal"] is None:
        return
    with needing("cluster"):
        import onetask.cluster.sending  # noqa: F401 - so that a missing library is met before anything is stored
    for place in (one for one in places if not one.resolve().is_relative_to(session.project.root)):
        raise BadInput(
            f"Workers share only the project's folder, and {os.path.relpath(place)} is outside it. Move it in."
        )
    if session.consent != Consent():
        say_error(
            "warning: a worker lets agents do only what its own flags allow. Give those flags to `agents worker`."
        )


def stop_workers(session: Session, key: str) -> None:
    """Before anything is counted: if this command was killed or stopped, workers may still be spending for it."""
    if session.project.root.joinpath(".onetask", "cluster").is_dir():
        from onetask.cluster.board import dismiss

        dismiss(session.project, key, session.sink)


def using_workers(
    pool: Pool, flags: Mapping[str, Any], key: str, task: dict[str, Any]
) -> AbstractAsyncContextManager[None]:
    if flags["temporal"] is None:
        return nullcontext()
    from onetask.cluster.sending import sending

    return sending(pool, flags["temporal"], flags["takeover"], key, task)


@click.command()
@click.option("--temporal", metavar="HOST:PORT", required=True, help="The Temporal server.")
@click.option("--at-once", metavar="N", type=click.IntRange(1), default=4, show_default=True, help="Runs at once.")
@jobs_option
@patience_option
@consent_options(is_parsed=True)
@common_options
@click.pass_obj
def worker(shared: Shared, /, **flags: Any) -> None:
    """Carry out the runs of any batch, eval or study that is typed with --temporal in this project.

    Start one on each machine, in the shared project folder, with the keys that the runs need.
    """
    with needing("cluster"):
        from onetask.cluster.worker import work
    from onetask.cli import eval

    session = eval.open_session(shared, {**flags, "budget": math.inf})  # each command brings its own

    async def serve() -> None:
        async with session:
            await work(session, flags["temporal"], flags["at_once"])

    with suppress(KeyboardInterrupt):
        until_stopped(serve())
    say_error("Stopped. Another worker goes on with any run that this one had.")
