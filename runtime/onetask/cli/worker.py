"""The command `agents worker`, and how `batch`, `eval` and `study` run their jobs: here, or on workers."""

import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from onetask import cli
from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.cli import Command, Shared, amount, needing
from onetask.cli.terminal import open_session, say_error, showing_progress, until_stopped
from onetask.cluster.board import dismiss
from onetask.errors import BadInput, relative_path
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
    """Raise BadInput if --temporal is given and cannot work. `places` are those that workers would have to reach."""
    if flags["temporal"] is None:
        return
    with needing("cluster"):  # so that a missing library is met before anything is stored
        import_module("onetask.cluster.temporal")
    for place in places:
        if not place.resolve().is_relative_to(session.project.root):
            outside = relative_path(place)
            raise BadInput(f"Workers share only the project's folder, and {outside} is outside it. Move it in.")
    if session.consent != Consent():
        hint = "Give those flags to `agents worker`."
        say_error(f"warning: a worker lets agents do only what its own flags allow. {hint}")


def stop_workers(session: Session, key: str) -> None:
    """Stop any workers that are still spending for an earlier start of this command. Do it before counting costs."""
    if session.project.root.joinpath(".onetask", "cluster").is_dir():
        dismiss(session.project, key, session.sink)


def using_workers(
    pool: Pool, flags: Mapping[str, Any], key: str, task: dict[str, Any]
) -> AbstractAsyncContextManager[None]:
    """Return a context in which the pool's jobs go to workers, if --temporal is given. `task["kind"]` says whose."""
    if flags["temporal"] is None:
        return nullcontext()
    from onetask.cluster.temporal import sending_to_workers

    return sending_to_workers(pool, flags["temporal"], flags["takeover"], key, task)


def run_pool(pool: Pool, work: Callable[[], Awaitable[None]], report: Callable[[], None]) -> None:
    """Do the work with its progress shown, and report however it ends. Then raise the pool's error, if it has one."""

    async def shown() -> None:
        with showing_progress() as progress:
            pool.session.sink = pool.session.gateway.sink = progress
            async with pool.session:
                await work()

    try:
        until_stopped(shown())
    except KeyboardInterrupt:
        report()
        raise
    report()
    if pool.error:
        raise pool.error


@click.command()
@click.option("--temporal", metavar="HOST:PORT", required=True, help="The Temporal server.")
@click.option("--at-once", metavar="N", type=click.IntRange(1), default=4, show_default=True, help="Runs at once.")
@cli.jobs_option
@cli.patience_option
@cli.consent_options(is_parsed=True)
@cli.pass_shared
def worker(shared: Shared, /, **flags: Any) -> None:
    """Carry out the runs of any batch, eval or study that is typed with --temporal in this project.

    Start one on each machine, in the shared project folder, with the keys that the runs need.
    """
    with needing("cluster"):
        from onetask.cluster.worker import Worker

    session = open_session(shared, flags)
    session.budget.set(math.inf)  # each command brings its own

    async def serve() -> None:
        async with session:
            await Worker(session).serve(flags["temporal"], flags["at_once"])

    with suppress(KeyboardInterrupt):
        until_stopped(serve())
    say_error("Stopped. Another worker goes on with any run that this one had.")
