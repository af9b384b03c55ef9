"""Measure the bill and the wait of making and changing a course, beside those of a release or another commit."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import bill_work as work
from benchmarks.bill_outcome import Outcome, dollars
from benchmarks.bill_profile import profile
from benchmarks.compare import compile_checkouts
from benchmarks.example_model import kind_of, name_of
from benchmarks.lab import NotDone, new_site
from support.standin import Pace

_HERE = Path(__file__).parents[1]
_WORK: dict[str, Callable[[work.Person], Outcome]] = {
    "brief": work.word_in_the_brief,
    "glossary": work.word_in_the_glossary,
    "quiz": work.number_in_a_quiz,
    "2 units": partial(work.line_in_a_handout, units=2),
    "30 units": partial(work.line_in_a_handout, units=30),
    "reading": work.reading,
    "minutes": work.longer_lessons,
    "example": work.whole_example,
    "source": partial(work.whole_example, pages=work.PAGES),
}


class Pair(NamedTuple):
    release: Outcome
    this: Outcome


class Row(NamedTuple):
    change: str
    release: str
    this: str
    target: str
    is_met: bool


class Bench:
    """Does each piece of work once, with both versions at the same time, so that a slow spell falls on both alike."""

    def __init__(self, release: Path, pace: Pace) -> None:
        self._checkouts, self._pace = (release, _HERE), pace
        # The most that the whole example's bill and wait may be, as shares of the other's. They had to fall from the
        # first release's. Strict gates may add a little to those of a version that already revises by edits.
        self.limits = (1.25, 1.1) if work.can_revise(release) else (0.65, 0.5)
        self.measured: dict[str, Pair] = {}

    def __getitem__(self, name: str) -> Pair:
        if name not in self.measured:
            print(f"  measuring: {name}", file=sys.stderr)
            with ThreadPoolExecutor() as pool:
                self.measured[name] = Pair(*pool.map(partial(self._measure, name), self._checkouts))
        return self.measured[name]

    def _measure(self, name: str, checkout: Path) -> Outcome:
        with new_site() as site:
            return _WORK[name](work.Person(replace(site, checkout=checkout), self._pace))


def _cell(outcome: Outcome) -> str:
    calls, usd = len(outcome.calls), f"{outcome.usd:.3f}" if outcome.usd < 0.1 else f"{outcome.usd:.2f}"
    return f"{calls} call{'s' * (calls != 1)}, ${usd}, {outcome.wait:.0f} s"


def _brief(bench: Bench) -> Iterator[Row]:
    release, this = bench["brief"]
    is_met = len(this.calls) <= 2 and this.usd <= 0.05 and not this.changed
    target = "at most 2 calls and $0.05; no file changes"
    yield Row("One word in the brief", _cell(release), _cell(this), target, is_met)


def _glossary(bench: Bench) -> Iterator[Row]:
    release, this = bench["glossary"]
    is_met = len(this.calls) <= 3 and this.usd <= 0.08
    yield Row("One word in the glossary", _cell(release), _cell(this), "at most 3 calls and $0.08", is_met)


def _quiz(bench: Bench) -> Iterator[Row]:
    release, this = bench["quiz"]
    is_judged = any(name_of(call.asked) == "unit-closure-m3/u1" for call in this.calls)
    is_met = len(this.calls) <= 3 and this.usd <= 0.08 and is_judged
    target = "at most 3 calls and $0.08; the quiz is judged again"
    yield Row("One number in a quiz", _cell(release), _cell(this), target, is_met)


def _handout(bench: Bench) -> Iterator[Row]:
    few, many = bench["2 units"], bench["30 units"]
    release, this = (
        f"{_cell(large)}; {large.usd / small.usd:.2f} times ${small.usd:.3f}"
        for small, large in zip(few, many, strict=True)
    )
    is_met, target = many.this.usd <= 1.5 * few.this.usd, "at most 1.5 times what it costs at 2 units"
    yield Row("One line in a handout, in a course of 30 units", release, this, target, is_met)


def _reading(bench: Bench) -> Iterator[Row]:
    release, this = bench["reading"]
    gates = {"between-modules/u1-m2", "unit-closure-m4/u1", "all-units-closure-m4", "final-sign-off"}
    allowed = {"locate", "triage", "solve", "quote", "lesson/u1-m2", "materials/u1-m2", *gates}
    is_met = {name_of(call.asked) for call in this.calls} <= allowed and {work.LESSON, work.HANDOUT} <= {*this.changed}
    target = "that lesson, its handout and their gates"
    yield Row("A reading for one lesson", _cell(release), _cell(this), target, is_met)


def _minutes(bench: Bench) -> Iterator[Row]:
    release, this = bench["minutes"]
    runs, comments = map(release.commands.count, ("run", "comment"))
    yield Row(
        '"Lessons are 55 minutes, not 50", after sign-off',
        f"{_cell(release)}; an edit, {runs} runs and {comments} comments",
        f"{_cell(this)}; {len(this.commands)} commands, {len(this.changed)} files to review together",
        "one request, one confirmation, one set of changes to review",
        this.commands == ["revise", "revise"],
    )


def _example(bench: Bench) -> Iterator[Row]:
    release, this = pair = bench["example"]
    bill, wait = this.usd / release.usd, this.wait / release.wait
    theirs, ours = (f"{len(one.calls)} calls, ${one.usd:.2f}, {one.cached_share:.0%} of input cached" for one in pair)
    change, target = "The whole example, with its revisions", "at most {} times the release's"
    most_bill, most_wait = bench.limits
    yield Row(f"{change}: the bill", theirs, f"{ours}; {bill:.2f} times", target.format(most_bill), bill <= most_bill)
    ours = f"{this.wait:.0f} s; {wait:.2f} times"
    yield Row(f"{change}: the wait", f"{release.wait:.0f} s", ours, target.format(most_wait), wait <= most_wait)


def _source(bench: Bench) -> Iterator[Row]:
    without, (release, this) = bench["example"], bench["source"]
    once = sum(dollars(call for call in this.calls if kind_of(call.asked) == "guide").values())
    times = (this.usd - once) / without.this.usd
    yield Row(
        f"The same with a source of {work.PAGES} pages",
        f"{len(release.calls)} calls, ${release.usd:.2f}; {release.usd / without.release.usd:.1f} times its bill",
        f"{len(this.calls)} calls, ${this.usd:.2f}; {times:.2f} times its bill, plus ${once:.2f}",
        "at most twice the bill, plus reading it once",
        times <= 2,
    )


_ROWS = {one.__name__[1:]: one for one in (_brief, _glossary, _quiz, _handout, _reading, _minutes, _example, _source)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bill", description=__doc__)
    parser.add_argument("checkout", type=Path, help="the other checkout, as `git worktree add` makes one")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(_ROWS)} (default: all)")
    parser.add_argument("--speed", type=float, default=10, help="the model's seconds in each real one (default: 10)")
    parser.add_argument("--profile", action="store_true", help="also list every call, and split the bill")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in _ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(_ROWS)}")
    compile_checkouts(parser, given.checkout)
    bench = Bench(given.checkout.resolve(), Pace(given.speed))
    print("| Change | The release | This version | Target | Result |\n|---|---|---|---|---|")
    for name in given.names or _ROWS:
        for *cells, is_met in _ROWS[name](bench):
            print(f"| {' | '.join(map(str, cells))} | {'met' if is_met else '**missed**'} |", flush=True)
    for name, pair in bench.measured.items() if given.profile else ():
        for version, outcome in pair._asdict().items():
            print(f"\n## {name}: {version}", *profile(outcome), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except NotDone as error:
        raise SystemExit(f"error: {error}") from None
