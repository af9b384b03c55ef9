"""Measure this checkout against another, such as the last release, in one interleaved run."""

from __future__ import annotations

import argparse
import compileall
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import calls, course, looking, loop
from benchmarks.lab import ONETASK, NotDone, Site, interleave
from benchmarks.measurements import Sizes

Figures = dict[str, float]  # in each, less is better
_HERE = Path(__file__).parents[1]
_MIB = 2**20
_SIZES = Sizes()


def _loop(site: Site) -> Figures:
    shortest = loop.run(replace(site, root=site.root / "short"), ONETASK, 0)
    whole = loop.run(replace(site, root=site.root / "whole"), ONETASK, _SIZES.turns)
    return {
        "CPU for each turn of the tool loop, ms": (whole.trial.cpu - shortest.trial.cpu) / _SIZES.turns * 1000,
        "Disk after that loop, MiB": whole.disk / _MIB,
        "Peak memory in that loop, MiB": whole.trial.peak / _MIB,
    }


def _call(site: Site) -> Figures:
    return {"A process that makes one call, s": median(calls.one(site, ONETASK).wall for _ in range(3))}


def _status(site: Site) -> Figures:
    course.finish(site, _SIZES.units)
    return {
        "`status` on the finished course, s": median(course.status(site).wall for _ in range(3)),
        "A run with nothing to do, s": median(course.rerun(site).wall for _ in range(3)),
    }


def _crowd(site: Site) -> Figures:
    return {"The crowd of calls as a workflow, s": calls.crowd_by_workflow(site, _SIZES.crowd, None).seconds}


def _course(site: Site) -> Figures:
    trial = course.build(site, _SIZES.units, _SIZES.delay, jobs=1000)
    return {
        f"The course at {_SIZES.delay:g} s a call, s": trial.ended - trial.tally.first_request,
        "Its cost of input, against no caching": trial.tally.input_cost,
    }


def _growth(site: Site) -> Figures:
    figures = {}
    for units in (_SIZES.units, _SIZES.many_units):
        trial = course.build(replace(site, root=site.root / str(units)), units)
        figures[f"CPU for {units} units, s"] = trial.cpu
        figures[f"Peak memory for {units} units, MiB"] = trial.peak / _MIB
        figures[f"Bytes sent for {units} units, MB"] = trial.tally.bytes_received / 1e6
    return figures


_WORK = {
    "loop": _loop,
    "call": _call,
    "status": _status,
    "crowd": _crowd,
    "course": _course,
    "growth": _growth,
    "looking": looking.figures,
}


def compare(work: Callable[[Site], Figures], other: Path, repeats: int) -> Iterator[str]:
    """Yields a row of the table for each figure of this work."""

    def run(site: Site, checkout: Path) -> Figures:
        return work(replace(site, checkout=checkout))

    runs = interleave(repeats, {"other": partial(run, checkout=other), "this": partial(run, checkout=_HERE)})
    for name in runs["this"][0]:
        theirs, ours = (median(figures[name] for figures in runs[which]) for which in ("other", "this"))
        yield f"| {name} | {theirs:.3g} | {ours:.3g} | {ours / theirs:.2f} |"


def compile_checkouts(parser: argparse.ArgumentParser, other: Path) -> None:
    """Compiles this checkout and the other, so that neither is timed with cold bytecode. Refuses a wrong folder."""
    if not (other / "runtime/onetask").is_dir():
        parser.error(f"{other} is no checkout of onetask")
    for checkout in (other, _HERE):
        compileall.compile_dir(checkout / "runtime", quiet=1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("checkout", type=Path, help="the other checkout, as `git worktree add` makes one")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(_WORK)} (default: all)")
    parser.add_argument("--repeats", type=int, default=5, metavar="N", help="runs behind each median (default: 5)")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in _WORK]:
        parser.error(f"there is no measurement {unknown[0]}; choose from {', '.join(_WORK)}")
    compile_checkouts(parser, given.checkout)
    print("| Work | The other | This | Times |\n|---|---|---|---|")
    for name in given.names or _WORK:
        for row in compare(_WORK[name], given.checkout.resolve(), given.repeats):
            print(row, flush=True)


if __name__ == "__main__":
    try:
        main()
    except NotDone as error:
        raise SystemExit(f"error: {error}") from None
