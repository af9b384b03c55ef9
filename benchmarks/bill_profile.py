"""Where the wait and the bill of one outcome went."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

from benchmarks import example
from benchmarks.bill_outcome import PRICES, Outcome, dollars
from benchmarks.example_model import has_only_minor_findings, kind_of, name_of
from support.standin import Call

_PURPOSES = {"solve": "solving", "quote": "quotations that are asked for again"}


def profile(outcome: Outcome) -> Iterator[str]:
    yield from _calls(outcome)
    yield from _split(outcome, "Step or gate", lambda call: name_of(call.asked).partition("/")[0])
    yield from _split(outcome, "Kind of request", lambda call: kind_of(call.asked))
    purpose_by_id = {id(call): purpose for call, purpose in purposes(outcome)}
    yield from _split(outcome, "Purpose", lambda call: purpose_by_id[id(call)])


def purposes(outcome: Outcome) -> Iterator[tuple[Call, str]]:
    """Yield each call with what it was for. Until a new file is finished, what follows a last pass is its check."""
    passed_with = [one["problem"] for rounds in example.verdicts().values() for one in rounds[-1]["findings"]]
    seen, checking_until = set(), 0.0
    for call in sorted(outcome.calls, key=lambda call: call.began):
        kind, text = kind_of(call.asked), call.asked.text
        is_minor = kind == "mend" and has_only_minor_findings(call.asked)
        is_last_pass = is_minor and any(problem in text for problem in passed_with)
        if is_last_pass:
            checking_until = math.inf
        if kind == "write":
            checking_until = min(checking_until, call.ended)
        if kind == "review" or (call.began < checking_until and kind not in ("write", "judge")):
            yield call, "the last pass" if is_last_pass else "checks of the last pass"
        elif kind == "judge":
            yield call, "further passes" if text in seen else "verdicts"
        else:
            yield call, "minor findings of a verdict that failed" if is_minor else _PURPOSES.get(kind, "the rest")
        seen.add(text)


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
    groups, path = defaultdict(list), list(_critical_path(outcome))
    for call in outcome.calls:
        groups[group_of(call)].append(call)
    yield f"\n| {heading} | Calls | {' | '.join(map(str.capitalize, PRICES))} | In all | On the critical path, s |"
    yield "|---" * 8 + "|"
    for name, calls in (*groups.items(), ("all", outcome.calls)):
        costs, seconds = dollars(calls).values(), sum(call.ended - call.began for call in calls if call in path)
        yield f"| {name} | {len(calls)} | {' | '.join(f'${usd:.3f}' for usd in (*costs, sum(costs)))} | {seconds:.0f} |"
