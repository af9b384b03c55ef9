"""The commands `agents evolve` and `agents improve`."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from onetask import cli
from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.cli import Shared, amount, chosen_workspaces
from onetask.cli.eval import judge_option, number_option, paying_options, require_extra
from onetask.cli.terminal import can_ask, is_yes, open_session, read_answer, say, say_error, say_lines
from onetask.cli.worker import run_pool
from onetask.errors import BadInput, nearest, relative_path, suggest
from onetask.lab.evals.bundles import Data
from onetask.lab.evals.suite import find_file, known_files
from onetask.lab.evolve import history, report, versions
from onetask.lab.evolve.contract import CONTRACT_FILE, set_numbers
from onetask.lab.evolve.drafts import Claim, check_claims, draft_skill, waiting_draft
from onetask.lab.evolve.improvement import Improvement, validate_change
from onetask.lab.evolve.ledger import CONTRACT, INSUFFICIENT, PROMOTE, PROMOTED, Change, Ledger
from onetask.lab.evolve.versions import CANDIDATE, NO_VERSION, REPORT, SKILL, VALIDATION, Reviewer, Target, slug
from onetask.library import Library
from onetask.project import EVOLVE
from onetask.project.files import Line, load_json, storable, unix_newlines
from onetask.project.paths import with_slashes
from onetask.store.comments import local_author
from onetask.words import count, dollars, shell_word

_WAITING = 3
_NUMBERS = ("delta", "alpha", "rho", "candidates", "repeats", "rollouts")  # of the contract
_TYPO_LETTERS = 2.5  # letters by which two requests differ, if one is the other mistyped
_ACTIONS = ("confirm", "promote", "discard", "history", "rollback")
_MOST_OBJECTIONS = 5

_note_option = click.option(
    "-m", "--message", "note", metavar="NOTE", default="", help="Why; it is kept in the ledger."
)
_fraction_option = partial(click.option, metavar="X", callback=amount)
_trial_options = paying_options(
    click.option("--cases", metavar="SUITE", help="The cases.  [default: drawn from past runs]"),
    click.option("--confirm", is_flag=True, help="Agree to the contract as its file stands, and run the trial."),
    _fraction_option("--delta", type=click.FloatRange(0, 0.9), help="The smallest gain worth having."),
    _fraction_option("--alpha", type=click.FloatRange(0.001, 0.25), help="The accepted rate of false promotions."),
    _fraction_option("--rho", type=click.FloatRange(0, 1), help="The cap on critical regressions."),
    number_option("--repeats", 1, 100, "Runs of each version on each case."),
    number_option("--rollouts", 1, 10**6, "The most runs in the trial."),
    click.option("--model", metavar="M", help="The model, unless the suite or --judge names another."),
    judge_option,
    number_option("--passes", 1, 100, "Times that each run is judged."),
)


def _say_replaced(shared: Shared, ledger: Ledger, line: Line) -> None:
    place = line["target"]
    say(f"{place}: {versions.describe_promotion(ledger, line)}")
    if change := ledger.changes.get(line.get("change", "")):
        report.write_report(change)
    if place.endswith("/"):
        say("This holds from the next run. Finished work is not made stale by it; --redo makes a step again.")
    else:
        say("Work made with the earlier prompt is now stale; `agents run --keep` takes it as it is, at no cost.")
    say(f"To undo it: {shared.command(f'improve --rollback {shell_word(place)}')}")


def _discard(shared: Shared, change: Change, note: str) -> None:
    Reviewer(change.ledger, note).discard(change)
    report.write_report(change)
    say(f"Discarded {change.name}. Its files stay in {change.address}/.")
    if change.is_draft:
        again = shared.command(f"evolve --step {shell_word(change.opening['step'])} --again")
        say(f"For a new draft from the same record: {again}")


def _settings_in(shared: Shared, flags: Data) -> Data:
    """Returns the flags that a change remembers from one command to the next."""
    keys = ("cases", "model", "judge", "passes", "turns", *_NUMBERS, "budget")
    given = {key: flags[key] for key in keys if flags.get(key) is not None}
    if "cases" in given:
        project, file = shared.project(), find_file(shared.project(), given["cases"]).resolve()
        is_built_in = not file.is_relative_to(project.root) and known_files(project).get(file.stem) == file
        given["cases"] = file.stem if is_built_in else relative_path(file, project.root)
    return given | ({"budget": None} if flags["budget"] == math.inf else {})


def _is_fixed(change: Change, flag: str) -> bool:
    """True if the flag can no longer change. A model can, until it has given a result by which it might be chosen."""
    results = {"model": "*.json", "judge": "judge-*/*.json", "passes": "judge-*/*.json"}
    if flag in results:
        scores = (change.runs / "validation/runs").glob("*/*/*/score")
        found = (load_json(one) or {} for folder in scores for one in folder.rglob(results[flag]))
        return bool(change.last("tried").get("rollouts")) or any("dropped" not in one for one in found)
    return flag in _NUMBERS and flag != "rollouts"


def _store_settings(shared: Shared, change: Change, flags: Data) -> None:
    given = _settings_in(shared, flags)
    agreed = change.last("confirmed").get("contract")
    known = {**change.settings, **(agreed or {}), **({"rollouts": n} if (n := change.settings.get("rollouts")) else {})}
    changed = {key: value for key, value in given.items() if known.get(key) != value}
    for key in (key for key in changed if agreed and _is_fixed(change, key)):
        raise BadInput(f"--{key} cannot change once a trial is under way. Leave it out, or discard {change.name}.")
    if changed.keys() & {"cases", "model", "judge"}:
        validate_change(open_session(shared, flags), change.opening, changed)
    if changed:
        change.add("settings", given=changed)
    if not agreed and (change.folder / CONTRACT_FILE).is_file() and (numbers := changed.keys() & _NUMBERS):
        set_numbers(change, {key: given[key] for key in numbers})


def _go_on(shared: Shared, change: Change, flags: Data) -> int:
    """Takes a change as far as it can go, asking the person at the terminal if there is one."""
    change.require_open()
    require_extra("evolve")
    confirms = flags["confirm"] and not change.is_confirmed
    with versions.lock_change(change.ledger, change.name):
        _store_settings(shared, change, flags)
        _advance(shared, change, flags, confirms)
        while can_ask() and (step := _ask(change)):
            _advance(shared, change, flags, confirms=step == CONTRACT)
    has_passed = report.deciding_trial(change).get("outcome") == PROMOTE
    if has_passed and can_ask() and is_yes(f"Promote it to {change.place}?", drops_typeahead=True):
        _say_replaced(shared, change.ledger, Reviewer(change.ledger).promote(change))
        return 0
    stage, spending = report.describe_stage(change), report.describe_spending(change)
    say(f"\n{change.name}: {stage}. {spending} See {change.address}/{REPORT}.")
    _say_next_commands(shared, change)
    if change.unanswered():
        say(f"Then: {shared.command(f'improve {change.name}')}")
    return _WAITING if change.waits and (change.is_draft or change.stage != INSUFFICIENT) else 0


def _advance(shared: Shared, change: Change, flags: Data, confirms: bool) -> None:
    improvement = Improvement(open_session(shared, flags), change, flags["jobs"])
    if confirms:
        improvement.confirm(local_author())
    try:
        run_pool(improvement.pool, improvement.advance, lambda: None)
    finally:
        report.write_report(change)
    _say_findings(change, improvement)


def _say_findings(change: Change, improvement: Improvement) -> None:
    if tried := report.deciding_trial(change):
        say_lines(report.describe_trial(change))
        if tried["outcome"] == PROMOTE:
            say(f"\n{tried['diff'].rstrip()}")
        return
    say_lines(report.describe_diagnosis(change))
    for one in () if can_ask() else change.unanswered():
        say(f"\nq{one['number']}. {report.describe_question(one)}")
    if change.stage == CONTRACT:
        heading = f"{change.address}/{CONTRACT_FILE}:"
        say("\n".join(["", heading, change.read_file(CONTRACT_FILE), *improvement.contract_draft.outlook()]))


def _ask(change: Change) -> str | None:
    """Asks the person at the terminal for what the change needs. Returns the stage that they ended, if they did."""
    if change.stage == CONTRACT:
        return CONTRACT if is_yes("Edit that file now if you wish. Confirm it?", drops_typeahead=True) else None
    asked = change.unanswered()
    for one in asked:
        say_error(f"\nq{one['number']}. {report.describe_question(one)}")
        answer = read_answer("Your answer, or nothing to answer later", keeps_case=True, drops_typeahead=True)
        if not answer:
            return None
        change.add_comment(one["number"], answer, local_author())
    return change.stage if asked else None


def _say_next_commands(shared: Shared, change: Change) -> None:
    for command in report.next_commands(change):
        say(f"  {shared.command(command)}")


@click.command()
@click.argument("name", metavar="[PROMPT | CHANGE]", required=False)
@click.argument("request", metavar="[REQUEST | VERSION]", required=False)
@click.option("--promote", is_flag=True, help="Make live the candidate that passed its trial.")
@click.option("--discard", is_flag=True, help="Close the change, and leave the prompt as it is.")
@click.option("--history", is_flag=True, help="List the prompt's versions.")
@click.option("--rollback", is_flag=True, help="Restore VERSION, or else undo the last change.")
@_note_option
@number_option("--turns", 0, 20, "The most rounds of questions.  [default: 3]")
@number_option("--candidates", 1, 10, "The most edits to try.")
@_trial_options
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
        return _list_changes(shared, ledger)
    if flags["history"] or flags["rollback"]:
        known = ledger.changes.get(name)
        target = Target(ledger.project, known.place) if known else Target.named(ledger, name)
        if flags["history"]:
            return _say_history(ledger, target)
        if request and not re.fullmatch("[0-9]{1,8}", request):
            raise BadInput(f"'{request}' is not a version's number. --history lists them.")
        line = Reviewer(ledger, flags["note"]).roll_back(target, int(request) if request else None)
        _say_replaced(shared, ledger, line)
        return 0
    change = _find_change(shared, ledger, name, request, flags, may_open=not actions)
    if flags["promote"]:
        _say_replaced(shared, ledger, Reviewer(ledger, flags["note"]).promote(change))
    elif flags["discard"]:
        _discard(shared, change, flags["note"])
    elif change.stage == PROMOTED:
        say(f"{change.name} has been promoted, and there is no more to do.")
    else:
        return _go_on(shared, change, flags)
    return 0


def _list_changes(shared: Shared, ledger: Ledger) -> int:
    for change in ledger.changes.values():
        say(f"{change.name} ({change.place}): {report.describe_stage(change)}")
    if not ledger.changes:
        say(f'There are no changes yet. Ask for one: {shared.command("improve PROMPT")} "what should be better"')
    return 0


def _find_change(shared: Shared, ledger: Ledger, name: str, request: str, flags: Data, may_open: bool) -> Change:
    """Returns the change that a name and any request mean. A new request opens a new change."""
    if not request and with_slashes(name).removeprefix(f"{EVOLVE}/").rstrip("/") in ledger.changes:
        named = ledger.change(name)  # a skill has the name of its first draft, and here the skill comes first
        requests = (one for one in ledger.changes.values() if not (one.is_draft or one.is_closed))
        if not named.is_draft or all(one.place != named.place for one in requests):
            return named
        name = named.place
    target = Target.named(ledger, name)
    live = versions.version_of(target.live())
    on_target = [one for one in ledger.changes.values() if one.place == target.place and not one.is_draft]
    same = [one for one in on_target if request in ("", one.opening["request"])]
    still_open = [one for one in same if not one.is_closed and (one.opening["parent"] == live or not may_open)]
    promoted = [one for one in same if request and one.last(PROMOTED).get("version") == live]
    if len(still_open) > 1 and not request:
        names = ", ".join(one.name for one in still_open)
        raise BadInput(f"Several changes to {target.place} are open. Name one: {names}.")
    if still_open or promoted:
        return (still_open or promoted)[-1]
    if live == NO_VERSION:
        raise BadInput(f"{target.place} does not exist.")
    if not (request and may_open):
        first = shared.command(f'improve {shell_word(name)} "what should be better"')
        raise BadInput(f"No such change to {target.place} is open. Begin one: {first}")
    asked = {one.opening["request"]: one.name for one in on_target if one.waits and one.opening["parent"] == live}
    if alike := nearest(request, asked, max(1 - _TYPO_LETTERS / (2 * len(request)), 0.9)):
        command = shared.command(f"improve {asked[alike]}")
        raise BadInput(f'{asked[alike]} asks nearly the same: "{alike}". Go on with `{command}`, or reword yours.')
    return _open_change(shared, ledger, target, request, flags)


def _open_change(shared: Shared, ledger: Ledger, target: Target, request: str, flags: Data) -> Change:
    """Opens a new change, once its cases and models are known to be sound."""
    require_extra("evolve")
    given = _settings_in(shared, flags)
    with ledger.project.lock("new-change"):
        ledger.refresh()
        name = ledger.free_name(slug(target.name), is_numbered=True)
        parent = versions.store_version(ledger.project, target.live())
        opening = {"change": name, "target": target.place, "parent": parent, "request": request}
        validate_change(open_session(shared, flags), opening, given)
        ledger.add("opened", **opening, author=local_author())
    return ledger.changes[name]


def _say_history(ledger: Ledger, target: Target) -> int:
    known, now = versions.version_numbers(ledger, target.place), versions.version_of(target.live())
    for line in ledger.lineage(target.place):
        say(f"{line['at']} {versions.describe_promotion(ledger, line)}")
    for version, number in known.items():
        where = f"{EVOLVE}/versions/{version}/" if number else "no such skill"
        say(f"version {number}: {where}{' (live)' * (version == now)}")
    if now not in known:
        say(f"{target.place} has been edited since." if known else f"Nothing has been promoted to {target.place}.")
    return 0


@click.group(invoke_without_command=True)
@click.option("--workspace", "workspaces", metavar="NAME", multiple=True, help="Read just this one. May be repeated.")
@click.option("--step", "steps", metavar="WORKFLOW/STEP", multiple=True, help="Draft just for this. May be repeated.")
@click.option("--again", is_flag=True, help="Count what earlier drafts were made from too.")
@click.option("--dry-run", is_flag=True, help="Rank the steps, and draft nothing.")
@cli.model_option
@cli.budget_option
@cli.patience_option
@cli.common_options
@click.pass_context
def evolve(context: click.Context, /, **flags: Any) -> None:
    """Draft a skill for each step that has struggled, and queue it for review."""
    shared: Shared = context.obj
    if context.invoked_subcommand:
        own = ("workspaces", "steps", "again", "dry_run", "model", "budget")
        if any(flags[name] not in (None, False, ()) for name in own):
            raise BadInput(f"The flags of `evolve {context.invoked_subcommand}` come after that word. See its --help.")
        return
    session = open_session(shared, flags)
    names = [one.name for name in flags["workspaces"] or [None] for one in chosen_workspaces(session.project, name)]
    ledger, items = Ledger(session.project), history.past_work(session, list(dict.fromkeys(names)))
    known = sorted({item.step for item in items})
    for step in (one for one in flags["steps"] if one not in known):
        raise BadInput(f"--step: no run has had the step '{step}'. {suggest(step, known)}")
    if flags["dry_run"]:
        _say_ranking(_ranked_steps(items, ledger, flags))
        return
    with versions.lock_change(ledger, "drafts"):
        _say_ranking(steps := _ranked_steps(items, ledger, flags))
        _draft_skills(ledger, session, [one for one in steps if one.stands_out], flags)
    for change in (one for one in ledger.changes.values() if one.is_draft and one.waits):
        _say_review(shared, change)


def _ranked_steps(items: Sequence[history.PastItem], ledger: Ledger, flags: Data) -> list[history.StepHistory]:
    drafts, steps = [] if flags["again"] else ledger.of_kind("drafted", "declined"), flags["steps"]
    return [one for one in history.rank_steps(items, drafts) if one.incidents and (one.step in steps or not steps)]


def _say_ranking(steps: Sequence[history.StepHistory]) -> None:
    for one in steps:
        counts = ", ".join(count(n, kind) for kind, n in Counter(each.kind for each in one.incidents).items())
        mark = "  stands out" * one.stands_out
        say(f"{one.pressure:5.2f}  {one.step}: {counts} in {count(len(one.items), 'piece')} of work{mark}")
    if not any(one.stands_out for one in steps):
        say("No step has struggled enough, since any last draft, to draft a skill from.")


def _draft_skills(ledger: Ledger, session: Session, steps: Sequence[history.StepHistory], flags: Data) -> None:
    if not steps:
        return
    require_extra("evolve")
    pool = Pool(session)

    async def work() -> None:
        for step in steps:
            if waiting := waiting_draft(ledger, step.step):
                say(f"{step.step} gets no new draft while {waiting.name} waits.")
            elif isinstance(found := await draft_skill(ledger, pool, step, flags["model"]), str):
                say(f"{step.step} gets no skill. The drafter says: {found}")
            else:
                _check_claims(found)

    run_pool(pool, work, lambda: say(f"Spent: {dollars(pool.usd)}."))


def _check_claims(change: Change) -> list[Claim]:
    """Checks a draft against the project, and against the commands and flags that `agents` has."""
    root, known = click.get_current_context().find_root(), {}
    assert isinstance(root.command, click.Group)
    for name in root.command.list_commands(root):
        command = root.command.get_command(root, name)
        within = [command, *getattr(command, "commands", {}).values()]
        known[name] = ["--help", *(flag for one in within if one for option in one.params for flag in option.opts)]
    return check_claims(change, Library(change.ledger.project), known)


def _say_objections(change: Change) -> None:
    wrong = _check_claims(change)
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
    _say_next_commands(shared, change)


@evolve.command()
@click.argument("slug")
@click.option("--anyway", is_flag=True, help="Even though its trial did not say PROMOTE.")
@_note_option
@cli.pass_shared
def promote(shared: Shared, slug: str, anyway: bool, note: str) -> None:
    """Make a drafted skill live, as its files stand."""
    ledger = Ledger(shared.project())
    line = Reviewer(ledger, note).promote(change := ledger.change(slug), anyway)
    _say_replaced(shared, ledger, line)
    if change.is_draft:
        _say_objections(change)


@evolve.command()
@click.argument("slug")
@_note_option
@cli.pass_shared
def discard(shared: Shared, slug: str, note: str) -> None:
    """Close a draft."""
    _discard(shared, Ledger(shared.project()).change(slug), note)


@evolve.command()
@click.argument("slug")
@_note_option
@cli.pass_shared
def deprecate(shared: Shared, slug: str, note: str) -> None:
    """Take a live skill out of use. It can be restored."""
    ledger = Ledger(shared.project())
    _say_replaced(shared, ledger, Reviewer(ledger, note).deprecate(Target.named(ledger, slug)))


@evolve.command(name="try")
@click.argument("slug")
@_trial_options
def try_draft(shared: Shared, /, slug: str, **flags: Any) -> int:
    """Put a draft through the trial of `agents improve`."""
    return _go_on(shared, Ledger(shared.project()).change(slug), flags)
