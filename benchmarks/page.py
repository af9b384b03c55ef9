"""Measure the CPU time of the review page's screens, on a small and a large course that await their sign-off.

python -m benchmarks.page [UNITS]
"""

from __future__ import annotations

import os
import statistics
import sys
import time

from benchmarks import course
from benchmarks.lab import new_site
from onetask.project import Project
from onetask.web.app import create_app
from onetask.web.runs import Runs

_REPEATS = 5
_LESSON = "units/u1/u1-m1/lesson.md"
_SCREENS = {
    "What an idle tab asks, every 2 s": "/pulse",
    "The inbox": "/",
    "The course": "/w/course/",
    "A lesson": f"/w/course/file/{_LESSON}",
    "Its editor": f"/w/course/edit/{_LESSON}",
    "The sign-off": "/w/course/gate/final-sign-off",
    "Removing a lesson": "/w/course/remove/u1-m1",
    "The downloads": "/w/course/export/",
}


def measure(units: int) -> list[float]:
    """Return the median milliseconds of each screen, after one load that is not counted."""
    with new_site() as site:
        course.build(site, units)
        os.environ["XDG_CACHE_HOME"] = str(site.root / "cache")
        project = Project(site.project)
        client = create_app(project, Runs(project)).test_client()

        def load(path: str) -> float:
            began = time.process_time()
            assert client.get(path).status_code == 200, path
            return 1000 * (time.process_time() - began)

        return [statistics.median([load(path) for _ in range(1 + _REPEATS)][1:]) for path in _SCREENS.values()]


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 30
    print(f"| Screen | 3 units | {size} units |\n|---|---|---|")
    for name, small, large in zip(_SCREENS, measure(3), measure(size), strict=True):
        print(f"| {name} | {small:,.1f} ms | {large:,.1f} ms |")
