"""Lays out and draws boxes joined by arrows: chains, cycles, trees and webs."""

import math
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise

from onetask.errors import suggest
from onetask.typeset.figures import lettering
from onetask.typeset.figures.canvas import Box, Canvas, along, bowed, unit
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.kind import Kind, on_canvas
from onetask.typeset.figures.reading import FLAG, LABEL, Data, each, many, span

Link = tuple[str, str]
_MOST_BOXES = 16
_PADDING = 16 + 14j
_LABEL_ROOM = 90


def _draw(canvas: Canvas) -> None:
    figure = canvas.question
    ends = [one[end] for one in figure.get("arrows", ()) for end in ("from", "to")]
    texts: dict[str, str] = figure.get("boxes") or {end: end for end in ends}
    if not 0 < len(texts) <= _MOST_BOXES:
        raise BadFigure(f"boxes must have from 1 to {_MOST_BOXES} boxes", "Write `boxes: {a: Grass, b: Rabbit}`.")
    links = [_link(texts, *one) for one in each(figure, "arrows")]
    if not links and "arrows" in canvas.answer:  # the order in which they were typed would give the arrows away
        texts = dict(sorted(texts.items(), key=lambda one: one[1]))
    boxes = _laid_out(canvas, texts, links)
    drawn: list[Link] = []
    for name, box in boxes.items():
        canvas.shape(box.corners, weight=1.3)
        canvas.text(canvas.wrapped(texts[name], box.size.real - _PADDING.real + 1), box.centre)
        canvas.keep_clear(box)
    for part in canvas.parts():
        arrows = [(_link(texts, name, one), one) for name, one in each(part, "arrows")]
        for link, arrow in arrows:
            route = _route(boxes, link, link[::-1] in [*drawn, *(one for one, _ in arrows)])
            if link not in drawn:
                canvas.arrow(route, dash="6 4" if arrow.get("dashed") else "")
            outward = route[len(route) // 2] - sum(box.centre for box in boxes.values()) / len(boxes)
            canvas.label_line(canvas.wrapped(arrow.get("label", ""), _LABEL_ROOM), route, away=unit(outward - 2j))
            drawn.append(link)
    for name, text in canvas.answer.get("boxes", {}).items():
        if texts.get(name) != "" and texts.get(name) != text:
            raise BadFigure(f"answer.boxes has '{name}', which is no blank box", f'Add `{name}: ""` to `boxes`.')
        if not texts[name]:
            canvas.text(canvas.wrapped(text, boxes[name].size.real - 8), boxes[name].centre)


def _link(texts: dict[str, str], name: str, arrow: Data) -> Link:
    """Returns the boxes that an arrow joins. It may call each by its name or by its text."""
    known = {**{text: box for box, text in texts.items()}, **{box: box for box in texts}}
    for end in (arrow["from"], arrow["to"]):
        if end not in known:
            raise BadFigure(f"{name} names '{end}', which is not in boxes", f"Add it. {suggest(end, texts)}")
    if known[arrow["from"]] == known[arrow["to"]]:
        raise BadFigure(f"{name} joins a box to itself", "Join two boxes.")
    return known[arrow["from"]], known[arrow["to"]]


def _laid_out(canvas: Canvas, texts: dict[str, str], links: list[Link]) -> dict[str, Box]:
    """Returns the boxes, in the first layout that fits the width. The answer's arrows play no part."""
    rows = _rows(list(texts), links)
    is_ring = len(texts) > 2 and (
        all(sorted(ends) == sorted(texts) for ends in zip(*links, strict=True)) if links else "arrows" in canvas.answer
    )
    labels = [one.get("label", "") for part in (canvas.question, canvas.answer) for one in part.get("arrows", ())]
    label = lettering.wrapped(max(labels, key=len, default=""), _LABEL_ROOM)
    wide = max((lettering.width(lettering.wrapped(one, _LABEL_ROOM, True), True) for one in labels), default=0)
    gap = complex(max(44, wide + 24), 36 + lettering.height(label) * bool(label))
    is_chain = all(len(row) == 1 for row in rows)
    asked = canvas.question.get("layout", "cycle" if is_ring else "right" if is_chain or len(rows[0]) > 2 else "down")
    for layout in (asked, "down", "right"):
        for room in (140, 120, 100, 84, 70, 56):
            size = _box_size(canvas, texts, room)
            if layout == "cycle":
                centres = _ring([name for row in rows for name in row], size, gap)
            else:
                centres = _grid(rows, size, gap, layout)
            extent = Box.around(list(centres.values()))
            if extent.size.real + size.real <= canvas.width - 4 and size.imag <= 6 * lettering.LINE:
                shift = canvas.width / 2 - extent.centre.real
                return {name: Box.at(centres[name] + shift, size) for name in texts}
    raise BadFigure("boxes do not fit across the page", "Use fewer boxes side by side, shorter texts or `size: large`.")


def _box_size(canvas: Canvas, texts: dict[str, str], room: float) -> complex:
    """Returns the one size of all the boxes. A blank gets all the room, and so hides the length of its answer."""
    shown = [(lettering.wrapped(text, room), False) for text in texts.values()]
    shown += [(lettering.wrapped(text, room, True), True) for text in canvas.answer.get("boxes", {}).values()]
    least = complex(room, 2 * lettering.LINE) if "" in texts.values() else 40 + 0j
    wide = max(least.real, *(lettering.width(*one) for one in shown))
    return complex(wide, max(least.imag, *(lettering.height(text) for text, _ in shown))) + _PADDING


def _rows(names: list[str], links: list[Link]) -> list[list[str]]:
    """Returns the boxes in rows, so that arrows lead onward and seldom cross. One that closes a loop is ignored."""
    before: dict[str, list[str]] = {name: [] for name in names}
    for start, end in links:
        before[end].append(start)
        try:
            TopologicalSorter(before).prepare()
        except CycleError:
            before[end].pop()
    depth: dict[str, int] = {}
    for name in TopologicalSorter(before).static_order():
        depth[name] = max((depth[one] + 1 for one in before[name]), default=0)
    rows = [[name for name in names if depth[name] == level] for level in range(max(depth.values()) + 1)]
    least = _tangle(rows, links)
    for row in rows * 2:
        for a, b in combinations(range(len(row)), 2):
            row[a], row[b] = row[b], row[a]
            if (tangle := _tangle(rows, links)) >= least:
                row[a], row[b] = row[b], row[a]
            least = min(least, tangle)
    return rows


def _tangle(rows: list[list[str]], links: list[Link]) -> float:
    """Returns a measure of how far arrows run sideways, how often they cross, and how many boxes are in their way."""
    at = {name: (n - (len(row) - 1) / 2, level) for level, row in enumerate(rows) for n, name in enumerate(row)}
    pairs = ((at[a], at[b], at[c], at[d]) for (a, b), (c, d) in combinations(links, 2))
    total = 2.0 * sum(a[1] == c[1] and b[1] == d[1] and (a[0] - c[0]) * (b[0] - d[0]) < 0 for a, b, c, d in pairs)
    for (x, level), (end_x, end_level) in ((at[start], at[end]) for start, end in links):
        total += (end_x - x) ** 2 / max(1, end_level - level)
        for between in range(level + 1, end_level):
            passing = x + (end_x - x) * (between - level) / (end_level - level)
            total += 2 * any(abs(at[name][0] - passing) < 0.45 for name in rows[between])
    return total


def _grid(rows: list[list[str]], size: complex, gap: complex, layout: str) -> dict[str, complex]:
    most = max(map(len, rows))
    if layout == "right":
        onward, sideways = complex(size.real + gap.real + 14 * (most - 1)), 1j * (size.imag + 18)
    else:
        onward = (size.imag + gap.imag + 8 * (most - 1)) * (-1j if layout == "up" else 1j)
        sideways = complex(size.real + (gap.real if most < 4 else 18))
    places = ((name, level, n - (len(row) - 1) / 2) for level, row in enumerate(rows) for n, name in enumerate(row))
    return {name: onward * level + sideways * offset for name, level, offset in places}


def _ring(names: list[str], size: complex, gap: complex) -> dict[str, complex]:
    """Returns places clockwise round the smallest oval that leaves room for an arrow between neighbours."""
    turns = (math.tau * n / len(names) for n in range(len(names)))
    places = [complex(math.sin(turn) * (size.real + 50), -math.cos(turn) * (size.imag + 50)) for turn in turns]
    steps = [b - a for a, b in pairwise([*places, places[0]]) if a != b]
    apart = (max(abs(one.real) / (size.real + 60), abs(one.imag) / (size.imag + gap.imag * 1.2)) for one in steps)
    scale = 1 / min(apart, default=1)
    return {name: place * scale for name, place in zip(names, places, strict=True)}


def _route(boxes: dict[str, Box], link: Link, is_two_way: bool) -> list[complex]:
    """Returns the line of an arrow, bent as little as will take it round the other boxes."""
    start, end = boxes[link[0]], boxes[link[1]]
    others = [box for name, box in boxes.items() if name not in link]
    across = unit(end.centre - start.centre) * -1j

    def routes() -> Iterator[list[complex]]:
        shift = across * 8 * is_two_way
        first, last = _facing(start, end, others), _facing(end, start, others)
        yield [first + shift, last + shift]
        for bow in (20, -20, 40, -40, 60, -60, 85, -85, 115, -115):
            curve = along(bowed(start.centre + shift, end.centre + shift, across * bow), 4)
            if len(outside := [one for one in curve if not start.holds(one, 2) and not end.holds(one, 2)]) > 1:
                yield outside

    best: tuple[float, list[complex]] = math.inf, []
    for route in routes():
        places = along(route, 8)
        if (hits := sum(box.holds(place, 5) for box in others for place in places)) < best[0]:
            best = hits, route
        if not hits:
            break
    return best[1]


def _facing(box: Box, other: Box, rest: list[Box]) -> complex:
    """Returns the place just outside a box, on its side towards another, at which an arrow between them ends."""
    way, half = other.centre - box.centre, box.size / 2
    in_line = [
        one
        for one in rest
        if abs(one.centre.real - box.centre.real) < 1 or abs(one.centre.real - other.centre.real) < 1
    ]
    in_row = [
        one
        for one in rest
        if abs(one.centre.imag - box.centre.imag) < 1 or abs(one.centre.imag - other.centre.imag) < 1
    ]
    clear_across, clear_down = abs(way.real) - box.size.real, abs(way.imag) - box.size.imag
    if clear_down < 20 or (clear_across > 20 and len(in_line) > len(in_row)):
        lean = math.tanh(way.imag / max(abs(way.real), 1)) * half.imag * 0.9
        return box.centre + complex(math.copysign(half.real + 2, way.real), lean)
    lean = math.tanh(way.real / abs(way.imag) / 2) * half.real * 0.8
    return box.centre + complex(lean, math.copysign(half.imag + 2, way.imag))


BOXES = Kind(
    on_canvas(_draw, "large"),
    elements={
        "boxes": {"type": "object", "additionalProperties": LABEL, "propertyNames": {"maxLength": 120}},
        "arrows": many(span("from", "to", ends=LABEL, dashed=FLAG)),
    },
    settings={"layout": {"enum": ["right", "down", "up", "cycle"]}},
)
