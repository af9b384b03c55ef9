"""The commands `agents evolve` and `agents improve`."""

from __future__ import annotations

import math
import os
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from onetask.agent import Session
from onetask.cli import eval
from onetask.cli.options import patience_option
from onetask.cli.progress import Progress
from onetask.cli.run import can_ask
from onetask.cli.shared import (
    Command,
    Shared,
    budget_option,
    chosen_workspaces,
    common_options,
    model_option,
    needing,
    say,
    say_error,
)
from onetask.engine.pool import Pool
from onetask.errors import BadInput, nearest, suggest
from onetask.lab.evals.bundles import load
from onetask.lab.evals.suite import find_file, known_files
from onetask.lab.evolve import contract, history, report
from onetask.lab.evolve.ledger import CONTRACT, INSUFFICIENT, PROMOTE, PROMOTED, Change, Ledger, add_comment, unanswered
from onetask.lab.evolve.versions import (
    CANDIDATE,
    NO_VERSION,
    REPORT,
    SKILL,
    VALIDATION,
    Reviewer,
    Target,
    describe_promotion,
    lock_change,
    numbered,
    require_open,
    save_bundle,
    slug,
    version_of,
)
from onetask.library import Library
from onetask.project import EVOLVE
from onetask.project.files import Line, read_text, storable, unix_newlines
from onetask.store.comments import local_author
from onetask.words import count, dollars

if TYPE_CHECKING:
    from onetask.lab.evolve.drafts import Claim, Commands
    from onetask.lab.evolve.improvement import Improvement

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
    return eval.with_paying_options(command, options)


def load_libraries() -> None:
    """So that a missing one is met before a call is paid for."""
    with needing("evolve"):
        from onetask.lab.evolve.improvement import rehearse  # noqa: F401


def word(ledger: Ledger, note: str = "") -> Reviewer:
    return Reviewer(ledger, Library(ledger.project), local_author(), note)


def say_replaced(shared: Shared, ledger: Ledger, line: Line) -> None:
    place = line["target"]
    say(f"{place}: {describe_promotion(ledger, line)}")
    if change := ledger.changes.get(line.get("change", "")):
        report.write_report(change)
    if place.endswith("/"):
        say("This holds from the next run. Finished work is not made stale by it; --redo makes a step again.")
    else:
        say("Work made with the earlier prompt is now stale; `agents run --keep` takes it as it is, at no cost.")
    say(f"To undo it: {shared.command(f'improve --rollback {shlex.quote(place)}')}")


def discard_change(shared: Shared, change: Change, note: str) -> None:
    word(change.ledger, note).discard(change)
    report.write_report(change)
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
    return given | ({} if flags["budget"] is None else {"budget": eval.budget_of(flags)})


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
        from onetask.lab.evolve.improvement import rehearse

        rehearse(eval.open_session(shared, flags), change.opening, news)
    if news:
        change.add("settings", given=news)
    if not agreed and (change.folder / contract.CONTRACT_FILE).is_file() and (numbers := news.keys() & _NUMBERS):
        contract.set_numbers(change, {key: given[key] for key in numbers})


def go_on(shared: Shared, change: Change, flags: Mapping[str, Any]) -> int:
    require_open(change)
    load_libraries()
    confirms = flags["confirm"] and not change.all("confirmed")
    with lock_change(change.ledger, change.name):
        _remember(shared, change, flags)
        improvement = _advance(shared, change, flags, confirms)
        _say_findings(change, improvement)
        while can_ask() and (step := _ask(change)):
            improvement = _advance(shared, change, flags, confirms=step == CONTRACT)
            _say_findings(change, improvement)
    if (
        report.deciding_trial(change).get("outcome") == PROMOTE
        and can_ask()
        and _agrees(f"Promote it to {change.place}?")
    ):
        say_replaced(shared, change.ledger, word(change.ledger).promote(change))
        return 0
    say(
        f"\n{change.name}: {report.describe_stage(change)}. {report.describe_spending(change)} "
        f"See {change.address}/{REPORT}."
    )
    say_commands(shared, report.next_commands(change))
    if unanswered(change):
        say(f"Then: {shared.command(f'improve {change.name}')}")
    return WAITING if change.waits and (change.is_draft or change.stage != INSUFFICIENT) else 0


def _advance(shared: Shared, change: Change, flags: Mapping[str, Any], confirms: bool) -> Improvement:
    from onetask.lab.evolve.improvement import Improvement

    improvement = Improvement(eval.open_session(shared, flags), change, flags["jobs"])
    if confirms:
        improvement.confirm(local_author())
    try:
        eval.carry_out(improvement.pool, improvement.advance, lambda: None)
    finally:
        report.write_report(change)
    return improvement


def _say_findings(change: Change, improvement: Improvement) -> None:
    if tried := report.deciding_trial(change):
        say(
            "\n".join(
                [*report.describe_trial(change), *(["", tried["diff"].rstrip()] if tried["outcome"] == PROMOTE else [])]
            )
        )
        return
    for row in report.describe_diagnosis(change):
        say(row)
    for one in () if can_ask() else unanswered(change):
        say(f"\nq{one['number']}. {report.describe_question(one)}")
    if change.stage == CONTRACT:
        name = f"{change.address}/{contract.CONTRACT_FILE}"
        say(
            "\n".join(
                [
                    "",
                    f"{name}:",
                    read_text(change.folder / contract.CONTRACT_FILE, name),
                    *improvement.agreement.outlook(),
                ]
            )
        )


def _ask(change: Change) -> str | None:
    """The stage that a person at the terminal has just ended, if any."""
    if change.stage == CONTRACT:
        return CONTRACT if _agrees("Edit that file now if you wish. Confirm it?") else None
    asked = unanswered(change)
    for one in asked:
        say_error(f"\nq{one['number']}. {report.describe_question(one)}")
        if not (answer := _typed("Your answer, or nothing to answer later")):
            return None
        add_comment(change, one["number"], answer, local_author())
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


_SLIP = 2.5  # letters by which two requests differ, if one is the other mistyped
_ACTIONS = ("confirm", "promote", "discard", "history", "rollback")


@click.command()
@click.argument("name", metavar="[PROMPT | CHANGE]", required=False)
@click.argument("request", metavar="[REQUEST | VERSION]", required=False)
@click.option("--promote", is_flag=True, help="Make live the candidate that passed its trial.")
@click.option("--discard", is_flag=True, help="Close the change, and leave the prompt as it is.")
@click.option("--history", is_flag=True, help="List the prompt's versions.")
@click.option("--rollback", is_flag=True, help="Restore VERSION, or else undo the last change.")
@note_option
@click.option("--turns", metavar="N", type=click.IntRange(0, 20), help="The most rounds of questions.  [default: 3]")
@click.option("--candidates", metavar="N", type=click.IntRange(1, 10), help="The most edits to try.")
@trial_options
@click.pass_obj
def improve(shared: Shared, /, name: str | None, request: str | None, **flags: Any) -> int:
    """Change a prompt or skill as REQUEST asks, if it is at fault and a trial shows a gain.

    It diagnoses, asks what it must, has you confirm a contract, and tries small edits against the incumbent. Nothing
    goes live without your word. The same command, or the change's name, goes on. With no name, changes are listed.
    """
    ledger, actions = Ledger(shared.project()), [one for one in _ACTIONS if flags[one]]
    request = unix_newlines(storable(request or "")).strip()
    if actions[1:]:
        raise BadInput(f"--{actions[0]} and --{actions[1]} are separate steps. Give one at a time.")
    if name is None:
        if actions:
            raise BadInput(f"--{actions[0]} needs a name. `agents improve` alone lists the changes.")
        return _list(shared, ledger)
    if flags["history"] or flags["rollback"]:
        known = ledger.changes.get(name)
        library = Library(ledger.project)
        target = Target(library, known.place) if known else Target.named(ledger, library, name)
        return (
            _history(ledger, target) if flags["history"] else _roll_back(shared, ledger, target, request, flags["note"])
        )
    change = _change(shared, ledger, name, request, flags, may_open=not actions)
    if flags["promote"]:
        say_replaced(shared, ledger, word(ledger, flags["note"]).promote(change))
    elif flags["discard"]:
        discard_change(shared, change, flags["note"])
    elif change.stage == PROMOTED:
        say(f"{change.name} has been promoted, and there is no more to do.")
    else:
        return go_on(shared, change, flags)
    return 0


def _list(shared: Shared, ledger: Ledger) -> int:
    for change in ledger.changes.values():
        say(f"{change.name} ({change.place}): {report.describe_stage(change)}")
    if not ledger.changes:
        say(f'There are no changes yet. Ask for one: {shared.command("improve PROMPT")} "what should be better"')
    return 0


def _change(shared: Shared, ledger: Ledger, name: str, request: str, flags: dict[str, Any], may_open: bool) -> Change:
    if not request and name.removeprefix(f"{EVOLVE}/").rstrip("/") in ledger.changes:
        named = ledger.change(name)  # a skill has the name of its first draft, and here the skill comes first
        requests = (one for one in ledger.changes.values() if not (one.is_draft or one.is_closed))
        if not named.is_draft or all(one.place != named.place for one in requests):
            return named
        name = named.place
    target = Target.named(ledger, Library(ledger.project), name)
    now = version_of(live := target.live())
    own = [
        one
        for one in ledger.changes.values()
        if one.place == target.place and not one.is_draft and request in ("", one.opening["request"])
    ]
    is_done = [one for one in own if request and one.last(PROMOTED).get("version") == now]
    if same := [one for one in own if not one.is_closed and (one.opening["parent"] == now or not may_open)] or is_done:
        if same[1:] and not request:
            raise BadInput(
                f"Several changes to {target.place} are open. Name one: {', '.join(one.name for one in same)}."
            )
        return same[-1]
    if not (request and may_open and live):
        first = shared.command(f'improve {shlex.quote(name)} "what should be better"')
        raise BadInput(
            f"No such change to {target.place} is open. Begin one: {first}"
            if live
            else f"{target.place} does not exist."
        )
    waiting = (one for one in ledger.changes.values() if one.place == target.place and one.waits)
    asked = {one.opening["request"]: one.name for one in waiting if one.opening["parent"] == now and not one.is_draft}
    if alike := nearest(request, asked, max(1 - _SLIP / (2 * len(request)), 0.9)):
        go_on = shared.command(f"improve {asked[alike]}")
        raise BadInput(f'{asked[alike]} asks nearly the same: "{alike}". Go on with `{go_on}`, or reword yours.')
    return _open(shared, ledger, target, request, flags)


def _open(shared: Shared, ledger: Ledger, target: Target, request: str, flags: dict[str, Any]) -> Change:
    """What is wrong with its cases or models is met before the ledger hears of it."""
    load_libraries()
    from onetask.lab.evolve.improvement import rehearse

    given = settings_from(shared, flags)
    with ledger.project.lock("new-change"):
        ledger.refresh()
        name = ledger.free_name(slug(target.name), is_numbered=True)
        opening = {
            "change": name,
            "target": target.place,
            "parent": save_bundle(ledger.project, target.live()),
            "request": request,
        }
        rehearse(eval.open_session(shared, flags), opening, given)
        ledger.add("opened", **opening, author=local_author())
    return ledger.changes[name]


def _history(ledger: Ledger, target: Target) -> int:
    known, now = numbered(ledger, target.place), version_of(target.live())
    for line in ledger.lineage(target.place):
        say(f"{line['at']} {describe_promotion(ledger, line)}")
    for version, number in known.items():
        where = f"{EVOLVE}/versions/{version}/" if number else "no such skill"
        say(f"version {number}: {where}{' (live)' * (version == now)}")
    if now not in known:
        say(f"{target.place} has been edited since." if known else f"Nothing has been promoted to {target.place}.")
    return 0


def _roll_back(shared: Shared, ledger: Ledger, target: Target, version: str, note: str) -> int:
    if version and not (version.isascii() and version.isdigit() and len(version) < 9):
        raise BadInput(f"'{version}' is not a version's number. --history lists them.")
    say_replaced(shared, ledger, word(ledger, note).roll_back(target, int(version) if version else None))
    return 0


_MOST_OBJECTIONS = 5


@click.group(invoke_without_command=True)
@click.option("--workspace", "workspaces", metavar="NAME", multiple=True, help="Read just this one. May be repeated.")
@click.option("--step", "steps", metavar="WORKFLOW/STEP", multiple=True, help="Draft just for this. May be repeated.")
@click.option("--again", is_flag=True, help="Count what earlier drafts were made from too.")
@click.option("--dry-run", is_flag=True, help="Rank the steps, and draft nothing.")
@model_option
@budget_option
@patience_option
@common_options
@click.pass_context
def evolve(context: click.Context, /, **flags: Any) -> int:
    """Draft a skill for each step that has struggled, and queue it for review."""
    shared: Shared = context.obj
    if context.invoked_subcommand:
        if any(
            flags[name] not in (None, False, ())
            for name in ("workspaces", "steps", "again", "dry_run", "model", "budget")
        ):
            raise BadInput(f"The flags of `evolve {context.invoked_subcommand}` come after that word. See its --help.")
        return 0
    session = Session(shared.project(), Progress(), patience=flags["patience"])
    session.budget.set(flags["budget"])
    names = [one.name for name in flags["workspaces"] or [None] for one in chosen_workspaces(session.project, name)]
    ledger, pieces = Ledger(session.project), history.past_work(session, list(dict.fromkeys(names)))
    for step in (one for one in flags["steps"] if one not in {piece.step for piece in pieces}):
        raise BadInput(
            f"--step: no run has had the step '{step}'. {suggest(step, sorted({one.step for one in pieces}))}"
        )
    if flags["dry_run"]:
        _say_ranking(_ranked(pieces, ledger, flags))
        return 0
    with lock_change(ledger, "drafts"):
        _say_ranking(strains := _ranked(pieces, ledger, flags))
        _draft(ledger, session, [one for one in strains if one.stands_out], flags)
    for change in (one for one in ledger.changes.values() if one.is_draft and one.waits):
        _say_review(shared, change)
    return 0


def _ranked(pieces: Sequence[history.PastItem], ledger: Ledger, flags: dict[str, Any]) -> list[history.StepHistory]:
    drafts, steps = [] if flags["again"] else ledger.of_kind("drafted", "declined"), flags["steps"]
    return [one for one in history.ranked(pieces, drafts) if one.incidents and (one.step in steps or not steps)]


def _say_ranking(strains: Sequence[history.StepHistory]) -> None:
    for one in strains:
        counts = ", ".join(count(n, kind) for kind, n in Counter(each.kind for each in one.incidents).items())
        mark = "  stands out" * one.stands_out
        say(f"{one.pressure:5.2f}  {one.step}: {counts} in {count(len(one.pieces), 'piece')} of work{mark}")
    if not any(one.stands_out for one in strains):
        say("No step has struggled enough, since any last draft, to draft a skill from.")


def _draft(ledger: Ledger, session: Session, strains: Sequence[history.StepHistory], flags: dict[str, Any]) -> None:
    if not strains:
        return
    load_libraries()
    from onetask.lab.evolve.drafts import draft, waiting_draft

    pool = Pool(session, eval.budget_of(flags))

    async def work() -> None:
        for strain in strains:
            if waiting := waiting_draft(ledger, strain.step):
                say(f"{strain.step} gets no new draft while {waiting.name} waits.")
            elif isinstance(found := await draft(ledger, pool, strain, flags["model"]), str):
                say(f"{strain.step} gets no skill. The drafter says: {found}")
            else:
                _validate(found)

    eval.carry_out(pool, work, lambda: say(f"Spent: {dollars(pool.usd)}."))


def _flags_by_command() -> Commands:
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    found = {}
    for name in root.command.list_commands(root):
        command = root.command.get_command(root, name)
        within = [command, *getattr(command, "commands", {}).values()]
        found[name] = ["--help", *(flag for one in within if one for option in one.params for flag in option.opts)]
    return found


def _validate(change: Change) -> list[Claim]:
    from onetask.lab.evolve.drafts import validate

    return validate(change, Library(change.ledger.project), _flags_by_command())


def _say_objections(change: Change) -> None:
    wrong = _validate(change)
    say(f"  {change.address}/{VALIDATION}: the project contradicts {count(len(wrong), 'claim')}.")
    for one in wrong[:_MOST_OBJECTIONS]:
        say(f"    {one}")


def _say_review(shared: Shared, change: Change) -> None:
    say(f"\n{change.name}: {report.describe_stage(change)}. Read, and edit if you wish, {change.address}/{SKILL}.")
    say(f"  It was drafted from {change.address}/{CANDIDATE}.")
    if change.opening["parent"] != NO_VERSION:
        say(f"  It would replace {change.place}.")
    try:
        _say_objections(change)
    except BadInput as error:  # one broken draft must not hide the others
        say(f"  {error}")
    say_commands(shared, report.next_commands(change))


@evolve.command()
@click.argument("slug")
@click.option("--anyway", is_flag=True, help="Even though its trial did not say PROMOTE.")
@note_option
@common_options
@click.pass_obj
def promote(shared: Shared, slug: str, anyway: bool, note: str) -> None:
    """Make a drafted skill live, as its files stand."""
    ledger = Ledger(shared.project())
    line = word(ledger, note).promote(change := ledger.change(slug), anyway)
    say_replaced(shared, ledger, line)
    if change.is_draft:
        _say_objections(change)


@evolve.command()
@click.argument("slug")
@note_option
@common_options
@click.pass_obj
def discard(shared: Shared, slug: str, note: str) -> None:
    """Close a draft."""
    discard_change(shared, Ledger(shared.project()).change(slug), note)


@evolve.command()
@click.argument("slug")
@note_option
@common_options
@click.pass_obj
def deprecate(shared: Shared, slug: str, note: str) -> None:
    """Take a live skill out of use. It can be restored."""
    ledger = Ledger(shared.project())
    target = Target.named(ledger, Library(ledger.project), slug)
    say_replaced(shared, ledger, word(ledger, note).deprecate(target))


@evolve.command(name="try")
@click.argument("slug")
@trial_options
@click.pass_obj
def try_draft(shared: Shared, /, slug: str, **flags: Any) -> int:
    """Put a draft through the trial of `agents improve`."""
    return go_on(shared, Ledger(shared.project()).change(slug), flags)
