"""`agents evolve`, and what a person then does with a draft."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from onetask.cli import changes, measuring
from onetask.cli.pacing import patience_option
from onetask.cli.progress import Progress
from onetask.cli.shared import Shared, budget_option, chosen_workspaces, common_options, model_option, say
from onetask.errors import BadInput, suggest
from onetask.evals.pool import Pool
from onetask.evolve import pressure, telling
from onetask.evolve.ledger import Change, Ledger
from onetask.evolve.promoting import holding
from onetask.evolve.targets import CANDIDATE, NO_VERSION, SKILL, VALIDATION, Target
from onetask.library import Library
from onetask.task import Session
from onetask.words import count, dollars

if TYPE_CHECKING:
    from onetask.evolve.validating import Claim, Commands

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
    ledger, pieces = Ledger(session.project), pressure.past_work(session, list(dict.fromkeys(names)))
    for step in (one for one in flags["steps"] if one not in {piece.step for piece in pieces}):
        raise BadInput(
            f"--step: no run has had the step '{step}'. {suggest(step, sorted({one.step for one in pieces}))}"
        )
    if flags["dry_run"]:
        _say_ranking(_ranked(pieces, ledger, flags))
        return 0
    with holding(ledger, "drafts"):
        _say_ranking(strains := _ranked(pieces, ledger, flags))
        _draft(ledger, session, [one for one in strains if one.stands_out], flags)
    for change in (one for one in ledger.changes.values() if one.is_draft and one.waits):
        _say_review(shared, change)
    return 0


def _ranked(pieces: Sequence[pressure.Piece], ledger: Ledger, flags: dict[str, Any]) -> list[pressure.Strain]:
    drafts, steps = [] if flags["again"] else ledger.of_kind("drafted", "declined"), flags["steps"]
    return [one for one in pressure.ranked(pieces, drafts) if one.incidents and (one.step in steps or not steps)]


def _say_ranking(strains: Sequence[pressure.Strain]) -> None:
    for one in strains:
        counts = ", ".join(count(n, kind) for kind, n in Counter(each.kind for each in one.incidents).items())
        mark = "  stands out" * one.stands_out
        say(f"{one.pressure:5.2f}  {one.step}: {counts} in {count(len(one.pieces), 'piece')} of work{mark}")
    if not any(one.stands_out for one in strains):
        say("No step has struggled enough, since any last draft, to draft a skill from.")


def _draft(ledger: Ledger, session: Session, strains: Sequence[pressure.Strain], flags: dict[str, Any]) -> None:
    if not strains:
        return
    changes.load_libraries()
    from onetask.evolve import drafting

    pool = Pool(session, measuring.budget_of(flags))

    async def work() -> None:
        for strain in strains:
            if waiting := drafting.waiting_draft(ledger, strain.step):
                say(f"{strain.step} gets no new draft while {waiting.name} waits.")
            elif isinstance(found := await drafting.draft(ledger, pool, strain, flags["model"]), str):
                say(f"{strain.step} gets no skill. The drafter says: {found}")
            else:
                _validate(found)

    measuring.carry_out(pool, work, lambda: say(f"Spent: {dollars(pool.usd)}."))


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
    from onetask.evolve.validating import validate

    return validate(change, Library(change.ledger.project), _flags_by_command())


def _say_objections(change: Change) -> None:
    wrong = _validate(change)
    say(f"  {change.address}/{VALIDATION}: the project contradicts {count(len(wrong), 'claim')}.")
    for one in wrong[:_MOST_OBJECTIONS]:
        say(f"    {one}")


def _say_review(shared: Shared, change: Change) -> None:
    say(f"\n{change.name}: {telling.standing(change)}. Read, and edit if you wish, {change.address}/{SKILL}.")
    say(f"  It was drafted from {change.address}/{CANDIDATE}.")
    if change.opening["parent"] != NO_VERSION:
        say(f"  It would replace {change.place}.")
    try:
        _say_objections(change)
    except BadInput as error:  # one broken draft must not hide the others
        say(f"  {error}")
    changes.say_commands(shared, telling.commands(change))


@evolve.command()
@click.argument("slug")
@click.option("--anyway", is_flag=True, help="Even though its trial did not say PROMOTE.")
@changes.note_option
@common_options
@click.pass_obj
def promote(shared: Shared, slug: str, anyway: bool, note: str) -> None:
    """Make a drafted skill live, as its files stand."""
    ledger = Ledger(shared.project())
    line = changes.word(ledger, note).promote(change := ledger.change(slug), anyway)
    changes.say_replaced(shared, ledger, line)
    if change.is_draft:
        _say_objections(change)


@evolve.command()
@click.argument("slug")
@changes.note_option
@common_options
@click.pass_obj
def discard(shared: Shared, slug: str, note: str) -> None:
    """Close a draft."""
    changes.discard(shared, Ledger(shared.project()).change(slug), note)


@evolve.command()
@click.argument("slug")
@changes.note_option
@common_options
@click.pass_obj
def deprecate(shared: Shared, slug: str, note: str) -> None:
    """Take a live skill out of use. It can be restored."""
    ledger = Ledger(shared.project())
    target = Target.named(ledger, Library(ledger.project), slug)
    changes.say_replaced(shared, ledger, changes.word(ledger, note).deprecate(target))


@evolve.command(name="try")
@click.argument("slug")
@changes.trial_options
@click.pass_obj
def try_draft(shared: Shared, /, slug: str, **flags: Any) -> int:
    """Put a draft through the trial of `agents improve`."""
    return changes.go_on(shared, Ledger(shared.project()).change(slug), flags)
