"""The report, and the page of the sample that people rate."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from onetask.evals.bundles import save
from onetask.evals.pages import REPORT, RESULTS, write_page
from onetask.evolve.targets import SKILL
from onetask.study import plots, rating
from onetask.study.running import Study

Data = dict[str, Any]
_TEMPLATES = Path(__file__).with_name("templates")


def write_report(folder: Path, results: Data) -> None:
    save(folder / RESULTS, results)
    has_figures = bool(results["exploratory"]["conditions"])
    curves = {name: plots.sensitivity(results, name) for name in results["weights"] if has_figures}
    write_page(
        folder / REPORT,
        "study.html",
        _TEMPLATES,
        results=results,
        tables=importlib.import_module("onetask.study.tables"),
        curves=curves,
        by_type=plots.by_type(results),
    )


def write_sample(path: Path, study: Study, items: Sequence[Data]) -> None:
    """It names no condition, model or score."""
    cells = {(one["episode"], one["model"]): one["cells"] for one in study.observations()}
    shown = [
        {
            "name": item["item"],
            "request": (episode := study.episode(item["episode"])).said("request"),
            "facts": [one.text for one in episode.facts],
            "skill": episode.incumbent[SKILL].shown_text,
            "diff": cells[item["episode"], item["model"]][item["condition"]]["diff"],
        }
        for item in items
    ]
    write_page(path, "sample.html", _TEMPLATES, items=shown, scales=rating.SCALES)
