"""Scales, and the gridded axes that graphs and bar charts share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from onetask.schema import Schema
from onetask.typeset.figures import lettering
from onetask.typeset.figures.canvas import Box, Canvas
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.lettering import numeral
from onetask.typeset.figures.reading import FLAG, NUMBER, POSITIVE, Data, element

MOST_STEPS = 100
RANGE: dict[str, Schema] = {"from": NUMBER, "to": NUMBER, "step": POSITIVE}
AXIS_KEYS: dict[str, Schema] = {**RANGE, "numbers": FLAG, "minor": {"type": "integer", "minimum": 1, "maximum": 10}}
AXIS = element("to", short="label", **AXIS_KEYS)


@dataclass(frozen=True)
class Scale:
    """A range of values with evenly spaced ticks. `prefix` is what errors put before its keys, such as "x."."""

    prefix: str
    low: float
    high: float
    step: float

    @property
    def steps(self) -> float:
        return (self.high - self.low) / self.step

    def ticks(self, parts: int = 1) -> list[float]:
        """Returns the ticks, or the lines that cut each step into parts. One is at 0 if the range spans it."""
        step, start = self.step / parts, 0 if self.low < 0 < self.high else self.low
        first, last = math.ceil((self.low - start) / step - 1e-6), math.floor((self.high - start) / step + 1e-6)
        return [start + n * step for n in range(first, last + 1)]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def require(self, value: float, name: str) -> float:
        """Returns a value, and raises if it is off the scale."""
        if not -1e-9 <= self.share(value) <= 1 + 1e-9:
            keys = f"`{self.prefix}from` and `{self.prefix}to`"
            message = f"{name} has {value:g}, outside the range from {self.low:g} to {self.high:g}"
            raise BadFigure(message, f"Correct it, or set {keys} so that they include it.")
        return value

    def numbered(self, names: Sequence[str], length: float, is_upright: bool = False) -> list[bool]:
        """Returns which ticks have room for their names, along a line of that length."""
        needed = lettering.LINE if is_upright else max(map(lettering.width, names), default=0) + 7
        every = next((n for n in (1, 2, 5, 10, 20, 50) if n * length / self.steps >= needed), MOST_STEPS)
        zero = next((n for n, tick in enumerate(self.ticks()) if abs(tick) < self.step / 1e6), 0)
        return [(n - zero) % every == 0 for n in range(len(names))]


def round_step(span: float, most: int = 10) -> float:
    """Returns the least step of 1, 2 or 5 times a power of ten that covers a span in at most so many."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * n for n in (1, 2, 5, 10) if span / (power * n) <= most + 1e-9)


def read_scale(keys: Data, prefix: str, most: int = 12) -> Scale:
    low, high = keys.get("from", 0), keys["to"]
    if high - low < max(1e-8, abs(high) * 1e-6):
        raise BadFigure(f"{prefix}to is {high:g}, which is not clearly above {prefix}from, {low:g}", "Widen the range.")
    scale = Scale(prefix, low, high, keys.get("step") or round_step(high - low, most))
    if not 1 - 1e-9 <= scale.steps <= MOST_STEPS + 1e-9:
        message = f"{prefix}step makes {scale.steps:.3g} steps, and must make from 1 to {MOST_STEPS}"
        raise BadFigure(message, f"Try `step: {round_step(high - low):g}`.")
    return scale


@dataclass(frozen=True)
class Plot:
    """The rectangle in which two scales meet."""

    x: Scale
    y: Scale
    box: Box

    def at(self, x: float, y: float) -> complex:
        size = self.box.size
        return complex(self.box.left + self.x.share(x) * size.real, self.box.bottom - self.y.share(y) * size.imag)

    def checked(self, pair: Sequence[float], name: str) -> complex:
        return self.at(self.x.require(pair[0], name), self.y.require(pair[1], name))

    @property
    def origin(self) -> tuple[float, float]:
        """The values at which the axes cross."""
        x, y = (0 if one.low <= 0 <= one.high else one.low for one in (self.x, self.y))
        return x, y


def lay_out(canvas: Canvas, x: Scale, y: Scale, wants_squares: bool) -> Plot:
    """Returns a plot that leaves room for numbers and titles. Its cells are square if that gives a useful shape."""
    title = canvas.wrapped(canvas.question["y"].get("label", ""), canvas.width * 0.45)
    left = max(lettering.width(numeral(tick)) for tick in y.ticks()) + lettering.height(title) + 18
    room = canvas.width - left - max(28, lettering.width(numeral(x.high)) / 2 + 2)
    if room < 100:
        raise BadFigure("y has no room for its label and numbers", "Shorten them, or use `size: large`.")
    size = complex(room, room * 0.62)
    if wants_squares and 0.45 <= (shape := y.steps / x.steps) <= 1.5:
        size = complex(1, shape) * min(room, room * 0.85 / shape)
    return Plot(x, y, Box(left, 0, left + size.real, size.imag))


def draw_grid(canvas: Canvas, plot: Plot, is_counting: bool = False) -> None:
    """Draws the major and minor lines of graph paper. Paper for counting has only level lines, a whole number apart."""
    x, y, size = plot.x, plot.y, plot.box.size
    finest = 1 if is_counting and y.step >= 1 else 0
    minor = _parts(canvas.question.get("x", {}), x, size.real, 0), _parts(canvas.question["y"], y, size.imag, finest)
    for (across, up), colour, weight in ((minor, "#c4c4c4", 0.5), ((1, 1), "#858585", 0.7)):
        lines = [[plot.at(x.low, tick), plot.at(x.high, tick)] for tick in y.ticks(up)]
        lines += [[plot.at(tick, y.low), plot.at(tick, y.high)] for tick in x.ticks(across) if not is_counting]
        canvas.rule(lines, colour, weight)


def _parts(axis: Data, scale: Scale, length: float, finest: float) -> int:
    """Returns into how many parts to cut a step, so that each is easy to see and worth a round amount."""
    fitting = (n for n in (5, 4, 2, 3, 6) if length / scale.steps / n >= 6.5 and scale.step / n >= finest)
    round_ones = (n for n in fitting if f"{scale.step / n:e}"[:5] in ("1.000", "2.000", "5.000"))
    return int(axis.get("minor") or next(round_ones, 1))


def draw_axis(canvas: Canvas, plot: Plot, name: str, arrow: bool, ticks: Sequence[float] | None = None) -> float:
    """Draws the x or the y axis with its numbers, and returns how far down or to the left they reach."""
    is_y, (x, y) = name == "y", plot.origin
    scale, onward, outward = (plot.y, -1j, -1 + 0j) if is_y else (plot.x, 1 + 0j, 1j)
    is_crossed = (plot.x.low < x) if is_y else (plot.y.low < y)  # its numbers then lie on the grid

    def at(value: float) -> complex:
        return plot.at(x, value) if is_y else plot.at(value, y)

    if arrow:
        canvas.arrow([at(scale.low), at(scale.high) + onward * 14], 1.3)
    else:
        canvas.line([at(scale.low), at(scale.high)], 1.3)
    boxes = [plot.box]
    if canvas.question.get(name, {}).get("numbers", True):
        values = scale.ticks() if ticks is None else ticks
        names = [numeral(value) for value in values]
        shown = (
            scale.numbered(names, abs(at(scale.high) - at(scale.low)), is_y) if ticks is None else [True] * len(names)
        )
        for value, text, is_shown in zip(values, names, shown, strict=True):
            canvas.line([at(value), at(value) + outward * 4], 1)
            place, side = at(value) + outward * 6, outward
            if is_crossed and abs(at(value) - plot.at(x, y)) < 1:  # the other axis runs through this number's place
                place, side, is_shown = place - 4, -1 + 1j, not is_y and text == "0"
            # Numbers of the two axes can meet near the origin, and those of y are written first.
            if is_shown and (is_y or not is_crossed or value > x or canvas.has_room(text, place, side)):
                boxes.append(canvas.text(text, place, side, backed=is_crossed))
    return min(one.left for one in boxes) if is_y else max(one.bottom for one in boxes)


def draw_titles(canvas: Canvas, plot: Plot, left: float, bottom: float) -> None:
    """Writes each axis's label outside its numbers. A single letter goes at the end of the axis instead."""
    (x, y), box = plot.origin, plot.box
    across, up = (canvas.question.get(name, {}).get("label", "") for name in "xy")
    if len(across) == 1:
        canvas.text(across, plot.at(plot.x.high, y) + 16, 1)
    else:
        canvas.text(
            canvas.wrapped(across, box.size.real), complex(box.centre.real, max(bottom, box.bottom + 8) + 4), 1j
        )
    if len(up) == 1:
        canvas.text(up, plot.at(x, plot.y.high) - 16j, -1j)
    else:
        title = canvas.wrapped(up, max(box.size.imag, canvas.width * 0.45))
        canvas.text(title, complex(left - 7, box.centre.imag), -1, upright=False)
