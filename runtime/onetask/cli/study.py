"""`agents study` and its commands."""

from __future__ import annotations

import os
import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onetask.agent import Session
from onetask.cli import eval
from onetask.cli.shared import Command, Shared, common_options, needing, say, say_error
from onetask.cli.worker import check_worker_flags, stop_workers, using_workers, worker_options
from onetask.engine.pool import Pool
from onetask.errors import BadInput, suggest
from onetask.lab.evals.bundles import EVALS, is_a_report, load, save
from onetask.lab.evals.scoring import Assessor
from onetask.lab.evals.suite import find_file, known_files
from onetask.project import Project, starter_folder
from onetask.project.files import now, storable, write_atomic
from onetask.words import count, some

if TYPE_CHECKING:
    from onetask.lab.study.design import Preregistration
    from onetask.lab.study.registration import Study
    from onetask.lab.study.report import StudyRecord

_STUDIES = "studies"


def _paying_options(command: Command) -> Command:
    return eval.with_paying_options(command, ())


class _InOrder(click.Group):
    """Its help lists the commands as they are defined, which is the order of their use."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder)
@common_options
def study() -> None:
    """Test whether a guarded change to a skill is worth its cost, by a preregistered comparison.

    Begin with `agents study run pilot --dry-run`. STUDY is a study's name, or the folder that it ran in.
    """


def _load_libraries() -> None:
    with needing("evolve"):
        from onetask.lab.study.release import SUMS  # noqa: F401 - a missing library is met before any call


@study.command(short_help="Check episodes and their evaluators.")
@click.argument("places", metavar="[FOLDER | PREREGISTRATION]...", nargs=-1)
@click.option("--judge", metavar="M", help="The model that scores, for evaluators that have a rubric.")
@_paying_options
@click.pass_obj
def check(shared: Shared, /, places: tuple[str, ...], **flags: Any) -> None:
    """Check episodes, and show that their evaluators tell each case's right sample from its wrong one.

    FOLDER is an episode, a base skill, or holds base skills. The default is studies/episodes/,
    or else the built-in ones.
    """
    _load_libraries()
    from onetask.lab.study import checks, design

    session = eval.open_session(shared, flags)
    folders = [one for place in places or [f"{_STUDIES}/episodes"] for one in _episodes_in(session.project, place)]
    vetted = checks.vet(session, design.read_episodes(folders, session.project), design.TERMS, flags["judge"])
    pool = Pool(session, eval.budget_of(flags))
    proof = checks.SampleCheck(Assessor(pool, flags["judge"], None, None), vetted)
    if proof.needs_a_judge and not flags["judge"]:
        raise BadInput("Some evaluators need a judge, whose calls are paid for. Name one with --judge.")
    eval.carry_out(pool, lambda: proof.carry_out(flags["jobs"]), lambda: None)
    if proof.problems:
        raise BadInput(*proof.problems)
    for line in checks.makeup([one.episode for one in vetted]):
        say(line)
    say(f"No problem was found. The evaluators were tried on {count(len(proof.scores), 'sample')}.")


def _episodes_in(project: Project, given: str) -> list[Path]:
    from onetask.lab.study import design

    for place in (one for one in (Path(given), project.root / given, starter_folder() / given) if one.exists()):
        if found := design.folders_in(place.resolve()):
            return found
        if place.is_dir():
            raise BadInput(f"There is no {design.EPISODE_FILE} in {given}. Name an episode's folder, or one above it.")
    return [
        one.folder for one in design.read_preregistration(find_file(project, given, _STUDIES), project, ()).episodes
    ]


@study.command()
@click.argument("file", metavar="[PREREGISTRATION]", required=False)
@click.option(
    "--model", "models", metavar="M", multiple=True, help="Use this in place of its `models`. May be repeated."
)
@click.option("--out", metavar="DIR", help="Where it is kept.  [default: evals/studies/NAME]")
@click.option("--dry-run", is_flag=True, help="Say what would be run and what it may cost, and register nothing.")
@worker_options
@_paying_options
@click.pass_obj
def run(shared: Shared, /, file: str | None, **flags: Any) -> None:
    """Register a study and carry it out. The same command goes on where it stopped.

    PREREGISTRATION is a YAML file, or the name of one under studies/. With none, they are listed.
    """
    session = eval.open_session(shared, flags)
    if file is None:
        for name, path in known_files(session.project, _STUDIES).items():
            say(f"{name}: {session.project.name_of(path)}")
        return say(f"To see what one would run and cost: {shared.command('study run NAME --dry-run')}")
    _load_libraries()
    path = find_file(session.project, file, _STUDIES)
    folder = Path(flags["out"]).resolve() if flags["out"] else session.project.root / EVALS / _STUDIES / path.stem
    check_worker_flags(session, flags, folder)
    with nullcontext() if flags["dry_run"] else eval.holding(session, folder, os.path.relpath(folder)):
        if not flags["dry_run"]:
            stop_workers(session, session.project.name_of(folder))
        return _run(session, path, folder, flags)


def _run(session: Session, path: Path, folder: Path, flags: dict[str, Any]) -> None:
    from onetask.lab.study import checks, design, registration
    from onetask.lab.study.registration import SPENT, Study

    known = registration.Registration.stored(folder)
    stated = design.read_preregistration(
        path, session.project, flags["models"] or (known.design.models if known else ())
    )
    found = Study(folder, known) if known else None
    if found:
        _require_unchanged(session, found, stated)
    else:
        registration.require_free(folder)
    pool, is_due = Pool(session, eval.budget_of(flags), folder / SPENT), not found or bool(found.due)
    vetted = checks.vet_study(session, stated, pays=is_due and not (flags["dry_run"] or flags["temporal"]))
    (say if flags["dry_run"] else say_error)("\n".join(checks.plan(session, stated.design, vetted, found)))
    if flags["dry_run"]:
        return
    if (begun := found) is None:
        begun = Study(folder, registration.register(session, stated, folder))
        say_error(f"Registered, with the hash {begun.registration.said['sha256']}.")

    async def work() -> None:
        place = session.project.name_of(folder)
        async with using_workers(pool, flags, place, {"kind": "study", "folder": place}):
            await begun.carry_out(pool, flags["jobs"])

    eval.carry_out(pool, work, lambda: _report(_record(session.project, begun), folder))


def _require_unchanged(session: Session, found: Study, stated: Preregistration) -> None:
    from onetask.lab.study.registration import COPY

    found.registration.require_intact(found.folder)
    copy = os.path.relpath(found.folder / COPY)
    if changed := found.registration.changes(session, stated):
        raise BadInput(
            f"This study was registered on {', '.join(found.registration.design.models)}, and this has changed since: "
            f"{some(changed)}. Put it back as it is in {copy}/, or begin another study with --out DIR."
        )
    if edited := found.registration.edited_prompts(session.library):
        say_error(f"The study keeps to its own copy, in {copy}/, of what has changed since: {some(edited)}.")


@study.command(short_help="Write the report on a study or a release.")
@click.argument("name", metavar="STUDY | RELEASE.zip")
@click.option("--out", metavar="DIR", help="Where to write it.  [default: the study's folder, or one beside the zip]")
@common_options
@click.pass_obj
def report(shared: Shared, name: str, out: str | None) -> None:
    """Write the report on a study as it stands, or make a release's report again. It calls no model."""
    _load_libraries()
    from onetask.lab.study.release import read

    if name.lower().endswith(".zip"):
        if not Path(name).is_file():
            raise BadInput(f"There is no file {name}. Check the path.")
        record, folder = read(Path(name), name), Path(out or f"{name[:-4]}-report")
    else:
        found = _study(shared, name)
        record, folder = _record(shared.project(), found), Path(out or found.folder)
    is_taken = any((folder / one).exists() for one in ("results.json", "report.html"))
    if folder.is_file() or (is_taken and not is_a_report(folder / "results.json", "study")):
        raise BadInput(f"{os.path.relpath(folder)} holds something else, which is not replaced. Name another --out.")
    _report(record, folder)


def _report(record: StudyRecord, folder: Path) -> None:
    from onetask.lab.study.report import by_condition, of_study, ratings, standing, verdicts, write_report

    write_report(folder, found := of_study(record))
    for table in (next(by_condition(found)), ratings(found), verdicts(found)):
        eval.say_table(table)
    say("\n".join(["", *found["notes"]]))
    say(f"{standing(found)} See {os.path.relpath(folder / 'report.html')}, or results.json beside it.")


@study.command(short_help="Draw results for people to rate blind.")
@click.argument("name", metavar="STUDY")
@common_options
@click.pass_obj
def sample(shared: Shared, name: str) -> None:
    """Draw 40 cells of a finished study for people to rate, as a page and a sheet that name no condition."""
    _load_libraries()
    from onetask.lab.study import analysis
    from onetask.lab.study.report import (
        SAMPLE,
        blank_sheet,
        draw,
        write_sample,
    )

    found = _finished(shared, name)
    design, folder = found.registration.design, found.folder / "sample"
    if (drawn := load(found.folder / SAMPLE, "items")) is None:
        rows = analysis.counted(design, analysis.rows_of(design, found.observations()))
        save(
            found.folder / SAMPLE,
            drawn := {"items": draw(rows, design.seed)},
        )
    write_sample(folder / "sample.html", found, drawn["items"])
    if not (sheet := folder / "ratings.csv").exists():
        write_atomic(sheet, blank_sheet(drawn["items"]))
    say(f"Give each rater {os.path.relpath(folder)}/, which has {count(len(drawn['items']), 'item')} and a sheet.")
    say(f"Then, for each sheet: {shared.command(f'study rate {shlex.quote(name)} SHEET.csv --rater NAME')}")


@study.command(short_help="Read one person's ratings in.")
@click.argument("name", metavar="STUDY")
@click.argument("sheet", metavar="SHEET.csv")
@click.option("--rater", metavar="NAME", required=True, help="Whose they are. A release gives a number in its place.")
@common_options
@click.pass_obj
def rate(shared: Shared, name: str, sheet: str, rater: str) -> None:
    """Read one person's ratings in, and bring the report up to date. They replace that person's earlier ones."""
    _load_libraries()
    from onetask.lab.study.report import SAMPLE, ratings_in, read_ratings

    found, project = _study(shared, name), shared.project()
    if not (rater := " ".join(storable(rater).split())):
        raise BadInput("--rater is empty. Give a name.")
    if (drawn := load(found.folder / SAMPLE, "items")) is None:
        raise BadInput(f"No sample has been drawn. Draw it: {shared.command(f'study sample {shlex.quote(name)}')}")
    given = read_ratings(Path(sheet), sheet, drawn["items"])
    with project.lock("ratings"):
        (lines := ratings_in(found.folder)).read()
        lines.append(*({"kind": "rated", "at": now(), "rater": rater, **one} for one in given))
    say(f"Read {rater}'s ratings of {len(given)} of {count(len(drawn['items']), 'item')}.")
    _report(_record(project, found), found.folder)


@study.command(short_help="Pack a finished study into one file.")
@click.argument("name", metavar="STUDY")
@click.option("--out", metavar="FILE.zip", help="[default: release.zip, in the study's folder]")
@common_options
@click.pass_obj
def release(shared: Shared, name: str, out: str | None) -> None:
    """Pack a finished study into one file, from which its report can be made again."""
    _load_libraries()
    from onetask.lab.study.release import is_one, write

    found, project = _finished(shared, name), shared.project()
    path = Path(out) if out else found.folder / "release.zip"
    if path.suffix.lower() != ".zip" or (path.exists() and not is_one(path)):
        raise BadInput(
            f"{os.path.relpath(path)} is not a release, and is not made one. Name a new .zip file with --out."
        )
    write(found, _record(project, found), project, path)
    say(f"Wrote {os.path.relpath(path)}. What looked like a secret is taken out, but read it before you publish it.")


def _study(shared: Shared, given: str) -> Study:
    from onetask.lab.study.registration import REGISTRATION_FILE, Registration, Study

    home = shared.project().root / EVALS / _STUDIES
    for folder in (Path(given), home / Path(given).name.removesuffix(".yaml")):
        if known := Registration.stored(folder):
            return Study(folder.resolve(), known)
    names = [one.parent.name for one in sorted(home.glob(f"*/{REGISTRATION_FILE}"))]
    begin = f"Begin one: {shared.command('study run')}"
    raise BadInput(f"No study '{given}' has been run. {suggest(given, names) or begin}")


def _finished(shared: Shared, name: str) -> Study:
    if due := (found := _study(shared, name)).due:
        raise BadInput(f"{name} has {count(len(due), 'block')} still to run. Finish it first, with `agents study run`.")
    found.registration.require_intact(found.folder)
    return found


def _record(project: Project, found: Study) -> StudyRecord:
    from onetask.lab.study.registration import SPENT
    from onetask.lab.study.report import StudyRecord, latest, ratings_in

    usd = Pool(Session(project), None, found.folder / SPENT).usd
    return StudyRecord(
        found.registration,
        found.observations(),
        latest(ratings_in(found.folder).read()),
        usd and round(usd, 6),
    )
