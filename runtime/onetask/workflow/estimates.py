"""What work has cost and would cost, in words."""

from __future__ import annotations

from onetask.words import count, dollars, some
from onetask.workflow.forecast import Forecast
from onetask.workflow.ledger import Cost
from onetask.workflow.state import State


def price(cost: Cost) -> str:
    if cost.usage.usd is None and cost.known_usd:
        return f"{dollars(cost.known_usd)} and an unknown amount"
    return dollars(cost.usage.usd)


def roughly(cost: Cost, what: str = "call") -> str:
    amount = "at an unknown price" if cost.usage.usd is None else f"for about {dollars(cost.usage.usd)}"
    return f"{count(cost.calls, what)} {amount}"


def estimate(state: State, coming: Forecast) -> list[str]:
    """No lines, if no call is foreseen."""
    due, possible, lines = coming.due, coming.possible, []
    if due.calls:
        lines.append(f"Estimate: {roughly(due)}, if nothing is sent back.")
    if possible.calls:
        lines.append(f"  If what is rewritten comes out changed, up to {roughly(possible, 'more call')}.")
    if coming.held.calls:
        lines.append(f"{'  ' if lines else 'Estimate: '}{roughly(coming.held)}, once a person has ended the pause.")
    if coming.unknown:
        lines.append(f"  Not counted, since their items are not all known yet: {some(coming.unknown)}.")
    budget, spent = state.settings.budget, state.ledger.total.known_usd
    if budget is not None and due.known_usd > max(budget - spent, 0):
        lines.append(f"  The budget has {dollars(max(budget - spent, 0))} left, so the run may stop before its end.")
    elif state.session.budget.is_default and budget is None and due.known_usd > state.session.budget.limit:
        lines.append(f"  With no budget given, a run stops at ${state.session.budget.limit:g}, and can go on later.")
    return lines if due.calls or coming.held.calls else []
