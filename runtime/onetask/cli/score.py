"""`agents score`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from onetask.cli import measuring
from onetask.cli.shared import Shared, needing, say
from onetask.errors import BadInput, OnetaskError
from onetask.evals.assessing import Assessor
from onetask.evals.bundles import is_a_report, save
from onetask.evals.folders import Asked, folder_of, works_in
from onetask.evals.pool import Pool
from onetask.evals.ratings import Ratings
from onetask.evals.score import UNSCORED
from onetask.evals.standard import FROM_BRIEF, Standard, find_rubric, read_rubric
from onetask.evals.work import Work
from onetask.project.files import read_bytes
from onetask.project.paths import tidy
from onetask.review.comments import local_author
from onetask.task import Session
from onetask.words import dollars
from onetask.workflow.intake import words_of

_MOST_FAILURES = 10


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", help="Write every score, with its evidence, as JSON.")
@click.option(
    "--rubric", metavar="NAME", help="One under prompts/rubrics/, or a file.  [default: drawn from the brief]"
)
@click.option("--brief", metavar="FILE", help="What was asked for.  [default: each folder's brief.md]")
@click.option("--files", metavar="PATTERN", multiple=True, help="Score just these, and not as an app. May be repeated.")
@click.option("--milestone", metavar="M", help="What a workspace must have reached.  [default: the last that it began]")
@click.option("--rate", metavar="N", type=float, help="Record your own score, from 0 to 10, and call no model.")
@measuring.measuring_options
@click.pass_obj
def score(shared: Shared, /, folders: tuple[str, ...], **flags: Any) -> int:
    """Score finished work: first by checks, or an app's boot check, and then by a judge.

    Each DIR is a workspace, an app, or any folder of files. What has been scored is not paid for again.
    """
    session = measuring.open_session(shared, flags)
    if flags["rate"] is not None:
        return _rate(session, folders, flags["rate"])
    with needing("eval"):
        from onetask.evals import results
    out = _output(flags["out"])
    works = works_in(session.library, folders, _asked(session, flags))
    pool = Pool(session, measuring.budget_of(flags))
    assessor = Assessor(pool, flags["judge"], flags["passes"], flags["view"])

    assessor.require_programs(standard for _, standard in works)

    async def work() -> None:
        await assessor.derive([(one.name, one.order, standard) for one, standard in due], flags["jobs"])
        await pool.carry_out([partial(assessor.score, *each) for each in due], flags["jobs"])

    def report() -> None:
        found = results.of_folders(assessor, works, out.parent if out else Path.cwd())
        _say(found, pool)
        if out:
            save(out, found)
            say(f"The evidence is in {os.path.relpath(out)}.")

    with measuring.holding(session, session.project.root / ".onetask/scores", "this project's scores"):
        for each in works if flags["recheck"] else ():
            assessor.forget_doubts(*each)
        due = [each for each in works if assessor.is_due(*each)]
        assessor.require_means([(one.order, standard) for one, standard in due])
        measuring.carry_out(pool, work, report)
    return _exit_code(assessor, works)


def _rate(session: Session, folders: Sequence[str], rating: float) -> int:
    if not 0 <= rating <= 10:
        raise BadInput("--rate takes a score from 0 to 10.")
    ratings = Ratings(session.project)
    for folder in [folder_of(one) for one in folders]:
        ratings.add(folder, local_author(), rating / 10)
        say(f"Recorded {rating:g} of 10 for {os.path.relpath(folder)}.")
    say("`agents score` and `agents eval` now show how well the judge agrees with you.")
    return 0


def _output(given: str | None) -> Path | None:
    """A file that is not an earlier set of scores is somebody's, and is not replaced."""
    if given is None:
        return None
    path = Path(given).resolve()
    if path.is_dir() or (path.is_file() and path.stat().st_size and not is_a_report(path)):
        raise BadInput(f"--out {given} is already there, and holds no scores. Name another file.")
    return path


def _asked(session: Session, flags: Mapping[str, Any]) -> Asked:
    standard, name = Standard(), flags["rubric"]
    if name not in (None, FROM_BRIEF):
        found = find_rubric(session.library, name, Path(name), lambda said: f"--rubric: {said}")
        standard = read_rubric(session.library, found)
    brief = (
        words_of(flags["brief"], read_bytes(Path(flags["brief"]), flags["brief"])).strip() if flags["brief"] else None
    )
    for pattern in (one for one in flags["files"] if not tidy(one)):
        raise BadInput(f"--files {pattern} leads out of the folder. Give a pattern within it, such as 'notes/*.md'.")
    return Asked(standard, brief, [str(tidy(one)) for one in flags["files"]], flags["milestone"])


def _say(found: dict[str, Any], pool: Pool) -> None:
    from onetask.evals import tables

    for work in found["works"]:
        measuring.say_table(tables.parts(work))
    measuring.say_table(tables.failures(found, _MOST_FAILURES))
    measuring.say_table(tables.folders(found))
    say()
    for line in filter(None, [tables.agreement(found), f"Cost: {dollars(pool.usd)}."]):
        say(line)


def _exit_code(assessor: Assessor, works: Sequence[tuple[Work, Standard]]) -> int:
    unscored = [one for one in (assessor.stored(*each) for each in works) if one.status == UNSCORED]
    if unscored and not any(one.outage for one in unscored):
        raise OnetaskError(
            f"The judge gave no usable pass: {unscored[0].dropped[-1]} Add --recheck, or try another --judge."
        )
    return measuring.STOPPED if unscored else 0
