"""The built-in course workflow, run from its brief to the sign-off, and then looked at once it is finished."""

from __future__ import annotations

from benchmarks.lab import AGENTS, Site, Trial, require
from support.course import Course
from support.standin import StandIn

MODULES = 3
SOLVER = "solver"
_WAITING_FOR_A_PERSON = 3

# The longest chain of calls that wait for one another. A milestone waits for all before it; within one, an entry
# waits for the writers of what it reads or judges, and for earlier gates over those files. Lessons are written
# side by side, and units do not wait for each other, so the number of neither counts. One unit has no all-units gates.
# A gate with questions waits for its solver first. No scripted verdict is close or has a finding, so none adds a call.
CRITICAL_PATH = (
    *("outline", "outline-to-structure"),
    *("plan", "glossary", "planning-to-generation"),
    *("task", "quiz", SOLVER, "unit-closure-m3", "all-units-closure-m3"),
    *("lesson", "materials", SOLVER, "between-modules", "unit-closure-m4", "all-units-closure-m4"),
    *("syllabus", "final-sign-off"),
)


def build(site: Site, units: int, delay: float = 0, jobs: int | None = None) -> Trial:
    author = Course(units, MODULES, is_full_size=True)
    site.lay_out({"workspaces/course/brief.md": author.brief()})
    flags = ["--budget", "100000", *(["--jobs", str(jobs)] if jobs else [])]
    trial = site.run([AGENTS, "run", "course", *flags], StandIn(author, delay), exits=[_WAITING_FOR_A_PERSON])
    # For the course, for each unit and for each module.
    files = 3 + units * (3 + MODULES * 2)
    verdicts = 3 + units * (2 + MODULES)
    # The gates over all units. With one unit, only the release b1e8519 holds them.
    verdicts += 2 if units > 1 or (site.project / "gates/course/all-units-closure-m3.md").exists() else 0
    # For each task, quiz and handout, unless it is a version with no solver.
    has_solver = not site.checkout or (site.checkout / "prompts/runtime/solver.md").exists()
    calls = files + verdicts + (units * (2 + MODULES) if has_solver else 0)
    made = sum(path.is_file() for path in (site.project / "workspaces/course").rglob("*")) - 1  # less the brief
    require(made == files, f"The course has {made} files, not {files}:\n{trial.output}")
    require(trial.tally.replies == calls, f"{trial.tally.replies} calls were made, not {calls}.")
    return trial


def finish(site: Site, units: int) -> None:
    build(site, units)
    _without_calls(site, "approve", "course/final-sign-off")
    rerun(site)


def status(site: Site) -> Trial:
    return _without_calls(site, "status")


def rerun(site: Site) -> Trial:
    return _without_calls(site, "run", "course")


def _without_calls(site: Site, *arguments: str) -> Trial:
    trial = site.run([AGENTS, *arguments], StandIn(Course()))
    require(trial.tally.bytes_received == 0, f"agents {arguments[0]} called a model on a finished course.")
    require("course" in trial.output, f"agents {arguments[0]} said nothing of the course:\n{trial.output}")
    return trial
