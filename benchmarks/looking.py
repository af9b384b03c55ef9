"""Looking over a library of courses: `agents status` and the page's inbox, with and without cached summaries.

A cold look is the first in a project. A warm look follows an earlier one and an edit to one of the courses.
"""

from __future__ import annotations

import shutil
from dataclasses import replace

from benchmarks import library
from benchmarks.lab import AGENTS, PROGRAMS, Site, Trial, require
from support.standin import StandIn

_MIB = 2**20
_WARM_LOADS = 3


def figures(site: Site, sizes: tuple[int, ...] = (20, 200)) -> dict[str, float]:
    """Make a library of each size, and return the CPU time and the peak memory of each way of looking at it."""
    found: dict[str, float] = {}
    for courses in sizes:
        own_site = replace(site, root=site.root / str(courses))
        library.alone(own_site, courses)
        found |= look(own_site, courses)
    return found


def look(site: Site, courses: int) -> dict[str, float]:
    """Measure the looks at a library that has been made. A load of the inbox is counted without the page's start."""

    def run(*command: str) -> Trial:
        trial = site.run(command, StandIn(library.Marking()))
        require(trial.tally.bytes_received == 0, "Looking called a model.")
        return trial

    def status() -> tuple[float, int]:
        trial = run(str(AGENTS), "status")
        require(trial.output.count("(workflow course)") == courses, "`status` left a course out.")
        return trial.cpu, trial.peak

    def inbox(loads: int) -> tuple[float, int]:
        program = (str(PROGRAMS / "load_inbox.py"), str(AGENTS))
        start_alone, trial = run(*program, "0"), run(*program, str(loads))
        require(trial.output.lower().count("not ready for sign-off") == courses * loads, "The inbox left a course out.")
        return (trial.cpu - start_alone.cpu) / loads, trial.peak

    shutil.rmtree(site.root / "home/.cache/onetask/summaries", ignore_errors=True)
    looks = {"`status`, cold": status(), "The inbox, cold": inbox(1)}
    with (site.project / "workspaces/course-0/units/u1/plan.md").open("a", encoding="utf-8") as plan:
        plan.write("\nBring a torch.\n")
    looks |= {"`status`, warm": status(), "The inbox, warm": inbox(_WARM_LOADS)}
    found = {}
    for name, (cpu, peak) in looks.items():
        found[f"{name}, on {courses} courses: CPU, s"] = cpu
        found[f"{name}, on {courses} courses: peak memory, MiB"] = peak / _MIB
    return found
