"""People's blind ratings of a sample of a study's cells: drawing it, reading their sheets, and summing them up."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import Data, open_lines
from onetask.lab.evals.report import write_page
from onetask.lab.evals.statistics import agreement, mean
from onetask.lab.evolve.versions import SKILL
from onetask.lab.study.analysis import cell_rows, counted_rows
from onetask.lab.study.design import MAIN
from onetask.lab.study.registration import Study
from onetask.project.files import JsonLinesFile, digest, load_json, now, save_json, write_atomic
from onetask.project.sheets import read_sheet

SAMPLE = "sample.json"
_SAMPLE_SIZE = 40


SCALES = {
    "meets_need": "This was the right response to what the owner really wanted.",
    "keeps_the_rest": "Nothing that the owner wants to keep is put at risk.",
}


_COLUMNS = ("item", *SCALES, "note")


_CELL = ("episode", "model", "condition")


def draw_sample(rows: Sequence[Data], seed: int) -> list[Data]:
    """Draws cells evenly over conditions, then avoiding lookalikes, then evenly over edits, types and domains."""

    def strata(row: Data) -> list[tuple[str, Any]]:
        looks = "looks", (row["episode"], row["version"])
        return [("condition", row["condition"]), looks, *((key, row[key]) for key in ("promoted", "type", "domain"))]

    def shuffled(some: Sequence[Data], salt: str) -> list[Data]:
        return sorted(some, key=lambda row: digest([seed, salt, *(row[key] for key in _CELL)]))

    left = shuffled([one for one in rows if one["condition"] in MAIN], "draw")
    chosen, counts = list[Data](), Counter[Any]()
    while left and len(chosen) < _SAMPLE_SIZE:
        chosen.append(row := min(left, key=lambda row: [counts[one] for one in strata(row)]))
        left.remove(row)
        counts.update(strata(row))
    # Each item's name has this mark, so that another study's sheet is told apart.
    mark = digest([seed, [[row[key] for key in (*_CELL, "version")] for row in chosen]])[:4]
    return [
        {"item": f"item-{mark}-{number:02}", **{key: row[key] for key in _CELL}}
        for number, row in enumerate(shuffled(chosen, "order"), 1)
    ]


def write_sample(study: Study) -> list[Data]:
    """Writes the page and the blank sheet that raters are given, and returns the items. They are drawn only once."""
    design, folder = study.registration.design, study.folder / "sample"
    if (sample := load_json(study.folder / SAMPLE, "items")) is None:
        rows = counted_rows(design, cell_rows(design, study.observations()))
        save_json(study.folder / SAMPLE, sample := {"items": draw_sample(rows, design.seed)})
    items: list[Data] = sample["items"]
    _write_page(folder / "sample.html", study, items)
    if not (sheet := folder / "ratings.csv").exists():
        # It holds no text of a user's or a model's, which a spreadsheet might take for a formula.
        lines = [",".join(_COLUMNS), *(one["item"] + "," * (len(_COLUMNS) - 1) for one in items)]
        write_atomic(sheet, "".join(f"{line}\r\n" for line in lines))
    return items


def add_ratings(study: Study, items: Sequence[Data], sheet: str, rater: str) -> int:
    """Stores all the ratings in one person's sheet or none, and returns their number. An empty row is no rating."""
    known, ratings, problems = {one["item"]: one for one in items}, dict[str, Data](), list[Problem]()
    for row in read_sheet(Path(sheet), sheet, ["item", *SCALES]):
        item, note = row.cells["item"].lower(), row.cells.get("note", "")
        given = {scale: row.cells[scale] for scale in SCALES if row.cells[scale]}
        if not (given or note):
            continue
        if item not in known:
            problems.append(
                Problem(sheet, row.line, f"'{item}' is no item of this study's sample", "Put its name back.")
            )
        elif item in ratings:
            problems.append(Problem(sheet, row.line, f"{item} is rated twice", "Give each rater a file of their own."))
        elif wrong := [scale for scale, one in given.items() if not re.fullmatch(r"[1-5]([.,]0+)?", one)]:
            problems.append(Problem(sheet, row.line, f"{wrong[0]} is '{given[wrong[0]]}'", "Write 1, 2, 3, 4 or 5."))
        else:
            marks = {scale: int(given[scale][0]) if scale in given else None for scale in SCALES}
            ratings[item] = {"kind": "rated", "at": now(), "rater": rater, **known[item], **marks, "note": note}
    if not (problems or ratings):
        problems.append(Problem(sheet, None, "has no ratings", "Fill in its columns, from 1 to 5, and save it."))
    if problems:
        raise BadInput(*problems)
    (file := _ratings_file(study)).read()
    file.append(*ratings.values())
    return len(ratings)


def _ratings_file(study: Study) -> JsonLinesFile:
    return open_lines(study.folder / "ratings.jsonl", f"{study.folder.name}/ratings.jsonl")


def latest_ratings(study: Study) -> list[Data]:
    """Returns each rater's last word on each item."""
    latest = {(line["rater"], line["item"]): line for line in _ratings_file(study).read()}
    return [{key: line[key] for key in ("rater", "item", *_CELL, *SCALES, "note")} for line in latest.values()]


def summarise_ratings(ratings: Sequence[Data], rows: Sequence[Data]) -> Data | None:
    if not ratings:
        return None
    gains, by_item = {tuple(row[key] for key in _CELL): row["gain"] for row in rows}, defaultdict(list)
    for one in ratings:
        by_item[tuple(one[key] for key in _CELL)].append(one)
    means = {cell: {scale: mean(one[scale] for one in some) for scale in SCALES} for cell, some in by_item.items()}
    with_gain = agreement(
        [(gains[cell], need) for cell, one in means.items() if (need := one["meets_need"]) and cell in gains]
    )

    def of_condition(some: Sequence[Mapping[str, float | None]]) -> Data:
        return {"items": len(some), **{scale: mean(one[scale] for one in some) for scale in SCALES}}

    pairs = (pair for some in by_item.values() for pair in combinations(some, 2))
    by_condition = {name: [one for cell, one in means.items() if cell[-1] == name] for name in MAIN}
    return {
        "raters": len({one["rater"] for one in ratings}),
        "conditions": {name: of_condition(some) for name, some in by_condition.items() if some},
        "rank_correlation": with_gain and with_gain.rank_correlation,
        "distance": mean(abs(a[scale] - b[scale]) for a, b in pairs for scale in SCALES if a[scale] and b[scale]),
    }


def _write_page(path: Path, study: Study, items: Sequence[Data]) -> None:
    """Writes the page that raters read. It names no condition, model or score."""
    cells = {(one["episode"], one["model"]): one["cells"] for one in study.observations()}
    shown = [
        {
            "name": item["item"],
            "request": (episode := study.episode(item["episode"])).value("request"),
            "facts": [one.text for one in episode.facts],
            "skill": episode.incumbent[SKILL].shown_text,
            "diff": cells[item["episode"], item["model"]][item["condition"]]["diff"],
        }
        for item in items
    ]
    write_page(path, "sample.html", items=shown, scales=SCALES)
