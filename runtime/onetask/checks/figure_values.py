"""The functions by which a working reads its question's figure, so that the two cannot disagree."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from onetask.checks.units import Reading, has_unit
from onetask.errors import suggest
from onetask.typeset.questions import BadQuestion

Data = dict[str, Any]
Point = tuple[float, float]

NAMES = ("y", "x", "slope", "area", "bar", "values")
_SAMPLES = 2000  # of a formula
_UNIT = re.compile(r"[(\[](?:in )?([^()\[\]]+)[)\]]$|(?: / | in )(\S+)$")  # Time (s), Time / s or Time in s
_BY_HAND = "Write the numbers themselves in the working."


@dataclass(frozen=True)
class FigureValues:
    """Each public method is a function of a working. Its `label` picks one line or series among several."""

    figures: list[Data]
    reading: Reading

    def y(self, x: Any, label: str = "") -> Any:
        return self._on("y", _height(self._segments(label), self._number("x", x)))

    def x(self, y: Any, label: str = "") -> Any:
        """Returns the first place where the line reaches a height."""
        mirrored = [(start[::-1], end[::-1]) for start, end in self._segments(label)]
        return self._on("x", _height(mirrored, self._number("y", y)))

    def slope(self, start: Any, end: Any, label: str = "") -> Any:
        run = self._number("x", end) - self._number("x", start)
        return (self.y(end, label) - self.y(start, label)) / self._on("x", run)

    def area(self, start: Any, end: Any, label: str = "") -> Any:
        """Returns the area between the line and the x axis. What lies below the axis is negative."""
        low, high = sorted(self._number("x", one) for one in (start, end))
        total = width = 0.0
        for segment in self._segments(label):
            left, right = max(low, segment[0][0]), min(high, segment[1][0])
            if left < right:
                total += (right - left) * _height([segment], (left + right) / 2)
                width += right - left
        if not math.isclose(width, high - low):
            raise BadQuestion("working", f"needs one line all the way from {low:g} to {high:g}", _BY_HAND)
        return self._on("y", total) * self._on("x", 1.0)

    def values(self, label: str = "") -> list[Any]:
        return [one for one in self._values(label) if one is not None]

    def bar(self, category: str, label: str = "") -> Any:
        bars = dict(zip(self._figure("bar_chart").get("categories", ()), self._values(label), strict=False))
        name = f"{category:g}" if isinstance(category, float) else category
        if bars.get(name) is None:
            raise BadQuestion("working", f"reads the bar '{name}', which is not drawn", suggest(name, bars))
        return bars[name]

    def _figure(self, *kinds: str) -> Data:
        if len(found := [one for one in self.figures if one["kind"] in kinds]) != 1:
            raise BadQuestion("working", f"reads a {' or '.join(kinds)}, and the question has {len(found)}", _BY_HAND)
        return found[0]

    def _values(self, label: str) -> list[Any]:
        figure = self._figure("bar_chart", "dot_plot")
        series = _labelled([figure] if "values" in figure else figure.get("series", []), label)
        unit = _unit_of(figure.get("y", figure))
        return [None if one is None else self.reading.value(float(one), unit) for one in series[0].get("values", ())]

    def _on(self, axis: str, number: float) -> Any:
        return self.reading.value(number, self._unit(axis))

    def _number(self, axis: str, value: Any) -> float:
        if not has_unit(value):
            return float(value)
        return self.reading.number(value, unit) if (unit := self._unit(axis)) else float(value.magnitude)

    def _unit(self, axis: str) -> str:
        return _unit_of(self._figure("graph")[axis])

    def _segments(self, label: str) -> list[tuple[Point, Point]]:
        """Returns the straight pieces of a line, from the left. The answer's lines count if the question has none."""
        figure = self._figure("graph")
        part = figure if figure.get("lines") or figure.get("curves") else figure.get("answer", {})
        lines = [{**one, "key": key} for key in ("lines", "curves") for one in part.get(key, ())]
        solid = [one for one in lines if label or not one.get("dashed")]
        return sorted(one for line in _labelled(solid or lines, label) for one in _segments_of(line, figure["x"]))


def heights(figures: list[Data]) -> set[float]:
    """Returns the heights of a figure's corners, or the values of its bars or dots, which a working can always read.

    One that could as well be a place on the x axis, a category or a count is left out, since no function gives those.
    """
    if len(found := [one for one in figures if one["kind"] in ("graph", "bar_chart", "dot_plot")]) != 1:
        return set()
    [figure] = found
    corners = [point for line in figure.get("lines", ()) for point in line.get("points", ())]
    values = [value for one in (figure, *figure.get("series", ())) for value in one.get("values", ())]
    others = {*(x for x, _ in corners), *range(len(values) + 1)}
    given = {*(y for _, y in corners), *values} - {None, *others}
    return {float(one) for one in given if f"{one:g}" not in figure.get("categories", ())}


def _segments_of(line: Data, axis: Data) -> list[tuple[Point, Point]]:
    from onetask.typeset.figures.formula import compiled

    points: list[Point] = [(float(x), float(y)) for x, y in line.get("points", ())]
    if "formula" in line:
        function, ends = compiled(line["formula"], "line"), {"from": 0, **axis, **line}
        low, high = ends["from"], ends["to"]
        points = [(x, function(x)) for x in (low + (high - low) * n / _SAMPLES for n in range(_SAMPLES + 1))]
    elif line["key"] == "curves":  # It is smoothed, so only its own points are known.
        return [(one, one) for one in points]
    return [(min(pair), max(pair)) for pair in pairwise(points) if not math.isnan(pair[0][1] + pair[1][1])]


def _height(segments: list[tuple[Point, Point]], at: float) -> float:
    for (left, first), (right, last) in segments:
        if min(left, right) - 1e-9 <= at <= max(left, right) + 1e-9:
            return first if left == right else first + (last - first) * (at - left) / (right - left)
    raise BadQuestion(
        "working", f"reads the graph at {at:g}, where it gives no value", "Correct it, or write the number itself."
    )


def _labelled(series: list[Data], label: str) -> list[Data]:
    """Returns the series with a label. With none, it returns them all, as pieces of one, unless their labels differ."""
    labels = dict.fromkeys(one["label"] for one in series if "label" in one)
    found = [one for one in series if not label or one.get("label") == label]
    if not found or (not label and len(labels) > 1):
        hint = f'Give its label last, as in y(2, "{next(iter(labels))}").' if labels else _BY_HAND
        raise BadQuestion("working", "does not name one line or series of the figure", hint)
    return found


def _unit_of(axis: Data) -> str:
    found = _UNIT.search(axis.get("label", ""))
    return (found[1] or found[2]) if found else ""
