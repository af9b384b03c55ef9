"""The commands `agents score` and `agents eval`."""

from __future__ import annotations

import os
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from onetask.agent import Session
from onetask.cli.options import consent_in, consent_options, give_consent, jobs_option, patience_option
from onetask.cli.progress import Progress, showing_progress, until_stopped
from onetask.cli.shared import Command, Shared, budget_option, common_options, needing, say, say_error
from onetask.cli.worker import check_worker_flags, stop_workers, using_workers, worker_options
from onetask.engine.intake import text_of
from onetask.engine.pool import Pool
from onetask.errors import BadInput, OnetaskError, suggest
from onetask.lab.evals.bundles import EVALS, is_a_report, save
from onetask.lab.evals.criteria import FROM_BRIEF, Criteria, find_rubric, read_rubric
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.folders import ScoreOptions, folder_of, works_in
from onetask.lab.evals.gates import Labelled, read_labelled
from onetask.lab.evals.runs import NOT_RUN
from onetask.lab.evals.scoring import UNSCORED, Assessor, Ratings
from onetask.lab.evals.suite import Case, find_file, known_files, read_suite
from onetask.lab.evals.work import Work
from onetask.project.files import digest, read_bytes
from onetask.project.paths import normalize_path
from onetask.store.comments import local_author
from onetask.words import count, dollars
from onetask.workflow.spec import VIEWS

if TYPE_CHECKING:
    from onetask.lab.evals.gates import GateEvaluation
    from onetask.lab.evals.report import Table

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
@measuring_options
@click.pass_obj
def score(shared: Shared, /, folders: tuple[str, ...], **flags: Any) -> int:
    """Score finished work: first by checks, or an app's boot check, and then by a judge.

    Each DIR is a workspace, an app, or any folder of files. What has been scored is not paid for again.
    """
    session = open_session(shared, flags)
    if flags["rate"] is not None:
        return _rate(session, folders, flags["rate"])
    with needing("eval"):
        from onetask.lab.evals.report import of_folders
    out = _output(flags["out"])
    works = works_in(session.library, folders, _asked(session, flags))
    pool = Pool(session, budget_of(flags))
    assessor = Assessor(pool, flags["judge"], flags["passes"], flags["view"])

    assessor.require_programs(standard for _, standard in works)

    async def work() -> None:
        await assessor.derive([(one.name, one.order, standard) for one, standard in due], flags["jobs"])
        await pool.carry_out([partial(assessor.score, *each) for each in due], flags["jobs"])

    def report() -> None:
        found = of_folders(assessor, works, out.parent if out else Path.cwd())
        _say(found, pool)
        if out:
            save(out, found)
            say(f"The evidence is in {os.path.relpath(out)}.")

    with holding(session, session.project.root / ".onetask/scores", "this project's scores"):
        for each in works if flags["recheck"] else ():
            assessor.forget_doubts(*each)
        due = [each for each in works if assessor.is_due(*each)]
        assessor.require_means([(one.order, standard) for one, standard in due])
        carry_out(pool, work, report)
    return _score_exit_code(assessor, works)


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


def _asked(session: Session, flags: Mapping[str, Any]) -> ScoreOptions:
    standard, name = Criteria(), flags["rubric"]
    if name not in (None, FROM_BRIEF):
        found = find_rubric(session.library, name, Path(name), lambda said: f"--rubric: {said}")
        standard = read_rubric(session.library, found)
    brief = (
        text_of(flags["brief"], read_bytes(Path(flags["brief"]), flags["brief"])).strip() if flags["brief"] else None
    )
    for pattern in (one for one in flags["files"] if not normalize_path(one)):
        raise BadInput(f"--files {pattern} leads out of the folder. Give a pattern within it, such as 'notes/*.md'.")
    return ScoreOptions(standard, brief, [str(normalize_path(one)) for one in flags["files"]], flags["milestone"])


def _say(found: dict[str, Any], pool: Pool) -> None:
    from onetask.lab.evals import report as tables

    for work in found["works"]:
        say_table(tables.parts(work))
    say_table(tables.failures(found, _MOST_FAILURES))
    say_table(tables.folders(found))
    say()
    for line in filter(None, [tables.agreement(found), f"Cost: {dollars(pool.usd)}."]):
        say(line)


def _score_exit_code(assessor: Assessor, works: Sequence[tuple[Work, Criteria]]) -> int:
    unscored = [one for one in (assessor.stored(*each) for each in works) if one.status == UNSCORED]
    if unscored and not any(one.outage for one in unscored):
        raise OnetaskError(
            f"The judge gave no usable pass: {unscored[0].dropped[-1]} Add --recheck, or try another --judge."
        )
    return STOPPED if unscored else 0


Named = TypeVar("Named", Case, Labelled)


@click.command(name="eval")
@click.argument("file", metavar="[SUITE]", required=False)
@click.option(
    "--gate", metavar="NAME", help="Measure this gate on labelled files: SUITE, or those under suites/gates/."
)
@click.option("--model", metavar="M", help="The model for any arm or judge that names none.")
@click.option("--case", "cases", metavar="NAME", multiple=True, help="Take just this case. May be repeated.")
@click.option(
    "--repeats", metavar="N", type=click.IntRange(1, 100), help="Runs of each arm on each case.  [default: the suite's]"
)
@click.option("--serial", is_flag=True, help="One run at a time.")
@click.option("--out", metavar="DIR", help="Where runs and results are kept.  [default: evals/NAME]")
@click.option("--dry-run", is_flag=True, help="Check the suite, and say what would be run and what it may cost.")
@click.option("--report", is_flag=True, help="Report on what has been run, and run nothing.")
@worker_options
@measuring_options
@click.pass_obj
def evaluate(shared: Shared, /, file: str | None, **flags: Any) -> int:
    """Run a suite's arms on its cases, score them, and say which is better or that the noise is larger.

    SUITE is a YAML file, or the name of one under suites/. With none, they are listed. The same command goes on
    where it stopped.
    """
    session = open_session(shared, flags)
    if flags["recheck"] and (flags["dry_run"] or flags["report"]):
        raise BadInput("--recheck runs things again, which --dry-run and --report do not. Leave one out.")
    for name in (name for name in ("gate", "serial") if flags[name] and flags["temporal"]):
        raise BadInput(f"--{name} is for one machine. Leave it out, or leave out --temporal.")
    if not (file or flags["gate"]):
        return _list(shared, session)
    with needing("eval"):
        from onetask.lab.evals.report import write_gate, write_suite  # noqa: F401 - so that a missing library is met before a call is paid for
    if flags["gate"]:
        return _gate(session, file, flags)
    path = find_file(session.project, str(file)).resolve()
    suite = read_suite(session.library, path, flags["model"])
    suite = replace(suite, cases=_chosen(suite.cases, flags["cases"]), repeats=flags["repeats"] or suite.repeats)
    folder = _folder(session, flags["out"], suite.name)
    is_known = known_files(session.project).get(path.stem) == path  # so a worker has it, wherever it is installed
    check_worker_flags(session, flags, folder, *([] if is_known else [path]))
    with nullcontext() if flags["dry_run"] else holding(session, folder, os.path.relpath(folder)):
        if not (flags["dry_run"] or flags["report"]):
            stop_workers(session, session.project.name_of(folder))
        judge = {**suite.judge, **{key: flags[key] for key in ("passes", "view") if flags[key]}}
        model = flags["judge"] or judge.get("model") or flags["model"]
        chosen = model, judge.get("passes"), judge.get("view")
        task = {"kind": "eval", "model": flags["model"], "judge": chosen, "folder": session.project.name_of(folder)}
        task |= {"name": path.stem} if is_known else {"file": session.project.name_of(path)}
        assessor = Assessor(_pool(session, folder, flags), *chosen)
        return _suite(Evaluation(suite, folder, assessor, flags["recheck"]), flags, task)


def _list(shared: Shared, session: Session) -> int:
    for name, path in known_files(session.project).items():
        say(f"{name}: {session.project.name_of(path)}")
    say(f"To see what one would run and cost: {shared.command('eval NAME --dry-run')}")
    return 0


def _chosen(cases: Sequence[Named], names: Sequence[str]) -> list[Named]:
    known = [case.name for case in cases]
    for name in (name for name in names if name not in known):
        raise BadInput(f"--case: there is no case '{name}'. {suggest(name, known)}")
    return [case for case in cases if case.name in names or not names]


def _folder(session: Session, given: str | None, name: str) -> Path:
    folder = Path(given).resolve() if given else session.project.root / EVALS / name
    is_taken = any((folder / one).exists() for one in ("results.json", "report.html"))
    if folder.is_file() or (is_taken and not is_a_report(folder / "results.json")):
        raise BadInput(f"{os.path.relpath(folder)} holds something else, which is not replaced. Name another --out.")
    return folder


def _pool(session: Session, folder: Path, flags: Mapping[str, Any]) -> Pool:
    return Pool(session, budget_of(flags), folder / "spent.jsonl")


def _suite(evaluation: Evaluation, flags: Mapping[str, Any], task: dict[str, Any]) -> int:
    from onetask.lab.evals import report as plans
    from onetask.lab.evals.report import (
        agreement,
        failures,
        left_out,
        of_suite,
        process,
        quality,
        rounds,
        verdict,
        write_suite,
    )

    found: dict[str, Any] = {}

    def report() -> None:
        if all(run.trace.ended == NOT_RUN for run in evaluation.runs):
            return
        found.update(of_suite(evaluation))
        write_suite(evaluation, found)
        listed = (process(found), failures(found, _MOST_FAILURES), left_out(found))
        for table in (*listed, rounds(found), quality(found)):
            say_table(table)
        _say_end(
            [
                *(verdict(one, found["is_finished"]) for one in found["comparisons"]),
                agreement(found),
                *found["notes"],
            ],
            found,
            evaluation.folder,
        )

    async def work() -> None:
        async with using_workers(evaluation.pool, flags, task["folder"], task):
            await evaluation.carry_out(1 if flags["serial"] else max(flags["jobs"], len(evaluation.suite.arms)))

    if flags["dry_run"]:
        say("\n".join(plans.plan(evaluation)))
        return 0
    if flags["report"] or not evaluation.due:
        report()
        if not found:
            raise BadInput("Nothing has been run with this suite, these prompts and these flags. Leave out --report.")
    else:
        (evaluation.require_means_to_send if flags["temporal"] else evaluation.require_means)()
        say_error("\n".join(plans.plan(evaluation)))
        carry_out(evaluation.pool, work, report)
    return 0 if flags["report"] else _exit_code(evaluation)


def _exit_code(evaluation: Evaluation) -> int:
    scores = [evaluation.score_of(run) for run in evaluation.runs]
    if any(one is None or (one.value is None and one.outage) for one in scores):
        say("Some runs are not finished. The same command goes on with them.")
        return STOPPED
    if all(one and one.value is None for one in scores):
        raise OnetaskError("The judge gave no usable pass on any run. Add --recheck, or try another --judge.")
    return 0


def _gate(session: Session, file: str | None, flags: Mapping[str, Any]) -> int:
    from onetask.lab.evals.gates import GateEvaluation

    for name in (name for name in ("passes", "view", "recheck") if flags[name]):
        raise BadInput(f"A gate is measured just as its workflow runs it. Leave out --{name}.")
    name = flags["gate"].removeprefix("prompts/").removeprefix("gates/").removesuffix(".md")
    labelled = read_labelled(session.project, file, name)
    labelled = replace(
        labelled, cases=_chosen(labelled.cases, flags["cases"]), repeats=flags["repeats"] or labelled.repeats
    )
    folder = _folder(session, flags["out"], f"gates/{name}")
    with nullcontext() if flags["dry_run"] else holding(session, folder, os.path.relpath(folder)):
        return _gauge(
            GateEvaluation(_pool(session, folder, flags), labelled, name, flags["judge"] or flags["model"], folder),
            flags,
        )


def _gauge(gauge: GateEvaluation, flags: Mapping[str, Any]) -> int:
    from onetask.lab.evals.report import (
        gate_cases,
        gate_lines,
        write_gate,
    )

    def report() -> None:
        if (found := gauge.results())["missing"] < gauge.total:
            write_gate(gauge.folder, found)
            say_table(gate_cases(found))
            _say_end(gate_lines(found), found, gauge.folder)

    plan = f"{len(gauge.due)} of {count(gauge.total, 'verdict')} to give, on {gauge.model.name}: {gauge.estimate()}."
    if flags["dry_run"]:
        say(plan)
        return 0
    if flags["report"] and len(gauge.due) == gauge.total:
        raise BadInput("Nothing has been judged with this gate's prompt and these flags. Leave out --report.")
    if flags["report"] or not gauge.due:
        report()
        return 0
    gauge.require_means()
    say_error(plan)
    carry_out(gauge.pool, lambda: gauge.carry_out(1 if flags["serial"] else flags["jobs"]), report)
    if missing := gauge.results()["missing"]:
        say(f"Still to give: {count(missing, 'verdict')}. The same command goes on.")
    return STOPPED if missing else 0


def _say_end(lines: Sequence[str], found: Mapping[str, Any], folder: Path) -> None:
    say()
    for line in filter(None, lines):
        say(line)
    page = os.path.relpath(folder / "report.html")
    say(f"Spent in all: {dollars(found['usd'])}. See {page}, or results.json beside it.")
