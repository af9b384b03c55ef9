"""Where the wait and the bill of one outcome went."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from benchmarks.bill_outcome import PRICES, Outcome, dollars
from benchmarks.example_model import kind_of, name_of
from support.standin import Call


def profile(outcome: Outcome) -> Iterator[str]:
    yield from _calls(outcome)
    yield from _split(outcome, "Step or gate", lambda call: name_of(call.asked).partition("/")[0])
    yield from _split(outcome, "Kind of request", lambda call: kind_of(call.asked))


def _critical_path(outcome: Outcome) -> Iterator[Call]:
    """Yield the last call to end, then the last to end before that one began, and so on."""
    earlier = outcome.calls
    while earlier:
        yield (last := max(earlier, key=lambda call: call.ended))
        earlier = [call for call in earlier if call.ended <= last.began]


def _calls(outcome: Outcome) -> Iterator[str]:
    path, start = list(_critical_path(outcome)), min(call.began for call in outcome.calls)
    yield "\n| Call | Kind | Began, s | Took, s | On the critical path | Output | Fresh | Written | Read |"
    yield "|---" * 9 + "|"
    for call in sorted(outcome.calls, key=lambda call: call.began):
        times = f"{call.began - start:.0f} | {call.ended - call.began:.1f} | {'yes' if call in path else ''}"
        tokens = f"{call.output_tokens} | {call.bill.fresh} | {call.bill.written} | {call.bill.read}"
        yield f"| {name_of(call.asked)} | {kind_of(call.asked)} | {times} | {tokens} |"
    yield f"\nThe critical path has {len(path)} calls, of {sum(call.ended - call.began for call in path):.0f} s."


def _split(outcome: Outcome, heading: str, group_of: Callable[[Call], str]) -> Iterator[str]:
    groups = defaultdict(list)
    for call in outcome.calls:
        groups[group_of(call)].append(call)
    yield f"\n| {heading} | Calls | {' | '.join(map(str.capitalize, PRICES))} | In all |"
    yield "|---" * 7 + "|"
    for name, calls in (*groups.items(), ("all", outcome.calls)):
        costs = dollars(calls).values()
        yield f"| {name} | {len(calls)} | {' | '.join(f'${usd:.3f}' for usd in (*costs, sum(costs)))} |"
