"""A library of courses: a few and many in one process, and on three workers of which one is killed."""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import temporal
from benchmarks.course import MODULES
from benchmarks.lab import AGENTS, NotDone, Site, Trial, interleave, new_site, require
from support.course import Course
from support.standin import StandIn
from support.wire import Asked, Say

UNITS = 4
CALLS = 5 + 6 * UNITS  # of one course, up to m3: each unit has three files, two calls to the solver and a verdict
_BATCH = ("batch", "course", "briefs", "--milestone", "m3", "--json", "--budget", "100000")
_MIB = 2**20
_COURSE = Course(UNITS, MODULES, is_full_size=True)


@dataclass
class Marking:
    """The scripted author, whose every reply carries a digest of its request into the journal."""

    sent: Counter[str] = field(default_factory=Counter)

    def __call__(self, asked: Asked) -> Say:
        mark = hashlib.sha256(json.dumps(asked.body, sort_keys=True).encode()).hexdigest()[:16]
        self.sent[mark] += 1
        if "big_ideas" in (data := json.loads(_COURSE(asked).text)):  # so that no two courses send the same request
            data["title"] = f"Course {mark}"
        return Say(json.dumps(data), extra={"mark": mark})


@dataclass(frozen=True)
class Library:
    made: Trial
    again: Trial  # the same command, with nothing to do
    disk: int
    files: int


def shelve(site: Site, courses: int) -> None:
    brief = _COURSE.brief()
    site.lay_out({f"briefs/course-{n}.md": f"{brief}\nFor class {n}.\n" for n in range(courses)})


def alone(site: Site, courses: int) -> Library:
    shelve(site, courses)
    made = site.run([AGENTS, *_BATCH], StandIn(Marking()))
    require(made.tally.replies == courses * CALLS, f"{made.tally.replies} calls were made, not {courses * CALLS}.")
    again = site.run([AGENTS, *_BATCH], StandIn(Marking()))
    require(again.tally.replies == 0, "A finished batch called a model.")
    return Library(made, again, site.disk(), sum(path.is_file() for path in site.root.rglob("*")))


def growth(few: int, many: int, repeats: int) -> Iterator[str]:
    runs = interleave(repeats, {f"{n} courses": partial(alone, courses=n) for n in (few, many)}).values()
    figures: dict[str, tuple[Callable[[Library], float], str]] = {
        "Calls": (lambda one: one.made.tally.replies, "{:,.0f}"),
        "Wall time": (lambda one: one.made.wall, "{:.1f} s"),
        "CPU": (lambda one: one.made.cpu, "{:.1f} s"),
        "Peak memory": (lambda one: one.made.peak / _MIB, "{:.0f} MiB"),
        "Cost, as the stand-in bills": (lambda one: json.loads(one.made.output)["usd"], "${:.2f}"),
        "Disk": (lambda one: one.disk / _MIB, "{:.0f} MiB"),
        "Files": (lambda one: one.files, "{:,.0f}"),
        "The same command, with nothing to do": (lambda one: one.again.wall, "{:.1f} s"),
    }
    yield from (f"| | {few} courses | {many} courses | Times |", "|---|---|---|---|")
    for name, (read, form) in figures.items():
        small, large = (median(map(read, found)) for found in runs)
        yield f"| {name} | {form.format(small)} | {form.format(large)} | {large / small:.1f} |"


def on_workers(courses: int) -> Iterator[str]:
    with new_site() as site, new_site() as other, temporal.server() as address:
        alone(other, courses)
        shelve(site, courses)
        began, script = time.monotonic(), Marking()
        kept, output = _with_a_kill(site, script, ["--temporal", address], courses * CALLS // 2)
        seconds, done = (
            time.monotonic() - began,
            [one["state"] for one in json.loads(output)["workspaces"]].count("done"),
        )
        ours, theirs = _files(site.project), _files(other.project)
    repeated = {mark for mark, times in script.sent.items() if times > 1}
    differing = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    require(kept and len(script.sent) == courses * CALLS, "The requests cannot be told apart.")
    yield from (f"| {courses} courses on three workers, one killed halfway | |", "|---|---|")
    yield f"| Finished | {done}, in {seconds:.0f} s |"
    yield f"| Calls repeated, of the {len(kept):,} that were journaled at the kill | {len(repeated & kept)} |"
    yield f"| Calls repeated because they were in flight | {len(repeated - kept)} |"
    yield f"| Files that differ from one machine's, of {len(theirs):,} | {len(differing)} |"
    require(done == courses and not repeated & kept and not differing, f"Something was lost: {differing[:5]}")


def _with_a_kill(site: Site, script: Marking, server: Sequence[str], after: int) -> tuple[set[str], str]:
    """The marks that were in journals once the worker was dead, and the command's output."""
    with StandIn(script, delay=0.2) as model, ExitStack() as stack:
        output = site.root / "output"

        def start(*words: str) -> subprocess.Popen[bytes]:
            file, env = stack.enter_context(output.open("ab")), site.environment(model.url)
            process = subprocess.Popen(
                [sys.executable, AGENTS, *words], cwd=site.project, env=env, stdout=file, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        workers, command = [start("worker", *server) for _ in range(3)], start(*_BATCH, *server)
        while model.tally.replies < after and command.poll() is None:
            time.sleep(0.01)
        workers[0].kill()
        workers[0].wait()
        journals = site.project.glob(".onetask/journals/**/*.jsonl")
        kept = {mark for path in journals for mark in re.findall(r'"mark":"(\w+)"', path.read_text())}
        require(command.wait(3600) == 0, f"The batch exited with {command.returncode}: {output.read_text()[-2000:]}")
    return kept, output.read_text()


def _files(project: Path) -> dict[str, str]:
    """What people see, but for the times in it. A record's lines come in the order in which calls ended."""
    paths = (path for top in ("workspaces", "gates", "comments") for path in (project / top).rglob("*"))
    return {
        path.relative_to(project).as_posix(): re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "", path.read_text())
        for path in paths
        if path.is_file() and not path.name.endswith(".record.jsonl")
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.library", description=__doc__)
    parser.add_argument("--few", type=int, default=20, metavar="N")
    parser.add_argument("--many", type=int, default=200, metavar="N")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    given = parser.parse_args()
    for line in growth(given.few, given.many, given.repeats):
        print(line)
    print()
    for line in on_workers(given.many):
        print(line)


if __name__ == "__main__":
    try:
        main()
    except NotDone as error:
        raise SystemExit(f"error: {error}") from None
