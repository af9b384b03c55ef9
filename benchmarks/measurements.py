"""Each measurement: what is run, how the runs become a figure, and the target that the figure is held to."""

from __future__ import annotations

import importlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import median

from benchmarks import calls, course, loop
from benchmarks.lab import BARE, CONTENDERS, ONETASK, PEERS, Site, Trial, interleave, new_site, require
from benchmarks.table import Row

_MIB = 2**20


@dataclass(frozen=True)
class Sizes:
    turns: int = 200
    units: int = 12
    many_units: int = 120
    delay: float = 2
    crowd: calls.Crowd = field(default_factory=calls.Crowd)
    kills: int = 200


SMALL = Sizes(turns=20, units=2, many_units=4, delay=0.2, crowd=calls.Crowd(calls=8), kills=2)


def tool_loop(sizes: Sizes, repeats: int) -> Iterator[Row]:
    def beside_the_shortest(site: Site, name: str) -> tuple[loop.Loop, float]:
        with new_site() as other:
            shortest = loop.run(other, name, 0)
        whole = loop.run(site, name, sizes.turns)
        return whole, (whole.trial.cpu - shortest.trial.cpu) / sizes.turns

    runs = interleave(repeats, {name: partial(beside_the_shortest, name=name) for name in CONTENDERS})
    cpu = {name: median(each_turn * 1000 for _, each_turn in runs[name]) for name in runs}
    disk = {name: median(one.disk / _MIB for one, _ in runs[name]) for name in runs}
    peak = {name: median(one.trial.peak / _MIB for one, _ in runs[name]) for name in runs}
    cached = {name: median(one.trial.tally.cached_share for one, _ in runs[name]) for name in runs}
    yield _against_bare(f"CPU for each turn of a {sizes.turns}-turn tool loop", cpu, "{:.1f} ms", 1)
    yield Row(
        f"Disk after {sizes.turns} turns of 1 kB", _shown(disk, "{:.2f} MiB"), "at most 1 MiB", disk[ONETASK] <= 1
    )
    yield _against_bare("Peak memory in that loop", peak, "{:.0f} MiB", 1.2)
    work = "Input tokens read from the cache in that loop"
    yield Row(work, _shown(cached, "{:.1%}"), "at least 98%", cached[ONETASK] >= 0.98)


def one_call(sizes: Sizes, repeats: int) -> Iterator[Row]:
    runs = interleave(repeats, {name: partial(calls.one, contender=name) for name in CONTENDERS})
    yield _against_bare("A whole process that makes one call", _walls(runs), "{:.2f} s", 1.05)


def nothing_to_do(sizes: Sizes, repeats: int) -> Iterator[Row]:
    with new_site() as finished:
        course.finish(finished, sizes.units)
        works: dict[str, Callable[[Site], Trial]] = {
            "`status`": lambda _: course.status(finished),
            "A run with nothing to do": lambda _: course.rerun(finished),
        }
        walls = _walls(interleave(repeats, {BARE: partial(calls.one, contender=BARE), **works}))
    for name in works:
        work = f"{name} on a finished {sizes.units}-unit course, against a bare process that makes one call"
        yield _against_bare(work, {BARE: walls[BARE], ONETASK: walls[name]}, "{:.2f} s", 0.25)


def crowd(sizes: Sizes, repeats: int) -> Iterator[Row]:
    size = sizes.crowd
    ways = {
        "started together from Python": partial(calls.crowd, size=size, contender=ONETASK),
        "as a workflow": partial(calls.crowd_by_workflow, size=size, jobs=None),
        f"as a workflow with `--jobs {size.calls}`": partial(calls.crowd_by_workflow, size=size, jobs=size.calls),
    }
    by_peers = {name: partial(calls.crowd, size=size, contender=name) for name in PEERS}
    runs = interleave(repeats, {**by_peers, **ways})
    # A median would hide the run that lost a call.
    finished = {name: min(one.finished for one in runs[name]) for name in runs}
    seconds = {name: median(one.seconds for one in runs[name]) for name in runs}
    refusals = {name: median(one.trial.tally.refusals for one in runs[name]) for name in runs}
    shown = {name: f"{finished[name]} in {seconds[name]:.1f} s, {refusals[name]:g} refusals" for name in runs}
    longest, most_refusals = 1.3 * size.ideal, size.calls // 2
    target = f"all {size.calls} in {longest:.1f} s (1.3 times the ideal), at most {most_refusals} refusals"
    peers = {name: shown[name] for name in PEERS}
    for way in ways:
        met = finished[way] == size.calls and seconds[way] <= longest and refusals[way] <= most_refusals
        work = f"{size.calls} calls of {size.delay:g} s, {size.admitted} admitted at once, {way}"
        yield Row(work, {**peers, ONETASK: shown[way]}, target, met)
        peers = {}


def whole_course(sizes: Sizes, repeats: int) -> Iterator[Row]:
    build = partial(course.build, units=sizes.units, delay=sizes.delay, jobs=1000)
    trials = interleave(repeats, {ONETASK: build})[ONETASK]
    seconds = median(trial.ended - trial.tally.first_request for trial in trials)
    path = len(course.CRITICAL_PATH) * sizes.delay
    require(seconds >= path, f"The course took {seconds:.1f} s, so its critical path cannot be {path:g} s.")
    yield Row(
        f"A {sizes.units}-unit course to m5, {sizes.delay:g} s a call, no limit on jobs",
        {ONETASK: f"{seconds:.1f} s ({seconds / path:.2f} times)"},
        f"at most 1.1 times its critical path of {path:g} s",
        seconds <= 1.1 * path,
    )
    cached = median(trial.tally.cached_share for trial in trials)
    cost = median(trial.tally.input_cost for trial in trials)
    figure = f"{cached:.1%}; with the writes, input costs {cost:.2f} times as much as uncached"
    yield Row("Input tokens read from the cache in that course", {ONETASK: figure})


def growth(sizes: Sizes, repeats: int) -> Iterator[Row]:
    works: dict[str, Callable[[Site], Trial]] = {
        "one call": partial(calls.one, contender=ONETASK),
        "the small course": partial(course.build, units=sizes.units),
        "the large course": partial(course.build, units=sizes.many_units),
    }
    runs = interleave(repeats, works).values()
    _, few, many = (median(trial.tally.bytes_received / 1e6 for trial in trials) for trials in runs)
    sent, work = many / few, f"{sizes.many_units} units against {sizes.units}"
    yield Row(f"{work}: bytes sent", {ONETASK: f"{sent:.1f} times ({many:.1f} against {few:.1f} MB)"})
    cpu = [median(trial.cpu for trial in trials) for trials in runs]
    peak = [median(trial.peak / _MIB for trial in trials) for trials in runs]
    for what, (floor, few, many), unit in (("CPU", cpu, "s"), ("peak memory", peak, "MiB")):
        net = (many - floor) / (few - floor) if few > floor else math.inf
        figure = f"{many / few:.1f} times ({many:.1f} against {few:.1f} {unit}); {net:.1f} times net of one call"
        target = f"both at most the bytes' {sent:.1f} times"
        yield Row(f"{work}: {what}", {ONETASK: figure}, target, max(many / few, net) <= sent)


def kills(sizes: Sizes, repeats: int) -> Iterator[Row]:
    figure, nothing_lost = importlib.import_module("benchmarks.kills").measure(sizes.kills)
    in_one_cell = "; ".join(figure.splitlines()).replace("|", r"\|")
    yield Row(f"{sizes.kills} kills at random moments", {ONETASK: in_one_cell}, "nothing lost", nothing_lost)


MEASUREMENTS: dict[str, Callable[[Sizes, int], Iterator[Row]]] = {
    "loop": tool_loop,
    "call": one_call,
    "status": nothing_to_do,
    "crowd": crowd,
    "course": whole_course,
    "growth": growth,
    "kills": kills,
}


def _walls(runs: Mapping[str, Sequence[Trial]]) -> dict[str, float]:
    return {name: median(trial.wall for trial in trials) for name, trials in runs.items()}


def _shown(values: Mapping[str, float], form: str) -> dict[str, str]:
    return {name: form.format(value) for name, value in values.items()}


def _against_bare(work: str, values: Mapping[str, float], form: str, times: float) -> Row:
    limit = times * values[BARE]
    target = "at most the bare loop's" if times == 1 else f"at most {times:g} times bare, {form.format(limit)}"
    return Row(work, _shown(values, form), target, values[ONETASK] <= limit)
