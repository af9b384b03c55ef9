"""What `score` and `eval` have in common: their flags, the carrying out, and tables in a terminal."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onetask.cli.consent import consent_in, consent_options, give_consent
from onetask.cli.pacing import jobs_option, patience_option
from onetask.cli.progress import Progress, showing_progress
from onetask.cli.shared import Command, Shared, budget_option, common_options, say
from onetask.cli.stopping import until_stopped
from onetask.evals.pool import Pool
from onetask.project.files import digest
from onetask.task import Session
from onetask.workflow.spec import VIEWS

if TYPE_CHECKING:
    from onetask.evals.tables import Table

STOPPED = 4
_WIDEST_CELL = 90


def with_paying_options(command: Command, own: Sequence[Callable[[Command], Command]]) -> Command:
    """Its own, and then those of every command that makes runs and scores them."""
    shared = (jobs_option, budget_option, patience_option, consent_options(is_parsed=True), common_options)
    for option in reversed((*own, *shared)):
        command = option(command)
    return command


def measuring_options(command: Command) -> Command:
    options = (
        click.option("--judge", metavar="M", help="The model that scores."),
        click.option(
            "--passes",
            metavar="N",
            type=click.IntRange(1, 100),
            help="Times that each piece of work is judged.  [default: 3]",
        ),
        click.option("--view", type=click.Choice(VIEWS), help="How the judge meets an app.  [default: playwright]"),
        click.option("--recheck", is_flag=True, help="Run commands and boot checks again, and retry what failed."),
    )
    return with_paying_options(command, options)


def open_session(shared: Shared, flags: Mapping[str, Any]) -> Session:
    session = Session(shared.project(), Progress(), jobs=flags["jobs"], patience=flags["patience"])
    give_consent(session, consent_in(flags))
    session.budget.set(flags["budget"])
    return session


def budget_of(flags: Mapping[str, Any]) -> float | None:
    return None if flags["budget"] == float("inf") else flags["budget"]


def holding(session: Session, place: Path, what: str) -> AbstractContextManager[None]:
    return session.project.alone(f"evals/{digest(session.project.name_of(place))}", what)


def carry_out(pool: Pool, work: Callable[[], Awaitable[None]], report: Callable[[], None]) -> None:
    """What has been found is reported however it ends."""

    async def shown() -> None:
        with showing_progress() as progress:
            async with pool.session.telling(progress):
                await work()

    try:
        until_stopped(shown())
    except KeyboardInterrupt:
        report()
        raise
    report()
    if pool.error:
        sys.stdout.flush()
        raise pool.error


def say_table(table: Table) -> None:
    from rich.cells import cell_len

    if not (table.rows or table.note):
        return
    say(f"\n{table.title}:")
    rows = [[_clipped(cell) for cell in row] for row in (table.head, *table.rows)] if table.rows else []
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (cell + gaps[index] if index in table.words else gaps[index] + cell for index, cell in enumerate(row))
        say("  ".join(["", *cells]).rstrip())
    if table.note:
        say(f"  {table.note}")


def _clipped(cell: str) -> str:
    plain = " ".join(cell.split())
    return plain if len(plain) <= _WIDEST_CELL else f"{plain[: _WIDEST_CELL - 3]}..."
