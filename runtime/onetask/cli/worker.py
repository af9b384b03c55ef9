"""`agents worker`."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

import click

from onetask.cli import measuring
from onetask.cli.consent import consent_options
from onetask.cli.pacing import jobs_option, patience_option
from onetask.cli.shared import Shared, common_options, complain, needing
from onetask.cli.stopping import until_stopped
from onetask.project.collector import importing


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
    with needing("cluster"), importing():
        from onetask.cluster.working import work
    session = measuring.open_session(shared, {**flags, "budget": math.inf})  # each command brings its own

    async def serve() -> None:
        async with session:
            await work(session, flags["temporal"], flags["at_once"])

    with suppress(KeyboardInterrupt):
        until_stopped(serve())
    complain("Stopped. Another worker goes on with any run that this one had.")
