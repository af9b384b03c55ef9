"""What `evolve` and `improve` have in common: their flags, and taking a change on, with a person if there is one."""

from __future__ import annotations

import math
import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import click

from onetask.cli import measuring
from onetask.cli.question import can_ask
from onetask.cli.shared import Command, Shared, complain, needing, say
from onetask.errors import BadInput
from onetask.evals.bundles import load
from onetask.evals.suite import find_file, known_files
from onetask.evolve import answers, contract, report, telling
from onetask.evolve.ledger import CONTRACT, INSUFFICIENT, PROMOTE, Change, Ledger
from onetask.evolve.promoting import Word, holding, require_open, story
from onetask.evolve.targets import REPORT
from onetask.library import Library
from onetask.project.collector import importing
from onetask.project.files import read_text
from onetask.project.lines import Line
from onetask.review.comments import local_author

if TYPE_CHECKING:
    from onetask.evolve.improving import Improvement

WAITING = 3
_NUMBERS = ("delta", "alpha", "rho", "candidates", "repeats", "rollouts")  # of the contract

note_option = click.option("-m", "--message", "note", metavar="NOTE", default="", help="Why; it is kept in the ledger.")


class _Share(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(found := super().convert(value, param, ctx)):
            self.fail("it must be a number.", param, ctx)
        return found


def trial_options(command: Command) -> Command:
    options = (
        click.option("--cases", metavar="SUITE", help="The cases.  [default: drawn from past runs]"),
        click.option("--confirm", is_flag=True, help="Agree to the contract as its file stands, and run the trial."),
        click.option("--delta", metavar="X", type=_Share(0, 0.9), help="The smallest gain worth having."),
        click.option("--alpha", metavar="X", type=_Share(0.001, 0.25), help="The accepted rate of false promotions."),
        click.option("--rho", metavar="X", type=_Share(0, 1), help="The cap on critical regressions."),
        click.option("--repeats", metavar="N", type=click.IntRange(1, 100), help="Runs of each version on each case."),
        click.option("--rollouts", metavar="N", type=click.IntRange(1, 10**6), help="The most runs in the trial."),
        click.option("--model", metavar="M", help="The model, unless the suite or --judge names another."),
        click.option("--judge", metavar="M", help="The model that scores."),
        click.option("--passes", metavar="N", type=click.IntRange(1, 100), help="Times that each run is judged."),
    )
    return measuring.with_paying_options(command, options)


def load_libraries() -> None:
    """So that a missing one is met before a call is paid for."""
    with needing("evolve"), importing():
        from onetask.evolve.improving import rehearse  # noqa: F401


def word(ledger: Ledger, note: str = "") -> Word:
    return Word(ledger, Library(ledger.project), local_author(), note)


def say_replaced(shared: Shared, ledger: Ledger, line: Line) -> None:
    place = line["target"]
    say(f"{place}: {story(ledger, line)}")
    if change := ledger.changes.get(line.get("change", "")):
        report.write(change)
    if place.endswith("/"):
        say("This holds from the next run. Finished work is not made stale by it; --redo makes a step again.")
    else:
        say("Work made with the earlier prompt is now stale; `agents run --keep` takes it as it is, at no cost.")
    say(f"To undo it: {shared.command(f'improve --rollback {shlex.quote(place)}')}")


def discard(shared: Shared, change: Change, note: str) -> None:
    word(change.ledger, note).discard(change)
    report.write(change)
    say(f"Discarded {change.name}. Its files stay in {change.address}/.")
    if change.is_draft:
        again = shared.command(f"evolve --step {shlex.quote(change.opening['step'])} --again")
        say(f"For a new draft from the same record: {again}")


def settings_from(shared: Shared, flags: Mapping[str, Any]) -> dict[str, Any]:
    given = {
        key: flags[key]
        for key in ("cases", "model", "judge", "passes", "turns", *_NUMBERS)
        if flags.get(key) is not None
    }
    if "cases" in given:
        project, file = shared.project(), find_file(shared.project(), given["cases"]).resolve()
        is_built_in = not file.is_relative_to(project.root) and known_files(project).get(file.stem) == file
        given["cases"] = file.stem if is_built_in else os.path.relpath(file, project.root)
    return given | ({} if flags["budget"] is None else {"budget": measuring.budget_of(flags)})


def _is_fixed(change: Change, flag: str) -> bool:
    """A model's name can be mended until it has given a result, by which it might be chosen."""
    results = {"model": "*.json", "judge": "judge-*/*.json", "passes": "judge-*/*.json"}
    if flag in results:
        scores = (change.runs / "validation/runs").glob("*/*/*/score")
        found = (load(one) or {} for folder in scores for one in folder.rglob(results[flag]))
        return bool(change.last("tried").get("rollouts")) or any("dropped" not in one for one in found)
    return flag in _NUMBERS and flag != "rollouts"


def _remember(shared: Shared, change: Change, flags: Mapping[str, Any]) -> None:
    given = settings_from(shared, flags)
    agreed = change.last("confirmed").get("contract")
    known = {**change.settings, **(agreed or {}), **({"rollouts": n} if (n := change.settings.get("rollouts")) else {})}
    news = {key: value for key, value in given.items() if known.get(key) != value}
    for key in (key for key in news if agreed and _is_fixed(change, key)):
        raise BadInput(f"--{key} cannot change once a trial is under way. Leave it out, or discard {change.name}.")
    if news.keys() & {"cases", "model", "judge"}:
        from onetask.evolve.improving import rehearse

        rehearse(measuring.open_session(shared, flags), change.opening, news)
    if news:
        change.add("settings", given=news)
    if not agreed and (change.folder / contract.FILE).is_file() and (numbers := news.keys() & _NUMBERS):
        contract.set_numbers(change, {key: given[key] for key in numbers})


def go_on(shared: Shared, change: Change, flags: Mapping[str, Any]) -> int:
    require_open(change)
    load_libraries()
    confirms = flags["confirm"] and not change.all("confirmed")
    with holding(change.ledger, change.name):
        _remember(shared, change, flags)
        improvement = _advance(shared, change, flags, confirms)
        _say_findings(change, improvement)
        while can_ask() and (step := _ask(change)):
            improvement = _advance(shared, change, flags, confirms=step == CONTRACT)
            _say_findings(change, improvement)
    if (
        telling.deciding_trial(change).get("outcome") == PROMOTE
        and can_ask()
        and _agrees(f"Promote it to {change.place}?")
    ):
        say_replaced(shared, change.ledger, word(change.ledger).promote(change))
        return 0
    say(f"\n{change.name}: {telling.standing(change)}. {telling.spent(change)} See {change.address}/{REPORT}.")
    say_commands(shared, telling.commands(change))
    if answers.unanswered(change):
        say(f"Then: {shared.command(f'improve {change.name}')}")
    return WAITING if change.waits and (change.is_draft or change.stage != INSUFFICIENT) else 0


def _advance(shared: Shared, change: Change, flags: Mapping[str, Any], confirms: bool) -> Improvement:
    from onetask.evolve.improving import Improvement

    improvement = Improvement(measuring.open_session(shared, flags), change, flags["jobs"])
    if confirms:
        improvement.confirm(local_author())
    try:
        measuring.carry_out(improvement.pool, improvement.advance, lambda: None)
    finally:
        report.write(change)
    return improvement


def _say_findings(change: Change, improvement: Improvement) -> None:
    if tried := telling.deciding_trial(change):
        say("\n".join([*telling.trial(change), *(["", tried["diff"].rstrip()] if tried["outcome"] == PROMOTE else [])]))
        return
    for row in telling.diagnosis(change):
        say(row)
    for one in () if can_ask() else answers.unanswered(change):
        say(f"\nq{one['number']}. {telling.question(one)}")
    if change.stage == CONTRACT:
        name = f"{change.address}/{contract.FILE}"
        say(
            "\n".join(
                ["", f"{name}:", read_text(change.folder / contract.FILE, name), *improvement.agreement.outlook()]
            )
        )


def _ask(change: Change) -> str | None:
    """The stage that a person at the terminal has just ended, if any."""
    if change.stage == CONTRACT:
        return CONTRACT if _agrees("Edit that file now if you wish. Confirm it?") else None
    asked = answers.unanswered(change)
    for one in asked:
        complain(f"\nq{one['number']}. {telling.question(one)}")
        if not (answer := _typed("Your answer, or nothing to answer later")):
            return None
        answers.say(change, one["number"], answer, local_author())
    return change.stage if asked else None


def _typed(question: str) -> str:
    sys.stdout.flush()
    if sys.platform != "win32":  # what was typed or pasted before the question was shown is no answer to it
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    click.echo(f"{question}: ", nl=False, err=True)
    return sys.stdin.readline().strip()


def _agrees(question: str) -> bool:
    return _typed(f"{question} [y]es or [n]o").lower() in ("y", "yes")


def say_commands(shared: Shared, commands: Iterable[str]) -> None:
    for command in commands:
        say(f"  {shared.command(command)}")
