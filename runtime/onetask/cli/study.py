"""`agents study` and its commands."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.cli import Shared, common_options, pass_shared
from onetask.cli.eval import (
    lock_folder,
    paying_options,
    require_extra,
    results_folder,
    say_known_files,
    say_results,
    where_to_look,
)
from onetask.cli.terminal import open_session, say, say_error
from onetask.cli.worker import check_worker_flags, run_pool, stop_workers, using_workers, worker_options
from onetask.errors import BadInput, relative_path, suggest
from onetask.lab.evals.bundles import EVALS, SPENT, Data
from onetask.lab.evals.scoring import Scorer
from onetask.lab.evals.suite import find_file
from onetask.lab.study import design, report
from onetask.lab.study.checks import SampleCheck, check_episodes, check_study, describe_episodes, describe_plan
from onetask.lab.study.design import STUDIES, Preregistration
from onetask.lab.study.registration import COPY, REGISTRATION_FILE, Study, register, require_empty_folder
from onetask.lab.study.release import is_release, read_release, write_release
from onetask.lab.study.report import SAMPLE, StudyRecord
from onetask.project import Project, starter_folder
from onetask.project.files import load_json, storable
from onetask.words import count, shell_word, some


class _InOrder(click.Group):
    """A group whose help lists its commands as they are defined, which is the order of their use."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder)
@common_options
def study() -> None:
    """Test whether a guarded change to a skill is worth its cost, by a preregistered comparison.

    Begin with `agents study run pilot --dry-run`. STUDY is a study's name, or the folder that it ran in.
    """


@study.command(short_help="Check episodes and their evaluators.")
@click.argument("places", metavar="[FOLDER | PREREGISTRATION]...", nargs=-1)
@click.option("--judge", metavar="M", help="The model that scores, for evaluators that have a rubric.")
@paying_options()
def check(shared: Shared, /, places: tuple[str, ...], **flags: Any) -> None:
    """Check episodes, and show that their evaluators tell each case's right sample from its wrong one.

    FOLDER is an episode, a base skill, or holds base skills. The default is studies/episodes/,
    or else the built-in ones.
    """
    require_extra("evolve")
    session = open_session(shared, flags)
    folders = [one for place in places or [f"{STUDIES}/episodes"] for one in _episodes_in(session.project, place)]
    episodes = design.read_episodes(folders, session.project)
    checked = check_episodes(session, episodes, design.TERMS, flags["judge"])
    pool = Pool(session)
    samples = SampleCheck(Scorer(pool, flags["judge"], None, None), checked)
    if samples.needs_a_judge and not flags["judge"]:
        raise BadInput("Some evaluators need a judge, whose calls are paid for. Name one with --judge.")
    run_pool(pool, partial(samples.execute, flags["jobs"]), lambda: None)
    if problems := list(samples.problems()):
        raise BadInput(*problems)
    say("\n".join(describe_episodes(episodes)))
    say(f"No problem was found. The evaluators were tried on {count(len(samples.scores), 'sample')}.")


def _episodes_in(project: Project, given: str) -> list[Path]:
    for place in (one for one in (Path(given), project.root / given, starter_folder() / given) if one.exists()):
        if folders := design.episode_folders(place.resolve()):
            return folders
        if place.is_dir():
            raise BadInput(f"There is no {design.EPISODE_FILE} in {given}. Name an episode's folder, or one above it.")
    return [one.folder for one in design.read_preregistration(find_file(project, given, STUDIES), project, ()).episodes]


@study.command()
@click.argument("file", metavar="[PREREGISTRATION]", required=False)
@click.option(
    "--model", "models", metavar="M", multiple=True, help="Use this in place of its `models`. May be repeated."
)
@click.option("--out", metavar="DIR", help="Where it is kept.  [default: evals/studies/NAME]")
@click.option("--dry-run", is_flag=True, help="Say what would be run and what it may cost, and register nothing.")
@worker_options
@paying_options()
def run(shared: Shared, /, file: str | None, **flags: Any) -> None:
    """Register a study and carry it out. The same command goes on where it stopped.

    PREREGISTRATION is a YAML file, or the name of one under studies/. With none, they are listed.
    """
    session = open_session(shared, flags)
    if file is None:
        return say_known_files(shared, STUDIES, "study run")
    require_extra("evolve")
    path = find_file(session.project, file, STUDIES)
    folder = Path(flags["out"]).resolve() if flags["out"] else session.project.root / EVALS / STUDIES / path.stem
    check_worker_flags(session, flags, folder)
    with lock_folder(session, folder, flags["dry_run"]):
        if not flags["dry_run"]:
            stop_workers(session, session.project.name_of(folder))
        return _run_study(session, path, folder, flags)


def _run_study(session: Session, path: Path, folder: Path, flags: Data) -> None:
    known = Study.stored(folder)
    models = flags["models"] or (known.design.models if known else ())
    stated = design.read_preregistration(path, session.project, models)
    if known:
        _require_unchanged(session, known, stated)
    else:
        require_empty_folder(folder)
    pool, is_due = Pool(session, flags["budget"], folder / SPENT), not known or bool(known.due)
    checked = check_study(session, stated, pays=is_due and not (flags["dry_run"] or flags["temporal"]))
    plan = "\n".join(describe_plan(session, stated.design, checked, known))
    if flags["dry_run"]:
        return say(plan)
    say_error(plan)
    registered = known or Study(folder, register(session, stated, folder))
    if not known:
        say_error(f"Registered, with the hash {registered.registration.values['sha256']}.")

    async def work() -> None:
        place = session.project.name_of(folder)
        async with using_workers(pool, flags, place, {"kind": "study", "folder": place}):
            await registered.execute(pool, flags["jobs"])

    return run_pool(pool, work, lambda: _report(StudyRecord.of(registered, session.project), folder))


def _require_unchanged(session: Session, known: Study, stated: Preregistration) -> None:
    known.registration.require_intact(known.folder)
    copy = relative_path(known.folder / COPY)
    if changed := known.registration.changes(session, stated):
        raise BadInput(
            f"This study was registered on {', '.join(known.design.models)}, and this has changed since: "
            f"{some(changed)}. Put it back as it is in {copy}/, or begin another study with --out DIR."
        )
    if edited := known.registration.edited_prompts(session.library):
        say_error(f"The study keeps to its own copy, in {copy}/, of what has changed since: {some(edited)}.")


@study.command(name="report", short_help="Write the report on a study or a release.")
@click.argument("name", metavar="STUDY | RELEASE.zip")
@click.option("--out", metavar="DIR", help="Where to write it.  [default: the study's folder, or one beside the zip]")
@pass_shared
def report_on(shared: Shared, name: str, out: str | None) -> None:
    """Write the report on a study as it stands, or make a release's report again. It calls no model."""
    require_extra("evolve")
    if name.lower().endswith(".zip"):
        if not Path(name).is_file():
            raise BadInput(f"There is no file {name}. Check the path.")
        record, folder = read_release(Path(name), name), Path(f"{name[:-4]}-report")
    else:
        found = _find_study(shared, name)
        record, folder = StudyRecord.of(found, shared.project()), found.folder
    _report(record, results_folder(out, folder, "study"))


def _report(record: StudyRecord, folder: Path) -> None:
    results = report.study_results(record)
    report.write_study_report(folder, results)
    tables = [next(report.condition_tables(results)), report.ratings_table(results), report.verdicts_table(results)]
    say_results(tables, *results["notes"], f"{report.describe_progress(results)} {where_to_look(folder)}")


@study.command(short_help="Draw results for people to rate blind.")
@click.argument("name", metavar="STUDY")
@pass_shared
def sample(shared: Shared, name: str) -> None:
    """Draw 40 cells of a finished study for people to rate, as a page and a sheet that name no condition."""
    found = _find_finished_study(shared, name)
    items = count(len(report.write_sample(found)), "item")
    say(f"Give each rater {relative_path(found.folder / 'sample')}/, which has {items} and a sheet.")
    say(f"Then, for each sheet: {shared.command(f'study rate {shell_word(name)} SHEET.csv --rater NAME')}")


@study.command(short_help="Read one person's ratings in.")
@click.argument("name", metavar="STUDY")
@click.argument("sheet", metavar="SHEET.csv")
@click.option("--rater", metavar="NAME", required=True, help="Whose they are. A release gives a number in its place.")
@pass_shared
def rate(shared: Shared, name: str, sheet: str, rater: str) -> None:
    """Read one person's ratings in, and bring the report up to date. They replace that person's earlier ones."""
    require_extra("evolve")
    found, project = _find_study(shared, name), shared.project()
    if not (rater := " ".join(storable(rater).split())):
        raise BadInput("--rater is empty. Give a name.")
    if (drawn := load_json(found.folder / SAMPLE, "items")) is None:
        raise BadInput(f"No sample has been drawn. Draw it: {shared.command(f'study sample {shell_word(name)}')}")
    with project.lock("ratings"):
        rated = report.add_ratings(found, drawn["items"], sheet, rater)
    say(f"Read {rater}'s ratings of {rated} of {count(len(drawn['items']), 'item')}.")
    _report(StudyRecord.of(found, project), found.folder)


@study.command(short_help="Pack a finished study into one file.")
@click.argument("name", metavar="STUDY")
@click.option("--out", metavar="FILE.zip", help="[default: release.zip, in the study's folder]")
@pass_shared
def release(shared: Shared, name: str, out: str | None) -> None:
    """Pack a finished study into one file, from which its report can be made again."""
    found = _find_finished_study(shared, name)
    path = Path(out) if out else found.folder / "release.zip"
    if path.suffix.lower() != ".zip" or (path.exists() and not is_release(path)):
        hint = "Name a new .zip file with --out."
        raise BadInput(f"{relative_path(path)} is not a release, and is not made one. {hint}")
    write_release(found, shared.project(), path)
    say(f"Wrote {relative_path(path)}. What looked like a secret is taken out, but read it before you publish it.")


def _find_study(shared: Shared, given: str) -> Study:
    home = shared.project().root / EVALS / STUDIES
    for folder in (Path(given), home / Path(given).name.removesuffix(".yaml")):
        if found := Study.stored(folder.resolve()):
            return found
    names = [one.parent.name for one in sorted(home.glob(f"*/{REGISTRATION_FILE}"))]
    begin = f"Begin one: {shared.command('study run')}"
    raise BadInput(f"No study '{given}' has been run. {suggest(given, names) or begin}")


def _find_finished_study(shared: Shared, name: str) -> Study:
    require_extra("evolve")
    found = _find_study(shared, name)
    if due := found.due:
        raise BadInput(f"{name} has {count(len(due), 'block')} still to run. Finish it first, with `agents study run`.")
    found.registration.require_intact(found.folder)
    return found
