"""Results in words and rows, for the terminal and the page alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from onetask.evals.runs import NOT_RUN
from onetask.evals.statistics import ALPHA, MOST_CASES, POWER
from onetask.words import count, dollars, some

Data = dict[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: Sequence[int] = (0,)  # the columns that are not figures


def figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(round(value, 9) + 0.0, form)


def verdict(pair: Data, is_finished: bool = True) -> str:
    lead = f"{pair['second']} against {pair['first']}"
    if pair["difference"] is not None:
        lead += f": {figure(pair['difference'], '+.3f')} on {count(pair['cases'], 'case')}"
    if pair["interval"] and pair["interval"][0] < pair["interval"][1]:
        low, high = (figure(one, "+.3f") for one in pair["interval"])
        lead += f", {100 * pair['confidence']:.3g}% interval {low} to {high}"
    if pair["winner"]:
        return f"{lead}. {pair['winner']} is better{'.' if is_finished else ' so far, with runs still to come.'}"
    why = {
        "too_few_cases": f"too few cases to tell, as it takes at least {pair['fewest_cases']}",
        "holds_zero": "the interval holds zero",
        "too_few_differ": "too few cases differ to rule out chance",
    }[pair["unresolved"]]
    return f"{lead}. Unresolved: {why}. {_to_settle(pair) if is_finished else 'Runs are still to come.'}"


def _to_settle(pair: Data) -> str:
    more, gap = pair["more_cases"], pair["gap"]
    if gap is None and more:
        return f"It needs at least {count(more, 'more case')}."
    if gap is None:
        return "No case tells them apart. Look for a failure that they share, or add harder cases."
    if more is None:
        return f"A true gap of {gap:.3f} would take over {MOST_CASES:,} cases."
    return f"About {count(more, 'more case')} would settle a true gap of {gap:.3f}, {POWER:.0%} of the time."


def quality(results: Data) -> Table:
    common, cases = results["common_cases"], results["cases"]
    rows = [
        [arm["name"], figure(arm["score"]), *(str(arm[key]) for key in ("runs", "zeros", "left_out", "dropped_passes"))]
        + [figure(arm["noise"][key]) for key in ("run", "judge")]
        for arm in results["arms"]
    ]
    head = ["arm", "score", "runs", "at 0", "left out", "passes dropped", "run noise", "judge noise"]
    lacking = [case for case in cases if case not in common]
    note = f"Not compared, since some arm has no scored run there: {some(lacking)}." if lacking else ""
    return Table(
        f"Quality, from 0 to 1, on the {count(len(common), 'case')} that every arm completed", head, rows, note
    )


def process(results: Data) -> Table:
    rows = [
        [arm["name"], *(figure(own[key], form) for key, form in (("calls", ",.1f"), ("tokens", ",.0f")))]
        + [figure(own[key], ",.1f") for key in ("tool_uses", "tool_errors", "seconds", "waited")]
        + [dollars(own["usd"]) if arm["runs"] else "-"]
        for arm in results["arms"]
        for own in [arm["process"]]
    ]
    head = ["arm", "calls", "tokens", "tool uses", "tool errors", "seconds", "waited", "cost"]
    return Table("Process, for a run. None of it enters a score", head, rows)


def rounds(results: Data) -> Table:
    rows = [[arm["name"], *map(figure, arm["rounds"])] for arm in results["arms"] if arm["rounds"]]
    head = ["arm", *(f"round {number + 1}" for number in range(results["repeats"]))]
    return Table("By round, for arms that inherit skills. The first has none", head, rows)


def failures(results: Data, most: int | None = None) -> Table:
    arms, groups = [arm["name"] for arm in results.get("arms", ())], results["failures"]
    rows = [
        [*([str(one["arms"].get(arm, 0)) for arm in arms] or [str(len(one["runs"]))]), one["stage"], one["error"]]
        for one in groups[:most]
    ]
    head, more = [*(arms or ["folders"]), "where", "error"], len(groups) - len(rows)
    note = f"{count(more, 'rarer kind')} of failure: see the JSON." if more else ""
    return Table("Failures, by how many met each", head, rows, note, (len(head) - 2, len(head) - 1))


def left_out(results: Data) -> Table:
    def why(run: Data) -> str:
        if run["score"] is not None:
            return f"It scores {figure(run['score'])}, but another arm has no scored run on this case."
        return str(run.get("why") or run["detail"] or "It goes on when the command is run again.")

    rows = [
        [run["name"], run["ended"], why(run)]
        for run in results["runs"]
        if not run["is_compared"] and run["ended"] != NOT_RUN
    ]
    waiting = sum(run["ended"] == NOT_RUN for run in results["runs"])
    note = f"Not begun: {count(waiting, 'run')}." if waiting else ""
    return Table("Kept, and left out of every figure", ["run", "ended", "why"], rows, note, (0, 1, 2))


def folders(results: Data) -> Table:
    def row(one: Data) -> list[str]:
        passes, person = " ".join(figure(each, ".2f") for each in one["passes"]), figure(one["person_score"], ".2f")
        return [one["name"], figure(one["score"]), passes or "-", str(len(one["dropped"])), person, one["why"]]

    rows = list(map(row, results["works"]))
    note = f"Mean: {figure(results['score'])}. " * (len(rows) > 1)
    note += f"Judge noise: {figure(results['judge_noise'])}. " * (results["judge_noise"] is not None)
    note += "To tell a real difference from noise, use `agents eval`." * (len(rows) > 1)
    return Table("Scores, from 0 to 1", ["folder", "score", "passes", "dropped", "person", ""], rows, note, (0, 2, 5))


def parts(work: Data) -> Table:
    rows = [
        [one["name"], "gate" if not one["weight"] else f"{one['weight']:.2g}", figure(one["value"], ".2f"), ""]
        for one in work["assertions"]
    ]
    rows += [
        [one["name"], f"{one['weight']:.2g}", figure(one["score"], ".2f"), " ".join(one["description"].split())]
        for one in work["requirements"]
    ]
    return Table(f"In {work['name']}", ["part", "weight", "score", ""], rows, words=(0, 3))


def agreement(results: Data) -> str:
    if (found := results["agreement"]) is None:
        return ""
    leaning = (
        "with no leaning"
        if abs(found["bias"]) < 0.0005
        else f"{'kinder' if found['bias'] > 0 else 'harsher'} by {abs(found['bias']):.3f}"
    )
    ranks = found["rank_correlation"]
    ranked = "too few, or too alike, to rank" if ranks is None else f"rank correlation {ranks:.2f}"
    apart = f"{found['distance']:.3f} apart on average"
    return f"The judge against people, on {found['rated']} rated: {apart}, {leaning}; {ranked}."


def gate_cases(results: Data) -> Table:
    def row(one: Data) -> list[str]:
        named = f"{one['on_the_file']} of {one['flagged']}" if one["label"] == "faulty" and one["file"] else "-"
        scores = " ".join(figure(each["score"], ".3g") for each in one["verdicts"] if each["score"] is not None)
        return [one["name"], one["label"], f"{one['flagged']} of {one['judged']}", named, scores, str(one["dropped"])]

    rows = list(map(row, results["cases"]))
    head = ["case", "label", "flagged", "names the file", "scores of 10", "dropped"]
    return Table(f"The gate {results['gate']}, on {results['model']}", head, rows, words=(0, 1, 4))


def gate_lines(results: Data) -> list[str]:
    def rated(key: str, lead: str, kind: str) -> str:
        if (found := results[key]) is None:
            return f"{lead}: not known, with no {kind}."
        low, high = found["interval"]
        interval = f"{1 - ALPHA:.0%} interval {low:.0%} to {high:.0%}"
        return f"{lead}: {found['rate']:.0%} ({interval}), on {count(found['cases'], kind)}."

    noise = results["score_noise"]
    return [
        rated("misses", "It misses", "faulty case"),
        rated("false_alarms", "It wrongly flags", "good case"),
        rated("wavers", "It changes its verdict on the same files", "repeated case"),
        *([] if noise is None else [f"On the same files, its score of 10 has a standard deviation of {noise:.2f}."]),
    ]
