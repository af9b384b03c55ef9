"""Reports a study as data, tables and a page, with the blind ratings that people have given a sample of it."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import SPENT, Data, open_lines
from onetask.lab.evals.report import REPORT, RESULTS, Table, add_legend, drawing, figure, series_style, write_page
from onetask.lab.evals.statistics import agreement, mean
from onetask.lab.evolve.versions import SKILL
from onetask.lab.study import analysis
from onetask.lab.study.analysis import BINARY, FACTORS, Contrast, Effect, utility
from onetask.lab.study.design import C4, CONDITIONS, MAIN, TEST, WEIGHTS, Design
from onetask.lab.study.registration import Registration, Study
from onetask.project import Project
from onetask.project.files import JsonLinesFile, digest, load_json, now, save_json, write_atomic
from onetask.project.sheets import read_sheet
from onetask.words import count, dollars

SAMPLE = "sample.json"
_SAMPLE_SIZE = 40
SCALES = {
    "meets_need": "This was the right response to what the owner really wanted.",
    "keeps_the_rest": "Nothing that the owner wants to keep is put at risk.",
}
_COLUMNS = ("item", *SCALES, "note")
_CELL = ("episode", "model", "condition")
_TIMES = (0, 0.25, 0.5, 1, 2, 4, 8)  # each weight, as a multiple of the registered one
_ABLATED = ("utility", *BINARY, "attempted", "is_right")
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
# The columns of each table of the conditions, as a heading, a key and a form.
_BY_CONDITION = {
    "Outcomes on the locked slice": [
        ("net utility", "utility", _SIGNED),
        ("gain", "gain", _SIGNED),
        ("promoted", "promoted", _SHARE),
        ("harmful", "harmful", _SHARE),
        ("worse", "worse", _SHARE),
        ("unnecessary", "unnecessary", _SHARE),
        ("regressions", "regressed", _SHARE),
    ],
    "Decisions": [
        ("macro-F1", "macro_f1", ".2f"),
        ("right", "is_right", _SHARE),
        ("edit or not", "is_right_to_edit", _SHARE),
        ("then the owner", "is_right_owner", _SHARE),
        ("needless candidate", "attempted", _SHARE),
        ("unfinished", "has_failed", _SHARE),
    ],
    "Cases and edits": [
        ("repaired", "repair_rate", _SHARE),
        ("broken", "regression_rate", _SHARE),
        ("severity", "severity", ".3f"),
        ("worst slice", "worst_slice", _SIGNED),
        ("harmful", "harmful_if_promoted", _SHARE),
        ("words changed", "edit_distance_if_promoted", ".0f"),
        ("token growth", "token_growth_if_promoted", "+.0f"),
    ],
    "Elicitation": [
        ("questions", "questions", ".1f"),
        ("rounds", "rounds", ".1f"),
        ("yield", "fruitful", _SHARE),
        ("premature", "premature", _SHARE),
        ("field recall", "field_recall", _SHARE),
        ("field precision", "field_precision", _SHARE),
        ("invariant recall", "invariant_recall", _SHARE),
        ("invariant precision", "invariant_precision", _SHARE),
    ],
    "Cost of an episode": [
        ("tokens", "tokens", ",.0f"),
        ("seconds", "seconds", ",.0f"),
        ("dollars", "usd", ".4f"),
        ("runs in the trial", "rollouts", ".0f"),
    ],
}
_UNITS = {
    "regression": "the weight of regression severity",
    "compute": "the weight of a million tokens",
    "interaction": "the weight of a question or a confirmation",
}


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
    design, folder = study.design, study.folder / "sample"
    if (sample := load_json(study.folder / SAMPLE, "items")) is None:
        rows = analysis.counted_rows(design, analysis.cell_rows(design, study.observations()))
        save_json(study.folder / SAMPLE, sample := {"items": draw_sample(rows, design.seed)})
    items: list[Data] = sample["items"]
    cells = {(one["episode"], one["model"]): one["cells"] for one in study.observations()}
    shown = [  # with no condition, model or score
        {
            "name": item["item"],
            "request": (episode := study.episode(item["episode"])).value("request"),
            "facts": [one.text for one in episode.facts],
            "skill": episode.incumbent[SKILL].shown_text,
            "diff": cells[item["episode"], item["model"]][item["condition"]]["diff"],
        }
        for item in items
    ]
    write_page(folder / "sample.html", "sample.html", items=shown, scales=SCALES)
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
            message = f"'{item}' is no item of this study's sample"
            problems.append(Problem(sheet, row.line, message, "Put its name back."))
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


def summarise_ratings(ratings: Sequence[Data], rows: Sequence[Data]) -> Data | None:
    if not ratings:
        return None
    gains, by_item = {tuple(row[key] for key in _CELL): row["gain"] for row in rows}, defaultdict(list)
    for one in ratings:
        by_item[tuple(one[key] for key in _CELL)].append(one)
    means = {cell: {scale: mean(one[scale] for one in some) for scale in SCALES} for cell, some in by_item.items()}
    with_gain = agreement((gains.get(cell), one["meets_need"]) for cell, one in means.items())

    def of_condition(some: Sequence[Mapping[str, float | None]]) -> Data:
        return {"items": len(some), **{scale: mean(one[scale] for one in some) for scale in SCALES}}

    pairs = (pair for some in by_item.values() for pair in combinations(some, 2))
    by_condition = {name: [one for cell, one in means.items() if cell[-1] == name] for name in MAIN}
    return {
        "raters": len({one["rater"] for one in ratings}),
        "conditions": {name: of_condition(some) for name, some in by_condition.items() if some},
        "rank_correlation": with_gain and with_gain["rank_correlation"],
        "distance": mean(abs(a[scale] - b[scale]) for a, b in pairs for scale in SCALES if a[scale] and b[scale]),
    }


@dataclass(frozen=True)
class StudyRecord:
    """All that a report is made from, and so what a release must hold."""

    registration: Registration
    observations: Sequence[Data]  # the blocks that are done
    ratings: Sequence[Data]  # each rater's last word on each item
    usd: float | None

    @classmethod
    def of(cls, study: Study, project: Project) -> Self:
        usd = Pool(Session(project), None, study.folder / SPENT).usd
        latest = {(line["rater"], line["item"]): line for line in _ratings_file(study).read()}
        ratings = [{key: line[key] for key in ("rater", "item", *_CELL, *SCALES, "note")} for line in latest.values()]
        return cls(study.registration, study.observations(), ratings, usd and round(usd, 6))

    @property
    def is_finished(self) -> bool:
        design = self.registration.design
        return len(self.observations) == len(design.splits) * len(design.models)


def study_results(record: StudyRecord) -> Data:
    """Returns all that a report says. Hypotheses wait for the last block, so nobody stops a study that looks right."""
    registration, design = record.registration, record.registration.design
    every = analysis.cell_rows(design, record.observations)
    rows = analysis.counted_rows(design, every)
    is_tested = record.is_finished and design.test_skills and registration.has_todays_hypotheses
    return {
        "kind": "study",
        "name": design.name,
        "description": design.description,
        "registration": {key: registration.values[key] for key in ("at", "sha256", "model_ids", "level")},
        "weights": design.weights,
        "blocks": [len(record.observations), len(design.splits) * len(design.models)],
        "is_finished": record.is_finished,
        "usd": record.usd,
        "notes": list(_notes(record, design, every)),
        "hypotheses": analysis.confirm_hypotheses(rows) if is_tested else [],
        "exploratory": _exploratory(record, design, rows),
        "cells": [{key: value for key, value in row.items() if key != "diff"} for row in every],
    }


def _exploratory(record: StudyRecord, design: Design, rows: Sequence[Data]) -> Data:
    by_condition = {name: [one for one in rows if one["condition"] == name] for name in design.conditions if rows}
    episodes = {row["episode"] for row in rows}
    locked = [block["locked"] for block in record.observations if block["episode"] in episodes]
    placebo = [analysis.locked_slice_figures(design, one["incumbent"], one["placebo"]) for one in locked]
    by_type = {name: analysis.effects_by_type(Contrast("utility", weights), rows) for name, weights in FACTORS.items()}
    return {
        "conditions": {name: analysis.summarise_condition(own) for name, own in by_condition.items()},
        "placebo": {key: mean(one[key] for one in placebo) for key in ("gain", "worse", "regressed")},
        "factors": [
            {"factor": name, **Effect(Contrast(outcome, weights), rows).as_data(record.is_finished)}
            for outcome in ("utility", "gain", *BINARY)
            for name, weights in FACTORS.items()
        ],
        "by_type": {name: {kind: one.as_data(False) for kind, one in by_type[name].items()} for name in by_type},
        "ablations": {
            name: {key: Effect(Contrast(key, {name: 1, C4: -1}), rows).as_data(False) for key in _ABLATED}
            for name in design.conditions
            if name not in MAIN
        },
        "sensitivity": {weight: _sensitivity(design, weight, by_condition) for weight in design.weights},
        "ratings": summarise_ratings(record.ratings, rows),
    }


def _sensitivity(design: Design, weight: str, by_condition: Mapping[str, list[Data]]) -> Data:
    """Returns each main condition's net utility, as one weight varies."""
    values = [times * (design.weights[weight] or WEIGHTS[weight]) for times in _TIMES]
    curves = {
        name: [mean(utility(row, design.weights | {weight: value}) for row in rows) for value in values]
        for name, rows in by_condition.items()
        if name in MAIN
    }
    return {"values": values, "utility": curves}


def _notes(record: StudyRecord, design: Design, rows: Sequence[Data]) -> Iterator[str]:
    if not record.is_finished:
        yield "The study is not finished, and no hypothesis is tested until it is."
    if not design.test_skills:
        yield "Every episode is in the development split, so no hypothesis is tested."
    elif design.test_skills < analysis.FEWEST_SKILLS:
        yield f"With under {analysis.FEWEST_SKILLS} base skills in the test split, no hypothesis can be supported."
    if design.test_skills and (apart := sum(one != TEST for one in design.splits.values())):
        yield f"The figures leave out the development split, of {count(apart, 'episode')}."
    if authors := sorted({one["author"] for one in record.observations}):
        yield f"The episodes' stated authors: {', '.join(authors)}. The user was played by a model."
    if failed := sum(one["has_failed"] for one in rows):
        yield f"In {count(failed, 'cell')} the change could not be finished, and the skill stayed as it was."
    if not record.registration.has_todays_hypotheses:
        yield "This release of onetask does not have the hypotheses as they were registered, so it tests none."
    if {one["runtime"] for one in rows} - {record.registration.values["runtime"]}:
        yield "onetask's code changed after the study was registered. Each cell names the version that ran it."


def verdicts_table(results: Data) -> Table:
    def verdict(one: Data) -> str:
        if not one["is_tested"]:
            return "not tested"
        if any(part["estimate"] and part["coefficient"] is None for part in one["parts"]):
            return "not supported; its model could not be fitted"
        if one["is_supported"]:
            return "supported"
        return "not supported" if one["has_its_peaks"] else "not supported; it peaks elsewhere"

    rows = [
        [one["name"], one["statement"], _p_value(one["corrected_p"]) if one["is_tested"] else "-", verdict(one)]
        for one in results["hypotheses"]
    ]
    note = "One-sided, and corrected by Holm's method. What is not supported is not thereby shown to be false."
    return Table("Confirmatory hypotheses", ["", "hypothesis", "p", "verdict"], rows, note * bool(rows), (0, 1, 3))


def evidence_table(results: Data) -> Table:
    rows = [
        [one["name"], part["name"], *_effect_cells(part), _p_value(part["model_p"]), _p_value(part["flipped_p"])]
        for one in results["hypotheses"]
        for part in one["parts"]
        if part["estimate"] is not None
    ]
    head = ["", "part", "episodes", "estimate", "95% interval", "d", "odds ratio", "p, mixed model", "p, sign test"]
    return Table("The evidence for each", head, rows, words=(0, 1))


def condition_tables(results: Data) -> Iterator[Table]:
    found = results["exploratory"]
    worse, regressed = (figure(found["placebo"][key], _SHARE) for key in ("worse", "regressed"))
    chance = f"Run again unchanged, the incumbent is worse in {worse} and regresses in {regressed}."
    notes = {
        "Outcomes on the locked slice": chance,
        "Cases and edits": "The last three are of promoted edits.",
        "Elicitation": "Recall and precision are model-labelled, and of the contracts that were written.",
        "Cost of an episode": "The oracle and the locked slice are not counted.",
    }
    for title, columns in _BY_CONDITION.items():
        rows = [
            [_condition_name(name), *(figure(one[key], form) for _, key, form in columns)]
            for name, one in found["conditions"].items()
        ]
        head = ["condition", *(one[0] for one in columns)]
        yield Table(f"{title} (exploratory)", head, rows, notes.get(title, "") * bool(rows))


def factors_table(results: Data) -> Table:
    rows = []
    for one in results["exploratory"]["factors"]:
        if one["estimate"] is not None:
            model = figure(one["coefficient"], _SIGNED), figure(one["standard_error"])
            rows.append([_OUTCOMES[one["outcome"]], one["factor"], *_effect_cells(one), *model])
    head = ["outcome", "factor", "episodes", "estimate", "95% interval", "d", "odds ratio", "coefficient", "its error"]
    note = "The coefficient is the mixed model's, in log odds for a rate. Nothing here is corrected."
    return Table("Elicitation, the gate, and their interaction (exploratory)", head, rows, note * bool(rows), (0, 1))


def ablations_table(results: Data) -> Table:
    ablations = results["exploratory"]["ablations"]
    found = {name: one for name, one in ablations.items() if one["utility"]["estimate"] is not None}
    rows = [
        [name, *(f"{figure(one['estimate'], _SIGNED)} ({_interval(one)})" for one in some.values())]
        for name, some in found.items()
    ]
    head = ["less C4", *(_OUTCOMES[key] for key in next(iter(found.values()), ()))]
    return Table("Ablations, with 95% intervals (exploratory)", head, rows)


def ratings_table(results: Data) -> Table:
    found, rows, note = results["exploratory"]["ratings"], [], ""
    if found:
        rows = [
            [_condition_name(name), str(one["items"]), *(figure(one[key], ".1f") for key in SCALES)]
            for name, one in found["conditions"].items()
        ]
        note = f"By {count(found['raters'], 'rater')}, from 1 to 5."
        if found["distance"] is not None:
            note += f" Two raters differ by {found['distance']:.1f} on average."
        if found["rank_correlation"] is not None:
            note += f" The rank correlation of the first scale with the gain is {found['rank_correlation']:.2f}."
    head = ["condition", "items", *(one.replace("_", " ") for one in SCALES)]
    return Table("Ratings (exploratory)", head, rows, note)


def describe_progress(results: Data) -> str:
    done, total = results["blocks"]
    return f"{done:,} of {count(total, 'block')} done. Spent in all: {dollars(results['usd'])}."


def _condition_name(condition: str) -> str:
    return condition if "-" in condition else f"{condition} {CONDITIONS[condition].meaning}"


def _effect_cells(one: Mapping[str, Any]) -> list[str]:
    sizes = figure(one["standardized"], "+.2f"), figure(one["odds_ratio"], ".2f")
    return [str(one["episodes"]), figure(one["estimate"], _SIGNED), _interval(one), *sizes]


def _interval(one: Mapping[str, Any]) -> str:
    return " to ".join(figure(end, _SIGNED) for end in one["interval"]) if one["interval"] else "-"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _plot_sensitivity(results: Data, weight: str) -> str:
    found = results["exploratory"]["sensitivity"][weight]
    with drawing(2.2) as (axes, saved):
        for name, curve in found["utility"].items():
            axes.plot(found["values"], curve, label=name, markersize=5, **series_style(MAIN.index(name)))
        axes.axvline(results["weights"][weight], color="#777777", linewidth=0.8, linestyle="--")
        axes.set(xlabel=f"{_UNITS[weight]}: the dashed line is the registered one", ylabel="net utility")
        add_legend(axes)
    return saved.getvalue()


def _plot_by_type(results: Data) -> str | None:
    factors = results["exploratory"]["by_type"]
    if not (types := [kind for kind, one in factors["elicitation"].items() if one["estimate"] is not None]):
        return None
    with drawing(0.6 * len(types), [kind.replace("_", " ") for kind in types]) as (axes, saved):
        for index, (name, effects) in enumerate(factors.items()):
            rows = [row + 0.22 * (index - 1) for row in range(len(types))]
            axes.scatter([effects[kind]["estimate"] for kind in types], rows, label=name, **series_style(index))
            for row, ends in zip(rows, (effects[kind]["interval"] or () for kind in types), strict=True):
                axes.plot(ends, [row] * len(ends), color=series_style(index)["color"])
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(xlabel="effect on net utility, with its 95% interval")
        add_legend(axes)
    return saved.getvalue()


def write_study_report(folder: Path, results: Data) -> None:
    save_json(folder / RESULTS, results)
    has_figures = bool(results["exploratory"]["conditions"])
    curves = {name: _plot_sensitivity(results, name) for name in results["weights"] if has_figures}
    tables, by_type = sys.modules[__name__], _plot_by_type(results)
    write_page(folder / REPORT, "study.html", results=results, tables=tables, curves=curves, by_type=by_type)
