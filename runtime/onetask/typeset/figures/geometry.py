"""Draws shapes, angles and arrows to scale, from named points."""

import cmath
import math
from typing import Any

from onetask.errors import suggest
from onetask.typeset.figures.canvas import AROUND, DASHES, SHADE, Box, Canvas, arc, unit
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.kind import Kind, on_canvas
from onetask.typeset.figures.reading import FLAG, PAIR, POSITIVE, Data, each, element, many, span

_MOST_SQUARES = 60


class _Plane:
    """Finds the points of a figure, and fits them to the canvas."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        asked = self._extent(canvas.question)
        if not asked or abs(Box.around(asked).size) < 1e-6:
            raise BadFigure(
                "the figure has no two points that differ", "Add `points: {A: [0, 0], B: [4, 0]}`, or such."
            )
        box = Box.around(asked)
        whole = Box.around(asked + self._extent(canvas.answer))
        # Room for the answer is added to opposite sides alike, and in coarse steps, so that it gives nothing away.
        step = max(box.size.real, box.size.imag) / 6
        beyond = (
            max(box.left - whole.left, whole.right - box.right),
            max(box.top - whole.top, whole.bottom - box.bottom),
        )
        self.box = Box.at(box.centre, box.size + 2 * step * complex(*(math.ceil(one / step - 1e-9) for one in beyond)))
        if canvas.question.get("grid"):
            left, top, right, bottom = self.box.left, self.box.top, self.box.right, self.box.bottom
            self.box = Box(math.floor(left) - 1, math.floor(top) - 1, math.ceil(right) + 1, math.ceil(bottom) + 1)
        size, room = self.box.size, canvas.width - (20 if canvas.question.get("grid") else 110)  # less that for labels
        self.scale = min(room / max(size.real, 1e-9), canvas.width * 0.6 / max(size.imag, 1e-9))
        self.middle = self._placed(box.centre)
        canvas.reserve(Box.around([self._placed(corner) for corner in self.box.corners]))

    def at(self, point: Any, name: str) -> complex:
        return self._placed(self._found(point, name))

    def draw_grid(self) -> None:
        if max(self.box.size.real, self.box.size.imag) > _MOST_SQUARES:
            raise BadFigure(f"grid would be more than {_MOST_SQUARES} squares long", "Use smaller coordinates.")
        box = self.box
        lines = [(complex(x, box.top), complex(x, box.bottom)) for x in range(int(box.left), int(box.right) + 1)]
        lines += [(complex(box.left, y), complex(box.right, y)) for y in range(int(box.top), int(box.bottom) + 1)]
        self._canvas.rule(([self._placed(end) for end in line] for line in lines), "#a0a0a0", 0.6)

    def _placed(self, point: complex) -> complex:
        return (point - self.box.centre).conjugate() * self.scale + self._canvas.width / 2

    def _found(self, point: Any, name: str) -> complex:
        if isinstance(point, str):
            known = self._canvas.question.get("points", {})
            known = {**known, **self._canvas.answer.get("points", {})} if name.startswith("answer") else known
            if point not in known:
                raise BadFigure(f"{name} names '{point}', which is not in points", f"Add it. {suggest(point, known)}")
            point = known[point]
        return complex(*point)

    def _extent(self, part: Data) -> list[complex]:
        found = [complex(*pair) for pair in part.get("points", {}).values()]
        for key in ("segments", "arrows", "polygons", "angles", "labels", "circles"):
            for name, one in each(part, key):
                points = [*one.get("points", ()), *(one[end] for end in ("from", "to", "at", "centre") if end in one)]
                reach = one.get("radius", 0) * (1 + 1j)
                found += [self._found(point, name) + way * reach for point in points for way in (1, -1)]
        return found


def _draw(canvas: Canvas) -> None:
    plane = _Plane(canvas)
    if canvas.question.get("grid"):
        plane.draw_grid()
    for part in canvas.parts():
        corners = [
            one.get(end) for key in ("segments", "arrows") for one in part.get(key, ()) for end in ("from", "to")
        ]
        corners += [point for one in part.get("polygons", ()) for point in one["points"]]
        for name, pair in part.get("points", {}).items():
            if not name[:1].islower():
                place = plane.at(pair, name)
                canvas.label_point(name, place, unit(place - plane.middle))
                if name not in corners:
                    canvas.dot(place, 2)
        for name, angle in each(part, "angles"):
            _draw_angle(canvas, [plane.at(point, name) for point in angle["points"]], angle, name)
        _draw_lines(canvas, plane, part)
        _draw_shapes(canvas, plane, part)


def _draw_lines(canvas: Canvas, plane: _Plane, part: Data) -> None:
    for key in ("segments", "arrows"):
        for name, line in each(part, key):
            start, end = plane.at(line["from"], name), plane.at(line["to"], name)
            if abs(end - start) < 1:
                raise BadFigure(f"{name} is too short to see", "Move its ends apart.")
            dash, way, middle = DASHES[line.get("dashed", False)], unit(end - start), (start + end) / 2
            if key == "arrows":
                canvas.arrow([start, end], 2, dash)
                canvas.label(
                    line.get("label"),
                    [(end, way * turn) for turn in (1, 1j, -1j)] + [(middle, way * 1j), (middle, way * -1j)],
                )
            else:
                canvas.line([start, end], dash=dash)
                canvas.label_line(line.get("label"), [start, end], away=unit(middle - plane.middle))
            for tick in range(ticks := int(line.get("ticks", 0))):
                place = middle + way * 4 * (tick - (ticks - 1) / 2)
                canvas.line([place - way * 5j, place + way * 5j], 1.2)


def _draw_shapes(canvas: Canvas, plane: _Plane, part: Data) -> None:
    for key in ("polygons", "circles"):
        for name, shape in each(part, key):
            if key == "circles":
                outline = arc(plane.at(shape["centre"], name), shape["radius"] * plane.scale)[:-1]
            else:
                outline = [plane.at(point, name) for point in shape["points"]]
            canvas.shape(outline, SHADE if shape.get("shaded") else "", dash=DASHES[shape.get("dashed", False)])
            centre = sum(outline) / len(outline)
            canvas.label(shape.get("label"), [(centre, side) for side in (0, *AROUND)])
    for name, note in each(part, "labels"):
        canvas.label(note["label"], [(plane.at(note["at"], name), side) for side in (0, *AROUND)])


def _draw_angle(canvas: Canvas, places: list[complex], angle: Data, name: str) -> None:
    """Marks the angle at the second of three places."""
    corner = places[1]
    first, second = unit(places[0] - corner), unit(places[2] - corner)
    turn = cmath.phase(second / first)
    if angle.get("right"):
        if abs(abs(math.degrees(turn)) - 90) > 3:
            message = f"{name} is marked as right, but its points make {abs(math.degrees(turn)):.0f}°"
            raise BadFigure(message, "Put the corner in the middle of the three, or move the points.")
        canvas.line([corner + first * 11, corner + (first + second) * 11, corner + second * 11], 1.1)
        radius = 16.0
    else:
        turn -= math.copysign(math.tau, turn) if angle.get("reflex") else 0
        radius = 32 if abs(turn) < 0.8 else 20
        canvas.line(arc(corner, radius, cmath.phase(first), turn), 1.1)
    way, text = first * cmath.rect(1, turn / 2), angle.get("label", "")
    size = canvas.size_of(text)
    start = radius + 3 + (abs(way.real) * size.real + abs(way.imag) * size.imag) / 2
    canvas.label(text, [(corner + way * (start + further), 0) for further in range(0, 56, 5)])


_POINT = {**PAIR, "type": ["array", "string"], "maxLength": 20}
_LINES = many(span("from", "to", ends=_POINT, dashed=FLAG, ticks={"type": "integer", "minimum": 0, "maximum": 3}), 60)
GEOMETRY = Kind(
    on_canvas(_draw, "medium"),
    elements={
        "points": {
            "type": "object",
            "additionalProperties": PAIR,
            "maxProperties": 60,
            "propertyNames": {"maxLength": 20},
        },
        "segments": _LINES,
        "arrows": _LINES,
        "polygons": many(element("points", short="points", points=many(_POINT, 40, 3), shaded=FLAG, dashed=FLAG)),
        "circles": many(element("centre", "radius", centre=_POINT, radius=POSITIVE, shaded=FLAG, dashed=FLAG), 60),
        "angles": many(element("points", short="points", points=many(_POINT, 3, 3), right=FLAG, reflex=FLAG)),
        "labels": many(element("at", "label", at=_POINT)),
    },
    settings={"grid": FLAG},
)
