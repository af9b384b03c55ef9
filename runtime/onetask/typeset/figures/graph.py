"""Draws lines, curves, points and areas on gridded axes."""

import cmath
import math
from itertools import cycle, groupby, pairwise

from onetask.typeset.figures import axes
from onetask.typeset.figures.axes import AXIS, Plot
from onetask.typeset.figures.canvas import AROUND, DASHES, LINES, Box, Canvas
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.formula import compiled
from onetask.typeset.figures.kind import Kind, on_canvas
from onetask.typeset.figures.reading import FLAG, NUMBER, PAIR, Data, each, element, many

_SAMPLES = 240
_PATH = {"points": many(PAIR, 200, 2), "formula": {"type": "string", "maxLength": 120}, "from": NUMBER, "to": NUMBER}


def _draw(canvas: Canvas) -> None:
    figure = canvas.question
    plot = axes.lay_out(canvas, axes.read_scale(figure["x"], "x."), axes.read_scale(figure["y"], "y."), True)
    if figure.get("grid", True):
        axes.draw_grid(canvas, plot)
    axes.draw_titles(canvas, plot, axes.draw_axis(canvas, plot, "y", True), axes.draw_axis(canvas, plot, "x", True))
    for part in canvas.parts():
        for name, note in each(part, "labels"):
            place = plot.checked(note["at"], name)
            canvas.label(note["label"], [(place, side) for side in (0, *AROUND)])
        for name, point in each(part, "points"):
            place = plot.checked(point["at"], name)
            for arm in (4 + 4j, 4 - 4j):
                canvas.line([place - arm, place + arm])
            canvas.label_point(point.get("label"), place)
        for name, area in each(part, "areas"):
            _draw_area(canvas, plot, area, name)
        _draw_series(canvas, plot, part)


def _draw_series(canvas: Canvas, plot: Plot, part: Data) -> None:
    """Draws lines and curves. Labelled ones differ in their dashes; the others may be pieces of one journey."""
    series = [(name, one, key == "curves") for key in ("lines", "curves") for name, one in each(part, key)]
    dashes = cycle(DASHES[:1] + DASHES[2:] if any(one.get("dashed") for _, one, _ in series) else DASHES)
    for name, one, is_curve in series:
        pieces = _pieces(plot, one, name, is_curve)
        dash = DASHES[1] if one.get("dashed") else next(dashes) if "label" in one and "dashed" not in one else ""
        for piece in pieces:
            canvas.line(piece, 1.3 if one.get("dashed") else 2, dash)
        canvas.label_line(one.get("label"), max(pieces, key=len), 0.92)


def _draw_area(canvas: Canvas, plot: Plot, area: Data, name: str) -> None:
    """Shades a polygon or, for a formula or a line of two points, what lies between it and the x axis."""
    outline = [place for piece in _pieces(plot, area, name, False) for place in piece]
    if "formula" in area or len(outline) == 2:
        level = plot.at(*plot.origin).imag
        outline += [complex(outline[-1].real, level), complex(outline[0].real, level)]
    canvas.fill(outline)
    canvas.rule([[*outline, outline[0]]], "#000", 1.4 if canvas.is_answer else 0.7, LINES)
    crosses = [(a + b, (a.conjugate() * b).imag) for a, b in pairwise([*outline, outline[0]])]
    doubled = sum(cross for _, cross in crosses)
    centre = sum(ends * cross for ends, cross in crosses) / (3 * doubled) if abs(doubled) > 1 else outline[0]
    centre = centre if Box.around(outline).holds(centre) else outline[0]
    if text := area.get("label"):  # One that strayed over the edge would seem to belong to the next area.
        size = canvas.size_of(text)
        nearby = (centre + distance * side for distance in (4, 8, 14, 22) for side in AROUND)
        within = [one for one in nearby if all(_encloses(outline, corner) for corner in Box.at(one, size).corners)]
        canvas.label(text, [(place, 0) for place in (centre, *within)])


def _encloses(outline: list[complex], place: complex) -> bool:
    turns = (cmath.phase((b - place) * (a - place).conjugate()) for a, b in pairwise([*outline, outline[0]]))
    return abs(sum(turns)) > math.pi


def _pieces(plot: Plot, series: Data, name: str, is_curve: bool) -> list[list[complex]]:
    """Returns the unbroken stretches of a series."""
    if ("points" in series) == ("formula" in series):
        raise BadFigure(f"{name} needs either 'points' or 'formula'", "Give one of the two.")
    if "points" in series:
        places = [plot.checked(pair, name) for pair in series["points"]]
        return [_smoothed(places, plot.box) if is_curve else places]
    function = compiled(series["formula"], name)
    low, high = (plot.x.require(series.get(*end), name) for end in (("from", plot.x.low), ("to", plot.x.high)))

    def is_shown(x: float) -> bool:
        return -1e-9 <= plot.y.share(function(x)) <= 1 + 1e-9

    def edge(inside: float, outside: float) -> float:
        for _ in range(10):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_shown(middle) else (inside, middle)
        return inside

    xs = [low + (high - low) * n / _SAMPLES for n in range(_SAMPLES + 1)]
    pieces = []
    for shown, group in groupby(range(len(xs)), lambda n: is_shown(xs[n])):
        if shown:
            first, *_, last = [*group] * 2
            ends = edge(xs[first], xs[max(first - 1, 0)]), edge(xs[last], xs[min(last + 1, _SAMPLES)])
            pieces.append([plot.at(x, function(x)) for x in (ends[0], *xs[first : last + 1], ends[1])])
    if not pieces:
        raise BadFigure(f"{name}.formula never comes within the axes", "Correct it, or widen `x` or `y`.")
    return pieces


def _smoothed(places: list[complex], box: Box) -> list[complex]:
    """Returns a smooth curve through places. One that runs from left to right never overshoots them."""
    chords = [end - start for start, end in pairwise(places)]
    if len(chords) < 2:
        return places
    if all(chord.real > 0.01 for chord in chords):
        slopes = _slopes(chords)
        tangents = [
            (complex(1, a) * c.real, complex(1, b) * c.real) for (a, b), c in zip(pairwise(slopes), chords, strict=True)
        ]
    else:
        ends = [(chords[0] + chords[-1]) / 2] * 2 if places[0] == places[-1] else [chords[0], chords[-1]]
        tangents = list(pairwise([ends[0], *((a + b) / 2 for a, b in pairwise(chords)), ends[1]]))
    curve = []
    for start, chord, (leaving, arriving) in zip(places, chords, tangents, strict=False):
        steps = min(16, int(abs(chord) / 4) + 1)
        for t in (n / steps for n in range(steps)):
            place = start + chord * t * t * (3 - 2 * t) + t * (1 - t) * (leaving * (1 - t) - arriving * t)
            curve.append(complex(min(max(place.real, box.left), box.right), min(max(place.imag, box.top), box.bottom)))
    return [*curve, places[-1]]


def _slopes(chords: list[complex]) -> list[float]:
    """Returns the slope at each place: that of the parabola through its neighbours, limited so as not to overshoot."""

    def limited(slope: float, *nearby: float) -> float:
        agree = all(slope * one > 0 for one in nearby)
        return math.copysign(min(abs(slope), *(3 * abs(one) for one in nearby)), slope) if agree else 0

    grades = [chord.imag / chord.real for chord in chords]
    inner = [
        limited((before * b.real + after * a.real) / (a.real + b.real), before, after)
        for (a, b), (before, after) in zip(pairwise(chords), pairwise(grades), strict=True)
    ]
    return [limited(2 * grades[0] - inner[0], grades[0]), *inner, limited(2 * grades[-1] - inner[-1], grades[-1])]


_SERIES = many(element(short="points", dashed=FLAG, **_PATH), 12)
GRAPH = Kind(
    on_canvas(_draw, "medium", large_without=("lines", "curves", "points")),
    elements={
        "lines": _SERIES,
        "curves": _SERIES,
        "points": many(element("at", short="at", at=PAIR), 200),
        "areas": many(element(short="points", **_PATH), 12),
        "labels": many(element("at", "label", at=PAIR)),
    },
    settings={"x": AXIS, "y": AXIS, "grid": FLAG},
    required=("x", "y"),
)
