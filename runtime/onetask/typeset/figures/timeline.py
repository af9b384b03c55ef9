"""Draws events and periods on a line of years, to scale."""

import math
import re

from onetask.typeset.figures import lettering
from onetask.typeset.figures.axes import Scale, read_scale, round_step
from onetask.typeset.figures.canvas import SHADE, Box, Canvas
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.kind import Kind, on_canvas
from onetask.typeset.figures.lettering import LINE
from onetask.typeset.figures.reading import LABEL, POSITIVE, Data, each, element, many, span

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    rf"(?:c\.? ?)?(?:(?:(?P<day>\d\d?) )?(?P<month>{'|'.join(_MONTHS)})[a-z]*\.? (?:(?P<late_day>\d\d?), )?)?"
    r"(?:AD |CE )?(?P<year>-?\d{1,10}(?:\.\d+)?|\d{1,3}(?:[, ]\d{3}){1,3})(?:-(?P<mm>\d\d)-(?P<dd>\d\d))?"
    r" ?(?:(?P<before>BCE?)|CE|AD)?",
    re.I | re.A,
)
_MARGIN = 36


def _year(date: str, name: str) -> float:
    """Returns a date as a number of years, which is negative before the common era."""
    if not (found := _DATE.fullmatch(date.replace("\u2212", "-"))):
        raise BadFigure(f"{name} has '{date}', which is no date", "Write it as 1066, 44 BCE, -44 or 28 June 1914.")
    year = float(re.sub("[, ]", "", found["year"]))
    month = _MONTHS.index(found["month"].lower()) + 1 if found["month"] else int(found["mm"] or 1)
    day = int(found["day"] or found["late_day"] or found["dd"] or 1)
    return (-abs(year) if found["before"] else year) + (month - 1) / 12 + (day - 1) / 372


def _dates(part: Data) -> list[tuple[str, str]]:
    elements = [*each(part, "events"), *each(part, "periods")]
    return [(one[key], name) for name, one in elements for key in ("at", "from", "to") if key in one]


def _scale(figure: Data) -> Scale:
    """Returns the range of years. Without ends it covers the question's dates, and not the answer's."""
    ends: Data = {key: _year(figure[key], key) for key in ("from", "to") if key in figure}
    if not (years := [*ends.values(), *(_year(*date) for date in _dates(figure))]):
        raise BadFigure("the timeline has no dates", "Add `events`, or `from` and `to`.")
    low, high = min(years), max(years)
    if 0 < high - low < 1 and "step" not in figure:  # its events give their own dates, and it has no ticks
        keys = {"from": low, "to": high, **ends}
        return read_scale({**keys, "step": max(keys["to"] - keys["from"], 1e-9)}, "")
    step = figure.get("step") or max(1, round_step(max(high - low, 1), 8))
    first, last = math.floor(low / step), math.ceil(high / step)
    return read_scale({"from": first * step, "to": max(last, first + 1) * step, "step": step, **ends}, "")


class _Timeline:
    """Draws the line along y = 0. The question's events are above it, and periods and the answer's events below."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, figure = canvas, canvas.question
        self._scale = _scale(figure)
        typed = " ".join([figure.get("from", ""), figure.get("to", ""), *(date for date, _ in _dates(figure))])
        self._eras = figure.get("eras") or (["BC", "AD"] if re.search(r"BC\b|AD", typed) else ["BCE", "CE"])
        self._blanks: dict[tuple[float, ...], Box] = {}
        self._bottom = 32.0

    def draw(self) -> None:
        canvas, scale = self._canvas, self._scale
        canvas.arrow([complex(_MARGIN - 14), complex(canvas.width - _MARGIN + 24)], 2)
        years = scale.ticks() if scale.step >= 1 else []
        names = [self._name(year) for year in years]
        for year, name, fits in zip(years, names, scale.numbered(names, canvas.width - 2 * _MARGIN), strict=True):
            x, half = self._x(year), lettering.width(name) / 2 + 2
            canvas.line([complex(x), x + 7j], 1.2)
            if fits:
                canvas.text(name, min(max(x, half), canvas.width - half) + 9j, 1j, backed=True)
        for part in canvas.parts():
            self._draw_periods([one for one in each(part, "periods") if not self._fills_blank(*one)])
            self._draw_events([one for one in each(part, "events") if not self._fills_blank(*one)])

    def _x(self, year: float, name: str = "step") -> float:
        return _MARGIN + self._scale.share(self._scale.require(year, name)) * (self._canvas.width - 2 * _MARGIN)

    def _name(self, year: float) -> str:
        (before, after), number = self._eras, lettering.numeral(abs(year))
        if year < 0:
            return f"{number} {before}"
        if self._scale.low >= 0:
            return number
        return f"{before} | {after}" if year == 0 else f"AD {number}" if after == "AD" else f"{number} {after}"

    @staticmethod
    def _when(name: str, one: Data) -> tuple[float, ...]:
        return tuple(_year(one[key], name) for key in ("at", "from", "to") if key in one)

    def _fills_blank(self, name: str, one: Data) -> bool:
        """Writes an element of the answer in the question's blank of the same date, if there is one."""
        if not (box := self._blanks.pop(self._when(name, one), None)):
            return False
        text = self._canvas.wrapped(one.get("label", ""), box.size.real - 6)
        if lettering.width(text, True) > box.size.real or lettering.height(text) > box.size.imag:
            raise BadFigure(f"{name}.label is too long for its blank", "Shorten it.")
        self._canvas.text(text, box.centre)
        return True

    def _draw_periods(self, periods: list[tuple[str, Data]]) -> None:
        """Draws each period as a bar, in the first row with room. A name that is too long goes beside its bar."""
        canvas = self._canvas
        rows: list[list[tuple[float, float]]] = []
        for name, period in periods:
            start, end = sorted(self._x(year, name) for year in self._when(name, period))
            text = " ".join(period.get("label", "").split())
            wide = canvas.size_of(text).real + 10
            left = start if wide <= end - start else end if end + wide <= canvas.width else start - wide
            right = end if wide <= end - start else left + wide
            if left < 0:
                raise BadFigure(f"{name}.label is too long to fit", "Shorten it.")
            taken = min(start, left), max(end, right)
            row = next((one for one in rows if all(taken[1] <= a + 0.1 or b <= taken[0] + 0.1 for a, b in one)), None)
            if row is None:
                rows.append(row := [])
            top = self._bottom + 30 * next(n for n, one in enumerate(rows) if one is row)
            row.append(taken)
            canvas.shape((box := Box(start, top, end, top + 24)).corners, SHADE if text else "", 1)
            canvas.text(text, complex((left + right) / 2, top + 12), backed=left != start)
            if not text:
                self._blanks[self._when(name, period)] = box
        self._bottom += 30 * len(rows)

    def _draw_events(self, events: list[tuple[str, Data]]) -> None:
        """Spreads the labels out in date order. Crowded ones take two rows, and leaders pass between the nearer."""
        canvas, count = self._canvas, len(events)
        if not events:
            return
        events = sorted(events, key=lambda one: self._when(*one))
        rows = 1 if canvas.width / count >= 120 else 2
        pitch = min(130 / rows, canvas.width / (count + rows - 1))
        room = pitch * rows - 10
        texts = [self._event_text(*one, room) for one in events]
        xs = [self._x(self._when(*one)[0], one[0]) for one in events]
        way, near = (1j, self._bottom + 24) if canvas.is_answer else (-1j, 34)
        far = near + max(map(lettering.height, texts[::rows])) + 12
        columns = _spread(xs, pitch, room / 2 + 2, canvas.width - room / 2 - 2)
        for index, ((name, event), text, x, column) in enumerate(zip(events, texts, xs, columns, strict=True)):
            end = column + way * (far if index % rows else near)
            canvas.dot(complex(x), 3)
            canvas.rule([[complex(x), x + way * (near - 28), column + way * (near - 4), end]], "#000", 0.8)
            box = canvas.text(text.rstrip("\n") if canvas.is_answer else text, end + way * 2, way)
            if not event.get("label") and not canvas.is_answer:
                blank = Box(column - room / 2, box.bottom - 3 * LINE + 1, column + room / 2, box.bottom + 2)
                canvas.shape(blank.corners, weight=1)
                self._blanks[self._when(name, event)] = blank

    def _event_text(self, name: str, event: Data, room: float) -> str:
        """Returns an event's date above its label, or above three empty lines."""
        typed = event["at"]
        date = event.get("date", self._name(float(typed)) if re.fullmatch(r"-?\d+", typed, re.A) else typed)
        text = self._canvas.wrapped("\n".join(filter(None, [date, event.get("label") or "\n\n"])), room)
        if self._canvas.size_of(text).real > room + 6:
            raise BadFigure(f"{name} has a word too long for its place", "Shorten it, or use fewer events.")
        return text


def _spread(wanted: list[float], gap: float, low: float, high: float) -> list[float]:
    """Returns places between two limits, in order and a gap apart, that are as near as can be to those wanted."""
    groups: list[list[float]] = []
    for index, x in enumerate(wanted):
        groups.append([x - index * gap])
        while len(groups) > 1 and sum(groups[-2]) / len(groups[-2]) > sum(groups[-1]) / len(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    starts = [max(low, min(sum(group) / len(group), high - gap * (len(wanted) - 1))) for group in groups for _ in group]
    return [start + index * gap for index, start in enumerate(starts)]


_WHEN = {"type": "string", "maxLength": 30}
TIMELINE = Kind(
    on_canvas(lambda canvas: _Timeline(canvas).draw(), "large"),
    elements={
        "events": many(element("at", short="at", at=_WHEN, date=LABEL), 12),
        "periods": many(span("from", "to", ends=_WHEN), 12),
    },
    settings={"from": _WHEN, "to": _WHEN, "step": POSITIVE, "eras": many({**LABEL, "maxLength": 12}, 2, 2)},
)
