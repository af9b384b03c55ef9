"""Collects the marks of both versions of a figure, finds room for its labels, and writes it as SVG.

A place is a complex number, in CSS pixels, with y downwards. The question is drawn and labelled before the answer, so
the answer moves nothing in it.
"""

import cmath
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Self

from onetask.typeset.figures import lettering
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.lettering import FAMILY, LINE, SIZE
from onetask.typeset.figures.reading import Data

WIDTHS = {"small": 320, "medium": 480, "large": 630}
WIDEST, TALLEST = 642, 860  # 170 mm, and what a side of A4 holds
HIGHLIGHT, SHADE = "#d2d2d2", "#dcdcdc"
DASHES = ("", "8 5", "2 4", "10 4 2 4", "15 5", "4 3")
AROUND = (1 - 1j, -1 - 1j, -1j, 1, -1, 1 + 1j, -1 + 1j, 1j)  # the sides of a point, the best for a label first

FILLS, GRID, GLOW, LINES, DOTS, WORDS = range(6)  # the layers, from the back
_CELL = 3


@dataclass(frozen=True)
class Box:
    """An upright rectangle."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, centre: complex, size: complex) -> Self:
        return cls.around([centre - size / 2, centre + size / 2])

    @classmethod
    def around(cls, places: Sequence[complex], margin: float = 0) -> Self:
        xs, ys = [one.real for one in places], [one.imag for one in places]
        return cls(min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)

    @property
    def corners(self) -> list[complex]:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        return [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]

    @property
    def centre(self) -> complex:
        return complex(self.left + self.right, self.top + self.bottom) / 2

    @property
    def size(self) -> complex:
        return complex(self.right - self.left, self.bottom - self.top)

    def holds(self, place: complex, margin: float = 0) -> bool:
        is_within = self.left - margin <= place.real <= self.right + margin
        return is_within and self.top - margin <= place.imag <= self.bottom + margin


class _Taken:
    """Remembers which small squares of the figure are in use. Each row of them is the bits of a number."""

    def __init__(self) -> None:
        self._rows: dict[int, int] = defaultdict(int)

    def add(self, box: Box) -> None:
        rows, bits = self._cells(box)
        for row in rows:
            self._rows[row] |= bits

    def add_line(self, places: Sequence[complex]) -> None:
        for place in along(places, _CELL):
            self._rows[int(place.imag // _CELL)] |= 1 << self._column(place.real)

    def under(self, box: Box) -> int:
        rows, bits = self._cells(box)
        return sum((self._rows[row] & bits).bit_count() for row in rows)

    def _cells(self, box: Box) -> tuple[range, int]:
        bits = (2 << self._column(box.right)) - (1 << self._column(box.left))
        return range(int(box.top // _CELL), int(box.bottom // _CELL) + 1), bits

    @staticmethod
    def _column(x: float) -> int:
        return max(0, int(x // _CELL) + 100)


def along(places: Sequence[complex], gap: float) -> list[complex]:
    """Returns places on a line, at most `gap` apart."""
    steps = ((start, end, int(abs(end - start) / gap) + 1) for start, end in pairwise(places))
    return [start + (end - start) * n / count for start, end, count in steps for n in range(count)] + [places[-1]]


def unit(vector: complex) -> complex:
    return vector / abs(vector) if abs(vector) > 1e-9 else -1j


def arc(centre: complex, radius: float, start: float = 0, turn: float = math.tau) -> list[complex]:
    steps = int(abs(turn) * (4 + radius**0.5)) + 2
    return [centre + cmath.rect(radius, start + turn * n / steps) for n in range(steps + 1)]


def bowed(start: complex, end: complex, bow: complex) -> list[complex]:
    """Returns a curve whose middle is `bow` away from that of the straight line."""
    return [start + (end - start) * t + bow * 4 * t * (1 - t) for t in (n / 24 for n in range(25))]


def beside(place: complex, direction: complex, size: complex, gap: float = 5) -> complex:
    """Returns the centre for a box of that size, so that it clears a line through the place across the direction."""
    way = unit(direction)
    across, down = (max(-1, min(1, 3 * one)) for one in (way.real, way.imag))  # on a slant, its corner is nearest
    overlap = abs(way.real) * (1 - abs(across)) * size.real + abs(way.imag) * (1 - abs(down)) * size.imag
    clearance = gap + 4 * abs(way.real * way.imag) + overlap / 2
    return place + way * clearance + complex(across * size.real, down * size.imag) / 2


class Canvas:
    """The marks of one figure. `width` is the room that its kind may fill, from x = 0."""

    def __init__(self, figure: Data, width: float) -> None:
        self.width = width
        self.is_answer = False
        self.question: Data = {**figure, "prefix": ""}
        self.answer: Data = {**figure.get("answer", {}), "prefix": "answer."}
        self._marks: list[tuple[int, bool, str]] = []
        self._extent: dict[bool, list[complex]] = {False: [], True: []}
        self._ink, self._words = _Taken(), _Taken()
        self._waiting: list[tuple[str, Sequence[tuple[complex, complex]]]] = []

    def parts(self) -> Iterator[Data]:
        """Yields the question and then the answer. Each one's labels are placed once its shapes are drawn."""
        for part in (self.question, self.answer):
            self.is_answer = part is self.answer
            yield part
            for text, spots in self._waiting:
                self._place(text, spots)
            self._waiting.clear()

    def reserve(self, box: Box) -> None:
        """Makes the figure large enough to hold a box."""
        self._extent[self.is_answer] += box.corners[::2]

    def keep_clear(self, box: Box) -> None:
        """Keeps labels out of a box."""
        self._words.add(box)

    def rule(self, lines: Iterable[Sequence[complex]], colour: str, weight: float, layer: int = GRID) -> None:
        """Draws faint lines, which a label may cover."""
        if path := "".join(map(_path, lines)):
            self._add(layer, f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{weight}"/>')

    def line(self, places: Sequence[complex], weight: float = 1.5, dash: str = "", layer: int = LINES) -> None:
        """Draws a line. One of the answer is heavier, and lies on a band of grey."""
        if self.is_answer:
            self.rule([places], HIGHLIGHT, weight + 6, GLOW)
        style = f'stroke-width="{weight + 0.8 * self.is_answer:g}"' + (f' stroke-dasharray="{dash}"' if dash else "")
        self._add(layer, f'<path d="{_path(places)}" fill="none" stroke="#000" {style}/>')
        self._ink.add_line(places)
        self.reserve(Box.around(places, 2))

    def fill(self, places: Sequence[complex], colour: str = SHADE, layer: int = FILLS) -> None:
        self._add(layer, f'<path d="{_path(places)}Z" fill="{colour}"/>')
        self.reserve(Box.around(places))

    def shape(self, places: Sequence[complex], colour: str = "", weight: float = 1.5, dash: str = "") -> None:
        if colour:
            self.fill(places, colour)
        self.line([*places, places[0]], weight, dash)

    def arrow(self, places: Sequence[complex], weight: float = 1.5, dash: str = "") -> None:
        """Draws a line with a head at its end."""
        tip, length = places[-1], 6 + 2 * weight + 2 * self.is_answer
        shaft = list(places)
        while len(shaft) > 1 and abs(shaft[-1] - tip) < length:
            shaft.pop()
        back = unit(shaft[-1] - tip) * length
        head = [tip, tip + back * (1 + 0.4j), tip + back * (1 - 0.4j)]
        self.line([*shaft, tip + back * 0.9], weight, dash)
        self.fill(head, "#000", LINES)
        self._ink.add(Box.around(head))

    def dot(self, place: complex, radius: float = 4.5, is_open: bool = False) -> None:
        start = f'<circle cx="{place.real:.1f}" cy="{place.imag:.1f}"'
        if self.is_answer:
            self._add(GLOW, f'{start} r="{radius + 4.5:g}" fill="#bbb"/>')
        colour = "#fff" if is_open else "#000"
        self._add(DOTS, f'{start} r="{radius:g}" fill="{colour}" stroke="#000" stroke-width="1.5"/>')
        self._ink.add(box := Box.around([place], radius + 1))
        self.reserve(box)

    def size_of(self, text: str) -> complex:
        return complex(lettering.width(text, self.is_answer), lettering.height(text))

    def wrapped(self, text: str, room: float) -> str:
        return lettering.wrapped(text, room, self.is_answer)

    def text(self, text: str, place: complex, side: complex = 0, backed: bool = False, upright: bool = True) -> Box:
        """Writes text at a place or, with a `side` such as -1j, next to it. Returns the box that it fills."""
        size = self.size_of(text)
        size = size if upright else complex(size.imag, size.real)
        centre = place + complex(side.real * size.real, side.imag * size.imag) / 2
        box = Box.at(centre, size)
        if not text:
            return box
        if backed or self.is_answer:
            self.fill(Box.at(centre, size + 4 - 1j).corners, HIGHLIGHT if self.is_answer else "#fff", GLOW)
        style = ' font-weight="bold" font-style="italic"' * self.is_answer
        style += "" if upright else f' transform="rotate(-90 {centre.real:.1f} {centre.imag:.1f})"'
        for number, line in enumerate(text.split("\n")):
            y = centre.imag - lettering.height(text) / 2 + LINE * number + 12.5
            shown = f"\u202b{line}\u202c" if lettering.runs_leftwards(text) else line
            if line:
                self._add(WORDS, f'<text x="{centre.real:.1f}" y="{y:.1f}"{style}>{escape(shown, quote=False)}</text>')
        self._words.add(Box.at(centre, size + 2 - 2j))
        self.reserve(box)
        return box

    def has_room(self, text: str, place: complex, side: complex) -> bool:
        """True if text next to a place would touch no other."""
        size = self.size_of(text)
        return not self._words.under(
            Box.at(place + complex(side.real * size.real, side.imag * size.imag) / 2, size - 6j)
        )

    def number(self, text: str, place: complex, side: complex = 0) -> Box:
        """Writes text as `text` does, but a fraction with its numerator above its denominator."""
        if not (found := re.fullmatch(r"(\u2212?(?:\d+ )?)(\d+)/(\d+)", text)):
            return self.text(text, place, side)
        whole, stack = found[1].strip(), f"{found[2]}\n{found[3]}"
        before, size = self.size_of(whole).real + 3 * bool(whole), self.size_of(stack)
        centre = place + complex(side.real * (size.real + before) + before, side.imag * size.imag) / 2
        box = self.text(stack, centre)
        self.text(whole, centre - size.real / 2 - 3, -1)
        self.rule([[centre - size.real / 2 - 1, centre + size.real / 2 + 1]], "#000", 1, WORDS)
        return box

    def label(self, text: str | None, spots: Sequence[tuple[complex, complex]]) -> None:
        """Asks for a label at the first clear one of the spots. Each is a place and a direction from it, or 0."""
        if text:
            self._waiting.append((self.wrapped(text, 150), spots))

    def label_point(self, text: str | None, place: complex, first: complex = AROUND[0]) -> None:
        self.label(text, [(place, side) for side in (first, *AROUND)])

    def label_line(self, text: str | None, places: Sequence[complex], share: float = 0.5, away: complex = -1j) -> None:
        """Asks for a label beside a line, near that share of the way along it, and best on the side towards `away`."""
        if not text:
            return
        steps = along(places, 4)
        spots = []
        for offset in (0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3, -0.45, -0.6, -0.8):
            if 0 < share + offset < 1:
                index = int((share + offset) * (len(steps) - 1))
                normal = unit(steps[index + 1] - steps[index]) * 1j
                normal *= 1 if (normal * away.conjugate()).real >= 0 else -1
                spots += [(steps[index], normal), (steps[index], -normal)]
        self.label(text, spots)

    def _place(self, text: str, spots: Sequence[tuple[complex, complex]]) -> None:
        """Writes a label where it covers the least. If every spot is taken, it goes further off with a leader."""
        size = self.size_of(text)

        def options() -> Iterator[tuple[float, complex, bool]]:
            for place, side in spots:
                yield 0, beside(place, side, size) if side else place, False
            for gap in (18, 32, 50, 75, 110):
                for turn in range(12):
                    yield 4 + gap / 8, beside(spots[0][0], cmath.rect(1, (turn - 2) * math.tau / 12), size, gap), True

        best = (math.inf, 0j, False)
        for cost, centre, is_far in options():
            if cost >= best[0]:
                break
            inside = max(size.real / 2 + 2, min(centre.real, self.width - size.real / 2 - 2))
            box = Box.at(complex(inside, centre.imag), size + 2 - 2j)
            cost += 1000 * self._words.under(box) + 2 * self._ink.under(box) + abs(inside - centre.real) / 8
            best = min(best, (cost, box.centre, is_far), key=lambda one: one[0])
        if best[0] >= 1000:
            raise BadFigure(
                f"there is no room for the label {text!r}", "Use fewer or shorter labels, or `size: large`."
            )
        box = self.text(text, best[1], backed=bool(spots[0][1]) or best[2])
        if best[2] and (leader := [one for one in along([spots[0][0], best[1]], 2) if not box.holds(one, 2)]):
            self.rule([[leader[0], leader[-1]]], "#000", 0.7, LINES)
            self._ink.add_line(leader)

    def _add(self, layer: int, mark: str) -> None:
        self._marks.append((layer, self.is_answer, mark))

    def _frame(self) -> Box:
        """Returns the frame of both versions. Room for the answer is added in coarse steps, and to both sides alike."""
        own, whole = Box.around(self._extent[False]), Box.around(self._extent[False] + self._extent[True])
        overhangs = (
            max(own.left - whole.left, whole.right - own.right),
            own.top - whole.top,
            whole.bottom - own.bottom,
        )
        sides, above, below = (math.ceil(one / 20) * 20 for one in overhangs)
        left, right = max(own.left - sides, min(whole.left, 0)), min(own.right + sides, max(whole.right, self.width))
        return Box(left - 3, own.top - above - 3, right + 3, own.bottom + below + 3)

    def written(self, answers: bool) -> tuple[str, int, int]:
        """Returns one version as SVG, with its width and height."""
        frame = self._frame()
        width, height = math.ceil(frame.size.real), math.ceil(frame.size.imag)
        if width > WIDEST or height > TALLEST:
            raise BadFigure("the figure is too large for a page", "Use fewer elements or shorter labels, or split it.")
        left, top = f"{frame.left:.1f}", f"{frame.top:.1f}"
        marks = (mark for _, is_answer, mark in sorted(self._marks, key=lambda one: one[0]) if answers or not is_answer)
        start = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{left} {top} {width} {height}" font-family="{FAMILY}" font-size="{SIZE}" text-anchor="middle" '
            f'stroke-linejoin="round"><rect x="{left}" y="{top}" width="{width}" height="{height}" fill="#fff"/>'
        )
        return f"{start}{''.join(marks)}</svg>", width, height


def _path(places: Sequence[complex]) -> str:
    return "M" + " ".join(f"{one.real:.1f},{one.imag:.1f}" for one in places)
