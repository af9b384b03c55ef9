"""The report and the transcripts: pages that need no server, and run no script."""

from __future__ import annotations

import base64
import importlib
import shlex
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from onetask.evals import plots, tables
from onetask.evals.assessing import relative
from onetask.evals.bundles import save
from onetask.evals.evaluation import Evaluation
from onetask.evals.process import journals_of, talks
from onetask.evals.results import TRANSCRIPT
from onetask.evals.runs import NOT_RUN
from onetask.project.files import storable, write_atomic
from onetask.words import dollars

REPORT, RESULTS = "report.html", "results.json"


def write_suite(evaluation: Evaluation, results: dict[str, Any]) -> None:
    save(evaluation.folder / RESULTS, results)
    for run in (run for run in evaluation.runs if run.trace.ended != NOT_RUN):
        own, score = list(talks(journals_of(run.folder))), evaluation.score_of(run)
        judges = list(talks(evaluation.assessor.journals(run.work, score), "the judge")) if score else []
        if own or not (run.folder / TRANSCRIPT).exists():  # a clone has the page, and not the journals
            back = relative(evaluation.folder / REPORT, run.folder)
            write_page(run.folder / TRANSCRIPT, "transcript.html", name=run.label, own=own, judges=judges, back=back)
    pictures = {"by_case": plots.by_case(results)}
    pictures |= (
        {"differences": plots.differences(results)} if results["common_cases"] and results["comparisons"] else {}
    )
    home = relative(evaluation.folder, evaluation.session.project.root)
    write_page(evaluation.folder / REPORT, "report.html", results=results, plots=pictures, home=home)


def write_gate(folder: Path, results: dict[str, Any]) -> None:
    save(folder / RESULTS, results)
    write_page(folder / REPORT, "gate.html", results=results, plot=plots.gate_scores(results))


def write_page(path: Path, template: str, *folders: Path, **values: Any) -> None:
    """`folders` have more templates, which may build on these."""
    write_atomic(path, storable(_environment(*folders).get_template(template).render(values)), synced=False)


@cache
def _environment(*folders: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([*folders, Path(__file__).with_name("templates")])
    found = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    found.globals["tables"] = importlib.import_module("onetask.evals.tables")
    found.filters |= {
        "figure": tables.figure,
        "dollars": dollars,
        "quoted": shlex.quote,
        "link": lambda path: f"./{quote(path)}",
    }
    found.filters["picture"] = lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return found
