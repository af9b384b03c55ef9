"""Measure the CPU time of `agents export`, on each example as it is and with its units repeated.

    python -m benchmarks.export [UNITS]

The copies of a unit differ in their words and figures, so that no cache makes one cheaper than the first.
"""

from __future__ import annotations

import sys
from pathlib import Path

from benchmarks.lab import AGENTS, Site, new_site
from onetask.library.copies import EXAMPLES, copy_example
from onetask.project import Project
from onetask.project.content import Content, serialize
from support.course import Course
from support.standin import StandIn


def repeat_units(folder: Path, units: int) -> None:
    """Give a course this many units, by copying those that it has."""
    outline = Content("outline.yaml", (folder / "outline.yaml").read_bytes()).data
    originals = list(outline["units"])
    for number in range(len(originals) + 1, units + 1):
        original = originals[(number - 1) % len(originals)]
        old, new = original["id"], f"u{number}"
        outline["units"].append({**original, "id": new})
        for path in (one for one in (folder / "units" / old).rglob("*") if one.is_file()):
            text = path.read_text(encoding="utf-8").replace(f"{old}-", f"{new}-")
            copy = folder / path.relative_to(folder).as_posix().replace(old, new)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text.replace(" the ", f" the{number} ").replace("Time (s)", f"Time{number} (s)"), "utf-8")
    (folder / "outline.yaml").write_text(serialize("outline.yaml", outline), encoding="utf-8")


def measure(site: Site, example: str, units: int, *flags: str) -> str:
    """Export an example with at least this many units, and return a row of the table."""
    site.project.mkdir()
    copy_example(Project(site.project), example)
    repeat_units(folder := site.project / "workspaces" / example, units)
    trial = site.run([AGENTS, "export", example, *flags], StandIn(Course()))
    files = sum(path.is_file() for path in (site.project / "exports").rglob("*"))
    sizes = f"{len(list(folder.glob('units/*')))} | {len(list(folder.glob('units/*/*/lesson.md')))}"
    return f"| {' '.join([example, *flags])} | {sizes} | {files:,} | {trial.cpu:.1f} s | {trial.peak / 2**20:.0f} MiB |"


if __name__ == "__main__":
    print("| Course | Units | Lessons | Files | CPU | Peak memory |\n|---|---|---|---|---|---|")
    for name in EXAMPLES:
        for size in (0, int(sys.argv[1]) if sys.argv[1:] else 30):
            with new_site() as fresh:
                print(measure(fresh, name, size), flush=True)
