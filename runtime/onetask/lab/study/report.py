"""Reports a study: as data, as tables and as a page, with people's ratings."""

from __future__ import annotations

import importlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import save
from onetask.lab.evals.report import REPORT, RESULTS, Table, figure, label_rows, plot, style, write_page
from onetask.lab.evals.statistics import agreement
from onetask.lab.evolve.versions import SKILL
from onetask.lab.study import analysis
from onetask.lab.study.analysis import BINARY, FACTORS, Contrast, Effect, Row, mean
from onetask.lab.study.design import C4, CONDITIONS, MAIN, TEST, WEIGHTS, Design
from onetask.lab.study.registration import Registration, Study
from onetask.project.files import JsonLinesFile, digest
from onetask.project.sheets import read_sheet
from onetask.words import count, dollars

Data = dict[str, Any]
SIZE, SAMPLE = 40, "sample.json"
SCALES = {
    "meets_need": "This was the right response to what the owner really wanted.",
    "keeps_the_rest": "Nothing that the owner wants to keep is put at risk.",
}
COLUMNS = ("item", *SCALES, "note")
_CELL = ("episode", "model", "condition")


def draw(rows: Sequence[Row], seed: int) -> list[Data]:
    """Even over conditions. Within that it avoids items that look alike, and is even over edits, types and domains."""

    def strata(row: Row) -> list[tuple[str, Any]]:
        looks = "looks", (row["episode"], row["version"])
        return [("condition", row["condition"]), looks, *((key, row[key]) for key in ("promoted", "type", "domain"))]

    def shuffled(some: Sequence[Row], salt: str) -> list[Row]:
        return sorted(some, key=lambda row: digest([seed, salt, *(row[key] for key in _CELL)]))

    left, chosen, counts = (
        shuffled([one for one in rows if one["condition"] in MAIN], "draw"),
        list[Row](),
        Counter[Any](),
    )
    while left and len(chosen) < SIZE:
        chosen.append(row := min(left, key=lambda row: [counts[one] for one in strata(row)]))
        left.remove(row)
        counts.update(strata(row))
    mark = digest([seed, [[row[key] for key in (*_CELL, "version")] for row in chosen]])[
        :4
    ]  # so another study's sheet is told apart
    return [
        {"item": f"item-{mark}-{number:02}", **{key: row[key] for key in _CELL}}
        for number, row in enumerate(shuffled(chosen, "order"), 1)
    ]


def blank_sheet(items: Sequence[Data]) -> str:
    """It holds no text of a user's or a model's, which a spreadsheet might take for a formula."""
    return "".join(
        f"{row}\r\n" for row in (",".join(COLUMNS), *(one["item"] + "," * (len(COLUMNS) - 1) for one in items))
    )


def read_ratings(path: Path, name: str, items: Sequence[Data]) -> list[Data]:
    """All of them or none. A row that is left empty is no rating."""
    known, found, problems = {one["item"]: one for one in items}, dict[str, Data](), list[Problem]()
    for row in read_sheet(path, name, ["item", *SCALES]):
        item, note = row.cells["item"].lower(), row.cells.get("note", "")
        given = {scale: row.cells[scale] for scale in SCALES if row.cells[scale]}
        if not (given or note):
            continue
        if item not in known:
            problems.append(
                Problem(name, row.line, f"'{item}' is no item of this study's sample", "Put its name back.")
            )
        elif item in found:
            problems.append(Problem(name, row.line, f"{item} is rated twice", "Give each rater a file of their own."))
        elif wrong := [scale for scale, one in given.items() if not re.fullmatch(r"[1-5]([.,]0+)?", one)]:
            problems.append(Problem(name, row.line, f"{wrong[0]} is '{given[wrong[0]]}'", "Write 1, 2, 3, 4 or 5."))
        else:
            found[item] = {
                **known[item],
                **dict.fromkeys(SCALES),
                **{key: int(one[0]) for key, one in given.items()},
                "note": note,
            }
    if problems or not found:
        raise BadInput(
            *problems or [Problem(name, None, "has no ratings", "Fill in its columns, from 1 to 5, and save it.")]
        )
    return list(found.values())


def ratings_in(folder: Path) -> JsonLinesFile:
    return JsonLinesFile(folder / "ratings.jsonl", f"{folder.name}/ratings.jsonl", "Remove that line.")


def latest(lines: Sequence[Data]) -> list[Data]:
    """A rater's later word on an item replaces the earlier."""
    found = {(one["rater"], one["item"]): one for one in lines}
    return [{key: one[key] for key in ("rater", "item", *_CELL, *SCALES, "note")} for one in found.values()]


def summary(ratings: Sequence[Data], rows: Sequence[Row]) -> Data | None:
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
    return {
        "raters": len({one["rater"] for one in ratings}),
        "conditions": {
            name: of_condition(some)
            for name in MAIN
            if (some := [one for cell, one in means.items() if cell[-1] == name])
        },
        "rank_correlation": with_gain and with_gain.rank_correlation,
        "distance": mean(abs(a[scale] - b[scale]) for a, b in pairs for scale in SCALES if a[scale] and b[scale]),
    }


_TIMES = (0, 0.25, 0.5, 1, 2, 4, 8)  # each weight, as a multiple of the registered one
_ABLATED = ("utility", *BINARY, "attempted", "is_right")


@dataclass(frozen=True)
class StudyRecord:
    """What a release holds for its report to be made again."""

    registration: Registration
    observations: Sequence[Data]  # the blocks that are done
    ratings: Sequence[Data]
    usd: float | None

    @property
    def is_finished(self) -> bool:
        design = self.registration.design
        return len(self.observations) == len(design.splits) * len(design.models)


def of_study(record: StudyRecord) -> Data:
    """The hypotheses wait for the last block, so that nobody stops a study when it looks right."""
    design, said = record.registration.design, record.registration.said
    every = analysis.rows_of(design, record.observations)
    split = TEST if TEST in design.splits.values() else None
    rows = analysis.counted(design, every)
    by_condition = {name: [one for one in rows if one["condition"] == name] for name in design.conditions}
    blocks = [one for one in record.observations if split in (None, design.splits[one["episode"]])]
    placebo = [
        analysis.on_the_locked_slice(design, one["locked"]["incumbent"], one["locked"]["placebo"]) for one in blocks
    ]
    return {
        "kind": "study",
        "name": design.name,
        "description": design.description,
        "registration": {key: said[key] for key in ("at", "sha256", "model_ids", "level")},
        "weights": design.weights,
        "blocks": [len(record.observations), len(design.splits) * len(design.models)],
        "is_finished": record.is_finished,
        "usd": record.usd,
        "notes": list(_notes(record, design, every, split)),
        "hypotheses": analysis.confirm(rows)
        if record.is_finished and split and record.registration.has_todays_hypotheses
        else [],
        "exploratory": {
            "conditions": {name: analysis.summary(some) for name, some in by_condition.items() if some},
            "placebo": {key: analysis.mean(one[key] for one in placebo) for key in ("gain", "worse", "regressed")},
            "factors": [
                {"factor": name, **Effect(Contrast(outcome, weights), rows).as_data(record.is_finished)}
                for outcome in ("utility", "gain", *BINARY)
                for name, weights in FACTORS.items()
            ],
            "by_type": {
                name: {
                    kind: one.as_data(False)
                    for kind, one in analysis.by_type(Contrast("utility", weights), rows).items()
                }
                for name, weights in FACTORS.items()
            },
            "ablations": {
                name: {key: Effect(Contrast(key, {name: 1, C4: -1}), rows).as_data(False) for key in _ABLATED}
                for name in design.conditions
                if name not in MAIN
            },
            "sensitivity": _sensitivity(
                design, {name: some for name, some in by_condition.items() if name in MAIN and some}
            ),
            "ratings": summary(record.ratings, rows),
        },
        "cells": [{key: value for key, value in one.items() if key != "diff"} for one in every],
    }


def _sensitivity(design: Design, by_condition: dict[str, list[Row]]) -> Data:
    def curve(weight: str, rows: list[Row]) -> list[float | None]:
        return [
            analysis.mean(analysis.utility(row, {**design.weights, weight: one}) for row in rows)
            for one in values[weight]
        ]

    values = {name: [times * (weight or WEIGHTS[name]) for times in _TIMES] for name, weight in design.weights.items()}
    return {
        weight: {
            "values": values[weight],
            "utility": {name: curve(weight, rows) for name, rows in by_condition.items()},
        }
        for weight in values
    }


def _notes(record: StudyRecord, design: Design, rows: Sequence[Row], split: str | None) -> Iterator[str]:
    if not record.is_finished:
        yield "The study is not finished, and no hypothesis is tested until it is."
    if split is None:
        yield "Every episode is in the development split, so no hypothesis is tested."
    elif design.test_skills < analysis.FEWEST_SKILLS:
        yield f"With under {analysis.FEWEST_SKILLS} base skills in the test split, no hypothesis can be supported."
    if split and (apart := sum(one != TEST for one in design.splits.values())):
        yield f"The figures leave out the development split, of {count(apart, 'episode')}."
    if authors := sorted({one["author"] for one in record.observations}):
        yield f"The episodes' stated authors: {', '.join(authors)}. The user was played by a model."
    if failed := sum(one["has_failed"] for one in rows):
        yield f"In {count(failed, 'cell')} the change could not be finished, and the skill stayed as it was."
    if not record.registration.has_todays_hypotheses:
        yield "This release of onetask does not have the hypotheses as they were registered, so it tests none."
    if {one["runtime"] for one in rows} - {record.registration.said["runtime"]}:
        yield "onetask's code changed after the study was registered. Each cell names the version that ran it."


_SIGNED, _SHARE = "+.3f", ".0%"
_OUTCOMES = {
    "utility": "net utility",
    "gain": "gain",
    "worse": "worse by over δ",
    "attempted": "needless candidate",
    "unnecessary": "unnecessary rate",
    "regressed": "regressions",
    "is_right": "right decision",
}
# For each table of the conditions: its columns, as a heading, a key and a form; and its note.
_BY_CONDITION = {
    "Outcomes on the locked slice": (
        [
            ("net utility", "utility", _SIGNED),
            ("gain", "gain", _SIGNED),
            ("promoted", "promoted", _SHARE),
            ("harmful", "harmful", _SHARE),
            ("worse", "worse", _SHARE),
            ("unnecessary", "unnecessary", _SHARE),
            ("regressions", "regressed", _SHARE),
        ],
        "",
    ),
    "Decisions": (
        [
            ("macro-F1", "macro_f1", ".2f"),
            ("right", "is_right", _SHARE),
            ("edit or not", "is_right_to_edit", _SHARE),
            ("then the owner", "is_right_owner", _SHARE),
            ("needless candidate", "attempted", _SHARE),
            ("unfinished", "has_failed", _SHARE),
        ],
        "",
    ),
    "Cases and edits": (
        [
            ("repaired", "repair_rate", _SHARE),
            ("broken", "regression_rate", _SHARE),
            ("severity", "severity", ".3f"),
            ("worst slice", "worst_slice", _SIGNED),
            ("harmful", "harmful_if_promoted", _SHARE),
            ("words changed", "edit_distance_if_promoted", ".0f"),
            ("token growth", "token_growth_if_promoted", "+.0f"),
        ],
        "The last three are of promoted edits.",
    ),
    "Elicitation": (
        [
            ("questions", "questions", ".1f"),
            ("rounds", "rounds", ".1f"),
            ("yield", "fruitful", _SHARE),
            ("premature", "premature", _SHARE),
            ("field recall", "field_recall", _SHARE),
            ("field precision", "field_precision", _SHARE),
            ("invariant recall", "invariant_recall", _SHARE),
            ("invariant precision", "invariant_precision", _SHARE),
        ],
        "Recall and precision are model-labelled, and of the contracts that were written.",
    ),
    "Cost of an episode": (
        [
            ("tokens", "tokens", ",.0f"),
            ("seconds", "seconds", ",.0f"),
            ("dollars", "usd", ".4f"),
            ("runs in the trial", "rollouts", ".0f"),
        ],
        "The oracle and the locked slice are not counted.",
    ),
}


def verdicts(results: Data) -> Table:
    def verdict(one: Data) -> str:
        if not one["is_tested"]:
            return "not tested"
        if any(part["estimate"] and part["coefficient"] is None for part in one["parts"]):
            return "not supported; its model could not be fitted"
        return (
            "supported"
            if one["is_supported"]
            else "not supported" + ("" if one["has_its_peaks"] else "; it peaks elsewhere")
        )

    rows = [
        [one["name"], one["statement"], _p(one["corrected_p"]) if one["is_tested"] else "-", verdict(one)]
        for one in results["hypotheses"]
    ]
    note = "One-sided, and corrected by Holm's method. What is not supported is not thereby shown to be false."
    return Table("Confirmatory hypotheses", ["", "hypothesis", "p", "verdict"], rows, note * bool(rows), (0, 1, 3))


def parts(results: Data) -> Table:
    rows = [
        [one["name"], part["name"], *_effect(part), _p(part["model_p"]), _p(part["flipped_p"])]
        for one in results["hypotheses"]
        for part in one["parts"]
        if part["estimate"] is not None
    ]
    head = ["", "part", "episodes", "estimate", "95% interval", "d", "odds ratio", "p, mixed model", "p, sign test"]
    return Table("The evidence for each", head, rows, words=(0, 1))


def by_condition(results: Data) -> Iterator[Table]:
    found = results["exploratory"]
    for title, (columns, note) in _BY_CONDITION.items():
        rows = [
            [_named(name), *(figure(one[key], form) for _, key, form in columns)]
            for name, one in found["conditions"].items()
        ]
        if title.startswith("Outcomes") and rows:
            chance = {key: figure(value, _SHARE) for key, value in found["placebo"].items()}
            note = "Run again unchanged, the incumbent is worse in {worse} and regresses in {regressed}.".format(
                **chance
            )
        yield Table(f"{title} (exploratory)", ["condition", *(one[0] for one in columns)], rows, note * bool(rows))


def factors(results: Data) -> Table:
    rows = [
        [
            _OUTCOMES[one["outcome"]],
            one["factor"],
            *_effect(one),
            figure(one["coefficient"], _SIGNED),
            figure(one["standard_error"]),
        ]
        for one in results["exploratory"]["factors"]
        if one["estimate"] is not None
    ]
    head = ["outcome", "factor", "episodes", "estimate", "95% interval", "d", "odds ratio", "coefficient", "its error"]
    note = "The coefficient is the mixed model's, in log odds for a rate. Nothing here is corrected."
    return Table("Elicitation, the gate, and their interaction (exploratory)", head, rows, note * bool(rows), (0, 1))


def ablations(results: Data) -> Table:
    found = {
        name: one for name, one in results["exploratory"]["ablations"].items() if one["utility"]["estimate"] is not None
    }
    rows = [
        [name, *(f"{figure(one['estimate'], _SIGNED)} ({_interval(one)})" for one in some.values())]
        for name, some in found.items()
    ]
    head = ["less C4", *(_OUTCOMES[key] for key in next(iter(found.values()), ()))]
    return Table("Ablations, with 95% intervals (exploratory)", head, rows)


def ratings(results: Data) -> Table:
    found, rows, note = results["exploratory"]["ratings"], [], ""
    if found:
        rows = [
            [_named(name), str(one["items"]), *(figure(one[key], ".1f") for key in SCALES)]
            for name, one in found["conditions"].items()
        ]
        note = f"By {count(found['raters'], 'rater')}, from 1 to 5."
        if found["distance"] is not None:
            note += f" Two raters differ by {found['distance']:.1f} on average."
        if found["rank_correlation"] is not None:
            note += f" The rank correlation of the first scale with the gain is {found['rank_correlation']:.2f}."
    return Table(
        "Ratings (exploratory)", ["condition", "items", *(one.replace("_", " ") for one in SCALES)], rows, note
    )


def standing(results: Data) -> str:
    done, total = results["blocks"]
    return f"{done:,} of {count(total, 'block')} done. Spent in all: {dollars(results['usd'])}."


def _named(condition: str) -> str:
    return condition if "-" in condition else f"{condition} {CONDITIONS[condition].meaning}"


def _effect(one: Mapping[str, Any]) -> list[str]:
    sizes = figure(one["standardized"], "+.2f"), figure(one["odds_ratio"], ".2f")
    return [str(one["episodes"]), figure(one["estimate"], _SIGNED), _interval(one), *sizes]


def _interval(one: Mapping[str, Any]) -> str:
    return " to ".join(figure(end, _SIGNED) for end in one["interval"]) if one["interval"] else "-"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


_UNITS = {
    "regression": "the weight of regression severity",
    "compute": "the weight of a million tokens",
    "interaction": "the weight of a question or a confirmation",
}


def sensitivity(results: Data, weight: str) -> str:
    found = results["exploratory"]["sensitivity"][weight]
    with plot(2.2) as (axes, saved):
        for name, curve in found["utility"].items():
            axes.plot(found["values"], curve, label=name, markersize=5, **style(MAIN.index(name)))
        axes.axvline(results["weights"][weight], color="#777777", linewidth=0.8, linestyle="--")
        axes.set(xlabel=f"{_UNITS[weight]}: the dashed line is the registered one", ylabel="net utility")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(MAIN), frameon=False)
    return saved.getvalue()


def by_type(results: Data) -> str | None:
    factors = results["exploratory"]["by_type"]
    if not (types := [kind for kind, one in factors["elicitation"].items() if one["estimate"] is not None]):
        return None
    with plot(0.6 * len(types)) as (axes, saved):
        for index, (name, effects) in enumerate(factors.items()):
            rows = [row + 0.22 * (index - 1) for row in range(len(types))]
            axes.scatter([effects[kind]["estimate"] for kind in types], rows, label=name, **style(index))
            for row, ends in zip(rows, (effects[kind]["interval"] or () for kind in types), strict=True):
                axes.plot(ends, [row] * len(ends), color=style(index)["color"])
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlabel="effect on net utility, with its 95% interval")
        label_rows(axes, [kind.replace("_", " ") for kind in types])
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(factors), frameon=False)
    return saved.getvalue()


_TEMPLATES = Path(__file__).with_name("templates")


def write_report(folder: Path, results: Data) -> None:
    save(folder / RESULTS, results)
    has_figures = bool(results["exploratory"]["conditions"])
    curves = {name: sensitivity(results, name) for name in results["weights"] if has_figures}
    write_page(
        folder / REPORT,
        "study.html",
        _TEMPLATES,
        results=results,
        tables=importlib.import_module("onetask.lab.study.report"),
        curves=curves,
        by_type=by_type(results),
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
    write_page(path, "sample.html", _TEMPLATES, items=shown, scales=SCALES)
