"""Draws number lines and dot plots."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from onetask.typeset.figures import lettering
from onetask.typeset.figures.axes import RANGE, Scale, read_scale
from onetask.typeset.figures.canvas import Box, Canvas, bowed
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.kind import Kind, on_canvas
from onetask.typeset.figures.reading import FLAG, LABEL, NUMBER, Data, Ratio, each, element, many, span

Locate = Callable[[float, str], complex]  # gives the place of a value, which an error calls by the name
_TALLEST_STACK = 30


def _draw_scale(canvas: Canvas) -> tuple[Scale, Locate]:
    """Draws the line along y = 0, with its ticks, its numbers and its label."""
    figure = canvas.question
    scale = read_scale(figure, "", 20)
    margin = max(28, *(lettering.width(lettering.numeral(end)) / 2 + 2 for end in (scale.low, scale.high)))
    length = canvas.width - 2 * margin

    def at(value: float, name: str) -> complex:
        return complex(margin + scale.share(scale.require(value, name)) * length)

    canvas.line([complex(margin - 14), complex(margin + length + 14)])
    ticks = scale.ticks()
    for tick in ticks:
        canvas.line([at(tick, "step") - 6j, at(tick, "step") + 6j], 1.2)
    numbers = figure.get("numbers", True)
    if isinstance(numbers, bool):
        widest = [_name(tick, figure).replace("/", "\n") for tick in ticks]
        numbers = [tick for tick, fits in zip(ticks, scale.numbered(widest, length), strict=True) if fits and numbers]
    boxes = [Box(0, 0, 0, 6)]
    for value in sorted(set(numbers)):
        boxes.append(canvas.number(_name(value, figure), at(value, "numbers") + 10j, 1j))
        if len(boxes) > 2 and boxes[-1].left < boxes[-2].right:
            raise BadFigure(f"numbers has {value:g} too near the one before", "List fewer, or use `size: large`.")
    title = canvas.wrapped(figure.get("label", ""), length)
    canvas.text(title, complex(canvas.width / 2, max(box.bottom for box in boxes) + 4), 1j)
    return scale, at


def _name(value: float, figure: Data) -> str:
    """Returns a number as a fraction, if it or else the step was typed as one."""
    typed = value if isinstance(value, Ratio) else figure.get("step")
    if isinstance(typed, Ratio) and abs(value - round(value)) > 1e-9:
        above = value * typed.denominator
        if abs(above - round(above)) < 1e-6:
            return f"{round(above)}/{typed.denominator}".replace("-", lettering.MINUS)
    return lettering.numeral(value)


def _draw_number_line(canvas: Canvas) -> None:
    scale, at = _draw_scale(canvas)
    if "answer" in canvas.question:
        canvas.reserve(Box(0, -50, canvas.width, 0))  # room for a pencil
    level = 0j
    for part in canvas.parts():
        for name, point in each(part, "points"):
            place = at(point["at"], name)
            canvas.dot(place, is_open=point.get("open", False))
            canvas.label(point.get("label"), [(place - 5j, side) for side in (-1j, 1 - 1j, -1 - 1j)])
        for name, jump in each(part, "jumps"):
            start, end = at(jump["from"], name), at(jump["to"], name)
            curve = bowed(
                start - 7j, end - 7j, -1j * min(34, 8 + abs(end - start) / 5) * (1.5 if end.real < start.real else 1)
            )
            canvas.arrow(curve, 1.3)
            canvas.label(jump.get("label"), [(curve[12], -1j)])
        for name, interval in each(part, "intervals"):
            level -= 20j
            _draw_interval(
                canvas,
                interval,
                [at(interval.get(*end), name) + level for end in (("from", scale.low), ("to", scale.high))],
            )
            level -= 1j * lettering.height(canvas.wrapped(interval["label"], 150)) if "label" in interval else 0


def _draw_interval(canvas: Canvas, interval: Data, ends: list[complex]) -> None:
    """Draws an interval above the line, with a ring at an open end and an arrow where it has none."""
    middle, is_open = (ends[0] + ends[1]) / 2, interval.get("open")
    for key, end, onward in zip(("from", "to"), ends, (-16, 16), strict=True):
        if key in interval:
            canvas.line([middle, end], 2)
            canvas.dot(end, is_open=is_open in (key, "both", True))
        else:
            canvas.arrow([middle, end + onward], 2)
    canvas.label(interval.get("label"), [(middle - 2j, -1j)])


def _draw_dot_plot(canvas: Canvas) -> None:
    scale, at = _draw_scale(canvas)
    values = sorted({*canvas.question.get("values", ()), *scale.ticks()})
    gap = min((b - a for a, b in pairwise(values) if b - a > scale.step / 1e6), default=scale.step)
    pitch = max(7, min(15, gap / (scale.high - scale.low) * (canvas.width - 56)))
    if "answer" in canvas.question or not canvas.question.get("values"):
        canvas.reserve(Box(0, -8 * 15 - 10, canvas.width, 0))  # room for a pencil
    stacks: Counter[float] = Counter()
    for part in canvas.parts():
        for name, value in each(part, "values"):
            stacks[value] += 1
            if stacks[value] > _TALLEST_STACK:
                raise BadFigure(f"{name} makes a stack of more than {_TALLEST_STACK} dots", "Use a bar chart.")
            canvas.dot(at(value, name) - 1j * (pitch * (stacks[value] - 0.5) + 7), pitch * 0.3)


_NUMBERS = {**many(NUMBER, 101), "type": ["array", "boolean"]}
_SETTINGS = {**RANGE, "label": LABEL, "numbers": _NUMBERS}
NUMBER_LINE = Kind(
    on_canvas(_draw_number_line, "large"),
    elements={
        "points": many(element("at", short="at", at=NUMBER, open=FLAG)),
        "jumps": many(span("from", "to", ends=NUMBER)),
        "intervals": many(span(ends=NUMBER, open={"enum": ["from", "to", "both", "none", True, False]}), 6),
    },
    settings=_SETTINGS,
    required=("to",),
)
DOT_PLOT = Kind(on_canvas(_draw_dot_plot, "medium"), {"values": many(NUMBER, 200)}, _SETTINGS, required=("to",))
