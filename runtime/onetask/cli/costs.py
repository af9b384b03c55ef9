"""What work has cost, as a table and as data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from onetask.cli.shared import say, say_error
from onetask.engine.snapshot import Snapshot
from onetask.project import Project
from onetask.reports.costs import Forecast, describe_price
from onetask.store.record import Cost, Spending, entry_of
from onetask.words import count
from onetask.workflow.spec import Gate


def say_cost(state: Snapshot, calls_before: int | None = None) -> None:
    """Of the calls since that many, or else of them all."""
    ledger, budget = state.ledger, state.settings.budget
    whole = f"{_in_words(ledger.total)}{'' if budget is None else f', of a budget of ${budget:g}'}"
    if calls_before is None:
        say(f"Cost so far: {whole}.")
        return
    in_all = f" In all: {whole}." if calls_before or budget is not None else ""
    say(f"Cost: {_in_words(Spending(ledger.calls[calls_before:], state.session.catalog).total)}.{in_all}")


def warn_of_economy(project: Project) -> None:
    if project.root.joinpath(".onetask", "economy").is_dir():
        from onetask.models.economy import unread_batches

        if unread := unread_batches(project.root):
            said = f"Only `agents batch --economy` picks up the {count(unread, 'set')} of calls that it has sent"
            say_error(f"warning: {said}, so this may pay for some again. To give them up, delete .onetask/economy/.")


def say_breakdown(state: Snapshot) -> None:
    table: list[Sequence[str]] = []
    for kind, costs in _breakdown(state).items():
        if costs:
            table.append((f"By {kind}", "calls", "input", "from cache", "output", "cost"))
        for name, cost in costs.items():
            used = cost.usage
            counts = (cost.calls, used.tokens - used.output_tokens, used.cache_read_tokens, used.output_tokens)
            table.append((f"  {name}", *(f"{number:,}" for number in counts), describe_price(cost)))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *cells in table:
        say("  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))


def breakdown_as_data(state: Snapshot) -> dict[str, Any]:
    return {
        f"{kind}s": {name: {"calls": cost.calls, **asdict(cost.usage)} for name, cost in costs.items()}
        for kind, costs in _breakdown(state).items()
    }


def estimate_as_data(coming: Forecast) -> dict[str, Any]:
    parts = {"due": coming.due, "possible": coming.possible, "after_pause": coming.held}
    return {**{k: {"calls": v.calls, "usd": v.usage.usd} for k, v in parts.items()}, "not_counted": coming.unknown}


def _breakdown(state: Snapshot) -> dict[str, dict[str, Cost]]:
    ledger, order = state.ledger, {entry.name: index for index, entry in enumerate(state.workflow.entries)}
    gates = {entry.name for entry in state.workflow.entries if isinstance(entry, Gate)}
    gates |= {key.partition("/")[0] for key in state.gate_comments}  # one that has left the workflow was paid for too
    costs = sorted(ledger.by(entry_of).items(), key=lambda pair: order.get(pair[0], len(order)))
    return {
        "step": {name: cost for name, cost in costs if name not in gates},
        "gate": {name: cost for name, cost in costs if name in gates},
        "model": ledger.by(lambda call: call.model),
    }


def _in_words(cost: Cost) -> str:
    return f"{describe_price(cost)} for {count(cost.calls, 'call')} and {count(cost.usage.tokens, 'token')}"
