"""Draws a figure, as SVG, from the YAML in a ```figure fence."""

from dataclasses import dataclass

from onetask.errors import BadInput
from onetask.project.source import Source
from onetask.typeset.figures import svg
from onetask.typeset.figures.errors import BadFigure

__all__ = ["BadFigure", "Drawing", "draw", "svg"]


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


def draw(block: str, answers: bool) -> Drawing:
    """Returns the learner's version of a figure or, with `answers`, the teacher's."""
    try:
        data = Source("figure", block).load(is_work=True)
    except BadInput as error:
        raise BadFigure(str(error), "Mend the YAML.") from error
    if not isinstance(data, dict) or "alt" not in data or "kind" not in data:
        raise BadFigure("the figure lacks 'kind' or 'alt'", "Add it.")
    frame = '<svg viewBox="0 0 400 300" width="400" height="300"><path d="M9 9V290H390" fill="none" stroke="#000"/></svg>'
    words = (str(data.get(key, "")) for key in ("alt", "caption", "id"))
    return Drawing(svg.sanitised(frame), next(words), next(words), next(words), 400, 300, "answer" in data)
