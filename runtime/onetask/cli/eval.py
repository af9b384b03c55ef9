"""The commands `agents score` and `agents eval`, and what all of the lab's commands share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from onetask import cli
from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.api import Workspace
from onetask.cli import Command, Shared, needing, workspace_named
from onetask.cli.terminal import open_session, say, say_error
from onetask.cli.worker import check_worker_flags, run_pool, stop_workers, using_workers, worker_options
from onetask.errors import BadInput, OnetaskError, relative_path, suggest
from onetask.lab import import_extra
from onetask.lab.evals import report
from onetask.lab.evals.bundles import EVALS, SPENT, Data, is_results_file
from onetask.lab.evals.criteria import FROM_BRIEF, Criteria, find_rubric, read_rubric, require_programs
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.folders import ScoreOptions, find_work, folder_of
from onetask.lab.evals.gates import GateEvaluation, LabelledCase, read_labelled
from onetask.lab.evals.planting import CASES, DEFAULT_FAULTS, plant
from onetask.lab.evals.report import REPORT, RESULTS, Table, folder_results, suite_results
from onetask.lab.evals.scoring import UNSCORED, Ratings, Scorer
from onetask.lab.evals.suite import SUITES, Case, find_file, known_files, read_suite
from onetask.project.files import digest, read_bytes, save_json
from onetask.project.paths import normalize_path, with_slashes
from onetask.store.comments import local_author
from onetask.store.intake import text_of
from onetask.words import count, dollars, one_line
from onetask.workflow.spec import VIEWS

Named = TypeVar("Named", Case, LabelledCase)
_STOPPED = 4
_MOST_FAILURES, _WIDEST_CELL = 10, 90
judge_option = click.option("--judge", metavar="M", help="The model that scores.")


def paying_options(*own: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Returns a decorator that adds these flags, and then those of every command that makes runs and scores them."""
    consent = cli.consent_options(is_parsed=True)
    options: list[Any] = [*own, cli.jobs_option, cli.budget_option, cli.patience_option, consent, cli.pass_shared]
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def number_option(flag: str, least: int, most: int, meaning: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar="N", type=click.IntRange(least, most), help=meaning)


_scoring_options = paying_options(
    judge_option,
    number_option("--passes", 1, 100, "Times that each piece of work is judged.  [default: 3]"),
    click.option("--view", type=click.Choice(VIEWS), help="How the judge meets an app.  [default: playwright]"),
    click.option("--recheck", is_flag=True, help="Run commands and boot checks again, and retry what failed."),
)


def require_extra(extra: str) -> None:
    with needing(extra):
        import_extra(extra)


def lock_folder(session: Session, folder: Path, is_dry_run: bool, name: str = "") -> AbstractContextManager[None]:
    """Keeps other commands out of a folder of results. A dry run takes no lock."""
    key = f"evals/{digest(session.project.name_of(folder))}"
    return nullcontext() if is_dry_run else session.project.alone(key, name or relative_path(folder))


def results_folder(out: str | None, usual: Path, kinds: str = "scores|suite|gate") -> Path:
    """Returns the folder that --out names or else the usual one, unless a report there would replace somebody's."""
    folder = Path(out).resolve() if out else usual
    is_taken = any((folder / one).exists() for one in (RESULTS, REPORT))
    if folder.is_file() or (is_taken and not is_results_file(folder / RESULTS, kinds)):
        raise BadInput(f"{relative_path(folder)} holds something else, which is not replaced. Name another --out.")
    return folder


def say_known_files(shared: Shared, folder: str, command: str) -> None:
    project = shared.project()
    for name, path in known_files(project, folder).items():
        say(f"{name}: {project.name_of(path)}")
    say(f"To see what one would run and cost: {shared.command(f'{command} NAME --dry-run')}")


def say_results(tables: Iterable[Table], *lines: str) -> None:
    """Prints the tables, and then the lines as one paragraph. Whatever is empty is left out."""
    from rich.cells import cell_len

    for table in (one for one in tables if one.rows or one.note):
        say(f"\n{table.title}:")
        rows = [[one_line(cell, _WIDEST_CELL) for cell in row] for row in (table.head, *table.rows) if table.rows]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            cells = (cell + gaps[n] if n in table.words else gaps[n] + cell for n, cell in enumerate(row))
            say("  ".join(["", *cells]).rstrip())
        if table.note:
            say(f"  {table.note}")
    say("\n".join(["", *filter(None, lines)]))


def where_to_look(folder: Path) -> str:
    return f"See {relative_path(folder / REPORT)}, or {RESULTS} beside it."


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
@_scoring_options
def score(shared: Shared, /, folders: tuple[str, ...], **flags: Any) -> int:
    """Score finished work: first by checks, or an app's boot check, and then by a judge.

    Each DIR is a workspace, an app, or any folder of files. What has been scored is not paid for again.
    """
    session = open_session(shared, flags)
    if flags["rate"] is not None:
        return _rate(session, folders, flags["rate"])
    require_extra("eval")
    out = None if flags["out"] is None else Path(flags["out"]).resolve()
    if out and (out.is_dir() or (out.is_file() and out.stat().st_size and not is_results_file(out))):
        raise BadInput(f"--out {flags['out']} is already there, and holds no scores. Name another file.")
    works = find_work(session.library, folders, _score_options(session, flags))
    pool = Pool(session)
    scorer = Scorer(pool, flags["judge"], flags["passes"], flags["view"])
    require_programs(criteria for _, criteria in works)

    async def score_all() -> None:
        await scorer.derive([(work.name, work.task, criteria) for work, criteria in due], flags["jobs"])
        await pool.run_all([partial(scorer.score_with_progress, *each) for each in due], flags["jobs"])

    def say_scores() -> None:
        results = folder_results(scorer, works, out.parent if out else Path.cwd())
        parts = map(report.parts_table, results["works"])
        tables = [*parts, report.failures_table(results, _MOST_FAILURES), report.folders_table(results)]
        say_results(tables, report.describe_agreement(results), f"Cost: {dollars(pool.usd)}.")
        if out:
            save_json(out, results)
            say(f"The evidence is in {relative_path(out)}.")

    with lock_folder(session, session.project.root / ".onetask/scores", False, "this project's scores"):
        for work, criteria in works if flags["recheck"] else ():
            scorer.forget_for_recheck(work, criteria)
        due = [each for each in works if scorer.is_due(*each)]
        scorer.preflight([(work.task, criteria) for work, criteria in due])
        run_pool(pool, score_all, say_scores)
    unscored = [one for one in (scorer.stored(*each) for each in works) if one.status == UNSCORED]
    if unscored and not any(one.outage for one in unscored):
        why = unscored[0].dropped[-1]
        raise OnetaskError(f"The judge gave no usable pass: {why} Add --recheck, or try another --judge.")
    return _STOPPED if unscored else 0


def _rate(session: Session, folders: Sequence[str], rating: float) -> int:
    if not 0 <= rating <= 10:
        raise BadInput("--rate takes a score from 0 to 10.")
    ratings = Ratings(session.project)
    for folder in [folder_of(one) for one in folders]:
        ratings.add(folder, local_author(), rating / 10)
        say(f"Recorded {rating:g} of 10 for {relative_path(folder)}.")
    say("`agents score` and `agents eval` now show how well the judge agrees with you.")
    return 0


def _score_options(session: Session, flags: Data) -> ScoreOptions:
    criteria, brief = Criteria(), None
    if (name := flags["rubric"]) not in (None, FROM_BRIEF):
        file = find_rubric(session.library, name, Path(name), lambda message: f"--rubric: {message}")
        criteria = read_rubric(session.library, file)
    if name := flags["brief"]:
        brief = text_of(name, read_bytes(Path(name), name)).strip()
    for pattern in (one for one in flags["files"] if not normalize_path(one)):
        raise BadInput(f"--files {pattern} leads out of the folder. Give a pattern within it, such as 'notes/*.md'.")
    return ScoreOptions(criteria, brief, [str(normalize_path(one)) for one in flags["files"]], flags["milestone"])


@click.command(name="eval")
@click.argument("file", metavar="[SUITE]", required=False)
@click.option(
    "--gate", metavar="NAME", help="Measure this gate on labelled files: SUITE, or those under suites/gates/."
)
@click.option(
    "--plant", metavar="WORKSPACE", help="Measure the gate on faults planted in copies of this finished work."
)
@number_option("--faults", 1, 1000, f"How many faults to plant.  [default: {DEFAULT_FAULTS}]")
@click.option("--seed", metavar="S", type=click.IntRange(0), help="Another seed plants other faults.  [default: 0]")
@click.option("--model", metavar="M", help="The model for any arm or judge that names none.")
@click.option("--case", "cases", metavar="NAME", multiple=True, help="Take just this case. May be repeated.")
@number_option("--repeats", 1, 100, "Runs of each arm on each case.  [default: the suite's]")
@click.option("--serial", is_flag=True, help="One run at a time.")
@click.option("--out", metavar="DIR", help="Where runs and results are kept.  [default: evals/NAME]")
@click.option("--dry-run", is_flag=True, help="Check the suite, and say what would be run and what it may cost.")
@click.option("--report", is_flag=True, help="Report on what has been run, and run nothing.")
@worker_options
@_scoring_options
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
    for name in (name for name in ("faults", "seed") if flags[name] is not None and flags["plant"] is None):
        raise BadInput(f"--{name} is for planted faults. Add --plant WORKSPACE, or leave it out.")
    if flags["plant"] is not None and (file or not flags["gate"]):
        raise BadInput("--plant makes the cases for one gate. Give --gate NAME, and no SUITE.")
    if not (file or flags["gate"]):
        say_known_files(shared, SUITES, "eval")
        return 0
    require_extra("eval")
    if flags["gate"]:
        return _evaluate_gate(session, file, flags)
    project = session.project
    path = find_file(project, str(file)).resolve()
    suite = read_suite(session.library, path, flags["model"])
    suite = replace(suite, cases=_chosen(suite.cases, flags["cases"]), repeats=flags["repeats"] or suite.repeats)
    folder = results_folder(flags["out"], project.root / EVALS / suite.name)
    is_known = known_files(project).get(path.stem) == path  # so a worker has it, wherever it is installed
    check_worker_flags(session, flags, folder, *([] if is_known else [path]))
    model = flags["judge"] or suite.judge.get("model") or flags["model"]
    judge = model, flags["passes"] or suite.judge.get("passes"), flags["view"] or suite.judge.get("view")
    for_workers = {"kind": "eval", "model": flags["model"], "judge": judge, "folder": project.name_of(folder)}
    for_workers |= {"name": path.stem} if is_known else {"file": project.name_of(path)}
    with lock_folder(session, folder, flags["dry_run"]):
        if not (flags["dry_run"] or flags["report"]):
            stop_workers(session, project.name_of(folder))
        scorer = Scorer(Pool(session, flags["budget"], folder / SPENT), *judge)
        return _run_suite(Evaluation(suite, folder, scorer, flags["recheck"]), flags, for_workers)


def _chosen(cases: Sequence[Named], names: Sequence[str]) -> list[Named]:
    known = [case.name for case in cases]
    for name in (name for name in names if name not in known):
        raise BadInput(f"--case: there is no case '{name}'. {suggest(name, known)}")
    return [case for case in cases if case.name in names or not names]


def _run_suite(evaluation: Evaluation, flags: Data, for_workers: Data) -> int:
    async def work() -> None:
        async with using_workers(evaluation.pool, flags, for_workers["folder"], for_workers):
            await evaluation.execute(1 if flags["serial"] else max(flags["jobs"], len(evaluation.suite.arms)))

    if flags["dry_run"]:
        say("\n".join(evaluation.describe_plan()))
        return 0
    if flags["report"] and not evaluation.has_begun:
        raise BadInput("Nothing has been run with this suite, these prompts and these flags. Leave out --report.")
    if flags["report"] or not evaluation.due:
        _report_suite(evaluation)
    else:
        (evaluation.preflight_for_workers if flags["temporal"] else evaluation.preflight)()
        say_error("\n".join(evaluation.describe_plan()))
        run_pool(evaluation.pool, work, partial(_report_suite, evaluation))
    if flags["report"]:
        return 0
    scores = [evaluation.score_of(run) for run in evaluation.runs]
    if any(one is None or (one.value is None and one.outage) for one in scores):
        say("Some runs are not finished. The same command goes on with them.")
        return _STOPPED
    if all(one and one.value is None for one in scores):
        raise OnetaskError("The judge gave no usable pass on any run. Add --recheck, or try another --judge.")
    return 0


def _report_suite(evaluation: Evaluation) -> None:
    if not evaluation.has_begun:
        return
    results = suite_results(evaluation)
    report.write_suite_report(evaluation, results)
    tables = [report.process_table(results), report.failures_table(results, _MOST_FAILURES)]
    tables += [report.left_out_table(results), report.rounds_table(results), report.quality_table(results)]
    comparisons = (report.describe_comparison(pair, results["is_finished"]) for pair in results["comparisons"])
    say_results(tables, *comparisons, report.describe_agreement(results), *results["notes"])
    say(f"Spent in all: {dollars(results['usd'])}. {where_to_look(evaluation.folder)}")


def _evaluate_gate(session: Session, file: str | None, flags: Data) -> int:
    for name in (name for name in ("passes", "view", "recheck") if flags[name]):
        raise BadInput(f"A gate is measured just as its workflow runs it. Leave out --{name}.")
    name = with_slashes(flags["gate"]).removeprefix("prompts/").removeprefix("gates/").removesuffix(".md")
    folder = results_folder(flags["out"], session.project.root / EVALS / "gates" / name)
    if flags["plant"] is not None:
        status = Workspace.within(session, workspace_named(flags["plant"])).status().detail
        with lock_folder(session, folder, is_dry_run=False):  # a dry run too writes the cases
            say("\n".join(plant(status, name, flags["faults"] or DEFAULT_FAULTS, flags["seed"] or 0, folder)))
        file = str(folder / CASES)
    labelled = read_labelled(session.project, file, name)
    cases, repeats = _chosen(labelled.cases, flags["cases"]), flags["repeats"] or labelled.repeats
    labelled = replace(labelled, cases=cases, repeats=repeats)
    model = flags["judge"] or flags["model"]
    with lock_folder(session, folder, flags["dry_run"]):
        pool = Pool(session, flags["budget"], folder / SPENT)
        return _run_gate(GateEvaluation(pool, labelled, name, model, folder), flags)


def _run_gate(evaluation: GateEvaluation, flags: Data) -> int:
    def report_gate() -> None:
        if (results := evaluation.results())["missing"] < evaluation.total:
            report.write_gate_report(evaluation.folder, results)
            say_results([report.gate_table(results), report.kinds_table(results)], *report.describe_gate(results))
            say(f"Spent in all: {dollars(results['usd'])}. {where_to_look(evaluation.folder)}")

    if flags["dry_run"]:
        say(evaluation.describe_plan())
        return 0
    if flags["report"] and len(evaluation.due) == evaluation.total:
        raise BadInput("Nothing has been judged with this gate's prompt and these flags. Leave out --report.")
    if flags["report"] or not evaluation.due:
        report_gate()
        return 0
    evaluation.preflight()
    say_error(evaluation.describe_plan())
    run_pool(evaluation.pool, partial(evaluation.execute, 1 if flags["serial"] else flags["jobs"]), report_gate)
    if missing := evaluation.results()["missing"]:
        say(f"Still to give: {count(missing, 'verdict')}. The same command goes on.")
    return _STOPPED if missing else 0
