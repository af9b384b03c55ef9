"""`agents improve`."""

from __future__ import annotations

import shlex
from typing import Any

import click

from onetask.cli import changes, measuring
from onetask.cli.shared import Shared, say
from onetask.errors import BadInput, nearest
from onetask.evolve import telling
from onetask.evolve.ledger import PROMOTED, Change, Ledger
from onetask.evolve.promoting import numbered, story
from onetask.evolve.targets import Target, keep, slug, version_of
from onetask.library import Library
from onetask.project.files import plain_newlines, storable
from onetask.project.layout import EVOLVE
from onetask.review.comments import local_author

_SLIP = 2.5  # letters by which two requests differ, if one is the other mistyped
_ACTIONS = ("confirm", "promote", "discard", "history", "rollback")


@click.command()
@click.argument("name", metavar="[PROMPT | CHANGE]", required=False)
@click.argument("request", metavar="[REQUEST | VERSION]", required=False)
@click.option("--promote", is_flag=True, help="Make live the candidate that passed its trial.")
@click.option("--discard", is_flag=True, help="Close the change, and leave the prompt as it is.")
@click.option("--history", is_flag=True, help="List the prompt's versions.")
@click.option("--rollback", is_flag=True, help="Restore VERSION, or else undo the last change.")
@changes.note_option
@click.option("--turns", metavar="N", type=click.IntRange(0, 20), help="The most rounds of questions.  [default: 3]")
@click.option("--candidates", metavar="N", type=click.IntRange(1, 10), help="The most edits to try.")
@changes.trial_options
@click.pass_obj
def improve(shared: Shared, /, name: str | None, request: str | None, **flags: Any) -> int:
    """Change a prompt or skill as REQUEST asks, if it is at fault and a trial shows a gain.

    It diagnoses, asks what it must, has you confirm a contract, and tries small edits against the incumbent. Nothing
    goes live without your word. The same command, or the change's name, goes on. With no name, changes are listed.
    """
    ledger, actions = Ledger(shared.project()), [one for one in _ACTIONS if flags[one]]
    request = plain_newlines(storable(request or "")).strip()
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
        changes.say_replaced(shared, ledger, changes.word(ledger, flags["note"]).promote(change))
    elif flags["discard"]:
        changes.discard(shared, change, flags["note"])
    elif change.stage == PROMOTED:
        say(f"{change.name} has been promoted, and there is no more to do.")
    else:
        return changes.go_on(shared, change, flags)
    return 0


def _list(shared: Shared, ledger: Ledger) -> int:
    for change in ledger.changes.values():
        say(f"{change.name} ({change.place}): {telling.standing(change)}")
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
    changes.load_libraries()
    from onetask.evolve.improving import rehearse

    given = changes.settings_from(shared, flags)
    with ledger.project.lock("new-change"):
        ledger.refresh()
        name = ledger.free_name(slug(target.name), is_numbered=True)
        opening = {
            "change": name,
            "target": target.place,
            "parent": keep(ledger.project, target.live()),
            "request": request,
        }
        rehearse(measuring.open_session(shared, flags), opening, given)
        ledger.add("opened", **opening, author=local_author())
    return ledger.changes[name]


def _history(ledger: Ledger, target: Target) -> int:
    known, now = numbered(ledger, target.place), version_of(target.live())
    for line in ledger.lineage(target.place):
        say(f"{line['at']} {story(ledger, line)}")
    for version, number in known.items():
        where = f"{EVOLVE}/versions/{version}/" if number else "no such skill"
        say(f"version {number}: {where}{' (live)' * (version == now)}")
    if now not in known:
        say(f"{target.place} has been edited since." if known else f"Nothing has been promoted to {target.place}.")
    return 0


def _roll_back(shared: Shared, ledger: Ledger, target: Target, version: str, note: str) -> int:
    if version and not (version.isascii() and version.isdigit() and len(version) < 9):
        raise BadInput(f"'{version}' is not a version's number. --history lists them.")
    changes.say_replaced(
        shared, ledger, changes.word(ledger, note).roll_back(target, int(version) if version else None)
    )
    return 0
