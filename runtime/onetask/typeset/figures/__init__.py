"""Draws a figure, as SVG, from the YAML in a ```figure fence."""

import re
from dataclasses import dataclass
from functools import lru_cache

from onetask.errors import suggest
from onetask.typeset.figures import bars, boxes, freehand, geometry, graph, number_line, reading, svg, timeline
from onetask.typeset.figures.errors import BadFigure

__all__ = ["BadFigure", "Drawing", "draw", "read", "svg"]

KINDS = {
    "graph": graph.GRAPH,
    "bar_chart": bars.BAR_CHART,
    "dot_plot": number_line.DOT_PLOT,
    "number_line": number_line.NUMBER_LINE,
    "fraction_bars": bars.FRACTION_BARS,
    "geometry": geometry.GEOMETRY,
    "timeline": timeline.TIMELINE,
    "boxes": boxes.BOXES,
    "svg": freehand.FREEHAND,
}
_OTHER_NAMES = {"bar": "bar_chart", "histogram": "bar_chart", "fraction_bar": "fraction_bars", "axes": "graph"}


@dataclass(frozen=True)
class Drawing:
    """One version of a figure. Its sizes are in CSS pixels."""

    svg: str
    alt: str
    caption: str
    id: str
    width: int
    height: int
    has_answer: bool


def read(block: str) -> reading.Data:
    """Returns a figure's data, in the form that the schema of its kind gives."""
    data = reading.load(block)
    name = re.sub("[ -]", "_", str(data.get("kind", "")).lower())[:40]
    if not (kind := KINDS.get(name := _OTHER_NAMES.get(name, name))):
        raise BadFigure(f"kind cannot be '{name}'" if name else "the figure lacks 'kind'", suggest(name, KINDS))
    return reading.checked({**data, "kind": name}, kind.schema)


@lru_cache(maxsize=4096)
def draw(block: str, answers: bool) -> Drawing:
    """Returns the learner's version of a figure or, with `answers`, the teacher's. A mistake in either fails both."""
    figure = read(block)
    picture, width, height = KINDS[figure["kind"]].write(figure, answers)
    answer = figure.get("answer", {})
    alt = " ".join(((answers and answer.get("alt")) or figure["alt"]).split())
    return Drawing(picture, alt, figure.get("caption", ""), figure.get("id", ""), width, height, bool(answer))
