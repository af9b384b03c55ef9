"""Draws bar charts, histograms and fraction bars."""

import math
from itertools import pairwise

from onetask.typeset.figures import axes, lettering
from onetask.typeset.figures.axes import AXIS_KEYS, Plot
from onetask.typeset.figures.canvas import GLOW, Box, Canvas
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.kind import Kind, on_canvas
from onetask.typeset.figures.reading import LABEL, NUMBER, Data, each, element, many

_PATTERNS = (("#c8c8c8", ()), ("#fff", (1,)), ("#555", ()), ("#fff", (1, -1)))  # a colour, and slopes of hatching
_VALUES = many({**NUMBER, "type": ["number", "null"]})


def _draw_chart(canvas: Canvas) -> None:
    figure = canvas.question
    if ("categories" in figure) == ("edges" in figure):
        raise BadFigure("a bar chart needs either 'categories' or 'edges'", "Give `edges` only for a histogram.")
    edges = figure.get("edges") or list(range(len(figure["categories"]) + 1))
    if any(before >= after for before, after in pairwise(edges)):
        raise BadFigure("edges do not rise", "List the boundaries of the classes from least to greatest.")
    figure["y"] = _y_axis(figure)
    x = axes.read_scale({**figure.get("x", {}), "from": edges[0], "to": edges[-1]}, "x.")
    plot = axes.lay_out(canvas, x, axes.read_scale(figure["y"], "y."), False)
    axes.draw_grid(canvas, plot, is_counting="categories" in figure)
    if "edges" in figure:
        gaps = [plot.at(after, 0).real - plot.at(before, 0).real for before, after in pairwise(edges)]
        has_room = min(gaps) > max(lettering.width(lettering.numeral(edge)) for edge in edges) + 6
        bottom = axes.draw_axis(canvas, plot, "x", False, edges if has_room else None)
    else:
        bottom = _draw_categories(canvas, plot)
    left = axes.draw_axis(canvas, plot, "y", False)
    axes.draw_titles(canvas, plot, left, bottom)
    names = list(dict.fromkeys(one.get("label", "") for part in (figure, canvas.answer) for _, one in _series(part)))
    if len(names) > len(_PATTERNS):
        raise BadFigure(f"the chart has more than {len(_PATTERNS)} series", "Give the answer's the same labels.")
    keyed: list[str] = []
    for part in canvas.parts():
        for name, series in _series(part):
            label = series.get("label", "")
            _draw_bars(canvas, plot, edges, series.get("values"), name, (names.index(label), len(names)))
            if label and label not in keyed:
                _draw_key(canvas, plot, label, names.index(label), keyed)
                keyed.append(label)


def _series(part: Data) -> list[tuple[str, Data]]:
    series = list(each(part, "series"))
    if len({one.get("label") for _, one in series}) < len(series):
        raise BadFigure(f"{part['prefix']}series cannot be told apart", "Give each its own `label`.")
    return [(f"{part['prefix']}values", {"values": part["values"]}), *series] if "values" in part else series


def _y_axis(figure: Data) -> Data:
    """Returns the y axis. Without an end it covers the question's values, since the answer's would give them away."""
    axis: Data = figure.get("y", {})
    if "to" in axis:
        return axis
    if not (values := [value for _, one in _series(figure) for value in one.get("values", ()) if value]):
        raise BadFigure("y lacks 'to', which a chart with no bars needs", "Add `y: {from: 0, to: 10}`, or such.")
    low, high = min(0, *values), max(0, *values)
    step = axis.get("step") or max(axes.round_step(max(high - low, 1e-6), 8), all(one % 1 == 0 for one in values))
    return {"from": math.floor(low / step) * step, "to": (high // step + 1) * step, "step": step, **axis}


def _draw_categories(canvas: Canvas, plot: Plot) -> float:
    """Writes the names under the bars, turned if they do not fit, and returns how far down they reach."""
    names, level = canvas.question["categories"], plot.origin[1]
    room = plot.box.size.real / len(names)
    canvas.line([plot.at(0, level), plot.at(len(names), level)], 1.3)
    upright = all(lettering.width(canvas.wrapped(name, room - 6)) <= room - 4 for name in names)
    if not upright and room < lettering.LINE:
        raise BadFigure("categories has too many names to fit", "Use fewer, or `size: large`.")
    texts = [canvas.wrapped(name, room - 6 if upright else math.inf) for name in names]
    places = (complex(plot.box.left + room * (n + 0.5), plot.box.bottom + 5) for n in range(len(names)))
    return max(canvas.text(*pair, 1j, upright=upright).bottom for pair in zip(texts, places, strict=True))


def _draw_bars(
    canvas: Canvas, plot: Plot, edges: list[float], values: list[float | None] | None, name: str, slot: tuple[int, int]
) -> None:
    if values and len(values) != len(edges) - 1:
        message = f"{name} has {len(values)} values for {len(edges) - 1} bars"
        raise BadFigure(message, "Give one for each bar, and null where there is none.")
    (index, slots), gap = slot, 0 if "edges" in canvas.question else 0.18
    for value, (start, end) in zip(values or (), pairwise(edges), strict=False):
        if value is not None:
            wide = (end - start - 2 * gap) / slots
            left = start + gap + index * wide
            corners = [plot.at(left, plot.origin[1]), plot.at(left + wide, plot.y.require(value, name))]
            _draw_bar(canvas, Box.around(corners), index)


def _draw_bar(canvas: Canvas, box: Box, pattern: int) -> None:
    colour, slopes = _PATTERNS[pattern]
    canvas.fill(box.corners, colour, GLOW)
    wide, tall = box.size.real, box.size.imag
    for slope in slopes:
        start = complex(box.left if slope > 0 else box.right, box.top)
        ends = (
            ((min(n, wide), max(0, n - wide)), (max(0, n - tall), min(n, tall))) for n in range(4, int(wide + tall), 8)
        )
        canvas.rule(([start + complex(slope * x, y) for x, y in pair] for pair in ends), "#000", 0.7, GLOW)
    canvas.shape(box.corners, weight=1.2)


def _draw_key(canvas: Canvas, plot: Plot, label: str, pattern: int, earlier: list[str]) -> None:
    """Adds a series to the key, which runs above the plot."""
    place = complex(plot.box.left, -20)
    for text, following in pairwise([*earlier, label]):
        place += lettering.width(text, True) + 40
        if place.real + lettering.width(following, True) + 24 > canvas.width:
            place = complex(plot.box.left, place.imag - 22)
    _draw_bar(canvas, Box.at(place + 8, 16 + 14j), pattern)
    canvas.text(label, place + 23, 1)


def _draw_fractions(canvas: Canvas) -> None:
    """Draws bars of one length, one under another. Each bar of the answer is drawn over the question's."""
    asked = canvas.question["bars"]
    if len(canvas.answer.get("bars", ())) > len(asked):
        raise BadFigure("answer.bars has more bars than the question", "Add `{parts: 1}` to `bars` for an empty one.")
    names = [canvas.wrapped(bar.get("label", ""), 110) for bar in asked]
    left = max(map(lettering.width, names)) + 12 * any(names)
    right, tall = canvas.width - 80 * ("answer" in canvas.question), max(40, *map(lettering.height, names))
    if right - left < 100:
        raise BadFigure("bars has a label that leaves no room for its bar", "Shorten it.")
    for part in canvas.parts():
        for row, (name, bar) in enumerate(each(part, "bars")):
            box = Box(left, row * (tall + 12), right, row * (tall + 12) + tall)
            written = {"each": ""} if canvas.is_answer and asked[row].get("each") else {}
            _draw_parts(canvas, box, {"parts": asked[row].get("parts", 1), **bar, **written}, name)
            place, side = (right + 10, 1) if canvas.is_answer else (left - 10, -1)
            label = canvas.wrapped(bar.get("label", ""), 70) if canvas.is_answer else names[row]
            canvas.number(label, complex(place, box.centre.imag), side)


def _draw_parts(canvas: Canvas, box: Box, bar: Data, name: str) -> None:
    parts, shaded, text = int(bar["parts"]), bar.get("shaded", 0), bar.get("each", "")
    if shaded > parts:
        raise BadFigure(f"{name} has {shaded} shaded parts out of {parts}", "Use one bar for each whole.")
    cuts = [box.left + box.size.real * n / parts for n in range(parts + 1)]
    if lettering.width(text.replace("/", "\n") if text[:1].isdigit() else text, True) + 4 > cuts[1] - cuts[0]:
        raise BadFigure(f"{name}.each is too wide for a part", "Shorten it, or use `size: large`.")
    for index, (start, end) in enumerate(pairwise(cuts)):
        cell = Box(start, box.top, end, box.bottom)
        if index < shaded:
            canvas.fill(cell.corners, "#999" if canvas.is_answer else "#c8c8c8")
        canvas.number(text, cell.centre)
        canvas.rule([[*cell.corners, cell.corners[0]]], "#000", 2.3 if canvas.is_answer and index < shaded else 1.3)
    canvas.reserve(box)


BAR_CHART = Kind(
    on_canvas(_draw_chart, "medium", large_without=("values", "series")),
    elements={"values": _VALUES, "series": many(element(values=_VALUES), len(_PATTERNS))},
    settings={
        "categories": many(LABEL, 30, 1),
        "edges": many(NUMBER, 31, 2),
        "x": element(short="label"),
        "y": element(short="label", **AXIS_KEYS),
    },
)
_PARTS = {"type": "integer", "minimum": 1, "maximum": 50}
FRACTION_BARS = Kind(
    on_canvas(_draw_fractions, "medium"),
    elements={"bars": many(element(short="parts", parts=_PARTS, shaded={**_PARTS, "minimum": 0}, each=LABEL), 12, 1)},
    required=("bars",),
)
